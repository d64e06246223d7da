//! Reading and writing files, with errors that name them.

use std::{fs, io::Write, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use townsfolk_levels::{OctileMap, ParseError};
use townsfolk_nav::Grid;

/// Reads a UTF-8 file.
pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a file in one of the Moving AI formats.
pub fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, ParseError>) -> Result<T> {
    parse(&read_text(path)?).map_err(|error| fault_in(path, error))
}

/// An error that starts with its file and line.
pub fn fault_in(path: &Path, ParseError { line, message, .. }: ParseError) -> anyhow::Error {
    anyhow!("{}:{line}: {message}", path.display())
}

/// Reads a Moving AI `.map`.
pub fn read_grid(path: &Path) -> Result<Grid> {
    let map = parse(path, OctileMap::parse)?;
    Ok(Grid::from_fn(map.width(), map.height(), |cell| map.is_open(cell.x as u32, cell.y as u32))?)
}

/// Writes a file whole or not at all, so that a failure leaves the old one as it was.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    townsfolk::write_file(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes new files below a folder. If any of them exists, none is written.
pub fn create_all(folder: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let paths = || files.iter().map(|(path, bytes)| (folder.join(path), bytes));
    if let Some((path, _)) = paths().find(|(path, _)| path.symlink_metadata().is_ok()) {
        bail!("{} exists already; choose another folder", path.display());
    }
    paths().try_for_each(|(path, bytes)| {
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::File::create_new(&path)?.write_all(bytes))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}
