use townsfolk_nav::{Cell, Grid};

use crate::{building::Building, dice::Dice, economy, streets};

/// A city of commuters, who go from home to work to a shop and home again.
///
/// Its maps are `streets`, and one small map for each building behind a two-way door. A building
/// holds one unit of the kind `home`, `workplace` or `shop`. The characters are of the kind
/// `commuter`, with the links `home` and `work`.
#[derive(Clone, Debug)]
#[must_use]
pub struct City {
    characters: u32,
    buildings: usize,
    seed: u64,
    streets: Option<Grid>,
    carriers: Option<u32>,
    has_minds: bool,
}

/// A world file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    /// Its path within the world's folder.
    pub path: String,
    /// Its content.
    pub text: String,
}

/// The streets are too small for a home, a workplace and a shop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a city needs streets of at least {} connected open cells", FEWEST * streets::CELLS_PER_DOOR)]
#[non_exhaustive]
pub struct NoRoom;

/// What buildings are for, in turn. The first three are one of each.
const USES: [&str; 7] = ["home", "workplace", "shop", "home", "home", "workplace", "home"];
const FEWEST: usize = 3;

impl City {
    /// Steps in a second.
    pub const TICKS_PER_SECOND: u32 = 30;
    /// A commuter's speed, in cells a second.
    pub const SPEED: f32 = 3.0;
    /// The shortest and the longest stay in a building, in seconds.
    pub const STAY: [u32; 2] = [30, 90];

    /// So many characters in 2,000 buildings on generated streets, with seed 0.
    pub fn new(characters: u32) -> Self {
        Self {
            characters,
            buildings: 2000,
            seed: 0,
            streets: None,
            carriers: None,
            has_minds: false,
        }
    }

    /// Sets the key of the layout, which is also the world's seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many buildings there are: at least three, and at most one for every eight cells of
    /// the largest connected part of the streets.
    pub fn buildings(self, buildings: usize) -> Self {
        Self { buildings: buildings.max(FEWEST), ..self }
    }

    /// Takes a grid's open cells as the streets. Its terrains are left out.
    pub fn streets(self, streets: Grid) -> Self {
        Self { streets: Some(streets), ..self }
    }

    /// Adds industry, power, shops, houses, four layers and a zone, with so many carriers in steady
    /// flow. There is a unit for every five, but at least 800, and generated streets grow to keep
    /// them as dense as 10,000 are on 512 by 512 cells.
    pub fn economy(self, carriers: u32) -> Self {
        Self { carriers: Some(carriers), ..self }
    }

    /// Gives every character a schedule, three needs, two goals and beliefs about the shops, in
    /// place of its fixed round.
    pub fn minds(self) -> Self {
        Self { has_minds: true, ..self }
    }

    /// The world's files. The buildings do not depend on the number of characters.
    pub fn files(&self) -> Result<Vec<File>, NoRoom> {
        let mut dice = Dice::new(self.seed);
        let side = self.carriers.map_or(0, economy::side).max(streets::SIDE);
        let grid = self.streets.clone().unwrap_or_else(|| streets::generate(side, &mut dice));
        let doorsteps = streets::doorsteps(&grid, self.buildings, &mut dice);
        if doorsteps.len() < FEWEST {
            return Err(NoRoom);
        }
        let files = [
            ("world.toml", self.settings()),
            ("streets.toml", street_map(&grid)),
            ("buildings.toml", buildings(&doorsteps, &mut dice)),
            ("people.toml", self.people()),
        ];
        let economy = self.carriers.map(|carriers| economy::files(&grid, carriers, &mut dice));
        let files = files.into_iter().chain(economy.into_iter().flatten());
        Ok(files.map(|(path, text)| File { path: path.into(), text }).collect())
    }

    fn settings(&self) -> String {
        // A trip takes three routes. Even if it took no time, a character would ask for one route
        // in 600 steps on average, so this leaves room for three times as many.
        let routes = (self.characters / 200 + self.carriers.unwrap_or(0) / 200).max(256);
        let (routes, thoughts) = match self.has_minds {
            // A rush hour is spread out, so that its steps cost under four times the day's mean.
            true => (routes * 3 / 8, format!("thoughts_per_step = {}\n", routes * 3 / 8)),
            false => (routes, String::new()),
        };
        format!(
            "# A generated city of commuters.\n\
             format = 1\n\
             seed = {}\n\
             clock = {{ ticks_per_second = {} }}\n\
             routes_per_step = {routes}\n{thoughts}",
            self.seed,
            Self::TICKS_PER_SECOND,
        )
    }

    fn people(&self) -> String {
        let (speed, [shortest, longest], count) = (Self::SPEED, Self::STAY, self.characters);
        let restock = (count / 1000).max(20).to_string();
        let minds = include_str!("minds.toml").replace("SPEED", &speed.to_string());
        let commuters = format!(
            r#"[kinds.home]
[kinds.workplace]
[kinds.shop]

[kinds.commuter]
speed = {speed}
links = ["home", "work"]
behaviour = [
    "wait {shortest}s to {longest}s",
    "go to self.work",
    "wait {shortest}s to {longest}s",
    "go to random shop",
    "wait {shortest}s to {longest}s",
    "go to self.home",
]
"#
        );
        let kinds = if self.has_minds { minds.replace("RESTOCK", &restock) } else { commuters };
        format!(
            r#"{kinds}
[[spawn]]
kind = "commuter"
count = {count}
at = "self.home"
links = {{ home = "random home", work = "random workplace" }}
"#
        )
    }
}

fn street_map(grid: &Grid) -> String {
    let mut rows = String::new();
    for cell in grid.bounds().cells() {
        rows.push(if grid.is_open(cell) { '.' } else { '#' });
        rows.extend((cell.x == grid.bounds().max.x).then_some('\n'));
    }
    format!("[maps.streets]\nrows = \"\"\"\n{rows}\"\"\"\n")
}

fn buildings(doorsteps: &[Cell], dice: &mut Dice) -> String {
    let building = |(index, Cell { x, y }): (usize, &Cell)| {
        let Building { rows, door: (door_x, door_y), seat: (seat_x, seat_y) } = Building::new(dice);
        let kind = USES[index % USES.len()];
        let map = format!("{kind}_{}", index + 1);
        format!(
            r#"[maps.{map}]
rows = """
{rows}"""
[[doors]]
between = ["streets {x},{y}", "{map} {door_x},{door_y}"]
[[spawn]]
kind = "{kind}"
at = "{map} {seat_x},{seat_y}"
"#
        )
    };
    doorsteps.iter().enumerate().map(building).collect::<Vec<_>>().join("\n")
}
