//! `townsfolk gen`.

use std::{ops::RangeInclusive, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use townsfolk::World;
use townsfolk_gen::{Cell, City, File, Maze, Overworld};
use townsfolk_levels::OctileMap;

use super::{
    load,
    picture::{Scope, Sheet},
    trails::Trails,
};
use crate::{
    files,
    output::{Output, counted, while_busy},
};

#[derive(clap::Subcommand)]
pub enum Args {
    /// A maze, as a world or as a Moving AI .map
    Maze(MazeArgs),
    /// A land with rivers, towns, roads, gates and dungeons
    Overworld(OverworldArgs),
    /// A city of commuters in 2,000 buildings
    City(CityArgs),
}

#[derive(clap::Args)]
struct Job {
    /// The key of the layout, and the world's seed
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder to write
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    /// Draw what was made
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(mut_arg("out", |out| out.help("The folder to write, or a file that ends in .map")))]
pub struct MazeArgs {
    /// In cells, with the outer wall
    #[arg(long, value_name = "WxH", default_value = "41x31", value_parser = size)]
    size: [u32; 2],
    /// Doors in each wall: 1 gives exactly one solution, more give several
    #[arg(long, value_name = "N", default_value_t = 1)]
    doors: u32,
    /// How wide a door is
    #[arg(long, value_name = "CELLS", default_value_t = 1)]
    door_width: u32,
    /// How thick a wall is
    #[arg(long, value_name = "CELLS", default_value_t = 1)]
    wall_width: u32,
    /// The range of a room's sides, such as 3-7 [default: the door's width]
    #[arg(long, value_name = "MIN-MAX", value_parser = range)]
    rooms: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    job: Job,
}

#[derive(clap::Args)]
pub struct OverworldArgs {
    /// In cells
    #[arg(long, value_name = "WxH", default_value = "192x128", value_parser = size)]
    size: [u32; 2],
    /// How many towns there are
    #[arg(long, value_name = "N", default_value_t = 6)]
    towns: u32,
    /// The least distance between two towns [default: by the land that there is]
    #[arg(long, value_name = "CELLS")]
    spacing: Option<u32>,
    /// How many live in each town
    #[arg(long, value_name = "N", default_value_t = 6)]
    people: u32,
    /// The percentages of the map that lie below the end of deep water, the shore and the mountains
    #[arg(long, value_name = "DEEP,SHORE,MOUNTAIN", default_value = "24,38,90", value_parser = levels)]
    levels: [u32; 3],
    #[command(flatten)]
    job: Job,
}

#[derive(clap::Args)]
pub struct CityArgs {
    /// A Moving AI .map to use as the streets [default: generated streets]
    #[arg(long, value_name = "MAP")]
    streets: Option<PathBuf>,
    /// How many commuters live there
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=2_000_000))]
    #[arg(required_unless_present = "economy")]
    characters: Option<u32>,
    /// Give each a schedule, needs, goals and beliefs, instead of a fixed round
    #[arg(long)]
    minds: bool,
    /// Add industry, power, shops, pollution and a zone
    #[arg(long)]
    economy: bool,
    /// How many carriers the economy keeps under way
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(25..=1_000_000))]
    #[arg(default_value_t = 5000, requires = "economy")]
    carriers: u32,
    #[command(flatten)]
    job: Job,
}

fn numbers<const N: usize>(text: &str, between: &[char]) -> Option<[u32; N]> {
    let numbers: Option<Vec<_>> =
        text.split(between).map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

fn size(text: &str) -> Result<[u32; 2]> {
    numbers(text, &['x', 'X', '×']).context("write a size like 41x31")
}

fn range(text: &str) -> Result<RangeInclusive<u32>> {
    let ends = numbers(text, &['-', '–']).or(numbers(text, &[]).map(|[only]| [only; 2]));
    ends.map(|[least, most]| least..=most).context("write a range like 3-7")
}

fn levels(text: &str) -> Result<[u32; 3]> {
    numbers(text, &[',']).context("write three percentages like 24,38,90")
}

pub fn run(args: &Args) -> Result<Output> {
    match args {
        Args::Maze(args) => maze(args),
        Args::Overworld(args) => overworld(args),
        Args::City(args) => city(args),
    }
}

fn maze(
    &MazeArgs { size: [width, height], doors, door_width, wall_width, ref rooms, ref job }: &MazeArgs,
) -> Result<Output> {
    let maze = Maze::new(width, height)
        .seed(job.seed)
        .doors(doors)
        .door_width(door_width)
        .wall_width(wall_width);
    let maze = rooms.clone().into_iter().fold(maze, Maze::rooms).generate()?;
    let what = format!("a maze of {}", counted(maze.rooms().len(), "room"));
    let is_map = job.out.extension().is_some_and(|end| end.eq_ignore_ascii_case("map"));
    let Some(name) = job.out.file_name().filter(|_| is_map) else {
        return job.write(&what, &maze.files());
    };
    let map = OctileMap::from_fn(width, height, |x, y| maze.is_open(Cell::new(x as i32, y as i32)));
    files::create_all(
        &job.out.with_file_name(""),
        &[(name.to_string_lossy().into(), map.to_string().into())],
    )?;
    job.finish(&what, &maze.files(), json!([job.out]))
}

fn overworld(args: &OverworldArgs) -> Result<Output> {
    let OverworldArgs {
        size: [width, height],
        towns,
        spacing,
        people,
        levels: [deep, shore, peak],
        ..
    } = *args;
    let land = Overworld::new(width, height)
        .seed(args.job.seed)
        .towns(towns)
        .people(people)
        .levels(deep, shore, peak);
    let land =
        while_busy("Generating", || spacing.into_iter().fold(land, Overworld::spacing).generate())?;
    args.job.write(&format!("a land of {}", counted(land.towns().len(), "town")), &land.files())
}

fn city(
    CityArgs { streets, characters, minds, economy, carriers, job }: &CityArgs,
) -> Result<Output> {
    let characters = characters.unwrap_or(0);
    let mut city = City::new(characters).seed(job.seed);
    let mut people = counted(characters as usize, "character");
    if *minds {
        city = city.minds();
    }
    if *economy {
        city = city.economy(*carriers);
        people += &format!(" and {}", counted(*carriers as usize, "carrier"));
    }
    if let Some(path) = streets {
        city = city.streets(files::read_grid(path)?);
    }
    job.write(&format!("a city of {people}"), &city.files()?)
}

impl Job {
    fn write(&self, what: &str, world: &[File]) -> Result<Output> {
        let made: Vec<_> =
            world.iter().map(|file| (file.path.clone(), file.text.clone().into())).collect();
        files::create_all(&self.out, &made)?;
        self.finish(what, world, world.iter().map(|file| &*file.path).collect())
    }

    fn finish(&self, what: &str, world: &[File], paths: serde_json::Value) -> Result<Output> {
        if let Some(path) = &self.png {
            let world = load(
                &world.iter().fold(World::builder(), |all, file| all.file(&file.path, &*file.text)),
            )?;
            let trails = Trails::default();
            files::replace(
                path,
                &Sheet::new(&world, &Scope::default(), &trails, 1400).still(&world, &trails)?,
            )?;
        }
        Ok(Output::new(
            format!("Wrote {what} to {}.", self.out.display()),
            json!({ "files": paths }),
        ))
    }
}
