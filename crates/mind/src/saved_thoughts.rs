//! What a mind has besides its orders, in a save of format 1. These types are frozen.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::Amount;
use townsfolk_store::{Damaged, Failure, FailureKind, Id, KindId};

use crate::{
    GoalId, LastFailure, Library, Mind,
    goal_stack::Held,
    machine::Posture,
    mind::Rare,
    rests::{MOST_RESTS, Rest},
    runner::Runner,
    saved::Found,
    tree::TreeId,
};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedThoughts {
    /// The tick, the action, the kind and the detail.
    failures: Vec<(u64, Arc<str>, u8, Arc<str>)>,
    setbacks: u8,
    host_reason: Option<Arc<str>>,
    moved_to: u64,
    /// The key, the end and the setbacks.
    rests: Vec<(u64, u64, u8)>,
    /// With its stars, and whether it is reached, current and dropped.
    goals: Vec<(SavedGoal, Option<i64>, [bool; 3])>,
    choices: Vec<(SavedGoal, u8)>,
    reconsiders: bool,
    pub posture: Option<SavedPosture>,
    spent: u64,
    no_plan: Option<Arc<str>>,
}

/// The tree's number in the save, and the goal's own in millionths.
type SavedGoal = (u32, i64);
/// The state, since when, and the character's own speed in millionths.
type SavedPosture = (Arc<str>, u64, Option<i64>);

impl SavedThoughts {
    /// `None` where there is nothing to keep.
    pub fn of(
        mind: &Mind,
        kind: Option<KindId>,
        library: &Library,
        mut number: impl FnMut(TreeId) -> u32,
    ) -> Option<Box<Self>> {
        let rare = mind.rare.as_ref()?;
        let mut goal = |goal: GoalId| (number(goal.tree), goal.n.millionths());
        let failure = |it: &LastFailure| {
            (it.tick, it.action.clone(), it.failure.kind as u8, it.failure.detail.clone())
        };
        let held = |it: &Held| {
            (
                goal(it.goal),
                it.stars.map(Amount::millionths),
                [it.is_reached, it.is_current, it.is_dropped],
            )
        };
        let posture = rare.posture.zip(kind.and_then(|kind| mind.state(kind, library)));
        let saved = Self {
            failures: rare.failures.iter().map(failure).collect(),
            setbacks: rare.setbacks,
            host_reason: rare.host_reason.clone(),
            moved_to: rare.moved_to.map_or(0, Id::to_bits),
            rests: rare.rests.iter().map(|rest| (rest.key, rest.until, rest.setbacks)).collect(),
            goals: rare.goals.iter().map(held).collect(),
            choices: rare.choices.iter().map(|&(step, branch)| (goal(step), branch)).collect(),
            reconsiders: rare.reconsiders,
            posture: posture
                .map(|(it, name)| (name.clone(), it.since, it.own_speed.map(Amount::millionths))),
            spent: rare.spent,
            no_plan: rare.no_plan.clone(),
        };
        (saved != Self::default()).then(|| saved.into())
    }

    /// All but the posture. A goal that is gone is dropped, as the save's notes say.
    pub fn restore(&self, mind: &mut Mind, trees: &[Found]) -> Result<(), Damaged> {
        let failure = |(tick, action, kind, detail): (u64, Arc<str>, u8, Arc<str>)| {
            let kind = FailureKind::from_code(kind).ok_or_else(|| Damaged::part("failures"))?;
            Ok(LastFailure { tick, action, failure: Failure::new(kind, detail) })
        };
        let goal = |(tree, n): SavedGoal| {
            Some(GoalId { tree: (*trees.get(tree as usize)?)?.0, n: Amount::from_millionths(n) })
        };
        let held = |&(saved, stars, [is_reached, is_current, is_dropped]): &(
            _,
            Option<i64>,
            [bool; 3],
        )| {
            Some(Held {
                goal: goal(saved)?,
                stars: stars.map(Amount::from_millionths),
                is_reached,
                is_current,
                is_dropped,
            })
        };
        let is_sound =
            self.rests.len() <= MOST_RESTS && self.rests.iter().all(|rest| rest.1 < 1 << 62);
        Damaged::unless(is_sound && self.goals.len() <= Mind::MOST_GOALS, "goals")?;
        mind.rare = Some(Box::new(Rare {
            failures: self.failures.iter().cloned().map(failure).collect::<Result<_, Damaged>>()?,
            setbacks: self.setbacks,
            host_reason: self.host_reason.clone(),
            moved_to: Id::from_bits(self.moved_to),
            rests: self
                .rests
                .iter()
                .map(|&(key, until, setbacks)| Rest { key, until, setbacks })
                .collect(),
            goals: self.goals.iter().filter_map(held).collect(),
            choices: self
                .choices
                .iter()
                .filter_map(|&(step, branch)| Some((goal(step)?, branch)))
                .collect(),
            reconsiders: self.reconsiders,
            posture: None,
            spent: self.spent,
            no_plan: self.no_plan.clone(),
        }));
        (mind.deliberates, mind.is_lively) = (!self.goals.is_empty(), !self.goals.is_empty());
        Ok(())
    }
}

impl Runner<'_, '_> {
    /// Puts it in its saved state, or at the start of its machine if that state is gone.
    pub fn restore_posture(
        &mut self,
        saved: Option<&SavedPosture>,
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        let machine =
            self.bodies.state.kind_id(self.id).and_then(|kind| self.library.machine_of(kind));
        if let Some((name, since, speed)) = saved {
            let own_speed = speed.map(Amount::from_millionths);
            let is_sound =
                own_speed.is_none_or(|speed| speed > Amount::ZERO && speed <= 1000.into());
            Damaged::unless(is_sound && *since <= self.now(), "states")?;
            if let Some(state) = machine.and_then(|machine| {
                machine
                    .names
                    .find(name)
                    .or_else(|| machine.names.find(self.bodies.state.words.renamed(name)?))
            }) {
                self.mind.rare().posture = Some(Posture { state, since: *since, own_speed });
                return Ok(());
            }
            notes.push(format!("state `{name}` is gone, so those in it start over"));
            own_speed.into_iter().for_each(|speed| self.bodies.set_speed(self.row, speed));
        }
        if let Some(machine) = machine {
            self.enter_state(machine, 0);
        }
        if saved.is_some() || machine.is_some() {
            self.bodies.state.stirred.push(self.id);
        }
        Ok(())
    }
}
