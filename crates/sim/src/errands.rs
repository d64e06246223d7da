//! A carrier's errand, from being sent to being done, whatever goes wrong on the way.

use std::num::NonZeroU32;

use townsfolk_lang::{Amount, Slot};
use townsfolk_motion::{Aim, Motion, Progress, new_body};
use townsfolk_nav::Place;
use townsfolk_store::{
    Booking, Channel, EventKind, Id, Purpose, State, Store, Timer, What, make_room,
};

use crate::{
    Economy,
    attempt::{Idle, Turn},
    rule_def::{Errand, LONGEST_WAIT},
};

/// What a carrier is about. Its bookings follow from this, so they are not saved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Trip {
    pub home: Id,
    /// Its present destination, or else its last.
    pub sink: Id,
    /// The [stamp] of the tick until which it waits.
    pub until: Option<NonZeroU32>,
    /// The rule that sent it.
    pub rule: u16,
    pub stage: Stage,
    /// How many destinations have failed it.
    pub setbacks: u8,
}

const _: () = assert!(size_of::<Option<Trip>>() == 24);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Out,
    Staying,
    /// On its way home, with the errand done.
    Back,
    /// On its way to the fallback.
    Diverted,
    /// On its way home with the load that it left with.
    Refused,
}

impl Stage {
    /// Saves store a stage as its place in this list.
    pub const ALL: [Self; 5] =
        [Self::Out, Self::Staying, Self::Back, Self::Diverted, Self::Refused];
}

/// After so many destinations have failed it, a carrier tries its fallback, and then goes home.
const PATIENCE: u8 = 3;

/// The low bits of a tick, which are enough to tell the end of a wait.
pub(crate) fn stamp(tick: u64) -> Option<NonZeroU32> {
    NonZeroU32::new(tick as u32 | 1 << 31)
}

impl Trip {
    /// The ticks that it has still to wait.
    pub fn wait_left(&self, now: u64) -> Option<u64> {
        self.until.map(|until| (until.get().wrapping_sub(now as u32) & !(1 << 31)).into())
    }

    /// Makes its bookings or, with `undo`, gives them up.
    fn book(&self, errand: &Errand, state: &mut State, undo: bool) {
        let mut book = |id: Id, bin, room: Amount, stock: Amount| {
            let [room, stock] = [room, stock].map(|amount| if undo { -amount } else { amount });
            if state.is_alive(id) {
                state.claims.book(id, bin, Booking { room, stock });
            }
        };
        let none = Amount::ZERO;
        let (carried_to, fetched_to) = match self.stage {
            Stage::Out => (Some(self.sink), Some(self.home)),
            Stage::Staying | Stage::Back => (None, Some(self.home)),
            Stage::Diverted => (Some(self.sink), None),
            Stage::Refused => (Some(self.home), None),
        };
        for (load, to) in [(&errand.carry, carried_to), (&errand.fetch, fetched_to)] {
            to.into_iter()
                .for_each(|to| load.iter().for_each(|&(bin, amount)| book(to, bin, amount, none)));
        }
        match self.stage {
            Stage::Out => {
                errand.wanted().for_each(|(bin, amount)| book(self.sink, bin, none, amount))
            }
            Stage::Staying => {
                errand.fetch.iter().for_each(|&(bin, amount)| book(self.sink, bin, none, amount))
            }
            _ => {}
        }
    }
}

/// What a carrier does next.
enum Next {
    Go(Place),
    Wait(u64),
    CarryOn,
    Retire,
}

/// A carrier that is being attended to. Its bookings are given up meanwhile.
struct Visit<'a> {
    economy: &'a mut Economy,
    store: &'a mut Store,
    motion: &'a mut Motion,
    errand: &'a Errand,
    id: Id,
    trip: Trip,
    here: Place,
}

impl Economy {
    #[inline]
    pub(crate) fn trip(&self, id: Id) -> Option<&Trip> {
        self.trips.get(id.index())?.as_ref()
    }

    /// Whether a carrier's wait ends now.
    pub(crate) fn is_rested(&self, state: &State, id: Id) -> bool {
        self.trip(id).is_some_and(|trip| trip.until == stamp(state.tick))
    }

    pub(crate) fn assign(&mut self, state: &mut State, id: Id, trip: Trip) {
        if let Some(more) = (id.index() + 1).checked_sub(self.trips.len()) {
            make_room(&mut self.trips, more);
            self.trips.resize(id.index() + 1, None);
        }
        self.trips[id.index()] = Some(trip);
        if let Some(errand) = self.book.rules[usize::from(trip.rule)].errand() {
            trip.book(errand, state, false);
        }
        if let Some(left) = trip.wait_left(state.tick) {
            state.wheel.set(state.tick + left, Timer::new(id, Channel::Mind));
        }
    }

    fn relieve(&mut self, state: &mut State, id: Id) -> Option<Trip> {
        let trip = self.trips.get_mut(id.index())?.take()?;
        trip.book(self.book.rules[usize::from(trip.rule)].errand()?, state, true);
        Some(trip)
    }

    /// Ends the errand of a carrier that is being removed, or stirs those bound for a unit that is.
    pub(crate) fn recall(&mut self, state: &mut State, id: Id) {
        if self.relieve(state, id).is_none()
            && state.site(id).is_some()
            && !state.carriers().is_empty()
        {
            let is_bound = |trip: &Trip| if matches!(trip.stage, Stage::Back | Stage::Refused) { trip.home } else { trip.sink } == id;
            for (index, _) in self
                .trips
                .iter()
                .enumerate()
                .filter(|(_, trip)| trip.as_ref().is_some_and(is_bound))
            {
                state.stirred.extend(state.at_index(index));
            }
        }
    }

    pub(crate) fn send(
        &mut self,
        store: &mut Store,
        motion: &mut Motion,
        turn: Turn,
        sink: Id,
        [from, to]: [Place; 2],
    ) {
        let Some(errand) = self.book.rules[turn.rule].errand() else { return };
        let (id, row) =
            (store.add_agent(errand.carrier, new_body()), store.state.agents().len() - 1);
        errand
            .carry
            .iter()
            .for_each(|&(bin, amount)| _ = store.state.transfer(turn.who, id, bin, amount));
        let body = self.book.kinds[errand.carrier.index()].body;
        motion.bodies(store, |bodies, _| {
            bodies.arrive_in_world(row, body, from);
            bodies.post(row, EventKind::Spawned, || What::Spawned);
            set_out(bodies, id, row, to);
        });
        let trip = Trip {
            home: turn.who,
            sink,
            until: None,
            rule: turn.rule as u16,
            stage: Stage::Out,
            setbacks: 0,
        };
        self.assign(&mut store.state, id, trip);
        self.enlist(&mut store.state, id);
        self.sent += 1;
    }

    /// Moves on the errand of a carrier that has arrived, is barred, has waited or lost its goal.
    pub(crate) fn attend(&mut self, store: &mut Store, motion: &mut Motion, id: Id) {
        let Some(row) = store.state.row(id) else { return };
        let Some(trip) = self.relieve(&mut store.state, id) else { return };
        let book = self.book.clone();
        let Some(errand) = book.rules[usize::from(trip.rule)].errand() else { return };
        let (progress, here) =
            motion.survey(store, |survey| (survey.progress(row), survey.start(row)));
        let mut visit = Visit { economy: self, store, motion, errand, id, trip, here };
        let (next, mut trip) = (visit.decide(progress), visit.trip);
        match next {
            Next::CarryOn => {}
            Next::Go(to) => {
                trip.until = None;
                motion.bodies(store, |bodies, _| set_out(bodies, id, row, to));
            }
            Next::Wait(ticks) => {
                trip.until = stamp(store.state.tick + ticks);
                motion.bodies(store, |bodies, _| bodies.halt(row));
            }
            Next::Retire => {
                let handle = store.state.handle(id).unwrap_or(0);
                motion.bodies(store, |bodies, _| {
                    bodies.post(row, EventKind::Despawned, || What::despawned(handle));
                    bodies.leave_world(row);
                });
                return store.remove(id);
            }
        }
        self.assign(&mut store.state, id, trip);
    }
}

fn set_out(bodies: &mut townsfolk_motion::Bodies<'_>, id: Id, row: usize, to: Place) {
    bodies.travel(row, Aim::Place(to));
    if bodies.survey().progress(row) == Progress::Arrived {
        bodies.state.stirred.push(id);
    }
}

impl Visit<'_> {
    fn decide(&mut self, progress: Progress) -> Next {
        let Trip { home, sink, stage, until, .. } = self.trip;
        let state = &self.store.state;
        let is_homeward = matches!(stage, Stage::Back | Stage::Refused);
        let goal = if is_homeward { home } else { sink };
        let is_busy = progress == Progress::Going
            || until.is_some_and(|until| Some(until) != stamp(state.tick));
        if is_busy && state.is_alive(goal) {
            return Next::CarryOn;
        } else if stage == Stage::Staying {
            return self.depart();
        }
        let is_barred = matches!(progress, Progress::Barred | Progress::Stuck);
        match (self.is_at(goal), is_homeward) {
            (true, false) => self.deliver(),
            (true, true) if self.unload_at_home() => Next::Retire,
            // The unit has been moved, or the carrier has.
            (false, false) if !is_barred => {
                self.way_to(goal).map_or_else(|| self.divert(), Next::Go)
            }
            (_, false) => self.divert(),
            (_, true)
                if stage == Stage::Refused
                    && (until.is_some() || !self.store.state.is_alive(home)) =>
            {
                self.trip.setbacks =
                    if self.store.state.is_alive(home) { 0 } else { self.trip.setbacks };
                self.look_elsewhere(None)
            }
            (false, true) if !is_barred => self.head_home(stage),
            (_, true) => self.wait(),
        }
    }

    fn is_at(&self, unit: Id) -> bool {
        let carrier = &self.economy.book.kinds[self.errand.carrier.index()];
        self.motion.survey(self.store, |survey| carrier.ports(survey, unit).contains(&self.here))
    }

    fn way_to(&self, unit: Id) -> Option<Place> {
        let carrier = &self.economy.book.kinds[self.errand.carrier.index()];
        self.motion
            .survey(self.store, |survey| carrier.way(survey, &[self.here], unit))
            .map(|[_, to]| to)
    }

    /// Tries again after the period of the rule that sent it.
    fn wait(&self) -> Next {
        let period = self.economy.book.rules[usize::from(self.trip.rule)].period();
        let second = self.store.state.clock.ticks_per_second().into();
        if self.store.state.is_alive(self.trip.home) {
            Next::Wait(period.unwrap_or(second).clamp(second, LONGEST_WAIT))
        } else {
            Next::Retire
        }
    }

    /// What it holds of a bin beyond what it was made with.
    fn holds(&self, bin: u32) -> Option<Amount> {
        let (state, slot) = (&self.store.state, Slot::Bin(bin));
        Some(state.amount(self.id, slot)? - state.bin_def(self.id, slot)?.start)
            .filter(|&more| more > Amount::ZERO)
    }

    /// Gives a unit what it has gained of a bin, and says whether that was all.
    fn unload(&mut self, unit: Id, bin: u32) -> bool {
        self.holds(bin)
            .is_none_or(|load| self.store.state.transfer(self.id, unit, bin, load) == load)
    }

    fn deliver(&mut self) -> Next {
        let Trip { sink, stage, rule, .. } = self.trip;
        if stage == Stage::Out {
            let dice = self.store.state.dice(self.id, Purpose::Errand);
            let proposal = self.motion.survey(self.store, |survey| {
                let mut scene = survey.scene(Some(self.id), &dice).about(Some(sink));
                scene.radius = self.economy.book.rules[usize::from(rule)].radius;
                scene.propose(&self.errand.arrive)
            });
            let Ok(proposal) = proposal else { return self.divert() };
            proposal.commit(&mut self.store.state);
        }
        let kept = self.errand.carry.iter().filter(|load| !self.unload(sink, load.0)).count();
        match (kept, stage, self.errand.stay) {
            (1.., ..) => self.divert(),
            _ if !self.errand.returns => Next::Retire,
            (_, Stage::Diverted, _) => self.head_home(Stage::Back),
            (.., 0) => self.depart(),
            (.., stay) => {
                self.trip.stage = Stage::Staying;
                Next::Wait(stay)
            }
        }
    }

    /// Takes on what it came for, and leaves.
    fn depart(&mut self) -> Next {
        let (state, sink) = (&mut self.store.state, self.trip.sink);
        for &(bin, amount) in &self.errand.fetch {
            state.transfer(sink, self.id, bin, amount);
        }
        self.head_home(Stage::Back)
    }

    fn head_home(&mut self, stage: Stage) -> Next {
        self.trip.stage = stage;
        match self.way_to(self.trip.home) {
            Some(to) if to != self.here || self.trip.until.is_none() => Next::Go(to),
            _ => self.wait(),
        }
    }

    /// Unloads every bin that its sender has too, and says whether there was room for all.
    fn unload_at_home(&mut self) -> bool {
        let (home, mut all) = (self.trip.home, true);
        for slot in 0..self.store.state.kinds[self.errand.carrier.index()].bins.len() {
            let bin = self.store.state.kinds[self.errand.carrier.index()].bins[slot].name;
            all &=
                self.store.state.bin_def(home, Slot::Bin(bin)).is_none() || self.unload(home, bin);
        }
        all
    }

    fn divert(&mut self) -> Next {
        self.trip.setbacks = self.trip.setbacks.saturating_add(1);
        self.look_elsewhere(Some(self.trip.sink))
    }

    /// Makes for another destination, or else the fallback, or else home.
    fn look_elsewhere(&mut self, failed: Option<Id>) -> Next {
        let (Trip { home, rule, setbacks, .. }, errand) = (self.trip, self.errand);
        let def = &self.economy.book.rules[usize::from(rule)];
        let carrier = &self.economy.book.kinds[errand.carrier.index()];
        let dice = self.store.state.dice(self.id, Purpose::Errand);
        let choices = [
            (Stage::Out, &def.targets, PATIENCE),
            (Stage::Diverted, &errand.fallback, 2 * PATIENCE),
        ];
        let found = self.motion.survey(self.store, |survey| {
            let scene = survey.scene(Some(home).filter(|&home| survey.state.is_alive(home)), &dice);
            let turn = Turn { spot: Some(self.here), ..Turn::new(home, rule.into()) };
            choices.into_iter().filter(|choice| setbacks < choice.2).find_map(
                |(stage, seeks, _)| {
                    let admit = |_: townsfolk_store::Scene<'_>, unit| {
                        errand.check_sink(survey.state, None, unit, stage == Stage::Out)?;
                        let way = carrier
                            .way(survey, &[self.here], unit)
                            .filter(|_| Some(unit) != failed);
                        Ok((Some(way.ok_or(Idle::CutOff(unit))?), ()))
                    };
                    Some((stage, self.economy.find(scene, def, seeks, turn, admit).ok()?.0))
                },
            )
        });
        match found.and_then(|(stage, found)| Some((stage, found, found.way?))) {
            Some((stage, found, [_, to])) => {
                self.economy.serve(&self.store.state, found);
                (self.trip.stage, self.trip.sink) = (stage, found.id);
                Next::Go(to)
            }
            None => self.head_home(Stage::Refused),
        }
    }
}
