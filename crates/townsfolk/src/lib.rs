//! Makes a game world live.
//!
//! Load a [`World`] that designers wrote as plain files, and step it. Its characters find their
//! way across maps and through doors, and follow their routines. The same seed and commands always
//! give the same world, and every character can say [why](World::why) it does what it does.
//!
//! ```
//! use townsfolk::{What, World};
//!
//! let mut world = World::from_toml(r#"
//!     maps.yard.size = "12x4"
//!     kinds.villager.speed = 2
//!     spawn = [{ name = "Ada", kind = "villager", at = "yard 0,0" }]
//! "#)?;
//! let ada = world.character("Ada")?;
//! world.order(ada, ["go to yard 10,0", "say Here I am"])?;
//! while !world.step().iter().any(|event| matches!(event.what, What::Say { .. })) {}
//! assert_eq!(world.body(ada)?.position.x, 10.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assembly;
mod audit;
mod builder;
mod command;
mod costs;
mod decisions;
mod differences;
#[cfg(feature = "economy")]
mod economy;
#[cfg_attr(not(feature = "economy"), path = "no_economy.rs")]
mod economy_stages;
mod editing;
mod error;
mod events;
mod files;
mod finding;
mod format;
mod frame;
mod migration;
mod nudges;
mod orders;
mod replay;
mod routes;
mod save;
mod scenery;
mod snapshot;
#[cfg(feature = "society")]
pub mod society;
mod spawning;
#[cfg(feature = "story")]
pub mod story;
mod systems;
mod things;
mod transfer;
mod value;
mod world;
mod writing;

pub use builder::WorldBuilder;
pub use command::{Command, Order, Reply, Spawn};
pub use costs::StageCost;
pub use differences::differences;
#[cfg(feature = "economy")]
pub use economy::{Carrier, LayerView};
pub use error::{Error, LoadError, SaveError};
pub use events::{EventIter, Events};
pub use finding::Query;
pub use format::schema;
pub use frame::Body;
pub use glam::{self, IVec2, Vec2};
pub use replay::{Replay, ReplayError};
pub use routes::Route;
pub use scenery::{Area, DoorInfo, MapInfo, PathInfo};
pub use snapshot::Snapshot;
pub use townsfolk_lang::{Amount, Diagnostic, ParseAmountError, Severity};
pub use townsfolk_levels::Projection;
pub use townsfolk_mind::{
    Belief, GoalBranch, GoalStack, GoalStep, LastFailure, OptionWhy, OrderWhy, PendingVerb, Why,
};
pub use townsfolk_motion::{Heading, Layout, Place};
pub use townsfolk_nav::{DoorId, Launch, MapId, Move};
#[cfg(feature = "economy")]
pub use townsfolk_sim::{Account, RuleWhy};
pub use townsfolk_store::{
    Event, EventFilter, EventKind, Failure, FailureKind, Id, OrderId, Outcome,
    Source as BeliefSource, Ticket, Time, What,
};
pub use value::{Table, Value};
pub use world::{Work, World};
pub use writing::write_file;

#[cfg(all(doctest, feature = "economy"))]
#[doc = include_str!("../../../docs/economy.md")]
struct EconomyManual;
