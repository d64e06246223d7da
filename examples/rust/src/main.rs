//! Runs a world for five minutes, and prints what is said.
//!
//! `cargo run -p townsfolk-example worlds/town`

use townsfolk::{What, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::load(std::env::args().nth(1).unwrap_or("worlds/town".into()))?;
    let first = *world.characters().first().ok_or("this world has no characters")?;
    world.order(first, ["say Hello from the host", "wander 4"])?;
    for _frame in 0..9000 {
        for event in world.step() {
            if let (What::Say { text, .. }, Some(who)) = (&event.what, event.who) {
                println!("{}: {text}", world.label(who));
            }
        }
    }
    // An id whose thing is gone is an error, and never names another.
    if let Ok(why) = world.why(first) {
        println!("{why}");
    }
    println!("hash {:016x}", world.hash());
    Ok(())
}
