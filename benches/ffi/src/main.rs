//! A step of the city of 50,000, with every position and event read, through the C ABI and from Rust.
//!
//! `cargo run --release -p townsfolk-bench-ffi` prints both. The target is for C to cost at most 10%
//! more. The C functions are called through pointers that the compiler cannot see through, as those
//! of a shared library are.

#![allow(unsafe_code)]

use std::{ffi::CString, hint::black_box, ptr, time::Instant};

use townsfolk::{Vec2, What, World};
use townsfolk_ffi::*;
use townsfolk_gen::{City, File};

const CHARACTERS: usize = 50_000;
/// Ten minutes of play: more than a whole round of home, work and shop.
const WARM_UP: usize = 18_000;
/// The two take turns, so that both meet the same load on the machine.
const ROUNDS: usize = 301;
const STEPS: usize = 60;

/// Takes a step, and returns how many trips ended in it.
type Frame = Box<dyn FnMut() -> usize>;

fn from_rust(files: &[File]) -> Frame {
    let builder =
        files.iter().fold(World::builder(), |builder, file| builder.file(&file.path, &*file.text));
    let (mut world, mut positions) = (builder.build().unwrap(), Vec::<Vec2>::new());
    world.set_threads(1);
    Box::new(move || {
        let events = world.step();
        world.positions(&mut positions);
        black_box(&positions);
        events.iter().filter(|event| matches!(event.what, What::Arrived)).count()
    })
}

fn from_c(files: &[File]) -> Frame {
    let check = |result| assert_eq!(result, FolkResult::FolkOk);
    let paths: Vec<_> = files.iter().map(|file| CString::new(&*file.path).unwrap()).collect();
    let file = |(file, path): (&File, &CString)| FolkFile {
        path: path.as_ptr(),
        bytes: file.text.as_ptr(),
        count: file.text.len(),
    };
    let (files, mut world): (Vec<_>, _) =
        (files.iter().zip(&paths).map(file).collect(), ptr::null_mut());
    let mut positions = vec![FolkVec2::default(); CHARACTERS];
    let step = black_box(folk_step as unsafe extern "C" fn(_) -> _);
    let read_events = black_box(folk_events as unsafe extern "C" fn(_, _, _) -> _);
    let read_positions = black_box(folk_positions as unsafe extern "C" fn(_, _, _, _) -> _);
    unsafe {
        let mut def = std::mem::zeroed();
        check(folk_init_world_def(&raw mut def, size_of::<FolkWorldDef>()));
        (def.files, def.file_count, def.threads) = (files.as_ptr(), files.len(), 1);
        check(folk_create_world(&raw const def, &raw mut world));
        Box::new(move || {
            let (mut events, mut count) = (ptr::null(), 0);
            check(step(world));
            check(read_positions(world, positions.as_mut_ptr(), CHARACTERS, ptr::null_mut()));
            check(read_events(world, &raw mut events, &raw mut count));
            let events: &[FolkEvent] = std::slice::from_raw_parts(events, count);
            events.iter().filter(|event| event.kind == FolkEventKind::FolkEventArrived).count()
        })
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    let files = City::new(CHARACTERS as u32).seed(1).files().unwrap();
    let mut sides = [from_rust(&files), from_c(&files)];
    let mut run = |steps: usize| {
        let [rust, c] = sides.each_mut().map(|frame| {
            let started = Instant::now();
            let trips: usize = (0..steps).map(|_| frame()).sum();
            (trips, started.elapsed().as_secs_f64() * 1e6 / steps as f64)
        });
        assert!(rust.0 == c.0 && c.0 > 0, "both run the same city");
        [rust.1, c.1]
    };
    run(WARM_UP);
    let rounds: Vec<_> = (0..ROUNDS).map(|_| run(STEPS)).collect();
    let [rust, c] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
    let ratio = median(rounds.iter().map(|[rust, c]| c / rust).collect());
    println!(
        "Microseconds a step, the median of {ROUNDS} rounds of {STEPS}: Rust {rust:.1}, C {c:.1}"
    );
    println!(
        "C costs {:+.1}%. Target: at most +10%. {}",
        (ratio - 1.0) * 100.0,
        if ratio <= 1.1 { "Met." } else { "MISSED." }
    );
}
