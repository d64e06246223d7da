//! The public samples, read by the very mappings that the manual gives for them.

use std::collections::BTreeSet;

use townsfolk_levels::{Levels, Mapping, Property, Spot, Tile};

use crate::{doors, line};

/// The first TOML block under a heading of the manual.
pub fn manual(heading: &str) -> &'static str {
    let (_, section) = include_str!("../../../../docs/levels.md").split_once(heading).unwrap();
    section.split_once("```toml").unwrap().1.split_once("```").unwrap().0
}

pub fn sample(folder: &str, prefix: &str, mapping: &str) -> (Levels, Vec<String>) {
    let folder = format!("{}/levels/{folder}", std::env::var("TOWNSFOLK_DATA").unwrap());
    let names = std::fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = names
        .filter(|name| name.starts_with(prefix))
        .map(|name| format!("{folder}/{name}"))
        .collect();
    files.sort();
    let (levels, problems) =
        Levels::read(&files, &Mapping::parse(mapping).unwrap(), |path| std::fs::read(path));
    (levels, problems.iter().map(line).collect())
}

fn count(read: &Levels, tile: Tile) -> Vec<usize> {
    read.levels.iter().map(|level| level.tiles.iter().filter(|&&t| t == tile).count()).collect()
}

fn total(read: &Levels, tile: Tile) -> usize {
    count(read, tile).iter().sum()
}

/// The levels that can be walked to from a spot, through doors that need no key.
fn flood<'a>(read: &'a Levels, start: &'a Spot) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    let mut open = vec![(&*start.level, start.cell)];
    while let Some(here @ (name, (x, y))) = open.pop() {
        if read.level(name).unwrap().tile(x, y).is_some_and(|tile| tile != Tile::Wall)
            && seen.insert(here)
        {
            open.extend(
                [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))]
                    .map(|cell| (name, cell)),
            );
            let doors = read
                .doors
                .iter()
                .filter(|door| (&*door.from.level, door.from.cell) == here && door.key.is_none());
            open.extend(doors.map(|door| (&*door.to.level, door.to.cell)));
        }
    }
    Vec::from_iter(seen.iter().map(|&(name, _)| name).collect::<BTreeSet<_>>())
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_monsters_game_can_be_walked_from_the_house() {
    let mapping = manual("### Python Monsters");
    let (read, problems) = sample("tiled/monsters/maps", "", mapping);
    assert_eq!(problems, [""; 0]);
    assert_eq!(count(&read, Tile::Wall), [0, 209, 57, 61, 41, 173, 218, 662]);
    assert_eq!(read.spawns.len(), 34);
    let objects: BTreeSet<_> =
        read.doors.iter().map(|door| (&door.origin.file, door.origin.line)).collect();
    assert_eq!(objects.len(), 13);
    for door in
        ["house 2,10 > world 65,57", "world 66,52 > hospital 3,10", "world 21,61 > fire 10,29"]
    {
        assert!(doors(&read).contains(&door.to_owned()), "{door}");
    }
    let boss = read.spawns.iter().find(|spawn| spawn.name.as_deref() == Some("fx")).unwrap();
    assert_eq!(
        (boss.at.cell, boss.properties["graphic"].to_string()),
        ((11, 13), "fire_boss".into())
    );

    let trees = "[{ layer = 'Objects', except = 'top', scale_y = 0.4 }, 'Collisions']";
    let with_trees = mapping.replace(r#"{ layer = "Collisions" }"#, trees);
    let (wooded, _) = sample("tiled/monsters/maps", "", &with_trees);
    assert!(total(&wooded, Tile::Wall) > total(&read, Tile::Wall));
    for read in [read, wooded] {
        let start = &read.doors.iter().find(|door| door.to.level == "house").unwrap().to;
        assert_eq!(
            flood(&read, start),
            ["fire", "hospital", "hospital2", "house", "plant", "water", "world"]
        );
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn sticker_knight_applies_its_templates() {
    let (read, problems) =
        sample("tiled/sticker-knight/map", "sandbox", manual("### Sticker Knight"));
    assert!(
        matches!(&problems[..], [only] if only.starts_with("Warning") && only.contains("sandbox3"))
    );
    assert_eq!((read.spawns[0].at.cell, read.doors[0].to.cell), ((3, 30), (11, 13)));
    for (pick, expected) in [
        ("{ property = { bodyType = 'static' } }", [18, 32]),
        ("{ property = { bodyType = 'dynamic' } }", [2, 2]),
        ("{ class = 'coin' }", [6, 6]),
        ("{ class = ['blob', 'enemy', 'spikes'] }", [0, 7]),
    ] {
        let (read, _) = sample(
            "tiled/sticker-knight/map",
            "sandbox",
            &format!("doors = []\nhotspots = {pick}"),
        );
        let found = ["sandbox", "sandbox2"]
            .map(|name| read.hotspots.iter().filter(|h| h.level == name).count());
        assert_eq!(found, expected, "{pick}");
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_top_down_sample_has_its_counts_and_locks() {
    assert_eq!(count(&sample("ldtk", "Typical_Top", "").0, Tile::Wall), [200, 90, 73]);
    let (read, problems) = sample("ldtk", "Typical_Top", manual("### LDtk: top-down"));
    assert_eq!(problems, [""; 0]);
    assert_eq!(read.spawns.len(), 12);
    let player = read.spawns.iter().find(|spawn| spawn.kind == "Player").unwrap();
    assert_eq!(player.at.cell, (10, 10));
    let keys: BTreeSet<_> = read.doors.iter().filter_map(|door| door.key.as_deref()).collect();
    assert_eq!(Vec::from_iter(keys), ["KeyA", "KeyB"]);
    assert_eq!(flood(&read, &player.at), ["World_Level_0", "World_Level_2"]);
    let (unlocked, _) = sample("ldtk", "Typical_Top", "");
    assert_eq!(flood(&unlocked, &player.at).len(), 3);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_platformer_sample_has_its_counts() {
    let (read, problems) = sample("ldtk", "Typical_2D", manual("### LDtk: platformer"));
    assert_eq!(problems, [""; 0]);
    assert_eq!(count(&read, Tile::Wall), [441 + 195, 579 + 133, 376 + 13, 317 + 2]);
    assert_eq!(count(&read, Tile::Ladder), [21, 7, 11, 3]);
    assert_eq!((read.spawns.len(), read.doors.len()), (11, 6));
    assert_eq!((&*read.spawns[0].kind, read.spawns[0].at.cell), ("Player", (11, 12)));
    let mob = read.spawns.iter().find(|spawn| spawn.at.cell == (20, 9)).unwrap();
    assert_eq!(mob.properties["patrol"], Property::List(vec![Property::Cell(32, 9)]));
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_gridvania_sample_has_its_counts_and_teleports() {
    let (bare, _) = sample("ldtk", "WorldMap", "ladders = []");
    assert_eq!(
        (bare.levels.len(), total(&bare, Tile::Wall), total(&bare, Tile::Terrain(0))),
        (21, 15030, 1046)
    );
    let (read, problems) = sample("ldtk", "WorldMap", manual("### LDtk: GridVania"));
    assert_eq!(problems, [""; 0]);
    assert_eq!((read.spawns.len(), read.hotspots.len()), (36, 5));
    assert_eq!(read.doors.iter().filter(|door| door.name.is_some()).count(), 10);
    for door in ["Sewers2 29,15 > Shortcut_passage 18,32", "The_tower 12,42 > Long_hallway 7,11"] {
        assert!(doors(&read).contains(&door.to_owned()), "{door}");
    }
    let player = read.spawns.iter().find(|spawn| spawn.kind == "Player").unwrap();
    assert_eq!((player.at.cell, flood(&read, &player.at).len()), ((18, 10), 21));
}
