//! The panels of `townsfolk-view`, which shows a world while it runs.
//!
//! They are a library so that tests can drive them without a window. Its API may change in any
//! release.

mod brush;
mod charts;
mod costs;
mod goals;
mod graph;
mod inspector;
mod journal;
mod outline;
mod prompt;
mod session;
mod society;
mod stage;
mod talk;
mod theme;
mod viewer;
mod watch;

pub use viewer::Viewer;
