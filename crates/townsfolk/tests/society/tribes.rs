use std::collections::BTreeSet;

use townsfolk::{Spawn, World, society::*};

use crate::*;

/// A tribe `Clan` of the type `clan`, with so many of `hand`, and things at places.
fn clan_with(seed: u64, toml: &str, hands: u32, things: &[(&str, &str)]) -> World {
    let people = format!(
        "kinds.hand = {{ speed = 3, work = true, bins.tired = 0, declines = 'self.tired' }}
         spawn = [
             {{ name = 'Clan', kind = 'clan', at = 'yard 2,5' }},
             {{ kind = 'hand', count = {hands}, at = 'Clan', links.tribe = 'Clan' }},
         ]"
    );
    let mut world = yard_builder(toml).file("people.toml", people).seed(seed).build().unwrap();
    for (kind, at) in things {
        world.spawn(Spawn::new(kind, &format!("yard {at}"))).unwrap();
    }
    world
}

fn clan(toml: &str, hands: u32, things: &[(&str, &str)]) -> World {
    clan_with(0, toml, hands, things)
}

fn info(world: &World) -> TribeInfo {
    world.tribe(world.id("Clan")).unwrap()
}

fn plans(told: &Told) -> Vec<Vec<&str>> {
    let mut plans = Vec::new();
    for (_, event) in told {
        if let SocietyEvent::Planned { steps, .. } = event {
            plans.push(steps.iter().map(|step| &**step).collect());
        }
    }
    plans
}

fn tidings(told: &Told) -> Vec<Tidings> {
    let of = |(_, event): &(Id, SocietyEvent)| match event {
        SocietyEvent::Reported { tidings, .. } => Some(*tidings),
        _ => None,
    };
    told.iter().filter_map(of).collect()
}

const REBUILDING: &str = r#"
kinds = { forest = {}, market = {} }

[tribes.clan]
knows = ["forest", "market"]
vary = 0
needs.population = { met = 1, critical = 0.5, start = 0.1 }
stores = { food = 1, security = 0.01, money = 0.1, wood = 0 }

[tribes.clan.rules]
chop = { at = "forest", takes = "5s", then = "self.wood += 0.2" }
sell = { at = "market", takes = "5s", when = "self.wood > 1", then = "self.money += 0.1" }
buy = { at = "market", takes = "5s", when = "self.food <= 2 and self.money >= 1", then = "self.food += 1; self.money -= 1" }
reproduce = { takes = "5s", when = "self.food > 2.5", then = "self.population += 1; self.food -= 1" }
"#;
const SITES: [(&str, &str); 2] = [("forest", "10,1"), ("market", "20,8")];

#[test]
fn a_shocked_tribe_carries_out_the_shortest_plan_with_its_members_at_once() {
    let mut world = clan(REBUILDING, 6, &SITES);
    let mut told = world.pass("6s");
    assert_eq!(
        world.jobs().iter().filter(|&&job| world.job(job).unwrap().workers.len() == 1).count(),
        6
    );
    assert!(
        world
            .reasons("Clan")
            .contains("plan for self.population >= 1: chop 0/6, sell 0/19, buy 0/2, reproduce 0/1")
    );
    assert_eq!(info(&world).plan[6].waits_for, [0, 1, 2, 3, 4, 5]);
    told.extend(world.pass("80s"));
    assert_eq!(plans(&told).len(), 1);
    assert_eq!(["chop", "sell", "buy", "reproduce"].map(|job| times(&told, job)), [6, 19, 2, 1]);
    assert_eq!((world.value("Clan.population"), info(&world).goal), (1.1, None));
}

#[test]
fn it_plans_again_when_events_break_its_plan() {
    let mut world = clan(REBUILDING, 3, &SITES);
    world.pass("35s");
    assert!(world.value("Clan.money") > 0.1);
    world.effect("Clan.wood = 0");
    let told = world.pass("200s");
    assert_eq!(
        (plans(&told).len(), times(&told, "chop"), world.value("Clan.population")),
        (1, 6, 1.1)
    );

    let mut world = clan(REBUILDING, 3, &[SITES[0], SITES[1], ("market", "30,8")]);
    world.pass("8s");
    world.despawn(world.things("market")[0]).unwrap();
    world.pass("200s");
    assert_eq!(world.value("Clan.population"), 1.1, "the other market serves");
}

#[test]
fn plans_vary_between_seeds() {
    let toml = r#"
        [tribes.clan]
        needs.food = { met = 3, critical = 1, start = 0 }
        rules.hunt = { takes = "10s", then = "self.food += 1" }
        rules.fish = { takes = "11s", then = "self.food += 1" }"#;
    let plan = |seed| plans(&clan_with(seed, toml, 1, &[]).play("6s"))[0].join(" ");
    assert_eq!(plan(3), plan(3));
    assert!((0..12).map(plan).collect::<BTreeSet<_>>().len() > 1);
}

#[test]
fn a_need_that_no_rule_restores_is_reported_once_and_blocks_nothing() {
    let toml =
        REBUILDING.replace("vary = 0", "needs.faith = { met = 1, critical = 0.5, start = 0 }");
    let mut world = clan(&toml, 6, &SITES);
    let told = world.pass("300s");
    let hopeless = told
        .iter()
        .filter(|it| matches!(&it.1, SocietyEvent::Hopeless { need, .. } if &**need == "faith"));
    assert_eq!((hopeless.count(), world.value("Clan.population")), (1, 1.1));
    let reasons = world.reasons("Clan");
    assert!(reasons.contains("need faith: 0 of 1, critical; no rule restores it: "), "{reasons}");
}

#[test]
fn needs_drift_and_the_greater_gets_the_greater_share_of_the_jobs() {
    let toml = r#"
        [tribes.clan]
        needs.food = { met = 1000, start = 400 }
        needs.safety = { met = 1000, start = 800 }
        needs.rest = { met = 1, start = 3, drift = "-0.1/h" }
        rules.farm = { takes = "4s", then = "self.food += 0.01" }
        rules.patrol = { takes = "4s", then = "self.safety += 0.01" }
        rules.nap = { then = "self.rest += 1" }"#;
    let mut world = clan(toml, 5, &[]);
    let told = world.pass("10h");
    let ratio = times(&told, "farm") as f64 / times(&told, "patrol") as f64;
    assert!((2.9..3.1).contains(&ratio), "{ratio}");
    assert_eq!((times(&told, "nap"), world.value("Clan.rest")), (0, 2.0));
}

#[test]
fn a_rule_that_cannot_be_planned_with_is_named_and_still_serves_day_to_day() {
    let toml = r#"
        [tribes.clan]
        needs.luck = { met = 50, critical = 40, start = 0 }
        rules.pray = { takes = "4s", then = "self.luck += random(1, 2)" }"#;
    let mut world = clan(toml, 1, &[]);
    world.pass("30s");
    let reasons = world.reasons("Clan");
    assert!(reasons.contains("it cannot plan with rule `pray`"), "{reasons}");
    assert!(world.value("Clan.luck") >= 4.0);
}

const MINING: &str = r#"
items = ["pick"]
kinds.seam.bins.ore = { start = 2, max = 2, drift = "1/20h" }
kinds.ruin = {}

[tribes.clan]
needs.ore = { met = 10, start = 0 }
needs.lore = { met = 20, start = 0 }
rules.dig = { at = "seam", tool = "pick", takes = "2s", then = "target.ore -= 1; self.ore += 1" }
rules.search = { at = "ruin", takes = "10s", chance = 0.25, then = "self.lore += 1" }
"#;

#[test]
fn a_site_is_used_once_it_is_reported_and_runs_out_and_grows_back() {
    let mut world = clan(MINING, 2, &[("seam", "30,5")]);
    world.effect("Clan.bag[pick] = 1");
    assert_eq!((world.pass("60s").len(), info(&world).known.len()), (0, 0));
    world.order(world.things("hand")[0], "go to yard 27,5").unwrap();
    let told = world.pass("2h");
    assert_eq!(
        (tidings(&told), info(&world).known),
        (vec![Tidings::Resource], world.things("seam"))
    );
    assert_eq!((world.value("Clan.ore"), world.jobs().len()), (2.0, 0));
    world.pass("20h");
    assert_eq!(world.value("Clan.ore"), 3.0);
}

#[test]
fn digging_takes_a_tool_and_a_search_takes_luck() {
    let mut world = clan(MINING, 1, &[("seam", "3,5"), ("ruin", "4,5")]);
    world.pass("400s");
    assert!(world.value("Clan.ore") == 0.0 && (4.0..17.0).contains(&world.value("Clan.lore")));
}

#[test]
fn a_job_that_one_declines_goes_to_another() {
    let toml =
        "tribes.clan = { needs.food = { met = 3, start = 0 }, rules.farm.then = 'self.food += 1' }";
    let mut world = clan(toml, 2, &[]);
    let hands = world.things("hand");
    world.set_bin(hands[0], "tired", 1).unwrap();
    assert_eq!(done(&world.pass("30s")), [("farm", hands[1]); 3]);
}

#[test]
fn members_report_enemies_ask_for_help_and_warn_of_an_invasion() {
    let toml = r#"
        kinds.wolf = { speed = 1, bins.health = 3 }
        kinds.warrior = { speed = 3, work = ["rescue"], rulebase = "spears", bins.health = 9 }
        techniques.spear = { reach = 2, damage = 1 }
        rulebases.spears.techniques = "spear"
        [tribes.clan]
        enemies = "wolf"
        stores.security = 1
        on_invasion = "self.security -= 3"
        rules.rescue = { on = "help", do = { loop = ["strike target", "wait 1s"] } }"#;
    let mut world = clan(toml, 0, &[("wolf", "35,5")]);
    let [scout, warrior] = [("warrior", "yard 30,5"), ("warrior", "yard 2,5")]
        .map(|(kind, at)| world.spawn(Spawn::new(kind, at).link("tribe", "Clan")).unwrap());
    world.order(scout, "wait 10h").unwrap();
    assert_eq!(tidings(&world.pass("20s")), [Tidings::Enemy]);
    let wolf = world.things("wolf")[0];
    world.order(wolf, "go to yard 32,5").unwrap();
    let told = world.pass("30s");
    assert_eq!(tidings(&told), [Tidings::Help]);
    assert!(
        !world.exists(wolf) && told.iter().any(|it| it.0 == warrior && it.1.name() == "fought")
    );
    assert_eq!((world.value("Clan.security"), world.jobs().len()), (1.0, 0));

    let wolf = world.spawn(Spawn::new("wolf", "yard 5,5")).unwrap();
    world.report_to_tribe(scout, wolf).unwrap();
    assert_eq!(tidings(&world.pass("1s")), [Tidings::Enemy, Tidings::Invasion]);
    assert!(
        world.value("Clan.security") == 0.0 && world.reasons("Clan").contains("invaded by wolf")
    );
}

#[test]
fn among_many_enemies_only_those_in_sight_are_reported() {
    let toml =
        "kinds.wolf.speed = 1\ntribes.clan.enemies = 'wolf'\ntiles.'yard 4,0 to 4,9' = 'wall'";
    let mut things = vec![("wolf", "30,5"); 600];
    things.extend([("wolf", "0,1"), ("wolf", "6,5")]);
    let mut world = clan(toml, 1, &things);
    world.pass("6s");
    assert_eq!(info(&world).enemies, world.things("wolf")[600..601]);
}

const RIVER: &str = r#"
kinds = { ford = {}, orchard = {} }
tiles."yard 10,0 to 11,9" = "wall"

[tribes.clan]
knows = ["ford", "orchard"]
needs.fruit = { met = 1, start = 0 }
stores.bridges = 0
path = [{ name = "expand", goal = "self.bridges >= 1" }]
rules.pick = { at = "orchard", then = "self.fruit += 1" }
rules.bridge = { at = "ford", crew = 3, takes = "10s", then = "self.bridges += 1", lay = "floor", over = "yard 10,5 to 11,5" }
"#;

#[test]
fn three_build_a_bridge_which_opens_a_route() {
    let mut world = clan(RIVER, 2, &[("ford", "9,5"), ("orchard", "20,5")]);
    assert_eq!(done(&world.pass("60s")), []);
    let reasons = world.reasons("Clan");
    assert!(reasons.contains("next stage: expand; it has no plan for that"));
    assert!(reasons.contains("too few members can do bridge"), "{reasons}");
    let third = world.spawn(Spawn::new("hand", "yard 0,0")).unwrap();
    world.set_link(third, "tribe", Some(world.id("Clan"))).unwrap();
    let told = world.pass("120s");
    assert_eq!(done(&told).iter().map(|it| it.0).collect::<Vec<_>>(), ["bridge", "pick"]);
    let claims = told
        .iter()
        .filter(|it| matches!(&it.1, SocietyEvent::JobClaimed { name, .. } if &**name == "bridge"));
    assert_eq!(claims.map(|it| it.0).collect::<BTreeSet<_>>().len(), 3);
}

#[test]
fn a_tribe_evolves_as_far_as_its_intelligence_goes_and_only_when_nothing_is_amiss() {
    let toml = r#"
        [tribes.folk]
        needs.health = { met = 1, critical = 0.5 }
        stores.wealth = 0
        rules.toil = { takes = "3s", then = "self.wealth += 1" }
        path = [
            { name = "rich", goal = "self.wealth >= 2" },
            { name = "richer", goal = "self.wealth >= 4", intelligence = 1 },
            { name = "richest", goal = "self.wealth >= 6", intelligence = 2 },
        ]
        [tribes.clan]
        extends = "folk"
        intelligence = 1"#;
    let mut world = clan(toml, 2, &[]);
    world.pass("100s");
    assert_eq!((world.value("Clan.stage"), world.value("Clan.wealth")), (2.0, 4.0));
    world.effect("Clan.intelligence = 2; Clan.health = 0");
    world.pass("100s");
    assert_eq!(world.value("Clan.wealth"), 4.0, "a plague stops progress");
    world.effect("Clan.health = 1");
    world.pass("100s");
    assert_eq!(world.value("Clan.stage"), 3.0);
}

#[test]
fn a_tribe_that_is_removed_leaves_its_members_free_and_its_stores_on_the_ground() {
    let mut world = clan(MINING, 2, &[("ruin", "4,5")]);
    world.effect("Clan.bag[pick] = 2");
    world.pass("8s");
    world.despawn(world.id("Clan")).unwrap();
    world.pass("10s");
    assert!(world.characters().iter().all(|&id| {
        world.tribe_of(id).unwrap().or(world.job_of(id).unwrap().map(|_| id)).is_none()
    }));
    assert_eq!(world.item(world.things("pile")[0], "pick").unwrap(), 2.into());
}

#[test]
fn a_save_outlives_edits_to_the_rulebase() {
    let mut world = clan(REBUILDING, 6, &SITES);
    world.play("8s");
    let mut edited = clan(&REBUILDING.replace("chop =", "hew ="), 6, &SITES);
    let notes = edited.restore(&world.save()).unwrap().join("\n");
    assert!(notes.contains("`chop (clan)` is gone"), "{notes}");
    assert_eq!((times(&edited.pass("120s"), "hew"), edited.value("Clan.population")), (6, 1.1));
}
