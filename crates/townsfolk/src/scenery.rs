//! Maps, doors and places, as the host sees them.

use glam::IVec2;
use serde::{Deserialize, Serialize};
use townsfolk_lang::Mistake;
use townsfolk_levels::Projection;
use townsfolk_motion::{Layout, MapEntry, Place, map_number, to_point, to_vec2};
use townsfolk_nav::{self as nav, Cell, DoorId, MapId, Rect};
use townsfolk_store::{Id, Site};

use crate::{Error, World};

/// A rectangle of cells on a map, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The map.
    #[serde(with = "map_number")]
    pub map: MapId,
    /// The top left cell.
    pub min: IVec2,
    /// The bottom right cell.
    pub max: IVec2,
}

/// What a map is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MapInfo<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its kind.
    pub layout: Layout,
    /// The cells that it covers.
    pub bounds: Area,
    /// How its cells lie in its level editor's pixels, if it came from one.
    pub projection: Option<Projection>,
}

/// One direction of a door.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DoorInfo {
    /// The same door keeps it, and no other gets it.
    pub id: DoorId,
    /// Where it is entered.
    pub from: Place,
    /// Where it leads.
    pub to: Place,
    /// The thing with its `open` bin, if it has a name or a capacity.
    pub thing: Option<Id>,
    /// Whether passing it depends on a condition.
    pub conditional: bool,
}

/// One path of a waypoint network.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathInfo {
    /// One end.
    pub from: Place,
    /// The other.
    pub to: Place,
    /// Whether it leads only from the first to the second.
    pub one_way: bool,
}

impl Area {
    /// The cells between two corners, given in any order.
    pub fn new(map: MapId, a: IVec2, b: IVec2) -> Self {
        Self { map, min: a.min(b), max: a.max(b) }
    }

    pub(crate) fn of(map: MapId, Rect { min, max }: Rect) -> Self {
        Self { map, min: IVec2::new(min.x, min.y), max: IVec2::new(max.x, max.y) }
    }

    pub(crate) fn rect(self) -> Rect {
        Rect::new(Cell::new(self.min.x, self.min.y), Cell::new(self.max.x, self.max.y))
    }
}

/// The one cell that a place lies in.
impl From<Place> for Area {
    fn from(place: Place) -> Self {
        Self::new(place.map, place.cell(), place.cell())
    }
}

impl World {
    /// The map with a name.
    pub fn map(&self, name: &str) -> Result<MapId, Error> {
        let geography = &self.motion.geography;
        geography.find_map(name).ok_or_else(|| {
            let known = geography.maps().map(|(_, entry)| &*entry.name);
            Error::mistake(Mistake::unknown("map", name, known, 0..0))
        })
    }

    /// What all the spellings of a name have in common: `old_tom` for `Old Tom`.
    #[doc(hidden)]
    pub fn name_key(name: &str) -> String {
        townsfolk_lang::fold(name).into()
    }

    /// Whether anything bears a name. Unlike [`find`](Self::find), it looks for no suggestion.
    #[doc(hidden)]
    pub fn has_name(&self, name: &str) -> bool {
        self.store.state.find(name).is_some()
    }

    /// Every map.
    pub fn maps(&self) -> Vec<MapId> {
        self.motion.geography.maps().map(|(map, _)| map).collect()
    }

    pub(crate) fn map_entry(&self, map: MapId) -> Result<&MapEntry, Error> {
        self.motion.geography.map(map).ok_or_else(|| Error::invalid("there is no such map"))
    }

    /// What a map is.
    pub fn map_info(&self, map: MapId) -> Result<MapInfo<'_>, Error> {
        let MapEntry { name, layout, bounds, projection, .. } = self.map_entry(map)?;
        Ok(MapInfo {
            name,
            layout: *layout,
            bounds: Area::of(map, *bounds),
            projection: *projection,
        })
    }

    /// A cell's tile: `floor`, `wall`, `ladder`, `platform` or a terrain. `None` off the map, and
    /// on a map without cells.
    pub fn tile(&self, map: MapId, cell: IVec2) -> Option<&str> {
        self.motion.geography.tile_name(map, Cell::new(cell.x, cell.y))
    }

    /// The paths of a waypoint network. Any other map has none.
    pub fn paths(&self, map: MapId) -> Vec<PathInfo> {
        let Some(network) = self.motion.geography.atlas().network(map) else { return Vec::new() };
        let place =
            |end: nav::SpotId| Place::new(map, to_vec2(network.spots()[end.index()].point()));
        let info = |link: &nav::Link| {
            let [from, to] = link.ends().map(place);
            PathInfo { from, to, one_way: link.is_one_way() }
        };
        network.links().iter().map(info).collect()
    }

    /// Every door. A two-way door is listed once for each direction.
    pub fn doors(&self) -> Vec<DoorInfo> {
        self.survey(|survey| {
            let info = |(id, door): (DoorId, &nav::Door)| DoorInfo {
                id,
                from: Place::of(door.from()),
                to: Place::of(door.to()),
                thing: survey.gate(id),
                conditional: survey.geography.lock(id).is_some_and(|lock| !lock.when.is_empty()),
            };
            survey.geography.atlas().doors().map(info).collect()
        })
    }

    /// The doors that can be walked to from where a door comes out, with the default
    /// profile and without another door.
    pub fn doors_after(&self, door: &DoorInfo) -> Vec<DoorId> {
        self.motion.geography.atlas().exits_after(nav::ProfileId::DEFAULT, door.id)
    }

    /// Reads a place such as `square 3,4`, or gives that of a thing by its name.
    pub fn place(&self, text: &str) -> Result<Place, Error> {
        self.site(text).map(|site| Place::of(site.place))
    }

    /// Reads an area such as `square 1,1 to 4,2`, or gives that of a thing by its name.
    pub fn area(&self, text: &str) -> Result<Area, Error> {
        self.site(text).map(|site| Area::of(site.place.map, site.area))
    }

    fn site(&self, text: &str) -> Result<Site, Error> {
        if townsfolk_motion::ends_in_point(text) && !self.has_name(text) {
            return self.motion.geography.parse_site(text).map_err(Error::mistake);
        }
        self.site_of(self.find(text)?)
    }

    pub(crate) fn site_of(&self, id: Id) -> Result<Site, Error> {
        let moving = || self.survey(|survey| survey.place_of(id)).map(Site::from);
        self.store.state.site(id).or_else(moving).ok_or(Error::Gone(id))
    }

    /// Where a thing is at the present tick.
    pub fn place_of(&self, id: Id) -> Result<Place, Error> {
        self.site_of(id).map(|site| Place::of(site.place))
    }

    /// The cells that a thing covers.
    pub fn area_of(&self, id: Id) -> Result<Area, Error> {
        self.site_of(id).map(|site| Area::of(site.place.map, site.area))
    }

    /// What is at a place: the characters and carriers within half a cell or in its cell, nearest
    /// first, then the units that cover it, then the named hotspots, each smallest first.
    pub fn things_at(&self, place: Place) -> Vec<Id> {
        let mut found = self.find_within(place, 1.5, &crate::Query::default());
        let is_near =
            |at: Place| at.cell() == place.cell() || at.position.distance(place.position) <= 0.5;
        found.retain(|&id| {
            self.store.state.row(id).is_some() && self.place_of(id).is_ok_and(is_near)
        });
        for things in [self.units(), self.hotspots()] {
            let covers = |area: &Area| {
                area.map == place.map && place.cell().clamp(area.min, area.max) == place.cell()
            };
            let size = |area: Area| (area.max - area.min + 1).as_i64vec2().element_product();
            let sized = things
                .into_iter()
                .filter_map(|id| Some((size(self.area_of(id).ok().filter(covers)?), id)));
            found
                .extend(std::collections::BTreeSet::from_iter(sized).into_iter().map(|(_, id)| id));
        }
        found
    }

    /// A place as world files, orders and spawns write it: `square 3,4`.
    pub fn describe(&self, place: Place) -> Result<String, Error> {
        self.exact(place).map(|place| self.motion.geography.describe(place))
    }

    /// A place as routes see it: on a map of cells, the centre of its cell.
    pub(crate) fn exact(&self, Place { map, position }: Place) -> Result<nav::Place, Error> {
        let entry = self.map_entry(map)?;
        let position = if entry.layout.has_cells() { position.floor() + 0.5 } else { position };
        let point = to_point(position).filter(|point| entry.bounds.contains(point.cell()));
        let off = || Error::invalid(format!("{position} is outside `{}`", entry.name));
        point.map(|point| nav::Place::new(map, point)).ok_or_else(off)
    }
}
