//! What there is in the world, and what the stage shows of it.

use eframe::egui::{Button, RichText, ScrollArea, TextEdit, TextWrapMode, Ui};
use townsfolk::{Id, World};
use townsfolk_draw::{layer_colour, person_colour};

use crate::{
    brush::colour32,
    session::Session,
    theme::{FAINT, name_box, section},
};

#[derive(Default)]
pub struct Outline {
    search: String,
    /// The things that match, and the search, revision and number of characters that they are for.
    found: (Vec<Id>, Option<(String, u64, usize)>),
}

const ROW: f32 = 21.0;

impl Outline {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let Session { world, sights, .. } = session;
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        let search =
            TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY);
        name_box(&ui.add(search), "Search");
        let key = World::name_key(&self.search);

        section(ui, "Show");
        ui.checkbox(&mut sights.routes, "Routes").on_hover_text("Where everybody is going");
        ui.checkbox(&mut sights.reach, "Reach")
            .on_hover_text("Where the selected character can get to, and its route to the mouse");
        if world.zones().next().is_some() {
            ui.checkbox(&mut sights.zones, "Zones");
        }
        for (number, layer) in world.layers().iter().enumerate() {
            let mut is_shown = sights.layers.contains(layer.name());
            let swatch = RichText::new("■").color(colour32(layer_colour(world, number)));
            if ui
                .horizontal(|ui| {
                    (ui.checkbox(&mut is_shown, layer.name()).changed(), ui.label(swatch)).0
                })
                .inner
            {
                _ = sights.layers.remove(layer.name()) || sights.layers.insert(layer.name().into());
            }
        }

        let name = |map| world.map_info(map).map_or("", |info| info.name);
        let named = world
            .maps()
            .into_iter()
            .filter(|&map| key.is_empty() || World::name_key(name(map)).contains(&key));
        let maps: Vec<_> = [None].into_iter().chain(named.map(Some)).collect();
        section(ui, &format!("Maps · {}", maps.len() - 1));
        ui.spacing_mut().item_spacing.y = 1.0;
        let list = ScrollArea::vertical().id_salt("maps").auto_shrink([false, true]);
        list.max_height(ui.available_height() * 0.4).show_rows(ui, ROW, maps.len(), |ui, rows| {
            for &map in &maps[rows] {
                if row(
                    ui,
                    sights.map == map,
                    (RichText::new("▦").color(FAINT), map.map_or("All maps", name)),
                ) {
                    (sights.map, sights.graph, sights.follows) = (map, false, false);
                }
            }
        });

        let stamp = Some((key.clone(), session.revision, world.characters().len()));
        if self.found.1 != stamp {
            self.found = (find(world, &self.search), stamp);
        }
        section(ui, &format!("Things · {}", self.found.0.len()));
        ui.add_space(4.0);
        ScrollArea::vertical().id_salt("things").auto_shrink(false).show_rows(
            ui,
            ROW,
            self.found.0.len(),
            |ui, rows| {
                for &id in &self.found.0[rows] {
                    let sign = match session.world.body(id) {
                        Ok(_) => RichText::new("●").color(colour32(person_colour(id))),
                        Err(_) => RichText::new("■").color(FAINT),
                    };
                    if row(ui, session.selected == Some(id), (sign, &session.world.label(id))) {
                        session.go_to(id);
                    }
                }
            },
        );
    }
}

/// A line of a list. Returns whether it was clicked.
fn row(ui: &mut Ui, is_selected: bool, (sign, text): (RichText, &str)) -> bool {
    let atoms = (sign, text, eframe::egui::Atom::grow());
    ui.add(Button::selectable(is_selected, atoms).min_size([ui.available_width(), ROW].into()))
        .clicked()
}

/// The things that a query such as `hen where target.eggs > 0` matches, or else those whose label or
/// kind holds the text. Those with names come first.
fn find(world: &World, search: &str) -> Vec<Id> {
    let key = World::name_key(search);
    let holds = |text: &str| World::name_key(text).contains(&key);
    let matches =
        |&id: &Id| key.is_empty() || holds(&world.label(id)) || world.kind(id).is_ok_and(holds);
    let all =
        || [world.characters(), &world.units()].concat().into_iter().filter(matches).collect();
    let mut found: Vec<_> =
        world.query(search).map_or_else(|_| all(), |query| world.find_all(&query));
    found.sort_by_key(|&id| world.name(id).is_none());
    found
}
