use std::collections::HashMap;

use eframe::egui::{
    self, Color32, ColorImage, FontId, Mesh, Painter, Pos2, Rect, Stroke, TextureHandle,
    TextureOptions, pos2, vec2,
};
use townsfolk::Vec2;
use townsfolk_draw::{Colour, Raster, Subject, Surface};

/// The shared drawing code's way to the window.
pub struct Brush<'a> {
    painter: &'a Painter,
    textures: &'a mut Textures,
    /// The blocks since the last other shape, as a crowd is too many for a shape each.
    blocks: Mesh,
}

/// The rasters that are still true. Their owner removes the others.
pub type Textures = HashMap<Subject, TextureHandle>;

pub fn colour32(colour: Colour) -> Color32 {
    let [red, green, blue, alpha] = colour.to_be_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn colour(colour: Color32) -> Colour {
    u32::from_be_bytes(colour.to_srgba_unmultiplied())
}

pub fn pos(at: Vec2) -> Pos2 {
    pos2(at.x, at.y)
}

pub fn vec(at: Pos2) -> Vec2 {
    Vec2::new(at.x, at.y)
}

impl<'a> Brush<'a> {
    pub fn new(painter: &'a Painter, textures: &'a mut Textures) -> Self {
        Self { painter, textures, blocks: Mesh::default() }
    }

    /// The painter, with all the blocks so far beneath what it paints next.
    fn painter(&mut self) -> &'a Painter {
        if !self.blocks.is_empty() {
            self.painter.add(std::mem::take(&mut self.blocks));
        }
        self.painter
    }

    fn galley(&self, text: &str, size: f32) -> std::sync::Arc<egui::Galley> {
        self.painter.layout_no_wrap(
            text.into(),
            FontId::proportional(size.round()),
            Color32::PLACEHOLDER,
        )
    }
}

impl Drop for Brush<'_> {
    fn drop(&mut self) {
        self.painter();
    }
}

impl Surface for Brush<'_> {
    fn block(&mut self, min: Vec2, max: Vec2, colour: Colour) {
        self.blocks.add_colored_rect(Rect::from_min_max(pos(min), pos(max)), colour32(colour));
    }

    fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.painter().circle_filled(pos(centre), radius, colour32(colour));
    }

    fn line(&mut self, points: &[Vec2], width: f32, colour: Colour) {
        self.painter()
            .line(points.iter().copied().map(pos).collect(), Stroke::new(width, colour32(colour)));
    }

    fn text(&mut self, text: &str, left: Vec2, size: f32, [ink, halo]: [Colour; 2]) {
        let galley = self.galley(text, size);
        let corner = pos(left) - vec2(0.0, galley.size().y / 2.0);
        if halo != 0 {
            let patch = Rect::from_min_size(corner, galley.size()).expand2(vec2(2.5, 0.0));
            self.painter().rect_filled(patch, 3.0, colour32(halo).gamma_multiply(0.8));
        }
        self.painter().galley(corner, galley, colour32(ink));
    }

    fn width_of(&self, text: &str, size: f32) -> f32 {
        self.galley(text, size).size().x
    }

    fn raster(&mut self, subject: Subject, min: Vec2, max: Vec2, make: &mut dyn FnMut() -> Raster) {
        let painter = self.painter();
        let texture = self.textures.entry(subject).or_insert_with(|| {
            let Raster { size, colours } = make();
            let image = ColorImage::new(size, colours.into_iter().map(colour32).collect());
            let options = TextureOptions {
                minification: egui::TextureFilter::Linear,
                ..TextureOptions::NEAREST
            };
            painter.ctx().load_texture("cells", image, options)
        });
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(texture.id(), Rect::from_min_max(pos(min), pos(max)), whole, Color32::WHITE);
    }
}
