//! The built binary, run as a person would run it.

mod console;
mod data;
mod economy;
mod files;
mod pictures;
mod society;
mod story;
mod worlds;

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

/// A folder that holds a copy of `worlds/town`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        let town = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../worlds/town");
        for file in fs::read_dir(town).unwrap().flatten() {
            let text = fs::read_to_string(file.path()).unwrap();
            desk.write(&format!("worlds/town/{}", file.file_name().display()), &text);
        }
        desk
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.0.path().join(path)).unwrap()
    }

    /// `DATA` at the start of an argument is the data folder.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
        command.current_dir(&self.0).args(line.split_whitespace().map(|word| {
            let below = word.strip_prefix("DATA");
            below.map_or(word.into(), |below| std::env::var("TOWNSFOLK_DATA").unwrap() + below)
        }));
        command
    }

    /// Standard output and standard error.
    #[track_caller]
    fn exits(&self, code: i32, line: &str) -> [String; 2] {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let texts = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(code), "{line}\n{}", texts[1]);
        texts
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.exits(0, &format!("{line} --json"))[0]).unwrap()
    }

    /// The events of one kind in a run.
    #[track_caller]
    fn events(&self, run: &str, kind: &str) -> Vec<Value> {
        self.exits(0, &format!("run {run} --events events.jsonl"));
        let text = String::from_utf8(self.read("events.jsonl")).unwrap();
        let events = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["kind"] == kind).collect()
    }

    /// Writes `yard.map`, whose last column is walled off, and a scenario for it.
    fn with_yard(self) -> Self {
        self.write("yard.map", "type octile\nheight 2\nwidth 5\nmap\n...@.\n...@.\n");
        self.write("yard.scen", "version 1\n0 yard.map 5 2 0 0 2 0 2\n0 yard.map 5 2 0 0 4 0 4\n");
        self
    }
}

/// Each `$ townsfolk` line is run, and prints the lines below it. `…` stands for the rest.
#[test]
fn the_manual_is_true() {
    let (desk, mut examples) = (Desk::new().with_yard(), 0);
    for example in include_str!("../../../../docs/command-line.md").split("$ townsfolk ").skip(1) {
        let mut lines = example.lines().take_while(|line| !line.starts_with("```"));
        let [printed, _] = desk.exits(0, lines.next().unwrap());
        for line in lines {
            assert!(printed.contains(line.split('…').next().unwrap()), "{line}\n{printed}");
        }
        examples += 1;
    }
    assert!(examples >= 8);
}
