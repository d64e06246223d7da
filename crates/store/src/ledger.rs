/// What has become of each resource. It is empty in a world that names none.
///
/// Every write to a bin passes through it, whoever makes it, so that at any moment the total of a
/// resource is `opening + made - used - lost`.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// By bin.
    accounts: Vec<Option<Entries>>,
}

/// The history of one resource, in millionths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entries {
    /// What there was at the start.
    pub opening: i128,
    /// What was added without being taken from elsewhere.
    pub made: i128,
    /// What was taken without being put elsewhere.
    pub used: i128,
    /// What went with a removed thing, or spilled from a bin that clamps.
    pub lost: i128,
}

impl Ledger {
    /// Begins to keep account of a bin.
    pub fn open(&mut self, bin: u32, entries: Entries) {
        self.accounts.resize(self.accounts.len().max(bin as usize + 1), None);
        self.accounts[bin as usize] = Some(entries);
    }

    /// The history of a bin, if it is a resource.
    pub fn entries(&self, bin: u32) -> Option<Entries> {
        *self.accounts.get(bin as usize)?
    }

    /// Whether no bin is a resource.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.accounts.is_empty()
    }

    /// Records that the total of a bin changed by `net`, after `lost` had spilled.
    #[inline]
    pub fn record(&mut self, bin: u32, net: i128, lost: i128) {
        if let Some(Some(entries)) = self.accounts.get_mut(bin as usize) {
            entries.made += (net + lost).max(0);
            entries.used -= (net + lost).min(0);
            entries.lost += lost;
        }
    }
}
