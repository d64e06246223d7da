//! The story's part of a save. It names scripts, topics and quests, so that it outlives edits.
//!
//! A script goes on at its line. If that is gone or reworded, it goes on after the nearest line
//! before it that is still there. If none of the last eight is, it ends.

use serde::{Deserialize, Serialize};
use townsfolk_store::{Damaged, Id, Outcome, State};

use crate::{
    Book, Play, Stage,
    play::{Frame, Roles, Run, Slots, Sort, Talk, Task, Wait},
    quests::Milestone,
    runs::DEEPEST,
    script::{Op, Script},
    source::identifier,
};

/// How many lines before its own a script remembers.
const EARLIER_LINES: usize = 8;

/// Format 1. The fields of these types, and their order, are the bytes on disk.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct SavedPlay {
    last_run: u32,
    runs: Vec<SavedRun>,
    talks: Vec<SavedTalk>,
    learned: Vec<(Id, String)>,
    texts: Vec<(Option<Id>, String, String)>,
    variants: Vec<(Option<Id>, String, u32)>,
    triggers: Vec<SavedLatch>,
    journals: Vec<(Id, String, Option<String>, Vec<SavedMilestone>)>,
    satisfied: Vec<Id>,
    properties: Vec<(Id, Vec<(String, String)>)>,
    /// What tripwires have caught and nobody has looked at: for what, who, where and when.
    trips: Vec<(SavedWatcher, Id, Id, u64)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedRun {
    number: u32,
    sort: u8,
    roles: [Option<Id>; 2],
    seed: u64,
    draws: u64,
    shown: u64,
    slots: Slots,
    frames: Vec<SavedFrame>,
    /// The sort of wait, its tick, and the options on offer.
    wait: (u8, Option<u64>, Vec<u32>),
    actors: Vec<(Id, u64)>,
    tasks: Vec<SavedTask>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedFrame {
    script: String,
    digest: u64,
    /// The key of its line, and then of those before it.
    keys: Vec<u64>,
    rounds: Vec<(u64, u32)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedTask {
    who: Id,
    order: u64,
    step: String,
    target: Option<Id>,
    is_awaited: bool,
    stalled: Option<u64>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedTalk {
    player: Id,
    speaker: Id,
    order: Option<u64>,
    run: u32,
    news_told: u32,
    check: Option<u64>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedLatch {
    heading: String,
    is_spent: bool,
    held: Vec<Option<Id>>,
    /// In the tick of the save.
    fired: Vec<Option<Id>>,
    echoes: u8,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedMilestone {
    stage: String,
    tick: u64,
    giver: Option<Id>,
    slots: Slots,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum SavedWatcher {
    Run(u32),
    Trigger(String),
    Quest(String),
}

const SORTS: [Sort; 4] = [Sort::Scene, Sort::Answer, Sort::Aside, Sort::Remark];

impl crate::View<'_> {
    /// The story's part of a save, unless nothing has happened.
    pub fn save(&self) -> Option<Vec<u8>> {
        use crate::play::Alarm;
        let (book, play, now) = (self.book, self.play, self.survey.state.tick);
        let script = |at: u32| book.scripts[at as usize].name.to_string();
        let latch = |(at, latch): (usize, &crate::triggers::Latch)| {
            let fired = if latch.fired_at == now { latch.fired.clone() } else { Vec::new() };
            let echoes = if latch.echoes.0 == now { latch.echoes.1 } else { 0 };
            (latch.is_spent || latch.held.len() + fired.len() > 0).then(|| SavedLatch {
                heading: script(book.triggers[at].script),
                is_spent: latch.is_spent,
                held: latch.held.clone(),
                fired,
                echoes,
            })
        };
        let journal = |(&(player, at), milestones): (&(Id, usize), &Vec<Milestone>)| {
            let stage = |stage| book.quests[at].stage_name(stage).to_string();
            let milestone = |it: &Milestone| SavedMilestone {
                stage: stage(it.stage),
                tick: it.tick,
                giver: it.giver,
                slots: it.slots.clone(),
            };
            (
                player,
                book.quests[at].name.to_string(),
                self.stage_of(player, at).map(stage),
                milestones.iter().map(milestone).collect(),
            )
        };
        let trip = |(timer, trip): (_, townsfolk_motion::Trip)| {
            let watcher = match Alarm::of(timer)? {
                Alarm::Run(number) => SavedWatcher::Run(number),
                Alarm::Trigger(at) => SavedWatcher::Trigger(script(book.triggers[at].script)),
                Alarm::Quest(at) => SavedWatcher::Quest(book.quests[at].name.to_string()),
                Alarm::Talk(_) | Alarm::Remark(_) => return None,
            };
            Some((watcher, trip.who, trip.area, trip.entered.filter(|&tick| tick > now)?))
        };
        let mut trips: Vec<_> = self.survey.trips().filter_map(trip).collect();
        trips.sort();
        trips.dedup();
        let talk = |(&player, &Talk { speaker, order, run, news_told, check })| SavedTalk {
            player,
            speaker,
            order,
            run,
            news_told,
            check,
        };
        let saved = SavedPlay {
            last_run: play.last_run,
            runs: play.runs.values().map(|run| SavedRun::of(run, book)).collect(),
            talks: play.talks.iter().map(talk).collect(),
            learned: play
                .learned
                .iter()
                .map(|&(id, topic)| (id, book.glossary.topics.get(topic).to_string()))
                .collect(),
            texts: play
                .texts
                .iter()
                .map(|((id, slot), text)| (*id, slot.clone(), text.clone()))
                .collect(),
            variants: play
                .variants
                .iter()
                .map(|(&(id, at), &last)| (id, script(at), last as u32))
                .collect(),
            triggers: play.latches.iter().enumerate().filter_map(latch).collect(),
            journals: play.journals.iter().map(journal).collect(),
            satisfied: play.satisfied.iter().copied().collect(),
            properties: play.properties.iter().map(|(&id, all)| (id, all.clone())).collect(),
            trips,
        };
        (saved != SavedPlay::default()).then(|| {
            postcard::to_stdvec(&saved).expect("plain numbers, text and lists always encode")
        })
    }
}

impl SavedRun {
    fn of(run: &Run, book: &Book) -> Self {
        let frame = |frame: &Frame| {
            let Script { name, steps, digest } = &book.scripts[frame.script as usize];
            SavedFrame {
                script: name.to_string(),
                digest: *digest,
                keys: steps[..=frame.step]
                    .iter()
                    .rev()
                    .take(1 + EARLIER_LINES)
                    .map(|step| step.key)
                    .collect(),
                rounds: frame
                    .rounds
                    .iter()
                    .map(|(&step, &begun)| (steps[step].key, begun))
                    .collect(),
            }
        };
        let task = |task: &Task| {
            let Task { who, order, step, target, is_awaited, stalled } = task.clone();
            SavedTask { who, order, step, target, is_awaited, stalled }
        };
        let (sort, offered) = match &run.wait {
            Wait::Turn => (0, &[][..]),
            Wait::Opening(_) => (1, &[][..]),
            Wait::Cue(_) => (2, &[][..]),
            Wait::Latecomer(_) => (3, &[][..]),
            Wait::Time(_) => (4, &[][..]),
            Wait::Condition => (5, &[][..]),
            Wait::Tasks(_) => (6, &[][..]),
            Wait::Prompt(_, offered) => (7, &offered[..]),
        };
        Self {
            number: run.number,
            sort: run.sort as u8,
            roles: [run.roles.me, run.roles.player],
            seed: run.seed,
            draws: run.draws,
            shown: run.shown,
            slots: run.slots.clone(),
            frames: run.frames.iter().map(frame).collect(),
            wait: (sort, run.wait.until(), offered.iter().map(|&at| at as u32).collect()),
            actors: run.actors.clone(),
            tasks: run.tasks.iter().map(task).collect(),
        }
    }

    /// The run in today's scripts, or why it cannot go on.
    fn restore(&self, book: &Book, now: u64, notes: &mut Vec<String>) -> Result<Run, String> {
        let (mut frames, mut is_moved, mut is_edited) = (Vec::new(), false, false);
        for saved in &self.frames {
            let name = &saved.script;
            let script = book
                .script_names
                .find(name)
                .ok_or_else(|| format!("the script `{name}` is gone"))?;
            let Script { steps, digest, .. } = &book.scripts[script as usize];
            let find = |key: &u64| steps.iter().position(|step| step.key == *key);
            let found =
                saved.keys.iter().enumerate().find_map(|(back, key)| Some((back > 0, find(key)?)));
            let from_start = (saved.keys.len() <= EARLIER_LINES).then_some((true, 0));
            let found = found
                .map(|(moved, at)| (moved, (at + usize::from(moved)).min(steps.len() - 1)))
                .or(from_start);
            let step;
            (is_moved, step) = found
                .ok_or_else(|| format!("the script `{name}` has lost the lines that it was at"))?;
            is_edited = *digest != saved.digest;
            if is_moved && self.wait.0 > 1 {
                notes.push(format!(
                    "the script `{name}` has lost its line, and goes on from `{}`",
                    steps[step].line
                ));
            }
            let rounds =
                saved.rounds.iter().filter_map(|(key, begun)| Some((find(key)?, *begun))).collect();
            frames.push(Frame { script, step: if self.wait.0 > 1 { step } else { 0 }, rounds });
        }
        let (tick, offered) =
            (self.wait.1.unwrap_or(now + 1), self.wait.2.iter().map(|&at| at as usize));
        let last = frames.last().ok_or("a script has no place")?;
        let wait = match (self.wait.0, &book.step(last).op) {
            (0, _) => Wait::Turn,
            (1, _) => Wait::Opening(tick),
            (2, _) => Wait::Cue(tick),
            _ if is_moved => Wait::Cue(now + 1),
            (3, _) => Wait::Latecomer(tick),
            (4, Op::Wait(_)) => Wait::Time(tick),
            (5, Op::WaitUntil(_)) => Wait::Condition,
            (6, Op::Direct(..) | Op::WaitFor(_) | Op::Return) => Wait::Tasks(tick),
            (7, Op::Say { .. } | Op::AskNumber { .. } | Op::AskText { .. }) => {
                Wait::Prompt(self.wait.1, Vec::new())
            }
            (7, Op::Choose(options, _))
                if !is_edited && offered.clone().max().is_some_and(|most| most < options.len()) =>
            {
                Wait::Prompt(None, offered.collect())
            }
            _ => Wait::Cue(now + 1),
        };
        Ok(Run { frames, wait, ..self.without_script() })
    }

    fn without_script(&self) -> Run {
        let task = |task: &SavedTask| {
            let &SavedTask { who, order, ref step, target, is_awaited, stalled } = task;
            Task { who, order, step: step.clone(), target, is_awaited, stalled }
        };
        Run {
            number: self.number,
            sort: SORTS[usize::from(self.sort)],
            roles: Roles { me: self.roles[0], player: self.roles[1] },
            seed: self.seed,
            draws: self.draws,
            shown: self.shown,
            slots: self.slots.clone(),
            actors: self.actors.clone(),
            tasks: self.tasks.iter().map(task).collect(),
            ..Run::default()
        }
    }
}

impl SavedPlay {
    /// Gives the scenes, topics, quests and stages that are gone the names that aliases have for them.
    fn rename(mut self, book: &Book, state: &State) -> Self {
        let rename = |name: &mut String, is_there: bool| {
            if let Some(new) = state.words.renamed(name).filter(|_| !is_there) {
                *name = new.into();
            }
        };
        for frame in self.runs.iter_mut().flat_map(|run| &mut run.frames) {
            let is_there = book.script_names.find(&frame.script).is_some();
            rename(&mut frame.script, is_there);
        }
        for (_, topic) in &mut self.learned {
            rename(topic, book.glossary.topics.find(topic).is_some());
        }
        let find = |name: &str| {
            book.quests.iter().find(|quest| identifier(&quest.name) == identifier(name))
        };
        for (_, name, stage, milestones) in &mut self.journals {
            rename(name, find(name).is_some());
            for stage in stage.iter_mut().chain(milestones.iter_mut().map(|it| &mut it.stage)) {
                rename(stage, find(name).is_some_and(|quest| quest.stage(stage).is_some()));
            }
        }
        self
    }

    /// Decodes the story's part of a save.
    pub fn decode(part: Option<&[u8]>, state: &State) -> Result<Self, Damaged> {
        let damaged = || Damaged("the story in this save is damaged".into());
        let saved: Self =
            part.map_or(Ok(Self::default()), postcard::from_bytes).map_err(|_| damaged())?;
        let is_sound = |run: &SavedRun| {
            usize::from(run.sort) < SORTS.len()
                && run.number < crate::play::Alarm::MOST
                && (1..=DEEPEST).contains(&run.frames.len())
                && run.tasks.iter().all(|task| task.stalled <= Some(state.tick))
        };
        (saved.last_run < crate::play::Alarm::MOST && saved.runs.iter().all(is_sound))
            .then_some(saved)
            .ok_or_else(damaged)
    }
}

impl Stage<'_, '_, '_> {
    /// Takes on a save, in a world that has been restored. `notes` tells of what had to be reset.
    pub fn restore(&mut self, saved: SavedPlay, notes: &mut Vec<String>) {
        let (book, now, saved) = (self.book, self.now(), saved.rename(self.book, self.state()));
        let latches = vec![Default::default(); book.triggers.len()];
        *self.play = Play {
            last_run: saved.last_run,
            language: self.play.language,
            latches,
            ..Play::default()
        };
        for (player, topic) in &saved.learned {
            match book.glossary.topics.find(topic) {
                Some(topic) => _ = self.play.learned.insert((*player, topic)),
                None => notes.push(format!("the learned topic `{topic}` is gone")),
            }
        }
        let triggers: std::collections::BTreeMap<_, _> =
            book.triggers.iter().enumerate().map(|(at, it)| (it.script, at)).collect();
        let trigger = |heading: &str| triggers.get(&book.script_names.find(heading)?).copied();
        for SavedLatch { heading, is_spent, held, fired, echoes } in saved.triggers {
            match trigger(&heading).map(|at| &mut self.play.latches[at]) {
                Some(latch) => {
                    latch.echoes = (now, echoes);
                    (latch.is_spent, latch.held, latch.fired, latch.fired_at) =
                        (is_spent, held, fired, now)
                }
                None => notes.push(format!("the trigger `{heading}`, which had fired, is gone")),
            }
        }
        let quest = |name: &str| {
            book.quests.iter().position(|quest| identifier(&quest.name) == identifier(name))
        };
        for (player, name, stage, milestones) in saved.journals {
            match quest(&name) {
                Some(at) => self.restore_journal(player, at, stage, milestones, notes),
                None => notes.push(format!("the quest `{name}` is gone")),
            }
        }
        let variant = |(id, script, last): (_, String, u32)| {
            Some(((id, book.script_names.find(&script)?), last as usize))
        };
        self.play.variants = saved.variants.into_iter().filter_map(variant).collect();
        self.play.texts =
            saved.texts.into_iter().map(|(id, slot, text)| ((id, slot), text)).collect();
        self.play.satisfied = saved.satisfied.into_iter().collect();
        self.play.properties = saved.properties.into_iter().collect();
        for SavedTalk { player, speaker, order, run, news_told, check } in saved.talks {
            self.play.talks.insert(player, Talk { speaker, order, run, news_told, check });
            if !self.state().is_alive(speaker)
                || order.is_some_and(|order| self.has_lost(speaker, order))
            {
                notes
                    .push(format!("the conversation with {} is over", self.state().label(speaker)));
                self.end_talk(player);
            }
        }
        saved.runs.iter().for_each(|run| self.restore_run(run, notes));
        let holders =
            self.play.journals.keys().map(|key| key.0).chain(self.play.talks.keys().copied());
        let holders: Vec<_> = holders
            .chain(self.play.properties.keys().copied())
            .filter(|&id| !self.state().is_alive(id))
            .collect();
        holders.into_iter().for_each(|id| self.take_leave(id));
        self.open();
        for (watcher, who, area, tick) in saved.trips {
            let alarm = match watcher {
                SavedWatcher::Run(number) => Some(crate::play::Alarm::Run(number)),
                SavedWatcher::Trigger(heading) => {
                    trigger(&heading).map(crate::play::Alarm::Trigger)
                }
                SavedWatcher::Quest(name) => quest(&name).map(crate::play::Alarm::Quest),
            };
            let trip = townsfolk_motion::Trip { who, area, entered: Some(tick) };
            alarm.into_iter().for_each(|alarm| self.cast.bodies.add_trip(alarm.timer(), trip));
        }
    }

    /// A quest whose stage is gone falls back to the latest one reached that is still there.
    fn restore_journal(
        &mut self,
        player: Id,
        at: usize,
        stage: Option<String>,
        saved: Vec<SavedMilestone>,
        notes: &mut Vec<String>,
    ) {
        let quest = &self.book.quests[at];
        let mut milestones = Vec::new();
        for SavedMilestone { stage, tick, giver, slots } in saved {
            match quest.stage(&stage) {
                Some(stage) => milestones.push(Milestone { stage, tick, giver, slots }),
                None => {
                    notes.push(format!("the stage `{stage}` of the quest `{}` is gone", quest.name))
                }
            }
        }
        let stage =
            stage.and_then(|name| quest.stage(&name).or(milestones.last().map(|last| last.stage)));
        if self.view().stage_of(player, at) != stage || milestones.is_empty() {
            self.set_stage(player, at, stage);
        }
        self.play.journals.extend((!milestones.is_empty()).then_some(((player, at), milestones)));
    }

    /// An order that was cancelled just before the save is still to be heard of.
    fn has_lost(&self, who: Id, order: u64) -> bool {
        !self.has_order(who, order) && !self.state().stirred.contains(&who)
    }

    fn restore_run(&mut self, saved: &SavedRun, notes: &mut Vec<String>) {
        let mut orders = saved
            .actors
            .iter()
            .copied()
            .chain(saved.tasks.iter().map(|task| (task.who, task.order)));
        let lost = orders.find(|&(who, order)| self.has_lost(who, order));
        match (saved.restore(self.book, self.now(), notes), lost) {
            (Ok(mut run), None) => {
                if matches!(run.wait, Wait::Cue(_)) {
                    for task in run.tasks.extract_if(.., |task| task.is_awaited) {
                        self.cast.cancel(task.who, Some(task.order));
                    }
                }
                self.play.borrowed.extend(run.actors.iter().map(|actor| (actor.0, run.number)));
                self.play.runs.insert(run.number, run);
            }
            (restored, _) => {
                let name = &saved.frames[0].script;
                let why = restored.err().unwrap_or_else(|| {
                    format!("an actor of the script `{name}` has lost its orders")
                });
                notes.push(format!("{why}, so it has ended"));
                self.hand_back(&mut saved.without_script(), None);
                let ended = townsfolk_store::StoryEvent::ended(
                    townsfolk_store::ScriptId::from_bits(saved.number),
                    name.as_str().into(),
                    Outcome::Cancelled,
                );
                self.post(None, ended);
            }
        }
    }
}
