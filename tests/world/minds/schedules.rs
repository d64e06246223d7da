//! Blocks by the clock.

use townsfolk::{Spawn, What, World};
use townsfolk_tests::*;

fn week(start: &str) -> World {
    world(&format!(
        r#"clock = {{ start = "{start}", day = "1440s" }}
        maps.m.size = "100x1"
        hotspots = {{ bed = "m 0,0", desk = "m 90,0" }}
        kinds.k.speed = 1
        kinds.k.behaviour.schedule = [
            {{ from = "22:00", to = "06:00", at = "bed", do = "play sleep for 24h" }},
            {{ from = "09:00", to = "17:00", days = "monday to friday", at = "desk", do = "play work for 1h" }},
            {{ do = "play loaf for 1h" }},
        ]
        spawn = [{{ name = "Ada", kind = "k", at = "bed" }}]"#
    ))
}

fn doing(world: &World, name: &str) -> String {
    world.body(world.id(name)).unwrap().animation.into()
}

#[test]
fn one_who_is_spawned_at_three_sleeps() {
    let mut world = week("03:00");
    world.step();
    assert_eq!(doing(&world, "Ada"), "sleep");
    world.skip("24h").unwrap();
    world.spawn(Spawn::new("k", "m 2,0").name("Bram")).unwrap();
    world.skip("3s").unwrap();
    assert_eq!([doing(&world, "Ada"), doing(&world, "Bram")], ["sleep"; 2]);
}

#[test]
fn a_character_leaves_in_time_to_arrive() {
    let mut world = week("06:00");
    let events = play_across_saves(&mut world, week("06:00"), "3h");
    let arrival = events.iter().rfind(|event| event.what == What::Arrived).unwrap();
    let time = world.time_at(arrival.tick).to_string();
    assert!(time.contains("08:4") || time.contains("08:5"), "{time}");
    assert_eq!((world.at("Ada"), doing(&world, "Ada")), ("m 90,0".into(), "work".into()));
    assert!(world.work().thoughts < 20, "{:?}", world.work());
}

#[test]
fn the_weekend_has_no_work() {
    let mut world = week("12:00");
    world.skip("2h").unwrap();
    let days = [(); 8].map(|()| {
        let at_noon = doing(&world, "Ada");
        world.skip("24h").unwrap();
        at_noon
    });
    assert_eq!(days, ["work", "work", "work", "work", "work", "loaf", "loaf", "work"]);
}

#[test]
fn a_hidden_block_is_warned_of() {
    let world = world(
        r#"kinds.k.behaviour.schedule = [{ do = "wait 1s" }, { from = "09:00", to = "10:00", do = "wait 1s" }]"#,
    );
    assert_eq!(world.warnings()[0].message, "this block never runs");
}

#[test]
fn when_all_wake_at_once_the_budget_spreads_them() {
    let mut world = world(
        r#"thoughts_per_step = 40
        maps.m.size = "9x9"
        kinds.k.behaviour.schedule = [{ from = "06:02", to = "09:00", do = ["say up", "wait 9h"] }]
        clock.start = "06:00"
        spawn = [{ kind = "k", at = "m", count = 100 }]"#,
    );
    let ticks: Vec<_> = said(&world.play("5s")).iter().map(|line| line.0).collect();
    let counts: Vec<_> = ticks.chunk_by(|a, b| a == b).map(|tick| (tick[0], tick.len())).collect();
    assert_eq!(counts, [(60, 40), (61, 40), (62, 20)]);
}

#[test]
fn a_late_link_is_left_for_in_time_and_a_block_with_no_times_is_not() {
    let mut world = world(
        r#"maps.m.size = "100x1"
        hotspots = { bed = "m 0,0", desk = "m 60,0" }
        kinds.k = { speed = 1, links = ["work"], behaviour.schedule = [
            { from = "09:00", to = "17:00", at = "self.work", do = "play work for 1h" },
            { at = "bed" },
        ] }
        spawn = [{ name = "Ada", kind = "k", at = "bed" }]"#,
    );
    world.skip("10min").unwrap();
    world.apply_effects(Some(world.id("Ada")), None, "self.work = desk").unwrap();
    world.skip("2h 50min").unwrap();
    assert_eq!(world.at("Ada"), "m 60,0");
    world.skip("7h 59min").unwrap();
    assert_eq!(world.at("Ada"), "m 60,0");
    world.skip("1h 5min").unwrap();
    assert_eq!(world.at("Ada"), "m 0,0");
}
