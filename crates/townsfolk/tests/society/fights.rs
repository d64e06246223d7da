use townsfolk::{Spawn, World, society::*};

use crate::*;

const FIGHTERS: &str = include_str!("../../../../worlds/skirmish/fighters.toml");

fn arena(seed: u64, fighters: &str) -> World {
    World::builder()
        .file("map.toml", "maps.yard.size = '9x5'")
        .file("fighters.toml", fighters)
        .seed(seed)
        .build()
        .unwrap()
}

fn spawn(world: &mut World, kind: &str, at: &str) -> Id {
    world.spawn(Spawn::new(kind, &format!("yard {at}"))).unwrap()
}

/// How many of so many duels the duellist wins.
fn duels(world: &mut World, enemy: &str, count: usize) -> usize {
    let duel = |round: &usize| {
        let mut sides = [spawn(world, "duellist", "1,2"), spawn(world, enemy, "7,2")];
        let duellist = sides[0];
        sides.rotate_left(round % 2);
        let skirmish = world.begin_skirmish(&sides[..1], &sides[1..]).unwrap();
        while world.play_turn(skirmish).is_ok() {}
        let left = world.characters().to_vec();
        left.iter().for_each(|&id| world.despawn(id).unwrap());
        world.step();
        left == [duellist]
    };
    (0..count).filter(duel).count()
}

fn weights(world: &mut World, against: &str) -> Vec<u32> {
    let id = spawn(world, "duellist", "0,0");
    let weights = world.weights(id, against).unwrap();
    world.despawn(id).unwrap();
    weights.into_iter().map(|entry| entry.1).collect()
}

#[test]
fn the_learner_beats_a_tactic_that_beats_it_without_learning_and_recovers_from_another() {
    let fixed = FIGHTERS.replace("script_size = 3", "script_size = 3\nlearns = false");
    assert!(duels(&mut arena(1, &fixed), "brute", 100) <= 50);
    let mut world = arena(1, FIGHTERS);
    duels(&mut world, "brute", 100);
    assert!(duels(&mut world, "brute", 50) >= 35);
    let learned = weights(&mut world, "fighter");
    assert!(learned.iter().sum::<u32>() == 1200 && learned != [100; 12]);
    assert_eq!(weights(&mut world, "spellcaster"), [100; 12]);
    assert!(duels(&mut world, "skirmisher", 10) <= 4, "the hammer is no use against the nimble");
    duels(&mut world, "skirmisher", 200);
    assert!(duels(&mut world, "skirmisher", 50) >= 35);
}

#[test]
fn an_even_learner_wins_about_half_the_time() {
    let mut world = arena(2, &FIGHTERS.replace("script_size = 3", "script_size = 3\neven = true"));
    duels(&mut world, "sorcerer", 100);
    let wins = duels(&mut world, "sorcerer", 200);
    assert!((80..=120).contains(&wins), "{wins}");
}

const HOSTED: &str = r#"
techniques = { fire = { when = "self.mana > 0", priority = 1 }, ice = {}, sword = {}, bow = {}, fists = {} }
rulebases.war = { techniques = ["fire", "ice", "sword", "bow"], script_size = 2, fallback = "fists" }
kinds.orc = { speed = 1, rulebase = "war", work = true, bins = { mana = 0 } }
tribes.horde = {}
spawn = [
    { name = "Horde", kind = "horde", at = "yard 0,0" },
    { name = "Ug", kind = "orc", at = "yard 1,1", links = { tribe = "Horde" } },
    { name = "Og", kind = "orc", at = "yard 2,1", links = { tribe = "Horde" } },
    { name = "Loner", kind = "orc", at = "yard 3,1" },
]
"#;

fn weight(world: &World, name: &str, against: &str, technique: &str) -> u32 {
    world
        .weights(world.id(name), against)
        .unwrap()
        .into_iter()
        .find(|it| *it.0 == *technique)
        .unwrap()
        .1
}

#[test]
fn the_host_asks_for_a_script_and_reports_and_the_tribe_shares_the_lesson() {
    let mut world = yard(HOSTED);
    let ug = world.id("Ug");
    let script = world.begin_encounter(ug, "Paladin").unwrap();
    assert_eq!((script.len(), &*script[2]), (3, "fists"));
    let used = world.next_technique(ug, world.id("Loner")).unwrap().unwrap();
    assert!(script.contains(&used) && &*used != "fire", "it has no mana");
    assert!(world.reasons("Ug").contains("script against Paladin: "));
    world.pass("1s");
    assert!(world.end_encounter(ug, EncounterReport::new(true).fired(["axe"])).is_err());
    assert!(world.end_encounter(ug, EncounterReport::new(true).survival(f32::NAN)).is_err());
    world.end_encounter(ug, EncounterReport::new(true).fired([&used])).unwrap();
    world.despawn(ug).unwrap();
    world.pass("1s");
    assert_eq!(weight(&world, "Og", "paladin", &used), 200);
    assert_eq!(weight(&world, "Og", "wizard", &used), 100);
    assert_eq!(weight(&world, "Loner", "paladin", &used), 100);

    let mut edited = yard(&HOSTED.replace("\"fire\", \"ice\"", "\"ice\""));
    assert_eq!(
        edited.restore(&world.save()).unwrap(),
        ["the rulebase `war` changed, so its weights were rebalanced"]
    );
    let kept = edited.weights(edited.id("Og"), "paladin").unwrap();
    assert_eq!(kept.iter().map(|it| it.1).sum::<u32>(), 300);
    assert!(weight(&edited, "Og", "paladin", &used) > 150);
}

const PIECES: &str = r#"
[techniques]
pike = { damage = 3, against = { horse = 2 } }
bow = { reach = 4, damage = 2 }
lance = { damage = 4, hit = 0.5, critical = 0.2 }
mend = { on = "ally", reach = 2, when = "target.health < 5", on_hit = "target.health += 5" }

[rulebases]
pikes.techniques = "pike"
bows.techniques = ["mend", "bow"]
lances.techniques = "lance"

[kinds]
pikeman = { speed = 1, rulebase = "pikes", bins.health = 10 }
archer = { speed = 1, rulebase = "bows", bins.health = 10 }
horse = { speed = 1, rulebase = "lances", bins.health = 10, moves = 1 }
"#;

#[test]
fn a_piece_goes_for_the_enemy_that_it_is_strong_against_and_keeps_out_of_harm() {
    let mut world = yard(PIECES);
    let [pikeman, archer, horse, bowman] =
        [("pikeman", "5,5"), ("archer", "10,5"), ("horse", "8,5"), ("archer", "3,5")]
            .map(|(kind, at)| spawn(&mut world, kind, at));
    world.begin_skirmish(&[pikeman, archer], &[bowman, horse]).unwrap();
    let advice = world.best_move(pikeman).unwrap();
    assert_eq!((advice.target, advice.technique.as_deref()), (Some(horse), Some("pike")));
    let advice = world.best_move(archer).unwrap();
    let gap = advice.place.position.distance(world.place_of(horse).unwrap().position);
    assert!(
        advice.target == Some(horse) && advice.risk == 0.0 && gap > 2.5 && gap <= 4.0,
        "{advice:?}"
    );
    world.set_bin(pikeman, "health", 2).unwrap();
    let advice = world.best_move(archer).unwrap();
    assert_eq!((advice.target, advice.technique.as_deref()), (Some(pikeman), Some("mend")));
}

#[test]
fn a_host_drives_a_side_within_the_rules() {
    let mut world = yard(PIECES);
    let (pikeman, horse) = (spawn(&mut world, "pikeman", "1,1"), spawn(&mut world, "horse", "5,1"));
    let skirmish = world.begin_skirmish(&[pikeman], &[horse]).unwrap();
    world.drive_side(skirmish, 1, false).unwrap();
    let [beside, far] = ["yard 4,1", "yard 6,1"].map(|place| world.place(place).unwrap());
    let text = |result: Result<(), townsfolk::Error>| result.unwrap_err().to_string();
    assert!(text(world.attack(pikeman, horse, None)).contains("out of reach"));
    assert!(text(world.move_piece(pikeman, far)).contains("in one move"));
    assert!(text(world.move_piece(horse, far)).contains("must wait"));
    assert!(world.piece_moves(pikeman).unwrap().contains(&beside));
    world.move_piece(pikeman, beside).unwrap();
    assert!(text(world.attack(pikeman, horse, Some("bow"))).contains("does not know"));
    world.attack(pikeman, horse, Some("pike")).unwrap();
    assert!(text(world.attack(pikeman, horse, None)).contains("has attacked"));
    assert_eq!(world.bin(horse, "health").unwrap(), 4.into());
    world.end_turn(skirmish).unwrap();
    world.pass("10s");
    let state = world.skirmish(skirmish).unwrap();
    assert_eq!((state.turn, state.round), (0, 2), "the horse has had one turn, and waits");
    world.play_turn(skirmish).unwrap();
    let ended = world.play("1 ticks").pop().unwrap().1;
    assert!(matches!(ended, SocietyEvent::SkirmishEnded { winner: Some(0), .. }), "{ended:?}");
    assert!(!world.exists(horse) && world.skirmish(skirmish).is_none());
}

#[test]
fn hits_and_critical_hits_follow_the_seed_and_their_odds() {
    let blows = |seed| {
        let mut world = yard_builder(PIECES).seed(seed).build().unwrap();
        let (horse, dummy) =
            (spawn(&mut world, "horse", "1,1"), spawn(&mut world, "archer", "2,1"));
        world.set_bin(dummy, "health", 1_000_000).unwrap();
        let step =
            townsfolk::Table::new().set("do", ["strike target", "wait 1s"]).set("times", 1000);
        world.order(horse, townsfolk::Order::new(step).target(dummy)).unwrap();
        let damage = |(_, event)| match event {
            SocietyEvent::Struck { damage, .. } => Some(damage.floor()),
            _ => None,
        };
        world.pass("1200s").into_iter().filter_map(damage).collect::<Vec<_>>()
    };
    let first = blows(1);
    assert!(first == blows(1) && first != blows(2));
    let [misses, hits, criticals] =
        [0, 4, 8].map(|damage| first.iter().filter(|&&it| it == damage).count());
    assert_eq!(misses + hits + criticals, 1000);
    assert!((450..550).contains(&misses) && (70..130).contains(&criticals), "{misses} {criticals}");
}

#[test]
fn the_sample_is_fought_to_its_end_with_moves_before_attacks() {
    let mut world = World::load("../../worlds/skirmish").unwrap();
    assert_eq!(world.warnings(), []);
    world.pass("3s");
    assert!(world.reasons("Grom").contains("best move: field"));
    let (mut has_ended, mut blows) = (false, 0);
    while !has_ended {
        let told = world.play("1s");
        let names: Vec<_> = told.iter().map(|it| it.1.name()).collect();
        assert!(names.iter().skip_while(|&&it| it == "stepped").all(|&it| it != "stepped"));
        blows += names.iter().filter(|&&name| name == "struck").count();
        has_ended = names.contains(&"skirmish_ended");
    }
    assert!(
        blows > 10 && (world.things("duellist").is_empty() != world.things("bandit").is_empty())
    );
}
