use townsfolk_levels::Mapping;

use crate::{clean, doors, line, object, picture, read, tmx};

fn objects(all: &[String]) -> String {
    tmx(&format!("<objectgroup name=\"things\">{}</objectgroup>", all.join("\n")))
}

#[test]
fn tiles_that_are_singled_out_leave_their_layer() {
    let map = tmx(r#"<group name="Solid stuff"><layer name="x" width="4" height="3">
        <data encoding="csv">1,2,3,4, 1,1,1,1, 0,0,0,0</data></layer></group>
        <objectgroup><object name="bridge" x="10" y="10" width="10" height="10"/>
        <object type="Ladder" x="31" y="10" width="2" height="20"/></objectgroup>"#);
    let mapping = "Walls = 'solid_stuff'\nopen = 'bridge'\nplatforms = { value = 1 }\n\
                   terrain = { mud = { value = 2 }, road = { value = 3, tileset = 'set' } }";
    let read = clean(mapping, &[("a.tmx", &map)]);
    assert_eq!(picture(&read.levels[0]), "#-ab #.#H ...H");
    assert_eq!(read.terrains, ["mud", "road"]);
}

#[test]
fn a_pick_can_touch_shrink_and_leave_out() {
    let map = objects(&[
        object(r#"name="fence" x="0" y="1" width="20" height="2""#, &[("depth", "-1")]),
        object(r#"name="tree" x="30" y="0" width="10" height="30""#, &[("depth", "1")]),
    ]);
    let walls =
        |pick: &str| picture(&clean(&format!("walls = {pick}"), &[("a.tmx", &map)]).levels[0]);
    assert_eq!(walls("'things'"), "...# ...# ...#");
    assert_eq!(walls("{ layer = 'things', cover = 'touch' }"), "##.# ...# ...#");
    assert_eq!(walls("{ layer = 'things', cover = 'touch', except = 'tree' }"), "##.. .... ....");
    assert_eq!(walls("{ property = { depth = -1 }, cover = 'touch' }"), "##.. .... ....");
    assert_eq!(walls("{ name = 'tree', scale_y = 0.4 }"), ".... ...# ....");
    assert_eq!(walls("[]"), ".... .... ....");
}

#[test]
fn conventions_find_doors_hotspots_and_spawns() {
    let inn = objects(&[
        object(
            r#"type="Door" x="0" y="28" width="20" height="2""#,
            &[("Target", "maps/Yard.tmx"), ("when", "clock.hour > 6")],
        ),
        object(r#"type="door" x="35" y="5""#, &[("to", "cave 1, 0"), ("key", "lamp")]),
        object(r#"type="door" x="35" y="15""#, &[("to", "yard"), ("arrive", "well")]),
        object(r#"type="hotspot" name="bar" x="0" y="0" width="20" height="20""#, &[]),
        object(r#"name="Ada" x="5" y="5""#, &[("kind", "cook")]),
        object(r#"name="ada" type="npc" x="41" y="5""#, &[]),
    ]);
    let yard = objects(&[object(r#"name="well" x="25" y="25""#, &[])]);
    let back = object(r#"type="door" x="5" y="5""#, &[("to", "inn 1,1")]);
    let yard = yard.replace("</objectgroup>", &format!("{back}</objectgroup>"));
    let cave = "type octile\nheight 1\nwidth 2\nmap\n.@";
    let read = clean("", &[("inn.tmx", &inn), ("yard.tmx", &yard), ("cave.map", cave)]);
    assert_eq!(
        doors(&read),
        [
            "inn 0,2 > yard 0,0",
            "inn 1,2 > yard 0,0",
            "inn 3,0 > cave 0,0",
            "inn 3,1 > yard 2,2",
            "yard 0,0 > inn 1,1"
        ]
    );
    assert_eq!(read.doors[1].condition.as_deref(), Some("clock.hour > 6"));
    assert_eq!(read.doors[2].key.as_deref(), Some("lamp"));
    assert_eq!((&*read.hotspots[0].name, read.hotspots[0].bounds()), ("bar", [(0, 0), (1, 1)]));
    let spawns: Vec<_> =
        read.spawns.iter().map(|s| (&*s.kind, s.name.as_deref().unwrap(), s.at.cell)).collect();
    assert_eq!(spawns, [("cook", "Ada", (0, 0)), ("npc", "ada_2", (3, 0))]);
}

#[test]
fn a_gate_is_a_wall_with_doors_across_it() {
    let map = objects(&[
        object(r#"name="gate" x="10" y="0" width="10" height="20""#, &[("lock", "brass")]),
        object(r#"name="wall" x="0" y="20" width="40" height="10""#, &[]),
    ]);
    let mapping = "gates = { name = 'gate', key_from = 'lock' }";
    let above = clean(mapping, &[("a.tmx", &map)]);
    assert_eq!(picture(&above.levels[0]), ".#.. .#.. ####");
    assert_eq!(doors(&above), ["a 0,0 > a 2,0", "a 2,0 > a 0,0", "a 0,1 > a 2,1", "a 2,1 > a 0,1"]);
    assert!(above.doors.iter().all(|door| door.key.as_deref() == Some("brass")));
    let side = clean(&format!("{mapping}\nview = 'side'"), &[("a.tmx", &map)]);
    assert_eq!(doors(&side), ["a 0,1 > a 2,1", "a 2,1 > a 0,1"]);
}

#[test]
fn in_a_side_view_things_come_down_to_the_floor() {
    let map = tmx(r#"<properties><property name="view" value="Side"/></properties>
        <layer name="Characters" width="4" height="3"><data encoding="csv">1,0,0,0,0,0,0,0,0,0,0,0</data></layer>
        <objectgroup><object name="wall" x="0" y="20" width="30" height="10"/>
        <object type="hotspot" x="5" y="5"/><object type="npc" x="15" y="5"/><object type="npc" x="35" y="5"/>
        </objectgroup>"#);
    let read = clean("", &[("a.tmx", &map)]);
    assert_eq!(read.hotspots[0].cells, [(0, 0), (0, 1)]);
    assert_eq!(read.spawns.iter().map(|spawn| spawn.at.cell).collect::<Vec<_>>(), [(1, 1), (3, 0)]);
}

#[test]
fn every_problem_is_reported_at_once_with_advice() {
    let map = objects(&[
        object(r#"name="way" x="5" y="5""#, &[("target", "hal")]),
        object(r#"name="way" x="5" y="5""#, &[("target", "hall"), ("pos", "suoth")]),
        object(r#"name="way" x="5" y="5""#, &[]),
        object(r#"name="start" x="25" y="5""#, &[("pos", "south")]),
        object(r#"name="start" x="900" y="5""#, &[("title", "x")]),
    ]);
    let mapping = "walls = { layer = 'thigns' }\n\
                   doors = { name = 'way', map = 'target', match = 'pos', arrive = 'start' }\n\
                   spawns = { name = 'start', name_from = 'titel' }\n\
                   hotspots = { name = 'way', property = 'title' }\n\
                   gates = { key_from = 'x' }";
    assert_eq!(
        read(mapping, &[("hall.tmx", &map)]).1,
        [
            "Warning hall.tmx:3: this door leads to `hal`, which is not among the levels, so it is left out (did you mean `hall`?)",
            "Error hall.tmx:4: no arrival in `hall` has the pos `suoth` (did you mean `south`?)",
            "Warning hall.tmx:5: this door does not say where it leads, so it is left out (a door within one level that is passed straight through goes under `gates`)",
            "Error hall.tmx:7: this `start` is more than 2 cells into a wall or outside the level",
            "Warning mapping:1: nothing in any level is in a layer `thigns`, so this picks nothing (did you mean `things`?)",
            "Warning mapping:3: nothing that this picks has the property `titel` (did you mean `title`?)",
            "Warning mapping:4: this picks nothing in any level (each key matches something, but nothing matches them all)",
            "Error mapping:5: this does not say what it picks (add `layer`, `name`, `class`, `property` or `value`)",
        ]
    );
    let misspelt = Mapping::parse("\nwalls = { layr = 'x' }").unwrap_err();
    assert_eq!(line(&misspelt[0]), "Error mapping:2: unknown key `layr` (did you mean `layer`?)");
}
