use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use smallvec::SmallVec;
pub(crate) use townsfolk_lang::Unary;
use townsfolk_lang::{Amount, syntax::Operator};

/// An expression over numbered facts and bins, with the rule language's arithmetic: a value can
/// be missing, and what depends on it is missing too, except in `true or _` and `false and _`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    Missing,
    Constant(Amount),
    Read(Variable),
    Unary(Unary, Box<Number>),
    Binary(Binary, Box<[Number; 2]>),
    Call(Function, Vec<Number>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Variable {
    Bin(u32),
    Fact(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    Greater,
    AtLeast,
    Equal,
    And,
    Or,
}

/// A pure function of the host. Functions are told apart by name.
#[derive(Clone)]
pub(crate) struct Function {
    pub name: Arc<str>,
    pub arity: usize,
    pub body: Arc<Body>,
}

type Body = dyn Fn(&[Amount]) -> Option<Amount> + Send + Sync;

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.name.hash(hasher);
    }
}

/// A state to read. Bins are in millionths.
pub(crate) trait Values {
    fn fact(&self, fact: u32) -> bool;
    fn bin(&self, bin: u32) -> i64;
}

/// A packed state: a bin's number is its word, and a fact's number is its bit.
impl Values for [i64] {
    #[inline]
    fn fact(&self, fact: u32) -> bool {
        self[fact as usize / 64] >> (fact % 64) & 1 != 0
    }

    #[inline]
    fn bin(&self, bin: u32) -> i64 {
        self[bin as usize]
    }
}

/// One, in millionths.
pub(crate) const UNIT: i64 = Amount::ONE.millionths();

impl Number {
    pub fn truth(truth: bool) -> Self {
        Self::Constant(truth.into())
    }

    pub fn unary(operator: Unary, inner: Self) -> Self {
        match inner {
            Self::Missing => Self::Missing,
            Self::Constant(a) => operator.apply(a).into(),
            inner => Self::Unary(operator, inner.into()),
        }
    }

    pub fn binary(operator: Binary, left: Self, right: Self) -> Self {
        let is_logic = matches!(operator, Binary::And | Binary::Or);
        let known = |side: &Self| match side {
            Self::Constant(amount) => Some(Some(*amount)),
            Self::Missing => Some(None),
            _ => None,
        };
        match (known(&left), known(&right)) {
            (Some(a), Some(b)) => operator.apply(a, b).into(),
            (Some(None), _) | (_, Some(None)) if !is_logic => Self::Missing,
            _ => Self::Binary(operator, [left, right].into()),
        }
    }

    pub fn value(&self, values: &(impl Values + ?Sized)) -> Option<Amount> {
        match self {
            Self::Missing => None,
            Self::Constant(amount) => Some(*amount),
            Self::Read(Variable::Fact(fact)) => Some(values.fact(*fact).into()),
            Self::Read(Variable::Bin(bin)) => Some(Amount::from_millionths(values.bin(*bin))),
            Self::Unary(operator, inner) => operator.apply(inner.value(values)?),
            Self::Binary(operator, sides) => {
                operator.apply(sides[0].value(values), sides[1].value(values))
            }
            Self::Call(function, arguments) => {
                let arguments: Option<SmallVec<[_; 8]>> =
                    arguments.iter().map(|argument| argument.value(values)).collect();
                (function.body)(&arguments?)
            }
        }
    }

    pub fn reads(&self, visit: &mut impl FnMut(Variable)) {
        match self {
            Self::Missing | Self::Constant(_) => {}
            Self::Read(variable) => visit(*variable),
            Self::Unary(_, inner) => inner.reads(visit),
            Self::Binary(_, sides) => sides.iter().for_each(|side| side.reads(visit)),
            Self::Call(_, arguments) => arguments.iter().for_each(|part| part.reads(visit)),
        }
    }

    pub fn renumbered(&self, map: &impl Fn(Variable) -> Variable) -> Self {
        let each = |part: &Self| part.renumbered(map);
        match self {
            Self::Missing | Self::Constant(_) => self.clone(),
            Self::Read(variable) => Self::Read(map(*variable)),
            Self::Unary(operator, inner) => Self::Unary(*operator, each(inner).into()),
            Self::Binary(operator, sides) => {
                Self::Binary(*operator, sides.each_ref().map(each).into())
            }
            Self::Call(function, parts) => {
                Self::Call(function.clone(), parts.iter().map(each).collect())
            }
        }
    }

    /// The expression in the rule language.
    pub fn text(&self, name: &impl Fn(Variable) -> String) -> String {
        let operand = |part: &Self| match part {
            Self::Binary(Binary::Min | Binary::Max, _) => part.text(name),
            Self::Binary(..) | Self::Unary(Unary::Not, _) => format!("({})", part.text(name)),
            _ => part.text(name),
        };
        let call = |function: &str, parts: &[Self]| {
            let parts: Vec<_> = parts.iter().map(|part| part.text(name)).collect();
            format!("{function}({})", parts.join(", "))
        };
        match self {
            Self::Missing => "none".into(),
            Self::Constant(amount) => amount.to_string(),
            Self::Read(variable) => name(*variable),
            Self::Call(function, parts) => call(&function.name, parts),
            Self::Unary(operator, inner) => match operator {
                Unary::Negate => format!("-{}", operand(inner)),
                Unary::Not => format!("not {}", operand(inner)),
                Unary::Abs => call("abs", std::slice::from_ref(inner)),
                Unary::Floor => call("floor", std::slice::from_ref(inner)),
                Unary::Ceil => call("ceil", std::slice::from_ref(inner)),
            },
            Self::Binary(operator, sides) => {
                let sign = match operator {
                    Binary::Min => return call("min", &**sides),
                    Binary::Max => return call("max", &**sides),
                    Binary::Add => "+",
                    Binary::Subtract => "-",
                    Binary::Multiply => "*",
                    Binary::Divide => "/",
                    Binary::Remainder => "%",
                    Binary::Greater => ">",
                    Binary::AtLeast => ">=",
                    Binary::Equal => "==",
                    Binary::And => "and",
                    Binary::Or => "or",
                };
                format!("{} {sign} {}", operand(&sides[0]), operand(&sides[1]))
            }
        }
    }

    /// The expression as a weighted sum of bins, if it is one.
    pub fn linear(&self) -> Option<Linear> {
        match self {
            Self::Constant(constant) => Some(Linear { constant: *constant, ..Linear::default() }),
            Self::Read(Variable::Bin(bin)) => {
                Some(Linear { terms: vec![(*bin, Amount::ONE)], ..Linear::default() })
            }
            Self::Unary(Unary::Negate, inner) => inner.linear()?.times(-Amount::ONE),
            Self::Binary(operator, sides) => match (operator, &**sides) {
                (Binary::Add, [a, b]) => a.linear()?.plus(b.linear()?),
                (Binary::Subtract, [a, b]) => a.linear()?.minus(b.linear()?),
                (Binary::Multiply, [Self::Constant(k), a] | [a, Self::Constant(k)]) => {
                    a.linear()?.times(*k)
                }
                (Binary::Divide, [a, Self::Constant(k)]) => {
                    let inverse = Amount::ONE.checked_div(*k)?;
                    (exact_product(inverse, *k)? == Amount::ONE).then_some(())?;
                    a.linear()?.times(inverse)
                }
                _ => None,
            },
            _ => None,
        }
    }
}

impl From<Option<Amount>> for Number {
    fn from(value: Option<Amount>) -> Self {
        value.map_or(Self::Missing, Self::Constant)
    }
}

impl Binary {
    fn apply(self, a: Option<Amount>, b: Option<Amount>) -> Option<Amount> {
        let operator = match self {
            Self::Min => return Some(a?.min(b?)),
            Self::Max => return Some(a?.max(b?)),
            Self::Add => Operator::Add,
            Self::Subtract => Operator::Subtract,
            Self::Multiply => Operator::Multiply,
            Self::Divide => Operator::Divide,
            Self::Remainder => Operator::Remainder,
            Self::Greater => Operator::Greater,
            Self::AtLeast => Operator::AtLeast,
            Self::Equal => Operator::Equal,
            Self::And => Operator::And,
            Self::Or => Operator::Or,
        };
        operator.apply(a, b)
    }
}

/// A constant plus bins times weights, none of them zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Linear {
    pub terms: Vec<(u32, Amount)>,
    pub constant: Amount,
    /// How many millionths the expression can differ from this sum, since its products round.
    pub rounding: i64,
}

impl Linear {
    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.times(-Amount::ONE)?)
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        for (bin, weight) in other.terms {
            match self.terms.iter_mut().find(|term| term.0 == bin) {
                Some(term) => term.1 = term.1.checked_add(weight)?,
                None => self.terms.push((bin, weight)),
            }
        }
        self.constant = self.constant.checked_add(other.constant)?;
        self.rounding = self.rounding.checked_add(other.rounding)?;
        self.terms.retain(|term| term.1 != Amount::ZERO);
        Some(self)
    }

    fn times(mut self, factor: Amount) -> Option<Self> {
        for term in &mut self.terms {
            term.1 = exact_product(term.1, factor)?;
        }
        self.constant = exact_product(self.constant, factor)?;
        let size = factor.millionths().unsigned_abs().div_ceil(UNIT as u64) as i64;
        let rounds = factor.millionths() % UNIT != 0;
        self.rounding = self.rounding.checked_mul(size)?.checked_add(rounds.into())?;
        self.terms.retain(|term| term.1 != Amount::ZERO);
        Some(self)
    }

    /// The most that the expression can rise when each bin moves within `span` (least, most).
    /// `sign` is -1 to ask how far it can fall. `i64::MAX` stands for no limit.
    pub fn greatest_move(&self, sign: i64, span: impl Fn(u32) -> (i64, i64)) -> i64 {
        let mut sum = 0i128;
        for &(bin, weight) in &self.terms {
            let weight = i128::from(weight.millionths() * sign);
            let (least, most) = span(bin);
            let moved = if weight > 0 { most } else { least };
            if moved.unsigned_abs() >= i64::MAX as u64 {
                return i64::MAX;
            }
            sum = sum.saturating_add(weight * i128::from(moved));
        }
        let rounded_up = -sum.saturating_neg().div_euclid(UNIT.into());
        let limit = i128::from(i64::MAX);
        (rounded_up + 2 * i128::from(self.rounding)).clamp(-limit, limit) as i64
    }
}

fn exact_product(a: Amount, b: Amount) -> Option<Amount> {
    let product = i128::from(a.millionths()) * i128::from(b.millionths());
    a.checked_mul(b).filter(|_| product % i128::from(UNIT) == 0)
}

/// The greatest common divisor, where that of 0 and `n` is the size of `n`.
pub(crate) fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.saturating_abs(), b.saturating_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The least multiple of `step` that is not below `amount`, which is not negative.
pub(crate) fn round_up(amount: i64, step: i64) -> i64 {
    match amount.checked_rem(step) {
        None | Some(0) => amount,
        Some(rest) => amount.saturating_add(step - rest),
    }
}
