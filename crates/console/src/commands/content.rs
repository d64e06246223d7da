//! What changes a world's definition, and so reloads it.

use toml_edit::Key;
use townsfolk::{Id, World};

use super::{
    lines,
    maps::rectangle,
    things::{area_text, thing},
};
use crate::{Call, Command, Outcome, design::Edit, words};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "define KEY VALUE",
            "Sets any key of the world's files, such as `kinds.hen.speed 2`.",
            define,
        )
        .undoable(),
        Command::new(
            "hotspot NAME [X1 Y1 X2 Y2]",
            "Names the cursor's cell, or a rectangle.",
            hotspot,
        )
        .undoable(),
        Command::new(
            "attach [WHO|behaviour|script|trigger] behaviour|script|trigger TEXT",
            "Gives a character a routine. Or gives a thing or the cursor's cell a script that a player can `use`, or one that \
             plays whenever anyone gets there. That is a scene's name, or lines with `\\n` between them.",
            attach,
        )
        .undoable(),
    ]
}

pub(super) fn path<const N: usize>(keys: [&str; N]) -> Vec<String> {
    keys.map(String::from).into()
}

fn define(call: &mut Call<'_>) -> Outcome {
    let (key, rest) = words::split(call.rest)?.ok_or_else(|| call.misuse("say what to define"))?;
    call.rest = rest;
    call.takes("=");
    // Keys in any script need no quotes here.
    let quoted = Key::parse(key).map(|keys| keys.iter().map(|key| key.get().to_owned()).collect());
    let mut keys: Vec<String> =
        quoted.unwrap_or_else(|_| key.split('.').map(String::from).collect());
    keys[0] = World::name_key(&keys[0]);
    if ["spawn", "doors"].contains(&&*keys[0]) {
        return Err("use the commands `spawn` and `door` for these".into());
    }
    let value = words::value(call.text()?)?;
    if keys.len() == 1 && value.is_inline_table() && keys[0] != "clock" {
        return Err(format!("define one at a time, as in `{}.NAME`", keys[0]).into());
    }
    call.console.amend(call.world, [Edit::Define(keys, Some(value))])
}

fn hotspot(call: &mut Call<'_>) -> Outcome {
    let name = call.word()?;
    let at = match rectangle(call)? {
        Some(area) => area_text(call.world, area)?,
        None => call.world.describe(call.cursor()?)?,
    };
    call.console.amend(call.world, [Edit::Define(path(["hotspots", name]), Some(at.into()))])
}

fn attach(call: &mut Call<'_>) -> Outcome {
    let who = call.until(&["behaviour", "script", "trigger"])?;
    let sort = call.word()?.to_lowercase();
    if sort != "behaviour" {
        return attach_passage(call, &who, sort == "trigger");
    }
    let id = call.thing_called(if who.is_empty() { "here" } else { &who })?;
    let step = words::value(call.text()?)?;
    call.world.set_routine(id, Some(words::for_world(&step)?))?;
    call.console.note(Edit::Amend(thing(call.world, id)?, path(["behaviour"]), step));
    Ok(String::new())
}

/// Adds a trigger or an action. What it is on needs a name, so a cell or a nameless unit gets a hotspot.
fn attach_passage(call: &mut Call<'_>, who: &str, is_trigger: bool) -> Outcome {
    let (text, cursor, mut edits) = (call.text()?, call.cursor()?, Vec::new());
    let world = &*call.world;
    let is_meant = |&id: &Id| {
        let is_region = world.kind(id) == Ok("hotspot") && world.area_of(id) != Ok(cursor.into());
        Some(id) != call.console.player() && !is_region
    };
    let id = if who.is_empty() {
        world.things_at(cursor).into_iter().find(is_meant)
    } else {
        Some(call.thing_called(who)?)
    };
    let name = match id.map(|id| (id, world.name(id))) {
        Some((_, Some(name))) => name.to_owned(),
        Some((id, None)) if world.body(id).is_ok() => {
            return Err(format!("{} has no name for a script to use", world.label(id)).into());
        }
        _ => {
            let area = id.map_or(Ok(cursor.into()), |id| world.area_of(id))?;
            let name = World::name_key(&format!(
                "{} {} {}",
                world.map_info(area.map)?.name,
                area.min.x,
                area.min.y
            ));
            if !world.has_name(&name) {
                edits.push(Edit::Define(
                    path(["hotspots", &name]),
                    Some(area_text(world, area)?.into()),
                ));
            }
            name
        }
    };
    let scene = world
        .scenes()
        .find(|scene| World::name_key(scene) == World::name_key(words::unquoted(text)));
    let script = scene.map_or_else(|| text.replace("\\n", "\n"), |scene| format!("(call {scene})"));
    let heading = if is_trigger {
        format!("whenever anyone reaches {name}")
    } else {
        format!("action use on {name}")
    };
    edits.push(Edit::Passage(format!("{heading}\n{script}")));
    Ok(lines([format!("Added `{heading}`."), call.console.amend(call.world, edits)?]))
}
