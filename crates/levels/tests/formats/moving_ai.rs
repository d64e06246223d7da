//! The Moving AI readers, on small texts and on the published benchmarks.

use townsfolk_levels::{Command, OctileMap, Scenario};

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.@.\n..@\n";
const DYNAMIC: &str = "version 2\nheight 2\nwidth 3\ncost 2 steps octile\npatch a b.patch\n\
                       commands\nP 0 0 2 1\nQ 0 0 0 1 1 2 1.5\n";

#[test]
fn a_map_is_read_however_it_was_saved_and_written_back() {
    let map = OctileMap::parse(MAP).unwrap();
    assert_eq!(map.cells(), [true, false, true, true, true, false]);
    assert!(map.is_open(2, 0) && !map.is_open(3, 0));
    assert_eq!(map.to_string(), MAP);
    let saved = "\u{feff}Type\tOctile\r\n\r\nHEIGHT 2 \r\nwidth  3\r\nmap\r\nGT. \r\n.sW";
    assert_eq!(OctileMap::parse(saved).unwrap(), map);
    assert_eq!(OctileMap::parse(&MAP.replace('\n', "\r")).unwrap(), map);
}

#[test]
fn faults_name_their_line() {
    let map = |from, to| OctileMap::parse(&MAP.replace(from, to)).unwrap_err().to_string();
    assert_eq!(map(".@.", ".@"), "line 5: this row has 2 cells; the width is 3");
    assert_eq!(map("height 2", "height 3"), "line 6: the file ends after 2 of 3 rows");
    assert_eq!(map("height 2", "height 1"), "line 6: more rows than the height, 1");
    assert_eq!(map("3", "99999"), "line 3: the width is 99999; it must be 1 to 16384");
    assert!(map("..@", ".é@").starts_with("line 6: 'é' is not a cell"));
    let row = |row| Scenario::parse(&format!("version 1\n\n{row}")).unwrap_err().to_string();
    assert_eq!(row("0 m 3 2 0 2 1 1 1"), "line 3: (0, 2) is outside the 3x2 map");
    assert_eq!(row("0 m 3 2 0 0 1 1 1,4"), "line 3: `1,4` is not a valid cost");
    assert!(row("0 m 3 2 0 0 1 1").ends_with("found 8"));
}

#[test]
fn a_map_path_may_hold_spaces() {
    let scenario = Scenario::parse("version 1.0\n4\tmy maps/a.map\t3\t2\t0\t1\t2\t0\t2.5").unwrap();
    let query = scenario.queries().next().unwrap();
    assert_eq!((query.bucket, query.start, query.goal, query.optimal), (4, (0, 1), (2, 0), 2.5));
}

#[test]
fn version_2_takes_the_octile_column_and_checks_its_patches() {
    let scenario = Scenario::parse(DYNAMIC).unwrap();
    assert_eq!(scenario.patch_file.as_deref(), Some("a b.patch"));
    assert!(matches!(scenario.commands[0], Command::Patch { patch: 0, at: (2, 1), line: 7, .. }));
    assert_eq!(scenario.queries().next().unwrap().optimal, 1.5);
    let patch = |width| [OctileMap::from_fn(width, 1, |_, _| false)];
    assert_eq!(scenario.check_patches(&patch(1)), Ok(()));
    assert_eq!(scenario.check_patches(&patch(2)).unwrap_err().line, 7);
    assert_eq!(scenario.check_patches(&[]).unwrap_err().line, 7);
}

#[test]
#[ignore = "needs TOWNSFOLK_DATA"]
fn the_published_benchmarks_have_their_known_counts() {
    let data = std::env::var("TOWNSFOLK_DATA").unwrap();
    let read = |name: &str| std::fs::read_to_string(format!("{data}/movingai/{name}")).unwrap();
    for (name, passable, rows) in [
        ("arena", 2054, 160),
        ("den312d", 2445, 320),
        ("den520d", 28178, 888),
        ("brc202d", 43151, 2519),
        ("AR0011SR", 120458, 1280),
        ("Aftershock", 166076, 1810),
        ("16room_000", 231854, 1860),
        ("maze512-4-0", 209263, 9730),
        ("random512-20-0", 209281, 1780),
        ("Berlin_0_512", 196667, 1870),
    ] {
        let map = OctileMap::parse(&read(&format!("{name}.map"))).unwrap();
        let scenario = Scenario::parse(&read(&format!("{name}.map.scen"))).unwrap();
        assert_eq!(map.cells().iter().filter(|&&open| open).count(), passable, "{name}");
        assert_eq!(scenario.queries().count(), rows, "{name}");
        assert_eq!((scenario.width, scenario.height), (map.width(), map.height()), "{name}");
    }
    let scenario = Scenario::parse(&read("dynamic/dao_arena2.scen")).unwrap();
    let patches = OctileMap::parse_patches(&read("dynamic/dao_arena2.patch")).unwrap();
    scenario.check_patches(&patches).unwrap();
    assert_eq!((patches.len(), scenario.commands.len()), (336, 2439));
    assert_eq!(scenario.queries().count(), 2000);
}
