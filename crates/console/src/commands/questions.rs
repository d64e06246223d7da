//! Letting time pass, and asking how things stand.

use std::collections::BTreeMap;

use townsfolk::{IVec2, MapId, Query, What};

use super::lines;
use crate::{Call, Command, Outcome};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "step [TICKS|TIME]",
            "Lets one tick pass, or so many, or a time such as `10s` or `2h`.",
            step,
        ),
        Command::new("wait MILLISECONDS", "Lets so much playing time pass, at once.", wait),
        Command::new("why [WHO]", "Says what a character or a unit is doing, and why.", why),
        Command::new("show [WHO]", "Gives a thing's kind, place, bins and links.", show),
        Command::new(
            "print EXPRESSION",
            "Works out an expression of the rule language, with the player as `self`.",
            print,
        ),
        Command::new("look", "Draws the cells around the cursor.", look),
        Command::new("graph", "Lists the maps, and where the doors of each lead.", graph),
    ]
}

/// The most lines of a list.
const LINES: usize = 40;

fn shortened(mut list: Vec<String>, count: usize) -> String {
    list.truncate(LINES);
    list.extend((count > LINES).then(|| format!("and {} more", count - LINES)));
    list.join("\n")
}

fn step(call: &mut Call<'_>) -> Outcome {
    let ticks = match call.rest() {
        "" => 1,
        time => time.parse().or_else(|_| call.world.ticks_in(time))?,
    };
    let told = pass(call, ticks);
    Ok(lines([told, format!("{}, tick {}", call.world.time(), call.world.tick())]))
}

fn wait(call: &mut Call<'_>) -> Outcome {
    let milliseconds: u64 = call.number()?;
    call.end()?;
    Ok(pass(call, call.world.ticks_in(&format!("{milliseconds}ms"))?))
}

/// Runs the world, and tells what was said and which orders failed.
fn pass(call: &mut Call<'_>, ticks: u64) -> String {
    let (mut told, mut count) = (Vec::new(), 0);
    call.world.run(ticks, |event| {
        let text = match event.what {
            What::Say { text, .. } => text.to_string(),
            What::OrderEnded { outcome: townsfolk::Outcome::Failed(why), .. } => {
                format!("(an order failed: {why})")
            }
            _ => return,
        };
        count += 1;
        told.extend(event.who.filter(|_| count <= LINES).map(|who| (who, text)));
    });
    shortened(
        told.into_iter().map(|(who, text)| format!("{}: {text}", call.world.label(who))).collect(),
        count,
    )
}

fn why(call: &mut Call<'_>) -> Outcome {
    let id = call.thing()?;
    call.end()?;
    let why = call.world.why(id)?.to_string();
    Ok(why.trim_end().into())
}

fn show(call: &mut Call<'_>) -> Outcome {
    let id = call.thing()?;
    call.end()?;
    let world = &*call.world;
    let head = format!(
        "{} ({}) at {}",
        world.label(id),
        world.kind(id)?,
        world.describe(world.place_of(id)?)?
    );
    let bins = world.bins_of(id)?.into_iter().map(|(bin, amount)| format!("  {bin} = {amount}"));
    let items =
        world.items_of(id)?.into_iter().map(|(item, count)| format!("  bag[{item}] = {count}"));
    let links = world.links_of(id)?.into_iter();
    let links = links
        .map(|(link, to)| format!("  {link} = {}", to.map_or("none".into(), |to| world.label(to))));
    Ok(lines([head].into_iter().chain(bins).chain(items).chain(links)))
}

fn print(call: &mut Call<'_>) -> Outcome {
    let expression = call.text()?;
    let value = call.world.evaluate(call.console.player(), None, expression)?;
    Ok(value.map_or("missing".into(), |value| value.to_string()))
}

fn look(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let (cursor, world, reach) = (call.cursor()?, &*call.world, IVec2::new(36, 10));
    let info = world.map_info(cursor.map)?;
    let (min, max) = (
        (cursor.cell() - reach).max(info.bounds.min),
        (cursor.cell() + reach).min(info.bounds.max),
    );
    let mut marks = BTreeMap::new();
    for door in world.doors().into_iter().filter(|door| door.from.map == cursor.map) {
        marks.insert(door.from.cell().to_array(), '+');
    }
    for id in world.find_in_rect(cursor.map, min.as_vec2(), max.as_vec2() + 1.0, &Query::default())
    {
        marks.insert(
            world.place_of(id)?.cell().to_array(),
            if world.body(id).is_ok() { '@' } else { '&' },
        );
    }
    marks.insert(cursor.cell().to_array(), 'X');
    let sign = |x, y| match (marks.get(&[x, y]), world.tile(cursor.map, IVec2::new(x, y))) {
        (Some(&mark), _) => mark,
        (_, None | Some("floor")) => '.',
        (_, Some("wall")) => '#',
        (_, Some("ladder")) => 'H',
        (_, Some("platform")) => '=',
        (_, Some(terrain)) => terrain.chars().next().unwrap_or('?'),
    };
    let rows = (min.y..=max.y).map(|y| (min.x..=max.x).map(|x| sign(x, y)).collect());
    let key =
        format!("X the cursor at {}, @ a character, & a unit, + a door", world.describe(cursor)?);
    Ok(lines(rows.chain([key])))
}

fn graph(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let world = &*call.world;
    let name = |map| world.map_info(map).map_or("", |info| info.name);
    // For each pair of maps, whether every door between them has a condition.
    let mut exits: BTreeMap<MapId, BTreeMap<MapId, bool>> = BTreeMap::new();
    for door in world.doors() {
        *exits.entry(door.from.map).or_default().entry(door.to.map).or_insert(true) &=
            door.conditional;
    }
    let line = |&map: &MapId| {
        let Some(exits) = exits.get(&map) else { return format!("{}: no way out", name(map)) };
        let named = exits
            .iter()
            .take(12)
            .map(|(&to, &locked)| [name(to), if locked { " (locked)" } else { "" }].concat());
        let more = (exits.len() > 12).then(|| format!("and {} more", exits.len() - 12));
        format!("{} -> {}", name(map), named.chain(more).collect::<Vec<_>>().join(", "))
    };
    let maps = world.maps();
    Ok(shortened(maps.iter().take(LINES).map(line).collect(), maps.len()))
}
