//! What the command may read, and that it never spoils what it writes over.

use std::fs;

use super::*;

#[test]
fn every_subcommand_reads_outside_the_world_only_what_is_allowed() {
    let desk = Desk::new().with_yard();
    desk.write("w/w.toml", "maps.yard.file = '../yard.map'\nkinds.k.speed = 1\nspawn = { name = 'A', kind = 'k', at = 'yard 0,0' }");
    desk.write("none.txt", "");
    let lines =
        ["check w", "run w --ticks 2 --verify --record r", "replay r", "graph w", "lines w"];
    for line in lines.into_iter().chain(["console w --script none.txt", "talk w A"]) {
        assert!(desk.exits(1, line)[1].contains("leads outside the world's folder"), "{line}");
        desk.exits(0, &format!("{line} --allow ."));
    }
}

/// A limit on the size of files stops a write half way: by killing the writer, as a crash would, or
/// with its signal ignored by an error, as a full disk would.
#[cfg(unix)]
#[test]
fn a_crash_or_a_full_disk_leaves_the_previous_file_whole() {
    let desk = Desk::new();
    desk.write("save.txt", "save old");
    desk.exits(0, "run worlds/town --ticks 9 --record r");
    let writers = [
        "run worlds/town --ticks 9 --save old",
        "run worlds/town --ticks 9 --record old",
        "replay r --save old",
        "console worlds/town --script save.txt",
    ];
    desk.write("old", "the previous one");
    let count = || fs::read_dir(&desk.0).unwrap().count();
    for (signal, code) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
        for writer in writers {
            let (before, script) =
                (count(), format!("{signal}; ulimit -f 1; exec \"$0\" {writer}"));
            let mut shell = Command::new("sh");
            shell.current_dir(&desk.0).args(["-c", &script, env!("CARGO_BIN_EXE_townsfolk")]);
            let Output { status, stderr, .. } = shell.output().unwrap();
            assert_eq!(
                (status.code(), desk.read("old")),
                (code, b"the previous one".into()),
                "{writer}"
            );
            if code.is_some() {
                assert!(
                    String::from_utf8(stderr).unwrap().contains("cannot write old"),
                    "{writer}"
                );
                assert_eq!(count(), before);
            }
        }
    }
    desk.exits(0, writers[0]);
    desk.exits(0, "run worlds/town --ticks 1 --load old");
}

#[test]
fn every_reader_names_a_file_that_is_cut_short_damaged_or_newer() {
    let desk = Desk::new();
    desk.write("load.txt", "load bad");
    desk.exits(0, "run worlds/town --ticks 9 --record replay --save save");
    let readers = [
        ("save", "run worlds/town --load bad"),
        ("save", "diff save bad"),
        ("save", "console worlds/town --script load.txt"),
        ("replay", "replay bad"),
    ];
    for (file, line) in readers {
        let whole = desk.read(file);
        let altered = |at: usize| [&whole[..at], &[whole[at] ^ 64], &whole[at + 1..]].concat();
        for (bytes, cause) in [
            (whole[..whole.len() / 2].into(), "cut short or damaged"),
            (altered(whole.len() / 2), "cut short or damaged"),
            (altered(8), "only a newer townsfolk"),
        ] {
            fs::write(desk.0.path().join("bad"), bytes).unwrap();
            let [_, error] = desk.exits(1, line);
            assert!(error.contains("bad") && error.contains(cause), "{line}: {error}");
        }
    }
}
