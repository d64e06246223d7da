use townsfolk::{Spawn, Table, Vec2};

use super::*;

#[test]
fn once_or_each_time() {
    let mut world =
        yard("when gate is open: Narrator: Once.\nwhenever gate is open: Narrator: Again.");
    let mut transcript = Vec::new();
    for open in [1, 1, 0, 1] {
        world.effect(&format!("gate.open = {open}"));
        transcript.extend(world.play("2s"));
    }
    assert_eq!(transcript, ["Once.", "Again.", "Again."]);
}

#[test]
fn and_or_and_not() {
    let mut world = yard(
        "whenever Ada reaches well and (Bram reaches porch or not gate is closed)\n(global.count += 1)",
    );
    let mut counts = Vec::new();
    for (name, order) in [
        ("Ada", "go to well"),
        ("Bram", "go to porch"),
        ("Bram", "go to well"),
        ("Bram", "apply gate.open = 1"),
    ] {
        world.order(world.id(name), order).unwrap();
        world.play("8s");
        counts.push(world.global("count").unwrap().floor());
    }
    assert_eq!(counts, [0, 1, 1, 2]);
}

#[test]
fn time_alone_fires_a_trigger_at_its_tick_also_when_skipping() {
    let mut world = yard("whenever Ada.thirst >= 0.5\n(global.count += 1)\n(Ada.thirst = 0)");
    world.skip("149 ticks").unwrap();
    assert!(world.is("global.count == 0"));
    world.step();
    assert!(world.is("global.count == 1"));
    world.skip("50s").unwrap();
    assert!(world.is("global.count == 11"));
    assert!(world.work().steps < 40, "{:?}", world.work());
}

#[test]
fn crossing_a_small_hotspot_within_one_step_counts() {
    let scene = "whenever Ada reaches well: (global.count += 1)\nwhenever anyone reaches well: (self.gold += 1)";
    for speed in [4, 200, 900] {
        let mut world = yard(scene);
        let ada = world.id("Ada");
        world.set_body(ada, Table::new().set("speed", speed)).unwrap();
        world
            .order(
                ada,
                [
                    "go to yard 29,4",
                    "wait 1s",
                    "go to yard 0,4",
                    "go to yard 0,0",
                    "go to yard 29,0",
                ],
            )
            .unwrap();
        world.play("30s");
        assert!(world.is("global.count == 2 and Ada.gold == 7"), "{speed}");
    }
    let mut world = yard(scene);
    let ada = world.id("Ada");
    world.set_body(ada, Table::new().set("moved_by", "host")).unwrap();
    world.report_positions(&[(ada, Vec2::new(27.5, 4.5))]).unwrap();
    let mut restored = yard(scene);
    restored.restore(&world.save()).unwrap();
    for world in [&mut world, &mut restored] {
        world.play("1s");
        assert!(world.is("global.count == 1 and Ada.gold == 6"));
    }
}

#[test]
fn stepping_on_a_cell_starts_a_script_for_whoever_does() {
    let mut world = yard(
        "whenever a guard steps on yard 10,6\nself: A loose stone.\nwhen player steps on yard 7,5: Narrator: Click.",
    );
    for name in ["Bram", "Ada", "Player"] {
        world
            .order(
                world.id(name),
                if name == "Player" { "go to yard 12,5" } else { "go to yard 10,6" },
            )
            .unwrap();
    }
    assert_eq!(world.play("5s"), ["Click.", "Bram: A loose stone."]);
    world.spawn(Spawn::new("guard", "yard 10,6").name("Cleo")).unwrap();
    assert_eq!(world.play("1s"), ["Cleo: A loose stone."]);
}

#[test]
fn a_script_waits_for_a_condition() {
    let mut world = yard("(wait until Bram reaches well)\nAda: At last.");
    world.start_scene("story").unwrap();
    assert_eq!(world.play("20s"), [""; 0]);
    world.order(world.id("Bram"), "go to well").unwrap();
    assert_eq!(world.play("5s"), ["Ada: At last."]);
}

#[test]
fn triggers_that_set_each_other_off_let_time_pass() {
    let mut world = yard(
        "whenever global.flag == 0: (global.flag = 1; global.count += 1)\nwhenever global.flag == 1: (global.flag = 0)",
    );
    world.play("10 ticks");
    assert!(world.is("global.count == 10"));
}

#[test]
fn idle_triggers_wake_nothing() {
    let idle: String = (0..500)
        .map(|n| format!("when Ada reaches well and global.count > {n}: (global.flag = 1)\n"))
        .collect();
    let steps = |scene: &str| {
        let mut world = yard(scene);
        world.set_routine(world.id("Ada"), Some(["wander in porch", "wait 3s"].into())).unwrap();
        world.skip("600s").unwrap();
        world.work().steps
    };
    assert_eq!(steps(&idle), steps(""));
}

#[test]
fn code_can_define_scenes_and_triggers() {
    let trigger = Table::new().set("when", "gate is closed").set("script", "Hello");
    let mut world = builder("")
        .define("scenes", "Hello", "Ada: Hello.")
        .set("triggers", trigger)
        .build()
        .unwrap();
    assert_eq!(world.play("1s"), ["Ada: Hello."]);
}

#[test]
fn triggers_that_set_each_other_off_without_end_are_stopped_and_named() {
    let scene = "whenever global.flag == 0: (global.flag = 1; global.count += 1)\nwhenever global.flag == 1: (global.flag = 0)";
    let (mut world, mut restored) = (yard(scene), yard(scene));
    world.play("50 ticks");
    restored.restore(&world.save()).unwrap();
    for world in [&mut world, &mut restored] {
        let told = world.play("10s");
        assert!(told.len() == 1 && told[0].contains("whenever global.flag == 0"), "{told:?}");
        assert!(world.is("global.count == 100"));
    }
}

#[test]
fn scripts_that_wake_each_other_without_end_are_stopped_and_named() {
    let by_conditions = "scene a\nrepeat\n(wait until global.flag == 0)\n(global.flag = 1)\nend\n\
        scene b\nrepeat\n(wait until global.flag == 1)\n(global.flag = 0)\nend";
    let mut world = yard(by_conditions);
    ["a", "b"].into_iter().for_each(|scene| _ = world.start_scene(scene).unwrap());
    let told = world.play("2 ticks");
    assert!(told.len() == 1 && told[0].contains("takes no time"), "{told:?}");
    assert_eq!((world.play("5s").len(), world.scripts().len()), (0, 1));
}

#[test]
fn a_trigger_for_anyone_sleeps_while_the_rest_of_it_is_false_and_misses_nothing() {
    let scene = "whenever anyone reaches well and global.flag: (self.gold += 1)";
    let pace = ["go to yard 29,4", "go to yard 10,4"];
    let steps = |scene: &str| {
        let mut world = yard(scene);
        world.set_routine(world.id("Ada"), Some(pace.into())).unwrap();
        world.skip("100s").unwrap();
        world.work().steps
    };
    assert_eq!(steps(scene), steps(""));
    assert_eq!(steps("whenever a guard reaches well: (self.gold += 1)"), steps(""));

    // Bram stands there, the host takes the player across, and Ada crosses within a step.
    let (mut world, mut restored) = (yard(scene), yard(scene));
    let [ada, bram, player] = ["Ada", "Bram", "Player"].map(|name| world.id(name));
    world.teleport(bram, world.place("well").unwrap()).unwrap();
    world.teleport(player, world.place("yard 15,4").unwrap()).unwrap();
    world.set_body(player, Table::new().set("moved_by", "host")).unwrap();
    world.set_body(ada, Table::new().set("speed", 900)).unwrap();
    world.order(ada, "go to yard 29,4").unwrap();
    world.step();
    world.effect("global.flag = 1");
    restored.restore(&world.save()).unwrap();
    for world in [&mut world, &mut restored] {
        world.report_positions(&[(player, Vec2::new(27.5, 4.5))]).unwrap();
        assert_eq!(world.verify(&mut yard(scene)), [""; 0]);
        world.play("1s");
        assert!(world.is("Ada.gold == 6 and Bram.gold == 6 and Player.gold == 6"));
    }
    assert_eq!(world.hash(), restored.hash());
}
