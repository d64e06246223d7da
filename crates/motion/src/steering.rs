//! Bodies that a player steers by a direction.

use glam::DVec2;
use townsfolk_nav::{Place, Point};
use townsfolk_store::{EventKind, What};

use crate::{
    Aim, Bodies, Layout, Survey,
    route::{Stage, Turn},
    walk::{Instant, Leg, Status, Stride, TICK, direction, distance},
};

/// The length of a steered leg in points, short enough that it cannot skip a cell.
const STRIDE: f64 = 64.0;
/// How far a body keeps from the wall ahead of it, in points.
const MARGIN: i32 = 64;
/// The full length of a heading.
pub(crate) const FULL: f64 = 10_000.0;

impl Survey<'_> {
    /// Where a stride ends: each axis is taken if it is free, so that the body slides along walls.
    fn slide(&self, row: usize, heading: DVec2) -> Point {
        let Leg { map, to: from, .. } = self.walks[row].leg;
        let step = (heading.normalize() * STRIDE).round().as_ivec2();
        let is_open = |x: i32, y: i32| {
            let point = Point::new(from.x.saturating_add(x), from.y.saturating_add(y));
            self.geography.atlas.can_stand(self.walks[row].profile(), Place::new(map, point))
                && !(self.is_solid(row) && self.blocker(row, from.cell(), point.cell()).is_some())
        };
        let lead = step + step.signum() * MARGIN;
        let x = if is_open(lead.x, 0) { step.x } else { 0 };
        let corner_is_open = is_open(x, lead.y) && is_open(x, step.y) && is_open(0, step.y);
        let y = if corner_is_open { step.y } else { 0 };
        Point::new(from.x + x, from.y + y)
    }

    /// On a network, the end of the path under the body that leads most nearly the way it is
    /// steered.
    fn along_path(&self, row: usize, heading: DVec2) -> Option<Turn> {
        let here = self.walks[row].leg.destination();
        let network = self.geography.atlas.network(here.map)?;
        let vector = |to: Point| {
            DVec2::new(f64::from(to.x - here.point.x), f64::from(to.y - here.point.y)).normalize()
        };
        let ends = network.links().iter().flat_map(|link| {
            let [a, b] = link.ends().map(|end| network.spots()[end.index()].point());
            let detour = distance(a, here.point) + distance(here.point, b) - distance(a, b);
            [a, b].into_iter().filter(move |_| detour < 0.01)
        });
        let is_open = |&end: &Point| {
            let leg = Turn::plain(end).waypoint(here.point);
            end != here.point && self.geography.atlas.is_walkable(self.traveller(row), here, leg)
        };
        let scored = ends.filter(is_open).map(|end| (vector(end).dot(heading.normalize()), end));
        let best = scored.filter(|(score, _)| *score > 0.3).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, end)| Turn::plain(end))
    }

    /// In a side view, the move from the body's cell that leads most nearly the way it is steered.
    /// It jumps only when steered upward, and then as far as it can.
    fn side_move(&self, row: usize, heading: DVec2) -> Option<Turn> {
        let walk = &self.walks[row];
        let (here, heading) = (walk.leg.to, heading.normalize());
        let routes = self.geography.atlas.side_routes(walk.profile(), walk.leg.map)?;
        let sign = |part: f64| if part.abs() < 0.38 { 0 } else { part.signum() as i32 };
        let (across, down) = (sign(heading.x), sign(heading.y));
        let score = |turn: &Turn| {
            let (to, from) = (turn.point.cell(), here.cell());
            let (dx, dy) = (to.x - from.x, to.y - from.y);
            match turn.stride {
                Stride::Climb if down != 0 && dy.signum() == down => Some((3, 0)),
                Stride::Jump if down < 0 && dx.signum() == across => Some((2, dx.abs() - 2 * dy)),
                Stride::Drop if down > 0 && dx == 0 => Some((2, 0)),
                Stride::Jump => None,
                _ if across != 0 && dx.signum() == across => {
                    Some(((turn.stride != Stride::Drop).into(), -dx.abs()))
                }
                _ => None,
            }
        };
        let turns = routes.moves(here.cell()).map(|leg| Turn::of(here.cell().centre(), leg));
        let best = turns.filter_map(|turn| Some((score(&turn)?, turn))).max_by_key(|best| best.0);
        best.map(|(_, turn)| turn)
    }

    /// In a side view a body goes from the middle of one cell to the middle of another.
    fn can_turn(&self, row: usize) -> bool {
        !self.is_moving(row) || self.geography.layout(self.walks[row].leg.map) != Layout::Side
    }

    fn effort_underfoot(&self, row: usize) -> f32 {
        let walk = &self.walks[row];
        let efforts = &self.geography.base.profiles[walk.profile as usize].efforts;
        let tile = self.geography.tile(walk.leg.map, walk.leg.to.cell());
        tile.map(|tile| efforts[usize::from(tile)]).filter(|e| e.is_finite()).unwrap_or(1.0)
    }
}

impl Aim {
    /// The aim of going in a direction. One shorter than 1 is slower.
    pub fn heading(direction: glam::Vec2) -> Self {
        let scaled = direction.as_dvec2().clamp_length_max(1.0) * FULL;
        Self::Heading(scaled.to_array().map(|part| part.round() as i16))
    }
}

impl Bodies<'_> {
    /// Steers a body, or turns one that is steered already.
    pub fn steer(&mut self, row: usize, aim: Aim) {
        let (walk, now) = (&self.walks[row], self.now());
        if !matches!(self.journeys[row].aim, Aim::Heading(_)) {
            return self.travel(row, aim);
        }
        if std::mem::replace(&mut self.journeys[row].aim, aim) == aim {
            return;
        }
        if walk.status == Status::Steered && self.survey().can_turn(row) {
            // The leg is cut short, not dropped, so that a door cell entered on it still counts.
            let leg = Leg { to: walk.leg.point_at(now), end: now, ..walk.leg };
            self.set_leg(row, leg, Stride::Walk);
            self.walks[row].departed = true;
            self.steer_on(row, now);
        }
    }

    pub(crate) fn start_steering(&mut self, row: usize) {
        self.traffic.routes.clear(&mut self.walks[row].route);
        self.walks[row].status = Status::Steered;
        self.walks[row].departed = true;
        if self.walks[row].stride == Stride::Still {
            self.steer_on(row, self.now());
        }
    }

    /// A steered leg has ended at `at`.
    pub(crate) fn steer_on(&mut self, row: usize, mut at: Instant) {
        let Aim::Heading([x, y]) = self.journeys[row].aim else { return self.stand(row, at) };
        let heading = DVec2::new(x.into(), y.into()) / FULL;
        while at <= self.now() {
            let Leg { map, from, to: here, .. } = self.walks[row].leg;
            let layout = self.geography.layout(map);
            let stepped_in = match self.geography.atlas.network(map) {
                Some(network) => from != here && network.at(here).is_some(),
                None => from.cell() != here.cell(),
            };
            if stepped_in {
                self.walks[row].departed = true;
                if self.enter_door(row, at) {
                    return;
                }
            }
            if heading == DVec2::ZERO || self.walks[row].hosted {
                self.stand(row, at);
                self.fall(row, self.now());
                return;
            }
            let survey = self.survey();
            let turn = match layout {
                Layout::Network => survey.along_path(row, heading),
                Layout::Side => survey.side_move(row, heading),
                _ => Some(survey.slide(row, heading)).filter(|&to| to != here).map(|point| {
                    // Sliding takes as long as the whole stride would have.
                    let stride = STRIDE / f64::from(Point::PER_CELL) / distance(here, point);
                    Turn::walk(point, survey.effort_underfoot(row) * stride as f32)
                }),
            };
            let Some(mut turn) = turn else { return self.push_against_wall(row, [x, y], at) };
            if turn.stride == Stride::Walk {
                let tilt = heading.length().clamp(0.05, 1.0) as f32;
                turn = Turn::walk(turn.point, f32::from_bits(turn.price) / tilt);
            }
            at = self.start_leg(row, turn, at);
        }
    }

    /// Pushing against a wall takes the door underfoot, unless the body has only just come out of it.
    fn push_against_wall(&mut self, row: usize, [x, y]: [i16; 2], at: Instant) {
        self.stand(row, at);
        let facing = direction(Point::default(), Point::new(x.into(), y.into()));
        self.face(row, facing.unwrap_or(self.walks[row].facing));
        let leaves = std::mem::take(&mut self.walks[row].departed) && self.enter_door(row, at);
        if !leaves && !self.fall(row, self.now()) {
            // Whatever is in the way may move, and nothing tells a body so.
            self.pause(row, at, self.now() + 4 * TICK);
        }
    }

    /// Takes a door of the cell that a steered body is in, and says whether there was one to take.
    pub(crate) fn enter_door(&mut self, row: usize, at: Instant) -> bool {
        let (id, survey) = (self.id(row), self.survey());
        let doors = self.geography.doors_at(self.walks[row].leg.destination());
        let fits = |door| {
            let exit = self.geography.atlas.door(door).map(|door| door.to());
            exit.is_some_and(|exit| survey.fits_at(row, exit))
        };
        let Some(&door) = doors.iter().find(|&&door| survey.may_pass(id, door) && fits(door))
        else {
            if let Some(&door) = doors.iter().find(|&&door| fits(door)) {
                let failure = survey.door_failure(id, door);
                self.post(row, EventKind::Failed, || What::failed("steer".into(), failure));
                self.walks[row].departed = false;
            }
            return false;
        };
        self.stand(row, at);
        self.traffic.routes.push(&mut self.walks[row].route, Stage::Door(door));
        self.reach_door(row, door, at);
        true
    }
}
