//! Maps, doors and objects that change while characters walk.

use townsfolk::{Event, Spawn, Table, What, World};
use townsfolk_tests::*;

const LANES: &str = r#"
maps.m.rows = """
....................
.##################.
....................
"""
maps.tunnel.size = "40x1"
doors = [{ between = ["m 0,1", "tunnel 0,0"] }, { between = ["m 19,1", "tunnel 39,0"], name = "far end" }]
kinds = { person.speed = 3, crate.solid = true }
spawn = [{ name = "Ada", kind = "person", at = "m 0,0" }, { name = "Bram", kind = "person", at = "m 0,2" }]
"#;

fn under_way() -> World {
    let mut world = world(LANES);
    world.order(world.id("Ada"), ["go to m 19,0", "say Ada"]).unwrap();
    world.order(world.id("Bram"), ["go to m 19,2", "say Bram"]).unwrap();
    world.play("2s");
    world
}

fn wall(world: &mut World, area: &str) {
    world.set_tiles(world.area(area).unwrap(), "wall").unwrap();
}

fn rerouted(world: &World, events: &[Event]) -> Vec<String> {
    events
        .iter()
        .filter(|e| e.what == What::Rerouted)
        .map(|e| world.label(e.who.unwrap()).to_string())
        .collect()
}

#[test]
fn only_those_whose_remaining_route_is_cut_look_for_another() {
    let mut world = under_way();
    wall(&mut world, "m 2,2");
    wall(&mut world, "m 10,0");
    let events = world.play("30s");
    assert_eq!(rerouted(&world, &events), ["Ada"], "Bram's wall is behind him");
    assert_eq!(entered(&world, &events), ["tunnel", "m"]);
    assert_eq!(said(&events)[0], (191, "Bram"));
    assert_eq!(said(&events)[1].1, "Ada");
}

#[test]
fn a_solid_unit_blocks_its_cells_wherever_it_is_put() {
    let mut world = under_way();
    let chest = world.spawn(Spawn::new("crate", "m 12,0").name("chest")).unwrap();
    let events = world.play("1s");
    assert_eq!(rerouted(&world, &events), ["Ada"]);
    world.teleport(chest, world.place("m 17,2").unwrap()).unwrap();
    let events = world.play("30s");
    assert!(rerouted(&world, &events).contains(&"Bram".into()));
    assert_eq!(said(&events).len(), 2);
    world.must("Bram", "go to chest");
    assert_eq!(world.at("Bram"), "m 18,2");
    world.despawn(chest).unwrap();
    world.must("Bram", "go to m 17,2");
}

#[test]
fn one_who_is_built_over_steps_aside_and_one_with_no_way_left_fails() {
    let mut world = under_way();
    wall(&mut world, "m 6,0");
    world.step();
    assert_ne!(world.at("Ada"), "m 6,0");
    wall(&mut world, "m 18,0");
    wall(&mut world, "m 19,1");
    world.step();
    let failure = world.why(world.id("Ada")).unwrap().last_failure.unwrap().failure;
    assert_eq!(failure.to_string(), "no way to m 19,0");
}

#[test]
fn a_cut_on_a_later_map_or_a_door_that_goes_is_seen_at_once() {
    let changes: [fn(&mut World); 3] = [
        |world| wall(world, "tunnel 20,0"),
        |world| world.remove_door("far end").unwrap(),
        |world| world.remove_map("tunnel").unwrap(),
    ];
    for change in changes {
        let mut world = under_way();
        wall(&mut world, "m 18,0 to 18,2");
        world.play("3 ticks");
        change(&mut world);
        let events = world.step();
        assert_eq!(rerouted(&world, &events).len(), 2);
        assert!(world.why(world.id("Ada")).unwrap().orders.is_empty());
    }
}

#[test]
fn maps_and_doors_come_and_go_and_survive_a_save() {
    let mut world = world(LANES);
    let door = |to: &str| Table::new().set("name", "hatch").set("between", ["m 3,0", to]);
    world.set_map("attic", Table::new().set("rows", "..#.")).unwrap();
    world.set_door(door("attic 0,0")).unwrap();
    assert_eq!(world.cannot("Ada", "go to attic 3,0"), "no way to attic 3,0");
    world.set_door(door("attic 3,0")).unwrap();
    world.must("Ada", "go to attic 3,0");
    assert_eq!(world.remove_map("attic").unwrap_err().to_string(), "Ada is still on `attic`");
    world.set_map("attic", Table::new().set("size", "6x2")).unwrap();
    wall(&mut world, "attic 1,0");
    world.order(world.id("Ada"), ["go to attic 0,0", "close hatch"]).unwrap();
    world.play("10 ticks");

    let mut copy = townsfolk_tests::world(LANES);
    assert_eq!(copy.restore(&world.save()), Ok(vec![]));
    assert_eq!((copy.play("9s"), copy.hash()), (world.play("9s"), world.hash()));
    assert_eq!(copy.cannot("Ada", "go to m"), "hatch is closed");

    copy.teleport(copy.id("Ada"), copy.place("m 0,0").unwrap()).unwrap();
    copy.remove_map("attic").unwrap();
    assert!(copy.map("attic").is_err() && copy.find("hatch").is_err());
    assert_eq!(copy.doors().len(), 4);
}
