//! `cargo run --release -p townsfolk-bench-society -- tribes` times 200 tribes of 100 beside the
//! same characters with no tribes. `-- learning [CHART.svg]` runs the experiment of the manual.
//! Run it from the top of the repository.

mod chart;
mod learning;
mod tribes;

use std::{error::Error, process::ExitCode};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let is_met = match arguments.first().map(String::as_str) {
        Some("tribes") => tribes::run()?,
        Some("learning") => learning::run(arguments.get(1))?,
        None => learning::run(None)? & tribes::run()?,
        Some(other) => return Err(format!("`{other}` is not `tribes` or `learning`").into()),
    };
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
