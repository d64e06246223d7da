//! What plans are made of: actions and offers, each with where it is done.

use std::sync::Arc;

use townsfolk_lang::{
    Code, Mistake, Vocabulary, split_at_word,
    syntax::{Assignment, Expr, ExprKind, Operator, parse_effects, parse_expr},
};
use townsfolk_motion::{Choice, Target};
use townsfolk_store::{Kind, KindId, Rule, State};

use crate::{
    compile::Compiler,
    library::Word,
    tree::{Action, TreeId},
};

/// A step that a plan can have.
#[derive(Debug)]
pub(crate) struct Means {
    pub action: Arc<Action>,
    /// `None` for wherever the character stands.
    pub venue: Option<Venue>,
    /// Does it, at `target`.
    pub tree: TreeId,
    /// The part of the rule that is about `target` alone: whether a thing has it to give.
    pub supply: Rule,
}

/// Where a means is used.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Venue {
    /// At one thing, with the path that names it.
    Fixed(Code, String),
    /// At any of several.
    Among(Choice),
    /// At any thing of a kind that offers it.
    Offering(KindId),
}

impl Venue {
    pub fn path(&self) -> Option<&str> {
        if let Self::Fixed(_, path) = self { Some(path) } else { None }
    }

    /// Whether things of a kind can be it.
    pub fn admits(&self, id: KindId, kind: &Kind) -> bool {
        match self {
            Self::Fixed(..) => true,
            Self::Among(choice) => kind.classes.contains(choice.class as usize),
            Self::Offering(offering) => id == *offering,
        }
    }

    pub fn name(&self, state: &State) -> String {
        match self {
            Self::Fixed(_, path) => path.clone(),
            Self::Among(choice) => state.words.classes.get(choice.class).to_string(),
            Self::Offering(kind) => state.kinds[kind.index()].name.to_string(),
        }
    }
}

impl Action {
    /// The clauses and effects that speak of `target` and not of `self`.
    pub fn supply(&self, words: &Vocabulary) -> Rule {
        let is_theirs = |expr: &Expr| {
            let is_random = |part: &Expr| matches!(part.kind, ExprKind::Call(..));
            !expr.any(&|part| part.is_name("self") || part.is_name("n") || is_random(part))
        };
        let (mut pending, mut clauses) =
            (Vec::from_iter(parse_expr(&self.when)), vec!["true".to_owned()]);
        while let Some(expr) = pending.pop() {
            match expr.kind {
                ExprKind::Binary(Operator::And, left, right) => pending.extend([*right, *left]),
                _ if is_theirs(&expr) && expr.any(&|part| part.is_name("target")) => {
                    clauses.push(expr.print(None));
                }
                _ => {}
            }
        }
        let effects = parse_effects(&self.then).unwrap_or_default();
        let effects = effects.iter().filter(|effect| {
            effect.assignment != Assignment::Set
                && effect.subject.any(&|part| part.is_name("target"))
                && is_theirs(&effect.subject)
                && is_theirs(&effect.value)
        });
        let effects = effects.map(|effect| {
            let sign = if effect.assignment == Assignment::Add { '+' } else { '-' };
            format!("{} {sign}= {}", effect.subject.print(None), effect.value.print(None))
        });
        Rule {
            when: words.condition(&clauses.join(" and ")).unwrap_or_default(),
            then: words.effects(&effects.collect::<Vec<_>>().join("; ")).unwrap_or_default(),
        }
    }

    /// The bins of `target` that it reads or takes from, each with whether it takes.
    pub fn stock(&self, words: &Vocabulary) -> Vec<(u32, bool)> {
        let found = std::cell::RefCell::new(Vec::new());
        let note = |expr: &Expr, takes| {
            expr.any(&|part| {
                if let ExprKind::Field(holder, word) = &part.kind
                    && holder.is_name("target")
                {
                    found.borrow_mut().extend(words.bins.find(&word.text).map(|bin| (bin, takes)));
                }
                false
            })
        };
        for effect in parse_effects(&self.then).unwrap_or_default() {
            note(&effect.value, false);
            if effect.assignment == Assignment::Take {
                note(&effect.subject, true);
            }
        }
        parse_expr(&self.when).iter().for_each(|when| _ = note(when, false));
        found.into_inner()
    }
}

impl Compiler<'_> {
    /// Reads `ACTION` or `ACTION at PLACE`.
    pub fn means(&self, text: &str) -> Result<(Arc<Action>, Option<Venue>), Mistake> {
        let whole = text.trim_end();
        let (name, place) = match self.library.word(whole) {
            Some(_) => (whole, None),
            None => split_at_word(whole, "at"),
        };
        let action = match self.library.word(name) {
            Some(Word::Action(action)) => action,
            Some(Word::Offer(_)) => {
                return Err(Mistake::new(
                    "plans use offers without their being listed",
                    0..name.len(),
                ));
            }
            _ => {
                let is_action =
                    |word: &&str| matches!(self.library.word(word), Some(Word::Action(_)));
                let known = self.library.words.iter().filter(is_action);
                return Err(Mistake::unknown("action", name, known, 0..name.len()));
            }
        };
        let Some(place) = place else { return Ok((action, None)) };
        let start = whole.len() - place.len();
        let venue = match self.target(place).map_err(|mistake| mistake.shift(start))? {
            Target::Thing(code) => {
                let path = parse_expr(place).ok().filter(|_| place.contains('.'));
                Venue::Fixed(
                    code,
                    path.map_or(townsfolk_lang::fold(place).into(), |path| path.print(None)),
                )
            }
            Target::Random(choice) | Target::Nearest(choice) => Venue::Among(choice),
            _ => {
                return Err(Mistake::new(
                    "a plan goes to things, not to places",
                    start..whole.len(),
                )
                .help("give the place a name under `[hotspots]`"));
            }
        };
        Ok((action, Some(venue)))
    }
}
