//! The cursor, maps, tiles and doors.

use toml_edit::{Array, InlineTable};
use townsfolk::{Area, IVec2, Place, Table};

use super::lines;
use crate::{Call, Command, Fallible, Outcome, design::Edit, words};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new("cursor [PLACE|player]", "Puts the cursor at `X Y`, `MAP X Y` or a name, or back on the player. Alone, it says where the cursor is.", cursor),
        Command::new("newmap NAME W H [side]", "Adds an empty map, seen from above or from the side, and puts the cursor in its middle.", new_map).undoable(),
        Command::new("settile TILE", "Sets the cursor's cell to floor, wall, ladder, platform or a terrain. A new name makes a new terrain.", set_tile).undoable(),
        Command::new("fill [TILE] [X1 Y1 X2 Y2]", "Sets a rectangle, or the whole map, to a tile: by default the last one used.", |call| fill(call, false)).undoable(),
        Command::new("border [TILE] [X1 Y1 X2 Y2]", "The same, but only around the edge.", |call| fill(call, true)).undoable(),
        Command::new("door [PLACE] to PLACE [oneway] [KEY=VALUE]...", "Makes a doorway from the cursor or a place. The keys are those of `[[doors]]`.", door).undoable(),
    ]
}

fn cursor(call: &mut Call<'_>) -> Outcome {
    if call.peek().is_none() {
        return Ok(call.world.describe(call.cursor()?)?);
    } else if call.takes("player") {
        call.end()?;
        call.console.player().ok_or("nobody is the player; choose one with `player WHO`")?;
        call.console.desk.cursor = None;
    } else {
        let text = call.until(&[])?;
        call.end()?;
        let place = call.place(&text)?;
        call.console.set_cursor(call.world, place);
    }
    Ok(String::new())
}

fn new_map(call: &mut Call<'_>) -> Outcome {
    let (name, width, height) = (call.word()?, call.number::<usize>()?, call.number::<usize>()?);
    let is_side_view = call.takes("side");
    call.end()?;
    // The world checks the size before the rows are spelt out.
    let map = Table::new().set("size", format!("{width}x{height}"));
    add_map(call, name, map, is_side_view, || (".".repeat(width) + "\n").repeat(height))
}

pub(super) fn add_map(
    call: &mut Call<'_>,
    name: &str,
    map: Table,
    is_side_view: bool,
    rows: impl FnOnce() -> String,
) -> Outcome {
    if call.world.has_name(name) {
        return Err(format!("the name `{name}` is taken").into());
    }
    call.world.set_map(name, if is_side_view { map.set("view", "side") } else { map })?;
    call.console.note(Edit::Map { name: name.into(), rows: rows(), is_side_view });
    call.console.set_cursor(call.world, call.world.place(name)?);
    Ok(String::new())
}

fn set_tile(call: &mut Call<'_>) -> Outcome {
    let tile = call.word()?;
    call.end()?;
    paint(call, &[call.cursor()?.into()], tile)
}

/// Reads `X1 Y1 X2 Y2`, also with commas and a `to`, on the cursor's map. Nothing is `None`.
pub(super) fn rectangle(call: &mut Call<'_>) -> Fallible<Option<Area>> {
    let words = call.rest().split(|it: char| it.is_whitespace() || it == ',');
    let numbers =
        words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("to")).map(str::parse);
    match numbers.collect::<Result<Vec<i32>, _>>().as_deref() {
        Ok([]) => Ok(None),
        Ok(&[x1, y1, x2, y2]) => {
            Ok(Some(Area::new(call.cursor()?.map, IVec2::new(x1, y1), IVec2::new(x2, y2))))
        }
        _ => Err(call.misuse("a rectangle is four whole numbers")),
    }
}

fn fill(call: &mut Call<'_>, is_border: bool) -> Outcome {
    let is_named = call
        .peek()
        .is_some_and(|word| !word.starts_with(|it: char| it.is_ascii_digit() || it == '-'));
    let tile = if is_named { Some(call.word()?.into()) } else { call.console.desk.brush.clone() };
    let tile = tile.ok_or_else(|| call.misuse("no tile has been used yet, so name one"))?;
    let whole = call.world.map_info(call.cursor()?.map)?.bounds;
    let area @ Area { map, min, max } = rectangle(call)?.unwrap_or(whole);
    let [right, below] = [IVec2::new(max.x, min.y), IVec2::new(min.x, max.y)];
    let edges =
        [(min, right), (min, below), (right, max), (below, max)].map(|(a, b)| Area::new(map, a, b));
    paint(call, if is_border { &edges } else { std::slice::from_ref(&area) }, &tile)
}

/// Sets the tiles of some areas of one map.
fn paint(call: &mut Call<'_>, areas: &[Area], tile: &str) -> Outcome {
    let info = call.world.map_info(areas[0].map)?;
    let (name, last) = (info.name.to_owned(), info.bounds.max);
    if !info.layout.has_cells() {
        return Err(format!("`{name}` is not made of cells, so it has no tiles").into());
    } else if areas.iter().any(|area| area.min.min_element() < 0 || area.max.cmpgt(last).any()) {
        return Err(format!("the cells of `{name}` run from 0,0 to {},{}", last.x, last.y).into());
    }
    let edit = |area: &Area| Edit::Tiles {
        map: name.clone(),
        corners: [area.min, area.max],
        tile: tile.into(),
    };
    let mut said = String::new();
    // All else has been checked, so the world can only have refused a tile that it does not know.
    if call.world.set_tiles(areas[0], tile).is_err() {
        let reset = call.console.amend(call.world, [edit(&areas[0])])?;
        said = lines([format!("`{tile}` is a new terrain."), reset]);
    }
    let map = call.world.map(&name)?;
    for area in areas {
        call.world.set_tiles(Area { map, ..*area }, tile)?;
        call.console.note(edit(area));
    }
    call.console.desk.brush = Some(tile.into());
    Ok(said)
}

fn door(call: &mut Call<'_>) -> Outcome {
    let from = call.until(&["to"])?;
    let to = if call.takes("to") { call.until(&["oneway", "one-way"])? } else { String::new() };
    if to.is_empty() {
        return Err(call.misuse("say where it leads"));
    }
    let is_one_way = call.takes("oneway") || call.takes("one-way");
    let (from, to): (Place, Place) = (call.place(&from)?, call.place(&to)?);
    let (ends, mut door) =
        ([call.world.describe(from)?, call.world.describe(to)?], InlineTable::new());
    match is_one_way {
        true => door.extend(["from", "to"].into_iter().zip(ends)),
        false => door.extend([("between", Array::from_iter(ends))]),
    }
    door.extend(call.options()?);
    call.world.set_door(words::table_for_world(&door)?)?;
    call.console.note(Edit::Door(door));
    Ok(String::new())
}
