//! Runs one action queue until it has to wait.
//!
//! Every frame of the active order has entered and not exited, and no other frame has. All that an
//! action holds is released in [`Runner::exit`], which is the only way out.

use std::{ops::Range, sync::Arc};

use townsfolk_lang::{Amount, Condition};
use townsfolk_motion::{Bodies, Target};
use townsfolk_store::{
    Channel, Dice, EventKind, Failure, FailureKind, Id, OrderId, Outcome, Purpose, Scene, Timer,
    View, What,
};

use crate::{
    LastFailure, Library, Mind, NewOrder, News,
    goals::label_in_goal,
    mind::{
        ACTIVE, CANCELLED, Frame, GIVEN_TARGET, INTERRUPT, LOITER, PLANNED, REST, ROUTINE, is_own,
    },
    minds::Desk,
    outlook::Outlook,
    rests::LONGEST_BACKOFF,
    tree::{NodeId, Op, Ticks, TreeId, binding},
};

pub(crate) struct Runner<'r, 'b> {
    pub library: &'r Library,
    pub bodies: &'r mut Bodies<'b>,
    pub mind: &'r mut Mind,
    pub desk: &'r mut Desk,
    pub row: usize,
    pub id: Id,
    pub dice: Dice,
    /// The earliest tick that an action has asked to be woken at.
    pub wake: Option<u64>,
    /// Whether an action that names an animation has begun, which restarts it even if it is the same.
    pub replay: bool,
    /// The number of the goal that is about to be entered.
    pub n: Amount,
    /// Whether the front order has an action that must be reviewed before it waits.
    pub weighs: bool,
    /// Whether the front order began in this run.
    began: bool,
    /// The frames from this one up were entered in this run.
    fresh: usize,
}

/// What happens next to the action on top.
pub(crate) enum Flow {
    /// It runs a child.
    Enter(TreeId, NodeId),
    /// It exits.
    Return(Result<(), Failure>),
    /// It waits.
    Sleep,
    /// Another order has come to the front.
    Displaced,
}

pub(crate) const DONE: Flow = Flow::Return(Ok(()));

/// How many actions a mind may begin without time passing.
const FUEL: u32 = 1000;
/// How far ahead a waiting condition is forecast: over a year at 30 ticks a second.
pub(crate) const HORIZON: u64 = 1 << 30;
/// How many failures a mind remembers.
pub(crate) const MOST_FAILURES: usize = 4;

impl<'r, 'b> Runner<'r, 'b> {
    #[inline]
    pub fn new(
        library: &'r Library,
        bodies: &'r mut Bodies<'b>,
        mind: &'r mut Mind,
        row: usize,
        purpose: Purpose,
        desk: &'r mut Desk,
    ) -> Self {
        let id = bodies.state.agents()[row];
        let dice = bodies.state.dice(id, purpose);
        Self {
            library,
            bodies,
            mind,
            row,
            id,
            dice,
            wake: None,
            replay: false,
            began: false,
            desk,
            n: Amount::ZERO,
            weighs: false,
            fresh: usize::MAX,
        }
    }

    pub fn run(mut self) {
        // What it does itself need not stir it.
        self.unwatch();
        self.drop_cancelled();
        if self.mind.is_lively {
            self.expire_state();
        }
        let mut fuel = FUEL;
        loop {
            (self.wake, self.fresh) = (None, usize::MAX);
            if self.mind.is_lively && fuel > 0 {
                self.react_to_conditions();
            }
            if let Some(order) = self.front() {
                let is_active = self.mind.frames[order.start].data & ACTIVE != 0;
                let flow = if is_active { self.poll() } else { self.activate(order.clone()) };
                match self.drive(order.start, flow, &mut fuel) {
                    Flow::Return(result) => {
                        self.end_order(order.start, result);
                        continue;
                    }
                    Flow::Displaced => continue,
                    _ => {}
                }
            }
            if !(self.mind.is_lively
                && fuel > 0
                && self.react_to_conditions() | self.review_goals())
            {
                break;
            }
            fuel -= 1;
        }
        self.settle();
    }

    pub fn dismiss(mut self) {
        self.mind.headers().for_each(|header| header.data |= CANCELLED);
        self.drop_cancelled();
        let goals = self.mind.rare.iter().flat_map(|rare| &rare.goals);
        self.desk.ended.extend(goals.map(|held| held.goal.tree));
        self.bodies.state.wheel.unset(self.mind.wake, Timer::new(self.id, Channel::Mind));
    }

    /// The order that should run, after suspending any other that does.
    fn front(&mut self) -> Option<Range<usize>> {
        let mut orders = self.mind.orders();
        let front = orders.next()?;
        let displaced = orders.find(|order| self.mind.frames[order.start].data & ACTIVE != 0);
        drop(orders);
        if let Some(order) = displaced {
            self.mind.frames[order.start].data &= !ACTIVE;
            order.rev().for_each(|index| self.exit(index, &Outcome::Suspended));
        }
        Some(front)
    }

    fn drop_cancelled(&mut self) {
        loop {
            let is_cancelled =
                |order: &Range<usize>| self.mind.frames[order.start].data & CANCELLED != 0;
            let Some(order) = self.mind.orders().find(is_cancelled) else { return };
            if self.mind.frames[order.start].data & ACTIVE != 0 {
                order.clone().rev().for_each(|index| self.exit(index, &Outcome::Cancelled));
            }
            self.remove_order(order, Outcome::Cancelled);
        }
    }

    fn remove_order(&mut self, order: Range<usize>, outcome: Outcome) {
        let header = self.mind.frames[order.start];
        self.mind.frames.drain(order);
        if header.data & INTERRUPT != 0 {
            return;
        }
        self.desk.ended.push(header.tree);
        if !is_own(header.number()) {
            let (who, order) = (self.id, header.number());
            self.post(EventKind::OrderEnded, || {
                What::order_ended(OrderId::from_bits(order), outcome.clone())
            });
            self.desk.news.push(News::Ended { who, order, outcome });
        }
    }

    /// Begins the front order, or enters again each action that it was in.
    fn activate(&mut self, order: Range<usize>) -> Flow {
        self.mind.frames[order.start].data |= ACTIVE;
        let mut resumed = false;
        for index in order.clone().skip(1) {
            let frame = self.mind.frames[index];
            resumed |= frame.node != GIVEN_TARGET;
            let Some(node) = self.library.node(frame.tree, frame.node) else { continue };
            self.post(EventKind::Enter, || What::enter(node.label.clone()));
            let flow = match &node.op {
                Op::Limit { .. } => {
                    self.mind.frames[index].data += self.now();
                    continue;
                }
                Op::Bind { hold, sought, .. } if frame.step == binding::BOUND => {
                    let Err(failure) = self.hold_again(frame, *hold, sought) else { continue };
                    self.mind.frames.truncate(index + 1);
                    self.top().step = binding::OPEN;
                    self.fail(failure)
                }
                Op::Errand(children) => {
                    self.mind.frames.truncate(index + 1);
                    self.top().step = 0;
                    Flow::Enter(frame.tree, children[0])
                }
                Op::Achieve(_) => {
                    self.mind.frames.truncate(index + 1);
                    self.top().step = 0;
                    self.poll()
                }
                Op::Schedule(blocks) => {
                    self.resume_schedule(index, blocks);
                    continue;
                }
                Op::Pursue => {
                    self.mind.rare().reconsiders = true;
                    continue;
                }
                Op::Act(act) => {
                    self.resume_act(act, index);
                    continue;
                }
                _ => continue,
            };
            return flow;
        }
        if resumed { self.poll() } else { self.begin(self.mind.frames[order.start].tree) }
    }

    fn begin(&mut self, tree: TreeId) -> Flow {
        self.began = true;
        Flow::Enter(tree, self.library.tree(tree).root())
    }

    /// Runs the front order until it waits, is displaced or gives its result.
    fn drive(&mut self, header: usize, mut flow: Flow, fuel: &mut u32) -> Flow {
        loop {
            if matches!(flow, Flow::Enter(..) | Flow::Sleep)
                && let Some(cut) = self.break_off(header)
            {
                flow = cut;
            }
            flow = match flow {
                Flow::Sleep if self.weighs && *fuel > 0 => {
                    let Some(flow) = self.review(header) else { return Flow::Sleep };
                    *fuel -= 1;
                    flow
                }
                Flow::Sleep | Flow::Displaced => return flow,
                Flow::Enter(tree, node) => {
                    let label = &self.library.tree(tree).nodes[usize::from(node)].label;
                    if *fuel == 0 {
                        let failure = Failure::new(FailureKind::Runaway, label.clone());
                        self.record(label, &failure);
                        self.unwind(header + 1, &Outcome::Failed(failure.clone()));
                        return Flow::Return(Err(failure));
                    }
                    *fuel -= 1;
                    self.fresh = self.fresh.min(self.mind.frames.len());
                    self.mind.frames.push(Frame::new(tree, node));
                    self.post(EventKind::Enter, || What::enter(label.clone()));
                    self.start()
                }
                Flow::Return(result) => {
                    let outcome = result.clone().map_or_else(Outcome::Failed, |()| Outcome::Done);
                    let top = self.mind.frames.len() - 1;
                    let rested = self.top().node == REST;
                    self.unwind(top.max(header + 1), &outcome);
                    let parent = *self.top();
                    match self.library.op(parent) {
                        Some(op) => self.after_child(op, result),
                        None if rested => self.begin(parent.tree),
                        None if parent.node == PLANNED => self.after_step(result),
                        None => return Flow::Return(result),
                    }
                }
            };
        }
    }

    /// Exits and drops every frame from the top down to `index`.
    fn unwind(&mut self, index: usize, outcome: &Outcome) {
        while self.mind.frames.len() > index {
            self.exit(self.mind.frames.len() - 1, outcome);
            self.mind.frames.pop();
        }
        self.wake = None;
    }

    /// Cancels whatever the action in a frame of the front order is in.
    pub fn break_to(&mut self, index: usize) {
        self.unwind(index + 1, &Outcome::Cancelled);
    }

    /// Drops the frames of any order from `index` up.
    pub fn cut(&mut self, order: Range<usize>, index: usize) {
        if self.mind.frames[order.start].data & ACTIVE != 0 {
            (index..order.end).rev().for_each(|index| self.exit(index, &Outcome::Cancelled));
        }
        self.mind.frames.drain(index..order.end);
    }

    /// Whether the child that has just exited had entered in this run.
    pub fn child_took_no_time(&self) -> bool {
        self.fresh <= self.mind.frames.len()
    }

    fn end_order(&mut self, header: usize, result: Result<(), Failure>) {
        let took_no_time = std::mem::take(&mut self.began);
        let frame = self.mind.frames[header];
        let moved_to = self.mind.rare.as_mut().and_then(|rare| rare.moved_to.take());
        if frame.number() != ROUTINE || frame.data & INTERRUPT != 0 {
            let outcome = result.map_or_else(Outcome::Failed, |()| Outcome::Done);
            let lingers = outcome == Outcome::Done && header == 0 && moved_to.is_some();
            self.remove_order(header..self.mind.frames.len(), outcome);
            if lingers {
                let (tree, priority) = (Library::LOITER, i16::MIN);
                self.mind
                    .insert(NewOrder { tree, priority, target: moved_to, replaces: false }, LOITER);
            }
            return;
        }
        let setbacks = match (&result, &mut self.mind.rare) {
            (Err(_), rare) => {
                let rare = rare.get_or_insert_default();
                let before = rare.setbacks.min(LONGEST_BACKOFF);
                rare.setbacks = before + 1;
                before
            }
            (Ok(()), rare) => {
                rare.iter_mut().for_each(|rare| rare.setbacks = 0);
                0
            }
        };
        self.mind.frames.truncate(header + 1);
        self.mind.frames[header].data &= !ACTIVE;
        if result.is_err() || took_no_time {
            let data = self.now() + (self.second() << setbacks);
            self.mind.frames.push(Frame { data, ..Frame::new(frame.tree, REST) });
        }
    }

    /// Releases what the action of a frame holds. If it is suspended, the frame is left fit to resume.
    fn exit(&mut self, index: usize, outcome: &Outcome) {
        let frame = self.mind.frames[index];
        let Some(node) = self.library.node(frame.tree, frame.node) else { return };
        match &node.op {
            Op::Limit { .. } => {
                self.mind.frames[index].data = frame.data.saturating_sub(self.now())
            }
            Op::Bind { hold, .. } if frame.step == binding::BOUND => {
                if let Some(thing) = hold.claimed(frame, self.bodies.state) {
                    self.release(thing);
                }
            }
            Op::Bind { .. } => self.mind.frames[index] = Frame::new(frame.tree, frame.node),
            Op::Act(act) => self.exit_act(act, index),
            Op::Walk(_) => {
                self.bodies.halt(self.row);
                self.mind.frames[index].step = 0;
            }
            _ => {}
        }
        self.post(EventKind::Exit, || What::exit(node.label.clone(), outcome.clone()));
    }

    #[inline]
    pub fn top(&mut self) -> &mut Frame {
        let top = self.mind.frames.len() - 1;
        &mut self.mind.frames[top]
    }

    /// The label of the action on top.
    pub fn label(&mut self) -> &'r Arc<str> {
        let frame = *self.top();
        &self.library.tree(frame.tree).nodes[usize::from(frame.node)].label
    }

    #[inline]
    pub fn now(&self) -> u64 {
        self.bodies.state.tick
    }

    pub fn second(&self) -> u64 {
        self.bodies.state.clock.ticks_per_second().into()
    }

    #[inline]
    pub fn ticks(&self, range: &Ticks) -> u64 {
        let spread = range.end() - range.start();
        range.start() + if spread == 0 { 0 } else { self.dice.below(spread + 1) }
    }

    /// Reads the world as the action on top sees it.
    #[inline]
    pub fn scene<T>(&self, read: impl FnOnce(Scene<'_>) -> T) -> T {
        self.scene_at(self.mind.frames.len(), read)
    }

    #[inline]
    pub fn outlook(&self) -> Outlook<'_> {
        let (library, mind, dice) = (self.library, &*self.mind, &self.dice);
        Outlook { library, mind, survey: self.bodies.survey(), id: self.id, dice }
    }

    #[inline]
    pub fn scene_at<T>(&self, index: usize, read: impl FnOnce(Scene<'_>) -> T) -> T {
        self.outlook().scene_at(index, read)
    }

    /// Reads the world as it is, which is what rules apply to.
    #[inline]
    pub fn truth<T>(&self, read: impl FnOnce(Scene<'_>) -> T) -> T {
        self.scene(|scene| match scene.view {
            Some(view) => read(scene.seen_as(&View { believer: None, ..*view })),
            None => read(scene),
        })
    }

    pub fn holds_at(&self, index: usize, condition: &Condition) -> bool {
        self.scene_at(index, |scene| condition.holds(&scene))
    }

    /// The thing that a target names, or picks at random.
    #[inline]
    pub fn thing(&self, target: &Target) -> Option<Id> {
        self.scene(|scene| match target {
            Target::Thing(code) => scene.thing(code),
            Target::Random(choice) => choice.random(scene),
            _ => None,
        })
    }

    #[inline]
    pub fn post(&mut self, kind: EventKind, what: impl FnOnce() -> What) {
        self.bodies.post(self.row, kind, what);
    }

    /// The action on top fails for a reason of its own.
    pub fn fail(&mut self, failure: Failure) -> Flow {
        let label = self.label();
        match self.outlook().view_at(self.mind.frames.len()).parameters[0] {
            Some(n) => self.record(&label_in_goal(label, n).into(), &failure),
            None => self.record(label, &failure),
        }
        Flow::Return(Err(failure))
    }

    pub fn fail_with(&mut self, kind: FailureKind, detail: &str) -> Flow {
        self.fail(Failure::new(kind, detail))
    }

    pub fn record(&mut self, action: &Arc<str>, failure: &Failure) {
        let last =
            LastFailure { tick: self.now(), action: action.clone(), failure: failure.clone() };
        let failures = &mut self.mind.rare().failures;
        failures.retain(|old| (&old.action, &old.failure) != (action, failure));
        failures.drain(..failures.len().saturating_sub(MOST_FAILURES - 1));
        failures.reserve_exact(1);
        failures.push(last);
        self.post(EventKind::Failed, || What::failed(action.clone(), failure.clone()));
    }
}
