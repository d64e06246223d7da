//! What every call does on its way in and out: check the pointers, catch a panic, note the error.

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char},
    fmt::Display,
    marker::PhantomData,
    panic::{AssertUnwindSafe, catch_unwind},
    ptr,
    sync::{Mutex, MutexGuard, TryLockError},
};

/// How a call went. After any but `FOLK_OK`, `folk_last_error` says more.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum FolkResult {
    /// It was done.
    FolkOk = 0,
    /// A pointer that is needed is null.
    FolkNull = 1,
    /// A name, a text, a number or a definition is wrong.
    FolkInvalid = 2,
    /// The id is zero, or its thing is gone.
    FolkGone = 3,
    /// It was understood, but the world does not allow it now, there is no route or plan, or a
    /// file cannot be written.
    FolkFailed = 4,
    /// The array is too short. Its count says how long it has to be.
    FolkShortBuffer = 5,
    /// The world's files have errors.
    FolkBadWorld = 6,
    /// The bytes are not a save that this world can take.
    FolkBadSave = 7,
    /// Another call on this object has not returned, on this thread or another.
    FolkBusy = 8,
    /// The library met a bug of its own, in this call or an earlier one. Destroy the object.
    FolkPoisoned = 9,
}

use FolkResult::*;

/// A call's refusal.
pub(crate) struct Fault(pub FolkResult, pub String);

pub(crate) type Checked<T = ()> = Result<T, Fault>;

pub(crate) fn invalid(why: impl Display) -> Fault {
    Fault(FolkInvalid, why.to_string())
}

impl From<townsfolk::Error> for Fault {
    fn from(error: townsfolk::Error) -> Self {
        let code = match error {
            townsfolk::Error::Gone(_) => FolkGone,
            townsfolk::Error::Failed(_) => FolkFailed,
            _ => FolkInvalid,
        };
        Self(code, error.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Why the last call on this thread that was refused was refused. It is never null.
///
/// The library owns the text, until another call on this thread is refused.
#[unsafe(no_mangle)]
pub extern "C" fn folk_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of a call.
pub(crate) fn guard(body: impl FnOnce() -> Checked) -> FolkResult {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(|text| &**text);
        let why = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Fault(FolkPoisoned, format!("townsfolk panicked, which is a bug in it: {why}")))
    });
    let Err(Fault(code, why)) = outcome else { return FolkOk };
    let why = CString::new(why.replace('\0', " ")).unwrap_or_default();
    // A thread that is ending has no room left for the text.
    _ = LAST_ERROR.try_with(|last| last.replace(why));
    code
}

/// Runs the body of a call that has an object to itself. A panic in it poisons the object.
pub(crate) fn exclusively<T>(
    object: Option<&Mutex<T>>,
    name: &str,
    body: impl FnOnce(&mut T) -> Checked,
) -> FolkResult {
    guard(|| body(&mut *lock(object, name)?))
}

/// Takes an object for the rest of a call.
pub(crate) fn lock<'a, T>(object: Option<&'a Mutex<T>>, name: &str) -> Checked<MutexGuard<'a, T>> {
    object.ok_or_else(|| null(name))?.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Fault(FolkBusy, format!("the {name} is in another call")),
        TryLockError::Poisoned(_) => {
            Fault(FolkPoisoned, format!("an earlier panic has poisoned this {name}"))
        }
    })
}

/// Frees an object, unless it is in a call.
pub(crate) unsafe fn destroy<O, T>(
    object: *mut O,
    lock: impl FnOnce(&O) -> &Mutex<T>,
) -> FolkResult {
    guard(|| {
        let Some(held) = (unsafe { object.as_ref() }) else { return Ok(()) };
        if matches!(lock(held).try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Fault(FolkBusy, "it is in another call".into()));
        }
        drop(unsafe { Box::from_raw(object) });
        Ok(())
    })
}

pub(crate) fn null(name: &str) -> Fault {
    Fault(FolkNull, format!("`{name}` is null"))
}

/// A text that may be left out.
pub(crate) unsafe fn optional<'a>(text: *const c_char, name: &str) -> Checked<Option<&'a str>> {
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|_| invalid(format!("`{name}` is not UTF-8")))
}

pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Checked<&'a str> {
    unsafe { optional(text, name) }?.ok_or_else(|| null(name))
}

fn check_array<T>(items: *const T, count: usize, name: &str) -> Checked {
    match count {
        0 => Ok(()),
        _ if items.is_null() => Err(null(name)),
        _ if !items.is_aligned() => Err(invalid(format!("`{name}` is not aligned"))),
        _ if count > isize::MAX as usize / size_of::<T>() => {
            Err(invalid(format!("`{name}` cannot be {count} long")))
        }
        _ => Ok(()),
    }
}

/// An array to read, which may be null if it is empty.
pub(crate) unsafe fn array<'a, T>(items: *const T, count: usize, name: &str) -> Checked<&'a [T]> {
    check_array(items, count, name)?;
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(items, count) } })
}

/// Where an answer goes. It is taken before the work, so that a refused call changes nothing.
pub(crate) struct Out<'a, T>(*mut T, PhantomData<&'a mut T>);

impl<T> Out<'_, T> {
    pub unsafe fn new(to: *mut T, name: &str) -> Checked<Self> {
        if to.is_null() { Err(null(name)) } else { Ok(Self(to, PhantomData)) }
    }

    /// For an answer that the caller may do without.
    pub unsafe fn optional(to: *mut T) -> Self {
        Self(to, PhantomData)
    }

    pub fn set(&self, value: T) -> Checked {
        if !self.0.is_null() {
            unsafe { self.0.write_unaligned(value) };
        }
        Ok(())
    }
}

/// Writes the answer to a question.
pub(crate) unsafe fn answer<T>(to: *mut T, value: T) -> Checked {
    unsafe { Out::new(to, "out") }?.set(value)
}

/// The caller's array, and where its count goes.
pub(crate) struct Room<'a, T> {
    items: *mut T,
    capacity: usize,
    count: Out<'a, usize>,
}

impl<T> Room<'_, T> {
    pub unsafe fn new(items: *mut T, capacity: usize, count: *mut usize) -> Checked<Self> {
        check_array(items, capacity, "out")?;
        Ok(Self { items, capacity, count: unsafe { Out::optional(count) } })
    }

    /// Tells the caller the count, and refuses if the array lacks room for it and `spare` more.
    fn fit(&self, count: usize, spare: usize) -> Checked {
        self.count.set(count)?;
        match (self.capacity, count + spare) {
            (room, needed) if room < needed => {
                Err(Fault(FolkShortBuffer, format!("the array has room for {room} of {needed}")))
            }
            _ => Ok(()),
        }
    }

    /// Writes the items that `each` hands on, as far as they fit.
    pub fn gather(self, each: impl FnOnce(&mut dyn FnMut(T))) -> Checked {
        let mut count = 0;
        each(&mut |item| {
            if count < self.capacity {
                unsafe { self.items.add(count).write(item) };
            }
            count += 1;
        });
        self.fit(count, 0)
    }

    pub fn fill(self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Checked {
        let items = items.into_iter();
        self.fit(items.len(), 0)?;
        (0..self.capacity)
            .zip(items)
            .for_each(|(at, item)| unsafe { self.items.add(at).write(item) });
        Ok(())
    }

    /// Lends the first `count` items to `write`, which must not read them.
    pub fn lend(self, count: usize, write: impl FnOnce(&mut [T])) -> Checked {
        self.fit(count, 0)?;
        write(if count == 0 {
            &mut []
        } else {
            unsafe { std::slice::from_raw_parts_mut(self.items, count) }
        });
        Ok(())
    }
}

impl Room<'_, c_char> {
    /// Writes a text and its zero, which the count leaves out.
    pub fn print(self, text: &str) -> Checked {
        self.fit(text.len(), 1)?;
        unsafe {
            ptr::copy_nonoverlapping(text.as_ptr().cast(), self.items, text.len());
            self.items.add(text.len()).write(0);
        }
        Ok(())
    }
}

/// A struct that begins with its size, so that it can gain fields at its end. It must not end in
/// padding, or it could gain a field and keep its size.
///
/// # Safety
///
/// It is `repr(C)`, starts with a `usize`, and takes any bits in any field.
pub(crate) unsafe trait Definition: Copy {
    const DEFAULT: Self;
    /// Its size in the first release: the [`end_of`] the field that was then its last.
    const LEAST: usize;
}

/// The offset just past a field of a [`Definition`].
macro_rules! end_of {
    ($field:ident) => {
        std::mem::offset_of!(Self, $field) + size_of_val(&Self::DEFAULT.$field)
    };
}
pub(crate) use end_of;

/// Refuses a struct whose spare room is not zero, as a later version will give that a meaning.
pub(crate) fn unused(reserved: &[u64], name: &str) -> Checked {
    match reserved.iter().all(|&word| word == 0) {
        true => Ok(()),
        false => Err(invalid(format!("`reserved` is not zero in `{name}`"))),
    }
}

fn check_size<D: Definition>(size: usize) -> Checked {
    match size {
        _ if size < D::LEAST => {
            Err(invalid("the definition's `size` is too small; start from its default"))
        }
        _ if size > size_of::<D>() => Err(invalid(
            "the definition's `size` is too great; is the header newer than the library?",
        )),
        _ => Ok(()),
    }
}

/// Reads as much as the caller's header knows of, and takes the default for the rest.
pub(crate) unsafe fn definition<D: Definition>(from: *const D) -> Checked<D> {
    if from.is_null() {
        return Err(null("def"));
    }
    let (size, mut def) = (unsafe { from.cast::<usize>().read_unaligned() }, D::DEFAULT);
    check_size::<D>(size)?;
    unsafe { ptr::copy_nonoverlapping(from.cast::<u8>(), (&raw mut def).cast(), size) };
    Ok(def)
}

/// Writes as much of the default as the caller's header knows of.
pub(crate) unsafe fn initialise<D: Definition>(to: *mut D, size: usize) -> FolkResult {
    guard(|| unsafe {
        let (header, def) = (Out::new(to.cast::<usize>(), "def")?, D::DEFAULT);
        check_size::<D>(size)
            .inspect_err(|_| _ = (size >= size_of::<usize>()).then(|| header.set(size)))?;
        ptr::copy_nonoverlapping((&raw const def).cast::<u8>(), to.cast(), size);
        header.set(size)
    })
}

/// Texts that are lent to the caller. None moves until they are all cleared.
#[derive(Default)]
pub(crate) struct Texts(Vec<Vec<u8>>);

impl Texts {
    pub fn keep(&mut self, text: &str) -> *const c_char {
        let has_room = |page: &Vec<u8>| page.capacity() - page.len() > text.len();
        if !self.0.last().is_some_and(has_room) {
            let last = self.0.last().map_or(256, Vec::capacity);
            self.0.push(Vec::with_capacity((last * 2).max(text.len() + 1)));
        }
        let last = self.0.len() - 1;
        let (start, page) = (self.0[last].len(), &mut self.0[last]);
        page.extend_from_slice(text.as_bytes());
        page.push(0);
        page.as_ptr().wrapping_add(start).cast()
    }

    /// Keeps the largest page, so that a steady frame allocates nothing.
    pub fn clear(&mut self) {
        self.0.drain(..self.0.len().saturating_sub(1));
        self.0.iter_mut().for_each(Vec::clear);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_poisons_its_object_and_no_other() {
        let [first, second] = [0, 0].map(Mutex::new);
        let error = || unsafe { CStr::from_ptr(folk_last_error()) }.to_str().unwrap().to_owned();
        assert_eq!(exclusively(Some(&first), "world", |n| panic!("at {n}")), FolkPoisoned);
        assert!(error().ends_with("a bug in it: at 0"));
        assert_eq!(exclusively(Some(&first), "world", |_| Ok(())), FolkPoisoned);
        assert_eq!(error(), "an earlier panic has poisoned this world");
        assert_eq!(exclusively(Some(&second), "world", |_| Ok(())), FolkOk);
    }

    #[test]
    fn a_definition_from_an_older_header_gets_defaults_for_its_new_fields() {
        #[repr(C)]
        #[derive(Clone, Copy)]
        struct Grown([usize; 3]);
        unsafe impl Definition for Grown {
            const DEFAULT: Self = Self([0, 1, 2]);
            const LEAST: usize = size_of::<[usize; 2]>();
        }
        let mut old = Grown([9; 3]);
        assert_eq!(unsafe { initialise(&raw mut old, Grown::LEAST) }, FolkOk);
        assert_eq!(old.0, [Grown::LEAST, 1, 9]);
        old.0[1] = 7;
        assert_eq!(unsafe { definition(&raw const old) }.ok().unwrap().0, [Grown::LEAST, 7, 2]);
    }
}
