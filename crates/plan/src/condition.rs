use std::sync::Arc;

use townsfolk_lang::Amount;

use crate::number::{Binary, Linear, Number, Unary, Values, Variable};

/// A condition with every `not` pushed down into its atoms.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Condition {
    Atom(Atom),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Atom {
    Fact(u32, bool),
    Bound(Bound),
    Compare(Arc<Comparison>),
}

/// A bin against a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Bound {
    pub bin: u32,
    /// 1 if the bin must be at least `limit`, -1 if at most.
    pub sign: i64,
    /// Inclusive, in millionths.
    pub limit: i64,
    /// Whether it was written with `<` or `>`, a millionth further out.
    pub strict: bool,
}

/// `left >= right`, or `left > right` if strict.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Comparison {
    pub left: Number,
    pub right: Number,
    pub strict: bool,
    /// `left - right`.
    pub linear: Option<Linear>,
}

impl Condition {
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn constant(truth: bool) -> Self {
        if truth { Self::All(Vec::new()) } else { Self::NEVER }
    }

    pub fn fact(fact: u32, truth: bool) -> Self {
        Self::Atom(Atom::Fact(fact, truth))
    }

    /// All of the parts, or else any of them, flattened and rid of constants.
    pub fn join(all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) if all => kept.extend(inner),
                Self::Any(inner) if !all => kept.extend(inner),
                Self::All(ref inner) | Self::Any(ref inner) if inner.is_empty() => return part,
                part => kept.push(part),
            }
        }
        match <[Self; 1]>::try_from(kept) {
            Ok([only]) => only,
            Err(kept) if all => Self::All(kept),
            Err(kept) => Self::Any(kept),
        }
    }

    /// That `number` is known to be true, or known to be false. A missing value is neither.
    pub fn of(number: &Number, truth: bool) -> Self {
        match number {
            Number::Read(Variable::Fact(fact)) => Self::fact(*fact, truth),
            Number::Unary(Unary::Not, inner) => Self::of(inner, !truth),
            Number::Binary(operator @ (Binary::And | Binary::Or), sides) => Self::join(
                (*operator == Binary::And) == truth,
                sides.iter().map(|side| Self::of(side, truth)),
            ),
            Number::Binary(operator @ (Binary::Greater | Binary::AtLeast), sides) => {
                let (strict, [a, b]) = (*operator == Binary::Greater, &**sides);
                if truth { Self::compare(a, b, strict) } else { Self::compare(b, a, !strict) }
            }
            Number::Binary(Binary::Equal, sides) => Self::equal(&sides[0], &sides[1], truth),
            _ => Self::equal(number, &Number::truth(false), !truth),
        }
    }

    fn equal(a: &Number, b: &Number, truth: bool) -> Self {
        Self::join(truth, [Self::compare(a, b, !truth), Self::compare(b, a, !truth)])
    }

    /// `left >= right`, or `left > right` if strict.
    pub fn compare(left: &Number, right: &Number, strict: bool) -> Self {
        let holds = |a: Amount, b: Amount| a > b || (a == b && !strict);
        let on_fact = |fact, holds: &dyn Fn(Amount) -> bool| match (
            holds(false.into()),
            holds(true.into()),
        ) {
            (off, on) if off == on => Self::constant(on),
            (_, on) => Self::fact(fact, on),
        };
        match (left, right) {
            (Number::Missing, _) | (_, Number::Missing) => return Self::NEVER,
            (Number::Constant(a), Number::Constant(b)) => return Self::constant(holds(*a, *b)),
            (Number::Read(Variable::Fact(fact)), Number::Constant(b)) => {
                return on_fact(*fact, &|a| holds(a, *b));
            }
            (Number::Constant(a), Number::Read(Variable::Fact(fact))) => {
                return on_fact(*fact, &|b| holds(*a, b));
            }
            _ => {}
        }
        let linear = left.linear().and_then(|left| left.minus(right.linear()?));
        if let Some(Linear { terms, constant, rounding: 0 }) = &linear
            && let [(bin, weight)] = terms[..]
            && weight.max(-weight) == Amount::ONE
            && let Some(least) = (-constant.millionths()).checked_add(strict.into())
        {
            let sign = weight.millionths().signum();
            return Self::Atom(Atom::Bound(Bound { bin, sign, limit: least * sign, strict }));
        }
        let comparison = Comparison { left: left.clone(), right: right.clone(), strict, linear };
        Self::Atom(Atom::Compare(comparison.into()))
    }

    /// The parts that must all hold.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn holds(&self, values: &(impl Values + ?Sized)) -> bool {
        match self {
            Self::Atom(atom) => atom.margin(values) >= 0,
            Self::All(parts) => parts.iter().all(|part| part.holds(values)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(values)),
        }
    }

    pub fn atoms(&self, visit: &mut impl FnMut(&Atom)) {
        match self {
            Self::Atom(atom) => visit(atom),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.atoms(visit)),
        }
    }
}

impl Atom {
    /// How many millionths the atom has to spare: it holds unless this is negative.
    #[inline]
    pub fn margin(&self, values: &(impl Values + ?Sized)) -> i64 {
        match self {
            Self::Fact(fact, truth) => -i64::from(values.fact(*fact) != *truth),
            Self::Bound(bound) => {
                (values.bin(bound.bin) * bound.sign).saturating_sub(bound.limit * bound.sign)
            }
            Self::Compare(comparison) => {
                let sides = comparison.left.value(values).zip(comparison.right.value(values));
                sides.map_or(-1, |(a, b)| (a - b).millionths() - i64::from(comparison.strict))
            }
        }
    }

    /// Visits each variable read, with the way that it should move: 1, -1, or 0 for either.
    pub fn wishes(&self, visit: &mut impl FnMut(Variable, i64)) {
        match self {
            Self::Fact(fact, truth) => visit(Variable::Fact(*fact), if *truth { 1 } else { -1 }),
            Self::Bound(bound) => visit(Variable::Bin(bound.bin), bound.sign),
            Self::Compare(comparison) => {
                let exact = comparison.linear.as_ref().filter(|linear| linear.rounding == 0);
                let terms = exact.map_or(&[][..], |linear| &linear.terms);
                let mut each = |variable| {
                    let term = terms.iter().find(|term| Variable::Bin(term.0) == variable);
                    visit(variable, term.map_or(0, |term| term.1.millionths().signum()));
                };
                comparison.left.reads(&mut each);
                comparison.right.reads(&mut each);
            }
        }
    }

    pub fn renumbered(&self, map: &impl Fn(Variable) -> Variable) -> Self {
        let bin = |bin| map(Variable::Bin(bin)).index();
        match self {
            Self::Fact(fact, truth) => Self::Fact(map(Variable::Fact(*fact)).index(), *truth),
            Self::Bound(bound) => Self::Bound(Bound { bin: bin(bound.bin), ..*bound }),
            Self::Compare(old) => {
                let mut linear = old.linear.clone();
                linear.iter_mut().flat_map(|sum| &mut sum.terms).for_each(|t| t.0 = bin(t.0));
                let (left, right) = (old.left.renumbered(map), old.right.renumbered(map));
                Self::Compare(Comparison { left, right, strict: old.strict, linear }.into())
            }
        }
    }

    pub fn text(&self, name: &impl Fn(Variable) -> String) -> String {
        let sign = |up, strict| match (up, strict) {
            (true, true) => ">",
            (true, false) => ">=",
            (false, true) => "<",
            (false, false) => "<=",
        };
        match self {
            Self::Fact(fact, true) => name(Variable::Fact(*fact)),
            Self::Fact(fact, false) => format!("not {}", name(Variable::Fact(*fact))),
            Self::Bound(Bound { bin, sign: way, limit, strict }) => {
                let limit = Amount::from_millionths(limit - way * i64::from(*strict));
                format!("{} {} {limit}", name(Variable::Bin(*bin)), sign(*way > 0, *strict))
            }
            Self::Compare(comparison) => {
                let Comparison { left, right, strict, .. } = &**comparison;
                let up = !matches!(left, Number::Constant(_));
                let (left, right) = if up { (left, right) } else { (right, left) };
                format!("{} {} {}", left.text(name), sign(up, *strict), right.text(name))
            }
        }
    }
}

impl Variable {
    pub fn index(self) -> u32 {
        let (Self::Bin(index) | Self::Fact(index)) = self;
        index
    }
}

/// What an action does to one bin.
#[derive(Clone)]
pub(crate) struct Change {
    pub bin: u32,
    pub by: By,
    pub range: Range,
}

#[derive(Clone)]
pub(crate) enum By {
    Adding(i64),
    Setting(i64),
    /// Adding what an expression gives in the state before the action.
    Computing(Number),
}

/// The amounts that a bin can hold, in millionths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub min: i64,
    pub max: i64,
    pub clamps: bool,
}

impl Range {
    pub const ENDLESS: Self = Self { min: -i64::MAX, max: i64::MAX, clamps: false };

    #[inline]
    pub fn add(self, amount: i64, by: i64) -> Option<i64> {
        if self.clamps {
            return Some(amount.saturating_add(by).clamp(self.min, self.max));
        }
        amount.checked_add(by).filter(|sum| (self.min..=self.max).contains(sum))
    }
}

impl Change {
    /// The bin's new amount, or `None` if the action cannot apply.
    #[inline]
    pub fn result(&self, values: &(impl Values + ?Sized)) -> Option<i64> {
        let by = match &self.by {
            By::Adding(by) => *by,
            By::Setting(amount) => return Some(*amount),
            By::Computing(number) => number.value(values)?.millionths(),
        };
        self.range.add(values.bin(self.bin), by)
    }

    /// The least and the most that the bin moves, with `±i64::MAX` for unknown.
    pub fn span(&self) -> (i64, i64) {
        let unknown_if = |can: bool| i64::MAX * i64::from(can);
        match self.by {
            By::Adding(by) if self.range.clamps => (by.min(0), by.max(0)),
            By::Adding(by) => (by, by),
            By::Setting(to) => (-unknown_if(to < self.range.max), unknown_if(to > self.range.min)),
            By::Computing(_) => (-i64::MAX, i64::MAX),
        }
    }

    /// Whether two changes of one bin give the same amount in either order.
    pub fn commutes_with(&self, other: &Self) -> bool {
        match (&self.by, &other.by) {
            (By::Adding(a), By::Adding(b)) => !self.range.clamps || a.signum() == b.signum(),
            (By::Setting(a), By::Setting(b)) => a == b,
            _ => false,
        }
    }
}
