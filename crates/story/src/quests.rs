//! Quests: their stages, the journal, and the givers of one-line quests.
//!
//! A quest's stage is a global bin keyed by the player, so any rule can read it and wait for it.

use std::sync::Arc;

use townsfolk_lang::{Amount, Key, Mistake, Names, Report, Slot, Vocabulary, split_at_word};
use townsfolk_store::{Failure, Id, StoryEvent};

use crate::{
    Outline, Stage, View,
    heading::{Cue, Whom},
    play::{Alarm, Roles, Run, Slots, Sort, slots},
    prose::{counted, find_singular},
    script::Compiler,
    source::{Head, Passage, identifier, mistake, plain},
    template::{Filler, TextId},
};

pub(crate) struct Quest {
    pub name: Arc<str>,
    /// Its keyed bin: 0 before it begins, and then the stage, counting from 1.
    pub bin: u32,
    pub stages: Vec<QuestStage>,
    stage_names: Names,
    /// What makes it a one-line quest.
    pub terms: Option<Terms>,
}

#[derive(Default)]
pub(crate) struct QuestStage {
    pub is_ending: bool,
    /// What brings it about with no script's help.
    pub cue: Option<Cue>,
    pub journal: Option<TextId>,
    pub script: Option<u32>,
}

/// A one-line quest as it is written: `Fox wants a cherry and gives a golden leaf`.
#[derive(Default)]
pub(crate) struct Errand {
    pub who: Option<String>,
    pub wants: Option<(u32, String)>,
    pub gives: Option<(u32, String)>,
}

/// The same, resolved. An item comes after its count.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    who: Option<Whom>,
    pub wants: Option<(u32, u32)>,
    gives: Option<(u32, u32)>,
}

/// What one giver asks.
pub(crate) struct Request {
    quest: usize,
    pub wants: (u32, u32),
    gives: Option<(u32, u32)>,
}

/// The stages of a one-line quest, and their entries in the journal.
pub(crate) const ERRAND_STAGES: [(&str, &str); 2] =
    [("asked", "{Who} wants: {amount} {item}."), ("done", "{Who} got: {amount} {item}.")];
const ASKED: usize = 0;
const DONE: usize = 1;

/// A stage that a player has reached.
#[derive(Clone)]
pub(crate) struct Milestone {
    pub stage: usize,
    pub tick: u64,
    /// Who brought it about.
    pub giver: Option<Id>,
    pub slots: Slots,
}

/// A quest that a player has begun.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuestLog {
    /// Its name. It is the same in every language.
    pub quest: Arc<str>,
    /// What to show.
    pub title: String,
    /// The name of the stage that it is at.
    pub stage: Arc<str>,
    /// Whether that is an ending.
    pub done: bool,
    /// Its journal, oldest first.
    pub entries: Vec<JournalEntry>,
}

/// One entry of a journal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct JournalEntry {
    /// When it was made.
    pub tick: u64,
    /// The words.
    pub text: String,
}

impl Errand {
    pub fn parse(text: &str) -> Result<Self, Mistake> {
        let text = text.trim_end_matches('.');
        let (rest, gives) = split_at_word(text, "gives");
        let (who, wants) = split_at_word(rest, "wants");
        let tidy = |text: &str| {
            let text =
                text.trim_end_matches(" for it").trim_end_matches(" and").trim_end_matches(',');
            Some(counted(text)).filter(|(count, name)| *count > 0 && !name.is_empty())
        };
        let errand = Self {
            who: Some(who.into()).filter(|_| !who.is_empty()),
            wants: wants.and_then(tidy),
            gives: gives.and_then(tidy),
        };
        match (
            wants.is_some() == errand.wants.is_some(),
            gives.is_some() == errand.gives.is_some(),
            wants.or(gives),
        ) {
            (true, true, Some(_)) => Ok(errand),
            _ => Err(mistake("this is not a one-line quest")
                .help("write `quest NAME: Fox wants a cherry and gives a golden leaf`")),
        }
    }
}

/// A count and an item.
pub(crate) fn goods(
    (count, name): &(u32, String),
    words: &Vocabulary,
) -> Result<(u32, u32), Mistake> {
    let item = find_singular(&words.items, name)
        .map_or_else(|| words.items.resolve("item", name, 0..0), Ok)?;
    Ok((*count, item))
}

impl Quest {
    /// Every quest with the names of its stages, so that any line can name them.
    pub fn outline_all(outline: &Outline, words: &Vocabulary, report: &mut Report) -> Vec<Self> {
        let mut quests: Vec<Self> = Vec::new();
        for passage in &outline.passages {
            let result = match (passage.head, quests.last_mut()) {
                (Head::Quest, _) => Self::outline(passage, words).and_then(|quest| {
                    let is_new = quests.iter().all(|other| other.bin != quest.bin);
                    is_new.then(|| quests.push(quest)).ok_or_else(|| {
                        mistake(format!("there is another quest `{}`", passage.title))
                    })
                }),
                (Head::Stage | Head::Ending, Some(quest)) if quest.terms.is_none() => quest
                    .add_stage(
                        split_at_word(&passage.title, "when").0,
                        passage.head == Head::Ending,
                    ),
                (Head::Stage | Head::Ending, _) => {
                    Err(mistake("this belongs under a heading `quest NAME`, with no colon"))
                }
                _ => Ok(()),
            };
            passage.heading.check(result, report);
        }
        quests
    }

    fn outline(passage: &Passage, words: &Vocabulary) -> Result<Self, Mistake> {
        let name = identifier(&passage.title);
        let bin = words.keyed.find(&name).filter(|_| name.starts_with(char::is_alphabetic));
        let bin = bin.ok_or_else(|| mistake("a quest needs a name that starts with a letter"))?;
        if !passage.body.is_empty() {
            return Err(mistake("a quest has no lines of its own")
                .help("put them under a `stage` or an `ending`"));
        }
        let mut quest = Self {
            name: (*passage.title).into(),
            bin,
            stages: Vec::new(),
            stage_names: Names::default(),
            terms: None,
        };
        let errand = passage.inline.as_deref().map(Errand::parse).transpose()?;
        if let Some(Errand { who, wants, gives }) =
            errand.or(passage.is_built_in.then(Errand::default))
        {
            let [wants, gives] =
                [wants, gives].map(|it| it.map(|it| goods(&it, words)).transpose());
            let who = who.map(|who| Whom::parse(&who, words)).transpose()?;
            if who.is_some() && wants.as_ref().is_ok_and(Option::is_none) {
                return Err(mistake("say what is wanted, as in `Fox wants a cherry`"));
            }
            quest.terms = Some(Terms { who, wants: wants?, gives: gives? });
            ERRAND_STAGES
                .iter()
                .try_for_each(|stage| quest.add_stage(stage.0, stage.0 == "done"))?;
        }
        Ok(quest)
    }

    fn add_stage(&mut self, name: &str, is_ending: bool) -> Result<(), Mistake> {
        if name.is_empty() {
            return Err(mistake("this needs a name"));
        }
        self.stage_names
            .add(name)
            .ok_or_else(|| mistake(format!("this quest has another stage `{name}`")))?;
        self.stages.push(QuestStage { is_ending, ..QuestStage::default() });
        Ok(())
    }

    pub fn stage(&self, name: &str) -> Option<usize> {
        self.stage_names.find(name).map(|at| at as usize)
    }

    pub fn stage_name(&self, stage: usize) -> &Arc<str> {
        self.stage_names.get(stage as u32)
    }

    pub fn resolve(&self, name: &str) -> Result<usize, Mistake> {
        self.stage_names.resolve("stage", name, 0..0).map(|at| at as usize)
    }

    /// `QUEST is WORD`, in the rule language.
    pub fn test(&self, word: &str) -> Result<String, Mistake> {
        let bin = format!("global.{}[target]", identifier(&self.name));
        let any = |is_ending: bool| {
            let stages = (1..).zip(&self.stages).filter(|(_, stage)| stage.is_ending == is_ending);
            stages
                .map(|(number, _)| format!("{bin} == {number}"))
                .reduce(|a, b| format!("{a} or {b}"))
        };
        Ok(match (self.stage(word), &*word.to_lowercase()) {
            (Some(stage), _) => format!("{bin} == {}", stage + 1),
            (_, "new") => format!("{bin} == 0"),
            (_, "started") => format!("{bin} > 0"),
            (_, state @ ("active" | "done")) => {
                format!("({})", any(state == "done").unwrap_or("false".into()))
            }
            _ => {
                let known = self.stage_names.iter().chain(["new", "started", "active", "done"]);
                return Err(Mistake::unknown("stage", word, known, 0..0));
            }
        })
    }

    /// `stage NAME when CONDITION: JOURNAL`, without its script.
    pub fn compile_stage(
        &self,
        passage: &Passage,
        compiler: &mut Compiler<'_>,
        report: &mut Report,
    ) -> Option<(usize, QuestStage)> {
        let (name, when) = split_at_word(&passage.title, "when");
        let cue =
            when.map(|when| Cue::of_rule(&compiler.lexicon.rule(when)?, compiler.lexicon.words));
        let cue = passage.heading.check(cue.transpose(), report)?;
        let journal = passage.inline.as_ref().map(|text| compiler.text(text, "journal"));
        let journal = passage.heading.check(journal.transpose(), report)?;
        Some((
            self.stage(name)?,
            QuestStage { is_ending: passage.head == Head::Ending, cue, journal, script: None },
        ))
    }

    fn slot(&self, player: Id) -> Slot {
        Slot::Keyed(self.bin, Key::Thing(player.who()))
    }
}

impl View<'_> {
    /// The stage at which a player is.
    pub(crate) fn stage_of(&self, player: Id, quest: usize) -> Option<usize> {
        let (state, quest) = (self.survey.state, &self.book.quests[quest]);
        let number =
            usize::try_from(state.amount(state.global(), quest.slot(player))?.floor()).ok()?;
        number.checked_sub(1).filter(|&stage| stage < quest.stages.len())
    }

    /// The quests that a player has begun, oldest first.
    pub fn journal(&self, player: Id) -> Vec<QuestLog> {
        let own = self.play.journals.range((player, 0)..=(player, usize::MAX));
        let mut own: Vec<_> = own.map(|(&(_, at), milestones)| (at, milestones)).collect();
        own.sort_by_key(|(_, milestones)| milestones.first().map(|first| first.tick));
        let log = |(at, milestones): (usize, &Vec<Milestone>)| {
            let (quest, stage, language) =
                (&self.book.quests[at], self.stage_of(player, at)?, self.play.language);
            let entry = |Milestone { stage, tick, giver, slots }: &Milestone| {
                let roles = Roles { me: *giver, player: Some(player) };
                let run = &Run { roles, seed: *tick, slots: slots.clone(), ..Run::default() };
                let text = Filler { view: *self, run, speaker: None, language }
                    .text(quest.stages[*stage].journal?);
                Some(JournalEntry { tick: *tick, text })
            };
            Some(QuestLog {
                quest: quest.name.clone(),
                title: self.book.word("quest", &quest.name, language),
                stage: quest.stage_name(stage).clone(),
                done: quest.stages[stage].is_ending,
                entries: milestones.iter().filter_map(entry).collect(),
            })
        };
        own.into_iter().filter_map(log).collect()
    }

    /// What a thing asks, if it is the giver of a one-line quest.
    pub(crate) fn errand(&self, giver: Id) -> Option<Request> {
        let (state, named) =
            (self.survey.state, self.property(giver, "interactive").map(identifier));
        let named = named
            .filter(|name| self.book.quests.iter().any(|quest| identifier(&quest.name) == *name));
        let is_theirs = |quest: &Quest| match &named {
            Some(name) => quest.terms.is_some() && identifier(&quest.name) == *name,
            None => quest
                .terms
                .and_then(|terms| terms.who)
                .is_some_and(|who| who.includes(giver, state)),
        };
        let quest = self.book.quests.iter().position(is_theirs)?;
        let terms = self.book.quests[quest].terms?;
        let own = |key| goods(&counted(&plain(self.property(giver, key)?)), &state.words).ok();
        Some(Request {
            quest,
            wants: own("item").or(terms.wants)?,
            gives: own("reward").or(terms.gives),
        })
    }

    fn errand_slots(&self, giver: Id, request: &Request) -> Slots {
        let item = |item: u32| self.survey.state.words.items.get(item).replace('_', " ");
        let reward = request.gives.map(|gives| item(gives.1)).unwrap_or_default();
        let (count, wanted) = request.wants;
        slots([
            ("who", self.name_of(giver)),
            ("amount", count.to_string()),
            ("item", item(wanted)),
            ("reward", reward),
        ])
    }
}

impl Stage<'_, '_, '_> {
    /// Moves a player's quest to a stage, and plays that stage's script.
    pub fn advance(&mut self, player: Id, quest: &str, stage: &str) -> Result<(), crate::Refusal> {
        let quests = &self.book.quests;
        let at = quests.iter().position(|it| identifier(&it.name) == identifier(quest));
        let at = at.ok_or_else(|| {
            Mistake::unknown("quest", quest, quests.iter().map(|it| &*it.name), 0..0)
        })?;
        self.reach_stage(player, at, quests[at].resolve(stage)?);
        self.take_turns();
        Ok(())
    }

    pub(crate) fn reach_stage(&mut self, player: Id, quest: usize, stage: usize) {
        if let Some(script) = self.enter_stage(player, quest, stage, None) {
            _ = self.begin(
                script,
                Sort::Scene,
                Roles { me: None, player: Some(player) },
                Slots::new(),
            );
        }
    }

    /// Returns the script to play. A stage is reached only once, and none after an ending.
    pub(crate) fn enter_stage(
        &mut self,
        player: Id,
        quest: usize,
        stage: usize,
        giver: Option<Id>,
    ) -> Option<u32> {
        let stages = &self.book.quests[quest].stages;
        let is_over = self.view().stage_of(player, quest).is_some_and(|at| stages[at].is_ending);
        if is_over || self.has_reached(player, quest, stage) || !self.state().is_alive(player) {
            return None;
        }
        self.record(
            player,
            quest,
            Milestone { stage, tick: self.now(), giver, slots: Slots::new() },
        );
        self.set_stage(player, quest, Some(stage));
        stages[stage].script.filter(|&script| self.book.scripts[script as usize].steps.len() > 1)
    }

    fn has_reached(&self, player: Id, quest: usize, stage: usize) -> bool {
        self.play
            .journals
            .get(&(player, quest))
            .is_some_and(|all| all.iter().any(|it| it.stage == stage))
    }

    fn record(&mut self, player: Id, at: usize, milestone: Milestone) {
        let (quest, stage) = (&self.book.quests[at], milestone.stage);
        self.play.journals.entry((player, at)).or_default().push(milestone);
        let event = StoryEvent::quest(
            quest.name.clone(),
            quest.stage_name(stage).clone(),
            quest.stages[stage].is_ending,
        );
        self.post(Some(player), event);
    }

    pub(crate) fn set_stage(&mut self, player: Id, quest: usize, stage: Option<usize>) {
        let number =
            Amount::from_whole(stage.map_or(0, |stage| stage as i64 + 1)).unwrap_or_default();
        let state = &mut *self.cast.bodies.state;
        state.set_amount(state.global(), self.book.quests[quest].slot(player), number);
        self.ring(Alarm::Quest(quest));
    }

    /// Watches the conditions of the stages that can come next, and returns those that are met.
    pub(crate) fn watch_quest(&mut self, at: usize) -> Vec<(Id, usize, usize)> {
        let Some(quest) =
            self.book.quests.get(at).filter(|it| it.stages.iter().any(|stage| stage.cue.is_some()))
        else {
            return Vec::new();
        };
        let (mut lookout, view) = (self.lookout(Alarm::Quest(at)), self.view());
        let begun = self.play.journals.keys().filter(|key| key.1 == at).map(|key| key.0);
        let players: std::collections::BTreeSet<_> = begun.chain(view.players()).collect();
        let met = |player: Id| {
            let now = view.stage_of(player, at);
            let next = now.map_or(0, |stage| stage + 1);
            let is_open = |&(stage, it): &(usize, &QuestStage)| {
                now.is_none_or(|now| !quest.stages[now].is_ending)
                    && (stage == next || it.is_ending && now.is_some())
                    && !self.has_reached(player, at, stage)
            };
            let roles = Roles { me: None, player: Some(player) };
            let mut is_met = |cue: &Cue| lookout.look(&view, &cue.condition, None, roles).is_met;
            let mut open = quest.stages.iter().enumerate().filter(is_open);
            open.find(|(_, stage)| stage.cue.as_ref().is_some_and(&mut is_met))
                .map(|(stage, _)| (player, at, stage))
        };
        let met = players.into_iter().filter_map(met).collect();
        self.keep_watch(Alarm::Quest(at), lookout);
        met
    }

    /// What a giver says in place of a greeting.
    pub(crate) fn plead(&mut self, giver: Id, player: Id) -> Option<(&'static str, Slots)> {
        let request = self.view().errand(giver)?;
        let slots = self.view().errand_slots(giver, &request);
        if self.play.satisfied.contains(&giver) {
            return Some(("reply satisfied", slots));
        }
        self.note_errand(giver, player, &request, ASKED);
        Some((if request.wants.0 > 1 { "reply wants several" } else { "reply wants" }, slots))
    }

    /// Offers a giver an item, and returns its reply.
    pub(crate) fn offer(
        &mut self,
        giver: Id,
        player: Id,
        item: u32,
    ) -> Result<Option<(&'static str, Slots)>, Failure> {
        let Some(request) = self.view().errand(giver) else { return Ok(None) };
        let (count, wanted) = request.wants;
        let held =
            self.state().amount(player, Slot::Keyed(townsfolk_store::Kind::BAG, Key::Item(wanted)));
        if self.play.satisfied.contains(&giver)
            || item != wanted
            || held < Amount::from_whole(count.into())
        {
            let declined = |(key, slots)| {
                (
                    if key != "reply satisfied" && item != wanted { "reply declines" } else { key },
                    slots,
                )
            };
            return Ok(self.plead(giver, player).map(declined));
        }
        self.exchange(Roles::between(giver, player), request.wants, request.gives)?;
        self.play.satisfied.insert(giver);
        self.note_errand(giver, player, &request, DONE);
        let key =
            if request.gives.is_some() { "reply thanks" } else { "reply thanks with nothing" };
        Ok(Some((key, self.view().errand_slots(giver, &request))))
    }

    /// A quest that has several givers is done while none that the player has met still waits.
    fn note_errand(&mut self, giver: Id, player: Id, request: &Request, stage: usize) {
        let entries = |stage: &Self| {
            stage.play.journals.get(&(player, request.quest)).cloned().unwrap_or_default()
        };
        if entries(self).iter().all(|it| (it.giver, it.stage) != (Some(giver), stage)) {
            let slots = self.view().errand_slots(giver, request);
            self.record(
                player,
                request.quest,
                Milestone { stage, tick: self.now(), giver: Some(giver), slots },
            );
        }
        let waits =
            |giver: Id| self.state().is_alive(giver) && !self.play.satisfied.contains(&giver);
        let is_open = entries(self).iter().filter_map(|it| it.giver).any(waits);
        self.set_stage(player, request.quest, Some(if is_open { ASKED } else { DONE }));
    }
}

/// The singular of an item that is only ever named in the plural, as in `3 cherries`.
pub(crate) fn singular((count, name): &(u32, String)) -> String {
    let endings = [
        ("ies", "y"),
        ("aves", "af"),
        ("shes", "sh"),
        ("ches", "ch"),
        ("xes", "x"),
        ("ss", "ss"),
        ("s", ""),
    ];
    let stem =
        endings.iter().find_map(|(end, stem)| Some(format!("{}{stem}", name.strip_suffix(end)?)));
    stem.filter(|_| *count > 1).unwrap_or(name.clone())
}
