//! The actions that run other actions: how each begins, goes on after a child, and is broken off.

use townsfolk_lang::Condition;
use townsfolk_store::{Failure, FailureKind};

use crate::{
    achieve::achieving,
    compile::MOST_OPTIONS,
    mind::{Frame, PLANNED, REST},
    rests::LONGEST_BACKOFF,
    runner::{DONE, Flow, Runner},
    tree::{NodeId, Op, binding},
};

impl Runner<'_, '_> {
    /// The action on top has just entered.
    pub fn start(&mut self) -> Flow {
        let frame = *self.top();
        let enter = |child: &NodeId| Flow::Enter(frame.tree, *child);
        match self.library.op(frame) {
            Some(Op::Sequence(children) | Op::Errand(children) | Op::Try(children)) => {
                children.first().map_or(DONE, enter)
            }
            Some(Op::Weighted { options, times }) => self.draw(options, *times, None),
            Some(Op::Repeat { child, times, condition }) => self.repeat(*child, *times, condition),
            Some(Op::Branch { condition, child, otherwise, required }) => {
                match (self.scene(|scene| scene.check(condition)), otherwise) {
                    (Ok(()), _) => enter(child),
                    (Err(_), Some(otherwise)) => enter(otherwise),
                    (Err(failure), None) if *required => self.fail(failure),
                    (Err(_), None) => DONE,
                }
            }
            Some(Op::Call(tree)) => Flow::Enter(*tree, self.library.tree(*tree).root()),
            Some(Op::Limit { ticks, child, .. }) => {
                self.top().data = self.now() + self.ticks(ticks);
                enter(child)
            }
            Some(Op::Until { child, .. }) => enter(child),
            Some(Op::Animate { child, .. }) => {
                self.replay = true;
                enter(child)
            }
            Some(Op::Goal(goal)) => self.start_goal(goal),
            _ => self.poll(),
        }
    }

    /// Sees how the action on top stands. Doing so more often than needed does no harm.
    pub fn poll(&mut self) -> Flow {
        let frame = *self.top();
        match self.library.op(frame) {
            Some(Op::Act(act)) => self.act(act),
            Some(Op::Walk(walk)) => self.walk(walk),
            Some(Op::Bind { target, sought, hold, child }) if frame.step != binding::BOUND => {
                self.bind(target, sought, *hold, *child)
            }
            Some(Op::Utility(utility)) => self.poll_utility(utility),
            Some(Op::Achieve(aspiration)) => self.poll_achieve(aspiration),
            Some(Op::Pursue) => self.pursue_goals(),
            Some(Op::Schedule(_)) => Flow::Sleep,
            Some(Op::Persist(_)) if frame.data > self.now() => self.sleep_until(frame.data),
            Some(Op::Persist(child)) => Flow::Enter(frame.tree, *child),
            None if frame.node == PLANNED => self.take_step(),
            None if frame.node == REST => self.sleep_until(frame.data),
            _ => DONE,
        }
    }

    /// A child of the action on top has exited.
    pub fn after_child(&mut self, op: &Op, result: Result<(), Failure>) -> Flow {
        match (op, result) {
            (Op::Sequence(children) | Op::Errand(children), result @ Ok(()))
            | (Op::Try(children), result @ Err(_)) => {
                let frame = self.top();
                frame.step = frame.step.saturating_add(1);
                let next = children.get(usize::from(frame.step));
                next.map_or(Flow::Return(result), |&child| Flow::Enter(frame.tree, child))
            }
            (Op::Weighted { options, times }, result) => {
                let frame = self.top();
                match result {
                    Ok(()) => (frame.data, frame.step) = (0, frame.step.saturating_add(1)),
                    Err(_) => frame.data |= 1 << (frame.data >> MOST_OPTIONS).min(63),
                }
                self.draw(options, *times, result.err())
            }
            (Op::Repeat { child, times, condition }, Ok(())) => {
                self.top().data += u64::from(times.is_some());
                self.repeat(*child, *times, condition)
            }
            (Op::Utility(utility), result) => self.after_option(utility, result),
            (Op::Persist(child), result) => {
                self.persist(*child, result.is_ok() && !self.child_took_no_time())
            }
            (Op::Goal(goal), result) => self.after_goal_step(goal, result),
            (Op::Pursue, _) => self.after_pursuit(),
            (_, result) => Flow::Return(result),
        }
    }

    fn repeat(&mut self, child: NodeId, times: Option<u16>, condition: &Condition) -> Flow {
        let frame = *self.top();
        let goes_on = times.is_none_or(|times| frame.data < times.into())
            && self.scene(|scene| condition.holds(&scene));
        if goes_on { Flow::Enter(frame.tree, child) } else { DONE }
    }

    /// Draws an option. One that has failed sits out until another succeeds, and so does one
    /// whose `if` or `when` does not hold.
    fn draw(
        &mut self,
        options: &[(u64, NodeId)],
        times: Option<u16>,
        failure: Option<Failure>,
    ) -> Flow {
        let frame = *self.top();
        if times.is_some_and(|times| frame.step >= times) {
            return DONE;
        }
        let (mut total, mut drawn) = (0, None);
        for (index, &(weight, node)) in options.iter().enumerate() {
            let is_open = match self.library.node(frame.tree, node).map(|node| &node.op) {
                Some(Op::Branch { condition, otherwise: None, .. }) if !condition.is_random() => {
                    self.scene(|scene| condition.holds(&scene))
                }
                _ => true,
            };
            if is_open && weight > 0 && frame.data >> index & 1 == 0 {
                total += weight;
                if self.dice.below(total) < weight {
                    drawn = Some((index as u64, node));
                }
            }
        }
        match (drawn, failure) {
            (Some((index, node)), _) => {
                self.top().data = frame.data & ((1 << MOST_OPTIONS) - 1) | index << MOST_OPTIONS;
                Flow::Enter(frame.tree, node)
            }
            (None, Some(failure)) => Flow::Return(Err(failure)),
            (None, None) => self.fail_with(FailureKind::Missing, "option that can be drawn"),
        }
    }

    /// Ends the outermost action whose time is up or whose aim is met, if there is one.
    pub fn break_off(&mut self, header: usize) -> Option<Flow> {
        let library = self.library;
        self.weighs = false;
        for index in header + 1..self.mind.frames.len() {
            let frame = self.mind.frames[index];
            let Some(node) = library.node(frame.tree, frame.node) else { continue };
            let fails = match &node.op {
                Op::Limit { fails, .. } if frame.data <= self.now() => *fails,
                Op::Until { condition, .. } if self.holds_at(index, condition) => false,
                Op::Achieve(aim) if self.holds_at(index, &aim.holds) => false,
                Op::Goal(_) if self.pop_goal(index) => false,
                Op::Schedule(blocks) if frame.data <= self.now() => {
                    let Some(flow) = self.keep_schedule(index, blocks) else { continue };
                    return Some(flow);
                }
                Op::Utility(_) | Op::Pursue | Op::Achieve(_) => {
                    self.weighs = true;
                    continue;
                }
                _ => continue,
            };
            self.break_to(index);
            let duration = node.label.trim_start_matches("timeout ");
            return Some(if fails {
                self.fail_with(FailureKind::TimedOut, duration)
            } else {
                DONE
            });
        }
        None
    }

    /// Before the front order waits: gives what follows if a choice in it no longer stands.
    pub fn review(&mut self, header: usize) -> Option<Flow> {
        (header + 1..self.mind.frames.len()).find_map(|index| {
            let frame = self.mind.frames[index];
            match self.library.op(frame)? {
                Op::Utility(utility) => self.challenge(index, utility),
                Op::Pursue => self.reconsider(index),
                Op::Achieve(_) if frame.step == achieving::FOLLOWING => self.check_plan(index),
                _ => None,
            }
        })
    }

    fn persist(&mut self, child: NodeId, did_well: bool) -> Flow {
        let frame = *self.top();
        if did_well {
            *self.top() = Frame::new(frame.tree, frame.node);
            return Flow::Enter(frame.tree, child);
        }
        let setbacks = frame.step.min(LONGEST_BACKOFF.into());
        let data = self.now() + (self.second() << setbacks);
        *self.top() = Frame { step: setbacks + 1, data, ..frame };
        self.sleep_until(data)
    }
}
