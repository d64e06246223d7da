//! A world that is saved and loaded all the time goes the way of one that never is.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use townsfolk::{Area, IVec2, Spawn, World};

use crate::*;

/// A world that runs straight, one that hops into a spare after each run, and that spare.
struct Twins([World; 3]);

impl Twins {
    fn of(name: &str) -> Self {
        Self([(); 3].map(|()| World::load(format!("../../worlds/{name}")).unwrap()))
    }

    fn both(&mut self, act: impl Fn(&mut World)) {
        self.0[..2].iter_mut().for_each(act);
        let [_, hopping, spare] = &mut self.0;
        assert_eq!(hopping.verify(spare), [""; 0]);
        self.0.swap(1, 2);
        assert_eq!(self.0[0].hash(), self.0[1].hash(), "at tick {}", self.0[0].tick());
    }
}

#[test]
fn the_samples_do_not_notice() {
    for (name, ticks) in [("adventurers", 1), ("skirmish", 3), ("tribes", 7)] {
        let mut twins = Twins::of(name);
        (0..400).for_each(|_| twins.both(|world| world.run(ticks, drop)));
    }
}

fn meddle(world: &mut World, (act, x, y): (u8, i32, i32)) {
    let pick = |ids: Vec<Id>| ids.get((x * 24 + y) as usize % ids.len().max(1)).copied();
    let (who, tribe) = (pick(world.characters().to_vec()), pick(world.tribes()));
    let cell = IVec2::new(x, y);
    let wall = Area::new(world.map("valley").unwrap(), cell, cell.with_y(23));
    _ = match (act, who, tribe) {
        (0, Some(who), _) => world.despawn(who),
        (1, ..) => pick(world.units()).map_or(Ok(()), |unit| world.despawn(unit)),
        (2, Some(who), tribe) => world.set_link(who, "tribe", tribe.filter(|_| y > 4)),
        (3, _, Some(tribe)) => {
            world.set_bin(tribe, ["food", "security", "population", "wood"][y as usize % 4], 0)
        }
        (4, Some(who), _) => world.order(who, format!("go to valley {x},{y}").as_str()).map(drop),
        (5, Some(who), _) => world.cancel_all(who),
        (6, ..) => world.set_tiles(wall, ["wall", "floor"][y as usize % 2]),
        (7, ..) => world.spawn(Spawn::new("raider", "Oakfolk")).map(drop),
        (8, ..) => world.jobs().get(y as usize % 4).map_or(Ok(()), |&job| world.cancel_job(job)),
        (9, Some(who), _) => world.drop_item(who, "axe", 1),
        _ => Ok(()),
    };
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: RngSeed::Fixed(8), max_shrink_iters: 0, ..Default::default() })]
    #[test]
    fn nor_does_the_valley_whatever_befalls_it(acts in vec(((0..10_u8, 1..55, 1..23), 0..400_u64), 40)) {
        let mut twins = Twins::of("tribes");
        for (act, ticks) in acts {
            twins.both(|world| meddle(world, act));
            twins.both(|world| world.run(ticks, drop));
            let world = &twins.0[0];
            for job in world.jobs().into_iter().filter_map(|job| world.job(job)) {
                prop_assert!(world.exists(job.target));
                prop_assert!(job.workers.iter().all(|&who| world.job_of(who).unwrap() == Some(job.id)));
            }
            for tribe in world.tribes().into_iter().filter(|_| ticks > 0) {
                let members = world.tribe(tribe).unwrap().members;
                prop_assert_eq!(world.bin(tribe, "members").unwrap().floor(), members.len() as i64);
                prop_assert!(!world.why(tribe).unwrap().notes.is_empty());
            }
        }
    }
}
