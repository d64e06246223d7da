use townsfolk::{Spawn, Table, World};

use crate::{Look, yard};

const VANS: &str = "resources = ['coal']
    kinds.van = { carrier = true, speed = 5, bins = { coal = 0, gold = 0 } }
    kinds.stove.bins.coal = { max = 1 }
    kinds.dump.bins.coal = 0\n";

fn unit(name: &str, kind: &str, at: &str) -> String {
    format!("[[spawn]]\nname = '{name}'\nkind = '{kind}'\nat = 'yard {at}'\n")
}

/// The pit `P` at 0,0 has one coal, and a van leaves with it for the stove `A` at 30,0.
fn one_van(keys: &str, others: &str) -> World {
    let pit = format!(
        "kinds.pit = {{ bins = {{ coal = 1, gold = 0 }}, rules.ship = {{ every = '1s', send = 'van', carry.coal = 1, {keys} }} }}\n"
    );
    let mut world =
        yard(&[VANS, &pit, &unit("P", "pit", "0,0"), &unit("A", "stove", "30,0"), others].concat());
    world.pass("3s");
    assert_eq!((world.carriers().len(), world.characters().len()), (1, 0));
    assert_eq!(world.ledger()[0].in_transit, 1.into());
    world
}

fn wall(world: &mut World, area: &str, tile: &str) {
    world.set_tiles(world.area(area).unwrap(), tile).unwrap();
}

#[test]
fn ten_do_not_race_to_one_vacancy() {
    let mut world = yard(&format!(
        "{VANS}kinds.pit = {{ bins.coal = 5, rules.ship = {{ every = '1 tick', send = 'van', carry.coal = 1, to = 'stove' }} }}
         spawn = [{{ kind = 'pit', count = 10, at = 'yard 0,0' }}, {{ name = 'A', kind = 'stove', at = 'yard 30,0' }}]"
    ));
    world.pass("2s");
    assert_eq!(world.carriers().len(), 1);
    assert!(world.apply_effects(None, None, "A.coal += 1").is_err(), "the room is booked");
    assert_eq!(
        world.why(world.units()[1]).unwrap().to_string(),
        "ship: idle, needs room for coal at A"
    );
    world.pass("10s");
    assert_eq!((world.carriers().len(), world.value("A.coal")), (0, 1.0));
}

#[test]
fn each_fire_gets_its_own_engine_and_the_engines_come_home() {
    let mut world = yard(
        "resources = ['engines']
         kinds.engine = { carrier = true, speed = 5, bins.engines = 0 }
         kinds.fire.bins = { engines = { max = 1 }, burning = 1 }
         spawn = [{ name = 'S', kind = 'station', at = 'yard 0,0' }, { kind = 'fire', at = 'yard 9,0' },
           { kind = 'fire', at = 'yard 20,5' }, { kind = 'fire', at = 'yard 30,9' }]
         [kinds.station]
         bins.engines = { start = 5, max = 5 }
         [kinds.station.rules.respond]
         every = '1s'
         times = [1, 5]
         send = 'engine'
         to = 'fire where target.burning'
         pick = 'nearest'
         carry.engines = 1
         arrive = 'target.burning = 0'
         stay = '5s'
         fetch.engines = 1",
    );
    world.pass("1s");
    let mut bound = std::collections::BTreeSet::new();
    world.for_each_carrier(None, |engine| assert!(bound.insert(engine.destination)));
    assert_eq!(bound.len(), 3);
    world.pass("4s");
    assert!(world.why(world.carriers()[0]).unwrap().to_string().starts_with("staying at fire"));
    world.pass("30s");
    assert_eq!((world.total("burning").unwrap(), world.value("S.engines")), (0.into(), 5.0));
}

#[test]
fn scarce_supply_is_shared_evenly_in_any_order_of_making() {
    for order in [[2, 12, 25, 39], [39, 25, 12, 2], [12, 39, 2, 25]] {
        let dumps: String =
            order.iter().map(|x| unit(&format!("D{x}"), "dump", &format!("{x},3"))).collect();
        let pit = "kinds.pit = { bins.coal = 20, rules.ship = { every = '1s', send = 'van', carry.coal = 1, to = 'dump' } }\n";
        let mut world = yard(&[VANS, pit, &dumps, &unit("P", "pit", "0,0")].concat());
        world.pass("42s");
        assert_eq!(order.map(|x| world.value(&format!("D{x}.coal"))), [5.0; 4]);
    }
}

#[test]
fn a_cut_road_is_gone_round() {
    let mut world = one_van("to = 'stove'", "");
    assert_eq!(
        world.why(world.carriers()[0]).unwrap().to_string(),
        "taking 1 coal to A: walking to yard 30,0 (rule ship of P)"
    );
    wall(&mut world, "yard 20,0 to 20,8", "wall");
    world.pass("12s");
    assert_eq!(world.value("A.coal"), 1.0);
}

#[test]
fn a_load_that_is_cut_off_goes_home() {
    let mut world = one_van("to = 'stove'", "");
    wall(&mut world, "yard 20,0 to 20,9", "wall");
    world.pass("12s");
    assert_eq!((world.value("P.coal"), world.carriers().len()), (1.0, 0));
    assert_eq!(world.reasons("P"), "ship: idle, no way to A");
}

#[test]
fn a_stranded_carrier_waits_for_a_way() {
    let mut world = one_van("to = 'stove'", "");
    ["yard 2,0 to 2,9", "yard 20,0 to 20,9"].iter().for_each(|area| wall(&mut world, area, "wall"));
    world.pass("12s");
    assert!(world.why(world.carriers()[0]).unwrap().to_string().contains("waiting for a way"));
    wall(&mut world, "yard 20,5", "floor");
    world.pass("12s");
    assert_eq!(world.value("A.coal"), 1.0);
}

#[test]
fn a_load_whose_sink_is_destroyed_goes_to_another_the_fallback_or_home() {
    let dump = unit("D", "dump", "5,9");
    for (keys, holder) in [
        ("to = ['stove', 'dump']", "D"),
        ("to = 'stove', fallback = 'D'", "D"),
        ("to = 'stove'", "P"),
    ] {
        let mut world = one_van(keys, &dump);
        world.despawn(world.id("A")).unwrap();
        world.pass("4s");
        assert_eq!(world.value(&format!("{holder}.coal")), 1.0, "{keys}");
    }
    let mut world = one_van("to = 'stove'", "");
    ["A", "P"].iter().for_each(|name| world.despawn(world.id(name)).unwrap());
    world.pass("1s");
    assert_eq!((world.carriers().len(), world.ledger()[0].lost), (0, 1.into()));
}

#[test]
fn a_carrier_follows_a_unit_that_is_moved_and_brings_back_its_pay() {
    let mut world = one_van("to = 'A', arrive = 'self.gold += 3', returns = true", "");
    world.teleport(world.id("A"), world.place("yard 35,9").unwrap()).unwrap();
    world.pass("20s");
    assert_eq!([world.value("A.coal"), world.value("P.gold")], [1.0, 3.0]);
}

#[test]
fn a_despawned_carrier_frees_its_booking() {
    let mut world = one_van("to = 'stove'", "");
    world.despawn(world.carriers()[0]).unwrap();
    world.apply_effects(None, None, "A.coal += 1").unwrap();
    assert_eq!(world.ledger()[0].lost, 1.into());
}

#[test]
fn characters_come_and_go_among_carriers() {
    let mut world = one_van("to = 'stove'", "[kinds.hen]\nspeed = 1");
    let van = world.carriers()[0];
    let hens = ["1,1", "2,2", "3,3"]
        .map(|at| world.spawn(Spawn::new("hen", &format!("yard {at}"))).unwrap());
    world.order(hens[2], "go to yard 3,8").unwrap();
    world.despawn(hens[0]).unwrap();
    assert_eq!((world.characters(), world.carriers()), (&[hens[2], hens[1]][..], &[van][..]));
    assert!(world.order(van, "wait 1s").is_err());
    let mut positions = Vec::new();
    world.carrier_positions(&mut positions);
    assert!(positions[0].distance(world.place_of(van).unwrap().position) < 0.01);
    world.pass("10s");
    world.positions(&mut positions);
    assert_eq!(
        (positions, world.value("A.coal")),
        (vec![[3.5, 8.5].into(), [2.5, 2.5].into()], 1.0)
    );
}

#[test]
fn carriers_pass_doors_load_from_cells_and_leave_exhaust() {
    let mut world = yard(
        "maps.cave.size = '9x3'
         doors = { name = 'gate', between = ['yard 20,0', 'cave 0,0'] }
         hotspots.seam = 'cave 8,1'
         layers = { ore = { map = 'cave', fill.seam = 10 }, fumes.map = 'yard' }
         kinds.cart = { carrier = true, speed = 5, bins.iron = 0, along = { every = '1s', then = 'self.fumes += 1' } }
         spawn = { name = 'F', kind = 'forge', at = 'yard 0,0' }
         [kinds.forge]
         bins = { iron = 0, orders = 3 }
         rules.dig = { every = '1s', then = 'self.orders -= 1', send = 'cart', to = 'seam', arrive = 'self.ore -= 4; self.iron += 4', returns = true }",
    );
    world.pass("30s");
    assert_eq!((world.value("F.iron"), world.total("ore").unwrap()), (8.0, 2.into()));
    assert!(
        world.layer("fumes").unwrap().amounts().take(21).filter(|&cell| cell > 0.into()).count()
            > 8
    );
}

#[test]
fn fetchers_book_the_stock_that_they_come_for() {
    let mut world = yard(&format!(
        "{VANS}kinds.home = {{ bins.coal = 0, rules.shop = {{ every = '1s', send = 'van', fetch.coal = 1, to = 'dump' }} }}
         spawn = [{{ kind = 'home', count = 9, at = 'yard 0,0' }}, {{ kind = 'dump', at = 'yard 30,0', bins.coal = 2 }}]"
    ));
    world.pass("30s");
    assert_eq!((world.work().carriers, world.count("home where target.coal > 0")), (2, 2));
}

fn roads(short: &str, long: bool) -> Table {
    let long = if long { ", ['west', 'north', 'east']" } else { "" };
    let paths: townsfolk::Value =
        format!("[{{ along = ['west', 'east'] {short} }} {long}]").parse().unwrap();
    Table::new()
        .set("points", Table::new().set("west", "1,1").set("east", "31,1").set("north", "16,11"))
        .set("paths", paths)
}

/// The tick by which ten loads have come, and whether any took the long way.
fn rush_hour(roads: Table) -> (u64, bool) {
    let toml = "kinds.van = { carrier = true, speed = 10, travels_on = 'roads', bins.coal = 0 }
        maps.yard.size = '40x10'
        kinds.dump.bins.coal = 0
        kinds.pit = { bins.coal = 10, rules.ship = { every = '2 ticks', send = 'van', carry.coal = 1, to = 'dump' } }
        spawn = [{ kind = 'pit', at = 'yard 0,0' }, { name = 'D', kind = 'dump', at = 'yard 32,2' }]";
    let mut world =
        World::builder().file("a.toml", toml).define("maps", "roads", roads).build().unwrap();
    let mut strayed = false;
    while world.value("D.coal") < 10.0 {
        world.pass("10 ticks");
        world.for_each_carrier(None, |van| strayed |= van.position.y > 5.0);
        assert!(world.tick() < 2000);
    }
    (world.tick(), strayed)
}

#[test]
fn congestion_slows_a_path_and_shifts_later_traffic() {
    let (free, jammed, spread) = (
        rush_hour(roads("", true)),
        rush_hour(roads(", capacity = 2", false)),
        rush_hour(roads(", capacity = 2", true)),
    );
    assert_eq!([free.1, jammed.1, spread.1], [false, false, true]);
    assert!(jammed.0 > 3 * free.0 && spread.0 < free.0 * 3 / 2, "{free:?} {jammed:?} {spread:?}");
}

#[test]
fn a_save_outlives_the_rule_that_sent_its_carriers() {
    let save = one_van("to = 'stove'", "").save();
    let pit = "kinds.pit.bins = { coal = 1, gold = 0 }\n";
    let mut world =
        yard(&[VANS, pit, &unit("P", "pit", "0,0"), &unit("A", "stove", "30,0")].concat());
    assert_eq!(
        world.restore(&save).unwrap(),
        ["rule `pit.ship` is gone, and its carriers with it"]
    );
    assert_eq!((world.carriers().len(), world.ledger()[0].lost), (0, 1.into()));
}

#[test]
fn a_busy_shop_keeps_its_place_in_the_line_for_supplies() {
    let mut world = yard(
        r#"
        kinds.van = { carrier = true, speed = 20, bins.bread = 0 }
        kinds.shop.bins = { bread = 1000, deliveries = 0 }
        kinds.home = { bins.bread = 0, rules.buy = { every = "1s", send = "van", fetch.bread = 1, to = "shop", within = 5 } }
        kinds.bakery = { bins.bread = 20, rules.ship = { every = "5s", send = "van", carry.bread = 1, to = "shop", arrive = "target.deliveries += 1" } }
        spawn = [
            { name = "Busy", kind = "shop", at = "yard 2,2" },
            { name = "Quiet", kind = "shop", at = "yard 38,2" },
            { kind = "home", at = "yard 4,2" },
            { kind = "bakery", at = "yard 20,2" },
        ]
        "#,
    );
    world.pass("120s");
    assert_eq!([world.value("Busy.deliveries"), world.value("Quiet.deliveries")], [10.0; 2]);
}

#[test]
fn a_carrier_does_not_take_a_new_unit_for_the_one_that_is_gone() {
    let mut world = yard(
        r#"
        kinds.van = { carrier = true, bins.bread = 0 }
        kinds.shop.bins.bread = 0
        kinds.shed.bins.bread = 0
        kinds.bakery = { bins.bread = 1, rules.ship = { every = "1s", send = "van", carry.bread = 1, to = "shop" } }
        spawn = [
            { name = "Shop", kind = "shop", at = "yard 30,2" },
            { name = "Bakery", kind = "bakery", at = "yard 2,2" },
        ]
        "#,
    );
    world.pass("4s");
    world.despawn(world.id("Shop")).unwrap();
    let shed = world.build("shed", world.place("yard 30,2").unwrap()).unwrap();
    world.pass("60s");
    assert_eq!((world.bin(shed, "bread").unwrap(), world.value("Bakery.bread")), (0.into(), 1.0));
}
