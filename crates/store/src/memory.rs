//! What characters believe, which is what their rules read in place of the truth.

use townsfolk_lang::{Amount, Slot};
use townsfolk_nav::Place;

use crate::{Aspect, Id, KindId, State};

/// What a character believes of one bin of a thing, or of where the thing is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    /// The thing.
    pub about: Id,
    /// What is believed.
    pub fact: Fact,
    /// How it was learnt.
    pub source: Source,
    /// Who told it.
    pub teller: Option<Id>,
    /// When it was last seen to be so, by whoever saw it.
    pub tick: u64,
    /// How sure the character was then, in percent. At 0 it has faded: the thing is still known to
    /// exist, but the fact counts for nothing.
    pub strength: u8,
}

/// The content of a [`Memory`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    /// The amount in a bin.
    Bin(u32, Amount),
    /// Where the thing is.
    Place(Place),
}

/// How a character came by a belief.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// It knew it from the start.
    Given,
    /// It saw it.
    Seen,
    /// It heard a noise.
    Heard,
    /// Someone told it, truly or not.
    Told,
}

/// How the characters of a kind believe.
#[derive(Clone, Debug)]
pub struct Believer {
    /// The most memories that one of them has.
    pub room: usize,
    /// The ticks in which a memory fades to nothing.
    pub fade: u64,
    /// By kind; `None` if its things are common knowledge.
    pub noticed: Vec<Option<Assumptions>>,
}

/// The bins that are a matter of belief, each with what is assumed of it in the absence of any.
pub type Assumptions = Box<[(u32, Amount)]>;

/// The world as one character takes it to be.
#[derive(Clone, Copy, Debug, Default)]
pub struct View<'a> {
    /// Whose beliefs stand in for the truth.
    pub believer: Option<Id>,
    /// Amounts to take instead of any others, such as those that a plan will have brought about.
    /// The last wins.
    pub supposed: &'a [(Id, Slot, Amount)],
    /// What [`Facts::parameter`](townsfolk_lang::Facts::parameter) gives.
    pub parameters: [Option<Amount>; 2],
}

impl Source {
    /// Saves store a source as its place in this list.
    pub(crate) const ALL: [Self; 4] = [Self::Given, Self::Seen, Self::Heard, Self::Told];
}

impl Fact {
    /// The bin that it is about, if it is not about a place.
    #[inline]
    pub fn bin(self) -> Option<u32> {
        if let Self::Bin(bin, _) = self { Some(bin) } else { None }
    }
}

impl Memory {
    /// What a character sees for itself.
    pub fn seen(about: Id, fact: Fact, tick: u64) -> Self {
        Self { about, fact, source: Source::Seen, teller: None, tick, strength: 100 }
    }

    /// How sure the character is now, in millionths.
    pub fn confidence(&self, now: u64, believer: &Believer) -> u64 {
        let left = believer.fade.saturating_sub(now.saturating_sub(self.tick));
        u64::from(self.strength) * 10_000 * left / believer.fade.max(1)
    }
}

impl Believer {
    /// The bins of a kind that are a matter of belief, if the kind is.
    #[inline]
    pub fn bins_of(&self, kind: KindId) -> Option<&[(u32, Amount)]> {
        self.noticed[kind.index()].as_deref()
    }
}

impl State {
    /// How a character believes, if it does not simply know the truth.
    #[inline]
    pub fn believer(&self, who: Id) -> Option<&Believer> {
        self.kind(who)?.believer.as_deref()
    }

    /// A character's memories. Some may be of things that are gone.
    #[inline]
    pub fn memories(&self, who: Id) -> &[Memory] {
        self.memories.get(who.index()).filter(|_| self.is_alive(who)).map_or(&[], |all| all)
    }

    /// The bins of a thing that are a matter of belief to a character, if the thing is.
    #[inline]
    pub fn noticed(&self, who: Id, thing: Id) -> Option<&[(u32, Amount)]> {
        self.believer(who).filter(|_| who != thing)?.bins_of(self.kind_id(thing)?)
    }

    /// A character's memory of a thing's bin or, with none, of its place, unless that has faded.
    #[inline]
    pub fn recall(&self, who: Id, about: Id, bin: Option<u32>) -> Option<&Memory> {
        let is_it = |memory: &&Memory| memory.about == about && memory.fact.bin() == bin;
        self.memories(who).iter().find(is_it).filter(|memory| memory.strength > 0)
    }

    /// What a character takes a bin to hold, if that is a matter of belief.
    #[inline]
    pub fn believed(&self, who: Id, about: Id, bin: u32) -> Option<Amount> {
        let &(_, assumed) = self.noticed(who, about)?.iter().find(|noticed| noticed.0 == bin)?;
        match self.recall(who, about, Some(bin)) {
            Some(&Memory { fact: Fact::Bin(_, amount), .. }) => Some(amount),
            _ => Some(assumed),
        }
    }

    /// Where a character believes another to be.
    pub fn believed_place(&self, who: Id, about: Id) -> Option<Place> {
        match self.recall(who, about, None)?.fact {
            Fact::Place(place) => Some(place),
            Fact::Bin(..) => None,
        }
    }

    /// Whether a character knows that a thing exists. It knows all that it has a link to.
    pub fn knows(&self, who: Id, thing: Id) -> bool {
        self.noticed(who, thing).is_none()
            || self.memories(who).iter().any(|memory| memory.about == thing)
            || self.linked(who).any(|linked| linked == thing)
    }

    /// The living things that a thing's links lead to.
    pub fn linked(&self, id: Id) -> impl Iterator<Item = Id> {
        let links = self.kind(id).map_or(&[][..], |kind| &kind.links);
        links.iter().filter_map(move |&link| self.link(id, link))
    }

    /// Has a character take in a memory, unless it is no matter of belief or it knows better.
    /// Returns whether it took it in.
    pub fn learn(&mut self, who: Id, news: Memory) -> bool {
        let is_noticed = |bins: &[(u32, Amount)]| {
            news.fact.bin().is_none_or(|bin| bins.iter().any(|noticed| noticed.0 == bin))
        };
        let Some(believer) = self.believer(who) else { return false };
        if !self.noticed(who, news.about).is_some_and(is_noticed) {
            return false;
        }
        let (memories, room) = (self.memories(who), believer.room);
        let is_same = |old: &Memory| old.about == news.about && old.fact.bin() == news.fact.bin();
        let (at, changes) = match memories.iter().position(is_same) {
            Some(at) => {
                let old = memories[at];
                if news.source == Source::Told && old.strength > 0 && news.tick <= old.tick {
                    return false;
                }
                (Some(at), old.strength == 0 || old.fact != news.fact)
            }
            None => (self.room_for(news, memories, believer), true),
        };
        if self.memories.len() <= who.index() {
            self.memories.resize_with(self.holders.len(), Vec::new);
        }
        if let Some(oldest) = self.oldest_memories.get_mut(who.index()) {
            *oldest = news.tick.min(*oldest);
        }
        let memories = &mut self.memories[who.index()];
        match at {
            Some(at) => memories[at] = news,
            None => {
                if memories.len() == memories.capacity() {
                    memories.reserve_exact((room - memories.len()).min(32));
                }
                memories.push(news);
            }
        }
        if changes {
            self.notify(who, Aspect::Beliefs);
        }
        true
    }

    /// The memory that has to go for a new one. A passing crowd must not drive out where the bread
    /// is, so characters get at most half of the room.
    fn room_for(&self, news: Memory, memories: &[Memory], believer: &Believer) -> Option<usize> {
        let is_of_agent = |memory: &Memory| self.row(memory.about).is_some();
        let is_crowded = is_of_agent(&news)
            && memories.iter().filter(|memory| is_of_agent(memory)).count()
                >= believer.room.div_ceil(2);
        if !is_crowded && memories.len() < believer.room {
            return None;
        }
        let worth = |memory: &Memory| {
            let is_spared = self.is_alive(memory.about) && (!is_crowded || !is_of_agent(memory));
            let is_source = memory.about == news.about || !is_of_agent(memory);
            (is_spared, is_source, memory.confidence(self.tick, believer), memory.tick)
        };
        (0..memories.len()).min_by_key(|&at| worth(&memories[at]))
    }

    /// Has a character learn the truth about a thing. `place` is where the thing is.
    pub fn observe(&mut self, who: Id, thing: Id, place: Place, source: Source) {
        let Some(bins) = self.noticed(who, thing).map(<[_]>::len) else { return };
        let memory = |fact, tick| Memory { source, ..Memory::seen(thing, fact, tick) };
        if bins == 0 || self.row(thing).is_some() {
            self.learn(who, memory(Fact::Place(place), self.tick));
        }
        for at in 0..bins {
            let bin = self.noticed(who, thing).map_or(0, |bins| bins[at].0);
            if let Some(amount) = self.bin_ahead(thing, bin, 0) {
                self.learn(who, memory(Fact::Bin(bin, amount), self.tick));
            }
        }
    }

    /// Lets the memories fade that are so many ticks old.
    #[inline]
    pub fn forget_after(&mut self, who: Id, ticks: u64) {
        let (now, oldest) = (self.tick, self.oldest_memories.get(who.index()).copied());
        if now.saturating_sub(oldest.unwrap_or(0)) >= ticks {
            self.doubt(who, |memory| now.saturating_sub(memory.tick) >= ticks);
            let left = self.memories(who).iter().filter(|memory| memory.strength > 0);
            let oldest = left.map(|memory| memory.tick).fold(now, u64::min);
            self.oldest_memories.resize(self.holders.len(), 0);
            self.oldest_memories[who.index()] = oldest;
        }
    }

    /// Lets the memories fade for which `fades` holds.
    pub fn doubt(&mut self, who: Id, fades: impl Fn(&Memory) -> bool) {
        let memories = self.memories.get_mut(who.index()).into_iter().flatten();
        let faded = memories.filter(|memory| memory.strength > 0 && fades(memory));
        if faded.map(|memory| memory.strength = 0).count() > 0 {
            self.notify(who, Aspect::Beliefs);
        }
    }
}

impl View<'_> {
    /// The amount that stands in for the true one, if any does.
    #[inline]
    pub(crate) fn amount(&self, state: &State, id: Id, slot: Slot) -> Option<Amount> {
        let supposed = self.supposed.iter().rfind(|entry| (entry.0, entry.1) == (id, slot));
        supposed.map(|entry| entry.2).or_else(|| match slot {
            Slot::Bin(bin) => state.believed(self.believer.filter(|&who| who != id)?, id, bin),
            Slot::Keyed(..) => None,
        })
    }
}
