//! A move through the air: its timing, its path, and what it would hit.
//!
//! Lengths are in the units of a [`Point`], and time in *ticks*, in each of which a walker covers
//! one such unit. A body falls under gravity and steers sideways at walking speed, in one stretch.
//! The checks and the positions given to the host come from the same two functions of the tick.

use super::{SideProfile, SideTile, SideView};
use crate::{Cell, Cost, Move, Point, Waypoint};

const CELL: i64 = Point::PER_CELL as i64;
/// A body is three quarters of a cell wide, so it overlaps a column whose centre is nearer than this.
const OVERLAP: i64 = CELL * 7 / 8;
/// A body is this much shorter than its cells, and a jump tops its ledge by at least as much.
const CLEARANCE: i64 = CELL / 4;
/// How far short of its cell's centre a body may land, with an eighth of a cell under its feet.
const LIP: i64 = CELL * 3 / 4;

/// When the stretch of sideways movement happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Steering {
    /// In the air, after this many quarters of the time that there is to spare.
    Airborne(u8),
    /// From the start, leaving the ground only at the edge of the take-off cell.
    RunOff,
    /// As late as can be, landing on the lip and walking the rest.
    Lip,
}

const STEERINGS: [Steering; 7] = {
    use Steering::{Airborne, Lip, RunOff};
    [Airborne(2), Airborne(1), Airborne(3), Airborne(0), Airborne(4), Lip, RunOff]
};

impl Steering {
    /// The ticks on the ground before and after the time in the air.
    fn grounded(self) -> (i64, i64) {
        match self {
            Self::Airborne(_) => (0, 0),
            Self::RunOff => (OVERLAP, 0),
            Self::Lip => (0, LIP),
        }
    }
}

/// A jump or drop, relative to its take-off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    /// From take-off to landing, in cells.
    columns: i64,
    rows: i64,
    /// 0 for a drop. A jump rises by this many half cells, less the clearance.
    strength: i64,
    /// An index of [`STEERINGS`].
    steering: usize,
    ticks: i64,
    /// The ticks at which it starts sideways, leaves the ground, is highest and lands.
    sets_off: i64,
    leaves: i64,
    peaks: i64,
    lands: i64,
}

/// A square root with ten binary places.
fn root(length: i64) -> i64 {
    (length.max(0) << 20).isqrt()
}

fn rise(strength: i64) -> i64 {
    (strength * CELL / 2 - CLEARANCE).max(0)
}

impl Flight {
    fn new(columns: i64, rows: i64, strength: i64, steering: usize, ticks: i64) -> Self {
        let (leaves, after) = STEERINGS[steering].grounded();
        let (up, down) = (root(rise(strength)), root(rise(strength) + rows * CELL));
        let lands = (ticks - after).max(leaves);
        let spare = (ticks - columns.abs() * CELL).max(0);
        let sets_off = match STEERINGS[steering] {
            Steering::Airborne(quarters) => spare * i64::from(quarters) / 4,
            Steering::RunOff => 0,
            Steering::Lip => spare,
        };
        let peaks = leaves + (lands - leaves) * up / (up + down).max(1);
        Self { columns, rows, strength, steering, ticks, sets_off, leaves, peaks, lands }
    }

    /// The flight of this strength and steering, if it lasts long enough to get across.
    fn timed(
        profile: &SideProfile,
        columns: i64,
        rows: i64,
        strength: i64,
        steering: usize,
    ) -> Option<Self> {
        // Gravity is such that the highest jump, on the level, lasts as long as walking the reach.
        // A body that cannot jump falls as the default one does.
        let model = if profile.jump == 0 { &SideProfile::default() } else { profile };
        let highest = root(rise(2 * i64::from(model.jump) + 1));
        let both_ways = root(rise(strength)) + root(rise(strength) + rows * CELL);
        let air = (i64::from(model.reach) * CELL * both_ways + 2 * highest - 1) / (2 * highest);
        let (before, after) = STEERINGS[steering].grounded();
        let ticks = before + air + after;
        (ticks >= columns.abs() * CELL).then(|| Self::new(columns, rows, strength, steering, ticks))
    }

    /// A fall from rest, straight down.
    pub fn fall(profile: &SideProfile, rows: i32) -> Self {
        Self::timed(profile, 0, rows.into(), 0, 0).expect("there is nothing to get across")
    }

    /// The quickest clear drop or jump between two cells. `holds` says which of them bear a body.
    pub fn quickest(
        view: &SideView,
        profile: &SideProfile,
        from: Cell,
        to: Cell,
        holds: [bool; 2],
        kind: Move,
    ) -> Option<Self> {
        let (columns, rows) = (i64::from(to.x - from.x), i64::from(to.y - from.y));
        let strengths = match kind {
            Move::Jump if profile.jump > 0 => {
                (1 - 2 * rows).max(1)..=2 * i64::from(profile.jump) + 1
            }
            Move::Drop if rows > 0 => 0..=0,
            _ => return None,
        };
        let may_drop = !view.has_floor(from)
            || profile.drops_through
                && view.tile(Cell::new(from.x, from.y + 1)) == SideTile::Platform;
        let mut best: Option<Self> = None;
        for (steering, sort) in STEERINGS.into_iter().enumerate() {
            let possible = match sort {
                _ if columns == 0 => steering == 0,
                Steering::Airborne(_) => true,
                Steering::RunOff => holds[0],
                Steering::Lip => holds[1],
            };
            let can_start = |&strength: &i64| {
                possible && (strength > 0 || sort == Steering::RunOff || may_drop)
            };
            // Among flights with one steering, a stronger jump always takes longer.
            best = (strengths.clone())
                .filter(can_start)
                .filter_map(|strength| Self::timed(profile, columns, rows, strength, steering))
                .take_while(|flight| best.is_none_or(|best| flight.cost() < best.cost()))
                .find(|flight| flight.is_clear(view, profile, from))
                .or(best);
        }
        best
    }

    pub fn kind(&self) -> Move {
        if self.strength == 0 { Move::Drop } else { Move::Jump }
    }

    /// Its time, plus less than a tick that names its strength and steering. So a waypoint alone
    /// tells its arc, after the map has changed or a game has been loaded.
    pub fn cost(&self) -> Cost {
        let name = self.strength as u64 * STEERINGS.len() as u64 + self.steering as u64;
        Cost::from_units(units(self.ticks as u64) + name)
    }

    /// The flight whose [`cost`](Self::cost) a waypoint has.
    pub fn of(from: Cell, leg: Waypoint) -> Self {
        /// Far longer than any flight, and short enough for the arithmetic.
        const LONGEST: u64 = Cost::PER_CELL << 20;
        let cost = leg.cost.units().min(LONGEST);
        let ticks = cost * CELL as u64 / Cost::PER_CELL;
        let name = (cost - units(ticks)) as usize;
        let (from, to) = (from.centre().cell(), leg.point.cell());
        let (columns, rows) = (i64::from(to.x - from.x), i64::from(to.y - from.y));
        Self::new(
            columns,
            rows,
            (name / STEERINGS.len()) as i64,
            name % STEERINGS.len(),
            ticks as i64,
        )
    }

    /// How far sideways it has come, without the sign.
    fn across(&self, tick: i64) -> i64 {
        (tick - self.sets_off).clamp(0, self.columns.abs() * CELL)
    }

    /// How far down it has come.
    fn down(&self, tick: i64) -> i64 {
        let (top, end) = (-rise(self.strength), self.rows * CELL);
        let curve = |length: i64, time: i64, whole: i64| {
            let part = (time << 20) / whole;
            top + ((((length * part) >> 16) * part) >> 24)
        };
        if tick <= self.leaves {
            0
        } else if tick >= self.lands {
            end
        } else if tick < self.peaks {
            curve(-top, self.peaks - tick, self.peaks - self.leaves)
        } else {
            curve(end - top, tick - self.peaks, self.lands - self.peaks)
        }
    }

    /// Whether the body touches nothing solid, and comes down on no floor before its landing.
    pub fn is_clear(&self, view: &SideView, profile: &SideProfile, from: Cell) -> bool {
        let last = self.columns.abs();
        let tall = i64::from(profile.height) * CELL - CLEARANCE;
        (0..=last).all(|column| {
            let enters = if column == 0 { 0 } else { self.sets_off + column * CELL - OVERLAP + 1 };
            let exits = if column == last {
                self.ticks
            } else {
                self.sets_off + column * CELL + OVERLAP - 1
            };
            let highest = self.down(self.peaks.clamp(enters.min(exits), exits));
            let (first_depth, last_depth) = (self.down(enters), self.down(exits));
            let x = from.x + (column * self.columns.signum()) as i32;
            // Depth 0 is the bottom edge of the take-off's row.
            let cell_above =
                |depth: i64| Cell::new(x, from.y + (depth - 1).div_euclid(CELL) as i32 + 1);
            let swept =
                cell_above(highest - tall + 1).y..=cell_above(first_depth.max(last_depth)).y;
            // A drop straight down from a platform starts by passing through it.
            let passes = i64::from(self.strength == 0 && self.leaves == 0 && column == 0);
            let floors = cell_above(highest + passes).y..cell_above(last_depth).y;
            swept.into_iter().all(|y| view.tile(Cell::new(x, y)) != SideTile::Solid)
                && floors.into_iter().all(|y| !view.has_floor(Cell::new(x, y)))
        })
    }
}

fn units(ticks: u64) -> u64 {
    (ticks * Cost::PER_CELL).div_ceil(CELL as u64)
}

/// What a game's own physics needs to fly a jump or a drop, from the centre of its take-off cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// The seconds after which the body leaves the ground. Until then it runs to the edge.
    pub leaves_after: f32,
    /// Its upward speed at that moment, in cells a second. A drop has none.
    pub up_speed: f32,
    /// In cells a second squared.
    pub gravity: f32,
    /// The seconds after which it moves sideways at its speed, until it is over its landing.
    pub sideways_after: f32,
}

impl Waypoint {
    /// How a body that walks `speed` cells a second sets out on this leg from `from`. It is all
    /// zero unless the leg is a jump or a drop.
    pub fn launch(self, from: Point, speed: f32) -> Launch {
        if !matches!(self.kind, Move::Jump | Move::Drop) {
            return Launch::default();
        }
        let flight = Flight::of(from.cell(), self);
        let cells = |length: i64| length.max(0) as f32 / CELL as f32;
        let top = rise(flight.strength);
        let (up, down) = (cells(top).sqrt(), cells(top + flight.rows * CELL).sqrt());
        // The root of half the gravity, at which rising and falling take the time in the air.
        let pull = (up + down) * speed / cells((flight.lands - flight.leaves).max(1));
        Launch {
            leaves_after: cells(flight.leaves) / speed,
            up_speed: 2.0 * up * pull,
            gravity: 2.0 * pull * pull,
            sideways_after: cells(flight.sets_off) / speed,
        }
    }

    /// Where a body that left `from` on this leg is after `elapsed` out of `total` of its time.
    ///
    /// A walk or climb is a straight line. A jump or drop is the very arc that was checked, from
    /// the centre of `from`'s cell; its shape is held in the exact cost, so keep that unrounded.
    pub fn position(self, from: Point, elapsed: u64, total: u64) -> Point {
        if elapsed >= total {
            return self.point;
        }
        let part =
            |whole: i64| (i128::from(whole) * i128::from(elapsed) / i128::from(total)) as i64;
        let (start, x, y) = match self.kind {
            Move::Jump | Move::Drop => {
                let flight = Flight::of(from.cell(), self);
                let tick = part(flight.ticks);
                (
                    from.cell().centre(),
                    flight.across(tick) * flight.columns.signum(),
                    flight.down(tick),
                )
            }
            _ => {
                let step = |to: i32, from: i32| part(i64::from(to) - i64::from(from));
                (from, step(self.point.x, from.x), step(self.point.y, from.y))
            }
        };
        Point::new(start.x.wrapping_add(x as i32), start.y.wrapping_add(y as i32))
    }
}
