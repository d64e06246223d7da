//! The subcommands that read or write a world.

mod canvas;
mod check;
mod console;
mod diff;
mod event_log;
mod film;
mod generate;
mod graph;
mod lines;
mod new;
mod picture;
mod replay;
mod run;
mod schema;
mod society_log;
mod story;
mod talk;
mod totals;
mod trails;

use std::path::PathBuf;

use anyhow::Result;
use townsfolk::{MapId, World, WorldBuilder};

use crate::output::{Output, note, while_busy};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a small world that runs, around your level files if you like
    New(new::Args),
    /// Let time pass in a world, and tell what happened
    Run(Box<run::Args>),
    /// Play a recorded run again, and name the first tick that differs
    Replay(replay::Args),
    /// Name the first things that differ between two saves
    Diff(diff::Args),
    /// Report every error and warning in a world
    Check(check::Args),
    /// Edit a world while it runs, by typing or from a script
    Console(console::Args),
    /// Hold a conversation with a character
    Talk(talk::Args),
    /// Export every line and topic as CSV, for translators
    Lines(lines::Args),
    /// Print a world's maps and doors for Graphviz
    Graph(graph::Args),
    /// Generate a world
    #[command(subcommand)]
    Gen(generate::Args),
    /// Print the JSON Schema of world files
    Schema,
}

impl Command {
    pub fn run(&self, json: bool) -> Result<Output> {
        match self {
            Self::New(args) => new::run(args),
            Self::Run(args) => run::run(args),
            Self::Replay(args) => replay::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Check(args) => Ok(check::run(args)),
            Self::Console(args) => console::run(args),
            Self::Talk(args) => talk::run(args, json),
            Self::Lines(args) => lines::run(args),
            Self::Graph(args) => graph::run(args),
            Self::Gen(args) => generate::run(args),
            Self::Schema => schema::run(),
        }
    }
}

/// What every subcommand that loads a world takes.
#[derive(clap::Args)]
struct Access {
    /// Let the world read level files and follow links in this folder, besides its own
    #[arg(long, value_name = "FOLDER", display_order = 99)]
    allow: Vec<PathBuf>,
}

impl Access {
    fn builder(&self) -> WorldBuilder {
        self.allow.iter().fold(World::builder(), WorldBuilder::allow)
    }
}

/// Builds a world, and prints its warnings.
fn load(builder: &WorldBuilder) -> Result<World> {
    let world = while_busy("Loading", || builder.build())?;
    world.warnings().iter().for_each(|warning| note(format_args!("{warning}\n")));
    Ok(world)
}

fn map_name(world: &World, map: MapId) -> &str {
    world.map_info(map).map_or("", |info| info.name)
}
