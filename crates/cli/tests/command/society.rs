use std::{path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

#[test]
fn a_barter_is_in_the_summary_and_the_log() {
    let folder = TempDir::new().unwrap();
    let world = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../worlds/adventurers");
    let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
    command.current_dir(&folder).arg("run").arg(world).args(["--for", "3s", "--events", "log"]);
    assert!(String::from_utf8(command.output().unwrap().stdout).unwrap().contains("dealt with a"));
    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    let mut events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let trade = events.find(|event| event["event"] == "traded").unwrap();
    assert_eq!(trade["paid"].as_f64().map(f64::abs), Some(9.0));
}
