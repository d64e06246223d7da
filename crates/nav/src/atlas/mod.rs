//! The atlas: what it holds, and how that changes.

mod annexes;
mod door_graph;
mod door_search;
mod fields;
mod plan;
mod queries;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use crate::map::{Change, Space};
use crate::profile::{Mover, Rules};
use crate::search::MapScratch;
use crate::{
    Cell, Door, DoorId, Grid, Map, MapId, NavError, Network, OpenGround, Place, Profile, ProfileId,
    Rect, SideTile, SideView, Tile, Traveller,
};
use door_graph::DoorGraph;
pub(crate) use door_search::DoorScratch;
use fields::Fields;

/// Maps, the doors between them, and the profiles of those who travel there.
///
/// Queries take `&self`, so many threads can ask at once, each with its own
/// [`Search`](crate::Search). Every query is right straight after an edit;
/// [`prepare`](Self::prepare) only makes them faster.
///
/// An answer depends on nothing but the request, the atlas's content, and each map's
/// [`former_tiles`](Self::former_tiles). A map or profile that does not exist has no routes.
#[derive(Debug)]
pub struct Atlas {
    maps: Vec<Option<Space>>,
    doors: Vec<Option<Door>>,
    /// Both ends of every door.
    ends: BTreeSet<(MapId, Cell, DoorId)>,
    stops: BTreeSet<(MapId, Cell)>,
    rules: Vec<Rules>,
    /// By profile, each made when first needed and dropped when it no longer holds.
    graphs: Vec<OnceLock<DoorGraph>>,
    fields: Fields,
}

impl Default for Atlas {
    fn default() -> Self {
        Self {
            maps: Vec::new(),
            doors: Vec::new(),
            ends: BTreeSet::new(),
            stops: BTreeSet::new(),
            rules: vec![Rules::default()],
            graphs: vec![OnceLock::new()],
            fields: Fields::default(),
        }
    }
}

const EVERYWHERE: Rect = Rect::new(Cell::new(i32::MIN, i32::MIN), Cell::new(i32::MAX, i32::MAX));

impl Atlas {
    /// Adds a map, not yet prepared.
    pub fn add_map(&mut self, map: impl Into<Map>) -> MapId {
        self.maps.push(Some(Space::new(map.into(), &self.rules)));
        MapId::from_index(self.maps.len() - 1)
    }

    /// Puts another map, not yet prepared, in the place of this one. Its doors stay; those that
    /// are now where nobody can stand lead nowhere.
    pub fn replace_map(&mut self, id: MapId, map: impl Into<Map>) -> Result<(), NavError> {
        self.space(id).ok_or(NavError::NoSuchMap(id))?;
        self.maps[id.index()] = Some(Space::new(map.into(), &self.rules));
        self.changed(id, Change::Regions);
        Ok(())
    }

    /// Removes a map and every door into or out of it, and tells which doors those were.
    pub fn remove_map(&mut self, id: MapId) -> Result<Vec<DoorId>, NavError> {
        self.space(id).ok_or(NavError::NoSuchMap(id))?;
        let doors = self.doors_of(id);
        for &door in &doors {
            self.remove_door(door)?;
        }
        self.maps[id.index()] = None;
        self.changed(id, Change::Regions);
        Ok(doors)
    }

    /// Adds a door. Both ends must lie on their maps. While a body cannot stand at both, the door
    /// leads nowhere for it.
    pub fn add_door(&mut self, door: Door) -> Result<DoorId, NavError> {
        self.check_door(door)?;
        let id = DoorId::from_index(self.doors.len());
        self.doors.push(None);
        self.put_door(id, Some(door));
        Ok(id)
    }

    /// Moves a door or changes its cost.
    pub fn replace_door(&mut self, id: DoorId, door: Door) -> Result<(), NavError> {
        self.door(id).ok_or(NavError::NoSuchDoor(id))?;
        self.check_door(door)?;
        self.put_door(id, Some(door));
        Ok(())
    }

    /// Removes a door and gives it back.
    pub fn remove_door(&mut self, id: DoorId) -> Result<Door, NavError> {
        let door = *self.door(id).ok_or(NavError::NoSuchDoor(id))?;
        self.put_door(id, None);
        Ok(door)
    }

    /// Adds a profile, at any time. To change how a body moves, add a profile and ask with that.
    pub fn add_profile(&mut self, profile: Profile) -> Result<ProfileId, NavError> {
        let rules = Rules::new(&profile, &self.rules)?;
        self.maps.iter_mut().flatten().for_each(|space| space.admit(&rules));
        self.rules.push(rules);
        self.graphs.push(OnceLock::new());
        Ok(ProfileId::from_index(self.rules.len() - 1))
    }

    /// Changes one tile of a grid.
    pub fn set_tile(&mut self, map: MapId, cell: Cell, tile: Tile) -> Result<(), NavError> {
        self.edit(map, |space, rules| match space {
            Space::Grid(space) => space.set_tile(rules, cell, tile),
            _ => Err(NavError::WrongKind { map, wanted: "a grid" }),
        })
    }

    /// Changes one tile of a side view.
    pub fn set_side_tile(
        &mut self,
        map: MapId,
        cell: Cell,
        tile: SideTile,
    ) -> Result<(), NavError> {
        self.edit(map, |space, _| match space {
            Space::Side(space) => space.set_tile(cell, tile),
            _ => Err(NavError::WrongKind { map, wanted: "a side view" }),
        })
    }

    /// Puts an object on a cell of a grid or side view. The cell counts as wall until every object
    /// has been taken off.
    pub fn block(&mut self, map: MapId, cell: Cell) -> Result<(), NavError> {
        self.edit(map, |space, rules| match space {
            Space::Grid(space) => space.block(rules, cell),
            Space::Side(space) => space.block(cell),
            _ => Err(NavError::WrongKind { map, wanted: "made of cells" }),
        })
    }

    /// Takes one object off a cell.
    pub fn unblock(&mut self, map: MapId, cell: Cell) -> Result<(), NavError> {
        self.edit(map, |space, rules| match space {
            Space::Grid(space) => space.unblock(rules, cell),
            Space::Side(space) => space.unblock(cell),
            _ => Err(NavError::WrongKind { map, wanted: "made of cells" }),
        })
    }

    /// Marks a place where many routes begin or end. Once its map is next prepared they are found
    /// sooner, as those between doors are, for a few hundred bytes. No answer changes.
    pub fn add_stop(&mut self, place: Place) {
        self.stops.insert((place.map, place.point.cell()));
    }

    /// Prepares every map for every profile. Maps that are still prepared cost next to nothing.
    pub fn prepare(&mut self) {
        (0..self.maps.len()).for_each(|map| self.prepare_map(MapId::from_index(map)));
        let mut scratch = MapScratch::default();
        for view in (0..self.rules.len())
            .filter_map(|profile| self.view(ProfileId::from_index(profile).into()))
        {
            view.find_idle_annexes(&mut scratch);
        }
    }

    /// Prepares one map, if it exists, for every profile.
    pub fn prepare_map(&mut self, map: MapId) {
        self.prepare_map_as(map, []);
    }

    /// Prepares one map as if that had been done when some cells had these
    /// [former tiles](Self::former_tiles).
    pub fn prepare_map_as(&mut self, map: MapId, former: impl IntoIterator<Item = (Cell, Tile)>) {
        if let Some(Some(space)) = self.maps.get_mut(map.index()) {
            if let Space::Grid(space) = space {
                space.date_back(former.into_iter());
            }
            for rules in &self.rules {
                let doors = ends_in(&self.ends, map, EVERYWHERE).map(|(cell, _)| cell);
                let stops = self.stops.range((map, EVERYWHERE.min)..=(map, EVERYWHERE.max));
                space.prepare(rules, doors.chain(stops.map(|stop| stop.1)));
            }
        }
    }

    /// The cells of a grid that have changed since it was prepared, in order, each with the tile
    /// that it had; an object counts as a wall. `None` for a grid that is not prepared, or in which
    /// more than 4,096 have changed.
    ///
    /// This decides which of several equally cheap ways [`cross`](Self::cross) gives. To get the
    /// same answers after a load, save it for each map, and restore it with
    /// [`prepare_map_as`](Self::prepare_map_as) or [`unprepare_map`](Self::unprepare_map).
    pub fn former_tiles(&self, map: MapId) -> Option<Vec<(Cell, Tile)>> {
        let Some(Space::Grid(space)) = self.space(map) else { return Some(Vec::new()) };
        space.prepared.then(|| space.former.tiles().iter().map(|(&at, &was)| (at, was)).collect())
    }

    /// Makes a grid answer as if it had just been added, and frees its indexes.
    pub fn unprepare_map(&mut self, map: MapId) {
        if let Some(Some(Space::Grid(space))) = self.maps.get_mut(map.index()) {
            space.unprepare();
        }
    }

    /// The map, if it is a grid.
    pub fn grid(&self, map: MapId) -> Option<&Grid> {
        if let Space::Grid(space) = self.space(map)? { Some(&space.grid) } else { None }
    }

    /// The map's tiles, without its objects, if it is a side view.
    pub fn side_view(&self, map: MapId) -> Option<&SideView> {
        if let Space::Side(space) = self.space(map)? { Some(&space.view) } else { None }
    }

    /// The map, if it is a waypoint network. To change it, [replace](Self::replace_map) it with an
    /// edited clone.
    pub fn network(&self, map: MapId) -> Option<&Network> {
        if let Space::Network(space) = self.space(map)? { Some(&space.network) } else { None }
    }

    /// The map, if it is open ground.
    pub fn open_ground(&self, map: MapId) -> Option<&OpenGround> {
        if let Space::Open(ground) = self.space(map)? { Some(ground) } else { None }
    }

    /// Every map, in order of adding.
    pub fn maps(&self) -> impl Iterator<Item = MapId> {
        (0..self.maps.len()).map(MapId::from_index).filter(|&map| self.space(map).is_some())
    }

    /// The door, unless it has been removed.
    pub fn door(&self, door: DoorId) -> Option<&Door> {
        self.doors.get(door.index())?.as_ref()
    }

    /// Every door, in order of adding.
    pub fn doors(&self) -> impl Iterator<Item = (DoorId, &Door)> {
        let doors = self.doors.iter().enumerate();
        doors.filter_map(|(index, door)| Some((DoorId::from_index(index), door.as_ref()?)))
    }

    /// The doors into and out of a map, in order of adding.
    pub fn doors_of(&self, map: MapId) -> Vec<DoorId> {
        let mut doors: Vec<_> =
            ends_in(&self.ends, map, EVERYWHERE).map(|(_, door)| door).collect();
        doors.sort_unstable();
        doors.dedup();
        doors
    }

    /// About how much heap memory the atlas holds, with all that it has prepared and cached.
    pub fn bytes(&self) -> usize {
        let maps = self.maps.iter().flatten().map(Space::bytes);
        let graphs = self.graphs.iter().filter_map(OnceLock::get).map(DoorGraph::bytes);
        size_of_val(&*self.maps)
            + size_of_val(&*self.doors)
            + self.ends.len() * size_of::<(MapId, Cell, DoorId)>()
            + self.fields.bytes()
            + maps.chain(graphs).sum::<usize>()
    }

    #[inline]
    fn space(&self, map: MapId) -> Option<&Space> {
        self.maps.get(map.index())?.as_ref()
    }

    #[inline]
    fn mover(&self, who: Traveller) -> Option<Mover<'_>> {
        Some(Mover { rules: self.rules.get(who.profile.index())?, owner: who.owner })
    }

    /// For a profile that exists.
    #[inline]
    fn graph(&self, profile: ProfileId) -> &DoorGraph {
        let index = profile.index();
        self.graphs[index].get_or_init(|| DoorGraph::new(self, &self.rules[index]))
    }

    fn check_door(&self, door: Door) -> Result<(), NavError> {
        for Place { map, point } in [door.from(), door.to()] {
            self.space(map).ok_or(NavError::NoSuchMap(map))?.check_door(point)?;
        }
        Ok(())
    }

    fn put_door(&mut self, id: DoorId, door: Option<Door>) {
        let ends = |door: Door| [door.from(), door.to()].map(|end| (end.map, end.point.cell(), id));
        let old = std::mem::replace(&mut self.doors[id.index()], door);
        for end in old.into_iter().flat_map(ends) {
            self.ends.remove(&end);
        }
        self.ends.extend(door.into_iter().flat_map(ends));
        self.graphs.fill_with(OnceLock::new);
    }

    fn edit(
        &mut self,
        map: MapId,
        edit: impl FnOnce(&mut Space, &[Rules]) -> Result<Option<Change>, NavError>,
    ) -> Result<(), NavError> {
        let space = self.maps.get_mut(map.index()).and_then(Option::as_mut);
        if let Some(change) = edit(space.ok_or(NavError::NoSuchMap(map))?, &self.rules)? {
            self.changed(map, change);
        }
        Ok(())
    }

    /// Drops whatever a change to `map` has made untrue.
    fn changed(&mut self, map: MapId, change: Change) {
        let area = match change {
            Change::Within(area) => area,
            Change::Regions => EVERYWHERE,
        };
        if ends_in(&self.ends, map, area).next().is_some() {
            self.graphs.fill_with(OnceLock::new);
        }
        for graph in self.graphs.iter_mut().filter_map(OnceLock::get_mut) {
            graph.forget_costs(map);
        }
        self.fields.forget(map);
    }
}

/// The ends of doors in an area of a map.
fn ends_in(
    ends: &BTreeSet<(MapId, Cell, DoorId)>,
    map: MapId,
    area: Rect,
) -> impl Iterator<Item = (Cell, DoorId)> {
    let first = (map, area.min, DoorId::from_index(0));
    let last = (map, area.max, DoorId::from_index(u32::MAX as usize));
    let ends = ends.range(first..=last).map(|&(_, cell, door)| (cell, door));
    ends.filter(move |&(cell, _)| area.contains(cell))
}
