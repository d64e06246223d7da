//! World files. An input is a whole world, or one file of a sample world.
#![no_main]

use townsfolk::World;
use townsfolk_fuzz::{Sample, exercise_built, manual, samples, text_target};

text_target!(seeds(), check);

fn seeds() -> Vec<String> {
    let files = samples().iter().flat_map(|sample| sample.seeds(".toml"));
    // This one is no world, but puts every key of the format into the dictionary.
    let schema = townsfolk::schema();
    let mut keys: Vec<_> = schema.split("\": {").filter_map(|it| it.rsplit('"').next()).collect();
    keys.sort_unstable();
    keys.dedup();
    files.chain(manual(".md", "toml")).chain([keys.join(" ")]).collect()
}

fn check(input: &str) {
    exercise_built(
        &Sample::edited(input).unwrap_or_else(|| World::builder().file("world.toml", input)),
    );
}
