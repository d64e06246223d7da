//! The priority queue of searches.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const BUCKETS: u64 = 1024;
/// A bucket spans 2 to this power of cost units, which is a 25th of a cell.
const WIDTH: u32 = 15;
/// A heap this small is quick as it is.
const SMALL_HEAP: usize = 16;

/// Gives out the least key first, exactly as a heap would. Keys whose upper half, a cost, lies a
/// little ahead wait unsorted in a ring of buckets, which keeps the heap tiny.
#[derive(Debug, Default)]
pub(crate) struct Queue {
    heap: BinaryHeap<Reverse<u128>>,
    /// The ring holds only buckets after this one.
    current: u64,
    /// For each bucket that is `filled`, its latest entry.
    heads: Vec<u32>,
    filled: [u64; BUCKETS as usize / 64],
    /// Each key in halves, with the entry before it in its bucket.
    entries: Vec<(u64, u64, u32)>,
    waiting: usize,
}

const NONE: u32 = u32::MAX;

impl Queue {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.entries.clear();
        self.heads.resize(BUCKETS as usize, NONE);
        self.filled.fill(0);
        (self.current, self.waiting) = (0, 0);
    }

    #[inline]
    pub fn push(&mut self, cost: u64, tie: u64) {
        let bucket = cost >> WIDTH;
        if !(self.current + 1..self.current + BUCKETS).contains(&bucket)
            || self.waiting == 0 && self.heap.len() < SMALL_HEAP
        {
            return self.heap.push(Reverse(u128::from(cost) << 64 | u128::from(tie)));
        }
        let slot = (bucket % BUCKETS) as usize;
        let (word, bit) = (&mut self.filled[slot / 64], 1 << (slot % 64));
        let before = std::mem::replace(&mut self.heads[slot], self.entries.len() as u32);
        self.entries.push((cost, tie, if *word & bit == 0 { NONE } else { before }));
        *word |= bit;
        self.waiting += 1;
    }

    /// The lower half of the least key. Keys that are not `wanted` may be dropped on the way.
    #[inline]
    pub fn pop(&mut self, wanted: impl Fn(u64) -> bool) -> Option<u64> {
        loop {
            let least = self.heap.peek().map_or(u64::MAX, |key| (key.0 >> 64) as u64 >> WIDTH);
            if least > self.current && self.waiting > 0 {
                let next = self.next_bucket();
                if next <= least {
                    self.open(next, &wanted);
                    continue;
                }
            }
            let key = self.heap.pop()?.0;
            self.current = self.current.max(least);
            return Some(key as u64);
        }
    }

    /// For a ring that is not empty.
    fn next_bucket(&self) -> u64 {
        let mut bucket = self.current + 1;
        loop {
            let rest = self.filled[(bucket % BUCKETS / 64) as usize] >> (bucket % 64);
            if rest != 0 {
                return bucket + u64::from(rest.trailing_zeros());
            }
            bucket = (bucket | 63) + 1;
        }
    }

    fn open(&mut self, bucket: u64, wanted: impl Fn(u64) -> bool) {
        let slot = (bucket % BUCKETS) as usize;
        self.current = bucket;
        self.filled[slot / 64] &= !(1 << (slot % 64));
        let mut entry = self.heads[slot];
        while let Some(&(cost, tie, before)) = self.entries.get(entry as usize) {
            if wanted(tie) {
                self.heap.push(Reverse(u128::from(cost) << 64 | u128::from(tie)));
            }
            self.waiting -= 1;
            entry = before;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        /// Keys come a little behind the last one out, inside the ring, and past its end.
        #[test]
        fn keys_come_out_as_from_a_heap(pushes in prop::collection::vec((0..1u64 << 26, 0..12u32, 0..3u8), 0..400)) {
            let (mut queue, mut heap, mut last) = (Queue::default(), BinaryHeap::new(), 0u64);
            queue.clear();
            for (tie, (ahead, scale, pops)) in (0..).zip(pushes) {
                let cost = (last + (ahead >> scale)).saturating_sub(40_000);
                queue.push(cost, tie);
                heap.push(Reverse((cost, tie)));
                if pops == 0 && let Some(Reverse((cost, tie))) = heap.pop() {
                    prop_assert_eq!(queue.pop(|_| true), Some(tie));
                    last = cost;
                }
            }
            while let Some(Reverse((_, tie))) = heap.pop() {
                prop_assert_eq!(queue.pop(|_| true), Some(tie));
            }
            prop_assert_eq!(queue.pop(|_| true), None);
        }
    }
}
