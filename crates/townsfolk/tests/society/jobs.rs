use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use townsfolk::{Amount, Area, IVec2, Order, Spawn, World, society::*};

use crate::*;

const COLONY: &str = r#"
items = ["wood", "axe"]

[kinds.colonist]
speed = 2
hauls = 3
bins = { forestry = 1, fondness = 0, tired = 0 }
work = { forestry = { skill = "self.forestry", priority = "self.fondness" }, build = 1, haul = 1 }
declines = "self.tired > 0"

[kinds]
tree.bins.marked = false
hut.solid = true
store.stockpile = { accepts = "wood", size = 8 }
rack.stockpile = { accepts = "axe" }

[jobs]
fell = { at = "tree", work = "forestry", takes = "20s", yields = { wood = 4 }, destroy = true, post_when = "target.marked" }
prune = { at = "tree", work = "forestry", takes = "20s", tool = "axe" }
build_hut = { work = "build", takes = "10s", materials = { wood = 5 }, create = "hut" }
dig = { work = "build", takes = "2s", lay = "floor" }
heave = { work = "build", takes = "10s", crew = 2 }
sing = {}
"#;

fn colony(things: &[(&str, &str, &str)]) -> World {
    let mut world = yard(COLONY);
    for (name, kind, at) in things {
        world.spawn(Spawn::new(kind, &format!("yard {at}")).name(name)).unwrap();
    }
    world
}

fn cells(world: &World, [x, y, right, bottom]: [i32; 4]) -> Area {
    Area::new(world.map("yard").unwrap(), IVec2::new(x, y), IVec2::new(right, bottom))
}

fn stall(world: &World, job: JobId) -> Option<String> {
    world.job(job).unwrap().stall.map(|stall| stall.to_string())
}

fn wood(world: &World) -> Amount {
    let things = world.find_all(&Default::default());
    things.iter().fold(Amount::ZERO, |sum, &id| sum + world.item(id, "wood").unwrap())
}

#[test]
fn the_best_free_member_claims_a_job() {
    let winner = |effects: &str, wall: bool| {
        let mut world = colony(&[
            ("Near", "colonist", "12,1"),
            ("Far", "colonist", "1,1"),
            ("Oak", "tree", "10,1"),
        ]);
        world.effect(effects);
        if wall {
            world.set_tiles(cells(&world, [11, 0, 11, 8]), "wall").unwrap();
        }
        let job = world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
        world.label(world.job(job).unwrap().workers[0]).to_string()
    };
    assert_eq!(winner("", false), "Near");
    assert_eq!(winner("", true), "Far", "distance is by the way there");
    assert_eq!(winner("Far.forestry = 2", false), "Far", "skill makes up for the walk");
    assert_eq!(winner("Far.fondness = 1; Near.forestry = 9", false), "Far", "priority comes first");
    assert_eq!(winner("Near.tired = 1", false), "Far", "it goes to another");
    assert_eq!(winner("Near.forestry = 0", false), "Far");
}

#[test]
fn higher_jobs_are_claimed_first() {
    let mut world =
        colony(&[("Ada", "colonist", "1,1"), ("Oak", "tree", "2,1"), ("Elm", "tree", "30,1")]);
    world.effect("Ada.tired = 1");
    let near = world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    let far = world.post_job(NewJob::at("fell", world.id("Elm")).priority(1)).unwrap();
    assert_eq!(stall(&world, near).unwrap(), "those who could do it decline");
    world.effect("Ada.tired = 0");
    world.pass("4s");
    assert_eq!(world.job_of(world.id("Ada")).unwrap(), Some(far));
    assert_eq!(stall(&world, near).unwrap(), "those who could do it are busy");
}

#[test]
fn marked_trees_are_felled_and_their_wood_hauled_until_the_stockpile_is_full() {
    let trees = [
        ("Oak", "tree", "10,1"),
        ("Elm", "tree", "12,5"),
        ("Ash", "tree", "14,8"),
        ("Yew", "tree", "5,5"),
    ];
    let mut world =
        colony(&[&[("Ada", "colonist", "1,1"), ("Store", "store", "2,8")], &trees[..]].concat());
    world.effect("Oak.marked = 1; Elm.marked = 1; Ash.marked = 1; Yew.marked = 1");
    world.pass("2 ticks");
    assert_eq!(world.jobs().len(), 4);
    assert!(world.cancel_job(world.jobs()[0]).is_err(), "the rule still wants it");
    world.effect("Yew.marked = 0");
    let told = world.pass("200s");
    assert_eq!((times(&told, "fell"), world.things("tree").len()), (3, 1));
    assert_eq!((world.value("Store.bag[wood]"), wood(&world)), (8.0, 12.into()));
    assert_eq!(stall(&world, world.jobs()[0]).unwrap(), "no stockpile has room for it");
}

#[test]
fn building_waits_for_five_wood_and_has_it_brought() {
    let mut world = colony(&[("Ada", "colonist", "1,1"), ("Store", "store", "2,8")]);
    world.effect("Store.bag[wood] = 4");
    let job = world.post_job(NewJob::on("build hut", cells(&world, [10, 3, 10, 3]))).unwrap();
    assert_eq!(stall(&world, job).unwrap(), "it needs 5 more wood");
    world.effect("Store.bag[wood] = 6");
    assert_eq!(times(&world.pass("60s"), "build_hut"), 1);
    assert_eq!((wood(&world), world.things("worksite").len()), (1.into(), 0));
    assert_eq!(world.place_of(world.things("hut")[0]).unwrap().cell(), IVec2::new(10, 3));
    assert_ne!(world.place_of(world.id("Ada")).unwrap().cell(), IVec2::new(10, 3));
}

#[test]
fn cancelling_drops_the_materials_and_they_go_back() {
    let mut world = colony(&[("Ada", "colonist", "1,1"), ("Store", "store", "2,1")]);
    world.effect("Store.bag[wood] = 5");
    let job = world.post_job(NewJob::on("build_hut", cells(&world, [20, 1, 20, 1]))).unwrap();
    world.pass("22s");
    assert_eq!((world.value("Store.bag[wood]"), world.value("Ada.bag[wood]")), (0.0, 2.0));
    world.cancel_job(job).unwrap();
    assert_eq!((world.job(job), world.things("pile").len()), (None, 2));
    world.pass("60s");
    assert_eq!((world.value("Store.bag[wood]"), world.jobs().len()), (5.0, 0));
    assert_eq!(world.things("hut"), []);
}

#[test]
fn a_job_keeps_its_progress_when_its_worker_is_interrupted() {
    let mut world = colony(&[("Ada", "colonist", "10,1"), ("Oak", "tree", "10,1")]);
    let job = world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    world.pass("15s");
    world.order(world.id("Ada"), Order::new("wait 1h")).unwrap();
    world.pass("20s");
    let info = world.job(job).unwrap();
    assert!(info.workers.is_empty() && (0.74..0.76).contains(&info.progress.to_f64()), "{info:?}");
    assert!(world.reasons("Oak").contains("% done; those who could do it are busy"));
    let bram = world.spawn(Spawn::new("colonist", "yard 10,1")).unwrap();
    assert_eq!(done(&world.pass("6s")), [("fell", bram)]);
}

#[test]
fn one_who_begins_to_decline_leaves_its_job() {
    let mut world =
        colony(&[("Ada", "colonist", "1,1"), ("Bram", "colonist", "1,9"), ("Oak", "tree", "30,1")]);
    let job = world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    world.effect("Ada.tired = 1");
    world.pass("4s");
    assert_eq!(world.job(job).unwrap().workers, [world.id("Bram")]);
}

#[test]
fn a_job_that_cannot_be_reached_costs_nothing_until_the_way_opens() {
    let mut world = colony(&[("Ada", "colonist", "1,1"), ("Oak", "tree", "30,1")]);
    world.set_tiles(cells(&world, [20, 0, 20, 9]), "wall").unwrap();
    let job = world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    world.pass("1s");
    assert_eq!(stall(&world, job).unwrap(), "nobody can get there");
    let before = world.work();
    world.skip("24h").unwrap();
    let work = world.work();
    assert_eq!((work.steps - before.steps, work.routes, work.thoughts), (1, 0, before.thoughts));
    world.post_job(NewJob::on("dig", cells(&world, [20, 4, 20, 4]))).unwrap();
    assert_eq!(done(&world.pass("60s")).iter().map(|it| it.0).collect::<Vec<_>>(), ["dig", "fell"]);
}

#[test]
fn a_job_behind_a_closed_door_sleeps_until_that_opens() {
    let cellar = "[maps.cellar]\nsize = '5x5'\n[[doors]]\nbetween = ['yard 5,5', 'cellar 0,0']\nname = 'hatch'\nopen = false";
    let mut world = yard(&format!("{COLONY}{cellar}"));
    world.spawn(Spawn::new("colonist", "yard 1,1")).unwrap();
    let tree = world.spawn(Spawn::new("tree", "cellar 3,3")).unwrap();
    world.post_job(NewJob::at("fell", tree)).unwrap();
    world.pass("1s");
    let steps = world.work().steps;
    world.skip("24h").unwrap();
    assert_eq!(world.work().steps, steps + 1);
    world.effect("hatch.open = 1");
    assert_eq!(times(&world.pass("40s"), "fell"), 1);
}

#[test]
fn a_tool_is_fetched_and_the_dead_drop_theirs() {
    let mut world =
        colony(&[("Ada", "colonist", "1,1"), ("Rack", "rack", "5,5"), ("Oak", "tree", "10,1")]);
    let job = world.post_job(NewJob::at("prune", world.id("Oak"))).unwrap();
    assert_eq!(stall(&world, job).unwrap(), "nobody has or can fetch the axe");
    world.effect("Rack.bag[axe] = 1");
    world.pass("15s");
    assert!(world.reasons("Ada").contains("job prune at Oak: at work"));
    world.despawn(world.id("Ada")).unwrap();
    assert_eq!(world.item(world.things("pile")[0], "axe").unwrap(), 1.into());
    assert_eq!(stall(&world, job).unwrap(), "nobody does this work");
    world.spawn(Spawn::new("colonist", "yard 1,1")).unwrap();
    assert_eq!(times(&world.pass("60s"), "prune"), 1);
}

#[test]
fn two_crews_do_not_hold_each_other_up() {
    let mut world = colony(&[("Ada", "colonist", "1,1")]);
    let jobs =
        [2, 30].map(|x| world.post_job(NewJob::on("heave", cells(&world, [x, 1, x, 1]))).unwrap());
    assert_eq!(stall(&world, jobs[0]).unwrap(), "it takes 2 who do this work");
    world.spawn(Spawn::new("colonist", "yard 31,1")).unwrap();
    world.pass("10s");
    assert!(jobs.iter().all(|&job| world.job(job).unwrap().progress == Amount::ZERO));
    assert_eq!(times(&world.pass("50s"), "heave"), 2);
}

#[test]
fn a_behaviour_can_post_a_job() {
    let mut world = colony(&[("Ada", "colonist", "1,1"), ("Oak", "tree", "3,1")]);
    world.order(world.id("Ada"), ["post fell at Oak", "post fell at Oak"]).unwrap();
    assert_eq!(times(&world.pass("40s"), "fell"), 1);
}

#[test]
fn bad_posts_are_refused_and_change_nothing() {
    let mut world = colony(&[("Ada", "colonist", "1,1")]);
    let (ada, hash) = (world.id("Ada"), world.hash());
    for (job, why) in [
        (NewJob::at("fel", ada), "did you mean `fell`?"),
        (NewJob::at("fell", ada), "`fell` is done at a tree"),
        (NewJob::on("fell", cells(&world, [1, 1, 1, 1])), "`fell` is done at a tree"),
        (NewJob::on("sing", cells(&world, [1, 1, i32::MAX, 1])), "not all on the map"),
        (NewJob::on("sing", cells(&world, [1, 1, 1, 1])).for_tribe(ada), "Ada is not a tribe"),
    ] {
        let text = world.post_job(job).unwrap_err().to_string();
        assert!(text.contains(why) && world.hash() == hash, "{text}");
    }
    assert!(errors(&COLONY.replace("build = 1", "biuld = 1")).contains("did you mean `build`?"));
    assert!(errors(&COLONY.replace("\"floor\"", "'flor'")).contains("did you mean `floor`?"));
}

#[test]
fn a_save_outlives_edits_to_its_jobs() {
    let mut world = colony(&[("Ada", "colonist", "10,1"), ("Oak", "tree", "10,1")]);
    world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    world.play("10s");
    let mut quicker = yard(&COLONY.replace("\"20s\"", "'5s'"));
    assert_eq!(quicker.restore(&world.save()).unwrap(), [""; 0]);
    assert_eq!(times(&quicker.pass("1s"), "fell"), 1);
    let mut renamed = yard(&COLONY.replace("fell =", "chop ="));
    let notes = renamed.restore(&world.save()).unwrap().join("\n");
    assert!(notes.contains("`fell (job)` is gone") && renamed.jobs().is_empty(), "{notes}");
    renamed.pass("1s");
}

#[test]
fn an_alias_carries_a_job_over_to_its_new_name() {
    let mut world = colony(&[("Ada", "colonist", "10,1"), ("Oak", "tree", "10,1")]);
    world.post_job(NewJob::at("fell", world.id("Oak"))).unwrap();
    world.play("10s");
    let mut renamed =
        yard(&format!("aliases.fell = 'chop'\n{}", COLONY.replace("fell =", "chop =")));
    renamed.restore(&world.save()).unwrap();
    assert_eq!(times(&renamed.pass("12s"), "chop"), 1);
}

#[test]
fn a_long_board_is_handed_out_in_the_next_step() {
    let mut world = colony(&[("Ada", "colonist", "1,1")]);
    let (ada, here) = (world.id("Ada"), cells(&world, [3, 3, 3, 3]));
    (0..3000).for_each(|_| _ = world.post_job(NewJob::on("sing", here)).unwrap());
    let job = world.post_job(NewJob::on("dig", here)).unwrap();
    assert_eq!(stall(&world, job).unwrap(), "it is about to be offered");
    world.step();
    assert_eq!(world.job_of(ada).unwrap(), Some(job));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(8), ..Default::default() })]
    #[test]
    fn hauling_and_building_make_and_lose_no_wood(acts in vec((0..10_u8, 0..40_i32, 0..10_i32, 1..300_u64), 0..30)) {
        let mut world = colony(&[("Ada", "colonist", "1,1"), ("Bram", "colonist", "9,9"), ("Store", "store", "2,8")]);
        world.effect("Store.bag[wood] = 8; Ada.bag[wood] = 12");
        for (act, x, y, ticks) in acts {
            let pick = |ids: Vec<Id>| ids.get(x as usize % ids.len().max(1)).copied();
            let (who, here, at) = (pick(world.characters().to_vec()), cells(&world, [x, y, x, y]), format!("yard {x},{y}"));
            match (act, who) {
                (0, _) => _ = world.post_job(NewJob::on("build_hut", here)),
                (1, _) => _ = world.jobs().get(y as usize % 3).map(|&job| world.cancel_job(job)),
                (2, Some(who)) => world.despawn(who).unwrap(),
                (3, _) => _ = world.spawn(Spawn::new("colonist", &at)),
                (4, Some(who)) => _ = world.order(who, "wait 4s"),
                (5, Some(who)) => _ = world.drop_item(who, "wood", y),
                (6, _) => _ = pick(world.things("store")).map(|store| world.despawn(store)),
                (7, _) => _ = world.spawn(Spawn::new("store", &at)),
                (8, _) => world.set_tiles(cells(&world, [x, 0, x, (2 * y).min(9)]), ["wall", "floor"][x as usize % 2]).unwrap(),
                _ => _ = world.post_job(NewJob::on("heave", here)),
            }
            world.pass(&format!("{ticks} ticks"));
            prop_assert_eq!(wood(&world).to_f64() + 5.0 * world.things("hut").len() as f64, 20.0);
        }
    }
}

const HUNGRY: &str = r#"
jobs.dig = { takes = "600s", then = "self.dug += 1" }
actions.eat = { takes = "5s", when = "self.bread > 0", then = "self.bread -= 1; self.hunger = 0" }
spawn = [{ name = "Ada", kind = "digger", at = "yard 1,1" }]
[kinds.digger]
speed = 2
work = true
bins = { dug = 0, bread = 9, hunger = { max = 1, drift = "0.005/s", clamp = true } }
behaviour.utility = [{ score = "self.hunger", urgent = 0.8, do = "eat" }, { score = 0.7, do = "wait 999s" }]
"#;

#[test]
fn a_worker_leaves_its_job_for_an_urgent_need_and_comes_back() {
    let mut world = yard(HUNGRY);
    let job = world.post_job(NewJob::on("dig", world.place("yard 3,1").unwrap())).unwrap();
    let (mut hungriest, mut was_declined) = (0f64, false);
    for _ in 0..700 {
        world.pass("1s");
        hungriest = hungriest.max(world.value("Ada.hunger"));
        was_declined |= world.job(job).is_some_and(|job| job.stall == Some(Stall::Declined));
    }
    assert!(was_declined && hungriest < 0.9, "{hungriest}");
    assert_eq!([world.value("Ada.dug"), world.value("Ada.bread")], [1.0, 5.0]);
}

#[test]
fn a_need_that_cannot_be_met_does_not_keep_a_worker_idle() {
    let mut world = yard(HUNGRY);
    world.effect("Ada.bread = 0; Ada.hunger = 1");
    world.post_job(NewJob::on("dig", world.place("yard 3,1").unwrap())).unwrap();
    assert_eq!(times(&world.play("900s"), "dig"), 1);
}

#[test]
fn what_follows_a_verb_is_checked_as_the_world_loads() {
    for (step, error) in [
        ("post dgi at self", "did you mean `dig`?"),
        ("post dig at Adda", "did you mean `Ada`?"),
        ("loot self.hom", "hom"),
        ("sell to nearest digger", "target = \"nearest digger\""),
    ] {
        let errors = errors(&format!("behaviours.b = '{step}'\n{HUNGRY}"));
        assert!(errors.contains(error) && errors.contains("world.toml:1"), "{errors}");
        let mut world = yard(HUNGRY);
        assert!(world.order(world.id("Ada"), step).is_err());
    }
}
