use townsfolk_lang::Amount;

use super::{sections::Words, tree::Tree};
use crate::{Error, number::Binary};

/// A condition that still has parameters in it.
pub(super) enum Formula {
    All(Vec<Formula>),
    Any(Vec<Formula>),
    Not(Box<Formula>),
    Holds(Term),
    Same(Argument, Argument),
    Compare(Binary, Sum, Sum),
}

/// A numeric expression.
pub(super) enum Sum {
    Constant(Amount),
    Function(Term),
    Binary(Binary, Box<[Sum; 2]>),
}

pub(super) enum Effect {
    Make(Term, bool),
    /// The function becomes the value, or else itself joined to the value by an operator.
    Change(Term, Option<Binary>, Sum),
}

/// A predicate or a function with its arguments.
pub(super) struct Term {
    pub symbol: u32,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Parameter(usize),
    Object(u32),
}

impl Argument {
    pub fn object(self, binding: &[u32]) -> u32 {
        match self {
            Self::Parameter(at) => binding[at],
            Self::Object(object) => object,
        }
    }
}

impl Term {
    /// The symbol and then its objects.
    pub fn key(&self, binding: &[u32]) -> Vec<u32> {
        let objects = self.arguments.iter().map(|argument| argument.object(binding));
        std::iter::once(self.symbol).chain(objects).collect()
    }
}

/// Reads formulas and effects with some parameters in scope.
pub(super) struct Reader<'a> {
    pub words: &'a Words<'a>,
    pub parameters: Vec<&'a str>,
}

/// The most words and lists in one numeric expression. It also bounds the depth of its tree.
const LARGEST_SUM: usize = 1000;

pub(super) fn number(tree: &Tree<'_>) -> Result<Amount, Error> {
    let word = tree.word("a number")?;
    word.parse().map_err(|error| tree.error(format!("`{word}`: {error}")))
}

impl Reader<'_> {
    pub fn formula(&self, tree: &Tree<'_>) -> Result<Formula, Error> {
        let (head, rest) = tree.call("a condition")?;
        let each = || rest.iter().map(|part| self.formula(part)).collect::<Result<_, _>>();
        let not = |part| self.formula(part).map(|inner| Formula::Not(inner.into()));
        Ok(match head {
            "and" => Formula::All(each()?),
            "or" => Formula::Any(each()?),
            "not" => not(&tree.parts::<1>()?[0])?,
            "imply" => {
                let [premise, conclusion] = tree.parts()?;
                Formula::Any(vec![not(premise)?, self.formula(conclusion)?])
            }
            "forall" | "exists" => return Err(tree.unsupported(&format!("quantifiers (`{head}`)"))),
            "preference" => return Err(tree.unsupported("preferences (`preference`)")),
            "=" | "<" | "<=" | ">" | ">=" => {
                let [a, b] = tree.parts()?;
                match head {
                    "=" if self.is_argument(a) || self.is_argument(b) => {
                        Formula::Same(self.argument(a)?, self.argument(b)?)
                    }
                    "=" => Formula::Compare(Binary::Equal, self.sum(a)?, self.sum(b)?),
                    ">" => Formula::Compare(Binary::Greater, self.sum(a)?, self.sum(b)?),
                    ">=" => Formula::Compare(Binary::AtLeast, self.sum(a)?, self.sum(b)?),
                    "<" => Formula::Compare(Binary::Greater, self.sum(b)?, self.sum(a)?),
                    _ => Formula::Compare(Binary::AtLeast, self.sum(b)?, self.sum(a)?),
                }
            }
            _ => Formula::Holds(self.term(tree, false)?),
        })
    }

    pub fn effects(&self, tree: &Tree<'_>, effects: &mut Vec<Effect>) -> Result<(), Error> {
        let (head, rest) = tree.call("an effect")?;
        let change = |operator| {
            let [function, value] = tree.parts()?;
            Ok::<_, Error>(Effect::Change(self.term(function, true)?, operator, self.sum(value)?))
        };
        let effect = match head {
            "and" => return rest.iter().try_for_each(|part| self.effects(part, effects)),
            "when" => return Err(tree.unsupported("conditional effects (`when`)")),
            "forall" => return Err(tree.unsupported("quantifiers (`forall`)")),
            "probabilistic" | "oneof" => {
                return Err(tree.unsupported(&format!("uncertain effects (`{head}`)")));
            }
            "not" => Effect::Make(self.term(&tree.parts::<1>()?[0], false)?, false),
            "assign" => change(None)?,
            "increase" => change(Some(Binary::Add))?,
            "decrease" => change(Some(Binary::Subtract))?,
            "scale-up" => change(Some(Binary::Multiply))?,
            "scale-down" => change(Some(Binary::Divide))?,
            _ => Effect::Make(self.term(tree, false)?, true),
        };
        effects.push(effect);
        Ok(())
    }

    fn sum(&self, tree: &Tree<'_>) -> Result<Sum, Error> {
        if let Some(word) = tree.text() {
            let is_numeral = word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
            return match is_numeral {
                true => number(tree).map(Sum::Constant),
                false => self.term(tree, true).map(Sum::Function),
            };
        }
        if tree.size() > LARGEST_SUM {
            return Err(tree.error(format!("an expression has at most {LARGEST_SUM} parts")));
        }
        let (head, rest) = tree.call("a number")?;
        let operator = match head {
            "+" => Binary::Add,
            "-" => Binary::Subtract,
            "*" => Binary::Multiply,
            "/" => Binary::Divide,
            _ => return self.term(tree, true).map(Sum::Function),
        };
        let (first, rest) = match rest {
            [_] if head == "-" => (Sum::Constant(Amount::ZERO), rest),
            [] | [_] => return Err(tree.miscounted(head, 2, rest.len())),
            [first, rest @ ..] => (self.sum(first)?, rest),
        };
        rest.iter().try_fold(first, |a, b| Ok(Sum::Binary(operator, [a, self.sum(b)?].into())))
    }

    /// A function with no arguments can be written without its brackets.
    pub fn term(&self, tree: &Tree<'_>, is_function: bool) -> Result<Term, Error> {
        let what = if is_function { "function" } else { "predicate" };
        let (head, arguments) = match tree.text() {
            Some(_) if is_function => (tree, &[][..]),
            _ => (tree.list(&format!("a {what}"))?.split_first())
                .ok_or_else(|| tree.error(format!("expected a {what}, found `()`")))?,
        };
        let name = head.word(&format!("a {what}"))?;
        let Some(&symbol) = self.words.symbol_numbers.get(&(name, is_function)) else {
            let known = self.words.symbols.iter().filter(|known| known.is_function == is_function);
            return Err(head.unknown(what, known.map(|known| known.name)));
        };
        let arity = self.words.symbols[symbol as usize].arity;
        if arguments.len() != arity {
            return Err(tree.miscounted(name, arity, arguments.len()));
        }
        let arguments = arguments.iter().map(|argument| self.argument(argument));
        Ok(Term { symbol, arguments: arguments.collect::<Result<_, _>>()? })
    }

    fn is_argument(&self, tree: &Tree<'_>) -> bool {
        let is_object = |word| self.words.object_numbers.contains_key(word);
        tree.text().is_some_and(|word| word.starts_with('?') || is_object(word))
    }

    fn argument(&self, tree: &Tree<'_>) -> Result<Argument, Error> {
        let word = tree.word("an object or a parameter")?;
        if word.starts_with('?') {
            let at = self.parameters.iter().position(|parameter| *parameter == word);
            let unknown = || tree.unknown("parameter", self.parameters.iter().copied());
            return at.map(Argument::Parameter).ok_or_else(unknown);
        }
        let unknown = || tree.unknown("object", self.words.objects.iter().map(|object| object.0));
        self.words
            .object_numbers
            .get(word)
            .map(|&object| Argument::Object(object))
            .ok_or_else(unknown)
    }
}
