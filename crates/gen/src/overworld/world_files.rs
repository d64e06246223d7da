//! A land as a world that runs.

use townsfolk_nav::{Cell, Rect};

use super::{
    Ground, Land, Resource, Town,
    towns::{REACH, around},
};
use crate::File;

pub(super) fn write(land: &Land) -> Vec<File> {
    let towns = land.towns.iter().enumerate().map(|(turn, it)| town(land, turn, it));
    let files = [
        (
            "world.toml",
            format!("# A generated land.\nformat = 1\nseed = {}\n{}", land.seed, quest(land)),
        ),
        ("folk.toml", include_str!("folk.toml").into()),
        ("land.toml", map(land)),
        ("resources.toml", Resource::ALL.map(|(it, name)| layer(land, it, name)).join("\n")),
        ("towns.toml", towns.collect::<Vec<_>>().join("\n")),
    ];
    files.map(|(path, text)| File { path: path.into(), text }).into()
}

fn place(map: &str, Cell { x, y }: Cell) -> String {
    format!("\"{map} {x},{y}\"")
}

fn area(Rect { min, max }: Rect) -> String {
    format!("\"land {},{} to {},{}\"", min.x, min.y, max.x, max.y)
}

/// The item that opens the gate to a town.
fn key(town: &Town) -> String {
    format!("{}_key", town.name.to_lowercase())
}

fn map(land: &Land) -> String {
    let (mut legend, mut costs) = (String::new(), String::new());
    for (_, name, sign, cost) in Ground::TABLE.into_iter().filter(|row| row.0 != Ground::Wall) {
        legend += &format!("{name} = \"{sign}\"\n");
        costs += &format!("{name} = {}\n", cost.map_or("false".into(), |cost| cost.to_string()));
    }
    let rows = land.ground.text(|&ground| Ground::TABLE[ground as usize].2);
    format!(
        "# The gates hold only for those who move like this.\n[profiles.walker.terrain]\n{costs}\n\
         [maps.land]\nrows = \"\"\"\n{rows}\"\"\"\n\n[maps.land.legend]\n{legend}"
    )
}

fn layer(land: &Land, resource: Resource, name: &str) -> String {
    let mut text = format!(
        "[layers.{name}]\nmap = \"land\"\nmax = {}\n\n[layers.{name}.fill]\n",
        Resource::MOST
    );
    for (y, row) in (0..).zip(land.nature.resources.rows()) {
        let mut x = 0;
        for run in row.chunk_by(|a, b| a[resource as usize] == b[resource as usize]) {
            let cells = Rect::new(Cell::new(x, y), Cell::new(x + run.len() as i32 - 1, y));
            if let amount @ 1.. = run[0][resource as usize] {
                text += &format!("{} = {amount}\n", area(cells));
            }
            x = cells.max.x + 1;
        }
    }
    text
}

/// The keys, and a hero who fetches them in turn.
fn quest(land: &Land) -> String {
    let keys: String = land.towns[1..].iter().map(|town| format!("\"{}\", ", key(town))).collect();
    let leg = |Town { name, .. }: &Town| {
        format!(
            "    [\"go to {name}\", \"say So this is {name}.\", \"plunder at {name} chest\"],\n"
        )
    };
    let (legs, home): (String, _) = (land.towns.iter().map(leg).collect(), &land.towns[0].name);
    format!(
        r#"items = [{keys}"crown"]

[behaviours]
quest = [
{legs}    "say The crown is mine!",
    "go to {home}",
    {{ loop = ["wander in {home}", "wait 1h"] }},
]

[[spawn]]
name = "Hero"
kind = "adventurer"
at = "{home}"
behaviour = "quest"
"#
    )
}

fn town(land: &Land, turn: usize, town: &Town) -> String {
    let Town { name, centre, road, cave, dungeon } = town;
    let (id, depths) = (name.to_lowercase(), format!("{name} dungeon"));
    let prize = land.towns.get(turn + 1).map_or("crown".into(), key);
    let mut text = format!(
        r#"# Town {number}. Its dungeon holds `{prize}`.
[hotspots.{name}]
at = {square}
tags = "town"

[[spawn]]
kind = "storehouse"
name = "{name} store"
at = {middle}

[[spawn]]
kind = "villager"
count = {people}
at = "self.home"
links = {{ home = "{name}", store = "{name} store" }}

[maps."{depths}"]
rows = """
{rows}"""

[[doors]]
between = [{cave}, {entrance}]

[kinds.{id}_chest]
extends = "chest"
offers.plunder = {{ takes = "2s", animation = "open", then = "self.bag[{prize}] = 1" }}

[[spawn]]
kind = "{id}_chest"
name = "{name} chest"
at = {exit}
"#,
        number = turn + 1,
        square = area(around(*centre, REACH)),
        middle = place("land", *centre),
        people = land.people,
        rows = dungeon.rows(),
        cave = place("land", *cave),
        entrance = place(&depths, dungeon.entrance()),
        exit = place(&depths, dungeon.exit()),
    );
    if let Some(road) = road {
        let [before, _, after] = road.gate.map(|cell| place("land", cell));
        text += &format!(
            "\n[[doors]]\nname = \"{name} gate\"\nbetween = [{before}, {after}]\ncost = 2\n\
             enter_when = \"self.bag[{}] > 0\"\n",
            key(town)
        );
    }
    text
}
