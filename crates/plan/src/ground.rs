//! From rule-language text to actions and conditions over numbered facts and bins.

use std::cell::Cell;

use townsfolk_lang::{
    Amount, Mistake, WEEKDAYS, fold, is_reserved,
    syntax::{Assignment, Effect, Expr, ExprKind, Operator, Word, parse_effects, parse_expr},
};

use crate::{
    Error, Rule, ThingId,
    condition::Condition,
    definition::members,
    domain::{BinEffect, GroundAction, MOST_ACTIONS, Model},
    number::{Binary, Number, Unary, Variable},
};

/// Compiles text for one choice of things for its roles.
///
/// Text that reads through a link is compiled once for each place that the link can lead. Each of
/// those cases assumes the fact that it does lead there, so the result has no links left in it.
pub(crate) struct Scope<'a> {
    model: &'a Model,
    roles: Vec<(String, Option<u32>)>,
    assumed: Vec<(u32, bool)>,
    cases: Cell<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Field {
    Variable(Variable),
    Keyed(u32),
    Link(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FieldType {
    Bin,
    Keyed,
    Link,
}

enum Value {
    Number(Number),
    Thing(Option<u32>),
    Link(u32),
}

/// Why compiling one case stopped.
enum Halt {
    Refused(Error),
    Mistaken(Mistake),
    /// It needs to know which of these holds.
    Split(Vec<(u32, bool)>),
}

impl From<Mistake> for Halt {
    fn from(mistake: Mistake) -> Self {
        Self::Mistaken(mistake)
    }
}

impl Halt {
    fn within(self, text: &str) -> Self {
        match self {
            Self::Mistaken(mistake) => Self::Refused(Error::within(text, mistake)),
            halt => halt,
        }
    }
}

/// The most choices of things and link ends that are tried for one rule or goal.
const MOST_CASES: usize = 1_000_000;
/// The link that `a in b` compares with `b`.
const PLACE: &str = "place";

fn refuse<T>(message: impl Into<String>, expr: &Expr) -> Result<T, Halt> {
    Err(Mistake::new(message, expr.at.clone()).into())
}

fn parse(text: &str) -> Result<Expr, Error> {
    parse_expr(text).map_err(|mistake| Error::within(text, mistake))
}

impl<'a> Scope<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, roles: Vec::new(), assumed: Vec::new(), cases: Cell::new(0) }
    }

    /// The clauses that `and` joins.
    pub fn clauses(&mut self, text: &str) -> Result<Vec<(Condition, Option<String>)>, Error> {
        let (mut pending, mut clauses) = (vec![parse(text)?], Vec::new());
        while let Some(expr) = pending.pop() {
            if let ExprKind::Binary(Operator::And, left, right) = expr.kind {
                pending.extend([*right, *left]);
                continue;
            }
            let mut cases = Vec::new();
            self.each_case(text, &mut |scope| {
                let clause = Condition::of(&scope.truth(&expr)?, true);
                cases.push(Condition::join(true, scope.assumptions().chain([clause])));
                Ok(())
            })?;
            clauses.push((Condition::join(false, cases), Some(text[expr.at].into())));
        }
        Ok(clauses)
    }

    /// The bin or link that `text` names.
    pub fn path(&self, text: &str) -> Result<Field, Error> {
        match self.subject(&parse(text)?).map_err(|halt| halt.within(text)) {
            Ok(Some(field)) => Ok(field),
            Err(Halt::Refused(error)) => Err(error),
            Ok(None) => Err(Error::new(format!("there is no `{text}`"))),
            Err(_) => Err(Error::new(format!("`{text}` goes through a link; name the thing"))),
        }
    }

    /// Every action of a rule that could ever apply.
    pub fn ground(&mut self, rule: &Rule) -> Result<Vec<GroundAction>, Error> {
        let (when, cost) = (parse(&rule.when)?, parse(&rule.cost)?);
        let then = parse_effects(&rule.then).map_err(|e| Error::within(&rule.then, e))?;
        let mut players = Vec::new();
        for (role, kind) in &rule.roles {
            let role = fold(role).into_owned();
            let is_free = !is_reserved(&role) || role == "self" || role == "target";
            if !is_free || self.roles.iter().any(|other| other.0 == role) {
                return Err(Error::new(format!("the name `{role}` is taken")));
            }
            self.roles.push((role, None));
            players.push(members(self.model, kind)?);
        }
        let choices = players.iter().try_fold(1usize, |n, things| n.checked_mul(things.len()));
        let choices = choices.filter(|&n| n <= MOST_CASES).ok_or_else(too_many_cases)?;
        let mut actions = Vec::new();
        for mut choice in 0..choices {
            for (role, things) in self.roles.iter_mut().zip(&players).rev() {
                role.1 = Some(things[choice % things.len()]);
                choice /= things.len();
            }
            self.each_case(&rule.then, &mut |scope| {
                let when = scope.truth(&when).map_err(|halt| halt.within(&rule.when))?;
                let cost = scope.cost(&cost).map_err(|halt| halt.within(&rule.cost))?;
                actions.extend(scope.action(&when, &then, cost)?);
                if scope.model.actions.len() + actions.len() > MOST_ACTIONS {
                    let message = format!("a domain has at most {MOST_ACTIONS} actions");
                    return Err(Halt::Refused(Error::new(message)));
                }
                Ok(())
            })?;
        }
        Ok(actions)
    }

    fn each_case(
        &mut self,
        text: &str,
        compile: &mut impl FnMut(&Self) -> Result<(), Halt>,
    ) -> Result<(), Error> {
        if self.cases.replace(self.cases.get() + 1) >= 2 * MOST_CASES {
            return Err(too_many_cases());
        }
        match compile(self) {
            Ok(()) => Ok(()),
            Err(Halt::Refused(error)) => Err(error),
            Err(Halt::Mistaken(mistake)) => Err(Error::within(text, mistake)),
            Err(Halt::Split(cases)) => cases.into_iter().try_for_each(|case| {
                self.assumed.push(case);
                self.each_case(text, compile)?;
                self.assumed.pop();
                Ok(())
            }),
        }
    }

    fn assumptions(&self) -> impl Iterator<Item = Condition> {
        self.assumed.iter().map(|&(fact, truth)| Condition::fact(fact, truth))
    }

    fn cost(&self, expr: &Expr) -> Result<Number, Halt> {
        match self.number(expr)? {
            Number::Constant(cost) if cost < Amount::ZERO => {
                refuse("a cost cannot be negative", expr)
            }
            cost => Ok(cost),
        }
    }

    fn action(
        &self,
        when: &Number,
        then: &[Effect],
        cost: Number,
    ) -> Result<Option<GroundAction>, Halt> {
        let mut needs: Vec<_> = self.assumptions().chain([Condition::of(when, true)]).collect();
        let (mut on_bins, mut on_facts, mut on_links) = (Vec::new(), Vec::new(), Vec::new());
        for Effect { subject, assignment, value } in then {
            let sets = *assignment == Assignment::Set;
            let field = self.subject(subject)?;
            if self.is_link(subject)? {
                if !sets {
                    return refuse("a link can only be set, with `=`", subject);
                }
                let to = self.thing(value)?;
                match field {
                    Some(Field::Link(link)) => {
                        on_links.retain(|&(other, _)| other != link);
                        on_links.push((link, to));
                    }
                    _ => needs.push(Condition::NEVER),
                }
                continue;
            }
            let mut number = self.number(value)?;
            if *assignment == Assignment::Take {
                number = Number::unary(Unary::Negate, number);
            }
            match (field, number) {
                (Some(Field::Variable(Variable::Bin(bin))), value) => {
                    on_bins.push(BinEffect { bin, sets, value });
                }
                (Some(Field::Variable(Variable::Fact(fact))), number) => match number {
                    Number::Constant(by) if by.max(-by) == Amount::ONE || by == Amount::ZERO => {
                        on_facts.push((fact, sets, by.floor()));
                    }
                    _ => return refuse("a fact takes `true` or `false`; a bin takes more", value),
                },
                _ => needs.push(Condition::NEVER),
            }
        }
        let mut facts = self.sum_facts(on_facts, &mut needs)?;
        for (link, to) in on_links {
            let ends = &self.model.links[link as usize];
            needs.push(Condition::constant(ends.iter().any(|end| end.0 == to)));
            // Where the old end is known, only that one has to be cleared.
            let old = self.assumed_end(link);
            let touched = ends.iter().filter(|end| end.0 == to || old.is_none_or(|o| o == end.0));
            facts.extend(touched.map(|&(end, fact)| (fact, end == to)));
        }
        let changes = self.model.sum(on_bins, &mut needs);
        let when = Condition::join(true, needs);
        let things = self.roles.iter().filter_map(|role| role.1.map(ThingId)).collect();
        let rule = self.model.rule_names.len() as u32;
        let can_apply = when != Condition::NEVER && cost != Number::Missing;
        Ok(can_apply.then_some(GroundAction { rule, things, when, facts, changes, cost }))
    }

    /// Sums effects as for a bin with the range 0 to 1.
    fn sum_facts(
        &self,
        mut effects: Vec<(u32, bool, i64)>,
        needs: &mut Vec<Condition>,
    ) -> Result<Vec<(u32, bool)>, Halt> {
        effects.sort_unstable();
        let mut facts = Vec::new();
        for group in effects.chunk_by(|a, b| a.0 == b.0) {
            let fact = group[0].0;
            let new = if let [(_, true, to)] = group {
                *to
            } else {
                let assumed = self.assumed.iter().find(|assumed| assumed.0 == fact);
                let split = || Halt::Split(vec![(fact, false), (fact, true)]);
                let old = i64::from(assumed.ok_or_else(split)?.1);
                old + group.iter().map(|&(_, sets, n)| n - old * i64::from(sets)).sum::<i64>()
            };
            needs.push(Condition::constant((0..=1).contains(&new)));
            facts.push((fact, new == 1));
        }
        Ok(facts)
    }

    fn type_of(&self, word: &Word) -> Result<(u32, FieldType), Mistake> {
        let index = self.model.field_names.resolve("bin or link", &word.text, word.at.clone())?;
        Ok((index, self.model.field_types[index as usize]))
    }

    fn is_link(&self, expr: &Expr) -> Result<bool, Mistake> {
        let ExprKind::Field(_, word) = &expr.kind else { return Ok(false) };
        Ok(self.type_of(word)?.1 == FieldType::Link)
    }

    fn field(&self, holder: &Expr, name: u32) -> Result<Option<Field>, Halt> {
        let fields = self.thing(holder)?.map_or(&[][..], |who| &self.model.fields[who as usize]);
        Ok(fields.iter().find(|field| field.0 == name).map(|field| field.1))
    }

    /// The bin or link at the end of a path, or `None` if its holder is dead or lacks it.
    fn subject(&self, expr: &Expr) -> Result<Option<Field>, Halt> {
        match &expr.kind {
            ExprKind::Field(holder, word) => match self.type_of(word)? {
                (_, FieldType::Keyed) => refuse("a keyed bin needs a key, in `[ ]`", expr),
                (name, _) => self.field(holder, name),
            },
            ExprKind::Index(bin, key) => {
                let (holder, name) = match &bin.kind {
                    ExprKind::Field(holder, word) if self.type_of(word)?.1 == FieldType::Keyed => {
                        (holder, self.type_of(word)?.0)
                    }
                    _ => return refuse("only a keyed bin takes `[ ]`", bin),
                };
                let (field, key_name) = (self.field(holder, name)?, self.key(key)?);
                let (Some(Field::Keyed(keyed)), Some(key_name)) = (field, key_name) else {
                    return Ok(None);
                };
                let (bins, keys) = (&self.model.keyed[keyed as usize], &self.model.keys);
                let index = keys.find(key_name);
                match index.and_then(|index| bins.binary_search_by_key(&index, |b| b.0).ok()) {
                    Some(at) => Ok(Some(Field::Variable(Variable::Bin(bins[at].1)))),
                    None => {
                        let known = bins.iter().map(|bin| &**keys.get(bin.0));
                        Err(Mistake::unknown("key", key_name, known, key.at.clone()).into())
                    }
                }
            }
            _ => refuse("expected a bin or a link, such as `self.gold`", expr),
        }
    }

    fn key<'e>(&'e self, key: &'e Expr) -> Result<Option<&'e str>, Halt> {
        if let ExprKind::Name(name) = &key.kind
            && !is_reserved(name)
            && self.roles.iter().all(|role| role.0 != fold(name))
        {
            return Ok(Some(name));
        }
        Ok(self.thing(key)?.map(|thing| &*self.model.thing_names[thing as usize]))
    }

    fn number(&self, expr: &Expr) -> Result<Number, Halt> {
        match self.value(expr)? {
            Value::Number(number) => Ok(number),
            _ => refuse("expected a number, found a thing", expr),
        }
    }

    fn thing(&self, expr: &Expr) -> Result<Option<u32>, Halt> {
        self.follow(self.value(expr)?, expr)
    }

    fn follow(&self, value: Value, expr: &Expr) -> Result<Option<u32>, Halt> {
        match value {
            Value::Number(_) => refuse("expected a thing, found a number", expr),
            Value::Thing(thing) => Ok(thing),
            Value::Link(link) => self.assumed_end(link).ok_or_else(|| {
                let ends = &self.model.links[link as usize];
                Halt::Split(ends.iter().map(|end| (end.1, true)).collect())
            }),
        }
    }

    fn assumed_end(&self, link: u32) -> Option<Option<u32>> {
        // A link's facts are numbered in a row.
        let ends = &self.model.links[link as usize];
        let end = |&(fact, _): &(u32, bool)| ends.get(fact.checked_sub(ends[0].1)? as usize);
        self.assumed.iter().find_map(end).map(|end| end.0)
    }

    /// Whether a thing or a link is `other`, where nowhere is an answer like any other.
    fn leads_to(&self, value: &Value, other: Option<u32>) -> Number {
        match *value {
            Value::Link(link) if self.assumed_end(link).is_none() => {
                let end = self.model.links[link as usize].iter().find(|end| end.0 == other);
                end.map_or(Number::truth(false), |end| Number::Read(Variable::Fact(end.1)))
            }
            Value::Link(link) => Number::truth(self.assumed_end(link) == Some(other)),
            Value::Thing(thing) => Number::truth(thing == other),
            Value::Number(_) => Number::Missing,
        }
    }

    /// A thing counts as true while it lives.
    fn truth(&self, expr: &Expr) -> Result<Number, Halt> {
        Ok(match self.value(expr)? {
            Value::Number(number) => number,
            thing => Number::unary(Unary::Not, self.leads_to(&thing, None)),
        })
    }

    fn value(&self, expr: &Expr) -> Result<Value, Halt> {
        Ok(Value::Number(match &expr.kind {
            ExprKind::Number(amount) => Number::Constant(*amount),
            ExprKind::Name(name) => return self.name(name, expr),
            ExprKind::Field(..) | ExprKind::Index(..) => match self.subject(expr)? {
                Some(Field::Variable(variable)) => Number::Read(variable),
                Some(Field::Link(link)) => return Ok(Value::Link(link)),
                _ if self.is_link(expr)? => return Ok(Value::Thing(None)),
                _ => Number::Missing,
            },
            ExprKind::Call(word, arguments) => self.call(word, arguments, expr)?,
            ExprKind::Negate(inner) => Number::unary(Unary::Negate, self.number(inner)?),
            ExprKind::Not(inner) => Number::unary(Unary::Not, self.truth(inner)?),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            ExprKind::In(who, area) => {
                let Some(place) = self.model.field_names.find(PLACE) else {
                    return refuse(format!("in a plan, `in` needs a link called `{PLACE}`"), expr);
                };
                match (self.thing(who)?.and(self.thing(area)?), self.field(who, place)?) {
                    (None, _) => Number::Missing,
                    (area, Some(Field::Link(link))) => self.leads_to(&Value::Link(link), area),
                    _ => Number::truth(false),
                }
            }
            ExprKind::Is(who, word) => {
                let kind = self.model.kinds.resolve("kind or tag", &word.text, word.at.clone())?;
                let members = &self.model.members[kind as usize];
                self.thing(who)?.map(|who| members.binary_search(&who).is_ok().into()).into()
            }
        }))
    }

    fn name(&self, name: &str, expr: &Expr) -> Result<Value, Halt> {
        let (folded, things) = (fold(name), &self.model.things);
        let role = self.roles.iter().find(|role| role.0 == folded).and_then(|role| role.1);
        if let Some(thing) = role.or_else(|| things.find(name)) {
            return Ok(Value::Thing(Some(thing)));
        }
        if let Some(day) = WEEKDAYS.iter().position(|day| *day == folded) {
            return Ok(Value::Number(Number::Constant(Amount::from(day as i32 + 1))));
        }
        let at = expr.at.clone();
        Err(Halt::Mistaken(match &*folded {
            "self" if !things.is_empty() => return Ok(Value::Thing(Some(0))),
            "true" | "false" => return Ok(Value::Number(Number::truth(folded == "true"))),
            "none" => return Ok(Value::Thing(None)),
            "target" => Mistake::new("nothing plays `target`", at)
                .help("give the rule `.role(\"target\", kind)`"),
            "self" | "global" | "clock" => Mistake::new(format!("no thing plays `{name}`"), at),
            _ if self.model.field_names.find(name).is_some() => {
                Mistake::new(format!("whose `{name}`?"), at).help(format!("write `self.{name}`"))
            }
            _ => {
                let roles = self.roles.iter().map(|role| &*role.0);
                Mistake::unknown("name", name, roles.chain(["self"]).chain(things.iter()), at)
            }
        }))
    }

    fn call(&self, word: &Word, arguments: &[Expr], expr: &Expr) -> Result<Number, Halt> {
        const BUILT_IN: [&str; 5] = ["min", "max", "abs", "floor", "ceil"];
        let name = fold(&word.text);
        let numbers = arguments.iter().map(|argument| self.number(argument));
        let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
        let host = self.model.functions.iter().find(|function| *function.name == *name);
        let miscounted =
            || refuse(format!("`{name}` does not take {} numbers", arguments.len()), expr);
        Ok(match (host, &*name, &numbers[..]) {
            (Some(host), ..) if host.arity == numbers.len() => Number::Call(host.clone(), numbers),
            (Some(_), ..) => return miscounted(),
            (_, "min", [a, b]) => Number::binary(Binary::Min, a.clone(), b.clone()),
            (_, "max", [a, b]) => Number::binary(Binary::Max, a.clone(), b.clone()),
            (_, "abs", [a]) => Number::unary(Unary::Abs, a.clone()),
            (_, "floor", [a]) => Number::unary(Unary::Floor, a.clone()),
            (_, "ceil", [a]) => Number::unary(Unary::Ceil, a.clone()),
            (_, "chance" | "random", _) => {
                return refuse(format!("a plan cannot depend on `{name}`"), expr);
            }
            (_, name, _) if BUILT_IN.contains(&name) => return miscounted(),
            _ => {
                let known =
                    BUILT_IN.into_iter().chain(self.model.functions.iter().map(|f| &*f.name));
                return Err(Mistake::unknown("function", &word.text, known, word.at.clone()).into());
            }
        })
    }

    fn binary(&self, operator: Operator, left: &Expr, right: &Expr) -> Result<Number, Halt> {
        let (binary, left, right) = match operator {
            Operator::And | Operator::Or => {
                let binary = if operator == Operator::And { Binary::And } else { Binary::Or };
                return Ok(Number::binary(binary, self.truth(left)?, self.truth(right)?));
            }
            Operator::Equal => return self.equal(left, right),
            Operator::Unequal => return Ok(Number::unary(Unary::Not, self.equal(left, right)?)),
            Operator::Add => (Binary::Add, left, right),
            Operator::Subtract => (Binary::Subtract, left, right),
            Operator::Multiply => (Binary::Multiply, left, right),
            Operator::Divide => (Binary::Divide, left, right),
            Operator::Remainder => (Binary::Remainder, left, right),
            Operator::Greater => (Binary::Greater, left, right),
            Operator::AtLeast => (Binary::AtLeast, left, right),
            Operator::Less => (Binary::Greater, right, left),
            Operator::AtMost => (Binary::AtLeast, right, left),
        };
        Ok(Number::binary(binary, self.number(left)?, self.number(right)?))
    }

    fn equal(&self, left: &Expr, right: &Expr) -> Result<Number, Halt> {
        let (a, b) = match (self.value(left)?, self.value(right)?) {
            (Value::Number(a), Value::Number(b)) => return Ok(Number::binary(Binary::Equal, a, b)),
            (Value::Number(_), _) | (_, Value::Number(_)) => {
                return refuse("a number cannot be compared with a thing", right);
            }
            (a, b @ Value::Link(_)) => (b, a),
            pair => pair,
        };
        let is_none = |e: &Expr| matches!(&e.kind, ExprKind::Name(name) if fold(name) == "none");
        let b = self.follow(b, right)?;
        if is_none(left) || is_none(right) {
            return Ok(self.leads_to(&a, b));
        }
        if b.is_none() {
            return Ok(Number::Missing);
        }
        // Only `none` matches a dead link: with anything else the answer is missing.
        let dead = Number::binary(Binary::And, self.leads_to(&a, None), Number::Missing);
        Ok(Number::binary(Binary::Or, self.leads_to(&a, b), dead))
    }
}

fn too_many_cases() -> Error {
    Error::new(format!("its roles and links can be filled in more than {MOST_CASES} ways"))
}
