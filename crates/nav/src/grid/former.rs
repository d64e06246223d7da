//! How a grid differs from what it was when it was prepared, so that its index can outlive edits.
//!
//! A shortest way on the former grid is one on the present grid too, if it is still clear and no
//! cell that has opened since lies near enough to give a shorter one.

use std::collections::BTreeMap;

use super::step::octile;
use super::{Grid, Tile};
use crate::Cell;
use crate::cost::DIAGONAL;

#[derive(Debug, Default)]
pub(crate) struct Former {
    /// What each cell that differs was. An object counts as a wall.
    tiles: BTreeMap<Cell, Tile>,
    /// Those of the cells that are floor now, in any order.
    opened: Vec<Cell>,
}

impl Former {
    /// With more edited cells than this, so few ways are untouched that an index is not worth keeping.
    pub const MOST_CELLS: usize = 4096;

    pub fn tiles(&self) -> &BTreeMap<Cell, Tile> {
        &self.tiles
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    /// Notes that a cell of `grid` has been changed from `before`.
    pub fn note(&mut self, grid: &Grid, cell: Cell, before: Tile) {
        let (was, now) = (self.tiles.remove(&cell).unwrap_or(before), grid.surface(cell));
        self.opened.retain(|&other| other != cell);
        if was != now {
            self.tiles.insert(cell, was);
            self.opened.extend((now != Tile::Wall).then_some(cell));
        }
    }

    /// The grid as it was.
    pub fn grid(&self, present: &Grid) -> Grid {
        let mut grid = present.clone();
        for (&cell, &tile) in &self.tiles {
            grid.objects.remove(&cell);
            grid.set_tile(cell, tile);
        }
        grid
    }

    /// Whether a body of some size may now have a way that is shorter than `length`.
    #[inline]
    pub fn may_shorten(&self, size: i32, from: Cell, to: Cell, length: u64) -> bool {
        // A step that an opened cell allows begins at most this far from it.
        let slack = (size / 2 + 1) as u64 * u64::from(DIAGONAL);
        let by = |&cell: &Cell| u64::from(octile(from, cell)) + u64::from(octile(cell, to));
        self.opened.iter().any(|cell| by(cell) < length + 2 * slack)
    }

    pub fn bytes(&self) -> usize {
        self.tiles.len() * size_of::<(Cell, Tile)>() + size_of_val(&*self.opened)
    }
}
