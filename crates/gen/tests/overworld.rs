//! What an overworld promises, over seeds and sizes.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{IVec2, Spawn, World};
use townsfolk_gen::{Cell, Ground, Land, Overworld, Rect, Resource};

const RESOURCES: [(Resource, &str); 3] =
    [(Resource::Water, "water"), (Resource::Minerals, "minerals"), (Resource::Lumber, "lumber")];

fn bounds(land: &Land) -> Rect {
    Rect::new(Cell::new(0, 0), Cell::new(land.width() as i32 - 1, land.height() as i32 - 1))
}

fn near(land: &Land, Cell { x, y }: Cell, by: i32) -> impl Iterator<Item = Cell> + use<> {
    let square = Rect::new(Cell::new(x - by, y - by), Cell::new(x + by, y + by));
    square.overlap(bounds(land)).unwrap().cells()
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// A step's cost in whole numbers, with the router's 577/408 for a diagonal.
fn step_cost(land: &Land, from: Cell, to: Cell) -> u64 {
    let length = if from.x != to.x && from.y != to.y { 577.0 } else { 408.0 };
    ((land.road_cost(from) + land.road_cost(to)) * 4.0 * length) as u64
}

fn least_cost(land: &Land, from: Cell, to: Cell) -> u64 {
    let (mut done, mut queue) = (BTreeSet::new(), BinaryHeap::from([Reverse((0, from))]));
    loop {
        let Reverse((cost, cell)) = queue.pop().unwrap();
        if cell == to {
            return cost;
        } else if done.insert(cell) {
            let steps = near(land, cell, 1).filter(|next| !done.contains(next));
            queue.extend(steps.map(|next| Reverse((cost + step_cost(land, cell, next), next))));
        }
    }
}

fn world_of(land: &Land) -> World {
    let files = land.files().into_iter();
    files.fold(World::builder(), |world, file| world.file(&file.path, file.text)).build().unwrap()
}

fn lands() -> impl Strategy<Value = Land> {
    (any::<u64>(), 72..150u32, 72..120u32, 2..8u32).prop_map(|(seed, width, height, towns)| {
        Overworld::new(width, height).seed(seed).towns(towns).spacing(14).generate().unwrap()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn height_decides_water_land_and_mountain(
        seed: u64, deep in 0..20u32, shore in 20..45u32, mountain in 80..=100u32,
    ) {
        let settings = Overworld::new(96, 80).seed(seed).towns(2).levels(deep, shore, mountain);
        let land = settings.generate().unwrap();
        prop_assert!(land == settings.generate().unwrap());
        for cell in bounds(&land).cells() {
            let is_below = |level: u32| land.altitude(cell) < level as f32 / 100.0;
            let fits = match land.wild(cell) {
                Ground::DeepWater => is_below(deep),
                Ground::Water => !is_below(deep),
                Ground::River => !is_below(shore),
                Ground::Mountain | Ground::Snow => !is_below(mountain),
                _ => !is_below(shore) && is_below(mountain),
            };
            prop_assert!(fits);
        }
    }

    #[test]
    fn rivers_run_downhill_to_a_sea_or_lake(land in lands()) {
        prop_assert!(!land.rivers().is_empty());
        for river in land.rivers() {
            prop_assert!(matches!(land.wild(river[river.len() - 1]), Ground::Water | Ground::DeepWater));
            for (&from, &to) in river.iter().zip(&river[1..]) {
                prop_assert_eq!(from.x.abs_diff(to.x) + from.y.abs_diff(to.y), 1);
                prop_assert!(land.altitude(to) <= land.altitude(from));
            }
        }
        let courses = land.rivers().iter().flat_map(|river| &river[..river.len() - 1]).copied();
        let drawn = bounds(&land).cells().filter(|&cell| land.wild(cell) == Ground::River);
        prop_assert_eq!(BTreeSet::from_iter(courses), BTreeSet::from_iter(drawn));
    }

    #[test]
    fn climate_shapes_what_grows(land in lands()) {
        let of = |ground| bounds(&land).cells().filter(|&it| land.wild(it) == ground).collect::<Vec<_>>();
        let rain = |cells: &[Cell]| mean(cells.iter().map(|&cell| land.rain(cell)));
        prop_assert!(rain(&of(Ground::Forest)) > rain(&of(Ground::Grass)));
        prop_assert!(of(Ground::Desert).is_empty() || rain(&of(Ground::Desert)) < rain(&of(Ground::Forest)));
        let latitude = |cell: &Cell| cell.y as f32 / land.height() as f32;
        prop_assert!(of(Ground::Desert).iter().all(|cell| latitude(cell) > 0.4));
        prop_assert!(of(Ground::Tundra).iter().all(|cell| latitude(cell) < 0.4));
        let is_by_a_river = |&cell: &Cell| near(&land, cell, 6).any(|it| land.wild(it) == Ground::River);
        prop_assert!(of(Ground::Marsh).iter().all(is_by_a_river));

        let beside_peaks = |by: i32| {
            let cells = of(Ground::Snow).into_iter().map(|peak| Cell::new(peak.x + by, peak.y));
            rain(&cells.filter(|&cell| bounds(&land).contains(cell)).collect::<Vec<_>>())
        };
        prop_assert!(beside_peaks(6) < beside_peaks(-6), "no rain shadow");
    }

    #[test]
    fn towns_stand_on_land_apart_and_by_resources(land in lands()) {
        let wealth = |cell| -> f32 {
            let amounts = near(&land, cell, 6).flat_map(|it| RESOURCES.map(|(of, _)| land.resource(of, it)));
            amounts.map(f32::from).sum()
        };
        let is_land = |&cell: &Cell| land.wild(cell).is_walkable() && !land.wild(cell).is_water();
        let centres: Vec<_> = land.towns().iter().map(|town| town.centre).collect();
        for (turn, a) in centres.iter().enumerate() {
            prop_assert!(near(&land, *a, 2).all(|cell| is_land(&cell) && land.ground(cell) == Ground::Town));
            prop_assert!(centres[..turn].iter().all(|b| (a.x - b.x).pow(2) + (a.y - b.y).pow(2) >= 14 * 14));
        }
        let anywhere = mean(bounds(&land).cells().step_by(7).filter(is_land).map(wealth));
        prop_assert!(mean(centres.into_iter().map(wealth)) > anywhere);
    }

    #[test]
    fn roads_are_the_cheapest_and_join_all_towns(land in lands()) {
        for (turn, town) in land.towns().iter().enumerate().skip(1) {
            let road = town.road.as_ref().unwrap();
            let (course, start) = (&road.course, land.towns()[..turn][road.from].centre);
            prop_assert_eq!([course[0], course[course.len() - 1]], [start, town.centre]);
            let steps = || course.iter().zip(&course[1..]);
            prop_assert!(steps().all(|(&from, to)| near(&land, from, 1).any(|it| it == *to)));
            let cost: u64 = steps().map(|(&from, &to)| step_cost(&land, from, to)).sum();
            prop_assert_eq!(cost, least_cost(&land, start, town.centre));
            let built = [Ground::Road, Ground::Bridge, Ground::Town, Ground::Gate];
            prop_assert!(course.iter().all(|&cell| built.contains(&land.ground(cell))));
        }
        // So a road crosses water or a mountain only to save a detour many times as long.
        let is_priced = |cell| land.wild(cell).is_walkable() == (land.road_cost(cell) < 20.0);
        prop_assert!(bounds(&land).cells().all(is_priced));
    }

    #[test]
    fn no_town_can_be_reached_out_of_turn(land in lands()) {
        let (mut world, towns) = (world_of(&land), land.towns());
        prop_assert_eq!(world.warnings(), []);
        let rover = world.spawn(Spawn::new("adventurer", &towns[0].name)).unwrap();
        for opened in 0..towns.len() {
            if opened > 0 {
                let key = format!("self.bag[{}_key] = 1", towns[opened].name);
                world.apply_effects(Some(rover), None, &key).unwrap();
            }
            for (turn, town) in towns.iter().enumerate() {
                for goal in [town.name.clone(), format!("{} chest", town.name)] {
                    prop_assert_eq!(world.route(rover, world.place(&goal).unwrap()).is_ok(), turn <= opened);
                }
            }
        }
    }
}

#[test]
fn the_world_runs_and_its_hero_wins_the_crown() {
    let land = Overworld::default().seed(3).generate().unwrap();
    let mut world = world_of(&land);
    for (resource, name) in RESOURCES {
        let layer = world.layer(name).unwrap();
        let held = |cell: Cell| layer.get(IVec2::new(cell.x, cell.y)).unwrap().to_f64();
        assert!(
            bounds(&land)
                .cells()
                .all(|cell| held(cell) == f64::from(land.resource(resource, cell)))
        );
    }
    let lumber = world.total("lumber").unwrap();
    world.skip("1d").unwrap();
    assert_eq!(world.characters().len(), 6 * 6 + 1);
    assert_eq!(world.item(world.character("Hero").unwrap(), "crown").unwrap(), 1.into());
    assert!(world.total("lumber").unwrap() < lumber);
}

#[test]
fn the_most_towns_have_different_names() {
    let land = Overworld::new(256, 200).towns(64).generate().unwrap();
    assert_eq!(BTreeSet::from_iter(land.towns().iter().map(|town| &town.name)).len(), 64);
}

#[test]
fn a_seed_names_one_land_for_good() {
    let centres = |seed| {
        let land = Overworld::new(64, 48).seed(seed).towns(3).generate().unwrap();
        land.towns().iter().map(|town| (town.centre.x, town.centre.y)).collect::<Vec<_>>()
    };
    assert_eq!(centres(1), [(28, 22), (22, 36), (16, 14)]);
    assert_ne!(centres(1), centres(2));
}

#[test]
fn settings_that_cannot_be_met_say_why() {
    let error = |settings: Overworld| settings.generate().unwrap_err().to_string();
    assert!(error(Overworld::new(48, 48).towns(40)).contains("no room for 40 towns"));
    assert!(error(Overworld::new(10, 48)).contains("from 48 to 1024, not 10"));
    assert!(error(Overworld::default().levels(50, 40, 90)).contains("deep water"));
}
