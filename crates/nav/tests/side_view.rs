//! Side views: what bodies can do, held against plain Dijkstra and a plain physics loop.

use std::collections::{BTreeMap, BTreeSet};

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use townsfolk_nav::{
    Cell, Cost, Move, NavError, Point, Rect, Search, SideProfile, SideRoutes, SideTile, SideView,
    Waypoint,
};

/// Rows between spaces: `#` solid, `-` platform, `H` ladder, `a` the start and `b` the goal.
fn level(rows: &str, profile: SideProfile) -> (SideRoutes, Cell, Cell) {
    let rows: Vec<&[u8]> = rows.split_whitespace().map(str::as_bytes).collect();
    let letter = |cell: Cell| rows[cell.y as usize][cell.x as usize];
    let view =
        SideView::from_tiles(rows[0].len() as u32, rows.len() as u32, |cell| match letter(cell) {
            b'#' => SideTile::Solid,
            b'-' => SideTile::Platform,
            b'H' => SideTile::Ladder,
            _ => SideTile::Empty,
        });
    let view = view.unwrap();
    let [from, to] =
        [b'a', b'b'].map(|mark| view.bounds().cells().find(|&c| letter(c) == mark).unwrap());
    (SideRoutes::new(view, profile), from, to)
}

/// The kinds of the legs from `a` to `b`.
fn way(rows: &str, profile: SideProfile) -> String {
    let (routes, from, to) = level(rows, profile);
    let mut legs = Vec::new();
    match routes.cross(&mut Search::default(), from, to, &mut legs) {
        Some(_) => legs.iter().map(|leg| format!("{:?}", leg.kind)).collect::<Vec<_>>().join(" "),
        None => "none".into(),
    }
}

fn body() -> SideProfile {
    SideProfile::default()
}

#[test]
fn a_floor_is_walked_in_one_leg_under_a_ceiling_that_is_high_enough() {
    let hall = "######## #..##..# #a....b# ########";
    assert_eq!(way(hall, body()), "Walk");
    assert_eq!(way(hall, body().height(2)), "none");
    let (routes, from, to) = level(hall, body());
    assert_eq!(routes.cost(&mut Search::default(), from, to), Some(Cost::from_f64(5.0)));
}

#[test]
fn jump_and_reach_are_exactly_what_the_profile_says() {
    for jump in 1..=SideProfile::MAX {
        for reach in [1, 2, 5, SideProfile::MAX] {
            let profile = body().jump(jump).reach(reach);
            // The ledge is the mouth of a tunnel no taller than the body.
            let ledge =
                |high: u32| format!("#### #.b# {} #a## ####", "#.## ".repeat(high as usize - 1));
            assert_eq!(way(&ledge(jump), profile), "Jump", "{profile:?}");
            assert_eq!(way(&ledge(jump + 1), profile), "none", "{profile:?}");
            let hole = |wide: u32| format!("a{0}b #{0}# #{0}#", ".".repeat(wide as usize));
            assert_ne!(way(&hole(reach - 1), profile), "none", "{profile:?}");
            assert_eq!(way(&hole(reach), profile), "none", "{profile:?}");
        }
    }
}

#[test]
fn a_low_ceiling_spoils_a_long_jump() {
    let hole = "#a...b# ##...## ##...##";
    assert_eq!(way(&format!("####### #.....# #.....# {hole}"), body()), "Jump");
    assert_eq!(way(&format!("####### {hole}"), body()), "none");
}

#[test]
fn a_fall_is_limited_and_one_way() {
    let cliff = "#### #a.# ##.# ##.# ##.# ##b# ####";
    assert_eq!(way(cliff, body().fall(4)), "Drop");
    assert_eq!(way(cliff, body().jump(0)), "Drop");
    assert_eq!(way(cliff, body().fall(3)), "none");
    assert_eq!(way("### #a. ##. ##. ##. ##b ###", body().fall(3)), "none", "not in two halves");
    let (routes, top, bottom) = level(cliff, body());
    let mut search = Search::default();
    assert_eq!(routes.cost(&mut search, bottom, top), None);
    assert_eq!(search.work().map_searches, 0);
    assert_eq!(routes.region(top), routes.region(bottom));
    assert_eq!(routes.standing_below(Cell::new(2, 1)), Some(bottom));
    assert_eq!(routes.standing_below(Cell::new(2, 0)), None);
}

#[test]
fn a_step_down_is_a_drop_unless_there_is_a_hole() {
    let air = "......... ......... ......... a........";
    assert_eq!(way(&format!("{air} ###.....b #########"), body()), "Walk Drop Walk");
    assert_eq!(way(&format!("{air} ###.....b ###...###"), body()), "Walk Jump Walk");
}

#[test]
fn platforms_and_ladders_are_passed_as_the_profile_allows() {
    assert_eq!(way("#.# #b# #-# #a# ###", body()), "Jump");
    let down = "### #a# #-# #.# #-# #b# ###";
    assert_eq!(way(down, body()), "Drop Drop");
    assert_eq!(way(down, body().drops_through(false)), "none");
    let tower = "##### #..b# ##H## ##H## ##H## ##H## ##H## #aH.# #####";
    assert_eq!(way(tower, body().jump(0)), "Walk Climb Walk");
    assert_eq!(way(tower, body().climb(f64::INFINITY)), "none");
    let (routes, from, to) = level(tower, body().jump(0).climb(2.0));
    assert_eq!(routes.cost(&mut Search::default(), from, to), Some(Cost::from_f64(14.0)));
}

#[test]
fn openings_are_ends_of_a_way_and_never_stepping_stones() {
    assert_eq!(way("#a..# ##.## ##b##", body()), "Drop");
    assert_eq!(way("#.b.# #...# #.a.# #####", body()), "Jump");
    assert_eq!(way("#.a.# #...# #.b.# #####", body()), "Drop");
    assert_eq!(way("#b..# ##.## ##a## ##.##", body()), "Jump");
    assert_eq!(way("#b..# ##.## ##.## ##a##", body()), "none");
    assert_eq!(way("......... a.......b #.......#", body()), "none");
}

#[test]
fn bad_input_is_refused_or_harmless() {
    let refused = SideView::from_tiles(0, 3, |_| SideTile::Empty);
    assert!(matches!(refused, Err(NavError::GridSize { width: 0, height: 3, .. })));
    let (mut routes, from, to) = level("ab ##", body());
    for far in [Cell::new(i32::MIN, i32::MAX), Cell::new(i32::MAX, i32::MIN), Cell::new(0, -1)] {
        let edits = [(to, SideTile::Solid), (far, SideTile::Solid)];
        assert_eq!(routes.set_tiles(&edits), Err(NavError::Outside(far)));
        assert!(
            routes.connected(from, to)
                && !routes.connected(from, far)
                && !routes.connected(far, to)
        );
        assert_eq!(routes.moves(far).count(), 0);
        for cost in [Cost::ZERO, Cost::from_units(3000), Cost::MAX] {
            let leg = Waypoint::new(far.centre(), cost, Move::Jump);
            assert!(!routes.is_walkable(from, leg));
            assert_ne!(leg.position(Point::new(i32::MAX, i32::MAX), 0, 2), leg.point);
            assert_eq!(leg.position(from.centre(), u64::MAX, u64::MAX), leg.point);
        }
    }
}

struct Dice(Xoshiro256PlusPlus);

/// A profile's numbers, for the physics loop.
#[derive(Clone, Copy, Debug)]
struct Body {
    height: i32,
    jump: i32,
    reach: i32,
    fall: i32,
    climbs: bool,
    drops_through: bool,
}

impl Dice {
    fn below(&mut self, end: u32) -> i32 {
        (self.0.next_u32() % end) as i32
    }

    fn tile(&mut self, clutter: u32) -> SideTile {
        match self.below(clutter) {
            0..=3 => SideTile::Solid,
            4 => SideTile::Platform,
            5 => SideTile::Ladder,
            _ => SideTile::Empty,
        }
    }

    fn cell(&mut self, view: &SideView) -> Cell {
        Cell::new(self.below(view.width()), self.below(view.height()))
    }

    fn level(seed: u64) -> (Self, SideRoutes, Body) {
        let mut dice = Self(Xoshiro256PlusPlus::seed_from_u64(seed));
        let [width, height, clutter] =
            [(1, 22), (1, 16), (12, 40)].map(|(least, more)| least + dice.below(more) as u32);
        let mut view = SideView::from_tiles(width, height, |_| dice.tile(clutter)).unwrap();
        let top = dice.cell(&view);
        for y in top.y..(top.y + 5).min(height as i32) {
            view.set_tile(Cell::new(top.x, y), SideTile::Ladder).unwrap();
        }
        let body = Body {
            height: 1 + dice.below(5) / 2,
            jump: dice.below(6),
            reach: 1 + dice.below(7),
            fall: dice.below(18),
            climbs: dice.below(4) > 0,
            drops_through: dice.below(2) > 0,
        };
        let profile = (SideProfile::default().height(body.height as u32).fall(body.fall as u32))
            .jump(body.jump as u32)
            .reach(body.reach as u32)
            .climb(if body.climbs { 1.25 } else { f64::INFINITY })
            .drops_through(body.drops_through);
        (dice, SideRoutes::new(view, profile), body)
    }
}

fn dijkstra(routes: &SideRoutes, from: Cell) -> BTreeMap<Cell, Cost> {
    let (mut best, mut open) = (BTreeMap::new(), BTreeSet::from([(Cost::ZERO, from)]));
    while let Some((cost, cell)) = open.pop_first() {
        if *best.entry(cell).or_insert(cost) == cost {
            open.extend(routes.moves(cell).map(|leg| (cost + leg.cost, leg.point.cell())));
        }
    }
    best
}

#[test]
fn every_answer_agrees_with_dijkstra_on_a_fresh_map_after_edits() {
    let (mut search, mut crossed) = (Search::default(), 0);
    for seed in 0..120 {
        let (mut dice, mut routes, _) = Dice::level(seed);
        let cells: Vec<Cell> = routes.view().bounds().cells().collect();
        for _ in 0..6 {
            let edits: Vec<_> =
                (0..=dice.below(3)).map(|_| (dice.cell(routes.view()), dice.tile(9))).collect();
            routes.set_tiles(&edits).unwrap();
            let fresh = SideRoutes::new(routes.view().clone(), routes.profile());
            assert!(
                cells.iter().all(|&cell| routes.moves(cell).eq(fresh.moves(cell))),
                "seed {seed}"
            );

            let from = dice.cell(routes.view());
            let mut best = dijkstra(&fresh, from);
            if routes.region(from).is_none() {
                assert!(best.len() == 1 && !routes.can_stand(from), "seed {seed}");
                best.clear();
            }
            let mut costs = Vec::new();
            routes.costs(&mut search, from, &cells, &mut costs);
            for (&to, cost) in cells.iter().zip(costs) {
                let expected = best.get(&to).copied();
                let mut legs = Vec::new();
                assert_eq!(cost, expected, "seed {seed}");
                assert_eq!(routes.connected(from, to), expected.is_some(), "seed {seed}");
                assert_eq!(routes.cross(&mut search, from, to, &mut legs), expected, "seed {seed}");
                let Some(cost) = expected else { continue };
                assert_eq!(legs.iter().map(|leg| leg.cost).sum::<Cost>(), cost);
                assert!(
                    routes.lower_bound(from, to) <= cost
                        && routes.region(from) == routes.region(to)
                );
                let end = legs.iter().fold(from, |at, &leg| {
                    assert!(routes.is_walkable(at, leg), "seed {seed}: {at:?} {leg:?}");
                    leg.point.cell()
                });
                assert_eq!(end, to);
                crossed += 1;
            }

            best.retain(|&cell, _| routes.can_stand(cell));
            let corner = dice.cell(routes.view());
            let area = Rect::new(corner, Cell::new(corner.x + 4, corner.y + 3));
            let nearest =
                best.iter().filter(|(cell, _)| area.contains(**cell)).map(|(_, &cost)| cost).min();
            assert_eq!(routes.touches(from, area), nearest.is_some(), "seed {seed}");
            assert_eq!(routes.nearest_in(&mut search, from, area).map(|found| found.1), nearest);
            let (limit, mut near) = (Cost::from_f64(6.0), BTreeMap::new());
            routes.within(&mut search, from, limit, |cell, cost| {
                assert_eq!(near.insert(cell, cost), None)
            });
            best.retain(|_, cost| *cost <= limit);
            assert_eq!(near, best, "seed {seed}");
        }
    }
    assert!(crossed > 5000, "only {crossed} ways were compared");
}

/// Plays a jump or drop as a game would: a box, gravity and collisions, in cells and floats.
///
/// From the leg it takes only what a player controls: left or right, when to leave the ground, and
/// how hard to jump. Gravity follows from the profile, as the manual states it.
fn replay(view: &SideView, body: Body, from: Cell, leg: Waypoint) -> Result<(), String> {
    /// Rounding to 1/256 of a cell and of its time, at the speeds reached here, stays within this.
    const SLACK: f64 = 0.06;
    let time = leg.cost.to_f64();
    let steps = (time * 256.0) as u64;
    let drawn: Vec<(f64, f64)> = (0..=steps)
        .map(|step| leg.position(from.centre(), step, steps))
        .map(|point| (f64::from(point.x) / 256.0, f64::from(point.y) / 256.0 + 0.5))
        .collect();
    let (jump, reach) =
        if body.jump == 0 { (3.0, 4.0) } else { (body.jump.into(), body.reach.into()) };
    let gravity: f64 = 8.0 * (jump + 0.25) / (reach * reach);
    let (mut x, mut feet) = drawn[0];
    let rise = feet - drawn.iter().map(|at| at.1).fold(feet, f64::min);
    let to = leg.point.cell();
    if rise > f64::from(body.jump) + 0.25 || (rise > 0.0) != (leg.kind == Move::Jump) {
        return Err(format!("it rises {rise}"));
    } else if to.y - from.y > body.fall || (to.x - from.x).abs() > body.reach {
        return Err("it goes too far".into());
    }
    let tile = |x: i32, y: i32| view.tile(Cell::new(x, y));
    let is_floor = |x, y| match tile(x, y) {
        SideTile::Ladder => tile(x, y - 1) != SideTile::Ladder,
        other => other != SideTile::Empty,
    };
    let columns =
        |x: f64, slack: f64| (x - 0.375 + slack).floor() as i32..(x + 0.375 - slack).ceil() as i32;
    let bears = |x, y: i32| is_floor(x, y + 1) || body.climbs && tile(x, y) == SideTile::Ladder;
    let (start, end) = (feet, f64::from(to.y + 1));
    // It runs to the edge first if it is still on its take-off's level when it gets there, and
    // taking off at once would not fill its time.
    let in_air = (2.0 * rise / gravity).sqrt() + (2.0 * (rise + end - start) / gravity).sqrt();
    let leaves = if time - in_air > 0.8 { 224 } else { 0 };
    if leaves > 0 && !bears(from.x, from.y) {
        return Err("it runs on air".into());
    }
    let (dt, mut speed, mut landed) = (1.0 / 256.0, -(2.0 * gravity * rise).sqrt(), false);
    for (step, &(drawn_x, drawn_feet)) in drawn.iter().enumerate().skip(1) {
        if (drawn_x - x).abs() > dt {
            return Err("it steers faster than it walks".into());
        }
        x = drawn_x;
        if step > leaves && !landed {
            let before = feet;
            feet += speed * dt + gravity * dt * dt / 2.0;
            speed += gravity * dt;
            let row = before.ceil();
            if speed > 0.0 && feet >= end {
                (feet, landed) = (end, true);
                let on_lip = columns(x, 0.0).contains(&to.x) && bears(to.x, to.y);
                if !on_lip && (x - f64::from(to.x) - 0.5).abs() > SLACK {
                    return Err(format!("it misses its landing, at {x}"));
                }
            } else if feet > row && columns(x, SLACK).any(|x| is_floor(x, row as i32)) {
                let lets_go = step == 1
                    && body.drops_through
                    && tile(from.x, from.y + 1) == SideTile::Platform;
                if !lets_go {
                    return Err(format!("it lands early, at {x}, {row}"));
                }
            }
        }
        let slack = SLACK.max(speed.abs() * 3.0 * dt);
        let rows = (feet - f64::from(body.height) + 0.25 + slack).floor() as i32
            ..(feet - slack).ceil() as i32;
        if columns(x, 0.0).any(|x| rows.clone().any(|y| tile(x, y) == SideTile::Solid)) {
            return Err(format!("it hits a wall at {x}, {feet}"));
        } else if (drawn_feet - feet).abs() > slack {
            return Err(format!("it is drawn at {drawn_feet} but is at {feet}"));
        }
    }
    Ok(())
}

#[test]
fn every_move_survives_a_physics_loop() {
    let mut counts = BTreeMap::<String, u32>::new();
    for seed in 1000..1100 {
        let (_, routes, body) = Dice::level(seed);
        let view = routes.view();
        let tile = |cell: Cell, down: i32| view.tile(Cell::new(cell.x, cell.y + down));
        let fits = |cell| (0..body.height).all(|up| tile(cell, -up) != SideTile::Solid);
        let holds = |cell| {
            tile(cell, 1) != SideTile::Empty || body.climbs && tile(cell, 0) == SideTile::Ladder
        };
        for (from, leg) in
            view.bounds().cells().flat_map(|from| routes.moves(from).map(move |leg| (from, leg)))
        {
            let to = leg.point.cell();
            let on_edge = to.x == 0
                || to.y == 0
                || to.x as u32 == view.width() - 1
                || to.y as u32 == view.height() - 1;
            let adjacent = (to.x - from.x).abs() + (to.y - from.y).abs() == 1;
            let plausible = match leg.kind {
                Move::Walk => adjacent && from.y == to.y && holds(from) && holds(to),
                Move::Climb => {
                    adjacent
                        && body.climbs
                        && tile(if to.y > from.y { to } else { from }, 0) == SideTile::Ladder
                }
                _ => {
                    assert_eq!(
                        replay(view, body, from, leg),
                        Ok(()),
                        "seed {seed}: {body:?} {from:?} {to:?}"
                    );
                    let can_start =
                        holds(from) || from.y as u32 + 2 == view.height() || leg.kind == Move::Drop;
                    can_start && (holds(to) || on_edge)
                }
            };
            assert!(plausible && fits(from) && fits(to), "seed {seed}: {body:?} {from:?} {leg:?}");
            *counts.entry(format!("{:?}", leg.kind)).or_default() += 1;
        }
    }
    assert!(counts.len() == 4 && counts.values().all(|&count| count > 300), "{counts:?}");
}

#[test]
fn a_block_in_the_arc_fails_both_the_check_and_the_physics() {
    let (mut routes, from, to) = level("..... ..... ..... a...b #...# #...#", body());
    let leg = routes.moves(from).find(|leg| leg.point.cell() == to).unwrap();
    let body = Body { height: 1, jump: 3, reach: 4, fall: 9, climbs: true, drops_through: true };
    assert!(routes.is_walkable(from, leg) && replay(routes.view(), body, from, leg).is_ok());
    routes.set_tile(leg.position(from.centre(), 1, 2).cell(), SideTile::Solid).unwrap();
    assert!(!routes.is_walkable(from, leg) && replay(routes.view(), body, from, leg).is_err());
}

#[test]
fn a_query_allocates_nothing_once_its_scratch_has_grown() {
    let (routes, from, to) = level("....... .....b. ..H.--- a.H.... ###..## ###..##", body());
    let (mut search, mut legs, mut costs) = (Search::default(), Vec::new(), Vec::new());
    let mut ask = || {
        legs.clear();
        costs.clear();
        let cost = routes.cross(&mut search, from, to, &mut legs).unwrap();
        routes.costs(&mut search, from, &[to, from], &mut costs);
        assert_eq!(costs, [Some(cost), Some(Cost::ZERO)]);
        assert_eq!(routes.nearest_in(&mut search, from, to.into()), Some((to, cost)));
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}
