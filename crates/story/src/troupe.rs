//! How scripts borrow their actors, direct them and hand them back.
//!
//! A script takes all its actors at once, or none. So two that want the same ones take turns, and
//! never wait for each other.

use std::collections::BTreeSet;

use townsfolk_lang::{Code, Def, Report, split_at_word};
use townsfolk_mind::NewOrder;
use townsfolk_motion::{Progress, Target};
use townsfolk_store::{Failure, Id, Outcome};

use crate::{
    Stage, View,
    play::{Roles, Run, Sort, Task, Wait},
    runs::{Flow, Pace},
    script::{Direction, Op},
    source::after,
    stage::{STAND_BY, refused},
};

/// The priorities of the story's orders. The host's are 10 unless they say otherwise.
pub(crate) const TALKING: i16 = 40;
const BORROWED: i16 = 50;
const DIRECTED: i16 = 51;

impl View<'_> {
    /// The characters that a script and those that it calls direct, and a scene's speakers.
    pub(crate) fn wanted(&self, run: &Run) -> BTreeSet<Id> {
        let dice = self.still_dice();
        let scene = self.scene(run.roles, &dice);
        let mut wanted: BTreeSet<_> =
            run.roles.me.filter(|_| run.sort == Sort::Aside).into_iter().collect();
        let mut pending = vec![run.frames[0].script];
        let mut seen = BTreeSet::from([pending[0]]);
        while let Some(script) = pending.pop() {
            for step in &self.book.scripts[script as usize].steps {
                match &step.op {
                    Op::Direct(actors, _) | Op::Teleport(actors, _) => {
                        wanted.extend(actors.iter().filter_map(|actor| scene.thing(actor)));
                    }
                    // A player who only speaks keeps the controls.
                    Op::Say { speaker: Some(speaker), .. } if run.sort == Sort::Scene => {
                        wanted.extend(
                            scene.thing(speaker).filter(|&who| self.players().all(|it| it != who)),
                        );
                    }
                    Op::Call(scene) => {
                        let called = self.book.scene_scripts[*scene as usize];
                        pending.extend(seen.insert(called).then_some(called));
                    }
                    _ => {}
                }
            }
        }
        wanted.retain(|&who| self.is_character(who));
        wanted
    }
}

impl Task {
    /// Whom it follows, if that would never end.
    fn leader(&self) -> Option<&str> {
        let rest =
            after(&self.step, "follow").filter(|rest| split_at_word(rest, "leash").1.is_none())?;
        Some(split_at_word(rest, "at").0)
    }
}

impl Stage<'_, '_, '_> {
    pub(crate) fn order(
        &mut self,
        who: Id,
        step: Def,
        priority: i16,
        target: Option<Id>,
    ) -> Result<u64, Failure> {
        let (report, label) = (&mut Report::default(), self.state().label(who));
        let tree = self
            .cast
            .compile(step.clone(), report)
            .ok_or_else(|| refused(format!("{step} is no longer a step")))?;
        let order = self.cast.give(who, NewOrder { tree, priority, target, replaces: false });
        order.ok_or_else(|| refused(format!("{label} cannot take an order")))
    }

    pub(crate) fn has_order(&self, who: Id, order: u64) -> bool {
        self.cast.row(who).is_some_and(|row| self.cast.minds[row].has_order(order))
    }

    /// Has a character stand, maybe turned to another, until the order is cancelled.
    pub(crate) fn hold(
        &mut self,
        who: Id,
        priority: i16,
        facing: Option<Id>,
    ) -> Result<u64, Failure> {
        let turned = |_| vec!["face target".into(), Def::from(STAND_BY)].into();
        self.order(who, facing.map_or(STAND_BY.into(), turned), priority, facing)
    }

    pub(crate) fn borrow_all(&mut self, run: &mut Run) -> bool {
        let wanted = self.view().wanted(run);
        let are_free = wanted.iter().all(|who| !self.play.borrowed.contains_key(who));
        wanted.into_iter().filter(|_| are_free).for_each(|who| _ = self.borrow(who, run));
        are_free
    }

    fn borrow(&mut self, who: Id, run: &mut Run) -> Result<(), Failure> {
        if run.sort == Sort::Scene {
            self.end_talks_of(who);
        }
        let facing =
            run.roles.player.filter(|_| run.sort == Sort::Aside && run.roles.me == Some(who));
        run.actors.push((who, self.hold(who, BORROWED, facing)?));
        self.play.borrowed.insert(who, run.number);
        Ok(())
    }

    /// Hands back one actor, or all.
    pub(crate) fn hand_back(&mut self, run: &mut Run, only: Option<Id>) {
        let is_meant = |who: Id| only.is_none_or(|only| only == who);
        for task in run.tasks.extract_if(.., |task| is_meant(task.who)) {
            self.cast.cancel(task.who, Some(task.order));
        }
        for (who, order) in run.actors.extract_if(.., |actor| is_meant(actor.0)) {
            self.cast.cancel(who, Some(order));
            self.play.borrowed.remove(&who);
            self.play.has_released = true;
        }
    }

    /// Lets the scripts that wait for actors try again, oldest first.
    pub(crate) fn take_turns(&mut self) {
        while std::mem::take(&mut self.play.has_released) {
            self.play.queued.clone().into_iter().for_each(|number| self.resume(number));
        }
    }

    /// The actors of a line, borrowed if they are not yet; or else the wait for them.
    fn muster(
        &mut self,
        actors: &[Code],
        run: &mut Run,
        pace: Pace,
    ) -> Result<Result<Vec<Id>, Wait>, Failure> {
        let view = self.view();
        let actors =
            actors.iter().map(|code| view.thing(code, run)).collect::<Result<Vec<_>, _>>()?;
        if let Some(&unit) = actors.iter().find(|&&who| !view.is_character(who)) {
            return Err(refused(format!("{} is not a character", self.state().label(unit))));
        }
        for &who in actors.iter().filter(|_| pace == Pace::Live) {
            match (self.play.borrowed.get(&who), &run.wait) {
                (None, _) => self.borrow(who, run)?,
                (Some(&number), _) if number == run.number => {}
                (_, &Wait::Latecomer(until)) if until > self.now() => {
                    return Ok(Err(Wait::Latecomer(until)));
                }
                (_, Wait::Latecomer(_)) => {
                    return Err(refused(format!(
                        "another script keeps {}",
                        self.state().label(who)
                    )));
                }
                _ => return Ok(Err(Wait::Latecomer(self.now() + self.book.settings.patience))),
            }
        }
        Ok(Ok(actors))
    }

    pub(crate) fn direct(
        &mut self,
        actors: &[Code],
        direction: &Direction,
        run: &mut Run,
        pace: Pace,
    ) -> Result<Flow, Failure> {
        let actors = match self.muster(actors, run, pace)? {
            Ok(actors) => actors,
            Err(wait) => return Ok(Flow::Wait(wait)),
        };
        let (step, target) = (&*direction.step, self.view().thing(&direction.target, run).ok());
        for who in actors {
            if pace != Pace::Live {
                let gist = self.cast.gist_of(step.into());
                let gist = gist.ok_or_else(|| refused(format!("{step} is no longer a step")))?;
                self.shortcut(&gist, Roles { me: Some(who), player: target }, run)?;
                continue;
            }
            for task in run.tasks.extract_if(.., |task| task.who == who && task.leader().is_some())
            {
                self.cast.cancel(who, Some(task.order));
            }
            let (order, is_awaited) =
                (self.order(who, step.into(), DIRECTED, target)?, !direction.alongside);
            run.tasks.push(Task {
                who,
                order,
                step: step.into(),
                target,
                is_awaited,
                stalled: None,
            });
        }
        Ok(self.tasks_flow(run))
    }

    /// Teleports actors.
    pub(crate) fn send(
        &mut self,
        actors: &[Code],
        place: &Target,
        run: &mut Run,
        pace: Pace,
    ) -> Result<Flow, Failure> {
        let actors = match self.muster(actors, run, pace)? {
            Ok(actors) => actors,
            Err(wait) => return Ok(Flow::Wait(wait)),
        };
        for who in actors {
            self.put(who, place, run.roles, &run.dice())?;
        }
        Ok(Flow::Next)
    }

    fn tasks_flow(&self, run: &Run) -> Flow {
        match run.tasks.iter().any(|task| task.is_awaited) {
            true => Flow::Wait(Wait::Tasks(self.now() + self.second())),
            false => Flow::Next,
        }
    }

    /// Waits for what one actor, or each, does alongside. A follower catches up, once all else is done.
    pub(crate) fn await_tasks(&mut self, only: Option<Id>, run: &mut Run) -> Result<Flow, Failure> {
        let is_meant = |task: &&mut Task| only.is_none_or(|only| only == task.who);
        let are_walking = run.tasks.iter_mut().filter(is_meant).any(|task| task.leader().is_none());
        for task in run.tasks.iter_mut().filter(is_meant) {
            if let Some(leader) = task.leader().filter(|_| !are_walking) {
                task.step = format!("go to {leader} when possible");
                self.cast.cancel(task.who, Some(task.order));
                task.order =
                    self.order(task.who, task.step.as_str().into(), DIRECTED, task.target)?;
            }
            task.is_awaited = task.leader().is_none();
        }
        Ok(self.tasks_flow(run))
    }

    /// Fails if an awaited actor has had no way, or other orders, for too long.
    pub(crate) fn check_tasks(&mut self, run: &mut Run) -> Result<(), Failure> {
        let (survey, now) = (self.view().survey, self.now());
        for task in run.tasks.iter_mut().filter(|task| task.is_awaited) {
            let label = survey.state.label(task.who);
            // A restore drops, without a word to anybody, an order that names what is gone.
            let row = self.cast.row(task.who).filter(|_| self.has_order(task.who, task.order));
            let row =
                row.ok_or_else(|| refused(format!("{label} has lost the order `{}`", task.step)))?;
            let is_called_away = self.cast.minds[row].top_priority() > Some(DIRECTED);
            let is_stalled = is_called_away || survey.progress(row) == Progress::Barred;
            task.stalled = is_stalled.then(|| task.stalled.unwrap_or(now));
            if task.stalled.is_some_and(|since| now - since >= self.book.settings.patience) {
                let place = after(&task.step, "go to")
                    .map_or(&*task.step, |rest| split_at_word(rest, "when").0);
                return Err(match is_called_away {
                    true => refused(format!("{label} has a higher order")),
                    false => survey.failure(row, &place.into()),
                });
            }
        }
        run.wait = Wait::Tasks(now + self.second());
        Ok(())
    }

    /// Brings about at once what the directions under way would have.
    pub(crate) fn cut_tasks_short(&mut self, run: &mut Run) -> Result<(), Failure> {
        let mut tasks = std::mem::take(&mut run.tasks);
        tasks.sort_by_key(|task| task.leader().is_some());
        let left: Vec<_> = tasks.iter().map(|it| self.cast.gist_left(it.who, it.order)).collect();
        tasks.iter().for_each(|task| _ = self.cast.cancel(task.who, Some(task.order)));
        tasks.iter().zip(left).try_for_each(|(task, gist)| {
            self.shortcut(&gist, Roles { me: Some(task.who), player: task.target }, run)
        })
    }

    pub(crate) fn order_ended(&mut self, who: Id, order: u64, outcome: &Outcome) {
        let Some(run) =
            self.play.borrowed.get(&who).and_then(|number| self.play.runs.get_mut(number))
        else {
            return;
        };
        let (number, task) =
            (run.number, run.tasks.extract_if(.., |task| task.order == order).next());
        let is_over =
            matches!(run.wait, Wait::Tasks(_)) && run.tasks.iter().all(|task| !task.is_awaited);
        match outcome {
            _ if task.is_none() && !run.actors.contains(&(who, order)) => {}
            Outcome::Done if is_over => {
                if let Some(run) = self.play.runs.remove(&number) {
                    self.end_wait(run, Pace::Live);
                }
            }
            Outcome::Done => {}
            outcome => self.abort(number, outcome.clone()),
        }
    }
}
