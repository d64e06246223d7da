//! Reads Tiled, LDtk and Moving AI files into walls, doors, hotspots and spawns.
//!
//! [`Levels::read`] takes a set of files and a [`Mapping`] that says what their layers and objects
//! mean. The crate opens no file itself: the caller passes a function from a path to bytes.
//!
//! ```
//! use townsfolk_levels::{Levels, Mapping, Tile};
//!
//! let fetch = |_path: &str| Ok(b"type octile\nheight 1\nwidth 2\nmap\n.@\n".to_vec());
//! let (read, problems) = Levels::read(&["yard.map"], &Mapping::default(), fetch);
//! assert!(problems.is_empty());
//! assert_eq!(read.level("yard").unwrap().tiles, [Tile::Open, Tile::Wall]);
//! ```

mod assembly;
mod doors;
mod drawing;
mod figure;
mod ldtk;
mod level;
mod mapping;
mod moving_ai;
mod neighbours;
mod pick;
mod projection;
mod property;
mod source;
mod tally;
mod tiled_map;

pub use level::{Door, Hotspot, Level, Levels, Spawn, Spot, Tile, View};
pub use mapping::Mapping;
pub use moving_ai::{Command, OctileMap, ParseError, Query, Scenario};
pub use projection::Projection;
pub use property::{Properties, Property};
pub use source::Origin;
pub use townsfolk_lang::{Diagnostic, Severity};

/// The most cells along one side of a level.
pub const MAX_SIDE: u32 = 16_384;

/// The most cells in a Tiled or LDtk level.
pub const MAX_CELLS: u32 = 1 << 24;

/// The most cells in all the levels that are read together.
pub const MAX_TOTAL_CELLS: u64 = 1 << 27;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/levels.md")]
struct Manual;
