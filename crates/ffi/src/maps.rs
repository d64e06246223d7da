//! Maps, doors and places, and the routes over them.

use std::ffi::c_char;

use townsfolk::Layout;

use crate::{
    FolkArea, FolkBool, FolkCell, FolkId, FolkMap, FolkPlace, FolkResult, FolkVec2, FolkWorld,
    boundary::{Out, Room, answer, text},
    values::{bits, map_id, map_number, measure, table, thing},
    world::{with, with_host},
};

/// The kinds of map.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkLayout {
    /// Tiles seen from above.
    FolkLayoutGrid = 0,
    /// Tiles seen from the side, with gravity.
    FolkLayoutSide = 1,
    /// Named points joined by paths.
    FolkLayoutNetwork = 2,
    /// Open ground.
    FolkLayoutOpen = 3,
}

/// What a map is.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkMapInfo {
    /// Its name.
    pub name: *const c_char,
    /// Its kind.
    pub layout: FolkLayout,
    /// Its number, and the cells that it covers.
    pub bounds: FolkArea,
    /// In its level editor, the position x, y is at the pixel `origin + x * across + y * down`.
    /// Without one, a cell is a pixel.
    pub origin: FolkVec2,
    /// The pixels of one cell to the right.
    pub across: FolkVec2,
    /// The pixels of one cell down.
    pub down: FolkVec2,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// One direction of a door.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkDoor {
    /// The thing with its `open` bin, if it has a name or a capacity.
    pub thing: FolkId,
    /// Where it is entered.
    pub from: FolkPlace,
    /// Where it leads.
    pub to: FolkPlace,
    /// Whether passing it depends on a condition.
    pub conditional: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A cell, and what it costs to get there.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkReach {
    /// The cell.
    pub cell: FolkCell,
    /// In cells of plain ground.
    pub cost: f64,
}

/// The map with a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_map(
    world: *mut FolkWorld,
    name: *const c_char,
    out: *mut FolkMap,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, map_number(world.map(text(name, "name")?)?))) }
}

/// Writes every map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_maps(
    world: *mut FolkWorld,
    out: *mut FolkMap,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.fill(world.maps().into_iter().map(map_number))
        })
    }
}

/// What a map is.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_map_info(
    world: *mut FolkWorld,
    map: FolkMap,
    out: *mut FolkMapInfo,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let info = host.world.map_info(map_id(map)?)?;
            let layout = match info.layout {
                Layout::Grid => FolkLayout::FolkLayoutGrid,
                Layout::Side => FolkLayout::FolkLayoutSide,
                Layout::Network => FolkLayout::FolkLayoutNetwork,
                _ => FolkLayout::FolkLayoutOpen,
            };
            let pixel =
                |at: [f32; 2]| info.projection.map_or(at.into(), |it| it.to_screen(at.into()));
            let [origin, right, below] = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(pixel);
            let [origin, across, down] = [origin, right - origin, below - origin].map(Into::into);
            answer(
                out,
                FolkMapInfo {
                    name: host.names.of(info.name),
                    layout,
                    bounds: info.bounds.into(),
                    origin,
                    across,
                    down,
                    reserved: [0; 4],
                },
            )
        })
    }
}

/// A cell's tile: `floor`, `wall`, `ladder`, `platform` or a terrain. It is empty off the map.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_tile(
    world: *mut FolkWorld,
    map: FolkMap,
    cell: FolkCell,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let map = host.world.map_info(map_id(map)?)?.bounds.map;
            answer(
                out,
                host.names.of(host.world.tile(map, [cell.x, cell.y].into()).unwrap_or_default()),
            )
        })
    }
}

/// Sets the cells of an area to a tile. Those whose route is cut look for another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_tiles(
    world: *mut FolkWorld,
    area: FolkArea,
    tile: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_tiles(area.checked()?, text(tile, "tile")?)?)) }
}

/// Adds or replaces a map, by the TOML keys of `[maps.NAME]`, such as `size = '8x8'`. `out` may be
/// null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_map(
    world: *mut FolkWorld,
    name: *const c_char,
    keys: *const c_char,
    out: *mut FolkMap,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out)
                .set(map_number(world.set_map(text(name, "name")?, table(text(keys, "keys")?)?)?))
        })
    }
}

/// Removes a map with its doors and units. It is refused while a character is on it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_remove_map(world: *mut FolkWorld, name: *const c_char) -> FolkResult {
    unsafe { with(world, |world| Ok(world.remove_map(text(name, "name")?)?)) }
}

/// Writes every door. A two-way door comes once for each direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_doors(
    world: *mut FolkWorld,
    out: *mut FolkDoor,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    let door = |it: townsfolk::DoorInfo| FolkDoor {
        thing: bits(it.thing),
        from: it.from.into(),
        to: it.to.into(),
        conditional: it.conditional.into(),
        reserved: [0; 4],
    };
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.fill(world.doors().into_iter().map(door))
        })
    }
}

/// Adds a door, by the TOML keys of `[[doors]]`, such as `between = ['yard 0,0', 'shed 1,1']`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_door(world: *mut FolkWorld, keys: *const c_char) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_door(table(text(keys, "keys")?)?)?)) }
}

/// Removes the doors with a name, or those into and out of a place such as `square 7,1`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_remove_door(
    world: *mut FolkWorld,
    door: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.remove_door(text(door, "door")?)?)) }
}

/// Rebuilds the indexes of the large maps that were edited, which makes their routes as fast as
/// after loading.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_prepare_routes(world: *mut FolkWorld) -> FolkResult {
    unsafe {
        with(world, |world| {
            world.prepare_routes();
            Ok(())
        })
    }
}

/// Reads a place such as `square 3,4`, or gives that of a thing by its name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_place(
    world: *mut FolkWorld,
    name: *const c_char,
    out: *mut FolkPlace,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.place(text(name, "name")?)?.into())) }
}

/// Writes a place as orders and spawns take it: `square 3,4`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_describe(
    world: *mut FolkWorld,
    place: FolkPlace,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.print(&world.describe(place.checked()?)?)
        })
    }
}

/// Where a thing is at the present tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_place_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkPlace,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.place_of(thing(id)?)?.into())) }
}

/// The cells that a thing covers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_area_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkArea,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.area_of(thing(id)?)?.into())) }
}

/// Puts a character, unit or hotspot somewhere else at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_teleport(
    world: *mut FolkWorld,
    id: FolkId,
    to: FolkPlace,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.teleport(thing(id)?, to.checked()?)?)) }
}

/// Writes the route that a character would take now: each turn, both ends of each door, and the
/// goal. `cost` may be null. With no route, the result is `FOLK_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_route(
    world: *mut FolkWorld,
    id: FolkId,
    to: FolkPlace,
    out: *mut FolkPlace,
    capacity: usize,
    count: *mut usize,
    cost: *mut f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let route = world.route(thing(id)?, to.checked()?)?;
            Out::optional(cost).set(route.cost)?;
            Room::new(out, capacity, count)?.fill(route.places.into_iter().map(Into::into))
        })
    }
}

/// Whether a character could get to a place if every door let it. Nothing is searched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_can_reach(
    world: *mut FolkWorld,
    id: FolkId,
    to: FolkPlace,
    out: *mut FolkBool,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.can_reach(thing(id)?, to.checked()?)?.into())) }
}

/// Writes each cell that a character can walk to for at most `cost`, cheapest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_move_range(
    world: *mut FolkWorld,
    id: FolkId,
    cost: f64,
    out: *mut FolkReach,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let cells = world.move_range(thing(id)?, measure(cost, "cost")?)?;
            Room::new(out, capacity, count)?
                .fill(cells.into_iter().map(|(cell, cost)| FolkReach { cell: cell.into(), cost }))
        })
    }
}

/// Whether two places are on one map, with no wall or solid unit between their cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_line_of_sight(
    world: *mut FolkWorld,
    a: FolkPlace,
    b: FolkPlace,
    out: *mut FolkBool,
) -> FolkResult {
    unsafe {
        with(world, |world| answer(out, world.line_of_sight(a.checked()?, b.checked()?)?.into()))
    }
}
