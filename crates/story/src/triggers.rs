//! Conditions that are waited for: those of triggers, of quests' stages and of `wait until`.
//!
//! None is polled. Each is watched for the bins that it reads, forecast for what time does to it,
//! and has a tripwire on each area that it asks about, so that legs elsewhere cost it nothing.

use std::cell::RefCell;

use townsfolk_lang::{Amount, ClockField, Condition, Facts, Key, Role, Who};
use townsfolk_motion::{Quarry, Trip, Wire};
use townsfolk_store::{Aspect, Failure, FailureKind, Id, Outcome, Scene};

use crate::{
    Stage, View,
    play::{Alarm, Roles, Slots, Sort},
};

/// How far ahead a condition is forecast, in ticks.
const HORIZON: u64 = 1 << 30;
/// A trigger that is set off again as it fires, in so many ticks running, is in a loop with no end.
const MOST_ECHOES: u8 = 100;

/// The state of a trigger. A subject is a character that can fire it for itself, or else `None`.
#[derive(Clone, Default)]
pub(crate) struct Latch {
    pub is_spent: bool,
    /// The subjects for which its condition holds, and it has fired.
    pub held: Vec<Option<Id>>,
    /// Those for which it has fired in the tick `fired_at`. It fires once a tick for each.
    pub fired: Vec<Option<Id>>,
    pub fired_at: u64,
    /// The last tick in which it was set off again after firing, and in how many running.
    pub echoes: (u64, u8),
    /// Those who are at its place or on their way in, unless its wire is slack. It is not saved.
    pub near: Vec<Id>,
    /// Its place as it was last wired. It is not saved.
    wire: Option<Wire>,
}

/// All that could change some conditions.
#[derive(Default)]
pub(crate) struct Lookout {
    /// What the wires have caught since the last look.
    trips: Vec<Trip>,
    reads: Vec<(Id, Aspect)>,
    wires: Vec<Wire>,
    wake: Option<u64>,
}

/// How a condition stands.
#[derive(Clone, Copy)]
pub(crate) struct Sighting {
    pub holds: bool,
    /// Whether it holds, counting those who crossed an area in this tick as in it.
    pub is_met: bool,
}

/// A scene that notes who is asked to be in what, and takes some to be so.
struct Probe<'a> {
    scene: Scene<'a>,
    asked: RefCell<Vec<(Id, Id)>>,
    crossed: Vec<(Id, Id)>,
}

impl Lookout {
    fn wake_at(&mut self, tick: u64) {
        self.wake = Some(self.wake.map_or(tick, |wake| wake.min(tick)));
    }

    /// Tests a condition, and looks out for its next change. With no `negation`, that is only
    /// while it is false.
    pub fn look(
        &mut self,
        view: &View<'_>,
        condition: &Condition,
        negation: Option<&Condition>,
        roles: Roles,
    ) -> Sighting {
        let (survey, state, dice) = (&view.survey, view.survey.state, view.still_dice());
        let scene = view.scene(roles, &dice);
        let mut probe = Probe { scene, asked: RefCell::default(), crossed: Vec::new() };
        condition.codes().for_each(|code| _ = code.number(&probe));
        let mut follows_bodies = false;
        for (who, area) in probe.asked.take() {
            let Some((row, site)) = state.row(who).zip(state.site(area)) else {
                follows_bodies |= state.row(area).is_some();
                continue;
            };
            self.wires.push(Wire { who: Quarry::One(who), area, site });
            let entry = survey.entry(row, &site);
            let is_caught = |trip: &Trip| {
                (trip.who, trip.area) == (who, area) && trip.entered >= Some(state.tick)
            };
            if entry == Some(state.tick) || self.trips.iter().any(is_caught) {
                probe.crossed.push((who, area));
            }
            let next = if survey.is_in_flight(row) { Some(state.tick + 1) } else { entry };
            next.into_iter().filter(|&tick| tick > state.tick).for_each(|tick| self.wake_at(tick));
        }
        let reads: Vec<_> = scene.dependencies(condition).collect();
        follows_bodies |= reads
            .iter()
            .any(|read| matches!(read.1, Aspect::Bin(bin) if state.layer(bin).is_some()));
        let is_wired =
            |&(id, aspect): &(Id, Aspect)| aspect == Aspect::Place && state.row(id).is_some();
        self.reads.extend(reads.into_iter().filter(|read| follows_bodies || !is_wired(read)));
        let holds = condition.holds(&scene);
        if let Some(change) = if holds { negation } else { Some(condition) } {
            self.wake_at(state.tick + change.next_chance(&scene, HORIZON).unwrap_or(HORIZON));
        }
        Sighting { holds, is_met: holds || !probe.crossed.is_empty() && condition.holds(&probe) }
    }
}

impl Stage<'_, '_, '_> {
    pub(crate) fn lookout(&mut self, alarm: Alarm) -> Lookout {
        Lookout { trips: self.cast.bodies.take_trips(alarm.timer()), ..Lookout::default() }
    }

    /// Has an alarm ring for what a lookout has found, and for nothing else.
    pub(crate) fn keep_watch(&mut self, alarm: Alarm, Lookout { reads, wires, wake, .. }: Lookout) {
        let (timer, bodies) = (alarm.timer(), &mut *self.cast.bodies);
        bodies.state.rewatch(timer, reads);
        bodies.set_wires(timer, wires);
        self.wake_at(alarm, wake);
    }

    /// Lays every trigger's wires, and has it tested at the next chance.
    pub(crate) fn arm_triggers(&mut self) {
        self.wire_doorsteps(0..self.book.triggers.len());
        for at in 0..self.book.triggers.len() {
            let mut lookout = Lookout::default();
            self.sight(at, &mut lookout);
            self.keep_watch(Alarm::Trigger(at), lookout);
            self.ring(Alarm::Trigger(at));
        }
    }

    /// Brings up to date the wires of those of these triggers that anyone can fire. One look at all
    /// characters then finds who is at the places of those that have moved or become taut.
    pub(crate) fn wire_doorsteps(&mut self, triggers: impl Iterator<Item = usize>) {
        let mut renewed = std::collections::BTreeMap::new();
        for at in triggers {
            let doorstep = self.book.triggers.get(at).and_then(|it| it.cue.doorstep.as_ref());
            let Some(doorstep) = doorstep.filter(|_| !self.play.latches[at].is_spent) else {
                continue;
            };
            let (view, timer) = (self.view(), Alarm::Trigger(at).timer());
            let dice = view.still_dice();
            let scene = view.scene(Roles::default(), &dice);
            let is_slack = !doorstep.gate[0].holds(&scene);
            let who = Quarry::Any { class: doorstep.class, is_slack };
            let area = scene.thing(&doorstep.place);
            let wire =
                area.and_then(|area| Some(Wire { who, area, site: scene.state.site(area)? }));
            if std::mem::replace(&mut self.play.latches[at].wire, wire) != wire && !is_slack {
                self.cast.bodies.set_wires(timer, wire.into_iter().collect());
                renewed.insert(timer, at);
            }
        }
        if !renewed.is_empty() {
            for (timer, who) in self.view().survey.touching_wires() {
                renewed
                    .get(&timer)
                    .into_iter()
                    .for_each(|&at| self.play.latches[at].near.push(who));
            }
        }
    }

    /// How a trigger's condition stands for each subject that it could fire for.
    fn sight(&mut self, at: usize, lookout: &mut Lookout) -> Vec<(Option<Id>, Roles, Sighting)> {
        let (view, latch, cue) = (self.view(), &self.play.latches[at], &self.book.triggers[at].cue);
        let negation = Some(&cue.negation);
        let Some(doorstep) = cue.doorstep.as_ref().filter(|_| !latch.is_spent) else {
            let roles = Roles { me: None, player: view.player() };
            let look = || (None, roles, lookout.look(&view, &cue.condition, negation, roles));
            return (!latch.is_spent).then(look).into_iter().collect();
        };
        let (state, dice) = (view.survey.state, view.still_dice());
        let (area, wire) = (view.scene(Roles::default(), &dice).thing(&doorstep.place), latch.wire);
        let [gate, shut] = &doorstep.gate;
        let is_open = gate.codes().next().is_none()
            || lookout.look(&view, gate, Some(shut), Roles::default()).holds;
        let mut near: Vec<_> = latch.held.iter().flatten().chain(&latch.near).copied().collect();
        near.extend(lookout.trips.iter().map(|trip| trip.who));
        near.retain(|&who| is_open && view.is_character(who));
        near.sort_unstable();
        near.dedup();
        let mut sightings = Vec::new();
        near.retain(|&who| {
            let Some((row, Wire { site, .. })) = state.row(who).zip(wire) else { return false };
            let (survey, entry) = (&view.survey, view.survey.entry(row, &site));
            let is_there = entry == Some(state.tick)
                || survey.is_in_flight(row)
                || entry < Some(state.tick) && site.covers(survey.place(row));
            let has_crossed = |trip: &Trip| trip.who == who && trip.entered >= Some(state.tick);
            // Nothing else about one who is still on the way can matter until it is there.
            let arrival = entry.filter(|&tick| tick > state.tick);
            arrival.into_iter().for_each(|tick| lookout.wake_at(tick));
            if is_there || lookout.trips.iter().any(has_crossed) {
                let roles = Roles::between(who, who);
                let sighting = lookout.look(&view, &cue.condition, negation, roles);
                sightings.push((Some(who), roles, sighting));
            }
            is_there || arrival.is_some()
        });
        // The wire for anyone does for each of them.
        lookout.wires.retain(|own| Some(own.area) != area);
        lookout.wires.extend(wire);
        lookout.reads.extend(
            area.into_iter().flat_map(|area| [(area, Aspect::Life), (area, Aspect::Place)]),
        );
        lookout.reads.extend(
            view.scene(Roles::default(), &dice)
                .dependencies(&cue.condition)
                .filter(|(_, aspect)| matches!(aspect, Aspect::Name(_) | Aspect::Link(_))),
        );
        self.play.latches[at].near = near;
        sightings
    }

    /// Tests a trigger, and returns the scripts to begin.
    pub(crate) fn test_trigger(&mut self, at: usize) -> Vec<(u32, Roles)> {
        let (Some(trigger), now) = (self.book.triggers.get(at), self.now()) else {
            return Vec::new();
        };
        let (mut lookout, mut runs_away) = (self.lookout(Alarm::Trigger(at)), false);
        let sightings = self.sight(at, &mut lookout);
        let latch = &mut self.play.latches[at];
        if std::mem::replace(&mut latch.fired_at, now) != now {
            latch.fired.clear();
        }
        let (before, mut fired) = (std::mem::take(&mut latch.held), Vec::new());
        for (subject, roles, Sighting { holds, is_met }) in sightings {
            let is_new = is_met && !latch.is_spent && !before.contains(&subject);
            if is_new && latch.fired.contains(&subject) {
                let (last, count) = latch.echoes;
                let count =
                    if last + 1 < now { 1 } else { count.saturating_add((last < now).into()) };
                latch.echoes = (now, count);
                if count < MOST_ECHOES {
                    lookout.wake_at(now + 1);
                    continue;
                }
                (latch.echoes, runs_away) = ((0, 0), true);
            } else if is_new {
                latch.fired.push(subject);
                latch.is_spent = trigger.once;
                fired.push((trigger.script, roles));
            }
            latch.held.extend(holds.then_some(subject));
        }
        if latch.is_spent {
            (*latch, lookout) = (Latch { is_spent: true, ..Latch::default() }, Lookout::default());
        }
        self.keep_watch(Alarm::Trigger(at), lookout);
        if runs_away
            && let Ok(run) =
                self.new_run(trigger.script, Sort::Scene, Roles::default(), Slots::new())
        {
            let failure = Failure::new(FailureKind::Runaway, self.book.name_of(&run));
            self.finish(run, Outcome::Failed(failure));
        }
        fired
    }
}

impl Facts for Probe<'_> {
    fn is_in(&self, who: Who, area: Who) -> bool {
        let pair = (Id::from_who(who), Id::from_who(area));
        self.asked.borrow_mut().push(pair);
        self.crossed.contains(&pair) || self.scene.is_in(who, area)
    }

    fn role(&self, role: Role) -> Option<Who> {
        self.scene.role(role)
    }

    fn named(&self, name: u32) -> Option<Who> {
        self.scene.named(name)
    }

    fn link(&self, who: Who, link: u32) -> Option<Who> {
        self.scene.link(who, link)
    }

    fn bin(&self, who: Who, bin: u32) -> Option<Amount> {
        self.scene.bin(who, bin)
    }

    fn keyed(&self, who: Who, bin: u32, key: Key) -> Option<Amount> {
        self.scene.keyed(who, bin, key)
    }

    fn clock(&self, field: ClockField) -> Amount {
        self.scene.clock(field)
    }

    fn is_a(&self, who: Who, class: u32) -> bool {
        self.scene.is_a(who, class)
    }

    fn draw(&self, bound: u64) -> u64 {
        self.scene.draw(bound)
    }

    fn call(&self, function: u32, arguments: &[Amount]) -> Option<Amount> {
        self.scene.call(function, arguments)
    }
}
