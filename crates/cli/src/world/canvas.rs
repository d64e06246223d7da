//! Shapes and text on pixels.

use anyhow::{Context, Result};
use tiny_skia::{
    FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};
use townsfolk::Vec2;
use townsfolk_draw::{Colour, Raster, Subject, Surface};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

pub struct Canvas {
    pixels: Pixmap,
    font: Face<'static>,
}

fn paint(colour: Colour) -> Paint<'static> {
    let ([red, green, blue, alpha], mut paint) = (colour.to_be_bytes(), Paint::default());
    paint.set_color_rgba8(red, green, blue, alpha);
    paint
}

impl Canvas {
    pub fn new(size: Vec2, ground: Colour) -> Result<Self> {
        let pixels = Pixmap::new(size.x as u32, size.y as u32).context("the picture is empty")?;
        let mut canvas = Self { pixels, font: Face::parse(dejavu::sans::regular(), 0)? };
        canvas.block(Vec2::ZERO, size, ground);
        Ok(canvas)
    }

    /// Red, green and blue, row by row.
    pub fn colours(&self) -> impl Iterator<Item = [u8; 3]> {
        self.pixels.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()])
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        Ok(self.pixels.encode_png()?)
    }

    fn glyphs(&self, text: &str, size: f32) -> impl Iterator<Item = (GlyphId, f32)> {
        text.chars().map(move |letter| {
            let glyph = self.font.glyph_index(letter).unwrap_or_default();
            (glyph, f32::from(self.font.glyph_hor_advance(glyph).unwrap_or(0)) * self.unit(size))
        })
    }

    fn unit(&self, size: f32) -> f32 {
        size / f32::from(self.font.units_per_em())
    }

    fn fill(&mut self, path: Option<&Path>, colour: Colour) {
        let Some(path) = path else { return };
        self.pixels.fill_path(path, &paint(colour), FillRule::Winding, Transform::identity(), None);
    }

    fn stroke(&mut self, path: Option<&Path>, width: f32, colour: Colour) {
        let Some(path) = path else { return };
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        self.pixels.stroke_path(path, &paint(colour), &stroke, Transform::identity(), None);
    }
}

impl Surface for Canvas {
    /// A rectangle of whole pixels, so that neighbours leave no seam.
    fn block(&mut self, min: Vec2, max: Vec2, colour: Colour) {
        let (min, max) = (min.round(), max.round());
        if let Some(rect) =
            Rect::from_ltrb(min.x, min.y, max.x, max.y).filter(|_| min.cmplt(max).all())
        {
            let paint = Paint { anti_alias: false, ..paint(colour) };
            self.pixels.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        self.fill(PathBuilder::from_circle(centre.x, centre.y, radius).as_ref(), colour);
    }

    fn line(&mut self, points: &[Vec2], width: f32, colour: Colour) {
        let mut path = PathBuilder::new();
        for &Vec2 { x, y } in points {
            if path.is_empty() { path.move_to(x, y) } else { path.line_to(x, y) }
        }
        self.stroke(path.finish().as_ref(), width, colour);
    }

    fn width_of(&self, text: &str, size: f32) -> f32 {
        self.glyphs(text, size).map(|(_, advance)| advance).sum()
    }

    fn text(&mut self, text: &str, left: Vec2, size: f32, [ink, halo]: [Colour; 2]) {
        let at = (left + Vec2::Y * size * 0.36).round();
        let mut pen = Pen { path: PathBuilder::new(), at, unit: self.unit(size) };
        for (glyph, advance) in self.glyphs(text, size) {
            self.font.outline_glyph(glyph, &mut pen);
            pen.at.x += advance;
        }
        let path = pen.path.finish();
        self.stroke(path.as_ref(), 3.0, halo);
        self.fill(path.as_ref(), ink);
    }

    fn raster(&mut self, _: Subject, min: Vec2, max: Vec2, make: &mut dyn FnMut() -> Raster) {
        let Raster { size: [width, height], colours } = make();
        let cell = (max - min) / Vec2::new(width as f32, height as f32);
        for (y, row) in colours.chunks(width).enumerate() {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let corner = |x: usize, y: usize| min + cell * Vec2::new(x as f32, y as f32);
                self.block(corner(x, y), corner(x + run.len(), y + 1), run[0]);
                x += run.len();
            }
        }
    }
}

/// Turns a font's outlines, whose y points up, into a path.
struct Pen {
    path: PathBuilder,
    at: Vec2,
    unit: f32,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> Vec2 {
        self.at + Vec2::new(x, -y) * self.unit
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let to = self.place(x, y);
        self.path.move_to(to.x, to.y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let to = self.place(x, y);
        self.path.line_to(to.x, to.y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let (a, to) = (self.place(x1, y1), self.place(x, y));
        self.path.quad_to(a.x, a.y, to.x, to.y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let (a, b, to) = (self.place(x1, y1), self.place(x2, y2), self.place(x, y));
        self.path.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
