use std::cell::RefCell;

use rand_xoshiro::{
    SplitMix64, Xoroshiro128PlusPlus,
    rand_core::{Rng, SeedableRng},
};

/// A stream of random numbers that depends only on its key: seed, who, tick and purpose.
///
/// No generator is shared or saved, so neither threads nor the order of work can change a draw.
#[derive(Debug)]
pub struct Dice(RefCell<Xoroshiro128PlusPlus>);

/// What a draw is for. The numbers are part of every world's history and never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Placing a new thing.
    Spawn = 0,
    /// Running an action queue.
    Act = 1,
    /// Linking a new thing.
    Link = 2,
    /// Deciding a route or a choice.
    Decide = 3,
    /// Passing a door.
    Door = 4,
    /// A command or question of the host.
    Host = 5,
    /// Who goes first in a tick.
    Turn = 6,
    /// Running an action queue again, on an answer that came in the same tick.
    Answer = 7,
    /// A rule of the economy.
    Rule = 8,
    /// When in its period a rule has its turn.
    Rota = 9,
    /// A carrier's arrival, or its search for another destination.
    Errand = 10,
    /// Running an action queue again, on an order that a system gave in the same tick.
    Directed = 11,
    /// A script, a conversation or a quest.
    Story = 12,
    /// A trade, a job, a tribe or a fight.
    Society = 13,
    /// Seeing, hearing and retelling.
    Sense = 14,
    /// Whom to gossip with.
    Meet = 15,
}

impl Dice {
    /// The stream for a key.
    #[inline]
    pub fn new(seed: u64, who: u64, tick: u64, purpose: Purpose) -> Self {
        let mix = |key: u64, part: u64| SplitMix64::seed_from_u64(key).next_u64() ^ part;
        let key = [who, tick << 8 | purpose as u64].into_iter().fold(seed, mix);
        Self(Xoroshiro128PlusPlus::seed_from_u64(key).into())
    }

    /// A number below `bound`, or 0 if that is 0.
    #[inline]
    pub fn below(&self, bound: u64) -> u64 {
        ((u128::from(self.0.borrow_mut().next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// A number from `least` to `most`.
    pub fn between(&self, least: i32, most: i32) -> i32 {
        (i64::from(least) + self.below(u64::from(most.abs_diff(least)) + 1) as i64) as i32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_the_key_matters() {
        let draw = |seed, who, tick, purpose| Dice::new(seed, who, tick, purpose).below(u64::MAX);
        let mut draws = vec![
            draw(1, 2, 3, Purpose::Act),
            draw(2, 1, 3, Purpose::Act),
            draw(1, 3, 2, Purpose::Act),
            draw(1, 2, 4, Purpose::Act),
            draw(1, 2, 3, Purpose::Door),
        ];
        assert_eq!(draws[0], draw(1, 2, 3, Purpose::Act));
        draws.sort();
        draws.dedup();
        assert_eq!(draws.len(), 5);
    }

    #[test]
    fn neighbouring_keys_draw_evenly() {
        let mut counts = [0; 6];
        for who in 0..6000 {
            counts[Dice::new(0, who, 0, Purpose::Act).between(0, 5) as usize] += 1;
        }
        assert!(counts.iter().all(|count| (900..1100).contains(count)), "{counts:?}");
    }
}
