//! The console, as a game or a designer uses it.

mod editing;
mod exporting;
mod scripts;
mod society;

use std::{collections::BTreeSet, fs, path::Path};

use tempfile::TempDir;
use townsfolk::{IVec2, Query, World};
use townsfolk_console::Console;

/// A console, its world, and a folder to work in.
struct Desk {
    console: Console,
    world: World,
    folder: TempDir,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("world")).unwrap();
        for (path, text) in files {
            let path = folder.path().join("world").join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self::open(&folder.path().join("world"), folder)
    }

    fn open(world: &Path, folder: TempDir) -> Self {
        let mut console = Console::open(world).unwrap().host(World::builder().allow(&folder));
        Self { world: console.build().unwrap(), console, folder }
    }

    /// A town of these tests' own, since they count its lines and remove its people.
    fn town() -> Self {
        Self::open(Path::new("tests/console/town"), TempDir::new().unwrap())
    }

    fn sample(name: &str) -> Self {
        let worlds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../worlds");
        Self::open(&worlds.join(name), TempDir::new().unwrap())
    }

    /// Types each line, and returns what the last one printed.
    #[track_caller]
    fn types(&mut self, lines: &str) -> String {
        let mut printed = String::new();
        for line in lines.lines() {
            printed = self
                .console
                .execute(&mut self.world, line)
                .unwrap_or_else(|error| panic!("{line}: {error}"));
        }
        printed
    }

    fn script(&mut self, text: &str) -> Result<String, townsfolk_console::Error> {
        self.console.run_script(&mut self.world, self.folder.path().join("s.txt"), text)
    }

    #[track_caller]
    fn refuses(&mut self, line: &str, reason: &str) {
        let before = self.world.hash();
        let error = self.console.execute(&mut self.world, line).unwrap_err().to_string();
        assert!(error.contains(reason), "{line}: {error}");
        assert_eq!(self.world.hash(), before, "{line}");
    }

    #[track_caller]
    fn exported(&mut self) -> World {
        self.script("export out overwrite").unwrap();
        World::load(self.folder.path().join("out")).unwrap()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }

    fn tile(&self, place: &str) -> &str {
        let place = self.world.place(place).unwrap();
        self.world.tile(place.map, place.cell()).unwrap()
    }
}

/// A line for each map, door and thing, in no order. Where characters stand is left out.
fn contents(world: &World) -> Vec<String> {
    let mut lines = Vec::new();
    for map in world.maps() {
        let info = world.map_info(map).unwrap();
        let last = if info.layout.has_cells() { info.bounds.max } else { IVec2::NEG_ONE };
        let cells = (0..=last.y).flat_map(|y| (0..=last.x).map(move |x| IVec2::new(x, y)));
        let tiles: Vec<_> = cells.filter_map(|cell| world.tile(map, cell)).collect();
        lines.push(format!("{} {:?} {last}: {}", info.name, info.layout, tiles.join(" ")));
    }
    let doors = world.doors().into_iter().map(|it| {
        format!(
            "{:?} {:?}",
            [it.from, it.to].map(|end| world.describe(end).unwrap()),
            (it.conditional, it.thing.is_some())
        )
    });
    lines.extend(BTreeSet::from_iter(doors));
    for id in [world.find_all(&Query::default()), world.hotspots()].concat() {
        let area = world.area_of(id).ok().filter(|_| world.body(id).is_err());
        let area = area.map(|it| (world.map_info(it.map).unwrap().name, it.min, it.max));
        let holds = (world.bins_of(id).unwrap(), world.items_of(id).unwrap());
        lines.push(format!(
            "{:?} {:?} {area:?} {holds:?}",
            world.name(id),
            world.kind(id).unwrap()
        ));
    }
    lines.push(format!("{:?}", world.globals()));
    lines.sort();
    lines
}
