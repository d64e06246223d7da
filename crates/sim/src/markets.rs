//! Who is served next: the units of a class by where they stand, with when each was last served.

use smallvec::SmallVec;
use townsfolk_nav::{Cell, MapId, Place};
use townsfolk_store::{Id, fetch};

use crate::{rota::lot, rule_def::Pick};

#[derive(Clone, Default)]
pub(crate) struct Market {
    /// In order of their keys.
    bands: Vec<Band>,
    /// How many have been served.
    pub served: u64,
}

/// The stalls in some rows of a map, from left to right, so that those near a place lie together.
/// The order within a column never decides anything.
#[derive(Clone)]
struct Band {
    key: (MapId, i32),
    stalls: Vec<Stall>,
    /// The column of the first in each [`GROUP`], which is little enough to stay in the cache.
    columns: Vec<i32>,
}

#[derive(Clone)]
pub(crate) struct Stall {
    pub id: Id,
    cell: Cell,
    /// What [`Market::served`] was when it was last served; 0 for never.
    pub served: u64,
}

/// The height of a band is 2 to this power.
const BAND: u32 = 5;

const GROUP: usize = 8;

fn band_of(place: Place) -> (MapId, i32) {
    (place.map, place.point.cell().y >> BAND)
}

impl Band {
    fn find(&self, id: Id, place: Place) -> Option<usize> {
        let x = place.point.cell().x;
        self.covering(x, x).find(|&at| self.stalls[at].id == id)
    }

    /// The groups in which stalls can be that stand from one column to another.
    #[inline]
    fn covering(&self, left: i32, right: i32) -> std::ops::Range<usize> {
        let first = self.columns.partition_point(|&column| column < left).saturating_sub(1);
        let end = self.columns.partition_point(|&column| column <= right);
        first * GROUP..(end * GROUP).min(self.stalls.len())
    }

    /// Takes in that the stalls from one on have shifted.
    fn regroup(&mut self, from: usize) {
        self.columns.truncate(from / GROUP);
        let firsts = self.stalls[from / GROUP * GROUP..].iter().step_by(GROUP);
        self.columns.extend(firsts.map(|stall| stall.cell.x));
    }
}

impl Market {
    fn first_from(&self, key: (MapId, i32)) -> usize {
        self.bands.partition_point(|band| band.key < key)
    }

    fn band(&mut self, place: Place) -> &mut Band {
        let (key, at) = (band_of(place), self.first_from(band_of(place)));
        if self.bands.get(at).is_none_or(|band| band.key != key) {
            self.bands.insert(at, Band { key, stalls: Vec::new(), columns: Vec::new() });
        }
        &mut self.bands[at]
    }

    pub fn add(&mut self, id: Id, place: Place) {
        let (band, cell) = (self.band(place), place.point.cell());
        let at = band.stalls.partition_point(|stall| stall.cell.x <= cell.x);
        band.stalls.insert(at, Stall { id, cell, served: 0 });
        band.regroup(at);
    }

    pub fn remove(&mut self, id: Id, place: Place) {
        let band = self.band(place);
        if let Some(at) = band.find(id, place) {
            band.stalls.remove(at);
            band.regroup(at);
        }
    }

    pub fn stalls(&self) -> impl Iterator<Item = &Stall> {
        self.bands.iter().flat_map(|band| &band.stalls)
    }

    /// Sends a unit to the back of the line.
    pub fn serve(&mut self, id: Id, place: Place) {
        self.served += 1;
        let (served, band) = (self.served, self.band(place));
        if let Some(at) = band.find(id, place) {
            band.stalls[at].served = served;
        }
    }

    /// The stalls that may be in range, a run at a time, and whether they are on `from`'s map.
    #[inline]
    fn near(
        &self,
        from: Option<Place>,
        within: Option<i32>,
    ) -> impl Iterator<Item = (&[Stall], bool)> {
        let (bands, columns) = match from.zip(within) {
            Some((Place { map, point }, within)) => {
                let Cell { x, y } = point.cell();
                let [top, bottom] = [(y - within) >> BAND, ((y + within) >> BAND) + 1];
                let bands = self.first_from((map, top))..self.first_from((map, bottom));
                (&self.bands[bands], [x - within, x + within])
            }
            None => (&self.bands[..], [i32::MIN, i32::MAX]),
        };
        bands.iter().map(move |band| {
            (
                &band.stalls[band.covering(columns[0], columns[1])],
                from.is_some_and(|from| from.map == band.key.0),
            )
        })
    }

    /// Hands `each` the stalls that may be in range, with the square of their distance and whether
    /// they are. That cannot be predicted, so it pays to use it without a branch.
    #[inline]
    fn scan(
        &self,
        from: Option<Place>,
        within: Option<i32>,
        mut each: impl FnMut(&Stall, u64, bool),
    ) {
        let here = from.map(|place| place.point.cell()).unwrap_or_default();
        let furthest = from.and(within).map_or(u64::MAX, |cells| (cells as u64).pow(2));
        for (stalls, is_here) in self.near(from, within) {
            let afar = if is_here { 0 } else { u64::MAX };
            for stall in stalls {
                let [x, y] = [stall.cell.x.abs_diff(here.x), stall.cell.y.abs_diff(here.y)];
                let gap = (u64::from(x).pow(2) + u64::from(y).pow(2)) | afar;
                each(stall, gap, gap <= furthest);
            }
        }
    }

    /// Brings the stalls in range into the cache, with the misses of all the bands overlapping.
    #[inline]
    fn warm(&self, from: Option<Place>, within: Option<i32>) {
        let runs = self.near(from, within).map(|(stalls, _)| stalls).take(8);
        fetch(&runs.collect::<SmallVec<[_; 8]>>(), |stalls: &[Stall]| {
            stalls.chunks(GROUP).take(8).fold(0, |all, group| {
                let at = |index: usize| group.get(index).map_or(0, |stall| stall.served);
                all ^ at(0) ^ at(2) ^ at(5)
            })
        });
    }

    /// Appends those in range, in no order.
    pub fn around(&self, from: Option<Place>, within: Option<i32>, out: &mut Vec<Id>) {
        self.scan(from, within, |stall, _, is_near| out.extend(is_near.then_some(stall.id)));
    }

    /// The first in line of those that `admit` takes. Asking is a cache miss or several, so nobody
    /// behind that one is asked.
    #[inline]
    pub fn best<T>(
        &self,
        from: Option<Place>,
        within: Option<i32>,
        pick: Pick,
        salt: u64,
        mut admit: impl FnMut(Id) -> Option<T>,
    ) -> Option<(Id, T)> {
        let rank = |stall: &Stall, gap| match pick {
            Pick::Fair | Pick::Each => (stall.served, gap, lot(salt, stall.id), stall.id),
            Pick::Nearest => (gap, stall.served, lot(salt, stall.id), stall.id),
            Pick::Random => (lot(salt, stall.id), 0, 0, stall.id),
        };
        self.warm(from, within);
        // The very first usually says yes, and then the rest need not be lined up.
        let (mut first, mut bar) = (None, u64::MAX);
        self.scan(from, within, |stall, gap, is_near| {
            if is_near & (rank(stall, gap).0 <= bar) {
                let rank = rank(stall, gap);
                (first, bar) = (Some(first.map_or(rank, |first| rank.min(first))), rank.0);
            }
        });
        let (.., first) = first?;
        if let Some(admitted) = admit(first) {
            return Some((first, admitted));
        }
        let mut line = SmallVec::<[_; 96]>::new();
        self.scan(from, within, |stall, gap, is_near| {
            if is_near & (stall.id != first) {
                line.push(rank(stall, gap));
            }
        });
        let mut rest = &mut line[..];
        while !rest.is_empty() {
            let count = rest.len().min(4 + rest.len() / 16);
            rest.select_nth_unstable(count - 1);
            let next = rest.split_off_mut(..count)?;
            next.sort_unstable();
            if let Some(found) = next.iter().find_map(|&(.., id)| Some((id, admit(id)?))) {
                return Some(found);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use townsfolk_store::{Dice, Purpose};

    use super::*;

    #[test]
    fn the_best_is_the_first_that_says_yes_in_a_sorted_list() {
        let (dice, mut market) = (Dice::new(3, 0, 0, Purpose::Host), Market::default());
        let cell = || Cell::new(dice.between(-30, 30), dice.between(-50, 50));
        let place = |cell: Cell| Place::new(MapId::from_index(0), cell.centre());
        let mut all: Vec<(Id, Cell, u64)> = Vec::new();
        for round in 1..1500 {
            if round % 4 == 0 {
                let (id, cell, _) = all.swap_remove(dice.below(all.len() as u64) as usize);
                market.remove(id, place(cell));
            } else {
                let (id, cell) = (Id::from_bits(1 << 32 | round).unwrap(), cell());
                market.add(id, place(cell));
                all.push((id, cell, 0));
            }
            let (from, within) = (cell(), dice.between(0, 40));
            let says_yes = |id: Id| id.to_bits().is_multiple_of(round % 20 + 1);
            let gap = |cell: Cell| (cell.x - from.x).pow(2) + (cell.y - from.y).pow(2);
            let expected = (all.iter_mut())
                .filter(|unit| gap(unit.1) <= within * within && says_yes(unit.0))
                .min_by_key(|unit| (unit.2, gap(unit.1), lot(round, unit.0)));
            let admit = |id| says_yes(id).then_some(());
            let found = market.best(Some(place(from)), Some(within), Pick::Fair, round, admit);
            assert_eq!(found.map(|found| found.0), expected.as_ref().map(|unit| unit.0));
            if let Some((id, cell, served)) = expected {
                market.serve(*id, place(*cell));
                *served = round;
            }
        }
    }
}
