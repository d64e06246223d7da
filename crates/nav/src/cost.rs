//! Travel cost, as an integer so that it is the same on every machine.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use crate::Point;

/// The length of a straight step. 577/408 is the square root of 2 to within 1.6 parts in a million.
pub(crate) const STRAIGHT: u32 = 408;
/// The length of a diagonal step.
pub(crate) const DIAGONAL: u32 = 577;
/// The weight of ordinary ground. A step costs its length times the sum of its two cells' weights.
pub(crate) const PLAIN: u16 = 1000;

/// What a way costs, measured in cells of ordinary ground. Sums and differences saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(pub(crate) u64);

impl Cost {
    /// No cost.
    pub const ZERO: Self = Self(0);
    /// The largest cost.
    pub const MAX: Self = Self(u64::MAX);
    /// How many [units](Self::units) one cell costs.
    pub const PER_CELL: u64 = 2 * STRAIGHT as u64 * PLAIN as u64;

    /// The cost nearest to so many cells. Negative numbers and NaN give zero.
    pub fn from_f64(cells: f64) -> Self {
        Self((cells * Self::PER_CELL as f64).round() as u64)
    }

    /// The cost in cells.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::PER_CELL as f64
    }

    /// The cost of so many units.
    pub const fn from_units(units: u64) -> Self {
        Self(units)
    }

    /// The exact integer, for saving and for arithmetic.
    pub const fn units(self) -> u64 {
        self.0
    }

    /// The cost of a straight line over ordinary ground. It is rounded up, so that a detour never
    /// comes out cheaper.
    pub fn between(a: Point, b: Point) -> Self {
        let (dx, dy) = (u128::from(a.x.abs_diff(b.x)), u128::from(a.y.abs_diff(b.y)));
        let square = (dx * dx + dy * dy) * u128::from(Self::PER_CELL).pow(2);
        let root = square.isqrt();
        let root = root + u128::from(root * root < square);
        Self(root.div_ceil(Point::PER_CELL as u128) as u64)
    }

    /// The cost of the same way over ground of another weight, rounded up.
    pub(crate) fn weighted(self, weight: u16) -> Self {
        Self(self.0.saturating_mul(weight.into()).div_ceil(PLAIN.into()))
    }
}

impl Add for Cost {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Cost {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::ZERO, Add::add)
    }
}
