//! Finds titles by their start, by any word, or with a typo, whatever the case and accents.

use std::ops::Range;

use smallvec::SmallVec;
use townsfolk_store::Lists;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

/// The words of a list of titles. A search is rare, so it finds all of this out of the cache; hence
/// the flat lists of numbers, and text only where those cannot tell.
pub(crate) struct Index {
    /// Each title's words, joined by spaces.
    titles: Vec<String>,
    /// By title, its words.
    words_of: Lists<u32>,
    /// Each word once, sorted.
    words: Vec<String>,
    /// By word, its [`head`].
    heads: Vec<u64>,
    /// By word, the titles that have it.
    titles_with: Lists<u32>,
    /// By the low bits of the hash of a word whole or less one letter: its high bits, and the word.
    /// Two words that are one slip apart have such a hash in common.
    slips: Lists<(u32, u32)>,
}

/// The words that a typed one can stand for.
struct Matches {
    starting_with: Range<u32>,
    a_slip_away: SmallVec<[u32; 8]>,
}

/// A typo is looked for in words of so many letters.
const TYPO_LENGTHS: Range<usize> = 3..40;

/// Text in lower case without accents, with one space for whatever stands between its words.
pub(crate) fn bare(text: &str) -> String {
    let mut bare = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase) {
        match c {
            'ß' => bare += "ss",
            'æ' => bare += "ae",
            'œ' => bare += "oe",
            'ø' => bare.push('o'),
            'ł' => bare.push('l'),
            'đ' => bare.push('d'),
            'ı' => bare.push('i'),
            'ς' => bare.push('σ'),
            _ if c.is_alphanumeric() => bare.push(c),
            _ if bare.is_empty() || bare.ends_with(' ') => {}
            _ => bare.push(' '),
        }
    }
    bare.truncate(bare.trim_end().len());
    bare
}

fn slips(word: &str) -> impl Iterator<Item = u64> {
    let without = |(at, c): (usize, char)| {
        let mut rest = SmallVec::<[u8; 32]>::from_slice(&word.as_bytes()[..at]);
        rest.extend_from_slice(&word.as_bytes()[at + c.len_utf8()..]);
        xxh3_64(&rest)
    };
    let all = word.char_indices().map(without).chain([xxh3_64(word.as_bytes())]);
    all.take(if TYPO_LENGTHS.contains(&word.chars().count()) { usize::MAX } else { 0 })
}

/// A word's first eight bytes, filled up with `padding`, as a number that sorts as they do.
fn head(word: &str, padding: u8) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| *word.as_bytes().get(at).unwrap_or(&padding)))
}

impl Index {
    pub fn new(titles: impl Iterator<Item = String>) -> Self {
        let titles: Vec<_> = titles.map(|title| bare(&title)).collect();
        let uses =
            (0..).zip(&titles).flat_map(|(at, title)| title.split(' ').map(move |word| (word, at)));
        let mut uses: Vec<(&str, u32)> = uses.collect();
        uses.sort_unstable();
        let by_word = || uses.chunk_by(|a, b| a.0 == b.0);
        let words: Vec<String> = by_word().map(|uses| uses[0].0.into()).collect();
        let pairs =
            (0..).zip(by_word()).flat_map(|(at, uses)| uses.iter().map(move |it| (at, it.1)));
        let pairs: Vec<(u32, u32)> = pairs.collect();
        let buckets = (2 * words.len()).next_power_of_two();
        let hashes = (0..).zip(&words).flat_map(|(at, word)| {
            slips(word).map(move |hash| (hash as u32 % buckets as u32, ((hash >> 32) as u32, at)))
        });
        Self {
            slips: Lists::sorted(buckets, hashes.collect()),
            words_of: Lists::sorted(titles.len(), pairs.iter().map(|it| (it.1, it.0)).collect()),
            titles_with: Lists::sorted(words.len(), pairs),
            heads: words.iter().map(|word| head(word, 0)).collect(),
            titles,
            words,
        }
    }

    /// The titles that have, for each word of the query, one that starts with it or is a slip away.
    /// Those that start with the query come first, and those that needed a slip last.
    pub fn find(&self, query: &str) -> Vec<u32> {
        let query = bare(query);
        let typed: SmallVec<[_; 4]> =
            query.split(' ').take(16).map(|it| self.matches(it)).collect();
        let Some(rarest) =
            typed.iter().min_by_key(|it| self.uses(it).map(<[_]>::len).sum::<usize>())
        else {
            return Vec::new();
        };
        let rank = |&at: &u32| {
            let (words, mut typos) = (self.words_of.get(at), 0);
            for Matches { starting_with, a_slip_away } in &typed {
                if !words.iter().any(|word| starting_with.contains(word)) {
                    typos += words.iter().any(|word| a_slip_away.contains(word)).then_some(1)?;
                }
            }
            let rest =
                (typos == 0).then(|| self.titles[at as usize].strip_prefix(&query)).flatten();
            Some((typos, rest != Some(""), rest.is_none(), at))
        };
        let mut found: SmallVec<[_; 32]> = self.uses(rarest).flatten().filter_map(rank).collect();
        found.sort_unstable();
        found.dedup();
        found.iter().map(|ranked| ranked.3).collect()
    }

    /// The titles that have any of some words, some of them twice.
    fn uses(&self, words: &Matches) -> impl Iterator<Item = &[u32]> {
        let slipped = words.a_slip_away.iter().map(|&word| self.titles_with.get(word));
        slipped.chain([self.titles_with.run(words.starting_with.clone())])
    }

    fn matches(&self, typed: &str) -> Matches {
        let (least, most) = (head(typed, 0), head(typed, u8::MAX));
        let mut first = self.heads.partition_point(|&head| head < least);
        let mut end = self.heads.partition_point(|&head| head <= most);
        if typed.len() > size_of::<u64>() {
            first += self.words[first..end].partition_point(|word| &**word < typed);
            end = first + self.words[first..end].partition_point(|word| word.starts_with(typed));
        }
        let (starting_with, mut a_slip_away) = (first as u32..end as u32, SmallVec::new());
        for hash in slips(typed) {
            for &(high, word) in self.slips.get(hash as u32 % self.slips.count() as u32) {
                if high == (hash >> 32) as u32
                    && !starting_with.contains(&word)
                    && !a_slip_away.contains(&word)
                    && strsim::osa_distance(typed, &self.words[word as usize]) == 1
                {
                    a_slip_away.push(word);
                }
            }
        }
        Matches { starting_with, a_slip_away }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_words_are_told_apart_past_their_eighth_byte() {
        let titles =
            ["blacksmithy", "old blacksmith", "blacksmog", "blacksmith", "кузнец", "кузница"];
        let index = Index::new(titles.into_iter().map(String::from));
        assert_eq!(index.find("blacksm"), [0, 2, 3, 1]);
        assert_eq!(index.find("blacksmith"), [3, 0, 1]);
        assert_eq!(index.find("blacksmithy"), [0, 1, 3]);
        assert_eq!(index.find("blacksmiht old"), [1]);
        assert_eq!([index.find("кузн"), index.find("кузни")], [vec![4, 5], vec![5]]);
        assert_eq!(Index::new(std::iter::empty()).find("black"), [0; 0]);
    }
}
