//! The commuting city beside a hand-written baseline.
