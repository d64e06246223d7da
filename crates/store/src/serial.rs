//! The numbers that a world gives out. Each is unique in its world, and survives a save.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! serials {
    ($($(#[$doc:meta])* $name:ident($bits:ty);)*) => {$(
        $(#[$doc])*
        ///
        /// It is unique in its world and survives a save. It prints, and is in JSON, as a number.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name($bits);

        impl $name {
            /// It as a number.
            #[inline]
            pub const fn to_bits(self) -> $bits {
                self.0
            }

            /// The one that gave these bits.
            #[inline]
            pub const fn from_bits(bits: $bits) -> Self {
                Self(bits)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

serials! {
    /// An order that a character was given.
    OrderId(u64);
    /// A character's wait for one of the host's verbs.
    Ticket(u64);
    /// One performance of a script.
    ScriptId(u32);
    /// A job that was posted.
    JobId(u64);
    /// A skirmish.
    SkirmishId(u64);
}
