//! A grid inside an atlas: its layers, its edits, and the choice of search.

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::layer::{Layer, covering};
use super::legs::Legs;
use super::step::elbow;
use super::{Grid, Tile, flood, jump, sight};
use crate::map::Change;
use crate::profile::Rules;
use crate::search::MapScratch;
use crate::{Cell, Cost, NavError, Rect, Waypoint};

/// A grid with what has been derived from it.
#[derive(Debug)]
pub(crate) struct GridSpace {
    pub grid: Grid,
    /// By gait slot, each made when first needed.
    layers: SmallVec<[OnceLock<Layer>; 1]>,
}

#[derive(Debug, Default)]
pub(crate) struct GridScratch {
    /// The cells of the way found, from its end back to its start. Each is reached from the next by
    /// diagonal steps and then straight ones.
    trail: Vec<Cell>,
    legs: Legs,
}

impl GridSpace {
    pub fn new(grid: Grid) -> Self {
        Self { grid, layers: smallvec![OnceLock::new()] }
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        if self.layers.len() <= rules.gait_slot {
            self.layers.resize_with(rules.gait_slot + 1, OnceLock::new);
        }
    }

    pub fn prepare(&mut self, rules: &Rules) {
        self.layer(rules);
    }

    #[inline]
    pub(super) fn layer(&self, rules: &Rules) -> &Layer {
        self.layers[rules.gait_slot].get_or_init(|| Layer::new(&self.grid, &rules.gait))
    }

    #[inline]
    pub fn component(&self, rules: &Rules, cell: Cell) -> Option<u32> {
        self.layer(rules).component(cell)
    }

    #[inline]
    pub fn connected(&self, rules: &Rules, from: Cell, to: Cell) -> bool {
        let layer = self.layer(rules);
        layer.component(from).is_some_and(|component| layer.component(to) == Some(component))
    }

    /// Whether any cell of `area` is connected to `from`.
    pub fn touches(&self, rules: &Rules, from: Cell, area: Rect) -> bool {
        let area = area.overlap(self.grid.bounds());
        area.is_some_and(|area| area.cells().any(|cell| self.connected(rules, from, cell)))
    }

    /// For two cells of the grid.
    pub fn lower_bound(&self, rules: &Rules, from: Cell, to: Cell) -> Cost {
        self.layer(rules).lower_bound(from, to)
    }

    /// Whether the body can still walk the straight leg between two cells.
    pub fn is_walkable(&self, rules: &Rules, from: Cell, to: Cell) -> bool {
        let layer = self.layer(rules);
        self.connected(rules, from, to)
            && sight::line_is_clear(from, to, |cell| layer.is_open(cell))
    }

    pub fn cost(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        to: Cell,
    ) -> Option<Cost> {
        self.connected(rules, from, to).then(|| self.find(scratch, rules, from, to))?
    }

    pub fn cross(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        to: Cell,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        self.cost(scratch, rules, from, to)?;
        let layer = self.layer(rules);
        let GridScratch { trail, legs } = &mut scratch.grid;
        let serves = |a, old, new, b| {
            let by = |corner| layer.line_cost(a, corner) + layer.line_cost(corner, b);
            layer.is_clear(a, new)
                && layer.is_clear(new, b)
                && (layer.is_uniform() || by(new) == by(old))
        };
        legs.begin(from);
        for &cell in trail.iter().rev() {
            legs.add(elbow(legs.end(), cell), &serves);
            legs.add(cell, &serves);
        }
        Some(if rules.smooth { legs.write_smooth(layer, out) } else { legs.write(layer, out) })
    }

    /// The cell of `area` that is cheapest to reach.
    pub fn nearest_in(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        area: Rect,
    ) -> Option<(Cell, Cost)> {
        let area =
            area.overlap(self.grid.bounds()).filter(|&area| self.touches(rules, from, area))?;
        scratch.searches += 1;
        unaided(self.layer(rules), scratch, from, area)
    }

    /// Finds the way between two connected cells, and leaves it in the scratch's trail.
    fn find(&self, scratch: &mut MapScratch, rules: &Rules, from: Cell, to: Cell) -> Option<Cost> {
        let layer = self.layer(rules);
        scratch.searches += 1;
        let trail = &mut scratch.grid.trail;
        trail.clear();
        if layer.is_uniform() {
            let corners = match layer.four_way {
                true => [Cell::new(to.x, from.y), Cell::new(from.x, to.y)],
                false => [elbow(from, to), elbow(to, from)],
            };
            let is_clear =
                |&corner: &Cell| layer.is_clear(from, corner) && layer.is_clear(corner, to);
            if let Some(corner) = corners.into_iter().find(is_clear) {
                trail.extend([to, corner]);
                return Some(layer.lower_bound(from, to));
            }
        }
        let (_, cost) = unaided(layer, scratch, from, to.into())?;
        let nodes = scratch.frontier.ancestry(layer.index(to));
        scratch.grid.trail.extend(nodes.map(|node| layer.cell(node)));
        Some(cost)
    }

    pub fn set_tile(
        &mut self,
        all: &[Rules],
        cell: Cell,
        tile: Tile,
    ) -> Result<Option<Change>, NavError> {
        self.check(cell)?;
        if self.grid.tile(cell) == tile {
            return Ok(None);
        }
        self.grid.set_tile(cell, tile);
        Ok(Some(self.refresh(all, cell)))
    }

    pub fn block(&mut self, all: &[Rules], cell: Cell) -> Result<Option<Change>, NavError> {
        self.check(cell)?;
        let was_open = self.grid.is_open(cell);
        *self.grid.objects.entry(cell).or_default() += 1;
        Ok(was_open.then(|| self.refresh(all, cell)))
    }

    pub fn unblock(&mut self, all: &[Rules], cell: Cell) -> Result<Option<Change>, NavError> {
        let count = self.grid.objects.get_mut(&cell).ok_or(NavError::NotBlocked(cell))?;
        *count -= 1;
        if *count == 0 {
            self.grid.objects.remove(&cell);
        }
        Ok(self.grid.is_open(cell).then(|| self.refresh(all, cell)))
    }

    fn check(&self, cell: Cell) -> Result<(), NavError> {
        if self.grid.bounds().contains(cell) { Ok(()) } else { Err(NavError::Outside(cell)) }
    }

    fn refresh(&mut self, all: &[Rules], cell: Cell) -> Change {
        let (mut regrouped, mut widest) = (false, &all[0].gait);
        for rules in all {
            if let Some(layer) = self.layers[rules.gait_slot].get_mut() {
                regrouped |= layer.refresh(&self.grid, &rules.gait, cell);
                widest = if rules.gait.size > widest.size { &rules.gait } else { widest };
            }
        }
        if regrouped { Change::Regions } else { Change::Within(covering(widest, cell)) }
    }

    pub fn bytes(&self) -> usize {
        let spilled = if self.layers.spilled() { size_of_val(&*self.layers) } else { 0 };
        let layers = self.layers.iter().filter_map(OnceLock::get).map(Layer::bytes);
        self.grid.bytes() + spilled + layers.sum::<usize>()
    }
}

/// The best search that needs no preparation.
fn unaided(
    layer: &Layer,
    scratch: &mut MapScratch,
    from: Cell,
    goal: Rect,
) -> Option<(Cell, Cost)> {
    if layer.is_uniform() && !layer.four_way {
        return jump::search(layer, &mut scratch.frontier, from, goal);
    }
    let remainder = |cell| layer.lower_bound(cell, goal.clamp_cell(cell));
    flood::search(layer, &mut scratch.frontier, from, remainder, |cell, _| goal.contains(cell))
}
