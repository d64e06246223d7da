//! Routes, through the public interface.

mod doors;
mod flattened;
mod grids;
mod model;
mod moving_ai;
mod networks;

use townsfolk_nav::{Atlas, Cell, Door, DoorId, Grid, MapId, Place, ProfileId, Terrain, Tile};

const WALKER: ProfileId = ProfileId::DEFAULT;

/// `#` is wall, a digit is that terrain, and anything else is plain floor.
fn drawn(rows: &[&str]) -> Grid {
    let tile = |cell: Cell| match rows[cell.y as usize].as_bytes()[cell.x as usize] {
        b'#' => Tile::Wall,
        digit @ b'0'..=b'9' => Tile::Floor(Terrain(digit - b'0')),
        _ => Tile::OPEN,
    };
    Grid::from_tiles(rows[0].len() as u32, rows.len() as u32, tile).unwrap()
}

fn at(map: MapId, x: i32, y: i32) -> Place {
    Place::new(map, Cell::new(x, y).centre())
}

/// Adds a door and its reverse.
fn doorway(atlas: &mut Atlas, a: Place, b: Place) -> [DoorId; 2] {
    [Door::new(a, b), Door::new(b, a)].map(|door| atlas.add_door(door).unwrap())
}
