//! The city's economy: mines and plants supply works, which stock the stores that houses shop at.

use std::fmt::Write;

use townsfolk_nav::{Cell, Grid};

use crate::{dice::Dice, streets};

/// Each has as many units as the next, and keeps about this many carriers under way for each unit.
const KINDS: [&str; 5] = ["mine", "plant", "works", "store", "house"];

/// Units stand in neighbourhoods of about this many cells, each with all kinds.
const NEIGHBOURHOOD: i32 = 24;

/// Units are placed as for at least this many carriers, as fewer would make the trips too short.
const SMALLEST: u32 = 4000;

/// The side of streets with room for the units.
pub(crate) fn side(carriers: u32) -> usize {
    (u64::from(carriers) * 512 * 512 / 50_000).isqrt() as usize
}

pub(crate) fn files(grid: &Grid, carriers: u32, dice: &mut Dice) -> [(&'static str, String); 2] {
    let size = carriers.max(SMALLEST);
    let wanted = (size as usize).div_ceil(KINDS.len());
    let mut lots = streets::by_the_wall(grid, dice);
    // A small economy keeps to one part of town, so that its units are as near to each other.
    let (centre, reach) = (lots[0], side(size) as u32);
    let is_far = |cell: &Cell| cell.x.abs_diff(centre.x).max(cell.y.abs_diff(centre.y)) > reach / 2;
    if reach < grid.width().min(grid.height()) {
        lots.sort_by_key(is_far);
    }
    lots.truncate(wanted);
    lots.sort_by_key(|cell| (cell.y / NEIGHBOURHOOD, cell.x / NEIGHBOURHOOD));
    let mut units = String::new();
    for (Cell { x, y }, kind) in lots.iter().zip(KINDS.iter().cycle()) {
        _ = writeln!(units, "[[spawn]]\nkind = \"{kind}\"\nat = \"streets {x},{y}\"");
    }
    let corner = Cell::new(
        (centre.x + 31).min(grid.bounds().max.x),
        (centre.y + 31).min(grid.bounds().max.y),
    );
    let suburb = format!("streets {},{} to {},{}", centre.x, centre.y, corner.x, corner.y);
    let rules = include_str!("economy.toml").replace("\r\n", "\n");
    let head = format!(
        "# The units would send more than this, so the flow stays near it.\nmost_carriers = {carriers}\n"
    );
    [("economy.toml", head + &rules.replace("SUBURB", &suburb)), ("units.toml", units)]
}
