//! Jump point search that scans 64 cells at a time. It needs no preparation, so it serves small
//! grids and freshly edited ones where all ground costs the same.

use super::bits::Bits;
use super::layer::Layer;
use super::step::{Step, octile};

use crate::search::Frontier;
use crate::{Cell, Cost, Rect};

/// Finds the cheapest cell of `goal`, which must lie on the grid. In the frontier's ancestry, each
/// cell is reached from its parent by diagonal steps and then straight ones.
pub(super) fn search(
    layer: &Layer,
    frontier: &mut Frontier,
    from: Cell,
    goal: Rect,
    remainder: impl Fn(Cell) -> Cost,
) -> Option<(Cell, Cost)> {
    frontier.begin(layer.area());
    let start = layer.index(from);
    frontier.offer(start, 0, start, || 0);
    while let Some((node, cost)) = frontier.pop() {
        let cell = layer.cell(node);
        if goal.contains(cell) {
            return Some((cell, Cost(cost)));
        }
        let mut jumps = Jumps { layer, frontier, goal, node, cell, cost, remainder: &remainder };
        if node == start {
            Step::STRAIGHTS.into_iter().for_each(|step| jumps.straight(cell, step));
            Step::DIAGONALS.into_iter().for_each(|step| jumps.diagonal(cell, step));
            continue;
        }
        let parent = layer.cell(jumps.frontier.parent(node));
        let (dx, dy) = (cell.x - parent.x, cell.y - parent.y);
        let on =
            if dx.abs() > dy.abs() { Step::new(dx.signum(), 0) } else { Step::new(0, dy.signum()) };
        jumps.straight(cell, on);
        for side in [Step::new(on.y, on.x), Step::new(-on.y, -on.x)] {
            let beside = side.from(cell, 1);
            if layer.is_open(beside) && !layer.is_open(on.from(beside, -1)) {
                jumps.straight(cell, side);
                jumps.diagonal(cell, Step::new(on.x + side.x, on.y + side.y));
            }
        }
    }
    None
}

/// The expansion of one node.
struct Jumps<'a, R> {
    layer: &'a Layer,
    frontier: &'a mut Frontier,
    goal: Rect,
    node: u32,
    cell: Cell,
    cost: u64,
    remainder: &'a R,
}

impl<R: Fn(Cell) -> Cost> Jumps<'_, R> {
    #[inline]
    fn offer(&mut self, cell: Cell) {
        let cost = self.cost + self.layer.lightest(octile(self.cell, cell).into()).0;
        self.frontier.offer(self.layer.index(cell), cost, self.node, || (self.remainder)(cell).0);
    }

    #[inline(always)]
    fn straight(&mut self, from: Cell, step: Step) {
        let Layer { rows, columns, .. } = self.layer;
        let aim = self.goal.clamp_cell(from);
        let ((run, turns), in_line, to_goal) = if step.y == 0 {
            let found = scan(rows, rows.at(from.x, from.y), step.x > 0);
            (found, aim.y == from.y, (aim.x - from.x) * step.x)
        } else {
            let found = scan(columns, columns.at(from.y, from.x), step.y > 0);
            (found, aim.x == from.x, (aim.y - from.y) * step.y)
        };
        let hits_goal = in_line && (1..=run).contains(&to_goal);
        if hits_goal || turns {
            let count = if hits_goal { to_goal } else { run };
            self.offer(step.from(from, count));
        }
    }

    fn diagonal(&mut self, mut cell: Cell, step: Step) {
        while self.layer.can_step(cell, step) {
            cell = step.from(cell, 1);

            if self.goal.contains(cell) {
                return self.offer(cell);
            }
            self.straight(cell, Step::new(step.x, 0));
            self.straight(cell, Step::new(0, step.y));
        }
    }
}

/// Steps along a line from `at` to the first cell just past the end of a wall on either side
/// (true), or else to the last cell before a wall ahead (false).
#[inline(always)]
fn scan(bits: &Bits, mut at: usize, forward: bool) -> (i32, bool) {
    // Each read starts at a cell already passed, and judges the 63 after it.
    let mut run = 0;
    loop {
        let read = |at| if forward { bits.ahead(at) } else { bits.behind(at) };
        let (line, left, right) = (read(at), read(at - bits.stride), read(at + bits.stride));
        let (wall, turn) = if forward {
            let turns = left & !(left << 1) | right & !(right << 1);
            (line.trailing_ones(), (turns & !1).trailing_zeros())
        } else {
            let turns = left & !(left >> 1) | right & !(right >> 1);
            (line.leading_ones(), (turns & u64::MAX >> 1).leading_zeros())
        };
        if turn < wall {
            return (run + turn as i32, true);
        } else if wall < 64 {
            return (run + wall as i32 - 1, false);
        }
        run += 63;
        at = if forward { at + 63 } else { at - 63 };
    }
}
