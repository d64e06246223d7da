use std::{ops::RangeInclusive, sync::Arc};

use townsfolk_lang::Condition;
use townsfolk_motion::Target;
use townsfolk_store::Rule;

/// A behaviour's index in the [`Library`](crate::Library). It is never saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeId(pub(crate) u32);

/// A compiled behaviour, shared by all who run it.
#[derive(Debug)]
pub(crate) struct Tree {
    /// Children come before their parents, so the root is last.
    pub nodes: Vec<Node>,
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
        claims: bool,
        child: NodeId,
    },
    Act(Act),
    Walk(Walk),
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
    /// As `Perform`, with the action that the target's kind offers under this class.
    Offered(u32),
    SetOpen(bool),
    Fail(Arc<str>),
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
}

/// Stages are stored in saves, so their numbers never change.
pub(crate) mod binding {
    pub const OPEN: u16 = 0;
    pub const ASKED: u16 = 1;
    pub const ANSWERED: u16 = 2;
    pub const BOUND: u16 = 3;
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
                Op::Act(_) | Op::Walk(_) => 0,
                _ => 1,
            };
            hasher.update(&(children as u32).to_le_bytes());
        }
        Self { nodes, source, fingerprint: hasher.digest() }
    }

    pub fn root(&self) -> NodeId {
        (self.nodes.len() - 1) as NodeId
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
                Op::Act(Act::Perform(action)) => {
                    action.rule.then.own_bins().chain(read(&action.rule.when)).collect()
                }
                _ => Vec::new(),
            }
        };
        self.nodes.iter().flat_map(bins).collect()
    }
}
