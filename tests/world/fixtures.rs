//! Worlds, saves, replays and packed characters of each format, which every later version must open.
//!
//! `UPDATE_FIXTURES=1` writes those of the present format from the sample worlds. Once a format is
//! released, its folder never changes.

use std::{
    fmt::Write,
    fs,
    path::{Path, PathBuf},
};

use townsfolk::{Replay, ReplayError, World};
use townsfolk_tests::*;

const PRESENT: &str = "format-1";

fn folders(of: &Path) -> Vec<PathBuf> {
    fs::read_dir(of).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// What a player would notice if it were lost, in words that no format changes.
fn facts(world: &World) -> String {
    let mut facts = format!("tick {}\n", world.tick());
    for &id in world.characters().iter().chain(world.carriers()).chain(&world.units()) {
        let place = world.place_of(id).and_then(|place| world.describe(place)).unwrap();
        write!(facts, "{} at {place}", world.label(id)).unwrap();
        for (bin, amount) in world.bins_of(id).unwrap() {
            write!(facts, ", {bin} {amount}").unwrap();
        }
        if world.characters().contains(&id) {
            let (why, beliefs) = (world.why(id).unwrap(), world.beliefs(id).unwrap());
            let counts = (why.orders.len(), why.goals.len(), beliefs.len());
            write!(facts, "; orders, goals and beliefs {counts:?}; plan {:?}", why.plan).unwrap();
        }
        facts.push('\n');
    }
    facts
}

fn write_fixture(name: &str, folder: &Path) {
    fs::create_dir_all(folder.join("world")).unwrap();
    for file in folders(&sample_path(name)) {
        fs::copy(&file, folder.join("world").join(file.file_name().unwrap())).unwrap();
    }
    let mut world = sample(name);
    world.skip("20s").unwrap();
    world.start_recording(30);
    world.order(world.characters()[0], "wander 3").unwrap();
    world.skip("3s").unwrap();
    fs::write(folder.join("run.replay"), world.stop_recording().unwrap().to_bytes()).unwrap();
    fs::write(folder.join("end.save"), world.save()).unwrap();
    fs::write(folder.join("end.txt"), facts(&world)).unwrap();
    fs::write(folder.join("first.pack"), world.pack(world.characters()[0]).unwrap()).unwrap();
}

/// The first character, packed long ago, takes its own place with all that it had.
fn readmit(world: &mut World, packed: &[u8]) {
    let old = world.characters()[0];
    let (at, had) =
        (world.describe(world.place_of(old).unwrap()).unwrap(), world.pack(old).unwrap());
    let bins = format!("{:?}", world.bins_of(old));
    world.despawn(old).unwrap();
    let new = world.admit(packed, &at).unwrap();
    assert_eq!((format!("{:?}", world.bins_of(new)), world.pack(new).unwrap()), (bins, had));
}

#[test]
fn every_fixture_opens_whole_and_plays_on() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        samples().iter().for_each(|name| write_fixture(name, &root.join(PRESENT).join(name)));
    }
    assert!(folders(&root.join(PRESENT)).len() >= 8);
    for folder in folders(&root).iter().flat_map(|format| folders(format)) {
        let read = |file: &str| fs::read(folder.join(file)).unwrap();
        let [mut world, mut spare] = [(); 2].map(|()| World::load(folder.join("world")).unwrap());
        assert_eq!(world.restore(&read("end.save")), Ok(vec![]), "{folder:?}");
        assert_eq!(facts(&world), String::from_utf8(read("end.txt")).unwrap(), "{folder:?}");
        spare.restore(&read("end.save")).unwrap();
        readmit(&mut spare, &read("first.pack"));
        world.skip("10s").unwrap();
        assert_eq!(world.verify(&mut spare), [""; 0], "{folder:?}");
        // A later version may correct a result, and a replay then says where it parts from that.
        match world.replay(&Replay::from_bytes(&read("run.replay")).unwrap()) {
            Ok(commands) => assert_eq!((commands, facts(&world).into()), (1, read("end.txt"))),
            Err(ReplayError::Diverged { agreed: Some(_), reason, .. }) => {
                assert_eq!(reason, "its hash is another", "{folder:?}")
            }
            Err(why) => panic!("{folder:?}: {why}"),
        }
    }
}
