//! Answering a body's question for a route: worked out on any thread, then committed in order.

use std::ops::Range;

use townsfolk_nav::{DoorId, NoRoute, Place, Point, Search, Waypoint};
use townsfolk_store::{EventKind, Id, Purpose, Question, What};

use crate::{
    Aim, Bodies, Layout, Survey,
    route::{Stage, Turn},
    walk::{Status, Stride, TICK},
};

/// What one thread needs to find routes, and the routes that it has found in this step.
#[derive(Default)]
pub struct Router {
    /// Scratch for searches.
    pub search: Search,
    /// Scratch: the places among which the nearest is sought, and what stands at each.
    pub(crate) goals: Vec<Place>,
    pub(crate) candidates: Vec<Id>,
    doors: Vec<DoorId>,
    refused: Vec<DoorId>,
    waypoints: Vec<Waypoint>,
    words: Vec<u32>,
}

/// The answer to a question for a route.
#[derive(Clone, Debug)]
pub struct Way {
    row: usize,
    start: Place,
    /// `Walking`, `Walled` or `Shut`.
    status: Status,
    /// Whether the doors that the body has are kept.
    keeps_doors: bool,
    /// What to push, in the router's words.
    words: Range<usize>,
    stand: Option<Place>,
}

impl Router {
    /// Forgets the routes of the last step.
    pub fn clear(&mut self) {
        self.words.clear();
    }
}

impl Survey<'_> {
    /// Whether a question for a route still wants its answer.
    #[inline]
    pub fn is_asking(&self, question: Question) -> bool {
        let row = self.state.row(question.who);
        row.is_some_and(|row| self.walks[row].question == question.number)
    }

    /// Finds the doors of a journey, or keeps those it has, and the way to the first of them.
    pub fn find_way(&self, who: Id, router: &mut Router) -> Option<Way> {
        let row = self.state.row(who)?;
        let (start, first) = (self.start(row), router.words.len());
        let way = |status, keeps_doors, stand, router: &Router| {
            Some(Way { row, start, status, keeps_doors, words: first..router.words.len(), stand })
        };
        if self.walks[row].status == Status::Crossing
            && let Ok(stand) = self.cross(row, start, self.next_door(row), router)
        {
            return way(Status::Walking, true, stand, router);
        }
        let Router { search, doors, refused, words, .. } = router;
        doors.clear();
        refused.clear();
        let may_pass = |door| {
            let passes = self.expects_to_pass(who, door);
            if !passes {
                refused.push(door);
            }
            passes
        };
        let goal = self.journeys[row].aim.goal()?;
        match self.geography.atlas.plan(search, self.traveller(row), start, goal, may_pass, doors) {
            Ok(()) => {
                doors.iter().rev().for_each(|&door| Stage::Door(door).encode(|w| words.push(w)));
                let door = doors.first().copied();
                if let Ok(stand) = self.cross(row, start, door, router) {
                    return way(Status::Walking, false, stand, router);
                }
                router.words.truncate(first);
            }
            Err(NoRoute::Shut(blamed)) => {
                refused.sort_unstable_by_key(|&door| (door == blamed, door));
                refused.dedup();
                refused.iter().for_each(|&door| Stage::Door(door).encode(|w| words.push(w)));
                return way(Status::Shut, false, None, router);
            }
            Err(_) => {}
        }
        way(Status::Walled, false, None, router)
    }

    /// Appends the way to a door or, with none, to the goal. Returns the point to reserve there.
    fn cross(
        &self,
        row: usize,
        start: Place,
        door: Option<DoorId>,
        router: &mut Router,
    ) -> Result<Option<Place>, NoRoute> {
        let (atlas, traveller) = (&self.geography.atlas, self.traveller(row));
        let mut stand = None;
        let end = match (door, self.journeys[row].aim) {
            (Some(door), _) => atlas.door(door).map(|door| door.from()),
            (None, Aim::Place(place)) => Some(place),
            (None, Aim::Map(map)) => {
                let bounds = self.geography.maps[map.index()].bounds;
                let floor = atlas.nearest_in(&mut router.search, traveller, start, bounds);
                floor.map(|(point, _)| Place::new(map, point))
            }
            (None, aim @ (Aim::Area(map, area) | Aim::Edge(map, area))) => {
                if map == start.map && matches!(aim, Aim::Area(..)) {
                    let dice = self.state.dice(self.state.agents()[row], Purpose::Decide);
                    let is_good = |point| {
                        !self.traffic.stands.contains_key(&Place::new(map, point))
                            && self.can_linger(row, start, point)
                    };
                    stand = self.geography.pick(map, area, &dice, is_good);
                }
                let nearest =
                    || Some(atlas.nearest_in(&mut router.search, traveller, start, area)?.0);
                stand.or_else(nearest).map(|point| Place::new(map, point))
            }
            _ => None,
        };
        let end = end.filter(|end| end.map == start.map).ok_or(NoRoute::Walled)?;
        let Router { search, waypoints, words, .. } = router;
        waypoints.clear();
        let (base, lanes) = (&self.geography.base, &self.traffic.lanes);
        let shares =
            base.crowded.contains(&end) && !base.profiles[self.walks[row].profile as usize].smooth;
        match shares.then(|| atlas.field(search, traveller, end)).flatten() {
            Some(field) => field.path(start.point.cell(), waypoints).ok_or(NoRoute::Walled)?,
            None if lanes.are_on(start.map) => {
                let delay = |ends| lanes.delay(start.map, ends);
                atlas.cross_delayed(search, traveller, start, end.point, delay, waypoints)?
            }
            None => atlas.cross(search, traveller, start, end.point, waypoints)?,
        };
        for (index, &waypoint) in waypoints.iter().enumerate().rev() {
            let from = index.checked_sub(1).map_or(start.point, |before| waypoints[before].point);
            Stage::Turn(Turn::of(from, waypoint)).encode(|word| words.push(word));
        }
        Ok(stand.map(|point| Place::new(start.map, point)))
    }
}

impl Bodies<'_> {
    /// Sets a body on the way that was found for it. Returns the ticks for which it waited.
    pub fn take_way(&mut self, way: &Way, router: &Router) -> u64 {
        let row = way.row;
        let id = self.id(row);
        let waited = (self.state.tick as u32).wrapping_sub(self.walks[row].asked).into();
        // Another body, committed earlier, may have taken the cell or pushed this one aside.
        let taken = way.stand.is_some_and(|place| self.traffic.stands.contains_key(&place));
        if taken || self.walks[row].solid && self.survey().start(row) != way.start {
            self.ask(row, self.walks[row].status);
            return waited;
        }
        self.walks[row].question = 0;
        let walk = &mut self.walks[row];
        if !way.keeps_doors {
            self.traffic.routes.clear(&mut walk.route);
        }
        for &word in &router.words[way.words.clone()] {
            self.traffic.routes.0.push(&mut walk.route, word);
        }
        if way.status != Status::Walking {
            self.finish(row, way.status);
            return waited;
        }
        walk.status = Status::Walking;
        if let Some(place) = way.stand {
            walk.has_stand = true;
            self.traffic.stands.insert(place, id);
            self.traffic.stand_of.insert(id, place);
        }
        self.join_route(row, way.start.point);
        if !std::mem::replace(&mut self.walks[row].departed, true) {
            self.post(row, EventKind::Departed, || What::departed(waited));
        }
        let (walk, now) = (&self.walks[row], self.now());
        if walk.stride == Stride::Still {
            // A body that stopped within this tick carries on from that instant, and loses no time.
            self.proceed(row, if walk.leg.end + TICK > now { walk.leg.end } else { now });
        }
        waited
    }

    /// Adds a step to the route's start, unless the body is there or can safely cut the corner.
    fn join_route(&mut self, row: usize, start: Point) {
        let walk = &self.walks[row];
        if walk.leg.to == start {
            return;
        }
        // From anywhere in a cell, a line along a row, column or diagonal of a grid's route stays
        // in the cells that the route needs to be open.
        let in_line = |turn: Turn| {
            let (dx, dy) = (turn.point.x.abs_diff(start.x), turn.point.y.abs_diff(start.y));
            turn.stride == Stride::Walk && (dx == 0 || dy == 0 || dx == dy)
        };
        let cuts = !walk.solid
            && matches!(self.geography.layout(walk.leg.map), Layout::Grid | Layout::Side)
            && self.traffic.routes.turns(&walk.route).next().is_some_and(in_line);
        // A body that the host moves goes back to the centre only to take off or to climb from it.
        let takes_off = || {
            let routes = self.geography.atlas.side_routes(walk.profile(), walk.leg.map);
            let first = self.traffic.routes.turns(&walk.route).next();
            routes.is_some_and(|routes| routes.can_stand(start.cell()))
                && first.is_some_and(|turn| turn.stride != Stride::Walk)
        };
        if !cuts && (!walk.hosted || takes_off()) {
            self.traffic.routes.push(&mut self.walks[row].route, Stage::Turn(Turn::plain(start)));
        }
    }
}
