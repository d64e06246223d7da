//! Bodies that follow routes over maps and through doors.
//!
//! This crate is an internal of `townsfolk`. Depend on that instead: nothing here is promised to
//! stay as it is, except what `townsfolk` re-exports.
//!
//! [`Geography`] is the maps and doors. Each agent's body is one straight leg at a time, and wakes
//! only when that leg ends. A [`Survey`] reads the bodies, and can be shared between threads;
//! [`Bodies`] changes them.

mod audit;
mod bodies;
mod crowd;
mod doors;
mod doorway;
mod drawing;
mod edits;
mod geography;
mod hosted;
mod import;
mod lanes;
mod maps;
mod place;
mod place_text;
mod placing;
mod profiles;
mod reach;
mod repair;
mod roaming;
mod route;
mod saved;
mod sight;
mod snapshot;
mod solid;
mod steering;
mod survey;
mod target;
mod tripwires;
mod walk;
mod wayfinding;

pub use bodies::{Bodies, Motion, Traffic};
pub use doors::{DOOR, DoorDraft, Lock};
pub use drawing::{Pose, to_point, to_vec2};
pub use edits::Edit;
pub use geography::{Geography, Layout, MapEntry};
pub use hosted::Heading;
pub use import::{Files, HOTSPOT, LEVELS, Sections};
pub use maps::MAP;
pub use place::{Place, map_number};
pub use place_text::ends_in_point;
pub use profiles::{BODY_FIELDS, BodyDef, PROFILE, USUAL_SPEED};
pub use reach::Origin;
pub use saved::SavedMotion;
pub use snapshot::MotionSnapshot;
pub use survey::{Progress, Survey};
pub use target::{Choice, Target};
pub use tripwires::{Quarry, Trip, Wire};
pub use walk::{Aim, BodyParts, distance, facing_named, new_body};
pub use wayfinding::{Router, Way};
