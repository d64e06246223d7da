//! Keeps houses with back doors out of searches that only pass by.
//!
//! An *annex* is a small region whose doors on cycles all lead to and from one larger region, its
//! *host*. It is *idle* if going through it is never cheaper than staying on the host. A search
//! enters an idle annex only for a goal or a bridge that lies in it.

use std::sync::OnceLock;

use super::door_graph::{DoorGraph, Passage};
use super::door_search::View;
use crate::search::MapScratch;
use crate::{Cost, DoorId};

/// An annex has at most this many ports on cycles.
const MOST_PORTS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Annexes {
    /// The doors into annexes, each after the annex.
    entrances: Vec<(u32, Passage)>,
    /// In order of region.
    hosts: Vec<Host>,
}

#[derive(Debug)]
struct Host {
    region: u32,
    /// Its inner ports, less those that lead only into idle annexes.
    busy: OnceLock<Box<[u32]>>,
}

impl Annexes {
    /// Costs on a directed map may depend on who asks, so such a map takes no part.
    pub fn new(graph: &DoorGraph, is_directed: impl Fn(u32) -> bool) -> Self {
        let region = |port: u32| graph.ports[port as usize].region;
        // For each region: the last one seen next to it, and whether that was the only one.
        let mut next_to = vec![(None, true); graph.regions.len()];
        for passage in &graph.passages {
            for (here, there) in [(passage.from, passage.to), (passage.to, passage.from)] {
                let (other, only) = &mut next_to[region(here) as usize];
                *only &= other.replace(region(there)).is_none_or(|other| other == region(there));
            }
        }
        let leads_into_annex = |passage: &&Passage| {
            let [host, annex] =
                [passage.from, passage.to].map(|port| graph.inner_ports(region(port)).len());
            let is_small = annex <= MOST_PORTS && annex < host;
            is_small
                && next_to[region(passage.to) as usize].1
                && !is_directed(passage.from)
                && !is_directed(passage.to)
        };
        let mut entrances: Vec<_> = graph
            .passages
            .iter()
            .filter(leads_into_annex)
            .map(|&way| (region(way.to), way))
            .collect();
        entrances.sort_unstable();
        let host =
            |&(_, way): &(u32, Passage)| Host { region: region(way.from), busy: OnceLock::new() };
        let mut hosts: Vec<_> = entrances.iter().map(host).collect();
        hosts.sort_unstable_by_key(|host| host.region);
        hosts.dedup_by_key(|host| host.region);
        hosts.shrink_to_fit();
        Self { entrances, hosts }
    }

    /// The doors into `region`, if it is an annex.
    pub fn entrances(&self, region: u32) -> impl Iterator<Item = Passage> {
        let rest =
            &self.entrances[self.entrances.partition_point(|entrance| entrance.0 < region)..];
        rest.iter().take_while(move |entrance| entrance.0 == region).map(|entrance| entrance.1)
    }

    fn host(&self, region: u32) -> Option<usize> {
        self.hosts.binary_search_by_key(&region, |host| host.region).ok()
    }

    /// Forgets which annexes of `region` are idle.
    pub fn forget(&mut self, region: u32) {
        if let Some(host) = self.host(region) {
            self.hosts[host].busy.take();
        }
    }

    pub fn bytes(&self) -> usize {
        let busy =
            self.hosts.iter().filter_map(|host| host.busy.get()).map(|ports| 4 * ports.len());
        size_of_val(&*self.entrances) + size_of_val(&*self.hosts) + busy.sum::<usize>()
    }
}

impl<'a> View<'a> {
    /// The ports of a region that are worth walking to, for one who passes through.
    pub fn busy_ports(&self, lower: &mut MapScratch, region: u32) -> &'a [u32] {
        let graph = self.graph;
        let Some(host) = graph.annexes.host(region) else { return graph.inner_ports(region) };
        graph.annexes.hosts[host].busy.get_or_init(|| {
            let is_busy =
                |&port: &u32| graph.passages_from(port).iter().any(|&way| self.may_pay(lower, way));
            graph.inner_ports(region).iter().copied().filter(is_busy).collect()
        })
    }

    /// Works out now what [`busy_ports`](Self::busy_ports) would when first asked.
    pub fn find_idle_annexes(&self, lower: &mut MapScratch) {
        for host in &self.graph.annexes.hosts {
            self.busy_ports(lower, host.region);
        }
    }

    /// False if `way` leads into an annex, and every way back out could be had as cheaply on foot.
    fn may_pay(&self, lower: &mut MapScratch, way: Passage) -> bool {
        let annex = self.graph.ports[way.to as usize].region;
        let toll = |door: DoorId| self.atlas.door(door).map_or(Cost::ZERO, |door| door.toll());
        let mut walk = |from, to| {
            self.walk(lower, self.place(from), self.place(to).into()).unwrap_or(Cost::MAX)
        };
        let mut exits =
            self.graph.inner_ports(annex).iter().flat_map(|&port| self.graph.passages_from(port));
        self.graph.annexes.entrances(annex).next().is_none()
            || exits.any(|exit| {
                exit.to != way.from
                    && toll(way.door) + walk(way.to, exit.from) + toll(exit.door)
                        < walk(way.from, exit.to)
            })
    }
}
