//! Random rule sets, with units destroyed and roads cut while carriers are under way.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{RngSeed, TestRunner},
};
use townsfolk::{Amount, Area, IVec2, Place, Spawn, World};

use crate::Look;

const KINDS: [&str; 3] = ["a", "b", "c"];
const BINS: [&str; 3] = ["x", "y", "z"];
const MOST: [i32; 3] = [6, 9, 40];

fn effects(holders: &'static [&str]) -> impl Strategy<Value = String> {
    let amounts = select(&["1", "2", "0.333333", "self.x / 3", "random(0, 3)"][..]);
    let effect = (
        select(holders),
        select(&["x", "y", "z", "soil"][..]),
        select(&["+=", "+=", "-="][..]),
        amounts,
    );
    let effect = effect.prop_map(|(who, bin, how, by)| format!("{who}.{bin} {how} {by}"));
    prop::collection::vec(effect, 1..4).prop_map(|effects| effects.join("; "))
}

fn rule() -> impl Strategy<Value = String> {
    let (kind, bin) = (|| select(&KINDS[..]), || select(&BINS[..]));
    let pick = || select(&["fair", "nearest", "random", "each"][..]);
    let extra = select(
        &[
            "",
            "returns = true,",
            "stay = '1s',",
            "fetch.y = 1,",
            "fetch.x = 2, stay = '2s',",
            "fallback = 'c',",
        ][..],
    );
    let body = prop_oneof![
        3 => (effects(&["self"]), 0..3).prop_map(|(then, r)| format!("then = '{then}', radius = {r}, times = [1, 3]")),
        1 => (effects(&["self", "target"]), kind(), pick())
            .prop_map(|(then, with, pick)| format!("then = '{then}', with = '{with}', pick = '{pick}', within = 9, radius = 1")),
        4 => (kind(), kind(), bin(), 1..3, extra, select(&["van", "drop"][..]), prop::option::weighted(0.3, effects(&["self", "target"])))
            .prop_map(|(to, or, bin, n, extra, van, arrive)| {
                let arrive = arrive.map(|then| format!("arrive = '{then}',")).unwrap_or_default();
                format!("{extra} {arrive} send = '{van}', to = ['{to}', '{or}'], carry.{bin} = {n}, times = [1, 2]")
            }),
        1 => (select(&["create", "become"][..]), kind()).prop_map(|(act, kind)| format!("when = 'chance(0.02)', {act} = '{kind}'")),
        1 => Just("when = 'chance(0.01)', destroy = 'self'".to_owned()),
    ];
    (select(&["7 ticks", "1s", "2s"][..]), body)
        .prop_map(|(every, body)| format!("{{ every = '{every}', {body} }}"))
}

fn toml(seed: u64, rules: &[Vec<String>]) -> String {
    let mut text = format!(
        "seed = {seed}
         resources = ['x', 'y', 'z', 'soil']
         maps.m.size = '24x16'
         maps.pipes.points = {{ p = '4,4', q = '20,4', r = '20,12', s = '4,12' }}
         maps.pipes.paths = [{{ along = ['p', 'q', 'r', 's', 'p'], capacity = 2 }}]
         layers.soil = {{ map = 'm', start = 1, max = 3, every = '1s', diffuse = 0.4, wind = [0.1, -0.2] }}
         zones.all = {{ at = 'm', rules.fill = {{ every = '3s', cells = 1, create = 'a' }} }}
         kinds.hen.behaviour = 'wander 3'
         kinds.drop = {{ extends = 'van', travels_on = 'pipes', reach = 6 }}
         [kinds.van]
         carrier = true
         speed = 6
         bins = {{ x = {{ max = 6 }}, y = {{ max = 9 }}, z = {{ max = 40 }} }}
         along = {{ every = '1s', then = 'self.z -= 0.1; self.soil += 0.1' }}\n"
    );
    for (index, (kind, rules)) in KINDS.iter().zip(rules).enumerate() {
        text += &format!(
            "[kinds.{kind}]\nsolid = {}\nbins = {{ x = {{ start = 3, max = 6 }}, y = {{ start = 4, max = 9, clamp = true }}, z = {{ start = 20, max = 40 }} }}\n",
            index == 2
        );
        (0..).zip(rules).for_each(|(n, rule)| text += &format!("rules.r{n} = {rule}\n"));
        for n in 0..6 {
            text += &format!(
                "[[spawn]]\nkind = '{kind}'\nat = 'm {},{}'\ncount = {}\n",
                1 + n * 4,
                2 + index * 5,
                if index == 0 { 20 } else { 1 }
            );
        }
    }
    text
}

fn meddle(world: &mut World, (what, x, y): (u8, i32, i32)) {
    let map = world.map("m").unwrap();
    let (place, column) = (
        Place::new(map, [x as f32, y as f32].into()),
        Area::new(map, IVec2::new(x, 0), IVec2::new(x, 15)),
    );
    let one_of = |ids: &[townsfolk::Id]| ids.get((x * 16 + y) as usize % ids.len().max(1)).copied();
    // A command may be refused, as where there is a wall; the world must be sound either way.
    match what {
        0 => world.set_tiles(column, "wall").unwrap(),
        1 => world.set_tiles(Area::new(map, IVec2::new(0, y), IVec2::new(23, y)), "floor").unwrap(),
        2 | 3 => one_of(&world.units()).into_iter().for_each(|unit| world.despawn(unit).unwrap()),
        4 => one_of(world.carriers()).into_iter().for_each(|van| world.despawn(van).unwrap()),
        5 => _ = world.build("c", place),
        6 => _ = world.spawn(Spawn::new("hen", "m")),
        7 => one_of(world.characters()).into_iter().for_each(|hen| world.despawn(hen).unwrap()),
        _ => one_of(&world.units()).into_iter().for_each(|unit| _ = world.teleport(unit, place)),
    }
}

fn assert_in_range(world: &World) {
    for id in world.find_all(&Default::default()) {
        for (amount, most) in
            BINS.iter().zip(MOST).filter_map(|(bin, most)| Some((world.bin(id, bin).ok()?, most)))
        {
            assert!((Amount::ZERO..=most.into()).contains(&amount));
        }
    }
    assert!(
        world
            .layer("soil")
            .unwrap()
            .amounts()
            .all(|cell| (Amount::ZERO..=3.into()).contains(&cell))
    );
}

#[test]
fn every_resource_balances_with_one_hash_at_any_thread_count_and_across_saves() {
    let config = ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Default::default()
    };
    let rules = prop::collection::vec(prop::collection::vec(rule(), 1..5), 3);
    let meddling = prop::collection::vec((0..9u8, 0..24, 0..16), 20);
    let (in_flight, parallel) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let check = |(seed, rules, meddling): (u32, Vec<Vec<String>>, Vec<_>)| {
        let hashes = [1, 2, 8].map(|threads| {
            let mut world = World::from_toml(&toml(seed.into(), &rules)).unwrap();
            world.set_threads(threads);
            for &change in &meddling {
                world.run(19, |_| {});
                in_flight.set(in_flight.get() + world.carriers().len());
                meddle(&mut world, change);
                if threads == 2 {
                    world.restore(&world.save()).unwrap();
                }
                world.assert_balanced();
                assert_in_range(&world);
            }
            parallel.set(parallel.get() + world.work().parallel_steps);
            world.hash()
        });
        prop_assert_eq!(hashes, [hashes[0]; 3]);
        Ok(())
    };
    TestRunner::new(config).run(&(any::<u32>(), rules, meddling), check).unwrap();
    assert!(in_flight.get() > 10_000 && parallel.get() > 0, "{in_flight:?} {parallel:?}");
}
