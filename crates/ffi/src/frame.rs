//! What a game reads and reports each frame, for all characters at once.

use std::ffi::c_char;

use townsfolk::{Body, Id, Vec2};

use crate::{
    FolkId, FolkMap, FolkMove, FolkResult, FolkVec2, FolkWorld,
    boundary::{Checked, Room, answer, array, text},
    values::{map_id, map_number, movement, table, thing},
    world::{with, with_host},
};

/// All that is needed to draw a character.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkBody {
    /// The character.
    pub id: FolkId,
    /// The host's own number for it.
    pub handle: u64,
    /// Its kind. Equal names have equal addresses.
    pub kind: *const c_char,
    /// The animation that plays. Equal names have equal addresses.
    pub animation: *const c_char,
    /// The seconds of playing time since that began.
    pub animation_time: f32,
    /// The map that it is on.
    pub map: FolkMap,
    /// Where it is.
    pub position: FolkVec2,
    /// In cells a second of playing time.
    pub velocity: FolkVec2,
    /// The way that it looks, of length 1.
    pub facing: FolkVec2,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// Where the host should move a body that has `moved_by = "host"`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkHeading {
    /// The character.
    pub id: FolkId,
    /// The map that it is on.
    pub map: FolkMap,
    /// Where it was last reported, or where a door or a command has put it since.
    pub position: FolkVec2,
    /// The way to go, of length 1, or zero if it should stand.
    pub direction: FolkVec2,
    /// The point that it makes for.
    pub toward: FolkVec2,
    /// In cells a second.
    pub speed: f32,
    /// How to get there.
    pub movement: FolkMove,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

fn body_of(body: Body<'_>, name: &mut impl FnMut(&str) -> *const c_char) -> FolkBody {
    FolkBody {
        id: body.id.to_bits(),
        handle: body.handle,
        kind: name(body.kind),
        animation: name(body.animation),
        animation_time: body.animation_time,
        map: map_number(body.map),
        position: body.position.into(),
        velocity: body.velocity.into(),
        facing: body.facing.into(),
        reserved: [0; 2],
    }
}

/// Writes the id of every character. The order changes only when one is despawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_characters(
    world: *mut FolkWorld,
    out: *mut FolkId,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.fill(world.characters().iter().map(|id| id.to_bits()))
        })
    }
}

/// Writes the position of every character, in the order of `folk_characters`. This is the fastest
/// way to read a crowd.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_positions(
    world: *mut FolkWorld,
    out: *mut FolkVec2,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    const {
        assert!(
            size_of::<Vec2>() == size_of::<FolkVec2>()
                && align_of::<Vec2>() == align_of::<FolkVec2>()
        )
    };
    unsafe {
        with(world, |world| {
            Room::new(out.cast::<Vec2>(), capacity, count)?
                .lend(world.characters().len(), |out| world.positions_into(out))
        })
    }
}

/// Writes the map of every character, in the order of `folk_characters`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_whereabouts(
    world: *mut FolkWorld,
    out: *mut FolkMap,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let mut maps = Vec::with_capacity(world.characters().len());
            world.whereabouts(&mut maps);
            Room::new(out, capacity, count)?.fill(maps.into_iter().map(map_number))
        })
    }
}

/// Writes the characters on a map, or with 0 on all.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_bodies(
    world: *mut FolkWorld,
    map: FolkMap,
    out: *mut FolkBody,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (map, mut name) = (map_id(map).ok(), host.names.cached());
            map.map(|map| host.world.map_info(map)).transpose()?;
            Room::new(out, capacity, count)?
                .gather(|put| host.world.for_each_body(map, |body| put(body_of(body, &mut name))))
        })
    }
}

/// One character.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_body(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkBody,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            answer(out, body_of(host.world.body(thing(id)?)?, &mut |name| host.names.of(name)))
        })
    }
}

/// Writes one bin of each of `count` things: NaN for one that is gone or lacks the bin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_bin_of_each(
    world: *mut FolkWorld,
    bin: *const c_char,
    ids: *const FolkId,
    count: usize,
    out: *mut f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let ids: Vec<Id> =
                array(ids, count, "ids")?.iter().map(|&id| thing(id)).collect::<Checked<_>>()?;
            let mut amounts = Vec::new();
            world.bin_of_each(text(bin, "bin")?, &ids, &mut amounts)?;
            Room::new(out, count, std::ptr::null_mut())?
                .fill(amounts.iter().map(|it| it.map_or(f64::NAN, |it| it.to_f64())))
        })
    }
}

/// Writes where to move each character that has `moved_by = "host"`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_headings(
    world: *mut FolkWorld,
    out: *mut FolkHeading,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let mut headings = Vec::new();
            world.headings(&mut headings);
            Room::new(out, capacity, count)?.fill(headings.iter().map(|it| FolkHeading {
                id: it.id.to_bits(),
                map: map_number(it.map),
                position: it.position.into(),
                direction: it.direction.into(),
                toward: it.toward.into(),
                speed: it.speed,
                movement: movement(it.kind),
                reserved: [0; 2],
            }))
        })
    }
}

/// Says where the host has moved `count` characters, each on its own map.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_report_positions(
    world: *mut FolkWorld,
    ids: *const FolkId,
    positions: *const FolkVec2,
    count: usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let reports =
                array(ids, count, "ids")?.iter().zip(array(positions, count, "positions")?);
            let reports: Checked<Vec<_>> =
                reports.map(|(&id, at)| Ok((thing(id)?, at.checked()?))).collect();
            Ok(world.report_positions(&reports?)?)
        })
    }
}

/// Changes how a character moves, by TOML keys: `speed`, `profile`, `solid`, `moved_by` and
/// `arrive_within`. An example is `moved_by = 'host', speed = 2`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_body(
    world: *mut FolkWorld,
    id: FolkId,
    keys: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_body(thing(id)?, table(text(keys, "keys")?)?)?)) }
}

/// Makes a character a player, who goes that way until it is steered otherwise. A direction shorter
/// than 1 is slower, and zero stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_steer(
    world: *mut FolkWorld,
    id: FolkId,
    direction: FolkVec2,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.steer(thing(id)?, direction.checked()?)?)) }
}
