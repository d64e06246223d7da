//! Every text as a table for translators, and the tables that they give back.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use townsfolk_lang::{Def, Mistake, Report, Vocabulary, fold};
use townsfolk_store::State;

use crate::{
    Book,
    generated::{DIRECTIONS, spoken},
    interactions::BUILT_IN_VERBS,
    properties::read_properties,
    prose::Lexicon,
    quests::ERRAND_STAGES,
    search::Index,
    source::{SourceLine, plain},
    template::{Gap, Part, Template, TextId},
};

/// How the name of a table of translated lines ends. What comes before is the language.
pub const TRANSLATION_SUFFIX: &str = ".lines.csv";

/// A spreadsheet would run a cell that starts with one of these.
const FORMULA_STARTS: [char; 5] = ['=', '+', '-', '@', '\''];

pub(crate) struct Language {
    name: String,
    /// Each text as it was written, and compiled.
    texts: BTreeMap<TextId, (String, Template)>,
    index: OnceLock<Index>,
}

/// A text that a player can see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// It stays the same while the passage's name, the speaker and the words do, or as `#id` says.
    pub id: Arc<str>,
    /// Who says it, or what it is.
    pub context: Arc<str>,
    /// As it was written, with its gaps and links.
    pub text: String,
    /// The same in the language that was asked for, if that has it.
    pub translation: Option<String>,
}

impl Book {
    /// Adds the names and words that lines can be filled in with.
    pub(crate) fn add_words<'a>(&mut self, tables: impl Iterator<Item = &'a Def>, state: &State) {
        let gaps = self.texts.all.iter().flat_map(|text| &text.template.0);
        let slot = |part: &Part| {
            if let Part::Gap(Gap::Slot(_, slot), _) = part { Some(slot.to_string()) } else { None }
        };
        let used: std::collections::BTreeSet<_> = gaps.filter_map(slot).collect();
        let values = tables
            .flat_map(read_properties)
            .filter(|(key, _)| used.contains(&*fold(key)))
            .map(|(_, value)| value);
        let things =
            state.words.things.iter().filter(|name| self.cells.iter().all(|cell| cell.0 != *name));
        let kinds = state.kinds.iter().filter(|kind| !kind.is_built_in()).map(|kind| &*kind.name);
        let names = things
            .chain(kinds)
            .chain(state.words.items.iter())
            .chain(state.words.bins.iter())
            .chain(DIRECTIONS);
        for name in names.map(spoken).chain(values).filter(|name| !fold(name).is_empty()) {
            self.texts.word("name", &name);
        }
        let offers = self.offers.iter().flatten().map(|offer| spoken(&offer.0));
        offers
            .chain(BUILT_IN_VERBS.map(String::from))
            .for_each(|verb| _ = self.texts.word("action", &verb));
        for at in 0..self.quests.len() {
            self.texts.word("quest", &self.quests[at].name);
            for (stage, (name, text)) in ERRAND_STAGES.into_iter().enumerate() {
                if self.quests[at].terms.is_some() {
                    let lexicon = Lexicon { words: &state.words, quests: &self.quests };
                    let template =
                        Template::parse(text, (lexicon, &self.glossary), &BTreeMap::new());
                    let id = format!("journal.{name}");
                    let text = template
                        .and_then(|it| self.texts.add(Some(&id), ("", "journal"), text, it));
                    self.quests[at].stages[stage].journal = text.ok();
                }
            }
        }
    }

    pub(crate) fn read_languages(
        &mut self,
        files: &[(String, String)],
        words: &Vocabulary,
        report: &mut Report,
    ) {
        for (path, text) in files {
            let file = path.rsplit('/').next().unwrap_or(path);
            let name =
                file.get(..file.len().saturating_sub(TRANSLATION_SUFFIX.len())).unwrap_or(file);
            let texts = self.read_table(&rows(path, text, report), words, report);
            match self.language(name) {
                Ok(known) => self.languages[known].texts.extend(texts),
                Err(_) => self.languages.push(Language {
                    name: name.into(),
                    texts,
                    index: OnceLock::new(),
                }),
            }
        }
    }

    fn read_table(
        &self,
        rows: &[(String, SourceLine)],
        words: &Vocabulary,
        report: &mut Report,
    ) -> BTreeMap<TextId, (String, Template)> {
        let mut known = Vec::new();
        for (id, line) in rows {
            match self.texts.find(id) {
                Some(text) => known.push((text, line)),
                None => {
                    let help =
                        "the line was reworded or removed; `townsfolk lines` gives today's ids"
                            .to_owned();
                    report.warning(line.span, format!("no line has the id `{id}`")).advise(help);
                }
            }
        }
        let topics: BTreeMap<_, _> =
            (0..).zip(&self.topics).map(|(at, topic)| (topic.title, at)).collect();
        let aliases = known
            .iter()
            .filter_map(|(text, line)| Some((fold(&line.text).into(), *topics.get(text)?)))
            .collect();
        let lexicon = Lexicon { words, quests: &self.quests };
        let compile = |&(text, line): &(TextId, &SourceLine)| {
            let is_word = self.texts.all[text as usize].is_word;
            let template = match is_word {
                true => Template(vec![Part::Words(line.text.as_str().into())]),
                false => line.check(
                    Template::parse(&line.text, (lexicon, &self.glossary), &aliases),
                    report,
                )?,
            };
            Some((text, (line.text.clone(), template)))
        };
        known.iter().filter_map(compile).collect()
    }

    /// The names of the translations.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.languages.iter().map(|language| &*language.name)
    }

    /// The number of a translation.
    pub fn language(&self, name: &str) -> Result<usize, Mistake> {
        let found = self.languages().position(|own| fold(own) == fold(name));
        found.ok_or_else(|| Mistake::unknown("language", name, self.languages(), 0..name.len()))
    }

    /// The translation that is shown at first.
    pub fn first_language(&self) -> Option<usize> {
        self.language(self.settings.language.as_ref()?).ok()
    }

    pub(crate) fn template(&self, text: TextId, language: Option<usize>) -> &Template {
        let translated = language.and_then(|at| self.languages[at].texts.get(&text));
        translated.map_or(&self.texts.all[text as usize].template, |(_, template)| template)
    }

    /// A name in a language, or as it is.
    pub(crate) fn word(&self, sort: &str, name: &str, language: Option<usize>) -> String {
        let translated = language.and_then(|at| {
            self.languages[at].texts.get(&self.texts.find(&format!("{sort}.{}", fold(name)))?)
        });
        translated.map_or(name, |(text, _)| text).into()
    }

    pub(crate) fn title(&self, topic: u32, language: Option<usize>) -> String {
        let text = self.topics[topic as usize].title;
        let translated = language.and_then(|at| self.languages[at].texts.get(&text));
        translated.map_or(&*self.texts.all[text as usize].source, |(text, _)| text).into()
    }

    /// The topics' titles in a language. It is built when it is first searched.
    pub(crate) fn index(&self, language: Option<usize>) -> &Index {
        let index = language.map_or(&self.index, |at| &self.languages[at].index);
        index.get_or_init(|| {
            Index::new((0..self.topics.len() as u32).map(|topic| self.title(topic, language)))
        })
    }

    /// Every text, with its translation into a language.
    pub fn lines(&self, language: Option<usize>) -> Vec<Line> {
        let line = |(at, text): (TextId, &crate::template::Text)| Line {
            id: text.id.clone(),
            context: text.context.clone(),
            text: text.source.to_string(),
            translation: language
                .and_then(|language| self.languages[language].texts.get(&at))
                .map(|it| it.0.clone()),
        };
        (0..).zip(&self.texts.all).map(line).collect()
    }
}

impl Line {
    /// Lines as the CSV table that a translator fills in. A cell that a spreadsheet would take for a
    /// formula has a `'` before it, which loading drops.
    pub fn csv(lines: &[Self]) -> String {
        let guarded = |cell: &str| {
            if cell.starts_with(FORMULA_STARTS) { format!("'{cell}") } else { cell.into() }
        };
        let rows = lines
            .iter()
            .map(|it| [&*it.id, &it.context, &it.text, it.translation.as_deref().unwrap_or("")]);
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [["id", "context", "text", "translation"]].into_iter().chain(rows) {
            writer.write_record(row.map(guarded)).expect("rows of one width go into memory");
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into()
    }
}

/// The id and the translation in each row that has both.
fn rows(path: &str, text: &str, report: &mut Report) -> Vec<(String, SourceLine)> {
    let text = text.trim_start_matches('\u{feff}');
    // A spreadsheet saves with the separator of its country, and a title can stand above the header.
    let table = b",;\t".iter().find_map(|&separator| {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator).flexible(true).has_headers(false);
        let mut records = builder.from_reader(text.as_bytes()).into_records().flatten();
        let columns = records.find_map(|row| {
            let column = |name| row.iter().position(|own| fold(own) == name);
            Some((column("id")?, column("translation")?, row))
        });
        Some((columns?, records))
    });
    let Some(((id, translation, header), records)) = table else {
        let span = report.origin(path, Some(1));
        let help = "`townsfolk lines` writes such a table".to_owned();
        report.error(span, "this needs the columns `id` and `translation`").advise(help);
        return Vec::new();
    };
    let mut rows = Vec::new();
    for record in records {
        let cell = |at| {
            let cell = record.get(at).unwrap_or_default();
            plain(
                cell.strip_prefix('\'')
                    .filter(|rest| rest.starts_with(FORMULA_STARTS))
                    .unwrap_or(cell),
            )
        };
        // After a CRLF the reader is still before the LF, and so a line behind.
        let line = record.position().map(|at| {
            at.line() as u32 + u32::from(text.as_bytes().get(at.byte() as usize) == Some(&b'\n'))
        });
        let span = report.origin(path, line);
        if record.len() > header.len()
            && record.iter().skip(header.len()).any(|extra| !extra.is_empty())
        {
            report
                .error(span, "this row has too many cells")
                .advise("put a text with a comma in double quotes".to_owned());
        } else if !cell(translation).is_empty() {
            rows.push((cell(id), SourceLine { text: cell(translation), span }));
        }
    }
    rows
}
