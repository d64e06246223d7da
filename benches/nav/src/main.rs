//! Runs townsfolk-nav beside `pathfinding`, `hierarchical_pathfinding` and `grid_pathfinding`.
//!
//! `TOWNSFOLK_DATA=DIR cargo run --release -p townsfolk-bench-nav [-- PART [MAP]]`, where the part
//! is `grids`, `terrain`, `trips` or `all`, and only maps whose names contain `MAP` are run.
//! All times are CPU time on one thread.

mod comparison;
mod finders;
mod level;
mod trips;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use level::Level;

const MAPS: [&str; 10] = [
    "arena",
    "den312d",
    "den520d",
    "brc202d",
    "AR0011SR",
    "Aftershock",
    "16room_000",
    "maze512-4-0",
    "random512-20-0",
    "Berlin_0_512",
];

fn main() -> Result<(), Box<dyn Error>> {
    let data = std::env::var_os("TOWNSFOLK_DATA")
        .ok_or("set TOWNSFOLK_DATA to the folder that holds movingai/")?;
    let folder = PathBuf::from(data).join("movingai");
    let mut args = std::env::args().skip(1);
    let (part, filter) = (args.next().unwrap_or("all".into()), args.next().unwrap_or_default());
    if !["all", "grids", "terrain", "trips"].contains(&&*part) {
        return Err(format!("no part is called {part}: try grids, terrain, trips or all").into());
    }
    let names = MAPS.into_iter().filter(|name| name.contains(&filter));
    let levels = names.map(|name| Level::read(&folder, name)).collect::<Result<Vec<_>, _>>()?;
    if levels.is_empty() {
        return Err(format!("no map's name contains {filter}").into());
    }
    let wanted = |name| part == "all" || part == name;
    if wanted("grids") {
        comparison::grids(&levels);
    }
    if wanted("terrain") {
        comparison::terrain(&levels);
    }
    if wanted("trips") {
        trips::run(&Level::read(&folder, "Berlin_0_512")?)?;
    }
    Ok(())
}

/// What `work` gives, and the CPU time that it takes.
fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = cpu_time::ThreadTime::now();
    let result = work();
    (result, start.elapsed())
}

fn micros_each(time: Duration, count: usize) -> f64 {
    time.as_secs_f64() * 1e6 / count as f64
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}
