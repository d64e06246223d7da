//! Searches over domains that are defined in code.

use std::collections::BTreeSet;

use townsfolk_plan::{
    Action, Amount, Bin, Broken, Domain, DomainBuilder, Options, Outcome, Plan, Planner, Rule,
    Thing,
};

fn amount(text: &str) -> Amount {
    text.parse().unwrap()
}

/// One thing with empty bins, and rules as a name, a condition and effects.
fn camp(bins: &[&str], rules: &[(&str, &str, &str)]) -> DomainBuilder {
    let thing = bins.iter().fold(Thing::new("Ada"), |thing, bin| thing.bin(*bin, 0));
    rules.iter().fold(Domain::builder().thing(thing), |builder, &(name, when, then)| {
        builder.rule(Rule::new(name).when(when).then(then))
    })
}

fn solve(domain: &Domain, goal: &str) -> Result<Plan, String> {
    let outcome = Planner::new().plan(&domain.goal(goal).unwrap(), &domain.start());
    assert!(!matches!(outcome, Outcome::GaveUp(_)), "{outcome:?}");
    outcome.into_result().map_err(|reason| reason.to_string())
}

fn line(plan: &Plan) -> String {
    plan.to_string().trim().replace('\n', " ")
}

fn town() -> Domain {
    let shop = |name, bread| Thing::new(name).kind("place").kind("shop").bin("bread", bread);
    let ada = Thing::new("Ada")
        .bin("gold", 4)
        .bin("hunger", Bin::new(amount("0.9")).max(1).clamp())
        .keyed("bag", [("bread", Bin::new(0).max(1))])
        .link("place", "place", Some("home"));
    let buy = "self.gold -= 2; target.bread -= 1; self.bag[bread] += 1";
    Domain::builder()
        .thing(ada)
        .thing(Thing::new("home").kind("place"))
        .thing(shop("bakery", 1))
        .thing(shop("inn", 5))
        .rule(Rule::new("go").role("target", "place").then("self.place = target"))
        .rule(Rule::new("buy").role("target", "shop").when("self in target").then(buy))
        .rule(Rule::new("eat").then("self.bag[bread] -= 1; self.hunger -= 0.7"))
        .build()
        .unwrap()
}

/// Wood and money grow for ever, so the states never run out.
fn tribe(food_limit: &str) -> Domain {
    let buy = format!("self.food {food_limit} and self.money >= 1");
    let rules = [
        ("chop_wood", "true", "self.wood += 0.2"),
        ("sell_wood", "self.wood > 1", "self.wood -= 1; self.money += 0.5"),
        ("buy_food", &buy, "self.food += 1; self.money -= 1"),
        ("reproduce", "self.food > 2.5", "self.people += 1; self.food -= 1"),
    ];
    camp(&["wood", "money", "food", "people"], &rules).build().unwrap()
}

/// Two counters that can never differ by an odd number, which no bound shows.
fn endless() -> Domain {
    let rules = [
        ("a", "true", "self.x += 1; self.y += 1"),
        ("b", "true", "self.x += 2"),
        ("c", "true", "self.y += 2"),
    ];
    camp(&["x", "y"], &rules).build().unwrap()
}

#[test]
fn a_plan_keeps_to_ranges_links_and_keys() {
    let plan = solve(&town(), "self.hunger == 0").unwrap();
    assert_eq!(line(&plan), "(go inn) (buy inn) (eat) (buy inn) (eat)");
    assert!(plan.is_optimal());
    let plan = solve(&town(), "not (self.hunger > 0.5 or self.place != home)").unwrap();
    assert_eq!(plan.len(), 4);
    assert_eq!(line(&solve(&town(), "self.place.bread > 3").unwrap()), "(go inn)");
    assert!(solve(&town(), "self.gold == 4").unwrap().is_empty());
}

#[test]
fn one_goal_serves_many_states_and_costs() {
    let (town, mut planner) = (town(), Planner::new());
    let (goal, mut state) = (town.goal("self.hunger < 0.5").unwrap(), town.start());
    let inn = town.thing("inn").unwrap();
    let far = |action: Action<'_>, cost| match action.name() {
        "go" => Some(if action.things() == [inn] { 2.into() } else { 9.into() }),
        _ => Some(cost),
    };
    let plan = planner.plan_with(&goal, &state, Options::new().costs(&far)).into_result().unwrap();
    assert_eq!((&*line(&plan), plan.cost()), ("(go inn) (buy inn) (eat)", 4.into()));

    assert!(state.set_link(town.link("self.place").unwrap(), town.thing("bakery")));
    assert!(!state.set_link(town.link("self.place").unwrap(), town.thing("Ada")));
    assert_eq!(line(&planner.plan(&goal, &state).into_result().unwrap()), "(buy bakery) (eat)");

    let fasting = |action: Action<'_>, cost| (action.name() != "eat").then_some(cost);
    let reason = planner.plan_with(&goal, &state, Options::new().costs(&fasting)).into_result();
    assert!(
        reason.unwrap_err().to_string().ends_with("only eat lowers Ada.hunger; eat is forbidden")
    );
}

#[test]
fn a_cost_can_depend_on_where_a_link_leads() {
    let place = |name, far: [i32; 3]| {
        Thing::new(name).kind("place").keyed("far", ["a", "b", "c"].into_iter().zip(far))
    };
    let go =
        Rule::new("go").role("to", "place").then("self.at = to").cost("twice(self.at.far[to])");
    let domain = Domain::builder()
        .function("twice", 1, |numbers| numbers[0].checked_mul(2.into()))
        .thing(Thing::new("Ada").link("at", "place", Some("a")))
        .thing(place("a", [0, 1, 9]))
        .thing(place("b", [1, 0, 2]))
        .thing(place("c", [9, 2, 0]))
        .rule(go)
        .build()
        .unwrap();
    let plan = solve(&domain, "self.at == c").unwrap();
    assert_eq!((&*line(&plan), plan.cost()), ("(go b) (go c)", 6.into()));
}

#[test]
fn only_actions_that_can_matter_are_kept() {
    let tribe = tribe("<= 2");
    let goal = tribe.goal("self.money >= 1").unwrap();
    assert_eq!(goal.actions().map(Action::name).collect::<Vec<_>>(), ["chop_wood", "sell_wood"]);
}

#[test]
fn repeated_actions_do_not_blow_the_search_up() {
    let rules = [
        ("chop", "true", "self.wood += 1"),
        ("quarry", "true", "self.stone += 3"),
        ("dig", "true", "self.ore += 1"),
        ("saw", "true", "self.wood -= 2; self.planks += 1"),
        ("smelt", "true", "self.ore -= 2; self.iron += 1"),
    ];
    let domain = camp(&["wood", "stone", "ore", "planks", "iron"], &rules).build().unwrap();
    for (goal, steps, work) in [
        ("self.wood >= 200", 200, 5_000),
        ("self.wood >= 200 and self.stone >= 599 and self.ore >= 200", 600, 200_000),
        ("self.planks >= 100 and self.stone >= 600 and self.iron >= 100", 800, 2_000_000),
    ] {
        let mut planner = Planner::new();
        let plan =
            planner.plan(&domain.goal(goal).unwrap(), &domain.start()).into_result().unwrap();
        assert_eq!(plan.len(), steps);
        assert!(planner.work() < work, "{goal}: {}", planner.work());
    }
}

#[test]
fn chains_of_them_in_several_places_do_not_either() {
    let jobs = [
        ("forest", "self.wood += 1"),
        ("mine", "self.ore += 1"),
        ("quarry", "self.stone += 1"),
        ("mill", "self.wood -= 2; self.planks += 1"),
        ("forge", "self.ore -= 3; self.wood -= 1; self.iron += 2"),
        ("yard", "self.planks -= 5; self.iron -= 2; self.carts += 1"),
    ];
    let bins = ["wood", "ore", "stone", "planks", "iron", "carts"];
    let ada =
        bins.iter().fold(Thing::new("Ada").link("at", "site", None), |ada, bin| ada.bin(*bin, 0));
    let go = Rule::new("go").role("to", "site").then("self.at = to").cost(5);
    let builder =
        jobs.iter().fold(Domain::builder().thing(ada).rule(go), |builder, &(site, then)| {
            let work = Rule::new(site).when(format!("self.at == {site}")).then(then);
            builder.thing(Thing::new(site).kind("site")).rule(work)
        });
    let domain = builder.build().unwrap();
    for (goal, cost) in [
        ("self.wood >= 200 and self.stone >= 200 and self.ore >= 200", 600 + 15),
        (
            "self.planks >= 100 and self.iron >= 100 and self.stone >= 200",
            250 + 150 + 200 + 150 + 25,
        ),
        ("self.carts >= 20 and self.stone >= 200", 220 + 60 + 200 + 140 + 30),
    ] {
        for goal in [domain.goal(goal), domain.best_effort(goal)].map(Result::unwrap) {
            let mut planner = Planner::new();
            let plan = planner.plan(&goal, &domain.start()).into_result().unwrap();
            assert_eq!((plan.cost(), plan.is_optimal()), (cost.into(), true), "{goal:?}");
            assert!(planner.work() < 3_000_000, "{goal:?}: {}", planner.work());
        }
    }
}

#[test]
fn a_link_can_lead_to_many_places() {
    let shop = |n| Thing::new(format!("shop{n}")).kind("shop").bin("bread", i32::from(n % 40 == 7));
    let ada = Thing::new("Ada").bin("bread", 0).link("place", "shop", None);
    let buy = Rule::new("buy").role("target", "shop").when("self in target");
    let domain = ((0..200).map(shop).fold(Domain::builder().thing(ada), DomainBuilder::thing))
        .rule(Rule::new("go").role("target", "shop").then("self.place = target"))
        .rule(buy.then("target.bread -= 1; self.bread += 1"))
        .build()
        .unwrap();
    assert_eq!(solve(&domain, "self.bread >= 3").unwrap().len(), 6);
    assert!(solve(&domain, "self.bread >= 6").unwrap_err().contains("stop applying at 5"));
}

#[test]
fn a_budget_that_ends_anywhere_gives_no_false_proof() {
    let domain = tribe("<= 2");
    let (goal, mut planner) = (domain.goal("self.people >= 3").unwrap(), Planner::new());
    for budget in (0..6_000).step_by(7) {
        let outcome = planner.plan_with(&goal, &domain.start(), Options::new().budget(budget));
        assert!(matches!(outcome, Outcome::GaveUp(_)), "{budget}: {outcome:?}");
    }
}

#[test]
fn a_reason_follows_the_goal_back_to_what_stops_it() {
    assert_eq!(
        solve(&tribe("< 2"), "self.people >= 1").unwrap_err(),
        "the goal needs self.people >= 1; only reproduce raises Ada.people; reproduce needs \
         Ada.food > 2.5; only buy_food raises Ada.food, and it stops applying at 2, as it needs \
         Ada.food < 2"
    );
    for (goal, ending) in [
        ("self.gold > 4", "nothing raises Ada.gold, which is 4"),
        (
            "inn.bread < 3",
            "(buy inn) lowers inn.bread, and it stops applying at 3, as it needs Ada.gold >= 2",
        ),
        ("self.bag[bread] > 1", "and its range ends at 1"),
        ("self in inn and self in home", "each can be reached, but not all at once"),
        ("home.bread > 0", "that is false, and no action can change it"),
    ] {
        let reason = solve(&town(), goal).unwrap_err();
        assert!(reason.ends_with(ending), "{reason}");
    }
}

#[test]
fn a_finite_supply_is_a_proof_where_other_bins_are_endless() {
    let rules = [
        ("chop", "true", "self.wood += 1"),
        ("find", "self.luck < 3", "self.luck += 1; self.gems += 1"),
        ("sell", "true", "self.gems -= 1; self.wood -= 1; self.gold += 10"),
    ];
    let domain = camp(&["wood", "luck", "gems", "gold"], &rules).build().unwrap();
    assert!(solve(&domain, "self.gold > 30").unwrap_err().contains("stops applying at 30"));
    assert_eq!(solve(&domain, "self.gold >= 30").unwrap().len(), 9);
}

#[test]
fn an_endless_search_gives_up_within_its_work_and_its_memory() {
    let (domain, mut planner) = (endless(), Planner::new());
    let (goal, start) = (domain.goal("self.x == self.y + 1").unwrap(), domain.start());
    let outcome = planner.plan_with(&goal, &start, Options::new().budget(300_000));
    assert_eq!(format!("{outcome:?}"), "GaveUp(the search used up its budget of 300000 work)");
    assert_eq!(planner.work(), 300_000);

    for cap in [50_000, 1_000_000] {
        let used = allocation_counter::measure(|| {
            let outcome = Planner::new().plan_with(&goal, &start, Options::new().memory(cap));
            assert!(matches!(outcome, Outcome::GaveUp(why) if why.to_string().contains("memory")));
        });
        assert!((cap / 5..=cap).contains(&(used.bytes_max as usize)), "{used:?}");
    }
}

#[test]
fn a_warm_planner_allocates_nothing() {
    let (domain, mut planner) = (tribe("<= 2"), Planner::new());
    let stuck = tribe("< 2");
    let goals = [
        domain.goal("self.money >= 2"),
        stuck.goal("self.people > 0"),
        endless().goal("self.x == self.y + 1"),
    ];
    for goal in goals.map(Result::unwrap) {
        let (start, options) = (goal.domain().start(), Options::new().budget(500_000));
        let first = planner.plan_with(&goal, &start, options);
        let used = allocation_counter::measure(|| {
            let again = planner.plan_with(&goal, &start, options);
            assert!(again == first);
            assert!(again.into_result().ok().is_none_or(|plan| plan.check(0, &start).is_ok()));
        });
        assert_eq!(used.count_total, 0, "{goal:?}");
    }
}

#[test]
fn slicing_saving_and_caching_change_neither_the_outcome_nor_when_it_comes() {
    let domain = tribe("<= 2");
    let (goal, start) = (domain.goal("self.people >= 12").unwrap(), domain.start());
    let mut cached = Planner::with_cache(8);
    let whole = cached.plan(&goal, &start);
    let work = cached.work();
    assert!(matches!(whole, Outcome::Found(_)) && work > 100_000, "{whole:?} in {work}");

    for (slice, mut planner) in [(1, Planner::new()), (977, Planner::new()), (977, cached)] {
        planner.start(&goal, &start, Options::new());
        let calls = (1..).find_map(|call| Some((call, planner.resume(slice)?)));
        assert_eq!(calls, Some((work.div_ceil(slice), whole.clone())));
        assert_eq!((planner.work(), planner.resume(slice)), (work, None));
    }

    let (mut saved, mut loaded) = (Planner::new(), Planner::new());
    saved.start(&goal, &start, Options::new());
    (0..7).for_each(|_| assert_eq!(saved.resume(work / 10), None));
    loaded.start(&goal, &start, Options::new());
    assert_eq!(loaded.resume(saved.work()), None);
    assert_eq!(loaded.resume(work - saved.work() - 1), None);
    assert_eq!(loaded.resume(1), Some(whole));
}

#[test]
fn agents_share_a_result_where_they_agree_on_what_matters() {
    let (domain, mut planner) = (tribe("<= 2"), Planner::with_cache(64));
    let (goal, mut state) = (domain.goal("self.money >= 1").unwrap(), domain.start());
    let first = planner.plan(&goal, &state);
    state.set(domain.bin("self.people").unwrap(), 7);
    assert_eq!((planner.plan(&goal, &state), planner.cache_hits()), (first.clone(), 1));
    let dear = planner.plan_with(&goal, &state, Options::new().costs(&|_, _| Some(2.into())));
    state.set(domain.bin("self.wood").unwrap(), 7);
    assert!(dear != first && planner.plan(&goal, &state) != first);
    assert_eq!(planner.cache_hits(), 1);
}

#[test]
fn best_effort_meets_what_can_be_met() {
    let (domain, mut planner) = (tribe("< 2"), Planner::new());
    let goal =
        domain.best_effort("self.people >= 1 and self.food >= 2 and self.money >= 1").unwrap();
    let plan = planner.plan(&goal, &domain.start()).into_result().unwrap();
    assert_eq!(plan.unmet().collect::<Vec<_>>(), ["self.people >= 1"]);
    assert_eq!((plan.len(), plan.is_optimal()), (31 + 6 + 2, true));
    assert_eq!(plan.check(0, &domain.start()), Ok(()));
    assert_eq!(plan.check(plan.len(), &domain.start()), Err(Broken::Goal));

    let domain = endless();
    let goal = domain.best_effort("self.x == self.y + 1 and self.x >= 4").unwrap();
    let outcome = planner.plan_with(&goal, &domain.start(), Options::new().budget(200_000));
    let plan = outcome.into_result().unwrap();
    assert_eq!((&*line(&plan), plan.is_optimal()), ("(b) (b)", false));
}

#[test]
fn a_seed_varies_the_plan_within_its_slack() {
    let ways = [("hunt", "10"), ("fish", "10"), ("trade", "11"), ("raid", "12.6")];
    let builder = ways.iter().fold(camp(&["food"], &[]), |builder, (name, cost)| {
        builder.rule(Rule::new(*name).then("self.food += 1").cost(cost))
    });
    let domain = builder.build().unwrap();
    let (goal, start) = (domain.goal("self.food >= 1").unwrap(), domain.start());
    let choose = |seed, percent| {
        let outcome = Planner::new().plan_with(&goal, &start, Options::new().vary(seed, percent));
        line(&outcome.into_result().unwrap())
    };
    let chosen = |percent| (0..100).map(|seed| choose(seed, percent)).collect::<BTreeSet<_>>();
    assert_eq!(Vec::from_iter(chosen(0)), ["(fish)", "(hunt)"]);
    assert_eq!(Vec::from_iter(chosen(25)), ["(fish)", "(hunt)", "(trade)"]);
    assert!((0..20).all(|seed| choose(seed, 25) == choose(seed, 25)));
}

#[test]
fn monitoring_names_the_step_that_would_fail() {
    let town = town();
    let (plan, mut state) = (solve(&town, "self.hunger == 0").unwrap(), town.start());
    for (done, step) in plan.steps().enumerate().take(3) {
        assert_eq!(plan.check(done, &state), Ok(()));
        assert!(state.apply(step.id()));
    }
    let rest = plan.steps().skip(3).map(Action::id);
    assert_eq!(Plan::from_steps(plan.goal(), &state, rest).map(|plan| plan.cost()), Ok(2.into()));
    state.set(town.bin("bakery.bread").unwrap(), 0);
    assert_eq!(plan.check(3, &state), Ok(()));
    state.set(town.bin("self.hunger").unwrap(), 5);
    assert_eq!(state.get(town.bin("self.hunger").unwrap()), Amount::ONE);
    assert_eq!(plan.check(3, &state), Err(Broken::Goal));
    state.set(town.bin("inn.bread").unwrap(), 0);
    assert_eq!(plan.check(3, &state), Err(Broken::Step(3)));
    assert_eq!(plan.goal().unmet(&state).collect::<Vec<_>>(), ["self.hunger == 0"]);
}

fn sawmill() -> Domain {
    let rules =
        [("chop", "true", "self.wood += 1"), ("saw", "true", "self.wood -= 2; self.planks += 1")];
    camp(&["wood", "planks"], &rules).build().unwrap()
}

#[test]
fn each_user_of_a_resource_waits_only_for_its_own_share() {
    let order = solve(&sawmill(), "self.planks >= 40").unwrap().partial_order().unwrap();
    let mut feeders = BTreeSet::new();
    for (at, step) in order.plan().steps().enumerate() {
        assert_eq!(order.waits_for(at).len(), if step.name() == "saw" { 2 } else { 0 });
        feeders.extend(order.waits_for(at).iter().copied());
    }
    assert_eq!((feeders.len(), order.ready(|_| false).count()), (80, 80));
    let wood = order.links().iter().filter(|link| &*link.condition == "Ada.wood >= 2");
    assert_eq!(wood.count(), 80);
    let endless = solve(&sawmill(), "self.wood > 2000").unwrap().partial_order().unwrap_err();
    assert!(endless.to_string().contains("at most 2000 steps"));
}

#[test]
fn a_schedule_keeps_the_order_and_uses_its_workers() {
    let domain = sawmill();
    let order = solve(&domain, "self.planks >= 2").unwrap().partial_order().unwrap();
    let duration = |step: Action<'_>| Amount::from(if step.name() == "saw" { 3 } else { 1 });
    for (workers, total) in [(0, 10), (1, 10), (2, 5), (4, 4), (usize::MAX, 4)] {
        let schedule = order.schedule(workers, duration);
        assert_eq!((schedule.duration(), schedule.shifts().len()), (total.into(), 6));
        for (at, a) in schedule.shifts().iter().enumerate() {
            assert!(a.worker < workers.max(1));
            for b in &schedule.shifts()[at + 1..] {
                assert!(
                    a.end <= b.start || (a.worker != b.worker && !order.precedes(a.step, b.step))
                );
                assert!(!order.precedes(b.step, a.step));
            }
        }
    }
    assert_eq!(order.check(|_| false, &domain.start()), Ok(()));
    assert!(order.check(|step| step == 0, &domain.start()).is_err());
}

#[test]
fn graphviz_groups_copies_and_keeps_names_as_text() {
    let domain =
        camp(&["wood"], &[("say \"hi\" \\N &lt;", "true", "self.wood += 1")]).build().unwrap();
    let dot = solve(&domain, "self.wood >= 3").unwrap().partial_order().unwrap().to_dot();
    assert!(dot.contains(r#"s0 [label="3 × say \"hi\" \\N &amp;lt;"];"#), "{dot}");
    assert!(dot.contains(r#"s0 -> goal [label=" Ada.wood >= 3"];"#), "{dot}");
}

#[test]
fn a_faulty_definition_is_refused_with_its_cause() {
    let rule = |when, then| camp(&["wood"], &[("chop", when, then)]);
    let with = |thing| rule("true", "self.wood += 1").thing(thing);
    let crowd =
        (0..20).fold(camp(&[], &[]), |b, n| b.thing(Thing::new(format!("p{n}")).kind("folk")));
    for (builder, wanted) in [
        (rule("self.wod > 1", ""), "did you mean `wood`?"),
        (rule("wood > 1", ""), "rule `chop`: whose `wood`?"),
        (rule("target.wood > 1", ""), "nothing plays `target`"),
        (rule("chance(0.5)", ""), "a plan cannot depend on `chance`"),
        (rule("true", "self.wood + 1"), "expected `+=`, `-=` or `=`"),
        (rule("true", "self.wood = self"), "expected a number, found a thing"),
        (rule("true", "").rule(Rule::new("r").cost(-1)), "a cost cannot be negative"),
        (rule("true", "").rule(Rule::new("r").role("target", "tree")), "unknown kind `tree`"),
        (
            rule("true", "self.wood += 1").rule(Rule::new("r").cost("self.wood")),
            "which a rule changes",
        ),
        (with(Thing::new("ADA")), "two things are called `ADA`"),
        (with(Thing::new("Bo").bin("gold", -1)), "Bo.gold starts at -1, outside its range"),
        (with(Thing::new("Bo").link("wood", "Ada", None)), "already another sort"),
        (
            with(Thing::new("Bo").keyed("bag", [("axe", 0)]))
                .rule(Rule::new("r").when("Bo.bag[ax] > 0")),
            "unknown key `ax`",
        ),
        (
            crowd.rule((0..5).fold(Rule::new("r"), |r, n| r.role(format!("x{n}"), "folk"))),
            "more than 1000000 ways",
        ),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
    let two = camp(&["wood"], &[("a", "self.x", ""), ("b", "self.y", "")]).build().unwrap_err();
    assert_eq!(two.diagnostics().len(), 2);
    assert!(town().goal("").is_err() && town().bin("self.place").is_err());
    assert!(town().bin("self.place.bread").unwrap_err().to_string().contains("through a link"));
}
