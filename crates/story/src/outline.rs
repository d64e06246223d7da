//! The story as text, and what it adds to a world before any rule is compiled.

use std::collections::BTreeSet;

use townsfolk_lang::{Def, Entry, Names, Report, Span, Vocabulary, fold, is_reserved, suggest};

use crate::{
    properties::{property, quest_of, waypoints},
    prose::{cells_in, counted, find_singular, keeps_condition},
    quests::{Errand, singular},
    source::{Head, Passage, SourceLine, identifier},
};

/// What a world has for its story.
#[derive(Default)]
pub struct Sources {
    /// The path and the text of each `.scene` file.
    pub files: Vec<(String, String)>,
    /// The path and the text of each table of translated lines.
    pub translations: Vec<(String, String)>,
    /// The `story` setting.
    pub settings: Option<Def>,
    /// `scenes`.
    pub scenes: Vec<Entry>,
    /// `triggers`.
    pub triggers: Vec<Def>,
    /// `passages`.
    pub passages: Vec<Def>,
}

/// Every passage of a world, not yet compiled.
pub struct Outline {
    pub(crate) passages: Vec<Passage>,
    pub(crate) sources: Sources,
    /// The names that properties go to.
    waypoints: Vec<(String, Span)>,
}

impl Outline {
    /// Finds the passages. `tables` are the kinds and the spawns.
    pub fn read(mut sources: Sources, tables: &[&Def], report: &mut Report) -> Self {
        let mut names = Names::default();
        tables.iter().filter_map(|s| s.get("name")?.text()).for_each(|n| _ = names.intern(n));
        let is_name = |name: &str| names.find(name).is_some();
        let mut passages = Vec::new();
        for (path, text) in std::mem::take(&mut sources.files) {
            let span = |index, report: &mut Report| report.origin(&path, Some(index + 1));
            let name = path.rsplit('/').next().and_then(|name| name.rsplit_once('.'));
            let lines = SourceLine::all(&text, span, report);
            passages.extend(Passage::all(name.unwrap_or_default().0, lines, &is_name));
        }
        for def in &sources.passages {
            passages.extend(Passage::all("", lines_of(def, report), &is_name));
        }
        for Entry { key, span, def } in &sources.scenes {
            passages.push(Passage::new(Head::Scene, key, *span, lines_of(def, report)));
        }
        let scenes = passages.iter().filter(|passage| passage.head == Head::Scene);
        let scenes: BTreeSet<String> = scenes.map(|scene| fold(&scene.title).into()).collect();
        for def in &sources.triggers {
            let (head, when) = match (def.get("when"), def.get("whenever")) {
                (Some(when), None) => (Head::When, when),
                (None, Some(when)) => (Head::Whenever, when),
                _ => {
                    report.error(def.span, "a trigger needs either `when` or `whenever`");
                    continue;
                }
            };
            let mut body = def.get("script").map(|def| lines_of(def, report)).unwrap_or_default();
            if let [line] = &mut body[..]
                && scenes.contains(&*fold(&line.text))
            {
                line.text = format!("(call {})", line.text);
            }
            let span = lines_of(when, report).first().map_or(when.span, |line| line.span);
            passages.push(Passage::new(head, when.text().unwrap_or_default(), span, body));
        }
        let mut quests = Names::default();
        passages
            .iter()
            .filter(|it| it.head == Head::Quest)
            .for_each(|it| _ = quests.intern(&identifier(&it.title)));
        let written = quests.len();
        for (name, span) in tables.iter().filter_map(|table| Some((quest_of(table)?, table.span))) {
            if quests.add(&identifier(&name)).is_some() {
                if let Some(close) = suggest(&name, quests.iter().take(written)) {
                    let message = format!("no quest `{name}` is written, so this is a new one");
                    report.warning(span, message).advise(format!("did you mean `{close}`?"));
                }
                passages.push(Passage {
                    is_built_in: true,
                    ..Passage::new(Head::Quest, &name, span, Vec::new())
                });
            }
        }
        let named = |table: &&Def| {
            waypoints(table).into_iter().map(|name| (name, table.span)).collect::<Vec<_>>()
        };
        let waypoints = tables.iter().flat_map(named).collect();
        let built_in =
            SourceLine::all(include_str!("built_in.scene"), |_, _| Span::default(), report);
        let built_in = Passage::all("", built_in, &|_| false).into_iter();
        passages.extend(built_in.map(|passage| Passage { is_built_in: true, ..passage }));
        Self { passages, sources, waypoints }
    }

    pub(crate) fn headed(&self, head: Head) -> impl Iterator<Item = &Passage> {
        self.passages.iter().filter(move |passage| passage.head == head)
    }

    /// The global keyed bin of each quest.
    pub fn bins(&self) -> Vec<Entry> {
        let bin = |quest: &Passage| {
            let (def, span) = (Def::table().with("keyed", true), quest.heading.span);
            Entry { key: identifier(&quest.title), span, def: def.at(span) }
        };
        let mut seen = Names::default();
        self.headed(Head::Quest).map(bin).filter(|bin| seen.add(&bin.key).is_some()).collect()
    }

    /// The items that one-line quests and their givers name, which need no declaring.
    pub fn new_items(&self, tables: &[&Def], declared: &[Entry]) -> Vec<String> {
        let errands =
            self.headed(Head::Quest).filter_map(|q| Errand::parse(q.inline.as_ref()?).ok());
        let mut items: Vec<_> =
            errands.flat_map(|errand| errand.wants.into_iter().chain(errand.gives)).collect();
        for table in tables.iter().filter(|table| quest_of(table).is_some()) {
            let named = ["item", "reward"].into_iter().filter_map(|key| property(table, key));
            items.extend(named.map(|text| counted(&text)));
        }
        let mut known = Names::default();
        declared.iter().for_each(|item| _ = known.intern(&item.key));
        items.sort_by_key(|item| item.0);
        let is_new = |item: &&(u32, String)| {
            find_singular(&known, &item.1).is_none() && known.add(&singular(item)).is_some()
        };
        items.iter().filter(is_new).map(singular).collect()
    }

    /// Adds the names of those who come later, and of the cells that conditions name.
    pub fn declare(&self, words: &mut Vocabulary, report: &mut Report) {
        for (name, _) in self.cells(words) {
            words.things.intern(&name);
        }
        let cast =
            self.headed(Head::Cast).flat_map(|cast| [Some(&cast.title), cast.inline.as_ref()]);
        let cast = cast.flatten().flat_map(|list| list.split(',')).map(String::from);
        for name in cast {
            if !fold(&name).is_empty() && !is_reserved(&name) {
                words.things.intern(&name);
            }
        }
        let known = words.things.len();
        for (name, span) in &self.waypoints {
            if words.things.add(name).is_some() {
                let close = suggest(name, words.things.iter().take(known));
                let help = close.map_or(
                    format!("if that is meant, write `cast {name}` in a .scene file"),
                    |close| format!("did you mean `{close}`?"),
                );
                report
                    .warning(
                        *span,
                        format!("there is no `{name}` yet, so this waits until there is"),
                    )
                    .advise(help);
            }
        }
    }

    /// The cells and areas that conditions name: the name that each is given, and its place.
    pub(crate) fn cells(&self, words: &Vocabulary) -> Vec<(String, SourceLine)> {
        let mut cells = Vec::new();
        for passage in &self.passages {
            let heading = passage.heading.with(&passage.title);
            let body = passage.body.iter().filter(|line| keeps_condition(&line.text));
            for line in body.chain([&heading]).filter(|line| line.text.contains(',')) {
                let found = cells_in(&line.text, words).into_iter();
                cells.extend(found.map(|(name, place)| (name, line.with(&place))));
            }
        }
        cells
    }
}

/// The lines of a string in a world file.
fn lines_of(def: &Def, report: &mut Report) -> Vec<SourceLine> {
    let file = report.file_name(def.span).map(String::from);
    let first =
        report.locate(def.span).rsplit(':').next().and_then(|line| line.parse::<u32>().ok());
    let span = |index, report: &mut Report| match &file {
        Some(file) => report.origin(file, first.map(|first| first + index)),
        None => Span::default(),
    };
    SourceLine::all(def.text().unwrap_or_default(), span, report)
}
