//! Which nodes of a directed graph lead to which, without a search.

use std::sync::OnceLock;

use fixedbitset::FixedBitSet;

/// Graphs with at most this many groups have all their rows made by [`Reach::fill`].
const FEW_GROUPS: usize = 4096;

/// Nodes that lead to each other form a *group*. Each group has a row of bits for the groups that
/// it leads to, made when first needed.
#[derive(Debug)]
pub(crate) struct Reach {
    groups: Vec<u32>,
    regions: Vec<u32>,
    /// The arcs between groups.
    onward: Adjacency,
    rows: Vec<OnceLock<FixedBitSet>>,
}

#[derive(Debug)]
struct Adjacency(Vec<(u32, u32)>);

impl Adjacency {
    fn new(arcs: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut arcs: Vec<_> = arcs.filter(|(from, to)| from != to).collect();
        arcs.sort_unstable();
        arcs.dedup();
        Self(arcs)
    }

    fn after(&self, node: u32) -> impl Iterator<Item = u32> {
        let arcs = &self.0[self.0.partition_point(|arc| arc.0 < node)..];
        arcs.iter().take_while(move |arc| arc.0 == node).map(|arc| arc.1)
    }

    /// Labels what each of `seeds` in turn newly leads to, and counts the labels.
    fn partition(&self, count: usize, seeds: impl Iterator<Item = u32>) -> (Vec<u32>, u32) {
        let (mut labels, mut next, mut pending) = (vec![u32::MAX; count], 0, Vec::new());
        for seed in seeds {
            let is_new = labels[seed as usize] == u32::MAX;
            pending.push(seed);
            while let Some(node) = pending.pop() {
                if labels[node as usize] == u32::MAX {
                    labels[node as usize] = next;
                    pending.extend(self.after(node));
                }
            }
            next += u32::from(is_new);
        }
        (labels, next)
    }

    /// Every node, in the order in which a depth-first walk leaves them.
    fn postorder(&self, count: usize) -> Vec<u32> {
        let (mut order, mut seen) = (Vec::new(), FixedBitSet::with_capacity(count));
        let mut pending: Vec<_> = (0..count as u32).map(|node| (node, false)).collect();
        while let Some((node, leaving)) = pending.pop() {
            if leaving {
                order.push(node);
            } else if !seen.put(node as usize) {
                pending.push((node, true));
                pending.extend(self.after(node).map(|next| (next, false)));
            }
        }
        order
    }
}

impl Reach {
    /// `ties` join regions as `arcs` do, but lead nowhere.
    pub fn new(count: usize, arcs: &[(u32, u32)], ties: &[(u32, u32)]) -> Self {
        let order = Adjacency::new(arcs.iter().copied()).postorder(count);
        let backward = Adjacency::new(arcs.iter().map(|&(from, to)| (to, from)));
        let (groups, group_count) = backward.partition(count, order.into_iter().rev());
        let both_ways =
            Adjacency::new(arcs.iter().chain(ties).flat_map(|&(a, b)| [(a, b), (b, a)]));
        let (regions, _) = both_ways.partition(count, 0..count as u32);
        let onward = Adjacency::new(
            arcs.iter().map(|&(from, to)| (groups[from as usize], groups[to as usize])),
        );
        Self { groups, regions, onward, rows: (0..group_count).map(|_| OnceLock::new()).collect() }
    }

    /// The label of the part of the graph that holds together, directions aside.
    pub fn region(&self, node: u32) -> u32 {
        self.regions[node as usize]
    }

    pub fn leads(&self, from: u32, to: u32) -> bool {
        let (from, to) = (self.groups[from as usize], self.groups[to as usize]);
        from == to || from < to && self.row(from)[to as usize]
    }

    /// Makes the rows now, so that no query has to, unless they would be large.
    pub fn fill(&self) {
        if self.rows.len() <= FEW_GROUPS {
            (0..self.rows.len() as u32).rev().for_each(|group| _ = self.row(group));
        }
    }

    fn row(&self, group: u32) -> &FixedBitSet {
        self.rows[group as usize].get_or_init(|| {
            let (mut row, mut pending) = (FixedBitSet::with_capacity(self.rows.len()), vec![group]);
            while let Some(group) = pending.pop() {
                match self.rows[group as usize].get() {
                    _ if row.put(group as usize) => {}
                    Some(known) => row.union_with(known),
                    None => pending.extend(self.onward.after(group)),
                }
            }
            row
        })
    }

    pub fn bytes(&self) -> usize {
        let filled = self.rows.iter().filter_map(OnceLock::get).count();
        8 * (self.groups.len() + self.onward.0.len())
            + size_of_val(&*self.rows)
            + filled * self.rows.len() / 8
    }
}
