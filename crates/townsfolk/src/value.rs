use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use townsfolk_lang::{Amount, Def};

/// Anything that a world file can hold, made in code: text, a number, a truth, a list or a
/// [`Table`]. It is checked as a file is, with the same messages.
#[derive(Clone, Debug, PartialEq)]
pub struct Value(pub(crate) Def);

/// A table of a world file, made in code. Its keys are those of the file.
///
/// ```
/// use townsfolk::Table;
///
/// let villager = Table::new().set("speed", 1.4).set("bins", Table::new().set("gold", 5));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table(Value);

impl Table {
    /// A table with no keys.
    pub fn new() -> Self {
        Self(Value(Def::table()))
    }

    /// Sets a key.
    #[must_use]
    pub fn set(self, key: &str, value: impl Into<Value>) -> Self {
        Self(Value(self.0.0.with(key, value.into().0)))
    }

    /// Sets a key of the table under `outer`.
    pub(crate) fn set_in(mut self, outer: &str, key: &str, value: impl Into<Value>) -> Self {
        *self.0.0.entry(outer, Def::table()).entry(key, Def::table()) = value.into().0;
        self
    }

    pub(crate) fn into_def(self) -> Def {
        self.0.0
    }
}

impl Default for Table {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! value_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self(value.into())
            }
        }
    )*};
}

value_from!(bool, i32, u32, i64, u64, f64, Amount, &str, String);

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        f64::from(number).into()
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<Table> for Value {
    fn from(table: Table) -> Self {
        table.0
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self(items.into_iter().map(|item| item.into().0).collect::<Vec<_>>().into())
    }
}

impl<T: Into<Value>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// Reads an inline TOML value, such as `{ do = "go to well", timeout = "10s" }`.
impl std::str::FromStr for Value {
    type Err = crate::Error;

    fn from_str(toml: &str) -> Result<Self, Self::Err> {
        let def = Def::parse_inline(toml.trim()).map(Self);
        def.ok_or_else(|| crate::Error::invalid(format!("this is not a TOML value: {toml}")))
    }
}

/// Prints as an inline TOML value.
impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
