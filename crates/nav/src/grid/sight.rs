//! Straight lines at any angle across a grid.

use crate::Cell;

/// Whether `clear` holds for every cell that the line between two cells' centres touches.
pub(super) fn line_is_clear(a: Cell, b: Cell, mut clear: impl FnMut(Cell) -> bool) -> bool {
    let (dx, dy) = (i64::from(a.x.abs_diff(b.x)), i64::from(a.y.abs_diff(b.y)));
    let (sx, sy) = (b.x.cmp(&a.x) as i32, b.y.cmp(&a.y) as i32);
    // Positive while the next border that the line meets is a column's.
    let mut lead = dx - dy;
    let mut at = a;
    while clear(at) {
        if at == b {
            return true;
        }
        let (across, down) = (lead >= 0, lead <= 0);
        if lead == 0 && !(clear(Cell::new(at.x + sx, at.y)) && clear(Cell::new(at.x, at.y + sy))) {
            return false;
        }
        if across {
            at.x += sx;
            lead -= 2 * dy;
        }
        if down {
            at.y += sy;
            lead += 2 * dx;
        }
    }
    false
}
