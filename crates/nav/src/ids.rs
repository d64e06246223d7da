//! Handles. An atlas gives them out densely, in order of adding, and never reuses one.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);

        impl $name {
            /// The handle with this number.
            pub const fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            /// The handle's number, counted from 0.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

id! {
    /// A map in an [`Atlas`](crate::Atlas).
    MapId
}
id! {
    /// A door in an [`Atlas`](crate::Atlas).
    DoorId
}
id! {
    /// A [`Profile`](crate::Profile) in an [`Atlas`](crate::Atlas).
    ProfileId
}
id! {
    /// Someone who may own paths in a waypoint network. The caller picks the numbers.
    Owner
}

id! {
    /// A [`Spot`](crate::Spot) in a [`Network`](crate::Network).
    SpotId
}

impl ProfileId {
    /// The profile that every atlas starts with: [`Profile::default`](crate::Profile).
    pub const DEFAULT: Self = Self(0);
}
