//! What the upper tier does, and how much work it takes.

use townsfolk_nav::*;

use crate::{WALKER, at, doorway, drawn};

fn plan(
    atlas: &Atlas,
    search: &mut Search,
    from: Place,
    to: Place,
    shut: &[DoorId],
) -> Result<Vec<DoorId>, NoRoute> {
    let mut doors = Vec::new();
    atlas
        .plan(search, WALKER, from, to.into(), |door| !shut.contains(&door), &mut doors)
        .map(|()| doors)
}

/// A street with pillars, and a room in each of `count` houses along it.
fn street(count: i32, back_doors: bool) -> (Atlas, Vec<Place>) {
    let mut atlas = Atlas::default();
    let street = atlas.add_map(
        Grid::from_fn(count as u32, 12, |cell| cell.x % 9 < 5 || !(4..8).contains(&cell.y))
            .unwrap(),
    );
    let house = |x| {
        let house = atlas.add_map(drawn(&["........", "#######.", "........"]));
        doorway(&mut atlas, at(street, x, x % 2 * 10), at(house, 0, 2));
        if back_doors {
            doorway(&mut atlas, at(street, x, x % 2 * 10 + 1), at(house, 3, 0));
        }
        at(house, 0, 0)
    };
    let rooms = (0..count).map(house).collect();
    atlas.prepare();
    (atlas, rooms)
}

#[test]
fn a_route_leaves_and_reenters_a_split_map() {
    let (mut atlas, mut search) = (Atlas::default(), Search::default());
    let (hall, yard) = (atlas.add_map(drawn(&["..#.."])), atlas.add_map(drawn(&["....."])));
    let [out, into_west] = doorway(&mut atlas, at(hall, 1, 0), at(yard, 0, 0));
    let into_east = atlas.add_door(Door::new(at(yard, 4, 0), at(hall, 3, 0))).unwrap();
    let (west, east) = (at(hall, 0, 0), at(hall, 4, 0));
    assert_eq!(plan(&atlas, &mut search, west, east, &[]), Ok(vec![out, into_east]));
    assert_eq!(plan(&atlas, &mut search, west, east, &[into_east]), Err(NoRoute::Shut(into_east)));
    assert_eq!(plan(&atlas, &mut search, east, west, &[]), Err(NoRoute::Walled));
    assert_eq!(
        [into_west, into_east].map(|door| atlas.exits_after(WALKER, door)),
        [vec![out], vec![]]
    );
    assert_eq!(search.work(), Work::default());

    atlas.set_tile(hall, Cell::new(2, 0), Tile::OPEN).unwrap();
    assert_eq!(plan(&atlas, &mut search, east, west, &[]), Ok(vec![]));
    assert_eq!(atlas.exits_after(WALKER, into_east), [out]);
    assert_eq!(atlas.remove_map(yard), Ok(vec![out, into_west, into_east]));
    assert_eq!(atlas.doors().count(), 0);
}

#[test]
fn a_key_opens_the_short_way() {
    let (mut atlas, mut search) = (Atlas::default(), Search::default());
    let map = atlas.add_map(drawn(&[".#.", ".#.", "..."]));
    let gate =
        atlas.add_door(Door::new(at(map, 0, 0), at(map, 2, 0)).cost(Cost::from_f64(2.0))).unwrap();
    assert_eq!(plan(&atlas, &mut search, at(map, 0, 0), at(map, 2, 0), &[]), Ok(vec![gate]));
    assert_eq!(plan(&atlas, &mut search, at(map, 0, 0), at(map, 2, 0), &[gate]), Ok(vec![]));
}

#[test]
fn a_plan_without_choice_looks_only_at_its_own_doors() {
    let ((atlas, rooms), mut search, mut asked) = (street(500, false), Search::default(), 0);
    let may_pass = |_| {
        asked += 1;
        true
    };
    atlas
        .plan(&mut search, WALKER, rooms[3], rooms[480].into(), may_pass, &mut Vec::new())
        .unwrap();
    assert_eq!((asked, search.work()), (2, Work::default()));
}

#[test]
fn houses_that_are_no_short_cut_are_not_searched() {
    let ((atlas, rooms), mut search) = (street(500, true), Search::default());
    assert_eq!(plan(&atlas, &mut search, rooms[3], rooms[480], &[]).unwrap().len(), 2);
    assert!(search.work().map_searches < 20, "{:?}", search.work());
}

#[test]
fn an_edit_to_a_house_or_its_street_can_make_it_a_short_cut() {
    let (mut atlas, mut search) = (Atlas::default(), Search::default());
    let street = atlas.add_map(drawn(&["...", ".#.", "...", ".#.", ".#.", ".#.", "..."]));
    let houses = [(); 2].map(|()| atlas.add_map(drawn(&[".#.", ".#.", ".#.", "..."])));
    for (house, y) in houses.into_iter().zip([1, 6]) {
        for x in [0, 2] {
            doorway(&mut atlas, at(street, x, y), at(house, x, 0));
        }
    }
    let mut doors = |atlas: &Atlas| {
        plan(atlas, &mut search, at(street, 0, 1), at(street, 2, 1), &[]).unwrap().len()
    };
    assert_eq!(doors(&atlas), 0);
    for (tile, expected) in [(Tile::OPEN, 2), (Tile::Wall, 0)] {
        atlas.set_tile(houses[0], Cell::new(1, 0), tile).unwrap();
        assert_eq!(doors(&atlas), expected);
    }
    [0, 2].into_iter().for_each(|y| atlas.block(street, Cell::new(1, y)).unwrap());
    assert_eq!(doors(&atlas), 2);
}

#[test]
fn a_house_takes_under_a_kilobyte() {
    let bytes = |count| street(count, false).0.bytes();
    assert!(bytes(80) - bytes(40) < 40 * 1000);
}

#[test]
fn warm_queries_allocate_nothing() {
    for back_doors in [false, true] {
        let (mut atlas, rooms) = street(150, back_doors);
        let (mut search, mut doors, mut legs) = (Search::default(), Vec::new(), Vec::new());
        let mut trips = |atlas: &Atlas| {
            for (&from, &to) in rooms.iter().zip(rooms.iter().rev()) {
                let mut at = from;
                doors.clear();
                legs.clear();
                atlas.plan(&mut search, WALKER, from, to.into(), |_| true, &mut doors).unwrap();
                for door in doors.iter().map(|&door| atlas.door(door).unwrap()) {
                    atlas.cross(&mut search, WALKER, at, door.from().point, &mut legs).unwrap();
                    at = door.to();
                }
                assert!(atlas.reachable(WALKER, from, to));
                atlas.nearest(&mut search, WALKER, from, &rooms[70..80], |_| true).unwrap();
            }
        };
        for _ in 0..2 {
            trips(&atlas);
            assert_eq!(allocation_counter::measure(|| trips(&atlas)).count_total, 0);
            atlas.block(MapId::from_index(0), Cell::new(2, 2)).unwrap();
        }
    }
}

#[test]
fn threads_share_an_atlas() {
    let (atlas, rooms) = street(60, true);
    let plans = |mut search: Search| {
        rooms.iter().map(|&to| plan(&atlas, &mut search, rooms[7], to, &[])).collect::<Vec<_>>()
    };
    std::thread::scope(|scope| {
        let threads =
            [(); 4].map(|()| Search::default()).map(|search| scope.spawn(move || plans(search)));
        threads
            .into_iter()
            .for_each(|thread| assert_eq!(thread.join().unwrap(), plans(Search::default())));
    });
}

#[test]
fn a_long_chain_of_rooms_does_not_overflow_the_stack() {
    let mut atlas = Atlas::default();
    let rooms: Vec<_> = (0..30_000).map(|_| at(atlas.add_map(drawn(&["."])), 0, 0)).collect();
    rooms.windows(2).for_each(|pair| _ = doorway(&mut atlas, pair[0], pair[1]));
    assert_eq!(
        plan(&atlas, &mut Search::default(), rooms[29_999], rooms[0], &[]).unwrap().len(),
        29_999
    );
}
