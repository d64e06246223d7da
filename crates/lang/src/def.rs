use std::fmt::{self, Write};

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::{Amount, Report, Span};

/// A piece of a world's definition, from a file or from code, that knows where it came from.
///
/// It prints as an inline TOML value.
#[derive(Clone, Debug, PartialEq)]
pub struct Def {
    /// What was written.
    pub value: Value,
    /// Where.
    pub span: Span,
}

/// The content of a [`Def`].
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number, wide enough for seeds and host handles.
    Integer(i128),
    /// A number with a point.
    Decimal(Amount),
    /// A string, or a time of day written bare.
    Text(String),
    /// An array.
    List(Vec<Def>),
    /// A table, in the order written.
    Table(Vec<Entry>),
}

/// A key of a table and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The key.
    pub key: String,
    /// Where the key stands.
    pub span: Span,
    /// The value.
    pub def: Def,
}

impl Def {
    /// Parses a TOML file, or reports its syntax errors and returns `None`.
    pub fn parse_file(name: &str, text: &str, report: &mut Report) -> Option<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let file = report.add_file(name, &text);
        let (table, errors) = DeTable::parse_recoverable(&text);
        let mut reported = Vec::new();
        for error in &errors {
            let span = file.within(error.span().unwrap_or_default(), false);
            // Recovery sees several faults in one slip; the first on a line is the real one.
            let line = report.locate(span);
            if reported.last() != Some(&line) {
                let help = advise_on_syntax(&text, error.span().unwrap_or_default().start);
                report.error(span, error.message()).advise(help);
                reported.push(line);
            }
        }
        let table = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        errors.is_empty().then(|| Self::from_toml(&table, &text, file, report))?
    }

    /// Parses what a definition prints as.
    pub fn parse_inline(text: &str) -> Option<Self> {
        let mut report = Report::default();
        let def = Self::from_toml(&DeValue::parse(text).ok()?, text, Span::default(), &mut report);
        def.filter(|_| !report.has_errors())
    }

    fn from_toml(
        toml: &Spanned<DeValue<'_>>,
        source: &str,
        file: Span,
        report: &mut Report,
    ) -> Option<Self> {
        let raw = source.get(toml.span()).unwrap_or_default();
        let mut span = file.within(toml.span(), false);
        let mut refuse = |message: String| {
            report.error(span, message);
        };
        let value = match toml.get_ref() {
            DeValue::Boolean(truth) => Value::Bool(*truth),
            DeValue::Integer(integer) => {
                let parsed = i128::from_str_radix(integer.as_str(), integer.radix());
                Value::Integer(parsed.map_err(|error| refuse(error.to_string())).ok()?)
            }
            DeValue::Float(float) => {
                let parsed = float.as_str().parse::<Amount>();
                Value::Decimal(parsed.map_err(|error| refuse(error.to_string())).ok()?)
            }
            DeValue::Datetime(_) => Value::Text(raw.into()),
            DeValue::String(text) => {
                if let Some(offset) = raw.find(&**text).filter(|_| !text.is_empty()) {
                    let start = toml.span().start + offset;
                    span = file.within(start..start + text.len(), true);
                }
                Value::Text(text.to_string())
            }
            DeValue::Array(items) => Value::List(
                items.iter().filter_map(|def| Self::from_toml(def, source, file, report)).collect(),
            ),
            DeValue::Table(table) => {
                let entries = table.iter().filter_map(|(key, def)| {
                    Some(Entry {
                        key: key.get_ref().to_string(),
                        span: file.within(key.span(), false),
                        def: Self::from_toml(def, source, file, report)?,
                    })
                });
                Value::Table(entries.collect())
            }
        };
        Some(Self { value, span })
    }

    /// An empty table.
    pub fn table() -> Self {
        Value::Table(Vec::new()).into()
    }

    /// The value of a key, added as `default` if it is missing. What is not a table becomes one.
    pub fn entry(&mut self, key: &str, default: Self) -> &mut Self {
        if !matches!(self.value, Value::Table(_)) {
            *self = Self::table();
        }
        let Value::Table(entries) = &mut self.value else { unreachable!("made a table above") };
        let index = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            entries.push(Entry { key: key.into(), span: Span::default(), def: default });
            entries.len() - 1
        });
        &mut entries[index].def
    }

    /// The table with a key set.
    pub fn with(mut self, key: &str, value: impl Into<Self>) -> Self {
        *self.entry(key, Self::table()) = value.into();
        self
    }

    /// The definition, and all in it, as standing at `span`.
    pub fn at(mut self, span: Span) -> Self {
        self.relocate(span);
        self
    }

    fn relocate(&mut self, span: Span) {
        self.span = span;
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.relocate(span)),
            Value::Table(entries) => {
                for entry in entries {
                    entry.span = span;
                    entry.def.relocate(span);
                }
            }
            _ => {}
        }
    }

    /// The value of a key, spelt as its [`Shape`](crate::Shape) spells it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.def)
    }

    /// A table's entries; none for anything else.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// The entries of the table under a key; none if it is missing.
    pub fn entries_of(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Self::entries)
    }

    /// A list's items. Anything else counts as a list of one.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// The [`items`](Self::items) under a key; none if it is missing.
    pub fn items_of(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// The text, if it is a string.
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The truth, if it is `true` or `false`.
    pub fn bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = self.value { Some(truth) } else { None }
    }

    /// The number, if it is whole and fits.
    pub fn integer<T: TryFrom<i128>>(&self) -> Option<T> {
        if let Value::Integer(whole) = self.value { whole.try_into().ok() } else { None }
    }

    /// The amount, if it is a number or a truth (1 or 0).
    pub fn amount(&self) -> Option<Amount> {
        match self.value {
            Value::Bool(truth) => Some(truth.into()),
            Value::Decimal(amount) => Some(amount),
            _ => Amount::from_whole(self.integer()?),
        }
    }
}

fn advise_on_syntax(text: &str, offset: usize) -> Option<String> {
    let (before, after) = text.split_at_checked(offset)?;
    let line = [before.rsplit('\n').next()?, after.split('\n').next()?].concat();
    if line.contains(['“', '”', '„']) {
        Some("write strings in straight quotes (\"), not curly ones".into())
    } else if line.contains('\u{a0}') {
        Some("this line has a non-breaking space; type an ordinary one".into())
    } else {
        None
    }
}

impl From<Value> for Def {
    fn from(value: Value) -> Self {
        Self { value, span: Span::default() }
    }
}

macro_rules! def_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Def {
            fn from(value: $source) -> Self {
                Value::$variant(value.into()).into()
            }
        }
    )*};
}

def_from!(bool => Bool, i32 => Integer, u32 => Integer, i64 => Integer, u64 => Integer);
def_from!(Amount => Decimal, &str => Text, String => Text, Vec<Def> => List);

impl From<f64> for Def {
    /// A number that no amount can hold becomes text, which a shape then refuses by name.
    fn from(number: f64) -> Self {
        Amount::from_f64(number).map_or_else(|| number.to_string().into(), Self::from)
    }
}

impl fmt::Display for Def {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { ", " };
        match &self.value {
            Value::Bool(truth) => truth.fmt(f),
            Value::Integer(whole) => whole.fmt(f),
            Value::Decimal(amount) => amount.fmt(f),
            Value::Text(text) => quote(text, f),
            Value::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_char(']')
            }
            Value::Table(entries) => {
                f.write_char('{')?;
                for (index, entry) in entries.iter().enumerate() {
                    f.write_str(comma(index))?;
                    quote(&entry.key, f)?;
                    write!(f, " = {}", entry.def)?;
                }
                f.write_char('}')
            }
        }
    }
}

fn quote(text: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_char('"')?;
    for c in text.chars() {
        match c {
            '"' | '\\' => write!(f, "\\{c}")?,
            _ if c.is_control() => write!(f, "\\u{:04X}", c as u32)?,
            _ => f.write_char(c)?,
        }
    }
    f.write_char('"')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_text_stays_text() {
        let nasty = "a\", b = \"c\\\n\u{7f}é";
        let def = Def::table().with(nasty, vec![nasty.into(), 1.5.into(), u64::MAX.into()]);
        let read = Def::parse_inline(&def.to_string()).unwrap();
        let items = read.items_of(nasty);
        assert_eq!(items[0].text(), Some(nasty));
        assert_eq!(items[1].amount(), Amount::from_f64(1.5));
        assert_eq!(items[2].integer(), Some(u64::MAX));
    }

    #[test]
    fn each_line_with_a_syntax_error_is_reported_once() {
        let mut report = Report::default();
        assert_eq!(Def::parse_file("a.toml", "a = “x y”\r\nb = 1\r\nc = = 2", &mut report), None);
        let found = report.finish();
        assert_eq!(found.iter().map(|d| d.line).collect::<Vec<_>>(), [Some(1), Some(3)]);
        assert!(found[0].help.as_ref().unwrap().contains("straight quotes"));
    }
}
