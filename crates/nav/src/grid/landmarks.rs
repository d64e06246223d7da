//! Estimates for A* from the costs to a few far-off cells. They serve the large grids that hub
//! labels do not: those with terrain costs, four-way steps, or clutter everywhere.

use std::collections::BTreeMap;

use super::flood;
use super::layer::Layer;
use crate::search::Frontier;
use crate::{Cell, Cost};

const COUNT: usize = 16;
/// Where ways are less than this many percent longer than on an empty grid, landmarks only slow jump point search.
const LEAST_DETOUR: u128 = 2;

/// For each cell of the largest component, its cost from each landmark.
#[derive(Debug)]
pub(super) struct Landmarks {
    costs: Vec<[i16; COUNT]>,
    /// What one unit of `costs` is worth.
    unit: u64,
    /// One if costs were rounded down to units, so that a difference may be too large by that.
    slack: i16,
}

impl Landmarks {
    /// Each landmark is the cell farthest from the earlier ones. There are none where they would not help.
    pub fn new(layer: &Layer) -> Option<Self> {
        let mut sizes = BTreeMap::new();
        for cell in layer.cells() {
            sizes.entry(layer.component(cell)).or_insert((0u32, cell)).0 += 1;
        }
        let (_, seed) = sizes.into_values().max()?;
        let mut frontier = Frontier::default();
        let mut sweep = |from: Cell, each: &mut dyn FnMut(usize, u64)| {
            let visit = |cell, cost: Cost| {
                each(layer.index(cell) as usize, cost.0);
                false
            };
            flood::search(layer, &mut frontier, from, |_| Cost::ZERO, visit);
        };
        let mut farthest = (0, 0);
        let (mut costs, mut bounds) = (0u128, 0u128);
        sweep(seed, &mut |index, cost| {
            farthest = (cost, index);
            costs += u128::from(cost);
            bounds += u128::from(layer.lower_bound(seed, layer.cell(index as u32)).0);
        });
        if layer.is_uniform() && !layer.four_way && costs * 100 < bounds * (100 + LEAST_DETOUR) {
            return None;
        }
        let unit = 2 * farthest.0 / i16::MAX as u64 + 1;
        // Exact estimates keep ties exact, and a four-way grid has little else.
        let step = layer.lower_bound(Cell::new(0, 0), Cell::new(1, 0)).0;
        let exact = layer.four_way && layer.is_uniform() && unit <= step;
        let unit = if exact { step } else { unit };

        let mut costs = vec![[0; COUNT]; layer.area()];
        for landmark in 0..COUNT {
            let from = layer.cell(std::mem::take(&mut farthest).1 as u32);
            sweep(from, &mut |index, cost| {
                costs[index][landmark] = (cost / unit) as i16;
                let nearest = costs[index][..=landmark].iter().fold(i16::MAX, |a, &b| a.min(b));
                farthest = farthest.max((nearest as u64, index));
            });
        }
        Some(Self { costs, unit, slack: i16::from(!exact) })
    }

    /// A lower bound on the cost from any cell to `goal`, which is connected to it.
    #[inline]
    pub fn towards(&self, layer: &Layer, goal: Cell) -> impl Fn(Cell) -> Cost {
        let there = self.costs[layer.index(goal) as usize];
        move |cell| {
            let here = &self.costs[layer.index(cell) as usize];
            let gap = |(a, b): (&i16, &i16)| a.wrapping_sub(*b).max(b.wrapping_sub(*a));
            let widest = here.iter().zip(&there).map(gap).fold(self.slack, i16::max);
            Cost((widest - self.slack) as u64 * self.unit).max(layer.lower_bound(cell, goal))
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.costs)
    }
}
