//! Each part of a step that threads share gives what one thread gives.

use townsfolk::{Vec2, What, World};
use townsfolk_tests::*;

/// What `play` gives on one thread, which it also gives on three.
fn on_any_threads<T: PartialEq>(toml: &str, play: impl Fn(&mut World) -> T) -> T {
    let [one, three] = [1, 3].map(|threads| {
        let mut world = world(toml);
        world.set_threads(threads);
        (play(&mut world), world.hash())
    });
    assert!(one == three);
    one.0
}

#[test]
fn a_crowd_sees_and_tells_the_same() {
    let toml = r#"
        maps.m.size = "90x90"
        kinds.k = { speed = 9, behaviour = "wander 9", beliefs = { every = "1ticks", gossips = "2ticks", memory = 8 } }
        spawn = { kind = "k", at = "m", count = 1600 }"#;
    let events = on_any_threads(toml, |world| world.play("12ticks"));
    assert!(events.iter().filter(|event| matches!(event.what, What::Told { .. })).count() > 100);
}

#[test]
fn a_wall_reroutes_the_same_walkers_and_only_those_whom_it_cuts() {
    let toml = r#"
        routes_per_step = 13000
        maps.m.size = "60x60"
        kinds = { near.behaviour = "go to m 59,59", far.behaviour = "go to m 59,58" }
        spawn = [
            { kind = "near", at = "m 0,0", count = 6500 },
            { kind = "far", at = "m 0,58", count = 6500 },
        ]"#;
    let rerouted = on_any_threads(toml, |world| {
        world.play("3ticks");
        let mut count = |area| {
            world.set_tiles(world.area(area).unwrap(), "wall").unwrap();
            let events = world.play("2ticks");
            events.iter().filter(|event| matches!(event.what, What::Rerouted)).count()
        };
        ["m 40,20", "m 30,30", "m 20,58"].map(&mut count)
    });
    assert_eq!(rerouted, [0, 6500, 6500]);
}

#[test]
fn a_multitude_is_drawn_the_same() {
    let toml = r#"
        maps.m.size = "600x600"
        kinds.k.speed = 1
        spawn = { kind = "k", at = "m", count = 270000 }"#;
    on_any_threads(toml, |world| {
        let mut positions = vec![Vec2::NAN];
        world.positions(&mut positions);
        for (&id, &position) in world.characters().iter().zip(&positions).step_by(997) {
            assert_eq!(world.body(id).unwrap().position, position);
        }
        positions
    });
}
