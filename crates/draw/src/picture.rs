use std::collections::BTreeMap;

use townsfolk::{Area, DoorInfo, IVec2, Id, MapId, Place, Vec2, World};

use crate::{
    Colour, DOOR, HALO, INK, PAPER, Panel, Speech, Surface,
    door_marks::{DoorMarks, is_one_doorway},
    figure, ground,
    palette::{CARRIERS, CROWD, HOTSPOT, WOOD, ZONES},
    panel::overlaps,
    person_colour,
};

/// Some maps of a world, being drawn. Each method draws one sort of thing over the earlier ones.
pub struct Picture<'a> {
    world: &'a World,
    surface: &'a mut dyn Surface,
    panels: BTreeMap<MapId, Panel>,
    /// The corners of what can be seen.
    view: [Vec2; 2],
    /// The boxes that labels keep clear of.
    taken: Vec<[Vec2; 2]>,
    labels: Vec<(String, Vec2, f32, Colour)>,
}

/// With more characters, hotspots or units in view than this, their names are left out.
const MOST_NAMES: usize = 60;
const MOST_BUBBLES: usize = 16;

impl<'a> Picture<'a> {
    /// A picture of which the part between the corners of `view` can be seen.
    pub fn new(
        world: &'a World,
        surface: &'a mut dyn Surface,
        panels: &[Panel],
        view: [Vec2; 2],
    ) -> Self {
        let panels = panels.iter().map(|&panel| (panel.map, panel)).collect();
        Self { world, surface, panels, view, taken: Vec::new(), labels: Vec::new() }
    }

    /// A place's pixel and its map's scale, if it is in view.
    fn locate(&self, place: Place) -> Option<(Vec2, f32)> {
        let panel = self.panels.get(&place.map)?;
        let at = panel.pixel(place.position);
        overlaps(&[self.view], [at - panel.scale, at + panel.scale]).then_some((at, panel.scale))
    }

    /// The one map that is shown, if only one is.
    fn only_map(&self) -> Option<MapId> {
        self.panels.keys().next().copied().filter(|_| self.panels.len() == 1)
    }

    /// Draws the maps, under their names.
    pub fn maps(&mut self, heading: Colour) {
        for panel in self.panels.values() {
            let title = panel.corner - Vec2::Y * Panel::HEADING / 2.0;
            if overlaps(&[self.view], [title, panel.corner + panel.size()]) {
                // A name may not run on into the next map of a sheet that is seen from afar.
                let name = panel.name(self.world);
                let size = 16.0 * (panel.size().x + Panel::GAP) / self.surface.width_of(name, 16.0);
                let size = size.clamp(9.0, 16.0).floor();
                self.surface.text(name, title, size, [heading, 0]);
                let corner = Vec2::new(self.surface.width_of(name, size), size / 2.0);
                self.taken.push([title - Vec2::Y * corner.y, title + corner]);
                ground::tiles(self.world, self.surface, panel, self.view);
            }
        }
    }

    /// Draws the layer with a number as a heat map, and returns its name and range.
    pub fn layer(&mut self, number: usize) -> String {
        let Some(&layer) = self.world.layers().get(number) else { return String::new() };
        if let Some(panel) = self.panels.get(&layer.area().map) {
            ground::heat(
                self.surface,
                panel,
                number,
                layer,
                crate::layer_colour(self.world, number),
            );
        }
        let [least, most] = ground::range(layer).map(figure);
        format!("{} {least} to {most}", layer.name())
    }

    /// Tints the zones, and returns the colour of each that is on a map of the picture.
    pub fn zones(&mut self) -> Vec<(String, Colour)> {
        let mut key = Vec::new();
        for (number, zone) in self.world.zones().enumerate() {
            let mut runs: Vec<Area> = Vec::new();
            let cells = self.world.zone_cells(zone).into_iter().flatten();
            for place in cells.filter(|place| self.panels.contains_key(&place.map)) {
                match runs.last_mut() {
                    Some(run) if (run.map, run.max + IVec2::X) == (place.map, place.cell()) => {
                        run.max.x += 1
                    }
                    _ => runs.push(place.into()),
                }
            }
            let colour = ZONES[number % ZONES.len()];
            runs.iter().for_each(|&run| self.tint(run, colour));
            key.extend((!runs.is_empty()).then(|| (format!("{zone} zone"), colour)));
        }
        key
    }

    /// Tints some cells.
    pub fn tint(&mut self, area: Area, colour: Colour) {
        if let Some(panel) = self.panels.get(&area.map) {
            let [min, max] = [area.min, area.max + 1].map(|cell| panel.pixel(cell.as_vec2()));
            if overlaps(&[self.view], [min, max]) {
                self.surface.block(min, max, colour);
            }
        }
    }

    /// Draws a line round some cells.
    pub fn frame(&mut self, area: Area, colour: Colour) {
        let Some(panel) = self.panels.get(&area.map) else { return };
        let [min, max] = [area.min, area.max + 1].map(|cell| panel.pixel(cell.as_vec2()));
        let (middle, half) = (min.midpoint(max), ((max - min) / 2.0).max(Vec2::splat(4.5)));
        for (width, colour) in [(3.0, INK), (1.5, colour)] {
            self.surface.line(&outline(middle, half), width, colour);
        }
    }

    /// Draws a ring under whoever is at a place. Labels keep clear of it.
    pub fn ring(&mut self, place: Place, colour: Colour) {
        let Some((at, scale)) = self.locate(place) else { return };
        let radius = (scale * 0.3).clamp(4.0, 24.0) + 5.0;
        self.surface.disc(at, radius + 1.0, INK);
        self.surface.disc(at, radius, colour);
        self.taken.push([at - radius, at + radius]);
    }

    /// Draws a way across a map.
    pub fn trail(&mut self, map: MapId, points: &[Vec2], colour: Colour) {
        if let Some(panel) = self.panels.get(&map) {
            let pixels: Vec<_> = points.iter().map(|&at| panel.pixel(at)).collect();
            self.surface.line(&pixels, (panel.scale / 8.0).clamp(1.5, 3.0), colour);
        }
    }

    /// Draws the hotspots and units.
    pub fn things(&mut self) {
        for (ids, is_unit) in [(self.world.hotspots(), false), (self.world.units(), true)] {
            let shown: Vec<_> =
                ids.into_iter().filter_map(|id| Some((id, self.box_of(id)?))).collect();
            for &(id, [min, max]) in &shown {
                let (middle, half) = (min.midpoint(max), ((max - min) / 2.0).max(Vec2::splat(3.0)));
                let (half, colour) = if is_unit { (half * 0.7, WOOD) } else { (half, HOTSPOT) };
                self.surface.block(middle - half, middle + half, colour);
                if !is_unit {
                    self.surface.line(&outline(middle, half), 1.0, HOTSPOT | 0xb0);
                }
                let name = self.world.name(id).or(self.world.kind(id).ok());
                // Where cells are small, there is room only for the names of places.
                let has_room = shown.len() <= MOST_NAMES && (!is_unit || max.x - min.x >= 8.0);
                if let Some(name) = name.filter(|_| has_room) {
                    self.labels.push((name.into(), middle - Vec2::Y * half.y, 11.0, 0x6b4a_14ff));
                }
            }
        }
    }

    /// The pixels that a unit or a hotspot covers, if any is in view.
    fn box_of(&self, id: Id) -> Option<[Vec2; 2]> {
        let area = self.world.area_of(id).ok()?;
        let panel = self.panels.get(&area.map)?;
        // Without cells, a thing that covers one is a point anywhere in it.
        let corners = if !panel.layout.has_cells() && area.min == area.max {
            let point = panel.pixel(self.world.place_of(id).ok()?.position);
            [point - 8.0, point + 8.0]
        } else {
            [area.min, area.max + 1].map(|cell| panel.pixel(cell.as_vec2()))
        };
        overlaps(&[self.view], corners).then_some(corners)
    }

    /// Draws the carriers, and returns the colour of each kind.
    pub fn carriers(&mut self) -> Vec<(String, Colour)> {
        let mut kinds: Vec<(&str, Colour)> = Vec::new();
        self.world.for_each_carrier(self.only_map(), |carrier| {
            let Some((at, scale)) = self.locate(Place::new(carrier.map, carrier.position)) else {
                return;
            };
            let kind = kinds.iter().position(|kind| kind.0 == carrier.kind).unwrap_or_else(|| {
                let number = self.world.carrier_kinds().position(|kind| kind == carrier.kind);
                kinds.push((carrier.kind, CARRIERS[number.unwrap_or(0) % CARRIERS.len()]));
                kinds.len() - 1
            });
            let half = (scale * 0.22).clamp(0.75, 6.0);
            self.surface.block(at - half, at + half, kinds[kind].1);
        });
        kinds.sort_unstable();
        kinds.into_iter().map(|(kind, colour)| (kind.into(), colour)).collect()
    }

    /// Draws the doors. The ends of one bear one number, as do doors that share an end, and an end
    /// that cannot be entered is hollow. A map that is shown alone has the names of the maps that
    /// its doors lead to.
    pub fn doors(&mut self) {
        let world = self.world;
        let mut marks = DoorMarks::default();
        let mut exits: Vec<(Vec2, DoorInfo)> = Vec::new();
        for door in
            world.doors().into_iter().filter(|door| self.panels.contains_key(&door.from.map))
        {
            let spot = self.locate(door.from);
            if let Some((at, scale)) = spot {
                let half = (scale * 0.3).max(1.0);
                self.surface.block(at - half, at + half, DOOR);
            }
            if !self.panels.contains_key(&door.to.map) {
                let joins = |it: &DoorInfo| {
                    is_one_doorway(world, it.from, door.from)
                        && is_one_doorway(world, it.to, door.to)
                };
                let is_new = exits.len() <= MOST_NAMES && !exits.iter().any(|(_, it)| joins(it));
                exits.extend(spot.filter(|_| is_new).map(|(at, _)| (at, door)));
            } else if door.from.position.distance(door.to.position) > 2.0
                || !is_one_doorway(world, door.from, door.to)
            {
                marks.add(world, &door);
            }
        }
        for mark in marks.0 {
            let Some((at, scale)) = self.locate(mark.place) else { continue };
            let (radius, text) = ((scale * 0.42).clamp(7.0, 20.0).round(), mark.number.to_string());
            let (fill, ink) = if mark.is_entrance { (DOOR, PAPER) } else { (PAPER, DOOR) };
            self.surface.disc(at, radius, DOOR);
            self.surface.disc(at, radius - 1.5, fill);
            let left = at - Vec2::X * self.surface.width_of(&text, radius * 1.2) / 2.0;
            self.surface.text(&text, left, radius * 1.2, [ink, 0]);
            self.taken.push([at - radius, at + radius]);
        }
        if self.only_map().is_some() && exits.len() <= MOST_NAMES {
            for (at, door) in exits {
                let name = self.world.map_info(door.to.map).map_or("", |info| info.name);
                self.labels.push((format!("→ {name}"), at - Vec2::Y * 8.0, 11.0, DOOR));
            }
        }
    }

    /// Draws the characters: as dots if there is a crowd in view, and else each with its name.
    pub fn characters(&mut self) {
        let (mut positions, mut maps, mut shown) = (Vec::new(), Vec::new(), Vec::new());
        self.world.positions(&mut positions);
        self.world.whereabouts(&mut maps);
        for ((&id, map), position) in self.world.characters().iter().zip(maps).zip(positions) {
            shown.extend(self.locate(Place::new(map, position)).map(|(at, scale)| (id, at, scale)));
        }
        let is_crowd = shown.len() > MOST_NAMES;
        for &(id, at, scale) in &shown {
            if shown.len() > 2000 || is_crowd && scale < 6.0 {
                let half = (scale * 0.25).max(0.75);
                self.surface.block(at - half, at + half, CROWD);
                continue;
            }
            let (colour, name) = (person_colour(id), self.world.name(id));
            let radius = (scale * 0.3).clamp(if name.is_some() { 4.0 } else { 2.5 }, 24.0);
            self.surface.disc(at, radius + 1.5, PAPER);
            self.surface.disc(at, radius, colour);
            if let Some(body) = self.world.body(id).ok().filter(|_| radius >= 5.0) {
                self.surface.disc(at + body.facing * radius * 0.55, radius * 0.24, PAPER);
            }
            if !is_crowd && (name.is_some() || shown.len() <= MOST_NAMES / 8) {
                self.taken.push([at - radius, at + radius]);
                self.labels.push((self.world.label(id).to_string(), at, 13.0, colour));
            }
        }
    }

    /// Writes the names of all that has been drawn, each on the nearest free line and those of
    /// characters first.
    pub fn labels(&mut self) {
        for (text, anchor, size, colour) in self.labels.drain(..).rev() {
            let half = Vec2::new(self.surface.width_of(&text, size), size) / 2.0;
            let rises = [-8.0, 8.0, -16.0, 16.0, -22.0, 22.0, -30.0, 30.0, -44.0, 44.0];
            let spots = rises.map(|rise| {
                (anchor + Vec2::Y * rise).min(self.view[1] - half).max(self.view[0] + half)
            });
            let is_free = |at: &Vec2| !overlaps(&self.taken, [*at - half, *at + half]);
            let at = spots.into_iter().find(is_free).unwrap_or(spots[0]);
            self.surface.text(&text, at - Vec2::X * half.x, size, [colour, HALO]);
            self.taken.push([at - half, at + half]);
        }
    }

    /// Draws a bubble over each who speaks.
    pub fn bubbles(&mut self, speech: &Speech) {
        const SIZE: f32 = 13.0;
        const LINE: f32 = 17.0;
        let mut boxes = Vec::new();
        for (who, text) in speech.lines() {
            let place = self.world.body(who).map(|body| Place::new(body.map, body.position));
            let spot = place
                .or_else(|_| self.world.place_of(who))
                .ok()
                .and_then(|place| self.locate(place));
            let Some((mouth, _)) = spot.filter(|_| boxes.len() < MOST_BUBBLES) else { continue };
            let lines = wrapped(text, 32);
            let width =
                lines.iter().map(|line| self.surface.width_of(line, SIZE)).fold(0.0, f32::max);
            let size = Vec2::new(width + 14.0, lines.len() as f32 * LINE + 6.0);
            let corner = |raised: u8| {
                let rise = 30.0 + size.y + f32::from(raised) * (LINE + 10.0);
                (mouth - Vec2::new(size.x / 2.0, rise))
                    .min(self.view[1] - size - 2.0)
                    .max(self.view[0] + 2.0)
            };
            let min = (0..5)
                .map(corner)
                .find(|&min| !overlaps(&boxes, [min, min + size]))
                .unwrap_or(corner(0));
            let rim = person_colour(who);
            self.surface.line(&[mouth, Vec2::new(mouth.x + 8.0, min.y + size.y - 2.0)], 1.5, rim);
            self.surface.block(min - 1.5, min + size + 1.5, rim);
            self.surface.block(min, min + size, 0xffff_ffff);
            for (number, line) in lines.iter().enumerate() {
                let left = min + Vec2::new(7.0, 3.0 + (number as f32 + 0.5) * LINE);
                self.surface.text(line, left, SIZE, [INK, 0]);
            }
            boxes.push([min, min + size]);
        }
    }
}

/// A closed line round a rectangle, from the middle of its top so that every corner is a joint.
fn outline(middle: Vec2, half: Vec2) -> [Vec2; 6] {
    [(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (0.0, -1.0)]
        .map(|side| middle + half * Vec2::from(side))
}

/// Text in lines of about so many letters.
fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < letters => {
                line.extend([" ", word])
            }
            _ => lines.push(word.into()),
        }
    }
    lines
}
