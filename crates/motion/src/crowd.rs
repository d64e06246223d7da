//! Who is near a place, without looking at everyone.
//!
//! Bodies are filed by where they were at the last census. A question widens its circle by how far
//! the fastest could have come since, and one that has jumped is filed again, so the answer is the
//! same however old the census is.

use townsfolk_nav::{MapId, Place, Point};
use townsfolk_store::{Dice, Id, KindId};

use crate::{
    Bodies, Layout, Survey,
    walk::{Leg, TICK, distance},
};

/// Things filed by place.
#[derive(Default)]
pub(crate) struct Filing {
    /// Those of each bucket together.
    entries: Vec<(Place, Id)>,
    /// By bucket, where its entries end.
    ends: Vec<u32>,
    /// Those filed since, each with one more than the number of the one before it in its bucket.
    late: Vec<(Place, Id, u32)>,
    /// By bucket, one more than the number of the last of those.
    last_late: Vec<u32>,
    /// Scratch.
    unsorted: Vec<(Place, Id)>,
}

/// The characters, and the units that anyone can notice.
#[derive(Default)]
pub(crate) struct Crowd {
    bodies: Filing,
    /// The tick of the census; `None` while nobody has asked, and then no leg is looked at.
    counted: Option<u64>,
    /// No body has gone faster since, in cells a tick.
    fastest: f64,
    /// How often it has been wanted since.
    uses: u32,
    units: Filing,
    /// The sum of their kinds' revisions when they were filed.
    revision: Option<u64>,
}

/// No answer depends on it, so a clone starts empty.
impl Clone for Crowd {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// Places are filed in squares of two to this power points.
const SQUARE: u32 = 12;

fn square(point: Point) -> [i32; 2] {
    [point.x >> SQUARE, point.y >> SQUARE]
}

impl Filing {
    #[inline]
    fn bucket(&self, map: MapId, [x, y]: [i32; 2]) -> usize {
        let key = (map.index() as u64) << 40 ^ u64::from(x as u32) << 20 ^ u64::from(y as u32);
        (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as usize & (self.ends.len() - 1)
    }

    fn refile(&mut self, things: impl Iterator<Item = (Place, Id)>) {
        let mut unsorted = std::mem::take(&mut self.unsorted);
        unsorted.extend(things);
        let buckets = (unsorted.len() / 8).next_power_of_two();
        for list in [&mut self.ends, &mut self.last_late] {
            list.clear();
            list.resize(buckets, 0);
        }
        for (place, _) in &unsorted {
            let bucket = self.bucket(place.map, square(place.point));
            self.ends[bucket] += 1;
        }
        self.ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        self.entries.clone_from(&unsorted);
        for entry in unsorted.drain(..) {
            let bucket = self.bucket(entry.0.map, square(entry.0.point));
            self.entries[self.ends[bucket] as usize] = entry;
            self.ends[bucket] += 1;
        }
        self.unsorted = unsorted;
        self.late.clear();
    }

    fn add(&mut self, place: Place, id: Id) {
        let bucket = self.bucket(place.map, square(place.point));
        self.late.push((place, id, self.last_late[bucket]));
        self.last_late[bucket] = self.late.len() as u32;
    }

    /// Hands `each` whatever is filed within so many cells of a place.
    #[inline]
    fn near(&self, centre: Place, cells: f64, mut each: impl FnMut(Place, Id)) {
        let reach = (cells * f64::from(Point::PER_CELL)) as i32;
        let Point { x, y } = centre.point;
        let [left, top] = square(Point::new(x.saturating_sub(reach), y.saturating_sub(reach)));
        let [right, low] = square(Point::new(x.saturating_add(reach), y.saturating_add(reach)));
        let is_near = |place: Place| {
            place.map == centre.map
                && place.point.x.abs_diff(x).max(place.point.y.abs_diff(y)) <= reach as u32
        };
        let squares = i64::from(right - left + 1) * i64::from(low - top + 1);
        if squares >= self.ends.len() as i64 {
            let all = self.entries.iter().copied().chain(self.late.iter().map(|e| (e.0, e.1)));
            return all.filter(|entry| is_near(entry.0)).for_each(|(place, id)| each(place, id));
        }
        for at in (top..=low).flat_map(|y| (left..=right).map(move |x| [x, y])) {
            let bucket = self.bucket(centre.map, at);
            let mut offer = |place: Place, id| {
                if is_near(place) && square(place.point) == at {
                    each(place, id);
                }
            };
            let start = bucket.checked_sub(1).map_or(0, |before| self.ends[before]);
            for &(place, id) in &self.entries[start as usize..self.ends[bucket] as usize] {
                offer(place, id);
            }
            let mut next = self.last_late[bucket];
            while let Some(&(place, id, before)) = self.late.get((next as usize).wrapping_sub(1)) {
                offer(place, id);
                next = before;
            }
        }
    }
}

fn pace(leg: &Leg) -> f64 {
    match leg.end - leg.start {
        0 => 0.0,
        time => distance(leg.from, leg.to) * TICK as f64 / time as f64,
    }
}

impl Crowd {
    /// A body goes from one leg to another.
    #[inline]
    pub fn note(&mut self, id: Id, old: &Leg, new: &Leg) {
        if self.counted.is_some() {
            self.note_in_full(id, old, new);
        }
    }

    fn note_in_full(&mut self, id: Id, old: &Leg, new: &Leg) {
        self.fastest = self.fastest.max(pace(new));
        let start = if new.end == new.start { new.to } else { new.from };
        if old.map != new.map || old.point_at(new.start) != start {
            self.add(Place::new(new.map, start), id);
        }
    }

    /// Files a body that has come from nowhere.
    pub fn add(&mut self, place: Place, id: Id) {
        // When nobody has asked for long, a new census is cheaper than keeping this one up.
        if self.bodies.late.len() > self.bodies.entries.len() + 64 {
            self.counted = None;
        } else if self.counted.is_some() {
            self.bodies.add(place, id);
        }
    }
}

impl Bodies<'_> {
    /// Takes a census if the last is too old to make [`Survey::neighbours`] fast.
    pub fn take_census(&mut self) {
        let (crowd, tick) = (&mut self.traffic.crowd, self.state.tick);
        crowd.uses = crowd.uses.saturating_add(1);
        // Each use looks at about one more body for each cell of margin, and a census at all of them.
        let is_good = |then: u64| {
            let margin = (tick - then) as f64 * crowd.fastest;
            margin <= 3.0
                || margin <= 8.0 && margin * f64::from(crowd.uses) < self.walks.len() as f64
        };
        if crowd.counted.is_some_and(is_good) {
            return;
        }
        let mut fastest = 0.0_f64;
        let everyone = self.walks.iter().zip(self.state.characters()).map(|(walk, &id)| {
            if walk.is_moving() {
                fastest = fastest.max(pace(&walk.leg));
            }
            (Place::new(walk.leg.map, walk.leg.point_at(tick * TICK)), id)
        });
        crowd.bodies.refile(everyone);
        (crowd.counted, crowd.fastest) = (Some(tick), fastest);
        crowd.uses = 0;
    }

    /// Files the units of these kinds, if any has come, gone or moved. A door is filed at each end.
    pub fn survey_units(&mut self, kinds: &[KindId]) {
        let (state, geography) = (&*self.state, self.geography);
        let revision = Some(kinds.iter().map(|&kind| state.revision(kind)).sum());
        if std::mem::replace(&mut self.traffic.crowd.revision, revision) == revision {
            return;
        }
        let mut units = Vec::new();
        for (&kind, &id) in kinds.iter().flat_map(|k| state.of_kind(*k).iter().map(move |i| (k, i)))
        {
            match state.name_index(id).filter(|_| kind == KindId::DOOR) {
                Some(name) => {
                    let doors =
                        geography.doors_of_gate(name).filter_map(|d| geography.atlas.door(d));
                    units.extend(doors.map(|door| (door.from(), id)));
                }
                None => units.extend(state.site(id).map(|site| (site.place, id))),
            }
        }
        self.traffic.crowd.units.refile(units.into_iter());
    }
}

impl Survey<'_> {
    /// Hands `each` every character that may be within so many cells of a place, some twice.
    #[inline]
    fn maybe_near(&self, centre: Place, cells: f64, mut each: impl FnMut(Id)) {
        let crowd = &self.traffic.crowd;
        let reach = match crowd.counted {
            // An arc leaves its leg's straight line, so a side view is taken whole.
            Some(_) if self.geography.layout(centre.map) == Layout::Side => f64::MAX,
            Some(then) => cells + (self.state.tick - then + 2) as f64 * crowd.fastest + 0.5,
            None => return self.state.characters().iter().copied().for_each(each),
        };
        crowd.bodies.near(centre, reach, |_, id| each(id));
    }

    /// Where a character is, if that is within so many cells of a place.
    #[inline]
    fn place_within(&self, id: Id, centre: Place, cells: f64) -> Option<Place> {
        let row = self.state.row(id).filter(|&row| row < self.state.characters().len())?;
        let place = self.place(row);
        (place.map == centre.map && distance(place.point, centre.point) <= cells).then_some(place)
    }

    /// Fills `out` with the characters within so many cells of a place, nearest first.
    pub fn neighbours(&self, centre: Place, cells: f64, out: &mut Vec<(Id, Place)>) {
        out.clear();
        self.maybe_near(centre, cells, |id| {
            out.extend(self.place_within(id, centre, cells).map(|place| (id, place)));
        });
        nearest_first(centre, out);
    }

    /// One of the other characters within so many cells of an agent that `suits`, at random.
    ///
    /// Each gets a lot by its id, and the lowest wins. So only the first few need be looked at, and
    /// the answer does not depend on how they are filed.
    pub fn any_neighbour(
        &self,
        row: usize,
        cells: f64,
        dice: &Dice,
        scratch: &mut Vec<(Id, Place)>,
        suits: impl Fn(Id, Place) -> bool,
    ) -> Option<Id> {
        const TRIES_BEFORE_SORTING: usize = 3;
        let (centre, salt) = (self.place(row), dice.below(u64::MAX));
        let lot = |&(id, _): &(Id, Place)| {
            let mixed = (id.to_bits() ^ salt).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            (mixed ^ mixed >> 32).wrapping_mul(0xBF58_476D_1CE4_E5B9)
        };
        let wins = |&id: &Id| {
            id != self.state.agents()[row]
                && self.place_within(id, centre, cells).is_some_and(|place| suits(id, place))
        };
        scratch.clear();
        self.maybe_near(centre, cells, |id| scratch.push((id, centre)));
        for _ in 0..TRIES_BEFORE_SORTING {
            let lowest = (0..scratch.len()).min_by_key(|&at| lot(&scratch[at]))?;
            if let Some(winner) = Some(scratch.swap_remove(lowest).0).filter(wins) {
                return Some(winner);
            }
        }
        scratch.sort_unstable_by_key(lot);
        scratch.iter().map(|entry| entry.0).find(wins)
    }

    /// As [`neighbours`](Self::neighbours), for the units that [`Bodies::survey_units`] has filed.
    pub fn units_near(&self, centre: Place, cells: f64, out: &mut Vec<(Id, Place)>) {
        out.clear();
        self.traffic.crowd.units.near(centre, cells + 1.0, |place, id| {
            out.extend((distance(place.point, centre.point) <= cells).then_some((id, place)));
        });
        nearest_first(centre, out);
    }
}

fn nearest_first(centre: Place, things: &mut Vec<(Id, Place)>) {
    let gap = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
    things.sort_unstable_by_key(|&(id, Place { point, .. })| {
        (gap(point.x, centre.point.x).saturating_add(gap(point.y, centre.point.y)), id, point)
    });
    things.dedup();
}
