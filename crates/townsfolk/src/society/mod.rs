//! Bags and barter, the job board, tribes, and fighters who learn.

mod bags;
mod fights;
mod jobs;
mod stages;

pub use fights::{Advice, EncounterReport};
pub use jobs::NewJob;
use serde::{Deserialize, Serialize};
pub(crate) use stages::{Society, Stages};
use townsfolk_lang::Field;
pub use townsfolk_society::{
    Bag, Deal, JobInfo, NeedInfo, PlanStep, Skirmish, Stack, Stall, StepState, TribeInfo,
};
pub(crate) use townsfolk_society::{ITEM_FIELDS, KIND_FIELDS, SECTIONS};
pub use townsfolk_store::{Blow, JobId, SkirmishId, SocietyEvent, Tidings};

use crate::{Error, Id, Place, Reply, Value, World};

/// The keys of a spawn that it reads.
pub(crate) const SPAWN_FIELDS: &[Field] = &[];

/// The commands of the society system. Each is also a method of [`World`], which describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum SocietyCommand {
    /// [`World::move_item`].
    MoveItem {
        /// The character.
        id: Id,
        /// The item.
        item: String,
        /// How many.
        count: Value,
        /// The bag that they leave.
        from: Bag,
        /// The bag that they go into.
        to: Bag,
    },
    /// [`World::unpin_item`].
    UnpinItem {
        /// The character.
        id: Id,
        /// The item.
        item: String,
    },
    /// [`World::drop_item`].
    DropItem {
        /// The thing.
        id: Id,
        /// The item.
        item: String,
        /// How many.
        count: Value,
    },
    /// [`World::loot`].
    Loot {
        /// The character.
        id: Id,
        /// What it loots.
        from: Id,
    },
    /// [`World::sell`].
    Sell {
        /// The character.
        id: Id,
        /// Who buys.
        shop: Id,
    },
    /// [`World::barter`].
    Barter {
        /// The character.
        id: Id,
        /// Its partner.
        with: Id,
    },
    /// [`World::post_job`].
    PostJob(NewJob),
    /// [`World::cancel_job`].
    CancelJob {
        /// The job.
        job: JobId,
    },
    /// [`World::set_job_priority`].
    SetJobPriority {
        /// The job.
        job: JobId,
        /// Higher jobs are claimed first.
        priority: i16,
    },
    /// [`World::report_to_tribe`].
    ReportToTribe {
        /// Who reports.
        member: Id,
        /// The site or the enemy.
        about: Id,
    },
    /// [`World::begin_encounter`].
    BeginEncounter {
        /// The fighter.
        id: Id,
        /// The type of aggressor.
        against: String,
    },
    /// [`World::end_encounter`].
    EndEncounter {
        /// The fighter.
        id: Id,
        /// How it went.
        report: EncounterReport,
    },
    /// [`World::begin_skirmish`].
    BeginSkirmish {
        /// The side that begins.
        first: Vec<Id>,
        /// The other.
        second: Vec<Id>,
    },
    /// [`World::drive_side`].
    DriveSide {
        /// The skirmish.
        skirmish: SkirmishId,
        /// 0 or 1.
        side: usize,
        /// Whether the host takes its turns.
        by_host: bool,
    },
    /// [`World::move_piece`].
    MovePiece {
        /// The piece.
        piece: Id,
        /// The cell that it takes.
        to: Place,
    },
    /// [`World::attack`].
    Attack {
        /// The piece.
        piece: Id,
        /// Whom it attacks.
        target: Id,
        /// With what, or else by its script.
        technique: Option<String>,
    },
    /// [`World::play_turn`].
    PlayTurn {
        /// The skirmish.
        skirmish: SkirmishId,
    },
    /// [`World::end_turn`].
    EndTurn {
        /// The skirmish.
        skirmish: SkirmishId,
    },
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
            PostJob(job) => return self.post_job(job).map(Reply::Posted),
            BeginSkirmish { first, second } => {
                return self.begin_skirmish(&first, &second).map(Reply::Engaged);
            }
            MoveItem { id, item, count, from, to } => self.move_item(id, &item, count, from, to),
            UnpinItem { id, item } => self.unpin_item(id, &item),
            DropItem { id, item, count } => self.drop_item(id, &item, count),
            Loot { id, from } => self.loot(id, from).map(drop),
            Sell { id, shop } => self.sell(id, shop).map(drop),
            Barter { id, with } => self.barter(id, with).map(drop),
            CancelJob { job } => self.cancel_job(job),
            SetJobPriority { job, priority } => self.set_job_priority(job, priority),
            ReportToTribe { member, about } => self.report_to_tribe(member, about),
            BeginEncounter { id, against } => self.begin_encounter(id, &against).map(drop),
            EndEncounter { id, report } => self.end_encounter(id, report),
            DriveSide { skirmish, side, by_host } => self.drive_side(skirmish, side, by_host),
            MovePiece { piece, to } => self.move_piece(piece, to),
            Attack { piece, target, technique } => self.attack(piece, target, technique.as_deref()),
            PlayTurn { skirmish } => self.play_turn(skirmish),
            EndTurn { skirmish } => self.end_turn(skirmish),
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
