//! A copy of the store and the bodies, to go back to.

use townsfolk_store::{Damaged, Store, StoreSnapshot};

use crate::{
    Motion, Traffic,
    drawing::{OnMap, Origin, Since, Velocity},
    new_body,
    saved::SavedGeography,
    walk::{Journey, Walk},
};

/// Every thing and every body. Of the geography it has only what a save has: how that was edited.
pub struct MotionSnapshot {
    store: StoreSnapshot,
    geography: SavedGeography,
    traffic: Traffic,
    walks: Vec<Walk>,
    journeys: Vec<Journey>,
    maps: Vec<OnMap>,
    origins: Vec<Origin>,
    velocities: Vec<Velocity>,
    since: Vec<Since>,
}

impl Motion {
    /// Copies the state between steps.
    pub fn snapshot(&self, store: &Store) -> MotionSnapshot {
        MotionSnapshot {
            store: store.snapshot(),
            geography: SavedGeography::of(&self.geography, &store.state),
            traffic: self.traffic.clone(),
            walks: store.roster.copy_column(),
            journeys: store.roster.copy_column(),
            maps: store.roster.copy_column(),
            origins: store.roster.copy_column(),
            velocities: store.roster.copy_column(),
            since: store.roster.copy_column(),
        }
    }

    /// Goes back to a snapshot of the same world.
    pub fn rewind(&mut self, store: &mut Store, to: &MotionSnapshot) -> Result<(), Damaged> {
        if to.geography != SavedGeography::of(&self.geography, &store.state) {
            let (words, lost, notes) = (&to.store.state().words, &mut Vec::new(), &mut Vec::new());
            let mut geography = to.geography.rebuild(&self.geography, words, lost, notes)?;
            let stops = self.geography.stops.iter().filter(|it| geography.map(it.map).is_some());
            geography.add_stops(&stops.copied().collect::<Vec<_>>(), true);
            self.geography = geography;
        }
        store.rewind(&to.store, new_body);
        self.traffic = to.traffic.clone();
        store.roster.fill_column(&to.walks);
        store.roster.fill_column(&to.journeys);
        store.roster.fill_column(&to.maps);
        store.roster.fill_column(&to.origins);
        store.roster.fill_column(&to.velocities);
        store.roster.fill_column(&to.since);
        Ok(())
    }
}
