//! Draws worlds and charts on any [`Surface`]: the command's files and the viewer's window.
//!
//! This crate is internal to those two, and its API may change in any release.

mod door_marks;
mod ground;
mod palette;
mod panel;
mod picture;
mod speech;
mod surface;
mod totals;

pub use palette::{Colour, DOOR, HALO, INK, PAPER, layer_colour, person_colour, tile_colour};
pub use panel::Panel;
pub use picture::Picture;
pub use speech::Speech;
pub use surface::{Raster, Subject, Surface};
pub use totals::{Totals, figure};
