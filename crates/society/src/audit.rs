//! Holding what a running society has kept up against what a load works out from scratch.

use std::collections::BTreeSet;

use townsfolk_mind::Mind;
use townsfolk_store::{Id, State, mismatches};

use crate::{Society, society::Bell};

impl Society {
    /// Those of any crew who lack the order that they were given.
    pub(crate) fn hands_without_orders(&self, state: &State, minds: &[Mind]) -> Vec<Id> {
        let hands = self.jobs.iter().flat_map(|it| &it.1.crew);
        let has_order = |who, order| {
            state.row(who).and_then(|row| minds.get(row)).is_some_and(|it| it.has_order(order))
        };
        hands.filter(|hand| !has_order(hand.who, hand.order)).map(|hand| hand.who).collect()
    }

    /// How its boards, its workers' claims and its timers differ from those of a restored copy.
    pub fn audit(
        (kept, state): (&Self, &State),
        (fresh, fresh_state): (&Self, &State),
        minds: &[Mind],
    ) -> Vec<String> {
        let workers = |society: &Self| -> Vec<_> {
            let all = society.workers.iter().flatten();
            all.map(|it| (state.label(it.id), it.board.map(|it| state.label(it)), it.job)).collect()
        };
        let listed = |society: &Self| -> Vec<_> {
            let on = |&board| society.jobs_on(board).map(move |it| (board, it.0, it.1.target));
            society.boards.keys().flat_map(on).collect()
        };
        let mut faults = mismatches("worker", workers(kept), workers(fresh));
        faults.extend(mismatches("job on a board", listed(kept), listed(fresh)));
        faults.extend(mismatches("job at a target", &kept.by_target, &fresh.by_target));
        let idle = kept.hands_without_orders(state, minds).into_iter();
        faults.extend(idle.map(|who| format!("{} has a job and no order", state.label(who))));
        let is_ringing = |tribe: &Id| state.alarms.contains(&Bell::Roster.timer(Some(*tribe)));
        for worker in kept.workers.iter().flatten() {
            let tribes = [worker.board, kept.tribe_of(state, worker.id)];
            if tribes[0] != tribes[1] && !tribes.iter().flatten().any(is_ringing) {
                faults.push(format!("{} is on another tribe's board", state.label(worker.id)));
            }
        }
        // The other bells are forecasts, and two of those need not agree.
        let set = BTreeSet::from_iter(state.wheel.entries());
        for (tick, timer) in fresh_state.wheel.entries().filter(|entry| !set.contains(entry)) {
            let is_exact = |bell: &Bell| !matches!(bell, Bell::Bags | Bell::Post);
            let bell = Bell::of(timer).filter(is_exact);
            faults.extend(bell.map(|bell| format!("a timer is missing: {bell:?} at tick {tick}")));
        }
        if !(kept.deeds.is_empty() && kept.unsettled.is_empty() && kept.relieved.is_empty()) {
            faults.push("the society has left work undone between steps".into());
        }
        faults
    }
}
