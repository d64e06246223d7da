//! The console itself, and the world's files.

use super::lines;
use crate::{
    Call, Command, Outcome,
    design::{Design, Files, about},
    script,
};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new(
            "undo",
            "Puts the world back to just before the last line or script that edited it.",
            undo,
        ),
        Command::new(
            "hotkey [DIGIT] [COMMAND]",
            "Binds a line to a number key, as in `hotkey 1 settile;sand`. With no line it unbinds, and alone it lists.",
            hotkey,
        ),
        Command::new("run FILE", "Runs a script file.", run),
        Command::new(
            "export DIR [overwrite]",
            "Writes the edited world as ordinary world files.",
            export,
        ),
        Command::new(
            "reload",
            "Reads the world's files again, and goes on running with them and the edits.",
            reload,
        ),
        Command::new("save FILE", "Saves the moment that the world has reached.", save),
        Command::new("load FILE", "Puts the world into the state of a save.", load).undoable(),
        Command::new("restart", "Starts the edited world from its beginning.", restart).undoable(),
        Command::new("echo TEXT", "Prints a text.", |call| Ok(call.rest().into())),
        Command::new("help [COMMAND]", "Lists the commands, or explains one.", help),
    ]
}

fn undo(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    call.console.undo(call.world)?;
    Ok(String::new())
}

fn hotkey(call: &mut Call<'_>) -> Outcome {
    if call.peek().is_none() {
        return Ok(lines(call.console.hotkeys().map(|(key, line)| format!("{key}  {line}"))));
    }
    let key = call
        .number()
        .ok()
        .filter(|key| *key < 10)
        .ok_or_else(|| call.misuse("a hotkey is 0 to 9"))?;
    let line = call.rest();
    // Semicolons part the words only where spaces do not, so that effects keep their own.
    let is_compact = line.split_whitespace().next().is_some_and(|first| first.contains(';'));
    let line = if is_compact {
        line.split(';').map(str::trim).collect::<Vec<_>>().join(" ")
    } else {
        line.into()
    };
    match line.split_whitespace().next() {
        Some(name) => {
            call.console.find(name)?;
            call.console.hotkeys.insert(key, line)
        }
        None => call.console.hotkeys.remove(&key),
    };
    Ok(String::new())
}

fn run(call: &mut Call<'_>) -> Outcome {
    let path = call.path()?;
    call.end()?;
    let text = std::fs::read_to_string(&path).map_err(about("read", &path))?;
    Ok(script::run(call.console, call.world, &path, &text)?)
}

fn save(call: &mut Call<'_>) -> Outcome {
    let path = call.path()?;
    call.end()?;
    townsfolk::write_file(&path, &call.world.save()).map_err(about("write", &path))?;
    Ok(format!("Saved tick {} to {}.", call.world.tick(), path.display()))
}

fn load(call: &mut Call<'_>) -> Outcome {
    let path = call.path()?;
    call.end()?;
    let save = std::fs::read(&path).map_err(about("read", &path))?;
    let reset = call.world.restore(&save);
    Ok(lines(reset.map_err(|why| format!("cannot load {}: {why}", path.display()))?))
}

fn export(call: &mut Call<'_>) -> Outcome {
    let (folder, overwrites) = (call.path()?, call.takes("overwrite"));
    call.end()?;
    let design = &call.console.desk.design;
    let (files, mut lost) = design.files()?;
    call.console
        .check(&files)
        .map_err(|error| format!("nothing was written, as the world would not load:\n{error}"))?;
    let (count, is_anchored) =
        files.write(&folder, overwrites, design.source(), &call.console.host)?;
    if is_anchored {
        lost.push("level files stay where they are, so loading it needs `--allow FOLDER`".into());
    }
    if files.is_home(&folder) {
        call.console.desk.design = Design::new(Files::clone(&files));
        call.console.forget();
    }
    let done =
        format!("Wrote {count} file{} to {}.", if count == 1 { "" } else { "s" }, folder.display());
    Ok(lines(lost.into_iter().map(|what| format!("warning: {what}")).chain([done])))
}

fn reload(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let source = call.console.source().ok_or("this world has no files on disk")?;
    let source = Files::read(source, &call.console.host)?;
    let design = call.console.desk.design.rebased(source);
    let reset = call.console.migrate(call.world, design)?;
    call.console.forget();
    Ok(lines(call.world.warnings().iter().map(ToString::to_string).chain([reset])))
}

fn restart(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let design = call.console.desk.design.settled();
    let (cursor, brush) = (call.console.desk.cursor.clone(), call.console.desk.brush.clone());
    let player = call.console.player().and_then(|id| call.world.name(id)).map(String::from);
    call.console.start_over(call.world, design)?;
    let desk = &mut call.console.desk;
    desk.player = player.and_then(|name| call.world.character(&name).ok()).or(desk.player);
    (desk.cursor, desk.brush) = (cursor, brush);
    Ok(String::new())
}

fn help(call: &mut Call<'_>) -> Outcome {
    let name = call.optional()?;
    call.end()?;
    if let Some(command) = name.map(|name| call.console.find(name)).transpose()? {
        return Ok(format!("{}\n  {}", command.usage(), command.help()));
    }
    let usages = call.console.commands().iter().map(Command::usage);
    Ok(lines(
        usages.chain([
            "`help COMMAND` explains one. WHO is a name, a number such as #12, or `here`.",
        ]),
    ))
}
