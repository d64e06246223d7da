//! The eight directions, and distance on an empty grid.

use crate::Cell;
use crate::cost::{DIAGONAL, STRAIGHT};

/// A step to a neighbouring cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Step {
    pub x: i32,
    pub y: i32,
}

impl Step {
    pub const STRAIGHTS: [Step; 4] =
        [Step::new(1, 0), Step::new(0, 1), Step::new(-1, 0), Step::new(0, -1)];
    pub const DIAGONALS: [Step; 4] =
        [Step::new(1, 1), Step::new(-1, 1), Step::new(-1, -1), Step::new(1, -1)];

    /// The straight steps, then the diagonal ones.
    pub const ALL: [Step; 8] = {
        let ([a, b, c, d], [e, f, g, h]) = (Self::STRAIGHTS, Self::DIAGONALS);
        [a, b, c, d, e, f, g, h]
    };

    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The first step from `from` towards `to`: a diagonal unless they share a row or column.
    #[inline]
    pub fn towards(from: Cell, to: Cell) -> Self {
        Self::new((to.x - from.x).signum(), (to.y - from.y).signum())
    }

    #[inline]
    pub fn is_diagonal(self) -> bool {
        self.x & self.y & 1 != 0
    }

    #[inline]
    pub fn length(self) -> u32 {
        if self.is_diagonal() { DIAGONAL } else { STRAIGHT }
    }

    /// The cell `count` such steps from `cell`.
    #[inline]
    pub fn from(self, cell: Cell, count: i32) -> Cell {
        Cell::new(cell.x + self.x * count, cell.y + self.y * count)
    }
}

/// The length of a shortest eight-way path between two cells with nothing in the way.
#[inline]
pub(super) fn octile(a: Cell, b: Cell) -> u32 {
    let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
    dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT)
}

/// Where the path from `from` to `to` that takes its diagonal steps first turns.
#[inline]
pub(super) fn elbow(from: Cell, to: Cell) -> Cell {
    Step::towards(from, to).from(from, (to.x - from.x).abs().min((to.y - from.y).abs()))
}

/// The number of steps between two cells on one line.
#[inline]
pub(super) fn steps(a: Cell, b: Cell) -> i32 {
    (a.x - b.x).abs().max((a.y - b.y).abs())
}
