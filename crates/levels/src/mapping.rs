//! The mapping: its spelling in a world file, and the conventions that fill its gaps.

use townsfolk_lang::{Def, Diagnostic, Field, Report, Shape};

use crate::View;
use crate::pick::{PICK, Pick, TEXTS};

/// Says which layers, tiles and objects of level files are walls, doors, spawns and so on.
///
/// Conventions apply to each key that is left out, so the default is the conventions alone.
#[derive(Clone, Debug)]
pub struct Mapping {
    def: Def,
    /// The text that the spans of `def` point into, unless the caller's report holds it.
    text: Option<String>,
}

const CONVENTIONS: &str = r#"
walls = [
    { any = ["wall", "walls", "collision", "collisions", "solid", "obstacle", "obstacles"] },
    { property = ["solid", "collides", "collision", "wall"] },
    { collider = true },
]
ladders = [{ any = ["ladder", "ladders"] }, { property = "ladder" }]
platforms = [{ any = ["one_way", "oneway"] }, { property = ["one_way", "oneway"] }]
terrain.water = { name = "water", layer = ["collision", "collisions"] }
doors = { any = ["door", "doors", "teleport", "teleports", "portal", "portals", "exit", "exits"], property = ["to", "target", "destination", "map"] }
hotspots = { any = ["hotspot", "hotspots"] }
spawns = [{ any = ["spawn", "spawns", "character", "characters", "npc", "npcs"] }, { property = ["kind", "creature"] }]
"#;

const NAME_FROM: &[Field] =
    &[Field::optional("name_from", Shape::Text, "The property that holds the name.")];

const LOCK: &[Field] = &[
    Field::optional("when_from", Shape::Text, "The property that holds the condition on using it."),
    Field::optional("key_from", Shape::Text, "The property that names the item that unlocks it."),
];

const DESTINATION: &[Field] = &[
    Field::optional(
        "map",
        Shape::Text,
        "The property that names the level that the door leads to.",
    ),
    Field::optional("to", Shape::Text, "The property that refers to the object that it leads to."),
    Field::optional("arrive", PLAIN, "The objects of that level at which one may arrive."),
    Field::optional("match", TEXTS, "Properties that must be equal on the door and the arrival."),
];

const KIND: &[Field] = &[
    Field::optional("kind", Shape::Text, "The kind to spawn."),
    Field::optional("kind_from", Shape::Text, "The property that holds the kind."),
];

const EXTENT: &[Field] = &[
    Field::optional("except", PLAIN, "What to leave out."),
    Field::optional(
        "cover",
        Shape::Word(&["centre", "center", "touch"]),
        "Whether a shape covers the cells whose centre it holds, or all that it touches.",
    ),
    Field::optional("scale_x", Shape::Number, "Scales an object's width about its middle."),
    Field::optional("scale_y", Shape::Number, "Scales an object's height about its middle."),
];

/// One pick or a list of them, each a word or a table with these groups of keys.
macro_rules! picks {
    ($($group:expr),*) => {
        Shape::Several(&Shape::Either(&[Shape::Text, Shape::Record(&[PICK, $($group),*])]))
    };
}

const PLAIN: Shape = Shape::Shared("pick", &picks!());
const CELLS: Shape = Shape::Shared("cells", &picks!(EXTENT));

impl Mapping {
    /// The keys of a mapping, for a world file's section that adds others beside them.
    #[doc(hidden)]
    pub const FIELDS: &'static [Field] = &[
        Field::optional("view", Shape::Word(&["top", "side"]), "`side` for levels with gravity."),
        Field::optional("walls", CELLS, "What blocks the way."),
        Field::optional("open", CELLS, "What clears walls and terrain, such as a bridge."),
        Field::optional("ladders", CELLS, "What can be climbed in a side view."),
        Field::optional("platforms", CELLS, "Floors that can be passed from below."),
        Field::optional("terrain", Shape::Named(&CELLS), "Kinds of ground, by name."),
        Field::optional("doors", picks!(EXTENT, DESTINATION, LOCK), "What leads somewhere else."),
        Field::optional("gates", picks!(EXTENT, LOCK), "Doors in a wall, passed straight through."),
        Field::optional("hotspots", picks!(EXTENT, NAME_FROM), "Named regions."),
        Field::optional("spawns", picks!(EXTENT, KIND, NAME_FROM), "Characters and things."),
        Field::optional("neighbours", Shape::Bool, "Whether LDtk levels that touch are joined."),
    ];

    /// The shape of a mapping on its own.
    #[doc(hidden)]
    pub const SHAPE: Shape = Shape::Record(&[Self::FIELDS]);

    /// Reads a mapping from TOML, such as `walls = { layer = "Collisions" }`.
    pub fn parse(toml: &str) -> Result<Self, Vec<Diagnostic>> {
        let mut report = Report::default();
        let mut def = Def::parse_file("mapping", toml, &mut report).unwrap_or_else(Def::table);
        Self::SHAPE.check(&mut def, &mut report);
        if report.has_errors() {
            return Err(report.finish());
        }
        Ok(Self { def, text: Some(toml.to_owned()) })
    }

    /// Takes a table that was checked against [`Self::FIELDS`]. Other keys are ignored.
    #[doc(hidden)]
    pub fn from_def(def: &Def) -> Self {
        Self { def: def.clone(), text: None }
    }

    /// A report in which this mapping's spans have their lines.
    pub(crate) fn report(&self) -> Report {
        let mut report = Report::default();
        if let Some(text) = &self.text {
            Def::parse_file("mapping", text, &mut report);
        }
        report
    }

    pub(crate) fn roles(&self) -> Roles {
        let conventions = Def::parse_file("conventions", CONVENTIONS, &mut Report::default())
            .expect("the conventions are valid TOML");
        let chosen = |key| match self.def.get(key) {
            Some(_) => (&self.def, true),
            None => (&conventions, false),
        };
        let picks = |key| {
            let (def, written) = chosen(key);
            Pick::list(def.items_of(key), written)
        };
        let (terrain, written) = chosen("terrain");
        Roles {
            view: match self.def.get("view").and_then(Def::text) {
                Some("side") => View::Side,
                _ => View::TopDown,
            },
            neighbours: self.def.get("neighbours").and_then(Def::bool).unwrap_or(true),
            walls: picks("walls"),
            open: picks("open"),
            ladders: picks("ladders"),
            platforms: picks("platforms"),
            terrain: (terrain.entries_of("terrain").iter())
                .map(|entry| (entry.key.clone(), Pick::list(entry.def.items(), written)))
                .collect(),
            doors: picks("doors"),
            gates: picks("gates"),
            hotspots: picks("hotspots"),
            spawns: picks("spawns"),
        }
    }
}

impl Default for Mapping {
    fn default() -> Self {
        Self::from_def(&Def::table())
    }
}

/// A mapping with its conventions filled in.
pub(crate) struct Roles {
    pub view: View,
    pub neighbours: bool,
    pub walls: Vec<Pick>,
    pub open: Vec<Pick>,
    pub ladders: Vec<Pick>,
    pub platforms: Vec<Pick>,
    pub terrain: Vec<(String, Vec<Pick>)>,
    pub doors: Vec<Pick>,
    pub gates: Vec<Pick>,
    pub hotspots: Vec<Pick>,
    pub spawns: Vec<Pick>,
}

impl Roles {
    pub fn picks(&self) -> impl Iterator<Item = &Pick> {
        let cells = [&self.walls, &self.open, &self.ladders, &self.platforms];
        let objects = [&self.doors, &self.gates, &self.hotspots, &self.spawns];
        cells
            .into_iter()
            .chain(self.terrain.iter().map(|(_, picks)| picks))
            .chain(objects)
            .flatten()
    }
}
