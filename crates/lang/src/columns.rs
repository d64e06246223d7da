//! Runs code on a whole row of cells at once, one operation at a time.

use crate::{
    Amount, Code, Effects, Facts, Role,
    code::{Op, Stacks},
    rule::Subject,
    syntax::{Assignment, Operator},
};

/// Scratch for running code over rows of amounts. In them `i64::MIN`, which no [`Amount`] is, stands
/// for a missing value.
#[derive(Debug, Default)]
pub struct Columns {
    rows: Vec<Vec<i64>>,
    depth: usize,
}

const ONE: i64 = Amount::ONE.millionths();

fn amount(lane: i64) -> Option<Amount> {
    (lane != Columns::MISSING).then(|| Amount::from_millionths(lane))
}

fn lane(amount: Option<Amount>) -> i64 {
    amount.map_or(Columns::MISSING, Amount::millionths)
}

/// Combines two rows without a branch, so that the loop is vectorised.
#[inline(always)]
fn zip(a: &mut [i64], b: &[i64], combine: impl Fn(i64, i64) -> i64) {
    for (a, &b) in a.iter_mut().zip(b) {
        let (missing, value) = ((*a == Columns::MISSING) | (b == Columns::MISSING), combine(*a, b));
        *a = if missing { Columns::MISSING } else { value };
    }
}

#[inline(always)]
fn sum(a: i64, b: i64) -> i64 {
    let sum = a.wrapping_add(b);
    if (a ^ sum) & (b ^ sum) < 0 { Columns::MISSING } else { sum }
}

fn binary(operator: Operator, a: &mut [i64], b: &[i64]) {
    let truth = |truth: bool| if truth { ONE } else { 0 };
    let exact = |operator: Operator, a, b| lane(operator.apply(amount(a), amount(b)));
    match operator {
        Operator::Add => zip(a, b, sum),
        Operator::Subtract => zip(a, b, |a, b| sum(a, b.wrapping_neg())),
        Operator::Less => zip(a, b, |a, b| truth(a < b)),
        Operator::AtMost => zip(a, b, |a, b| truth(a <= b)),
        Operator::Greater => zip(a, b, |a, b| truth(a > b)),
        Operator::AtLeast => zip(a, b, |a, b| truth(a >= b)),
        Operator::Multiply => zip(a, b, |a, b| match a.checked_mul(b) {
            Some(product) => product / ONE,
            None => exact(Operator::Multiply, a, b),
        }),
        _ => a.iter_mut().zip(b).for_each(|(a, &b)| *a = exact(operator, *a, b)),
    }
}

impl Columns {
    /// A missing value.
    pub const MISSING: i64 = i64::MIN;

    /// The value of numeric code in each of `width` cells. `column` gives the millionths of those
    /// bins of `self` that differ from cell to cell; `facts` gives all else.
    pub fn run<'c>(
        &mut self,
        code: &Code,
        width: usize,
        column: impl Fn(u32) -> Option<&'c [i64]>,
        facts: &impl Facts,
    ) -> &[i64] {
        let mut scalars = Stacks::default();
        self.depth = 0;
        let mut ops = code.ops.iter().cloned().peekable();
        while let Some(op) = ops.next() {
            if op == Op::Role(Role::Actor)
                && let Some(&Op::Bin(bin)) = ops.peek()
                && let Some(cells) = column(bin)
            {
                ops.next();
                self.push().extend_from_slice(cells);
                continue;
            }
            match op {
                Op::Binary(operator) => self.combine(|a, b| binary(operator, a, b)),
                Op::Least => self.combine(|a, b| zip(a, b, i64::min)),
                Op::Greatest => self.combine(|a, b| zip(a, b, i64::max)),
                Op::Unary(_) | Op::Chance => self.cell_by_cell(op, 1, facts),
                Op::Random => self.cell_by_cell(op, 2, facts),
                Op::Host { arity: arity @ 1.., .. } => self.cell_by_cell(op, arity.into(), facts),
                _ => {
                    op.run(&mut scalars, facts);
                    if let Some(value) = scalars.numbers.pop() {
                        self.push().resize(width, lane(value));
                    }
                }
            }
        }
        &self.rows[0]
    }

    fn push(&mut self) -> &mut Vec<i64> {
        self.depth += 1;
        self.rows.resize_with(self.rows.len().max(self.depth), Vec::new);
        let row = &mut self.rows[self.depth - 1];
        row.clear();
        row
    }

    fn combine(&mut self, combine: impl FnOnce(&mut [i64], &[i64])) {
        self.depth -= 1;
        let (below, top) = self.rows.split_at_mut(self.depth);
        combine(&mut below[self.depth - 1], &top[0]);
    }

    fn cell_by_cell(&mut self, op: Op, arity: usize, facts: &impl Facts) {
        let rows = &mut self.rows[self.depth - arity..self.depth];
        let mut stacks = Stacks::default();
        for cell in 0..rows[0].len() {
            stacks.numbers.extend(rows.iter().map(|row| amount(row[cell])));
            op.run(&mut stacks, facts);
            rows[0][cell] = lane(stacks.number());
        }
        self.depth -= arity - 1;
    }
}

impl Effects {
    /// For each effect, the bin of `self` that it changes, how, and by what. `None` for an effect on
    /// anything else.
    pub fn on_own_bins(&self) -> impl Iterator<Item = Option<(u32, Assignment, &Code)>> {
        self.effects.iter().map(|effect| match (&*effect.holder.ops, &effect.subject) {
            ([Op::Role(Role::Actor)], &Subject::Bin(bin)) => {
                Some((bin, effect.assignment, &effect.value))
            }
            _ => None,
        })
    }

    /// Whether any effect is written with `=`.
    pub fn sets(&self) -> bool {
        self.effects.iter().any(|effect| matches!(effect.assignment, Assignment::Set))
    }
}
