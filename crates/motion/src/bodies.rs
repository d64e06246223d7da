use std::collections::BTreeMap;

use townsfolk_nav::{Place, Point};
use townsfolk_store::{
    Aspect, Channel, EventKind, Id, Roster, State, Store, Timer, Topic, What, fetch,
};

use crate::{
    Aim, BodyDef, Geography, Survey,
    drawing::{Strokes, to_vec2},
    hosted::Hosted,
    lanes::Lanes,
    route::{Routes, Stage, Turn},
    solid::Occupancy,
    tripwires::Tripwires,
    walk::{Instant, Journey, Leg, Status, Stride, TICK, Walk, direction},
};

/// The geography, and what bodies share.
pub struct Motion {
    /// Maps and doors.
    pub geography: Geography,
    /// Routes and claimed cells.
    pub traffic: Traffic,
}

/// What bodies keep outside their own columns.
#[derive(Clone, Default)]
pub struct Traffic {
    pub(crate) routes: Routes,
    pub(crate) occupancy: Occupancy,
    pub(crate) lanes: Lanes,
    pub(crate) tripwires: Tripwires,
    pub(crate) crowd: crate::crowd::Crowd,
    pub(crate) hosted: BTreeMap<Id, Hosted>,
    /// The [price](Turn::price) of the leg of each body that is in the air.
    pub(crate) flights: BTreeMap<Id, u32>,
    /// Who stands on, or makes for, each point of an area, and the same by who.
    pub(crate) stands: BTreeMap<Place, Id>,
    pub(crate) stand_of: BTreeMap<Id, Place>,
    /// Scratch: the rows whose wake touches others.
    in_order: Vec<usize>,
}

/// Every body and the state around it, to change.
pub struct Bodies<'a> {
    /// Bins, links and names.
    pub state: &'a mut State,
    /// Maps and doors.
    pub geography: &'a Geography,
    pub(crate) traffic: &'a mut Traffic,
    pub(crate) walks: &'a mut [Walk],
    pub(crate) journeys: &'a mut [Journey],
    pub(crate) strokes: Strokes<'a>,
}

/// The slice of a borrowed column, which is empty before the first agent.
macro_rules! rows {
    ($column:expr) => {
        $column.as_deref().unwrap_or_default()
    };
    (mut $column:expr) => {
        $column.as_deref_mut().unwrap_or_default()
    };
}
pub(crate) use rows;

impl Motion {
    /// A geography with nobody on it.
    pub fn new(geography: Geography) -> Self {
        Self { geography, traffic: Traffic::default() }
    }

    /// Reads the bodies.
    #[inline]
    pub fn survey<T>(&self, store: &Store, read: impl FnOnce(&Survey<'_>) -> T) -> T {
        let Self { geography, traffic } = self;
        let (walks, journeys) = (store.roster.column(), store.roster.column());
        let (walks, journeys) = (rows!(walks), rows!(journeys));
        read(&Survey { state: &store.state, geography, traffic, walks, journeys })
    }

    /// Changes the bodies. The roster is passed on for the columns of other systems.
    #[inline]
    pub fn bodies<T>(
        &mut self,
        store: &mut Store,
        change: impl FnOnce(&mut Bodies<'_>, &Roster) -> T,
    ) -> T {
        Self::lend(&self.geography, &mut self.traffic, store, change)
    }

    /// As [`bodies`](Self::bodies), for parts that are not yet put together.
    #[inline]
    pub fn lend<T>(
        geography: &Geography,
        traffic: &mut Traffic,
        Store { roster, state }: &mut Store,
        change: impl FnOnce(&mut Bodies<'_>, &Roster) -> T,
    ) -> T {
        let (mut walks, mut journeys) = (roster.column_mut(), roster.column_mut());
        let (mut maps, mut origins) = (roster.column_mut(), roster.column_mut());
        let (mut velocities, mut since) = (roster.column_mut(), roster.column_mut());
        let strokes = Strokes {
            maps: rows!(mut maps),
            origins: rows!(mut origins),
            velocities: rows!(mut velocities),
            since: rows!(mut since),
        };
        let (walks, journeys) = (rows!(mut walks), rows!(mut journeys));
        change(&mut Bodies { state, geography, traffic, walks, journeys, strokes }, roster)
    }
}

impl Bodies<'_> {
    /// Reads the bodies as they now are.
    #[inline]
    pub fn survey(&self) -> Survey<'_> {
        let Self { state, geography, traffic, walks, journeys, .. } = self;
        Survey { state, geography, traffic, walks, journeys }
    }

    #[inline]
    pub(crate) fn now(&self) -> Instant {
        self.state.tick * TICK
    }

    #[inline]
    pub(crate) fn id(&self, row: usize) -> Id {
        self.state.agents()[row]
    }

    /// Tells the host what happened to the agent in a row.
    #[inline]
    pub fn post(&mut self, row: usize, kind: EventKind, what: impl FnOnce() -> What) {
        self.state.post(self.id(row), self.walks[row].leg.map, kind, what);
    }

    /// Puts a new body at a place that [`Survey::room_for`] gave.
    pub fn arrive_in_world(&mut self, row: usize, def: BodyDef, place: Place) {
        self.traffic.crowd.add(place, self.id(row));
        self.set_leg(row, Leg::standing(place, self.now()), Stride::Still);
        self.set_body(row, def);
    }

    /// Takes a body out of the world, before its agent is removed.
    pub fn leave_world(&mut self, row: usize) {
        self.halt(row);
        self.traffic.lanes.count(&self.walks[row].leg, -1);
        self.release_stand(row);
        self.vacate(row);
        self.traffic.hosted.remove(&self.id(row));
        self.traffic.flights.remove(&self.id(row));
        self.state.wheel.unset(self.walks[row].leg.end.div_ceil(TICK), self.timer(row));
    }

    /// How a body moves now.
    pub fn body(&self, row: usize) -> BodyDef {
        let walk = &self.walks[row];
        let hosted = self.traffic.hosted.get(&self.id(row));
        BodyDef {
            speed: walk.speed,
            profile: walk.profile(),
            solid: walk.solid,
            hosted: walk.hosted,
            radius: hosted.map_or(BodyDef::default().radius, |hosted| hosted.radius),
        }
    }

    /// Changes how a body moves. A journey goes on from where it is, by the way that now suits it.
    pub fn set_body(&mut self, row: usize, def: BodyDef) {
        let (aim, going) = (self.journeys[row].aim, self.survey().progress(row));
        if !matches!(going, crate::Progress::Arrived | crate::Progress::Stuck) {
            self.halt(row);
        }
        self.vacate(row);
        let (id, walk) = (self.id(row), &mut self.walks[row]);
        (walk.speed, walk.profile) = (def.speed, def.profile.index() as u32);
        (walk.solid, walk.hosted) = (false, def.hosted);
        if def.hosted {
            self.traffic.hosted.insert(id, Hosted::new(def.radius));
        } else {
            self.traffic.hosted.remove(&id);
        }
        self.find_footing(row, def.solid);
        if matches!(going, crate::Progress::Going | crate::Progress::Barred) {
            self.travel(row, aim);
        }
    }

    /// Moves a body at once to a place that [`Survey::room_for`] gave. A journey goes on from there.
    pub fn teleport(&mut self, row: usize, place: Place) {
        self.release_stand(row);
        self.relocate(row, |bodies| {
            bodies.set_leg(row, Leg::standing(place, bodies.now()), Stride::Still);
        });
    }

    /// Halts a body, lets `shift` move it, and takes its journey up again.
    pub(crate) fn relocate(&mut self, row: usize, shift: impl FnOnce(&mut Self)) {
        use crate::Progress::{Barred, Going};
        let (aim, departed) = (self.journeys[row].aim, self.walks[row].departed);
        let resumes = matches!(self.survey().progress(row), Going | Barred);
        if resumes {
            self.halt(row);
        }
        shift(self);
        if resumes {
            self.travel(row, aim);
            self.walks[row].departed |= departed;
        }
    }

    /// Turns a body that stands.
    pub fn face(&mut self, row: usize, facing: [i8; 2]) {
        self.walks[row].facing = facing;
    }

    /// Turns a body that stands toward a point.
    pub fn face_point(&mut self, row: usize, point: Point) {
        let walk = &mut self.walks[row];
        walk.facing = direction(walk.leg.to, point).unwrap_or(walk.facing);
    }

    /// Sends a body somewhere. Its mind is stirred when it arrives or fails, unless that is at once.
    #[inline]
    pub fn travel(&mut self, row: usize, aim: Aim) {
        self.halt(row);
        let aim = self.survey().grounded(row, aim);
        self.journeys[row].aim = aim;
        let walk = &self.walks[row];
        if walk.stride == Stride::Still && aim.is_met_at(walk.leg.destination()) {
            self.walks[row].status = Status::Arrived;
            return;
        }
        self.release_stand(row);
        if let Aim::Heading(_) = aim {
            self.start_steering(row);
        } else {
            self.ask(row, Status::Planning);
        }
    }

    /// Ends a body's journey. It stops where it is, or else as soon as it can.
    #[inline]
    pub fn halt(&mut self, row: usize) {
        let status = self.walks[row].status;
        if matches!(status, Status::InLine | Status::Passing) {
            self.leave_door(row);
        }
        if status != Status::Arrived && status != Status::Idle {
            self.release_stand(row);
        }
        let walk = &mut self.walks[row];
        self.traffic.routes.clear(&mut walk.route);
        (walk.status, walk.question, walk.asked, walk.departed) = (Status::Idle, 0, 0, false);
        self.journeys[row] = Journey { aim: Aim::Nowhere };
        let survey = self.survey();
        let carries_on = match self.walks[row].stride {
            Stride::Still if status == Status::Crossing => {
                self.fall(row, self.now());
                return;
            }
            Stride::Still => return,
            Stride::Pause => false,
            stride => stride.is_airborne() || survey.is_solid(row) && status != Status::Steered,
        };
        if !carries_on {
            self.set_leg(row, Leg::standing(survey.place(row), self.now()), Stride::Still);
        }
    }

    /// Joins the queue for a route.
    #[inline]
    pub(crate) fn ask(&mut self, row: usize, status: Status) {
        let question = self.state.questions.ask(self.id(row), Topic::Route);
        let walk = &mut self.walks[row];
        (walk.status, walk.question, walk.asked) = (status, question, self.state.tick as u32);
    }

    /// Drops the route and asks for a new one.
    pub(crate) fn replan(&mut self, row: usize) {
        self.traffic.routes.clear(&mut self.walks[row].route);
        self.release_stand(row);
        self.ask(row, Status::Planning);
    }

    /// Ends a journey and stirs the mind that ordered it.
    pub(crate) fn finish(&mut self, row: usize, status: Status) {
        self.walks[row].status = status;
        self.state.stirred.push(self.id(row));
        if status == Status::Arrived {
            self.post(row, EventKind::Arrived, || What::Arrived);
            if self.geography.layout(self.walks[row].leg.map) == crate::Layout::Side {
                self.fall(row, self.now());
            }
        }
    }

    #[inline]
    pub(crate) fn release_stand(&mut self, row: usize) {
        if std::mem::take(&mut self.walks[row].has_stand)
            && let Some(place) = self.traffic.stand_of.remove(&self.id(row))
        {
            self.traffic.stands.remove(&place);
        }
    }

    #[inline]
    pub(crate) fn timer(&self, row: usize) -> Timer {
        Timer::new(self.id(row), Channel::Body)
    }

    /// The one place where a body's position changes.
    #[inline]
    pub(crate) fn set_leg(&mut self, row: usize, leg: Leg, stride: Stride) {
        let (id, timer, now) = (self.id(row), self.timer(row), self.now());
        if !self.traffic.tripwires.is_empty() {
            self.trip(row, &leg, stride.is_airborne());
        }
        if self.walks[row].solid {
            self.vacate(row);
        }
        let walk = &mut self.walks[row];
        if leg.from == leg.to {
            walk.facing = walk.looking();
        }
        if walk.stride.is_airborne() {
            self.traffic.flights.remove(&id);
        }
        if walk.leg.end > now {
            self.state.wheel.unset(walk.leg.end.div_ceil(TICK), timer);
        }
        self.traffic.lanes.count(&walk.leg, -1);
        self.traffic.lanes.count(&leg, 1);
        self.traffic.crowd.note(id, &walk.leg, &leg);
        (walk.leg, walk.stride) = (leg, stride);
        if stride != Stride::Still && leg.end > now {
            self.state.wheel.set(leg.end.div_ceil(TICK), timer);
        }
        if walk.solid {
            self.occupy(row);
        }
        self.strokes.set(row, &leg);
        self.state.notify(id, Aspect::Place);
    }

    /// Stands a body where its leg ends, since `at`.
    pub(crate) fn stand(&mut self, row: usize, at: Instant) {
        self.set_leg(row, Leg::standing(self.walks[row].leg.destination(), at), Stride::Still);
    }

    /// Stands a body where its leg ends, and wakes it at `until`, which is after now.
    pub(crate) fn pause(&mut self, row: usize, since: Instant, until: Instant) {
        let leg = Leg::standing(self.walks[row].leg.destination(), since);
        self.set_leg(row, Leg { end: until, ..leg }, Stride::Pause);
    }

    /// How long a body takes over so many cells of plain ground.
    #[inline]
    pub(crate) fn duration(&self, row: usize, cells: f64) -> Instant {
        self.survey().duration(row, cells)
    }

    /// Sets out at `at` for the next turn, and returns when the body will be there.
    #[inline]
    pub(crate) fn start_leg(&mut self, row: usize, turn: Turn, at: Instant) -> Instant {
        let Leg { map, to: from, .. } = self.walks[row].leg;
        let end = at
            + self.duration(
                row,
                turn.cells(from) * self.traffic.lanes.delay(map, [from, turn.point]),
            );
        self.set_leg(row, Leg { map, from, to: turn.point, start: at, end }, turn.stride);
        if turn.stride != Stride::Walk {
            if turn.stride.is_airborne() {
                self.traffic.flights.insert(self.id(row), turn.price);
            }
            self.post_move(row, from, turn, end - at);
        }
        end
    }

    /// Tells the host that a drop, a jump or a climb begins.
    pub(crate) fn post_move(&mut self, row: usize, from: Point, turn: Turn, time: Instant) {
        let rate = u64::from(self.state.clock.ticks_per_second());
        let seconds = time as f32 / (rate * TICK) as f32;
        let speed = self.walks[row].speed as f32 / 1e6;
        self.post(row, EventKind::Move, || {
            let launch = turn.waypoint(from).launch(from, speed);
            What::moves(turn.stride.kind(), to_vec2(from), to_vec2(turn.point), seconds, launch)
        });
    }

    /// Wakes the bodies whose timers rang, and returns how many were due.
    pub fn advance(&mut self, due: &[Timer]) -> usize {
        let mut in_order = std::mem::take(&mut self.traffic.in_order);
        let (now, mut woken) = (self.now(), 0);
        let is_due = |walk: &Walk| walk.stride != Stride::Still && walk.leg.end <= now;
        let timers = due.iter().filter(|timer| timer.channel() == Channel::Body);
        in_order.extend(timers.filter_map(|timer| self.state.row_at(timer.index())));
        self.fetch_legs(&in_order);
        // Turning a corner touches nobody else, so it need not wait for its place in the order.
        in_order.retain(|&row| {
            let is_due = is_due(&self.walks[row]);
            let turned = is_due && self.turn_corner(row);
            woken += usize::from(turned);
            is_due && !turned
        });
        self.fetch_journeys(&in_order);
        self.state.sort_fairly(&mut in_order);
        for row in in_order.drain(..) {
            if is_due(&self.walks[row]) {
                woken += 1;
                self.wake(row);
            }
        }
        self.traffic.in_order = in_order;
        woken
    }

    /// Brings what the ends of these legs will touch into the cache.
    fn fetch_legs(&self, rows: &[usize]) {
        fetch(rows, |row| self.walks[row].leg.end ^ self.id(row).to_bits());
        fetch(rows, |row| self.traffic.routes.0.peek(&self.walks[row].route).unwrap_or(0).into());
        fetch(rows, |row| self.strokes.digest(row));
    }

    /// Brings what setting out, passing a door or arriving will touch into the cache.
    pub fn fetch_journeys(&self, rows: &[usize]) {
        fetch(rows, |row| {
            self.walks[row].leg.end ^ u64::from(matches!(self.journeys[row].aim, Aim::Nowhere))
        });
        fetch(rows, |row| self.state.kind_id(self.id(row)).map_or(0, |kind| kind.0.into()));
    }

    /// Starts the next leg if that is all there is to do, and says whether it was.
    #[inline]
    fn turn_corner(&mut self, row: usize) -> bool {
        let walk = &mut self.walks[row];
        let slows_others = self.traffic.lanes.are_on(walk.leg.map);
        if walk.status != Status::Walking || walk.solid || walk.hosted || slows_others {
            return false;
        }
        let Some(turn) = self.traffic.routes.pop_turn(&mut walk.route) else { return false };
        if turn.stride != Stride::Walk {
            self.traffic.routes.push(&mut walk.route, Stage::Turn(turn));
            return false;
        }
        let at = walk.leg.end;
        self.start_leg(row, turn, at) > self.now()
    }

    fn wake(&mut self, row: usize) {
        let walk = &self.walks[row];
        let at = walk.leg.end;
        match walk.status {
            Status::Walking if walk.hosted && walk.stride == Stride::Pause => {
                self.stand(row, at);
                self.finish(row, Status::Stuck);
            }
            Status::Walking | Status::Yielding => self.proceed(row, at),
            Status::Passing => self.come_through(row, at),
            Status::Steered => self.steer_on(row, at),
            Status::Planning => self.stand(row, at),
            _ => {
                self.stand(row, at);
                self.fall(row, self.now());
            }
        }
    }

    /// In a side view, lets a body that stands on nothing drop. Returns whether it does.
    pub(crate) fn fall(&mut self, row: usize, at: Instant) -> bool {
        let (atlas, walk) = (&self.geography.atlas, &self.walks[row]);
        let here = walk.leg.destination();
        let floor = (atlas.side_routes(walk.profile(), here.map))
            .filter(|routes| !walk.hosted && !routes.can_stand(here.point.cell()))
            .and_then(|routes| routes.standing_below(here.point.cell()));
        let mut legs = Vec::new();
        if let Some(floor) = floor {
            _ = atlas.cross(
                &mut Default::default(),
                walk.profile(),
                here,
                floor.centre(),
                &mut legs,
            );
        }
        let &[drop] = &legs[..] else { return false };
        self.start_leg(row, Turn::of(here.point, drop), at);
        true
    }

    /// Follows the route from `at`, until the body is on a leg that ends after now or has to stop.
    #[inline]
    pub(crate) fn proceed(&mut self, row: usize, mut at: Instant) {
        if self.walks[row].hosted {
            if !self.lead_hosted(row, None) {
                return;
            }
        } else if self.survey().is_solid(row) {
            let Some(end) = self.proceed_solid(row, at) else { return };
            at = end;
        }
        while let Some(turn) = self.traffic.routes.pop_turn(&mut self.walks[row].route) {
            at = self.start_leg(row, turn, at);
            if at > self.now() {
                return;
            }
        }
        self.end_of_map(row, at);
    }

    /// The body has no turns left: it is at its next door, or at its goal.
    pub(crate) fn end_of_map(&mut self, row: usize, at: Instant) {
        let door = self.traffic.routes.doors(&self.walks[row].route).next();
        self.stand(row, at);
        match door {
            Some(door) => self.reach_door(row, door, at),
            None => self.finish(row, Status::Arrived),
        }
    }
}

impl Survey<'_> {
    /// How long a body takes over so many cells of plain ground.
    #[inline]
    pub(crate) fn duration(&self, row: usize, cells: f64) -> Instant {
        let per_second = u64::from(self.state.clock.ticks_per_second()) * TICK * 1_000_000;
        let exact = cells * per_second as f64 / f64::from(self.walks[row].speed);
        (exact as i64).clamp(1, 1 << 56) as Instant
    }
}
