//! Every sample world under random commands, reloads and saves, with the consistency check on.

use townsfolk::{Area, IVec2, Id, Spawn, Table, World, WorldBuilder};
use townsfolk_tests::*;

/// A small seeded generator.
struct Draws(u64);

impl Draws {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound.max(1)
    }

    fn pick(&mut self, ids: &[Id]) -> Option<Id> {
        ids.get(self.below(ids.len())).copied()
    }
}

/// A command may be refused, which is a thing to survive too.
fn upset(world: &mut World, draws: &mut Draws) -> Option<()> {
    let things = [world.characters(), &world.units(), world.carriers()].concat();
    let (thing, other) = (draws.pick(&things)?, draws.pick(&things)?);
    let place = world.place_of(other).ok()?;
    let (at, cell) = (world.describe(place).ok()?, place.cell());
    match draws.below(9) {
        0 | 1 => _ = world.spawn(Spawn::new(world.kind(thing).ok()?, &at)),
        2 => _ = world.despawn(thing),
        3 => _ = world.set_tiles(Area::new(place.map, cell - IVec2::ONE, cell + IVec2::X), "wall"),
        4 => {
            _ = world.set_tiles(Area::new(place.map, cell - IVec2::ONE, cell + IVec2::ONE), "floor")
        }
        5 => {
            let doors = world.doors();
            let door = world.describe(doors.get(draws.below(doors.len()))?.from).ok()?;
            _ = world.remove_door(&door);
        }
        6 => _ = world.teleport(thing, place),
        7 => _ = world.order(thing, townsfolk::Order::new("go to target").target(other)),
        _ => world.prepare_routes(),
    }
    Some(())
}

#[test]
fn the_check_stays_clean() {
    let seeds = std::env::var("CHAOS_CASES").map_or(1, |cases| cases.parse().unwrap());
    for (name, seed) in samples().iter().flat_map(|name| (0..seeds).map(move |seed| (name, seed))) {
        let plain = World::builder().folder(sample_path(name)).seed(seed);
        let edited = plain.clone().define("maps", "annex", Table::new().set("size", "3x3")).define(
            "kinds",
            "statue",
            Table::new(),
        );
        let versions: [&WorldBuilder; 2] = [&plain, &edited];
        let (mut world, mut spare) = (plain.build().unwrap(), plain.build().unwrap());
        let (mut draws, mut version) = (Draws(seed), 0);
        for round in 0..80 {
            upset(&mut world, &mut draws);
            if round % 20 == 19 {
                version = 1 - version;
                world.reload(versions[version]).unwrap();
                spare = versions[version].build().unwrap();
            }
            assert_eq!(world.verify(&mut spare), [""; 0], "{name}, seed {seed}, round {round}");
            let ticks = draws.below(90) as u64;
            [&mut world, &mut spare].into_iter().for_each(|world| world.run(ticks, |_| {}));
            let differences = townsfolk::differences(&world.save(), &spare.save(), 5).unwrap();
            assert_eq!(differences, [""; 0], "{name}, seed {seed}, round {round}");
        }
    }
}
