use std::sync::Arc;

use glam::Vec2;
use townsfolk_lang::Amount;

use crate::{Id, JobId, Outcome, SkirmishId};

macro_rules! society_events {
    ($($(#[$doc:meta])* $variant:ident $name:ident {
        $($(#[$about:meta])* $field:ident: $type:ty,)*
    })*) => {
        /// What happened in a trade, a job, a tribe or a fight.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum SocietyEvent {
            $($(#[$doc])* #[non_exhaustive] $variant { $($(#[$about])* $field: $type,)* },)*
        }

        impl SocietyEvent {
            /// The variant's name in JSON, such as `job_posted`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($name),)*
                }
            }

            // Other crates cannot build a variant that is `non_exhaustive`.
            $(#[doc(hidden)] pub fn $name($($field: $type),*) -> Self {
                Self::$variant { $($field),* }
            })*
        }
    };
}

society_events! {
    /// This character looted, sold or bartered.
    Traded traded {
        /// The pile, the shop or the partner.
        with: Id,
        /// The items that it got.
        took: Arc<[(Arc<str>, Amount)]>,
        /// The items that it gave.
        gave: Arc<[(Arc<str>, Amount)]>,
        /// The money that it paid, or got if that is negative.
        paid: Amount,
        /// The difference that either of them let the other off.
        waived: Amount,
    }
    /// This character put down what it carried, or died.
    Dropped dropped {
        /// Where that lies now.
        pile: Id,
    }
    /// Work was posted at this thing.
    JobPosted job_posted {
        /// The job's number.
        job: JobId,
        /// Its name.
        name: Arc<str>,
        /// The tribe on whose board it is.
        tribe: Option<Id>,
    }
    /// This character took a job.
    JobClaimed job_claimed {
        /// The job's number.
        job: JobId,
        /// Its name.
        name: Arc<str>,
    }
    /// This character laid a job down unfinished. It is back on the board.
    JobLeft job_left {
        /// The job's number.
        job: JobId,
        /// Its name.
        name: Arc<str>,
    }
    /// A job is off the board. The event is about its first worker, or else its target.
    JobEnded job_ended {
        /// The job's number.
        job: JobId,
        /// Its name.
        name: Arc<str>,
        /// The tribe on whose board it was.
        tribe: Option<Id>,
        /// How it ended.
        outcome: Outcome,
    }
    /// This member told its tribe something.
    Reported reported {
        /// The tribe.
        tribe: Id,
        /// What sort of news it is.
        tidings: Tidings,
        /// The site or the enemy.
        about: Id,
    }
    /// One of this tribe's needs has become critical.
    Crisis crisis {
        /// The need.
        need: Arc<str>,
    }
    /// This tribe made a plan.
    Planned planned {
        /// What it is to make true.
        goal: Arc<str>,
        /// Its rules, in one of the orders that would do.
        steps: Arc<[Arc<str>]>,
    }
    /// No rule of this tribe can restore a need.
    Hopeless hopeless {
        /// The need.
        need: Arc<str>,
        /// What stops it.
        reason: Arc<str>,
    }
    /// This tribe reached a stage of its evolution path.
    Evolved evolved {
        /// The stage.
        stage: Arc<str>,
    }
    /// This piece of a skirmish took another cell.
    Stepped stepped {
        /// The centre of the cell that it left.
        from: Vec2,
        /// The centre of the cell that it took.
        to: Vec2,
    }
    /// This fighter used a technique.
    Struck struck {
        /// On whom.
        target: Id,
        /// The technique.
        technique: Arc<str>,
        /// Whether it hit.
        blow: Blow,
        /// The health that the target lost.
        damage: Amount,
    }
    /// This fighter's encounter is over.
    Fought fought {
        /// The type of aggressor.
        against: Arc<str>,
        /// How well it did, from 0 to 1.
        fitness: Amount,
    }
    /// A skirmish is over. The event is about the piece that acted last.
    SkirmishEnded skirmish_ended {
        /// The skirmish's number.
        skirmish: SkirmishId,
        /// The side that is left, 0 or 1, unless it is a draw.
        winner: Option<usize>,
    }
}

/// What a member tells its tribe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tidings {
    /// It has found a site that the tribe's rules can use.
    Resource,
    /// It has seen an enemy.
    Enemy,
    /// An enemy is upon it.
    Help,
    /// An enemy is in the tribe's territory.
    Invasion,
}

/// How a technique landed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blow {
    /// It did not.
    Miss,
    /// As usual.
    Hit,
    /// With double damage.
    Critical,
}
