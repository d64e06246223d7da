//! Worlds, used rightly.

use std::ffi::c_void;

use townsfolk::World;
use townsfolk_ffi::FolkEventKind::*;

use crate::*;

#[test]
fn the_version_is_the_crates() {
    let [_, major, minor, patch] = folk_version().to_be_bytes();
    assert_eq!(format!("{major}.{minor}.{patch}"), env!("CARGO_PKG_VERSION"));
}

#[test]
fn each_sample_world_has_the_events_positions_and_hash_that_rust_gives() {
    for entry in std::fs::read_dir("../../worlds").unwrap() {
        let entry = entry.unwrap();
        let (world, mut rust) = (
            Owned::sample(entry.file_name().to_str().unwrap()),
            World::load(entry.path()).unwrap(),
        );
        for _ in 0..900 {
            let theirs: Vec<_> = rust
                .step()
                .iter()
                .map(|it| (it.tick, it.who.map_or(0, |id| id.to_bits())))
                .collect();
            assert_eq!(
                world.step().iter().map(|it| (it.tick, it.who)).collect::<Vec<_>>(),
                theirs,
                "{entry:?}"
            );
        }
        let mut positions = Vec::new();
        rust.positions(&mut positions);
        let positions: Vec<_> = positions.into_iter().map(FolkVec2::from).collect();
        assert_eq!(
            all(|out, room, count| unsafe { folk_positions(world.0, out, room, count) }),
            positions
        );
        let bodies = all(|out, room, count| unsafe { folk_bodies(world.0, 0, out, room, count) });
        for (body, &id) in bodies.iter().zip(rust.characters()) {
            let theirs = rust.body(id).unwrap();
            assert_eq!(
                [string(body.kind), string(body.animation)],
                [theirs.kind, theirs.animation]
            );
        }
        assert_eq!((bodies.len(), world.hash()), (positions.len(), rust.hash()));
    }
}

#[test]
fn an_order_is_explained_and_ends_with_its_number_or_its_failure() {
    let world = Owned::new(YARD);
    let (ada, zoe) = (world.find(c"ada"), world.find(c"Zoë"));
    let def = FolkOrderDef {
        step: c"['go to target', 'say Hi']".as_ptr(),
        target: zoe,
        priority: 20,
        ..default(folk_init_order_def)
    };
    let number = get(|out| unsafe { folk_give_order(world.0, ada, &raw const def, out) });
    world.step();
    let why = get(|out| unsafe { folk_why(world.0, ada, out) });
    let first = items(why.orders, why.order_count)[0];
    assert_eq!((first.order, first.priority, first.running), (number, 20, 1));
    assert!(string(why.text).contains(&string(why.status)) && string(why.status).contains("door"));
    let door = world.until(FolkEventDoor);
    assert_eq!([door.number as u32, door.map], [c"yard", c"shed"].map(|map| world.place(map).map));
    assert_eq!(world.until(FolkEventOrderEnded).number, number);

    world.order(ada, c"apply self.gold -= 9");
    let ended = world.until(FolkEventOrderEnded);
    assert_eq!(
        (ended.outcome, string(ended.failure)),
        (FolkOutcome::FolkOutcomeFailed, "out_of_range".into())
    );
}

#[test]
fn a_verb_is_waited_on_across_a_save_and_a_function_gets_its_user_data() {
    unsafe extern "C" fn times(user: *mut c_void, arguments: *const f64) -> f64 {
        unsafe { *user.cast::<f64>() * *arguments }
    }
    let (mut factor, verb) =
        (1.5_f64, FolkVerb { name: c"cast".as_ptr(), waits: 1, reserved: [0; 4] });
    let function = FolkFunction {
        name: c"times".as_ptr(),
        callback: Some(times),
        user: (&raw mut factor).cast(),
        argument_count: 1,
        reserved: [0; 4],
    };
    let host = |def: &mut FolkWorldDef| {
        (def.verbs, def.verb_count, def.functions, def.function_count) = (&verb, 1, &function, 1)
    };
    let [first, second] = [0, 1].map(|_| Owned::with(YARD, host).unwrap());
    let ada = first.find(c"Ada");
    first.order(ada, c"['cast fire ball', 'apply self.gold = times(self.gold)']");
    let cast = first.until(FolkEventVerb);
    assert_eq!([string(cast.name), string(cast.text)], ["cast", "fire ball"]);

    let save = all(|out, room, count| unsafe { folk_save(first.0, out, room, count) });
    assert_eq!(
        string(get(|out| unsafe { folk_restore(second.0, save.as_ptr(), save.len(), out) })),
        ""
    );
    let pending = all(|out, room, count| unsafe { folk_pending_verbs(second.0, out, room, count) });
    assert_eq!(
        (pending[0].who, pending[0].number, second.hash()),
        (ada, cast.number, first.hash())
    );
    ok(unsafe { folk_finish_verb(second.0, ada, cast.number, ptr::null()) });
    second.step();
    assert_eq!(second.bin(ada, c"gold"), 7.5);
}

#[test]
fn things_are_spawned_found_and_read_in_bulk() {
    let world = Owned::new(YARD);
    let (w, keys) =
        (world.0, [FolkPair { key: c"bins".as_ptr(), value: c"{ gold = 9 }".as_ptr() }]);
    let (kind, at) = (c"villager".as_ptr(), c"yard 3,1".as_ptr());
    let def = FolkSpawnDef {
        kind,
        at,
        handle: u64::MAX,
        keys: keys.as_ptr(),
        key_count: 1,
        ..default(folk_init_spawn_def)
    };
    unsafe {
        let (ada, new) = (world.find(c"Ada"), get(|out| folk_spawn(w, &raw const def, out)));
        assert_eq!(
            all(|out, room, count| folk_find_all(
                w,
                c"villager where target.gold > 6".as_ptr(),
                out,
                room,
                count
            )),
            [new]
        );
        let here = world.place(c"yard 2,1");
        assert_eq!(
            all(|out, room, count| folk_find_within(w, kind, here, 5.0, out, room, count)),
            [new, ada]
        );
        ok(folk_set_link(w, ada, c"friend".as_ptr(), new));
        ok(folk_set_global(w, c"rain".as_ptr(), 0.1));
        assert_eq!(
            get(|out| folk_evaluate(w, 0, ada, c"target.friend.gold + global.rain".as_ptr(), out)),
            9.1
        );
        ok(folk_despawn(w, new));
        assert_eq!(world.until(FolkEventDespawned).number, u64::MAX);
        let mut gold = [0.0; 2];
        ok(folk_bin_of_each(w, c"gold".as_ptr(), [ada, new].as_ptr(), 2, gold.as_mut_ptr()));
        assert!(gold[0] == 5.0 && gold[1].is_nan());
    }
}

#[test]
fn maps_and_doors_are_added_and_routed_over() {
    let world = Owned::new(YARD);
    let (w, ada, mut cost) = (world.0, world.find(c"Ada"), 0.0);
    unsafe {
        let map = get(|out| folk_set_map(w, c"cave".as_ptr(), c"size = '5x1'".as_ptr(), out));
        let (goal, cost_out) = (world.place(c"cave 4,0"), &raw mut cost);
        assert_eq!(get(|out| folk_can_reach(w, ada, goal, out)), 0);
        ok(folk_set_door(w, c"between = ['yard 0,3', 'cave 0,0']".as_ptr()));
        assert_eq!(
            all(|out, room, count| folk_route(w, ada, goal, out, room, count, cost_out)).last(),
            Some(&goal)
        );
        assert_eq!(cost, 7.0);
        let cell = FolkCell { x: 2, y: 0 };
        ok(folk_set_tiles(w, FolkArea { map, min: cell, max: cell }, c"wall".as_ptr()));
        assert_eq!(string(get(|out| folk_tile(w, map, cell, out))), "wall");
        refused(
            folk_route(w, ada, goal, null_mut(), 0, null_mut(), null_mut()),
            FolkFailed,
            "no way to cave",
        );
    }
}

#[test]
fn a_filter_keeps_the_listed_kinds_of_the_listed_things() {
    let world = Owned::new(YARD);
    let (ids, kinds) = ([c"Ada", c"Zoë"].map(|name| world.find(name)), [FolkEventSay as i32]);
    let def = FolkFilterDef {
        kinds: kinds.as_ptr(),
        kind_count: 1,
        things: &raw const ids[1],
        thing_count: 1,
        ..default(folk_init_filter_def)
    };
    ok(unsafe { folk_set_event_filter(world.0, &raw const def) });
    ids.iter().for_each(|&id| _ = world.order(id, c"say Ça va"));
    assert_eq!(
        world.step().iter().map(|it| (it.who, string(it.text))).collect::<Vec<_>>(),
        [(ids[1], "Ça va".into())]
    );
}

fn apply(world: &Owned, json: String) -> FolkResult {
    unsafe { folk_apply(world.0, std::ffi::CString::new(json).unwrap().as_ptr(), null_mut()) }
}

#[test]
fn a_map_has_the_same_number_in_json_as_in_c() {
    let world = Owned::new(YARD);
    let ada = world.find(c"Ada");
    let teleport = |map| {
        let to = format!(r#"{{"map": {map}, "position": [3.5, 1.5]}}"#);
        apply(&world, format!(r#"{{"teleport": {{"id": {ada}, "to": {to}}}}}"#))
    };
    for place in [c"shed 3,1", c"yard 3,1"].map(|text| world.place(text)) {
        ok(teleport(place.map));
        assert_eq!(get(|out| unsafe { folk_place_of(world.0, ada, out) }), place);
    }
    refused(teleport(0), FolkInvalid, "nonzero");
}

#[test]
fn json_may_leave_out_a_default_but_not_misspell_a_field() {
    let world = Owned::new(YARD);
    let ada = world.find(c"Ada");
    let order = |more| {
        let order = format!(r#"{{"step": "'say Hi'"{more}}}"#);
        apply(&world, format!(r#"{{"order": {{"id": {ada}, "order": {order}}}}}"#))
    };
    refused(order(r#", "priorty": 3"#), FolkInvalid, "priorty");
    ok(order(""));
    assert_eq!(world.until(FolkEventSay).who, ada);
}

#[test]
fn the_console_and_json_commands_edit_the_world() {
    let world = Owned::new(YARD);
    let (w, ada) = (world.0, world.find(c"Ada"));
    let run = |line: &CStr| string(get(|out| unsafe { folk_console(w, line.as_ptr(), out) }));
    run(c"set Ada.gold 8");
    assert_eq!(run(c"print Ada.gold * 2"), "16");
    run(c"undo");
    assert_eq!(world.bin(ada, c"gold"), 5.0);
    let words = all(|out, room, count| unsafe {
        folk_complete(w, c"why zo".as_ptr(), out, room, count, null_mut())
    });
    assert_eq!(string(words[0]), "Zoë");

    ok(apply(&world, format!(r#"{{"set_bin": {{"id": {ada}, "bin": "gold", "amount": "2"}}}}"#)));
    assert_eq!(world.bin(ada, c"gold"), 2.0);
}

#[test]
fn a_layer_is_written_and_read_whole() {
    let world = Owned::new("maps.yard.size = '3x2'\nlayers.ore = { map = 'yard', max = 9 }");
    let (w, ore, cell) = (world.0, c"ore".as_ptr(), FolkCell { x: 1, y: 1 });
    unsafe {
        ok(folk_set_layer(
            w,
            ore,
            FolkArea { map: world.place(c"yard").map, min: cell, max: cell },
            2.5,
        ));
        assert_eq!(
            all(|out, room, count| folk_layer(w, ore, out, room, count, null_mut())),
            [0.0, 0.0, 0.0, 0.0, 2.5, 0.0]
        );
        assert_eq!(get(|out| folk_total(w, ore, out)), 2.5);
    }
}

#[test]
fn a_world_rewinds_to_its_own_snapshots() {
    let (world, other) = (Owned::new(YARD), Owned::new(YARD));
    world.order(world.find(c"Ada"), c"go to shed");
    unsafe {
        let snapshot = get(|out| folk_snapshot(world.0, out));
        let run = || {
            ok(folk_skip(world.0, c"2s".as_ptr()));
            world.hash()
        };
        let (before, after) = (world.hash(), run());
        ok(folk_rewind(world.0, snapshot));
        assert_eq!((world.hash(), run()), (before, after));
        refused(folk_rewind(other.0, snapshot), FolkBadSave, "another world");
        refused(folk_rewind(world.0, null_mut()), FolkNull, "`snapshot`");
        ok(folk_destroy_snapshot(snapshot));
    }
}

#[test]
fn a_world_reads_outside_its_folder_only_where_it_is_allowed() {
    let root = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("allowed");
    let path = |name: &str| std::ffi::CString::new(root.join(name).to_str().unwrap()).unwrap();
    let write = |name: &str, text: &str| unsafe {
        folk_write_file(path(name).as_ptr(), text.as_ptr(), text.len())
    };
    ["game", "art"].iter().for_each(|it| std::fs::create_dir_all(root.join(it)).unwrap());
    ok(write("game/world.toml", "maps.m.file = '../art/m.map'"));
    ok(write("art/m.map", "type octile\nheight 1\nwidth 2\nmap\n..\n"));
    refused(write("none/world.toml", ""), FolkFailed, "cannot write");
    let (game, art) = (path("game"), path("art"));
    let load = |allowed: &[*const c_char]| {
        Owned::with("", |def| {
            (def.folder, def.file_count) = (game.as_ptr(), 0);
            (def.allowed, def.allowed_count) = (allowed.as_ptr(), allowed.len());
        })
        .err()
    };
    assert_eq!([load(&[]), load(&[art.as_ptr()])], [Some(FolkBadWorld), None]);
}

#[test]
fn a_jump_tells_the_host_how_to_fly_it() {
    let world = Owned::new(
        r#"maps.m = { view = "side", rows = "...\n...\n#.#" }
        profiles.hopper = { jump = 1, reach = 2 }
        kinds.imp = { speed = 2, profile = "hopper", moved_by = "host", behaviour = "go to m 2,1" }
        spawn = [{ kind = "imp", at = "m 0,1" }]"#,
    );
    let FolkEvent { movement, seconds, launch, .. } = world.until(FolkEventKind::FolkEventMove);
    assert_eq!(movement, FolkMove::FolkMoveJump);
    // Gravity is 8 (jump + 1/4) (speed / reach)^2, and a jump on the level comes down as it went up.
    assert!((launch.gravity - 10.0).abs() < 0.1, "{launch:?}");
    assert!(launch.up_speed > 0.0 && launch.sideways_after == 0.0, "{launch:?}");
    assert!(launch.leaves_after + 2.0 * launch.up_speed / launch.gravity < seconds + 0.04);
}
