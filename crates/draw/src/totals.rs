use anyhow::{Result, bail};
use townsfolk::{Account, Amount, Query, Vec2, World};

use crate::{Colour, Surface};

/// Totals over time, a column for each.
#[derive(Default)]
pub struct Totals {
    columns: Vec<(String, Source)>,
    rows: Vec<(u64, Vec<Amount>)>,
}

type Entry = fn(&Account) -> Amount;

enum Source {
    Bin,
    /// Of the rule language, such as `Ada.gold`.
    Expression,
    Count(Query),
    /// A resource's place in the ledger.
    Ledger(usize, Entry),
}

const ENTRIES: [(&str, Entry); 4] = [
    ("made", |account| account.made),
    ("used", |account| account.used),
    ("lost", |account| account.lost),
    ("in_transit", |account| account.in_transit),
];

impl Source {
    fn of(world: &World, name: &str) -> Result<Self> {
        let Err(no_bin) = world.total(name) else { return Ok(Self::Bin) };
        let entry = name.rsplit_once('.').and_then(|(resource, entry)| {
            Some((resource, ENTRIES.iter().find(|known| known.0.eq_ignore_ascii_case(entry))?.1))
        });
        if let Some((resource, entry)) = entry.filter(|(resource, _)| world.total(resource).is_ok())
        {
            let is_it =
                |account: &Account| account.resource.to_lowercase() == resource.to_lowercase();
            match world.ledger().iter().position(is_it) {
                Some(index) => return Ok(Self::Ledger(index, entry)),
                None => {
                    bail!("cannot track `{name}`: `{resource}` is not in the world's `resources`")
                }
            }
        }
        match world.query(name) {
            Ok(query) => Ok(Self::Count(query)),
            Err(_) if name.contains('.') && world.evaluate(None, None, name).is_ok() => {
                Ok(Self::Expression)
            }
            Err(no_kind) => {
                bail!("cannot track `{name}`\n  as a total: {no_bin}\n  as a count: {no_kind}")
            }
        }
    }
}

impl Totals {
    /// The names of a world's resources and layers.
    pub fn usual(world: &World) -> Vec<String> {
        let mut names: Vec<_> =
            world.ledger().iter().map(|account| account.resource.to_string()).collect();
        let layers = world.layers().into_iter().map(|layer| layer.name().to_owned());
        let others: Vec<_> = layers.filter(|layer| !names.contains(layer)).collect();
        names.extend(others);
        names
    }

    /// Follows what each name says, from now on: a bin, a layer, a kind, an entry of the ledger, or
    /// one thing's bin.
    pub fn new(world: &World, names: &[String]) -> Result<Self> {
        let columns =
            names.iter().map(|name| Source::of(world, name).map(|source| (name.clone(), source)));
        let mut totals = Self { columns: columns.collect::<Result<_>>()?, rows: Vec::new() };
        totals.sample(world)?;
        Ok(totals)
    }

    /// Looks its names up again, in a world whose definition may have changed.
    pub fn rebind(&mut self, world: &World) -> Result<()> {
        self.columns
            .iter_mut()
            .try_for_each(|(name, source)| Source::of(world, name).map(|new| *source = new))
    }

    /// Adds a row.
    pub fn sample(&mut self, world: &World) -> Result<()> {
        let ledger = std::cell::LazyCell::new(|| world.ledger());
        let values = self.columns.iter().map(|(name, source)| match source {
            Source::Bin => world.total(name),
            Source::Expression => world.evaluate(None, None, name).map(Option::unwrap_or_default),
            Source::Count(query) => Ok((world.find_all(query).len() as i32).into()),
            Source::Ledger(index, entry) => Ok(ledger.get(*index).map(entry).unwrap_or_default()),
        });
        self.rows.push((world.tick(), values.collect::<Result<_, _>>()?));
        Ok(())
    }

    /// Forgets the rows that are not `kept`, by their number and tick.
    pub fn retain(&mut self, kept: impl Fn(usize, u64) -> bool) {
        let mut numbers = 0..;
        self.rows.retain(|row| numbers.next().is_some_and(|number| kept(number, row.0)));
    }

    /// The names of the columns.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| &*column.0)
    }

    /// Each row's tick, and its value for each column.
    pub fn rows(&self) -> &[(u64, Vec<Amount>)] {
        &self.rows
    }

    /// Plots a column between two corners, in the colours of its text, its grid and its curve.
    pub fn plot(
        &self,
        world: &World,
        column: usize,
        surface: &mut dyn Surface,
        [min, max]: [Vec2; 2],
        [ink, grid, curve]: [Colour; 3],
    ) {
        let (Some(&(first, _)), Some(&(last, _))) = (self.rows.first(), self.rows.last()) else {
            return;
        };
        let origin = Vec2::new(min.x + 46.0, max.y - 22.0);
        let size = Vec2::new(max.x - 4.0, min.y + 8.0) - origin;
        let values = || self.rows.iter().map(|row| row.1[column].to_f64());
        let (least, step, steps) = axis(values().fold(0.0, f64::min), values().fold(0.0, f64::max));
        let at = |x: f64, value: f64| {
            origin
                + size * Vec2::new(x as f32, ((value - least) / (step * f64::from(steps))) as f32)
        };
        for value in (0..=steps).map(|line| least + step * f64::from(line)) {
            let label = short(value);
            let left = at(0.0, value) - Vec2::X * (surface.width_of(&label, 11.0) + 6.0);
            surface.line(&[at(0.0, value), at(1.0, value)], 1.0, grid);
            surface.text(&label, left, 11.0, [ink, 0]);
        }
        for x in [0.0, 0.5, 1.0].into_iter().step_by(if size.x < 300.0 { 2 } else { 1 }) {
            let time = world.time_at(first + ((last - first) as f64 * x) as u64);
            let label = format!("day {} {:02}:{:02}", time.day, time.hour, time.minute);
            let shift = Vec2::new(-surface.width_of(&label, 11.0) * x as f32, 14.0);
            surface.text(&label, at(x, least) + shift, 11.0, [ink, 0]);
        }
        let xs = self.rows.iter().map(|row| (row.0 - first) as f64 / (last - first).max(1) as f64);
        surface.line(
            &xs.zip(values()).map(|(x, value)| at(x, value)).collect::<Vec<_>>(),
            2.0,
            curve,
        );
    }
}

/// Round grid lines that cover a range: the lowest, the step, and how many steps.
fn axis(least: f64, most: f64) -> (f64, f64, u32) {
    let rough = if most > least { (most - least) / 4.0 } else { 1.0 };
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|n| n * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    let lowest = (least / step).floor() * step;
    (lowest, step, (((most - lowest) / step).ceil() as u32).max(1))
}

fn short(value: f64) -> String {
    let scales = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")];
    let (by, unit) = scales.into_iter().find(|scale| value.abs() >= scale.0).unwrap_or((1.0, ""));
    let by = if unit == "k" { 1e3 } else { by };
    format!("{}{unit}", Amount::from_f64(value / by).unwrap_or_default())
}

/// A number with three significant digits, or all those before its point.
pub fn figure(value: f64) -> String {
    let places = (2.0 - value.abs().log10().floor()).clamp(0.0, 6.0);
    let scale = 10f64.powf(places);
    ((value * scale).round() / scale + 0.0).to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_small_figure_keeps_its_digits() {
        let figures = [0.0, 0.000_001, 0.012_345, -1.5, 12_345.6].map(super::figure);
        assert_eq!(figures, ["0", "0.000001", "0.0123", "-1.5", "12346"]);
    }
}
