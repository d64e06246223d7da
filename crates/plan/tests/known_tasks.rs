//! Tasks whose least costs other planners have found.

mod validator;

use townsfolk_plan::{Goal, Options, Outcome, Plan, Planner, read_pddl};
use validator::{Task, known_tasks, validate};

fn goal_of(task: &Task) -> Goal {
    read_pddl(("domain", &task.domain), ("problem", &task.problem)).unwrap()
}

fn steps(plan: &Plan) -> Vec<String> {
    plan.steps().map(|step| step.to_string()).collect()
}

fn named(name: &str) -> Task {
    known_tasks().into_iter().find(|task| task.name == name).unwrap()
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn every_task_gives_its_least_cost_and_valid_plans() {
    let (tasks, mut planner) = (known_tasks(), Planner::new());
    assert_eq!(tasks.len(), 43);
    for (task, fast) in tasks.iter().flat_map(|task| [(task, false), (task, true)]) {
        let goal = goal_of(task);
        let options = Options::new().budget(2_000_000_000).fast(fast);
        let plan = match planner.plan_with(&goal, &goal.domain().start(), options) {
            Outcome::Found(plan) => plan,
            Outcome::Impossible(_) if task.cost.is_none() => continue,
            other => panic!("{}: {other:?}", task.name),
        };
        assert_eq!(validate(task, &steps(&plan)), Ok(plan.cost()), "{}", task.name);
        assert_eq!(plan.is_optimal(), !fast);
        assert!(
            Some(plan.cost()) == task.cost || (fast && Some(plan.cost()) > task.cost),
            "{}",
            task.name
        );

        let (order, texts) = (plan.partial_order().unwrap(), steps(&plan));
        for stride in [1, 7, 31] {
            let (mut done, mut shuffled) = (vec![false; plan.len()], Vec::new());
            for turn in 0..plan.len() {
                let ready: Vec<_> = order.ready(|step| done[step]).collect();
                let step = ready[ready.len() - 1 - turn * (stride - 1) % ready.len()];
                done[step] = true;
                shuffled.push(texts[step].clone());
            }
            assert_eq!(validate(task, &shuffled), Ok(plan.cost()), "{}", task.name);
        }
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_validator_refuses_a_cheapest_plan_with_any_step_missing() {
    for task in ["game/tribe-long", "game/village", "classical/gripper/prob01"].map(named) {
        let goal = goal_of(&task);
        let plan = Planner::new().plan(&goal, &goal.domain().start()).into_result().unwrap();
        for missing in 0..plan.len() {
            let mut steps = steps(&plan);
            steps.remove(missing);
            assert!(validate(&task, &steps).is_err());
        }
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn endless_tasks_with_no_plan_end_at_once_with_the_reason() {
    let stuck = "the goal needs population >= 1; only reproduce raises population; reproduce \
        needs food > 2.5; only buy-food raises food, and it stops applying at 2, as it needs \
        food < 2";
    let poor = "the goal needs gold >= 50; only sell-gem raises gold, and it stops applying at 30, \
        as it needs gems >= 1";
    for (name, wanted) in [("game/tribe-stuck", stuck), ("game/unreachable", poor)] {
        let (goal, mut planner) = (goal_of(&named(name)), Planner::new());
        let Outcome::Impossible(reason) = planner.plan(&goal, &goal.domain().start()) else {
            panic!("{name} has no plan");
        };
        assert_eq!(reason.to_string(), wanted);
        assert!(planner.work() < 5_000, "{name}: {}", planner.work());
    }
}
