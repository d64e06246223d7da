//! A world as a WebAssembly module that imports nothing. `run.mjs` is its other half.
//!
//! Only numbers cross to JavaScript, so texts go both ways through one buffer.

use std::cell::RefCell;

use townsfolk::{Vec2, What, World, WorldBuilder};

#[derive(Default)]
struct Game {
    files: WorldBuilder,
    world: Option<World>,
    buffer: Vec<u8>,
    positions: Vec<Vec2>,
}

thread_local!(static GAME: RefCell<Game> = RefCell::default());

/// Runs a call, and leaves its text or its error in the buffer. Returns whether it went well.
fn reply(call: impl FnOnce(&mut Game) -> Result<String, Box<dyn std::error::Error>>) -> bool {
    GAME.with_borrow_mut(|game| {
        let result = call(game);
        let is_ok = result.is_ok();
        game.buffer = result.unwrap_or_else(|error| error.to_string()).into();
        is_ok
    })
}

/// Makes the buffer so long, and gives its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(length: usize) -> *mut u8 {
    GAME.with_borrow_mut(|game| {
        game.buffer.resize(length, 0);
        game.buffer.as_mut_ptr()
    })
}

#[unsafe(no_mangle)]
extern "C" fn buffer_length() -> usize {
    GAME.with_borrow(|game| game.buffer.len())
}

/// The buffer holds a file's path, and then its content.
#[unsafe(no_mangle)]
extern "C" fn add_file(path_length: usize) -> bool {
    reply(|game| {
        let (path, content) = game.buffer.split_at_checked(path_length).ok_or("no such path")?;
        game.files = std::mem::take(&mut game.files).file(str::from_utf8(path)?, content);
        Ok(String::new())
    })
}

#[unsafe(no_mangle)]
extern "C" fn build() -> bool {
    reply(|game| {
        game.world = Some(game.files.build()?);
        Ok(String::new())
    })
}

/// Gives a character, by its place in the list, the order that the buffer holds as TOML.
#[unsafe(no_mangle)]
extern "C" fn order(character: usize) -> bool {
    reply(|game| {
        let world = game.world.as_mut().ok_or("there is no world yet")?;
        let id = *world.characters().get(character).ok_or("there is no such character")?;
        world.order(id, str::from_utf8(&game.buffer)?.parse::<townsfolk::Value>()?)?;
        Ok(String::new())
    })
}

/// Runs a tick, and replies with what is said. A page would call `advance` with its frame time.
#[unsafe(no_mangle)]
extern "C" fn step() -> bool {
    reply(|game| {
        let (world, mut said) =
            (game.world.as_mut().ok_or("there is no world yet")?, String::new());
        for event in world.step() {
            if let (What::Say { text, .. }, Some(who)) = (&event.what, event.who) {
                said += &format!("{}: {text}\n", world.label(who));
            }
        }
        world.positions(&mut game.positions);
        Ok(said)
    })
}

/// The address of an x and a y for each character, which JavaScript reads in place.
#[unsafe(no_mangle)]
extern "C" fn positions() -> *const Vec2 {
    GAME.with_borrow(|game| game.positions.as_ptr())
}

#[unsafe(no_mangle)]
extern "C" fn character_count() -> usize {
    GAME.with_borrow(|game| game.positions.len())
}

#[unsafe(no_mangle)]
extern "C" fn hash() -> bool {
    reply(|game| Ok(format!("{:016x}", game.world.as_ref().ok_or("there is no world yet")?.hash())))
}
