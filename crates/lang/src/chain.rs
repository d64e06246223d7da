//! The short way to evaluate most code: from left to right with one running value, and no stacks.

use crate::{Amount, Code, Facts, Unary, Who, code::Op, curve::Curve, syntax::Operator};

/// What values are: amounts, or the ranges of a forecast.
pub(crate) trait Arithmetic {
    type Value: Copy;
    fn facts(&self) -> &impl Facts;
    fn exactly(amount: Amount) -> Self::Value;
    fn bin(&self, who: Who, bin: u32) -> Option<Self::Value>;
    fn curve(curve: &Curve, a: Self::Value) -> Self::Value;
    fn unary(operator: Unary, a: Option<Self::Value>) -> Option<Self::Value>;
    fn binary(
        operator: Operator,
        a: Option<Self::Value>,
        b: Option<Self::Value>,
    ) -> Option<Self::Value>;
}

/// The value of a number, a parameter or a role's bin, and the operations after it.
#[inline(always)]
fn operand<'o, A: Arithmetic>(ops: &'o [Op], of: &A) -> Option<(Option<A::Value>, &'o [Op])> {
    let (value, rest) = match ops {
        [Op::Number(amount), rest @ ..] => (Some(A::exactly(*amount)), rest),
        [Op::Parameter(index), rest @ ..] => (of.facts().parameter(*index).map(A::exactly), rest),
        [Op::Role(role), Op::Bin(bin), rest @ ..] => {
            (of.facts().role(*role).and_then(|who| of.bin(who, *bin)), rest)
        }
        _ => return None,
    };
    Some(match rest {
        [Op::Curve(curve), rest @ ..] => (value.map(|value| A::curve(curve, value)), rest),
        _ => (value, rest),
    })
}

impl Code {
    /// Its value, if it has the shape `operand (unary | operand binary)*`. What it reads before it
    /// finds that it has not draws no numbers, so reading it again is harmless.
    #[inline]
    pub(crate) fn chained<A: Arithmetic>(&self, of: &A) -> Option<Option<A::Value>> {
        let (mut value, mut ops) = operand(&self.ops, of)?;
        loop {
            (value, ops) = match ops {
                [] => return Some(value),
                [Op::Unary(operator), rest @ ..] => (A::unary(*operator, value), rest),
                _ => match operand(ops, of)? {
                    (b, [Op::Binary(operator), rest @ ..]) => {
                        (A::binary(*operator, value, b), rest)
                    }
                    _ => return None,
                },
            };
        }
    }
}

/// Amounts as they are now.
pub(crate) struct Now<'a, F>(pub &'a F);

impl<F: Facts> Arithmetic for Now<'_, F> {
    type Value = Amount;

    #[inline]
    fn facts(&self) -> &impl Facts {
        self.0
    }

    #[inline]
    fn exactly(amount: Amount) -> Amount {
        amount
    }

    #[inline]
    fn bin(&self, who: Who, bin: u32) -> Option<Amount> {
        self.0.bin(who, bin)
    }

    #[inline]
    fn curve(curve: &Curve, a: Amount) -> Amount {
        curve.at(a)
    }

    #[inline]
    fn unary(operator: Unary, a: Option<Amount>) -> Option<Amount> {
        operator.apply(a?)
    }

    #[inline]
    fn binary(operator: Operator, a: Option<Amount>, b: Option<Amount>) -> Option<Amount> {
        operator.apply(a, b)
    }
}
