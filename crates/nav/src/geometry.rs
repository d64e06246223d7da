//! Cells, points, rectangles and places. `x` grows to the right and `y` down.

use crate::MapId;

/// One square of a map, by column and row from the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The point in the middle of the cell, or the last point that there is in that direction.
    pub const fn centre(self) -> Point {
        const fn middle(cell: i32) -> i32 {
            cell.saturating_mul(Point::PER_CELL).saturating_add(Point::PER_CELL / 2)
        }
        Point::new(middle(self.x), middle(self.y))
    }

    pub(crate) fn square_distance(self, other: Cell) -> u64 {
        u64::from(self.x.abs_diff(other.x))
            .pow(2)
            .saturating_add(u64::from(self.y.abs_diff(other.y)).pow(2))
    }
}

/// A position in 1/256 of a cell. The centre of cell (0, 0) is (128, 128).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    /// How far right.
    pub x: i32,
    /// How far down.
    pub y: i32,
}

impl Point {
    /// The side of a cell, in the units of a point.
    pub const PER_CELL: i32 = 256;

    /// The point at `x` and `y`, both in 1/256 of a cell.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell that the point lies in.
    pub const fn cell(self) -> Cell {
        Cell::new(self.x.div_euclid(Self::PER_CELL), self.y.div_euclid(Self::PER_CELL))
    }
}

/// A rectangle of cells that includes both corners. It is empty if `min` lies past `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rect {
    /// The top left cell.
    pub min: Cell,
    /// The bottom right cell.
    pub max: Cell,
}

impl Rect {
    /// The cells from `min` to `max`.
    pub const fn new(min: Cell, max: Cell) -> Self {
        Self { min, max }
    }

    /// Whether `cell` is one of the rectangle's.
    pub const fn contains(self, cell: Cell) -> bool {
        self.min.x <= cell.x && cell.x <= self.max.x && self.min.y <= cell.y && cell.y <= self.max.y
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..=self.max.y)
            .flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Cell::new(x, y)))
    }

    /// The cells in both rectangles, if there are any.
    pub fn overlap(self, other: Rect) -> Option<Rect> {
        let min = Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y));
        let max = Cell::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y));
        (min.x <= max.x && min.y <= max.y).then_some(Rect { min, max })
    }

    /// The rectangle's cell that is nearest to `cell`.
    pub(crate) fn clamp_cell(self, cell: Cell) -> Cell {
        Cell::new(cell.x.max(self.min.x).min(self.max.x), cell.y.max(self.min.y).min(self.max.y))
    }
}

impl From<Cell> for Rect {
    fn from(cell: Cell) -> Self {
        Self::new(cell, cell)
    }
}

/// A point on a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// Which map.
    pub map: MapId,
    /// Where on it.
    pub point: Point,
}

impl Place {
    /// The place at `point` on `map`.
    pub const fn new(map: MapId, point: Point) -> Self {
        Self { map, point }
    }
}
