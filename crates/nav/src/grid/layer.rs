//! A grid as one gait finds it.

use smallvec::SmallVec;

use super::bits::Bits;
use super::components::Components;
use super::step::{Step, octile, steps};
use super::{Grid, Tile};
use crate::cost::{PLAIN, STRAIGHT};
use crate::profile::Gait;
use crate::{Cell, Cost, Rect};

/// Where a body of one gait can stand on a grid, and what each cell costs it.
#[derive(Debug)]
pub(super) struct Layer {
    pub width: i32,
    pub height: i32,
    pub four_way: bool,
    pub rows: Bits,
    /// The same bits, column by column.
    pub columns: Bits,
    components: Components,
    /// Row by row. Empty while every open cell is plain.
    weights: Vec<u16>,
    /// How many open cells have each weight that occurs, lightest first.
    census: SmallVec<[(u16, u32); 2]>,
}

impl Layer {
    pub fn new(grid: &Grid, gait: &Gait) -> Self {
        let (width, height) = (grid.width, grid.height);
        let mut layer = Self {
            width,
            height,
            four_way: gait.four_way,
            rows: Bits::new(width, height),
            columns: Bits::new(height, width),
            components: Components::default(),
            weights: Vec::new(),
            census: SmallVec::new(),
        };
        for cell in grid.bounds().cells() {
            layer.set(cell, standing_weight(grid, gait, cell));
        }
        layer.components = Components::new(&layer.rows, width, height);
        layer
    }

    /// Takes in a change to the grid at `changed`. Tells whether components split or merged.
    pub fn refresh(&mut self, grid: &Grid, gait: &Gait, changed: Cell) -> bool {
        let mut regrouped = false;
        for cell in covering(gait, changed).cells().filter(|&cell| grid.bounds().contains(cell)) {
            let (was, count) = (self.is_open(cell), self.open_cells());
            self.set(cell, standing_weight(grid, gait, cell));
            if self.is_open(cell) != was {
                regrouped |= self.components.flipped(&self.rows, self.height, count, cell);
            }
        }
        regrouped
    }

    /// Sets a cell's weight, where zero closes it.
    fn set(&mut self, cell: Cell, weight: u16) {
        let index = self.index(cell) as usize;
        if self.is_open(cell) {
            let old = self.weight(index as u32);
            let entry = self.census.partition_point(|&(w, _)| w < old);
            self.census[entry].1 -= 1;
            if self.census[entry].1 == 0 {
                self.census.remove(entry);
            }
        }
        self.rows.set(cell.x, cell.y, weight != 0);
        self.columns.set(cell.y, cell.x, weight != 0);
        if weight == 0 {
            return;
        }
        match self.census.binary_search_by_key(&weight, |&(w, _)| w) {
            Ok(entry) => self.census[entry].1 += 1,
            Err(entry) => self.census.insert(entry, (weight, 1)),
        }
        if weight != PLAIN || !self.weights.is_empty() {
            self.weights.resize(self.area(), PLAIN);
            self.weights[index] = weight;
        }
    }

    pub fn area(&self) -> usize {
        (self.width * self.height) as usize
    }

    /// The open cells, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let all = Rect::new(Cell::new(0, 0), Cell::new(self.width - 1, self.height - 1));
        all.cells().filter(|&cell| self.is_open(cell))
    }

    pub fn open_cells(&self) -> u32 {
        self.census.iter().map(|&(_, count)| count).sum()
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> u32 {
        (cell.y * self.width + cell.x) as u32
    }

    #[inline]
    pub fn cell(&self, index: u32) -> Cell {
        Cell::new((index % self.width as u32) as i32, (index / self.width as u32) as i32)
    }

    /// Whether the body can stand on a cell that is on the grid or beside it.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.rows.get(self.rows.at(cell.x, cell.y))
    }

    /// The component of any cell, if the body can stand there.
    #[inline]
    pub fn component(&self, cell: Cell) -> Option<u32> {
        let inside = (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y);
        (inside && self.is_open(cell)).then(|| self.components.label(cell))
    }

    #[inline]
    pub fn weight(&self, index: u32) -> u16 {
        self.weights.get(index as usize).copied().unwrap_or(PLAIN)
    }

    /// Whether all open cells cost the same.
    #[inline]
    pub fn is_uniform(&self) -> bool {
        self.census.len() <= 1
    }

    /// What a way of this length costs over the lightest ground that there is.
    #[inline]
    pub fn lightest(&self, length: u64) -> Cost {
        Cost(length * 2 * u64::from(self.census.first().map_or(PLAIN, |&(weight, _)| weight)))
    }

    /// No way between two cells of the grid costs less than this.
    #[inline]
    pub fn lower_bound(&self, a: Cell, b: Cell) -> Cost {
        let manhattan = || (a.x.abs_diff(b.x) + a.y.abs_diff(b.y)) * STRAIGHT;
        self.lightest(u64::from(if self.four_way { manhattan() } else { octile(a, b) }))
    }

    /// A bit for each of [`Step::ALL`] that the body can take from the open cell `from`.
    #[inline]
    pub fn steps_from(&self, from: Cell) -> u8 {
        let at = self.rows.at(from.x - 1, from.y);
        let read = |at| self.rows.ahead(at) as u8;
        let (above, level, below) =
            (read(at - self.rows.stride), read(at), read(at + self.rows.stride));
        let straight = level >> 2 & 1 | below & 2 | (level & 1) << 2 | (above & 2) << 2;
        let corners = below >> 2 & 1 | (below & 1) << 1 | (above & 1) << 2 | (above & 4) << 1;
        let diagonal = corners & straight & (straight >> 1 | straight << 3);
        if self.four_way { straight } else { straight | diagonal << 4 }
    }

    /// Whether the body can take `step` from the open cell `from`.
    #[inline]
    pub fn can_step(&self, from: Cell, step: Step) -> bool {
        let to = step.from(from, 1);
        self.is_open(to)
            & self.is_open(Cell::new(to.x, from.y))
            & self.is_open(Cell::new(from.x, to.y))
    }

    /// Whether the body can walk from the open cell `a` to `b`, which share a row, column or diagonal.
    #[inline]
    pub fn is_clear(&self, a: Cell, b: Cell) -> bool {
        let count = steps(a, b);
        if a.y == b.y {
            self.rows.all(self.rows.at(a.x.min(b.x), a.y), count as u32 + 1)
        } else if a.x == b.x {
            self.columns.all(self.columns.at(a.y.min(b.y), a.x), count as u32 + 1)
        } else {
            let step = Step::towards(a, b);
            (0..count).all(|i| self.can_step(step.from(a, i), step))
        }
    }

    /// What the clear line from `a` to `b` costs.
    #[inline]
    pub fn line_cost(&self, a: Cell, b: Cell) -> Cost {
        if self.is_uniform() {
            return self.lightest(octile(a, b).into());
        }
        let step = Step::towards(a, b);
        let weight = |i| u64::from(self.weight(self.index(step.from(a, i))));
        let sum: u64 = (0..steps(a, b)).map(|i| weight(i) + weight(i + 1)).sum();
        Cost(sum * u64::from(step.length()))
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + self.columns.bytes() + self.components.bytes() + 2 * self.weights.len()
    }
}

/// The cells from which a body covers `cell`.
pub(super) fn covering(gait: &Gait, cell: Cell) -> Rect {
    let corner = Step::new(1, 1);
    Rect::new(corner.from(cell, -(gait.size / 2)), corner.from(cell, (gait.size - 1) / 2))
}

/// The weight of `cell` for a body that stands on it, or zero if it cannot.
fn standing_weight(grid: &Grid, gait: &Gait, cell: Cell) -> u16 {
    let weight = |cell| match grid.tile(cell) {
        Tile::Floor(terrain) if !grid.objects.contains_key(&cell) => gait.weight(terrain),
        _ => 0,
    };
    let corner = Step::new(1, 1);
    let body =
        Rect::new(corner.from(cell, -((gait.size - 1) / 2)), corner.from(cell, gait.size / 2));
    if gait.size == 1 || body.cells().all(|cell| weight(cell) != 0) { weight(cell) } else { 0 }
}
