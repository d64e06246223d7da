//! A grid inside an atlas: its layers, its edits, and the choice of search.

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::hubs::{HubScratch, Hubs};
use super::landmarks::Landmarks;
use super::layer::{Layer, covering};
use super::legs::{Legs, USUAL_TURNS};
use super::step::{Step, elbow};
use super::{Field, Grid, Tile, flood, jump, sight};
use crate::map::Change;
use crate::profile::Rules;
use crate::search::{Frontier, MapScratch};
use crate::{Cell, Cost, NavError, Rect, Waypoint};

/// A grid is worth an index from so many open cells on.
const FEWEST_INDEXED: u32 = 1024;
/// A grid with more cells than this gets no index, which could take gigabytes.
const MOST_INDEXED: usize = 1 << 24;

/// A grid with what has been derived from it.
#[derive(Debug)]
pub(crate) struct GridSpace {
    pub grid: Grid,
    /// Whether searches use an index. They make one if it is missing, so that this flag alone
    /// decides which of several equally cheap ways they find.
    pub prepared: bool,
    /// By gait slot, each made when first needed.
    layers: SmallVec<[OnceLock<Indexed>; 1]>,
}

#[derive(Debug)]
struct Indexed {
    layer: Layer,
    index: OnceLock<Index>,
}

#[derive(Debug)]
enum Index {
    None,
    Hubs(Box<Hubs>),
    Landmarks(Box<Landmarks>),
}

#[derive(Debug, Default)]
pub(crate) struct GridScratch {
    /// The way found, as the ends of straight lines from its end back to its start.
    trail: Vec<Cell>,
    legs: Legs,
    hubs: HubScratch,
}

impl Index {
    fn new(layer: &Layer) -> Self {
        if layer.open_cells() < FEWEST_INDEXED || layer.area() > MOST_INDEXED {
            Self::None
        } else if layer.is_uniform()
            && !layer.four_way
            && let Some(hubs) = Hubs::new(layer)
        {
            Self::Hubs(Box::new(hubs))
        } else {
            Landmarks::new(layer)
                .map_or(Self::None, |landmarks| Self::Landmarks(Box::new(landmarks)))
        }
    }

    #[inline]
    fn is_clear(&self, layer: &Layer, a: Cell, b: Cell) -> bool {
        match self {
            Self::Hubs(hubs) => hubs.corners.is_clear(layer, a, b),
            _ => layer.is_clear(a, b),
        }
    }

    fn bytes(&self) -> usize {
        match self {
            Self::None => 0,
            Self::Hubs(hubs) => hubs.bytes(),
            Self::Landmarks(landmarks) => landmarks.bytes(),
        }
    }
}

impl GridSpace {
    pub fn new(grid: Grid) -> Self {
        Self { grid, prepared: false, layers: smallvec![OnceLock::new()] }
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        if self.layers.len() <= rules.gait_slot {
            self.layers.resize_with(rules.gait_slot + 1, OnceLock::new);
        }
    }

    /// Makes the index now, with labels for the cells of `doors` and stops.
    pub fn prepare(&mut self, rules: &Rules, doors: impl Iterator<Item = Cell>) {
        self.prepared = true;
        self.indexed(rules);
        if let Some(Indexed { layer, index }) = self.layers[rules.gait_slot].get_mut()
            && let Some(Index::Hubs(hubs)) = index.get_mut()
        {
            hubs.label_doors(layer, doors);
        }
    }

    pub fn expect(&self, rules: &Rules, cells: impl Iterator<Item = Cell>) {
        if let Some(Index::Hubs(hubs)) = self.slot(rules).index.get() {
            hubs.fetch(cells.filter(|&cell| self.grid.bounds().contains(cell)));
        }
    }

    pub fn unprepare(&mut self) {
        self.prepared = false;
        self.layers
            .iter_mut()
            .filter_map(OnceLock::get_mut)
            .for_each(|indexed| _ = indexed.index.take());
    }

    #[inline]
    fn slot(&self, rules: &Rules) -> &Indexed {
        let make =
            || Indexed { layer: Layer::new(&self.grid, &rules.gait), index: OnceLock::new() };
        self.layers[rules.gait_slot].get_or_init(make)
    }

    #[inline]
    fn layer(&self, rules: &Rules) -> &Layer {
        &self.slot(rules).layer
    }

    #[inline]
    fn indexed(&self, rules: &Rules) -> (&Layer, &Index) {
        let Indexed { layer, index } = self.slot(rules);
        (layer, if self.prepared { index.get_or_init(|| Index::new(layer)) } else { &Index::None })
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
        self.connected(rules, from, to).then(|| self.find(scratch, rules, from, to, false))?
    }

    pub fn cross(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        to: Cell,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        self.connected(rules, from, to).then(|| self.find(scratch, rules, from, to, true))??;
        let (layer, index) = self.indexed(rules);
        let GridScratch { trail, legs, .. } = &mut scratch.grid;
        let serves = |a, old, new, b| {
            let by = |corner| layer.line_cost(a, corner) + layer.line_cost(corner, b);
            index.is_clear(layer, a, new)
                && index.is_clear(layer, new, b)
                && (layer.is_uniform() || by(new) == by(old))
        };
        legs.begin(from);
        trail.iter().rev().for_each(|&cell| legs.add(cell, &serves));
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
        let layer = self.layer(rules);
        let remainder = |cell| layer.lower_bound(cell, area.clamp_cell(cell));
        search(layer, &mut scratch.frontier, from, area, remainder)
    }

    /// The cell connected to `from` that lies nearest to `to` in a straight line.
    pub fn closest(&self, rules: &Rules, from: Cell, to: Cell) -> Option<Cell> {
        let layer = self.layer(rules);
        let component = Some(layer.component(from)?);
        let square = Cell::square_distance;
        let rank = |cell| (square(cell, to), square(cell, from), cell);
        let (centre, mut best) = (self.grid.bounds().clamp_cell(to), rank(from));
        // A cell on a ring around the centre lies at least this far from `to`.
        let floor = |ring: i32| square(centre, to) + (ring as u64).pow(2);
        for ring in 0..layer.width.max(layer.height) {
            if floor(ring) > best.0 {
                break;
            }
            for (side, corner) in Step::STRAIGHTS.into_iter().zip(Step::DIAGONALS) {
                let cells = (0..=2 * ring).map(|i| side.from(corner.from(centre, -ring), i));
                best = cells
                    .filter(|&cell| layer.component(cell) == component)
                    .map(rank)
                    .fold(best, Ord::min);
            }
        }
        Some(best.2)
    }

    /// Gives `each` the cells within `limit` of `from`, cheapest first.
    pub fn within(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        limit: Cost,
        mut each: impl FnMut(Cell, Cost),
    ) {
        if self.component(rules, from).is_some() {
            scratch.searches += 1;
            let visit = |cell, cost| {
                if cost <= limit {
                    each(cell, cost);
                }
                cost > limit
            };
            flood::search(self.layer(rules), &mut scratch.frontier, from, |_| Cost::ZERO, visit);
        }
    }

    pub fn field(&self, scratch: &mut MapScratch, rules: &Rules, goal: Cell) -> Option<Field> {
        self.component(rules, goal)?;
        scratch.searches += 1;
        Some(Field::new(self.layer(rules), &mut scratch.frontier, goal))
    }

    /// The cost between two connected cells. If `trace`, the way is left in the scratch's trail.
    #[inline]
    fn find(
        &self,
        scratch: &mut MapScratch,
        rules: &Rules,
        from: Cell,
        to: Cell,
        trace: bool,
    ) -> Option<Cost> {
        let (layer, index) = self.indexed(rules);
        let MapScratch {
            searches, frontier, grid: GridScratch { trail, hubs: tables, .. }, ..
        } = scratch;
        *searches += 1;
        trail.clear();
        trail.reserve(USUAL_TURNS);
        if layer.is_uniform() {
            let turns = match layer.four_way {
                true => [Cell::new(to.x, from.y), Cell::new(from.x, to.y)],
                false => [elbow(from, to), elbow(to, from)],
            };
            let is_clear =
                |&turn: &Cell| index.is_clear(layer, from, turn) && index.is_clear(layer, turn, to);
            if let Some(turn) = turns.into_iter().find(is_clear) {
                trail.extend([to, turn]);
                return Some(layer.lower_bound(from, to));
            }
        }
        let (_, cost) = match index {
            Index::Hubs(hubs) => {
                let meeting = hubs.meet(layer, tables, from, to)?;
                if trace {
                    hubs.unpack(&meeting, from, to, trail);
                }
                return Some(layer.lightest(meeting.length));
            }
            Index::Landmarks(landmarks) => {
                search(layer, frontier, from, to.into(), landmarks.towards(layer, to))?
            }
            Index::None => {
                search(layer, frontier, from, to.into(), |cell| layer.lower_bound(cell, to))?
            }
        };
        if trace {
            let mut later = to;
            for cell in frontier.ancestry(layer.index(to)).map(|node| layer.cell(node)) {
                trail.extend([elbow(cell, later), cell]);
                later = cell;
            }
        }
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
        self.unprepare();
        let (mut regrouped, mut widest) = (false, &all[0].gait);
        for rules in all {
            if let Some(Indexed { layer, .. }) = self.layers[rules.gait_slot].get_mut() {
                regrouped |= layer.refresh(&self.grid, &rules.gait, cell);
                widest = if rules.gait.size > widest.size { &rules.gait } else { widest };
            }
        }
        if regrouped { Change::Regions } else { Change::Within(covering(widest, cell)) }
    }

    pub fn bytes(&self) -> usize {
        let spilled = if self.layers.spilled() { size_of_val(&*self.layers) } else { 0 };
        let layers = self
            .layers
            .iter()
            .filter_map(OnceLock::get)
            .map(|indexed| indexed.layer.bytes() + indexed.index.get().map_or(0, Index::bytes));
        self.grid.bytes() + spilled + layers.sum::<usize>()
    }
}

/// Searches for the cheapest cell of `goal`. In the frontier's ancestry, each cell is reached from its
/// parent by diagonal steps and then straight ones.
fn search(
    layer: &Layer,
    frontier: &mut Frontier,
    from: Cell,
    goal: Rect,
    remainder: impl Fn(Cell) -> Cost,
) -> Option<(Cell, Cost)> {
    if layer.is_uniform() && !layer.four_way {
        jump::search(layer, frontier, from, goal, remainder)
    } else {
        flood::search(layer, frontier, from, remainder, |cell, _| goal.contains(cell))
    }
}
