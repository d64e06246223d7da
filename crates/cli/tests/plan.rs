//! `townsfolk plan`.

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

const DOMAIN: &str = r#"(define (domain mill) (:functions (wood) (planks) (nails) (total-cost))
  (:action chop :parameters (?tree) :effect (and (increase (wood) 1) (increase (total-cost) 0.1)))
  (:action "saw\ :precondition (>= (wood) 2)
    :effect (and (decrease (wood) 2) (increase (planks) 1) (increase (total-cost) 1))))"#;

/// A folder with the domain, and a problem that has this goal.
fn task(goal: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let problem = format!(
        "(define (problem p) (:domain mill) (:objects oak)
           (:init (= (wood) 0) (= (planks) 0) (= (nails) 0))
           (:goal {goal}) (:metric minimize (total-cost)))"
    );
    fs::write(folder.path().join("d.pddl"), DOMAIN).unwrap();
    fs::write(folder.path().join("p.pddl"), problem).unwrap();
    folder
}

/// The exit status, the standard output and the standard error.
fn plan(folder: &TempDir, arguments: &str) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
    let output =
        command.current_dir(folder).arg("plan").args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn json_of(goal: &str, flags: &str) -> Value {
    let (status, out, _) = plan(&task(goal), &format!("d.pddl p.pddl --json{flags}"));
    assert_eq!(status, 0);
    serde_json::from_str(&out).unwrap()
}

#[test]
fn the_text_is_a_plan_file() {
    let folder = task("(>= (planks) 1)");
    let plain = "(chop oak)\n(chop oak)\n(\"saw\\)\n; cost 1.2 (optimal)\n";
    assert_eq!(plan(&folder, "d.pddl p.pddl"), (0, plain.into(), String::new()));
    assert!(plan(&folder, "d.pddl p.pddl --fast").1.contains("may not be optimal"));
    let ordered = plan(&folder, "d.pddl p.pddl --partial-order --dot plan.dot").1;
    assert!(ordered.starts_with("(chop oak) ; 0\n(chop oak) ; 1\n(\"saw\\) ; 2, after 0-1\n"));
    let dot = fs::read_to_string(folder.path().join("plan.dot")).unwrap();
    assert!(dot.contains("2 × (chop oak)") && dot.contains(r#"label="\"saw\\""#), "{dot}");
}

#[test]
fn the_json_gives_each_outcome() {
    let steps = ["(chop oak)", "(chop oak)", "(\"saw\\)"];
    assert_eq!(
        json_of("(>= (planks) 1)", ""),
        json!({ "outcome": "found", "cost": 1.2, "optimal": true, "steps": steps, "reason": null })
    );
    assert_eq!(json_of("(>= (wood) 10)", "")["cost"], json!(1));
    let why = "the goal needs nails > 0; nothing raises nails, which is 0";
    assert_eq!(
        json_of("(> (nails) 0)", " --partial-order"),
        json!({ "outcome": "impossible", "cost": null, "optimal": false, "steps": [], "reason": why })
    );
    for (flag, cause) in [(" --budget 50", "budget of 50 work"), (" --memory 0", "memory")] {
        let object = json_of("(>= (planks) 99)", flag);
        assert_eq!(object["outcome"], "gave_up");
        assert!(object["reason"].as_str().unwrap().contains(cause), "{object}");
    }
}

#[test]
fn the_json_gives_a_partial_order() {
    let object = json_of("(>= (planks) 1)", " --partial-order");
    assert_eq!(object["orderings"], json!([[0, 2], [1, 2]]));
    assert_eq!(object["links"][0], json!({ "from": 0, "to": 2, "condition": "wood >= 2" }));
    assert_eq!(object["links"][2], json!({ "from": 2, "to": null, "condition": "planks >= 1" }));
}

#[test]
fn bad_input_is_1_and_bad_usage_is_2() {
    for (goal, arguments, wanted, cause) in [
        ("(>= (plank) 1)", "d.pddl p.pddl", 1, "p.pddl:3: unknown function `plank`"),
        ("(forall (?t) (and))", "d.pddl p.pddl", 1, "quantifiers (`forall`)"),
        ("(and)", "d.pddl gone.pddl", 1, "gone.pddl"),
        ("(and)", "p.pddl d.pddl", 1, "give the domain first"),
        ("(and)", "d.pddl p.pddl --dot gone/plan.dot", 1, "plan.dot"),
        ("(> (wood) 2000)", "d.pddl p.pddl --partial-order", 1, "at most 2000 steps"),
        ("(and)", "d.pddl", 2, "<PROBLEM>"),
        ("(and)", "d.pddl p.pddl --budget lots", 2, "lots"),
    ] {
        let (status, out, error) = plan(&task(goal), arguments);
        assert_eq!((status, &*out), (wanted, ""), "{arguments}");
        assert!(error.contains(cause) && !error.contains("error: error"), "{error}");
    }
}
