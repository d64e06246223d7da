//! What the world file says of jobs, and of who does which work.

use std::sync::Arc;

use townsfolk_lang::{Amount, Def, Entry, Field, Names, Shape};
use townsfolk_mind::STEP;
use townsfolk_motion::Target;
use townsfolk_store::{KindId, Rule, Site, Tidings};

use crate::{
    bags::Goods,
    format::FORMULA,
    reader::{Formula, Reader, Watched, flag, whole, word},
};

const PRIORITY: Shape = Shape::Integer(-1000, 1000);

/// What a job and a tribe's rule share.
pub(crate) const TASK_FIELDS: &[Field] = &[
    Field::optional("at", Shape::Text, "The kind or tag of its `target`."),
    Field::optional("work", Shape::Text, "The sort of work that it is. Default its own name."),
    Field::optional("takes", Shape::Text, "How long it takes at a skill of 1. Default no time."),
    Field::optional("crew", Shape::Integer(1, 64), "How many must work on it at once. Default 1."),
    Field::optional("tool", Shape::Text, "An item that each worker must have, or fetch."),
    Field::optional(
        "materials",
        Shape::Named(&Shape::Number),
        "Items that are brought and used up.",
    ),
    Field::optional("do", STEP, "What a worker does on arriving, before the timed work."),
    Field::optional("animation", Shape::Text, "What plays during the timed work."),
    Field::optional("chance", Shape::Number, "That one go succeeds. If not, it starts over."),
    Field::optional("when", Shape::Text, "What must hold as it is claimed, and as it ends."),
    Field::optional("then", Shape::Text, "Its effects, applied whole or not at all."),
    Field::optional("yields", Shape::Named(&Shape::Number), "Items that it leaves on the ground."),
    Field::optional("create", Shape::Text, "The kind of unit or character that it makes there."),
    Field::optional("destroy", Shape::Bool, "Whether it removes its target."),
    Field::optional("lay", Shape::Text, "The tile or terrain that it lays, such as \"floor\"."),
    Field::optional(
        "over",
        Shape::Text,
        "The area or thing that it lays that over. Default `target`.",
    ),
    Field::optional("priority", PRIORITY, "Higher jobs are claimed first. Default 0."),
];

pub(crate) const JOB: Shape = Shape::Record(&[
    TASK_FIELDS,
    &[Field::optional(
        "post_when",
        Shape::Text,
        "It is on the board for each thing of `at`, as `target`, while this holds.",
    )],
]);

pub(crate) const WORK: Shape = Shape::Either(&[
    Shape::Bool,
    Shape::List(&Shape::Text),
    Shape::Named(&Shape::Either(&[
        Shape::Number,
        Shape::Text,
        Shape::Record(&[&[
            Field::optional("skill", FORMULA, "How fast it works. With 0 it cannot. Default 1."),
            Field::optional("priority", FORMULA, "It takes higher work first. Default 0."),
        ]]),
    ])),
]);

/// The task that is built in, and its sort of work.
pub(crate) const HAUL: usize = 0;

#[derive(Clone, Debug)]
pub(crate) enum Over {
    Site(Site),
    Thing(Target),
}

/// A job as it is defined. In a tribe's rule `self` is the tribe, and otherwise the first worker.
#[derive(Debug)]
pub(crate) struct Task {
    pub name: Arc<str>,
    /// The name of its behaviour, by which a save knows it too.
    pub key: Arc<str>,
    /// Its table, for the planner.
    pub def: Def,
    pub is_tribal: bool,
    pub at: Option<u32>,
    pub work: usize,
    pub takes: u64,
    pub crew: usize,
    pub tool: Option<u32>,
    pub needs: Goods,
    pub chance: Amount,
    pub rule: Rule,
    pub yields: Goods,
    pub create: Option<KindId>,
    pub destroys: bool,
    pub lay: Option<(Arc<str>, Option<Over>)>,
    pub priority: i16,
    pub post_when: Option<Watched>,
    /// The news on which a tribe posts it, and how many times over.
    pub answers: Option<(Tidings, usize)>,
    /// Whether its workers must keep off the target's cells.
    pub is_done_beside: bool,
}

/// How the characters of a kind do one sort of work.
#[derive(Clone, Debug)]
pub(crate) struct Trade {
    pub skill: Formula,
    pub priority: Formula,
}

impl Task {
    /// Whether its target can have it done only once.
    pub fn is_final(&self) -> bool {
        self.destroys || self.lay.is_some()
    }
}

pub(crate) fn task_key(name: &str, tribe: Option<&str>) -> String {
    format!("{} ({})", name.trim(), tribe.map_or("job", str::trim))
}

/// The verb at which a worker waits while it does the timed work.
pub(crate) const LABOUR: &str = "carry out the job";

/// The steps of a task once its worker is there.
pub(crate) fn steps_on_site(def: &Def) -> Vec<Def> {
    let labour = match def.get("animation") {
        Some(animation) => Def::table().with("do", LABOUR).with("animation", animation.clone()),
        None => LABOUR.into(),
    };
    def.get("do").cloned().into_iter().chain([labour]).collect()
}

impl Reader<'_> {
    pub fn task(&mut self, entry: &Entry, tribe: Option<&str>, sorts: &mut Names) -> Task {
        let Entry { key, def, .. } = entry;
        let (state, geography) = (self.state, self.geography);
        let over = def.get("over").and_then(|def| {
            self.report.read(def, |text| match townsfolk_motion::ends_in_point(text) {
                true => geography.parse_site(text).map(Over::Site),
                false => Target::parse(text, geography, &state.words).map(Over::Thing),
            })
        });
        if let Some((Over::Thing(Target::Nearest(_) | Target::Random(_)), def)) =
            over.as_ref().zip(def.get("over"))
        {
            self.report.error(def.span, "`over` is an area, a name or a link");
        }
        for (key, needed) in [("over", "lay"), ("post_when", "at")] {
            if let Some(given) = def.get(key).filter(|_| def.get(needed).is_none()) {
                self.report.error(given.span, format!("`{key}` needs `{needed}`"));
            }
        }
        if let Some(tile) = def.get("lay") {
            self.report.read(tile, |name| geography.tile_named(name));
        }
        let create = def.get("create").and_then(|def| self.kind(def));
        let tool = def.get("tool").and_then(|def| self.one_of(def, "item", &state.words.items));
        let tidings = word(def, "on").map(|on| match on {
            "help" => Tidings::Help,
            "invasion" => Tidings::Invasion,
            _ => Tidings::Enemy,
        });
        let chance = self.amount_to(def, "chance", 1).unwrap_or(Amount::ONE);
        if let Some(never) = def.get("chance").filter(|_| chance == Amount::ZERO) {
            self.report.error(never.span, "with a `chance` of 0 it never ends");
        }
        Task {
            name: key.trim().into(),
            key: task_key(key, tribe).into(),
            def: def.clone(),
            is_tribal: tribe.is_some(),
            at: def.get("at").and_then(|def| self.class(def)),
            work: sorts.intern(word(def, "work").unwrap_or(key)) as usize,
            takes: self.ticks(def, "takes").unwrap_or(0),
            crew: whole(def, "crew").unwrap_or(1),
            tool: tool.map(|item| item as u32),
            needs: self.counts(def, "materials"),
            chance,
            rule: self.rule(def),
            yields: self.counts(def, "yields"),
            create,
            destroys: flag(def, "destroy").unwrap_or(false),
            is_done_beside: create.is_some_and(|kind| state.kinds[kind.index()].blocks)
                || def.get("lay").is_some() && over.is_none(),
            lay: word(def, "lay").map(|tile| (tile.into(), over)),
            priority: whole(def, "priority").unwrap_or(if tidings.is_some() { 20 } else { 0 }),
            post_when: self.watched(def, "post_when"),
            answers: tidings.map(|tidings| (tidings, whole(def, "posts").unwrap_or(1))),
        }
    }

    /// A kind's `work`, by sort.
    pub fn trades(&mut self, def: &Def, sorts: &Names) -> Vec<Option<Trade>> {
        let plain =
            Trade { skill: Formula::Fixed(Amount::ONE), priority: Formula::Fixed(Amount::ZERO) };
        let mut trades = vec![def.bool().and_then(|all| all.then(|| plain.clone())); sorts.len()];
        let listed = def.items().iter().filter_map(|it| Some((it.text()?, it.span, None)));
        let tabled = def.entries().iter().map(|it| (&*it.key, it.span, Some(&it.def)));
        for (name, span, def) in listed.chain(tabled) {
            let Some(sort) = sorts.find(name) else {
                self.report.unknown(span, "sort of work", name, sorts.iter());
                continue;
            };
            let skill = def.and_then(|def| match def.amount().is_some() || def.text().is_some() {
                true => Some(def),
                false => def.get("skill"),
            });
            trades[sort as usize] = Some(Trade {
                skill: skill.and_then(|def| self.formula(def)).unwrap_or(plain.skill.clone()),
                priority: self.formula_or(def.unwrap_or(&Def::table()), "priority", 0),
            });
        }
        trades
    }
}
