//! Tiled's JSON form of maps, tilesets and templates, turned into the tree of the XML form.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::element::{Element, MAX_DEPTH, too_deep};
use crate::source::{Fault, Source};

/// Reads a document whose root stands for the element `tag`.
pub(super) fn read(source: &Source, tag: &str) -> Result<Element, Fault> {
    Json { source }.element(source.json()?, tag, 0)
}

struct Json<'a> {
    source: &'a Source,
}

impl<'a> Json<'a> {
    fn parse<T: Deserialize<'a>>(&self, raw: &'a RawValue, what: &str) -> Result<T, Fault> {
        serde_json::from_str(raw.get())
            .map_err(|_| self.source.origin_of(raw.get()).fault(format!("expected {what} here")))
    }

    fn element(&self, raw: &'a RawValue, tag: &str, depth: usize) -> Result<Element, Fault> {
        let origin = self.source.origin_of(raw.get());
        if depth == MAX_DEPTH {
            return Err(origin.fault(too_deep()));
        }
        let line = origin.line.unwrap_or(1);
        let mut element = Element::new(tag, line);
        let members: BTreeMap<String, &RawValue> = self.parse(raw, "a JSON object")?;
        for (key, &raw) in &members {
            let each = |tag| -> Result<Vec<Element>, Fault> {
                let items: Vec<&RawValue> = self.parse(raw, "a list")?;
                items.into_iter().map(|item| self.element(item, tag, depth + 1)).collect()
            };
            let within = |tag, children| vec![Element { children, ..Element::new(tag, line) }];
            let children = match key.as_str() {
                // This is how a script writes a number that went wrong.
                "x" | "y" | "width" | "height" | "rotation" if raw.get() == "null" => {
                    let origin = self.source.origin_of(raw.get());
                    return Err(origin.fault(format!("`null` is not a valid `{key}`")));
                }
                _ if raw.get() == "null" => continue,
                "layers" => each("layer")?,
                "objects" => each("object")?,
                "tilesets" => each("tileset")?,
                "tiles" => each("tile")?,
                "chunks" => within("data", each("chunk")?),
                "properties" => within("properties", each("property")?),
                "object" | "tileset" | "objectgroup" => vec![self.element(raw, key, depth + 1)?],
                "point" | "ellipse" | "capsule" if raw.get() == "true" => within(key, Vec::new()),
                "polygon" | "polyline" => {
                    let points: Vec<Point> = self.parse(raw, "a list of points")?;
                    let points: Vec<_> =
                        points.iter().map(|p| format!("{},{}", p.x, p.y)).collect();
                    let mut shape = Element::new(key, line);
                    shape.set("points", points.join(" "));
                    vec![shape]
                }
                "data" => {
                    let text = raw.get().trim_matches(['[', ']']).to_owned();
                    let text = serde_json::from_str(raw.get()).unwrap_or(text);
                    if tag == "chunk" {
                        element.text = text;
                        continue;
                    }
                    vec![Element { text, ..Element::new("data", line) }]
                }
                _ if !key.bytes().all(|byte| byte.is_ascii_lowercase()) || key.is_empty() => {
                    continue;
                }
                _ => {
                    match self.parse(raw, "a value")? {
                        value if key == "value" => fill(&mut element, &value, depth)
                            .ok_or_else(|| origin.fault(too_deep()))?,
                        Value::Bool(ticked) => element.set(key, u8::from(ticked)),
                        // As a float, which prints 10.0 as 10.
                        Value::Number(number) => {
                            element.set(key, number.as_f64().unwrap_or(f64::NAN))
                        }
                        Value::String(text) => element.set(key, text),
                        _ => {}
                    }
                    continue;
                }
            };
            element.children.extend(children);
        }
        if matches!(tag, "map" | "tileset" | "layer")
            && let Some(kind) = element.take("type")
            && kind != "tilelayer"
        {
            const KINDS: [&str; 6] =
                ["map", "tileset", "template", "group", "objectgroup", "imagelayer"];
            if !KINDS.contains(&kind.as_str()) {
                return Err(origin.fault(format!("`{kind}` is not a type of {tag}")));
            }
            element.tag = kind;
        }
        let encoding = element.take("encoding").unwrap_or_else(|| "csv".to_owned());
        let compression = element.take("compression").unwrap_or_default();
        for data in element.children.iter_mut().filter(|child| child.tag == "data") {
            data.set("encoding", &encoding);
            data.set("compression", &compression);
        }
        Ok(element)
    }
}

/// Gives a property its value; `None` if that nests too deeply.
fn fill(property: &mut Element, value: &Value, depth: usize) -> Option<()> {
    let line = property.line;
    // The members of a class have no stated types, so theirs follow from their values.
    let member = |tag, value: &Value| {
        let mut member = Element::new(tag, line);
        fill(&mut member, value, depth + 1).map(|()| member)
    };
    let kind = match value {
        _ if depth == MAX_DEPTH => return None,
        Value::Object(members) => {
            let mut inner = Element::new("properties", line);
            for (name, value) in members {
                let mut member = member("property", value)?;
                member.set("name", name);
                inner.children.push(member);
            }
            property.children.push(inner);
            "class"
        }
        Value::Array(items) => {
            for item in items {
                let mut member = member("item", item.get("value").unwrap_or(item))?;
                if let Some(kind) = item["type"].as_str() {
                    member.set("type", kind);
                }
                property.children.push(member);
            }
            "list"
        }
        Value::Null => "string",
        Value::String(text) => {
            property.set("value", text);
            "string"
        }
        Value::Bool(_) | Value::Number(_) => {
            property.set("value", value);
            match value.as_i64().map(i32::try_from) {
                _ if value.is_boolean() => "bool",
                Some(Ok(_)) => "int",
                _ => "float",
            }
        }
    };
    if property.get("type").is_none() {
        property.set("type", kind);
    }
    Some(())
}

#[derive(Deserialize)]
struct Point {
    x: f64,
    y: f64,
}
