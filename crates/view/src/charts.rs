use eframe::egui::{Key, ScrollArea, Sense, TextEdit, Ui, vec2};
use townsfolk::World;
use townsfolk_draw::Totals;

use crate::{
    brush::{Brush, Textures, colour, vec},
    session::Session,
    theme::{ACCENT, BAD, FAINT, GOLD, RULE, short},
};

/// Bins and totals over time.
#[derive(Default)]
pub struct Charts {
    /// Each has one column, and the ticks between its rows.
    charts: Vec<(Totals, u64)>,
    typed: String,
    refusal: Option<String>,
    revision: u64,
}

impl Charts {
    /// A chart with more rows drops every other one, and samples half as often.
    const MOST_ROWS: usize = 400;

    /// Follows the world's resources, layers and globals.
    pub fn new(world: &World) -> Self {
        let globals = world.globals().into_iter().map(|(bin, _)| format!("global.{bin}"));
        let mut charts = Self::default();
        Totals::usual(world)
            .into_iter()
            .chain(globals)
            .take(6)
            .for_each(|name| charts.track(world, &name));
        charts.charts.reverse();
        charts
    }

    pub fn track(&mut self, world: &World, name: &str) {
        let totals = Totals::new(world, &[name.into()]);
        self.refusal = totals.as_ref().err().map(ToString::to_string);
        if !self.charts.iter().any(|(totals, _)| totals.names().eq([name])) {
            self.charts.splice(
                ..0,
                totals.map(|totals| (totals, u64::from(world.ticks_per_second()) / 2 + 1)),
            );
        }
    }

    /// Takes the samples that are due. A chart of what no longer exists is closed.
    pub fn follow(&mut self, Session { world, revision, .. }: &Session) {
        let is_edited = std::mem::replace(&mut self.revision, *revision) != *revision;
        self.charts.retain_mut(|(totals, period)| {
            if is_edited {
                totals.retain(|_, tick| tick <= world.tick());
                if totals.rebind(world).is_err() {
                    return false;
                }
            }
            if totals.rows().len() > Self::MOST_ROWS {
                totals.retain(|number, _| number % 2 == 0);
                *period *= 2;
            }
            totals.rows().last().is_some_and(|row| world.tick() < row.0 + *period)
                || totals.sample(world).is_ok()
        });
    }

    pub fn show(&mut self, ui: &mut Ui, world: &World) {
        let typed = ui.horizontal(|ui| {
            let label = ui.label("Chart");
            let hint = "a bin, a layer, a kind to count, Ada.gold or wood.made";
            let field =
                ui.add(TextEdit::singleline(&mut self.typed).hint_text(hint).desired_width(380.0));
            let field = field.labelled_by(label.id);
            self.refusal.iter().for_each(|why| {
                _ = ui.colored_label(BAD, why.lines().next().unwrap_or_default()).on_hover_text(why)
            });
            field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter))
        });
        if typed.inner && !self.typed.trim().is_empty() {
            let name = std::mem::take(&mut self.typed);
            self.track(world, name.trim());
        }
        let share = ui.available_width() / self.charts.len().clamp(2, 3) as f32 - 8.0;
        let size = vec2(share.max(230.0), (ui.available_height() - 30.0).max(50.0));
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.horizontal_top(|ui| {
                self.charts
                    .retain(|(totals, _)| ui.vertical(|ui| chart(ui, world, totals, size)).inner)
            });
        });
    }
}

/// Returns whether it is to stay.
fn chart(ui: &mut Ui, world: &World, totals: &Totals, size: eframe::egui::Vec2) -> bool {
    let heading = ui.horizontal(|ui| {
        ui.label(totals.names().collect::<String>());
        totals.rows().last().iter().for_each(|row| _ = ui.colored_label(GOLD, short(row.1[0])));
        !ui.add(eframe::egui::Button::new("×").small().frame(false))
            .on_hover_text("Close")
            .clicked()
    });
    let (response, painter) = ui.allocate_painter(size, Sense::hover());
    let corners = [response.rect.min, response.rect.max].map(vec);
    totals.plot(
        world,
        0,
        &mut Brush::new(&painter, &mut Textures::new()),
        corners,
        [FAINT, RULE, ACCENT].map(colour),
    );
    heading.inner
}
