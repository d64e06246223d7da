//! Turns a goal and the world's rules into a domain for the planner.
//!
//! The domain is the same for every character of a kind, however many shops there are. Its one
//! thing has a variable for each amount that the rules read, and the units at which the character
//! could act are a few numbered stops. Which unit a stop is, and what each variable holds, is looked
//! up in the world for each search. Two ways of naming one bin count as two bins, which is why a
//! plan is checked against the real rules as it goes.

use std::collections::BTreeSet;

use townsfolk_lang::{
    Amount, Code, Mistake, fold,
    syntax::{Assignment, Expr, ExprKind, Operator, parse_effects, parse_expr},
};
use townsfolk_plan::{Bin, BinId, Domain, Goal, Rule, Thing};
use townsfolk_store::{BinDef, Kind, KindId, State};

use crate::means::{Means, Venue};

/// A goal for one kind of character.
#[derive(Debug)]
pub(crate) struct Lifted {
    pub goal: Goal,
    pub start: townsfolk_plan::State,
    /// Stop 0 is where the character stands, and has no venue.
    pub venues: Vec<Stops>,
    pub stops: usize,
    pub variables: Vec<(Variable, BinId)>,
    /// For each variable, what to call it.
    pub names: Vec<String>,
    /// By the planner's rule.
    pub moves: Vec<Move>,
}

/// The stops that stand for things of one venue.
#[derive(Debug)]
pub(crate) struct Stops {
    pub venue: Venue,
    pub stops: std::ops::Range<usize>,
    /// The means that are used there.
    pub means: Vec<usize>,
}

#[derive(Debug)]
pub(crate) enum Variable {
    /// An expression, with the thing at a stop as `target`, or else the goal's own.
    Read(Code, Option<usize>),
    /// Whether the first stop lies within the second.
    Within(usize, usize),
}

#[derive(Debug)]
pub(crate) enum Move {
    Go { from: usize, to: usize },
    Do { means: usize, stop: Option<usize>, reads: Vec<usize> },
}

/// Builds the domain twice: first with every means and no travel, to see which can matter.
pub(crate) fn lift(
    goal: &str,
    kind: &Kind,
    usable: &[usize],
    means: &[Means],
    state: &State,
) -> Result<Lifted, String> {
    let build =
        |usable: &[usize], travels| Lifter::new(kind, state, travels).build(goal, usable, means);
    let rough = build(usable, false)?;
    let matters = |action: townsfolk_plan::Action<'_>| match rough.moves[action.rule()] {
        Move::Do { means, .. } => Some(means),
        Move::Go { .. } => None,
    };
    let relevant: BTreeSet<_> = rough.goal.actions().filter_map(matters).collect();
    build(&Vec::from_iter(relevant), true)
}

struct Lifter<'a> {
    kind: &'a Kind,
    state: &'a State,
    travels: bool,
    /// The paths that some means changes, with `target` as written.
    written: BTreeSet<String>,
    venues: Vec<Stops>,
    variables: Vec<(Variable, Bin)>,
    /// For each variable, its expression, and the stop that `target` means in it.
    keys: Vec<(String, Option<usize>)>,
    /// The variables that say whether the character is within a stop.
    presences: Vec<(usize, usize)>,
    /// The variables of the rule that is being lifted.
    reads: Vec<usize>,
    /// Where that rule is used.
    at: Option<(usize, Venue)>,
}

fn variable(index: usize) -> String {
    format!("self.v{index}z")
}

fn message(mistake: Mistake) -> String {
    mistake.message
}

impl<'a> Lifter<'a> {
    fn new(kind: &'a Kind, state: &'a State, travels: bool) -> Self {
        let (venues, variables, keys, presences, reads) = Default::default();
        Self {
            kind,
            state,
            travels,
            written: BTreeSet::new(),
            venues,
            variables,
            keys,
            presences,
            reads,
            at: None,
        }
    }

    fn build(mut self, goal: &str, usable: &[usize], all: &[Means]) -> Result<Lifted, String> {
        let mut parsed = Vec::new();
        for &index in usable {
            let Means { action, venue, .. } = &all[index];
            let when = parse_expr(&action.when).map_err(message)?;
            let then = parse_effects(&action.then).map_err(message)?;
            for effect in &then {
                self.written.insert(effect.subject.print(None));
                self.written.insert(effect.subject.print(venue.as_ref().and_then(Venue::path)));
            }
            parsed.push((index, when, then));
        }
        let (mut rules, mut moves) = (Vec::new(), Vec::new());
        for (index, when, then) in parsed {
            let Means { action, venue, .. } = &all[index];
            let stops = venue.as_ref().map_or(0..1, |venue| self.stops_for(venue, Some(index)));
            for stop in stops {
                self.at = venue.clone().map(|venue| (stop, venue));
                let mut condition = self.lift(&when)?;
                if self.at.is_some() && self.travels {
                    condition = format!("self.stop == {stop} and {condition}");
                }
                let mut effects = Vec::new();
                for effect in &then {
                    let value = match &effect.value.kind {
                        ExprKind::Name(name) if fold(name) == "none" => "0".into(),
                        _ if self.is_link(&effect.subject) => "1".into(),
                        _ => self.lift(&effect.value)?,
                    };
                    let sign = match effect.assignment {
                        Assignment::Add => "+=",
                        Assignment::Take => "-=",
                        Assignment::Set => "=",
                    };
                    effects.push(format!("{} {sign} {value}", self.read(&effect.subject)?));
                }
                rules.push(Rule::new(&*action.name).when(condition).then(effects.join("; ")));
                let (stop, reads) =
                    (self.at.take().map(|at| at.0), std::mem::take(&mut self.reads));
                moves.push(Move::Do { means: index, stop, reads });
            }
        }
        let goal = self.lift(&parse_expr(goal).map_err(message)?)?;
        let stops = self.stops();
        for to in 1..stops {
            let mut effects = format!("self.stop = {to}");
            for (presence, area) in self.presences.clone() {
                let inside = match to == area {
                    true => "1".into(),
                    false => variable(self.add(
                        "where that is".into(),
                        None,
                        Variable::Within(to, area),
                        Bin::new(0),
                    )),
                };
                effects += &format!("; {} = {inside}", variable(presence));
            }
            for from in (0..if self.travels { stops } else { 1 }).filter(|&from| from != to) {
                let when =
                    if self.travels { format!("self.stop == {from}") } else { "true".into() };
                rules.push(Rule::new("walking").when(when).then(&effects));
                moves.push(Move::Go { from, to });
            }
        }
        self.finish(&goal, rules, moves)
    }

    fn finish(self, goal: &str, rules: Vec<Rule>, moves: Vec<Move>) -> Result<Lifted, String> {
        let me = Thing::new("me").bin("stop", Bin::new(0).max(self.stops() as i32));
        let named = self.variables.iter().enumerate();
        let me = named.fold(me, |me, (index, (_, bin))| me.bin(format!("v{index}z"), *bin));
        let mut builder =
            rules.into_iter().fold(Domain::builder().thing(me), |it, rule| it.rule(rule));
        let words = &self.state.words;
        for ((name, &arity), body) in
            words.functions.iter().zip(&words.arities).zip(&self.state.functions)
        {
            let body = body.clone();
            builder = builder.function(name, arity.into(), move |numbers| body(numbers));
        }
        let domain = builder.build().map_err(|error| error.to_string())?;
        let goal = domain.goal(goal).map_err(|error| error.to_string())?;
        let (stops, venues) = (self.stops(), self.venues);
        let name = |(text, stop): &(String, Option<usize>)| {
            let venue =
                stop.and_then(|stop| venues.iter().find(|venue| venue.stops.contains(&stop)));
            venue.map_or(text.clone(), |at| text.replace("target", &at.venue.name(self.state)))
        };
        let names = self.keys.iter().map(name).collect();
        let bound = self.variables.into_iter().enumerate().map(|(index, (source, _))| {
            domain.bin(&variable(index)).map(|bin| (source, bin)).map_err(|error| error.to_string())
        });
        let variables = bound.collect::<Result<_, _>>()?;
        Ok(Lifted { goal, start: domain.start(), venues, stops, variables, names, moves })
    }

    fn stops(&self) -> usize {
        self.venues.last().map_or(1, |last| last.stops.end)
    }

    fn stops_for(&mut self, venue: &Venue, means: Option<usize>) -> std::ops::Range<usize> {
        let at = self.venues.iter().position(|known| known.venue == *venue).unwrap_or_else(|| {
            let count = if self.travels && venue.path().is_none() { 2 } else { 1 };
            let stops = self.stops()..self.stops() + count;
            self.venues.push(Stops { venue: venue.clone(), stops, means: Vec::new() });
            self.venues.len() - 1
        });
        self.venues[at].means.extend(means);
        self.venues[at].stops.clone()
    }

    fn add(&mut self, text: String, stop: Option<usize>, source: Variable, bin: Bin) -> usize {
        self.keys.push((text, stop));
        self.variables.push((source, bin));
        self.variables.len() - 1
    }

    fn print(&self, expr: &Expr) -> String {
        expr.print(self.at.as_ref().and_then(|(_, venue)| venue.path()))
    }

    /// Whether a plan can change an expression, or must guess at it.
    fn varies(&self, expr: &Expr) -> bool {
        expr.any(&|part| match &part.kind {
            ExprKind::Field(..) | ExprKind::Index(..) => {
                self.written.contains(&part.print(None)) || self.written.contains(&self.print(part))
            }
            ExprKind::In(who, _) => who.is_name("self"),
            ExprKind::Call(word, _) => ["chance", "random"].contains(&&*fold(&word.text)),
            _ => false,
        })
    }

    fn is_link(&self, expr: &Expr) -> bool {
        matches!(&expr.kind, ExprKind::Field(_, word) if self.state.words.links.find(&word.text).is_some())
    }

    fn lift(&mut self, expr: &Expr) -> Result<String, String> {
        let is_thing = |this: &Self, side: &Expr| {
            this.is_link(side) || this.state.words.thing(&side.print(None)).is_ok()
        };
        Ok(match &expr.kind {
            ExprKind::Number(amount) => amount.to_string(),
            _ if expr.is_name("true") => "1".into(),
            ExprKind::Binary(operator @ (Operator::And | Operator::Or), left, right) => {
                format!("({} {} {})", self.lift(left)?, operator.sign(), self.lift(right)?)
            }
            ExprKind::Negate(inner) => format!("(-{})", self.lift(inner)?),
            _ if !self.varies(expr) => self.read(expr)?,
            ExprKind::Not(inner) => format!("(not {})", self.lift(inner)?),
            ExprKind::Binary(operator @ (Operator::Equal | Operator::Unequal), left, right)
                if is_thing(self, left) =>
            {
                match right.is_name("none") {
                    true => format!("({} {} 0)", self.read(left)?, operator.sign()),
                    false => self.read(expr)?,
                }
            }
            ExprKind::Binary(operator, left, right) => {
                format!("({} {} {})", self.lift(left)?, operator.sign(), self.lift(right)?)
            }
            ExprKind::Call(word, arguments) => {
                let lifted: Vec<_> =
                    arguments.iter().map(|it| self.lift(it)).collect::<Result<_, _>>()?;
                match (&*fold(&word.text), self.state.words.functions.find(&word.text)) {
                    ("chance", None) => "1".into(),
                    ("random", None) => format!("(({}) / 2)", lifted.join(" + ")),
                    (name, _) => format!("{name}({})", lifted.join(", ")),
                }
            }
            ExprKind::In(who, area) if who.is_name("self") => self.presence(expr, area)?,
            _ => self.read(expr)?,
        })
    }

    /// `self in AREA`, which walking changes.
    fn presence(&mut self, whole: &Expr, area: &Expr) -> Result<String, String> {
        if self.at.is_some() && area.any(&|part| part.is_name("target")) {
            return Ok("1".into());
        }
        let text = area.print(None);
        let code = self.state.words.thing(&text).map_err(message)?;
        let stop = self.stops_for(&Venue::Fixed(code, text), None).start;
        let index = self.read_index(whole)?;
        if !self.presences.contains(&(index, stop)) {
            self.presences.push((index, stop));
        }
        Ok(variable(index))
    }

    fn read(&mut self, expr: &Expr) -> Result<String, String> {
        self.read_index(expr).map(variable)
    }

    /// The variable that holds an expression's value.
    fn read_index(&mut self, expr: &Expr) -> Result<usize, String> {
        let is_shared = self.at.as_ref().is_none_or(|(_, venue)| venue.path().is_some())
            || !expr.any(&|part| part.is_name("target"));
        let key = (self.print(expr), self.at.as_ref().map(|at| at.0).filter(|_| !is_shared));
        let index = match self.keys.iter().position(|known| *known == key) {
            Some(index) => index,
            None => {
                let code = self.state.words.number(&key.0).map_err(message)?;
                let bin = self.range(expr);
                self.add(key.0, key.1, Variable::Read(code, key.1), bin)
            }
        };
        self.reads.push(index);
        Ok(index)
    }

    /// The widest range that a path's bin has in any kind that its holder can be of.
    fn range(&self, expr: &Expr) -> Bin {
        let words = &self.state.words;
        let (path, is_keyed) = match &expr.kind {
            ExprKind::Index(path, _) => (&**path, true),
            _ => (expr, false),
        };
        let endless = Bin::new(0).min(-Amount::MAX);
        let ExprKind::Field(holder, word) = &path.kind else { return endless };
        let def = |kind: &'a Kind| -> Option<&'a BinDef> {
            match is_keyed {
                true => kind.keyed_bin(words.keyed.find(&word.text)?),
                false => Some(&kind.bins[kind.bin_slot(words.bins.find(&word.text)?)?]),
            }
        };
        let can_hold = |&(id, kind): &(KindId, &Kind)| match &self.at {
            _ if holder.is_name("self") => std::ptr::eq(kind, self.kind),
            Some((_, venue)) if holder.is_name("target") => venue.admits(id, kind),
            _ => {
                (id == KindId::GLOBAL) == holder.is_name("global") && !std::ptr::eq(kind, self.kind)
            }
        };
        let kinds = (0..).map(KindId).zip(&self.state.kinds).filter(can_hold);
        let spans =
            kinds.filter_map(|(_, kind)| def(kind)).map(|bin| (bin.min, bin.max, bin.clamp));
        let widest = spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 || b.2));
        match widest.or_else(|| def(self.kind).map(|bin| (bin.min, bin.max, bin.clamp))) {
            Some((min, max, true)) => Bin::new(min).min(min).max(max).clamp(),
            Some((min, max, false)) => Bin::new(min).min(min).max(max),
            None => endless,
        }
    }
}

impl Lifted {
    /// A reason of the planner's, in the world's own words.
    pub fn reword(&self, reason: &str) -> String {
        let reason = reason.replace("me.v", "self.v").replace("me.stop", "self.stop");
        let named = self.names.iter().enumerate();
        named.fold(reason, |text, (index, name)| text.replace(&variable(index), name))
    }
}
