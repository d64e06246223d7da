//! Copies of a world's state in memory, for rollback.

use std::sync::Mutex;

use townsfolk::Snapshot;

use crate::{
    FolkResult, FolkWorld,
    boundary::{Fault, Out, destroy, lock},
    world::with,
};

/// The state of a world at one tick.
pub struct FolkSnapshot(Mutex<Snapshot>);

/// Copies the whole state. That is far quicker than a save, but only this world can take it back.
///
/// You own the snapshot, until `folk_destroy_snapshot`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_snapshot(
    world: *mut FolkWorld,
    out: *mut *mut FolkSnapshot,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::new(out, "out")?
                .set(Box::into_raw(Box::new(FolkSnapshot(Mutex::new(world.snapshot())))))
        })
    }
}

/// Puts a world into the state of one of its snapshots, earlier or later, as often as wanted. One
/// of another world, or from before a reload, gives `FOLK_BAD_SAVE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_rewind(
    world: *mut FolkWorld,
    snapshot: *mut FolkSnapshot,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let snapshot = lock(snapshot.as_ref().map(|it| &it.0), "snapshot")?;
            world.rewind(&snapshot).map_err(|why| Fault(FolkResult::FolkBadSave, why.to_string()))
        })
    }
}

/// Frees a snapshot. Null is allowed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_destroy_snapshot(snapshot: *mut FolkSnapshot) -> FolkResult {
    unsafe { destroy(snapshot, |snapshot| &snapshot.0) }
}
