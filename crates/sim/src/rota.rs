//! When things have their turns. It follows from the seed, so nothing of it is saved.

use townsfolk_store::{Dice, Id, Purpose};

/// The tick of a thing's turn in one of the periods that time is cut into.
///
/// It is drawn anew for each period. That spreads the work over the ticks, and of two units that
/// want the same thing, neither is always first.
#[inline]
fn turn_in(seed: u64, who: Id, period: u64, number: u64) -> u64 {
    number * period + 1 + Dice::new(seed, who.to_bits(), number, Purpose::Rota).below(period)
}

/// Whether a thing has a turn at a tick after the first, and the tick of its next.
#[inline]
pub(crate) fn turns(seed: u64, who: Id, period: u64, tick: u64) -> (bool, u64) {
    let number = tick.saturating_sub(1) / period;
    match turn_in(seed, who, period, number) {
        turn if turn > tick => (false, turn),
        turn => (turn == tick, turn_in(seed, who, period, number + 1)),
    }
}

/// A number that orders things anew for each `salt`.
#[inline]
pub(crate) fn lot(salt: u64, who: Id) -> u64 {
    let mixed = (who.to_bits() ^ salt).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ mixed >> 32).wrapping_mul(salt | 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_period_has_one_turn_and_the_next_is_foretold() {
        let who = Id::from_bits(1 << 32 | 5).unwrap();
        for period in [1, 2, 7, 30] {
            let had: Vec<_> =
                (1..=period * 20).filter(|&tick| turns(9, who, period, tick).0).collect();
            assert!(had.iter().map(|tick| (tick - 1) / period).eq(0..20));
            assert_eq!(turns(9, who, period, 0), (false, had[0]));
            assert!(had.windows(2).all(|pair| turns(9, who, period, pair[0]).1 == pair[1]));
        }
    }
}
