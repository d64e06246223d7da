//! A land with its climate, rivers, towns and roads. Each stage is a file, in the order they run.

mod climate;
mod relief;
mod roads;
mod towns;
mod world_files;

use townsfolk_nav::Cell;

use crate::{File, MazeMap, Unfit, dice::Dice, sheet::Sheet};

/// The settings of a land with towns, roads and dungeons.
#[derive(Clone, Debug)]
#[must_use]
pub struct Overworld {
    size: [u32; 2],
    seed: u64,
    towns: u32,
    spacing: Option<u32>,
    people: u32,
    levels: [u32; 3],
}

/// A finished [`Overworld`].
#[derive(Clone, PartialEq)]
pub struct Land {
    seed: u64,
    people: u32,
    nature: Nature,
    /// With what was built on it.
    ground: Sheet<Ground>,
    towns: Vec<Town>,
}

/// The land before anything is built.
#[derive(Clone, PartialEq)]
struct Nature {
    heights: Sheet<f32>,
    rain: Sheet<f32>,
    ground: Sheet<Ground>,
    rivers: Vec<Vec<Cell>>,
    /// By [`Resource`].
    resources: Sheet<[u8; 3]>,
    /// What it costs to lay a road, in quarters of a cell.
    toil: Sheet<u8>,
}

/// What a cell of a [`Land`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ground {
    /// The open sea.
    DeepWater,
    /// Shallow sea, or a lake.
    Water,
    /// Running water, which can be forded.
    River,
    /// A beach.
    Sand,
    /// Plain land.
    Grass,
    /// Trees.
    Forest,
    /// Hot and dry land.
    Desert,
    /// Wetland.
    Marsh,
    /// Cold land.
    Tundra,
    /// Land too high to walk on.
    Mountain,
    /// The highest of the mountains.
    Snow,
    /// A road over land.
    Road,
    /// A road over water.
    Bridge,
    /// A town's square.
    Town,
    /// The border between two towns' provinces.
    Wall,
    /// Where a road crosses a border. It is passed by a door.
    Gate,
}

/// What a cell has to give. Each is a layer of the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Resource {
    /// Fresh water, near rivers and marshes.
    Water,
    /// Ore, in veins near mountains.
    Minerals,
    /// Wood, in forests.
    Lumber,
}

/// A town of a [`Land`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Town {
    /// Its name, which is that of a hotspot.
    pub name: String,
    /// The middle of its square.
    pub centre: Cell,
    /// The road that leads to it. The first town has none.
    pub road: Option<Road>,
    /// Where its dungeon is entered.
    pub cave: Cell,
    /// Its dungeon, at whose exit lies the key to the next town's gate.
    pub dungeon: MazeMap,
}

/// The road to a [`Town`] from an earlier one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Road {
    /// The number of the town that it comes from.
    pub from: usize,
    /// Its cells from that town's centre on, in straight and diagonal steps.
    pub course: Vec<Cell>,
    /// The cell before its gate, the gate, and the cell after.
    pub gate: [Cell; 3],
}

impl Ground {
    /// Each with its terrain, its sign in `rows`, and what walking on it costs, if one can.
    const TABLE: [(Self, &str, char, Option<f32>); 16] = [
        (Self::DeepWater, "deep_water", '_', None),
        (Self::Water, "water", '~', None),
        (Self::River, "river", 's', Some(4.0)),
        (Self::Sand, "sand", ':', Some(1.3)),
        (Self::Grass, "grass", ',', Some(1.0)),
        (Self::Forest, "forest", 'T', Some(1.8)),
        (Self::Desert, "desert", 'd', Some(1.5)),
        (Self::Marsh, "marsh", 'm', Some(3.0)),
        (Self::Tundra, "tundra", ';', Some(1.3)),
        (Self::Mountain, "mountain", '^', None),
        (Self::Snow, "snow", 'A', None),
        (Self::Road, "road", '+', Some(0.6)),
        (Self::Bridge, "bridge", '=', Some(0.6)),
        (Self::Town, "town", 'o', Some(0.6)),
        (Self::Wall, "wall", '#', None),
        (Self::Gate, "gate", 'G', None),
    ];

    /// The name of its terrain in the world's files.
    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    /// Whether the land's people can walk on it.
    pub fn is_walkable(self) -> bool {
        Self::TABLE[self as usize].3.is_some()
    }

    /// Whether it is sea, lake or river.
    pub fn is_water(self) -> bool {
        matches!(self, Self::DeepWater | Self::Water | Self::River)
    }
}

impl Resource {
    /// Each, with the name of its layer.
    const ALL: [(Self, &str); 3] =
        [(Self::Water, "water"), (Self::Minerals, "minerals"), (Self::Lumber, "lumber")];
    /// The most that a cell has.
    pub const MOST: u8 = 9;
}

impl Default for Overworld {
    fn default() -> Self {
        Self::new(192, 128)
    }
}

impl Overworld {
    /// How often the towns are placed anew before giving up.
    const ATTEMPTS: usize = 24;

    /// A land of so many cells, from 48 to 1,024 on a side, with seed 0.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            size: [width, height],
            seed: 0,
            towns: 6,
            spacing: None,
            people: 6,
            levels: [24, 38, 90],
        }
    }

    /// Sets the key of the layout, which is also the world's seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of towns, from 1 to 64. The default is 6.
    pub fn towns(self, towns: u32) -> Self {
        Self { towns, ..self }
    }

    /// Sets the least distance between the centres of two towns, at least 12 cells. By default it
    /// follows from the land that there is for each.
    pub fn spacing(self, cells: u32) -> Self {
        Self { spacing: Some(cells), ..self }
    }

    /// Sets how many live in each town. The default is 6.
    pub fn people(self, people: u32) -> Self {
        Self { people, ..self }
    }

    /// Sets the heights at which deep water ends, water ends and mountains begin. A height is the
    /// percentage of the map that lies lower, and the defaults are 24, 38 and 90.
    pub fn levels(self, deep: u32, shore: u32, mountain: u32) -> Self {
        Self { levels: [deep, shore, mountain], ..self }
    }

    /// Makes the land.
    pub fn generate(&self) -> Result<Land, Unfit> {
        let [deep, shore, mountain] = self.levels;
        self.size
            .iter()
            .try_for_each(|&side| Unfit::unless_in("a land's side", side, 48..=1024))?;
        Unfit::unless_in("the number of towns", self.towns, 1..=64)?;
        Unfit::unless_in("the number of people in a town", self.people, 0..=10_000)?;
        Unfit::unless_in("the level of the shore", shore, 1..=99)?;
        Unfit::unless_in("with that shore, the level of deep water", deep, 0..=shore)?;
        Unfit::unless_in("with that shore, the level of mountains", mountain, shore + 1..=100)?;
        let share = self.size[0] * self.size[1] * (mountain - shore) / 100 / self.towns;
        let spacing = self.spacing.unwrap_or((share.isqrt() * 3 / 5).max(12));
        Unfit::unless_in("the spacing of towns", spacing, 12..=2048)?;

        let (mut dice, levels) =
            (Dice::new(self.seed), self.levels.map(|level| level as f32 / 100.0));
        let relief = relief::Relief::new(self.size, levels, &mut dice);
        let nature = climate::clothe(relief, levels, &mut dice);
        let lots = towns::Lots::new(&nature);
        let settled = (0..Self::ATTEMPTS).find_map(|attempt| {
            let centres = lots.choose(self.towns as usize, spacing, attempt, &mut dice)?;
            roads::join(&nature, &centres, &mut dice)
        });
        let (ground, towns) = settled.ok_or_else(|| {
            Unfit(format!(
                "this land has no room for {} towns {spacing} cells apart; \
                 make it larger, or ask for fewer or closer towns",
                self.towns
            ))
        })?;
        Ok(Land { seed: self.seed, people: self.people, nature, ground, towns })
    }
}

/// The methods that take a cell panic if it is off the map.
impl Land {
    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.ground.width()
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.ground.height()
    }

    /// What a cell is.
    pub fn ground(&self, cell: Cell) -> Ground {
        self.ground[cell]
    }

    /// What a cell was before towns, roads and walls were built.
    pub fn wild(&self, cell: Cell) -> Ground {
        self.nature.ground[cell]
    }

    /// A cell's height, from 0 to 1.
    pub fn altitude(&self, cell: Cell) -> f32 {
        self.nature.heights[cell]
    }

    /// How much rain the west wind brings to a cell, from 0 to 1.
    pub fn rain(&self, cell: Cell) -> f32 {
        self.nature.rain[cell]
    }

    /// How much of a resource a cell has, up to [`Resource::MOST`].
    pub fn resource(&self, resource: Resource, cell: Cell) -> u8 {
        self.nature.resources[cell][resource as usize]
    }

    /// What a road costs on a cell, where flat grass is about 1. Roads are the cheapest by this.
    pub fn road_cost(&self, cell: Cell) -> f64 {
        f64::from(self.nature.toil[cell]) / 4.0
    }

    /// Each river's cells, from its spring to the first cell of the sea or a lake. Rivers that
    /// meet share the rest of their course.
    pub fn rivers(&self) -> &[Vec<Cell>] {
        &self.nature.rivers
    }

    /// The towns, in the order in which they can be reached.
    pub fn towns(&self) -> &[Town] {
        &self.towns
    }

    /// The files of a world that runs. It needs townsfolk's feature `economy`.
    pub fn files(&self) -> Vec<File> {
        world_files::write(self)
    }
}

impl std::fmt::Debug for Land {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (seed, width, height, towns) =
            (self.seed, self.width(), self.height(), self.towns.len());
        write!(f, "Land {{ seed: {seed}, size: {width}x{height}, towns: {towns} }}")
    }
}

impl Nature {
    fn is_inland(&self, cell: Cell) -> bool {
        self.ground.get(cell).is_some_and(|ground| ground.is_walkable() && !ground.is_water())
    }
}
