//! `townsfolk diff`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use townsfolk::differences;

use crate::output::Output;

#[derive(clap::Args)]
pub struct Args {
    /// A save
    a: PathBuf,
    /// Another
    b: PathBuf,
    /// How many differences to name
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    most: u32,
}

pub fn run(args: &Args) -> Result<Output> {
    let read = |path: &PathBuf| -> Result<Vec<u8>> {
        let failed = || format!("cannot read {}", path.display());
        let save = std::fs::read(path).with_context(failed)?;
        differences(&save, &save, 0).with_context(failed)?;
        Ok(save)
    };
    let lines = differences(&read(&args.a)?, &read(&args.b)?, args.most as usize)?;
    let text = if lines.is_empty() { "They are the same.".into() } else { lines.join("\n") };
    Ok(Output::new(text, json!({ "differences": lines })))
}
