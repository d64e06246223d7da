//! The economy: rules that run at a rate, layers, zones and carriers.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! Bins, layers, bookings and the ledger are the store's, and carriers are bodies of `motion`. An
//! [`Economy`] says whose turn it is and who is served next. It cannot make or remove units itself:
//! it hands each such [`Deed`] to its caller, which knows all that a thing consists of.

mod attempt;
mod book;
mod economy;
mod errands;
mod format;
mod land;
mod markets;
mod ports;
mod rota;
mod rule_def;
mod saved;
mod sweeps;
mod trips;
mod warming;
mod why;

pub use book::Sections;
pub use economy::{Deed, Economy};
pub use format::{ECONOMY_FIELDS, UNIT_FIELDS};
pub use saved::SavedEconomy;
pub use why::{Account, RuleWhy};
