//! Which cells of a grid are connected, kept true one edit at a time.
//!
//! No diagonal cuts a corner, so four-way and eight-way bodies have the same components. The
//! labels depend on the order of past edits: only their equality means anything.

use super::bits::Bits;
use super::step::Step;
use crate::Cell;

/// A label for each open cell. A grid that was built in one piece stores none until an edit might
/// change that.
#[derive(Debug, Default)]
pub(super) struct Components(Option<Box<Labels>>);

#[derive(Debug)]
struct Labels {
    width: i32,
    cells: Vec<u32>,
    /// Cells with each label.
    sizes: Vec<u32>,
    unused: Vec<u32>,
}

/// Marks of floods under way.
const MARKS: [u32; 2] = [u32::MAX, u32::MAX - 1];

impl Components {
    pub fn new(open: &Bits, width: i32, height: i32) -> Self {
        let mut labels = Labels::filled(width, height, MARKS[0]);
        for cell in (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y))) {
            if is_open(open, cell) && labels.get(cell) == MARKS[0] {
                let size = labels.paint(open, cell, labels.sizes.len() as u32);
                labels.sizes.push(size);
            }
        }
        Self((labels.sizes.len() > 1).then(|| Box::new(labels)))
    }

    /// The label of an open cell.
    #[inline]
    pub fn label(&self, cell: Cell) -> u32 {
        self.0.as_ref().map_or(0, |labels| labels.get(cell))
    }

    /// Takes in that `cell` has just opened or closed, with `count` cells open before. Tells whether
    /// any other cell's label changed.
    pub fn flipped(&mut self, open: &Bits, height: i32, count: u32, cell: Cell) -> bool {
        let sides = Step::STRAIGHTS.map(|step| step.from(cell, 1));
        let is = sides.map(|side| is_open(open, side));
        // One seed for each group of sides that the ring around the cell does not join.
        let joined = |i: usize| is[(i + 1) % 4] && is_open(open, Step::DIAGONALS[i].from(cell, 1));
        let seeds = || (0..4).filter(|&i| is[i] && !joined(i)).map(|i| sides[i]);
        let opened = is_open(open, cell);
        let harmless = if opened { is.contains(&true) } else { seeds().count() <= 1 };
        if self.0.is_none() && harmless {
            return false;
        }
        let labels = self.0.get_or_insert_with(|| {
            let mut labels = Labels::filled(open.stride as i32 - 1, height, 0);
            labels.sizes.push(count);
            Box::new(labels)
        });
        if opened {
            return labels.join(open, cell, (0..4).filter(|&i| is[i]).map(|i| sides[i]));
        }
        labels.shrink(labels.get(cell), 1);
        let mut changed = false;
        for (i, a) in seeds().enumerate() {
            for b in seeds().skip(i + 1) {
                changed |= labels.get(a) == labels.get(b) && labels.split(open, [a, b]);
            }
        }
        changed
    }

    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |l| 4 * (l.cells.len() + l.sizes.len() + l.unused.len()))
    }
}

fn is_open(open: &Bits, cell: Cell) -> bool {
    open.get(open.at(cell.x, cell.y))
}

fn neighbours(open: &Bits, cell: Cell) -> impl Iterator<Item = Cell> {
    Step::STRAIGHTS.into_iter().map(move |step| step.from(cell, 1)).filter(|&n| is_open(open, n))
}

impl Labels {
    fn filled(width: i32, height: i32, label: u32) -> Self {
        let cells = vec![label; (width * height) as usize];
        Self { width, cells, sizes: Vec::new(), unused: Vec::new() }
    }

    #[inline]
    fn get(&self, cell: Cell) -> u32 {
        self.cells[(cell.y * self.width + cell.x) as usize]
    }

    fn set(&mut self, cell: Cell, label: u32) {
        self.cells[(cell.y * self.width + cell.x) as usize] = label;
    }

    fn fresh(&mut self) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.sizes.push(0);
            self.sizes.len() as u32 - 1
        })
    }

    fn shrink(&mut self, label: u32, by: u32) {
        self.sizes[label as usize] -= by;
        if self.sizes[label as usize] == 0 {
            self.unused.push(label);
        }
    }

    /// Gives `label` to the patch of equally labelled cells around `seed`, and counts them.
    fn paint(&mut self, open: &Bits, seed: Cell, label: u32) -> u32 {
        let old = self.get(seed);
        let (mut pending, mut count) = (vec![seed], 0);
        self.set(seed, label);
        while let Some(cell) = pending.pop() {
            count += 1;
            for next in neighbours(open, cell) {
                if self.get(next) == old {
                    self.set(next, label);
                    pending.push(next);
                }
            }
        }
        count
    }

    /// Makes `cell` and its open `sides` one component, keeping the label of the largest.
    fn join(&mut self, open: &Bits, cell: Cell, sides: impl Iterator<Item = Cell> + Clone) -> bool {
        let largest = sides.clone().map(|s| self.get(s)).max_by_key(|&l| self.sizes[l as usize]);
        let label = largest.unwrap_or_else(|| self.fresh());
        self.set(cell, label);
        self.sizes[label as usize] += 1;
        let mut changed = false;
        for side in sides {
            let old = self.get(side);
            if old != label {
                let moved = self.paint(open, side, label);
                self.sizes[label as usize] += moved;
                self.shrink(old, moved);
                changed = true;
            }
        }
        changed
    }

    /// Floods from both seeds in turn until the floods meet or one runs dry, which then becomes a
    /// component of its own. So the work follows the smaller side, or the way round.
    fn split(&mut self, open: &Bits, seeds: [Cell; 2]) -> bool {
        let old = self.get(seeds[0]);
        let mut floods = seeds.map(|seed| vec![seed]);
        self.set(seeds[0], MARKS[0]);
        self.set(seeds[1], MARKS[1]);
        let mut turn = 0;
        let dry = 'flood: loop {
            let side = turn % 2;
            let Some(&cell) = floods[side].get(turn / 2) else { break Some(side) };
            for next in neighbours(open, cell) {
                if self.get(next) == MARKS[1 - side] {
                    break 'flood None;
                } else if self.get(next) == old {
                    self.set(next, MARKS[side]);
                    floods[side].push(next);
                }
            }
            turn += 1;
        };
        for (side, flood) in floods.iter().enumerate() {
            let mut label = old;
            if dry == Some(side) {
                label = self.fresh();
                self.sizes[label as usize] = flood.len() as u32;
                self.shrink(old, flood.len() as u32);
            }
            flood.iter().for_each(|&cell| self.set(cell, label));
        }
        dry.is_some()
    }
}
