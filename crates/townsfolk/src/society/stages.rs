//! The society's part in loading, in a step and in a save.

use townsfolk_lang::{Def, Entry, Report};
use townsfolk_mind::{Cast, News};
use townsfolk_motion::Motion;
use townsfolk_nav::MapId;
use townsfolk_society::{self as society, Deed, Making, SavedSociety, Sections, VERBS};
use townsfolk_store::{Damaged, Failure, Id, KindId, Site, Store, Timer};

use crate::{
    Error, World,
    systems::{Draft, System, Takeover},
};

#[derive(Clone, Default)]
pub(crate) struct Society {
    /// It is lent out only while a [`Cast`] borrows the rest of the world.
    state: Option<Box<society::Society>>,
    /// Whether what it asks for is carried out at once: not while the world is built, nor from
    /// within another of its deeds.
    is_heeded: bool,
}

pub(crate) struct Stages;

impl System for Stages {
    fn name(&self) -> &'static str {
        "society"
    }

    fn prepare(&self, draft: &mut Draft<'_>, report: &mut Report) {
        let barter = draft.sections.setting("barter").cloned();
        Sections::prepare(&mut draft.sections.tables, barter, report);
        draft.verbs.extend(VERBS);
        let jobs = draft.sections.tables.get("jobs").map_or(&[][..], Vec::as_slice);
        draft.verb_check = Some(society::verb_check(jobs));
    }

    fn read(&self, world: &mut World, draft: &mut Draft<'_>, kinds: &[Entry], report: &mut Report) {
        let gathered = &mut draft.sections;
        let (skirmishes, barter) =
            (gathered.list("skirmishes"), gathered.setting("barter").cloned());
        let sections = Sections::take(&mut gathered.tables, skirmishes, barter);
        let (geography, state) = (&world.motion.geography, &mut world.store.state);
        let society = society::Society::read(&sections, kinds, geography, state, report);
        world.society.state = Some(society.into());
    }

    fn welcome(&self, world: &mut World, id: Id, _spawn: &Def) {
        if world.society().minds(&world.store.state, id) {
            world.socially(|society, cast| society.welcome(cast, id));
        }
    }

    fn open(&self, world: &mut World, report: &mut Report) {
        world.society.is_heeded = true;
        world.socially(|society, cast| society.open(cast, report));
    }

    fn take_leave(&self, world: &mut World, id: Id) {
        if world.society().minds(&world.store.state, id) {
            world.socially(|society, cast| society.take_leave(cast, id));
        }
    }

    fn run(&self, world: &mut World, due: &[Timer], news: &[News]) {
        if world.society().is_concerned(due, news) {
            world.socially(|society, cast| society.run(cast, due, news));
        }
    }

    fn notes(&self, world: &World, id: Id) -> Vec<String> {
        world.survey(|survey| {
            world.society().notes(survey, (&world.brains, &world.minds.library), id)
        })
    }

    fn audit(&self, kept: &World, fresh: &World) -> Vec<String> {
        let [own, anew] = [kept, fresh].map(|world| (world.society(), &world.store.state));
        society::Society::audit(own, anew, &kept.brains)
    }

    fn pack(&self, world: &World, id: Id) -> Option<Vec<u8>> {
        postcard::to_stdvec(&world.society().pack_pins(&world.store.state, id)).ok()
    }

    fn unpack(&self, world: &mut World, id: Id, part: &[u8]) {
        if let Ok(pins) = postcard::from_bytes(part) {
            world.socially(|society, cast| society.unpack_pins(cast, id, &pins));
        }
    }

    fn save(&self, world: &World) -> Option<Vec<u8>> {
        postcard::to_stdvec(&SavedSociety::of(world.society(), &world.store.state)?).ok()
    }

    fn restore(
        &self,
        world: &World,
        part: Option<&[u8]>,
        store: &mut Store,
        _maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<Takeover, Damaged> {
        let saved = part.map(postcard::from_bytes::<SavedSociety>).transpose();
        let saved = saved.map_err(|_| Damaged::part("society"))?.unwrap_or_default();
        let (society, orphans) = saved.restore(world.society(), &mut store.state, notes)?;
        Ok(Box::new(move |world, notes| {
            world.society.state = Some(society.into());
            world.socially(|society, cast| society.resume(cast, &orphans, notes));
        }))
    }
}

impl World {
    pub(super) fn society(&self) -> &society::Society {
        self.society.state.as_deref().expect("it is read as the world is built")
    }

    fn lend<T>(&mut self, act: impl FnOnce(&mut society::Society, &mut Cast<'_, '_>) -> T) -> T {
        let mut society = self.society.state.take().unwrap_or_default();
        let result = self.cast(|cast| act(&mut society, cast));
        self.society.state = Some(society);
        result
    }

    /// Lets the society act, and then carries out what it asks for.
    pub(super) fn socially<T>(
        &mut self,
        act: impl FnOnce(&mut society::Society, &mut Cast<'_, '_>) -> T,
    ) -> T {
        let result = self.lend(act);
        if std::mem::take(&mut self.society.is_heeded) {
            while let Some(deed) = self.lend(|society, cast| society.next_deed(cast)) {
                self.carry_out(deed);
            }
            self.society.is_heeded = true;
        }
        result
    }

    /// The same for a command, which is about things that must exist.
    pub(super) fn command_society<T>(
        &mut self,
        things: &[Id],
        act: impl FnOnce(&mut society::Society, &mut Cast<'_, '_>) -> Result<T, Failure>,
    ) -> Result<T, Error> {
        things.iter().try_for_each(|&id| self.living(id).map(drop))?;
        self.socially(act).map_err(Error::Failed)
    }

    fn carry_out(&mut self, deed: Deed) {
        match deed {
            Deed::Create(kind, site, making) => self.make_for_society(kind, site, making),
            Deed::Destroy(id) if self.movable(id).is_ok() => self.remove(id),
            Deed::Destroy(_) => {}
            Deed::Lay(Site { place, area }, tile) => {
                // What has no cells has no tiles, and is left as it is.
                if self.motion.geography.set_tiles(place.map, area, &tile).is_ok() {
                    Motion::ways_changed(&mut self.store);
                }
            }
        }
        if self.motion.needs_repair() {
            self.motion.repair(&mut self.store, &self.threads);
        }
    }

    fn make_for_society(&mut self, kind: KindId, site: Site, making: Making) {
        let (state, geography) = (&self.store.state, &self.motion.geography);
        let is_unit = !state.kinds[kind.index()].agent;
        let site = if is_unit { self.with_footprint(kind, site) } else { site };
        let fits =
            |map: &townsfolk_motion::MapEntry| site.area.overlap(map.bounds) == Some(site.area);
        let id = match self.society().pile_for(state, kind, site, &making) {
            Some(pile) => pile,
            None if self.store.population() >= Store::MOST_THINGS => return,
            None if !geography.map(site.place.map).is_some_and(fits) => return,
            None => self.spawn_kind(kind, site),
        };
        self.lend(|society, cast| society.made(cast, id, making));
    }
}
