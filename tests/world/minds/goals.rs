//! The goal stack, in `worlds/adventurers`.

use townsfolk::{What, World};
use townsfolk_tests::*;

fn stack(world: &World, goal: usize) -> Vec<String> {
    let stacks = world.goals(world.id("Rowan")).unwrap();
    stacks[goal].steps.iter().map(|step| step.name.clone()).collect()
}

/// Steps until a goal or step is reached.
fn play_until(world: &mut World, reached: &str) {
    let rowan = world.id("Rowan");
    let is_it = |event: &townsfolk::Event| {
        event.who == Some(rowan)
            && matches!(&event.what, What::GoalReached { goal, .. } if &**goal == reached)
    };
    let found = (0..30 * 900).any(|_| world.step().iter().any(is_it));
    assert!(found, "{reached} was not reached: {}", world.why(rowan).unwrap());
}

#[test]
fn the_stack_at_each_stage() {
    let mut world = sample("adventurers");
    let first = ["reach level 14", "reach level 13", "have 14,000 experience", "kill a monster"];
    assert_eq!(stack(&world, 0), [&first[..], &["go to a dungeon"]].concat());
    play_until(&mut world, "go to a dungeon");
    assert_eq!(stack(&world, 0), [&first[..], &["locate a monster"]].concat());
    play_until(&mut world, "locate a monster");
    assert_eq!(stack(&world, 0), first);
    play_until(&mut world, "have 14,000 experience");
    assert_eq!(stack(&world, 0), first[..2]);
    play_until(&mut world, "reach level 13");
    assert!(world.at("Rowan").starts_with("guild"));
    assert_eq!(
        stack(&world, 0),
        ["reach level 14", "have 18,000 experience", "kill a monster", "go to a dungeon"]
    );
    play_until(&mut world, "reach level 14");
    play_until(&mut world, "reach guild rank 4");
    assert_eq!(world.goals(world.id("Rowan")).unwrap(), []);
}

#[test]
fn merged_steps_have_the_higher_rating() {
    let world = sample("adventurers");
    let stacks = world.goals(world.id("Rowan")).unwrap();
    let rated: Vec<_> =
        stacks[1].steps.iter().map(|it| (&*it.name, it.stars.floor(), it.merged)).collect();
    let expected = [
        ("reach guild rank 4", 2, false),
        ("have 40 kills", 2, false),
        ("kill a monster", 4, true),
        ("go to a dungeon", 4, true),
    ];
    assert_eq!(rated, expected);
}

#[test]
fn an_or_takes_its_easiest_branch_until_the_player_chooses() {
    let mut world = sample("adventurers");
    let rowan = world.id("Rowan");
    assert_eq!(stack(&world, 2)[..2], ["win renown", "reach level 14"]);
    world.set_bin(rowan, "gold", 12_700).unwrap();
    assert_eq!(stack(&world, 2), ["win renown", "have 13,000 gold"]);
    world.choose_branch(rowan, "win renown", Some(0)).unwrap();
    assert_eq!(stack(&world, 2)[1], "reach level 14");
    assert!(world.goals(rowan).unwrap()[2].steps[0].overridden);
    world.choose_branch(rowan, "win renown", None).unwrap();
    world.play("1s");
    world.set_goal(rowan, "win renown", 4).unwrap();
    play_across_saves(&mut world, sample("adventurers"), "2s");
    assert!(world.why(rowan).unwrap().plan[0].starts_with("guard_stalls at market"));
    play_until(&mut world, "win renown");
    assert_eq!(world.bin(rowan, "gold"), Ok(13_000.into()));
}

#[test]
fn an_and_can_be_overridden_while_it_is_pursued() {
    let mut world = sample("adventurers");
    let rowan = world.id("Rowan");
    world.play("1s");
    world.choose_branch(rowan, "reach level 14", Some(1)).unwrap();
    for _ in 0..2 {
        assert_eq!(stack(&world, 0)[..2], ["reach level 14", "have 18,000 experience"]);
        world.step();
    }
    assert!(world.why(rowan).unwrap().orders[0].actions.contains(&"have 18,000 experience".into()));
    assert!(world.choose_branch(rowan, "reach level 14", Some(2)).is_err());
}

#[test]
fn a_goal_pops_the_moment_that_it_holds() {
    let mut world = sample("adventurers");
    let rowan = world.id("Rowan");
    world.play("1s");
    world.set_bin(rowan, "experience", 14_000).unwrap();
    world.step();
    assert_eq!(stack(&world, 0), ["reach level 14", "reach level 13"]);
    world.set_bin(rowan, "level", 14).unwrap();
    world.step();
    assert_eq!(world.goals(rowan).unwrap().len(), 1);
    assert_eq!(stack(&world, 0)[0], "reach guild rank 4");
}

#[test]
fn ease_can_beat_one_star_more_but_not_two() {
    for (stars, is_chosen) in [(3, true), (2, false)] {
        let mut world = sample("adventurers");
        let rowan = world.id("Rowan");
        world.set_bin(rowan, "experience", 0).unwrap();
        world.set_goal(rowan, "self in market", stars).unwrap();
        assert_eq!(world.goals(rowan).unwrap()[3].chosen, is_chosen);
    }
}

#[test]
fn asking_changes_nothing_and_mistakes_are_named() {
    let mut world = sample("adventurers");
    let rowan = world.id("Rowan");
    world.play("2s");
    let hash = world.hash();
    assert!(
        world.why(rowan).unwrap().to_string().contains("goal: reach level 14 > reach level 13 >")
    );
    let refusal = world.set_goal(rowan, "win renwon", 2).unwrap_err().to_string();
    assert!(refusal.contains("did you mean `win renown`?"), "{refusal}");
    assert_eq!(world.hash(), hash);
    world.drop_goal(rowan, "reach level 14").unwrap();
    world.step();
    assert_eq!(world.goals(rowan).unwrap().len(), 2);
}

#[test]
fn a_typeset_minus_is_read_and_no_built_in_kind_is_suggested() {
    let world = world("kinds.hen = {}");
    assert_eq!(world.evaluate(None, None, "3 – 1"), Ok(Some(2.into())));
    let refusal = world.query("ghost").unwrap_err().to_string();
    assert!(refusal.contains("one of: hen, character"), "{refusal}");
}

#[test]
fn why_fills_in_the_number_of_a_goal() {
    let mut world = world(
        r#"
        maps.yard.size = "8x4"
        actions.dig = { takes = "1h", then = "self.gold += 1" }
        kinds.miner = { speed = 1, bins = { gold = 0, n = 0 } }
        goals."hoard {n}".all = ["self.gold >= n and self.n < (n)"]
        goals."count to {n}".holds = "self.n >= n"
        spawn = [
            { name = "Ada", kind = "miner", at = "yard 1,1", goals = { "hoard 12" = 2 } },
            { name = "Bram", kind = "miner", at = "yard 2,1", goals = { "count to 3" = 2 } },
        ]
        "#,
    );
    world.play("2s");
    let why = world.why(world.id("Ada")).unwrap();
    let part = "self.gold >= 12 and self.n < (12)";
    assert_eq!(why.goals[0].to_string(), format!("hoard 12 > {part} (2 stars, chosen)"));
    assert!(why.orders[0].actions.contains(&format!("achieve {part}")), "{why}");
    let failure = world.why(world.id("Bram")).unwrap().last_failure.unwrap();
    assert_eq!(&*failure.action, "achieve self.n >= 3");
}
