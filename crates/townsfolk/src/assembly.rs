//! Hands each section of a world to the crate that owns it, in the order that names need.

use townsfolk_lang::{Def, Entry, Report, Span, Value, Vocabulary, fold, is_reserved};
use townsfolk_mind::{Library, Minds};
use townsfolk_motion::{DoorDraft, Motion, Sections};
use townsfolk_store::{
    Clock, Id, Kind, KindId, State, Store, flatten_kinds, read_factions, read_kinds,
};

use crate::{
    World, WorldBuilder, economy_stages,
    files::FileSet,
    format::Gathered,
    migration::{Outline, fingerprint, read_aliases},
    spawning::KindPlan,
    systems::{Draft, SYSTEMS},
};

pub(crate) fn assemble(
    builder: &WorldBuilder,
    mut gathered: Gathered,
    files: &FileSet,
    report: &mut Report,
) -> World {
    let fingerprint = fingerprint(&gathered);
    let aliases = read_aliases(&gathered.table("aliases"), report);
    let mut space = Sections::default();
    (space.maps, space.levels) = (gathered.table("maps"), gathered.table("levels"));
    (space.profiles, space.hotspots) = (gathered.table("profiles"), gathered.table("hotspots"));
    (space.doors, space.spawns) = (gathered.list("doors"), gathered.list("spawn"));
    space.painted = gathered.table("tiles");
    space.import(files, report);
    let spawns = std::mem::take(&mut space.spawns);
    let mut draft = Draft {
        sections: gathered,
        spawns,
        verbs: Vec::new(),
        verb_check: None,
        files,
        #[cfg(feature = "story")]
        outline: None,
    };
    SYSTEMS.iter().for_each(|system| system.prepare(&mut draft, report));
    let gathered = &mut draft.sections;

    let mut names = Naming::default();
    space.map_names().for_each(|(name, span)| names.declare(name, span, report));
    for name in draft.spawns.iter().filter_map(|spawn| spawn.get("name")) {
        names.declare(name.text().unwrap_or_default(), name.span, report);
    }
    let mut geography = space.build_maps(&names.words, report);
    space.hotspots.iter().for_each(|hotspot| names.declare(&hotspot.key, hotspot.span, report));
    names.declare_gates(&space.doors, report);
    let mut words = names.words;
    let items = gathered.table("items").into_iter().map(|item| item.key);
    items.chain(space.keys.drain(..)).for_each(|item| _ = words.items.intern(&item));
    let mut functions = Vec::new();
    for (name, arity, function) in builder.functions.iter().rev() {
        if words.functions.add(name).is_some() {
            words.arities.push(*arity);
            functions.push(function.clone());
        }
    }

    let clock = gathered.setting("clock").map(|def| Clock::read(def, report)).unwrap_or_default();
    let kinds = kinds(gathered, &space.hotspots, report);
    let is_agent = |kind: &Def| {
        kind.get("speed").or(kind.get("behaviour")).is_some()
            || kind.get("carrier").and_then(Def::bool) == Some(true)
    };
    let mut stored_kinds = read_kinds(&kinds, is_agent, &clock, &mut words, report);
    read_factions(&gathered.table("factions"), &mut stored_kinds, &words, report);
    let economy = economy_stages::sections(gathered, &mut words);
    SYSTEMS.iter().for_each(|system| system.declare(&draft, &mut words, report));
    let gathered = &mut draft.sections;
    space.build_doors(&mut geography, &words, report);
    let seed = builder.seed.or_else(|| gathered.setting("seed")?.integer()).unwrap_or(0);
    let mut store = Store::new(State::new(words, stored_kinds, functions, clock, seed));

    let mut behaviours = behaviours(builder, gathered, &draft.verbs);
    behaviours.inner_check = draft.verb_check.take();
    let library = Library::read(&behaviours, &kinds, &geography, &mut store.state, report);
    let plans = (kinds.iter().zip(&store.state.kinds))
        .map(|(entry, kind)| KindPlan::read(&entry.def, kind, &geography, &store.state, report))
        .collect();
    let budget = gathered.setting("routes_per_step").and_then(Def::integer).unwrap_or(1024);
    let thoughts = gathered.setting("thoughts_per_step").and_then(Def::integer).unwrap_or(4096);
    let mut world =
        World::new(store, Motion::new(geography), Minds::new(library, thoughts), plans, budget);
    world.act(|bodies, _, _| bodies.count_lanes());
    world.add_map_things();
    world.add_gate_things();
    let mut hotspots = world.add_hotspots(&space.hotspots, report);
    // Wires and pipes are not meant for characters to reach.
    let for_carriers: Vec<_> = kinds
        .iter()
        .filter_map(|kind| world.map(kind.def.get("travels_on")?.text()?).ok())
        .collect();
    hotspots.retain(|&(id, _)| world.place_of(id).is_ok_and(|at| !for_carriers.contains(&at.map)));
    world.read_economy(economy, &kinds, report);
    SYSTEMS.iter().for_each(|system| system.read(&mut world, &mut draft, &kinds, report));
    world.outline = Outline::new(&world, fingerprint, space.hotspots, &draft.spawns, &kinds).into();
    world.populate(draft.spawns, report);
    if !report.has_errors() {
        world.motion.geography.settle();
        world.motion.geography.prepare();
        warn_of_the_unreachable(&world, &space.doors, &hotspots, report);
        world.open_economy();
        SYSTEMS.iter().for_each(|system| system.open(&mut world, report));
    }
    // Last, so that the definition itself cannot go on using an old name.
    world.minds.library.add_aliases(&aliases);
    world.store.state.words.set_aliases(aliases);
    world
}

/// Maps, hotspots, doors, characters and units share one set of names.
#[derive(Default)]
struct Naming {
    words: Vocabulary,
    spans: Vec<Span>,
}

impl Naming {
    fn declare(&mut self, name: &str, span: Span, report: &mut Report) {
        if let Err(why) = check_name(name) {
            report.error(span, why);
        } else if let Some(first) = self.words.things.find(name) {
            let first = report.locate(self.spans[first as usize]);
            let help = format!("maps, hotspots, doors and spawns share their names; see {first}");
            report.error(span, format!("the name `{name}` is taken")).advise(help);
        } else {
            self.words.things.intern(name);
            self.spans.push(span);
        }
    }

    /// Doors may share a name with each other, but with nothing else.
    fn declare_gates(&mut self, doors: &[Def], report: &mut Report) {
        let first_gate = self.words.things.len() as u32;
        for (name, door) in
            doors.iter().filter_map(|door| Some((DoorDraft::gate_name(door)?, door)))
        {
            if self.words.things.find(&name).is_none_or(|known| known < first_gate) {
                self.declare(&name, door.get("name").unwrap_or(door).span, report);
            }
        }
    }
}

/// Whether a thing can be called this.
pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if fold(name).is_empty() {
        Err("a name cannot be empty".into())
    } else if is_reserved(name) {
        Err(format!("`{name}` is a word of the rule language, so nothing can be called that"))
    } else {
        Ok(())
    }
}

/// The name of the built-in kind for hotspots with these tags.
pub(crate) fn hotspot_kind(hotspot: &Def) -> Option<String> {
    let mut tags: Vec<_> =
        hotspot.items_of("tags").iter().filter_map(Def::text).map(fold).collect();
    tags.sort();
    (!tags.is_empty()).then(|| format!("(hotspot: {})", tags.join(", ")))
}

/// Every kind, flattened: the built-in ones, the world's, one for each set of hotspot tags, and
/// the lost ones.
fn kinds(gathered: &mut Gathered, hotspots: &[Entry], report: &mut Report) -> Vec<Entry> {
    let mut kinds = gathered.table("kinds");
    kinds.extend(hotspots.iter().filter_map(|hotspot| {
        let tags = hotspot.def.items_of("tags").to_vec();
        let def = Def::table().with("extends", "(hotspot)").with("tags", tags);
        Some(Entry { key: hotspot_kind(&hotspot.def)?, span: hotspot.span, def })
    }));
    let walker = Def::table().with("speed", 1);
    let lost = Kind::LOST.iter().zip([Def::table(), walker.clone(), walker.with("carrier", true)]);
    kinds.extend(lost.map(|(&name, def)| Entry { key: name.into(), span: Span::default(), def }));
    let globals = Value::Table(gathered.table("globals")).into();
    let mut kinds = flatten_kinds(&kinds, globals, report);
    for Entry { def, .. } in &mut kinds {
        let offers = Library::offer_tags(def).map(Def::from);
        let tags: Vec<_> = def.items_of("tags").iter().cloned().chain(offers).collect();
        *def.entry("tags", Def::table()) = tags.into();
    }
    kinds
}

fn behaviours(
    builder: &WorldBuilder,
    gathered: &mut Gathered,
    inner: &[&'static str],
) -> townsfolk_mind::Sections {
    let mut verbs = gathered.table("verbs");
    for (name, waits) in &builder.verbs {
        verbs.retain(|verb| fold(&verb.key) != fold(name));
        let def = Def::table().with("waits", *waits);
        verbs.push(Entry { key: name.clone(), span: Span::default(), def });
    }
    let [behaviours, actions, animations, goals, machines] =
        ["behaviours", "actions", "animations", "goals", "machines"].map(|key| gathered.table(key));
    townsfolk_mind::Sections {
        behaviours,
        actions,
        verbs,
        animations,
        goals,
        machines,
        inner_verbs: inner.into(),
        inner_check: None,
    }
}

fn warn_of_the_unreachable(
    world: &World,
    doors: &[Def],
    hotspots: &[(Id, Span)],
    report: &mut Report,
) {
    /// With more groups of characters that cannot meet than this, the check would take too long.
    const MOST_ORIGINS: usize = 256;
    world.survey(|survey| {
        let Some(mut origins) = survey.origins(MOST_ORIGINS).filter(|found| !found.is_empty())
        else {
            return;
        };
        let mut is_reached = |site: townsfolk_store::Site| {
            origins.iter_mut().any(|origin| survey.can_enter(origin, site.place, site.area))
        };
        // A level's edge or a wide object makes a door for each cell, and one warning tells of all.
        for doors in doors.chunk_by(|a, b| a.span == b.span && a.span != Span::default()) {
            let door = &doors[0];
            let ends =
                doors.iter().flat_map(|it| it.items_of("between").iter().chain(it.get("from")));
            let ends = ends.filter_map(|end| survey.geography.parse_place(end.text()?).ok());
            if let Some(first) =
                ends.clone().next().filter(|_| !ends.clone().any(|e| is_reached(e.into())))
            {
                let place = survey.geography.describe(first);
                report.warning(door.span, format!("no character can reach the door at {place}"));
            }
        }
        let solid_units: Vec<_> = world.of_kinds(|kind| kind.blocks).collect();
        for &(hotspot, span) in hotspots {
            let Some(site) = survey.state.site(hotspot).filter(|&site| !is_reached(site)) else {
                continue;
            };
            let name = survey.state.label(hotspot);
            let warning = report.warning(span, format!("no character can reach `{name}`"));
            let covers = |&unit: &Id| {
                let it = survey.state.site(unit);
                it.is_some_and(|it| {
                    it.place.map == site.place.map && it.area.contains(site.place.point.cell())
                })
            };
            if let Some(unit) = solid_units.iter().copied().find(covers) {
                let unit = survey.state.label(unit);
                warning.advise(format!("`{unit}` is solid and stands on it; go to that instead"));
            }
        }
    });
}

impl World {
    /// Gives each map that has none the thing by which rules and verbs name it.
    pub(crate) fn add_map_things(&mut self) {
        let Self { store, motion, .. } = self;
        for (map, entry) in motion.geography.maps() {
            let site = motion.geography.map_site(map);
            match store.state.find(&entry.name) {
                Some(thing) if store.state.site(thing) != Some(site) => {
                    store.state.set_site(thing, site)
                }
                Some(_) => {}
                None => {
                    let thing = store.add_unit(KindId::MAP, Some(site));
                    store.state.christen(thing, &entry.name);
                }
            }
        }
    }

    /// Gives each door that has a name or a queue, and has none yet, the thing that holds them.
    pub(crate) fn add_gate_things(&mut self) {
        let Self { store, motion, .. } = self;
        for (id, door) in motion.geography.atlas().doors() {
            let Some(lock) = motion.geography.lock(id) else { continue };
            if let Some(name) = lock.gate.filter(|&name| store.state.named(name).is_none()) {
                let thing = store.add_unit(KindId::DOOR, Some(door.from().into()));
                store.state.christen(thing, &store.state.words.things.get(name).clone());
                let open = townsfolk_lang::Slot::Bin(townsfolk_store::Kind::OPEN);
                store.state.set_amount(thing, open, lock.starts_open.into());
            }
        }
    }

    /// Adds the hotspots whose names nobody bears.
    pub(crate) fn add_hotspots(
        &mut self,
        hotspots: &[Entry],
        report: &mut Report,
    ) -> Vec<(Id, Span)> {
        let Self { store, motion, .. } = self;
        let add = |Entry { key, span, def }: &Entry| {
            let at = def.get("at").unwrap_or(def);
            let site = report.read(at, |text| motion.geography.parse_site(text));
            let kind = hotspot_kind(def).and_then(|kind| store.state.words.classes.find(&kind));
            // One that is misplaced still takes its name, so that its users add no more errors.
            let site =
                site.or_else(|| Some(motion.geography.map_site(motion.geography.maps().next()?.0)));
            let site = site.filter(|_| store.state.find(key).is_none())?;
            let thing = store.add_unit(kind.map_or(KindId::HOTSPOT, KindId), Some(site));
            store.state.christen(thing, key);
            Some((thing, *span))
        };
        hotspots.iter().filter_map(add).collect()
    }
}
