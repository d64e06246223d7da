//! How far a noise carries, whether an action, a rule or the host makes it.

use townsfolk_lang::{Def, Report};

/// Checks the range of a noise, in cells.
pub fn check_noise(cells: f64) -> Result<f64, &'static str> {
    match (0.0..=10_000.0).contains(&cells) {
        true => Ok(cells),
        false => Err("a noise is heard from 0 to 10000 cells away"),
    }
}

/// Reads the `noise` of an action or a rule.
pub fn read_noise(owner: &Def, report: &mut Report) -> Option<f64> {
    let def = owner.get("noise")?;
    check_noise(def.amount()?.to_f64()).map_err(|why| _ = report.error(def.span, why)).ok()
}
