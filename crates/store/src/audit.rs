//! Holding what a running state has kept up against what a load works out from scratch.

use std::{collections::BTreeSet, fmt::Debug};

use crate::{Aspect, Channel, Id, State, Watcher};

/// Tells of what is in one of two lists and not in the other.
pub fn mismatches<T: Ord + Debug>(
    what: &str,
    kept: impl IntoIterator<Item = T>,
    fresh: impl IntoIterator<Item = T>,
) -> Vec<String> {
    let (kept, fresh) = (BTreeSet::from_iter(kept), BTreeSet::from_iter(fresh));
    let stale = kept.difference(&fresh).map(|it| format!("a {what} is left over: {it:?}"));
    stale.chain(fresh.difference(&kept).map(|it| format!("a {what} is missing: {it:?}"))).collect()
}

impl State {
    /// How its claims, lines, bookings, timers and watches differ from those of a restored copy.
    pub fn audit(&self, fresh: &Self) -> Vec<String> {
        let claims = |state: &Self| {
            let name =
                |(what, thing, detail)| format!("{what} of {}: {detail}", state.label(thing));
            state.claims.entries(state).into_iter().map(name).collect::<Vec<_>>()
        };
        let mut faults = mismatches("claim", claims(self), claims(fresh));
        // A spare timer or watch only wakes someone for nothing, and one who is stirred sets them anew.
        // The systems that number their timers may number them otherwise after a load.
        let timers = BTreeSet::from_iter(self.wheel.entries());
        let missing =
            fresh.wheel.entries().filter(|it| !it.1.is_numbered() && !timers.contains(it));
        faults.extend(missing.map(|(tick, timer)| {
            format!("a timer is missing: {:?} {} at tick {tick}", timer.channel(), timer.index())
        }));
        let (watches, stirred) =
            (BTreeSet::from_iter(self.watches.entries()), BTreeSet::from_iter(&self.stirred));
        for (watcher, thing, aspect) in fresh.watches.entries().filter(|it| !watches.contains(it)) {
            let is_due = match &watcher {
                Watcher::Agent(id) => stirred.contains(id),
                Watcher::Alarm(timer) => {
                    !matches!(timer.channel(), Channel::Story | Channel::Society)
                        || self.alarms.contains(timer)
                }
            };
            faults.extend((!is_due).then(|| {
                format!("a watch is missing: {watcher:?} on {aspect:?} of {}", self.label(thing))
            }));
        }
        let is_lost = |id, aspect| {
            fresh.watches.watches_itself(id, aspect) && !self.watches.watches_itself(id, aspect)
        };
        let unwatched = |&&id: &&Id| is_lost(id, Aspect::Life) || is_lost(id, Aspect::Beliefs);
        let asleep = self.characters().iter().filter(unwatched).filter(|id| !stirred.contains(id));
        faults
            .extend(asleep.map(|&id| format!("a watch is missing: {} on itself", self.label(id))));
        faults
    }
}
