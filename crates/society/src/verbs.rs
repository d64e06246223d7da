//! The society's verbs: checking what follows them, and carrying them out.

use std::sync::Arc;

use townsfolk_lang::{Code, Entry, Mistake, Names, Vocabulary, split_at_word};
use townsfolk_mind::{Cast, VerbCheck};
use townsfolk_motion::distance;
use townsfolk_nav::{Cell, Place};
use townsfolk_store::{Failure, FailureKind, Id, Purpose, Site};

use crate::{Society, society::refusal, task::LABOUR};

/// The verbs that the society carries out.
pub const VERBS: &[&str] = &["loot", "sell to", "barter with", "strike", "report", "post", LABOUR];

/// How near a character must be to trade with a thing, in cells.
const ARMS_LENGTH: f64 = 3.0;

/// The job that follows a verb, if it is `post`, and the thing.
fn split<'a>(verb: &str, arguments: &'a str) -> (&'a str, &'a str) {
    let (job, thing) = match verb {
        "post" => split_at_word(arguments, "at"),
        _ => ("", Some(arguments)),
    };
    (job.trim(), thing.map(str::trim).filter(|text| !text.is_empty()).unwrap_or("target"))
}

fn object(text: &str, words: &Vocabulary) -> Result<Code, Mistake> {
    words.things.find(text).map_or_else(|| words.thing(text), |name| Ok(Code::named(name)))
}

/// What finds the mistakes after these verbs as a step is compiled, in a world with these `jobs`.
pub fn verb_check(jobs: &[Entry]) -> VerbCheck {
    let mut names = Names::default();
    jobs.iter().for_each(|job| _ = names.intern(&job.key));
    Arc::new(move |verb, arguments, words| {
        if !VERBS.contains(&verb) || verb == LABOUR {
            return Ok(());
        }
        let (job, text) = split(verb, arguments);
        let renamed = words.renamed(job).and_then(|name| names.find(name));
        if verb == "post" && renamed.is_none() {
            names.resolve("job", job, 0..job.len())?;
        }
        let first = text.split_whitespace().next().unwrap_or_default().to_lowercase();
        let point = |mistake: Mistake| match &*first {
            "nearest" | "random" => Mistake::new(format!("`{verb}` picks nothing"), 0..text.len())
                .help(format!("give the step `target = \"{text}\"`, and write `target` here")),
            _ => mistake,
        };
        let offset = arguments.rfind(text).unwrap_or(0);
        object(text, words).map(drop).map_err(|mistake| point(mistake).shift(offset))
    })
}

impl Society {
    pub(crate) fn verb(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        verb: &str,
        arguments: &str,
        target: Option<Id>,
    ) -> Result<(), Failure> {
        let (survey, (job, text)) = (cast.bodies.survey(), split(verb, arguments));
        let (words, dice) = (&survey.state.words, survey.state.dice(who, Purpose::Society));
        let code = object(text, words).map_err(|mistake| refusal(mistake.message))?;
        let thing = survey.scene(Some(who), &dice).about(target).thing(&code);
        let thing = thing.ok_or_else(|| Failure::new(FailureKind::Missing, text))?;
        let is_near = |(from, site): (Place, Site)| {
            let (cell, area) = (from.point.cell(), site.area);
            let (x, y) =
                (cell.x.clamp(area.min.x, area.max.x), cell.y.clamp(area.min.y, area.max.y));
            let nearest = Cell::new(x, y).centre();
            from.map == site.place.map && distance(from.point, nearest) <= ARMS_LENGTH
        };
        let site = survey.state.site(thing).or(survey.place_of(thing).map(Site::from));
        match verb {
            "strike" => self.strike(cast, who, thing),
            "report" => self.report(cast, who, thing),
            "post" => {
                let task = self.job_named(job).map_err(|mistake| refusal(mistake.message))?;
                self.post_once(cast, task, thing, self.tribe_of(cast.bodies.state, who))
            }
            _ if !survey.place_of(who).zip(site).is_some_and(is_near) => {
                Err(refusal(format!("{} is too far away", survey.state.label(thing))))
            }
            "loot" => self.loot(cast, who, thing).map(drop),
            "sell to" => self.sell(cast, who, thing).map(drop),
            _ => self.barter(cast, who, thing).map(drop),
        }
    }
}
