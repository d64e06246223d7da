//! `talk`, `lines`, and scenes at the console.

use std::{fs::File, process::Stdio};

use crate::Desk;

/// What `talk` prints for some input, without its lists of topics.
fn talk(desk: &Desk, arguments: &str, input: &str) -> Vec<String> {
    desk.write("input.txt", input);
    let input = Stdio::from(File::open(desk.0.path().join("input.txt")).unwrap());
    let output =
        desk.command(&format!("talk worlds/town {arguments}")).stdin(input).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let is_list = |line: &&str| line.starts_with("  ") && line.contains(": ");
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .filter(|line| !is_list(line))
        .map(Into::into)
        .collect()
}

#[test]
fn a_conversation_in_the_terminal() {
    assert_eq!(
        talk(&Desk::new(), "Cleo", "rnig\r\n7\r\n1\r\ndragons\r\njournal\r\nbye\r\nbread\r\n"),
        [
            "Cleo: Oh, hello. You have not seen a [ring], have you?",
            "(new topic: ring)",
            "> rnig",
            "Cleo: It was my mother's, and I dropped it near the well.",
            "  1. I will look for it.",
            "  2. Not my trouble.",
            "> 7",
            "(type a number from 1 to 2)",
            "> 1",
            "Cleo: Bless you.",
            "(quest The lost ring: asked)",
            "> dragons",
            "(there is no such topic; `topics` lists them)",
            "> journal",
            "  The lost ring",
            "    Cleo has lost her ring somewhere near the well.",
            "> bye",
        ]
    );
}

#[test]
fn lines_are_exported_translated_and_kept() {
    let (desk, table) = (Desk::new(), "worlds/town/fr.lines.csv");
    desk.exits(0, &format!("lines worlds/town --out {table}"));
    let text = String::from_utf8(desk.read(table)).unwrap();
    desk.write(
        table,
        &text
            .replace("Go early.,", "Go early.,Ada le cuit.")
            .replace("topic,bread,", "topic,bread,pain"),
    );
    desk.exits(0, &format!("lines worlds/town --out {table}"));
    assert_eq!(talk(&desk, "Bram --language fr", "pain")[2], "Bram: Ada le cuit.");
}

#[test]
fn a_scene_at_the_console() {
    let desk = Desk::new();
    desk.write("worlds/town/bet.scene", "* Heads\n* Tails\nAda: Tails it is.\nAda: Again?");
    desk.write("play.txt", "scene bet\nscripts\nreply 1 2\nskipscript 1\nscripts\n");
    let [printed, _] = desk.exits(0, "console worlds/town --script play.txt");
    assert_eq!(
        printed,
        "script 1\n1 `bet` at `choose`: waiting for the player\n  1. Heads\n  2. Tails\n"
    );
}

#[test]
fn the_worlds_own_player_holds_the_conversation() {
    let desk = Desk::new();
    desk.write(
        "worlds/town/hero.toml",
        "spawn = [{ name = 'Hero', kind = 'player', at = 'well' }]",
    );
    desk.write("worlds/town/hero.scene", "topic me: You are {player}.");
    assert!(talk(&desk, "Cleo", "me\n").contains(&"Cleo: You are Hero.".to_owned()));
}
