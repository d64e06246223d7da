//! Seeds, and a dictionary that is drawn from them, so that neither goes stale.

use std::{collections::BTreeSet, fs, ops::Range, sync::OnceLock};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::repository;

/// At and around the limits of the number types.
const NUMBERS: &str = "0 1 2 -1 -0.5 0.5 0.000001 0.0000001 255 256 32767 32768 65535 65536 8388607 \
    8388608 2147483647 -2147483648 4294967295 4294967296 9223372036854 -9223372036854 999999999999 \
    1000000000 9223372036854775807 18446744073709551615 1e38 1e308 1e-300 inf nan";
const ODDITIES: [&str; 9] = ["", "é", "İ", "ß", "名", "\u{301}", "\u{feff}", "\u{a0}", "\r"];

static WORDS: OnceLock<Vec<String>> = OnceLock::new();

/// Writes a target's seeds to the folder where `cargo fuzz` looks for them, and learns their words.
pub fn plant(target: &str, seeds: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    let folder = repository().join("fuzz/corpus").join(target);
    fs::create_dir_all(&folder).unwrap();
    let mut words: BTreeSet<_> = ODDITIES.map(String::from).into();
    for seed in seeds {
        let (seed, text) = (seed.as_ref(), str::from_utf8(seed.as_ref()).unwrap_or_default());
        let path = folder.join(format!("seed-{:x}", xxh3_64(seed)));
        if !path.exists() {
            fs::write(path, seed).unwrap();
        }
        words.extend(
            runs(seed, is_letter).into_iter().map(|run| text.get(run).unwrap_or("").into()),
        );
    }
    WORDS.get_or_init(|| words.into_iter().collect());
}

fn is_letter(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || *byte == b'_' || !byte.is_ascii()
}

fn runs(bytes: &[u8], is_inside: fn(&u8) -> bool) -> Vec<Range<usize>> {
    let mut end = 0;
    let spans = bytes.chunk_by(|a, b| is_inside(a) == is_inside(b)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    spans.filter(|span| is_inside(&bytes[span.start])).collect()
}

/// Changes a whole number, word, string or line, which gets past a parser far more often than
/// changing a byte does. One time in four, it leaves the change to libFuzzer.
pub fn mutate_text(data: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut rolls = (0..).map(|roll| xxh3_64_with_seed(&seed.to_le_bytes(), roll) as usize);
    let mut below = |count: usize| rolls.next().unwrap() % count.max(1);
    let (text, sort) = (&data[..size], below(12));
    let spans = match sort {
        0..3 => runs(text, u8::is_ascii_digit),
        3..7 => runs(text, is_letter),
        7 => runs(text, |byte| !b"\"\n".contains(byte)),
        8 => runs(text, |&byte| byte != b'\n'),
        _ => Vec::new(),
    };
    let Some(span) = spans.get(below(spans.len())) else {
        return libfuzzer_sys::fuzzer_mutate(data, size, most);
    };
    let words = WORDS.get().expect("the seeds are planted first");
    let new = match sort {
        0..3 => NUMBERS.split(' ').nth(below(NUMBERS.split(' ').count())).unwrap().as_bytes(),
        3..5 => words[below(words.len())].as_bytes(),
        _ => &text[spans[below(spans.len())].clone()],
    };
    let changed = [&text[..span.start], new, &text[span.end..]].concat();
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed[..size]);
    size
}
