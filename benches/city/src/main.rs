//! The city in each of its forms, beside a hand-written baseline.
//!
//! `TOWNSFOLK_DATA=DIR cargo run --release -p townsfolk-bench-city -- PART` prints every figure of
//! that part beside its target.

mod baseline;
mod chart;
mod commuting;
mod everything;
mod growth;
mod minds;
mod saves;
mod setting;
mod soak;
mod tree;

use std::process::ExitCode;

const USAGE: &str = "name one of: commuting [alone], growth [CHART.svg], minds [alone], behaviour, \
                     everything [alone], threads [CHARACTERS], saves, soak";

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).collect();
    // `alone` leaves out the baseline, for profiling.
    match *words.iter().map(String::as_str).collect::<Vec<_>>() {
        ["commuting"] | ["commuting", "alone"] => commuting::run(words.len() == 1),
        ["growth"] | ["growth", _] => growth::run(words.get(1)),
        ["minds"] | ["minds", "alone"] => minds::run(words.len() == 1),
        ["behaviour"] => [15, 1].into_iter().for_each(|pace| tree::compare(50_000, pace)),
        ["everything"] | ["everything", "alone"] => everything::run(words.len() == 1),
        ["threads"] => [5_000, 50_000, 500_000].into_iter().for_each(everything::compare_threads),
        ["threads", count] => everything::compare_threads(count.parse().expect(USAGE)),
        ["saves"] => saves::run(),
        ["soak"] => soak::run(),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    }
    ExitCode::SUCCESS
}
