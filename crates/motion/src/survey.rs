use std::sync::Arc;

use townsfolk_lang::{Amount, Condition};
use townsfolk_nav::{DoorId, Owner, Place, Traveller};
use townsfolk_store::{
    Aspect, Dice, Failure, FailureKind, Id, Kind, Purpose, Scene, State, Whereabouts,
};

use crate::{
    Aim, Geography,
    bodies::Traffic,
    route::Turn,
    walk::{Journey, Status, TICK, Walk, distance},
};

/// Every body and the state around it, to read.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    /// Bins, links and names.
    pub state: &'a State,
    /// Maps and doors.
    pub geography: &'a Geography,
    pub(crate) traffic: &'a Traffic,
    pub(crate) walks: &'a [Walk],
    pub(crate) journeys: &'a [Journey],
}

/// How a journey stands, for whoever ordered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// There is none.
    Idle,
    /// It goes on.
    Going,
    /// It is over.
    Arrived,
    /// There is no way, at least for now.
    Barred,
    /// The body made no headway.
    Stuck,
}

impl Whereabouts for Survey<'_> {
    #[inline]
    fn place_at(&self, row: usize, tick: u64) -> Place {
        let walk = &self.walks[row];
        let point = match self.flight(row) {
            Some(flight) => walk.leg.point_in_flight(flight, tick * TICK),
            None => walk.leg.point_at(tick * TICK),
        };
        Place::new(walk.leg.map, point)
    }

    fn is_in_sight(&self, row: usize, place: Place) -> bool {
        self.can_see(row, place)
    }
}

impl Survey<'_> {
    /// The leg that the body is on, if that is through the air.
    #[inline]
    pub(crate) fn flight(&self, row: usize) -> Option<Turn> {
        let walk = Some(&self.walks[row]).filter(|walk| walk.stride.is_airborne())?;
        let price = *self.traffic.flights.get(&self.state.agents()[row])?;
        Some(Turn { point: walk.leg.to, stride: walk.stride, price })
    }

    /// The world as the rules of `actor` see it.
    #[inline]
    pub fn scene<'s>(&'s self, actor: Option<Id>, dice: &'s Dice) -> Scene<'s> {
        Scene::new(self.state, self, actor, dice)
    }

    /// Where the agent in a row is.
    #[inline]
    pub fn place(&self, row: usize) -> Place {
        self.place_at(row, self.state.tick)
    }

    /// Where a character or unit is.
    pub fn place_of(&self, id: Id) -> Option<Place> {
        let unit = || self.state.site(id).map(|site| site.place);
        self.state.row(id).map(|row| self.place(row)).or_else(unit)
    }

    /// Where the agent's next route would start: where it is, or where it will land.
    #[inline]
    pub fn start(&self, row: usize) -> Place {
        let walk = &self.walks[row];
        let carries_on = walk.stride.is_airborne() || self.is_solid(row);
        self.geography.anchor(if carries_on { walk.leg.destination() } else { self.place(row) })
    }

    /// Whether the body claims the cells that it is on, which it does only on a grid.
    #[inline]
    pub(crate) fn is_solid(&self, row: usize) -> bool {
        let walk = &self.walks[row];
        walk.solid && self.geography.layout(walk.leg.map) == crate::Layout::Grid
    }

    /// The agent as routes see it.
    #[inline]
    pub fn traveller(&self, row: usize) -> Traveller {
        let profile = self.walks[row].profile();
        let name = || self.state.name_index(self.state.agents()[row]);
        match self.geography.has_networks.then(name).flatten() {
            Some(name) => profile.owning(Owner::from_index(name as usize)),
            None => profile.into(),
        }
    }

    /// The agent's speed in cells a second.
    pub fn speed(&self, row: usize) -> Amount {
        Amount::from_millionths(self.walks[row].speed.into())
    }

    /// Whether the agent is going from one point to another.
    pub fn is_moving(&self, row: usize) -> bool {
        self.walks[row].is_moving()
    }

    /// Where the agent is going.
    pub fn aim(&self, row: usize) -> Aim {
        self.journeys[row].aim
    }

    /// Whether the agent's last journey is the one that `aim` asks for.
    pub fn is_bound_for(&self, row: usize, aim: Aim) -> bool {
        self.aim(row) == self.grounded(row, aim)
    }

    /// Nobody stays in the air of a side view, so a place there means the floor below it.
    #[inline]
    pub(crate) fn grounded(&self, row: usize, aim: Aim) -> Aim {
        match aim {
            Aim::Place(goal) if self.geography.layout(goal.map) == crate::Layout::Side => {
                let routes = self.geography.atlas.side_routes(self.walks[row].profile(), goal.map);
                let floor = routes.and_then(|routes| routes.standing_below(goal.point.cell()));
                Aim::Place(Place { point: floor.map_or(goal.point, |cell| cell.centre()), ..goal })
            }
            aim => aim,
        }
    }

    /// How the agent's journey stands.
    #[inline]
    pub fn progress(&self, row: usize) -> Progress {
        match self.walks[row].status {
            Status::Idle => Progress::Idle,
            Status::Arrived => Progress::Arrived,
            Status::Walled | Status::Shut => Progress::Barred,
            Status::Stuck => Progress::Stuck,
            _ => Progress::Going,
        }
    }

    /// Why a journey to `destination` is barred or stuck.
    pub fn failure(&self, row: usize, destination: &Arc<str>) -> Failure {
        let shut = self.refusing_doors(row).next();
        let who = self.state.agents()[row];
        match (self.walks[row].status, shut) {
            (Status::Stuck, _) => Failure::new(FailureKind::Stuck, destination.clone()),
            (_, Some(door)) => self.door_failure(who, door),
            _ => Failure::new(FailureKind::NoRoute, destination.clone()),
        }
    }

    /// The doors that refused a barred agent. Only if one of them relents can there be a way.
    fn refusing_doors(&self, row: usize) -> impl Iterator<Item = DoorId> {
        let walk = &self.walks[row];
        self.traffic.routes.doors(&walk.route).filter(|_| walk.status == Status::Shut)
    }

    /// The thing that stands for a door, if it has one.
    pub fn gate(&self, door: DoorId) -> Option<Id> {
        self.state.named(self.geography.lock(door)?.gate?)
    }

    /// The conditions on passing a door.
    pub(crate) fn door_conditions(&self, door: DoorId) -> &[Condition] {
        self.geography.lock(door).map_or(&[], |lock| &lock.when)
    }

    /// Whether a door's own thing says that it is closed.
    fn is_closed(&self, door: DoorId) -> bool {
        let open = self.gate(door).and_then(|gate| self.state.bin_ahead(gate, Kind::OPEN, 0));
        open == Some(Amount::ZERO)
    }

    /// Whether a traveller takes a door to be closed.
    pub(crate) fn seems_closed(&self, who: Id, door: DoorId) -> bool {
        let believed = self.gate(door).and_then(|gate| self.state.believed(who, gate, Kind::OPEN));
        believed.map_or_else(|| self.is_closed(door), |open| open == Amount::ZERO)
    }

    /// Whether a door lets this traveller through now.
    #[inline]
    pub fn may_pass(&self, who: Id, door: DoorId) -> bool {
        self.geography.lock(door).is_none()
            || !self.is_closed(door) && self.unmet(who, door).is_none()
    }

    /// Everything whose change could open a way for a barred agent, other than time.
    pub fn barriers(&self, row: usize) -> Vec<(Id, Aspect)> {
        let who = self.state.agents()[row];
        let dice = self.state.dice(who, Purpose::Door);
        let mut barriers = vec![(self.state.global(), Aspect::Ways)];
        barriers.extend(self.state.believer(who).map(|_| (who, Aspect::Beliefs)));
        for door in self.refusing_doors(row) {
            let scene = self.scene(Some(who), &dice).about(self.gate(door));
            barriers.extend(self.gate(door).map(|gate| (gate, Aspect::Bin(Kind::OPEN))));
            barriers.extend(self.door_conditions(door).iter().flat_map(|c| scene.dependencies(c)));
        }
        barriers
    }

    /// In how many ticks, up to `horizon`, time alone may open a way for a barred agent.
    pub fn next_opening(&self, row: usize, horizon: u64) -> Option<u64> {
        let who = self.state.agents()[row];
        let dice = self.state.dice(who, Purpose::Door);
        let opening = |door| {
            let scene = self.scene(Some(who), &dice).about(self.gate(door));
            let mut unmet = self.door_conditions(door).iter().filter(|when| !when.holds(&scene));
            unmet.next().map_or(Some(1), |when| when.next_chance(&scene, horizon))
        };
        let is_open = |&door: &DoorId| !self.seems_closed(who, door);
        self.refusing_doors(row).filter(is_open).filter_map(opening).min()
    }

    pub(crate) fn unmet(&self, who: Id, door: DoorId) -> Option<Arc<str>> {
        let dice = self.state.dice(who, Purpose::Door);
        let scene = self.scene(Some(who), &dice).about(self.gate(door));
        self.door_conditions(door).iter().find_map(|condition| condition.unmet(&scene)).cloned()
    }

    pub(crate) fn door_failure(&self, who: Id, door: DoorId) -> Failure {
        let needs = self.unmet(who, door).filter(|_| !self.seems_closed(who, door));
        let closed = if self.is_closed(door) { "is closed" } else { "is believed to be closed" };
        let needs = needs.map_or(closed.into(), |clause| format!("needs {clause}"));
        Failure::new(FailureKind::DoorShut, format!("{} {needs}", self.describe_door(door)))
    }

    fn describe_door(&self, door: DoorId) -> String {
        match (self.gate(door), self.geography.atlas.door(door)) {
            (Some(gate), _) => self.state.label(gate).to_string(),
            (None, Some(door)) => format!("the door at {}", self.geography.describe(door.from())),
            (None, None) => "a door that is gone".into(),
        }
    }

    /// How far a place is in straight lines, through the doors of the agent's route if it is on
    /// another map. `None` if that route does not lead to its map.
    pub fn gap(&self, row: usize, to: Place) -> Option<f64> {
        let (mut here, mut gone) = (self.place(row), 0.0);
        let walk = &self.walks[row];
        let doors = self.traffic.routes.doors(&walk.route).filter(|_| walk.status.has_route());
        let mut doors = doors.filter_map(|door| self.geography.atlas.door(door));
        while here.map != to.map {
            let door = doors.next()?;
            (here, gone) = (door.to(), gone + distance(here.point, door.from().point));
        }
        Some(gone + distance(here.point, to.point))
    }

    /// The points that the agent has still to walk to on its map.
    pub fn turns(&self, row: usize) -> impl Iterator<Item = townsfolk_nav::Point> {
        let walk = &self.walks[row];
        let turns = self.traffic.routes.turns(&walk.route).map(|turn| turn.point);
        walk.is_moving().then_some(walk.leg.to).into_iter().chain(turns)
    }

    /// What the body is doing, in a few words; `None` if it has no journey.
    pub fn doing(&self, row: usize) -> Option<String> {
        let walk = &self.walks[row];
        let door = self.traffic.routes.doors(&walk.route).next().map(|d| self.describe_door(d));
        Some(match (walk.status, door) {
            (Status::Idle | Status::Arrived, _) => return None,
            (Status::Planning | Status::Crossing, _) => "waiting for a route".into(),
            (Status::Yielding, _) => "waiting for someone to make room".into(),
            (Status::InLine, Some(door)) => format!("in line at {door}"),
            (Status::Passing, Some(door)) => format!("passing {door}"),
            (Status::Steered, _) => "steered by the player".into(),
            (Status::Walled | Status::Shut | Status::Stuck, _) => {
                format!("waiting for a way: {}", self.failure(row, &"there".into()))
            }
            (_, Some(door)) => format!("walking to {door}"),
            (_, None) => {
                let end = self.turns(row).last().unwrap_or(walk.leg.to);
                format!("walking to {}", self.geography.describe(Place::new(walk.leg.map, end)))
            }
        })
    }
}
