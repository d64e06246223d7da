//! The console, the player, and files that are saved.

use std::time::Duration;

use eframe::egui::{Key, Modifiers, PointerButton};

use crate::{Window, YARD};

#[test]
fn a_world_is_begun_in_the_console_with_completion_and_history() {
    let mut window = Window::open(None);
    window.shows("There is no map yet");
    window.press(Key::Enter);
    window.write("newm");
    window.press(Key::Tab);
    window.write("cave 8 6");
    window.press(Key::Enter);
    assert!(window.world().map("cave").is_ok());
    window.write("fly");
    window.press(Key::Enter);
    window.shows("unknown command `fly`");
    window.press(Key::ArrowUp);
    window.press(Key::ArrowUp);
    window.shows("\nnewmap cave 8 6\n");
}

#[test]
fn a_hotkey_edits_where_the_mouse_put_the_cursor_and_is_undone() {
    let (mut window, _folder) = Window::of(YARD);
    let tile = |window: &Window| {
        window.world().tile(window.world().map("yard").unwrap(), [3, 2].into()).map(String::from)
    };
    window.run("hotkey 1 settile;sand");
    window.click_at("yard 3,2", PointerButton::Primary);
    window.press(Key::Num1);
    assert_eq!(tile(&window).unwrap(), "sand");
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.frames(2);
    assert_eq!(tile(&window).unwrap(), "floor");
}

#[test]
fn a_bin_is_set_in_the_inspector() {
    let (mut window, _folder) = Window::of(YARD);
    window.fill("Amount of gold", "12");
    window.press(Key::Enter);
    assert_eq!(window.world().evaluate(None, None, "Ada.gold"), Ok(Some(12.into())));
    window.shows("1 edit");
}

#[test]
fn the_player_walks_by_the_keys_as_far_as_a_wall() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("Play as");
    window.click("▶ Play");
    window.0.key_down(Key::D);
    window.frames(60);
    window.0.key_up(Key::D);
    assert_eq!(window.world().place("Ada").unwrap().cell(), [6, 1].into());
}

#[test]
fn a_saved_file_is_reloaded_and_a_broken_one_changes_nothing() {
    let (mut window, folder) = Window::of(YARD);
    window.run("apply Ada.gold += 2");
    let mut save = |text: &str, is_done: &dyn Fn(&Window) -> bool| {
        std::fs::write(folder.path().join("world.toml"), text).unwrap();
        let mut tries = 0..600;
        while !is_done(&window) {
            tries.next().expect("the file is noticed");
            std::thread::sleep(Duration::from_millis(50));
            window.frames(1);
        }
        assert_eq!(window.world().evaluate(None, None, "Ada.gold"), Ok(Some(7.into())));
        window.text()
    };
    let broken =
        save(&YARD.replace("speed", "sped"), &|window| window.text().contains("have errors"));
    assert!(broken.contains("world.toml:9"), "{broken}");
    let mended = save(&YARD.replace("gold = 5", "gold = 5, mana = 3"), &|window| {
        window.text().contains("\nmana\n")
    });
    assert!(!mended.contains("have errors"));
}
