use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use smallvec::SmallVec;
use townsfolk_lang::Names;
use townsfolk_levels::Projection;
use townsfolk_nav::{
    Atlas, Cell, DoorId, Map, MapId, Place, Point, Profile, ProfileId, Rect, SideProfile, SideTile,
    Terrain, Tile,
};
use townsfolk_store::{Dice, Site};

use crate::{DoorDraft, Lock, edits::Edits, profiles::ProfileDef};

/// The maps and doors of a world, with their names and locks.
///
/// It refers to things by name, never by id, so it can be rebuilt apart from them.
pub struct Geography {
    pub(crate) atlas: Atlas,
    /// A map's index here is its id.
    pub(crate) map_names: Names,
    pub(crate) maps: Vec<MapEntry>,
    /// How many cells they store, in all.
    pub(crate) cells: u64,
    /// Whether any map is a network or ever was, so that a path may have an owner.
    pub(crate) has_networks: bool,
    /// By door id.
    pub(crate) locks: Vec<Option<Arc<Lock>>>,
    pub(crate) doors_by_cell: BTreeMap<(MapId, Cell), SmallVec<[DoorId; 2]>>,
    /// Where many routes begin or end, as the atlas has been told.
    pub(crate) stops: BTreeSet<Place>,
    pub(crate) base: Arc<Base>,
    pub(crate) edits: Edits,
}

/// The geography as the world was built. A save holds only how it has changed since.
#[derive(Default)]
pub(crate) struct Base {
    pub maps: Vec<(MapEntry, Map)>,
    pub doors: Vec<DoorDraft>,
    /// The cells to which all travellers follow one distance field.
    pub crowded: BTreeSet<Place>,
    /// A tile's index here is its terrain number.
    pub tiles: Names,
    /// A profile's index here is its id.
    pub profile_names: Names,
    pub profiles: Vec<ProfileDef>,
    /// Changes with anything that a saved route rests on.
    pub fingerprint: u64,
}

/// What a map is, apart from its cells.
#[derive(Clone, Debug)]
pub struct MapEntry {
    /// Its name.
    pub name: Arc<str>,
    /// Its kind.
    pub layout: Layout,
    /// The cells that it covers.
    pub bounds: Rect,
    /// How its cells lie on the screen, if it came from a level editor.
    pub projection: Option<Projection>,
    /// Whether it was removed. Its id and name are kept for a map that takes its place.
    pub removed: bool,
    /// For each path of a network, how many fit on it each way before it slows.
    pub(crate) capacities: Vec<u32>,
    /// The points of a network, in order.
    pub(crate) points: Vec<Point>,
}

impl MapEntry {
    /// How many cells it stores.
    pub(crate) fn cells(&self) -> u64 {
        let Rect { min, max } = self.bounds;
        let side = |min: i32, max| u64::from(min.abs_diff(max)) + 1;
        if self.layout.has_cells() { side(min.x, max.x) * side(min.y, max.y) } else { 0 }
    }

    /// The points of a network that lie in an area.
    pub fn points_in(&self, area: Rect) -> impl Iterator<Item = Point> {
        let first = self.points.partition_point(|point| point.cell().x < area.min.x);
        let stripe =
            self.points[first..].iter().take_while(move |point| point.cell().x <= area.max.x);
        stripe.copied().filter(move |point| area.contains(point.cell()))
    }
}

/// The kinds of map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// Tiles seen from above.
    Grid,
    /// Tiles seen from the side, with gravity.
    Side,
    /// Named points joined by paths.
    Network,
    /// Open ground, with nothing in the way.
    Open,
}

impl Layout {
    /// Whether it is made of cells, so that places are their centres.
    pub fn has_cells(self) -> bool {
        matches!(self, Self::Grid | Self::Side)
    }
}

/// The tiles that every world has, in the order of their numbers.
pub(crate) const TILES: [&str; 4] = ["floor", "wall", "ladder", "platform"];
pub(crate) const FLOOR: u8 = 0;
pub(crate) const WALL: u8 = 1;
pub(crate) const LADDER: u8 = 2;
pub(crate) const PLATFORM: u8 = 3;

pub(crate) fn grid_tile(tile: u8) -> Tile {
    if tile == WALL { Tile::Wall } else { Tile::Floor(Terrain(tile)) }
}

/// The tiles of a side view, by number. Any terrain is empty there.
pub(crate) const SIDE_TILES: [SideTile; 4] =
    [SideTile::Empty, SideTile::Solid, SideTile::Ladder, SideTile::Platform];

pub(crate) fn side_tile(tile: u8) -> SideTile {
    SIDE_TILES.get(usize::from(tile)).copied().unwrap_or(SideTile::Empty)
}

impl Geography {
    /// The geography before any edit, and not yet prepared.
    pub(crate) fn from_base(base: Arc<Base>) -> Self {
        let mut geography = Self {
            atlas: Atlas::default(),
            map_names: Names::default(),
            maps: Vec::new(),
            cells: 0,
            has_networks: false,
            locks: Vec::new(),
            doors_by_cell: BTreeMap::new(),
            stops: BTreeSet::new(),
            base: base.clone(),
            edits: Edits::default(),
        };
        for def in &base.profiles[1..] {
            // A profile that was refused has its error; the stand-in keeps the ids in step.
            let added = geography.atlas.add_profile(def.profile.clone());
            _ = added.or_else(|_| geography.atlas.add_profile(Profile::default()));
        }
        for (entry, map) in &base.maps {
            geography.push_map(entry.clone(), map.clone());
        }
        base.doors.iter().for_each(|door| geography.push_door(door));
        geography
    }

    pub(crate) fn push_map(&mut self, entry: MapEntry, map: Map) -> MapId {
        self.map_names.intern(&entry.name);
        self.has_networks |= entry.layout == Layout::Network;
        self.cells += entry.cells();
        self.maps.push(entry);
        self.atlas.add_map(map)
    }

    pub(crate) fn push_door(&mut self, draft: &DoorDraft) {
        if let Ok(door) = self.atlas.add_door(draft.door) {
            let from = draft.door.from();
            self.doors_by_cell.entry((from.map, from.point.cell())).or_default().push(door);
            self.locks.push(draft.lock.clone());
        }
    }

    pub(crate) fn drop_door(&mut self, door: DoorId) {
        if let Ok(removed) = self.atlas.remove_door(door) {
            let from = removed.from();
            let here = self.doors_by_cell.entry((from.map, from.point.cell())).or_default();
            here.retain(|other| *other != door);
        }
    }

    /// The routes' view of the maps and doors.
    pub fn atlas(&self) -> &Atlas {
        &self.atlas
    }

    /// The map with a name.
    pub fn find_map(&self, name: &str) -> Option<MapId> {
        let map = MapId::from_index(self.map_names.find(name)? as usize);
        self.map(map).map(|_| map)
    }

    /// A map, unless it was removed.
    pub fn map(&self, map: MapId) -> Option<&MapEntry> {
        self.maps.get(map.index()).filter(|entry| !entry.removed)
    }

    /// Every map.
    pub fn maps(&self) -> impl Iterator<Item = (MapId, &MapEntry)> {
        let all = self.maps.iter().enumerate().filter(|(_, entry)| !entry.removed);
        all.map(|(index, entry)| (MapId::from_index(index), entry))
    }

    #[inline]
    pub(crate) fn layout(&self, map: MapId) -> Layout {
        self.maps[map.index()].layout
    }

    /// The site of the thing that stands for a whole map.
    pub fn map_site(&self, map: MapId) -> Site {
        area_site(map, self.maps[map.index()].bounds)
    }

    /// What restricts a door, if anything.
    #[inline]
    pub fn lock(&self, door: DoorId) -> Option<&Lock> {
        self.locks.get(door.index())?.as_deref()
    }

    /// The doors that are entered from the cell of a place.
    pub fn doors_at(&self, place: Place) -> &[DoorId] {
        self.doors_by_cell.get(&(place.map, place.point.cell())).map_or(&[], |doors| doors)
    }

    /// The name of a cell's tile, such as `wall`; `None` outside the map, or if it has no cells.
    pub fn tile_name(&self, map: MapId, cell: Cell) -> Option<&str> {
        self.tile(map, cell).map(|tile| &**self.base.tiles.get(tile.into()))
    }

    pub(crate) fn tile(&self, map: MapId, cell: Cell) -> Option<u8> {
        self.map(map).filter(|entry| entry.bounds.contains(cell))?;
        if let Some(view) = self.atlas.side_view(map) {
            let under = self.edits.covered.get(&(map, cell)).map(|&(_, tile)| tile);
            let shown = SIDE_TILES.iter().position(|&tile| tile == view.tile(cell));
            return under.or(shown.map(|tile| tile as u8));
        }
        Some(match self.atlas.grid(map)?.tile(cell) {
            Tile::Floor(Terrain(tile)) => tile,
            _ => WALL,
        })
    }

    /// The point from which a route starts for a body at `place`.
    #[inline]
    pub fn anchor(&self, place: Place) -> Place {
        match self.layout(place.map).has_cells() {
            true => Place::new(place.map, place.point.cell().centre()),
            false => place,
        }
    }

    /// Whether two places are on one map, with no wall between their cells.
    pub fn line_of_sight(&self, a: Place, b: Place) -> bool {
        let (from, to) = (a.point.cell(), b.point.cell());
        let through_side_view = |view: &townsfolk_nav::SideView| {
            let steps = from.x.abs_diff(to.x).max(from.y.abs_diff(to.y)).max(1);
            let (from, to) = (from.centre(), to.centre());
            let line = crate::walk::Leg { map: a.map, from, to, start: 0, end: steps.into() };
            (0..=line.end).all(|step| view.tile(line.point_at(step).cell()) != SideTile::Solid)
        };
        a.map == b.map
            && self.atlas.grid(a.map).is_none_or(|grid| grid.line_of_sight(from, to))
            && self.atlas.side_view(a.map).is_none_or(through_side_view)
    }

    /// How many cells beside its line a walk depends on.
    pub(crate) fn reach(&self, profile: ProfileId, map: MapId) -> i32 {
        match self.layout(map) {
            Layout::Side => SideProfile::MAX as i32,
            _ => self.base.profiles[profile.index()].size / 2 + 1,
        }
    }

    /// A random point of an area. It may be in a wall, or cut off.
    pub fn sample(&self, map: MapId, area: Rect, dice: &Dice) -> Option<Point> {
        let entry = &self.maps[map.index()];
        let Rect { min, max } = area.overlap(entry.bounds)?;
        if let Some(network) = self.atlas.network(map) {
            let points = network.spots().iter().map(|spot| spot.point());
            let mut inside = points.filter(|point| area.contains(point.cell()));
            return inside.nth(dice.below(inside.clone().count() as u64) as usize);
        }
        let centre = Cell::new(dice.between(min.x, max.x), dice.between(min.y, max.y)).centre();
        let half = Point::PER_CELL / 2;
        let jitter = |middle: i32| middle.saturating_add(dice.between(-half, half - 1));
        Some(match entry.layout {
            Layout::Open => Point::new(jitter(centre.x), jitter(centre.y)),
            _ => centre,
        })
    }

    /// A point of an area that passes a test: a random one, or failing that the first.
    pub fn pick(
        &self,
        map: MapId,
        area: Rect,
        dice: &Dice,
        mut good: impl FnMut(Point) -> bool,
    ) -> Option<Point> {
        const TRIES: usize = 12;
        const MOST_SCANNED: usize = 4096;
        let drawn = (0..TRIES).map_while(|_| self.sample(map, area, dice)).find(|&p| good(p));
        drawn.or_else(|| match self.atlas.network(map) {
            Some(network) => (network.spots().iter().map(|spot| spot.point()))
                .find(|&point| area.contains(point.cell()) && good(point)),
            None => (area.overlap(self.maps[map.index()].bounds)?.cells().take(MOST_SCANNED))
                .map(Cell::centre)
                .find(|&point| good(point)),
        })
    }

    /// The point nearest to a place that passes a test and where a body of a profile can stand.
    pub(crate) fn footing(
        &self,
        profile: ProfileId,
        place: Place,
        good: impl Fn(Point) -> bool,
    ) -> Option<Point> {
        let fits = |&point: &Point| {
            self.atlas.can_stand(profile, Place::new(place.map, point)) && good(point)
        };
        let gap = |a: &Point, b: &Point| {
            crate::walk::distance(*a, place.point)
                .total_cmp(&crate::walk::distance(*b, place.point))
        };
        if fits(&place.point) {
            return Some(place.point);
        }
        let side = self.atlas.side_routes(profile, place.map);
        if let Some(floor) = side.and_then(|routes| routes.standing_below(place.point.cell())) {
            return Some(floor.centre());
        }
        if let Some(network) = self.atlas.network(place.map) {
            return network.spots().iter().map(|spot| spot.point()).filter(fits).min_by(gap);
        }
        const FURTHEST: i32 = 64;
        let Rect { min, max } = self.maps[place.map.index()].bounds;
        let Cell { x, y } = place.point.cell();
        let inside = Cell::new(x.clamp(min.x, max.x), y.clamp(min.y, max.y));
        (0..=FURTHEST.ilog2()).find_map(|power| {
            grown(inside.into(), 1 << power).cells().map(Cell::centre).filter(fits).min_by(gap)
        })
    }
}

/// A rectangle with a margin on every side.
#[inline]
pub(crate) fn grown(Rect { min, max }: Rect, by: i32) -> Rect {
    let shift = |cell: Cell, by| Cell::new(cell.x.saturating_add(by), cell.y.saturating_add(by));
    Rect::new(shift(min, -by), shift(max, by))
}

/// The least rectangle that holds two cells.
#[inline]
pub(crate) fn spanning(a: Cell, b: Cell) -> Rect {
    Rect::new(Cell::new(a.x.min(b.x), a.y.min(b.y)), Cell::new(a.x.max(b.x), a.y.max(b.y)))
}

/// The least rectangle that holds two others.
pub(crate) fn enclosing(a: Rect, b: Rect) -> Rect {
    Rect::new(spanning(a.min, b.min).min, spanning(a.max, b.max).max)
}

/// An area as a site whose position is its middle cell.
pub(crate) fn area_site(map: MapId, area: Rect) -> Site {
    let middle = Cell::new(area.min.x.midpoint(area.max.x), area.min.y.midpoint(area.max.y));
    Site { place: Place::new(map, middle.centre()), area }
}
