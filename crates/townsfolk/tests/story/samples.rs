use townsfolk::Spawn;

use super::*;

#[test]
fn the_tower_plays_a_scene_across_its_floors() {
    let mut world = sample("tower");
    let mut transcript = Vec::new();
    for _ in 0..world.ticks_in("120s").unwrap() {
        for line in world.play("1 ticks") {
            let floor = |name| {
                ["attic", "hall", "cellar"]
                    .into_iter()
                    .find(|floor| world.is(&format!("{name} in {floor}")))
                    .unwrap_or("between")
            };
            transcript.push(format!("{}/{} {line}", floor("Ada"), floor("Bram")));
        }
    }
    assert_eq!(
        transcript,
        [
            "cellar/attic Bram: Ada? Was that you down there?",
            "cellar/attic Ada: Not me. Something is scratching behind the barrel.",
            "attic/hall Ada: Nothing up here but the view.",
            "hall/hall Bram: Then we go down together. Stand back.",
            "hall/hall Cold air rises from below.",
            "hall/cellar Bram: Mind the last step...",
            "cellar/cellar Ada: A hedgehog! All that fuss."
        ]
    );
}

#[test]
fn the_town_has_shared_personal_and_generated_topics() {
    let mut world = sample("town");
    world.spawn(Spawn::new("player", "well").name("Player")).unwrap();
    world.greet("Pip");
    assert!(world.hear("way to loft").contains("and go through: inn. It is about"));
    let mut transcript = Vec::new();
    for (name, topics) in [
        ("Ada", &["bread", "job", "home", "way to well"][..]),
        ("Bram", &["bread", "mill"]),
        ("Osric", &["ghost"]),
    ] {
        world.greet(name);
        world.step();
        transcript.extend(topics.iter().map(|topic| format!("{name}: {}", world.hear(topic))));
    }
    assert_eq!(
        transcript,
        [
            "Ada: I am up at six to bake it, and it is gone by noon.",
            "Ada: I am the baker here.",
            "Ada: I live at the cottage.",
            "Ada: You are at the well now.",
            "Bram: Ada bakes it. Go early.",
            "Bram: My father built it. Lately there is a ghost in the wheel.",
            "Osric: I stood watch for three nights. It is an owl."
        ]
    );
}

#[test]
fn the_towns_quest() {
    let mut world = sample("town");
    let player = world.spawn(Spawn::new("player", "well").name("Player")).unwrap();
    world.greet("Cleo");
    world.hear("ring");
    world.reply(Response::Continue);
    world.reply(Response::Choice(0));
    world.interact(player, world.id("well"), "search").unwrap();
    world.reply(Response::Continue);
    world.hear("ring");
    world.greet("Cleo");
    assert_eq!(
        world.play("1 ticks"),
        [
            "Cleo: Oh, hello. You have not seen a ring, have you?",
            "Cleo: It was my mother's, and I dropped it near the well.",
            "* I will look for it. * Not my trouble.",
            "[The lost ring: asked]",
            "Cleo: Bless you.",
            "Something glints in the grass.",
            "[The lost ring: found]",
            "Cleo: You found it! Please, take this.",
            "[The lost ring: returned]",
            "Cleo: Player! Always a pleasure."
        ]
    );
    assert!(world.is("Player.gold == 15"));
}

#[test]
fn pips_riddle_has_one_answer() {
    let mut world = sample("town");
    world.spawn(Spawn::new("player", "well").name("Player")).unwrap();
    world.greet("Pip");
    for _ in 0..6 {
        let is_candle = world.hear("riddle").starts_with("I grow shorter");
        world.reply(Response::Text(" A CANDLE! ".into()));
        assert_eq!(world.prompts()[0].text == "Right!", is_candle);
    }
}

#[test]
fn the_fox_of_the_meadow_wants_a_cherry() {
    let mut world = sample("meadow");
    let (player, fox) = (world.id("Player"), world.id("Fox"));
    let mut transcript = Vec::new();
    for (thing, verb) in [
        ("Fox", "talk"),
        ("bramble", "pick"),
        ("Fox", "give berry"),
        ("cherry tree", "pick"),
        ("Fox", "give cherry"),
    ] {
        world.order(player, format!("go to {thing}")).unwrap();
        while !world.why(player).unwrap().orders.is_empty() {
            transcript.extend(world.play("1 ticks"));
        }
        world.interact(player, world.id(thing), verb).unwrap();
        transcript.extend(world.play("1s"));
    }
    assert_eq!(
        transcript,
        [
            "[fruit: asked]",
            "Fox: If only I had one cherry...",
            "You pick a berry.",
            "Fox: Not that, thank you. It is a cherry that I long for.",
            "You pick a cherry.",
            "[fruit: done]",
            "Fox: Just the cherry that I wanted! Take this golden leaf."
        ]
    );
    assert!(world.is("Player.bag[golden_leaf] == 1 and Player.bag[berry] == 1"));
    let (body, toward) = (world.body(fox).unwrap(), world.body(player).unwrap().position);
    let stood = body.position;
    assert!(body.animation == "idle" && body.facing.dot((toward - stood).normalize()) > 0.7);
    let moves =
        (0..20).any(|_| world.play("1s").is_empty() && world.body(fox).unwrap().position != stood);
    assert!(moves, "it goes back to its round");
}
