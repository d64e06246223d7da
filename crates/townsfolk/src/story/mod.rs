//! The story system as the host sees it.

use serde::{Deserialize, Serialize};
use townsfolk_lang::Field;
pub use townsfolk_store::StoryEvent;

use crate::{Error, Reply, World, systems::System};

/// The sections of a world file that it reads.
pub(crate) const SECTIONS: &[Field] = &[];
/// The keys of a kind that it reads.
pub(crate) const KIND_FIELDS: &[Field] = &[];
/// The keys of a spawn that it reads.
pub(crate) const SPAWN_FIELDS: &[Field] = &[];

#[derive(Default)]
pub(crate) struct Story {}

/// The commands of the story system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StoryCommand {}

pub(crate) struct Stages;

impl System for Stages {
    fn name(&self) -> &'static str {
        "story"
    }

    fn prepare(&self, draft: &mut crate::systems::Draft<'_>, _: &mut townsfolk_lang::Report) {
        let _ = draft.files;
    }
}

impl World {
    pub(crate) fn apply_story(&mut self, command: StoryCommand) -> Result<Reply, Error> {
        let _ = &self.story;
        match command {}
    }
}
