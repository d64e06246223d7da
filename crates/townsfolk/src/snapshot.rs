//! Copies of the state in memory, for rollback.

use std::sync::Arc;

use townsfolk_mind::MindsSnapshot;
use townsfolk_motion::MotionSnapshot;

use crate::{SaveError, World, economy_stages::Economy, migration::Outline, spawning::Spots};

/// The state of a [`World`] at one tick, for that world to [`rewind`](World::rewind) to.
///
/// It is far quicker to take and to go back to than a [save](World::save), but it cannot be stored
/// or sent.
pub struct Snapshot {
    tick: u64,
    outline: Arc<Outline>,
    motion: MotionSnapshot,
    minds: MindsSnapshot,
    spots: Spots,
    economy: Economy,
    #[cfg(feature = "story")]
    story: crate::story::Story,
    #[cfg(feature = "society")]
    society: crate::society::Society,
}

impl Snapshot {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u64 {
        self.tick
    }
}

impl std::fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Snapshot").field("tick", &self.tick).finish_non_exhaustive()
    }
}

impl World {
    /// Copies the whole state.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            tick: self.tick(),
            outline: self.outline.clone(),
            motion: self.motion.snapshot(&self.store),
            minds: MindsSnapshot::of(&self.minds.library, &self.brains),
            spots: self.spots.clone(),
            economy: self.economy.clone(),
            #[cfg(feature = "story")]
            story: self.story.clone(),
            #[cfg(feature = "society")]
            society: self.society.clone(),
        }
    }

    /// Puts this world into the state of one of its snapshots, earlier or later, as often as wanted.
    /// It then goes on exactly as it did from there.
    ///
    /// A snapshot of another world, or from before a [`reload`](Self::reload), is refused.
    pub fn rewind(&mut self, to: &Snapshot) -> Result<(), SaveError> {
        if !Arc::ptr_eq(&self.outline, &to.outline) {
            let why = "this snapshot is of another world, or from before a reload";
            return Err(SaveError::Mismatch(why.into()));
        }
        self.motion.rewind(&mut self.store, &to.motion).map_err(SaveError::mismatch)?;
        to.minds.rewind(&mut self.minds.library, &mut self.brains);
        self.spots.clone_from(&to.spots);
        self.economy.clone_from(&to.economy);
        #[cfg(feature = "story")]
        self.story.clone_from(&to.story);
        #[cfg(feature = "society")]
        self.society.clone_from(&to.society);
        self.pace.reset();
        let recorder = self.recorder.take();
        self.record_anew(recorder);
        Ok(())
    }
}
