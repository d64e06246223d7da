//! Estimates of the cost from a state to the goal, from a task in which nothing is ever lost.

use std::{cmp::Reverse, collections::BinaryHeap};

use crate::{
    number::{gcd, round_up},
    task::{Form, Node, Task},
};

/// The relaxed task, as a graph in which operators lead from all of their needs to each result.
///
/// Its points are the task's nodes, then one that always holds, then the goal. A best-effort goal
/// adds one for all of its clauses together, and one for each; forfeiting a clause gives both.
/// Its operators are the task's moves, then those for `and`, `or` and the goal.
pub(crate) struct Relaxation {
    needs: Vec<Vec<u32>>,
    /// For each operator, the points that it helps and by how much.
    results: Vec<Vec<(u32, i64)>>,
    /// The cost of each operator that is not a move.
    fixed_costs: Vec<i64>,
    users: Vec<Vec<u32>>,
    helpers: Vec<Vec<(u32, i64)>>,
    /// For each atom, a number that divides all that its helpers add.
    strides: Vec<i64>,
    always: u32,
}

/// The cost of a forbidden move, and the distance to what cannot be reached.
pub(crate) const NEVER: i64 = i64::MAX;
/// The cost of leaving one clause of a best-effort goal unmet: about 1.1e9, in millionths.
pub(crate) const FORFEIT: i64 = 1 << 50;
const UNREACHED: u32 = u32::MAX;

/// A sum of costs that stays below [`NEVER`].
pub(crate) fn add(a: i64, b: i64) -> i64 {
    a.saturating_add(b).min(NEVER - 1)
}

impl Relaxation {
    /// `clauses` is given for a best-effort goal.
    pub fn new(
        nodes: &[Node],
        moves: Vec<Vec<u32>>,
        goal: Vec<u32>,
        clauses: Option<Vec<Vec<u32>>>,
    ) -> Self {
        let always = nodes.len() as u32;
        let mut helpers: Vec<_> = nodes.iter().map(|node| node.helpers.clone()).collect();
        let points = nodes.len() + 2 + clauses.as_ref().map_or(0, |clauses| 1 + clauses.len());
        helpers.resize(points, Vec::new());
        let (mut needs, mut fixed_costs) = (moves, Vec::new());
        let mut operator = |from: Vec<u32>, to: &[u32], cost: i64| {
            to.iter().for_each(|&to| helpers[to as usize].push((needs.len() as u32, i64::MAX)));
            needs.push(from);
            fixed_costs.push(cost);
        };
        for (point, node) in (0..).zip(nodes) {
            match &node.form {
                Form::Atom(_) => {}
                Form::All(parts) => operator(parts.clone(), &[point], 0),
                Form::Any(parts) => {
                    parts.iter().for_each(|&part| operator(vec![part], &[point], 0))
                }
            }
        }
        if let Some(clauses) = clauses {
            for (settled, clause) in (always + 3..).zip(clauses) {
                operator(clause, &[settled], 0);
                operator(Vec::new(), &[settled, always + 2], FORFEIT);
            }
            operator(goal, &[always + 2], 0);
            operator((always + 2..points as u32).collect(), &[always + 1], 0);
        } else {
            operator(goal, &[always + 1], 0);
        }
        let mut users = vec![Vec::new(); helpers.len()];
        for (operator, needs) in (0..).zip(&mut needs) {
            if needs.is_empty() {
                needs.push(always);
            }
            needs.iter().for_each(|&need| users[need as usize].push(operator));
        }
        let mut results = vec![Vec::new(); needs.len()];
        for (point, helpers) in (0..).zip(&helpers) {
            helpers.iter().for_each(|&(helper, gain)| results[helper as usize].push((point, gain)));
        }
        let stride = |node: &Node| {
            node.helpers.iter().filter(|helper| helper.1 < i64::MAX).fold(0, |n, h| gcd(n, h.1))
        };
        let strides = nodes.iter().map(stride).collect();
        Self { needs, results, fixed_costs, users, helpers, strides, always }
    }
}

/// The working memory of the estimates.
#[derive(Default)]
pub(crate) struct Estimator {
    /// For each point: how far its margin is below 0, the cost to reach it, and whether it leads
    /// to the goal for nothing.
    shortfalls: Vec<i64>,
    distances: Vec<i64>,
    in_zone: Vec<bool>,
    operators: Vec<Operator>,
    queue: BinaryHeap<Reverse<(i64, u32)>>,
    zone: Vec<u32>,
    /// An operator, a point, and what the one adds to the other.
    cut: Vec<(u32, u32, i64)>,
    /// Edges looked at since the caller last took the count.
    pub work: u64,
}

#[derive(Clone, Copy)]
struct Operator {
    cost: i64,
    /// What its needs cost.
    distance: i64,
    waiting: u32,
    /// Its dearest need.
    support: u32,
    /// What the present cut takes off its cost.
    charge: i64,
}

/// What is being estimated.
#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub task: &'a Task,
    pub costs: &'a [i64],
    /// For each node, whether it might ever hold.
    pub possible: &'a [bool],
    pub state: &'a [i64],
}

/// `amount * over / under`, rounded down or up. All are positive or zero.
#[inline]
fn scale(amount: i64, over: i64, under: i64, up: bool) -> i64 {
    let extra = if up { under - 1 } else { 0 };
    match amount.checked_mul(over).and_then(|product| product.checked_add(extra)) {
        Some(product) => product / under,
        None => {
            let product = i128::from(amount) * i128::from(over) + i128::from(extra);
            (product / i128::from(under)).min(i128::from(NEVER - 1)) as i64
        }
    }
}

/// The cost of making up a shortfall with one operator alone, not rounded to whole uses.
#[inline]
fn repeated(cost: i64, gain: i64, shortfall: i64) -> i64 {
    if shortfall <= gain { cost } else { scale(cost, shortfall, gain, false) }
}

impl Estimator {
    /// The sum of the costs of the goal's parts, each taken alone. It can be too high.
    pub fn additive(&mut self, question: Question<'_>) -> i64 {
        self.explore(question, true)
    }

    /// The landmark-cut estimate, which is never too high. It finds sets of operators of which
    /// every plan must use some, and shares each operator's cost among its sets. An operator that
    /// makes up a tenth of a shortfall counts as a tenth of a use.
    pub fn landmarks(&mut self, question: Question<'_>) -> i64 {
        if self.explore(question, false) == NEVER {
            return NEVER;
        }
        let graph = &question.task.relaxation;
        let mut total = 0;
        while self.distances[graph.always as usize + 1] > 0 {
            self.find_cut(graph);
            let price = |&(operator, point, gain): &(u32, u32, i64)| {
                let cost = self.operators[operator as usize].cost;
                repeated(cost, gain, self.shortfalls[point as usize])
            };
            let Some(least) = self.cut.iter().map(price).min() else { break };
            total = add(total, least);
            for &(operator, point, gain) in &self.cut {
                let shortfall = self.shortfalls[point as usize];
                let share =
                    if shortfall <= gain { least } else { scale(least, gain, shortfall, true) };
                let operator = &mut self.operators[operator as usize];
                operator.charge = operator.charge.max(share);
            }
            if total == NEVER - 1 {
                break;
            }
            for at in 0..self.cut.len() {
                let index = self.cut[at].0;
                let operator = &mut self.operators[index as usize];
                if operator.charge > 0 {
                    operator.cost = (operator.cost - std::mem::take(&mut operator.charge)).max(0);
                    self.relax(graph, index);
                }
            }
            self.spread_savings(graph);
        }
        total
    }

    /// Finds the distance of every point, and returns the goal's.
    fn explore(&mut self, question: Question<'_>, additive: bool) -> i64 {
        let Question { task, costs, possible, state } = question;
        let graph = &task.relaxation;
        let points = graph.users.len();
        self.operators.clear();
        let costs = costs.iter().map(|&cost| cost.max(additive.into()));
        let operators = costs.chain(graph.fixed_costs.iter().copied()).zip(&graph.needs);
        self.operators.extend(operators.map(|(cost, needs)| Operator {
            cost,
            distance: 0,
            waiting: needs.len() as u32 + u32::from(cost == NEVER),
            support: UNREACHED,
            charge: 0,
        }));
        self.queue.clear();
        self.zone.clear();
        refill(&mut self.distances, points, NEVER);
        refill(&mut self.shortfalls, points, 1);
        refill(&mut self.in_zone, points, false);
        self.work += (points + self.operators.len()) as u64;
        self.distances[graph.always as usize] = 0;
        self.zone.push(graph.always);
        if additive && task.best_effort {
            // A sum would count each forfeit twice.
            self.distances[graph.always as usize + 2] = 0;
            self.zone.push(graph.always + 2);
        }
        for (point, node) in task.nodes.iter().enumerate() {
            let Form::Atom(atom) = &node.form else { continue };
            let margin = atom.margin(state);
            if margin >= 0 {
                self.distances[point] = 0;
                self.zone.push(point as u32);
            } else if !possible[point] {
                // Nothing improves on a negative distance, so the point is never reached.
                self.distances[point] = -1;
            } else if margin < -1 {
                self.shortfalls[point] = round_up(margin.saturating_neg(), graph.strides[point]);
            }
        }
        // The points that hold wait in `zone`, which spares them the queue.
        while let Some((distance, point)) =
            self.zone.pop().map(|p| (0, p)).or_else(|| self.nearest())
        {
            if additive && point == graph.always + 1 {
                break;
            }
            self.work += graph.users[point as usize].len() as u64;
            for &index in &graph.users[point as usize] {
                let operator = &mut self.operators[index as usize];
                operator.distance =
                    if additive { add(operator.distance, distance) } else { distance };
                operator.waiting -= 1;
                if operator.waiting == 0 {
                    operator.support = point;
                    self.relax(graph, index);
                }
            }
        }
        self.distances[graph.always as usize + 1]
    }

    #[inline]
    fn nearest(&mut self) -> Option<(i64, u32)> {
        loop {
            let Reverse((distance, point)) = self.queue.pop()?;
            self.work += 4;
            if distance == self.distances[point as usize] {
                return Some((distance, point));
            }
        }
    }

    #[inline]
    fn relax(&mut self, graph: &Relaxation, index: u32) {
        let Operator { cost, distance, .. } = self.operators[index as usize];
        let results = &graph.results[index as usize];
        self.work += results.len() as u64;
        for &(point, gain) in results {
            let known = &mut self.distances[point as usize];
            if *known > distance {
                let through = add(distance, repeated(cost, gain, self.shortfalls[point as usize]));
                if through < *known {
                    *known = through;
                    self.queue.push(Reverse((through, point)));
                }
            }
        }
    }

    /// Finds the points that lead to the goal for nothing, and the edges that enter them.
    fn find_cut(&mut self, graph: &Relaxation) {
        self.cut.clear();
        self.zone.push(graph.always + 1);
        self.in_zone[graph.always as usize + 1] = true;
        let mut next = 0;
        while let Some(&point) = self.zone.get(next) {
            next += 1;
            self.work += graph.helpers[point as usize].len() as u64;
            for &(index, gain) in &graph.helpers[point as usize] {
                let Operator { cost, support, .. } = self.operators[index as usize];
                if support == UNREACHED || self.in_zone[support as usize] {
                    continue;
                }
                if cost > 0 {
                    self.cut.push((index, point, gain));
                } else {
                    self.in_zone[support as usize] = true;
                    self.zone.push(support);
                }
            }
        }
        self.cut.retain(|edge| !self.in_zone[self.operators[edge.0 as usize].support as usize]);
        self.zone.drain(..).for_each(|point| self.in_zone[point as usize] = false);
    }

    /// Brings distances up to date after some costs have fallen.
    fn spread_savings(&mut self, graph: &Relaxation) {
        while let Some((_, point)) = self.nearest() {
            self.work += graph.users[point as usize].len() as u64;
            for &index in &graph.users[point as usize] {
                let operator = &mut self.operators[index as usize];
                if operator.support != point {
                    continue;
                }
                for &need in &graph.needs[index as usize] {
                    if self.distances[need as usize] > self.distances[operator.support as usize] {
                        operator.support = need;
                    }
                }
                let distance = self.distances[operator.support as usize];
                if distance < operator.distance {
                    operator.distance = distance;
                    self.relax(graph, index);
                }
            }
        }
    }
}

/// Makes a list hold `length` copies of a value, in the memory that it already has.
pub(crate) fn refill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    list.resize(length, value);
}
