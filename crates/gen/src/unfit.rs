use std::ops::RangeInclusive;

/// Why a generator's settings give no map.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Unfit(pub(crate) String);

impl Unfit {
    pub(crate) fn unless_in(
        what: &str,
        value: u32,
        range: RangeInclusive<u32>,
    ) -> Result<(), Self> {
        match range.contains(&value) {
            true => Ok(()),
            false => Err(Self(format!(
                "{what} is from {} to {}, not {value}",
                range.start(),
                range.end()
            ))),
        }
    }
}
