//! Reading PDDL.

use townsfolk_plan::{Error, Planner, read_pddl};

const DOMAIN: &str = "; Two carts and a café.
(define (domain haul)
  (:requirements :typing :action-costs)
  (:types cart barrow - vehicle place)
  (:constants yard - place)
  (:predicates (at ?v - vehicle ?p - place) (road ?a ?b - place) (broken ?v))
  (:functions (load ?v - vehicle) (far ?a ?b - place) (total-cost) - number)
  (:action drive
    :parameters (?v - vehicle ?a ?b - place)
    :precondition (and (at ?v ?a) (road ?a ?b) (not (= ?a ?b)) (not (broken ?v)))
    :effect (and (not (at ?v ?a)) (at ?v ?b) (increase (total-cost) (far ?a ?b))))
  (:action fill
    :parameters (?v - (either cart barrow))
    :precondition (and (at ?v yard) (< (load ?v) 0.3))
    :effect (and (increase (load ?v) 0.1) (increase (total-cost) 0.5))))
";
const PROBLEM: &str = "(define (problem lunch) (:domain haul)
  (:objects red - cart blue - barrow café mill - place)
  (:init (at red yard) (at blue yard) (broken blue) (= (load red) 0) (= (load blue) 0)
    (road yard café) (road yard mill) (road mill café) (= (total-cost) 0)
    (= (far yard café) 9) (= (far yard mill) 2) (= (far mill café) 3))
  (:goal (and (at red café) (= (load red) 0.3)))
  (:metric minimize (total-cost)))
";
const PLAN: &str =
    "6.5: (fill red) (fill red) (fill red) (drive red yard mill) (drive red mill café)";

fn solve(domain: &str, problem: &str) -> Result<String, Error> {
    let goal = read_pddl(("d.pddl", domain), ("p.pddl", problem))?;
    Ok(match Planner::new().plan(&goal, &goal.domain().start()).into_result() {
        Ok(plan) => format!("{}: {}", plan.cost(), plan.to_string().trim().replace('\n', " ")),
        Err(reason) => reason.to_string(),
    })
}

/// The outcome or the error when a piece of either file is replaced.
fn edited(old: &str, new: &str) -> String {
    assert!(DOMAIN.contains(old) || PROBLEM.contains(old), "{old}");
    solve(&DOMAIN.replace(old, new), &PROBLEM.replace(old, new)).unwrap_or_else(|e| e.to_string())
}

#[test]
fn a_task_reads_the_same_however_it_is_saved() {
    let forms: [fn(&str) -> String; 7] = [
        str::to_owned,
        str::to_uppercase,
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")),
        |text| text.replace('\n', "\r"),
        |text| text.replace(" - ", " – "),
        |text| text.replace(' ', "\t\u{a0}"),
        |text| text.replace('é', "e\u{301}"),
    ];
    for form in forms {
        assert_eq!(solve(&form(DOMAIN), PROBLEM).unwrap(), PLAN);
        assert_eq!(solve(DOMAIN, &form(PROBLEM)).unwrap(), PLAN);
    }
}

#[test]
fn each_feature_has_its_meaning() {
    let goal = "(and (at red café) (= (load red) 0.3))";
    let fill = "(increase (load ?v) 0.1)";
    for (old, new, wanted) in [
        (
            "(:metric minimize (total-cost))",
            "",
            "4: (fill red) (fill red) (fill red) (drive red yard café)",
        ),
        ("minimize (total-cost)", "minimize total-time", "4: "),
        ("(= (total-cost) 0)", "", PLAN),
        ("(= (far yard mill) 2)", "", "10.5: "),
        (goal, "(or (at blue mill) (at red mill))", "2: (drive red yard mill)"),
        (
            goal,
            "(imply (at red yard) (> (* 2 (load blue)) (- 0.3 (- 0.01))))",
            "1: (fill blue) (fill blue)",
        ),
        (goal, "(not (and (at red yard) (broken blue)))", "2: "),
        (
            goal,
            "(at blue mill)",
            "the goal needs (at blue mill); nothing makes (at blue mill) true",
        ),
        (goal, "(broken red)", "the goal needs (broken red); nothing makes (broken red) true"),
        (fill, "(assign (load ?v) 0.3)", "5.5: "),
        (fill, "(increase (load ?v) 0.1) (scale-up (load ?v) 2)", "6: "),
        (fill, "(increase (load ?v) 0.1) (at ?v yard) (not (at ?v yard))", PLAN),
    ] {
        let outcome = edited(old, new);
        assert!(outcome.starts_with(wanted), "{new}: {outcome}");
    }
}

#[test]
fn an_unsupported_feature_is_named() {
    let (test, effect) = ("(road ?a ?b) (not", "(at ?v ?b)");
    for (old, new, wanted) in [
        (test, "(forall (?x) (broken ?x)) (not", "quantifiers (`forall`)"),
        (test, "(exists (?x) (broken ?x)) (not", "quantifiers (`exists`)"),
        (effect, "(when (broken ?v) (at ?v ?b))", "conditional effects (`when`)"),
        ("(:action fill", "(:durative-action fill", "durative actions"),
        ("(:constants yard - place)", "(:derived (broken ?v) (and))", "derived predicates"),
        ("- number", "- place", "object fluents"),
        ("minimize", "maximize", "a metric to `maximize`"),
        ("minimize (total-cost)", "minimize (* 2 (total-cost))", "a metric that is not a single"),
        ("(total-cost) 0.5", "(total-cost) (load ?v)", "state-dependent costs"),
        ("(total-cost) 0.5", "(total-cost) -1", "an action that can lower the metric"),
        ("(< (load ?v) 0.3)", "(< (total-cost) 9)", "a metric, total-cost, that a condition"),
        ("(broken blue)", "(at 10 (broken blue))", "timed initial literals"),
    ] {
        let error = edited(old, new);
        assert!(error.contains(&format!("unsupported PDDL feature: {wanted}")), "{error}");
    }
}

#[test]
fn a_mistake_is_placed_by_file_and_line() {
    let deep = format!("{}(broken red){}", "(not ".repeat(100), ")".repeat(100));
    for (old, new, wanted) in [
        ("(road ?a ?b) (not", "(rode ?a ?b) (not", "d.pddl:10: unknown predicate `rode`"),
        ("(at ?v ?b)", "(at ?v)", "d.pddl:11: `at` takes 2 arguments, not 1"),
        ("(at ?v ?b)", "(at ?v ?c)", "d.pddl:11: unknown parameter `?c`"),
        ("red - cart", "red - car", "did you mean `cart`?"),
        ("(at red yard)", "(at green yard)", "p.pddl:3: unknown object `green`"),
        ("(load red) 0)", "(load red) 0,5)", "p.pddl:3: `0,5`: not a number"),
        ("(load red) 0)", "(load red) 0) (= (load red) 1)", "already given the value 0"),
        (
            "(= (load red) 0) (= (load blue) 0)",
            "",
            "p.pddl:1: `(load red)` has no value in `:init`",
        ),
        ("(:domain haul)", "(:domain other)", "p.pddl:1: the problem is for domain `other`"),
        ("; Two", "\u{1b}[0m", r"d.pddl:1: expected `(define`, found `\u{1b}[0m`"),
        ("(:goal", "(:gaol", "did you mean `:goal`?"),
        (":effect (and (inc", ":efect (and (inc", "d.pddl:15: unknown part of an action `:efect`"),
        ("(total-cost)))", "(total-cost))", "p.pddl:1: this `(` is never closed"),
        ("(total-cost)))", "(total-cost))))", "p.pddl:7: this `)` closes nothing"),
        ("(at red café)", &deep, "p.pddl:6: brackets nest at most 64 deep"),
    ] {
        let error = edited(old, new);
        assert!(error.contains(wanted), "{error}");
    }
    assert!(solve(PROBLEM, DOMAIN).unwrap_err().to_string().contains("give the domain first"));
    assert!(solve("", PROBLEM).unwrap_err().to_string().contains("the file is empty"));
}

#[test]
fn no_missing_word_or_bracket_causes_a_panic() {
    let spaced = |text: &str| text.replace('(', " ( ").replace(')', " ) ");
    let mut refused = 0;
    for (at, text) in [spaced(DOMAIN), spaced(PROBLEM)].iter().enumerate() {
        let words: Vec<_> = text.split(' ').filter(|word| !word.is_empty()).collect();
        for (gap, filler) in (0..words.len()).flat_map(|gap| ["", "()", "-"].map(|f| (gap, f))) {
            let mut files = [DOMAIN.to_owned(), PROBLEM.to_owned()];
            files[at] = [&words[..gap], &[filler], &words[gap + 1..]].concat().join(" ");
            refused += usize::from(solve(&files[0], &files[1]).is_err());
        }
    }
    assert!(refused > 800, "{refused}");
}

#[test]
fn a_task_with_too_many_actions_is_refused() {
    let domain = "(define (domain d) (:predicates (p))
        (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p)))";
    let objects: String = (0..50).map(|n| format!(" o{n}")).collect();
    let problem = format!("(define (problem p) (:objects{objects}) (:goal (p)))");
    assert!(solve(domain, &problem).unwrap_err().to_string().contains("past 200000 actions"));
}
