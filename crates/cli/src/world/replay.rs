//! `townsfolk replay`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use townsfolk::Replay;

use super::load;
use crate::{
    files,
    output::{Output, counted, while_busy},
};

#[derive(clap::Args)]
pub struct Args {
    /// What `run --record` or a game has written
    file: PathBuf,
    /// The world's folder [default: the one that the replay names]
    #[arg(long, value_name = "PATH")]
    world: Option<PathBuf>,
    #[command(flatten)]
    access: super::Access,
    /// Save the world where it ends or first differs, for `townsfolk diff`
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Output> {
    let failed = || format!("cannot read {}", args.file.display());
    let replay = Replay::from_bytes(&std::fs::read(&args.file).with_context(failed)?)
        .with_context(failed)?;
    let named = Some(replay.source()).filter(|source| !source.is_empty()).map(PathBuf::from);
    let folder = args.world.clone().or(named).context("the replay names no world; give --world")?;
    let mut world = load(&args.access.builder().folder(folder))?;
    let outcome = while_busy("Replaying", || world.replay(&replay));
    if let Some(path) = &args.save {
        files::replace(path, &world.save())?;
    }
    let (commands, tick, hash) = (outcome?, world.tick(), format!("{:016x}", world.hash()));
    let text = format!("The same run: {}, tick {tick}, hash {hash}.", counted(commands, "command"));
    Ok(Output::new(text, json!({ "commands": commands, "tick": tick, "hash": hash })))
}
