//! Compiling the values of checked tables.

use townsfolk_lang::{Amount, Code, Condition, Def, Effects, Entry, Mistake, Names, Report};
use townsfolk_motion::Geography;
use townsfolk_store::{KindId, Rule, Scene, State};

pub(crate) struct Reader<'a> {
    pub state: &'a State,
    pub geography: &'a Geography,
    pub report: &'a mut Report,
}

/// A number that the designer may also write as an expression.
#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Fixed(Amount),
    Code(Code),
}

/// A condition whose every change of truth is noticed.
#[derive(Debug)]
pub(crate) struct Watched {
    pub holds: Condition,
    pub fails: Condition,
}

impl Formula {
    /// A missing value counts as 0.
    pub fn value(&self, scene: &Scene<'_>) -> Amount {
        match self {
            Self::Fixed(amount) => *amount,
            Self::Code(code) => code.number(scene).unwrap_or_default(),
        }
    }
}

/// A product that stops at the greatest amount.
pub(crate) fn times(a: Amount, b: Amount) -> Amount {
    a.checked_mul(b).unwrap_or(Amount::MAX)
}

/// `part` as a share of `whole`, from 0 to 1.
pub(crate) fn share(part: Amount, whole: Amount) -> Amount {
    part.checked_div(whole).unwrap_or_default().clamp(Amount::ZERO, Amount::ONE)
}

pub(crate) fn word<'d>(def: &'d Def, key: &str) -> Option<&'d str> {
    def.get(key).and_then(Def::text)
}

pub(crate) fn flag(def: &Def, key: &str) -> Option<bool> {
    def.get(key).and_then(Def::bool)
}

pub(crate) fn whole<T: TryFrom<i128>>(def: &Def, key: &str) -> Option<T> {
    def.get(key).and_then(Def::integer)
}

pub(crate) fn names_of(entries: &[Entry]) -> Names {
    let mut names = Names::default();
    entries.iter().for_each(|entry| _ = names.intern(&entry.key));
    names
}

impl Reader<'_> {
    pub fn condition(&mut self, def: &Def, key: &str) -> Option<Condition> {
        self.report.read(def.get(key)?, |text| self.state.words.condition(text))
    }

    pub fn watched(&mut self, def: &Def, key: &str) -> Option<Watched> {
        let holds = self.condition(def, key)?;
        if holds.is_random() {
            self.report.error(def.get(key)?.span, format!("`{key}` cannot be random"));
        }
        let fails = self.state.words.condition(&format!("not ({})", word(def, key)?));
        Some(Watched { holds, fails: fails.unwrap_or_default() })
    }

    pub fn effects(&mut self, def: &Def, key: &str) -> Option<Effects> {
        self.report.read(def.get(key)?, |text| self.state.words.effects(text))
    }

    pub fn rule(&mut self, def: &Def) -> Rule {
        let when = self.condition(def, "when").unwrap_or_default();
        Rule { when, then: self.effects(def, "then").unwrap_or_default() }
    }

    pub fn formula(&mut self, def: &Def) -> Option<Formula> {
        match def.amount() {
            Some(amount) => Some(Formula::Fixed(amount)),
            None => self.report.read(def, |text| self.state.words.number(text)).map(Formula::Code),
        }
    }

    pub fn formula_or(&mut self, def: &Def, key: &str, default: i32) -> Formula {
        def.get(key).and_then(|def| self.formula(def)).unwrap_or(Formula::Fixed(default.into()))
    }

    pub fn ticks(&mut self, def: &Def, key: &str) -> Option<u64> {
        self.report.read(def.get(key)?, |text| self.state.clock.parse_ticks(text))
    }

    /// A number from 0 to `most`.
    pub fn amount_to(&mut self, def: &Def, key: &str, most: i32) -> Option<Amount> {
        let def = def.get(key)?;
        let amount = def.amount().filter(|amount| (Amount::ZERO..=most.into()).contains(amount));
        if amount.is_none() {
            self.report.error(def.span, format!("`{key}` must be from 0 to {most}, not {def}"));
        }
        amount
    }

    pub fn one_of(&mut self, def: &Def, what: &str, names: &Names) -> Option<usize> {
        let index = self.report.read(def, |name| names.resolve(what, name, 0..name.len()));
        index.map(|index| index as usize)
    }

    /// A kind or a tag.
    pub fn class(&mut self, def: &Def) -> Option<u32> {
        self.class_at(def.text()?, def.span)
    }

    pub fn class_at(&mut self, name: &str, span: townsfolk_lang::Span) -> Option<u32> {
        let classes = &self.state.words.classes;
        let found = classes.find(name);
        if found.is_none() {
            let known = classes.iter().filter(|name| !name.starts_with('('));
            self.report.unknown(span, "kind or tag", name, known);
        }
        found
    }

    /// A kind of which a rule can make one.
    pub fn kind(&mut self, def: &Def) -> Option<KindId> {
        let kinds = (0..).map(KindId).zip(&self.state.kinds);
        let kinds = kinds.filter(|(_, kind)| !kind.is_built_in() && !kind.carrier);
        self.report.read(def, |name| {
            let class = self.state.words.classes.find(name);
            kinds.clone().map(|(id, _)| id).find(|id| Some(id.0) == class).ok_or_else(|| {
                Mistake::unknown("kind", name, kinds.map(|(_, kind)| &*kind.name), 0..name.len())
            })
        })
    }

    /// A table of items and their counts.
    pub fn counts(&mut self, def: &Def, key: &str) -> Vec<(u32, Amount)> {
        let items = &self.state.words.items;
        let read = |Entry { key, span, def }: &Entry| {
            let (item, count) = (items.find(key), def.amount().filter(|&n| n > Amount::ZERO));
            if item.is_none() {
                self.report.unknown(*span, "item", key, items.iter());
            } else if count.is_none() {
                self.report.error(def.span, "a count must be above 0");
            }
            item.zip(count)
        };
        def.entries_of(key).iter().filter_map(read).collect()
    }
}

/// Whether a thing is of a kind, or has a tag.
pub(crate) fn is_a(state: &State, id: townsfolk_store::Id, class: u32) -> bool {
    state.kind(id).is_some_and(|kind| kind.classes.contains(class as usize))
}
