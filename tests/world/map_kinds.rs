//! Side views, waypoint networks and open ground.

use townsfolk::{Event, Move, Table, Vec2, What, World};
use townsfolk_tests::*;

const LEDGES: &str = r#"
maps.m = { view = "side", rows = """
............
............
..........##
..........##
..........##
####..######
####..######
""" }
profiles = { hopper = { jump = 1, reach = 3 }, boots = { jump = 3, reach = 4 } }
kinds = { hero = { speed = 4, profile = "hopper" }, crate.solid = true }
spawn = { name = "Ada", kind = "hero", at = "m 0,0" }
"#;

fn moves(events: &[Event]) -> Vec<(Move, Vec2, Vec2)> {
    let read = |e: &Event| {
        if let What::Move { kind, from, to, .. } = e.what { Some((kind, from, to)) } else { None }
    };
    events.iter().filter_map(read).collect()
}

#[test]
fn a_jump_is_told_to_the_host_and_drawn_as_its_arc() {
    let mut world = world(LEDGES);
    let (ada, map) = (world.id("Ada"), world.map("m").unwrap());
    assert_eq!(world.at("Ada"), "m 0,4", "she is put on the floor");
    world.order(ada, "go to m 8,4").unwrap();
    let (mut events, mut highest, mut positions) = (Vec::new(), f32::MAX, Vec::new());
    for _ in 0..300 {
        events.extend(world.advance(0.01));
        let position = world.body(ada).unwrap().position;
        world.positions(&mut positions);
        assert_eq!(positions, [position]);
        assert_ne!(world.tile(map, position.floor().as_ivec2()), Some("wall"));
        highest = highest.min(position.y);
    }
    assert_eq!(moves(&events), [(Move::Jump, Vec2::new(3.5, 4.5), Vec2::new(6.5, 4.5))]);
    assert!(highest < 4.3 && world.at("Ada") == "m 8,4");
}

#[test]
fn a_power_up_or_a_crate_opens_the_way_up() {
    let mut world = world(LEDGES);
    assert_eq!(world.cannot("Ada", "go to m 11,1"), "no way to m 11,1");
    world.order(world.id("Ada"), "go to m 11,1 when possible").unwrap();
    world.play("2s");
    world.set_body(world.id("Ada"), Table::new().set("profile", "boots")).unwrap();
    world.play("9s");
    assert_eq!(world.at("Ada"), "m 11,1");

    let mut world = townsfolk_tests::world(LEDGES);
    let steps = ["m 8,4", "m 9,3 to 9,4"]
        .map(|at| world.spawn(townsfolk::Spawn::new("crate", at)).unwrap());
    world.must("Ada", "go to m 11,1");
    world.must("Ada", "go to m 9,2");
    world.despawn(steps[1]).unwrap();
    assert_eq!(moves(&world.play("2s"))[0].0, Move::Drop, "what she stood on is gone");
    assert_eq!(world.at("Ada"), "m 9,4");
}

#[test]
fn one_who_is_interrupted_in_the_air_lands_first() {
    let mut world = world(LEDGES);
    let ada = world.id("Ada");
    world.order(ada, "go to m 8,4").unwrap();
    while moves(&world.step()).is_empty() {}
    world.play("5 ticks");
    world.cancel_all(ada).unwrap();
    world.play("2s");
    assert_eq!(world.at("Ada"), "m 6,4");
}

/// The points of the countryside's roads that a route passes.
fn stops(world: &World, name: &str, to: &str) -> String {
    let route = world.route(world.id(name), world.place(to).unwrap()).unwrap();
    let name = |place| world.hotspots().into_iter().find(|&id| world.place_of(id) == Ok(place));
    route
        .places
        .into_iter()
        .map(|place| world.label(name(place).unwrap()))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn paths_have_owners_directions_and_tags() {
    let mut world = sample("countryside");
    for name in ["Smith", "Shepherd", "Dog"] {
        world.set_routine(world.id(name), None).unwrap();
        world.teleport(world.id(name), world.place("forge").unwrap()).unwrap();
    }
    assert_eq!(stops(&world, "Smith", "smith's house"), "smith's house");
    assert_eq!(stops(&world, "Dog", "smith's house"), "plaza chapel smith's house");
    assert_eq!(stops(&world, "Dog", "crossing"), "plaza marsh crossing");
    assert_eq!(stops(&world, "Shepherd", "crossing"), "plaza tavern crossing");
    world.must("Dog", "go to nearest rest");
    assert_eq!(stops(&world, "Dog", "tavern"), "tavern");
    world.must("Dog", "go to tavern");
    assert_eq!(stops(&world, "Dog", "chapel"), "plaza chapel");
}

#[test]
fn a_walker_turns_round_in_the_middle_of_a_path() {
    let mut world = world(
        "maps.n = { points = { a = '0,0', b = '30,7' }, paths = [['a', 'b']] }\nkinds.k.speed = 3\nspawn = { name = 'W', kind = 'k', at = 'a' }",
    );
    world.must("W", step("{ do = 'go to b', for = '47 ticks' }"));
    let start = world.tick();
    world.must("W", "go to a");
    assert!((47..=49).contains(&(world.tick() - start)));
}

#[test]
fn open_ground_has_exact_and_negative_coordinates() {
    let mut world = world(
        "maps.g.ground = 'endless'\nkinds.k.speed = 5\nspawn = { name = 'A', kind = 'k', at = 'g -1.5,-2' }",
    );
    world.must("A", "go to -31.5,38");
    assert_eq!((world.tick() - 1, world.work().legs), (300, 1));
    assert_eq!(world.body(world.id("A")).unwrap().position, Vec2::new(-31.5, 38.0));
}

#[test]
fn a_goal_in_the_air_means_the_floor_below_it() {
    let mut world = world(LEDGES);
    for (goal, end) in [("m 2,0", "m 2,4"), ("m 0,3", "m 0,4")] {
        world.must("Ada", format!("go to {goal}"));
        assert_eq!(world.at("Ada"), end);
    }
}

#[test]
fn painted_tiles_open_walls_as_well_as_build_them() {
    let world = world(
        r#"
        maps = { opened.rows = ".#.", built.rows = "..." }
        tiles = { "opened 1,0" = "floor", "built 1,0" = "wall" }
        "#,
    );
    let middle = |map| world.tile(world.map(map).unwrap(), (1, 0).into());
    assert_eq!([middle("opened"), middle("built")], [Some("floor"), Some("wall")]);
}
