use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use crate::{Id, Stack, StackPool};

/// The one place where everything sleeps until its tick.
///
/// A timer is only a hint that its owner may be due: owners keep their own due tick and ignore any
/// other call. So the wheel is never saved, and the order within a tick means nothing.
#[derive(Clone, Debug)]
pub struct Wheel {
    /// The last tick taken.
    now: u64,
    buckets: Box<[Stack]>,
    filled: FixedBitSet,
    pool: StackPool,
    /// Timers that were a whole turn of the wheel away when they were set.
    far: BTreeSet<(u64, Timer)>,
}

const BUCKETS: u64 = 1 << 14;

/// Which of a thing's systems a timer wakes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The end of a leg.
    Body,
    /// The end of a wait.
    Mind,
    /// The turn of a rule that runs at a rate.
    Rule,
    /// The beat on which a character looks about.
    Sense,
    /// A script or a trigger, by a number of the story's own.
    Story,
    /// A job or a tribe, by a number of the society's own.
    Society,
}

/// A thing's index, or a system's own number, and a [`Channel`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timer(pub(crate) u32);

impl Timer {
    pub(crate) const GREATEST: Self = Self(u32::MAX);

    /// The timer of one of a thing's systems.
    #[inline]
    pub fn new(id: Id, channel: Channel) -> Self {
        Self::numbered(id.index() as u32, channel)
    }

    /// The timer with a number below 2^29.
    #[inline]
    pub fn numbered(number: u32, channel: Channel) -> Self {
        Self(number << 3 | channel as u32)
    }

    /// Whether it belongs to a system that numbers its own timers.
    #[inline]
    pub fn is_numbered(self) -> bool {
        self.0 & 7 >= Channel::Story as u32
    }

    /// The thing's index, or the number.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 3) as usize
    }

    /// The system.
    #[inline]
    pub fn channel(self) -> Channel {
        match self.0 & 7 {
            0 => Channel::Body,
            1 => Channel::Mind,
            2 => Channel::Rule,
            3 => Channel::Sense,
            4 => Channel::Story,
            _ => Channel::Society,
        }
    }
}

impl Wheel {
    /// An empty wheel on which `now` has passed.
    pub fn new(now: u64) -> Self {
        Self {
            now,
            buckets: (0..BUCKETS).map(|_| Stack::default()).collect(),
            filled: FixedBitSet::with_capacity(BUCKETS as usize),
            pool: StackPool::default(),
            far: BTreeSet::new(),
        }
    }

    /// Sets a timer for a tick, or for the next if that has passed.
    #[inline]
    pub fn set(&mut self, tick: u64, timer: Timer) {
        let tick = tick.max(self.now + 1);
        if tick - self.now < BUCKETS {
            let bucket = (tick % BUCKETS) as usize;
            self.pool.push(&mut self.buckets[bucket], timer.0);
            self.filled.insert(bucket);
        } else {
            self.far.insert((tick, timer));
        }
    }

    /// Says that a timer is no longer wanted. A near one still rings; far ones must not pile up.
    #[inline]
    pub fn unset(&mut self, tick: u64, timer: Timer) {
        if !self.far.is_empty() {
            self.far.remove(&(tick, timer));
        }
    }

    /// Moves on to `tick`, before which nothing may be set, and appends its timers.
    pub fn take(&mut self, tick: u64, due: &mut Vec<Timer>) {
        self.now = tick;
        let bucket = (tick % BUCKETS) as usize;
        due.extend(std::iter::from_fn(|| self.pool.pop(&mut self.buckets[bucket]).map(Timer)));
        self.filled.remove(bucket);
        while self.far.first().is_some_and(|&(when, _)| when <= tick) {
            due.extend(self.far.pop_first().map(|(_, timer)| timer));
        }
    }

    /// The timers set for the next tick.
    pub fn upcoming(&self) -> impl Iterator<Item = Timer> {
        let next = self.now + 1;
        let near = self.pool.iter(&self.buckets[(next % BUCKETS) as usize]).map(Timer);
        near.chain(self.far.iter().take_while(move |far| far.0 == next).map(|far| far.1))
    }

    /// The first tick that has a timer, or `limit` if that is sooner.
    pub fn next_due(&self, limit: u64) -> u64 {
        let limit = self.far.first().map_or(limit, |&(when, _)| when.min(limit));
        let last = limit.min(self.now + BUCKETS);
        (self.now + 1..last).find(|tick| self.filled[(tick % BUCKETS) as usize]).unwrap_or(limit)
    }
}

impl Wheel {
    /// Every timer, with its tick.
    pub fn entries(&self) -> impl Iterator<Item = (u64, Timer)> {
        let of_bucket = |bucket: usize| {
            let tick = self.now + (bucket as u64).wrapping_sub(self.now) % BUCKETS;
            self.pool.iter(&self.buckets[bucket]).map(move |timer| (tick, Timer(timer)))
        };
        self.filled.ones().flat_map(of_bucket).chain(self.far.iter().copied())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_timer_rings_at_its_tick_near_or_far() {
        let ticks = [6, 7, 5 + BUCKETS - 1, 5 + BUCKETS, 7 + BUCKETS, 1 << 33];
        let mut wheel = Wheel::new(5);
        for (index, tick) in ticks.into_iter().enumerate().rev() {
            wheel.set(tick, Timer(index as u32));
        }
        wheel.set(1 << 20, Timer(99));
        wheel.unset(1 << 20, Timer(99));
        for (index, tick) in ticks.into_iter().enumerate() {
            assert_eq!(wheel.next_due(u64::MAX), tick);
            let mut due = Vec::new();
            wheel.take(tick, &mut due);
            assert_eq!(due, [Timer(index as u32)]);
        }
        assert_eq!(wheel.next_due(1 << 34), 1 << 34);
    }
}
