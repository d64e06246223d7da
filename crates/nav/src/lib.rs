//! Exact routes over maps joined by doors.
//!
//! An [`Atlas`] holds maps, doors and movement profiles. [`Atlas::plan`] picks the doors of a
//! cheapest route and [`Atlas::cross`] finds the way across one map. For a single path on a single
//! grid there is [`Grid::path`].

mod atlas;
mod cost;
mod door;
mod error;
mod geometry;
mod grid;
mod ids;
mod map;
mod network;
mod open_ground;
mod profile;
mod queue;
mod reach;
mod route;
mod search;
mod side_space;
mod side_view;

pub use atlas::Atlas;
pub use cost::Cost;
pub use door::Door;
pub use error::NavError;
pub use geometry::{Cell, Place, Point, Rect};
pub use grid::{Field, Grid, Terrain, Tile};
pub use ids::{DoorId, MapId, Owner, ProfileId, SpotId};
pub use map::Map;
pub use network::{Link, Network, Spot};
pub use open_ground::OpenGround;
pub use profile::{Profile, Traveller};
pub use route::{Goal, Move, NoRoute, Waypoint};
pub use search::{Search, Work};
pub use side_view::{SideProfile, SideRoutes, SideTile, SideView};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/pathfinding.md")]
struct Manual;
