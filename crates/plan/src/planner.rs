use std::fmt;

use townsfolk_lang::Amount;

use crate::{
    Goal, Options, Plan, Reason, State,
    estimate::NEVER,
    options::Settings,
    search::{Ending, Search},
    state_set::hash,
    task::Packed,
};

/// Runs one search at a time, and keeps its memory for the next. Use one for each thread.
///
/// Every method that takes a goal and a state panics if they are of different domains.
#[derive(Default)]
pub struct Planner {
    request: Request,
    search: Search,
    /// The work that the caller has allowed so far.
    granted: u64,
    /// The outcome and the work that it took. It is held back until that much has been granted,
    /// so that a remembered outcome arrives when a fresh one would.
    answer: Option<(Outcome, u64)>,
    is_running: bool,
    memory: Vec<Option<(Request, Outcome, u64)>>,
    hits: u64,
}

/// How a search ended.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Outcome {
    /// Here is a plan.
    Found(Plan),
    /// No plan exists.
    Impossible(Reason),
    /// The work or the memory ran out first.
    GaveUp(Reason),
}

impl Outcome {
    /// The plan, or why there is none.
    pub fn into_result(self) -> Result<Plan, Reason> {
        match self {
            Self::Found(plan) => Ok(plan),
            Self::Impossible(reason) | Self::GaveUp(reason) => Err(reason),
        }
    }
}

/// All that an outcome depends on.
#[derive(Clone, Default, PartialEq)]
struct Request {
    goal: Option<Goal>,
    start: Packed,
    costs: Vec<i64>,
    settings: Settings,
}

impl Planner {
    /// A planner that remembers no outcomes.
    pub fn new() -> Self {
        Self::default()
    }

    /// A planner that remembers up to `outcomes` of them, and shares each among all who ask with
    /// the same goal and options from states that agree on whatever matters to that goal.
    ///
    /// This changes only speed: outcomes, and the work that they are charged, stay the same.
    pub fn with_cache(outcomes: usize) -> Self {
        Self { memory: vec![None; outcomes], ..Self::default() }
    }

    /// Searches for the cheapest plan, with the default [`Options`].
    pub fn plan(&mut self, goal: &Goal, state: &State) -> Outcome {
        self.plan_with(goal, state, Options::default())
    }

    /// Searches to the end.
    pub fn plan_with(&mut self, goal: &Goal, state: &State, options: Options<'_>) -> Outcome {
        self.start(goal, state, options);
        self.resume(u64::MAX).expect("every search ends within its budget")
    }

    /// Sets up a search for [`resume`](Self::resume), and drops any that was under way.
    pub fn start(&mut self, goal: &Goal, state: &State, options: Options<'_>) {
        let request = &mut self.request;
        goal.0.pack_into(state, &mut request.start);
        if request.goal.as_ref() != Some(goal) {
            request.goal = Some(goal.clone());
        }
        request.settings = options.settings;
        request.costs.clear();
        request.costs.extend(goal.actions().map(|action| {
            let own = action.cost(state);
            let cost = options.costs.map_or(own, |costs| costs(action, own?));
            cost.map_or(NEVER, |cost| cost.millionths().clamp(0, NEVER - 1))
        }));
        (self.granted, self.is_running) = (0, true);
        let remembered = self.place().and_then(|place| self.memory[place].as_ref());
        self.answer = (remembered.filter(|entry| entry.0 == self.request))
            .map(|(_, outcome, work)| (outcome.clone(), *work));
        match self.answer {
            Some(_) => self.hits += 1,
            None => {
                let Request { start, costs, settings, .. } = &self.request;
                self.search.begin(&goal.0, start, costs, *settings);
            }
        }
    }

    /// Gives the search more work. Returns its outcome, once, when it has had enough.
    ///
    /// The outcome does not depend on how the work is sliced. To save a search, keep what was
    /// passed to [`start`](Self::start) and the [`work`](Self::work); to load it, start again and
    /// resume with that much.
    pub fn resume(&mut self, work: u64) -> Option<Outcome> {
        let goal = self.request.goal.as_ref().filter(|_| self.is_running)?;
        self.granted = self.granted.saturating_add(work);
        if self.answer.is_none() {
            // Running one past the grant finds an ending that needs no more work than was granted.
            let ending = self.search.run(&goal.0, self.granted.saturating_add(1))?;
            let outcome = self.conclude(goal, ending);
            let work = self.search.work.min(self.request.settings.budget);
            if let Some(place) = self.place() {
                self.memory[place] = Some((self.request.clone(), outcome.clone(), work));
            }
            self.answer = Some((outcome, work));
        }
        let (outcome, work) = self.answer.take_if(|answer| answer.1 <= self.granted)?;
        (self.granted, self.is_running) = (work, false);
        Some(outcome)
    }

    /// The work that the latest search has been charged so far.
    pub fn work(&self) -> u64 {
        self.granted
    }

    /// How many searches have been answered from the cache.
    pub fn cache_hits(&self) -> u64 {
        self.hits
    }

    /// Where in the cache the request belongs.
    fn place(&self) -> Option<usize> {
        if self.memory.is_empty() {
            return None;
        }
        let Request { goal, start, costs, settings } = &self.request;
        let goal = std::sync::Arc::as_ptr(&goal.as_ref()?.0) as usize;
        let seed = settings.variety.map_or(0, |variety| variety.0);
        let parts = [hash(start) as i64, hash(costs) as i64, goal as i64, seed as i64];
        Some(hash(&parts) % self.memory.len())
    }

    fn conclude(&self, goal: &Goal, ending: Ending) -> Outcome {
        let Request { start, costs, settings, .. } = &self.request;
        // A best-effort goal takes what there is. Any other keeps the promise of the cheapest.
        if self.search.has_plan() && (ending == Ending::Complete || goal.0.best_effort) {
            let exact = settings.variety.is_none_or(|variety| variety.1 == Amount::ZERO);
            let is_optimal = ending == Ending::Complete && !settings.fast && exact;
            let steps = &self.search.best;
            let cost = steps.iter().map(|&step| costs[step as usize]).fold(0, i64::saturating_add);
            let cost = Amount::from_millionths(cost);
            return Outcome::Found(Plan::new(goal, start, steps, cost, is_optimal));
        }
        match ending {
            Ending::Complete => Outcome::Impossible(Reason::impossible(goal, start, costs)),
            Ending::OutOfWork => Outcome::GaveUp(Reason::out_of_work(settings.budget)),
            Ending::OutOfMemory => Outcome::GaveUp(Reason::out_of_memory(settings.memory)),
        }
    }
}

impl fmt::Debug for Planner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Planner"))
            .field("goal", &self.request.goal)
            .field("work", &self.granted)
            .finish_non_exhaustive()
    }
}
