//! Generates townsfolk worlds, as files in memory.
//!
//! The same settings give the same files on every machine.
//!
//! ```
//! let files = townsfolk_gen::City::new(100).seed(7).buildings(20).files()?;
//! assert!(files.iter().any(|file| file.path == "people.toml"));
//! # Ok::<(), townsfolk_gen::NoRoom>(())
//! ```

mod building;
mod city;
mod dice;
mod economy;
mod maze;
mod overworld;
mod sheet;
mod streets;
mod unfit;

pub use city::{City, File, NoRoom};
pub use maze::{Maze, MazeMap};
pub use overworld::{Ground, Land, Overworld, Resource, Road, Town};
pub use townsfolk_nav::{Cell, Rect};
pub use unfit::Unfit;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/generators.md")]
struct Manual;
