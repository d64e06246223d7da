//! What a route is asked for, and what comes back.

use crate::{Cost, DoorId, MapId, Place, Point, Rect};

/// Where a route should end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Goal {
    /// At this place.
    Place(Place),
    /// Anywhere on this map.
    Map(MapId),
    /// Anywhere in this rectangle of this map.
    Area(MapId, Rect),
}

impl Goal {
    /// The map that the goal is on.
    pub const fn map(self) -> MapId {
        match self {
            Self::Place(Place { map, .. }) | Self::Map(map) | Self::Area(map, _) => map,
        }
    }
}

impl From<Place> for Goal {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

/// Why there is no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum NoRoute {
    /// There is no way, whatever the doors allow. This includes an end where nobody can stand.
    #[error("there is no way there")]
    Walled,
    /// There is a way, and this door on it refused.
    #[error("door {} is shut", .0.index())]
    Shut(DoorId),
}

/// The end of one leg of a way across a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where the leg ends.
    pub point: Point,
    /// What the leg costs. A walker takes `cost / speed` for it.
    pub cost: Cost,
    /// How the leg is travelled.
    pub kind: Move,
}

impl Waypoint {
    /// The end of a leg.
    pub const fn new(point: Point, cost: Cost, kind: Move) -> Self {
        Self { point, cost, kind }
    }
}

/// How a leg is travelled. Only side views have other moves than walking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Move {
    /// In a straight line over the ground.
    Walk,
    /// Off an edge or through a platform.
    Drop,
    /// In an arc.
    Jump,
    /// On a ladder.
    Climb,
}
