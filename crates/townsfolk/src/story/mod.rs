//! Scripts, triggers, conversation and quests.
//!
//! Writers put them in `.scene` files beside a world's other files. The host shows each
//! [`Prompt`], which reaches it as a [`StoryEvent`], and passes on what the player does.
//!
//! ```
//! use townsfolk::World;
//!
//! let mut world = World::builder()
//!     .file("world.toml", r#"
//!         maps.yard.size = "8x4"
//!         kinds.villager.speed = 2
//!         spawn = [
//!             { name = "Ada", kind = "villager", at = "yard 1,1" },
//!             { name = "Player", kind = "villager", at = "yard 2,1" },
//!         ]
//!     "#)
//!     .file("ada.scene", "topic weather for Ada: Rain by evening.")
//!     .build()?;
//! let (player, ada) = (world.character("Player")?, world.character("Ada")?);
//! world.talk(player, ada)?;
//! world.ask(player, "weather")?;
//! assert_eq!(world.prompts()[0].text, "Rain by evening.");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod command;
mod conversation;
mod stages;

use std::sync::Arc;

use townsfolk_store::Id;
pub use townsfolk_store::{Prompt, PromptKind, ScriptId, StoryEvent};
use townsfolk_story::{Book, Play, Refusal, Stage, View};
pub use townsfolk_story::{
    Interaction, JournalEntry, Line, QuestLog, Response, ScriptInfo, Topic, TopicKind,
};
pub(crate) use townsfolk_story::{PROPERTIES as KIND_FIELDS, PROPERTIES as SPAWN_FIELDS, SECTIONS};

pub use self::command::StoryCommand;
pub(crate) use self::stages::Stages;
use crate::{Command, Error, Spawn, World, replay::record};

#[derive(Clone, Default)]
pub(crate) struct Story {
    book: Arc<Book>,
    play: Play,
}

impl Spawn {
    /// Adds the key-value pairs that a level editor has for it, in any order.
    pub fn properties<K: AsRef<str>, V: AsRef<str>>(
        self,
        pairs: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        Self(pairs.into_iter().fold(self.0, |table, (key, value)| {
            table.set_in("properties", key.as_ref(), value.as_ref())
        }))
    }
}

/// Scripts.
impl World {
    /// The names of the scenes, in the order written.
    pub fn scenes(&self) -> impl Iterator<Item = &str> {
        self.story.book.scenes()
    }

    /// Starts a scene. It begins at once if its actors are free, or else when they are.
    pub fn start_scene(&mut self, scene: &str) -> Result<ScriptId, Error> {
        self.start_scene_with(scene, None, None)
    }

    /// The same, and says who `self` and `player` are in it.
    pub fn start_scene_with(
        &mut self,
        scene: &str,
        actor: Option<Id>,
        player: Option<Id>,
    ) -> Result<ScriptId, Error> {
        record!(
            self.start_scene_with(scene, actor, player),
            Command::Story(StoryCommand::StartScene { scene: scene.into(), actor, player })
        );
        self.direct_story(actor.into_iter().chain(player), |stage| {
            stage.start(scene, actor, player).map(ScriptId::from_bits)
        })
    }

    /// The scripts that are being played or wait their turn, oldest first.
    pub fn scripts(&self) -> Vec<ScriptInfo> {
        self.read_story(|view| view.scripts())
    }

    /// Every line and question that is being shown. Ask after a restore or a change of language.
    pub fn prompts(&self) -> Vec<Prompt> {
        self.read_story(|view| view.prompts())
    }

    /// Ends the line, or answers the question, that a script shows. It goes on at once.
    pub fn respond(&mut self, script: ScriptId, response: Response) -> Result<(), Error> {
        record!(
            self.respond(script, response),
            Command::Story(StoryCommand::Respond { script, response: response.clone() })
        );
        self.direct_story([], |stage| stage.respond(script.to_bits(), response))
    }

    /// Applies what is left of a script at once, and puts its actors where it would have. It stops
    /// at a question, which only the player can answer.
    pub fn skip_script(&mut self, script: ScriptId) -> Result<(), Error> {
        record!(self.skip_script(script), Command::Story(StoryCommand::SkipScript { script }));
        self.hurry_script(script, false)
    }

    /// Skips a script to its very end. It takes the first option on offer of each choice, and leaves
    /// each number and text that it would ask for as it is.
    pub fn finish_script(&mut self, script: ScriptId) -> Result<(), Error> {
        record!(self.finish_script(script), Command::Story(StoryCommand::FinishScript { script }));
        self.hurry_script(script, true)
    }

    fn hurry_script(&mut self, script: ScriptId, to_the_end: bool) -> Result<(), Error> {
        for round in 0..townsfolk_story::FUEL {
            match self.direct_story([], |stage| stage.skip(script.to_bits(), to_the_end)) {
                Ok(true) => {}
                Err(error) if round == 0 => return Err(error),
                // A verb that it halted for may have ended it.
                _ => return Ok(()),
            }
        }
        self.stage(|stage| stage.stop_runaway(script.to_bits()));
        Ok(())
    }

    /// Ends a script where it is, and hands its actors back.
    pub fn stop_script(&mut self, script: ScriptId) -> Result<(), Error> {
        record!(self.stop_script(script), Command::Story(StoryCommand::StopScript { script }));
        self.direct_story([], |stage| stage.stop(script.to_bits()))
    }

    /// What a player can do where it stands, or could but for a condition; the nearest thing first.
    pub fn interactions(&self, player: Id) -> Result<Vec<Interaction>, Error> {
        self.row(player)?;
        Ok(self.read_story(|view| view.interactions(player)))
    }

    /// Does one of a player's [interactions](Self::interactions). Returns the script that it starts,
    /// if it starts one.
    pub fn interact(
        &mut self,
        player: Id,
        thing: Id,
        verb: &str,
    ) -> Result<Option<ScriptId>, Error> {
        record!(
            self.interact(player, thing, verb),
            Command::Story(StoryCommand::Interact { player, thing, verb: verb.into() })
        );
        self.row(player)?;
        let script = self.direct_story([thing], |stage| stage.interact(player, thing, verb))?;
        Ok(script.map(ScriptId::from_bits))
    }

    /// A thing's properties, from its editor or its spawn and then from its kind.
    pub fn properties(&self, id: Id) -> Result<Vec<(String, String)>, Error> {
        self.living(id)?;
        Ok(self.read_story(|view| {
            view.properties(id).map(|(key, value)| (key.into(), value.into())).collect()
        }))
    }
}

/// Translation.
impl World {
    /// The languages for which the world has a `NAME.lines.csv`.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.story.book.languages()
    }

    /// The language in which text is shown, unless that is as it was written.
    pub fn language(&self) -> Option<&str> {
        self.languages().nth(self.story.play.language?)
    }

    /// Shows text in a language from now on, or with `None` as it was written. This changes nothing
    /// in the world and is not saved, so peers can each have their own.
    pub fn set_language(&mut self, language: Option<&str>) -> Result<(), Error> {
        self.story.play.language = self.find_language(language)?;
        Ok(())
    }

    /// Every text that a player can see, with its translation into a language.
    pub fn lines(&self, language: Option<&str>) -> Result<Vec<Line>, Error> {
        Ok(self.story.book.lines(self.find_language(language)?))
    }

    fn find_language(&self, name: Option<&str>) -> Result<Option<usize>, Error> {
        name.map(|name| self.story.book.language(name)).transpose().map_err(Error::mistake)
    }
}

impl World {
    fn read_story<T>(&self, read: impl FnOnce(View<'_>) -> T) -> T {
        self.survey(|survey| {
            read(View { survey: *survey, book: &self.story.book, play: &self.story.play })
        })
    }

    fn stage<T>(&mut self, direct: impl FnOnce(&mut Stage<'_, '_, '_>) -> T) -> T {
        let Self {
            store, motion, brains: minds, minds: system, story: Story { book, play }, ..
        } = self;
        motion.bodies(store, |bodies, _| {
            direct(&mut Stage::new(&mut townsfolk_mind::Cast { bodies, minds, system }, book, play))
        })
    }

    /// Carries out a command about things that must exist.
    fn direct_story<T>(
        &mut self,
        things: impl IntoIterator<Item = Id>,
        command: impl FnOnce(&mut Stage<'_, '_, '_>) -> Result<T, Refusal>,
    ) -> Result<T, Error> {
        things.into_iter().try_for_each(|id| self.living(id).map(drop))?;
        let result = self.stage(command);
        self.hand_on_news();
        result.map_err(|refusal| match refusal {
            Refusal::Invalid(mistake) => Error::mistake(mistake),
            Refusal::Failed(failure) => Error::Failed(failure),
        })
    }
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/scripts.md")]
#[doc = include_str!("../../../../docs/conversation.md")]
#[doc = include_str!("../../../../docs/quests.md")]
#[doc = include_str!("../../../../docs/editor-properties.md")]
struct Manual;
