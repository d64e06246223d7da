//! What is past a limit is refused by name, and before it takes much memory.

use std::{fs::File, process::Command};

use townsfolk::{Table, World, WorldBuilder};
use townsfolk_tests::*;

fn many(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn toml(text: &str) -> WorldBuilder {
    World::builder().file("w.toml", text).file("m.toml", "maps.m.size = '9x9'")
}

/// An LDtk project of empty levels of one size, each with the same entities as large as itself.
fn ldtk(levels: usize, side: u32, entity: &str, entities: usize) -> WorldBuilder {
    let entity = format!(
        r#"{{"__identifier": "{entity}", "__pivot": [0, 0], "px": [0, 0], "width": {side}, "height": {side},
        "fieldInstances": [{{"__identifier": "to", "__value": "l0 0,0"}}]}}"#
    );
    let entities = vec![entity; entities].join(",");
    let level = |n| {
        format!(
            r#"{{"identifier": "l{n}", "worldX": 0, "worldY": 0, "pxWid": {side}, "pxHei": {side}, "layerInstances": [
            {{"__identifier": "e", "__type": "Entities", "__cWid": 1, "__cHei": 1, "__gridSize": 1, "layerDefUid": 1,
            "entityInstances": [{entities}]}}]}}"#
        )
    };
    let levels = (0..levels).map(level).collect::<Vec<_>>().join(",");
    let project = format!(r#"{{"defaultGridSize": 1, "defs": {{}}, "levels": [{levels}]}}"#);
    toml("levels.a.files = 'a.ldtk'").file("a.ldtk", project)
}

fn refusals() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("huge.toml")).unwrap().set_len(4 << 30).unwrap();
    let rule = |text: &str| toml(&format!("actions.a.when = '{text}'"));
    let nested =
        |open: &str, inner: &str, close: &str| open.repeat(20_000) + inner + &close.repeat(20_000);
    let field = "maps.f.ground = '0,0 to 3999,3999'\n";
    let level = |name, text: &str| toml(&format!("maps.a.file = '{name}'")).file(name, text);
    let tiled = |size, body: &str| {
        level(
            "a.tmx",
            &format!(
                r#"<map orientation="orthogonal" width="{size}" height="{size}" tilewidth="1" tileheight="1">{body}</map>"#
            ),
        )
    };
    let cases = [
        (World::builder().folder(&folder), "a file has at most 256 MiB"),
        (toml("maps.a.size = '16385x1'"), "sides are 1 to 16384"),
        (toml("maps.a.size = '16384x16384'"), "at most 16777216"),
        (
            toml(&many(500, |n| format!("maps.a{n}.size = '4096x4096'\n"))),
            "at most 134217728 cells in all",
        ),
        (toml("maps.a.ground = '0,0 to 5000000,1'"), "not a stretch of ground"),
        (level("a.map", "type octile\nheight 16384\nwidth 16384\nmap\n"), "after 0 of 16384 rows"),
        (tiled(100_000, ""), "16384"),
        (tiled(1, &nested("<group>", "", "</group>")), "deep"),
        (ldtk(500, 4096, "", 0), "more than 134217728 cells in all"),
        (ldtk(1, 4096, "Hotspot", 500), "more than 67108864 cells of objects and tiles"),
        (ldtk(1, 4096, "Door", 1), "more than 1000000 cells of doors and gates"),
        (
            toml(&(many(500, |n| format!("layers.a{n}.map = 'f'\n")) + field)),
            "at most 134217728 cells in all",
        ),
        (
            toml(&(many(500, |n| format!("zones.a{n}.at = 'f'\n")) + field)),
            "at most 16777216 cells in all",
        ),
        (toml("maps.f.ground = 'endless'\nlayers.a.map = 'f'"), "more than 16777216 cells"),
        (toml("kinds.k = {}\nspawn = { kind = 'k', at = 'm', count = 10000001 }"), "10000000"),
        (
            toml(
                &("kinds.k.speed = 1\n".to_owned()
                    + &many(500, |_| "[[spawn]]\nkind = 'k'\nat = 'm'\ncount = 9000000\n".into())),
            ),
            "at most 10000000 things",
        ),
        (toml(&many(10_001, |n| format!("kinds.k{n} = {{}}\n"))), "at most 10000 kinds"),
        (toml(&many(257, |n| format!("profiles.p{n} = {{}}\n"))), "at most 256 profiles"),
        (toml(&many(1001, |n| format!("factions.f{n} = {{}}\n"))), "at most 1000 factions"),
        (
            toml(
                &(many(99, |n| format!("kinds.k{n}.extends = 'k{}'\n", n + 1)) + "kinds.k99 = {}"),
            ),
            "64",
        ),
        (toml(&format!("behaviours.b = {}", nested("[", "'wait 1s'", "]"))), "recurs"),
        (
            toml(
                &(many(99, |n| format!("behaviours.b{n} = 'b{}'\n", n + 1))
                    + "behaviours.b99 = 'wait 1s'"),
            ),
            "32",
        ),
        (rule(&nested("(", "1", ")")), "1000"),
        (rule(&("(".repeat(65) + "1" + &")".repeat(65))), "64"),
        (toml("globals.a = 9223372036855"), "9223372036854"),
        (toml("").file("a.scene", nested("repeat\n", "Narrator: Hi.\n", "end\n")), "64"),
        (toml(&many(5000, |n| format!("wrong{n} = 1\n"))), "4000 more errors are not shown"),
    ];
    let unmet = cases.into_iter().filter_map(|(builder, reason)| {
        let errors = builder.build().err().map(|error| error.diagnostics).unwrap_or_default();
        let is_named = errors.iter().any(|error| error.message.contains(reason));
        (!is_named).then(|| format!("{reason}: {:?}", errors.first().map(|it| &it.message)))
    });
    assert_eq!(unmet.collect::<Vec<_>>(), [""; 0]);

    let huge = Table::new().set("size", "16384x16384");
    assert!(world("maps.m.size = '1x1'").set_map("a", huge).is_err());
}

/// It runs itself again in a process of its own, since a cap holds for a whole process.
#[test]
fn what_is_past_a_limit_is_refused_within_a_gigabyte() {
    const MARK: &str = "TOWNSFOLK_CAPPED";
    if std::env::var_os(MARK).is_some() || !cfg!(target_os = "linux") {
        return refusals();
    }
    let script = "ulimit -v 1000000 && exec \"$0\" limits::what_is_past_a_limit";
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).arg(std::env::current_exe().unwrap()).env(MARK, "1");
    let output = shell.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && printed.contains("1 passed"), "{printed}");
}

#[test]
fn what_would_loop_without_taking_time_is_named() {
    for (text, reason) in [
        ("behaviours = { a = 'b', b = 'a' }", "for ever: a > b > a"),
        (
            "[kinds.k.rules]\na = { every = '1s', when = 'false', else = 'b' }\nb = { when = 'false', else = 'a' }",
            "the `else` of `a` leads back to it",
        ),
        (
            "kinds.k.rules.a = { on = 'created', create = 'k' }",
            "does not go with `on = \"created\"`",
        ),
        ("kinds.k.rules.a = { on = 'destroyed', destroy = 'self' }", "does not go with `on`"),
        ("kinds.k.rules.a = { every = '0s', create = 'k' }", "a period cannot be zero"),
    ] {
        let error = toml(text).build().unwrap_err();
        assert!(error.diagnostics.iter().any(|it| it.message.contains(reason)), "{error}");
    }
    let mut world = world(
        "maps.m.size = '1x1'\nkinds.k.speed = 1\nspawn = { name = 'A', kind = 'k', at = 'm' }",
    );
    let reason = world.cannot("A", step("{ while = 'true', do = { loop = 'face north' } }"));
    assert_eq!(reason, "takes no time and does not end, at face north");
}

#[test]
fn arithmetic_gives_a_true_value_or_none() {
    let world = world("maps.m.size = '1x1'\nglobals = { half = 0.5, most = 9223372036854.775807 }");
    let value = |text| world.evaluate(None, None, text).map_err(|error| error.to_string());
    for missing in [
        "global.most + 0.000001",
        "-global.most - 0.000001",
        "global.most * 1.000001",
        "global.most / 0.5",
        "ceil(global.most)",
        "floor(-global.most)",
        "1 / 0",
        "1 % 0",
        "random(global.half, global.half)",
    ] {
        assert_eq!(value(missing), Ok(None), "{missing}");
    }
    assert_eq!(value("abs(random(-global.most, global.most)) <= global.most"), Ok(Some(1.into())));
    assert_eq!(value("random(-2, -2)"), Ok(Some((-2).into())));
    assert!(value("random(0.5, 0.9)").unwrap_err().contains("`random(50, 90) / 100`"));
    assert!(value("random(6, -1)").unwrap_err().contains("lesser number first"));
}
