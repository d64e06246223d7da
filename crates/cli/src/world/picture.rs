//! A world's maps side by side, with all that is on them.

use anyhow::Result;
use townsfolk::{MapId, Place, Vec2, World};
use townsfolk_draw::{INK, PAPER, Panel, Picture, Speech, Surface, layer_colour, person_colour};

use super::{canvas::Canvas, trails::Trails};
use crate::output::counted;

/// Where each map is drawn, and with which layers.
pub struct Sheet {
    panels: Vec<Panel>,
    layers: Vec<usize>,
    pub size: Vec2,
}

/// What to show. The default is all maps and no layers.
#[derive(Default)]
pub struct Scope {
    maps: Vec<MapId>,
    layers: Vec<usize>,
}

impl Scope {
    /// The maps and layers with some names. Of either, none means all.
    pub fn named(world: &World, maps: &[String], layers: &[String]) -> Result<Self> {
        let named =
            layers.iter().map(|name| Ok(world.layer(name)?.name())).collect::<Result<Vec<_>>>()?;
        let all = world.layers().into_iter().enumerate();
        let shown = all.filter(|(_, layer)| named.is_empty() || named.contains(&layer.name()));
        let maps = maps.iter().map(|name| world.map(name)).collect::<Result<_, _>>()?;
        Ok(Self { maps, layers: shown.map(|(number, _)| number).collect() })
    }
}

impl Sheet {
    pub fn new(world: &World, scope: &Scope, trails: &Trails, width: u16) -> Self {
        let stretches = trails.0.iter().flat_map(|trail| &trail.stretches);
        let visited = stretches.flat_map(|(map, line)| line.iter().map(|&at| Place::new(*map, at)));
        let mut panels = Panel::all(world, visited);
        panels.retain(|panel| scope.maps.is_empty() || scope.maps.contains(&panel.map));
        panels.truncate(Panel::MOST);
        let size = Panel::arrange(world, &mut panels, width.into());
        Self {
            panels,
            layers: scope.layers.clone(),
            size: Vec2::new(size.x.max(420.0), size.y + Panel::GAP),
        }
    }

    /// The world as a PNG.
    pub fn still(&self, world: &World, trails: &Trails) -> Result<Vec<u8>> {
        self.draw(world, trails, &Speech::default())?.png()
    }

    pub fn draw(&self, world: &World, trails: &Trails, speech: &Speech) -> Result<Canvas> {
        let mut canvas = Canvas::new(self.size, PAPER)?;
        let mut picture = Picture::new(world, &mut canvas, &self.panels, [Vec2::ZERO, self.size]);
        picture.maps(INK);
        let mut key = picture.zones();
        key.extend(self.layers.iter().map(|&it| (picture.layer(it), layer_colour(world, it))));
        picture.things();
        key.extend(picture.carriers());
        for trail in &trails.0 {
            let colour = person_colour(trail.who) - 0x80;
            trail.stretches.iter().for_each(|(map, line)| picture.trail(*map, line, colour));
        }
        picture.doors();
        picture.characters();
        picture.labels();
        picture.bubbles(speech);

        let (all, shown) = (world.maps().len(), self.panels.len());
        let people = counted(world.characters().len(), "character");
        let cap = if shown < all { format!("{shown} of ") } else { String::new() };
        let caption = format!("{}  ·  {people}  ·  {cap}{}", world.time(), counted(all, "map"));
        let mut at = Vec2::new(Panel::GAP, self.size.y - Panel::GAP);
        canvas.text(&caption, at, 14.0, [0x565d_6eff, 0]);
        at.x += canvas.width_of(&caption, 14.0);
        for (text, colour) in key {
            at.x += 22.0;
            canvas.block(at - 5.0, at + 5.0, colour);
            canvas.text(&text, at + Vec2::X * 9.0, 12.0, [INK, 0]);
            at.x += 9.0 + canvas.width_of(&text, 12.0);
        }
        Ok(canvas)
    }
}
