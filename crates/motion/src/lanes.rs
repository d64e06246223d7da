//! Congestion: how many bodies are on each direction of each path that has a capacity.

use std::{cmp::Reverse, collections::BinaryHeap};

use townsfolk_nav::{Cost, MapId, Move, Network, Place, Point, Waypoint};

use crate::{Bodies, Survey, walk::Leg};

/// The counts follow from the legs under way, so they are not saved.
#[derive(Default)]
pub(crate) struct Lanes {
    /// By map, up to the last that has a capacity anywhere; each ordered by its ends.
    maps: Vec<Vec<Lane>>,
}

/// One direction of a path.
struct Lane {
    ends: [Point; 2],
    link: usize,
    count: u32,
    capacity: u32,
}

impl Lane {
    /// How many times as long it takes whoever enters now.
    fn delay(&self) -> f64 {
        const SLOWEST: f64 = 20.0;
        (f64::from(self.count + 1) / f64::from(self.capacity)).clamp(1.0, SLOWEST)
    }
}

fn lanes_of(network: &Network, capacities: &[u32]) -> Vec<Lane> {
    let mut lanes = Vec::new();
    for (link, (path, &capacity)) in network.links().iter().zip(capacities).enumerate() {
        let [a, b] = path.ends().map(|end| network.spots()[end.index()].point());
        let ways = [[a, b], [b, a]].into_iter().take(if path.is_one_way() { 1 } else { 2 });
        lanes.extend(ways.map(|ends| Lane { ends, link, count: 0, capacity }));
    }
    lanes.sort_by_key(|lane| lane.ends);
    lanes
}

fn find(lanes: &[Lane], ends: [Point; 2]) -> Option<usize> {
    let at = lanes.partition_point(|lane| lane.ends < ends);
    lanes.get(at).is_some_and(|lane| lane.ends == ends).then_some(at)
}

impl Lanes {
    #[inline]
    fn on(&self, map: MapId) -> &[Lane] {
        self.maps.get(map.index()).map_or(&[], |lanes| lanes)
    }

    /// Whether bodies on a map can slow each other.
    #[inline]
    pub fn are_on(&self, map: MapId) -> bool {
        !self.on(map).is_empty()
    }

    /// How many times as long a stretch takes whoever enters it now.
    #[inline]
    pub fn delay(&self, map: MapId, ends: [Point; 2]) -> f64 {
        let lanes = self.on(map);
        find(lanes, ends).map_or(1.0, |at| lanes[at].delay())
    }

    /// Counts a body onto its leg's lane or, with -1, off it.
    #[inline]
    pub fn count(&mut self, leg: &Leg, change: i32) {
        if let Some(lanes) = self.maps.get_mut(leg.map.index())
            && let Some(at) = find(lanes, [leg.from, leg.to])
        {
            lanes[at].count = lanes[at].count.saturating_add_signed(change);
        }
    }
}

impl Survey<'_> {
    /// Replaces a cheapest way that meets a jam with the way that is quickest as traffic now stands.
    #[inline]
    pub(crate) fn avoid_jams(&self, row: usize, start: Place, way: &mut Vec<Waypoint>) {
        let lanes = &self.traffic.lanes;
        if lanes.are_on(start.map) {
            let points = || [start.point].into_iter().chain(way.iter().map(|leg| leg.point));
            if points().zip(points().skip(1)).any(|ends| lanes.delay(start.map, ends.into()) > 1.0)
            {
                self.detour(row, start, way);
            }
        }
    }

    /// A* from the way's first point of the network to its last.
    fn detour(&self, row: usize, start: Place, way: &mut Vec<Waypoint>) -> Option<()> {
        let (network, lanes) =
            (self.geography.atlas.network(start.map)?, self.traffic.lanes.on(start.map));
        let factors = &self.geography.base.profiles[self.walks[row].profile as usize].paths;
        let lightest: f64 = factors.iter().map(|(_, factor)| factor.min(1.0)).product();
        let plain = |lane: &Lane| {
            let (link, who) = (&network.links()[lane.link], self.traveller(row));
            let tags = factors.iter().filter(|(tag, _)| link.has(tag));
            let factor: f64 = tags.map(|(_, factor)| factor).product();
            let admits =
                link.owner().is_none_or(|owner| self.walks[row].profile().owning(owner) == who);
            (admits && factor.is_finite())
                .then(|| crate::distance(lane.ends[0], lane.ends[1]) * factor)
        };
        let first = usize::from(network.at(start.point).is_none());
        let last = way.iter().rposition(|leg| network.at(leg.point).is_some())?;
        let (from, to) = (if first == 0 { start.point } else { way[0].point }, way[last].point);
        // A point is known by the first lane that leaves it, and a way by its last lane.
        let leaving = |point: Point| lanes.partition_point(|lane| lane.ends[0] < point);
        let mut entered = vec![None; lanes.len()];
        let mut open = BinaryHeap::from([Reverse((Cost::ZERO, Cost::ZERO, from, usize::MAX))]);
        let mut lane = loop {
            let Reverse((_, spent, here, by)) = open.pop()?;
            if here == to {
                break by;
            }
            let out = (leaving(here)..lanes.len()).take_while(|&at| lanes[at].ends[0] == here);
            for at in out {
                if entered[at].is_some() {
                    break;
                }
                entered[at] = Some(by);
                let Some(cells) = plain(&lanes[at]) else { continue };
                let (next, spent) =
                    (lanes[at].ends[1], spent + Cost::from_f64(cells * lanes[at].delay()));
                let rest = Cost::from_f64(crate::distance(next, to) * lightest);
                open.push(Reverse((spent + rest, spent, next, at)));
            }
        };
        let mut legs = Vec::new();
        while let Some(stretch) = lanes.get(lane) {
            legs.push(Waypoint::new(stretch.ends[1], Cost::from_f64(plain(stretch)?), Move::Walk));
            lane = entered[lane]?;
        }
        way.splice(first..=last, legs.into_iter().rev());
        Some(())
    }
}

impl Bodies<'_> {
    /// Counts the bodies on every path anew. Call it whenever a map is added or replaced.
    pub fn count_lanes(&mut self) {
        let lanes = |(map, entry): (usize, &crate::MapEntry)| {
            let network = self.geography.atlas.network(MapId::from_index(map));
            let limited = entry.capacities.iter().any(|&capacity| capacity < u32::MAX);
            network
                .filter(|_| limited)
                .map(|network| lanes_of(network, &entry.capacities))
                .unwrap_or_default()
        };
        let mut maps: Vec<_> = self.geography.maps.iter().enumerate().map(lanes).collect();
        while maps.pop_if(|lanes| lanes.is_empty()).is_some() {}
        self.traffic.lanes = Lanes { maps };
        self.walks.iter().for_each(|walk| self.traffic.lanes.count(&walk.leg, 1));
    }
}
