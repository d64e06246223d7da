//! The console, for a game's own text box.

use std::ffi::c_char;

use townsfolk_console::Console;

use crate::{
    FolkResult, FolkWorld,
    boundary::{Checked, Fault, Out, Room, invalid, text},
    loading::Source,
    world::with_host,
};

/// A world's console. The first use reads the world's files again, which the console edits.
fn open<'a>(slot: &'a mut Option<Console>, source: &Source) -> Checked<&'a mut Console> {
    if let Some(console) = slot {
        return Ok(console);
    }
    let unread = |why: String| Fault(FolkResult::FolkBadWorld, why);
    let console = source
        .folder
        .as_ref()
        .map(Console::open)
        .transpose()
        .map_err(|error| unread(error.to_string()))?;
    let mut console = console.unwrap_or_default().host(source.host.clone());
    console.build().map_err(|error| unread(error.to_string()))?;
    Ok(slot.insert(console))
}

/// Runs a line of the console. `printed`, which may be null, gets its output. The first call takes
/// as long as loading the world. Files that came from memory are not part of an `export`.
///
/// The world owns the output, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_console(
    world: *mut FolkWorld,
    line: *const c_char,
    printed: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let result = open(&mut host.console, &host.source)?
                .execute(&mut host.world, text(line, "line")?);
            let output = result.as_ref().unwrap_or_else(|error| &error.printed);
            Out::optional(printed).set(host.loans.renew("console").text(output))?;
            result.map(drop).map_err(invalid)
        })
    }
}

/// Writes the words that could end a line of the console. `start`, which may be null, gets the byte
/// of the line from which they replace it.
///
/// The world owns the words, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_complete(
    world: *mut FolkWorld,
    line: *const c_char,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
    start: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (from, words) =
                open(&mut host.console, &host.source)?.complete(&host.world, text(line, "line")?);
            let loan = host.loans.renew("complete");
            Out::optional(start).set(from)?;
            Room::new(out, capacity, count)?.fill(words.iter().map(|word| loan.text(word)))
        })
    }
}
