//! Characters that a player steers, and bodies that the host's physics moves.

use townsfolk::{Event, FailureKind, Heading, Order, Outcome, Vec2, What, World};
use townsfolk_tests::*;

const HOUSE: &str = r#"
maps.a.rows = """
##########
#........#
#.####...#
#........#
########.#
"""
maps.b.size = "4x4"
doors = [{ between = ["a 8,4", "b 0,0"] }, { from = "b 3,0", to = "a 1,3", when = "false" }]
kinds.person.speed = 3
spawn = [
    { name = "Ada", kind = "person", at = "a 1,1", behaviour = "wander" },
    { name = "Robot", kind = "person", at = "a 3,1", moved_by = "host" },
]
"#;

fn position(world: &World, name: &str) -> Vec2 {
    world.body(world.id(name)).unwrap().position
}

#[test]
fn a_player_slides_along_walls_and_takes_doors() {
    let mut world = world(HOUSE);
    let ada = world.id("Ada");
    world.steer(ada, Vec2::new(1.0, -1.0)).unwrap();
    world.play("2s");
    assert!(
        position(&world, "Ada").abs_diff_eq(Vec2::new(5.7, 1.3), 0.2),
        "{}",
        position(&world, "Ada")
    );
    assert_eq!(world.body(ada).unwrap().animation, "walk");
    world.play("3s");
    // A stick that trembles every tick must not keep her from the door.
    let mut events = Vec::new();
    for tick in 0..90 {
        world.steer(ada, Vec2::new(0.01 * (tick % 2) as f32, 1.0)).unwrap();
        events.extend(world.step());
    }
    assert_eq!(entered(&world, &events), ["b"]);
    world.steer(ada, Vec2::new(1.0, -0.9)).unwrap();
    let is_refusal = |e: &Event| matches!(&e.what, What::Failed { failure, .. } if failure.kind == FailureKind::DoorShut);
    assert_eq!(world.play("5s").into_iter().filter(is_refusal).count(), 1);

    world.steer(ada, Vec2::ZERO).unwrap();
    world.step();
    let (stood, work) = (position(&world, "Ada"), world.work());
    world.play("2s");
    assert_eq!((position(&world, "Ada"), world.work().legs), (stood, work.legs));
    world.must("Ada", Order::new("go to a 1,3").replacing());
    world.play("5s");
    assert!(world.why(ada).unwrap().to_string().starts_with("wander"));
}

#[test]
fn a_player_goes_at_its_speed_however_often_it_is_steered() {
    for (direction, wobble) in [(Vec2::X, 0.0), (Vec2::new(0.6, 0.8), 0.001), (Vec2::Y * 0.5, 0.0)]
    {
        let mut world = world(
            "maps.g.ground = 'endless'\nkinds.k.speed = 3\nspawn = { name = 'A', kind = 'k', at = 'g 0,0' }",
        );
        for tick in 0..301 {
            world.steer(world.id("A"), direction + wobble * (tick % 2) as f32).unwrap();
            world.step();
        }
        assert!(
            position(&world, "A").abs_diff_eq(direction * 30.0, 0.6),
            "{}",
            position(&world, "A")
        );
    }
}

#[test]
fn a_player_jumps_climbs_and_follows_paths() {
    // Without its scene, which would borrow her.
    let mut tower = World::load(sample_path("tower/world.toml")).unwrap();
    let ada = tower.id("Ada");
    for (direction, duration, end) in [
        (Vec2::X, "9s", "tower 22,14"),
        (Vec2::NEG_X, "40 ticks", "tower 16,14"),
        (Vec2::NEG_Y, "1s", "tower 16,12"),
    ] {
        tower.steer(ada, direction).unwrap();
        tower.play(duration);
        tower.steer(ada, Vec2::ZERO).unwrap();
        tower.play("2s");
        assert_eq!(tower.at("Ada"), end);
    }
    let mut country = sample("countryside");
    country.steer(country.id("Shepherd"), Vec2::X).unwrap();
    let events: Vec<_> =
        country.play("15s").into_iter().filter(|e| e.who == Some(country.id("Shepherd"))).collect();
    assert_eq!(entered(&country, &events), ["meadow"]);
}

fn heading(world: &World) -> Heading {
    let mut headings = Vec::new();
    world.headings(&mut headings);
    assert_eq!(headings.len(), 1);
    headings[0]
}

/// Runs an order with a physics that moves the robot by `stride` a tick, whatever lies ahead.
fn drive(world: &mut World, order: &str, stride: f32) -> Outcome {
    world.order(world.id("Robot"), order).unwrap();
    for _ in 0..900 {
        for event in world.step() {
            if let What::OrderEnded { outcome, .. } = event.what {
                return outcome;
            }
        }
        let Heading { id, map, position, direction, .. } = heading(world);
        let next = position + direction * stride;
        assert!(
            stride > 1.0 || world.tile(map, next.floor().as_ivec2()) == Some("floor"),
            "{next}"
        );
        world.report_positions(&[(id, next)]).unwrap();
    }
    panic!("it never arrived");
}

#[test]
fn the_host_moves_a_body_round_corners_and_through_doors() {
    let mut world = world(HOUSE);
    for goal in ["a 4,3", "b 3,3", "a 1,1"] {
        assert_eq!(drive(&mut world, &format!("go to {goal}"), 0.1), Outcome::Done);
        let gap = position(&world, "Robot").distance(world.place(goal).unwrap().position);
        assert!((0.8..=1.0).contains(&gap), "{gap}");
        assert_eq!(heading(&world).direction, Vec2::ZERO);
    }
    assert!(world.report_positions(&[(world.id("Ada"), Vec2::ONE)]).is_err());
}

#[test]
fn arrival_is_not_missed_by_overshooting() {
    let mut world = world(
        "maps.g.ground = 'endless'\nkinds.k.speed = 3\nspawn = { name = 'Robot', kind = 'k', at = 'g 0,0', moved_by = 'host', arrive_within = 0.1 }",
    );
    assert_eq!(drive(&mut world, "go to 10,0", 7.0), Outcome::Done);
    assert_eq!(position(&world, "Robot"), Vec2::new(14.0, 0.0));
}

#[test]
fn a_body_that_makes_no_headway_is_stuck() {
    let mut world = world(HOUSE);
    let outcome = drive(&mut world, "go to a 8,1", 0.0);
    assert!(
        matches!(outcome, Outcome::Failed(why) if why.to_string() == "stuck on the way to a 8,1")
    );
    assert_eq!((world.tick(), heading(&world).direction), (71, Vec2::ZERO));
}

#[test]
fn a_stick_at_rest_lets_a_click_run_and_one_that_is_pushed_overrules_it() {
    for click in [Order::new("go to a 8,1"), Order::new("go to a 8,1").replacing()] {
        let mut world = world(HOUSE);
        let ada = world.id("Ada");
        let hold = |world: &mut World, direction, ticks| {
            for _ in 0..ticks {
                world.steer(ada, direction).unwrap();
                world.step();
            }
        };
        hold(&mut world, Vec2::ZERO, 5);
        world.order(ada, click).unwrap();
        hold(&mut world, Vec2::ZERO, 41);
        assert_eq!(world.at("Ada"), "a 5,1");
        hold(&mut world, Vec2::NEG_X, 10);
        hold(&mut world, Vec2::ZERO, 90);
        assert_eq!(world.at("Ada"), "a 4,1");
    }
}

const CAVE: &str = r#"
maps.cave.view = "side"
maps.cave.rows = """
..............................
..............................
..............................
....................H#####....
....................H.........
..........====......H.........
....................H.........
......##............H.........
###########...################
"""
profiles.runner = { jump = 2, reach = 4 }
kinds.robot = { speed = 4, profile = "runner", moved_by = "host" }
spawn = [{ name = "Robot", kind = "robot", at = "cave 1,7" }]
"#;

#[test]
fn the_host_is_told_how_to_fly_each_jump_and_drop() {
    let mut world = world(CAVE);
    let (robot, cave, mut flights) = (world.id("Robot"), world.map("cave").unwrap(), 0);
    for goal in ["24,2", "12,4", "7,6", "14,7", "28,7", "1,7"] {
        world.order(robot, format!("go to cave {goal}")).unwrap();
        let (mut flight, mut outcome) = (None, None);
        while outcome.is_none() {
            for event in world.step() {
                match event.what {
                    What::Move { from, to, seconds, launch, .. } if launch.gravity > 0.0 => {
                        assert!(position(&world, "Robot").distance(from) < 0.04, "at {from}");
                        flight = Some((event.tick, from, to, seconds, launch));
                        flights += 1;
                    }
                    What::OrderEnded { outcome: ended, .. } => outcome = Some(ended),
                    _ => {}
                }
            }
            let Heading { position, toward, speed, .. } = heading(&world);
            let mut next = position.move_towards(toward, speed / 30.0);
            if let Some((began, from, to, seconds, launch)) = flight {
                let time = (world.tick() - began) as f32 / 30.0;
                let run = (time - launch.sideways_after).max(0.0) * speed;
                next.x = from.x + (to.x - from.x).clamp(-run, run);
                let air = (time - launch.leaves_after).max(0.0);
                next.y = from.y + (launch.gravity * air / 2.0 - launch.up_speed) * air;
                if launch.gravity * air > launch.up_speed {
                    next.y = next.y.min(to.y);
                }
                if time >= seconds {
                    assert!(next.distance(to) < 0.01, "{next} is not {to}");
                    flight = None;
                }
            }
            for corner in [[-0.36, 0.48], [0.36, 0.48], [-0.36, -0.23], [0.36, -0.23]] {
                let cell = (next + Vec2::from(corner)).floor().as_ivec2();
                assert_ne!(world.tile(cave, cell), Some("wall"), "at {next}");
            }
            world.report_positions(&[(robot, next)]).unwrap();
        }
        assert_eq!(outcome, Some(Outcome::Done), "to {goal}");
    }
    assert!(flights >= 10, "{flights}");
}
