//! Events as JSON Lines.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use townsfolk::{Event, Failure, Id, Outcome, What, World, story::StoryEvent};

use super::map_name;

pub struct EventLog {
    file: BufWriter<File>,
    failed: String,
}

impl EventLog {
    pub fn create(path: &Path) -> Result<Self> {
        let failed = format!("cannot write {}", path.display());
        Ok(Self { file: BufWriter::new(File::create(path).context(failed.clone())?), failed })
    }

    pub fn add(&mut self, world: &World, event: &Event) -> Result<()> {
        let mut line = fields(world, &event.what);
        line["tick"] = event.tick.into();
        line["kind"] = event.kind().name().into();
        if let Some(who) = event.who {
            line["who"] = (*world.label(who)).into();
        }
        if let Some(map) = event.map {
            line["map"] = map_name(world, map).into();
        }
        writeln!(self.file, "{line}").with_context(|| self.failed.clone())
    }

    pub fn finish(mut self) -> Result<()> {
        self.file.flush().context(self.failed)
    }
}

fn reason(why: &Failure) -> Value {
    json!({ "kind": why.kind.name(), "message": why.to_string() })
}

/// Adds `outcome` and `failure` to the fields of an event that ends something.
pub fn ended(mut fields: Value, outcome: &Outcome) -> Value {
    fields["outcome"] = outcome.name().into();
    fields["failure"] = if let Outcome::Failed(why) = outcome { reason(why) } else { Value::Null };
    fields
}

fn fields(world: &World, what: &What) -> Value {
    let label = |id: &Option<Id>| id.map(|id| world.label(id).to_string());
    match what {
        What::Despawned { handle, .. } => json!({ "handle": handle }),
        What::Departed { waited, .. } => json!({ "waited": waited }),
        What::Door { from, thing, .. } => {
            json!({ "from": map_name(world, *from), "door": label(thing) })
        }
        What::Move { kind, from, to, seconds, launch, .. } => json!({
            "move": format!("{kind:?}").to_lowercase(),
            "from": from.to_array(),
            "to": to.to_array(),
            "seconds": seconds,
            "launch": {
                "leaves_after": launch.leaves_after,
                "up_speed": launch.up_speed,
                "gravity": launch.gravity,
                "sideways_after": launch.sideways_after,
            },
        }),
        What::Animation { name, .. } | What::State { name, .. } => json!({ "name": **name }),
        What::Say { text, .. } => json!({ "text": **text }),
        What::Applied { action, target, .. } => {
            json!({ "action": **action, "target": label(target) })
        }
        What::Failed { action, failure, .. } => {
            json!({ "action": **action, "failure": reason(failure) })
        }
        What::OrderEnded { order, outcome, .. } => ended(json!({ "order": order }), outcome),
        What::Verb { name, arguments, target, ticket, .. } => json!({
            "name": **name,
            "arguments": **arguments,
            "target": label(target),
            "ticket": ticket,
        }),
        What::Signal { name, target, times, .. } => {
            json!({ "name": **name, "target": label(target), "times": times })
        }
        What::VerbStopped { ticket, .. } => json!({ "ticket": ticket }),
        What::GoalReached { goal, .. } => json!({ "goal": **goal }),
        What::Told { listener, about, .. } => {
            json!({ "listener": *world.label(*listener), "about": *world.label(*about) })
        }
        What::Reacted { to, target, .. } => json!({ "to": **to, "target": label(target) }),
        What::Story(event) => story_fields(world, event),
        What::Society(event) => super::society_log::fields(world, event),
        _ => json!({}),
    }
}

fn story_fields(world: &World, event: &StoryEvent) -> Value {
    let mut fields = match event {
        StoryEvent::Began { script, name, .. } => json!({ "script": script, "name": **name }),
        StoryEvent::Ended { script, name, outcome, .. } => {
            ended(json!({ "script": script, "name": **name }), outcome)
        }
        StoryEvent::Shown { prompt, .. } => json!({
            "script": prompt.script,
            "prompt": format!("{:?}", prompt.kind).to_lowercase(),
            "id": *prompt.id,
            "player": prompt.player.map(|id| world.label(id).to_string()),
            "text": prompt.text,
            "options": prompt.options,
            "until": prompt.until,
        }),
        StoryEvent::Cleared { script, .. } => json!({ "script": script }),
        StoryEvent::TalkBegan { speaker, .. } | StoryEvent::TalkEnded { speaker, .. } => {
            json!({ "speaker": *world.label(*speaker) })
        }
        StoryEvent::Learned { topic, .. } => json!({ "topic": **topic }),
        StoryEvent::Quest { quest, stage, done, .. } => {
            json!({ "quest": **quest, "stage": **stage, "done": done })
        }
        _ => json!({}),
    };
    fields["event"] = event.name().into();
    fields
}
