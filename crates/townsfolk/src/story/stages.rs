//! The story's part in loading, in a step and in a save.

use townsfolk_lang::{Def, Entry, Report, Span, Vocabulary, fold};
use townsfolk_mind::News;
use townsfolk_motion::Files;
use townsfolk_nav::MapId;
use townsfolk_store::{Damaged, Id, KindId, Store, Timer};
use townsfolk_story::{Book, Outline, SavedPlay, Sources, TRANSLATION_SUFFIX, VERBS};

use crate::{
    World,
    files::FileSet,
    systems::{Draft, System, Takeover},
};

/// The cells a second of a kind that only a level's objects speak of.
const DEFAULT_SPEED: i64 = 2;

pub(crate) struct Stages;

/// Text as word processors and spreadsheets save it: UTF-8, or UTF-16 with its byte order mark.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = rest.as_chunks();
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>();
        text.ok().filter(|_| odd.is_empty())
    };
    let text = match &bytes[..] {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        _ => String::from_utf8(bytes).ok(),
    };
    text.ok_or_else(|| "this is not UTF-8 text; save it as UTF-8".into())
}

/// The path and the text of each file whose name has an ending.
fn texts(files: &FileSet, ending: &str, report: &mut Report) -> Vec<(String, String)> {
    let read = |path: String| match files
        .read(&path)
        .map_err(|error| error.to_string())
        .and_then(decode)
    {
        Ok(text) => Some((path, text)),
        Err(why) => {
            let span = report.origin(&path, None);
            report.error(span, why);
            None
        }
    };
    files.ending_in(ending).unwrap_or_default().into_iter().filter_map(read).collect()
}

/// Defines the kinds that nothing but the properties of spawns call for.
fn add_kinds(draft: &mut Draft<'_>, report: &mut Report) {
    let kinds = draft.sections.tables.entry("kinds".into()).or_default();
    let written = kinds.len();
    for spawn in draft.spawns.iter().filter(|spawn| townsfolk_story::calls_for_character(spawn)) {
        let Some(name) =
            spawn.get("kind").and_then(Def::text).filter(|name| !name.starts_with('('))
        else {
            continue;
        };
        if kinds.iter().all(|kind| fold(&kind.key) != fold(name)) {
            if let Some(close) =
                townsfolk_lang::suggest(name, kinds[..written].iter().map(|kind| &*kind.key))
            {
                let message = format!("no kind `{name}` is defined, so this is a plain character");
                report.warning(spawn.span, message).advise(format!("did you mean `{close}`?"));
            }
            let def = Def::table().with("speed", DEFAULT_SPEED).at(spawn.span);
            kinds.push(Entry { key: name.into(), span: spawn.span, def });
        }
    }
}

impl System for Stages {
    fn name(&self) -> &'static str {
        "story"
    }

    fn prepare(&self, draft: &mut Draft<'_>, report: &mut Report) {
        add_kinds(draft, report);
        let sections = &mut draft.sections;
        let sources = Sources {
            files: texts(draft.files, ".scene", report),
            translations: texts(draft.files, TRANSLATION_SUFFIX, report),
            settings: sections.setting("story").cloned(),
            scenes: sections.table("scenes"),
            triggers: sections.list("triggers"),
            passages: sections.list("passages"),
        };
        let kinds = sections.tables.get("kinds").into_iter().flatten().map(|kind| &kind.def);
        let tables: Vec<_> = kinds.chain(&draft.spawns).collect();
        let outline = Outline::read(sources, &tables, report);
        let items =
            outline.new_items(&tables, sections.tables.get("items").map_or(&[], Vec::as_slice));
        let item = |key| Entry { key, span: Span::default(), def: Def::table() };
        sections.tables.entry("items".into()).or_default().extend(items.into_iter().map(item));
        let globals = sections.tables.entry("globals".into()).or_default();
        for bin in outline.bins() {
            let is_taken = globals
                .iter()
                .map(|own| &*own.key)
                .chain(["bag", "liking"])
                .any(|own| fold(own) == bin.key);
            match is_taken {
                true => {
                    _ = report.error(
                        bin.span,
                        format!("a quest cannot be called `{}`, as a bin is", bin.key),
                    )
                }
                false => globals.push(bin),
            }
        }
        draft.verbs.extend(VERBS);
        draft.outline = Some(outline);
    }

    fn declare(&self, draft: &Draft<'_>, words: &mut Vocabulary, report: &mut Report) {
        draft.outline.iter().for_each(|outline| outline.declare(words, report));
    }

    fn read(&self, world: &mut World, draft: &mut Draft<'_>, kinds: &[Entry], report: &mut Report) {
        let Some(outline) = draft.outline.take() else { return };
        let surroundings = (&mut world.minds.library, &world.motion.geography, &world.store.state);
        let book = Book::read(&outline, (kinds, &draft.spawns), surroundings, report);
        world.story.play.language = book.first_language();
        world.story.book = book.into();
        world.add_cell_things();
    }

    fn amend_spawn(&self, world: &mut World, spawn: &mut Def, report: &mut Report) {
        townsfolk_story::amend_spawn(
            spawn,
            &world.story.book,
            &world.minds.library,
            &mut world.store.state,
            report,
        );
    }

    fn welcome(&self, world: &mut World, id: Id, spawn: &Def) {
        world.stage(|stage| stage.welcome(id, spawn));
    }

    fn open(&self, world: &mut World, _: &mut Report) {
        world.stage(|stage| stage.open());
    }

    fn take_leave(&self, world: &mut World, id: Id) {
        if world.store.state.kind(id).is_some_and(|kind| !kind.carrier) {
            world.stage(|stage| stage.take_leave(id));
        }
    }

    fn run(&self, world: &mut World, due: &[Timer], news: &[News]) {
        world.stage(|stage| stage.run(due, news));
    }

    fn notes(&self, world: &World, id: Id) -> Vec<String> {
        world.read_story(|view| view.notes(id))
    }

    fn audit(&self, kept: &World, fresh: &World) -> Vec<String> {
        kept.read_story(|kept| fresh.read_story(|fresh| kept.audit(&fresh)))
    }

    fn save(&self, world: &World) -> Option<Vec<u8>> {
        world.read_story(|view| view.save())
    }

    fn restore(
        &self,
        _: &World,
        part: Option<&[u8]>,
        store: &mut Store,
        _: &[MapId],
        _: &mut Vec<String>,
    ) -> Result<Takeover, Damaged> {
        let saved = SavedPlay::decode(part, &store.state)?;
        Ok(Box::new(|world, notes| {
            world.add_cell_things();
            world.stage(|stage| stage.restore(saved, notes));
        }))
    }
}

impl World {
    /// Gives each cell or area that a condition names the hotspot by which rules know it.
    fn add_cell_things(&mut self) {
        for (name, site) in &self.story.book.cells {
            if self.store.state.find(name).is_none() {
                let thing = self.store.add_unit(KindId::HOTSPOT, Some(*site));
                self.store.state.christen(thing, name);
            }
        }
    }
}
