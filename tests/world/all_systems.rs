//! One world that uses every system at once.

use townsfolk::{Event, What, World, story::Response};
use townsfolk_tests::*;

const VALE: &str = r#"
resources = ["flour"]
items = { axe = { value = 5, slot = "hand", power = 1 }, wood = { value = 1 } }
maps.vale.size = "30x12"
maps.hall.size = "8x5"
maps.cliff = { view = "side", rows = ".......\n.......\n###..##" }
hotspots = { stage = "hall 6,2", shrine = "cliff 6,1" }
doors = [
    { name = "gate", between = ["vale 0,0", "hall 0,0"], capacity = 1 },
    { between = ["vale 29,0", "cliff 0,1"] },
]
factions.villager.likes = { villager = 10, wolf = -60 }
layers.dust = { map = "vale", every = "10min", diffuse = 0.4 }
techniques = { bite = { damage = 1 }, snap = { damage = "random(1, 2)" } }
rulebases.beast = { techniques = ["bite", "snap"], script_size = 1 }

[tribes.village]
knows = "forest"
needs.food = { met = 2, critical = 0.5, drift = "-0.05/h" }
rules.forage = { at = "forest", work = "forage", takes = "10min", then = "self.food += 0.1" }

[jobs.fell]
at = "oak"
work = "forestry"
tool = "axe"
takes = "1h"
then = "self.bag[wood] += 3"
destroy = true

[goals."honour the shrine"]
all = ["own a loaf"]
holds = "self.prayers >= 1"
do = ["go to shrine", "apply self.bread -= 1; self.prayers += 1"]

[goals."own a loaf"]
holds = "self.bread >= 1"

[machines.body]
standing.on = { move = "walking" }
walking.on = { stop = "standing" }

[kinds]
forest = {}
oak = {}
cart = { carrier = true, speed = 3, bins = { flour = 0 } }
sheep = { speed = 1, bins = { health = 12 } }

[kinds.mill]
bins = { flour = { max = 9 } }
rules.grind = { every = "10min", then = "self.flour += 1; self.dust += 1" }
rules.ship = { every = "10min", send = "cart", carry = { flour = 1 }, to = "bakery" }

[kinds.bakery]
bins = { flour = { max = 9 }, bread = 2 }
rules.bake = { every = "10min", then = "self.flour -= 1; self.bread += 1" }
offers.buy = { takes = "2min", then = "self.gold -= 1; target.bread -= 1; self.bread += 1" }

[kinds.villager]
speed = 2
machine = "body"
bins = { gold = 5, bread = 0, prayers = 0 }
beliefs = { knows = "bakery" }
packing.prefer = [{ items = "axe", into = "equip" }]
work = ["forage"]
behaviour.schedule = [{ from = "22:00", to = "05:00", do = "play sleep for 1h" }, { do = ["wander", "wait 5min"] }]

[kinds.woodcutter]
extends = "villager"
work = ["forestry"]
bag = { axe = 1 }
goals = { "honour the shrine" = 3 }
behaviour = { utility = ["pursue goals", { score = 0.1, do = "wait 10min" }] }

[kinds.wolf]
speed = 3
rulebase = "beast"
bins = { health = 9 }
reactions.hunt = { on = "visible sheep", do = { loop = ["go to target", "strike target", "wait 5s"] } }

[[spawn]]
name = "Oakfolk"
kind = "village"
at = "vale 5,5"
bins = { food = 0.4 }

[[spawn]]
name = "Ada"
kind = "woodcutter"
at = "vale 4,4"
links = { tribe = "Oakfolk" }

[[spawn]]
kind = "villager"
count = 3
at = "Oakfolk"
links = { tribe = "Oakfolk" }
"#;

const LAND: &str = r#"
spawn = [
    { name = "Oak", kind = "oak", at = "vale 8,2" },
    { kind = "forest", at = "vale 9,9" },
    { kind = "mill", at = "vale 14,10" },
    { kind = "bakery", at = "vale 20,4" },
    { kind = "sheep", at = "vale 25,10" },
    { kind = "wolf", at = "vale 28,10" },
    { name = "Player", kind = "sheep", at = "hall 4,2" },
]
"#;

const STORY: &str = "
quest The summons
stage called: Ada is wanted in the hall.
ending heard: She has gone back to work.

when clock.time >= 06:30
(advance The summons to called)
(Ada moves to stage)
Ada: You called?
* Carry on
    Ada: Back to the oak.
    (advance The summons to heard)
* Stay
    (wait 1d)
end
";

fn vale() -> World {
    let files = World::builder().file("vale.toml", VALE).file("land.toml", LAND);
    let world = files.file("summons.scene", STORY).build().unwrap();
    assert_eq!(world.warnings(), []);
    world
}

fn stack(world: &World) -> Vec<String> {
    let goals = world.goals(world.id("Ada")).unwrap();
    goals.iter().flat_map(|goal| &goal.steps).map(|step| step.name.clone()).collect()
}

/// Answers the scene's question, and plays on.
fn carry_on(world: &mut World) -> Vec<Event> {
    world.respond(world.prompts()[0].script, Response::Choice(0)).unwrap();
    world.play("3h")
}

#[test]
fn a_tribe_member_is_saved_in_a_scene_and_resumes_its_job_and_its_goals() {
    let mut world = vale();
    let (ada, tribe, oak) = (world.id("Ada"), world.id("Oakfolk"), world.id("Oak"));
    let felling = townsfolk::society::NewJob::at("fell", oak).for_tribe(tribe);
    let job = world.post_job(felling).unwrap();
    let mut before = play_across_saves(&mut world, vale(), "29min");
    assert_eq!((world.tribe_of(ada), world.job_of(ada)), (Ok(Some(tribe)), Ok(Some(job))));
    let goals = stack(&world);
    assert_eq!(goals, ["honour the shrine", "own a loaf"]);

    before.extend(play_across_saves(&mut world, vale(), "21min"));
    assert_eq!((world.at("Ada"), world.job_of(ada)), ("hall 6,2".into(), Ok(None)));
    assert_eq!(world.prompts()[0].options.len(), 2);
    let progress = world.job(job).unwrap().progress;
    assert!(progress > 0.4.try_into().unwrap(), "{progress}");

    let mut loaded = vale();
    assert_eq!(loaded.restore(&world.save()), Ok(vec![]));
    assert_eq!(stack(&loaded), goals);
    let after = carry_on(&mut loaded);
    assert_eq!(after, carry_on(&mut world));
    assert_eq!(loaded.hash(), world.hash());
    assert_eq!(loaded.verify(&mut vale()), [""; 0]);

    // The job comes first, with the work that was done on it, and then the goals.
    let tick_of = |is_it: &dyn Fn(&Event) -> bool| after.iter().find(|it| is_it(it)).unwrap().tick;
    let felled = tick_of(&|it| it.who == Some(oak) && matches!(it.what, What::Despawned { .. }));
    let honoured =
        tick_of(&|it| matches!(&it.what, What::GoalReached { goal, .. } if **goal == *goals[0]));
    assert!(felled < loaded.ticks_in("1h 45min").unwrap() && felled < honoured, "{felled}");
    assert_eq!(loaded.item(ada, "wood"), Ok(3.into()));
    assert_eq!((loaded.at("Ada"), loaded.tribe_of(ada)), ("cliff 6,1".into(), Ok(Some(tribe))));
    assert!(stack(&loaded).is_empty() && loaded.scripts().is_empty());
    assert_eq!(loaded.evaluate(None, None, "global.the_summons[Player]"), Ok(Some(2.into())));

    // Every other system had its part.
    let all = format!("{before:?}{after:?}");
    for part in ["Planned", "Struck", "Fought", "Reacted", "State", "Told", "Jump", "\"buy\""] {
        assert!(all.contains(part), "{part}");
    }
    assert!(loaded.ledger()[0].used > 0.into() && !loaded.beliefs(ada).unwrap().is_empty());
    assert!(!loaded.tribe(tribe).unwrap().needs[0].critical);
}
