use serde_json::{Value, json};

use crate::{clean, doors, picture, read};

/// A level of 8-pixel cells at a position in cells. `#` is 1, `H` is 2 and `-` is 3.
fn level(name: &str, (x, y): (i32, i32), rows: &str) -> Value {
    let (height, width) = (rows.split(' ').count(), rows.split(' ').next().unwrap().len());
    let values: Vec<usize> = rows.chars().filter_map(|letter| ".#H-".find(letter)).collect();
    json!({
        "identifier": name, "worldX": x * 8, "worldY": y * 8, "pxWid": width * 8, "pxHei": height * 8,
        "layerInstances": [{
            "__identifier": "Collisions", "__type": "IntGrid", "__cWid": width, "__cHei": height,
            "__gridSize": 8, "layerDefUid": 1, "intGridCsv": values,
        }],
    })
}

fn project(layout: &str, levels: &[Value]) -> Value {
    let values =
        json!([{ "value": 2, "identifier": "ladder" }, { "value": 3, "identifier": "one_way" }]);
    json!({
        "defaultGridSize": 16, "worldLayout": layout, "levels": levels,
        "defs": { "layers": [{ "uid": 1, "intGridValues": values }] },
    })
}

fn joins(mapping: &str, layout: &str, levels: &[Value]) -> Vec<String> {
    doors(&clean(mapping, &[("a.ldtk", &project(layout, levels).to_string())]))
}

#[test]
fn levels_that_touch_are_joined_in_every_layout() {
    let placed = [level("A", (0, 0), ".. .."), level("B", (2, 1), ".. #.")];
    for layout in ["Free", "GridVania"] {
        assert_eq!(joins("", layout, &placed), ["A 1,1 > B 0,0", "B 0,0 > A 1,1"]);
    }
    let unplaced = [level("A", (-1, -1), ".. .#"), level("B", (-1, -1), ".. ..")];
    assert_eq!(joins("", "LinearHorizontal", &unplaced), ["A 1,0 > B 0,0", "B 0,0 > A 1,0"]);
    assert_eq!(joins("", "LinearVertical", &unplaced), ["A 0,1 > B 0,0", "B 0,0 > A 0,1"]);
    assert_eq!(joins("neighbours = false", "Free", &placed), [""; 0]);
    let mut deeper = placed;
    deeper[1]["worldDepth"] = 1.into();
    assert_eq!(joins("", "Free", &deeper), [""; 0]);
}

#[test]
fn side_views_join_at_floors_ladders_and_shafts() {
    let beside = [level("A", (0, 0), ". . #"), level("B", (1, 0), ". . .")];
    assert_eq!(joins("view = 'side'", "Free", &beside), ["A 0,1 > B 0,1", "B 0,1 > A 0,1"]);
    let stacked = [level("A", (0, 0), ".#H#. .#H#."), level("B", (0, 2), ".#H#- .#H#. #####")];
    assert_eq!(
        joins("view = 'side'", "Free", &stacked),
        ["A 0,1 > B 0,1", "A 2,1 > B 2,0", "B 0,0 > A 0,0", "B 2,0 > A 2,1", "B 4,0 > A 4,0"]
    );
}

#[test]
fn worlds_and_external_levels_are_read_and_references_cross_them() {
    let with_entity = |rows, iid: &str, to: &str| {
        let mut level = level("Start", (0, 0), rows);
        level["layerInstances"].as_array_mut().unwrap().push(json!({
            "__identifier": "Entities", "__type": "Entities", "__cWid": 1, "__cHei": 1, "__gridSize": 16,
            "__pxTotalOffsetX": 8, "layerDefUid": 2, "entityInstances": [{
                "__identifier": "Teleport", "__pivot": [0.5, 1], "iid": iid, "px": [4, 8], "width": 8, "height": 8,
                "fieldInstances": [{ "__identifier": "destination", "__value": { "entityIid": to } }],
            }],
        }));
        level
    };
    let mut stub = level("Start", (0, 0), "..");
    stub["layerInstances"] = Value::Null;
    stub["externalRelPath"] = "game/Start.ldtkl".into();
    let mut game = project("Free", &[]);
    game["worldLayout"] = Value::Null;
    game["worlds"] = json!([
        { "identifier": "Earth", "worldLayout": "Free", "levels": [with_entity("#.", "e", "m")] },
        { "identifier": "Moon", "worldLayout": "Free", "levels": [stub] },
    ]);
    let (game, moon) = (game.to_string(), with_entity("H.", "m", "e").to_string());
    let levels = clean("", &[("x/game.ldtk", &game), ("x/game/Start.ldtkl", &moon)]);
    assert_eq!(levels.levels.iter().map(picture).collect::<Vec<_>>(), ["#.", "H."]);
    assert_eq!(
        doors(&levels),
        ["Earth_Start 1,0 > Moon_Start 1,0", "Moon_Start 1,0 > Earth_Start 1,0"]
    );
    assert_eq!(levels.doors[1].origin.file, "x/game/Start.ldtkl");
    let problems = read("", &[("x/game.ldtk", &game)]).1;
    assert_eq!(problems, ["Error x/game/Start.ldtkl:0: cannot read it: entity not found"]);
}

#[test]
fn a_faulty_level_does_not_hide_the_others() {
    let mut levels =
        [level("A", (0, 0), ".."), level("B", (9, 0), ".."), level("C", (20, 0), "..")];
    levels[0]["layerInstances"][0]["intGridCsv"] = json!([1]);
    levels[1]["layerInstances"][0]["__gridSize"] = 0.into();
    let text = format!("{:#}", project("Free", &levels));
    let line = text.lines().position(|line| line.contains("Collisions")).unwrap() + 1;
    let (levels, problems) = read("", &[("a.ldtk", &text)]);
    assert_eq!(levels.levels.len(), 1);
    assert_eq!(
        problems[0],
        format!("Error a.ldtk:{line}: the layer `Collisions` is 2x1 cells but holds 1 values")
    );
    assert!(problems[1].contains("a side must be 1 to 16384"), "{problems:?}");
}
