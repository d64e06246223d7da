//! What a game does each frame: let its time pass, and read what to draw.

use glam::Vec2;
use townsfolk_motion::{Motion, Survey};
use townsfolk_nav::MapId;
use townsfolk_store::Id;

use crate::{Error, Events, World};

/// All that is needed to draw a character.
///
/// Coordinates are in cells: x to the right, y down, and the cell at column 3 and row 1 has its
/// centre at (3.5, 1.5).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body<'a> {
    /// The character.
    pub id: Id,
    /// The host's own number for it.
    pub handle: u64,
    /// The name of its kind.
    pub kind: &'a str,
    /// The map that it is on.
    pub map: MapId,
    /// Where it is.
    pub position: Vec2,
    /// In cells a second of playing time.
    pub velocity: Vec2,
    /// The way that it looks, of length 1.
    pub facing: Vec2,
    /// The animation that plays.
    pub animation: &'a str,
    /// The tick at which that began.
    pub animation_start: u64,
    /// The seconds of playing time since then.
    pub animation_time: f32,
}

/// How real time becomes ticks. It belongs to the host, and is neither saved nor hashed.
pub(crate) struct Pace {
    /// The part of the next tick that has passed, below 1.
    blend: f64,
    speed: f64,
    paused: bool,
    catch_up: u32,
}

impl Default for Pace {
    fn default() -> Self {
        Self { blend: 0.0, speed: 1.0, paused: false, catch_up: 16 }
    }
}

impl Pace {
    pub fn blend(&self) -> f32 {
        self.blend as f32
    }

    pub fn reset(&mut self) {
        self.blend = 0.0;
    }
}

impl World {
    /// Lets `seconds` of real time pass: runs the ticks that fall in them, and returns their
    /// events. What is left of a tick moves the positions that are read afterwards.
    pub fn advance(&mut self, seconds: impl Into<f64>) -> Events {
        let Pace { blend, speed, paused, catch_up } = self.pace;
        let ticks = seconds.into() * speed * f64::from(self.ticks_per_second());
        if !paused && ticks.is_finite() && ticks > 0.0 {
            // The hair's breadth keeps thirty frames of a thirtieth from coming to 29 ticks.
            let owed = blend + ticks + 1e-6;
            (0..(owed as u32).min(catch_up)).for_each(|_| self.run_tick(self.tick() + 1));
            self.pace.blend = (owed.fract() - 1e-6).max(0.0);
        }
        self.deliver()
    }

    /// Makes [`advance`](Self::advance) run faster or slower than real time. The default is 1.
    pub fn set_time_scale(&mut self, scale: f64) {
        self.pace.speed = scale;
    }

    /// Stops [`advance`](Self::advance) from letting time pass, or lets it again.
    pub fn set_paused(&mut self, paused: bool) {
        self.pace.paused = paused;
    }

    /// Sets the most ticks that one [`advance`](Self::advance) runs. Time beyond them is dropped,
    /// so that one slow frame does not make the next slower. The default is 16.
    pub fn set_catch_up(&mut self, ticks: u32) {
        self.pace.catch_up = ticks;
    }

    /// Every character. The order changes only when one is despawned, and survives a save.
    pub fn characters(&self) -> &[Id] {
        self.store.state.characters()
    }

    /// Fills `out` with the position of each of the [`characters`](Self::characters), in their
    /// order. This is the fastest way to read a crowd.
    pub fn positions(&self, out: &mut Vec<Vec2>) {
        out.resize(self.brains.len(), Vec2::ZERO);
        self.positions_into(out);
    }

    /// The same as [`positions`](Self::positions), into memory of the host's: as many as fit in it.
    pub fn positions_into(&self, out: &mut [Vec2]) {
        let count = self.brains.len().min(out.len());
        self.motion.positions(&self.store, 0, self.pace.blend(), &self.threads, &mut out[..count]);
    }

    /// Fills `out` with the map of each of the [`characters`](Self::characters), in their order.
    pub fn whereabouts(&self, out: &mut Vec<MapId>) {
        out.clear();
        Motion::maps_of_agents(&self.store, |_, map| out.push(map));
        out.truncate(self.brains.len());
    }

    /// The characters on a map.
    pub fn bodies(&self, map: MapId) -> Vec<Body<'_>> {
        let mut bodies = Vec::new();
        self.for_each_body(Some(map), |body| bodies.push(body));
        bodies
    }

    /// Hands `each` the characters on one map, or on all, without allocating.
    pub fn for_each_body<'a>(&'a self, map: Option<MapId>, mut each: impl FnMut(Body<'a>)) {
        self.read_minds(|minds| {
            self.survey(|survey| {
                Motion::maps_of_agents(&self.store, |row, on| {
                    if row < minds.len() && map.is_none_or(|map| map == on) {
                        each(self.body_at(row, survey, minds[row].animation()));
                    }
                });
            });
        });
    }

    /// One character.
    pub fn body(&self, id: Id) -> Result<Body<'_>, Error> {
        let row = self.row(id)?;
        let animation = self.read_minds(|minds| minds[row].animation());
        Ok(self.survey(|survey| self.body_at(row, survey, animation)))
    }

    fn body_at(&self, row: usize, survey: &Survey<'_>, (animation, start): (u32, u64)) -> Body<'_> {
        let (state, blend) = (&self.store.state, self.pace.blend());
        let (id, pose) = (state.agents()[row], survey.pose(row, blend));
        let ticks = state.tick.saturating_sub(start) as f32 + blend;
        Body {
            id,
            handle: state.handle(id).unwrap_or_default(),
            kind: state.kind(id).map_or("", |kind| &kind.name),
            map: pose.map,
            position: pose.position,
            velocity: pose.velocity,
            facing: pose.facing,
            animation: self.minds.library.animation(animation),
            animation_start: start,
            animation_time: ticks / self.ticks_per_second() as f32,
        }
    }
}
