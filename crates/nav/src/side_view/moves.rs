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
    /// walked to along the floor, those on the same ladder, and those that no path gets to which
    /// goes up and then down, and never back.
    fn landings(&self, from: Cell, each: &mut impl FnMut(Cell)) {
        let Self { view, profile } = self;
        let window = Window { centre: from.x, reach: profile.reach };
        let own = window.own();
        let ladders = |y| window.row(y, |cell| profile.climb.is_some() && self.is_ladder(cell));
        let free = |y| {
            window.row(y, |cell| {
                (0..view.width).contains(&cell.x) && view.tile(cell) != SideTile::Solid
            })
        };

        // For each height above the take-off: where the feet get to, and the take-off's ladder.
        let mut rising = [(0, 0); SideProfile::MAX as usize + 1];
        rising[0] = (window.outwards(own, free(from.y)), window.outwards(own, ladders(from.y)));
        for up in 1..=profile.jump {
            let ((open, ladder), y) = (rising[up as usize - 1], from.y - up);
            // The floor at the top of a ladder is climbed to as well.
            rising[up as usize] = (window.outwards(open, free(y)), ladder & ladders(y + 1));
        }
        let walked =
            window.outwards(own, window.row(from.y, |cell| self.footing(cell) == Footing::Floor));

        let (mut open, mut ladder) = (0, 0);
        for y in from.y - profile.jump..=(from.y + profile.fall).min(view.height - 1) {
            let lets_go = if y == from.y + 1 { own } else { 0 };
            open &= lets_go | !window.row(y - 1, |cell| view.has_floor(cell));
            open = window.outwards(open, free(y));
            if y <= from.y {
                let (risen, same_ladder) = rising[(from.y - y) as usize];
                (open, ladder) = (open | risen, same_ladder);
            } else if open == 0 {
                break;
            } else {
                ladder &= ladders(y);
            }
            let known = ladder | if y == from.y { walked | own } else { 0 };
            window
                .cells(y)
                .filter(|(bit, _)| open & !known & bit != 0)
                .for_each(|(_, cell)| each(cell));
        }
    }
}

/// The columns within reach of a take-off. A set of their cells in one row has a bit for each.
#[derive(Clone, Copy)]
struct Window {
    centre: i32,
    reach: i32,
}

impl Window {
    fn own(self) -> u64 {
        1 << self.reach
    }

    fn cells(self, y: i32) -> impl Iterator<Item = (u64, Cell)> {
        (0..=2 * self.reach).map(move |at| (1 << at, Cell::new(self.centre - self.reach + at, y)))
    }

    fn row(self, y: i32, test: impl Fn(Cell) -> bool) -> u64 {
        self.cells(y).filter(|&(_, cell)| test(cell)).fold(0, |set, (bit, _)| set | bit)
    }

    /// The cells of `within` that `seeds` get to through it, moving away from the centre.
    fn outwards(self, seeds: u64, within: u64) -> u64 {
        let left = self.own() - 1;
        let mut set = seeds & within;
        loop {
            let wider = (set | (set & !left) << 1 | set >> 1 & left) & within;
            if wider == set {
                return set;
            }
            set = wider;
        }
    }
}
