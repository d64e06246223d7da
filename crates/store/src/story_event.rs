use std::{ops::Range, sync::Arc};

use townsfolk_nav::MapId;

use crate::{Event, EventKind, Id, Outcome, ScriptId, State, What};

/// What happened in the story system.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StoryEvent {
    /// A scene, or the script of a trigger, an action or a quest's stage, has its actors and begins.
    #[non_exhaustive]
    Began {
        /// The number of this performance.
        script: ScriptId,
        /// The scene's name, or else the heading.
        name: Arc<str>,
    },
    /// Such a script is over, or any other has failed.
    #[non_exhaustive]
    Ended {
        /// The number of this performance.
        script: ScriptId,
        /// The scene's name, or else the heading.
        name: Arc<str>,
        /// How it ended.
        outcome: Outcome,
    },
    /// There is a line or a question to show. The event is about its speaker.
    #[non_exhaustive]
    Shown {
        /// What to show.
        prompt: Arc<Prompt>,
    },
    /// A script no longer waits on the prompt that it showed last.
    #[non_exhaustive]
    Cleared {
        /// The script.
        script: ScriptId,
    },
    /// This player began a conversation.
    #[non_exhaustive]
    TalkBegan {
        /// With whom.
        speaker: Id,
    },
    /// This player's conversation is over.
    #[non_exhaustive]
    TalkEnded {
        /// With whom.
        speaker: Id,
    },
    /// This player learned a hidden topic.
    #[non_exhaustive]
    Learned {
        /// The topic's id.
        topic: Arc<str>,
    },
    /// This player reached a stage of a quest.
    #[non_exhaustive]
    Quest {
        /// The quest's name.
        quest: Arc<str>,
        /// The stage's name.
        stage: Arc<str>,
        /// Whether the stage ends the quest.
        done: bool,
    },
}

impl StoryEvent {
    /// The variant's name in JSON, such as `talk_began`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Began { .. } => "began",
            Self::Ended { .. } => "ended",
            Self::Shown { .. } => "shown",
            Self::Cleared { .. } => "cleared",
            Self::TalkBegan { .. } => "talk_began",
            Self::TalkEnded { .. } => "talk_ended",
            Self::Learned { .. } => "learned",
            Self::Quest { .. } => "quest",
        }
    }
}

/// A line or a question, in the language that the host has chosen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prompt {
    /// The script that shows it, by which the host replies.
    pub script: ScriptId,
    /// What sort it is.
    pub kind: PromptKind,
    /// The line's stable id, by which to find a recording. A choice has none.
    pub id: Arc<str>,
    /// Who says it. A narrator or a box is nobody.
    pub speaker: Option<Id>,
    /// The player whom it is for.
    pub player: Option<Id>,
    /// The words.
    pub text: String,
    /// The bytes of the text that name a topic, and that topic's id.
    pub links: Vec<(Range<usize>, Arc<str>)>,
    /// What a choice offers.
    pub options: Vec<String>,
    /// The tick at which it ends by itself; `None` if it waits for the host.
    pub until: Option<u64>,
}

impl Prompt {
    /// An empty line, for the story system to fill in.
    #[doc(hidden)]
    pub fn blank(script: ScriptId) -> Self {
        let (kind, id, speaker, player, text, links, options, until) = Default::default();
        Self { script, kind, id, speaker, player, text, links, options, until }
    }
}

/// The sorts of [`Prompt`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PromptKind {
    /// Something that is said.
    #[default]
    Line,
    /// A dialogue box, which stays until the host goes on.
    Box,
    /// The player picks one of the options.
    Choice,
    /// The player gives a number.
    Number,
    /// The player gives a text.
    Text,
}

macro_rules! constructors {
    ($($function:ident: $variant:ident { $($field:ident: $type:ty),* },)*) => {
        #[doc(hidden)]
        impl StoryEvent {
            $(pub fn $function($($field: $type),*) -> Self {
                Self::$variant { $($field),* }
            })*
        }
    };
}

constructors! {
    began: Began { script: ScriptId, name: Arc<str> },
    ended: Ended { script: ScriptId, name: Arc<str>, outcome: Outcome },
    shown: Shown { prompt: Arc<Prompt> },
    cleared: Cleared { script: ScriptId },
    talk_began: TalkBegan { speaker: Id },
    talk_ended: TalkEnded { speaker: Id },
    learned: Learned { topic: Arc<str> },
    quest: Quest { quest: Arc<str>, stage: Arc<str>, done: bool },
}

const _: () = assert!(size_of::<StoryEvent>() <= 48);

impl State {
    /// Tells the host of something in the story, which need not be about anybody.
    pub fn post_story(&mut self, who: Option<Id>, map: Option<MapId>, event: StoryEvent) {
        let tick = self.tick;
        self.outbox.post(EventKind::Story, || Event { tick, who, map, what: What::Story(event) });
    }
}
