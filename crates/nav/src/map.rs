//! The kinds of map, and the questions that each of them answers.

use crate::grid::GridSpace;
use crate::profile::{Mover, Rules};
use crate::search::MapScratch;
use crate::{Cost, Grid, Point, Rect, Waypoint};

/// A map of any kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Map {
    /// Tiles seen from above.
    Grid(Grid),
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        Self::Grid(grid)
    }
}

/// A map with what has been derived from it.
///
/// Its points fall into *regions*, and no way leads from one region to another. Where the map is
/// not [directed](Self::is_directed), every point of a region reaches every other.
#[derive(Debug)]
pub(crate) enum Space {
    Grid(GridSpace),
}

/// How far an edit reaches.
pub(crate) enum Change {
    /// Costs may differ anywhere, but only here can a point have joined or left a region.
    Within(Rect),
    /// Anything may differ.
    Regions,
}

impl Space {
    pub fn new(map: Map, all: &[Rules]) -> Self {
        let mut space = match map {
            Map::Grid(grid) => Self::Grid(GridSpace::new(grid)),
        };
        all.iter().for_each(|rules| space.admit(rules));
        space
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        match self {
            Self::Grid(space) => space.admit(rules),
        }
    }

    /// Whether a way there need not mean a way back.
    pub fn is_directed(&self) -> bool {
        false
    }

    /// Whether a door may be put at `point`.
    pub fn contains(&self, point: Point) -> bool {
        match self {
            Self::Grid(space) => space.grid.bounds().contains(point.cell()),
        }
    }

    /// The one point that stands for all those which searches treat as `point`.
    pub fn snap(&self, point: Point) -> Point {
        match self {
            Self::Grid(_) => point.cell().centre(),
        }
    }

    /// The label of the region at `point`, if the body can stand there.
    #[inline]
    pub fn region(&self, rules: &Rules, point: Point) -> Option<u32> {
        match self {
            Self::Grid(space) => space.component(rules, point.cell()),
        }
    }

    #[inline]
    pub fn connected(&self, mover: Mover, from: Point, to: Point) -> bool {
        match self {
            Self::Grid(space) => space.connected(mover.rules, from.cell(), to.cell()),
        }
    }

    /// Whether a way leads from `from` into `area`.
    pub fn touches(&self, mover: Mover, from: Point, area: Rect) -> bool {
        match self {
            Self::Grid(space) => space.touches(mover.rules, from.cell(), area),
        }
    }

    /// No way between two points of one region costs less.
    pub fn lower_bound(&self, rules: &Rules, from: Point, to: Point) -> Cost {
        match self {
            Self::Grid(space) => space.lower_bound(rules, from.cell(), to.cell()),
        }
    }

    pub fn cost(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        to: Point,
    ) -> Option<Cost> {
        match self {
            Self::Grid(space) => space.cost(scratch, mover.rules, from.cell(), to.cell()),
        }
    }

    pub fn cross(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        to: Point,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        match self {
            Self::Grid(space) => space.cross(scratch, mover.rules, from.cell(), to.cell(), out),
        }
    }

    pub fn nearest_in(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        area: Rect,
    ) -> Option<(Point, Cost)> {
        match self {
            Self::Grid(space) => {
                let (cell, cost) = space.nearest_in(scratch, mover.rules, from.cell(), area)?;
                Some((cell.centre(), cost))
            }
        }
    }

    pub fn is_walkable(&self, mover: Mover, from: Point, leg: Waypoint) -> bool {
        match self {
            Self::Grid(space) => space.is_walkable(mover.rules, from.cell(), leg.point.cell()),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Grid(space) => space.bytes(),
        }
    }
}
