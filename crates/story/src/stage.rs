//! The story in its world: a [`View`] to read it and a [`Stage`] to change it.

use std::{collections::BTreeMap, sync::Arc};

use townsfolk_lang::{Mistake, fold};
use townsfolk_mind::{Cast, News};
use townsfolk_motion::Survey;
use townsfolk_store::{
    Dice, Failure, FailureKind, Id, KindId, Purpose, Rule, Scene, State, StoryEvent, Timer,
};

use crate::{
    Book, Play,
    play::{Alarm, Roles, Sort},
    properties::read_properties,
};

/// The verb by which a behaviour starts a scene.
pub(crate) const START: &str = "start";
/// What a borrowed actor does between directions.
pub(crate) const STAND_BY: &str = "stand by";
/// The verbs that the story carries out.
pub const VERBS: [&str; 2] = [START, STAND_BY];

/// A story, to read.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// The world.
    pub survey: Survey<'a>,
    /// What was written.
    pub book: &'a Book,
    /// What has happened.
    pub play: &'a Play,
}

/// A story, to change.
pub struct Stage<'a, 'b, 'c> {
    /// The world.
    pub cast: &'a mut Cast<'b, 'c>,
    /// What was written.
    pub book: &'a Book,
    /// What has happened.
    pub play: &'a mut Play,
    /// How many steps each run has taken on this stage, where no time passes.
    pub(crate) spent: BTreeMap<u32, u32>,
}

/// Why a command was refused.
pub enum Refusal {
    /// It names what is not there.
    Invalid(Mistake),
    /// The world does not allow it now.
    Failed(Failure),
}

impl From<Mistake> for Refusal {
    fn from(mistake: Mistake) -> Self {
        Self::Invalid(mistake)
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

pub(crate) fn refused(why: impl Into<Arc<str>>) -> Failure {
    Failure::new(FailureKind::Refused, why)
}

impl<'a> View<'a> {
    pub(crate) fn scene<'s>(&'s self, roles: Roles, dice: &'s Dice) -> Scene<'s> {
        self.survey.scene(roles.me, dice).about(roles.player)
    }

    /// For what cannot be random.
    pub(crate) fn still_dice(&self) -> Dice {
        Dice::new(self.survey.state.seed, 0, 0, Purpose::Story)
    }

    /// Who `player` is where nothing says: the one called that, or else the first of that kind or tag.
    pub fn player(&self) -> Option<Id> {
        self.players().next()
    }

    pub(crate) fn players(&self) -> impl Iterator<Item = Id> + use<'a> {
        let state = self.survey.state;
        let class = state.words.classes.find("player").into_iter();
        state
            .find("player")
            .into_iter()
            .chain(class.flat_map(|class| state.of_class(class)).flatten().copied())
    }

    pub(crate) fn is_character(&self, id: Id) -> bool {
        let state = self.survey.state;
        state.row(id).is_some_and(|row| row < state.characters().len())
    }

    /// A thing's name, or else its kind's.
    pub(crate) fn name_of(&self, id: Id) -> String {
        let state = self.survey.state;
        match (state.name(id), state.kind(id)) {
            (Some(name), _) => name.to_string(),
            (None, Some(kind)) if !kind.is_built_in() => kind.name.replace('_', " "),
            _ => state.site(id).map_or_else(|| "?".into(), |site| self.place_name(site.place)),
        }
    }

    /// A thing's properties: its own, and then those of its kind that it does not replace.
    pub fn properties(&self, id: Id) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let own = self.play.properties.get(&id).map_or(&[][..], Vec::as_slice);
        let kind = self
            .survey
            .state
            .kind_id(id)
            .and_then(|KindId(at)| self.book.properties.get(at as usize));
        let inherited = kind
            .into_iter()
            .flatten()
            .filter(|(key, _)| own.iter().all(|own| fold(&own.0) != fold(key)));
        own.iter().chain(inherited).map(|(key, value)| (&**key, &**value))
    }

    pub(crate) fn property(&self, id: Id, key: &str) -> Option<&'a str> {
        let value = self.properties(id).find(|property| fold(property.0) == key)?.1.trim();
        (!value.is_empty()).then_some(value)
    }

    /// The word for a slot that the script does not fill itself.
    pub(crate) fn attribute(&self, id: Id, slot: &str) -> Option<String> {
        match (self.property(id, slot), slot) {
            (Some(value), _) => Some(value.into()),
            (_, "name") => Some(self.name_of(id)),
            (_, "job") => Some(self.survey.state.kind(id)?.name.replace('_', " ")),
            _ => None,
        }
    }

    /// What the story adds to a thing's `why`.
    pub fn notes(&self, id: Id) -> Vec<String> {
        let state = self.survey.state;
        let mut notes = Vec::new();
        for run in self.play.runs.values() {
            let is_wanted = !run.has_begun() && self.wanted(run).contains(&id);
            if is_wanted
                || run.roles.me == Some(id)
                || self.play.borrowed.get(&id) == Some(&run.number)
            {
                let info = self.script_info(run);
                notes.push(format!("in `{}`, at `{}`: {}", info.name, info.line, info.waiting));
            }
        }
        for (&player, talk) in &self.play.talks {
            let other = [(player, talk.speaker), (talk.speaker, player)]
                .into_iter()
                .find(|pair| pair.0 == id);
            notes.extend(other.map(|(_, other)| format!("talking with {}", state.label(other))));
        }
        if let Some(errand) = self.errand(id).filter(|_| !self.play.satisfied.contains(&id)) {
            notes.push(format!(
                "wants {} {}",
                errand.wants.0,
                state.words.items.get(errand.wants.1)
            ));
        }
        notes
    }
}

impl<'a, 'b, 'c> Stage<'a, 'b, 'c> {
    /// A stage for one command, or for one turn within a step.
    pub fn new(cast: &'a mut Cast<'b, 'c>, book: &'a Book, play: &'a mut Play) -> Self {
        Self { cast, book, play, spent: BTreeMap::new() }
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { survey: self.cast.bodies.survey(), book: self.book, play: self.play }
    }

    pub(crate) fn state(&self) -> &State {
        self.cast.bodies.state
    }

    pub(crate) fn now(&self) -> u64 {
        self.state().tick
    }

    pub(crate) fn second(&self) -> u64 {
        self.state().clock.ticks_per_second().into()
    }

    pub(crate) fn post(&mut self, who: Option<Id>, event: StoryEvent) {
        let map = who.and_then(|who| self.view().survey.place_of(who)).map(|place| place.map);
        self.cast.bodies.state.post_story(who, map, event);
    }

    pub(crate) fn apply(&mut self, rule: &Rule, roles: Roles, dice: &Dice) -> Result<(), Failure> {
        let proposal = self.view().scene(roles, dice).propose(rule)?;
        proposal.commit(self.cast.bodies.state);
        Ok(())
    }

    /// Sets an alarm for a later tick, or for none.
    pub(crate) fn wake_at(&mut self, alarm: Alarm, tick: Option<u64>) {
        let (timer, wheel) = (alarm.timer(), &mut self.cast.bodies.state.wheel);
        let before = match tick {
            Some(tick) => self.play.wakes.insert(timer, tick),
            None => self.play.wakes.remove(&timer),
        };
        if before != tick {
            before.into_iter().for_each(|tick| wheel.unset(tick, timer));
            tick.into_iter().for_each(|tick| wheel.set(tick, timer));
        }
    }

    /// Has an alarm ring at the next chance.
    pub(crate) fn ring(&mut self, alarm: Alarm) {
        self.cast.bodies.state.alarms.push(alarm.timer());
    }

    /// Sets the timers and watches of a world that has just been built or restored.
    pub fn open(&mut self) {
        self.play.latches.resize_with(self.book.triggers.len(), Default::default);
        let rung = self.state().alarms.len();
        self.arm_triggers();
        (0..self.book.quests.len()).for_each(|quest| _ = self.watch_quest(quest));
        (0..self.book.quests.len()).for_each(|quest| self.ring(Alarm::Quest(quest)));
        for run in self.play.runs.values().cloned().collect::<Vec<_>>() {
            self.ring(Alarm::Run(run.number));
            self.park(run);
        }
        for (player, talk) in self.play.talks.clone() {
            self.wake_at(Alarm::Talk(player.index()), talk.check);
        }
        if self.book.occasions.contains_key("remark") {
            self.state().characters().to_vec().into_iter().for_each(|who| self.plan_remark(who));
        }
        // Alarms are saved and the wheel is not, so this leaves the state as it was.
        let state = &mut *self.cast.bodies.state;
        state.alarms.drain(rung..).for_each(|timer| state.wheel.set(state.tick + 1, timer));
    }

    /// A thing has been spawned from a table.
    pub fn welcome(&mut self, id: Id, spawn: &townsfolk_lang::Def) {
        let properties = read_properties(spawn);
        self.play.properties.extend((!properties.is_empty()).then_some((id, properties)));
        self.plan_remark(id);
        if self.book.quests.len() + self.book.triggers.len() > 0
            && self.view().players().any(|it| it == id)
        {
            self.recast_player();
        }
    }

    /// Who `player` is may have changed.
    fn recast_player(&mut self) {
        (0..self.book.quests.len()).for_each(|quest| self.ring(Alarm::Quest(quest)));
        let about_player = self
            .book
            .triggers
            .iter()
            .enumerate()
            .filter(|(_, it)| it.cue.condition.speaks_of_target());
        about_player.for_each(|(at, _)| self.ring(Alarm::Trigger(at)));
    }

    /// A thing is about to be removed, or is gone.
    pub fn take_leave(&mut self, id: Id) {
        let is_in = |run: &&crate::play::Run| {
            run.actors.iter().any(|actor| actor.0 == id)
                || run.roles.player == Some(id) && run.sort != Sort::Remark
                || run.roles.me == Some(id) && run.sort != Sort::Scene
        };
        for number in
            self.play.runs.values().filter(is_in).map(|run| run.number).collect::<Vec<_>>()
        {
            let gone =
                Failure::new(FailureKind::Missing, format!("{} any more", self.state().label(id)));
            self.abort(number, townsfolk_store::Outcome::Failed(gone));
        }
        self.end_talks_of(id);
        self.wake_at(Alarm::Remark(id.index()), None);
        let play = &mut *self.play;
        play.properties.remove(&id);
        play.satisfied.remove(&id);
        play.learned.extract_if((id, 0)..=(id, u32::MAX), |_| true).for_each(drop);
        play.journals.extract_if((id, 0)..=(id, usize::MAX), |_, _| true).for_each(drop);
        play.variants.extract_if((Some(id), 0)..=(Some(id), u32::MAX), |_, _| true).for_each(drop);
        play.texts.retain(|key, _| key.0 != Some(id));
        // Those who waited their turn go on once the thing is really gone.
        self.play.has_released = false;
        self.play.queued.clone().into_iter().for_each(|run| self.ring(Alarm::Run(run)));
    }

    /// Acts on what the minds have done, and on the alarms that have rung.
    pub fn run(&mut self, due: &[Timer], news: &[News]) {
        /// How often effects may set off further triggers before the rest wait for the next chance.
        /// A script that goes round with them runs out of fuel first.
        const ROUNDS: u32 = 2 * crate::runs::FUEL;
        news.iter().for_each(|news| self.hear(news));
        let mut due: Vec<_> =
            due.iter().copied().filter(|&timer| Alarm::of(timer).is_some()).collect();
        for _ in 0..ROUNDS {
            self.take_turns();
            due.extend(
                self.cast.bodies.state.alarms.extract_if(.., |timer| Alarm::of(*timer).is_some()),
            );
            if due.is_empty() {
                return;
            }
            due.sort_unstable();
            due.dedup();
            self.answer_alarms(&due.drain(..).filter_map(Alarm::of).collect::<Vec<_>>());
        }
        self.take_turns();
    }

    /// Every condition is tested before anything acts. So an alarm that rings for nothing, as all
    /// do after a restore, cannot see a change sooner than it otherwise would.
    fn answer_alarms(&mut self, alarms: &[Alarm]) {
        let (mut fired, mut reached, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        self.wire_doorsteps(alarms.iter().filter_map(|&alarm| match alarm {
            Alarm::Trigger(at) => Some(at),
            _ => None,
        }));
        for &alarm in alarms {
            match alarm {
                Alarm::Trigger(at) => fired.extend(self.test_trigger(at)),
                Alarm::Quest(quest) => reached.extend(self.watch_quest(quest)),
                Alarm::Run(number) if self.is_due(number) => runs.push(number),
                _ => {}
            }
        }
        runs.into_iter().for_each(|number| self.resume(number));
        for (script, roles) in fired {
            _ = self.begin(script, Sort::Scene, roles, Default::default());
        }
        reached
            .into_iter()
            .for_each(|(player, quest, stage)| self.reach_stage(player, quest, stage));
        for &alarm in alarms {
            match alarm {
                Alarm::Talk(index) => self.check_talk(index),
                Alarm::Remark(index) => self.remark(index),
                _ => {}
            }
        }
    }

    fn hear(&mut self, news: &News) {
        match news {
            News::Ended { who, order, outcome } => {
                self.order_ended(*who, *order, outcome);
                let mut talks = self.play.talks.iter();
                if let Some((&player, _)) = talks.find(|(_, talk)| talk.order == Some(*order)) {
                    self.end_talk(player);
                }
            }
            News::Verb { who, name, arguments, target, ticket } if &**name == START => {
                let script =
                    self.book.scenes.find(arguments).map(|at| self.book.scene_scripts[at as usize]);
                let roles = Roles { me: Some(*who), player: target.or(self.view().player()) };
                let is_on = |run: &crate::play::Run| {
                    Some(run.frames[0].script) == script && run.roles == roles
                };
                let result = match script {
                    None => Err(format!("there is no scene `{arguments}`")),
                    Some(_) if self.play.runs.values().any(is_on) => Ok(()),
                    Some(script) => self
                        .begin(script, Sort::Scene, roles, Default::default())
                        .map(drop)
                        .map_err(|it| it.to_string()),
                };
                self.cast.finish(*who, *ticket, result.as_ref().copied().map_err(|why| &**why));
            }
            _ => {}
        }
    }
}
