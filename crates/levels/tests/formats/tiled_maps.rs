use glam::Vec2;
use townsfolk_levels::Property;

use crate::{clean, doors, picture, read, tmx};

fn walls(objects: &str) -> String {
    let map = tmx(&format!(r#"<objectgroup name="Walls">{objects}</objectgroup>"#));
    picture(&clean("", &[("a.tmx", &map)]).levels[0])
}

#[test]
fn shapes_cover_the_cells_whose_centres_they_hold() {
    assert_eq!(walls(r#"<object x="5" y="5" width="20" height="10"/>"#), "##.. .... ....");
    assert_eq!(
        walls(r#"<object x="30" y="0" width="30" height="10" rotation="90"/>"#),
        "..#. ..#. ..#."
    );
    assert_eq!(
        walls(r#"<object x="0" y="0" width="40" height="30"><ellipse/></object>"#),
        ".##. #### .##."
    );
    assert_eq!(
        walls(r#"<object x="0" y="0"><polygon points="0,0 32,0 0,32"/></object>"#),
        "###. ##.. #..."
    );
    assert_eq!(
        walls(r#"<object x="2" y="12"><polyline points="0,0 20,0 20,10"/></object>"#),
        ".... ###. ..#."
    );
    assert_eq!(walls(r#"<object x="-1e9" y="20" width="1e9" height="1e9"/>"#), ".... .... ....");
    // A tile object hangs from its bottom left corner, flipped or not.
    assert_eq!(
        walls(r#"<object gid="2147483650" x="10" y="20" width="20" height="10"/>"#),
        ".... .##. ...."
    );
}

#[test]
fn every_encoding_gives_the_same_tiles() {
    let plain = format!("<data><tile gid=\"1\"/>{}<tile gid=\"2\"/></data>", "<tile/>".repeat(10));
    let base64 = |how, text| format!("<data encoding=\"base64\" {how}>\r\n {text}\r\n</data>");
    for data in [
        "<data encoding=\"csv\">4026531841,0,0,0,\r\n0,0,0,0,\r\n0,0,0,2</data>".to_owned(),
        plain,
        base64("", "AQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAAAA"),
        base64("compression=\"zlib\"", "eJxjZCAeMAExAABoAAQ="),
        base64("compression=\"gzip\"", "H4sIAAAAAAACA2NkIB4wATEAwpcwZTAAAAA="),
        base64(
            "compression=\"zstd\"",
            "KLUv/SAwgQEAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAACAAAA",
        ),
    ] {
        let map = tmx(&format!(r#"<layer name="x" width="4" height="3">{data}</layer>"#));
        let read = clean("walls = { value = 0 }\nladders = { value = 1 }", &[("a.tmx", &map)]);
        assert_eq!(picture(&read.levels[0]), "#... .... ...H", "{data}");
    }
}

const TSX: &str = r#"<tileset name="set" tilewidth="10" tileheight="10" tilecount="4000000000" columns="3">
<tile id="0"><objectgroup><object width="10" height="10"/></objectgroup></tile>
<tile id="1" type="npc"><properties><property name="kind" value="cat"/></properties></tile>
</tileset>"#;
const TSJ: &str = r#"{"type": "tileset", "name": "set", "tilewidth": 10, "tileheight": 10, "tiles": [
{"id": 0, "objectgroup": {"type": "objectgroup", "objects": [{"width": 10, "height": 10}]}},
{"id": 1, "type": "npc", "properties": [{"name": "kind", "type": "string", "value": "cat"}]}]}"#;
const TX: &str = r#"<template><tileset firstgid="1" source="set.tsx"/>
<object gid="2" width="10" height="10"><properties><property name="j1" value="wait"/></properties></object>
</template>"#;
const TJ: &str = r#"{"type": "template", "tileset": {"firstgid": 1, "source": "set.tsj"},
"object": {"gid": 2, "width": 10, "height": 10, "properties": [{"name": "j1", "value": "wait"}]}}"#;
const TMX: &str = r#"<map orientation="orthogonal" width="3" height="2" tilewidth="10" tileheight="10">
<tileset firstgid="5" source="../art/set.tsx"></tileset><imagelayer name="sky"/>
<group name="all" offsetx="10" visible="0">
<layer name="ground" width="3" height="2" offsety="10"><data encoding="csv">5,0,0,0,0,0</data></layer>
<objectgroup name="things">
<object id="1" name="Zoë &amp; &lt;co&gt;" template="../art/cat.tx" x="0" y="10"><properties>
<property name="tint" type="color" value=""/><property name="pace" type="float" value="0.45"/>
<property name="say">a
"b"</property><property name="bag" type="class"><properties>
<property name="full" type="bool" value="true"/></properties></property></properties></object>
<object id="2" type="door" x="-5" y="5"><point/><properties><property name="to" type="object" value="1"/></properties></object>
</objectgroup></group></map>"#;
const TMJ: &str = r#"{"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "infinite": false,
"tilewidth": 10, "tileheight": 10, "tilesets": [{"firstgid": 5, "source": "..\/art\/set.tsj"}],
"layers": [{"type": "group", "name": "all", "offsetx": 10, "visible": false, "layers": [
{"type": "tilelayer", "name": "ground", "width": 3, "height": 2, "offsety": 10, "data": [5, 0, 0, 0, 0, 0]},
{"type": "objectgroup", "name": "things", "objects": [
{"id": 1, "name": "Zoë & <co>", "template": "../art/cat.tj", "x": 0, "y": 10, "properties": [
{"name": "tint", "type": "color", "value": ""}, {"name": "pace", "type": "float", "value": 0.45},
{"name": "say", "type": "string", "value": "a\n\"b\""}, {"name": "bag", "type": "class", "value": {"full": true}}]},
{"id": 2, "type": "door", "x": -5, "y": 5, "point": true, "properties": [{"name": "to", "type": "object", "value": 1}]}
]}]}]}"#;

fn with_art<'a>(path: &'a str, map: &'a str) -> [(&'a str, &'a str); 5] {
    [
        (path, map),
        ("art/set.tsx", TSX),
        ("art/set.tsj", TSJ),
        ("art/cat.tx", TX),
        ("art/cat.tj", TJ),
    ]
}

#[test]
fn both_forms_mean_the_same_and_can_be_mixed() {
    for (path, map) in [
        ("maps/a.tmx", TMX.to_owned()),
        ("maps/a.tmj", TMJ.to_owned()),
        ("maps/a.tmx", TMX.replace(".tsx", ".tsj").replace(".tx", ".tj")),
        ("maps/a.tmj", TMJ.replace(".tsj", ".tsx").replace(".tj", ".tx")),
        (
            "maps/a.tmx",
            format!("\u{feff}{}", TMX.replace('\n', "\r\n").replace("../art/", "..\\art\\")),
        ),
        ("maps/a.tmj", format!("\u{feff}{}", TMJ.replace('\n', "\r\n"))),
        ("maps/a.tmj", TMJ.replace(": 10,", ": 10.0,")),
    ] {
        let read = clean("", &with_art(path, &map));
        assert_eq!(picture(&read.levels[0]), "... .#.");
        assert_eq!(doors(&read), ["a 0,0 > a 1,0"]);
        let [cat] = &read.spawns[..] else { panic!("{:?}", read.spawns) };
        assert_eq!(
            (&*cat.kind, cat.name.as_deref(), cat.origin.line),
            ("cat", Some("Zoë & <co>"), Some(6))
        );
        let properties = Property::Table(cat.properties.clone()).to_string();
        assert_eq!(properties, "bag=full=true, j1=wait, kind=cat, pace=0.45, say=a\n\"b\", tint=");
    }
}

#[test]
fn no_damage_to_a_file_makes_a_panic() {
    for (path, map) in [("maps/a.tmx", TMX), ("maps/a.tmj", TMJ)] {
        for (at, digit) in map.char_indices().filter(|(_, letter)| letter.is_ascii_digit()) {
            for wrong in ["", "0", "-1", "4294967295", "1e30", "NaN", "\"", "99999"] {
                let damaged = format!("{}{wrong}{}", &map[..at], &map[at + digit.len_utf8()..]);
                let problems = read("", &with_art(path, &damaged)).1;
                assert!(wrong != "\"" || !problems.is_empty(), "{damaged}");
            }
        }
        for (at, _) in map.char_indices().step_by(7) {
            assert_eq!(read("", &with_art(path, &map[..at])).1.len(), 1, "cut at {at}");
        }
    }
}

#[test]
fn an_infinite_map_is_the_box_around_what_is_drawn() {
    let xml = tmx(r#"<layer name="walls" width="4" height="3"><data encoding="csv">
        <chunk x="-18" y="-1" width="2" height="1">1,0</chunk><chunk x="-16" y="0" width="1" height="1">1</chunk>
        </data></layer>"#)
    .replace("<map ", r#"<map infinite="1" "#);
    let json = r#"{"orientation": "orthogonal", "infinite": true, "width": 4, "height": 3, "tilewidth": 10,
        "tileheight": 10, "tilesets": [{"firstgid": 1, "tilewidth": 10, "tileheight": 10}], "layers": [
        {"type": "tilelayer", "name": "walls", "width": 4, "height": 3, "encoding": "base64", "chunks": [
        {"x": -18, "y": -1, "width": 2, "height": 1, "data": "AQAAAAAAAAA="},
        {"x": -16, "y": 0, "width": 1, "height": 1, "data": "AQAAAA=="}]}]}"#;
    for level in clean("", &[("a.tmx", &xml), ("b.tmj", json)]).levels {
        assert_eq!(picture(&level), "#.. ..#");
        assert_eq!(level.projection.to_screen(Vec2::ZERO), Vec2::new(-180.0, -10.0));
    }
}

#[test]
fn an_isometric_map_converts_between_cells_and_the_screen() {
    let map = tmx(r#"<objectgroup name="walls"><object x="10" y="0" width="20" height="10"/></objectgroup>
        <objectgroup offsetx="10" offsety="5"><object type="npc" gid="1" x="15" y="25" width="90" height="90"/></objectgroup>"#)
    .replacen(r#"tilewidth="10""#, r#"tilewidth="20""#, 1)
    .replace("orthogonal", "isometric");
    let read = clean("", &[("a.tmx", &map)]);
    assert_eq!(picture(&read.levels[0]), ".##. .... ....");
    assert_eq!(read.spawns[0].at.cell, (2, 2));
    let projection = read.levels[0].projection;
    assert!(projection.is_isometric());
    // The four corners of the diamond touch the sides of the 70x35 picture.
    for (cells, screen) in [
        ([0., 0.], [30., 0.]),
        ([4., 0.], [70., 20.]),
        ([0., 3.], [0., 15.]),
        ([4., 3.], [40., 35.]),
    ] {
        assert_eq!(projection.to_screen(cells.into()), screen.into());
        assert_eq!(projection.to_cells(screen.into()), cells.into());
    }
}

#[test]
fn each_faulty_file_is_reported_with_its_line() {
    let layer =
        |size, data| tmx(&format!("<layer {size}>\n<data encoding=\"csv\">{data}</data></layer>"));
    let (levels, problems) = read(
        "",
        &[
            ("a.tmx", &tmx("").replace("orthogonal", "hexagonal")),
            ("b.tmx", &layer(r#"width="4" height="3""#, "1,2")),
            ("c.tmx", &layer(r#"width="9000" height="9000""#, "")),
            ("d.tmx", &tmx(r#"<tileset firstgid="20" source="gone.tsx"/>"#)),
            ("e.tmx", &tmx(r#"<objectgroup><object template="loop.tx"/></objectgroup>"#)),
            ("f.tmx", &tmx(r#"<objectgroup><object x="1,5"/></objectgroup>"#)),
            ("g.tmx", &tmx(&"<group>".repeat(100_000))),
            ("h.tmj", "{\n\"layers\": 3}"),
            ("i.tmj", "{\"layers\": [{\"objects\": [{\n\"y\": null}]}]}"),
            ("loop.tx", r#"<template><object template="loop.tx"/></template>"#),
            ("ok.tmx", &tmx("")),
            ("other/OK.tmx", &tmx("")),
        ],
    );
    assert_eq!(levels.levels.len(), 1);
    assert_eq!(
        problems,
        [
            "Error a.tmx:1: the orientation `hexagonal` is not supported; `orthogonal` and `isometric` are",
            "Error b.tmx:4: expected 12 tiles here, found 2",
            "Error c.tmx:3: the size is 9000x9000 cells; a side must be 1 to 16384, and the whole at most 16777216",
            "Error d.tmx:3: the tileset `gone.tsx`: cannot read it: entity not found",
            "Error f.tmx:3: `1,5` is not a valid `x`",
            "Error g.tmx:3: groups or properties nest more than 48 deep",
            "Error h.tmj:2: expected a list here",
            "Error i.tmj:2: `null` is not a valid `y`",
            "Error loop.tx:1: only an object in a map can use a template",
            "Error other/OK.tmx:1: `ok.tmx` also has a level `OK`",
        ]
    );
}
