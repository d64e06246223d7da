//! Making a world, from a folder or from memory, with the host's verbs and functions.

use std::{
    ffi::{c_char, c_void},
    ptr,
    sync::Mutex,
};

use townsfolk::{Amount, LoadError, World, WorldBuilder};

use crate::{
    FolkBool, FolkResult, FolkWorld,
    boundary::{
        Checked, Definition, Fault, Out, Room, array, definition, destroy, end_of, guard,
        initialise, invalid, null, optional, text, unused,
    },
    world::{Host, with, with_host},
};

/// A file in memory.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkFile {
    /// Its path among the world's files, such as `levels/cave.tmx`.
    pub path: *const c_char,
    /// Its content, which need not end in a zero.
    pub bytes: *const u8,
    /// How many bytes it has.
    pub count: usize,
}

/// A verb of the host's, which reaches it as a `FOLK_EVENT_VERB`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkVerb {
    /// The word that behaviours and orders use.
    pub name: *const c_char,
    /// Whether the character waits for `folk_finish_verb`.
    pub waits: FolkBool,
    /// Room for later fields. It must be zero.
    pub reserved: [u64; 4],
}

/// Works out a function from its arguments. NaN is a missing value. It must give the same result for
/// the same numbers, must not throw or call the library, and is called on any of the world's threads.
pub type FolkCallback =
    Option<unsafe extern "C" fn(user: *mut c_void, arguments: *const f64) -> f64>;

/// A function of the host's, which rules can call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkFunction {
    /// The word that rules use.
    pub name: *const c_char,
    /// What works it out.
    pub callback: FolkCallback,
    /// Is handed to the callback, for as long as the world lives.
    pub user: *mut c_void,
    /// How many numbers it takes.
    pub argument_count: u8,
    /// Room for later fields. It must be zero.
    pub reserved: [u64; 4],
}

/// What to make a world from. Start from `folk_default_world_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkWorldDef {
    /// The size of this struct.
    pub size: usize,
    /// A world's folder, or its one file. If it is null, the disk is never touched.
    pub folder: *const c_char,
    /// Files from memory, as well or instead.
    pub files: *const FolkFile,
    /// How many.
    pub file_count: usize,
    /// The host's verbs.
    pub verbs: *const FolkVerb,
    /// How many.
    pub verb_count: usize,
    /// The host's functions.
    pub functions: *const FolkFunction,
    /// How many.
    pub function_count: usize,
    /// The folders besides `folder` in which it may read level files and follow links.
    pub allowed: *const *const c_char,
    /// How many.
    pub allowed_count: usize,
    /// The seed, if `has_seed`.
    pub seed: u64,
    /// As for `folk_set_threads`. The default is 0.
    pub threads: u32,
    /// Whether `seed` replaces that of the files.
    pub has_seed: FolkBool,
    /// Leave it as it is.
    pub reserved: [u8; 3],
}

unsafe impl Definition for FolkWorldDef {
    const LEAST: usize = end_of!(reserved);
    const DEFAULT: Self = Self {
        size: 0,
        folder: ptr::null(),
        files: ptr::null(),
        file_count: 0,
        verbs: ptr::null(),
        verb_count: 0,
        functions: ptr::null(),
        function_count: 0,
        allowed: ptr::null(),
        allowed_count: 0,
        seed: 0,
        threads: 0,
        has_seed: 0,
        reserved: [0; 3],
    };
}

/// A world's definition, as the console and a reload need it.
pub(crate) struct Source {
    pub folder: Option<String>,
    /// All that is not in the folder.
    pub host: WorldBuilder,
}

/// The host has promised that its function can be called on any thread.
struct Shared(*mut c_void);
unsafe impl Send for Shared {}
unsafe impl Sync for Shared {}

impl Source {
    unsafe fn read(def: &FolkWorldDef) -> Checked<Self> {
        unsafe {
            let (folder, mut host) =
                (optional(def.folder, "folder")?.map(String::from), World::builder());
            for file in array(def.files, def.file_count, "files")? {
                host = host.file(text(file.path, "path")?, array(file.bytes, file.count, "bytes")?);
            }
            for &folder in array(def.allowed, def.allowed_count, "allowed")? {
                host = host.allow(text(folder, "allowed")?);
            }
            for verb in array(def.verbs, def.verb_count, "verbs")? {
                unused(&verb.reserved, "verbs")?;
                host = host.verb(text(verb.name, "name")?, verb.waits != 0);
            }
            for function in array(def.functions, def.function_count, "functions")? {
                unused(&function.reserved, "functions")?;
                let (callback, user) =
                    (function.callback.ok_or_else(|| null("callback"))?, Shared(function.user));
                host = host.function(
                    text(function.name, "name")?,
                    function.argument_count,
                    move |amounts| {
                        let (user, numbers): (_, Vec<_>) =
                            (&user, amounts.iter().map(|it| it.to_f64()).collect());
                        Amount::from_f64(callback(user.0, numbers.as_ptr()))
                    },
                );
            }
            if folder.is_none() && def.file_count == 0 {
                return Err(invalid("a world needs a `folder` or `files`"));
            }
            Ok(Self { folder, host: if def.has_seed != 0 { host.seed(def.seed) } else { host } })
        }
    }

    fn builder(&self) -> WorldBuilder {
        self.folder.iter().fold(self.host.clone(), WorldBuilder::folder)
    }
}

impl From<LoadError> for Fault {
    fn from(error: LoadError) -> Self {
        Self(FolkResult::FolkBadWorld, error.to_string())
    }
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_world_def(def: *mut FolkWorldDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Makes a world. After `FOLK_BAD_WORLD`, the last error has every problem with its file and line.
///
/// You own the world, until `folk_destroy_world`. It has copies of all that `def` points to, apart
/// from the functions' `user`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_create_world(
    def: *const FolkWorldDef,
    out: *mut *mut FolkWorld,
) -> FolkResult {
    guard(|| unsafe {
        let out = Out::new(out, "out")?;
        out.set(ptr::null_mut())?;
        let def = definition(def)?;
        let source = Source::read(&def)?;
        let mut world = source.builder().build()?;
        world.set_threads(def.threads as usize);
        let (console, inbox, names, loans) = Default::default();
        let host = Host { world, source, console, inbox, names, loans };
        out.set(Box::into_raw(Box::new(FolkWorld(Mutex::new(host)))))
    })
}

/// Makes the world in a folder, or in one file, with the default definition.
///
/// You own the world, until `folk_destroy_world`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_load_world(
    folder: *const c_char,
    out: *mut *mut FolkWorld,
) -> FolkResult {
    unsafe {
        folk_create_world(
            &FolkWorldDef { size: size_of::<FolkWorldDef>(), folder, ..Definition::DEFAULT },
            out,
        )
    }
}

/// Frees a world, poisoned or not, and ends its threads. Null is allowed.
///
/// All that the world owns goes with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_destroy_world(world: *mut FolkWorld) -> FolkResult {
    unsafe { destroy(world, |world| &world.0) }
}

/// Writes what was doubtful in the world's definition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_warnings(
    world: *mut FolkWorld,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let warnings: Vec<_> = world.warnings().iter().map(ToString::to_string).collect();
            Room::new(out, capacity, count)?.print(&warnings.join("\n\n"))
        })
    }
}

/// Takes on edited files and keeps the state. With a null `def` it reads the same folder again, and keeps
/// the console's edits. Broken files change nothing. `report`, which may be null, gets what had to be
/// reset, a line each. Ids stay good, but maps have to be looked up again.
///
/// The world owns the report, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_reload(
    world: *mut FolkWorld,
    def: *const FolkWorldDef,
    report: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let notes = match &mut host.console {
                _ if !def.is_null() => {
                    let source = Source::read(&definition(def)?)?;
                    let notes = host.world.reload(&source.builder())?;
                    (host.source, host.console) = (source, None);
                    notes.join("\n")
                }
                Some(console) if console.source().is_some() => console
                    .execute(&mut host.world, "reload")
                    .map_err(|error| Fault(FolkResult::FolkBadWorld, error.to_string()))?,
                Some(_) => String::new(),
                None => host.world.reload(&host.source.builder())?.join("\n"),
            };
            Out::optional(report).set(host.loans.renew("reload").text(&notes))
        })
    }
}
