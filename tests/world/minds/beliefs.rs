//! Acting on what is believed.

use townsfolk::{BeliefSource, Spawn, World};
use townsfolk_tests::*;

const LANE: &str = r#"
    maps.lane.size = "60x3"
    maps.shed.size = "3x3"
    doors = [{ name = "front", between = ["lane 20,0", "shed 0,0"] }, { between = ["lane 45,0", "shed 2,2"] }]
    kinds.k = { speed = 8, sight = 4, bins = { bread = 0 }, beliefs = { knows = "stall", memory = 8, fade = "100s" } }
    kinds.stranger = { extends = "k", beliefs = { knows = [], gossips = false } }
    kinds.stall = { bins = { bread = 5 }, offers.buy = { then = "target.bread -= 1; self.bread += 1" } }
    spawn = [
        { name = "Ada", kind = "k", at = "lane 10,1" },
        { name = "near", kind = "stall", at = "lane 0,1" },
        { name = "far", kind = "stall", at = "lane 30,1" },
    ]"#;

const BREAD: &str = "achieve self.bread > 0";

fn believed(world: &World, who: &str, about: &str) -> Option<townsfolk::Belief> {
    world.beliefs(world.id(who)).unwrap().into_iter().find(|it| it.about == world.id(about))
}

fn least_x(world: &mut World, duration: &str) -> f32 {
    let x = |_| {
        world.step();
        world.body(world.id("Ada")).unwrap().position.x
    };
    (0..duration.trim_end_matches('s').parse::<u32>().unwrap() * 30).map(x).fold(f32::MAX, f32::min)
}

#[test]
fn it_walks_to_where_it_thinks_the_bread_is_and_finds_out() {
    let mut world = world(LANE);
    let ada = world.id("Ada");
    world.set_bin(world.id("near"), "bread", 0).unwrap();
    world.order(ada, BREAD).unwrap();
    world.step();
    let why = world.why(ada).unwrap();
    assert_eq!(why.plan, ["buy at near"]);
    assert_eq!(why.beliefs[0].bin, Some(("bread".into(), 5.into())));
    assert!(least_x(&mut world, "8s") < 5.0);
    assert_eq!((world.at("Ada"), world.bin(ada, "bread")), (world.at("far"), Ok(1.into())));
    let belief = believed(&world, "Ada", "near").unwrap();
    assert_eq!((belief.bin.unwrap().1, belief.source), (0.into(), BeliefSource::Seen));
}

#[test]
fn it_walks_to_a_door_that_it_thinks_is_open() {
    let mut world = world(LANE);
    world.set_bin(world.id("front"), "open", 0).unwrap();
    world.order(world.id("Ada"), "go to shed").unwrap();
    world.play("0.5s");
    assert!(world.why(world.id("Ada")).unwrap().status.unwrap().contains("front"));
    play_across_saves(&mut world, self::world(LANE), "8s");
    assert_eq!(world.at("Ada"), "shed 2,2");
    assert_eq!(believed(&world, "Ada", "front").unwrap().bin.unwrap().1, 0.into());
}

#[test]
fn a_lie_is_believed_less_than_sight_and_fades() {
    let mut world = world(LANE);
    let liar = world.spawn(Spawn::new("stranger", "lane 9,1").name("Pip")).unwrap();
    world.must("Pip", "tell Ada that near.bread = 0");
    let lie = believed(&world, "Ada", "near").unwrap();
    assert_eq!((lie.source, lie.teller), (BeliefSource::Told, Some(liar)));
    assert_eq!((lie.confidence.to_f64(), lie.age), (0.8, 0));
    world.must("Ada", BREAD);
    assert_eq!(world.at("Ada"), world.at("far"));
    world.skip("50s").unwrap();
    assert!(believed(&world, "Ada", "near").unwrap().confidence.to_f64() < 0.4);
    world.skip("50s").unwrap();
    assert_eq!(believed(&world, "Ada", "near"), None);
}

#[test]
fn nobody_believes_an_enemy() {
    let mut world = world(LANE);
    let (ada, pip) = (world.id("Ada"), world.spawn(Spawn::new("stranger", "lane 9,1")).unwrap());
    world.step();
    world.apply_effects(Some(ada), Some(pip), "self.liking[target] = -5").unwrap();
    world.tell(ada, "near.bread = 0", Some(pip)).unwrap();
    assert_eq!(believed(&world, "Ada", "near").unwrap().source, BeliefSource::Given);
}

#[test]
fn one_who_knows_no_source_asks() {
    let mut world = world(&LANE.replace("memory = 8", "memory = 8, gossips = false"));
    world.spawn(Spawn::new("stranger", "lane 13,1").name("Pip")).unwrap();
    world.must("Pip", BREAD);
    assert_eq!(world.at("Pip"), world.at("near"));
    assert_eq!(believed(&world, "Pip", "far").unwrap().teller, Some(world.id("Ada")));
}

#[test]
fn one_who_has_nobody_to_ask_explores() {
    let mut world = world(LANE);
    world.despawn(world.id("Ada")).unwrap();
    let pip = Spawn::new("stranger", "lane 38,1").name("Pip").set("behaviour", BREAD);
    let pip = world.spawn(pip).unwrap();
    world.step();
    assert_eq!(world.why(pip).unwrap().plan, ["explore"]);
    world.skip("120s").unwrap();
    assert_eq!(world.bin(pip, "bread"), Ok(1.into()));
}

#[test]
fn news_passes_between_those_who_meet_and_can_change_on_the_way() {
    for (garbles, is_true) in [(0, true), (1, false)] {
        let mut world =
            world(&LANE.replace("memory = 8", &format!("memory = 8, garbles = {garbles}")));
        world.spawn(Spawn::new("stranger", "lane 11,1").name("Pip")).unwrap();
        world.skip("40s").unwrap();
        let heard = believed(&world, "Pip", "far").unwrap();
        assert_eq!(heard.source, BeliefSource::Told);
        assert_eq!(heard.bin.unwrap().1 == 5.into(), is_true);
    }
}

#[test]
fn memory_is_bounded_and_a_crowd_does_not_drive_out_the_bread() {
    let mut world = world(LANE);
    for _ in 0..30 {
        world.spawn(Spawn::new("stranger", "lane 10,1").set("behaviour", "wander 3")).unwrap();
    }
    world.skip("30s").unwrap();
    assert!((5..=8).contains(&world.beliefs(world.id("Ada")).unwrap().len()));
    assert!(believed(&world, "Ada", "far").is_some());
}

#[test]
fn it_seeks_another_where_it_last_saw_them() {
    let mut world = world(LANE);
    let (ada, pip) =
        (world.id("Ada"), world.spawn(Spawn::new("stranger", "lane 12,1").name("Pip")).unwrap());
    world.skip("2s").unwrap();
    world.teleport(ada, world.place("lane 40,1").unwrap()).unwrap();
    world.teleport(pip, world.place("lane 55,1").unwrap()).unwrap();
    world.set_routine(ada, Some(["go to Pip", "wait 100s"].into())).unwrap();
    assert!(least_x(&mut world, "5s") < 17.0);
    let failure = world.why(ada).unwrap().last_failure.unwrap().failure.to_string();
    assert!(failure.contains("Pip where it was believed to be"), "{failure}");
}

#[test]
fn with_no_other_way_it_tries_a_door_that_it_was_told_is_closed() {
    let mut world = world(LANE);
    world.tell(world.id("Ada"), "front.open = 0", None).unwrap();
    world.remove_door("lane 45,0").unwrap();
    world.must("Ada", "go to shed");
}

#[test]
fn arriving_at_a_thing_shows_how_it_stands() {
    let mut world = world(&LANE.replace("memory = 8", "every = '99s'"));
    world.set_bin(world.id("near"), "bread", 2).unwrap();
    world.must("Ada", "go to near");
    assert_eq!(believed(&world, "Ada", "near").unwrap().bin.unwrap().1, 2.into());
}

#[test]
fn a_plan_ends_at_once_when_what_it_uses_is_removed() {
    let toml = LANE.replace("offers.buy = {", "offers.buy = { takes = \"9s\",");
    let mut world = world(&toml);
    world.order(world.id("Ada"), BREAD).unwrap();
    world.skip("3s").unwrap();
    assert_eq!(world.why(world.id("Ada")).unwrap().plan, ["buy at near"]);
    world.despawn(world.id("near")).unwrap();
    play_across_saves(&mut world, self::world(&toml), "2 ticks");
    assert_eq!(world.why(world.id("Ada")).unwrap().plan, ["buy at far"]);
}

#[test]
fn one_believed_to_be_in_the_air_is_sought_on_the_floor_below() {
    let mut world = world(
        r#"maps.cliff = { view = "side", rows = "............\n............\n............\n############" }
        hotspots.sky = "cliff 9,0"
        kinds.k = { speed = 8, sight = 1, beliefs = true }
        spawn = [{ name = "Ada", kind = "k", at = "cliff 4,2" }, { name = "Pip", kind = "k", at = "cliff 0,2" }]"#,
    );
    let ada = world.id("Ada");
    world.teleport(world.id("Pip"), world.place("cliff 9,0").unwrap()).unwrap();
    world
        .make_noise("cry", world.place("cliff 9,0").unwrap(), 20.0, Some(world.id("Pip")))
        .unwrap();
    world.teleport(world.id("Pip"), world.place("cliff 0,2").unwrap()).unwrap();
    world.set_routine(ada, Some(["go to Pip", "wait 100s"].into())).unwrap();
    world.skip("1.5s").unwrap();
    assert_eq!(world.at("Ada"), "cliff 9,2");
    let failure = world.why(ada).unwrap().last_failure.unwrap().failure.to_string();
    assert!(failure.contains("Pip where it was believed to be"), "{failure}");
}

#[test]
fn news_wakes_a_planner_only_if_its_plan_rests_on_beliefs() {
    let thoughts = |then: &str| {
        let mut world = world(&format!(
            "maps.lane.size = '9x3'\n\
             kinds.k = {{ speed = 8, sight = 9, bins.joy = 0, beliefs = {{ knows = 'stall', every = '1s' }} }}\n\
             spawn = [{{ name = 'Ada', kind = 'k', at = 'lane 1,1' }}, {{ kind = 'stall', at = 'lane 0,1' }}]\n\
             [kinds.stall]\nbins.bread = {{ start = 5, drift = '1/s' }}\n\
             offers.taste.then = 'target.bread -= 1'\noffers.linger = {{ takes = '60s', then = '{then}' }}"
        ));
        world.order(world.id("Ada"), "achieve self.joy > 0").unwrap();
        world.play("5s");
        assert_eq!(world.why(world.id("Ada")).unwrap().plan.len(), 1);
        let before = world.work().thoughts;
        world.play("20s");
        world.work().thoughts - before
    };
    assert_eq!(thoughts("self.joy += 1"), 0);
    assert_eq!(thoughts("self.joy += 1; target.bread -= 1"), 20);
}
