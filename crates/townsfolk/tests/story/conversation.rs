use townsfolk::story::TopicKind;

use super::*;

fn written(world: &World) -> Vec<String> {
    let topics = world.topics(world.id("Player")).unwrap().into_iter();
    topics.filter(|topic| topic.kind == TopicKind::Written).map(|topic| topic.title).collect()
}

#[test]
fn the_most_specific_answer_wins_and_ties_go_to_the_first() {
    let mut world = yard(
        "topic rain: Anyone.
        topic rain for person: A person.
        topic rain for watch: The watch.
        topic rain for person in porch: On the porch.
        topic rain for Ada if disposition > 10: Ada, fond.
        topic rain for Ada if player has a key: Ada, key.
        topic rain for Ada if disposition > 10 and player has a key and gate is open: Ada, all.",
    );
    let rain = |world: &mut World, name| {
        world.greet(name);
        world.hear("rain")
    };
    assert_eq!([rain(&mut world, "Ada"), rain(&mut world, "Bram")], ["A person.", "The watch."]);
    world.teleport(world.id("Bram"), world.place("yard 1,1").unwrap()).unwrap();
    assert_eq!(rain(&mut world, "Bram"), "On the porch.");
    for (effect, answer) in [
        ("Player.bag[key] = 1", "Ada, key."),
        ("Ada.liking[Player] = 11", "Ada, fond."),
        ("gate.open = 1", "Ada, all."),
    ] {
        world.effect(effect);
        assert_eq!(rain(&mut world, "Ada"), answer);
    }
    let heading = world.which_answer(world.id("Player"), world.id("Bram"), "rain").unwrap();
    assert_eq!(heading, Some("topic rain for person in porch"));
}

#[test]
fn a_topic_for_a_faction_is_offered_only_by_its_members() {
    let mut world = builder("topic oath for watch: We keep the peace.")
        .file("factions.toml", "factions.watch.likes = { person = 10 }")
        .build()
        .unwrap();
    world.greet("Ada");
    assert_eq!(written(&world), [""; 0]);
    assert_eq!(world.hear("oath"), "I know nothing about that.");
    world.greet("Bram");
    assert_eq!(written(&world), ["oath"]);
    assert_eq!(world.hear("oath"), "We keep the peace.");
    assert_eq!(world.disposition(world.id("Bram"), world.id("Player")), Ok(10.into()));
}

#[test]
fn topics_are_restricted_and_learned_from_answers() {
    let mut world = yard(
        "topic duty for guard: I am the {job}, with {gold} gold. Ask about [the crypt|crypt].\nhidden topic crypt: Dark.",
    );
    world.greet("Ada");
    assert_eq!(written(&world), [""; 0]);
    assert_eq!(world.hear("crypt"), "I know nothing about that.");
    world.greet("Bram");
    assert_eq!(written(&world), ["duty"]);
    assert_eq!(world.hear("duty"), "I am the night guard, with 5 gold. Ask about the crypt.");
    let prompt = world.prompts().remove(0);
    assert_eq!(
        (&prompt.text[prompt.links[0].0.clone()], &*prompt.links[0].1),
        ("the crypt", "crypt")
    );
    world.greet("Ada");
    assert_eq!(written(&world), ["crypt"]);
}

#[test]
fn variants_do_not_repeat_at_once() {
    let mut world = yard("topic rain\nOne.\nor\nTwo.\nor\nThree.");
    world.greet("Ada");
    let heard: Vec<_> = (0..40).map(|_| world.hear("rain")).collect();
    assert!(heard.windows(2).all(|pair| pair[0] != pair[1]));
    assert!(["One.", "Two.", "Three."].iter().all(|variant| heard.iter().any(|it| it == variant)));
}

#[test]
fn gifts_and_persuasion_move_disposition_until_a_refusal() {
    let mut world = yard(
        "gift cherry for Ada\n(disposition += 20)\nMy favourite!
        persuasion threaten\n(disposition -= 60)\nGo away.\n(goodbye)
        refusal if disposition < -30: No.",
    );
    let (player, ada) = (world.id("Player"), world.id("Ada"));
    assert_eq!(
        world.give_gift(player, ada, "cherry").unwrap_err().to_string(),
        "there is no cherry to give"
    );
    world.effect("Player.bag[cherry] = 1; Player.bag[berry] = 1");
    world.give_gift(player, ada, "cherry").unwrap();
    world.give_gift(player, ada, "berry").unwrap();
    assert_eq!(world.play("5s"), ["Ada: My favourite!", "Ada: For me? Thank you."]);
    assert!(
        world.is("Ada.liking[Player] == 25 and Ada.bag[cherry] == 1 and Player.bag[berry] == 0")
    );
    world.greet("Ada");
    world.hear("threaten");
    world.play("5s");
    assert_eq!(
        (world.talking_to(player).unwrap(), world.disposition(ada, player).unwrap()),
        (None, (-35).into())
    );
    assert_eq!((&*world.greet("Ada"), world.talking_to(player).unwrap()), ("No.", None));
    world.greet("Bram");
    world.hear("compliment");
    assert!(world.is("abs(Bram.liking[Player]) == 5"));
}

#[test]
fn a_follow_up_choice_must_be_answered_and_leaving_keeps_effects() {
    let mut world = yard("topic deal\n* Yes\nDone.\n(player gets a key)\n* No");
    let player = world.id("Player");
    world.greet("Ada");
    world.hear("deal");
    assert_eq!(world.ask(player, "job").unwrap_err().to_string(), "Ada waits for an answer");
    world.reply(Response::Choice(0));
    world.end_talk(player).unwrap();
    assert!(world.is("Player.bag[key] == 1") && world.prompts().is_empty());
}

#[test]
fn a_speaker_stops_until_the_player_walks_off_or_a_scene_takes_it() {
    let mut world = yard("Ada: Excuse me.");
    let (player, ada) = (world.id("Player"), world.id("Ada"));
    world.order(ada, "go to well").unwrap();
    world.greet("Ada");
    world.play("10s");
    assert_eq!((&*world.at("Ada"), world.body(ada).unwrap().facing.y), ("yard 4,4", 1.0));
    world.start_scene("story").unwrap();
    assert_eq!(world.talking_to(player).unwrap(), None);
    assert_eq!(world.talk(player, ada).unwrap_err().to_string(), "Ada is busy");
    world.skip_script(world.scripts()[0].script).unwrap();
    world.greet("Ada");
    world.order(player, "go to old oak").unwrap();
    world.play("10s");
    assert!(world.talking_to(player).unwrap().is_none() && world.is("Ada in well"));
}

#[test]
fn characters_remark_on_their_own() {
    let mut world = yard(
        "remark for guard: All quiet, {player}.\nremark for guard if gate is open: Who left that open?",
    );
    assert_eq!(world.play("180s"), ["Bram: All quiet, Player."; 3]);
    world.effect("gate.open = 1");
    assert_eq!(world.play("60s"), ["Bram: Who left that open?"]);
}

#[test]
fn generated_topics_follow_the_world() {
    let mut world = yard("topic job for Bram: None of your business.");
    world.greet("Ada");
    assert_eq!(
        [world.hear("job"), world.hear("home")],
        ["I am the person here.", "I live at the shed."]
    );
    assert_eq!(world.hear("way to well"), "The well is about 16 steps to the east.");
    assert_eq!(world.hear("way to yard"), "You are at the yard now.");
    assert_eq!(world.hear("way to shed"), "You cannot get to the shed from here just now.");
    world.effect("gate.open = 1");
    assert_eq!(world.hear("way to shed"), "The shed is about 5 steps to the north.");
    world.teleport(world.id("Bram"), world.place("well").unwrap()).unwrap();
    assert_eq!(world.hear("where is Bram"), "Last I knew, Bram was at the well.");
    world.greet("Bram");
    assert_eq!(
        [world.hear("job"), world.hear("home")],
        ["None of your business.", "I have no home to speak of."]
    );
}

#[test]
fn search_finds_by_prefix_by_any_word_and_with_a_typo() {
    let mut world = yard(
        "topic The Red Dragon: A.\ntopic dragonflies: B.\ntopic Café crème: C.\ntopic dragon eggs for Bram: D.\nhidden topic dragon gold: [dragon gold].",
    );
    world.greet("Ada");
    let found = |query| {
        world
            .search_topics(world.id("Player"), query, 9)
            .unwrap()
            .into_iter()
            .map(|it| it.title)
            .collect::<Vec<_>>()
    };
    assert_eq!(found("DRAG"), ["dragonflies", "The Red Dragon"]);
    assert_eq!(found("dargon red"), ["The Red Dragon"]);
    assert_eq!(found("cafe creme"), ["Café crème"]);
    assert_eq!(found("zoe"), ["where is Zoë Müller"]);
    assert_eq!(found("qqq"), [""; 0]);
}

#[test]
fn whereabouts_and_news_come_from_beliefs_and_can_be_wrong() {
    let mut world = builder("")
        .file("gossip.toml", "kinds.gossip = { speed = 1, beliefs = true, sight = 3 }")
        .spawn(townsfolk::Spawn::new("gossip", "old oak").name("Nell"))
        .build()
        .unwrap();
    world.play("2s");
    world.greet("Nell");
    assert_eq!(world.hear("where is Bram"), "I have no idea where Bram is.");
    assert_eq!(world.hear("news"), "Nothing that I have heard.");
    for rumour in ["Bram in well", "gate.open = 1"] {
        world.tell(world.id("Nell"), rumour, None).unwrap();
    }
    assert!(world.is("not Bram in well and gate.open == 0"));
    assert_eq!(world.hear("where is Bram"), "Last I knew, Bram was at the well.");
    let mut news = [world.hear("news"), world.hear("news")];
    news.sort();
    assert_eq!(news, ["They say that Bram is at the well.", "They say that the gate is open."]);
}
