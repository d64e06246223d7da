//! The console. An input is a script, which is run whole, and then line by line past its errors.
#![no_main]

use townsfolk_console::{Command, Console};
use townsfolk_fuzz::{look, manual, text_target};

text_target!(seeds(), check);

fn seeds() -> Vec<String> {
    let own = include_str!("../seeds/console.txt").split("\n\n").map(String::from);
    manual("console", "text").into_iter().chain(own).collect()
}

fn check(script: &str) {
    let mut console = Console::new();
    let mut world = console.build().unwrap();
    // These would reach the disk, or take as long as they are told to.
    for name in ["run", "export", "save", "load", "wait"] {
        console.register(Command::new(name, "", |_| Ok(String::new())));
    }
    console.register(Command::new("step", "", |call| {
        call.world.run(20, drop);
        Ok(String::new())
    }));
    let error = console.run_script(&mut world, "script", script).err();
    for line in script.lines().skip(error.map_or(usize::MAX, |_| 1)) {
        _ = console.complete(&world, line);
        _ = console.execute(&mut world, line).map_err(|error| error.to_string());
    }
    world.run(5, drop);
    look(&world);
    _ = console.execute(&mut world, "restart");
}
