//! The one table of verbs: how a line such as `go to bakery` becomes actions.

use std::sync::Arc;

use townsfolk_lang::{Amount, Mistake, fold, parse_time_of_day, split_at_word};
use townsfolk_motion::{Choice, Target, facing_named};
use townsfolk_store::Rule;

use crate::{
    compile::Compiler,
    library::Word,
    telling::Claim,
    tree::{Act, Action, Doer, Hold, IfBarred, NodeId, Op, Walk},
};

type Parsed = Result<NodeId, Mistake>;

/// A line, and the part of it after the verb.
#[derive(Clone, Copy)]
struct Line<'a> {
    whole: &'a str,
    rest: &'a str,
}

type Parser = fn(&mut Compiler<'_>, Line<'_>) -> Parsed;

/// Longer spellings come before those that they start with.
const VERBS: &[(&str, Parser)] = &[
    ("go to", go_to),
    ("move to", |c, line| c.go(line, line.rest, IfBarred::Wander)),
    ("wait until", wait_until),
    ("wait", |c, line| {
        let ticks = line.read(line.rest, |text| c.ticks(text))?;
        c.act(line, Act::Wait { ticks, animation: None })
    }),
    ("wander", wander),
    ("patrol", patrol),
    ("follow", follow),
    ("flee from", flee),
    ("face", face),
    ("play", play),
    ("say", |c, line| c.act(line, Act::Say(line.rest.into()))),
    ("apply", |c, line| {
        let then = line.read(line.rest, |text| c.state.words.effects(text))?;
        let rule = Rule { then, ..Rule::default() };
        c.act(line, Act::Perform(Action::plain(line.rest, rule).into()))
    }),
    ("open", |c, line| {
        c.errand(line, (c.target_in(line, line.rest)?, line.rest), Act::SetOpen(true))
    }),
    ("close", |c, line| {
        c.errand(line, (c.target_in(line, line.rest)?, line.rest), Act::SetOpen(false))
    }),
    ("achieve", |c, line| {
        let aspiration = line.read(line.rest, |text| c.aspiration(text))?;
        Ok(c.push(Op::Achieve(aspiration), line.label()))
    }),
    ("pursue goals", |c, line| c.bare(line, Op::Pursue)),
    ("explore", |c, line| c.bare(line, Op::Walk(Walk::Explore))),
    ("look", |c, line| c.bare(line, Op::Act(Act::Look))),
    ("ask", |c, line| c.errand(line, (c.target_in(line, line.rest)?, line.rest), Act::Ask)),
    ("gossip with", |c, line| {
        c.errand(line, (c.target_in(line, line.rest)?, line.rest), Act::Gossip)
    }),
    ("tell", tell),
    ("signal", signal),
    ("make noise", |c, line| {
        let (name, cells) = split_at_word(line.rest, "within");
        let cells = cells.map_or(Ok(10.0), |cells| line.cells(cells))?;
        c.act(line, Act::Noise(if name.is_empty() { "noise" } else { name }.into(), cells))
    }),
    ("fail", |c, line| {
        c.act(line, Act::Fail(if line.rest.is_empty() { "gave up" } else { line.rest }.into()))
    }),
];

/// The words with which each of the library's own verbs starts.
pub fn verbs() -> impl Iterator<Item = &'static str> {
    VERBS.iter().map(|verb| verb.0)
}

/// What follows a run of words at the start of text, in any letter case and spacing.
fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    words.split(' ').try_fold(text.trim_start(), |text, word| {
        let (first, rest) =
            text.split_once(char::is_whitespace).unwrap_or((text, &text[text.len()..]));
        first.eq_ignore_ascii_case(word).then_some(rest.trim_start())
    })
}

impl<'a> Line<'a> {
    /// Parses a slice of the line, so that a mistake in it points into the line.
    fn read<T>(
        self,
        part: &'a str,
        parse: impl FnOnce(&'a str) -> Result<T, Mistake>,
    ) -> Result<T, Mistake> {
        let offset = part.as_ptr().addr().saturating_sub(self.whole.as_ptr().addr());
        parse(part).map_err(|mistake| mistake.shift(offset))
    }

    fn label(self) -> Arc<str> {
        self.whole.split_whitespace().collect::<Vec<_>>().join(" ").into()
    }

    fn cells(self, part: &'a str) -> Result<f64, Mistake> {
        self.read(part, |text| {
            let cells = text.parse::<Amount>().ok().map(Amount::to_f64);
            cells.filter(|cells| (0.0..=10_000.0).contains(cells)).ok_or_else(|| {
                Mistake::new("expected a number of cells, from 0 to 10000", 0..text.len())
            })
        })
    }
}

impl Compiler<'_> {
    /// Compiles one line. The world's own names come first, so a new verb never changes a world.
    pub fn verb(&mut self, text: &str) -> Parsed {
        let whole = text.trim_end();
        let start = whole.trim_start();
        let end = &whole[whole.len()..];
        let (before_at, place) = split_at_word(start, "at");
        let (first, rest) = start.split_once(char::is_whitespace).unwrap_or((start, end));
        let line = Line { whole, rest: rest.trim_start() };
        let word = |name| self.library.word(name);
        match (word(start), word(before_at).zip(place), word(first)) {
            (Some(word), ..) => return self.own_word(Line { rest: end, ..line }, word, None),
            (_, Some((word @ (Word::Action(_) | Word::Offer(_)), place)), _) => {
                return self.own_word(line, word, Some(place));
            }
            (.., Some(word @ Word::Host { .. })) => return self.own_word(line, word, None),
            _ => {}
        }
        if let Some(action) = self.library.edge_named(start) {
            return self.act(line, Act::Edge(action));
        }
        if let Some((rest, parse)) = VERBS.iter().find_map(|(v, p)| Some((after(start, v)?, p))) {
            return parse(self, Line { whole, rest });
        }
        let mut inner = self.library.inner_verbs.iter();
        if let Some((name, rest)) = inner.find_map(|&verb| Some((verb, after(start, verb)?))) {
            if let Some(check) = &self.library.inner_check {
                line.read(rest, |rest| check(name, rest, &self.state.words))?;
            }
            let act = Act::Host { name: name.into(), arguments: rest.into(), doer: Doer::System };
            return self.act(line, act);
        }
        let known = || verbs().map(|verb| -> &str { verb }).chain(self.library.own_words());
        let two_words = start.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let close = [start, &two_words, first].into_iter().find_map(|name| {
            townsfolk_lang::suggest(name, known()).filter(|close| fold(close) != fold(name))
        });
        let help = match (close, known().find(|verb| after(verb, first).is_some())) {
            (_, Some(verb)) if fold(verb) == fold(first) => format!("`{verb}` takes nothing more"),
            (Some(verb), _) | (_, Some(verb)) => format!("did you mean `{verb}`?"),
            _ => "a step is a verb, a behaviour, an action, or a verb under `[verbs]`".into(),
        };
        line.read(first, |_| {
            Err(Mistake::new(format!("unknown verb `{first}`"), 0..first.len()).help(help))
        })
    }

    fn own_word(&mut self, line: Line<'_>, word: Word, place: Option<&str>) -> Parsed {
        let place = place.map(|text| Ok((self.target_in(line, text)?, text))).transpose()?;
        match (word, place) {
            (Word::Behaviour(tree), _) => Ok(self.push(Op::Call(tree), line.label())),
            (Word::Action(action), None) => self.act(line, Act::Perform(action)),
            (Word::Action(action), Some(place)) => self.errand(line, place, Act::Perform(action)),
            (Word::Offer(class), place) => {
                let any = Target::Nearest(Choice::any(class));
                let text = format!("nearest place for {}", line.label());
                self.errand(line, place.unwrap_or((any, &text)), Act::Offered(class))
            }
            (Word::Host { name, doer }, _) => {
                self.act(line, Act::Host { name, arguments: line.rest.into(), doer })
            }
        }
    }

    fn act(&mut self, line: Line<'_>, act: Act) -> Parsed {
        Ok(self.push(Op::Act(act), line.label()))
    }

    /// A verb that takes nothing more.
    fn bare(&mut self, line: Line<'_>, op: Op) -> Parsed {
        line.read(line.rest, |rest| match rest.is_empty() {
            true => Ok(self.push(op, line.label())),
            false => Err(Mistake::new("this verb takes nothing more", 0..rest.len())),
        })
    }

    /// One of the world's actions or offers as a step of a plan: at `target`, or on the spot.
    pub fn plan_step(&mut self, name: &str, at_target: bool) {
        let line = Line { whole: name, rest: &name[name.len()..] };
        let step = self
            .library
            .word(name)
            .map(|word| self.own_word(line, word, at_target.then_some("target")));
        if !matches!(step, Some(Ok(_))) {
            self.push(Op::Act(Act::Fail("this step has an error".into())), name);
        }
    }

    fn target_in(&self, line: Line<'_>, part: &str) -> Result<Target, Mistake> {
        line.read(part, |text| self.target(text))
    }

    /// An atomic action about a target. One that is picked from many is picked once, around it.
    fn about(&mut self, line: Line<'_>, part: &str, op: impl FnOnce(Target) -> Op) -> Parsed {
        let target = self.target_in(line, part)?;
        if !matches!(target, Target::Random(_) | Target::Nearest(_)) {
            return Ok(self.push(op(target), line.label()));
        }
        let child = self.push(op(self.target("target")?), line.label());
        Ok(self.push(Op::bind(target, part, Hold::Nothing, child), line.label()))
    }

    fn go(&mut self, line: Line<'_>, part: &str, barred: IfBarred) -> Parsed {
        self.about(line, part, |target| Op::Walk(Walk::Go { target, barred }))
    }

    /// Goes to a target and acts there.
    fn errand(&mut self, line: Line<'_>, (target, text): (Target, &str), act: Act) -> Parsed {
        let hold = if matches!(act, Act::Offered(_)) { Hold::Offer } else { Hold::Nothing };
        let is_place = matches!(target, Target::Place(_) | Target::Here(_));
        if is_place && !matches!(act, Act::Perform(_)) {
            return line.read(line.rest, |rest| {
                Err(Mistake::new(
                    "this needs a thing, such as a character or a named door",
                    0..rest.len(),
                ))
            });
        }
        let goal = if is_place { target.clone() } else { self.target("target")? };
        let go = self.push(Op::Walk(Walk::Go { target: goal, barred: IfBarred::Fail }), "go there");
        let act = self.act(line, act)?;
        let errand = self.push(Op::Errand([go, act].into()), line.label());
        if is_place {
            return Ok(errand);
        }
        Ok(self.push(Op::bind(target, text, hold, errand), line.label()))
    }
}

fn go_to(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    match split_at_word(line.rest, "when") {
        (place, Some(word)) if fold(word) == "possible" => compiler.go(line, place, IfBarred::Wait),
        _ => compiler.go(line, line.rest, IfBarred::Fail),
    }
}

fn wait_until(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let is_time =
        line.rest.contains(':') && line.rest.chars().all(|c| c == ':' || c.is_ascii_digit());
    let act = match is_time {
        true => Act::WaitForTime(line.read(line.rest, parse_time_of_day)?),
        false => Act::WaitUntil(line.read(line.rest, |text| {
            compiler.steady_condition(text).map_err(|mistake| {
                match text.contains(['<', '>', '=']) {
                    false if text.starts_with(|c: char| c.is_ascii_digit()) => {
                        mistake.help("write a time on the 24-hour clock, like `18:00`")
                    }
                    _ => mistake,
                }
            })
        })?),
    };
    compiler.act(line, act)
}

/// `wander`, `wander 4`, `wander 4 around X` or `wander in X`.
fn wander(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (margin, around) = match (after(line.rest, "in"), split_at_word(line.rest, "around")) {
        (Some(area), _) => (0.0, Some(area)),
        (None, ("", around)) => (4.0, around),
        (None, (cells, around)) => (line.cells(cells)?, around),
    };
    let op = |around| Op::Walk(Walk::Wander { margin: margin.ceil() as i32, around });
    match around {
        Some(part) => compiler.about(line, part, |target| op(Some(target))),
        None => Ok(compiler.push(op(None), line.label())),
    }
}

/// `patrol A then B then C`: one round.
fn patrol(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (mut stops, mut rest) = (Vec::new(), Some(line.rest));
    while let Some((stop, more)) = rest.map(|rest| split_at_word(rest, "then")) {
        compiler.target_in(line, stop)?;
        let whole = &format!("go to {stop}");
        stops.push(go_to(compiler, Line { whole, rest: &whole["go to ".len()..] })?);
        rest = more;
    }
    Ok(compiler.push(Op::Sequence(stops.into()), line.label()))
}

/// `follow X`, with `at CELLS` and `leash CELLS` after it.
fn follow(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (rest, leash) = split_at_word(line.rest, "leash");
    let (who, distance) = split_at_word(rest, "at");
    let leash = leash.map(|cells| line.cells(cells)).transpose()?;
    let distance = distance.map(|cells| line.cells(cells)).transpose()?;
    let distance = distance.unwrap_or(if leash.is_some() { 1.0 } else { 2.0 });
    compiler.about(line, who, |target| Op::Walk(Walk::Follow { target, distance, leash }))
}

/// `flee from X`, with `to CELLS` after it.
fn flee(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (who, distance) = split_at_word(line.rest, "to");
    let distance = distance.map_or(Ok(8.0), |cells| line.cells(cells))?;
    compiler.about(line, who, |target| Op::Walk(Walk::Flee { target, distance }))
}

fn face(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let is_name = compiler.state.words.things.find(line.rest).is_some();
    match facing_named(line.rest).filter(|_| !is_name) {
        Some(facing) => compiler.act(line, Act::FaceToward(facing)),
        None => compiler.about(line, line.rest, |target| Op::Act(Act::Face(target))),
    }
}

/// `play NAME`, with `for DURATION` after it.
fn play(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (name, duration) = split_at_word(line.rest, "for");
    if name.is_empty() {
        return Err(Mistake::new("this needs the name of an animation", 0..line.whole.len()));
    }
    let animation = compiler.animation(name);
    let second = compiler.state.clock.ticks_per_second().into();
    let ticks = match duration {
        Some(duration) => line.read(duration, |text| compiler.ticks(text))?,
        None => compiler.library.lengths.get(&animation).cloned().unwrap_or(second..=second),
    };
    compiler.act(line, Act::Wait { ticks, animation: Some(animation) })
}

/// `tell X that CLAIM`.
fn tell(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (who, Some(claim)) = split_at_word(line.rest, "that") else {
        return Err(Mistake::new("this needs `that`, and what is told", 0..line.whole.len())
            .help("write it like `tell Bram that counter.bread = 0`"));
    };
    let claim = line.read(claim, |text| Claim::parse(text, &compiler.state.words))?;
    compiler.errand(line, (compiler.target_in(line, who)?, who), Act::Tell(claim.into()))
}

/// `signal NAME`, with `to X` after it.
fn signal(compiler: &mut Compiler<'_>, line: Line<'_>) -> Parsed {
    let (name, who) = split_at_word(line.rest, "to");
    if name.is_empty() {
        return Err(Mistake::new("this needs the name of an event", 0..line.whole.len()));
    }
    let op = |target| Op::Act(Act::Signal(name.into(), target));
    match who {
        Some(who) => compiler.about(line, who, op),
        None => Ok(compiler.push(op(compiler.target("self")?), line.label())),
    }
}
