mod formula;
mod ground;
mod sections;
mod tree;

use crate::{Error, Goal};

/// Reads a PDDL domain and problem. Each is a name for messages, such as its path, and its text.
///
/// The problem's initial state is the [`start`](crate::Domain::start) of the goal's domain. An
/// action costs what it adds to the metric, or 1 if there is none.
///
/// ```
/// let domain = "(define (domain woods) (:functions (wood))
///                 (:action chop :effect (increase (wood) 2)))";
/// let problem = "(define (problem winter) (:domain woods)
///                  (:init (= (wood) 0)) (:goal (>= (wood) 3)))";
/// let goal = townsfolk_plan::read_pddl(("woods.pddl", domain), ("winter.pddl", problem))?;
/// let plan = townsfolk_plan::Planner::new().plan(&goal, &goal.domain().start()).into_result()?;
/// assert_eq!(plan.len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_pddl(domain: (&str, &str), problem: (&str, &str)) -> Result<Goal, Error> {
    let (domain, problem) = (tree::parse(domain.0, domain.1)?, tree::parse(problem.0, problem.1)?);
    ground::ground(&sections::read(&domain, &problem)?)
}
