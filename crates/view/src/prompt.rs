use eframe::egui::{
    Id, Key, Label, Modifiers, Panel, RichText, ScrollArea, TextEdit, TextStyle, Ui,
    text::{CCursor, CCursorRange},
};

use crate::{
    session::{Session, Tone},
    theme::{ACCENT, BAD, TEXT},
};

/// The console's text box, with its history and completion, under what it has printed.
#[derive(Default)]
pub struct Prompt {
    line: String,
    history: Vec<String>,
    /// How many lines back in the history the box is.
    back: usize,
    wants_focus: bool,
}

impl Prompt {
    pub fn focus(&mut self) {
        self.wants_focus = true;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let frame = eframe::egui::Frame::new()
            .inner_margin(eframe::egui::Margin { top: 4, ..Default::default() });
        Panel::bottom("prompt")
            .frame(frame)
            .show_separator_line(false)
            .show(ui, |ui| self.text_box(ui, session));
        ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (tone, text) in &session.log {
                let colour = match tone {
                    Tone::Typed => ACCENT,
                    Tone::Reply => TEXT,
                    Tone::Error => BAD,
                };
                ui.add(Label::new(RichText::new(text).monospace().color(colour)).selectable(true));
            }
        });
    }

    fn text_box(&mut self, ui: &mut Ui, session: &mut Session) {
        let (id, before) = (Id::new("line"), self.line.clone());
        if ui.memory(|memory| memory.has_focus(id)) {
            self.read_keys(ui, session);
        }
        let is_rewritten = self.line != before;
        let cursor = session
            .console
            .cursor(&session.world)
            .and_then(|place| session.world.describe(place).ok());
        ui.horizontal(|ui| {
            let label =
                ui.label(RichText::new(cursor.unwrap_or_default() + ">").monospace().color(ACCENT));
            let edit = TextEdit::singleline(&mut self.line)
                .id(id)
                .font(TextStyle::Monospace)
                .lock_focus(true);
            let mut output =
                edit.hint_text("Enter to type, Esc to leave").desired_width(f32::INFINITY).show(ui);
            if is_rewritten {
                output.state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(
                    self.line.chars().count(),
                ))));
                output.state.store(ui.ctx(), id);
            }
            let response = output.response.response.labelled_by(label.id);
            if response.lost_focus()
                && ui.input(|input| input.key_pressed(Key::Enter))
                && !self.line.trim().is_empty()
            {
                let line = std::mem::take(&mut self.line);
                session.execute(&line);
                self.history.push(line);
                (self.back, self.wants_focus) = (0, true);
            }
            if std::mem::take(&mut self.wants_focus) {
                response.request_focus();
            }
        });
    }

    fn read_keys(&mut self, ui: &Ui, session: &mut Session) {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let step = isize::from(pressed(Key::ArrowUp)) - isize::from(pressed(Key::ArrowDown));
        if step != 0 {
            self.back = self.back.saturating_add_signed(step).min(self.history.len());
            self.line =
                self.history.get(self.history.len() - self.back).cloned().unwrap_or_default();
        }
        if pressed(Key::Tab) {
            let (start, words) = session.console.complete(&session.world, &self.line);
            let [first, rest @ ..] = &words[..] else { return };
            let shared =
                |word: &String| first.chars().zip(word.chars()).take_while(|(a, b)| a == b).count();
            let common: String =
                first.chars().take(rest.iter().map(shared).min().unwrap_or(usize::MAX)).collect();
            if common.len() >= self.line.len() - start {
                self.line
                    .replace_range(start.., &(common + if rest.is_empty() { " " } else { "" }));
            }
            if !rest.is_empty() {
                session.print(Tone::Reply, &words[..words.len().min(60)].join("  "));
            }
        }
    }
}
