//! For tools: what a step costs, whether a world is sound, and how two saves differ.

use std::{ffi::c_char, time::Instant};

use crate::{
    FolkResult, FolkWorld,
    boundary::{Fault, Out, Room, array, guard, lock},
    world::{with, with_host},
};

/// The time that one stage of a step has taken.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkStageCost {
    /// Such as `bodies` or `minds`.
    pub name: *const c_char,
    /// In seconds of real time, summed over all steps since timing began.
    pub seconds: f64,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// Times the stages of each step from now on, starting from zero. It never changes what happens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_time_stages(world: *mut FolkWorld) -> FolkResult {
    unsafe {
        with(world, |world| {
            let start = Instant::now();
            world.time_stages(move || start.elapsed().as_secs_f64());
            Ok(())
        })
    }
}

/// Writes what each stage has cost since `folk_time_stages`, in the order of a step.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_stage_costs(
    world: *mut FolkWorld,
    out: *mut FolkStageCost,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let costs = host.world.stage_costs().into_iter();
            Room::new(out, capacity, count)?.fill(costs.map(|it| FolkStageCost {
                name: host.names.of(it.name),
                seconds: it.total,
                reserved: [0; 2],
            }))
        })
    }
}

/// Checks all that a world keeps up as it runs against what a load works out. `spare` is another
/// world of the same definition, whose state is replaced. `faults` gets a line for each fault, so it
/// is empty if all is well.
///
/// The world owns that text, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_verify(
    world: *mut FolkWorld,
    spare: *mut FolkWorld,
    faults: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let faults = Out::new(faults, "faults")?;
            let mut spare = lock(spare.as_ref().map(|it| &it.0), "spare")?;
            let found = host.world.verify(&mut spare.world).join("\n");
            faults.set(host.loans.renew("verify").text(&found))
        })
    }
}

/// Writes the first things that differ between two saves, at most `most`, as lines such as
/// `Ada.gold: 6 and 5`. The text is empty just when their states are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_differences(
    first: *const u8,
    first_count: usize,
    second: *const u8,
    second_count: usize,
    most: usize,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    guard(|| unsafe {
        let saves = (array(first, first_count, "first")?, array(second, second_count, "second")?);
        let lines = townsfolk::differences(saves.0, saves.1, most)
            .map_err(|error| Fault(FolkResult::FolkBadSave, error.to_string()))?;
        Room::new(out, capacity, count)?.print(&lines.join("\n"))
    })
}
