//! LDtk. An input is a project, and after a line of `---` the file of its external level.
#![no_main]

use townsfolk::World;
use townsfolk_fuzz::{exercise_built, text_target};
use townsfolk_levels::{Levels, Mapping};

const MAPPINGS: [&str; 2] = ["", "view = 'side'\ngates = 'Gate'\nterrain.mud = { class = 'Mud' }"];

text_target!([include_str!("../seeds/project.ldtk")], check);

fn check(input: &str) {
    let (project, level) = input.split_once("\n---\n").unwrap_or((input, ""));
    let mapping = MAPPINGS[input.len() % 2];
    let fetch = |path: &str| Ok(if path == "a.ldtk" { project } else { level }.into());
    let (read, problems) = Levels::read(&["a.ldtk"], &Mapping::parse(mapping).unwrap(), fetch);
    problems.iter().for_each(|problem| drop(problem.to_string()));
    for level in &read.levels {
        assert_eq!(level.tiles.len(), level.width as usize * level.height as usize);
    }
    if read.levels.iter().map(|level| level.tiles.len()).sum::<usize>() < 10_000 {
        let toml = format!("kinds.npc.speed = 1\n[levels.a]\nfiles = 'a.ldtk'\n{mapping}");
        let builder = World::builder().file("a.ldtk", project).file("b.ldtkl", level);
        exercise_built(&builder.file("world.toml", toml));
    }
}
