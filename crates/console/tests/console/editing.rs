//! Commands on the running world.

use townsfolk::World;
use townsfolk_console::{Command, Console};

use crate::Desk;

#[test]
fn a_world_is_made_from_nothing() {
    let mut desk = Desk::with(&[]);
    desk.refuses("settile sand", "make one with `newmap");
    desk.types("newmap yard 7 5\nborder wall\ncursor 1 1");
    assert!(desk.types("settile sand").starts_with("`sand` is a new terrain."));
    desk.types("fill 1 3 2 3\ncursor 4,1\naddmapobject tree\ngrab\ncursor 5 1\ndrop");
    desk.types(
        "NewMap \"Old Shed\" 3 3\ndoor to yard 5 3\ndefine kinds.hen.speed 2\nspawn hen Henny",
    );
    desk.types("order Henny [\"go to yard 3,2\", \"say Cluck\"]");
    assert!(desk.types("step 5s").starts_with("Henny: Cluck\n"));
    let picture = "#######\n#s...&#\n#..@..#\n#ss.X+#\n#######\n";
    assert!(desk.types("cursor yard 4 3\nlook").starts_with(picture), "{}", desk.types("look"));
    assert_eq!(desk.types("graph"), "yard -> Old Shed\nOld Shed -> yard");
    assert_eq!(desk.world.doors().len(), 2);
}

#[test]
fn the_cursor_follows_the_player_until_it_is_put_somewhere() {
    let mut desk = Desk::town();
    desk.types("player Osric\nhotkey 1 settile;sand\norder Osric [\"go to square 9,5\", \"wait 1h\"]\nwait 9000\n1");
    assert_eq!(desk.tile("square 9,5"), "sand");
    assert_eq!(desk.types("cursor 3 4\ncancel Osric\nwait 3000\ncursor"), "square 3,4");
    desk.types("cursor player");
    assert_eq!(desk.console.cursor(&desk.world), desk.world.place("Osric").ok());
    assert_eq!(Vec::from_iter(desk.console.hotkeys()), [(1, "settile sand")]);
}

#[test]
fn a_one_way_door_with_a_lock_lets_through_only_who_has_the_key() {
    let mut desk = Desk::town();
    desk.types(
        "newmap vault 3 3\ndoor square 30 14 to vault 0 0 oneway when=\"self.bag[bakery_key] > 0\"",
    );
    let can_enter = |world: &World| {
        world.route(world.find("Pip").unwrap(), world.place("vault").unwrap()).is_ok()
    };
    assert!(!can_enter(&desk.world));
    desk.types("set Pip.bag[bakery_key] 1");
    assert!(can_enter(&desk.world));
    assert!(desk.types("graph").ends_with("vault: no way out"));
    desk.types("cursor vault 0 0\nremove");
    assert!(!can_enter(&desk.world));
}

#[test]
fn undo_takes_back_each_kind_of_edit_exactly() {
    let mut desk = Desk::town();
    desk.types("step 20s\ncursor square 3 5");
    let edits = [
        "settile wall",
        "fill moss 5 4 6 5",
        "newmap cave 4 4",
        "door to square 30 14",
        "addmapobject rock",
        "spawn idler Tom at=well",
        "set Tom.gold 3",
        "order Tom wait 1h",
        "hotspot lair",
        "remove Osric",
        "gen maze crypt size=9x9",
        "restart",
        "gen overworld size=64x64 towns=2",
    ];
    let mut states = Vec::new();
    for edit in edits {
        states.push((desk.world.hash(), desk.console.edits(), desk.types("cursor")));
        desk.types(&format!("{edit}\nstep 3"));
        desk.refuses("spawn nobody", "unknown kind");
    }
    for state in states.into_iter().rev() {
        desk.types("undo");
        assert_eq!((desk.world.hash(), desk.console.edits(), desk.types("cursor")), state);
    }
    desk.refuses("undo", "nothing to undo");
}

#[test]
fn a_bad_line_says_why_and_changes_nothing() {
    let mut desk = Desk::town();
    for (line, reason) in [
        ("setile sand", "did you mean `settile`?"),
        ("settile", "usage: settile TILE"),
        ("settile wall floor", "one argument too many"),
        ("settile \"wall", "not closed"),
        ("newmap square 3 3", "is taken"),
        ("newmap big 99999999 99999999", "a map's sides are"),
        ("newmap odd three 3", "`three` is not a number"),
        ("fill lava 0 0 99 99", "run from 0,0 to 31,15"),
        ("cursor 400 2", "outside `square`"),
        ("door to nowhere", "unknown name"),
        ("door 3 5 to bakery 0 0", "is a wall"),
        ("door 3 5 to bakery 1 1 colour=red", "colour"),
        ("set Ada.gold -1", "range"),
        ("order Ada go to the moon", "moon"),
        ("order Ada [\"wait 1s\"", "not a TOML value"),
        ("remove counter", "would not load"),
        ("addmapobject shrub at=nowhere", "nowhere"),
        ("define kinds.villager.sped 2", "did you mean `speed`"),
        ("drop", "nothing is held"),
        ("hotkey 12 undo", "0 to 9"),
        ("7", "no hotkey 7"),
        ("gen maze m door=2", "the keys are"),
        ("wait -5", "not a number"),
    ] {
        desk.refuses(line, reason);
    }
    assert_eq!(desk.console.edits(), 0);
    desk.refuses("undo", "nothing to undo");
}

#[test]
fn a_host_adds_commands_with_help_completion_and_undo() {
    let mut console = Console::new().host(World::builder().verb("cast", false));
    let mut world = console.build().unwrap();
    let pit = Command::new("pit TILE", "Digs one.", |call| {
        let tile = call.word()?;
        call.run(&format!("fill {tile} 0 0 1 1"))?;
        call.run("addmapobject sign")
    });
    console.register(pit.undoable());
    let script = "newmap yard 4 4\ndefine kinds.mage.behaviour cast\nspawn mage Old Tom";
    console.run_script(&mut world, "s", script).unwrap();
    let before = world.hash();
    console.execute(&mut world, "pit mud").unwrap();
    assert_eq!(console.execute(&mut world, "help pit").unwrap(), "pit TILE\n  Digs one.");
    for (line, start, words) in [
        ("pi", 0, &["pit"][..]),
        ("pit M", 4, &["mud"]),
        ("why old t", 8, &[]),
        ("why old", 4, &["Old_Tom"]),
        ("gen ", 4, &["city", "maze", "overworld"]),
    ] {
        assert_eq!(
            console.complete(&world, line),
            (start, words.iter().map(|it| it.to_string()).collect())
        );
    }
    console.execute(&mut world, "undo").unwrap();
    assert_eq!(world.hash(), before);
}

#[test]
fn reload_takes_edited_files_and_keeps_the_edits_but_refuses_broken_ones() {
    let text = "maps.yard.size = '9x3'\nkinds.hen.behaviour = 'wait 1h'\nspawn = { name = 'Henny', kind = 'hen', at = 'yard 0,0' }";
    let mut desk = Desk::with(&[("w.toml", text)]);
    let path = desk.folder.path().join("world/w.toml");
    desk.types("newmap coop 3 3\ndoor to yard 8 1\naddmapobject perch at=\"coop 0,0\"\nstep 9");
    std::fs::write(&path, text.replace("wait 1h", "fly away")).unwrap();
    desk.refuses("reload", "w.toml:2");
    std::fs::write(&path, text.replace("'wait 1h'", "['go to coop', 'say Home', 'wait 1h']"))
        .unwrap();
    assert!(desk.types("reload\nstep 20s").starts_with("Henny: Home"));
    assert_eq!((desk.world.doors().len(), desk.world.units().len()), (2, 1));
}

#[test]
fn a_trigger_on_a_cell_and_a_script_on_an_object_play_and_are_exported() {
    let world = "maps.yard.size = '9x1'\nkinds.hen.speed = 2\nspawn = { name = 'Henny', kind = 'hen', at = 'yard 0,0' }";
    let mut desk = Desk::with(&[("w.toml", world), ("w.scene", "scene Cold\nHenny: Brr.")]);
    desk.types("cursor 3 0\nattach trigger self: Mud!\\nself: Ugh.\ncursor 8 0\naddmapobject well Old Well\nattach script cold");
    desk.refuses("attach trigger (Nobody moves to yard)", "Nobody");
    for mut world in [desk.exported(), desk.world] {
        let (henny, well) = (world.find("Henny").unwrap(), world.find("Old Well").unwrap());
        let mut said = Vec::new();
        let mut listen = |world: &mut townsfolk::World| {
            world.run(900, |event| {
                if let townsfolk::What::Say { text, .. } = event.what {
                    said.push(text.to_string());
                }
            });
        };
        world.order(henny, "go to yard 7,0").unwrap();
        listen(&mut world);
        world.interact(henny, well, "use").unwrap();
        listen(&mut world);
        assert_eq!(said, ["Mud!", "Ugh.", "Brr."]);
    }
}

#[test]
fn goals_are_rated_and_beliefs_planted() {
    let mut desk = Desk::sample("adventurers");
    assert!(desk.types("goal Rowan 4 win renown\nwhy Rowan").contains("win renown"));
    assert!(!desk.types("goal Rowan 0 win renown\nwhy Rowan").contains("win renown"));
    let mut desk = Desk::sample("town");
    assert!(desk.types("step 9\ntell Cleo counter.bread = 17\nbeliefs Cleo").contains("17"));
}
