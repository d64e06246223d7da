use std::collections::HashSet;

use serde_json::{Map, Value as Json, json};

use crate::{Amount, Def, Entry, Report, Value, fold};

/// What a part of a world file may look like: the one source of its checks and its JSON Schema.
///
/// After [`check`](Self::check), a reader can take every value that is present to be of the right
/// type, and every required key to be there.
#[derive(Debug)]
pub enum Shape {
    /// `true` or `false`.
    Bool,
    /// A whole number from the first bound to the second.
    Integer(i128, i128),
    /// Any number that an [`Amount`] can hold.
    Number,
    /// Any string.
    Text,
    /// One of these words, in any letter case.
    Word(&'static [&'static str]),
    /// A list.
    List(&'static Shape),
    /// A list, or one item without brackets.
    Several(&'static Shape),
    /// A table whose keys are names that the designer chooses.
    Named(&'static Shape),
    /// A table with fixed keys, from one or more groups of fields.
    Record(&'static [&'static [Field]]),
    /// The first of these that takes the type of value written.
    Either(&'static [Shape]),
    /// A shape with a name in the schema, which lets it contain itself.
    Shared(&'static str, &'static Shape),
}

/// A key of a [`Shape::Record`].
#[derive(Debug)]
pub struct Field {
    key: &'static str,
    shape: Shape,
    doc: &'static str,
    required: bool,
}

impl Field {
    /// A key that may be left out. Editors show `doc` for it.
    pub const fn optional(key: &'static str, shape: Shape, doc: &'static str) -> Self {
        Self { key, shape, doc, required: false }
    }

    /// A key that must be there.
    pub const fn required(key: &'static str, shape: Shape, doc: &'static str) -> Self {
        Self { key, shape, doc, required: true }
    }
}

/// How deeply lists and tables may nest.
const DEEPEST: usize = 72;

impl Shape {
    /// The shape of a record's key.
    pub fn field(&self, key: &str) -> Option<&Self> {
        let Self::Record(groups) = self else { return None };
        groups.iter().copied().flatten().find(|field| field.key == key).map(|field| &field.shape)
    }

    /// Whether it can be a table of names.
    pub fn is_named(&self) -> bool {
        match self {
            Self::Shared(_, shape) => shape.is_named(),
            Self::Either(shapes) => shapes.iter().any(Self::is_named),
            shape => matches!(shape, Self::Named(_)),
        }
    }

    /// Reports all that does not fit, removes it from `def`, and respells keys and words as the
    /// shape does. Returns whether what is left of `def` itself can be read.
    pub fn check(&self, def: &mut Def, report: &mut Report) -> bool {
        self.check_at(def, "this", 0, report)
    }

    fn check_at(&self, def: &mut Def, key: &str, depth: usize, report: &mut Report) -> bool {
        let span = def.span;
        if depth > DEEPEST {
            report.error(span, format!("lists and tables nest at most {DEEPEST} deep"));
            return false;
        }
        let fits = match (self, &mut def.value) {
            (Self::Shared(_, shape), _) => return shape.check_at(def, key, depth, report),
            (Self::Either(shapes), value) => match shapes.iter().find(|shape| shape.takes(value)) {
                Some(shape) => return shape.check_at(def, key, depth, report),
                None => false,
            },
            (Self::List(shape) | Self::Several(shape), Value::List(items)) => {
                items.retain_mut(|item| shape.check_at(item, key, depth + 1, report));
                true
            }
            (Self::Several(shape), _) => return shape.check_at(def, key, depth, report),
            (Self::Named(shape), Value::Table(entries)) => {
                let mut seen = HashSet::new();
                entries.retain_mut(|entry| {
                    is_new(entry, &mut seen, report)
                        && shape.check_at(&mut entry.def, &entry.key, depth + 1, report)
                });
                true
            }
            (Self::Record(groups), Value::Table(_)) => {
                return check_record(groups, def, depth, report);
            }
            (Self::Word(words), Value::Text(text)) => {
                let Some(word) = words.iter().find(|word| fold(word) == fold(text)) else {
                    report.unknown(span, key, text, words.iter().copied());
                    return false;
                };
                *text = word.to_string();
                true
            }
            (Self::Integer(least, most), Value::Integer(whole)) => {
                (least..=most).contains(&&*whole)
            }
            (Self::Number, Value::Integer(_)) => def.amount().is_some(),
            (Self::Number, Value::Decimal(_))
            | (Self::Bool, Value::Bool(_))
            | (Self::Text, Value::Text(_)) => true,
            _ => false,
        };
        if !fits {
            let found = match &def.value {
                Value::List(_) => "a list".into(),
                Value::Table(_) => "a table".into(),
                _ => def.to_string(),
            };
            let quoted = def.text().is_some_and(|text| text.parse::<Amount>().is_ok());
            let help = (quoted && self.takes(&Value::Integer(0)))
                .then(|| "write the number without quotes".to_owned());
            report
                .error(span, format!("`{key}` must be {}, not {found}", self.noun()))
                .advise(help);
        }
        fits
    }

    fn takes(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Either(shapes), _) => shapes.iter().any(|shape| shape.takes(value)),
            (Self::Bool, Value::Bool(_))
            | (Self::Integer(..) | Self::Number, Value::Integer(_))
            | (Self::Number, Value::Decimal(_))
            | (Self::Text | Self::Word(_), Value::Text(_))
            | (Self::List(_) | Self::Several(_), Value::List(_))
            | (Self::Named(_) | Self::Record(_), Value::Table(_)) => true,
            (Self::Shared(_, shape) | Self::Several(shape), _) => shape.takes(value),
            _ => false,
        }
    }

    fn noun(&self) -> String {
        match self {
            Self::Bool => "true or false".into(),
            Self::Integer(least, most) => format!("a whole number from {least} to {most}"),
            Self::Number => "a number within 9223372036854 of 0".into(),
            Self::Text => "text in quotes".into(),
            Self::Word(words) => format!("one of {}", words.join(", ")),
            Self::List(_) => "a list".into(),
            Self::Several(shape) => format!("{} or a list", shape.noun()),
            Self::Named(_) | Self::Record(_) => "a table".into(),
            Self::Either(shapes) => shapes.iter().map(Self::noun).collect::<Vec<_>>().join(", or "),
            Self::Shared(_, shape) => shape.noun(),
        }
    }

    /// The shape as a JSON Schema document (draft 7, which TOML editors read).
    pub fn json_schema(&self, title: &str) -> String {
        let mut definitions = Map::new();
        let mut schema = self.schema(&mut definitions);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = title.into();
        schema["definitions"] = definitions.into();
        schema.sort_all_objects();
        format!("{schema:#}\n")
    }

    fn schema(&self, definitions: &mut Map<String, Json>) -> Json {
        match self {
            Self::Bool => json!({ "type": "boolean" }),
            Self::Integer(least, most) => {
                json!({ "type": "integer", "minimum": least, "maximum": most })
            }
            Self::Number => json!({ "type": "number" }),
            Self::Text => json!({ "type": "string" }),
            Self::Word(words) => json!({ "enum": words }),
            Self::List(item) => json!({ "type": "array", "items": item.schema(definitions) }),
            Self::Several(item) => {
                json!({ "anyOf": [item.schema(definitions), Self::List(item).schema(definitions)] })
            }
            Self::Named(value) => {
                json!({ "type": "object", "additionalProperties": value.schema(definitions) })
            }
            Self::Record(groups) => {
                let (mut properties, mut required) = (Map::new(), Vec::new());
                for field in groups.iter().copied().flatten() {
                    let mut schema = field.shape.schema(definitions);
                    schema["description"] = field.doc.into();
                    properties.insert(field.key.into(), schema);
                    required.extend(field.required.then_some(field.key));
                }
                json!({
                    "type": "object",
                    "properties": properties,
                    "required": required,
                    "additionalProperties": false,
                })
            }
            Self::Either(shapes) => {
                let options: Vec<_> = shapes.iter().map(|s| s.schema(definitions)).collect();
                json!({ "anyOf": options })
            }
            Self::Shared(name, shape) => {
                if !definitions.contains_key(*name) {
                    definitions.insert(name.to_string(), Json::Null);
                    let schema = shape.schema(definitions);
                    definitions.insert(name.to_string(), schema);
                }
                json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
            }
        }
    }
}

fn check_record(groups: &[&[Field]], def: &mut Def, depth: usize, report: &mut Report) -> bool {
    let Value::Table(entries) = &mut def.value else { return false };
    let fields = || groups.iter().copied().flatten();
    let mut seen = HashSet::new();
    let mut misspelt = false;
    entries.retain_mut(|entry| {
        let key = fold(&entry.key);
        let Some(field) = fields().find(|field| field.key == key) else {
            report.unknown(entry.span, "key", &entry.key, fields().map(|field| field.key));
            misspelt = true;
            return false;
        };
        entry.key = field.key.into();
        is_new(entry, &mut seen, report)
            && field.shape.check_at(&mut entry.def, field.key, depth + 1, report)
    });
    let mut whole = true;
    for field in fields().filter(|field| field.required && def.get(field.key).is_none()) {
        whole = false;
        // A key that was misspelt or mistyped has its error already.
        if !misspelt && !seen.contains(field.key) {
            report.error(def.span, format!("`{}` is missing", field.key)).help =
                Some(field.doc.into());
        }
    }
    whole
}

fn is_new(entry: &Entry, seen: &mut HashSet<String>, report: &mut Report) -> bool {
    let new = seen.insert(fold(&entry.key).into_owned());
    if !new {
        report.error(entry.span, format!("`{}` is written twice", entry.key)).help =
            Some("letter case, spaces, hyphens and underscores do not tell names apart".into());
    }
    new
}

#[cfg(test)]
mod tests {
    use super::*;

    static PERSON: Shape = Shape::Record(&[&[
        Field::required("name", Shape::Text, "What they are called."),
        Field::optional("age", Shape::Integer(0, 150), "Years."),
        Field::optional("hand", Shape::Word(&["left", "right"]), "The better hand."),
        Field::optional("children", Shape::List(&Shape::Shared("person", &PERSON)), "Offspring."),
    ]]);

    fn check(text: &str) -> (String, Vec<String>) {
        let mut report = Report::default();
        let mut def = Def::parse_file("p.toml", text, &mut report).unwrap();
        PERSON.check(&mut def, &mut report);
        let line = |d: crate::Diagnostic| {
            format!("{}: {} ({})", d.line.unwrap(), d.message, d.help.unwrap_or_default())
        };
        (def.to_string(), report.finish().into_iter().map(line).collect())
    }

    #[test]
    fn keys_and_words_are_read_in_any_case() {
        let (def, problems) = check("\u{feff}Name = 'A'\r\n\r\n\tHAND = 'Left'");
        assert_eq!((&*def, problems.len()), (r#"{"name" = "A", "hand" = "left"}"#, 0));
    }

    #[test]
    fn every_problem_is_reported_once_and_removed() {
        let text = "name = 'A'\nage = '3'\nhand = 'lft'\nchildren = [\n{nme = 'B'},\n{age = 1}]";
        let (def, problems) = check(text);
        assert_eq!(def, r#"{"name" = "A", "children" = []}"#);
        assert_eq!(
            problems,
            [
                "2: `age` must be a whole number from 0 to 150, not \"3\" (write the number without quotes)",
                "3: unknown hand `lft` (did you mean `left`?)",
                "5: unknown key `nme` (did you mean `name`?)",
                "6: `name` is missing (What they are called.)",
            ]
        );
    }
}
