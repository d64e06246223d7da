//! Scripts, triggers, conversation and quests.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! All that a writer writes is a **passage**: a heading, which says when it is played, and a
//! script. An [`Outline`] is the passages as text, and a [`Book`] the same compiled. The [`Play`]
//! is what has happened to them, which a [`View`] reads and a [`Stage`] changes.

mod answers;
mod audit;
mod book;
mod direction;
mod format;
mod generated;
mod heading;
mod interactions;
mod outline;
mod play;
mod prompts;
mod properties;
mod prose;
mod quests;
mod runs;
mod saved;
mod script;
mod search;
mod shortcuts;
mod source;
mod stage;
mod talk;
mod template;
mod translation;
mod triggers;
mod troupe;

pub use book::Book;
pub use format::{PROPERTIES, SECTIONS};
pub use interactions::Interaction;
pub use outline::{Outline, Sources};
pub use play::{Play, Response};
pub use properties::{amend_spawn, calls_for_character};
pub use quests::{JournalEntry, QuestLog};
pub use runs::{FUEL, ScriptInfo};
pub use saved::SavedPlay;
pub use stage::{Refusal, Stage, VERBS, View};
pub use talk::{Topic, TopicKind};
pub use translation::{Line, TRANSLATION_SUFFIX};
