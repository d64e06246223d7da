//! Hub labels: shortest ways on a large uniform grid with no search at all.
//!
//! Each corner's label lists a few hubs with the way to each, such that any two corners have a hub
//! on a shortest way between them in common. Any other cell borrows the labels of the corners in
//! view. A door's cell gets a label of its own, which gives the very same answers sooner.

use std::ops::Range;

use smallvec::SmallVec;

use super::bits::Numbering;
use super::corners::Corners;
use super::labelling::{Labelling, NONE};
use super::layer::Layer;
use super::step::elbow;
use crate::Cell;

/// Labels may have this many entries, of 18 bytes, for each cell of the grid.
const ENTRIES_PER_CELL: usize = 6;
const MOST_ENTRIES: usize = 1 << 23;
/// Where more than one open cell in so many is a corner, labels would be long and slow to build.
const CELLS_PER_CORNER: usize = 4;

#[derive(Debug)]
pub(super) struct Hubs {
    pub corners: Corners,
    /// Where each label starts: first the corners', then the doors'.
    starts: Vec<u32>,
    hubs: Vec<u16>,
    /// Beside each hub: the length of the way there, and below it the way's first hop.
    ways: Vec<u64>,
    hops: Vec<Hop>,
    doors: Numbering,
}

/// A corner on the way to some hub.
#[derive(Clone, Copy, Debug)]
struct Hop {
    x: u16,
    y: u16,
    /// The next hop, or `NONE` at the hub. `STRAIGHT_FIRST` is set unless it is reached diagonally first.
    next: u32,
}

const STRAIGHT_FIRST: u32 = 1 << 31;
const NO_WAY: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(super) struct HubScratch {
    /// By hub, the best way from the start. All `NO_WAY` between queries.
    table: Vec<u64>,
    /// The labels of the start and of the end, each with the way to its corner.
    labels: [Vec<(Range<usize>, u64)>; 2],
}

/// A shortest way: its length, and the first hop from each end towards their hub.
pub(super) struct Meeting {
    pub length: u64,
    hops: [u32; 2],
}

impl Hubs {
    /// Gives up on a grid whose labels would be too large.
    pub fn new(layer: &Layer) -> Option<Self> {
        let corners = Corners::new(layer);
        let most = (layer.open_cells() as usize / CELLS_PER_CORNER).min(u16::MAX.into());
        if corners.cells.len() > most {
            return None;
        }
        let Labelling { labels, trees } =
            Labelling::new(layer, &corners, (ENTRIES_PER_CELL * layer.area()).min(MOST_ENTRIES))?;
        let mut starts = vec![0];
        labels.iter().for_each(|label| starts.push(starts[starts.len() - 1] + label.len() as u32));
        let hubs = labels.iter().flatten().map(|&(hub, _)| hub as u16).collect();
        let mut ways: Vec<_> =
            labels.iter().flatten().map(|&(_, length)| u64::from(length) << 32).collect();
        let mut filled = starts.clone();
        let hop = |(index, &(corner, next)): (usize, &(u32, u32))| {
            ways[filled[corner as usize] as usize] |= index as u64;
            filled[corner as usize] += 1;
            let cell = corners.cells[corner as usize];
            let is_direct =
                |&(to, _): &(u32, u32)| corners.is_direct(layer, cell, corners.cells[to as usize]);
            let order =
                if trees.get(next as usize).is_some_and(is_direct) { 0 } else { STRAIGHT_FIRST };
            Hop { x: cell.x as u16, y: cell.y as u16, next: next | order }
        };
        let hops = trees.iter().enumerate().map(hop).collect();
        let doors = Numbering::new(layer.width, layer.height, &[]);
        Some(Self { corners, starts, hubs, ways, hops, doors })
    }

    /// Gives these cells, and no others, labels of their own.
    pub fn label_doors(&mut self, layer: &Layer, cells: impl Iterator<Item = Cell>) {
        let count = self.corners.cells.len();
        let wanted =
            |&cell: &Cell| layer.component(cell).is_some() && self.corners.number(cell).is_none();
        let mut cells: Vec<_> = cells.filter(wanted).collect();
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells.dedup();
        if cells.len() == self.starts.len() - 1 - count
            && cells.iter().all(|&cell| self.doors.get(cell).is_some())
        {
            return;
        }
        self.doors = Numbering::new(layer.width, layer.height, &[]);
        self.starts.truncate(count + 1);
        self.hubs.truncate(self.starts[count] as usize);
        self.ways.truncate(self.starts[count] as usize);
        // A corner's last hub is itself.
        let mut corner_of = vec![0; count];
        (0..count).for_each(|corner| {
            corner_of[usize::from(self.hubs[self.label(corner).end - 1])] = corner
        });

        let (mut table, mut labels, mut hubs) = (vec![NO_WAY; count], Vec::new(), Vec::new());
        for &cell in &cells {
            self.labels_of(layer, cell, &mut labels);
            self.spread(&labels, &mut table);
            hubs.extend(labels.iter().flat_map(|(label, _)| &self.hubs[label.clone()]));
            hubs.sort_unstable();
            hubs.dedup();
            // Ties go to the earliest hub, so one with an earlier hub on its way never wins.
            for &hub in &hubs {
                let way = table[usize::from(hub)];
                let beats = |entry: usize| {
                    (table[usize::from(self.hubs[entry])] >> 32) + (self.ways[entry] >> 32)
                        <= way >> 32
                };
                if !self.label(corner_of[usize::from(hub)]).rev().skip(1).any(beats) {
                    self.hubs.push(hub);
                    self.ways.push(way);
                }
            }
            hubs.drain(..).for_each(|hub: u16| table[usize::from(hub)] = NO_WAY);
            self.starts.push(self.hubs.len() as u32);
        }
        self.hubs.shrink_to_fit();
        self.ways.shrink_to_fit();
        self.doors = Numbering::new(layer.width, layer.height, &cells);
    }

    /// Brings the labels of doors into the cache, in loops so short that the misses overlap.
    pub fn fetch(&self, mut cells: impl Iterator<Item = Cell>) {
        const WORDS_IN_A_LINE: usize = 8;
        loop {
            let doors = cells.by_ref().filter_map(|cell| self.doors.get(cell));
            let doors: SmallVec<[u32; 64]> = doors.take(64).collect();
            if doors.is_empty() {
                return;
            }
            let label = |&door: &u32| self.label(door as usize + self.corners.cells.len());
            let labels: SmallVec<[_; 64]> = doors.iter().map(label).collect();
            let mut all = 0;
            for label in labels.iter().filter(|label| !label.is_empty()) {
                let (hubs, ways) = (&self.hubs[label.clone()], &self.ways[label.clone()]);
                all = ways.iter().step_by(WORDS_IN_A_LINE).fold(all, |all, way| all ^ way);
                all ^= ways[ways.len() - 1] ^ u64::from(hubs[0] ^ hubs[hubs.len() - 1]);
            }
            std::hint::black_box(all);
        }
    }

    /// The shortest way that passes a corner.
    pub fn meet(
        &self,
        layer: &Layer,
        scratch: &mut HubScratch,
        from: Cell,
        to: Cell,
    ) -> Option<Meeting> {
        let HubScratch { table, labels: [start, end] } = scratch;
        if table.len() < self.corners.cells.len() {
            table.resize(self.corners.cells.len(), NO_WAY);
        }
        self.labels_of(layer, from, start);
        self.labels_of(layer, to, end);
        self.spread(start, table);
        let mut best = (u64::from(u32::MAX - 1), 0, NONE);
        for (label, link) in end.iter() {
            for (&hub, &way) in self.hubs[label.clone()].iter().zip(&self.ways[label.clone()]) {
                let length = (table[usize::from(hub)] >> 32) + ((way + link) >> 32);
                if length <= best.0 {
                    best = best.min((length, hub, way as u32));
                }
            }
        }
        let (length, hub, last) = best;
        let meeting = (last != NONE)
            .then(|| Meeting { length, hops: [table[usize::from(hub)] as u32, last] });
        for (label, _) in start.iter() {
            self.hubs[label.clone()].iter().for_each(|&hub| table[usize::from(hub)] = NO_WAY);
        }
        meeting
    }

    /// Appends the cells where the way turns, from `to` back to `from`.
    pub fn unpack(&self, meeting: &Meeting, from: Cell, to: Cell, trail: &mut Vec<Cell>) {
        self.climb(to, meeting.hops[1], trail);
        let middle = trail.len();
        self.climb(from, meeting.hops[0], trail);
        trail.pop();
        trail[middle..].reverse();
    }

    #[inline]
    fn climb(&self, mut cell: Cell, mut next: u32, trail: &mut Vec<Cell>) {
        trail.push(cell);
        while next != NONE {
            let hop = self.hops[(next & !STRAIGHT_FIRST) as usize];
            let corner = Cell::new(hop.x.into(), hop.y.into());
            let turn =
                if next & STRAIGHT_FIRST == 0 { elbow(cell, corner) } else { elbow(corner, cell) };
            trail.extend([turn, corner]);
            (cell, next) = (corner, hop.next);
        }
    }

    #[inline]
    fn label(&self, number: usize) -> Range<usize> {
        self.starts[number] as usize..self.starts[number + 1] as usize
    }

    #[inline]
    fn labels_of(&self, layer: &Layer, cell: Cell, labels: &mut Vec<(Range<usize>, u64)>) {
        labels.clear();
        let door = self.doors.get(cell).map(|door| door + self.corners.cells.len() as u32);
        let mut add = |number: u32, length: u32| {
            labels.push((self.label(number as usize), u64::from(length) << 32))
        };
        match door.or_else(|| self.corners.number(cell)) {
            Some(own) => add(own, 0),
            None => self.corners.in_view(layer, cell, add),
        }
    }

    /// Enters the best way to each hub of `labels` in `table`.
    #[inline]
    fn spread(&self, labels: &[(Range<usize>, u64)], table: &mut [u64]) {
        for (label, link) in labels {
            for (&hub, &way) in self.hubs[label.clone()].iter().zip(&self.ways[label.clone()]) {
                let best = &mut table[usize::from(hub)];
                *best = (*best).min(way + link);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let lists =
            size_of_val(&*self.starts) + size_of_val(&*self.hubs) + size_of_val(&*self.ways);
        lists + size_of_val(&*self.hops) + self.corners.bytes() + self.doors.bytes()
    }
}
