//! The files of a world, on disk or in memory. Nothing below the facade touches a file.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use townsfolk_lang::Mistake;
use walkdir::WalkDir;
use wildmatch::WildMatch;

/// The largest file that is read, in bytes.
const LARGEST: u64 = 256 << 20;
/// The most files and folders below a world's folder. Links can make a few look like any number.
const MOST_ENTRIES: usize = 200_000;
/// In bytes.
const LONGEST_PATH: usize = 4096;

/// Paths are text with `/` between their parts. Files in memory hide those on disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileSet {
    memory: BTreeMap<String, Vec<u8>>,
    /// Folders, or single world files.
    roots: Vec<PathBuf>,
    /// What may be read besides the roots' folders. With neither, the disk is never touched.
    allowed: Vec<PathBuf>,
}

impl FileSet {
    pub fn add_root(&mut self, root: &Path) {
        self.roots.push(root.into());
    }

    pub fn allow(&mut self, folder: &Path) {
        self.allowed.push(folder.into());
    }

    pub fn add(&mut self, path: &str, bytes: Vec<u8>) {
        self.memory.insert(tidy(path), bytes);
    }

    /// Every world file, in an order that does not depend on the file system.
    pub fn world_files(&self) -> io::Result<Vec<String>> {
        self.ending_in(".toml")
    }

    /// Every file whose name has an ending, in any letter case. A folder must have a world file.
    pub fn ending_in(&self, ending: &str) -> io::Result<Vec<String>> {
        let is_wanted = |path: &str| path.to_lowercase().ends_with(ending);
        let mut paths = Vec::new();
        for root in &self.roots {
            let before = paths.len();
            let slashed = |path: PathBuf| path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
            paths.extend(self.below(root)?.into_iter().map(slashed).filter(|path| is_wanted(path)));
            if paths.len() == before && ending == ".toml" {
                let message = format!("there is no world file (*.toml) at {}", root.display());
                return Err(io::Error::new(ErrorKind::NotFound, message));
            }
        }
        paths.extend(self.memory.keys().filter(|path| is_wanted(path)).cloned());
        paths.sort();
        paths.dedup();
        Ok(paths)
    }

    /// Every file at or below a root, apart from hidden ones.
    pub fn below(&self, root: &Path) -> io::Result<Vec<PathBuf>> {
        // A word processor keeps a `~$` file beside each that it has open.
        let is_shown = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            path == root || !(name.starts_with('.') || name.starts_with("~$"))
        };
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        let mut paths = Vec::new();
        for (count, entry) in walk.filter_entry(|entry| is_shown(entry.path())).enumerate() {
            let entry = match entry {
                Ok(entry) => entry,
                // An editor's lock is a hidden link that leads nowhere.
                Err(error) if error.path().is_some_and(|path| !is_shown(path)) => continue,
                Err(error) => {
                    let path = error.path().unwrap_or(root).display();
                    let why = error.io_error().map_or(error.to_string(), io::Error::to_string);
                    return Err(io::Error::other(format!("cannot read {path}: {why}")));
                }
            };
            if count > MOST_ENTRIES {
                let root = root.display();
                return Err(io::Error::other(format!("{root} has over {MOST_ENTRIES} files")));
            } else if entry.path_is_symlink() {
                self.admit(entry.path())?;
            }
            paths.extend(entry.file_type().is_file().then(|| entry.into_path()));
        }
        Ok(paths)
    }

    /// Where a path really leads, if the host allows that to be read. The answer for one outside
    /// is the same whether it exists or not.
    fn admit(&self, path: &Path) -> io::Result<PathBuf> {
        if self.roots.is_empty() && self.allowed.is_empty() {
            return Err(io::Error::new(ErrorKind::NotFound, "no such file was given"));
        } else if path.as_os_str().len() > LONGEST_PATH {
            return Err(ErrorKind::InvalidFilename.into());
        }
        let whole = std::path::absolute(path)?;
        let mut missing = None;
        let resolve = |part| fs::canonicalize(part).map_err(|why| missing = Some(why)).ok();
        let real = whole.ancestors().find_map(resolve);
        let own = self.roots.iter().filter(|root| root.is_file()).map(|it| it.with_file_name("."));
        let folders = self.roots.iter().chain(&self.allowed).cloned().chain(own);
        let mut folders = folders.filter_map(|folder| fs::canonicalize(folder).ok());
        match real.filter(|real| folders.any(|folder| real.starts_with(folder))) {
            Some(real) => missing.map_or(Ok(real), Err),
            None => Err(io::Error::new(
                ErrorKind::PermissionDenied,
                format!(
                    "{} leads outside the world's folder; copy it in, or allow its folder \
                     (`--allow FOLDER`, or `allow` in the host)",
                    path.display()
                ),
            )),
        }
    }

    /// The names of the files in a folder, which is empty or ends in `/`.
    fn names_in(&self, folder: &str) -> Vec<String> {
        let tidy_folder = tidy(&format!("{folder}x"));
        let prefix = &tidy_folder[..tidy_folder.len() - 1];
        let held = self.memory.keys().filter_map(|path| path.strip_prefix(prefix));
        let mut names: Vec<_> = held.filter(|name| !name.contains('/')).map(String::from).collect();
        if let Ok(folder) = self.admit(format!("{folder}.").as_ref()) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            names.extend(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()));
        }
        names.sort();
        names.dedup();
        names
    }
}

impl townsfolk_motion::Files for FileSet {
    fn matching(&self, from: Option<&str>, pattern: &str) -> io::Result<Vec<String>> {
        let pattern = pattern.trim().replace('\\', "/");
        let base = from.filter(|_| !Path::new(&pattern).is_absolute()).unwrap_or_default();
        let path = format!("{}{pattern}", &base[..base.rfind('/').map_or(0, |slash| slash + 1)]);
        let (folder, wanted) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let names = self.names_in(folder);
        // A single file can be allowed, in a folder that is not.
        let is_file = || self.admit(path.as_ref()).is_ok_and(|real| real.is_file());
        if names.iter().any(|name| name == wanted) || names.is_empty() && is_file() {
            return Ok(vec![path]);
        }
        // A world made where file names have no case should load everywhere.
        let glob = WildMatch::new_case_insensitive(wanted);
        let found = names.iter().filter(|name| glob.matches(name));
        let found: Vec<_> = found.map(|name| format!("{folder}{name}")).collect();
        if found.is_empty() {
            match self.admit(path.as_ref()) {
                Err(why) if why.kind() == ErrorKind::PermissionDenied => return Err(why),
                _ => {}
            }
            let help =
                Mistake::unknown("file", wanted, names.iter().map(|name| &**name), 0..0).help;
            let help = help.map(|help| format!("; {help}")).unwrap_or_default();
            return Err(io::Error::new(
                ErrorKind::NotFound,
                format!("there is no file {path}{help}"),
            ));
        }
        Ok(found)
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let check = |size: u64| match size {
            ..=LARGEST => Ok(()),
            _ => {
                let message = format!("a file has at most {} MiB", LARGEST >> 20);
                Err(io::Error::new(ErrorKind::FileTooLarge, message))
            }
        };
        if let Some(bytes) = self.memory.get(&tidy(path)) {
            return check(bytes.len() as u64).map(|()| bytes.clone());
        }
        let real = self.admit(path.as_ref())?;
        let facts = fs::metadata(&real)?;
        // Opening a pipe would wait for ever.
        if !facts.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "this is not a plain file"));
        }
        check(facts.len())?;
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        File::open(real)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
        check(bytes.len() as u64).map(|()| bytes)
    }
}

/// A path without `.`, and without `..` where a folder before it can be dropped.
fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|&part| part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
