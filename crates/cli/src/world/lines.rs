//! `townsfolk lines`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use townsfolk::story::Line;

use crate::{
    files,
    output::{Output, counted},
};

#[derive(clap::Args)]
pub struct Args {
    /// A world's folder, or its one file
    world: PathBuf,
    #[command(flatten)]
    access: super::Access,
    /// Fill in what this language of the world already has
    #[arg(long, value_name = "NAME")]
    language: Option<String>,
    /// Write the table to a file, such as WORLD/fr.lines.csv
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Output> {
    let world = super::load(&args.access.builder().folder(&args.world))?;
    // A table that is written over keeps its translations.
    let file = args.out.as_ref().and_then(|path| Some(path.file_name()?.to_str()?.to_lowercase()));
    let own =
        world.languages().find(|name| file == Some(format!("{}.lines.csv", name.to_lowercase())));
    let lines = world.lines(args.language.as_deref().or(own))?;
    let row = |Line { id, context, text, translation, .. }: &Line| json!({ "id": **id, "context": **context, "text": text, "translation": translation });
    let json = json!({ "lines": lines.iter().map(row).collect::<Value>() });
    let Some(path) = &args.out else { return Ok(Output::new(Line::csv(&lines), json)) };
    // Without the mark, a spreadsheet may take UTF-8 for its own country's encoding.
    files::replace(path, format!("\u{feff}{}", Line::csv(&lines)).as_bytes())?;
    let left = lines.iter().filter(|line| line.translation.is_none()).count();
    Ok(Output::new(
        format!(
            "Wrote {} to {}; {left} to translate.",
            counted(lines.len(), "line"),
            path.display()
        ),
        json,
    ))
}
