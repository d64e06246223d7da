use townsfolk_lang::{Diagnostic, Mistake};
use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// A word in lower case, or a list in brackets.
pub(super) struct Tree<'a> {
    pub form: Form<'a>,
    file: &'a str,
    line: usize,
}

pub(super) enum Form<'a> {
    Word(String),
    List(Vec<Tree<'a>>),
}

const DEEPEST: usize = 64;
const MOST_BYTES: usize = 16 << 20;

/// The one list that a file holds.
pub(super) fn parse<'a>(file: &'a str, text: &str) -> Result<Tree<'a>, Error> {
    let list = |line| Tree { form: Form::List(Vec::new()), file, line };
    if text.len() > MOST_BYTES {
        return Err(list(1).error(format!("a PDDL file is at most {} MiB", MOST_BYTES >> 20)));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    // A word processor makes a dash of the hyphen before a type, which would then be an object.
    let text = text.replace(['‐', '‑', '–', '—', '−'], "-");
    let (mut open, mut whole) = (Vec::<(Vec<Tree<'a>>, usize)>::new(), None);
    for (line, code) in (1..).zip(text.split(['\n', '\r'])) {
        let code = code.split(';').next().unwrap_or_default();
        for token in code.replace('(', " ( ").replace(')', " ) ").split_whitespace() {
            let finished = match token {
                ")" if open.is_empty() => return Err(list(line).error("this `)` closes nothing")),
                _ if whole.is_some() => {
                    return Err(list(line).error("there is more after the `)` that ends `(define`"));
                }
                "(" if open.len() == DEEPEST => {
                    return Err(list(line).error(format!("brackets nest at most {DEEPEST} deep")));
                }
                "(" => {
                    open.push((Vec::new(), line));
                    continue;
                }
                ")" => open.pop().map(|(items, line)| Tree { form: Form::List(items), file, line }),
                word if open.is_empty() => {
                    let start: String =
                        word.chars().take(20).flat_map(char::escape_debug).collect();
                    return Err(list(line).error(format!("expected `(define`, found `{start}`")));
                }
                word => {
                    Some(Tree { form: Form::Word(word.to_lowercase().nfc().collect()), file, line })
                }
            };
            match open.last_mut() {
                Some(parent) => parent.0.extend(finished),
                None => whole = finished,
            }
        }
    }
    match open.last() {
        Some(&(_, line)) => Err(list(line).error("this `(` is never closed")),
        None => whole.ok_or_else(|| list(1).error("expected `(define`, but the file is empty")),
    }
}

impl<'a> Tree<'a> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        let mut diagnostic = Diagnostic::error(message);
        (diagnostic.file, diagnostic.line) = (Some(self.file.into()), Some(self.line));
        Error(vec![diagnostic])
    }

    pub fn unsupported(&self, feature: &str) -> Error {
        self.error(format!("unsupported PDDL feature: {feature}"))
    }

    /// That this word is none of the `known` ones.
    pub fn unknown<'k>(&self, what: &str, known: impl IntoIterator<Item = &'k str>) -> Error {
        let mistake = Mistake::unknown(what, self.text().unwrap_or_default(), known, 0..0);
        let mut error = self.error(mistake.message);
        error.0[0].help = mistake.help;
        error
    }

    pub fn text(&self) -> Option<&str> {
        match &self.form {
            Form::Word(word) => Some(word),
            Form::List(_) => None,
        }
    }

    pub fn word(&self, what: &str) -> Result<&str, Error> {
        self.text().ok_or_else(|| self.error(format!("expected {what}, found a list")))
    }

    pub fn list(&self, what: &str) -> Result<&[Self], Error> {
        match &self.form {
            Form::List(items) => Ok(items),
            Form::Word(word) => {
                Err(self.error(format!("expected {what} in brackets, found `{word}`")))
            }
        }
    }

    /// The first word of a list, and the rest. An empty list reads as an empty `and`.
    pub fn call(&self, what: &str) -> Result<(&str, &[Self]), Error> {
        match self.list(what)? {
            [] => Ok(("and", &[])),
            [head, rest @ ..] => Ok((head.word(what)?, rest)),
        }
    }

    /// The parts after the first word, which must number `N`.
    pub fn parts<const N: usize>(&self) -> Result<&[Self; N], Error> {
        let (head, rest) = self.call("a list")?;
        rest.try_into().map_err(|_| self.miscounted(head, N, rest.len()))
    }

    pub fn miscounted(&self, head: &str, wanted: usize, found: usize) -> Error {
        let noun = if wanted == 1 { "argument" } else { "arguments" };
        self.error(format!("`{head}` takes {wanted} {noun}, not {found}"))
    }

    /// How many words and lists it is made of.
    pub fn size(&self) -> usize {
        match &self.form {
            Form::Word(_) => 1,
            Form::List(items) => 1 + items.iter().map(Self::size).sum::<usize>(),
        }
    }
}
