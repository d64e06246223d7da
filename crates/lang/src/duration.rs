use std::str::FromStr;

use crate::{Amount, Mistake};

/// A length of time as a designer writes it: `2s`, `10min`, `1h 30min`, `5 ticks`.
///
/// `ms` and `s` are playing time; `min`, `h` and `d` are on the game clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Duration {
    /// Seconds of playing time.
    pub play_seconds: Amount,
    /// Seconds on the game clock.
    pub game_seconds: Amount,
    /// Ticks.
    pub ticks: Amount,
}

const UNITS: &str = "`ms` and `s` are playing time; `min`, `h` and `d` are on the game clock; \
                     `ticks` are steps";

impl FromStr for Duration {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let whole = 0..text.len();
        let mut total = Self::default();
        let mut rest = text.trim_start();
        loop {
            let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
            let (unit, after) = split_while(after.trim_start(), char::is_alphabetic);
            let count: Amount = number.parse().map_err(|_| {
                Mistake::new(format!("`{}` is not a duration", text.trim()), whole.clone())
                    .help("write one like `2s`, `1.5s`, `10min` or `1h 30min`")
            })?;
            let (part, millis) = match &*unit.to_lowercase() {
                "ms" => (&mut total.play_seconds, 1),
                "s" | "sec" | "second" | "seconds" => (&mut total.play_seconds, 1_000),
                "min" | "minute" | "minutes" => (&mut total.game_seconds, 60_000),
                "h" | "hour" | "hours" => (&mut total.game_seconds, 3_600_000),
                "d" | "day" | "days" => (&mut total.game_seconds, 86_400_000),
                "tick" | "ticks" => (&mut total.ticks, 1_000),
                "" => {
                    return Err(Mistake::new(format!("`{number}` needs a unit"), whole).help(UNITS));
                }
                _ => return Err(Mistake::new(format!("unknown unit `{unit}`"), whole).help(UNITS)),
            };
            *part = (count.checked_mul(Amount::from_millionths(millis * 1_000)))
                .and_then(|more| part.checked_add(more))
                .ok_or_else(|| Mistake::new("this duration is too long", whole.clone()))?;
            rest = after.trim_start();
            if rest.is_empty() {
                return Ok(total);
            }
        }
    }
}

fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

/// Reads `06:00` or `18:30:15` as seconds after midnight. `24:00` is the end of the day.
pub fn parse_time_of_day(text: &str) -> Result<u32, Mistake> {
    let number = |part: &str| part.parse::<u8>().ok().map(u32::from);
    let parts: Option<Vec<u32>> = text.trim().split(':').map(number).collect();
    match parts.as_deref() {
        Some(&[hour @ 0..24, minute @ 0..60]) => Ok(hour * 3600 + minute * 60),
        Some(&[hour @ 0..24, minute @ 0..60, second @ 0..60]) => {
            Ok(hour * 3600 + minute * 60 + second)
        }
        Some([24, 0]) => Ok(86_400),
        _ => Err(Mistake::new(format!("`{text}` is not a time of day"), 0..text.len())
            .help("write one on the 24-hour clock, like `06:00` or `18:30`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_say_which_clock() {
        let read: Duration = "1H 30 min 250ms 2 ticks".parse().unwrap();
        assert_eq!(read.game_seconds, 5400.into());
        assert_eq!(read.play_seconds, "0.25".parse().unwrap());
        assert_eq!(read.ticks, 2.into());
    }

    #[test]
    fn an_ambiguous_duration_is_refused() {
        let message = |text: &str| text.parse::<Duration>().unwrap_err().message;
        assert_eq!(message("5"), "`5` needs a unit");
        assert_eq!(message("5m"), "unknown unit `m`");
        assert_eq!(message("-5s"), "`-5s` is not a duration");
        assert_eq!(message("999999999999d"), "this duration is too long");
    }

    #[test]
    fn times_of_day() {
        assert_eq!(parse_time_of_day("6:30"), Ok(23_400));
        for text in ["25:00", "6", "06:60", "6pm"] {
            assert!(parse_time_of_day(text).is_err(), "{text}");
        }
    }
}
