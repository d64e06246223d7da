//! Edited content, old state.

use townsfolk::{Table, World, WorldBuilder};
use townsfolk_tests::*;

const BEFORE: &str = r#"
    maps = { lane.size = "20x3", shed.size = "3x3" }
    doors = [{ between = ["lane 19,0", "shed 0,0"] }]
    hotspots = { well = "lane 5,1", pond = "lane 7,1" }
    items = ["axe"]
    behaviours.idle = ["wait 100s", "say idle"]
    goals."save {n} gold" = { holds = "self.gold >= n", do = "wait 9s" }
    kinds.man = { speed = 1, links = ["home"], bins = { gold = 3 }, behaviour = "idle" }
    kinds.cat = { speed = 2, behaviour = "wander" }
    kinds.crate = {}
    spawn = [
        { name = "Ada", kind = "man", at = "lane 0,0", links = { home = "box" }, bag = { axe = 1 }, goals = { "save 9 gold" = 2 } },
        { name = "Bram", kind = "man", at = "shed 1,1" },
        { kind = "cat", at = "lane", count = 2 },
        { name = "box", kind = "crate", at = "lane 9,2" },
    ]
"#;

fn edited(edits: &[(&str, &str)]) -> WorldBuilder {
    let text = edits.iter().fold(BEFORE.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    World::builder().file("world.toml", text)
}

/// The world after some play and an edit, which must then save and run like any other.
fn reloaded(edits: &[(&str, &str)]) -> (World, Vec<String>) {
    let mut world = world(BEFORE);
    world.set_bin(world.id("Ada"), "gold", 7).unwrap();
    world.play("1s");
    let notes = world.reload(&edited(edits)).unwrap();
    play_across_saves(&mut world, edited(edits).build().unwrap(), "1s");
    (world, notes)
}

#[test]
fn reloading_the_same_files_changes_nothing() {
    let (mut world, mut twin) = (sample("town"), sample("town"));
    for _ in 0..3 {
        assert_eq!(world.play("100s"), twin.play("100s"));
        assert_eq!(world.reload(&World::builder().folder(sample_path("town"))), Ok(vec![]));
        assert_eq!(world.hash(), twin.hash());
    }
}

#[test]
fn a_broken_edit_leaves_the_world_as_it_was() {
    let mut world = world(BEFORE);
    let hash = world.hash();
    for (edit, complaint) in
        [(("wander", "wnader"), "wander"), (("items =", "clock.day = '9s'\nitems ="), "clock")]
    {
        assert!(world.reload(&edited(&[edit])).unwrap_err().to_string().contains(complaint));
        assert_eq!(world.hash(), hash);
    }
}

#[test]
fn aliases_carry_everything_over() {
    let aliases = r#"aliases = { man = "guy", guy = "person", gold = "coins", lane = "street", axe = "hatchet",
        home = "house", idle = "loaf", Ada = "Adele", "save {n} gold" = "save {n} coins" }
        items ="#;
    let (world, notes) = reloaded(&[
        ("man", "person"),
        ("gold", "coins"),
        ("lane", "street"),
        ("axe", "hatchet"),
        ("home", "house"),
        ("behaviours.idle", "behaviours.loaf"),
        ("= \"idle\"", "= \"loaf\""),
        ("Ada", "Adele"),
        ("items =", aliases),
    ]);
    assert_eq!(notes.iter().filter(|note| note.contains("gone")).count(), 0, "{notes:?}");
    let adele = world.id("Adele");
    assert_eq!((world.kind(adele), world.at("Adele")), (Ok("person"), "street 0,0".into()));
    assert_eq!(
        (world.bin(adele, "coins"), world.item(adele, "hatchet")),
        (Ok(7.into()), Ok(1.into()))
    );
    assert_eq!(world.link(adele, "house"), Ok(Some(world.id("box"))));
    assert_eq!(world.goals(adele).unwrap()[0].steps[0].name, "save 9 coins");
    assert_eq!(world.why(adele).unwrap().status.as_deref(), Some("98.0s left"));
    assert_eq!(world.characters().len(), 4);
}

#[test]
fn things_of_a_kind_that_is_gone_are_removed_and_told_of() {
    let (world, notes) = reloaded(&[("cat", "dog"), ("kinds.crate = {}", "kinds.crate.speed = 1")]);
    assert!(
        notes.contains(&"kind `cat` is gone, so its things were removed: 2".into()),
        "{notes:?}"
    );
    assert!(notes.iter().any(|note| note.starts_with("kind `crate` changed between")), "{notes:?}");
    assert_eq!(world.characters().len(), 2);
    assert_eq!(world.link(world.id("Ada"), "home"), Ok(None));
}

#[test]
fn those_on_a_map_that_is_gone_are_moved() {
    let (world, notes) = reloaded(&[("shed", "barn")]);
    assert!(notes.contains(&"map `shed` is gone, and the units on it with it".into()), "{notes:?}");
    assert!(
        notes.contains(&format!("Bram was on `shed`, and is now at {}", world.at("Bram"))),
        "{notes:?}"
    );
    assert!(world.map("shed").is_err() && world.map("barn").is_ok());
}

#[test]
fn hotspots_and_named_spawns_follow_the_definition() {
    let (world, notes) = reloaded(&[
        (r#"well = "lane 5,1", pond = "lane 7,1""#, r#"well = "lane 6,2", gate = "lane 1,1""#),
        (r#""Bram", kind = "man", at = "shed 1,1""#, r#""Cleo", kind = "man", at = "gate""#),
        ("lane 9,2", "lane 10,2"),
    ]);
    assert_eq!(
        ["well", "Cleo", "box"].map(|name| world.at(name)),
        ["lane 6,2", "lane 1,1", "lane 10,2"]
    );
    let gone = |name| format!("`{name}` is gone from the definition, so it was removed");
    assert_eq!(notes, [gone("Bram"), "`box` was moved".into(), gone("pond")]);
}

#[test]
fn one_who_has_died_is_not_brought_back() {
    let mut world = world(BEFORE);
    world.despawn(world.id("Bram")).unwrap();
    world.reload(&edited(&[("gold = 3", "gold = 4")])).unwrap();
    assert!(world.find("Bram").is_err());
}

#[test]
fn characters_take_on_their_kinds_new_routine_speed_and_goals() {
    let new = r#"goals."save 50 gold" = 1, behaviour = ["go to lane 18,0", "pursue goals"]"#;
    let (world, notes) = reloaded(&[("behaviour = \"idle\"", new), ("speed = 1", "speed = 5")]);
    assert_eq!(
        notes,
        ["kind `man` has another routine, which starts now", "kind `man` has the speed 5 now"]
    );
    assert_eq!(world.at("Ada"), "lane 5,0");
    assert_eq!(world.goals(world.id("Ada")).unwrap().len(), 2);
}

#[test]
fn edits_by_command_that_were_then_written_down_are_not_made_twice() {
    let mut world = world(BEFORE);
    world.set_door(Table::new().set("between", ["lane 0,2", "shed 2,2"])).unwrap();
    world.remove_door("lane 19,0").unwrap();
    let notes = world
        .reload(&edited(&[(r#""lane 19,0", "shed 0,0""#, r#""lane 0,2", "shed 2,2""#)]))
        .unwrap();
    assert_eq!(notes, ["maps, doors or profiles changed, so walkers look for their way anew"]);
    assert_eq!(world.doors().len(), 2);
}

#[test]
fn carriers_of_a_kind_that_is_gone_are_removed() {
    let mut world = sample("factory");
    world.skip("60s").unwrap();
    assert!(!world.carriers().is_empty());
    let map = world.map_info(world.maps()[0]).unwrap().name.to_owned();
    let bare = World::builder().define("maps", &map, Table::new().set("size", "9x9"));
    assert!(world.reload(&bare).unwrap().len() > 5);
    world.skip("10s").unwrap();
    assert_eq!((world.carriers().len(), world.units().len()), (0, 0));
}
