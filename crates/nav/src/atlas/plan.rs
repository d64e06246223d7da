//! The upper tier: which doors a route takes.

use fixedbitset::FixedBitSet;

use super::Atlas;
use super::door_graph::{Cluster, Passage};
use super::door_search::{DoorScratch, Found, View};
use crate::{Cost, DoorId, Goal, NoRoute, Place, Search, Traveller};

impl Atlas {
    /// Appends the doors of a cheapest route to `doors`, using only those that `may_pass` allows.
    ///
    /// Nothing is searched where there is no choice of doors, nor for a goal that walls cut off.
    /// On failure `doors` is as it was.
    pub fn plan(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        goal: Goal,
        mut may_pass: impl FnMut(DoorId) -> bool,
        doors: &mut Vec<DoorId>,
    ) -> Result<(), NoRoute> {
        let view = self.view(who.into()).ok_or(NoRoute::Walled)?;
        let first = doors.len();
        view.plan(search, from, goal, &mut may_pass, doors).inspect_err(|_| doors.truncate(first))
    }

    /// The position in `goals` of the one that is cheapest to travel to, and that cost. Of equally
    /// cheap goals it is the first.
    pub fn nearest(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        goals: &[Place],
        mut may_pass: impl FnMut(DoorId) -> bool,
    ) -> Option<(usize, Cost)> {
        let view = self.view(who.into())?;
        view.aim(&mut search.upper, from, goals.iter().map(|&goal| goal.into()));
        view.run(search, from, &mut may_pass).map(|found| (found.goal, found.cost))
    }

    /// The spot with this attribute, on any waypoint network, that is cheapest to travel to, and that
    /// cost. Of equally cheap spots it is the first of the first map.
    pub fn nearest_with(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        attribute: &str,
        mut may_pass: impl FnMut(DoorId) -> bool,
    ) -> Option<(Place, Cost)> {
        let view = self.view(who.into())?;
        let places = || {
            let networks = self.maps().filter_map(|map| Some((map, self.network(map)?)));
            networks.flat_map(|(map, network)| {
                network.spots_with(attribute).map(move |spot| Place::new(map, spot.point()))
            })
        };
        view.aim(&mut search.upper, from, places().map(Goal::Place));
        let found = view.run(search, from, &mut may_pass)?;
        Some((places().nth(found.goal)?, found.cost))
    }

    /// What a cheapest route costs, before any smoothing, if there is one.
    pub fn cost(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        goal: Goal,
        mut may_pass: impl FnMut(DoorId) -> bool,
    ) -> Option<Cost> {
        let view = self.view(who.into())?;
        view.aim(&mut search.upper, from, [goal].into_iter());
        view.run(search, from, &mut may_pass).map(|found| found.cost)
    }

    /// Whether there is a route if every door is open. No map is searched.
    pub fn reachable(&self, who: impl Into<Traveller>, from: Place, to: Place) -> bool {
        self.view(who.into()).is_some_and(|view| {
            view.on_foot(from, to.into())
                || view.region(to).is_some_and(|region| view.leads(from, region, to.into()))
        })
    }

    #[inline]
    pub(super) fn view(&self, who: Traveller) -> Option<View<'_>> {
        Some(View { atlas: self, mover: self.mover(who)?, graph: self.graph(who.profile) })
    }
}

type MayPass<'a> = &'a mut dyn FnMut(DoorId) -> bool;

impl View<'_> {
    fn plan(
        &self,
        search: &mut Search,
        from: Place,
        goal: Goal,
        may_pass: MayPass,
        doors: &mut Vec<DoorId>,
    ) -> Result<(), NoRoute> {
        let Some(start) = self.region(from) else {
            return if self.on_foot(from, goal) { Ok(()) } else { Err(NoRoute::Walled) };
        };
        let mut ends = self.goal_regions(goal).filter(|&end| self.leads(from, end, goal));
        let end = ends.next().ok_or(NoRoute::Walled)?;
        if ends.next().is_some() {
            self.aim(&mut search.upper, from, [goal].into_iter());
            return self.choose(search, from, may_pass, doors);
        }

        let DoorScratch { path, tail, .. } = &mut search.upper;
        path.clear();
        let [start, end] = [start, end].map(|region| self.graph.regions[region as usize].cluster);
        self.graph.bridges(
            start,
            end,
            |bridge, first| if first { path.push(bridge) } else { tail.push(bridge) },
        );
        path.extend(tail.drain(..).rev());

        let mut entry = None;
        for index in 0..=search.upper.path.len() {
            let exit = search.upper.path.get(index).copied();
            let cluster = match (entry, exit) {
                (None, _) => start,
                (_, None) => end,
                (Some(port), _) => self.graph.cluster_of(port),
            };
            if self.graph.clusters[cluster as usize].has_choice {
                let DoorScratch { goals, bridges, .. } = &mut search.upper;
                bridges.clear();
                goals.clear();
                goals.push((exit.map_or(goal, |exit| self.place(exit.from).into()), 0));
                self.choose(search, entry.map_or(from, |port| self.place(port)), may_pass, doors)?;
            }
            if let Some(Passage { to, door, .. }) = exit {
                if !may_pass(door) {
                    return Err(NoRoute::Shut(door));
                }
                doors.push(door);
                entry = Some(to);
            }
        }
        Ok(())
    }

    /// Appends the doors to the scratch's goal, or names the first that refuses on the way that
    /// would be cheapest if none did.
    fn choose(
        &self,
        search: &mut Search,
        from: Place,
        may_pass: MayPass,
        doors: &mut Vec<DoorId>,
    ) -> Result<(), NoRoute> {
        if let Some(found) = self.run(search, from, may_pass) {
            search.upper.write(&found, doors);
            return Ok(());
        }
        let first = doors.len();
        let found = self.run(search, from, &mut |_| true).ok_or(NoRoute::Walled)?;
        search.upper.write(&found, doors);
        doors[first..]
            .iter()
            .find(|&&door| !may_pass(door))
            .map_or(Ok(()), |&door| Err(NoRoute::Shut(door)))
    }

    fn run(&self, search: &mut Search, from: Place, may_pass: MayPass) -> Option<Found> {
        let Search { upper, lower } = search;
        (!upper.goals.is_empty()).then(|| self.search(upper, lower, from, may_pass))?
    }

    /// Puts into the scratch those goals that can be reached, and the bridges that lead to them.
    fn aim(&self, upper: &mut DoorScratch, from: Place, goals: impl Iterator<Item = Goal>) {
        upper.goals.clear();
        upper.bridges.clear();
        let cluster = |region: u32| self.graph.regions[region as usize].cluster;
        let start = self.region(from);
        for (index, goal) in goals.enumerate() {
            let mut reached = start.is_none() && self.on_foot(from, goal);
            if let Some(start) = start {
                for end in self.goal_regions(goal).filter(|&end| self.leads(from, end, goal)) {
                    reached = self.graph.bridges(cluster(start), cluster(end), |bridge, _| {
                        upper.bridges.push((self.graph.ports[bridge.from as usize].region, bridge));
                    });
                }
            }
            upper.goals.extend(reached.then_some((goal, index)));
        }
    }

    /// The regions with doors in which the goal may lie.
    #[inline]
    pub fn goal_regions(&self, goal: Goal) -> std::ops::Range<u32> {
        match goal {
            Goal::Place(place) => self.region(place).map_or(0..0, |region| region..region + 1),
            Goal::Map(map) | Goal::Area(map, _) => {
                let regions = self.graph.regions_of(map);
                regions.start as u32..regions.end as u32
            }
        }
    }

    /// Whether the goal can be reached without a door.
    fn on_foot(&self, from: Place, goal: Goal) -> bool {
        let space = self.atlas.space(from.map).filter(|_| from.map == goal.map());
        space.is_some_and(|space| match goal {
            Goal::Place(to) => space.connected(self.mover, from.point, to.point),
            Goal::Map(_) => self.label(from).is_some(),
            Goal::Area(_, area) => space.touches(self.mover, from.point, area),
        })
    }

    /// Whether open doors lead from `from` to the goal's part in the region `end`.
    fn leads(&self, from: Place, end: u32, goal: Goal) -> bool {
        let Some(start) = self.region(from) else { return false };
        let graph = self.graph;
        let is_strong = |port: u32| graph.clusters[graph.cluster_of(port) as usize].is_strong;
        let cluster = |region: u32| graph.regions[region as usize].cluster;
        let region = |port: u32| graph.ports[port as usize].region;
        // The path is met from both ends: `entry` is how far it is known to lead, and `exit` from
        // where it is known to go on.
        let (mut entry, mut exit, mut open) = ((start, from), (end, goal), true);
        let joined = graph.bridges(cluster(start), cluster(end), |bridge, first| {
            if first {
                let next = (region(bridge.from), self.place(bridge.from).into());
                open = open && (is_strong(bridge.from) || self.within(entry, next));
                entry = (region(bridge.to), self.place(bridge.to));
            } else {
                open = open && self.within((region(bridge.to), self.place(bridge.to)), exit);
                exit = (region(bridge.from), self.place(bridge.from).into());
            }
        });
        joined && open && self.within(entry, exit)
    }

    /// Whether open doors lead from a place to a goal in the same cluster, each given with its region.
    #[inline]
    fn within(&self, (start, from): (u32, Place), (end, goal): (u32, Goal)) -> bool {
        let region = &self.graph.regions[end as usize];
        let Cluster { is_strong, .. } = self.graph.clusters[region.cluster as usize];
        if is_strong {
            return !matches!(goal, Goal::Area(..)) || self.on_foot(self.place(region.port), goal);
        }
        if start == end && self.on_foot(from, goal) {
            return true;
        }
        let arrives = |reach: &FixedBitSet| {
            let mut ports = self.graph.inner_ports(end).iter();
            ports.any(|&port| reach[port as usize] && self.on_foot(self.place(port), goal))
        };
        let mut ports = self.walkable_ports(start, from);
        if self.mover.owner.is_some() {
            return arrives(&self.spread(ports));
        }
        let enough = if self.is_directed(from) { usize::MAX } else { 1 };
        ports.by_ref().take(enough).any(|port| {
            let known = &self.graph.ports[port as usize].reach;
            arrives(known.get_or_init(|| Box::new(self.spread([port].into_iter()))))
        })
    }

    fn is_directed(&self, place: Place) -> bool {
        self.atlas.space(place.map).is_some_and(|space| space.is_directed())
    }

    fn walkable_ports(&self, region: u32, from: Place) -> impl Iterator<Item = u32> {
        let ports = self.graph.inner_ports(region).iter().copied();
        ports.filter(move |&port| self.on_foot(from, self.place(port).into()))
    }

    /// The inner ports that open doors and walks lead to from `seeds`.
    fn spread(&self, seeds: impl Iterator<Item = u32>) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.graph.ports.len());
        let mut pending: Vec<_> = seeds.map(|port| (port, false)).collect();
        while let Some((port, walked)) = pending.pop() {
            if reached.put(port as usize) {
                continue;
            }
            pending
                .extend(self.graph.passages_from(port).iter().map(|passage| (passage.to, false)));
            if !walked {
                let region = self.graph.ports[port as usize].region;
                pending
                    .extend(self.walkable_ports(region, self.place(port)).map(|next| (next, true)));
            }
        }
        reached
    }
}
