use std::{fmt, num::NonZeroU64};

use serde::{Deserialize, Serialize};
use townsfolk_lang::Who;

/// A character, unit or hotspot.
///
/// Ids are generational: once a thing is despawned, its id never names another. They stay the same
/// across a save and load.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id(NonZeroU64);

impl Id {
    /// Bounds for ranges over ordered sets. Neither names a thing.
    pub(crate) const LEAST: Self = Self(NonZeroU64::MIN);
    pub(crate) const GREATEST: Self = Self(NonZeroU64::MAX);

    /// The id as a number, never zero.
    pub fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The id that gave these bits, or `None` if no id could have.
    pub fn from_bits(bits: u64) -> Option<Self> {
        hecs::Entity::from_bits(bits).map(Self::of)
    }

    pub(crate) fn of(entity: hecs::Entity) -> Self {
        Self(entity.to_bits())
    }

    pub(crate) fn entity(self) -> hecs::Entity {
        hecs::Entity::from_bits(self.to_bits()).unwrap_or(hecs::Entity::DANGLING)
    }

    /// A small number that no other living thing has.
    #[doc(hidden)]
    #[inline]
    pub fn index(self) -> usize {
        // hecs keeps the index in the low half of the bits.
        self.0.get() as u32 as usize
    }

    /// A number below `1 << bits` that is far apart for neighbouring things, to stagger a crowd by.
    #[doc(hidden)]
    #[inline]
    pub fn stagger(self, bits: u32) -> u64 {
        (self.index() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits)
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_who(who: Who) -> Self {
        Self(who)
    }

    #[doc(hidden)]
    #[inline]
    pub fn who(self) -> Who {
        self.0
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entity().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_is_the_one_that_hecs_gives() {
        let mut ecs = hecs::World::new();
        let entities: Vec<_> = (0..3).map(|_| ecs.spawn(())).collect();
        assert!(entities.iter().all(|&entity| Id::of(entity).index() == entity.id() as usize));
    }
}
