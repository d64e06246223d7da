//! Building, zones, layers and carriers.

use std::ffi::c_char;

use townsfolk::LayerView;

use crate::{
    FolkArea, FolkId, FolkMap, FolkPlace, FolkResult, FolkVec2, FolkWorld,
    boundary::{Out, Room, answer, optional, text},
    values::{amount_of, map_id, map_number},
    world::{with, with_host},
};

/// A carrier at this moment.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkCarrier {
    /// The carrier.
    pub id: FolkId,
    /// The unit that sent it, which may be gone.
    pub sender: FolkId,
    /// The unit that it is bound for or staying at.
    pub destination: FolkId,
    /// Its kind. Equal names have equal addresses.
    pub kind: *const c_char,
    /// The map that it is on.
    pub map: FolkMap,
    /// Where it is.
    pub position: FolkVec2,
    /// In cells a second of playing time.
    pub velocity: FolkVec2,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// What has become of one resource. `opening + made - used - lost` is `held + in_transit`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkAccount {
    /// Its name.
    pub resource: *const c_char,
    /// What there was at the start.
    pub opening: f64,
    /// What rules, commands and new things added without taking it from elsewhere.
    pub made: f64,
    /// What rules and commands took without putting it elsewhere.
    pub used: f64,
    /// What went with a removed thing, or spilled from a bin that clamps.
    pub lost: f64,
    /// What units, characters, layers and globals hold now.
    pub held: f64,
    /// What carriers hold now.
    pub in_transit: f64,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Builds a unit with its top left cell at a place, and pays its kind's `build_cost`. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_build(
    world: *mut FolkWorld,
    kind: *const c_char,
    at: FolkPlace,
    out: *mut FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(world.build(text(kind, "kind")?, at.checked()?)?.to_bits())
        })
    }
}

/// The cells that `folk_build` would cover, or the error that it would give. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_can_build(
    world: *mut FolkWorld,
    kind: *const c_char,
    at: FolkPlace,
    out: *mut FolkArea,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(world.can_build(text(kind, "kind")?, at.checked()?)?.into())
        })
    }
}

/// Paints an area with a zone, or with null with none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_paint_zone(
    world: *mut FolkWorld,
    area: FolkArea,
    zone: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.paint_zone(area.checked()?, optional(zone, "zone")?)?)) }
}

/// Writes the name of every zone.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_zones(
    world: *mut FolkWorld,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?
                .gather(|put| host.world.zones().for_each(|name| put(host.names.of(name))))
        })
    }
}

/// The zone that a place is painted with. It may be empty.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_zone(
    world: *mut FolkWorld,
    place: FolkPlace,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            answer(out, host.names.of(host.world.zone(place.checked()?).unwrap_or_default()))
        })
    }
}

/// Writes the name of every layer.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_layers(
    world: *mut FolkWorld,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?.gather(|put| {
                host.world
                    .layers()
                    .iter()
                    .map(LayerView::name)
                    .for_each(|name| put(host.names.of(name)))
            })
        })
    }
}

/// Writes every amount of a layer, row by row. `area`, which may be null, gets its cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_layer(
    world: *mut FolkWorld,
    name: *const c_char,
    out: *mut f32,
    capacity: usize,
    count: *mut usize,
    area: *mut FolkArea,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let layer = world.layer(text(name, "name")?)?;
            Out::optional(area).set(layer.area().into())?;
            Room::new(out, capacity, count)?
                .fill(layer.amounts().map(|amount| amount.to_f64() as f32))
        })
    }
}

/// Sets every cell of an area of a layer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_layer(
    world: *mut FolkWorld,
    name: *const c_char,
    area: FolkArea,
    amount: f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.set_layer(text(name, "name")?, area.checked()?, amount_of(amount)?)?)
        })
    }
}

/// The total of a bin over everything that has it, or of a layer over its cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_total(
    world: *mut FolkWorld,
    bin: *const c_char,
    out: *mut f64,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.total(text(bin, "bin")?)?.to_f64())) }
}

/// Writes the account of each of the world's `resources`, by name.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_ledger(
    world: *mut FolkWorld,
    out: *mut FolkAccount,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?.fill(host.world.ledger().iter().map(|it| {
                FolkAccount {
                    resource: host.names.of(&it.resource),
                    opening: it.opening.to_f64(),
                    made: it.made.to_f64(),
                    used: it.used.to_f64(),
                    lost: it.lost.to_f64(),
                    held: it.held.to_f64(),
                    in_transit: it.in_transit.to_f64(),
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Writes the carriers on a map, or with 0 on all.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_carriers(
    world: *mut FolkWorld,
    map: FolkMap,
    out: *mut FolkCarrier,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (map, mut name) = (map_id(map).ok(), host.names.cached());
            map.map(|map| host.world.map_info(map)).transpose()?;
            Room::new(out, capacity, count)?.gather(|put| {
                host.world.for_each_carrier(map, |it| {
                    put(FolkCarrier {
                        id: it.id.to_bits(),
                        sender: it.sender.to_bits(),
                        destination: it.destination.to_bits(),
                        kind: name(it.kind),
                        map: map_number(it.map),
                        position: it.position.into(),
                        velocity: it.velocity.into(),
                        reserved: [0; 2],
                    });
                });
            })
        })
    }
}
