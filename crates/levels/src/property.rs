//! The custom properties of objects, tiles and levels.

use std::collections::BTreeMap;
use std::fmt;

use townsfolk_lang::fold;

/// The value of a custom property in Tiled, or of a field in LDtk.
///
/// `Display` writes it as plain text, with commas between the items of a list.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Property {
    /// A tick box.
    Bool(bool),
    /// An integer or a decimal.
    Number(f64),
    /// A string, enum value, colour or file path.
    Text(String),
    /// An LDtk point: a cell of the same level, as (x, y).
    Cell(i32, i32),
    /// A reference to another object, by the id that [`Spawn::id`](crate::Spawn::id) also has.
    Object(String),
    /// An array.
    List(Vec<Property>),
    /// A Tiled class, or an LDtk value with several parts.
    Table(Properties),
}

/// Properties by name. One that the editor left empty (null) is absent.
pub type Properties = BTreeMap<String, Property>;

/// The property of this name, in any letter case, unless it is empty or false.
pub(crate) fn find<'a>(properties: &'a Properties, name: &str) -> Option<&'a Property> {
    lookup(properties, name).filter(|value| value.is_set())
}

/// The property of this name, in any letter case.
pub(crate) fn lookup<'a>(properties: &'a Properties, name: &str) -> Option<&'a Property> {
    let name = fold(name);
    properties.iter().find(|(key, _)| fold(key) == name).map(|(_, value)| value)
}

impl Property {
    /// False for an unticked box and for empty text or lists, which editors leave on every object.
    pub(crate) fn is_set(&self) -> bool {
        match self {
            Self::Bool(ticked) => *ticked,
            Self::Text(text) => !text.trim().is_empty() && !text.eq_ignore_ascii_case("false"),
            Self::List(items) => !items.is_empty(),
            _ => true,
        }
    }
}

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = match self {
            Self::Bool(ticked) => return ticked.fmt(f),
            Self::Number(number) => return number.fmt(f),
            Self::Text(text) | Self::Object(text) => return text.fmt(f),
            Self::Cell(x, y) => return write!(f, "{x},{y}"),
            Self::List(items) => items.iter().map(Self::to_string).collect(),
            Self::Table(table) => {
                table.iter().map(|(key, value)| format!("{key}={value}")).collect()
            }
        };
        f.write_str(&parts.join(", "))
    }
}
