//! `export` writes the same world, and keeps all that the files had.

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{What, World};

use crate::{Desk, contents};

#[test]
fn one_script_makes_500_maps_and_a_character_of_the_export_walks_through_them() {
    let mut desk = Desk::with(&[]);
    desk.script(include_str!("corridor.txt")).unwrap();
    let (mut world, mut doors) = (desk.exported(), 0);
    assert_eq!(world.maps().len(), 500);
    assert_eq!(world.describe(world.place("Ada").unwrap()).unwrap(), "room_1 5,3");
    world.run(10_000, |event| doors += u32::from(matches!(event.what, What::Door { .. })));
    assert_eq!(world.describe(world.place("Ada").unwrap()).unwrap(), "room_500 10,6");
    assert_eq!(doors, 499);
}

#[test]
fn each_sample_world_is_exported_as_it_is() {
    for world in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../worlds")).unwrap() {
        let mut desk = Desk::sample(world.unwrap().file_name().to_str().unwrap());
        assert_eq!(desk.exported().hash(), desk.world.hash());
    }
}

#[test]
fn edits_to_the_town_change_their_own_lines_and_no_others() {
    let mut desk = Desk::town();
    desk.types(
        "cursor square 2 4\nsettile water\nset Pip.gold 7\nset global.loaves_sold 3\nremove Cleo
         grab oven\ncursor bakery 8 1\ndrop\ngrab green\ncursor square 11 11\ndrop
         cursor loft 7 2\nremove\nremove \"inn door\"\ndefine kinds.watchman.speed 3",
    );
    assert_eq!(contents(&desk.exported()), contents(&desk.world));
    let new_lines = |name: &str| -> Vec<String> {
        let old = std::fs::read_to_string(desk.console.source().unwrap().join(name)).unwrap();
        let is_new = |line: &&str| !old.lines().any(|old| old == *line);
        desk.read(&format!("out/{name}")).lines().filter(is_new).map(String::from).collect()
    };
    assert_eq!(
        new_lines("maps.toml"),
        ["#.~......................####..#", "green = \"square 9,10 to 13,13\""]
    );
    assert_eq!(
        new_lines("people.toml"),
        ["speed = 3", "at = \"bakery 8,1\"", "bins = { gold = 7 }"]
    );
    assert_eq!(new_lines("world.toml"), ["loaves_sold = 3"]);
    assert!(desk.read("out/maps.toml").contains("# A wall splits the mill in two."));
}

#[test]
fn level_files_are_kept_and_painted_over() {
    let level = "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n";
    let text = "maps.near.file = 'levels/a.map'\nmaps.far.file = '../b.map'";
    let mut desk = Desk::with(&[
        ("w.toml", text),
        ("levels/a.map", level),
        ("../b.map", level),
        ("art/a.png", "x"),
    ]);
    desk.types("cursor near 2 0\nsettile floor\ncursor far 0 0\nfill sand\nsettile wall\nfill sand 0 0 0 1\nsettile wall");
    assert!(desk.script("export deep/down").unwrap().contains("--allow"));
    let exported = World::builder().folder(desk.folder.path().join("deep/down"));
    assert_eq!(contents(&exported.allow(&desk.folder).build().unwrap()), contents(&desk.world));
    assert_eq!(
        [desk.read("deep/down/levels/a.map"), desk.read("deep/down/art/a.png")],
        [level, "x"]
    );
}

#[test]
fn export_overwrites_only_when_told_and_never_writes_a_broken_world() {
    let mut desk = Desk::with(&[("w.toml", "# Mine.\nmaps.yard.size = '3x1'")]);
    let error = |desk: &mut Desk, script| desk.script(script).unwrap_err().to_string();
    desk.types("newmap shed 2 1\ndoor to yard 0 0\nsettile wall");
    assert!(error(&mut desk, "export out").contains("nothing was written"));
    desk.types("undo\ncursor yard 2 0\nsettile wall");
    assert!(error(&mut desk, "export world").contains("add `overwrite`"));
    assert!(error(&mut desk, "export world/copy").contains("everything twice"));
    desk.script("export world overwrite\nnewmap loft 1 1\nexport world overwrite").unwrap();
    assert_eq!(desk.console.edits(), 0);
    assert_eq!(
        contents(&World::load(desk.folder.path().join("world")).unwrap()),
        contents(&desk.world)
    );
    assert!(desk.read("world/w.toml").starts_with("# Mine.\n"));
}

/// The same world in two spellings, with every form that a list or a table can take.
const SPELLINGS: [&str; 2] = [
    "maps.yard.size = '6x6'\nmaps.den = { rows = \"..\\n..\", legend = { sand = 'w' } }\n\
     kinds = { hen = { speed = 1, bins = { eggs = 0 } }, box = { bins = { eggs = 1 } } }\n\
     doors = { between = ['yard 5,5', 'den 0,0'] }\n\
     spawn = [{ kind = 'hen', at = 'yard', count = 3 }, { kind = 'box', at = 'yard 1,1' }, { kind = 'box', at = 'yard 2,2' }]",
    "\u{feff}[Maps.yard]\r\nSize = '6 X 6'\r\n[Maps.den]\r\nRows = '''\r\n\t..\r\n\r\n\t..\r\n'''\r\n\
     [Kinds]\r\nhen = { speed = 1, bins.eggs = 0 }\r\nbox.bins.eggs = 1\r\n\
     [[Doors]]\r\nBetween = ['YARD 5, 5', 'Den  0,0']\r\n\
     [[Spawn]]\r\nKind = 'Hen'\r\nAt = 'yard'\r\nCount = 3\r\n\
     [[Spawn]]\r\nKind = 'BOX'\r\nAt = 'Yard 1 , 1'\r\n[Spawn.Bins]\r\nEggs = 1\r\n[[Spawn]]\r\nKind = 'box'\r\nAt = 'yard 2,2'\r\n",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_edits_export_to_the_world_that_they_made(
        spelling in 0..2usize,
        edits in prop::collection::vec((0..14usize, 0..6u8, 0..6u8, 0..16u8), 1..30),
    ) {
        let mut desk = Desk::with(&[("w.toml", SPELLINGS[spelling])]);
        for (kind, x, y, n) in edits {
            let lines = match kind {
                0 => format!("cursor yard {x} {x}"),
                1 => format!("cursor den {} {}", x % 2, y % 2),
                2 => format!("settile {}", ["sand", "floor", "water", "Wet Moss"][usize::from(n % 4)].replace(' ', "_")),
                3 => format!("fill sand 0 0 {x} {y}"),
                4 => format!("newmap m{x} 4 4"),
                5 => format!("door to yard {x} {y} {}", ["", "oneway", "name=gate"][usize::from(n % 3)]),
                6 => format!("spawn {}", ["hen", "box", "box Chest", "hen Henny"][usize::from(n % 4)]),
                7 => format!("remove #{n}"),
                8 => format!("grab #{n}\ndrop"),
                9 => format!("set #{n}.eggs {x}"),
                10 => format!("cursor yard {x} {x}\nremove door"),
                11 => format!("hotspot spot{y}"),
                12 => "restart".into(),
                _ => "undo".into(),
            };
            lines.lines().for_each(|line| _ = desk.console.execute(&mut desk.world, line));
        }
        prop_assert_eq!(contents(&desk.exported()), contents(&desk.world));
    }
}

#[test]
fn a_save_is_loaded_and_undone_and_a_damaged_one_changes_nothing() {
    let mut desk = Desk::town();
    desk.script("step 40\nsave a.save").unwrap();
    let saved = desk.world.hash();
    desk.types("step 40");
    let later = desk.world.hash();
    desk.script("load a.save").unwrap();
    assert_eq!(desk.world.hash(), saved);
    desk.types("undo");
    assert_eq!(desk.world.hash(), later);
    let path = desk.folder.path().join("a.save");
    std::fs::write(&path, &desk.world.save()[..99]).unwrap();
    desk.refuses(&format!("load \"{}\"", path.display()), "cut short or damaged");
}
