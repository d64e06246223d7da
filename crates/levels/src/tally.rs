//! What a set of levels comes to, counted before any of it is made, since a small file can ask for
//! a great deal.

use glam::DVec2;

use crate::MAX_TOTAL_CELLS;
use crate::drawing::Drawing;
use crate::figure::Figure;
use crate::mapping::Roles;
use crate::pick::Pick;
use crate::source::Fault;

/// The most cells that objects and tiles cover, one over another or not.
const MOST_COVERED: u64 = 1 << 26;
/// The most spawns, and the most cells of doors and gates.
const MOST_MADE: u64 = 1_000_000;

#[derive(Default)]
pub(crate) struct Tally {
    cells: u64,
    covered: u64,
    doors: u64,
    spawns: u64,
}

impl Tally {
    pub fn add(&mut self, drawing: &Drawing, roles: &Roles) -> Result<(), Fault> {
        self.cells += drawing.size.as_u64vec2().element_product();
        if self.cells > MAX_TOTAL_CELLS {
            let message = format!("the levels have more than {MAX_TOTAL_CELLS} cells in all");
            return Err(drawing.origin.fault(message));
        }
        let (size, area) = (drawing.size.as_dvec2(), |box_: DVec2| box_.element_product() as u64);
        for piece in &drawing.pieces {
            let is_in = |picks: &[Pick]| picks.iter().any(|pick| pick.matches(piece));
            if !roles.picks().any(|pick| pick.matches(piece)) {
                continue;
            }
            let (count, cells) = match &piece.figure {
                Figure::Tiles { corners, size: each } => {
                    (corners.len() as u64, area(each.ceil().min(size)))
                }
                figure => {
                    let (min, max) = figure.bounds();
                    let sides = (max.min(size) - min.max(DVec2::ZERO)).ceil();
                    (1, area(sides.max(DVec2::ONE)))
                }
            };
            self.covered += count * cells;
            self.doors += count * cells * u64::from(is_in(&roles.doors) || is_in(&roles.gates));
            self.spawns += count * u64::from(is_in(&roles.spawns));
            for (total, most, what) in [
                (self.covered, MOST_COVERED, "cells of objects and tiles"),
                (self.doors, MOST_MADE, "cells of doors and gates"),
                (self.spawns, MOST_MADE, "spawns"),
            ] {
                if total > most {
                    let message = format!("the levels have more than {most} {what}");
                    return Err(piece.origin.fault(message));
                }
            }
        }
        Ok(())
    }
}
