use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{Command, story::StoryCommand};

use super::*;

fn restored(from: &World, scene: &str) -> (World, Vec<String>) {
    let mut world = yard(scene);
    let notes = world.restore(&from.save()).unwrap();
    (world, notes)
}

#[test]
fn the_tower_goes_on_the_same_from_any_save() {
    let (mut straight, mut hopping) = (sample("tower"), sample("tower"));
    for _ in 0..300 {
        assert_eq!(hopping.play("7 ticks"), straight.play("7 ticks"));
        assert_eq!(straight.verify(&mut hopping), [""; 0]);
        let save = hopping.save();
        assert_eq!(hopping.restore(&save).unwrap(), [""; 0]);
        assert_eq!((hopping.hash(), hopping.prompts()), (straight.hash(), straight.prompts()));
    }
}

#[test]
fn an_edited_script_goes_on_at_its_line_or_after_the_one_before() {
    let mut world = yard("Ada: One.\nAda: Two.\nAda: Three.");
    world.start_scene("story").unwrap();
    assert_eq!(world.play("2s"), ["Ada: One.", "Ada: Two."]);

    let (mut edited, notes) =
        restored(&world, "Ada: Zero.\nAda: One.\nAda: Two.\nAda: New.\nAda: Three.");
    assert_eq!((notes.len(), &*edited.prompts()[0].text), (0, "Two."));
    assert_eq!(edited.play("9s"), ["Ada: New.", "Ada: Three."]);

    let (mut edited, notes) = restored(&world, "Ada: One.\nAda: Deux.\nAda: Three.");
    assert_eq!(notes, ["the script `story` has lost its line, and goes on from `Ada: Deux.`"]);
    assert_eq!(edited.play("9s"), ["Ada: Deux.", "Ada: Three."]);

    let (mut edited, notes) = restored(&world, "");
    assert_eq!(notes, ["the script `story` is gone, so it has ended"]);
    edited.play("1s");
    assert_eq!(edited.why(edited.id("Ada")).unwrap().orders, []);
}

#[test]
fn an_edited_choice_is_offered_again() {
    let mut world = yard("* Yes\n* No");
    world.start_scene("story").unwrap();
    assert_eq!(restored(&world, "* Maybe\n* Yes\n* No").0.play("1s"), ["* Maybe * Yes * No"]);
}

#[test]
fn quests_topics_and_triggers_are_found_by_name() {
    let mut world = yard(
        "quest Q\nstage a: A.\nstage b: B.\nhidden topic t: T.\nwhen gate is closed: Narrator: [t].",
    );
    let player = world.id("Player");
    ["a", "b"].iter().for_each(|stage| world.advance_quest(player, "Q", stage).unwrap());
    world.play("5s");

    let (mut edited, notes) = restored(
        &world,
        "topic u: U.\nwhen gate is open: Ada: No.\nwhen gate is closed: Narrator: [t]!\nhidden topic t: T.\nquest P\nstage x\nquest Q\nstage z\nstage b: B.\nstage a: A.",
    );
    assert_eq!(
        (notes.len(), edited.play("5s").len(), &*edited.journal(player).unwrap()[0].stage),
        (0, 0, "b")
    );
    edited.greet("Ada");
    assert_eq!(edited.hear("t"), "T.");

    let (edited, notes) = restored(&world, "quest Q\nstage a: A.");
    assert_eq!(&*edited.journal(player).unwrap()[0].stage, "a");
    assert_eq!(
        notes,
        [
            "the learned topic `t` is gone",
            "the stage `b` of the quest `Q` is gone",
            "the trigger `when gate is closed`, which had fired, is gone"
        ]
    );
    assert!(restored(&world, "").1.contains(&"the quest `Q` is gone".into()));
}

const BUSY: &str = "scene A\n(meanwhile Ada moves to well)\nBram: {One|Two}.\n(Bram follows Ada)\n(wait 1s to 3s)\n* Yes\n(start B)\n* No
    scene B\n(Bram moves to porch)\n(wait until global.count > 1)\n(Ada teleports to porch)\n(Ada moves to shed)
    whenever anyone reaches well\n(global.count += 1)\nself: Wet.
    whenever Ada.thirst > 0.6 and not Ada is in porch\n(Ada.thirst = 0)
    whenever player reaches porch: (player gets a cherry)
    quest Q\nstage a when player reaches well\nending b when global.count > 3\n(player gets a key)
    quest E: Bram wants a cherry and gives a berry
    topic t\nOne [h].\nor\nTwo.\n(call A)\nhidden topic h if chance(0.5): H.\nremark: Hm.";

fn command(world: &World, (what, a, b): (u8, usize, usize)) -> Option<Command> {
    let [player, other] =
        ["Player", ["Ada", "Bram", "Zoë Müller"][a % 3]].map(|name| world.find(name).ok());
    let script = world.scripts().get(b % 3).map(|script| script.script);
    Some(Command::Story(match what {
        0 => {
            StoryCommand::StartScene { scene: ["A", "B"][b % 2].into(), actor: None, player: None }
        }
        1 => StoryCommand::Respond {
            script: script?,
            response: [Response::Continue, Response::Choice(0)][a % 2].clone(),
        },
        2 => StoryCommand::SkipScript { script: script? },
        3 => StoryCommand::StopScript { script: script? },
        4 => StoryCommand::Talk { player: player?, speaker: other? },
        5 | 6 => StoryCommand::Ask { player: player?, topic: ["t", "h", "news"][b % 3].into() },
        7 => StoryCommand::GiveGift { player: player?, to: other?, item: "cherry".into() },
        8 if b == 0 => return Some(Command::Despawn { id: [other?, player?][a / 5] }),
        8 => return Some(Command::CancelAll { id: other? }),
        _ => {
            return Some(Command::Order {
                id: [other?, player?][a / 3],
                order: ["go to well", "go to porch", "go to yard 29,4"][b % 3].into(),
            });
        }
    }))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn saving_and_skipping_change_nothing(steps in prop::collection::vec(((0..12u8, 0..6usize, 0..6usize), 0..120u64), 40)) {
        let (mut stepped, mut saved) = (yard(BUSY), yard(BUSY));
        for (choice, ticks) in steps {
            if let Some(command) = command(&stepped, choice) {
                prop_assert_eq!(stepped.apply(command.clone()), saved.apply(command));
            }
            let save = saved.save();
            prop_assert_eq!(saved.restore(&save).unwrap(), [""; 0]);
            (0..ticks).for_each(|_| _ = stepped.step());
            saved.run(ticks, drop);
            prop_assert_eq!(stepped.scripts(), saved.scripts());
            prop_assert_eq!(stepped.hash(), saved.hash());
        }
    }
}

#[test]
fn a_running_scene_outlives_a_reload() {
    let mut world =
        yard("(Ada moves to well)\nAda: Here.\nwhen Ada steps on yard 15,4: Bram: Halfway.");
    world.start_scene("story").unwrap();
    world.play("1s");
    let edited =
        builder("(Ada moves to well)\nAda: There.\nwhen Ada steps on yard 16,4: Bram: Nearly.");
    world.reload(&edited).unwrap();
    assert_eq!(world.play("5s"), ["Bram: Nearly.", "Ada: There."]);
}

#[test]
fn aliases_carry_a_save_over_renamed_scenes_topics_and_quests() {
    let mut world = yard("scene A\nAda: [t].\nAda: Two.\nhidden topic t: T.\nquest Q\nstage s");
    let player = world.id("Player");
    world.start_scene("A").unwrap();
    world.advance_quest(player, "Q", "s").unwrap();
    world.play("40 ticks");
    let edited = builder("scene B\nAda: [u].\nAda: Two.\nhidden topic u: U.\nquest R\nstage z");
    let aliases = "aliases = { A = 'B', t = 'u', Q = 'R', s = 'z' }";
    assert_eq!(world.reload(&edited.file("aliases.toml", aliases)).unwrap(), [""; 0]);
    assert_eq!((&*world.scripts()[0].name, &*world.journal(player).unwrap()[0].stage), ("B", "z"));
    world.greet("Bram");
    assert_eq!(world.hear("t"), "U.");
}
