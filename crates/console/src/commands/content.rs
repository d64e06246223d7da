//! What changes a world's definition, and so reloads it.

use toml_edit::Key;
use townsfolk::World;

use super::{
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
            "attach [WHO|behaviour] behaviour STEP",
            "Gives a character a routine.",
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
    let who = call.until(&["behaviour"])?;
    let id = call.thing_called(if who.is_empty() { "here" } else { &who })?;
    call.word()?;
    let step = words::value(call.text()?)?;
    call.world.set_routine(id, Some(words::for_world(&step)?))?;
    call.console.note(Edit::Amend(thing(call.world, id)?, path(["behaviour"]), step));
    Ok(String::new())
}
