use std::{collections::BTreeMap, fmt::Write, sync::Arc};

use fixedbitset::FixedBitSet;
use townsfolk_lang::Amount;

use crate::{Action, Broken, Plan, Schedule, State, deorder::Deorder};

/// A plan's steps with only the orderings that they need. Every order that keeps to them is valid.
///
/// Steps are named by their index in the [`Plan`], whose own order is one of the valid ones.
#[derive(Clone, Debug)]
pub struct PartialOrder {
    plan: Plan,
    /// For each step, all that come before it, and those that come directly before it.
    before: Vec<FixedBitSet>,
    after: Vec<Vec<usize>>,
    links: Vec<CausalLink>,
}

/// One step, or the start, provides what another step, or the goal, needs.
///
/// An amount can have several providers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CausalLink {
    /// The provider, or `None` for the start.
    pub from: Option<usize>,
    /// The step in need, or `None` for the goal.
    pub to: Option<usize>,
    /// What is needed.
    pub condition: Arc<str>,
}

impl PartialOrder {
    pub(crate) fn new(plan: &Plan) -> Self {
        let deorder = Deorder::new(plan);
        let text = |&node: &u32| (node, Arc::from(plan.goal.0.describe(node)));
        let texts: BTreeMap<u32, Arc<str>> = deorder.accounts.keys().map(text).collect();
        let mut links = Vec::new();
        for (step, needs) in deorder.needs.iter().enumerate() {
            let to = (step < plan.len()).then_some(step);
            for node in needs {
                let link = |from| CausalLink { from, to, condition: texts[node].clone() };
                links.extend(deorder.providers(*node, step).into_iter().map(link));
            }
        }
        let mut before = deorder.before;
        before.pop();
        let direct = |earlier: &FixedBitSet| {
            let (mut direct, mut left) = (Vec::new(), earlier.clone());
            while let Some(last) = left.maximum() {
                direct.push(last);
                left.remove(last);
                left.difference_with(&before[last]);
            }
            direct.reverse();
            direct
        };
        Self { plan: plan.clone(), after: before.iter().map(direct).collect(), before, links }
    }

    /// The steps.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The steps that a step waits for directly, in ascending order.
    pub fn waits_for(&self, step: usize) -> &[usize] {
        &self.after[step]
    }

    /// Whether `first` must come before `second`, directly or not.
    pub fn precedes(&self, first: usize, second: usize) -> bool {
        self.before[second].contains(first)
    }

    /// What each step and the goal rely on.
    pub fn links(&self) -> &[CausalLink] {
        &self.links
    }

    /// The steps that are not done and wait for nothing that is not. All can run at once.
    pub fn ready(&self, is_done: impl Fn(usize) -> bool) -> impl Iterator<Item = usize> {
        let can_start = move |&step: &usize| {
            !is_done(step) && self.after[step].iter().all(|&earlier| is_done(earlier))
        };
        (0..self.plan.len()).filter(can_start)
    }

    /// Whether the steps that are not done, taken in the plan's order, still reach the goal.
    ///
    /// # Panics
    ///
    /// If the state is of another domain.
    pub fn check(&self, is_done: impl Fn(usize) -> bool, state: &State) -> Result<(), Broken> {
        self.plan.check_steps((0..self.plan.len()).filter(|&step| !is_done(step)), state)
    }

    /// Shares the steps among workers, any of whom can do any step. Fewer than one worker counts
    /// as one, and a negative duration as 0.
    pub fn schedule(&self, workers: usize, duration: impl Fn(Action<'_>) -> Amount) -> Schedule {
        let durations: Vec<_> = self.plan.steps().map(|s| duration(s).max(Amount::ZERO)).collect();
        Schedule::new(&self.after, &durations, workers)
    }

    /// The plan as a Graphviz graph. A causal link is a solid arrow with its condition, and any
    /// other ordering is dashed. Copies of an action that have the same place share a box.
    pub fn to_dot(&self) -> String {
        let count = self.plan.len();
        let mut followers = vec![Vec::new(); count];
        for (step, earlier) in self.after.iter().enumerate() {
            earlier.iter().for_each(|&earlier| followers[earlier].push(step));
        }
        let (mut firsts, mut sizes) = (BTreeMap::new(), vec![0; count]);
        let box_of = |step: usize| {
            let place = (self.plan.steps[step], &self.after[step], &followers[step]);
            let first = *firsts.entry(place).or_insert(step);
            sizes[first] += 1;
            first
        };
        let boxes: Vec<_> = (0..count).map(box_of).collect();
        let mut arrows: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (step, earlier) in self.after.iter().enumerate() {
            for &earlier in earlier {
                arrows.entry((Some(boxes[earlier]), Some(boxes[step]))).or_default();
            }
        }
        for link in &self.links {
            // What the start gives to later steps would only clutter the picture.
            if link.from.is_some() || link.to.is_none_or(|step| self.after[step].is_empty()) {
                let ends = (link.from.map(|step| boxes[step]), link.to.map(|step| boxes[step]));
                let conditions = arrows.entry(ends).or_default();
                if !conditions.contains(&&*link.condition) {
                    conditions.push(&link.condition);
                }
            }
        }
        for step in (0..count).filter(|&step| self.after[step].is_empty()) {
            arrows.entry((None, Some(boxes[step]))).or_default();
        }
        let mut dot = String::from(DOT_HEAD);
        for (step, action) in self.plan.steps().enumerate().filter(|step| sizes[step.0] > 0) {
            let times =
                if sizes[step] > 1 { format!("{} × ", sizes[step]) } else { String::new() };
            let _ = writeln!(dot, "  s{step} [label=\"{times}{}\"];", escape(&action.label()));
        }
        for ((from, to), conditions) in arrows {
            let name =
                |step: Option<usize>, end: &str| step.map_or(end.into(), |s| format!("s{s}"));
            let style = match conditions.is_empty() {
                true => "style=dashed".into(),
                false => format!("label=\" {}\"", escape(&conditions.join("\n "))),
            };
            let _ = writeln!(dot, "  {} -> {} [{style}];", name(from, "start"), name(to, "goal"));
        }
        dot + "}\n"
    }
}

const DOT_HEAD: &str = "digraph plan {
  node [shape=box, style=rounded, fontname=\"Helvetica\"];
  edge [fontname=\"Helvetica\", fontsize=10];
  start [shape=ellipse, style=filled, fillcolor=\"#e8e8e8\"];
  goal [shape=ellipse, style=filled, fillcolor=\"#cfe8cf\"];
";

/// Text for between the quotes of a label, where `\` starts an escape and `&` an entity.
fn escape(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace('\n', "\\n").replace(char::is_control, " ")
}
