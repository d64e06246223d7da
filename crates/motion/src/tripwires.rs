//! Areas that ring an alarm when a body's leg touches them, so that nobody has to follow the body.

use std::collections::BTreeMap;

use townsfolk_nav::{Cell, Point, Rect};
use townsfolk_store::{Id, Site, Timer};

use crate::{
    Bodies, Survey,
    walk::{Instant, Leg, TICK},
};

/// An area that is watched for one body, or for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire {
    /// Whose legs count; anyone's if `None`.
    pub who: Option<Id>,
    /// The thing whose area it is.
    pub area: Id,
    /// Its cells.
    pub site: Site,
}

/// A body has set out to cross the edge of a wire's area, or has crossed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trip {
    /// The body.
    pub who: Id,
    /// The thing whose area it is.
    pub area: Id,
    /// The tick in which it came in, if that was on a leg that it is no longer on.
    pub entered: Option<u64>,
}

/// Every wire. They follow from what is waited for, so they are not saved.
#[derive(Default)]
pub(crate) struct Tripwires {
    by_timer: BTreeMap<Timer, Vec<Wire>>,
    /// By a body's index, the wires for it alone.
    own: Vec<Vec<(Timer, Wire)>>,
    /// By a body's index, whether it has any of those: all that most legs need to look at.
    has_own: Vec<bool>,
    /// By map, the wires for anyone.
    shared: Vec<Patches>,
    trips: BTreeMap<Timer, Vec<Trip>>,
}

/// A map in squares, each with the wires that reach into it.
#[derive(Default)]
struct Patches {
    origin: [i32; 2],
    /// A square's side is two to this power, in cells.
    shift: u32,
    squares: Vec<Vec<(Timer, Wire)>>,
}

/// Squares along each side of a map, at most.
const SIDE: i32 = 128;

impl Patches {
    fn over(Rect { min, max }: Rect) -> Self {
        let length = (max.x - min.x).max(max.y - min.y);
        let shift = (3..31).find(|shift| length >> shift < SIDE).unwrap_or(31);
        let rows = ((max.y - min.y) >> shift) + 1;
        Self { origin: [min.x, min.y], shift, squares: vec![Vec::new(); (rows * SIDE) as usize] }
    }

    /// The squares under a rectangle. One off the map counts as at its edge.
    fn under(&self, a: Cell, b: Cell) -> impl Iterator<Item = usize> + use<> {
        let rows = self.squares.len() as i32 / SIDE;
        let span = |a: i32, b: i32, origin: i32, count: i32| {
            let square = |at: i32| ((at - origin) >> self.shift).clamp(0, count - 1);
            square(a.min(b))..=square(a.max(b))
        };
        let (xs, ys) = (span(a.x, b.x, self.origin[0], SIDE), span(a.y, b.y, self.origin[1], rows));
        ys.flat_map(move |y| xs.clone().map(move |x| (y * SIDE + x) as usize))
    }
}

impl Tripwires {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_timer.is_empty()
    }

    #[inline]
    fn may_concern(&self, who: Id, legs: [&Leg; 2]) -> bool {
        let is_wired = |leg: &&Leg| {
            self.shared.get(leg.map.index()).is_some_and(|map| !map.squares.is_empty())
        };
        self.has_own.get(who.index()) == Some(&true) || legs.iter().any(is_wired)
    }

    /// Hands `each` the wires that a body on a leg may touch, some of them more than once.
    #[inline]
    fn near(&self, who: Id, leg: &Leg, mut each: impl FnMut(Timer, &Wire)) {
        let has_own = self.has_own.get(who.index()) == Some(&true);
        let own = if has_own { &self.own[who.index()][..] } else { &[] }.iter();
        own.filter(|(_, wire)| wire.who == Some(who) && wire.site.place.map == leg.map)
            .for_each(|(timer, wire)| each(*timer, wire));
        if let Some(map) = self.shared.get(leg.map.index()).filter(|map| !map.squares.is_empty()) {
            for square in map.under(leg.from.cell(), leg.to.cell()) {
                map.squares[square].iter().for_each(|(timer, wire)| each(*timer, wire));
            }
        }
    }
}

/// Whether the leg starts in the area, and whether it ends there.
#[inline]
fn ends_in(leg: &Leg, site: &Site) -> [bool; 2] {
    [leg.from, leg.to].map(|end| site.place.map == leg.map && site.area.contains(end.cell()))
}

/// When a straight leg that starts outside an area comes into it.
#[inline]
fn entry(leg: &Leg, site: &Site) -> Option<Instant> {
    let (Rect { min, max }, a, b) = (site.area, leg.from.cell(), leg.to.cell());
    let misses = |a: i32, b: i32, least, most| a.max(b) < least || a.min(b) > most;
    if misses(a.x, b.x, min.x, max.x) || misses(a.y, b.y, min.y, max.y) {
        return None;
    }
    let [starts_in, ends_in] = ends_in(leg, site);
    let (mut first, mut last) = (0f64, 1f64);
    let axes = [(leg.from.x, leg.to.x, min.x, max.x), (leg.from.y, leg.to.y, min.y, max.y)];
    for (from, to, least, most) in axes.into_iter().filter(|axis| axis.0 != axis.1) {
        let cell = f64::from(Point::PER_CELL);
        let [near, far] = [f64::from(least) * cell, f64::from(most + 1) * cell - 1.0]
            .map(|edge| (edge - f64::from(from)) / (f64::from(to) - f64::from(from)));
        (first, last) = (first.max(near.min(far)), last.min(near.max(far)));
    }
    (site.place.map == leg.map && !starts_in && (first < last || ends_in))
        .then(|| leg.start + ((leg.end - leg.start) as f64 * first) as Instant)
}

impl Survey<'_> {
    /// The tick in which the body's present leg takes it into an area, which may have passed.
    pub fn entry(&self, row: usize, site: &Site) -> Option<u64> {
        let walk = Some(&self.walks[row]).filter(|walk| !walk.stride.is_airborne())?;
        entry(&walk.leg, site).map(|instant| instant.div_ceil(TICK))
    }

    /// Whether the body is on the arc of a jump or a drop, of which only each tick can tell.
    pub fn is_in_flight(&self, row: usize) -> bool {
        self.walks[row].stride.is_airborne()
    }

    /// The trips that nobody has taken yet.
    pub fn trips(&self) -> impl Iterator<Item = (Timer, Trip)> {
        let all = self.traffic.tripwires.trips.iter();
        all.flat_map(|(&timer, trips)| trips.iter().map(move |&trip| (timer, trip)))
    }
}

impl Bodies<'_> {
    /// Replaces the wires that ring an alarm.
    pub fn set_wires(&mut self, timer: Timer, wires: Vec<Wire>) {
        let all = &mut self.traffic.tripwires;
        if all.by_timer.get(&timer).map_or(&[][..], Vec::as_slice) == wires {
            return;
        }
        let old = all.by_timer.remove(&timer).unwrap_or_default();
        let changes = old.iter().map(|w| (w, false)).chain(wires.iter().map(|w| (w, true)));
        for (wire, is_added) in changes {
            let change = |list: &mut Vec<(Timer, Wire)>| match is_added {
                true => list.push((timer, *wire)),
                false => list.retain(|listed| listed.0 != timer),
            };
            if let Some(who) = wire.who {
                all.own.resize_with(all.own.len().max(who.index() + 1), Vec::new);
                all.has_own.resize(all.own.len(), false);
                change(&mut all.own[who.index()]);
                all.has_own[who.index()] = !all.own[who.index()].is_empty();
                continue;
            }
            let Site { place, area } = wire.site;
            all.shared.resize_with(all.shared.len().max(place.map.index() + 1), Patches::default);
            let map = &mut all.shared[place.map.index()];
            if map.squares.is_empty() {
                *map = Patches::over(self.geography.map(place.map).map_or(area, |map| map.bounds));
            }
            map.under(area.min, area.max).for_each(|square| change(&mut map.squares[square]));
        }
        all.by_timer.extend((!wires.is_empty()).then_some((timer, wires)));
    }

    /// Takes the trips of an alarm's wires.
    pub fn take_trips(&mut self, timer: Timer) -> Vec<Trip> {
        self.traffic.tripwires.trips.remove(&timer).unwrap_or_default()
    }

    /// Notes a trip, and rings its alarm.
    pub fn add_trip(&mut self, timer: Timer, trip: Trip) {
        self.traffic.tripwires.trips.entry(timer).or_default().push(trip);
        self.state.alarms.push(timer);
    }

    /// Notes a trip for every body that is in the area of a wire, or on its way in.
    pub fn trip_all(&mut self) {
        let mut found = Vec::new();
        for (walk, &who) in self.walks.iter().zip(self.state.characters()) {
            self.traffic.tripwires.near(who, &walk.leg, |timer, Wire { area, site, .. }| {
                let touches = ends_in(&walk.leg, site)[0] || entry(&walk.leg, site).is_some();
                if touches || walk.stride.is_airborne() {
                    found.push((timer, Trip { who, area: *area, entered: None }));
                }
            });
        }
        found.into_iter().for_each(|(timer, trip)| self.add_trip(timer, trip));
    }

    /// A body is about to leave its leg for `next`.
    #[inline]
    pub(crate) fn trip(&mut self, row: usize, next: &Leg, is_flight: bool) {
        if self.traffic.tripwires.may_concern(self.id(row), [&self.walks[row].leg, next]) {
            self.trip_near(row, next, is_flight);
        }
    }

    #[inline(never)]
    fn trip_near(&mut self, row: usize, next: &Leg, is_flight: bool) {
        let (who, now, walk) = (self.id(row), self.now(), &self.walks[row]);
        let (old, wires, mut found) = (&walk.leg, &self.traffic.tripwires, Vec::new());
        let mut look = |timer, Wire { area, site, .. }: &Wire| {
            let entered = entry(old, site).filter(|_| !walk.stride.is_airborne());
            let (before, after) = (ends_in(old, site), ends_in(next, site));
            let changes = before != after || before[0] != before[1];
            if changes || entered.is_some() || is_flight || entry(next, site).is_some() {
                let entered = entered.filter(|&at| at + TICK > now && at <= next.start.min(now));
                let entered = entered.map(|at| at.div_ceil(TICK));
                found.push((timer, Trip { who, area: *area, entered }));
            }
        };
        wires.near(who, next, &mut look);
        if !wires.shared.is_empty() || old.map != next.map {
            wires.near(who, old, &mut look);
        }
        found.into_iter().for_each(|(timer, trip)| self.add_trip(timer, trip));
    }

    /// The host has moved a body along a segment, since the last step.
    pub(crate) fn sweep(&mut self, row: usize, segment: &Leg) {
        let (who, entered, mut found) = (self.id(row), Some(self.state.tick + 1), Vec::new());
        self.traffic.tripwires.near(who, segment, |timer, wire| {
            if entry(segment, &wire.site).is_some() {
                found.push((timer, Trip { who, area: wire.area, entered }));
            }
        });
        found.into_iter().for_each(|(timer, trip)| self.add_trip(timer, trip));
    }
}
