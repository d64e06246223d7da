//! Totals over time, as CSV and as a chart.

use anyhow::{Result, bail};
use townsfolk::{Amount, Vec2, World};
use townsfolk_draw::{INK, PAPER, Surface, Totals};

use super::canvas::Canvas;

/// Follows what `names` says or, if it is empty, the resources and layers.
pub fn follow(world: &World, names: &[String]) -> Result<Totals> {
    let names = if names.is_empty() { &Totals::usual(world) } else { names };
    if names.is_empty() {
        bail!("this world has no resources or layers; say what to follow with --track");
    }
    Totals::new(world, names)
}

pub fn csv(totals: &Totals, world: &World) -> Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    // A spreadsheet would run a heading that starts like a formula.
    let heading = |name: &str| {
        format!(
            "{}{name}",
            if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" }
        )
    };
    let names = totals.names();
    csv.write_record(["tick", "day", "time"].into_iter().chain(names).map(heading))?;
    for (tick, values) in totals.rows() {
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
pub fn chart(totals: &Totals, world: &World) -> Result<Vec<u8>> {
    const PANEL: Vec2 = Vec2::new(460.0, 220.0);
    let count = totals.names().len();
    let across = count.min(if count == 4 { 2 } else { 3 });
    let mut canvas =
        Canvas::new(PANEL * Vec2::new(across as f32, count.div_ceil(across) as f32) + 10.0, PAPER)?;
    for (index, name) in totals.names().enumerate() {
        let corner = PANEL * Vec2::new((index % across) as f32, (index / across) as f32);
        canvas.text(name, corner + Vec2::new(80.0, 22.0), 15.0, [INK, 0]);
        let corners = [corner + 32.0, corner + PANEL - Vec2::new(16.0, 8.0)];
        totals.plot(world, index, &mut canvas, corners, [INK, 0xddd6_c6ff, 0x2563_c9ff]);
    }
    canvas.png()
}
