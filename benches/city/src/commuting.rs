//! The commuting city beside a hand-written baseline, on one thread.

use std::{hint::black_box, time::Instant};

use allocation_counter::measure;
use criterion::Criterion;
use townsfolk::Vec2;

use crate::{
    baseline::{Baseline, Plan},
    setting::{Side, WARM_UP, berlin, city, load, row},
};

const CHARACTERS: usize = 50_000;
/// Two minutes of play.
const TIMED: usize = 3_600;

/// A side in its steady state.
struct Warm<S> {
    side: S,
    positions: Vec<Vec2>,
    /// Its live heap, without the host's list of positions.
    bytes: f64,
}

struct Figures {
    mean_ms: f64,
    p99_ms: f64,
    trips: usize,
    allocations: u64,
}

impl<S: Side> Warm<S> {
    fn new(characters: usize, make: impl FnOnce(usize) -> S) -> Self {
        let (mut side, mut positions) = (None, Vec::with_capacity(characters));
        let heap = measure(|| {
            let side = side.insert(make(characters));
            (0..WARM_UP).for_each(|_| _ = side.step(&mut positions));
        });
        assert_eq!(positions.len(), characters);
        Self { side: side.unwrap(), positions, bytes: heap.bytes_current as f64 }
    }

    fn step(&mut self) -> usize {
        let trips = self.side.step(&mut self.positions);
        black_box(&self.positions);
        trips
    }

    fn time(&mut self) -> Figures {
        let (mut times, mut trips) = (Vec::with_capacity(TIMED), 0);
        let heap = measure(|| {
            for _ in 0..TIMED {
                let started = Instant::now();
                trips += self.step();
                times.push(started.elapsed().as_secs_f64() * 1e3);
            }
        });
        times.sort_by(f64::total_cmp);
        let (mean_ms, p99_ms) = (times.iter().sum::<f64>() / TIMED as f64, times[TIMED * 99 / 100]);
        Figures { mean_ms, p99_ms, trips, allocations: heap.count_total }
    }

    /// The rows that both sides have.
    fn column(&self, figures: &Figures, empty: &Self) -> [String; 6] {
        [
            format!("{:.4}", figures.mean_ms),
            format!("{:.2}", figures.p99_ms / figures.mean_ms),
            figures.trips.to_string(),
            format!("{:.0}", (self.bytes - empty.bytes) / self.positions.len() as f64),
            format!("{:.1}", empty.bytes / 1e6),
            figures.allocations.to_string(),
        ]
    }
}

pub fn run(has_baseline: bool) {
    let streets = berlin();
    let warm = |characters| Warm::new(characters, |count| load(&city(&streets, count)));
    let mut ours = warm(CHARACTERS);
    let (before, figures, after) = (ours.side.work(), ours.time(), ours.side.work());
    let late = (after.late_routes - before.late_routes) as f64;
    let prompt = 100.0 * (1.0 - late / (after.routes - before.routes) as f64);
    let column = ours.column(&figures, &warm(0));

    let (mut theirs, mut ratio) = (<[String; 6]>::default(), None);
    if has_baseline {
        let plan = Plan::of(&ours.side);
        let config = plan.sweep();
        println!("The baseline uses {config:?}");
        let warm = |characters| Warm::new(characters, |count| Baseline::new(&plan, config, count));
        let mut baseline = warm(CHARACTERS);
        let slower = baseline.time();
        theirs = baseline.column(&slower, &warm(0));
        ratio = Some(slower.mean_ms / figures.mean_ms);

        // It keeps each run's distribution, and says whether the next differs.
        let mut criterion = Criterion::default();
        criterion.bench_function("city/townsfolk", |bencher| bencher.iter(|| ours.step()));
        criterion.bench_function("city/baseline", |bencher| bencher.iter(|| baseline.step()));
    }

    println!("\n{CHARACTERS} characters, one thread, {TIMED} steps after {WARM_UP} of warm-up");
    row("", "townsfolk", "baseline", "target");
    let rows = [
        ("mean step, ms", ""),
        ("99th percentile over mean", "at most 3"),
        ("trips", ""),
        ("bytes a character", "at most 400"),
        ("shared MB, with no characters", ""),
        ("allocations", "0"),
    ];
    for ((name, target), (ours, theirs)) in rows.into_iter().zip(column.iter().zip(&theirs)) {
        row(name, ours, theirs, target);
    }
    row("routes found within a second, %", &format!("{prompt:.2}"), "", "at least 99");
    if let Some(ratio) = ratio {
        row("times as fast as the baseline", &format!("{ratio:.1}"), "", "at least 40");
    }
}
