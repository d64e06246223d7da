//! Dijkstra's algorithm over ports, for where there is a choice of doors.
//!
//! A walk across a map is first queued at a lower bound, and its true cost is worked out only if
//! that comes up. A port that was reached on foot is never walked on from, so going through a
//! building that is no short cut costs nothing further.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Atlas;
use super::door_graph::{DoorGraph, Passage};
use crate::profile::Mover;
use crate::search::MapScratch;
use crate::{Cost, DoorId, Goal, Place};

#[derive(Debug, Default)]
pub(crate) struct DoorScratch {
    pub searches: u64,
    /// The bridges of the route being planned.
    pub(super) path: Vec<Passage>,
    pub(super) tail: Vec<Passage>,
    /// The bridges and entrances to annexes that a search needs, each after the region that it leaves.
    pub(super) bridges: Vec<(u32, Passage)>,
    /// The goals of a search, each with the number to report.
    pub(super) goals: Vec<(Goal, usize)>,
    heap: BinaryHeap<Reverse<Offer>>,
    /// For each port that this search has settled: its number, the port before, and the door.
    settled: Vec<(u64, u32, Option<DoorId>)>,
}

/// A way to a port or goal. The order of the fields breaks ties, the same way whatever is cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    cost: Cost,
    kind: Kind,
    to: u32,
    doors: u32,
    from: u32,
    door: Option<DoorId>,
    /// The cost as far as `from`.
    base: Cost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    PortBound,
    GoalBound,
    Walked,
    Entered,
    Goal,
}

const START: u32 = u32::MAX;

/// The goal that a search reached.
pub(super) struct Found {
    pub goal: usize,
    pub cost: Cost,
    last: u32,
}

/// An atlas as one traveller finds it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub atlas: &'a Atlas,
    pub graph: &'a DoorGraph,
    pub mover: Mover<'a>,
}

impl DoorScratch {
    /// Appends the doors of the way just found.
    pub(super) fn write(&self, found: &Found, doors: &mut Vec<DoorId>) {
        let (first, mut port) = (doors.len(), found.last);
        while port != START {
            let (_, before, door) = self.settled[port as usize];
            doors.extend(door);
            port = before;
        }
        doors[first..].reverse();
    }
}

impl View<'_> {
    /// The label of the region at `place`, if the traveller can stand there.
    #[inline]
    pub fn label(&self, place: Place) -> Option<u32> {
        self.atlas.space(place.map)?.region(self.mover.rules, place.point)
    }

    /// The region at `place`, if it has doors.
    #[inline]
    pub fn region(&self, place: Place) -> Option<u32> {
        self.graph.region(place.map, self.label(place)?)
    }

    #[inline]
    pub fn place(&self, port: u32) -> Place {
        self.graph.ports[port as usize].place
    }

    /// Finds the cheapest of the scratch's goals, by doors inside clusters and the scratch's bridges.
    pub fn search(
        &self,
        upper: &mut DoorScratch,
        lower: &mut MapScratch,
        start: Place,
        may_pass: &mut dyn FnMut(DoorId) -> bool,
    ) -> Option<Found> {
        upper.searches += 1;
        upper.heap.clear();
        self.open_annexes(upper);
        if upper.settled.len() < self.graph.ports.len() {
            upper.settled.resize(self.graph.ports.len(), (0, START, None));
        }
        let zero = Cost::ZERO;
        let origin = Offer {
            cost: zero,
            kind: Kind::Entered,
            to: START,
            doors: 0,
            from: START,
            door: None,
            base: zero,
        };
        self.walk_on(upper, lower, start, origin);
        while let Some(Reverse(offer)) = upper.heap.pop() {
            let from = if offer.from == START { start } else { self.place(offer.from) };
            let walked = |kind, cost: Option<Cost>| {
                Some(Reverse(Offer { kind, cost: offer.base + cost?, ..offer }))
            };
            match offer.kind {
                Kind::Goal => {
                    let goal = upper.goals[offer.to as usize].1;
                    return Some(Found { goal, cost: offer.cost, last: offer.from });
                }
                Kind::GoalBound => {
                    let cost = self.walk(lower, from, upper.goals[offer.to as usize].0);
                    upper.heap.extend(walked(Kind::Goal, cost));
                }
                _ if upper.settled[offer.to as usize].0 == upper.searches => {}
                Kind::PortBound => {
                    let mut find = || self.walk(lower, from, self.place(offer.to).into());
                    let shared = offer.from != START && !self.is_personal(from);
                    let cost =
                        if shared { self.graph.cost(offer.from, offer.to, find) } else { find() };
                    upper.heap.extend(walked(Kind::Walked, cost));
                }
                Kind::Walked | Kind::Entered => {
                    upper.settled[offer.to as usize] = (upper.searches, offer.from, offer.door);
                    self.go_through(upper, offer, may_pass);
                    if offer.kind == Kind::Entered {
                        self.walk_on(upper, lower, self.place(offer.to), offer);
                    }
                }
            }
        }
        None
    }

    /// Adds to the bridges the entrances of each annex with a goal or a bridge in it, and sorts them.
    fn open_annexes(&self, DoorScratch { bridges, goals, .. }: &mut DoorScratch) {
        let entrances = |region| {
            self.graph
                .annexes
                .entrances(region)
                .map(|way| (self.graph.ports[way.from as usize].region, way))
        };
        for index in 0..bridges.len() {
            bridges.extend(entrances(bridges[index].0));
        }
        bridges.extend(goals.iter().flat_map(|goal| self.goal_regions(goal.0)).flat_map(entrances));
        bridges.sort_unstable();
        bridges.dedup();
    }

    /// Whether ways from `place` may be the traveller's own, and so not to be shared.
    fn is_personal(&self, place: Place) -> bool {
        self.mover.owner.is_some()
            && self.atlas.space(place.map).is_some_and(|space| space.is_directed())
    }

    /// The cost of walking to a goal on the same map.
    pub fn walk(&self, lower: &mut MapScratch, from: Place, goal: Goal) -> Option<Cost> {
        let space = self.atlas.space(from.map)?;
        match goal {
            Goal::Place(to) => space.cost(lower, self.mover, from.point, to.point),
            Goal::Map(_) => Some(Cost::ZERO),
            Goal::Area(_, area) => Some(space.nearest_in(lower, self.mover, from.point, area)?.1),
        }
    }

    /// Offers the walks from `place`, where `arrival` has put the traveller.
    fn walk_on(
        &self,
        upper: &mut DoorScratch,
        lower: &mut MapScratch,
        place: Place,
        arrival: Offer,
    ) {
        let (Some(space), Some(label)) = (self.atlas.space(place.map), self.label(place)) else {
            return;
        };
        let bound = |to: Place| space.lower_bound(self.mover.rules, place.point, to.point);
        let offer = |kind, to, bound| {
            let (cost, base) = (arrival.cost + bound, arrival.cost);
            Reverse(Offer { cost, kind, to, from: arrival.to, door: None, base, ..arrival })
        };
        let DoorScratch { goals, heap, bridges, settled, searches, .. } = upper;
        for (index, &(goal, _)) in
            goals.iter().enumerate().filter(|(_, goal)| goal.0.map() == place.map)
        {
            match goal {
                Goal::Place(to) if self.label(to) != Some(label) => {}
                Goal::Place(to) => heap.push(offer(Kind::GoalBound, index as u32, bound(to))),
                _ => heap.push(offer(Kind::GoalBound, index as u32, Cost::ZERO)),
            }
        }
        let Some(region) = self.graph.region(place.map, label) else { return };
        let first = bridges.partition_point(|bridge| bridge.0 < region);
        let exits = bridges[first..].iter().take_while(|bridge| bridge.0 == region);
        let ports =
            self.busy_ports(lower, region).iter().copied().chain(exits.map(|exit| exit.1.from));
        let ports = ports.filter(|&port| settled[port as usize].0 != *searches);
        heap.extend(ports.map(|port| offer(Kind::PortBound, port, bound(self.place(port)))));
    }

    /// Offers the doors at the port that `arrival` has reached.
    fn go_through(
        &self,
        upper: &mut DoorScratch,
        arrival: Offer,
        may_pass: &mut dyn FnMut(DoorId) -> bool,
    ) {
        let port = arrival.to;
        let key = (self.graph.ports[port as usize].region, port);
        let first = upper.bridges.partition_point(|bridge| (bridge.0, bridge.1.from) < key);
        let bridges =
            upper.bridges[first..].iter().map(|bridge| &bridge.1).take_while(|b| b.from == port);
        for &Passage { to, door, .. } in self.graph.passages_from(port).iter().chain(bridges) {
            if upper.settled[to as usize].0 != upper.searches && may_pass(door) {
                let toll = self.atlas.door(door).map_or(Cost::ZERO, |door| door.toll());
                upper.heap.push(Reverse(Offer {
                    cost: arrival.cost + toll,
                    kind: Kind::Entered,
                    to,
                    doors: arrival.doors + 1,
                    from: port,
                    door: Some(door),
                    base: arrival.cost,
                }));
            }
        }
    }
}
