//! `townsfolk check`.

use std::path::PathBuf;

use serde_json::{Value, json};
use townsfolk::{Diagnostic, Severity, World};

use crate::output::{Output, counted, note, while_busy};

#[derive(clap::Args)]
pub struct Args {
    /// A world's folder, or its one file
    world: PathBuf,
    #[command(flatten)]
    access: super::Access,
}

pub fn run(args: &Args) -> Output {
    let loaded = while_busy("Loading", || args.access.builder().folder(&args.world).build());
    let diagnostics = loaded.as_ref().map_or_else(|error| &*error.diagnostics, World::warnings);
    diagnostics.iter().for_each(|diagnostic| note(format_args!("{diagnostic}\n")));
    let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
    let warnings = diagnostics.len() - errors;
    let [maps, doors, characters] = loaded.as_ref().map_or([0; 3], |world| {
        [world.maps().len(), world.doors().len(), world.characters().len()]
    });

    let mut text = format!("{}, {}.", counted(errors, "error"), counted(warnings, "warning"));
    if loaded.is_ok() {
        let (maps, doors) = (counted(maps, "map"), counted(doors, "directed door"));
        text = format!("{maps}, {doors}, {}: {text}", counted(characters, "character"));
    }
    let json = json!({
        "maps": maps,
        "doors": doors,
        "characters": characters,
        "errors": errors,
        "warnings": warnings,
        "diagnostics": diagnostics.iter().map(to_json).collect::<Value>(),
    });
    Output { text, json, failed: loaded.is_err() }
}

fn to_json(Diagnostic { severity, message, help, file, line, column, .. }: &Diagnostic) -> Value {
    json!({
        "severity": if *severity == Severity::Error { "error" } else { "warning" },
        "message": message,
        "help": help,
        "file": file,
        "line": line,
        "column": column,
    })
}
