use std::sync::Arc;

use crate::{
    Amount, Code, Facts, Key, Mistake, Vocabulary, Who,
    code::Op,
    syntax::{self, Assignment, Expr, ExprKind, Operator},
};

/// The `when` of a rule: clauses that must all hold. The default always holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    pub(crate) clauses: Box<[(Code, Arc<str>)]>,
}

impl Condition {
    /// The text of the first clause that does not hold.
    pub fn unmet(&self, facts: &impl Facts) -> Option<&Arc<str>> {
        let fails = |code: &Code| code.number(facts).is_none_or(|value| value == Amount::ZERO);
        self.clauses.iter().find(|(code, _)| fails(code)).map(|(_, text)| text)
    }

    /// Whether it holds.
    pub fn holds(&self, facts: &impl Facts) -> bool {
        self.unmet(facts).is_none()
    }

    /// Whether it draws random numbers, so that asking twice can give two answers.
    pub fn is_random(&self) -> bool {
        self.codes().flat_map(|code| &code.ops).any(|op| matches!(op, Op::Chance | Op::Random))
    }

    /// The condition that holds when this one is false.
    pub fn negated(&self) -> Self {
        let mut codes = self.codes();
        let mut ops = codes.next().map_or(vec![Op::Number(Amount::ONE)], |code| code.ops.to_vec());
        for code in codes {
            ops.extend(code.ops.iter().cloned().chain([Op::Binary(Operator::And)]));
        }
        ops.push(Op::Unary(crate::Unary::Not));
        Self { clauses: [(Code { ops: ops.into() }, "".into())].into() }
    }

    /// Its clauses that speak of neither `self` nor `target`, and do not ask what is in what.
    pub fn impersonal(&self) -> Self {
        use crate::Role::{Actor, Target};
        let is_personal = |op: &Op| matches!(op, Op::Role(Actor | Target) | Op::In);
        let kept = self.clauses.iter().filter(|(code, _)| !code.ops.iter().any(is_personal));
        Self { clauses: kept.cloned().collect() }
    }

    /// The code of each clause.
    pub fn codes(&self) -> impl Iterator<Item = &Code> {
        self.clauses.iter().map(|(code, _)| code)
    }
}

/// The `then` of a rule.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub(crate) effects: Box<[Effect]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Effect {
    pub holder: Code,
    pub subject: Subject,
    pub assignment: Assignment,
    pub value: Code,
    text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Bin(u32),
    Item(u32, u32),
    KeyedByThing(u32, Code),
    Link(u32),
}

/// One amount of a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A plain bin.
    Bin(u32),
    /// One key of a keyed bin.
    Keyed(u32, Key),
}

/// What one effect would do, worked out from the state before the rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Adds to an amount. `=` is the difference from the amount before the rule.
    Add(Who, Slot, Amount),
    /// Points a link somewhere, or nowhere.
    Link(Who, u32, Option<Who>),
}

impl Effects {
    /// Each effect's text and its change, which is `None` if a value in it is missing.
    pub fn changes<'a>(
        &'a self,
        facts: &'a impl Facts,
    ) -> impl Iterator<Item = (&'a Arc<str>, Option<Change>)> {
        self.effects.iter().map(|effect| (&effect.text, effect.change(facts)))
    }

    /// The bins of `self` that the effects read or write.
    pub fn own_bins(&self) -> impl Iterator<Item = u32> {
        self.effects.iter().flat_map(|effect| {
            let written = match (&*effect.holder.ops, &effect.subject) {
                ([Op::Role(crate::Role::Actor)], Subject::Bin(bin)) => Some(*bin),
                _ => None,
            };
            effect.value.own_bins().chain(written)
        })
    }
}

impl Effect {
    fn change(&self, facts: &impl Facts) -> Option<Change> {
        let who = self.holder.thing(facts)?;
        let slot = match &self.subject {
            Subject::Link(link) => return Some(Change::Link(who, *link, self.value.thing(facts))),
            Subject::Bin(bin) => Slot::Bin(*bin),
            Subject::Item(bin, item) => Slot::Keyed(*bin, Key::Item(*item)),
            Subject::KeyedByThing(bin, key) => Slot::Keyed(*bin, Key::Thing(key.thing(facts)?)),
        };
        let value = self.value.number(facts)?;
        let by = match (self.assignment, slot) {
            (Assignment::Add, _) => value,
            (Assignment::Take, _) => -value,
            (Assignment::Set, Slot::Bin(bin)) => value.checked_sub(facts.bin(who, bin)?)?,
            (Assignment::Set, Slot::Keyed(bin, key)) => {
                value.checked_sub(facts.keyed(who, bin, key)?)?
            }
        };
        Some(Change::Add(who, slot, by))
    }
}

impl Vocabulary {
    /// Compiles a condition.
    pub fn condition(&self, text: &str) -> Result<Condition, Mistake> {
        let mut pending = vec![syntax::parse_expr(text)?];
        let mut clauses = Vec::new();
        while let Some(expr) = pending.pop() {
            match expr.kind {
                ExprKind::Binary(Operator::And, left, right) => pending.extend([*right, *left]),
                _ => clauses.push((self.truth_code(&expr)?, text[expr.at].into())),
            }
        }
        Ok(Condition { clauses: clauses.into() })
    }

    /// Compiles a list of effects.
    pub fn effects(&self, text: &str) -> Result<Effects, Mistake> {
        let compile = |effect: syntax::Effect| {
            let at = effect.subject.at.start..effect.value.at.end;
            let (holder, subject) = self.subject(&effect.subject)?;
            let value = match (&subject, effect.assignment) {
                (Subject::Link(_), Assignment::Set) => self.thing_code(&effect.value)?,
                (Subject::Link(_), _) => {
                    return Err(Mistake::new("a link can only be set, with `=`", at));
                }
                _ => self.number_code(&effect.value)?,
            };
            let holder = self.thing_code(holder)?;
            let assignment = effect.assignment;
            Ok(Effect { holder, subject, assignment, value, text: text[at].into() })
        };
        let effects = syntax::parse_effects(text)?.into_iter().map(compile);
        Ok(Effects { effects: effects.collect::<Result<_, _>>()? })
    }

    fn subject<'e>(&self, expr: &'e Expr) -> Result<(&'e Expr, Subject), Mistake> {
        match &expr.kind {
            ExprKind::Field(holder, _) if matches!(&holder.kind, ExprKind::Name(name) if crate::fold(name) == "clock") => {
                Err(Mistake::new("a rule cannot change the clock", expr.at.clone()))
            }
            ExprKind::Field(holder, word) => (self.bins.find(&word.text).map(Subject::Bin))
                .or_else(|| self.links.find(&word.text).map(Subject::Link))
                .map(|subject| (&**holder, subject))
                .ok_or_else(|| self.unknown_field(word)),
            ExprKind::Index(bin, key) => {
                let (holder, bin) = self.keyed_bin(bin)?;
                Ok(match self.item(key)? {
                    Some(item) => (holder, Subject::Item(bin, item)),
                    None => (holder, Subject::KeyedByThing(bin, self.thing_code(key)?)),
                })
            }
            _ => Err(Mistake::new("an effect changes a bin or a link", expr.at.clone())
                .help("say whose, as in `self.gold += 1`")),
        }
    }
}

impl Code {
    /// The condition that its number is above [parameter](Facts::parameter) 1.
    pub fn above_bar(&self) -> Condition {
        let test = [Op::Parameter(1), Op::Binary(Operator::Greater)];
        let ops = self.ops.iter().cloned().chain(test).collect();
        Condition { clauses: [(Self { ops }, "".into())].into() }
    }

    /// The code of its number less another's.
    pub fn minus(&self, other: &Self) -> Self {
        self.combined(Operator::Subtract, other)
    }

    /// The code of its number times another's.
    pub fn times(&self, other: &Self) -> Self {
        self.combined(Operator::Multiply, other)
    }

    fn combined(&self, operator: Operator, other: &Self) -> Self {
        let both = self.ops.iter().chain(&other.ops).cloned();
        Self { ops: both.chain([Op::Binary(operator)]).collect() }
    }

    /// Whether it is a plain number.
    pub fn is_constant(&self) -> bool {
        matches!(*self.ops, [Op::Number(_)])
    }

    fn speaks_of_target(&self) -> bool {
        self.ops.contains(&Op::Role(crate::Role::Target))
    }
}

impl Condition {
    /// Whether its truth can depend on who `target` is.
    pub fn speaks_of_target(&self) -> bool {
        self.codes().any(Code::speaks_of_target)
    }
}

impl Effects {
    /// Whether what they do can depend on who `target` is.
    pub fn speaks_of_target(&self) -> bool {
        self.effects.iter().any(|Effect { holder, subject, value, .. }| {
            let by_key = matches!(subject, Subject::KeyedByThing(_, key) if key.speaks_of_target());
            by_key || holder.speaks_of_target() || value.speaks_of_target()
        })
    }
}
