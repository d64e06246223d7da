//! Rain and heat, and what grows and lies where.

use townsfolk_nav::Cell;

use super::{
    Ground, Nature, Resource,
    relief::{Noise, Relief},
};
use crate::{dice::Dice, sheet::Sheet};

/// Gives bare land its rivers, plants and resources.
pub(super) fn clothe(
    mut relief: Relief,
    [_, shore, mountain]: [f32; 3],
    dice: &mut Dice,
) -> Nature {
    let rain = rainfall(&relief);
    let rivers = relief.run_rivers(&rain);
    let Relief { heights, ground: bare, .. } = relief;
    let span = ((bare.width() * bare.height()) as f32).sqrt().min(400.0);
    let [woods, dunes, frost, bogs, veins, rubble] =
        [span * 0.16, span * 0.25, span * 0.1, span * 0.1, 9.0, 6.0]
            .map(|span| Noise::new(span, 4, dice));
    let to_water = bare.distances(|ground| ground.is_water());
    let to_river = bare.distances(|&ground| ground == Ground::River);

    let ground = bare.like(|cell| {
        if bare[cell] != Ground::Grass {
            return bare[cell];
        }
        let upland = (heights[cell] - shore) / (mountain - shore);
        let heat = cell.y as f32 / bare.height() as f32 - upland * 0.08;
        let wet = rain[cell] + 0.3 * (1.0 - to_river[cell] as f32 / 4.0).max(0.0);
        let seepage = wet + bogs.at(cell) * 0.6 - upland * 0.9 - to_water[cell] as f32 * 0.05;
        if to_river[cell] <= 6 && seepage > 0.72 {
            Ground::Marsh
        } else if heat + frost.at(cell) * 0.1 < 0.17 {
            Ground::Tundra
        } else if dunes.at(cell) * 0.35 + heat - wet > 0.22 && heat > 0.4 {
            Ground::Desert
        } else if upland < 0.07 && to_water[cell] <= 2 && to_water[cell] < to_river[cell] {
            Ground::Sand
        } else if woods.at(cell) * 0.7 + wet > 0.68 {
            Ground::Forest
        } else {
            Ground::Grass
        }
    });

    let to_fresh = ground.distances(|ground| matches!(ground, Ground::River | Ground::Marsh));
    let to_rock = ground.distances(|ground| matches!(ground, Ground::Mountain | Ground::Snow));
    let resources = ground.like(|cell| {
        let thirds = |resource| match (resource, ground[cell]) {
            (_, Ground::DeepWater | Ground::Water) => 0,
            (Resource::Water, _) => 3u32.saturating_sub(to_fresh[cell].div_ceil(2)),
            (Resource::Minerals, _) if veins.at(cell) > 0.1 => {
                3u32.saturating_sub(to_rock[cell] / 3)
            }
            (Resource::Lumber, Ground::Forest) => 2 + u32::from(rain[cell] > 0.6),
            _ => 0,
        };
        Resource::ALL.map(|(resource, _)| thirds(resource) as u8 * (Resource::MOST / 3))
    });
    let toil = ground.like(|cell| {
        let base = match ground[cell] {
            Ground::DeepWater => 240,
            Ground::Snow => 160,
            Ground::Water | Ground::Mountain => 80,
            Ground::River => 32,
            Ground::Marsh => 14,
            Ground::Forest => 7,
            Ground::Desert | Ground::Sand | Ground::Tundra => 5,
            _ => 4,
        };
        // Rough ground makes roads wind.
        base + (rubble.at(cell) * 6.0).clamp(0.0, 3.0) as u8
    });
    Nature { heights, rain, ground, rivers, resources, toil }
}

/// The west wind takes up water over the sea, and sheds it over land and most of all on mountains.
fn rainfall(relief: &Relief) -> Sheet<f32> {
    let (ground, mut rain) = (&relief.ground, relief.heights.clone());
    let (pace, last) = (128.0 / ground.width() as f32, ground.height() as i32 - 1);
    let mut air = vec![0.9f32; ground.height() as usize];
    for x in 0..ground.width() as i32 {
        // Air mixes sideways, so that a shadow widens and fades.
        let row = |y: i32| air[y.clamp(0, last) as usize];
        air = (0..=last).map(|y| (row(y - 1) + row(y) + row(y + 1)) / 3.0).collect();
        for (y, moisture) in (0..).zip(&mut air) {
            let (goal, rate) = match ground[Cell::new(x, y)] {
                Ground::DeepWater | Ground::Water => (0.9, 0.06),
                Ground::Grass => (0.5, 0.03),
                _ => (0.0, 0.1),
            };
            *moisture += (goal - *moisture) * rate * pace;
            rain[Cell::new(x, y)] = *moisture;
        }
    }
    rain
}
