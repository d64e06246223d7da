use std::sync::Arc;

use townsfolk_lang::Diagnostic;
use townsfolk_mind::{Mind, Minds};
use townsfolk_motion::{Bodies, Motion, Survey};
use townsfolk_store::{Clock, Event, EventFilter, Purpose, Store, Threads, Time, Timer};

use crate::{
    Error, Events,
    costs::{Costs, stage},
    decisions::Deciders,
    economy_stages::Economy,
    frame::Pace,
    migration::Outline,
    replay::Recorder,
    spawning::{KindPlan, Spots},
};

/// A living world.
///
/// | To | Use |
/// |---|---|
/// | Make one | [`load`](Self::load), [`from_toml`](Self::from_toml), [`builder`](Self::builder) |
/// | Let time pass | [`advance`](Self::advance), [`step`](Self::step), [`skip`](Self::skip) |
/// | Draw it | [`bodies`](Self::bodies), [`positions`](Self::positions) |
/// | Change it | [`order`](Self::order), [`spawn`](Self::spawn), [`apply`](Self::apply) |
/// | Ask about it | [`why`](Self::why), [`bin`](Self::bin), [`query`](Self::query) |
/// | Keep it | [`save`](Self::save), [`restore`](Self::restore), [`snapshot`](Self::snapshot), [`hash`](Self::hash) |
///
/// A method that takes `&self` never changes what happens later.
pub struct World {
    pub(crate) store: Store,
    pub(crate) motion: Motion,
    pub(crate) minds: Minds,
    /// Each character's mind, by row. Carriers have rows too, but no mind.
    pub(crate) brains: Vec<Mind>,
    /// By kind.
    pub(crate) kinds: Vec<KindPlan>,
    pub(crate) spots: Spots,
    pub(crate) outline: Arc<Outline>,
    pub(crate) costs: Costs,
    /// Away during a command or a step, so that what those do is not recorded.
    pub(crate) recorder: Option<Box<Recorder>>,
    pub(crate) economy: Economy,
    #[cfg(feature = "story")]
    pub(crate) story: crate::story::Story,
    #[cfg(feature = "society")]
    pub(crate) society: crate::society::Society,
    pub(crate) deciders: Deciders,
    pub(crate) threads: Threads,
    pub(crate) pace: Pace,
    pub(crate) work: Work,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) delivered: Events,
    /// Scratch: the timers of the step.
    pub(crate) due: Vec<Timer>,
}

/// How much a world has done since it was built. It is not saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Steps taken. Ticks that [`World::skip`] passes over are not steps.
    pub steps: u64,
    /// Bodies woken at the end of a leg.
    pub legs: u64,
    /// Action queues run.
    pub thoughts: u64,
    /// Routes found: one for each map of a journey, and one for each `nearest`.
    pub routes: u64,
    /// Plans searched for.
    pub plans: u64,
    /// Those of the routes that a character waited more than a second for.
    pub late_routes: u64,
    /// The ticks that characters waited for those routes, in all.
    pub route_waits: u64,
    /// Cells and corners that the searches for those routes expanded.
    pub searched: u64,
    /// Steps whose routes were found on several threads.
    pub parallel_steps: u64,
    /// Turns that the economy's rules had, apart from passes over whole layers.
    pub rules: u64,
    /// Carriers sent.
    pub carriers: u64,
}

impl World {
    pub(crate) fn new(
        store: Store,
        motion: Motion,
        minds: Minds,
        kinds: Vec<KindPlan>,
        budget: usize,
    ) -> Self {
        Self {
            store,
            motion,
            minds,
            brains: Vec::new(),
            kinds,
            spots: Spots::new(),
            outline: Arc::default(),
            costs: Costs::default(),
            recorder: None,
            economy: Economy::default(),
            #[cfg(feature = "story")]
            story: Default::default(),
            #[cfg(feature = "society")]
            society: Default::default(),
            deciders: Deciders::new(budget),
            threads: Threads::default(),
            pace: Pace::default(),
            work: Work::default(),
            warnings: Vec::new(),
            delivered: Events::default(),
            due: Vec::new(),
        }
    }

    /// Runs one tick, and returns what happened in it and in the commands before it.
    pub fn step(&mut self) -> Events {
        self.pace.reset();
        self.run_tick(self.tick() + 1);
        self.deliver()
    }

    /// Runs a tick. Nothing is due between the present tick and that one.
    pub(crate) fn run_tick(&mut self, tick: u64) {
        if tick > Clock::LAST_TICK {
            return;
        }
        if let Some(recorder) = self.recorder.take() {
            self.run_tick(tick);
            return self.resume_recording(recorder);
        }
        profiling::scope!("townsfolk::step");
        self.costs.start();
        if self.motion.needs_repair() {
            stage!(self, Repair, self.motion.repair(&mut self.store, &self.threads));
        }
        let mut due = std::mem::take(&mut self.due);
        self.store.state.tick = tick;
        self.store.state.wheel.take(tick, &mut due);
        self.work.steps += 1;
        self.wake(&due, Purpose::Act);
        let stirred = self.store.state.stirred.len();
        self.direct(&due);
        if self.store.state.stirred.len() > stirred {
            self.wake(&[], Purpose::Directed);
            self.direct(&[]);
        }
        due.clear();
        self.due = due;
        if !self.store.state.questions.waiting.is_empty() {
            stage!(self, Decisions, {
                self.decide();
                self.commit();
            });
            self.wake(&[], Purpose::Answer);
            self.direct(&[]);
        }
    }

    /// Moves on the bodies whose legs have ended, then runs the minds that have cause to.
    fn wake(&mut self, due: &[Timer], purpose: Purpose) {
        if due.is_empty() && self.store.state.stirred.is_empty() {
            return;
        }
        #[cfg(feature = "economy")]
        if self.has_economy() {
            return self.wake_with_economy(due, purpose);
        }
        let (legs, thoughts) = self.motion.bodies(&mut self.store, |bodies, _| {
            let legs = stage!(self, Bodies, bodies.advance(due));
            (
                legs,
                stage!(
                    self,
                    Minds,
                    self.minds.think(bodies, &mut self.brains, due, purpose, &self.threads)
                ),
            )
        });
        self.work.legs += legs as u64;
        self.work.thoughts += thoughts as u64;
    }

    pub(crate) fn deliver(&mut self) -> Events {
        self.delivered.refill(&mut self.store.state.outbox.events)
    }

    /// Lets a duration such as `8h` pass, and drops its events. The world is then exactly as if it
    /// had been stepped.
    ///
    /// A character that reaches one of the host's waiting verbs stays there; see
    /// [`pending_verbs`](Self::pending_verbs).
    pub fn skip(&mut self, duration: &str) -> Result<(), Error> {
        self.run(self.ticks_in(duration)?, |_| {});
        Ok(())
    }

    /// Lets so many ticks pass, and hands each event to `sink` as it happens. Ticks in which
    /// nothing is due cost next to nothing.
    pub fn run(&mut self, ticks: u64, mut sink: impl FnMut(Event)) {
        self.pace.reset();
        let end = self.tick().saturating_add(ticks).min(Clock::LAST_TICK);
        while self.tick() < end {
            let state = &self.store.state;
            let is_busy = !state.stirred.is_empty()
                || !state.alarms.is_empty()
                || !state.questions.waiting.is_empty()
                || self.motion.needs_repair();
            self.run_tick(if is_busy { state.tick + 1 } else { state.wheel.next_due(end) });
            self.store.state.outbox.events.drain(..).for_each(&mut sink);
        }
    }

    /// The ticks that have passed.
    pub fn tick(&self) -> u64 {
        self.store.state.tick
    }

    /// Steps in a second of playing time.
    pub fn ticks_per_second(&self) -> u32 {
        self.store.state.clock.ticks_per_second()
    }

    /// The ticks in a duration such as `90s` or `8h`.
    pub fn ticks_in(&self, duration: &str) -> Result<u64, Error> {
        self.store.state.clock.parse_ticks(duration).map_err(Error::mistake)
    }

    /// The game clock.
    pub fn time(&self) -> Time {
        self.time_at(self.tick())
    }

    /// The game clock at a tick.
    pub fn time_at(&self, tick: u64) -> Time {
        self.store.state.clock.time(tick.min(Clock::LAST_TICK))
    }

    /// The key of all its randomness.
    pub fn seed(&self) -> u64 {
        self.store.state.seed
    }

    /// Chooses which events reach the host from now on.
    pub fn set_event_filter(&mut self, filter: EventFilter) {
        self.store.state.outbox.filter = filter;
    }

    /// What was doubtful in its definition.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// How much it has done.
    pub fn work(&self) -> Work {
        Work { searched: self.deciders.searched(), ..self.work }
    }

    #[inline]
    pub(crate) fn survey<T>(&self, read: impl FnOnce(&Survey<'_>) -> T) -> T {
        self.motion.survey(&self.store, read)
    }

    /// Reads every mind, by row.
    #[inline]
    pub(crate) fn read_minds<T>(&self, read: impl FnOnce(&[Mind]) -> T) -> T {
        read(&self.brains)
    }

    /// Changes bodies and minds.
    #[inline]
    pub(crate) fn act<T>(
        &mut self,
        change: impl FnOnce(&mut Bodies<'_>, &mut [Mind], &mut Minds) -> T,
    ) -> T {
        self.motion
            .bodies(&mut self.store, |bodies, _| change(bodies, &mut self.brains, &mut self.minds))
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut world = f.debug_struct("World");
        world.field("tick", &self.tick()).field("characters", &self.characters().len());
        world.finish_non_exhaustive()
    }
}
