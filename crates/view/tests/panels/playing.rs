//! Talking, goals and bags.

use eframe::egui::Key;
use egui_kittest::kittest::Queryable;
use townsfolk::society::Bag;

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
    assert_eq!(window.world().evaluate(None, None, "Bram.gold"), Ok(Some(7.into())));
    window.click("Goodbye");
    window.shows("Bram: talk");
}

#[test]
fn a_goal_is_added_rated_steered_and_dropped() {
    let goals = "goals.rich.any = ['self.gold >= 9', 'self in shed']";
    let (mut window, _folder) = Window::of(&format!("{YARD}\n{goals}"));
    let stacks =
        |window: &Window| window.world().goals(window.world().find("Ada").unwrap()).unwrap();
    window.fill("Add a goal", "rich");
    window.press(Key::Enter);
    window.click("Rate rich 1");
    assert_eq!(stacks(&window)[0].stars, 1.into());
    window.click("Branch of rich");
    window.0.get_by_label_contains("self in shed  ·").click();
    window.frames(2);
    let steps = &stacks(&window)[0].steps;
    assert_eq!((steps[0].overridden, &*steps[1].name), (true, "self in shed"));
    window.click("Drop rich");
    assert!(stacks(&window).is_empty());
}

#[test]
fn an_item_is_moved_between_bags_by_its_menu_and_by_a_drag() {
    let world = YARD.replace("speed = 2,", "speed = 2, packing = {},") + "items.sword.value = 5";
    let (mut window, _folder) = Window::of(&world);
    let bag =
        |window: &Window| window.world().bags(window.world().find("Ada").unwrap()).unwrap()[0].bag;
    window.run("set Ada.bag[sword] 1");
    window.click("sword");
    window.click("Move to Equip");
    assert_eq!(bag(&window), Bag::Equip);
    let [from, to] = ["sword", "Hold"].map(|label| window.0.get_by_label(label).rect().center());
    window.0.hover_at(from);
    window.0.drag_at(from);
    window.0.hover_at(from.lerp(to, 0.5));
    window.0.hover_at(to);
    window.0.drop_at(to);
    window.frames(2);
    assert_eq!(bag(&window), Bag::Hold);
}

#[test]
fn a_tribe_shows_its_needs_and_leads_to_its_members() {
    let mut window = Window::sample("tribes");
    let (world, id) = (window.world(), window.world().tribes()[0]);
    let (name, tribe) = (world.label(id), world.tribe(id).unwrap());
    window.fill("Search", &name);
    window.click(&format!("■ {name}"));
    tribe.needs.iter().for_each(|need| window.shows(&need.name));
    window.click(&window.world().label(tribe.members[0]));
    window.shows(&format!("TRIBE\n{name}"));
}

#[test]
fn a_player_is_added_even_with_the_cursor_in_a_wall() {
    let (mut window, _folder) = Window::of(&format!("{YARD}kinds.player.speed = 2"));
    window.run("cursor yard 7 1");
    window.click("Talk");
    window.click("Add a player");
    window.shows("player at yard");
}
