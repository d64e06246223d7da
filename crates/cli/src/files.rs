//! Reading and writing files, with errors that name them.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};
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
