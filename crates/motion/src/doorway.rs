//! Passing doors: the lock, the queue and the step through.

use townsfolk_nav::{DoorId, Place};
use townsfolk_store::{EventKind, Id, What};

use crate::{
    Aim, Bodies, Survey,
    walk::{Instant, Leg, Status, Stride, TICK},
};

impl Survey<'_> {
    /// The thing whose claims are the turns at a door, and how many there are.
    pub(crate) fn turnstile(&self, door: DoorId) -> Option<(Id, u32)> {
        let capacity = self.geography.lock(door)?.capacity?;
        Some((self.gate(door)?, capacity))
    }

    /// Whether the body can come out at a place. In a side view that may be in the air.
    pub(crate) fn fits_at(&self, row: usize, place: Place) -> bool {
        let (atlas, profile) = (&self.geography.atlas, self.walks[row].profile());
        match atlas.side_routes(profile, place.map) {
            Some(routes) => routes.region(place.point.cell()).is_some(),
            None => atlas.can_stand(profile, place),
        }
    }

    pub(crate) fn next_door(&self, row: usize) -> Option<DoorId> {
        self.traffic.routes.doors(&self.walks[row].route).next()
    }
}

impl Bodies<'_> {
    /// The body stands at the door on top of its route.
    pub(crate) fn reach_door(&mut self, row: usize, door: DoorId, at: Instant) {
        let id = self.id(row);
        if let Some((gate, capacity)) = self.survey().turnstile(door) {
            let claims = &mut self.state.claims;
            if !claims.has_room(gate, capacity, id) || claims.line(gate).next().is_some() {
                claims.join_line(gate, id);
                self.walks[row].status = Status::InLine;
                return;
            }
            claims.take(gate, id);
        }
        self.walks[row].status = Status::Passing;
        let end = at + self.toll(row, door);
        if end > self.now() && self.survey().may_pass(id, door) {
            self.pause(row, at, end);
        } else {
            self.come_through(row, end.min(self.now()));
        }
    }

    fn toll(&self, row: usize, door: DoorId) -> Instant {
        let cells = self.geography.atlas.door(door).map_or(0.0, |door| door.toll().to_f64());
        if cells > 0.0 { self.duration(row, cells) } else { 0 }
    }

    /// The body has taken its time in the door. The lock is tested again, as it may have changed.
    pub(crate) fn come_through(&mut self, row: usize, at: Instant) {
        self.try_door(row);
        let (id, survey) = (self.id(row), self.survey());
        let steered = matches!(self.journeys[row].aim, Aim::Heading(_));
        let door = survey.next_door(row).filter(|&door| survey.may_pass(id, door));
        let exit = door.and_then(|door| self.geography.atlas.door(door)).map(|door| door.to());
        let exit = exit.filter(|&exit| survey.fits_at(row, exit));
        let Some(exit) = exit else {
            self.leave_door(row);
            self.stand(row, at);
            return if steered { self.start_steering(row) } else { self.replan(row) };
        };
        let Some(point) = survey.room_beyond(row, exit) else {
            let retry = self.now() + self.duration(row, 1.0).max(TICK);
            return self.pause(row, at, retry);
        };
        let thing = door.and_then(|door| survey.gate(door));
        self.leave_door(row);
        self.traffic.routes.pop(&mut self.walks[row].route);
        let (from, exit) = (self.walks[row].leg.map, Place::new(exit.map, point));
        self.set_leg(row, Leg::standing(exit, at), Stride::Still);
        self.post(row, EventKind::Door, || What::door(from, thing));
        if steered {
            self.walks[row].status = Status::Steered;
            self.walks[row].departed = false;
            self.pause(row, at, self.now() + TICK);
        } else if self.walks[row].route.is_empty() && self.is_there(row, exit) {
            self.finish(row, Status::Arrived);
        } else {
            self.ask(row, Status::Crossing);
        }
    }

    /// Someone bound for an area walks on to a cell of its own, and does not stop in the door.
    fn is_there(&self, row: usize, place: Place) -> bool {
        let aim = self.journeys[row].aim;
        !matches!(aim, Aim::Area(..))
            && aim.is_met_at(place)
            && self.geography.atlas.can_stand(self.walks[row].profile(), place)
    }

    /// Gives up a turn at the next door, or a place in its line, and lets the next in line go.
    pub(crate) fn leave_door(&mut self, row: usize) {
        let (id, survey) = (self.id(row), self.survey());
        let Some((gate, capacity)) = survey.next_door(row).and_then(|door| survey.turnstile(door))
        else {
            return;
        };
        self.state.claims.leave_line(gate, id);
        self.state.claims.release(gate, id);
        let Some(next) = self.state.claims.line(gate).next() else { return };
        let Some(row) = self.state.row(next) else { return };
        if self.state.claims.has_room(gate, capacity, next) {
            self.state.claims.leave_line(gate, next);
            self.state.claims.take(gate, next);
            self.walks[row].status = Status::Passing;
            let toll = self.survey().next_door(row).map_or(0, |door| self.toll(row, door));
            self.pause(row, self.now(), self.now() + toll.max(1));
        }
    }
}
