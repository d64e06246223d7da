//! The society's part of the world file, and the kinds and behaviours that it adds to it.

use std::collections::BTreeMap;

use townsfolk_lang::{Def, Entry, Field, Report, Shape, Span, Value, fold};
use townsfolk_store::flatten_kinds;

use crate::{
    custom::{TRIBE, bins_of},
    goods::{BAGS, BARTER, SHOP, STOCKPILE},
    reader::word,
    rulebase::{RULEBASE, SKIRMISH, TECHNIQUE},
    task::{JOB, WORK, steps_on_site, task_key},
};

pub(crate) const TEXTS: Shape = Shape::Several(&Shape::Text);
pub(crate) const FORMULA: Shape = Shape::Either(&[Shape::Number, Shape::Text]);
pub(crate) const COUNT: Shape = Shape::Integer(1, 1_000_000_000);

/// The sections of a world file.
pub const SECTIONS: &[Field] = &[
    Field::optional("barter", BARTER, "How trades are paid for."),
    Field::optional("jobs", Shape::Named(&JOB), "Work that can be posted, by name."),
    Field::optional("tribes", Shape::Named(&TRIBE), "Tribe types, by name. Each is also a kind."),
    Field::optional("techniques", Shape::Named(&TECHNIQUE), "Blows and spells, by name."),
    Field::optional("rulebases", Shape::Named(&RULEBASE), "What fighters draw scripts from."),
    Field::optional("skirmishes", Shape::Several(&SKIRMISH), "Turn-based fights at the start."),
];

/// The keys of a kind.
pub const KIND_FIELDS: &[Field] = &[
    Field::optional("packing", BAGS, "Sorts its items into hold, equip and trade."),
    Field::optional("shop", SHOP, "Buys trade bags, with its own money."),
    Field::optional("stockpile", STOCKPILE, "Items on the ground are hauled to it."),
    Field::optional(
        "drops",
        Shape::Bool,
        "Whether despawning leaves its items and money in a pile. Default true with `packing`, \
         `work` or `stockpile`.",
    ),
    Field::optional("work", WORK, "The sorts of work that it does: all, a list, or with skills."),
    Field::optional(
        "declines",
        Shape::Text,
        "While this holds it takes no job, and leaves its own.",
    ),
    Field::optional("hauls", Shape::Number, "How many items it hauls at once. Default 10."),
    Field::optional("rulebase", Shape::Text, "What it draws its scripts from when it fights."),
    Field::optional(
        "aggressor",
        Shape::Text,
        "The type that others learn against. Default its kind.",
    ),
    Field::optional("moves", FORMULA, "Its range in a turn of a skirmish, in cells. Default 3."),
    Field::optional("dies", Shape::Bool, "Whether it is despawned when beaten. Default true."),
];

/// What lies on the ground.
pub(crate) const PILE: &str = "pile";
/// What stands for a job at a bare place.
pub(crate) const WORKSITE: &str = "worksite";
/// The link from a character to its tribe. A tribe's `members` counts these.
pub(crate) const MEMBER_OF: &str = "tribe";
/// The link from a unit to its tribe.
pub(crate) const PROPERTY_OF: &str = "of_tribe";
/// The behaviour of fetching and bringing.
pub(crate) const WALK: &str = "errand (job)";

/// The society's sections, taken out of a world's.
#[derive(Default)]
pub struct Sections {
    pub(crate) items: Vec<Entry>,
    pub(crate) barter: Option<Def>,
    pub(crate) jobs: Vec<Entry>,
    /// Flattened.
    pub(crate) tribes: Vec<Entry>,
    pub(crate) techniques: Vec<Entry>,
    pub(crate) rulebases: Vec<Entry>,
    pub(crate) skirmishes: Vec<Def>,
}

/// Where the items are kept, as the vocabulary takes their own section.
const ITEMS: &str = "(items)";

type Tables = BTreeMap<String, Vec<Entry>>;

fn is_set(def: &Def, key: &str) -> bool {
    def.get(key).is_some_and(|value| value.bool() != Some(false))
}

/// The value under a name, added as `default` if no spelling of the name is there.
fn named<'a>(entries: &'a mut Vec<Entry>, name: &str, span: Span, default: Def) -> &'a mut Def {
    let at = entries.iter().position(|entry| fold(&entry.key) == fold(name)).unwrap_or_else(|| {
        entries.push(Entry { key: name.into(), span, def: default });
        entries.len() - 1
    });
    &mut entries[at].def
}

fn add_bin(kind: &mut Def, name: &str, bin: Def) {
    let span = kind.span;
    if let Value::Table(bins) = &mut kind.entry("bins", Def::table()).value {
        named(bins, name, span, bin);
    }
}

fn add_link(kind: &mut Def, link: &str) {
    let span = kind.span;
    let is_it = |name: &Def| name.text().is_some_and(|name| fold(name) == link);
    match &mut kind.entry("links", Def::table()).value {
        Value::Table(links) => _ = named(links, link, span, "none".into()),
        Value::List(names) if !names.iter().any(is_it) => names.push(link.into()),
        _ => {}
    }
}

impl Sections {
    /// Adds the kinds, bins, links and behaviours that its sections call for.
    pub fn prepare(tables: &mut Tables, barter: Option<Def>, report: &mut Report) {
        let mut tribes =
            flatten_kinds(&tables.remove("tribes").unwrap_or_default(), Def::table(), report);
        tribes.retain(|tribe| !tribe.key.starts_with('('));
        let jobs = tables.get("jobs").cloned().unwrap_or_default();
        let sections = Self { barter, jobs, tribes, ..Self::default() };
        if sections.add_kinds(tables.entry("kinds".into()).or_default()) {
            sections.add_behaviours(tables.entry("behaviours".into()).or_default());
        }
        tables.insert("tribes".into(), sections.tribes);
        tables.insert(ITEMS.into(), tables.get("items").cloned().unwrap_or_default());
    }

    /// Takes its sections, after [`prepare`](Self::prepare).
    pub fn take(tables: &mut Tables, skirmishes: Vec<Def>, barter: Option<Def>) -> Self {
        let [items, jobs, tribes, techniques, rulebases] =
            [ITEMS, "jobs", "tribes", "techniques", "rulebases"]
                .map(|key| tables.remove(key).unwrap_or_default());
        Self { items, barter, jobs, tribes, techniques, rulebases, skirmishes }
    }

    pub(crate) fn money(&self) -> &str {
        self.barter.as_ref().and_then(|def| word(def, "money")).unwrap_or("gold")
    }

    /// Returns whether there can be jobs.
    fn add_kinds(&self, kinds: &mut Vec<Entry>) -> bool {
        let any = |kinds: &[Entry], key| kinds.iter().any(|kind| is_set(&kind.def, key));
        for Entry { key, span, def } in &self.tribes {
            let kind = named(kinds, key, *span, Def { span: def.span, ..Def::table() });
            let tags = kind.items_of("tags").iter().chain(def.items_of("tags")).cloned();
            *kind.entry("tags", Def::table()) =
                tags.chain(["tribe".into()]).collect::<Vec<_>>().into();
            kind.entry("stockpile", true.into());
            for bin in bins_of(def).entries() {
                add_bin(kind, &bin.key, bin.def.clone());
            }
        }
        let has_work = any(kinds, "work") || any(kinds, "stockpile") || !self.jobs.is_empty();
        if has_work || any(kinds, "packing") || any(kinds, "drops") {
            let is_money = |bin: &Entry| fold(&bin.key) == fold(self.money());
            let has_money = kinds.iter().any(|it| it.def.entries_of("bins").iter().any(is_money));
            let pile = named(kinds, PILE, Span::default(), Def::table());
            if has_money {
                add_bin(pile, self.money(), 0.into());
            }
        }
        if has_work {
            named(kinds, WORKSITE, Span::default(), Def::table()).entry("drops", true.into());
        }
        let heirs: Vec<_> = kinds.iter().map(|kind| inherits_link(kinds, kind)).collect();
        for (Entry { key, def, .. }, has_link) in kinds.iter_mut().zip(heirs) {
            if def.get("packing").is_some() {
                ["trade_fill", "trade_stars", "gear"]
                    .iter()
                    .for_each(|it| add_bin(def, it, 0.into()));
                add_bin(def, "equipped", Def::table().with("keyed", true));
            }
            let is_tribe = self.tribes.iter().any(|tribe| fold(&tribe.key) == fold(key));
            if is_tribe || has_link || self.tribes.is_empty() {
                continue;
            } else if def.get("work").is_some() {
                add_link(def, MEMBER_OF);
            } else if is_set(def, "stockpile") || fold(key) == PILE {
                add_link(def, PROPERTY_OF);
            }
        }
        has_work
    }

    fn add_behaviours(&self, behaviours: &mut Vec<Entry>) {
        let go = || Def::from("go to target");
        named(behaviours, WALK, Span::default(), go());
        let rules = self.tribes.iter().flat_map(|tribe| {
            tribe.def.entries_of("rules").iter().map(|rule| (rule, Some(&*tribe.key)))
        });
        for (Entry { key, span, def }, tribe) in
            self.jobs.iter().map(|job| (job, None)).chain(rules)
        {
            let steps: Vec<_> = [go()].into_iter().chain(steps_on_site(def)).collect();
            named(behaviours, &task_key(key, tribe), *span, steps.into());
        }
    }
}

/// Whether a kind that it extends has a link to a tribe, which adding it again would unset.
fn inherits_link(kinds: &[Entry], kind: &Entry) -> bool {
    let parent = |kind: &&Entry| {
        let name = fold(word(&kind.def, "extends")?);
        kinds.iter().find(|other| fold(&other.key) == name)
    };
    let is_it = |link: &Entry| [MEMBER_OF, PROPERTY_OF].contains(&&*fold(&link.key));
    let has_link = |kind: &Entry| kind.def.entries_of("links").iter().any(is_it);
    std::iter::successors(Some(kind), parent).take(64).any(has_link)
}
