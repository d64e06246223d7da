//! A run, told briefly. Its length does not depend on the size of the world.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use townsfolk::{Event, Id, What, World};

use super::map_name;
use crate::output::counted;

/// The most lines under a heading.
const LINES: usize = 12;
/// The most names in a line.
const NAMES: usize = 4;

pub struct Story {
    start: u64,
    walks: usize,
    doors: usize,
    deeds: BTreeMap<String, Tally>,
    failures: BTreeMap<String, Tally>,
}

/// The times that one thing was said or done.
struct Tally {
    first: u64,
    count: usize,
    /// One more than is named, to tell whether there are others.
    who: Vec<Id>,
}

impl Story {
    pub fn new(world: &World) -> Self {
        let (deeds, failures) = Default::default();
        Self { start: world.tick(), walks: 0, doors: 0, deeds, failures }
    }

    pub fn add(&mut self, world: &World, event: &Event) {
        let (tallies, line) = match &event.what {
            // Carriers have a line of their own.
            What::Arrived | What::Door { .. }
                if event.who.is_none_or(|who| world.body(who).is_err()) =>
            {
                return;
            }
            What::Signal { name, .. } => (&mut self.deeds, name.to_string()),
            What::Arrived => return self.walks += 1,
            What::Door { .. } => return self.doors += 1,
            What::Say { text, .. } => (&mut self.deeds, format!("\"{text}\"")),
            What::Applied { action, .. } => (&mut self.deeds, action.to_string()),
            What::Verb { name, arguments, .. } => {
                (&mut self.deeds, format!("{name} {arguments}").trim_end().into())
            }
            What::Society(event) => match super::society_log::deed(world, event) {
                Some(line) => (&mut self.deeds, line),
                None => return,
            },
            What::Failed { action, failure, .. } => {
                (&mut self.failures, format!("{action}: {failure}"))
            }
            _ => return,
        };
        let tally =
            tallies.entry(line).or_insert(Tally { first: world.tick(), count: 0, who: Vec::new() });
        tally.count += 1;
        let is_new = |who: &Id| tally.who.len() <= NAMES && !tally.who.contains(who);
        let who = event.who.filter(is_new);
        tally.who.extend(who);
    }

    pub fn tell(&self, world: &World) -> String {
        let mut text = format!(
            "{} to {}: {} finished {} and passed {}.\n",
            world.time_at(self.start),
            world.time(),
            counted(world.characters().len(), "character"),
            counted(self.walks, "walk"),
            counted(self.doors, "door"),
        );
        if let sent @ 1.. = world.work().carriers as usize {
            text += &format!(
                "Rules sent {}; {} under way.\n",
                counted(sent, "carrier"),
                world.carriers().len()
            );
        }
        let line = |(what, Tally { first, count, who }): (&String, &Tally)| {
            let times =
                if *count > 1 { format!(" ({})", counted(*count, "time")) } else { String::new() };
            format!("{}  {}: {what}{times}", world.time_at(*first), names(world, who))
        };
        let mut deeds: Vec<_> = self.deeds.iter().collect();
        deeds.sort_by_key(|(_, tally)| tally.first);
        text += &section("Said and done", deeds.into_iter().map(line));
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|(_, tally)| Reverse(tally.count));
        text += &section("Commonest failures", failures.into_iter().map(line));

        let accounts = world.ledger().into_iter().map(|a| {
            format!(
                "{}: {} made, {} used, {} lost; {} held, {} in transit",
                a.resource, a.made, a.used, a.lost, a.held, a.in_transit
            )
        });
        text += &section("Ledger", accounts);
        let mut crowds: BTreeMap<_, Vec<Id>> = BTreeMap::new();
        world.for_each_body(None, |body| crowds.entry(body.map).or_default().push(body.id));
        let mut crowds: Vec<_> = crowds.into_iter().collect();
        crowds.sort_by_key(|(_, crowd)| Reverse(crowd.len()));
        let lines = crowds.iter().map(|(map, crowd)| match crowd.len() {
            ..=NAMES => format!("{}: {}", map_name(world, *map), names(world, crowd)),
            many => format!("{}: {}", map_name(world, *map), counted(many, "character")),
        });
        text + &section("Where everyone is", lines)
    }
}

fn names(world: &World, who: &[Id]) -> String {
    let names: Vec<Arc<str>> = who.iter().take(NAMES).map(|&id| world.label(id)).collect();
    names.join(", ") + if who.len() > NAMES { " and others" } else { "" }
}

fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = (lines.len() > LINES).then(|| format!("and {} more", lines.len() - LINES));
    let body: String = lines.take(LINES).chain(more).map(|line| format!("  {line}\n")).collect();
    if body.is_empty() { body } else { format!("\n{heading}\n{body}") }
}
