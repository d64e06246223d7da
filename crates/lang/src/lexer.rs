use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::{Amount, Mistake, parse_time_of_day};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Number(Amount),
    Word(&'a str),
    Symbol(&'static str),
    End,
}

/// The most tokens in one condition or list of effects. It also bounds the depth of its tree.
const MOST_TOKENS: usize = 1000;

/// Each spelling and the symbol that it means, longer ones first.
const SYMBOLS: &[(&str, &str)] = &[
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("!=", "!="),
    ("+=", "+="),
    ("-=", "-="),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
];
const SINGLES: &str = "<>=+-*/%()[].,;";

/// The tokens of `text`, ending with [`Token::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Mistake> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let run = |keep: fn(char) -> bool| &rest[..rest.find(|c| !keep(c)).unwrap_or(rest.len())];
        let starts_number = rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        let (token, length) = if starts_number {
            let digits = run(|c| c.is_ascii_digit() || c == '.' || c == ':');
            let amount = number(digits).map_err(|mistake| mistake.shift(start))?;
            (Token::Number(amount), digits.len())
        } else if first.is_alphabetic() || first == '_' {
            let word = run(|c| c.is_alphanumeric() || c == '_' || is_combining_mark(c));
            (Token::Word(word), word.len())
        } else if let Some((typed, symbol)) = SYMBOLS.iter().find(|(s, _)| rest.starts_with(s)) {
            (Token::Symbol(symbol), typed.len())
        } else if let Some(at) = SINGLES.find(first) {
            (Token::Symbol(&SINGLES[at..=at]), 1)
        } else {
            return Err(stray(first, start));
        };
        if tokens.len() == MOST_TOKENS {
            let message = format!("a rule has at most {MOST_TOKENS} words and signs");
            return Err(Mistake::new(message, start..text.len()));
        }
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// Splits text at the first whole `word`, in any letter case. Both parts are trimmed toward it, so
/// the first starts where the text does and the second ends where the text does.
pub fn split_at_word<'a>(text: &'a str, word: &str) -> (&'a str, Option<&'a str>) {
    let mut start = 0;
    for piece in text.split_inclusive(char::is_whitespace) {
        if piece.trim_end().eq_ignore_ascii_case(word) {
            return (text[..start].trim_end(), Some(text[start + piece.len()..].trim_start()));
        }
        start += piece.len();
    }
    (text, None)
}

/// A decimal, or a time of day as hours after midnight.
fn number(digits: &str) -> Result<Amount, Mistake> {
    if digits.contains(':') {
        let seconds = i64::from(parse_time_of_day(digits)?);
        return Ok(Amount::from_millionths(seconds * 1_000_000 / 3600));
    }
    digits.parse().map_err(|error| Mistake::new(format!("`{digits}`: {error}"), 0..digits.len()))
}

fn stray(sign: char, start: usize) -> Mistake {
    let mistake = Mistake::new(format!("unexpected `{sign}`"), start..start + sign.len_utf8());
    match sign {
        '&' => mistake.help("write `and`"),
        '|' => mistake.help("write `or`"),
        '!' => mistake.help("write `not`"),
        '"' | '\'' => mistake.help("write a name without quotes, with `_` for a space"),
        _ => mistake,
    }
}
