//! The subcommands that read or write a world.

mod check;
mod schema;

use anyhow::Result;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report every error and warning in a world
    Check(check::Args),
    /// Print the JSON Schema of world files
    Schema,
}

impl Command {
    pub fn run(&self) -> Result<Output> {
        match self {
            Self::Check(args) => Ok(check::run(args)),
            Self::Schema => schema::run(),
        }
    }
}
