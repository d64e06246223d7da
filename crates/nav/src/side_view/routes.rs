//! The moves of one profile through one side view, and the searches over them.

use std::sync::OnceLock;

use super::flight::Flight;
use super::moves::{Course, Footing};
use super::{SideProfile, SideTile, SideView};
use crate::reach::Reach;
use crate::search::MapScratch;
use crate::{Cell, Cost, Move, NavError, Rect, Search, Waypoint};

/// Every walk, drop, jump and climb that one profile can make in a [`SideView`].
///
/// A way runs between the centres of cells. It may start in the air, and then falls first. It ends
/// where the body can stand, or in the air on an edge of the map, where a door may lead on.
#[derive(Clone, Debug)]
pub struct SideRoutes {
    course: Course,
    /// Kept by column, since an edit changes the moves of whole columns.
    columns: Vec<Column>,
    /// Built by the first query after an edit, so that a batch of edits pays for it once.
    reach: OnceLock<Reach>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// Each node's row, from the top, and where its moves end in `moves`.
    nodes: Vec<(i32, u32)>,
    moves: Vec<Waypoint>,
}

impl SideRoutes {
    /// Derives the moves.
    pub fn new(view: SideView, profile: SideProfile) -> Self {
        let course = Course { view, profile };
        let columns = (0..course.view.width).map(|x| Column::new(&course, x)).collect();
        Self { course, columns, reach: OnceLock::new() }
    }

    /// The level as it now is.
    pub fn view(&self) -> &SideView {
        &self.course.view
    }

    /// The profile that the moves are for.
    pub fn profile(&self) -> SideProfile {
        self.course.profile
    }

    /// Changes one tile, and derives the moves within reach of its column again.
    pub fn set_tile(&mut self, cell: Cell, tile: SideTile) -> Result<(), NavError> {
        self.set_tiles(&[(cell, tile)])
    }

    /// Changes several tiles, deriving each column's moves at most once.
    pub fn set_tiles(&mut self, edits: &[(Cell, SideTile)]) -> Result<(), NavError> {
        if let Some(&(cell, _)) = edits.iter().find(|edit| self.view().index(edit.0).is_none()) {
            return Err(NavError::Outside(cell));
        }
        let mut changed = Vec::new();
        for &(cell, tile) in edits {
            if self.view().tile(cell) != tile {
                self.course.view.set_tile(cell, tile)?;
                changed.push(cell.x);
            }
        }
        changed.sort_unstable();
        let (reach, mut next) = (self.course.profile.reach, 0);
        for x in changed {
            let end = (x + reach + 1).min(self.view().width);
            for x in (x - reach).max(next)..end {
                self.columns[x as usize] = Column::new(&self.course, x);
            }
            next = end;
            self.reach.take();
        }
        Ok(())
    }

    /// Whether the body fits in `cell` and stays there, on a floor or a ladder.
    pub fn can_stand(&self, cell: Cell) -> bool {
        self.course.footing(cell).holds()
    }

    /// The first cell where the body can stand, from `cell` straight down, with no wall between.
    pub fn standing_below(&self, cell: Cell) -> Option<Cell> {
        let column = (cell.y.max(0)..self.view().height).map(|y| Cell::new(cell.x, y));
        column
            .take_while(|&at| self.view().tile(at) != SideTile::Solid)
            .find(|&at| self.can_stand(at))
    }

    /// The single moves from `cell`: steps to adjacent cells, and the quickest flight to each other.
    pub fn moves(&self, cell: Cell) -> impl Iterator<Item = Waypoint> {
        let fall = (self.course.footing(cell) == Footing::Air).then(|| self.course.fall(cell));
        self.stored(cell).iter().copied().chain(fall.flatten())
    }

    /// Whether a way leads from one cell to the other. Nothing is searched.
    pub fn connected(&self, from: Cell, to: Cell) -> bool {
        let (Some(start), Some(end)) = (self.first_node(from), self.view().index(to)) else {
            return false;
        };
        from == to || self.reach().leads(start, end)
    }

    /// Whether a way leads from `from` into `area`. Nothing is searched.
    pub fn touches(&self, from: Cell, area: Rect) -> bool {
        let (Some(start), Some(area)) = (self.first_node(from), area.overlap(self.view().bounds()))
        else {
            return false;
        };
        let mut nodes = self.nodes(area);
        nodes.any(|(cell, node)| self.is_stop(cell, area) && self.reach().leads(start, node))
    }

    /// A label that two cells share if a way leads from either to the other, though also if both
    /// only lead to a third. `None` where no way can start.
    pub fn region(&self, cell: Cell) -> Option<u32> {
        self.first_node(cell).map(|node| self.reach().region(node))
    }

    /// No way between the two cells costs less.
    pub fn lower_bound(&self, from: Cell, to: Cell) -> Cost {
        Cost::from_units(u64::from(from.x.abs_diff(to.x)) * Cost::PER_CELL)
    }

    /// Appends the quickest way to `out`, without its start and with its end, and gives its cost.
    /// Steps in one direction are joined into one leg.
    pub fn cross(
        &self,
        search: &mut Search,
        from: Cell,
        to: Cell,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        self.cross_with(&mut search.lower, from, to, out)
    }

    /// The cost of the quickest way.
    pub fn cost(&self, search: &mut Search, from: Cell, to: Cell) -> Option<Cost> {
        self.cost_with(&mut search.lower, from, to)
    }

    /// Appends to `out` the cost of the quickest way to each goal, from one search.
    pub fn costs(
        &self,
        search: &mut Search,
        from: Cell,
        goals: &[Cell],
        out: &mut Vec<Option<Cost>>,
    ) {
        let first = out.len();
        out.resize(first + goals.len(), None);
        let mut left = goals.iter().filter(|&&goal| self.connected(from, goal)).count();
        if left > 0 {
            self.explore(
                &mut search.lower,
                from,
                |_| Cost::ZERO,
                |cell, cost| {
                    for (slot, _) in
                        out[first..].iter_mut().zip(goals).filter(|(_, goal)| **goal == cell)
                    {
                        *slot = Some(cost);
                        left -= 1;
                    }
                    left == 0
                },
            );
        }
    }

    /// The cell of `area` that is quickest to reach and stand in, and that cost.
    pub fn nearest_in(&self, search: &mut Search, from: Cell, area: Rect) -> Option<(Cell, Cost)> {
        self.nearest_in_with(&mut search.lower, from, area)
    }

    /// Gives `each` every cell that the body can reach and stand in within `limit`, nearest first.
    pub fn within(
        &self,
        search: &mut Search,
        from: Cell,
        limit: Cost,
        mut each: impl FnMut(Cell, Cost),
    ) {
        self.explore(
            &mut search.lower,
            from,
            |_| Cost::ZERO,
            |cell, cost| {
                if cost <= limit && self.can_stand(cell) {
                    each(cell, cost);
                }
                cost > limit
            },
        );
    }

    /// Whether a leg can still be travelled, as the map now is. `from` is its start or, for a walk
    /// or climb, any cell along it.
    pub fn is_walkable(&self, from: Cell, leg: Waypoint) -> bool {
        let (Course { view, profile }, to) = (&self.course, leg.point.cell());
        let (here, there) = (self.course.footing(from), self.course.footing(to));
        if here == Footing::Blocked || !there.is_landing() {
            return false;
        }
        if matches!(leg.kind, Move::Jump | Move::Drop) {
            let can_start =
                here.holds() || here == Footing::Rising || leg.kind == Move::Drop && from.x == to.x;
            return can_start && Flight::of(from, leg).is_clear(view, profile, from);
        }
        let (x, y) = direction(from, to);
        let along = |steps| Cell::new(from.x + x * steps, from.y + y * steps);
        let mut steps = 0..(to.x - from.x).abs() + (to.y - from.y).abs();
        (x == 0 || y == 0)
            && there.holds()
            && steps.all(|n| {
                self.course.step(along(n), along(n + 1)).is_some_and(|step| step.kind == leg.kind)
            })
    }

    /// The memory that the tiles, moves and reachability take.
    pub fn bytes(&self) -> usize {
        let column = |c: &Column| size_of_val(c) + size_of_val(&*c.nodes) + size_of_val(&*c.moves);
        size_of_val(&*self.view().tiles)
            + self.columns.iter().map(column).sum::<usize>()
            + self.reach.get().map_or(0, Reach::bytes)
    }

    pub(crate) fn cost_with(&self, scratch: &mut MapScratch, from: Cell, to: Cell) -> Option<Cost> {
        if !self.connected(from, to) {
            return None;
        }
        let found =
            self.explore(scratch, from, |cell| self.lower_bound(cell, to), |cell, _| cell == to);
        found.map(|(_, cost)| cost)
    }

    pub(crate) fn cross_with(
        &self,
        scratch: &mut MapScratch,
        from: Cell,
        to: Cell,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        let cost = self.cost_with(scratch, from, to)?;
        let first = out.len();
        let (mut end, mut heading) = (to, (0, 0));
        for start in
            scratch.frontier.ancestry(self.node(to)).skip(1).map(|node| self.view().cell(node))
        {
            let legs = self.moves(start).filter(|leg| leg.point.cell() == end);
            let leg = legs.min_by_key(|leg| leg.cost).expect("the search came by this move");
            match out[first..].last_mut() {
                Some(later)
                    if later.kind == leg.kind
                        && matches!(leg.kind, Move::Walk | Move::Climb)
                        && heading == direction(start, end) =>
                {
                    later.cost += leg.cost;
                }
                _ => out.push(leg),
            }
            (end, heading) = (start, direction(start, end));
        }
        out[first..].reverse();
        Some(cost)
    }

    pub(crate) fn nearest_in_with(
        &self,
        scratch: &mut MapScratch,
        from: Cell,
        area: Rect,
    ) -> Option<(Cell, Cost)> {
        if !self.touches(from, area) {
            return None;
        }
        let remainder = |cell| self.lower_bound(cell, area.clamp_cell(cell));
        self.explore(scratch, from, remainder, |cell, _| self.is_stop(cell, area))
    }

    /// Visits cells in order of cost plus `remainder`, until `is_last` says so.
    fn explore(
        &self,
        scratch: &mut MapScratch,
        from: Cell,
        remainder: impl Fn(Cell) -> Cost,
        mut is_last: impl FnMut(Cell, Cost) -> bool,
    ) -> Option<(Cell, Cost)> {
        let start = self.view().index(from)?;
        scratch.searches += 1;
        let frontier = &mut scratch.frontier;
        frontier.begin(self.view().tiles.len());
        frontier.offer(start, 0, start, || remainder(from).units());
        while let Some((node, units)) = frontier.pop() {
            let (cell, cost) = (self.view().cell(node), Cost::from_units(units));
            if is_last(cell, cost) {
                return Some((cell, cost));
            }
            for leg in self.moves(cell) {
                let to = leg.point.cell();
                frontier.offer(self.node(to), (cost + leg.cost).units(), node, || {
                    remainder(to).units()
                });
            }
        }
        None
    }

    fn is_stop(&self, cell: Cell, area: Rect) -> bool {
        area.contains(cell) && self.can_stand(cell)
    }

    /// The number of a cell that is on the map.
    fn node(&self, cell: Cell) -> u32 {
        (cell.y * self.view().width + cell.x) as u32
    }

    /// The node at `cell`, or the one that a body falls to from there.
    fn first_node(&self, cell: Cell) -> Option<u32> {
        match self.course.footing(cell) {
            Footing::Blocked => None,
            Footing::Air => self.course.fall(cell).map(|fall| self.node(fall.point.cell())),
            _ => Some(self.node(cell)),
        }
    }

    /// The nodes in the columns of `area`, which lies on the map.
    fn nodes(&self, area: Rect) -> impl Iterator<Item = (Cell, u32)> {
        let column =
            |x: i32| self.columns[x as usize].nodes.iter().map(move |&(y, _)| Cell::new(x, y));
        (area.min.x..=area.max.x).flat_map(column).map(|cell| (cell, self.node(cell)))
    }

    fn stored(&self, cell: Cell) -> &[Waypoint] {
        let Some(Column { nodes, moves }) = self.columns.get(cell.x as usize) else { return &[] };
        let Ok(at) = nodes.binary_search_by_key(&cell.y, |&(y, _)| y) else { return &[] };
        &moves[at.checked_sub(1).map_or(0, |above| nodes[above].1) as usize..nodes[at].1 as usize]
    }

    fn reach(&self) -> &Reach {
        self.reach.get_or_init(|| {
            let view = self.view();
            let edges =
                |node| self.stored(view.cell(node)).iter().map(|leg| self.node(leg.point.cell()));
            Reach::new(view.tiles.len(), self.nodes(view.bounds()).map(|(_, node)| node), edges)
        })
    }
}

impl Column {
    fn new(course: &Course, x: i32) -> Self {
        let mut column = Self::default();
        for cell in (0..course.view.height).map(|y| Cell::new(x, y)) {
            if course.footing(cell).is_node() {
                course.moves(cell, &mut |leg| column.moves.push(leg));
                column.nodes.push((cell.y, column.moves.len() as u32));
            }
        }
        column.nodes.shrink_to_fit();
        column.moves.shrink_to_fit();
        column
    }
}

fn direction(from: Cell, to: Cell) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}
