//! A pick: one entry of a mapping, which selects tiles and objects.

use std::collections::BTreeSet;

use glam::{DVec2, IVec2};
use townsfolk_lang::{Def, Field, Mistake, Report, Shape, Span, Value, fold};

use crate::Property;
use crate::drawing::Piece;
use crate::figure::Cover;
use crate::property::{find, lookup};

/// Selects the pieces that pass all of its tests, and carries the other keys written beside them.
pub(crate) struct Pick {
    def: Def,
    /// False for a convention, which need not match anything.
    pub written: bool,
    tests: Vec<Test>,
    except: Vec<Pick>,
    pub arrive: Vec<Pick>,
}

/// The property that every object has whose others make a character, and its kind if it has none.
pub(crate) const CREATURE: &str = "creature";

pub(crate) const TEXTS: Shape = Shape::Several(&Shape::Text);
const SCALAR: Shape = Shape::Either(&[Shape::Text, Shape::Number, Shape::Bool]);

/// The keys that select.
pub(crate) const PICK: &[Field] = &[
    Field::optional("layer", TEXTS, "The name or class of the layer, or of a group around it."),
    Field::optional("name", TEXTS, "The name of the object or IntGrid value."),
    Field::optional("class", TEXTS, "The class of the object or tile, or an LDtk entity or tag."),
    Field::optional("any", TEXTS, "A layer, a name or a class."),
    Field::optional("tileset", TEXTS, "The name of the tileset."),
    Field::optional(
        "value",
        Shape::Several(&Shape::Integer(0, u32::MAX as i128)),
        "The IntGrid value, or the id of the tile in its tileset.",
    ),
    Field::optional(
        "property",
        Shape::Either(&[TEXTS, Shape::Named(&Shape::Several(&SCALAR))]),
        "A property that is set, or a table of properties and their values.",
    ),
    Field::optional("collider", Shape::Bool, "Whether the tile has a collision shape in Tiled."),
];

/// Passes if any of a piece's labels of one sort is among those wanted.
struct Test {
    sort: Sort,
    /// As written, and folded.
    wanted: Vec<(String, String)>,
    span: Span,
}

enum Sort {
    Layer,
    Name,
    Class,
    Any,
    Tileset,
    Value,
    Collider,
    /// The names of the properties that are set.
    Property,
    /// The value of this property, or each item of it.
    ValueOf(String),
}

impl Pick {
    pub fn list(defs: &[Def], written: bool) -> Vec<Self> {
        defs.iter().map(|def| Self::new(def, written)).collect()
    }

    fn new(def: &Def, written: bool) -> Self {
        let mut tests = Vec::from_iter(def.text().map(|_| Test::new(Sort::Any, def)));
        for entry in def.entries() {
            let sort = match entry.key.as_str() {
                "layer" => Sort::Layer,
                "name" => Sort::Name,
                "class" => Sort::Class,
                "any" => Sort::Any,
                "tileset" => Sort::Tileset,
                "value" => Sort::Value,
                "collider" => Sort::Collider,
                "property" if matches!(entry.def.value, Value::Table(_)) => {
                    let each = entry.def.entries().iter();
                    tests.extend(each.map(|e| Test::new(Sort::ValueOf(e.key.clone()), &e.def)));
                    continue;
                }
                "property" => Sort::Property,
                _ => continue,
            };
            tests.push(Test::new(sort, &entry.def));
        }
        let [except, arrive] =
            ["except", "arrive"].map(|key| Self::list(def.items_of(key), written));
        Self { def: def.clone(), written, tests, except, arrive }
    }

    pub fn span(&self) -> Span {
        self.def.span
    }

    pub fn matches(&self, piece: &Piece) -> bool {
        !self.tests.is_empty()
            && self.tests.iter().all(|test| test.passes(piece))
            && !self.except.iter().any(|except| except.matches(piece))
    }

    /// Whether it selects a piece that it matches by its layer alone.
    pub fn is_whole_layer(&self, piece: &Piece) -> bool {
        self.tests.iter().all(|test| match test.sort {
            Sort::Layer | Sort::Any => test.accepts(&piece.layer.names),
            _ => false,
        })
    }

    /// The texts written under a key.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.def.items_of(key).iter().filter_map(Def::text)
    }

    /// The piece's property that is named under `key`, or without that key the first of `usual`.
    pub fn property<'a>(
        &self,
        key: &str,
        usual: &[&str],
        piece: &'a Piece,
    ) -> Option<&'a Property> {
        match self.texts(key).next() {
            Some(name) => find(&piece.properties, name),
            None => usual.iter().find_map(|name| find(&piece.properties, name)),
        }
    }

    /// The cells that a piece covers. With `thin`, one too thin to hold a centre still has some.
    pub fn cells(&self, piece: &Piece, size: IVec2, thin: bool) -> Vec<IVec2> {
        let scale = |key| self.def.get(key).and_then(Def::amount).map_or(1.0, |by| by.to_f64());
        let figure = piece.figure.scaled(DVec2::new(scale("scale_x"), scale("scale_y")));
        let cover = if self.texts("cover").eq(["touch"]) { Cover::Touch } else { Cover::Centre };
        if thin { figure.cells_at_least_one(cover, size) } else { figure.cells(cover, size) }
    }

    /// Warns if this selects none of the pieces, or reads a property that none selected has.
    pub fn review(&self, pieces: &[&Piece], report: &mut Report) {
        if self.tests.is_empty() {
            let help = "add `layer`, `name`, `class`, `property` or `value`".to_owned();
            report.error(self.span(), "this does not say what it picks").advise(help);
            return;
        }
        self.except.iter().chain(&self.arrive).for_each(|inner| inner.review(pieces, report));
        let picked: Vec<&Piece> =
            pieces.iter().copied().filter(|piece| self.matches(piece)).collect();
        let mut explained = false;
        for test in &self.tests {
            explained |= test.review(pieces, picked.is_empty(), report);
        }
        if picked.is_empty() {
            if !explained {
                let help = "each key matches something, but nothing matches them all".to_owned();
                report.warning(self.span(), "this picks nothing in any level").advise(help);
            }
            return;
        }
        let keys: BTreeSet<&str> =
            picked.iter().flat_map(|p| p.properties.keys()).map(|k| &**k).collect();
        for key in ["map", "to", "match", "when_from", "key_from", "kind_from", "name_from"] {
            for def in self.def.items_of(key) {
                let name = def.text().unwrap_or_default();
                if !keys.iter().any(|key| fold(key) == fold(name)) {
                    let message = format!("nothing that this picks has the property `{name}`");
                    report.warning(def.span, message).advise(advice(name, keys.iter().copied()));
                }
            }
        }
    }
}

/// The closest of the candidates, or all of a short list.
pub(crate) fn advice<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    Mistake::unknown("name", name, known, 0..0).help
}

/// The form in which values are compared: as names are, except that a number keeps its sign.
pub(crate) fn comparable(text: &str) -> String {
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => number.to_string(),
        _ => fold(text).into_owned(),
    }
}

impl Test {
    fn new(sort: Sort, def: &Def) -> Self {
        let texts =
            def.items().iter().map(|item| item.text().map_or_else(|| item.to_string(), Into::into));
        Self {
            sort,
            wanted: texts.map(|text| (text.clone(), comparable(&text))).collect(),
            span: def.span,
        }
    }

    fn passes(&self, piece: &Piece) -> bool {
        self.accepts(&self.sort.labels(piece))
    }

    fn accepts(&self, labels: &[String]) -> bool {
        labels.iter().any(|label| {
            let label = comparable(label);
            self.wanted.iter().any(|(_, wanted)| *wanted == label)
        })
    }

    /// Warns of each wanted label that nothing has, and returns whether there was one.
    fn review(&self, pieces: &[&Piece], picks_nothing: bool, report: &mut Report) -> bool {
        let labels = |sort: &Sort| pieces.iter().flat_map(|piece| sort.labels(piece)).collect();
        let known: BTreeSet<String> = labels(&self.sort);
        let mut warned = false;
        for (text, _) in
            self.wanted.iter().filter(|(_, w)| !known.iter().any(|k| comparable(k) == *w))
        {
            let mut help = advice(text, known.iter().map(String::as_str));
            let what = match &self.sort {
                Sort::Layer => format!("is in a layer `{text}`"),
                Sort::Name => format!("is named `{text}`"),
                Sort::Class => format!("has the class `{text}`"),
                Sort::Any => format!("has the layer, name or class `{text}`"),
                Sort::Tileset => format!("uses the tileset `{text}`"),
                Sort::Value => format!("has the value {text}"),
                Sort::Collider => format!("has `collider = {text}`"),
                Sort::Property => format!("has the property `{text}` set"),
                Sort::ValueOf(key) => {
                    if known.is_empty() {
                        help = advice(key, labels(&Sort::Property).iter().map(String::as_str));
                    }
                    format!("has `{key}` = `{text}`")
                }
            };
            let outcome = if picks_nothing { ", so this picks nothing" } else { "" };
            report.warning(self.span, format!("nothing in any level {what}{outcome}")).advise(help);
            warned = true;
        }
        warned
    }
}

impl Piece {
    /// Whether it has a step such as `j1move`, or is the giver of a quest.
    pub fn is_creature(&self) -> bool {
        let is_step = |(key, value): (&String, &Property)| {
            let key = fold(key);
            let verb = key
                .rsplit_once(|c: char| c.is_ascii_digit())
                .map(|(_, verb)| verb.trim_start_matches('_'));
            verb.is_some_and(|verb| {
                ["move", "wait", "wander", "follow", "patrol", "play", "say"].contains(&verb)
            }) && value.is_set()
        };
        let is_text = |key| matches!(find(&self.properties, key), Some(Property::Text(_)));
        self.properties.iter().any(is_step) || is_text("interactive") && is_text("item")
    }
}

impl Sort {
    fn labels(&self, piece: &Piece) -> Vec<String> {
        // A layer's properties count for all that is in it, unless the piece has its own.
        let property =
            |key: &str| lookup(&piece.properties, key).or(lookup(&piece.layer.properties, key));
        let mut labels = match self {
            Self::Layer => piece.layer.names.clone(),
            Self::Name => vec![piece.name.clone()],
            Self::Class => piece.classes.clone(),
            Self::Any => {
                [Self::Layer, Self::Name, Self::Class].map(|sort| sort.labels(piece)).concat()
            }
            Self::Tileset => vec![piece.tileset.clone()],
            Self::Value => piece.value.iter().map(i64::to_string).collect(),
            Self::Collider => vec![piece.collider.to_string()],
            Self::Property => (piece.properties.keys().chain(piece.layer.properties.keys()))
                .filter(|key| property(key).is_some_and(Property::is_set))
                .cloned()
                .chain(piece.is_creature().then(|| CREATURE.into()))
                .collect(),
            Self::ValueOf(key) => match property(key) {
                Some(Property::List(items)) => items.iter().map(Property::to_string).collect(),
                other => other.iter().map(ToString::to_string).collect(),
            },
        };
        labels.retain(|label| !label.is_empty());
        labels
    }
}
