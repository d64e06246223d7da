//! What is done with a world once an input has made or changed it.

use std::{cell::RefCell, collections::BTreeMap};

use townsfolk::{Snapshot, World, WorldBuilder};

use crate::samples;

thread_local! {
    static BUILT: RefCell<BTreeMap<usize, (World, World, Snapshot, u64)>> = RefCell::default();
}

/// Lends a sample world a few seconds after its start, and a spare of it. Whatever is done to
/// it, rewinding must bring it back.
pub fn with_world<T>(sample: usize, test: impl FnOnce(&mut World, &mut World) -> T) -> T {
    BUILT.with_borrow_mut(|built| {
        let (world, spare, start, hash) = built.entry(sample).or_insert_with(|| {
            let [mut world, spare] = [(); 2].map(|()| samples()[sample].builder().build().unwrap());
            world.set_threads(1);
            world.run(100, drop);
            let (start, hash) = (world.snapshot(), world.hash());
            (world, spare, start, hash)
        });
        let result = test(world, spare);
        world.rewind(start).unwrap();
        assert!(world.hash() == *hash, "rewinding gave another world");
        result
    })
}

/// Asks what a game asks for a frame, and why things are as they are.
pub fn look(world: &World) {
    world.positions(&mut Vec::new());
    world.maps().into_iter().take(4).for_each(|map| drop(world.bodies(map)));
    for &id in world.characters().iter().take(8) {
        _ = world.why(id).map(|why| why.to_string());
        _ = (world.goals(id), world.beliefs(id), world.route_ahead(id), world.interactions(id));
    }
    for id in world.units().into_iter().take(4) {
        _ = (world.rules(Some(id)), world.bins_of(id), world.tribe(id));
    }
    _ = (world.scripts(), world.prompts(), world.ledger(), world.time());
}

/// Runs a world for some ticks. It must then be consistent, and its save must load.
pub fn exercise(world: &mut World, spare: &mut World, ticks: u64) {
    world.run(ticks, drop);
    look(world);
    assert_eq!(world.verify(spare), [""; 0]);
}

/// A definition must give errors that can be printed, or else a world that runs and can be saved.
pub fn exercise_built(builder: &WorldBuilder) {
    match builder.build() {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(mut world) => {
            world.warnings().iter().for_each(|warning| drop(warning.to_string()));
            world.set_threads(1);
            // A crowd is slow, and reaches no more code than a few do.
            world.run(if world.characters().len() < 200 { 90 } else { 1 }, drop);
            look(&world);
            let save = world.save();
            assert_eq!(world.restore(&save), Ok(vec![]));
            assert!(world.save() == save, "{:?}", townsfolk::differences(&save, &world.save(), 3));
        }
    }
}
