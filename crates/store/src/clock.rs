use std::{fmt, ops::RangeInclusive};

use townsfolk_lang::{
    Amount, ClockField, Def, Duration, Field, Mistake, Report, Shape, WEEKDAYS, parse_time_of_day,
};

/// How ticks relate to playing time and to the game clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub(crate) ticks_per_second: u32,
    pub(crate) day_ticks: u64,
    /// Seconds after midnight at tick 0.
    pub(crate) start: u32,
    /// The first day's weekday, from 0 for Monday.
    pub(crate) weekday: u8,
}

/// The `clock` table of a world file.
pub const CLOCK: Shape = Shape::Record(&[&[
    Field::optional("start", Shape::Text, "The time of day at tick 0. Default \"06:00\"."),
    Field::optional("weekday", Shape::Word(&WEEKDAYS), "The first day. Default \"monday\"."),
    Field::optional("day", Shape::Text, "The playing time that a day lasts. Default \"1440s\"."),
    Field::optional(
        "ticks_per_second",
        Shape::Integer(1, 1000),
        "Steps in a second of playing time. Default 30.",
    ),
]]);

const DAY: u64 = 86_400;

/// The denominator of an exact count of ticks.
pub(crate) const TICK_PARTS: i128 = DAY as i128 * 1_000_000;

impl Default for Clock {
    fn default() -> Self {
        Self { ticks_per_second: 30, day_ticks: 1440 * 30, start: 6 * 3600, weekday: 0 }
    }
}

impl Clock {
    /// The longest duration, over a thousand years at 30 ticks a second.
    pub const LONGEST: u64 = 1 << 40;
    /// The last tick, so that a tick with 16 bits of fraction always fits in a `u64`.
    pub const LAST_TICK: u64 = 1 << 46;

    /// Reads a table that fits [`CLOCK`].
    pub fn read(def: &Def, report: &mut Report) -> Self {
        let mut clock = Self::default();
        if let Some(rate) = def.get("ticks_per_second").and_then(Def::integer) {
            clock.ticks_per_second = rate;
            clock.day_ticks = 1440 * u64::from(rate);
        }
        if let Some(start) = def.get("start").and_then(|def| report.read(def, parse_time_of_day)) {
            clock.start = start % DAY as u32;
        }
        let weekday = def.get("weekday").and_then(Def::text);
        clock.weekday = WEEKDAYS.iter().position(|day| Some(*day) == weekday).unwrap_or(0) as u8;
        let day = |text: &str| {
            let on_game_clock = text.parse::<Duration>()?.game_seconds != Amount::ZERO;
            match clock.parse_ticks(text)? {
                ticks @ 1.. if !on_game_clock => Ok(ticks),
                _ => Err(Mistake::new("a day must last some playing time", 0..text.len()).help(
                    "`min` and `h` are on the game clock; for 24 real minutes write `1440s`",
                )),
            }
        };
        if let Some(ticks) = def.get("day").and_then(|def| report.read(def, day)) {
            clock.day_ticks = ticks;
        }
        clock
    }

    /// Steps in a second of playing time.
    pub fn ticks_per_second(&self) -> u32 {
        self.ticks_per_second
    }

    /// A written duration in whole ticks: the nearest number, but at least one unless it is zero.
    pub fn parse_ticks(&self, text: &str) -> Result<u64, Mistake> {
        let parts = self.tick_parts(text.parse()?);
        let ticks = ((parts + TICK_PARTS / 2) / TICK_PARTS).max((parts > 0).into());
        (u64::try_from(ticks).ok().filter(|&ticks| ticks <= Self::LONGEST))
            .ok_or_else(|| Mistake::new("this duration is too long", 0..text.len()))
    }

    /// A duration in ticks, times [`TICK_PARTS`].
    pub(crate) fn tick_parts(&self, duration: Duration) -> i128 {
        let micro = |amount: Amount| i128::from(amount.millionths());
        let played = micro(duration.play_seconds) * i128::from(self.ticks_per_second);
        (played + micro(duration.ticks)) * i128::from(DAY)
            + micro(duration.game_seconds) * i128::from(self.day_ticks)
    }

    /// Game seconds from the first midnight.
    fn seconds(&self, tick: u64) -> u64 {
        u64::from(self.start) + tick * DAY / self.day_ticks
    }

    /// The first tick from `tick` on at which the clock strikes a time of day.
    pub fn next_strike(&self, tick: u64, time_of_day: u32) -> u64 {
        let earliest = tick.checked_sub(1).map_or(self.start.into(), |t| self.seconds(t) + 1);
        let strike = earliest + (u64::from(time_of_day) + DAY - earliest % DAY) % DAY;
        let elapsed = u128::from(strike - u64::from(self.start));
        (elapsed * u128::from(self.day_ticks)).div_ceil(DAY.into()) as u64
    }

    /// The game seconds at a tick, from the midnight that began the first week's Monday.
    pub fn week_seconds(&self, tick: u64) -> u64 {
        self.seconds(tick) + u64::from(self.weekday) * DAY
    }

    /// The first tick at which [`week_seconds`](Self::week_seconds) has reached a number.
    pub fn tick_at(&self, week_seconds: u64) -> u64 {
        let elapsed = u128::from(week_seconds.saturating_sub(self.week_seconds(0)));
        (elapsed * u128::from(self.day_ticks)).div_ceil(DAY.into()) as u64
    }

    /// The game clock at a tick.
    pub fn time(&self, tick: u64) -> Time {
        let seconds = self.seconds(tick);
        Time {
            day: seconds / DAY + 1,
            weekday: ((seconds / DAY + u64::from(self.weekday)) % 7) as u8 + 1,
            hour: (seconds % DAY / 3600) as u8,
            minute: (seconds % 3600 / 60) as u8,
            second: (seconds % 60) as u8,
        }
    }

    pub(crate) fn reading(&self, field: ClockField, tick: u64) -> Amount {
        let time = self.time(tick);
        match field {
            ClockField::Time => {
                Amount::from_millionths((self.seconds(tick) % DAY * 1_000_000 / 3600) as i64)
            }
            ClockField::Hour => i32::from(time.hour).into(),
            ClockField::Minute => i32::from(time.minute).into(),
            ClockField::Day => Amount::from_whole(time.day as i64).unwrap_or(Amount::MAX),
            ClockField::Weekday => i32::from(time.weekday).into(),
        }
    }

    /// The least and greatest reading over a stretch of ticks.
    pub(crate) fn range(&self, field: ClockField, ticks: RangeInclusive<u64>) -> [Amount; 2] {
        let lap = |tick| match field {
            ClockField::Time | ClockField::Hour => self.seconds(tick) / DAY,
            ClockField::Minute => self.seconds(tick) / 3600,
            ClockField::Weekday => (self.seconds(tick) / DAY + u64::from(self.weekday)) / 7,
            ClockField::Day => 0,
        };
        let (first, last) = ticks.into_inner();
        match field {
            _ if lap(first) == lap(last) => [self.reading(field, first), self.reading(field, last)],
            ClockField::Weekday => [1.into(), 7.into()],
            ClockField::Minute => [0.into(), 59.into()],
            _ => [0.into(), 24.into()],
        }
    }
}

/// A reading of the game clock. It prints as `Monday 06:30`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Time {
    /// The day, from 1.
    pub day: u64,
    /// 1 for Monday to 7 for Sunday.
    pub weekday: u8,
    /// 0 to 23.
    pub hour: u8,
    /// 0 to 59.
    pub minute: u8,
    /// 0 to 59.
    pub second: u8,
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (initial, rest) = WEEKDAYS[(usize::from(self.weekday) + 6) % 7].split_at(1);
        write!(f, "{}{rest} {:02}:{:02}", initial.to_uppercase(), self.hour, self.minute)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_unit_runs_on_its_own_clock() {
        let clock = Clock::default();
        let ticks = ["1s", "1min", "8h", "1ms", "0s"].map(|text| clock.parse_ticks(text).unwrap());
        assert_eq!(ticks, [30, 30, 14_400, 1, 0]);
        assert_eq!(clock.time(18 * 1800).to_string(), "Tuesday 00:00");
        assert_eq!(clock.time(7 * 43_200 + 30).to_string(), "Monday 06:01");
    }

    #[test]
    fn a_time_of_day_strikes_once_a_day() {
        let clock = Clock::default();
        assert_eq!(clock.next_strike(0, 6 * 3600), 0);
        assert_eq!(clock.next_strike(1, 6 * 3600), 43_200);
        assert_eq!(clock.next_strike(1800, 7 * 3600), 1800);
        assert_eq!(clock.next_strike(5, 86_400), 18 * 1800);
    }
}
