use std::fmt;

use smallvec::SmallVec;
use townsfolk_lang::Amount;

use crate::{Action, ActionId, Error, Goal, PartialOrder, State, task::Packed};

/// Steps that reach a [`Goal`], in order. It prints one step to a line.
#[derive(Clone, PartialEq)]
pub struct Plan {
    pub(crate) goal: Goal,
    /// The task's moves.
    pub(crate) steps: SmallVec<[u32; 32]>,
    pub(crate) start: SmallVec<[i64; 8]>,
    cost: Amount,
    is_optimal: bool,
}

/// Where a plan stops working.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Broken {
    /// The step with this index would not apply.
    Step(usize),
    /// Every step would apply, but the goal would not hold.
    Goal,
}

impl Plan {
    pub(crate) fn new(goal: &Goal, start: &[i64], steps: &[u32], cost: Amount, best: bool) -> Self {
        let (steps, start) = (SmallVec::from_slice(steps), SmallVec::from_slice(start));
        Self { goal: goal.clone(), steps, start, cost, is_optimal: best }
    }

    /// Makes a plan of given steps, such as saved ones, at their rules' costs. It is refused if
    /// they do not reach the goal from the state, or if one cannot matter to the goal.
    ///
    /// # Panics
    ///
    /// If the state is of another domain.
    pub fn from_steps(
        goal: &Goal,
        state: &State,
        steps: impl IntoIterator<Item = ActionId>,
    ) -> Result<Self, Broken> {
        let mut plan = Self::new(goal, &goal.0.pack(state), &[], Amount::ZERO, false);
        for (at, id) in steps.into_iter().enumerate() {
            let index = goal.0.moves.binary_search_by_key(&id, |step| step.action);
            plan.steps.push(index.map_err(|_| Broken::Step(at))? as u32);
            plan.cost = plan.cost + goal.domain().action(id).cost(state).ok_or(Broken::Step(at))?;
        }
        plan.check(0, state).map(|()| plan)
    }

    /// The steps.
    pub fn steps(&self) -> impl ExactSizeIterator<Item = Action<'_>> + DoubleEndedIterator {
        self.steps.iter().map(|&step| self.goal.0.action(step))
    }

    /// The step with an index.
    pub fn step(&self, index: usize) -> Option<Action<'_>> {
        self.steps.get(index).map(|&step| self.goal.0.action(step))
    }

    /// How many steps there are.
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// The sum of the steps' costs.
    pub fn cost(&self) -> Amount {
        self.cost
    }

    /// Whether the search proved that no plan is better.
    pub fn is_optimal(&self) -> bool {
        self.is_optimal
    }

    /// The goal that it reaches.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    /// The clauses of a best-effort goal that the plan leaves unmet.
    pub fn unmet(&self) -> impl Iterator<Item = &str> {
        let (task, end) = (&self.goal.0, self.end());
        let unmet = task.clauses.iter().filter(move |clause| !task.holds(clause.node, &end));
        unmet.map(|clause| &*clause.text)
    }

    /// Whether the steps after the first `done` still reach the goal from a state. For a
    /// best-effort goal they must leave no more clauses unmet than they did.
    ///
    /// # Panics
    ///
    /// If the state is of another domain.
    pub fn check(&self, done: usize, state: &State) -> Result<(), Broken> {
        self.check_steps(done..self.len(), state)
    }

    pub(crate) fn check_steps(
        &self,
        steps: impl Iterator<Item = usize>,
        state: &State,
    ) -> Result<(), Broken> {
        let task = &self.goal.0;
        let mut state = task.pack(state);
        self.run(steps, &mut state)?;
        let is_met = task.reached.holds(task, &state)
            || (task.best_effort && task.missed(&state) <= task.missed(&self.end()));
        if is_met { Ok(()) } else { Err(Broken::Goal) }
    }

    /// The same steps with only the orderings that they need. A plan of over 2,000 steps is
    /// refused, since every pair of steps is looked at.
    pub fn partial_order(&self) -> Result<PartialOrder, Error> {
        const MOST_STEPS: usize = 2_000;
        match self.len() {
            ..=MOST_STEPS => Ok(PartialOrder::new(self)),
            steps => Err(Error::new(format!(
                "a partial order has at most {MOST_STEPS} steps, and this plan has {steps}"
            ))),
        }
    }

    fn run(
        &self,
        mut steps: impl Iterator<Item = usize>,
        state: &mut Packed,
    ) -> Result<(), Broken> {
        let mut spare = Packed::from_slice(state);
        let stuck = steps.find(|&at| !self.goal.0.step(self.steps[at], state, &mut spare));
        stuck.map_or(Ok(()), |at| Err(Broken::Step(at)))
    }

    /// The state that the plan was made to end in.
    fn end(&self) -> Packed {
        let mut state = Packed::from_slice(&self.start);
        // Only steps that `from_steps` is about to refuse can fail from their own start.
        let _ = self.run(0..self.len(), &mut state);
        state
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().try_for_each(|step| writeln!(f, "{step}"))
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<_> = self.steps().collect();
        f.debug_struct("Plan").field("steps", &steps).field("cost", &self.cost).finish()
    }
}

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(index) => write!(f, "step {} of the plan does not apply", index + 1),
            Self::Goal => f.write_str("the plan does not reach its goal"),
        }
    }
}

impl std::error::Error for Broken {}
