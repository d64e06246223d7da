use std::{num::NonZeroU64, sync::Arc};

use smallvec::SmallVec;

use crate::{Amount, chain::Now, curve::Curve, syntax::Operator};

/// An expression compiled to postfix operations over indices.
///
/// A value can be missing: a bin behind a dead link, a bin that the thing lacks, an overflow or a
/// division by zero. What depends on a missing value is missing too, `not` included, except that
/// `true or _` is true and `false and _` is false.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub(crate) ops: Box<[Op]>,
}

/// A living thing, as the bits of its id.
pub type Who = NonZeroU64;

/// A thing that a rule can speak of without naming it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `self`
    Actor,
    /// `target`
    Target,
    /// `global`
    Global,
}

/// A reading of the game clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockField {
    /// Hours after midnight, with the fraction.
    Time,
    /// The whole hour, 0 to 23.
    Hour,
    /// The whole minute of the hour.
    Minute,
    /// The day, from 1.
    Day,
    /// 1 for Monday to 7 for Sunday.
    Weekday,
}

/// What a keyed bin is indexed by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// An item of the vocabulary.
    Item(u32),
    /// Another thing.
    Thing(Who),
}

/// The state that [`Code`] reads. Indices are those of the [`Vocabulary`](crate::Vocabulary).
pub trait Facts {
    /// Who plays a role, if alive.
    fn role(&self, role: Role) -> Option<Who>;
    /// Who bears a name, if alive.
    fn named(&self, name: u32) -> Option<Who>;
    /// Where a link leads, if alive.
    fn link(&self, who: Who, link: u32) -> Option<Who>;
    /// A bin's amount, if the thing has that bin.
    fn bin(&self, who: Who, bin: u32) -> Option<Amount>;
    /// A keyed bin's amount, if the thing has that bin.
    fn keyed(&self, who: Who, bin: u32, key: Key) -> Option<Amount>;
    /// The clock.
    fn clock(&self, field: ClockField) -> Amount;
    /// Whether `who` stands within the cells that `area` covers.
    fn is_in(&self, who: Who, area: Who) -> bool;
    /// Whether `who` is of a kind or has a tag.
    fn is_a(&self, who: Who, class: u32) -> bool;
    /// A random number below `bound`, which is at least 1.
    fn draw(&self, bound: u64) -> u64;
    /// A number that the caller supplies: 0 is `n`, and 1 the bar of [`Code::above_bar`].
    fn parameter(&self, _index: u8) -> Option<Amount> {
        None
    }
    /// Calls a pure function of the host.
    fn call(&self, function: u32, arguments: &[Amount]) -> Option<Amount>;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Op {
    Number(Amount),
    Parameter(u8),
    Nobody,
    Role(Role),
    Named(u32),
    Link(u32),
    Bin(u32),
    KeyedByItem(u32, u32),
    KeyedByThing(u32),
    Clock(ClockField),
    In,
    Is(u32),
    Alive,
    Same,
    Unary(Unary),
    Binary(Operator),
    Curve(Arc<Curve>),
    Least,
    Greatest,
    Chance,
    Random,
    Host { function: u32, arity: u8 },
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `-a`
    Negate,
    /// `not a`
    Not,
    /// `abs(a)`
    Abs,
    /// `floor(a)`
    Floor,
    /// `ceil(a)`
    Ceil,
}

/// Numbers and things, on separate stacks. The compiler has checked that each pop has a push.
#[derive(Default)]
pub(crate) struct Stacks<N> {
    pub numbers: SmallVec<[N; 8]>,
    pub things: SmallVec<[Option<Who>; 4]>,
}

impl<N: Default> Stacks<N> {
    pub fn number(&mut self) -> N {
        self.numbers.pop().unwrap_or_default()
    }

    pub fn thing(&mut self) -> Option<Who> {
        self.things.pop().flatten()
    }
}

impl Code {
    /// The code of a thing's name.
    pub fn named(name: u32) -> Self {
        Self { ops: [Op::Named(name)].into() }
    }

    /// The value of a numeric expression.
    #[inline]
    pub fn number(&self, facts: &impl Facts) -> Option<Amount> {
        self.chained(&Now(facts)).unwrap_or_else(|| self.run(facts, Stacks::number))
    }

    /// The living thing that an expression such as `self.home` names.
    #[inline]
    pub fn thing(&self, facts: &impl Facts) -> Option<Who> {
        match *self.ops {
            [Op::Role(role)] => facts.role(role),
            [Op::Role(role), Op::Link(link)] => facts.link(facts.role(role)?, link),
            _ => self.run(facts, Stacks::thing),
        }
    }

    /// The bins that the code reads straight from `self`.
    pub fn own_bins(&self) -> impl Iterator<Item = u32> {
        self.ops.windows(2).filter_map(|pair| match pair {
            [Op::Role(Role::Actor), Op::Bin(bin)] => Some(*bin),
            _ => None,
        })
    }

    #[inline(never)]
    fn run<T>(&self, facts: &impl Facts, result: fn(&mut Stacks<Option<Amount>>) -> T) -> T {
        let mut stacks = Stacks::default();
        for op in &self.ops {
            op.run(&mut stacks, facts);
        }
        result(&mut stacks)
    }
}

impl Op {
    #[inline]
    pub(crate) fn run(&self, stacks: &mut Stacks<Option<Amount>>, facts: &impl Facts) {
        let number = match *self {
            Self::Nobody => return stacks.things.push(None),
            Self::Role(role) => return stacks.things.push(facts.role(role)),
            Self::Named(name) => return stacks.things.push(facts.named(name)),
            Self::Link(link) => {
                let linked = stacks.thing().and_then(|who| facts.link(who, link));
                return stacks.things.push(linked);
            }
            Self::Number(amount) => Some(amount),
            Self::Parameter(index) => facts.parameter(index),
            Self::Bin(bin) => stacks.thing().and_then(|who| facts.bin(who, bin)),
            Self::KeyedByItem(bin, item) => {
                stacks.thing().and_then(|who| facts.keyed(who, bin, Key::Item(item)))
            }
            Self::KeyedByThing(bin) => (stacks.thing().zip(stacks.thing()))
                .and_then(|(key, who)| facts.keyed(who, bin, Key::Thing(key))),
            Self::Clock(field) => Some(facts.clock(field)),
            Self::In => {
                stacks.thing().zip(stacks.thing()).map(|(area, who)| facts.is_in(who, area).into())
            }
            Self::Is(class) => stacks.thing().map(|who| facts.is_a(who, class).into()),
            Self::Alive => Some(stacks.thing().is_some().into()),
            Self::Same => stacks.thing().zip(stacks.thing()).map(|(b, a)| (a == b).into()),
            Self::Unary(unary) => stacks.number().and_then(|a| unary.apply(a)),
            Self::Binary(operator) => {
                let b = stacks.number();
                operator.apply(stacks.number(), b)
            }
            Self::Curve(ref curve) => stacks.number().map(|a| curve.at(a)),
            Self::Least => stacks.number().zip(stacks.number()).map(|(b, a)| a.min(b)),
            Self::Greatest => stacks.number().zip(stacks.number()).map(|(b, a)| a.max(b)),
            Self::Chance => {
                stacks.number().map(|p| ((facts.draw(1_000_000) as i64) < p.millionths()).into())
            }
            Self::Random => stacks.number().zip(stacks.number()).and_then(|(most, least)| {
                let least = -(-least).floor();
                let spread = u64::try_from(most.floor() - least).ok()?;
                Amount::from_whole(least + facts.draw(spread + 1) as i64)
            }),
            Self::Host { function, arity } => {
                let first = stacks.numbers.len() - usize::from(arity);
                let arguments: Option<SmallVec<[_; 8]>> = stacks.numbers.drain(first..).collect();
                arguments.and_then(|arguments| facts.call(function, &arguments))
            }
        };
        stacks.numbers.push(number);
    }
}

impl Unary {
    /// The result, unless it overflows.
    #[inline]
    pub fn apply(self, a: Amount) -> Option<Amount> {
        match self {
            Self::Negate => Some(-a),
            Self::Not => Some((a == Amount::ZERO).into()),
            Self::Abs => Some(a.max(-a)),
            Self::Floor => Amount::from_whole(a.floor()),
            Self::Ceil => Amount::from_whole(-(-a).floor()),
        }
    }
}

impl Operator {
    /// The result, where `None` is a missing value.
    #[inline]
    pub fn apply(self, a: Option<Amount>, b: Option<Amount>) -> Option<Amount> {
        let truth = |value: Option<Amount>| value.map(|amount| amount != Amount::ZERO);
        let either = |wanted| truth(a) == Some(wanted) || truth(b) == Some(wanted);
        match self {
            Self::And if either(false) => Some(Amount::ZERO),
            Self::And => a.and(b).map(|_| Amount::ONE),
            Self::Or if either(true) => Some(Amount::ONE),
            Self::Or => a.and(b).map(|_| Amount::ZERO),
            Self::Add => a?.checked_add(b?),
            Self::Subtract => a?.checked_sub(b?),
            Self::Multiply => a?.checked_mul(b?),
            Self::Divide => a?.checked_div(b?),
            Self::Remainder => a?.checked_rem(b?),
            Self::Less => Some((a? < b?).into()),
            Self::AtMost => Some((a? <= b?).into()),
            Self::Greater => Some((a? > b?).into()),
            Self::AtLeast => Some((a? >= b?).into()),
            Self::Equal => Some((a? == b?).into()),
            Self::Unequal => Some((a? != b?).into()),
        }
    }
}
