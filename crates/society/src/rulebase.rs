//! Techniques, and the rulebases from which fighters draw them, as the world file has them.

use std::sync::Arc;

use townsfolk_lang::{Amount, Def, Entry, Field, Names, Shape};
use townsfolk_store::Rule;

use crate::{
    format::{COUNT, FORMULA, TEXTS},
    learning::{Tuition, Weights},
    reader::{Formula, Reader, flag, whole, word},
};

const WEIGHT: Shape = Shape::Integer(0, 1_000_000);
const MOST_RULES: usize = 1024;

pub(crate) const TECHNIQUE: Shape = Shape::Record(&[&[
    Field::optional("when", Shape::Text, "What must hold for it to be used."),
    Field::optional("then", Shape::Text, "Its effects whether it hits or not, such as a cost."),
    Field::optional("on", Shape::Word(&["enemy", "ally", "self"]), "Its target. Default enemy."),
    Field::optional("reach", Shape::Number, "In cells, with a line of sight. Default 1.5."),
    Field::optional("hit", FORMULA, "The chance that it hits. Default 1."),
    Field::optional("critical", FORMULA, "The chance that a hit does double damage. Default 0."),
    Field::optional("damage", FORMULA, "What a hit takes from the target's `health`."),
    Field::optional(
        "against",
        Shape::Named(&Shape::Number),
        "What the damage is multiplied by, for a target of each kind or tag.",
    ),
    Field::optional("on_hit", Shape::Text, "Further effects of a hit."),
    Field::optional("weight", WEIGHT, "How likely it is to be drawn at first. Default 100."),
    Field::optional(
        "priority",
        Shape::Integer(-1000, 1000),
        "A script has the highest first, then the heaviest, then the first listed. Default 0.",
    ),
]]);

pub(crate) const RULEBASE: Shape = Shape::Record(&[&[
    Field::required("techniques", TEXTS, "What a script is drawn from."),
    Field::optional(
        "script_size",
        COUNT,
        "How many are drawn. Default all, which is a fixed tactic.",
    ),
    Field::optional("fallback", TEXTS, "Techniques that end every script, and have no weight."),
    Field::optional("learns", Shape::Bool, "Whether the weights change. Default true."),
    Field::optional(
        "shared_by",
        Shape::Word(&["nobody", "tribe", "all"]),
        "Who has the same weights. Default tribe; a fighter with no tribe has its own.",
    ),
    Field::optional("reward", WEIGHT, "The most that a rule gains at once. Default 100."),
    Field::optional("penalty", WEIGHT, "The most that a rule loses at once. Default 70."),
    Field::optional("break_even", Shape::Number, "The fitness that changes nothing. Default 0.3."),
    Field::optional("min_weight", WEIGHT, "The least that a rule weighs. Default 0."),
    Field::optional("max_weight", WEIGHT, "The most that a rule weighs. Default 2000."),
    Field::optional("even", Shape::Bool, "Holds its best rules back, to win about half the time."),
    Field::optional(
        "caution",
        Shape::Number,
        "What damage that it may take counts against damage that it does. Default 0.25.",
    ),
]]);

pub(crate) const SKIRMISH: Shape = Shape::Record(&[&[
    Field::required("sides", Shape::List(&Shape::Text), "Two kinds or tags. The first begins."),
    Field::optional("host", TEXTS, "The sides whose turns the host takes."),
    Field::optional("every", Shape::Text, "How long each other turn takes. Default \"1s\"."),
    Field::optional("rounds", COUNT, "After so many it is a draw. Default 100."),
]]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    Enemy,
    Ally,
    Own,
}

#[derive(Debug)]
pub(crate) struct Technique {
    pub name: Arc<str>,
    pub rule: Rule,
    pub aim: Aim,
    pub reach: f64,
    pub hit: Formula,
    pub critical: Formula,
    pub damage: Formula,
    pub against: Vec<(u32, Amount)>,
    pub on_hit: Option<Rule>,
    pub weight: i64,
    pub priority: i32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sharing {
    Nobody,
    Tribe,
    All,
}

#[derive(Debug)]
pub(crate) struct Rulebase {
    pub name: Arc<str>,
    /// Techniques, in the order of the weights.
    pub rules: Vec<usize>,
    pub size: usize,
    pub fallback: Vec<usize>,
    pub sharing: Sharing,
    pub tuition: Tuition,
    pub fresh: Weights,
    pub caution: f64,
}

/// A skirmish with which the world begins.
#[derive(Debug)]
pub(crate) struct Opening {
    pub span: townsfolk_lang::Span,
    pub sides: [u32; 2],
    pub hosted: [bool; 2],
    pub every: u64,
    pub rounds: u32,
}

impl Reader<'_> {
    pub fn technique(&mut self, Entry { key, def, .. }: &Entry) -> Technique {
        let mut against = Vec::new();
        for entry in def.entries_of("against") {
            against.extend(self.class_at(&entry.key, entry.span).zip(entry.def.amount()));
        }
        Technique {
            name: key.as_str().into(),
            rule: self.rule(def),
            aim: match word(def, "on") {
                Some("ally") => Aim::Ally,
                Some("self") => Aim::Own,
                _ => Aim::Enemy,
            },
            reach: self.amount_to(def, "reach", 10_000).map_or(1.5, Amount::to_f64),
            hit: self.formula_or(def, "hit", 1),
            critical: self.formula_or(def, "critical", 0),
            damage: self.formula_or(def, "damage", 0),
            against,
            on_hit: self.effects(def, "on_hit").map(|then| Rule { then, ..Rule::default() }),
            weight: whole(def, "weight").unwrap_or(100),
            priority: whole(def, "priority").unwrap_or(0),
        }
    }

    pub fn rulebase(&mut self, entry: &Entry, names: &Names, all: &[Technique]) -> Rulebase {
        let Entry { key, span, def } = entry;
        let mut list = |key| {
            let mut listed = Vec::new();
            for name in def.items_of(key).iter().take(MOST_RULES) {
                match self.one_of(name, "technique", names) {
                    Some(twice) if listed.contains(&twice) => {
                        self.report.error(name.span, format!("{name} is listed twice"));
                    }
                    found => listed.extend(found),
                }
            }
            if def.items_of(key).len() > MOST_RULES {
                self.report.error(*span, format!("a rulebase has at most {MOST_RULES} techniques"));
            }
            listed
        };
        let (rules, fallback) = (list("techniques"), list("fallback"));
        let size = whole(def, "script_size").unwrap_or(rules.len());
        let least = whole(def, "min_weight").unwrap_or(0);
        let tuition = Tuition {
            learns: flag(def, "learns").unwrap_or(size < rules.len()),
            reward: whole(def, "reward").unwrap_or(100),
            penalty: whole(def, "penalty").unwrap_or(70),
            break_even: (self.amount_to(def, "break_even", 1))
                .unwrap_or(Amount::from_millionths(300_000)),
            least,
            most: whole(def, "max_weight").unwrap_or(2000),
            is_even: flag(def, "even").unwrap_or(false),
        };
        let bounds = least..=tuition.most;
        if let Some(odd) = rules.iter().map(|&r| &all[r]).find(|it| !bounds.contains(&it.weight)) {
            let (name, weight, most) = (&odd.name, odd.weight, tuition.most);
            self.report
                .error(*span, format!("`{name}` weighs {weight}, outside {least} to {most}"));
        }
        Rulebase {
            name: key.as_str().into(),
            fresh: Weights::new(rules.iter().map(|&rule| all[rule].weight).collect(), &tuition),
            rules,
            size,
            fallback,
            sharing: match word(def, "shared_by") {
                Some("nobody") => Sharing::Nobody,
                Some("all") => Sharing::All,
                _ => Sharing::Tribe,
            },
            tuition,
            caution: self.amount_to(def, "caution", 100).map_or(0.25, Amount::to_f64),
        }
    }

    pub fn opening(&mut self, def: &Def) -> Option<Opening> {
        let [first, second] = def.items_of("sides") else {
            self.report.error(def.get("sides")?.span, "a skirmish has two sides");
            return None;
        };
        let sides = [self.class(first)?, self.class(second)?];
        let mut hosted = [false; 2];
        for name in def.items_of("host") {
            let class = self.class(name)?;
            match sides.iter().position(|&side| side == class) {
                Some(side) => hosted[side] = true,
                None => _ = self.report.error(name.span, format!("{name} is not one of the sides")),
            }
        }
        let second = self.state.clock.ticks_per_second().into();
        let every = self.ticks(def, "every").unwrap_or(second).max(1);
        let rounds = whole(def, "rounds").unwrap_or(100);
        Some(Opening { span: def.span, sides, hosted, every, rounds })
    }
}
