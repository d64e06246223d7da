use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use crate::{Id, Timer};

/// A part of a thing that a waiting condition can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// That it lives.
    Life,
    /// The leg that it is on.
    Place,
    /// A bin.
    Bin(u32),
    /// Any key of a keyed bin.
    Keyed(u32),
    /// A link.
    Link(u32),
    /// What it believes.
    Beliefs,
    /// Who bears a name. This is an aspect of the global thing.
    Name(u32),
    /// Walls and doors. This is an aspect of the global thing.
    Ways,
}

/// Who is told of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watcher {
    /// It is added to [`State::stirred`](crate::State::stirred).
    Agent(Id),
    /// It is added to [`State::alarms`](crate::State::alarms).
    Alarm(Timer),
}

impl Watcher {
    const LEAST: Self = Self::Agent(Id::LEAST);
    const GREATEST: Self = Self::Alarm(Timer::GREATEST);
}

impl From<Id> for Watcher {
    fn from(id: Id) -> Self {
        Self::Agent(id)
    }
}

impl From<Timer> for Watcher {
    fn from(timer: Timer) -> Self {
        Self::Alarm(timer)
    }
}

/// Who is waiting for what to change. It follows from the waiting conditions, so it is not saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watches {
    by_thing: BTreeSet<(Id, Aspect, Watcher)>,
    by_watcher: BTreeSet<(Watcher, Id, Aspect)>,
    /// By index, the things that have a watcher: all that most changes need to look at.
    watched: FixedBitSet,
    /// By index, those whose place has ever had one. Legs end so often that a watch on anything else
    /// must not cost them a search.
    followed: FixedBitSet,
    /// By index, the agents that watch their own bins and links. Nearly every agent with
    /// needs does, so for them one bit stands for all such watches.
    inward: FixedBitSet,
    /// The same for their beliefs, which change far more often than they matter.
    attentive: FixedBitSet,
}

impl Watches {
    pub fn add(&mut self, watcher: Watcher, thing: Id, aspect: Aspect) {
        match aspect {
            Aspect::Life if watcher == thing.into() => return,
            Aspect::Place => self.followed.grow_and_insert(thing.index()),
            Aspect::Beliefs if watcher == thing.into() => {
                return self.attentive.grow_and_insert(thing.index());
            }
            _ if watcher == thing.into() => return self.inward.grow_and_insert(thing.index()),
            _ => {}
        }
        self.by_thing.insert((thing, aspect, watcher));
        self.by_watcher.insert((watcher, thing, aspect));
        self.watched.grow_and_insert(thing.index());
    }

    pub fn remove_watcher(&mut self, watcher: Watcher) {
        if let Watcher::Agent(id) = watcher {
            let sets = [&mut self.inward, &mut self.attentive].into_iter();
            sets.filter(|set| set.contains(id.index())).for_each(|set| set.remove(id.index()));
        }
        let first = (watcher, Id::LEAST, Aspect::Life);
        let last = (watcher, Id::GREATEST, Aspect::Life);
        for (_, thing, aspect) in self.by_watcher.extract_if(first..=last, |_| true) {
            Self::unlist((&mut self.by_thing, &mut self.watched), (thing, aspect, watcher));
        }
    }

    /// Makes these all that an alarm watches, and leaves alone those that it has already.
    pub fn replace(&mut self, timer: Timer, mut aspects: Vec<(Id, Aspect)>) {
        aspects.sort_unstable();
        aspects.dedup();
        let watcher = Watcher::Alarm(timer);
        let all = (watcher, Id::LEAST, Aspect::Life)..=(watcher, Id::GREATEST, Aspect::Life);
        let is_stale = |&(_, thing, aspect): &(Watcher, Id, Aspect)| {
            aspects.binary_search(&(thing, aspect)).map(|at| aspects.remove(at)).is_err()
        };
        for (_, thing, aspect) in self.by_watcher.extract_if(all, is_stale) {
            Self::unlist((&mut self.by_thing, &mut self.watched), (thing, aspect, watcher));
        }
        aspects.into_iter().for_each(|(thing, aspect)| self.add(watcher, thing, aspect));
    }

    fn unlist(
        (by_thing, watched): (&mut BTreeSet<(Id, Aspect, Watcher)>, &mut FixedBitSet),
        watch @ (thing, ..): (Id, Aspect, Watcher),
    ) {
        by_thing.remove(&watch);
        let next = by_thing.range((thing, Aspect::Life, Watcher::LEAST)..).next();
        if next.is_none_or(|next| next.0 != thing) {
            watched.remove(thing.index());
        }
    }

    /// Drops the watches on a thing that is gone, before its index is used again.
    pub fn remove_thing(&mut self, thing: Id) {
        if self.watched.contains(thing.index()) {
            let all =
                (thing, Aspect::Life, Watcher::LEAST)..=(thing, Aspect::Ways, Watcher::GREATEST);
            for (_, aspect, watcher) in self.by_thing.extract_if(all, |_| true) {
                self.by_watcher.remove(&(watcher, thing, aspect));
            }
            self.watched.remove(thing.index());
        }
    }

    /// Whether an aspect of a thing may have a watcher.
    #[inline]
    pub fn is_watched(&self, thing: Id, aspect: Aspect) -> bool {
        (aspect != Aspect::Place || self.followed.contains(thing.index()))
            && self.watched.contains(thing.index())
    }

    #[inline]
    pub fn watches_itself(&self, thing: Id, aspect: Aspect) -> bool {
        match aspect {
            Aspect::Place => false,
            Aspect::Beliefs => self.attentive.contains(thing.index()),
            _ => self.inward.contains(thing.index()),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (Watcher, Id, Aspect)> {
        self.by_watcher.iter().copied()
    }

    /// The end of a thing's life, or a new kind, changes every aspect of it.
    pub fn watchers(&self, thing: Id, aspect: Aspect) -> impl Iterator<Item = Watcher> {
        let last = if aspect == Aspect::Life { Aspect::Ways } else { aspect };
        let all = (thing, aspect, Watcher::LEAST)..=(thing, last, Watcher::GREATEST);
        self.by_thing.range(all).map(|watch| watch.2)
    }
}
