//! Moving AI maps, patches and scenarios. An input is read as each.
#![no_main]

use townsfolk_fuzz::text_target;
use townsfolk_levels::{OctileMap, Scenario};

const SEEDS: [&str; 4] = [
    "type octile\nheight 2\nwidth 3\nmap\n.@T\nGSW\n",
    "type patch\npatches 2\npatch 0\nheight 1\nwidth 2\nmap\n.@\npatch 1\nheight 1\nwidth 1\nmap\n.\n",
    "version 1\n0\tmaps/a.map\t3\t2\t0\t1\t2\t0\t2.41421\n1\tmaps/a.map\t3\t2\t0\t0\t1\t1\t2\n",
    "version 2\nheight 2\nwidth 3\ncost 2 steps octile\npatch a.patch\ncommands\nP 0 0 2 1\nQ 0 0 0 1 1 2 1.5\n",
];

text_target!(SEEDS, check);

fn check(text: &str) {
    if let Ok(map) = OctileMap::parse(text) {
        assert_eq!(OctileMap::parse(&map.to_string()), Ok(map));
    }
    for patch in OctileMap::parse_patches(text).unwrap_or_default() {
        assert_eq!(patch.cells().len(), (patch.width() * patch.height()) as usize);
    }
    if let Ok(scenario) = Scenario::parse(text) {
        _ = scenario.check_patches(&[OctileMap::from_fn(2, 1, |_, _| true)]);
        for (x, y) in scenario.queries().flat_map(|query| [query.start, query.goal]) {
            assert!(x < scenario.width && y < scenario.height);
        }
    }
}
