//! Orders, the host's verbs, and `why`.

use townsfolk::{
    Command, Event, EventFilter, EventKind, Order, Outcome, Reply, Spawn, What, World,
};
use townsfolk_tests::*;

const LANE: &str = r#"
maps.m.size = "40x5"
verbs = { dance = { waits = true }, beep = {} }
behaviours.errand = ["go to m 30,0", "say there", "wait 1h"]
kinds.person = { speed = 3 }
spawn = [{ name = "Ada", kind = "person", at = "m 0,0", behaviour = "errand" }, { name = "Bram", kind = "person", at = "m 0,4" }]
"#;

fn trace(events: &[Event]) -> Vec<String> {
    let line = |event: &Event| match &event.what {
        What::Enter { action, .. } => Some(format!("+{action}")),
        What::Exit { action, outcome, .. } => Some(format!("-{action} {}", outcome.name())),
        _ => None,
    };
    events.iter().filter_map(line).collect()
}

fn tickets(events: &[Event]) -> Vec<townsfolk::Ticket> {
    events
        .iter()
        .filter_map(|e| if let What::Verb { ticket, .. } = e.what { ticket } else { None })
        .collect()
}

#[test]
fn a_higher_order_suspends_the_routine_which_resumes_from_where_the_character_stands() {
    let mut world = world(LANE);
    world.set_event_filter(EventFilter::default().kinds(EventKind::ALL));
    let ada = world.id("Ada");
    assert_eq!(trace(&world.play("2s")), ["+sequence", "+go to m 30,0"]);
    let order = world.order(ada, "go to m 6,3").unwrap();
    world.step();
    assert_eq!(
        world.why(ada).unwrap().to_string(),
        format!(
            "go to m 6,3: walking to m 6,3 (order {order}, priority 10)\nsuspended: errand > go to m 30,0 (routine)"
        )
    );
    let events = world.play("20s");
    assert_eq!(trace(&events)[..3], ["-go to m 6,3 done", "+sequence", "+go to m 30,0"]);
    // 6 cells, 3 down, then 21 straight and 3 diagonal.
    assert_eq!(said(&events), [(1 + 60 + 30 + 253, "there")]);
}

#[test]
fn a_suspended_wait_and_timeout_keep_the_time_that_they_had_left() {
    let mut world = world(LANE);
    let bram = world.id("Bram");
    world.order(bram, step("{ do = ['wait 2s', 'say rested'], timeout = '3s' }")).unwrap();
    world.play("1s");
    world.order(bram, Order::new("wait 5s").priority(11)).unwrap();
    assert_eq!(said(&world.play("8s")), [(1 + 60 + 150, "rested")]);
}

#[test]
fn equal_priorities_take_turns_unless_one_replaces() {
    let mut world = world(LANE);
    let bram = world.id("Bram");
    let line = |text: &str| Order::new(["wait 1s".to_owned(), format!("say {text}")]);
    for order in [line("low").priority(-1), line("a"), line("b"), line("high").priority(99)] {
        world.order(bram, order).unwrap();
    }
    let words =
        |events: &[Event]| said(events).iter().map(|line| line.1).collect::<Vec<_>>().join(" ");
    assert_eq!(words(&world.play("5s")), "high a b low");

    let doomed = [line("a"), line("b").priority(3)].map(|order| world.order(bram, order).unwrap());
    world.step();
    world.order(bram, line("c").replacing()).unwrap();
    world.cancel(bram, doomed[1]).unwrap();
    let events = world.play("4s");
    assert_eq!(words(&events), "c");
    let cancelled =
        |event: &&Event| matches!(event.what, What::OrderEnded { outcome: Outcome::Cancelled, .. });
    assert_eq!(events.iter().filter(cancelled).count(), 2);
}

#[test]
fn an_order_can_carry_a_target() {
    let mut world = world(LANE);
    let post = world.spawn(Spawn::new("person", "m 9,4")).unwrap();
    let events = world.must("Bram", Order::new(["go to target", "face target"]).target(post));
    assert_eq!(events.iter().filter(|event| event.what == What::Arrived).count(), 1);
    assert_eq!(world.at("Bram"), "m 8,4");
}

#[test]
fn a_refused_command_changes_nothing() {
    let mut world = world(LANE);
    let (bram, before) = (world.id("Bram"), world.hash());
    let error = world.order(bram, "danse").unwrap_err();
    assert_eq!(error.to_string(), "unknown verb `danse`; did you mean `dance`?");
    assert!(world.order(world.id("m"), "wait 1s").is_err());
    assert!(world.spawn(Spawn::new("person", "m 99,0")).is_err());
    assert!(world.spawn(Spawn::new("person", "m 0,0").name("ada")).is_err());
    assert!(
        world.set_door(townsfolk::Table::new().set("name", "hatch").set("from", "m 0,0")).is_err()
    );
    assert!(
        world.despawn(world.id("m")).is_err()
            && world.finish_verb(bram, townsfolk::Ticket::from_bits(1), Ok(())).is_err()
    );
    assert!(world.steer(bram, townsfolk::Vec2::NAN).is_err());
    assert_eq!(world.hash(), before);
    let given = (0..300).take_while(|_| world.order(bram, "wait 1s").is_ok()).count();
    assert_eq!(given, 256);
}

#[test]
fn the_host_carries_out_its_own_verbs() {
    let mut world = world(LANE);
    world.set_event_filter(
        EventFilter::default().kinds(&[EventKind::Say]).things(&[world.id("Bram")]),
    );
    let bram = world.id("Bram");
    world.order(bram, ["beep twice", "dance a slow waltz", "say bravo", "dance"]).unwrap();
    let events = world.play("5s");
    assert!(
        matches!(&events[..], [Event { what: What::Verb { ticket: None, arguments, .. }, .. }, _] if &**arguments == "twice")
    );
    let first = tickets(&events)[0];
    assert_eq!(&*world.pending_verbs()[0].arguments, "a slow waltz");

    world.order(bram, Order::new("wait 1s").priority(20)).unwrap();
    let events = world.play("2s");
    assert!(matches!(events[0].what, What::VerbStopped { ticket, .. } if ticket == first));
    assert!(
        world.finish_verb(bram, first, Ok(())).is_err(),
        "it is asked for again, with a new ticket"
    );
    world.finish_verb(bram, tickets(&events)[0], Ok(())).unwrap();
    let events = world.step();
    assert_eq!(said(&events)[0].1, "bravo");
    world.finish_verb(bram, tickets(&events)[0], Err("no music")).unwrap();
    world.step();
    assert!(world.why(bram).unwrap().to_string().ends_with("dance: no music"));
}

#[test]
fn code_can_register_a_verb() {
    let builder = World::builder().file("w.toml", LANE).verb("juggle", false).verb("dance", false);
    let events = builder.build().unwrap().must("Bram", ["juggle", "dance"]);
    assert_eq!(events.iter().filter(|event| event.kind() == EventKind::Verb).count(), 2);
}

#[test]
fn commands_that_went_through_bytes_replay_a_game() {
    let (mut played, mut replayed) = (world(LANE), world(LANE));
    let (bram, place) = (played.id("Bram"), played.place("m 15,0").unwrap());
    for command in [
        Command::Spawn(
            Spawn::new("person", "m").handle(u64::MAX).set("behaviour", ["wander", "say \"é\"\n"]),
        ),
        Command::Order { id: bram, order: Order::new("follow Ada").priority(3) },
        Command::SetTiles { area: place.into(), tile: "wall".into() },
        Command::Steer { id: bram, direction: townsfolk::Vec2::new(0.3, -0.7) },
    ] {
        let bytes = postcard::to_stdvec(&command).unwrap();
        let reply: Reply = played.apply(command).unwrap();
        assert_eq!(replayed.apply(postcard::from_bytes(&bytes).unwrap()), Ok(reply));
        assert_eq!(played.play("2s"), replayed.play("2s"));
    }
    assert_eq!(played.hash(), replayed.hash());
}

#[test]
fn a_question_about_one_who_is_gone_is_refused() {
    let mut world = world(LANE);
    let (ada, bram) = (world.id("Ada"), world.id("Bram"));
    world.despawn(ada).unwrap();
    let errors = [
        world.items_of(ada).err(),
        world.claimants(ada).err(),
        world.topics(ada).err(),
        world.search_topics(ada, "rain", 1).err(),
        world.journal(ada).err(),
        world.talking_to(ada).err(),
        world.combat_script(ada).err(),
        world.job_of(ada).err(),
        world.tribe_of(ada).err(),
        world.next_technique(ada, bram).err(),
        world.next_technique(bram, ada).err(),
    ];
    assert_eq!(errors, [(); 11].map(|()| Some(townsfolk::Error::Gone(ada))));
}
