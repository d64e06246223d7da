//! A world's maps side by side, with all that is on them.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use townsfolk::{IVec2, LayerView, Layout, MapId, Place, Vec2, World};

use super::{
    canvas::{Canvas, Colour},
    map_name,
    trails::Trails,
};
use crate::output::counted;

const MOST_MAPS: usize = 40;
/// With more characters, hotspots or units than this, their names are left out.
const MOST_NAMES: usize = 60;
const MOST_DOOR_NUMBERS: usize = 99;

/// In pixels.
const WIDTH: f32 = 1400.0;
const GAP: f32 = 24.0;
const HEADING: f32 = 24.0;

const PAPER: Colour = 0xfbf9_f4ff;
const INK: Colour = 0x2b2f_3aff;
const WALL: Colour = 0x565d_6eff;
const FLOOR: Colour = 0xece5_d5ff;
const SKY: Colour = 0xdfec_f5ff;
const WOOD: Colour = 0x9a6b_3fff;
const DOOR: Colour = 0x1f7a_8cff;
const HOTSPOT: Colour = 0xf2b7_0538;
const HALO: Colour = 0xffff_ffd8;
const TERRAINS: [Colour; 4] = [0xd9c7_a0ff, 0xcdc3_dcff, 0xe3c0_b4ff, 0xbfd6_cfff];
const PEOPLE: [Colour; 6] =
    [0xd134_4bff, 0x2563_c9ff, 0x1d8a_4aff, 0x8b3f_c4ff, 0xd96a_0bff, 0xc22e_91ff];

/// Without their opacity, which shows the amount.
const LAYERS: [Colour; 4] = [0x1d8a_4a00, 0x7b2f_b400, 0x2563_c900, 0xd96a_0b00];
const CARRIERS: [Colour; 4] = [0x1111_11ff, 0xf08c_00ff, 0x0aa5_c9ff, 0xe03a_9cff];

/// Where a map is drawn.
struct Panel {
    map: MapId,
    layout: Layout,
    /// The part that is shown, in cells.
    min: Vec2,
    extent: Vec2,
    /// Pixels for each cell.
    scale: f32,
    corner: Vec2,
}

impl Panel {
    fn pixel(&self, position: Vec2) -> Vec2 {
        self.corner + (position - self.min) * self.scale
    }

    fn size(&self) -> Vec2 {
        self.extent * self.scale
    }
}

struct Picture<'a> {
    world: &'a World,
    canvas: Canvas,
    panels: &'a BTreeMap<MapId, Panel>,
    /// The boxes that labels keep clear of.
    taken: Vec<[Vec2; 2]>,
    labels: Vec<(String, Vec2, f32, Colour)>,
}

/// The world as a PNG, tinted with some layers or, if none is named, with all.
pub fn draw(world: &World, trails: &Trails, layers: &[String]) -> Result<Vec<u8>> {
    let mut panels = choose(world, trails)?;
    let size = arrange(world, &mut panels);
    let (all, shown) = (world.maps().len(), panels.len());
    let people = counted(world.characters().len(), "character");
    let cap = if shown < all { format!("{shown} of ") } else { String::new() };
    let caption = format!("{}  ·  {people}  ·  {cap}{}", world.time(), counted(all, "map"));
    let mut canvas = Canvas::new(size, PAPER)?;
    canvas.text(&caption, Vec2::new(GAP, size.y - GAP), 14.0, [WALL, 0]);

    let panels = &panels.into_iter().map(|panel| (panel.map, panel)).collect();
    let mut picture = Picture { world, canvas, panels, taken: Vec::new(), labels: Vec::new() };
    panels.values().for_each(|panel| picture.ground(panel));
    let named = layers.iter().map(|name| world.layer(name)).collect::<Result<Vec<_>, _>>()?;
    let mut key = Vec::new();
    for (layer, colour) in if named.is_empty() { world.layers() } else { named }
        .into_iter()
        .zip(LAYERS.into_iter().cycle())
    {
        key.push((picture.layer(layer, colour), colour | 0xc0));
    }
    picture.things()?;
    key.extend(picture.carriers());
    picture.key(&key, Vec2::new(GAP + picture.canvas.width_of(&caption, 14.0), size.y - GAP));
    picture.trails(trails);
    picture.doors();
    picture.characters();
    picture.write_labels(size);
    picture.canvas.png()
}

/// The largest map, then those with most characters, those with trails, and the larger.
fn choose(world: &World, trails: &Trails) -> Result<Vec<Panel>> {
    let (mut content, mut crowds) = (BTreeMap::<_, [Vec2; 2]>::new(), BTreeMap::new());
    let mut cover = |map, at: Vec2| {
        let [min, max] = content.entry(map).or_insert([at; 2]);
        (*min, *max) = (min.min(at), max.max(at));
    };
    world.for_each_body(None, |body| {
        cover(body.map, body.position);
        *crowds.entry(body.map).or_insert(0) += 1;
    });
    for (map, line) in trails.0.iter().flat_map(|trail| &trail.stretches) {
        line.iter().for_each(|&at| cover(*map, at));
        crowds.entry(*map).or_insert(0);
    }
    for end in world.doors().iter().flat_map(|door| [door.from, door.to]) {
        cover(end.map, end.position);
    }
    for id in [world.units(), world.hotspots()].concat() {
        let area = world.area_of(id)?;
        [area.min, area.max + 1].iter().for_each(|at| cover(area.map, at.as_vec2()));
    }
    for map in world.maps() {
        world.paths(map).iter().flat_map(|(ends, _)| ends).for_each(|&at| cover(map, at));
    }
    let mut panels = Vec::new();
    for map in world.maps() {
        let info = world.map_info(map)?;
        // A map without cells may be endless, so it is shown as far as anything is on it.
        let [min, max] = if info.layout.has_cells() {
            [info.bounds.min.as_vec2(), info.bounds.max.as_vec2() + 1.0]
        } else {
            let [min, max] = content.get(&map).copied().unwrap_or_default();
            let margin = ((max - min).max_element() * 0.1).max(2.0);
            [min - margin, max + margin]
        };
        let (layout, extent) = (info.layout, (max - min).max(Vec2::ONE));
        panels.push(Panel { map, layout, min, extent, scale: 1.0, corner: Vec2::ZERO });
    }
    panels.sort_by_key(|panel| Reverse(panel.extent.element_product() as u64));
    if let Some((_, rest)) = panels.split_first_mut() {
        rest.sort_by_key(|panel| Reverse(crowds.get(&panel.map)));
    }
    panels.truncate(MOST_MAPS);
    Ok(panels)
}

/// Scales the panels and sets them in rows, tallest first. Returns the picture's size.
fn arrange(world: &World, panels: &mut [Panel]) -> Vec2 {
    let tiled = panels.iter().filter(|panel| panel.layout.has_cells());
    let cells: f32 = tiled.map(|panel| panel.extent.element_product()).sum();
    let shared = (1.1e6 / cells.max(1.0)).sqrt();
    for panel in panels.iter_mut() {
        let longest = panel.extent.max_element();
        let wanted = if panel.layout.has_cells() { shared } else { 520.0 / longest };
        let scale = wanted.max(130.0 / longest).min(28.0).min((WIDTH - 2.0 * GAP) / longest);
        panel.scale = if scale > 1.0 { scale.floor() } else { scale };
    }
    panels.sort_by_key(|panel| Reverse(panel.size().y as u32));
    // Each goes to the highest free spot that is right of or below another.
    let (mut boxes, mut size) = (Vec::<[Vec2; 2]>::new(), Vec2::new(420.0, GAP));
    for panel in panels {
        let title = map_name(world, panel.map).chars().count().min(60) as f32 * 9.5;
        let room = Vec2::new(panel.size().x.max(title), panel.size().y + HEADING).ceil() + GAP;
        let lefts = || boxes.iter().map(|[_, max]| max.x).chain([GAP]);
        let tops = boxes.iter().map(|[_, max]| max.y).chain([GAP]);
        let spots = tops.flat_map(|y| lefts().map(move |x| Vec2::new(x, y)));
        let spot = spots
            .filter(|&at| at.x + room.x <= WIDTH && !overlaps(&boxes, [at, at + room]))
            .min_by_key(|at| (at.y as u32, at.x as u32))
            .unwrap_or(Vec2::new(GAP, size.y));
        panel.corner = spot + Vec2::Y * HEADING;
        size = size.max(spot + room);
        boxes.push([spot, spot + room]);
    }
    size + Vec2::Y * GAP
}

fn overlaps(boxes: &[[Vec2; 2]], [min, max]: [Vec2; 2]) -> bool {
    boxes.iter().any(|[low, high]| low.cmplt(max).all() && min.cmplt(*high).all())
}

fn terrain_colour(name: &str) -> Colour {
    match &*name.to_lowercase() {
        "wall" => WALL,
        "water" => 0x9cc7_e6ff,
        "grass" => 0xc5dc_a8ff,
        name => TERRAINS[name.bytes().map(usize::from).sum::<usize>() % TERRAINS.len()],
    }
}

impl Picture<'_> {
    /// A place's pixel and its map's scale, if the map is shown.
    fn locate(&self, place: Place) -> Option<(Vec2, f32)> {
        self.panels.get(&place.map).map(|panel| (panel.pixel(place.position), panel.scale))
    }

    fn ground(&mut self, panel: &Panel) {
        let (canvas, name) = (&mut self.canvas, map_name(self.world, panel.map));
        canvas.text(name, panel.corner - Vec2::Y * HEADING / 2.0, 16.0, [INK, 0]);
        let ground = if panel.layout == Layout::Side { SKY } else { FLOOR };
        canvas.block(panel.corner, panel.corner + panel.size(), ground);
        for (ends, one_way) in self.world.paths(panel.map) {
            let [from, to] = ends.map(|end| panel.pixel(end));
            canvas.line([from, to], 5.0, TERRAINS[0]);
            [from, to].into_iter().for_each(|end| canvas.disc(end, 4.0, WOOD));
            if one_way {
                let (tip, back) = (from.midpoint(to), (from - to).normalize_or_zero() * 7.0);
                canvas.line([tip + back + back.perp(), tip, tip + back - back.perp()], 2.0, WOOD);
            }
        }
        if !panel.layout.has_cells() {
            return;
        }
        // Where cells are smaller than pixels, one stands for several.
        let (stride, cells) = (panel.scale.recip().ceil(), panel.extent.as_ivec2());
        let along = |length| (0..length).step_by(stride as usize);
        for cell in along(cells.y).flat_map(|y| along(cells.x).map(move |x| IVec2::new(x, y))) {
            let at = |x, y| panel.pixel(cell.as_vec2() + Vec2::new(x, y) * stride);
            match self.world.tile(panel.map, cell) {
                None | Some("floor") => {}
                Some("platform") => canvas.block(at(0.0, 0.0), at(1.0, 0.3), WOOD),
                Some("ladder") => {
                    for side in [0.25, 0.75] {
                        canvas.line([at(side, 0.0), at(side, 1.0)], panel.scale / 12.0, WOOD);
                        canvas.line([at(0.25, side), at(0.75, side)], panel.scale / 12.0, WOOD);
                    }
                }
                Some(name) => canvas.block(at(0.0, 0.0), at(1.0, 1.0), terrain_colour(name)),
            }
        }
    }

    /// Tints each cell by how it lies between the least and the most, and returns the words for that.
    fn layer(&mut self, layer: LayerView<'_>, colour: Colour) -> String {
        let [least, most] = [layer.amounts().min(), layer.amounts().max()]
            .map(|end| end.unwrap_or_default().to_f64());
        let area = layer.area();
        if let Some(panel) = self.panels.get(&area.map).filter(|_| most > least) {
            let stride = panel.scale.recip().ceil();
            let (min, max) = (
                area.min.max(panel.min.as_ivec2()),
                (area.max + 1).min((panel.min + panel.extent).as_ivec2()),
            );
            let along = |from, to| (from..to).step_by(stride as usize);
            for cell in
                along(min.y, max.y).flat_map(|y| along(min.x, max.x).map(move |x| IVec2::new(x, y)))
            {
                let share = (layer.get(cell).unwrap_or_default().to_f64() - least) / (most - least);
                let [from, to] = [0.0, stride].map(|by| panel.pixel(cell.as_vec2() + by));
                self.canvas.block(from, to, colour | (share.sqrt() * 150.0) as u32);
            }
        }
        format!("{} {least:.1} to {most:.1}", layer.name())
    }

    /// Draws the carriers, and returns the colour of each kind.
    fn carriers(&mut self) -> Vec<(String, Colour)> {
        let mut kinds: Vec<(String, Colour)> = Vec::new();
        self.world.for_each_carrier(None, |carrier| {
            let Some((at, scale)) = self.locate(Place::new(carrier.map, carrier.position)) else {
                return;
            };
            let kind = kinds.iter().position(|kind| kind.0 == carrier.kind).unwrap_or_else(|| {
                kinds.push((carrier.kind.into(), CARRIERS[kinds.len() % CARRIERS.len()]));
                kinds.len() - 1
            });
            let half = (scale * 0.22).clamp(0.75, 6.0);
            self.canvas.block(at - half, at + half, kinds[kind].1);
        });
        kinds
    }

    /// Says on one line what the colours mean.
    fn key(&mut self, entries: &[(String, Colour)], mut at: Vec2) {
        for (text, colour) in entries {
            at.x += 22.0;
            self.canvas.block(at - 5.0, at + 5.0, *colour);
            self.canvas.text(text, at + Vec2::X * 9.0, 12.0, [INK, 0]);
            at.x += 9.0 + self.canvas.width_of(text, 12.0);
        }
    }

    fn things(&mut self) -> Result<()> {
        for (mut ids, is_unit) in [(self.world.hotspots(), false), (self.world.units(), true)] {
            let is_shown = |place: Place| self.panels.contains_key(&place.map);
            ids.retain(|&id| self.world.place_of(id).is_ok_and(is_shown));
            for &id in &ids {
                let area = self.world.area_of(id)?;
                let panel = &self.panels[&area.map];
                let [min, max] = [area.min, area.max + 1].map(|cell| panel.pixel(cell.as_vec2()));
                // Without cells, a thing that covers one is a point anywhere in it.
                let point = panel.pixel(self.world.place_of(id)?.position);
                let is_point = !panel.layout.has_cells() && area.min == area.max;
                let [min, max] = if is_point { [point - 8.0, point + 8.0] } else { [min, max] };
                let (middle, half) = (min.midpoint(max), ((max - min) / 2.0).max(Vec2::splat(3.0)));
                let (half, colour) = if is_unit { (half * 0.7, WOOD) } else { (half, HOTSPOT) };
                self.canvas.block(middle - half, middle + half, colour);
                if ids.len() <= MOST_NAMES {
                    let name = self.world.name(id).unwrap_or(self.world.kind(id)?);
                    self.labels.push((name.into(), middle - Vec2::Y * half.y, 11.0, 0x6b4a_14ff));
                }
            }
        }
        Ok(())
    }

    fn trails(&mut self, trails: &Trails) {
        for (trail, colour) in trails.0.iter().zip(PEOPLE.into_iter().cycle()) {
            for (map, line) in &trail.stretches {
                let Some(panel) = self.panels.get(map) else { continue };
                let width = (panel.scale / 8.0).clamp(1.5, 2.5);
                self.canvas.line(line.iter().map(|&at| panel.pixel(at)), width, colour - 0x80);
            }
        }
    }

    /// Both ends of a door bear one number. An end that cannot be entered is hollow.
    fn doors(&mut self) {
        let near = |a: Place, b: Place| a.map == b.map && a.position.distance(b.position) < 3.5;
        let mut ways: Vec<([Place; 2], bool)> = Vec::new();
        for door in self.world.doors() {
            let Some((at, scale)) = self.locate(door.from) else { continue };
            let half = (scale * 0.3).max(1.0);
            self.canvas.block(at - half, at + half, DOOR);
            if self.locate(door.to).is_none() {
                continue;
            }
            // A wide doorway is a door for each cell, and gets one mark.
            let joins = |[a, b]: [Place; 2]| near(a, door.from) && near(b, door.to);
            let has_room = ways.len() < MOST_DOOR_NUMBERS;
            match ways.iter_mut().find(|([a, b], _)| joins([*a, *b]) || joins([*b, *a])) {
                Some(([a, b], two_way)) => *two_way |= joins([*b, *a]),
                None if has_room => ways.push(([door.from, door.to], false)),
                None => {}
            }
        }
        for (number, ([from, to], two_way)) in (1..).zip(ways) {
            for (end, is_entrance) in [(from, true), (to, two_way)] {
                let Some((at, scale)) = self.locate(end) else { continue };
                let (radius, text) = ((scale * 0.42).max(8.0), u32::to_string(&number));
                let (fill, ink) = if is_entrance { (DOOR, PAPER) } else { (PAPER, DOOR) };
                self.canvas.disc(at, radius, DOOR);
                self.canvas.disc(at, radius - 1.5, fill);
                let left = at - Vec2::X * self.canvas.width_of(&text, radius * 1.2) / 2.0;
                self.canvas.text(&text, left, radius * 1.2, [ink, 0]);
                self.taken.push([at - radius, at + radius]);
            }
        }
    }

    fn characters(&mut self) {
        let (world, mut colours) = (self.world, PEOPLE.into_iter().cycle());
        let is_crowd = world.characters().len() > MOST_NAMES;
        world.for_each_body(None, |body| {
            let colour = colours.next().unwrap_or(INK);
            let Some((at, scale)) = self.locate(Place::new(body.map, body.position)) else {
                return;
            };
            if is_crowd {
                return self.canvas.disc(at, (scale * 0.3).max(1.0), PEOPLE[0] - 0x50);
            }
            let radius = (scale * 0.3).max(4.0);
            self.canvas.disc(at, radius + 1.5, PAPER);
            self.canvas.disc(at, radius, colour);
            self.taken.push([at - radius, at + radius]);
            self.labels.push((world.label(body.id).to_string(), at, 13.0, colour));
        });
    }

    /// Puts each label on the nearest free line, those of characters first.
    fn write_labels(&mut self, picture: Vec2) {
        for (text, anchor, size, colour) in self.labels.iter().rev() {
            let half = Vec2::new(self.canvas.width_of(text, *size), *size) / 2.0;
            let rises = [-8.0, 8.0, -16.0, 16.0, -30.0, 30.0, -44.0, 44.0];
            let spots = rises.map(|rise| (*anchor + Vec2::Y * rise).min(picture - half).max(half));
            let is_free = |at: &Vec2| !overlaps(&self.taken, [*at - half, *at + half]);
            let at = spots.into_iter().find(is_free).unwrap_or(spots[0]);
            self.canvas.text(text, at - Vec2::X * half.x, *size, [*colour, HALO]);
            self.taken.push([at - half, at + half]);
        }
    }
}
