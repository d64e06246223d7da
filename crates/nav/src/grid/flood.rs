//! Best-first search cell by cell: A* with an estimate, and Dijkstra's algorithm without.

use super::layer::Layer;
use super::step::Step;
use crate::cost::{DIAGONAL, STRAIGHT};
use crate::search::Frontier;
use crate::{Cell, Cost};

/// Visits cells from `from` in order of cost plus `remainder`, until `stop` accepts one.
#[inline]
pub(super) fn search(
    layer: &Layer,
    frontier: &mut Frontier,
    from: Cell,
    remainder: impl Fn(Cell) -> Cost,
    mut stop: impl FnMut(Cell, Cost) -> bool,
) -> Option<(Cell, Cost)> {
    frontier.begin(layer.area());
    let start = layer.index(from);
    frontier.offer(start, 0, start, || 0);
    while let Some((node, cost)) = frontier.pop() {
        let cell = layer.cell(node);
        if stop(cell, Cost(cost)) {
            return Some((cell, Cost(cost)));
        }
        let weight = u64::from(layer.weight(node));
        let mut offer = |next: Cell, length: u32| {
            let index = layer.index(next);
            let cost = cost + u64::from(length) * (weight + u64::from(layer.weight(index)));
            frontier.offer(index, cost, node, || remainder(next).0);
        };
        let open = Step::STRAIGHTS.map(|step| layer.is_open(step.from(cell, 1)));
        for i in (0..4).filter(|&i| open[i]) {
            offer(Step::STRAIGHTS[i].from(cell, 1), STRAIGHT);
            let corner = Step::DIAGONALS[i].from(cell, 1);
            if !layer.four_way && open[(i + 1) % 4] && layer.is_open(corner) {
                offer(corner, DIAGONAL);
            }
        }
    }
    None
}
