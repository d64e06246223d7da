//! The atomic actions that move the body.

use std::sync::Arc;

use townsfolk_motion::{Aim, Progress, Target, distance};
use townsfolk_nav::Place;
use townsfolk_store::{
    Aspect, EventKind, Fact, Failure, FailureKind, Id, Kind, Memory, Site, Source, What,
};

use crate::{
    looking::look,
    mind::Frame,
    runner::{DONE, Flow, HORIZON, Runner},
    tree::{IfBarred, Walk, walking::*},
};

/// How near, in cells, counts as at another character.
const ARMS_LENGTH: f64 = 1.0;
/// How much further the one followed may get before the follower sets out again.
const SLACK: f64 = 0.5;
/// How far a character strays while it has no way to its hotspot.
const STRAY: i32 = 4;

impl Runner<'_, '_> {
    #[inline]
    pub fn walk(&mut self, walk: &Walk) -> Flow {
        if self.mind.is_lively && !self.may_move() {
            self.bodies.halt(self.row);
            self.top().step = OPEN;
            return Flow::Sleep;
        }
        match walk {
            Walk::Explore => self.explore(),
            Walk::Go { target, barred } => self.go(target, *barred),
            Walk::Wander { margin, around } => self.wander(*margin, around.as_ref()),
            Walk::Follow { target, distance, leash } => {
                if self.top().step == OPEN {
                    let Some(thing) = self.thing(target) else { return self.missing() };
                    self.enter_stage(BESIDE, thing.to_bits());
                }
                self.pursue(*distance, *leash, leash.is_some())
            }
            Walk::Flee { target, distance } => self.flee(target, *distance),
            Walk::Steer => {
                let data = self.top().data;
                self.bodies.steer(self.row, Aim::Heading([(data >> 16) as i16, data as i16]));
                Flow::Sleep
            }
        }
    }

    fn enter_stage(&mut self, step: u16, data: u64) {
        *self.top() = Frame { step, data, ..*self.top() };
    }

    fn progress(&self) -> Progress {
        self.bodies.survey().progress(self.row)
    }

    /// Where a target is.
    pub fn site(&self, target: &Target) -> Option<Site> {
        match target {
            Target::Place(place) => Some((*place).into()),
            Target::Here(point) => Some(self.bodies.survey().here(self.row, *point).into()),
            _ => self.thing(target).and_then(|thing| self.scene(|scene| scene.site(thing))),
        }
    }

    /// The action on top fails because its target is not there.
    pub fn missing(&mut self) -> Flow {
        let label = self.label();
        self.fail_with(
            FailureKind::Missing,
            &format!("target for `{label}`: a link is empty, or the thing is gone"),
        )
    }

    /// The action on top fails because the body cannot get to a thing, or else to its aim.
    fn give_up(&mut self, thing: Option<Id>) -> Flow {
        let survey = self.bodies.survey();
        let destination: Arc<str> = match (thing, survey.aim(self.row)) {
            (Some(thing), _) => survey.state.label(thing),
            (None, Aim::Place(place)) => survey.geography.describe(place).into(),
            (None, _) => "there".into(),
        };
        self.fail(survey.failure(self.row, &destination))
    }

    fn go(&mut self, target: &Target, barred: IfBarred) -> Flow {
        let frame = *self.top();
        let thing = Id::from_bits(frame.data);
        match (frame.step, self.progress()) {
            (PURSUING | BESIDE | GOING | SEEKING, Progress::Barred) => {}
            (SEEKING, _) => return self.seek_out(target, barred, thing),
            (PURSUING | BESIDE, _) => return self.pursue(ARMS_LENGTH, None, true),
            (GOING | STRAYING, Progress::Going) => return Flow::Sleep,
            (GOING, Progress::Stuck) => return self.give_up(thing),
            (GOING, Progress::Arrived) => return self.arrive(target, barred, thing),
            (STRAYING, _) => return self.rest(),
            (RESTING, _) if frame.data > self.now() => return self.sleep_until(frame.data),
            _ => return self.set_out(target, barred),
        }
        if self.mind.believes && self.doubt_hearsay() {
            return self.set_out(target, barred);
        }
        match barred {
            IfBarred::Fail => self.give_up(thing),
            IfBarred::Wait => {
                self.top().step = BARRED;
                let opening = self.bodies.survey().next_opening(self.row, HORIZON);
                self.sleep_until(self.now() + opening.unwrap_or(HORIZON))
            }
            IfBarred::Wander => {
                let survey = self.bodies.survey();
                let here = survey.start(self.row).into();
                let Some(aim) = survey.stroll(self.row, here, STRAY, &self.dice) else {
                    return self.rest();
                };
                self.bodies.travel(self.row, aim);
                self.enter_stage(STRAYING, 0);
                Flow::Sleep
            }
        }
    }

    #[inline]
    fn set_out(&mut self, target: &Target, barred: IfBarred) -> Flow {
        let thing = self.thing(target);
        let survey = self.bodies.survey();
        let aim = match thing {
            Some(other) if survey.state.row(other).is_some() => {
                if let Some(place) = self.supposed_place(other) {
                    self.bodies.travel(self.row, Aim::Place(place));
                    self.enter_stage(SEEKING, other.to_bits());
                    return self.keep_seeking(other);
                }
                self.enter_stage(BESIDE, other.to_bits());
                self.bodies.halt(self.row);
                return self.pursue(ARMS_LENGTH, None, true);
            }
            Some(thing) => self.aim_at(thing, barred),
            None => self.site(target).map(|site| Aim::Place(site.place)),
        };
        let Some(aim) = aim else { return self.missing() };
        self.bodies.travel(self.row, aim);
        self.enter_stage(GOING, thing.map_or(0, Id::to_bits));
        if self.progress() == Progress::Arrived { self.arrived(barred, thing) } else { Flow::Sleep }
    }

    /// With no other way, a character goes to see for itself whether a door is closed as it was told.
    fn doubt_hearsay(&mut self) -> bool {
        let is_hearsay = |memory: &Memory| {
            memory.source == Source::Told
                && memory.strength > 0
                && memory.fact == Fact::Bin(Kind::OPEN, 0.into())
        };
        let has_any = self.bodies.state.memories(self.id).iter().any(is_hearsay);
        self.bodies.state.doubt(self.id, is_hearsay);
        has_any
    }

    /// Where the action on top takes a character to be that is out of sight.
    fn supposed_place(&self, other: Id) -> Option<Place> {
        let survey = self.bodies.survey();
        let place = survey.state.believed_place(self.scene(|scene| scene.believer())?, other)?;
        let is_seen = survey.can_see(self.row, survey.place_of(other)?);
        (!is_seen && survey.geography.map(place.map).is_some())
            .then(|| survey.geography.anchor(place))
    }

    /// Walks to where it believes someone to be, until it sees them or sees that they are not there.
    fn seek_out(&mut self, target: &Target, barred: IfBarred, other: Option<Id>) -> Flow {
        let survey = self.bodies.survey();
        let Some((other, truth)) = other.and_then(|id| Some((id, survey.place_of(id)?))) else {
            return self.missing();
        };
        match self.supposed_place(other) {
            Some(place) if survey.is_bound_for(self.row, Aim::Place(place)) => {
                self.keep_seeking(other)
            }
            None if !survey.can_see(self.row, truth) => self.lose_track(other),
            _ => self.set_out(target, barred),
        }
    }

    fn keep_seeking(&mut self, other: Id) -> Flow {
        match self.progress() {
            Progress::Going => self.sleep_until(self.now() + self.second()),
            _ => self.lose_track(other),
        }
    }

    /// The action on top fails because someone is not where the character took them to be.
    fn lose_track(&mut self, other: Id) -> Flow {
        let state = &mut self.bodies.state;
        state.doubt(self.id, |memory| memory.about == other && memory.fact.bin().is_none());
        let name = state.label(other);
        self.fail_with(FailureKind::Missing, &format!("sign of {name} where it was believed to be"))
    }

    fn explore(&mut self) -> Flow {
        let frame = *self.top();
        match (frame.step, self.progress()) {
            (RESTING, _) => self.sleep_until(frame.data),
            (GOING, Progress::Going) => Flow::Sleep,
            (GOING, _) => {
                look(self.row, self.library, self.bodies, self.desk);
                DONE
            }
            _ => {
                let Some(aim) = self.bodies.survey().unexplored(self.row, &self.dice) else {
                    return self.rest();
                };
                self.bodies.travel(self.row, aim);
                self.enter_stage(GOING, 0);
                if self.progress() == Progress::Arrived { self.rest() } else { Flow::Sleep }
            }
        }
    }

    /// `move to` takes a map as a hotspot, and so does not stop in its door.
    #[inline]
    fn aim_at(&self, thing: Id, barred: IfBarred) -> Option<Aim> {
        match self.bodies.survey().aim_at(self.row, thing)? {
            Aim::Map(map) if barred == IfBarred::Wander => {
                Some(Aim::Area(map, self.bodies.geography.map_site(map).area))
            }
            aim => Some(aim),
        }
    }

    /// The walk is over, but a unit may have been moved or removed meanwhile.
    fn arrive(&mut self, target: &Target, barred: IfBarred, thing: Option<Id>) -> Flow {
        let survey = self.bodies.survey();
        match thing.map(|thing| self.aim_at(thing, barred)) {
            Some(None) => self.missing(),
            Some(Some(aim)) if !survey.is_bound_for(self.row, aim) => self.set_out(target, barred),
            _ => self.arrived(barred, thing),
        }
    }

    fn arrived(&mut self, barred: IfBarred, thing: Option<Id>) -> Flow {
        thing.into_iter().for_each(|thing| self.observe(thing));
        if barred == IfBarred::Wander {
            self.mind.rare().moved_to = thing;
        } else if let Some(rare) = &mut self.mind.rare {
            rare.moved_to = None;
        }
        DONE
    }

    /// Stands for a second.
    fn rest(&mut self) -> Flow {
        let until = self.now() + self.second();
        self.bodies.halt(self.row);
        self.enter_stage(RESTING, until);
        self.sleep_until(until)
    }

    fn wander(&mut self, margin: i32, around: Option<&Target>) -> Flow {
        let frame = *self.top();
        match (frame.step, self.progress()) {
            (RESTING, _) => self.sleep_until(frame.data),
            (GOING, Progress::Going) => Flow::Sleep,
            (GOING, Progress::Barred | Progress::Stuck) => self.give_up(None),
            (GOING, _) => DONE,
            _ => {
                let survey = self.bodies.survey();
                let here = Some(survey.start(self.row).into());
                let Some(site) = around.map_or(here, |target| self.site(target)) else {
                    return self.missing();
                };
                let Some(aim) = survey.stroll(self.row, site, margin, &self.dice) else {
                    return self.rest();
                };
                self.bodies.travel(self.row, aim);
                self.enter_stage(GOING, 0);
                Flow::Sleep
            }
        }
    }

    /// Keeps within `near` cells of the thing in the frame. The route is asked for again only when
    /// that has moved by a good part of the gap, and the mind sleeps for as long as the two could
    /// not have met.
    fn pursue(&mut self, near: f64, leash: Option<f64>, ends_there: bool) -> Flow {
        let (frame, row) = (*self.top(), self.row);
        let survey = self.bodies.survey();
        let quarry = Id::from_bits(frame.data);
        let Some((quarry, place)) = quarry.and_then(|id| Some((id, survey.place_of(id)?))) else {
            return self.missing();
        };
        let (gap, other) = (survey.gap(row, place), survey.state.row(quarry));
        if let Some(leash) = leash.filter(|&leash| gap.is_some_and(|gap| gap > leash)) {
            let clause = format!("{} within {leash} cells", survey.state.label(quarry));
            return self.fail(Failure::new(FailureKind::Unmet, clause));
        }
        let aim = survey.aim_at(row, quarry).unwrap_or(Aim::Place(place));
        let reach = if frame.step == BESIDE && !ends_there { near + SLACK } else { near };
        let at_rest = survey.progress(row) == Progress::Arrived && survey.is_bound_for(row, aim);
        let is_near = at_rest || gap.is_some_and(|gap| gap <= reach) && survey.sees(row, place);
        let speeds = [Some(row), other].into_iter().flatten().map(|row| survey.speed(row).to_f64());
        let (closing, second) = (speeds.sum::<f64>(), self.second());
        let ticks =
            |cells: f64| ((cells / closing * second as f64) as u64).clamp(second / 10 + 1, second);
        if is_near {
            let moves_on = other.is_some_and(|other| survey.is_moving(other));
            if !at_rest {
                self.bodies.halt(row);
                if ends_there && frame.step == PURSUING {
                    self.post(EventKind::Arrived, || What::Arrived);
                }
            }
            self.bodies.face_point(row, place.point);
            self.top().step = BESIDE;
            if moves_on {
                self.wake_at(self.now() + ticks(near + SLACK - gap.unwrap_or(0.0)));
            }
            return if ends_there { DONE } else { Flow::Sleep };
        }
        let is_stale = match survey.aim(row) {
            Aim::Place(goal) if goal.map == place.map => {
                let drift = distance(goal.point, place.point);
                place.map == survey.place(row).map && drift > (gap.unwrap_or(0.0) / 3.0).max(1.0)
            }
            old => old != aim,
        };
        match survey.progress(row) {
            Progress::Barred | Progress::Stuck if ends_there => return self.give_up(Some(quarry)),
            Progress::Barred | Progress::Stuck if frame.step != RESTING => {
                self.top().step = RESTING;
                return self.sleep_until(self.now() + second);
            }
            Progress::Going if !is_stale => {}
            _ => self.bodies.travel(row, aim),
        }
        self.top().step = PURSUING;
        self.sleep_until(self.now() + gap.map_or(second, |gap| ticks(gap - near)))
    }

    fn flee(&mut self, target: &Target, far: f64) -> Flow {
        let Some(Site { place: threat, .. }) = self.site(target) else { return DONE };
        let survey = self.bodies.survey();
        let here = survey.place(self.row);
        if here.map != threat.map || distance(here.point, threat.point) >= far {
            return DONE;
        }
        let is_safe = match survey.aim(self.row) {
            Aim::Place(goal) if goal.map == here.map => {
                distance(here.point, goal.point) < distance(threat.point, goal.point)
            }
            _ => true,
        };
        if self.progress() != Progress::Going || !is_safe {
            // After a way was refused, a new one is sought on the next beat and not at once.
            let refused = matches!(self.progress(), Progress::Barred | Progress::Stuck);
            let refuge = survey.refuge(self.row, threat.point, far.ceil() as i32 + 1, &self.dice);
            match refuge.filter(|_| !refused) {
                Some(aim) => self.bodies.travel(self.row, aim),
                None => self.bodies.halt(self.row),
            }
        }
        self.top().step = if self.progress() == Progress::Going { GOING } else { RESTING };
        self.sleep_until(self.now() + self.second().div_ceil(2))
    }

    /// Whether the action on top, which is `walk`, should look like walking.
    #[inline]
    pub fn is_walking(&self, walk: &Walk) -> bool {
        self.mind.frames.last().is_some_and(|frame| match walk {
            Walk::Steer => frame.data != 0 && self.may_move(),
            _ => matches!(frame.step, GOING | STRAYING | PURSUING | SEEKING),
        })
    }

    #[inline]
    pub fn watch_walk(&mut self, frame: Frame) {
        match (frame.step, Id::from_bits(frame.data)) {
            (BARRED, goal) => {
                self.watch_all(self.bodies.survey().barriers(self.row));
                self.watch_all(
                    goal.into_iter().flat_map(|it| [(it, Aspect::Place), (it, Aspect::Life)]),
                );
            }
            (BESIDE, Some(other)) => {
                self.watch_all([
                    (other, Aspect::Place),
                    (other, Aspect::Life),
                    (self.id, Aspect::Place),
                ]);
            }
            _ => {}
        }
    }
}
