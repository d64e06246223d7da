//! From a sequence of steps to the orderings that it needs.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use crate::{
    Plan,
    condition::Atom,
    number::Variable,
    task::{Form, Move, Packed, Task},
};

/// Starts from the plan's own order, and drops each ordering whose loss leaves every
/// linearisation valid. The goal counts as one more step, after all the others.
pub(crate) struct Deorder<'a> {
    task: &'a Task,
    moves: Vec<&'a Move>,
    /// For each step, the atoms that it relies on. Of an `or`, that is the part that held.
    pub needs: Vec<Vec<u32>>,
    /// For each step, every step that must come before it.
    pub before: Vec<FixedBitSet>,
    pub accounts: BTreeMap<u32, Account>,
    /// The facts that a step reads as numbers, whose writers therefore keep their order.
    counted: BTreeSet<Variable>,
    work: usize,
}

/// What the steps do to an atom that one of them relies on.
pub(crate) struct Account {
    pub opening: i64,
    /// Steps, and how much each adds to the margin or takes from it.
    pub givers: Vec<(usize, i64)>,
    takers: Vec<(usize, i64)>,
    /// The steps that rely on it, and that some order could disappoint.
    needers: Vec<usize>,
    /// What a sum's margin is after every taker and no giver.
    rock_bottom: i128,
    pub sort: Sort,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    /// The latest step to touch it decides.
    Fact,
    /// Every step adds a known amount.
    Sum,
    /// Neither: a step that relies on it keeps its place among those that touch it.
    Opaque,
}

/// After this much work, steps that could affect each other keep their order unexamined.
const MOST_WORK: usize = 200_000_000;

impl<'a> Deorder<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let task = &*plan.goal.0;
        let moves: Vec<_> = plan.steps.iter().map(|&step| &task.moves[step as usize]).collect();
        let mut state = Packed::from_slice(&plan.start);
        let (mut spare, mut needs) = (state.clone(), Vec::new());
        for (&index, step) in plan.steps.iter().zip(&moves) {
            needs.push(witnesses(task, step.needs.clone(), &state));
            task.step(index, &mut state, &mut spare);
        }
        needs.push(witnesses(task, task.clauses.iter().map(|c| c.node).collect(), &state));
        let mut accounts = BTreeMap::new();
        for (step, &node) in
            needs.iter().enumerate().flat_map(|(s, n)| n.iter().map(move |n| (s, n)))
        {
            let open = || Account::new(task, &moves, node, &plan.start);
            let account = accounts.entry(node).or_insert_with(open);
            let own = moves.get(step).and_then(|m| m.touch(node)).map_or(0, |t| t.least.min(0));
            if account.sort != Sort::Sum || account.rock_bottom < i128::from(own) {
                account.needers.push(step);
            }
        }
        let earlier = |step| {
            let mut earlier = FixedBitSet::with_capacity(needs.len());
            earlier.insert_range(..step);
            earlier
        };
        let before = (0..needs.len()).map(earlier).collect();
        let mut counted: BTreeSet<_> = moves.iter().flat_map(|step| &step.reads).copied().collect();
        for atom in accounts.keys().filter_map(|&node| task.atom(node)) {
            if let Atom::Compare(_) = atom {
                atom.wishes(&mut |read, _| _ = counted.insert(read));
            }
        }
        let mut deorder = Self { task, moves, needs, before, accounts, counted, work: 0 };
        (0..plan.len()).for_each(|step| deorder.loosen(step));
        deorder
    }

    fn loosen(&mut self, late: usize) {
        let mut implied = FixedBitSet::with_capacity(self.before.len());
        for early in (0..late).rev() {
            if implied.contains(early) {
                continue;
            }
            self.before[late].remove(early);
            if !self.can_swap(early, late) {
                self.before[late].insert(early);
                implied.union_with(&self.before[early]);
            }
        }
    }

    /// Whether all is still valid, now that `late` can come before `early`. Only an atom that both
    /// have to do with can have broken.
    fn can_swap(&mut self, early: usize, late: usize) -> bool {
        let (first, second) = (self.moves[early], self.moves[late]);
        let is_undone = |&(fact, truth): &(u32, bool)| {
            second.makes(fact, !truth) && self.counted.contains(&Variable::Fact(fact))
        };
        if first.clashes_on_bins(second) || first.facts.iter().any(is_undone) {
            return false;
        }
        let mut touched = first.touches.iter().chain(&second.touches).map(|touch| touch.node);
        let mut work = 0;
        let can = touched.all(|node| {
            let account = self.accounts.get(&node).filter(|account| !account.needers.is_empty());
            let Some(account) = account else { return true };
            let (a, b) = (first.touch(node), second.touch(node));
            let early_is_robbed =
                self.needs[early].contains(&node) && b.is_some_and(|b| b.least < 0);
            let late_is_left = self.needs[late].contains(&node) && a.is_some_and(|a| a.most > 0);
            let is_crossed = a.zip(b).is_some_and(|(a, b)| match account.sort {
                Sort::Fact => a.most != b.most,
                Sort::Sum => a.most > 0 && b.least < 0,
                Sort::Opaque => false,
            });
            if !(early_is_robbed || late_is_left || is_crossed) {
                return true;
            }
            if account.sort == Sort::Opaque || self.work > MOST_WORK {
                return false;
            }
            // A step that takes from a sum is safe if the sum never dips below what it leaves.
            let dip = (is_crossed && account.sort == Sort::Sum)
                .then(|| self.lowest(account, late, true, early, &mut work));
            let others = if is_crossed { &account.needers[..] } else { &[] };
            let pair = [(late, late_is_left), (early, early_is_robbed)];
            let pair = pair.into_iter().filter(|step| step.1).map(|step| step.0);
            pair.chain(others.iter().copied()).all(|step| {
                let own = self.moves.get(step).and_then(|m| m.touch(node)).map_or(0, |t| t.most);
                let is_safe = self.stands_aside(step, early, late)
                    || dip.is_some_and(|dip| dip >= i128::from(own));
                work += 1;
                match account.sort {
                    Sort::Fact => self.is_protected(account, step, &mut work),
                    _ if step != early && step != late && is_safe => true,
                    _ => self.lowest(account, step, false, step, &mut work) >= 0,
                }
            })
        });
        self.work += work;
        can
    }

    /// Whether a step can never fall between `late` and `early`.
    fn stands_aside(&self, step: usize, early: usize, late: usize) -> bool {
        self.before[step].contains(early) || self.before[late].contains(step)
    }

    /// Whether a fact holds for a step in every order: whatever might undo it first is itself
    /// followed by something that restores it in time.
    fn is_protected(&self, account: &Account, step: usize, work: &mut usize) -> bool {
        *work += account.givers.len() + account.takers.len();
        let mut restored = FixedBitSet::with_capacity(self.before.len());
        let mut is_given = account.opening >= 0;
        for &(giver, _) in account.givers.iter().filter(|g| self.before[step].contains(g.0)) {
            restored.union_with(&self.before[giver]);
            is_given = true;
        }
        let is_harmless = |&(taker, _): &(usize, i64)| {
            taker == step || self.before[taker].contains(step) || restored.contains(taker)
        };
        is_given && account.takers.iter().all(is_harmless)
    }

    /// The lowest that a sum can be when all before `done` has run, `done` too if `inclusive`, and
    /// `waiting` has not.
    ///
    /// Any taker that is free to run might have, but it brings along the givers before it. The
    /// worst choice of takers is a minimum cut, so it is what remains after a maximum flow.
    fn lowest(
        &self,
        account: &Account,
        done: usize,
        inclusive: bool,
        waiting: usize,
        work: &mut usize,
    ) -> i128 {
        let has_run = |step: usize| self.before[done].contains(step) || (inclusive && step == done);
        let is_free = |&(step, _): &(usize, i64)| {
            !has_run(step) && step != waiting && !self.before[step].contains(waiting)
        };
        let total = |steps: &[(usize, i64)]| -> i128 {
            steps.iter().filter(|step| has_run(step.0)).map(|step| i128::from(step.1)).sum()
        };
        let settled = i128::from(account.opening) + total(&account.givers) - total(&account.takers);
        let free = |steps: &[(usize, i64)]| {
            let mut free = Vec::with_capacity(steps.len());
            free.extend(steps.iter().copied().filter(is_free));
            free
        };
        *work += account.givers.len() + account.takers.len();
        let takers = free(&account.takers);
        if takers.is_empty() {
            return settled;
        }
        let givers = free(&account.givers);
        let mut flow = Flow { before: &self.before, givers, takers, lent: Vec::new(), work };
        settled - flow.uncovered()
    }

    /// The steps that provide an atom to a step, where `None` is the start.
    pub fn providers(&self, node: u32, step: usize) -> Vec<Option<usize>> {
        let account = &self.accounts[&node];
        let givers = account.givers.iter().filter(|giver| self.before[step].contains(giver.0));
        let mut givers: Vec<_> = givers.map(|giver| Some(giver.0)).collect();
        if givers.is_empty() {
            return vec![None];
        }
        if let Some(Atom::Fact(..)) = self.task.atom(node) {
            givers.drain(..givers.len() - 1);
        }
        givers
    }
}

/// Takers draw what they take from the givers that come before them.
struct Flow<'a> {
    before: &'a [FixedBitSet],
    /// Steps, and what each has still to give or to take.
    givers: Vec<(usize, i64)>,
    takers: Vec<(usize, i64)>,
    /// For each giver, the takers that have drawn on it, and how much.
    lent: Vec<Vec<(usize, i64)>>,
    work: &'a mut usize,
}

impl Flow<'_> {
    /// What the takers cannot draw, however it is shared out.
    fn uncovered(&mut self) -> i128 {
        if let Some(uncovered) = self.uncovered_by_first_come() {
            return uncovered;
        }
        self.lent.resize(self.givers.len(), Vec::new());
        for taker in 0..self.takers.len() {
            while self.takers[taker].1 > 0 && self.augment(taker) {}
        }
        self.takers.iter().map(|taker| i128::from(taker.1)).sum()
    }

    /// The same where it is plain that no sharing beats each taker's drawing on its first givers.
    fn uncovered_by_first_come(&mut self) -> Option<i128> {
        let mut left: SmallVec<[_; 64]> = SmallVec::from_slice(&self.givers);
        let (mut spent, mut uncovered) = (0, 0);
        for &(taker, mut wanted) in &self.takers {
            for (giver, has) in left[spent..].iter_mut().take_while(|giver| giver.0 < taker) {
                *self.work += 1;
                if self.before[taker].contains(*giver) {
                    let drawn = wanted.min(*has);
                    (wanted, *has) = (wanted - drawn, *has - drawn);
                    if wanted == 0 {
                        break;
                    }
                }
            }
            spent += left[spent..].iter().take_while(|giver| giver.1 == 0).count();
            uncovered += i128::from(wanted);
        }
        if uncovered == 0 {
            return Some(0);
        }
        let mut in_reach = FixedBitSet::with_capacity(self.before.len());
        self.takers.iter().for_each(|taker| in_reach.union_with(&self.before[taker.0]));
        left.iter().all(|giver| giver.1 == 0 || !in_reach.contains(giver.0)).then_some(uncovered)
    }

    /// Finds a giver with some to spare, moving other takers along to make room if need be.
    fn augment(&mut self, root: usize) -> bool {
        // A taker, and the entry whose taker would draw on the giver that this one gives up.
        let mut trail = vec![(root, 0, 0)];
        let mut seen = FixedBitSet::with_capacity(self.before.len());
        let mut at = 0;
        while let Some(&(taker, ..)) = trail.get(at) {
            let earlier = &self.before[self.takers[taker].0];
            for giver in 0..self.givers.len() {
                *self.work += 1;
                if !earlier.contains(self.givers[giver].0) || seen.put(self.givers[giver].0) {
                    continue;
                }
                if self.givers[giver].1 > 0 {
                    self.shift(&trail, at, giver);
                    return true;
                }
                let debtors = self.lent[giver].iter().filter(|loan| loan.1 > 0);
                let fresh = debtors.filter(|loan| !seen.put(self.takers[loan.0].0));
                trail.extend(fresh.map(|loan| (loan.0, at, giver)));
            }
            at += 1;
        }
        false
    }

    fn shift(&mut self, trail: &[(usize, usize, usize)], end: usize, mut giver: usize) {
        let path = || std::iter::successors(Some(end), |&at| (at != 0).then(|| trail[at].1));
        let mut amount = self.givers[giver].1.min(self.takers[trail[0].0].1);
        for at in path().filter(|&at| at != 0) {
            amount = amount.min(*self.loan(trail[at].2, trail[at].0));
        }
        self.givers[giver].1 -= amount;
        self.takers[trail[0].0].1 -= amount;
        for at in path() {
            let (taker, _, given_up) = trail[at];
            *self.loan(giver, taker) += amount;
            if at != 0 {
                *self.loan(given_up, taker) -= amount;
            }
            giver = given_up;
        }
    }

    fn loan(&mut self, giver: usize, taker: usize) -> &mut i64 {
        let loans = &mut self.lent[giver];
        let at = loans.iter().position(|loan| loan.0 == taker).unwrap_or_else(|| {
            loans.push((taker, 0));
            loans.len() - 1
        });
        &mut loans[at].1
    }
}

impl Account {
    fn new(task: &Task, moves: &[&Move], node: u32, start: &[i64]) -> Self {
        let atom = task.atom(node).expect("witnesses are atoms");
        let is_fact = matches!(atom, Atom::Fact(..));
        let mut account = Self {
            opening: atom.margin(start),
            givers: Vec::new(),
            takers: Vec::new(),
            needers: Vec::new(),
            rock_bottom: atom.margin(start).into(),
            sort: if is_fact { Sort::Fact } else { Sort::Sum },
        };
        for (step, touch) in moves.iter().enumerate().filter_map(|(s, m)| Some((s, m.touch(node)?)))
        {
            if touch.most > 0 {
                account.givers.push((step, touch.most));
            } else if touch.least < 0 {
                account.takers.push((step, -touch.least));
                account.rock_bottom += i128::from(touch.least);
            }
            if !is_fact && touch.least != touch.most {
                account.sort = Sort::Opaque;
            }
        }
        account
    }
}

/// Atoms that hold, and that make true whichever of the nodes hold.
fn witnesses(task: &Task, mut nodes: Vec<u32>, state: &[i64]) -> Vec<u32> {
    let mut atoms = Vec::new();
    nodes.retain(|&node| task.holds(node, state));
    while let Some(node) = nodes.pop() {
        match &task.nodes[node as usize].form {
            Form::Atom(_) => atoms.push(node),
            Form::All(parts) => nodes.extend(parts),
            Form::Any(parts) => nodes.extend(parts.iter().find(|&&part| task.holds(part, state))),
        }
    }
    atoms.sort_unstable();
    atoms.dedup();
    atoms
}
