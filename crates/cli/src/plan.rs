//! `townsfolk plan`: solves a PDDL task.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use townsfolk_plan::{
    Amount, Diagnostic, Error, Options, Outcome, PartialOrder, Plan, Planner, read_pddl,
};

use crate::{
    files::read_text,
    output::{Output, while_busy},
};

#[derive(clap::Args)]
pub struct Args {
    /// The PDDL domain file
    domain: PathBuf,
    /// The PDDL problem file
    problem: PathBuf,
    /// Take the first plan found, which need not be the cheapest
    #[arg(long)]
    fast: bool,
    /// Also say which earlier steps each step has to wait for
    #[arg(long)]
    partial_order: bool,
    /// Write the partial order to a file, as a Graphviz graph
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
    /// Give up after this much work
    #[arg(long, value_name = "WORK", default_value_t = 4_000_000_000)]
    budget: u64,
    /// Give up before the search takes more memory than this
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    memory: usize,
}

pub fn run(args: &Args) -> Result<Output> {
    let (domain, problem) = (read_text(&args.domain)?, read_text(&args.problem)?);
    let names = [&args.domain, &args.problem].map(|path| path.display().to_string());
    let goal = read_pddl((&names[0], &domain), (&names[1], &problem)).map_err(fault)?;
    let memory = args.memory.saturating_mul(1 << 20);
    let options = Options::new().fast(args.fast).budget(args.budget).memory(memory);
    let search = || Planner::new().plan_with(&goal, &goal.domain().start(), options);
    let outcome = while_busy("Searching", search);
    let order = match &outcome {
        Outcome::Found(plan) if args.partial_order || args.dot.is_some() => {
            Some(plan.partial_order().map_err(fault)?)
        }
        _ => None,
    };
    if let (Some(order), Some(path)) = (&order, &args.dot) {
        crate::files::replace(path, order.to_dot().as_bytes())?;
    }
    let order = order.as_ref().filter(|_| args.partial_order);
    let text = match &outcome {
        Outcome::Found(plan) => as_text(plan, order),
        Outcome::Impossible(reason) => format!("; no plan: {reason}"),
        Outcome::GaveUp(reason) => {
            format!("; gave up: {reason}\n; try --fast, or a greater --budget or --memory")
        }
    };
    Ok(Output::new(text, as_json(&outcome, order)))
}

/// An error that starts with its file and line, and has no heading of its own.
fn fault(error: Error) -> anyhow::Error {
    let Diagnostic { file, line, message, help, .. } = &error.diagnostics()[0];
    let place = file.as_ref().zip(*line).map(|(file, line)| format!("{file}:{line}: "));
    let help = help.as_ref().map(|help| format!("\nhelp: {help}"));
    anyhow!("{}{message}{}", place.unwrap_or_default(), help.unwrap_or_default())
}

/// All but the steps is in comments, so that the text is a plan file for other PDDL tools.
fn as_text(plan: &Plan, order: Option<&PartialOrder>) -> String {
    let line = |(at, step)| match order.map(|order| order.waits_for(at)) {
        None => format!("{step}\n"),
        Some([]) => format!("{step} ; {at}\n"),
        Some(earlier) => format!("{step} ; {at}, after {}\n", runs(earlier)),
    };
    let steps: String = plan.steps().enumerate().map(line).collect();
    let claim = if plan.is_optimal() { "optimal" } else { "may not be optimal" };
    format!("{steps}; cost {} ({claim})", plan.cost())
}

/// `0-5, 8`.
fn runs(steps: &[usize]) -> String {
    let run = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    steps.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(", ")
}

fn as_json(outcome: &Outcome, order: Option<&PartialOrder>) -> Value {
    let (word, plan, reason) = match outcome {
        Outcome::Found(plan) => ("found", Some(plan), None),
        Outcome::Impossible(reason) => ("impossible", None, Some(reason.to_string())),
        Outcome::GaveUp(reason) => ("gave_up", None, Some(reason.to_string())),
    };
    let number = |cost: Amount| match Amount::from_whole(cost.floor()) == Some(cost) {
        true => json!(cost.floor()),
        false => json!(cost.to_f64()),
    };
    let steps = plan.into_iter().flat_map(Plan::steps).map(|step| step.to_string());
    let mut object = json!({
        "outcome": word,
        "cost": plan.map(Plan::cost).map(number),
        "optimal": plan.is_some_and(Plan::is_optimal),
        "steps": steps.collect::<Vec<_>>(),
        "reason": reason,
    });
    if let Some(order) = order {
        let waits = |late| order.waits_for(late).iter().map(move |&early| json!([early, late]));
        object["orderings"] = (0..order.plan().len()).flat_map(waits).collect();
        object["links"] = (order.links().iter())
            .map(|link| json!({ "from": link.from, "to": link.to, "condition": &*link.condition }))
            .collect();
    }
    object
}
