//! A PDDL task with no parameters, put to `dogoap` and `goap` in their own terms.
//!
//! Amounts are whole hundredths, since both would otherwise miscount at a boundary. Neither has
//! `>`, so that is `>=` a hundredth more. `goap` has no `<=` either, so a bin that needs one has a
//! twin that holds its negative.

use dogoap::prelude as dog;
use townsfolk_plan::Amount;

use crate::validator::{Sexp, Task};

/// A part of a state, a condition or an effect.
enum Part {
    Fact(bool),
    Exactly(i64),
    AtLeast(i64),
    AtMost(i64),
    Add(i64),
}

type Parts = Vec<(String, Part)>;

struct Flat {
    start: Parts,
    goal: Parts,
    /// A name, a condition and effects.
    actions: Vec<(String, Parts, Parts)>,
}

fn parts(sexp: &Sexp) -> Parts {
    let numeric = |part: fn(i64) -> Part| {
        let amount: Amount = sexp.items[2].word.parse().expect("the right side is a number");
        vec![(sexp.items[1].head().into(), part(amount.millionths() / 10_000))]
    };
    match sexp.head() {
        "and" => sexp.rest().iter().flat_map(parts).collect(),
        "not" => vec![(sexp.items[1].head().into(), Part::Fact(false))],
        "=" => numeric(Part::Exactly),
        ">=" => numeric(Part::AtLeast),
        ">" => numeric(|n| Part::AtLeast(n + 1)),
        "<=" => numeric(Part::AtMost),
        "increase" => numeric(Part::Add),
        "decrease" => numeric(|n| Part::Add(-n)),
        fact => vec![(fact.into(), Part::Fact(true))],
    }
}

impl Flat {
    fn new(task: &Task) -> Self {
        let (domain, problem) = (Sexp::parse(&task.domain), Sexp::parse(&task.problem));
        let facts = domain.section(":predicates");
        let mut start: Parts = facts.iter().map(|f| (f.head().into(), Part::Fact(false))).collect();
        start.extend(problem.section(":init").iter().flat_map(parts));
        let actions = domain.items.iter().filter(|item| item.head() == ":action").map(|action| {
            let [when, then] = [":precondition", ":effect"].map(|key| parts(&action.value(key)));
            (format!("({})", action.items[1].word), when, then)
        });
        Self { start, goal: parts(&problem.section(":goal")[0]), actions: actions.collect() }
    }
}

pub struct Dogoap {
    start: dog::LocalState,
    actions: Vec<dog::Action>,
    goal: dog::Goal,
}

impl Dogoap {
    pub fn new(task: &Task) -> Self {
        let flat = Flat::new(task);
        let datum = |part: &Part| match *part {
            Part::Fact(truth) => dog::Datum::Bool(truth),
            Part::Exactly(n) | Part::AtLeast(n) | Part::AtMost(n) | Part::Add(n) => {
                dog::Datum::I64(n)
            }
        };
        let compare = |(key, part): &(String, Part)| match part {
            Part::AtLeast(_) => (key.clone(), dog::Compare::GreaterThanEquals(datum(part))),
            Part::AtMost(_) => (key.clone(), dog::Compare::LessThanEquals(datum(part))),
            _ => (key.clone(), dog::Compare::Equals(datum(part))),
        };
        let mutator = |(key, part): &(String, Part)| match part {
            Part::Add(_) => dog::Mutator::Increment(key.clone(), datum(part)),
            _ => dog::Mutator::Set(key.clone(), datum(part)),
        };
        let action = |(name, when, then): &(String, Parts, Parts)| {
            let action = when
                .iter()
                .map(compare)
                .fold(dog::Action::new(name), dog::Action::add_precondition);
            then.iter().map(mutator).fold(action, dog::Action::add_mutator)
        };
        let data = flat.start.iter().map(|(key, part)| (key.clone(), datum(part))).collect();
        Self {
            start: dog::LocalState { data },
            actions: flat.actions.iter().map(action).collect(),
            goal: dog::Goal { requirements: flat.goal.iter().map(compare).collect() },
        }
    }

    pub fn plan(&self) -> Vec<dogoap::planner::Node> {
        dogoap::planner::make_plan(&self.start, &self.actions, &self.goal).expect("a plan").0
    }

    pub fn steps(&self) -> Vec<String> {
        dogoap::planner::get_effects_from_plan(self.plan()).into_iter().map(|e| e.action).collect()
    }
}

pub struct Goap {
    start: goap::prelude::State,
    actions: Vec<goap::prelude::Action>,
    goal: goap::prelude::Goal,
}

impl Goap {
    pub fn new(task: &Task) -> Self {
        use goap::prelude::{Action, Goal, State};
        let flat = Flat::new(task);
        let twin = |key: &str| {
            let mut tests = flat.actions.iter().flat_map(|action| &action.1);
            tests.any(|t| t.0 == key && matches!(t.1, Part::AtMost(_))).then(|| format!("-{key}"))
        };
        let state = |parts: &Parts| {
            let mut state = State::empty();
            for (key, part) in parts {
                match *part {
                    Part::Fact(truth) => state.set(key, truth),
                    Part::AtMost(n) => state.set(&format!("-{key}"), -n),
                    Part::AtLeast(n) => state.set(key, n),
                    Part::Exactly(n) | Part::Add(n) => {
                        state.set(key, n);
                        twin(key).inspect(|twin| state.set(twin, -n));
                    }
                }
            }
            state
        };
        let action = |(name, when, then): &(String, Parts, Parts)| {
            let builder = then.iter().fold(Action::new(name), |action, (key, part)| match *part {
                Part::Add(n) => twin(key).iter().fold(action.adds(key, n), |a, t| a.adds(t, -n)),
                _ => action.sets(key, matches!(part, Part::Fact(true))),
            });
            Action { preconditions: state(when), ..builder.build() }
        };
        Self {
            start: state(&flat.start),
            actions: flat.actions.iter().map(action).collect(),
            goal: Goal::from_state("goal", state(&flat.goal), 1),
        }
    }

    pub fn plan(&self) -> goap::prelude::Plan {
        let planner = goap::prelude::Planner::new();
        planner.plan(self.start.clone(), &self.goal, &self.actions).expect("a plan")
    }

    pub fn steps(&self) -> Vec<String> {
        self.plan().actions.into_iter().map(|action| action.name).collect()
    }
}
