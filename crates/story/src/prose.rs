//! The rule language as a writer puts it: `Old Tom reaches the cellar and trapdoor is open`.

use townsfolk_lang::{Code, Condition, Effects, Mistake, Names, Vocabulary, fold};

use crate::{
    quests::Quest,
    source::{after, identifier, is_sentence, mistake, without_article},
};

/// The names that prose can use.
#[derive(Clone, Copy)]
pub(crate) struct Lexicon<'a> {
    pub words: &'a Vocabulary,
    pub quests: &'a [Quest],
}

/// The most words in a name.
const LONGEST_NAME: usize = 8;

/// Ways to say `in`, longer ones first.
const ARRIVALS: [&[&str]; 11] = [
    &["steps", "on"],
    &["stands", "on"],
    &["arrives", "at"],
    &["is", "at"],
    &["is", "on"],
    &["is", "in"],
    &["reaches"],
    &["reach"],
    &["enters"],
    &["enter"],
    &["in"],
];

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || unicode_normalization::char::is_combining_mark(c)
}

/// Words, numbers and signs. A name of several words is one token.
fn tokens(text: &str, is_name: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut tokens, mut rest) = (Vec::<String>::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let run = |keep: &dyn Fn(char) -> bool| rest.find(|c| !keep(c)).unwrap_or(rest.len());
        let length = if first.is_ascii_digit() {
            run(&|c| c.is_ascii_digit() || c == '.' || c == ':')
        } else if is_letter(first) {
            let phrase = &rest[..run(&|c| is_letter(c) || " -'".contains(c))];
            let ends = phrase.match_indices([' ', '-']).map(|(at, _)| at).chain([phrase.len()]);
            let ends: Vec<_> = ends.filter(|&end| phrase[..end].ends_with(is_letter)).collect();
            let mut longer = ends.iter().copied().take(LONGEST_NAME).skip(1).rev();
            longer.find(|&end| is_name(&rest[..end])).or(ends.first().copied()).unwrap_or(1)
        } else {
            first.len_utf8() + usize::from(rest[first.len_utf8()..].starts_with('='))
        };
        tokens.push(rest[..length].replace(['–', '—'], "-"));
        rest = rest[length..].trim_start();
    }
    tokens
}

fn sees(tokens: &[String], words: &[&str]) -> bool {
    tokens.len() >= words.len() && tokens.iter().zip(words).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

/// `X,Y` at the start of tokens, and how many of them it takes.
fn coordinates(tokens: &[String]) -> Option<(String, usize)> {
    let number = |at: usize| {
        let digits = at + usize::from(tokens.get(at)? == "-");
        tokens.get(digits)?.starts_with(|c: char| c.is_ascii_digit()).then_some(digits + 1)
    };
    let comma = number(0).filter(|&at| sees(&tokens[at..], &[","]))?;
    number(comma + 1).map(|end| (tokens[..end].concat(), end))
}

/// A cell or an area at the start of tokens: its name, its place, and how many tokens it takes.
fn cell(tokens: &[String], words: &Vocabulary) -> Option<(String, String, usize)> {
    let (map, rest) = tokens.split_first().filter(|(map, _)| words.things.find(map).is_some())?;
    let (mut place, mut length) = coordinates(rest)?;
    if sees(&rest[length..], &["to"])
        && let Some((far, more)) = coordinates(&rest[length + 1..])
    {
        (place, length) = (format!("{place} to {far}"), length + 1 + more);
    }
    let name = identifier(&format!("{map} {}", place.replace('-', "m").replace('.', "p")));
    Some((name, format!("{map} {place}"), length + 1))
}

/// The name and the place of each cell or area in a condition.
pub(crate) fn cells_in(text: &str, words: &Vocabulary) -> Vec<(String, String)> {
    let tokens = tokens(text, |name| words.things.find(name).is_some());
    (0..tokens.len()).filter_map(|at| cell(&tokens[at..], words)).map(|c| (c.0, c.1)).collect()
}

/// Whether a line of a script may have a condition in it.
pub(crate) fn keeps_condition(line: &str) -> bool {
    let starts = ["if", "else if", "while", "(wait until"];
    !is_sentence(line) && starts.iter().any(|start| after(line, start).is_some())
        || line.to_lowercase().contains("(if ")
}

/// Splits `3 cherries` or `a cherry` into a count and a name.
pub(crate) fn counted(text: &str) -> (u32, String) {
    let numbered = text.split_once(' ').and_then(|(n, name)| Some((n.parse().ok()?, name.into())));
    numbered.unwrap_or_else(|| (1, without_article(text).into()))
}

/// A word, and what it may be the plural or the third person of.
pub(crate) fn stems(word: &str) -> impl Iterator<Item = String> + use<> {
    let endings = [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ves", "f"), ("ves", "fe")];
    let word = word.to_lowercase();
    endings
        .into_iter()
        .filter_map(move |(end, stem)| Some(format!("{}{stem}", word.strip_suffix(end)?)))
}

pub(crate) fn find_singular(names: &Names, name: &str) -> Option<u32> {
    stems(name).find_map(|stem| names.find(&stem))
}

impl Lexicon<'_> {
    pub fn condition(&self, text: &str) -> Result<Condition, Mistake> {
        self.words.condition(&self.rule(text)?)
    }

    pub fn effects(&self, text: &str) -> Result<Effects, Mistake> {
        self.words.effects(&self.rule(text)?)
    }

    /// A name, a role or a link.
    pub fn thing(&self, text: &str) -> Option<Code> {
        let named = |name| match &*fold(name) {
            "player" | "target" => self.words.thing("target").ok(),
            "speaker" | "self" => self.words.thing("self").ok(),
            _ => self.words.things.find(name).map(Code::named),
        };
        let linked = || self.words.thing(&self.rule(text).ok()?).ok();
        let found = named(text).or_else(|| named(without_article(text)));
        found.or_else(|| text.contains('.').then(linked)?)
    }

    /// The same, or else a mistake that calls it an unknown `what`.
    pub fn resolve(&self, what: &str, text: &str) -> Result<Code, Mistake> {
        self.thing(text).ok_or_else(|| {
            let known = self.words.things.iter().chain(["self", "player"]);
            Mistake::unknown(what, text, known, 0..0)
        })
    }

    pub fn quest(&self, name: &str) -> Option<usize> {
        let bin = self.words.keyed.find(&identifier(name))?;
        self.quests.iter().position(|quest| quest.bin == bin)
    }

    /// Where a thing keeps an item or an amount: `.bag[cherry]` or `.gold`.
    pub fn holding(&self, name: &str) -> Result<String, Mistake> {
        let Vocabulary { items, bins, .. } = self.words;
        let item =
            find_singular(items, name).map(|item| format!(".bag[{}]", fold(items.get(item))));
        let bin = || find_singular(bins, name).map(|bin| format!(".{}", fold(bins.get(bin))));
        item.or_else(bin)
            .ok_or_else(|| Mistake::unknown("item", name, items.iter().chain(bins.iter()), 0..0))
    }

    fn is_name(&self, name: &str) -> bool {
        let Vocabulary { things, classes, bins, items, .. } = self.words;
        let is_stage = |quest: &Quest| quest.stage(name).is_some();
        things.find(name).or(classes.find(name)).or(bins.find(name)).is_some()
            || find_singular(items, name).is_some()
            || self.quest(name).is_some()
            || self.quests.iter().any(is_stage)
    }

    /// Prose in the rule language.
    pub fn rule(&self, text: &str) -> Result<String, Mistake> {
        let mut tokens = tokens(text, |name| self.is_name(name));
        tokens.retain(|token| !token.eq_ignore_ascii_case("the"));
        let (mut rule, mut rest) = (String::new(), &tokens[..]);
        while !rest.is_empty() {
            let (put, taken) = self.phrase(rest, rule.ends_with('.'))?;
            let is_joined =
                rule.ends_with(['.', '[', '(']) || put.starts_with(['.', '[', ']', ')']);
            rule += if is_joined || rule.is_empty() { "" } else { " " };
            (rule, rest) = (rule + &put, &rest[taken..]);
        }
        Ok(rule)
    }

    /// The rule language for what starts the tokens, and how many of them that is.
    fn phrase(&self, tokens: &[String], is_field: bool) -> Result<(String, usize), Mistake> {
        let word = |at: usize| tokens.get(at).map_or("", String::as_str);
        let first = word(0);
        let as_one = match first.starts_with(is_letter) && first.contains([' ', '-']) {
            true => fold(first).into(),
            false => first.to_owned(),
        };
        if is_field {
            return Ok((as_one, 1));
        } else if let Some((name, _, length)) = cell(tokens, self.words) {
            return Ok((name, length));
        } else if let Some(arrival) = ARRIVALS.iter().find(|words| sees(tokens, words)) {
            return Ok(("in".into(), arrival.len()));
        } else if sees(&tokens[1..], &["is"])
            && let Some(quest) = self.quest(first)
        {
            let negated = usize::from(sees(&tokens[2..], &["not"]));
            let test = self.quests[quest].test(word(2 + negated))?;
            return Ok((format!("({}{test})", ["", "not "][negated]), 3 + negated));
        }
        Ok(match &*fold(first) {
            "player" => ("target".into(), 1),
            "speaker" => ("self".into(), 1),
            "disposition" => ("self.liking[target]".into(), 1),
            "opens" => (".open > 0".into(), 1),
            "closes" => (".open == 0".into(), 1),
            "has" => {
                let (test, at) = match &*fold(word(1)) {
                    "no" => ("== 0".into(), 2),
                    "a" | "an" => (">= 1".into(), 2),
                    count if count.starts_with(|c: char| c.is_ascii_digit()) => {
                        (format!(">= {count}"), 2)
                    }
                    _ => ("> 0".into(), 1),
                };
                if word(at).is_empty() {
                    return Err(mistake("`has` needs an item after it"));
                }
                (format!("{} {test}", self.holding(word(at))?), at + 1)
            }
            "is" => {
                let negated = sees(&tokens[1..], &["not"]);
                let at = 1 + usize::from(negated);
                let (state, holds) = match &*fold(word(at)) {
                    "closed" | "shut" => ("open".into(), negated),
                    state => (state.to_owned(), !negated),
                };
                let Vocabulary { classes, bins, .. } = self.words;
                let is = if negated { "is not" } else { "is" };
                match &*state {
                    _ if classes.find(word(at)).is_some() => (is.into(), at),
                    "a" | "an" => (is.into(), at + 1),
                    "at" | "on" | "in" => (format!("{is} in"), at + 1),
                    _ if bins.find(&state).is_some() => {
                        (format!(".{state} {}", if holds { "> 0" } else { "== 0" }), at + 1)
                    }
                    _ => {
                        let known = classes
                            .iter()
                            .filter(|class| !class.starts_with('('))
                            .chain(bins.iter());
                        return Err(Mistake::unknown(
                            "kind or state",
                            word(at),
                            known.chain(["closed"]),
                            0..0,
                        ));
                    }
                }
            }
            _ => (as_one, 1),
        })
    }
}
