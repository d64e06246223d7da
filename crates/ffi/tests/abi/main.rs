//! The C ABI, called as C calls it.

#![allow(unsafe_code)]

mod alone;
mod growth;
mod misuse;
mod systems;
mod worlds;

use std::{
    ffi::{CStr, c_char},
    mem::MaybeUninit,
    ptr::{self, null_mut},
};

use townsfolk_ffi::{FolkResult::*, *};

const YARD: &str = r#"
    maps = { yard.size = "12x4", shed.size = "6x6" }
    doors = [{ between = ["yard 11,0", "shed 0,5"] }]
    globals.rain = 0
    kinds.villager = { speed = 4, bins = { gold = { start = 5, max = 50 } }, links = ["friend"] }
    spawn = [{ name = "Ada", kind = "villager", at = "yard 0,0" }, { name = "Zoë", kind = "villager", at = "shed 2,2" }]
"#;

/// A world that is destroyed at the end of its test.
struct Owned(*mut FolkWorld);

impl Owned {
    fn new(text: &str) -> Self {
        Self::with(text, |_| {}).unwrap()
    }

    fn with(text: &str, change: impl FnOnce(&mut FolkWorldDef)) -> Result<Self, FolkResult> {
        let file =
            FolkFile { path: c"world.toml".as_ptr(), bytes: text.as_ptr(), count: text.len() };
        let (mut def, mut world) = (
            FolkWorldDef { files: &raw const file, file_count: 1, ..default(folk_init_world_def) },
            null_mut(),
        );
        change(&mut def);
        match unsafe { folk_create_world(&raw const def, &raw mut world) } {
            FolkOk => Ok(Self(world)),
            refusal => Err(refusal),
        }
    }

    fn sample(name: &str) -> Self {
        let path = std::ffi::CString::new(format!("../../worlds/{name}")).unwrap();
        Self(get(|out| unsafe { folk_load_world(path.as_ptr(), out) }))
    }

    fn find(&self, name: &CStr) -> FolkId {
        get(|out| unsafe { folk_find(self.0, name.as_ptr(), out) })
    }

    fn place(&self, text: &CStr) -> FolkPlace {
        get(|out| unsafe { folk_place(self.0, text.as_ptr(), out) })
    }

    fn order(&self, id: FolkId, step: &CStr) -> u64 {
        get(|out| unsafe { folk_order(self.0, id, step.as_ptr(), out) })
    }

    fn bin(&self, id: FolkId, bin: &CStr) -> f64 {
        get(|out| unsafe { folk_bin(self.0, id, bin.as_ptr(), out) })
    }

    fn hash(&self) -> u64 {
        get(|out| unsafe { folk_hash(self.0, out) })
    }

    fn step(&self) -> Vec<FolkEvent> {
        let mut events = ptr::null();
        ok(unsafe { folk_step(self.0) });
        let count = get(|count| unsafe { folk_events(self.0, &raw mut events, count) });
        items(events, count)
    }

    /// Steps until there is an event of a kind.
    #[track_caller]
    fn until(&self, kind: FolkEventKind) -> FolkEvent {
        (0..3000)
            .find_map(|_| self.step().into_iter().find(|event| event.kind == kind))
            .expect("it happens")
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        ok(unsafe { folk_destroy_world(self.0) });
    }
}

fn string(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().into()
}

fn items<T: Copy>(first: *const T, count: usize) -> Vec<T> {
    unsafe { std::slice::from_raw_parts(first, count) }.to_vec()
}

#[track_caller]
fn ok(result: FolkResult) {
    assert_eq!(result, FolkOk, "{}", string(folk_last_error()));
}

#[track_caller]
fn refused(result: FolkResult, code: FolkResult, reason: &str) {
    let error = string(folk_last_error());
    assert!(result == code && error.contains(reason), "{result:?}: {error}");
}

#[track_caller]
fn get<T>(call: impl FnOnce(*mut T) -> FolkResult) -> T {
    let mut out = MaybeUninit::uninit();
    ok(call(out.as_mut_ptr()));
    unsafe { out.assume_init() }
}

fn default<T>(init: unsafe extern "C" fn(*mut T, usize) -> FolkResult) -> T {
    get(|def| unsafe { init(def, size_of::<T>()) })
}

/// Asks how long an array has to be, and then for the array.
#[track_caller]
fn all<T>(call: impl Fn(*mut T, usize, *mut usize) -> FolkResult) -> Vec<T> {
    let mut count = 0;
    let asked = call(null_mut(), 0, &raw mut count);
    assert_eq!(
        asked,
        if count == 0 { FolkOk } else { FolkShortBuffer },
        "{}",
        string(folk_last_error())
    );
    let mut items = Vec::with_capacity(count);
    ok(call(items.as_mut_ptr(), count, null_mut()));
    unsafe { items.set_len(count) };
    items
}
