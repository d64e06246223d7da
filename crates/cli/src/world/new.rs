//! `townsfolk new`.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use serde_json::json;
use townsfolk::{Severity, World};
use townsfolk_levels::{Level, Levels, Mapping, Tile, View};

use super::load;
use crate::{files, output::Output};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write
    dir: PathBuf,
    /// Tiled, LDtk or Moving AI files, which are copied with their tilesets and templates
    #[arg(long, value_name = "LEVEL", num_args = 1..)]
    from: Vec<String>,
}

type Files = Vec<(String, Vec<u8>)>;

const HEADER: &str = r#"#:schema ./world.schema.json
# A world is every .toml file in this folder. `townsfolk check` finds mistakes in it.
format = 1
# A game day lasts 24 minutes of play.
clock = { start = "06:00", day = "1440s" }

"#;

pub fn run(args: &Args) -> Result<Output> {
    let (body, mut made) = match &args.from[..] {
        [] => (include_str!("starter.toml").into(), Vec::new()),
        paths => around(paths)?,
    };
    made.push(("world.toml".into(), format!("{HEADER}{body}").into()));
    made.push(("world.schema.json".into(), townsfolk::schema().into()));
    load(&made.iter().fold(World::builder(), |world, (path, bytes)| world.file(path, &**bytes)))?;
    files::create_all(&args.dir, &made)?;
    let (dir, paths) = (args.dir.display(), made.iter().map(|(path, _)| path).collect::<Vec<_>>());
    let text = format!("Wrote a world to {dir}. Try: townsfolk run {dir} --png picture.png");
    Ok(Output::new(text, json!({ "files": paths })))
}

/// A world file for some levels, and copies of every file that reading them opens.
fn around(paths: &[String]) -> Result<(String, Files)> {
    let mut opened = BTreeMap::new();
    let (read, mut problems) = Levels::read(paths, &Mapping::default(), |path| {
        let bytes = fs::read(path)?;
        opened.insert(fs::canonicalize(path)?, bytes.clone());
        Ok(bytes)
    });
    problems.retain(|problem| problem.severity == Severity::Error);
    if !problems.is_empty() {
        let texts: Vec<_> = problems.iter().map(ToString::to_string).collect();
        bail!("the levels cannot be read\n\n{}", texts.join("\n\n"));
    }
    // The copies keep their places below one folder, so their references to each other hold.
    let holds_all = |folder: &&Path| opened.keys().all(|path| path.starts_with(folder));
    let root = opened.keys().flat_map(|path| path.ancestors().skip(1)).find(holds_all);
    let root = root.context("the level files have no folder in common")?;
    let copy_of = |path: &Path| -> Result<String> {
        let below = path.strip_prefix(root)?.to_string_lossy();
        Ok(format!("levels/{}", below.replace(std::path::MAIN_SEPARATOR, "/")))
    };
    let listed = paths.iter().map(|path| Ok(quoted(&copy_of(&fs::canonicalize(path)?)?)));
    let listed = listed.collect::<Result<Vec<_>>>()?.join(", ");
    let start = read.levels.iter().find_map(start_in).context("the levels have no open cell")?;

    // Names are the same whatever their letter case, spaces, hyphens and underscores.
    let key = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    let mut kinds: BTreeMap<_, _> = read.spawns.iter().map(|s| (key(&s.kind), &s.kind)).collect();
    kinds.remove("stroller");
    let kind = |name: &String| {
        format!("\n# The levels spawn this.\n[kinds.{}]\nextends = \"stroller\"\n", quoted(name))
    };
    let kinds: String = kinds.into_values().map(kind).collect();
    let text = format!(
        r#"[levels.game]
files = [{listed}]
# Layers and objects named like "Collisions", "Doors" or "NPCs" are understood as they are.
# For other names, say what they mean:
# walls = {{ layer = "Rocks" }}
# doors = {{ layer = "Transition", map = "target" }}
# spawns = {{ name = "Character", kind = "stroller" }}
# For a platformer:
# view = "side"

[kinds.stroller]
speed = 2 # cells a second
# A routine starts again when it ends.
behaviour = ["wander 8", "wait 1s to 3s"]
{kinds}
[[spawn]]
kind = "stroller"
# A place is a map and a cell, counted from 0,0 at the top left.
at = {start}
"#
    );
    let copies = opened.iter().map(|(path, bytes)| Ok((copy_of(path)?, bytes.clone())));
    Ok((text, copies.collect::<Result<_>>()?))
}

/// A JSON string is also a TOML one.
fn quoted(text: &str) -> String {
    json!(text).to_string()
}

/// A roomy place near the middle of a level.
fn start_in(level: &Level) -> Option<String> {
    let is_free = |x, y| level.tile(x, y).is_some_and(|tile| tile != Tile::Wall);
    let stands = |x, y| is_free(x, y) && (level.view != View::Side || !is_free(x, y + 1));
    let merit = |&(x, y): &(u32, u32)| {
        let around = (0..9).map(|i| ((x + i % 3).wrapping_sub(1), (y + i / 3).wrapping_sub(1)));
        let room = around.filter(|&(x, y)| is_free(x, y)).count();
        (room, Reverse(x.abs_diff(level.width / 2) + y.abs_diff(level.height / 2)))
    };
    let cells = (0..level.height).flat_map(|y| (0..level.width).map(move |x| (x, y)));
    let (x, y) = cells.filter(|&(x, y)| stands(x, y)).max_by_key(merit)?;
    Some(quoted(&format!("{} {x},{y}", level.name)))
}
