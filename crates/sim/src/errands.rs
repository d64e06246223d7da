//! A carrier's errand, from being sent to being done, whatever goes wrong on the way.

use townsfolk_lang::{Amount, Slot};
use townsfolk_motion::{Aim, Bodies, BodyDef, Motion, Progress, new_body};
use townsfolk_nav::{Place, Traveller};
use townsfolk_store::{Channel, EventKind, Id, Purpose, State, Store, Timer, What};

use crate::{
    Economy,
    attempt::{Idle, Turn},
    book::Book,
    rule_def::{Errand, LONGEST_WAIT},
    trips::{Stage, Trip, stamp},
};

/// After so many destinations have failed it, a carrier tries its fallback, and then goes home.
const PATIENCE: u8 = 3;

/// What a carrier does next.
enum Next {
    Go(Place),
    Wait(u64),
    CarryOn,
    Retire,
}

/// What a carrier's body has yet to do.
#[derive(Clone, Copy)]
pub(crate) enum Move {
    Launch(BodyDef, [Place; 2]),
    SetOut([Place; 2]),
    Halt,
    Retire,
}

/// A carrier that is being attended to. Its bookings are given up meanwhile.
struct Visit<'a> {
    economy: &'a mut Economy,
    store: &'a mut Store,
    motion: &'a Motion,
    errand: &'a Errand,
    id: Id,
    trip: Trip,
    here: Place,
}

impl Economy {
    /// Whether a carrier's wait ends now.
    pub(crate) fn is_rested(&self, state: &State, id: Id) -> bool {
        self.trips.get(state, id).is_some_and(|trip| trip.until == stamp(state.tick))
    }

    pub(crate) fn assign(&mut self, state: &mut State, id: Id, trip: Trip) {
        self.trips.insert(state, id, trip);
        if let Some(errand) = self.book.rules[usize::from(trip.rule)].errand() {
            trip.book(errand, state, false);
        }
        if let Some(left) = trip.wait_left(state.tick) {
            state.wheel.set(state.tick + left, Timer::new(id, Channel::Mind));
        }
    }

    fn relieve(&mut self, state: &mut State, id: Id) -> Option<Trip> {
        let trip = self.trips.remove(state, id)?;
        trip.book(self.book.rules[usize::from(trip.rule)].errand()?, state, true);
        Some(trip)
    }

    /// Ends the errand of a carrier that is being removed, or stirs those bound for a unit that is.
    pub(crate) fn recall(&mut self, state: &mut State, id: Id) {
        if self.relieve(state, id).is_none()
            && state.site(id).is_some()
            && !state.carriers().is_empty()
        {
            self.trips.outlive(state, id);
        }
    }

    pub(crate) fn send(&mut self, store: &mut Store, turn: Turn, sink: Id, [from, to]: [Place; 2]) {
        let Some(errand) = self.book.rules[turn.rule].errand() else { return };
        let id = store.add_agent(errand.carrier, new_body());
        errand
            .carry
            .iter()
            .for_each(|&(bin, amount)| _ = store.state.transfer(turn.who, id, bin, amount));
        let body = self.book.kinds[errand.carrier.index()].body;
        self.moves.push((id, Move::Launch(body, [from, to])));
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
    pub(crate) fn attend(&mut self, book: &Book, store: &mut Store, motion: &Motion, id: Id) {
        let Some(row) = store.state.row(id) else { return };
        let Some(trip) = self.relieve(&mut store.state, id) else { return };
        let Some(errand) = book.rules[usize::from(trip.rule)].errand() else { return };
        let (progress, here, is_there) = motion.survey(store, |survey| {
            let (here, carrier) = (survey.start(row), &book.kinds[errand.carrier.index()]);
            (survey.progress(row), here, carrier.ports(survey, trip.goal()).contains(&here))
        });
        let mut visit = Visit { economy: self, store, motion, errand, id, trip, here };
        let (next, mut trip) = (visit.decide(progress, is_there), visit.trip);
        match next {
            Next::CarryOn => {}
            Next::Go(to) => {
                trip.until = None;
                self.moves.push((id, Move::SetOut([here, to])));
            }
            Next::Wait(ticks) => {
                trip.until = stamp(store.state.tick + ticks);
                self.moves.push((id, Move::Halt));
            }
            Next::Retire => return self.moves.push((id, Move::Retire)),
        }
        self.assign(&mut store.state, id, trip);
    }

    /// Makes the moves that were decided. Borrowing the bodies for each would cost as much again.
    pub(crate) fn make_moves(&mut self, store: &mut Store, motion: &mut Motion) {
        if self.moves.is_empty() {
            return;
        }
        motion.bodies(store, |bodies, _| {
            for &(id, step) in &self.moves {
                let Some(row) = bodies.state.row(id) else { continue };
                match step {
                    Move::Launch(body, way) => {
                        bodies.arrive_in_world(row, body, way[0]);
                        bodies.post(row, EventKind::Spawned, || What::Spawned);
                        set_out(bodies, row, way, &mut self.route_ends);
                    }
                    Move::SetOut(way) => set_out(bodies, row, way, &mut self.route_ends),
                    Move::Halt => bodies.halt(row),
                    Move::Retire => {
                        let handle = bodies.state.handle(id).unwrap_or(0);
                        bodies.post(row, EventKind::Despawned, || What::despawned(handle));
                        bodies.leave_world(row);
                    }
                }
            }
        });
        let retired = self.moves.drain(..).filter(|(_, step)| matches!(step, Move::Retire));
        retired.for_each(|(id, _)| store.remove(id));
    }
}

fn set_out(
    bodies: &mut Bodies<'_>,
    row: usize,
    way: [Place; 2],
    ends: &mut Vec<(Traveller, Place)>,
) {
    let ([_, to], traveller) = (way, bodies.survey().traveller(row));
    ends.extend(way.map(|end| (traveller, end)));
    bodies.travel(row, Aim::Place(to));
    if bodies.survey().progress(row) == Progress::Arrived {
        bodies.state.stirred.push(bodies.state.agents()[row]);
    }
}

impl Visit<'_> {
    fn decide(&mut self, progress: Progress, is_there: bool) -> Next {
        let Trip { home, stage, until, .. } = self.trip;
        let state = &self.store.state;
        let (is_homeward, goal) = (stage.is_homeward(), self.trip.goal());
        let is_busy = progress == Progress::Going
            || until.is_some_and(|until| Some(until) != stamp(state.tick));
        if is_busy && state.is_alive(goal) {
            return Next::CarryOn;
        } else if stage == Stage::Staying {
            return self.depart();
        }
        let is_barred = matches!(progress, Progress::Barred | Progress::Stuck);
        match (is_there, is_homeward) {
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
        if stage == Stage::Out && self.errand.arrive != Default::default() {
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
                        Ok(Some(way.ok_or(Idle::CutOff(unit))?))
                    };
                    Some((stage, self.economy.find(scene, def, seeks, turn, admit).ok()?))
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
