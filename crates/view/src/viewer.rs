use std::path::Path;

use anyhow::Result;
use eframe::egui::{
    self, Align, Button, CentralPanel, Frame, Key, Layout, Panel, RichText, ScrollArea, Ui,
};
use townsfolk::{Place, Vec2, World};

use crate::{
    brush::pos,
    charts::Charts,
    costs::Costs,
    graph::Graph,
    inspector,
    outline::Outline,
    prompt::Prompt,
    session::{Session, Tone},
    stage::Stage,
    talk::{self, Talk},
    theme::{self, BACKDROP, BAD, FAINT, GOLD, PANEL},
    watch::Watch,
};

/// A running world, and every panel that shows it.
pub struct Viewer {
    session: Session,
    stage: Stage,
    graph: Graph,
    outline: Outline,
    prompt: Prompt,
    talk: Talk,
    charts: Charts,
    costs: Costs,
    drawer: Drawer,
    is_themed: bool,
    /// With none inside, watching has failed.
    watch: Option<Option<Watch>>,
    /// Why the files on disk were refused.
    broken: Option<String>,
    /// The direction that the keys last gave the player.
    steering: Vec2,
}

/// What the bottom panel holds.
#[derive(Clone, Copy, PartialEq)]
enum Drawer {
    Console,
    Talk,
    Events,
    Charts,
    Cost,
}

impl Viewer {
    /// Loads the world in a folder or a file, or starts an empty one.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Self::open_with(path, townsfolk::World::builder())
    }

    /// The same, with what a host adds in code, such as the folders that it allows.
    pub fn open_with(path: Option<&Path>, host: townsfolk::WorldBuilder) -> Result<Self> {
        let session = Session::open(path, host)?;
        let (stage, graph, outline, prompt, talk, costs) = Default::default();
        let (charts, drawer) = (Charts::new(&session.world), Drawer::Console);
        Ok(Self {
            session,
            stage,
            graph,
            outline,
            prompt,
            talk,
            charts,
            costs,
            drawer,
            is_themed: false,
            watch: None,
            broken: None,
            steering: Vec2::ZERO,
        })
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.session.world
    }

    /// Stops time, or lets it run.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.session.is_paused = is_paused;
    }

    /// Runs a line as if it had been typed into the console.
    pub fn execute(&mut self, line: &str) {
        self.session.execute(line);
    }

    /// Where a place was drawn in the last frame, if its map was.
    pub fn locate(&self, place: Place) -> Option<egui::Pos2> {
        self.stage.locate(place).map(pos)
    }

    /// Lets a frame's time pass, and draws it all.
    pub fn show(&mut self, ui: &mut Ui) {
        if !std::mem::replace(&mut self.is_themed, true) {
            // The fonts are there from the next frame on.
            theme::install(ui.ctx());
            return ui.ctx().request_repaint();
        }
        self.keep_up_with_files(ui);
        if !ui.ctx().text_edit_focused() {
            self.read_keys(ui);
        }
        self.session.advance(ui.input(|input| input.stable_dt.min(0.25)).into());
        if std::mem::take(&mut self.session.transcript.calls) {
            self.drawer = Drawer::Talk;
        }
        self.charts.follow(&self.session);
        self.costs.follow(&mut self.session);

        let frame = Frame::new().fill(PANEL).inner_margin(10);
        Panel::top("bar")
            .frame(frame.inner_margin(egui::Margin::symmetric(10, 7)))
            .show(ui, |ui| self.bar(ui));
        Panel::left("outline").frame(frame).default_size(200.0).size_range(150.0..=400.0).show(
            ui,
            |ui| {
                self.outline.show(ui, &mut self.session);
            },
        );
        Panel::right("inspector").frame(frame).default_size(340.0).size_range(260.0..=640.0).show(
            ui,
            |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    if let Some(bin) = inspector::show(ui, &mut self.session) {
                        self.charts.track(&self.session.world, &bin);
                        self.drawer = Drawer::Charts;
                    }
                });
            },
        );
        let drawer = Panel::bottom("drawer").frame(frame).resizable(true);
        drawer.default_size(215.0).size_range(110.0..=600.0).show(ui, |ui| self.drawer(ui));
        if let Some(errors) = &self.broken {
            Panel::top("errors").frame(frame).show(ui, |ui| {
                ui.colored_label(BAD, "The saved files have errors. The world goes on as it was.");
                ScrollArea::both()
                    .max_height(160.0)
                    .auto_shrink([false, true])
                    .show(ui, |ui| ui.monospace(errors));
            });
        }
        CentralPanel::no_frame().frame(Frame::new().fill(BACKDROP)).show(ui, |ui| {
            match self.session.sights.graph {
                true => self.graph.show(ui, &mut self.session),
                false => self.stage.show(ui, &mut self.session),
            }
        });
        if !self.session.is_paused {
            ui.ctx().request_repaint();
        }
    }

    fn keep_up_with_files(&mut self, ui: &Ui) {
        let Some(source) = self.session.console.source() else {
            self.watch = None;
            return;
        };
        if self
            .watch
            .as_ref()
            .is_none_or(|watch| watch.as_ref().is_some_and(|watch| watch.path != source))
        {
            let watch = Watch::new(source, ui.ctx().clone());
            let advise = |error| {
                self.session
                    .print(Tone::Error, &format!("Cannot watch the files: {error}. Use `reload`."))
            };
            self.watch = Some(watch.map_err(advise).ok());
        }
        if self.watch.iter().flatten().any(|watch| watch.has_news(ui.ctx())) {
            self.broken = self.session.execute("reload");
        }
    }

    fn read_keys(&mut self, ui: &Ui) {
        const DIGITS: [Key; 10] = [
            Key::Num0,
            Key::Num1,
            Key::Num2,
            Key::Num3,
            Key::Num4,
            Key::Num5,
            Key::Num6,
            Key::Num7,
            Key::Num8,
            Key::Num9,
        ];
        let pressed = |key| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, key));
        let session = &mut self.session;
        session.is_paused ^= pressed(Key::Space);
        if pressed(Key::Period) {
            session.step();
        }
        if pressed(Key::E) {
            talk::interact(session);
        }
        if pressed(Key::F) {
            self.stage.refit();
            self.graph.refit();
        }
        if pressed(Key::Enter) {
            self.drawer = Drawer::Console;
            self.prompt.focus();
        }
        let keys =
            session.console.hotkeys().filter(|&(digit, _)| pressed(DIGITS[usize::from(digit)]));
        for line in keys.map(|(_, line)| line.to_owned()).collect::<Vec<_>>() {
            session.execute(&line);
        }
        if ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, Key::Z)) {
            session.execute("undo");
        }
        let held = |keys: [Key; 2]| {
            f32::from(ui.input(|input| keys.iter().any(|&key| input.key_down(key))))
        };
        let across = held([Key::D, Key::ArrowRight]) - held([Key::A, Key::ArrowLeft]);
        let direction =
            Vec2::new(across, held([Key::S, Key::ArrowDown]) - held([Key::W, Key::ArrowUp]));
        if let Some(player) = session.console.player().filter(|_| direction != self.steering) {
            let steered = session.world.steer(player, direction.normalize_or_zero());
            session.report(steered);
            session.console.set_player(Some(player));
            (session.selected, session.sights.follows) = (Some(player), true);
        }
        self.steering = direction;
    }

    fn bar(&mut self, ui: &mut Ui) {
        let session = &mut self.session;
        ui.horizontal(|ui| {
            ui.add_sized(
                [150.0, 22.0],
                egui::Label::new(
                    RichText::new(session.world.time().to_string()).size(17.0).color(GOLD),
                ),
            );
            let toggle = Button::new(if session.is_paused { "▶ Play" } else { "▮▮ Pause" })
                .min_size([78.0, 0.0].into());
            session.is_paused ^= ui.add(toggle).on_hover_text("Space").clicked();
            if ui.button("Step").on_hover_text("One tick (full stop)").clicked() {
                session.step();
            }
            ui.separator();
            for (speed, label) in
                [(0.25, "¼×"), (1.0, "1×"), (4.0, "4×"), (16.0, "16×"), (64.0, "64×")]
            {
                ui.selectable_value(&mut session.speed, speed, label);
            }
            ui.separator();
            ui.selectable_value(&mut session.sights.graph, false, "Maps");
            ui.selectable_value(&mut session.sights.graph, true, "Graph");
            if ui.button("Fit").on_hover_text("Show all of it (F)").clicked() {
                self.stage.refit();
                self.graph.refit();
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(
                    RichText::new(format!("tick {}", session.world.tick()))
                        .monospace()
                        .color(FAINT),
                );
                if let edits @ 1.. = session.console.edits() {
                    let text = format!("{edits} edit{}", if edits == 1 { "" } else { "s" });
                    ui.colored_label(GOLD, text)
                        .on_hover_text("Not in the world's files. `export DIR` writes them.");
                }
            });
        });
    }

    fn drawer(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let tabs = [
                (Drawer::Console, "Console"),
                (Drawer::Talk, "Talk"),
                (Drawer::Events, "Events"),
                (Drawer::Charts, "Charts"),
                (Drawer::Cost, "Cost"),
            ];
            for (drawer, name) in tabs {
                ui.selectable_value(&mut self.drawer, drawer, name);
            }
            ui.separator();
            if let Some((why, _)) =
                self.session.refusal.as_ref().filter(|it| it.1.elapsed().as_secs() < 5)
            {
                ui.add(egui::Label::new(RichText::new(why).color(BAD)).truncate());
            }
            let keys: Vec<_> =
                self.session.console.hotkeys().map(|(key, line)| (key, line.to_owned())).collect();
            for (key, line) in keys {
                if ui
                    .add(Button::new(RichText::new(format!("{key}  {line}")).small()).truncate())
                    .clicked()
                {
                    self.session.execute(&line);
                }
            }
        });
        match self.drawer {
            Drawer::Console => self.prompt.show(ui, &mut self.session),
            Drawer::Talk => self.talk.show(ui, &mut self.session),
            Drawer::Events => {
                if let Some(id) = self.session.journal.show(ui, &self.session.world) {
                    self.session.go_to(id);
                }
            }
            Drawer::Charts => self.charts.show(ui, &self.session.world),
            Drawer::Cost => self.costs.show(ui),
        }
        ui.take_available_space();
    }
}
