//! Prints what a mapping makes of level files: `show_levels 'MAPPING' FILE...`

use std::process::ExitCode;

use townsfolk_levels::{Levels, Mapping, Severity, Spot, Tile};

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((mapping, files)) = arguments.split_first() else {
        eprintln!("usage: show_levels 'MAPPING' FILE...");
        return ExitCode::from(2);
    };
    let (read, problems) = match Mapping::parse(mapping) {
        Ok(mapping) => Levels::read(files, &mapping, |path| std::fs::read(path)),
        Err(problems) => (Levels::default(), problems),
    };
    for level in &read.levels {
        let letter = |tile: &Tile| match tile {
            Tile::Wall => '#',
            Tile::Ladder => 'H',
            Tile::Platform => '-',
            Tile::Terrain(_) => '~',
            _ => '.',
        };
        let mut letters: Vec<char> = level.tiles.iter().map(letter).collect();
        let doors = read.doors.iter().map(|door| (&door.from, 'D'));
        for (Spot { level: name, cell: (x, y), .. }, mark) in
            doors.chain(read.spawns.iter().map(|s| (&s.at, '@')))
        {
            if *name == level.name {
                letters[(y * level.width + x) as usize] = mark;
            }
        }
        println!("{}", level.name);
        letters.chunks(level.width as usize).for_each(|row| println!("{}", String::from_iter(row)));
    }
    for door in &read.doors {
        println!(
            "door {} {:?} to {} {:?}",
            door.from.level, door.from.cell, door.to.level, door.to.cell
        );
    }
    for hotspot in &read.hotspots {
        println!("hotspot {} in {} {:?}", hotspot.name, hotspot.level, hotspot.bounds());
    }
    for spawn in &read.spawns {
        let name = spawn.name.as_deref().unwrap_or("-");
        println!("spawn {} {name} in {} {:?}", spawn.kind, spawn.at.level, spawn.at.cell);
    }
    problems.iter().for_each(|problem| eprintln!("{problem}"));
    ExitCode::from(u8::from(problems.iter().any(|problem| problem.severity == Severity::Error)))
}
