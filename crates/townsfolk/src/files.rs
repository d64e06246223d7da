//! The files of a world, on disk or in memory. Nothing below the facade touches a file.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use townsfolk_lang::Mistake;
use walkdir::WalkDir;
use wildmatch::WildMatch;

/// The largest file that is read, in bytes.
const LARGEST: u64 = 256 << 20;

/// Paths are text with `/` between their parts. Files in memory hide those on disk.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileSet {
    memory: BTreeMap<String, Vec<u8>>,
    /// Folders, or single world files. With none, the disk is never touched.
    roots: Vec<PathBuf>,
}

impl FileSet {
    pub fn add_root(&mut self, root: &Path) {
        self.roots.push(root.into());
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
            let is_shown = |entry: &walkdir::DirEntry| {
                // A word processor keeps a `~$` file beside each that it has open.
                let name = entry.file_name().to_string_lossy();
                entry.depth() == 0 || !(name.starts_with('.') || name.starts_with("~$"))
            };
            let before = paths.len();
            for entry in WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_shown) {
                let entry = entry.map_err(|error| {
                    let path = error.path().unwrap_or(root).display();
                    let why = error.io_error().map_or(error.to_string(), io::Error::to_string);
                    io::Error::other(format!("cannot read {path}: {why}"))
                })?;
                let path = entry.path().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                paths.extend(
                    Some(path).filter(|path| entry.file_type().is_file() && is_wanted(path)),
                );
            }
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

    /// The names of the files in a folder, which is empty or ends in `/`.
    fn names_in(&self, folder: &str) -> Vec<String> {
        let tidy_folder = tidy(&format!("{folder}x"));
        let prefix = &tidy_folder[..tidy_folder.len() - 1];
        let held = self.memory.keys().filter_map(|path| path.strip_prefix(prefix));
        let mut names: Vec<_> = held.filter(|name| !name.contains('/')).map(String::from).collect();
        if !self.roots.is_empty() {
            let entries = std::fs::read_dir(format!("{folder}.")).into_iter().flatten().flatten();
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
        if names.iter().any(|name| name == wanted) {
            return Ok(vec![path]);
        }
        // A world made where file names have no case should load everywhere.
        let glob = WildMatch::new_case_insensitive(wanted);
        let found = names.iter().filter(|name| glob.matches(name));
        let found: Vec<_> = found.map(|name| format!("{folder}{name}")).collect();
        if found.is_empty() {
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
        if let Some(bytes) = self.memory.get(&tidy(path)) {
            return Ok(bytes.clone());
        }
        if self.roots.is_empty() {
            return Err(io::Error::new(ErrorKind::NotFound, "no such file was given"));
        }
        let mut bytes = Vec::new();
        File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > LARGEST {
            let message = format!("a file has at most {} MiB", LARGEST >> 20);
            return Err(io::Error::new(ErrorKind::FileTooLarge, message));
        }
        Ok(bytes)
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
