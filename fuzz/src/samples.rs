//! The sample worlds and the manual, as material for inputs.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use townsfolk::{World, WorldBuilder};

/// A sample world, held in memory so that no input can name a file on disk.
pub struct Sample {
    /// Its folder's name.
    pub name: String,
    /// The name and text of each file.
    pub files: Vec<(String, String)>,
}

/// The top folder of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| (path.file_name().unwrap().to_string_lossy().into(), path))
}

/// Every sample world.
pub fn samples() -> &'static [Sample] {
    static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(|| {
        let read = |(name, path)| Some((name, fs::read_to_string(path).ok()?));
        entries(&repository().join("worlds"))
            .map(|(name, folder)| Sample {
                name,
                files: entries(&folder).filter_map(read).collect(),
            })
            .collect()
    });
    &SAMPLES
}

/// The manual's examples in a language, on the pages whose names contain `page`.
pub fn manual(page: &str, language: &str) -> Vec<String> {
    let pages = entries(&repository().join("docs")).filter(|(name, _)| name.contains(page));
    let mut examples = Vec::new();
    for text in pages.filter_map(|(_, path)| fs::read_to_string(path).ok()) {
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
        examples.extend(blocks.filter(|it| it.0 == language).map(|it| it.1.to_owned()));
    }
    examples
}

impl Sample {
    /// A builder with all of its files.
    pub fn builder(&self) -> WorldBuilder {
        self.files.iter().fold(World::builder(), |all, (name, text)| all.file(name, &**text))
    }

    /// The strings in its world files: names, places, steps and rules.
    pub fn phrases(&self) -> Vec<&str> {
        let files = self.files.iter().filter(|(name, _)| name.ends_with(".toml"));
        let lines = files.flat_map(|(_, text)| text.lines());
        let mut phrases: Vec<_> = lines.flat_map(|it| it.split('"').skip(1).step_by(2)).collect();
        phrases.sort_unstable();
        phrases.dedup();
        phrases
    }

    /// Its files with an ending, each as an input for [`Self::edited`].
    pub fn seeds(&self, ending: &str) -> Vec<String> {
        let files = self.files.iter().filter(|(name, _)| name.ends_with(ending));
        files.map(|(name, text)| format!("{}/{name}\n{text}", self.name)).collect()
    }

    /// The sample with one file replaced, if the input's first line is `SAMPLE/FILE`.
    pub fn edited(input: &str) -> Option<WorldBuilder> {
        let (head, text) = input.split_once('\n')?;
        let (name, file) = head.split_once('/')?;
        Some(samples().iter().find(|it| it.name == name)?.builder().file(file, text))
    }
}
