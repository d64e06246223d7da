use std::{
    collections::{BTreeMap, VecDeque},
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use townsfolk::{Id, Place, Vec2, World, WorldBuilder};

use crate::{
    Call, Command, Error, Fallible, Outcome, commands,
    design::{Design, Edit, Files, about},
    script, words,
};

/// Runs commands on a world that it has [built](Self::build), and remembers their edits.
///
/// The host keeps the world and steps it as usual.
pub struct Console {
    /// In the order of adding.
    commands: Vec<Command>,
    pub(crate) hotkeys: BTreeMap<u8, String>,
    pub(crate) host: WorldBuilder,
    /// The world's files wait for `build`, by when the host has said what may be read.
    unread: Option<PathBuf>,
    pub(crate) desk: Desk,
    /// The oldest first: the desk and the world's save, before each line or script that edited.
    past: VecDeque<(Desk, Vec<u8>)>,
    /// Whether the line or script that is running has its entry in `past`.
    is_noted: bool,
    /// How many commands are running, one inside another.
    depth: usize,
    /// What paths are relative to: the folder of the script that is running.
    pub(crate) folder: PathBuf,
}

/// All of a console that `undo` puts back.
#[derive(Clone, Default)]
pub(crate) struct Desk {
    pub design: Design,
    /// The files that the running world's definition was read from.
    built: Arc<Files>,
    /// By its map's name, which outlasts a reload. With none, the cursor is on the player.
    pub cursor: Option<(String, Vec2)>,
    pub player: Option<Id>,
    pub held: Option<Id>,
    /// The tile that was last set.
    pub brush: Option<String>,
}

impl Console {
    const MOST_UNDOS: usize = 100;
    const MOST_UNDO_BYTES: usize = 256 << 20;
    const DEEPEST: usize = 16;

    /// A console with the standard commands, for a world that has nothing in it yet.
    pub fn new() -> Self {
        let (hotkeys, host, unread, past, folder) = Default::default();
        let (desk, commands) = (Desk::of(Files::default()), commands::standard());
        Self { commands, hotkeys, host, unread, desk, past, is_noted: false, depth: 0, folder }
    }

    /// A console for the world in a folder, or in one file.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        fs::metadata(&path).map_err(about("read", path.as_ref()))?;
        Ok(Self { unread: Some(path.as_ref().into()), ..Self::new() })
    }

    /// Sets what the game adds in code, such as its verbs, functions and allowed folders.
    /// It is part of the world whenever that is built or reloaded, and is not exported.
    #[must_use]
    pub fn host(self, host: WorldBuilder) -> Self {
        Self { host, ..self }
    }

    /// Makes the world that this console is to edit. A character that is called `Player`, or is of
    /// that kind, becomes the [player](Self::player).
    pub fn build(&mut self) -> Result<World, Error> {
        self.build_anew().map_err(Error::of)
    }

    fn build_anew(&mut self) -> Fallible<World> {
        if let Some(path) = &self.unread {
            (self.desk, self.unread) = (Desk::of(Files::read(path, &self.host)?), None);
        }
        let files = self.desk.design.files()?.0;
        let world = files.builder(&self.host).build()?;
        let of_kind = || {
            world
                .find_all(&world.query("player").ok()?)
                .into_iter()
                .find(|&id| world.body(id).is_ok())
        };
        (self.desk.player, self.desk.built) =
            (world.character("player").ok().or_else(of_kind), files);
        Ok(world)
    }

    /// Adds a command, in place of any of the same name.
    pub fn register(&mut self, command: Command) {
        self.commands.retain(|old| !old.name().eq_ignore_ascii_case(command.name()));
        self.commands.push(command);
    }

    /// Every command.
    pub fn commands(&self) -> &[Command] {
        &self.commands
    }

    /// Runs one line, and returns what it prints.
    pub fn execute(&mut self, world: &mut World, line: &str) -> Result<String, Error> {
        self.is_noted = false;
        let result = self.dispatch(world, line).map_err(Error::of);
        // A line that was refused half way leaves nothing behind, unless it ran a script.
        if result.as_ref().is_err_and(|error| error.line.is_none()) && self.is_noted {
            match self.past.back().is_some_and(|(desk, save)| {
                desk.design.len() == self.edits() && *save == world.save()
            }) {
                true => drop(self.past.pop_back()),
                false => self.undo(world).map_err(Error::of)?,
            }
        }
        result
    }

    /// Runs the text of a script, which `undo` then takes back as a whole. Errors bear its `path`,
    /// and the paths in it are relative to that.
    pub fn run_script(
        &mut self,
        world: &mut World,
        path: impl AsRef<Path>,
        text: &str,
    ) -> Result<String, Error> {
        self.is_noted = false;
        script::run(self, world, path.as_ref(), text)
    }

    /// Each number key that is bound, with its line. The host runs the line when the key is pressed.
    pub fn hotkeys(&self) -> impl Iterator<Item = (u8, &str)> {
        self.hotkeys.iter().map(|(&key, line)| (key, &**line))
    }

    /// The character that the cursor follows unless it has been put somewhere.
    pub fn player(&self) -> Option<Id> {
        self.desk.player
    }

    /// Chooses the player's character, and has the cursor follow it.
    pub fn set_player(&mut self, player: Option<Id>) {
        (self.desk.player, self.desk.cursor) = (player, None);
    }

    /// Where edits are made: where the cursor was put, or else at the player, or else in the middle
    /// of the first map.
    pub fn cursor(&self, world: &World) -> Option<Place> {
        let put = self
            .desk
            .cursor
            .as_ref()
            .and_then(|(map, at)| Some(Place::new(world.map(map).ok()?, *at)));
        let middle = || world.place(world.map_info(*world.maps().first()?).ok()?.name).ok();
        put.or_else(|| world.place_of(self.desk.player?).ok()).or_else(middle)
    }

    /// Puts the cursor somewhere.
    pub fn set_cursor(&mut self, world: &World, place: Place) {
        self.desk.cursor =
            world.map_info(place.map).ok().map(|map| (map.name.into(), place.position));
    }

    /// The folder or file that the world is read from, unless it was made here.
    pub fn source(&self) -> Option<&Path> {
        self.unread.as_deref().or(self.desk.design.source().origin())
    }

    /// How many edits the world's own files lack.
    pub fn edits(&self) -> usize {
        self.desk.design.len()
    }

    pub(crate) fn find(&self, name: &str) -> Fallible<&Command> {
        let name = name.to_lowercase();
        self.commands.iter().find(|it| it.name().to_lowercase() == name).ok_or_else(|| {
            let gaps =
                self.commands.iter().map(|it| (strsim::osa_distance(it.name(), &name), it.name()));
            let near = gaps.min().filter(|&(gap, near)| gap <= near.len().div_ceil(3));
            let advice = near
                .map_or("`help` lists them".into(), |(_, near)| format!("did you mean `{near}`?"));
            format!("unknown command `{name}`; {advice}").into()
        })
    }

    pub(crate) fn dispatch(&mut self, world: &mut World, line: &str) -> Outcome {
        let line = line.trim_start_matches('\u{feff}').trim();
        let Some((name, rest)) = words::split(if line.starts_with('#') { "" } else { line })?
        else {
            return Ok(String::new());
        };
        if self.depth >= Self::DEEPEST {
            return Err(format!("commands run each other at most {} deep", Self::DEEPEST).into());
        }
        let key = name.parse().ok().filter(|_| rest.is_empty());
        let bound = key.map(|key: u8| {
            self.hotkeys.get(&key).cloned().ok_or(format!("no hotkey {key} is bound"))
        });
        let command = match bound.transpose()? {
            Some(line) => Command::new(name, "", move |call| call.run(&line)),
            None => self.find(name)?.clone(),
        };
        if command.edits && !std::mem::replace(&mut self.is_noted, true) {
            self.past.push_back((self.desk.clone(), world.save()));
            let bytes = |past: &VecDeque<(_, Vec<u8>)>| {
                past.iter().skip(1).map(|it| it.1.len()).sum::<usize>()
            };
            while self.past.len() > Self::MOST_UNDOS || bytes(&self.past) > Self::MOST_UNDO_BYTES {
                self.past.pop_front();
            }
        }
        self.depth += 1;
        let outcome =
            (command.run)(&mut Call { world, console: self, usage: command.usage(), rest });
        self.depth -= 1;
        outcome
    }

    /// Notes an edit that the running world has taken.
    pub(crate) fn note(&mut self, edit: Edit) {
        self.desk.design.push(edit);
    }

    /// Makes edits that change the world's definition, or none if it would then have errors.
    pub(crate) fn amend(
        &mut self,
        world: &mut World,
        edits: impl IntoIterator<Item = Edit>,
    ) -> Outcome {
        let mut design = self.desk.design.clone();
        edits.into_iter().for_each(|edit| design.push(edit));
        self.migrate(world, design)
    }

    /// Refuses an edit after which the files would not load.
    pub(crate) fn vet(&self, edit: &Edit) -> Fallible<()> {
        let mut design = self.desk.design.clone();
        design.push(edit.clone());
        self.check(&design.files()?.0)
    }

    pub(crate) fn check(&self, files: &Files) -> Fallible<()> {
        Ok(files.builder(&self.host).build().map(drop)?)
    }

    pub(crate) fn migrate(&mut self, world: &mut World, design: Design) -> Outcome {
        let files = design.files()?.0;
        let notes = world.reload(&files.builder(&self.host))?;
        (self.desk.design, self.desk.built) = (design, files);
        Ok(notes.join("\n"))
    }

    /// Puts another world in place of the running one.
    pub(crate) fn start_over(&mut self, world: &mut World, design: Design) -> Fallible<()> {
        let before = std::mem::replace(&mut self.desk, Desk { design, ..Desk::default() });
        world.replace(self.build_anew().inspect_err(|_| self.desk = before)?);
        Ok(())
    }

    /// Forgets the past, whose files are no longer those on disk.
    pub(crate) fn forget(&mut self) {
        self.past.clear();
        self.is_noted = false;
    }

    pub(crate) fn undo(&mut self, world: &mut World) -> Fallible<()> {
        let (desk, save) = self.past.pop_back().ok_or("there is nothing to undo")?;
        if Arc::ptr_eq(&desk.built, &self.desk.built) {
            world.restore(&save)?;
        } else {
            let mut earlier = desk.built.builder(&self.host).build()?;
            earlier.restore(&save)?;
            world.replace(earlier);
        }
        (self.desk, self.is_noted) = (desk, false);
        Ok(())
    }
}

impl Desk {
    fn of(files: Files) -> Self {
        Self { design: Design::new(files), ..Self::default() }
    }
}

impl Default for Console {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Console {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Console").field("edits", &self.edits()).finish_non_exhaustive()
    }
}
