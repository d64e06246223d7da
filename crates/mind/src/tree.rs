use std::{ops::RangeInclusive, sync::Arc};

use townsfolk_lang::Condition;
use townsfolk_motion::Target;
use townsfolk_store::Rule;

use crate::{goals::Goal, planning::Aspiration, schedule::Block, telling::Claim, utility::Utility};

/// A behaviour's index in the [`Library`](crate::Library). It is never saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeId(pub(crate) u32);

/// A compiled behaviour, shared by all who run it.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    /// Children come before their parents, so the root is last.
    pub nodes: Arc<[Node]>,
    pub source: Source,
    /// Changes when the meaning of a frame in this tree may.
    pub fingerprint: u64,
}

/// How a save finds a tree again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// A behaviour of the world, a kind's own, or one of the library's.
    Named(Arc<str>),
    /// An order or a spawn's own behaviour, as inline TOML.
    Inline(Arc<str>),
    /// A goal that is just a condition.
    Goal(Arc<str>),
}

pub(crate) type NodeId = u16;

#[derive(Debug)]
pub(crate) struct Node {
    pub op: Op,
    /// What events and `why` call it.
    pub label: Arc<str>,
}

/// An action. The comments say what its frame's `step` and `data` hold.
#[derive(Debug)]
pub(crate) enum Op {
    /// `step`: the child that runs.
    Sequence(Box<[NodeId]>),
    /// Going somewhere and then acting there: a sequence that starts over when it resumes.
    Errand(Box<[NodeId]>),
    /// `step`: the child that runs.
    Try(Box<[NodeId]>),
    /// `step`: draws made. `data`: a bit for each option that has failed since one succeeded, and
    /// in the top byte the option that runs.
    Weighted {
        options: Box<[(u64, NodeId)]>,
        times: Option<u16>,
    },
    /// `data`: rounds done.
    Repeat {
        child: NodeId,
        times: Option<u16>,
        condition: Condition,
    },
    /// With no `otherwise`, a false condition ends it: in failure if it is `required`.
    Branch {
        condition: Condition,
        child: NodeId,
        otherwise: Option<NodeId>,
        required: bool,
    },
    Call(TreeId),
    /// `data`: the deadline, or while suspended the ticks left.
    Limit {
        ticks: Ticks,
        fails: bool,
        child: NodeId,
    },
    Until {
        condition: Condition,
        child: NodeId,
    },
    Animate {
        animation: u32,
        child: NodeId,
    },
    /// `step`: a [`binding`] stage. `data`: the question's number, then the thing.
    Bind {
        target: Target,
        /// What a failure says that there is none of.
        sought: Arc<str>,
        hold: Hold,
        child: NodeId,
    },
    Utility(Box<Utility>),
    Schedule(Box<[Block]>),
    /// Runs its child for ever, and backs off while that fails or takes no time. `step`: how often
    /// in a row it has. `data`: the end of the rest.
    Persist(NodeId),
    Achieve(Arc<Aspiration>),
    Goal(Box<Goal>),
    /// Takes a step toward the best of the character's goals.
    Pursue,
    Act(Act),
    Walk(Walk),
}

/// What an action takes of its `target` ahead of use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hold {
    Nothing,
    Claim,
    /// A claim, unless the thing has a line to wait in on arriving.
    Offer,
}

/// An atomic action that is done on the spot.
#[derive(Debug)]
pub(crate) enum Act {
    /// `step`: 1 once begun. `data`: the deadline, or while suspended the ticks left.
    Wait {
        ticks: Ticks,
        animation: Option<u32>,
    },
    WaitUntil(Condition),
    /// Seconds after midnight. `step`: 1 once begun. `data`: the tick at which that strikes.
    WaitForTime(u32),
    Face(Target),
    FaceToward([i8; 2]),
    Say(Arc<str>),
    /// `step`: 1 once begun. `data`: the tick at which the rule applies.
    Perform(Arc<Action>),
    /// As `Perform`, with the action that the target's kind offers under this class. `step` is an
    /// [`offering`] stage.
    Offered(u32),
    SetOpen(bool),
    Fail(Arc<str>),
    Stay,
    /// An action of the character's state machine.
    Edge(u32),
    Signal(Arc<str>, Target),
    /// With its range in cells.
    Noise(Arc<str>, f64),
    Look,
    Ask,
    Gossip,
    Tell(Box<Claim>),
    /// `step`: a [`hosting`] stage. `data`: the ticket.
    Host {
        name: Arc<str>,
        arguments: Arc<str>,
        doer: Doer,
    },
}

/// Who carries out a verb that is not the mind's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Doer {
    /// The host, while the character goes on.
    Host,
    /// The host, while the character waits.
    AwaitedHost,
    /// A system above, while the character waits.
    System,
}

/// An atomic action that moves the body. `step` is a [`walking`] stage.
#[derive(Debug)]
pub(crate) enum Walk {
    /// `data`: the thing gone to, or the end of a rest.
    Go {
        target: Target,
        barred: IfBarred,
    },
    /// `data`: the end of a rest.
    Wander {
        margin: i32,
        around: Option<Target>,
    },
    /// `data`: the thing followed.
    Follow {
        target: Target,
        distance: f64,
        leash: Option<f64>,
    },
    Flee {
        target: Target,
        distance: f64,
    },
    Explore,
    /// `data`: the heading's two halves.
    Steer,
}

/// What a walker does when there is no way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum IfBarred {
    Fail,
    Wait,
    Wander,
}

/// A duration, drawn anew each time from a range.
pub(crate) type Ticks = RangeInclusive<u64>;

/// A rule that a character performs.
#[derive(Debug)]
pub(crate) struct Action {
    pub name: Arc<str>,
    pub rule: Rule,
    pub takes: Ticks,
    pub animation: Option<u32>,
    /// The rule as it was written, for the planner.
    pub when: Box<str>,
    pub then: Box<str>,
    /// The ticks that a plan counts on top of those that it takes.
    pub cost: u64,
    /// The bins of `target` that it reads or takes from, each with whether it takes.
    pub stock: Vec<(u32, bool)>,
    /// How far it is heard as it ends, in cells.
    pub noise: Option<f64>,
}

impl Action {
    /// An action that only has effects, and takes no time.
    pub fn plain(name: &str, rule: Rule) -> Self {
        let (name, when, then, stock) = (name.into(), "true".into(), "".into(), Vec::new());
        Self { name, rule, takes: 0..=0, animation: None, when, then, cost: 0, stock, noise: None }
    }

    /// The bins that it reads or writes straight from `self`.
    pub fn own_bins(&self) -> impl Iterator<Item = u32> {
        self.rule.then.own_bins().chain(self.rule.when.codes().flat_map(|code| code.own_bins()))
    }
}

/// Stages are stored in saves, so their numbers never change.
pub(crate) mod binding {
    pub const OPEN: u16 = 0;
    pub const ASKED: u16 = 1;
    pub const ANSWERED: u16 = 2;
    pub const BOUND: u16 = 3;
}

pub(crate) mod offering {
    pub const BEGUN: u16 = 1;
    /// `data`: a ticket, which rises along the line.
    pub const IN_LINE: u16 = 2;
}

pub(crate) mod hosting {
    pub const OPEN: u16 = 0;
    pub const WAITING: u16 = 1;
    pub const DONE: u16 = 2;
    pub const FAILED: u16 = 3;
}

pub(crate) mod walking {
    pub const OPEN: u16 = 0;
    pub const GOING: u16 = 1;
    /// Waiting for a way to open.
    pub const BARRED: u16 = 2;
    /// Wandering because there is no way.
    pub const STRAYING: u16 = 3;
    pub const RESTING: u16 = 4;
    /// Going to, or following, another character.
    pub const PURSUING: u16 = 5;
    /// Near enough to the one followed.
    pub const BESIDE: u16 = 6;
    /// Going to where it believes another character to be.
    pub const SEEKING: u16 = 7;
}

impl Tree {
    pub fn new(nodes: Vec<Node>, source: Source) -> Self {
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for node in &nodes {
            // The label of a node that has children starts with its sort.
            hasher.update(townsfolk_lang::fold(&node.label).as_bytes());
            let children = match &node.op {
                Op::Sequence(children) | Op::Errand(children) | Op::Try(children) => children.len(),
                Op::Weighted { options, .. } => options.len(),
                Op::Utility(utility) => utility.options.len(),
                Op::Schedule(blocks) => blocks.len(),
                Op::Goal(goal) => goal.parts.len(),
                Op::Act(_) | Op::Walk(_) | Op::Achieve(_) | Op::Pursue => 0,
                _ => 1,
            };
            hasher.update(&(children as u32).to_le_bytes());
        }
        Self { nodes: nodes.into(), source, fingerprint: hasher.digest() }
    }

    pub fn root(&self) -> NodeId {
        (self.nodes.len() - 1) as NodeId
    }

    /// The node that a node merely wraps, or begins with.
    pub fn inner(nodes: &[Node], node: NodeId) -> Option<NodeId> {
        match &nodes.get(usize::from(node))?.op {
            Op::Repeat { child, .. }
            | Op::Branch { child, .. }
            | Op::Limit { child, .. }
            | Op::Until { child, .. }
            | Op::Animate { child, .. }
            | Op::Bind { child, .. }
            | Op::Persist(child) => Some(*child),
            Op::Sequence(children) | Op::Try(children) => children.first().copied(),
            _ => None,
        }
    }

    /// The behaviours that it calls.
    pub fn calls(&self) -> impl Iterator<Item = TreeId> {
        self.nodes.iter().filter_map(|n| if let Op::Call(tree) = n.op { Some(tree) } else { None })
    }

    /// The bins that it reads or writes straight from `self`.
    pub fn own_bins(&self) -> Vec<u32> {
        let read = |when: &Condition| when.codes().flat_map(|code| code.own_bins()).collect();
        let bins = |node: &Node| -> Vec<u32> {
            match &node.op {
                Op::Repeat { condition, .. }
                | Op::Branch { condition, .. }
                | Op::Until { condition, .. }
                | Op::Act(Act::WaitUntil(condition)) => read(condition),
                Op::Act(Act::Perform(action)) => action.own_bins().collect(),
                Op::Achieve(aspiration) => read(&aspiration.holds),
                Op::Utility(utility) => utility.own_bins().collect(),
                _ => Vec::new(),
            }
        };
        self.nodes.iter().flat_map(bins).collect()
    }
}
