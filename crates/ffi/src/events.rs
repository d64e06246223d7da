//! What happened, as one array of flat structs.

use std::{ffi::c_char, ptr};

use townsfolk::{
    Event, EventFilter, EventKind, Failure, Outcome, Ticket, What, society::SocietyEvent,
    story::StoryEvent,
};

use crate::{
    FolkId, FolkMap, FolkMove, FolkResult, FolkVec2, FolkWorld,
    boundary::{Checked, Definition, Out, Texts, array, definition, end_of, initialise, invalid},
    values::{bits, map_id, map_number, movement, thing},
    world::{Names, with_host},
};

/// The sorts of event, each with the fields that it sets. Later versions add more at the end.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkEventKind {
    /// A command or a rule spawned `who`.
    FolkEventSpawned = 0,
    /// It despawned `who`, whose handle was `number`.
    FolkEventDespawned = 1,
    /// `who` set out, having waited `number` ticks for its route.
    FolkEventDeparted = 2,
    /// `who` reached the end of a walk.
    FolkEventArrived = 3,
    /// `who` went through a door, from the map `number`. A named door is the `target`.
    FolkEventDoor = 4,
    /// `who` began a `movement` in a side view, `from` and `to` two points in so many `seconds`,
    /// with a `launch`.
    FolkEventMove = 5,
    /// A change to the world cut the route of `who`.
    FolkEventRerouted = 6,
    /// The animation of `who` is now `name`.
    FolkEventAnimation = 7,
    /// `who` said `text`.
    FolkEventSay = 8,
    /// `who` applied the action `name` to `target`.
    FolkEventApplied = 9,
    /// The action `name` failed, for the reason `text`.
    FolkEventFailed = 10,
    /// The order `number` is over, with an `outcome`, and the reason of a failure in `text`.
    FolkEventOrderEnded = 11,
    /// `who` performs the host's verb `name`, with the arguments `text` and a `target`. If it waits,
    /// `outcome` is `FOLK_OUTCOME_PENDING` and `number` is the ticket. No filter holds this back.
    FolkEventVerb = 12,
    /// `who` no longer waits on the ticket `number`. No filter holds this back.
    FolkEventVerbStopped = 13,
    /// The action `name` began or resumed. It is left out by default.
    FolkEventEnter = 14,
    /// The action `name` is over, with an `outcome`. It is left out by default.
    FolkEventExit = 15,
    /// A rule with the event `name` applied `number` times, to `target`.
    FolkEventSignal = 16,
    /// A rule made `who` a unit of another kind.
    FolkEventBecame = 17,
    /// The script `number`, called `name`, began.
    FolkEventScriptBegan = 18,
    /// It is over, with an `outcome`.
    FolkEventScriptEnded = 19,
    /// The script `number` shows the line `name` with its `text` to the player `target`, or asks a
    /// question. `folk_prompts` has the rest.
    FolkEventPromptShown = 20,
    /// The script `number` no longer waits on what it showed.
    FolkEventPromptCleared = 21,
    /// The player `who` began to talk to `target`.
    FolkEventTalkBegan = 22,
    /// That conversation is over.
    FolkEventTalkEnded = 23,
    /// The player `who` learned the topic `name`.
    FolkEventLearned = 24,
    /// The player `who` reached the stage `text` of the quest `name`. Unless that is an ending,
    /// `outcome` is `FOLK_OUTCOME_PENDING`.
    FolkEventQuest = 25,
    /// The state machine of `who` went to the state `name`.
    FolkEventState = 26,
    /// `who` reached the goal `name`, or a step on the way to one.
    FolkEventGoalReached = 27,
    /// `who` told `target` news of the thing whose id is `number`.
    FolkEventTold = 28,
    /// `who` reacted to `name`, which `target` caused.
    FolkEventReacted = 29,
    /// `who` looted, sold to or bartered with `target`, and paid `amount`, which may be negative.
    FolkEventTraded = 30,
    /// `who` put down what it carried, as the pile `target`.
    FolkEventDropped = 31,
    /// The job `number`, called `name`, was posted at `who`, for the tribe `target`.
    FolkEventJobPosted = 32,
    /// `who` took that job.
    FolkEventJobClaimed = 33,
    /// `who` laid it down unfinished.
    FolkEventJobLeft = 34,
    /// It is off the board of the tribe `target`, with an `outcome`.
    FolkEventJobEnded = 35,
    /// `who` told the tribe `target` of the thing whose id is `number`. `name` is `resource`,
    /// `enemy`, `help` or `invasion`.
    FolkEventReported = 36,
    /// The need `name` of the tribe `who` has become critical.
    FolkEventCrisis = 37,
    /// The tribe `who` made a plan of `number` steps for the goal `name`.
    FolkEventPlanned = 38,
    /// No rule of the tribe `who` can restore the need `name`, for the reason `text`.
    FolkEventHopeless = 39,
    /// The tribe `who` reached the stage `name`.
    FolkEventEvolved = 40,
    /// The piece `who` stepped `from` one cell `to` another.
    FolkEventStepped = 41,
    /// `who` used the technique `name` on `target`, for `amount` of damage. `text` is `miss`, `hit`
    /// or `critical`.
    FolkEventStruck = 42,
    /// The encounter of `who` with the type `name` is over, with `amount` as its fitness.
    FolkEventFought = 43,
    /// The skirmish `number` is over. `amount` is the side that won, or -1 for a draw.
    FolkEventSkirmishEnded = 44,
}

use FolkEventKind::*;

/// The facade's kind for one of ours.
fn kind_of(kind: i32) -> Option<EventKind> {
    use EventKind::*;
    let first = [
        Spawned,
        Despawned,
        Departed,
        Arrived,
        Door,
        Move,
        Rerouted,
        Animation,
        Say,
        Applied,
        Failed,
        OrderEnded,
        Verb,
        VerbStopped,
        Enter,
        Exit,
        Signal,
        Became,
    ];
    let all =
        [&first[..], &[Story; 8], &[State, GoalReached, Told, Reacted], &[Society; 15]].concat();
    debug_assert_eq!(all.len(), FolkEventSkirmishEnded as usize + 1);
    all.get(kind as usize).copied()
}

/// How something ended.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkOutcome {
    /// It succeeded, or the event has no outcome.
    FolkOutcomeDone = 0,
    /// It failed.
    FolkOutcomeFailed = 1,
    /// A higher order displaced it, and it will go on.
    FolkOutcomeSuspended = 2,
    /// It was cancelled, or its character was despawned.
    FolkOutcomeCancelled = 3,
    /// It is not over.
    FolkOutcomePending = 4,
}

/// What a game's own physics needs to fly a jump or a drop, from the centre of its take-off cell.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FolkLaunch {
    /// The seconds after which the body leaves the ground. Until then it runs to the edge.
    pub leaves_after: f32,
    /// Its upward speed at that moment, in cells a second. A drop has none.
    pub up_speed: f32,
    /// In cells a second squared.
    pub gravity: f32,
    /// The seconds after which it moves sideways at its speed, until it is over its landing.
    pub sideways_after: f32,
}

/// Something that happened. Fields that its kind does not set are zero, and such texts are empty.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkEvent {
    /// What sort it is.
    pub kind: FolkEventKind,
    /// The map on which `who` stood afterwards.
    pub map: FolkMap,
    /// When.
    pub tick: u64,
    /// To whom.
    pub who: FolkId,
    /// A second thing.
    pub target: FolkId,
    /// An order, a ticket or a count.
    pub number: u64,
    /// Money, damage or a fitness.
    pub amount: f64,
    /// An action, a verb or an animation.
    pub name: *const c_char,
    /// Words, arguments or a reason.
    pub text: *const c_char,
    /// The sort of a failure, such as `no_route`, `door_shut` or `unmet`.
    pub failure: *const c_char,
    /// How it ended.
    pub outcome: FolkOutcome,
    /// A drop, a jump or a climb.
    pub movement: FolkMove,
    /// Where that takes off.
    pub from: FolkVec2,
    /// Where it lands.
    pub to: FolkVec2,
    /// How long it takes.
    pub seconds: f32,
    /// How to fly it, for a body that the host moves. A climb's is all zero.
    pub launch: FolkLaunch,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Which events reach the host: those of a listed kind that, where any map or thing is listed, are
/// on one of the maps or about one of the things. Start from `folk_default_filter_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkFilterDef {
    /// The size of this struct.
    pub size: usize,
    /// Values of `FolkEventKind`. Null is all but those that are left out by default.
    pub kinds: *const i32,
    /// How many.
    pub kind_count: usize,
    /// The maps, or null.
    pub maps: *const FolkMap,
    /// How many.
    pub map_count: usize,
    /// The things, or null.
    pub things: *const FolkId,
    /// How many.
    pub thing_count: usize,
}

unsafe impl Definition for FolkFilterDef {
    const LEAST: usize = end_of!(thing_count);
    const DEFAULT: Self = Self {
        size: 0,
        kinds: ptr::null(),
        kind_count: 0,
        maps: ptr::null(),
        map_count: 0,
        things: ptr::null(),
        thing_count: 0,
    };
}

/// The events of the last step.
#[derive(Default)]
pub(crate) struct Inbox {
    events: Vec<FolkEvent>,
    texts: Texts,
    /// A bit for each kind that is not wanted, as several of ours can be one of the facade's.
    unwanted: u64,
}

impl Inbox {
    pub fn take(&mut self, events: &[Event], names: &mut Names) {
        self.events.clear();
        self.texts.clear();
        let flat = events.iter().filter_map(|event| flatten(event, &mut self.texts, names));
        self.events.extend(flat.filter(|event| self.unwanted >> event.kind as i32 & 1 == 0));
    }
}

impl FolkEvent {
    const BLANK: Self = Self {
        kind: FolkEventSpawned,
        map: 0,
        tick: 0,
        who: 0,
        target: 0,
        number: 0,
        amount: 0.0,
        name: c"".as_ptr(),
        text: c"".as_ptr(),
        failure: c"".as_ptr(),
        outcome: FolkOutcome::FolkOutcomeDone,
        movement: FolkMove::FolkMoveWalk,
        from: FolkVec2 { x: 0.0, y: 0.0 },
        to: FolkVec2 { x: 0.0, y: 0.0 },
        seconds: 0.0,
        launch: FolkLaunch { leaves_after: 0.0, up_speed: 0.0, gravity: 0.0, sideways_after: 0.0 },
        reserved: [0; 4],
    };

    fn failed(self, failure: &Failure, texts: &mut Texts) -> Self {
        let (text, failure) = (texts.keep(&failure.to_string()), texts.keep(failure.kind.name()));
        Self { outcome: FolkOutcome::FolkOutcomeFailed, text, failure, ..self }
    }

    fn ended(self, outcome: &Outcome, texts: &mut Texts) -> Self {
        match outcome {
            Outcome::Failed(failure) => self.failed(failure, texts),
            Outcome::Suspended => Self { outcome: FolkOutcome::FolkOutcomeSuspended, ..self },
            Outcome::Cancelled => Self { outcome: FolkOutcome::FolkOutcomeCancelled, ..self },
            _ => self,
        }
    }

    pub(crate) fn verb(
        who: FolkId,
        [name, text]: [*const c_char; 2],
        target: FolkId,
        ticket: Option<Ticket>,
    ) -> Self {
        let outcome =
            ticket.map_or(FolkOutcome::FolkOutcomeDone, |_| FolkOutcome::FolkOutcomePending);
        Self {
            kind: FolkEventVerb,
            who,
            name,
            text,
            target,
            number: ticket.map_or(0, Ticket::to_bits),
            outcome,
            ..Self::BLANK
        }
    }
}

fn flatten(event: &Event, texts: &mut Texts, names: &mut Names) -> Option<FolkEvent> {
    let (tick, who, map) = (event.tick, bits(event.who), event.map.map_or(0, map_number));
    let of = |kind, number| FolkEvent { kind, number, tick, who, map, ..FolkEvent::BLANK };
    Some(match &event.what {
        What::Spawned => of(FolkEventSpawned, 0),
        What::Despawned { handle, .. } => of(FolkEventDespawned, *handle),
        What::Departed { waited, .. } => of(FolkEventDeparted, *waited),
        What::Arrived => of(FolkEventArrived, 0),
        What::Door { from, thing, .. } => {
            FolkEvent { target: bits(*thing), ..of(FolkEventDoor, map_number(*from).into()) }
        }
        &What::Move { kind, from, to, seconds, launch, .. } => FolkEvent {
            movement: movement(kind),
            from: from.into(),
            to: to.into(),
            seconds,
            launch: FolkLaunch {
                leaves_after: launch.leaves_after,
                up_speed: launch.up_speed,
                gravity: launch.gravity,
                sideways_after: launch.sideways_after,
            },
            ..of(FolkEventMove, 0)
        },
        What::Rerouted => of(FolkEventRerouted, 0),
        What::Animation { name, .. } => {
            FolkEvent { name: texts.keep(name), ..of(FolkEventAnimation, 0) }
        }
        What::Say { text, .. } => FolkEvent { text: texts.keep(text), ..of(FolkEventSay, 0) },
        What::Applied { action, target, .. } => {
            FolkEvent { name: texts.keep(action), target: bits(*target), ..of(FolkEventApplied, 0) }
        }
        What::Failed { action, failure, .. } => {
            FolkEvent { name: texts.keep(action), ..of(FolkEventFailed, 0) }.failed(failure, texts)
        }
        What::OrderEnded { order, outcome, .. } => {
            of(FolkEventOrderEnded, order.to_bits()).ended(outcome, texts)
        }
        What::Verb { name, arguments, target, ticket, .. } => FolkEvent {
            tick,
            map,
            ..FolkEvent::verb(who, [names.of(name), texts.keep(arguments)], bits(*target), *ticket)
        },
        What::VerbStopped { ticket, .. } => of(FolkEventVerbStopped, ticket.to_bits()),
        What::Enter { action, .. } => {
            FolkEvent { name: texts.keep(action), ..of(FolkEventEnter, 0) }
        }
        What::Exit { action, outcome, .. } => {
            FolkEvent { name: texts.keep(action), ..of(FolkEventExit, 0) }.ended(outcome, texts)
        }
        What::Signal { name, target, times, .. } => FolkEvent {
            name: texts.keep(name),
            target: bits(*target),
            ..of(FolkEventSignal, (*times).into())
        },
        What::Became => of(FolkEventBecame, 0),
        What::State { name, .. } => FolkEvent { name: texts.keep(name), ..of(FolkEventState, 0) },
        What::GoalReached { goal, .. } => {
            FolkEvent { name: texts.keep(goal), ..of(FolkEventGoalReached, 0) }
        }
        What::Told { listener, about, .. } => {
            FolkEvent { target: listener.to_bits(), ..of(FolkEventTold, about.to_bits()) }
        }
        What::Reacted { to, target, .. } => {
            FolkEvent { name: texts.keep(to), target: bits(*target), ..of(FolkEventReacted, 0) }
        }
        What::Society(event) => flatten_society(event, texts, of)?,
        What::Story(event) => match event {
            StoryEvent::Began { script, name, .. } => FolkEvent {
                name: texts.keep(name),
                ..of(FolkEventScriptBegan, script.to_bits().into())
            },
            StoryEvent::Ended { script, name, outcome, .. } => FolkEvent {
                name: texts.keep(name),
                ..of(FolkEventScriptEnded, script.to_bits().into())
            }
            .ended(outcome, texts),
            StoryEvent::Shown { prompt, .. } => {
                let (name, text) = (texts.keep(&prompt.id), texts.keep(&prompt.text));
                FolkEvent {
                    name,
                    text,
                    target: bits(prompt.player),
                    ..of(FolkEventPromptShown, prompt.script.to_bits().into())
                }
            }
            StoryEvent::Cleared { script, .. } => {
                of(FolkEventPromptCleared, script.to_bits().into())
            }
            StoryEvent::TalkBegan { speaker, .. } => {
                FolkEvent { target: speaker.to_bits(), ..of(FolkEventTalkBegan, 0) }
            }
            StoryEvent::TalkEnded { speaker, .. } => {
                FolkEvent { target: speaker.to_bits(), ..of(FolkEventTalkEnded, 0) }
            }
            StoryEvent::Learned { topic, .. } => {
                FolkEvent { name: texts.keep(topic), ..of(FolkEventLearned, 0) }
            }
            StoryEvent::Quest { quest, stage, done, .. } => {
                let outcome = if *done {
                    FolkOutcome::FolkOutcomeDone
                } else {
                    FolkOutcome::FolkOutcomePending
                };
                FolkEvent {
                    name: texts.keep(quest),
                    text: texts.keep(stage),
                    outcome,
                    ..of(FolkEventQuest, 0)
                }
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn flatten_society(
    event: &SocietyEvent,
    texts: &mut Texts,
    of: impl Fn(FolkEventKind, u64) -> FolkEvent,
) -> Option<FolkEvent> {
    use SocietyEvent::*;
    let mut named =
        |kind, number, name: &str| FolkEvent { name: texts.keep(name), ..of(kind, number) };
    let word = |variant: &dyn std::fmt::Debug| format!("{variant:?}").to_lowercase();
    Some(match event {
        Traded { with, paid, .. } => {
            FolkEvent { target: with.to_bits(), amount: paid.to_f64(), ..of(FolkEventTraded, 0) }
        }
        Dropped { pile, .. } => FolkEvent { target: pile.to_bits(), ..of(FolkEventDropped, 0) },
        JobPosted { job, name, tribe, .. } => {
            FolkEvent { target: bits(*tribe), ..named(FolkEventJobPosted, job.to_bits(), name) }
        }
        JobClaimed { job, name, .. } => named(FolkEventJobClaimed, job.to_bits(), name),
        JobLeft { job, name, .. } => named(FolkEventJobLeft, job.to_bits(), name),
        JobEnded { job, name, tribe, outcome, .. } => {
            FolkEvent { target: bits(*tribe), ..named(FolkEventJobEnded, job.to_bits(), name) }
                .ended(outcome, texts)
        }
        Reported { tribe, tidings, about, .. } => FolkEvent {
            target: tribe.to_bits(),
            ..named(FolkEventReported, about.to_bits(), &word(tidings))
        },
        Crisis { need, .. } => named(FolkEventCrisis, 0, need),
        Planned { goal, steps, .. } => named(FolkEventPlanned, steps.len() as u64, goal),
        Hopeless { need, reason, .. } => FolkEvent {
            name: texts.keep(need),
            text: texts.keep(reason),
            ..of(FolkEventHopeless, 0)
        },
        Evolved { stage, .. } => named(FolkEventEvolved, 0, stage),
        &Stepped { from, to, .. } => {
            FolkEvent { from: from.into(), to: to.into(), ..of(FolkEventStepped, 0) }
        }
        Struck { target, technique, blow, damage, .. } => {
            let (name, text) = (texts.keep(technique), texts.keep(&word(blow)));
            FolkEvent {
                name,
                text,
                target: target.to_bits(),
                amount: damage.to_f64(),
                ..of(FolkEventStruck, 0)
            }
        }
        Fought { against, fitness, .. } => {
            FolkEvent { amount: fitness.to_f64(), ..named(FolkEventFought, 0, against) }
        }
        SkirmishEnded { skirmish, winner, .. } => FolkEvent {
            amount: winner.map_or(-1.0, |side| side as f64),
            ..of(FolkEventSkirmishEnded, skirmish.to_bits())
        },
        _ => return None,
    })
}

/// The events of the last `folk_step` or `folk_advance`, in order. Commands can be given while going
/// through them.
///
/// The world owns the array and its texts, until the next of those two calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_events(
    world: *mut FolkWorld,
    out: *mut *const FolkEvent,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (out, count) = (Out::new(out, "out")?, Out::new(count, "count")?);
            out.set(host.inbox.events.as_ptr()).and(count.set(host.inbox.events.len()))
        })
    }
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_filter_def(def: *mut FolkFilterDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Chooses which events reach the host from now on. It changes nothing in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_event_filter(
    world: *mut FolkWorld,
    def: *const FolkFilterDef,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (def, mut filter, mut unwanted) = (definition(def)?, EventFilter::default(), 0);
            let (kinds, maps) = (
                array(def.kinds, def.kind_count, "kinds")?,
                array(def.maps, def.map_count, "maps")?,
            );
            let things = array(def.things, def.thing_count, "things")?;
            if !def.kinds.is_null() {
                let known = |&kind: &i32| {
                    kind_of(kind).ok_or_else(|| invalid(format!("{kind} is not a kind of event")))
                };
                filter = filter.kinds(&kinds.iter().map(known).collect::<Checked<Vec<_>>>()?);
                let wanted =
                    kinds.iter().chain(&[FolkEventVerb as i32, FolkEventVerbStopped as i32]);
                unwanted = wanted.fold(u64::MAX, |bits, kind| bits & !(1 << kind));
            }
            if !def.maps.is_null() {
                filter =
                    filter.maps(&maps.iter().map(|&map| map_id(map)).collect::<Checked<Vec<_>>>()?);
            }
            if !def.things.is_null() {
                filter = filter
                    .things(&things.iter().map(|&id| thing(id)).collect::<Checked<Vec<_>>>()?);
            }
            host.world.set_event_filter(filter);
            host.inbox.unwanted = unwanted;
            Ok(())
        })
    }
}
