//! Characters, units and hotspots: making, moving, changing and removing them.

use toml_edit::{InlineTable, Value};
use townsfolk::{Area, Id, Order, Spawn, Table, World};

use super::{content::path, lines};
use crate::{
    Call, Command, Fallible, Outcome,
    design::{Edit, Thing},
    words,
};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new("addmapobject KIND [NAME] [KEY=VALUE]...", "Puts an object at the cursor. A new name makes a new kind, which is solid.", add_object).undoable(),
        Command::new("spawn KIND [NAME] [KEY=VALUE]...", "Spawns one of a kind at the cursor. The keys are those of `[[spawn]]`.", spawn).undoable(),
        Command::new("grab [WHO]", "Takes hold of a thing, to `drop` it elsewhere.", grab),
        Command::new("drop", "Moves what was grabbed to the cursor.", drop).undoable(),
        Command::new("remove [WHO|door]", "Removes a thing or a named door, or the doors at the cursor.", remove).undoable(),
        Command::new("set WHO.BIN VALUE", "Sets a bin, a link, `bag[ITEM]`, `speed` or `profile`. WHO can be `global`.", set).undoable(),
        Command::new("apply EFFECTS", "Applies effects of the rule language, with the player as `self`. They are not exported.", apply).undoable(),
        Command::new("order WHO STEP", "Gives an order: any step of a behaviour. It is not exported.", order).undoable(),
        Command::new("cancel [WHO]", "Cancels a character's orders, so that its routine goes on.", cancel).undoable(),
        Command::new("player [WHO|none]", "Chooses the character that the cursor follows.", player),
    ]
}

/// An area as world files write it.
pub(super) fn area_text(world: &World, Area { map, min, max }: Area) -> Fallible<String> {
    Ok(format!("{} {},{} to {},{}", world.map_info(map)?.name, min.x, min.y, max.x, max.y))
}

/// The ways to write where a thing stands, the best first.
fn places(world: &World, id: Id) -> Fallible<Vec<String>> {
    let (area, point) = (world.area_of(id)?, world.describe(world.place_of(id)?)?);
    let (whole, corner) = (
        area_text(world, area)?,
        format!("{} {},{}", world.map_info(area.map)?.name, area.min.x, area.min.y),
    );
    Ok(if area.min == area.max { vec![point, whole] } else { vec![whole, corner] })
}

pub(super) fn thing(world: &World, id: Id) -> Fallible<Thing> {
    let places = if world.body(id).is_ok() { Vec::new() } else { places(world, id)? };
    Ok(Thing { id, name: world.name(id).map(String::from), kind: world.kind(id)?.into(), places })
}

fn add_object(call: &mut Call<'_>) -> Outcome {
    let kind = call.peek().map(words::unquoted).ok_or_else(|| call.misuse("say what to add"))?;
    if call.world.kinds().any(|known| World::name_key(known) == World::name_key(kind)) {
        return spawn(call);
    }
    call.cursor()?;
    let solid = InlineTable::from_iter([("solid", true)]);
    let reset = call
        .console
        .amend(call.world, [Edit::Define(path(["kinds", kind]), Some(solid.into()))])?;
    Ok(lines([format!("`{kind}` is a new kind of solid object."), reset, spawn(call)?]))
}

fn spawn(call: &mut Call<'_>) -> Outcome {
    let (kind, name) = (call.word()?, call.until(&[])?);
    let mut table = InlineTable::from_iter((!name.is_empty()).then_some(("name", name)));
    table.extend([("kind", kind), ("at", &call.world.describe(call.cursor()?)?)]);
    table.extend(call.options()?);
    let set =
        |spawn: Spawn, (key, value)| words::for_world(value).map(|value| spawn.set(key, value));
    let id = call.world.spawn(table.iter().try_fold(Spawn::new(kind, ""), set)?)?;
    call.console.note(Edit::Spawn(id, table));
    Ok(String::new())
}

fn grab(call: &mut Call<'_>) -> Outcome {
    let id = call.thing()?;
    call.end()?;
    call.console.desk.held = Some(id);
    Ok(format!("Holding {}.", call.world.label(id)))
}

fn drop(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let held = call.console.desk.held.filter(|&id| call.world.exists(id));
    let id = held.ok_or("nothing is held; `grab` something first")?;
    let thing = thing(call.world, id)?;
    call.world.teleport(id, call.cursor()?)?;
    let at = Value::from(places(call.world, id)?.swap_remove(0));
    call.console.note(match (&*thing.kind, &thing.name) {
        ("hotspot", Some(name)) => Edit::Define(path(["hotspots", name, "at"]), Some(at)),
        _ => Edit::Amend(thing, path(["at"]), at),
    });
    call.console.desk.held = None;
    Ok(String::new())
}

fn remove(call: &mut Call<'_>) -> Outcome {
    let is_by_cursor = call.peek().is_none();
    let found = if call.takes("door") { None } else { Some(call.thing()) };
    call.end()?;
    let cursor = call.cursor()?;
    let is_here = |at: townsfolk::Place| at.map == cursor.map && at.cell() == cursor.cell();
    let has_door = || call.world.doors().iter().any(|door| is_here(door.from) || is_here(door.to));
    let is_less_than_door = |found: &Fallible<Id>| {
        found.as_ref().is_ok_and(|&id| {
            call.world.kind(id) == Ok("hotspot") || call.console.player() == Some(id)
        }) || found.is_err()
    };
    let Some(id) = found
        .filter(|found| !(is_by_cursor && is_less_than_door(found) && has_door()))
        .transpose()?
    else {
        let place = call.world.describe(cursor)?;
        let is_point = |&id: &Id| call.world.place_of(id) == Ok(cursor);
        let points = call
            .world
            .hotspots()
            .into_iter()
            .filter(is_point)
            .map(|id| call.world.label(id).to_string());
        let edit = Edit::RemoveDoors([place.clone()].into_iter().chain(points).collect());
        call.console.vet(&edit)?;
        call.world.remove_door(&place)?;
        call.console.note(edit);
        return Ok(format!("Removed the doors at {place}."));
    };
    let (thing, label) = (thing(call.world, id)?, call.world.label(id).to_string());
    let (is_door, is_named) = (thing.kind == "door", thing.name.is_some());
    let edit = match &*thing.kind {
        "map" => return Err(format!("`{label}` is a map; `undo` takes back a new one").into()),
        "door" => Edit::RemoveDoors(vec![label.clone()]),
        "hotspot" => Edit::Define(path(["hotspots", &label]), None),
        _ => Edit::Remove(thing),
    };
    if is_named {
        call.console
            .vet(&edit)
            .map_err(|error| format!("without `{label}` the world would not load:\n{error}"))?;
    }
    if is_door { call.world.remove_door(&label) } else { call.world.despawn(id) }?;
    call.console.note(edit);
    Ok(format!("Removed {label}."))
}

fn set(call: &mut Call<'_>) -> Outcome {
    let word = call.word()?;
    call.takes("=");
    let (who, key) = word.rsplit_once('.').unwrap_or(("here", word));
    let text = call.text()?;
    let value = words::value(text)?;
    if who.eq_ignore_ascii_case("global") {
        call.world.set_global(key, words::for_world(&value)?)?;
        let held = words::value(&call.world.global(key)?.to_string())?;
        call.console.note(Edit::Define(path(["globals", key, "start"]), Some(held)));
        return Ok(String::new());
    }
    let (id, world) = (call.thing_called(who)?, &mut *call.world);
    let item = key
        .strip_suffix(']')
        .and_then(|key| key.split_once('['))
        .filter(|(bin, _)| bin.eq_ignore_ascii_case("bag"));
    let (keys, value) = if let Some((_, item)) = item {
        world.apply_effects(
            Some(id),
            None,
            &format!("self.bag[{item}] = {}", words::for_world(&value)?),
        )?;
        (path(["bag", item]), words::value(&world.item(id, item)?.to_string())?)
    } else if world.link(id, key).is_ok() {
        let to = Some(words::unquoted(text)).filter(|name| !name.eq_ignore_ascii_case("none"));
        world.set_link(id, key, to.map(|name| world.find(name)).transpose()?)?;
        (path(["links", key]), value)
    } else if world.bin(id, key).is_err()
        && ["speed", "profile", "solid"].contains(&&*World::name_key(key))
    {
        world.set_body(id, Table::new().set(key, words::for_world(&value)?))?;
        (path([key]), value)
    } else {
        world.set_bin(id, key, words::for_world(&value)?)?;
        (path(["bins", key]), words::value(&world.bin(id, key)?.to_string())?)
    };
    call.console.note(Edit::Amend(thing(world, id)?, keys, value));
    Ok(String::new())
}

fn apply(call: &mut Call<'_>) -> Outcome {
    let effects = call.text()?;
    call.world.apply_effects(call.console.player(), None, effects)?;
    Ok(String::new())
}

fn order(call: &mut Call<'_>) -> Outcome {
    let (id, step) = (call.thing()?, words::value(call.text()?)?);
    call.world.order(id, Order::new(words::for_world(&step)?))?;
    Ok(String::new())
}

fn cancel(call: &mut Call<'_>) -> Outcome {
    let id = call.thing()?;
    call.end()?;
    call.world.cancel_all(id)?;
    Ok(String::new())
}

fn player(call: &mut Call<'_>) -> Outcome {
    let id = if call.takes("none") { None } else { Some(call.thing()?) };
    call.end()?;
    id.map(|id| call.world.body(id)).transpose()?;
    call.console.set_player(id);
    Ok(String::new())
}
