//! Script files.

use crate::Desk;

#[test]
fn loops_nest_and_work_out_numbers() {
    let script = "for x in 1..2\n for side in west east\n echo $side_$x $(x * 10 + Ada.gold) $$5 $5\n end\nend\nrepeat 2\necho .\nend";
    let printed = "west_1 16 $5 $5\neast_1 16 $5 $5\nwest_2 26 $5 $5\neast_2 26 $5 $5\n.\n.\n";
    let mut desk = Desk::town();
    assert_eq!(desk.script(script).unwrap(), printed);
    let as_saved = format!("\u{feff}# a note\n\n{}", script.replace("for x in", "FOR\tX In"))
        .replace('\n', " \r\n");
    assert_eq!(desk.script(&as_saved).unwrap(), printed);
    assert_eq!(desk.script(&as_saved.replace('\n', "")).unwrap(), printed);
    let pasted = "define globals.a { start = 7 }\nprint global.a".replace(' ', "\u{a0}");
    assert_eq!(desk.script(&pasted).unwrap(), "7\n");
}

#[test]
fn wait_is_simulated_time_and_no_edit_needs_it() {
    let script = "newmap cave 5 5\ndoor to square 30 14\norder Pip go to cave 4,4";
    let (mut hasty, mut patient) = (Desk::town(), Desk::town());
    hasty.script(script).unwrap();
    patient.script(&script.replace('\n', "\nwait 1500\n")).unwrap();
    assert_eq!((hasty.world.tick(), patient.world.tick()), (0, 90));
    assert_eq!(crate::contents(&hasty.exported()), crate::contents(&patient.exported()));
}

#[test]
fn an_error_names_its_line() {
    let mut desk = Desk::town();
    std::fs::write(desk.folder.path().join("inner.txt"), "echo in\n\nwhy Nobody").unwrap();
    std::fs::write(desk.folder.path().join("ever.txt"), "run ever.txt").unwrap();
    for (script, place, printed) in [
        ("echo a\nfor i in 1..40\n  cursor $i 1\nend", "s.txt:3: this is outside `square`", "a\n"),
        ("echo a\nend", "s.txt:2: this `end` has no loop", ""),
        ("\nfor i in 1..3\necho", "s.txt:2: this loop has no `end`", ""),
        ("echo $j", "s.txt:1: no loop here has a `$j`", ""),
        ("for i in 1..x\nend", "s.txt:1: `x` is not a whole number", ""),
        ("repeat 2000000000\nend", "s.txt:1: a script runs at most", ""),
        (&"repeat 1\n".repeat(99), "s.txt:17: loops nest at most", ""),
        ("echo out\nrun inner.txt", "inner.txt:3: unknown name", "out\nin\n"),
        ("run ever.txt", "ever.txt:1: commands run each other at most", ""),
    ] {
        let error = desk.script(script).unwrap_err();
        assert!(error.to_string().contains(place), "{error}");
        assert_eq!(error.printed, printed);
    }
}

#[test]
fn undo_takes_back_a_script_as_a_whole() {
    let mut desk = Desk::town();
    let before = desk.world.hash();
    desk.script("for i in 1..3\nnewmap m$i 2 2\nend\nfly").unwrap_err();
    assert_eq!(desk.world.maps().len(), 10);
    desk.types("undo");
    assert_eq!(desk.world.hash(), before);
}

#[test]
fn the_script_of_the_manual_runs() {
    let manual = include_str!("../../../../docs/console.md");
    let scripts: Vec<_> =
        manual.split("```text\n").skip(1).filter_map(|it| it.split("```").next()).collect();
    assert!(scripts.len() >= 2);
    let mut desk = Desk::with(&[]);
    scripts.iter().for_each(|script| _ = desk.script(script).unwrap());
    assert!(
        desk.console
            .commands()
            .iter()
            .all(|command| manual.contains(&format!("`{}", command.name())))
    );
}
