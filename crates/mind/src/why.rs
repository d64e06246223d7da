use std::{fmt, sync::Arc};

use townsfolk_motion::Survey;
use townsfolk_store::{Failure, Id};

use crate::{
    Library, Mind,
    mind::{ACTIVE, CANCELLED, Frame, LOITER, REST, ROUTINE},
    tree::{Act, Doer, Op, Walk, binding, hosting, walking},
};

/// Why a character does what it does. It prints as a few lines of text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Why {
    /// Its orders, highest priority first.
    pub orders: Vec<OrderWhy>,
    /// What its body is doing or what it waits for, such as `walking to the door at square 7,1`.
    pub status: Option<String>,
    /// The last action of its own that failed.
    pub last_failure: Option<LastFailure>,
    /// What the economy has to say, a line each: the state of every rule, or a carrier's errand.
    pub notes: Vec<String>,
}

/// One order in a [`Why`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OrderWhy {
    /// The number that giving it returned; `None` for the routine.
    pub order: Option<u64>,
    /// Its priority.
    pub priority: i16,
    /// Whether it runs. If not, it is suspended or has yet to begin.
    pub running: bool,
    /// Whether it has begun.
    pub begun: bool,
    /// The actions that it is in, outermost first.
    pub actions: Vec<String>,
}

/// A failure, and where and when it happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LastFailure {
    /// When.
    pub tick: u64,
    /// The action that failed.
    pub action: Arc<str>,
    /// Why.
    pub failure: Failure,
}

/// A verb of the host's that a character is waiting on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PendingVerb {
    /// The character.
    pub who: Id,
    /// The verb.
    pub name: Arc<str>,
    /// The text after it.
    pub arguments: Arc<str>,
    /// The `target` of the actions around it.
    pub target: Option<Id>,
    /// What to finish it with.
    pub ticket: u64,
}

impl Mind {
    /// Explains the mind in a row.
    pub fn why(&self, row: usize, survey: &Survey<'_>, library: &Library) -> Why {
        let orders = self.orders().map(|order| &self.frames[order]);
        let orders = orders.filter(|frames| frames[0].data & CANCELLED == 0);
        let active = self.orders().find(|order| self.frames[order.start].data & ACTIVE != 0);
        let waiting = active.and_then(|order| waiting(self.frames[order.end - 1], survey, library));
        Why {
            orders: orders.map(|frames| explain(frames, survey, library)).collect(),
            status: survey.doing(row).or(waiting),
            last_failure: self.rare.as_ref().and_then(|rare| rare.last_failure.clone()),
            notes: Vec::new(),
        }
    }

    /// The host verb that the character waits on, if any.
    pub fn pending_verb(&self, who: Id, library: &Library) -> Option<PendingVerb> {
        self.frames.iter().enumerate().find_map(|(index, &frame)| match library.op(frame)? {
            Op::Act(Act::Host { name, arguments, doer: Doer::AwaitedHost })
                if frame.step == hosting::WAITING =>
            {
                let (name, arguments) = (name.clone(), arguments.clone());
                let target = self.target(index, library);
                Some(PendingVerb { who, name, arguments, target, ticket: frame.data })
            }
            _ => None,
        })
    }
}

fn is_mere_structure(label: &str) -> bool {
    matches!(label, "sequence" | "loop" | "weighted" | "try")
}

fn explain(frames: &[Frame], survey: &Survey<'_>, library: &Library) -> OrderWhy {
    let header = frames[0];
    let mut actions: Vec<String> =
        library.name(header.tree).map(String::from).into_iter().collect();
    let mut begun = false;
    for &frame in frames {
        let Some(node) = library.node(frame.tree, frame.node) else { continue };
        begun = true;
        match (&node.op, Id::from_bits(frame.data)) {
            (Op::Bind { claims, .. }, Some(thing)) if frame.step == binding::BOUND => {
                let sort = if *claims { "claim" } else { "target" };
                actions.push(format!("{sort} {}", survey.state.label(thing)));
            }
            _ if is_mere_structure(&node.label) => {}
            _ => actions.push(node.label.to_string()),
        }
    }
    if actions.is_empty() {
        let nodes = &library.tree(header.tree).nodes;
        let telling = nodes.last().filter(|root| !is_mere_structure(&root.label));
        let first = || nodes.iter().find(|node| &*node.label != "go there");
        actions.extend(telling.or_else(first).map(|node| node.label.to_string()));
    }
    actions.dedup();
    OrderWhy {
        order: Some(header.number()).filter(|number| ![ROUTINE, LOITER].contains(number)),
        priority: header.priority(),
        running: header.data & ACTIVE != 0,
        begun,
        actions,
    }
}

fn waiting(top: Frame, survey: &Survey<'_>, library: &Library) -> Option<String> {
    let (now, clock) = (survey.state.tick, &survey.state.clock);
    let left = || top.data.saturating_sub(now) as f64 / f64::from(clock.ticks_per_second());
    Some(match library.op(top) {
        None if top.node == REST => format!("starts again in {:.1}s", left()),
        Some(Op::Act(
            Act::Wait { .. } | Act::Perform(_) | Act::Offered(_) | Act::WaitForTime(_),
        )) => {
            format!("{:.1}s left", left())
        }
        Some(Op::Act(Act::Host { doer: Doer::AwaitedHost, .. })) => "waiting for the host".into(),
        Some(Op::Walk(Walk::Flee { .. })) if top.step == walking::RESTING => "cornered".into(),
        Some(Op::Bind { .. }) => "looking for the nearest".into(),
        _ => return None,
    })
}

impl fmt::Display for Why {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for order in &self.orders {
            let (actions, priority) = (order.actions.join(" > "), order.priority);
            let whose =
                order.order.map_or("routine".into(), |n| format!("order {n}, priority {priority}"));
            lines.push(match (order.running, order.begun, &self.status) {
                (true, _, Some(status)) => format!("{actions}: {status} ({whose})"),
                (true, _, None) => format!("{actions} ({whose})"),
                (false, true, _) => format!("suspended: {actions} ({whose})"),
                (false, false, _) => format!("queued: {actions} ({whose})"),
            });
        }
        lines.extend(self.notes.iter().cloned());
        if lines.is_empty() {
            lines.push("nothing to do".into());
        }
        if let Some(LastFailure { tick, action, failure }) = &self.last_failure {
            lines.push(format!("last failure, at tick {tick}: {action}: {failure}"));
        }
        f.write_str(&lines.join("\n"))
    }
}
