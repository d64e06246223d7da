//! Time, the camera, and what the panels tell.

use eframe::egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, TouchPhase, vec2};
use townsfolk::World;

use crate::{Window, YARD};

#[test]
fn time_stops_steps_and_runs_at_the_chosen_speed() {
    let (mut window, _folder) = Window::of(YARD);
    assert_eq!(window.world().tick(), 0);
    window.click("Step");
    window.press(Key::Period);
    assert_eq!(window.world().tick(), 2);
    window.click("¼×");
    window.click("▶ Play");
    let before = window.world().tick();
    window.frames(8);
    assert_eq!(window.world().tick() - before, 6);
    window.press(Key::Space);
    let before = window.world().tick();
    window.frames(5);
    assert_eq!(window.world().tick(), before);
}

#[test]
fn every_sample_world_is_shown_and_looking_changes_nothing() {
    for entry in std::fs::read_dir("../../worlds").unwrap() {
        let path = entry.unwrap().path();
        let mut window = Window::open(Some(&path));
        for button in ["Routes", "Reach", "▶ Play", "Events", "Charts", "Cost", "Graph", "Maps"] {
            window.click(button);
        }
        let mut unseen = World::load(&path).unwrap();
        window.shows(unseen.map_info(unseen.maps()[0]).unwrap().name);
        unseen.run(window.world().tick(), drop);
        assert!(unseen.tick() > 0);
        assert_eq!(unseen.hash(), window.world().hash(), "{}", path.display());
    }
}

#[test]
fn the_wheel_zooms_about_the_mouse_and_a_drag_pans() {
    let (mut window, _folder) = Window::of(YARD);
    let [a, b] = ["yard 3,1", "yard 4,1"].map(|place| window.pixel(place));
    window.point_at("yard 3,1");
    let (unit, phase) = (MouseWheelUnit::Point, TouchPhase::Move);
    window.0.event(Event::MouseWheel {
        unit,
        delta: vec2(0.0, -100.0),
        phase,
        modifiers: Modifiers::NONE,
    });
    window.frames(10);
    assert!(window.pixel("yard 3,1").distance(a) < 0.5);
    assert!(window.pixel("yard 4,1").distance(a) < b.distance(a) * 0.8);

    window.0.drag_at(a);
    window.0.hover_at(a + vec2(60.0, 40.0));
    window.0.drop_at(a + vec2(60.0, 40.0));
    window.frames(2);
    assert!(window.pixel("yard 3,1").distance(a + vec2(60.0, 40.0)) < 0.5);
    window.click("Fit");
    assert_eq!(window.pixel("yard 4,1"), b);
}

#[test]
fn a_click_tells_why_and_a_right_click_sends() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("Step");
    window.click_at("Bram", PointerButton::Primary);
    window.shows("villager at yard 5,0");
    window.shows("wait 1h");
    window.click_at("shed 2,2", PointerButton::Secondary);
    window.click("Step");
    window.shows("go to shed 2,2");
    window.shows("suspended");
    window.click("Cancel");
    window.click("Step");
    assert!(!window.text().contains("go to shed"));
}

#[test]
fn reach_gives_the_cost_of_a_route_or_why_there_is_none() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("Reach");
    window.point_at("yard 4,1");
    window.shows("a route of cost 3.0");
    window.point_at("yard 9,1");
    window.shows("no way to yard 9,1");
}

#[test]
fn speech_is_a_bubble_for_a_while_and_stays_among_the_events() {
    let (mut window, _folder) = Window::of(YARD);
    window.run("order Ada say Good morning");
    window.click("Events");
    window.click("▶ Play");
    window.shows("\nGood morning\n");
    window.frames(40);
    assert!(!window.text().contains("\nGood morning\n"));
    window.shows("“Good morning”");
}

#[test]
fn the_graph_counts_who_is_where_and_opens_a_map() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("Graph");
    window.shows("yard\n2 here");
    window.click("shed, 0 here");
    let shown = ["yard 1,1", "shed 1,1"]
        .map(|place| window.0.state().locate(window.world().place(place).unwrap()));
    assert_eq!(shown.map(|pixel| pixel.is_some()), [false, true]);
}

#[test]
fn a_layer_and_a_zone_are_read_under_the_mouse() {
    let mut window = Window::sample("factory");
    let world = window.world();
    let (layer, zone) =
        (world.layers()[0].name().to_owned(), world.zones().next().unwrap().to_owned());
    let cell = world.describe(world.zone_cells(&zone).unwrap().next().unwrap()).unwrap();
    window.click(&layer);
    window.point_at(&cell);
    window.shows(&format!("{zone} zone  ·  {layer} "));
}

#[test]
fn a_bin_is_charted_by_a_click_or_by_its_name() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("gold");
    window.shows("Ada.gold\n5\n");
    window.fill("Chart", "gold");
    window.press(Key::Enter);
    window.shows("\ngold\n10\n");
    window.fill("Chart", "silver");
    window.press(Key::Enter);
    window.shows("cannot track `silver`");
}

#[test]
fn the_list_is_searched_by_name_or_by_a_condition() {
    let (mut window, _folder) = Window::of(YARD);
    window.run("set Bram.gold 9");
    window.fill("Search", "villager where target.gold > 6");
    window.shows("THINGS · 1");
    window.click("● Bram");
    window.shows("villager at yard 5,0");
    window.fill("Search", "nobody");
    window.shows("THINGS · 0");
}

#[test]
fn the_cost_panel_has_each_stage_and_the_work_of_a_step() {
    let (mut window, _folder) = Window::of(YARD);
    window.click("Cost");
    window.shows("No step has been taken");
    window.run("order Ada go to shed");
    window.click("Step");
    window.world().stage_costs().iter().for_each(|stage| window.shows(stage.name));
    window.shows("1.0\nroutes found a step");
}

#[test]
fn a_city_of_50000_is_drawn_with_few_shapes_and_any_of_it_can_be_picked() {
    let mut window = Window::open(None);
    window.run("gen city characters=50000");
    window.run("step 60s");
    let world = window.world();
    let walkers = world.bodies(world.map("streets").unwrap());
    assert!(walkers.len() > 2000, "{}", walkers.len());
    assert!(window.0.output().shapes.len() < 600, "{}", window.0.output().shapes.len());
    let place = world.describe(world.place_of(walkers[0].id).unwrap()).unwrap();
    window.click_at(&place, PointerButton::Primary);
    window.shows("commuter at streets");
}
