//! Story, minds and society.

use townsfolk_ffi::FolkEventKind::*;

use crate::*;

#[test]
fn a_conversation_is_held_by_search_links_and_choices() {
    let scene = "topic weather\nAsk the [ghost].\n* Thanks\n(player gives 2 gold to self)\n* No\nhidden topic ghost: Boo.";
    let files = [(c"world.toml", YARD), (c"talk.scene", scene)];
    let files = files.map(|(path, text)| FolkFile {
        path: path.as_ptr(),
        bytes: text.as_ptr(),
        count: text.len(),
    });
    let world = Owned::with("", |def| (def.files, def.file_count) = (files.as_ptr(), 2)).unwrap();
    let (w, ada, zoe) = (world.0, world.find(c"Ada"), world.find(c"Zoë"));
    unsafe {
        let prompt = || all(|out, room, count| folk_prompts(w, out, room, count))[0];
        ok(folk_talk(w, ada, zoe, null_mut()));
        assert_eq!(world.until(FolkEventTalkBegan).target, zoe);
        let topic = get(|out| folk_topics(w, ada, c"waether".as_ptr(), out, 1, null_mut()));
        let answer = get(|out| folk_ask(w, ada, topic.id, out));
        let line = prompt();
        assert!(answer != 0 && answer == line.script);
        let link = items(line.links, line.link_count)[0];
        assert_eq!((line.speaker, &string(line.text)[link.start..link.end]), (zoe, "ghost"));
        ok(folk_continue(w, line.script));
        let choice = prompt();
        assert_eq!(
            items(choice.options, choice.option_count).into_iter().map(string).collect::<Vec<_>>(),
            ["Thanks", "No"]
        );
        assert_ne!(folk_choose_option(w, choice.script, 2), FolkOk);
        ok(folk_choose_option(w, choice.script, 0));
    }
    assert_eq!(world.bin(zoe, c"gold"), 7.0);
}

#[test]
fn an_editors_properties_make_a_character_and_come_back() {
    let world = Owned::new(YARD);
    let pairs = [(c"sound", c"chirp.ogg"), (c"j1move", c"run,9,2")]
        .map(|(key, value)| FolkPair { key: key.as_ptr(), value: value.as_ptr() });
    let (kind, at) = (c"villager".as_ptr(), c"yard 5,2".as_ptr());
    let def = FolkSpawnDef {
        kind,
        at,
        properties: pairs.as_ptr(),
        property_count: 2,
        ..default(folk_init_spawn_def)
    };
    let id = get(|out| unsafe { folk_spawn(world.0, &raw const def, out) });
    world.until(FolkEventArrived);
    assert_eq!(get(|out| unsafe { folk_body(world.0, id, out) }).position.x, 9.5);
    let back = all(|out, room, count| unsafe { folk_properties(world.0, id, out, room, count) });
    assert!(
        back.iter().any(|pair| [string(pair.key), string(pair.value)] == ["sound", "chirp.ogg"])
    );
}

#[test]
fn a_goal_stack_is_read_rated_and_steered() {
    let world = Owned::new(&format!("{YARD}\ngoals.rich.any = ['self.gold >= 9', 'self in shed']"));
    let (w, ada, rich) = (world.0, world.find(c"Ada"), c"rich".as_ptr());
    unsafe {
        ok(folk_set_goal(w, ada, rich, 2));
        ok(folk_choose_branch(w, ada, rich, 1));
        refused(folk_choose_branch(w, ada, rich, -2), FolkInvalid, "not a branch");
        let goal = all(|out, room, count| folk_goals(w, ada, out, room, count))[0];
        let steps = items(goal.steps, goal.step_count);
        assert_eq!(
            (goal.stars, steps[0].taken, steps[0].any, steps[0].branch_count),
            (2.0, 1, 1, 2)
        );
        assert_eq!(string(steps[1].name), "self in shed");
    }
    assert_eq!(world.until(FolkEventGoalReached).who, ada);
}

#[test]
fn a_reload_keeps_the_state_and_a_broken_one_changes_nothing() {
    let world = Owned::new(YARD);
    let ada = world.find(c"Ada");
    ok(unsafe { folk_set_bin(world.0, ada, c"gold".as_ptr(), 9.0) });
    let reload = |text: String| {
        let file =
            FolkFile { path: c"world.toml".as_ptr(), bytes: text.as_ptr(), count: text.len() };
        let def =
            FolkWorldDef { files: &raw const file, file_count: 1, ..default(folk_init_world_def) };
        unsafe { folk_reload(world.0, &raw const def, null_mut()) }
    };
    refused(reload(YARD.replace("speed", "sped")), FolkBadWorld, "sped");
    ok(reload(YARD.replace("bins = {", "bins = { mana = 3,")));
    assert_eq!([c"gold", c"mana"].map(|bin| world.bin(ada, bin)), [9.0, 3.0]);
}

#[test]
fn items_move_between_bags_and_are_bartered() {
    let bags = "speed = 4, packing.prefer = [{ items = 'sword', into = 'equip', most = 1 }],";
    let world = Owned::new(&(YARD.replace("speed = 4,", bags) + "items.sword.value = 3"));
    let (w, ada, zoe, sword) = (world.0, world.find(c"Ada"), world.find(c"Zoë"), c"sword".as_ptr());
    unsafe {
        ok(folk_apply_effects(w, ada, 0, c"self.bag[sword] += 1".as_ptr()));
        let bag = |id| all(|out, room, count| folk_bags(w, id, out, room, count))[0].bag;
        refused(folk_move_item(w, ada, sword, 1.0, bag(ada) as i32, 3), FolkInvalid, "not a bag");
        ok(folk_move_item(w, ada, sword, 1.0, bag(ada) as i32, FolkBag::FolkBagTrade as i32));
        let deal = get(|out| folk_barter(w, zoe, ada, out));
        assert_eq!(
            (string(items(deal.takes, deal.take_count)[0].name), deal.pays + deal.waived),
            ("sword".into(), 3.0)
        );
        assert_eq!(bag(zoe), FolkBag::FolkBagEquip);
    }
}

#[test]
fn a_tribe_posts_jobs_and_a_skirmish_is_played_to_its_end() {
    let world = Owned::sample("tribes");
    let (w, claimed) = (world.0, world.until(FolkEventJobClaimed));
    unsafe {
        let jobs = all(|out, room, count| folk_jobs(w, out, room, count));
        let job = jobs.iter().find(|job| job.number == claimed.number).unwrap();
        let tribe = get(|out| folk_tribe(w, job.tribe, out));
        assert!(items(tribe.members, tribe.member_count).contains(&claimed.who));
    }
    let world = Owned::sample("skirmish");
    let w = world.0;
    unsafe {
        world.step();
        let number = all(|out, room, count| folk_skirmishes(w, out, room, count))[0];
        (0..2).for_each(|side| ok(folk_drive_side(w, number, side, 1)));
        let state = get(|out| folk_skirmish(w, number, out));
        assert_eq!([state.first_hosted, state.second_hosted], [1, 1]);
        let piece = items(state.second, state.second_count)[0];
        assert!(!items(state.first, state.first_count).contains(&piece));
        while folk_play_turn(w, number) == FolkOk {}
        assert_eq!(world.until(FolkEventSkirmishEnded).number, number);
    }
}

#[test]
fn a_run_is_replayed_and_a_character_moves_to_another_world() {
    let [first, second] = [YARD; 2].map(Owned::new);
    let (ada, mut bytes) = (first.find(c"Ada"), ptr::null());
    unsafe {
        ok(folk_start_recording(first.0, 5));
        first.order(ada, c"['go to shed', 'apply self.gold += 1']");
        first.until(FolkEventOrderEnded);
        let count = get(|count| folk_stop_recording(first.0, &raw mut bytes, count));
        ok(folk_replay(second.0, bytes, count));
        assert_eq!(second.hash(), first.hash());
        let packed = all(|out, room, count| folk_pack(first.0, ada, out, room, count));
        ok(folk_despawn(second.0, ada));
        let guest =
            get(|out| folk_admit(second.0, packed.as_ptr(), packed.len(), c"yard".as_ptr(), out));
        assert_eq!(second.bin(guest, c"gold"), 6.0);
    }
}

#[test]
fn scenes_are_listed_watched_and_finished() {
    let scene = r#"scenes.toll = "Ada: Well?\n* Pay\n(Ada loses 2 gold)\n* No""#;
    let world = Owned::new(&format!("{YARD}\n{scene}"));
    let (w, ada) = (world.0, world.find(c"Ada"));
    unsafe {
        let scenes = all(|out, room, count| folk_scenes(w, out, room, count));
        assert_eq!(scenes.iter().copied().map(string).collect::<Vec<_>>(), ["toll"]);
        let script = get(|out| folk_start_scene(w, scenes[0], 0, 0, out));
        let scripts = || all(|out, room, count| folk_scripts(w, out, room, count));
        let info = scripts()[0];
        assert_eq!((info.script, string(info.line)), (script, "Ada: Well?".into()));
        assert_eq!(items(info.actors, info.actor_count), [ada]);
        ok(folk_finish_script(w, script));
        assert!(scripts().is_empty());
        refused(folk_finish_script(w, script), FolkInvalid, "is not running");
    }
    assert_eq!(world.bin(ada, c"gold"), 3.0);
}

#[test]
fn a_tool_reads_the_ledger_the_costs_the_faults_and_the_differences() {
    let [world, spare] = [(); 2].map(|()| Owned::new(&format!("{YARD}\nresources = ['gold']")));
    let (w, ada) = (world.0, world.find(c"Ada"));
    unsafe {
        let save = || all(|out, room, count| folk_save(w, out, room, count));
        let before = save();
        ok(folk_set_bin(w, ada, c"gold".as_ptr(), 9.0));
        let gold = all(|out, room, count| folk_ledger(w, out, room, count))[0];
        assert_eq!(string(gold.resource), "gold");
        assert_eq!([gold.opening, gold.made, gold.held], [10.0, 4.0, 14.0]);

        let (after, text) = (save(), &mut [0; 200]);
        let mut differ = |a: &[u8], b: &[u8]| {
            let (to, no) = (text.as_mut_ptr(), null_mut());
            (folk_differences(a.as_ptr(), a.len(), b.as_ptr(), b.len(), 1, to, 200, no), string(to))
        };
        assert_eq!(differ(&before, &after), (FolkOk, "Ada.gold: 5 and 9".into()));
        assert_eq!(differ(&after, &after), (FolkOk, "".into()));
        assert_eq!(differ(&after, b"junk").0, FolkBadSave);

        ok(folk_time_stages(w));
        world.step();
        let costs = all(|out, room, count| folk_stage_costs(w, out, room, count));
        assert!(costs.iter().any(|stage| string(stage.name) == "minds"));

        assert_eq!(string(get(|out| folk_verify(w, spare.0, out))), "");
        assert_eq!(spare.hash(), world.hash());
        assert_ne!(string(get(|out| folk_verify(w, Owned::new("maps.m.size = '2x2'").0, out))), "");
        refused(folk_verify(w, w, &mut ptr::null()), FolkBusy, "in another call");
        refused(folk_verify(w, null_mut(), &mut ptr::null()), FolkNull, "null");
    }
}

#[test]
fn a_job_is_posted_with_a_priority_of_its_own_or_that_of_the_files() {
    let world = Owned::new(&format!("{YARD}\njobs.dig = {{ takes = '5s', priority = 3 }}"));
    let (w, cell) = (world.0, FolkCell { x: 2, y: 2 });
    let area = FolkArea { map: world.place(c"yard").map, min: cell, max: cell };
    let def = FolkJobDef { name: c"dig".as_ptr(), area, ..default(folk_init_job_def) };
    unsafe {
        let post = |def: FolkJobDef| folk_post_job(w, &def, null_mut());
        ok(post(def));
        ok(post(FolkJobDef { has_priority: 1, ..def }));
        refused(
            post(FolkJobDef { has_priority: 1, priority: 1 << 15, ..def }),
            FolkInvalid,
            "priority",
        );
        let jobs = all(|out, room, count| folk_jobs(w, out, room, count));
        assert_eq!(jobs.iter().map(|job| job.priority).collect::<Vec<_>>(), [3, 0]);
    }
}

#[test]
fn an_encounter_ends_with_a_fitness_that_is_given_or_worked_out() {
    let fighters = YARD
        .replace("speed = 4,", "speed = 4, rulebase = 'war',")
        .replace("bins = {", "bins = { health = 9,");
    let world =
        Owned::new(&(fighters + "techniques.jab.damage = 1\nrulebases.war.techniques = ['jab']"));
    let (w, ada) = (world.0, world.find(c"Ada"));
    let won = FolkEncounterDef { won: 1, ..default(folk_init_encounter_def) };
    for (def, fitness) in [(won, 1.0), (FolkEncounterDef { fitness: 0.25, ..won }, 0.25)] {
        unsafe {
            ok(folk_begin_encounter(w, ada, c"wolf".as_ptr()));
            let unsound = FolkEncounterDef { damage: f32::NAN, ..def };
            refused(folk_end_encounter(w, ada, &unsound), FolkInvalid, "NaN");
            ok(folk_end_encounter(w, ada, &def));
        }
        assert_eq!(world.until(FolkEventFought).amount, fitness);
    }
}

#[test]
fn the_names_of_content_are_listed() {
    let world =
        Owned::new(&format!("{YARD}\nlayers.ore.map = 'yard'\nzones.homes.at = 'yard 1,1'"));
    let (w, ada, zoe) = (world.0, world.find(c"Ada"), world.find(c"Zoë"));
    unsafe {
        let lists = [folk_kinds, folk_layers, folk_zones, folk_languages].map(|list| {
            let names = all(|out, room, count| list(w, out, room, count));
            names.into_iter().map(string).collect::<String>()
        });
        assert_eq!(lists, ["villager", "ore", "homes", ""]);
        assert_eq!(string(get(|out| folk_language(w, out))), "");
        ok(folk_set_link(w, ada, c"friend".as_ptr(), zoe));
        let link = all(|out, room, count| folk_links_of(w, ada, out, room, count))[0];
        assert_eq!((string(link.name), link.to), ("friend".into(), zoe));
    }
}
