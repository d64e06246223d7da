//! Verbs, and the ways of putting them together.

use townsfolk::{Event, FailureKind, Outcome, Vec2, What};
use townsfolk_tests::*;

const YARD: &str = r#"
maps.m.size = "30x30"
hotspots = { pen = "m 20,20 to 22,22" }
animations.bow = "2s"
kinds.person = { speed = 3, bins = { n = 0 } }
spawn = [{ name = "Ada", kind = "person", at = "m 10,10" }]
"#;

fn transcript(toml: &str) -> String {
    let (outcome, events) = world(YARD).carry_out("Ada", step(toml));
    let lines = said(&events).into_iter().map(|(tick, text)| format!("{text}@{} ", tick - 1));
    let end = if let Outcome::Failed(why) = outcome { why.to_string() } else { "done".into() };
    format!("{}{end}@{}", lines.collect::<String>(), events.last().unwrap().tick - 1)
}

#[test]
fn steps_nest_freely() {
    for (toml, expected) in [
        ("['say a', 'wait 1s', ['say b', ['wait 1min', 'say c']]]", "a@0 b@30 c@60 done@60"),
        ("{ loop = ['say a', 'wait 1s'], times = 2 }", "a@0 a@30 done@60"),
        ("{ while = 'self.n < 2', do = ['apply self.n += 1', 'say a'] }", "a@0 a@0 done@0"),
        ("{ if = 'self.n > 0', do = 'say a', else = 'say b' }", "b@0 done@0"),
        ("[{ if = 'self.n > 0', do = 'say a' }, 'say b']", "b@0 done@0"),
        ("[{ when = 'self.n > 0', do = 'say a' }, 'say b']", "needs self.n > 0@0"),
        ("{ try = ['fail no', ['say a', 'fail never'], 'say b', 'say c'] }", "a@0 b@0 done@0"),
        ("{ try = ['fail no', 'fail never'] }", "never@0"),
        ("{ loop = ['say a', 'wait 1s'], for = '2s' }", "a@0 a@30 done@60"),
        ("{ do = 'wait 1h', timeout = '2s' }", "timed out after 2s@60"),
        ("{ do = 'wait 2s', timeout = '2s' }", "done@60"),
        (
            "{ loop = ['wait 1s', 'apply self.n += 1', 'say a'], until = 'self.n == 2' }",
            "a@30 done@60",
        ),
        ("{ then = 'self.n -= 1', takes = '1s' }", "a bin's range forbids self.n -= 1@0"),
        ("['play bow', 'say a', 'play bow for 1s']", "a@60 done@90"),
        ("['patrol m 13,10 then 13,13 then m 10,13', 'say a']", "a@90 done@90"),
        (
            "{ loop = 'apply self.n += 1' }",
            "takes no time and does not end, at apply self.n += 1@0",
        ),
        ("{ weighted = [{ weight = 99, do = 'fail no' }, 'say a'], times = 2 }", "a@0 a@0 done@0"),
        ("{ weighted = [{ if = 'false', do = 'say a' }, 'fail no'] }", "no@0"),
    ] {
        assert_eq!(transcript(toml), expected, "{toml}");
    }
}

#[test]
fn legs_carry_their_remainder_so_that_walkers_are_not_late() {
    // 100 diagonal cells take 1,414.2 ticks; rounding each one up would take 1,500.
    assert_eq!(transcript("{ loop = 'patrol m 11,11 then m 10,10', times = 50 }"), "done@1415");
}

#[test]
fn a_weighted_set_draws_by_weight() {
    let toml = "{ weighted = [{ weight = 9, do = ['say a', 'wait 1 tick'] }, ['say b', 'wait 1 tick']], times = 2000 }";
    let rare = transcript(toml).matches("b@").count();
    assert!((160..240).contains(&rare), "{rare}");
}

#[test]
fn a_wait_is_drawn_from_its_range() {
    let events = world(YARD)
        .must("Ada", step("{ loop = ['say a', 'wait 2 ticks to 4 ticks'], times = 99 }"));
    let gaps: std::collections::BTreeSet<_> =
        said(&events).windows(2).map(|w| w[1].0 - w[0].0).collect();
    assert_eq!(gaps, [2, 3, 4].into());
}

#[test]
fn an_animation_plays_from_enter_to_exit() {
    let toml = "['go to 13,10', { do = ['go to 10,10', 'play bow', 'wait 1s'], animation = 'sneak' }, 'play bow', 'play bow']";
    let name = |event: Event| {
        if let What::Animation { name, .. } = event.what {
            Some(format!("{name}@{}", event.tick - 1))
        } else {
            None
        }
    };
    let played: Vec<_> = world(YARD).must("Ada", step(toml)).into_iter().filter_map(name).collect();
    assert_eq!(
        played,
        ["walk@0", "sneak@30", "bow@60", "sneak@120", "bow@150", "bow@210", "idle@270"]
    );
}

#[test]
fn facing_follows_the_walk_and_the_verb() {
    let mut world = world(YARD);
    for (order, facing) in
        [("go to 7,10", Vec2::NEG_X), ("face north", Vec2::NEG_Y), ("face m 9,10", Vec2::X)]
    {
        world.must("Ada", order);
        assert_eq!(world.body(world.id("Ada")).unwrap().facing, facing);
    }
}

#[test]
fn wandering_keeps_to_its_bounds() {
    let mut world = world(YARD);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..60 {
        let before = world.place("Ada").unwrap().cell();
        world.must("Ada", "wander 2");
        assert!(
            (1..=2).contains(&(world.place("Ada").unwrap().cell() - before).abs().max_element())
        );
        world.must("Ada", "wander in pen");
        seen.insert(world.at("Ada"));
        assert_eq!(world.evaluate(None, None, "Ada in pen").unwrap(), Some(1.into()));
    }
    assert_eq!(seen.len(), 9);
}

#[test]
fn a_routine_that_fails_backs_off_and_one_that_takes_no_time_rests() {
    let mut world = world(YARD);
    let ada = world.id("Ada");
    world.set_routine(ada, Some(["say try", "fail no"].into())).unwrap();
    let seconds: Vec<_> = said(&world.play("100s")).iter().map(|line| line.0 / 30).collect();
    assert_eq!(seconds, [0, 1, 3, 7, 15, 31, 63, 95]);
    assert_eq!(world.why(ada).unwrap().last_failure.unwrap().failure.kind, FailureKind::Refused);
    world.set_routine(ada, Some("say hi".into())).unwrap();
    assert_eq!(said(&world.play("3s")).len(), 3);
}
