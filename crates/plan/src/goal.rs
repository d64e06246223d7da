use std::{fmt, sync::Arc};

use crate::{Action, Domain, State, condition::Condition, task::Task};

/// A condition to reach, compiled with only the actions and bins that can matter to it.
///
/// [`Domain::goal`] makes one. Keep it for any number of searches; cloning shares it.
#[derive(Clone)]
pub struct Goal(pub(crate) Arc<Task>);

impl Goal {
    /// Each clause comes with its text, unless that is to be written from the condition.
    pub(crate) fn new(
        domain: &Domain,
        clauses: Vec<(Condition, Option<String>)>,
        best_effort: bool,
    ) -> Self {
        Self(Task::new(domain, clauses, best_effort).into())
    }

    /// The domain that it was compiled against.
    pub fn domain(&self) -> &Domain {
        &self.0.domain
    }

    /// The actions that can matter to it.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = Action<'_>> {
        (0..self.0.moves.len() as u32).map(|index| self.0.action(index))
    }

    /// Whether every clause holds.
    ///
    /// # Panics
    ///
    /// If the state is of another domain.
    pub fn holds(&self, state: &State) -> bool {
        self.0.reached.holds(&self.0, &self.0.pack(state))
    }

    /// The text of each clause that does not hold.
    ///
    /// # Panics
    ///
    /// If the state is of another domain.
    pub fn unmet(&self, state: &State) -> impl Iterator<Item = &str> + use<'_> {
        let packed = self.0.pack(state);
        let unmet = self.0.clauses.iter().filter(move |clause| !self.0.holds(clause.node, &packed));
        unmet.map(|clause| &*clause.text)
    }
}

/// Goals are equal if one is a clone of the other.
impl PartialEq for Goal {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Goal {}

impl fmt::Debug for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.clauses.iter().map(|clause| &clause.text)).finish()
    }
}
