//! Writing a file so that nothing is lost.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// Writes a file, such as a [save](crate::World::save), whole or not at all. After a crash, a power
/// cut or a full disk, the path has either all of its old bytes or all of the new ones.
///
/// A link is followed, and a file keeps its permissions. A crash can leave a hidden
/// `.townsfolk-N.draft` beside it.
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device has no old bytes, and must not be replaced by a file.
        return fs::write(path, bytes);
    } else if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let (draft, mut file) = new_draft(&path)?;
    let written = (old.into_iter().try_for_each(|old| file.set_permissions(old.permissions())))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| _ = fs::remove_file(&draft))?;
    // This makes the new name last. Where a folder cannot be opened, the file is whole all the same.
    _ = File::open(path.with_file_name("")).and_then(|folder| folder.sync_all());
    Ok(())
}

fn new_draft(beside: &Path) -> io::Result<(PathBuf, File)> {
    let mut number = 0u64;
    loop {
        let draft = beside.with_file_name(format!(".townsfolk-{number}.draft"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
            file => return Ok((draft, file?)),
        }
    }
}
