//! What a player can do where it stands.

use std::sync::Arc;

use townsfolk_lang::{Amount, Key, Mistake, fold};
use townsfolk_motion::distance;
use townsfolk_store::{Failure, FailureKind, Id, Kind, KindId};

use crate::{
    Refusal, Stage, View,
    generated::spoken,
    play::{Roles, Slots, Sort},
};

/// The priority of the host's orders, which steering overrules.
const PLAYER: i16 = 10;

pub(crate) const BUILT_IN_VERBS: [&str; 5] = ["talk", "give", "open", "close", "enter"];

/// Something that a player can do to a thing within its reach, or could but for a condition.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Interaction {
    /// The character, unit, hotspot or door. For `enter`, the map that the door leads to.
    pub thing: Id,
    /// What to do it by, such as `talk`, `open` or `give cherry`. It is the same in every language.
    pub verb: Arc<str>,
    /// The verb, to show.
    pub label: String,
    /// Why it cannot be done now.
    pub blocked: Option<Failure>,
    /// The item for lack of which it is blocked.
    pub needs: Option<Arc<str>>,
}

/// What an interaction comes to.
enum Deed {
    Talk,
    Give(Arc<str>),
    SetOpen(bool),
    Script(u32),
    /// A step for the player, with the thing as `target`.
    Step(String),
}

type Possibility = (Id, String, Result<Deed, Failure>);

impl View<'_> {
    /// All that a player can do here, the nearest thing first.
    pub fn interactions(&self, player: Id) -> Vec<Interaction> {
        let (items, language) = (&self.survey.state.words.items, self.play.language);
        let describe = |(thing, verb, deed): Possibility| {
            let blocked = deed.as_ref().err().cloned();
            let lacked = blocked
                .as_ref()
                .filter(|it| it.kind == FailureKind::Unmet)
                .and_then(|it| it.detail.split_once("bag["));
            let needs = lacked
                .and_then(|(_, rest)| items.find(rest.split(']').next()?))
                .map(|item| items.get(item).clone());
            let label = match deed {
                Ok(Deed::Give(item)) => {
                    format!(
                        "{} {}",
                        self.book.word("action", "give", language),
                        self.book.word("name", &spoken(&item), language)
                    )
                }
                _ => self.book.word("action", &spoken(&verb), language),
            };
            Interaction { thing, verb: verb.into(), label, blocked, needs }
        };
        self.possibilities(player).into_iter().map(describe).collect()
    }

    fn possibilities(&self, player: Id) -> Vec<Possibility> {
        let (survey, state, reach) = (&self.survey, self.survey.state, self.book.settings.reach);
        let Some(here) = survey.place_of(player) else { return Vec::new() };
        let is_near = |gap: &f64| *gap <= reach;
        let kinds = (0..)
            .map(KindId)
            .zip(&state.kinds)
            .filter(|(id, kind)| !kind.carrier && *id != KindId::DOOR);
        let things =
            kinds.flat_map(|(kind, _)| state.of_kind(kind)).filter(|&&thing| thing != player);
        let mut near: Vec<_> =
            things.filter_map(|&it| Some((self.gap(player, it).filter(is_near)?, it))).collect();
        let (dice, mut entrances) = (self.still_dice(), Vec::new());
        for (id, door) in
            survey.geography.atlas().doors().filter(|(_, door)| door.from().map == here.map)
        {
            let Some(gap) = Some(distance(here.point, door.from().point)).filter(is_near) else {
                continue;
            };
            near.extend(survey.gate(id).map(|gate| (gap, gate)));
            let beyond = survey.geography.map(door.to().map).and_then(|map| state.find(&map.name));
            let is_closed = survey
                .gate(id)
                .is_some_and(|gate| state.bin_ahead(gate, Kind::OPEN, 0) == Some(Amount::ZERO));
            if let Some(beyond) = beyond.filter(|_| !is_closed) {
                let scene = survey.scene(Some(player), &dice).about(survey.gate(id));
                let mut conditions =
                    survey.geography.lock(id).into_iter().flat_map(|lock| &lock.when);
                let step = || Deed::Step(format!("go to {}", survey.geography.describe(door.to())));
                entrances.push((
                    gap,
                    (
                        beyond,
                        "enter".into(),
                        conditions.try_for_each(|when| scene.check(when)).map(|()| step()),
                    ),
                ));
            }
        }
        let deeds = near.into_iter().flat_map(|(gap, thing)| {
            self.deeds(player, thing).into_iter().map(move |deed| (gap, deed))
        });
        let mut all: Vec<(f64, Possibility)> = deeds.chain(entrances).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.0.cmp(&b.1.0)));
        // Of those with one verb for one thing, the first that can be done stands for all.
        let mut kept: Vec<Possibility> = Vec::new();
        for (_, next) in all {
            match kept.iter_mut().find(|old| (old.0, &old.1) == (next.0, &next.1)) {
                Some(old) if old.2.is_err() && next.2.is_ok() => *old = next,
                Some(_) => {}
                None => kept.push(next),
            }
        }
        kept
    }

    fn deeds(&self, player: Id, thing: Id) -> Vec<Possibility> {
        let (state, dice, roles) =
            (self.survey.state, self.still_dice(), Roles::between(thing, player));
        let (scene, mut deeds) = (self.scene(roles, &dice), Vec::new());
        for action in self.book.actions.iter().filter(|action| action.restriction.fits(&scene)) {
            deeds.push((
                action.verb.to_string(),
                scene.check(&action.restriction.condition).map(|()| Deed::Script(action.script)),
            ));
        }
        let written = deeds.len();
        let mut add = |verb: String, deed| {
            if deeds[..written].iter().all(|own: &(String, _)| fold(&own.0) != fold(&verb)) {
                deeds.push((verb, deed));
            }
        };
        let is_giver = self.errand(thing).is_some();
        if is_giver || self.is_character(thing) {
            add("talk".into(), self.may_address(player, thing).map(|()| Deed::Talk));
        }
        for (key, count) in state.keys(player, Kind::BAG) {
            let Key::Item(item) = key else { continue };
            let item = state.words.items.get(item);
            let is_wanted = is_giver && !self.play.satisfied.contains(&thing)
                || self.occasion(&format!("gift {}", fold(item)), roles).is_some()
                    && self.is_character(thing);
            if is_wanted && count >= Amount::ONE {
                add(
                    format!("give {item}"),
                    self.may_address(player, thing).map(|()| Deed::Give(item.clone())),
                );
            }
        }
        if let Some(is_shut) =
            state.bin_ahead(thing, Kind::OPEN, 0).map(|open| open == Amount::ZERO)
        {
            add(
                if is_shut { "open" } else { "close" }.into(),
                self.may_open(player, thing).map(|()| Deed::SetOpen(is_shut)),
            );
        }
        for (name, rule) in
            state.kind_id(thing).into_iter().flat_map(|kind| &self.book.offers[kind.index()])
        {
            let proposal = self.scene(Roles::between(player, thing), &dice).propose(rule);
            add(name.clone(), proposal.map(|_| Deed::Step(format!("{name} at target"))));
        }
        deeds.into_iter().map(|(verb, deed)| (thing, verb, deed)).collect()
    }
}

impl Stage<'_, '_, '_> {
    /// Does one of a player's interactions. Returns the script that it starts, if it starts one.
    pub fn interact(&mut self, player: Id, thing: Id, verb: &str) -> Result<Option<u32>, Refusal> {
        let mut all = self.view().possibilities(player);
        all.retain(|it| it.0 == thing);
        let Some(at) = all.iter().position(|it| fold(&it.1) == fold(verb)) else {
            return Err(match all.is_empty() {
                true => Failure::new(
                    FailureKind::Missing,
                    format!("`{verb}` on {} within reach", self.state().label(thing)),
                )
                .into(),
                false => {
                    Mistake::unknown("interaction", verb, all.iter().map(|it| &*it.1), 0..0).into()
                }
            });
        };
        Ok(match all.swap_remove(at).2? {
            Deed::Talk => Some(self.talk(player, thing)?),
            Deed::Give(item) => Some(self.give(player, thing, &item)?),
            Deed::SetOpen(open) => self.set_open(player, thing, open).map(|()| None)?,
            Deed::Step(step) => {
                self.order(player, step.into(), PLAYER, Some(thing)).map(|_| None)?
            }
            Deed::Script(script) => {
                let number =
                    self.begin(script, Sort::Scene, Roles::between(thing, player), Slots::new())?;
                self.take_turns();
                Some(number)
            }
        })
    }
}
