//! The standard commands. The console knows none of them: they are registered as a host's are.

mod content;
mod generators;
mod maps;
mod minds;
mod questions;
mod session;
mod society;
mod story;
mod things;

use crate::Command;

pub(crate) fn standard() -> Vec<Command> {
    let groups = [
        maps::commands(),
        things::commands(),
        content::commands(),
        generators::commands(),
        minds::commands(),
        questions::commands(),
        story::commands(),
        society::commands(),
        session::commands(),
    ];
    groups.concat()
}

/// The texts that are not empty, a line each.
fn lines<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    let texts: Vec<_> = texts.into_iter().collect();
    texts.iter().map(T::as_ref).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}
