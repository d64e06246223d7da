//! Routes through doors: one-way, locked, priced and crowded.

use townsfolk::{Event, Spawn, What, World};
use townsfolk_tests::*;

const KEEP: &str = r#"
items = ["key"]
kinds.person = { speed = 3 }
spawn = [
    { name = "Ada", kind = "person", at = "yard 0,0", bag = { key = 1 } },
    { name = "Bram", kind = "person", at = "yard 0,0" },
]
[maps]
yard.size = "20x1"
hall.rows = "...#..."
vault.size = "3x1"
shop.size = "2x1"
pit.size = "2x1"
island.size = "1x1"
[[doors]]
between = ["yard 2,0", "hall 0,0"]
[[doors]]
between = ["yard 18,0", "hall 6,0"]
[[doors]]
between = ["yard 1,0", "vault 0,0"]
when = "self.bag[key] > 0"
[[doors]]
between = ["hall 4,0", "vault 2,0"]
name = "hatch"
open_when = "self.bag[key] > 0"
[[doors]]
between = ["yard 3,0", "shop 0,0"]
enter_when = "clock.hour >= 9 and clock.weekday != monday"
[[doors]]
from = "yard 4,0"
to = "pit 0,0"
"#;

#[test]
fn a_route_leaves_and_re_enters_a_map_that_a_wall_splits() {
    let mut world = world(KEEP);
    let events = world.must("Bram", "go to hall 5,0");
    assert_eq!(entered(&world, &events), ["hall"], "not by the nearer door, which is cut off");
    let events = world.must("Bram", "go to hall 2,0");
    assert_eq!(entered(&world, &events), ["yard", "hall"]);
}

#[test]
fn a_goal_that_is_cut_off_is_refused_at_once_and_without_a_search() {
    let mut world = world(KEEP);
    assert_eq!(world.cannot("Bram", "go to island"), "no way to island");
    assert_eq!(world.cannot("Bram", "go to hall 3,0"), "no way to hall 3,0");
    assert_eq!((world.tick(), world.work().searched), (2, 0));
    world.must("Bram", "go to pit");
    assert_eq!(world.cannot("Bram", "go to yard"), "no way to yard");
    let yard = world.place("yard 0,0").unwrap();
    assert_eq!(
        [world.can_reach(world.id("Ada"), yard), world.can_reach(world.id("Bram"), yard)],
        [Ok(true), Ok(false)]
    );
}

#[test]
fn one_with_the_key_takes_the_short_way_while_one_without_goes_round() {
    let mut world = world(KEEP);
    let goal = world.place("vault 1,0").unwrap();
    let costs = ["Ada", "Bram"].map(|name| world.route(world.id(name), goal).unwrap().cost);
    assert_eq!(costs, [2.0, 21.0]);
    ["Ada", "Bram"]
        .iter()
        .for_each(|name| _ = world.order(world.id(name), "go to vault 1,0").unwrap());
    let events = world.play("10s");
    let arrivals: Vec<_> =
        events.iter().filter(|e| e.what == What::Arrived).map(|e| e.tick - 1).collect();
    assert_eq!(arrivals, [20, 210]);
}

#[test]
fn a_failure_names_the_door_and_what_is_missing() {
    let mut world = world(KEEP);
    assert_eq!(world.cannot("Bram", "go to shop"), "the door at yard 3,0 needs clock.hour >= 9");
    assert_eq!(world.cannot("Bram", "close hatch"), "needs self.bag[key] > 0");
    world.must("Ada", "close hatch");
    assert_eq!(world.at("Ada"), "vault 2,0", "she closes it from her own side");
    let why = world.cannot("Bram", "go to vault");
    assert!(
        ["hatch is closed", "the door at yard 1,0 needs self.bag[key] > 0"].contains(&&*why),
        "{why}"
    );
    world.must("Ada", "open hatch");
    world.must("Bram", "go to vault");
}

#[test]
fn a_lock_is_tested_again_at_the_door() {
    let mut world = world(KEEP);
    let ada = world.id("Ada");
    world.order(ada, "go to vault 1,0").unwrap();
    world.play("5 ticks");
    world.apply_effects(Some(ada), None, "self.bag[key] = 0").unwrap();
    let events = world.play("10s");
    assert_eq!(entered(&world, &events), ["hall", "vault"]);
}

#[test]
fn waiting_for_a_way_costs_nothing_until_one_opens() {
    let mut world = world(KEEP);
    let bram = world.id("Bram");
    world.order(bram, ["go to shop when possible", "say in"]).unwrap();
    world.step();
    assert!(
        world
            .why(bram)
            .unwrap()
            .to_string()
            .contains("waiting for a way: the door at yard 3,0 needs")
    );
    let (before, mut events) = (world.work(), Vec::new());
    world.run(26 * 1800, |event| events.push(event));
    assert_eq!((world.work().thoughts, world.work().routes), (before.thoughts, before.routes));
    world.run(2 * 1800, |event| events.push(event));
    assert_eq!(said(&events), [(27 * 1800 + 30, "in")], "Tuesday at nine, and three cells");

    type Opening = fn(&mut World);
    let openings: [(&str, Opening); 3] = [
        ("vault", |world| world.apply_effects(None, None, "Bram.bag[key] += 1").unwrap()),
        ("vault", |world| world.set_bin(world.id("hatch"), "open", true).unwrap()),
        ("hall 3,0", |world| world.set_tiles(world.area("hall 3,0").unwrap(), "floor").unwrap()),
    ];
    for (goal, open) in openings {
        let mut world = townsfolk_tests::world(KEEP);
        world.set_bin(world.id("hatch"), "open", false).unwrap();
        world.order(bram, [format!("go to {goal} when possible"), "say in".into()]).unwrap();
        assert_eq!(said(&world.play("30s")), []);
        open(&mut world);
        assert_eq!(said(&world.play("30s")).len(), 1, "{goal}");
    }
}

#[test]
fn a_teleport_is_taken_only_while_its_cost_is_worth_it() {
    for (cost, ticks) in [(5, 70), (30, 200)] {
        let mut world = world(&format!(
            "maps.m.size = '21x1'\nkinds.k.speed = 3\nspawn = {{ name = 'A', kind = 'k', at = 'm 0,0' }}\n\
             doors = {{ from = 'm 1,0', to = 'm 19,0', cost = {cost} }}"
        ));
        world.must("A", "go to m 20,0");
        assert_eq!(world.tick() - 1, ticks);
    }
}

#[test]
fn a_door_with_a_capacity_serves_its_queue_in_order_of_arrival() {
    let mut world = world(
        "maps = { a.size = '12x1', b.size = '1x1' }\nkinds.k = { speed = 3, behaviour = ['go to b', 'wait 1d'] }\n\
         doors = { between = ['a 0,0', 'b 0,0'], capacity = 2, cost = 12 }",
    );
    let mut queue: Vec<_> =
        (1..9).rev().map(|x| world.spawn(Spawn::new("k", &format!("a {x},0"))).unwrap()).collect();
    queue.reverse();
    world.play("3s");
    assert!(world.why(queue[3]).unwrap().to_string().contains("in line at door at a 0,0"));
    for leaver in [queue.remove(3), queue.remove(0)] {
        world.despawn(leaver).unwrap();
    }
    let is_door = |event: &Event| matches!(event.what, What::Door { .. });
    let passed: Vec<_> = world.play("30s").into_iter().filter(is_door).collect();
    assert_eq!(passed.iter().map(|event| event.who.unwrap()).collect::<Vec<_>>(), queue);
    assert!(passed.windows(3).all(|three| three[2].tick - three[0].tick >= 120));
}

#[test]
fn the_budget_spreads_routes_over_steps_first_come_first_served() {
    let mut world = world(
        "routes_per_step = 10\nmaps.m.size = '50x50'\nkinds.k.speed = 1\nspawn = { kind = 'k', at = 'm', count = 50 }",
    );
    let crowd = world.characters().to_vec();
    let mut departed = Vec::new();
    for step in 0..6 {
        for &id in crowd.chunks(25).nth(step).unwrap_or_default() {
            world.order(id, "wander 9").unwrap();
        }
        let now =
            world.step().into_iter().filter(|event| matches!(event.what, What::Departed { .. }));
        departed.extend(now.map(|event| crowd[..25].contains(&event.who.unwrap())));
        assert_eq!(departed.len(), (10 * (step + 1)).min(50));
    }
    assert!(departed[..25].iter().all(|&asked_first| asked_first));
}

#[test]
fn profiles_give_size_terrain_costs_and_ways_of_stepping() {
    let world = world(
        r#"maps.m = { legend = { mud = "~", road = "=" }, rows = """
        ...........
        ...........
        ...........
        ...#####...
        ...........
        ...#####...
        ...~~~~~...
        ...=====...""" }
        [profiles]
        cart = { size = 3 }
        rook = { diagonals = false }
        tidy = { terrain = { mud = false, road = 0.5 } }
        bird = { smooth = true }
        [kinds.k]
        speed = 1
        [[spawn]]
        name = "A"
        kind = "k"
        at = "m 1,4""#,
    );
    let mut world = world;
    let a = world.id("A");
    let mut route = |profile: &str, to: &str| {
        world.set_body(a, townsfolk::Table::new().set("profile", profile)).unwrap();
        let route = world.route(a, world.place(to).unwrap()).unwrap();
        ((route.cost * 100.0).round() / 100.0, route.places.len())
    };
    assert_eq!(route("default", "m 9,4"), (8.0, 1));
    assert_eq!(route("cart", "m 9,4").0, 14.0);
    assert_eq!(route("rook", "m 0,0").0, 5.0);
    assert_eq!(route("tidy", "m 8,7").0, 6.91);
    assert_eq!(route("bird", "m 0,0"), (4.12, 1));
}

#[test]
fn the_host_asks_for_ranges_sight_and_the_closest_cell() {
    let world = world(KEEP);
    let (ada, at) = (world.id("Ada"), |text| world.place(text).unwrap());
    let range: Vec<_> =
        world.move_range(ada, 2.5).unwrap().iter().map(|(cell, cost)| (cell.x, *cost)).collect();
    assert_eq!(range, [(0, 0.0), (1, 1.0), (2, 2.0)]);
    assert_eq!(world.line_of_sight(at("hall 0,0"), at("hall 2,0")), Ok(true));
    assert_eq!(world.line_of_sight(at("hall 0,0"), at("hall 4,0")), Ok(false));
    let mut world = world;
    world.must("Ada", "go to hall 0,0");
    let beyond = world.place("hall 5,0").unwrap();
    assert_eq!(world.closest_reachable(ada, beyond).unwrap(), world.place("hall 2,0").ok());
}

#[test]
fn a_crowd_with_one_goal_shares_one_distance_field() {
    let run = |crowd: bool| {
        let rows = ["..~~..~~..".repeat(6), "~...#.~...".repeat(6)].join("\n") + "\n";
        let mut world = world(&format!(
            "maps.m = {{ legend.mud = '~', rows = '''{}''' }}\nprofiles.p.terrain.mud = 3\n\
             hotspots.base = {{ at = 'm 0,0', crowd = {crowd} }}\n\
             kinds.k = {{ profile = 'p', behaviour = ['go to base', 'wait 9d'] }}\n\
             spawn = {{ kind = 'k', at = 'm 0,5 to 59,59', count = 200 }}",
            rows.repeat(30)
        ));
        world.set_threads(1);
        world.step();
        world.set_tiles(world.area("m 0,3 to 20,3").unwrap(), "wall").unwrap();
        let arrivals = world.play("150s").into_iter().filter(|event| event.what == What::Arrived);
        (arrivals.map(|event| event.tick).collect::<Vec<_>>(), world.work().searched)
    };
    let ((alone, searched_alone), (shared, searched_shared)) = (run(false), run(true));
    assert_eq!(alone.len(), 200);
    assert!(alone.iter().zip(&shared).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert!(searched_shared <= 2 * 3600 && searched_alone > 5 * searched_shared);
}

#[test]
fn one_who_waits_for_a_way_to_a_thing_stops_when_it_is_gone() {
    let mut world = world(&format!("hotspots.rock = 'island 0,0'\n{KEEP}"));
    world.order(world.id("Bram"), "go to rock when possible").unwrap();
    world.play("1s");
    world.despawn(world.id("rock")).unwrap();
    world.step();
    assert!(world.why(world.id("Bram")).unwrap().orders.is_empty());
}

#[test]
fn a_lift_takes_each_rider_to_its_floor_in_one_ride() {
    let tower = || {
        world(
            r#"maps = { a.size = "3x1", b.size = "3x1", c.size = "3x1", d.size = "3x1" }
            kinds.clerk.speed = 1
            spawn = [{ kind = "clerk", count = 3, at = "a 0,0" }]
            [[doors]]
            name = "lift"
            between = ["a 0,0", "b 0,0", "c 0,0", "d 0,0"]
            capacity = 2
            cost = 2
            cost_per_stop = 1"#,
        )
    };
    let mut world = tower();
    for id in world.characters().to_vec() {
        assert_eq!(world.find(&world.label(id)), Ok(id));
        world.order(id, "go to d").unwrap();
    }
    world.play("1s");
    let why = |world: &World| world.why(world.id("lift")).unwrap().to_string();
    assert_eq!(why(&world).trim(), "open, with 2 passing and 1 in line");
    let events = play_across_saves(&mut world, tower(), "10s");
    assert_eq!(entered(&world, &events), ["d"; 3]);
    let doors = events.iter().filter(|event| matches!(event.what, What::Door { .. }));
    assert!(doors.map(|event| event.tick / 30).eq([5, 5, 10]));

    let clerk = world.label(world.characters()[0]);
    let events = world.must(&clerk, "go to c");
    assert_eq!(entered(&world, &events), ["c"]);
    world.set_bin(world.id("lift"), "open", 0).unwrap();
    assert_eq!(world.cannot(&clerk, "go to b"), "lift is closed");
    assert!(why(&world).starts_with("closed"));
    assert!(world.find(&clerk.replace("clerk", "cook")).is_err());
}

#[test]
fn lifts_of_one_name_serve_one_line_and_a_lift_has_at_most_64_stops() {
    let mut world = world(
        r#"maps = { a.size = "3x1", b.size = "3x1" }
        kinds.clerk = { speed = 1, behaviour = ["go to b", "wait 1d"] }
        spawn = [{ kind = "clerk", count = 3, at = "a 0,0" }, { kind = "clerk", count = 3, at = "a 2,0" }]
        doors = [
            { name = "lifts", between = ["a 0,0", "b 0,0"], capacity = 4, cost = 5 },
            { name = "lifts", between = ["a 2,0", "b 2,0"], capacity = 4, cost = 5 },
        ]"#,
    );
    world.play("1s");
    let why = world.why(world.id("lifts")).unwrap().to_string();
    assert_eq!(why.trim(), "open, with 4 passing and 2 in line");

    let tower = |stops: u32| {
        let stops: Vec<_> = (0..stops).map(|y| format!("m 0,{y}")).collect();
        World::from_toml(&format!("maps.m.size = '1x70'\ndoors = [{{ between = {stops:?} }}]"))
    };
    assert_eq!(tower(64).unwrap().doors().len(), 64 * 63);
    assert!(tower(65).unwrap_err().to_string().contains("at most 64 stops"));
}

#[test]
fn an_event_gives_the_door_if_it_has_a_name() {
    let mut world = world(KEEP);
    let (ada, hatch) = (world.character("Ada").unwrap(), world.find("hatch").unwrap());
    world.order(ada, ["go to vault 2,0", "go to hall 5,0"]).unwrap();
    let thing =
        |event: Event| if let What::Door { thing, .. } = event.what { Some(thing) } else { None };
    assert_eq!(
        Vec::from_iter(world.play("20s").into_iter().filter_map(thing)),
        [None, Some(hatch)]
    );
}
