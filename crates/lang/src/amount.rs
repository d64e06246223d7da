use std::{fmt, ops, str::FromStr};

/// A decimal number with six places, the same on every machine.
///
/// The operators saturate; the `checked_` methods report overflow instead. Products and quotients
/// round toward zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Amount(i64);

const SCALE: i64 = 1_000_000;

impl Amount {
    /// Nought.
    pub const ZERO: Self = Self(0);
    /// One.
    pub const ONE: Self = Self(SCALE);
    /// The greatest amount, a little over 9.2 million million.
    pub const MAX: Self = Self(i64::MAX);
    /// The least amount, the negative of [`MAX`](Self::MAX).
    pub const MIN: Self = Self(-i64::MAX);

    /// The amount of so many millionths.
    pub const fn from_millionths(millionths: i64) -> Self {
        Self(if millionths == i64::MIN { -i64::MAX } else { millionths })
    }

    /// The amount in millionths.
    pub const fn millionths(self) -> i64 {
        self.0
    }

    /// A whole amount, if it is in range.
    pub fn from_whole(whole: i64) -> Option<Self> {
        Self::narrow(i128::from(whole) * i128::from(SCALE))
    }

    /// The nearest amount, unless the number is out of range or not a number.
    pub fn from_f64(number: f64) -> Option<Self> {
        let scaled = (number * SCALE as f64).round();
        (scaled.abs() < i64::MAX as f64).then_some(Self(scaled as i64))
    }

    /// The nearest float.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / SCALE as f64
    }

    /// The greatest whole number that is not above the amount.
    pub fn floor(self) -> i64 {
        self.0.div_euclid(SCALE)
    }

    /// The sum, unless it overflows.
    #[inline]
    pub fn checked_add(self, other: Self) -> Option<Self> {
        self.0.checked_add(other.0).filter(|&sum| sum != i64::MIN).map(Self)
    }

    /// The difference, unless it overflows.
    #[inline]
    pub fn checked_sub(self, other: Self) -> Option<Self> {
        self.checked_add(-other)
    }

    /// The product, unless it overflows.
    #[inline]
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        match self.0.checked_mul(other.0) {
            Some(product) => Some(Self(product / SCALE)),
            None => Self::narrow(i128::from(self.0) * i128::from(other.0) / i128::from(SCALE)),
        }
    }

    /// The quotient, unless it overflows or the divisor is zero.
    pub fn checked_div(self, other: Self) -> Option<Self> {
        match self.0.checked_mul(SCALE) {
            Some(scaled) => scaled.checked_div(other.0).map(Self),
            None => {
                Self::narrow((i128::from(self.0) * i128::from(SCALE)).checked_div(other.0.into())?)
            }
        }
    }

    /// The remainder, never negative, unless the divisor is zero.
    pub fn checked_rem(self, other: Self) -> Option<Self> {
        self.0.checked_rem_euclid(other.0).map(Self)
    }

    fn narrow(millionths: i128) -> Option<Self> {
        i64::try_from(millionths).ok().filter(|&n| n != i64::MIN).map(Self)
    }
}

impl From<i32> for Amount {
    fn from(whole: i32) -> Self {
        Self(i64::from(whole) * SCALE)
    }
}

impl From<bool> for Amount {
    fn from(truth: bool) -> Self {
        i32::from(truth).into()
    }
}

impl ops::Neg for Amount {
    type Output = Self;
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl ops::Add for Amount {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::from_millionths(self.0.saturating_add(other.0))
    }
}

impl ops::Sub for Amount {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::from_millionths(self.0.saturating_sub(other.0))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.0.unsigned_abs();
        let digits = format!("{}.{:06}", size / SCALE as u64, size % SCALE as u64);
        f.pad_integral(self.0 >= 0, "", digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl fmt::Debug for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Why text is not an [`Amount`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseAmountError {
    /// It is not written as a decimal number.
    #[error("not a number")]
    NotANumber,
    /// It has digits past the sixth decimal place.
    #[error("an amount has at most six decimal places")]
    TooPrecise,
    /// It is beyond [`Amount::MAX`] or [`Amount::MIN`].
    #[error("an amount lies between -9223372036854 and 9223372036854")]
    OutOfRange,
}

/// The nearest amount, as [`Amount::from_f64`] gives it.
impl TryFrom<f64> for Amount {
    type Error = ParseAmountError;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        Self::from_f64(number).ok_or(match number.is_nan() {
            true => ParseAmountError::NotANumber,
            false => ParseAmountError::OutOfRange,
        })
    }
}

impl FromStr for Amount {
    type Err = ParseAmountError;

    /// Reads `12`, `-0.5`, `.25` or `1e3` exactly.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        use ParseAmountError::{NotANumber, OutOfRange, TooPrecise};
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent: i16 = exponent.parse().map_err(|_| NotANumber)?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = || whole.bytes().chain(fraction.bytes());
        if digits().next().is_none() || !digits().all(|digit| digit.is_ascii_digit()) {
            return Err(NotANumber);
        }
        let kept = whole.len() as i64 + 6 + i64::from(exponent);
        let kept = usize::try_from(kept).unwrap_or(0);
        if digits().skip(kept).any(|digit| digit != b'0') {
            return Err(TooPrecise);
        }
        let size = (digits().chain(std::iter::repeat(b'0')).take(kept))
            .try_fold(0i64, |n, digit| n.checked_mul(10)?.checked_add((digit - b'0').into()))
            .ok_or(OutOfRange)?;
        Ok(Self(if text.starts_with('-') { -size } else { size }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn amount(text: &str) -> Amount {
        text.parse().unwrap()
    }

    #[test]
    fn decimals_are_exact() {
        assert_eq!(amount("0.1") + amount("0.2"), amount("0.3"));
        assert_eq!(amount("1.5").checked_mul(amount("-2.5")), Some(amount("-3.75")));
        assert_eq!(Amount::ONE.checked_div(3.into()), Some(amount("0.333333")));
        assert_eq!(amount("-1").checked_rem(7.into()), Some(6.into()));
    }

    #[test]
    fn text_round_trips() {
        for text in ["0", "10", "-0.5", "0.000001", "9223372036854.775807"] {
            assert_eq!(amount(text).to_string(), text);
        }
        assert_eq!([amount("1e3"), amount("25e-2")], [1000.into(), amount(".2500000")]);
    }

    #[test]
    fn what_cannot_be_held_is_refused() {
        assert_eq!("0.0000001".parse::<Amount>(), Err(ParseAmountError::TooPrecise));
        assert_eq!("1e13".parse::<Amount>(), Err(ParseAmountError::OutOfRange));
        for text in ["", ".", "-", "1,5", "nan", "1.2.3", "--1"] {
            assert_eq!(text.parse::<Amount>(), Err(ParseAmountError::NotANumber), "{text}");
        }
        assert_eq!(Amount::try_from(0.25), "0.25".parse());
        assert_eq!(Amount::try_from(f64::NAN), Err(ParseAmountError::NotANumber));
        assert_eq!(Amount::try_from(f64::INFINITY), Err(ParseAmountError::OutOfRange));
        assert_eq!(Amount::MAX.checked_add(Amount::ONE), None);
        assert_eq!(Amount::MAX.checked_mul(2.into()), None);
        assert_eq!(Amount::ONE.checked_div(Amount::ZERO), None);
        assert_eq!(Amount::MIN - Amount::ONE, Amount::MIN);
    }
}
