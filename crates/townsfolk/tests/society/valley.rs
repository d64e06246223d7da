//! The sample `worlds/tribes` does what its comments say.

use std::collections::BTreeSet;

use townsfolk::{World, society::*};

use crate::*;

fn valley(seed: u64, edit: impl Fn(String) -> String) -> World {
    let read =
        |name| edit(std::fs::read_to_string(format!("../../worlds/tribes/{name}.toml")).unwrap());
    let files = ["world", "people", "wild", "raiders", "guards"];
    let builder = files
        .iter()
        .fold(World::builder(), |all, name| all.file(&format!("{name}.toml"), read(name)));
    let world = builder.seed(seed).build().unwrap();
    assert_eq!(world.warnings(), []);
    world
}

fn of_tribe(world: &World, name: &str, told: &Told) -> Told {
    let is_its = |event: &SocietyEvent| matches!(event, SocietyEvent::JobEnded { tribe, .. } if *tribe == Some(world.id(name)));
    told.iter().filter(|it| is_its(&it.1)).cloned().collect()
}

#[test]
fn after_an_attack_the_tribe_chops_sells_buys_and_reproduces() {
    for seed in 0..3 {
        let mut world = valley(seed, |text| text);
        world.effect("Oakfolk.food = 1; Oakfolk.population = 0.1; Oakfolk.security = 0.01; Oakfolk.money = 0.1");
        let (mut told, mut went_to_market) = (Told::new(), false);
        while world.value("Oakfolk.population") < 1.0 {
            told.extend(world.pass("4s"));
            let market = world.place_of(world.things("market")[0]).unwrap();
            went_to_market |=
                !world.find_within(market, 1.0, &world.query("gnome").unwrap()).is_empty();
            assert!(world.time().day < 2, "{}", world.reasons("Oakfolk"));
        }
        let told = of_tribe(&world, "Oakfolk", &told);
        let first = |job| done(&told).iter().position(|done| done.0 == job).unwrap();
        assert!(["chop_wood", "sell_wood", "buy_food", "reproduce"].map(first).is_sorted());
        assert!(went_to_market && times(&told, "patrol") >= 4);
        assert_eq!(world.tribe(world.id("Oakfolk")).unwrap().members.len(), 8);
    }
}

#[test]
fn one_raid_rule_changes_how_the_raiders_get_wood() {
    let wood_by = |edit: fn(String) -> String| {
        let mut world = valley(0, edit);
        world.effect("Oakfolk.wood = 20");
        let told = world.pass("4h");
        let told = of_tribe(&world, "Redcaps", &told);
        (times(&told, "chop_wood"), times(&told, "raid"))
    };
    let (honest, thieving) =
        (wood_by(|text| text), wood_by(|text| text.replace("# raid =", "raid =")));
    assert!(
        honest.0 > 3 && honest.1 == 0 && thieving.0 == 0 && thieving.1 > 0,
        "{honest:?} {thieving:?}"
    );
}

#[test]
fn the_guards_only_keep_watch_and_get_recruits_from_central_command() {
    let mut world = valley(0, |text| text);
    world.things("guard")[..2].iter().for_each(|&guard| world.despawn(guard).unwrap());
    let told = world.pass("12h");
    assert!(
        told.iter()
            .any(|it| matches!(&it.1, SocietyEvent::Crisis { need, .. } if &**need == "members"))
    );
    let told = of_tribe(&world, "Town Watch", &told);
    assert_eq!(
        done(&told).iter().map(|it| it.0).collect::<BTreeSet<_>>(),
        ["recruit", "stand_watch"].into()
    );
    assert_eq!((times(&told, "recruit"), world.value("town_watch.members")), (2, 3.0));
}

#[test]
fn left_in_peace_the_village_evolves_bridges_the_river_and_founds_another() {
    let mut world = valley(0, |text| text);
    let told = world.pass("10d");
    let mut stages = Vec::new();
    for (_, event) in told.iter().filter(|it| it.0 == world.id("Oakfolk")) {
        if let SocietyEvent::Evolved { stage, .. } = event {
            stages.push(&**stage);
        }
    }
    let path = ["food and peace", "wealth", "buildings and research", "a way east", "territory"];
    assert_eq!(stages, path, "{}", world.reasons("Oakfolk"));
    let colony = world.things("wild")[1];
    assert!(
        world.place_of(colony).unwrap().position.x > 44.0
            && world.tribe(colony).unwrap().members.len() >= 3
    );
    for (job, who) in done(&told).into_iter().filter(|it| world.exists(it.1)) {
        let race = world.kind(who).unwrap();
        assert!(job != "patrol" || race == "troll");
        assert!(!["pick_berries", "chop_wood", "explore"].contains(&job) || race != "troll");
    }
}

#[test]
fn a_cleverer_village_that_has_all_else_goes_on_to_raid() {
    let raids = |intelligence: u32| {
        let tribe = format!("[tribes.wild]\nintelligence = {intelligence}");
        let mut world = valley(0, |text| text.replace("[tribes.wild]\nintelligence = 3", &tribe));
        world.effect("Oakfolk.money = 3; Oakfolk.huts = 2; Oakfolk.lore = 1");
        world.effect("Oakfolk.bridges = 1; Oakfolk.villages = 1");
        let scout = world.tribe(world.id("Oakfolk")).unwrap().members[0];
        world.report_to_tribe(scout, world.id("Redcaps")).unwrap();
        let told = world.pass("1d");
        let is_last = |event: &SocietyEvent| matches!(event, SocietyEvent::Evolved { stage, .. } if &**stage == "raids");
        (told.iter().any(|it| is_last(&it.1)), world.value("Oakfolk.spoils"))
    };
    assert_eq!([raids(3), raids(4)], [(false, 0.0), (true, 1.0)]);
}
