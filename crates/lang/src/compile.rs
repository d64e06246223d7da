use crate::{
    Amount, ClockField, Code, Mistake, Names, Role,
    code::{Op, Unary},
    fold,
    syntax::{Expr, ExprKind, Operator, Word, parse_expr},
};

/// Every name that a rule can use. Compiled code holds indices into these.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    /// Characters, units, hotspots and maps.
    pub things: Names,
    /// Bins with one amount.
    pub bins: Names,
    /// Bins with an amount for each key.
    pub keyed: Names,
    /// Links.
    pub links: Names,
    /// Items, the names by which a keyed bin can be indexed.
    pub items: Names,
    /// Kinds and tags.
    pub classes: Names,
    /// The host's functions.
    pub functions: Names,
    /// How many arguments each of the host's functions takes.
    pub arities: Vec<u8>,
    /// Names that content used to have, each with the one that it has now.
    pub aliases: Vec<[Box<str>; 2]>,
}

impl Vocabulary {
    /// Makes old names mean what their new ones do.
    pub fn set_aliases(&mut self, aliases: Vec<[Box<str>; 2]>) {
        let Self { things, bins, keyed, links, items, classes, .. } = self;
        for names in [things, bins, keyed, links, items, classes] {
            names.add_aliases(&aliases);
        }
        self.aliases = aliases;
    }

    /// What content that had a name is called now, if the world has an alias for it.
    pub fn renamed(&self, name: &str) -> Option<&str> {
        self.aliases.iter().find(|[old, _]| fold(old) == fold(name)).map(|[_, new]| &**new)
    }
}

/// The days of the week. In a rule they are the numbers 1 to 7.
pub const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

const ROLES: [(&str, Role); 3] =
    [("self", Role::Actor), ("target", Role::Target), ("global", Role::Global)];
const KEYWORDS: [&str; 9] = ["clock", "none", "true", "false", "and", "or", "not", "in", "is"];
const CLOCK: [(&str, ClockField); 5] = [
    ("time", ClockField::Time),
    ("hour", ClockField::Hour),
    ("minute", ClockField::Minute),
    ("day", ClockField::Day),
    ("weekday", ClockField::Weekday),
];
static FUNCTIONS: [(&str, Op, u8); 7] = [
    ("min", Op::Least, 2),
    ("max", Op::Greatest, 2),
    ("abs", Op::Unary(Unary::Abs), 1),
    ("floor", Op::Unary(Unary::Floor), 1),
    ("ceil", Op::Unary(Unary::Ceil), 1),
    ("chance", Op::Chance, 1),
    ("random", Op::Random, 2),
];

/// Refuses written bounds that `random` would silently narrow, or never give a value for.
fn check_random(least: &Expr, most: &Expr) -> Result<(), Mistake> {
    fn written(bound: &Expr) -> Option<Amount> {
        match &bound.kind {
            ExprKind::Number(number) => Some(*number),
            ExprKind::Negate(inner) => written(inner).map(|number| -number),
            _ => None,
        }
    }
    let (bounds, at) = ([least, most].map(written), least.at.start..most.at.end);
    let is_whole = |bound: &Amount| Amount::from_whole(bound.floor()) == Some(*bound);
    match bounds {
        _ if !bounds.iter().flatten().all(is_whole) => {
            Err(Mistake::new("`random` gives a whole number between two whole numbers", at)
                .help("for a fraction, divide: `random(50, 90) / 100`"))
        }
        [Some(least), Some(most)] if least > most => {
            Err(Mistake::new("`random` takes its lesser number first", at))
        }
        _ => Ok(()),
    }
}

/// Whether the rule language keeps this word, so that no thing can be called by it.
pub fn is_reserved(name: &str) -> bool {
    let name = fold(name);
    KEYWORDS.contains(&&*name) || ROLES.iter().any(|(role, _)| *role == name)
}

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Number,
    Thing,
}

impl Vocabulary {
    /// Compiles an expression that names a thing, such as `self.home`.
    pub fn thing(&self, text: &str) -> Result<Code, Mistake> {
        self.thing_code(&parse_expr(text)?)
    }

    /// Compiles an expression that gives a number, such as `self.gold * 2`.
    pub fn number(&self, text: &str) -> Result<Code, Mistake> {
        self.truth_code(&parse_expr(text)?)
    }

    pub(crate) fn thing_code(&self, expr: &Expr) -> Result<Code, Mistake> {
        self.compile(|compiler| compiler.thing(expr))
    }

    pub(crate) fn number_code(&self, expr: &Expr) -> Result<Code, Mistake> {
        self.compile(|compiler| compiler.number(expr))
    }

    pub(crate) fn truth_code(&self, expr: &Expr) -> Result<Code, Mistake> {
        self.compile(|compiler| compiler.truth(expr))
    }

    fn compile(
        &self,
        emit: impl FnOnce(&mut Compiler<'_>) -> Result<(), Mistake>,
    ) -> Result<Code, Mistake> {
        let mut compiler = Compiler { words: self, ops: Vec::new() };
        emit(&mut compiler)?;
        Ok(Code { ops: compiler.ops.into() })
    }

    /// The holder and the bin of `holder.bin[_]`.
    pub(crate) fn keyed_bin<'e>(&self, expr: &'e Expr) -> Result<(&'e Expr, u32), Mistake> {
        let ExprKind::Field(holder, word) = &expr.kind else {
            return Err(Mistake::new("only a keyed bin takes `[ ]`", expr.at.clone()));
        };
        Ok((holder, self.keyed.resolve("keyed bin", &word.text, word.at.clone())?))
    }

    /// The item that a key names, or `None` if the key is a thing.
    pub(crate) fn item(&self, key: &Expr) -> Result<Option<u32>, Mistake> {
        let ExprKind::Name(name) = &key.kind else { return Ok(None) };
        let is_thing = is_reserved(name) || self.things.find(name).is_some();
        if is_thing && self.items.find(name).is_none() {
            return Ok(None);
        }
        self.items.resolve("item", name, key.at.clone()).map(Some).map_err(|mistake| {
            let declare = || format!("declare it with `items = [\"{name}\"]`");
            Mistake { help: mistake.help.or_else(|| Some(declare())), ..mistake }
        })
    }

    pub(crate) fn unknown_field(&self, word: &Word) -> Mistake {
        let Word { text, at } = word;
        if self.keyed.find(text).is_some() {
            return Mistake::new(format!("`{text}` is a keyed bin"), at.clone())
                .help(format!("say which key, as in `{text}[target]`"));
        }
        let fields = self.bins.iter().chain(self.links.iter()).chain(self.keyed.iter());
        Mistake::unknown("bin or link", text, fields, at.clone())
    }
}

struct Compiler<'a> {
    words: &'a Vocabulary,
    ops: Vec<Op>,
}

impl Compiler<'_> {
    fn number(&mut self, expr: &Expr) -> Result<(), Mistake> {
        match self.any(expr)? {
            Type::Number => Ok(()),
            Type::Thing => Err(Mistake::new("expected a number, found a thing", expr.at.clone())
                .help("name one of its bins, as in `self.gold`")),
        }
    }

    fn thing(&mut self, expr: &Expr) -> Result<(), Mistake> {
        match self.any(expr)? {
            Type::Thing => Ok(()),
            Type::Number => Err(Mistake::new("expected a thing, found a number", expr.at.clone())
                .help("a thing is `self`, `target`, a name, or a link such as `self.home`")),
        }
    }

    /// A thing counts as true while it lives.
    fn truth(&mut self, expr: &Expr) -> Result<(), Mistake> {
        if self.any(expr)? == Type::Thing {
            self.ops.push(Op::Alive);
        }
        Ok(())
    }

    fn any(&mut self, expr: &Expr) -> Result<Type, Mistake> {
        let op = match &expr.kind {
            ExprKind::Number(amount) => Op::Number(*amount),
            ExprKind::Name(name) => self.name(name, expr)?,
            ExprKind::Field(holder, word) => self.field(holder, word)?,
            ExprKind::Index(bin, key) => {
                let (holder, bin) = self.words.keyed_bin(bin)?;
                self.thing(holder)?;
                match self.words.item(key)? {
                    Some(item) => Op::KeyedByItem(bin, item),
                    None => self.thing(key).map(|()| Op::KeyedByThing(bin))?,
                }
            }
            ExprKind::Call(word, arguments) => self.call(word, arguments)?,
            ExprKind::Negate(inner) => self.number(inner).map(|()| Op::Unary(Unary::Negate))?,
            ExprKind::Not(inner) => self.truth(inner).map(|()| Op::Unary(Unary::Not))?,
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            ExprKind::In(who, area) => {
                self.thing(who)?;
                self.thing(area).map(|()| Op::In)?
            }
            ExprKind::Is(who, word) => {
                self.thing(who)?;
                Op::Is(self.words.classes.resolve("kind or tag", &word.text, word.at.clone())?)
            }
        };
        let is_thing = matches!(op, Op::Nobody | Op::Role(_) | Op::Named(_) | Op::Link(_));
        self.ops.push(op);
        Ok(if is_thing { Type::Thing } else { Type::Number })
    }

    fn name(&self, name: &str, expr: &Expr) -> Result<Op, Mistake> {
        let words = self.words;
        let folded = fold(name);
        if let Some((_, role)) = ROLES.iter().find(|(word, _)| *word == folded) {
            return Ok(Op::Role(*role));
        }
        if let Some(index) = words.things.find(name) {
            return Ok(Op::Named(index));
        }
        if let Some(day) = WEEKDAYS.iter().position(|day| *day == folded) {
            return Ok(Op::Number(Amount::from(day as i32 + 1)));
        }
        match &*folded {
            "true" | "false" => Ok(Op::Number((folded == "true").into())),
            "none" => Ok(Op::Nobody),
            "n" => Ok(Op::Parameter(0)),
            _ if words.bins.find(name).or(words.links.find(name)).is_some() => {
                Err(Mistake::new(format!("whose `{name}`?"), expr.at.clone())
                    .help(format!("write `self.{name}`, `target.{name}` or `global.{name}`")))
            }
            _ if words.classes.find(name).is_some() => {
                let message = format!("`{name}` is a kind or a tag, not one thing");
                let help =
                    format!("write `self`, `target` or a name; `target is {name}` tests one");
                Err(Mistake::new(message, expr.at.clone()).help(help))
            }
            _ => {
                let fixed = ROLES.iter().map(|(word, _)| *word).chain(["clock"]).chain(WEEKDAYS);
                let known = fixed.chain(words.things.iter());
                let mut mistake = Mistake::unknown("name", name, known, expr.at.clone());
                mistake.help = mistake.help.filter(|help| help.starts_with("did"));
                Err(mistake)
            }
        }
    }

    fn field(&mut self, holder: &Expr, word: &Word) -> Result<Op, Mistake> {
        if matches!(&holder.kind, ExprKind::Name(name) if fold(name) == "clock") {
            let found = CLOCK.iter().find(|(name, _)| *name == fold(&word.text));
            return found.map(|&(_, field)| Op::Clock(field)).ok_or_else(|| {
                Mistake::unknown("clock reading", &word.text, CLOCK.map(|c| c.0), word.at.clone())
            });
        }
        self.thing(holder)?;
        let bin = self.words.bins.find(&word.text).map(Op::Bin);
        bin.or_else(|| self.words.links.find(&word.text).map(Op::Link))
            .ok_or_else(|| self.words.unknown_field(word))
    }

    fn call(&mut self, word: &Word, arguments: &[Expr]) -> Result<Op, Mistake> {
        let built_in = FUNCTIONS.iter().find(|(name, ..)| *name == fold(&word.text));
        let (op, arity) = match (self.words.functions.find(&word.text), built_in) {
            // The host's come first, so that a new built-in never changes an existing world.
            (Some(function), _) => {
                let arity = self.words.arities[function as usize];
                (Op::Host { function, arity }, arity)
            }
            (None, Some((_, op, arity))) => (op.clone(), *arity),
            (None, None) => {
                let known = FUNCTIONS.iter().map(|f| f.0).chain(self.words.functions.iter());
                return Err(Mistake::unknown("function", &word.text, known, word.at.clone()));
            }
        };
        if arguments.len() != usize::from(arity) {
            let noun = if arity == 1 { "number" } else { "numbers" };
            let message = format!("`{}` takes {arity} {noun}, not {}", word.text, arguments.len());
            return Err(Mistake::new(message, word.at.clone()));
        }
        arguments.iter().try_for_each(|argument| self.number(argument))?;
        if let (Op::Random, [least, most]) = (&op, arguments) {
            check_random(least, most)?;
        }
        Ok(op)
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Result<Op, Mistake> {
        match operator {
            Operator::And | Operator::Or => {
                self.truth(left)?;
                self.truth(right)?;
            }
            Operator::Equal | Operator::Unequal => {
                if self.any(left)? == Type::Thing {
                    return self.sameness(operator == Operator::Equal, right);
                }
                self.number(right)?;
            }
            _ => {
                self.number(left)?;
                self.number(right)?;
            }
        }
        if let [.., Op::Clock(ClockField::Hour), Op::Number(time)] = self.ops[..]
            && time.millionths() % 1_000_000 != 0
            && !matches!(
                operator,
                Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide
            )
        {
            return Err(Mistake::new(
                "`clock.hour` is a whole number",
                left.at.start..right.at.end,
            )
            .help("to compare with a time of day, write `clock.time`"));
        }
        Ok(Op::Binary(operator))
    }

    /// Compares the thing just compiled with `right`. Only `none` can match a dead link.
    fn sameness(&mut self, equal: bool, right: &Expr) -> Result<Op, Mistake> {
        let left_is_none = self.ops.pop_if(|op| *op == Op::Nobody).is_some();
        self.thing(right)?;
        let to_none = left_is_none || self.ops.pop_if(|op| *op == Op::Nobody).is_some();
        let (test, negated) = if to_none { (Op::Alive, equal) } else { (Op::Same, !equal) };
        if negated {
            self.ops.push(test);
            return Ok(Op::Unary(Unary::Not));
        }
        Ok(test)
    }
}
