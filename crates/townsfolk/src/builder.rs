use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use townsfolk_lang::{Amount, Def, Diagnostic, Report};
use townsfolk_motion::Files;
use townsfolk_store::HostFunction;

use crate::{LoadError, Spawn, Table, Value, World, assembly, files::FileSet, format::Gathered};

/// Puts a [`World`] together from folders, files in memory and code, in any mix and any order.
///
/// ```
/// use townsfolk::{Spawn, Table, World};
///
/// let world = World::builder()
///     .define("maps", "yard", Table::new().set("size", "8x8"))
///     .define("kinds", "hen", Table::new().set("behaviour", ["wander 3", "wait 2s"]))
///     .spawn(Spawn::new("hen", "yard").count(5))
///     .build()?;
/// assert_eq!(world.characters().len(), 5);
/// # Ok::<(), townsfolk::LoadError>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct WorldBuilder {
    files: FileSet,
    definitions: Vec<Def>,
    pub(crate) functions: Vec<(String, u8, HostFunction)>,
    pub(crate) verbs: Vec<(String, bool)>,
    pub(crate) seed: Option<u64>,
}

impl WorldBuilder {
    /// Adds every `.toml`, `.scene` and `.lines.csv` file in a folder and the folders below it, or
    /// one `.toml` file.
    pub fn folder(mut self, path: impl AsRef<Path>) -> Self {
        self.files.add_root(path.as_ref());
        self
    }

    /// Lets the world read level files and follow links in a folder, and the folders below it.
    /// Without this, it reads nothing outside its own [`folder`](Self::folder)s.
    pub fn allow(mut self, folder: impl AsRef<Path>) -> Self {
        self.files.allow(folder.as_ref());
        self
    }

    /// The files in a world's folder and below it, apart from hidden ones, for tools that copy or
    /// edit a world. A link that leads out of what is [allowed](Self::allow) is an error.
    #[doc(hidden)]
    pub fn files_in(&self, folder: impl AsRef<Path>) -> io::Result<Vec<PathBuf>> {
        self.clone().folder(&folder).files.below(folder.as_ref())
    }

    /// Adds a file from memory: one of those, by the end of its path, or else one that world files
    /// can name.
    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.add(path, content.into());
        self
    }

    /// Adds what `[SECTION.NAME]` would in a world file.
    pub fn define(self, section: &str, name: &str, value: impl Into<Value>) -> Self {
        self.set(section, Table::new().set(name, value))
    }

    /// Adds what `KEY = VALUE` would at the top of a world file of its own: a setting such as
    /// `clock`, or more of a section such as `doors`.
    pub fn set(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.definitions.push(Table::new().set(key, value).into_def());
        self
    }

    /// Adds characters or units.
    pub fn spawn(self, spawn: Spawn) -> Self {
        self.set("spawn", spawn.0)
    }

    /// Sets the seed, whatever the files say.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Adds a verb that reaches the host as a [`What::Verb`](crate::What::Verb) event. If it
    /// `waits`, the character does so until [`World::finish_verb`]. It replaces the files' own
    /// `[verbs.NAME]`.
    pub fn verb(mut self, name: &str, waits: bool) -> Self {
        self.verbs.push((name.into(), waits));
        self
    }

    /// Adds a function that rules can call with so many numbers. `None` is a missing value.
    ///
    /// It must give the same result for the same numbers, and may be called on any thread.
    pub fn function(
        mut self,
        name: &str,
        arguments: u8,
        function: impl Fn(&[Amount]) -> Option<Amount> + Send + Sync + 'static,
    ) -> Self {
        self.functions.push((name.into(), arguments, Arc::new(function)));
        self
    }

    /// Reads and checks everything, and makes the world at tick 0.
    pub fn build(&self) -> Result<World, LoadError> {
        let mut report = Report::default();
        let paths = self.files.world_files();
        let paths = paths.map_err(|error| _ = report.push(Diagnostic::error(error.to_string())));
        let files: Vec<_> =
            paths.iter().flatten().map(|path| self.parse(path, &mut report)).collect();
        // Without one of its files, a world would only add errors about what that file defines.
        let is_whole = paths.is_ok() && files.iter().all(Option::is_some);
        let mut gathered = Gathered::default();
        for def in files.into_iter().flatten().chain(self.definitions.iter().cloned()) {
            gathered.add(def, &mut report);
        }
        let is_whole = is_whole && gathered.is_within_limits(&mut report);
        let world = is_whole.then(|| assembly::assemble(self, gathered, &self.files, &mut report));
        match (world.filter(|_| !report.has_errors()), report.finish()) {
            (Some(world), warnings) => Ok(World { warnings, ..world }),
            (None, diagnostics) => Err(LoadError { diagnostics }),
        }
    }

    fn parse(&self, path: &str, report: &mut Report) -> Option<Def> {
        let bytes = self.files.read(path).map_err(|error| error.to_string());
        let text = bytes.and_then(|bytes| {
            String::from_utf8(bytes).map_err(|_| "this is not UTF-8 text; save it as UTF-8".into())
        });
        match text {
            Ok(text) => Def::parse_file(path, &text, report),
            Err(why) => {
                let span = report.origin(path, None);
                report.error(span, why);
                None
            }
        }
    }
}

impl std::fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("WorldBuilder").finish_non_exhaustive()
    }
}

impl World {
    /// Starts putting a world together.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// Loads the world in a folder, or in one file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::builder().folder(path).build()
    }

    /// Makes a world from the text of one world file.
    pub fn from_toml(text: &str) -> Result<Self, LoadError> {
        Self::builder().file("world.toml", text).build()
    }
}
