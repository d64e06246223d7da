//! The maps, with all that moves on them.

use std::time::{Duration, Instant};

use eframe::egui::{self, Align2, FontId, Painter, Response, Sense, Ui, vec2};
use townsfolk::{Area, IVec2, Id, Layout, MapId, Place, Query, Vec2, World};
use townsfolk_draw::{Panel, Picture, Subject, person_colour};

use crate::{
    brush::{Brush, Textures, colour, vec},
    session::Session,
    theme::{BACKDROP, FAINT, GOLD, TEXT},
};

#[derive(Default)]
pub struct Stage {
    /// The maps as they lie before the camera moves them, and the size of them all.
    sheet: (Vec<Panel>, Vec2),
    /// The revision and the choice of map that the sheet is for.
    laid: Option<(u64, Option<MapId>)>,
    camera: Camera,
    /// Where the maps were in the last frame.
    shown: Vec<Panel>,
    textures: Textures,
    /// When the layers were last read, and at which tick.
    tinted: Option<(Instant, u64)>,
    /// For a character: runs of open cells, and whether it can get to them.
    reach: Option<(Id, Vec<(Area, bool)>)>,
}

/// Which part of something is seen. Until it is moved, it shows the whole.
#[derive(Clone, Copy, Default)]
pub struct Camera {
    /// The point that is in the middle, and the pixels for each of its units.
    moved: Option<(Vec2, f32)>,
}

impl Camera {
    /// Follows the mouse, and returns the pixel of the origin and the zoom.
    pub fn steer(&mut self, ui: &Ui, response: &Response, size: Vec2, closest: f32) -> (Vec2, f32) {
        let (middle, room) = (vec(response.rect.center()), vec(response.rect.size().to_pos2()));
        let whole = (room / size).min_element().clamp(1e-6, closest);
        let (mut centre, mut zoom) = self.moved.unwrap_or((size / 2.0, whole));
        let wheel =
            ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 250.0).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| wheel != 1.0) {
            let (offset, next) =
                (vec(pointer) - middle, (zoom * wheel).clamp(whole / 4.0, closest));
            (centre, zoom) = (centre + offset / zoom - offset / next, next);
            self.moved = Some((centre, zoom));
        }
        if response.dragged() {
            centre -= vec(response.drag_delta().to_pos2()) / zoom;
            self.moved = Some((centre, zoom));
        }
        (middle - centre * zoom, zoom)
    }
}

impl Stage {
    /// How often a layer that changes is read anew.
    const TINT_PERIOD: Duration = Duration::from_millis(200);
    /// The most cells whose reach is worked out, and the most characters whose routes are drawn.
    const MOST_CELLS: f32 = 1.1e6;
    const MOST_ROUTES: usize = 300;

    pub fn refit(&mut self) {
        self.camera = Camera::default();
    }

    pub fn locate(&self, place: Place) -> Option<Vec2> {
        self.shown
            .iter()
            .find(|panel| panel.map == place.map)
            .map(|panel| panel.pixel(place.position))
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        let followed = session.selected.filter(|_| session.sights.follows);
        let wanted = session
            .sights
            .wanted
            .take()
            .or(followed)
            .and_then(|id| whereabouts(&session.world, id));
        if let Some(place) =
            wanted.filter(|place| self.laid.is_some() && self.locate(*place).is_none())
        {
            session.sights.map = Some(place.map);
        }
        self.lay_out(session, response.rect.aspect_ratio());
        if self.sheet.0.is_empty() {
            let hint = "There is no map yet. Type `newmap yard 20 12` or `gen overworld` below.";
            painter.text(
                response.rect.center(),
                Align2::CENTER_CENTER,
                hint,
                FontId::proportional(15.0),
                FAINT,
            );
            return;
        }
        session.sights.follows &= !response.dragged();
        if let Some((place, (centre, zoom))) = wanted.zip(self.camera.moved.as_mut())
            && let Some(panel) = self.sheet.0.iter().find(|panel| panel.map == place.map)
        {
            let (at, slack) =
                (panel.pixel(place.position), vec(response.rect.size().to_pos2()) / *zoom / 6.0);
            *centre = centre.clamp(at - slack, at + slack);
        }
        let finest = self.sheet.0.iter().map(|panel| panel.scale).fold(f32::MAX, f32::min);
        let (origin, zoom) = self.camera.steer(ui, &response, self.sheet.1, 96.0 / finest);
        let moved = |panel: &Panel| Panel {
            corner: origin + panel.corner * zoom,
            scale: panel.scale * zoom,
            ..*panel
        };
        self.shown = self.sheet.0.iter().map(moved).collect();

        let pointed = response
            .hover_pos()
            .or(response.interact_pointer_pos())
            .and_then(|at| self.place_at(vec(at)));
        if let Some((place, scale)) = pointed {
            if response.clicked() {
                session.selected = pick(&session.world, place, scale);
                session.console.set_cursor(&session.world, place);
            } else if response.secondary_clicked() {
                session.send(place);
            }
            if response.double_clicked() && session.selected.is_none() {
                session.sights.map = Some(place.map);
            }
        }
        let note = self.draw(&painter, session, pointed.map(|(place, _)| place));
        let text = painter.layout_no_wrap(note, FontId::proportional(12.0), TEXT);
        let corner = response.rect.left_bottom() + vec2(10.0, -8.0 - text.size().y);
        painter.rect_filled(
            egui::Rect::from_min_size(corner, text.size()).expand(4.0),
            4.0,
            BACKDROP.gamma_multiply(0.9),
        );
        painter.galley(corner, text, TEXT);
    }

    /// Sets the maps side by side, if they or the choice among them have changed.
    fn lay_out(&mut self, session: &mut Session, aspect: f32) {
        let Session { world, sights, revision, .. } = session;
        if self.laid == Some((*revision, sights.map)) {
            return;
        }
        let mut panels = Panel::all(world, []);
        if self.laid.is_none() && panels.len() > Panel::MOST {
            sights.map = Some(panels[0].map);
        }
        panels.retain(|panel| sights.map.is_none_or(|map| map == panel.map));
        panels.truncate(Panel::MOST);
        // An edit must not shuffle the maps under the mouse, though the crowds have moved since.
        let shape = |panel: &Panel| (panel.map, panel.layout.has_cells().then_some(panel.extent));
        let is_laid = |panel: &Panel| self.sheet.0.iter().any(|old| shape(old) == shape(panel));
        if panels.len() != self.sheet.0.len() || !panels.iter().all(is_laid) {
            let arranged = [1000.0, 1200.0, 1400.0, 1700.0, 2000.0].map(|width| {
                let mut panels = panels.clone();
                let size = Panel::arrange(world, &mut panels, width);
                let room = size.x.max(size.y * aspect).powi(2);
                (
                    panels.iter().map(|panel| panel.size().element_product()).sum::<f32>() / room,
                    (panels, size),
                )
            });
            self.sheet = arranged
                .into_iter()
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map(|best| best.1)
                .unwrap_or_default();
            self.sheet.1.y += Panel::GAP / 2.0;
            self.refit();
        }
        self.textures.clear();
        (self.laid, self.reach) = (Some((*revision, sights.map)), None);
    }

    /// The place under a pixel, and its map's scale.
    fn place_at(&self, pixel: Vec2) -> Option<(Place, f32)> {
        let holds = |panel: &&Panel| {
            pixel.cmpge(panel.corner).all() && pixel.cmplt(panel.corner + panel.size()).all()
        };
        self.shown
            .iter()
            .find(holds)
            .map(|panel| (Place::new(panel.map, panel.position(pixel)), panel.scale))
    }

    /// Draws the world, and returns what there is to say about the place under the mouse.
    fn draw(&mut self, painter: &Painter, session: &Session, pointed: Option<Place>) -> String {
        let (world, sights, character) = (&session.world, &session.sights, session.character());
        if self.tinted.is_none_or(|(at, tick)| {
            tick != world.tick() && (session.is_paused || at.elapsed() > Self::TINT_PERIOD)
        }) {
            self.textures.retain(|subject, _| !matches!(subject, Subject::Layer(_)));
            self.tinted = Some((Instant::now(), world.tick()));
        }
        match character.filter(|_| sights.reach) {
            Some(id) if self.reach.as_ref().is_some_and(|reach| reach.0 == id) => {}
            other => self.reach = other.map(|id| (id, reach(world, id, &self.sheet.0))),
        }
        let view = [painter.clip_rect().min, painter.clip_rect().max].map(vec);
        let mut brush = Brush::new(painter, &mut self.textures);
        let mut picture = Picture::new(world, &mut brush, &self.shown, view);
        let mut notes: Vec<_> = pointed.iter().flat_map(|&place| world.describe(place)).collect();
        notes.extend(
            pointed.and_then(|place| world.tile(place.map, place.cell())).map(String::from),
        );
        picture.maps(colour(TEXT));
        if sights.zones {
            picture.zones();
            notes.extend(
                pointed.and_then(|place| world.zone(place)).map(|zone| format!("{zone} zone")),
            );
        }
        for (number, layer) in
            world.layers().iter().enumerate().filter(|(_, it)| sights.layers.contains(it.name()))
        {
            let range = picture.layer(number);
            let here = pointed
                .filter(|place| place.map == layer.area().map)
                .and_then(|place| layer.get(place.cell()));
            notes.push(here.map_or(range, |amount| {
                format!("{} {}", layer.name(), crate::theme::short(amount))
            }));
        }
        for &(area, is_reached) in self.reach.iter().flat_map(|reach| &reach.1) {
            picture.tint(area, if is_reached { 0x1d8a_4a48 } else { 0xd134_4b70 });
        }
        picture.things();
        let is_shown = |&id: &Id| {
            world.body(id).is_ok_and(|body| self.shown.iter().any(|it| it.map == body.map))
        };
        let others =
            world.characters().iter().copied().take(if sights.routes { usize::MAX } else { 0 });
        for id in others.filter(is_shown).take(Self::MOST_ROUTES).chain(character) {
            let places =
                whereabouts(world, id).into_iter().chain(world.route_ahead(id).unwrap_or_default());
            trail(&mut picture, &places.collect::<Vec<_>>(), person_colour(id) - 0x50);
        }
        if let Some((id, goal)) = character.zip(pointed).filter(|_| sights.reach) {
            notes.push(world.route(id, goal).map_or_else(
                |why| why.to_string(),
                |route| {
                    let places: Vec<_> =
                        whereabouts(world, id).into_iter().chain(route.places).collect();
                    trail(&mut picture, &places, 0x1111_11d0);
                    format!("a route of cost {:.1}", route.cost)
                },
            ));
        }
        picture.carriers();
        picture.doors();
        marks(&mut picture, session);
        picture.characters();
        picture.labels();
        picture.bubbles(&session.speech);
        match notes.is_empty() {
            true => {
                "Drag to pan  ·  scroll to zoom  ·  click to select  ·  right-click to send".into()
            }
            false => notes.join("  ·  "),
        }
    }
}

/// Marks the selection and the console's cursor.
fn marks(picture: &mut Picture<'_>, Session { world, console, selected, .. }: &Session) {
    console.cursor(world).into_iter().for_each(|cursor| picture.frame(cursor.into(), 0xffff_ffff));
    match selected.map(|id| (id, world.area_of(id))) {
        Some((id, Ok(area)))
            if world.body(id).is_err()
                && world.map_info(area.map).is_ok_and(|map| map.layout.has_cells()) =>
        {
            picture.frame(area, colour(GOLD))
        }
        Some((id, _)) => {
            whereabouts(world, id).into_iter().for_each(|place| picture.ring(place, colour(GOLD)))
        }
        None => {}
    }
}

/// Where a thing is drawn, which for a character is between ticks.
fn whereabouts(world: &World, id: Id) -> Option<Place> {
    world
        .body(id)
        .map(|body| Place::new(body.map, body.position))
        .or_else(|_| world.place_of(id))
        .ok()
}

/// What a click means: somebody within a few pixels, or else what lies there.
fn pick(world: &World, place: Place, scale: f32) -> Option<Id> {
    let near = world.find_within(place, (9.0 / scale).max(0.45), &Query::default());
    let is_door =
        |door: &townsfolk::DoorInfo| door.from.map == place.map && door.from.cell() == place.cell();
    let gate = || world.doors().into_iter().filter(is_door).find_map(|door| door.thing);
    let character = near.iter().find(|&&id| world.body(id).is_ok());
    character
        .or(near.first())
        .copied()
        .or_else(gate)
        .or_else(|| world.things_at(place).first().copied())
}

/// Draws a route on each of its maps.
fn trail(picture: &mut Picture<'_>, places: &[Place], colour: u32) {
    let is_walk = |a: &Place, b: &Place| a.map == b.map;
    for stretch in places.chunk_by(is_walk) {
        picture.trail(
            stretch[0].map,
            &stretch.iter().map(|place| place.position).collect::<Vec<_>>(),
            colour,
        );
    }
}

/// The runs of open cells on some maps, each with whether a character could get there.
fn reach(world: &World, id: Id, panels: &[Panel]) -> Vec<(Area, bool)> {
    let mut runs: Vec<(Area, bool)> = Vec::new();
    for panel in panels
        .iter()
        .filter(|it| it.layout.has_cells() && it.extent.element_product() < Stage::MOST_CELLS)
    {
        let (map, size) = (panel.map, panel.extent.as_ivec2());
        let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y)));
        for cell in cells.filter(|&cell| world.tile(map, cell) != Some("wall")) {
            let is_reached = world.can_reach(id, Place::new(map, cell.as_vec2())).unwrap_or(false);
            // Nobody stands in the air, which is not worth a warning.
            if !is_reached
                && panel.layout == Layout::Side
                && world.tile(map, cell + IVec2::Y) == Some("floor")
            {
                continue;
            }
            match runs.last_mut() {
                Some((run, same))
                    if (run.map, run.max + IVec2::X, *same) == (map, cell, is_reached) =>
                {
                    run.max = cell
                }
                _ => runs.push((Area::new(map, cell, cell), is_reached)),
            }
        }
    }
    runs
}
