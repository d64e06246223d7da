//! All that a world's writers wrote, compiled.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, OnceLock},
};

use townsfolk_lang::{Def, Entry, Mistake, Names, Report, Span, Vocabulary, fold, split_at_word};
use townsfolk_mind::Library;
use townsfolk_motion::Geography;
use townsfolk_store::{Rule, Site, State};

use crate::{
    Outline, TopicKind,
    answers::{Answer, Answers},
    format::Settings,
    generated::Generated,
    heading::{Cue, Parts, Restriction},
    properties::{Properties, read_properties},
    prose::{Lexicon, find_singular},
    quests::Quest,
    script::{Compiler, Op, Script, question},
    search::Index,
    source::{Head, Passage, after, identifier, mistake, split_colon, without_article},
    template::{Category, Glossary, SLOTS, TextId, Texts},
    translation::Language,
};

/// Every script, trigger, answer and quest of a world. It never changes.
#[derive(Default)]
pub struct Book {
    pub(crate) settings: Settings,
    /// In the order written.
    pub(crate) scripts: Vec<Script>,
    pub(crate) script_names: Names,
    pub(crate) scenes: Names,
    /// By scene, its script.
    pub(crate) scene_scripts: Vec<u32>,
    pub(crate) triggers: Vec<Trigger>,
    pub(crate) actions: Vec<Action>,
    /// By their numbers in the glossary.
    pub(crate) topics: Vec<TopicDef>,
    /// The answers that are not topics, by such keys as `greeting` and `gift cherry`.
    pub(crate) occasions: BTreeMap<String, Answers>,
    pub(crate) quests: Vec<Quest>,
    pub(crate) glossary: Glossary,
    pub(crate) texts: Texts,
    pub(crate) languages: Vec<Language>,
    pub(crate) index: OnceLock<Index>,
    /// By kind.
    pub(crate) properties: Vec<Properties>,
    /// By kind, the names of its offers.
    pub(crate) offers: Vec<Vec<(String, Rule)>>,
    /// The cells and areas that conditions name.
    pub cells: Vec<(String, Site)>,
}

pub(crate) struct Trigger {
    pub cue: Cue,
    pub once: bool,
    pub script: u32,
}

/// Something that a player can do to a thing.
pub(crate) struct Action {
    pub verb: Arc<str>,
    pub restriction: Restriction,
    pub script: u32,
}

pub(crate) struct TopicDef {
    pub title: TextId,
    pub kind: TopicKind,
    pub is_hidden: bool,
    pub answers: Answers,
    /// What is said where no written answer applies.
    pub generated: Option<Generated>,
}

/// A book while its scripts are compiled.
struct Binding {
    scripts: Vec<Script>,
    names: Names,
    spans: Vec<Span>,
    /// How many passages have had each heading.
    repeats: BTreeMap<String, u32>,
}

impl Book {
    /// Compiles a world's story. `kinds` are flattened, and nothing has been spawned.
    pub fn read(
        outline: &Outline,
        (kinds, spawns): (&[Entry], &[Def]),
        (library, geography, state): (&mut Library, &Geography, &State),
        report: &mut Report,
    ) -> Self {
        let words = &state.words;
        let settings = outline.sources.settings.clone().unwrap_or_else(Def::table);
        let cells = outline.cells(words).into_iter().filter_map(|(name, place)| {
            Some((name, place.check(geography.parse_site(&place.text), report)?))
        });
        let mut book = Self {
            cells: cells.collect(),
            settings: Settings::read(&settings, &state.clock, report),
            quests: Quest::outline_all(outline, words, report),
            properties: kinds.iter().map(|kind| read_properties(&kind.def)).collect(),
            offers: kinds.iter().map(|kind| rules(kind.def.entries_of("offers"), words)).collect(),
            ..Self::default()
        };
        let asked = book.list_names(outline, words, report);
        let tables = || kinds.iter().map(|kind| &kind.def).chain(spawns);
        for entry in tables().flat_map(|table| table.entries_of("properties")) {
            book.glossary.slots.intern(&entry.key);
        }
        book.add_generated(spawns, state);
        let spans = book.compile(outline, &asked, (library, geography, state), report);
        book.add_words(tables(), state);
        book.review(outline, &spans, library, state, report);
        book.read_languages(&outline.sources.translations, words, report);
        if let Some(language) = settings.get("language") {
            report.read(language, |name| book.language(name));
        }
        book
    }

    /// Lists the scenes, topics and categories, so that a line can name one that is written later.
    /// Returns the slots that players' texts go into.
    fn list_names(&mut self, outline: &Outline, words: &Vocabulary, report: &mut Report) -> Names {
        let mut asked = Names::default();
        for passage in &outline.passages {
            let result = match passage.head {
                Head::Scene | Head::Words if passage.title.is_empty() => {
                    Err(mistake("this needs a heading with a name, such as `scene The rescue`"))
                }
                Head::Scene => (self.scenes.add(&passage.title).map(drop))
                    .ok_or_else(|| mistake(format!("there is another scene `{}`", passage.title))),
                Head::Words => self.add_category(passage, report),
                Head::Persuasion
                    if passage.is_built_in && !self.settings.generates("persuasion") =>
                {
                    Ok(())
                }
                Head::Topic | Head::HiddenTopic | Head::Persuasion => {
                    match Parts::split(&passage.title, "for", words).name {
                        name if fold(name).is_empty() => Err(mistake("this needs a title")),
                        name => {
                            let title = self.texts.word("topic", name);
                            let topic = self.topic(name, title);
                            topic.is_hidden |= passage.head == Head::HiddenTopic;
                            if passage.head == Head::Persuasion {
                                topic.kind = TopicKind::Persuasion;
                            }
                            Ok(())
                        }
                    }
                }
                _ => Ok(()),
            };
            passage.heading.check(result, report);
            for line in passage.script() {
                if let Some((false, slot)) =
                    after(split_colon(&line.text).0, "ask for").and_then(question)
                {
                    asked.intern(slot);
                }
            }
        }
        asked.iter().chain(SLOTS).for_each(|slot| _ = self.glossary.slots.intern(slot));
        asked
    }

    /// The topic with a name, which is added if it is new.
    pub(crate) fn topic(&mut self, name: &str, title: TextId) -> &mut TopicDef {
        let at = self.glossary.topics.intern(name) as usize;
        if at == self.topics.len() {
            let (kind, answers) = (TopicKind::Written, Answers::default());
            self.topics.push(TopicDef { title, kind, is_hidden: false, answers, generated: None });
        }
        &mut self.topics[at]
    }

    /// `words colour: red, green`, or a table with `|` between its columns.
    fn add_category(&mut self, passage: &Passage, report: &mut Report) -> Result<(), Mistake> {
        let mut category = Category::default();
        passage.title.split('|').for_each(|column| _ = category.columns.intern(column));
        let (name, width) = (category.columns.get(0).clone(), category.columns.len());
        for line in passage.script() {
            let rows: Vec<_> =
                if width == 1 { line.text.split(',').collect() } else { vec![&line.text] };
            for row in rows.into_iter().filter(|row| !row.trim().is_empty()) {
                let row: Vec<_> =
                    row.split('|').map(|word| self.texts.word("word", word.trim())).collect();
                let uneven = || mistake(format!("a row of this table has {width} columns"));
                category.rows.extend(
                    line.check(Some(row).filter(|r| r.len() == width).ok_or_else(uneven), report),
                );
            }
        }
        let is_new = self.glossary.category_names.add(&name).is_some();
        self.glossary.categories.extend(is_new.then_some(category));
        if is_new { Ok(()) } else { Err(mistake(format!("there are other words `{name}`"))) }
    }

    /// Compiles every passage, and returns where each script stands.
    fn compile(
        &mut self,
        outline: &Outline,
        asked: &Names,
        (library, geography, state): (&mut Library, &Geography, &State),
        report: &mut Report,
    ) -> Vec<Span> {
        let lexicon = Lexicon { words: &state.words, quests: &self.quests };
        let (glossary, scenes, texts) = (&self.glossary, &self.scenes, &mut self.texts);
        let (passage, is_answer) = (String::new(), false);
        let mut compiler = Compiler {
            lexicon,
            glossary,
            scenes,
            asked,
            texts,
            library,
            geography,
            state,
            passage,
            is_answer,
            owner: String::new(),
        };
        let (scripts, names, spans, repeats) = Default::default();
        let mut binding = Binding { scripts, names, spans, repeats };
        let (mut quest, mut stages) = (None, Vec::new());
        for passage in &outline.passages {
            let Passage { head, title, heading, is_built_in, .. } = passage;
            let parts =
                Parts::split(title, if *head == Head::Action { "on" } else { "for" }, &state.words);
            let mut restriction = || heading.check(Restriction::parse(parts, lexicon), report);
            compiler.owner = parts.who.unwrap_or("self").into();
            compiler.is_answer = !matches!(head, Head::Scene | Head::When | Head::Whenever);
            compiler.passage =
                format!("{} {}", head.word().trim_start_matches("hidden "), parts.name);
            match head {
                Head::Cast | Head::Words => {}
                Head::Quest => quest = lexicon.quest(title),
                Head::Stage | Head::Ending => {
                    let Some(quest) = quest else { continue };
                    let name = format!(
                        "quest {}: {}",
                        self.quests[quest].name,
                        split_at_word(title, "when").0
                    );
                    (compiler.is_answer, compiler.passage) = (false, name.clone());
                    let stage = self.quests[quest].compile_stage(passage, &mut compiler, report);
                    let script = binding.add(&name, passage, &passage.body, &mut compiler, report);
                    stages.extend(stage.map(|stage| (quest, stage, script)));
                }
                Head::Scene => {
                    compiler.passage = title.clone();
                    self.scene_scripts.push(binding.add(
                        title,
                        passage,
                        &passage.script(),
                        &mut compiler,
                        report,
                    ));
                }
                Head::When | Head::Whenever => {
                    let cue = heading.check(Cue::parse(title, lexicon), report);
                    compiler.passage = "trigger".into();
                    let script = binding.add_passage(passage, &mut compiler, report);
                    self.triggers.extend(cue.map(|cue| Trigger {
                        cue,
                        once: *head == Head::When,
                        script,
                    }));
                }
                Head::Action => {
                    let (restriction, verb) = (restriction(), parts.name.to_lowercase());
                    if parts.who.is_none() || verb.is_empty() {
                        heading.check::<()>(Err(mistake("write `action VERB on THING`")), report);
                    }
                    compiler.texts.word("action", &verb);
                    let script = binding.add_passage(passage, &mut compiler, report);
                    self.actions.extend(restriction.map(|restriction| Action {
                        verb: verb.into(),
                        restriction,
                        script,
                    }));
                }
                Head::Persuasion if *is_built_in && !self.settings.generates("persuasion") => {}
                _ => {
                    let restriction = restriction();
                    let answers = match head {
                        Head::Topic | Head::HiddenTopic | Head::Persuasion => glossary
                            .topics
                            .find(parts.name)
                            .map(|at| &mut self.topics[at as usize].answers),
                        _ => (heading
                            .check(occasion(passage, parts.name, outline, &state.words), report))
                        .map(|key| self.occasions.entry(key).or_default()),
                    };
                    let script = binding.add_passage(passage, &mut compiler, report);
                    if let Some((answers, restriction)) = answers.zip(restriction) {
                        answers.all.push(Answer { restriction, script, is_built_in: *is_built_in });
                    }
                }
            }
        }
        for (quest, (at, stage), script) in stages {
            self.quests[quest].stages[at] =
                crate::quests::QuestStage { script: Some(script), ..stage };
        }
        let topics = self.topics.iter_mut().map(|topic| &mut topic.answers);
        topics
            .chain(self.occasions.values_mut())
            .for_each(|answers| answers.file(&binding.scripts, state));
        (self.scripts, self.script_names) = (binding.scripts, binding.names);
        binding.spans
    }

    /// Warns of what can never be played.
    fn review(
        &self,
        outline: &Outline,
        spans: &[Span],
        library: &Library,
        state: &State,
        report: &mut Report,
    ) {
        for answers in self.topics.iter().map(|topic| &topic.answers).chain(self.occasions.values())
        {
            let never = "this answer can never be chosen";
            for (script, rival) in answers.hidden(state) {
                let help = format!(
                    "the one at {} always comes first",
                    report.locate(spans[rival as usize])
                );
                report.warning(spans[script as usize], never).advise(help);
            }
            for answer in answers.all.iter().filter(|it| it.restriction.condition.is_impossible()) {
                report
                    .warning(spans[answer.script as usize], never)
                    .advise("its condition cannot hold".to_owned());
            }
        }
        let steps = self.scripts.iter().flat_map(|script| &script.steps);
        let told = steps
            .filter_map(|step| if let Op::Learn(topic) = step.op { Some(topic) } else { None });
        let taught: BTreeSet<_> =
            self.texts.all.iter().flat_map(|text| text.template.links()).chain(told).collect();
        for passage in outline.headed(Head::HiddenTopic) {
            let name = Parts::split(&passage.title, "for", &state.words).name;
            if self.glossary.topics.find(name).is_some_and(|topic| !taught.contains(&topic)) {
                (report.warning(
                    passage.heading.span,
                    format!("nothing teaches the hidden topic `{name}`"),
                ))
                .advise(format!("put `[{name}]` in a line, or write `(player learns {name})`"));
            }
        }
        for (verb, scene, span) in &library.inner_uses {
            if &**verb == crate::stage::START && self.scenes.find(scene).is_none() {
                report.unknown(*span, "scene", scene, self.scenes.iter());
            }
        }
    }

    /// The names of the scenes, in the order written.
    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        self.scenes.iter()
    }
}

impl Binding {
    fn add_passage(
        &mut self,
        passage: &Passage,
        compiler: &mut Compiler<'_>,
        report: &mut Report,
    ) -> u32 {
        let name = format!("{} {}", passage.head.word(), passage.title);
        let lines = passage.script();
        if lines.is_empty() {
            let help =
                "write its lines below it. If this is itself a line, end it with a full stop";
            passage
                .heading
                .check::<()>(Err(mistake("nothing stands under this heading").help(help)), report);
        }
        self.add(name.trim_end(), passage, &lines, compiler, report)
    }

    fn add(
        &mut self,
        name: &str,
        passage: &Passage,
        lines: &[crate::source::SourceLine],
        compiler: &mut Compiler<'_>,
        report: &mut Report,
    ) -> u32 {
        let mut unique = if passage.is_built_in { format!("built-in {name}") } else { name.into() };
        while self.names.add(&unique).is_none() {
            let repeat = self.repeats.entry(fold(name).into()).or_insert(1);
            *repeat += 1;
            unique = format!("{name} ({repeat})");
        }
        self.scripts.push(compiler.script(&unique, lines, report));
        self.spans.push(passage.heading.span);
        self.scripts.len() as u32 - 1
    }
}

/// One of some names, by what it is called now or by an alias.
pub(crate) fn current(
    what: &str,
    names: &Names,
    name: &str,
    words: &Vocabulary,
) -> Result<u32, Mistake> {
    let found = names.find(name).or_else(|| names.find(words.renamed(name)?));
    found.map_or_else(|| names.resolve(what, name, 0..0), Ok)
}

/// The key under which a greeting, a refusal, a remark, a gift or a reply is filed.
fn occasion(
    passage: &Passage,
    name: &str,
    outline: &Outline,
    words: &Vocabulary,
) -> Result<String, Mistake> {
    match passage.head {
        Head::Gift if name.is_empty() => Ok("reply gift".into()),
        Head::Gift => {
            let name = without_article(after(name, "of").unwrap_or(name));
            let item = find_singular(&words.items, name)
                .map_or_else(|| words.items.resolve("item", name, 0..0), Ok)?;
            Ok(format!("gift {}", fold(words.items.get(item))))
        }
        Head::Reply => {
            let known =
                || outline.headed(Head::Reply).filter(|it| it.is_built_in).map(|it| &*it.title);
            let known = known()
                .find(|known| identifier(known) == identifier(name))
                .ok_or_else(|| Mistake::unknown("reply", name, known(), 0..0));
            known.map(|known| format!("reply {known}"))
        }
        head if name.is_empty() => Ok(head.word().into()),
        head => Err(mistake(format!("`{name}` cannot follow `{}`", head.word()))
            .help("restrict it with `for WHO`, `in PLACE` or `if CONDITION`")),
    }
}

/// The names and rules of offers. The mind reports their mistakes.
fn rules(offers: &[Entry], words: &Vocabulary) -> Vec<(String, Rule)> {
    let read = |Entry { key, def, .. }: &Entry| {
        let text = |key| def.get(key).and_then(Def::text);
        let when = text("when").and_then(|text| words.condition(text).ok()).unwrap_or_default();
        let then = text("then").and_then(|text| words.effects(text).ok()).unwrap_or_default();
        (key.clone(), Rule { when, then })
    };
    offers.iter().map(read).collect()
}
