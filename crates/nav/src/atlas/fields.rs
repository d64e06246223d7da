//! The shelf of shared distance fields.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Atlas;
use crate::map::Space;
use crate::{Cell, Field, MapId, Place, Search, Traveller};

impl Atlas {
    /// The memory that shared distance fields may take unless another limit is set: 64 MiB.
    pub const DEFAULT_FIELD_LIMIT: usize = 64 << 20;

    /// The distance field to a cell of a grid, if the body can stand there.
    ///
    /// It takes 8 bytes a cell. Everyone who asks shares it until the grid is edited or the
    /// [limit](Self::set_field_limit) pushes it out, the least recently asked for first.
    pub fn field(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        goal: Place,
    ) -> Option<Arc<Field>> {
        let (Space::Grid(space), mover) = self.on(goal.map, who)? else { return None };
        let key = (goal.map, mover.rules.gait_slot, goal.point.cell());
        if let Some(field) = self.fields.lock().take_again(key) {
            return Some(field);
        }
        // Not under the lock, so that a thread never waits for another's search.
        let field = Arc::new(space.field(&mut search.lower, mover.rules, goal.point.cell())?);
        Some(self.fields.lock().keep(key, field))
    }

    /// Sets how many bytes of distance fields the atlas keeps. No answer depends on it.
    pub fn set_field_limit(&mut self, bytes: usize) {
        let mut shelf = self.fields.lock();
        shelf.limit = bytes;
        shelf.trim();
    }
}

type Key = (MapId, usize, Cell);

#[derive(Debug)]
pub(super) struct Fields(Mutex<Shelf>);

#[derive(Debug)]
struct Shelf {
    /// Each with when it was last asked for.
    fields: BTreeMap<Key, (u64, Arc<Field>)>,
    requests: u64,
    bytes: usize,
    limit: usize,
}

impl Default for Fields {
    fn default() -> Self {
        let limit = Atlas::DEFAULT_FIELD_LIMIT;
        Self(Mutex::new(Shelf { fields: BTreeMap::new(), requests: 0, bytes: 0, limit }))
    }
}

impl Fields {
    fn lock(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn forget(&mut self, map: MapId) {
        let Shelf { fields, bytes, .. } = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        fields.retain(|key, (_, field)| {
            *bytes -= if key.0 == map { field.bytes() } else { 0 };
            key.0 != map
        });
    }

    pub fn bytes(&self) -> usize {
        self.lock().bytes
    }
}

impl Shelf {
    fn take_again(&mut self, key: Key) -> Option<Arc<Field>> {
        self.requests += 1;
        let (asked, field) = self.fields.get_mut(&key)?;
        *asked = self.requests;
        Some(field.clone())
    }

    fn keep(&mut self, key: Key, field: Arc<Field>) -> Arc<Field> {
        if let Some(other) = self.take_again(key) {
            return other;
        } else if field.bytes() <= self.limit {
            self.bytes += field.bytes();
            self.fields.insert(key, (self.requests, field.clone()));
            self.trim();
        }
        field
    }

    fn trim(&mut self) {
        while self.bytes > self.limit {
            let oldest =
                self.fields.iter().min_by_key(|(_, (asked, _))| asked).map(|(&key, _)| key);
            let Some((_, field)) = oldest.and_then(|key| self.fields.remove(&key)) else { return };
            self.bytes -= field.bytes();
        }
    }
}
