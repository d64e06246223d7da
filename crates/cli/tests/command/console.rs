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
    assert_eq!(printed, "Wrote 4 files to out.\n");
    assert!(error.starts_with("error: edit.txt:5: unknown command `fly`"), "{error}");
    let checked = desk.json("check out");
    assert_eq!([&checked["maps"], &checked["characters"]], [8, 6]);
}
