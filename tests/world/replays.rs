//! Recording, replaying, and finding what differs.

use townsfolk::{Replay, ReplayError, SaveError, Spawn, Table, Vec2, World, differences};
use townsfolk_tests::*;

/// A run that uses the methods themselves, not `apply`.
fn recorded(hash_every: u64) -> (World, Replay) {
    let mut world = sample("town");
    world.skip("1h").unwrap();
    world.start_recording(hash_every);
    let [ada, bram, pip] = ["Ada", "Bram", "Pip"].map(|name| world.id(name));
    let newcomer = world.spawn(Spawn::new("villager", "green")).unwrap();
    let order = world.order(ada, "go to inn").unwrap();
    world.set_goal(bram, "self.gold > 7", 3).unwrap();
    world.play("2s");
    world.cancel(ada, order).unwrap();
    world.steer(pip, Vec2::new(0.3, -0.7)).unwrap();
    world.set_bin(newcomer, "gold", 9).unwrap();
    world.set_global("loaves_sold", 2).unwrap();
    world
        .set_door(
            Table::new()
                .set("name", "hatch")
                .set("between", ["square 1,1", "loft 1,2"])
                .set("open", false),
        )
        .unwrap();
    assert!(world.despawn(world.id("hatch")).is_err());
    world.skip("3s").unwrap();
    world.tell(bram, "counter.bread = 0", Some(pip)).unwrap();
    world.set_tiles(world.area("square 10,5").unwrap(), "wall").unwrap();
    world.set_map("den", Table::new().set("size", "2x2")).unwrap();
    world.teleport(newcomer, world.place("den 0,0").unwrap()).unwrap();
    world.prepare_routes();
    world.advance(0.5);
    world.despawn(newcomer).unwrap();
    let replay = world.stop_recording().unwrap();
    (world, Replay::from_bytes(&replay.to_bytes()).unwrap())
}

#[test]
fn a_replay_reproduces_the_run() {
    let ((world, replay), mut other) = (recorded(10), sample("town"));
    assert_eq!(other.replay(&replay), Ok(14));
    assert_eq!((other.tick(), other.hash()), (world.tick(), world.hash()));
}

#[test]
fn a_replay_names_the_first_tick_that_differs() {
    let build = |limit: i32| {
        let builder = World::builder().file(
            "world.toml",
            r#"maps.m.size = "2x2"
            kinds.k = { bins.n = 0, behaviour = ["wait 1s", "apply self.n += step(self.n)"] }
            spawn = [{ kind = "k", at = "m" }]"#,
        );
        builder
            .function("step", 1, move |n| Some(if n[0] < limit.into() { 1 } else { 2 }.into()))
            .build()
            .unwrap()
    };
    let mut world = build(9);
    world.start_recording(1);
    world.skip("8s").unwrap();
    let fault = build(3).replay(&world.stop_recording().unwrap()).unwrap_err();
    assert!(matches!(fault, ReplayError::Diverged { tick: 121, .. }), "{fault}");
}

#[test]
fn a_damaged_replay_is_refused() {
    let (world, replay) = recorded(1000);
    let bytes = replay.to_bytes();
    assert_eq!(Replay::from_bytes(&bytes[..bytes.len() - 1]), Err(SaveError::Damaged));
    assert_eq!(Replay::from_bytes(&world.save()), Err(SaveError::NotAReplay));
}

#[test]
fn the_differences_of_two_saves_are_named() {
    let mut world = sample("town");
    let before = world.save();
    assert_eq!(differences(&before, &before, 9), Ok(vec![]));
    world.set_bin(world.id("Ada"), "gold", 5).unwrap();
    world.set_link(world.id("Pip"), "bed", Some(world.id("well"))).unwrap();
    let lines = differences(&before, &world.save(), 9).unwrap();
    assert_eq!(lines[0], "Ada.gold: 6 and 5");
    assert!(lines[1].starts_with("Pip.bed: ") && lines[1].ends_with(" and well"), "{lines:?}");
    world.step();
    assert_eq!(differences(&before, &world.save(), 1).unwrap(), ["world.tick: 0 and 1"]);
}
