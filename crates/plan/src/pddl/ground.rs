use std::collections::{BTreeMap, HashMap};

use townsfolk_lang::Amount;

use super::{
    formula::{Argument, Effect, Formula, Sum, Term},
    sections::{Lifted, Schema},
};
use crate::{
    Domain, Error, Goal, ThingId,
    condition::{Condition, Range},
    domain::{BinEffect, GroundAction, MOST_ACTIONS, MOST_VARIABLES, Model},
    number::{Binary, Number, Unary, Variable},
};

/// Fills in every action's parameters in every way that the unchanging facts allow.
pub(super) fn ground(lifted: &Lifted<'_>) -> Result<Goal, Error> {
    let mut changes = vec![false; lifted.words.symbols.len()];
    let mut assigned = changes.clone();
    for effect in lifted.schemas.iter().flat_map(|schema| &schema.effects) {
        let (Effect::Make(term, _) | Effect::Change(term, ..)) = effect;
        changes[term.symbol as usize] = true;
        assigned[term.symbol as usize] |= matches!(effect, Effect::Change(_, None, _));
    }
    let thing_names = lifted.words.objects.iter().map(|object| object.0.into()).collect();
    let model = Model { thing_names, ..Model::default() };
    let variables = HashMap::new();
    let mut grounder = Grounder {
        lifted,
        model,
        changes,
        assigned,
        variables,
        tries: 0,
        unset: None,
        forgotten: None,
    };
    for schema in &lifted.schemas {
        let mut tests = vec![Vec::new(); schema.ranges.len() + 1];
        grounder.sort_tests(&schema.when, &mut tests);
        grounder.bind(schema, &tests, &mut Vec::new())?;
        grounder.model.rule_names.push(schema.name.into());
    }
    let goal = grounder.condition(&lifted.goal, true, &[]);
    grounder.check()?;
    let clauses = goal.parts().iter().map(|clause| (clause.clone(), None)).collect();
    Ok(Goal::new(&Domain(grounder.model.into()), clauses, false))
}

struct Grounder<'a> {
    lifted: &'a Lifted<'a>,
    model: Model,
    /// For each symbol, whether any action changes it, and whether any does so by `assign`.
    changes: Vec<bool>,
    assigned: Vec<bool>,
    variables: HashMap<Vec<u32>, Variable>,
    tries: usize,
    /// A function that has no value until an action gives it one.
    unset: Option<Vec<u32>>,
    /// A function that actions change, but that `:init` never mentions, so that none can apply.
    forgotten: Option<Vec<u32>>,
}

/// The most values that are tried for parameters, in all.
const MOST_TRIES: usize = 20_000_000;

impl<'a> Grounder<'a> {
    /// Files each test of something unchanging under how many parameters it needs bound.
    fn sort_tests(&self, formula: &'a Formula, tests: &mut [Vec<&'a Formula>]) {
        let inner = if let Formula::Not(inner) = formula { inner } else { formula };
        let arguments = match (formula, inner) {
            (Formula::All(parts), _) => {
                return parts.iter().for_each(|p| self.sort_tests(p, tests));
            }
            (_, Formula::Holds(term)) if self.is_fixed(term) => term.arguments.clone(),
            (_, Formula::Same(a, b)) => vec![*a, *b],
            _ => return,
        };
        let bound = |argument| if let Argument::Parameter(at) = argument { at + 1 } else { 0 };
        tests[arguments.into_iter().map(bound).max().unwrap_or(0)].push(formula);
    }

    /// A lone fact stays a fact even if nothing changes it, so that a reason can name it.
    fn is_fixed(&self, term: &Term) -> bool {
        !self.changes[term.symbol as usize] && !term.arguments.is_empty()
    }

    fn bind(
        &mut self,
        schema: &Schema<'_>,
        tests: &[Vec<&Formula>],
        binding: &mut Vec<u32>,
    ) -> Result<(), Error> {
        self.tries += 1;
        let limit = match () {
            () if self.tries > MOST_TRIES => Some((MOST_TRIES, "choices of objects")),
            () if self.model.actions.len() > MOST_ACTIONS => Some((MOST_ACTIONS, "actions")),
            () if self.model.variables() > MOST_VARIABLES => Some((MOST_VARIABLES, "facts")),
            () => None,
        };
        if let Some((most, what)) = limit {
            let message = format!("`{}` takes the task past {most} {what}", schema.name);
            return Err(schema.source.error(message));
        }
        let mut tests_here = tests[binding.len()].iter();
        if tests_here.any(|test| self.condition(test, true, binding) == Condition::NEVER) {
            return Ok(());
        }
        let Some(objects) = schema.ranges.get(binding.len()) else {
            return self.add_action(schema, binding);
        };
        for &object in objects {
            binding.push(object);
            self.bind(schema, tests, binding)?;
            binding.pop();
        }
        Ok(())
    }

    fn add_action(&mut self, schema: &Schema<'_>, binding: &[u32]) -> Result<(), Error> {
        let mut needs = vec![self.condition(&schema.when, true, binding)];
        if needs[0] == Condition::NEVER {
            return Ok(());
        }
        let metric = self.lifted.metric.as_ref().map(|metric| &metric.0);
        let mut cost = Number::truth(metric.is_none());
        let (mut facts, mut on_bins) = (BTreeMap::new(), Vec::new());
        for effect in &schema.effects {
            let (term, operator, value) = match effect {
                // Where an action both deletes and adds a fact, the fact ends up true.
                Effect::Make(term, truth) => {
                    *facts.entry(self.variable(term.key(binding)).index()).or_default() |= truth;
                    continue;
                }
                Effect::Change(term, operator, value) => {
                    (term, *operator, self.number(value, binding))
                }
            };
            if metric == Some(&term.key(binding)) {
                let is_negative = matches!(value, Number::Constant(by) if by < Amount::ZERO);
                if operator != Some(Binary::Add) || is_negative {
                    return Err(schema.source.unsupported("an action that can lower the metric"));
                }
                cost = Number::binary(Binary::Add, cost, value);
                continue;
            }
            let old @ Number::Read(Variable::Bin(bin)) = self.function(term, binding) else {
                // An unset `total-cost` with no metric is only left over, and stops nothing.
                needs.push(Condition::constant(self.name(&term.key(binding)) == "total-cost"));
                continue;
            };
            let (sets, value) = match operator {
                None => (true, value),
                Some(Binary::Add) => (false, value),
                Some(Binary::Subtract) => (false, Number::unary(Unary::Negate, value)),
                Some(operator) => (true, Number::binary(operator, old, value)),
            };
            on_bins.push(BinEffect { bin, sets, value });
        }
        let changes = self.model.sum(on_bins, &mut needs);
        let when = Condition::join(true, needs);
        if when != Condition::NEVER && cost != Number::Missing {
            let things = binding.iter().map(|&object| ThingId(object)).collect();
            let (rule, facts) = (self.model.rule_names.len() as u32, facts.into_iter().collect());
            self.model.actions.push(GroundAction { rule, things, when, facts, changes, cost });
        }
        Ok(())
    }

    fn condition(&mut self, formula: &Formula, truth: bool, binding: &[u32]) -> Condition {
        match formula {
            Formula::All(parts) | Formula::Any(parts) => {
                let parts = parts.iter().map(|part| self.condition(part, truth, binding));
                Condition::join(matches!(formula, Formula::All(_)) == truth, parts)
            }
            Formula::Not(inner) => self.condition(inner, !truth, binding),
            Formula::Same(a, b) => {
                Condition::constant((a.object(binding) == b.object(binding)) == truth)
            }
            // The goal keeps its unchanging facts too, so that a reason can name them.
            Formula::Holds(term) if self.is_fixed(term) && !self.is_goal() => {
                Condition::constant(self.lifted.init.contains_key(&term.key(binding)) == truth)
            }
            Formula::Holds(term) => {
                Condition::fact(self.variable(term.key(binding)).index(), truth)
            }
            Formula::Compare(operator, a, b) => {
                let (a, b) = (self.side(a, b, binding), self.side(b, a, binding));
                Condition::of(&Number::binary(*operator, a, b), truth)
            }
        }
    }

    fn is_goal(&self) -> bool {
        self.model.rule_names.len() == self.lifted.schemas.len()
    }

    /// A lone function against a numeral stays a bin, again so that a reason can name it.
    fn side(&mut self, side: &Sum, other: &Sum, binding: &[u32]) -> Number {
        match (side, other) {
            (Sum::Function(term), Sum::Constant(_))
                if (term.arguments.is_empty() || self.is_goal())
                    && self.lifted.init.contains_key(&term.key(binding)) =>
            {
                Number::Read(self.variable(term.key(binding)))
            }
            _ => self.number(side, binding),
        }
    }

    fn number(&mut self, sum: &Sum, binding: &[u32]) -> Number {
        match sum {
            Sum::Constant(amount) => Number::Constant(*amount),
            Sum::Function(term) => self.function(term, binding),
            Sum::Binary(operator, sides) => {
                let [a, b] = sides.each_ref().map(|side| self.number(side, binding));
                Number::binary(*operator, a, b)
            }
        }
    }

    fn function(&mut self, term: &Term, binding: &[u32]) -> Number {
        let key = term.key(binding);
        let is_metric = self.lifted.metric.as_ref().is_some_and(|metric| metric.0 == key);
        match self.lifted.init.get(&key) {
            Some(&amount) if !self.changes[term.symbol as usize] => Number::Constant(amount),
            None if !is_metric => {
                if self.assigned[term.symbol as usize] {
                    self.unset.get_or_insert(key);
                } else if self.changes[term.symbol as usize]
                    && self.forgotten.is_none()
                    && self.name(&key) != "total-cost"
                    && self.lifted.init.keys().all(|given| given[0] != term.symbol)
                {
                    self.forgotten = Some(key);
                }
                Number::Missing
            }
            _ => Number::Read(self.variable(key)),
        }
    }

    fn variable(&mut self, key: Vec<u32>) -> Variable {
        if let Some(&variable) = self.variables.get(&key) {
            return variable;
        }
        let (name, start) = (self.name(&key), self.lifted.init.get(&key).copied());
        let variable = match self.lifted.words.symbols[key[0] as usize].is_function {
            true => {
                Variable::Bin(self.model.add_bin(name, start.unwrap_or_default(), Range::ENDLESS))
            }
            false => Variable::Fact(self.model.add_fact(name, start.is_some())),
        };
        self.variables.insert(key, variable);
        variable
    }

    /// `food`, or `(at ball room)`.
    fn name(&self, key: &[u32]) -> String {
        let words = &self.lifted.words;
        let symbol = words.symbols[key[0] as usize].name;
        let objects: Vec<_> = key[1..].iter().map(|&at| words.objects[at as usize].0).collect();
        if objects.is_empty() { symbol.into() } else { format!("({symbol} {})", objects.join(" ")) }
    }

    fn check(&self) -> Result<(), Error> {
        if let Some(key) = &self.unset {
            let feature = format!("`assign` where {} has no value in `:init`", self.name(key));
            return Err(self.lifted.problem.unsupported(&feature));
        }
        if let Some(key) = &self.forgotten {
            let message = format!("`{}` has no value in `:init`", self.name(key));
            return Err(self.lifted.problem.error(message));
        }
        let Some((key, section)) = &self.lifted.metric else { return Ok(()) };
        if self.variables.contains_key(key) && self.changes[key[0] as usize] {
            let feature = format!("a metric, {}, that a condition or effect reads", self.name(key));
            return Err(section.unsupported(&feature));
        }
        self.model.unsteady_cost().map_or(Ok(()), |(action, bin)| {
            Err(section.unsupported(&format!("state-dependent costs (`{action}` reads {bin})")))
        })
    }
}
