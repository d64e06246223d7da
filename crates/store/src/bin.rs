use townsfolk_lang::{Amount, Def, Mistake, Report};

use crate::{Clock, Id, State, clock::TICK_PARTS};

/// What a kind says of one of its bins.
#[derive(Clone, Debug, PartialEq)]
pub struct BinDef {
    /// Its index in the vocabulary.
    pub name: u32,
    /// The amount of a new thing, or of a key that was never touched.
    pub start: Amount,
    /// The least amount.
    pub min: Amount,
    /// The greatest amount.
    pub max: Amount,
    /// Whether an effect stops at the range instead of failing its rule.
    pub clamp: bool,
    /// The link, if any, of which it counts those that lead to its thing.
    pub counts: Option<u32>,
    /// Whether the library works it out from other state, so that nothing else may write it.
    pub is_reckoned: bool,
    drift: Option<Rate>,
}

/// Millionths a tick, as an exact fraction.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Rate {
    numerator: i64,
    denominator: i64,
}

/// A bin's amount when it was last written. Drift is added when it is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Level {
    pub amount: Amount,
    pub since: u64,
}

impl BinDef {
    pub(crate) fn plain(name: u32) -> Self {
        let zero = Amount::ZERO;
        let (clamp, counts, is_reckoned, drift) = (false, None, false, None);
        Self { name, start: zero, min: zero, max: Amount::MAX, clamp, counts, is_reckoned, drift }
    }

    /// Whether it changes by itself.
    pub fn drifts(&self) -> bool {
        self.drift.is_some()
    }

    /// Reads the table of a bin.
    pub fn read(name: u32, def: &Def, clock: &Clock, report: &mut Report) -> Self {
        let amount = |key| def.get(key).and_then(Def::amount);
        let min = amount("min").unwrap_or_default();
        let max = amount("max").unwrap_or(Amount::MAX);
        if min > max {
            report.error(def.span, format!("the minimum, {min}, is above the maximum, {max}"));
            return Self::plain(name);
        }
        let mut bin = Self {
            name,
            start: Amount::ZERO.clamp(min, max),
            min,
            max,
            clamp: def.get("clamp").and_then(Def::bool).unwrap_or(false),
            counts: None,
            is_reckoned: false,
            drift: def.get("drift").and_then(|def| report.read(def, |text| rate(text, clock))),
        };
        if let Some(start) = def.get("start").and_then(|def| bin.read_amount(def, report)) {
            bin.start = start;
        }
        bin
    }

    /// Reads an amount for this bin, reporting it if it is out of range.
    pub fn read_amount(&self, def: &Def, report: &mut Report) -> Option<Amount> {
        let amount = def.amount()?;
        if amount < self.min {
            report.error(def.span, format!("{amount} is below the bin's minimum, {}", self.min));
        } else if amount > self.max {
            report.error(def.span, format!("{amount} is above the bin's maximum, {}", self.max));
        } else {
            return Some(amount);
        }
        None
    }

    /// What the bin would hold if it were given `amount`; `None` if it refuses.
    pub fn admit(&self, amount: Amount) -> Option<Amount> {
        self.fit(amount).filter(|_| !self.is_reckoned)
    }

    /// The same by its range alone.
    pub(crate) fn fit(&self, amount: Amount) -> Option<Amount> {
        let inside = amount.clamp(self.min, self.max);
        (self.clamp || inside == amount).then_some(inside)
    }

    #[inline]
    pub(crate) fn amount_at(&self, level: Level, tick: u64) -> Amount {
        let Some(rate) = self.drift else { return level.amount };
        // Counting from tick 0 means that writing the bin never loses a fraction of the drift.
        let drifted = rate.total(tick) - rate.total(level.since);
        let amount = i128::from(level.amount.millionths()) + drifted;
        let (min, max) = (self.min.millionths(), self.max.millionths());
        Amount::from_millionths(amount.clamp(min.into(), max.into()) as i64)
    }
}

impl State {
    /// Reads where a thing's bins and site are stored, for [`fetch`](crate::fetch).
    #[inline]
    pub fn digest(&self, id: Id) -> u64 {
        let Some(holder) = self.holders.get(id.index()) else { return 0 };
        let (table, slot) = (&self.tables[holder.kind.index()], holder.slot as usize);
        let width = self.kinds[holder.kind.index()].bins.len();
        let level = |at: usize| table.levels.get(at).map_or(0, |level| level.since);
        let place = match table.sites.get(slot) {
            Some(site) => (site.place.point.x ^ site.area.max.y) as u64,
            None => table.ids.get(slot).map_or(0, |id| id.to_bits()),
        };
        place ^ level(slot * width) ^ level(((slot + 1) * width).wrapping_sub(1))
    }
}

impl Rate {
    #[inline]
    fn total(self, ticks: u64) -> i128 {
        match self.numerator.checked_mul(ticks as i64) {
            Some(product) => (product / self.denominator).into(),
            None => i128::from(self.numerator) * i128::from(ticks) / i128::from(self.denominator),
        }
    }
}

/// Reads `0.1/h` or `-1/30min`.
fn rate(text: &str, clock: &Clock) -> Result<Rate, Mistake> {
    let refuse = |message: &str| {
        Mistake::new(message, 0..text.len()).help("write a drift like `0.1/h` or `-1/30min`")
    };
    let (amount, period) = text.split_once('/').ok_or_else(|| refuse("a drift needs a period"))?;
    let amount = amount.trim().parse::<Amount>().map_err(|error| refuse(&error.to_string()))?;
    let one = if period.trim_start().starts_with(char::is_alphabetic) { "1" } else { "" };
    let period = format!("{one}{period}").parse();
    let parts = clock.tick_parts(period.map_err(|m| Mistake { at: 0..text.len(), ..m })?);
    if parts == 0 {
        return Err(refuse("the period of a drift cannot be zero"));
    }
    let numerator = i128::from(amount.millionths()) * TICK_PARTS;
    let (mut divisor, mut rest) = (parts, numerator.abs());
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    match ((numerator / divisor).try_into(), (parts / divisor).try_into()) {
        (Ok(numerator), Ok(denominator)) => Ok(Rate { numerator, denominator }),
        _ => Err(refuse("this drift has too many digits to be kept exactly")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_exact_however_often_the_bin_is_written() {
        let drift = Some(rate("0.1/h", &Clock::default()).unwrap());
        let bin = BinDef { drift, max: Amount::ONE, ..BinDef::plain(0) };
        let start = Level { amount: Amount::ZERO, since: 0 };
        let rewritten = (1..=1800)
            .fold(start, |level, tick| Level { amount: bin.amount_at(level, tick), since: tick });
        assert_eq!(rewritten.amount, "0.1".parse().unwrap());
        assert_eq!(bin.amount_at(start, 1800), rewritten.amount);
        assert_eq!(bin.amount_at(start, Clock::LAST_TICK), Amount::ONE);
    }
}
