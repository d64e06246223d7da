//! Scripts, triggers, conversation and quests, through the public API.
#![cfg(feature = "story")]

mod checks;
mod conversation;
mod manual;
mod properties;
mod quests;
mod samples;
mod saves;
mod scripts;
mod translation;
mod triggers;

use townsfolk::{
    Event, Id, Outcome, What, World, WorldBuilder,
    story::{PromptKind, Response, StoryEvent},
};

const YARD: &str = r#"
items = ["key", "cherry", "berry"]
globals = { count = 0, flag = false, bet = { max = 10 } }
maps.yard.size = "30x9"
maps.shed.size = "4x4"
hotspots = { well = "yard 20,4", porch = "yard 0,0 to 2,8", "old oak" = "yard 28,1" }
doors = [{ name = "gate", between = ["yard 5,0", "shed 0,0"], open = false, open_when = "self.bag[key] > 0" }]
actions.dig = { takes = "20s", then = "self.gold += 3" }
kinds.person = { speed = 4, bins = { gold = 5, thirst = { max = 1, drift = "0.1/s", clamp = true } }, links = ["home"] }
kinds.guard = { extends = "person", tags = ["watch"], properties = { job = "night guard" } }
spawn = [
    { name = "Ada", kind = "person", at = "yard 4,4", links = { home = "shed 1,1" } },
    { name = "Bram", kind = "guard", at = "yard 6,6" },
    { name = "Zoë Müller", kind = "person", at = "yard 8,2" },
    { name = "Player", kind = "person", at = "yard 4,5" },
]
"#;

fn builder(scene: &str) -> WorldBuilder {
    World::builder().file("world.toml", YARD).file("story.scene", scene)
}

fn yard(scene: &str) -> World {
    let world = builder(scene).build().unwrap();
    assert_eq!(world.warnings(), []);
    world
}

fn sample(name: &str) -> World {
    let world = World::load(format!("{}/../../worlds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert_eq!(world.warnings(), []);
    world
}

/// What a player would see of an event.
fn told(world: &World, event: &Event) -> Option<String> {
    let What::Story(event) = &event.what else { return None };
    Some(match event {
        StoryEvent::Shown { prompt, .. } => match (prompt.kind, prompt.speaker) {
            (PromptKind::Choice, _) => format!("* {}", prompt.options.join(" * ")),
            (_, Some(speaker)) => format!("{}: {}", world.label(speaker), prompt.text),
            _ => prompt.text.clone(),
        },
        StoryEvent::Ended { outcome: Outcome::Failed(why), .. } => format!("failed: {why}"),
        StoryEvent::Quest { quest, stage, .. } => format!("[{quest}: {stage}]"),
        _ => return None,
    })
}

trait Drive {
    fn id(&self, name: &str) -> Id;
    fn at(&self, name: &str) -> String;
    fn is(&self, condition: &str) -> bool;
    fn effect(&mut self, effects: &str);
    /// Steps for a duration, and returns the transcript.
    fn play(&mut self, duration: &str) -> Vec<String>;
    /// Responds to the newest prompt.
    fn reply(&mut self, response: Response);
    /// Has the player begin a conversation, and returns what is shown.
    fn greet(&mut self, name: &str) -> String;
    /// Has the player ask, and returns what is shown.
    fn hear(&mut self, topic: &str) -> String;
}

impl Drive for World {
    fn id(&self, name: &str) -> Id {
        self.find(name).unwrap()
    }

    fn at(&self, name: &str) -> String {
        self.describe(self.place(name).unwrap()).unwrap()
    }

    fn is(&self, condition: &str) -> bool {
        self.evaluate(None, None, condition).unwrap() == Some(1.into())
    }

    fn effect(&mut self, effects: &str) {
        self.apply_effects(None, None, effects).unwrap();
    }

    fn play(&mut self, duration: &str) -> Vec<String> {
        let events: Vec<_> =
            (0..self.ticks_in(duration).unwrap()).flat_map(|_| self.step()).collect();
        events.iter().filter_map(|event| told(self, event)).collect()
    }

    fn reply(&mut self, response: Response) {
        self.respond(self.prompts().last().unwrap().script, response).unwrap();
    }

    fn greet(&mut self, name: &str) -> String {
        self.talk(self.id("Player"), self.id(name)).unwrap();
        self.prompts().pop().unwrap().text
    }

    fn hear(&mut self, topic: &str) -> String {
        self.ask(self.id("Player"), topic).unwrap();
        self.prompts().pop().unwrap().text
    }
}
