use std::collections::{BTreeMap, VecDeque};

use smallvec::SmallVec;
use townsfolk_lang::Amount;

use crate::Id;

/// Who has taken what ahead of use, and who is in line for it.
///
/// It is not saved: on a load, whoever holds a claim or a place in line takes it again.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// For each thing and holder, how many of the holder's actions hold it.
    held: BTreeMap<(Id, Id), u32>,
    /// For each thing, how many holders it has.
    counts: BTreeMap<Id, u32>,
    /// For each thing, who waits for room, first come first.
    lines: BTreeMap<Id, VecDeque<Id>>,
    /// By a thing's index, one more than the place of its bookings in `bookings`, or 0.
    booked: Vec<u32>,
    bookings: Vec<(Id, BookedBins)>,
    /// The things whose number of holders has changed, if anyone wants to know.
    pub changed: Option<Vec<Id>>,
}

type BookedBins = SmallVec<[(u32, Booking); 1]>;

/// The part of a bin that is spoken for. No rule can use it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Booking {
    /// Room for what is on its way there.
    pub room: Amount,
    /// Stock that someone is on the way to fetch.
    pub stock: Amount,
}

impl Claims {
    /// Whether `holder` could claim a thing that has room for `capacity`.
    pub fn has_room(&self, thing: Id, capacity: u32, holder: Id) -> bool {
        self.counts.get(&thing).copied().unwrap_or(0) < capacity
            || self.held.contains_key(&(thing, holder))
    }

    /// Adds a claim. A holder's further claims on the same thing take no more room.
    pub fn take(&mut self, thing: Id, holder: Id) {
        let depth = self.held.entry((thing, holder)).or_default();
        *depth += 1;
        if *depth == 1 {
            *self.counts.entry(thing).or_default() += 1;
            self.changed.iter_mut().for_each(|changed| changed.push(thing));
        }
    }

    /// Gives up one claim, if there is one.
    pub fn release(&mut self, thing: Id, holder: Id) {
        if count_down(&mut self.held, (thing, holder)) {
            count_down(&mut self.counts, thing);
            self.changed.iter_mut().for_each(|changed| changed.push(thing));
        }
    }

    #[inline]
    fn bookings_of(&self, thing: Id) -> Option<usize> {
        let at = self.booked.get(thing.index())?.checked_sub(1)? as usize;
        (self.bookings[at].0 == thing).then_some(at)
    }

    /// What is booked in a bin.
    #[inline]
    pub fn booking(&self, thing: Id, bin: u32) -> Booking {
        let found =
            self.bookings_of(thing).and_then(|at| self.bookings[at].1.iter().find(|b| b.0 == bin));
        found.map(|booked| booked.1).unwrap_or_default()
    }

    /// Books more room and stock in a bin of a living thing or, with negative amounts, less.
    pub fn book(&mut self, thing: Id, bin: u32, more: Booking) {
        let at = self.bookings_of(thing).unwrap_or_else(|| {
            crate::make_room(&mut self.bookings, 1);
            self.bookings.push((thing, SmallVec::new()));
            self.booked.resize(self.booked.len().max(thing.index() + 1), 0);
            self.booked[thing.index()] = self.bookings.len() as u32;
            self.bookings.len() - 1
        });
        let bins = &mut self.bookings[at].1;
        match bins.iter_mut().find(|booked| booked.0 == bin) {
            Some((_, old)) => {
                *old = Booking { room: old.room + more.room, stock: old.stock + more.stock }
            }
            None => bins.push((bin, more)),
        }
    }

    /// Who holds a thing.
    pub fn holders(&self, thing: Id) -> impl Iterator<Item = Id> {
        let from_thing = self.held.range((thing, Id::LEAST)..).map(|(key, _)| *key);
        from_thing.take_while(move |key| key.0 == thing).map(|key| key.1)
    }

    /// Who waits for a thing, first come first.
    pub fn line(&self, thing: Id) -> impl Iterator<Item = Id> {
        self.lines.get(&thing).into_iter().flatten().copied()
    }

    /// Joins the end of a thing's line.
    pub fn join_line(&mut self, thing: Id, who: Id) {
        self.lines.entry(thing).or_default().push_back(who);
    }

    /// Leaves a thing's line.
    pub fn leave_line(&mut self, thing: Id, who: Id) {
        if let Some(line) = self.lines.get_mut(&thing)
            && let Some(at) = line.iter().position(|&other| other == who)
        {
            line.remove(at);
        }
    }

    /// All that it holds: what sort of claim each is, on which thing, and the rest as text.
    pub(crate) fn entries(&self, state: &crate::State) -> Vec<(&'static str, Id, String)> {
        let held = self
            .held
            .iter()
            .map(|(&(thing, by), depth)| ("holder", thing, format!("{} {depth}", state.label(by))));
        let counts = self.counts.iter().map(|(&thing, count)| ("count", thing, count.to_string()));
        let lines = self.lines.iter().filter(|line| !line.1.is_empty());
        let lines = lines.map(|(&thing, line)| ("line", thing, format!("{line:?}")));
        let booked =
            self.bookings.iter().flat_map(|(thing, bins)| bins.iter().map(move |it| (*thing, it)));
        let booked = booked.filter(|(_, it)| it.1 != Booking::default());
        let booked = booked.map(|(thing, (bin, it))| {
            ("booking", thing, format!("{} {it:?}", state.words.bins.get(*bin)))
        });
        held.chain(counts).chain(lines).chain(booked).collect()
    }

    /// Voids the claims on a thing that is gone.
    pub(crate) fn forget(&mut self, thing: Id) {
        self.lines.remove(&thing);
        if let Some(at) = self.bookings_of(thing) {
            self.bookings.swap_remove(at);
            if let Some((moved, _)) = self.bookings.get(at) {
                self.booked[moved.index()] = at as u32 + 1;
            }
            self.booked[thing.index()] = 0;
        }
        if self.counts.remove(&thing).is_some() {
            self.held.extract_if((thing, Id::LEAST)..=(thing, Id::GREATEST), |_, _| true).count();
        }
    }
}

/// Takes one from a count, and says whether that removed it.
fn count_down<K: Ord>(counts: &mut BTreeMap<K, u32>, key: K) -> bool {
    let Some(count) = counts.get_mut(&key) else { return false };
    *count -= 1;
    *count == 0 && counts.remove(&key).is_some()
}
