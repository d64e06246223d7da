//! Amounts, names, the rule language and diagnostics.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` and the other offered crates re-export.
//!
//! Text becomes a [`Def`] tree, a [`Shape`] checks it, and the conditions and effects in it are
//! compiled against a [`Vocabulary`] to flat code that runs on any [`Facts`].

mod amount;
mod chain;
mod code;
mod columns;
mod compile;
mod curve;
mod def;
mod diagnostic;
mod duration;
mod forecast;
mod lexer;
mod name;
mod printing;
mod rule;
mod shape;
pub mod syntax;

pub use amount::{Amount, ParseAmountError};
pub use code::{ClockField, Code, Facts, Key, Role, Unary, Who};
pub use columns::Columns;
pub use compile::{Vocabulary, WEEKDAYS, is_reserved};
pub use def::{Def, Entry, Value};
pub use diagnostic::{Diagnostic, Mistake, Report, Severity, Span};
pub use duration::{Duration, parse_time_of_day};
pub use forecast::Outlook;
pub use lexer::split_at_word;
pub use name::{Names, fold, suggest};
pub use rule::{Change, Condition, Effects, Slot};
pub use shape::{Field, Shape};
