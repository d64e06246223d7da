//! The routing of a commuter's whole trip: out of one building, along the streets, into another.

use std::error::Error;
use std::hint::black_box;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use townsfolk_nav::{Atlas, Cell, Door, Grid, Place, ProfileId, Search};

use crate::level::Level;
use crate::{micros_each, timed, verdict};

const BUILDINGS: usize = 2000;
const WALKER: ProfileId = ProfileId::DEFAULT;

pub fn run(streets: &Level) -> Result<(), Box<dyn Error>> {
    println!(
        "Trips between random rooms of {BUILDINGS} buildings on {}: a plan and three crossings.\n",
        streets.name
    );
    for (with_back_door, trips) in [(0, 200_000), (20, 20_000), (BUILDINGS, 300)] {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut atlas, rooms) = town(streets, with_back_door, &mut random)?;
        let ((), prepare) = timed(|| atlas.prepare());
        let (mut search, mut doors, mut legs, mut turns) =
            (Search::default(), Vec::new(), Vec::new(), 0);
        let (outcome, time) = timed(|| -> Result<(), Box<dyn Error>> {
            for _ in 0..trips {
                let [mut at, goal] =
                    [(); 2].map(|()| rooms[random.next_u32() as usize % rooms.len()]);
                doors.clear();
                legs.clear();
                atlas.plan(&mut search, WALKER, at, goal.into(), |_| true, &mut doors)?;
                for door in doors.iter().filter_map(|&door| atlas.door(door)) {
                    atlas.cross(&mut search, WALKER, at, door.from().point, &mut legs)?;
                    at = door.to();
                }
                atlas.cross(&mut search, WALKER, at, goal.point, &mut legs)?;
                turns += black_box(&legs).len();
            }
            Ok(())
        });
        outcome?;
        let each = micros_each(time, trips);
        println!(
            "{with_back_door:>5} with a back door: {each:>8.2} µs a trip, {:.1} legs, prepared in {:.0} ms, {:.1} MB{}",
            turns as f64 / trips as f64,
            prepare.as_secs_f64() * 1e3,
            atlas.bytes() as f64 / 1e6,
            if with_back_door == 0 {
                format!("; target 5 µs or less: {}", verdict(each <= 5.0))
            } else {
                String::new()
            },
        );
    }
    Ok(())
}

/// The streets with buildings of 12 by 10 cells, a wall across each, and a few places in each.
fn town(
    streets: &Level,
    with_back_door: usize,
    random: &mut impl Rng,
) -> Result<(Atlas, Vec<Place>), Box<dyn Error>> {
    let mut atlas = Atlas::default();
    let street = atlas.add_map(streets.grid());
    let centre = Place::new(street, streets.rows[streets.rows.len() - 1].0.centre());
    let by_a_wall = |&Cell { x, y }: &Cell| {
        [(1, 0), (0, 1), (-1, 0), (0, -1)].iter().any(|(dx, dy)| streets.cost(x + dx, y + dy) == 0)
    };
    let cells = streets.grid().bounds().cells().filter(by_a_wall);
    let fronts: Vec<_> =
        cells.filter(|cell| atlas.connected(WALKER, centre, cell.centre())).collect();
    let mut rooms = Vec::new();
    for building in 0..BUILDINGS {
        let inside = atlas.add_map(Grid::from_fn(12, 10, |cell| cell.y != 4 || cell.x == 8)?);
        let place = |x, y| Place::new(inside, Cell::new(x, y).centre());
        rooms.extend([place(1, 1), place(10, 2), place(2, 7), place(9, 6)]);
        let front = random.next_u32() as usize % (fronts.len() - 1);
        let mut doorways = vec![(fronts[front], place(5, 9))];
        if building < with_back_door {
            let gap = |cell: &&Cell| {
                ((cell.x - fronts[front].x).abs() + (cell.y - fronts[front].y).abs() - 8).abs()
            };
            doorways.extend(fronts.iter().min_by_key(gap).map(|&back| (back, place(5, 0))));
        }
        for (cell, place) in doorways {
            let door = Door::new(Place::new(street, cell.centre()), place);
            atlas.add_door(door)?;
            atlas.add_door(door.reversed())?;
        }
    }
    Ok((atlas, rooms))
}
