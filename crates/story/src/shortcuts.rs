//! What directions come to when no time passes: for a teleport, and for a scene that is skipped.

use townsfolk_lang::{Amount, Condition, Key, Slot};
use townsfolk_mind::{Gist, News};
use townsfolk_motion::{Aim, Router, Target};
use townsfolk_nav::{Place, Rect};
use townsfolk_store::{Aspect, Dice, EventKind, Failure, FailureKind, Id, Kind, Site, What};

use crate::{
    Stage, View,
    play::{Roles, Run},
    stage::refused,
};

#[derive(PartialEq)]
enum Reading {
    Bin(Option<Amount>),
    Keys(Vec<(Key, Amount)>),
    Place(Option<Place>),
}

impl View<'_> {
    fn pick(&self, target: &Target, roles: Roles, dice: &Dice) -> Option<Id> {
        match target {
            Target::Thing(code) => self.scene(roles, dice).thing(code),
            Target::Random(choice) => choice.random(self.scene(roles, dice)),
            Target::Nearest(choice) => {
                let among = choice.candidates(self.scene(roles, dice));
                self.survey
                    .nearest(roles.me?, among, &mut Router::default())
                    .map(|(thing, _)| thing)
            }
            _ => None,
        }
    }

    /// Where the character in a row would end up on going to a thing.
    pub(crate) fn destination(&self, row: usize, thing: Id) -> Option<Site> {
        let area = |map, area: Rect| Site { place: Place::new(map, area.min.centre()), area };
        match self.survey.aim_at(row, thing)? {
            Aim::Place(place) => Some(place.into()),
            Aim::Map(map) => Some(self.survey.geography.map_site(map)),
            Aim::Area(map, cells) | Aim::Edge(map, cells) => Some(area(map, cells)),
            _ => None,
        }
    }

    /// The amounts and places that a condition reads.
    fn readings(&self, condition: &Condition, roles: Roles) -> Vec<Reading> {
        let (state, dice) = (self.survey.state, self.still_dice());
        let read = |(id, aspect)| match aspect {
            Aspect::Bin(bin) => Reading::Bin(state.amount(id, Slot::Bin(bin))),
            Aspect::Keyed(bin) => Reading::Keys(state.keys(id, bin).collect()),
            _ => Reading::Place(self.survey.place_of(id).filter(|_| aspect == Aspect::Place)),
        };
        self.scene(roles, &dice).dependencies(condition).map(read).collect()
    }

    /// Whether a character may open or close a thing.
    pub(crate) fn may_open(&self, who: Id, thing: Id) -> Result<(), Failure> {
        let (geography, dice) = (self.survey.geography, self.still_dice());
        let doors = self
            .survey
            .state
            .name_index(thing)
            .into_iter()
            .flat_map(|name| geography.doors_of_gate(name));
        let scene = self.scene(Roles::between(who, thing), &dice);
        doors
            .filter_map(|door| geography.lock(door))
            .try_for_each(|lock| scene.check(&lock.open_when))
    }
}

impl Stage<'_, '_, '_> {
    /// Puts a character at a target, unless it is there.
    pub(crate) fn put(
        &mut self,
        who: Id,
        target: &Target,
        roles: Roles,
        dice: &Dice,
    ) -> Result<(), Failure> {
        let missing = || {
            Failure::new(FailureKind::Missing, format!("place to put {}", self.state().label(who)))
        };
        let (view, row) = (self.view(), self.cast.row(who).ok_or_else(missing)?);
        let site = match target {
            Target::Place(place) => Some((*place).into()),
            Target::Here(point) => Some(view.survey.here(row, *point).into()),
            _ => view
                .pick(target, Roles { me: roles.me.or(Some(who)), ..roles }, dice)
                .and_then(|it| view.destination(row, it)),
        };
        self.put_at(row, site.ok_or_else(missing)?, dice)
    }

    fn put_at(&mut self, row: usize, site: Site, dice: &Dice) -> Result<(), Failure> {
        let survey = self.view().survey;
        if survey.is_in_flight(row) || !site.covers(survey.place(row)) {
            let place = survey
                .spawn_place(self.cast.bodies.body(row), site, false, dice)
                .map_err(refused)?;
            self.cast.bodies.teleport(row, place);
        }
        Ok(())
    }

    /// Puts a character at a thing, and returns that.
    fn visit(&mut self, target: &Target, roles: Roles, dice: &Dice) -> Result<Option<Id>, Failure> {
        let (view, row) = (self.view(), roles.me.and_then(|who| self.cast.row(who)));
        let thing = view.pick(target, roles, dice);
        match (
            row.zip(thing).and_then(|(row, thing)| Some((row, view.destination(row, thing)?))),
            roles.me,
        ) {
            (Some((row, site)), _) => self.put_at(row, site, dice)?,
            (None, Some(who)) => self.put(who, target, roles, dice)?,
            (None, None) => {}
        }
        Ok(thing)
    }

    pub(crate) fn set_open(&mut self, who: Id, thing: Id, open: bool) -> Result<(), Failure> {
        let slot = Slot::Bin(Kind::OPEN);
        let amount = self.state().bin_def(thing, slot).and_then(|bin| bin.admit(open.into()));
        let amount =
            amount.ok_or_else(|| Failure::new(FailureKind::Missing, "`open` bin on the target"))?;
        self.view().may_open(who, thing)?;
        self.cast.bodies.state.set_amount(thing, slot, amount);
        Ok(())
    }

    /// Leaves the world as an order of `self` would.
    pub(crate) fn shortcut(
        &mut self,
        gist: &Gist,
        roles: Roles,
        run: &mut Run,
    ) -> Result<(), Failure> {
        self.bring_about(gist, roles, &[], run)
    }

    /// `aims` are the `until`s around it, each with the roles that it was written for.
    fn bring_about(
        &mut self,
        gist: &Gist,
        roles: Roles,
        aims: &[(&Condition, Roles)],
        run: &mut Run,
    ) -> Result<(), Failure> {
        let (view, dice) = (self.view(), &run.dice());
        let is_met = aims.iter().any(|&(aim, roles)| aim.holds(&view.scene(roles, dice)));
        let actor = roles.me.and_then(|who| Some((who, self.cast.row(who)?)));
        let Some((who, row)) = actor.filter(|_| !is_met) else { return Ok(()) };
        if !self.burn(run.number) {
            let line = self.book.step(run.frame()).line.clone();
            return Err(Failure::new(FailureKind::Runaway, line));
        }
        let missing = |what: &str| Failure::new(FailureKind::Missing, what);
        match gist {
            Gist::All(parts) => {
                return parts.iter().try_for_each(|it| self.bring_about(it, roles, aims, run));
            }
            Gist::Try(parts) => {
                let again = |last: Result<_, _>, part| {
                    last.or_else(|_| self.bring_about(part, roles, aims, run))
                };
                return parts.iter().fold(Err(missing("step to try")), again);
            }
            Gist::Draw(options) => {
                let (view, mut total, mut drawn) = (self.view(), 0, None);
                for (weight, option) in options {
                    let is_shut = matches!(option, Gist::If(condition, _, None)
                        if !condition.is_random() && !condition.holds(&view.scene(roles, dice)));
                    if *weight > 0 && !is_shut {
                        total += weight;
                        drawn = (dice.below(total) < *weight).then_some(option).or(drawn);
                    }
                }
                let drawn = drawn.ok_or_else(|| missing("option that can be drawn"))?;
                return self.bring_about(drawn, roles, aims, run);
            }
            Gist::Repeat { body, times, condition } => {
                let readings = |view: View<'_>| -> Vec<_> {
                    let all = aims.iter().copied().chain([(condition, roles)]);
                    all.map(|(condition, roles)| view.readings(condition, roles)).collect()
                };
                for _ in 0..times.map_or(u32::MAX, u32::from) {
                    let before = readings(self.view());
                    if !condition.holds(&self.view().scene(roles, &run.dice())) {
                        break;
                    }
                    self.bring_about(body, roles, aims, run)?;
                    // Only time could end it.
                    if times.is_none() && readings(self.view()) == before {
                        break;
                    }
                }
            }
            Gist::If(condition, then, otherwise) => {
                let holds = condition.holds(&self.view().scene(roles, dice));
                let taken = if holds { Some(then) } else { otherwise.as_ref() };
                return taken.map_or(Ok(()), |it| self.bring_about(it, roles, aims, run));
            }
            Gist::Until(aim, body) => {
                return self.bring_about(body, roles, &[aims, &[(aim, roles)]].concat(), run);
            }
            Gist::Pick(target, sought, body) => {
                let thing = self.view().pick(target, roles, dice).ok_or_else(|| missing(sought))?;
                return self.bring_about(body, Roles { player: Some(thing), ..roles }, aims, run);
            }
            Gist::With(thing, body) => {
                return self.bring_about(body, Roles { player: *thing, ..roles }, aims, run);
            }
            Gist::Go(target) => _ = self.visit(target, roles, dice)?,
            Gist::Apply(rule) => self.apply(rule, roles, dice)?,
            Gist::Offer(class) => {
                let kind = roles.player.and_then(|thing| self.state().kind_id(thing));
                let rule = kind.and_then(|kind| self.cast.system.library.offered(kind, *class));
                let rule = rule.cloned().ok_or_else(|| missing("such offer at the target"))?;
                self.apply(&rule, roles, dice)?;
            }
            &Gist::Open(open) => {
                self.set_open(who, roles.player.ok_or_else(|| missing("target"))?, open)?;
            }
            Gist::Face(target) => {
                let (view, survey) = (self.view(), self.view().survey);
                let place = match *target {
                    Target::Place(place) => Some(place),
                    Target::Here(point) => Some(survey.here(row, point)),
                    _ => view.pick(target, roles, dice).and_then(|thing| survey.place_of(thing)),
                };
                place.into_iter().for_each(|place| self.cast.bodies.face_point(row, place.point));
            }
            &Gist::FaceToward(facing) => self.cast.bodies.face(row, facing),
            Gist::Verb { name, arguments, is_hosts } => {
                let (name, arguments, target) = (name.clone(), arguments.clone(), roles.player);
                if *is_hosts {
                    let verb = || What::verb(name, arguments, target, None);
                    self.cast.bodies.post(row, EventKind::Verb, verb);
                } else {
                    self.cast.system.news.push(News::Verb {
                        who,
                        name,
                        arguments,
                        target,
                        ticket: 0,
                    });
                }
            }
            Gist::Fail(why) => return Err(refused(why.clone())),
        }
        Ok(())
    }
}
