//! A character's bins, links and beliefs by name, for it to take to another world. These types are
//! frozen, as a save's are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Key, Slot};
use townsfolk_nav::{MapId, Place, Point};

use crate::{Fact, Id, KindId, Memory, Source, State};

/// What the store has of one character. Whatever is about a thing with no name stays behind.
#[derive(Serialize, Deserialize)]
pub struct Luggage {
    bins: Vec<(Arc<str>, i64)>,
    /// The bin, the key, whether that is an item, and the amount.
    keyed: Vec<(Arc<str>, Arc<str>, bool, i64)>,
    links: Vec<(Arc<str>, Arc<str>)>,
    memories: Vec<PackedMemory>,
}

#[derive(Serialize, Deserialize)]
struct PackedMemory {
    about: Arc<str>,
    fact: PackedFact,
    source: u8,
    teller: Option<Arc<str>>,
    age: u64,
    strength: u8,
}

#[derive(Serialize, Deserialize)]
enum PackedFact {
    Bin(Arc<str>, i64),
    /// The map's name, and the point.
    Place(Arc<str>, [i32; 2]),
}

impl State {
    fn map_things(&self) -> impl Iterator<Item = (MapId, &Arc<str>)> {
        self.of_kind(KindId::MAP)
            .iter()
            .filter_map(|&id| Some((self.site(id)?.place.map, self.name(id)?)))
    }

    /// Packs a character's state.
    pub fn pack(&self, id: Id) -> Option<Luggage> {
        let (kind, words) = (self.kind(id)?, &self.words);
        let name = |thing: Id| self.name(thing).cloned();
        let bin = |bin: u32| {
            Some((words.bins.get(bin).clone(), self.bin_ahead(id, bin, 0)?.millionths()))
        };
        let link = |&link: &u32| Some((words.links.get(link).clone(), name(self.link(id, link)?)?));
        let keyed = self.keyed.range((id, 0, Key::Item(0))..(id, u32::MAX, Key::Item(0)));
        let keyed = keyed.filter_map(|(&(_, bin, key), amount)| {
            let (key, is_item) = match key {
                Key::Item(item) => (words.items.get(item).clone(), true),
                Key::Thing(who) => (name(Id::from_who(who))?, false),
            };
            Some((words.keyed.get(bin).clone(), key, is_item, amount.millionths()))
        });
        let memory = |memory: &Memory| {
            let fact = match memory.fact {
                Fact::Bin(bin, amount) => {
                    PackedFact::Bin(words.bins.get(bin).clone(), amount.millionths())
                }
                Fact::Place(Place { map, point }) => PackedFact::Place(
                    self.map_things().find(|it| it.0 == map)?.1.clone(),
                    [point.x, point.y],
                ),
            };
            let (teller, age) = (memory.teller.and_then(name), self.tick - memory.tick);
            Some(PackedMemory {
                about: name(memory.about)?,
                fact,
                source: memory.source as u8,
                teller,
                age,
                strength: memory.strength,
            })
        };
        Some(Luggage {
            bins: kind.bins.iter().filter_map(|it| bin(it.name)).collect(),
            keyed: keyed.collect(),
            links: kind.links.iter().filter_map(link).collect(),
            memories: self.memories(id).iter().filter_map(memory).collect(),
        })
    }

    /// The first bin or item in the luggage for which a kind has no place.
    pub fn misfit(&self, kind: KindId, luggage: &Luggage) -> Option<String> {
        let (kind, words) = (&self.kinds[kind.index()], &self.words);
        let fits = |bin: Option<&crate::BinDef>, amount| {
            bin.and_then(|bin| bin.fit(Amount::from_millionths(amount))).is_some()
        };
        let bin = |name: &str| Some(&kind.bins[kind.bin_slot(words.bins.find(name)?)?]);
        let mut bins = luggage.bins.iter().filter(|(name, amount)| !fits(bin(name), *amount));
        let mut items = luggage.keyed.iter().filter(|(name, key, is_item, amount)| {
            let bin = words.keyed.find(name).and_then(|bin| kind.keyed_bin(bin));
            *is_item && !(fits(bin, *amount) && words.items.find(key).is_some())
        });
        (bins.next().map(|it| it.0.to_string()))
            .or_else(|| items.next().map(|it| format!("{}[{}]", it.0, it.1)))
    }

    /// Gives a new character what it brought, which [fits](Self::misfit).
    pub fn unpack(&mut self, id: Id, luggage: &Luggage) {
        let own = self.keyed.range((id, 0, Key::Item(0))..(id, u32::MAX, Key::Item(0)));
        let given = own
            .filter(|it| matches!(it.0.2, Key::Item(_)))
            .map(|(&(_, bin, key), _)| (Some(Slot::Keyed(bin, key)), 0));
        let bins = luggage
            .bins
            .iter()
            .map(|(name, amount)| (self.words.bins.find(name).map(Slot::Bin), *amount));
        let keyed = luggage.keyed.iter().map(|(name, key, is_item, amount)| {
            let key = if *is_item {
                self.words.items.find(key).map(Key::Item)
            } else {
                self.find(key).map(|it| Key::Thing(it.who()))
            };
            (self.words.keyed.find(name).zip(key).map(|(bin, key)| Slot::Keyed(bin, key)), *amount)
        });
        for (slot, amount) in given.chain(bins).chain(keyed).collect::<Vec<_>>() {
            let held = slot.and_then(|slot| {
                Some((slot, self.bin_def(id, slot)?.fit(Amount::from_millionths(amount))?))
            });
            held.into_iter().for_each(|(slot, amount)| self.set_amount(id, slot, amount));
        }
        for (link, to) in &luggage.links {
            let link = self
                .words
                .links
                .find(link)
                .filter(|link| self.kind(id).is_some_and(|kind| kind.links.contains(link)));
            if let Some((link, to)) =
                link.zip(self.find(to)).filter(|&(link, to)| self.can_link(id, link, Some(to)))
            {
                self.set_link(id, link, Some(to));
            }
        }
        self.memories.get_mut(id.index()).into_iter().for_each(Vec::clear);
        for packed in &luggage.memories {
            self.unpack_memory(packed).into_iter().for_each(|memory| _ = self.learn(id, memory));
        }
    }

    fn unpack_memory(&self, packed: &PackedMemory) -> Option<Memory> {
        let fact = match &packed.fact {
            PackedFact::Bin(bin, amount) => {
                Fact::Bin(self.words.bins.find(bin)?, Amount::from_millionths(*amount))
            }
            PackedFact::Place(map, [x, y]) => {
                let site = self
                    .find(map)
                    .filter(|&it| self.kind_id(it) == Some(KindId::MAP))
                    .and_then(|it| self.site(it))?;
                Fact::Place(
                    Some(Place::new(site.place.map, Point::new(*x, *y)))
                        .filter(|&place| site.covers(place))?,
                )
            }
        };
        Some(Memory {
            about: self.find(&packed.about)?,
            fact,
            source: *Source::ALL.get(usize::from(packed.source))?,
            teller: packed.teller.as_ref().and_then(|name| self.find(name)),
            tick: self.tick.saturating_sub(packed.age),
            strength: packed.strength.min(100),
        })
    }
}
