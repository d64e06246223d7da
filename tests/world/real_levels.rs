//! Characters cross public levels, by a mapping alone.

use townsfolk::{Spawn, Table, Value, World};
use townsfolk_tests::*;

fn load(files: &str, mapping: &str, rest: &str) -> World {
    let files = Value::from(data(files).to_str().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let toml = format!("{rest}\n[levels.game]\nfiles = {files}\n{mapping}");
    std::fs::write(folder.path().join("world.toml"), toml).unwrap();
    World::builder().folder(folder.path()).allow(data("")).build().unwrap()
}

/// Walks a character into each map that it can reach from where it starts, and counts them.
fn tour(world: &mut World, name: &str) -> usize {
    let (id, start) = (world.id(name), world.place(name).unwrap());
    let mut visited = 0;
    for map in world.maps() {
        world.teleport(id, start).unwrap();
        world.order(id, format!("go to {}", world.map_info(map).unwrap().name)).unwrap();
        world.step();
        while !world.why(id).unwrap().orders.is_empty() {
            let place = world.place_of(id).unwrap();
            assert_ne!(world.tile(place.map, place.cell()), Some("wall"), "{place:?}");
            world.step();
        }
        visited += usize::from(world.place_of(id).unwrap().map == map);
    }
    visited
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn a_walk_through_the_tiled_monsters_game() {
    let mapping = r#"
        walls = [{ layer = "Collisions" }, { layer = "Objects", except = "top", scale_y = 0.4 }]
        doors = { layer = "Transition", map = "target", match = "pos", arrive = { name = "Player" } }
        spawns = { name = "Character", kind = "trainer", name_from = "character_id" }"#;
    let mut world = load("levels/tiled/monsters/maps/*.tmx", mapping, "kinds.trainer.speed = 4");
    assert_eq!((world.maps().len(), world.characters().len()), (8, 34));
    world.spawn(Spawn::new("trainer", "house 4,5").name("Red")).unwrap();
    let events = world.must("Red", ["go to hospital", "go to fx"]);
    assert_eq!(entered(&world, &events), ["world", "hospital", "world", "fire"]);
    assert_eq!(world.cannot("Red", "go to arena"), "no way to arena");
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_ldtk_top_down_sample_is_crossed_with_its_keys() {
    let mapping = "gates = { class = 'Door', key_from = 'lockedWith' }\nspawns = 'Player'";
    let mut world =
        load("levels/ldtk/Typical_TopDown_example.ldtk", mapping, "kinds.player.speed = 9");
    let without_keys = tour(&mut world, "Player");
    world.apply_effects(None, None, "Player.bag[KeyA] = 1; Player.bag[KeyB] = 1").unwrap();
    assert_eq!((without_keys, tour(&mut world, "Player")), (2, 3));
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_ldtk_platformer_is_crossed() {
    let rest = "kinds.player = { speed = 9, profile = 'tall' }\nprofiles.tall.height = 2";
    let mapping = "view = 'side'\nspawns = 'Player'";
    let mut world = load("levels/ldtk/Typical_2D_platformer_example.ldtk", mapping, rest);
    assert_eq!(tour(&mut world, "Player"), 4);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn a_power_up_opens_all_of_the_ldtk_gridvania() {
    let rest = "kinds.player.speed = 20\nprofiles.boots = { jump = 5, reach = 6 }";
    let mapping = "view = 'side'\nladders = ['Ladder', 'water']\nspawns = 'Player'";
    let mut world = load("levels/ldtk/WorldMap_GridVania_layout.ldtk", mapping, rest);
    let start = world.place("Player").unwrap();
    assert_eq!(tour(&mut world, "Player"), 13);
    world.set_body(world.id("Player"), Table::new().set("profile", "boots")).unwrap();
    world.teleport(world.id("Player"), start).unwrap();
    assert_eq!(tour(&mut world, "Player"), 21);
}
