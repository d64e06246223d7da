//! Tile grids.

mod bits;
mod components;
mod corners;
mod field;
mod flood;
mod former;
mod hubs;
mod jump;
mod labelling;
mod landmarks;
mod layer;
mod legs;
mod sight;
mod space;
mod step;

use std::collections::BTreeMap;

use crate::profile::Rules;
use crate::search::MapScratch;
use crate::{Cell, NavError, Rect, Waypoint};
use bits::Bits;
pub use field::Field;
pub(crate) use space::{GridScratch, GridSpace};

/// A map of square tiles, seen from above.
///
/// A straight step costs 1 and a diagonal step the square root of 2, times the mean cost factor of
/// the two cells. A diagonal never cuts a corner: both cells beside it must be open.
#[derive(Clone, Debug)]
pub struct Grid {
    width: i32,
    height: i32,
    floor: Bits,
    /// Row by row. Empty while all terrain is plain.
    terrain: Vec<Terrain>,
    /// How many objects stand on each cell that has any.
    objects: BTreeMap<Cell, u32>,
}

/// A kind of ground. The numbers mean what the [profiles](crate::Profile::terrain) make of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Terrain(pub u8);

/// What one cell of a [`Grid`] is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tile {
    /// Nobody enters it or sees through it.
    Wall,
    /// Ground of some terrain.
    Floor(Terrain),
}

impl Tile {
    /// Floor of terrain 0.
    pub const OPEN: Self = Self::Floor(Terrain(0));
}

impl Grid {
    /// The longest side, in cells.
    pub const MAX_SIDE: u32 = 65_535;
    /// The most cells.
    pub const MAX_CELLS: u32 = 1 << 28;

    /// A grid that is open where `open` says so, and wall elsewhere.
    pub fn from_fn(
        width: u32,
        height: u32,
        mut open: impl FnMut(Cell) -> bool,
    ) -> Result<Self, NavError> {
        Self::from_tiles(width, height, |cell| if open(cell) { Tile::OPEN } else { Tile::Wall })
    }

    /// A grid of the tiles that `tile` gives. It is asked row by row.
    pub fn from_tiles(
        width: u32,
        height: u32,
        mut tile: impl FnMut(Cell) -> Tile,
    ) -> Result<Self, NavError> {
        let side = 1..=Self::MAX_SIDE;
        if !side.contains(&width) || !side.contains(&height) || width * height > Self::MAX_CELLS {
            return Err(NavError::GridSize { width, height });
        }
        let (width, height) = (width as i32, height as i32);
        let floor = Bits::new(width, height);
        let mut grid = Self { width, height, floor, terrain: Vec::new(), objects: BTreeMap::new() };
        grid.bounds().cells().for_each(|cell| grid.set_tile(cell, tile(cell)));
        Ok(grid)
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

    /// Whether the cell is floor with no object on it. False outside the grid.
    pub fn is_open(&self, cell: Cell) -> bool {
        self.is_floor(cell) && !self.objects.contains_key(&cell)
    }

    /// The tile at `cell`, whatever stands on it. Outside the grid all is wall.
    pub fn tile(&self, cell: Cell) -> Tile {
        if !self.is_floor(cell) {
            return Tile::Wall;
        }
        Tile::Floor(self.terrain.get(self.index(cell)).copied().unwrap_or_default())
    }

    /// The cells that objects block, each with how many do.
    pub fn objects(&self) -> impl Iterator<Item = (Cell, u32)> {
        self.objects.iter().map(|(&cell, &count)| (cell, count))
    }

    /// Whether the line between two cells' centres touches only open cells. It is symmetric, and a
    /// line through a corner touches all four cells there.
    pub fn line_of_sight(&self, a: Cell, b: Cell) -> bool {
        self.is_open(b) && sight::line_is_clear(a, b, |cell| self.is_open(cell))
    }

    /// A shortest eight-way path, as its turning points without the start and with the end.
    ///
    /// Each call reads the whole grid. To ask many times, put the grid in an
    /// [`Atlas`](crate::Atlas).
    pub fn path(&self, from: Cell, to: Cell) -> Option<Vec<Waypoint>> {
        let mut path = Vec::new();
        let space = GridSpace::new(self.clone());
        space.cross(&mut MapScratch::default(), &Rules::default(), from, to, &mut path)?;
        Some(path)
    }

    /// The tile at `cell`, where an object counts as a wall.
    fn surface(&self, cell: Cell) -> Tile {
        if self.objects.contains_key(&cell) { Tile::Wall } else { self.tile(cell) }
    }

    fn is_floor(&self, cell: Cell) -> bool {
        self.bounds().contains(cell) && self.floor.get(self.floor.at(cell.x, cell.y))
    }

    fn index(&self, cell: Cell) -> usize {
        (cell.y * self.width + cell.x) as usize
    }

    fn set_tile(&mut self, cell: Cell, tile: Tile) {
        self.floor.set(cell.x, cell.y, tile != Tile::Wall);
        if let Tile::Floor(terrain) = tile
            && (tile != Tile::OPEN || !self.terrain.is_empty())
        {
            self.terrain.resize((self.width * self.height) as usize, Terrain(0));
            let index = self.index(cell);
            self.terrain[index] = terrain;
        }
    }

    fn bytes(&self) -> usize {
        self.floor.bytes() + self.terrain.capacity() + self.objects.len() * size_of::<(Cell, u32)>()
    }
}
