//! A console that edits a townsfolk world while it runs.
//!
//! It takes lines of text and gives text back, so a game can put it behind its own text box. Each
//! edit is made to the running world, and also noted against the world's files for `export`.
//!
//! ```
//! let mut console = townsfolk_console::Console::new();
//! let mut world = console.build()?;
//! console.execute(&mut world, "newmap yard 12 8")?;
//! console.execute(&mut world, "border wall")?;
//! assert_eq!(world.tile(world.map("yard")?, [0, 0].into()), Some("wall"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod call;
mod command;
mod commands;
mod completion;
mod console;
mod design;
mod error;
mod script;
mod stand_in;
mod words;

pub use call::Call;
pub use command::{Command, Outcome};
pub use console::Console;
pub use error::Error;
#[doc(hidden)]
pub use stand_in::stand_in_for_host;

/// What the parts of a command give.
type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/console.md")]
struct Manual;
