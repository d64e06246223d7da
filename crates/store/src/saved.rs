//! The store's part of a save, format 1. These types are frozen: their fields and order are the
//! bytes on disk. Content is referred to by name, so that a save outlives edits to it.

use std::{collections::BTreeMap, sync::Arc};

use hecs::DynamicBundle;
use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Key, Names, Slot, Vocabulary};
use townsfolk_nav::{Cell, MapId, Place, Point, Rect};

use crate::{
    Clock, Id, Kind, KindId, Question, Roster, Site, State, Store, Timer, Topic, Wheel, bin::Level,
    saved_memories::SavedMemories,
};

/// Every thing, with its bins and links.
#[derive(Serialize, Deserialize)]
pub struct SavedStore {
    tick: u64,
    seed: u64,
    serial: u64,
    ticks_per_second: u32,
    day_ticks: u64,
    clock_start: u32,
    first_weekday: u8,
    /// The names that commands brought in. An order may use one whose bearer is gone.
    added_names: Vec<Box<str>>,
    kinds: Vec<SavedKind>,
    /// In the order of their rows.
    agents: Vec<u64>,
    /// The ids that will be given out next.
    free: Vec<u64>,
    keyed: Vec<(u64, Arc<str>, SavedKey, i64)>,
    memories: SavedMemories,
    stirred: Vec<u64>,
    alarms: Vec<u32>,
    questions: Vec<(u64, u32, u8)>,
    asked: u32,
}

#[derive(Serialize, Deserialize)]
struct SavedKind {
    name: Arc<str>,
    /// A place in [`Kind::LOST`]: whether it was a unit, a character or a carrier.
    sort: u8,
    bin_names: Vec<Arc<str>>,
    link_names: Vec<Arc<str>>,
    ids: Vec<u64>,
    handles: Vec<u64>,
    names: Vec<Option<Arc<str>>>,
    /// The map's number in the save, the point, and the least and greatest cell.
    sites: Vec<(u32, [i32; 6])>,
    /// For each thing, each bin's amount as of the save's tick.
    amounts: Vec<i64>,
    /// For each thing, each link; 0 for none.
    links: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
enum SavedKey {
    Item(Arc<str>),
    Thing(u64),
}

/// Why a save cannot be loaded into this world.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damaged(pub String);

impl Damaged {
    /// A save whose parts contradict each other.
    pub fn part(what: &str) -> Self {
        Self(format!("the save is damaged: its {what} cannot be right"))
    }

    /// The area with this least and greatest cell, if a world can have one.
    pub fn area([left, top, right, bottom]: [i32; 4]) -> Result<Rect, Self> {
        let is_near = [left, top, right, bottom].iter().all(|at| at.unsigned_abs() < 1 << 22);
        Self::unless(is_near && left <= right && top <= bottom, "places")?;
        Ok(Rect::new(Cell::new(left, top), Cell::new(right, bottom)))
    }

    /// Fails with [`part`](Self::part) unless `sound`.
    pub fn unless(sound: bool, what: &str) -> Result<(), Self> {
        if sound { Ok(()) } else { Err(Self::part(what)) }
    }
}

fn bits(ids: impl IntoIterator<Item = Id>) -> Vec<u64> {
    ids.into_iter().map(Id::to_bits).collect()
}

fn sort(kind: &Kind) -> u8 {
    u8::from(kind.agent) + u8::from(kind.carrier)
}

fn id(bits: u64) -> Result<Id, Damaged> {
    Id::from_bits(bits).ok_or_else(|| Damaged::part("ids"))
}

impl SavedStore {
    /// The store as it stands between steps. Maps are numbered by their index.
    pub fn of(store: &Store) -> Self {
        let state = &store.state;
        let words = &state.words;
        let kinds = state.kinds.iter().zip(&state.tables).filter(|(_, t)| !t.ids.is_empty());
        let kinds = kinds.map(|(kind, table)| SavedKind {
            name: kind.name.clone(),
            sort: sort(kind),
            bin_names: kind.bins.iter().map(|bin| words.bins.get(bin.name).clone()).collect(),
            link_names: kind.links.iter().map(|&link| words.links.get(link).clone()).collect(),
            ids: bits(table.ids.iter().copied()),
            handles: table.ids.iter().filter_map(|&id| state.handle(id)).collect(),
            names: table.ids.iter().map(|&id| state.name(id).cloned()).collect(),
            sites: (table.sites.iter())
                .map(|Site { place: Place { map, point }, area: Rect { min, max } }| {
                    (map.index() as u32, [point.x, point.y, min.x, min.y, max.x, max.y])
                })
                .collect(),
            amounts: (table.levels.iter().zip(kind.bins.iter().cycle()))
                .map(|(&level, bin)| bin.amount_at(level, state.tick).millionths())
                .collect(),
            links: (table.links.iter())
                .map(|link| link.filter(|&to| state.is_alive(to)).map_or(0, Id::to_bits))
                .collect(),
        });
        let keyed = state.keyed.iter().map(|(&(id, bin, key), amount)| {
            let key = match key {
                Key::Item(item) => SavedKey::Item(words.items.get(item).clone()),
                Key::Thing(who) => SavedKey::Thing(who.get()),
            };
            (id.to_bits(), words.keyed.get(bin).clone(), key, amount.millionths())
        });
        let mut stirred = bits(state.stirred.iter().copied().filter(|&id| state.is_alive(id)));
        stirred.sort_unstable();
        stirred.dedup();
        let mut alarms: Vec<_> = state.alarms.iter().map(|timer| timer.0).collect();
        alarms.sort_unstable();
        alarms.dedup();
        Self {
            tick: state.tick,
            seed: state.seed,
            serial: state.serial,
            ticks_per_second: state.clock.ticks_per_second,
            day_ticks: state.clock.day_ticks,
            clock_start: state.clock.start,
            first_weekday: state.clock.weekday,
            added_names: words.things.iter().skip(state.built_names).map(Box::from).collect(),
            kinds: kinds.collect(),
            agents: bits(state.agents.iter().copied()),
            free: bits(store.roster.free()),
            keyed: keyed.collect(),
            memories: SavedMemories::of(state),
            stirred,
            alarms,
            questions: (state.questions.waiting.iter())
                .map(|question| (question.who.to_bits(), question.number, question.topic as u8))
                .collect(),
            asked: state.questions.asked,
        }
    }

    /// A store with the content of `current` and the things of the save.
    ///
    /// `maps` gives the map for each number in the save. `blank` makes an agent's columns, which
    /// their systems then fill. What no longer fits the content is reset and told in `notes`.
    /// Things whose kind is gone get a [lost](Kind::LOST) one, and must then be removed.
    pub fn restore<Parts: DynamicBundle + hecs::Bundle + 'static>(
        &self,
        current: &State,
        maps: &[MapId],
        blank: impl Fn() -> Parts,
        notes: &mut Vec<String>,
    ) -> Result<Store, Damaged> {
        let mut state = self.empty_state(current)?;
        let find = |name: &str| {
            let id = state.words.classes.find(name).map(KindId)?;
            Some((id, state.kinds.get(id.index())?))
        };
        let kinds = self.kinds.iter().map(|saved| {
            let (name, count) = (&saved.name, saved.ids.len());
            let fate = match find(name) {
                Some((id, kind)) if sort(kind) == saved.sort => return Ok(id),
                Some(_) => "changed between character, unit and carrier",
                None => "is gone",
            };
            // A hotspot's tags are a kind too, and it is put back from the definition.
            if !name.starts_with('(') {
                notes.push(format!("kind `{name}` {fate}, so its things were removed: {count}"));
            }
            let lost = Kind::LOST.get(usize::from(saved.sort)).and_then(|name| find(name));
            lost.map(|(id, _)| id).ok_or_else(|| Damaged::part("kinds"))
        });
        let kinds = kinds.collect::<Result<Vec<_>, _>>()?;
        let roster = self.roster(blank)?;
        let mut counts = vec![0; state.kinds.len()];
        kinds.iter().zip(&self.kinds).for_each(|(k, saved)| counts[k.index()] += saved.ids.len());
        state.reserve(&counts);
        for (saved, &kind) in self.kinds.iter().zip(&kinds) {
            saved.restore(kind, &mut state, maps, notes)?;
        }
        for &agent in &self.agents {
            let agent = id(agent)?;
            let moves = state.kind(agent).is_some_and(|kind| kind.agent);
            Damaged::unless(moves && state.row(agent).is_none(), "characters")?;
            state.add_row(agent);
        }
        let tables = state.kinds.iter().zip(&state.tables).filter(|(kind, _)| kind.agent);
        let agents: usize = tables.map(|(_, table)| table.ids.len()).sum();
        let is_carrier = |&id: &Id| state.kind(id).is_some_and(|kind| kind.carrier);
        Damaged::unless(
            agents == self.agents.len() && state.carriers().iter().all(is_carrier),
            "characters",
        )?;
        let &[global] = state.of_kind(KindId::GLOBAL) else { return Err(Damaged::part("globals")) };
        state.global = global;
        self.restore_keyed(&mut state, notes)?;
        self.memories.restore(&mut state, maps, notes)?;
        state.stirred = self.stirred.iter().map(|&bits| id(bits)).collect::<Result<_, _>>()?;
        state.alarms = self.alarms.iter().map(|&bits| Timer(bits)).collect();
        for &(who, number, topic) in &self.questions {
            let topic =
                [Topic::Route, Topic::Nearest, Topic::Plan].get(usize::from(topic)).copied();
            let topic = topic.ok_or_else(|| Damaged::part("questions"))?;
            state.questions.waiting.push_back(Question { who: id(who)?, number, topic });
        }
        Ok(Store { roster, state })
    }

    /// Every thing by its label, with each of its fields as text, and the labels of the agents.
    pub fn things(&self) -> (BTreeMap<String, BTreeMap<String, String>>, Vec<String>) {
        let mut labels = BTreeMap::new();
        for kind in &self.kinds {
            for (&bits, name) in kind.ids.iter().zip(&kind.names) {
                let nameless =
                    || format!("{} #{}", kind.name, Id::from_bits(bits).map_or(0, Id::index));
                labels.insert(bits, name.as_ref().map_or_else(nameless, |name| name.to_string()));
            }
        }
        let label = |bits: &u64| labels.get(bits).cloned().unwrap_or_default();
        let amount = |amount: &i64| Amount::from_millionths(*amount).to_string();
        let mut things = BTreeMap::new();
        for kind in &self.kinds {
            let (mut amounts, mut links) = (kind.amounts.iter(), kind.links.iter());
            for (row, (bits, handle)) in kind.ids.iter().zip(&kind.handles).enumerate() {
                let own = [
                    ("kind", kind.name.to_string()),
                    ("id", bits.to_string()),
                    ("handle", handle.to_string()),
                ];
                let site = kind.sites.get(row).map(|site| ("site", format!("{site:?}")));
                let own =
                    own.into_iter().chain(site).map(|(key, value)| (format!("({key})"), value));
                let bins = kind
                    .bin_names
                    .iter()
                    .zip(&mut amounts)
                    .map(|(name, it)| (name.to_string(), amount(it)));
                let links = kind
                    .link_names
                    .iter()
                    .zip(&mut links)
                    .map(|(name, to)| (name.to_string(), label(to)));
                things
                    .insert(label(bits), own.chain(bins).chain(links).collect::<BTreeMap<_, _>>());
            }
        }
        for (holder, bin, key, held) in &self.keyed {
            let key = match key {
                SavedKey::Item(item) => item.to_string(),
                SavedKey::Thing(bits) => label(bits),
            };
            things.entry(label(holder)).or_default().insert(format!("{bin}[{key}]"), amount(held));
        }
        (things, self.agents.iter().map(label).collect())
    }

    /// The vocabulary that `current` was built with, and the names that the save's commands added.
    pub fn vocabulary(&self, current: &State) -> Vocabulary {
        let mut words = current.words.clone();
        words.things.truncate(current.built_names);
        self.added_names.iter().for_each(|name| _ = words.things.intern(name));
        words
    }

    fn empty_state(&self, current: &State) -> Result<State, Damaged> {
        let clock = Clock { start: self.clock_start, weekday: self.first_weekday, ..current.clock };
        if (clock.ticks_per_second, clock.day_ticks) != (self.ticks_per_second, self.day_ticks) {
            let (rate, day) = (self.ticks_per_second, self.day_ticks);
            return Err(Damaged(format!(
                "the save's clock differs from this world's: \
                 it has ticks_per_second = {rate} and day = \"{day} ticks\""
            )));
        }
        let in_range = clock.start < 86_400 && clock.weekday < 7 && self.serial < 1 << 62;
        Damaged::unless(in_range && self.tick <= Clock::LAST_TICK, "clock")?;
        let State { kinds, functions, built_names, .. } = current;
        let words = self.vocabulary(current);
        let mut state = State::new(words, kinds.clone(), functions.clone(), clock, self.seed);
        state.built_names = *built_names;
        (state.tick, state.serial, state.wheel) = (self.tick, self.serial, Wheel::new(self.tick));
        state.questions.asked = self.asked;
        Ok(state)
    }

    fn roster<Parts: DynamicBundle + hecs::Bundle + 'static>(
        &self,
        blank: impl Fn() -> Parts,
    ) -> Result<Roster, Damaged> {
        fn ids<'a>(bits: impl IntoIterator<Item = &'a u64>) -> Result<Vec<Id>, Damaged> {
            bits.into_iter().map(|&bits| id(bits)).collect()
        }
        let living = ids(self.kinds.iter().flat_map(|kind| &kind.ids))?;
        Roster::of(living, &ids(&self.agents)?, &ids(&self.free)?, blank)
            .ok_or_else(|| Damaged::part("ids"))
    }

    fn restore_keyed(&self, state: &mut State, notes: &mut Vec<String>) -> Result<(), Damaged> {
        for (holder, bin_name, key, amount) in &self.keyed {
            let (holder, amount) = (id(*holder)?, Amount::from_millionths(*amount));
            let (key, key_name) = match key {
                SavedKey::Item(item) => (state.words.items.find(item).map(Key::Item), &**item),
                SavedKey::Thing(bits) => (Some(Key::Thing(id(*bits)?.who())), "a thing"),
            };
            let slot = state.words.keyed.find(bin_name).zip(key).map(|(b, k)| Slot::Keyed(b, k));
            if state.kind(holder).is_some_and(|kind| Kind::LOST.contains(&&*kind.name)) {
                continue;
            }
            let Some((slot, bin)) = slot.and_then(|s| Some((s, state.bin_def(holder, s)?))) else {
                notes.push(format!("`{bin_name}[{key_name}]` is gone, and its amounts with it"));
                continue;
            };
            let held = amount.clamp(bin.min, bin.max);
            if held != amount {
                notes.push(format!("amounts of `{bin_name}` were brought into its new range"));
            }
            state.set_amount(holder, slot, held);
        }
        Ok(())
    }
}

impl SavedKind {
    fn restore(
        &self,
        kind: KindId,
        state: &mut State,
        maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        let (name, count) = (&self.name, self.ids.len());
        let def = state.kinds[kind.index()].clone();
        let placed = !def.agent && kind != KindId::GLOBAL;
        let (first, is_lost) = (state.of_kind(kind).len(), Kind::LOST.contains(&&*def.name));
        let whole = [self.handles.len(), self.names.len()] == [count; 2]
            && Some(self.amounts.len()) == count.checked_mul(self.bin_names.len())
            && Some(self.links.len()) == count.checked_mul(self.link_names.len())
            && self.sites.len() == if placed { count } else { 0 };
        Damaged::unless(whole, "things")?;
        let mut slots = |saved: &[Arc<str>], names: &Names, slot: &dyn Fn(u32) -> Option<usize>| {
            let find = |field: &Arc<str>| {
                let found = names.find(field).and_then(slot);
                if found.is_none() && !is_lost {
                    notes.push(format!("kind `{name}` no longer has `{field}`, so it was dropped"));
                }
                found
            };
            saved.iter().map(find).collect::<Vec<_>>()
        };
        let bins = slots(&self.bin_names, &state.words.bins, &|bin| def.bin_slot(bin));
        let links = slots(&self.link_names, &state.words.links, &|link| def.link_slot(link));
        for (row, &bits) in self.ids.iter().enumerate() {
            let thing = id(bits)?;
            let site = self.sites.get(row).map(|&(map, [x, y, left, top, right, bottom])| {
                let map = *maps.get(map as usize).ok_or_else(|| Damaged::part("places"))?;
                let (area, cell) =
                    (Damaged::area([left, top, right, bottom])?, Point::new(x, y).cell());
                Damaged::area([cell.x, cell.y, cell.x, cell.y])?;
                let cells = i64::from(right - left + 1) * i64::from(bottom - top + 1);
                Damaged::unless(def.is_built_in() || cells <= 1 << 16, "places")?;
                Ok(Site { place: Place::new(map, Point::new(x, y)), area })
            });
            state.admit(thing, kind, site.transpose()?);
            state.set_handle(thing, self.handles[row]);
            if let Some(name) = &self.names[row] {
                match state.find(name) {
                    Some(_) => {
                        notes.push(format!("`{name}` now names another thing, so one has no name"))
                    }
                    None => state.christen(thing, name),
                }
            }
            let table = &mut state.tables[kind.index()];
            for (slot, &amount) in bins.iter().zip(&self.amounts[row * bins.len()..]) {
                let Some(slot) = *slot else { continue };
                let (bin, amount) = (&def.bins[slot], Amount::from_millionths(amount));
                let held = amount.clamp(bin.min, bin.max);
                if held != amount {
                    let bin = state.words.bins.get(bin.name);
                    notes.push(format!("amounts of `{bin}` were brought into its new range"));
                }
                table.levels[(first + row) * def.bins.len() + slot] =
                    Level { amount: held, since: state.tick };
            }
            for (slot, &to) in links.iter().zip(&self.links[row * links.len()..]) {
                if let Some(slot) = slot {
                    table.links[(first + row) * def.links.len() + slot] = Id::from_bits(to);
                }
            }
        }
        Ok(())
    }
}
