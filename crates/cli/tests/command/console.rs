//! The console, from a script.

use crate::Desk;

#[test]
fn a_script_edits_and_exports_and_its_error_names_the_line() {
    let desk = Desk::new();
    desk.write(
        "edit.txt",
        "newmap cave 6 6\ndoor to square 30 14\nspawn idler Tom\nexport out\nfly\n",
    );
    let [printed, error] = desk.exits(1, "console worlds/town --script edit.txt");
    assert!(printed.starts_with("Wrote ") && printed.ends_with(" files to out.\n"), "{printed}");
    assert!(error.starts_with("error: edit.txt:5: unknown command `fly`"), "{error}");
    let [before, after] = ["check worlds/town", "check out"].map(|line| desk.json(line));
    for key in ["maps", "characters"] {
        assert_eq!(after[key], before[key].as_u64().unwrap() + 1, "{key}");
    }
}
