//! Changes to the geography of a running world.

use std::collections::BTreeMap;

use townsfolk_lang::{Def, Entry, Mistake, Report, Span, Vocabulary};
use townsfolk_nav::{Cell, DoorId, MapId, Rect};

use crate::{
    DOOR, DoorDraft, Geography, Layout, MAP, MapEntry,
    geography::{WALL, enclosing, grid_tile, side_tile},
    maps::{MapDraft, MapWords, cells_asked, has_one_source, has_room},
};

/// A change to the maps or doors, in the words of a world file.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Adds a map, or replaces the one of that name and keeps its doors.
    SetMap(String, Def),
    /// Removes a map and its doors.
    RemoveMap(String),
    /// Adds a door. One with a name replaces the doors of that name.
    SetDoor(Def),
    /// Removes the doors with a name, or those into and out of a place.
    RemoveDoor(String),
}

/// How a geography differs from its base.
#[derive(Debug, Default)]
pub(crate) struct Edits {
    /// In order, since ids are given out in order.
    pub log: Vec<Edit>,
    /// The tiles that were set after their map was.
    pub tiles: BTreeMap<(MapId, Cell), u8>,
    /// In side views, where an object is a solid tile: how many lie on a cell, and the tile beneath.
    pub covered: BTreeMap<(MapId, Cell), (u32, u8)>,
    /// Where routes may have been cut since they were last looked over. An opening cuts none, unless
    /// it takes the floor away in a side view.
    pub dirty: BTreeMap<MapId, Rect>,
}

impl Geography {
    /// Makes a change, or reports why not and makes none. Returns the hotspots that come with it.
    ///
    /// A door's [gate](DoorDraft::gate_name) is already in the vocabulary.
    pub fn edit(&mut self, mut edit: Edit, words: &Vocabulary, report: &mut Report) -> Vec<Entry> {
        let mut hotspots = Vec::new();
        match &mut edit {
            Edit::SetMap(name, def) => {
                if let Some(mut draft) = self.draft_map(name, def, words, report) {
                    hotspots = std::mem::take(&mut draft.hotspots);
                    self.set_map(draft);
                }
            }
            Edit::RemoveMap(name) => {
                if let Some(map) = report.read(&Def::from(&**name), |name| self.parse_map(name)) {
                    self.remove_map(map);
                }
            }
            Edit::SetDoor(def) => {
                let fits = DOOR.check(def, report);
                let drafts = fits.then(|| DoorDraft::read(def, self, words, report));
                if let Some(drafts) = drafts.filter(|_| !report.has_errors()) {
                    let name = def.get("name").and_then(Def::text);
                    let mut old =
                        name.map(|name| self.doors_named(name, words)).unwrap_or_default();
                    for DoorDraft { door, .. } in &drafts {
                        let here =
                            self.doors_by_cell.get(&(door.from().map, door.from().point.cell()));
                        let ends =
                            |id: &DoorId| self.atlas.door(*id).map(|it| [it.from(), it.to()]);
                        let is_twin = |id: &&DoorId| ends(id) == Some([door.from(), door.to()]);
                        old.extend(here.into_iter().flatten().filter(is_twin));
                    }
                    self.remove_doors(&old);
                    drafts.iter().for_each(|draft| self.push_door(draft));
                }
            }
            Edit::RemoveDoor(text) => {
                let doors = report.read(&Def::from(&**text), |text| self.find_doors(text, words));
                self.remove_doors(&doors.unwrap_or_default());
            }
        }
        if !report.has_errors() {
            self.edits.log.push(edit);
        }
        hotspots
    }

    fn draft_map(
        &self,
        name: &str,
        def: &mut Def,
        words: &Vocabulary,
        report: &mut Report,
    ) -> Option<MapDraft> {
        MAP.check(def, report).then_some(())?;
        let entry = Entry { key: name.into(), span: Span::default(), def: def.clone() };
        has_one_source(&entry, report).then_some(())?;
        if def.get("file").is_some() {
            report.error(def.span, "a running world reads no files; give the map's `rows`");
            return None;
        }
        for tile in def.entries_of("legend") {
            if self.base.tiles.find(&tile.key).is_none() {
                report.unknown(tile.span, "tile", &tile.key, self.base.tiles.iter());
            }
        }
        let old = self.find_map(name).and_then(|map| self.map(map));
        let others = self.cells - old.map_or(0, MapEntry::cells);
        has_room(others + cells_asked(def), def.span, report).then_some(())?;
        let (tiles, path_tags) = (&mut self.base.tiles.clone(), &mut Default::default());
        let draft = MapDraft::read(&entry, &mut MapWords { tiles, path_tags, words }, report);
        if old.is_some_and(|old| old.layout != draft.entry.layout) && !report.has_errors() {
            report.error(def.span, format!("`{name}` is another kind of map; remove it first"));
        }
        (!report.has_errors()).then_some(draft)
    }

    fn set_map(&mut self, MapDraft { mut entry, map, .. }: MapDraft) {
        let Some(index) = self.map_names.find(&entry.name) else {
            self.push_map(entry, map);
            return;
        };
        let id = MapId::from_index(index as usize);
        let old = &self.maps[id.index()];
        entry.name = old.name.clone();
        self.cells = self.cells - old.cells() + entry.cells();
        self.soil(id, old.bounds);
        self.has_networks |= entry.layout == Layout::Network;
        self.maps[id.index()] = entry;
        self.edits.tiles.retain(|(map, _), _| *map != id);
        self.edits.covered.retain(|(map, _), _| *map != id);
        _ = self.atlas.replace_map(id, map);
    }

    fn remove_map(&mut self, map: MapId) {
        self.remove_doors(&self.atlas.doors_of(map));
        let entry = &self.maps[map.index()];
        if let Some(rubble) = MapDraft::of_tiles(&entry.name, Layout::Grid, 1, &[WALL]) {
            self.set_map(rubble);
        }
        self.maps[map.index()].removed = true;
    }

    /// The doors whose gate has a name.
    pub fn doors_named(&self, name: &str, words: &Vocabulary) -> Vec<DoorId> {
        words.things.find(name).map(|gate| self.doors_of_gate(gate).collect()).unwrap_or_default()
    }

    /// The doors whose gate has this name of the vocabulary.
    pub fn doors_of_gate(&self, gate: u32) -> impl Iterator<Item = DoorId> {
        let doors = self.atlas.doors().map(|(id, _)| id);
        doors.filter(move |&id| self.lock(id).is_some_and(|lock| lock.gate == Some(gate)))
    }

    fn find_doors(&self, text: &str, words: &Vocabulary) -> Result<Vec<DoorId>, Mistake> {
        let mut doors = self.doors_named(text, words);
        if let (true, Ok(place)) = (doors.is_empty(), self.parse_place(text)) {
            let here =
                self.atlas.doors().filter(|(_, door)| [door.from(), door.to()].contains(&place));
            doors.extend(here.map(|(id, _)| id));
        }
        match doors.is_empty() {
            true => Err(Mistake::new(format!("no door is at or called `{text}`"), 0..text.len())),
            false => Ok(doors),
        }
    }

    fn remove_doors(&mut self, doors: &[DoorId]) {
        for &door in doors {
            if let Some(from) = self.atlas.door(door).map(|door| door.from()) {
                self.soil(from.map, from.point.cell().into());
            }
            self.drop_door(door);
        }
    }

    /// The number of a tile or terrain.
    pub fn tile_named(&self, tile: &str) -> Result<u8, Mistake> {
        self.base.tiles.resolve("tile", tile, 0..tile.len()).map(|number| number as u8)
    }

    /// Sets every cell of an area to a tile or terrain, such as `wall`.
    pub fn set_tiles(&mut self, map: MapId, area: Rect, tile: &str) -> Result<(), Mistake> {
        let number = self.tile_named(tile)?;
        let refuse = |why: &str| Err(Mistake::new(why, 0..0));
        let Some(entry) = self.map(map).filter(|entry| entry.layout.has_cells()) else {
            return refuse("only a map made of cells has tiles");
        };
        if area.overlap(entry.bounds) != Some(area) {
            return refuse("these cells are not all on the map");
        }
        for cell in area.cells() {
            let before = self.tile(map, cell);
            if before != Some(number) {
                match self.edits.covered.get_mut(&(map, cell)) {
                    Some((_, beneath)) => *beneath = number,
                    None => self.put_tile(map, cell, number),
                }
                self.edits.tiles.insert((map, cell), number);
                if before != Some(WALL) || self.layout(map) == Layout::Side {
                    self.soil(map, cell.into());
                }
            }
        }
        Ok(())
    }

    /// Puts an object on every cell of an area, or takes one off.
    pub fn set_blocked(&mut self, map: MapId, area: Rect, blocked: bool) {
        for cell in area.cells() {
            if self.layout(map) != Layout::Side {
                _ = if blocked {
                    self.atlas.block(map, cell)
                } else {
                    self.atlas.unblock(map, cell)
                };
            } else if let Some(beneath) = self.tile(map, cell) {
                let count = self.edits.covered.remove(&(map, cell)).map_or(0, |cover| cover.0);
                let count = if blocked { count + 1 } else { count.saturating_sub(1) };
                self.edits.covered.extend((count > 0).then_some(((map, cell), (count, beneath))));
                self.put_tile(map, cell, if count > 0 { WALL } else { beneath });
            }
        }
        if blocked || self.layout(map) == Layout::Side {
            self.soil(map, area);
        }
    }

    fn put_tile(&mut self, map: MapId, cell: Cell, tile: u8) {
        _ = match self.layout(map) {
            Layout::Side => self.atlas.set_side_tile(map, cell, side_tile(tile)),
            _ => self.atlas.set_tile(map, cell, grid_tile(tile)),
        };
    }

    /// Builds the indexes that make routes fast, on every map that was edited since it had them.
    pub fn prepare(&mut self) {
        self.atlas.prepare();
    }

    /// Marks places where many routes begin or end. With `now`, the maps that are prepared take
    /// them in at once, and otherwise when they are next prepared. No route changes.
    pub fn add_stops(&mut self, stops: &[townsfolk_nav::Place], now: bool) {
        self.stops.extend(stops);
        stops.iter().for_each(|&stop| self.atlas.add_stop(stop));
        let maps: std::collections::BTreeSet<_> =
            stops.iter().filter(|_| now).map(|stop| stop.map).collect();
        for map in maps {
            if let Some(former) = self.atlas.former_tiles(map) {
                self.atlas.prepare_map_as(map, former);
            }
        }
    }

    /// Forgets that anything changed, for a world on which nobody has a route yet.
    pub fn settle(&mut self) {
        self.edits.dirty.clear();
    }

    fn soil(&mut self, map: MapId, area: Rect) {
        let dirty = self.edits.dirty.entry(map).or_insert(area);
        *dirty = enclosing(*dirty, area);
    }
}
