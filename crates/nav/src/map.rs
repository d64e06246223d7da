//! The kinds of map, and the questions that each of them answers.

use crate::grid::GridSpace;
use crate::network::NetworkSpace;
use crate::profile::{Mover, Rules};
use crate::search::MapScratch;
use crate::side_space::SideSpace;
use crate::{
    Cell, Cost, Grid, Move, NavError, Network, OpenGround, Point, Rect, SideView, Waypoint,
};

/// A map of any kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Map {
    /// Tiles seen from above.
    Grid(Grid),
    /// Tiles seen from the side, with gravity.
    SideView(SideView),
    /// Named points joined by paths.
    Network(Network),
    /// A plane with nothing on it.
    OpenGround(OpenGround),
}

impl From<SideView> for Map {
    fn from(view: SideView) -> Self {
        Self::SideView(view)
    }
}

impl From<Network> for Map {
    fn from(network: Network) -> Self {
        Self::Network(network)
    }
}

impl From<OpenGround> for Map {
    fn from(ground: OpenGround) -> Self {
        Self::OpenGround(ground)
    }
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
#[expect(clippy::large_enum_variant, reason = "most maps are grids, and a box is a cache miss")]
pub(crate) enum Space {
    Grid(GridSpace),
    Side(Box<SideSpace>),
    Network(Box<NetworkSpace>),
    Open(OpenGround),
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
            Map::SideView(view) => Self::Side(Box::new(SideSpace::new(view))),
            Map::Network(network) => Self::Network(Box::new(NetworkSpace::new(network))),
            Map::OpenGround(ground) => Self::Open(ground),
        };
        all.iter().for_each(|rules| space.admit(rules));
        space
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        match self {
            Self::Grid(space) => space.admit(rules),
            Self::Side(space) => space.admit(rules),
            Self::Network(space) => space.admit(rules),
            Self::Open(_) => {}
        }
    }

    pub fn prepare(&mut self, rules: &Rules, doors: impl Iterator<Item = Cell>) {
        match self {
            Self::Grid(space) => space.prepare(rules, doors),
            Self::Side(space) => space.prepare(rules),
            Self::Network(space) => space.prepare(rules),
            Self::Open(_) => {}
        }
    }

    /// Whether a way there need not mean a way back.
    pub fn is_directed(&self) -> bool {
        matches!(self, Self::Side(_) | Self::Network(_))
    }

    /// Refuses a point where no door can ever work.
    pub fn check_door(&self, point: Point) -> Result<(), NavError> {
        let bounds = match self {
            Self::Grid(space) => space.grid.bounds(),
            Self::Side(space) => space.view.bounds(),
            Self::Network(space) => {
                return space.network.at(point).map(drop).ok_or(NavError::NoSpotAt(point));
            }
            Self::Open(ground) => ground.bounds(),
        };
        if bounds.contains(point.cell()) { Ok(()) } else { Err(NavError::Outside(point.cell())) }
    }

    /// The one point that stands for all those which searches treat as `point`.
    pub fn snap(&self, point: Point) -> Point {
        match self {
            Self::Grid(_) | Self::Side(_) => point.cell().centre(),
            Self::Network(_) | Self::Open(_) => point,
        }
    }

    pub fn can_stand(&self, rules: &Rules, point: Point) -> bool {
        match self {
            Self::Side(space) => space.routes(rules).can_stand(point.cell()),
            _ => self.region(rules, point).is_some(),
        }
    }

    /// The label of the region at `point`, if a way can start there.
    #[inline]
    pub fn region(&self, rules: &Rules, point: Point) -> Option<u32> {
        match self {
            Self::Grid(space) => space.component(rules, point.cell()),
            Self::Side(space) => space.routes(rules).region(point.cell()),
            Self::Network(space) => space.region(rules, point),
            Self::Open(ground) => ground.contains(point).then_some(0),
        }
    }

    #[inline]
    pub fn connected(&self, mover: Mover, from: Point, to: Point) -> bool {
        match self {
            Self::Grid(space) => space.connected(mover.rules, from.cell(), to.cell()),
            Self::Side(space) => space.routes(mover.rules).connected(from.cell(), to.cell()),
            Self::Network(space) => space.connected(mover, from, to),
            Self::Open(ground) => ground.contains(from) && ground.contains(to),
        }
    }

    /// Whether a way leads from `from` into `area`.
    pub fn touches(&self, mover: Mover, from: Point, area: Rect) -> bool {
        match self {
            Self::Grid(space) => space.touches(mover.rules, from.cell(), area),
            Self::Side(space) => space.routes(mover.rules).touches(from.cell(), area),
            Self::Network(space) => space.touches(mover, from, area),
            Self::Open(ground) => ground.contains(from) && ground.nearest_in(from, area).is_some(),
        }
    }

    /// No way between two points of one region costs less.
    pub fn lower_bound(&self, rules: &Rules, from: Point, to: Point) -> Cost {
        match self {
            Self::Grid(space) => space.lower_bound(rules, from.cell(), to.cell()),
            Self::Side(space) => space.routes(rules).lower_bound(from.cell(), to.cell()),
            Self::Network(space) => space.lower_bound(rules, from, to),
            Self::Open(_) => Cost::between(from, to),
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
            Self::Side(space) => {
                space.routes(mover.rules).cost_with(scratch, from.cell(), to.cell())
            }
            Self::Network(space) => space.cross(scratch, mover, from, to, None),
            Self::Open(_) => self.connected(mover, from, to).then(|| Cost::between(from, to)),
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
            Self::Side(space) => {
                space.routes(mover.rules).cross_with(scratch, from.cell(), to.cell(), out)
            }
            Self::Network(space) => space.cross(scratch, mover, from, to, Some(out)),
            Self::Open(_) => {
                let cost = self.cost(scratch, mover, from, to)?;
                out.extend((from != to).then_some(Waypoint::new(to, cost, Move::Walk)));
                Some(cost)
            }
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
            Self::Side(space) => {
                let (cell, cost) =
                    space.routes(mover.rules).nearest_in_with(scratch, from.cell(), area)?;
                Some((cell.centre(), cost))
            }
            Self::Network(space) => space.nearest_in(scratch, mover, from, area),
            Self::Open(ground) => {
                let to = ground.nearest_in(from, area)?;
                Some((to, self.cost(scratch, mover, from, to)?))
            }
        }
    }

    /// The point that `from` leads to which is nearest to `to` in a straight line.
    pub fn closest(&self, mover: Mover, from: Point, to: Point) -> Option<Point> {
        if self.connected(mover, from, to) {
            return Some(self.snap(to));
        }
        match self {
            Self::Grid(space) => {
                space.closest(mover.rules, from.cell(), to.cell()).map(Cell::centre)
            }
            Self::Side(space) => {
                space.closest(mover.rules, from.cell(), to.cell()).map(Cell::centre)
            }
            Self::Network(space) => {
                space.reached(mover, from).min_by_key(|&point| Cost::between(point, to))
            }
            Self::Open(ground) => {
                ground.nearest_in(to, ground.bounds()).filter(|_| ground.contains(from))
            }
        }
    }

    pub fn is_walkable(&self, mover: Mover, from: Point, leg: Waypoint) -> bool {
        match self {
            Self::Grid(space) => space.is_walkable(mover.rules, from.cell(), leg.point.cell()),
            Self::Side(space) => space.routes(mover.rules).is_walkable(from.cell(), leg),
            Self::Network(space) => space.is_walkable(mover, from, leg.point),
            Self::Open(_) => self.connected(mover, from, leg.point),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Grid(space) => space.bytes(),
            Self::Side(space) => space.bytes(),
            Self::Network(space) => space.bytes(),
            Self::Open(_) => 0,
        }
    }
}
