//! Doors: directed connections between places.

use crate::{Cost, Place};

/// A way from one place to another, on another map or on the same one (a teleport).
///
/// A doorway that works both ways is two doors: this one and its [reverse](Self::reversed).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Door {
    from: Place,
    to: Place,
    cost: Cost,
}

impl Door {
    /// A door that costs nothing to pass.
    pub const fn new(from: Place, to: Place) -> Self {
        Self { from, to, cost: Cost::ZERO }
    }

    /// Sets what passing costs.
    #[must_use]
    pub const fn cost(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    /// The door that leads back, at the same cost.
    #[must_use]
    pub const fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, cost: self.cost }
    }

    /// Where it is entered.
    pub const fn from(&self) -> Place {
        self.from
    }

    /// Where it comes out.
    pub const fn to(&self) -> Place {
        self.to
    }

    /// What passing costs.
    pub const fn toll(&self) -> Cost {
        self.cost
    }
}
