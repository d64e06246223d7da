use townsfolk::{MapId, Vec2};

use crate::Colour;

/// Something to draw on. Coordinates and sizes are in its pixels.
pub trait Surface {
    /// Fills a rectangle.
    fn block(&mut self, min: Vec2, max: Vec2, colour: Colour);
    /// Fills a circle.
    fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour);
    /// Joins points.
    fn line(&mut self, points: &[Vec2], width: f32, colour: Colour);
    /// Writes text from the middle of its left edge, in an ink and with a halo.
    fn text(&mut self, text: &str, left: Vec2, size: f32, colours: [Colour; 2]);
    /// How wide a text would be.
    fn width_of(&self, text: &str, size: f32) -> f32;
    /// Stretches a raster over a rectangle, without smoothing. A surface that still has the
    /// subject's raster need not `make` it.
    fn raster(&mut self, subject: Subject, min: Vec2, max: Vec2, make: &mut dyn FnMut() -> Raster);
}

/// What a [`Raster`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// A map's tiles.
    Tiles(MapId),
    /// The layer with this number.
    Layer(usize),
}

/// Colours, row by row.
pub struct Raster {
    /// Columns and rows.
    pub size: [usize; 2],
    /// One for each.
    pub colours: Vec<Colour>,
}
