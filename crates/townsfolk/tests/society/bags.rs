use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use townsfolk::{Amount, Command, World, society::*};

use crate::*;

const TRADERS: &str = r#"
[items]
short_sword = { value = 10, slot = "hand", power = 2, tags = "blade" }
long_sword = { value = 20, slot = "hand", power = 4, tags = "blade" }
twine = { value = 1 }
potion = { value = 3 }
key = {}

[kinds.person]
speed = 2
bins = { gold = 10, level = 1 }

[kinds.halfling]
extends = "person"
packing.trade_size = 4
packing.prefer = [
    { items = "short_sword", into = "equip", most = 1 },
    { items = ["twine"], into = "hold", most = 1 },
]

[kinds.knight]
extends = "person"
packing.prefer = [
    { items = "blade", into = "equip", most = 1 },
    { items = "potion", into = "hold", most = 2, when = "self.level < 5" },
]

[kinds.smithy]
bins = { gold = 12 }
shop = { buys = ["blade", "twine"], pays = 0.5 }

[[spawn]]
name = "Pip"
kind = "halfling"
at = "yard 1,1"
bag = { long_sword = 1 }

[[spawn]]
name = "Hugh"
kind = "knight"
at = "yard 2,1"
bag = { short_sword = 1, twine = 1 }

[[spawn]]
name = "Forge"
kind = "smithy"
at = "yard 20,1"
"#;

const ITEMS: [&str; 5] = ["short_sword", "long_sword", "twine", "potion", "key"];

fn bag(world: &World, name: &str, bag: Bag) -> String {
    let stacks = world.bags(world.id(name)).unwrap().into_iter().filter(|it| it.bag == bag);
    stacks.map(|it| format!("{} {}", it.count, it.item)).collect::<Vec<_>>().join(", ")
}

/// Hugh offers a 10-gold sword and 1-gold twine, and Pip a 20-gold sword.
fn at_the_stall(more: &str) -> World {
    let mut world = yard(&format!("{TRADERS}{more}"));
    world.move_item(world.id("Hugh"), "short_sword", 1, Bag::Equip, Bag::Trade).unwrap();
    world
}

#[test]
fn loot_is_sorted_by_preference_and_the_best_is_equipped() {
    let mut world = yard(TRADERS);
    assert_eq!((world.value("Hugh.gear"), world.value("Hugh.equipped[short_sword]")), (2.0, 1.0));
    world.effect("Hugh.bag[long_sword] += 1; Hugh.bag[potion] += 3; Hugh.bag[key] += 1");
    world.pass("2 ticks");
    assert_eq!(bag(&world, "Hugh", Bag::Equip), "1 long_sword");
    assert_eq!(bag(&world, "Hugh", Bag::Hold), "2 potion, 1 key");
    assert_eq!(bag(&world, "Hugh", Bag::Trade), "1 short_sword, 1 twine, 1 potion");
    assert_eq!((world.value("Hugh.gear"), world.value("Hugh.equipped[short_sword]")), (4.0, 0.0));
    assert!(world.reasons("Hugh").contains("equip bag: 1 long_sword (equipped)"));
    world.effect("Hugh.level = 5");
    world.pass("1 ticks");
    assert_eq!(world.value("Hugh.trade_fill"), 0.5, "he has outgrown potions");
    for bin in ["gear", "trade_fill", "trade_stars", "equipped[twine]"] {
        assert!(world.apply_effects(None, None, &format!("Hugh.{bin} += 1")).is_err(), "{bin}");
    }
}

#[test]
fn the_players_choice_sticks_and_only_the_equip_bag_is_worn() {
    let mut world = yard(TRADERS);
    let hugh = world.id("Hugh");
    world.effect("Hugh.bag[long_sword] += 1");
    let command = SocietyCommand::MoveItem {
        id: hugh,
        item: "Long Sword".into(),
        count: 1.into(),
        from: Bag::Equip,
        to: Bag::Hold,
    };
    world.apply(Command::Society(command)).unwrap();
    world.effect("Hugh.bag[twine] += 1");
    world.pass("1h");
    assert_eq!(bag(&world, "Hugh", Bag::Hold), "1 long_sword");
    assert_eq!(world.value("Hugh.gear"), 2.0, "the better sword is not in the equip bag");
    let refusal = world.move_item(hugh, "twine", 3, Bag::Trade, Bag::Hold).unwrap_err();
    assert_eq!(refusal.to_string(), "the trade bag has 2 twine, not 3");
    world.unpin_item(hugh, "long_sword").unwrap();
    assert_eq!(world.value("Hugh.gear"), 4.0);
}

#[test]
fn the_stars_of_trading_rise_with_the_bag_and_pass_four_when_it_is_full() {
    let mut world = yard(TRADERS);
    let mut stars = Vec::new();
    for _ in 0..4 {
        stars.push(world.value("Pip.trade_stars"));
        world.effect("Pip.bag[potion] += 1");
        world.step();
    }
    assert_eq!(stars, [1.0, 2.0, 3.0, 5.0]);
}

#[test]
fn the_one_who_takes_the_dearer_sword_owes_nine_gold() {
    let mut world = at_the_stall("");
    let (pip, hugh) = (world.id("Pip"), world.id("Hugh"));
    let quote = world.quote_barter(hugh, pip).unwrap();
    assert_eq!(world.barter(hugh, pip).unwrap(), quote);
    assert_eq!((quote.pays, quote.waived), (9.into(), 0.into()));
    assert_eq!((world.value("Hugh.gold"), world.value("Pip.gold")), (1.0, 19.0));
    assert_eq!(bag(&world, "Hugh", Bag::Equip), "1 long_sword");
    assert_eq!(bag(&world, "Pip", Bag::Equip), "1 short_sword");
    assert_eq!(bag(&world, "Pip", Bag::Hold), "1 twine");
}

#[test]
fn friends_and_those_of_one_church_waive_the_difference() {
    let paid = |mut world: World, effects: &str| {
        world.effect(effects);
        let deal = world.barter(world.id("Hugh"), world.id("Pip")).unwrap();
        assert_eq!(world.value("Hugh.gold"), 10.0 - deal.pays.to_f64());
        (deal.pays.to_f64(), deal.waived.to_f64())
    };
    let both = |n| format!("Hugh.liking[Pip] = {n}; Pip.liking[Hugh] = {n}");
    assert_eq!(paid(at_the_stall(""), &both(45)), (0.0, 9.0));
    assert_eq!(paid(at_the_stall(""), &both(44)), (9.0, 0.0));
    assert_eq!(paid(at_the_stall(""), "Hugh.liking[Pip] = 100"), (9.0, 0.0), "it takes two");
    assert_eq!(paid(at_the_stall("[factions.person]\nlikes.person = 50"), ""), (0.0, 9.0));
}

#[test]
fn nobody_pays_gold_that_they_lack() {
    let mut world = at_the_stall("");
    world.effect("Hugh.gold = 8");
    let deal = world.barter(world.id("Hugh"), world.id("Pip")).unwrap();
    // Hugh puts the long sword back. Pip then cannot pay 11, and puts the twine back.
    assert_eq!((deal.takes.len(), &*deal.gives[0].0, deal.pays), (0, "short_sword", (-10).into()));
    let mut world = at_the_stall("");
    world.effect("Hugh.gold = 8; Pip.gold = 0");
    let hash = world.hash();
    assert!(world.barter(world.id("Hugh"), world.id("Pip")).is_err());
    assert_eq!(world.hash(), hash);
}

#[test]
fn a_shop_buys_what_it_deals_in_as_far_as_its_money_goes() {
    let mut world = yard(TRADERS);
    let pip = world.id("Pip");
    world.effect("Pip.bag[long_sword] += 1; Pip.bag[twine] += 3; Pip.bag[potion] += 1");
    world.order(pip, "sell to Forge").unwrap();
    world.pass("1s");
    assert!(world.reasons("Pip").contains("Forge is too far away"));
    world.order(pip, ["go to Forge", "sell to Forge"]).unwrap();
    world.pass("20s");
    assert_eq!(bag(&world, "Pip", Bag::Trade), "1 long_sword, 1 potion");
    assert_eq!((world.value("Pip.gold"), world.value("Forge.gold")), (21.0, 1.0));
}

#[test]
fn the_dead_drop_what_they_have_and_it_can_be_looted() {
    let mut world = yard(TRADERS);
    let hugh = world.id("Hugh");
    assert!(world.loot(hugh, world.id("Pip")).is_err(), "Pip is not down");
    world.despawn(world.id("Pip")).unwrap();
    let step = townsfolk::Table::new()
        .set("target", "nearest pile")
        .set("do", ["go to target", "loot target"]);
    world.order(hugh, step).unwrap();
    world.pass("5s");
    assert_eq!((world.value("Hugh.gold"), world.value("Hugh.gear")), (20.0, 4.0));
    assert_eq!(world.things("pile"), []);
}

#[test]
fn mistakes_point_at_their_line() {
    let text = errors(&TRADERS.replace(r#"items = "blade""#, r#"items = "blades""#));
    assert!(text.contains("world.toml:24") && text.contains("did you mean `blade`?"), "{text}");
    assert!(errors("kinds.stall.shop = true").contains("a shop needs a bin for its money"));
    assert!(errors("kinds.pile = { speed = 1, packing = {} }").contains("to be a kind of unit"));
    assert!(errors("items.rock.value = -1").contains("`value` must be from 0"));
}

/// Every item, and then the gold.
fn census(world: &World) -> Vec<Amount> {
    let things = world.find_all(&Default::default());
    let sum = |of: &dyn Fn(Id) -> Amount| things.iter().fold(Amount::ZERO, |sum, &id| sum + of(id));
    let items = ITEMS.iter().map(|item| sum(&|id| world.item(id, item).unwrap()));
    items.chain([sum(&|id| world.bin(id, "gold").unwrap_or_default())]).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(8), ..Default::default() })]
    #[test]
    fn no_item_or_coin_is_made_or_lost(
        people in vec((any::<bool>(), 0..40_u32, vec(0..4_u32, 5), 0..101_u32), 2..5),
        acts in vec((0..7_u8, 0..9_usize, 0..9_usize, 0..5_usize, 1..4_u32), 0..40),
    ) {
        // Halflings have small purses and bags, so that limits come into it.
        let limits = "packing.trade_size = 4\nbins = { gold = { max = 40 }, bag = { max = 3 } }";
        let mut world = yard(&TRADERS.replace("packing.trade_size = 4", limits));
        for (is_knight, gold, counts, liking) in people {
            let spawn = townsfolk::Spawn::new(if is_knight { "knight" } else { "halfling" }, "yard");
            let spawn = ITEMS.iter().zip(counts).fold(spawn, |spawn, (item, n)| spawn.item(item, n));
            let id = world.spawn(spawn.bin("gold", gold)).unwrap();
            let effects = format!("self.liking[Hugh] = {liking}; Hugh.liking[self] = {liking}");
            world.apply_effects(Some(id), None, &effects).unwrap();
        }
        let before = census(&world);
        for (act, a, b, item, count) in acts {
            let (people, piles) = (world.characters().to_vec(), world.things("pile"));
            let (who, other, hash) = (people[a % people.len()], people[b % people.len()], world.hash());
            let result = match act {
                0 | 1 => world.barter(who, other).map(drop),
                2 => world.sell(who, world.id("Forge")).map(drop),
                3 => world.move_item(who, ITEMS[item], count, Bag::ALL[a % 3], Bag::ALL[b % 3]),
                4 => world.drop_item(who, ITEMS[item], count),
                5 if !piles.is_empty() => world.loot(who, piles[b % piles.len()]).map(drop),
                6 if people.len() > 2 => world.despawn(who),
                _ => Ok(()),
            };
            prop_assert!(result.is_ok() || world.hash() == hash, "a refusal changed the world");
            prop_assert_eq!(census(&world), before.clone());
            for &id in world.characters() {
                let stacks = world.bags(id).unwrap();
                prop_assert!(world.bin(id, "gold").unwrap() >= Amount::ZERO);
                for item in ITEMS {
                    let own = stacks.iter().filter(|stack| *stack.item == *item);
                    prop_assert_eq!(own.fold(Amount::ZERO, |sum, it| sum + it.count), world.item(id, item).unwrap());
                }
            }
        }
        world.pass("2 ticks");
    }
}

#[test]
fn a_packed_character_keeps_its_bags_as_the_player_left_them() {
    let toml = r#"items = { sword = { value = 9, slot = "hand", power = 3 }, twine.value = 1 }
        kinds.hero = { speed = 2, packing.trade_size = 4 }"#;
    let (mut here, mut there) = (yard(toml), yard(toml));
    let ada = here.spawn(townsfolk::Spawn::new("hero", "yard").name("Ada")).unwrap();
    here.apply_effects(Some(ada), None, "self.bag[sword] += 2; self.bag[twine] += 1").unwrap();
    here.move_item(ada, "sword", 1, Bag::Trade, Bag::Equip).unwrap();
    let guest = there.admit(&here.pack(ada).unwrap(), "yard 1,1").unwrap();
    there.pass("1s");
    assert_eq!(there.bags(guest).unwrap(), here.bags(ada).unwrap());
    assert_eq!([there.value("Ada.gear"), there.value("Ada.trade_fill")], [3.0, 0.5]);
}
