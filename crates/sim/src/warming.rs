//! Reading ahead what a step's turns and arrivals will touch.
//!
//! In a large economy nearly all of it has left the cache since it was last used, and waiting for
//! it would take longer than the work. Each loop here follows one more pointer for all who are due.

use townsfolk_motion::Motion;
use townsfolk_nav::Cell;
use townsfolk_store::{Id, State, Store, fetch};

use crate::Economy;

/// With fewer than this due, there is nothing to overlap.
const FEWEST: usize = 8;

fn fetch_things(state: &State, things: &[Id]) {
    fetch(things, |id| state.is_alive(id).into());
    fetch(things, |id| state.digest(id));
    fetch(things, |id| state.claims.booking(id, 0).room.millionths() as u64);
}

impl Economy {
    pub(crate) fn warm_arrivals(&mut self, Store { roster, state }: &Store, carriers: &[Id]) {
        if carriers.len() >= FEWEST {
            fetch(carriers, |id| roster.digest(id));
            let trips = carriers.iter().filter_map(|&id| self.trips.get(state, id));
            self.warming.extend(trips.flat_map(|trip| [trip.home, trip.sink]));
            self.warming.extend(carriers);
            fetch_things(state, &self.warming);
            self.warming.clear();
        }
    }

    pub(crate) fn warm_turns(&self, state: &State, things: &[Id]) {
        if things.len() < FEWEST {
            return;
        }
        fetch_things(state, things);
        fetch(things, |id| {
            let Some((kind, site)) = state.kind_id(id).zip(state.site(id)) else { return 0 };
            let Cell { x, y } = site.place.point.cell();
            self.book.kinds[kind.index()].underfoot.iter().fold(0, |all, &(layer, row)| {
                let layer = &state.layers[layer];
                all ^ layer.index(Cell::new(x, y + row)).map_or(0, |at| layer.cells[at] as u64)
            })
        });
    }

    /// Call it after the turns of a step, before the routes that they asked for are found.
    pub fn warm_routes(&mut self, motion: &Motion) {
        if self.route_ends.len() >= FEWEST {
            motion.geography.atlas().prefetch(&self.route_ends);
        }
        self.route_ends.clear();
    }
}
