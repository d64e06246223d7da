//! What 10,000 triggers that never fire add to a step of the commuting city.

use std::{fmt::Write, hint::black_box};

use townsfolk::{World, WorldBuilder};
use townsfolk_gen::City;

use crate::{Numbers, build, median, seconds};

const CHARACTERS: usize = 50_000;
const TRIGGERS: usize = 10_000;
/// So many of the commuters have a name, and so many cells of the streets are hotspots.
const NAMED: usize = 2_500;
/// Ten minutes of play: more than a whole round of home, work and shop.
const WARM_UP: u64 = 18_000;
const ALARM: &str = "global.alarm > 0";
const ROUNDS: usize = 120;
const STEPS: usize = 60;

/// The city with all that the triggers name, so that both sides have the same things.
fn city() -> WorldBuilder {
    let files = City::new((CHARACTERS - NAMED) as u32).seed(1).files().unwrap();
    let rows = files
        .iter()
        .find_map(|file| file.text.split_once("[maps.streets]\nrows = \"\"\"\n"))
        .unwrap()
        .1;
    let cells = rows.lines().take_while(|row| !row.starts_with('"')).enumerate();
    let open: Vec<_> =
        cells.flat_map(|(y, row)| row.match_indices('.').map(move |(x, _)| (x, y))).collect();
    let (mut numbers, mut more) = (
        Numbers(3),
        "maps.vault.size = '50x50'\nglobals = { alarm = 0, omen = { drift = '1/h' } }\n".to_owned(),
    );
    for at in 0..NAMED {
        let (x, y) = open[numbers.below(open.len())];
        writeln!(
            more,
            "hotspots.spot_{at} = 'streets {x},{y}'\nhotspots.safe_{at} = 'vault {},{}'",
            at % 50,
            at / 50
        )
        .unwrap();
    }
    for at in 0..NAMED {
        let links = "links = { home = 'random home', work = 'random workplace' }";
        writeln!(more, "[[spawn]]\nname = 'n{at}'\nkind = 'commuter'\nat = 'self.home'\n{links}")
            .unwrap();
    }
    files
        .iter()
        .fold(World::builder(), |builder, file| builder.file(&file.path, &*file.text))
        .file("more.toml", more)
}

/// A quarter each: on a bin, on time, on one commuter and a spot, and on anyone, `place` and
/// `more`.
fn scene(place: &str, more: &str) -> String {
    let trigger = |number: usize| {
        let at = number / 4;
        let condition = match number % 4 {
            0 => format!("global.alarm > {at}"),
            1 => format!("global.omen > {} and clock.hour >= 20", 1000 + at),
            2 => format!("n{at} reaches spot_{at} and global.alarm > 0"),
            _ => format!("anyone reaches {place}_{at} and {more}"),
        };
        format!("whenever {condition}: Narrator: Fired.\n")
    };
    (0..TRIGGERS).map(trigger).collect()
}

pub fn run() {
    let sides = [
        ("with none", String::new()),
        ("with none again, to show the noise", String::new()),
        ("with 10000 idle triggers (target: under 5%)", scene("safe", ALARM)),
        ("with those for anyone in the streets", scene("spot", ALARM)),
        ("with those tested for each passer-by", scene("spot", "self.home in vault")),
    ];
    let mut worlds = sides.each_ref().map(|(what, scene)| {
        let mut world = build(&format!("The city {what}"), city().file("all.scene", &**scene));
        world.run(WARM_UP, drop);
        world
    });
    let mut positions = Vec::new();
    let mut time = |world: &mut World| {
        let step = |_| {
            black_box(world.step());
            world.positions(&mut positions);
        };
        seconds(|| (0..STEPS).for_each(step)) / STEPS as f64
    };
    let rounds: Vec<_> = (0..ROUNDS).map(|_| worlds.each_mut().map(&mut time)).collect();
    assert!(
        worlds
            .iter()
            .all(|world| world.scripts().is_empty() && world.work().legs == worlds[0].work().legs)
    );
    println!("A step of {CHARACTERS} commuters, with every position read:");
    for (side, (what, _)) in sides.iter().enumerate() {
        let time = median(rounds.iter().map(|round| round[side] * 1e6).collect());
        let added =
            median(rounds.iter().map(|round| 100.0 * (round[side] / round[0] - 1.0)).collect());
        println!("  {what}: {time:.1} µs, {added:+.1}%");
    }
}
