//! The city with everything on, beside the baseline that only commutes: characters with minds, as
//! many carriers, and a wall built or removed every second. Every position is read after each step.

use std::{hint::black_box, time::Instant};

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use townsfolk::{Area, EventFilter, IVec2, Vec2, World};
use townsfolk_gen::City;

use crate::{
    baseline::{Baseline, Plan},
    setting::{Side, berlin, city, load, row},
};

const HOUR: usize = 1_800;

/// A world, and a player who builds on its streets.
struct Building {
    world: World,
    dice: Xoshiro256PlusPlus,
    walls: Vec<IVec2>,
    carriers: Vec<Vec2>,
}

impl Building {
    /// Two game hours in, by when the carriers flow steadily.
    fn new(city: City, count: usize, threads: usize) -> Self {
        let mut world = load(&city.minds().economy(count as u32));
        world.set_threads(threads);
        world.run(2 * HOUR as u64, |_| {});
        Self::on(world)
    }

    fn on(mut world: World) -> Self {
        world.set_event_filter(EventFilter::default().kinds(&[]));
        let dice = Xoshiro256PlusPlus::seed_from_u64(1);
        Self { world, dice, walls: Vec::new(), carriers: Vec::new() }
    }

    /// With even odds, removes one of its walls or builds one on any open cell.
    fn build_or_remove(&mut self) {
        let streets = self.world.map("streets").unwrap();
        let mut below = |bound: usize| self.dice.next_u32() as usize % bound;
        let (cell, tile) = if !self.walls.is_empty() && below(2) == 0 {
            (self.walls.swap_remove(below(self.walls.len())), "floor")
        } else {
            let cells = std::iter::repeat_with(|| IVec2::new(below(512) as i32, below(512) as i32));
            let mut open = cells.filter(|&cell| self.world.tile(streets, cell) == Some("floor"));
            self.walls.extend(open.next());
            (self.walls[self.walls.len() - 1], "wall")
        };
        self.world.set_tiles(Area::new(streets, cell, cell), tile).unwrap();
    }
}

impl Side for Building {
    fn step(&mut self, positions: &mut Vec<Vec2>) -> usize {
        if self.world.tick().is_multiple_of(self.world.ticks_per_second().into()) {
            self.build_or_remove();
        }
        let trips = Side::step(&mut self.world, positions);
        self.world.carrier_positions(&mut self.carriers);
        black_box(&self.carriers);
        trips
    }
}

/// The mean milliseconds of so many steps, by the wall clock.
fn time(side: &mut impl Side, steps: usize) -> f64 {
    let (mut positions, started) = (Vec::new(), Instant::now());
    for _ in 0..steps {
        side.step(&mut positions);
        black_box(&positions);
    }
    started.elapsed().as_secs_f64() * 1e3 / steps as f64
}

/// Times a whole day on one thread.
pub fn run(has_baseline: bool) {
    const COUNT: usize = 50_000;
    let streets = &berlin();
    let (mut ours, started) = (Building::new(city(streets, COUNT), COUNT, 1), Instant::now());
    ours.world.time_stages(move || started.elapsed().as_secs_f64() * 1e3);
    let mean = time(&mut ours, 24 * HOUR);
    let (carriers, walls) = (ours.carriers.len(), ours.walls.len());
    println!("{COUNT} characters, and in the end {carriers} carriers and {walls} new walls");
    for stage in ours.world.stage_costs() {
        row(stage.name, &format!("{:.3}", stage.total / (24 * HOUR) as f64), "", "");
    }
    row("mean step, ms", &format!("{mean:.3}"), "", "");
    if !has_baseline {
        return;
    }
    let plan = Plan::of(&load(&city(streets, COUNT)));
    let mut baseline = Baseline::new(&plan, plan.sweep(), COUNT);
    time(&mut baseline, 10 * HOUR);
    let theirs = time(&mut baseline, 2 * HOUR);
    row("mean step of commuters, ms", "", &format!("{theirs:.3}"), "");
    row("times as fast as the baseline", &format!("{:.2}", theirs / mean), "", "at least 2");
}

/// Takes the same steps, as all leave for work, in two copies of a world: one on one thread and one on
/// two. They take turns, so that both meet the machine in the same moods. The streets are generated,
/// so that they grow with the economy.
pub fn compare_threads(count: usize) {
    const TURN: usize = 60;
    let (city, clock) = (City::new(count as u32).seed(1), Instant::now());
    let start = Building::new(city.clone(), count, 0).world.save();
    let mut sides = [1, 2].map(|threads| {
        let mut world = load(&city.clone().minds().economy(count as u32));
        world.restore(&start).unwrap();
        world.set_threads(threads);
        let mut side = Building::on(world);
        time(&mut side, TURN);
        side.world.time_stages(move || clock.elapsed().as_secs_f64() * 1e3);
        (side, 0.0)
    });
    let turns = (7_500_000 / count).clamp(1, 120);
    for _ in 0..turns {
        sides.iter_mut().for_each(|(side, mean)| *mean += time(side, TURN) / turns as f64);
    }
    let [(one, alone), (two, shared)] = &sides;
    assert_eq!(one.world.hash(), two.world.hash());
    row(&format!("{count} of each, ms a step"), "one thread", "two", "");
    for (one, two) in one.world.stage_costs().iter().zip(two.world.stage_costs()) {
        let [first, second] =
            [one.total, two.total].map(|total| format!("{:.3}", total / (turns * TURN) as f64));
        row(one.name, &first, &second, "");
    }
    row("in all", &format!("{alone:.3}"), &format!("{shared:.3}"), "");
    let target = if count < 500_000 { "at least 1" } else { "at least 1.5" };
    row("times as fast", "", &format!("{:.2}", alone / shared), target);
}
