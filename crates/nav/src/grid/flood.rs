//! Best-first search cell by cell: A* with an estimate, and Dijkstra's algorithm without.

use super::layer::Layer;
use super::step::Step;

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
        // Judging all eight steps without a branch lets their cache misses overlap.
        let (allowed, mut better, mut offers) = (layer.steps_from(cell), 0u8, [(0, 0); 8]);
        for (bit, step) in Step::ALL.into_iter().enumerate() {
            let is_allowed = i32::from(allowed >> bit & 1);
            let index = node.wrapping_add_signed((step.y * layer.width + step.x) * is_allowed);
            let cost = cost + u64::from(step.length()) * (weight + u64::from(layer.weight(index)));
            offers[bit] = (index, cost);
            better |= u8::from(frontier.improves(index, cost)) << bit;
        }
        while better != 0 {
            let bit = better.trailing_zeros() as usize;
            better &= better - 1;
            let (index, cost) = offers[bit];
            frontier.offer(index, cost, node, || remainder(Step::ALL[bit].from(cell, 1)).0);
        }
    }
    None
}
