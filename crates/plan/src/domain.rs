use std::{fmt, sync::Arc};

use fixedbitset::FixedBitSet;
use townsfolk_lang::{Amount, Names};

use crate::{
    DomainBuilder, Error, Goal, State,
    condition::{Atom, Bound, By, Change, Condition, Range},
    ground::{Field, Scope},
    number::{Binary, Number, Variable},
};

/// Things, their bins and the actions that change them, compiled. Cloning shares it.
#[derive(Clone)]
pub struct Domain(pub(crate) Arc<Model>);

/// A bin or a fact of one [`Domain`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BinId(pub(crate) Variable);

/// A link of one [`Domain`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkId(pub(crate) u32);

/// A thing of one [`Domain`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThingId(pub(crate) u32);

/// An [`Action`] of one [`Domain`]. The same definitions always give the same ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ActionId(pub(crate) u32);

impl ThingId {
    /// How many things were defined before this one.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ActionId {
    /// The action's place in [`Domain::actions`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A rule with a thing in each of its roles. It prints as `(name thing ...)`.
#[derive(Clone, Copy)]
pub struct Action<'a> {
    pub(crate) model: &'a Model,
    pub(crate) id: ActionId,
}

impl Domain {
    /// Starts a definition in code.
    pub fn builder() -> DomainBuilder {
        DomainBuilder::default()
    }

    /// The state in which every bin, fact and link is as it was defined.
    pub fn start(&self) -> State {
        State::new(self)
    }

    /// Compiles a condition, in which `self` is the first thing.
    pub fn goal(&self, condition: &str) -> Result<Goal, Error> {
        Ok(Goal::new(self, Scope::new(&self.0).clauses(condition)?, false))
    }

    /// Compiles a goal that is met as far as it can be: the plan satisfies the greatest number of
    /// the clauses that `and` joins, and is the cheapest that does.
    pub fn best_effort(&self, condition: &str) -> Result<Goal, Error> {
        Ok(Goal::new(self, Scope::new(&self.0).clauses(condition)?, true))
    }

    /// Finds a bin or a fact, such as `self.gold` or `Ada.bag[sword]`, or `(fuel truck)` in PDDL.
    pub fn bin(&self, path: &str) -> Result<BinId, Error> {
        let named = |names: &[Box<str>]| names.iter().position(|name| **name == *path);
        if self.0.fields.is_empty() {
            let bin = named(&self.0.bin_names).map(|bin| Variable::Bin(bin as u32));
            let found = bin.or(named(&self.0.fact_names).map(|fact| Variable::Fact(fact as u32)));
            return found.map(BinId).ok_or_else(|| Error::new(format!("unknown bin `{path}`")));
        }
        match Scope::new(&self.0).path(path)? {
            Field::Variable(variable) => Ok(BinId(variable)),
            _ => Err(Error::new(format!("`{path}` is not a bin or a fact"))),
        }
    }

    /// Finds a link, such as `self.home`.
    pub fn link(&self, path: &str) -> Result<LinkId, Error> {
        match Scope::new(&self.0).path(path)? {
            Field::Link(link) => Ok(LinkId(link)),
            _ => Err(Error::new(format!("`{path}` is not a link"))),
        }
    }

    /// Finds a thing by name.
    pub fn thing(&self, name: &str) -> Option<ThingId> {
        let exact = self.0.thing_names.iter().position(|thing| **thing == *name);
        exact.map(|thing| thing as u32).or_else(|| self.0.things.find(name)).map(ThingId)
    }

    /// Every action. A rule that reads through a link has one for each place that it can lead.
    pub fn actions(&self) -> impl ExactSizeIterator<Item = Action<'_>> {
        (0..self.0.actions.len() as u32).map(|id| self.action(ActionId(id)))
    }

    /// The action with an id.
    pub fn action(&self, id: ActionId) -> Action<'_> {
        Action { model: &self.0, id }
    }
}

impl<'a> Action<'a> {
    /// Its id.
    pub fn id(self) -> ActionId {
        self.id
    }

    /// The name of its rule.
    pub fn name(self) -> &'a str {
        &self.model.rule_names[self.rule()]
    }

    /// How many rules were defined before its rule.
    pub fn rule(self) -> usize {
        self.ground().rule as usize
    }

    /// The thing in each role, in the order that the rule gives its roles.
    pub fn things(self) -> &'a [ThingId] {
        &self.ground().things
    }

    /// The names of [`things`](Self::things).
    pub fn arguments(self) -> impl ExactSizeIterator<Item = &'a str> {
        self.things().iter().map(move |thing| &*self.model.thing_names[thing.index()])
    }

    /// What its rule says that it costs in a state, unless the cost is missing or negative.
    pub fn cost(self, state: &State) -> Option<Amount> {
        self.ground().cost.value(state).filter(|&cost| cost >= Amount::ZERO)
    }

    pub(crate) fn ground(self) -> &'a GroundAction {
        &self.model.actions[self.id.index()]
    }

    /// As a sentence names it: with no brackets if it has no arguments.
    pub(crate) fn label(self) -> String {
        if self.things().is_empty() { self.name().into() } else { self.to_string() }
    }
}

impl fmt::Display for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}", self.name())?;
        self.arguments().try_for_each(|argument| write!(f, " {argument}"))?;
        f.write_str(")")
    }
}

impl fmt::Debug for Action<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Domain"))
            .field("things", &self.0.thing_names)
            .field("rules", &self.0.rule_names)
            .finish_non_exhaustive()
    }
}

/// The most actions in a domain, and the most facts and bins.
pub(crate) const MOST_ACTIONS: usize = 200_000;
pub(crate) const MOST_VARIABLES: usize = 1_000_000;

/// A domain with its roles filled in. A link is one fact for each place that it can lead.
#[derive(Default)]
pub(crate) struct Model {
    pub thing_names: Vec<Box<str>>,
    pub rule_names: Vec<Box<str>>,
    pub fact_names: Vec<Box<str>>,
    pub bin_names: Vec<Box<str>>,
    pub ranges: Vec<Range>,
    pub start_facts: FixedBitSet,
    pub start_bins: Vec<i64>,
    pub actions: Vec<GroundAction>,
    // What the rule language can name. All of these are empty for PDDL.
    pub things: Names,
    pub kinds: Names,
    pub members: Vec<Vec<u32>>,
    pub field_names: Names,
    pub field_types: Vec<crate::ground::FieldType>,
    /// For each thing, its fields by index in `field_names`.
    pub fields: Vec<Vec<(u32, Field)>>,
    pub keys: Names,
    /// For each keyed bin, its bins by index in `keys`, in ascending order.
    pub keyed: Vec<Vec<(u32, u32)>>,
    /// For each link, each thing that it can lead to, or nowhere, and the fact that it does.
    pub links: Vec<Vec<(Option<u32>, u32)>>,
    pub functions: Vec<crate::number::Function>,
}

pub(crate) struct GroundAction {
    pub rule: u32,
    pub things: Box<[ThingId]>,
    /// Includes the bounds that keep a constant change within its bin's range.
    pub when: Condition,
    /// At most one for each fact.
    pub facts: Vec<(u32, bool)>,
    /// At most one for each bin.
    pub changes: Vec<Change>,
    /// Reads only what no action changes.
    pub cost: Number,
}

/// One effect on a bin, before those on the same bin are summed.
pub(crate) struct BinEffect {
    pub bin: u32,
    pub sets: bool,
    pub value: Number,
}

impl Model {
    pub fn add_fact(&mut self, name: String, truth: bool) -> u32 {
        let fact = self.fact_names.len();
        self.fact_names.push(name.into());
        self.start_facts.grow(fact + 1);
        self.start_facts.set(fact, truth);
        fact as u32
    }

    pub fn add_bin(&mut self, name: String, amount: Amount, range: Range) -> u32 {
        self.bin_names.push(name.into());
        self.start_bins.push(amount.millionths());
        self.ranges.push(range);
        self.ranges.len() as u32 - 1
    }

    pub fn name(&self, variable: Variable) -> &str {
        match variable {
            Variable::Bin(bin) => &self.bin_names[bin as usize],
            Variable::Fact(fact) => &self.fact_names[fact as usize],
        }
    }

    pub fn variables(&self) -> usize {
        self.bin_names.len() + self.fact_names.len()
    }

    /// Sums the effects for each bin, and adds to `when` what keeps each in its range.
    pub fn sum(&self, mut effects: Vec<BinEffect>, when: &mut Vec<Condition>) -> Vec<Change> {
        effects.sort_by_key(|effect| effect.bin);
        let mut changes = Vec::new();
        for group in effects.chunk_by(|a, b| a.bin == b.bin) {
            let (bin, range) = (group[0].bin, self.ranges[group[0].bin as usize]);
            if let [BinEffect { sets: true, value: Number::Constant(to), .. }] = group {
                match range.add(0, to.millionths()) {
                    Some(to) => changes.push(Change { bin, by: By::Setting(to), range }),
                    None => when.push(Condition::NEVER),
                }
                continue;
            }
            let difference = |effect: &BinEffect| {
                let (value, old) = (effect.value.clone(), Number::Read(Variable::Bin(bin)));
                if effect.sets { Number::binary(Binary::Subtract, value, old) } else { value }
            };
            let sum = group.iter().map(difference).reduce(|a, b| Number::binary(Binary::Add, a, b));
            let sum = sum.unwrap_or(Number::Missing);
            let constant = sum.linear().filter(|sum| sum.terms.is_empty() && sum.rounding == 0);
            match (constant.map(|sum| sum.constant.millionths()), sum) {
                (_, Number::Missing) => when.push(Condition::NEVER),
                (None, sum) => changes.push(Change { bin, by: By::Computing(sum), range }),
                (Some(0), _) => {}
                (Some(by), _) => {
                    let edge = if by < 0 { range.min } else { range.max };
                    if !range.clamps && edge.abs() < i64::MAX {
                        let limit = edge.saturating_sub(by).max(-i64::MAX);
                        let bound = Bound { bin, sign: -by.signum(), limit, strict: false };
                        when.push(Condition::Atom(Atom::Bound(bound)));
                    }
                    changes.push(Change { bin, by: By::Adding(by), range });
                }
            }
        }
        changes
    }

    /// The first action whose cost reads something that an action changes, and what that is.
    pub fn unsteady_cost(&self) -> Option<(&str, &str)> {
        let changed: std::collections::HashSet<_> =
            self.actions.iter().flat_map(GroundAction::writes).map(|write| write.0).collect();
        self.actions.iter().find_map(|action| {
            let mut found = None;
            action.cost.reads(&mut |read| found = found.or(changed.get(&read)));
            Some((&*self.rule_names[action.rule as usize], self.name(*found?)))
        })
    }
}

impl GroundAction {
    /// Each variable written, and the least and the most that it moves.
    pub fn writes(&self) -> impl Iterator<Item = (Variable, (i64, i64))> {
        let span = |truth| if truth { (0, 1) } else { (-1, 0) };
        let facts = self.facts.iter().map(move |&(fact, on)| (Variable::Fact(fact), span(on)));
        facts.chain(self.changes.iter().map(|change| (Variable::Bin(change.bin), change.span())))
    }
}
