//! Choosing an answer among 50,000.

use std::{cmp::Reverse, fmt::Write, hint::black_box};

use townsfolk::{Spawn, Table, World, story::Response};

use crate::{Numbers, build, compare, seconds};

const ANSWERS: usize = 50_000;
const SPEAKERS: usize = 2_000;
const KINDS: usize = 50;
const ASKED: usize = 500;

/// An answer as the scan has it.
struct Row {
    topic: u32,
    speaker: Option<u32>,
    kind: Option<u32>,
    least_rank: Option<u32>,
    number: u32,
}

/// The rows are sorted by specificity, so the scan stops at the first that fits.
fn scan(rows: &[Row], topic: u32, speaker: u32) -> Option<u32> {
    let fits = |row: &&Row| {
        row.topic == topic
            && row.speaker.is_none_or(|own| own == speaker)
            && row.kind.is_none_or(|kind| kind == speaker % KINDS as u32)
            && row.least_rank.is_none_or(|least| rank(speaker) >= least)
    };
    rows.iter().find(fits).map(|row| row.number)
}

fn rank(speaker: u32) -> u32 {
    speaker * 37 % 100
}

pub fn run() {
    [1_000, 1].into_iter().for_each(spread_over);
}

fn spread_over(topics: usize) {
    let (mut numbers, mut rows, mut scene) = (Numbers(1), Vec::new(), String::new());
    for number in 0..ANSWERS {
        // Each topic has one answer for anybody. Of the rest, four in five are for one character.
        let (is_general, is_personal) = (number < topics, numbers.below(5) > 0);
        let mut draw =
            |wanted: bool, bound| (wanted && !is_general).then(|| numbers.below(bound) as u32);
        let (speaker, kind, least_rank) =
            (draw(is_personal, SPEAKERS), draw(!is_personal, KINDS), draw(true, 100));
        let whom = speaker
            .map(|it| format!(" for n{it}"))
            .or(kind.map(|it| format!(" for k{it}")))
            .unwrap_or_default();
        let condition =
            least_rank.map(|least| format!(" if self.rank >= {least}")).unwrap_or_default();
        writeln!(scene, "topic t{}{whom}{condition}: {number}.", number % topics).unwrap();
        rows.push(Row {
            topic: (number % topics) as u32,
            speaker,
            kind,
            least_rank,
            number: number as u32,
        });
    }
    rows.sort_by_key(|row| (Reverse((row.speaker.is_some(), row.kind.is_some())), row.number));
    let mut builder = World::builder().file("all.scene", scene).define(
        "maps",
        "hall",
        Table::new().set("size", "64x64"),
    );
    for kind in 0..KINDS {
        builder = builder.define(
            "kinds",
            &format!("k{kind}"),
            Table::new().set("speed", 1).set("bins", Table::new().set("rank", 0)),
        );
    }
    for at in 0..SPEAKERS {
        builder = builder.spawn(
            Spawn::new(&format!("k{}", at % KINDS), "hall")
                .name(&format!("n{at}"))
                .bin("rank", rank(at as u32)),
        );
    }
    let what = format!("A world of {ANSWERS} answers on {topics} topic(s)");
    let mut world = build(&what, builder.spawn(Spawn::new("k0", "hall").name("Player")));
    let player = world.find("Player").unwrap();
    let speakers: Vec<_> = (0..SPEAKERS).map(|at| world.find(&format!("n{at}")).unwrap()).collect();
    let names: Vec<_> = (0..topics).map(|topic| format!("t{topic}")).collect();
    let round = |_| {
        let asked: Vec<_> =
            (0..ASKED).map(|_| (numbers.below(topics), numbers.below(SPEAKERS))).collect();
        let (mut expected, mut chosen) = (Vec::with_capacity(ASKED), Vec::with_capacity(ASKED));
        let scan =
            |&(topic, who): &(usize, usize)| scan(black_box(&rows), topic as u32, who as u32);
        let scanning = seconds(|| expected.extend(asked.iter().map(scan)));
        let choose = |&(topic, who): &(usize, usize)| {
            world.which_answer(player, speakers[who], &names[topic])
        };
        let choosing = seconds(|| chosen.extend(asked.iter().map(choose)));
        let chosen: Vec<_> = chosen.into_iter().map(|it| it.unwrap().map(String::from)).collect();
        let mut asking = 0.0;
        for (((topic, who), expected), chosen) in asked.into_iter().zip(expected).zip(chosen) {
            let greeting = world.talk(player, speakers[who]).unwrap();
            world.respond(greeting, Response::Continue).unwrap();
            asking += seconds(|| _ = world.ask(player, &names[topic]).unwrap());
            assert_eq!(world.prompts()[0].text, format!("{}.", expected.unwrap()));
            assert_eq!(Some(&*world.scripts()[0].name), chosen.as_deref());
            world.end_talk(player).unwrap();
            world.step();
        }
        [choosing, asking, scanning].map(|total| total / ASKED as f64)
    };
    let rounds: Vec<_> = (0..21).map(round).collect();
    compare("choosing (target 20)", rounds.iter().map(|round| [round[0], round[2]]).collect());
    compare(
        "also starting its script and showing its line",
        rounds.iter().map(|round| [round[1], round[2]]).collect(),
    );
}
