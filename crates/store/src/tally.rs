//! Bins that count the links to their thing, such as a house's residents.
//!
//! Every change of a link passes through here, whoever makes it, so the count cannot go wrong and
//! the bin's maximum is a capacity.

use std::collections::BTreeMap;

use townsfolk_lang::{Amount, Slot};

use crate::{BinDef, Id, State};

impl State {
    #[inline]
    fn tally(&self, thing: Id, link: u32) -> Option<(&BinDef, Amount)> {
        let bin = self.kind(thing)?.bins.iter().find(|bin| bin.counts == Some(link))?;
        Some((bin, self.bin_ahead(thing, bin.name, 0)?))
    }

    /// Whether a link of `holder` leads to a thing already, or the thing has room for one more.
    pub fn can_link(&self, holder: Id, link: u32, to: Option<Id>) -> bool {
        let tally = to.and_then(|to| self.tally(to, link));
        tally.is_none_or(|(bin, count)| {
            count <= bin.max - Amount::ONE || self.link(holder, link) == to
        })
    }

    /// Counts a link off the thing that it leads to and onto another, if that has room.
    pub(crate) fn count_link(&mut self, holder: Id, link: u32, to: Option<Id>) -> bool {
        let has_link = self.kind(holder).is_some_and(|kind| kind.link_slot(link).is_some());
        if !has_link || !self.can_link(holder, link, to) {
            return false;
        }
        for (thing, by) in [(self.link(holder, link), -Amount::ONE), (to, Amount::ONE)] {
            if let Some(thing) = thing
                && let Some((bin, count)) = self.tally(thing, link)
            {
                self.set_amount(thing, Slot::Bin(bin.name), (count + by).max(bin.min));
            }
        }
        true
    }

    /// Counts off all the links of a thing that is leaving its kind.
    pub(crate) fn count_off_links(&mut self, holder: Id) {
        let Some(kind) = self.kind_id(holder) else { return };
        for slot in 0..self.kinds[kind.index()].links.len() {
            self.count_link(holder, self.kinds[kind.index()].links[slot], None);
        }
    }

    /// Counts anew the links to things whose kind may have changed. Links that no longer fit end.
    pub fn recount_links(&mut self, things: &[Id]) {
        let mut counts = BTreeMap::new();
        for &thing in things {
            for bin in self.kind(thing).into_iter().flat_map(|kind| &kind.bins) {
                let tally = (bin.name, bin.min, bin.max);
                counts.extend(bin.counts.map(|link| ((thing, link), tally)));
            }
        }
        if counts.is_empty() {
            return;
        }
        let mut surplus = Vec::new();
        for (kind, table) in self.kinds.iter().zip(&self.tables) {
            let holders =
                table.ids.iter().flat_map(|&id| kind.links.iter().map(move |&link| (id, link)));
            for ((holder, link), to) in holders.zip(&table.links) {
                match to.and_then(|to| counts.get_mut(&(to, link))) {
                    Some((_, count, max)) if *count <= *max - Amount::ONE => {
                        *count = *count + Amount::ONE
                    }
                    Some(_) => surplus.push((holder, link)),
                    None => {}
                }
            }
        }
        surplus.into_iter().for_each(|(holder, link)| self.set_link(holder, link, None));
        for ((thing, _), (bin, count, _)) in counts {
            self.set_amount(thing, Slot::Bin(bin), count);
        }
    }
}
