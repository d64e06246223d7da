//! From files and a mapping to [`Levels`], stage by stage.

use std::collections::BTreeMap;
use std::io;

use glam::IVec2;
use townsfolk_lang::{Diagnostic, Names, Report, fold};

use crate::drawing::{Drawing, Piece};
use crate::figure::Figure;
use crate::level::NUDGE;
use crate::mapping::Roles;
use crate::pick::{CREATURE, Pick};
use crate::property::find;
use crate::source::{Fault, Fetch, Source, file_name};
use crate::tally::Tally;
use crate::{
    Hotspot, Level, Levels, Mapping, OctileMap, Origin, Projection, Properties, Property, Spawn,
    Tile, View, doors, ldtk, neighbours, tiled_map,
};

impl Levels {
    /// Reads level files, and returns what could be read with every problem found.
    ///
    /// The extension tells the format: `.tmx`, `.tmj` or `.json` for Tiled, `.ldtk`, or `.map` for
    /// Moving AI. `fetch` is also asked for the tilesets, templates and external levels that they
    /// name, by paths joined to those given here.
    pub fn read(
        files: &[impl AsRef<str>],
        mapping: &Mapping,
        fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> (Self, Vec<Diagnostic>) {
        let mut report = mapping.report();
        let levels = Self::read_reporting(files, mapping, fetch, &mut report);
        (levels, report.finish())
    }

    /// As [`Self::read`], for a mapping [from a definition](Mapping::from_def) in `report`'s files.
    #[doc(hidden)]
    pub fn read_reporting(
        files: &[impl AsRef<str>],
        mapping: &Mapping,
        mut fetch: impl FnMut(&str) -> io::Result<Vec<u8>>,
        report: &mut Report,
    ) -> Self {
        let roles = mapping.roles();
        let mut set =
            Set { levels: Vec::new(), drawings: Vec::new(), names: Names::default(), whole: true };
        let mut terrains = Names::default();
        let mut tally = Tally::default();
        for path in files {
            let drawings = drawings(path.as_ref(), &mut fetch);
            if let Err(fault) = drawings.iter().flatten().try_for_each(|it| tally.add(it, &roles)) {
                report.push(fault.origin.error(fault.message));
                (set.levels, set.drawings, set.whole) = (Vec::new(), Vec::new(), false);
                break;
            }
            for drawing in drawings {
                if let Err(fault) = drawing.and_then(|it| set.add(it, &roles, &mut terrains)) {
                    report.push(fault.origin.error(fault.message));
                    set.whole = false;
                }
            }
        }
        if set.whole {
            let pieces: Vec<&Piece> =
                set.drawings.iter().flat_map(|drawing| &drawing.pieces).collect();
            roles.picks().filter(|pick| pick.written).for_each(|pick| pick.review(&pieces, report));
        }
        // Gates become walls, so they come before all that looks for an open cell.
        let mut doors = doors::gates(&mut set, &roles.gates, report);
        doors.extend(doors::doors(&set, &roles.doors, report));
        if roles.neighbours {
            doors.extend(neighbours::doors(&set));
        }
        Self {
            terrains: terrains.iter().map(str::to_owned).collect(),
            doors,
            hotspots: hotspots(&set, &roles.hotspots, report),
            spawns: spawns(&set, &roles.spawns, report),
            levels: set.levels,
        }
    }
}

/// The levels read so far. The three lists share their indices.
pub(crate) struct Set {
    pub levels: Vec<Level>,
    pub drawings: Vec<Drawing>,
    pub names: Names,
    /// False if a level could not be read, so that what seems missing may only be in there.
    pub whole: bool,
}

impl Set {
    fn add(
        &mut self,
        mut drawing: Drawing,
        roles: &Roles,
        terrains: &mut Names,
    ) -> Result<(), Fault> {
        if let Some(first) = self.names.find(&drawing.name) {
            let file = &self.levels[first as usize].origin.file;
            return Err(drawing
                .origin
                .fault(format!("`{file}` also has a level `{}`", drawing.name)));
        }
        let view = find(&drawing.properties, "view").map(Property::to_string).unwrap_or_default();
        let mut level = Level {
            name: drawing.name.clone(),
            width: drawing.size.x as u32,
            height: drawing.size.y as u32,
            tiles: match drawing.grid.take() {
                Some(grid) => grid
                    .cells()
                    .iter()
                    .map(|&open| if open { Tile::Open } else { Tile::Wall })
                    .collect(),
                None => vec![Tile::Open; drawing.size.element_product() as usize],
            },
            view: match &*fold(&view) {
                "side" => View::Side,
                "top" => View::TopDown,
                _ => roles.view,
            },
            projection: drawing.projection,
            properties: drawing.properties.clone(),
            origin: drawing.origin.clone(),
        };
        paint(&mut level, &drawing.pieces, roles, terrains)?;
        self.names.intern(&level.name);
        self.levels.push(level);
        self.drawings.push(drawing);
        Ok(())
    }

    /// Each piece that one of `picks` selects, with the index of its level and the first such pick.
    pub fn picked<'a>(
        &'a self,
        picks: &'a [Pick],
    ) -> impl Iterator<Item = (usize, &'a Piece, &'a Pick)> {
        self.drawings.iter().enumerate().flat_map(move |(level, drawing)| {
            drawing
                .pieces
                .iter()
                .filter_map(move |piece| Some((level, piece, first_match(picks, piece)?)))
        })
    }
}

fn first_match<'a>(picks: &'a [Pick], piece: &Piece) -> Option<&'a Pick> {
    picks.iter().find(|pick| pick.matches(piece))
}

fn drawings(path: &str, fetch: &mut Fetch<'_>) -> Vec<Result<Drawing, Fault>> {
    let extension = file_name(path).1.to_lowercase();
    if !matches!(extension.as_str(), "tmx" | "tmj" | "json" | "ldtk" | "map") {
        let message = "a level file must end in .tmx, .tmj, .json, .ldtk or .map";
        return vec![Err(Origin::new(path, None).fault(message))];
    }
    match Source::fetch(path, fetch) {
        Err(fault) => vec![Err(fault)],
        Ok(source) if extension == "ldtk" => ldtk::read(&source, fetch),
        Ok(source) if extension == "map" => vec![octile(&source)],
        Ok(source) => vec![tiled_map::read(&source, fetch)],
    }
}

fn octile(source: &Source) -> Result<Drawing, Fault> {
    let grid = OctileMap::parse(&source.text)
        .map_err(|error| Origin::new(&source.path, error.line).fault(error.message))?;
    Ok(Drawing {
        name: file_name(&source.path).0.to_owned(),
        origin: Origin::new(&source.path, None),
        size: IVec2::new(grid.width() as i32, grid.height() as i32),
        projection: Projection::square(1.0),
        placement: None,
        properties: Properties::new(),
        pieces: Vec::new(),
        grid: Some(grid),
    })
}

fn paint(
    level: &mut Level,
    pieces: &[Piece],
    roles: &Roles,
    terrains: &mut Names,
) -> Result<(), Fault> {
    // Of the picks that match a piece, one that singles it out goes before one of its whole layer,
    // then a written one before a convention, then the first here. The number says which is on top
    // where pieces overlap.
    let fixed = [
        (&roles.ladders, 4, Tile::Ladder),
        (&roles.open, 3, Tile::Open),
        (&roles.platforms, 1, Tile::Platform),
    ];
    let mut sorts = Vec::from(fixed.map(|(picks, order, tile)| (picks, order, tile, None)));
    sorts.extend(roles.terrain.iter().map(|(name, picks)| (picks, 0, Tile::Open, Some(name))));
    sorts.push((&roles.walls, 2, Tile::Wall, None));
    let mut strokes = Vec::new();
    for piece in pieces {
        let matching = sorts.iter().filter_map(|sort| Some((first_match(sort.0, piece)?, sort)));
        let rank = |(pick, _): &(&Pick, _)| (pick.is_whole_layer(piece), !pick.written);
        let Some((pick, &(_, order, mut tile, terrain))) = matching.min_by_key(rank) else {
            continue;
        };
        if let Some(name) = terrain {
            let index = terrains.intern(name).try_into();
            tile = Tile::Terrain(
                index.map_err(|_| level.origin.fault("more than 256 terrains are used"))?,
            );
        }
        strokes.push((order, tile, pick, piece));
    }
    strokes.sort_by_key(|stroke| stroke.0);
    for (_, tile, pick, piece) in strokes {
        for cell in pick.cells(piece, level.size(), matches!(tile, Tile::Ladder | Tile::Platform)) {
            let index = level.index(cell);
            level.tiles[index] = tile;
        }
    }
    Ok(())
}

/// The cell in which a body that was put at a figure stands.
pub(crate) fn stand(level: &Level, figure: &Figure) -> Option<IVec2> {
    let point = if level.view == View::Side { figure.feet() } else { figure.middle() };
    level.open_near(point).map(|cell| level.rest(cell))
}

pub(crate) fn walled_in(what: &str) -> String {
    format!("{what} is more than {NUDGE} cells into a wall or outside the level")
}

fn hotspots(set: &Set, picks: &[Pick], report: &mut Report) -> Vec<Hotspot> {
    let mut names = Numbering::default();
    let mut hotspots = Vec::new();
    for (level, piece, pick) in set.picked(picks) {
        let level = &set.levels[level];
        let mut cells = pick.cells(piece, level.size(), true);
        cells.retain(|&cell| level.is_open(cell));
        if cells.is_empty() {
            cells.extend(stand(level, &piece.figure));
        }
        // In a side view, a region up in the air takes in the floor below it.
        if !cells.iter().any(|&cell| level.holds(cell)) {
            cells.extend(cells.clone().into_iter().map(|cell| level.rest(cell)));
            cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
            cells.dedup();
        }
        let layer = piece.layer.names.last().map_or("hotspot", String::as_str);
        let name =
            given_name(pick, piece).or(Some(piece.label().to_owned()).filter(|l| !l.is_empty()));
        let name = names.unique(name.as_deref().unwrap_or(layer));
        if cells.is_empty() {
            report.push(piece.origin.error(walled_in(&format!("the hotspot `{name}`"))));
            continue;
        }
        hotspots.push(Hotspot {
            name,
            level: level.name.clone(),
            cells: cells.into_iter().map(|cell| cell.as_uvec2().into()).collect(),
            properties: piece.properties.clone(),
            origin: piece.origin.clone(),
        });
    }
    hotspots
}

fn spawns(set: &Set, picks: &[Pick], report: &mut Report) -> Vec<Spawn> {
    let mut names = Numbering::default();
    let mut spawns = Vec::new();
    for (level, piece, pick) in set.picked(picks) {
        let level = &set.levels[level];
        let fixed = pick.texts("kind").next();
        let usual: &[&str] = if fixed.is_some() { &[] } else { &["kind"] };
        let kind = (pick.property("kind_from", usual, piece).map(Property::to_string))
            .or(fixed.map(str::to_owned))
            .or(piece.classes.first().cloned())
            .unwrap_or_else(|| piece.label().to_owned());
        let kind = if kind.is_empty() && piece.is_creature() { CREATURE.into() } else { kind };
        if kind.is_empty() && !pick.written {
            continue;
        } else if kind.is_empty() {
            let help = "give it a class or a property `kind`, or add `kind` to the mapping";
            report.push(piece.origin.error("this spawn has no kind")).advise(help.to_owned());
            continue;
        }
        for figure in piece.figure.parts() {
            let Some(cell) = stand(level, &figure) else {
                report.push(piece.origin.error(walled_in(&format!("this `{kind}`"))));
                continue;
            };
            spawns.push(Spawn {
                kind: kind.clone(),
                name: given_name(pick, piece).map(|name| names.unique(&name)),
                at: level.spot(cell),
                position: figure.middle().as_vec2(),
                id: piece.id.clone(),
                properties: piece.properties.clone(),
                origin: piece.origin.clone(),
            });
        }
    }
    spawns
}

fn given_name(pick: &Pick, piece: &Piece) -> Option<String> {
    let name = pick.property("name_from", &["name"], piece).map(Property::to_string);
    Some(name.as_deref().unwrap_or(&piece.name).trim().to_owned()).filter(|name| !name.is_empty())
}

/// Tells equal names apart: `Mob`, `Mob_2`, `Mob_3`.
#[derive(Default)]
struct Numbering {
    /// For each name in use, folded, the last number put after it.
    last: BTreeMap<String, u32>,
}

impl Numbering {
    fn unique(&mut self, name: &str) -> String {
        let mut unique = name.to_owned();
        while self.last.contains_key(&*fold(&unique)) {
            let number = self.last.entry(fold(name).into_owned()).or_default();
            *number += 1;
            unique = format!("{name}_{number}");
        }
        self.last.insert(fold(&unique).into_owned(), 1);
        unique
    }
}
