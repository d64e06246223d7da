//! The scratch memory of queries.

use crate::atlas::DoorScratch;
use crate::grid::GridScratch;
use crate::queue::Queue;

/// Scratch memory for queries. Keep one for each thread: once it has grown, queries allocate
/// nothing. No answer depends on what it was used for before.
#[derive(Debug, Default)]
pub struct Search {
    pub(crate) lower: MapScratch,
    pub(crate) upper: DoorScratch,
}

impl Search {
    /// All the work done with this scratch so far.
    pub fn work(&self) -> Work {
        Work {
            map_searches: self.lower.searches,
            nodes: self.lower.frontier.settled,
            door_searches: self.upper.searches,
        }
    }
}

/// Counts of work, for tests and profiles. They depend on caches, so no game logic should.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Ways or costs worked out within one map.
    pub map_searches: u64,
    /// Cells and points expanded by those.
    pub nodes: u64,
    /// Searches among doors, which happen only where there is a choice.
    pub door_searches: u64,
}

/// The scratch of the lower tier.
#[derive(Debug, Default)]
pub(crate) struct MapScratch {
    pub searches: u64,
    pub frontier: Frontier,
    pub grid: GridScratch,
}

/// The open and closed lists of a best-first search over numbered nodes.
#[derive(Debug, Default)]
pub(crate) struct Frontier {
    nodes: Vec<Node>,
    /// Estimated total, then estimated remainder (so ties go deep), then node.
    queue: Queue,
    /// Even. A node with this stamp is open, with the next closed, and with a lower one unseen.
    stamp: u32,
    settled: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    cost: u64,
    parent: u32,
    stamp: u32,
}

impl Frontier {
    /// Starts a search over `count` nodes.
    pub fn begin(&mut self, count: usize) {
        if self.stamp >= u32::MAX - 3 {
            self.nodes.clear();
            self.stamp = 0;
        }
        if self.nodes.len() < count {
            self.nodes.resize(count, Node::default());
        }
        self.stamp += 2;
        self.queue.clear();
    }

    /// Whether this is the cheapest way to `node` so far.
    #[inline(always)]
    pub fn improves(&self, node: u32, cost: u64) -> bool {
        let known = self.nodes[node as usize];
        (known.stamp < self.stamp) | (cost < known.cost)
    }

    /// Offers a way to `node`. A start is its own parent. `remainder` must never overestimate.
    #[inline(always)]
    pub fn offer(&mut self, node: u32, cost: u64, parent: u32, remainder: impl FnOnce() -> u64) {
        if self.improves(node, cost) {
            self.nodes[node as usize] = Node { cost, parent, stamp: self.stamp };
            let remainder = remainder();
            let depth = remainder >> 8 << 32 | u64::from(node);
            let total = cost.saturating_add(remainder);
            self.queue.push(total, depth);
        }
    }

    /// Closes the most promising open node, and gives it with its cost.
    #[inline]
    pub fn pop(&mut self) -> Option<(u32, u64)> {
        loop {
            let node =
                self.queue.pop(|tie| self.nodes[tie as u32 as usize].stamp == self.stamp)? as u32;
            let known = &mut self.nodes[node as usize];
            if known.stamp == self.stamp {
                known.stamp += 1;
                self.settled += 1;
                return Some((node, known.cost));
            }
        }
    }

    pub fn cost(&self, node: u32) -> u64 {
        self.nodes[node as usize].cost
    }

    pub fn parent(&self, node: u32) -> u32 {
        self.nodes[node as usize].parent
    }

    /// `node`, its parent and so on back to the start.
    pub fn ancestry(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node)).filter(|&up| up != node))
    }
}
