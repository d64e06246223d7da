//! Heights, and where water gathers and runs.

use std::{cmp::Reverse, collections::BinaryHeap};

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use townsfolk_nav::Cell;

use super::Ground;
use crate::{dice::Dice, sheet::Sheet};

pub(super) struct Relief {
    /// From 0 to 1. Hollows are filled to their brim, so no step downstream goes up.
    pub heights: Sheet<f32>,
    /// Only water, grass, mountain and snow.
    pub ground: Sheet<Ground>,
    /// Each cell above the sea and the one that it drains to, which comes earlier or is sea.
    drains: Vec<(Cell, Cell)>,
}

/// Several octaves of Perlin noise, from about -1 to 1.
pub(super) struct Noise(FastNoiseLite);

impl Noise {
    /// Its largest features are about `span` cells across.
    pub fn new(span: f32, octaves: i32, dice: &mut Dice) -> Self {
        let mut noise = FastNoiseLite::with_seed(dice.roll(0..1 << 30) as i32);
        noise.set_noise_type(Some(NoiseType::Perlin));
        noise.set_fractal_type(Some(FractalType::FBm));
        noise.set_fractal_octaves(Some(octaves));
        noise.set_frequency(Some(1.0 / span));
        Self(noise)
    }

    pub fn at(&self, cell: Cell) -> f32 {
        self.between(cell.x as f32, cell.y as f32)
    }

    fn between(&self, x: f32, y: f32) -> f32 {
        // Perlin noise is zero on a square lattice, which shows less when it is turned.
        self.0.get_noise_2d(0.8 * x + 0.6 * y + 0.37, 0.8 * y - 0.6 * x + 0.71) * 2.0
    }
}

/// How deep a hollow must be to hold a lake.
const LAKE_DEPTH: f32 = 0.07;

impl Relief {
    pub fn new(size: [u32; 2], [deep, shore, mountain]: [f32; 3], dice: &mut Dice) -> Self {
        let bed = ranked(&raw_heights(size, dice));
        let (mut heights, mut drains) = (bed.clone(), Vec::new());
        // The sea climbs the land by the lowest cell that it has touched, and so finds each valley
        // floor and the lowest pass out of each hollow.
        let mut is_reached = bed.like(|cell| bed[cell] < shore);
        let entry = |cell: Cell| Reverse((bed[cell].to_bits(), cell));
        let mut front: BinaryHeap<_> =
            bed.cells().filter(|&cell| is_reached[cell]).map(entry).collect();
        while let Some(Reverse((_, cell))) = front.pop() {
            for next in bed.beside(cell) {
                if !std::mem::replace(&mut is_reached[next], true) {
                    heights[next] = bed[next].max(heights[cell]);
                    drains.push((next, cell));
                    front.push(entry(next));
                }
            }
        }
        let ground = bed.like(|cell| match heights[cell] {
            height if height < deep => Ground::DeepWater,
            height if height < shore || height - bed[cell] > LAKE_DEPTH => Ground::Water,
            height if height < mountain => Ground::Grass,
            height if height < mountain + (1.0 - mountain) * 0.8 => Ground::Mountain,
            _ => Ground::Snow,
        });
        Self { heights, ground, drains }
    }

    /// Turns into river the cells that enough rain runs through, and returns each river's course.
    pub fn run_rivers(&mut self, rain: &Sheet<f32>) -> Vec<Vec<Cell>> {
        let (mut flow, mut downstream) =
            (rain.like(|cell| 0.2 + rain[cell]), rain.like(|cell| cell));
        for &(cell, to) in self.drains.iter().rev() {
            flow[to] += flow[cell];
            downstream[cell] = to;
        }
        let enough = (rain.width() + rain.height()) as f32 * 0.2;
        let (mut is_fed, mut springs) = (rain.like(|_| false), Vec::new());
        for &(cell, to) in self.drains.iter().rev() {
            if flow[cell] >= enough && self.ground[cell] != Ground::Water {
                springs.extend((!is_fed[cell]).then_some(cell));
                (self.ground[cell], is_fed[to]) = (Ground::River, true);
            }
        }
        let next = |&cell: &Cell| (self.ground[cell] == Ground::River).then(|| downstream[cell]);
        springs
            .into_iter()
            .map(|spring| std::iter::successors(Some(spring), next).collect())
            .collect()
    }
}

/// Rolling land with ridges on it, which sinks towards the edge of the map.
fn raw_heights([width, height]: [u32; 2], dice: &mut Dice) -> Sheet<f32> {
    let span = ((width * height) as f32).sqrt().min(400.0) * 0.42;
    let [rolling, ridges, across, down] =
        [(span, 6), (span * 0.9, 4), (span * 0.6, 3), (span * 0.6, 3)]
            .map(|(span, octaves)| Noise::new(span, octaves, dice));
    Sheet::new(width, height, |cell| {
        let [x, y] = [(cell.x, &across), (cell.y, &down)]
            .map(|(at, warp)| at as f32 + warp.at(cell) * span * 0.18);
        let [u, v] = [(cell.x, width), (cell.y, height)]
            .map(|(at, side)| (2 * at + 1) as f32 / side as f32 - 1.0);
        let inland = (1.0 - u * u) * (1.0 - v * v);
        let crest = (1.0 - ridges.between(x, y).abs() * 1.8).max(0.0);
        rolling.between(x, y) * 0.62 + inland.sqrt() * (1.5 + crest * crest * 0.42)
    })
}

/// Each value as the share of the cells that are lower.
fn ranked(values: &Sheet<f32>) -> Sheet<f32> {
    let (mut cells, mut ranks): (Vec<_>, _) = (values.cells().collect(), values.clone());
    cells.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    cells
        .iter()
        .enumerate()
        .for_each(|(rank, &cell)| ranks[cell] = rank as f32 / cells.len() as f32);
    ranks
}
