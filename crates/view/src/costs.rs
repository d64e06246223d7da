use eframe::egui::Ui;

use crate::session::Session;

#[derive(Default)]
pub struct Costs;

impl Costs {
    pub fn follow(&mut self, _: &Session) {}

    pub fn show(&self, ui: &mut Ui, session: &Session) {
        ui.label(format!("{:.3} ms a step", session.step_seconds * 1e3));
    }
}
