use std::{fmt, sync::Arc};

/// Why an action or a rule did not succeed. It prints as a phrase.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The sort of reason.
    pub kind: FailureKind,
    /// The place, condition, effect or thing that it concerns.
    pub detail: Arc<str>,
}

/// The sorts of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// Walls cut the destination off. The detail is the destination.
    NoRoute,
    /// A door refused the traveller. The detail is the door and what it needs.
    DoorShut,
    /// There is no such thing, or no longer. The detail is what was looked for.
    Missing,
    /// A condition does not hold. The detail is its first false clause.
    Unmet,
    /// An effect would take a bin out of its range. The detail is the effect.
    OutOfRange,
    /// Others hold every claim on a thing. The detail is the thing.
    Taken,
    /// A `timeout` ran out. The detail is its duration.
    TimedOut,
    /// A body made no headway. The detail is its destination.
    Stuck,
    /// The `fail` verb or the host said so. The detail is their reason.
    Refused,
    /// A behaviour ran on and on without taking time. The detail is the action reached.
    Runaway,
    /// Nothing that the character knows of can make a condition true. The detail is why.
    NoPlan,
}

impl FailureKind {
    /// Saves store a kind as its place in this list, so it only grows at the end.
    const ALL: [(Self, &str, &str); 11] = [
        (Self::NoRoute, "no_route", "no way to "),
        (Self::DoorShut, "door_shut", ""),
        (Self::Missing, "missing", "there is no "),
        (Self::Unmet, "unmet", "needs "),
        (Self::OutOfRange, "out_of_range", "a bin's range forbids "),
        (Self::Taken, "taken", "no room at "),
        (Self::TimedOut, "timed_out", "timed out after "),
        (Self::Stuck, "stuck", "stuck on the way to "),
        (Self::Refused, "refused", ""),
        (Self::Runaway, "runaway", "takes no time and does not end, at "),
        (Self::NoPlan, "no_plan", "no plan: "),
    ];

    /// The kind's name in JSON, such as `no_route`.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    #[doc(hidden)]
    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code)).map(|entry| entry.0)
    }
}

impl Failure {
    /// A failure of a kind.
    #[doc(hidden)]
    pub fn new(kind: FailureKind, detail: impl Into<Arc<str>>) -> Self {
        Self { kind, detail: detail.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", FailureKind::ALL[self.kind as usize].2, self.detail)
    }
}

impl std::error::Error for Failure {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_in_the_order_of_the_kinds() {
        for (code, (kind, ..)) in FailureKind::ALL.into_iter().enumerate() {
            assert_eq!(kind as usize, code);
        }
    }
}
