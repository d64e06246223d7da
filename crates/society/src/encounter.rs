//! One fighter's encounter: its script, its blows, and the lesson that it draws.

use std::{cmp::Reverse, sync::Arc};

use townsfolk_lang::{Amount, Slot, fold};
use townsfolk_mind::Cast;
use townsfolk_motion::{Survey, distance};
use townsfolk_nav::Place;
use townsfolk_store::{Blow, Dice, Failure, FailureKind, Id, Purpose, Scene, SocietyEvent, State};

use crate::{
    Society,
    learning::{Weights, fitness},
    reader::{is_a, share, times},
    rulebase::{Aim, Rulebase, Sharing, Technique},
    society::{Deed, fresh_dice, refusal, tell},
};

/// Whose weights (nobody's if all share them), of which rulebase, against which folded name.
pub(crate) type School = (Option<Id>, usize, Arc<str>);

#[derive(Clone, Debug)]
pub(crate) struct Encounter {
    pub against: Arc<str>,
    /// Techniques in the order in which they are tried, and whether each has been used.
    pub script: Vec<(usize, bool)>,
    /// Outside a skirmish, whom it struck last, and when.
    pub foe: Option<(Id, u64)>,
    /// Its health as it began.
    pub health: Amount,
    /// Its share of its enemies' health as it began.
    pub quota: Amount,
    pub dealt: Amount,
}

/// An encounter outside a skirmish is over when so many seconds pass without a blow.
const CALM: u64 = 30;

pub(crate) fn rolls(dice: &Dice, chance: Amount) -> bool {
    (dice.below(1_000_000) as i64) < chance.millionths()
}

impl Technique {
    pub fn reaches(&self, survey: &Survey<'_>, from: Place, to: Place) -> bool {
        let (from, to) = (survey.geography.anchor(from), survey.geography.anchor(to));
        self.aim == Aim::Own
            || from.map == to.map
                && distance(from.point, to.point) <= self.reach
                && survey.geography.line_of_sight(from, to)
    }

    /// What one ordinary hit would take.
    pub fn harm(&self, scene: &Scene<'_>) -> Amount {
        let applies = |class| scene.target.is_some_and(|id| is_a(scene.state, id, class));
        let factors = self.against.iter().filter(|(class, _)| applies(*class));
        factors.fold(self.damage.value(scene), |harm, (_, by)| times(harm, *by)).max(Amount::ZERO)
    }
}

impl Society {
    pub(crate) fn rulebase_of(&self, state: &State, who: Id) -> Result<usize, Failure> {
        let rulebase = self.role(state, who).and_then(|role| role.rulebase);
        rulebase.ok_or_else(|| refusal(format!("{} has no rulebase", state.label(who))))
    }

    fn school(&self, state: &State, who: Id, against: &str) -> Result<School, Failure> {
        let rulebase = self.rulebase_of(state, who)?;
        let owner = match self.content.rulebases[rulebase].sharing {
            Sharing::Nobody => Some(who),
            Sharing::Tribe => self.tribe_of(state, who).or(Some(who)),
            Sharing::All => None,
        };
        Ok((owner, rulebase, fold(against).into()))
    }

    fn lessons(&self, school: &School) -> (&Rulebase, &Weights) {
        let rulebase = &self.content.rulebases[school.1];
        (rulebase, self.weights.get(school).unwrap_or(&rulebase.fresh))
    }

    /// Each technique of a fighter's rulebase, and its weight against a type of aggressor.
    pub fn weights(
        &self,
        state: &State,
        who: Id,
        against: &str,
    ) -> Result<Vec<(Arc<str>, u32)>, Failure> {
        let (rulebase, weights) = self.lessons(&self.school(state, who, against)?);
        let names = rulebase.rules.iter().map(|&rule| self.content.techniques[rule].name.clone());
        Ok(names.zip(weights.of.iter().map(|&weight| weight as u32)).collect())
    }

    /// The type of aggressor that a thing counts as.
    pub fn aggressor(&self, state: &State, who: Id) -> Option<Arc<str>> {
        self.role(state, who).map(|role| role.aggressor.clone())
    }

    pub(crate) fn health(&self, state: &State, who: Id) -> Option<Amount> {
        state.bin_ahead(who, self.content.health?, 0)
    }

    pub(crate) fn is_standing(&self, state: &State, who: Id) -> bool {
        self.health(state, who).is_some_and(|health| health > Amount::ZERO)
    }

    /// Draws a script. An encounter that was under way is forgotten.
    pub fn begin_encounter(
        &mut self,
        state: &mut State,
        who: Id,
        against: &str,
    ) -> Result<(), Failure> {
        let (rulebase, weights) = self.lessons(&self.school(state, who, against)?);
        let mut drawn = weights.draw(rulebase.size, &rulebase.tuition, &fresh_dice(state));
        let priority = |at: usize| self.content.techniques[rulebase.rules[at]].priority;
        drawn.sort_by_key(|&at| (Reverse((priority(at), weights.of[at])), at));
        let mut script: Vec<_> = drawn.iter().map(|&at| (rulebase.rules[at], false)).collect();
        for &technique in &rulebase.fallback {
            if !script.contains(&(technique, false)) {
                script.push((technique, false));
            }
        }
        let (health, zero) = (self.health(state, who).unwrap_or_default(), Amount::ZERO);
        let against = against.trim().into();
        let encounter = Encounter { against, script, foe: None, health, quota: zero, dealt: zero };
        self.encounters.insert(who, encounter);
        Ok(())
    }

    pub(crate) fn encounter(&self, state: &State, who: Id) -> Result<&Encounter, Failure> {
        let none = || refusal(format!("{} is in no encounter", state.label(who)));
        self.encounters.get(&who).ok_or_else(none)
    }

    /// The techniques of a fighter's script, in order; none outside an encounter.
    pub fn script(&self, who: Id) -> Vec<Arc<str>> {
        self.script_of(who).map(|(_, technique)| technique.name.clone()).collect()
    }

    pub(crate) fn script_of(&self, who: Id) -> impl Iterator<Item = (usize, &Technique)> + Clone {
        let script = self.encounters.get(&who).into_iter().flat_map(|it| &it.script);
        script.map(|&(index, _)| (index, &self.content.techniques[index]))
    }

    /// The first technique of the script whose rule could apply, however far the enemy is.
    pub fn next_technique(&self, survey: &Survey<'_>, who: Id, enemy: Id) -> Option<Arc<str>> {
        let dice = survey.state.dice(who, Purpose::Society);
        let applies = |technique: &&Technique| {
            let target = if technique.aim == Aim::Enemy { enemy } else { who };
            survey.scene(Some(who), &dice).about(Some(target)).propose(&technique.rule).is_ok()
        };
        self.script_of(who).map(|entry| entry.1).find(applies).map(|it| it.name.clone())
    }

    /// Ends an encounter that the host fought. `fitness` is worked out from the rest if missing.
    pub fn report_encounter(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        fired: &[String],
        (won, survival, damage): (bool, Amount, Amount),
        given: Option<Amount>,
    ) -> Result<(), Failure> {
        let mut script = self.encounter(cast.bodies.state, who)?.script.clone();
        for name in fired {
            let technique = self.content.technique_names.find(name).map(|index| index as usize);
            let missing = || Failure::new(FailureKind::Missing, format!("`{name}` in the script"));
            script.iter_mut().find(|it| Some(it.0) == technique).ok_or_else(missing)?.1 = true;
        }
        self.encounters.entry(who).and_modify(|encounter| encounter.script = script);
        self.learn(cast, who, won, given.unwrap_or(fitness(won, survival, damage)));
        Ok(())
    }

    /// Ends an encounter of the built-in combat.
    pub(crate) fn end_encounter(&mut self, cast: &mut Cast<'_, '_>, who: Id, won: bool) {
        let Some(encounter) = self.encounters.get(&who) else { return };
        let health = self.health(cast.bodies.state, who).unwrap_or_default();
        let damage = share(encounter.dealt, encounter.quota);
        self.learn(cast, who, won, fitness(won, share(health, encounter.health), damage));
    }

    fn learn(&mut self, cast: &mut Cast<'_, '_>, who: Id, won: bool, fitness: Amount) {
        let Some(Encounter { against, script, .. }) = self.encounters.remove(&who) else { return };
        let Ok(school) = self.school(cast.bodies.state, who, &against) else { return };
        let rulebase = &self.content.rulebases[school.1];
        if rulebase.tuition.learns {
            let has_fired = |&at: &usize| script.contains(&(rulebase.rules[at], true));
            let fired: Vec<_> = (0..rulebase.rules.len()).filter(has_fired).collect();
            let weights = self.weights.entry(school).or_insert_with(|| rulebase.fresh.clone());
            weights.learn(&fired, fitness, won, &rulebase.tuition);
        }
        tell(cast, who, || SocietyEvent::fought(against, fitness));
    }

    /// Uses a technique whose target is in reach.
    pub(crate) fn perform(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        index: usize,
        target: Id,
    ) -> Result<(), Failure> {
        let content = self.content.clone();
        let (technique, survey) = (&content.techniques[index], cast.bodies.survey());
        let dice = survey.state.command_dice(Purpose::Society);
        let scene = survey.scene(Some(who), &dice).about(Some(target));
        let proposal = scene.propose(&technique.rule)?;
        let hits = rolls(&dice, technique.hit.value(&scene));
        let (blow, harm) = match (hits, rolls(&dice, technique.critical.value(&scene))) {
            (false, _) => (Blow::Miss, Amount::ZERO),
            (true, false) => (Blow::Hit, technique.harm(&scene)),
            (true, true) => (Blow::Critical, times(technique.harm(&scene), 2.into())),
        };
        proposal.commit(cast.bodies.state);
        if let Some(rule) = technique.on_hit.as_ref().filter(|_| hits) {
            let survey = cast.bodies.survey();
            let proposal = survey.scene(Some(who), &dice).about(Some(target)).propose(rule);
            proposal.into_iter().for_each(|proposal| proposal.commit(cast.bodies.state));
        }
        let (state, mut damage) = (&mut *cast.bodies.state, Amount::ZERO);
        state.next_serial();
        if let Some((slot, health)) = content.health.map(Slot::Bin).zip(self.health(state, target))
        {
            let least = state.bin_def(target, slot).map_or(health, |bin| bin.min);
            damage = harm.min(health - least);
            state.set_amount(target, slot, health - damage);
        }
        if let Some(encounter) = self.encounters.get_mut(&who) {
            encounter.dealt = encounter.dealt + damage;
            encounter.script.iter_mut().for_each(|entry| entry.1 |= entry.0 == index);
        }
        tell(cast, who, || SocietyEvent::struck(target, technique.name.clone(), blow, damage));
        Ok(())
    }

    /// The verb `strike`: one turn of the script, outside any skirmish.
    pub(crate) fn strike(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        foe: Id,
    ) -> Result<(), Failure> {
        let state = &*cast.bodies.state;
        let (now, calm) = (state.tick, CALM * u64::from(state.clock.ticks_per_second()));
        if self.skirmish_of(who).is_some() {
            return Err(refusal("it takes its turns in a skirmish"));
        }
        if let Some(&down) = [who, foe].iter().find(|&&id| !self.is_standing(state, id)) {
            return Err(refusal(format!("{} has no health", state.label(down))));
        }
        let against = self.aggressor(state, foe).unwrap_or_default();
        let goes_on = |it: &Encounter| {
            it.against == against && it.foe.is_some_and(|(_, then)| now - then <= calm)
        };
        if !self.encounters.get(&who).is_some_and(goes_on) {
            self.end_encounter(cast, who, false);
            self.begin_encounter(cast.bodies.state, who, &against)?;
        }
        let health = self.health(cast.bodies.state, foe).unwrap_or_default();
        self.encounters.entry(who).and_modify(|it| {
            (it.foe, it.quota) = (Some((foe, now)), it.quota.max(health));
        });
        let survey = cast.bodies.survey();
        let places = survey.place_of(who).zip(survey.place_of(foe));
        let in_reach = |(index, technique): (usize, &Technique)| match technique.aim {
            Aim::Enemy => (places.filter(|&(from, to)| technique.reaches(&survey, from, to)))
                .map(|_| (index, foe)),
            _ => Some((index, who)),
        };
        let options: Vec<_> = self.script_of(who).filter_map(in_reach).collect();
        if !options.iter().any(|&(index, target)| self.perform(cast, who, index, target).is_ok()) {
            return Err(refusal("no technique of its script applies"));
        }
        if !self.is_standing(cast.bodies.state, foe) {
            self.settle_feuds(cast, foe);
            self.fell(cast.bodies.state, foe);
        }
        Ok(())
    }

    /// Outside a skirmish, one who is down has lost, and those who were striking it have won.
    pub(crate) fn settle_feuds(&mut self, cast: &mut Cast<'_, '_>, loser: Id) {
        let is_party = |(&who, it): (&Id, &Encounter)| {
            it.foe.filter(|&(foe, _)| foe == loser || who == loser).map(|_| who)
        };
        for who in self.encounters.iter().filter_map(is_party).collect::<Vec<_>>() {
            self.end_encounter(cast, who, who != loser);
        }
    }

    pub(crate) fn fell(&mut self, state: &State, who: Id) {
        if self.role(state, who).is_some_and(|role| role.dies) {
            self.deeds.push_back(Deed::Destroy(who));
        }
    }

    pub(crate) fn encounter_note(&self, who: Id) -> Option<String> {
        let Encounter { against, script, .. } = self.encounters.get(&who)?;
        let name = |&(index, fired): &(usize, bool)| {
            let used = if fired { " (used)" } else { "" };
            format!("{}{used}", self.content.techniques[index].name)
        };
        let script: Vec<_> = script.iter().map(name).collect();
        Some(format!("script against {against}: {}", script.join(", ")))
    }
}
