//! A bit for each cell, laid out so that 64 cells of a line are read at once.

use crate::Cell;

/// Lines of bits. One unset bit lies between lines, and one unset line before the first and after
/// the last, so a scan stops at the edge with no test and every cell's neighbours can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Bits {
    words: Box<[u64]>,
    pub stride: usize,
}

/// Room for a backward read from the very first bit.
const MARGIN: usize = 66;

impl Bits {
    pub fn new(length: i32, lines: i32) -> Self {
        let stride = length as usize + 1;
        let words = (MARGIN + stride * (lines as usize + 2)) / 64 + 2;
        Self { words: vec![0; words].into(), stride }
    }

    /// The position of a bit. Both coordinates may lie one outside.
    #[inline]
    pub fn at(&self, along: i32, line: i32) -> usize {
        (line + 1) as usize * self.stride + (along + MARGIN as i32) as usize
    }

    #[inline]
    pub fn get(&self, at: usize) -> bool {
        self.words[at / 64] >> (at % 64) & 1 != 0
    }

    pub fn set(&mut self, along: i32, line: i32, value: bool) {
        let at = self.at(along, line);
        let word = &mut self.words[at / 64];
        *word = *word & !(1 << (at % 64)) | u64::from(value) << (at % 64);
    }

    /// The 64 bits from `at` on, with `at` as the lowest.
    #[inline]
    pub fn ahead(&self, at: usize) -> u64 {
        let pair = &self.words[at / 64..at / 64 + 2];
        ((u128::from(pair[1]) << 64 | u128::from(pair[0])) >> (at % 64)) as u64
    }

    /// The 64 bits up to `at`, with `at` as the highest.
    #[inline]
    pub fn behind(&self, at: usize) -> u64 {
        self.ahead(at - 63)
    }

    /// Whether all `count` bits from `at` on are set.
    #[inline]
    pub fn all(&self, mut at: usize, mut count: u32) -> bool {
        loop {
            let run = self.ahead(at).trailing_ones();
            if run >= count || run < 64 {
                return run >= count;
            }
            at += 64;
            count -= 64;
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.words)
    }
}

/// A set of cells that numbers its members in reading order.
#[derive(Debug)]
pub(super) struct Numbering {
    bits: Bits,
    /// How many members lie before each word.
    before: Box<[u32]>,
}

impl Numbering {
    pub fn new(width: i32, height: i32, members: &[Cell]) -> Self {
        let mut bits = Bits::new(width, height);
        members.iter().for_each(|cell| bits.set(cell.x, cell.y, true));
        let running = |count: &mut u32, word: &u64| {
            Some(std::mem::replace(count, *count + word.count_ones()))
        };
        Self { before: bits.words.iter().scan(0, running).collect(), bits }
    }

    /// The number of a cell that is on the grid or beside it, if it is a member.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<u32> {
        let at = self.bits.at(cell.x, cell.y);
        let earlier = || self.bits.words[at / 64] & ((1 << (at % 64)) - 1);
        self.bits.get(at).then(|| self.before[at / 64] + earlier().count_ones())
    }

    pub fn bytes(&self) -> usize {
        self.bits.bytes() + size_of_val(&*self.before)
    }
}
