//! The society system as the host sees it.

use serde::{Deserialize, Serialize};
use townsfolk_lang::Field;
pub use townsfolk_store::SocietyEvent;

use crate::{Error, Reply, World, systems::System};

/// The sections of a world file that it reads.
pub(crate) const SECTIONS: &[Field] = &[];
/// The keys of a kind that it reads.
pub(crate) const KIND_FIELDS: &[Field] = &[];
/// The keys of an item that it reads.
pub(crate) const ITEM_FIELDS: &[Field] = &[];
/// The keys of a spawn that it reads.
pub(crate) const SPAWN_FIELDS: &[Field] = &[];

#[derive(Default)]
pub(crate) struct Society {}

/// The commands of the society system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SocietyCommand {}

pub(crate) struct Stages;

impl System for Stages {
    fn name(&self) -> &'static str {
        "society"
    }
}

impl World {
    pub(crate) fn apply_society(&mut self, command: SocietyCommand) -> Result<Reply, Error> {
        let _ = &self.society;
        match command {}
    }
}
