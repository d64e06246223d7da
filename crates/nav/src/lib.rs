//! Exact routes over maps joined by doors.
//!
//! An [`Atlas`] holds maps, doors and movement profiles. [`Atlas::plan`] picks the doors of a
//! cheapest route and [`Atlas::cross`] finds the way across one map. For a single path on a single
//! grid there is [`Grid::path`].
//!
//! ```
//! use townsfolk_nav::{Cell, Grid};
//!
//! let rows = ["....", "###.", "...."];
//! let grid = Grid::from_fn(4, 3, |c| rows[c.y as usize].as_bytes()[c.x as usize] != b'#')?;
//! let path = grid.path(Cell::new(0, 0), Cell::new(0, 2)).expect("there is a way");
//! let turns: Vec<Cell> = path.iter().map(|leg| leg.point.cell()).collect();
//! assert_eq!(turns, [Cell::new(3, 0), Cell::new(3, 2), Cell::new(0, 2)]);
//! # Ok::<(), townsfolk_nav::NavError>(())
//! ```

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
pub use side_view::{Launch, SideProfile, SideRoutes, SideTile, SideView};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/pathfinding.md")]
struct Manual;
