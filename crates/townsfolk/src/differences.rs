//! What differs between two saves. It needs no world, since a save names its content.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{SaveError, economy_stages, save::decode};

/// The first things that differ between two saves, at most `most`, as lines such as
/// `Ada.gold: 6 and 5`. It is empty just when their states are the same.
pub fn differences(a: &[u8], b: &[u8], most: usize) -> Result<Vec<String>, SaveError> {
    let (a, b, mut lines) = (spell_out(a)?, spell_out(b)?, Vec::new());
    for (part, (a, b)) in PARTS.iter().zip(a.iter().zip(&b)) {
        compare(part, a, b, most, &mut lines);
    }
    Ok(lines)
}

/// What each part is called, the most telling first. Things go by their own names.
const PARTS: [&str; 7] = ["world", "", "", "motion", "minds", "economy", ""];

fn plain(part: &impl Serialize) -> Result<Value, SaveError> {
    serde_json::to_value(part).map_err(|_| SaveError::Damaged)
}

fn spell_out(save: &[u8]) -> Result<[Value; 7], SaveError> {
    let (_, saved, economy) = decode(save)?;
    let (mut things, agents) = saved.store.things();
    let (mut store, mut motion, mut minds) =
        (plain(&saved.store)?, plain(&saved.motion)?, plain(&saved.minds)?);
    let (bodies, queues) = (motion["bodies"].take(), minds["minds"].take());
    let columns = agents
        .iter()
        .enumerate()
        .map(|(row, label)| (label, json!({ "body": bodies[row], "mind": queues[row] })));
    let columns: BTreeMap<_, _> = columns.collect();
    let world = ["tick", "seed"].map(|key| (key, store[key].take()));
    // The things' own lines tell all that is in these, but for the order of each kind.
    let order = store["kinds"]
        .take()
        .as_array()
        .into_iter()
        .flatten()
        .map(|kind| kind["ids"].clone())
        .collect();
    (store["keyed"], store["kinds"]) = (Value::Null, order);
    let systems = saved.systems.iter().map(|(name, part)| (name.clone(), json!({ "bytes": part })));
    let mut rest: BTreeMap<_, _> = systems.collect();
    rest.insert("store".into(), store);
    things.values_mut().for_each(|fields| fields.retain(|_, value| !value.is_empty()));
    let world = plain(&BTreeMap::from(world))?;
    Ok([
        world,
        plain(&things)?,
        plain(&columns)?,
        motion,
        minds,
        economy_stages::spell_out(economy)?,
        plain(&rest)?,
    ])
}

fn compare(path: &str, a: &Value, b: &Value, most: usize, lines: &mut Vec<String>) {
    let brief = |value: &Value| match value {
        Value::Null => "nothing".into(),
        Value::String(text) => text.clone(),
        Value::Object(_) => "present".into(),
        Value::Array(items) if items.len() > 6 => format!("a list of {}", items.len()),
        value => value.to_string(),
    };
    match (a, b) {
        _ if lines.len() >= most || a == b => {}
        (Value::Object(x), Value::Object(y)) => {
            for key in x.keys().chain(y.keys()).collect::<BTreeSet<_>>() {
                let dot = if path.is_empty() { "" } else { "." };
                compare(&format!("{path}{dot}{key}"), &a[key], &b[key], most, lines);
            }
        }
        (Value::Array(x), Value::Array(y))
            if x.len().max(y.len()) > 6 || x.iter().any(|it| !it.is_number()) =>
        {
            for at in (0..x.len().max(y.len())).filter(|&at| x.get(at) != y.get(at)) {
                compare(&format!("{path}[{at}]"), &a[at], &b[at], most, lines);
            }
        }
        _ => lines.push(format!("{path}: {} and {}", brief(a), brief(b))),
    }
}
