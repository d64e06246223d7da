//! The `townsfolk` command.

mod files;
mod output;
mod plan;
mod route;
mod world;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Runs, checks, draws and generates townsfolk worlds.
#[derive(Parser)]
#[command(name = "townsfolk", version)]
#[command(after_help = "Exit status: 0 on success, 1 for bad input, 2 for bad usage.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    World(world::Command),
    /// Answer a Moving AI scenario
    Route(route::Args),
    /// Solve a PDDL task
    Plan(plan::Args),
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    let result = match command {
        Command::World(command) => command.run(json),
        Command::Route(args) => route::run(&args),
        Command::Plan(args) => plan::run(&args),
    };
    output::finish(result, json)
}
