//! PDDL. An input is a domain and a problem, with a line of `---` between them.
#![no_main]

use townsfolk_fuzz::text_target;
use townsfolk_plan::{Options, Planner, read_pddl};

text_target!(include_str!("../seeds/tasks.pddl").split("\n===\n"), check);

fn check(input: &str) {
    let (domain, problem) = input.split_once("\n---\n").unwrap_or((input, ""));
    match read_pddl(("domain", domain), ("problem", problem)) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(goal) => {
            let [best, any] = [false, true].map(|fast| {
                let options = Options::new().fast(fast).budget(5000);
                let outcome = Planner::new().plan_with(&goal, &goal.domain().start(), options);
                outcome.into_result().map_err(|reason| reason.to_string())
            });
            if let (Ok(best), Ok(any)) = (best, any) {
                assert!(best.cost() <= any.cost(), "{best} costs more than {any}");
            }
        }
    }
}
