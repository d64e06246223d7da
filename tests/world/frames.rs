//! What a game does each frame: pass time, read bodies, filter events and find things.

use townsfolk::{EventFilter, EventKind, Query, Spawn, Vec2, World};
use townsfolk_tests::*;

const FIELD: &str = r#"
maps = { m.rows = "....\n###.\n###.\n###.", n.size = "9x9" }
kinds = { person = { speed = 7, bins = { gold = 0 } }, well = { tags = "water" } }
spawn = [
    { name = "Ada", kind = "person", at = "m 0,0", handle = 77, behaviour = ["go to m 3,3", "say a", "wait 1d"] },
    { name = "Bram", kind = "person", at = "n 1,1", behaviour = ["say b", "wait 1d"] },
    { name = "Cleo", kind = "person", at = "n 5,1", bins = { gold = 3 }, facing = "west" },
    { name = "well", kind = "well", at = "n 2,1" },
]
"#;

#[test]
fn a_world_can_move_between_threads() {
    let mut world = world(FIELD);
    let world = std::thread::spawn(move || world.skip("1s").map(|()| world)).join().unwrap();
    assert_eq!(world.unwrap().at("Ada"), "m 3,3");
}

#[test]
fn positions_move_smoothly_between_ticks_and_round_corners() {
    let mut world = world(FIELD);
    world.step();
    let mut positions = Vec::new();
    for frame in 1..=120 {
        world.advance(1.0 / 144.0);
        let gone = 7.0 * frame as f32 / 144.0;
        let expected = Vec2::new(0.5 + gone.min(3.0), 0.5 + (gone - 3.0).max(0.0));
        world.positions(&mut positions);
        assert!(positions[0].abs_diff_eq(expected, 0.002), "{} for {expected}", positions[0]);
        let body = world.body(world.id("Ada")).unwrap();
        assert_eq!(body.position, positions[0]);
        assert!(body.velocity.abs_diff_eq(if gone < 3.0 { Vec2::X } else { Vec2::Y } * 7.0, 0.01));
        assert!((body.animation_time - frame as f32 / 144.0).abs() < 1e-4);
    }
}

#[test]
fn advance_obeys_pause_speed_and_the_cap() {
    let mut world = world(FIELD);
    let mut ticks = |change: fn(&mut World), seconds: f32, frames| {
        change(&mut world);
        let before = world.tick();
        (0..frames).for_each(|_| _ = world.advance(seconds));
        world.tick() - before
    };
    assert_eq!(ticks(|_| {}, 1.0 / 30.0, 30), 30);
    assert_eq!(ticks(|_| {}, 1.0 / 60.0, 60), 30);
    assert_eq!(ticks(|_| {}, 100.0, 1), 16);
    assert_eq!(ticks(|_| {}, f32::NAN, 1) + ticks(|_| {}, -5.0, 1), 0);
    assert_eq!(ticks(|world| world.set_time_scale(4.0), 0.1, 10), 120);
    assert_eq!(ticks(|world| world.set_catch_up(2), 0.1, 10), 20);
    assert_eq!(ticks(|world| world.set_paused(true), 0.1, 10), 0);
}

#[test]
fn all_that_drawing_needs_is_there_right_after_a_load() {
    let mut world = world(FIELD);
    let cleo = world.body(world.id("Cleo")).unwrap();
    assert_eq!(
        (cleo.position, cleo.facing, cleo.animation, cleo.kind),
        (Vec2::new(5.5, 1.5), Vec2::NEG_X, "idle", "person")
    );
    world.play("17 ticks");
    let mut loaded = townsfolk_tests::world(FIELD);
    loaded.restore(&world.save()).unwrap();
    let map = world.map("m").unwrap();
    assert_eq!(loaded.bodies(map), world.bodies(map));
    let ada = loaded.bodies(map)[0];
    assert_eq!(
        (ada.handle, ada.animation, ada.animation_start, ada.facing),
        (77, "walk", 1, Vec2::Y)
    );
}

#[test]
fn events_are_filtered_by_kind_map_and_character_and_the_world_is_the_same() {
    let heard = |filter: fn(&World) -> EventFilter| {
        let mut world = world(FIELD);
        world.set_event_filter(filter(&world).kinds(&[EventKind::Say]));
        let events = world.play("2s");
        assert_eq!(said(&events).len(), events.len());
        (said(&events).iter().map(|line| line.1).collect::<String>(), world.hash())
    };
    let (all, hash) = heard(|_| EventFilter::default());
    assert_eq!(all, "ba");
    assert_eq!(heard(|w| EventFilter::default().maps(&[w.map("n").unwrap()])), ("b".into(), hash));
    assert_eq!(heard(|w| EventFilter::default().things(&[w.id("Ada")])), ("a".into(), hash));
    assert_eq!(heard(|_| EventFilter::default().maps(&[])), (String::new(), hash));
}

#[test]
fn things_are_found_by_name_kind_tag_radius_rectangle_and_condition() {
    let mut world = world(FIELD);
    let (map, here) = (world.map("n").unwrap(), world.place("Bram").unwrap());
    let names = |world: &World, ids: Vec<_>| {
        ids.into_iter().map(|id| world.label(id)).collect::<Vec<_>>().join(" ")
    };
    let (any, query) = (&Query::default(), |text| world.query(text).unwrap());
    assert_eq!(names(&world, world.find_all(&query("person"))), "Ada Bram Cleo");
    assert_eq!(names(&world, world.find_all(&query("water"))), "well");
    assert_eq!(names(&world, world.find_within(here, 3.9, any)), "Bram well");
    assert_eq!(
        names(
            &world,
            world.find_in_rect(map, Vec2::new(2.0, 0.0), Vec2::splat(9.0), &query("person"))
        ),
        "Cleo"
    );
    assert_eq!(
        world.find_nearest(here, &query("person where target.gold > 2")),
        Some(world.id("Cleo"))
    );
    assert_eq!(world.find_nearest(here, &query("person where target.gold > 3")), None);
    assert_eq!(
        world.character("Cloe").unwrap_err().to_string(),
        "unknown character `Cloe`; did you mean `Cleo`?"
    );
    assert!(world.character("well").is_err());

    world.despawn(world.id("Ada")).unwrap();
    let ada = world.spawn(Spawn::new("person", "well").name("Ada").handle(5)).unwrap();
    assert_eq!(
        (world.character("ada"), world.handle(ada), world.at("Ada")),
        (Ok(ada), Ok(5), "n 2,1".into())
    );
    assert_eq!(
        world.step()[..2].iter().map(|e| e.kind()).collect::<Vec<_>>(),
        [EventKind::Despawned, EventKind::Spawned]
    );
}

#[test]
fn the_stages_of_a_step_that_run_are_timed_by_the_hosts_clock() {
    let idle_stages = |mut world: townsfolk::World| {
        let ticks = std::sync::atomic::AtomicU32::new(0);
        world.time_stages(move || ticks.fetch_add(1, std::sync::atomic::Ordering::Relaxed).into());
        world.play("10s");
        let idle = world.stage_costs().into_iter().filter(|stage| stage.total == 0.0);
        idle.map(|stage| stage.name).collect::<Vec<_>>()
    };
    assert_eq!(idle_stages(sample("factory")), ["repair", "story and society"]);
    let mut tribes = sample("tribes");
    let place = tribes.place_of(tribes.characters()[0]).unwrap();
    tribes.set_tiles(place, "wall").unwrap();
    assert!(idle_stages(tribes).iter().all(|&stage| stage == "economy"));
}
