//! `achieve`, and the reservations of its steps.

use townsfolk::{Spawn, World};
use townsfolk_tests::*;

/// The east stall is nearer as the crow flies, and the west one on foot.
const MARKET: &str = r#"
    maps.street.rows = """
    ..............#...
    ..............#...
    ..............#...
    ..............###.
    ..................
    """
    hotspots.field = "street 5,4"
    actions.eat = { takes = "1s", then = "self.bread -= 1; self.hunger -= 1" }
    actions.dig = { takes = "1s", then = "self.gold += 1" }
    kinds.k = { speed = 5, actions = ["eat", "dig at field"], bins = { hunger = 1, bread = 0, gold = 2 } }
    kinds.stall.bins.bread = 1
    kinds.stall.offers.buy = { takes = "2s", then = "self.gold -= 2; target.bread -= 1; self.bread += 1" }
    spawn = [
        { name = "Ada", kind = "k", at = "street 13,0" },
        { name = "west", kind = "stall", at = "street 6,0" },
        { name = "east", kind = "stall", at = "street 15,0" },
    ]"#;

const FED: &str = "achieve self.hunger == 0";

fn plan(world: &World, name: &str) -> Vec<String> {
    world.why(world.id(name)).unwrap().plan
}

#[test]
fn a_plan_counts_the_real_way() {
    let mut world = world(MARKET);
    let events = world.must("Ada", FED);
    assert_eq!(applied(&world, &events), ["Ada buy", "Ada eat"]);
    assert_eq!(world.at("Ada"), world.at("west"));
    assert_eq!(world.work().plans, 1);
}

#[test]
fn a_plan_earns_what_it_lacks() {
    let mut world = world(MARKET);
    world.set_bin(world.id("Ada"), "gold", 0).unwrap();
    world.order(world.id("Ada"), FED).unwrap();
    world.step();
    assert_eq!(plan(&world, "Ada"), ["dig at field", "dig at field", "buy at west", "eat"]);
    let why = world.why(world.id("Ada")).unwrap().to_string();
    assert!(why.contains("plan: dig at field (2 times); buy at west; eat"), "{why}");
    let events = play_across_saves(&mut world, self::world(MARKET), "10s");
    assert_eq!(applied(&world, &events), ["Ada dig", "Ada dig", "Ada buy", "Ada eat"]);
}

#[test]
fn a_plan_is_made_anew_on_the_way_when_the_world_changes() {
    let mut world = world(MARKET);
    world.order(world.id("Ada"), FED).unwrap();
    world.play("0.3s");
    world.set_bin(world.id("west"), "bread", 0).unwrap();
    world.step();
    assert_eq!(plan(&world, "Ada"), ["buy at east", "eat"]);
    assert_eq!(world.claimants(world.id("west")).unwrap(), []);
    let events = world.play("10s");
    assert_eq!(applied(&world, &events), ["Ada buy", "Ada eat"]);
}

#[test]
fn a_plan_ends_the_moment_that_its_goal_holds() {
    let mut world = world(MARKET);
    let ada = world.id("Ada");
    world.order(ada, FED).unwrap();
    world.play("0.3s");
    world.set_bin(ada, "hunger", 0).unwrap();
    world.step();
    assert_eq!(world.why(ada).unwrap().orders, []);
    assert_eq!(world.claimants(world.id("west")).unwrap(), []);
}

#[test]
fn two_never_take_the_last_one() {
    let mut world = world(MARKET);
    world.spawn(Spawn::new("k", "street 13,0").name("Bram")).unwrap();
    for name in ["Ada", "Bram"] {
        world.order(world.id(name), FED).unwrap();
    }
    world.play("0.2s");
    let holders =
        |world: &World| ["west", "east"].map(|it| world.claimants(world.id(it)).unwrap().len());
    assert_eq!(holders(&world), [1, 1]);
    let events = world.play("10s");
    assert_eq!(applied(&world, &events).len(), 4);
    assert_eq!(holders(&world), [0, 0]);
}

#[test]
fn a_failure_to_plan_says_what_is_lacking() {
    let mut world = world(MARKET);
    for stall in ["west", "east"] {
        world.set_bin(world.id(stall), "bread", 0).unwrap();
    }
    assert_eq!(world.cannot("Ada", FED), "no plan: no stall can serve buy");
}

#[test]
fn a_goal_that_nothing_helps_is_warned_of() {
    let world = world(
        r#"maps.m.size = "2x2"
        kinds.k = { bins = { luck = 0 }, behaviour = "achieve self.luck > 1" }"#,
    );
    assert_eq!(
        world.warnings()[0].message,
        "no action or offer helps a `k` to achieve self.luck > 1"
    );
}

#[test]
fn a_counter_serves_its_line_in_order() {
    let toml = r#"
        maps.m.size = "10x1"
        kinds.k = { speed = 10, bins = { bread = 0 } }
        kinds.counter = { queue = 2, offers.buy = { takes = "2s", then = "self.bread += 1" } }
        spawn = [
            { name = "till", kind = "counter", at = "m 0,0" },
            { name = "C", kind = "k", at = "m 6,0" }, { name = "A", kind = "k", at = "m 2,0" },
            { name = "D", kind = "k", at = "m 9,0" }, { name = "B", kind = "k", at = "m 4,0" },
        ]"#;
    let mut world = world(toml);
    for name in ["A", "B", "C", "D"] {
        world.order(world.id(name), "buy").unwrap();
    }
    play_across_saves(&mut world, self::world(toml), "1.5s");
    let why = |name| world.why(world.id(name)).unwrap();
    assert_eq!(why("C").status.as_deref(), Some("waiting in line"));
    assert_eq!(why("D").last_failure.unwrap().failure.kind, townsfolk::FailureKind::Taken);
    assert_eq!(world.claimants(world.id("till")).unwrap(), [world.id("A")]);
    world.despawn(world.id("A")).unwrap();
    let events = play_across_saves(&mut world, self::world(toml), "5s");
    assert_eq!(applied(&world, &events), ["B buy", "C buy"]);
    assert_eq!(world.claimants(world.id("till")).unwrap(), []);
}

#[test]
fn plans_are_the_same_at_any_number_of_threads() {
    let crowd =
        MARKET.replace(r#"name = "Ada","#, &format!(r#"count = 600, behaviour = "{FED}","#));
    let hashes = [1, 4].map(|threads| {
        let mut world = world(&crowd);
        world.set_threads(threads);
        world.skip("5s").unwrap();
        assert_eq!(world.work().parallel_steps > 0, threads > 1);
        world.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}
