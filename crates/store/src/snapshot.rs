//! A copy of the store, to go back to.

use hecs::{Bundle, Component, DynamicBundle};

use crate::{Id, Lists, Memory, Roster, State, Store};

/// Every thing, and the ids that will be given out next. The columns are their systems' to copy.
pub struct StoreSnapshot {
    state: State,
    memories: Lists<Memory>,
    free: Vec<Id>,
}

impl StoreSnapshot {
    /// The state that it holds, in which nobody remembers anything.
    pub fn state(&self) -> &State {
        &self.state
    }
}

impl Store {
    /// Copies the state between steps.
    pub fn snapshot(&self) -> StoreSnapshot {
        StoreSnapshot {
            state: self.state.copy_with(Vec::new()),
            memories: Lists::of(self.state.memories.iter().map(Vec::as_slice)),
            free: self.roster.free().collect(),
        }
    }

    /// Goes back to a snapshot of the same world. `blank` makes an agent's columns, which their
    /// systems must then fill. The host's filter stays, and undelivered events go.
    pub fn rewind<Parts: DynamicBundle + Bundle + 'static>(
        &mut self,
        to: &StoreSnapshot,
        blank: impl Fn() -> Parts,
    ) {
        let has_same_ids = self.state.agents == to.state.agents
            && self.state.living().eq(to.state.living())
            && self.roster.free().eq(to.free.iter().copied());
        if !has_same_ids {
            self.roster = Roster::of(to.state.living(), &to.state.agents, &to.free, blank)
                .expect("the ids of a running world are sound");
        }
        let filter = std::mem::take(&mut self.state.outbox.filter);
        let mut memories = std::mem::take(&mut self.state.memories);
        memories.resize_with(to.memories.count(), Vec::new);
        for (own, past) in memories.iter_mut().zip(to.memories.iter()) {
            own.clear();
            own.reserve_exact(past.len());
            own.extend_from_slice(past);
        }
        self.state = to.state.copy_with(memories);
        self.state.outbox.filter = filter;
        self.state.outbox.events.clear();
    }
}

impl State {
    /// A copy of all but the memories, which are an allocation for each character.
    fn copy_with(&self, memories: Vec<Vec<Memory>>) -> Self {
        Self {
            words: self.words.clone(),
            kinds: self.kinds.clone(),
            functions: self.functions.clone(),
            wheel: self.wheel.clone(),
            claims: self.claims.clone(),
            questions: self.questions.clone(),
            stirred: self.stirred.clone(),
            alarms: self.alarms.clone(),
            outbox: self.outbox.clone(),
            layers: self.layers.clone(),
            ledger: self.ledger.clone(),
            holders: self.holders.clone(),
            tables: self.tables.clone(),
            rows: self.rows.clone(),
            agents: self.agents.clone(),
            named: self.named.clone(),
            keyed: self.keyed.clone(),
            keyed_by: self.keyed_by.clone(),
            oldest_memories: self.oldest_memories.clone(),
            watches: self.watches.clone(),
            memories,
            ..*self
        }
    }

    fn living(&self) -> impl Iterator<Item = Id> {
        self.holders.iter().filter_map(|holder| holder.id)
    }
}

impl Roster {
    /// A copy of a column.
    pub fn copy_column<T: Component + Clone>(&self) -> Vec<T> {
        self.column::<T>().as_deref().unwrap_or_default().to_vec()
    }

    /// Overwrites a column with a copy that has as many rows.
    pub fn fill_column<T: Component + Clone>(&mut self, rows: &[T]) {
        self.column_mut::<T>().as_deref_mut().unwrap_or_default().clone_from_slice(rows);
    }
}
