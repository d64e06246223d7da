use std::{collections::BTreeMap, sync::Arc};

use townsfolk::{Event, Id, What, World};

/// What each character said last, for as long as it takes to read.
#[derive(Debug, Default)]
pub struct Speech {
    /// With the time at which each ends.
    lines: BTreeMap<Id, (Arc<str>, f64)>,
}

impl Speech {
    /// Takes in a world's events. `now` is in the seconds of whoever watches.
    pub fn listen(&mut self, world: &World, events: &[Event], now: f64) {
        for event in events {
            if let (Some(who), What::Say { text, .. }) = (event.who, &event.what) {
                self.lines
                    .insert(who, (text.clone(), now + 2.0 + text.chars().count() as f64 * 0.05));
            }
        }
        self.lines.retain(|&who, (_, end)| *end > now && world.exists(who));
    }

    /// Who is saying what.
    pub fn lines(&self) -> impl Iterator<Item = (Id, &str)> {
        self.lines.iter().map(|(&who, (text, _))| (who, &**text))
    }
}
