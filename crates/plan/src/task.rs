use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use smallvec::SmallVec;

use crate::{
    Action, ActionId, Domain, State,
    condition::{Atom, By, Change, Condition},
    domain::{GroundAction, Model},
    estimate::Relaxation,
    implied::Recipes,
    number::{Values, Variable},
};

/// The part of a domain that can matter to one goal, renumbered for packed states.
///
/// A packed state is a word for each bin, and then the facts as bits.
pub(crate) struct Task {
    pub domain: Domain,
    /// The domain's number for each bin and each fact that is kept.
    pub bins: Vec<u32>,
    facts: Vec<u32>,
    /// Words in a packed state.
    pub width: usize,
    /// Every condition and part of one, each once, parts first.
    pub nodes: Vec<Node>,
    pub moves: Vec<Move>,
    pub clauses: Vec<Clause>,
    pub reached: Test,
    pub best_effort: bool,
    /// For each variable, the moves that write it, and those whose effects read it.
    pub writers: BTreeMap<Variable, Vec<u32>>,
    pub readers: BTreeMap<Variable, Vec<u32>>,
    /// For a bin that only moves one way, the range beyond which no condition can tell amounts
    /// apart. The search holds it within that, so that it does not chop wood for ever.
    pub saturations: Vec<(usize, i64, i64)>,
    pub relaxation: Relaxation,
}

pub(crate) type Packed = SmallVec<[i64; 16]>;

pub(crate) struct Clause {
    pub node: u32,
    pub text: String,
}

pub(crate) struct Node {
    pub form: Form,
    /// The moves that can raise an atom's margin, and by how much at most.
    pub helpers: Vec<(u32, i64)>,
    /// The moves whose condition has this atom in it.
    pub users: Vec<u32>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Atom(Atom),
    All(Vec<u32>),
    Any(Vec<u32>),
}

/// An action as the search applies it.
pub(crate) struct Move {
    pub test: Test,
    /// A word, the bits to keep and the bits to set.
    flips: SmallVec<[(usize, i64, i64); 1]>,
    pub changes: Vec<Change>,
    pub action: ActionId,
    /// In ascending order.
    pub facts: Vec<(u32, bool)>,
    pub needs: Vec<u32>,
    /// The variables that its effects read.
    pub reads: Vec<Variable>,
    /// The atoms whose margin it can move, in ascending order.
    pub touches: Vec<Touch>,
}

/// The least and the most that a move adds to an atom's margin, with `±i64::MAX` for unknown.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    pub node: u32,
    pub least: i64,
    pub most: i64,
}

/// A list of nodes that must all hold, laid out for speed.
#[derive(Default)]
pub(crate) struct Test {
    /// A word, the bits that count and what they must be.
    masks: SmallVec<[(usize, i64, i64); 1]>,
    /// A bin and its least and greatest amounts.
    pub bounds: Vec<(usize, i64, i64)>,
    rest: Vec<u32>,
}

impl Test {
    fn new(nodes: &[Node], needs: &[u32]) -> Self {
        let mut test = Self::default();
        for &need in needs {
            match &nodes[need as usize].form {
                Form::Atom(Atom::Fact(fact, truth)) => {
                    let (word, bit) = (*fact as usize / 64, 1 << (fact % 64));
                    let mask = entry(&mut test.masks, (word, 0, 0));
                    if mask.1 & bit == 0 {
                        *mask = (word, mask.1 | bit, mask.2 | if *truth { bit } else { 0 });
                    } else {
                        test.rest.push(need);
                    }
                }
                Form::Atom(Atom::Bound(bound)) => {
                    let bin = bound.bin as usize;
                    let at = test.bounds.iter().position(|other| other.0 == bin);
                    let old = at.map_or((bin, -i64::MAX, i64::MAX), |at| test.bounds.remove(at));
                    test.bounds.push(match bound.sign {
                        1 => (bin, old.1.max(bound.limit), old.2),
                        _ => (bin, old.1, old.2.min(bound.limit)),
                    });
                }
                _ => test.rest.push(need),
            }
        }
        test
    }

    #[inline(always)]
    pub fn holds(&self, task: &Task, state: &[i64]) -> bool {
        self.masks.iter().all(|&(word, mask, wanted)| state[word] & mask == wanted)
            && self.bounds.iter().all(|&(bin, min, max)| (min..=max).contains(&state[bin]))
            && self.rest.iter().all(|&node| task.holds(node, state))
    }
}

/// The triple for a word, which is added as `blank` if there is none.
fn entry(
    list: &mut SmallVec<[(usize, i64, i64); 1]>,
    blank: (usize, i64, i64),
) -> &mut (usize, i64, i64) {
    let at = list.iter().position(|other| other.0 == blank.0).unwrap_or_else(|| {
        list.push(blank);
        list.len() - 1
    });
    &mut list[at]
}

impl Move {
    /// Writes the state after the move into `after`, unless an effect cannot be applied. The
    /// caller has checked [`test`](Self::test).
    #[inline(always)]
    pub fn apply(&self, before: &[i64], after: &mut [i64]) -> bool {
        after.copy_from_slice(before);
        for &(word, keep, set) in &self.flips {
            after[word] = before[word] & keep | set;
        }
        self.changes.iter().all(|change| {
            change.result(before).map(|amount| after[change.bin as usize] = amount).is_some()
        })
    }

    pub fn touch(&self, node: u32) -> Option<Touch> {
        self.touches.binary_search_by_key(&node, |touch| touch.node).ok().map(|at| self.touches[at])
    }

    pub fn makes(&self, fact: u32, truth: bool) -> bool {
        self.facts.binary_search(&(fact, truth)).is_ok()
    }

    pub fn change(&self, bin: u32) -> Option<&Change> {
        self.changes.iter().find(|change| change.bin == bin)
    }

    pub fn writes(&self) -> impl Iterator<Item = Variable> {
        let facts = self.facts.iter().map(|fact| Variable::Fact(fact.0));
        facts.chain(self.changes.iter().map(|change| Variable::Bin(change.bin)))
    }

    /// Whether the amounts that two moves leave can depend on which comes first.
    pub fn clashes_on_bins(&self, other: &Self) -> bool {
        let feeds = |a: &Self, b: &Self| a.writes().any(|written| b.reads.contains(&written));
        let clashes = |a: &Change| other.change(a.bin).is_some_and(|b| !a.commutes_with(b));
        feeds(self, other) || feeds(other, self) || self.changes.iter().any(clashes)
    }

    fn effect_on(&self, atom: &Atom) -> (i64, i64) {
        let span = |bin| self.change(bin).map_or((0, 0), Change::span);
        match atom {
            Atom::Fact(fact, truth) if self.makes(*fact, *truth) => (0, 1),
            Atom::Fact(..) => (-1, 0),
            Atom::Bound(bound) if bound.sign > 0 => span(bound.bin),
            Atom::Bound(bound) => (-span(bound.bin).1, -span(bound.bin).0),
            Atom::Compare(comparison) => match &comparison.linear {
                Some(sum) => (-sum.greatest_move(-1, span), sum.greatest_move(1, span)),
                None => (-i64::MAX, i64::MAX),
            },
        }
    }
}

impl Task {
    pub fn new(domain: &Domain, goal: Vec<(Condition, Option<String>)>, best_effort: bool) -> Self {
        let (actions, variables) = relevant(&domain.0, goal.iter().map(|clause| &clause.0));
        let of_sort = |bin: bool| {
            let kept = variables.iter().filter(|kept| matches!(kept, Variable::Bin(_)) == bin);
            kept.map(|variable| variable.index()).collect::<Vec<_>>()
        };
        let (bins, facts) = (of_sort(true), of_sort(false));
        let mut builder = Builder { bins: &bins, facts: &facts, ..Builder::default() };
        let mut moves: Vec<_> =
            actions.iter().map(|&id| builder.make_move(&domain.0, id)).collect();
        let nodes = goal.iter().map(|clause| builder.intern(&clause.0)).collect::<Vec<_>>();
        let parts: Vec<_> = goal.iter().flat_map(|clause| clause.0.parts()).cloned().collect();
        let wanted: Vec<_> = parts.iter().map(|part| builder.intern(part)).collect();
        let reached = Test::new(&builder.nodes, &wanted);
        let ground = || actions.iter().map(|&id| &domain.0.actions[id as usize]);
        let recipes = Recipes::new(&domain.0, ground());
        let mut relax = |needs: &[Condition]| builder.with_implied(needs, &recipes);
        let relaxed_needs = ground().map(|action| relax(action.when.parts())).collect();
        let whole = relax(&parts);
        let optional =
            best_effort.then(|| goal.iter().map(|clause| relax(clause.0.parts())).collect());
        let (writers, readers) = builder.connect(&mut moves);
        let mut task = Self {
            relaxation: Relaxation::new(&builder.nodes, relaxed_needs, whole, optional),
            nodes: builder.nodes,
            domain: domain.clone(),
            width: (bins.len() + facts.len().div_ceil(64)).max(1),
            clauses: Vec::new(),
            saturations: Vec::new(),
            bins,
            facts,
            moves,
            reached,
            best_effort,
            writers,
            readers,
        };
        let clause = |(node, (_, text)): (u32, (_, Option<String>))| Clause {
            node,
            text: text.unwrap_or_else(|| task.describe(node)),
        };
        task.clauses = nodes.into_iter().zip(goal).map(clause).collect();
        task.saturations = task.find_saturations();
        task
    }

    fn find_saturations(&self) -> Vec<(usize, i64, i64)> {
        // For each bin, the lowest and the highest amount at which a condition turns.
        let mut turns = vec![Some((i64::MAX, -i64::MAX)); self.bins.len()];
        for node in &self.nodes {
            match &node.form {
                Form::Atom(Atom::Bound(bound)) => {
                    let outside = bound.limit.saturating_sub(bound.sign).max(-i64::MAX);
                    if let Some((low, high)) = &mut turns[bound.bin as usize] {
                        *low = (*low).min(bound.limit.min(outside));
                        *high = (*high).max(bound.limit.max(outside));
                    }
                }
                Form::Atom(atom) => atom.wishes(&mut |read, _| {
                    if let Variable::Bin(bin) = read {
                        turns[bin as usize] = None;
                    }
                }),
                _ => {}
            }
        }
        let saturation = |(bin, turns): (usize, Option<(i64, i64)>)| {
            let ((low, high), variable) = (turns?, Variable::Bin(bin as u32));
            let writers = self.writers.get(&variable)?;
            let only = |sign: i64| {
                let mut changes =
                    writers.iter().filter_map(|&m| self.moves[m as usize].change(bin as u32));
                changes.all(|change| matches!(change.by, By::Adding(by) if by.signum() == sign))
            };
            let range = self.domain.0.ranges[self.bins[bin] as usize];
            match (only(1), only(-1)) {
                _ if self.readers.contains_key(&variable) => None,
                (true, _) => Some((bin, -i64::MAX, high.max(range.min))),
                (_, true) => Some((bin, low.min(range.max), i64::MAX)),
                _ => None,
            }
        };
        turns.into_iter().enumerate().filter_map(saturation).collect()
    }

    pub fn pack(&self, state: &State) -> Packed {
        let mut packed = Packed::new();
        self.pack_into(state, &mut packed);
        packed
    }

    pub fn pack_into(&self, state: &State, packed: &mut Packed) {
        assert!(Arc::ptr_eq(&state.domain.0, &self.domain.0), "the state is of another domain");
        packed.clear();
        packed.extend(self.bins.iter().map(|&bin| state.bin(bin)));
        let word = |facts: &[u32]| facts.iter().rfold(0, |w, &f| w << 1 | i64::from(state.fact(f)));
        packed.extend(self.facts.chunks(64).map(word));
        packed.resize(self.width, 0);
    }

    /// Applies a move in place, if it applies. `spare` is as wide as the state.
    pub fn step(&self, index: u32, state: &mut Packed, spare: &mut Packed) -> bool {
        let step = &self.moves[index as usize];
        let applies = step.test.holds(self, state) && step.apply(state, spare);
        if applies {
            state.copy_from_slice(spare);
        }
        applies
    }

    #[inline]
    pub fn saturate(&self, state: &mut [i64]) {
        for &(bin, min, max) in &self.saturations {
            state[bin] = state[bin].max(min).min(max);
        }
    }

    pub fn holds(&self, node: u32, state: &[i64]) -> bool {
        match &self.nodes[node as usize].form {
            Form::Atom(atom) => atom.margin(state) >= 0,
            Form::All(parts) => parts.iter().all(|&part| self.holds(part, state)),
            Form::Any(parts) => parts.iter().any(|&part| self.holds(part, state)),
        }
    }

    /// How many of the goal's clauses do not hold.
    pub fn missed(&self, state: &[i64]) -> usize {
        self.clauses.iter().filter(|clause| !self.holds(clause.node, state)).count()
    }

    pub fn atom(&self, node: u32) -> Option<&Atom> {
        match &self.nodes[node as usize].form {
            Form::Atom(atom) => Some(atom),
            _ => None,
        }
    }

    pub fn action(&self, index: u32) -> Action<'_> {
        self.domain.action(self.moves[index as usize].action)
    }

    pub fn name(&self, variable: Variable) -> String {
        let original = match variable {
            Variable::Bin(bin) => Variable::Bin(self.bins[bin as usize]),
            Variable::Fact(bit) => Variable::Fact(self.facts[bit as usize - 64 * self.bins.len()]),
        };
        self.domain.0.name(original).into()
    }

    pub fn describe(&self, node: u32) -> String {
        let (parts, joint) = match &self.nodes[node as usize].form {
            Form::Atom(atom) => return atom.text(&|variable| self.name(variable)),
            Form::All(parts) => (parts, " and "),
            Form::Any(parts) => (parts, " or "),
        };
        let part = |&part: &u32| match self.atom(part) {
            Some(_) => self.describe(part),
            None => format!("({})", self.describe(part)),
        };
        match parts.is_empty() {
            true => (joint == " and ").to_string(),
            false => parts.iter().map(part).collect::<Vec<_>>().join(joint),
        }
    }
}

/// The actions that can move something the way that the goal, or another of them, wants it, and
/// the variables that those read. Leaving any other action out of a plan breaks nothing.
fn relevant<'a>(
    model: &Model,
    goal: impl Iterator<Item = &'a Condition>,
) -> (BTreeSet<u32>, BTreeSet<Variable>) {
    let mut movers: HashMap<(Variable, i64), Vec<u32>> = HashMap::new();
    for (index, action) in model.actions.iter().enumerate() {
        for (variable, (least, most)) in action.writes() {
            for (way, _) in [(-1, least < 0), (1, most > 0)].into_iter().filter(|way| way.1) {
                movers.entry((variable, way)).or_default().push(index as u32);
            }
        }
    }
    let (mut actions, mut variables, mut wishes) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    goal.for_each(|clause| clause.atoms(&mut |atom| atom.wishes(&mut |v, w| wishes.push((v, w)))));
    while let Some((variable, way)) = wishes.pop() {
        variables.insert(variable);
        if way == 0 {
            wishes.extend([(variable, 1), (variable, -1)]);
        }
        for index in movers.remove(&(variable, way)).unwrap_or_default() {
            if actions.insert(index) {
                let action = &model.actions[index as usize];
                action.when.atoms(&mut |atom| atom.wishes(&mut |v, w| wishes.push((v, w))));
                wishes.extend(effect_reads(action).into_iter().map(|read| (read, 0)));
            }
        }
    }
    (actions, variables)
}

/// A computed change reads its own bin too, since it fails outside the bin's range.
fn effect_reads(action: &GroundAction) -> Vec<Variable> {
    let mut reads = Vec::new();
    for change in &action.changes {
        if let By::Computing(number) = &change.by {
            reads.push(Variable::Bin(change.bin));
            number.reads(&mut |read| reads.push(read));
        }
    }
    reads.sort_unstable();
    reads.dedup();
    reads
}

#[derive(Default)]
struct Builder<'a> {
    bins: &'a [u32],
    facts: &'a [u32],
    nodes: Vec<Node>,
    known: HashMap<Form, u32>,
}

type Index = BTreeMap<Variable, Vec<u32>>;

impl Builder<'_> {
    fn kept(&self, variable: Variable) -> Option<Variable> {
        Some(match variable {
            Variable::Bin(bin) => Variable::Bin(self.bins.binary_search(&bin).ok()? as u32),
            Variable::Fact(fact) => Variable::Fact(
                (self.facts.binary_search(&fact).ok()? + 64 * self.bins.len()) as u32,
            ),
        })
    }

    fn renumber(&self, variable: Variable) -> Variable {
        self.kept(variable).expect("whatever a relevant action reads is kept")
    }

    fn intern(&mut self, condition: &Condition) -> u32 {
        let mut each = |parts: &[Condition]| parts.iter().map(|part| self.intern(part)).collect();
        let form = match condition {
            Condition::All(parts) => Form::All(each(parts)),
            Condition::Any(parts) => Form::Any(each(parts)),
            Condition::Atom(atom) => Form::Atom(atom.renumbered(&|read| self.renumber(read))),
        };
        self.node(form)
    }

    fn node(&mut self, form: Form) -> u32 {
        *self.known.entry(form).or_insert_with_key(|form| {
            self.nodes.push(Node { form: form.clone(), helpers: Vec::new(), users: Vec::new() });
            self.nodes.len() as u32 - 1
        })
    }

    fn make_move(&mut self, model: &Model, id: u32) -> Move {
        let action = &model.actions[id as usize];
        let mut needs = Vec::new();
        for part in action.when.parts() {
            let node = self.intern(part);
            if !needs.contains(&node) {
                needs.push(node);
            }
        }
        let fact = |&(fact, truth)| Some((self.kept(Variable::Fact(fact))?.index(), truth));
        let mut facts: Vec<(u32, bool)> = action.facts.iter().filter_map(fact).collect();
        facts.sort_unstable();
        let mut flips = SmallVec::new();
        for &(fact, truth) in &facts {
            let flip = entry(&mut flips, (fact as usize / 64, !0, 0));
            flip.1 &= !(1 << (fact % 64));
            flip.2 |= i64::from(truth) << (fact % 64);
        }
        let change = |change: &Change| {
            let bin = self.kept(Variable::Bin(change.bin))?.index();
            let by = match &change.by {
                By::Computing(by) => By::Computing(by.renumbered(&|read| self.renumber(read))),
                by => by.clone(),
            };
            Some(Change { bin, by, range: change.range })
        };
        Move {
            test: Test::new(&self.nodes, &needs),
            changes: action.changes.iter().filter_map(change).collect(),
            action: ActionId(id),
            reads: effect_reads(action).into_iter().map(|read| self.renumber(read)).collect(),
            touches: Vec::new(),
            flips,
            facts,
            needs,
        }
    }

    /// The nodes of `needs` and of what they imply.
    fn with_implied(&mut self, needs: &[Condition], recipes: &Recipes<'_>) -> Vec<u32> {
        let implied = recipes.implied(needs);
        let mut nodes: Vec<_> =
            needs.iter().chain(&implied).map(|need| self.intern(need)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    /// Records what each move does to each atom. Returns the variables' writers and readers.
    fn connect(&mut self, moves: &mut [Move]) -> (Index, Index) {
        let (mut atoms, mut writers, mut readers) = (Index::new(), Index::new(), Index::new());
        for (index, node) in self.nodes.iter().enumerate() {
            if let Form::Atom(atom) = &node.form {
                atom.wishes(&mut |read, _| atoms.entry(read).or_default().push(index as u32));
            }
        }
        for (index, step) in (0..).zip(moves) {
            step.writes().for_each(|written| writers.entry(written).or_default().push(index));
            step.reads.iter().for_each(|&read| readers.entry(read).or_default().push(index));
            let touched = step.writes().filter_map(|written| atoms.get(&written)).flatten();
            for node in touched.copied().collect::<BTreeSet<_>>() {
                let Node { form: Form::Atom(atom), helpers, .. } = &mut self.nodes[node as usize]
                else {
                    continue;
                };
                let (least, most) = step.effect_on(atom);
                step.touches.push(Touch { node, least, most });
                if most > 0 {
                    helpers.push((index, most));
                }
            }
            let mut pending = step.needs.clone();
            while let Some(node) = pending.pop() {
                let node = &mut self.nodes[node as usize];
                match &node.form {
                    Form::Atom(_) => node.users.push(index),
                    Form::All(parts) | Form::Any(parts) => pending.extend(parts),
                }
            }
        }
        (writers, readers)
    }
}
