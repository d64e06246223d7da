use std::fmt;

use townsfolk_lang::Amount;

use crate::Action;

/// How to search. The default finds the cheapest plan, within 20 million work and 64 MiB.
#[derive(Clone, Copy, Default)]
#[must_use]
pub struct Options<'a> {
    pub(crate) settings: Settings,
    pub(crate) costs: Option<&'a Costs<'a>>,
}

type Costs<'a> = dyn Fn(Action<'_>, Amount) -> Option<Amount> + 'a;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Settings {
    pub fast: bool,
    pub budget: u64,
    pub memory: usize,
    /// The seed and the slack.
    pub variety: Option<(u64, Amount)>,
    /// The work at which each of the search's first two stages ends.
    pub glance: u64,
    pub blind: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fast: false,
            budget: 20_000_000,
            memory: 64 << 20,
            variety: None,
            glance: 4_000,
            blind: 100_000,
        }
    }
}

impl<'a> Options<'a> {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to take the first plan found, which need not be the cheapest.
    pub fn fast(mut self, fast: bool) -> Self {
        self.settings.fast = fast;
        self
    }

    /// The work after which the search gives up. A unit is about one action or condition looked
    /// at, and the count is the same on every machine.
    pub fn budget(mut self, work: u64) -> Self {
        self.settings.budget = work;
        self
    }

    /// The most bytes that the states of the search may take before it gives up.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.settings.memory = bytes;
        self
    }

    /// Lets a seed choose among the plans that cost at most `percent` more than the cheapest.
    /// With 0 it only breaks ties.
    pub fn vary(mut self, seed: u64, percent: u16) -> Self {
        self.settings.variety = Some((seed, Amount::from_millionths(i64::from(percent) * 10_000)));
        self
    }

    /// Sets the costs for this search. The function is given an action and its rule's cost, and
    /// returns the cost to use, or `None` to forbid the action. A negative cost counts as 0.
    ///
    /// It is called when the search starts, once for each action that can matter to the goal.
    pub fn costs(mut self, costs: &'a dyn Fn(Action<'_>, Amount) -> Option<Amount>) -> Self {
        self.costs = Some(costs);
        self
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)
    }
}
