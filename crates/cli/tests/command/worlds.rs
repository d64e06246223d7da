use std::process::Stdio;

use serde_json::{Value, json};

use crate::Desk;

#[test]
fn a_run_goes_on_from_a_save_as_if_it_had_not_stopped() {
    let desk = Desk::new();
    let whole = desk.json("run worlds/town --ticks 3000 --threads 1");
    desk.json("run worlds/town --ticks 1234 --save a.save");
    let rest = desk.json("run worlds/town --ticks 1766 --load a.save --save a.save");
    assert_eq!([&rest["hash"], &rest["tick"]], [&whole["hash"], &json!(3000)]);
    assert_eq!(whole["hash"].as_str().unwrap().len(), 16);
    assert_ne!(desk.json("run worlds/town --ticks 3000 --seed 9")["hash"], whole["hash"]);
}

#[test]
fn bad_input_is_1_and_bad_usage_is_2() {
    let desk = Desk::new().with_yard();
    for (code, line, message) in [
        (1, "run nowhere", "nowhere"),
        (1, "run worlds/town --why Adda", "Ada"),
        (1, "run worlds/town --load yard.map", "not a townsfolk save"),
        (1, "run worlds/town --save no/a.save", "cannot write no/a.save"),
        (1, "route yard.scen --scen yard.scen", "yard.scen:1"),
        (1, "new worlds/town", "exists already"),
        (1, "gen city --characters 1 --streets yard.map --out c", "at least 24"),
        (2, "run worlds/town --for 8", "needs a unit"),
        (2, "run worlds/town --for 8h --ticks 1", "cannot be used with"),
    ] {
        assert!(desk.exits(code, line)[1].contains(message), "{line}");
    }
}

#[test]
fn check_counts_errors_in_json() {
    let desk = Desk::new();
    desk.write("bad.toml", "maps.a.size = '3x3'\nkinds.hen.sped = 1\n");
    let [printed, errors] = desk.exits(1, "check bad.toml --json");
    let found: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!([&found["errors"], &found["diagnostics"][0]["line"]], [1, 2]);
    assert!(errors.contains("speed"));
}

#[test]
fn waiting_verbs_are_finished_at_once() {
    let desk = Desk::new();
    let world = "maps.a.size = '3x3'\nverbs.bow.waits = true\n\
                 kinds.hen = { speed = 1, behaviour = ['bow low', 'say \"Hi\"', 'wait 1h'] }\n\
                 spawn = { kind = 'hen', name = 'Zoë', at = 'a 1,1' }";
    desk.write("w.toml", world);
    let said = desk.events("w.toml --ticks 3", "say");
    assert_eq!((said.len(), &said[0]["who"]), (1, &json!("Zoë")));
}

#[test]
fn events_keep_their_fields_and_every_failure_has_one_shape() {
    let desk = Desk::new();
    let world = r#"
        maps.a.size = "3x3"
        spawn = { kind = "hen", name = "Pip", at = "a 1,1" }
        triggers = [{ when = "Pip.eggs > 0", script = "(Pip loses 9 eggs)" }]
        [kinds.hen]
        speed = 1
        bins.eggs = 0
        behaviour = ["wait 1s", "apply self.eggs = 1", "wait 1h"]
        reactions.cluck = { on = "self.eggs > 0", when = "self.eggs < 2", do = "say Cluck" }
    "#;
    desk.write("w.toml", world);
    assert_eq!(desk.events("w.toml --for 5s", "reacted")[0]["to"], "self.eggs > 0");
    let story = desk.events("w.toml --for 5s", "story");
    let ended = story.iter().find(|it| it["event"] == "ended").unwrap();
    assert_eq!(ended["outcome"], "failed");
    assert!(ended["failure"]["kind"].is_string() && ended["failure"]["message"].is_string());
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    let (_, writer) = std::io::pipe().unwrap();
    let output = desk.command("schema").stdout(Stdio::from(writer)).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn a_city_is_told_briefly() {
    let desk = Desk::new();
    desk.json("gen city --characters 3000 --out city");
    let found = desk.json("check city");
    assert_eq!([&found["maps"], &found["doors"], &found["warnings"]], [2001, 4000, 0]);
    let [story, _] = desk.exits(0, "run city --for 100s --png city.png");
    assert!(story.lines().count() < 25 && story.contains("3,000 characters"), "{story}");
    assert!(desk.read("city.png").starts_with(b"\x89PNG"));
}

#[test]
fn route_gives_null_where_there_is_no_way() {
    let costs = &Desk::new().with_yard().json("route yard.map --scen yard.scen")["costs"];
    assert_eq!(*costs, json!([2.0, null]));
}

#[test]
fn graph_has_directed_doors_and_keeps_names_as_text() {
    let desk = Desk::new();
    let world = "maps.'a\"b'.size = '3x3'\nmaps.c.size = '3x3'\n\
                 doors = { from = 'a\"b 1,1', to = 'c 1,1' }";
    desk.write("w.toml", world);
    for line in ["graph w.toml", "graph w.toml --doors"] {
        let [dot, _] = desk.exits(0, line);
        assert!(dot.contains(r#"label="a\"b""#) && dot.matches("->").count() == 1, "{dot}");
    }
}

#[test]
fn a_recorded_run_replays_and_two_saves_are_compared() {
    let desk = Desk::new();
    let run = desk.json("run worlds/town --ticks 90 --verify --record a.replay --save a.save");
    assert_eq!(desk.json("replay a.replay --save b.save")["hash"], run["hash"]);
    assert_eq!(desk.json("diff a.save b.save")["differences"], serde_json::json!([]));
    desk.json("run worlds/town --ticks 91 --save b.save");
    assert_eq!(desk.json("diff a.save b.save")["differences"][0], "world.tick: 90 and 91");
    assert!(desk.exits(1, "replay a.save")[1].contains("not a townsfolk replay"));
}

#[test]
fn a_run_moves_the_hosts_bodies_and_explains_one_by_its_label() {
    let desk = Desk::new();
    desk.write(
        "w.toml",
        "maps.m = { view = 'side', rows = \"........\\n........\\n###..###\" }
        kinds.imp = { moved_by = 'host', behaviour = ['go to m 7,1', 'say Over!', 'wait 1d'] }
        spawn = [{ kind = 'imp', at = 'm 0,1' }]",
    );
    let said = desk.events("w.toml --record w.replay", "say");
    assert_eq!(said[0]["text"], "Over!");
    desk.exits(0, "replay w.replay");
    let label = said[0]["who"].as_str().unwrap();
    let output = desk.command("run w.toml --why").arg(label).output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("wait 1d"));
    assert!(desk.json("run w.toml --why imp")["why"][label].as_str().unwrap().contains("wait 1d"));
}
