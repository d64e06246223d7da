use std::{fmt, sync::Arc};

use townsfolk_lang::Amount;
use townsfolk_motion::{Place, Survey};
use townsfolk_store::{Fact, Id, Memory, Source};

/// Something that a character believes, truly or not. It prints as a line of text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Belief {
    /// The thing that it is about.
    pub about: Id,
    /// The bin and its amount, unless it is about where the thing is.
    pub bin: Option<(Arc<str>, Amount)>,
    /// Where the thing is, if it is about that.
    pub place: Option<Place>,
    /// How the character came by it.
    pub source: Source,
    /// Who told it.
    pub teller: Option<Id>,
    /// The ticks since it was seen to be so, by whoever saw it.
    pub age: u64,
    /// From 1 for what is seen now, down to 0.
    pub confidence: Amount,
    text: String,
}

/// A character's beliefs, the surest first.
pub fn beliefs_of(who: Id, survey: &Survey<'_>) -> Vec<Belief> {
    let state = survey.state;
    let Some(believer) = state.believer(who) else { return Vec::new() };
    let belief = |memory: &Memory| {
        let &Memory { about, fact, source, teller, tick, .. } = memory;
        let (name, age) = (state.label(about), state.tick - tick);
        let (bin, place, what) = match fact {
            Fact::Bin(bin, amount) => {
                let bin = state.words.bins.get(bin);
                (Some((bin.clone(), amount)), None, format!("{name}.{bin} = {amount}"))
            }
            Fact::Place(place) => {
                let text = format!(
                    "{name} is at {}",
                    survey.geography.describe(survey.geography.anchor(place))
                );
                (None, Some(Place::of(place)), text)
            }
        };
        let how = match (source, teller) {
            (Source::Told, Some(teller)) => format!("told by {}", state.label(teller)),
            (Source::Told, None) => "told".into(),
            (Source::Heard, _) => "heard".into(),
            (Source::Given, _) => "known".into(),
            _ => "seen".into(),
        };
        let confidence = memory.confidence(state.tick, believer);
        let text = format!(
            "{what} ({how}, as of {}, {}% sure)",
            state.clock.time(tick),
            confidence.div_ceil(10_000)
        );
        let confidence = Amount::from_millionths(confidence as i64);
        Belief { about, bin, place, source, teller, age, confidence, text }
    };
    let held = state.memories(who).iter().filter(|it| it.strength > 0 && state.is_alive(it.about));
    let is_mapped = |it: &&Memory| !matches!(it.fact, Fact::Place(at) if survey.geography.map(at.map).is_none());
    let mut beliefs: Vec<_> = held.filter(is_mapped).map(belief).collect();
    beliefs.sort_by_key(|belief| std::cmp::Reverse(belief.confidence));
    beliefs
}

impl fmt::Display for Belief {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
