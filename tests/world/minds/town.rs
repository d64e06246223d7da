//! The villagers of `worlds/town`.

use std::collections::BTreeSet;

use townsfolk::{What, World};
use townsfolk_tests::*;

const VILLAGERS: [&str; 5] = ["Ada", "Bram", "Cleo", "Pip", "Osric"];

#[test]
fn thirty_days_with_nobody_stuck_or_starved_and_no_claim_leaked() {
    let mut world = sample("town");
    let mut gossips = BTreeSet::new();
    for day in 0..30 {
        let mut played = BTreeSet::new();
        for _ in 0..24 * 4 {
            world.run(world.ticks_in("15min").unwrap(), |event| match event.what {
                What::Animation { name, .. } => _ = played.insert((event.who, name.to_string())),
                What::Told { .. } => _ = gossips.insert(event.who),
                _ => {}
            });
            for id in VILLAGERS.map(|name| world.id(name)) {
                assert!(
                    world.bin(id, "hunger").unwrap() < 1.into(),
                    "{}: {}",
                    world.time(),
                    world.why(id).unwrap()
                );
            }
            for thing in world.units().into_iter().chain(world.hotspots()) {
                for holder in world.claimants(thing).unwrap() {
                    let (why, label) = (world.why(holder).unwrap(), world.label(thing));
                    let uses = |action: &String| action.ends_with(&*label);
                    assert!(
                        label.contains("door") || why.orders[0].actions.iter().any(uses),
                        "{label}: {why}"
                    );
                }
            }
        }
        for (name, work) in VILLAGERS.into_iter().zip(["serve", "work", "work", "jump", "walk"]) {
            for animation in [work, "eat", "sleep"] {
                assert!(
                    played.contains(&(Some(world.id(name)), animation.into())),
                    "day {day}: {name} {animation}"
                );
            }
        }
    }
    assert!(world.global("loaves_sold").unwrap() > 30.into());
    assert!(gossips.len() >= 4, "{gossips:?}");
}

fn meals(world: &mut World, duration: &str, name: &str) -> Vec<String> {
    let events = world.play(duration);
    let bought = applied(world, &events).into_iter();
    bought.filter_map(|line| Some(line.strip_prefix(name)?.strip_prefix(" buy_")?.into())).collect()
}

#[test]
fn with_the_bakery_closed_they_eat_at_the_inn() {
    let mut world = sample("town");
    world.set_bin(world.id("bakery door"), "open", 0).unwrap();
    assert_eq!(BTreeSet::from_iter(meals(&mut world, "72h", "Bram")), ["stew".to_owned()].into());
    for name in VILLAGERS {
        assert!(world.bin(world.id(name), "hunger").unwrap() < 1.into(), "{name}");
    }
}

#[test]
fn a_false_rumour_sends_someone_the_wrong_way() {
    for (is_told, meal) in [(false, "bread"), (true, "stew")] {
        let mut world = sample("town");
        world.skip("4h").unwrap();
        if is_told {
            world.tell(world.id("Bram"), "counter.bread = 0", Some(world.id("Pip"))).unwrap();
        }
        assert_eq!(meals(&mut world, "3h", "Bram"), [meal]);
    }
}
