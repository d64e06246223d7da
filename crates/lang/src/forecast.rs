//! Finds when a waiting condition can next hold, so that nobody has to poll it.
//!
//! The condition is evaluated over a stretch of ticks at once, with a range in place of each
//! number. A stretch in which it cannot be true is passed over whole, and any other is halved.

use std::ops::RangeInclusive;

use crate::{
    Amount, ClockField, Code, Condition, Facts, Who,
    chain::Arithmetic,
    code::{Op, Stacks, Unary},
    curve::Curve,
    syntax::Operator,
};

/// How the [`Facts`] will go on if nothing acts. Stretches are in ticks from now.
///
/// A range may be wider than the truth, but is exact for a stretch of one tick.
pub trait Outlook: Facts {
    /// The least and greatest amount of a bin.
    fn bin_range(&self, who: Who, bin: u32, ticks: RangeInclusive<u64>) -> Option<[Amount; 2]>;
    /// The least and greatest reading of the clock.
    fn clock_range(&self, field: ClockField, ticks: RangeInclusive<u64>) -> [Amount; 2];
    /// Whether `who` is within `area` throughout, and whether it may be at some time.
    fn in_range(&self, who: Who, area: Who, ticks: RangeInclusive<u64>) -> [bool; 2];
}

/// The most stretches tried in one forecast; a harder one is taken up again where it stopped.
const MOST_STRETCHES: u32 = 256;

impl Condition {
    /// In how many ticks, from 1 to `horizon`, the condition should be tested again: it cannot
    /// hold before then unless something acts. `None` if it cannot hold at all by then.
    pub fn next_chance(&self, outlook: &impl Outlook, horizon: u64) -> Option<u64> {
        let may_hold =
            |from, to| self.codes().all(|code| can_be(true, range(code, outlook, from..=to)));
        let (mut from, mut length) = (1, horizon);
        for _ in 0..MOST_STRETCHES {
            if from > horizon {
                return None;
            }
            let to = horizon.min(from + length - 1);
            if !may_hold(from, to) {
                (from, length) = (to + 1, length * 2);
            } else if from == to {
                break;
            } else {
                length = (to - from).div_ceil(2);
            }
        }
        (from <= horizon).then_some(from)
    }
}

impl Code {
    /// For a comparison with a number: what is compared, and the amounts for which it holds.
    fn bounds(&self) -> Option<(&[Op], [Amount; 2])> {
        let (subject, bound, operator) = match &*self.ops {
            [rest @ .., Op::Number(n), Op::Binary(operator)] => (rest, *n, operator),
            [rest @ .., Op::Number(n), Op::Unary(Unary::Negate), Op::Binary(operator)] => {
                (rest, -*n, operator)
            }
            _ => return None,
        };
        let least = Amount::from_millionths(1);
        let amounts = match operator {
            Operator::Less => [Amount::MIN, bound.checked_sub(least)?],
            Operator::AtMost => [Amount::MIN, bound],
            Operator::Equal => [bound, bound],
            Operator::AtLeast => [bound, Amount::MAX],
            Operator::Greater => [bound.checked_add(least)?, Amount::MAX],
            _ => return None,
        };
        Some((subject, amounts))
    }

    /// For a bin of `self` compared with a number: the bin, and the amounts for which it holds.
    pub fn own_bounds(&self) -> Option<(u32, [Amount; 2])> {
        match self.bounds()? {
            (&[Op::Role(crate::Role::Actor), Op::Bin(bin)], amounts) => Some((bin, amounts)),
            _ => None,
        }
    }

    /// Whether this clause plainly holds whenever another does, as `a > 1` when `a > 2`.
    pub fn follows_from(&self, other: &Self) -> bool {
        let is_wider = |((a, wide), (b, narrow)): ((_, [Amount; 2]), (_, [Amount; 2]))| {
            a == b && wide[0] <= narrow[0] && narrow[1] <= wide[1]
        };
        self == other || self.bounds().zip(other.bounds()).is_some_and(is_wider)
    }
}

impl Condition {
    /// Whether its clauses plainly rule each other out, as `a > 2 and a < 1`.
    pub fn is_impossible(&self) -> bool {
        let bounds = || self.codes().filter_map(Code::bounds);
        let clashes = |(a, [least, _]): (&[Op], [Amount; 2])| {
            bounds().any(|(b, [_, most])| a == b && most < least)
        };
        self.codes().any(|code| *code.ops == [Op::Number(Amount::ZERO)])
            || !self.is_random() && bounds().any(clashes)
    }
}

/// The least and greatest that a value can be; `None` if it is missing throughout.
type Range = Option<[Amount; 2]>;

const ANY: Range = Some([Amount::MIN, Amount::MAX]);

/// Ranges over a stretch of ticks.
struct Stretch<'a, O>(&'a O, RangeInclusive<u64>);

impl<O: Outlook> Arithmetic for Stretch<'_, O> {
    type Value = [Amount; 2];

    #[inline]
    fn facts(&self) -> &impl Facts {
        self.0
    }

    #[inline]
    fn exactly(amount: Amount) -> [Amount; 2] {
        [amount; 2]
    }

    #[inline]
    fn bin(&self, who: Who, bin: u32) -> Range {
        self.0.bin_range(who, bin, self.1.clone())
    }

    #[inline]
    fn curve(curve: &Curve, a: [Amount; 2]) -> [Amount; 2] {
        curve.over(a)
    }

    #[inline]
    fn unary(operator: Unary, a: Range) -> Range {
        unary(operator, a)
    }

    #[inline]
    fn binary(operator: Operator, a: Range, b: Range) -> Range {
        let compare = |[a0, a1]: [Amount; 2], [b0, b1]: [Amount; 2]| match operator {
            Operator::Less => Some(truths(a1 >= b0, a0 < b1)),
            Operator::AtMost => Some(truths(a1 > b0, a0 <= b1)),
            Operator::Greater => Some(truths(a0 <= b1, a1 > b0)),
            Operator::AtLeast => Some(truths(a0 < b1, a1 >= b0)),
            Operator::Subtract => Some(Some([a0.checked_sub(b1)?, a1.checked_sub(b0)?])),
            _ => None,
        };
        a.zip(b).and_then(|(a, b)| compare(a, b)).unwrap_or_else(|| binary(operator, a, b))
    }
}

#[inline]
fn range(code: &Code, outlook: &impl Outlook, ticks: RangeInclusive<u64>) -> Range {
    code.chained(&Stretch(outlook, ticks.clone()))
        .unwrap_or_else(|| range_on_stacks(code, outlook, ticks))
}

#[inline(never)]
fn range_on_stacks(code: &Code, outlook: &impl Outlook, ticks: RangeInclusive<u64>) -> Range {
    let mut stacks = Stacks::<Range>::default();
    for op in &code.ops {
        let value = match *op {
            Op::Number(amount) => Some([amount; 2]),
            Op::Parameter(index) => outlook.parameter(index).map(|amount| [amount; 2]),
            Op::Role(role) => {
                stacks.things.push(outlook.role(role));
                continue;
            }
            Op::Bin(bin) => {
                stacks.thing().and_then(|who| outlook.bin_range(who, bin, ticks.clone()))
            }
            Op::Clock(field) => Some(outlook.clock_range(field, ticks.clone())),
            Op::In => (stacks.thing().zip(stacks.thing()))
                .map(|(area, who)| outlook.in_range(who, area, ticks.clone()).map(Amount::from)),
            Op::Unary(operator) => unary(operator, stacks.number()),
            Op::Binary(operator) => {
                let b = stacks.number();
                binary(operator, stacks.number(), b)
            }
            Op::Curve(ref curve) => stacks.number().map(|a| curve.over(a)),
            Op::Least | Op::Greatest => {
                let pick = if *op == Op::Least { Amount::min } else { Amount::max };
                let pair = stacks.number().zip(stacks.number());
                pair.map(|(b, a)| [pick(a[0], b[0]), pick(a[1], b[1])])
            }
            _ => {
                steady(op, &mut stacks, outlook);
                continue;
            }
        };
        stacks.numbers.push(value);
    }
    stacks.number()
}

/// Runs an operation that time does not move, exactly if its arguments stand still.
fn steady(op: &Op, stacks: &mut Stacks<Range>, facts: &impl Facts) {
    let (arity, random) = match *op {
        Op::Host { arity, .. } => (arity.into(), false),
        Op::Chance => (1, true),
        Op::Random => (2, true),
        _ => (0, false),
    };
    let first = stacks.numbers.len() - arity;
    let moving = stacks.numbers[first..].iter().flatten().any(|[least, most]| least != most);
    let numbers = stacks.numbers.drain(first..).map(|range| range.map(|r| r[0])).collect();
    if random || moving {
        return stacks.numbers.push(ANY);
    }
    let mut exact = Stacks { numbers, things: std::mem::take(&mut stacks.things) };
    op.run(&mut exact, facts);
    stacks.things = exact.things;
    stacks.numbers.extend(exact.numbers.pop().map(|value| value.map(|amount| [amount; 2])));
}

#[inline]
fn can_be(truth: bool, range: Range) -> bool {
    range.is_some_and(|[least, most]| match truth {
        true => least != Amount::ZERO || most != Amount::ZERO,
        false => least <= Amount::ZERO && Amount::ZERO <= most,
    })
}

#[inline]
fn truths(can_be_false: bool, can_be_true: bool) -> Range {
    (can_be_false || can_be_true).then(|| [(!can_be_false).into(), can_be_true.into()])
}

/// The range that holds all of these values, or any number if one has overflowed.
fn hull<const N: usize>(values: [Option<Amount>; N]) -> Range {
    let widen = |[least, most]: [Amount; 2], value: Option<Amount>| {
        value.map(|value| [least.min(value), most.max(value)])
    };
    values.into_iter().try_fold([Amount::MAX, Amount::MIN], widen).or(ANY)
}

fn unary(operator: Unary, a: Range) -> Range {
    let [least, most] = a?.map(|end| operator.apply(end));
    match operator {
        Unary::Not => truths(can_be(true, a), can_be(false, a)),
        Unary::Abs if can_be(false, a) => hull([least, most, Some(Amount::ZERO)]),
        _ => hull([least, most]),
    }
}

fn binary(operator: Operator, a: Range, b: Range) -> Range {
    let both = |truth| can_be(truth, a) && can_be(truth, b);
    let either = |truth| can_be(truth, a) || can_be(truth, b);
    match operator {
        Operator::And => return truths(either(false), both(true)),
        Operator::Or => return truths(both(false), either(true)),
        _ => {}
    }
    let ([a0, a1], [b0, b1]) = (a?, b?);
    let at = |x, y| operator.apply(Some(x), Some(y));
    if a0 == a1 && b0 == b1 {
        return at(a0, b0).map(|exact| [exact; 2]);
    }
    let overlap = a0 <= b1 && b0 <= a1;
    match operator {
        Operator::Equal => truths(true, overlap),
        Operator::Unequal => truths(overlap, true),
        Operator::Divide if can_be(false, b) => ANY,
        Operator::Remainder => {
            let modulus = b0.max(-b0).max(b1.max(-b1));
            match (at(a0, b0), at(a1, b0)) {
                (Some(r0), Some(r1)) if b0 == b1 && a1 - a0 < modulus && r0 <= r1 => Some([r0, r1]),
                _ => Some([Amount::ZERO, modulus]),
            }
        }
        // The rest are monotonic in each argument, so their extremes lie at the corners.
        _ => hull([at(a0, b0), at(a0, b1), at(a1, b0), at(a1, b1)]),
    }
}
