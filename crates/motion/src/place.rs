//! A place as the host sees it. Routes use `townsfolk_nav::Place`, which is in fixed point.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use townsfolk_nav::MapId;

use crate::to_vec2;

/// A position on a map, in cells: x to the right and y down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The map.
    #[serde(with = "map_number")]
    pub map: MapId,
    /// The position. The cell at column 3 and row 1 has its centre at (3.5, 1.5).
    pub position: Vec2,
}

impl Place {
    /// A position on a map.
    pub fn new(map: MapId, position: Vec2) -> Self {
        Self { map, position }
    }

    /// The cell that it lies in.
    pub fn cell(self) -> IVec2 {
        self.position.floor().as_ivec2()
    }

    #[doc(hidden)]
    pub fn of(place: townsfolk_nav::Place) -> Self {
        Self::new(place.map, to_vec2(place.point))
    }
}

/// A map in a command's JSON is the number that C has for it: its index plus 1, as zero is none.
pub mod map_number {
    use std::num::NonZeroU32;

    use serde::{Deserialize, Deserializer, Serializer};
    use townsfolk_nav::MapId;

    /// Writes the number.
    pub fn serialize<S: Serializer>(map: &MapId, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32((map.index() as u32).saturating_add(1))
    }

    /// Reads it, and refuses zero.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<MapId, D::Error> {
        NonZeroU32::deserialize(deserializer).map(|it| MapId::from_index(it.get() as usize - 1))
    }
}
