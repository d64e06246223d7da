use std::sync::Arc;

use crate::Call;

/// A command of a [`Console`](crate::Console), with its help.
#[derive(Clone)]
pub struct Command {
    usage: Arc<str>,
    help: Arc<str>,
    pub(crate) edits: bool,
    pub(crate) run: Arc<dyn Fn(&mut Call<'_>) -> Outcome + Send + Sync>,
}

/// What a command prints, which may be nothing, or why it is refused.
pub type Outcome = Result<String, Box<dyn std::error::Error>>;

impl Command {
    /// A command whose `usage` is its name and then its arguments, such as `heal WHO [AMOUNT]`.
    ///
    /// Completion follows the usage. It offers the world's own names for `WHO`, `PLACE`, `KIND`
    /// and `TILE`, and lower-case words as they stand, with `|` between alternatives.
    pub fn new(
        usage: &str,
        help: &str,
        run: impl Fn(&mut Call<'_>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self { usage: usage.trim().into(), help: help.into(), edits: false, run: Arc::new(run) }
    }

    /// Says that it changes the world, so that `undo` takes it back.
    #[must_use]
    pub fn undoable(self) -> Self {
        Self { edits: true, ..self }
    }

    /// The word that runs it.
    pub fn name(&self) -> &str {
        self.usage.split_whitespace().next().unwrap_or_default()
    }

    /// Its name and its arguments.
    pub fn usage(&self) -> &str {
        &self.usage
    }

    /// What it does.
    pub fn help(&self) -> &str {
        &self.help
    }
}

impl std::fmt::Debug for Command {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Command").field(&self.usage).finish()
    }
}
