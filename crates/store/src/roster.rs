use hecs::{ArchetypeColumn, ArchetypeColumnMut, Component, DynamicBundle};

use crate::{Id, KindId, Site, State};

/// Everything that exists.
pub struct Store {
    /// Ids, and the columns of the systems above.
    pub roster: Roster,
    /// What rules read and write.
    pub state: State,
}

/// Gives out ids, and keeps one column for each part of an agent.
///
/// Every agent has the same parts, so they share one archetype, and an agent's
/// [`row`](State::row) is its place in every column. The order of rows is saved.
/// Characters come before carriers, so what only a character has is a shorter list by the same rows.
#[derive(Default)]
pub struct Roster {
    pub(crate) ecs: hecs::World,
}

impl Roster {
    /// One with just these ids, rows and free list, so that the next spawn gets the id that it would
    /// have; `None` if they contradict each other.
    pub(crate) fn of<Parts: DynamicBundle + hecs::Bundle + 'static>(
        living: impl IntoIterator<Item = Id>,
        agents: &[Id],
        free: &[Id],
        blank: impl Fn() -> Parts,
    ) -> Option<Self> {
        let mut all: Vec<_> = living.into_iter().chain(free.iter().copied()).collect();
        all.sort_by_key(|id| id.index());
        all.iter().enumerate().all(|(at, id)| id.index() == at).then_some(())?;
        // Spawning in order of index keeps hecs from searching its free list for each one.
        let mut roster = Self::default();
        all.iter().for_each(|id| roster.ecs.spawn_at(id.entity(), ()));
        roster.reserve::<Parts>(agents.len());
        for agent in agents {
            roster.ecs.insert(agent.entity(), blank()).ok()?;
        }
        let free: Vec<_> = free.iter().map(|id| id.entity()).collect();
        for &entity in &free {
            roster.ecs.entity(entity).ok()?.is_empty().then_some(())?;
            roster.ecs.despawn(entity).ok()?;
        }
        roster.ecs.set_freelist(&free);
        Some(roster)
    }

    /// The ids that will be given out next.
    pub(crate) fn free(&self) -> impl Iterator<Item = Id> {
        self.ecs.freelist().map(Id::of)
    }

    /// A column, by row; `None` before the first agent.
    pub fn column<T: Component>(&self) -> Option<ArchetypeColumn<'_, T>> {
        self.ecs.archetypes().find_map(|archetype| archetype.get::<&T>())
    }

    /// A column to change. Different columns can be borrowed at once.
    pub fn column_mut<T: Component>(&self) -> Option<ArchetypeColumnMut<'_, T>> {
        self.ecs.archetypes().find_map(|archetype| archetype.get::<&mut T>())
    }

    /// Reads where a thing is filed, for [`fetch`].
    #[inline]
    pub fn digest(&self, id: Id) -> u64 {
        self.ecs.contains(id.entity()).into()
    }

    /// Makes room for so many more agents, so that the columns are no longer than they need be.
    pub fn reserve<Parts: hecs::Bundle + 'static>(&mut self, agents: usize) {
        self.ecs.reserve::<Parts>(agents as u32);
    }
}

impl Store {
    /// The most things in one world.
    pub const MOST_THINGS: usize = 10_000_000;

    /// A store that holds only the global thing.
    pub fn new(state: State) -> Self {
        let mut store = Self { roster: Roster::default(), state };
        store.state.global = store.add_unit(KindId::GLOBAL, None);
        store
    }

    /// Adds a thing that stands still.
    pub fn add_unit(&mut self, kind: KindId, site: Option<Site>) -> Id {
        let id = Id::of(self.roster.ecs.spawn(()));
        self.state.admit(id, kind, site);
        id
    }

    /// Adds a thing that moves, with a value for each column.
    pub fn add_agent(&mut self, kind: KindId, parts: impl DynamicBundle) -> Id {
        let id = Id::of(self.roster.ecs.spawn(parts));
        self.state.admit(id, kind, None);
        self.state.add_row(id);
        id
    }

    /// Moves the character that was added last in front of the carriers, and returns its row.
    pub fn seat_character<Parts: hecs::Bundle + 'static>(&mut self) -> usize {
        let row = self.state.characters - 1;
        self.swap_with_last::<Parts>(row);
        row
    }

    /// Removes a character. The last character takes its row.
    pub fn remove_character<Parts: hecs::Bundle + 'static>(&mut self, id: Id) {
        self.swap_with_last::<Parts>(self.state.characters - 1);
        self.remove(id);
    }

    fn swap_with_last<Parts: hecs::Bundle + 'static>(&mut self, row: usize) {
        let (ecs, agents) = (&mut self.roster.ecs, self.state.agents());
        let entity = agents[row].entity();
        if row + 1 < agents.len()
            && let Ok(parts) = ecs.remove::<Parts>(entity)
        {
            _ = ecs.insert(entity, parts);
            self.state.swap_with_last(row);
        }
    }

    /// Removes a unit or a carrier, if it lives. As in every column, the last row takes an agent's place.
    pub fn remove(&mut self, id: Id) {
        if self.roster.ecs.despawn(id.entity()).is_ok() {
            self.state.expel(id);
        }
    }

    /// How many things there are.
    pub fn population(&self) -> usize {
        self.roster.ecs.len() as usize
    }
}

/// Reads something of each row only to have it in the cache.
///
/// The rows that wake in a tick lie anywhere, so each is a cache miss. Met one by one in a long
/// loop, the misses are waited for in turn; in a loop this short the processor overlaps them.
#[inline]
pub fn fetch<T: Copy>(rows: &[T], read: impl Fn(T) -> u64) {
    std::hint::black_box(rows.iter().fold(0, |all, &row| all ^ read(row)));
}
