//! Bins, links, claims and the conditions that wait on them.

use townsfolk::{Amount, Error, FailureKind, Order, Outcome, Spawn, World};
use townsfolk_tests::*;

const SHOP: &str = r#"
maps.m.size = "40x3"
items = ["coin"]
globals = { tax = 0 }
hotspots.line = "m 20,0 to 20,2"
actions.nap = { takes = "2s", when = "self.gold > 0", then = "self.hunger -= 5", animation = "snore" }
spawn = [
    { name = "Ada", kind = "person", at = "m 0,0", links = { friend = "Bram" } },
    { name = "Bram", kind = "person", at = "m 0,2" },
    { name = "stall", kind = "stall", at = "m 3,1" },
]
[kinds.person]
speed = 3
links = ["friend"]
bins = { gold = 5, bread = { max = 3 }, hunger = { max = 1, drift = "0.1/h", clamp = true }, liking = { keyed = true, start = 1 } }
[kinds.stall]
capacity = 2
bins = { bread = 1 }
offers.buy = { takes = "1s", then = "self.gold -= 2; target.bread -= 1; self.bread += 1" }
[kinds.bed]
"#;

fn value(world: &World, text: &str) -> Option<String> {
    world.evaluate(Some(world.id("Ada")), None, text).unwrap().map(|amount| amount.to_string())
}

#[test]
fn a_rule_applies_whole_or_not_at_all() {
    let mut world = world(SHOP);
    let (ada, before) = (Some(world.id("Ada")), world.hash());
    for effects in ["self.gold += 1; self.bread += 4", "self.gold -= 3; self.gold -= 3"] {
        let Err(Error::Failed(failure)) = world.apply_effects(ada, None, effects) else { panic!() };
        assert_eq!((failure.kind, world.hash()), (FailureKind::OutOfRange, before));
    }
    let effects = "self.gold -= 9; self.gold += 6; self.bread = self.gold - 3; self.hunger += 7; \
                   self.friend.bag[coin] += 2; self.liking[Bram] -= 0.25; global.tax += 0.1; global.tax += 0.2";
    world.apply_effects(ada, None, effects).unwrap();
    let read = [
        "self.gold",
        "self.bread",
        "self.hunger",
        "Bram.bag[coin]",
        "self.liking[Bram]",
        "self.liking[self]",
        "global.tax",
    ];
    assert_eq!(
        read.map(|text| value(&world, text).unwrap()),
        ["2", "2", "1", "2", "0.75", "1", "0.3"]
    );
}

#[test]
fn a_dead_link_is_false_and_never_leads_to_a_newcomer() {
    let mut world = world(SHOP);
    let bram = world.id("Bram");
    world.despawn(bram).unwrap();
    let newcomer = world.spawn(Spawn::new("person", "m 1,1")).unwrap();
    assert_ne!(newcomer, bram);
    assert_eq!(world.bin(bram, "gold"), Err(Error::Gone(bram)));
    assert_eq!(value(&world, "self.friend.gold >= 0"), None);
    assert_eq!(
        world.cannot("Ada", "go to self.friend"),
        "there is no target for `go to self.friend`: a link is empty, or the thing is gone"
    );
}

#[test]
fn two_buyers_never_get_the_last_loaf_and_neither_always_wins() {
    let winners: Vec<_> = (0..12)
        .map(|seed| {
            let mut world = World::builder().file("w.toml", SHOP).seed(seed).build().unwrap();
            let buyers = [world.id("Ada"), world.id("Bram")];
            buyers.iter().for_each(|&id| _ = world.order(id, "buy").unwrap());
            world.play("5s");
            let mut bread = Vec::new();
            world.bin_of_each("bread", &buyers, &mut bread).unwrap();
            assert_eq!(bread[0].unwrap() + bread[1].unwrap(), Amount::ONE);
            assert_eq!(value(&world, "Ada.gold + Bram.gold").unwrap(), "8");
            bread[0] == Some(Amount::ONE)
        })
        .collect();
    assert!(winners.contains(&true) && winners.contains(&false));
}

#[test]
fn a_timed_action_checks_on_entry_and_again_at_its_end() {
    let mut world = world(SHOP);
    let ada = world.id("Ada");
    world.order(ada, "nap").unwrap();
    world.play("1s");
    assert_eq!(world.body(ada).unwrap().animation, "snore");
    world.set_bin(ada, "gold", 0).unwrap();
    world.play("2s");
    assert_eq!(world.why(ada).unwrap().last_failure.unwrap().tick, 61);
    let start = world.tick();
    assert_eq!(world.cannot("Ada", "nap"), "needs self.gold > 0");
    assert_eq!(world.tick(), start + 1);
}

#[test]
fn a_claim_is_held_from_enter_to_exit_however_that_comes() {
    let mut world = world(SHOP);
    let (ada, bram) = (world.id("Ada"), world.id("Bram"));
    let bed = world.spawn(Spawn::new("bed", "m 5,1").name("cot")).unwrap();
    let sleep = || step("{ claim = 'nearest bed', do = ['go to target', 'wait 1h'] }");
    world.order(ada, sleep()).unwrap();
    world.play("3s");
    assert_eq!(world.claimants(bed).unwrap(), [ada]);
    assert_eq!(world.cannot("Bram", sleep()), "there is no free bed that it can reach");
    assert_eq!(world.cannot("Bram", step("{ claim = 'cot', do = 'wait 1s' }")), "no room at cot");

    world.order(ada, Order::new("wait 2s").priority(20)).unwrap();
    world.order(bram, sleep()).unwrap();
    world.play("3s");
    assert_eq!(
        world.claimants(bed).unwrap(),
        [bram],
        "Ada was interrupted, and came back too late"
    );
    assert_eq!(world.why(ada).unwrap().last_failure.unwrap().failure.kind, FailureKind::Taken);
    world.despawn(bram).unwrap();
    assert_eq!(world.claimants(bed).unwrap(), []);
}

#[test]
fn a_waiting_condition_wakes_at_the_very_tick_and_never_before() {
    for (condition, tick) in [
        ("self.hunger >= 0.25", 4500),
        ("self.hunger > 0.25", 4501),
        ("clock.time >= 07:30 and self.gold == 5", 2700),
        ("clock.weekday == wednesday", 42 * 1800),
        ("18:00", 12 * 1800),
    ] {
        let mut world = world(SHOP);
        world
            .order(world.id("Ada"), [format!("wait until {condition}"), "say now".into()])
            .unwrap();
        let mut events = Vec::new();
        world.run(100_000, |event| events.push(event));
        assert_eq!(said(&events), [(tick, "now")], "{condition}");
        assert_eq!((world.work().thoughts, world.work().steps), (2, 3), "{condition}");
    }
}

#[test]
fn a_waiting_condition_wakes_when_what_it_reads_changes() {
    let mut world = world(SHOP);
    let (ada, bram) = (world.id("Ada"), world.id("Bram"));
    world
        .order(
            ada,
            [
                "wait until self.friend.gold > 6",
                "say rich",
                "wait until Bram in line",
                "say crossed",
            ],
        )
        .unwrap();
    world.play("1s");
    world.set_bin(bram, "bread", 1).unwrap();
    world.play("1s");
    assert_eq!(world.work().thoughts, 1, "another bin is no reason to wake");
    world.set_bin(bram, "gold", 7).unwrap();
    world.order(bram, "go to m 39,2").unwrap();
    assert_eq!(said(&world.play("20s")), [(61, "rich"), (61 + 195, "crossed")]);
}

#[test]
fn the_host_adds_functions_to_rules() {
    let half = |numbers: &[Amount]| numbers[0].checked_div(2.into());
    let mut world =
        World::builder().file("w.toml", SHOP).function("half", 1, half).build().unwrap();
    assert_eq!(world.carry_out("Ada", "apply self.gold = half(self.gold)").0, Outcome::Done);
    assert_eq!(value(&world, "self.gold").unwrap(), "2.5");
}

#[test]
fn a_bare_offer_passes_over_a_stall_that_is_sold_out() {
    let mut world = world(SHOP);
    world.spawn(Spawn::new("stall", "m 30,1")).unwrap();
    world.must("Ada", ["buy", "buy"]);
    assert_eq!(world.at("Ada"), "m 30,1");
    assert_eq!(world.cannot("Bram", "buy"), "a bin's range forbids target.bread -= 1");
}

#[test]
fn an_expression_is_evaluated_about_a_target() {
    let mut world = townsfolk::World::from_toml(
        "maps.m.size = '3x1'
        kinds.k = { speed = 1, bins.trust.keyed = true }
        spawn = [{ kind = 'k', count = 2, at = 'm' }]",
    )
    .unwrap();
    let [a, b] = [0, 1].map(|row| Some(world.characters()[row]));
    world.apply_effects(a, b, "self.trust[target] = 7").unwrap();
    assert_eq!(world.evaluate(a, b, "self.trust[target]"), Ok(Some(7.into())));
    assert_eq!(world.evaluate(b, a, "self.trust[target]"), Ok(Some(0.into())));
    world.despawn(b.unwrap()).unwrap();
    assert!(world.evaluate(a, b, "1").is_err());
}
