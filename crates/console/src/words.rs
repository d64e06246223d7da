//! How a line falls into words, and words into the values of world files.

use toml_edit::{InlineTable, Value};
use townsfolk::Table;

use crate::Fallible;

const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// The first word of some text, as it was typed, and the rest. Quotes and brackets keep a word
/// together.
pub fn split(text: &str) -> Fallible<Option<(&str, &str)>> {
    let (text, mut is_quoted, mut depth) = (text.trim_start(), false, 0u32);
    for (at, letter) in text.char_indices() {
        match letter {
            _ if QUOTES.contains(&letter) => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ if letter.is_whitespace() && depth == 0 => return Ok(Some(text.split_at(at))),
            _ => {}
        }
    }
    match is_quoted {
        true => Err(format!("a quote is not closed in: {text}").into()),
        false => Ok((!text.is_empty()).then_some((text, ""))),
    }
}

pub fn unquoted(word: &str) -> &str {
    word.strip_prefix(QUOTES).and_then(|word| word.strip_suffix(QUOTES)).unwrap_or(word)
}

/// A TOML value, or else the text itself.
pub fn value(text: &str) -> Fallible<Value> {
    let text = text.trim();
    match text.replace('\u{a0}', " ").parse::<Value>() {
        Ok(value) if !value.is_datetime() => Ok(value),
        Err(error) if text.starts_with(['[', '{']) => {
            Err(format!("this is not a TOML value: {}", error.message()).into())
        }
        _ => Ok(unquoted(text).into()),
    }
}

/// The same value, for a command of the world.
pub fn for_world(value: &Value) -> Fallible<townsfolk::Value> {
    Ok(value.to_string().parse()?)
}

pub fn table_for_world(table: &InlineTable) -> Fallible<Table> {
    table.iter().try_fold(Table::new(), |all, (key, value)| Ok(all.set(key, for_world(value)?)))
}

/// A word of the form `KEY=VALUE`.
pub fn option(word: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| {
        !key.is_empty() && key.chars().all(|it| it.is_alphanumeric() || "_-".contains(it))
    };
    word.split_once('=').filter(|(key, _)| is_key(key))
}
