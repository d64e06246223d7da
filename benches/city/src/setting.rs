//! What the benchmarks of the city share.

use std::path::Path;

use townsfolk::{Vec2, What, World};
use townsfolk_gen::City;
use townsfolk_levels::OctileMap;
use townsfolk_nav::{Cell, Grid};

/// The steps of ten minutes of play: more than a whole round of home, work and shop.
pub const WARM_UP: usize = 18_000;

/// One of the things that are compared.
pub trait Side {
    /// Takes a step and reads every position. Returns how many trips ended.
    fn step(&mut self, positions: &mut Vec<Vec2>) -> usize;
}

impl Side for World {
    fn step(&mut self, positions: &mut Vec<Vec2>) -> usize {
        let events = World::step(self);
        self.positions(positions);
        events.iter().filter(|event| matches!(event.what, What::Arrived)).count()
    }
}

/// The streets, from the public data.
pub fn berlin() -> Grid {
    let data = std::env::var_os("TOWNSFOLK_DATA").expect("TOWNSFOLK_DATA names the data folder");
    let text = std::fs::read_to_string(Path::new(&data).join("movingai/Berlin_0_512.map")).unwrap();
    let map = OctileMap::parse(&text).unwrap();
    let is_open = |cell: Cell| map.is_open(cell.x as u32, cell.y as u32);
    Grid::from_fn(map.width(), map.height(), is_open).unwrap()
}

/// The commuting city.
pub fn city(streets: &Grid, characters: usize) -> City {
    City::new(characters as u32).seed(1).streets(streets.clone())
}

/// A city's world, on one thread.
pub fn load(city: &City) -> World {
    let files = city.files().unwrap();
    let builder = files.into_iter().fold(World::builder(), |b, file| b.file(&file.path, file.text));
    let mut world = builder.build().unwrap();
    world.set_threads(1);
    world
}

/// Prints a line of a table.
pub fn row(name: &str, ours: &str, baseline: &str, target: &str) {
    println!("{name:<34}{ours:>10}{baseline:>10}  {target}");
}
