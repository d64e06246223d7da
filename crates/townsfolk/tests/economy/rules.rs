use townsfolk::{BeliefSource, What, World};

use crate::{Look, yard};

fn shop(bins: &str, rules: &str) -> World {
    yard(&format!(
        "globals.tax = 0\nspawn = {{ name = 'S', kind = 'shop', at = 'yard 5,5' }}\n[kinds.shop]\nbins = {{ {bins} }}\n{rules}"
    ))
}

#[test]
fn a_rule_has_one_turn_in_each_period() {
    let rule = r#"rules.bake = { every = "30min", when = "clock.hour < 12", then = "self.flour -= 1; self.bread += 4" }"#;
    let mut world = shop("flour = 40, bread = 0", rule);
    world.pass("3h");
    assert_eq!(world.value("S.bread"), 24.0);
    world.pass("6h");
    assert_eq!(world.value("S.flour"), 28.0);
    assert_eq!(world.reasons("S"), "bake: idle, needs clock.hour < 12");
    assert!(world.work().steps < 40, "it slept between its turns");
}

#[test]
fn two_takes_of_the_last_one_do_not_apply() {
    let mut world = shop(
        "a = 1",
        "rules.r = { every = '1s', then = 'self.a -= 1; self.a -= 1; global.tax += 1' }",
    );
    world.pass("5s");
    assert_eq!([world.value("S.a"), world.value("global.tax")], [1.0, 0.0]);
    assert_eq!(world.reasons("S"), "r: idle, needs more self.a for `self.a -= 1`");
}

#[test]
fn a_rule_applies_as_often_as_fits_and_then_falls_to_its_else() {
    let mut world = shop(
        "a = 11, b = 0",
        "rules.r = { every = '1s', times = [2, 4], then = 'self.a -= 1; self.b += 2', event = 'clank', else = 'sulk' }
         rules.sulk = { then = 'global.tax += 1' }",
    );
    let mut times = Vec::new();
    world.run(150, |event| {
        if let What::Signal { name, times: n, .. } = event.what {
            times.push((name.to_string(), n));
        }
    });
    assert_eq!(times, [4, 4, 3].map(|n| ("clank".to_owned(), n)));
    assert_eq!([world.value("S.b"), world.value("global.tax")], [22.0, 2.0]);
}

#[test]
fn rules_reach_nearby_units() {
    let mut world = yard(
        "kinds.home.bins = { near = 0, all = 0 }
         kinds.park.rules.one = { every = '1s', with = 'home', pick = 'nearest', then = 'target.near += 1' }
         kinds.park.rules.all = { every = '1s', with = 'home', pick = 'each', within = 5, then = 'target.all += 1' }
         spawn = [{ kind = 'park', at = 'yard 30,0' }, { name = 'A', kind = 'home', at = 'yard 28,0' },
           { name = 'B', kind = 'home', at = 'yard 33,4' }, { name = 'C', kind = 'home', at = 'yard 36,0' }]",
    );
    world.pass("4s");
    assert_eq!(
        ["A.near", "B.near", "A.all", "B.all", "C.all"].map(|bin| world.value(bin)),
        [4.0, 0.0, 4.0, 4.0, 0.0]
    );
}

#[test]
fn rules_create_change_and_destroy_things() {
    let mut world = yard(
        "resources = ['sap']
         globals.born = 0
         kinds.stump = {}
         kinds.bird.speed = 1
         spawn = { name = 'T', kind = 'sapling', at = 'yard 5,5' }
         [kinds.sapling]
         bins.sap = 5
         rules.grow = { every = '2s', become = 'tree' }
         [kinds.tree]
         bins.sap = { max = 3 }
         rules.nest = { every = '1s', then = 'self.sap -= 1', create = 'bird', else = 'die' }
         rules.die = { destroy = 'self' }
         rules.rot = { on = 'destroyed', create = 'stump' }
         [kinds.bird.rules]
         hatch = { on = 'created', then = 'global.born += 1' }",
    );
    let tree = world.id("T");
    world.pass("2s");
    assert_eq!(world.kind(tree).unwrap(), "tree");
    world.pass("10s");
    assert!(!world.exists(tree));
    assert_eq!((world.characters().len(), world.value("global.born")), (3, 3.0));
    assert_eq!(world.place_of(world.units()[0]).unwrap(), world.place("yard 5,5").unwrap());
    assert_eq!((world.ledger()[0].used, world.ledger()[0].lost), (3.into(), 2.into()));
}

#[test]
fn a_scarce_global_is_shared_whatever_the_order_of_units() {
    let mut world = yard(
        "globals.water = 0
         rules.rain = { every = '1s', then = 'global.water += 1' }
         kinds.farm = { bins.got = 0, rules.draw = { every = '1s', then = 'global.water -= 1; self.got += 1' } }
         spawn = { kind = 'farm', count = 5, at = 'yard 1,1' }",
    );
    world.pass("2000s");
    for farm in world.units() {
        assert!((340..460).contains(&world.bin(farm, "got").unwrap().floor()));
    }
}

#[test]
fn a_character_counts_at_work_and_buys_there() {
    let mut world = yard(
        "resources = ['gold']
         kinds.clerk = { speed = 5, bins.gold = 3 }
         spawn = [{ name = 'S', kind = 'shop', at = 'yard 5,5' }, { name = 'Ada', kind = 'clerk', at = 'yard 0,0' }]
         [kinds.shop]
         bins = { staff = 0, gold = 0, hats = { max = 2 } }
         occupancy = 'staff'
         rules.sew = { every = '1s', when = 'self.staff > 0', then = 'self.hats += 1' }
         offers.buy = { then = 'self.gold -= 2; target.gold += 2; target.hats -= 1' }",
    );
    world.pass("5s");
    assert_eq!(world.value("S.hats"), 0.0);
    let shift: townsfolk::Value =
        "{ claim = 'S', do = ['go to S', 'wait 3s', 'buy', 'wait 1h'] }".parse().unwrap();
    world.order(world.id("Ada"), shift).unwrap();
    world.pass("10s");
    assert_eq!(["S.staff", "S.gold", "S.hats"].map(|bin| world.value(bin)), [1.0, 2.0, 2.0]);
    assert_eq!((world.ledger()[0].made, world.ledger()[0].used), (0.into(), 0.into()));
    world.despawn(world.id("Ada")).unwrap();
    assert_eq!((world.value("S.staff"), world.ledger()[0].lost), (0.0, 1.into()));
}

#[test]
fn a_bin_that_keeps_count_can_only_be_read() {
    let mut world = yard(
        "kinds.clerk = { speed = 5, links.job = 'S' }
         kinds.shop = { bins = { staff = 0, hands = { clamp = true } }, occupancy = 'staff', counts.hands = 'job' }
         spawn = [
            { name = 'S', kind = 'shop', at = 'yard 5,5', bins = { staff = 4, hands = 4 } },
            { kind = 'clerk', at = 'yard 0,0' },
         ]",
    );
    for bin in ["staff", "hands"] {
        let refusal = world.set_bin(world.id("S"), bin, 7).unwrap_err().to_string();
        assert!(refusal.contains("can only be read"), "{refusal}");
        assert!(world.apply_effects(None, None, &format!("S.{bin} += 1")).is_err());
    }
    assert_eq!(["S.staff", "S.hands"].map(|bin| world.value(bin)), [0.0, 1.0]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    let cases = [
        ("kinds.a.rules.r = { then = 'self.x += 1' }", "would never run"),
        ("kinds.a.rules.r = { every = '0s' }", "cannot be zero"),
        ("kinds.a.rules.r = { every = '1s', else = 'r' }", "leads back"),
        ("kinds.a.rules.r = { every = '1s', then = 'self.y += 1' }", "a `a` has no bin `y`"),
        ("kinds.a.rules.r = { every = '1s', then = 'target.x += 1' }", "has none"),
        ("kinds.a.rules.r = { every = '1s', times = 2, then = 'self.x = 1' }", "cannot multiply"),
        ("kinds.a.rules.r = { every = '1s', times = [3, 2] }", "the least and the most"),
        ("kinds.a.rules.r = { every = '1s', send = 'van' }", "needs `to`"),
        ("kinds.a.rules.r = { every = '1s', send = 'vam', to = 'a' }", "unknown kind of carrier"),
        (
            "kinds.a.rules.r = { every = '1s', send = 'van', to = 'a', carry = { x = 1 } }",
            "bin of a van",
        ),
        ("kinds.a.rules.r = { on = 'created', create = 'a' }", "does not go with"),
        ("kinds.a.footprint = '2 by 2'", "not a footprint"),
        ("layers.x = { map = 'm' }", "also a bin"),
        ("layers.l = { map = 'far' }", "more than"),
        ("layers.l = { map = 'm', diffuse = 0.5 }", "needs the layer's `every`"),
        ("layers.l = { map = 'm', max = 1e9 }", "lie within"),
        (
            "layers.l = { map = 'm', rules.r = { every = '1s', then = 'global.y += 1' } }",
            "changes only",
        ),
        ("zones.z.at = 'm 0,0 to 9,9'", "outside"),
        ("resources = ['z']", "unknown bin or layer"),
        ("spawn = { kind = 'van', at = 'm 0,0' }", "is a carrier"),
    ];
    for (line, message) in cases {
        let toml = format!(
            "maps = {{ m.size = '4x4', far.ground = 'endless' }}\nglobals.y = 0\nkinds.van.carrier = true\nkinds.a.bins.x = 0\n{line}"
        );
        let error = World::from_toml(&toml).unwrap_err();
        let found = &error.diagnostics[0];
        assert!(found.message.contains(message) && found.line == Some(5), "{line}: {error}");
    }
}

#[test]
fn the_manuals_world_runs() {
    let page = include_str!("../../../../docs/economy.md").replace("\r\n", "\n");
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("toml\n"));
    let files = (0..)
        .zip(blocks)
        .fold(World::builder(), |files, (n, text)| files.file(&format!("{n}.toml"), text));
    let mut world = files.build().unwrap();
    world.pass("12h");
    assert!(world.work().carriers > 10 && world.warnings().is_empty());
}

#[test]
fn a_count_of_links_holds_whoever_sets_them() {
    let mut world = yard(
        r#"
        kinds.inn = { bins.guests.max = 2, counts.guests = "home", rules.shrink = { every = "1s", when = "global.small", become = "cabin" } }
        kinds.cabin = { bins.guests.max = 1, counts.guests = "home" }
        globals.small = false
        [kinds.guest]
        speed = 1
        links = ["home"]
        rules.book = { every = "1s", when = "not self.home", with = "Inn", then = "self.home = target" }
        [[spawn]]
        name = "Inn"
        kind = "inn"
        at = "yard 1,1"
        [[spawn]]
        kind = "guest"
        count = 5
        at = "yard 3,3"
        "#,
    );
    let inn = world.id("Inn");
    let lodged = |world: &World, is: bool| -> Vec<_> {
        let all = world.characters().iter().copied();
        all.filter(|&id| world.link(id, "home").unwrap().is_some() == is).collect()
    };
    let counts = |world: &World| (lodged(world, true).len(), world.value("Inn.guests"));
    world.pass("2s");
    assert_eq!(counts(&world), (2, 2.0));
    let (guest, stranger) = (lodged(&world, true)[0], lodged(&world, false)[0]);
    let refusal = world.set_link(stranger, "home", Some(inn)).unwrap_err();
    assert_eq!(refusal.to_string(), "no room at Inn");
    world.set_link(guest, "home", Some(inn)).unwrap();
    world.set_link(guest, "home", None).unwrap();
    assert_eq!(counts(&world), (1, 1.0));
    world.set_link(stranger, "home", Some(inn)).unwrap();
    assert_eq!(counts(&world), (2, 2.0));
    world.despawn(stranger).unwrap();
    assert_eq!(counts(&world), (1, 1.0));
    world.pass("2s");
    assert_eq!(counts(&world), (2, 2.0));
    world.apply_effects(None, None, "global.small = true").unwrap();
    world.pass("2s");
    assert_eq!(counts(&world), (1, 1.0));
}

const LISTENERS: &str = r#"
kinds.guard = { speed = 4, bins.alarms = 0, reactions.run = { on = "ring", do = "apply self.alarms += 1" } }
kinds.monk = { speed = 1, sight = 1, beliefs.notices = "bell" }
spawn = [
    { name = "Bell", kind = "bell", at = "yard 5,5" },
    { name = "Near", kind = "guard", at = "yard 12,5" },
    { name = "Monk", kind = "monk", at = "yard 5,9" },
    { name = "Far", kind = "guard", at = "yard 20,5" },
]
"#;

#[test]
fn a_rule_s_noise_is_heard_within_its_range() {
    let rule = "{ every = '1h', then = 'self.peals -= 1', noise = 10 }";
    let mut world =
        yard(&format!("{LISTENERS}kinds.bell = {{ bins.peals = 2, rules.ring = {rule} }}"));
    world.pass("4h");
    assert_eq!([world.value("Near.alarms"), world.value("Far.alarms")], [2.0, 0.0]);
    let belief = world.beliefs(world.id("Monk")).unwrap().remove(0);
    assert_eq!((belief.about, belief.source), (world.id("Bell"), BeliefSource::Heard));
}

#[test]
fn a_thing_that_is_destroyed_can_make_a_last_noise() {
    let mut world =
        yard(&format!("{LISTENERS}kinds.bell.rules.ring = {{ on = 'destroyed', noise = 10 }}"));
    world.despawn(world.id("Bell")).unwrap();
    world.pass("1s");
    assert_eq!([world.value("Near.alarms"), world.value("Far.alarms")], [1.0, 0.0]);
}

#[test]
fn a_noise_needs_a_place_and_a_range() {
    for (toml, error) in [
        ("rules.r = { every = '1h', noise = 3 }", "`noise` needs `with`, to say where"),
        ("kinds.bell.rules.r = { every = '1h', noise = -1 }", "heard from 0 to 10000 cells"),
        ("kinds.bell.rules.r = { on = 'created', noise = 3 }", "`noise` does not go with `on"),
    ] {
        let errors = World::from_toml(&format!("maps.yard.size = '4x4'\n{toml}")).unwrap_err();
        assert!(errors.to_string().contains(error), "{errors}");
    }
}

#[test]
fn a_plan_sees_the_stock_run_out_in_what_its_target_has_become() {
    let mut world = yard(
        r#"
        globals = { built = false }
        kinds.walker = { speed = 1, bins.water = 0, behaviour = ["achieve self.water >= 1", "wait 1d"] }
        spawn = [
            { name = "Ada", kind = "walker", at = "yard 10,0" },
            { name = "East", kind = "spring", at = "yard 25,0" },
        ]
        [kinds.spring]
        queue = 2
        offers.draw.then = "self.water += 1"
        rules.build = { every = "1s", when = "global.built", become = "tank" }
        [kinds.tank]
        queue = 2
        bins.water = 1
        offers.draw.then = "target.water -= 1; self.water += 1"
        "#,
    );
    // A restore would set the watches anew.
    world.run(60, |_| {});
    world.apply_effects(None, None, "global.built = true").unwrap();
    world.run(60, |_| {});
    assert_eq!(world.count("tank"), 1);
    world.apply_effects(None, None, "East.water = 0").unwrap();
    world.run(60, |_| {});
    let stood = world.place("Ada").unwrap();
    world.run(60, |_| {});
    assert_eq!(world.place("Ada").unwrap(), stood);
}
