//! Holds the planner against exhaustive search over small random worlds, whose rules are run by
//! `townsfolk-lang`, as a world runs them.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use townsfolk_lang::{
    Change, ClockField, Condition, Effects, Facts, Key, Role, Slot, Vocabulary, Who,
};

use crate::{Amount, Bin, Domain, Options, Outcome, Plan, Planner, Rule, Thing};

const THINGS: [&str; 2] = ["a", "b"];
/// Each thing's bins, of which the last two are facts, and their greatest amounts.
const BINS: [(&str, i32); 4] = [("x", 5), ("y", 3), ("f", 1), ("g", 1)];

#[derive(Clone, Debug)]
struct Case {
    start: World,
    clamps: [bool; 2],
    /// A condition, effects and a cost.
    rules: Vec<(String, String, i32)>,
    goal: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    bins: [[Amount; 4]; 2],
    pals: [Option<usize>; 2],
}

struct Scene(World, usize);

fn who(thing: usize) -> Option<Who> {
    Who::new(thing as u64 + 1)
}

fn index(who: Who) -> usize {
    who.get() as usize - 1
}

impl Facts for Scene {
    fn role(&self, role: Role) -> Option<Who> {
        who(if role == Role::Target { self.1 } else { 0 })
    }
    fn named(&self, name: u32) -> Option<Who> {
        who(name as usize)
    }
    fn link(&self, holder: Who, _: u32) -> Option<Who> {
        who(self.0.pals[index(holder)]?)
    }
    fn bin(&self, holder: Who, bin: u32) -> Option<Amount> {
        Some(self.0.bins[index(holder)][bin as usize])
    }
    fn keyed(&self, _: Who, _: u32, _: Key) -> Option<Amount> {
        None
    }
    fn clock(&self, _: ClockField) -> Amount {
        Amount::ZERO
    }
    fn is_in(&self, _: Who, _: Who) -> bool {
        false
    }
    fn is_a(&self, _: Who, _: u32) -> bool {
        false
    }
    fn draw(&self, _: u64) -> u64 {
        0
    }
    fn call(&self, _: u32, _: &[Amount]) -> Option<Amount> {
        None
    }
}

struct Oracle<'a> {
    case: &'a Case,
    rules: Vec<(Condition, Effects)>,
    goal: Vec<Condition>,
}

impl<'a> Oracle<'a> {
    fn new(case: &'a Case) -> Self {
        let mut words = Vocabulary::default();
        THINGS.iter().for_each(|thing| _ = words.things.intern(thing));
        BINS.iter().for_each(|bin| _ = words.bins.intern(bin.0));
        words.links.intern("pal");
        let rule = |(when, then, _): &(String, String, _)| {
            (words.condition(when).unwrap(), words.effects(then).unwrap())
        };
        let goal = case.goal.iter().map(|clause| words.condition(clause).unwrap()).collect();
        Self { case, rules: case.rules.iter().map(rule).collect(), goal }
    }

    fn apply(&self, world: World, rule: usize, target: usize) -> Option<World> {
        let (scene, mut after) = (Scene(world, target), world);
        self.rules[rule].0.holds(&scene).then_some(())?;
        for (_, change) in self.rules[rule].1.changes(&scene) {
            match change? {
                Change::Add(holder, Slot::Bin(bin), by) => {
                    let amount = &mut after.bins[index(holder)][bin as usize];
                    *amount = *amount + by;
                }
                Change::Link(holder, _, to) => after.pals[index(holder)] = to.map(index),
                Change::Add(..) => unreachable!("there are no keyed bins"),
            }
        }
        for (bin, amount) in after.bins.iter_mut().flat_map(|bins| bins.iter_mut().enumerate()) {
            let kept = (*amount).clamp(Amount::ZERO, BINS[bin].1.into());
            (kept == *amount || self.case.clamps.get(bin) == Some(&true)).then_some(())?;
            *amount = kept;
        }
        Some(after)
    }

    fn missed(&self, world: World) -> usize {
        self.goal.iter().filter(|clause| !clause.holds(&Scene(world, 0))).count()
    }

    /// The fewest clauses that can be left unmet, and the least cost of that.
    fn best(&self) -> (usize, Amount) {
        let (mut open, mut costs) = (BTreeSet::from([(0, self.case.start)]), BTreeMap::new());
        while let Some((cost, world)) = open.pop_first() {
            if costs.contains_key(&world) {
                continue;
            }
            costs.insert(world, cost);
            for (rule, target) in (0..self.rules.len()).flat_map(|rule| [(rule, 0), (rule, 1)]) {
                let cost = cost + self.case.rules[rule].2;
                open.extend(self.apply(world, rule, target).map(|after| (cost, after)));
            }
        }
        costs.into_iter().map(|(world, cost)| (self.missed(world), cost.into())).min().unwrap()
    }

    /// The clauses left unmet after the plan's steps in some order, if they all apply.
    fn run(&self, plan: &Plan, order: impl IntoIterator<Item = usize>) -> Option<usize> {
        let mut steps = order.into_iter().map(|step| plan.step(step).unwrap());
        let end = steps.try_fold(self.case.start, |world, step| {
            self.apply(world, step.rule(), step.things()[0].index())
        });
        end.map(|world| self.missed(world))
    }
}

impl Case {
    fn domain(&self) -> Domain {
        let mut builder = Domain::builder();
        for (at, name) in THINGS.into_iter().enumerate() {
            let pal = self.start.pals[at].map(|pal| THINGS[pal]);
            let mut thing = Thing::new(name).kind("folk").link("pal", "folk", pal);
            for (bin, (name, max)) in BINS.into_iter().enumerate() {
                let amount = self.start.bins[at][bin];
                thing = match self.clamps.get(bin) {
                    Some(true) => thing.bin(name, Bin::new(amount).max(max).clamp()),
                    Some(false) => thing.bin(name, Bin::new(amount).max(max)),
                    None => thing.fact(name, amount == Amount::ONE),
                };
            }
            builder = builder.thing(thing);
        }
        for (at, (when, then, cost)) in self.rules.iter().enumerate() {
            let rule = Rule::new(format!("r{at}")).role("target", "folk");
            builder = builder.rule(rule.when(when).then(then).cost(cost));
        }
        builder.build().unwrap()
    }
}

/// Facts, and sums of bins: all that a partial order is exact about.
const PLAIN_TESTS: &[&str] = &[
    "@.x >= #",
    "@.y >= #",
    "@.x > 3",
    "@.x <= #",
    "@.y == #",
    "@.f",
    "@.g",
    "not @.f",
    "@.x + @.y > 4",
    "@.x - @.y >= #",
    "@.x + 2 * @.y <= 5",
];
const OTHER_TESTS: &[&str] = &[
    "@.x != #",
    "@.x * @.y >= #",
    "0.5 * @.x > @.y",
    "@.x / @.y > 1",
    "not (@.x / @.y > 1)",
    "(@.f or @.y > #)",
    "not (@.g and @.x < #)",
    "@.pal",
    "@.pal == @",
    "@.pal != @",
    "@.pal == none",
    "@.pal == @.pal",
    "@.pal.x > #",
    "not @.pal.f",
    "@.f + @.g == 1",
    "@.x % 2 == 1",
    "min(@.x, @.y) >= 2",
    "abs(@.x - @.y) > #",
    "@.x / 3 >= 1",
    "@.f == @.g",
];
const PLAIN_EFFECTS: &[&str] = &[
    "@.x += 1",
    "@.x += 1",
    "@.y += 1",
    "@.y += 1",
    "@.x += 2",
    "@.x -= 1",
    "@.x -= 2",
    "@.x -= 2; @.y += 1",
    "@.y -= 1; @.x += 2",
    "@.y -= 1",
    "@.f = true",
    "@.g = true",
    "@.f = false",
    "@.g = false",
];
const OTHER_EFFECTS: &[&str] = &[
    "@.x = #",
    "@.y = 0",
    "@.x += @.y",
    "@.y = @.x - 1",
    "@.x = @.x + 1",
    "@.pal = @",
    "@.pal = none",
    "@.pal = @.pal",
    "@.pal.y += 1",
    "@.pal.g = true",
    "@.f += 1",
    "@.g -= 1",
    "@.x -= @.f",
    "@.y = floor(@.x / @.y)",
];

/// One of the patterns, with a holder for each `@` and a number for `#`.
fn phrase(
    patterns: Vec<&'static str>,
    holders: [&'static str; 3],
) -> impl Strategy<Value = String> {
    (select(patterns), [0..3usize, 0..3], 1..4u8).prop_map(move |(pattern, [a, b], number)| {
        let pattern = pattern.replacen('@', holders[a], 1).replace('@', holders[b]);
        pattern.replace('#', &number.to_string())
    })
}

fn case(plain: bool) -> impl Strategy<Value = Case> {
    use proptest::{array::uniform2, collection::vec, option};
    let mix = |usual: &[&'static str], other: &[&'static str]| {
        [usual, usual, if plain { &[] } else { other }].concat()
    };
    let (tests, effects) = (mix(PLAIN_TESTS, OTHER_TESTS), mix(PLAIN_EFFECTS, OTHER_EFFECTS));
    let roles = ["self", "target", "b"];
    let rule = (vec(phrase(tests.clone(), roles), 0..3), vec(phrase(effects, roles), 1..3), 0..4);
    // Two effects on one fact make a rule into cases, and a plan keeps to the case that it chose.
    let is_cased =
        |then: &[String]| then.iter().filter(|effect| effect.contains(" = ")).count() > 1;
    let rule = rule.prop_filter("cases", move |rule| !(plain && is_cased(&rule.1))).prop_map(
        |(when, then, cost)| {
            (
                when.iter().fold("true".into(), |all, test| format!("{all} and {test}")),
                then.join("; "),
                cost,
            )
        },
    );
    let bins = uniform2([0..3, 0..2, 0..2, 0..2].prop_map(|bins: [i32; 4]| bins.map(Amount::from)));
    let start =
        (bins, uniform2(option::of(0..2usize))).prop_map(|(bins, pals)| World { bins, pals });
    let goal = vec(phrase(tests, ["self", "a", "b"]), 1..5);
    (start, any::<[bool; 2]>(), vec(rule, 3..10), goal).prop_map(
        move |(start, clamps, rules, goal)| Case {
            start,
            clamps: clamps.map(|clamps| clamps && !plain),
            rules,
            goal,
        },
    )
}

/// Bins that are made from each other, and a goal that wants a lot of them.
fn economy() -> impl Strategy<Value = Case> {
    use proptest::{collection::vec, sample::subsequence};
    let bin = || select(vec!["a.x", "a.y", "b.x", "b.y"]);
    let then =
        (bin(), 1..4u8, bin(), 1..3u8, 0..8u8).prop_map(|(input, used, output, made, form)| {
            match form {
                0..3 => format!("{output} += {made}"),
                3 => format!("{input} = {}; {output} += {made}", used - 1),
                _ => format!("{input} -= {used}; {output} += {made}"),
            }
        });
    let rules = vec((Just("true".to_owned()), then, 0..6), 3..8);
    let goal = subsequence(vec!["a.x >= 4", "a.y >= 3", "b.x >= 5", "b.y >= 2", "b.y < 3"], 1..4);
    (case(false), rules, goal).prop_map(|(case, rules, goal)| Case {
        rules,
        goal: goal.into_iter().map(Into::into).collect(),
        ..case
    })
}

/// The usual search, and those that reach its later stages at once, as only large tasks would.
fn stages() -> [Options<'static>; 3] {
    let mut stages = [Options::new().budget(u64::MAX); 3];
    stages[1].settings.glance = 0;
    (stages[2].settings.glance, stages[2].settings.blind) = (0, 0);
    stages
}

/// Every order of `count` steps that keeps to `precedes`, or an even sample of them.
fn linearisations(count: usize, precedes: &dyn Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    const MOST: usize = 5040;
    let mut orders = vec![Vec::new()];
    for _ in 0..count {
        let extend = |order: &Vec<usize>| {
            let left = || (0..count).filter(|step| !order.contains(step));
            let ready = left().filter(|&step| !left().any(|other| precedes(other, step)));
            ready.map(|step| [&order[..], &[step]].concat()).collect::<Vec<_>>()
        };
        let all: Vec<_> = orders.iter().flat_map(extend).collect();
        orders = all.iter().step_by(all.len().div_ceil(MOST)).cloned().collect();
    }
    orders
}

fn config() -> Config {
    let cases =
        if std::env::var_os("PROPTEST_CASES").is_some() { Config::default().cases } else { 1000 };
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

fn any_case() -> impl Strategy<Value = Case> {
    prop_oneof![2 => case(false), 1 => case(true), 2 => economy()]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_stage_agrees_with_exhaustive_search(case in any_case(), seed: u64) {
        let (oracle, domain, text) = (Oracle::new(&case), case.domain(), case.goal.join(" and "));
        let (missed, cost) = oracle.best();
        let (start, mut planner) = (domain.start(), Planner::new());
        let goals = [(domain.goal(&text), missed == 0), (domain.best_effort(&text), true)];
        for (goal, has_plan) in goals.map(|(goal, has_plan)| (goal.unwrap(), has_plan)) {
            for options in stages() {
                let half_again = cost.checked_mul("1.5".parse().unwrap()).unwrap();
                let (varied, fast) = (options.vary(seed, 50), options.fast(true));
                let modes = [(options, cost), (varied, half_again), (fast, Amount::MAX)];
                for (options, most) in modes {
                    match planner.plan_with(&goal, &start, options) {
                        Outcome::Found(plan) => {
                            let left = oracle.run(&plan, 0..plan.len());
                            prop_assert_eq!(left, Some(plan.unmet().count()));
                            prop_assert_eq!(plan.check(0, &start), Ok(()));
                            prop_assert!(has_plan);
                            if !(options.settings.fast && goal.0.best_effort) {
                                prop_assert_eq!(left, Some(missed));
                                prop_assert!((cost..=most).contains(&plan.cost()), "{plan:?}");
                            }
                        }
                        Outcome::Impossible(reason) => {
                            prop_assert!(!has_plan, "{reason}");
                            prop_assert!(reason.to_string().starts_with("the goal needs"));
                        }
                        Outcome::GaveUp(reason) => prop_assert!(false, "{reason}"),
                    }
                }
            }
        }
    }

    #[test]
    fn every_linearisation_is_valid(case in any_case(), seed: u64) {
        let (oracle, domain) = (Oracle::new(&case), case.domain());
        for plan in plans(&case, &domain, seed) {
            let order = plan.partial_order().unwrap();
            for steps in linearisations(plan.len(), &|a, b| order.precedes(a, b)) {
                let left = oracle.run(&plan, steps.clone());
                prop_assert!(left.is_some_and(|n| n <= plan.unmet().count()), "{plan:?} {steps:?}");
            }
            for link in order.links() {
                prop_assert!(link.from.zip(link.to).is_none_or(|(a, b)| order.precedes(a, b)));
            }
        }
    }

    #[test]
    fn over_facts_and_sums_no_ordering_is_spare(case in case(true), seed: u64) {
        let (mut oracle, domain) = (Oracle::new(&case), case.domain());
        let clauses = oracle.goal.clone();
        for plan in plans(&case, &domain, seed).into_iter().filter(|plan| plan.len() <= 7) {
            let is_met = |at: &usize| plan.unmet().all(|unmet| unmet != case.goal[*at]);
            oracle.goal = (0..clauses.len()).filter(is_met).map(|at| clauses[at].clone()).collect();
            let order = plan.partial_order().unwrap();
            for late in 0..plan.len() {
                for &early in order.waits_for(late) {
                    let looser = |a, b| order.precedes(a, b) && (a, b) != (early, late);
                    let mut orders = linearisations(plan.len(), &looser).into_iter();
                    let breaks = orders.any(|steps| oracle.run(&plan, steps) != Some(0));
                    prop_assert!(breaks, "{plan:?}: {early} before {late}");
                }
            }
        }
    }
}

/// The best plan, and a random walk, whose detours give the orderings more to do.
fn plans(case: &Case, domain: &Domain, mut seed: u64) -> Vec<Plan> {
    let (goal, start) = (domain.best_effort(&case.goal.join(" and ")).unwrap(), domain.start());
    let best = Planner::new().plan(&goal, &start).into_result().unwrap();
    let (mut state, mut walk) = (start.clone(), Vec::new());
    let actions: Vec<_> = goal.actions().map(|action| action.id()).collect();
    for _ in 0..4 * actions.len() {
        seed = crate::state_set::hash(&[seed as i64, 1]) as u64;
        let action = actions[seed as usize % actions.len()];
        if walk.len() < 7 && state.apply(action) {
            walk.push(action);
        }
    }
    vec![best, Plan::from_steps(&goal, &start, walk).unwrap()]
}
