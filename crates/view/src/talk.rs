//! The player's side of the story: what it can do, its conversation, and its quests.

use std::{collections::VecDeque, sync::Arc};

use eframe::egui::{Button, Frame, Key, Margin, Panel, RichText, ScrollArea, TextEdit, Ui};
use townsfolk::{
    Event, Id, Spawn, What,
    story::{Prompt, PromptKind, Response, StoryEvent, TopicKind},
};

use crate::{
    session::Session,
    theme::{FAINT, GOLD, GOOD, TEXT, name_box, section, short},
};

/// What has been shown to the player.
#[derive(Default)]
pub struct Transcript {
    lines: VecDeque<Line>,
    /// Whether something has come up that the panel should open for.
    pub calls: bool,
}

enum Line {
    Shown(Arc<Prompt>),
    /// The player's own words.
    Asked(String),
}

#[derive(Default)]
pub struct Talk {
    search: String,
    answer: String,
}

impl Transcript {
    const MOST: usize = 60;

    pub fn listen(&mut self, events: &[Event], player: Option<Id>) {
        for event in events {
            let What::Story(StoryEvent::Shown { prompt, .. }) = &event.what else { continue };
            // A question holds its script up until somebody answers, whomever it is for.
            let waits = prompt.until.is_none();
            if waits
                || prompt.speaker.is_none()
                || prompt.player.is_some() && prompt.player == player
            {
                self.lines.extend((!prompt.text.is_empty()).then(|| Line::Shown(prompt.clone())));
                self.calls |= waits;
            }
        }
        self.lines.drain(..self.lines.len().saturating_sub(Self::MOST));
    }
}

/// Has the player do the nearest thing that it can.
pub fn interact(session: &mut Session) {
    let Some(player) = session.console.player() else { return };
    let all = session.world.interactions(player).unwrap_or_default();
    if let Some(it) = all.iter().find(|it| it.blocked.is_none()).or(all.first()) {
        let done = session.world.interact(player, it.thing, &it.verb);
        session.report(done);
        session.transcript.calls |= session.world.talking_to(player).unwrap_or_default().is_some();
    }
}

impl Talk {
    const MOST_TOPICS: usize = 80;

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let frame = Frame::new().inner_margin(Margin { left: 10, ..Margin::ZERO });
        let side = Panel::right("topics")
            .frame(frame)
            .resizable(false)
            .exact_size(ui.available_width() * 0.45);
        side.show(ui, |ui| match session.console.player() {
            None => no_player(ui, session),
            Some(player) => match session.world.talking_to(player).unwrap_or_default() {
                Some(speaker) => self.topics(ui, session, player, speaker),
                None => drop(
                    ScrollArea::vertical()
                        .auto_shrink(false)
                        .show(ui, |ui| at_hand(ui, session, player)),
                ),
            },
        });
        let (player, mut followed) = (session.console.player(), None);
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            for line in &session.transcript.lines {
                match line {
                    Line::Shown(prompt) => {
                        followed = words(ui, session, prompt).or(followed.take())
                    }
                    Line::Asked(text) => {
                        drop(ui.label(RichText::new(format!("› {text}")).color(FAINT)))
                    }
                }
            }
            let is_ours =
                |it: &Prompt| it.until.is_none() || it.player.is_some() && it.player == player;
            session
                .world
                .prompts()
                .into_iter()
                .filter(is_ours)
                .take(4)
                .for_each(|prompt| self.respond(ui, session, &prompt));
        });
        if let Some((player, (topic, title))) = player.zip(followed) {
            ask(session, player, &topic, title);
        }
    }

    fn respond(&mut self, ui: &mut Ui, session: &mut Session, prompt: &Prompt) {
        let given = match prompt.kind {
            PromptKind::Choice => {
                prompt.options.iter().enumerate().fold(None, |chosen, (number, option)| {
                    ui.button(option)
                        .clicked()
                        .then(|| (Response::Choice(number), option.clone()))
                        .or(chosen)
                })
            }
            PromptKind::Number | PromptKind::Text => {
                let field = ui.add(TextEdit::singleline(&mut self.answer).hint_text("Your answer"));
                name_box(&field, "Answer");
                let is_given =
                    field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
                is_given.then(|| std::mem::take(&mut self.answer)).map(|text| {
                    match text.trim().parse() {
                        Ok(number) if prompt.kind == PromptKind::Number => {
                            (Response::Number(number), text)
                        }
                        _ => (Response::Text(text.clone()), text),
                    }
                })
            }
            _ => ui.small_button("Go on").clicked().then(|| (Response::Continue, String::new())),
        };
        if let Some((response, text)) = given {
            let result = session.world.respond(prompt.script, response);
            reply(session, result, text);
        }
    }

    fn topics(&mut self, ui: &mut Ui, session: &mut Session, player: Id, speaker: Id) {
        let world = &session.world;
        let (field, leaves) = ui
            .horizontal(|ui| {
                ui.colored_label(GOLD, &*world.label(speaker));
                world
                    .disposition(speaker, player)
                    .iter()
                    .for_each(|&it| _ = ui.weak(format!("likes you {}", short(it))));
                let leaves = ui.small_button("Goodbye").clicked();
                (
                    ui.add(
                        TextEdit::singleline(&mut self.search)
                            .hint_text("Find a topic")
                            .desired_width(f32::INFINITY),
                    ),
                    leaves,
                )
            })
            .inner;
        name_box(&field, "Find a topic");
        let topics = match self.search.trim() {
            "" => world.topics(player).unwrap_or_default(),
            query => world.search_topics(player, query, Self::MOST_TOPICS).unwrap_or_default(),
        };
        let mut chosen = topics
            .first()
            .filter(|_| field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)));
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for topic in topics.iter().take(Self::MOST_TOPICS) {
                    let colour = if matches!(topic.kind, TopicKind::Way | TopicKind::Whereabouts) {
                        FAINT
                    } else {
                        TEXT
                    };
                    chosen = ui
                        .button(RichText::new(&topic.title).color(colour))
                        .clicked()
                        .then_some(topic)
                        .or(chosen);
                }
            });
        });
        if let Some(topic) = chosen {
            self.search.clear();
            ask(session, player, &topic.id, topic.title.clone());
        } else if leaves {
            let ended = session.world.end_talk(player);
            reply(session, ended, "Goodbye".into());
        }
    }
}

fn ask(session: &mut Session, player: Id, topic: &str, title: String) {
    let asked = session.world.ask(player, topic);
    reply(session, asked, title);
}

/// Notes what the player said, or why it could not.
fn reply<T>(session: &mut Session, result: Result<T, townsfolk::Error>, text: String) {
    let text = result.map_or_else(|error| error.to_string(), |_| text);
    session.transcript.lines.extend((!text.is_empty()).then_some(Line::Asked(text)));
}

/// A line with its links. Returns the id and the words of one that was clicked.
fn words(ui: &mut Ui, session: &Session, prompt: &Prompt) -> Option<(Arc<str>, String)> {
    let (mut at, mut clicked) = (0, None);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        prompt
            .speaker
            .iter()
            .for_each(|&who| _ = ui.colored_label(GOLD, format!("{}  ", session.world.label(who))));
        for (range, topic) in &prompt.links {
            let Some((before, link)) =
                prompt.text.get(at..range.start).zip(prompt.text.get(range.clone()))
            else {
                continue;
            };
            ui.label(before);
            clicked =
                ui.link(link).clicked().then(|| (topic.clone(), link.into())).or(clicked.take());
            at = range.end;
        }
        ui.label(&prompt.text[at..]);
    });
    clicked
}

fn no_player(ui: &mut Ui, session: &mut Session) {
    ui.weak("To walk about and talk, select a character and press “Play as”.");
    let world = &mut session.world;
    if let Some(cursor) = session.console.cursor(world)
        && world.kinds().any(|kind| kind.eq_ignore_ascii_case("player"))
        && ui
            .button("Add a player")
            .on_hover_text("At the cursor, or else somewhere on its map")
            .clicked()
    {
        let at = |place: &str| Spawn::new("player", place).name("Player");
        let here = world.describe(cursor).and_then(|place| world.spawn(at(&place)));
        match here.or_else(|_| world.spawn(at(world.map_info(cursor.map)?.name))) {
            Ok(player) => session.play_as(Some(player)),
            refused => reply(session, refused, String::new()),
        }
    }
}

/// What the player can do where it stands, and its quests.
fn at_hand(ui: &mut Ui, session: &mut Session, player: Id) {
    let all = session.world.interactions(player).unwrap_or_default();
    ui.weak(if all.is_empty() {
        "Nothing is within reach."
    } else {
        "Within reach (E does the first):"
    });
    ui.horizontal_wrapped(|ui| {
        for it in all.iter().take(Talk::MOST_TOPICS) {
            let button = Button::new(format!("{}: {}", session.world.label(it.thing), it.label));
            let why = it.blocked.as_ref().map(ToString::to_string).unwrap_or_default();
            if ui.add_enabled(it.blocked.is_none(), button).on_disabled_hover_text(why).clicked() {
                let done = session.world.interact(player, it.thing, &it.verb);
                reply(session, done, String::new());
            }
        }
    });
    for quest in session.world.journal(player).unwrap_or_default().iter().rev() {
        section(ui, &format!("{} · {}", quest.title, quest.stage));
        quest.entries.iter().for_each(|entry| {
            _ = ui.colored_label(if quest.done { GOOD } else { TEXT }, &entry.text)
        });
    }
}
