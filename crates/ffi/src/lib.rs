//! The C ABI of townsfolk. `include/townsfolk.h` is generated from it, and `install.sh` builds it.
//!
//! ```c
//! FolkWorld *world;
//! if (folk_load_world("worlds/town", &world) != FOLK_OK) return puts(folk_last_error());
//! folk_advance(world, 1.0 / 60);
//! folk_bodies(world, 0, bodies, capacity, &count);
//! folk_destroy_world(world);
//! ```
//!
//! # Safety
//!
//! Every function has one contract. A pointer is null or valid for what its type and its count say,
//! a text ends in a zero byte, arrays that are written overlap nothing else, and a world, a grid or a
//! snapshot has not been destroyed. All else is checked.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod boundary;
mod console;
mod conversation;
mod economy;
mod events;
mod fights;
mod frame;
mod grids;
mod inspection;
mod loading;
mod maps;
mod minds;
mod orders;
mod plans;
mod replays;
mod snapshots;
mod society;
mod story;
mod things;
mod values;
mod world;

pub use boundary::{FolkResult, folk_last_error};
pub use console::*;
pub use conversation::*;
pub use economy::*;
pub use events::*;
pub use fights::*;
pub use frame::*;
pub use grids::*;
pub use inspection::*;
pub use loading::*;
pub use maps::*;
pub use minds::*;
pub use orders::*;
pub use plans::*;
pub use replays::*;
pub use snapshots::*;
pub use society::*;
pub use story::*;
pub use things::*;
pub use values::*;
pub use world::*;
