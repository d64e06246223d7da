use super::*;

const QUEST: &str = "quest Cherry run
    stage asked when player reaches porch: Ada wants two cherries.
    stage picked when player has 2 cherries: I have them.
    ending delivered: Ada was pleased.
        (player gives 2 cherries to Ada)
        (player gets 10 gold)
    ending spoiled when global.flag: They went bad.
    topic cherries for Ada if cherry run is picked
        (advance Cherry run to delivered)
        Lovely.";

#[test]
fn stages_come_by_conditions_and_by_scripts_and_reward_once() {
    let mut world = yard(QUEST);
    let player = world.id("Player");
    world.effect("Player.bag[cherry] = 4");
    assert_eq!(world.play("2s"), [""; 0]);
    world.order(player, "go to porch").unwrap();
    assert_eq!(world.play("3s"), ["[Cherry run: asked]", "[Cherry run: picked]"]);
    world.greet("Ada");
    assert_eq!(
        [world.hear("cherries"), world.hear("cherries")],
        ["Lovely.", "I know nothing about that."]
    );
    world.advance_quest(player, "cherry run", "delivered").unwrap();
    world.effect("global.flag = 1");
    world.play("2s");
    assert!(world.is("Player.gold == 15 and Ada.bag[cherry] == 2"));
    let log = world.journal(player).unwrap().remove(0);
    assert_eq!((&*log.stage, log.done), ("delivered", true));
    assert_eq!(
        log.entries.iter().map(|it| &*it.text).collect::<Vec<_>>(),
        ["Ada wants two cherries.", "I have them.", "Ada was pleased."]
    );
    assert_eq!(world.journal(world.id("Bram")).unwrap(), []);
}

#[test]
fn an_ending_can_come_at_any_stage_once_begun() {
    let mut world = yard(QUEST);
    world.effect("global.flag = 1");
    assert_eq!(world.play("1s"), [""; 0]);
    world.advance_quest(world.id("Bram"), "Cherry run", "asked").unwrap();
    assert_eq!(world.play("1s"), ["[Cherry run: asked]", "[Cherry run: spoiled]"]);
}

#[test]
fn a_quest_of_one_line() {
    let mut world = yard("quest Plums: Ada wants 2 plums and gives a golden leaf");
    let (player, ada) = (world.id("Player"), world.id("Ada"));
    let offer = |world: &mut World, item: &str| {
        world.effect(&format!("Player.bag[{item}] += 1"));
        world.give_gift(player, ada, item).unwrap();
        world.play("6s").pop().unwrap()
    };
    assert_eq!(offer(&mut world, "berry"), "Ada: No, thank you. It is the plum that I want.");
    assert_eq!(offer(&mut world, "plum"), "Ada: One plum is not enough. If only I had 2...");
    assert_eq!(
        offer(&mut world, "plum"),
        "Ada: Just the plum that I wanted! Take this golden leaf."
    );
    assert_eq!(offer(&mut world, "plum"), "Ada: I have all that I need, thanks to you.");
    assert!(
        world.is(
            "Player.bag[golden_leaf] == 1 and Player.bag[berry] == 1 and Player.bag[plum] == 1"
        )
    );
    assert!(world.journal(player).unwrap()[0].done);
}
