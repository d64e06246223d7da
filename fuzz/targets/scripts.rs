//! Scripts, triggers, conversation and quests. An input is a scene file of a sample world.
#![no_main]

use townsfolk::story::Response;
use townsfolk_fuzz::{Sample, look, manual, samples, text_target};

text_target!(seeds(), check);

fn seeds() -> Vec<String> {
    let pages = ["scripts", "conversation", "quests"].into_iter();
    let examples = pages.flat_map(|page| manual(page, "scene"));
    let examples = examples.map(|text| format!("tower/noise.scene\n{text}"));
    let own = format!("tower/noise.scene\n{}", include_str!("../seeds/tower.scene"));
    samples().iter().flat_map(|it| it.seeds(".scene")).chain(examples).chain([own]).collect()
}

fn check(input: &str) {
    let Some(builder) = Sample::edited(input) else { return };
    let mut world = match builder.build() {
        Ok(world) => world,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    let (&[first, ..], &[.., last]) = (world.characters(), world.characters()) else { return };
    for scene in world.scenes().take(4).map(String::from).collect::<Vec<_>>() {
        _ = world.start_scene_with(&scene, Some(first), Some(last));
    }
    _ = world.talk(first, last);
    for topic in world.topics(first).unwrap_or_default().into_iter().take(4) {
        _ = world.ask(first, &topic.id);
    }
    for round in 0..6 {
        world.run(10, drop);
        for script in world.scripts() {
            let answers = [Response::Choice(round % 2), Response::Number(2.0), Response::Continue];
            _ = answers.into_iter().any(|answer| world.respond(script.script, answer).is_ok());
        }
    }
    look(&world);
    _ = (world.lines(None), world.journal(first).unwrap_or_default());
    let save = world.save();
    assert_eq!(world.restore(&save), Ok(vec![]));
    for script in world.scripts() {
        _ = world.skip_script(script.script);
    }
    world.run(2, drop);
}
