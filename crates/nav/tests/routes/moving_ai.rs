//! Every row of every Moving AI scenario.

use std::path::PathBuf;

use townsfolk_levels::{Command, OctileMap, Query, Scenario};
use townsfolk_nav::*;

use crate::{WALKER, at};

fn read(name: &str) -> String {
    let data = PathBuf::from(std::env::var_os("TOWNSFOLK_DATA").expect("TOWNSFOLK_DATA is set"));
    std::fs::read_to_string(data.join("movingai").join(name)).unwrap()
}

fn check(atlas: &Atlas, search: &mut Search, map: MapId, query: &Query) {
    let [mut from, to] = [query.start, query.goal].map(|(x, y)| at(map, x as i32, y as i32));
    let (grid, mut legs) = (atlas.grid(map).unwrap(), Vec::new());
    let cost = atlas.cross(search, WALKER, from, to.point, &mut legs).unwrap().to_f64();
    let mut length = 0.0;
    for leg in legs {
        assert!(grid.line_of_sight(from.point.cell(), leg.point.cell()), "line {}", query.line);
        length += Cost::between(from.point, leg.point).to_f64();
        from.point = leg.point;
    }
    assert_eq!(from, to);
    for found in [cost, length] {
        let allowed = (query.optimal * 1e-4).max(0.006);
        assert!((found - query.optimal).abs() <= allowed, "line {}: {found}", query.line);
    }
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn static_scenarios_give_their_optimal_costs() {
    let names = "arena den312d den520d brc202d AR0011SR Aftershock 16room_000 maze512-4-0 random512-20-0 Berlin_0_512";
    let (mut search, mut rows) = (Search::default(), 0);
    for name in names.split(' ') {
        let level = OctileMap::parse(&read(&format!("{name}.map"))).unwrap();
        let scenario = Scenario::parse(&read(&format!("{name}.map.scen"))).unwrap();
        let open = |cell: Cell| level.is_open(cell.x as u32, cell.y as u32);
        let mut atlas = Atlas::default();
        let map = atlas.add_map(Grid::from_fn(level.width(), level.height(), open).unwrap());
        scenario.queries().step_by(20).for_each(|query| check(&atlas, &mut search, map, query));
        atlas.prepare();
        rows += scenario.queries().map(|query| check(&atlas, &mut search, map, query)).count();
    }
    assert_eq!(rows, 22_217);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_dynamic_scenario_gives_its_optimal_costs() {
    let scenario = Scenario::parse(&read("dynamic/dao_arena2.scen")).unwrap();
    let patches = OctileMap::parse_patches(&read("dynamic/dao_arena2.patch")).unwrap();
    let (mut atlas, mut search, mut rows) = (Atlas::default(), Search::default(), 0);
    let map = atlas.add_map(Grid::from_fn(scenario.width, scenario.height, |_| true).unwrap());
    for command in &scenario.commands {
        match *command {
            Command::Query(query) => {
                if rows % 100 == 0 {
                    atlas.prepare();
                }
                check(&atlas, &mut search, map, &query);
                rows += 1;
            }
            Command::Patch { patch, at: (left, top), .. } => {
                let patch = &patches[patch];
                for (x, y) in
                    (0..patch.height()).flat_map(|y| (0..patch.width()).map(move |x| (x, y)))
                {
                    let tile = if patch.is_open(x, y) { Tile::OPEN } else { Tile::Wall };
                    atlas
                        .set_tile(map, Cell::new((left + x) as i32, (top + y) as i32), tile)
                        .unwrap();
                }
            }
            _ => panic!("{command:?}"),
        }
    }
    assert_eq!(rows, 2000);
}
