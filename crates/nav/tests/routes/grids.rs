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
    assert!(atlas.is_prepared(map), "an edit that changes nothing costs nothing");
    atlas.block(map, Cell::new(0, 0)).unwrap();
    assert!(!atlas.is_prepared(map) && expanded(&atlas) > 0);
    atlas.prepare_map(map);
    assert_eq!(expanded(&atlas), 0);
    atlas.unprepare_map(map);
    assert!(expanded(&atlas) > 0);
}

#[test]
fn thinly_scattered_walls_get_no_index() {
    let mut dice = crate::model::Dice::new(1);
    let (mut atlas, map, _) = alone(Grid::from_fn(200, 200, |_| !dice.one_in(50)).unwrap());
    atlas.prepare();
    assert!(atlas.is_prepared(map) && atlas.bytes() < 5 * 200 * 200);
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
        assert_eq!(refused.unwrap_err(), NavError::GridSize { width, height });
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
        atlas.expect(&stops.iter().map(|&stop| (WALKER.into(), stop)).collect::<Vec<_>>());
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
