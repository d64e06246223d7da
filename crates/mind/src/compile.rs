//! From a behaviour as it is written to a [`Tree`].

use std::sync::Arc;

use townsfolk_lang::{Condition, Def, Field, Mistake, Report, Shape, Value, split_at_word};
use townsfolk_motion::{Geography, Target};
use townsfolk_store::{Rule, State, read_noise};

use crate::{
    Library,
    tree::{Act, Action, Doer, Hold, Node, NodeId, Op, Source, Ticks, Tree},
};

/// [`STEP`], spelt out for the statics that it refers to, which cannot use the constant.
macro_rules! step {
    () => {
        Shape::Shared("step", &ANY_STEP)
    };
}

/// A behaviour or any part of one: a verb, a list to run in order, or a table.
pub const STEP: Shape = step!();

static ANY_STEP: Shape =
    Shape::Either(&[Shape::Text, Shape::List(&step!()), Shape::Record(&[&STEP_FIELDS])]);

static STEP_FIELDS: [Field; 29] = [
    Field::optional(
        "do",
        step!(),
        "A verb, the name of a behaviour or action, or a list of steps.",
    ),
    Field::optional("sequence", Shape::List(&step!()), "Steps to run in order."),
    Field::optional("loop", step!(), "Steps to run in order, again and again."),
    Field::optional(
        "weighted",
        Shape::List(&step!()),
        "Draws a step by weight, runs it, draws again.",
    ),
    Field::optional("try", Shape::List(&step!()), "Steps to run in order until one succeeds."),
    Field::optional("utility", Shape::List(&step!()), "Options, of which the best-scoring runs."),
    Field::optional(
        "margin",
        Shape::Number,
        "With `utility`: the lead that takes over. Default 0.1.",
    ),
    Field::optional(
        "score",
        Shape::Either(&[Shape::Number, Shape::Text]),
        "In a utility: a number or an expression. At 0 or below the option does not run.",
    ),
    Field::optional(
        "curve",
        Shape::Either(&[Shape::Text, Shape::List(&Shape::List(&Shape::Number))]),
        "Shapes the score: linear, inverse, late, early, sigmoid, or points such as [[0, 0], [1, 1]].",
    ),
    Field::optional("urgent", Shape::Number, "In a utility: the score from which it interrupts."),
    Field::optional(
        "schedule",
        Shape::List(&step!()),
        "Blocks by the clock. The first that fits runs.",
    ),
    Field::optional("from", Shape::Text, "In a schedule: the time of day at which it starts."),
    Field::optional("to", Shape::Text, "In a schedule: the time of day at which it ends."),
    Field::optional(
        "days",
        Shape::Several(&Shape::Text),
        "In a schedule: the days on which it starts.",
    ),
    Field::optional("at", Shape::Text, "In a schedule: where to be by the time that it starts."),
    Field::optional("then", Shape::Text, "Effects to apply, whole or not at all."),
    Field::optional("takes", Shape::Text, "With `then`: how long before the effects apply."),
    Field::optional("weight", Shape::Number, "In a weighted set: its share. Default 1."),
    Field::optional("if", Shape::Text, "Skips the step, or runs `else`, unless this holds."),
    Field::optional("else", step!(), "What runs when `if` does not hold."),
    Field::optional("when", Shape::Text, "The step fails unless this holds as it begins."),
    Field::optional("while", Shape::Text, "Repeats the step as long as this holds before a round."),
    Field::optional("times", Shape::Integer(0, 65_535), "How many rounds or draws."),
    Field::optional("until", Shape::Text, "Breaks the step off, as done, the moment this holds."),
    Field::optional("for", Shape::Text, "Breaks the step off, as done, after this long."),
    Field::optional("timeout", Shape::Text, "Breaks the step off, as failed, after this long."),
    Field::optional("animation", Shape::Text, "What plays from the step's enter to its exit."),
    Field::optional("target", Shape::Text, "Picks the thing that `target` means in the step."),
    Field::optional("claim", Shape::Text, "As `target`, and holds a claim on it meanwhile."),
];

const HEADS: [&str; 8] =
    ["do", "sequence", "loop", "weighted", "try", "utility", "schedule", "then"];
/// Node numbers above this mark frames that are not nodes.
const MOST_NODES: usize = 65_000;
/// A frame has a bit for each option of a weighted set.
pub(crate) const MOST_OPTIONS: usize = 56;

pub(crate) struct Compiler<'a> {
    pub library: &'a mut Library,
    pub geography: &'a Geography,
    pub state: &'a State,
    nodes: Vec<Node>,
    is_named: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(library: &'a mut Library, geography: &'a Geography, state: &'a State) -> Self {
        Self { library, geography, state, nodes: Vec::new(), is_named: false }
    }

    /// Compiles a definition that fits [`STEP`]. Where it has errors, the tree fails instead.
    pub fn tree(mut self, def: &Def, source: Source, report: &mut Report) -> Tree {
        self.is_named = matches!(source, Source::Named(_));
        self.step(def, report);
        if self.nodes.len() > MOST_NODES {
            report.error(def.span, format!("a behaviour has at most {MOST_NODES} steps"));
            self.nodes.clear();
            self.broken();
        }
        self.finish(source)
    }

    /// The tree whose root is the node that was pushed last.
    pub fn finish(self, source: Source) -> Tree {
        Tree::new(self.nodes, source)
    }

    /// A node, and those that it wraps or begins with.
    fn inwards(&self, node: NodeId) -> impl Iterator<Item = &Node> {
        let next = |&node: &NodeId| Tree::inner(&self.nodes, node).filter(|&inner| inner < node);
        std::iter::successors(Some(node), next).filter_map(|node| self.nodes.get(usize::from(node)))
    }

    /// What to call a step as a whole.
    pub fn title(&self, node: NodeId) -> String {
        self.inwards(node).last().map(|node| node.label.to_string()).unwrap_or_default()
    }

    pub fn pursues_goals(&self, node: NodeId) -> bool {
        self.inwards(node).any(|node| matches!(node.op, Op::Pursue))
    }

    pub fn has_head(&self, def: &Def) -> bool {
        HEADS.iter().any(|head| def.get(head).is_some())
    }

    pub fn push(&mut self, op: Op, label: impl Into<Arc<str>>) -> NodeId {
        self.nodes.push(Node { op, label: label.into() });
        (self.nodes.len() - 1) as NodeId
    }

    fn broken(&mut self) -> NodeId {
        self.push(Op::Act(Act::Fail("this step has an error".into())), "fail")
    }

    pub fn step(&mut self, def: &Def, report: &mut Report) -> NodeId {
        self.option(def, "", report)
    }

    /// A step in the list under a head.
    pub fn option(&mut self, def: &Def, head: &str, report: &mut Report) -> NodeId {
        let node = match &def.value {
            Value::Table(_) => self.table(def, head, report),
            Value::List(steps) if steps.len() == 1 => Some(self.step(&steps[0], report)),
            Value::List(_) => {
                let children = self.steps(def, report);
                Some(self.push(Op::Sequence(children), "sequence"))
            }
            _ => report.read(def, |text| self.verb(text)).inspect(|&node| {
                if let Some(Op::Act(Act::Host { name, arguments, doer: Doer::System })) =
                    self.nodes.get(usize::from(node)).map(|node| &node.op).filter(|_| self.is_named)
                {
                    self.library.inner_uses.push((name.clone(), arguments.clone(), def.span));
                }
            }),
        };
        node.unwrap_or_else(|| self.broken())
    }

    fn steps(&mut self, list: &Def, report: &mut Report) -> Box<[NodeId]> {
        list.items().iter().map(|step| self.step(step, report)).collect()
    }

    fn table(&mut self, def: &Def, head: &str, report: &mut Report) -> Option<NodeId> {
        for (key, place, fits) in [
            ("takes", "with `then`", def.get("then").is_some()),
            ("else", "with `if`", def.get("if").is_some()),
            ("weight", "in a `weighted` list", head == "weighted"),
            ("margin", "with `utility`", def.get("utility").is_some()),
            ("score", "in a `utility` list", head == "utility"),
            ("urgent", "in a `utility` list", head == "utility"),
            ("curve", "with `score`", def.get("score").is_some()),
            ("from", "in a `schedule` list", head == "schedule"),
            ("to", "in a `schedule` list", head == "schedule"),
            ("days", "in a `schedule` list", head == "schedule"),
            ("at", "in a `schedule` list", head == "schedule"),
            ("target", "without `claim`", def.get("claim").is_none()),
        ] {
            if let Some(misplaced) = def.get(key).filter(|_| !fits) {
                report.error(misplaced.span, format!("`{key}` only goes {place}"));
            }
        }
        let node = self.head(def, report);
        Some(self.wrap(node.unwrap_or(0), def, report)).filter(|_| node.is_some())
    }

    fn head(&mut self, def: &Def, report: &mut Report) -> Option<NodeId> {
        let heads: Vec<_> = HEADS.iter().filter_map(|&key| Some((key, def.get(key)?))).collect();
        let &[(head, body)] = &heads[..] else {
            report.error(def.span, format!("a step needs exactly one of: {}", HEADS.join(", ")));
            return None;
        };
        let mut times = def.get("times").and_then(Def::integer);
        let going_on = def.get("while");
        let child = match head {
            "try" => {
                let children = self.steps(body, report);
                self.push(Op::Try(children), "try")
            }
            "weighted" => {
                let options = self.options(body, report);
                let draws = if going_on.is_some() { Some(1) } else { times.take() };
                self.push(Op::Weighted { options, times: draws }, "weighted")
            }
            "utility" => {
                let utility =
                    self.utility(def, body, times.is_some() || going_on.is_some(), report);
                self.push(utility, "utility")
            }
            "schedule" => {
                let schedule = self.schedule(body, report);
                self.push(schedule, "schedule")
            }
            "then" => {
                let name = body.text()?.trim();
                let action = Action { animation: None, ..self.action(name, def, report) };
                self.push(Op::Act(Act::Perform(action.into())), name)
            }
            _ => self.step(body, report),
        };
        if head != "loop" && times.is_none() && going_on.is_none() {
            return Some(child);
        }
        let condition = going_on.and_then(|def| self.condition(def, report)).unwrap_or_default();
        let label = going_on.and_then(Def::text).map_or("loop".into(), |w| format!("while {w}"));
        Some(self.push(Op::Repeat { child, times, condition }, label))
    }

    fn options(&mut self, list: &Def, report: &mut Report) -> Box<[(u64, NodeId)]> {
        if !(1..=MOST_OPTIONS).contains(&list.items().len()) {
            report.error(list.span, format!("a weighted set has 1 to {MOST_OPTIONS} options"));
        }
        let option = |def: &Def| {
            let weight = def.get("weight").and_then(Def::amount).unwrap_or(1.into());
            if !(0.into()..=1_000_000_000.into()).contains(&weight) {
                report.error(def.span, "a weight is from 0 to 1000000000");
            }
            (weight.millionths().clamp(0, 1 << 50) as u64, self.option(def, "weighted", report))
        };
        list.items().iter().take(MOST_OPTIONS).map(option).collect()
    }

    /// Puts a node for each modifier of a step around its head, innermost first.
    fn wrap(&mut self, mut child: NodeId, def: &Def, report: &mut Report) -> NodeId {
        for key in ["animation", "until", "for", "timeout", "when", "if", "target", "claim"] {
            let Some((value, text)) = def.get(key).and_then(|def| Some((def, def.text()?))) else {
                continue;
            };
            let op = match key {
                "animation" => Some(Op::Animate { animation: self.animation(text), child }),
                "until" => {
                    let condition = report.read(value, |text| self.steady_condition(text));
                    condition.map(|condition| Op::Until { condition, child })
                }
                "for" | "timeout" => {
                    let ticks = report.read(value, |text| self.ticks(text));
                    ticks.map(|ticks| Op::Limit { ticks, fails: key == "timeout", child })
                }
                // An inline rule has its `when` already.
                "when" if def.get("then").is_some() => None,
                "when" | "if" => {
                    let required = key == "when";
                    let otherwise = def.get("else").filter(|_| !required);
                    let otherwise = otherwise.map(|step| self.step(step, report));
                    let condition = self.condition(value, report);
                    condition.map(|condition| Op::Branch { condition, child, otherwise, required })
                }
                _ => report.read(value, |text| self.bind(text.trim_end(), key == "claim", child)),
            };
            if let Some(op) = op {
                child = self.push(op, format!("{key} {}", text.trim()));
            }
        }
        child
    }

    fn bind(&self, text: &str, claims: bool, child: NodeId) -> Result<Op, Mistake> {
        match self.target(text)? {
            Target::Place(_) | Target::Here(_) => {
                Err(Mistake::new("a target is a thing, not a place", 0..text.len())
                    .help("give the place a name under `[hotspots]`"))
            }
            target => {
                Ok(Op::bind(target, text, if claims { Hold::Claim } else { Hold::Nothing }, child))
            }
        }
    }

    /// Reads the keys of an [`ACTION`](crate::ACTION) in a table.
    pub fn action(&mut self, name: &str, def: &Def, report: &mut Report) -> Action {
        let words = &self.state.words;
        let when = def.get("when").and_then(|def| self.condition(def, report));
        let then = def.get("then").and_then(|def| {
            report.read(def, |text| {
                words.effects(text).map_err(|mistake| match text.contains('=') {
                    true => mistake,
                    false => mistake.help("`then` is for effects; a verb goes under `do`"),
                })
            })
        });
        let takes = def.get("takes").and_then(|def| report.read(def, |text| self.ticks(text)));
        let cost = def
            .get("cost")
            .and_then(|def| report.read(def, |text| self.state.clock.parse_ticks(text)));
        let noise = read_noise(def, report);
        let text = |key, is_sound| def.get(key).and_then(Def::text).filter(|_| is_sound);
        let mut action = Action {
            name: name.into(),
            when: text("when", when.is_some()).unwrap_or("true").into(),
            then: text("then", then.is_some()).unwrap_or_default().into(),
            rule: Rule { when: when.unwrap_or_default(), then: then.unwrap_or_default() },
            takes: takes.unwrap_or(0..=0),
            animation: def.get("animation").and_then(Def::text).map(|name| self.animation(name)),
            cost: cost.unwrap_or(0),
            stock: Vec::new(),
            noise,
        };
        action.stock = action.stock(&self.state.words);
        action
    }

    fn condition(&self, def: &Def, report: &mut Report) -> Option<Condition> {
        report.read(def, |text| self.state.words.condition(text))
    }

    /// A condition that can be waited for.
    pub fn steady_condition(&self, text: &str) -> Result<Condition, Mistake> {
        let condition = self.state.words.condition(text)?;
        if condition.is_random() {
            return Err(Mistake::new("a random condition cannot be waited for", 0..text.len())
                .help("wait a random time instead, as in `wait 10s to 30s`"));
        }
        Ok(condition)
    }

    pub fn target(&self, text: &str) -> Result<Target, Mistake> {
        if text.is_empty() {
            return Err(Mistake::new("this needs a place or a thing", 0..0));
        }
        Target::parse(text, self.geography, &self.state.words)
    }

    pub fn animation(&mut self, name: &str) -> u32 {
        self.library.animations.intern(name)
    }

    /// Reads `2s`, or a range such as `30s to 90s`.
    pub fn ticks(&self, text: &str) -> Result<Ticks, Mistake> {
        let clock = &self.state.clock;
        let (least, most) = split_at_word(text, "to");
        let least = clock.parse_ticks(least)?;
        let parse =
            |most: &str| clock.parse_ticks(most).map_err(|m| m.shift(text.len() - most.len()));
        match most.map(parse).transpose()?.unwrap_or(least) {
            most if most < least => {
                Err(Mistake::new("the shorter time comes first", 0..text.len()))
            }
            most => Ok(least..=most),
        }
    }
}

impl Op {
    /// `text` is the target as it was written.
    pub fn bind(mut target: Target, text: &str, hold: Hold, child: NodeId) -> Self {
        let claims = hold != Hold::Nothing;
        let walks = matches!(&target, Target::Nearest(choice) if !choice.visible);
        let reach = if walks { " that it can reach" } else { "" };
        let mut sought = text.to_owned();
        if let Target::Random(choice) | Target::Nearest(choice) = &mut target {
            (choice.free, choice.queues) = (claims, hold == Hold::Offer);
            let (_, kind) = text.split_once(char::is_whitespace).unwrap_or_default();
            sought = format!("{}{}{reach}", if claims { "free " } else { "" }, kind.trim());
        }
        Self::Bind { target, sought: sought.into(), hold, child }
    }
}
