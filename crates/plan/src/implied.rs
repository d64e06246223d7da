//! Conditions that follow from others. They change no plan, but an estimate takes conditions one
//! at a time and ignores what is used up, so it learns a great deal from them.

use std::collections::BTreeMap;

use townsfolk_lang::Amount;

use crate::{
    condition::{Atom, Bound, By, Comparison, Condition},
    domain::{GroundAction, Model},
    number::{Binary, Number, Variable, gcd},
};

/// What each bin is made from, whichever action makes it.
pub(crate) struct Recipes<'a> {
    model: &'a Model,
    /// For a bin, how much of each other bin goes into a unit of it, at the least.
    inputs: BTreeMap<u32, BTreeMap<u32, Ratio>>,
    /// For each input, the lowest that an action leaves it.
    floors: BTreeMap<u32, i64>,
}

/// A numerator and a denominator, both positive.
type Ratio = (i64, i64);

const MOST_COMPARED: usize = 8;
/// How many steps of a chain of production are followed, and how many inputs at each.
const DEEPEST: usize = 4;
const MOST_INPUTS: usize = 4;

impl<'a> Recipes<'a> {
    pub fn new(model: &'a Model, actions: impl Iterator<Item = &'a GroundAction>) -> Self {
        let (mut inputs, mut floors) = (BTreeMap::<_, BTreeMap<_, Ratio>>::new(), BTreeMap::new());
        for action in actions {
            let mut taken = BTreeMap::new();
            for change in &action.changes {
                let bounds = lower_bounds(action.when.parts()).filter(|b| b.bin == change.bin);
                if let (&By::Adding(by @ ..0), Some(limit)) =
                    (&change.by, bounds.map(|b| b.limit).max())
                {
                    let left = limit.saturating_add(by);
                    floors
                        .entry(change.bin)
                        .and_modify(|old| *old = left.min(*old))
                        .or_insert(left);
                    taken.insert(change.bin, -by);
                }
            }
            for change in action.changes.iter().filter(|change| change.span().1 > 0) {
                let per_unit = |(&bin, &used): (&u32, &i64)| match change.by {
                    By::Adding(made) => Some((bin, lowest_terms((used, made)))),
                    _ => None,
                };
                let own: BTreeMap<_, _> = taken.iter().filter_map(per_unit).collect();
                inputs.entry(change.bin).or_insert_with(|| own.clone()).retain(|bin, least| {
                    let Some(&ratio) = own.get(bin) else { return false };
                    if i128::from(ratio.0) * i128::from(least.1)
                        < i128::from(least.0) * i128::from(ratio.1)
                    {
                        *least = ratio;
                    }
                    true
                });
            }
        }
        Self { model, inputs, floors }
    }

    /// Conditions that hold wherever all of `needs` do.
    pub fn implied(&self, needs: &[Condition]) -> Vec<Condition> {
        let wanted: BTreeMap<_, _> = lower_bounds(needs).map(|b| (b.bin, b.limit)).collect();
        let mut products: Vec<u32> = wanted.keys().copied().collect();
        // For each input, how much of it is in a unit of each product.
        let mut contents = BTreeMap::new();
        let mut next = 0;
        while let Some(&product) = products.get(next) {
            self.trace(&mut vec![product], (1, 1), &mut contents);
            next += 1;
            if next == wanted.len() {
                products.extend(contents.keys().filter(|input| !wanted.contains_key(input)));
            }
        }
        let totals = contents.into_iter().filter_map(|(input, mut shares)| {
            shares.insert(input, (1, 1));
            self.total(&shares, &wanted)
        });
        totals.chain(cancelling_sums(needs)).collect()
    }

    /// Adds what goes into the last bin of `chain`, of which the first holds `share`.
    fn trace(
        &self,
        chain: &mut Vec<u32>,
        share: Ratio,
        contents: &mut BTreeMap<u32, BTreeMap<u32, Ratio>>,
    ) {
        let inputs = self.inputs.get(&chain[chain.len() - 1]).filter(|_| chain.len() <= DEEPEST);
        for (&input, &ratio) in inputs.into_iter().flatten().take(MOST_INPUTS) {
            let Some(share) = product(share, ratio).filter(|_| !chain.contains(&input)) else {
                continue;
            };
            let shares = contents.entry(input).or_default();
            shares
                .entry(chain[0])
                .and_modify(|old| *old = sum(*old, share).unwrap_or(*old))
                .or_insert(share);
            chain.push(input);
            self.trace(chain, share, contents);
            chain.pop();
        }
    }

    /// That there is enough of an input, counting what has gone into products: 100 planks of 2 wood
    /// each imply `wood + 2 * planks >= 200`, toward which sawing does nothing.
    fn total(
        &self,
        shares: &BTreeMap<u32, Ratio>,
        wanted: &BTreeMap<u32, i64>,
    ) -> Option<Condition> {
        let scale =
            shares.values().try_fold(1, |n, share| (n / gcd(n, share.1)).checked_mul(share.1))?;
        let (mut total, mut excuses) = (Number::truth(false), Vec::new());
        for (&bin, &(over, under)) in shares {
            let least = *wanted.get(&bin).or(self.floors.get(&bin))?;
            let (amount, floor) =
                (Number::Read(Variable::Bin(bin)), Amount::from_millionths(least));
            // A bin can start below the lowest that an action leaves it.
            if !wanted.contains_key(&bin) && least > self.model.ranges[bin as usize].min {
                excuses.push(Condition::compare(&Number::Constant(floor), &amount, true));
            }
            let weight = i16::try_from(over.checked_mul(scale / under)?).ok()?;
            let spare = Number::binary(Binary::Subtract, amount, Number::Constant(floor));
            let term =
                Number::binary(Binary::Multiply, Number::Constant(i32::from(weight).into()), spare);
            total = Number::binary(Binary::Add, total, term);
        }
        total.linear()?;
        excuses.push(Condition::compare(&total, &Number::truth(false), false));
        Some(Condition::join(false, excuses))
    }
}

fn lower_bounds(needs: &[Condition]) -> impl Iterator<Item = Bound> {
    needs.iter().filter_map(|need| match need {
        Condition::Atom(Atom::Bound(bound)) if bound.sign > 0 => Some(*bound),
        _ => None,
    })
}

fn lowest_terms((over, under): Ratio) -> Ratio {
    (over / gcd(over, under), under / gcd(over, under))
}

fn product(a: Ratio, b: Ratio) -> Option<Ratio> {
    Some(lowest_terms((a.0.checked_mul(b.0)?, a.1.checked_mul(b.1)?)))
}

fn sum(a: Ratio, b: Ratio) -> Option<Ratio> {
    let over = a.0.checked_mul(b.1)?.checked_add(b.0.checked_mul(a.1)?)?;
    Some(lowest_terms((over, a.1.checked_mul(b.1)?)))
}

/// The sum of each two comparisons in which a bin cancels: `y + x > 9` and `y - x > 9` need `y`.
fn cancelling_sums(needs: &[Condition]) -> Vec<Condition> {
    let compared = needs.iter().filter_map(|need| match need {
        Condition::Atom(Atom::Compare(both)) => Some((&**both, &both.linear.as_ref()?.terms)),
        _ => None,
    });
    let compared: Vec<(&Comparison, _)> = compared.take(MOST_COMPARED).collect();
    let add = |a: &Number, b: &Number| Number::binary(Binary::Add, a.clone(), b.clone());
    let mut sums = Vec::new();
    for (at, (a, a_terms)) in compared.iter().enumerate() {
        for (b, b_terms) in &compared[..at] {
            if a_terms.iter().any(|&(bin, weight)| b_terms.contains(&(bin, -weight))) {
                sums.push(Condition::compare(
                    &add(&a.left, &b.left),
                    &add(&a.right, &b.right),
                    false,
                ));
            }
        }
    }
    sums
}
