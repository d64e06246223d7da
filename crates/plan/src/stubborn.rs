use crate::{
    estimate::{NEVER, refill},
    number::Variable,
    task::{Form, Move, Task},
};

/// A stubborn set: moves of which some cheapest plan from a state starts with one.
///
/// Trying only these keeps the search from trying independent moves in every order. The set has a
/// move that the plan needs, whatever could enable a member that does not apply, and whatever a
/// member that does apply could not be brought in front of.
#[derive(Default)]
pub(crate) struct Stubborn {
    pub chosen: Vec<bool>,
    /// For each node, whether its helpers are in the set, and whether its users are.
    helped: Vec<bool>,
    guarded: Vec<bool>,
    /// For each fact and each value, whether those that give it the other are in the set.
    opposed: Vec<[bool; 2]>,
    pending: Vec<u32>,
    left_out: usize,
    work: u64,
}

impl Stubborn {
    /// Fills `chosen`, and returns the work done.
    pub fn choose(&mut self, task: &Task, costs: &[i64], state: &[i64]) -> u64 {
        // A forbidden move is never tried, so counting it as chosen only spares looking at it.
        self.chosen.clear();
        self.chosen.extend(costs.iter().map(|&cost| cost == NEVER));
        self.left_out = costs.iter().filter(|&&cost| cost != NEVER).count();
        self.pending.clear();
        refill(&mut self.helped, task.nodes.len(), false);
        refill(&mut self.guarded, task.nodes.len(), false);
        refill(&mut self.opposed, 64 * task.width, [false; 2]);
        self.work = 0;
        let unmet = task.clauses.iter().filter(|clause| !task.holds(clause.node, state));
        // A best-effort plan can gain by any one clause, where a whole plan needs the first.
        for clause in unmet.take(if task.best_effort { usize::MAX } else { 1 }) {
            self.help(task, clause.node, state);
        }
        while let Some(index) = self.pending.pop().filter(|_| self.left_out > 0) {
            let step = &task.moves[index as usize];
            self.work += step.needs.len() as u64;
            if let Some(need) = self.blocker(task, &step.needs, state) {
                self.help(task, need, state);
                continue;
            }
            for touch in step.touches.iter().filter(|touch| touch.least < 0) {
                if !std::mem::replace(&mut self.guarded[touch.node as usize], true) {
                    self.add(task.nodes[touch.node as usize].users.iter().copied());
                }
            }
            self.work += (step.touches.len() + step.facts.len()) as u64;
            for &(fact, truth) in &step.facts {
                if !std::mem::replace(&mut self.opposed[fact as usize][usize::from(truth)], true) {
                    self.add_rivals(task, Variable::Fact(fact), |other| other.makes(fact, !truth));
                }
            }
            for change in &step.changes {
                let clashes =
                    |m: &Move| m.change(change.bin).is_some_and(|c| !c.commutes_with(change));
                self.add_rivals(task, Variable::Bin(change.bin), clashes);
            }
            self.add(
                step.reads.iter().filter_map(|read| task.writers.get(read)).flatten().copied(),
            );
        }
        self.work
    }

    /// Adds the moves that write a variable in a way that clashes, and those whose effects read it.
    fn add_rivals(&mut self, task: &Task, written: Variable, clashes: impl Fn(&Move) -> bool) {
        let writers = &task.writers[&written];
        self.work += writers.len() as u64;
        self.add(writers.iter().copied().filter(|&other| clashes(&task.moves[other as usize])));
        self.add(task.readers.get(&written).into_iter().flatten().copied());
    }

    /// A node that does not hold, by preference one whose helpers are in the set already.
    fn blocker(&self, task: &Task, needs: &[u32], state: &[i64]) -> Option<u32> {
        let helped = needs.iter().find(|&&need| self.helped[need as usize]);
        helped.or_else(|| needs.iter().find(|&&need| !task.holds(need, state))).copied()
    }

    /// Adds moves of which one must be made before a node, which does not hold, can.
    fn help(&mut self, task: &Task, node: u32, state: &[i64]) {
        if std::mem::replace(&mut self.helped[node as usize], true) {
            return;
        }
        let node = &task.nodes[node as usize];
        match &node.form {
            Form::Atom(_) => self.add(node.helpers.iter().map(|helper| helper.0)),
            Form::Any(parts) => parts.iter().for_each(|&part| self.help(task, part, state)),
            Form::All(parts) => {
                if let Some(part) = self.blocker(task, parts, state) {
                    self.help(task, part, state);
                }
            }
        }
    }

    fn add(&mut self, moves: impl Iterator<Item = u32>) {
        for index in moves {
            self.work += 1;
            if !std::mem::replace(&mut self.chosen[index as usize], true) {
                self.pending.push(index);
                self.left_out -= 1;
            }
        }
    }
}
