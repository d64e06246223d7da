//! The story's part of a world file.

use townsfolk_lang::{Def, Field, Report, Shape};
use townsfolk_store::Clock;

const TRIGGER: Shape = Shape::Record(&[&[
    Field::optional("when", Shape::Text, "The condition, if it fires once."),
    Field::optional("whenever", Shape::Text, "The condition, if it fires each time."),
    Field::required("script", Shape::Text, "The script that it plays, or the name of a scene."),
]]);

const GENERATED: &[&str] = &["job", "home", "way", "whereabouts", "news", "persuasion"];

const SETTINGS: Shape = Shape::Record(&[&[
    Field::optional("lines", Shape::Word(&["timed", "host"]), "What ends a line. Default timed."),
    Field::optional("reading_speed", Shape::Integer(1, 1000), "Letters a second. Default 15."),
    Field::optional("patience", Shape::Text, "How long an actor may have no way. Default 10s."),
    Field::optional("reach", Shape::Number, "How many cells a player can reach. Default 2."),
    Field::optional("remark_every", Shape::Text, "The mean time between remarks. Default 60s."),
    Field::optional(
        "generated",
        Shape::Several(&Shape::Word(GENERATED)),
        "The topics that everybody has without any writing. Default all.",
    ),
    Field::optional("language", Shape::Text, "The translation that is shown at first."),
]]);

/// The sections of a world file that the story reads.
pub const SECTIONS: &[Field] = &[
    Field::optional("story", SETTINGS, "How scripts and conversations are played."),
    Field::optional("scenes", Shape::Named(&Shape::Text), "Scripts, by name."),
    Field::optional("triggers", Shape::Several(&TRIGGER), "Conditions, and the scripts they play."),
    Field::optional(
        "passages",
        Shape::Several(&Shape::Text),
        "Anything that a .scene file can hold: topics, actions, quests and the rest.",
    ),
];

/// The key of a kind or a spawn that the story reads.
pub const PROPERTIES: &[Field] = &[Field::optional(
    "properties",
    Shape::Named(&Shape::Either(&[Shape::Text, Shape::Number, Shape::Bool])),
    "What a level editor says of it: numbered steps, a quest, words for its lines, or the host's own.",
)];

/// The `story` table.
#[derive(Default)]
pub(crate) struct Settings {
    pub host_ends_lines: bool,
    /// Letters a second.
    pub reading_speed: u64,
    /// In ticks.
    pub patience: u64,
    /// In cells.
    pub reach: f64,
    /// In ticks.
    pub remark_every: u64,
    pub language: Option<String>,
    generated: Vec<String>,
}

impl Settings {
    pub fn read(def: &Def, clock: &Clock, report: &mut Report) -> Self {
        let mut ticks = |key, seconds: u64| {
            let given = def.get(key).and_then(|def| report.read(def, |t| clock.parse_ticks(t)));
            given.unwrap_or(seconds * u64::from(clock.ticks_per_second())).max(1)
        };
        Self {
            host_ends_lines: def.get("lines").and_then(Def::text) == Some("host"),
            reading_speed: def.get("reading_speed").and_then(Def::integer).unwrap_or(15),
            patience: ticks("patience", 10),
            reach: def.get("reach").and_then(Def::amount).map_or(2.0, |cells| cells.to_f64()),
            remark_every: ticks("remark_every", 60),
            language: def.get("language").and_then(Def::text).map(Into::into),
            generated: match def.get("generated") {
                Some(list) => list.items().iter().filter_map(Def::text).map(Into::into).collect(),
                None => GENERATED.iter().map(|&name| name.into()).collect(),
            },
        }
    }

    pub fn generates(&self, topic: &str) -> bool {
        self.generated.iter().any(|name| name == topic)
    }
}
