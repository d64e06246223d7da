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

mod stages;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::Amount;
use townsfolk_store::Id;
pub use townsfolk_store::{Prompt, PromptKind, ScriptId, StoryEvent};
use townsfolk_story::{Book, Play, Refusal, Stage, View};
pub use townsfolk_story::{
    Interaction, JournalEntry, Line, QuestLog, Response, ScriptInfo, Topic, TopicKind,
};
pub(crate) use townsfolk_story::{PROPERTIES as KIND_FIELDS, PROPERTIES as SPAWN_FIELDS, SECTIONS};

pub(crate) use self::stages::Stages;
use crate::{Command, Error, Reply, Spawn, World, replay::record};

#[derive(Clone, Default)]
pub(crate) struct Story {
    book: Arc<Book>,
    play: Play,
}

/// The commands of the story system. One that starts a script replies with its number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum StoryCommand {
    /// [`World::start_scene_with`].
    StartScene {
        /// The scene's name.
        scene: String,
        /// Its `self`.
        actor: Option<Id>,
        /// Its `player`.
        player: Option<Id>,
    },
    /// [`World::respond`].
    Respond {
        /// The script.
        script: ScriptId,
        /// What the host says to its prompt.
        response: Response,
    },
    /// [`World::skip_script`].
    SkipScript {
        /// The script.
        script: ScriptId,
    },
    /// [`World::finish_script`].
    FinishScript {
        /// The script.
        script: ScriptId,
    },
    /// [`World::stop_script`].
    StopScript {
        /// The script.
        script: ScriptId,
    },
    /// [`World::interact`].
    Interact {
        /// The player.
        player: Id,
        /// What it acts on.
        thing: Id,
        /// What it does.
        verb: String,
    },
    /// [`World::talk`].
    Talk {
        /// The player.
        player: Id,
        /// Whom it talks to.
        speaker: Id,
    },
    /// [`World::ask`].
    Ask {
        /// The player.
        player: Id,
        /// The topic's id.
        topic: String,
    },
    /// [`World::give_gift`].
    GiveGift {
        /// The player.
        player: Id,
        /// Who is offered it.
        to: Id,
        /// The gift.
        item: String,
    },
    /// [`World::end_talk`].
    EndTalk {
        /// The player.
        player: Id,
    },
    /// [`World::advance_quest`].
    AdvanceQuest {
        /// The player.
        player: Id,
        /// The quest's name.
        quest: String,
        /// The stage's name.
        stage: String,
    },
}

impl From<StoryCommand> for crate::Command {
    fn from(command: StoryCommand) -> Self {
        Self::Story(command)
    }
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

/// Conversation and quests.
impl World {
    /// Begins a conversation, at any distance, and returns the greeting's script. If the speaker
    /// has a refusal it says that instead, and there is no conversation.
    pub fn talk(&mut self, player: Id, speaker: Id) -> Result<ScriptId, Error> {
        record!(self.talk(player, speaker), Command::Story(StoryCommand::Talk { player, speaker }));
        self.row(player)?;
        self.direct_story([speaker], |stage| stage.talk(player, speaker)).map(ScriptId::from_bits)
    }

    /// The one with whom a player is talking.
    pub fn talking_to(&self, player: Id) -> Result<Option<Id>, Error> {
        self.row(player)?;
        Ok(self.read_story(|view| view.talking_to(player)))
    }

    /// What a player can ask the one with whom it is talking.
    pub fn topics(&self, player: Id) -> Result<Vec<Topic>, Error> {
        self.row(player)?;
        Ok(self.read_story(|view| view.topics(player)))
    }

    /// The best `most` of those for what the player has typed: the start of any word, or a word
    /// with one typo, in any case and with or without accents.
    pub fn search_topics(&self, player: Id, query: &str, most: usize) -> Result<Vec<Topic>, Error> {
        self.row(player)?;
        Ok(self.read_story(|view| view.search(player, query, most)))
    }

    /// Asks about a topic, by its id, and returns the answer's script. What is left of the last
    /// answer is skipped.
    pub fn ask(&mut self, player: Id, topic: &str) -> Result<ScriptId, Error> {
        record!(
            self.ask(player, topic),
            Command::Story(StoryCommand::Ask { player, topic: topic.into() })
        );
        self.direct_story([player], |stage| stage.ask(player, topic)).map(ScriptId::from_bits)
    }

    /// The heading of the written answer that a speaker would now give a player on a topic, if any
    /// applies. They need not be talking.
    pub fn which_answer(
        &self,
        player: Id,
        speaker: Id,
        topic: &str,
    ) -> Result<Option<&str>, Error> {
        self.living(player)?;
        self.living(speaker)?;
        let (book, state) = (&self.story.book, &self.store.state);
        let topic = book.topic_named(topic, state).map_err(Error::mistake)?;
        let choose = || self.read_story(|view| view.rank_of_answer(player, speaker, topic));
        Ok(book.which_answer(topic, speaker, state, choose))
    }

    /// Offers an item from a player's bag, in a conversation or outside one, and returns the
    /// reply's script.
    pub fn give_gift(&mut self, player: Id, to: Id, item: &str) -> Result<ScriptId, Error> {
        record!(
            self.give_gift(player, to, item),
            Command::Story(StoryCommand::GiveGift { player, to, item: item.into() })
        );
        self.row(player)?;
        self.direct_story([to], |stage| stage.give(player, to, item)).map(ScriptId::from_bits)
    }

    /// Ends a player's conversation, if it has one. What is left of the last answer is skipped.
    pub fn end_talk(&mut self, player: Id) -> Result<(), Error> {
        record!(self.end_talk(player), Command::Story(StoryCommand::EndTalk { player }));
        self.direct_story([player], |stage| {
            stage.leave(player);
            Ok(())
        })
    }

    /// How much a character likes another, from -100 to 100 unless its kind says otherwise.
    pub fn disposition(&self, of: Id, toward: Id) -> Result<Amount, Error> {
        self.living(toward)?;
        self.row(of)?;
        Ok(self.read_story(|view| view.disposition(of, toward)).unwrap_or_default())
    }

    /// The quests that a player has begun, oldest first.
    pub fn journal(&self, player: Id) -> Result<Vec<QuestLog>, Error> {
        self.row(player)?;
        Ok(self.read_story(|view| view.journal(player)))
    }

    /// Moves a player's quest to a stage, unless it has been there or is over.
    pub fn advance_quest(&mut self, player: Id, quest: &str, stage: &str) -> Result<(), Error> {
        record!(
            self.advance_quest(player, quest, stage),
            Command::Story(StoryCommand::AdvanceQuest {
                player,
                quest: quest.into(),
                stage: stage.into()
            })
        );
        self.row(player)?;
        self.direct_story([], |story| story.advance(player, quest, stage))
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
    pub(crate) fn apply_story(&mut self, command: StoryCommand) -> Result<Reply, Error> {
        let script = match command {
            StoryCommand::StartScene { scene, actor, player } => {
                self.start_scene_with(&scene, actor, player).map(Some)
            }
            StoryCommand::Respond { script, response } => {
                self.respond(script, response).map(|()| None)
            }
            StoryCommand::SkipScript { script } => self.skip_script(script).map(|()| None),
            StoryCommand::FinishScript { script } => self.finish_script(script).map(|()| None),
            StoryCommand::StopScript { script } => self.stop_script(script).map(|()| None),
            StoryCommand::Interact { player, thing, verb } => self.interact(player, thing, &verb),
            StoryCommand::Talk { player, speaker } => self.talk(player, speaker).map(Some),
            StoryCommand::Ask { player, topic } => self.ask(player, &topic).map(Some),
            StoryCommand::GiveGift { player, to, item } => {
                self.give_gift(player, to, &item).map(Some)
            }
            StoryCommand::EndTalk { player } => self.end_talk(player).map(|()| None),
            StoryCommand::AdvanceQuest { player, quest, stage } => {
                self.advance_quest(player, &quest, &stage).map(|()| None)
            }
        };
        Ok(script?.map_or(Reply::Done, Reply::Started))
    }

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
