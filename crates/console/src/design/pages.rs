//! World files while edits are made to them. All else in a file stays as it was written.

use std::{collections::BTreeMap, path::Path};

use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value, value};
use townsfolk::{Id, World};

use super::{Edit, Files, Thing, drawing::Drawing, files::is_toml};
use crate::Fallible;

pub(super) struct Pages {
    pages: Vec<Page>,
    /// The page that takes what is new.
    own: usize,
    /// By its key, each map whose tiles were edited, and its page.
    drawings: BTreeMap<String, (usize, Drawing)>,
}

struct Page {
    path: String,
    document: DocumentMut,
    is_changed: bool,
}

/// Marks the table of a thing without a name, until the files are written.
const TAG: &str = "(id)";

/// The key of a table that means the same as a name.
fn spelling(table: &dyn TableLike, name: &str) -> Option<String> {
    let key = std::cell::LazyCell::new(|| World::name_key(name));
    let alike = || table.iter().map(|entry| entry.0).find(|it| World::name_key(it) == *key);
    table.contains_key(name).then_some(name).or_else(alike).map(String::from)
}

pub(super) fn get<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Item> {
    table.get(&spelling(table, name)?)
}

fn get_mut<'a>(table: &'a mut dyn TableLike, name: &str) -> Option<&'a mut Item> {
    table.get_mut(&spelling(table, name)?)
}

/// Sets or removes a key. The comments around a value stay.
pub(super) fn put(table: &mut dyn TableLike, name: &str, item: Option<Item>) {
    match (spelling(table, name), item) {
        (Some(key), None) => _ = table.remove(&key),
        (Some(key), Some(mut new)) => match (table.get_mut(&key), new.as_value_mut()) {
            (Some(Item::Value(old)), Some(value)) => {
                *value.decor_mut() = old.decor().clone();
                *old = value.clone();
            }
            _ => _ = table.insert(&key, new),
        },
        (None, Some(new)) => {
            // In an inline table, the space before the closing brace belongs to the last value.
            let last = table.iter_mut().last().and_then(|(_, last)| last.as_value_mut());
            let has_gap =
                |last: &&mut Value| last.decor().suffix().and_then(|it| it.as_str()) == Some(" ");
            last.filter(has_gap).into_iter().for_each(|last| last.decor_mut().set_suffix(""));
            table.insert(name, new);
        }
        (None, None) => {}
    }
}

/// The table under a key, which is made if there is none.
pub(super) fn child<'a>(table: &'a mut dyn TableLike, name: &str) -> &'a mut dyn TableLike {
    if !get(table, name).is_some_and(Item::is_table_like) {
        put(table, name, Some(value(InlineTable::new())));
    }
    get_mut(table, name).and_then(Item::as_table_like_mut).expect("it is a table by now")
}

fn set(table: &mut dyn TableLike, path: &[String], new: Option<&Value>) {
    match path {
        [] => {}
        [key] => put(table, key, new.cloned().map(Item::Value)),
        // A bare value is short for a hotspot's `at` and a bin's `start`.
        [key, last]
            if ["at", "start"].contains(&&**last)
                && !get(table, key).is_some_and(Item::is_table_like) =>
        {
            put(table, key, new.cloned().map(Item::Value));
        }
        [key, rest @ ..] => set(child(table, key), rest, new),
    }
}

/// Whether a text of a file is a name or a place, however it is spaced.
fn says(item: Option<&Value>, text: &str) -> bool {
    let key = |text: &str| text.split(',').map(World::name_key).collect::<Vec<_>>();
    let minus = |text: &str| text.replace(" -", " minus").replace(",-", ", minus");
    item.and_then(Value::as_str).is_some_and(|it| key(&minus(it)) == key(&minus(text)))
}

fn field<'a>(table: &'a dyn TableLike, name: &str) -> Option<&'a Value> {
    get(table, name)?.as_value()
}

fn count(spawn: &dyn TableLike) -> i64 {
    field(spawn, "count").and_then(Value::as_integer).unwrap_or(1)
}

impl Page {
    /// The tables of `spawn` or `doors`, in any of the ways to write a list.
    fn list(&mut self, section: &str) -> Vec<&mut dyn TableLike> {
        match get_mut(self.document.as_table_mut(), section) {
            Some(Item::ArrayOfTables(tables)) => tables.iter_mut().map(|it| it as _).collect(),
            Some(Item::Value(Value::Array(values))) => {
                values.iter_mut().filter_map(|it| Some(it.as_inline_table_mut()? as _)).collect()
            }
            other => other.and_then(Item::as_table_like_mut).into_iter().collect(),
        }
    }

    /// Removes tables of a list, and says whether there were any.
    fn remove(&mut self, section: &str, is_gone: impl Fn(&dyn TableLike) -> bool) -> bool {
        let is_found = self.list(section).into_iter().any(|table| is_gone(table));
        match get_mut(self.document.as_table_mut(), section).filter(|_| is_found) {
            Some(Item::ArrayOfTables(tables)) => tables.retain(|table| !is_gone(table)),
            Some(Item::Value(Value::Array(values))) => {
                values.retain(|it| !it.as_inline_table().is_some_and(|table| is_gone(table)));
            }
            Some(_) => put(self.document.as_table_mut(), section, None),
            None => {}
        }
        self.is_changed |= is_found;
        is_found
    }

    fn push(&mut self, section: &str, table: InlineTable) {
        self.is_changed = true;
        let list = self.document.entry(section).or_insert(ArrayOfTables::new().into());
        list.as_array_of_tables_mut()
            .into_iter()
            .for_each(|list| list.push(table.clone().into_table()));
    }

    fn untag(&mut self) {
        self.list("spawn").into_iter().for_each(|spawn| _ = spawn.remove(TAG));
    }

    /// A section that is about to be changed.
    fn section(&mut self, name: &str) -> &mut dyn TableLike {
        self.is_changed = true;
        if get(self.document.as_table(), name).is_none() {
            let mut section = Table::new();
            section.set_implicit(true);
            self.document.insert(name, section.into());
        }
        child(self.document.as_table_mut(), name)
    }

    fn find(&self, section: &str) -> Option<&dyn TableLike> {
        get(self.document.as_table(), section)?.as_table_like()
    }
}

impl Pages {
    pub fn parse(files: &Files) -> Fallible<Self> {
        let mut pages = Vec::new();
        for (path, bytes) in files.texts.iter().filter(|(path, _)| is_toml(path)) {
            let document = parse(bytes).map_err(|error| format!("{path}: {error}"))?;
            pages.push(Page { path: path.clone(), document, is_changed: false });
        }
        let is_appendable = |page: &Page| {
            let list = |name| get(page.document.as_table(), name).map(|_| page.document.get(name));
            ["spawn", "doors"]
                .map(list)
                .iter()
                .flatten()
                .all(|it| it.is_some_and(Item::is_array_of_tables))
        };
        let mut path = "console.toml".to_owned();
        while pages.iter().any(|page| page.path == path && !is_appendable(page)) {
            path.insert(0, '_');
        }
        let own = pages.iter().position(|page| page.path == path).unwrap_or_else(|| {
            pages.push(Page { path, document: DocumentMut::new(), is_changed: false });
            pages.len() - 1
        });
        Ok(Self { pages, own, drawings: BTreeMap::new() })
    }

    /// Makes an edit, or says why the files cannot hold it.
    pub fn edit(&mut self, edit: &Edit) -> Result<(), String> {
        let own = &mut self.pages[self.own];
        match edit {
            Edit::Map { name, rows, is_side_view } => {
                let mut map = Table::new();
                map.extend(is_side_view.then_some(("view", "side")));
                map.insert("rows", value(rows));
                own.section("maps").insert(name, map.into());
            }
            Edit::Tiles { map, corners, tile } => self.paint(map, *corners, tile),
            Edit::Door(door) => {
                if let Some(name) = door.get("name").and_then(Value::as_str) {
                    self.remove("doors", |door| says(field(door, "name"), name));
                }
                self.pages[self.own].push("doors", door.clone());
            }
            Edit::RemoveDoors(texts) => {
                let is_gone = |door: &dyn TableLike| {
                    let between =
                        field(door, "between").and_then(Value::as_array).into_iter().flatten();
                    let mut words =
                        between.map(Some).chain(["name", "from", "to"].map(|key| field(door, key)));
                    words.any(|word| texts.iter().any(|text| says(word, text)))
                };
                if !self.remove("doors", is_gone) {
                    return Err(format!(
                        "the door `{}` is of a level file; remove it in its editor",
                        texts[0]
                    ));
                }
            }
            Edit::Spawn(id, spawn) => self.spawn(*id, spawn.clone()),
            Edit::Amend(thing, path, new) => set(self.single_out(thing)?, path, Some(new)),
            Edit::Remove(thing) => {
                self.single_out(thing)?;
                self.remove("spawn", |spawn| is_tagged(spawn, thing.id));
            }
            Edit::Passage(_) => {}
            Edit::ForgetIds => self.pages.iter_mut().for_each(Page::untag),
            Edit::Define(path, new) => self.define(path, new.as_ref())?,
        }
        Ok(())
    }

    fn remove(&mut self, section: &str, is_gone: impl Fn(&dyn TableLike) -> bool) -> bool {
        self.pages
            .iter_mut()
            .map(|page| page.remove(section, &is_gone))
            .filter(|&found| found)
            .count()
            > 0
    }

    fn spawn(&mut self, id: Id, mut spawn: InlineTable) {
        spawn.insert(TAG, (id.to_bits() as i64).into());
        self.pages[self.own].push("spawn", spawn);
    }

    /// The table that spawns a thing and no other. One that spawned several is split.
    fn single_out(&mut self, thing: &Thing) -> Result<&mut dyn TableLike, String> {
        let fitness = |spawn: &dyn TableLike| match (&thing.name, field(spawn, "name")) {
            _ if is_tagged(spawn, thing.id) => Some(3),
            (Some(name), other) => says(other, name).then_some(3),
            (None, Some(_)) => None,
            _ if spawn.contains_key(TAG)
                || count(spawn) < 1
                || !says(field(spawn, "kind"), &thing.kind) =>
            {
                None
            }
            _ if thing.places.iter().any(|place| says(field(spawn, "at"), place)) => Some(2),
            // A unit stands just where it was put, unless that was a name.
            _ => (thing.places.is_empty() || !field(spawn, "at")?.as_str()?.contains(','))
                .then_some(1),
        };
        let mut best = None;
        for (number, page) in self.pages.iter_mut().enumerate() {
            let spawns = page.list("spawn").into_iter().enumerate();
            best = best.max(
                spawns.filter_map(|(index, spawn)| Some((fitness(spawn)?, number, index))).max(),
            );
        }
        let (_, mut number, mut index) = best.ok_or_else(|| {
            let what = thing.name.as_ref().map_or(format!("a `{}`", thing.kind), |name| format!("`{name}`"));
            format!("{what} has no `spawn` table, as a level file, a rule or the game made it; its edits are left out")
        })?;
        self.pages[number].is_changed = true;
        let spawn = self.pages[number].list("spawn").swap_remove(index);
        if let many @ 2.. = count(spawn) {
            put(spawn, "count", Some(value(many - 1)));
            let fields = spawn.iter().filter(|(key, _)| World::name_key(key) != "count");
            let copy = fields
                .filter_map(|(key, item)| Some((key, item.clone().into_value().ok()?)))
                .collect();
            self.spawn(thing.id, copy);
            (number, index) = (self.own, self.pages[self.own].list("spawn").len() - 1);
        }
        let spawn = self.pages[number].list("spawn").swap_remove(index);
        spawn.insert(TAG, value(thing.id.to_bits() as i64));
        Ok(spawn)
    }

    fn define(&mut self, path: &[String], new: Option<&Value>) -> Result<(), String> {
        let has = |page: &Page, depth: usize| {
            let mut keys = path.iter().take(depth);
            keys.try_fold(page.document.as_item(), |item, key| get(item.as_table_like()?, key))
                .is_some()
        };
        // A setting such as `clock` stands in one file, while a section can be spread over many.
        let is_setting = World::name_key(&path[0]) == "clock";
        let found = self.pages.iter().position(|page| has(page, if is_setting { 1 } else { 2 }));
        if found.is_none() && path[0] == "hotspots" && (new.is_none() || path.len() > 2) {
            return Err(format!(
                "`{}` is of a level file or a network; its edits are left out",
                path[1]
            ));
        }
        let page = &mut self.pages[found.unwrap_or(self.own)];
        page.is_changed = true;
        match path {
            [section, rest @ ..] if !rest.is_empty() => set(page.section(section), rest, new),
            _ => set(page.document.as_table_mut(), path, new),
        }
        // What was drawn so far would be written over the new definition.
        if let [section, map, key @ ..] = path
            && section == "maps"
            && key.first().is_none_or(|key| key == "rows" || key == "size")
        {
            self.drawings.remove(map);
        }
        Ok(())
    }

    fn paint(&mut self, map: &str, corners: [townsfolk::IVec2; 2], tile: &str) {
        let is_of_map =
            |area: &str| World::name_key(area).starts_with(&(World::name_key(map) + "_"));
        let overlays = |page: &Page| {
            page.find("tiles").is_some_and(|tiles| tiles.iter().any(|it| is_of_map(it.0)))
        };
        let overlay = self.pages.iter().rposition(overlays);
        if overlay.is_none() && !self.drawings.contains_key(map) {
            let read = |page: &Page| Drawing::read(page.find("maps")?.get(map)?.as_table_like()?);
            let found = self
                .pages
                .iter()
                .enumerate()
                .find_map(|(number, page)| Some((number, read(page)?)));
            self.drawings.extend(found.map(|found| (map.into(), found)));
        }
        if let Some((_, drawing)) = self.drawings.get_mut(map).filter(|_| overlay.is_none()) {
            return drawing.paint(corners, tile);
        }
        let [min, max] = corners;
        let area = format!("{map} {},{} to {},{}", min.x, min.y, max.x, max.y);
        // It goes last, as later entries lie on top.
        let tiles = self.pages[overlay.unwrap_or(self.own)].section("tiles");
        tiles.remove(&area);
        tiles.insert(&area, value(tile));
    }

    /// The paths and texts of the pages that were changed.
    pub fn changed(mut self) -> impl Iterator<Item = (String, Vec<u8>)> {
        for (map, (page, drawing)) in self.drawings {
            drawing.write(child(self.pages[page].section("maps"), &map));
        }
        self.pages.into_iter().filter(|page| page.is_changed).map(|mut page| {
            page.untag();
            (page.path, page.document.to_string().into())
        })
    }
}

fn is_tagged(spawn: &dyn TableLike, id: Id) -> bool {
    spawn.get(TAG).and_then(Item::as_integer) == Some(id.to_bits() as i64)
}

fn parse(bytes: &[u8]) -> Fallible<DocumentMut> {
    let text = std::str::from_utf8(bytes)?.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").parse()?)
}

/// Rewrites the paths of level files that will not be copied with a world, so that they still lead
/// there, and tells if there were any. `root` is the world's folder, or its one file.
pub(super) fn anchor_level_files(
    texts: &mut BTreeMap<String, Vec<u8>>,
    root: &Path,
    is_folder: bool,
) -> bool {
    let mut has_any = false;
    for (path, bytes) in texts.iter_mut().filter(|(path, _)| is_toml(path)) {
        let Ok(mut document) = parse(bytes) else { continue };
        let (own, mut is_changed) = (if is_folder { root.join(path) } else { root.into() }, false);
        let mut anchor = |file: &mut Value| {
            let Some(text) = file.as_str().map(|text| text.trim().replace('\\', "/")) else {
                return;
            };
            let ups = text.split('/').filter(|part| *part == "..").count();
            if !is_folder || ups > path.matches('/').count() {
                (*file, is_changed) =
                    (own.with_file_name(text).to_string_lossy().as_ref().into(), true);
            }
        };
        for (section, key) in [("maps", "file"), ("levels", "files")] {
            let section =
                get_mut(document.as_table_mut(), section).and_then(Item::as_table_like_mut);
            for (_, entry) in section.into_iter().flat_map(|section| section.iter_mut()) {
                match entry
                    .as_table_like_mut()
                    .and_then(|entry| get_mut(entry, key)?.as_value_mut())
                {
                    Some(Value::Array(files)) => files.iter_mut().for_each(&mut anchor),
                    file => file.into_iter().for_each(&mut anchor),
                }
            }
        }
        if is_changed {
            (*bytes, has_any) = (document.to_string().into(), true);
        }
    }
    has_any
}
