//! How the step of the commuting city grows from 1,000 characters to 1,000,000, beside the baseline,
//! on one thread. Times are the thread's CPU time, with every position read.

use std::hint::black_box;

use cpu_time::ThreadTime;

use crate::{
    baseline::{Baseline, Plan},
    chart,
    setting::{Side, WARM_UP, berlin, city, load, row},
};

const SIZES: [usize; 6] = [1_000, 10_000, 50_000, 150_000, 500_000, 1_000_000];
/// The baseline would take an hour to warm a large city up. So each of those is filled with copies
/// of the characters of a warm one of this size, taken at different times.
const SAMPLE: usize = 10_000;
/// The sides take turns, so that both meet the machine in the same moods.
const ROUNDS: usize = 6;

/// The mean milliseconds of so many steps.
fn time(side: &mut impl Side, steps: usize) -> f64 {
    let mut positions = Vec::new();
    side.step(&mut positions);
    let started = ThreadTime::now();
    for _ in 0..steps {
        side.step(&mut positions);
        black_box(&positions);
    }
    started.elapsed().as_secs_f64() * 1e3 / steps as f64
}

pub fn run(chart: Option<&String>) {
    let streets = berlin();
    let plan = Plan::of(&load(&city(&streets, SAMPLE)));
    let config = plan.sweep();
    let warm = |characters| {
        let mut baseline = Baseline::new(&plan, config, characters);
        time(&mut baseline, WARM_UP);
        baseline
    };
    let (mut small, mut sample) = (warm(SIZES[0]), warm(SAMPLE));
    let mut large = Baseline::new(&plan, config, 0);

    println!("\nMean step in ms");
    row("characters", "townsfolk", "baseline", "times as fast");
    let figures = SIZES.map(|size| {
        let mut ours = load(&city(&streets, size));
        ours.run(WARM_UP as u64, |_| {});
        while size >= SAMPLE && large.characters() < size {
            time(&mut sample, 100);
            large.copy_from(&sample);
        }
        let baseline = if size < SAMPLE { &mut small } else { &mut large };
        let steps = (10_000_000 / size).clamp(20, 600);
        let rounds = [(); ROUNDS].map(|()| [time(&mut ours, 600), time(baseline, steps)]);
        let [ours, theirs] =
            [0, 1].map(|side| rounds.iter().map(|round| round[side]).sum::<f64>() / ROUNDS as f64);
        let target = match size {
            50_000 => "; at least 40",
            500_000 => "; at least 25",
            _ => "",
        };
        let ratio = format!("{:.1}{target}", theirs / ours);
        row(&size.to_string(), &format!("{ours:.4}"), &format!("{theirs:.3}"), &ratio);
        [size as f64, ours, theirs]
    });
    let growth = format!("{:.1}", figures[4][1] / figures[2][1]);
    row("500,000 characters over 50,000", &growth, "", "at most 20");
    if let Some(file) = chart {
        chart::draw(file, &figures).unwrap();
    }
}
