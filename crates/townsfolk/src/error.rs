use std::fmt;

use townsfolk_lang::{Diagnostic, Mistake, Report, Severity};
use townsfolk_store::{Damaged, Failure, Id};

/// Why a world could not be built: every problem that was found, warnings too.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct LoadError {
    /// By file and line. At least one is an error.
    pub diagnostics: Vec<Diagnostic>,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let texts: Vec<_> = self.diagnostics.iter().map(Diagnostic::to_string).collect();
        f.write_str(&texts.join("\n\n"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the source lines.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

/// Why a command or a question was refused. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The thing has been despawned, or is of another world.
    #[error("{0:?} does not exist")]
    Gone(Id),
    /// Only a character can do this, and the thing is not one.
    #[error("{0} is not a character")]
    NotACharacter(String),
    /// A name, a text, a number or a definition is wrong.
    #[error("{}", describe(.0))]
    Invalid(Vec<Diagnostic>),
    /// It was understood, but the world does not allow it now.
    #[error("{0}")]
    Failed(Failure),
}

fn describe(diagnostics: &[Diagnostic]) -> String {
    let line = |Diagnostic { message, help, .. }: &Diagnostic| match help {
        Some(help) => format!("{message}; {help}"),
        None => message.clone(),
    };
    diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}

impl Error {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Invalid(vec![Diagnostic::error(message)])
    }

    pub(crate) fn mistake(Mistake { message, help, .. }: Mistake) -> Self {
        let mut diagnostic = Diagnostic::error(message);
        diagnostic.advise(help);
        Self::Invalid(vec![diagnostic])
    }

    /// The value that `read` gives, unless it reports an error.
    pub(crate) fn unless<T>(read: impl FnOnce(&mut Report) -> Option<T>) -> Result<T, Self> {
        let mut report = Report::default();
        read(&mut report).filter(|_| !report.has_errors()).ok_or_else(|| {
            let mut errors = report.finish();
            errors.retain(|found| found.severity == Severity::Error);
            Self::Invalid(errors)
        })
    }
}

/// Why a save could not be restored. The world is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The bytes are something else.
    #[error("this is not a townsfolk save")]
    NotASave,
    /// The bytes are not a replay.
    #[error("this is not a townsfolk replay")]
    NotAReplay,
    /// A later version of the library wrote it.
    #[error("this save has format {0}, which only a newer townsfolk can read")]
    Newer(u32),
    /// It was cut short or altered.
    #[error("this save is cut short or damaged")]
    Damaged,
    /// It does not fit this world's content.
    #[error("{0}")]
    Mismatch(String),
}

impl SaveError {
    pub(crate) fn mismatch(Damaged(why): Damaged) -> Self {
        Self::Mismatch(why)
    }
}
