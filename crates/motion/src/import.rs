//! Puts the geography together from a world's sections and the level files that they name.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    sync::Arc,
};

use townsfolk_lang::{Def, Entry, Field, Names, Report, Shape, Span, Vocabulary, fold};
use townsfolk_levels::{Level, Levels, Mapping, Origin, Property, Spawn, Spot, Tile, View};
use townsfolk_nav::{Place, Rect};
use townsfolk_store::Site;
use xxhash_rust::xxh3::Xxh3;

use crate::{
    DoorDraft, Geography, Layout,
    geography::{Base, FLOOR, LADDER, PLATFORM, TILES, WALL},
    maps::{MapDraft, MapWords, cells_asked, has_one_source, has_room, tile_number},
    profiles::ProfileDef,
};

/// One table of the `levels` section.
pub const LEVELS: Shape = Shape::Record(&[
    &[Field::required(
        "files",
        Shape::Several(&Shape::Text),
        "Tiled, LDtk or Moving AI files. `*` stands for any part of a file's name.",
    )],
    Mapping::FIELDS,
]);

/// One entry of the `hotspots` section.
pub const HOTSPOT: Shape = Shape::Either(&[
    Shape::Text,
    Shape::Record(&[&[
        Field::required("at", Shape::Text, "A place, or an area such as \"square 1,1 to 4,2\"."),
        Field::optional("tags", Shape::Several(&Shape::Text), "Words to find it by."),
        Field::optional("crowd", Shape::Bool, "All who go to its cell share one distance field."),
    ]]),
]);

/// How the geography reaches the files that a world names.
pub trait Files {
    /// The paths that a pattern matches, sorted, where it stands in the world file `from`.
    fn matching(&self, from: Option<&str>, pattern: &str) -> io::Result<Vec<String>>;
    /// The content of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;
}

/// The sections of a world that make its geography, gathered from all of its files.
#[derive(Default)]
pub struct Sections {
    /// `maps`.
    pub maps: Vec<Entry>,
    /// `levels`.
    pub levels: Vec<Entry>,
    /// `tiles`.
    pub painted: Vec<Entry>,
    /// `profiles`.
    pub profiles: Vec<Entry>,
    /// `doors`. Level files add to it.
    pub doors: Vec<Def>,
    /// `hotspots`. Level files and networks add to it.
    pub hotspots: Vec<Entry>,
    /// `spawn`. Level files add to it.
    pub spawns: Vec<Def>,
    /// The keys that doors in level files call for, which are items without being declared.
    pub keys: Vec<String>,
    drafts: Vec<MapDraft>,
    tiles: Names,
}

impl Sections {
    /// Reads the level files, and adds what is in them to the other sections.
    pub fn import(&mut self, files: &dyn Files, report: &mut Report) {
        TILES.iter().for_each(|tile| _ = self.tiles.intern(tile));
        // Maps are counted before they are made, and once they are too many no more are.
        let mut cells = 0;
        let mut fits = self.maps.iter().all(|map| {
            cells += cells_asked(&map.def);
            has_room(cells, map.span, report)
        });
        let has_too_many = !fits;
        let mut read = |entry: &Entry, key, report: &mut Report| {
            let levels = fits.then(|| read_levels(&entry.def, key, files, report))??;
            cells += levels.levels.iter().map(|level| level.tiles.len() as u64).sum::<u64>();
            fits = has_room(cells, entry.span, report);
            fits.then_some(levels)
        };
        for set in std::mem::take(&mut self.levels) {
            if let Some(levels) = read(&set, "files", report) {
                self.add_levels(levels, None, report);
            }
        }
        for map in std::mem::take(&mut self.maps) {
            let sound = has_one_source(&map, report) && !has_too_many;
            if sound && map.def.get("file").is_none() {
                self.maps.push(map);
                continue;
            }
            match sound.then(|| read(&map, "file", report)).flatten() {
                Some(levels) if levels.levels.len() == 1 => {
                    self.add_levels(levels, Some(&map.key), report);
                }
                other => {
                    if other.is_some_and(|levels| levels.levels.len() > 1) {
                        let help = "read it under `[levels.NAME]`, with `files`".to_owned();
                        report.error(map.span, "this file holds several levels").advise(help);
                    }
                    self.drafts.push(MapDraft { span: map.span, ..MapDraft::stand_in(&map.key) });
                }
            }
        }
    }

    /// Every map's name, and where it is defined.
    pub fn map_names(&self) -> impl Iterator<Item = (&str, Span)> {
        let imported = self.drafts.iter().map(|draft| (&*draft.entry.name, draft.span));
        imported.chain(self.maps.iter().map(|map| (&*map.key, map.span)))
    }

    fn add_levels(&mut self, levels: Levels, rename: Option<&str>, report: &mut Report) {
        let mut terrains = Vec::new();
        for name in &levels.terrains {
            let number = tile_number(name, &mut self.tiles);
            terrains.push(number.map_err(|why| _ = report.error(Span::default(), why)));
        }
        let mut at = |origin: &Origin| report.origin(&origin.file, origin.line);
        for level in &levels.levels {
            let draft = level_draft(level, rename.unwrap_or(&level.name), |index| terrains[index]);
            self.drafts.push(MapDraft { span: at(&level.origin), ..draft });
        }
        let place = |level: &str, (x, y)| format!("{} {x},{y}", rename.unwrap_or(level));
        let spot = |spot: &Spot| place(&spot.level, spot.cell);
        // Editors give many objects the same name; only one that tells a door apart is kept.
        let mut bearers: HashMap<String, Option<&Origin>> = HashMap::new();
        let others = (levels.levels.iter().map(|level| &level.name))
            .chain(levels.hotspots.iter().map(|hotspot| &hotspot.name))
            .chain(levels.spawns.iter().filter_map(|spawn| spawn.name.as_ref()));
        bearers.extend(others.map(|name| (fold(name).into(), None)));
        for (name, door) in levels.doors.iter().filter_map(|d| Some((d.name.as_ref()?, d))) {
            let bearer = bearers.entry(fold(name).into()).or_insert(Some(&door.origin));
            *bearer = bearer.filter(|&origin| *origin == door.origin);
        }
        for door in &levels.doors {
            let mut def = Def::table().with("from", spot(&door.from)).with("to", spot(&door.to));
            if let Some(name) = door.name.as_ref().filter(|name| bearers[&*fold(name)].is_some()) {
                def = def.with("name", &**name);
            }
            if let Some(condition) = &door.condition {
                def = def.with("when", &**condition);
            }
            if let Some(key) = &door.key {
                def = def.with("enter_when", format!("self.bag[{}] > 0", fold(key)));
                self.keys.push(key.clone());
            }
            self.doors.push(def.at(at(&door.origin)));
        }
        for hotspot in &levels.hotspots {
            let [min, (right, bottom)] = hotspot.bounds();
            let span = at(&hotspot.origin);
            let def = Def::from(format!("{} to {right},{bottom}", place(&hotspot.level, min)));
            self.hotspots.push(Entry { key: hotspot.name.clone(), span, def: def.at(span) });
        }
        // An editor's ids are unique only within a file.
        let objects: HashMap<_, _> =
            levels.spawns.iter().map(|it| ((it.id.clone(), it.origin.file.clone()), it)).collect();
        let object =
            |id: &str, near: &Origin| objects.get(&(id.into(), near.file.clone())).copied();
        for spawn in &levels.spawns {
            let mut def = Def::table().with("kind", &*spawn.kind).with("at", spot(&spawn.at));
            if let Some(name) = &spawn.name {
                def = def.with("name", &**name);
            }
            let text = |value: &Property| match value {
                Property::Object(id) => match object(id, &spawn.origin) {
                    Some(Spawn { name: Some(name), .. }) => name.clone(),
                    Some(nameless) => spot(&nameless.at),
                    None => id.clone(),
                },
                _ => value.to_string(),
            };
            for (key, value) in &spawn.properties {
                *def.entry("properties", Def::table()).entry(key, Def::table()) =
                    text(value).into();
            }
            self.spawns.push(def.at(at(&spawn.origin)));
        }
    }

    /// Reads the remaining maps and the profiles. The geography has no doors yet.
    ///
    /// The vocabulary has the characters' names, for the owners of paths.
    pub fn build_maps(&mut self, words: &Vocabulary, report: &mut Report) -> Geography {
        let mut path_tags = Names::default();
        let mut names = MapWords { tiles: &mut self.tiles, path_tags: &mut path_tags, words };
        let mut drafts = std::mem::take(&mut self.drafts);
        drafts.extend(self.maps.iter().map(|map| MapDraft::read(map, &mut names, report)));
        for Entry { def, .. } in &self.painted {
            let number = tile_number(def.text().unwrap_or_default(), &mut self.tiles);
            _ = number.map_err(|why| _ = report.error(def.span, why));
        }
        let mut seen = Names::default();
        drafts.retain(|draft| seen.add(&draft.entry.name).is_some());
        drafts.iter_mut().for_each(|draft| self.hotspots.append(&mut draft.hotspots));

        let mut profile_names = Names::default();
        profile_names.intern("default");
        let mut profiles = vec![ProfileDef::read(&Def::table(), &self.tiles, &path_tags, report)];
        let mut fingerprint = Xxh3::new();
        for Entry { key, def, span } in &self.profiles {
            if profile_names.add(key).is_none() {
                report.error(*span, "`default` is the profile of those who name none");
                continue;
            }
            profiles.push(ProfileDef::read(def, &self.tiles, &path_tags, report));
            fingerprint.update(format!("{}{def}", fold(key)).as_bytes());
        }
        for map in self.maps.iter().filter(|map| map.def.get("rows").is_none()) {
            fingerprint.update(fold(&map.def.to_string()).as_bytes());
        }
        let maps = drafts.into_iter().map(|draft| (draft.entry, draft.map)).collect();
        let (tiles, fingerprint) = (std::mem::take(&mut self.tiles), fingerprint.digest());
        let base = Base { maps, tiles, profile_names, profiles, fingerprint, ..Base::default() };
        self.paint(Geography::from_base(base.into()), report)
    }

    /// Lays the `tiles` section over the maps, as a part of the base rather than as edits.
    fn paint(&self, mut geography: Geography, report: &mut Report) -> Geography {
        if self.painted.is_empty() {
            return geography;
        }
        for Entry { key, span, def } in &self.painted {
            report.read(&Def::from(&**key).at(*span), |text| {
                let Site { place, area } = geography.parse_site(text)?;
                geography.set_tiles(place.map, area, def.text().unwrap_or_default())
            });
        }
        let Geography { mut base, atlas, edits, .. } = geography;
        if let Some(base) = Arc::get_mut(&mut base) {
            for map in edits.tiles.keys().map(|&(map, _)| map).collect::<BTreeSet<_>>() {
                let grid = atlas.grid(map).cloned().map(Into::into);
                if let Some(cells) = grid.or_else(|| atlas.side_view(map).cloned().map(Into::into))
                {
                    base.maps[map.index()].1 = cells;
                }
            }
        }
        Geography::from_base(base)
    }

    /// Adds the doors, once the vocabulary is whole.
    pub fn build_doors(&self, geography: &mut Geography, words: &Vocabulary, report: &mut Report) {
        let read = self.doors.iter().map(|def| DoorDraft::read(def, geography, words, report));
        let doors: Vec<_> = read.flatten().collect();
        doors.iter().for_each(|door| geography.push_door(door));
        let fingerprint = fingerprint(geography);
        let crowded =
            self.hotspots.iter().filter_map(|it| crowded_cell(&it.def, geography, report));
        let crowded = crowded.collect();
        if let Some(base) = Arc::get_mut(&mut geography.base) {
            (base.doors, base.crowded, base.fingerprint) = (doors, crowded, fingerprint);
        }
    }
}

/// The cell of a hotspot that has `crowd = true`.
fn crowded_cell(hotspot: &Def, geography: &Geography, report: &mut Report) -> Option<Place> {
    let crowd = hotspot.get("crowd").filter(|crowd| crowd.bool() == Some(true))?;
    let Site { place, area } = geography.parse_site(hotspot.get("at")?.text()?).ok()?;
    if area.min != area.max || geography.layout(place.map) != Layout::Grid {
        report.error(crowd.span, "`crowd` is for a hotspot that is one cell of a grid");
    }
    Some(place)
}

fn fingerprint(geography: &Geography) -> u64 {
    let mut bytes = geography.base.fingerprint.to_le_bytes().to_vec();
    for (map, entry) in geography.maps() {
        let Rect { min, max } = entry.bounds;
        bytes.extend(fold(&entry.name).bytes().chain([entry.layout as u8]));
        bytes.extend([min.x, min.y, max.x, max.y].into_iter().flat_map(i32::to_le_bytes));
        if entry.layout.has_cells() {
            bytes.extend(entry.bounds.cells().filter_map(|cell| geography.tile(map, cell)));
        }
    }
    for (id, door) in geography.atlas.doors() {
        for end in [door.from(), door.to()] {
            let numbers = [end.map.index() as i32, end.point.x, end.point.y];
            bytes.extend(numbers.into_iter().flat_map(i32::to_le_bytes));
        }
        bytes.push(geography.lock(id).is_some_and(|lock| lock.capacity.is_some()).into());
    }
    xxhash_rust::xxh3::xxh3_64(&bytes)
}

fn read_levels(def: &Def, key: &str, files: &dyn Files, report: &mut Report) -> Option<Levels> {
    let mut paths = Vec::new();
    for pattern in def.items_of(key) {
        match files.matching(report.file_name(pattern.span), pattern.text()?) {
            Ok(found) => paths.extend(found),
            Err(error) => _ = report.error(pattern.span, error.to_string()),
        }
    }
    let mapping = Mapping::from_def(def);
    (!paths.is_empty())
        .then(|| Levels::read_reporting(&paths, &mapping, |path| files.read(path), report))
}

fn level_draft(level: &Level, name: &str, terrain: impl Fn(usize) -> Result<u8, ()>) -> MapDraft {
    let number = |tile: &Tile| match tile {
        Tile::Wall => WALL,
        Tile::Ladder => LADDER,
        Tile::Platform => PLATFORM,
        Tile::Terrain(index) => terrain(usize::from(*index)).unwrap_or(FLOOR),
        _ => FLOOR,
    };
    let tiles: Vec<u8> = level.tiles.iter().map(number).collect();
    let layout = if level.view == View::Side { Layout::Side } else { Layout::Grid };
    let draft = MapDraft::of_tiles(name, layout, level.width, &tiles);
    let mut draft = draft.unwrap_or_else(|| MapDraft::stand_in(name));
    draft.entry.projection = Some(level.projection);
    draft
}
