//! Doors that are drawn as objects: those that lead somewhere else, and gates in a wall.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2};
use townsfolk_lang::{Diagnostic, Report, Severity};

use crate::assembly::{Set, stand, walled_in};
use crate::drawing::Piece;
use crate::pick::{Pick, advice, comparable};
use crate::property::find;
use crate::source::file_name;
use crate::{Door, Level, Property, Spot, Tile, View};

/// The properties that say where a door leads, unless the mapping names one.
const DESTINATIONS: &[&str] = &["to", "target", "destination", "map"];

/// The doors of every piece that `picks` select, one for each of its open cells.
pub(crate) fn doors(set: &Set, picks: &[Pick], report: &mut Report) -> Vec<Door> {
    let objects = set.drawings.iter().enumerate().flat_map(|(level, drawing)| {
        drawing.pieces.iter().map(move |piece| (piece.id.as_str(), (level, piece)))
    });
    let resolver =
        Resolver { set, picks, objects: objects.filter(|(id, _)| !id.is_empty()).collect() };
    let mut doors = Vec::new();
    for (index, piece, pick) in set.picked(picks) {
        let level = &set.levels[index];
        let entrances = entrances(level, piece, pick);
        if entrances.is_empty() {
            report.push(piece.origin.error(walled_in("this door")));
        }
        match resolver.destination(index, piece, pick) {
            Ok(to) => {
                let froms =
                    entrances.into_iter().map(|cell| level.spot(cell)).filter(|from| *from != to);
                doors.extend(froms.map(|from| door(piece, pick, from, to.clone())));
            }
            // What a warning misses may be in a level that could not be read.
            Err(problem) if problem.severity == Severity::Warning && !set.whole => {}
            Err(problem) => drop(report.push(*problem)),
        }
    }
    doors
}

/// Turns each gate into a wall, with doors across it both ways.
pub(crate) fn gates(set: &mut Set, picks: &[Pick], report: &mut Report) -> Vec<Door> {
    let cells_of = |(index, piece, pick): (usize, &Piece, &Pick)| {
        (index, pick.cells(piece, set.levels[index].size(), true))
    };
    let gates: Vec<(usize, Vec<IVec2>)> = set.picked(picks).map(cells_of).collect();
    for (index, cells) in &gates {
        let level = &mut set.levels[*index];
        for &cell in cells {
            let at = level.index(cell);
            level.tiles[at] = Tile::Wall;
        }
    }
    let mut doors = Vec::new();
    for ((index, piece, pick), (_, cells)) in set.picked(picks).zip(&gates) {
        let level = &set.levels[index];
        let inside =
            |cell: IVec2| cells.binary_search_by_key(&(cell.y, cell.x), |c| (c.y, c.x)).is_ok();
        let axes = if level.view == View::Side { &[IVec2::X][..] } else { &IVec2::AXES };
        let before = doors.len();
        for (&first, &axis) in
            cells.iter().flat_map(|cell| axes.iter().map(move |axis| (cell, axis)))
        {
            let (near, mut far) = (first - axis, first);
            if !level.is_open(near) {
                continue;
            }
            while inside(far) {
                far += axis;
            }
            // In a side view a gate is walked through, along its foot.
            if level.is_open(far) && (level.view == View::TopDown || !inside(first + IVec2::Y)) {
                let (near, far) = (level.spot(level.rest(near)), level.spot(level.rest(far)));
                doors.extend([
                    door(piece, pick, near.clone(), far.clone()),
                    door(piece, pick, far, near),
                ]);
            }
        }
        if doors.len() == before {
            piece.origin.warn(report, "this gate has no open cells on opposite sides".to_owned());
        }
    }
    doors
}

fn door(piece: &Piece, pick: &Pick, from: Spot, to: Spot) -> Door {
    let key = pick.property("key_from", &["key"], piece).map(|key| match key {
        // A tick box names no item, so its own name does.
        Property::Bool(_) => pick.texts("key_from").next().unwrap_or("key").to_owned(),
        _ => key.to_string(),
    });
    Door {
        name: Some(piece.name.clone()).filter(|name| !name.is_empty()),
        from,
        to,
        condition: pick.property("when_from", &["when"], piece).map(Property::to_string),
        key,
        properties: piece.properties.clone(),
        origin: piece.origin.clone(),
    }
}

/// The open cells of a door. One drawn on a wall is entered from the nearest cell in front of it.
fn entrances(level: &Level, piece: &Piece, pick: &Pick) -> Vec<IVec2> {
    let mut cells = pick.cells(piece, level.size(), true);
    cells.retain(|&cell| level.is_open(cell));
    if cells.is_empty() {
        cells.extend(piece.figure.parts().iter().filter_map(|part| stand(level, part)));
    }
    cells.iter_mut().for_each(|cell| *cell = level.rest(*cell));
    cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
    cells.dedup();
    cells
}

struct Resolver<'a> {
    set: &'a Set,
    picks: &'a [Pick],
    objects: BTreeMap<&'a str, (usize, &'a Piece)>,
}

type Resolved<T> = Result<T, Box<Diagnostic>>;

fn problem(door: &Piece, message: String, help: impl Into<Option<String>>) -> Box<Diagnostic> {
    let mut diagnostic = door.origin.error(message);
    diagnostic.advise(help);
    Box::new(diagnostic)
}

/// The property that says where a door leads. Of a list, the first item counts.
fn target<'a>(door: &'a Piece, pick: &Pick) -> Option<&'a Property> {
    let named = pick.texts("to").chain(pick.texts("map")).next().is_some();
    let usual = if named { &[] } else { DESTINATIONS };
    match pick.property("to", &[], door).or_else(|| pick.property("map", usual, door))? {
        Property::List(items) => items.first(),
        single => Some(single),
    }
}

impl Resolver<'_> {
    fn destination(&self, home: usize, door: &Piece, pick: &Pick) -> Resolved<Spot> {
        let left_out = |message: String, help| {
            let mut warning = problem(door, format!("{message}, so it is left out"), help);
            warning.severity = Severity::Warning;
            warning
        };
        let at_cell = |index: usize, x: i32, y: i32| {
            let level = &self.set.levels[index];
            (
                index,
                level.open_near(DVec2::new(x.into(), y.into()) + 0.5).map(|cell| level.rest(cell)),
            )
        };
        let at_piece = |(index, piece): (usize, &Piece)| {
            (index, stand(&self.set.levels[index], &piece.figure))
        };
        let (index, cell) = match target(door, pick) {
            None => {
                let help =
                    "a door within one level that is passed straight through goes under `gates`";
                return Err(left_out(
                    "this door does not say where it leads".into(),
                    Some(help.to_owned()),
                ));
            }
            Some(Property::Object(id)) => {
                at_piece(*self.objects.get(id.as_str()).ok_or_else(|| {
                    left_out("this door refers to an object that is not there".into(), None)
                })?)
            }
            Some(&Property::Cell(x, y)) => at_cell(home, x, y),
            Some(text) => {
                let text = text.to_string();
                let (name, cell) = split_place(&text);
                let index = self.level(name).ok_or_else(|| {
                    let message =
                        format!("this door leads to `{name}`, which is not among the levels");
                    left_out(message, advice(file_name(name).0, self.set.names.iter()))
                })?;
                match cell {
                    Some((x, y)) => at_cell(index, x, y),
                    None => at_piece((index, self.arrival(home, index, door, pick)?)),
                }
            }
        };
        let level = &self.set.levels[index];
        let walled =
            || problem(door, walled_in(&format!("this door's arrival in `{}`", level.name)), None);
        Ok(level.spot(cell.ok_or_else(walled)?))
    }

    /// The level that is called `name`, or whose file that is.
    fn level(&self, name: &str) -> Option<usize> {
        let names = &self.set.names;
        names.find(name).or_else(|| names.find(file_name(name).0)).map(|index| index as usize)
    }

    /// The object of the level `there` at which a door from `home` arrives.
    fn arrival(&self, home: usize, there: usize, door: &Piece, pick: &Pick) -> Resolved<&Piece> {
        let level = &self.set.levels[there].name;
        let others =
            self.set.drawings[there].pieces.iter().filter(|&piece| !std::ptr::eq(piece, door));
        let mut found: Vec<&Piece> = others.collect();
        let mut narrowed = !pick.arrive.is_empty();
        if narrowed {
            found.retain(|piece| pick.arrive.iter().any(|arrive| arrive.matches(piece)));
            if found.is_empty() {
                return Err(problem(door, format!("`arrive` picks nothing in `{level}`"), None));
            }
        }
        let value = |piece: &Piece, key: Option<&str>| match key {
            Some(key) => find(&piece.properties, key).map(Property::to_string).unwrap_or_default(),
            None => piece.name.clone(),
        };
        let by_name = find(&door.properties, "arrive").map(|name| (None, name.to_string()));
        for (key, wanted) in
            pick.texts("match").map(|key| (Some(key), value(door, Some(key)))).chain(by_name)
        {
            let mut values: Vec<String> = found.iter().map(|piece| value(piece, key)).collect();
            found.retain(|piece| comparable(&value(piece, key)) == comparable(&wanted));
            if found.is_empty() {
                values.retain(|value| !value.is_empty());
                values.sort_unstable();
                values.dedup();
                let message =
                    format!("no arrival in `{level}` has the {} `{wanted}`", key.unwrap_or("name"));
                return Err(problem(
                    door,
                    message,
                    advice(&wanted, values.iter().map(String::as_str)),
                ));
            }
            narrowed = true;
        }
        // A door that leads back is the arrival only when nothing else is.
        let as_door = |piece: &Piece| self.picks.iter().find(|pick| pick.matches(piece));
        if !narrowed {
            found.retain(|piece| {
                let back = as_door(piece).and_then(|pick| target(piece, pick));
                back.is_some_and(|back| self.level(split_place(&back.to_string()).0) == Some(home))
            });
        } else if found.iter().any(|piece| as_door(piece).is_none()) {
            found.retain(|piece| as_door(piece).is_none());
        }
        let message = match found[..] {
            [only] => return Ok(only),
            [] => format!(
                "this door does not say where in `{level}` it arrives, and none there leads back"
            ),
            _ => format!("this door could arrive at any of {} objects in `{level}`", found.len()),
        };
        let help =
            "name the object in a property `arrive`, or add `arrive` or `match` to the mapping";
        Err(problem(door, message, help.to_owned()))
    }
}

/// Splits `cellar 3,4` into a name and a cell.
fn split_place(text: &str) -> (&str, Option<(i32, i32)>) {
    let split = || {
        let (rest, y) = text.rsplit_once(',')?;
        let (name, x) = rest.trim().rsplit_once(char::is_whitespace)?;
        Some((name.trim(), Some((x.parse().ok()?, y.trim().parse().ok()?))))
    };
    split().unwrap_or((text.trim(), None))
}
