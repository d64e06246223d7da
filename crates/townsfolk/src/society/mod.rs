//! Bags and barter, the job board, tribes, and fighters who learn.

mod bags;
mod fights;
mod jobs;
mod stages;

pub use fights::{Advice, EncounterReport};
pub use jobs::{JobId, NewJob};
use serde::{Deserialize, Serialize};
pub(crate) use stages::{Society, Stages};
use townsfolk_lang::Field;
pub use townsfolk_society::{
    Bag, Deal, JobInfo, NeedInfo, PlanStep, Skirmish, Stack, Stall, StepState, TribeInfo,
};
pub(crate) use townsfolk_society::{ITEM_FIELDS, KIND_FIELDS, SECTIONS};
pub use townsfolk_store::{Blow, SocietyEvent, Tidings};

use crate::{Error, Id, Place, Reply, Value, World};

/// The keys of a spawn that it reads.
pub(crate) const SPAWN_FIELDS: &[Field] = &[];

/// The commands of the society system. Each is also a method of [`World`], which describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SocietyCommand {
    /// [`World::move_item`].
    MoveItem(Id, String, Value, Bag, Bag),
    /// [`World::unpin_item`].
    UnpinItem(Id, String),
    /// [`World::drop_item`].
    DropItem(Id, String, Value),
    /// [`World::loot`].
    Loot(Id, Id),
    /// [`World::sell`].
    Sell(Id, Id),
    /// [`World::barter`].
    Barter(Id, Id),
    /// [`World::post_job`].
    PostJob(NewJob),
    /// [`World::cancel_job`].
    CancelJob(JobId),
    /// [`World::set_job_priority`].
    SetJobPriority(JobId, i16),
    /// [`World::report_to_tribe`].
    ReportToTribe(Id, Id),
    /// [`World::begin_encounter`].
    BeginEncounter(Id, String),
    /// [`World::end_encounter`].
    EndEncounter(Id, EncounterReport),
    /// [`World::begin_skirmish`].
    BeginSkirmish(Vec<Id>, Vec<Id>),
    /// [`World::drive_side`].
    DriveSide(u64, usize, bool),
    /// [`World::move_piece`].
    MovePiece(Id, Place),
    /// [`World::attack`].
    Attack(Id, Id, Option<String>),
    /// [`World::play_turn`].
    PlayTurn(u64),
    /// [`World::end_turn`].
    EndTurn(u64),
}

impl From<SocietyCommand> for crate::Command {
    fn from(command: SocietyCommand) -> Self {
        Self::Society(command)
    }
}

impl World {
    pub(crate) fn apply_society(&mut self, command: SocietyCommand) -> Result<Reply, Error> {
        use SocietyCommand::*;
        match command {
            PostJob(job) => return self.post_job(job).map(Reply::Numbered),
            BeginSkirmish(a, b) => return self.begin_skirmish(&a, &b).map(Reply::Numbered),
            MoveItem(id, item, count, from, to) => self.move_item(id, &item, count, from, to),
            UnpinItem(id, item) => self.unpin_item(id, &item),
            DropItem(id, item, count) => self.drop_item(id, &item, count),
            Loot(id, from) => self.loot(id, from).map(drop),
            Sell(id, shop) => self.sell(id, shop).map(drop),
            Barter(id, with) => self.barter(id, with).map(drop),
            CancelJob(job) => self.cancel_job(job),
            SetJobPriority(job, priority) => self.set_job_priority(job, priority),
            ReportToTribe(member, about) => self.report_to_tribe(member, about),
            BeginEncounter(id, against) => self.begin_encounter(id, &against).map(drop),
            EndEncounter(id, report) => self.end_encounter(id, report),
            DriveSide(skirmish, side, by_host) => self.drive_side(skirmish, side, by_host),
            MovePiece(piece, to) => self.move_piece(piece, to),
            Attack(piece, target, technique) => self.attack(piece, target, technique.as_deref()),
            PlayTurn(skirmish) => self.play_turn(skirmish),
            EndTurn(skirmish) => self.end_turn(skirmish),
        }
        .map(|()| Reply::Done)
    }
}

#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../../docs/bags.md")]
    struct Bags;
    #[doc = include_str!("../../../../docs/jobs.md")]
    struct Jobs;
    #[doc = include_str!("../../../../docs/tribes.md")]
    struct Tribes;
    #[doc = include_str!("../../../../docs/combat.md")]
    struct Combat;
}
