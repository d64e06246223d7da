//! Talking, goals and bags.

use eframe::egui::Key;

use crate::{Window, YARD};

#[test]
fn the_player_talks_finds_a_topic_follows_a_link_and_answers() {
    let (mut window, folder) = Window::of(YARD);
    let scene = "greeting: Good day.\ntopic weather: Ask the [ghost].\nhidden topic ghost\nPay to hear?\n\
                 * Gladly\n(player gives 2 gold to self)\n* Never";
    std::fs::write(folder.path().join("talk.scene"), scene).unwrap();
    window.run("reload");
    window.run("grab Bram");
    window.run("cursor yard 2 1");
    window.run("drop");
    window.click("Play as");
    window.press(Key::E);
    window.shows("Good day.");
    window.fill("Find a topic", "waether");
    assert!(!window.text().contains("way to"));
    window.press(Key::Enter);
    window.click("ghost");
    window.click("Go on");
    window.click("Gladly");
    assert_eq!(window.world().evaluate(None, "Bram.gold"), Ok(Some(7.into())));
    window.click("Goodbye");
    window.shows("Bram: talk");
}
