//! The corners of a grid's walls, which are the only cells where a shortest path has to bend.
//! Joined where they see each other directly, they are known as a simple subgoal graph.

use super::bits::{Bits, Numbering};
use super::layer::Layer;
use super::step::{Step, elbow, octile, steps};
use crate::Cell;

/// The open cells that lie diagonally off the corner of a wall, numbered in reading order.
#[derive(Debug)]
pub(super) struct Corners {
    pub cells: Vec<Cell>,
    numbers: Numbering,
    /// The open cells that are not corners, by row and by column.
    rows: Bits,
    columns: Bits,
    /// Whether one can step down and right, and down and left, diagonal by diagonal.
    diagonals: [Bits; 2],
    /// Diagonals wrap around after this many, less one; it is a power of two.
    wrap: i32,
}

impl Corners {
    pub fn new(layer: &Layer) -> Self {
        let (mut rows, mut columns) = (layer.rows.clone(), layer.columns.clone());
        let wrap = (layer.width as u32).next_power_of_two() as i32 - 1;
        let mut diagonals = [(); 2].map(|()| Bits::new(layer.height, wrap + 1));
        let mut cells = Vec::new();
        for cell in layer.cells() {
            let is_off = |step: Step| {
                let wall = step.from(cell, 1);
                !layer.is_open(wall)
                    && layer.is_open(Cell::new(wall.x, cell.y))
                    && layer.is_open(Cell::new(cell.x, wall.y))
            };
            if Step::DIAGONALS.into_iter().any(is_off) {
                cells.push(cell);
                rows.set(cell.x, cell.y, false);
                columns.set(cell.y, cell.x, false);
            }
            diagonals[0].set(
                cell.y,
                (cell.x - cell.y) & wrap,
                layer.can_step(cell, Step::new(1, 1)),
            );
            diagonals[1].set(
                cell.y,
                (cell.x + cell.y) & wrap,
                layer.can_step(cell, Step::new(-1, 1)),
            );
        }
        let numbers = Numbering::new(layer.width, layer.height, &cells);
        Self { cells, numbers, rows, columns, diagonals, wrap }
    }

    #[inline]
    pub fn number(&self, cell: Cell) -> Option<u32> {
        self.numbers.get(cell)
    }

    /// [`Layer::is_clear`], but as fast along diagonals as along rows.
    #[inline]
    pub fn is_clear(&self, layer: &Layer, a: Cell, b: Cell) -> bool {
        if a.x == b.x || a.y == b.y {
            return layer.is_clear(a, b);
        }
        let leftward = (a.x < b.x) != (a.y < b.y);
        let line = if leftward { a.x + a.y } else { a.x - a.y };
        let bits = &self.diagonals[usize::from(leftward)];
        bits.all(bits.at(a.y.min(b.y), line & self.wrap), steps(a, b) as u32)
    }

    /// Whether the way that takes its diagonal steps first is clear.
    #[inline]
    pub fn is_direct(&self, layer: &Layer, from: Cell, to: Cell) -> bool {
        let turn = elbow(from, to);
        self.is_clear(layer, from, turn) && self.is_clear(layer, turn, to)
    }

    /// Gives `each` the number and distance of every corner to which all shortest ways from `from`
    /// on an empty grid are clear and pass no other corner.
    pub fn in_view(&self, layer: &Layer, from: Cell, mut each: impl FnMut(u32, u32)) {
        // Looks along a line, as far as the line before it was free, and tells how far this one is.
        let mut look = |cell: Cell, step: Step, limit: i32| {
            let free = self.free_run(cell, step, limit);
            let stop = step.from(cell, free + 1);
            if free < limit
                && let Some(corner) = self.number(stop)
            {
                each(corner, octile(from, stop));
            }
            free.min(limit)
        };
        let free = Step::STRAIGHTS.map(|step| look(from, step, i32::MAX));
        let mut ends = [None; 4];
        for (i, diagonal) in Step::DIAGONALS.into_iter().enumerate() {
            let mut sides = [i, (i + 1) % 4].map(|side| (Step::STRAIGHTS[side], free[side]));
            let mut cell = from;
            while ends[i].is_none() && layer.can_step(cell, diagonal) {
                cell = diagonal.from(cell, 1);
                ends[i] = self.number(cell).map(|corner| (corner, octile(from, cell)));
                for (step, limit) in sides.iter_mut().filter(|side| ends[i].is_none() && side.1 > 0)
                {
                    *limit = look(cell, *step, *limit);
                }
            }
        }
        ends.into_iter().flatten().for_each(|(corner, length)| each(corner, length));
    }

    /// How many cells after `cell` are open and not corners. It may stop counting at `limit`.
    #[inline]
    fn free_run(&self, cell: Cell, step: Step, limit: i32) -> i32 {
        let (bits, at) = match step.y {
            0 => (&self.rows, self.rows.at(cell.x, cell.y)),
            _ => (&self.columns, self.columns.at(cell.y, cell.x)),
        };
        let mut run = 0;
        loop {
            let more = match step.x + step.y {
                1 => bits.ahead(at + run + 1).trailing_ones(),
                _ => bits.behind(at - run - 1).leading_ones(),
            };
            run += more as usize;
            if more < 64 || run as i32 >= limit {
                return run as i32;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let boards = [&self.rows, &self.columns].into_iter().chain(&self.diagonals);
        size_of_val(&*self.cells) + self.numbers.bytes() + boards.map(Bits::bytes).sum::<usize>()
    }
}
