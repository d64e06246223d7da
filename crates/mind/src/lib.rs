//! Characters' action queues, and the behaviours that run on them.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! Behaviours are immutable trees in a [`Library`]. A character's [`Mind`] is only a short stack of
//! frames, one for each action that it has entered, grouped into orders by priority.

mod acts;
mod cast;
mod compile;
mod library;
mod mind;
mod minds;
mod runner;
mod saved;
mod tree;
mod verbs;
mod walks;
mod why;

pub use cast::{Cast, News};
pub use compile::STEP;
pub use library::{ACTION, Library, MIND_FIELDS, Sections, VERB};
pub use mind::{Mind, NewOrder};
pub use minds::Minds;
pub use saved::SavedMinds;
pub use tree::TreeId;
pub use verbs::verbs;
pub use why::{LastFailure, OrderWhy, PendingVerb, Why};
