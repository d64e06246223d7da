//! State machines: states, and actions as the edges between them.

use std::sync::Arc;

use townsfolk_lang::{Amount, Def, Entry, Field, Mistake, Names, Report, Shape, fold};
use townsfolk_store::{EventKind, Failure, FailureKind, KindId, Purpose, Rule, What};

use crate::{Cast, Library, Mind, Minds, compile::Compiler, runner::Runner, tree::Ticks};

/// One table of the `machines` section: its states, of which the first is the start.
pub const MACHINE: Shape = Shape::Named(&Shape::Record(&[&[
    Field::optional("on", Shape::Named(&Shape::Several(&EDGE)), "Where each action leads."),
    Field::optional("animation", Shape::Text, "What plays in it. By default its name."),
    Field::optional("after", Shape::Text, "How long it lasts, with `next`."),
    Field::optional("next", Shape::Text, "The state that follows by itself."),
    Field::optional("speed", Shape::Number, "The speed in it, in cells a second."),
    Field::optional(
        "moves",
        Shape::Bool,
        "Whether the body can move. By default, if it has `stop`.",
    ),
]]));

const EDGE: Shape = Shape::Either(&[
    Shape::Text,
    Shape::Record(&[&[
        Field::required("to", Shape::Text, "The state that it leads to."),
        Field::optional("from", Shape::Text, "How long after the state began it opens."),
        Field::optional("until", Shape::Text, "How long after the state began it closes."),
        Field::optional("when", Shape::Text, "What must hold."),
        Field::optional("then", Shape::Text, "Effects to apply, whole or not at all."),
    ]]),
]);

#[derive(Debug)]
pub(crate) struct Machine {
    pub names: Names,
    states: Vec<Node>,
}

#[derive(Debug)]
struct Node {
    animation: u32,
    /// After how many ticks which state follows.
    expiry: Option<(u64, u32)>,
    speed: Option<Amount>,
    moves: bool,
    edges: Vec<Edge>,
}

#[derive(Debug)]
struct Edge {
    action: u32,
    to: u32,
    open: Ticks,
    rule: Rule,
}

/// Where a character is in its machine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Posture {
    pub state: u32,
    pub since: u64,
    /// Its own speed, while a state sets another.
    pub own_speed: Option<Amount>,
}

/// The actions that walking takes.
pub(crate) const MOVE: u32 = 0;
pub(crate) const STOP: u32 = 1;

impl Compiler<'_> {
    pub fn machine(
        &mut self,
        Entry { span, def, .. }: &Entry,
        report: &mut Report,
    ) -> Option<Machine> {
        let mut names = Names::default();
        def.entries().iter().for_each(|state| _ = names.intern(&state.key));
        if names.is_empty() {
            report.error(*span, "a machine needs a state");
            return None;
        }
        let has = |state: &Entry, action| {
            state.def.entries_of("on").iter().any(|on| fold(&on.key) == action)
        };
        let gates = def.entries().iter().any(|state| has(state, "move"));
        let mut read = |state: &Entry| {
            let def = &state.def;
            let mut edges = Vec::new();
            for on in def.entries_of("on") {
                let action = self.library.edges.intern(&on.key);
                edges.extend(
                    on.def.items().iter().filter_map(|it| self.edge(action, it, &names, report)),
                );
            }
            let after = def
                .get("after")
                .and_then(|def| report.read(def, |text| self.state.clock.parse_ticks(text)));
            let next = def.get("next").and_then(|def| state_named(def, &names, report));
            if def.get("after").is_some() != def.get("next").is_some() {
                report.error(state.span, "`after` and `next` go together");
            }
            let speed = def.get("speed").and_then(Def::amount);
            if speed.is_some_and(|speed| speed <= Amount::ZERO || speed > 1000.into()) {
                report.error(state.span, "a speed is above 0, and at most 1000");
            }
            Node {
                animation: self
                    .animation(def.get("animation").and_then(Def::text).unwrap_or(&state.key)),
                expiry: after.map(|ticks| ticks.max(1)).zip(next),
                speed,
                moves: def.get("moves").and_then(Def::bool).unwrap_or(!gates || has(state, "stop")),
                edges,
            }
        };
        Some(Machine { states: def.entries().iter().map(&mut read).collect(), names })
    }

    fn edge(&mut self, action: u32, def: &Def, names: &Names, report: &mut Report) -> Option<Edge> {
        if action <= STOP && def.entries().len() > 1 {
            report.error(def.span, "`move` and `stop` follow the body, so they only name a state");
        }
        let mut ticks = |key| report.read(def.get(key)?, |text| self.state.clock.parse_ticks(text));
        let open = ticks("from").unwrap_or(0)..=ticks("until").unwrap_or(u64::MAX);
        let rule = self.action("", def, report).rule;
        Some(Edge {
            action,
            to: state_named(def.get("to").unwrap_or(def), names, report)?,
            open,
            rule,
        })
    }
}

fn state_named(def: &Def, names: &Names, report: &mut Report) -> Option<u32> {
    report.read(def, |name| names.resolve("state", name, 0..name.len()))
}

impl Machine {
    pub fn name(&self, posture: Posture) -> &Arc<str> {
        self.names.get(posture.state)
    }

    pub fn has_action(&self, action: u32) -> bool {
        self.states.iter().flat_map(|state| &state.edges).any(|edge| edge.action == action)
    }
}

impl Library {
    /// The action of a machine that has a name.
    pub(crate) fn edge_named(&self, name: &str) -> Option<u32> {
        self.edges.find(name).filter(|&action| action > STOP)
    }
}

impl<'r> Runner<'r, '_> {
    #[inline]
    fn machine(&self) -> Option<(&'r Machine, Posture)> {
        let posture = self.mind.rare.as_ref()?.posture?;
        Some((self.library.machine_of(self.bodies.state.kind_id(self.id)?)?, posture))
    }

    /// Takes an action's edge from the present state. With none, nothing changes.
    pub fn take_edge(&mut self, action: u32) -> Result<(), Failure> {
        let name = self.library.edges.get(action);
        let Some((machine, posture)) = self.machine() else {
            return Err(Failure::new(FailureKind::Missing, format!("machine with `{name}`")));
        };
        let (age, mut refusal) = (self.now() - posture.since, None);
        let edges = machine.states[posture.state as usize].edges.iter();
        for edge in edges.filter(|edge| edge.action == action && edge.open.contains(&age)) {
            match self.truth(|scene| scene.propose(&edge.rule)) {
                Ok(proposal) => {
                    proposal.commit(self.bodies.state);
                    self.enter_state(machine, edge.to);
                    return Ok(());
                }
                Err(failure) => refusal = Some(failure),
            }
        }
        let no_edge = || format!("cannot {name} in the state {} now", machine.name(posture));
        Err(refusal.unwrap_or_else(|| Failure::new(FailureKind::Refused, no_edge())))
    }

    /// The same for an action or animation that may not be the machine's business.
    #[inline]
    pub fn pass_machine(&mut self, name: &str) -> Result<(), Failure> {
        let has = |(machine, _): (&Machine, _)| {
            self.library.edge_named(name).filter(|&it| machine.has_action(it))
        };
        self.machine().and_then(has).map_or(Ok(()), |action| self.take_edge(action))
    }

    pub fn enter_state(&mut self, machine: &Machine, state: u32) {
        let old = self.mind.rare().posture.and_then(|posture| posture.own_speed);
        let own = old.unwrap_or_else(|| self.bodies.survey().speed(self.row));
        let speed = machine.states[state as usize].speed;
        self.bodies.set_speed(self.row, speed.unwrap_or(own));
        let posture = Posture { state, since: self.now(), own_speed: speed.map(|_| own) };
        self.mind.rare().posture = Some(posture);
        self.post(EventKind::State, || What::state(machine.name(posture).clone()));
    }

    /// Goes on from a state whose time is up.
    pub fn expire_state(&mut self) {
        if let Some((machine, Posture { state, since, .. })) = self.machine()
            && let Some((ticks, next)) = machine.states[state as usize].expiry
            && since + ticks <= self.now()
        {
            self.enter_state(machine, next);
        }
    }

    /// Whether the state lets the body move, or leads to one that does.
    #[inline]
    pub fn may_move(&self) -> bool {
        self.machine().is_none_or(|(machine, posture)| {
            let state = &machine.states[posture.state as usize];
            state.moves || state.edges.iter().any(|edge| edge.action == MOVE)
        })
    }

    /// Has the machine follow the body. Gives the state's animation, and whether it has just begun.
    pub fn settle_machine(&mut self, is_walking: bool) -> Option<(u32, bool)> {
        let (machine, posture) = self.machine()?;
        let action = if is_walking { MOVE } else { STOP };
        let mut edges = machine.states[posture.state as usize].edges.iter();
        if let Some(edge) = edges.find(|edge| edge.action == action && edge.to != posture.state) {
            self.enter_state(machine, edge.to);
        }
        let (_, Posture { state, since, .. }) = self.machine()?;
        let Node { animation, expiry, .. } = machine.states[state as usize];
        expiry.into_iter().for_each(|(ticks, _)| self.wake_at(since + ticks));
        Some((animation, since > self.mind.animation_since))
    }
}

impl Cast<'_, '_> {
    /// Has a character take an action of its machine. The inner result is whether it had an edge.
    pub fn attempt(&mut self, row: usize, action: &str) -> Result<Result<(), Failure>, Mistake> {
        let (Minds { library, desk, .. }, id) =
            (&mut *self.system, self.bodies.state.agents()[row]);
        let machine = self.bodies.state.kind_id(id).and_then(|kind| library.machine_of(kind));
        let own = |name: &str| {
            library.edge_named(name).filter(|&edge| machine.is_some_and(|it| it.has_action(edge)))
        };
        let known = library.edges.iter().filter(|name| own(name).is_some());
        let edge = own(action).ok_or_else(|| {
            Mistake::unknown("action of its machine", action, known, 0..action.len())
        })?;
        let taken =
            Runner::new(library, self.bodies, &mut self.minds[row], row, Purpose::Host, desk)
                .take_edge(edge);
        self.bodies.state.stirred.extend(taken.is_ok().then_some(id));
        Ok(taken)
    }
}

impl Mind {
    /// The state that it is in, if it has a machine.
    pub fn state<'l>(&self, kind: KindId, library: &'l Library) -> Option<&'l Arc<str>> {
        Some(library.machine_of(kind)?.name(self.rare.as_ref()?.posture?))
    }
}
