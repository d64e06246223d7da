//! Recorded runs, and characters that move between worlds.

use std::ffi::c_char;

use townsfolk::Replay;

use crate::{
    FolkId, FolkResult, FolkWorld,
    boundary::{Fault, Out, Room, array, invalid, text},
    values::thing,
    world::{with, with_host},
};

/// Records every command from now on, with a hash every so many ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_start_recording(
    world: *mut FolkWorld,
    hash_every: u64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            world.start_recording(hash_every);
            Ok(())
        })
    }
}

/// Ends the recording, and gives its bytes.
///
/// The world owns them, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_stop_recording(
    world: *mut FolkWorld,
    out: *mut *const u8,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (out, count) = (Out::new(out, "out")?, Out::new(count, "count")?);
            let replay =
                host.world.stop_recording().ok_or_else(|| invalid("nothing is being recorded"))?;
            let (bytes, length) =
                host.loans.renew("stop_recording").array(replay.to_bytes(), |_, byte| byte);
            out.set(bytes).and(count.set(length))
        })
    }
}

/// Plays a recording from its start to its end. After `FOLK_FAILED` the world has changed: it stands at
/// the first tick that differs.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_replay(
    world: *mut FolkWorld,
    bytes: *const u8,
    count: usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let replay = Replay::from_bytes(array(bytes, count, "bytes")?)
                .map_err(|error| Fault(FolkResult::FolkBadSave, error.to_string()))?;
            world
                .replay(&replay)
                .map(drop)
                .map_err(|error| Fault(FolkResult::FolkFailed, error.to_string()))
        })
    }
}

/// Writes a character as bytes, for another world to admit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_pack(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe { with(world, |world| Room::new(out, capacity, count)?.fill(world.pack(thing(id)?)?)) }
}

/// Spawns a packed character at a place such as `square 3,1`. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_admit(
    world: *mut FolkWorld,
    bytes: *const u8,
    count: usize,
    at: *const c_char,
    out: *mut FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out)
                .set(world.admit(array(bytes, count, "bytes")?, text(at, "at")?)?.to_bits())
        })
    }
}
