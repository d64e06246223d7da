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
mod streets;

pub use city::{City, File, NoRoom};
