//! Why a map, door, profile or edit was refused.

use crate::{Cell, DoorId, Grid, MapId, Point, Profile, SpotId};

/// Why a map, door, profile or edit was refused. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NavError {
    /// The grid is empty or too large.
    #[error(
        "a grid of {width} by {height} cells is not possible: each side must be 1 to {} cells, and the whole at most {}",
        Grid::MAX_SIDE,
        Grid::MAX_CELLS
    )]
    #[non_exhaustive]
    GridSize {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// The map was never added, or has been removed.
    #[error("there is no map {}", .0.index())]
    NoSuchMap(MapId),
    /// The door was never added, or has been removed.
    #[error("there is no door {}", .0.index())]
    NoSuchDoor(DoorId),
    /// The map is of a kind that does not take this edit.
    #[error("map {} is not {wanted}", .map.index())]
    #[non_exhaustive]
    WrongKind {
        /// The map that was to be edited.
        map: MapId,
        /// The kind that takes the edit.
        wanted: &'static str,
    },
    /// The cell is not on the map.
    #[error("cell {},{} is outside the map", .0.x, .0.y)]
    Outside(Cell),
    /// An object was to be taken from a cell that holds none.
    #[error("no object blocks cell {},{}", .0.x, .0.y)]
    NotBlocked(Cell),
    /// A profile's body size is out of range.
    #[error("a body must be 1 to {} cells wide, not {}", Profile::MAX_SIZE, .0)]
    BodySize(u32),
    /// A profile's cost factor is out of range.
    #[error("a cost factor must be 0.001 to 65, or infinite for no entry, not {0}")]
    Factor(f64),
    /// A network already has a spot at this point.
    #[error("there is already a spot at {},{}", f64::from(.0.x) / 256.0, f64::from(.0.y) / 256.0)]
    PointTaken(Point),
    /// A network already has a spot with this name.
    #[error("there is already a spot named `{0}`")]
    NameTaken(String),
    /// The spot is not one of this network's.
    #[error("there is no spot {}", .0.index())]
    NoSuchSpot(SpotId),
    /// Both ends of a link are the same spot.
    #[error("a link leads from spot {} to itself", .0.index())]
    LinkToItself(SpotId),
    /// A door's end on a network is not on a spot.
    #[error("a door on a network must be on a spot, and there is none at {},{}", f64::from(.0.x) / 256.0, f64::from(.0.y) / 256.0)]
    NoSpotAt(Point),
}
