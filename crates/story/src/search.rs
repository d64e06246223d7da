//! Finds titles by their start, by any word, or with a typo, whatever the case and accents.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use xxhash_rust::xxh3::xxh3_64;

/// The words of a list of titles.
pub(crate) struct Index {
    /// Each title's words, joined by spaces.
    titles: Vec<String>,
    /// Each word once, sorted, with the titles that have it.
    words: Vec<(String, Vec<u32>)>,
    /// The hash of a word whole or less one letter, and the word. Two words that are one slip
    /// apart have such a hash in common.
    slips: Vec<(u64, u32)>,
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
        xxh3_64([&word[..at], &word[at + c.len_utf8()..]].concat().as_bytes())
    };
    let all = word.char_indices().map(without).chain([xxh3_64(word.as_bytes())]);
    all.filter(|_| TYPO_LENGTHS.contains(&word.chars().count()))
}

impl Index {
    pub fn new(titles: impl Iterator<Item = String>) -> Self {
        let titles: Vec<_> = titles.map(|title| bare(&title)).collect();
        let uses =
            (0..).zip(&titles).flat_map(|(at, title)| title.split(' ').map(move |word| (word, at)));
        let mut uses: Vec<(&str, u32)> = uses.collect();
        uses.sort_unstable();
        uses.dedup();
        let words: Vec<(String, Vec<u32>)> = (uses.chunk_by(|a, b| a.0 == b.0))
            .map(|uses| (uses[0].0.into(), uses.iter().map(|one| one.1).collect()))
            .collect();
        let all =
            (0..).zip(&words).flat_map(|(at, (word, _))| slips(word).map(move |slip| (slip, at)));
        let mut slips: Vec<_> = all.collect();
        slips.sort_unstable();
        Self { titles, words, slips }
    }

    /// The titles that have, for each word of the query, one that starts with it or is a slip away.
    /// Those that start with the query come first, and those that needed a slip last.
    pub fn find(&self, query: &str) -> Vec<u32> {
        let query = bare(query);
        let typed: Vec<_> =
            query.split(' ').take(16).map(|word| (word, self.matches(word))).collect();
        let uses =
            |words: &[u32]| words.iter().map(|&at| self.words[at as usize].1.len()).sum::<usize>();
        let Some((_, rarest)) = typed.iter().min_by_key(|(_, words)| uses(words)) else {
            return Vec::new();
        };
        let candidates = rarest.iter().flat_map(|&word| &self.words[word as usize].1);
        let rank = |&at: &u32| {
            let title = &self.titles[at as usize];
            let mut typos = 0;
            for (word, matches) in &typed {
                if !title.split(' ').any(|own| own.starts_with(word)) {
                    let is_match = |own: &str| {
                        matches.binary_search_by_key(&own, |&m| &self.words[m as usize].0).is_ok()
                    };
                    typos += title.split(' ').any(is_match).then_some(1)?;
                }
            }
            Some((typos, *title != query, !title.starts_with(&query), at))
        };
        let mut found: Vec<_> = candidates.filter_map(rank).collect();
        found.sort_unstable();
        found.dedup();
        found.into_iter().map(|ranked| ranked.3).collect()
    }

    /// The words that start with one, or are a slip away from it, in order.
    fn matches(&self, typed: &str) -> Vec<u32> {
        let first = self.words.partition_point(|(word, _)| &**word < typed);
        let count = self.words[first..].partition_point(|(word, _)| word.starts_with(typed));
        let mut found: Vec<_> = (first as u32..(first + count) as u32).collect();
        for slip in slips(typed) {
            let first = self.slips.partition_point(|entry| entry.0 < slip);
            let near =
                self.slips[first..].iter().take_while(|entry| entry.0 == slip).map(|entry| entry.1);
            found.extend(
                near.filter(|&at| strsim::osa_distance(typed, &self.words[at as usize].0) == 1),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
