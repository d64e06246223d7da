//! What a maze promises, over seeds and settings.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{What, World};
use townsfolk_gen::{Cell, Maze, MazeMap, Rect};

fn sides(Cell { x, y }: Cell) -> [Cell; 4] {
    [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| Cell::new(x + dx, y + dy))
}

fn size(Rect { min, max }: Rect) -> [u32; 2] {
    [(max.x - min.x + 1) as u32, (max.y - min.y + 1) as u32]
}

fn open_cells(map: &MazeMap) -> BTreeSet<Cell> {
    let all = Rect::new(Cell::new(0, 0), Cell::new(map.width() as i32, map.height() as i32));
    all.cells().filter(|&cell| map.is_open(cell)).collect()
}

fn reached(map: &MazeMap) -> BTreeSet<Cell> {
    let (mut seen, mut stack) = (BTreeSet::from([map.entrance()]), vec![map.entrance()]);
    while let Some(cell) = stack.pop() {
        stack.extend(sides(cell).into_iter().filter(|&it| map.is_open(it) && seen.insert(it)));
    }
    seen
}

/// How many pieces of wall stand free, by Euler's formula for a connected floor. There is a choice
/// of ways round each.
fn loops(map: &MazeMap) -> usize {
    let cells = open_cells(map);
    let count = |shape: &[(i32, i32)]| {
        let fits =
            |at: &&Cell| shape.iter().all(|(x, y)| map.is_open(Cell::new(at.x + x, at.y + y)));
        cells.iter().filter(fits).count()
    };
    1 + count(&[(1, 0)]) + count(&[(0, 1)]) - cells.len() - count(&[(1, 0), (0, 1), (1, 1)])
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_setting_is_kept(
        seed: u64, width in 36..80u32, height in 36..80u32, doors in 1..4u32,
        door in 1..4u32, wall in 1..4u32, extra in 0..3u32, range in 0..6u32,
    ) {
        let rooms = door + extra..=door + extra + range;
        let maze = Maze::new(width, height).seed(seed).doors(doors).door_width(door);
        let maze = maze.wall_width(wall).rooms(rooms.clone());
        let map = maze.generate().unwrap();
        prop_assert_eq!(&map, &maze.generate().unwrap());
        prop_assert_eq!([map.width(), map.height()], [width, height]);

        let open = open_cells(&map);
        prop_assert_eq!(&reached(&map), &open);
        prop_assert!(open.contains(&map.exit()));
        prop_assert_eq!(loops(&map) == 0, doors == 1);

        let parts = map.rooms().iter().chain(map.doorways());
        prop_assert_eq!(parts.flat_map(|part| part.cells()).count(), open.len());
        let numbered = map.rooms().iter().enumerate();
        let room_of: BTreeMap<_, _> =
            numbered.flat_map(|(n, room)| room.cells().map(move |cell| (cell, n))).collect();
        for (number, &Rect { min, max }) in map.rooms().iter().enumerate() {
            prop_assert!(size(Rect::new(min, max)).iter().all(|side| rooms.contains(side)));
            let by = wall as i32;
            let walled = Rect::new(Cell::new(min.x - by, min.y - by), Cell::new(max.x + by, max.y + by));
            prop_assert!(walled.cells().all(|cell| room_of.get(&cell).is_none_or(|&n| n == number)));
            prop_assert!(walled.min.x.min(walled.min.y) >= 0);
            prop_assert!(walled.max.x < width as i32 && walled.max.y < height as i32);
        }
        for &doorway in map.doorways() {
            prop_assert!([[door, wall], [wall, door]].contains(&size(doorway)));
            let joined: Vec<_> = doorway.cells().flat_map(sides).filter_map(|it| room_of.get(&it)).collect();
            prop_assert_eq!(joined.len(), 2 * door as usize);
            prop_assert_eq!(BTreeSet::from_iter(joined).len(), 2);
        }
    }

    #[test]
    fn small_or_odd_settings_give_a_sound_maze_or_an_error(
        seed: u64, width in 0..14u32, height in 0..14u32, doors in 0..3u32,
        door in 0..3u32, wall in 0..3u32, least in 0..5u32, most in 1..7u32,
    ) {
        let maze = Maze::new(width, height).seed(seed).doors(doors).door_width(door);
        let is_sound = doors.min(door).min(wall) > 0
            && (door..=most).contains(&least)
            && width.min(height) >= least + 2 * wall;
        let map = maze.wall_width(wall).rooms(least..=most).generate();
        prop_assert_eq!(map.is_ok(), is_sound);
        prop_assert!(map.iter().all(|map| reached(map) == open_cells(map)));
    }
}

#[test]
fn a_seed_names_one_maze_for_good() {
    let rows = |seed| Maze::new(9, 5).seed(seed).generate().unwrap().rows();
    assert_eq!(rows(1), "#########\n#...#...#\n#.#.#.#.#\n#.#...#.#\n#########\n");
    assert_ne!(rows(1), rows(2));
}

#[test]
fn its_world_is_walked_through() {
    let files = Maze::new(31, 21).generate().unwrap().files();
    let (mut world, mut cheers) = (World::from_toml(&files[0].text).unwrap(), 0);
    world.run(3000, |event| cheers += u32::from(matches!(event.what, What::Say { .. })));
    assert!(cheers > 0);
}
