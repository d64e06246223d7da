//! All that reaches the terminal. A subcommand returns an [`Output`] or an error, and prints nothing
//! unless it holds a dialogue.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    process::ExitCode,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

/// What a subcommand has to say, in both forms.
pub struct Output {
    /// For a person.
    pub text: String,
    /// For `--json`: one object.
    pub json: Value,
    /// Whether the exit status is 1 all the same.
    pub failed: bool,
}

impl Output {
    /// The output of a subcommand that succeeded.
    pub fn new(text: impl Into<String>, json: Value) -> Self {
        Self { text: text.into(), json, failed: false }
    }
}

/// Prints a subcommand's result, and gives the exit status. An error is bad input.
pub fn finish(result: anyhow::Result<Output>, json: bool) -> ExitCode {
    let output = result.unwrap_or_else(|error| {
        // Diagnostics bring their own headings.
        let text = format!("{error:#}");
        let has_heading = text.starts_with("error: ") || text.starts_with("warning: ");
        note(format_args!("{}{text}", if has_heading { "" } else { "error: " }));
        Output { failed: true, ..Output::new("", json!({ "error": text })) }
    });
    let text = if json { output.json.to_string() } else { output.text };
    match say(&text) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            note(format_args!("error: cannot write to standard output: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::from(u8::from(output.failed)),
    }
}

/// Writes a part of a dialogue on standard output, unless it is empty.
pub fn say(text: &str) -> io::Result<()> {
    match text.trim_end() {
        "" => Ok(()),
        text => writeln!(io::stdout(), "{text}"),
    }
}

/// Writes a line on standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// A bar on standard error, shown only at a terminal and cleared when dropped.
pub fn progress(doing: &'static str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {eta} left");
    let bar = ProgressBar::new(length).with_style(style.expect("the template is well formed"));
    bar.with_message(doing).with_finish(ProgressFinish::AndClear)
}

/// Does work of unknown length under a spinner.
pub fn while_busy<T>(doing: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(doing);
    spinner.enable_steady_tick(Duration::from_millis(120));
    let result = work();
    spinner.finish_and_clear();
    result
}

/// A count and its noun, such as `1 map` or `2,001 maps`.
pub fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", indicatif::HumanCount(count as u64))
}
