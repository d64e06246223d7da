//! Doors between levels that touch in an LDtk world.

use glam::{DVec2, IVec2};

use crate::assembly::Set;
use crate::drawing::Placement;
use crate::{Door, Level, Properties, Tile, View};

/// A door from each open cell on an edge to the open cell beyond it.
pub(crate) fn doors(set: &Set) -> Vec<Door> {
    let placed: Vec<Placed<'_>> = (set.levels.iter().zip(&set.drawings))
        .filter_map(|(level, drawing)| {
            Some(Placed { level, placement: drawing.placement.as_ref()? })
        })
        .collect();
    let mut doors = Vec::new();
    for here in &placed {
        for there in placed.iter().filter(|there| here.touches(there)) {
            for (cell, step) in border(here.level.size()) {
                let beyond = there.cell_at(here.beyond(cell, step));
                if let Some(arrival) = crossing(here.level, cell, step, there.level, beyond) {
                    doors.push(Door {
                        name: None,
                        from: here.level.spot(cell),
                        to: there.level.spot(arrival),
                        condition: None,
                        key: None,
                        properties: Properties::new(),
                        origin: here.level.origin.clone(),
                    });
                }
            }
        }
    }
    doors
}

struct Placed<'a> {
    level: &'a Level,
    placement: &'a Placement,
}

impl Placed<'_> {
    /// The world's pixel at a position in this level's cells.
    fn pixel(&self, cells: DVec2) -> DVec2 {
        self.placement.corner + cells * self.level.projection.cell_size
    }

    fn cell_at(&self, pixel: DVec2) -> IVec2 {
        ((pixel - self.placement.corner) / self.level.projection.cell_size).floor().as_ivec2()
    }

    /// The pixel just past the middle of a cell's edge.
    fn beyond(&self, cell: IVec2, step: IVec2) -> DVec2 {
        self.pixel(cell.as_dvec2() + 0.5 + step.as_dvec2() / 2.0) + step.as_dvec2() / 2.0
    }

    fn touches(&self, other: &Self) -> bool {
        let reaches =
            |a: &Self, b: &Self| a.pixel(a.level.size().as_dvec2()).cmpge(b.placement.corner).all();
        !std::ptr::eq(self.level, other.level)
            && reaches(self, other)
            && reaches(other, self)
            && self.placement.plane == other.placement.plane
    }
}

/// Each cell on an edge, with the step that leaves the level from it.
fn border(size: IVec2) -> impl Iterator<Item = (IVec2, IVec2)> {
    let last = size - 1;
    let across = (0..size.x)
        .flat_map(move |x| [(IVec2::new(x, 0), IVec2::NEG_Y), (last.with_x(x), IVec2::Y)]);
    across.chain(
        (0..size.y)
            .flat_map(move |y| [(IVec2::new(0, y), IVec2::NEG_X), (last.with_y(y), IVec2::X)]),
    )
}

/// Where a body that leaves `cell` by `step` arrives, if it can.
fn crossing(here: &Level, cell: IVec2, step: IVec2, there: &Level, beyond: IVec2) -> Option<IVec2> {
    if !here.is_open(cell) || !there.is_open(beyond) {
        return None;
    }
    match step {
        IVec2::X | IVec2::NEG_X => (here.holds(cell) || there.holds(beyond)).then_some(beyond),
        IVec2::Y if there.view == View::Side && there.at(beyond) == Some(Tile::Platform) => None,
        _ if there.holds(beyond) => Some(beyond),
        // One row past the cell whose door leads back, or a body could turn round in mid-air.
        _ => Some(beyond + step).filter(|&further| there.is_open(further)),
    }
}
