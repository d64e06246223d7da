//! A benchmark map with its queries.

use std::error::Error;
use std::path::Path;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use townsfolk_levels::{OctileMap, Scenario};
use townsfolk_nav::{Cell, Grid, Terrain, Tile};

/// A map with a cost for each cell, and the rows of its scenario.
#[derive(Clone)]
pub struct Level {
    pub name: &'static str,
    pub width: i32,
    pub height: i32,
    /// Row by row, in tenths. Zero is a wall.
    pub costs: Vec<u8>,
    pub rows: Vec<(Cell, Cell)>,
}

impl Level {
    pub fn read(folder: &Path, name: &'static str) -> Result<Self, Box<dyn Error>> {
        let read = |ending| {
            let path = folder.join(format!("{name}.{ending}"));
            std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))
        };
        let (map, scenario) =
            (OctileMap::parse(&read("map")?)?, Scenario::parse(&read("map.scen")?)?);
        let cell = |(x, y)| Cell::new(x as i32, y as i32);
        Ok(Self {
            name,
            width: map.width() as i32,
            height: map.height() as i32,
            costs: map.cells().iter().map(|&open| 10 * u8::from(open)).collect(),
            rows: scenario.queries().map(|query| (cell(query.start), cell(query.goal))).collect(),
        })
    }

    /// The same walls, with the ground in seeded patches of 8 by 8 cells that cost 0.5, 1, 2 or 4.
    pub fn with_terrain(&self) -> Self {
        let mut level = self.clone();
        for (index, cost) in level.costs.iter_mut().enumerate().filter(|(_, cost)| **cost != 0) {
            let (x, y) = (index as u64 % self.width as u64, index as u64 / self.width as u64);
            let draw = Xoshiro256PlusPlus::seed_from_u64((y / 8) << 32 | (x / 8)).next_u32();
            *cost = [5, 10, 10, 10, 20, 20, 40, 40][draw as usize % 8];
        }
        level
    }

    /// `count` rows spread evenly over the scenario, so from short to long, in a seeded order.
    pub fn sample(&self, count: usize) -> Vec<(Cell, Cell)> {
        let count = count.min(self.rows.len());
        let mut rows: Vec<_> =
            (0..count).map(|i| self.rows[(2 * i + 1) * self.rows.len() / (2 * count)]).collect();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        rows.sort_by_cached_key(|_| random.next_u64());
        rows
    }

    #[inline]
    pub fn cost(&self, x: i32, y: i32) -> u8 {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if inside { self.costs[(y * self.width + x) as usize] } else { 0 }
    }

    pub fn set(&mut self, cell: Cell, cost: u8) {
        self.costs[(cell.y * self.width + cell.x) as usize] = cost;
    }

    pub fn grid(&self) -> Grid {
        let cost = |cell: Cell| tile(self.cost(cell.x, cell.y));
        Grid::from_tiles(self.width as u32, self.height as u32, cost)
            .expect("the map is of a legal size")
    }

    /// What a path costs, in floating point and by no pathfinder's own reckoning.
    pub fn measure(&self, from: Cell, path: &[Cell]) -> f64 {
        let (mut at, mut total) = (from, 0.0);
        for &to in path {
            while at != to {
                let next = Cell::new(at.x + (to.x - at.x).signum(), at.y + (to.y - at.y).signum());
                let length = f64::from(next.x - at.x).hypot(f64::from(next.y - at.y));
                total +=
                    length * f64::from(self.cost(at.x, at.y) + self.cost(next.x, next.y)) / 20.0;
                at = next;
            }
        }
        total
    }
}

/// Ordinary ground is terrain 0, and any other has its cost in tenths as its number.
pub fn tile(cost: u8) -> Tile {
    match cost {
        0 => Tile::Wall,
        10 => Tile::OPEN,
        _ => Tile::Floor(Terrain(cost)),
    }
}
