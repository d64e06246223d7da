//! Characters' action queues, and the behaviours that run on them.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! Behaviours are immutable trees in a [`Library`]. A character's [`Mind`] is only a short stack of
//! frames, one for each action that it has entered, grouped into orders by priority.

mod achieve;
mod acts;
mod beliefs;
mod binding;
mod cast;
mod compile;
mod composites;
mod gist;
mod goal_stack;
mod goals;
mod library;
mod lifting;
mod lints;
mod looking;
mod machine;
mod means;
mod mind;
mod minds;
mod nature;
mod outlook;
mod planning;
mod pursuit;
mod reactions;
mod rests;
mod runner;
mod saved;
mod saved_thoughts;
mod schedule;
mod senses;
mod snapshot;
mod telling;
mod tree;
mod utility;
mod verbs;
mod waiting;
mod walks;
mod why;

pub use beliefs::{Belief, beliefs_of};
pub use cast::{Cast, News};
pub use compile::STEP;
pub use gist::Gist;
pub use goal_stack::{GoalBranch, GoalStack, GoalStep};
pub use goals::GOAL;
use goals::GoalId;
pub use library::{ACTION, Library, Sections, VERB, VerbCheck};
pub use machine::MACHINE;
pub use mind::{Mind, NewOrder};
pub use minds::Minds;
pub use nature::{MIND_FIELDS, MIND_SPAWN_FIELDS};
pub use planning::{Deliberator, Verdict};
pub use pursuit::PackedGoals;
pub use saved::SavedMinds;
pub use snapshot::MindsSnapshot;
pub use tree::TreeId;
pub use verbs::verbs;
pub use why::{LastFailure, OptionWhy, OrderWhy, PendingVerb, Why};
