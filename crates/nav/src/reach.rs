//! Which nodes of a directed graph lead to which, answered without a search.

use std::ops::Range;

const NONE: u32 = u32::MAX;

/// Nodes that all lead to each other form a *part*. Parts are numbered in the order in which a
/// depth-first walk finishes them, so those that one part leads to make up few ranges of numbers.
#[derive(Clone, Debug)]
pub(crate) struct Reach {
    /// By node; `NONE` for a number that is no node.
    part_of: Vec<u32>,
    /// By part: where in `ranges` the parts that it leads to are, itself included.
    parts: Vec<Range<usize>>,
    ranges: Vec<Range<u32>>,
    /// By part: the lowest part that it is joined to, whichever way the edges point.
    regions: Vec<u32>,
}

impl Reach {
    /// Tarjan's algorithm, over `nodes` whose numbers are below `count`.
    pub fn new<I: Iterator<Item = u32>>(
        count: usize,
        nodes: impl Iterator<Item = u32>,
        edges: impl Fn(u32) -> I,
    ) -> Self {
        let (parts, ranges, regions) = Default::default();
        let mut reach = Self { part_of: vec![NONE; count], parts, ranges, regions };
        // The nodes that are in no part yet, and each one's position among them.
        let (mut waiting, mut position) = (Vec::new(), vec![NONE; count]);
        // The walk: a node, the lowest position that it is known to lead to, and its other edges.
        let mut path: Vec<(u32, u32, I)> = Vec::new();
        for root in nodes {
            let mut entering = Some(root).filter(|&root| position[root as usize] == NONE);
            loop {
                if let Some(node) = entering.take() {
                    position[node as usize] = waiting.len() as u32;
                    path.push((node, waiting.len() as u32, edges(node)));
                    waiting.push(node);
                }
                let Some((node, low, rest)) = path.last_mut() else { break };
                match rest.next() {
                    Some(next) if position[next as usize] == NONE => entering = Some(next),
                    Some(next) if reach.part_of[next as usize] == NONE => {
                        *low = position[next as usize].min(*low);
                    }
                    Some(_) => {}
                    None => {
                        let (low, is_first) = (*low, *low == position[*node as usize]);
                        path.pop();
                        if is_first {
                            reach.add_part(&waiting[low as usize..], &edges);
                            waiting.truncate(low as usize);
                        } else if let Some((_, parent_low, _)) = path.last_mut() {
                            *parent_low = low.min(*parent_low);
                        }
                    }
                }
            }
        }
        reach.tie([]);
        reach
    }

    /// Puts each pair of nodes in one region, though neither may lead to the other.
    pub fn tie(&mut self, pairs: impl IntoIterator<Item = (u32, u32)>) {
        for (a, b) in pairs {
            self.join(self.part_of[a as usize], self.part_of[b as usize]);
        }
        for part in 0..self.regions.len() {
            self.regions[part] = self.regions[self.regions[part] as usize];
        }
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.regions[a.max(b) as usize] = a.min(b);
    }

    /// Adds a part, all of whose edges lead into itself or into earlier ones.
    fn add_part<I: Iterator<Item = u32>>(&mut self, members: &[u32], edges: impl Fn(u32) -> I) {
        let part = self.parts.len() as u32;
        members.iter().for_each(|&node| self.part_of[node as usize] = part);
        let targets = members.iter().flat_map(|&node| edges(node));
        let mut next: Vec<u32> =
            targets.map(|to| self.part_of[to as usize]).filter(|&to| to != part).collect();
        next.sort_unstable();
        next.dedup();

        self.regions.push(part);
        let mut all = Vec::from_iter(std::iter::once(part..part + 1));
        for to in next {
            all.extend_from_slice(&self.ranges[self.parts[to as usize].clone()]);
            self.join(part, to);
        }
        all.sort_unstable_by_key(|range| range.start);
        all.dedup_by(|later, kept| {
            let joins = later.start <= kept.end;
            if joins {
                kept.end = kept.end.max(later.end);
            }
            joins
        });
        self.parts.push(self.ranges.len()..self.ranges.len() + all.len());
        self.ranges.append(&mut all);
    }

    fn root(&mut self, mut part: u32) -> u32 {
        while self.regions[part as usize] != part {
            let above = self.regions[self.regions[part as usize] as usize];
            self.regions[part as usize] = above;
            part = above;
        }
        part
    }

    /// Whether a way leads from the node `from` to `to`, which need not be a node.
    pub fn leads(&self, from: u32, to: u32) -> bool {
        let to = self.part_of[to as usize];
        let ranges = &self.ranges[self.parts[self.part_of[from as usize] as usize].clone()];
        ranges
            .get(ranges.partition_point(|range| range.end <= to))
            .is_some_and(|range| range.start <= to)
    }

    pub fn region(&self, node: u32) -> u32 {
        self.regions[self.part_of[node as usize] as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.part_of)
            + size_of_val(&*self.parts)
            + size_of_val(&*self.ranges)
            + size_of_val(&*self.regions)
    }
}
