//! Totals over time, as CSV and as a chart.

use anyhow::{Result, bail};
use townsfolk::{Account, Amount, Query, Vec2, World};

use super::canvas::{Canvas, Colour};

pub struct Totals {
    columns: Vec<(String, Source)>,
    /// The tick, and a value for each column.
    rows: Vec<(u64, Vec<Amount>)>,
}

type Entry = fn(&Account) -> Amount;

enum Source {
    Bin,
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

const PAPER: Colour = 0xfbf9_f4ff;
const INK: Colour = 0x2b2f_3aff;
const GRID: Colour = 0xddd6_c6ff;
const CURVE: Colour = 0x2563_c9ff;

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
            Err(no_kind) => {
                bail!("cannot track `{name}`\n  as a total: {no_bin}\n  as a count: {no_kind}")
            }
        }
    }
}

impl Totals {
    /// Follows what `names` says or, if it is empty, the resources and layers.
    pub fn new(world: &World, names: &[String]) -> Result<Self> {
        let mut names = names.to_vec();
        if names.is_empty() {
            names.extend(world.ledger().iter().map(|account| account.resource.to_string()));
            let layers = world.layers().into_iter().map(|layer| layer.name().to_owned());
            let others: Vec<_> = layers.filter(|layer| !names.contains(layer)).collect();
            names.extend(others);
        }
        if names.is_empty() {
            bail!("this world has no resources or layers; say what to follow with --track");
        }
        let columns =
            names.into_iter().map(|name| Source::of(world, &name).map(|source| (name, source)));
        let mut totals = Self { columns: columns.collect::<Result<_>>()?, rows: Vec::new() };
        totals.sample(world)?;
        Ok(totals)
    }

    pub fn sample(&mut self, world: &World) -> Result<()> {
        let ledger = std::cell::LazyCell::new(|| world.ledger());
        let values = self.columns.iter().map(|(name, source)| match source {
            Source::Bin => world.total(name),
            Source::Count(query) => Ok((world.all(query).len() as i32).into()),
            Source::Ledger(index, entry) => Ok(entry(&ledger[*index])),
        });
        self.rows.push((world.tick(), values.collect::<Result<_, _>>()?));
        Ok(())
    }

    pub fn csv(&self, world: &World) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        // A spreadsheet would run a heading that starts like a formula.
        let heading = |name: &str| {
            format!(
                "{}{name}",
                if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" }
            )
        };
        let names = self.columns.iter().map(|column| &*column.0);
        csv.write_record(["tick", "day", "time"].into_iter().chain(names).map(heading))?;
        for (tick, values) in &self.rows {
            let time = world.time_at(*tick);
            let when = [
                tick.to_string(),
                time.day.to_string(),
                format!("{:02}:{:02}:{:02}", time.hour, time.minute, time.second),
            ];
            csv.write_record(when.into_iter().chain(values.iter().map(Amount::to_string)))?;
        }
        Ok(csv.into_inner()?)
    }

    /// A PNG with a plot for each column, as their scales differ.
    pub fn chart(&self, world: &World) -> Result<Vec<u8>> {
        const PANEL: Vec2 = Vec2::new(460.0, 220.0);
        let across = self.columns.len().min(if self.columns.len() == 4 { 2 } else { 3 });
        let panels = Vec2::new(across as f32, self.columns.len().div_ceil(across) as f32);
        let mut canvas = Canvas::new(PANEL * panels + 10.0, PAPER)?;
        let (first, last) = (self.rows[0].0, self.rows[self.rows.len() - 1].0);
        for (index, (name, _)) in self.columns.iter().enumerate() {
            let corner = PANEL * Vec2::new((index % across) as f32, (index / across) as f32);
            let (origin, size) = (
                corner + Vec2::new(80.0, PANEL.y - 30.0),
                Vec2::new(PANEL.x - 100.0, 70.0 - PANEL.y),
            );
            let values = || self.rows.iter().map(|row| row.1[index].to_f64());
            let (least, step, steps) =
                axis(values().fold(0.0, f64::min), values().fold(0.0, f64::max));
            let at = |x: f64, value: f64| {
                origin
                    + size
                        * Vec2::new(x as f32, ((value - least) / (step * f64::from(steps))) as f32)
            };
            canvas.text(name, corner + Vec2::new(80.0, 22.0), 15.0, [INK, 0]);
            for value in (0..=steps).map(|line| least + step * f64::from(line)) {
                let label = short(value);
                canvas.line([at(0.0, value), at(1.0, value)], 1.0, GRID);
                canvas.text(
                    &label,
                    at(0.0, value) - Vec2::X * (canvas.width_of(&label, 11.0) + 6.0),
                    11.0,
                    [INK, 0],
                );
            }
            for x in [0.0, 0.5, 1.0] {
                let time = world.time_at(first + ((last - first) as f64 * x) as u64);
                let label = format!("day {} {:02}:{:02}", time.day, time.hour, time.minute);
                let shift = Vec2::new(-canvas.width_of(&label, 11.0) * x as f32, 14.0);
                canvas.text(&label, at(x, least) + shift, 11.0, [INK, 0]);
            }
            let xs =
                self.rows.iter().map(|row| (row.0 - first) as f64 / (last - first).max(1) as f64);
            canvas.line(xs.zip(values()).map(|(x, value)| at(x, value)), 2.0, CURVE);
        }
        canvas.png()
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
