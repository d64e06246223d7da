//! Backing off: a choice that has failed sits out for 1, 2, 4 and at most 32 seconds.

use crate::{Mind, runner::Runner, tree::Tree};

/// A choice that has lately failed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rest {
    pub key: u64,
    pub until: u64,
    /// How often in a row.
    pub setbacks: u8,
}

/// The longest rest is two to this power seconds.
pub(crate) const LONGEST_BACKOFF: u8 = 5;
pub(crate) const MOST_RESTS: usize = 64;

/// Names a choice in a way that outlasts a save.
pub(crate) fn rest_key(tree: &Tree, choice: u64) -> u64 {
    tree.fingerprint ^ choice.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl Mind {
    /// Until when a choice rests, if it does.
    #[inline]
    pub(crate) fn rests_until(&self, key: u64, now: u64) -> Option<u64> {
        let mut rests = self.rare.as_ref()?.rests.iter();
        rests.find(|rest| rest.key == key && rest.until > now).map(|rest| rest.until)
    }

    /// Has a choice sit out until the tick that `until` gives for the setbacks that it has had.
    pub(crate) fn rest(&mut self, key: u64, until: impl FnOnce(u8) -> u64) {
        let rests = &mut self.rare().rests;
        let old = rests.iter().position(|rest| rest.key == key);
        let setbacks = old.map_or(0, |at| rests.remove(at).setbacks).min(LONGEST_BACKOFF);
        if rests.len() == MOST_RESTS {
            rests.remove(0);
        }
        rests.reserve_exact(1);
        rests.push(Rest { key, until: until(setbacks), setbacks: setbacks + 1 });
    }
}

impl Runner<'_, '_> {
    /// Has a choice back off unless it did well.
    pub fn note_outcome(&mut self, key: u64, did_well: bool) {
        let (now, second) = (self.now(), self.second());
        match (did_well, &mut self.mind.rare) {
            (true, rare) => {
                rare.iter_mut().for_each(|rare| rare.rests.retain(|rest| rest.key != key))
            }
            (false, _) => self.mind.rest(key, |setbacks| now + (second << setbacks)),
        }
    }
}
