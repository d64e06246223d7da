//! The rule language as written, before names are resolved.

use std::ops::Range;

use crate::{
    Amount, Mistake,
    lexer::{Token, tokens},
};

/// An expression and the bytes of text that it covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    /// What it is.
    pub kind: ExprKind,
    /// Where it stands.
    pub at: Range<usize>,
}

/// The forms of an [`Expr`].
#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// `2.5`, or `08:30` in hours.
    Number(Amount),
    /// `self`, `Ada`, `true`.
    Name(String),
    /// `self.gold`.
    Field(Box<Expr>, Word),
    /// `self.bag[sword]`.
    Index(Box<Expr>, Box<Expr>),
    /// `min(a, b)`.
    Call(Word, Vec<Expr>),
    /// `-a`.
    Negate(Box<Expr>),
    /// `not a`.
    Not(Box<Expr>),
    /// `a + b`, `a < b`, `a and b`.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// `self in bakery`.
    In(Box<Expr>, Box<Expr>),
    /// `target is villager`.
    Is(Box<Expr>, Word),
}

/// A name and the bytes of text that it covers.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// As written.
    pub text: String,
    /// Where it stands.
    pub at: Range<usize>,
}

/// An operator between two numbers. Truth is 1 or 0, and any number but 0 counts as true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `>`
    Greater,
    /// `>=`
    AtLeast,
    /// `==`
    Equal,
    /// `!=`
    Unequal,
    /// `and`
    And,
    /// `or`
    Or,
}

/// One effect: `self.gold -= 2`.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The bin or link that changes.
    pub subject: Expr,
    /// How.
    pub assignment: Assignment,
    /// By how much, or to what.
    pub value: Expr,
}

/// How an [`Effect`] changes its subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// `+=`
    Add,
    /// `-=`
    Take,
    /// `=`
    Set,
}

/// Parses a condition or any other expression.
pub fn parse_expr(text: &str) -> Result<Expr, Mistake> {
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    let expr = parser.expr(0)?;
    match parser.peek() {
        Token::End => Ok(expr),
        Token::Symbol("=") => Err(parser.expected("the end").help("to compare, write `==`")),
        _ => Err(parser.expected("an operator or the end")),
    }
}

/// Parses effects, separated by semicolons or new lines.
pub fn parse_effects(text: &str) -> Result<Vec<Effect>, Mistake> {
    let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0 };
    let mut effects = Vec::new();
    loop {
        while parser.eat(";") {}
        if parser.peek() == Token::End {
            return Ok(effects);
        }
        let subject = parser.path()?;
        let signs = [("+=", Assignment::Add), ("-=", Assignment::Take), ("=", Assignment::Set)];
        let Some((_, assignment)) = signs.into_iter().find(|(sign, _)| parser.eat(sign)) else {
            return Err(parser.expected("`+=`, `-=` or `=`"));
        };
        let value = parser.expr(0)?;
        let new_line = text[value.at.end..parser.here().start].contains('\n');
        if !new_line && !matches!(parser.peek(), Token::End | Token::Symbol(";")) {
            return Err(parser.expected("`;` before the next effect"));
        }
        effects.push(Effect { subject, assignment, value });
    }
}

/// How deeply brackets and prefix operators may nest.
const DEEPEST: usize = 64;
const NOT_POWER: u8 = 3;
const COMPARE_POWER: u8 = 4;
const NEGATE_POWER: u8 = 7;

/// Each operator and how tightly it binds.
pub(crate) const OPERATORS: [(&str, Operator, u8); 13] = [
    ("or", Operator::Or, 1),
    ("and", Operator::And, 2),
    ("<", Operator::Less, COMPARE_POWER),
    ("<=", Operator::AtMost, COMPARE_POWER),
    (">", Operator::Greater, COMPARE_POWER),
    (">=", Operator::AtLeast, COMPARE_POWER),
    ("==", Operator::Equal, COMPARE_POWER),
    ("!=", Operator::Unequal, COMPARE_POWER),
    ("+", Operator::Add, 5),
    ("-", Operator::Subtract, 5),
    ("*", Operator::Multiply, 6),
    ("/", Operator::Divide, 6),
    ("%", Operator::Remainder, 6),
];

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    /// An expression whose operators all bind more tightly than `floor`.
    fn expr(&mut self, floor: u8) -> Result<Expr, Mistake> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Mistake::new(format!("a rule nests at most {DEEPEST} deep"), self.here()));
        }
        let start = self.here().start;
        let mut left = if self.eat("not") {
            let inner = self.expr(NOT_POWER)?;
            self.node(start, ExprKind::Not(inner.into()))
        } else if self.eat("-") {
            let inner = self.expr(NEGATE_POWER)?;
            self.node(start, ExprKind::Negate(inner.into()))
        } else {
            self.path()?
        };
        let mut compared = false;
        loop {
            if floor < COMPARE_POWER && ["in", "is", "not"].iter().any(|word| self.sees(word)) {
                left = self.membership(left)?;
                continue;
            }
            let found = OPERATORS.iter().find(|(sign, _, power)| *power > floor && self.sees(sign));
            let Some(&(_, operator, power)) = found else { break };
            if compared && power == COMPARE_POWER {
                return Err(Mistake::new("comparisons do not chain", self.here())
                    .help("write `a < b and b < c`"));
            }
            compared = power == COMPARE_POWER;
            self.next += 1;
            let right = self.expr(power)?;
            left = self.node(start, ExprKind::Binary(operator, left.into(), right.into()));
        }
        self.depth -= 1;
        Ok(left)
    }

    /// What follows `left` in `in X`, `not in X`, `is KIND` and `is not KIND`.
    fn membership(&mut self, left: Expr) -> Result<Expr, Mistake> {
        let start = left.at.start;
        let is = self.eat("is");
        let negated = self.eat("not");
        let kind = if self.eat("in") {
            ExprKind::In(left.into(), self.path()?.into())
        } else if is {
            ExprKind::Is(left.into(), self.word("a kind or tag")?)
        } else {
            return Err(self.expected("`in`"));
        };
        let test = self.node(start, kind);
        Ok(if negated { self.node(start, ExprKind::Not(test.into())) } else { test })
    }

    fn path(&mut self) -> Result<Expr, Mistake> {
        let start = self.here().start;
        let mut expr = self.atom()?;
        loop {
            let kind = if self.eat(".") {
                ExprKind::Field(expr.into(), self.word("the name of a bin or link")?)
            } else if self.eat("[") {
                let key = self.expr(0)?;
                self.expect("]")?;
                ExprKind::Index(expr.into(), key.into())
            } else {
                return Ok(expr);
            };
            expr = self.node(start, kind);
        }
    }

    fn atom(&mut self) -> Result<Expr, Mistake> {
        let start = self.here().start;
        let kind = if let Token::Number(amount) = self.peek() {
            self.next += 1;
            ExprKind::Number(amount)
        } else if self.eat("(") {
            let inner = self.expr(0)?;
            self.expect(")")?;
            inner.kind
        } else {
            let word = self.word("a number or a name")?;
            if self.eat("(") {
                let mut arguments = Vec::new();
                while !self.eat(")") {
                    arguments.push(self.expr(0)?);
                    if !self.sees(")") && !self.eat(",") {
                        return Err(self.expected("`,` or `)`"));
                    }
                }
                ExprKind::Call(word, arguments)
            } else {
                ExprKind::Name(word.text)
            }
        };
        Ok(self.node(start, kind))
    }

    fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind, at: start..self.tokens[self.next - 1].1.end }
    }

    fn word(&mut self, what: &str) -> Result<Word, Mistake> {
        let Token::Word(text) = self.peek() else { return Err(self.expected(what)) };
        let word = Word { text: text.into(), at: self.here() };
        self.next += 1;
        Ok(word)
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn here(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn sees(&self, sign: &str) -> bool {
        matches!(self.peek(), Token::Word(s) | Token::Symbol(s) if s.eq_ignore_ascii_case(sign))
    }

    fn eat(&mut self, sign: &str) -> bool {
        let seen = self.sees(sign);
        self.next += usize::from(seen);
        seen
    }

    fn expect(&mut self, sign: &str) -> Result<(), Mistake> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn expected(&self, what: &str) -> Mistake {
        let message = match self.peek() {
            Token::End => format!("expected {what}, but the text ends"),
            _ => format!("expected {what}, found `{}`", &self.text[self.here()]),
        };
        Mistake::new(message, self.here())
    }
}
