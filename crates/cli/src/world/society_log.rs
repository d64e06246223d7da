//! The events of trades, jobs, tribes and fights: as JSON, and as lines of a run's summary.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use townsfolk::{Amount, Id, Outcome, World, society::SocietyEvent};

use super::event_log::ended;

fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

pub fn fields(world: &World, event: &SocietyEvent) -> Value {
    use SocietyEvent::*;
    let label = |id: &Id| world.label(*id).to_string();
    let items = |items: &[(Arc<str>, Amount)]| -> Map<_, _> {
        items.iter().map(|(item, count)| (item.to_string(), count.to_f64().into())).collect()
    };
    let mut fields = match event {
        Traded { with, took, gave, paid, waived, .. } => json!({
            "with": label(with),
            "took": items(took),
            "gave": items(gave),
            "paid": paid.to_f64(),
            "waived": waived.to_f64(),
        }),
        Dropped { pile, .. } => json!({ "pile": label(pile) }),
        JobPosted { job, name, tribe, .. } => {
            json!({ "job": job, "name": **name, "tribe": tribe.as_ref().map(label) })
        }
        JobClaimed { job, name, .. } | JobLeft { job, name, .. } => {
            json!({ "job": job, "name": **name })
        }
        JobEnded { job, name, tribe, outcome, .. } => ended(
            json!({ "job": job, "name": **name, "tribe": tribe.as_ref().map(label) }),
            outcome,
        ),
        Reported { tribe, tidings, about, .. } => {
            json!({ "tribe": label(tribe), "tidings": word(tidings), "about": label(about) })
        }
        Crisis { need, .. } => json!({ "need": **need }),
        Planned { goal, steps, .. } => {
            json!({ "goal": **goal, "steps": steps.iter().map(|step| &**step).collect::<Vec<_>>() })
        }
        Hopeless { need, reason, .. } => json!({ "need": **need, "reason": **reason }),
        Evolved { stage, .. } => json!({ "stage": **stage }),
        Stepped { from, to, .. } => json!({ "from": from.to_array(), "to": to.to_array() }),
        Struck { target, technique, blow, damage, .. } => json!({
            "target": label(target),
            "technique": **technique,
            "blow": word(blow),
            "damage": damage.to_f64(),
        }),
        Fought { against, fitness, .. } => {
            json!({ "against": **against, "fitness": fitness.to_f64() })
        }
        SkirmishEnded { skirmish, winner, .. } => json!({ "skirmish": skirmish, "winner": winner }),
        _ => json!({}),
    };
    fields["event"] = event.name().into();
    fields
}

/// What the summary tells of an event, if anything.
pub fn deed(world: &World, event: &SocietyEvent) -> Option<String> {
    use SocietyEvent::*;
    Some(match event {
        Traded { with, .. } => format!("dealt with a {}", world.kind(*with).unwrap_or("pile")),
        JobEnded { name, outcome: Outcome::Done, .. } => name.to_string(),
        Crisis { need, .. } => format!("{need} is critical"),
        Hopeless { need, .. } => format!("no rule restores {need}"),
        Evolved { stage, .. } => format!("reached {stage}"),
        Struck { technique, .. } => technique.to_string(),
        SkirmishEnded { winner: Some(_), .. } => "won the skirmish".into(),
        _ => return None,
    })
}
