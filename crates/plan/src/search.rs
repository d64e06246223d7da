use std::{cmp::Reverse, collections::BinaryHeap};

use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use townsfolk_lang::Amount;

use crate::{
    estimate::{Estimator, FORFEIT, NEVER, Question, add},
    number::{gcd, round_up},
    options::Settings,
    reach::Reach,
    state_set::StateSet,
    stubborn::Stubborn,
    task::Task,
};

/// A forward search that can stop between any two states, and its memory.
///
/// Most searches in a game are so small that any estimate costs more than it saves. So a search
/// starts with none, then checks once whether the goal is out of reach, and only if it is still
/// going much later starts again with estimates. Each turn is taken at a fixed amount of work.
#[derive(Default)]
pub(crate) struct Search {
    pub work: u64,
    /// The moves of the best plan so far.
    pub best: Vec<u32>,
    /// Its weight plus its forfeits, or [`NEVER`].
    best_score: i64,
    settings: Settings,
    stage: Stage,
    start: Vec<i64>,
    /// What the search takes each move to cost.
    weights: Vec<i64>,
    /// The moves that are allowed, in the order in which they are tried.
    order: Vec<u32>,
    lightest: i64,
    /// A number that divides every weight.
    grain: i64,
    /// The forfeits that no plan can avoid.
    floor: i64,
    states: StateSet,
    visits: Vec<Visit>,
    /// The bound on a plan through a state, the part of it still to go, and the state.
    open: BinaryHeap<Reverse<(i64, i64, u32)>>,
    /// Where all weights are equal and there is no estimate, states are expanded in order of
    /// arrival, with no queue. This is the next one.
    in_line: Option<u32>,
    scratch: Vec<i64>,
    reach: Reach,
    estimator: Estimator,
    stubborn: Stubborn,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Glance,
    Blind,
    Guided,
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Complete,
    OutOfWork,
    OutOfMemory,
}

#[derive(Clone, Copy)]
struct Visit {
    spent: i64,
    /// The estimate, or [`UNKNOWN`].
    left: i64,
    parent: u32,
    by: u32,
    is_open: bool,
}

const UNKNOWN: i64 = -1;
/// The work of making and looking up one state, apart from its width.
const STATE_WORK: u64 = 6;
/// How much more a fast search trusts the estimate than the cost so far.
const GREED: i64 = 3;
/// What a state and an entry in the queue are charged, the same on every platform.
const VISIT_BYTES: usize = 32;
const ENTRY_BYTES: usize = 24;

impl Search {
    pub fn begin(&mut self, task: &Task, start: &[i64], costs: &[i64], settings: Settings) {
        (self.work, self.floor, self.best_score) = (1 + costs.len() as u64, 0, NEVER);
        (self.settings, self.stage) = (settings, Stage::Glance);
        self.best.clear();
        self.start.clear();
        self.start.extend_from_slice(start);
        self.weights.clear();
        self.weights.extend_from_slice(costs);
        self.order.clear();
        self.order.extend((0..costs.len() as u32).filter(|&index| costs[index as usize] != NEVER));
        if let Some((seed, slack)) = settings.variety {
            self.vary(seed, slack);
        }
        self.scratch.resize(2 * task.width, 0);
        self.restart(task);
    }

    /// Raises each weight by up to the slack. The lightest plan then costs at most that much more
    /// than the cheapest, whose own weight has risen by no more.
    fn vary(&mut self, seed: u64, slack: Amount) {
        const LEVELS: u64 = 4;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for at in 0..self.order.len() {
            let weight = &mut self.weights[self.order[at] as usize];
            let most = Amount::from_millionths(*weight).checked_mul(slack).unwrap_or_default();
            let level = (random.next_u64() % (LEVELS + 1)) as i64;
            *weight = add(*weight, most.millionths() / LEVELS as i64 * level);
            self.order.swap(at, (random.next_u64() % (at as u64 + 1)) as usize);
        }
    }

    fn restart(&mut self, task: &Task) {
        let weights = || self.order.iter().map(|&index| self.weights[index as usize]);
        self.lightest = weights().min().unwrap_or(0);
        let is_even = weights().all(|weight| weight == self.lightest);
        self.in_line = (is_even && self.stage != Stage::Guided).then_some(0);
        self.states.reset(task.width);
        self.states.insert(&self.start);
        self.visits.clear();
        self.visits.push(Visit { spent: 0, left: UNKNOWN, parent: 0, by: 0, is_open: true });
        self.open.clear();
        self.open.push(Reverse((0, 0, 0)));
        self.best_score = self.best_score.min(forfeits(task, &self.start));
    }

    pub fn has_plan(&self) -> bool {
        self.best_score != NEVER
    }

    /// Searches until the work reaches `until`, or the search ends.
    pub fn run(&mut self, task: &Task, until: u64) -> Option<Ending> {
        loop {
            let takes_any = self.settings.fast && self.stage != Stage::Glance;
            if self.best_score <= add(self.floor, if takes_any { FORFEIT - 1 } else { 0 }) {
                return Some(Ending::Complete);
            }
            if self.work >= self.settings.budget {
                return Some(Ending::OutOfWork);
            }
            if self.work >= until {
                return None;
            }
            let is_full = self.is_full();
            match self.stage {
                Stage::Glance if is_full || self.work >= self.settings.glance => {
                    if !self.check_reach(task) {
                        return Some(Ending::Complete);
                    }
                }
                Stage::Blind
                    if is_full || self.work >= self.settings.blind || self.settings.fast =>
                {
                    self.stage = Stage::Guided;
                    self.grain =
                        self.order.iter().fold(0, |n, &m| gcd(n, self.weights[m as usize]));
                    self.restart(task);
                }
                _ if is_full => return Some(Ending::OutOfMemory),
                Stage::Guided => {
                    if !self.step_guided(task) {
                        return Some(Ending::Complete);
                    }
                }
                _ => {
                    if !self.step_blind(task) {
                        return Some(Ending::Complete);
                    }
                }
            }
        }
    }

    /// Whether one more expansion could pass the cap. A list can be twice the size of its content.
    #[inline]
    fn is_full(&self) -> bool {
        let [states, entries, each] = [
            self.visits.len() + self.order.len(),
            self.open.len() + self.order.len(),
            self.states.bytes_each() + VISIT_BYTES,
        ]
        .map(|count| count as u64);
        2 * (states * each + entries * ENTRY_BYTES as u64) > self.settings.memory as u64
            || states >= u64::from(u32::MAX / 2)
    }

    /// Drops the moves that can never apply or never help. Returns false if the goal is out of reach.
    fn check_reach(&mut self, task: &Task) -> bool {
        self.stage = Stage::Blind;
        let budget = self.settings.budget;
        self.work += self.reach.bound(task, &self.weights, &self.start, budget - self.work);
        if self.work >= budget {
            return true;
        }
        self.work += self.reach.sift(task);
        self.order.retain(|&index| self.reach.useful[index as usize]);
        for (weight, _) in self.weights.iter_mut().zip(&self.reach.useful).filter(|pair| !*pair.1) {
            *weight = NEVER;
        }
        let lost = task.clauses.iter().filter(|clause| !self.reach.possible[clause.node as usize]);
        self.floor = FORFEIT.saturating_mul(lost.count() as i64);
        task.best_effort || self.floor == 0
    }

    /// Expands the nearest state. Returns false if none could lead to a better plan.
    #[inline]
    fn step_blind(&mut self, task: &Task) -> bool {
        let state = match &mut self.in_line {
            Some(next) if *next as usize == self.visits.len() => return false,
            Some(next) => std::mem::replace(next, *next + 1),
            None => {
                let Some(Reverse((.., state))) = self.open.pop() else { return false };
                state
            }
        };
        let visit = self.visits[state as usize];
        if !visit.is_open {
            return true;
        }
        let is_promising = add(add(visit.spent, self.lightest), self.floor) < self.best_score;
        match task.width {
            _ if !is_promising => {}
            // With the width known, copying, hashing and comparing a state need no loops or calls.
            1 => self.expand::<false>(task, state, &mut [0; 1], &mut [0; 1]),
            2 => self.expand::<false>(task, state, &mut [0; 2], &mut [0; 2]),
            3 => self.expand::<false>(task, state, &mut [0; 3], &mut [0; 3]),
            4 => self.expand::<false>(task, state, &mut [0; 4], &mut [0; 4]),
            _ => self.expand_wide::<false>(task, state),
        }
        is_promising
    }

    /// Estimates or expands the most promising state. A state is queued with a bound taken from
    /// its parent, and estimated only when it comes up, which many never do.
    fn step_guided(&mut self, task: &Task) -> bool {
        let Some(Reverse((bound, left, state))) = self.open.pop() else { return false };
        if bound >= self.best_score {
            return false;
        }
        self.work += STATE_WORK;
        let visit = self.visits[state as usize];
        if !visit.is_open {
            return true;
        }
        if visit.left == UNKNOWN {
            let left = self.estimate(task, state, left);
            self.visits[state as usize].left = left;
            if self.bound(visit.spent, left) > bound {
                self.enqueue(state, visit.spent, left);
                return true;
            }
        } else if self.bound(visit.spent, visit.left) > bound {
            return true;
        }
        self.work += self.stubborn.choose(task, &self.weights, self.states.get(state));
        self.expand_wide::<true>(task, state);
        true
    }

    fn estimate(&mut self, task: &Task, state: u32, inherited: i64) -> i64 {
        let (costs, possible) = (&self.weights[..], &self.reach.possible[..]);
        let question = Question { task, costs, possible, state: self.states.get(state) };
        let left = if self.settings.fast {
            self.estimator.additive(question)
        } else {
            match self.estimator.landmarks(question) {
                NEVER => NEVER,
                // Forfeits are not multiples of the grain.
                left if task.best_effort => left.max(inherited),
                left => round_up(left, self.grain).min(NEVER - 1).max(inherited),
            }
        };
        self.work += std::mem::take(&mut self.estimator.work);
        left
    }

    fn bound(&self, spent: i64, left: i64) -> i64 {
        match left {
            NEVER => NEVER,
            _ if self.settings.fast => add(add(spent, left), left % FORFEIT * (GREED - 1)),
            _ => add(spent, left),
        }
    }

    #[inline]
    fn enqueue(&mut self, state: u32, spent: i64, left: i64) {
        let bound = self.bound(spent, left);
        if bound < self.best_score {
            self.open.push(Reverse((bound, left, state)));
        }
    }

    fn expand_wide<const GUIDED: bool>(&mut self, task: &Task, state: u32) {
        let mut scratch = std::mem::take(&mut self.scratch);
        let (before, after) = scratch.split_at_mut(task.width);
        self.expand::<GUIDED>(task, state, before, after);
        self.scratch = scratch;
    }

    #[inline(always)]
    fn expand<const GUIDED: bool>(
        &mut self,
        task: &Task,
        parent: u32,
        before: &mut [i64],
        after: &mut [i64],
    ) {
        before.copy_from_slice(self.states.get(parent));
        self.visits[parent as usize].is_open = false;
        let from = self.visits[parent as usize];
        self.work += 1 + self.order.len() as u64;
        for at in 0..self.order.len() {
            let by = self.order[at];
            let step = &task.moves[by as usize];
            if (GUIDED && !self.stubborn.chosen[by as usize])
                || !step.test.holds(task, before)
                || !step.apply(before, after)
            {
                continue;
            }
            task.saturate(after);
            self.work += STATE_WORK + after.len() as u64;
            let weight = self.weights[by as usize];
            let spent = add(from.spent, weight);
            let (state, is_new) = self.states.insert(after);
            let mut visit = Visit { spent, left: UNKNOWN, parent, by, is_open: true };
            if is_new {
                self.visits.push(visit);
            } else {
                let old = &mut self.visits[state as usize];
                if spent >= old.spent || (GUIDED && self.settings.fast && !old.is_open) {
                    continue;
                }
                visit.left = old.left;
                *old = visit;
            }
            let forfeits = forfeits(task, after);
            if forfeits != NEVER && add(spent, forfeits) < self.best_score {
                self.record(state, add(spent, forfeits));
            }
            if GUIDED {
                let inherited = (from.left - weight).max(0);
                self.enqueue(
                    state,
                    spent,
                    if visit.left == UNKNOWN { inherited } else { visit.left },
                );
            } else if self.in_line.is_none() {
                self.open.push(Reverse((spent, 0, state)));
            }
        }
    }

    #[cold]
    fn record(&mut self, mut state: u32, score: i64) {
        self.best_score = score;
        self.best.clear();
        while state != 0 {
            let visit = self.visits[state as usize];
            self.best.push(visit.by);
            state = visit.parent;
        }
        self.best.reverse();
    }
}

/// What it costs to end a plan in a state.
#[inline(always)]
fn forfeits(task: &Task, state: &[i64]) -> i64 {
    if task.best_effort {
        FORFEIT * task.missed(state) as i64
    } else if task.reached.holds(task, state) {
        0
    } else {
        NEVER
    }
}
