//! Which moves lead out of a cell, for one profile.
//!
//! They depend only on the columns within the profile's reach of that cell.

use super::flight::Flight;
use super::{SideProfile, SideTile, SideView};
use crate::{Cell, Cost, Move, Waypoint};

/// A level as one profile meets it.
#[derive(Clone, Debug)]
pub(super) struct Course {
    pub view: SideView,
    pub profile: SideProfile,
}

/// What a cell is to a body. No move ends in `Air` or `Rising`, and none starts in `Pit`, so the
/// openings between levels cannot serve as stepping stones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Footing {
    /// Outside the map, or too tight.
    Blocked,
    Floor,
    /// On a ladder, off the floor.
    Hanging,
    /// In the air on the top, left or right edge: a way out.
    Edge,
    /// In the air on the bottom edge: a way out.
    Pit,
    /// In the air just above a `Pit`, where a body arrives that jumped up from the level below.
    Rising,
    Air,
}

impl Footing {
    pub fn holds(self) -> bool {
        matches!(self, Self::Floor | Self::Hanging)
    }

    /// Whether a move can end here.
    pub fn is_landing(self) -> bool {
        matches!(self, Self::Floor | Self::Hanging | Self::Edge | Self::Pit)
    }

    /// Whether the moves from here are stored. The one fall from `Air` is worked out when needed.
    pub fn is_node(self) -> bool {
        !matches!(self, Self::Blocked | Self::Air)
    }
}

fn leg(to: Cell, flight: Flight) -> Waypoint {
    Waypoint::new(to.centre(), flight.cost(), flight.kind())
}

impl Course {
    pub fn footing(&self, cell: Cell) -> Footing {
        let Self { view, profile } = self;
        let solid = |up| view.tile(Cell::new(cell.x, cell.y - up)) == SideTile::Solid;
        if !view.bounds().contains(cell) || (0..profile.height).any(solid) {
            Footing::Blocked
        } else if view.has_floor(cell) {
            Footing::Floor
        } else if profile.climb.is_some() && self.is_ladder(cell) {
            Footing::Hanging
        } else if cell.y == view.height - 1 {
            Footing::Pit
        } else if cell.y == view.height - 2 {
            Footing::Rising
        } else if cell.y == 0 || cell.x == 0 || cell.x == view.width - 1 {
            Footing::Edge
        } else {
            Footing::Air
        }
    }

    fn is_ladder(&self, cell: Cell) -> bool {
        self.view.tile(cell) == SideTile::Ladder
    }

    /// Where a body that is let go in a free cell stops: on a floor, or else on the bottom edge.
    pub fn bottom(&self, cell: Cell) -> Cell {
        let mut column = (cell.y..self.view.height).map(|y| Cell::new(cell.x, y));
        column
            .find(|&at| self.view.has_floor(at))
            .unwrap_or(Cell::new(cell.x, self.view.height - 1))
    }

    /// The fall straight down from a cell in the air, unless it is too long.
    pub fn fall(&self, from: Cell) -> Option<Waypoint> {
        let to = self.bottom(from);
        let rows = to.y - from.y;
        (1..=self.profile.fall).contains(&rows).then(|| leg(to, Flight::fall(&self.profile, rows)))
    }

    /// The walk or climb to an adjacent cell.
    pub fn step(&self, from: Cell, to: Cell) -> Option<Waypoint> {
        let (here, there) = (self.footing(from), self.footing(to));
        if !here.holds() || !there.holds() {
            return None;
        }
        if from.y == to.y && (here == Footing::Floor || there == Footing::Floor) {
            return Some(Waypoint::new(to.centre(), Cost::from_units(Cost::PER_CELL), Move::Walk));
        }
        let lower = if from.y < to.y { to } else { from };
        let cost = self.profile.climb.filter(|_| self.is_ladder(lower))?;
        Some(Waypoint::new(to.centre(), cost, Move::Climb))
    }

    /// Gives `each` every move from a node.
    pub fn moves(&self, from: Cell, each: &mut impl FnMut(Waypoint)) {
        let footing = self.footing(from);
        if footing.holds() {
            let beside =
                [(-1, 0), (1, 0), (0, -1), (0, 1)].map(|(x, y)| Cell::new(from.x + x, from.y + y));
            beside.into_iter().filter_map(|to| self.step(from, to)).for_each(&mut *each);
        } else {
            self.fall(from).into_iter().for_each(&mut *each);
        }
        if footing.holds() || footing == Footing::Rising {
            self.landings(from, &mut |to| {
                if self.may_land(from, to) {
                    let jump = || {
                        self.flight(from, to, Move::Jump).filter(|_| !self.drop_serves(from, to))
                    };
                    self.flight(from, to, Move::Drop)
                        .or_else(jump)
                        .into_iter()
                        .for_each(&mut *each);
                }
            });
        }
    }

    fn may_land(&self, from: Cell, to: Cell) -> bool {
        match self.footing(to) {
            // A stop at the side of the map must not split a fall that is too long in two.
            Footing::Edge => {
                self.fall(to).is_none_or(|on| on.point.cell().y - from.y <= self.profile.fall)
            }
            footing => footing.is_landing(),
        }
    }

    fn flight(&self, from: Cell, to: Cell, kind: Move) -> Option<Waypoint> {
        let holds = [from, to].map(|cell| self.footing(cell).holds());
        Flight::quickest(&self.view, &self.profile, from, to, holds, kind)
            .map(|flight| leg(to, flight))
    }

    /// Whether walking, a drop and more walking lead from one cell to the other. A leap would often
    /// be a little quicker, but nobody expects to see one at every step down.
    fn drop_serves(&self, from: Cell, to: Cell) -> bool {
        let floor = |start: Cell, towards: Cell| {
            let along = move |n| Cell::new(start.x + n * (towards.x - start.x).signum(), start.y);
            let walks = move |&n: &i32| {
                n == 0 || [n - 1, n].into_iter().all(|n| self.footing(along(n)) == Footing::Floor)
            };
            (0..=(towards.x - start.x).abs()).take_while(walks).map(along)
        };
        let drops = |edge, landing| self.flight(edge, landing, Move::Drop).is_some();
        to.y > from.y
            && self.footing(from) == Footing::Floor
            && floor(from, to).any(|edge| floor(to, edge).any(|landing| drops(edge, landing)))
    }

    /// Gives `each` the cells that are worth trying a flight to. It leaves out those that are
    /// walked to along the floor, those on the same ladder, and those sealed off below.
    fn landings(&self, from: Cell, each: &mut impl FnMut(Cell)) {
        let SideProfile { jump, reach, fall, .. } = self.profile;
        // A set of the cells within reach in one row has a bit for each column.
        let cell = |bit: i32, y| Cell::new(from.x - reach + bit, y);
        let row = |y, test: &dyn Fn(Cell) -> bool| {
            (0..=2 * reach).fold(0_u64, |set, bit| set | u64::from(test(cell(bit, y))) << bit)
        };
        let mut try_all = |set: u64, y| {
            (0..=2 * reach).filter(|bit| set >> bit & 1 == 1).for_each(|bit| each(cell(bit, y)));
        };
        let ladders = |y| row(y, &|cell| self.profile.climb.is_some() && self.is_ladder(cell));
        let free = |y| {
            row(y, &|cell| {
                self.view.bounds().contains(cell) && self.view.tile(cell) != SideTile::Solid
            })
        };
        let own = 1 << reach;
        let same_ladder = spread(own, ladders(from.y));

        let mut ladder = same_ladder;
        for y in ((from.y - jump).max(0)..from.y).rev() {
            // The floor at the top of a ladder is climbed to as well.
            try_all(free(y) & !ladder, y);
            ladder &= ladders(y);
        }
        let walked = spread(own, row(from.y, &|cell| self.footing(cell) == Footing::Floor));
        let mut open = free(from.y);
        try_all(open & !(walked | same_ladder | own), from.y);
        let mut ladder = same_ladder;
        for y in from.y + 1..=(from.y + fall).min(self.view.height - 1) {
            let through = if y == from.y + 1 { own } else { 0 };
            open =
                spread(open & (through | !row(y - 1, &|cell| self.view.has_floor(cell))), free(y));
            if open == 0 {
                break;
            }
            ladder &= ladders(y);
            try_all(open & !ladder, y);
        }
    }
}

/// The runs of bits in `within` that hold a bit of `seeds`.
fn spread(seeds: u64, within: u64) -> u64 {
    let mut set = seeds & within;
    loop {
        let wider = (set | set << 1 | set >> 1) & within;
        if wider == set {
            return set;
        }
        set = wider;
    }
}
