//! Conversations, gifts, and the remarks that characters make on their own.

use std::sync::Arc;

use townsfolk_lang::{Amount, Key, Mistake, Slot, fold};
use townsfolk_motion::distance;
use townsfolk_store::{
    Dice, Failure, FailureKind, Id, Kind, Outcome, Purpose, Rule, State, StoryEvent,
};

use crate::{
    Book, Refusal, Stage, View,
    answers::Answer,
    book::current,
    play::{Alarm, Roles, Slots, Sort, Talk, slots},
    source::mistake,
    stage::refused,
    troupe::TALKING,
};

/// How near a player must be to be the `player` of a remark, in cells.
const EARSHOT: f64 = 8.0;

/// Something that a player can ask about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic {
    /// What to ask by. It is the same in every language.
    pub id: Arc<str>,
    /// What to show.
    pub title: String,
    /// Its sort, by which a menu can group them.
    pub kind: TopicKind,
}

/// The sorts of [`Topic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum TopicKind {
    /// One that the world's writers made.
    Written,
    /// The speaker's job, its home, or the news.
    Personal,
    /// The way to a place.
    Way,
    /// Where someone is.
    Whereabouts,
    /// An attempt to be liked.
    Persuasion,
}

impl Book {
    /// A topic's number.
    #[inline]
    pub fn topic_named(&self, name: &str, state: &State) -> Result<u32, Mistake> {
        current("topic", &self.glossary.topics, name, &state.words)
    }

    /// The heading of the written answer that a speaker would now give. `rank` is asked if that
    /// depends on more than who the speaker is and what its own bins hold.
    #[inline]
    pub fn which_answer(
        &self,
        topic: u32,
        speaker: Id,
        state: &State,
        rank: impl FnOnce() -> Option<u32>,
    ) -> Option<&str> {
        let answers = &self.topics[topic as usize].answers;
        match answers.best_card(speaker, state, |_| None) {
            Some(card) => card.map(|card| &*card.heading),
            None => Some(&self.scripts[answers.all[rank()? as usize].script as usize].name),
        }
    }
}

impl View<'_> {
    /// The one with whom a player is talking.
    pub fn talking_to(&self, player: Id) -> Option<Id> {
        self.play.talks.get(&player).map(|talk| talk.speaker)
    }

    /// How much a character likes another.
    pub fn disposition(&self, of: Id, toward: Id) -> Option<Amount> {
        self.survey.state.amount(of, Slot::Keyed(Kind::LIKING, Key::Thing(toward.who())))
    }

    /// What a player can ask its speaker, in the order written.
    pub fn topics(&self, player: Id) -> Vec<Topic> {
        self.offered(player, 0..self.book.topics.len() as u32).collect()
    }

    /// The best of those that match what the player has typed.
    pub fn search(&self, player: Id, query: &str, most: usize) -> Vec<Topic> {
        let found = self.book.index(self.play.language).find(query);
        self.offered(player, found).take(most).collect()
    }

    fn offered(
        &self,
        player: Id,
        topics: impl IntoIterator<Item = u32>,
    ) -> impl Iterator<Item = Topic> {
        let talk = self.play.talks.get(&player);
        let is_open = move |&at: &u32| {
            talk.is_some_and(|talk| {
                let generated = self.book.topics[at as usize].generated;
                self.knows(player, at)
                    && (generated.is_some_and(|it| self.can_tell(it, talk.speaker, player))
                        || self.answer(player, talk.speaker, at).is_some())
            })
        };
        topics.into_iter().filter(is_open).map(|at| Topic {
            id: self.book.glossary.topics.get(at).clone(),
            title: self.book.title(at, self.play.language),
            kind: self.book.topics[at as usize].kind,
        })
    }

    fn knows(&self, player: Id, topic: u32) -> bool {
        !self.book.topics[topic as usize].is_hidden || self.play.learned.contains(&(player, topic))
    }

    /// The rank of the written answer that a speaker would now give a player.
    pub fn rank_of_answer(&self, player: Id, speaker: Id, topic: u32) -> Option<u32> {
        // A random condition draws the same for the list of topics as for the asking.
        let turn = self.play.talks.get(&player).map_or(0, |talk| talk.run);
        let dice = Dice::new(self.survey.state.seed, topic.into(), turn.into(), Purpose::Story);
        let scene = self.scene(Roles::between(speaker, player), &dice);
        self.book.topics[topic as usize].answers.rank(&scene)
    }

    fn answer(&self, player: Id, speaker: Id, topic: u32) -> Option<&Answer> {
        let rank = self.rank_of_answer(player, speaker, topic)?;
        self.book.topics[topic as usize].answers.all.get(rank as usize)
    }

    /// The script for a greeting, a reply or the like.
    pub(crate) fn occasion(&self, key: &str, roles: Roles) -> Option<u32> {
        let state = self.survey.state;
        let who = roles.me?.to_bits() ^ u64::from(self.play.last_run) << 32;
        let dice = Dice::new(state.seed, who, state.tick, Purpose::Story);
        self.book.occasions.get(key)?.choose(&self.scene(roles, &dice)).map(|answer| answer.script)
    }

    /// How many cells lie between a character and the nearest part of a thing on its map.
    pub(crate) fn gap(&self, who: Id, thing: Id) -> Option<f64> {
        let (here, there) = self.survey.place_of(who).zip(self.survey.place_of(thing))?;
        let nearest = self.survey.state.site(thing).map_or(there.point, |site| {
            let (cell, area) = (here.point.cell(), site.area);
            townsfolk_nav::Cell::new(
                cell.x.clamp(area.min.x, area.max.x),
                cell.y.clamp(area.min.y, area.max.y),
            )
            .centre()
        });
        (here.map == there.map).then(|| distance(here.point, nearest))
    }

    /// Whether a thing is free to talk, or to take a gift.
    pub(crate) fn may_address(&self, player: Id, speaker: Id) -> Result<(), Failure> {
        let scene_of = |who| {
            self.play.runs.get(self.play.borrowed.get(who)?).filter(|run| run.sort == Sort::Scene)
        };
        match [speaker, player].iter().find(|who| scene_of(who).is_some()) {
            _ if player == speaker => Err(refused("it takes two")),
            Some(&who) => Err(refused(format!("{} is busy", self.survey.state.label(who)))),
            None => Ok(()),
        }
    }

    fn talk(&self, player: Id) -> Result<&Talk, Refusal> {
        let alone = || {
            mistake(format!("{} is talking with nobody", self.survey.state.label(player))).into()
        };
        self.play.talks.get(&player).ok_or_else(alone)
    }

    /// Refuses to go on while the latest answer waits on a question.
    fn is_free(&self, talk: &Talk) -> Result<(), Failure> {
        match self.play.runs.get(&talk.run).is_some_and(|run| self.book.is_asking(run)) {
            true => Err(refused(format!(
                "{} waits for an answer",
                self.survey.state.label(talk.speaker)
            ))),
            false => Ok(()),
        }
    }
}

impl Stage<'_, '_, '_> {
    /// Begins a conversation, unless the speaker has a refusal. Returns the script that it says.
    pub fn talk(&mut self, player: Id, speaker: Id) -> Result<u32, Refusal> {
        self.view().may_address(player, speaker)?;
        self.break_off(player);
        let (view, roles) = (self.view(), Roles::between(speaker, player));
        if let Some(refusal) = view.occasion("refusal", roles) {
            return self.reply(refusal, roles, Slots::new());
        }
        let is_near = view.gap(player, speaker).is_some_and(|gap| gap <= self.book.settings.reach);
        let check = is_near.then(|| self.now() + self.second());
        let order = view
            .is_character(speaker)
            .then(|| self.hold(speaker, TALKING, Some(player)))
            .transpose()?;
        self.play.talks.insert(player, Talk { speaker, order, run: 0, news_told: 0, check });
        self.wake_at(Alarm::Talk(player.index()), check);
        self.post(Some(player), StoryEvent::talk_began(speaker));
        let (key, slots) = self.plead(speaker, player).unwrap_or(("greeting", Slots::new()));
        self.reply_for(key, roles, slots)
    }

    /// Asks the speaker about a topic. What is left of its last answer is skipped.
    pub fn ask(&mut self, player: Id, topic: &str) -> Result<u32, Refusal> {
        let view = self.view();
        let topic = current("topic", &self.book.glossary.topics, topic, &self.state().words)?;
        view.is_free(view.talk(player)?)?;
        let before = *view.talk(player)?;
        self.hurry(before.run);
        let (view, roles) = (self.view(), Roles::between(before.speaker, player));
        // The rest of that answer may itself have asked something, or said goodbye.
        if view.talk(player).is_err() || view.is_free(&before).is_err() {
            self.take_turns();
            return Ok(before.run);
        }
        let generated = self.book.topics[topic as usize]
            .generated
            .filter(|&it| view.can_tell(it, before.speaker, player));
        match (view.knows(player, topic), view.answer(player, before.speaker, topic), generated) {
            (true, Some(answer), _) => self.reply(answer.script, roles, Slots::new()),
            (true, None, Some(generated)) => {
                let (key, slots) = view.tell(generated, before.speaker, player);
                let is_news = u32::from(matches!(generated, crate::generated::Generated::News));
                self.play
                    .talks
                    .entry(player)
                    .and_modify(|talk| talk.news_told = talk.news_told.wrapping_add(is_news));
                self.reply_for(&format!("reply {key}"), roles, slots)
            }
            _ => self.reply_for("reply unknown topic", roles, Slots::new()),
        }
    }

    /// Offers an item, in a conversation or outside one.
    pub fn give(&mut self, player: Id, to: Id, item: &str) -> Result<u32, Refusal> {
        let (view, roles, items) =
            (self.view(), Roles::between(to, player), &self.state().words.items);
        let item = items.resolve("item", item, 0..0)?;
        let name = items.get(item).to_string();
        view.may_address(player, to)?;
        let talk = self.play.talks.get(&player).filter(|talk| talk.speaker == to).copied();
        talk.as_ref().map(|talk| view.is_free(talk)).transpose()?;
        if self.state().amount(player, Slot::Keyed(Kind::BAG, Key::Item(item))) < Some(Amount::ONE)
        {
            return Err(Failure::new(FailureKind::Missing, format!("{name} to give")).into());
        }
        let (key, slots) = match self.offer(to, player, item)? {
            Some((key, slots)) => (key.into(), slots),
            None => {
                self.exchange(roles, (1, item), None)?;
                let written = format!("gift {}", fold(&name));
                let key = if self.view().occasion(&written, roles).is_some() {
                    written
                } else {
                    "reply gift".into()
                };
                (key, slots([("item", name)]))
            }
        };
        talk.into_iter().for_each(|talk| self.cut_short(talk.run));
        self.reply_for(&key, roles, slots)
    }

    /// Moves items from the player to `self`, and maybe makes a reward, whole or not at all.
    pub(crate) fn exchange(
        &mut self,
        roles: Roles,
        given: (u32, u32),
        reward: Option<(u32, u32)>,
    ) -> Result<(), Failure> {
        let changes = [
            (roles.player, "target", "-=", Some(given)),
            (roles.me, "self", "+=", Some(given)),
            (roles.player, "target", "+=", reward),
        ];
        let words = &self.state().words;
        let effect = |(_, who, sign, what): (_, &str, &str, Option<(u32, u32)>)| {
            what.map(|(count, item)| {
                format!("{who}.bag[{}] {sign} {count}", fold(words.items.get(item)))
            })
        };
        let effects: Vec<_> = changes.into_iter().filter_map(effect).collect();
        let then = words.effects(&effects.join("; ")).map_err(|it| refused(it.message))?;
        self.apply(&Rule { then, ..Rule::default() }, roles, &self.view().still_dice())
    }

    fn reply_for(&mut self, key: &str, roles: Roles, slots: Slots) -> Result<u32, Refusal> {
        let script = self
            .view()
            .occasion(key, roles)
            .ok_or_else(|| refused(format!("there is no `{key}`")))?;
        self.reply(script, roles, slots)
    }

    fn reply(&mut self, script: u32, roles: Roles, slots: Slots) -> Result<u32, Refusal> {
        let is_talking = roles.player.and_then(|player| self.view().talking_to(player)) == roles.me;
        let is_aside = |run: &&crate::play::Run| run.sort == Sort::Aside && run.roles == roles;
        if let Some(earlier) = self.play.runs.values().find(is_aside) {
            self.cut_short(earlier.number);
        }
        let run = self.new_run(
            script,
            if is_talking { Sort::Answer } else { Sort::Aside },
            roles,
            slots,
        )?;
        let number = run.number;
        if let Some(talk) =
            roles.player.filter(|_| is_talking).and_then(|player| self.play.talks.get_mut(&player))
        {
            talk.run = number;
        }
        self.go_on(run, crate::runs::Pace::Live);
        self.take_turns();
        Ok(number)
    }

    /// Ends a player's conversation, if it has one.
    pub fn leave(&mut self, player: Id) {
        self.break_off(player);
        self.take_turns();
    }

    fn break_off(&mut self, player: Id) {
        if let Some(talk) = self.play.talks.get(&player) {
            self.cut_short(talk.run);
            self.end_talk(player);
        }
    }

    /// Applies the rest of an answer, as far as it goes without the player.
    fn cut_short(&mut self, run: u32) {
        self.hurry(run);
        self.abort(run, Outcome::Cancelled);
    }

    /// Ends a conversation, and leaves its latest answer to finish.
    pub(crate) fn end_talk(&mut self, player: Id) {
        let Some(talk) = self.play.talks.remove(&player) else { return };
        talk.order.into_iter().for_each(|order| _ = self.cast.cancel(talk.speaker, Some(order)));
        self.wake_at(Alarm::Talk(player.index()), None);
        self.post(Some(player), StoryEvent::talk_ended(talk.speaker));
    }

    pub(crate) fn end_talks_of(&mut self, who: Id) {
        let theirs =
            self.play.talks.iter().filter(|(player, talk)| [**player, talk.speaker].contains(&who));
        theirs
            .map(|(&player, _)| player)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|player| self.break_off(player));
    }

    /// Ends the conversation of a player who has walked off.
    pub(crate) fn check_talk(&mut self, index: usize) {
        let (now, next) = (self.now(), self.now() + self.second());
        let Some(player) = self.state().at_index(index) else { return };
        let Some(talk) =
            self.play.talks.get(&player).filter(|talk| talk.check.is_some_and(|at| at <= now))
        else {
            return;
        };
        if self
            .view()
            .gap(player, talk.speaker)
            .is_some_and(|gap| gap <= 2.0 * self.book.settings.reach)
        {
            self.play.talks.entry(player).and_modify(|talk| talk.check = Some(next));
            self.wake_at(Alarm::Talk(index), Some(next));
        } else {
            self.break_off(player);
        }
    }

    /// The first tick from this on at which a character may remark: one in each period, drawn from the seed.
    fn beat(&self, who: Id, from: u64) -> u64 {
        let every = self.book.settings.remark_every;
        let within = |period: u64| {
            period * every
                + Dice::new(!self.state().seed, who.to_bits(), period, Purpose::Story).below(every)
        };
        Some(within(from / every))
            .filter(|&tick| tick >= from)
            .unwrap_or_else(|| within(from / every + 1))
    }

    pub(crate) fn plan_remark(&mut self, who: Id) {
        let has_remarks =
            self.book.occasions.get("remark").is_some_and(|all| all.are_for(who, self.state()));
        if has_remarks && self.view().is_character(who) {
            self.wake_at(Alarm::Remark(who.index()), Some(self.beat(who, self.now() + 1)));
        }
    }

    pub(crate) fn remark(&mut self, index: usize) {
        let is_due = self.play.wakes.get(&Alarm::Remark(index).timer()) == Some(&self.now());
        let Some(who) = self.state().at_index(index).filter(|_| is_due) else { return };
        self.plan_remark(who);
        let view = self.view();
        let is_talking = self.play.talks.values().any(|talk| talk.speaker == who);
        if is_talking
            || self.play.borrowed.contains_key(&who)
            || view.players().any(|player| player == who)
        {
            return;
        }
        let player =
            view.players().find(|&player| view.gap(who, player).is_some_and(|gap| gap <= EARSHOT));
        let roles = Roles { me: Some(who), player };
        if let Some(script) = view.occasion("remark", roles) {
            _ = self.begin(script, Sort::Remark, roles, Slots::new());
        }
    }
}
