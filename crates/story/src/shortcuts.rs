//! What directions come to when no time passes: for a teleport, and for a scene that is skipped.

use townsfolk_lang::{Slot, fold, split_at_word};
use townsfolk_motion::{Aim, Choice, Router, Target, facing_named};
use townsfolk_nav::{Place, Rect};
use townsfolk_store::{Dice, Failure, FailureKind, Id, Kind, Rule, Site};

use crate::{Stage, View, play::Roles, source::after, stage::refused};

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

    /// Leaves the world as a step of `self` would. One that leaves nothing certain is left out.
    pub(crate) fn shortcut(
        &mut self,
        step: &str,
        roles: Roles,
        dice: &Dice,
    ) -> Result<(), Failure> {
        let Some((who, row)) = roles.me.and_then(|who| Some((who, self.cast.row(who)?))) else {
            return Ok(());
        };
        let (book, geography, words) = (self.book, self.cast.bodies.geography, &self.state().words);
        let target =
            |text: &str| Target::parse(text, geography, words).map_err(|it| refused(it.message));
        let (name, at) = split_at_word(step, "at");
        let offered = words.classes.find(&format!("(unit that offers {name})"));
        if let Some(rule) = book.rules.get(&*fold(name)) {
            let at = at.map(target).transpose()?;
            let thing = at.map(|at| self.visit(&at, roles, dice)).transpose()?.flatten();
            self.apply(rule, Roles { player: thing.or(roles.player), ..roles }, dice)
        } else if let Some(class) = offered {
            let at = at.map_or(Ok(Target::Nearest(Choice::any(class))), target)?;
            let thing = self.visit(&at, roles, dice)?;
            let offers = thing
                .and_then(|it| self.state().kind_id(it))
                .map(|kind| &book.offers[kind.index()]);
            let offer = offers.into_iter().flatten().find(|offer| fold(&offer.0) == fold(name));
            let (_, rule) = offer
                .ok_or_else(|| Failure::new(FailureKind::Missing, "such offer at the target"))?;
            self.apply(rule, Roles { player: thing, ..roles }, dice)
        } else if let Some(rest) =
            ["go to", "move to", "patrol", "follow"].iter().find_map(|verb| after(step, verb))
        {
            let last = rest.rsplit(" then ").next().unwrap_or(rest);
            let place =
                ["when", "leash", "at"].iter().fold(last, |text, word| split_at_word(text, word).0);
            let place = target(last).or_else(|_| target(place))?;
            self.visit(&place, roles, dice).map(drop)
        } else if let Some(rest) = after(step, "open").or(after(step, "close")) {
            let thing = self.visit(&target(rest)?, roles, dice)?;
            thing.map_or(Ok(()), |thing| self.set_open(who, thing, after(step, "open").is_some()))
        } else if let Some(effects) = after(step, "apply") {
            let then = words.effects(effects).map_err(|it| refused(it.message))?;
            self.apply(&Rule { then, ..Rule::default() }, roles, dice)
        } else if let Some(rest) = after(step, "face") {
            let thing = target(rest).ok().and_then(|target| self.view().pick(&target, roles, dice));
            match (thing.and_then(|thing| self.view().survey.place_of(thing)), facing_named(rest)) {
                (Some(place), _) => self.cast.bodies.face_point(row, place.point),
                (_, Some(facing)) => self.cast.bodies.face(row, facing),
                _ => {}
            }
            Ok(())
        } else {
            Ok(())
        }
    }
}
