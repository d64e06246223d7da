//! Who is served next: the units of a class by where they stand, with when each was last served.

use std::collections::BTreeMap;

use townsfolk_nav::{Cell, MapId, Place};
use townsfolk_store::Id;

use crate::{rota::lot, rule_def::Pick};

#[derive(Default)]
pub(crate) struct Market {
    /// By map, row and column of a square. The order within one never decides anything.
    squares: BTreeMap<(MapId, i32, i32), Vec<Stall>>,
    /// How many have been served.
    pub served: u64,
}

pub(crate) struct Stall {
    pub id: Id,
    cell: Cell,
    /// What [`Market::served`] was when it was last served; 0 for never.
    pub served: u64,
}

/// The side of a square is 2 to this power.
const SQUARE: u32 = 5;

fn square(place: Place) -> (MapId, i32, i32) {
    let Cell { x, y } = place.point.cell();
    (place.map, y >> SQUARE, x >> SQUARE)
}

impl Market {
    pub fn add(&mut self, id: Id, place: Place) {
        self.squares.entry(square(place)).or_default().push(Stall {
            id,
            cell: place.point.cell(),
            served: 0,
        });
    }

    pub fn remove(&mut self, id: Id, place: Place) {
        if let Some(stalls) = self.squares.get_mut(&square(place)) {
            stalls.retain(|stall| stall.id != id);
        }
    }

    pub fn stall(&mut self, id: Id, place: Place) -> Option<&mut Stall> {
        self.squares.get_mut(&square(place))?.iter_mut().find(|stall| stall.id == id)
    }

    pub fn stalls(&self) -> impl Iterator<Item = &Stall> {
        self.squares.values().flatten()
    }

    /// Sends a unit to the back of the line.
    pub fn serve(&mut self, id: Id, place: Place) {
        self.served += 1;
        let served = self.served;
        self.stall(id, place).into_iter().for_each(|stall| stall.served = served);
    }

    /// Hands `each` the stalls in range, with the square of their distance.
    #[inline]
    pub fn around(
        &self,
        from: Option<Place>,
        within: Option<i32>,
        mut each: impl FnMut(&Stall, u64),
    ) {
        let here = from.map(|place| place.point.cell()).unwrap_or_default();
        let gap = |cell: Cell| {
            u64::from(cell.x.abs_diff(here.x)).pow(2) + u64::from(cell.y.abs_diff(here.y)).pow(2)
        };
        let Some((Place { map, .. }, within)) = from.zip(within) else {
            for (square, stalls) in &self.squares {
                let is_here = from.is_some_and(|from| from.map == square.0);
                stalls.iter().for_each(|stall| {
                    each(stall, if is_here { gap(stall.cell) } else { u64::MAX })
                });
            }
            return;
        };
        let [left, right, top, bottom] =
            [here.x - within, here.x + within, here.y - within, here.y + within]
                .map(|edge| edge >> SQUARE);
        let mut row = top;
        while row <= bottom {
            let mut next = bottom + 1;
            for (&(on, y, x), stalls) in self.squares.range((map, row, left)..) {
                if (on, y) != (map, row) || x > right {
                    next = if on == map { y.max(row + 1) } else { next };
                    break;
                }
                for stall in stalls {
                    let gap = gap(stall.cell);
                    if gap <= (within as u64).pow(2) {
                        each(stall, gap);
                    }
                }
            }
            row = next;
        }
    }

    /// The first in line of those that `admit` takes. It may be asked twice, and in any order.
    #[inline]
    pub fn best<T>(
        &self,
        from: Option<Place>,
        within: Option<i32>,
        pick: Pick,
        salt: u64,
        mut admit: impl FnMut(Id) -> Option<T>,
    ) -> Option<(Id, T)> {
        // Asking is a cache miss or several, and the very first in line usually says yes.
        let (first, ()) = self.scan(from, within, pick, salt, |_| Some(()))?;
        admit(first)
            .map(|admitted| (first, admitted))
            .or_else(|| self.scan(from, within, pick, salt, admit))
    }

    /// The same in one pass, which asks only those who would be first so far.
    #[inline]
    fn scan<T>(
        &self,
        from: Option<Place>,
        within: Option<i32>,
        pick: Pick,
        salt: u64,
        mut admit: impl FnMut(Id) -> Option<T>,
    ) -> Option<(Id, T)> {
        let (mut least, mut best) = ((u64::MAX, u64::MAX, u64::MAX), None);
        self.around(from, within, |stall, gap| {
            let (first, second) = match pick {
                Pick::Fair | Pick::Each => (stall.served, gap),
                Pick::Nearest => (gap, stall.served),
                Pick::Random => (0, 0),
            };
            if (first, second) <= (least.0, least.1) {
                let rank = (first, second, lot(salt, stall.id));
                if rank <= least
                    && let Some(admitted) = admit(stall.id)
                {
                    (least, best) = (rank, Some((stall.id, admitted)));
                }
            }
        });
        best
    }
}
