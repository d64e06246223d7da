//! What each carrier is about, and how that is stored.

use std::{collections::BTreeMap, num::NonZeroU32};

use townsfolk_lang::Amount;
use townsfolk_store::{Booking, Id, State, make_room};

use crate::rule_def::Errand;

/// The trip of each carrier.
#[derive(Clone, Default)]
pub(crate) struct Trips {
    /// By a carrier's index.
    slots: Vec<Slot>,
    /// By the same, the trips that do not fit a slot.
    aside: BTreeMap<usize, Trip>,
    /// By index, the units that have been an end of any trip. Removing another needs no search.
    visited: Vec<bool>,
}

#[derive(Clone, Copy)]
enum Slot {
    Empty,
    /// It is under way between two living units, which their indices are enough to name.
    Plain {
        ends: [u32; 2],
        rule: u16,
        stage: Stage,
        setbacks: u8,
    },
    Aside,
}

const _: () = assert!(size_of::<Slot>() == 12);

impl Trips {
    /// Makes room for the things with so many indices, and no more.
    pub fn reserve(&mut self, indices: usize) {
        self.slots.reserve_exact(indices.saturating_sub(self.slots.len()));
    }

    #[inline]
    pub fn has(&self, carrier: Id) -> bool {
        !matches!(self.slots.get(carrier.index()), None | Some(Slot::Empty))
    }

    #[inline]
    pub fn is_waiting(&self, carrier: Id) -> bool {
        self.aside.get(&carrier.index()).is_some_and(|trip| trip.until.is_some())
    }

    #[inline]
    pub fn get(&self, state: &State, carrier: Id) -> Option<Trip> {
        self.at(state, carrier.index())
    }

    #[inline]
    fn at(&self, state: &State, index: usize) -> Option<Trip> {
        match *self.slots.get(index)? {
            Slot::Empty => None,
            Slot::Plain { ends, rule, stage, setbacks } => {
                let [home, sink] = ends.map(|end| state.at_index(end as usize));
                Some(Trip { home: home?, sink: sink?, until: None, rule, stage, setbacks })
            }
            Slot::Aside => self.aside.get(&index).copied(),
        }
    }

    /// Gives a trip to a carrier that has none.
    pub fn insert(&mut self, state: &State, carrier: Id, trip: Trip) {
        if let Some(more) = (carrier.index() + 1).checked_sub(self.slots.len()) {
            make_room(&mut self.slots, more);
            self.slots.resize(carrier.index() + 1, Slot::Empty);
        }
        let Trip { home, sink, until, rule, stage, setbacks } = trip;
        let is_unit = |id| state.site(id).is_some();
        for unit in [home, sink].into_iter().filter(|&end| is_unit(end)) {
            self.visited.resize(self.visited.len().max(unit.index() + 1), false);
            self.visited[unit.index()] = true;
        }
        if until.is_none() && is_unit(home) && is_unit(sink) {
            let ends = [home, sink].map(|end| end.index() as u32);
            self.slots[carrier.index()] = Slot::Plain { ends, rule, stage, setbacks };
        } else {
            self.set_aside(carrier.index(), trip);
        }
    }

    fn set_aside(&mut self, index: usize, trip: Trip) {
        self.slots[index] = Slot::Aside;
        self.aside.insert(index, trip);
    }

    pub fn remove(&mut self, state: &State, carrier: Id) -> Option<Trip> {
        let trip = self.get(state, carrier)?;
        if let Slot::Aside = std::mem::replace(&mut self.slots[carrier.index()], Slot::Empty) {
            self.aside.remove(&carrier.index());
        }
        Some(trip)
    }

    /// Lets go of a unit's index before the unit is removed, and stirs those bound for it.
    pub fn outlive(&mut self, state: &mut State, unit: Id) {
        if !self.visited.get_mut(unit.index()).is_some_and(std::mem::take) {
            return;
        }
        for index in 0..self.slots.len() {
            if let Slot::Plain { ends, .. } = self.slots[index]
                && ends.contains(&(unit.index() as u32))
                && let Some(trip) = self.at(state, index)
            {
                self.set_aside(index, trip);
            }
        }
        for (&index, _) in self.aside.iter().filter(|(_, trip)| trip.goal() == unit) {
            state.stirred.extend(state.at_index(index));
        }
    }
}

/// What a carrier is about. Its bookings follow from this, so they are not saved.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Trip {
    pub home: Id,
    /// Its present destination, or else its last.
    pub sink: Id,
    /// The [stamp] of the tick until which it waits.
    pub until: Option<NonZeroU32>,
    /// The rule that sent it.
    pub rule: u16,
    pub stage: Stage,
    /// How many destinations have failed it.
    pub setbacks: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Out,
    Staying,
    /// On its way home, with the errand done.
    Back,
    /// On its way to the fallback.
    Diverted,
    /// On its way home with the load that it left with.
    Refused,
}

impl Stage {
    /// Saves store a stage as its place in this list.
    pub const ALL: [Self; 5] =
        [Self::Out, Self::Staying, Self::Back, Self::Diverted, Self::Refused];

    pub fn is_homeward(self) -> bool {
        matches!(self, Self::Back | Self::Refused)
    }
}

/// The low bits of a tick, which are enough to tell the end of a wait.
pub(crate) fn stamp(tick: u64) -> Option<NonZeroU32> {
    NonZeroU32::new(tick as u32 | 1 << 31)
}

impl Trip {
    /// The unit that it is bound for or staying at.
    pub fn goal(&self) -> Id {
        if self.stage.is_homeward() { self.home } else { self.sink }
    }

    /// The ticks that it has still to wait.
    pub fn wait_left(&self, now: u64) -> Option<u64> {
        self.until.map(|until| (until.get().wrapping_sub(now as u32) & !(1 << 31)).into())
    }

    /// Makes its bookings or, with `undo`, gives them up.
    pub fn book(&self, errand: &Errand, state: &mut State, undo: bool) {
        let mut book = |id: Id, bin, room: Amount, stock: Amount| {
            let [room, stock] = [room, stock].map(|amount| if undo { -amount } else { amount });
            if state.is_alive(id) {
                state.claims.book(id, bin, Booking { room, stock });
            }
        };
        let none = Amount::ZERO;
        let (carried_to, fetched_to) = match self.stage {
            Stage::Out => (Some(self.sink), Some(self.home)),
            Stage::Staying | Stage::Back => (None, Some(self.home)),
            Stage::Diverted => (Some(self.sink), None),
            Stage::Refused => (Some(self.home), None),
        };
        for (load, to) in [(&errand.carry, carried_to), (&errand.fetch, fetched_to)] {
            to.into_iter()
                .for_each(|to| load.iter().for_each(|&(bin, amount)| book(to, bin, amount, none)));
        }
        match self.stage {
            Stage::Out => {
                errand.wanted().for_each(|(bin, amount)| book(self.sink, bin, none, amount))
            }
            Stage::Staying => {
                errand.fetch.iter().for_each(|&(bin, amount)| book(self.sink, bin, none, amount))
            }
            _ => {}
        }
    }
}
