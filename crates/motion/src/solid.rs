//! Bodies that never share a cell.
//!
//! A solid body walks a cell at a time, and claims every cell that the step sweeps. If one is
//! taken it waits for a body that is moving, and walks round one that is not. Where there is no
//! way round, the two change places, so a corridor never jams for good.

use std::collections::HashMap;

use townsfolk_nav::{Cell, MapId, Place, Point, Rect};
use townsfolk_store::Id;

use crate::{
    Aim, Bodies, BodyDef, Layout, Survey,
    geography::spanning,
    route::{Stage, Turn},
    walk::{Instant, Leg, Status, Stride, TICK},
};

/// Who has claimed each cell. Only looked up, never iterated.
pub(crate) type Occupancy = HashMap<(MapId, Cell), Id>;

/// How far from a blocked body a way round is sought, in cells.
const REACH: i32 = 6;
const SIDE: usize = 2 * REACH as usize + 1;
/// For how many of its own steps a body waits behind another that waits too.
const PATIENCE: f64 = 3.0;
/// After how many of its own steps a body that cannot get past gives up.
const DESPAIR: f64 = 30.0;

const NEIGHBOURS: [(i32, i32); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// The cells that a body of a size covers on a step between two cells.
fn swept(size: i32, from: Cell, to: Cell) -> Rect {
    let Rect { min, max } = spanning(from, to);
    let (before, after) = ((size - 1) / 2, size / 2);
    Rect::new(Cell::new(min.x - before, min.y - before), Cell::new(max.x + after, max.y + after))
}

fn toward(from: Cell, to: Cell) -> Cell {
    Cell::new(from.x + (to.x - from.x).signum(), from.y + (to.y - from.y).signum())
}

impl Survey<'_> {
    fn size(&self, row: usize) -> i32 {
        self.geography.base.profiles[self.walks[row].profile as usize].size
    }

    fn occupant(&self, map: MapId, area: Rect, except: Option<Id>) -> Option<Id> {
        let mut occupants =
            area.cells().filter_map(|cell| self.traffic.occupancy.get(&(map, cell)));
        occupants.find(|&&other| Some(other) != except).copied()
    }

    /// Who is in the way of a step.
    pub(crate) fn blocker(&self, row: usize, from: Cell, to: Cell) -> Option<Id> {
        let (map, id) = (self.walks[row].leg.map, self.state.agents()[row]);
        self.occupant(map, swept(self.size(row), from, to), Some(id))
    }

    /// The point nearest to a place at which a body fits: `who`, or a new one.
    pub fn room_for(&self, def: BodyDef, place: Place, who: Option<Id>) -> Option<Place> {
        let size = self.geography.base.profiles[def.profile.index()].size;
        let solid = def.solid && self.geography.layout(place.map) == Layout::Grid;
        let is_free = |point: Point| {
            let area = swept(size, point.cell(), point.cell());
            !solid || self.occupant(place.map, area, who).is_none()
        };
        self.geography.footing(def.profile, place, is_free).map(|p| Place::new(place.map, p))
    }

    /// Where a body comes out of a door: at its exit, or beside it if that is taken.
    pub(crate) fn room_beyond(&self, row: usize, exit: Place) -> Option<Point> {
        if !self.walks[row].solid || self.geography.layout(exit.map) != Layout::Grid {
            return Some(exit.point);
        }
        let (id, size) = (self.state.agents()[row], self.size(row));
        let fits = |cell: Cell| self.can_stand(row, exit.map, cell);
        let is_free = |cell| self.occupant(exit.map, swept(size, cell, cell), Some(id)).is_none();
        Flood::new(exit.point.cell(), fits).cells().find(|&cell| is_free(cell)).map(Cell::centre)
    }

    fn can_stand(&self, row: usize, map: MapId, cell: Cell) -> bool {
        self.geography.atlas.can_stand(self.walks[row].profile(), Place::new(map, cell.centre()))
    }

    /// The first of these cells that is nearest to the body's goal, and not round a corner from it.
    fn nearest_to_goal(&self, row: usize, cells: impl Iterator<Item = Cell>) -> Option<Cell> {
        let goal = match self.journeys[row].aim {
            Aim::Place(place) => place.point.cell().into(),
            Aim::Edge(_, area) => area,
            _ => return None,
        };
        let (map, Rect { min, max }) = (self.walks[row].leg.map, goal);
        let nearest =
            |cell: Cell| Cell::new(cell.x.clamp(min.x, max.x), cell.y.clamp(min.y, max.y));
        let place = |cell: Cell| Place::new(map, cell.centre());
        let in_sight =
            cells.filter(|&cell| self.geography.line_of_sight(place(cell), place(nearest(cell))));
        in_sight.min_by_key(|&cell| {
            (cell.x - nearest(cell).x).pow(2) + (cell.y - nearest(cell).y).pow(2)
        })
    }

    /// The cells of the route on this map, from the next on, each with how many turns lie before it.
    fn cells_ahead(&self, row: usize) -> impl Iterator<Item = (Cell, usize)> {
        let walk = &self.walks[row];
        let mut turns = self.traffic.routes.turns(&walk.route).enumerate().peekable();
        let mut here = walk.leg.to.cell();
        std::iter::from_fn(move || {
            while turns.next_if(|(_, turn)| turn.point.cell() == here).is_some() {}
            let (passed, turn) = turns.peek()?;
            here = toward(here, turn.point.cell());
            Some((here, *passed))
        })
    }
}

/// The cells near a start that can be walked to, nearest first.
struct Flood {
    start: Cell,
    order: [u8; SIDE * SIDE],
    count: usize,
    /// For each cell reached, the one before it.
    before: [Option<u8>; SIDE * SIDE],
}

impl Flood {
    fn new(start: Cell, open: impl Fn(Cell) -> bool) -> Self {
        let middle = (SIDE * SIDE / 2) as u8;
        let mut flood = Self { start, order: [middle; _], count: 1, before: [None; _] };
        flood.before[usize::from(middle)] = Some(middle);
        let mut next = 0;
        while next < flood.count {
            let (index, here) = (flood.order[next], flood.cell(flood.order[next]));
            for cell in NEIGHBOURS.map(|(dx, dy)| Cell::new(here.x + dx, here.y + dy)) {
                if let Some(at) = flood.index(cell)
                    && flood.before[at].is_none()
                    && open(cell)
                {
                    (flood.before[at], flood.order[flood.count]) = (Some(index), at as u8);
                    flood.count += 1;
                }
            }
            next += 1;
        }
        flood
    }

    fn index(&self, cell: Cell) -> Option<usize> {
        let offset = |a: i32, b: i32| usize::try_from(a - b + REACH).ok().filter(|&n| n < SIDE);
        Some(offset(cell.y, self.start.y)? * SIDE + offset(cell.x, self.start.x)?)
    }

    fn cell(&self, index: u8) -> Cell {
        let (row, column) = (i32::from(index) / SIDE as i32, i32::from(index) % SIDE as i32);
        Cell::new(self.start.x + column - REACH, self.start.y + row - REACH)
    }

    fn cells(&self) -> impl Iterator<Item = Cell> {
        self.order[..self.count].iter().map(|&index| self.cell(index))
    }

    /// The way from a cell back to the start, without the start; empty if it was not reached.
    fn back_from(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let before = |cell: Cell| self.before[self.index(cell)?].map(|index| self.cell(index));
        let first = before(cell).map(|_| cell);
        std::iter::successors(first, move |&cell| before(cell)).take_while(|&c| c != self.start)
    }
}

impl Bodies<'_> {
    fn claimed(&self, row: usize) -> Option<(MapId, Rect)> {
        let (survey, leg) = (self.survey(), &self.walks[row].leg);
        let area = swept(survey.size(row), leg.from.cell(), leg.to.cell());
        survey.is_solid(row).then_some((leg.map, area))
    }

    /// Claims the free cells of the body's leg.
    pub(crate) fn occupy(&mut self, row: usize) {
        let (id, Some((map, area))) = (self.id(row), self.claimed(row)) else { return };
        area.cells().for_each(|cell| _ = self.traffic.occupancy.entry((map, cell)).or_insert(id));
    }

    /// Claims the cell where the body's leg ends, even from the body that it changes places with.
    pub(crate) fn occupy_end(&mut self, row: usize) {
        if let Some((map, _)) = self.claimed(row) {
            self.traffic.occupancy.insert((map, self.walks[row].leg.to.cell()), self.id(row));
        }
    }

    pub(crate) fn vacate(&mut self, row: usize) {
        let (id, Some((map, area))) = (self.id(row), self.claimed(row)) else { return };
        for cell in area.cells() {
            if self.traffic.occupancy.get(&(map, cell)) == Some(&id) {
                self.traffic.occupancy.remove(&(map, cell));
            }
        }
    }

    /// Steps along the route from `at`. Returns when the last turn on this map was reached, or
    /// `None` if the body is on a leg, waits, or has given up.
    pub(crate) fn proceed_solid(&mut self, row: usize, mut at: Instant) -> Option<Instant> {
        let since = match self.walks[row].status {
            Status::Yielding => self.walks[row].leg.start,
            _ => at,
        };
        let mut tried_detour = false;
        while at <= self.now() {
            let walk = &mut self.walks[row];
            walk.status = Status::Walking;
            let (point, here) = (walk.leg.to, walk.leg.to.cell());
            let Some(turn) = self.traffic.routes.turns(&walk.route).next() else { return Some(at) };
            if turn.point == point {
                self.traffic.routes.pop(&mut walk.route);
                continue;
            }
            let ahead = if point == here.centre() { toward(here, turn.point.cell()) } else { here };
            let sides = [Cell::new(ahead.x, here.y), Cell::new(here.x, ahead.y)];
            let sides = sides.into_iter().filter(|&side| side != here && side != ahead);
            let survey = self.survey();
            let is_free = |&cell: &Cell| survey.blocker(row, here, cell).is_none();
            let next = [ahead].into_iter().chain(sides.clone()).find(is_free);
            let free = next.is_some();
            let next = next.or(sides.clone().next()).unwrap_or(ahead);
            if next != ahead {
                // A diagonal that is not clear is taken as two straight steps.
                self.push_cells(row, [ahead, next]);
            } else if free {
                at = self.start_leg(row, Turn { point: next.centre(), ..turn }, at);
            } else if !self.get_past(row, next, since, std::mem::replace(&mut tried_detour, true)) {
                return None;
            }
        }
        None
    }

    fn push_cells(&mut self, row: usize, last_first: impl IntoIterator<Item = Cell>) {
        for cell in last_first {
            let stage = Stage::Turn(Turn::plain(cell.centre()));
            self.traffic.routes.push(&mut self.walks[row].route, stage);
        }
    }

    /// Deals with whoever is in the way of a straight step. Returns whether to try again at once.
    fn get_past(&mut self, row: usize, next: Cell, since: Instant, tried_detour: bool) -> bool {
        let (survey, now) = (self.survey(), self.now());
        let here = self.walks[row].leg.to.cell();
        let other = survey.blocker(row, here, next).and_then(|other| self.state.row(other));
        let Some(other) = other else { return true };
        let (them, waited) = (&self.walks[other], now.saturating_sub(since));
        let head_on = them.status == Status::Yielding
            && survey.cells_ahead(other).next().is_some_and(|(cell, _)| cell == here);
        let busy = matches!(them.status, Status::Yielding | Status::InLine | Status::Passing);
        let patient = waited < self.duration(row, PATIENCE);
        let mut retry = now + self.duration(row, 0.5);
        if them.is_moving() {
            retry = them.leg.end;
        } else if !busy || head_on || !patient {
            let can_swap = [row, other].iter().all(|&row| survey.size(row) == 1)
                && them.leg.to == next.centre()
                && !matches!(them.status, Status::Passing | Status::Steered)
                && survey.can_stand(other, them.leg.map, here)
                && (head_on || them.status != Status::InLine);
            if !tried_detour && self.detour(row, !busy) {
                return true;
            } else if can_swap {
                self.swap(row, other, head_on);
                return false;
            } else if !matches!(self.walks[other].status, Status::InLine | Status::Passing)
                && waited > self.duration(row, DESPAIR)
            {
                self.stand(row, now);
                self.finish(row, Status::Stuck);
                return false;
            }
        }
        self.walks[row].status = Status::Yielding;
        self.pause(row, since, retry.max(now + 1));
        false
    }

    /// Changes the route to go round those in the way, and says whether it could. If `may_settle`
    /// and others stand on all that is left of the journey, it ends as near to its goal as there is
    /// room, but never outside an area that it is bound for.
    fn detour(&mut self, row: usize, may_settle: bool) -> bool {
        let survey = self.survey();
        let Leg { map, to, .. } = self.walks[row].leg;
        let is_free = |cell| survey.blocker(row, cell, cell).is_none();
        let near = || survey.cells_ahead(row).take(REACH as usize);
        let flood = Flood::new(to.cell(), |cell| survey.can_stand(row, map, cell) && is_free(cell));
        let rejoin = near().find(|&(cell, _)| flood.back_from(cell).next().is_some());
        let is_end = survey.cells_ahead(row).nth(REACH as usize).is_none()
            && survey.next_door(row).is_none();
        let aim = self.journeys[row].aim;
        let may_settle =
            may_settle && (!matches!(aim, Aim::Area(..)) || aim.is_met_at(Place::new(map, to)));
        if let Some((cell, passed)) = rejoin {
            (0..passed).for_each(|_| _ = self.traffic.routes.pop(&mut self.walks[row].route));
            self.push_cells(row, flood.back_from(cell));
        } else if may_settle && is_end && !near().any(|(cell, _)| is_free(cell)) {
            let best = survey.nearest_to_goal(row, flood.cells());
            self.traffic.routes.clear(&mut self.walks[row].route);
            self.push_cells(row, flood.back_from(best.unwrap_or(to.cell())));
        } else {
            return false;
        }
        true
    }

    /// Two bodies in neighbouring cells change places.
    fn swap(&mut self, row: usize, other: usize, head_on: bool) {
        // An odd number of ticks puts the moment at which they meet between two ticks.
        let slower = self.duration(row, 1.0).max(self.duration(other, 1.0));
        let (start, ticks) = (self.now(), slower.div_ceil(TICK).min(63) | 1);
        let (Leg { map, to: here, .. }, there) = (self.walks[row].leg, self.walks[other].leg.to);
        if self.walks[other].status == Status::Yielding {
            self.walks[other].status = Status::Walking;
        }
        if !head_on && self.walks[other].status == Status::Walking {
            self.push_cells(other, [there.cell()]);
        }
        for (row, from, to) in [(row, here, there), (other, there, here)] {
            self.set_leg(
                row,
                Leg { map, from, to, start, end: start + ticks * TICK },
                Stride::Walk,
            );
        }
        self.occupy_end(row);
        self.occupy_end(other);
    }
}
