//! Dynamic scripting: drawing a script by weight, and moving weight to the rules that did well.

use townsfolk_lang::Amount;
use townsfolk_store::Dice;

/// How a rulebase learns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tuition {
    pub learns: bool,
    pub reward: i64,
    pub penalty: i64,
    pub break_even: Amount,
    pub least: i64,
    pub most: i64,
    /// Whether the heaviest rules sit out while it wins more than it loses.
    pub is_even: bool,
}

/// What a fighter or a group has learned against one type of aggressor.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Weights {
    /// By rule. Their sum never changes.
    pub of: Vec<i64>,
    /// In an even fight, a rule that weighs more is not drawn.
    pub ceiling: i64,
}

const WHOLE: i64 = Amount::ONE.millionths();

/// How well a fighter did, from 0 to 1. Each part is a share from 0 to 1.
///
/// At the usual break-even point of 0.3, every win is rewarded and no death is.
pub(crate) fn fitness(won: bool, survival: Amount, damage: Amount) -> Amount {
    let share = |part: Amount| part.millionths().clamp(0, WHOLE);
    let sum = 5 * i64::from(won) * WHOLE + 3 * share(survival) + 2 * share(damage);
    Amount::from_millionths(sum / 10)
}

impl Tuition {
    /// What each rule that fired gains or loses.
    fn adjustment(&self, fitness: Amount) -> i64 {
        let (fitness, even) = (fitness.millionths().clamp(0, WHOLE), self.break_even.millionths());
        match fitness < even {
            true => -self.penalty * (even - fitness) / even,
            false => self.reward * (fitness - even) / (WHOLE - even).max(1),
        }
    }
}

impl Weights {
    pub fn new(of: Vec<i64>, tuition: &Tuition) -> Self {
        Self { of, ceiling: tuition.most }
    }

    /// Up to `size` different rules, each drawn in proportion to its weight.
    pub fn draw(&self, size: usize, tuition: &Tuition, dice: &Dice) -> Vec<usize> {
        // Holding back works only if the rules that have lost all their weight can still be had.
        let odds_of = |&weight: &i64| match tuition.is_even {
            true if weight > self.ceiling => 0,
            true => weight as u64 + 1,
            false => weight as u64,
        };
        let mut odds: Vec<u64> = self.of.iter().map(odds_of).collect();
        let draw = |_| {
            let mut ticket = dice.below(odds.iter().sum());
            let is_drawn = |&share: &u64| ticket.checked_sub(share).map(|t| ticket = t).is_none();
            odds.iter().position(is_drawn).inspect(|&rule| odds[rule] = 0)
        };
        (0..size).map_while(draw).collect()
    }

    /// Rewards or punishes the rules that fired, and has the others absorb the difference.
    pub fn learn(&mut self, fired: &[usize], fitness: Amount, won: bool, tuition: &Tuition) {
        if tuition.is_even {
            let heaviest = self.of.iter().copied().max().unwrap_or(0);
            let step = (self.ceiling / 10).max(1);
            self.ceiling = match won {
                true => (self.ceiling.min(heaviest) - step).max(tuition.least),
                false => (self.ceiling + step).min(tuition.most),
            };
        }
        let others: Vec<_> = (0..self.of.len()).filter(|rule| !fired.contains(rule)).collect();
        let change = tuition.adjustment(fitness);
        let mut moved = 0;
        for &rule in fired {
            let weight = (self.of[rule] + change).clamp(tuition.least, tuition.most);
            moved += weight - std::mem::replace(&mut self.of[rule], weight);
        }
        let left = self.spread(&others, -moved, tuition);
        self.spread(fired, left, tuition);
    }

    /// Shares an amount evenly among rules, within the bounds, and returns what does not fit.
    pub fn spread(&mut self, rules: &[usize], mut amount: i64, tuition: &Tuition) -> i64 {
        let mut rules = rules.to_vec();
        // What does not divide goes to the lightest and comes from the heaviest, so that no place
        // in the list is favoured.
        rules.sort_by_key(|&rule| self.of[rule] * amount.signum());
        while amount != 0 {
            let bound = if amount > 0 { tuition.most } else { tuition.least };
            rules.retain(|&rule| self.of[rule] != bound);
            let Some(share) = amount.checked_div(rules.len() as i64) else { break };
            for &rule in &rules {
                let share = if share == 0 { amount.signum() } else { share };
                let weight = (self.of[rule] + share).clamp(tuition.least, tuition.most);
                amount -= weight - std::mem::replace(&mut self.of[rule], weight);
            }
        }
        amount
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
    use townsfolk_store::Purpose;

    use super::*;

    const USUAL: Tuition = Tuition {
        learns: true,
        reward: 100,
        penalty: 70,
        break_even: Amount::from_millionths(300_000),
        least: 0,
        most: 400,
        is_even: false,
    };

    #[test]
    fn the_usual_values_give_100_at_best_and_take_70_at_worst() {
        let after = |fitness: &str| {
            let mut weights = Weights::new(vec![100; 6], &USUAL);
            weights.learn(&[1], fitness.parse().unwrap(), true, &USUAL);
            weights.of
        };
        assert_eq!(after("1"), [80, 200, 80, 80, 80, 80]);
        assert_eq!(after("0.3"), [100; 6]);
        assert_eq!(after("0"), [114, 30, 114, 114, 114, 114]);
    }

    #[test]
    fn rules_are_drawn_in_proportion_to_their_weights() {
        let (weights, mut counts) = (Weights::new(vec![300, 0, 100], &USUAL), [0; 3]);
        for who in 0..4000 {
            counts[weights.draw(1, &USUAL, &Dice::new(0, who, 0, Purpose::Society))[0]] += 1;
        }
        assert!(counts[1] == 0 && (2900..3100).contains(&counts[0]), "{counts:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..Default::default() })]
        #[test]
        fn the_total_is_constant_and_each_weight_in_bounds(
            start in vec(0..=400_i64, 1..9),
            lessons in vec((any::<u8>(), 0..=WHOLE), 0..60),
        ) {
            let mut weights = Weights::new(start.clone(), &USUAL);
            for (bits, fitness) in lessons {
                let fired: Vec<_> = (0..start.len()).filter(|rule| bits >> rule & 1 == 1).collect();
                weights.learn(&fired, Amount::from_millionths(fitness), true, &USUAL);
                prop_assert_eq!(weights.of.iter().sum::<i64>(), start.iter().sum::<i64>());
                prop_assert!(weights.of.iter().all(|weight| (0..=400).contains(weight)));
            }
        }
    }
}
