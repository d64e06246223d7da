//! The viewer's panels, used with a simulated mouse and keyboard.

mod editing;
mod playing;
mod watching;

use std::path::Path;

use eframe::egui::{self, Event, Key, PointerButton, Pos2, Shape, accesskit::Role};
use egui_kittest::{Harness, kittest::Queryable};
use tempfile::TempDir;
use townsfolk::World;
use townsfolk_view::Viewer;

/// A viewer that starts with time stopped. A frame is a tenth of a second.
struct Window(Harness<'static, Viewer>);

const YARD: &str = r#"
    maps.yard.rows = """
    .......#..
    .......#..
    .......#..
    """
    maps.shed.size = "4x4"
    doors = [{ between = ["yard 0,2", "shed 0,0"] }]
    kinds.villager = { speed = 2, bins = { gold = 5 } }
    spawn = [
        { name = "Ada", kind = "villager", at = "yard 1,1" },
        { name = "Bram", kind = "villager", at = "yard 5,0", behaviour = "wait 1h" },
    ]
"#;

impl Window {
    fn open(path: Option<&Path>) -> Self {
        let mut viewer = Viewer::open(path).unwrap();
        viewer.set_paused(true);
        let builder = Harness::builder().with_size([1440.0, 900.0]).with_step_dt(0.1);
        let mut window =
            Self(builder.build_ui_state(|ui, viewer: &mut Viewer| viewer.show(ui), viewer));
        window.frames(2);
        window
    }

    fn sample(name: &str) -> Self {
        Self::open(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../worlds").join(name)))
    }

    fn of(text: &str) -> (Self, TempDir) {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("world.toml"), text).unwrap();
        (Self::open(Some(folder.path())), folder)
    }

    fn world(&self) -> &World {
        self.0.state().world()
    }

    fn frames(&mut self, count: usize) {
        self.0.run_steps(count);
    }

    /// Clicks the last widget with a label.
    fn click(&mut self, label: &str) {
        self.0.get_all_by_label(label).last().unwrap().click();
        self.frames(2);
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.frames(2);
    }

    fn write(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.frames(1);
    }

    /// Types into the text box with a label, in place of what it holds.
    fn fill(&mut self, label: &str, text: &str) {
        let is_box = |node: &egui_kittest::Node<'_>| {
            use egui_kittest::kittest::NodeT;
            matches!(node.accesskit_node().role(), Role::TextInput | Role::SpinButton)
        };
        self.0.get_all_by_label(label).find(is_box).unwrap().focus();
        self.frames(2);
        self.0.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.write(text);
    }

    fn run(&mut self, line: &str) {
        self.0.state_mut().execute(line);
        self.frames(2);
    }

    fn pixel(&self, place: &str) -> Pos2 {
        self.0.state().locate(self.world().place(place).unwrap()).unwrap()
    }

    fn point_at(&mut self, place: &str) {
        self.0.hover_at(self.pixel(place));
        self.frames(2);
    }

    fn click_at(&mut self, place: &str, button: PointerButton) {
        let pos = self.pixel(place);
        self.point_at(place);
        for pressed in [true, false] {
            self.0.event(Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers: egui::Modifiers::NONE,
            });
        }
        self.frames(2);
    }

    /// Every text that the last frame drew, a line each.
    fn text(&self) -> String {
        fn gather(shape: &Shape, all: &mut String) {
            match shape {
                Shape::Text(text) => all.extend([text.galley.text(), "\n"]),
                Shape::Vec(shapes) => shapes.iter().for_each(|shape| gather(shape, all)),
                _ => {}
            }
        }
        let mut all = String::new();
        self.0.output().shapes.iter().for_each(|clipped| gather(&clipped.shape, &mut all));
        all
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.text().contains(text), "no `{text}` in:\n{}", self.text());
    }
}
