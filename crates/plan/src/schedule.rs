use std::{cmp::Reverse, collections::BinaryHeap};

use townsfolk_lang::Amount;

/// Who does each step of a [`PartialOrder`](crate::PartialOrder), and when.
///
/// No worker idles while a step could start, and the step with the longest chain still behind it
/// goes first. That takes less than twice the shortest possible time, and with enough workers
/// takes exactly that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    shifts: Vec<Shift>,
}

/// One step's place in a [`Schedule`]. Times are in the unit of the durations, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shift {
    /// The step's index in the plan.
    pub step: usize,
    /// Who does it, from 0.
    pub worker: usize,
    /// When it starts.
    pub start: Amount,
    /// When it ends.
    pub end: Amount,
}

impl Schedule {
    /// Each step waits only for steps with lower indices.
    pub(crate) fn new(waits_for: &[Vec<usize>], durations: &[Amount], workers: usize) -> Self {
        let count = durations.len();
        let (mut chains, mut followers) = (durations.to_vec(), vec![Vec::new(); count]);
        for step in (0..count).rev() {
            for &earlier in &waits_for[step] {
                chains[earlier] = chains[earlier].max(durations[earlier] + chains[step]);
                followers[earlier].push(step);
            }
        }
        let mut waiting: Vec<_> = waits_for.iter().map(Vec::len).collect();
        let rank = |step: usize| (chains[step], Reverse(step));
        let mut ready: BinaryHeap<_> = (0..count).filter(|&s| waiting[s] == 0).map(rank).collect();
        let mut idle: BinaryHeap<_> = (0..workers.min(count).max(1)).map(Reverse).collect();
        let (mut running, mut shifts, mut now) = (BinaryHeap::new(), Vec::new(), Amount::ZERO);
        loop {
            while let (Some(&(_, Reverse(step))), Some(&Reverse(worker))) =
                (ready.peek(), idle.peek())
            {
                ready.pop();
                idle.pop();
                shifts.push(Shift { step, worker, start: now, end: now + durations[step] });
                running.push(Reverse((now + durations[step], step, worker)));
            }
            let Some(&Reverse((next, ..))) = running.peek() else { return Self { shifts } };
            now = next;
            while let Some(&Reverse((_, step, worker))) = running.peek().filter(|r| r.0.0 == now) {
                running.pop();
                idle.push(Reverse(worker));
                for &follower in &followers[step] {
                    waiting[follower] -= 1;
                    ready.extend((waiting[follower] == 0).then(|| rank(follower)));
                }
            }
        }
    }

    /// Every step, by its start.
    pub fn shifts(&self) -> &[Shift] {
        &self.shifts
    }

    /// When the last step ends.
    pub fn duration(&self) -> Amount {
        self.shifts.iter().map(|shift| shift.end).max().unwrap_or_default()
    }
}
