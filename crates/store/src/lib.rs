//! Things, bins, links, claims and timers.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! A [`Store`] has two halves that can be borrowed apart: the [`Roster`], whose columns belong to
//! the systems above, and the [`State`], which is all that a rule can read or write.

mod amounts;
mod audit;
mod bin;
mod claims;
mod clock;
mod dice;
mod event;
mod faction;
mod failure;
mod id;
mod kind;
mod layer;
mod ledger;
mod lists;
mod luggage;
mod memory;
mod noise;
mod question;
mod roster;
mod saved;
mod saved_memories;
mod scene;
mod serial;
mod snapshot;
mod society_event;
mod stack_pool;
mod state;
mod story_event;
mod tally;
mod threads;
mod watch;
mod wheel;

pub use audit::mismatches;
pub use bin::BinDef;
pub use claims::{Booking, Claims};
pub use clock::{CLOCK, Clock, Time};
pub use dice::{Dice, Purpose};
pub use event::{Event, EventFilter, EventKind, Outbox, Outcome, What};
pub use faction::{FACTION, read_factions};
pub use failure::{Failure, FailureKind};
pub use id::Id;
pub use kind::{BINS, KIND_FIELDS, Kind, KindId, Senses, flatten_kinds, read_kinds};
pub use layer::Layer;
pub use ledger::{Entries, Ledger};
pub use lists::Lists;
pub use luggage::Luggage;
pub use memory::{Assumptions, Believer, Fact, Memory, Source, View};
pub use noise::{check_noise, read_noise};
pub use question::{Question, Questions, Topic};
pub use roster::{Roster, Store, fetch};
pub use saved::{Damaged, SavedStore};
pub use scene::{Proposal, Rule, Scene, Whereabouts};
pub use serial::{JobId, OrderId, ScriptId, SkirmishId, Ticket};
pub use snapshot::StoreSnapshot;
pub use society_event::{Blow, SocietyEvent, Tidings};
pub use stack_pool::{Stack, StackPool};
pub use state::{HostFunction, Site, State, make_room};
pub use story_event::{Prompt, PromptKind, StoryEvent};
pub use threads::Threads;
pub use watch::{Aspect, Watcher};
pub use wheel::{Channel, Timer, Wheel};
