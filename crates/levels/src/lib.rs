//! Reads level files. The crate opens no file itself.

mod moving_ai;

pub use moving_ai::{Command, OctileMap, ParseError, Query, Scenario};

/// The most cells along one side of a level.
pub const MAX_SIDE: u32 = 16_384;
