//! State machines.

use townsfolk::{Event, Vec2, What, World};
use townsfolk_tests::*;

const HERO: &str = r#"
    maps.m.size = "40x1"
    kinds.k = { speed = 4, machine = "body" }
    spawn = [{ name = "Ada", kind = "k", at = "m 0,0" }]
    [machines.body]
    standing.on = { move = "running", jump = "jumping", crouch = "crouching", attack = "jab" }
    running.on = { stop = "standing" }
    jumping = { after = "0.5s", next = "standing" }
    crouching.on = { move = "crawling", rise = "standing" }
    crawling = { speed = 1, on.stop = "crouching" }
    jab = { after = "0.6s", next = "standing", on.attack = { to = "hook", from = "0.2s", until = "0.4s" } }
    hook = { animation = "left hook", after = "0.6s", next = "standing" }
"#;

fn animations(events: &[Event]) -> Vec<&str> {
    let names = events.iter().filter_map(|event| match &event.what {
        What::Animation { name, .. } => Some(&**name),
        _ => None,
    });
    names.collect()
}

fn state(world: &World) -> &str {
    world.state(world.id("Ada")).unwrap().unwrap()
}

#[test]
fn an_action_with_no_edge_changes_nothing() {
    let mut world = world(HERO);
    let ada = world.id("Ada");
    assert!(world.attempt(ada, "crouch").unwrap());
    let hash = world.hash();
    assert!(!world.attempt(ada, "jump").unwrap());
    assert_eq!((state(&world), world.hash()), ("crouching", hash));
    assert!(world.cannot("Ada", "jump").contains("cannot jump in the state crouching"));
    assert!(world.attempt(ada, "jmup").unwrap_err().to_string().contains("jump"));
}

#[test]
fn moving_while_crouched_is_crawling_for_a_player_and_for_an_order() {
    let mut world = world(HERO);
    let ada = world.id("Ada");
    let events = world.must("Ada", ["crouch", "go to m 2,0", "wait 0.1s", "rise", "go to m 6,0"]);
    assert_eq!(animations(&events), ["crawling", "crouching", "running", "standing"]);
    assert!((93..99).contains(&world.tick()), "two cells at 1 and four at 4: {}", world.tick());
    world.attempt(ada, "crouch").unwrap();
    world.steer(ada, Vec2::X).unwrap();
    let events = play_across_saves(&mut world, self::world(HERO), "2s");
    assert_eq!((animations(&events), world.at("Ada")), (vec!["crawling"], "m 8,0".into()));
}

#[test]
fn a_walk_waits_for_a_state_that_cannot_move() {
    let mut world = world(HERO);
    let events = world.must("Ada", ["jump", "go to m 4,0"]);
    assert_eq!(animations(&events), ["jumping", "running", "standing"]);
    assert!((45..49).contains(&world.tick()), "{}", world.tick());
}

#[test]
fn a_timed_edge_gives_a_combo() {
    for (pause, expected) in [("0.1s", "jab"), ("0.3s", "hook"), ("0.5s", "jab")] {
        let mut world = world(HERO);
        let ada = world.id("Ada");
        world.attempt(ada, "attack").unwrap();
        world.play(pause);
        world.attempt(ada, "attack").unwrap();
        assert_eq!(state(&world), expected);
        let events = world.play("1s");
        assert_eq!(animations(&events).contains(&"left hook"), expected == "hook");
        assert_eq!(state(&world), "standing");
    }
}
