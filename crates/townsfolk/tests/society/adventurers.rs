//! The treasure hunters of `worlds/adventurers`.

use townsfolk::{Amount, World, society::*};

use crate::*;

fn sample() -> World {
    World::load("../../worlds/adventurers").unwrap()
}

/// Each trade's other party by its kind, and what was paid and waived.
fn trades(world: &World, told: &Told) -> Vec<(String, f64, f64)> {
    let of = |(_, event): &(Id, SocietyEvent)| match event {
        SocietyEvent::Traded { with, paid, waived, .. } => {
            Some((world.kind(*with).unwrap().to_owned(), paid.to_f64(), waived.to_f64()))
        }
        _ => None,
    };
    told.iter().filter_map(of).collect()
}

fn totals(world: &World) -> [Amount; 2] {
    let holders =
        [world.things("treasure_hunter"), world.things("chest"), world.things("pawnshop")].concat();
    let gold = holders.iter().map(|&id| world.bin(id, "gold").unwrap_or_default());
    let items = holders.iter().flat_map(|&id| world.items_of(id).unwrap()).map(|entry| entry.1);
    [gold.fold(Amount::ZERO, |a, b| a + b), items.fold(Amount::ZERO, |a, b| a + b)]
}

#[test]
fn they_barter_when_they_meet_and_hugh_owes_nine_gold() {
    let mut world = sample();
    world.pass("4s");
    assert_eq!((world.value("Hugh.gold"), world.value("Pip.gold")), (3.0, 21.0));
    assert_eq!(world.value("Hugh.equipped[long_sword] + Pip.equipped[short_sword]"), 2.0);
}

#[test]
fn between_friends_that_is_waived() {
    let mut world = sample();
    world.effect("Hugh.liking[Pip] = 60; Pip.liking[Hugh] = 60");
    let told = world.pass("4s");
    let barters: Vec<_> = trades(&world, &told).into_iter().filter(|it| it.0 != "chest").collect();
    assert_eq!(barters.iter().map(|it| (it.1, it.2)).collect::<Vec<_>>(), [(0.0, 9.0)]);
    assert_eq!((world.value("Hugh.gold"), world.value("Hugh.gear")), (12.0, 4.0));
}

#[test]
fn they_loot_every_chest_and_sell_what_they_do_not_keep() {
    let mut world = sample();
    let before = totals(&world);
    let told = world.pass("300s");
    let with = |kind: &str| trades(&world, &told).iter().filter(|trade| trade.0 == kind).count();
    assert!(with("chest") == 4 && with("pawnshop") >= 2, "{:?}", trades(&world, &told));
    assert_eq!(world.value("Pawnshop.bag[gem]"), 12.0);
    assert_eq!((world.value("Hugh.trade_fill + Pip.trade_fill"), totals(&world)), (0.0, before));
}

#[test]
fn selling_climbs_the_goal_stack_and_a_full_bag_is_sold_at_once() {
    let mut world = sample();
    let hugh = world.id("Hugh");
    world.despawn(world.id("Pip")).unwrap();
    world.set_goal(hugh, "empty the chests", 4).unwrap();
    let selling = |world: &mut World, gems: u32| {
        world.effect(&format!("Hugh.bag[gem] = {gems}"));
        world.pass("3 ticks");
        let stacks = world.goals(hugh).unwrap();
        let stack = stacks.iter().find(|stack| stack.steps[0].name == "sell the loot").unwrap();
        (stack.stars.to_f64(), stack.chosen)
    };
    assert_eq!(
        [0, 1, 3].map(|gems| selling(&mut world, gems)),
        [(1.6, false), (2.4, false), (5.0, true)]
    );
    world.pass("4s");
    assert_eq!(world.value("Pawnshop.bag[gem]"), 3.0);
}
