//! Changing maps and doors, and moving things, while the world runs.

use townsfolk_lang::{Def, fold};
use townsfolk_motion::{DoorDraft, Edit, Motion};
use townsfolk_nav::{Cell, MapId, Rect};
use townsfolk_store::{Id, KindId, Site};

use crate::{Area, Command, Error, Place, Table, World, assembly::check_name, replay::record};

impl World {
    /// Sets the cells of an area to `floor`, `wall`, `ladder`, `platform` or a terrain.
    ///
    /// In the next step, before anyone moves, those whose route is cut look for another, and those
    /// who were built over step aside.
    pub fn set_tiles(&mut self, area: impl Into<Area>, tile: &str) -> Result<(), Error> {
        let area = area.into();
        record!(self.set_tiles(area, tile), Command::SetTiles { area, tile: tile.into() });
        self.motion.geography.set_tiles(area.map, area.rect(), tile).map_err(Error::mistake)?;
        Motion::ways_changed(&mut self.store);
        Ok(())
    }

    /// Adds a map, from the keys of `[maps.NAME]` other than `file`. A map of that name is
    /// replaced, and keeps its doors and all that is on it.
    pub fn set_map(&mut self, name: &str, map: Table) -> Result<MapId, Error> {
        record!(self.set_map(name, map), Command::SetMap { name: name.into(), map: map.clone() });
        let old = self.motion.geography.find_map(name);
        self.check_new_name(name, KindId::MAP)?;
        let map = map.into_def();
        let is_point_of_old = |id: Id| self.store.state.site(id).map(|site| site.place.map) == old;
        for point in map.entries().iter().filter(|key| fold(&key.key) == "points") {
            for point in point.def.entries() {
                if !self.store.state.find(&point.key).is_some_and(is_point_of_old) {
                    self.check_new_name(&point.key, KindId::GLOBAL)?;
                }
            }
        }
        let hotspots = self.edit(Edit::SetMap(name.into(), map))?;
        let id = self.map(name)?;
        let site = self.motion.geography.map_site(id);
        match self.store.state.find(name) {
            Some(thing) => self.store.state.set_site(thing, site),
            None => {
                let thing = self.store.add_unit(KindId::MAP, Some(site));
                self.store.state.christen(thing, &self.map_entry(id)?.name.clone());
            }
        }
        for unit in old.map(|map| self.units_on(map)).unwrap_or_default() {
            self.set_footprint(unit, true);
        }
        for point in &hotspots {
            let site = self.motion.geography.parse_site(&point.key).ok();
            if let Some((thing, site)) = self.store.state.find(&point.key).zip(site) {
                self.rearrange(thing, |world| world.store.state.set_site(thing, site));
            }
        }
        for (hotspot, _) in self.add_hotspots(&hotspots, &mut Default::default()) {
            self.welcome(hotspot);
        }
        Ok(id)
    }

    /// Removes a map with its doors, and despawns its units, hotspots and carriers. It is refused while a
    /// character is on it.
    pub fn remove_map(&mut self, name: &str) -> Result<(), Error> {
        record!(self.remove_map(name), Command::RemoveMap { name: name.into() });
        let map = self.map(name)?;
        if let Some(body) = self.bodies(map).first() {
            return Err(Error::invalid(format!("{} is still on `{name}`", self.label(body.id))));
        }
        let is_gate = |id: &Id| self.store.state.kind_id(*id) == Some(KindId::DOOR);
        let things: Vec<_> = self.units_on(map).into_iter().filter(|id| !is_gate(id)).collect();
        let is_on = |&id: &Id| self.site_of(id).is_ok_and(|site| site.place.map == map);
        let carriers: Vec<_> = self.store.state.carriers().iter().copied().filter(is_on).collect();
        things.into_iter().chain(carriers).for_each(|thing| self.remove(thing));
        self.edit(Edit::RemoveMap(name.into()))?;
        self.drop_idle_gates();
        Ok(())
    }

    /// Adds a door, from the keys of `[[doors]]`. It replaces any between the same places, and
    /// those of its `name`.
    pub fn set_door(&mut self, door: Table) -> Result<(), Error> {
        record!(self.set_door(door), Command::SetDoor { door: door.clone() });
        let mut door: Def = door.into_def();
        Error::unless(|report| townsfolk_motion::DOOR.check(&mut door, report).then_some(()))?;
        let known = self.store.state.words.things.len();
        let gate = DoorDraft::gate_name(&door);
        if let Some(name) = &gate {
            self.check_new_name(name, KindId::DOOR)?;
            self.store.state.words.things.intern(name);
        }
        let open = door.get("open").and_then(Def::bool);
        self.edit(Edit::SetDoor(door))
            .inspect_err(|_| self.store.state.words.things.truncate(known))?;
        if gate.is_some() {
            self.add_gate_things();
        }
        match gate.and_then(|name| self.store.state.find(&name)).zip(open) {
            Some((gate, open)) => self.set_bin(gate, "open", open),
            None => Ok(()),
        }
    }

    /// Removes the doors with a name, or those into and out of a place such as `square 7,1`.
    pub fn remove_door(&mut self, door: &str) -> Result<(), Error> {
        record!(self.remove_door(door), Command::RemoveDoor { door: door.into() });
        self.edit(Edit::RemoveDoor(door.into()))?;
        self.drop_idle_gates();
        Ok(())
    }

    /// Rebuilds the indexes of the large maps that were edited, which makes their routes as fast
    /// as after loading. Routes are as short without it, so call it when a pause does no harm.
    pub fn prepare_routes(&mut self) {
        _ = self.recorded(&Command::PrepareRoutes, |world| {
            world.motion.geography.prepare();
            Ok(())
        });
    }

    /// Puts a character, unit or hotspot somewhere else at once. A character goes to the nearest
    /// point where it fits, and carries on from there with what it was doing.
    pub fn teleport(&mut self, id: Id, to: Place) -> Result<(), Error> {
        record!(self.teleport(id, to), Command::Teleport { id, to });
        self.movable(id)?;
        let to = self.exact(to)?;
        if let Some(row) = self.store.state.row(id) {
            return self.act(|bodies, _, _| {
                let room = bodies.survey().room_for(bodies.body(row), to, Some(id));
                bodies.teleport(row, room.ok_or_else(|| Error::invalid("there is no room there"))?);
                Ok(())
            });
        }
        let Site { place, area } = self.site_of(id)?;
        let (old, new) = (place.point.cell(), to.point.cell());
        let shift = |cell: Cell| Cell::new(cell.x - old.x + new.x, cell.y - old.y + new.y);
        let site = Site { place: to, area: Rect::new(shift(area.min), shift(area.max)) };
        self.motion.geography.check_footprint(site).map_err(Error::invalid)?;
        self.set_footprint(id, false);
        self.rearrange(id, |world| world.store.state.set_site(id, site));
        self.set_footprint(id, true);
        Ok(())
    }

    /// Becomes another world, but keeps what is the host's: the event filter, the speed, the
    /// threads and the counts of work.
    /// It is for tools that start a world over, and is not a command.
    #[doc(hidden)]
    pub fn replace(&mut self, mut other: Self) {
        other.store.state.outbox.filter = std::mem::take(&mut self.store.state.outbox.filter);
        other.pace = std::mem::take(&mut self.pace);
        other.pace.reset();
        #[cfg(feature = "story")]
        {
            // A language that is gone leaves the one in which the world is written.
            _ = other.set_language(self.language());
        }
        other.deciders.succeed(&mut self.deciders);
        other.threads = std::mem::take(&mut self.threads);
        (other.work, other.costs) = (self.work, std::mem::take(&mut self.costs));
        *self = other;
    }

    /// Closes or opens the cells that a thing covers, if it is a solid unit.
    pub(crate) fn set_footprint(&mut self, id: Id, blocked: bool) {
        let state = &self.store.state;
        if let Some(site) =
            state.site(id).filter(|_| state.kind(id).is_some_and(|kind| kind.blocks))
        {
            self.motion.geography.set_blocked(site.place.map, site.area, blocked);
            Motion::ways_changed(&mut self.store);
        }
    }

    fn edit(&mut self, edit: Edit) -> Result<Vec<townsfolk_lang::Entry>, Error> {
        let (geography, words) = (&mut self.motion.geography, &self.store.state.words);
        let hotspots = Error::unless(|report| Some(geography.edit(edit, words, report)))?;
        self.act(|bodies, _, _| bodies.count_lanes());
        Motion::ways_changed(&mut self.store);
        Ok(hotspots)
    }

    /// Refuses a name that something other than a thing of `kind` bears.
    fn check_new_name(&self, name: &str, kind: KindId) -> Result<(), Error> {
        check_name(name).map_err(Error::invalid)?;
        match self.store.state.find(name).filter(|&id| self.store.state.kind_id(id) != Some(kind)) {
            Some(_) => Err(Error::invalid(format!("the name `{name}` is taken"))),
            None => Ok(()),
        }
    }

    /// Every thing that stands still on a map, the map's own too.
    fn units_on(&self, map: MapId) -> Vec<Id> {
        let is_on = |&id: &Id| self.store.state.site(id).is_some_and(|site| site.place.map == map);
        self.of_kinds(|kind| !kind.agent).filter(is_on).collect()
    }

    /// Removes the things of doors that are gone.
    fn drop_idle_gates(&mut self) {
        let (state, geography) = (&self.store.state, &self.motion.geography);
        let locks = geography.atlas().doors().filter_map(|(door, _)| geography.lock(door)?.gate);
        let in_use: std::collections::BTreeSet<u32> = locks.collect();
        let is_idle =
            |&gate: &Id| state.name_index(gate).is_none_or(|name| !in_use.contains(&name));
        let idle: Vec<_> = state.of_kind(KindId::DOOR).iter().copied().filter(is_idle).collect();
        idle.into_iter().for_each(|gate| self.remove(gate));
    }
}
