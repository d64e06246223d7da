//! Times the planner beside `dogoap` and `goap`, and on every task of `optimal.tsv`.
//!
//! `TOWNSFOLK_DATA=DIR cargo run --release -p townsfolk-bench-plan [peers | tasks [NAME]]`
//!
//! The exit status is 1 if a target is missed.

mod peers;
#[path = "../../../crates/plan/tests/validator/mod.rs"]
mod validator;

use std::{
    hint::black_box,
    process::ExitCode,
    time::{Duration, Instant},
};

use townsfolk_plan::{Goal, Options, Outcome, Plan, Planner, read_pddl};
use validator::{Task, known_tasks, validate};

const RACES: [&str; 3] = ["game/soldier", "game/village", "game/tribe-long"];
const LEAST_RATIO: f64 = 50.0;
const MOST_SECONDS: f64 = 10.0;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let met = match arguments[..] {
        _ if std::env::var_os("TOWNSFOLK_DATA").is_none() => None,
        [] => Some(race() & solve_all("")),
        ["peers"] => Some(race()),
        ["tasks"] => Some(solve_all("")),
        ["tasks", name] => Some(solve_all(name)),
        _ => None,
    };
    let Some(met) = met else {
        eprintln!("usage: TOWNSFOLK_DATA=DIR townsfolk-bench-plan [peers | tasks [NAME]]");
        return ExitCode::from(2);
    };
    ExitCode::from(u8::from(!met))
}

fn goal_of(task: &Task) -> Goal {
    read_pddl(("domain", &task.domain), ("problem", &task.problem)).expect("a known task reads")
}

fn texts(plan: &Plan) -> Vec<String> {
    plan.steps().map(|step| step.to_string()).collect()
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// Microseconds for one call: the median of several batches.
fn micros<T>(mut call: impl FnMut() -> T) -> f64 {
    const BATCH: Duration = Duration::from_millis(30);
    let mut batch = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| drop(black_box(call())));
        start.elapsed()
    };
    let mut calls = 1;
    while batch(calls) < BATCH {
        calls *= 2;
    }
    let mut times = [(); 9].map(|()| batch(calls));
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6 / f64::from(calls)
}

/// Every planner starts from a task that is already in its own form, and has no cache.
fn race() -> bool {
    println!("One search, in microseconds, with the cost of its plan in brackets.");
    println!("Reading is from PDDL text to a compiled goal, which is done once.\n");
    println!("| Task | townsfolk | dogoap | goap | Ratio | Target | Reading | Plan check |");
    println!("|---|--:|--:|--:|--:|---|--:|--:|");
    let mut all_met = true;
    for task in known_tasks().iter().filter(|task| RACES.contains(&&*task.name)) {
        let (goal, mut planner) = (goal_of(task), Planner::new());
        let start = goal.domain().start();
        let plan = planner.plan(&goal, &start).into_result().expect("the task has a plan");
        let (dogoap, goap) = (peers::Dogoap::new(task), peers::Goap::new(task));
        let costs = [texts(&plan), dogoap.steps(), goap.steps()]
            .map(|steps| validate(task, &steps).expect("every planner's plan is valid"));
        let times = [
            micros(|| planner.plan(black_box(&goal), black_box(&start))),
            micros(|| dogoap.plan()),
            micros(|| goap.plan()),
        ];
        let ratio = times[1].min(times[2]) / times[0];
        let met = ratio >= LEAST_RATIO && Some(costs[0]) == task.cost;
        all_met &= met;
        let cells = [0, 1, 2].map(|at| format!("{:.2} ({})", times[at], costs[at])).join(" | ");
        let (reading, check) = (micros(|| goal_of(task)), micros(|| plan.check(0, &start)));
        let target = format!("{LEAST_RATIO}: {}", verdict(met));
        println!("| {} | {cells} | {ratio:.0} | {target} | {reading:.0} | {check:.2} |", task.name);
    }
    println!();
    all_met
}

fn solve_all(filter: &str) -> bool {
    println!("From PDDL text to the outcome, and from the plan to its partial order.\n");
    println!(
        "| Task | Cost | Work | Seconds | Target | Fast cost | Fast seconds | Order seconds |"
    );
    println!("|---|--:|--:|--:|---|--:|--:|--:|");
    let mut all_met = true;
    for task in known_tasks().iter().filter(|task| task.name.contains(filter)) {
        let solve = |fast| {
            let (began, mut planner) = (Instant::now(), Planner::new());
            let (goal, options) = (goal_of(task), Options::new().budget(4_000_000_000).fast(fast));
            let outcome = planner.plan_with(&goal, &goal.domain().start(), options);
            let cost = match &outcome {
                Outcome::Found(plan) => plan.cost().to_string(),
                Outcome::Impossible(_) => "none".into(),
                Outcome::GaveUp(_) => "gave up".into(),
            };
            (outcome, cost, planner.work(), began.elapsed().as_secs_f64())
        };
        let ((outcome, cost, work, seconds), (_, fast_cost, _, fast)) = (solve(false), solve(true));
        let began = Instant::now();
        if let Outcome::Found(plan) = &outcome {
            black_box(plan.partial_order().expect("the plan is short enough"));
        }
        let order = began.elapsed().as_secs_f64();
        let is_right = match &outcome {
            Outcome::Found(plan) => {
                task.cost.is_some() && validate(task, &texts(plan)).ok() == task.cost
            }
            outcome => task.cost.is_none() && matches!(outcome, Outcome::Impossible(_)),
        };
        let met = is_right && seconds < MOST_SECONDS;
        all_met &= met;
        let target = format!("{MOST_SECONDS}: {}", verdict(met));
        print!("| {} | {cost} | {work} | {seconds:.4} | {target} ", task.name);
        println!("| {fast_cost} | {fast:.4} | {order:.4} |");
    }
    all_met
}
