//! Characters and units: making and finding them, and their bins and links.

use std::{ffi::c_char, ptr};

use townsfolk::{Amount, Query, Spawn, World};

use crate::{
    FolkAmount, FolkId, FolkPlace, FolkResult, FolkWorld,
    boundary::{
        Checked, Definition, Out, Room, answer, array, definition, end_of, initialise, optional,
        text,
    },
    values::{amount_of, bits, maybe, measure, thing, value},
    world::{Names, with, with_host},
};

/// A key and its value.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPair {
    /// The key.
    pub key: *const c_char,
    /// The value.
    pub value: *const c_char,
}

/// One of a thing's links.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkLink {
    /// Its name.
    pub name: *const c_char,
    /// The living thing that it leads to, or 0.
    pub to: FolkId,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// What to spawn. Start from `folk_default_spawn_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkSpawnDef {
    /// The size of this struct.
    pub size: usize,
    /// Its kind.
    pub kind: *const c_char,
    /// Where: `square 3,1`, or the name of a place.
    pub at: *const c_char,
    /// Its name, or null.
    pub name: *const c_char,
    /// The host's own number for it.
    pub handle: u64,
    /// Other keys of a `[[spawn]]` table with their TOML values, such as `bins` and `{ gold = 9 }`.
    pub keys: *const FolkPair,
    /// How many.
    pub key_count: usize,
    /// A level editor's properties as they stand, such as `j1move` and `run,12.5,40`.
    pub properties: *const FolkPair,
    /// How many.
    pub property_count: usize,
}

unsafe impl Definition for FolkSpawnDef {
    const LEAST: usize = end_of!(property_count);
    const DEFAULT: Self = Self {
        size: 0,
        kind: ptr::null(),
        at: ptr::null(),
        name: ptr::null(),
        handle: 0,
        keys: ptr::null(),
        key_count: 0,
        properties: ptr::null(),
        property_count: 0,
    };
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_spawn_def(def: *mut FolkSpawnDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Adds a character or a unit. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_spawn(
    world: *mut FolkWorld,
    def: *const FolkSpawnDef,
    out: *mut FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let def = definition(def)?;
            let mut spawn =
                Spawn::new(text(def.kind, "kind")?, text(def.at, "at")?).handle(def.handle);
            spawn = optional(def.name, "name")?.into_iter().fold(spawn, Spawn::name);
            for pair in array(def.keys, def.key_count, "keys")? {
                let toml = text(pair.value, "value")?;
                spawn = spawn.set(text(pair.key, "key")?, toml.parse().or_else(|_| value(toml))?);
            }
            for pair in array(def.properties, def.property_count, "properties")? {
                spawn = spawn.properties([(text(pair.key, "key")?, text(pair.value, "value")?)]);
            }
            Out::optional(out).set(world.spawn(spawn)?.to_bits())
        })
    }
}

/// Removes a character, a unit or a hotspot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_despawn(world: *mut FolkWorld, id: FolkId) -> FolkResult {
    unsafe { with(world, |world| Ok(world.despawn(thing(id)?)?)) }
}

/// The character, unit, hotspot or door with a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_find(
    world: *mut FolkWorld,
    name: *const c_char,
    out: *mut FolkId,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.find(text(name, "name")?)?.to_bits())) }
}

unsafe fn query_of(world: &World, query: *const c_char) -> Checked<Query> {
    Ok(unsafe { optional(query, "query") }?
        .map(|text| world.query(text))
        .transpose()?
        .unwrap_or_default())
}

/// Writes the things that a query matches: a kind or a tag, with a condition if wanted, as in
/// `villager where target.gold > 2`. Null matches all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_find_all(
    world: *mut FolkWorld,
    query: *const c_char,
    out: *mut FolkId,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?
                .fill(world.find_all(&query_of(world, query)?).iter().map(|id| id.to_bits()))
        })
    }
}

/// Writes those of them that are within a straight distance of a place, nearest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_find_within(
    world: *mut FolkWorld,
    query: *const c_char,
    place: FolkPlace,
    radius: f32,
    out: *mut FolkId,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let found = world.find_within(
                place.checked()?,
                measure(radius.into(), "radius")? as f32,
                &query_of(world, query)?,
            );
            Room::new(out, capacity, count)?.fill(found.iter().map(|id| id.to_bits()))
        })
    }
}

/// The one of them on a place's map that is nearest to it in a straight line, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_find_nearest(
    world: *mut FolkWorld,
    query: *const c_char,
    place: FolkPlace,
    out: *mut FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            answer(out, bits(world.find_nearest(place.checked()?, &query_of(world, query)?)))
        })
    }
}

/// Writes what to call a thing: its name, or else its kind and a number, such as `hen #12`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_label(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            world.kind(thing(id)?)?;
            Room::new(out, capacity, count)?.print(&world.label(thing(id)?))
        })
    }
}

/// Writes the name of every kind that the world defines.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_kinds(
    world: *mut FolkWorld,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?
                .gather(|put| host.world.kinds().for_each(|name| put(host.names.of(name))))
        })
    }
}

/// The name of a thing's kind.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_kind(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe { with_host(world, |host| answer(out, host.names.of(host.world.kind(thing(id)?)?))) }
}

/// The host's own number for a thing. It is 0 until it is set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_handle(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut u64,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.handle(thing(id)?)?)) }
}

/// Sets the host's own number for a thing. It is saved, and means nothing to the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_handle(
    world: *mut FolkWorld,
    id: FolkId,
    handle: u64,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_handle(thing(id)?, handle)?)) }
}

/// The amount in one of a thing's bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_bin(
    world: *mut FolkWorld,
    id: FolkId,
    bin: *const c_char,
    out: *mut f64,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.bin(thing(id)?, text(bin, "bin")?)?.to_f64())) }
}

/// Sets a bin. Out of its range, it clamps or is refused, as an effect would.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_bin(
    world: *mut FolkWorld,
    id: FolkId,
    bin: *const c_char,
    amount: f64,
) -> FolkResult {
    unsafe {
        with(world, |world| Ok(world.set_bin(thing(id)?, text(bin, "bin")?, amount_of(amount)?)?))
    }
}

/// The amount in one of the world's own bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_global(
    world: *mut FolkWorld,
    bin: *const c_char,
    out: *mut f64,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.global(text(bin, "bin")?)?.to_f64())) }
}

/// Sets one of the world's own bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_global(
    world: *mut FolkWorld,
    bin: *const c_char,
    amount: f64,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_global(text(bin, "bin")?, amount_of(amount)?)?)) }
}

pub(crate) fn list(
    room: Room<'_, FolkAmount>,
    amounts: &[(&str, Amount)],
    names: &mut Names,
) -> Checked {
    room.fill(
        amounts
            .iter()
            .map(|(name, amount)| FolkAmount { name: names.of(name), amount: amount.to_f64() }),
    )
}

/// Writes each of a thing's bins, or with 0 the world's own.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_bins_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkAmount,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let bins =
                maybe(id)?.map_or_else(|| Ok(host.world.globals()), |id| host.world.bins_of(id))?;
            list(Room::new(out, capacity, count)?, &bins, &mut host.names)
        })
    }
}

/// Writes each item that a thing has, with its count.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_items_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkAmount,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            list(
                Room::new(out, capacity, count)?,
                &host.world.items_of(thing(id)?)?,
                &mut host.names,
            )
        })
    }
}

/// The living thing that one of a thing's links leads to, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_link(
    world: *mut FolkWorld,
    id: FolkId,
    link: *const c_char,
    out: *mut FolkId,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, bits(world.link(thing(id)?, text(link, "link")?)?))) }
}

/// Writes each of a thing's links.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_links_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkLink,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let link =
                |(name, to)| FolkLink { name: host.names.of(name), to: bits(to), reserved: [0; 2] };
            Room::new(out, capacity, count)?
                .fill(host.world.links_of(thing(id)?)?.into_iter().map(link))
        })
    }
}

/// Points a link at a thing, or with 0 at none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_link(
    world: *mut FolkWorld,
    id: FolkId,
    link: *const c_char,
    to: FolkId,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_link(thing(id)?, text(link, "link")?, maybe(to)?)?)) }
}

/// The value of an expression of the rule language. `actor` is `self`; it and `target` may be 0. A
/// truth is 1 or 0, and a missing value is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_evaluate(
    world: *mut FolkWorld,
    actor: FolkId,
    target: FolkId,
    expression: *const c_char,
    out: *mut f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            answer(
                out,
                world
                    .evaluate(maybe(actor)?, maybe(target)?, text(expression, "expression")?)?
                    .map_or(f64::NAN, Amount::to_f64),
            )
        })
    }
}

/// Applies effects of the rule language, whole or not at all. `actor` is `self`; it and `target` may
/// be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_apply_effects(
    world: *mut FolkWorld,
    actor: FolkId,
    target: FolkId,
    effects: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.apply_effects(maybe(actor)?, maybe(target)?, text(effects, "effects")?)?)
        })
    }
}
