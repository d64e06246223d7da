//! Holding what a running story has kept up against what a load works out from scratch.

use std::collections::BTreeSet;

use townsfolk_store::mismatches;

use crate::{View, play::Alarm};

impl View<'_> {
    /// How its borrowed actors, its queue, its timers and its wires differ from a restored copy's.
    pub fn audit(&self, fresh: &View<'_>) -> Vec<String> {
        let state = self.survey.state;
        let borrowed = |view: &View<'_>| -> Vec<_> {
            view.play.borrowed.iter().map(|(&who, &run)| (state.label(who), run)).collect()
        };
        let mut faults = mismatches("borrowed actor", borrowed(self), borrowed(fresh));
        faults.extend(mismatches("queued script", &self.play.queued, &fresh.play.queued));
        // What a ringing alarm keeps up is renewed before it is next used.
        let ringing = BTreeSet::from_iter(&state.alarms);
        let set = BTreeSet::from_iter(state.wheel.entries());
        for (timer, due) in fresh.play.wakes.iter().filter(|it| !ringing.contains(it.0)) {
            // A forecast can be early, so two for one condition need not agree.
            let is_forecast = match Alarm::of(*timer) {
                Some(Alarm::Run(run)) => fresh.play.runs[&run].wait.until().is_none(),
                alarm => matches!(alarm, Some(Alarm::Trigger(_) | Alarm::Quest(_))),
            };
            let is_set =
                |tick: &u64| (is_forecast || tick == due) && set.contains(&(*tick, *timer));
            if !self.play.wakes.get(timer).is_some_and(is_set) {
                faults.push(format!("a timer is missing: {:?} at tick {due}", Alarm::of(*timer)));
            }
        }
        let kept: std::collections::BTreeMap<_, _> = self.survey.wires().collect();
        for (timer, wires) in fresh.survey.wires().filter(|it| !ringing.contains(&it.0)) {
            let is_laid = |wire| kept.get(&timer).is_some_and(|kept| kept.contains(wire));
            let lost = wires.iter().filter(|wire| !is_laid(wire));
            faults.extend(lost.map(|it| format!("a wire is missing: {}", state.label(it.area))));
        }
        for (at, (kept, anew)) in self.play.latches.iter().zip(&fresh.play.latches).enumerate() {
            let is_due = ringing.contains(&Alarm::Trigger(at).timer());
            for &who in anew.near.iter().filter(|who| !is_due && !kept.near.contains(who)) {
                let name = &self.book.scripts[self.book.triggers[at].script as usize].name;
                faults.push(format!("`{name}` has lost sight of {}", state.label(who)));
            }
        }
        faults
    }
}
