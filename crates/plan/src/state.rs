use std::{fmt, sync::Arc};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;
use townsfolk_lang::Amount;

use crate::{
    ActionId, BinId, Domain, LinkId, ThingId,
    number::{Values, Variable},
};

/// What every bin, fact and link of a [`Domain`] holds. [`Domain::start`] makes one.
///
/// An id from another domain gives a meaningless answer or a panic.
#[derive(Clone)]
pub struct State {
    pub(crate) domain: Domain,
    facts: FixedBitSet,
    bins: Vec<i64>,
}

impl State {
    pub(crate) fn new(domain: &Domain) -> Self {
        let (facts, bins) = (domain.0.start_facts.clone(), domain.0.start_bins.clone());
        Self { domain: domain.clone(), facts, bins }
    }

    /// A bin's amount. A fact is 1 or 0.
    pub fn get(&self, bin: BinId) -> Amount {
        match bin.0 {
            Variable::Bin(bin) => Amount::from_millionths(self.bin(bin)),
            Variable::Fact(fact) => self.fact(fact).into(),
        }
    }

    /// Sets a bin to the nearest amount in its range, or a fact to whether the amount is not 0.
    pub fn set(&mut self, bin: BinId, amount: impl Into<Amount>) {
        let amount = amount.into().millionths();
        match bin.0 {
            Variable::Bin(bin) => {
                let range = self.domain.0.ranges[bin as usize];
                self.bins[bin as usize] = amount.clamp(range.min, range.max);
            }
            Variable::Fact(fact) => self.facts.set(fact as usize, amount != 0),
        }
    }

    /// Where a link leads.
    pub fn link(&self, link: LinkId) -> Option<ThingId> {
        let ends = &self.domain.0.links[link.0 as usize];
        ends.iter().find(|end| self.fact(end.1))?.0.map(ThingId)
    }

    /// Points a link at a thing, or nowhere. Returns false, and changes nothing, if the thing is
    /// not of the link's kind.
    pub fn set_link(&mut self, link: LinkId, to: Option<ThingId>) -> bool {
        let ends = &self.domain.0.links[link.0 as usize];
        let to = to.map(|thing| thing.0);
        let can = ends.iter().any(|end| end.0 == to);
        if can {
            ends.iter().for_each(|&(end, fact)| self.facts.set(fact as usize, end == to));
        }
        can
    }

    /// Applies an action whole. Returns false, and changes nothing, if it does not apply.
    pub fn apply(&mut self, action: ActionId) -> bool {
        let action = &self.domain.0.actions[action.index()];
        let results: Option<SmallVec<[i64; 16]>> =
            action.changes.iter().map(|change| change.result(self)).collect();
        let Some(results) = results.filter(|_| action.when.holds(self)) else { return false };
        for (change, result) in action.changes.iter().zip(results) {
            self.bins[change.bin as usize] = result;
        }
        action.facts.iter().for_each(|&(fact, truth)| self.facts.set(fact as usize, truth));
        true
    }
}

impl Values for State {
    #[inline]
    fn fact(&self, fact: u32) -> bool {
        self.facts.contains(fact as usize)
    }

    #[inline]
    fn bin(&self, bin: u32) -> i64 {
        self.bins[bin as usize]
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.domain.0, &other.domain.0)
            && (&self.facts, &self.bins) == (&other.facts, &other.bins)
    }
}

impl Eq for State {}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let model = &self.domain.0;
        let amounts = self.bins.iter().map(|&amount| Amount::from_millionths(amount));
        (f.debug_map())
            .entries(model.bin_names.iter().zip(amounts))
            .entries(self.facts.ones().map(|fact| (&model.fact_names[fact], true)))
            .finish()
    }
}
