//! What single grids do.

use std::sync::Arc;

use townsfolk_nav::*;

use crate::{WALKER, at, drawn};

fn alone(grid: Grid) -> (Atlas, MapId, Search) {
    let mut atlas = Atlas::default();
    let map = atlas.add_map(grid);
    (atlas, map, Search::default())
}

fn turns(legs: &[Waypoint]) -> Vec<(i32, i32)> {
    legs.iter().map(|leg| (leg.point.cell().x, leg.point.cell().y)).collect()
}

#[test]
fn one_call_gives_a_path_that_cuts_no_corner() {
    let grid = drawn(&["...", ".#.", "##."]);
    let path = |from: (i32, i32), to: (i32, i32)| {
        grid.path(Cell::new(from.0, from.1), Cell::new(to.0, to.1))
    };
    assert_eq!(turns(&path((0, 1), (2, 2)).unwrap()), [(0, 0), (2, 0), (2, 2)]);
    assert_eq!(path((0, 0), (0, 0)), Some(Vec::new()));
    for nowhere in [(1, 1), (-1, 0), (3, 0), (i32::MAX, i32::MIN)] {
        assert_eq!((path((0, 0), nowhere), path(nowhere, (0, 0))), (None, None));
    }
}

#[test]
fn a_way_along_a_ragged_wall_turns_once() {
    let ragged = |cell: Cell| cell.y * 2 >= cell.x - 1;
    let (mut atlas, map, mut search) = alone(Grid::from_fn(80, 50, ragged).unwrap());
    for _ in 0..2 {
        for (from, to) in [(at(map, 0, 0), at(map, 78, 40)), (at(map, 78, 40), at(map, 0, 0))] {
            let mut legs = Vec::new();
            atlas.cross(&mut search, WALKER, from, to.point, &mut legs).unwrap();
            assert_eq!(legs.len(), 2);
        }
        atlas.prepare();
    }
}

#[test]
fn a_prepared_grid_answers_without_expanding_a_cell() {
    let pillars = |cell: Cell| cell.x % 10 < 4 || cell.y % 10 < 4;
    let (mut atlas, map, mut search) = alone(Grid::from_fn(100, 100, pillars).unwrap());
    let mut expanded = |atlas: &Atlas| {
        let before = search.work().nodes;
        atlas
            .cross(&mut search, WALKER, at(map, 1, 5), at(map, 95, 92).point, &mut Vec::new())
            .unwrap();
        search.work().nodes - before
    };
    atlas.prepare();
    assert_eq!(expanded(&atlas), 0);
    atlas.set_tile(map, Cell::new(0, 0), Tile::OPEN).unwrap();
    assert_eq!(atlas.former_tiles(map), Some(vec![]));
    atlas.block(map, Cell::new(0, 0)).unwrap();
    assert_eq!(atlas.former_tiles(map), Some(vec![(Cell::new(0, 0), Tile::OPEN)]));
    assert_eq!(expanded(&atlas), 0, "a wall that is not in the way");
    atlas.set_tile(map, Cell::new(5, 95), Tile::OPEN).unwrap();
    assert_eq!(expanded(&atlas), 0, "an opening that is far from it");
    atlas.set_tile(map, Cell::new(54, 54), Tile::OPEN).unwrap();
    assert!(expanded(&atlas) > 0, "an opening that may be a short cut");
    atlas.set_tile(map, Cell::new(54, 54), Tile::Wall).unwrap();
    assert_eq!(expanded(&atlas), 0, "an edit that was taken back");
    atlas.prepare_map(map);
    assert_eq!(expanded(&atlas), 0);
    atlas.unprepare_map(map);
    assert!(expanded(&atlas) > 0);
}

#[test]
fn ways_from_an_index_that_edits_have_outdated_are_still_shortest() {
    let (mut dice, mut unsearched) = (crate::model::Dice::new(2), [0; 2]);
    let blocks = |cell: Cell| (cell.x + cell.y / 9) % 8 < 4 || cell.y % 9 < 4;
    let [mut ours, mut plain] = [(); 2].map(|()| alone(Grid::from_fn(60, 60, blocks).unwrap()));
    let map = ours.1;
    let big =
        [&mut ours, &mut plain].map(|it| it.0.add_profile(Profile::default().size(2)).unwrap());
    let mut anywhere = || at(map, dice.below(60), dice.below(60));
    for round in 0..60 {
        if round % 6 == 0 {
            ours.0.prepare();
        }
        let cell = anywhere().point.cell();
        let tile = if plain.0.grid(map).unwrap().is_open(cell) { Tile::Wall } else { Tile::OPEN };
        [&mut ours, &mut plain].into_iter().for_each(|it| it.0.set_tile(map, cell, tile).unwrap());
        for who in [WALKER, big[0]].repeat(100) {
            let (mut from, to, mut legs) = (anywhere(), anywhere().point, Vec::new());
            let best = plain.0.cross(&mut plain.2, who, from, to, &mut Vec::new());
            let before = ours.2.work().nodes;
            assert_eq!(ours.0.cross(&mut ours.2, who, from, to, &mut legs), best);
            unsearched[usize::from(ours.2.work().nodes == before)] += usize::from(legs.len() > 3);
            for leg in legs {
                assert!(plain.0.is_walkable(who, from, leg));
                from.point = leg.point;
            }
        }
    }
    assert!(unsearched.iter().all(|&count| count > 300), "{unsearched:?}");
}

#[test]
fn thinly_scattered_walls_get_no_index() {
    let mut dice = crate::model::Dice::new(1);
    let (mut atlas, map, _) = alone(Grid::from_fn(200, 200, |_| !dice.one_in(50)).unwrap());
    atlas.prepare();
    assert!(atlas.former_tiles(map).is_some() && atlas.bytes() < 5 * 200 * 200);
}

#[test]
fn cheap_ground_is_worth_a_detour() {
    let (mut atlas, map, mut search) = alone(drawn(&[".......", ".......", "1111111"]));
    let carter = atlas.add_profile(Profile::default().four_way().terrain(Terrain(1), 0.1)).unwrap();
    let mut legs = Vec::new();
    let cost = atlas.cross(&mut search, carter, at(map, 0, 0), at(map, 6, 0).point, &mut legs);
    assert_eq!((cost, turns(&legs)), (Ok(Cost::from_f64(3.7)), vec![(0, 2), (6, 2), (6, 0)]));
}

#[test]
fn smoothing_gives_straight_legs() {
    let (mut atlas, map, mut search) = alone(Grid::from_fn(9, 9, |_| true).unwrap());
    let (smooth, mut legs) = (atlas.add_profile(Profile::default().smooth()).unwrap(), Vec::new());
    let cost = atlas.cross(&mut search, smooth, at(map, 0, 0), at(map, 8, 6).point, &mut legs);
    assert_eq!((cost, turns(&legs)), (Ok(Cost::from_f64(10.0)), vec![(8, 6)]));
}

#[test]
fn a_leg_is_not_walkable_past_a_new_object() {
    let (mut atlas, map, _) = alone(Grid::from_fn(4, 4, |_| true).unwrap());
    let leg = Waypoint::new(at(map, 3, 3).point, Cost::ZERO, Move::Walk);
    let crate_cell = Cell::new(1, 0);
    (0..2).for_each(|_| atlas.block(map, crate_cell).unwrap());
    for _ in 0..2 {
        assert!(
            !atlas.is_walkable(WALKER, at(map, 0, 0), leg)
                && atlas.is_walkable(WALKER, at(map, 1, 1), leg)
        );
        atlas.unblock(map, crate_cell).unwrap();
    }
    assert!(atlas.is_walkable(WALKER, at(map, 0, 0), leg));
    assert_eq!(atlas.unblock(map, crate_cell), Err(NavError::NotBlocked(crate_cell)));
}

#[test]
fn sight_is_symmetric_and_stops_at_walls() {
    let grid = drawn(&["......", "..#...", "......", "....#."]);
    assert!(grid.line_of_sight(Cell::new(0, 1), Cell::new(2, 2)));
    assert!(!grid.line_of_sight(Cell::new(0, 0), Cell::new(5, 2)));
    assert!(!grid.line_of_sight(Cell::new(0, 0), Cell::new(i32::MIN, i32::MAX)));
    for (a, b) in grid.bounds().cells().flat_map(|a| grid.bounds().cells().map(move |b| (a, b))) {
        assert_eq!(grid.line_of_sight(a, b), grid.line_of_sight(b, a));
    }
}

#[test]
fn travellers_share_a_field_under_the_limit() {
    let (mut atlas, map, mut search) = alone(Grid::from_fn(30, 30, |_| true).unwrap());
    atlas.prepare();
    atlas.set_field_limit(20_000);
    let (bare, mut field) = (atlas.bytes(), |atlas: &Atlas, x| {
        atlas.field(&mut search, WALKER, at(map, x, 0)).unwrap()
    });
    let (busy, quiet) = (field(&atlas, 0), field(&atlas, 1));
    for x in 2..9 {
        assert!(Arc::ptr_eq(&busy, &field(&atlas, 0)));
        assert_eq!(field(&atlas, x).goal(), Cell::new(x, 0));
        assert!((1..=20_000).contains(&(atlas.bytes() - bare)));
    }
    assert!(!Arc::ptr_eq(&quiet, &field(&atlas, 1)));
    assert_eq!(
        (busy.next(Cell::new(2, 0)), busy.next(Cell::new(0, 0))),
        (Some(Cell::new(1, 0)), None)
    );
    atlas.block(map, Cell::new(1, 0)).unwrap();
    assert_eq!(field(&atlas, 0).cost(Cell::new(2, 0)), Some(Cost::from_f64(4.0)));
}

#[test]
fn the_longest_grid_is_crossed() {
    for (width, height) in [(Grid::MAX_SIDE, 3), (3, Grid::MAX_SIDE)] {
        let far = Cell::new(width as i32 - 1, height as i32 - 1);
        let open = |cell: Cell| cell.x.max(cell.y) % 20_000 != 9 || cell.x.min(cell.y) == 1;
        let (mut atlas, map, mut search) = alone(Grid::from_fn(width, height, open).unwrap());
        let mut cost = |atlas: &Atlas| {
            atlas.cross(&mut search, WALKER, at(map, 0, 0), far.centre(), &mut Vec::new())
        };
        let unprepared = cost(&atlas);
        atlas.prepare();
        assert_eq!(cost(&atlas), unprepared);
        assert!((unprepared.unwrap().to_f64() - 65_534.83).abs() < 0.01);
    }
}

#[test]
fn bad_input_is_refused() {
    for (width, height) in [(0, 5), (70_000, 1), (60_000, 60_000), (u32::MAX, u32::MAX)] {
        let refused = Grid::from_fn(width, height, |_| unreachable!());
        assert!(
            matches!(refused, Err(NavError::GridSize { width: w, height: h, .. }) if (w, h) == (width, height))
        );
    }
    let (mut atlas, map, mut search) = alone(drawn(&[".."]));
    for factor in [0.0, -1.0, 66.0, f64::NAN, f64::NEG_INFINITY] {
        assert!(matches!(
            atlas.add_profile(Profile::default().terrain(Terrain(1), factor)),
            Err(NavError::Factor(_))
        ));
    }
    assert_eq!(atlas.add_profile(Profile::default().size(0)), Err(NavError::BodySize(0)));
    let (outside, nowhere, here) = (Cell::new(2, 0), MapId::from_index(9), at(map, 0, 0));
    assert_eq!(atlas.set_tile(map, outside, Tile::Wall), Err(NavError::Outside(outside)));
    assert_eq!(atlas.add_door(Door::new(here, at(map, 2, 0))), Err(NavError::Outside(outside)));
    assert_eq!(
        atlas.add_door(Door::new(here, at(nowhere, 0, 0))),
        Err(NavError::NoSuchMap(nowhere))
    );
    let ground = atlas.add_map(OpenGround::default());
    assert_eq!(atlas.block(ground, outside).unwrap_err().to_string(), "map 1 is not made of cells");

    let (far, all) = (
        Point::new(i32::MIN, i32::MAX),
        Rect::new(Cell::new(i32::MIN, i32::MIN), Cell::new(i32::MAX, i32::MAX)),
    );
    let mut plan = |who, goal| atlas.plan(&mut search, who, here, goal, |_| true, &mut Vec::new());
    assert_eq!(plan(WALKER, Goal::Area(map, all)), Ok(()));
    assert_eq!(plan(ProfileId::from_index(3), Goal::Map(map)), Err(NoRoute::Walled));
    for goal in [
        Goal::Map(nowhere),
        Place::new(map, far).into(),
        Goal::Area(map, Rect::new(all.max, all.min)),
    ] {
        assert_eq!(plan(WALKER, goal), Err(NoRoute::Walled));
    }
    assert_eq!(atlas.closest(WALKER, at(map, 1, 0), far), Some(here.point));
}

#[test]
fn stops_change_no_way() {
    let grid = Grid::from_fn(90, 90, |cell| cell.x % 11 < 4 || (cell.y + cell.x / 11) % 13 < 3);
    let (mut atlas, map, mut search) = alone(grid.unwrap());
    let stops: Vec<_> = (0..60).map(|n| at(map, n * 37 % 95 - 1, n * 53 % 90)).collect();
    let mut ways = |atlas: &mut Atlas| {
        atlas.prepare();
        atlas.prefetch(&stops.iter().map(|&stop| (WALKER.into(), stop)).collect::<Vec<_>>());
        let mut legs = Vec::new();
        for (&from, to) in stops.iter().flat_map(|from| stops.iter().map(move |to| (from, to))) {
            _ = atlas.cross(&mut search, WALKER, from, to.point, &mut legs);
        }
        legs
    };
    let plain = ways(&mut atlas);
    stops.iter().for_each(|&stop| atlas.add_stop(stop));
    assert!(plain.len() > 1000 && ways(&mut atlas) == plain);
    assert_eq!(search.work().nodes, 0);
}
