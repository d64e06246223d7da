use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use eframe::egui::Context;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

/// Notices when a world's files are saved.
pub struct Watch {
    pub path: PathBuf,
    /// When one last changed, until that has been told.
    changed: Arc<Mutex<Option<Instant>>>,
    _watcher: RecommendedWatcher,
}

/// An editor saves in several steps, so the files must have been still for this long.
const CALM: Duration = Duration::from_millis(150);

impl Watch {
    pub fn new(path: &Path, context: Context) -> notify::Result<Self> {
        let changed = Arc::new(Mutex::new(None));
        let (shared, whole) = (changed.clone(), std::fs::canonicalize(path)?);
        // A file that is saved by a rename is a new file, so it is its folder that is watched.
        let (folder, mode) = match whole.is_dir() {
            true => (whole.clone(), RecursiveMode::Recursive),
            false => (whole.with_file_name(""), RecursiveMode::NonRecursive),
        };
        let counts = move |path: &PathBuf| {
            let is_scratch = |part: &std::ffi::OsStr| {
                part.to_string_lossy().starts_with(['.', '#', '~'])
                    || part.to_string_lossy().ends_with('~')
            };
            path.strip_prefix(&whole).is_ok_and(|within| !within.iter().any(is_scratch))
        };
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(&counts))
                && let Ok(mut changed) = shared.lock()
            {
                *changed = Some(Instant::now());
                context.request_repaint();
            }
        })?;
        watcher.watch(&folder, mode)?;
        Ok(Self { path: path.into(), changed, _watcher: watcher })
    }

    /// Whether the files have changed since this last said so.
    pub fn has_news(&self, context: &Context) -> bool {
        let Ok(mut changed) = self.changed.lock() else { return false };
        if changed.is_some() {
            context.request_repaint_after(CALM);
        }
        changed.take_if(|at| at.elapsed() >= CALM).is_some()
    }
}
