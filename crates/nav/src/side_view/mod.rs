//! Side views: maps with gravity.

mod ability;
mod flight;
mod moves;
mod routes;

use crate::{Cell, Grid, NavError, Rect};
pub use ability::SideProfile;
pub use flight::Launch;
pub use routes::SideRoutes;

/// A level seen from the side, as its collision data. [`SideRoutes`] finds the ways through it.
///
/// A body is in the cell that its feet are in. All is empty beyond the edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SideView {
    width: i32,
    height: i32,
    /// Row by row.
    tiles: Vec<SideTile>,
}

/// What one cell of a [`SideView`] is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SideTile {
    /// Air.
    #[default]
    Empty,
    /// Floor, wall and ceiling.
    Solid,
    /// Air with a floor along its top edge, which stops only what comes from above.
    Platform,
    /// Air in which a climber can hold on. The top of a ladder is a floor, as a platform is.
    Ladder,
}

impl SideView {
    /// A level of the tiles that `tile` gives, within a [`Grid`]'s limits. It is asked row by row.
    pub fn from_tiles(
        width: u32,
        height: u32,
        tile: impl FnMut(Cell) -> SideTile,
    ) -> Result<Self, NavError> {
        let side = 1..=Grid::MAX_SIDE;
        if !side.contains(&width) || !side.contains(&height) || width * height > Grid::MAX_CELLS {
            return Err(NavError::GridSize { width, height });
        }
        let mut view = Self { width: width as i32, height: height as i32, tiles: Vec::new() };
        view.tiles = view.bounds().cells().map(tile).collect();
        Ok(view)
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.width as u32
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height as u32
    }

    /// All the cells.
    pub fn bounds(&self) -> Rect {
        Rect::new(Cell::new(0, 0), Cell::new(self.width - 1, self.height - 1))
    }

    /// The tile at `cell`.
    #[inline]
    pub fn tile(&self, cell: Cell) -> SideTile {
        self.index(cell).map_or(SideTile::Empty, |index| self.tiles[index as usize])
    }

    /// Changes one tile.
    pub fn set_tile(&mut self, cell: Cell, tile: SideTile) -> Result<(), NavError> {
        let index = self.index(cell).ok_or(NavError::Outside(cell))?;
        self.tiles[index as usize] = tile;
        Ok(())
    }

    #[inline]
    fn index(&self, cell: Cell) -> Option<u32> {
        self.bounds().contains(cell).then(|| (cell.y * self.width + cell.x) as u32)
    }

    fn cell(&self, index: u32) -> Cell {
        Cell::new(index as i32 % self.width, index as i32 / self.width)
    }

    /// Whether the bottom edge of `cell` stops what comes down on it.
    fn has_floor(&self, cell: Cell) -> bool {
        match self.tile(Cell::new(cell.x, cell.y + 1)) {
            SideTile::Empty => false,
            SideTile::Solid | SideTile::Platform => true,
            SideTile::Ladder => self.tile(cell) != SideTile::Ladder,
        }
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/side-view.md")]
struct Manual;
