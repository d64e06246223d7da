//! `follow`, `flee from`, `move to`, `open` and `close`, on all four kinds of map.

use townsfolk::{Outcome, World};
use townsfolk_tests::*;

/// Two maps of each kind, each a line 40 cells long, joined at `a`'s far end by a door that is shut.
fn worlds() -> impl Iterator<Item = World> {
    let side = format!("{{ view = 'side', rows = '''{}\n{}''' }}", ".".repeat(40), "#".repeat(40));
    let network = |map: &str| {
        let points: Vec<_> = (0..14).map(|n| format!("{map}{n} = '{},0'", n * 3)).collect();
        let along: Vec<_> = (0..14).map(|n| format!("'{map}{n}'")).collect();
        format!("{{ points = {{ {} }}, paths = [[{}]] }}", points.join(", "), along.join(", "))
    };
    let same = |map: &str| [map.to_owned(), map.to_owned()];
    let maps = [
        same("{ size = '40x1' }"),
        same(&side),
        [network("a"), network("b")],
        same("{ ground = '0,0 to 39,0' }"),
    ];
    maps.into_iter().map(|[a, b]| {
        world(&format!(
            "maps.a = {a}\nmaps.b = {b}\nhotspots.pen = 'b 12,0 to 22,0'\n\
             doors = {{ between = ['a 39,0', 'b 0,0'], name = 'gate', open = false }}\n\
             kinds = {{ man.speed = 3, dog.speed = 5 }}\n\
             spawn = [{{ name = 'Man', kind = 'man', at = 'a 15,0' }}, {{ name = 'Dog', kind = 'dog', at = 'a 9,0' }}]"
        ))
    })
}

fn gap(world: &World) -> Option<f32> {
    let [man, dog] = ["Man", "Dog"].map(|name| world.place(name).unwrap());
    (man.map == dog.map).then(|| man.position.distance(dog.position))
}

#[test]
fn a_follower_keeps_its_distance_through_doors_without_searching_every_step() {
    for mut world in worlds() {
        world.order(world.id("Dog"), "follow Man at 3").unwrap();
        world.play("3s");
        world.order(world.id("Man"), ["open gate", "go to b 30,0"]).unwrap();
        for _ in 0..750 {
            world.step();
            assert!(
                gap(&world).is_none_or(|gap| gap < 5.0),
                "{:?} at {}",
                gap(&world),
                world.tick()
            );
        }
        assert!((2.0..=3.5).contains(&gap(&world).unwrap()), "{:?}", gap(&world));
        let work = world.work();
        assert!(work.routes < 100, "{work:?}");
        world.play("10s");
        assert_eq!(world.work().thoughts, work.thoughts, "beside one who stands, it sleeps");
        world.despawn(world.id("Man")).unwrap();
        world.step();
        assert!(world.why(world.id("Dog")).unwrap().orders.is_empty());
    }
}

#[test]
fn with_a_leash_it_is_a_chase_that_is_won_or_lost() {
    for mut world in worlds() {
        world.order(world.id("Man"), "go to a 39,0").unwrap();
        world.must("Dog", "follow Man leash 10");
        assert!(gap(&world).unwrap() <= 1.0);
        world.order(world.id("Dog"), "go to a 0,0").unwrap();
        world.cancel_all(world.id("Man")).unwrap();
        let (outcome, _) = world.carry_out("Man", "follow Dog at 0.1 leash 6");
        assert!(
            matches!(outcome, Outcome::Failed(why) if why.to_string() == "needs Dog within 6 cells")
        );
    }
}

#[test]
fn one_who_flees_gets_away_by_a_door_if_cornered() {
    for mut world in worlds() {
        world.must("Man", "flee from Dog to 15");
        assert!(gap(&world).unwrap() >= 15.0);
        world.set_bin(world.id("gate"), "open", true).unwrap();
        world.must("Man", "flee from Dog to 50");
        assert_eq!(gap(&world), None);
    }
}

#[test]
fn move_to_wanders_until_a_way_opens_and_then_lingers_in_the_hotspot() {
    for mut world in worlds() {
        let man = world.id("Man");
        world.order(man, ["move to pen", "say in", "move to pen", "say still in"]).unwrap();
        let events = world.play("20s");
        assert!(
            said(&events).is_empty()
                && events.iter().filter(|e| e.what == townsfolk::What::Arrived).count() > 3
        );
        world.must("Dog", "open gate");
        let events = world.play("30s");
        let lines = said(&events);
        assert_eq!((lines.len(), lines[0].0), (2, lines[1].0));
        let mut spots = std::collections::BTreeSet::new();
        for _ in 0..60 {
            world.play("1s");
            assert_eq!(world.evaluate(None, None, "Man in pen").unwrap(), Some(1.into()));
            spots.insert(world.at("Man"));
        }
        assert!(spots.len() > 2);
        world.must("Man", "close gate");
        let shut_at = world.at("Man");
        world.play("20s");
        assert_eq!(
            (world.at("Man"), world.cannot("Dog", "go to pen")),
            (shut_at, "gate is closed".into())
        );
    }
}

#[test]
fn why_tells_of_a_follower_with_no_way_and_of_one_who_is_cornered() {
    let mut world = worlds().next().unwrap();
    let (man, dog) = (world.id("Man"), world.id("Dog"));
    world.order(man, "flee from Dog to 50").unwrap();
    world.play("20s");
    assert!(world.why(man).unwrap().to_string().contains("cornered"));
    world.teleport(man, world.place("b 9,0").unwrap()).unwrap();
    world.order(dog, "follow Man").unwrap();
    world.play("5s");
    assert!(world.why(dog).unwrap().to_string().contains("waiting for a way: gate is closed"));
    world.set_bin(world.id("gate"), "open", true).unwrap();
    world.play("15s");
    assert!(gap(&world).unwrap() < 3.0);
}
