use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
};

use townsfolk::WorldBuilder;

use super::pages;
use crate::Fallible;

/// The files of a world. Those that can be edited are held here, and the rest stay on disk.
#[derive(Clone, Default)]
pub(crate) struct Files {
    /// The folder or the one file that they were read from, and the folder that their paths start in.
    disk: Option<(PathBuf, PathBuf)>,
    /// By path, with `/` between its parts.
    pub texts: BTreeMap<String, Vec<u8>>,
}

/// The largest file that a world reads, in bytes.
const LARGEST: u64 = 256 << 20;

pub(super) fn is_toml(path: &str) -> bool {
    path.to_lowercase().ends_with(".toml")
}

/// Whether a world reads a file without being told to.
fn is_world_file(path: &str) -> bool {
    is_toml(path) || [".scene", ".lines.csv"].iter().any(|end| path.to_lowercase().ends_with(end))
}

pub(crate) fn about(doing: &'static str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot {doing} {}: {error}", path.display()))
}

/// The paths from `folder` of all that is at or below `root`, apart from what is hidden.
fn list(root: &Path, folder: &Path, host: &WorldBuilder) -> io::Result<Vec<String>> {
    let paths = host.files_in(root)?;
    Ok(paths.iter().filter_map(|path| path.strip_prefix(folder).ok()).map(slashed).collect())
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Files {
    pub fn generated(files: Vec<townsfolk_gen::File>) -> Self {
        Self {
            disk: None,
            texts: files.into_iter().map(|file| (file.path, file.text.into())).collect(),
        }
    }

    pub fn read(path: &Path, host: &WorldBuilder) -> io::Result<Self> {
        // The builder must see one spelling of a path, on disk and in memory.
        let real = fs::canonicalize(path).map_err(about("read", path))?;
        let is_plain = path.is_relative()
            && path.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let root: PathBuf = if is_plain { path.components().collect() } else { real };
        let folder = if root.is_dir() { root.clone() } else { root.with_file_name("") };
        let mut texts = BTreeMap::new();
        for name in list(&root, &folder, host)?.into_iter().filter(|name| is_world_file(name)) {
            let path = folder.join(&name);
            // One that is too large is left for the builder to refuse.
            if fs::metadata(&path).map_err(about("read", &path))?.len() <= LARGEST {
                texts.insert(name, fs::read(&path).map_err(about("read", &path))?);
            }
        }
        Ok(Self { disk: Some((root, folder)), texts })
    }

    pub fn origin(&self) -> Option<&Path> {
        self.disk.as_ref().map(|(root, _)| &**root)
    }

    pub fn builder(&self, host: &WorldBuilder) -> WorldBuilder {
        let (mut builder, mut folder) = (host.clone(), Path::new(""));
        if let Some((root, base)) = &self.disk {
            folder = base;
            // An empty folder is a world that has yet to be made.
            if !root.is_dir()
                || list(root, base, host).is_ok_and(|all| all.iter().any(|it| is_toml(it)))
            {
                builder = builder.folder(root);
            }
        }
        self.texts
            .iter()
            .fold(builder, |all, (path, text)| all.file(&slashed(&folder.join(path)), &**text))
    }

    /// Whether a folder is the one that they were read from.
    pub fn is_home(&self, folder: &Path) -> bool {
        let home = self.origin().and_then(|root| fs::canonicalize(root).ok());
        home.is_some() && home == fs::canonicalize(folder).ok()
    }

    /// Writes them all to a folder, with those that stayed on disk, and returns how many they are
    /// and whether they name level files elsewhere. `source` is what they were before any edit.
    pub fn write(
        &self,
        target: &Path,
        overwrites: bool,
        source: &Self,
        host: &WorldBuilder,
    ) -> Fallible<(usize, bool)> {
        let (is_home, mut texts, mut others) =
            (self.is_home(target), self.texts.clone(), Vec::new());
        let mut is_anchored = false;
        if let Some((root, folder)) = self.disk.as_ref().filter(|_| !is_home) {
            if root.is_dir() && std::path::absolute(target)?.starts_with(std::path::absolute(root)?)
            {
                return Err(
                    "this is inside the world's own folder, which would then have everything twice"
                        .into(),
                );
            }
            others = list(root, folder, host)?
                .into_iter()
                .filter(|it| !texts.contains_key(it))
                .map(|it| (folder.join(&it), it))
                .collect();
            is_anchored =
                pages::anchor_level_files(&mut texts, &std::path::absolute(root)?, root.is_dir());
        }
        let present = if target.exists() { list(target, target, host)? } else { Vec::new() };
        let shown = target.display();
        if !present.is_empty() && !overwrites {
            return Err(
                format!("{shown} is not empty; choose another folder, or add `overwrite`").into()
            );
        } else if let Some(stray) =
            present.iter().find(|it| is_world_file(it) && !texts.contains_key(*it))
        {
            return Err(format!(
                "{shown} has {stray}, which is no part of this world and would be read with it"
            )
            .into());
        }
        let count = texts.len() + others.len();
        if is_home {
            texts.retain(|path, text| source.texts.get(path) != Some(text));
            if let Some(path) = texts
                .keys()
                .find(|&it| fs::read(target.join(it)).ok().as_ref() != source.texts.get(it))
            {
                return Err(format!("{path} has changed on disk; `reload` it first").into());
            }
        }
        texts.iter().try_for_each(|(path, text)| replace(&target.join(path), text))?;
        for (from, path) in &others {
            replace(&target.join(path), &fs::read(from).map_err(about("read", from))?)?;
        }
        Ok((count, is_anchored))
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let made = fs::create_dir_all(path.with_file_name(""));
    made.and_then(|()| townsfolk::write_file(path, bytes)).map_err(about("write", path))
}
