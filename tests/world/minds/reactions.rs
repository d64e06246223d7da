//! Reactions to events, noises, sights and conditions.

use townsfolk::World;
use townsfolk_tests::*;

const CAMP: &str = r#"
    maps.m.rows = """
    ..........#.........
    ..........#.........
    ....................
    """
    factions.guard.likes.thief = -50
    actions.smash = { noise = 6 }
    kinds.thief.speed = 5
    [kinds.guard]
    speed = 5
    sight = 7
    field_of_view = 90
    bins = { cold = { max = 9, drift = "0.1/s", clamp = true } }
    behaviour = ["wait 20s", "say all quiet"]
    reactions.shiver = { on = "self.cold > 1", do = ["say brr", "wait 1s"] }
    reactions.listen = { on = "noise", do = "say who is there" }
    reactions.salute = { on = "inspection", priority = 20, cooldown = "5s", do = ["say sir", "wait 1s"] }
    reactions.alarm = { on = "visible hostile", cooldown = "100s", do = ["say halt", "go to target"] }
    [[spawn]]
    name = "Osric"
    kind = "guard"
    at = "m 7,0"
    facing = "east"
    [[spawn]]
    name = "Fox"
    kind = "thief"
    at = "m 12,0"
"#;

fn lines(world: &mut World, duration: &str) -> Vec<(u64, String)> {
    let events = play_across_saves(world, self::world(CAMP), duration);
    said(&events).into_iter().map(|(tick, text)| (tick, text.into())).collect()
}

#[test]
fn a_condition_goes_off_each_time_that_it_becomes_true() {
    let mut world = world(CAMP);
    assert_eq!(lines(&mut world, "22s"), [(301, "brr".into()), (631, "all quiet".into())]);
    world.set_bin(world.id("Osric"), "cold", 0.9).unwrap();
    assert_eq!(lines(&mut world, "2s"), [(691, "brr".into())]);
}

#[test]
fn an_event_interrupts_at_its_priority_and_cools_down() {
    let mut world = world(CAMP);
    let osric = world.id("Osric");
    world.order(osric, "wait 9s").unwrap();
    let mut salutes = Vec::new();
    for _ in 0..3 {
        world.signal(osric, "Inspection", None).unwrap();
        salutes.push(lines(&mut world, "3s").len());
    }
    assert_eq!(salutes, [1, 0, 1]);
}

#[test]
fn a_noise_carries_through_walls_as_far_as_its_range() {
    let mut world = world(CAMP);
    world.make_noise("bang", world.place("m 19,0").unwrap(), 11.0, None).unwrap();
    assert_eq!(lines(&mut world, "1s"), []);
    world.order(world.id("Fox"), "smash").unwrap();
    assert_eq!(lines(&mut world, "1s")[0].1, "who is there");
}

#[test]
fn sight_needs_range_facing_and_a_clear_line() {
    let mut world = world(CAMP);
    let fox = world.id("Fox");
    for (place, is_seen) in
        [("m 12,0", false), ("m 3,0", false), ("m 19,2", false), ("m 9,1", true)]
    {
        world.teleport(fox, world.place(place).unwrap()).unwrap();
        assert_eq!(!lines(&mut world, "1.1s").is_empty(), is_seen, "{place}");
    }
}

#[test]
fn nearest_visible_hostile_is_a_target_for_any_verb() {
    let mut world = world(CAMP);
    world.teleport(world.id("Fox"), world.place("m 9,1").unwrap()).unwrap();
    world.must("Osric", "face nearest visible hostile");
    world.apply_effects(Some(world.id("Osric")), None, "self.liking[Fox] += 60").unwrap();
    assert!(world.cannot("Osric", "face nearest visible hostile").contains("visible hostile"));
    world.must("Osric", "face nearest visible friendly");
    let liking = world.evaluate(None, None, "Fox.liking[Osric]").unwrap();
    assert_eq!(liking, Some(0.into()), "liking is directed");
}
