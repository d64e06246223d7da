//! How saves and snapshots grow with a city, on one thread. Times are the thread's CPU time.

use std::hint::black_box;

use allocation_counter::measure;
use cpu_time::ThreadTime;
use townsfolk::World;

use crate::setting::{berlin, city, load};

/// The median milliseconds of so many runs.
fn median(runs: usize, mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let started = ThreadTime::now();
        run();
        started.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<_> = (0..runs).map(time).collect();
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

/// A city after two minutes, by when every commuter has set out.
fn busy(characters: usize, has_minds: bool) -> World {
    let city = city(&berlin(), characters);
    let mut world = load(&if has_minds { city.minds() } else { city });
    world.run(3_600, |_| {});
    world
}

fn time_saves() {
    println!("commuters   save ms   load ms      MB   µs a character to save, to load");
    for characters in [50_000, 150_000, 500_000] {
        let mut world = busy(characters, false);
        let (save, hash) = (world.save(), world.hash());
        let saving = median(5, || _ = black_box(world.save()));
        let loading = median(5, || assert_eq!(world.restore(&save), Ok(vec![])));
        assert_eq!(world.hash(), hash);
        let [to_save, to_load] = [saving, loading].map(|ms| ms * 1e3 / characters as f64);
        let size = save.len() as f64 / 1e6;
        println!("{characters:<9}{saving:10.1}{loading:10.1}{size:8.1}{to_save:10.2}{to_load:8.2}");
    }
}

/// As in rollback, the newest snapshot takes the place of the oldest of a few, and dropping that
/// is timed too. The plain copies go round as many buffers, which are already there.
fn time_snapshots(name: &str, mut world: World) {
    const KEPT: usize = 4;
    const RUNS: usize = 41;
    let mut kept = Vec::with_capacity(KEPT);
    let bytes = measure(|| kept.push(world.snapshot())).bytes_current as usize;
    kept.resize_with(KEPT, || world.snapshot());
    let mut turns = (0..KEPT).cycle();
    let mut turn = || turns.next().unwrap();
    let taking = median(RUNS, || kept[turn()] = world.snapshot());
    let rewinding = median(RUNS, || world.rewind(&kept[turn()]).unwrap());
    let (source, mut buffers) = (vec![1_u8; bytes], vec![vec![2_u8; bytes]; KEPT]);
    let copying = median(RUNS, || black_box(&mut buffers[turn()]).copy_from_slice(&source));
    let (size, ratios) = (bytes as f64 / 1e6, [taking / copying, rewinding / copying]);
    println!("{name:<18}{size:6.1}{copying:9.2}{taking:13.2}{rewinding:11.2}   {ratios:.1?}");
}

pub fn run() {
    time_saves();
    println!(
        "\n50,000                MB  copy ms  snapshot ms  rewind ms   over the copy, at most 5"
    );
    time_snapshots("commuters", busy(50_000, false));
    time_snapshots("with minds", busy(50_000, true));
}
