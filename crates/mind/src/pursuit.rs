//! Pursuing goals, and the host's hold on them. Each step of a stack is a frame, so it ends the
//! moment that it holds.

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Mistake};
use townsfolk_store::{EventKind, Failure, Id, View, What};

use crate::{
    Cast, GoalId, Library, Mind,
    compile::Compiler,
    goal_stack::{Held, MOST_STARS},
    goals::Goal,
    mind::{ACTIVE, Frame, HEADER},
    runner::{DONE, Flow, Runner},
    tree::Op,
};

/// A character's goals and the player's choices by name, to take to another world. It is frozen, as
/// a save's types are.
#[derive(Serialize, Deserialize)]
pub struct PackedGoals {
    /// With their stars in millionths, unless those are the kind's.
    goals: Vec<(String, Option<i64>)>,
    choices: Vec<(String, u8)>,
}

fn goal_of(frame: Frame) -> GoalId {
    GoalId { tree: frame.tree, n: Amount::from_millionths(frame.data as i64) }
}

impl Mind {
    /// The most goals that a character can hold, and the most choices among their branches.
    pub const MOST_GOALS: usize = 64;

    /// Its goals, for another world.
    pub fn pack_goals(&self, library: &Library) -> PackedGoals {
        let title =
            |goal: GoalId| library.goal(goal.tree).map(|def| def.title(goal.n)).unwrap_or_default();
        let choices = self.rare.iter().flat_map(|rare| &rare.choices);
        PackedGoals {
            goals: self
                .goals()
                .map(|held| (title(held.goal), held.stars.map(Amount::millionths)))
                .collect(),
            choices: choices.map(|&(step, branch)| (title(step), branch)).collect(),
        }
    }

    /// The stack that the running order is in, from the bottom.
    pub(crate) fn pursued(&self, library: &Library) -> Vec<GoalId> {
        let active = self.orders().find(|order| self.frames[order.start].data & ACTIVE != 0);
        let frames = self.frames[active.unwrap_or_default()].iter();
        let goals = frames.filter(|&&frame| matches!(library.op(frame), Some(Op::Goal(_))));
        let is_stale = self.rare.as_ref().is_some_and(|rare| rare.reconsiders);
        goals.filter(|_| !is_stale).map(|&frame| goal_of(frame)).collect()
    }

    /// Takes on a goal, or rates it anew. Returns false if it has too many.
    pub(crate) fn hold(
        &mut self,
        goal: GoalId,
        stars: Option<Amount>,
        library: &mut Library,
    ) -> bool {
        (self.deliberates, self.is_lively) = (true, true);
        let rare = self.rare();
        let is_full = rare.goals.len() >= Self::MOST_GOALS;
        match rare.goals.iter_mut().find(|held| held.goal == goal) {
            Some(held) => (held.stars, held.is_dropped) = (stars, false),
            None if is_full => return false,
            None => {
                library.take_up(goal.tree);
                rare.goals.reserve_exact(1);
                rare.goals.push(Held {
                    goal,
                    stars,
                    is_reached: false,
                    is_current: false,
                    is_dropped: false,
                });
            }
        }
        rare.reconsiders = true;
        true
    }
}

impl Cast<'_, '_> {
    fn goal(&mut self, text: &str) -> Result<GoalId, Mistake> {
        Compiler::new(&mut self.system.library, self.bodies.geography, self.bodies.state)
            .goal_id(text)
    }

    /// Gives a character a goal with 1 to 4 stars or more, rates it anew, or with none takes it away.
    pub fn set_goal(&mut self, who: Id, text: &str, stars: Option<Amount>) -> Result<(), Mistake> {
        let goal = self.goal(text)?;
        let fits = self.change(who, |mind, library| {
            if stars.is_some() && mind.routine().is_none() {
                mind.set_routine(Some(Library::PURSUE), library);
            }
            let held = mind.rare().goals.iter_mut().find(|held| held.goal == goal);
            held.into_iter().for_each(|held| held.is_dropped = true);
            stars.is_none() || mind.hold(goal, stars, library)
        });
        self.system.library.sweep(goal.tree);
        let refusal =
            || Mistake::new(format!("a character has at most {} goals", Mind::MOST_GOALS), 0..0);
        fits.then_some(()).ok_or_else(refusal)
    }

    /// Gives a character the goals of its kind that have one of these names.
    pub fn inherit_goals(&mut self, who: Id, names: &[String]) {
        let Some(kind) = self.bodies.state.kind_id(who) else { return };
        self.change(who, |mind, library| {
            let goals = library.nature(kind).goals.iter().filter(|it| names.contains(&it.name));
            let goals: Vec<_> = goals.map(|entry| entry.goal).collect();
            goals.into_iter().filter(|&goal| mind.hold(goal, None, library)).count() > 0
        });
    }

    /// Gives a character just these goals, which have been [checked](Self::check_goals).
    pub fn unpack_goals(&mut self, who: Id, packed: &PackedGoals) {
        self.change(who, |mind, _| {
            mind.rare().goals.iter_mut().for_each(|held| held.is_dropped = true);
            true
        });
        for (name, stars) in &packed.goals {
            let Ok(goal) = self.goal(name) else { continue };
            let is_own = self.system.library.kind_goal(self.bodies.state, who, goal).is_some();
            match stars.map(Amount::from_millionths) {
                None if is_own => {
                    _ = self.change(who, |mind, library| mind.hold(goal, None, library))
                }
                stars => _ = self.set_goal(who, name, stars.or(Some(2.into()))),
            }
        }
        for (step, branch) in &packed.choices {
            // A step that splits otherwise here is left to the character.
            _ = self.choose_branch(who, step, Some((*branch).into()));
        }
    }

    /// Whether every goal means something in this world.
    pub fn check_goals(&mut self, packed: &PackedGoals) -> Result<(), Mistake> {
        packed.goals.iter().try_for_each(|(name, _)| {
            self.goal(name).map(|goal| self.system.library.sweep(goal.tree))
        })
    }

    /// Sets the branch that a character takes at a step of its goals, or with none leaves it free.
    pub fn choose_branch(
        &mut self,
        who: Id,
        step: &str,
        branch: Option<usize>,
    ) -> Result<(), Mistake> {
        let goal = self.goal(step)?;
        let library = &mut self.system.library;
        let branches = library.goal(goal.tree).map_or(0, |def| def.parts.len());
        library.sweep(goal.tree);
        if branch.unwrap_or(0) >= branches {
            return Err(Mistake::new(
                format!("`{step}` has {branches} branches, counted from 0"),
                0..0,
            ));
        }
        self.change(who, |mind, _| {
            let rare = mind.rare();
            rare.choices.retain(|choice| choice.0 != goal);
            rare.choices.extend(branch.map(|branch| (goal, branch as u8)));
            rare.choices.drain(..rare.choices.len().saturating_sub(Mind::MOST_GOALS));
            rare.reconsiders = true;
            true
        });
        Ok(())
    }
}

impl Runner<'_, '_> {
    /// Takes up the best goal, if there is one.
    pub fn pursue_goals(&mut self) -> Flow {
        let Some((goal, _)) = self.outlook().best_goal() else { return DONE };
        let rare = self.mind.rare();
        rare.goals.iter_mut().for_each(|held| held.is_current = held.goal == goal);
        rare.reconsiders = false;
        self.enter_goal(goal)
    }

    fn enter_goal(&mut self, goal: GoalId) -> Flow {
        self.n = goal.n;
        Flow::Enter(goal.tree, self.library.tree(goal.tree).root())
    }

    pub fn start_goal(&mut self, def: &Goal) -> Flow {
        self.top().data = self.n.millionths() as u64;
        let goal = goal_of(*self.top());
        match (self.outlook().approach(goal).part, def.work) {
            (Some((at, part)), _) => {
                self.top().step = at as u16 + 1;
                self.enter_goal(part)
            }
            (None, work) => work.map_or(DONE, |work| Flow::Enter(goal.tree, work)),
        }
    }

    /// Whether the goal in a frame is reached, and if so ends what it was in.
    pub fn pop_goal(&mut self, index: usize) -> bool {
        let goal = goal_of(self.mind.frames[index]);
        let is_reached = self.outlook().is_reached(goal);
        if is_reached {
            self.break_to(index);
            self.announce(goal);
        }
        is_reached
    }

    /// Tells of a step that is reached. A goal that the character holds is told of as it goes.
    fn announce(&mut self, goal: GoalId) {
        if self.mind.goals().all(|held| held.goal != goal) {
            self.post_reached(goal);
        }
        if let Some(rare) = &mut self.mind.rare {
            rare.choices.retain(|choice| choice.0 != goal);
        }
    }

    fn post_reached(&mut self, goal: GoalId) {
        let def = self.library.goal(goal.tree);
        let title = || def.map(|def| def.title(goal.n)).unwrap_or_default().into();
        self.post(EventKind::GoalReached, || What::goal_reached(title()));
    }

    pub fn after_goal_step(&mut self, def: &Goal, result: Result<(), Failure>) -> Flow {
        let (goal, worked) = (goal_of(*self.top()), self.top().step == 0);
        let is_deed = worked && def.holds.is_none() && result.is_ok();
        let is_reached = self.outlook().is_reached(goal);
        if worked {
            let did_well = is_reached || is_deed || result.is_ok() && !self.child_took_no_time();
            self.note_outcome(self.outlook().goal_key(goal), did_well);
        }
        if is_reached || is_deed {
            self.announce(goal);
        }
        if is_deed && self.mind.goals().any(|held| held.goal == goal) {
            self.post_reached(goal);
            let keeps =
                self.library.kind_goal(self.bodies.state, self.id, goal).is_some_and(|it| it.keeps);
            let held = self.mind.rare().goals.iter_mut().filter(|held| held.goal == goal);
            held.for_each(|held| held.is_dropped = !keeps);
            if keeps && self.child_took_no_time() {
                self.note_outcome(self.outlook().goal_key(goal), false);
            }
        }
        Flow::Return(result)
    }

    /// One round is one step that takes time, after which a utility around it can choose again.
    pub fn after_pursuit(&mut self) -> Flow {
        if self.child_took_no_time() { self.pursue_goals() } else { DONE }
    }

    /// Drops the goals that are reached or were taken away. Returns whether the running order's
    /// pursuit must be looked at again.
    pub fn review_goals(&mut self) -> bool {
        let mut at = 0;
        let mut has_changed = false;
        while let Some(&held) = self.mind.rare.as_ref().and_then(|rare| rare.goals.get(at)) {
            let is_reached = !held.is_dropped && self.outlook().is_reached(held.goal);
            if is_reached && !held.is_reached {
                self.post_reached(held.goal);
            }
            let keeps = || {
                self.library
                    .kind_goal(self.bodies.state, self.id, held.goal)
                    .is_some_and(|it| it.keeps)
            };
            if held.is_dropped || is_reached && !keeps() {
                self.mind.rare().goals.remove(at);
                has_changed |= self.abandon(held.goal);
                self.desk.ended.push(held.goal.tree);
            } else {
                self.mind.rare().goals[at].is_reached = is_reached;
                at += 1;
            }
        }
        has_changed
    }

    /// Leaves the frames of a goal, in whichever order they are. Returns whether there were any.
    fn abandon(&mut self, goal: GoalId) -> bool {
        let library = self.library;
        let is_root = move |pair: &[Frame]| {
            matches!(library.op(pair[0]), Some(Op::Pursue))
                && pair[1].node != HEADER
                && goal_of(pair[1]) == goal
        };
        let mut found = false;
        while let Some(index) = self.mind.frames.windows(2).position(is_root) {
            let order = self.mind.orders().find(|order| order.contains(&index)).unwrap_or_default();
            self.cut(order, index + 1);
            found = true;
        }
        found
    }

    /// Starts the pursuit in a frame over, if the host or an urgent goal has changed what is best.
    pub fn reconsider(&mut self, index: usize) -> Option<Flow> {
        let was_told = std::mem::take(&mut self.mind.rare.as_mut()?.reconsiders);
        let outlook = self.outlook();
        let is_pressing = |held: &Held| !held.is_current && outlook.stars(held) > MOST_STARS;
        if !was_told && !self.mind.goals().any(is_pressing) {
            return None;
        }
        let (best, pursued) =
            (outlook.best_goal().map(|best| best.0), self.mind.pursued(self.library));
        let is_same = match best {
            Some(best) if was_told => outlook.path(best).eq(pursued),
            best => best == pursued.first().copied(),
        };
        (!is_same).then(|| {
            self.break_to(index);
            self.pursue_goals()
        })
    }

    /// Wakes when time alone may have changed whether a goal holds, or how pressing it is.
    pub fn forecast_goal(&mut self, goal: GoalId) {
        let (outlook, mut soonest) = (self.outlook(), self.soon());
        outlook.criteria(goal, &mut |goal, def| {
            let Some(aim) = &def.holds else { return };
            outlook.scene(Some(goal.n), |scene| {
                let change = if aim.holds.holds(&scene) { &aim.fails } else { &aim.holds };
                soonest = change.next_chance(&scene, soonest).unwrap_or(soonest);
            });
        });
        let entry = self.library.kind_goal(self.bodies.state, self.id, goal);
        if let Some(entry) = entry.filter(|entry| !entry.stars.is_constant()) {
            for bar in [Amount::ZERO, MOST_STARS] {
                let view = View {
                    believer: outlook.believer(),
                    parameters: [Some(goal.n), Some(bar)],
                    supposed: &[],
                };
                let scene = outlook.survey.scene(Some(self.id), &self.dice).seen_as(&view);
                if !entry.starred.holds(&scene) {
                    soonest = entry.starred.next_chance(&scene, soonest).unwrap_or(soonest);
                }
            }
        }
        self.wake_at(self.now() + soonest);
    }

    pub fn watch_goal(&mut self, goal: GoalId) {
        let (outlook, mut reads) = (self.outlook(), smallvec::SmallVec::<[_; 8]>::new());
        outlook.criteria(goal, &mut |goal, def| {
            let holds = def.holds.iter().map(|aim| &aim.holds);
            holds.for_each(|holds| {
                reads.extend(outlook.scene(Some(goal.n), |scene| scene.dependencies(holds)))
            });
        });
        if let Some(entry) = self.library.kind_goal(self.bodies.state, self.id, goal) {
            reads.extend(outlook.scene(Some(goal.n), |scene| scene.dependencies(&entry.starred)));
        }
        self.watch_all(reads);
    }

    /// The goals that the character holds, and the steps of the one that it pursues.
    pub fn goals_in_mind(&self) -> smallvec::SmallVec<[GoalId; 8]> {
        let front = self.mind.frames[self.mind.orders().next().unwrap_or_default()].windows(2);
        let is_goal = |&frame: &Frame| matches!(self.library.op(frame), Some(Op::Goal(_)));
        let steps = front.filter(|pair| pair.iter().all(is_goal)).map(|pair| goal_of(pair[1]));
        self.mind.goals().map(|held| held.goal).chain(steps).collect()
    }
}
