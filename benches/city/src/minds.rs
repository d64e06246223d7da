//! The city with minds beside the baseline that only commutes, on one thread. Times are the thread's
//! CPU time.

use std::hint::black_box;

use allocation_counter::measure;
use cpu_time::ThreadTime;
use townsfolk::{Work, World};

use crate::{
    baseline::{Baseline, Plan},
    setting::{Side, berlin, city, load, row},
};

const CHARACTERS: usize = 50_000;
/// The steps of a game hour, and of a day.
const HOUR: usize = 1_800;
const DAY: usize = 24 * HOUR;

/// The milliseconds of each of so many steps, with every position read.
fn time<S: Side>(side: &mut S, steps: usize, mut after: impl FnMut(&S)) -> Vec<f64> {
    let mut positions = Vec::new();
    let step = |_| {
        let started = ThreadTime::now();
        side.step(&mut positions);
        black_box(&positions);
        let time = started.elapsed().as_secs_f64() * 1e3;
        after(side);
        time
    };
    (0..steps).map(step).collect()
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}

fn p99(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() * 99 / 100]
}

/// A city after its first day, and its live heap.
fn warm(characters: usize) -> (World, f64) {
    let (city, mut world) = (city(&berlin(), characters).minds(), None);
    let heap = measure(|| world.insert(load(&city)).run(DAY as u64, |_| {}));
    (world.unwrap(), heap.bytes_current as f64)
}

pub fn run(has_baseline: bool) {
    let (mut world, bytes) = warm(CHARACTERS);
    let (start, mut work) = (world.tick(), vec![world.work()]);
    let times = time(&mut world, DAY, |world| work.push(world.work()));
    let second = f64::from(world.ticks_per_second());
    let wait = |from: &Work, to: &Work| {
        (to.route_waits - from.route_waits) as f64
            / (to.routes - from.routes).max(1) as f64
            / second
    };
    println!("hour             mean ms  p99 ms  thoughts  plans  routes  mean wait s  longest");
    for (hour, times) in times.chunks(HOUR).enumerate() {
        let work = &work[hour * HOUR..=(hour + 1) * HOUR];
        let each =
            |count: fn(&Work) -> u64| (count(&work[HOUR]) - count(&work[0])) as f64 / HOUR as f64;
        let longest = work.windows(2).map(|step| wait(&step[0], &step[1])).fold(0.0, f64::max);
        println!(
            "{:<16}{:8.3}{:8.3}{:10.1}{:7.1}{:8.1}{:13.2}{longest:9.2}",
            world.time_at(start + (hour * HOUR) as u64).to_string(),
            mean(times),
            p99(times),
            each(|work| work.thoughts),
            each(|work| work.plans),
            each(|work| work.routes),
            wait(&work[0], &work[HOUR]),
        );
    }
    let starved = world.find_all(&world.query("commuter where target.hunger >= 1").unwrap()).len();
    let worst = times.chunks(HOUR).map(p99).fold(0.0, f64::max);
    println!("\n{CHARACTERS} characters with minds, one thread, their second day");
    row("", "townsfolk", "baseline", "target");
    row("mean step, ms", &format!("{:.3}", mean(&times)), "", "");
    row(
        "99th percentile over mean",
        &format!("{:.2}", p99(&times) / mean(&times)),
        "",
        "at most 4",
    );
    row("that of the worst hour", &format!("{:.2}", worst / mean(&times)), "", "at most 4");
    row("longest step, ms", &format!("{:.2}", times.iter().copied().fold(0.0, f64::max)), "", "");
    row(
        "bytes a character",
        &format!("{:.0}", (bytes - warm(0).1) / CHARACTERS as f64),
        "",
        "at most 2048",
    );
    row("characters who starve", &starved.to_string(), "", "");
    if has_baseline {
        let plan = Plan::of(&load(&city(&berlin(), CHARACTERS)));
        let mut baseline = Baseline::new(&plan, plan.sweep(), CHARACTERS);
        let theirs = mean(&time(&mut baseline, 12 * HOUR, |_| {})[10 * HOUR..]);
        row("mean step of commuters, ms", "", &format!("{theirs:.3}"), "");
        row(
            "times as fast as the baseline",
            &format!("{:.1}", theirs / mean(&times)),
            "",
            "at least 4",
        );
    }
}
