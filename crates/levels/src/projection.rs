//! Conversion between cells and the editor's pixels.

use glam::{DMat2, DVec2, Vec2};

/// How a level's cells lie on the screen.
///
/// Screen positions are the editor's pixels for that level, with y growing downwards. Positions in
/// cells are continuous: cell (2, 3) has its centre at (2.5, 3.5).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub(crate) isometric: bool,
    pub(crate) cell_size: DVec2,
    /// The screen position of the level's corner, (0, 0).
    pub(crate) origin: DVec2,
}

impl Projection {
    pub(crate) fn square(pixels: f64) -> Self {
        Self { isometric: false, cell_size: DVec2::splat(pixels), origin: DVec2::ZERO }
    }

    /// Whether cells are drawn as diamonds, with x running down to the right and y down to the left.
    pub fn is_isometric(&self) -> bool {
        self.isometric
    }

    /// The width and height of a cell in pixels; for a diamond, those of the box around it.
    pub fn cell_size(&self) -> Vec2 {
        self.cell_size.as_vec2()
    }

    /// The screen position of a position in cells.
    pub fn to_screen(&self, cells: Vec2) -> Vec2 {
        (self.origin + self.step_to_screen(cells.as_dvec2())).as_vec2()
    }

    /// The position in cells of a screen position. Its floor is the cell there.
    pub fn to_cells(&self, screen: Vec2) -> Vec2 {
        self.step_to_cells(screen.as_dvec2() - self.origin).as_vec2()
    }

    pub(crate) fn step_to_screen(&self, cells: DVec2) -> DVec2 {
        const DIAMOND: DMat2 = DMat2::from_cols_array(&[0.5, 0.5, -0.5, 0.5]);
        self.cell_size * if self.isometric { DIAMOND * cells } else { cells }
    }

    pub(crate) fn step_to_cells(&self, pixels: DVec2) -> DVec2 {
        let step = pixels / self.cell_size;
        if self.isometric { DVec2::new(step.y + step.x, step.y - step.x) } else { step }
    }
}
