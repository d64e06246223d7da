//! Random commands on a world with every kind of map, held to the promises that must always hold.

use std::{collections::BTreeMap, sync::Arc};

use proptest::{prelude::*, test_runner::RngSeed};
use townsfolk::{
    Area, Command, Event, EventFilter, EventKind, IVec2, Id, Place, Spawn, Table, Vec2, What, World,
};
use townsfolk_tests::*;

const WORLD: &str = r#"
routes_per_step = 3
thoughts_per_step = 2
clock.start = "00:00"
verbs.dance.waits = true
hotspots = { pen = "yard 1,1 to 3,3", ledge = "cliff 0,0 to 7,2" }
profiles = { big.size = 2, bird.smooth = true }
doors = [
    { between = ["yard 0,0", "cliff 0,4"], name = "gate", capacity = 1 },
    { between = ["yard 9,7", "a"], when = "self.gold < 3" },
    { from = "c", to = "field 0,0", cost = 2 },
    { between = ["field 3,3", "yard 9,0"] },
]
spawn = [
    { kind = "walker", at = "yard", count = 3 },
    { kind = "solid", at = "yard", count = 4 },
    { kind = "thinker", at = "yard", count = 4 },
    { kind = "till", at = "yard 5,5" },
    { kind = "bed", at = "random walker", count = 2 },
]
[maps]
yard.size = "10x8"
cliff = { view = "side", rows = "........\n........\n........\n..===H..\n.....H..\n###.####\n########" }
roads = { points = { a = "0,0", b = "4,1", c = "2,5" }, paths = [["a", "b", "c"], { along = ["c", "a"], one_way = true }] }
field.ground = "-4,-4 to 4,4"
[kinds]
walker = { speed = 6, bins = { gold = { max = 5, drift = "-1/3s" } }, behaviour = { weighted = ["wander", "rest", "play wave"] } }
solid = { extends = "walker", solid = true }
bed.offers.rest = { takes = "1s", then = "self.gold += 2" }
crate.solid = true
till = { queue = 2, bins = { soup = { start = 3, max = 3, drift = "1/4s" } }, offers.sip = { takes = "1s", then = "target.soup -= 1; self.gold += 3" } }
[kinds.thinker]
extends = "walker"
sight = 3
machine = "gait"
beliefs = { knows = "random till", memory = 5, fade = "9s", gossips = "1s", garbles = 0.3 }
goals."self.gold > 4" = { stars = "self.gold", keep = true }
reactions.broke = { on = "self.gold < 1", do = "make noise within 5" }
reactions.nosy = { on = "noise", cooldown = "2s", priority = 7, do = "go to target" }
reactions.shy = { on = "visible solid", cooldown = "3s", do = "crouch" }
behaviour.utility = [
    "pursue goals",
    { score = "2 - self.gold", urgent = 1.5, do = "achieve self.gold > 2" },
    { score = 0.3, schedule = [{ from = "00:05", to = "00:12", at = "ledge" }, { do = "wander" }] },
]
[machines.gait]
upright.on = { move = "upright", stop = "upright", crouch = "low" }
low = { speed = 2, after = "1s", next = "upright" }
"#;

const STEPS: [&str; 23] = [
    "'achieve self.gold > 3 and self in pen'",
    "['sip', 'gossip with target', 'explore']",
    "{ times = 2, utility = [{ score = 'self.gold', do = 'sip' }, { score = 1, do = 'pursue goals' }] }",
    "'go to cliff 7,4'",
    "'go to ledge'",
    "'go to b when possible'",
    "'move to pen'",
    "'patrol field -2,2 then yard 5,5 then cliff'",
    "'follow target'",
    "'follow nearest walker leash 6'",
    "'flee from target'",
    "'go to random walker'",
    "['close gate', 'wait 1s', 'open gate']",
    "'rest'",
    "{ claim = 'random bed', do = ['dance', 'fail no'] }",
    "{ claim = 'nearest bed', loop = 'wander 2 around target', timeout = '2s' }",
    "{ do = 'dance', animation = 'twirl', for = '1s' }",
    "{ try = ['apply self.gold -= 4', 'go to yard 8,1'] }",
    "{ loop = ['say hi', 'face target'] }",
    "{ do = 'go to c', until = 'self.gold > 1 or target in pen' }",
    "'wait until target.gold < 1'",
    "{ weighted = ['fail a', 'wait 5 ticks', { when = 'self.gold > 2', do = 'wander in pen' }], times = 5 }",
    "'wait 1s to 2s'",
];

/// A command made from four random numbers.
fn command(world: &World, [sort, a, b, c]: [usize; 4]) -> Option<Command> {
    let pick = |ids: &[Id], n: usize| ids.get(n % ids.len().max(1)).copied();
    let (who, other) = (pick(world.characters(), a), pick(world.characters(), b));
    let map = world.map(["yard", "yard", "cliff"][c % 3]).unwrap();
    let cell = IVec2::new((a % 8) as i32, (b % 5) as i32);
    let place = Place::new(map, cell.as_vec2());
    Some(match sort % 26 {
        0..=8 => {
            let order = step(STEPS[c % STEPS.len()]).priority((b % 4) as i16 * 5).target(other?);
            Command::Order {
                id: who?,
                order: if sort % 5 == 0 { order.replacing() } else { order },
            }
        }
        9 => Command::CancelAll { id: who? },
        10 => Command::Despawn { id: who? },
        11 => Command::Despawn { id: pick(&world.units(), a)? },
        12 | 13 => Command::Spawn(Spawn::new(
            ["walker", "solid", "bed", "crate", "thinker", "till"][c / 3 % 6],
            &world.describe(place).ok()?,
        )),
        14 => {
            let verb = world.pending_verbs().pop()?;
            Command::FinishVerb {
                id: verb.who,
                ticket: verb.ticket,
                failure: (a % 2 != 0).then(|| "no".into()),
            }
        }
        15..=17 => Command::SetTiles {
            area: Area::new(map, cell, cell + IVec2::Y),
            tile: ["wall", "floor", "floor"][sort % 3].into(),
        },
        18 => Command::Steer {
            id: who?,
            direction: Vec2::new((b % 3) as f32 - 1.0, (c % 3) as f32 - 1.0),
        },
        19 => Command::Teleport {
            id: if c % 2 == 0 { who? } else { pick(&world.units(), a)? },
            to: place,
        },
        20 => Command::SetBody {
            id: who?,
            body: Table::new()
                .set("speed", 2 + b as u32 % 40)
                .set("profile", ["default", "big", "bird"][c % 3]),
        },
        21 => Command::SetDoor {
            door: Table::new()
                .set("name", "gate")
                .set("between", [format!("yard {},0", a % 9), "cliff 0,4".into()])
                .set("capacity", 1),
        },
        22 => Command::SetBin {
            id: world.find("gate").ok()?,
            bin: "open".into(),
            amount: (a % 3 > 0).into(),
        },
        23 => match (["self in pen", "self.gold > 4"][b % 2].into(), c as u8 % 6) {
            (goal, 0) => Command::DropGoal { id: who?, goal },
            (goal, stars) => Command::SetGoal { id: who?, goal, stars },
        },
        24 => Command::Tell { listener: who?, claim: "gate.open = 0".into(), teller: other },
        _ => Command::PrepareRoutes,
    })
}

/// The actions that each character has entered and not exited.
#[derive(Default)]
struct Entered(BTreeMap<Id, Vec<Arc<str>>>);

impl Entered {
    fn follow(&mut self, events: &[Event]) {
        for event in events {
            let stack = self.0.entry(event.who.unwrap()).or_default();
            match &event.what {
                What::Enter { action, .. } => stack.push(action.clone()),
                What::Exit { action, .. } => assert_eq!(stack.pop().as_ref(), Some(action)),
                What::Despawned { .. } => assert!(stack.is_empty(), "{stack:?}"),
                _ => {}
            }
        }
    }
}

/// Gives other commands for a while, and then takes them back.
fn take_a_wrong_turn(world: &mut World, [sort, a, b, c]: [usize; 4]) {
    let snapshot = world.snapshot();
    for turn in 1..4 {
        command(world, [sort + turn * c, b, c, a]).map(|command| world.apply(command));
        world.run(3, |_| {});
    }
    world.rewind(&snapshot).unwrap();
}

fn parting(world: &World, twin: &World) -> String {
    let differences = townsfolk::differences(&world.save(), &twin.save(), 10).unwrap();
    format!("by tick {}: {differences:#?}", world.tick())
}

fn check_bodies(world: &World) {
    let crates = world.find_all(&world.query("crate").unwrap());
    let crates: Vec<_> = crates.into_iter().map(|id| world.area_of(id).unwrap()).collect();
    let mut taken = Vec::new();
    for &id in world.characters() {
        let place = world.place_of(id).unwrap();
        let why = || {
            format!(
                "{} at {place:?}, tick {}: {}",
                world.label(id),
                world.tick(),
                world.why(id).unwrap()
            )
        };
        assert_ne!(world.tile(place.map, place.cell()), Some("wall"), "{}", why());
        assert!(!crates.contains(&place.into()), "{}", why());
        if world.kind(id) == Ok("solid") && place.map == world.map("yard").unwrap() {
            assert!(!taken.contains(&place.cell()), "{}", why());
            taken.push(place.cell());
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("CHAOS_CASES").map_or(60, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_enter_has_one_exit_and_saves_are_invisible(
        seed: u64,
        script in prop::collection::vec((prop::array::uniform4(0..1000usize), 0..20u32), 1..120),
    ) {
        let builder = World::builder().file("w.toml", WORLD).seed(seed);
        let [mut world, mut twin, mut spare] = [(); 3].map(|()| {
            let mut world = builder.build().unwrap();
            world.set_event_filter(EventFilter::default().kinds(EventKind::ALL));
            world
        });
        let mut entered = Entered::default();
        for (numbers, ticks) in script {
            if let Some(command) = command(&world, numbers) {
                let before = world.hash();
                let reply = world.apply(command.clone());
                prop_assert!(reply.is_ok() || world.hash() == before, "{command:?} was refused, but changed the world");
                prop_assert_eq!(twin.apply(command), reply);
            }
            prop_assert_eq!(world.verify(&mut spare), [""; 0]);
            prop_assert_eq!(spare.restore(&twin.save()), Ok(vec![]));
            std::mem::swap(&mut twin, &mut spare);
            if numbers[0] % 7 == 0 {
                take_a_wrong_turn(&mut twin, numbers);
            }
            for _ in 0..ticks {
                let (events, twins) = (world.step(), twin.step());
                // The events of a command are not state, so the twin lost them in its save.
                prop_assert!(events.ends_with(&twins), "{}", parting(&world, &twin));
                entered.follow(&events);
                check_bodies(&world);
            }
            prop_assert!(twin.hash() == world.hash(), "{}", parting(&world, &twin));
        }
        for id in world.characters().to_vec() {
            world.despawn(id).unwrap();
        }
        entered.follow(&world.step());
        prop_assert!(entered.0.values().all(Vec::is_empty));
        for id in world.units().into_iter().chain(world.find("gate")) {
            prop_assert_eq!(world.claimants(id).unwrap(), []);
        }
    }
}
