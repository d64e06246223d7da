//! Building, zones, layers and carriers.

use std::ffi::c_char;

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
}

/// Builds a unit with its top left cell at a place, and pays its kind's `cost`. `out` may be null.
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
                    let (id, destination, position, velocity) = (
                        it.id.to_bits(),
                        it.destination.to_bits(),
                        it.position.into(),
                        it.velocity.into(),
                    );
                    put(FolkCarrier {
                        id,
                        destination,
                        kind: name(it.kind),
                        map: map_number(it.map),
                        position,
                        velocity,
                    });
                });
            })
        })
    }
}
