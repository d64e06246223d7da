//! Builds hub labels over a grid's corners.
//!
//! Corners become hubs one at a time. A hub enters the label of each corner whose shortest ways to
//! it pass no earlier hub (pruned landmark labelling). Labels are short when the early hubs lie on
//! many ways, so the next hub is the corner with the most descendants in a sample of the
//! shortest-path trees that earlier hubs have not yet covered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::corners::Corners;
use super::layer::Layer;
use super::step::octile;

/// A sample holds about this many tree nodes for each corner.
const SAMPLE: usize = 8;
/// A sample is used until all but this fraction of it is covered.
const WORN: usize = 4;
/// Where walls are scattered thinly, no corner lies on many ways and labelling would take very long.
/// It stops after looking at this many edges and entries for each cell of the grid.
const WORK_PER_CELL: usize = 480;
/// It stops after this many already, if the mean hub is still in more than half of the labels.
const EARLY_WORK_PER_CELL: usize = 40;
/// Longer ways are not labelled, so that two lengths and two links always fit in 32 bits.
const LONGEST: u32 = 1 << 30;
pub(super) const NONE: u32 = u32::MAX;

/// The finished labels.
pub(super) struct Labelling {
    /// For each corner, its hubs in order, each with the length of the way there.
    pub labels: Vec<Vec<(u32, u32)>>,
    /// Hub by hub, the corners that it labels, each with the entry here that is next on its way.
    pub trees: Vec<(u32, u32)>,
}

/// A corner in a tree, in order of distance from the root.
#[derive(Clone, Copy)]
struct Visit {
    corner: u32,
    length: u32,
    parent: u32,
}

struct Builder {
    edges: Vec<Vec<(u32, u32)>>,
    labels: Vec<Vec<(u32, u32)>>,
    /// By hub, the length from the current root, or `LONGEST * 2`.
    from_root: Vec<u32>,
    /// By corner, the best length so far and the visit that it came from.
    best: Vec<(u32, u32)>,
    touched: Vec<u32>,
    heap: BinaryHeap<Reverse<u64>>,
    tree: Vec<Visit>,
    /// How many more edges and label entries may be looked at.
    work_left: usize,
}

impl Labelling {
    /// Gives up if the labels would have more than `budget` entries, or take too long.
    pub fn new(layer: &Layer, corners: &Corners, budget: usize) -> Option<Self> {
        let count = corners.cells.len();
        let mut builder = Builder::new(layer, corners);
        let mut rest: Vec<u32> = (0..count as u32).collect();
        let (mut trees, mut hubs) = (Vec::new(), 0);
        let mut sample = Sample::default();
        while !rest.is_empty() {
            rest.sort_unstable_by_key(|&corner| scramble(corner ^ hubs << 16));
            sample.clear(count);
            for (index, &root) in rest.iter().enumerate() {
                builder.grow(root)?;
                sample.add(&builder.tree, index % BUCKETS);
                if sample.nodes.len() >= SAMPLE * count {
                    break;
                }
            }
            let mut queue: BinaryHeap<_> =
                rest.drain(..).map(|corner| (sample.score(corner), corner)).collect();
            while sample.live * WORN > sample.nodes.len()
                && let Some((score, corner)) = queue.pop()
            {
                if sample.score(corner) < score {
                    queue.push((sample.score(corner), corner));
                    continue;
                }
                sample.cover(corner);
                builder.grow(corner)?;
                builder.record(layer, corners, hubs, &mut trees);
                hubs += 1;
                let covers_little = 2 * trees.len() > hubs as usize * count;
                let spent = WORK_PER_CELL - builder.work_left / layer.area();
                if trees.len() > budget || covers_little && spent > EARLY_WORK_PER_CELL {
                    return None;
                }
            }
            rest.extend(queue.into_iter().map(|(_, corner)| corner));
        }
        Some(Self { labels: builder.labels, trees })
    }
}

/// A fixed shuffle: no two numbers give the same result.
fn scramble(number: u32) -> u32 {
    let mixed = number.wrapping_mul(0x9E37_79B1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B)
}

impl Builder {
    fn new(layer: &Layer, corners: &Corners) -> Self {
        let count = corners.cells.len();
        let mut edges = vec![Vec::new(); count];
        for (from, &cell) in corners.cells.iter().enumerate() {
            corners.in_view(layer, cell, |to, length| {
                edges[from].push((to, length));
                edges[to as usize].push((from as u32, length));
            });
        }
        for edges in &mut edges {
            edges.sort_unstable();
            edges.dedup();
        }
        Self {
            edges,
            labels: vec![Vec::new(); count],
            from_root: vec![LONGEST * 2; count],
            best: vec![(NONE, NONE); count],
            touched: Vec::new(),
            heap: BinaryHeap::new(),
            tree: Vec::new(),
            work_left: WORK_PER_CELL.saturating_mul(layer.area()),
        }
    }

    /// Grows the shortest-path tree from `root`, as far as no hub covers it.
    fn grow(&mut self, root: u32) -> Option<()> {
        let Self { edges, labels, from_root, best, touched, heap, tree, work_left } = self;
        labels[root as usize].iter().for_each(|&(hub, length)| from_root[hub as usize] = length);
        tree.clear();
        best[root as usize] = (0, NONE);
        touched.push(root);
        heap.push(Reverse(root.into()));
        while let Some(Reverse(key)) = heap.pop() {
            let (length, corner) = ((key >> 32) as u32, key as u32);
            let (shortest, parent) = best[corner as usize];
            // The latest hubs are the nearest, and so the likeliest to cover the way.
            let mut label = labels[corner as usize].iter().rev();
            if length > shortest
                || label.any(|&(hub, rest)| from_root[hub as usize] + rest <= length)
            {
                continue;
            } else if length > LONGEST {
                return None;
            }
            *work_left = work_left
                .checked_sub(edges[corner as usize].len() + labels[corner as usize].len())?;
            for &(next, step) in &edges[corner as usize] {
                let known = &mut best[next as usize];
                if length + step < known.0 {
                    touched.extend((known.0 == NONE).then_some(next));
                    *known = (length + step, tree.len() as u32);
                    heap.push(Reverse(u64::from(length + step) << 32 | u64::from(next)));
                }
            }
            tree.push(Visit { corner, length, parent });
        }
        touched.drain(..).for_each(|corner| best[corner as usize].0 = NONE);
        labels[root as usize].iter().for_each(|&(hub, _)| from_root[hub as usize] = LONGEST * 2);
        Some(())
    }

    /// Makes the root of the grown tree a hub. Each corner's way skips the ancestors that two
    /// straight legs can skip, which saves a query both turns and cache misses.
    fn record(&mut self, layer: &Layer, corners: &Corners, hub: u32, trees: &mut Vec<(u32, u32)>) {
        let base = trees.len() as u32;
        for index in 0..self.tree.len() {
            let Visit { corner, length, mut parent } = self.tree[index];
            let cell = corners.cells[corner as usize];
            while parent != NONE
                && let Some(&above) = self.tree.get(self.tree[parent as usize].parent as usize)
            {
                let far = corners.cells[above.corner as usize];
                let is_direct =
                    || corners.is_direct(layer, cell, far) || corners.is_direct(layer, far, cell);
                if above.length + octile(cell, far) != length || !is_direct() {
                    break;
                }
                parent = self.tree[parent as usize].parent;
            }
            self.tree[index].parent = parent;
            self.labels[corner as usize].push((hub, length));
            trees.push((corner, base.saturating_add(parent)));
        }
    }
}

/// Trees are counted in this many groups, and a corner's best group is left out of its score: a
/// corner beside one tree's root has many descendants there without being of any use.
const BUCKETS: usize = 4;

#[derive(Default)]
struct Sample {
    /// Tree after tree, each in preorder.
    nodes: Vec<Node>,
    /// The nodes that no hub covers yet.
    live: usize,
    /// By corner, its latest node and its live descendants in each group.
    latest: Vec<u32>,
    scores: Vec<[u32; BUCKETS]>,
    /// For the tree being added: each visit's size, then its next child's place.
    layout: Vec<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    corner: u32,
    parent: u32,
    /// The same corner's node before this one.
    earlier: u32,
    /// The size of its subtree, and how much of that is live.
    span: u32,
    live: u32,
    bucket: u8,
}

impl Sample {
    fn clear(&mut self, corners: usize) {
        self.nodes.clear();
        self.live = 0;
        self.latest = vec![NONE; corners];
        self.scores = vec![[0; BUCKETS]; corners];
    }

    fn add(&mut self, tree: &[Visit], bucket: usize) {
        let base = self.nodes.len() as u32;
        self.nodes.resize(self.nodes.len() + tree.len(), Node::default());
        self.live += tree.len();
        self.layout.clear();
        self.layout.resize(tree.len(), (1, 0));
        for (index, visit) in tree.iter().enumerate().skip(1).rev() {
            self.layout[visit.parent as usize].0 += self.layout[index].0;
        }
        // Once a visit is placed, its entry holds its own place and that of its next child.
        for (index, visit) in tree.iter().enumerate() {
            let span = self.layout[index].0;
            let (parent, place) = match self.layout.get_mut(visit.parent as usize) {
                Some((parent, next)) => (*parent, std::mem::replace(next, *next + span)),
                None => (NONE, base),
            };
            self.layout[index] = (place, place + 1);
            let corner = visit.corner;
            let earlier = std::mem::replace(&mut self.latest[corner as usize], place);
            self.nodes[place as usize] =
                Node { corner, parent, earlier, span, live: span, bucket: bucket as u8 };
            self.scores[corner as usize][bucket] += span;
        }
    }

    /// Never grows while the sample is being covered.
    fn score(&self, corner: u32) -> u64 {
        let groups = self.scores[corner as usize].map(u64::from);
        let (sum, best) = (groups.iter().sum::<u64>(), groups.into_iter().fold(0, u64::max));
        (sum - best) * 8 + best
    }

    /// Takes out every way through `corner`.
    fn cover(&mut self, corner: u32) {
        let mut place = self.latest[corner as usize];
        while let Some(&Node { parent, earlier, span, live, .. }) = self.nodes.get(place as usize) {
            self.live -= live as usize;
            let mut above = if live > 0 { parent } else { NONE };
            while let Some(node) = self.nodes.get_mut(above as usize) {
                node.live -= live;
                self.scores[node.corner as usize][usize::from(node.bucket)] -= live;
                above = node.parent;
            }
            let mut below = place;
            while below < place + span {
                let node = &mut self.nodes[below as usize];
                below += if node.live == 0 { node.span } else { 1 };
                self.scores[node.corner as usize][usize::from(node.bucket)] -=
                    std::mem::take(&mut node.live);
            }
            place = earlier;
        }
    }
}
