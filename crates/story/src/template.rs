//! Text with gaps: `Good day, {player}. Ask me about the [mill].`

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use townsfolk_lang::{Code, Mistake, Names, fold};
use townsfolk_store::{Dice, Id, Purpose};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    View,
    play::Run,
    prose::Lexicon,
    source::{identifier, mistake},
};

/// Every text that a player can see.
#[derive(Default)]
pub(crate) struct Texts {
    pub all: Vec<Text>,
    ids: Names,
}

pub(crate) type TextId = u32;

pub(crate) struct Text {
    pub id: Arc<str>,
    /// Who says it, or where it stands, for a translator.
    pub context: Arc<str>,
    pub source: Box<str>,
    pub template: Template,
    /// Whether it is a name or a phrase, in which brackets mean nothing.
    pub is_word: bool,
}

#[derive(Default)]
pub(crate) struct Template(pub Vec<Part>);

pub(crate) enum Part {
    Words(Box<str>),
    /// What is shown, and the topic.
    Link(Box<str>, u32),
    /// A gap, and whether it starts with a capital.
    Gap(Gap, bool),
}

pub(crate) enum Gap {
    OneOf(Vec<Box<str>>),
    /// The `draw`th row that is drawn from a category.
    Word {
        category: u32,
        draw: usize,
        column: usize,
    },
    /// Something that the library fills in, a text that the player gave, or a property.
    Slot(Option<Code>, Box<str>),
    Name(Code),
    Number(Code),
}

/// Words to draw from.
#[derive(Default)]
pub(crate) struct Category {
    pub columns: Names,
    pub rows: Vec<Vec<TextId>>,
}

/// All that a gap or a link can name, beside the world's own names.
#[derive(Default)]
pub(crate) struct Glossary {
    pub topics: Names,
    pub category_names: Names,
    pub categories: Vec<Category>,
    pub slots: Names,
}

/// The slots that the library fills in.
pub(crate) const SLOTS: [&str; 11] = [
    "name",
    "job",
    "place",
    "steps",
    "direction",
    "via",
    "who",
    "what",
    "amount",
    "item",
    "reward",
];

impl Texts {
    /// Adds a text, whose id follows from its wording unless it is given. Equal texts share one.
    pub fn add(
        &mut self,
        id: Option<&str>,
        (passage, context): (&str, &str),
        source: &str,
        template: Template,
    ) -> Result<TextId, Mistake> {
        let hash = || xxh3_64(format!("{context}:{source}").as_bytes()) as u32;
        let id = id.map_or_else(|| format!("{}.{:08x}", identifier(passage), hash()), Into::into);
        match self.ids.find(&id) {
            Some(known) if *self.all[known as usize].source == *source => Ok(known),
            Some(_) => Err(mistake(format!("another line has the id `{id}`"))),
            None => {
                let text = self.ids.intern(&id);
                let (id, context) = (self.ids.get(text).clone(), context.into());
                self.all.push(Text {
                    id,
                    context,
                    source: source.into(),
                    template,
                    is_word: false,
                });
                Ok(text)
            }
        }
    }

    /// Adds a name or a phrase with no gaps, unless it is there.
    pub fn word(&mut self, sort: &str, source: &str) -> TextId {
        let id = format!("{sort}.{}", fold(source));
        self.ids.find(&id).unwrap_or_else(|| {
            let template = Template(vec![Part::Words(source.into())]);
            let text = self.add(Some(&id), ("", sort), source, template).unwrap_or_default();
            self.all[text as usize].is_word = true;
            text
        })
    }

    pub fn find(&self, id: &str) -> Option<TextId> {
        self.ids.find(id)
    }
}

impl Template {
    /// `aliases` are the titles of topics in the text's language.
    pub fn parse(
        text: &str,
        (lexicon, glossary): (Lexicon<'_>, &Glossary),
        aliases: &BTreeMap<String, u32>,
    ) -> Result<Self, Mistake> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some(at) = rest.find(['{', '[']) {
            let (open, tail) = rest[at..].split_at(1);
            parts.extend((at > 0).then(|| Part::Words(rest[..at].into())));
            if let Some(tail) = tail.strip_prefix(open) {
                // A doubled bracket is itself, and so is its doubled end.
                let close = if open == "{" { "}}" } else { "]]" };
                let (inner, tail) = tail.split_once(close).map_or(("", tail), |both| both);
                let end = if rest[at..].contains(close) { &close[1..] } else { "" };
                parts.push(Part::Words(format!("{open}{inner}{end}").into()));
                rest = tail;
                continue;
            }
            let close = if open == "{" { '}' } else { ']' };
            let (inner, tail) = tail.split_once(close).ok_or_else(|| {
                mistake(format!("this `{open}` is never closed"))
                    .help(format!("write `{open}{open}` for the sign itself"))
            })?;
            parts.push(if open == "{" {
                let is_capital = inner.starts_with(char::is_uppercase) && !inner.contains('|');
                Part::Gap(Gap::parse(inner, lexicon, glossary)?, is_capital)
            } else {
                let (shown, name) = inner.split_once('|').unwrap_or((inner, inner));
                let topic = match aliases.get(&*fold(name)) {
                    Some(&topic) if !inner.contains('|') => Ok(topic),
                    alias => (glossary.topics.resolve("topic", name.trim(), 0..0))
                        .or_else(|unknown| alias.copied().ok_or(unknown)),
                };
                Part::Link(shown.trim().into(), topic?)
            });
            rest = tail;
        }
        parts.extend((!rest.is_empty()).then(|| Part::Words(rest.into())));
        Ok(Self(parts))
    }

    pub fn links(&self) -> impl Iterator<Item = u32> {
        self.0.iter().filter_map(|part| if let Part::Link(_, to) = part { Some(*to) } else { None })
    }
}

impl Gap {
    fn parse(text: &str, lexicon: Lexicon<'_>, glossary: &Glossary) -> Result<Self, Mistake> {
        if text.contains('|') {
            return Ok(Self::OneOf(text.split('|').map(|one| one.trim().into()).collect()));
        }
        let text = text.trim();
        let (whole, field) = text.split_once('.').map_or((text, None), |(a, b)| (a, Some(b)));
        let numbered = whole.rsplit_once(' ').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        let (name, draw): (_, usize) = numbered.unwrap_or((whole, 1));
        if let Some(category) = glossary.category_names.find(name) {
            let Category { columns, rows } = &glossary.categories[category as usize];
            let column = field.map_or(Ok(0), |field| columns.resolve("column", field, 0..0))?;
            if !(1..=rows.len()).contains(&draw) {
                return Err(mistake(format!("`{name}` has only {} words", rows.len())));
            }
            return Ok(Self::Word { category, draw, column: column as usize });
        }
        let is_slot = |name: &str| glossary.slots.find(name).is_some();
        if is_slot(text) {
            return Ok(Self::Slot(None, fold(text).into()));
        } else if let Some(thing) = lexicon.thing(text) {
            return Ok(Self::Name(thing));
        }
        let number = lexicon.rule(text).and_then(|rule| lexicon.words.number(&rule));
        let own = || format!("self.{}", fold(text));
        match (number, text.rsplit_once('.')) {
            (Ok(code), _) => Ok(Self::Number(code)),
            (_, Some((owner, slot))) if is_slot(slot) => {
                Ok(Self::Slot(Some(lexicon.resolve("name", owner)?), fold(slot).into()))
            }
            (Err(mistake), Some(_)) => Err(mistake),
            (_, None) => (lexicon.words.thing(&own()).map(Self::Name))
                .or_else(|_| lexicon.words.number(&own()).map(Self::Number))
                .map_err(|_| {
                    let known = glossary.slots.iter().chain(glossary.category_names.iter());
                    let known = known.chain(lexicon.words.bins.iter()).chain(["player", "self"]);
                    Mistake::unknown("word to fill in", text, known, 0..0)
                }),
        }
    }
}

/// Fills in texts for one script. It changes nothing, so the language cannot reach the world.
#[derive(Clone, Copy)]
pub(crate) struct Filler<'a> {
    pub view: View<'a>,
    pub run: &'a Run,
    pub speaker: Option<Id>,
    pub language: Option<usize>,
}

type Links = Vec<(Range<usize>, Arc<str>)>;

impl Filler<'_> {
    pub fn text(&self, text: TextId) -> String {
        self.linked(text).0
    }

    /// The words, and the topics in them.
    pub fn linked(&self, text: TextId) -> (String, Links) {
        let (book, mut words, mut links) = (self.view.book, String::new(), Vec::new());
        let key = xxh3_64(book.texts.all[text as usize].id.as_bytes());
        let dice = Dice::new(self.run.seed, key, self.run.shown, Purpose::Story);
        for part in &book.template(text, self.language).0 {
            match part {
                Part::Words(plain) => words += plain,
                Part::Link(shown, topic) => {
                    let topic = book.glossary.topics.get(*topic).clone();
                    links.push((words.len()..words.len() + shown.len(), topic));
                    words += shown;
                }
                Part::Gap(gap, is_capital) => {
                    let filled = self.gap(gap, &dice).unwrap_or_else(|| "?".into());
                    let mut letters = filled.chars();
                    if *is_capital {
                        words.extend(letters.next().into_iter().flat_map(char::to_uppercase));
                    }
                    words += letters.as_str();
                }
            }
        }
        (words, links)
    }

    fn gap(&self, gap: &Gap, dice: &Dice) -> Option<String> {
        let View { survey, book, play } = &self.view;
        let roles = self.run.roles;
        let scene = survey.scene(roles.me.or(self.speaker), dice).about(roles.player);
        let name = |name: &str| book.word("name", name, self.language);
        Some(match gap {
            Gap::OneOf(words) => words[dice.below(words.len() as u64) as usize].to_string(),
            Gap::Word { category, draw, column } => {
                let key = xxh3_64(book.glossary.category_names.get(*category).as_bytes());
                let dice = Dice::new(self.run.seed, key, 0, Purpose::Story);
                let mut rows: Vec<_> =
                    book.glossary.categories[*category as usize].rows.iter().collect();
                let mut take = || rows.swap_remove(dice.below(rows.len() as u64) as usize);
                (1..*draw).for_each(|_| _ = take());
                self.text(take()[*column])
            }
            Gap::Slot(owner, slot) => {
                let given = play.texts.get(&(roles.player, slot.to_string()));
                match (owner, self.run.slots.get(&**slot), given) {
                    (None, Some(names), _) => {
                        names.iter().map(|one| name(one)).collect::<Vec<_>>().join(", ")
                    }
                    (None, _, Some(given)) => given.clone(),
                    (None, ..) => name(&self.view.attribute(self.speaker.or(roles.me)?, slot)?),
                    (Some(owner), ..) => name(&self.view.attribute(scene.thing(owner)?, slot)?),
                }
            }
            Gap::Name(thing) => name(&self.view.name_of(scene.thing(thing)?)),
            Gap::Number(code) => code.number(&scene)?.to_string(),
        })
    }
}
