//! The world file as a whole: its shape, and the gathering of its sections from many files.

use std::collections::{BTreeMap, HashMap};

use townsfolk_lang::{Def, Entry, Field, Report, Shape, Span, Value, fold};
use townsfolk_mind::{ACTION, GOAL, MACHINE, MIND_FIELDS, STEP, VERB};
use townsfolk_motion::{BODY_FIELDS, DOOR, HOTSPOT, LEVELS, MAP, PROFILE};
use townsfolk_store::{BINS, CLOCK, FACTION, KIND_FIELDS};

use crate::{
    economy_stages::{ECONOMY_FIELDS, UNIT_FIELDS},
    spawning::SPAWN,
};

/// The newest format of world files that this version reads.
const FORMAT: i128 = 1;

/// For these, memory grows with their number times that of something else.
const MOST_NAMES: [(&str, usize); 3] = [("kinds", 10_000), ("factions", 1000), ("profiles", 256)];

const KIND: Shape = Shape::Record(&[
    KIND_FIELDS,
    BODY_FIELDS,
    MIND_FIELDS,
    UNIT_FIELDS,
    #[cfg(feature = "story")]
    crate::story::KIND_FIELDS,
    #[cfg(feature = "society")]
    crate::society::KIND_FIELDS,
]);

const ITEM: Shape = Shape::Record(&[
    #[cfg(feature = "society")]
    crate::society::ITEM_FIELDS,
]);

const ITEMS: Shape = Shape::Either(&[Shape::List(&Shape::Text), Shape::Named(&ITEM)]);

static WORLD: Shape = Shape::Record(&[
    &[
        Field::optional("format", Shape::Integer(1, FORMAT), "The version of the file format."),
        Field::optional("seed", Shape::Integer(0, u64::MAX as i128), "The key of all randomness."),
        Field::optional("clock", CLOCK, "How ticks relate to playing time and to the game clock."),
        Field::optional(
            "routes_per_step",
            Shape::Integer(1, 10_000_000),
            "The most routes and plans that one step finds; the rest wait their turn. Default 1024.",
        ),
        Field::optional(
            "thoughts_per_step",
            Shape::Integer(1, 10_000_000),
            "The most characters that the clock wakes in one step; the rest wake late. Default 4096.",
        ),
        Field::optional(
            "aliases",
            Shape::Named(&Shape::Text),
            "For names that content used to have, its name now.",
        ),
        Field::optional("maps", Shape::Named(&MAP), "Maps, by name."),
        Field::optional(
            "levels",
            Shape::Named(&LEVELS),
            "Sets of level files, and what is in them.",
        ),
        Field::optional(
            "tiles",
            Shape::Named(&Shape::Text),
            "For places and areas, the tile or terrain to lay over what their maps have there.",
        ),
        Field::optional("doors", Shape::Several(&DOOR), "Ways from one place to another."),
        Field::optional("hotspots", Shape::Named(&HOTSPOT), "Places and areas, by name."),
        Field::optional("profiles", Shape::Named(&PROFILE), "Ways of moving, by name."),
        Field::optional("globals", BINS, "The world's own bins."),
        Field::optional("items", ITEMS, "The names of what a bag can hold."),
        Field::optional("kinds", Shape::Named(&KIND), "Kinds of character and unit, by name."),
        Field::optional("factions", Shape::Named(&FACTION), "Who likes whom, by kind or tag."),
        Field::optional("behaviours", Shape::Named(&STEP), "Behaviours, by name."),
        Field::optional(
            "actions",
            Shape::Named(&ACTION),
            "Rules that characters perform, by name.",
        ),
        Field::optional("goals", Shape::Named(&GOAL), "Goals and what they split into, by name."),
        Field::optional("machines", Shape::Named(&MACHINE), "State machines, by name."),
        Field::optional("verbs", Shape::Named(&VERB), "Verbs that the host carries out, by name."),
        Field::optional(
            "animations",
            Shape::Named(&Shape::Text),
            "How long `play` takes for each.",
        ),
        Field::optional("spawn", Shape::Several(&SPAWN), "The characters and units at the start."),
    ],
    ECONOMY_FIELDS,
    #[cfg(feature = "story")]
    crate::story::SECTIONS,
    #[cfg(feature = "society")]
    crate::society::SECTIONS,
]);

/// The JSON Schema of world files, for editors.
pub fn schema() -> String {
    WORLD.json_schema("A townsfolk world file")
}

/// The sections of all of a world's files, checked and put together.
#[derive(Default)]
pub(crate) struct Gathered {
    pub settings: BTreeMap<String, Def>,
    pub lists: BTreeMap<String, Vec<Def>>,
    pub tables: BTreeMap<String, Vec<Entry>>,
    /// Where each name of each table is defined.
    defined: HashMap<(String, String), Span>,
}

impl Gathered {
    pub fn add(&mut self, mut file: Def, report: &mut Report) {
        let format = file.get("format").filter(|def| def.integer::<i128>() > Some(FORMAT));
        if let Some(format) = format {
            let message = format!("this file has format {format}; it needs a newer townsfolk");
            report.error(format.span, message);
            return;
        }
        WORLD.check(&mut file, report);
        let Value::Table(sections) = file.value else { return };
        for Entry { key, span, def } in sections {
            // Lists and tables of names add up over the files. Anything else is a setting.
            let is_list = matches!(WORLD.field(&key), Some(Shape::Several(_)));
            let has_names = |shape: &Shape| shape.is_named() || matches!(shape, Shape::List(_));
            match def.value {
                _ if key == "format" => {}
                _ if !is_list && !WORLD.field(&key).is_some_and(has_names) => {
                    let is_new = self.is_new("", &key, span, report);
                    self.settings.extend(is_new.then_some((key, def)));
                }
                Value::List(items) if is_list => {
                    self.lists.entry(key).or_default().extend(items);
                }
                _ if is_list => self.lists.entry(key).or_default().push(def),
                Value::List(names) => {
                    let entry =
                        |def: Def| Some(Entry { key: def.text()?.into(), span: def.span, def });
                    self.tables.entry(key).or_default().extend(names.into_iter().filter_map(entry));
                }
                Value::Table(mut entries) => {
                    entries.retain(|entry| self.is_new(&key, &entry.key, entry.span, report));
                    self.tables.entry(key).or_default().extend(entries);
                }
                _ => {}
            }
        }
    }

    fn is_new(&mut self, section: &str, name: &str, span: Span, report: &mut Report) -> bool {
        if fold(name).is_empty() || name.starts_with('(') {
            report.error(span, "a name has letters or digits, and does not start with `(`");
            return false;
        }
        let Some(first) = self.defined.insert((section.into(), fold(name).into()), span) else {
            return true;
        };
        let help = format!("it is also defined at {}", report.locate(first));
        report.error(span, format!("`{name}` is defined twice")).advise(help);
        false
    }

    /// Reports each section that has too many names, and tells whether none has.
    pub fn is_within_limits(&self, report: &mut Report) -> bool {
        let before = report.error_count();
        for (section, most) in MOST_NAMES {
            if let Some(extra) = self.tables.get(section).and_then(|names| names.get(most)) {
                report.error(extra.span, format!("a world has at most {most} {section}"));
            }
        }
        report.error_count() == before
    }

    pub fn setting(&self, key: &str) -> Option<&Def> {
        self.settings.get(key)
    }

    pub fn list(&mut self, key: &str) -> Vec<Def> {
        self.lists.remove(key).unwrap_or_default()
    }

    pub fn table(&mut self, key: &str) -> Vec<Entry> {
        self.tables.remove(key).unwrap_or_default()
    }
}
