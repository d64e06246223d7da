//! What each stage of a step costs, and what a frame does.

use std::time::{Duration, Instant};

use eframe::egui::{Grid, ProgressBar, RichText, Ui};
use townsfolk::Work;

use crate::{
    session::Session,
    theme::{ACCENT, GOLD},
};

/// Means over the last half second in which steps were taken.
#[derive(Default)]
pub struct Costs {
    /// When the world's stages began to be timed, its work until then, and its revision.
    since: Option<(Instant, Work, u64)>,
    frames: u32,
    /// The seconds of each stage, for one step.
    stages: Vec<(&'static str, f64)>,
    /// What is done in one step.
    counts: Vec<(&'static str, f64)>,
    frames_a_second: f64,
}

impl Costs {
    const PERIOD: Duration = Duration::from_millis(500);

    pub fn follow(&mut self, Session { world, revision, is_paused, .. }: &mut Session) {
        self.frames += 1;
        if let Some((began, before, _)) = self.since.filter(|since| since.2 == *revision) {
            let now = world.work();
            if now.steps == before.steps || began.elapsed() < Self::PERIOD && !*is_paused {
                return;
            }
            let steps = (now.steps - before.steps) as f64;
            self.stages =
                world.stage_costs().iter().map(|stage| (stage.name, stage.total / steps)).collect();
            let counts = [
                ("legs ended", now.legs - before.legs),
                ("minds run", now.thoughts - before.thoughts),
                ("routes found", now.routes - before.routes),
                ("plans made", now.plans - before.plans),
                ("rules tried", now.rules - before.rules),
            ];
            self.counts = counts.map(|(name, count)| (name, count as f64 / steps)).into();
            if !*is_paused {
                self.frames_a_second = f64::from(self.frames) / began.elapsed().as_secs_f64();
            }
        }
        let start = Instant::now();
        world.time_stages(move || start.elapsed().as_secs_f64());
        (self.since, self.frames) = (Some((start, world.work(), *revision)), 0);
    }

    pub fn show(&self, ui: &mut Ui) {
        if self.stages.is_empty() {
            return drop(ui.weak("No step has been taken yet."));
        }
        let total: f64 = self.stages.iter().map(|stage| stage.1).sum();
        let micros = |seconds: f64| RichText::new(format!("{:>8.1} µs", seconds * 1e6)).monospace();
        ui.horizontal_top(|ui| {
            Grid::new("stages").spacing([10.0, 2.0]).show(ui, |ui| {
                for &(name, seconds) in &self.stages {
                    ui.label(name);
                    ui.label(micros(seconds));
                    ui.add(
                        ProgressBar::new((seconds / total.max(1e-12)) as f32)
                            .fill(ACCENT)
                            .desired_width(220.0)
                            .desired_height(9.0),
                    );
                    ui.end_row();
                }
                ui.colored_label(GOLD, "a step");
                ui.label(micros(total).color(GOLD));
            });
            ui.add_space(30.0);
            Grid::new("work").spacing([10.0, 2.0]).show(ui, |ui| {
                let counts =
                    self.counts.iter().map(|&(name, count)| (format!("{name} a step"), count));
                for (name, count) in
                    counts.chain([("frames a second".into(), self.frames_a_second)])
                {
                    ui.monospace(format!("{count:>7.1}"));
                    ui.weak(name);
                    ui.end_row();
                }
            });
        });
    }
}
