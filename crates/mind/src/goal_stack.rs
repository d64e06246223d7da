//! How a character's goals stand. All of it follows from the state, so the stack that is shown is
//! the one that is pursued.

use std::{cell::Cell, fmt};

use townsfolk_lang::{Amount, Code};

use crate::{
    GoalId, Mind,
    goals::{Goal, Part},
    outlook::Outlook,
    rests::rest_key,
};

/// A goal that a character holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Held {
    pub goal: GoalId,
    /// `None` leaves them to its kind.
    pub stars: Option<Amount>,
    /// Whether it was reached when it was last looked at. Only one that is kept stays so.
    pub is_reached: bool,
    /// Whether it was the last to be pursued.
    pub is_current: bool,
    /// Whether it is to go when the mind next runs.
    pub is_dropped: bool,
}

/// One of a character's goals, as a stack down to its next action. It prints as a line of text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalStack {
    /// Its rating: 1 to 4, or above that for at once.
    pub stars: Amount,
    /// An estimate of what is left to do, in steps unless the goals say otherwise.
    pub effort: Amount,
    /// Whether it is the one that is pursued, or would be next.
    pub chosen: bool,
    /// Whether it holds. Only a goal that is kept stays in the list then.
    pub reached: bool,
    /// Whether its next step has lately failed, and backs off.
    pub blocked: bool,
    /// From the bottom: the goal itself, and last the step to take now.
    pub steps: Vec<GoalStep>,
}

/// One step in a [`GoalStack`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalStep {
    /// What it is called, such as `reach level 13`.
    pub name: String,
    /// The highest rating of the goals that have this step.
    pub stars: Amount,
    /// Whether another of the character's goals has it too.
    pub merged: bool,
    /// Whether one of its branches is enough. If not, all are needed.
    pub any: bool,
    /// What it splits into.
    pub branches: Vec<GoalBranch>,
    /// The branch that the stack goes on with.
    pub taken: Option<usize>,
    /// Whether the player chose that.
    pub overridden: bool,
}

/// One branch of a [`GoalStep`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GoalBranch {
    /// What it is called.
    pub name: String,
    /// Whether it holds.
    pub reached: bool,
    /// An estimate of what is left to do for it.
    pub effort: Amount,
}

impl fmt::Display for GoalStack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |step: &GoalStep| match step.stars > self.stars {
            true => format!("{} (merged, {} stars)", step.name, step.stars),
            false => step.name.clone(),
        };
        let remarks =
            [(self.reached, ", reached"), (self.blocked, ", blocked"), (self.chosen, ", chosen")];
        let remark = remarks.iter().find(|remark| remark.0).map_or("", |remark| remark.1);
        let (steps, unit) =
            (self.steps.iter().map(step), if self.stars == Amount::ONE { "star" } else { "stars" });
        write!(f, "{} ({} {unit}{remark})", steps.collect::<Vec<_>>().join(" > "), self.stars)
    }
}

/// How a goal that is not reached would be gone about.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Approach {
    pub effort: Amount,
    /// The part to take up; `None` for its own work.
    pub part: Option<(usize, GoalId)>,
    pub is_blocked: bool,
}

/// The score of goals among a utility's options when one has more than four stars.
pub(crate) const AT_ONCE: Amount = Amount::from_millionths(1_000_000_000);
pub(crate) const MOST_STARS: Amount = Amount::from_millionths(4_000_000);
/// Goals that split deeper than this, or into more, count as blocked.
pub(crate) const DEEPEST: u32 = 128;
const MOST_LOOKS: u32 = 4096;

fn sum(a: Amount, b: Amount) -> Amount {
    a.checked_add(b).unwrap_or(Amount::MAX)
}

impl Mind {
    pub(crate) fn goals(&self) -> impl Iterator<Item = &Held> + Clone {
        self.rare.iter().flat_map(|rare| &rare.goals).filter(|held| !held.is_dropped)
    }

    fn choice_at(&self, goal: GoalId) -> Option<usize> {
        let mut choices = self.rare.as_ref()?.choices.iter();
        choices.find(|choice| choice.0 == goal).map(|choice| choice.1.into())
    }
}

impl<'a> Outlook<'a> {
    fn def(&self, goal: GoalId) -> Option<&'a Goal> {
        self.library.goal(goal.tree)
    }

    fn number(&self, goal: GoalId, code: &Code) -> Option<Amount> {
        self.scene(Some(goal.n), |scene| code.number(&scene))
    }

    pub fn parts(&self, goal: GoalId) -> impl Iterator<Item = GoalId> + use<'a, '_> {
        let of = move |Part { tree, n }: &Part| {
            let n = n.as_ref().map_or(goal.n, |code| self.number(goal, code).unwrap_or_default());
            GoalId { tree: *tree, n }
        };
        self.def(goal).into_iter().flat_map(|def| &def.parts).map(of)
    }

    /// The goals whose `holds` say whether a goal is reached.
    pub fn criteria(&self, goal: GoalId, each: &mut impl FnMut(GoalId, &'a Goal)) {
        let (mut pending, mut looks) =
            (smallvec::SmallVec::<[_; 4]>::from_slice(&[goal]), 0..MOST_LOOKS);
        while let Some((goal, def)) = pending.pop().and_then(|goal| Some((goal, self.def(goal)?))) {
            match (&def.holds, def.work) {
                _ if looks.next().is_none() => return,
                (Some(_), _) => each(goal, def),
                (None, None) => pending.extend(self.parts(goal)),
                (None, Some(_)) => {}
            }
        }
    }

    pub fn is_reached(&self, goal: GoalId) -> bool {
        self.is_reached_within(goal, 0, &Cell::new(MOST_LOOKS))
    }

    fn is_reached_within(&self, goal: GoalId, depth: u32, looks: &Cell<u32>) -> bool {
        let is_spent = depth > DEEPEST || looks.replace(looks.get().saturating_sub(1)) == 0;
        let Some(def) = self.def(goal).filter(|_| !is_spent) else { return false };
        let is_reached = |part| self.is_reached_within(part, depth + 1, looks);
        match (&def.holds, def.work) {
            (Some(aim), _) => self.scene(Some(goal.n), |scene| aim.holds.holds(&scene)),
            (None, Some(_)) => false,
            (None, None) if def.is_choice => self.parts(goal).any(is_reached),
            (None, None) => self.parts(goal).all(is_reached),
        }
    }

    pub fn goal_key(&self, goal: GoalId) -> u64 {
        rest_key(self.library.tree(goal.tree), goal.n.millionths() as u64)
    }

    pub fn approach(&self, goal: GoalId) -> Approach {
        self.approach_within(goal, 0, &Cell::new(MOST_LOOKS))
    }

    fn approach_within(&self, goal: GoalId, depth: u32, looks: &Cell<u32>) -> Approach {
        let Some(def) = self.def(goal).filter(|_| depth < DEEPEST && looks.get() > 0) else {
            return Approach { effort: Amount::ONE, part: None, is_blocked: true };
        };
        let (chosen, mut total) = (self.mind.choice_at(goal), Amount::ZERO);
        let mut best: Option<(usize, GoalId, Approach)> = None;
        for (at, part) in self.parts(goal).enumerate() {
            if self.is_reached_within(part, depth, looks) {
                if def.is_choice {
                    (best, total) = (None, Amount::ZERO);
                    break;
                }
                continue;
            }
            let way = self.approach_within(part, depth + 1, looks);
            let rank = |at, way: Approach| match def.is_choice {
                true => (Some(at) != chosen, way.is_blocked, way.effort),
                false => (Some(at) != chosen, false, Amount::ZERO),
            };
            if best.is_none_or(|(old, _, other)| rank(at, way) < rank(old, other)) {
                best = Some((at, part, way));
            }
            total = if def.is_choice {
                best.map_or(total, |it| it.2.effort)
            } else {
                sum(total, way.effort)
            };
        }
        let own = match &def.effort {
            Some(code) => self.number(goal, code).unwrap_or(Amount::ONE).max(Amount::ZERO),
            None => def.work.is_some().into(),
        };
        let rests = || self.mind.rests_until(self.goal_key(goal), self.survey.state.tick).is_some();
        Approach {
            effort: sum(total, own),
            part: best.map(|(at, part, _)| (at, part)),
            is_blocked: best.map_or_else(rests, |(.., way)| way.is_blocked),
        }
    }

    /// The goal and each step down to the one to take now.
    pub fn path(&self, goal: GoalId) -> impl Iterator<Item = GoalId> + use<'a, '_> {
        let next = |&goal: &GoalId| self.approach(goal).part.map(|(_, part)| part);
        std::iter::successors(Some(goal), next).take(DEEPEST as usize)
    }

    pub fn stars(&self, held: &Held) -> Amount {
        let by_kind = || {
            self.number(
                held.goal,
                &self.library.kind_goal(self.survey.state, self.id, held.goal)?.stars,
            )
        };
        held.stars.or_else(by_kind).unwrap_or_default()
    }

    /// The goal to pursue, and its stars. Ease is worth up to a star and a half, and having been
    /// pursued last a quarter, so that ease can beat one star more but never two.
    pub fn best_goal(&self) -> Option<(GoalId, Amount)> {
        let open = self.mind.goals().filter(|held| !self.is_reached(held.goal));
        let weighed = open.filter_map(|held| {
            let stars = Some(self.stars(held)).filter(|&stars| stars > Amount::ZERO)?;
            let way = Some(self.approach(held.goal)).filter(|way| !way.is_blocked)?;
            let ease = Amount::from(15).checked_div(sum(way.effort, 10.into())).unwrap_or_default();
            let habit = Amount::from_millionths(if held.is_current { 250_000 } else { 0 });
            Some(((stars > MOST_STARS, sum(stars, ease + habit)), (held.goal, stars)))
        });
        weighed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }

    /// What goals score among a utility's options: a fifth for each star.
    pub fn goal_score(&self) -> Amount {
        match self.best_goal() {
            Some((_, stars)) if stars > MOST_STARS => AT_ONCE,
            Some((_, stars)) => Amount::from_millionths(stars.millionths() / 5),
            None => Amount::ZERO,
        }
    }

    pub fn goal_stacks(&self) -> Vec<GoalStack> {
        let pursued = self.mind.pursued(self.library);
        let best = pursued.first().copied().or(self.best_goal().map(|best| best.0));
        let path_of = |held: &Held| -> Vec<GoalId> {
            match self.is_reached(held.goal) {
                true => vec![held.goal],
                false if pursued.first() == Some(&held.goal) => pursued.clone(),
                false => self.path(held.goal).collect(),
            }
        };
        let paths: Vec<_> =
            self.mind.goals().map(|held| (self.stars(held), path_of(held))).collect();
        let stack = |(stars, path): &(Amount, Vec<GoalId>)| {
            let step = |(at, &goal): (usize, &GoalId)| {
                let sharers = paths.iter().filter(|(_, path)| path.contains(&goal));
                let taken = self.parts(goal).position(|part| Some(&part) == path.get(at + 1));
                GoalStep {
                    name: self.title(goal),
                    stars: sharers.clone().map(|sharer| sharer.0).max().unwrap_or(*stars),
                    merged: sharers.count() > 1,
                    any: self.def(goal).is_some_and(|def| def.is_choice),
                    branches: self.parts(goal).map(|part| self.branch(part)).collect(),
                    overridden: taken.is_some() && taken == self.mind.choice_at(goal),
                    taken,
                }
            };
            let GoalBranch { reached, effort, .. } = self.branch(path[0]);
            let blocked = !reached && self.approach(path[0]).is_blocked;
            let steps = path.iter().enumerate().map(step).collect();
            GoalStack {
                stars: *stars,
                effort,
                chosen: best == Some(path[0]),
                reached,
                blocked,
                steps,
            }
        };
        paths.iter().map(stack).collect()
    }

    pub fn title(&self, goal: GoalId) -> String {
        self.def(goal).map(|def| def.title(goal.n)).unwrap_or_default()
    }

    fn branch(&self, goal: GoalId) -> GoalBranch {
        let reached = self.is_reached(goal);
        let effort = if reached { Amount::ZERO } else { self.approach(goal).effort };
        GoalBranch { name: self.title(goal), reached, effort }
    }
}
