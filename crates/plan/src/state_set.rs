use crate::estimate::refill;

/// Packed states of one width, each numbered in order of arrival. It keeps its memory when reset.
#[derive(Default)]
pub(crate) struct StateSet {
    width: usize,
    count: usize,
    words: Vec<i64>,
    /// Open addressing. A slot is a state's number, or [`EMPTY`].
    slots: Vec<u32>,
}

const EMPTY: u32 = u32::MAX;
/// Small, because most searches are, and each starts by clearing the slots.
const FIRST_SLOTS: usize = 128;

#[inline]
pub(crate) fn hash(words: &[i64]) -> usize {
    let mix = |hash: u64, &word: &i64| {
        (hash.rotate_left(29) ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    let hash = words.iter().fold(0, mix);
    ((hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize
}

impl StateSet {
    pub fn reset(&mut self, width: usize) {
        (self.width, self.count) = (width, 0);
        self.words.clear();
        refill(&mut self.slots, FIRST_SLOTS, EMPTY);
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// The most bytes in use for each state.
    pub fn bytes_each(&self) -> usize {
        self.width * size_of::<i64>() + 4 * size_of::<u32>()
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[i64] {
        &self.words[number as usize * self.width..][..self.width]
    }

    /// The state's number, and whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, state: &[i64]) -> (u32, bool) {
        let mask = self.slots.len() - 1;
        let mut at = hash(state) & mask;
        while self.slots[at] != EMPTY {
            let other = &self.words[self.slots[at] as usize * state.len()..][..state.len()];
            if other.iter().zip(state).all(|(a, b)| a == b) {
                return (self.slots[at], false);
            }
            at = (at + 1) & mask;
        }
        let number = self.count as u32;
        self.slots[at] = number;
        self.words.extend_from_slice(state);
        self.count += 1;
        if self.count * 2 > self.slots.len() {
            self.grow();
        }
        (number, true)
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 2;
        refill(&mut self.slots, size, EMPTY);
        for (number, state) in (0..).zip(self.words.chunks_exact(self.width)) {
            let mut at = hash(state) & (size - 1);
            while self.slots[at] != EMPTY {
                at = (at + 1) & (size - 1);
            }
            self.slots[at] = number;
        }
    }
}
