//! Going back to a snapshot.

use townsfolk::{SaveError, Spawn, World};
use townsfolk_tests::*;

#[test]
fn every_sample_goes_on_from_a_snapshot_as_it_did() {
    for name in &samples() {
        let (mut world, mut spare) = (sample(name), sample(name));
        for _ in 0..3 {
            let early = world.snapshot();
            let of_steps = |world: &mut World| {
                let mut events = world.play("12s");
                events.retain(|event| event.tick > early.tick());
                (events, world.hash())
            };
            let first = of_steps(&mut world);
            let late = world.snapshot();
            for &id in &world.characters().to_vec()[..world.characters().len() / 2] {
                world.despawn(id).unwrap();
            }
            world.rewind(&early).unwrap();
            assert_eq!(world.verify(&mut spare), [""; 0], "{name}");
            assert!(of_steps(&mut world) == first, "{name}");
            world.rewind(&early).unwrap();
            world.rewind(&late).unwrap();
            assert_eq!(world.hash(), first.1, "{name}");
        }
    }
}

#[test]
fn walls_names_and_orders_are_taken_back() {
    let mut world = world(
        r#"maps.lane.size = "9x1"
        kinds.k.speed = 9
        spawn = [{ name = "Ada", kind = "k", at = "lane 0,0" }]"#,
    );
    let ada = world.id("Ada");
    world.order(ada, "go to lane 8,0").unwrap();
    let snapshot = world.snapshot();
    world.set_tiles(world.area("lane 4,0").unwrap(), "wall").unwrap();
    world.spawn(Spawn::new("k", "lane 1,0").name("Pip")).unwrap();
    world.skip("2s").unwrap();
    world.order(ada, "follow Pip").unwrap();
    assert_eq!(world.at("Ada"), "lane 0,0");
    world.rewind(&snapshot).unwrap();
    world.skip("2s").unwrap();
    assert_eq!(world.at("Ada"), "lane 8,0");
    assert!(world.find("Pip").is_err());
    assert!(world.order(ada, "follow Pip").is_err());
}

#[test]
fn a_snapshot_of_another_world_or_from_before_a_reload_is_refused() {
    let builder = World::builder().folder(sample_path("town"));
    let (mut world, other) = (builder.build().unwrap(), sample("town"));
    let snapshot = world.snapshot();
    assert!(matches!(world.rewind(&other.snapshot()), Err(SaveError::Mismatch(_))));
    world.restore(&other.save()).unwrap();
    assert_eq!(world.rewind(&snapshot), Ok(()));
    world.reload(&builder).unwrap();
    assert!(matches!(world.rewind(&snapshot), Err(SaveError::Mismatch(_))));
}
