//! `cargo run --release -p townsfolk-bench-story` prints every figure beside its target.
//!
//! Our side is always a whole call of the public API. A scan is hand-written over plain data that is
//! prepared beforehand, and must give the same results. The two sides take turns, and each figure
//! is the median of its rounds, in the thread's CPU time.

mod answers;
mod search;
mod triggers;

use cpu_time::ThreadTime;
use townsfolk::{World, WorldBuilder};

/// Numbers that are the same in every run.
struct Numbers(u64);

impl Numbers {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let started = ThreadTime::now();
    work();
    started.elapsed().as_secs_f64()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn build(what: &str, builder: WorldBuilder) -> World {
    let started = ThreadTime::now();
    let mut world = builder.build().unwrap();
    println!("{what} loads in {:.2} s", started.elapsed().as_secs_f64());
    world.set_threads(1);
    world
}

/// Prints the time of one operation on each side.
fn compare(what: &str, rounds: Vec<[f64; 2]>) {
    let [ours, scan] =
        [0, 1].map(|side| median(rounds.iter().map(|round| round[side] * 1e6).collect()));
    println!("  {what}: {ours:.3} µs, scan {scan:.2} µs: {:.1} times faster", scan / ours);
}

fn main() {
    let all: [(_, fn()); 3] =
        [("answers", answers::run), ("search", search::run), ("triggers", triggers::run)];
    let only = std::env::args().nth(1);
    all.iter()
        .filter(|(name, _)| only.as_ref().is_none_or(|only| only == name))
        .for_each(|(_, run)| run());
}
