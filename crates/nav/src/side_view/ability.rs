//! What a body can do in a side view.

use crate::Cost;

/// How a body moves in a [`SideView`](crate::SideView). All lengths are in cells.
///
/// The default is one cell tall, jumps 3 up and 4 across, survives any fall, drops through
/// platforms, and climbs at two thirds of its walking speed. A value outside its range is taken as
/// the nearest inside.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SideProfile {
    pub(super) height: i32,
    pub(super) jump: i32,
    pub(super) reach: i32,
    pub(super) fall: i32,
    pub(super) climb: Option<Cost>,
    pub(super) drops_through: bool,
}

impl Default for SideProfile {
    fn default() -> Self {
        Self {
            height: 1,
            jump: 3,
            reach: 4,
            fall: LONGEST_FALL as i32,
            climb: Some(Cost::from_units(Cost::PER_CELL * 3 / 2)),
            drops_through: true,
        }
    }
}

/// No map is this tall.
const LONGEST_FALL: u32 = 1 << 16;

impl SideProfile {
    /// The greatest height, jump and reach.
    pub const MAX: u32 = 16;

    /// The body needs this many free cells, from its feet up: 1 to [`Self::MAX`].
    #[must_use]
    pub fn height(self, cells: u32) -> Self {
        Self { height: cells.clamp(1, Self::MAX) as i32, ..self }
    }

    /// The highest ledge that it can jump onto: 0, for no jumps at all, to [`Self::MAX`].
    #[must_use]
    pub fn jump(self, cells: u32) -> Self {
        Self { jump: cells.min(Self::MAX) as i32, ..self }
    }

    /// The most columns from take-off to landing: 1 to [`Self::MAX`]. On the level, it clears a
    /// hole one cell narrower than this.
    #[must_use]
    pub fn reach(self, cells: u32) -> Self {
        Self { reach: cells.clamp(1, Self::MAX) as i32, ..self }
    }

    /// The most rows that a landing may lie below its take-off.
    #[must_use]
    pub fn fall(self, cells: u32) -> Self {
        Self { fall: cells.min(LONGEST_FALL) as i32, ..self }
    }

    /// A cell of ladder costs `factor` times as much as a cell of walking: 1 to 65.
    /// [`f64::INFINITY`] means that it does not climb.
    #[must_use]
    pub fn climb(self, factor: f64) -> Self {
        Self { climb: factor.is_finite().then(|| Cost::from_f64(factor.clamp(1.0, 65.0))), ..self }
    }

    /// Whether it can let itself down through a one-way platform.
    #[must_use]
    pub fn drops_through(self, drops_through: bool) -> Self {
        Self { drops_through, ..self }
    }
}
