//! The side-view samples, crossed with the moves that `townsfolk-nav` derives from them.

use std::collections::BTreeSet;

use townsfolk_levels::{Level, Levels, Spot, Tile};
use townsfolk_nav::{Cell, SideProfile, SideRoutes, SideTile, SideView};

use crate::samples::{manual, sample};

fn routes(level: &Level, profile: SideProfile) -> SideRoutes {
    let tile = |cell: Cell| match level.tile(cell.x as u32, cell.y as u32) {
        Some(Tile::Wall) => SideTile::Solid,
        Some(Tile::Ladder) => SideTile::Ladder,
        Some(Tile::Platform) => SideTile::Platform,
        _ => SideTile::Empty,
    };
    SideRoutes::new(SideView::from_tiles(level.width, level.height, tile).unwrap(), profile)
}

/// The levels that a body cannot get to from the first spawn of a kind.
fn out_of_reach<'a>(read: &'a Levels, kind: &str, profile: SideProfile) -> Vec<&'a str> {
    let all: Vec<SideRoutes> = read.levels.iter().map(|level| routes(level, profile)).collect();
    let place = |spot: &Spot| {
        let level = read.levels.iter().position(|level| level.name == spot.level).unwrap();
        (level, Cell::new(spot.cell.0 as i32, spot.cell.1 as i32))
    };
    let mut open = vec![place(&read.spawns.iter().find(|spawn| spawn.kind == kind).unwrap().at)];
    let mut seen = BTreeSet::new();
    while let Some((level, cell)) = open.pop() {
        if all[level].region(cell).is_some() && seen.insert((level, cell)) {
            let doors = read.doors.iter().map(|door| (place(&door.from), place(&door.to)));
            let usable =
                doors.filter(|(from, _)| from.0 == level && all[level].connected(cell, from.1));
            open.extend(usable.map(|(_, to)| to));
        }
    }
    let unseen = (0..all.len()).filter(|&level| seen.iter().all(|place| place.0 != level));
    unseen.map(|level| &*read.levels[level].name).collect()
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_platformer_is_crossed_by_the_default_body_but_not_without_jumps() {
    let (read, _) = sample("ldtk", "Typical_2D", manual("### LDtk: platformer"));
    let tall = SideProfile::default().height(2);
    assert_eq!(out_of_reach(&read, "Player", SideProfile::default()), [""; 0]);
    assert_eq!(out_of_reach(&read, "Player", tall), [""; 0]);
    assert_eq!(out_of_reach(&read, "Player", tall.jump(0)), ["Top", "World_Level_3"]);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn gridvania_opens_up_as_the_body_jumps_higher() {
    let (read, _) = sample("ldtk", "WorldMap", manual("### LDtk: GridVania"));
    let strong = SideProfile::default().jump(5).reach(6);
    assert_eq!(out_of_reach(&read, "Player", SideProfile::default()).len(), 8);
    assert_eq!(out_of_reach(&read, "Player", strong), [""; 0]);
    // These lie behind passages one cell high.
    let too_tight = ["The_tower", "Long_hallway", "Exit", "Hidden_cave"];
    assert_eq!(out_of_reach(&read, "Player", strong.height(2)), too_tight);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_sticker_knight_reaches_his_exit() {
    let (read, _) = sample("tiled/sticker-knight/map", "sandbox", manual("### Sticker Knight"));
    let knight = SideProfile::default().height(5).jump(6).reach(8);
    assert_eq!(out_of_reach(&read, "hero", knight), [""; 0]);
    assert_eq!(out_of_reach(&read, "hero", knight.jump(0)), ["sandbox2"]);
}
