//! Bags and barter, the job board, tribes, and fighters who learn.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! A [`Society`] acts by giving orders and applying rules. What only the whole world can do, such
//! as spawning, it asks for as a [`Deed`].

mod audit;
mod bags;
mod barter;
mod board;
mod content;
mod custom;
mod encounter;
mod format;
mod goods;
mod ground;
mod jobs;
mod labour;
mod learning;
mod matching;
mod reader;
mod rulebase;
mod saved;
mod scouting;
mod sites;
mod skirmish;
mod society;
mod strategy;
mod tactics;
mod task;
mod tribe;
mod verbs;
mod why;

pub use bags::{Bag, PackedPins, Stack};
pub use barter::Deal;
pub use format::{KIND_FIELDS, SECTIONS, Sections};
pub use goods::ITEM_FIELDS;
pub use saved::SavedSociety;
pub use skirmish::Skirmish;
pub use society::{Deed, Making, Society};
pub use tactics::Choice;
pub use verbs::{VERBS, verb_check};
pub use why::{JobInfo, NeedInfo, PlanStep, Stall, StepState, TribeInfo};
