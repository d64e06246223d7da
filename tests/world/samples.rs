//! The sample worlds do what their comments say.

use std::collections::BTreeSet;

use townsfolk::{Event, Move, What, World};
use townsfolk_tests::*;

fn of(world: &World, name: &str, events: &[Event]) -> Vec<Event> {
    events.iter().filter(|event| event.who == Some(world.id(name))).cloned().collect()
}

fn plays(events: &[Event], animation: &str) -> usize {
    let is_it = |event: &&Event| matches!(&event.what, What::Animation { name, .. } if &**name == animation);
    events.iter().filter(is_it).count()
}

#[test]
fn a_day_in_the_town() {
    let mut world = sample("town");
    let events = world.play("18h");
    let pip = of(&world, "Pip", &events);
    assert_eq!(entered(&world, &pip)[0], "square", "Pip leaves the loft by the chute");
    assert_eq!(entered(&world, &pip).iter().rev().take(2).collect::<Vec<_>>(), ["loft", "inn"]);
    let (jumps, walks) =
        (plays(&pip, "jump"), pip.iter().filter(|e| e.what == What::Arrived).count());
    assert!((walks / 20..walks / 5).contains(&jumps), "{jumps} jumps in {walks} walks");
    let bram = entered(&world, &of(&world, "Bram", &events));
    assert_eq!(
        bram[..4],
        ["square", "mill", "square", "mill"],
        "from the store round to the wheel"
    );
    for (name, bed) in [("Ada", "cottage 1,1"), ("Bram", "farmhouse 1,1"), ("Pip", "loft 6,1")] {
        assert_eq!(world.at(name), bed);
        assert_eq!(world.body(world.id(name)).unwrap().animation, "sleep");
    }
    assert!(said(&events).iter().any(|line| line.1 == "All is well."));
}

#[test]
fn the_town_feeds_itself_for_a_month() {
    let mut world = sample("town");
    world.skip("29d").unwrap();
    let events = world.play("2d");
    for &id in world.characters() {
        let name = world.label(id);
        assert!(plays(&of(&world, &name, &events), "eat") > 0, "{name} did not eat");
    }
}

#[test]
fn the_tower_is_climbed_by_every_kind_of_move() {
    let mut world = sample("tower");
    let events = world.play("60s");
    let moves = |name| {
        let kind = |event: Event| {
            if let What::Move { kind, .. } = event.what { Some(format!("{kind:?}")) } else { None }
        };
        of(&world, name, &events).into_iter().filter_map(kind).collect::<BTreeSet<_>>()
    };
    assert!(moves("Ada").is_superset(&[Move::Jump, Move::Drop].map(|m| format!("{m:?}")).into()));
    assert_eq!(moves("Bram"), ["Climb".to_owned()].into());
    assert!(said(&events).len() >= 2);
    assert!(!events.iter().any(|event| matches!(event.what, What::Failed { .. })));
}

#[test]
fn the_sheep_get_in_once_the_shepherd_opens_the_barn() {
    let mut world = sample("countryside");
    let barn = world.map("barn").unwrap();
    while world.bin(world.id("barn door"), "open").unwrap() == 0.into() {
        assert!(world.bodies(barn).is_empty() && world.tick() < 3000);
        world.step();
    }
    let events = world.play("40s");
    let came_in =
        events.iter().filter(|e| matches!(e.what, What::Door { .. }) && e.map == Some(barn));
    assert_eq!(came_in.filter_map(|event| event.who).collect::<BTreeSet<_>>().len(), 6);
    assert_eq!(world.body(world.id("Dog")).unwrap().map, world.map("meadow").unwrap());
}

#[test]
fn the_committed_schema_is_fresh() {
    let path = sample_path("../docs/world.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(&path, townsfolk::schema()).unwrap();
    }
    let committed = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == townsfolk::schema(), "run the tests with UPDATE_SCHEMA=1");
}

#[test]
fn the_offices_fill_by_the_lift_or_else_by_the_stairs() {
    let rides = [1, 0].map(|open| {
        let (mut world, mut by_lift_and_stairs) = (sample("offices"), [0, 0]);
        world.apply_effects(None, None, &format!("lift.open = {open}")).unwrap();
        let lobby = world.map("lobby").unwrap();
        for _ in 0..world.ticks_in("2h").unwrap() {
            for event in world.step().iter() {
                if matches!(event.what, What::Door { from, .. } if from == lobby) {
                    let out_at = world.body(event.who.unwrap()).unwrap().position;
                    by_lift_and_stairs[usize::from(out_at.x > 12.0)] += 1;
                }
            }
        }
        let seated = world.query("clerk where target.letters >= 1").unwrap();
        assert_eq!(world.find_all(&seated).len(), 16);
        world.skip("4h").unwrap();
        assert_eq!(world.bin(world.id("cafe"), "meals").unwrap(), 16.into());
        by_lift_and_stairs
    });
    assert_eq!(rides, [[16, 0], [0, 16]]);
}
