//! What a character can see, and how it takes the ways to be.

use townsfolk_lang::Amount;
use townsfolk_nav::{DoorId, Goal, Place};
use townsfolk_store::{Dice, Id, KindId, Source};

use crate::{Aim, Bodies, Router, Survey, walk::distance};

/// Within so many cells, a character is aware of what is behind it too.
const ELBOW_ROOM: f64 = 1.5;

impl Survey<'_> {
    /// Whether a place is within an agent's range and field of view, with no wall between.
    pub fn can_see(&self, row: usize, place: Place) -> bool {
        let Some(kind) = self.state.kind(self.state.agents()[row]) else { return false };
        let (here, [x, y]) = (self.place(row), self.walks[row].looking().map(f64::from));
        let gap = distance(here.point, place.point);
        let along = |a: i32, b: i32| (f64::from(a) - f64::from(b)) / 256.0;
        let ahead = along(place.point.x, here.point.x) * x + along(place.point.y, here.point.y) * y;
        here.map == place.map
            && gap <= kind.senses.sight
            && (gap <= ELBOW_ROOM || ahead >= kind.senses.cone * gap * (x * x + y * y).sqrt())
            && (self.geography.line_of_sight(here, place) || self.sees_face_of(here, place))
    }

    /// A solid unit closes its own cell, so it is seen if the cell before it is.
    fn sees_face_of(&self, here: Place, place: Place) -> bool {
        let (from, mut to) = (here.point.cell(), place.point.cell());
        let is_closed = self.geography.atlas.grid(place.map).is_some_and(|grid| !grid.is_open(to));
        let (dx, dy) = (from.x - to.x, from.y - to.y);
        if dx.abs() > dy.abs() {
            to.x += dx.signum();
        } else {
            to.y += dy.signum();
        }
        is_closed && self.geography.line_of_sight(here, Place::new(place.map, to.centre()))
    }

    /// Whether a traveller expects a door to let it through.
    #[inline]
    pub fn expects_to_pass(&self, who: Id, door: DoorId) -> bool {
        self.geography.lock(door).is_none()
            || !self.seems_closed(who, door) && self.unmet(who, door).is_none()
    }

    /// What an agent expects it to cost, in cells of plain ground, to get from a place to an aim.
    pub fn cost_to(&self, row: usize, from: Place, aim: Aim, router: &mut Router) -> Option<f64> {
        let (who, from) = (self.state.agents()[row], self.geography.anchor(from));
        let goal = match aim {
            aim if aim.is_met_at(from) => return Some(0.0),
            Aim::Place(place) => Goal::Place(self.geography.anchor(place)),
            aim => aim.goal()?,
        };
        let may_pass = |door| self.expects_to_pass(who, door);
        let atlas = &self.geography.atlas;
        Some(atlas.cost(&mut router.search, self.traveller(row), from, goal, may_pass)?.to_f64())
    }

    /// Where an agent would stand after going to a thing, near enough to go on from.
    pub fn standing_at(&self, row: usize, thing: Id) -> Option<Place> {
        let (place, traveller) = (self.place_of(thing)?, self.traveller(row));
        let stands = |&place: &Place| self.geography.atlas.can_stand(traveller, place);
        let around = || {
            let area = match self.aim_at(row, thing)? {
                Aim::Area(_, area) | Aim::Edge(_, area) => area,
                _ => self.state.site(thing)?.area,
            };
            let points = self.geography.map(place.map)?.points_in(area).take(1 << 16);
            points.map(|point| Place::new(place.map, point)).find(stands)
        };
        let is_map = self.state.kind_id(thing) == Some(KindId::MAP);
        let entrance = || {
            let doors = self.geography.atlas.doors_of(place.map).into_iter();
            let ends = doors.filter_map(|door| Some(self.geography.atlas.door(door)?.to()));
            ends.filter(|end| end.map == place.map).min()
        };
        (is_map.then(entrance).flatten())
            .or(Some(self.geography.anchor(place)).filter(stands))
            .or_else(around)
    }

    /// Somewhere to go and look about: through a door of its map, or else a few sights away.
    pub fn unexplored(&self, row: usize, dice: &Dice) -> Option<Aim> {
        let (atlas, start) = (&self.geography.atlas, self.start(row));
        let who = self.state.agents()[row];
        let reach = (self.state.kind(who)?.senses.sight * 3.0).clamp(4.0, 200.0);
        let doors = atlas.doors_of(start.map).into_iter();
        let doors = doors.filter(|&door| self.expects_to_pass(who, door));
        let mut ends: Vec<_> = (doors.filter_map(|door| atlas.door(door)))
            .filter(|door| {
                let from = door.from();
                from.map == start.map
                    && distance(from.point, start.point) <= reach
                    && atlas.connected(self.traveller(row), start, from.point)
            })
            .map(|door| door.to())
            .collect();
        ends.sort_unstable();
        match ends.get(dice.below(ends.len() as u64 + 1) as usize) {
            Some(&end) if end.map == start.map => Some(Aim::Place(end)),
            Some(&end) => self.stroll(row, end.into(), (reach / 6.0) as i32, dice),
            None => self.stroll(row, start.into(), reach as i32, dice),
        }
    }
}

impl Bodies<'_> {
    /// A traveller that has tried a door knows how it stands.
    pub(crate) fn try_door(&mut self, row: usize) {
        let survey = self.survey();
        if let Some(gate) = survey.next_door(row).and_then(|door| survey.gate(door)) {
            let (who, place) = (self.id(row), survey.place(row));
            self.state.observe(who, gate, place, Source::Seen);
        }
    }

    /// Changes an agent's speed, in cells a second.
    pub fn set_speed(&mut self, row: usize, speed: Amount) {
        let speed = speed.millionths().clamp(1, u32::MAX.into()) as u32;
        if speed != self.walks[row].speed {
            self.set_body(row, crate::BodyDef { speed, ..self.body(row) });
        }
    }
}
