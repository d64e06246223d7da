//! The upper tier's picture of an atlas, for one profile.
//!
//! A *port* is a place with doors, and a *region* a connected part of a map with ports. A door and
//! its exact reverse are one *doorway*. A doorway is a *bridge* if without it its two regions would
//! fall apart, and the regions that hold together without bridges form a *cluster*. Clusters and
//! bridges make a forest, and a cheapest route never leaves the forest's one path between its ends,
//! since it would have to come back by the same doorway. So only clusters ever need a search.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fixedbitset::FixedBitSet;

use super::Atlas;
use super::annexes::Annexes;
use crate::profile::Rules;
use crate::{Cost, DoorId, MapId, Place};

/// Regions with at most this many ports on cycles remember the costs between them.
const FEW_PORTS: usize = 32;
const UNKNOWN: u64 = u64::MAX;
const NO_WAY: u64 = u64::MAX - 1;
const NONE: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct DoorGraph {
    /// In order of place, so that their numbers follow from the atlas's content alone.
    pub ports: Vec<Port>,
    /// In order of map and label. No answer may depend on their numbers, nor on clusters'.
    pub regions: Vec<Region>,
    pub clusters: Vec<Cluster>,
    pub annexes: Annexes,
    /// Where each map's regions start.
    first_region: Vec<u32>,
    /// The doors that are not bridges, grouped by the port that they leave.
    pub passages: Vec<Passage>,
    /// The ports of those doors, grouped by region.
    inner: Vec<u32>,
    /// A square table for each region with few inner ports, filled as costs are found.
    costs: Vec<AtomicU64>,
}

#[derive(Debug)]
pub(super) struct Port {
    pub place: Place,
    pub region: u32,
    /// Its position among the region's inner ports.
    rank: u32,
    passages: Range<u32>,
    /// The inner ports that it reaches if every door is open.
    pub reach: OnceLock<Box<FixedBitSet>>,
}

#[derive(Debug)]
pub(super) struct Region {
    label: u32,
    pub cluster: u32,
    /// One of its ports.
    pub port: u32,
    inner: Range<u32>,
    costs: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cluster {
    pub root: u32,
    parent: u32,
    depth: u32,
    /// The bridge to the parent: its port here and there, and its doors up and down.
    ports: [u32; 2],
    doors: [Option<DoorId>; 2],
    /// Whether it has doors inside, and so a choice of ways.
    pub has_choice: bool,
    /// Whether every place in it reaches every other if every door is open.
    pub is_strong: bool,
}

/// A door between two ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Passage {
    pub from: u32,
    pub to: u32,
    pub door: DoorId,
}

struct Doorway {
    ports: [u32; 2],
    /// From the first port to the second, and back.
    doors: [Option<DoorId>; 2],
}

impl DoorGraph {
    pub fn new(atlas: &Atlas, rules: &Rules) -> Self {
        let locate = |end: Place| {
            let space = atlas.space(end.map)?;
            space.check_door(end.point).ok()?;
            let label = space.region(rules, end.point)?;
            Some((Place::new(end.map, space.snap(end.point)), label))
        };
        let usable =
            atlas.doors().filter_map(|(id, d)| Some((id, [locate(d.from())?, locate(d.to())?])));
        let usable: Vec<_> = usable.filter(|(_, [from, to])| from != to).collect();
        let places = sorted(usable.iter().flat_map(|&(_, ends)| ends));
        let keys = sorted(places.iter().map(|&(place, label)| (place.map, label)));

        let mut regions: Vec<_> = (keys.iter())
            .map(|&(_, label)| Region {
                label,
                cluster: NONE,
                port: NONE,
                inner: 0..0,
                costs: NONE,
            })
            .collect();
        let mut ports = Vec::with_capacity(places.len());
        for &(place, label) in &places {
            let region = position(&keys, &(place.map, label));
            regions[region as usize].port = ports.len() as u32;
            ports.push(Port { place, region, rank: NONE, passages: 0..0, reach: OnceLock::new() });
        }
        let first_region = (0..=atlas.maps.len())
            .map(|map| keys.partition_point(|key| key.0.index() < map) as u32)
            .collect();
        let doorways =
            pair_up(usable.iter().map(|(id, ends)| (ends.map(|end| position(&places, &end)), *id)));

        let (clusters, annexes, passages, inner, costs) = Default::default();
        let mut graph =
            Self { ports, regions, clusters, annexes, first_region, passages, inner, costs };
        graph.find_clusters(&doorways);
        graph.list_passages(&doorways);
        let is_directed = |port: u32| {
            atlas.space(places[port as usize].0.map).is_some_and(|space| space.is_directed())
        };
        for region in graph.regions.iter().filter(|region| is_directed(region.port)) {
            graph.clusters[region.cluster as usize].is_strong = false;
        }
        graph.annexes = Annexes::new(&graph, is_directed);
        graph
    }

    /// Finds the bridges by a depth-first walk, and gives every region its cluster.
    fn find_clusters(&mut self, doorways: &[Doorway]) {
        let region_of =
            |way: u32, side: usize| self.ports[doorways[way as usize].ports[side] as usize].region;
        let sides = (0..doorways.len() as u32).flat_map(|way| [(way, 0), (way, 1)]);
        let edges = sorted(sides.map(|(way, side)| (region_of(way, side), way, side)));
        let first_edge = |region: u32| edges.partition_point(|edge| edge.0 < region);

        let count = self.regions.len();
        // Each region in order of discovery, with the doorway that led to it and its side of that.
        let mut found: Vec<(u32, u32, usize)> = Vec::with_capacity(count);
        let (mut order, mut low) = (vec![NONE; count], vec![NONE; count]);
        let mut stack = Vec::new();
        for root in 0..count as u32 {
            let mut entering = (order[root as usize] == NONE).then_some((root, NONE, 0));
            loop {
                if let Some(entry @ (region, way, _)) = entering.take() {
                    order[region as usize] = found.len() as u32;
                    low[region as usize] = found.len() as u32;
                    found.push(entry);
                    stack.push((region as usize, way, first_edge(region)..first_edge(region + 1)));
                }
                let Some((region, came_by, rest)) = stack.last_mut() else { break };
                let region = *region;
                if let Some((_, way, side)) = rest.next().map(|edge| edges[edge]) {
                    let next = region_of(way, 1 - side);
                    if order[next as usize] == NONE {
                        entering = Some((next, way, 1 - side));
                    } else if way != *came_by {
                        low[region] = low[region].min(order[next as usize]);
                    }
                } else {
                    stack.pop();
                    if let Some(&(parent, ..)) = stack.last() {
                        low[parent] = low[parent].min(low[region]);
                    }
                }
            }
        }

        for (region, way, side) in found {
            let own = self.clusters.len() as u32;
            let mut cluster = Cluster {
                root: own,
                parent: NONE,
                depth: 0,
                ports: [NONE; 2],
                doors: [None; 2],
                has_choice: false,
                is_strong: true,
            };
            if way != NONE {
                let parent = self.regions[region_of(way, 1 - side) as usize].cluster;
                if low[region as usize] < order[region as usize] {
                    self.regions[region as usize].cluster = parent;
                    continue;
                }
                let Cluster { root, depth, .. } = self.clusters[parent as usize];
                let Doorway { ports, doors } = doorways[way as usize];
                let (ports, doors) =
                    ([ports[side], ports[1 - side]], [doors[side], doors[1 - side]]);
                cluster = Cluster { root, parent, depth: depth + 1, ports, doors, ..cluster };
            }
            self.regions[region as usize].cluster = own;
            self.clusters.push(cluster);
        }
    }

    /// Lists the doors and ports inside clusters.
    fn list_passages(&mut self, doorways: &[Doorway]) {
        for &Doorway { ports: [a, b], doors } in doorways {
            let cluster = self.cluster_of(a);
            if cluster == self.cluster_of(b) {
                let cluster = &mut self.clusters[cluster as usize];
                cluster.has_choice = true;
                cluster.is_strong &= doors.iter().all(Option::is_some);
                self.passages.extend(doors[0].map(|door| Passage { from: a, to: b, door }));
                self.passages.extend(doors[1].map(|door| Passage { from: b, to: a, door }));
            }
        }
        self.passages.sort_unstable();
        let mut start = 0;
        for group in self.passages.chunk_by(|a, b| a.from == b.from) {
            self.ports[group[0].from as usize].passages = start..start + group.len() as u32;
            start += group.len() as u32;
        }
        let ends = self.passages.iter().flat_map(|passage| [passage.from, passage.to]);
        let inner = sorted(ends.map(|port| (self.ports[port as usize].region, port)));
        for group in inner.chunk_by(|a, b| a.0 == b.0) {
            let region = &mut self.regions[group[0].0 as usize];
            region.inner = self.inner.len() as u32..(self.inner.len() + group.len()) as u32;
            if group.len() <= FEW_PORTS {
                region.costs = self.costs.len() as u32;
                self.costs.extend((0..group.len().pow(2)).map(|_| AtomicU64::new(UNKNOWN)));
            }
            for (rank, &(_, port)) in group.iter().enumerate() {
                self.ports[port as usize].rank = rank as u32;
                self.inner.push(port);
            }
        }
    }

    pub fn cluster_of(&self, port: u32) -> u32 {
        self.regions[self.ports[port as usize].region as usize].cluster
    }

    #[inline]
    pub fn regions_of(&self, map: MapId) -> Range<usize> {
        match self.first_region.get(map.index()..map.index() + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    /// The region with this label, if it has doors.
    #[inline]
    pub fn region(&self, map: MapId, label: u32) -> Option<u32> {
        let range = self.regions_of(map);
        let found = self.regions[range.clone()].binary_search_by_key(&label, |region| region.label);
        found.ok().map(|offset| (range.start + offset) as u32)
    }

    pub fn inner_ports(&self, region: u32) -> &[u32] {
        let Range { start, end } = self.regions[region as usize].inner;
        &self.inner[start as usize..end as usize]
    }

    pub fn passages_from(&self, port: u32) -> &[Passage] {
        let Range { start, end } = self.ports[port as usize].passages;
        &self.passages[start as usize..end as usize]
    }

    /// Gives `each` the bridges between two clusters, with whether they belong to the first part of
    /// the path (in order) or to the second (in reverse order). False if they do not lead there.
    #[inline]
    pub fn bridges(&self, mut from: u32, mut to: u32, mut each: impl FnMut(Passage, bool)) -> bool {
        if self.clusters[from as usize].root != self.clusters[to as usize].root {
            return false;
        }
        while from != to {
            let (a, b) = (&self.clusters[from as usize], &self.clusters[to as usize]);
            if a.depth >= b.depth {
                let Some(door) = a.doors[0] else { return false };
                each(Passage { from: a.ports[0], to: a.ports[1], door }, true);
                from = a.parent;
            } else {
                let Some(door) = b.doors[1] else { return false };
                each(Passage { from: b.ports[1], to: b.ports[0], door }, false);
                to = b.parent;
            }
        }
        true
    }

    /// The cost between two ports of one region: as remembered, or else as `find` gives it.
    pub fn cost(&self, from: u32, to: u32, find: impl FnOnce() -> Option<Cost>) -> Option<Cost> {
        let (from, to) = (&self.ports[from as usize], &self.ports[to as usize]);
        let region = &self.regions[from.region as usize];
        if region.costs == NONE || from.rank == NONE || to.rank == NONE {
            return find();
        }
        let known =
            &self.costs[(region.costs + from.rank * region.inner.len() as u32 + to.rank) as usize];
        if known.load(Relaxed) == UNKNOWN {
            known.store(find().map_or(NO_WAY, Cost::units), Relaxed);
        }
        Some(Cost(known.load(Relaxed))).filter(|cost| cost.0 != NO_WAY)
    }

    pub fn forget_costs(&mut self, map: MapId) {
        for region in self.regions_of(map).map(|region| region as u32) {
            let host = self
                .annexes
                .entrances(region)
                .next()
                .map(|way| self.ports[way.from as usize].region);
            self.annexes.forget(host.unwrap_or(region));
        }
        for region in
            self.regions[self.regions_of(map)].iter().filter(|region| region.costs != NONE)
        {
            let table = &mut self.costs[region.costs as usize..][..region.inner.len().pow(2)];
            table.fill_with(|| AtomicU64::new(UNKNOWN));
        }
    }

    pub fn bytes(&self) -> usize {
        let rows = self.ports.iter().filter(|port| port.reach.get().is_some()).count();
        size_of_val(&*self.ports)
            + size_of_val(&*self.regions)
            + size_of_val(&*self.clusters)
            + size_of_val(&*self.first_region)
            + size_of_val(&*self.passages)
            + size_of_val(&*self.inner)
            + size_of_val(&*self.costs)
            + self.annexes.bytes()
            + rows * self.ports.len() / 8
    }
}

/// Joins each door with one that is its exact reverse, where there is one.
fn pair_up(doors: impl Iterator<Item = ([u32; 2], DoorId)>) -> Vec<Doorway> {
    let doors = sorted(doors.map(|([a, b], id)| ([a.min(b), a.max(b)], usize::from(a > b), id)));
    let mut doorways: Vec<Doorway> = Vec::new();
    for (ports, direction, id) in doors {
        match doorways.last_mut() {
            Some(last) if last.ports == ports && last.doors[direction].is_none() => {
                last.doors[direction] = Some(id);
            }
            _ => {
                let doors = [0, 1].map(|side| (side == direction).then_some(id));
                doorways.push(Doorway { ports, doors });
            }
        }
    }
    doorways
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}

fn position<T: Ord>(sorted: &[T], item: &T) -> u32 {
    sorted.partition_point(|other| other < item) as u32
}
