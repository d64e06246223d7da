//! Tribe types, as the world file has them. Each becomes a kind of unit, whose site is the home.

use std::sync::Arc;

use townsfolk_lang::{Amount, Condition, Def, Effects, Entry, Field, Shape, fold};
use townsfolk_store::{BINS, Kind};

use crate::{
    format::{COUNT, TEXTS},
    reader::{Reader, whole, word},
    task::TASK_FIELDS,
};

const NEED: Shape = Shape::Record(&[&[
    Field::required("met", Shape::Number, "The amount from which on it is met."),
    Field::optional("critical", Shape::Number, "Below this the tribe plans. Default never."),
    Field::optional("start", Shape::Number, "The starting amount. Default `met`."),
    Field::optional("max", Shape::Number, "The greatest amount. Effects stop there."),
    Field::optional("drift", Shape::Text, "Steady change, such as \"-0.1/h\"."),
    Field::optional("weight", Shape::Number, "Multiplies its share of the jobs. Default 1."),
]]);

const RULE: Shape = Shape::Record(&[
    TASK_FIELDS,
    &[
        Field::optional(
            "on",
            Shape::Word(&["enemy", "help", "invasion"]),
            "It is posted on this report, with the enemy as `target`, and at no other time.",
        ),
        Field::optional("posts", Shape::Integer(1, 64), "How many times over. Default 1."),
    ],
]);

const STAGE: Shape = Shape::Record(&[&[
    Field::required("name", Shape::Text, "What it is called."),
    Field::required("goal", Shape::Text, "What the tribe plans to make true."),
    Field::optional("intelligence", Shape::Number, "The least that it takes. Default 0."),
]]);

pub(crate) const TRIBE: Shape = Shape::Record(&[&[
    Field::optional("extends", Shape::Text, "The tribe type whose keys this one starts from."),
    Field::optional("tags", TEXTS, "Words to find its tribes by, besides `tribe`."),
    Field::optional(
        "needs",
        Shape::Named(&NEED),
        "Bins that it wants high. `members` is its size.",
    ),
    Field::optional("stores", BINS, "Its other bins."),
    Field::optional("rules", Shape::Named(&RULE), "Its rulebase. `self` is the tribe."),
    Field::optional("path", Shape::List(&STAGE), "What it works toward when nothing is amiss."),
    Field::optional("intelligence", Shape::Number, "How far along the path it can go. Default 0."),
    Field::optional("knows", TEXTS, "The names, kinds or tags of sites that need no report."),
    Field::optional("enemies", TEXTS, "The kinds and tags of character that members report."),
    Field::optional("sight", Shape::Number, "How many cells members look around. Default 6."),
    Field::optional("territory", Shape::Number, "An enemy so near home invades. Default 10."),
    Field::optional("on_invasion", Shape::Text, "Effects as an invasion begins."),
    Field::optional("on_death", Shape::Text, "Effects when a member, `target`, is despawned."),
    Field::optional("every", Shape::Text, "How often it takes stock. Default \"5s\"."),
    Field::optional(
        "vary",
        Shape::Integer(0, 1000),
        "By how many percent a plan may cost more than the cheapest. Default 20.",
    ),
    Field::optional("plan_budget", COUNT, "The most work of one search. Default 500,000."),
]]);

#[derive(Debug)]
pub(crate) struct Need {
    pub name: Arc<str>,
    pub bin: u32,
    pub met: Amount,
    pub critical: Amount,
    pub weight: Amount,
}

#[derive(Debug)]
pub(crate) struct Stage {
    pub name: Arc<str>,
    pub text: Arc<str>,
    pub goal: Condition,
    pub intelligence: Amount,
}

/// A tribe type.
#[derive(Debug)]
pub(crate) struct Custom {
    pub needs: Vec<Need>,
    /// Tasks.
    pub rules: Vec<usize>,
    /// The kinds and tags of the sites that its rules use.
    pub sites: Vec<u32>,
    pub path: Vec<Stage>,
    pub known_names: Vec<u32>,
    pub known_classes: Vec<u32>,
    pub enemies: Vec<u32>,
    pub sight: f64,
    pub territory: f64,
    pub on_invasion: Effects,
    pub on_death: Effects,
    pub every: u64,
    pub vary: u16,
    pub budget: u64,
}

/// The bins of the kind that a flattened tribe type becomes.
pub(crate) fn bins_of(def: &Def) -> Def {
    let intelligence = def.get("intelligence").cloned().unwrap_or(0.into());
    let mut bins = Def::table().with("members", 0).with("stage", 0);
    *bins.entry("intelligence", Def::table()) = intelligence;
    for store in def.entries_of("stores") {
        *bins.entry(&store.key, Def::table()) = store.def.clone();
    }
    for Entry { key, def, .. } in
        def.entries_of("needs").iter().filter(|it| fold(&it.key) != "members")
    {
        let given = |key| Some((key, def.get(key)?.clone()));
        let start = def.get("start").or(def.get("met")).map(|start| ("start", start.clone()));
        let keys = [start, given("max"), given("drift")].into_iter().flatten();
        let bin = keys.fold(Def { span: def.span, ..Def::table() }, |bin, (k, v)| bin.with(k, v));
        *bins.entry(key, Def::table()) = bin.with("clamp", def.get("max").is_some());
    }
    bins
}

impl Reader<'_> {
    pub fn custom(&mut self, def: &Def, kind: &Kind, rules: Vec<(usize, Option<u32>)>) -> Custom {
        let words = &self.state.words;
        let need = |Entry { key, span, def }: &Entry| {
            let (met, critical) = (def.get("met")?.amount()?, def.get("critical"));
            let bin = words.bins.find(key).filter(|&bin| kind.bin_slot(bin).is_some())?;
            let critical = critical.and_then(Def::amount).unwrap_or_default();
            if met <= Amount::ZERO || critical > met {
                self.report.error(*span, "`met` must be above 0, and `critical` no more than it");
            } else if def.get("max").and_then(Def::amount).is_some_and(|max| max < met) {
                self.report.error(*span, "this need can never be met, as its `max` is lower");
            }
            let weight = self.amount_to(def, "weight", 1000).unwrap_or(Amount::ONE);
            Some(Need { name: key.trim().into(), bin, met, critical, weight })
        };
        let needs = def.entries_of("needs").iter().filter_map(need).collect();
        let stage = |def: &Def| {
            Some(Stage {
                name: word(def, "name")?.into(),
                text: word(def, "goal")?.into(),
                goal: self.watched(def, "goal")?.holds,
                intelligence: def.get("intelligence").and_then(Def::amount).unwrap_or_default(),
            })
        };
        let path = def.items_of("path").iter().filter_map(stage).collect();
        let (mut known_names, mut known_classes) = (Vec::new(), Vec::new());
        for known in def.items_of("knows") {
            match known.text().and_then(|name| words.things.find(name)) {
                Some(name) => known_names.push(name),
                None => known_classes.extend(self.class(known)),
            }
        }
        let mut sites: Vec<_> = rules.iter().filter_map(|rule| rule.1).collect();
        sites.sort_unstable();
        sites.dedup();
        let five_seconds = 5 * u64::from(self.state.clock.ticks_per_second());
        Custom {
            needs,
            rules: rules.iter().map(|rule| rule.0).collect(),
            sites,
            path,
            known_names,
            known_classes,
            enemies: def.items_of("enemies").iter().filter_map(|def| self.class(def)).collect(),
            sight: self.amount_to(def, "sight", 1000).map_or(6.0, Amount::to_f64),
            territory: self.amount_to(def, "territory", 10_000).map_or(10.0, Amount::to_f64),
            on_invasion: self.effects(def, "on_invasion").unwrap_or_default(),
            on_death: self.effects(def, "on_death").unwrap_or_default(),
            every: self.ticks(def, "every").unwrap_or(five_seconds).max(1),
            vary: whole(def, "vary").unwrap_or(20),
            budget: whole(def, "plan_budget").unwrap_or(500_000),
        }
    }
}
