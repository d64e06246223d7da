//! Open ground: a plane with nothing on it.

use crate::{Cell, Point, Rect};

/// A map where every way is one straight leg between exact points, negative ones too.
/// The default has no bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenGround {
    bounds: Rect,
}

impl Default for OpenGround {
    fn default() -> Self {
        Self::within(Rect::new(
            Point::new(i32::MIN, i32::MIN).cell(),
            Point::new(i32::MAX, i32::MAX).cell(),
        ))
    }
}

impl OpenGround {
    /// Ground that covers these cells.
    pub fn within(bounds: Rect) -> Self {
        Self { bounds }
    }

    /// The cells that it covers.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        self.bounds.contains(point.cell())
    }

    /// The point of the ground in `area` that is nearest to `point`.
    pub(crate) fn nearest_in(&self, point: Point, area: Rect) -> Option<Point> {
        let Rect { min, max } = self.bounds.overlap(area)?.overlap(Self::default().bounds)?;
        let corner = |cell: Cell, inset| {
            Point::new(cell.x * Point::PER_CELL + inset, cell.y * Point::PER_CELL + inset)
        };
        let (min, max) = (corner(min, 0), corner(max, Point::PER_CELL - 1));
        Some(Point::new(point.x.clamp(min.x, max.x), point.y.clamp(min.y, max.y)))
    }
}
