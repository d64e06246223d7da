use std::collections::VecDeque;

use eframe::egui::{Color32, RichText, ScrollArea, Ui};
use townsfolk::{Event, Id, What, World, society::SocietyEvent, story::StoryEvent};

use crate::theme::{BAD, FAINT, GOLD, GOOD, TEXT};

/// The latest of what was said and done.
#[derive(Default)]
pub struct Journal(VecDeque<Entry>);

struct Entry {
    tick: u64,
    who: Option<Id>,
    text: String,
    colour: Color32,
}

impl Journal {
    const MOST: usize = 400;
    /// With more characters than this, only the selected one's events are kept.
    const CROWD: usize = 200;

    pub fn listen(&mut self, world: &World, events: &[Event], selected: Option<Id>) {
        let is_crowd = world.characters().len() > Self::CROWD;
        for event in events.iter().filter(|event| !is_crowd || event.who == selected) {
            let (text, colour) = match &event.what {
                What::Say { text, .. } => (format!("“{text}”"), GOLD),
                What::Applied { action: name, .. } | What::Signal { name, .. } => {
                    (name.to_string(), TEXT)
                }
                What::Verb { name, arguments, .. } => (format!("{name} {arguments}"), TEXT),
                What::Failed { action, failure, .. } => (format!("{action}: {failure}"), BAD),
                What::GoalReached { goal, .. } => (format!("reaches the goal: {goal}"), GOOD),
                What::Reacted { to, .. } => (format!("reacts to {to}"), TEXT),
                What::Told { listener, about, .. } => {
                    (format!("tells {} of {}", world.label(*listener), world.label(*about)), FAINT)
                }
                What::Story(StoryEvent::Quest { quest, stage, .. }) => {
                    (format!("{quest}: {stage}"), GOOD)
                }
                What::Society(event) => match society(world, event) {
                    Some(told) => told,
                    None => continue,
                },
                What::Door { .. } if event.who == selected => {
                    let map = event.map.and_then(|map| world.map_info(map).ok());
                    (format!("enters {}", map.map_or("", |map| map.name)), FAINT)
                }
                _ => continue,
            };
            self.0.push_back(Entry { tick: event.tick, who: event.who, text, colour });
        }
        self.0.drain(..self.0.len().saturating_sub(Self::MOST));
    }

    /// Returns whose name was clicked.
    pub fn show(&self, ui: &mut Ui, world: &World) -> Option<Id> {
        let mut chosen = None;
        if world.characters().len() > Self::CROWD {
            ui.weak("In a crowd, only the events of the selected character are kept.");
        } else if self.0.is_empty() {
            ui.weak("Nothing has been said or done yet.");
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
            ui,
            18.0,
            self.0.len(),
            |ui, rows| {
                for Entry { tick, who, text, colour } in self.0.range(rows) {
                    ui.horizontal(|ui| {
                        ui.label(
                            RichText::new(world.time_at(*tick).to_string())
                                .monospace()
                                .color(FAINT),
                        );
                        chosen =
                            who.filter(|&who| ui.link(&*world.label(who)).clicked()).or(chosen);
                        ui.add(
                            eframe::egui::Label::new(RichText::new(text).color(*colour)).truncate(),
                        );
                    });
                }
            },
        );
        chosen
    }
}

fn society(world: &World, event: &SocietyEvent) -> Option<(String, Color32)> {
    Some(match event {
        SocietyEvent::Traded { with, .. } => (format!("trades with {}", world.label(*with)), TEXT),
        SocietyEvent::JobClaimed { name, .. } => (format!("takes the job {name}"), FAINT),
        SocietyEvent::Crisis { need, .. } => (format!("{need} is critical"), BAD),
        SocietyEvent::Hopeless { need, reason, .. } => {
            (format!("cannot restore {need}: {reason}"), BAD)
        }
        SocietyEvent::Planned { steps, .. } => (format!("plans: {}", steps.join(", ")), TEXT),
        SocietyEvent::Evolved { stage, .. } => (format!("reaches {stage}"), GOOD),
        SocietyEvent::Struck { target, technique, damage, .. } => {
            (format!("{technique} on {}, for {damage}", world.label(*target)), TEXT)
        }
        _ => return None,
    })
}
