//! What a heading says of when its passage is played.

use townsfolk_lang::{Code, Condition, Mistake, Vocabulary, fold, split_at_word};
use townsfolk_store::{Id, Scene};

use crate::{
    direction::steady,
    prose::{Lexicon, find_singular},
    source::{after, mistake, without_article},
};

/// `NAME for WHO in PLACE if CONDITION`, with any of the parts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Parts<'a> {
    pub name: &'a str,
    pub who: Option<&'a str>,
    pub place: Option<&'a str>,
    pub condition: Option<&'a str>,
}

impl<'a> Parts<'a> {
    /// `before_who` is `for`, or `on` for an action.
    pub fn split(title: &'a str, before_who: &str, words: &Vocabulary) -> Self {
        let quoted = title.strip_prefix('"').and_then(|rest| rest.split_once('"'));
        let (rest, condition) =
            split_at_word(quoted.map_or(title, |(_, rest)| rest.trim_start()), "if");
        let (name, who) = split_at_word(rest, before_who);
        let split_place = |text: &'a str| match words.things.find(text) {
            Some(_) => (text, None),
            None => split_at_word(text, "in"),
        };
        let (name, early) = split_place(name);
        let (who, late) = who.map(split_place).map_or((None, None), |(who, at)| (Some(who), at));
        Self { name: quoted.map_or(name, |(name, _)| name), who, place: early.or(late), condition }
    }
}

/// One thing by name, or all of a kind, tag or faction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Whom {
    Named(u32),
    Class(u32),
}

impl Whom {
    pub fn parse(text: &str, words: &Vocabulary) -> Result<Self, Mistake> {
        let bare = after(text, "any").or(after(text, "every")).unwrap_or(without_article(text));
        let named = words.things.find(text).or(words.things.find(bare)).map(Self::Named);
        named.or_else(|| find_singular(&words.classes, bare).map(Self::Class)).ok_or_else(|| {
            let classes = words.classes.iter().filter(|class| !class.starts_with('('));
            Mistake::unknown("character or kind", bare, words.things.iter().chain(classes), 0..0)
        })
    }

    pub fn includes(self, id: Id, state: &townsfolk_store::State) -> bool {
        match self {
            Self::Named(name) => state.name_index(id) == Some(name),
            Self::Class(class) => {
                state.kind(id).is_some_and(|kind| kind.classes.contains(class as usize))
            }
        }
    }
}

/// To whom, where and when a passage applies.
#[derive(Default)]
pub(crate) struct Restriction {
    pub who: Option<Whom>,
    pub place: Option<Code>,
    pub condition: Condition,
}

impl Restriction {
    pub fn parse(parts: Parts<'_>, lexicon: Lexicon<'_>) -> Result<Self, Mistake> {
        let quote =
            |mistake: Mistake| match mistake.help.as_ref().filter(|help| help.starts_with("did")) {
                None if !parts.name.is_empty() => {
                    mistake.help("a title with `for`, `in` or `if` in it goes in quotes")
                }
                _ => mistake,
            };
        let place = |text: &str| {
            lexicon
                .resolve("place", &lexicon.rule(text)?)
                .or_else(|_| lexicon.resolve("place", text))
        };
        Ok(Self {
            who: parts.who.map(|who| Whom::parse(who, lexicon.words)).transpose().map_err(quote)?,
            place: parts.place.map(place).transpose().map_err(quote)?,
            condition: parts
                .condition
                .map(|text| lexicon.condition(text))
                .transpose()?
                .unwrap_or_default(),
        })
    }

    /// Whether it is for the scene's `self`, where that now is.
    pub fn fits(&self, scene: &Scene<'_>) -> bool {
        let is_there = |place: &Code| {
            let area = scene.thing(place).and_then(|area| scene.site(area));
            area.zip(scene.actor.and_then(|me| scene.site(me)))
                .is_some_and(|(area, me)| area.covers(me.place))
        };
        self.who.is_none_or(|who| scene.actor.is_some_and(|me| who.includes(me, scene.state)))
            && self.place.as_ref().is_none_or(is_there)
    }

    pub fn holds(&self, scene: &Scene<'_>) -> bool {
        self.fits(scene) && self.condition.holds(scene)
    }
}

/// A condition that is watched.
pub(crate) struct Cue {
    pub condition: Condition,
    /// To forecast when it stops holding.
    pub negation: Condition,
    pub doorstep: Option<Box<Doorstep>>,
}

/// What a trigger has that each character can fire for itself.
pub(crate) struct Doorstep {
    /// What they reach.
    pub place: Code,
    /// Who can.
    pub class: Option<u32>,
    /// The clauses that are the same for all of them, and the negation of those.
    pub gate: [Condition; 2],
}

impl Cue {
    pub fn of_rule(rule: &str, words: &Vocabulary) -> Result<Self, Mistake> {
        let condition = steady(words.condition(rule)?)?;
        Ok(Self { condition, negation: words.condition(&format!("not ({rule})"))?, doorstep: None })
    }

    /// Reads what follows `when`.
    pub fn parse(text: &str, lexicon: Lexicon<'_>) -> Result<Self, Mistake> {
        let words = lexicon.words;
        let rule = lexicon.rule(text)?;
        let (subject, rest) = split_at_word(&rule, "in");
        let kind = ["a", "an", "any"].iter().find_map(|article| after(subject, article));
        let has_player = words.things.find("player").is_some();
        let kind = match &*fold(subject) {
            "anyone" | "anybody" | "someone" | "somebody" => Some(None),
            "a_target" | "any_target" => Some(Some("player")),
            "target" if !has_player && words.classes.find("player").is_some() => {
                Some(Some("player"))
            }
            _ => kind.map(Some),
        };
        let Some((kind, rest)) = kind.zip(rest) else {
            let cue = Self::of_rule(&rule, words)?;
            if cue.condition.speaks_of_target() && !has_player {
                return Err(mistake("nobody here is the `player`").help(
                    "name a character Player, or start with `anyone reaches PLACE` or `a KIND reaches PLACE`",
                ));
            }
            return Ok(cue);
        };
        let (place, more) = split_at_word(rest, "and");
        if split_at_word(place, "or").1.is_some() {
            return Err(mistake("this sort of trigger has one place")
                .help("write one for each, and `(call SCENE)` in both"));
        }
        let (code, class) =
            (lexicon.resolve("place", place)?, kind.and_then(|kind| words.classes.find(kind)));
        let kind = kind.map(|kind| format!(" and self is {kind}")).unwrap_or_default();
        let more = more.map(|more| format!(" and ({more})")).unwrap_or_default();
        let cue = Self::of_rule(&format!("self in {place}{kind}{more}"), words)?;
        let gate = [cue.condition.impersonal(), cue.condition.impersonal().negated()];
        Ok(Self { doorstep: Some(Doorstep { place: code, class, gate }.into()), ..cue })
    }
}
