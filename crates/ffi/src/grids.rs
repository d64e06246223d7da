//! Routes on a grid, with no world.

use std::{ptr, sync::Mutex};

use townsfolk_nav::{Atlas, Cell, Grid, MapId, Place, ProfileId, Search, Tile};

use crate::{
    FolkBool, FolkCell, FolkResult,
    boundary::{Checked, Fault, Out, Room, array, destroy, exclusively, guard, invalid},
};

/// A grid of open cells and walls, for a game that wants only routes.
pub struct FolkGrid(Mutex<Router>);

struct Router {
    atlas: Atlas,
    map: MapId,
    search: Search,
}

unsafe fn with(grid: *mut FolkGrid, body: impl FnOnce(&mut Router) -> Checked) -> FolkResult {
    exclusively(unsafe { grid.as_ref() }.map(|grid| &grid.0), "grid", body)
}

/// Makes a grid from `width * height` truths, row by row, and prepares it for fast routes.
///
/// You own the grid, until `folk_destroy_grid`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_create_grid(
    width: u32,
    height: u32,
    open: *const FolkBool,
    out: *mut *mut FolkGrid,
) -> FolkResult {
    guard(|| unsafe {
        let out = Out::new(out, "out")?;
        out.set(ptr::null_mut())?;
        let cells = width.checked_mul(height).filter(|&cells| cells <= Grid::MAX_CELLS);
        let open = array(
            open,
            cells.ok_or_else(|| invalid("a grid has at most 2^28 cells"))? as usize,
            "open",
        )?;
        let grid = Grid::from_fn(width, height, |cell| {
            open[cell.y as usize * width as usize + cell.x as usize] != 0
        });
        let mut atlas = Atlas::default();
        let map = atlas.add_map(grid.map_err(invalid)?);
        atlas.prepare();
        out.set(Box::into_raw(Box::new(FolkGrid(Mutex::new(Router {
            atlas,
            map,
            search: Search::default(),
        })))))
    })
}

/// Frees a grid. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_destroy_grid(grid: *mut FolkGrid) -> FolkResult {
    unsafe { destroy(grid, |grid| &grid.0) }
}

/// Opens a cell, or makes it a wall. Routes stay the cheapest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_grid_set(
    grid: *mut FolkGrid,
    cell: FolkCell,
    open: FolkBool,
) -> FolkResult {
    let tile = if open != 0 { Tile::OPEN } else { Tile::Wall };
    unsafe {
        with(grid, |router| {
            router.atlas.set_tile(router.map, Cell::new(cell.x, cell.y), tile).map_err(invalid)
        })
    }
}

/// Makes routes as fast after edits as they were before. Call it when a pause does no harm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_grid_prepare(grid: *mut FolkGrid) -> FolkResult {
    unsafe {
        with(grid, |router| {
            router.atlas.prepare();
            Ok(())
        })
    }
}

/// Writes the turns of a cheapest route, without its start and with its end. It goes in eight
/// directions and cuts no corner. `cost` may be null. With no route, the result is `FOLK_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_grid_route(
    grid: *mut FolkGrid,
    from: FolkCell,
    to: FolkCell,
    out: *mut FolkCell,
    capacity: usize,
    count: *mut usize,
    cost: *mut f64,
) -> FolkResult {
    unsafe {
        with(grid, |Router { atlas, map, search }| {
            let ([from, to], mut legs) =
                ([from, to].map(|cell| Cell::new(cell.x, cell.y)), Vec::new());
            if !atlas
                .grid(*map)
                .is_some_and(|grid| grid.bounds().contains(from) && grid.bounds().contains(to))
            {
                return Err(invalid("a cell is off the grid"));
            }
            let found = atlas.cross(
                search,
                ProfileId::DEFAULT,
                Place::new(*map, from.centre()),
                to.centre(),
                &mut legs,
            );
            Out::optional(cost).set(
                found.map_err(|why| Fault(FolkResult::FolkFailed, why.to_string()))?.to_f64(),
            )?;
            Room::new(out, capacity, count)?.fill(
                legs.iter().map(|leg| leg.point.cell()).map(|Cell { x, y }| FolkCell { x, y }),
            )
        })
    }
}
