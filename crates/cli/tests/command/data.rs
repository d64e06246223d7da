//! The command on public maps and levels.

use townsfolk_levels::Scenario;

use crate::Desk;

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn every_scenario_gives_its_optimal_costs() {
    let (desk, data) = (Desk::new(), std::env::var("TOWNSFOLK_DATA").unwrap());
    let maps = "arena den312d den520d brc202d AR0011SR Aftershock 16room_000 maze512-4-0 \
                random512-20-0 Berlin_0_512";
    let pair = |name| (format!("DATA/movingai/{name}.map"), format!("{name}.map.scen"));
    let dynamic = (String::new(), "dynamic/dao_arena2.scen".into());
    for (map, scen) in maps.split(' ').map(pair).chain([dynamic]) {
        let found = desk.json(&format!("route {map} --scen DATA/movingai/{scen}"));
        let text = std::fs::read_to_string(format!("{data}/movingai/{scen}")).unwrap();
        let (scenario, costs) = (Scenario::parse(&text).unwrap(), &found["costs"]);
        assert_eq!(costs.as_array().unwrap().len(), scenario.queries().count());
        for (row, query) in scenario.queries().enumerate() {
            let gap = (costs[row].as_f64().unwrap() - query.optimal).abs();
            assert!(gap <= (query.optimal * 1e-4).max(0.006), "{scen}:{}", query.line);
        }
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn someone_walks_in_a_new_world_around_each_format() {
    for level in [
        "levels/tiled/monsters/maps/house.tmx DATA/levels/tiled/monsters/maps/world.tmx",
        "levels/tiled/sticker-knight/map/sandbox.tmx",
        "levels/ldtk/Typical_TopDown_example.ldtk",
        "levels/ldtk/Typical_2D_platformer_example.ldtk",
        "levels/ldtk/WorldMap_GridVania_layout.ldtk",
        "movingai/den312d.map",
    ] {
        let desk = Desk::new();
        desk.json(&format!("new game --from DATA/{level}"));
        assert!(desk.events("game", "arrived").len() > 2, "{level}");
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn characters_cross_the_monsters_game_by_a_mapping_alone() {
    let (desk, data) = (Desk::new(), std::env::var("TOWNSFOLK_DATA").unwrap());
    let world = format!(
        r#"[levels.game]
files = '{data}/levels/tiled/monsters/maps/*.tmx'
walls = {{ layer = "Collisions" }}
doors = {{ layer = "Transition", map = "target", match = "pos", arrive = {{ name = "Player" }} }}
spawns = {{ name = "Character", kind = "trainer", name_from = "character_id" }}
[kinds.trainer]
speed = 3
[[spawn]]
name = "Ada"
kind = "trainer"
at = "house"
behaviour = ["go to hospital", "go to fire", "wait 1d"]
"#
    );
    desk.write("w.toml", &world);
    let doors = desk.events("w.toml --for 200s --allow DATA", "door");
    let maps: Vec<_> = doors.iter().map(|door| door["map"].as_str().unwrap()).collect();
    assert_eq!(maps, ["world", "hospital", "world", "fire"]);
}
