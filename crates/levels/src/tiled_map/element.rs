//! A Tiled document as a tree that knows its lines.

use std::fmt;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

use crate::Origin;
use crate::source::{Fault, Source};

/// How deeply elements may nest.
pub(super) const MAX_DEPTH: usize = 48;

/// An element of TMX, TSX or TX. `Display` writes it as XML.
#[derive(Default)]
pub(super) struct Element {
    pub tag: String,
    pub line: u32,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    pub fn new(tag: &str, line: u32) -> Self {
        Self { tag: tag.to_owned(), line, ..Self::default() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        let at = self.attributes.iter().position(|(name, _)| name == key)?;
        Some(self.attributes.remove(at).1)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.take(key);
        self.attributes.push((key.to_owned(), value.to_string()));
    }

    pub fn from_xml(source: &Source) -> Result<Self, Fault> {
        let mut reader = quick_xml::Reader::from_str(&source.text);
        reader.expand_empty_elements(true);
        let mut open: Vec<Element> = Vec::new();
        loop {
            let line = source.line(reader.buffer_position());
            let fault = |message: String| Origin::new(&source.path, line).fault(message);
            let malformed =
                |error: quick_xml::Error| fault(format!("this is not valid XML: {error}"));
            let text = match reader.read_event().map_err(malformed)? {
                Event::Start(_) if open.len() == MAX_DEPTH => return Err(fault(too_deep())),
                Event::Start(start) => {
                    open.push(Self::start(&start, line).map_err(malformed)?);
                    continue;
                }
                Event::End(_) => {
                    match (open.pop(), open.last_mut()) {
                        (Some(root), None) => return Ok(root),
                        (child, Some(parent)) => parent.children.extend(child),
                        (None, None) => {}
                    }
                    continue;
                }
                Event::Text(text) => text.unescape().map_err(malformed)?,
                Event::CData(text) => String::from_utf8_lossy(&text).into_owned().into(),
                Event::Eof => {
                    let tag = open.last().map_or("map", |element| &element.tag);
                    return Err(fault(format!("the file ends before `</{tag}>`")));
                }
                _ => continue,
            };
            if let Some(element) = open.last_mut() {
                element.text += &text.replace("\r\n", "\n");
            }
        }
    }

    fn start(start: &BytesStart<'_>, line: u32) -> quick_xml::Result<Self> {
        let mut element = Self::new(&String::from_utf8_lossy(start.name().as_ref()), line);
        for attribute in start.attributes() {
            let attribute = attribute?;
            let key = String::from_utf8_lossy(attribute.key.as_ref()).into_owned();
            element.attributes.push((key, attribute.unescape_value()?.into_owned()));
        }
        Ok(element)
    }
}

pub(super) fn too_deep() -> String {
    format!("groups or properties nest more than {MAX_DEPTH} deep")
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.tag)?;
        for (key, value) in &self.attributes {
            write!(f, " {key}=\"{}\"", escape(value))?;
        }
        // The `tiled` crate stops reading a map at the end tag of a reference to a tileset.
        if self.children.is_empty() && self.text.trim().is_empty() {
            return f.write_str("/>");
        }
        write!(f, ">{}", escape(self.text.trim()))?;
        self.children.iter().try_for_each(|child| child.fmt(f))?;
        write!(f, "</{}>", self.tag)
    }
}
