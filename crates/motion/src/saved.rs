//! Motion's part of a save, format 1. These types are frozen: their fields and order are the bytes
//! on disk.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Def, Report, Vocabulary};
use townsfolk_nav::{Cell, DoorId, MapId, Place, Point, Rect, Tile};
use townsfolk_store::{Damaged, Id, State, Store};

use crate::{
    Aim, Bodies, Edit, Geography, Motion, Survey,
    geography::{WALL, grid_tile},
    hosted::Hosted,
    place_text::FURTHEST,
    route::{Stage, Turn},
    walk::{Journey, Leg, Status, Stride},
};

/// How the geography has changed, and every body.
#[derive(Serialize, Deserialize)]
pub struct SavedMotion {
    geography: SavedGeography,
    profiles: Vec<Box<str>>,
    /// By row.
    bodies: Vec<SavedBody>,
    /// Everyone who is in line at a door, first come first.
    lines: Vec<u64>,
}

#[derive(Serialize, Deserialize, PartialEq)]
pub(crate) struct SavedGeography {
    fingerprint: u64,
    /// Each map's name, and what has changed if it is prepared. Its place here is its number in the
    /// save.
    maps: Vec<(Arc<str>, Option<Vec<FormerTile>>)>,
    log: Vec<SavedEdit>,
    tiles: Vec<(u32, [i32; 2], Arc<str>)>,
    /// The areas that units block.
    blocked: Vec<(u32, [i32; 4])>,
    dirty: Vec<(u32, [i32; 4])>,
}

/// A cell, and the number of the tile that it had when its map was prepared.
type FormerTile = ([i32; 2], u8);

/// Definitions are inline TOML.
#[derive(Serialize, Deserialize, PartialEq)]
enum SavedEdit {
    SetMap(String, String),
    RemoveMap(String),
    SetDoor(String),
    RemoveDoor(String),
}

#[derive(Serialize, Deserialize)]
struct SavedBody {
    map: u32,
    from: [i32; 2],
    to: [i32; 2],
    start: u64,
    duration: u64,
    stride: u8,
    /// The price of the leg, if it is through the air.
    flight: Option<u32>,
    status: u8,
    facing: [i8; 2],
    speed: u32,
    profile: u32,
    solid: bool,
    /// The radius and the nearest approach.
    hosted: Option<[u32; 2]>,
    stand: Option<(u32, [i32; 2])>,
    aim: SavedAim,
    question: u32,
    asked: u32,
    departed: bool,
    route: Vec<SavedStage>,
}

#[derive(Serialize, Deserialize)]
enum SavedAim {
    Nowhere,
    Place(u32, [i32; 2]),
    Map(u32),
    Area(u32, [i32; 4]),
    Edge(u32, [i32; 4]),
    Heading([i16; 2]),
}

#[derive(Serialize, Deserialize)]
enum SavedStage {
    /// A plain walk to the centre of a cell.
    Cell([i32; 2]),
    /// The point, the stride and the price.
    Turn([i32; 2], u8, u32),
    Door(u32),
}

fn number(map: MapId) -> u32 {
    map.index() as u32
}

fn corners(Rect { min, max }: Rect) -> [i32; 4] {
    [min.x, min.y, max.x, max.y]
}

fn point([x, y]: [i32; 2]) -> Result<Point, Damaged> {
    let furthest = (FURTHEST as u32 + 1) * Point::PER_CELL as u32;
    Damaged::unless(x.unsigned_abs().max(y.unsigned_abs()) <= furthest, "places")?;
    Ok(Point::new(x, y))
}

fn listed<T: Copy>(list: &[T], index: impl TryInto<usize>, what: &str) -> Result<T, Damaged> {
    let item = index.try_into().ok().and_then(|index| list.get(index));
    item.copied().ok_or_else(|| Damaged::part(what))
}

/// The areas that units block.
fn blocked(state: &State) -> impl Iterator<Item = (MapId, Rect)> {
    let kinds = (0..).zip(&state.kinds).filter(|(_, kind)| kind.blocks);
    let units = kinds.flat_map(|(index, _)| state.of_kind(townsfolk_store::KindId(index)));
    units.filter_map(|&unit| state.site(unit)).map(|site| (site.place.map, site.area))
}

impl SavedGeography {
    pub fn of(geography: &Geography, state: &State) -> Self {
        let edits = &geography.edits;
        let log = edits.log.iter().map(|edit| match edit {
            Edit::SetMap(name, def) => SavedEdit::SetMap(name.clone(), def.to_string()),
            Edit::RemoveMap(name) => SavedEdit::RemoveMap(name.clone()),
            Edit::SetDoor(def) => SavedEdit::SetDoor(def.to_string()),
            Edit::RemoveDoor(text) => SavedEdit::RemoveDoor(text.clone()),
        });
        let maps = geography.maps.iter().enumerate().map(|(index, entry)| {
            let tile = |(cell, tile): (Cell, Tile)| {
                ([cell.x, cell.y], if let Tile::Floor(terrain) = tile { terrain.0 } else { WALL })
            };
            let former = geography.atlas.former_tiles(MapId::from_index(index));
            (entry.name.clone(), former.map(|former| former.into_iter().map(tile).collect()))
        });
        let tiles = edits.tiles.iter().map(|(&(map, cell), &tile)| {
            (number(map), [cell.x, cell.y], geography.base.tiles.get(tile.into()).clone())
        });
        Self {
            fingerprint: geography.base.fingerprint,
            maps: maps.collect(),
            log: log.collect(),
            tiles: tiles.collect(),
            blocked: blocked(state).map(|(map, area)| (number(map), corners(area))).collect(),
            dirty: edits.dirty.iter().map(|(&map, &area)| (number(map), corners(area))).collect(),
        }
    }

    pub fn rebuild(
        &self,
        current: &Geography,
        words: &Vocabulary,
        lost: &mut Vec<Arc<str>>,
        notes: &mut Vec<String>,
    ) -> Result<Geography, Damaged> {
        let mut geography = Geography::from_base(current.base.clone());
        geography.map_names.add_aliases(&words.aliases);
        for edit in &self.log {
            let def = |text: &str| Def::parse_inline(text).ok_or_else(|| Damaged::part("edits"));
            let edit = match edit {
                SavedEdit::SetMap(name, text) => Edit::SetMap(name.clone(), def(text)?),
                SavedEdit::RemoveMap(name) => Edit::RemoveMap(name.clone()),
                SavedEdit::SetDoor(text) => Edit::SetDoor(def(text)?),
                SavedEdit::RemoveDoor(text) => Edit::RemoveDoor(text.clone()),
            };
            let removes = matches!(edit, Edit::RemoveMap(_) | Edit::RemoveDoor(_));
            let mut report = Report::default();
            geography.edit(edit, words, &mut report);
            if let Some(problem) = report.finish().first().filter(|_| !removes) {
                let why = &problem.message;
                notes.push(format!("a map or door that a command made was dropped: {why}"));
            }
        }
        let is_gone = |(name, _): &&(Arc<str>, _)| geography.parse_map(name).is_err();
        let gone: Vec<_> = self.maps.iter().filter(is_gone).map(|(name, _)| name.clone()).collect();
        // With none of its maps left, it is the save of another world.
        for name in gone.iter().filter(|_| gone.len() < self.maps.len()) {
            let stand_in = Edit::SetMap(name.to_string(), Def::table().with("size", "1x1"));
            geography.edit(stand_in, words, &mut Report::default());
            lost.push(name.clone());
        }
        let maps = self.maps(&geography)?;
        for (map, [x, y], tile) in &self.tiles {
            let map = listed(&maps, *map, "tiles")?;
            if geography.set_tiles(map, Cell::new(*x, *y).into(), tile).is_err() {
                let name = &geography.maps[map.index()].name;
                notes.push(format!("`{tile}` tiles that were set on `{name}` no longer fit it"));
            } else if let Some(number) = geography.base.tiles.find(tile) {
                geography.edits.tiles.insert((map, Cell::new(*x, *y)), number as u8);
            }
        }
        for &(map, area) in &self.blocked {
            let map = listed(&maps, map, "units")?;
            let entry = &geography.maps[map.index()];
            if let Some(area) =
                Damaged::area(area)?.overlap(entry.bounds).filter(|_| entry.layout.has_cells())
            {
                geography.set_blocked(map, area, true);
            }
        }
        for (&map, (_, former)) in maps.iter().zip(&self.maps) {
            if let Some(former) = former {
                let former = former.iter().filter(|_| self.fingerprint == current.base.fingerprint);
                let tile = |&([x, y], tile): &FormerTile| (Cell::new(x, y), grid_tile(tile));
                geography.atlas.prepare_map_as(map, former.map(tile));
            }
        }
        let dirty = self
            .dirty
            .iter()
            .map(|&(map, a)| Ok((listed(&maps, map, "edits")?, Damaged::area(a)?)));
        geography.edits.dirty = dirty.collect::<Result<_, Damaged>>()?;
        Ok(geography)
    }

    fn maps(&self, geography: &Geography) -> Result<Vec<MapId>, Damaged> {
        let find = |(name, _): &(Arc<str>, _)| {
            let gone = |_| Damaged(format!("the save has the map `{name}`, which is gone"));
            geography.parse_map(name).map_err(gone)
        };
        self.maps.iter().map(find).collect()
    }
}

impl SavedMotion {
    /// The geography and the bodies as they stand between steps.
    pub fn of(survey: &Survey<'_>) -> Self {
        let Survey { state, geography, walks, .. } = survey;
        let in_line = (0..walks.len()).filter(|&row| walks[row].status == Status::InLine);
        let gates = in_line.filter_map(|row| survey.gate(survey.next_door(row)?));
        let gates: std::collections::BTreeSet<Id> = gates.collect();
        Self {
            geography: SavedGeography::of(geography, state),
            profiles: geography.base.profile_names.iter().map(Box::from).collect(),
            bodies: (0..walks.len()).map(|row| SavedBody::of(survey, row)).collect(),
            lines: gates
                .iter()
                .flat_map(|&gate| state.claims.line(gate))
                .map(Id::to_bits)
                .collect(),
        }
    }

    /// The geography of the save, unless the world has it already, and the map for each of the
    /// save's numbers. `words` has the names that commands added. Maps that are gone have a
    /// stand-in, which must then be removed; `lost` gets their names.
    pub fn geography(
        &self,
        current: &Geography,
        state: &State,
        words: &Vocabulary,
        lost: &mut Vec<Arc<str>>,
        notes: &mut Vec<String>,
    ) -> Result<(Option<Geography>, Vec<MapId>), Damaged> {
        let same = self.geography == SavedGeography::of(current, state);
        let rebuilt =
            (!same).then(|| self.geography.rebuild(current, words, lost, notes)).transpose()?;
        let maps = self.geography.maps(rebuilt.as_ref().unwrap_or(current))?;
        Ok((rebuilt, maps))
    }

    /// Fills the blank bodies of a restored store, and returns what they share.
    pub fn restore(
        &self,
        geography: &Geography,
        store: &mut Store,
        maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<crate::bodies::Traffic, Damaged> {
        Damaged::unless(self.bodies.len() == store.state.agents().len(), "bodies")?;
        let changed = self.geography.fingerprint != geography.base.fingerprint;
        if changed {
            notes
                .push("maps, doors or profiles changed, so walkers look for their way anew".into());
        }
        let (known, words) = (&geography.base.profile_names, &store.state.words);
        let profiles = self
            .profiles
            .iter()
            .map(|name| known.find(name).or_else(|| known.find(words.renamed(name)?)));
        let profiles: Vec<_> = profiles.collect();
        let mut traffic = Default::default();
        Motion::lend(geography, &mut traffic, store, |bodies, _| {
            for (row, body) in self.bodies.iter().enumerate() {
                let profile = listed(&profiles, body.profile, "profiles")?.unwrap_or_else(|| {
                    let name = &self.profiles[body.profile as usize];
                    notes.push(format!("profile `{name}` is gone, so its bodies have the default"));
                    0
                });
                body.restore(bodies, row, profile, maps, changed)?;
            }
            (0..self.bodies.len()).for_each(|row| bodies.occupy_end(row));
            bodies.count_lanes();
            for id in self.lines.iter().filter_map(|&bits| Id::from_bits(bits)).filter(|_| !changed)
            {
                let survey = bodies.survey();
                let row =
                    survey.state.row(id).filter(|&r| survey.walks[r].status == Status::InLine);
                let gate = row.and_then(|row| survey.turnstile(survey.next_door(row)?));
                let (gate, _) = gate.ok_or_else(|| Damaged::part("queues"))?;
                bodies.state.claims.join_line(gate, id);
            }
            for row in (0..self.bodies.len()).filter(|_| changed) {
                bodies.set_body(row, bodies.body(row));
            }
            Ok(())
        })?;
        Ok(traffic)
    }
}

impl SavedBody {
    fn of(survey: &Survey<'_>, row: usize) -> Self {
        let (walk, journey) = (&survey.walks[row], &survey.journeys[row]);
        let (id, traffic, leg) = (survey.state.agents()[row], survey.traffic, walk.leg);
        let xy = |point: Point| [point.x, point.y];
        let stage = |stage| match stage {
            Stage::Door(door) => SavedStage::Door(door.index() as u32),
            Stage::Turn(turn) if turn == Turn::plain(turn.point.cell().centre()) => {
                SavedStage::Cell([turn.point.cell().x, turn.point.cell().y])
            }
            Stage::Turn(Turn { point, stride, price }) => {
                SavedStage::Turn(xy(point), stride as u8, price)
            }
        };
        Self {
            map: number(leg.map),
            from: xy(leg.from),
            to: xy(leg.to),
            start: leg.start,
            duration: leg.end - leg.start,
            stride: walk.stride as u8,
            flight: survey.flight(row).map(|flight| flight.price),
            status: walk.status as u8,
            facing: walk.facing,
            speed: walk.speed,
            profile: walk.profile,
            solid: walk.solid,
            hosted: traffic.hosted.get(&id).map(|hosted| [hosted.radius, hosted.nearest]),
            stand: traffic.stand_of.get(&id).map(|place| (number(place.map), xy(place.point))),
            aim: match journey.aim {
                Aim::Nowhere => SavedAim::Nowhere,
                Aim::Place(place) => SavedAim::Place(number(place.map), xy(place.point)),
                Aim::Map(map) => SavedAim::Map(number(map)),
                Aim::Area(map, area) => SavedAim::Area(number(map), corners(area)),
                Aim::Edge(map, area) => SavedAim::Edge(number(map), corners(area)),
                Aim::Heading(heading) => SavedAim::Heading(heading),
            },
            question: walk.question,
            asked: walk.asked,
            departed: walk.departed,
            route: traffic.routes.stages(&walk.route).map(stage).collect(),
        }
    }

    fn restore(
        &self,
        bodies: &mut Bodies<'_>,
        row: usize,
        profile: u32,
        maps: &[MapId],
        drops_route: bool,
    ) -> Result<(), Damaged> {
        let (id, now) = (bodies.id(row), bodies.now());
        let map = |number: u32| listed(maps, number, "places");
        let place = |number, xy| Ok::<_, Damaged>(Place::new(map(number)?, point(xy)?));
        let stride = listed(&Stride::ALL, self.stride, "legs")?;
        let end = self.start.saturating_add(self.duration);
        let (from, to) = (point(self.from)?, point(self.to)?);
        let timely =
            self.start <= now && end < now + (1 << 57) && (end > now) == (stride != Stride::Still);
        let short = !self.solid
            || from.cell().x.abs_diff(to.cell().x).max(from.cell().y.abs_diff(to.cell().y)) <= 1
            || bodies.geography.layout(map(self.map)?) != crate::Layout::Grid;
        Damaged::unless(timely && short && self.speed > 0, "legs")?;
        let walk = &mut bodies.walks[row];
        (walk.speed, walk.profile, walk.hosted) = (self.speed, profile, self.hosted.is_some());
        walk.status = listed(&Status::ALL, self.status, "journeys")?;
        bodies.set_leg(row, Leg::standing(place(self.map, self.from)?, self.start), Stride::Still);
        bodies.set_leg(row, Leg { map: map(self.map)?, from, to, start: self.start, end }, stride);
        let walk = &mut bodies.walks[row];
        (walk.facing, walk.solid, walk.has_stand) = (self.facing, self.solid, self.stand.is_some());
        for stage in self.route.iter().rev().filter(|_| !drops_route) {
            let stage = match *stage {
                SavedStage::Cell([x, y]) => {
                    let centre = Damaged::area([x, y, x, y])?.min.centre();
                    Stage::Turn(Turn::plain(point([centre.x, centre.y])?))
                }
                SavedStage::Turn(xy, stride, price) => {
                    let stride = listed(&Stride::ALL[2..], stride.wrapping_sub(2), "routes")?;
                    Stage::Turn(Turn { point: point(xy)?, stride, price })
                }
                SavedStage::Door(door) => {
                    Damaged::unless((door as usize) < bodies.geography.locks.len(), "routes")?;
                    Stage::Door(DoorId::from_index(door as usize))
                }
            };
            bodies.traffic.routes.push(&mut walk.route, stage);
        }
        let aim = match self.aim {
            SavedAim::Nowhere => Aim::Nowhere,
            SavedAim::Place(number, xy) => Aim::Place(place(number, xy)?),
            SavedAim::Map(number) => Aim::Map(map(number)?),
            SavedAim::Area(number, area) => Aim::Area(map(number)?, Damaged::area(area)?),
            SavedAim::Edge(number, area) => Aim::Edge(map(number)?, Damaged::area(area)?),
            SavedAim::Heading(heading) => Aim::Heading(heading),
        };
        let walk = &mut bodies.walks[row];
        (walk.question, walk.asked, walk.departed) = (self.question, self.asked, self.departed);
        bodies.journeys[row] = Journey { aim };
        bodies.traffic.flights.extend(self.flight.map(|price| (id, price)));
        if let Some([radius, nearest]) = self.hosted {
            bodies.traffic.hosted.insert(id, Hosted { radius, nearest });
        }
        if let Some((number, xy)) = self.stand {
            bodies.traffic.stands.insert(place(number, xy)?, id);
            bodies.traffic.stand_of.insert(id, place(number, xy)?);
        }
        let survey = bodies.survey();
        let turnstile = survey.next_door(row).and_then(|door| survey.turnstile(door));
        if let Some((gate, _)) = turnstile.filter(|_| bodies.walks[row].status == Status::Passing) {
            bodies.state.claims.take(gate, id);
        }
        bodies.occupy(row);
        Ok(())
    }
}
