//! The same seed and commands give the same world, however it is run, saved and loaded.

use townsfolk::{SaveError, Spawn, World};
use townsfolk_tests::*;

#[test]
fn saving_and_loading_at_every_tick_is_invisible() {
    for name in &samples() {
        let (mut straight, mut hopping, mut spare) = (sample(name), sample(name), sample(name));
        for tick in 0..1500 {
            if tick == 900 && name == "town" {
                // The evening, when all queue at the inn's door.
                [&mut straight, &mut hopping]
                    .iter_mut()
                    .for_each(|world| world.skip("11h 35min").unwrap());
            }
            assert_eq!(spare.restore(&hopping.save()), Ok(vec![]));
            std::mem::swap(&mut spare, &mut hopping);
            assert_eq!(*hopping.step(), *straight.step(), "{name} at {tick}");
            assert_eq!(hopping.hash(), straight.hash(), "{name} at {tick}");
        }
    }
}

#[test]
fn skipping_gives_the_same_world_and_events_as_stepping() {
    for name in &samples() {
        let (mut stepped, mut skipped, mut streamed) = (sample(name), sample(name), Vec::new());
        let events = stepped.play("300s");
        skipped.run(stepped.tick(), |event| streamed.push(event));
        assert_eq!((skipped.hash(), streamed), (stepped.hash(), events));
        assert!(name != "town" || skipped.work().steps < stepped.work().steps);
    }
}

#[test]
fn the_hash_is_the_same_at_any_number_of_threads() {
    let toml = r#"
        maps = { a.size = "60x60", b.size = "30x30" }
        doors = { between = ["a 0,0", "b 29,29"], when = "self.gold < 3" }
        hotspots = { den = "b 0,0 to 20,20", yard = "a 30,30 to 59,59" }
        kinds.bed = { capacity = 3 }
        kinds.k = { speed = 9, bins = { gold = 0 }, behaviour = [
            "go to den", "apply self.gold += random(0, 1)", { claim = "nearest bed", do = "go to target" }, "go to yard",
        ] }
        spawn = [{ kind = "k", at = "a", count = 1500 }, { kind = "bed", at = "random k", count = 40 }]"#;
    let hashes = [1, 2, 8].map(|threads| {
        let mut world = world(toml);
        world.set_threads(threads);
        world.skip("25s").unwrap();
        assert_eq!(world.work().parallel_steps > 0, threads > 1);
        world.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn the_seed_decides() {
    let hash = |seed| {
        let mut world = World::builder().folder(sample_path("town")).seed(seed).build().unwrap();
        world.skip("2h").unwrap();
        world.at("Pip") + &world.at("Bram") + &world.work().legs.to_string()
    };
    assert_eq!(hash(1), hash(1));
    assert_ne!(hash(1), hash(2));
}

#[test]
fn ids_are_given_out_alike_after_a_load() {
    let mut world = sample("town");
    for name in ["Cleo", "Ada", "oven"] {
        world.despawn(world.id(name)).unwrap();
    }
    let mut loaded = sample("town");
    loaded.restore(&world.save()).unwrap();
    assert_eq!(loaded.characters(), world.characters());
    for _ in 0..5 {
        assert_eq!(
            loaded.spawn(Spawn::new("villager", "green")),
            world.spawn(Spawn::new("villager", "green"))
        );
    }
    assert_eq!(loaded.hash(), world.hash());
}

#[test]
fn a_bad_save_is_refused_and_the_world_is_left_as_it_was() {
    let mut world = sample("town");
    let save = world.save();
    world.skip("1h").unwrap();
    let before = world.hash();
    let altered = |at: usize| {
        let mut bytes = save.clone();
        bytes[at] ^= 2;
        bytes
    };
    assert_eq!(world.restore(b"hello"), Err(SaveError::NotASave));
    assert_eq!(world.restore(&altered(8)), Err(SaveError::Newer(3)));
    assert_eq!(world.restore(&altered(99)), Err(SaveError::Damaged));
    assert_eq!(world.restore(&save[..save.len() - 1]), Err(SaveError::Damaged));
    let other = world.restore(&sample("tower").save()).unwrap_err();
    assert_eq!(other.to_string(), "the save has the map `tower`, which is gone");
    assert_eq!(world.hash(), before);
}

#[test]
fn a_save_outlives_edits_to_the_content_and_says_what_it_reset() {
    let version = |maps: &str, bins: &str, walk: &str| {
        world(&format!(
            "{maps}\nkinds.k = {{ speed = 3, bins = {{ {bins} }}, behaviour = 'walk' }}\nbehaviours.walk = [{walk}]\n\
             spawn = {{ name = 'A', kind = 'k', at = 'm 0,0' }}"
        ))
    };
    let mut old = version("maps.m.size = '9x2'", "gold = 7, luck = 1", "'go to m 8,0', 'wait 1d'");
    old.play("1s");
    let maps = "maps.first.size = '1x1'\nmaps.m.rows = '''......#..\n.........'''";
    let mut new = version(maps, "fame = 4, gold = 0", "'go to m 8,0', 'wait 1d'");
    assert_eq!(
        new.restore(&old.save()).unwrap(),
        [
            "kind `k` no longer has `luck`, so it was dropped",
            "maps, doors or profiles changed, so walkers look for their way anew"
        ]
    );
    assert_eq!(new.bins_of(new.id("A")).unwrap(), [("fame", 4.into()), ("gold", 7.into())]);
    for _ in 0..90 {
        new.step();
        assert_ne!(new.at("A"), "m 6,0");
    }
    assert_eq!(new.at("A"), "m 8,0");

    let mut new = version("maps.m.size = '9x2'", "gold = 7, luck = 1", "'say new', 'wait 1d'");
    assert_eq!(new.restore(&old.save()).unwrap(), ["behaviour `walk` changed, so it starts over"]);
    assert_eq!(said(&new.play("1s")), [(31, "new")]);
}
