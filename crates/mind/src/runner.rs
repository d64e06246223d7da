//! Runs one action queue until it has to wait.
//!
//! Every frame of the active order has entered and not exited, and no other frame has. All that an
//! action holds is released in [`Runner::exit`], which is the only way out.

use std::{ops::Range, sync::Arc};

use townsfolk_lang::Condition;
use townsfolk_motion::{Bodies, Target};
use townsfolk_store::{
    Aspect, Channel, Dice, EventKind, Failure, FailureKind, Id, Outcome, Purpose, Scene, Timer,
    Topic, What,
};

use crate::{
    LastFailure, Library, Mind, NewOrder, News,
    compile::MOST_OPTIONS,
    mind::{ACTIVE, CANCELLED, Frame, GIVEN_TARGET, LOITER, REST, ROUTINE},
    tree::{NodeId, Op, Ticks, TreeId, binding},
};

pub(crate) struct Runner<'r, 'b> {
    pub library: &'r Library,
    pub bodies: &'r mut Bodies<'b>,
    pub mind: &'r mut Mind,
    pub row: usize,
    pub id: Id,
    pub dice: Dice,
    /// The earliest tick that an action has asked to be woken at.
    wake: Option<u64>,
    /// Whether an action that names an animation has begun, which restarts it even if it is the same.
    pub replay: bool,
    /// Whether the front order began in this run.
    began: bool,
    ended: &'r mut Vec<TreeId>,
    pub news: &'r mut Vec<News>,
}

/// What happens next to the action on top.
pub(crate) enum Flow {
    /// It runs a child.
    Enter(TreeId, NodeId),
    /// It exits.
    Return(Result<(), Failure>),
    /// It waits.
    Sleep,
}

pub(crate) const DONE: Flow = Flow::Return(Ok(()));

/// How many actions a mind may begin without time passing.
const FUEL: u32 = 1000;
/// How far ahead a waiting condition is forecast: over a year at 30 ticks a second.
pub(crate) const HORIZON: u64 = 1 << 30;
/// A routine that keeps failing rests for 1, 2, 4, ... seconds, up to two to this power.
const LONGEST_BACKOFF: u8 = 5;

impl<'r, 'b> Runner<'r, 'b> {
    #[inline]
    pub fn new(
        library: &'r Library,
        bodies: &'r mut Bodies<'b>,
        mind: &'r mut Mind,
        row: usize,
        purpose: Purpose,
        (ended, news): (&'r mut Vec<TreeId>, &'r mut Vec<News>),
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
            ended,
            news,
        }
    }

    pub fn run(mut self) {
        self.drop_cancelled();
        let mut fuel = FUEL;
        while let Some(order) = self.front() {
            let header = self.mind.frames[order.start];
            let flow =
                if header.data & ACTIVE == 0 { self.activate(order.clone()) } else { self.poll() };
            let Some(result) = self.drive(order.start, flow, &mut fuel) else { break };
            self.end_order(order.start, result);
        }
        self.settle();
    }

    pub fn dismiss(mut self) {
        self.mind.headers().for_each(|header| header.data |= CANCELLED);
        self.drop_cancelled();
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
        self.ended.push(header.tree);
        if ![ROUTINE, LOITER].contains(&header.number()) {
            let (who, order) = (self.id, header.number());
            self.post(EventKind::OrderEnded, || What::order_ended(order, outcome.clone()));
            self.news.push(News::Ended { who, order, outcome });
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
                Op::Bind { claims: true, sought, .. } if frame.step == binding::BOUND => {
                    let thing = Id::from_bits(frame.data);
                    let Err(failure) = self.claim(thing, sought) else { continue };
                    self.mind.frames.truncate(index + 1);
                    self.top().step = binding::OPEN;
                    self.fail(failure)
                }
                Op::Errand(children) => {
                    self.mind.frames.truncate(index + 1);
                    self.top().step = 0;
                    Flow::Enter(frame.tree, children[0])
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

    /// Runs the front order until it waits, or gives its result.
    fn drive(
        &mut self,
        header: usize,
        mut flow: Flow,
        fuel: &mut u32,
    ) -> Option<Result<(), Failure>> {
        loop {
            if !matches!(flow, Flow::Return(_))
                && let Some(cut) = self.break_off(header)
            {
                flow = cut;
            }
            flow = match flow {
                Flow::Sleep => return None,
                Flow::Enter(tree, node) => {
                    let label = &self.library.tree(tree).nodes[usize::from(node)].label;
                    if *fuel == 0 {
                        let failure = Failure::new(FailureKind::Runaway, label.clone());
                        self.record(label, &failure);
                        self.unwind(header + 1, &Outcome::Failed(failure.clone()));
                        return Some(Err(failure));
                    }
                    *fuel -= 1;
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
                        None => return Some(result),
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

    /// Ends the outermost action whose time is up or whose `until` holds, if there is one.
    fn break_off(&mut self, header: usize) -> Option<Flow> {
        let library = self.library;
        for index in header + 1..self.mind.frames.len() {
            let frame = self.mind.frames[index];
            let Some(node) = library.node(frame.tree, frame.node) else { continue };
            let fails = match &node.op {
                Op::Limit { fails, .. } if frame.data <= self.now() => *fails,
                Op::Until { condition, .. } if self.holds_at(index, condition) => false,
                _ => continue,
            };
            self.unwind(index + 1, &Outcome::Cancelled);
            let duration = node.label.trim_start_matches("timeout ");
            return Some(if fails {
                self.fail_with(FailureKind::TimedOut, duration)
            } else {
                DONE
            });
        }
        None
    }

    fn end_order(&mut self, header: usize, result: Result<(), Failure>) {
        let took_no_time = std::mem::take(&mut self.began);
        let frame = self.mind.frames[header];
        let moved_to = self.mind.rare.as_mut().and_then(|rare| rare.moved_to.take());
        if frame.number() != ROUTINE {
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

    /// The action on top has just entered.
    fn start(&mut self) -> Flow {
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
            _ => self.poll(),
        }
    }

    /// Sees how the action on top stands. Doing so more often than needed does no harm.
    fn poll(&mut self) -> Flow {
        let frame = *self.top();
        match self.library.op(frame) {
            Some(Op::Act(act)) => self.act(act),
            Some(Op::Walk(walk)) => self.walk(walk),
            Some(Op::Bind { target, sought, claims, child }) if frame.step != binding::BOUND => {
                self.bind(target, sought, *claims, *child)
            }
            None if frame.node == REST => self.sleep_until(frame.data),
            _ => DONE,
        }
    }

    /// A child of the action on top has exited.
    fn after_child(&mut self, op: &Op, result: Result<(), Failure>) -> Flow {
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

    fn bind(&mut self, target: &Target, sought: &Arc<str>, claims: bool, child: NodeId) -> Flow {
        let frame = *self.top();
        let thing = match (target, frame.step) {
            (_, binding::ASKED) => return Flow::Sleep,
            (Target::Nearest(_), step) => {
                let found = Id::from_bits(frame.data);
                let state = &mut *self.bodies.state;
                // What was nearest when the question was decided may have been taken since.
                let is_gone =
                    |thing| !state.is_alive(thing) || claims && !state.can_claim(thing, self.id);
                if step == binding::OPEN || found.is_some_and(is_gone) {
                    let number = state.questions.ask(self.id, Topic::Nearest);
                    *self.top() = Frame { step: binding::ASKED, data: number.into(), ..frame };
                    return Flow::Sleep;
                }
                found
            }
            _ => self.thing(target),
        };
        let bound = match thing {
            Some(_) if !claims => Ok(()),
            _ => self.claim(thing, sought),
        };
        if let Err(failure) = bound {
            return self.fail(failure);
        }
        *self.top() = Frame { step: binding::BOUND, data: thing.map_or(0, Id::to_bits), ..frame };
        Flow::Enter(frame.tree, child)
    }

    fn claim(&mut self, thing: Option<Id>, sought: &Arc<str>) -> Result<(), Failure> {
        let state = &mut *self.bodies.state;
        let Some(thing) = thing.filter(|&thing| state.is_alive(thing)) else {
            return Err(Failure::new(FailureKind::Missing, sought.clone()));
        };
        if !state.can_claim(thing, self.id) {
            return Err(Failure::new(FailureKind::Taken, state.label(thing)));
        }
        state.claims.take(thing, self.id);
        Ok(())
    }

    /// Releases what the action of a frame holds. If it is suspended, the frame is left fit to resume.
    fn exit(&mut self, index: usize, outcome: &Outcome) {
        let frame = self.mind.frames[index];
        let Some(node) = self.library.node(frame.tree, frame.node) else { return };
        match &node.op {
            Op::Limit { .. } => {
                self.mind.frames[index].data = frame.data.saturating_sub(self.now())
            }
            Op::Bind { claims, .. } if frame.step == binding::BOUND => {
                if let Some(thing) = Id::from_bits(frame.data).filter(|_| *claims) {
                    self.bodies.state.claims.release(thing, self.id);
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

    /// Sets the timer, the watches and the animation for the wait that begins.
    fn settle(mut self) {
        let (now, timer) = (self.now(), Timer::new(self.id, Channel::Mind));
        let front = self.mind.orders().next().unwrap_or_default();
        let mut animation = None;
        for index in front {
            match self.library.op(self.mind.frames[index]) {
                Some(Op::Limit { .. }) => self.wake_at(self.mind.frames[index].data),
                Some(Op::Until { condition, .. }) => self.wake_for(index, condition),
                Some(Op::Animate { animation: named, .. }) => animation = Some(*named),
                Some(Op::Act(act)) => animation = self.animation_of(act).or(animation),
                Some(Op::Walk(walk)) if self.is_walking(walk) => {
                    animation = animation.or(Some(Library::WALK));
                }
                _ => {}
            }
        }
        let wake = self.wake.map_or(0, |tick| tick.max(now + 1));
        if wake != self.mind.wake {
            self.bodies.state.wheel.unset(self.mind.wake, timer);
            if wake != 0 {
                self.bodies.state.wheel.set(wake, timer);
            }
            self.mind.wake = wake;
        }
        self.watch();
        let replays = self.replay && animation.is_some_and(|named| named != Library::WALK);
        let animation = animation.unwrap_or(Library::IDLE);
        if animation != self.mind.animation || replays {
            (self.mind.animation, self.mind.animation_since) = (animation, now);
            let name = self.library.animation(animation);
            self.post(EventKind::Animation, || What::animation(name.clone()));
        }
    }

    /// Has the store stir this mind when anything that its waiting actions read changes.
    pub fn watch(&mut self) {
        if std::mem::take(&mut self.mind.watching) {
            self.bodies.state.unwatch(self.id);
        }
        let is_active = |order: &Range<usize>| self.mind.frames[order.start].data & ACTIVE != 0;
        let active = self.mind.orders().find(is_active);
        for index in active.unwrap_or_default() {
            match self.library.op(self.mind.frames[index]) {
                Some(
                    Op::Until { condition, .. } | Op::Act(crate::tree::Act::WaitUntil(condition)),
                ) => {
                    let reads = self.scene_at(index, |scene| scene.dependencies(condition));
                    self.watch_all(reads);
                }
                Some(Op::Walk(_)) => self.watch_walk(self.mind.frames[index]),
                _ => {}
            }
        }
    }

    pub fn watch_all(&mut self, aspects: impl IntoIterator<Item = (Id, Aspect)>) {
        self.mind.watching = true;
        aspects
            .into_iter()
            .for_each(|(thing, aspect)| self.bodies.state.watch(self.id, thing, aspect));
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

    pub fn wake_at(&mut self, tick: u64) {
        self.wake = Some(self.wake.map_or(tick, |wake| wake.min(tick)));
    }

    /// Wakes when time alone may have made a condition true.
    pub fn wake_for(&mut self, index: usize, condition: &Condition) {
        let ticks = self.scene_at(index, |scene| condition.next_chance(&scene, HORIZON));
        self.wake_at(self.now() + ticks.unwrap_or(HORIZON));
    }

    #[inline]
    pub fn sleep_until(&mut self, tick: u64) -> Flow {
        if tick <= self.now() {
            return DONE;
        }
        self.wake_at(tick);
        Flow::Sleep
    }

    /// Reads the world as the action on top sees it.
    #[inline]
    pub fn scene<T>(&self, read: impl FnOnce(Scene<'_>) -> T) -> T {
        self.scene_at(self.mind.frames.len(), read)
    }

    #[inline]
    fn scene_at<T>(&self, index: usize, read: impl FnOnce(Scene<'_>) -> T) -> T {
        let target = self.mind.target(index, self.library);
        read(self.bodies.survey().scene(Some(self.id), &self.dice).about(target))
    }

    fn holds_at(&self, index: usize, condition: &Condition) -> bool {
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
        self.record(label, &failure);
        Flow::Return(Err(failure))
    }

    pub fn fail_with(&mut self, kind: FailureKind, detail: &str) -> Flow {
        self.fail(Failure::new(kind, detail))
    }

    fn record(&mut self, action: &Arc<str>, failure: &Failure) {
        let last =
            LastFailure { tick: self.now(), action: action.clone(), failure: failure.clone() };
        self.mind.rare().last_failure = Some(last);
        self.post(EventKind::Failed, || What::failed(action.clone(), failure.clone()));
    }
}
