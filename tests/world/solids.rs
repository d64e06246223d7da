//! Bodies that keep their cells to themselves, and crowds that stand apart.

use std::collections::BTreeSet;

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{Spawn, What, World};
use townsfolk_tests::*;

fn cells(world: &World) -> BTreeSet<(usize, [i32; 2])> {
    let mut cells = BTreeSet::new();
    world.for_each_body(None, |body| {
        _ = cells.insert((body.map.index(), body.position.floor().as_ivec2().into()))
    });
    cells
}

/// Steps until nobody has an order, and holds everyone to a cell of their own meanwhile.
fn settle(world: &mut World) {
    for _ in 0..6000 {
        world.step();
        assert_eq!(cells(world).len(), world.characters().len(), "tick {}", world.tick());
        if world.characters().iter().all(|&id| world.why(id).unwrap().orders.is_empty()) {
            return;
        }
    }
    let whys: Vec<_> = world
        .characters()
        .iter()
        .map(|&id| (world.place_of(id), world.why(id).unwrap().to_string()))
        .collect();
    panic!("jammed: {whys:#?}");
}

#[test]
fn two_who_meet_in_a_corridor_get_past_each_other() {
    for (rows, width) in [(".........", 9), ("........", 8), (".........\n.........", 9)] {
        let mut world =
            world(&format!("maps.m.rows = '''{rows}'''\nkinds.k = {{ speed = 3, solid = true }}"));
        let ends = ["m 0,0".to_owned(), format!("m {},0", width - 1)];
        for (name, from, to) in [("A", &ends[0], &ends[1]), ("B", &ends[1], &ends[0])] {
            let id = world.spawn(Spawn::new("k", from).name(name)).unwrap();
            world.order(id, format!("go to {to}")).unwrap();
        }
        settle(&mut world);
        assert_eq!([world.at("B"), world.at("A")], ends);
        assert!(world.tick() < 150, "{}", world.tick());
    }
}

#[test]
fn one_who_stands_in_the_way_is_walked_round_or_squeezed_past() {
    for (rows, left_at) in [("......\n......", "m 3,0"), ("......", "m 2,0")] {
        let mut world = world(&format!(
            "maps.m.rows = '''{rows}'''\nkinds.k = {{ speed = 3, solid = true }}\n\
             spawn = [{{ name = 'A', kind = 'k', at = 'm 0,0' }}, {{ name = 'B', kind = 'k', at = 'm 3,0' }}]"
        ));
        world.order(world.id("A"), "go to m 5,0").unwrap();
        settle(&mut world);
        assert_eq!([world.at("A"), world.at("B")], ["m 5,0", left_at]);
    }
}

#[test]
fn several_who_go_to_one_place_stand_apart() {
    for (solid, goal) in [(false, "pen"), (true, "pen"), (true, "m 9,9")] {
        let mut world = world(&format!(
            "maps.m.size = '20x20'\nhotspots.pen = 'm 8,8 to 10,10'\nkinds.k = {{ speed = 3, solid = {solid} }}\n\
             spawn = {{ kind = 'k', count = 9, at = 'm 0,0 to 5,19' }}"
        ));
        world
            .characters()
            .to_vec()
            .iter()
            .for_each(|&id| _ = world.order(id, format!("go to {goal}")).unwrap());
        let (middle, mut gaps) = (world.place("m 9,9").unwrap().position, Vec::new());
        for _ in 0..900 {
            let arrivals = world.step().into_iter().filter(|event| event.what == What::Arrived);
            gaps.extend(
                arrivals
                    .map(|event| world.body(event.who.unwrap()).unwrap().position.distance(middle)),
            );
        }
        assert_eq!((cells(&world).len(), gaps.len()), (9, 9), "{solid} {goal}");
        let near = if goal == "pen" { 1.5 } else { 2.3 };
        assert!(gaps.iter().all(|&gap| gap < near), "{solid} {goal} {gaps:?}");
    }
}

#[test]
fn a_wide_body_that_cannot_get_round_gives_up() {
    let mut world = world(
        "maps.m.size = '9x2'\nprofiles.wide.size = 2\nkinds.k = { speed = 6, solid = true }\n\
         spawn = [{ name = 'A', kind = 'k', at = 'm 0,0', profile = 'wide' }, { name = 'B', kind = 'k', at = 'm 4,1' }]",
    );
    assert_eq!(world.cannot("A", "go to m 7,0"), "stuck on the way to m 7,0");
    assert_eq!(world.at("A"), "m 2,0");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_crowd_crosses_corridors_and_doors_without_sharing_a_cell(seed: u64, count in 2..14u32, capacity in 0..3) {
        let capacity = if capacity > 0 { format!(", capacity = {capacity}") } else { String::new() };
        let toml = format!(r#"
            maps.a.rows = """
            ....######....
            ..............
            ....######....
            ....######.#.."""
            maps.b.size = "5x4"
            doors = {{ between = ["a 13,3", "b 0,0"]{capacity} }}
            hotspots = {{ west = "a 0,0 to 3,3", room = "b 0,0 to 4,3" }}
            kinds = {{ slow = {{ speed = 2, solid = true }}, fast = {{ speed = 4.7, solid = true }} }}
            spawn = [{{ kind = "slow", at = "west", count = {0} }}, {{ kind = "fast", at = "room", count = {0} }}]"#, count / 2);
        let mut world = World::builder().file("w.toml", toml).seed(seed).build().unwrap();
        for id in world.characters().to_vec() {
            let trip = if world.kind(id).unwrap() == "slow" { ["go to room", "go to west"] } else { ["go to west", "go to room"] };
            world.order(id, trip).unwrap();
        }
        settle(&mut world);
        for &id in world.characters() {
            prop_assert_eq!(world.why(id).unwrap().last_failure, None);
        }
    }
}

#[test]
fn those_who_move_to_a_map_do_not_pile_up_in_its_door() {
    let mut world = world(
        "maps = { a.size = '3x1', b.size = '3x3' }\ndoors = { between = ['a 2,0', 'b 0,0'] }\n\
         kinds.k.behaviour = ['move to b', 'wait 1d']\nspawn = { kind = 'k', at = 'a', count = 8 }",
    );
    world.play("9s");
    assert_eq!((cells(&world).len(), world.bodies(world.map("b").unwrap()).len()), (8, 8));
}

#[test]
fn a_file_of_solid_bodies_gathers_round_its_goal() {
    let mut world = world(
        "maps.m.size = '30x9'\nkinds.k = { solid = true, behaviour = ['go to m 25,4', 'wait 1d'] }",
    );
    (0..12).for_each(|x| _ = world.spawn(Spawn::new("k", &format!("m {x},4"))).unwrap());
    world.play("60s");
    assert_eq!(
        world.find_within(world.place("m 25,4").unwrap(), 2.3, &Default::default()).len(),
        12
    );
}
