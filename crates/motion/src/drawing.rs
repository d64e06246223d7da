//! Positions for the host to draw.
//!
//! Each leg is mirrored as floats in four narrow columns, so that all positions come out of one
//! vectorised pass. The mirror follows from the leg, and nothing in the simulation reads it.

use glam::Vec2;
use townsfolk_nav::{MapId, Point};
use townsfolk_store::{Channel, Store, Threads};

use crate::{
    Motion, Survey,
    bodies::rows,
    place_text::FURTHEST,
    walk::{Leg, Status, TICK},
};

/// The map that a body is on.
#[derive(Clone, Copy)]
pub struct OnMap(pub(crate) MapId);
/// Where the line of a body's leg is at the tick in [`Since`].
#[derive(Clone, Copy)]
pub struct Origin(pub(crate) Vec2);
/// Cells a tick.
#[derive(Clone, Copy)]
pub struct Velocity(pub(crate) Vec2);
/// The low bits of a tick.
#[derive(Clone, Copy)]
pub struct Since(pub(crate) u32);

pub(crate) struct Strokes<'a> {
    pub maps: &'a mut [OnMap],
    pub origins: &'a mut [Origin],
    pub velocities: &'a mut [Velocity],
    pub since: &'a mut [Since],
}

/// How a body stands at some moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its map.
    pub map: MapId,
    /// In cells.
    pub position: Vec2,
    /// In cells a second.
    pub velocity: Vec2,
    /// Of length 1.
    pub facing: Vec2,
}

/// A point in cells.
#[inline]
pub fn to_vec2(point: Point) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32) / Point::PER_CELL as f32
}

/// The point nearest to a position in cells, unless that is out of range or not a number.
pub fn to_point(position: Vec2) -> Option<Point> {
    let point = (position * Point::PER_CELL as f32).round().as_ivec2();
    position.abs().cmple(Vec2::splat(FURTHEST as f32)).all().then(|| Point::new(point.x, point.y))
}

#[inline]
fn stroke(leg: &Leg) -> (Origin, Velocity, Since) {
    let (from, ticks) =
        (to_vec2(leg.from), (leg.end - leg.start).max(1) as i64 as f32 / TICK as f32);
    let velocity = (to_vec2(leg.to) - from) / ticks;
    let origin = from - velocity * ((leg.start % TICK) as f32 / TICK as f32);
    (Origin(origin), Velocity(velocity), Since((leg.start / TICK) as u32))
}

#[inline]
fn along(origin: Origin, velocity: Velocity, since: Since, tick: u64, blend: f32) -> Vec2 {
    origin.0 + velocity.0 * ((tick as u32).wrapping_sub(since.0) as i32 as f32 + blend)
}

fn along_all(
    origins: &[Origin],
    velocities: &[Velocity],
    since: &[Since],
    tick: u64,
    blend: f32,
    out: &mut [Vec2],
) {
    for (out, ((&o, &v), &since)) in out.iter_mut().zip(origins.iter().zip(velocities).zip(since)) {
        *out = along(o, v, since, tick, blend);
    }
}

impl Strokes<'_> {
    /// Reads each column of a row, for [`fetch`](townsfolk_store::fetch).
    #[inline]
    pub fn digest(&self, row: usize) -> u64 {
        (self.origins[row].0.x.to_bits() ^ self.velocities[row].0.x.to_bits() ^ self.since[row].0)
            .into()
    }

    #[inline]
    pub fn set(&mut self, row: usize, leg: &Leg) {
        (self.origins[row], self.velocities[row], self.since[row]) = stroke(leg);
        if leg.from == leg.to {
            // Only a body that stands can have changed maps.
            self.maps[row] = OnMap(leg.map);
        }
    }
}

impl Motion {
    /// Fills `out` with the position of each agent from a row on, at `blend` of the way to the next
    /// tick.
    pub fn positions(
        &self,
        store: &Store,
        first: usize,
        blend: f32,
        threads: &Threads,
        out: &mut [Vec2],
    ) {
        /// Fewer rows than this for each thread take less time than waking it.
        const LEAST_SHARE: usize = 131_072;
        let (Store { roster, state }, rows) = (store, first..first + out.len());
        let (origins, velocities, since) = (roster.column(), roster.column(), roster.column());
        let (origins, velocities, since) = (rows!(origins), rows!(velocities), rows!(since));
        let (tick, each) = (state.tick, threads.share(out.len(), LEAST_SHARE));
        threads.run((first..).step_by(each).zip(out.chunks_mut(each)), |(first, out)| {
            along_all(&origins[first..], &velocities[first..], &since[first..], tick, blend, out);
        });
        if blend > 0.0 || !self.traffic.flights.is_empty() {
            // Those who are in the air, or turn a corner before the next tick, are not on a line.
            self.survey(store, |survey| {
                let ending =
                    state.wheel.upcoming().filter(|timer| timer.channel() == Channel::Body);
                let flying = self.traffic.flights.keys().filter_map(|&id| state.row(id));
                for row in ending
                    .filter_map(|timer| state.row_at(timer.index()))
                    .chain(flying)
                    .filter(|row| rows.contains(row))
                {
                    out[row - rows.start] = survey.pose(row, blend).position;
                }
            });
        }
    }

    /// Every agent's map, by row.
    pub fn maps_of_agents(store: &Store, mut each: impl FnMut(usize, MapId)) {
        let maps = store.roster.column::<OnMap>();
        rows!(maps).iter().enumerate().for_each(|(row, map)| each(row, map.0));
    }
}

impl Survey<'_> {
    /// How the body in a row stands at `blend` of the way to the next tick.
    pub fn pose(&self, row: usize, blend: f32) -> Pose {
        let (walk, tick) = (&self.walks[row], self.state.tick);
        let time = tick * TICK + (blend * TICK as f32) as u64;
        let (mut leg, mut flight) = (walk.leg, self.flight(row));
        let goes_on = walk.status == Status::Walking && !walk.solid && !walk.hosted;
        let mut turns = self.traffic.routes.turns(&walk.route).filter(|_| goes_on);
        while leg.from != leg.to && leg.end < time {
            let Leg { to: from, end: start, .. } = leg;
            let turn = turns.next();
            flight = turn.filter(|turn| turn.stride.is_airborne());
            leg = turn.map_or(Leg::standing(leg.destination(), start), |turn| {
                let end = start + self.duration(row, turn.cells(from));
                Leg { from, to: turn.point, start, end, ..leg }
            });
        }
        let (origin, mut velocity, since) = stroke(&leg);
        let mut position = along(origin, velocity, since, tick, blend);
        let facing = flight.map_or(velocity.0, |_| velocity.0.with_y(0.0));
        if let Some(flight) = flight {
            position = to_vec2(leg.point_in_flight(flight, time));
            velocity.0 = to_vec2(leg.point_in_flight(flight, time + TICK)) - position;
        }
        let [x, y] = walk.looking().map(f32::from);
        Pose {
            map: leg.map,
            position,
            velocity: velocity.0 * self.state.clock.ticks_per_second() as f32,
            facing: facing.normalize_or(Vec2::new(x, y).normalize_or(Vec2::Y)),
        }
    }
}
