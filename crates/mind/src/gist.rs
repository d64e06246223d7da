//! What the systems above read of a mind: its orders, how pressing its needs are, and what an order
//! comes to when no time is to pass.

use std::sync::Arc;

use townsfolk_lang::{Condition, Def, Report};
use townsfolk_motion::{Survey, Target};
use townsfolk_store::{Id, KindId, Purpose, Rule};

use crate::{
    Cast, Library, Mind,
    mind::{CANCELLED, Frame, GIVEN_TARGET, HEADER, INTERRUPT, ROUTINE},
    outlook::Outlook,
    tree::{Act, Doer, NodeId, Op, TreeId, Walk, binding, hosting},
};

/// A behaviour without its waits, and without what has no certain end.
#[derive(Debug)]
pub enum Gist {
    /// Each in turn.
    All(Vec<Gist>),
    /// Each until one succeeds.
    Try(Vec<Gist>),
    /// One, by weight.
    Draw(Vec<(u64, Gist)>),
    /// Rounds.
    Repeat {
        /// One round.
        body: Box<Gist>,
        /// How many at most.
        times: Option<u16>,
        /// What must hold before each.
        condition: Condition,
    },
    /// One or the other.
    If(Condition, Box<Gist>, Option<Box<Gist>>),
    /// As much as it takes for a condition to hold.
    Until(Condition, Box<Gist>),
    /// With a `target` that is yet to be picked, and what to call that if there is none.
    Pick(Target, Arc<str>, Box<Gist>),
    /// With one that has been picked.
    With(Option<Id>, Box<Gist>),
    /// Getting somewhere.
    Go(Target),
    /// A rule.
    Apply(Rule),
    /// What `target` offers under a class.
    Offer(u32),
    /// Opening or closing `target`.
    Open(bool),
    /// Turning to something.
    Face(Target),
    /// Turning in a direction.
    FaceToward([i8; 2]),
    /// A verb that is not the mind's own.
    Verb {
        /// The verb.
        name: Arc<str>,
        /// The text after it.
        arguments: Arc<str>,
        /// Whether the host carries it out, and not a system.
        is_hosts: bool,
    },
    /// Failure, and why.
    Fail(Arc<str>),
}

const NOTHING: Gist = Gist::All(Vec::new());
/// Behaviours that call each other can spell out to far more steps than were written.
const MOST_STEPS: u32 = 10_000;

impl Library {
    /// The rule that a kind offers under a class.
    pub fn offered(&self, kind: KindId, class: u32) -> Option<&Rule> {
        self.offer(kind, class).map(|action| &action.rule)
    }

    fn whole_gist(&self, tree: TreeId, frames: &[Frame]) -> Gist {
        self.gist(tree, self.tree(tree).root(), frames, &mut { MOST_STEPS })
    }

    /// What is left of an action. `frames` are its own and its children's, if it has begun.
    fn gist(&self, tree: TreeId, node: NodeId, frames: &[Frame], fuel: &mut u32) -> Gist {
        let Some(left) = fuel.checked_sub(1) else {
            return Gist::Fail(format!("it has over {MOST_STEPS} steps to skip").into());
        };
        *fuel = left;
        let own = frames.first().filter(|frame| (frame.tree, frame.node) == (tree, node));
        let (step, data) = own.map_or((0, 0), |frame| (frame.step, frame.data));
        let inner = own.map_or(&[][..], |_| &frames[1..]);
        let running = inner.first().map(|frame| frame.node);
        let mut part = |child: &NodeId, frames: &[Frame]| self.gist(tree, *child, frames, fuel);
        let Some(node) = self.node(tree, node) else { return NOTHING };
        match &node.op {
            Op::Sequence(children) | Op::Errand(children) => {
                Gist::All(children.iter().skip(step.into()).map(|it| part(it, inner)).collect())
            }
            Op::Try(children) if !children.is_empty() => {
                Gist::Try(children.iter().skip(step.into()).map(|it| part(it, inner)).collect())
            }
            Op::Weighted { options, times } => {
                let draw = Gist::Draw(options.iter().map(|it| (it.0, part(&it.1, &[]))).collect());
                let first = running.map(|child| part(&child, inner));
                rounds(first, draw, times.map(|it| it.saturating_sub(step)), &Condition::default())
            }
            Op::Repeat { child, times, condition } => {
                let (first, body) = (running.map(|_| part(child, inner)), part(child, &[]));
                rounds(first, body, times.map(|it| it.saturating_sub(data as u16)), condition)
            }
            Op::Branch { condition, child, otherwise, required } => match running {
                Some(taken) => part(&taken, inner),
                None => {
                    let check = || Gist::Apply(Rule { when: condition.clone(), ..Rule::default() });
                    let otherwise = otherwise.map(|it| part(&it, &[])).or(required.then(check));
                    Gist::If(condition.clone(), part(child, &[]).into(), otherwise.map(Box::new))
                }
            },
            Op::Call(called) => self.gist(*called, self.tree(*called).root(), inner, fuel),
            Op::Limit { child, .. } | Op::Animate { child, .. } => part(child, inner),
            Op::Until { condition, child } => {
                Gist::Until(condition.clone(), part(child, inner).into())
            }
            Op::Bind { child, .. } if step == binding::BOUND => {
                Gist::With(Id::from_bits(data), part(child, inner).into())
            }
            Op::Bind { target, sought, child, .. } => {
                Gist::Pick(target.clone(), sought.clone(), part(child, &[]).into())
            }
            Op::Walk(Walk::Go { target, .. } | Walk::Follow { target, .. }) => {
                Gist::Go(target.clone())
            }
            Op::Act(Act::Perform(action)) => Gist::Apply(action.rule.clone()),
            Op::Act(Act::Offered(class)) => Gist::Offer(*class),
            Op::Act(Act::SetOpen(open)) => Gist::Open(*open),
            Op::Act(Act::Face(target)) => Gist::Face(target.clone()),
            Op::Act(Act::FaceToward(facing)) => Gist::FaceToward(*facing),
            Op::Act(Act::Fail(why)) => Gist::Fail(why.clone()),
            Op::Act(Act::Host { name, arguments, doer }) if step == hosting::OPEN => Gist::Verb {
                name: name.clone(),
                arguments: arguments.clone(),
                is_hosts: *doer != Doer::System,
            },
            _ => NOTHING,
        }
    }
}

/// The round that is under way, if one is, and then the rest.
fn rounds(first: Option<Gist>, body: Gist, times: Option<u16>, condition: &Condition) -> Gist {
    let times = times.map(|times| times.saturating_sub(first.is_some().into()));
    let rest = Gist::Repeat { body: body.into(), times, condition: condition.clone() };
    Gist::All(first.into_iter().chain([rest]).collect())
}

impl Cast<'_, '_> {
    /// What a step comes to, unless it does not compile.
    pub fn gist_of(&mut self, step: Def) -> Option<Gist> {
        let tree = self.compile(step, &mut Report::default())?;
        let gist = self.system.library.whole_gist(tree, &[]);
        self.system.library.sweep(tree);
        Some(gist)
    }

    /// What is left of one of a character's orders.
    pub fn gist_left(&self, who: Id, order: u64) -> Gist {
        let frames = self.row(who).and_then(|row| self.minds[row].frames_of(order));
        match frames.filter(|frames| frames[0].data & CANCELLED == 0) {
            Some([header, given, rest @ ..]) if given.node == GIVEN_TARGET => {
                self.system.library.whole_gist(header.tree, rest)
            }
            Some([header, rest @ ..]) => self.system.library.whole_gist(header.tree, rest),
            _ => NOTHING,
        }
    }
}

impl Mind {
    fn frames_of(&self, order: u64) -> Option<&[Frame]> {
        let is_it = |it: &&[Frame]| it[0].number() == order && it[0].data & INTERRUPT == 0;
        self.orders().map(|range| &self.frames[range]).find(is_it)
    }

    /// Whether it has an order whose end has not been told yet.
    pub fn has_order(&self, order: u64) -> bool {
        self.frames_of(order).is_some()
    }

    /// Whether a utility that its routine is in, or begins with, has an urgent option that does
    /// not back off.
    pub fn has_urgent_need(&self, who: Id, survey: &Survey<'_>, library: &Library) -> bool {
        let dice = &survey.state.dice(who, Purpose::Decide);
        let outlook = Outlook { library, mind: self, survey: *survey, id: who, dice };
        let is_pressed = |index: usize, frame: Frame| matches!(library.op(frame), Some(Op::Utility(it)) if outlook.is_pressed(index, frame, it));
        let is_routine = |it: &Frame| it.node == HEADER && it.data & (CANCELLED | INTERRUPT) == 0;
        let Some(start) =
            self.frames.iter().position(|it| is_routine(it) && it.number() == ROUTINE)
        else {
            return false;
        };
        let (tree, frames) = (self.frames[start].tree, self.frames.iter().enumerate());
        let mut entered = frames.skip(start + 1).take_while(|it| it.1.node != HEADER).peekable();
        match entered.peek() {
            Some(_) => entered.any(|(index, &frame)| is_pressed(index, frame)),
            None => is_pressed(start, Frame::new(tree, library.tree(tree).root())),
        }
    }
}
