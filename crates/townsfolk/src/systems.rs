//! The optional systems that act by giving orders, and the points of a world's life at which each
//! has a say.

use townsfolk_lang::{Def, Entry, Report, Vocabulary};
use townsfolk_mind::{Cast, News};
use townsfolk_nav::MapId;
use townsfolk_store::{Channel, Damaged, Id, Store, Timer};

use crate::{World, costs::stage, files::FileSet, format::Gathered};

/// In the order in which they are called.
pub(crate) const SYSTEMS: &[&dyn System] = &[
    #[cfg(feature = "society")]
    &crate::society::Stages,
    #[cfg(feature = "story")]
    &crate::story::Stages,
];

/// A world's definition while it is being put together.
pub(crate) struct Draft<'a> {
    /// The sections that nobody has taken yet.
    pub sections: Gathered,
    /// The `spawn` section, with the objects of level files.
    pub spawns: Vec<Def>,
    /// The verbs that systems carry out. Each reaches them as [`News::Verb`].
    pub verbs: Vec<&'static str>,
    /// What checks the text after those.
    pub verb_check: Option<townsfolk_mind::VerbCheck>,
    #[cfg_attr(not(feature = "story"), expect(dead_code, reason = "only the story has files"))]
    pub files: &'a FileSet,
    /// The story's passages, until they are compiled.
    #[cfg(feature = "story")]
    pub outline: Option<townsfolk_story::Outline>,
}

/// Puts a restored system in place, and may add to the notes of what was reset.
pub(crate) type Takeover = Box<dyn FnOnce(&mut World, &mut Vec<String>)>;

/// A system's part in loading, in a step, in a thing's life and in a save.
pub(crate) trait System {
    /// What its part of a save is filed under.
    fn name(&self) -> &'static str;

    /// Adds to the definition, before anything but the level files has been read.
    fn prepare(&self, _draft: &mut Draft<'_>, _report: &mut Report) {}

    /// Adds the names that every rule can use, once the kinds have added theirs.
    fn declare(&self, _draft: &Draft<'_>, _words: &mut Vocabulary, _report: &mut Report) {}

    /// Reads its sections. Behaviours are compiled, but nothing has been spawned. `kinds` are
    /// flattened, and in the order of their ids.
    fn read(&self, _: &mut World, _draft: &mut Draft<'_>, _kinds: &[Entry], _report: &mut Report) {}

    /// Rewrites a checked `spawn` table before it is read, at the start or for a command.
    fn amend_spawn(&self, _: &mut World, _spawn: &mut Def, _report: &mut Report) {}

    /// A thing has been spawned from a table, which is empty if a rule made it. Its links are set.
    fn welcome(&self, _: &mut World, _id: Id, _spawn: &Def) {}

    /// The world's first things are there, and nothing so far was an error.
    fn open(&self, _: &mut World, _report: &mut Report) {}

    /// A thing is about to be removed. Its orders have ended.
    fn take_leave(&self, _: &mut World, _id: Id) {}

    /// Acts on timers and alarms, and on what the minds have done. It is called whenever minds have
    /// run, which can be several times in a tick, and between steps when a character is removed.
    fn run(&self, _: &mut World, _due: &[Timer], _news: &[News]) {}

    /// The lines that it adds to a thing's `why`.
    fn notes(&self, _: &World, _id: Id) -> Vec<String> {
        Vec::new()
    }

    /// How what it has kept up differs from what a restored copy of the world has worked out.
    fn audit(&self, _kept: &World, _fresh: &World) -> Vec<String> {
        Vec::new()
    }

    /// What a character takes with it to another world, if anything.
    fn pack(&self, _: &World, _id: Id) -> Option<Vec<u8>> {
        None
    }

    /// Gives a character that has just arrived what it took.
    fn unpack(&self, _: &mut World, _id: Id, _part: &[u8]) {}

    /// Its part of a save, unless it has nothing to keep.
    fn save(&self, _: &World) -> Option<Vec<u8>> {
        None
    }

    /// Builds its state for a restored store, and leaves the world as it is. `maps` gives the map
    /// for each number in the save.
    fn restore(
        &self,
        _: &World,
        _part: Option<&[u8]>,
        _store: &mut Store,
        _maps: &[MapId],
        _notes: &mut Vec<String>,
    ) -> Result<Takeover, Damaged> {
        Ok(Box::new(|_, _| {}))
    }
}

impl World {
    /// Gives orders.
    pub(crate) fn cast<T>(&mut self, direct: impl FnOnce(&mut Cast<'_, '_>) -> T) -> T {
        self.act(|bodies, minds, system| direct(&mut Cast { bodies, minds, system }))
    }

    /// Tells the systems at once what the minds have done, since news is never saved.
    pub(crate) fn hand_on_news(&mut self) {
        while !self.minds.news.is_empty() {
            let news = std::mem::take(&mut self.minds.news);
            SYSTEMS.iter().for_each(|system| system.run(self, &[], &news));
        }
    }

    /// Hands the systems the timers that are due, the alarms that have rung and the minds' news.
    pub(crate) fn direct(&mut self, due: &[Timer]) {
        let mut news = std::mem::take(&mut self.minds.news);
        let mut timers = std::mem::take(&mut self.store.state.alarms);
        // The story's go on ringing until it takes them, since its slack wires count meanwhile.
        self.store.state.alarms.extend(timers.iter().filter(|it| it.channel() == Channel::Story));
        timers.extend(due.iter().filter(|timer| timer.is_numbered()));
        if !(news.is_empty() && timers.is_empty()) {
            timers.sort_unstable();
            timers.dedup();
            stage!(self, Directors, SYSTEMS.iter().for_each(|it| it.run(self, &timers, &news)));
        }
        // The buffers go back, so that a steady step allocates nothing.
        self.hand_on_news();
        timers.clear();
        timers.append(&mut self.store.state.alarms);
        news.clear();
        (self.store.state.alarms, self.minds.news) = (timers, news);
    }
}
