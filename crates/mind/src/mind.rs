use std::{ops::Range, sync::Arc};

use smallvec::SmallVec;
use townsfolk_motion::Aim;
use townsfolk_store::Id;

use crate::{
    GoalId, LastFailure, Library,
    goal_stack::Held,
    machine::Posture,
    rests::Rest,
    tree::{Act, NodeId, Op, TreeId, binding, hosting},
};

/// A character's action queue.
///
/// Giving, cancelling and finishing only mark frames. What follows from them, such as exits, comes
/// when the mind next runs, so whoever calls them must also stir it.
#[derive(Clone, Debug, Default)]
pub struct Mind {
    /// Orders by rising priority, each a header and then the actions that it has entered. The last
    /// is the one that should run.
    pub(crate) frames: SmallVec<[Frame; 4]>,
    /// The tick of its timer, or 0.
    pub(crate) wake: u64,
    pub(crate) animation_since: u64,
    pub(crate) animation: u32,
    /// Whether the store has watches for it.
    pub(crate) watching: bool,
    /// Whether it goes by beliefs.
    pub(crate) believes: bool,
    /// Whether it has beliefs or has had goals, so that its rules may read more than the truth.
    pub(crate) deliberates: bool,
    /// Whether it has reactions or a machine, or has had goals.
    pub(crate) is_lively: bool,
    pub(crate) rare: Option<Box<Rare>>,
}

/// What most minds never need.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare {
    /// The last few that differ, the latest last.
    pub failures: Vec<LastFailure>,
    /// How often in a row the routine has failed.
    pub setbacks: u8,
    /// Why the host failed the verb that it finished last.
    pub host_reason: Option<Arc<str>>,
    /// Where `move to` has just brought the character.
    pub moved_to: Option<Id>,
    pub rests: Vec<Rest>,
    pub goals: SmallVec<[Held; 2]>,
    /// The branch that the player has chosen at a step, the latest last.
    pub choices: Vec<(GoalId, u8)>,
    /// Whether the best goal or branch may no longer be the one that is pursued.
    pub reconsiders: bool,
    pub posture: Option<Posture>,
    /// A bit for each reaction whose condition holds, and must fail before it can go off again.
    pub spent: u64,
    /// Why the last search found no plan.
    pub no_plan: Option<Arc<str>>,
}

/// A cursor in one action. [`Op`] says what `step` and `data` hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub tree: TreeId,
    pub node: NodeId,
    pub step: u16,
    pub data: u64,
}

/// Starts an order. `step`: its priority. `data`: its number, and the flags below.
pub(crate) const HEADER: NodeId = NodeId::MAX;
/// Follows a header. `data`: the order's `target`.
pub(crate) const GIVEN_TARGET: NodeId = NodeId::MAX - 1;
/// Follows a routine's header while it backs off. `data`: until when.
pub(crate) const REST: NodeId = NodeId::MAX - 2;
/// A step of a plan. `tree`: what to do. `data`: its `target`.
pub(crate) const PLANNED: NodeId = NodeId::MAX - 3;

/// The order's actions have entered, and not exited.
pub(crate) const ACTIVE: u64 = 1 << 63;
pub(crate) const CANCELLED: u64 = 1 << 62;
/// It is an option of a utility in the order beneath, whose number it shares.
pub(crate) const INTERRUPT: u64 = 1 << 61;

/// The number of the order that is a character's routine.
pub(crate) const ROUTINE: u64 = 0;
/// The number of the order to linger where `move to` has brought it.
pub(crate) const LOITER: u64 = INTERRUPT - 1;
/// The number of the order of a kind's first reaction.
pub(crate) const REACTIONS: u64 = INTERRUPT - 128;

/// Whether a character has given an order to itself.
pub(crate) fn is_own(number: u64) -> bool {
    number == ROUTINE || number >= REACTIONS
}

impl Frame {
    pub fn new(tree: TreeId, node: NodeId) -> Self {
        Self { tree, node, step: 0, data: 0 }
    }

    pub fn number(self) -> u64 {
        self.data & !(ACTIVE | CANCELLED | INTERRUPT)
    }

    pub fn priority(self) -> i16 {
        self.step as i16
    }
}

/// An order that is ready to be given.
#[derive(Clone, Copy, Debug)]
pub struct NewOrder {
    /// What to do.
    pub tree: TreeId,
    /// The highest runs. A routine's is 0.
    pub priority: i16,
    /// What `target` means in it.
    pub target: Option<Id>,
    /// Whether it cancels the orders of the same priority, instead of waiting behind them.
    pub replaces: bool,
}

impl Mind {
    /// The most orders that a character can have.
    pub const MOST_ORDERS: usize = 256;

    /// The mind of a character that is spawned at `tick`.
    pub fn new(tick: u64) -> Self {
        Self { animation_since: tick, ..Self::default() }
    }

    /// The animation that plays, and the tick at which it began.
    pub fn animation(&self) -> (u32, u64) {
        (self.animation, self.animation_since)
    }

    pub(crate) fn rare(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    /// Each order's frames, header first, from the highest priority down.
    pub(crate) fn orders(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = self.frames.len();
        std::iter::from_fn(move || {
            let start = self.frames[..end].iter().rposition(|frame| frame.node == HEADER)?;
            Some(start..std::mem::replace(&mut end, start))
        })
    }

    /// The headers of the orders that are not cancelled.
    pub(crate) fn headers(&mut self) -> impl Iterator<Item = &mut Frame> {
        self.frames.iter_mut().filter(|frame| frame.node == HEADER && frame.data & CANCELLED == 0)
    }

    /// Queues an order under a number. It goes behind those of the same priority, but before
    /// steering and the routine. Returns false if the queue is full.
    pub fn give(&mut self, order: NewOrder, number: u64, library: &mut Library) -> bool {
        let stays = |header: &&mut Frame| !order.replaces || header.priority() != order.priority;
        if self.headers().filter(stays).count() >= Self::MOST_ORDERS {
            return false;
        }
        for header in self.headers().filter(|header| header.number() != ROUTINE) {
            if header.number() == LOITER || order.replaces && header.priority() == order.priority {
                header.data |= CANCELLED;
            }
        }
        library.take_up(order.tree);
        self.insert(order, number);
        true
    }

    pub(crate) fn insert(&mut self, order: NewOrder, number: u64) {
        let rank = |priority, number, tree| (priority, number != ROUTINE, tree != Library::STEER);
        let outranks = |frame: &Frame| {
            frame.node == HEADER
                && rank(frame.priority(), frame.number(), frame.tree)
                    >= rank(order.priority, number, order.tree)
        };
        let at = self.frames.iter().position(outranks).unwrap_or(self.frames.len());
        let header =
            Frame { step: order.priority as u16, data: number, ..Frame::new(order.tree, HEADER) };
        let target = order
            .target
            .map(|id| Frame { data: id.to_bits(), ..Frame::new(order.tree, GIVEN_TARGET) });
        self.frames.insert_many(at, [header].into_iter().chain(target));
    }

    pub(crate) fn routine(&self) -> Option<TreeId> {
        let is_it = |frame: &&Frame| frame.node == HEADER && frame.data & !ACTIVE == ROUTINE;
        self.frames.iter().find(is_it).map(|header| header.tree)
    }

    /// Replaces the routine, or removes it.
    pub fn set_routine(&mut self, tree: Option<TreeId>, library: &mut Library) {
        for header in self.headers().filter(|header| [ROUTINE, LOITER].contains(&header.number())) {
            header.data |= CANCELLED;
        }
        if let Some(tree) = tree {
            library.take_up(tree);
            self.insert(NewOrder { tree, priority: 0, target: None, replaces: false }, ROUTINE);
        }
    }

    /// Cancels the order with a number, or all but the routine. Returns whether there was one.
    pub fn cancel(&mut self, number: Option<u64>) -> bool {
        let is_meant = |header: &&mut Frame| {
            header.number() != ROUTINE && number.is_none_or(|number| header.number() == number)
        };
        self.headers().filter(is_meant).map(|header| header.data |= CANCELLED).count() > 0
    }

    /// The highest priority among its orders that are not cancelled.
    pub fn top_priority(&self) -> Option<i16> {
        let is_live = |frame: &&Frame| frame.node == HEADER && frame.data & CANCELLED == 0;
        self.frames.iter().rfind(is_live).map(|header| header.priority())
    }

    /// The number of the order by which a player steers it.
    pub fn steering(&self) -> Option<u64> {
        let mut headers = self.orders().map(|order| self.frames[order.start]);
        let steers = |header: &Frame| header.tree == Library::STEER && header.data & CANCELLED == 0;
        headers.find(steers).map(Frame::number)
    }

    /// The order by which a player steers a character.
    pub fn steer_order(priority: i16) -> NewOrder {
        NewOrder { tree: Library::STEER, priority, target: None, replaces: false }
    }

    /// Sets the heading of the [steering](Self::steering) order. Any but zero cancels the other
    /// orders of its priority. Returns whether anything changed.
    pub fn steer(&mut self, heading: Aim) -> bool {
        let (Aim::Heading([x, y]), Some(number)) = (heading, self.steering()) else { return false };
        let data = u64::from(x as u16) << 16 | u64::from(y as u16);
        let order = self.orders().find(|order| self.frames[order.start].number() == number);
        let Some(order) = order else { return false };
        if order.len() == 1 {
            self.frames.insert(order.end, Frame::new(Library::STEER, 0));
        }
        let turned = std::mem::replace(&mut self.frames[order.start + 1].data, data) != data;
        let priority = self.frames[order.start].priority();
        let is_overruled = |header: &&mut Frame| {
            data != 0
                && header.priority() == priority
                && ![ROUTINE, number].contains(&header.number())
        };
        self.headers().filter(is_overruled).map(|header| header.data |= CANCELLED).count() > 0
            || turned
    }

    /// Ends the wait for a host verb. Returns whether the ticket was waited for.
    pub fn finish(&mut self, ticket: u64, result: Result<(), &str>, library: &Library) -> bool {
        let waits = |frame: &&mut Frame| {
            (frame.step, frame.data) == (hosting::WAITING, ticket)
                && matches!(library.op(**frame), Some(Op::Act(Act::Host { .. })))
        };
        let Some(frame) = self.frames.iter_mut().find(waits) else { return false };
        frame.step = if result.is_ok() { hosting::DONE } else { hosting::FAILED };
        if let Err(reason) = result {
            self.rare().host_reason = Some(reason.into());
        }
        true
    }

    /// What `target` means above the first `count` frames.
    pub(crate) fn target(&self, count: usize, library: &Library) -> Option<Id> {
        let order = self.frames[..count].iter().rev().take_while(|frame| frame.node != HEADER);
        let mut binders = order.filter(|frame| {
            [GIVEN_TARGET, PLANNED].contains(&frame.node)
                || frame.step == binding::BOUND
                    && matches!(library.op(**frame), Some(Op::Bind { .. }))
        });
        Id::from_bits(binders.next()?.data)
    }
}

impl Library {
    /// The action of a frame; `None` for a header and the like.
    #[inline]
    pub(crate) fn op(&self, frame: Frame) -> Option<&Op> {
        self.node(frame.tree, frame.node).map(|node| &node.op)
    }
}
