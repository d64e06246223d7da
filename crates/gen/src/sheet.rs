use std::{
    collections::VecDeque,
    ops::{Index, IndexMut},
};

use townsfolk_nav::{Cell, Rect};

/// A value for each cell of a map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sheet<T> {
    bounds: Rect,
    values: Vec<T>,
}

impl<T> Sheet<T> {
    pub fn new(width: u32, height: u32, value: impl FnMut(Cell) -> T) -> Self {
        let bounds = Rect::new(Cell::new(0, 0), Cell::new(width as i32 - 1, height as i32 - 1));
        Self { bounds, values: bounds.cells().map(value).collect() }
    }

    /// Another sheet of the same size.
    pub fn like<U>(&self, value: impl FnMut(Cell) -> U) -> Sheet<U> {
        Sheet::new(self.width(), self.height(), value)
    }

    pub fn width(&self) -> u32 {
        self.bounds.max.x as u32 + 1
    }

    pub fn height(&self) -> u32 {
        self.bounds.max.y as u32 + 1
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<T> {
        self.bounds.cells()
    }

    pub fn get(&self, cell: Cell) -> Option<&T> {
        self.bounds.contains(cell).then(|| &self[cell])
    }

    pub fn rows(&self) -> impl Iterator<Item = &[T]> {
        self.values.chunks(self.width() as usize)
    }

    /// The up to four cells that share a side with one.
    pub fn beside(&self, Cell { x, y }: Cell) -> impl Iterator<Item = Cell> + use<T> {
        let (bounds, sides) = (self.bounds, [(1, 0), (0, 1), (-1, 0), (0, -1)]);
        let cells = sides.into_iter().map(move |(dx, dy)| Cell::new(x + dx, y + dy));
        cells.filter(move |&cell| bounds.contains(cell))
    }

    /// The cells within so many steps of some others, through those that `admits`, each with its
    /// steps and the nearest first.
    pub fn spread(
        &self,
        from: impl IntoIterator<Item = Cell>,
        admits: impl Fn(Cell) -> bool,
    ) -> Vec<(Cell, u32)> {
        let mut queue: VecDeque<_> = from.into_iter().map(|cell| (cell, 0)).collect();
        let (mut seen, mut found) = (self.like(|_| false), Vec::new());
        queue.iter().for_each(|&(cell, _)| seen[cell] = true);
        while let Some((cell, steps)) = queue.pop_front() {
            found.push((cell, steps));
            for next in self.beside(cell).filter(|&next| admits(next)) {
                if !std::mem::replace(&mut seen[next], true) {
                    queue.push_back((next, steps + 1));
                }
            }
        }
        found
    }

    /// How many steps each cell is from the nearest whose value `counts`.
    pub fn distances(&self, counts: impl Fn(&T) -> bool) -> Sheet<u32> {
        let mut distances = self.like(|_| u32::MAX);
        let sources = self.cells().filter(|&cell| counts(&self[cell]));
        self.spread(sources, |_| true).into_iter().for_each(|(cell, n)| distances[cell] = n);
        distances
    }

    /// The `rows` of a world file's map.
    pub fn text(&self, sign: impl Fn(&T) -> char) -> String {
        self.rows().flat_map(|row| row.iter().map(&sign).chain(['\n'])).collect()
    }
}

impl<T> Index<Cell> for Sheet<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.values[cell.y as usize * self.width() as usize + cell.x as usize]
    }
}

impl<T> IndexMut<Cell> for Sheet<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        let width = self.width() as usize;
        &mut self.values[cell.y as usize * width + cell.x as usize]
    }
}
