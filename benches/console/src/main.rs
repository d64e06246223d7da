//! Makes 500 and 5,000 maps by one script, exports them, and walks through the exported world.
//!
//! `cargo run --release -p townsfolk-bench-console [MAPS]...` prints the table. The target is for
//! ten times the maps to take at most 15 times as long.

use std::time::Instant;

use townsfolk::World;
use townsfolk_console::Console;

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

const SCRIPT: &str = include_str!("../../../crates/console/tests/console/corridor.txt");
const STAGES: [&str; 5] = ["script", "export", "load", "walk", "all"];
const RUNS: usize = 7;

/// The milliseconds of each stage.
fn measure(maps: u64) -> Fallible<[f64; 5]> {
    let (folder, mut console) = (tempfile::tempdir()?, Console::new());
    let (mut world, script) = (console.build()?, folder.path().join("script"));
    let started = Instant::now();
    let lap = || started.elapsed().as_secs_f64() * 1e3;
    console.run_script(&mut world, &script, &SCRIPT.replace("in 500", &format!("in {maps}")))?;
    let made = lap();
    console.run_script(&mut world, &script, "export out")?;
    let exported = lap();
    let mut world = World::load(folder.path().join("out"))?;
    let loaded = lap();
    world.run(maps * 20, |_| {});
    let walked = lap();
    assert_eq!(world.place("Ada")?, world.place(&format!("room_{maps} 10,6"))?);
    Ok([made, exported - made, loaded - exported, walked - loaded, walked])
}

fn main() -> Fallible<()> {
    let asked =
        std::env::args().skip(1).map(|maps| maps.parse()).collect::<Result<Vec<u64>, _>>()?;
    let sizes = if asked.is_empty() { vec![500, 5000] } else { asked };
    let row = |head: &str, cells: [String; 5]| {
        println!("{head:>12}{}", cells.map(|it| format!("{it:>10}")).concat())
    };
    println!("Milliseconds, the median of {RUNS} runs");
    row("maps", STAGES.map(String::from));
    let mut medians = Vec::new();
    for &maps in &sizes {
        let mut runs = (0..RUNS).map(|_| measure(maps)).collect::<Fallible<Vec<_>>>()?;
        let median: [f64; 5] = std::array::from_fn(|stage| {
            runs.sort_by(|a, b| a[stage].total_cmp(&b[stage]));
            runs[RUNS / 2][stage]
        });
        row(&maps.to_string(), median.map(|ms| format!("{ms:.1}")));
        medians.push(median);
    }
    if let ([few, many], [small, large]) = (&sizes[..], &medians[..]) {
        row("times", std::array::from_fn(|stage| format!("{:.1}", large[stage] / small[stage])));
        let target = 1.5 * *many as f64 / *few as f64;
        println!(
            "Target for all: at most {target} times. {}",
            if large[4] / small[4] <= target { "Met." } else { "MISSED." }
        );
    }
    Ok(())
}
