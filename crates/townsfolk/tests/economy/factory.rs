use townsfolk::{Id, World};

use crate::Look;

/// The sample, with one piece of its files' text replaced.
fn factory(old: &str, new: &str) -> World {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../worlds/factory");
    let (mut files, mut found) = (World::builder(), false);
    for name in ["world.toml", "land.toml", "industry.toml", "people.toml"] {
        let text = std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
        found |= text.contains(old);
        files = files.file(name, text.replace(old, new));
    }
    let world = files.build().unwrap();
    assert!(found && world.warnings().is_empty(), "{old}: {:?}", world.warnings());
    world
}

fn made(world: &World, resource: &str) -> f64 {
    world.ledger().iter().find(|account| &*account.resource == resource).unwrap().made.to_f64()
}

/// The paper made and the workers who quit in four days.
fn outcome(old: &str, new: &str) -> (f64, f64) {
    let mut world = factory(old, new);
    world.skip("4d").unwrap();
    (made(&world, "paper"), world.value("global.quitters"))
}

#[test]
fn the_town_turns_forest_into_money() {
    let mut world = factory("", "");
    let forest = world.total("forest").unwrap();
    world.pass("4d");
    assert!(
        made(&world, "paper") > 100.0 && made(&world, "money") > 250.0,
        "{:#?}",
        world.ledger()
    );
    assert!(world.total("forest").unwrap() < forest + 100.into() && made(&world, "wood") > 100.0);
    assert!(world.count("hut") + world.count("house") > 4);
    assert_eq!(world.value("global.quitters"), 0.0);
}

#[test]
fn a_factory_short_of_anything_earns_nothing_and_says_of_what() {
    let cases = [
        ("count = 6", "count = 0", "self.staff > 0"),
        ("kind = \"plant\"", "kind = \"hut\"", "more self.power"),
        ("radius = 7", "radius = 0, when = 'false'", "more self.wood"),
    ];
    for (old, new, want) in cases {
        let mut world = factory(old, new);
        world.pass("30h");
        assert_eq!(made(&world, "money"), 0.0);
        assert!(
            world.reasons("Mill").starts_with(&format!("make: idle, needs {want}")),
            "{}",
            world.reasons("Mill")
        );
    }
}

#[test]
fn each_part_of_the_mood_changes_the_outcome() {
    let (usual, _) = outcome("", "");
    let smoke = "self.pollution += 0.5\"";
    let parts = [
        [("wage = 0.7", "wage = 0.3"), ("wage = 0.7", "wage = 0")],
        [("safety = 0.7", "safety = 0.3"), ("safety = 0.7", "safety = 0")],
        [("comfort = 0.7", "comfort = 0.3"), ("comfort = 0.7", "comfort = 0")],
        [("max = 20", "min = 0.4\nmax = 20"), (smoke, "self.pollution += 200\", radius = 9")],
    ];
    for [worse, worst @ (old, _)] in parts {
        let (worse, worst) = (outcome(worse.0, worse.1), outcome(worst.0, worst.1));
        assert!(worse.0 < usual * 0.95 && worse.1 == 0.0, "{old}: {usual} {worse:?}");
        assert!(worst.0 < usual * 0.5 && worst.1 == 6.0, "{old}: {usual} {worst:?}");
    }
}

#[test]
fn people_keep_their_home_and_job_until_they_lose_them() {
    let mut world = factory("", "");
    let ties = |world: &World| -> Vec<[Option<Id>; 2]> {
        world
            .characters()
            .iter()
            .map(|&id| ["home", "work"].map(|link| world.link(id, link).unwrap()))
            .collect()
    };
    world.pass("1h");
    let before = ties(&world);
    assert!(before.iter().flatten().all(Option::is_some));
    let spare = world.build("house", world.place("valley 43,3").unwrap()).unwrap();
    world.pass("1d");
    assert_eq!(ties(&world), before);
    let lost = before[0][0].unwrap();
    world.despawn(lost).unwrap();
    world.pass("1h");
    for ([home, work], [old_home, old_work]) in ties(&world).into_iter().zip(before) {
        assert_eq!(work, old_work);
        assert!(if old_home == Some(lost) {
            home.is_some() && home != old_home
        } else {
            home == old_home
        });
    }
    assert!(world.bin(spare, "residents").unwrap() > 0.into());
}

#[test]
fn coal_is_fetched_and_wood_with_no_mill_goes_to_the_harbour() {
    let mut world = factory("", "");
    world.pass("1d");
    assert!(world.reasons("Camp").contains("; it tries replant instead"));
    assert!(made(&world, "power") > 24.0, "the plant began with coal for 24");
    let (camp, mill) = (world.id("Camp"), world.id("Mill"));
    let is_shipping = |world: &World| {
        let mut any = false;
        world.for_each_carrier(None, |truck| any |= truck.sender == camp);
        any
    };
    while !is_shipping(&world) {
        world.step();
        assert!(world.time().day < 3);
    }
    world.despawn(mill).unwrap();
    world.pass("2h");
    assert!(world.value("Harbour.wood") >= 4.0);
}
