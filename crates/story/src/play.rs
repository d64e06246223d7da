//! What has happened in a story, and what is going on in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use townsfolk_store::{Channel, Dice, Id, Purpose, Timer};

use crate::{properties::Properties, quests::Milestone, triggers::Latch};

/// The state of a story.
#[derive(Clone, Default)]
pub struct Play {
    pub(crate) runs: BTreeMap<u32, Run>,
    /// The number of the newest run.
    pub(crate) last_run: u32,
    /// By player.
    pub(crate) talks: BTreeMap<Id, Talk>,
    /// Each player's hidden topics.
    pub(crate) learned: BTreeSet<(Id, u32)>,
    /// What players have typed, by slot.
    pub(crate) texts: BTreeMap<(Option<Id>, String), String>,
    /// By player and script, the variant that was played last.
    pub(crate) variants: BTreeMap<(Option<Id>, u32), usize>,
    /// By trigger.
    pub(crate) latches: Vec<Latch>,
    /// By player and quest, the stages reached, oldest first.
    pub(crate) journals: BTreeMap<(Id, usize), Vec<Milestone>>,
    /// The quest givers that have what they wanted.
    pub(crate) satisfied: BTreeSet<Id>,
    /// What things have beyond their kinds'.
    pub(crate) properties: BTreeMap<Id, Properties>,

    // The rest is not saved.
    /// The run that has borrowed each actor.
    pub(crate) borrowed: BTreeMap<Id, u32>,
    /// The runs that wait for actors.
    pub(crate) queued: BTreeSet<u32>,
    /// Whether an actor has been handed back since those last tried.
    pub(crate) has_released: bool,
    /// The tick for which each timer is set.
    pub(crate) wakes: BTreeMap<Timer, u64>,
    /// The translation that is shown. It never reaches the world.
    pub language: Option<usize>,
}

/// One performance of a script.
#[derive(Clone, Default)]
pub(crate) struct Run {
    pub number: u32,
    pub sort: Sort,
    pub roles: Roles,
    pub seed: u64,
    /// How many random streams it has used.
    pub draws: u64,
    /// How many prompts it has shown.
    pub shown: u64,
    pub slots: Slots,
    /// The script, and those that it has called. Each is at the step that it waits on or does next.
    pub frames: Vec<Frame>,
    pub wait: Wait,
    /// Each borrowed actor, and the order that keeps it standing by.
    pub actors: Vec<(Id, u64)>,
    pub tasks: Vec<Task>,
}

/// Names or numbers to fill in.
pub(crate) type Slots = BTreeMap<String, Vec<String>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sort {
    /// A scene, or the script of a trigger, an action or a stage.
    #[default]
    Scene,
    /// A part of a conversation.
    Answer,
    /// An answer outside a conversation, for which the speaker stops and turns.
    Aside,
    Remark,
}

/// Who `self` and `player` are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roles {
    pub me: Option<Id>,
    pub player: Option<Id>,
}

#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub script: u32,
    pub step: usize,
    /// For each `repeat N times` that it is in: the step, and the rounds begun.
    pub rounds: BTreeMap<usize, u32>,
}

/// What a run waits for.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Wait {
    /// Its actors, to begin.
    #[default]
    Turn,
    /// The tick at which it begins.
    Opening(u64),
    /// The tick at which it does its step.
    Cue(u64),
    /// An actor that it did not take at the start, until a tick.
    Latecomer(u64),
    /// The tick at which its step is over.
    Time(u64),
    Condition,
    /// Its awaited tasks, and when to see next whether they are held up.
    Tasks(u64),
    /// A line, a box or a question: until when, and the options on offer.
    Prompt(Option<u64>, Vec<usize>),
}

/// A direction that an actor is carrying out.
#[derive(Clone)]
pub(crate) struct Task {
    pub who: Id,
    pub order: u64,
    pub step: String,
    pub target: Option<Id>,
    pub is_awaited: bool,
    /// The tick at which it was first seen to be held up.
    pub stalled: Option<u64>,
}

/// A conversation.
#[derive(Clone, Copy)]
pub(crate) struct Talk {
    pub speaker: Id,
    /// The order that keeps the speaker facing the player.
    pub order: Option<u64>,
    /// The latest answer, which may be over.
    pub run: u32,
    /// How often the speaker has been asked for news.
    pub news_told: u32,
    /// If it began within reach: when to see next whether the player has walked off.
    pub check: Option<u64>,
}

/// What the host says to a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Response {
    /// Ends a line or a box.
    Continue,
    /// Picks one of the prompt's options, counting from 0.
    Choice(usize),
    /// Gives a number.
    Number(f64),
    /// Gives a text.
    Text(String),
}

/// What a timer of the story wakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alarm {
    Run(u32),
    Trigger(usize),
    Quest(usize),
    /// By the player's index.
    Talk(usize),
    /// By the character's index.
    Remark(usize),
}

impl Alarm {
    const SORTS: usize = 5;
    /// Runs are numbered below this, and then start over.
    pub const MOST: u32 = 1 << 26;

    pub fn timer(self) -> Timer {
        let (number, sort) = match self {
            Self::Run(number) => (number as usize, 0),
            Self::Trigger(at) => (at, 1),
            Self::Quest(at) => (at, 2),
            Self::Talk(index) => (index, 3),
            Self::Remark(index) => (index, 4),
        };
        Timer::numbered((number * Self::SORTS + sort) as u32, Channel::Story)
    }

    pub fn of(timer: Timer) -> Option<Self> {
        let number = timer.index() / Self::SORTS;
        (timer.channel() == Channel::Story).then(|| match timer.index() % Self::SORTS {
            0 => Self::Run(number as u32),
            1 => Self::Trigger(number),
            2 => Self::Quest(number),
            3 => Self::Talk(number),
            _ => Self::Remark(number),
        })
    }
}

impl Roles {
    pub fn between(speaker: Id, player: Id) -> Self {
        Self { me: Some(speaker), player: Some(player) }
    }
}

impl Frame {
    pub fn new(script: u32) -> Self {
        Self { script, ..Self::default() }
    }
}

impl Run {
    /// A stream that no other step of any run has.
    pub fn dice(&mut self) -> Dice {
        self.draws += 1;
        Dice::new(self.seed, self.draws, 0, Purpose::Story)
    }

    /// The innermost frame. A run that has none is over.
    pub fn frame(&self) -> &Frame {
        &self.frames[self.frames.len() - 1]
    }

    pub fn frame_mut(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.wait, Wait::Turn | Wait::Opening(_))
    }
}

pub(crate) fn slots<const N: usize>(pairs: [(&str, String); N]) -> Slots {
    pairs.into_iter().map(|(slot, word)| (slot.into(), vec![word])).collect()
}
