//! Turns the cells that a search found into as few straight legs as it can, at the same cost.

use super::layer::Layer;
use super::sight::line_is_clear;
use super::step::Step;
use crate::{Cell, Cost, Move, Waypoint};

/// Lists of turns start with this much room, so that a rare long way seldom makes one grow.
pub(super) const USUAL_TURNS: usize = 256;

/// A path under construction: its start, then the end of each leg.
#[derive(Debug, Default)]
pub(super) struct Legs {
    corners: Vec<Corner>,
    /// Cells still to be added, last first.
    pending: Vec<Cell>,
}

#[derive(Clone, Copy, Debug)]
struct Corner {
    cell: Cell,
    /// The direction of the leg that ends here.
    step: Step,
}

impl Legs {
    pub fn begin(&mut self, start: Cell) {
        self.corners.clear();
        self.corners.reserve(USUAL_TURNS);
        self.pending.reserve(USUAL_TURNS);
        self.corners.push(Corner { cell: start, step: Step::new(0, 0) });
    }

    fn end(&self) -> Cell {
        self.corners[self.corners.len() - 1].cell
    }

    /// Adds a clear line from the end to `to`.
    ///
    /// When the first and last of three legs run the same way, the middle one is moved before or
    /// after both, so that they join, if `serves(a, old, new, b)` says that the way from `a` to `b`
    /// may turn at `new` in place of `old`.
    #[inline]
    pub fn add(&mut self, mut to: Cell, serves: &impl Fn(Cell, Cell, Cell, Cell) -> bool) {
        loop {
            let end = self.end();
            let step = Step::towards(end, to);
            let count = self.corners.len();
            let opposite =
                |a: Cell, old: Cell, b: Cell| Cell::new(a.x + b.x - old.x, a.y + b.y - old.y);
            if end == to {
            } else if self.corners[count - 1].step == step {
                self.corners[count - 1].cell = to;
            } else if count >= 3 && self.corners[count - 2].step == step {
                let (a, b) = (self.corners[count - 3].cell, self.corners[count - 2].cell);
                let (early, late) = (opposite(a, b, end), opposite(b, end, to));
                // Moving the middle leg back lets it join the leg before, so try that first.
                if serves(a, b, early, end) {
                    self.corners.truncate(count - 2);
                    self.pending.push(std::mem::replace(&mut to, early));
                    continue;
                } else if serves(b, end, late, to) {
                    self.corners[count - 2].cell = late;
                    self.corners[count - 1].cell = to;
                } else {
                    self.corners.push(Corner { cell: to, step });
                }
            } else {
                self.corners.push(Corner { cell: to, step });
            }
            let Some(next) = self.pending.pop() else { return };
            to = next;
        }
    }

    /// Appends the legs to `out`, and gives their cost.
    pub fn write(&self, layer: &Layer, out: &mut Vec<Waypoint>) -> Cost {
        let mut total = Cost::ZERO;
        out.extend(self.corners.windows(2).map(|leg| {
            let cost = layer.line_cost(leg[0].cell, leg[1].cell);
            total += cost;
            Waypoint::new(leg[1].cell.centre(), cost, Move::Walk)
        }));
        total
    }

    /// Like `write`, but leaves out each corner that a line over ground of one weight can skip at
    /// no extra cost.
    pub fn write_smooth(&self, layer: &Layer, out: &mut Vec<Waypoint>) -> Cost {
        let (mut anchor, first) = (self.corners[0].cell, out.len());
        for leg in self.corners.windows(2) {
            let (corner, to) = (leg[0].cell, leg[1].cell);
            let cost = layer.line_cost(corner, to);
            let weight = layer.weight(layer.index(anchor));
            let direct = Cost::between(anchor.centre(), to.centre()).weighted(weight);
            let alike = |cell| layer.is_open(cell) && layer.weight(layer.index(cell)) == weight;
            match out[first..].last_mut() {
                Some(last) if direct <= last.cost + cost && line_is_clear(anchor, to, alike) => {
                    *last = Waypoint::new(to.centre(), direct, Move::Walk);
                }
                _ => {
                    anchor = corner;
                    out.push(Waypoint::new(to.centre(), cost, Move::Walk));
                }
            }
        }
        out[first..].iter().map(|waypoint| waypoint.cost).sum()
    }
}
