use crate::{
    condition::{Atom, By},
    estimate::{NEVER, refill},
    number::{Variable, gcd},
    state_set::StateSet,
    task::{Form, Task},
};

/// All that might be reached from a state, and perhaps more. What it rules out is impossible,
/// even where the states are endless.
#[derive(Default)]
pub(crate) struct Reach {
    /// For each node, whether it might hold.
    pub possible: Vec<bool>,
    /// For each move, whether it might apply.
    pub usable: Vec<bool>,
    /// For each bin, its least and greatest amounts.
    pub extents: Vec<(i64, i64)>,
    /// For each bin, a number that divides every difference from its starting amount.
    strides: Vec<i64>,
    /// For each move, the most times that one plan can make it.
    uses: Vec<i64>,
    /// For each atom, the most that its margin can be.
    supplies: Vec<i64>,
    /// For each move, whether it is usable and can matter to the goal from this state.
    pub useful: Vec<bool>,
    /// For each bin and fact, whether it has been wished down, and up; and the wishes to follow.
    wished: Vec<[bool; 2]>,
    wishes: Vec<(Variable, i64)>,
}

/// How many links of a chain of finite supplies are followed.
const SUPPLY_ROUNDS: usize = 8;

impl Reach {
    /// Lets moves in, as their needs become possible, until no more come. Returns the work done.
    /// If that is `budget` or more, it stopped early and shows nothing.
    pub fn bound(&mut self, task: &Task, costs: &[i64], start: &[i64], budget: u64) -> u64 {
        refill(&mut self.usable, task.moves.len(), false);
        refill(&mut self.possible, task.nodes.len(), false);
        let size = task.nodes.iter().map(|node| 1 + node.helpers.len()).sum::<usize>();
        let mut work = 0;
        loop {
            self.bound_bins(task, start);
            work += (1 + self.bound_supplies(task, start)) * (size + task.moves.len());
            for node in 0..task.nodes.len() {
                self.possible[node] = self.might_hold(task, node, start);
            }
            let mut grew = false;
            for (index, step) in task.moves.iter().enumerate() {
                if self.usable[index]
                    || costs[index] == NEVER
                    || step.needs.iter().any(|&need| !self.possible[need as usize])
                {
                    continue;
                }
                (self.usable[index], grew) = (true, true);
                // Facts need no sums, so a chain of them is followed within one pass.
                for touch in step.touches.iter().filter(|touch| touch.most > 0) {
                    if let Some(Atom::Fact(..)) = task.atom(touch.node) {
                        self.possible[touch.node as usize] = true;
                    }
                }
            }
            if !grew || work as u64 >= budget {
                self.trim_extents(task);
                return work as u64;
            }
        }
    }

    /// Finds the useful moves among the usable: a walk to a shop that has no bread is not one.
    /// Returns the work done.
    pub fn sift(&mut self, task: &Task) -> u64 {
        refill(&mut self.useful, task.moves.len(), false);
        // Facts are numbered from above the bins, so one list serves both.
        refill(&mut self.wished, 64 * task.width, [false; 2]);
        task.clauses.iter().for_each(|clause| self.wish(task, clause.node));
        let mut work = 0;
        while let Some((variable, way)) = self.wishes.pop() {
            if way == 0 {
                self.wishes.extend([(variable, -1), (variable, 1)]);
                continue;
            }
            let wished = &mut self.wished[variable.index() as usize][usize::from(way > 0)];
            let writers = task.writers.get(&variable).filter(|_| !std::mem::replace(wished, true));
            for &index in writers.into_iter().flatten() {
                work += 1;
                let (index, step) = (index as usize, &task.moves[index as usize]);
                let helps = || match variable {
                    Variable::Fact(fact) => step.makes(fact, way > 0),
                    Variable::Bin(bin) => (step.change(bin).map(|change| change.span()))
                        .is_some_and(|(least, most)| if way > 0 { most > 0 } else { least < 0 }),
                };
                if self.usable[index] && !self.useful[index] && helps() {
                    self.useful[index] = true;
                    step.needs.iter().for_each(|&need| self.wish(task, need));
                    self.wishes.extend(step.reads.iter().map(|&read| (read, 0)));
                }
            }
        }
        work
    }

    fn wish(&mut self, task: &Task, node: u32) {
        match &task.nodes[node as usize].form {
            _ if !self.possible[node as usize] => {}
            Form::Atom(atom) => atom.wishes(&mut |variable, way| self.wishes.push((variable, way))),
            Form::All(parts) | Form::Any(parts) => parts.iter().for_each(|&p| self.wish(task, p)),
        }
    }

    /// A move that adds to a bin takes it at most one addition past the last amount at which the
    /// move applies.
    fn bound_bins(&mut self, task: &Task, start: &[i64]) {
        self.extents.clear();
        self.extents.extend(start[..task.bins.len()].iter().map(|&amount| (amount, amount)));
        refill(&mut self.strides, task.bins.len(), 0);
        let usable = || task.moves.iter().zip(&self.usable).filter(|m| *m.1).map(|m| m.0);
        for change in usable().flat_map(|step| &step.changes) {
            let bin = change.bin as usize;
            let stride = match change.by {
                By::Adding(by) if !change.range.clamps => by,
                By::Setting(to) => to.checked_sub(start[bin]).unwrap_or(1),
                _ => 1,
            };
            self.strides[bin] = gcd(self.strides[bin], stride);
        }
        for (step, change) in usable().flat_map(|m| m.changes.iter().map(move |c| (m, c))) {
            let (bin, range) = (change.bin as usize, change.range);
            let (low, high) = match change.by {
                By::Computing(_) => (range.min, range.max),
                By::Setting(to) => (to, to),
                By::Adding(by) => {
                    let bounds = step.test.bounds.iter().find(|bound| bound.0 == bin);
                    let last =
                        bounds.map_or(by.signum() * i64::MAX, |b| if by > 0 { b.2 } else { b.1 });
                    let [last, from, by] = [last, start[bin], by].map(i128::from);
                    let short = ((last - from) * by.signum()).rem_euclid(self.strides[bin].into());
                    let end =
                        (last - short * by.signum() + by).clamp(range.min.into(), range.max.into());
                    if by > 0 { (start[bin], end as i64) } else { (end as i64, start[bin]) }
                }
            };
            let extent = &mut self.extents[bin];
            *extent = (extent.0.min(low), extent.1.max(high));
        }
    }

    /// A move that uses something up is made only as often as the supply allows, which limits the
    /// supply of what it makes. Returns how many rounds that took.
    fn bound_supplies(&mut self, task: &Task, start: &[i64]) -> usize {
        self.uses.clear();
        self.uses.extend(self.usable.iter().map(|&usable| i64::MAX * i64::from(usable)));
        for round in 1..=SUPPLY_ROUNDS {
            self.supplies.clear();
            self.supplies.extend(task.nodes.iter().map(|node| {
                let Form::Atom(atom) = &node.form else { return i64::MAX };
                let gains =
                    node.helpers.iter().map(|h| self.uses[h.0 as usize].saturating_mul(h.1));
                match gains.fold(0, i64::saturating_add) {
                    i64::MAX => i64::MAX,
                    gain => gain.saturating_add(atom.margin(start)),
                }
            }));
            let mut fell = false;
            for (step, uses) in task.moves.iter().zip(&mut self.uses) {
                for touch in step.needs.iter().filter_map(|&need| step.touch(need)) {
                    let supply = self.supplies[touch.node as usize];
                    let is_fact = matches!(task.atom(touch.node), Some(Atom::Fact(..)));
                    let taken = -if is_fact { touch.least } else { touch.most };
                    if taken > 0 && supply < i64::MAX {
                        let most = (supply.div_euclid(taken) + 1).max(0);
                        fell |= most < *uses;
                        *uses = most.min(*uses);
                    }
                }
            }
            if !fell {
                return round;
            }
        }
        SUPPLY_ROUNDS
    }

    fn might_hold(&self, task: &Task, node: usize, start: &[i64]) -> bool {
        let possible = |&part: &u32| self.possible[part as usize];
        let atom = match &task.nodes[node].form {
            Form::All(parts) => return parts.iter().all(possible),
            Form::Any(parts) => return parts.iter().any(possible),
            Form::Atom(atom) => atom,
        };
        let span = |bin: u32| {
            let ((low, high), from) = (self.extents[bin as usize], start[bin as usize]);
            let to = |end: i64| if end.abs() == i64::MAX { end } else { end.saturating_sub(from) };
            (to(low), to(high))
        };
        self.supplies[node] >= 0
            && match atom {
                Atom::Fact(..) => true,
                Atom::Bound(bound) => {
                    let (low, high) = self.extents[bound.bin as usize];
                    if bound.sign > 0 { high >= bound.limit } else { low <= bound.limit }
                }
                Atom::Compare(comparison) => (comparison.linear.as_ref()).is_none_or(|sum| {
                    sum.greatest_move(1, span).saturating_add(atom.margin(start)) >= 0
                }),
            }
    }

    /// Narrows each bin's extent to its supply, so that a reason quotes the tighter figure.
    fn trim_extents(&mut self, task: &Task) {
        for (node, &supply) in task.nodes.iter().zip(&self.supplies) {
            if let Form::Atom(Atom::Bound(bound)) = node.form
                && supply < i64::MAX
            {
                let (low, high) = &mut self.extents[bound.bin as usize];
                match bound.sign {
                    1 => *high = (*high).min(bound.limit.saturating_add(supply)),
                    _ => *low = (*low).max(bound.limit.saturating_sub(supply)),
                }
            }
        }
    }

    /// Exactly what can be reached, unless that takes more than about `budget` work.
    pub fn survey(task: &Task, costs: &[i64], start: &[i64], budget: usize) -> Option<Self> {
        let mut reach = Self {
            possible: vec![false; task.nodes.len()],
            usable: vec![false; task.moves.len()],
            extents: start[..task.bins.len()].iter().map(|&amount| (amount, amount)).collect(),
            ..Self::default()
        };
        let (mut state, mut after, mut seen) =
            (start.to_vec(), start.to_vec(), StateSet::default());
        seen.reset(task.width);
        seen.insert(start);
        let most_states = budget / (task.nodes.len() + task.moves.len() + task.width);
        let mut next = 0;
        while next < seen.len() {
            if seen.len() > most_states {
                return None;
            }
            state.copy_from_slice(seen.get(next as u32));
            next += 1;
            for (node, possible) in (0..).zip(&mut reach.possible) {
                *possible = *possible || task.holds(node, &state);
            }
            for (extent, &amount) in reach.extents.iter_mut().zip(&state) {
                *extent = (extent.0.min(amount), extent.1.max(amount));
            }
            for (index, step) in task.moves.iter().enumerate() {
                if costs[index] != NEVER
                    && step.test.holds(task, &state)
                    && step.apply(&state, &mut after)
                {
                    reach.usable[index] = true;
                    task.saturate(&mut after);
                    seen.insert(&after);
                }
            }
        }
        Some(reach)
    }
}
