use std::{fmt, sync::Arc};

use townsfolk_lang::Amount;
use townsfolk_motion::Survey;
use townsfolk_store::{Failure, Id, KindId, OrderId, Purpose, Ticket};

use crate::{
    Belief, GoalStack, Library, Mind, beliefs_of,
    goals::label_in_goal,
    mind::{ACTIVE, CANCELLED, Frame, LOITER, REACTIONS, REST, is_own},
    outlook::Outlook,
    tree::{Act, Doer, Hold, Op, Walk, binding, hosting, offering, walking},
    utility::running,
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
    /// Up to three failures before that one that differ from it, the latest first.
    pub earlier_failures: Vec<LastFailure>,
    /// The options of each utility that the running order is in, outermost first.
    pub options: Vec<OptionWhy>,
    /// The steps that are left of the plan that it follows, such as `buy_bread at counter`.
    pub plan: Vec<String>,
    /// What it believes of the things in that plan, and which doors it believes to be closed.
    pub beliefs: Vec<Belief>,
    /// Its goals.
    pub goals: Vec<GoalStack>,
    /// The state of its machine.
    pub state: Option<Arc<str>>,
    /// What the economy has to say, a line each: the state of every rule, or a carrier's errand.
    pub notes: Vec<String>,
}

/// One order in a [`Why`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OrderWhy {
    /// The number that giving it returned; `None` for the routine and for a reaction.
    pub order: Option<OrderId>,
    /// The name of the reaction that it is, if it is one.
    pub reaction: Option<Arc<str>>,
    /// Its priority.
    pub priority: i16,
    /// Whether it runs. If not, it is suspended or has yet to begin.
    pub running: bool,
    /// Whether it has begun.
    pub begun: bool,
    /// The actions that it is in, outermost first.
    pub actions: Vec<String>,
}

/// One option of a utility in a [`Why`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OptionWhy {
    /// Its first step.
    pub name: String,
    /// Its score now.
    pub score: Amount,
    /// Whether it is the one that runs.
    pub running: bool,
    /// Whether it sits out because it has lately failed, or had nothing to do.
    pub resting: bool,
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
    pub ticket: Ticket,
}

impl Mind {
    /// Explains the mind in a row.
    pub fn why(&self, row: usize, survey: &Survey<'_>, library: &Library) -> Why {
        let orders = self.orders().map(|order| &self.frames[order]);
        let orders = orders.filter(|frames| frames[0].data & CANCELLED == 0);
        let active = self.orders().find(|order| self.frames[order.start].data & ACTIVE != 0);
        let waiting =
            active.as_ref().and_then(|order| waiting(self.frames[order.end - 1], survey, library));
        let id = survey.state.agents()[row];
        let dice = &survey.state.dice(id, Purpose::Host);
        let outlook = Outlook { library, mind: self, survey: *survey, id, dice };
        let mut failures = self.rare.iter().flat_map(|rare| rare.failures.iter().rev().cloned());
        let active = active.unwrap_or_default();
        let plans = active
            .clone()
            .rev()
            .find(|&at| matches!(library.op(self.frames[at]), Some(Op::Achieve(_))));
        let steps: Vec<_> = plans.into_iter().flat_map(|index| self.plan_of(index)).collect();
        let mut beliefs = beliefs_of(id, survey);
        beliefs.retain(|belief| {
            let is_door = survey.state.kind_id(belief.about) == Some(KindId::DOOR);
            is_door && belief.bin.as_ref().is_some_and(|bin| bin.1 == Amount::ZERO)
                || steps.iter().any(|step| step.1 == Some(belief.about))
        });
        let step = |&(tree, at): &(_, Option<Id>)| {
            let tree = library.tree(tree);
            let label = &tree.nodes[usize::from(tree.root())].label;
            match (at.map(|thing| survey.state.label(thing)), label.strip_suffix("target")) {
                (Some(at), Some(verb)) => format!("{verb}{at}"),
                (Some(at), None) => format!("{label} at {at}"),
                (None, _) => label.to_string(),
            }
        };
        Why {
            orders: orders.map(|frames| explain(frames, &outlook)).collect(),
            status: survey.doing(row).or(waiting),
            last_failure: failures.next(),
            earlier_failures: failures.collect(),
            options: active.flat_map(|index| options(index, &outlook)).collect(),
            plan: steps.iter().map(step).collect(),
            beliefs,
            goals: outlook.goal_stacks(),
            state: survey.state.kind_id(id).and_then(|kind| self.state(kind, library)).cloned(),
            notes: Vec::new(),
        }
    }

    /// How the goals of the mind in a row stand.
    pub fn goal_stacks(
        &self,
        row: usize,
        survey: &Survey<'_>,
        library: &Library,
    ) -> Vec<GoalStack> {
        let id = survey.state.agents()[row];
        let dice = &survey.state.dice(id, Purpose::Host);
        Outlook { library, mind: self, survey: *survey, id, dice }.goal_stacks()
    }

    /// The host verb that the character waits on, if any.
    pub fn pending_verb(&self, who: Id, library: &Library) -> Option<PendingVerb> {
        self.frames.iter().enumerate().find_map(|(index, &frame)| match library.op(frame)? {
            Op::Act(Act::Host { name, arguments, doer: Doer::AwaitedHost })
                if frame.step == hosting::WAITING =>
            {
                let (name, arguments) = (name.clone(), arguments.clone());
                let target = self.target(index, library);
                Some(PendingVerb {
                    who,
                    name,
                    arguments,
                    target,
                    ticket: Ticket::from_bits(frame.data),
                })
            }
            _ => None,
        })
    }
}

fn is_mere_structure(label: &str) -> bool {
    matches!(label, "sequence" | "loop" | "weighted" | "try" | "utility" | "schedule")
}

fn options(index: usize, outlook: &Outlook<'_>) -> Vec<OptionWhy> {
    let frame = outlook.mind.frames[index];
    let Some(Op::Utility(utility)) = outlook.library.op(frame) else { return Vec::new() };
    let scored = utility.options.iter().zip(outlook.scores(index, utility)).enumerate();
    let told = scored.map(|(at, (option, score))| OptionWhy {
        name: option.label.clone(),
        score,
        running: running(frame) == Some(at),
        resting: outlook.option_rests(frame, option).is_some(),
    });
    told.collect()
}

fn explain(frames: &[Frame], outlook: &Outlook<'_>) -> OrderWhy {
    let (header, Outlook { library, survey, id, .. }) = (frames[0], outlook);
    let mut actions: Vec<String> =
        library.name(header.tree).map(String::from).into_iter().collect();
    let (mut begun, mut n) = (false, None);
    for &frame in frames {
        let Some(node) = library.node(frame.tree, frame.node) else { continue };
        begun = true;
        match (&node.op, Id::from_bits(frame.data)) {
            (Op::Goal(goal), _) => {
                actions.push(goal.title(*n.insert(Amount::from_millionths(frame.data as i64))))
            }
            (Op::Bind { hold, .. }, Some(thing)) if frame.step == binding::BOUND => {
                let claims = *hold != Hold::Nothing && hold.claimed(frame, survey.state).is_some();
                let sort = if claims { "claim" } else { "target" };
                actions.push(format!("{sort} {}", survey.state.label(thing)));
            }
            _ if is_mere_structure(&node.label) => {}
            _ => actions.push(n.map_or(node.label.to_string(), |n| label_in_goal(&node.label, n))),
        }
    }
    if actions.is_empty() {
        let nodes = &library.tree(header.tree).nodes;
        let telling = nodes.last().filter(|root| !is_mere_structure(&root.label));
        let first = || nodes.iter().find(|node| &*node.label != "go there");
        actions.extend(telling.or_else(first).map(|node| node.label.to_string()));
    }
    actions.dedup();
    let reaction =
        (REACTIONS..LOITER).position(|number| number == header.number()).and_then(|at| {
            Some(library.nature(survey.state.kind_id(*id)?).reactions.get(at)?.name.clone())
        });
    OrderWhy {
        order: Some(header.number()).filter(|&number| !is_own(number)).map(OrderId::from_bits),
        reaction,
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
        Some(Op::Persist(_)) => format!("starts again in {:.1}s", left()),
        Some(Op::Act(Act::Offered(_))) if top.step == offering::IN_LINE => "waiting in line".into(),
        Some(Op::Achieve(_)) => "making a plan".into(),
        Some(Op::Utility(_)) => "no option scores".into(),
        Some(Op::Schedule(_)) => "nothing is scheduled".into(),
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
            let whose = match (order.order, &order.reaction) {
                (Some(number), _) => format!("order {number}, priority {priority}"),
                (_, Some(name)) => format!("reaction {name}, priority {priority}"),
                _ => "routine".into(),
            };
            lines.push(match (order.running, order.begun, &self.status) {
                (true, _, Some(status)) => format!("{actions}: {status} ({whose})"),
                (true, _, None) => format!("{actions} ({whose})"),
                (false, true, _) => format!("suspended: {actions} ({whose})"),
                (false, false, _) => format!("queued: {actions} ({whose})"),
            });
        }
        if lines.is_empty() && self.notes.is_empty() {
            lines.push("nothing to do".into());
        }
        lines.extend(self.state.iter().map(|state| format!("state: {state}")));
        let run = |steps: &[String]| match steps.len() {
            1 => steps[0].clone(),
            times => format!("{} ({times} times)", steps[0]),
        };
        let score = |option: &OptionWhy| {
            let remark = if option.running {
                " (runs)"
            } else if option.resting {
                " (rests)"
            } else {
                ""
            };
            format!("{} {:.2}{remark}", option.name, option.score.to_f64())
        };
        for (title, parts) in [
            ("scores", self.options.iter().map(score).collect::<Vec<_>>()),
            ("plan", self.plan.chunk_by(|a, b| a == b).map(run).collect()),
        ] {
            lines.extend((!parts.is_empty()).then(|| format!("{title}: {}", parts.join("; "))));
        }
        lines.extend(self.beliefs.iter().map(|belief| format!("believes: {belief}")));
        lines.extend(self.goals.iter().map(|stack| format!("goal: {stack}")));
        lines.extend(self.notes.iter().cloned());
        if let Some(LastFailure { tick, action, failure }) = &self.last_failure {
            lines.push(format!("last failure, at tick {tick}: {action}: {failure}"));
        }
        for LastFailure { tick, action, failure } in &self.earlier_failures {
            lines.push(format!("before that, at tick {tick}: {action}: {failure}"));
        }
        f.write_str(&lines.join("\n"))
    }
}
