//! What is checked of a world's behaviours once all of them are compiled.

use std::collections::BTreeSet;

use townsfolk_lang::{Def, Entry, Report, Span};
use townsfolk_motion::Geography;
use townsfolk_store::{KindId, State};

use crate::{
    Library, Mind,
    compile::Compiler,
    tree::{Op, Tree, TreeId},
};

/// How deeply behaviours may call each other.
const DEEPEST: u32 = 32;

fn pursues_goals(tree: &Tree) -> bool {
    tree.nodes.iter().any(|node| matches!(node.op, Op::Pursue))
}

impl Library {
    /// Reports a behaviour that calls itself, or too deeply. Returns how deeply it calls.
    pub(crate) fn check_calls(
        &self,
        tree: TreeId,
        span: Span,
        callers: &mut Vec<TreeId>,
        depths: &mut [Option<u32>],
        report: &mut Report,
    ) -> u32 {
        if let Some(depth) = depths[tree.0 as usize] {
            return depth;
        }
        if let Some(start) = callers.iter().position(|&caller| caller == tree) {
            let circle = callers[start..].iter().chain([&tree]).filter_map(|&tree| self.name(tree));
            let circle = circle.collect::<Vec<_>>().join(" > ");
            let help = "to repeat steps, put them in a `loop`".to_owned();
            report
                .error(span, format!("behaviours call each other for ever: {circle}"))
                .advise(help);
            return 0;
        }
        callers.push(tree);
        let mut depth = 0;
        for called in self.tree(tree).calls() {
            let too_deep = callers.len() as u32 > DEEPEST;
            let below = if too_deep {
                DEEPEST
            } else {
                self.check_calls(called, span, callers, depths, report)
            };
            depth = depth.max(below + 1);
        }
        callers.pop();
        if depth > DEEPEST && callers.is_empty() {
            report.error(span, format!("behaviours call each other at most {DEEPEST} deep"));
        }
        depths[tree.0 as usize] = Some(depth);
        depth
    }

    /// Some trees, the behaviours that they call and the goals that they split into.
    fn closure(&self, roots: impl IntoIterator<Item = TreeId>) -> Vec<&Tree> {
        let mut seen = BTreeSet::from_iter(roots);
        let mut pending = Vec::from_iter(seen.iter().copied());
        while let Some(tree) = pending.pop() {
            let parts =
                self.goal(tree).into_iter().flat_map(|goal| &goal.parts).map(|part| part.tree);
            pending.extend(self.tree(tree).calls().chain(parts).filter(|&next| seen.insert(next)));
        }
        seen.into_iter().map(|tree| self.tree(tree)).collect()
    }

    /// Checks the goals of a `spawn` table.
    pub fn check_spawn(
        &mut self,
        spawn: &Def,
        geography: &Geography,
        state: &State,
        report: &mut Report,
    ) {
        if let Some(extra) = spawn.entries_of("goals").get(Mind::MOST_GOALS) {
            report.error(extra.span, format!("a character has at most {} goals", Mind::MOST_GOALS));
        }
        for Entry { key, span, .. } in spawn.entries_of("goals") {
            let name = Def::from(key.as_str()).at(*span);
            let goal =
                report.read(&name, |text| Compiler::new(self, geography, state).goal_id(text));
            goal.into_iter().for_each(|goal| self.sweep(goal.tree));
        }
    }

    pub(crate) fn check_goals(&self, goals: &[Entry], report: &mut Report) {
        for (entry, &(_, tree)) in goals.iter().zip(&self.goals) {
            let own = self.tree(tree);
            if pursues_goals(own) || self.closure(own.calls()).into_iter().any(pursues_goals) {
                report.error(
                    entry.span,
                    "a goal cannot `pursue goals`; list its parts under `all` or `any`",
                );
            }
        }
    }

    /// Warns of what a kind's routine, reactions and goals ask of it that it cannot do.
    pub(crate) fn check_kind(&self, id: KindId, entry: &Entry, state: &State, report: &mut Report) {
        let (kind, nature) = (&state.kinds[id.index()], self.nature(id));
        let span = |key| entry.def.get(key).map_or(entry.span, |def| def.span);
        let routine = self.closure(self.routine(id));
        if !nature.goals.is_empty() && !routine.iter().copied().any(pursues_goals) {
            let help =
                "add `pursue goals` to its behaviour, as an option of a `utility`".to_owned();
            report
                .warning(span("goals"), format!("a `{}` never pursues its goals", kind.name))
                .advise(help);
        }
        let reactions = self.closure(nature.reactions.iter().map(|reaction| reaction.tree));
        let goals = self.closure(nature.goals.iter().map(|entry| entry.goal.tree));
        // A bin that no kind has is a layer, which everybody reads where they stand.
        let is_layer = |bin| state.kinds.iter().all(|kind| kind.bin_slot(bin).is_none());
        let is_lacked = |&bin: &u32| kind.bin_slot(bin).is_none() && !is_layer(bin);
        for (key, trees) in [("behaviour", routine), ("reactions", reactions), ("goals", goals)] {
            let lacked: BTreeSet<_> =
                trees.iter().flat_map(|tree| tree.own_bins()).filter(is_lacked).collect();
            for &bin in &lacked {
                let (bin, kind) = (state.words.bins.get(bin), &kind.name);
                report
                    .warning(span(key), format!("this uses `self.{bin}`, which a `{kind}` lacks"));
            }
            if lacked.is_empty() && !report.has_errors() {
                let nodes = trees.iter().flat_map(|tree| &*tree.nodes);
                for doubt in nodes.filter_map(|node| self.doubt_plan(&node.op, id, state)) {
                    report.warning(span(key), doubt);
                }
            }
        }
    }

    /// What is wrong with an `achieve` that nothing a kind can do brings nearer.
    fn doubt_plan(&self, op: &Op, kind: KindId, state: &State) -> Option<String> {
        let Op::Achieve(aspiration) = op else { return None };
        let (text, name) = (&aspiration.text, &state.kinds[kind.index()].name);
        match aspiration.domain(kind, self, state) {
            Ok(lifted) if lifted.goal.actions().len() > 0 => None,
            Ok(_) => Some(format!("no action or offer helps a `{name}` to achieve {text}")),
            Err(why) => Some(format!("a `{name}` cannot plan for {text}: {why}")),
        }
    }
}
