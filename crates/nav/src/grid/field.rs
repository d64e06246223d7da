//! Distance fields: one search that serves everybody who goes to the same cell.

use super::flood;
use super::layer::Layer;
use super::step::Step;
use crate::search::Frontier;
use crate::{Cell, Cost, Move, Rect, Waypoint};

/// The cost and the next step from every cell of a grid to one goal, as the grid was when the field
/// was made. [`Atlas::field`](crate::Atlas::field) gives one.
#[derive(Debug)]
pub struct Field {
    bounds: Rect,
    goal: Cell,
    /// Row by row: the cost, and below it a bit for each step that keeps to a cheapest way.
    cells: Vec<u64>,
}

const UNREACHED: u64 = u64::MAX;

fn steps() -> impl Iterator<Item = (usize, Step)> {
    Step::ALL.into_iter().enumerate()
}

impl Field {
    /// For a goal where the body can stand.
    pub(super) fn new(layer: &Layer, frontier: &mut Frontier, goal: Cell) -> Self {
        let mut cells = vec![UNREACHED; layer.area()];
        let visit = |cell: Cell, cost: Cost| {
            let mut ways = 0;
            for (bit, step) in steps().take(if layer.four_way { 4 } else { 8 }) {
                let next = step.from(cell, 1);
                if layer.can_step(cell, step) {
                    let rest = cells[layer.index(next) as usize] >> 8;
                    ways |= u64::from(rest + layer.line_cost(cell, next).0 == cost.0) << bit;
                }
            }
            cells[layer.index(cell) as usize] = cost.0 << 8 | ways;
            false
        };
        flood::search(layer, frontier, goal, |_| Cost::ZERO, visit);
        let bounds = Rect::new(Cell::new(0, 0), Cell::new(layer.width - 1, layer.height - 1));
        Self { bounds, goal, cells }
    }

    /// Where the field leads.
    pub fn goal(&self) -> Cell {
        self.goal
    }

    /// The cost of a cheapest way from `cell`, if there is one.
    pub fn cost(&self, cell: Cell) -> Option<Cost> {
        self.entry(cell).map(|entry| Cost(entry >> 8))
    }

    /// The neighbour to step to. There is none at the goal, nor where there is no way.
    pub fn next(&self, cell: Cell) -> Option<Cell> {
        let entry = self.entry(cell)?;
        steps().find(|&(bit, _)| entry >> bit & 1 != 0).map(|(_, step)| step.from(cell, 1))
    }

    /// Appends the turning points of a cheapest way, without the start and with the goal, and gives
    /// its cost. The way keeps each direction for as long as it can.
    pub fn path(&self, mut cell: Cell, out: &mut Vec<Waypoint>) -> Option<Cost> {
        let total = self.cost(cell)?;
        let allows = |cell, bit: usize| self.entry(cell).is_some_and(|entry| entry >> bit & 1 != 0);
        while let Some((bit, step)) = steps().find(|&(bit, _)| allows(cell, bit)) {
            let before = self.cost(cell)?;
            while allows(cell, bit) {
                cell = step.from(cell, 1);
            }
            out.push(Waypoint::new(cell.centre(), before - self.cost(cell)?, Move::Walk));
        }
        Some(total)
    }

    fn entry(&self, cell: Cell) -> Option<u64> {
        let index = || (cell.y * (self.bounds.max.x + 1) + cell.x) as usize;
        self.bounds.contains(cell).then(|| self.cells[index()]).filter(|&entry| entry != UNREACHED)
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.cells)
    }
}
