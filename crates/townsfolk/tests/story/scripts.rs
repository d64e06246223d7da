use townsfolk::{Order, Spawn, Table};

use super::*;

fn started(scene: &str) -> (World, townsfolk::story::ScriptId) {
    let mut world = yard(scene);
    let script = world.start_scene("story").unwrap();
    (world, script)
}

#[test]
fn a_move_holds_the_script_unless_it_runs_alongside() {
    let (mut world, _) = started("(Ada moves to well)\nAda: Here.");
    assert_eq!(world.play("3s"), [""; 0]);
    assert_eq!(world.play("2s"), ["Ada: Here."]);
    assert!(world.is("Ada in well"));

    let (mut world, _) =
        started("(meanwhile Ada moves to well)\nBram: Off she goes.\n(wait for Ada)\nAda: Here.");
    assert_eq!(world.play("3s"), ["Bram: Off she goes."]);
    assert_eq!(world.play("2s"), ["Ada: Here."]);
}

#[test]
fn a_script_branches_loops_calls_and_changes_things() {
    let (mut world, _) = started(
        "repeat 2 times
            (call Pay)
        end
        while Ada has gold
            (Ada gives 1 gold to Bram)
        end
        if Bram.gold > 20
            Bram: Too much.
        else if Bram has a cherry
            Bram: {Bram.gold} gold, and a cherry.
        else
            Bram: Nothing.
        end
        (Ada and Bram teleport to shed)
        scene Pay
        (Bram gets a cherry)
        (global.count += 1)",
    );
    assert_eq!(world.play("5s"), ["Bram: 10 gold, and a cherry."]);
    assert!(
        world.is("global.count == 2 and Ada in shed and Bram in shed and Bram.bag[cherry] == 2")
    );
    assert_eq!(world.scripts(), []);
}

#[test]
fn boxes_and_questions_wait_for_the_player() {
    let (mut world, script) = started(
        "Box: Chapter one
        ask for a text into hero: Your name?
        ask for a number into bet: How much?
        * Fold
            Ada: Coward.
        * Cheat (if player has a key)
        * Play
            Ada: {global.bet} it is, {hero}.",
    );
    assert_eq!(world.play("60s"), ["Chapter one"]);
    world.reply(Response::Continue);
    assert_eq!(
        world.respond(script, Response::Continue).unwrap_err().to_string(),
        "script 1 waits for a text of at most 1000 bytes"
    );
    world.reply(Response::Text("{Kim}".into()));
    let before = world.hash();
    assert!(
        world.respond(script, Response::Number(11.0)).is_err()
            && world.respond(script, Response::Number(f64::NAN)).is_err()
    );
    assert_eq!(world.hash(), before);
    world.reply(Response::Number(7.0));
    assert!(world.respond(script, Response::Choice(2)).is_err());
    world.reply(Response::Choice(1));
    assert_eq!(
        world.play("1s"),
        ["Your name?", "How much?", "* Fold * Play", "Ada: 7 it is, {Kim}."]
    );
}

#[test]
fn a_line_ends_by_time_or_when_the_host_says() {
    let scene = "Ada: One.\nAda: Two.";
    let (mut world, _) = started(scene);
    assert_eq!(world.play("1s"), ["Ada: One."]);
    assert_eq!(world.play("1s"), ["Ada: Two."]);
    let mut world = builder(scene).set("story", Table::new().set("lines", "host")).build().unwrap();
    world.start_scene("story").unwrap();
    assert_eq!(world.play("60s"), ["Ada: One."]);
    world.reply(Response::Continue);
    assert_eq!(world.play("1s"), ["Ada: Two."]);
}

#[test]
fn actors_are_handed_back_to_what_they_were_doing() {
    let mut world = yard("(Ada moves to porch)\nAda: Now, where was I?");
    world.order(world.id("Ada"), "go to old oak").unwrap();
    world.play("1s");
    world.start_scene("story").unwrap();
    world.play("1s");
    let why = world.why(world.id("Ada")).unwrap().to_string();
    assert!(why.contains("in `story`, at `(Ada moves to porch)`: waiting for Ada"), "{why}");
    assert_eq!(world.play("15s"), ["Ada: Now, where was I?"]);
    assert_eq!(world.at("Ada"), "yard 28,1");
}

#[test]
fn scripts_run_in_parallel_but_take_turns_for_an_actor() {
    let mut world = yard(
        "scene A\nAda: A1.\nBram: A2.\nscene B\nBram: B1.\nAda: B2.\nscene C\nZoë Müller: C1.\nZoë Müller: C2.",
    );
    ["A", "B", "C"].iter().for_each(|scene| _ = world.start_scene(scene).unwrap());
    assert_eq!(world.scripts()[1].waiting, "waiting its turn for Ada and Bram");
    assert_eq!(
        world.play("9s"),
        ["Ada: A1.", "Zoë Müller: C1.", "Bram: A2.", "Zoë Müller: C2.", "Bram: B1.", "Ada: B2."]
    );
}

#[test]
fn a_blocked_actor_is_waited_for_only_so_long() {
    let scene = "(Ada moves to shed)\nAda: In.";
    let (mut world, _) = started(scene);
    assert_eq!(world.play("13s"), ["failed: gate is closed"]);
    assert_eq!(world.why(world.id("Ada")).unwrap().orders, []);

    let (mut world, _) = started(scene);
    world.play("5s");
    world.effect("gate.open = 1");
    assert_eq!(world.play("5s"), ["Ada: In."]);

    let (mut world, _) = started("(Ada moves to well)");
    world.order(world.id("Ada"), Order::new("wait 1h").priority(100)).unwrap();
    assert_eq!(world.play("13s"), ["failed: Ada has a higher order"]);
}

#[test]
fn a_script_ends_when_an_actor_is_removed_and_the_next_has_its_turn() {
    let (mut world, _) = started("(Ada moves to well)\nBram: Never.\nscene Next\nBram: My turn.");
    world.start_scene("Next").unwrap();
    world.play("1s");
    world.despawn(world.id("Ada")).unwrap();
    assert_eq!(world.play("5s"), ["failed: there is no Ada any more", "Bram: My turn."]);
    world.start_scene("story").unwrap();
    assert_eq!(world.play("1s"), ["failed: there is no actor for `(Ada moves to well)`"]);
}

#[test]
fn scripts_that_never_wait_do_not_hang_the_game() {
    let (mut world, _) = started("repeat\n(global.flag = 1)\nend");
    assert!(world.play("1s")[0].starts_with("failed: takes no time"));
    let (mut world, _) = started("(call story)");
    assert_eq!(world.play("1s"), ["failed: scripts call each other at most 32 deep"]);
    let (mut world, _) = started("(start story)\n(start story)");
    world.play("20 ticks");
    assert!(world.scripts().len() <= 10_000);
    let (mut world, script) = started(
        "repeat\n(global.count += 1)\n(wait 1s)\nend\nwhile global.flag == 0\n(wait 1s)\nend",
    );
    world.skip_script(script).unwrap();
    assert!(
        world.play("1s").is_empty() && world.scripts().is_empty() && world.is("global.count == 1")
    );
}

#[test]
fn a_skipped_scene_leaves_what_a_played_one_does() {
    let scene = "(Ada moves to well)
        Ada: Something is buried here.
        (Ada digs)
        (Ada gets a key)
        (meanwhile Bram moves to old oak)
        (Ada opens gate)
        repeat 3 times
            (global.count += 1)
            (wait 2s)
        end
        (Ada moves to shed)";
    let outcome =
        "Ada.gold == 8 and gate.open and global.count == 3 and Ada in shed and Bram in old_oak";
    for before in ["0s", "2s", "10s", "29s", "33s", "60s"] {
        let (mut world, script) = started(scene);
        world.play(before);
        assert_eq!(world.skip_script(script).is_ok(), before != "60s");
        assert!(world.is(outcome), "{before}");
        world.play("2s");
        assert!(world.is(outcome) && world.scripts().is_empty(), "{before}");
    }
}

#[test]
fn skipping_stops_at_a_question() {
    let (mut world, script) =
        started("Ada: Well?\n(global.count += 1)\n* Yes\n(global.count += 10)\n* No");
    (0..2).for_each(|_| world.skip_script(script).unwrap());
    assert!(world.is("global.count == 1"));
    assert_eq!(world.prompts()[0].options, ["Yes", "No"]);
}

#[test]
fn a_follower_catches_up_before_the_script_ends() {
    let (mut world, _) = started("(Bram moves to well)\n(Ada follows Bram)");
    world.play("12s");
    let [ada, bram] = ["Ada", "Bram"].map(|name| world.body(world.id(name)).unwrap().position);
    assert!(ada.distance(bram) <= 1.5 && world.scripts().is_empty());
}

#[test]
fn a_behaviour_starts_a_scene_and_the_cast_can_come_later() {
    let mut world = yard("cast Old Tom\nscene Hail\nself: Ho, {Old Tom}!\nOld Tom: Ho.");
    world.spawn(Spawn::new("person", "well").name("Old Tom")).unwrap();
    world.order(world.id("Bram"), "start Hail").unwrap();
    assert_eq!(world.play("5s"), ["Bram: Ho, Old Tom!", "Old Tom: Ho."]);
}

#[test]
fn the_habits_of_playwrights_are_understood() {
    let mut world = yard("SCENE: Dawn\n(Ada walks to the porch)\nAda (whispering): Hush (please).");
    world.start_scene("Dawn").unwrap();
    assert_eq!(world.play("5s"), ["Ada: Hush (please)."]);
    assert!(world.lines(None).unwrap().iter().any(|line| &*line.context == "ada (whispering)"));
}

#[test]
fn a_word_processor_changes_nothing() {
    let clean = "when Zoë Müller is in yard\n(Zoë Müller moves to old oak)\nZoë Müller: \"It's late...\"\nif Ada has 5 gold\nAda: Yes.\nend\n";
    let typed = "\u{feff}When  zoe\u{308}\u{a0}Müller is in the yard \r\n\r\n\t( Zoë  Müller\u{a0}moves to the Old Oak. )\r\n\
        ZOË MÜLLER\u{a0}:  “It’s late…”\r\nIf Ada has\u{202f}5 gold\r\n\tAda:\tYes.\r\nEnd";
    let utf16: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let timed = |mut world: World| (0..12).map(|_| world.play("1s")).collect::<Vec<_>>();
    let expected = timed(yard(clean));
    assert_eq!(expected.concat(), ["Zoë Müller: \"It's late...\"", "Ada: Yes."]);
    assert_eq!(timed(yard(typed)), expected);
    assert_eq!(timed(builder("").file("story.scene", utf16).build().unwrap()), expected);
}

#[test]
fn the_host_asks_what_a_player_can_do_and_does_it() {
    let mut world = yard("action knock on gate: Narrator: Nobody is in.");
    let (player, gate) = (world.id("Player"), world.id("gate"));
    let list = |world: &World| {
        let all = world.interactions(player).unwrap().into_iter();
        all.map(|it| format!("{} {} {:?}", it.verb, world.label(it.thing), it.needs))
            .collect::<Vec<_>>()
    };
    assert_eq!(list(&world), ["talk Ada None"]);
    assert_eq!(
        world.interact(player, gate, "open").unwrap_err().to_string(),
        "there is no `open` on gate within reach"
    );
    world.teleport(player, world.place("yard 5,1").unwrap()).unwrap();
    assert_eq!(list(&world), ["knock gate None", "open gate Some(\"key\")"]);
    assert_eq!(
        world.interact(player, gate, "open").unwrap_err().to_string(),
        "needs self.bag[key] > 0"
    );
    world.interact(player, gate, "knock").unwrap();
    assert_eq!(world.play("1s"), ["Nobody is in."]);
    world.effect("Player.bag[key] = 1");
    world.interact(player, gate, "open").unwrap();
    world.interact(player, world.id("shed"), "enter").unwrap();
    world.play("2s");
    assert!(world.is("Player in shed"));
}

const CHORES: &str = r#"
verbs = { ring.waits = true, shout = {} }
behaviours.chores = [
    "dig",
    "ring twice",
    { do = ["go to well", "dig"], times = 2 },
    { if = "self.gold > 99", do = "dig", else = "apply global.count += 1" },
    { while = "self.gold < 20", do = "dig" },
    { loop = ["wait 1s", "apply global.count += 1"], until = "global.count >= 4" },
    { try = ["apply self.gold -= 99", "shout"] },
]
"#;

#[test]
fn skipping_a_behaviour_at_any_point_leaves_what_playing_it_does() {
    for seconds in [0, 10, 30, 50, 70, 103, 106, 200] {
        let mut world = builder("(Ada chores)").file("more.toml", CHORES).build().unwrap();
        let (script, mut verbs) = (world.start_scene("story").unwrap(), Vec::new());
        for tick in 0..=seconds * 30 {
            if tick == seconds * 30 && !world.scripts().is_empty() {
                world.skip_script(script).unwrap();
            }
            for event in world.step() {
                let What::Verb { name, arguments, ticket, .. } = event.what else { continue };
                verbs.push(format!("{name} {arguments}"));
                if let Some(ticket) = ticket {
                    world.finish_verb(world.id("Ada"), ticket, Ok(())).unwrap();
                }
            }
        }
        assert!(world.is("Ada.gold == 20 and global.count == 4 and Ada in well"), "{seconds}");
        assert_eq!((verbs, world.scripts().len()), (vec!["ring twice".into(), "shout ".into()], 0));
    }
}

#[test]
fn skipping_a_loop_that_only_time_ends_takes_one_round() {
    let shift = r#"behaviours.shift = { while = "clock.day < 3", do = "dig" }"#;
    let mut world = builder("(Ada shifts)").file("more.toml", shift).build().unwrap();
    let script = world.start_scene("story").unwrap();
    world.skip_script(script).unwrap();
    assert!(world.is("Ada.gold == 8"));
}

#[cfg(feature = "society")]
#[test]
fn a_skipped_scene_loots_where_and_when_it_would_have() {
    let chest = r#"kinds.chest = {}
        spawn = [{ name = "Chest", kind = "chest", at = "yard 25,7", bag = { key = 1 } }]"#;
    let scene =
        "(Ada moves to Chest)\n(Ada loots Chest)\n(Ada moves to porch)\n(Ada gives a key to Bram)";
    let mut world = builder(scene).file("more.toml", chest).build().unwrap();
    let script = world.start_scene("story").unwrap();
    world.skip_script(script).unwrap();
    assert!(world.is("Bram.bag[key] == 1 and Ada in porch") && world.scripts().is_empty());
}

#[test]
fn finishing_a_script_takes_the_first_option_on_offer() {
    let scene = "ask for a number into bet: How much?\nrepeat\n* Rich (if Ada has 99 gold)\n(global.count += 100)\n\
        * Poor\n(global.count += 1)\n* Leave\n(stop)\nend\nend\n(global.flag = 1)";
    let mut world = yard(scene);
    let script = world.start_scene("story").unwrap();
    world.skip_script(script).unwrap();
    assert_eq!(world.prompts()[0].text, "How much?");
    world.finish_script(script).unwrap();
    assert!(world.is("global.count == 1 and global.flag and global.bet == 0"));
    assert!(world.prompts().is_empty() && world.finish_script(script).is_err());
}
