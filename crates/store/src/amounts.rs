//! Reading and writing the amounts in things' bins.

use townsfolk_lang::{Amount, Key, Slot};

use crate::{Aspect, BinDef, Id, Kind, Layer, State, bin::Level};

impl State {
    /// A bin's amount, `ahead` ticks from now if nothing acts.
    #[inline]
    pub fn bin_ahead(&self, id: Id, bin: u32, ahead: u64) -> Option<Amount> {
        let (kind, table, slot) = self.entry(id)?;
        let at = kind.bin_slot(bin)?;
        let level = table.levels[slot * kind.bins.len() + at];
        Some(kind.bins[at].amount_at(level, self.tick + ahead))
    }

    /// An amount, if the thing has that bin.
    #[inline]
    pub fn amount(&self, id: Id, slot: Slot) -> Option<Amount> {
        match slot {
            Slot::Bin(bin) => self.bin_ahead(id, bin, 0),
            Slot::Keyed(bin, key) => {
                let start = self.untouched(id, bin, key)?;
                Some(self.keyed.get(&(id, bin, key)).copied().unwrap_or(start))
            }
        }
    }

    /// The amount of a key that was never written.
    fn untouched(&self, id: Id, bin: u32, key: Key) -> Option<Amount> {
        let (kind, def) = self.kind(id).and_then(|kind| Some((kind, kind.keyed_bin(bin)?)))?;
        let by_faction = match (bin, key) {
            (Kind::LIKING, Key::Thing(other)) => self.kind_id(Id::from_who(other)),
            _ => None,
        };
        Some(by_faction.and_then(|other| kind.likes.get(other.index())).map_or(def.start, |a| *a))
    }

    /// The keys of a thing's keyed bin that have been written, in order, and their amounts.
    pub fn keys(&self, id: Id, bin: u32) -> impl Iterator<Item = (Key, Amount)> {
        let all = self.keyed.range((id, bin, Key::Item(0))..(id, bin + 1, Key::Item(0)));
        all.map(|(&(.., key), &amount)| (key, amount))
    }

    /// What the thing's kind says of a bin.
    pub fn bin_def(&self, id: Id, slot: Slot) -> Option<&BinDef> {
        let kind = self.kind(id)?;
        match slot {
            Slot::Bin(bin) => kind.bin_slot(bin).map(|at| &kind.bins[at]),
            Slot::Keyed(bin, _) => kind.keyed_bin(bin),
        }
    }

    /// Writes an amount that lies in its bin's range.
    pub fn set_amount(&mut self, id: Id, slot: Slot, amount: Amount) {
        if !self.ledger.is_empty()
            && let Slot::Bin(bin) = slot
            && let Some(before) = self.amount(id, slot)
        {
            self.ledger.record(
                bin,
                i128::from(amount.millionths()) - i128::from(before.millionths()),
                0,
            );
        }
        self.write(id, slot, amount);
    }

    /// The same, for a caller that keeps the ledger itself.
    pub(crate) fn write(&mut self, id: Id, slot: Slot, amount: Amount) {
        let since = self.tick;
        match slot {
            Slot::Bin(bin) => {
                let Some((kind, table, row)) = self.entry_mut(id) else { return };
                let Some(at) = kind.bin_slot(bin) else { return };
                table.levels[row * kind.bins.len() + at] = Level { amount, since };
                self.notify(id, Aspect::Bin(bin));
            }
            Slot::Keyed(bin, key) => {
                let Some(start) = self.untouched(id, bin, key) else { return };
                let by = if let Key::Thing(by) = key { Some(Id::from_who(by)) } else { None };
                if amount == start {
                    self.keyed.remove(&(id, bin, key));
                    by.map(|by| self.keyed_by.remove(&(by, id, bin)));
                } else {
                    self.keyed.insert((id, bin, key), amount);
                    self.keyed_by.extend(by.map(|by| (by, id, bin)));
                }
                self.notify(id, Aspect::Keyed(bin));
            }
        }
    }

    /// Moves as much of `most` as one thing can spare and another has room for, and returns that.
    pub fn transfer(&mut self, from: Id, to: Id, bin: u32, most: Amount) -> Amount {
        let slot = Slot::Bin(bin);
        let held =
            |id| self.amount(id, slot).zip(self.bin_def(id, slot).filter(|bin| !bin.is_reckoned));
        let Some(((source, low), (sink, high))) = held(from).zip(held(to)) else {
            return Amount::ZERO;
        };
        let moved = most.min(source - low.min).min(high.max - sink).max(Amount::ZERO);
        self.write(from, slot, source - moved);
        self.write(to, slot, sink + moved);
        moved
    }

    /// The layer that a bin's name stands for, and its number.
    #[inline]
    pub fn layer(&self, bin: u32) -> Option<(u32, &Layer)> {
        (0..).zip(&self.layers).find(|(_, layer)| layer.bin.name == bin)
    }
}
