//! Searching 10,000 topics.

use std::{collections::BTreeSet, hint::black_box};

use townsfolk::World;

use crate::{Numbers, build, compare, seconds};

const TOPICS: usize = 10_000;
const WORDS: usize = 4_000;
const QUERIES: usize = 100;
const SHOWN: usize = 10;

const WORLD: &str = r#"
    story.generated = []
    maps.hall.size = "4x4"
    kinds.person.speed = 1
    spawn = [{ name = "Ada", kind = "person", at = "hall" }, { name = "Player", kind = "person", at = "hall" }]
"#;

/// What a player types to find a title with these words.
type Query = fn(&[String]) -> String;

/// Whether one letter is added, dropped or changed, or two are swapped.
fn is_a_slip(a: &[u8], b: &[u8]) -> bool {
    if a.len().abs_diff(b.len()) > 1 {
        return false;
    }
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    match (&a[same..], &b[same..]) {
        ([p, q, a @ ..], [r, s, b @ ..]) if p == s && q == r && a == b => true,
        (a, b) => a.get(1..) == Some(b) || b.get(1..) == Some(a) || a.get(1..) == b.get(1..),
    }
}

/// The titles are in lower case and split into words beforehand.
fn scan(titles: &[(String, Vec<String>)], query: &str) -> Vec<usize> {
    let typed: Vec<_> = query.split(' ').collect();
    let rank = |(at, (title, words)): (usize, &(String, Vec<String>))| {
        let mut typos = 0;
        for typed in
            typed.iter().filter(|typed| !words.iter().any(|word| word.starts_with(**typed)))
        {
            typos += words
                .iter()
                .any(|word| is_a_slip(typed.as_bytes(), word.as_bytes()))
                .then_some(1)?;
        }
        Some((typos, title != query, !title.starts_with(query), at))
    };
    let mut found: Vec<_> = titles.iter().enumerate().filter_map(rank).collect();
    found.sort_unstable();
    found.iter().take(SHOWN).map(|ranked| ranked.3).collect()
}

pub fn run() {
    let mut numbers = Numbers(2);
    let mut word = |_| {
        let letters =
            |at: usize| if at.is_multiple_of(2) { &b"bcdfghklmnprstvw"[..] } else { b"aeiou" };
        (0..5 + numbers.below(5))
            .map(|at| letters(at)[numbers.below(letters(at).len())] as char)
            .collect::<String>()
    };
    let words: Vec<_> = (0..WORDS).map(&mut word).collect();
    let mut titles = BTreeSet::new();
    while titles.len() < TOPICS {
        titles.insert(
            (0..1 + numbers.below(3))
                .map(|_| words[numbers.below(WORDS)].clone())
                .collect::<Vec<_>>(),
        );
    }
    let titles: Vec<_> = titles.into_iter().map(|words| (words.join(" "), words)).collect();
    let scene: String = titles.iter().map(|(title, _)| format!("topic {title}: Yes.\n")).collect();
    let mut world = build(
        "A world of 10000 topics",
        World::builder().file("world.toml", WORLD).file("all.scene", scene),
    );
    let player = world.find("Player").unwrap();
    world.talk(player, world.find("Ada").unwrap()).unwrap();
    println!(
        "  the first search builds the index in {:.1} ms",
        1e3 * seconds(|| _ = world.search_topics(player, "a", 1).unwrap())
    );
    let sorts: [(_, Query); 4] = [
        ("a prefix of four letters", |words| words[0][..4].into()),
        ("a later word", |words| words[words.len() - 1].clone()),
        ("a word with a typo", |words| format!("{}x{}", &words[0][..2], &words[0][3..])),
        ("a whole title", |words| words.join(" ")),
    ];
    for (sort, query) in sorts {
        let round = |_| {
            let queries: Vec<_> =
                (0..QUERIES).map(|_| query(&titles[numbers.below(TOPICS)].1)).collect();
            let (mut found, mut expected) =
                (Vec::with_capacity(QUERIES), Vec::with_capacity(QUERIES));
            let ours = seconds(|| {
                found.extend(
                    queries.iter().map(|query| world.search_topics(player, query, SHOWN).unwrap()),
                )
            });
            let scanning = seconds(|| {
                expected.extend(queries.iter().map(|query| scan(black_box(&titles), query)))
            });
            for (found, expected) in found.iter().zip(expected) {
                assert!(
                    !found.is_empty()
                        && found
                            .iter()
                            .map(|it| &it.title)
                            .eq(expected.iter().map(|&at| &titles[at].0))
                );
            }
            [ours, scanning].map(|total| total / QUERIES as f64)
        };
        compare(&format!("{sort} (target 20)"), (0..21).map(round).collect());
    }
}
