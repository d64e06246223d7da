use std::{path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

fn run(folder: &TempDir, args: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
    let output = command.current_dir(folder).args(args).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_factory_gives_its_totals_and_its_reasons() {
    let (folder, factory) = (
        TempDir::new().unwrap(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../worlds/factory"),
    );
    let start = [
        "run",
        factory.to_str().unwrap(),
        "--for",
        "14h",
        "--stats",
        "a.csv",
        "--chart",
        "a.png",
        "--every",
        "4h",
    ];
    let tracks = [
        "--track",
        "paper.made",
        "--track",
        "worker where min(target.mood, 1) > 0",
        "--why",
        "Mill",
    ];
    let json = run(&folder, &[&start[..], &tracks].concat());
    assert!(json["why"]["Mill"].as_str().unwrap().starts_with("make: idle, needs self.staff > 0"));
    let csv = std::fs::read_to_string(folder.path().join("a.csv")).unwrap();
    let (lines, made): (Vec<_>, _) =
        (csv.lines().collect(), json["ledger"]["paper"]["made"].as_f64().unwrap());
    assert_eq!(
        lines[..2],
        ["tick,day,time,paper.made,\"worker where min(target.mood, 1) > 0\"", "0,1,06:00:00,0,6"]
    );
    assert_eq!(lines[5..], [format!("25200,1,20:00:00,{made},6")]);
    assert!(
        made > 10.0 && std::fs::read(folder.path().join("a.png")).unwrap().starts_with(b"\x89PNG")
    );
    let json = run(&folder, &[&start[..], &["--track", "papre"]].concat());
    assert!(json["error"].as_str().unwrap().contains("did you mean `paper`"));
}

#[test]
fn the_generated_economy_keeps_its_carriers_under_way() {
    for carriers in [100, 2000] {
        let folder = TempDir::new().unwrap();
        run(
            &folder,
            &["gen", "city", "--economy", "--carriers", &carriers.to_string(), "--out", "city"],
        );
        let under_way =
            run(&folder, &["run", "city", "--for", "200s"])["carriers"].as_u64().unwrap();
        assert!((carriers * 9 / 10..=carriers).contains(&under_way), "{under_way} of {carriers}");
    }
}
