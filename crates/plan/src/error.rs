use std::fmt;

use townsfolk_lang::{Def, Diagnostic, Mistake, Report, Value};

/// Why a domain, a goal or a name was refused.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(crate) Vec<Diagnostic>);

impl Error {
    /// Each problem that was found. There is at least one.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(vec![Diagnostic::error(message)])
    }

    /// A mistake that is shown underlined in `text`.
    pub(crate) fn within(text: &str, mistake: Mistake) -> Self {
        let mut report = Report::default();
        report.mistake(&Def::from(Value::Text(text.into())), mistake);
        Self(report.finish())
    }

    /// Says which definition is at fault.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        for diagnostic in &mut self.0 {
            diagnostic.message = format!("{subject}: {}", diagnostic.message);
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and a failing `main` are readable.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
