//! Mazes, lands and cities.

use toml_edit::InlineTable;
use townsfolk::{Place, Table, Vec2};
use townsfolk_gen::{City, File, Maze, Overworld};

use super::maps::add_map;
use crate::{
    Call, Command, Fallible, Outcome,
    design::{Design, Files},
};

pub(super) fn commands() -> Vec<Command> {
    let help = "Adds a maze as a new map with a NAME, or replaces the whole world with a land or a city. \
                The keys are the flags of `townsfolk gen`, such as `size=31x21 seed=4`.";
    vec![Command::new("gen maze|overworld|city [NAME] [KEY=VALUE]...", help, generate).undoable()]
}

/// The keys that have not been asked for yet, and those that have.
struct Settings(InlineTable, Vec<&'static str>);

impl Settings {
    /// So many whole numbers with any signs between them, as in `31x21`.
    fn numbers<const N: usize>(&mut self, key: &'static str) -> Fallible<Option<[u64; N]>> {
        self.1.push(key);
        let Some(value) = self.0.remove(key) else { return Ok(None) };
        let text = value.as_str().map_or(value.to_string(), String::from);
        let numbers: Option<Vec<u64>> =
            text.split(['x', 'X', '×', '-', ',']).map(|it| it.trim().parse().ok()).collect();
        let numbers = numbers.and_then(|all| {
            if key == "rooms" && all.len() == 1 { Some([all[0]; N]) } else { all.try_into().ok() }
        });
        Ok(Some(numbers.ok_or_else(|| format!("`{key}` takes {N} whole number(s), not `{text}`"))?))
    }

    /// Applies a key, if it was given.
    fn set<T, const N: usize>(
        &mut self,
        to: T,
        key: &'static str,
        set: impl FnOnce(T, [u32; N]) -> T,
    ) -> Fallible<T> {
        Ok(match self.numbers(key)? {
            Some(numbers) => set(to, numbers.map(|number| number.try_into().unwrap_or(u32::MAX))),
            None => to,
        })
    }

    fn end(self) -> Fallible<()> {
        let unknown = |(key, _)| {
            Err(format!("unknown key `{key}`; the keys are {}", self.1.join(", ")).into())
        };
        self.0.iter().next().map_or(Ok(()), unknown)
    }
}

fn generate(call: &mut Call<'_>) -> Outcome {
    let (kind, name) = (call.word()?.to_lowercase(), call.until(&[])?);
    let mut keys = Settings(call.options()?, Vec::new());
    let [seed] = keys.numbers("seed")?.unwrap_or([0]);
    match &*kind {
        "maze" => {
            let mut maze =
                keys.set(Maze::new(41, 31), "size", |_, [w, h]| Maze::new(w, h))?.seed(seed);
            maze = keys.set(maze, "doors", |it, [n]| it.doors(n))?;
            maze = keys.set(maze, "door_width", |it, [n]| it.door_width(n))?;
            maze = keys.set(maze, "wall_width", |it, [n]| it.wall_width(n))?;
            maze = keys.set(maze, "rooms", |it, [least, most]| it.rooms(least..=most))?;
            keys.end()?;
            let (maze, name) = (maze.generate()?, if name.is_empty() { "maze" } else { &name });
            add_map(call, name, Table::new().set("rows", maze.rows()), false, || maze.rows())?;
            let (entrance, exit) = (maze.entrance(), maze.exit());
            let start = Place::new(
                call.world.map(name)?,
                Vec2::new(entrance.x as f32, entrance.y as f32) + 0.5,
            );
            call.console.set_cursor(call.world, start);
            Ok(format!(
                "`{name}` runs from {},{} to {},{}.",
                entrance.x, entrance.y, exit.x, exit.y
            ))
        }
        "overworld" | "city" if !name.is_empty() => Err(call.misuse("only a maze has a name")),
        "overworld" => {
            let mut land = keys
                .set(Overworld::default(), "size", |_, [w, h]| Overworld::new(w, h))?
                .seed(seed);
            land = keys.set(land, "towns", |it, [n]| it.towns(n))?;
            land = keys.set(land, "spacing", |it, [n]| it.spacing(n))?;
            land = keys.set(land, "people", |it, [n]| it.people(n))?;
            land =
                keys.set(land, "levels", |it, [deep, shore, peak]| it.levels(deep, shore, peak))?;
            keys.end()?;
            replace(call, land.generate()?.files())
        }
        "city" => {
            let mut city =
                keys.set(City::new(500), "characters", |_, [n]| City::new(n))?.seed(seed);
            city = keys.set(city, "minds", |it, [n]| if n > 0 { it.minds() } else { it })?;
            city = keys.set(city, "carriers", |it, [n]| it.economy(n.clamp(25, 1_000_000)))?;
            keys.end()?;
            replace(call, city.files()?)
        }
        _ => Err(call.misuse(&format!("there is no generator `{kind}`"))),
    }
}

fn replace(call: &mut Call<'_>, files: Vec<File>) -> Outcome {
    call.console.start_over(call.world, Design::new(Files::generated(files)))?;
    let (maps, characters) = (call.world.maps().len(), call.world.characters().len());
    Ok(format!(
        "A new world of {maps} maps and {characters} characters. `undo` brings back the old one."
    ))
}
