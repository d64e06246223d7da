//! Conversation and quests.

use super::{QuestLog, ScriptId, StoryCommand, Topic};
use crate::{Amount, Command, Error, Id, World, replay::record};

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
