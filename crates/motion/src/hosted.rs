//! Bodies that the host's own physics moves. They are told where to head, and report back.

use glam::{DVec2, Vec2};
use townsfolk_nav::{MapId, Move, Place, Point};
use townsfolk_store::Id;

use crate::{
    Aim, Bodies, Layout, Survey, to_vec2,
    walk::{Leg, Status, Stride, TICK, direction, distance},
};

/// Where the host should move a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Heading {
    /// The character.
    pub id: Id,
    /// The map that it is on. It changes when the character is taken through a door.
    pub map: MapId,
    /// Where it was last reported, or where a door or a command has put it since.
    pub position: Vec2,
    /// The way to go, of length 1, or zero if it should stand.
    pub direction: Vec2,
    /// Its speed, in cells a second.
    pub speed: f32,
    /// The point that it makes for; its position if it should stand.
    pub toward: Vec2,
    /// How to get there.
    pub kind: Move,
}

#[derive(Clone)]
pub(crate) struct Hosted {
    /// How near counts as there, in points.
    pub radius: u32,
    /// The nearest that it has come to its next turn, in points.
    pub nearest: u32,
}

impl Hosted {
    pub fn new(radius: u32) -> Self {
        Self { radius, nearest: u32::MAX }
    }
}

/// Within this many cells a corner is turned, whether or not the next is in sight.
const CORNER: f64 = 0.3;
/// Within this many cells of a take-off there is no need to come nearer.
const TAKE_OFF: f64 = 1.0 / 32.0;
/// A body has landed when it is at most this many points above its landing. The lowest arc peaks at
/// a quarter of a cell.
const LANDING: i32 = Point::PER_CELL * 3 / 16;
/// A body that comes no nearer by this many points...
const HEADWAY: u32 = 16;
/// ...in this many seconds, and the time that it needs for a cell, is stuck.
const STUCK_SECONDS: u64 = 2;

/// How near a move from `a` to `b` comes to a point, in cells, and whether going on would bring
/// it nearer.
fn closest_approach(a: Point, b: Point, point: Point) -> (f64, bool) {
    let [a, b, point] = [a, b, point].map(|p| DVec2::new(p.x.into(), p.y.into()));
    let along = (point - a).dot(b - a) / (b - a).length_squared().max(1.0);
    let nearest = a + (b - a) * along.clamp(0.0, 1.0);
    (nearest.distance(point) / f64::from(Point::PER_CELL), along > 1.0)
}

impl Survey<'_> {
    /// Whether the host moves the body in a row.
    pub fn is_hosted(&self, row: usize) -> bool {
        self.walks[row].hosted
    }

    /// The heading of every body that the host moves, in order of id.
    pub fn headings(&self) -> impl Iterator<Item = Heading> {
        self.traffic.hosted.keys().filter_map(|&id| {
            let row = self.state.row(id)?;
            let walk = &self.walks[row];
            let position = to_vec2(walk.leg.to);
            let turn = self.traffic.routes.turns(&walk.route).next();
            let toward = match (walk.status, turn, self.journeys[row].aim) {
                (Status::Walking, Some(turn), _) => to_vec2(turn.point),
                (Status::Steered, _, Aim::Heading([x, y])) => {
                    position + Vec2::new(x.into(), y.into()).normalize_or_zero()
                }
                _ => position,
            };
            Some(Heading {
                id,
                map: walk.leg.map,
                position,
                direction: (toward - position).normalize_or_zero(),
                speed: walk.speed as f32 / 1e6,
                toward,
                kind: turn.map_or(Move::Walk, |turn| turn.stride.kind()),
            })
        })
    }
}

impl Bodies<'_> {
    /// The host has moved a body to `point` on the map that it is on.
    pub fn report(&mut self, row: usize, point: Point) {
        let walk = &mut self.walks[row];
        let (old, stride) = (walk.leg, walk.stride);
        if old.to == point {
            // One that has stopped has landed, or takes off from there.
            let is_on_side = self.geography.layout(old.map) == Layout::Side;
            if is_on_side && walk.status == Status::Walking && self.lead_hosted(row, Some(point)) {
                self.end_of_map(row, self.now());
            }
            return;
        }
        walk.facing = direction(old.to, point).unwrap_or(walk.facing);
        let stride = if walk.is_moving() { Stride::Still } else { stride };
        self.sweep(row, &Leg { from: old.to, to: point, ..old });
        self.set_leg(row, Leg { from: point, to: point, ..old }, stride);
        match self.walks[row].status {
            Status::Walking => {
                let is_there = self.lead_hosted(row, Some(old.to));
                is_there.then(|| self.end_of_map(row, self.now()));
            }
            Status::Steered if old.to.cell() != point.cell() => {
                _ = self.enter_door(row, self.now())
            }
            _ => {}
        }
    }

    /// Drops the turns that a body has reached on its move from `from`, and keeps watch on its
    /// headway. Returns whether it has reached the last on this map.
    pub(crate) fn lead_hosted(&mut self, row: usize, from: Option<Point>) -> bool {
        let id = self.id(row);
        let Some(&Hosted { radius, nearest }) = self.traffic.hosted.get(&id) else { return true };
        let radius = f64::from(radius) / f64::from(Point::PER_CELL);
        let walk = &mut self.walks[row];
        let Place { map, point: here } = walk.leg.destination();
        let grid = self.geography.atlas.grid(map);
        let in_sight = |to: Point| grid.is_none_or(|g| g.line_of_sight(here.cell(), to.cell()));
        let came_within = |to: Point| closest_approach(from.unwrap_or(here), here, to);
        let is_rising = from.is_some_and(|from| here.y < from.y);
        let routes = &mut self.traffic.routes;
        let mut turns = routes.turns(&walk.route).enumerate().peekable();
        let (mut reached, mut take_off, mut has_to_land) = (0, here.cell().centre(), false);
        while let Some((index, turn)) = turns.next() {
            let (gap, is_nearing) = came_within(turn.point);
            let next = turns.peek().map(|next| next.1);
            has_to_land |= turn.stride.is_airborne();
            // A jump up through a platform passes its landing on the way.
            if has_to_land && (is_rising || here.y < turn.point.y - LANDING) {
                continue;
            }
            // A take-off must be exact, a flight must be finished, and a corner must not be cut
            // into the wall.
            let is_early = (is_nearing || from.is_none())
                && gap > TAKE_OFF
                && next.is_some_and(|it| it.stride.is_airborne());
            let cuts = !has_to_land
                && next.is_none_or(|next| next.stride == Stride::Walk && grid.is_some())
                && in_sight(next.unwrap_or(turn).point);
            if gap <= radius.min(CORNER) && !is_early || gap <= radius && cuts {
                (reached, take_off, has_to_land) = (index + 1, turn.point, false);
            }
        }
        drop(turns);
        (0..reached).for_each(|_| _ = routes.pop(&mut walk.route));
        let Some(turn) = routes.turns(&walk.route).next() else { return true };
        let time = self.duration(row, turn.cells(take_off));
        if turn.stride != Stride::Walk && (from.is_none() || reached > 0) {
            self.post_move(row, take_off, turn, time);
        }
        let gap = (distance(here, turn.point) * f64::from(Point::PER_CELL)) as u32;
        if from.is_none() || reached > 0 || gap.saturating_add(HEADWAY) <= nearest {
            self.traffic.hosted.entry(id).and_modify(|hosted| hosted.nearest = gap);
            let second = u64::from(self.state.clock.ticks_per_second()) * TICK;
            // An arc may lead away from its landing at first.
            let detour = if turn.stride.is_airborne() { time } else { 0 };
            let patience = STUCK_SECONDS * second + self.duration(row, 1.0) + detour;
            self.pause(row, self.now(), self.now() + patience);
        }
        false
    }
}
