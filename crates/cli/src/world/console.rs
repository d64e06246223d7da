//! `townsfolk console`.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
};

use anyhow::{Context, Result};
use rustyline::{
    CompletionType, Config, Editor, completion::Completer, error::ReadlineError,
    history::FileHistory,
};
use serde_json::json;
use townsfolk::World;
use townsfolk_console::Console;

use crate::{
    files,
    output::{Output, counted, note, say, while_busy},
};

#[derive(clap::Args)]
pub struct Args {
    /// A world's folder, or its one file [default: an empty world]
    world: Option<PathBuf>,
    #[command(flatten)]
    access: super::Access,
    /// Run this file's commands, and end
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// After the script, go on to the prompt
    #[arg(long, requires = "script")]
    stay: bool,
}

struct Session {
    console: Console,
    world: World,
}

pub fn run(args: &Args) -> Result<Output> {
    let console = args.world.as_ref().map(Console::open).transpose()?.unwrap_or_default();
    let mut console = console.host(args.access.builder());
    let mut world = while_busy("Loading", || console.build())?;
    world.warnings().iter().for_each(|warning| note(format_args!("{warning}\n")));
    let script = match &args.script {
        Some(path) => Some((path.clone(), files::read_text(path)?)),
        None if io::stdin().is_terminal() => None,
        None => Some((
            "input".into(),
            io::read_to_string(io::stdin()).context("cannot read the input")?,
        )),
    };
    if let Some((path, text)) = script {
        let (printed, error) = match console.run_script(&mut world, path, &text) {
            Ok(printed) => (printed, None),
            Err(error) => (error.printed.clone(), Some(error.to_string())),
        };
        error.iter().for_each(|error| note(format_args!("error: {error}")));
        if !args.stay {
            let mut json = json!({ "output": printed });
            error.iter().for_each(|error| json["error"] = json!(error));
            return Ok(Output { failed: error.is_some(), ..Output::new(printed, json) });
        }
        say(&printed)?;
    }
    converse(Session { console, world })?;
    Ok(Output::new("", json!({})))
}

fn converse(session: Session) -> Result<()> {
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List);
    let mut editor: Editor<Session, FileHistory> =
        Editor::with_config(config.max_history_size(1000)?.build())?;
    editor.set_helper(Some(session));
    // History is a convenience, so a file that cannot be read or written is no error.
    let history = std::env::home_dir().map(|home| home.join(".townsfolk_history"));
    history.iter().for_each(|path| _ = editor.load_history(path));
    say("`help` lists the commands, Tab completes, and `quit` leaves.")?;
    // The edits that there were when they were last exported, or their loss was warned of.
    let mut safe = 0;
    while let Some(Session { console, world }) = editor.helper() {
        let place = console.cursor(world).and_then(|place| world.describe(place).ok());
        let line = match editor.readline(&format!("{}> ", place.unwrap_or_default())) {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => "quit".into(),
            line => line?,
        };
        history.iter().for_each(|path| _ = editor.append_history(path));
        let Some(Session { console, world }) = editor.helper_mut() else { break };
        let name = line.split_whitespace().next().unwrap_or_default().to_lowercase();
        if name == "quit" || name == "exit" {
            match std::mem::replace(&mut safe, console.edits()) {
                before if safe == before || safe == 0 => break,
                _ => say(&format!(
                    "{} would be lost: `export DIR`, or quit again.",
                    counted(safe, "edit")
                ))?,
            }
            continue;
        }
        match console.execute(world, &line) {
            Ok(printed) => {
                safe = if name == "export" { console.edits() } else { safe };
                say(&printed)?;
            }
            Err(error) => {
                say(&error.printed)?;
                note(format_args!("error: {error}"));
            }
        }
    }
    Ok(())
}

impl Completer for Session {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.console.complete(&self.world, &line[..at]))
    }
}

impl rustyline::hint::Hinter for Session {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Session {}
impl rustyline::validate::Validator for Session {}
impl rustyline::Helper for Session {}
