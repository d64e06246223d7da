//! Picking somewhere to go when no place is named: to wander, or to get away.

use townsfolk_nav::{Place, Point, Rect};
use townsfolk_store::{Dice, Site};

use crate::{Aim, Survey, geography::grown, walk::distance};

impl Survey<'_> {
    /// Whether a body at `start` can walk to a point and stand there without blocking a door.
    pub(crate) fn can_linger(&self, row: usize, start: Place, point: Point) -> bool {
        let (atlas, traveller) = (&self.geography.atlas, self.traveller(row));
        let place = Place::new(start.map, point);
        atlas.can_stand(traveller, place)
            && atlas.connected(traveller, start, point)
            && self.geography.doors_at(place).is_empty()
    }

    /// Whether no wall lies between an agent and a place.
    pub fn sees(&self, row: usize, place: Place) -> bool {
        self.geography.line_of_sight(self.place(row), place)
    }

    /// Somewhere else to stroll to, within `margin` cells of a site; `None` if there is nowhere.
    pub fn stroll(&self, row: usize, site: Site, margin: i32, dice: &Dice) -> Option<Aim> {
        let (start, map, area) = (self.start(row), site.place.map, grown(site.area, margin));
        let area = area.overlap(crate::maps::ENDLESS)?;
        let is_good = |point| point != start.point && self.can_linger(row, start, point);
        let near = (map == start.map).then(|| self.geography.pick(map, area, dice, is_good));
        let aim = near.flatten().map_or(Aim::Area(map, area), |p| Aim::Place(Place::new(map, p)));
        (!aim.is_met_at(start)).then_some(aim)
    }

    /// Somewhere further from a threat on the agent's map, that the agent would reach first: a
    /// point within `range` cells or, when it is cornered, the far side of a door.
    pub fn refuge(&self, row: usize, threat: Point, range: i32, dice: &Dice) -> Option<Aim> {
        const SAMPLES: usize = 32;
        let start = self.start(row);
        let gap = distance(start.point, threat);
        let is_safe = |point: Point| distance(start.point, point) < distance(threat, point);
        let worth = |point: Point| distance(threat, point) - 0.3 * distance(start.point, point);
        let around = grown(Rect::from(start.point.cell()), range);
        let points = (0..SAMPLES).filter_map(|_| self.geography.sample(start.map, around, dice));
        let best = points
            .filter(|&point| distance(threat, point) > gap + 0.5 && is_safe(point))
            .filter(|&point| self.can_linger(row, start, point))
            .max_by(|&a, &b| worth(a).total_cmp(&worth(b)));
        let by_door = || {
            let (atlas, who) = (&self.geography.atlas, self.state.agents()[row]);
            let doors = atlas.doors_of(start.map).into_iter().filter(|&id| self.may_pass(who, id));
            let doors = doors.filter_map(|id| atlas.door(id)).filter(|door| {
                let from = door.from();
                from.map == start.map
                    && is_safe(from.point)
                    && atlas.connected(self.traveller(row), start, from.point)
            });
            let near = |door: &&townsfolk_nav::Door| distance(start.point, door.from().point);
            doors.min_by(|a, b| near(a).total_cmp(&near(b))).map(|door| door.to())
        };
        best.map(|point| Place::new(start.map, point)).or_else(by_door).map(Aim::Place)
    }
}
