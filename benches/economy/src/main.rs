//! The economy city beside a hand-written baseline, on one thread.
//!
//! `cargo run --release -p townsfolk-bench-economy [speed] [scale] [memory]` runs the parts named,
//! or all. Times are the thread's CPU time, and a step includes reading every carrier's position.

mod baseline;

use std::hint::black_box;

use baseline::Baseline;
use cpu_time::ThreadTime;
use townsfolk::{EventFilter, World};
use townsfolk_gen::City;

const CARRIERS: u32 = 50_000;
/// Long enough for the flow to be steady.
const WARM_UP: usize = 2400;
/// Two periods of the slowest layer.
const STEPS: usize = 600;

fn city(carriers: u32, most: u32) -> World {
    let files = City::new(0).buildings(3).economy(carriers).files().expect("the streets are large");
    let limit = |most| format!("most_carriers = {most}");
    let add = |files: townsfolk::WorldBuilder, file: townsfolk_gen::File| {
        files.file(&file.path, file.text.replace(&limit(carriers), &limit(most)))
    };
    let mut world = files.into_iter().fold(World::builder(), add).build().expect("the city loads");
    world.set_threads(1);
    world.set_event_filter(EventFilter::default().kinds(&[]));
    world
}

/// The mean and the 99th percentile in milliseconds, and the carriers under way and sent in a step.
struct Figures {
    mean: f64,
    p99: f64,
    carriers: usize,
    sent: f64,
}

/// `step` gives the carriers under way, and how many were ever sent.
fn measure(name: &str, mut step: impl FnMut() -> (usize, u64)) -> Figures {
    let first = (0..WARM_UP).fold(0, |_, _| step().1);
    let (mut times, mut carriers, mut last) = (Vec::new(), 0, first);
    for _ in 0..STEPS {
        let started = ThreadTime::now();
        let (under_way, sent) = step();
        times.push(started.elapsed().as_secs_f64() * 1e3);
        (carriers, last) = (carriers + under_way, sent);
    }
    times.sort_by(f64::total_cmp);
    let figures = Figures {
        mean: times.iter().sum::<f64>() / STEPS as f64,
        p99: times[STEPS * 99 / 100],
        carriers: carriers / STEPS,
        sent: (last - first) as f64 / STEPS as f64,
    };
    let Figures { mean, p99, carriers, sent } = figures;
    println!(
        "{name:<36} {mean:8.3} ms a step, p99 {p99:8.3}; {carriers} carriers, {sent:.1} sent a step"
    );
    figures
}

fn run(mut world: World) -> Figures {
    let mut positions = Vec::new();
    let mut warm = world.work();
    let figures = measure(&format!("townsfolk, {} units", world.units().len()), || {
        if world.tick() == WARM_UP as u64 {
            warm = world.work();
        }
        world.step();
        world.carrier_positions(&mut positions);
        (black_box(&positions).len(), world.work().carriers)
    });
    let work = world.work();
    let [turns, routes, legs] =
        [work.rules - warm.rules, work.routes - warm.routes, work.legs - warm.legs]
            .map(|count| count as f64 / STEPS as f64);
    println!("{:<36} {turns:.0} turns of rules, {routes:.0} routes and {legs:.0} legs a step", "");
    figures
}

/// The heap of the city in steady flow, and its carriers.
fn heap(most: u32) -> (i64, usize) {
    let mut kept = None;
    let counted = allocation_counter::measure(|| {
        kept.insert(city(CARRIERS, most)).run(WARM_UP as u64, |_| {});
    });
    (counted.bytes_current, kept.map_or(0, |world| world.carriers().len()))
}

fn verdict(what: &str, figure: f64, target: &str, met: bool) {
    println!("{what:<36} {figure:8.1}   target {target}: {}", if met { "met" } else { "MISSED" });
}

fn main() {
    let asked: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) =
        asked.iter().find(|part| !["speed", "scale", "memory"].contains(&part.as_str()))
    {
        eprintln!("there is no part `{unknown}`; the parts are speed, scale and memory");
        std::process::exit(2);
    }
    let wants = |part: &str| asked.is_empty() || asked.iter().any(|asked| asked == part);
    if wants("speed") || wants("scale") {
        let ours = run(city(CARRIERS, CARRIERS));
        verdict(
            "p99 step / mean step",
            ours.p99 / ours.mean,
            "at most 4",
            ours.p99 <= 4.0 * ours.mean,
        );
        if wants("speed") {
            let mut baseline = Baseline::of(&city(CARRIERS, CARRIERS), CARRIERS as usize);
            let plain =
                measure(&format!("baseline, {}", baseline.pathfinder()), || baseline.step());
            verdict(
                "times the baseline's speed",
                plain.mean / ours.mean,
                "at least 10",
                plain.mean >= 10.0 * ours.mean,
            );
        }
        if wants("scale") {
            let large = run(city(10 * CARRIERS, 10 * CARRIERS));
            verdict(
                "time at ten times the size",
                large.mean / ours.mean,
                "at most 20",
                large.mean <= 20.0 * ours.mean,
            );
        }
    }
    if wants("memory") {
        let ((with, carriers), (without, _)) = (heap(CARRIERS), heap(0));
        let each = (with - without) as f64 / carriers as f64;
        verdict("bytes a carrier, routes included", each, "at most 256", each <= 256.0);
    }
}
