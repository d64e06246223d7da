//! A grid inside an atlas: its layers, its edits, and the choice of search.

use std::sync::OnceLock;

use smallvec::{SmallVec, smallvec};

use super::former::Former;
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
    /// Whether searches use an index. They make one if it is missing, so that this flag and
    /// `former` alone decide which of several equally cheap ways they find.
    pub prepared: bool,
    /// The index is of the grid without these edits.
    pub former: Former,
    /// By gait slot, each made when first needed.
    layers: SmallVec<[OnceLock<Indexed>; 1]>,
}

#[derive(Debug)]
struct Indexed {
    layer: Layer,
    /// The layer that the index is of, once that has been edited.
    former: OnceLock<Box<Layer>>,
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
        Self {
            grid,
            prepared: false,
            former: Former::default(),
            layers: smallvec![OnceLock::new()],
        }
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        if self.layers.len() <= rules.gait_slot {
            self.layers.resize_with(rules.gait_slot + 1, OnceLock::new);
        }
    }

    /// Takes the grid to have been prepared when these cells had these tiles.
    pub fn date_back(&mut self, tiles: impl Iterator<Item = (Cell, Tile)>) {
        let mut former = Former::default();
        let tiles = tiles.filter(|&(cell, _)| self.grid.bounds().contains(cell));
        tiles.take(Former::MOST_CELLS).for_each(|(cell, tile)| former.note(&self.grid, cell, tile));
        if former.tiles() != self.former.tiles() {
            self.unprepare();
            self.former = former;
        }
    }

    /// Makes the index now, with labels for the cells of `doors` and stops.
    pub fn prepare(&mut self, rules: &Rules, doors: impl Iterator<Item = Cell>) {
        self.prepared = true;
        self.indexed(rules);
        self.former_hubs(rules);
        if let Some(Indexed { layer, former, index }) = self.layers[rules.gait_slot].get_mut()
            && let Some(Index::Hubs(hubs)) = index.get_mut()
        {
            hubs.label_doors(former.get().map_or(layer, |former| former), doors);
        }
    }

    pub fn prefetch(&self, rules: &Rules, cells: impl Iterator<Item = Cell>) {
        if let Some(Index::Hubs(hubs)) = self.slot(rules).index.get() {
            hubs.fetch(cells.filter(|&cell| self.grid.bounds().contains(cell)));
        }
    }

    pub fn unprepare(&mut self) {
        (self.prepared, self.former) = (false, Former::default());
        for indexed in self.layers.iter_mut().filter_map(OnceLock::get_mut) {
            indexed.index.take();
            indexed.former.take();
        }
    }

    #[inline]
    fn slot(&self, rules: &Rules) -> &Indexed {
        let make = || Indexed {
            layer: Layer::new(&self.grid, &rules.gait),
            former: OnceLock::new(),
            index: OnceLock::new(),
        };
        self.layers[rules.gait_slot].get_or_init(make)
    }

    #[inline]
    fn layer(&self, rules: &Rules) -> &Layer {
        &self.slot(rules).layer
    }

    /// The layer, and its index if that is of the grid as it is.
    #[inline]
    fn indexed(&self, rules: &Rules) -> (&Layer, &Index) {
        let Indexed { layer, index, .. } = self.slot(rules);
        let is_current = self.prepared && self.former.is_empty();
        (layer, if is_current { index.get_or_init(|| Index::new(layer)) } else { &Index::None })
    }

    /// For a grid that was edited since it was prepared, its labels and the layer that they are of.
    #[inline]
    fn former_hubs(&self, rules: &Rules) -> Option<(&Layer, &Hubs)> {
        let Indexed { layer, former, index } = self.slot(rules);
        if self.former.is_empty() || !layer.is_uniform() || layer.four_way {
            return None;
        }
        let former =
            former.get_or_init(|| Layer::new(&self.former.grid(&self.grid), &rules.gait).into());
        match index.get_or_init(|| Index::new(former)) {
            Index::Hubs(hubs) => Some((former, hubs)),
            _ => None,
        }
    }

    /// The length of the way that the former labels give, if it is still a shortest one. It is left
    /// in `trail`.
    fn former_way(
        &self,
        rules: &Rules,
        (trail, tables): (&mut Vec<Cell>, &mut HubScratch),
        [from, to]: [Cell; 2],
    ) -> Option<u64> {
        let (former, hubs) = self.former_hubs(rules)?;
        let is_joined = former.component(from).is_some_and(|it| former.component(to) == Some(it));
        // Labels know only the ways that pass a corner.
        let is_direct = |a, b| hubs.corners.is_direct(former, a, b);
        if !is_joined || is_direct(from, to) || is_direct(to, from) {
            return None;
        }
        let meeting = hubs.meet(former, tables, from, to)?;
        if self.former.may_shorten(rules.gait.size, from, to, meeting.length) {
            return None;
        }
        hubs.unpack(&meeting, from, to, trail);
        let layer = self.layer(rules);
        let is_clear = trail.windows(2).all(|leg| layer.is_clear(leg[0], leg[1]));
        is_clear.then_some(meeting.length)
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
                if let Some(length) = self.former_way(rules, (trail, tables), [from, to]) {
                    return Some(layer.lightest(length));
                }
                trail.clear();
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
        let before = self.grid.surface(cell);
        self.grid.set_tile(cell, tile);
        Ok(Some(self.refresh(all, cell, before)))
    }

    pub fn block(&mut self, all: &[Rules], cell: Cell) -> Result<Option<Change>, NavError> {
        self.check(cell)?;
        let before = self.grid.surface(cell);
        *self.grid.objects.entry(cell).or_default() += 1;
        Ok((before != Tile::Wall).then(|| self.refresh(all, cell, before)))
    }

    pub fn unblock(&mut self, all: &[Rules], cell: Cell) -> Result<Option<Change>, NavError> {
        let count = self.grid.objects.get_mut(&cell).ok_or(NavError::NotBlocked(cell))?;
        *count -= 1;
        if *count == 0 {
            self.grid.objects.remove(&cell);
        }
        Ok(self.grid.is_open(cell).then(|| self.refresh(all, cell, Tile::Wall)))
    }

    fn check(&self, cell: Cell) -> Result<(), NavError> {
        if self.grid.bounds().contains(cell) { Ok(()) } else { Err(NavError::Outside(cell)) }
    }

    fn refresh(&mut self, all: &[Rules], cell: Cell, before: Tile) -> Change {
        if self.prepared {
            self.former.note(&self.grid, cell, before);
        }
        if self.former.tiles().len() > Former::MOST_CELLS {
            self.unprepare();
        }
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
        let layers =
            self.layers.iter().filter_map(OnceLock::get).map(|Indexed { layer, former, index }| {
                layer.bytes()
                    + former.get().map_or(0, |former| former.bytes())
                    + index.get().map_or(0, Index::bytes)
            });
        self.grid.bytes() + self.former.bytes() + spilled + layers.sum::<usize>()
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
