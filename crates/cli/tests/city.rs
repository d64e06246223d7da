//! What the benchmark relies on, in a small city.

use townsfolk::{What, World};
use townsfolk_gen::City;

fn city(characters: u32, threads: usize) -> World {
    let files = City::new(characters).seed(3).buildings(100).files().unwrap();
    let builder = files.into_iter().fold(World::builder(), |b, file| b.file(&file.path, file.text));
    let mut world = builder.build().unwrap();
    world.set_threads(threads);
    world
}

#[test]
fn the_hash_is_the_same_at_any_number_of_threads() {
    let [one, two, eight] = [1, 2, 8].map(|threads| {
        let mut world = city(2000, threads);
        // Only a rush gives a step enough routes to share out.
        for id in world.characters().to_vec() {
            world.order(id, "go to random shop").unwrap();
        }
        world.skip("200s").unwrap();
        assert_eq!(world.work().parallel_steps > 0, threads > 1);
        world.hash()
    });
    assert_eq!([one, one], [two, eight]);
}

#[test]
fn a_steady_step_allocates_nothing() {
    let (mut world, mut positions, mut trips) = (city(2000, 1), Vec::new(), 0);
    let mut step = || {
        trips += world.step().iter().filter(|event| matches!(event.what, What::Arrived)).count();
        world.positions(&mut positions);
    };
    (0..36_000).for_each(|_| step());
    let heap = allocation_counter::measure(|| (0..1800).for_each(|_| step()));
    assert_eq!(heap.count_total, 0);
    assert!(trips > 10_000, "{trips}");
}
