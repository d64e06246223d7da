//! What characters believe, in a save of format 1. These types are frozen.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::Amount;
use townsfolk_nav::{MapId, Place, Point};

use crate::{Damaged, Fact, Id, Memory, Source, State};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedMemories {
    /// In order of first use.
    bins: Vec<Arc<str>>,
    /// Each believer that has any.
    believers: Vec<(u64, Vec<SavedMemory>)>,
}

#[derive(Serialize, Deserialize)]
struct SavedMemory {
    about: u64,
    fact: SavedFact,
    source: u8,
    teller: u64,
    tick: u64,
    strength: u8,
}

#[derive(Serialize, Deserialize)]
enum SavedFact {
    Bin(u32, i64),
    Place(u32, i32, i32),
}

impl SavedMemories {
    pub fn of(state: &State) -> Self {
        let mut bins = Vec::new();
        let mut save = |&Memory { about, fact, source, teller, tick, strength }: &Memory| {
            let fact = match fact {
                Fact::Bin(bin, amount) => {
                    let number = bins.iter().position(|&used| used == bin).unwrap_or_else(|| {
                        bins.push(bin);
                        bins.len() - 1
                    });
                    SavedFact::Bin(number as u32, amount.millionths())
                }
                Fact::Place(Place { map, point }) => {
                    SavedFact::Place(map.index() as u32, point.x, point.y)
                }
            };
            let (about, teller) = (about.to_bits(), teller.map_or(0, Id::to_bits));
            SavedMemory { about, fact, source: source as u8, teller, tick, strength }
        };
        let believers = state.characters().iter().filter(|&&who| !state.memories(who).is_empty());
        let believers = believers
            .map(|&who| (who.to_bits(), state.memories(who).iter().map(&mut save).collect()))
            .collect();
        Self {
            bins: bins.iter().map(|&bin| state.words.bins.get(bin).clone()).collect(),
            believers,
        }
    }

    pub fn restore(
        &self,
        state: &mut State,
        maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        let damaged = || Damaged::part("beliefs");
        let bins: Vec<_> = self.bins.iter().map(|name| state.words.bins.find(name)).collect();
        for (who, saved) in &self.believers {
            let who = Id::from_bits(*who).filter(|&who| state.is_alive(who)).ok_or_else(damaged)?;
            let room = state.believer(who).map_or(0, |believer| believer.room);
            let mut memories = Vec::with_capacity(room.min(saved.len().max(32)));
            for memory in saved {
                let fact = match memory.fact {
                    SavedFact::Bin(bin, amount) => (bins.get(bin as usize).ok_or_else(damaged)?)
                        .map(|bin| Fact::Bin(bin, Amount::from_millionths(amount))),
                    SavedFact::Place(map, x, y) => {
                        let map = *maps.get(map as usize).ok_or_else(damaged)?;
                        Some(Fact::Place(Place::new(map, Point::new(x, y))))
                    }
                };
                let Some(fact) = fact.filter(|_| memories.len() < room) else {
                    let kind = state.kind(who).map_or("", |kind| &kind.name);
                    notes.push(format!("characters of kind `{kind}` forgot what no longer fits"));
                    continue;
                };
                Damaged::unless(memory.strength <= 100 && memory.tick <= state.tick, "beliefs")?;
                memories.push(Memory {
                    about: Id::from_bits(memory.about).ok_or_else(damaged)?,
                    fact,
                    source: *Source::ALL.get(usize::from(memory.source)).ok_or_else(damaged)?,
                    teller: Id::from_bits(memory.teller),
                    tick: memory.tick,
                    strength: memory.strength,
                });
            }
            state.memories.resize_with(state.holders.len(), Vec::new);
            state.memories[who.index()] = memories;
        }
        Ok(())
    }
}
