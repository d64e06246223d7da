//! `townsfolk run`.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use townsfolk::World;
use townsfolk_console::stand_in_for_host;

use super::{
    event_log::EventLog,
    film::Film,
    load,
    picture::{Scope, Sheet},
    story::Story,
    totals,
    trails::Trails,
};
use crate::{
    files,
    output::{Output, note, progress},
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("totals").multiple(true))]
#[command(group = clap::ArgGroup::new("pictures").multiple(true))]
#[command(group = clap::ArgGroup::new("checks").multiple(true))]
pub struct Args {
    /// A world's folder, or its one file
    world: PathBuf,
    #[command(flatten)]
    access: super::Access,
    /// How many steps to take, from where the world stands
    #[arg(long, value_name = "N", conflicts_with = "duration")]
    ticks: Option<u64>,
    /// How long to run: 90s is playing time; 10min, 8h and 2d are on the game clock
    #[arg(long = "for", value_name = "TIME", default_value = "1h", value_parser = duration)]
    duration: String,
    /// The key of all randomness, instead of the world's own
    #[arg(long, value_name = "S", conflicts_with = "load")]
    seed: Option<u64>,
    /// How many threads a step may use; 0 is one for each core
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// Start from a save of this world
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Save the world at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Record the run, for `townsfolk replay`
    #[arg(long, value_name = "FILE", group = "checks")]
    record: Option<PathBuf>,
    /// Check as it runs that no claim, timer, cache or ledger has gone wrong
    #[arg(long, group = "checks")]
    verify: bool,
    /// How often to verify, or to record a hash [default: 20 times in the run; every tick]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "checks")]
    check_every: Option<String>,
    /// Write the events as JSON Lines
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Draw the world at the end
    #[arg(long, value_name = "FILE", group = "pictures")]
    png: Option<PathBuf>,
    /// Record the run as an animated GIF
    #[arg(long, value_name = "FILE", group = "pictures")]
    gif: Option<PathBuf>,
    /// How many frames the GIF has, at 12.5 a second
    #[arg(long, value_name = "N", default_value_t = 200, requires = "gif")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=10_000))]
    frames: u64,
    /// The greatest width of the pictures [default: 1400, and 900 for the GIF]
    #[arg(long, value_name = "PIXELS", requires = "pictures")]
    #[arg(value_parser = clap::value_parser!(u16).range(420..=4000))]
    width: Option<u16>,
    /// In the pictures, show this map alone [default: all]
    #[arg(long, value_name = "NAME", requires = "pictures")]
    map: Vec<String>,
    /// In the pictures, tint the maps with this layer alone [default: all]
    #[arg(long, value_name = "NAME", requires = "pictures")]
    layer: Vec<String>,
    /// Write totals over time as CSV
    #[arg(long, value_name = "FILE", group = "totals")]
    stats: Option<PathBuf>,
    /// Draw totals over time as a PNG
    #[arg(long, value_name = "FILE", group = "totals")]
    chart: Option<PathBuf>,
    /// What to total: a bin, a layer, a kind to count, or such as wood.made [default: resources and layers]
    #[arg(long, value_name = "WHAT", requires = "totals")]
    track: Vec<String>,
    /// How often to take the totals [default: 200 times in the run]
    #[arg(long, value_name = "TIME", value_parser = duration, requires = "totals")]
    every: Option<String>,
    /// Explain a character, a unit or a door at the end, by its name, its kind or a label such as "hen #12"
    #[arg(long, value_name = "NAME")]
    why: Vec<String>,
}

/// A misspelt duration is bad usage, so it is tried on an empty world before the real one loads.
fn duration(text: &str) -> Result<String> {
    World::from_toml("maps.any.size = '1x1'")?.ticks_in(text)?;
    Ok(text.into())
}

pub fn run(args: &Args) -> Result<Output> {
    let builder = args.access.builder().folder(&args.world);
    let mut world = load(&args.seed.into_iter().fold(builder, |builder, s| builder.seed(s)))?;
    world.set_threads(args.threads);
    let mut reset = Vec::new();
    if let Some(path) = &args.load {
        let failed = || format!("cannot load {}", path.display());
        reset = world.restore(&std::fs::read(path).with_context(failed)?).with_context(failed)?;
        reset.iter().for_each(|what| note(format_args!("warning: {what}")));
    }
    let ticks = args.ticks.map_or_else(|| world.ticks_in(&args.duration), Ok)?;
    let first_of_kind = |name| world.find_all(&world.query(name).ok()?).first().copied();
    let asked = args
        .why
        .iter()
        .map(|name| world.find(name).or_else(|error| first_of_kind(name).ok_or(error)));
    let asked = asked.collect::<Result<Vec<_>, _>>()?;
    let scope = Scope::named(&world, &args.map, &args.layer)?;
    let sheet = |world: &World, trails: &Trails, width| {
        Sheet::new(world, &scope, trails, args.width.unwrap_or(width))
    };
    let film = |path| (path, Film::new(sheet(&world, &Trails::default(), 900), ticks, args.frames));
    let mut film = args.gif.as_ref().map(film);
    film.iter_mut().try_for_each(|(_, film)| film.follow(&world, &[]))?;
    let wants_totals = args.stats.is_some() || args.chart.is_some();
    let mut totals = wants_totals.then(|| totals::follow(&world, &args.track)).transpose()?;
    let every =
        args.every.as_ref().map_or(Ok(ticks.div_ceil(200)), |time| world.ticks_in(time))?.max(1);
    let mut log = args.events.as_deref().map(EventLog::create).transpose()?;
    let mut trails = args.png.as_ref().map(|path| (path, Trails::new(&world)));
    let (mut story, mut times) = (Story::new(&world), StepTimes::default());

    let check_every = args.check_every.as_ref().map(|time| world.ticks_in(time)).transpose()?;
    let verify_every = check_every.unwrap_or(ticks.div_ceil(20)).max(1);
    let mut spare =
        args.verify.then(|| args.access.builder().folder(&args.world).build()).transpose()?;
    if args.record.is_some() {
        world.start_recording(check_every.unwrap_or(1));
    }

    for verb in world.pending_verbs() {
        world.finish_verb(verb.who, verb.ticket, Ok(()))?;
    }
    for done in progress("Running", ticks).wrap_iter(1..=ticks) {
        let started = Instant::now();
        let events = world.step();
        times.add(started.elapsed());
        for event in &events {
            story.add(&world, event);
            log.iter_mut().try_for_each(|log| log.add(&world, event))?;
        }
        stand_in_for_host(&mut world, &events, 1);
        trails.iter_mut().for_each(|(_, trails)| trails.follow(&world, &events));
        film.iter_mut().try_for_each(|(_, film)| film.follow(&world, &events))?;
        if let Some(totals) = totals.as_mut().filter(|_| done % every == 0 || done == ticks) {
            totals.sample(&world)?;
        }
        if let Some(spare) = spare.as_mut().filter(|_| done % verify_every == 0 || done == ticks) {
            let faults = world.verify(spare);
            ensure!(
                faults.is_empty(),
                "the check fails at tick {}:\n{}",
                world.tick(),
                faults.join("\n")
            );
        }
    }
    if let Some((path, replay)) = args.record.as_ref().zip(world.stop_recording()) {
        files::replace(path, &replay.with_source(&args.world.to_string_lossy()).to_bytes())?;
    }
    if let Some((path, totals)) = args.stats.as_ref().zip(totals.as_ref()) {
        files::replace(path, &totals::csv(totals, &world)?)?;
    }
    if let Some((path, totals)) = args.chart.as_ref().zip(totals.as_ref()) {
        files::replace(path, &totals::chart(totals, &world)?)?;
    }

    if let Some(path) = &args.save {
        files::replace(path, &world.save())?;
    }
    log.map(EventLog::finish).transpose()?;
    if let Some((path, trails)) = trails {
        files::replace(path, &sheet(&world, &trails, 1400).still(&world, &trails)?)?;
    }
    if let Some((path, film)) = film {
        files::replace(path, &film.finish()?)?;
    }
    let (mut text, hash) = (story.tell(&world), format!("{:016x}", world.hash()));
    let mut whys = BTreeMap::new();
    for id in asked {
        let (name, why) = (world.label(id).to_string(), world.why(id)?.to_string());
        text += &format!("\n{name}\n  {}\n", why.trim_end().replace('\n', "\n  "));
        whys.insert(name, why);
    }
    text += &format!("\nTick {}, hash {hash}, {:.4} ms a step.", world.tick(), times.mean_ms());
    let ledger = world.ledger().into_iter().map(|a| {
        let entries = [
            ("opening", a.opening),
            ("made", a.made),
            ("used", a.used),
            ("lost", a.lost),
            ("held", a.held),
            ("in_transit", a.in_transit),
        ];
        (
            a.resource.to_string(),
            BTreeMap::from(entries.map(|(name, amount)| (name, amount.to_f64()))),
        )
    });
    let json = json!({
        "tick": world.tick(),
        "time": world.time().to_string(),
        "hash": hash,
        "characters": world.characters().len(),
        "carriers": world.carriers().len(),
        "ledger": ledger.collect::<BTreeMap<_, _>>(),
        "step_ms": times.to_json(),
        "reset": reset,
        "why": whys,
    });
    Ok(Output::new(text, json))
}

/// How long steps took, in memory that does not grow with their number.
#[derive(Default)]
struct StepTimes {
    steps: u64,
    total: Duration,
    longest: Duration,
    /// Steps by their nanoseconds, rounded down to eight significant bits.
    counts: BTreeMap<u64, u64>,
}

impl StepTimes {
    fn add(&mut self, time: Duration) {
        let nanos = time.as_nanos() as u64;
        let dropped = nanos.max(1).ilog2().saturating_sub(7);
        *self.counts.entry(nanos >> dropped << dropped).or_default() += 1;
        (self.steps, self.total) = (self.steps + 1, self.total + time);
        self.longest = self.longest.max(time);
    }

    fn mean_ms(&self) -> f64 {
        self.total.as_secs_f64() * 1e3 / self.steps.max(1) as f64
    }

    fn to_json(&self) -> Value {
        let mut slower = 0;
        let p99 = self.counts.iter().rev().find_map(|(&nanos, count)| {
            slower += count;
            (slower > self.steps / 100).then_some(nanos as f64 / 1e6)
        });
        let max = self.longest.as_nanos() as f64 / 1e6;
        json!({ "mean": self.mean_ms(), "p99": p99.unwrap_or(0.0), "max": max })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_percentile_is_right_to_one_part_in_a_hundred() {
        let mut times = StepTimes::default();
        (1..=1000).for_each(|ms| times.add(Duration::from_millis(ms)));
        let json = times.to_json();
        assert!((982.0..=990.0).contains(&json["p99"].as_f64().unwrap()));
        assert_eq!([&json["mean"], &json["max"]], [500.5, 1000.0]);
    }
}
