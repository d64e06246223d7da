use std::sync::Arc;

use glam::Vec2;
use townsfolk_nav::{Launch, MapId, Move};

use crate::{Failure, Id, OrderId, SocietyEvent, StoryEvent, Ticket};

/// Something that happened in a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub tick: u64,
    /// To whom, if to anyone.
    pub who: Option<Id>,
    /// The map on which they stood afterwards.
    pub map: Option<MapId>,
    /// What.
    pub what: What,
}

/// The content of an [`Event`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum What {
    /// A command or a rule spawned this thing.
    Spawned,
    /// A command or a rule despawned this thing.
    #[non_exhaustive]
    Despawned {
        /// The host's handle, which can no longer be looked up.
        handle: u64,
    },
    /// A character set out on a walk.
    #[non_exhaustive]
    Departed {
        /// The ticks for which it stood waiting for its route.
        waited: u64,
    },
    /// A character reached the end of a walk.
    Arrived,
    /// A character went through a door.
    #[non_exhaustive]
    Door {
        /// The map that it left.
        from: MapId,
        /// The door as a thing, if it has a name or a capacity.
        thing: Option<Id>,
    },
    /// A character in a side view began a drop, a jump or a climb.
    #[non_exhaustive]
    Move {
        /// Which of them.
        kind: Move,
        /// Where it takes off.
        from: Vec2,
        /// Where it lands.
        to: Vec2,
        /// How long it takes, in seconds of playing time.
        seconds: f32,
        /// How to fly it, for a body that the host moves. A climb's is all zero.
        launch: Launch,
    },
    /// A change to the world cut a character's route, and it looks for another.
    Rerouted,
    /// A character's animation changed.
    #[non_exhaustive]
    Animation {
        /// What plays from now on.
        name: Arc<str>,
    },
    /// A character spoke.
    #[non_exhaustive]
    Say {
        /// The words.
        text: Arc<str>,
    },
    /// A character's rule was applied.
    #[non_exhaustive]
    Applied {
        /// The action's name, or its effects if it has none.
        action: Arc<str>,
        /// The rule's `target`.
        target: Option<Id>,
    },
    /// An action failed. The actions around it, which fail with it, add no event of this kind.
    #[non_exhaustive]
    Failed {
        /// The action.
        action: Arc<str>,
        /// Why.
        failure: Failure,
    },
    /// An order is over.
    #[non_exhaustive]
    OrderEnded {
        /// The number that giving the order returned.
        order: OrderId,
        /// How it ended.
        outcome: Outcome,
    },
    /// A character performs one of the host's verbs. No filter holds this back.
    #[non_exhaustive]
    Verb {
        /// The verb.
        name: Arc<str>,
        /// The text after it.
        arguments: Arc<str>,
        /// The `target` of the actions around it.
        target: Option<Id>,
        /// What the host finishes it with, if the character waits for that.
        ticket: Option<Ticket>,
    },
    /// A character no longer waits for the host to finish a verb. No filter holds this back.
    #[non_exhaustive]
    VerbStopped {
        /// The ticket, which is now void.
        ticket: Ticket,
    },
    /// An action began or resumed. Left out by default.
    #[non_exhaustive]
    Enter {
        /// The action.
        action: Arc<str>,
    },
    /// The action that entered last is over, or suspended. Left out by default.
    #[non_exhaustive]
    Exit {
        /// The action.
        action: Arc<str>,
        /// How it ended.
        outcome: Outcome,
    },
    /// A rule with an `event` was applied.
    #[non_exhaustive]
    Signal {
        /// The `event`.
        name: Arc<str>,
        /// The rule's `target`.
        target: Option<Id>,
        /// How many times it applied at once.
        times: u32,
    },
    /// A rule made a unit one of another kind.
    Became,
    /// A character's state machine went to a state.
    #[non_exhaustive]
    State {
        /// The state.
        name: Arc<str>,
    },
    /// One of a character's goals was reached, or a step on the way to one.
    #[non_exhaustive]
    GoalReached {
        /// What it is called.
        goal: Arc<str>,
    },
    /// A character told another something that was news to them.
    #[non_exhaustive]
    Told {
        /// The other.
        listener: Id,
        /// The thing that it was about.
        about: Id,
    },
    /// A reaction of a character's was set off.
    #[non_exhaustive]
    Reacted {
        /// Its `on`.
        to: Arc<str>,
        /// Who caused it.
        target: Option<Id>,
    },
    /// Something happened in a script, a conversation or a quest.
    Story(StoryEvent),
    /// Something happened in a trade, a job, a tribe or a fight.
    Society(SocietyEvent),
}

/// How an action or an order ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It succeeded.
    Done,
    /// It failed.
    Failed(Failure),
    /// A higher order displaced it, and it will enter again.
    Suspended,
    /// It was cancelled, or its character was despawned.
    Cancelled,
}

impl Outcome {
    /// The outcome's name in JSON, such as `done`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed(_) => "failed",
            Self::Suspended => "suspended",
            Self::Cancelled => "cancelled",
        }
    }
}

macro_rules! event_kinds {
    ($($kind:ident $name:literal,)*) => {
        /// The variants of [`What`], without their content.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum EventKind {
            $(#[doc = concat!("[`What::", stringify!($kind), "`].")] $kind,)*
        }

        impl EventKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The kind's name in JSON, such as `order_ended`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }

        impl Event {
            /// Which variant of [`What`] it is.
            pub fn kind(&self) -> EventKind {
                match self.what {
                    $(What::$kind { .. } => EventKind::$kind,)*
                }
            }
        }
    };
}

event_kinds! {
    Spawned "spawned",
    Despawned "despawned",
    Departed "departed",
    Arrived "arrived",
    Door "door",
    Move "move",
    Rerouted "rerouted",
    Animation "animation",
    Say "say",
    Applied "applied",
    Failed "failed",
    OrderEnded "order_ended",
    Verb "verb",
    VerbStopped "verb_stopped",
    Enter "enter",
    Exit "exit",
    Signal "signal",
    Became "became",
    State "state",
    GoalReached "goal_reached",
    Told "told",
    Reacted "reacted",
    Story "story",
    Society "society",
}

/// Which events reach the host. It changes nothing in the world, and is not saved.
///
/// An event passes if it is of a listed kind and, where any map or thing is listed, is on one of
/// those maps or about one of those things. The default passes all but `Enter` and `Exit`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EventFilter {
    kinds: u64,
    maps: Option<Vec<MapId>>,
    things: Option<Vec<Id>>,
}

const fn bit(kind: EventKind) -> u64 {
    1 << kind as u32
}

const FOR_THE_HOST: u64 = bit(EventKind::Verb) | bit(EventKind::VerbStopped);

impl Default for EventFilter {
    fn default() -> Self {
        Self { kinds: !(bit(EventKind::Enter) | bit(EventKind::Exit)), maps: None, things: None }
    }
}

impl EventFilter {
    /// Passes only these kinds.
    pub fn kinds(mut self, kinds: &[EventKind]) -> Self {
        self.kinds = kinds.iter().fold(FOR_THE_HOST, |bits, &kind| bits | bit(kind));
        self
    }

    /// Lists the maps whose events pass. Leaving a map by a door counts as on it.
    pub fn maps(mut self, maps: &[MapId]) -> Self {
        self.maps = Some(sorted(maps));
        self
    }

    /// Lists the characters and units whose events pass, wherever they are.
    pub fn things(mut self, things: &[Id]) -> Self {
        self.things = Some(sorted(things));
        self
    }

    fn passes(&self, event: &Event) -> bool {
        let left = if let What::Door { from, .. } = event.what { Some(from) } else { None };
        (self.maps.is_none() && self.things.is_none())
            || bit(event.kind()) & FOR_THE_HOST != 0
            || lists(&self.maps, event.map)
            || lists(&self.maps, left)
            || lists(&self.things, event.who)
    }
}

fn sorted<T: Ord + Copy>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort_unstable();
    items
}

fn lists<T: Ord>(list: &Option<Vec<T>>, item: Option<T>) -> bool {
    list.as_ref().zip(item).is_some_and(|(list, item)| list.binary_search(&item).is_ok())
}

/// The events that the host has not been given yet.
#[derive(Clone, Debug, Default)]
pub struct Outbox {
    /// What is kept.
    pub filter: EventFilter,
    /// In order of happening.
    pub events: Vec<Event>,
}

impl Outbox {
    /// Records an event of a kind, building it only if that kind is wanted.
    #[inline]
    pub(crate) fn post(&mut self, kind: EventKind, event: impl FnOnce() -> Event) {
        if self.filter.kinds & bit(kind) != 0 {
            let event = event();
            debug_assert_eq!(event.kind(), kind);
            if self.filter.passes(&event) {
                self.events.push(event);
            }
        }
    }
}

/// Builds the variants of [`What`] for the systems above. They cannot do so themselves, as each
/// variant is `non_exhaustive` so that it can gain fields without breaking a host.
macro_rules! constructors {
    ($($function:ident: $variant:ident { $($field:ident: $type:ty),* },)*) => {
        #[doc(hidden)]
        impl What {
            $(#[inline] pub fn $function($($field: $type),*) -> Self {
                Self::$variant { $($field),* }
            })*
        }
    };
}

constructors! {
    despawned: Despawned { handle: u64 },
    departed: Departed { waited: u64 },
    door: Door { from: MapId, thing: Option<Id> },
    moves: Move { kind: Move, from: Vec2, to: Vec2, seconds: f32, launch: Launch },
    animation: Animation { name: Arc<str> },
    say: Say { text: Arc<str> },
    applied: Applied { action: Arc<str>, target: Option<Id> },
    failed: Failed { action: Arc<str>, failure: Failure },
    order_ended: OrderEnded { order: OrderId, outcome: Outcome },
    verb: Verb { name: Arc<str>, arguments: Arc<str>, target: Option<Id>, ticket: Option<Ticket> },
    verb_stopped: VerbStopped { ticket: Ticket },
    state: State { name: Arc<str> },
    goal_reached: GoalReached { goal: Arc<str> },
    told: Told { listener: Id, about: Id },
    reacted: Reacted { to: Arc<str>, target: Option<Id> },
    enter: Enter { action: Arc<str> },
    exit: Exit { action: Arc<str>, outcome: Outcome },
    signal: Signal { name: Arc<str>, target: Option<Id>, times: u32 },
}
