use std::fmt;

use smallvec::SmallVec;
use townsfolk_lang::Amount;

use crate::{
    Goal,
    condition::{Atom, Bound},
    estimate::NEVER,
    number::Variable,
    reach::Reach,
    task::{Form, Task},
};

/// Why there is no plan. It prints as a sentence, which is worked out only then.
#[derive(Clone, PartialEq)]
pub struct Reason(Cause);

#[derive(Clone, PartialEq)]
enum Cause {
    Impossible { goal: Goal, start: SmallVec<[i64; 8]>, forbidden: SmallVec<[u32; 4]> },
    OutOfWork(u64),
    OutOfMemory(usize),
}

/// The work allowed for listing every state, to say which part of a goal is never met.
const SURVEY_WORK: usize = 5_000_000;
/// The most remarks in a reason, and the most names in one remark.
const MOST_REMARKS: usize = 12;
const MOST_NAMES: usize = 3;

impl Reason {
    pub(crate) fn impossible(goal: &Goal, start: &[i64], costs: &[i64]) -> Self {
        let forbidden = (0..).zip(costs).filter(|pair| *pair.1 == NEVER).map(|pair| pair.0);
        let (goal, start) = (goal.clone(), SmallVec::from_slice(start));
        Self(Cause::Impossible { goal, start, forbidden: forbidden.collect() })
    }

    pub(crate) fn out_of_work(budget: u64) -> Self {
        Self(Cause::OutOfWork(budget))
    }

    pub(crate) fn out_of_memory(bytes: usize) -> Self {
        Self(Cause::OutOfMemory(bytes))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Cause::OutOfWork(work) => write!(f, "the search used up its budget of {work} work"),
            Cause::OutOfMemory(bytes) => write!(f, "the search filled its {bytes} bytes of memory"),
            Cause::Impossible { goal, start, forbidden } => {
                f.write_str(&explain(&goal.0, start, forbidden))
            }
        }
    }
}

impl fmt::Debug for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Reason {}

fn explain(task: &Task, start: &[i64], forbidden: &[u32]) -> String {
    let mut costs = vec![0; task.moves.len()];
    forbidden.iter().for_each(|&index| costs[index as usize] = NEVER);
    let lost = |reach: &Reach| task.clauses.iter().find(|c| !reach.possible[c.node as usize]);
    let mut reach = Reach::default();
    reach.bound(task, &costs, start, u64::MAX);
    let whole = list(task.clauses.iter().map(|clause| clause.text.clone()), "and");
    if lost(&reach).is_none() {
        match Reach::survey(task, &costs, start, SURVEY_WORK) {
            Some(exact) => reach = exact,
            None => return format!("the goal needs {whole}; no sequence of actions gets there"),
        }
    }
    let Some(clause) = lost(&reach) else {
        return format!("the goal needs {whole}; each can be reached, but not all at once");
    };
    let remarks = vec![format!("the goal needs {}", clause.text)];
    let mut inquiry = Inquiry { task, start, reach, forbidden, remarks, asked: Vec::new() };
    inquiry.node(clause.node);
    inquiry.remarks.join("; ")
}

/// `a`, `a and b`, `a, b, c and 4 more`.
fn list(names: impl ExactSizeIterator<Item = String>, joint: &str) -> String {
    let count = names.len();
    let mut names: Vec<_> = names.take(MOST_NAMES + 1).collect();
    let last = names.pop().unwrap_or_default();
    match count {
        0 | 1 => last,
        _ if count == names.len() + 1 => format!("{} {joint} {last}", names.join(", ")),
        _ => format!("{} {joint} {} more", names.join(", "), count - names.len()),
    }
}

/// Follows what is never true back to its cause.
struct Inquiry<'a> {
    task: &'a Task,
    start: &'a [i64],
    reach: Reach,
    forbidden: &'a [u32],
    remarks: Vec<String>,
    asked: Vec<u32>,
}

impl Inquiry<'_> {
    fn node(&mut self, node: u32) {
        if self.asked.contains(&node) || self.remarks.len() >= MOST_REMARKS {
            return;
        }
        self.asked.push(node);
        let task = self.task;
        match &task.nodes[node as usize].form {
            Form::Atom(atom) => self.atom(node, atom),
            Form::Any(parts) if parts.is_empty() => {
                self.remarks.push("that is false, and no action can change it".into());
            }
            Form::Any(parts) => parts.iter().take(MOST_NAMES).for_each(|&part| self.node(part)),
            Form::All(parts) => match self.first_lost(parts) {
                Some(part) => self.node(part),
                None => self.remarks.push(format!("{} never hold at once", task.describe(node))),
            },
        }
    }

    fn first_lost(&self, nodes: &[u32]) -> Option<u32> {
        nodes.iter().copied().find(|&node| !self.reach.possible[node as usize])
    }

    fn atom(&mut self, node: u32, atom: &Atom) {
        let task = self.task;
        let helpers: Vec<_> = task.nodes[node as usize].helpers.iter().map(|h| h.0).collect();
        let (verb, object) = match atom {
            Atom::Fact(fact, truth) => {
                ("make", format!("{} {truth}", task.name(Variable::Fact(*fact))))
            }
            Atom::Bound(Bound { bin, sign, .. }) => {
                (if *sign > 0 { "raise" } else { "lower" }, task.name(Variable::Bin(*bin)))
            }
            Atom::Compare(_) => ("help", format!("toward {}", task.describe(node))),
        };
        // The actions of one rule can share a label, as cases of the links that it reads.
        let mut labels: Vec<_> = helpers.iter().map(|&index| task.action(index).label()).collect();
        labels.dedup();
        let is_one = labels.len() == 1;
        let mut remark = match labels.len() {
            0 => format!("nothing {verb}s {object}"),
            1 => format!("only {} {verb}s {object}", labels[0]),
            _ => format!("only {} {verb} {object}", list(labels.into_iter(), "and")),
        };
        let (used, unused): (Vec<u32>, Vec<u32>) =
            helpers.iter().partition(|&&index| self.reach.usable[index as usize]);
        if let Atom::Bound(bound) = atom {
            let (low, high) = self.reach.extents[bound.bin as usize];
            let range = task.domain.0.ranges[task.bins[bound.bin as usize] as usize];
            let (end, edge) = if bound.sign > 0 { (high, range.max) } else { (low, range.min) };
            let amount = Amount::from_millionths;
            if helpers.is_empty() {
                remark += &format!(", which is {}", amount(self.start[bound.bin as usize]));
            } else if !used.is_empty() && end == edge {
                remark += &format!(", and its range ends at {}", amount(end));
            } else if let Some(&first) = used.first() {
                let subject = if is_one { "it stops" } else { "they stop" };
                remark += &format!(", and {subject} applying at {}", amount(end));
                if let Some(need) = self.limit_of(first) {
                    let who = if is_one { "it".into() } else { task.action(first).label() };
                    remark += &format!(", as {who} needs {}", task.describe(need));
                }
            }
        } else if !used.is_empty() {
            remark += ", and never far enough";
        }
        self.remarks.push(remark);
        // The helper with the fewest needs out of reach is the nearest miss.
        let misses = |&index: &u32| {
            let needs = &task.moves[index as usize].needs;
            let lost = || needs.iter().filter(|&&need| !self.reach.possible[need as usize]);
            (lost().any(|need| self.asked.contains(need)), lost().count())
        };
        if let Some(index) = unused.into_iter().min_by_key(misses) {
            self.unusable(index);
        }
    }

    /// A need that a move itself wears away.
    fn limit_of(&self, index: u32) -> Option<u32> {
        let step = &self.task.moves[index as usize];
        let worn = step.needs.iter().filter(|&&need| step.touch(need).is_some_and(|t| t.least < 0));
        let renewals = |need: u32| {
            let helpers = self.task.nodes[need as usize].helpers.iter();
            helpers.filter(|helper| self.reach.usable[helper.0 as usize]).count()
        };
        worn.copied().find(|&need| renewals(need) == 0)
    }

    fn unusable(&mut self, index: u32) {
        let task = self.task;
        let (label, needs) = (task.action(index).label(), &task.moves[index as usize].needs);
        if self.forbidden.contains(&index) {
            self.remarks.push(format!("{label} is forbidden"));
        } else if let Some(need) = self.first_lost(needs) {
            self.remarks.push(format!("{label} needs {}", task.describe(need)));
            self.node(need);
        } else if task.moves[index as usize].reads.is_empty() {
            let needs = list(needs.iter().map(|&need| task.describe(need)), "and");
            self.remarks.push(format!("{label} needs {needs}, which never hold at once"));
        } else {
            self.remarks
                .push(format!("{label} never finds its condition met and its bins in range"));
        }
    }
}
