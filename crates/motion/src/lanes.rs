//! Congestion: how many bodies are on each direction of each path that has a capacity.

use townsfolk_nav::{MapId, Network, Point};

use crate::{Bodies, walk::Leg};

/// The counts follow from the legs under way, so they are not saved.
#[derive(Clone, Default)]
pub(crate) struct Lanes {
    /// By map, up to the last that has a capacity anywhere; each ordered by its ends.
    maps: Vec<Vec<Lane>>,
}

/// One direction of a path.
#[derive(Clone)]
struct Lane {
    ends: [Point; 2],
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
    for (path, &capacity) in network.links().iter().zip(capacities) {
        let [a, b] = path.ends().map(|end| network.spots()[end.index()].point());
        let ways = [[a, b], [b, a]].into_iter().take(if path.is_one_way() { 1 } else { 2 });
        lanes.extend(ways.map(|ends| Lane { ends, count: 0, capacity }));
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

impl Bodies<'_> {
    /// Counts the bodies on every path anew. Call it whenever a map is added or replaced.
    pub fn count_lanes(&mut self) {
        if !self.geography.has_networks {
            return;
        }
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

impl Lanes {
    /// Each map's number, the ends and the count, for the lanes that are in use.
    pub fn entries(&self) -> impl Iterator<Item = (usize, [Point; 2], u32)> {
        let all = self
            .maps
            .iter()
            .enumerate()
            .flat_map(|(map, lanes)| lanes.iter().map(move |it| (map, it.ends, it.count)));
        all.filter(|lane| lane.2 > 0)
    }
}
