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
        ok(folk_talk(w, ada, zoe));
        assert_eq!(world.until(FolkEventTalkBegan).target, zoe);
        let topic = get(|out| folk_topics(w, ada, c"waether".as_ptr(), out, 1, null_mut()));
        ok(folk_ask(w, ada, topic.id));
        let line = prompt();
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
