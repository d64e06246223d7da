//! Building worlds, and what is said about those that cannot be built.

use townsfolk::{Amount, Spawn, Table, World};
use townsfolk_tests::*;

/// Each problem as `line: message (help)`.
fn problems(toml: &str) -> Vec<String> {
    let found = World::from_toml(toml).map_or_else(|e| e.diagnostics, |w| w.warnings().to_vec());
    let line = |d: townsfolk::Diagnostic| {
        assert_eq!(d.file.as_deref(), Some("world.toml"), "{d}");
        let help = d.help.map(|help| format!(" ({help})")).unwrap_or_default();
        format!("{}: {}{help}", d.line.unwrap(), d.message)
    };
    found.into_iter().map(line).collect()
}

#[test]
fn every_problem_is_reported_at_once_with_its_line_and_a_suggestion() {
    let found = problems(
        r#"maps.square.size = "8x8"
        [kinds.villager]
        sped = 2
        bins = { gold = 5 }
        behaviour = ["go to sqare 1,1", "wiat 2s", "apply self.gld += 1", "wait 5"]
        [[spawn]]
        kind = "vilager"
        at = "square 1,1"
        [[spawn]]
        kind = "villager"
        at = "square 9,1"
        bins = { golt = 1 }"#,
    );
    assert_eq!(
        found,
        [
            "3: unknown key `sped` (did you mean `speed`?)",
            "5: unknown map `sqare` (did you mean `square`?)",
            "5: unknown verb `wiat` (did you mean `wait`?)",
            "5: unknown bin or link `gld` (did you mean `gold`?)",
            "5: `5` needs a unit (`ms` and `s` are playing time; `min`, `h` and `d` are on the game clock; `ticks` are steps)",
            "7: unknown kind `vilager` (did you mean `villager`?)",
            "11: this is outside `square` (its cells run from 0,0 to 7,7)",
            "12: unknown bin of a villager `golt` (did you mean `gold`?)",
        ]
    );
}

#[test]
fn an_error_underlines_the_word_inside_a_rule() {
    let toml = "kinds.a.bins.gold = 1\r\nactions.pay.then = \"\"\"\r\nself.gold -= 1\r\nself.glod += 1\"\"\"";
    let text = World::from_toml(toml).unwrap_err().to_string();
    assert!(text.contains("world.toml:4:6") && text.contains("\n  |      ^^^^\n"), "{text}");
}

#[test]
fn each_slip_gets_one_message() {
    const BASE: &str =
        "maps.m.rows = '''\n..#\n...'''\nkinds.k = { speed = 1, bins = { gold = { max = 9 } } }\n";
    for (toml, message) in [
        ("format = 2", "it needs a newer townsfolk"),
        ("clock.day = '24min'", "a day must last some playing time"),
        ("maps.n.rows = '''\n...\n..'''", "this row has 2 tiles, the first 3"),
        ("maps.n.rows = '.~.'", "unknown tile `~`"),
        ("maps.n.size = '99999x99999'", "a map's sides are 1 to"),
        ("maps.n = { size = '2x2', rows = '.' }", "exactly one of"),
        ("maps.n.file = 'lost.tmx'", "there is no file lost.tmx"),
        ("doors = [{ between = ['m 0,0', 'm 2,0'] }]", "this cell is a wall"),
        ("doors = [{ from = 'm 0,0' }]", "a door needs `between`"),
        ("doors = [{ from = 'm 0,0', to = 'm 1,1', when = 'chance(0.5)' }]", "cannot be random"),
        ("hotspots.M = 'm 0,0'", "the name `M` is taken"),
        ("hotspots.self = 'm 0,0'", "a word of the rule language"),
        ("kinds.a.extends = 'a'", "`a` extends itself"),
        ("kinds.a.links = ['gold']", "`gold` is also the name of a bin"),
        ("behaviours.a = 'wait until k.gold > 1'", "`k` is a kind or a tag, not one thing"),
        ("doors = [{ between = ['m 0,0', 'm 1,1', 'm 0,0'] }]", "leads to where it is"),
        ("doors = [{ between = ['m 0,0', 'm 1,1'], cost_per_stop = -1 }]", "cost is from 0"),
        ("kinds.a.speed = 0", "a speed, in cells a second, is from"),
        ("kinds.a.bins.x = { max = 1, start = 2 }", "2 is above the bin's maximum, 1"),
        ("kinds.a.bins.x = 0.1234567", "at most six decimal places"),
        ("kinds.a.behaviour = 'apply self.gold += 1'", "uses `self.gold`, which a `a` lacks"),
        ("behaviours = { a = ['b'], b = ['wait 1s', 'a'] }", "call each other for ever: a > b > a"),
        ("behaviours.a = { do = 'wait 1s', loop = 'wait 1s' }", "exactly one of"),
        ("behaviours.a = 'go m 1,1'", "did you mean `go to`?"),
        ("behaviours.a = { if = 'true', then = 'say hi' }", "a verb goes under `do`"),
        ("behaviours.a = 'wait until 6pm'", "like `18:00`"),
        ("behaviours.a = 'apply self.bag[key] += 1'", "declare it with `items = [\"key\"]`"),
        ("behaviours.a = 'go to k'", "write `nearest k` or `random k`"),
        ("behaviours.a = 'wait until chance(0.1)'", "cannot be waited for"),
        ("spawn = [{ kind = 'k', at = 'm 2,0' }]", "m 2,0 is a wall"),
        ("spawn = [{ kind = 'k', at = 'm', bins = { gold = 10 } }]", "10 is above"),
        ("spawn = [{ kind = 'k', at = 'm', name = 'A', count = 2 }]", "cannot share one name"),
        ("spawn = [{ kind = 'elf', at = 'm' }, { kind = 'Elf', at = 'm' }]", "unknown kind `elf`"),
        ("spawn = [{ kind = 'k', at = 'random k' }]", "there is nothing to put it at"),
    ] {
        let found = problems(&format!("{BASE}{toml}"));
        assert!(found.len() == 1 && found[0].contains(message), "{toml}: {found:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let deep = format!("behaviours.a = {}'wait 1s'{}", "[".repeat(5000), "]".repeat(5000));
    assert!(World::from_toml(&deep).is_err());
    let calls: String = (0..5000).map(|n| format!("b{n} = ['b{}', 'wait 1s']\n", n + 1)).collect();
    let found = problems(&format!("[behaviours]\nb5000 = 'wait 1s'\n{calls}"));
    assert!(found[0].contains("at most 32 deep"), "{}", found[0]);
}

#[test]
fn what_nobody_can_reach_is_warned_of() {
    let found = problems(
        "maps.m.rows = '..#..'\nmaps.n.size = '1x1'\nkinds.k.speed = 1\n\
         spawn = [{ kind = 'k', at = 'm 0,0' }]\n\
         doors = [{ between = ['m 4,0', 'n 0,0'] }]\n\
         hotspots = { near = 'm 1,0 to 3,0', far = 'm 3,0 to 4,0' }",
    );
    assert_eq!(
        found,
        ["5: no character can reach the door at m 4,0", "6: no character can reach `far`"]
    );
    let found = problems(
        "maps.m.size = '3x1'\nkinds = { k.speed = 1, chest.solid = true }\nhotspots.altar = 'm 2,0'\n\
         spawn = [{ kind = 'k', at = 'm 0,0' }, { name = 'box', kind = 'chest', at = 'altar' }]",
    );
    let help = "`box` is solid and stands on it; go to that instead";
    assert_eq!(found, [format!("3: no character can reach `altar` ({help})")]);
}

#[test]
fn what_lies_beyond_a_dead_end_does_not_hide_what_lies_before_it() {
    let found = problems(
        "maps = { m.rows = '...#.', pit.size = '3x1', n.size = '1x1', o.size = '1x1' }\n\
         kinds.k.speed = 1\nspawn = [{ kind = 'k', at = 'm 0,0' }]\n\
         doors = [{ from = 'm 1,0', to = 'pit 0,0' }, { between = ['pit 2,0', 'n 0,0'] },\n\
         { between = ['m 4,0', 'o 0,0'] }]\nhotspots.back = 'm 2,0'",
    );
    assert_eq!(found, ["5: no character can reach the door at m 4,0"]);
}

#[test]
fn a_file_as_people_type_it_gives_the_same_world() {
    let clean = "[maps.café]\nrows = '''\n....\n.##.'''\n[kinds.cat]\nspeed = 2\nbins.naps = 0\n\
                 behaviour = ['go to café 3,1', 'apply self.naps += 1', 'wait 1s', 'wander 3']\n\
                 [[spawn]]\nname = 'Old Zoë'\nkind = 'cat'\nat = 'café 0,1'";
    let typed = "\u{feff}[Maps.\"café\"]\r\n\r\nROWS = '''\r\n\t....  \r\n\r\n\t.##.\r\n'''\r\n[Kinds.cat]\r\n\
                 \tSpeed = 2.0\r\nBins.naps = 0\r\n\
                 Behaviour = ['Go  To CAFE\u{301} 3 , 1 ', 'APPLY Self.Naps+=1;', 'Wait\u{a0}1 S', 'WANDER 3']\r\n\
                 [[Spawn]]\r\nName = 'Old Zoe\u{308}'\r\nKind = 'CAT'\r\nAt = 'Café  0,1'";
    let run = |toml: &str| {
        let mut world = world(&toml.replace("maps.café", "maps.'café'"));
        world.skip("60s").unwrap();
        (world.at("old_zoë"), world.bin(world.id("OLD ZOË"), "naps").unwrap())
    };
    assert_eq!(run(clean), run(typed));
    assert_eq!(run(clean), run(&typed.replace('\n', "")));
    assert!(run(clean).1 > 10.into());
}

#[test]
fn a_folder_files_in_memory_and_code_give_one_world() {
    let map = "type octile\nheight 1\nwidth 4\nmap\n...@\n";
    let files = [
        ("a/spawn.toml", "[[spawn]]\nname = 'Ada'\nkind = 'cat'\nat = 'lane'\nbins.naps = 2"),
        ("b/maps.toml", "maps.lane.file = '../Lane.map'"),
        ("kinds.toml", "kinds.cat = { behaviour = 'wander', bins = { naps = 0 } }"),
        ("lane.map", map),
    ];
    let folder = tempfile::tempdir().unwrap();
    let mut in_memory = World::builder();
    for (path, text) in files {
        let on_disk = folder.path().join(path);
        std::fs::create_dir_all(on_disk.parent().unwrap()).unwrap();
        std::fs::write(on_disk, text).unwrap();
        in_memory = in_memory.file(path, text);
    }
    let in_code = World::builder()
        .spawn(Spawn::new("cat", "lane").name("Ada").bin("naps", 2))
        .define(
            "kinds",
            "cat",
            Table::new().set("behaviour", "wander").set("bins", Table::new().set("naps", 0)),
        )
        .define("maps", "lane", Table::new().set("rows", "...#"));
    let hashes = [World::builder().folder(folder.path()), in_memory, in_code].map(|builder| {
        let mut world = builder.build().unwrap();
        world.skip("20s").unwrap();
        world.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn what_is_defined_twice_names_both_files() {
    let builder =
        World::builder().file("a.toml", "\nkinds.cat = {}").file("b.toml", "kinds.Cat = {}");
    let text = builder.build().unwrap_err().to_string();
    assert!(text.contains("b.toml:1") && text.contains("also defined at a.toml:2"), "{text}");
    let unreadable = World::builder().file("a.toml", [0xff, 0xfe, b'a', 0]).build().unwrap_err();
    assert!(unreadable.to_string().contains("a.toml: this is not UTF-8"));
    assert!(World::load("no/such/folder").unwrap_err().to_string().contains("no/such/folder"));
}

#[test]
fn kinds_extend_kinds_and_spawns_override_them() {
    let mut world = world(
        r#"maps.m.size = "9x1"
        items = ["key"]
        [kinds]
        person = { speed = 1, tags = "folk", links = ["home"], bins = { gold = { start = 1, max = 7 } }, behaviour = "go to self.home" }
        guard = { extends = "person", speed = 4, bins = { gold = 3, rank = 2 }, bag = { key = 1 } }
        hut = {}
        [[spawn]]
        name = "A"
        kind = "person"
        at = "m 4,0"
        links = { home = "nearest hut" }
        [[spawn]]
        name = "B"
        kind = "guard"
        at = "m 4,0"
        bins = { rank = 5 }
        links = { home = "m 0,0" }
        [[spawn]]
        kind = "hut"
        at = "m 6,0""#,
    );
    let b = world.id("B");
    let amounts: [Amount; 2] = [3.into(), 5.into()];
    assert_eq!(world.bins_of(b).unwrap(), [("gold", amounts[0]), ("rank", amounts[1])]);
    assert_eq!(world.item(b, "key").unwrap(), 1.into());
    assert!(world.set_bin(b, "gold", 8).is_err(), "the maximum is inherited");
    for query in ["folk", "person"] {
        assert_eq!(world.find_all(&world.query(query).unwrap()).len(), 2);
    }
    world.play("61 ticks");
    assert_eq!([world.at("A"), world.at("B")], ["m 6,0", "m 0,0"]);
}

#[test]
fn a_mistake_in_a_headings_condition_is_underlined_there() {
    let scene = "action search on k if k.gold > 0\nNarrator: Gold!";
    let built =
        World::builder().file("w.toml", "kinds.k.bins.gold = 1").file("a.scene", scene).build();
    let text = built.err().unwrap().to_string();
    assert!(text.contains("`k` is a kind or a tag") && text.contains("a.scene:1:23"), "{text}");
}

#[test]
fn units_put_at_random_keep_out_of_doorways() {
    let world = world(
        r#"
        maps = { hall.size = "3x1", yard.size = "3x1" }
        doors = { between = ["hall 1,0", "yard 0,0"] }
        kinds.stool.capacity = 1
        spawn = { kind = "stool", at = "hall", count = 40 }"#,
    );
    let (stools, doorway) = (world.query("stool").unwrap(), world.place("hall 1,0").unwrap());
    assert_eq!([0.4, 1.1].map(|radius| world.find_within(doorway, radius, &stools).len()), [0, 40]);
}
