//! A level editor's properties. An input is an object's, as a line of `key=value` for each.
#![no_main]

use townsfolk::{Spawn, World};
use townsfolk_fuzz::{exercise_built, text_target};

const WORLD: &str = r#"
maps = { meadow.ground = "0,0 to 60,60", yard.size = "9x9" }
hotspots = { burrow = "meadow 20,30", oak = "yard 1,1 to 3,3" }
kinds.hero.speed = 3
spawn = { name = "Player", kind = "hero", at = "yard 0,0" }
"#;

const SEEDS: [&str; 4] = [
    "k1wait=sleep,5\nj10move=hop,burrow\nj2wait=idle,3\nj1move=run,12.5,40\nspeed=5\nsound=a.ogg",
    "j1move=walk,6,2\nj2wait=0.5\ninteractive=fruit\nitem=3 cherries\nreward=golden leaf\nname=Fox",
    "a1wander=fly,6 around oak\na2play=peck,2\na3say=Well, well\na4follow=Player\nkind=crow",
    "a1patrol=run,yard 1,1 then oak\na2apply=self.bag[nut] += 1\na3fail=no\na4flee=from Player",
];

text_target!(SEEDS, check);

fn check(input: &str) {
    for at in ["meadow 10,40", "yard 4,4"] {
        let pairs = input.lines().filter_map(|line| line.split_once('='));
        let spawn = Spawn::new("rabbit", at).properties(pairs);
        exercise_built(&World::builder().file("world.toml", WORLD).spawn(spawn));
    }
}
