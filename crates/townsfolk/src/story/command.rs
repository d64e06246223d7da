use serde::{Deserialize, Serialize};

use super::{Response, ScriptId};
use crate::{Error, Id, Reply, World};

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
}
