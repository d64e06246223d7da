//! Reading level files, from texts in memory and from the public samples.

mod crossing;
mod ldtk;
mod mapping;
mod moving_ai;
mod samples;
mod tiled_maps;

use townsfolk_levels::{Diagnostic, Level, Levels, Mapping, Tile};

/// Reads those of `files` that are levels, and gives each problem as one line.
fn read(mapping: &str, files: &[(&str, &str)]) -> (Levels, Vec<String>) {
    let is_level =
        |path: &&str| [".tmx", ".tmj", ".ldtk", ".map"].iter().any(|e| path.ends_with(e));
    let paths: Vec<&str> = files.iter().map(|file| file.0).filter(is_level).collect();
    let fetch = |path: &str| {
        let file = files.iter().find(|file| file.0 == path);
        file.map(|file| file.1.as_bytes().to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    let (levels, problems) = Levels::read(&paths, &Mapping::parse(mapping).unwrap(), fetch);
    (levels, problems.iter().map(line).collect())
}

fn line(problem: &Diagnostic) -> String {
    let help = problem.help.as_ref().map(|help| format!(" ({help})")).unwrap_or_default();
    let (file, line) = (problem.file.as_deref().unwrap_or("-"), problem.line.unwrap_or(0));
    format!("{:?} {file}:{line}: {}{help}", problem.severity, problem.message)
}

#[track_caller]
fn clean(mapping: &str, files: &[(&str, &str)]) -> Levels {
    let (levels, problems) = read(mapping, files);
    assert_eq!(problems, [""; 0]);
    levels
}

/// The rows of a level, with spaces between them.
fn picture(level: &Level) -> String {
    let letter = |tile: &Tile| match tile {
        Tile::Wall => '#',
        Tile::Ladder => 'H',
        Tile::Platform => '-',
        Tile::Terrain(index) => char::from(b'a' + index),
        _ => '.',
    };
    let rows = level.tiles.chunks(level.width as usize);
    rows.map(|row| row.iter().map(letter).collect()).collect::<Vec<String>>().join(" ")
}

fn doors(levels: &Levels) -> Vec<String> {
    let spot =
        |spot: &townsfolk_levels::Spot| format!("{} {},{}", spot.level, spot.cell.0, spot.cell.1);
    levels.doors.iter().map(|door| format!("{} > {}", spot(&door.from), spot(&door.to))).collect()
}

/// A 4x3 map of 10-pixel cells, whose `body` starts on line 3.
fn tmx(body: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="4" height="3" tilewidth="10" tileheight="10">
<tileset firstgid="1" name="set" tilewidth="10" tileheight="10" tilecount="9" columns="3"/>
{body}
</map>"#
    )
}

/// An object with string properties.
fn object(attributes: &str, properties: &[(&str, &str)]) -> String {
    let each = properties
        .iter()
        .map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#));
    format!("<object {attributes}><properties>{}</properties></object>", each.collect::<String>())
}
