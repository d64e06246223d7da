//! Edited content, old state: what a restored world catches up on, and reloading.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Def, Diagnostic, Entry, Report, fold};
use townsfolk_store::{Id, Kind, KindId, Purpose};
use xxhash_rust::xxh3::Xxh3;

use crate::{LoadError, World, WorldBuilder, assembly::hotspot_kind, format::Gathered};

/// The parts of a definition that become state when a world is built.
#[derive(Default)]
pub(crate) struct Outline {
    pub sketch: Sketch,
    hotspots: Vec<Entry>,
    /// Those with a name.
    spawns: Vec<Def>,
}

/// Enough of a definition to tell later what was edited. It is in a save of format 1, and so
/// frozen, but it is no part of the state or its hash.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sketch {
    fingerprint: u64,
    /// Each hotspot's and spawn's name, with its `at` and its `behaviour` as written.
    things: Vec<(String, [String; 2])>,
    /// Each kind of character, with its speed in millionths and the names of its goals.
    kinds: Vec<(Arc<str>, Option<i64>, Vec<String>)>,
}

/// A number that changes with anything in the world files but their spelling and layout.
pub(crate) fn fingerprint(gathered: &Gathered) -> u64 {
    let mut hasher = Xxh3::new();
    let mut add = |key: &str, def: &Def| hasher.update(fold(&format!("{key}={def};")).as_bytes());
    gathered.settings.iter().for_each(|(key, def)| add(key, def));
    gathered.lists.iter().for_each(|(key, defs)| defs.iter().for_each(|def| add(key, def)));
    gathered.tables.values().flatten().for_each(|entry| add(&entry.key, &entry.def));
    hasher.digest()
}

/// Reads the `aliases` section. A name that was changed twice leads to its last.
pub(crate) fn read_aliases(entries: &[Entry], report: &mut Report) -> Vec<[Box<str>; 2]> {
    const LONGEST_CHAIN: usize = 64;
    let by_name: std::collections::BTreeMap<_, _> =
        entries.iter().map(|entry| (fold(&entry.key), &entry.def)).collect();
    let mut resolve = |entry: &Entry| {
        let next = |name: &&str| by_name.get(&fold(name))?.text();
        let chain: Vec<_> =
            std::iter::successors(entry.def.text(), next).take(LONGEST_CHAIN).collect();
        if chain.len() == LONGEST_CHAIN {
            report
                .error(entry.span, format!("the aliases of `{}` go round in a circle", entry.key));
        }
        Some([entry.key.as_str().into(), (*chain.last()?).into()])
    };
    entries.iter().filter_map(&mut resolve).collect()
}

fn marks(def: &Def) -> [String; 2] {
    let at = def.get("at").unwrap_or(def);
    [Some(at), def.get("behaviour")].map(|part| part.map(Def::to_string).unwrap_or_default())
}

fn name_of(spawn: &Def) -> Option<&str> {
    spawn.get("name")?.text()
}

impl Outline {
    /// `kinds` are flattened, and in the order of their ids.
    pub fn new(
        world: &World,
        fingerprint: u64,
        hotspots: Vec<Entry>,
        spawns: &[Def],
        kinds: &[Entry],
    ) -> Self {
        let spawns: Vec<_> = spawns.iter().filter(|def| name_of(def).is_some()).cloned().collect();
        let named = spawns.iter().filter_map(|def| Some((name_of(def)?, def)));
        let named = named.chain(hotspots.iter().map(|entry| (&*entry.key, &entry.def)));
        let things = named.map(|(name, def)| (name.into(), marks(def))).collect();
        let characters = world
            .store
            .state
            .kinds
            .iter()
            .zip(kinds)
            .filter(|(kind, _)| kind.agent && !kind.carrier);
        let kinds = characters.map(|(kind, Entry { def, .. })| {
            let goals = def.entries_of("goals").iter().map(|goal| fold(&goal.key).into());
            (
                kind.name.clone(),
                def.get("speed").and_then(Def::amount).map(Amount::millionths),
                goals.collect(),
            )
        });
        Self { sketch: Sketch { fingerprint, things, kinds: kinds.collect() }, hotspots, spawns }
    }
}

impl World {
    /// Takes on an edited definition and keeps the state, just as [`restore`](Self::restore) does for
    /// a save. Returns what had to be reset. A broken edit leaves the world as it was.
    ///
    /// Ids stay good, but a [`MapId`](crate::MapId) must be looked up again.
    pub fn reload(&mut self, builder: &WorldBuilder) -> Result<Vec<String>, LoadError> {
        let mut new = builder.build()?;
        new.store.state.outbox.filter = self.store.state.outbox.filter.clone();
        let refusal = |why: crate::SaveError| LoadError {
            diagnostics: vec![Diagnostic::error(why.to_string())],
        };
        let notes = new.restore(&self.save()).map_err(refusal)?;
        let mut events = std::mem::take(&mut self.store.state.outbox.events);
        for event in &mut events {
            event.map =
                event.map.and_then(|map| new.map(&self.motion.geography.map(map)?.name).ok());
        }
        new.store.state.outbox.events.splice(..0, events);
        new.record_anew(self.recorder.take());
        self.replace(new);
        Ok(notes)
    }

    /// Brings a restored world in line with its definition. `old` is that of the save.
    pub(crate) fn migrate(
        &mut self,
        old: &Sketch,
        lost_maps: &[Arc<str>],
        notes: &mut Vec<String>,
    ) {
        let is_lost = |kind: &Kind| Kind::LOST.contains(&&*kind.name);
        let lost: Vec<_> = self.of_kinds(is_lost).collect();
        lost.into_iter().for_each(|thing| self.remove_if_there(thing));
        let outline = self.outline.clone();
        let is_edited =
            outline.sketch.fingerprint != old.fingerprint || outline.sketch.things != old.things;
        if is_edited {
            self.drop_removed(old, &outline, notes);
        }
        lost_maps.iter().for_each(|name| self.vacate(name, lost_maps, notes));
        self.add_map_things();
        self.add_gate_things();
        if is_edited {
            self.place_anew(old, &outline, notes);
            self.retrain(old, &outline.sketch, notes);
            // What they wait for may now come sooner.
            let state = &mut self.store.state;
            state.stirred.extend(state.characters().to_vec());
        }
    }

    fn remove_if_there(&mut self, thing: Id) {
        if self.exists(thing) {
            self.remove(thing);
        }
    }

    /// The name that a thing of an old definition has now.
    fn key(&self, name: &str) -> Option<u32> {
        self.store.state.words.things.find(name)
    }

    fn drop_removed(&mut self, old: &Sketch, outline: &Outline, notes: &mut Vec<String>) {
        let kept: std::collections::BTreeSet<_> =
            outline.sketch.things.iter().map(|it| self.key(&it.0)).collect();
        for (name, _) in &old.things {
            if let Some(thing) =
                self.store.state.find(name).filter(|_| !kept.contains(&self.key(name)))
            {
                notes.push(format!("`{name}` is gone from the definition, so it was removed"));
                self.remove(thing);
            }
        }
    }

    /// Moves the characters off the stand-in for a map that is gone, and removes it.
    fn vacate(&mut self, name: &str, lost: &[Arc<str>], notes: &mut Vec<String>) {
        let Ok(map) = self.map(name) else { return };
        let is_kept = |(_, entry): &(_, &townsfolk_motion::MapEntry)| !lost.contains(&entry.name);
        let refuges: Vec<_> =
            self.motion.geography.maps().filter(is_kept).map(|(id, _)| id).collect();
        for id in self.bodies(map).iter().map(|body| body.id).collect::<Vec<_>>() {
            let Ok(row) = self.row(id) else { continue };
            let moved = self.act(|bodies, _, _| {
                let (survey, dice) = (bodies.survey(), bodies.state.dice(id, Purpose::Spawn));
                let room = |&map| {
                    survey
                        .spawn_place(bodies.body(row), survey.geography.map_site(map), false, &dice)
                        .ok()
                };
                refuges.iter().find_map(room).inspect(|&place| bodies.teleport(row, place))
            });
            let label = self.label(id);
            match moved.map(|place| self.motion.geography.describe(place)) {
                Some(place) => {
                    notes.push(format!("{label} was on `{name}`, and is now at {place}"))
                }
                None => {
                    notes.push(format!("{label} was on `{name}`, and there is no room elsewhere"));
                    self.remove(id);
                }
            }
        }
        notes.push(match self.remove_map(name) {
            Ok(()) => format!("map `{name}` is gone, and the units on it with it"),
            Err(why) => format!("map `{name}` is gone, but {why}"),
        });
    }

    /// Adds the hotspots and named spawns that are new, and moves those that stand elsewhere now.
    fn place_anew(&mut self, old: &Sketch, outline: &Outline, notes: &mut Vec<String>) {
        let before: std::collections::BTreeMap<_, _> =
            old.things.iter().map(|(name, marks)| (self.key(name), marks)).collect();
        for entry in &outline.hotspots {
            let state = &self.store.state;
            let kind = hotspot_kind(&entry.def).and_then(|kind| state.words.classes.find(&kind));
            let at = entry.def.get("at").unwrap_or(&entry.def).text();
            let site = at.and_then(|text| self.motion.geography.parse_site(text).ok());
            let is_moved =
                before.get(&self.key(&entry.key)).is_none_or(|old| **old != marks(&entry.def));
            match (state.find(&entry.key), site) {
                (Some(thing), _)
                    if state.kind_id(thing) != Some(kind.map_or(KindId::HOTSPOT, KindId)) =>
                {
                    notes.push(format!(
                        "`{}` is another sort of thing now, so links to it are empty",
                        entry.key
                    ));
                    self.remove(thing);
                }
                (Some(thing), Some(site)) if is_moved => {
                    self.rearrange(thing, |world| world.store.state.set_site(thing, site));
                }
                _ => {}
            }
        }
        for (hotspot, _) in self.add_hotspots(&outline.hotspots, &mut Report::default()) {
            self.welcome(hotspot);
        }
        let mut newcomers = Vec::new();
        for (def, name) in outline.spawns.iter().filter_map(|def| Some((def, name_of(def)?))) {
            let [at, behaviour] = marks(def);
            let outcome = match (before.get(&self.key(name)), self.store.state.find(name)) {
                (None, None) => {
                    newcomers.push((def, name));
                    continue;
                }
                (Some([_, old]), Some(id)) if *old != behaviour && self.row(id).is_ok() => {
                    let own = self
                        .store
                        .state
                        .kind_id(id)
                        .and_then(|kind| self.minds.library.routine(kind));
                    match def.get("behaviour") {
                        Some(step) => self.set_routine(id, Some(crate::Value(step.clone()))),
                        None => self
                            .change_mind(id, |mind, library| {
                                mind.set_routine(own, library);
                                true
                            })
                            .map(drop),
                    }
                    .map(|()| "has another routine, which starts now")
                }
                (Some([old, _]), Some(id)) if *old != at && self.row(id).is_err() => {
                    let place = self.place(def.get("at").and_then(Def::text).unwrap_or_default());
                    place.and_then(|place| self.teleport(id, place)).map(|()| "was moved")
                }
                _ => continue,
            };
            notes.push(outcome.map_or_else(
                |why| format!("`{name}` stays as it was: {why}"),
                |news| format!("`{name}` {news}"),
            ));
        }
        // One may be put at another that comes after it.
        newcomers.retain(|(def, _)| self.spawn_one((*def).clone()).is_err());
        for (def, name) in newcomers {
            notes.extend(
                self.spawn_one(def.clone())
                    .err()
                    .map(|why| format!("`{name}` could not be added: {why}")),
            );
        }
    }

    /// Passes a kind's new speed and new goals on to its characters.
    fn retrain(&mut self, old: &Sketch, new: &Sketch, notes: &mut Vec<String>) {
        for (name, old_speed, old_goals) in &old.kinds {
            let state = &self.store.state;
            let kind = state
                .words
                .classes
                .find(name)
                .and_then(|id| Some((KindId(id), state.kinds.get(id as usize)?)));
            let found = kind
                .and_then(|(id, kind)| Some((id, new.kinds.iter().find(|it| it.0 == kind.name)?)));
            let Some((kind, (name, speed, goals))) = found else { continue };
            let added: Vec<_> =
                goals.iter().filter(|goal| !old_goals.contains(goal)).cloned().collect();
            let usual = |speed: &Option<i64>| {
                speed.map_or(townsfolk_motion::USUAL_SPEED, Amount::from_millionths)
            };
            let (from, to, characters) =
                (usual(old_speed), usual(speed), state.of_kind(kind).to_vec());
            if from != to && !characters.is_empty() {
                notes.push(format!("kind `{name}` has the speed {to} now"));
            }
            self.cast(|cast| {
                for id in characters {
                    cast.inherit_goals(id, &added);
                    let row = cast.row(id).filter(|&row| cast.bodies.survey().speed(row) == from);
                    row.into_iter().for_each(|row| cast.bodies.set_speed(row, to));
                }
            });
        }
    }
}
