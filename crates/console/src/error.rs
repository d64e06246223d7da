use std::fmt;

/// Why a line was refused. In a script, the lines before it stand.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// The script and the line in it, counted from 1.
    pub line: Option<(String, usize)>,
    /// What the script had printed until then.
    pub printed: String,
}

impl Error {
    /// Any error as one of the console's, which it may be already.
    pub(crate) fn of(error: Box<dyn std::error::Error>) -> Self {
        error.downcast().map_or_else(
            |other| Self { message: other.to_string(), line: None, printed: String::new() },
            |own| *own,
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.line.iter().try_for_each(|(file, line)| write!(f, "{file}:{line}: "))?;
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
