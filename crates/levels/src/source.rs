//! The caller's files: fetching them, and saying where in them something stands.

use std::io;

use townsfolk_lang::{Diagnostic, Report, Severity};

/// The caller's function from a path to the bytes of that file.
pub(crate) type Fetch<'a> = dyn FnMut(&str) -> io::Result<Vec<u8>> + 'a;

/// A place in a level file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The path, as it was given to the caller's function.
    pub file: String,
    /// The line, from 1, unless the file as a whole is meant.
    pub line: Option<u32>,
}

impl Origin {
    pub(crate) fn new(file: &str, line: impl Into<Option<u32>>) -> Self {
        Self { file: file.to_owned(), line: line.into() }
    }

    /// An error that points here.
    #[doc(hidden)]
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(message);
        diagnostic.file = Some(self.file.clone());
        diagnostic.line = self.line.map(|line| line as usize);
        diagnostic
    }

    pub(crate) fn warn<'a>(&self, report: &'a mut Report, message: String) -> &'a mut Diagnostic {
        let diagnostic = report.push(self.error(message));
        diagnostic.severity = Severity::Warning;
        diagnostic
    }

    pub(crate) fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { origin: self.clone(), message: message.into() }
    }
}

/// Why a file, or one level in it, cannot be read.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Fault {
    pub origin: Origin,
    pub message: String,
}

/// A file's text.
pub(crate) struct Source {
    pub path: String,
    pub text: String,
    line_ends: Vec<usize>,
}

impl Source {
    pub fn fetch(path: &str, fetch: &mut Fetch<'_>) -> Result<Self, Fault> {
        let whole = Origin::new(path, None);
        let bytes = fetch(path).map_err(|error| whole.fault(format!("cannot read it: {error}")))?;
        let text = std::str::from_utf8(&bytes)
            .map_err(|_| whole.fault("this is not UTF-8 text; save it as UTF-8"))?
            .trim_start_matches('\u{feff}')
            .to_owned();
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Ok(Self { path: path.to_owned(), text, line_ends })
    }

    pub fn line(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|&end| end < offset) as u32 + 1
    }

    /// Where `part` stands, if it is borrowed from this text.
    pub fn origin_of(&self, part: &str) -> Origin {
        let offset = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        Origin::new(&self.path, (offset < self.text.len()).then(|| self.line(offset)))
    }

    pub fn json<'a, T: serde::Deserialize<'a>>(&'a self) -> Result<T, Fault> {
        serde_json::from_str(&self.text).map_err(|error| {
            let message = error.to_string().replace(&format!(" line {}", error.line()), "");
            let cause =
                if error.is_data() { "not as the editor writes it" } else { "not valid JSON" };
            let message = format!("this is {cause}: {message}");
            Origin::new(&self.path, error.line().max(1) as u32).fault(message)
        })
    }
}

/// The path of `relative` as seen from the file `from`, with `/` between folders and no `..` that
/// can be cancelled, so that files held in memory are found by plain comparison.
pub(crate) fn beside(from: &str, relative: &str) -> String {
    let absolute = relative.starts_with(['/', '\\']) || relative.get(1..2) == Some(":");
    let folder = from.rfind(['/', '\\']).filter(|_| !absolute).map_or("", |at| &from[..=at]);
    let joined = format!("{folder}{relative}");
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split(['/', '\\']) {
        match part {
            "." => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, ".." | "")) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A file's name without its folder, as the stem and the extension.
pub(crate) fn file_name(path: &str) -> (&str, &str) {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}
