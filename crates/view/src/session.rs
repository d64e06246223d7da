use std::{
    collections::{BTreeSet, VecDeque},
    path::Path,
    time::Instant,
};

use anyhow::Result;
use townsfolk::{Events, Id, MapId, Order, Place, Vec2, World, WorldBuilder};
use townsfolk_console::{Console, stand_in_for_host};
use townsfolk_draw::Speech;

use crate::{journal::Journal, talk::Transcript};

/// The running world, and all that more than one panel knows about it.
pub struct Session {
    pub world: World,
    pub console: Console,
    /// What the console has printed, the oldest first.
    pub log: VecDeque<(Tone, String)>,
    /// Why a panel's command was last refused, and when.
    pub refusal: Option<(String, Instant)>,
    pub speech: Speech,
    pub journal: Journal,
    pub transcript: Transcript,
    /// Goes up whenever the maps may have changed.
    pub revision: u64,
    pub is_paused: bool,
    pub speed: f64,
    /// Of late, the seconds that a step takes.
    pub step_seconds: f64,
    /// The seconds that have been watched with time running.
    watched: f64,
    pub selected: Option<Id>,
    pub sights: Sights,
}

/// What the stage shows.
#[derive(Default)]
pub struct Sights {
    /// One map, or else all.
    pub map: Option<MapId>,
    /// Whether the graph is shown instead.
    pub graph: bool,
    pub layers: BTreeSet<String>,
    pub zones: bool,
    pub routes: bool,
    pub reach: bool,
    /// Whether the view keeps up with the selection.
    pub follows: bool,
    /// A thing to bring into view once.
    pub wanted: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tone {
    Typed,
    Reply,
    Error,
}

impl Session {
    const MOST_LINES: usize = 500;
    /// The most seconds of a frame that go to stepping, so that the window stays usable.
    const STEP_BUDGET: f64 = 0.025;

    pub fn open(path: Option<&Path>, host: WorldBuilder) -> Result<Self> {
        let mut console = path.map(Console::open).transpose()?.unwrap_or_default().host(host);
        let world = console.build()?;
        let warnings = world.warnings().iter().map(|warning| (Tone::Error, warning.to_string()));
        let hint = (Tone::Reply, "`help` lists the commands, and Tab completes.".into());
        Ok(Self {
            log: warnings.chain([hint]).collect(),
            selected: console.player().or_else(|| {
                world
                    .characters()
                    .iter()
                    .copied()
                    .find(|&id| world.name(id).is_some())
                    .or(world.tribes().first().copied())
            }),
            world,
            console,
            refusal: None,
            speech: Speech::default(),
            journal: Journal::default(),
            transcript: Transcript::default(),
            revision: 0,
            is_paused: false,
            speed: 1.0,
            step_seconds: 1e-3,
            watched: 0.0,
            sights: Sights { zones: true, ..Sights::default() },
        })
    }

    pub fn print(&mut self, tone: Tone, text: &str) {
        self.log.extend((!text.trim().is_empty()).then(|| (tone, text.trim_end().into())));
        self.log.drain(..self.log.len().saturating_sub(Self::MOST_LINES));
    }

    /// Runs a line of the console, and returns its error.
    pub fn execute(&mut self, line: &str) -> Option<String> {
        self.print(Tone::Typed, &format!("> {line}"));
        let before = self.console.cursor(&self.world).map(|cursor| cursor.map);
        let result = self.console.execute(&mut self.world, line);
        self.revision += 1;
        let after = self.console.cursor(&self.world).map(|cursor| cursor.map);
        if self.sights.map.is_some_and(|map| after != before || self.world.map_info(map).is_err()) {
            self.sights.map = after;
        }
        self.print(Tone::Reply, result.as_ref().unwrap_or_else(|error| &error.printed));
        let error = result.err().map(|error| error.to_string());
        self.print(Tone::Error, error.as_deref().unwrap_or_default());
        error
    }

    /// Shows why a panel's command was refused.
    pub fn report<T>(&mut self, result: Result<T, townsfolk::Error>) {
        if let Err(error) = result {
            self.print(Tone::Error, &error.to_string());
            self.refusal = Some((error.to_string(), Instant::now()));
        }
    }

    /// Lets a frame's real time pass.
    pub fn advance(&mut self, seconds: f64) {
        self.world.set_paused(self.is_paused);
        self.world.set_time_scale(self.speed);
        self.world.set_catch_up((Self::STEP_BUDGET / self.step_seconds).clamp(1.0, 1000.0) as u32);
        self.watched += if self.is_paused { 0.0 } else { seconds };
        self.timed(|world| world.advance(seconds));
    }

    pub fn step(&mut self) {
        self.is_paused = true;
        self.watched += 1.0 / f64::from(self.world.ticks_per_second());
        self.timed(World::step);
    }

    fn timed(&mut self, run: impl FnOnce(&mut World) -> Events) {
        let (started, tick) = (Instant::now(), self.world.tick());
        let events = run(&mut self.world);
        if let steps @ 1.. = self.world.tick() - tick {
            self.step_seconds +=
                (started.elapsed().as_secs_f64() / steps as f64 - self.step_seconds) * 0.1;
        }
        self.selected = self.selected.filter(|&id| self.world.exists(id));
        self.speech.listen(&self.world, &events, self.watched);
        self.journal.listen(&self.world, &events, self.selected);
        self.transcript.listen(&events, self.console.player());
        let ticks = self.world.tick() - tick;
        stand_in_for_host(&mut self.world, &events, ticks);
    }

    /// The selection, if it is a character.
    pub fn character(&self) -> Option<Id> {
        self.selected.filter(|&id| self.world.body(id).is_ok())
    }

    /// Hands the player back to its routine, and takes over another character.
    pub fn play_as(&mut self, player: Option<Id>) {
        if let Some(old) = self.console.player() {
            _ = self.world.end_talk(old).and_then(|()| self.world.cancel_all(old));
        }
        self.console.set_player(player);
        if let Some(id) = player {
            let steered = self.world.steer(id, Vec2::ZERO);
            self.report(steered);
            self.go_to(id);
        }
    }

    /// Selects a thing, and brings it into view.
    pub fn go_to(&mut self, id: Id) {
        (self.selected, self.sights.wanted) = (Some(id), Some(id));
    }

    /// Orders the player, or else the selected character, to a place.
    pub fn send(&mut self, to: Place) {
        if let Some(who) = self.console.player().or(self.character()) {
            let step = self
                .world
                .describe(to)
                .map(|place| Order::new(format!("go to {place}")).replacing());
            let given = step.and_then(|step| self.world.order(who, step));
            self.report(given);
        }
    }

    /// A thing as the console names it.
    pub fn word_for(&self, id: Id) -> String {
        self.world.name(id).map_or(format!("#{}", id.index()), |name| name.replace(' ', "_"))
    }
}
