//! What members tell their tribe, and how it answers.

use townsfolk_mind::Cast;
use townsfolk_motion::{Survey, distance};
use townsfolk_nav::{Place, Point};
use townsfolk_store::{Failure, Id, KindId, SocietyEvent, Tidings};

use crate::{
    Society,
    board::Origin,
    custom::Custom,
    matching::gap,
    reader::is_a,
    sites::{filing, strip},
    society::{refusal, tell},
    tribe::{Tribe, suffer},
};

/// An enemy that has been reported.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Foe {
    pub id: Id,
    /// When, last.
    pub seen: u64,
    /// Whether it has been upon a member.
    pub is_close: bool,
    /// Whether it has been in the territory.
    pub invades: bool,
}

/// An enemy is forgotten when the tribe has taken stock so often without word of it.
const MEMORY: u64 = 3;
/// With more possible enemies than this, it is faster to ask who is near than where each is.
const MANY: usize = 512;
/// A member asks for help when an enemy is within so many cells.
const CLOSE: f64 = 3.0;

/// The members who are on one map, from west to east, and a circle that holds all that they can see.
struct Party<'a> {
    members: &'a [(Place, Id)],
    centre: Place,
    radius: f64,
    sight: f64,
}

impl<'a> Party<'a> {
    fn of(members: &'a [(Place, Id)], sight: f64) -> Self {
        let middle = |along: fn(Point) -> i32| {
            let all = members.iter().map(|member| along(member.0.point));
            all.clone().min().unwrap_or(0).midpoint(all.max().unwrap_or(0))
        };
        let centre = Place::new(members[0].0.map, Point::new(middle(|it| it.x), middle(|it| it.y)));
        let furthest =
            members.iter().map(|it| distance(it.0.point, centre.point)).fold(0.0, f64::max);
        Self { members, centre, radius: furthest + sight, sight }
    }

    fn covers(&self, place: Place) -> bool {
        place.map == self.centre.map && distance(place.point, self.centre.point) <= self.radius
    }

    /// The nearest of those who see a place. A solid thing is seen from next to it.
    fn witness(&self, survey: &Survey<'_>, place: Place) -> Option<Id> {
        let apart = |&(at, who): &(Place, Id)| (distance(at.point, place.point), at, who);
        let near = strip(self.members, place, points(self.sight))
            .iter()
            .map(apart)
            .filter(|it| it.0 <= self.sight);
        let sees = |&(gap, at, _): &(f64, Place, Id)| {
            let towards =
                |from: i32, to: i32| to + (from - to).clamp(-Point::PER_CELL, Point::PER_CELL);
            let face =
                Point::new(towards(at.point.x, place.point.x), towards(at.point.y, place.point.y));
            let is_clear = |point| survey.geography.line_of_sight(at, Place::new(at.map, point));
            gap <= 1.5 || is_clear(place.point) || is_clear(face)
        };
        near.filter(sees).min_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2))).map(|it| it.2)
    }
}

fn points(cells: f64) -> i32 {
    ((cells + 1.0) * f64::from(Point::PER_CELL)) as i32
}

impl Society {
    fn is_enemy(&self, survey: &Survey<'_>, tribe: Id, custom: &Custom, who: Id) -> bool {
        custom.enemies.iter().any(|&class| is_a(survey.state, who, class))
            && self.tribe_of(survey.state, who) != Some(tribe)
            && self.health(survey.state, who).is_none_or(|health| health > 0.into())
    }

    /// Has every member look around and report.
    pub(crate) fn scout(&mut self, cast: &mut Cast<'_, '_>, id: Id, custom: &Custom) {
        let kinds = custom.enemies.iter().flat_map(|&class| cast.bodies.state.of_class(class));
        let are_many = kinds.map(<[Id]>::len).sum::<usize>() > MANY;
        if are_many {
            cast.bodies.take_census();
        }
        let survey = cast.bodies.survey();
        let state = survey.state;
        let Some(tribe) = self.tribes.get_mut(&id) else { return };
        tribe.known.retain(|&site| state.is_alive(site));
        tribe
            .foes
            .retain(|foe| state.is_alive(foe.id) && state.tick - foe.seen < MEMORY * custom.every);
        let named = custom.known_names.iter().filter_map(|&name| state.named(name));
        let classed =
            custom.known_classes.iter().flat_map(|&class| state.of_class(class)).flatten();
        named.chain(classed.copied()).for_each(|site| _ = self.learn_of(id, site));

        let is_sought = |&kind: &KindId| {
            custom.sites.iter().any(|&it| state.kinds[kind.index()].classes.contains(it as usize))
        };
        let (walking, standing): (Vec<_>, Vec<_>) = (0..state.kinds.len() as u32)
            .map(KindId)
            .filter(is_sought)
            .partition(|kind| state.kinds[kind.index()].agent);
        standing.iter().for_each(|&kind| self.scratch.sites.renew(state, kind));

        let placed = |&who: &Id| Some((survey.place_of(who)?, who));
        let mut members: Vec<_> = self.members(Some(id)).iter().filter_map(placed).collect();
        members.sort_unstable_by_key(|member| filing(member.0));
        let parties = members.chunk_by(|a, b| a.0.map == b.0.map);
        let parties: Vec<_> = parties.map(|members| Party::of(members, custom.sight)).collect();
        let near = |thing: &Id| {
            let place = survey.place_of(*thing)?;
            let party =
                &parties[parties.binary_search_by_key(&place.map, |it| it.centre.map).ok()?];
            party.covers(place).then_some((*thing, place, party))
        };
        let known = &self.tribes[&id].known;
        let mut sites: Vec<_> =
            walking.iter().flat_map(|&kind| state.of_kind(kind)).filter_map(near).collect();
        for units in standing.iter().map(|&kind| self.scratch.sites.of(kind)) {
            for party in &parties {
                let around = strip(units, party.centre, points(party.radius)).iter();
                sites.extend(around.map(|&(place, site)| (site, place, party)));
            }
        }
        let sites =
            sites.into_iter().filter(|it| it.0 != id && known.binary_search(&it.0).is_err());
        let (mut others, mut around) = (Vec::new(), Vec::new());
        for party in parties.iter().filter(|_| are_many) {
            survey.neighbours(party.centre, party.radius, &mut around);
            others.extend(around.iter().map(|neighbour| neighbour.0));
        }
        let kinds = custom.enemies.iter().flat_map(|&class| state.of_class(class));
        let listed =
            kinds.filter(|ids| !are_many || ids.first().is_some_and(|&it| state.row(it).is_none()));
        let others = others.iter().chain(listed.flatten());
        let is_close = |(_, place, party): &(Id, Place, &Party<'_>)| {
            let reach = points(party.sight);
            let mut abreast = strip(party.members, *place, reach).iter();
            abreast.any(|member| member.0.point.y.abs_diff(place.point.y) <= reach as u32)
        };
        let enemies = others.filter_map(near).filter(is_close);
        let enemies = enemies.filter(|it| self.is_enemy(&survey, id, custom, it.0));
        let seen = |(thing, place, party): (Id, Place, &Party<'_>)| {
            Some((thing, party.witness(&survey, place)?))
        };
        let mut reports: Vec<_> = sites.chain(enemies).filter_map(seen).collect();
        reports.sort_unstable();
        for (thing, witness) in reports {
            _ = self.report(cast, witness, thing);
        }
    }

    /// Returns whether it is news.
    fn learn_of(&mut self, id: Id, site: Id) -> bool {
        let Some(tribe) = self.tribes.get_mut(&id) else { return false };
        let Err(at) = tribe.known.binary_search(&site) else { return false };
        tribe.known.insert(at, site);
        // What was hopeless may not be now.
        tribe.retry = 0;
        true
    }

    /// A member tells its tribe of a site or an enemy.
    pub fn report(&mut self, cast: &mut Cast<'_, '_>, who: Id, thing: Id) -> Result<(), Failure> {
        let (content, survey) = (self.content.clone(), cast.bodies.survey());
        let state = survey.state;
        let tribe = self.tribe_of(state, who).filter(|tribe| self.tribes.contains_key(tribe));
        let custom = tribe.and_then(|it| content.roles[state.kind_id(it)?.index()].custom.as_ref());
        let nowhere = || refusal(format!("{} is in no tribe", state.label(who)));
        let (id, custom) = tribe.zip(custom).ok_or_else(nowhere)?;
        let is_site = custom.sites.iter().any(|&class| is_a(state, thing, class));
        let is_enemy = self.is_enemy(&survey, id, custom, thing);
        if !is_site && !is_enemy {
            return Err(refusal(format!(
                "{} has no use for {}",
                state.label(id),
                state.label(thing)
            )));
        }
        let is_within = |of: Id, cells: f64| {
            let apart =
                survey.place_of(of).zip(survey.place_of(thing)).and_then(|(a, b)| gap(a, b));
            apart.is_some_and(|apart| apart as f64 <= cells * 1000.0)
        };
        let (is_close, invades) = (is_within(who, CLOSE), is_within(id, custom.territory));
        let foe = Foe { id: thing, seen: state.tick, is_close, invades };
        if is_site && self.learn_of(id, thing) {
            tell(cast, who, || SocietyEvent::reported(id, Tidings::Resource, thing));
        }
        if is_enemy {
            self.hear_of(cast, (id, custom), who, foe);
        }
        Ok(())
    }

    fn hear_of(&mut self, cast: &mut Cast<'_, '_>, (id, custom): (Id, &Custom), who: Id, foe: Foe) {
        let Some(Tribe { foes, .. }) = self.tribes.get_mut(&id) else { return };
        let was_invaded = foes.iter().any(|foe| foe.invades);
        let old = foes.iter().position(|old| old.id == foe.id).map(|at| foes.remove(at));
        let (was_close, invaded) = old.map_or((false, false), |old| (old.is_close, old.invades));
        foes.push(Foe {
            is_close: foe.is_close || was_close,
            invades: foe.invades || invaded,
            ..foe
        });
        if foe.invades && !was_invaded {
            suffer(cast, id, foe.id, &custom.on_invasion);
        }
        for (tidings, holds, was_told) in [
            (Tidings::Enemy, true, old.is_some()),
            (Tidings::Help, foe.is_close, was_close),
            (Tidings::Invasion, foe.invades, invaded),
        ] {
            if holds && !was_told {
                tell(cast, who, || SocietyEvent::reported(id, tidings, foe.id));
            }
            for &task in custom.rules.iter().filter(|_| holds) {
                self.answer(cast, id, task, tidings, foe.id);
            }
        }
    }

    /// Posts a rule that is the answer to some news, and frees hands for it from daily jobs.
    fn answer(&mut self, cast: &mut Cast<'_, '_>, id: Id, index: usize, tidings: Tidings, foe: Id) {
        let (content, survey) = (self.content.clone(), cast.bodies.survey());
        let task = &content.tasks[index];
        let Some((_, posts)) = task.answers.filter(|answers| answers.0 == tidings) else { return };
        let dice = survey.state.dice(id, townsfolk_store::Purpose::Society);
        let is_posted = |job| (self.jobs[&job].task, self.jobs[&job].board) == (index, Some(id));
        if self.jobs_at(foe).any(is_posted)
            || task.at.is_some_and(|class| !is_a(survey.state, foe, class))
            || survey.scene(Some(id), &dice).about(Some(foe)).propose(&task.rule).is_err()
        {
            return;
        }
        let is_able = |who: Id| self.aptitude(&survey, who, task).is_some();
        let free =
            self.free_members(cast, Some(id)).into_iter().filter(|&who| is_able(who)).count();
        let unclaimed = self
            .jobs_on(Some(id))
            .filter(|it| it.1.origin == Origin::Answer && it.1.crew.is_empty());
        let wanted = (posts * task.crew + unclaimed.count()).saturating_sub(free);
        let daily = self
            .jobs_on(Some(id))
            .filter(|it| matches!(it.1.origin, Origin::Need(_) | Origin::Plan));
        let hands =
            daily.flat_map(|it| &it.1.crew).map(|hand| hand.who).filter(|&who| is_able(who));
        let apart = |who| {
            (
                survey
                    .place_of(who)
                    .zip(survey.place_of(foe))
                    .and_then(|(a, b)| gap(a, b))
                    .unwrap_or(u64::MAX),
                who,
            )
        };
        let mut hands: Vec<_> = hands.map(apart).collect();
        hands.sort_unstable();
        hands.into_iter().take(wanted).for_each(|(_, who)| self.lay_down(cast, who));
        (0..posts).for_each(|_| _ = self.post(cast, index, foe, Some(id), Origin::Answer));
    }
}
