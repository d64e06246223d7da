//! The opaque world: its time, its saves, and any command.

use std::{
    any::Any,
    collections::HashMap,
    ffi::{CString, c_char},
    sync::Mutex,
};

use townsfolk::{Command, Events, Reply, World};
use townsfolk_console::Console;

use crate::{
    FolkResult,
    boundary::{
        Checked, Fault, Out, Room, Texts, answer, array, exclusively, guard, invalid, text,
    },
    events::Inbox,
    loading::Source,
    values::measure,
};

/// The first number of the header's version.
pub const FOLK_VERSION_MAJOR: u32 = 0;
/// Its second. It goes up when the ABI grows.
pub const FOLK_VERSION_MINOR: u32 = 1;
/// Its third.
pub const FOLK_VERSION_PATCH: u32 = 0;

/// The library's version, as `major << 16 | minor << 8 | patch`.
#[unsafe(no_mangle)]
pub extern "C" fn folk_version() -> u32 {
    FOLK_VERSION_MAJOR << 16 | FOLK_VERSION_MINOR << 8 | FOLK_VERSION_PATCH
}

/// Pass it `FOLK_VERSION`. The result is `FOLK_OK` if this library has all that is in your header: its
/// major version is the same, and its minor version is the same or later.
#[unsafe(no_mangle)]
pub extern "C" fn folk_check_version(header: u32) -> FolkResult {
    let (major, minor) = (header >> 16, header >> 8 & 0xff);
    guard(|| match major == FOLK_VERSION_MAJOR && minor <= FOLK_VERSION_MINOR {
        true => Ok(()),
        false => Err(invalid(format!(
            "the header is of townsfolk {major}.{minor}, and the library of {}",
            env!("CARGO_PKG_VERSION")
        ))),
    })
}

/// A living world.
pub struct FolkWorld(pub(crate) Mutex<Host>);

/// A world, and what is kept on behalf of its caller.
pub(crate) struct Host {
    pub world: World,
    pub source: Source,
    /// From the first use of the console on.
    pub console: Option<Console>,
    pub inbox: Inbox,
    pub names: Names,
    pub loans: Loans,
}

/// The names of content, which last as long as the world.
#[derive(Default)]
pub(crate) struct Names(HashMap<Box<str>, CString>);

impl Names {
    pub fn of(&mut self, name: &str) -> *const c_char {
        match self.0.get(name) {
            Some(known) => known.as_ptr(),
            None => {
                self.0.entry(name.into()).or_insert(CString::new(name).unwrap_or_default()).as_ptr()
            }
        }
    }

    /// The same for a crowd, whose few names are found by their addresses.
    pub fn cached(&mut self) -> impl FnMut(&str) -> *const c_char {
        let mut seen = [((0, 0), c"".as_ptr()); 61];
        move |name| {
            let key = (name.as_ptr().addr(), name.len());
            let entry = &mut seen[key.0 % 61];
            if entry.0 != key {
                *entry = (key, self.of(name));
            }
            entry.1
        }
    }
}

/// What each function has lent to the caller.
#[derive(Default)]
pub(crate) struct Loans(HashMap<&'static str, Loan>);

/// Texts and arrays, which stay until their function is called again.
#[derive(Default)]
pub(crate) struct Loan {
    pub texts: Texts,
    arrays: Vec<Box<dyn Any>>,
}

impl Loans {
    pub fn renew(&mut self, function: &'static str) -> &mut Loan {
        let loan = self.0.entry(function).or_default();
        loan.texts.clear();
        loan.arrays.clear();
        loan
    }
}

impl Loan {
    pub fn text(&mut self, text: &str) -> *const c_char {
        self.texts.keep(text)
    }

    /// An array with an item for each of `items`, and its count.
    pub fn array<S, T: 'static>(
        &mut self,
        items: impl IntoIterator<Item = S>,
        mut make: impl FnMut(&mut Self, S) -> T,
    ) -> (*const T, usize) {
        let items: Vec<_> = items.into_iter().map(|item| make(self, item)).collect();
        let lent = (items.as_ptr(), items.len());
        self.arrays.push(Box::new(items));
        lent
    }

    pub fn lines(
        &mut self,
        lines: impl IntoIterator<Item: AsRef<str>>,
    ) -> (*const *const c_char, usize) {
        self.array(lines, |loan, line| loan.text(line.as_ref()))
    }
}

pub(crate) unsafe fn with_host(
    world: *mut FolkWorld,
    body: impl FnOnce(&mut Host) -> Checked,
) -> FolkResult {
    exclusively(unsafe { world.as_ref() }.map(|world| &world.0), "world", body)
}

pub(crate) unsafe fn with(
    world: *mut FolkWorld,
    body: impl FnOnce(&mut World) -> Checked,
) -> FolkResult {
    unsafe { with_host(world, |host| body(&mut host.world)) }
}

/// A world's clocks.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FolkTime {
    /// The ticks that have passed.
    pub tick: u64,
    /// The day of the game clock, from 1.
    pub day: u64,
    /// Steps in a second of playing time.
    pub ticks_per_second: u32,
    /// 1 for Monday to 7 for Sunday.
    pub weekday: u8,
    /// 0 to 23.
    pub hour: u8,
    /// 0 to 59.
    pub minute: u8,
    /// 0 to 59.
    pub second: u8,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

fn pass(host: &mut Host, time: impl FnOnce(&mut World) -> Checked<Events>) -> Checked {
    let events = time(&mut host.world)?;
    host.inbox.take(&events, &mut host.names);
    Ok(())
}

/// Runs one tick. `folk_events` then has what happened in it, and in the commands before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_step(world: *mut FolkWorld) -> FolkResult {
    unsafe { with_host(world, |host| pass(host, |world| Ok(world.step()))) }
}

/// Lets so many seconds of real time pass: runs the ticks that fall in them, whose events
/// `folk_events` then has. What is left of a tick moves the positions that are read afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_advance(world: *mut FolkWorld, seconds: f64) -> FolkResult {
    unsafe {
        with_host(world, |host| pass(host, |world| Ok(world.advance(measure(seconds, "seconds")?))))
    }
}

/// Lets a duration such as `8h` or `90s` pass, and drops its events.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_skip(world: *mut FolkWorld, duration: *const c_char) -> FolkResult {
    unsafe { with(world, |world| Ok(world.skip(text(duration, "duration")?)?)) }
}

/// Sets how many times faster than real time `folk_advance` runs, which 0 stops, and the most ticks
/// that one call of it runs. They start as 1 and 16.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_pace(
    world: *mut FolkWorld,
    time_scale: f64,
    most_ticks: u32,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            world.set_time_scale(measure(time_scale, "time_scale")?);
            world.set_catch_up(most_ticks);
            Ok(())
        })
    }
}

/// Sets how many threads a step may use. With 1 the library starts none, and 0 is one for each
/// core. It changes the speed of a step, never its result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_threads(world: *mut FolkWorld, threads: u32) -> FolkResult {
    unsafe {
        with(world, |world| {
            world.set_threads(threads as usize);
            Ok(())
        })
    }
}

/// The tick and the game clock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_time(world: *mut FolkWorld, out: *mut FolkTime) -> FolkResult {
    unsafe {
        with(world, |world| {
            let townsfolk::Time { day, weekday, hour, minute, second, .. } = world.time();
            let (tick, ticks_per_second) = (world.tick(), world.ticks_per_second());
            answer(
                out,
                FolkTime {
                    tick,
                    day,
                    ticks_per_second,
                    weekday,
                    hour,
                    minute,
                    second,
                    reserved: [0; 2],
                },
            )
        })
    }
}

/// A hash of the whole state. It is the same on every machine and at any number of threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_hash(world: *mut FolkWorld, out: *mut u64) -> FolkResult {
    unsafe { with(world, |world| answer(out, world.hash())) }
}

/// Writes the whole state. The world's definition is not in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_save(
    world: *mut FolkWorld,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe { with(world, |world| Room::new(out, capacity, count)?.fill(world.save())) }
}

/// Writes a file, such as a save or a recording, whole or not at all. After a crash or a full disk,
/// the path has either all of its old bytes or all of the new ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_write_file(
    path: *const c_char,
    bytes: *const u8,
    count: usize,
) -> FolkResult {
    guard(|| unsafe {
        let path = text(path, "path")?;
        townsfolk::write_file(path, array(bytes, count, "bytes")?)
            .map_err(|why| Fault(FolkResult::FolkFailed, format!("cannot write {path}: {why}")))
    })
}

/// Puts the world into the state of a save. If its definition has changed since, `report` gets what
/// had to be reset, a line each; it may be null.
///
/// The world owns the report, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_restore(
    world: *mut FolkWorld,
    save: *const u8,
    count: usize,
    report: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let notes = host.world.restore(array(save, count, "save")?);
            let notes = notes.map_err(|error| Fault(FolkResult::FolkBadSave, error.to_string()))?;
            Out::optional(report).set(host.loans.renew("restore").text(&notes.join("\n")))
        })
    }
}

/// Carries out any command in its JSON form, such as `{"despawn": {"id": 4294967303}}`. `reply`
/// gets the new id or number, or 0; it may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_apply(
    world: *mut FolkWorld,
    json: *const c_char,
    reply: *mut u64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let command: Command = serde_json::from_str(text(json, "json")?).map_err(invalid)?;
            Out::optional(reply).set(match world.apply(command)? {
                Reply::Spawned(id) => id.to_bits(),
                Reply::Ordered(order) => order.to_bits(),
                Reply::Started(script) => script.to_bits().into(),
                Reply::Posted(job) => job.to_bits(),
                Reply::Engaged(skirmish) => skirmish.to_bits(),
                Reply::Attempted(came_off) => came_off.into(),
                _ => 0,
            })
        })
    }
}
