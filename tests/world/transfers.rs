//! A character that leaves one world and enters another.

use townsfolk_tests::*;

#[test]
fn it_takes_its_bins_bag_likings_and_beliefs() {
    let (mut here, mut there) = (sample("town"), sample("town"));
    [&mut here, &mut there].into_iter().for_each(|world| world.skip("1h").unwrap());
    let (ada, pip) = (here.id("Ada"), here.id("Pip"));
    here.apply_effects(
        Some(ada),
        Some(pip),
        "self.gold = 40; self.bag[bakery_key] += 2; self.liking[target] = 30",
    )
    .unwrap();
    here.tell(ada, "counter.bread = 11", Some(pip)).unwrap();
    let packed = here.pack(ada).unwrap();
    assert!(
        there.admit(&packed, "green").unwrap_err().to_string().contains("the name `Ada` is taken")
    );
    there.despawn(there.id("Ada")).unwrap();
    let arrived = there.admit(&packed, "green").unwrap();
    assert_eq!(there.bins_of(arrived), here.bins_of(ada));
    assert_eq!(
        there.evaluate(Some(arrived), None, "self.bag[bakery_key] + self.liking[Pip]"),
        Ok(Some(33.into()))
    );
    let told = |world: &townsfolk::World, id| {
        world.beliefs(id).unwrap().iter().map(ToString::to_string).collect::<Vec<_>>()
    };
    assert_eq!(told(&there, arrived), told(&here, ada));
    assert_eq!(there.verify(&mut sample("town")), [""; 0]);
}

#[test]
fn it_takes_its_goals_and_the_players_choices() {
    let (mut here, mut there) = (sample("adventurers"), sample("adventurers"));
    let rowan = here.id("Rowan");
    here.set_goal(rowan, "have 20,000 gold", 3).unwrap();
    here.choose_branch(rowan, "win renown", Some(1)).unwrap();
    there.despawn(there.id("Rowan")).unwrap();
    let arrived = there.admit(&here.pack(rowan).unwrap(), "town 7,5").unwrap();
    assert_eq!(there.goals(arrived), here.goals(rowan));
}

#[test]
fn a_world_with_no_room_for_what_it_has_refuses_it() {
    let here = sample("town");
    let mut there =
        world("maps.m.size = '2x2'\nkinds.idler = { speed = 1, bins = { hunger = 0, bread = 0 } }");
    let (hash, packed) = (there.hash(), here.pack(here.id("Pip")).unwrap());
    assert!(there.admit(&packed, "m").unwrap_err().to_string().contains("no room for its `gold`"));
    assert!(there.admit(&packed[1..], "m").is_err());
    assert_eq!(there.hash(), hash);
}
