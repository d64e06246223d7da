//! Areas that ring an alarm when a body's leg touches them, so that nobody has to follow the body.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use townsfolk_nav::{Cell, MapId, Point, Rect};
use townsfolk_store::{Id, Site, State, Timer};

use crate::{
    Bodies, Survey,
    walk::{Instant, Leg, TICK},
};

/// An area that is watched for one body, or for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wire {
    /// Whose legs count.
    pub who: Quarry,
    /// The thing whose area it is.
    pub area: Id,
    /// Its cells.
    pub site: Site,
}

/// Those whom a wire is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quarry {
    /// One body.
    One(Id),
    /// Every character, or every one of a kind or tag.
    Any {
        /// The kind or tag.
        class: Option<u32>,
        /// Whether crossing cannot matter until something else rings the alarm. Such a wire counts
        /// only while that is ringing, and otherwise costs nothing.
        is_slack: bool,
    },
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
#[derive(Clone, Default)]
pub(crate) struct Tripwires {
    by_timer: BTreeMap<Timer, Vec<Wire>>,
    /// By a body's index, the wires for it alone.
    own: Vec<Vec<(Timer, Wire)>>,
    /// By a body's index, whether it has any of those.
    has_own: FixedBitSet,
    taut: Net,
    slack: Net,
    trips: BTreeMap<Timer, Vec<Trip>>,
}

/// Wires for anyone.
#[derive(Clone, Default)]
struct Net {
    by_map: Vec<Patches>,
    /// The maps that have any. These bits and `has_own` are all that most legs need to look at.
    wired: FixedBitSet,
}

/// A map in squares, each with the wires that reach into it.
#[derive(Clone, Default)]
struct Patches {
    wires: usize,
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
        let squares = vec![Vec::new(); (rows * SIDE) as usize];
        Self { wires: 0, origin: [min.x, min.y], shift, squares }
    }

    /// The squares under a rectangle. One off the map counts as at its edge.
    fn under(&self, Rect { min: a, max: b }: Rect) -> impl Iterator<Item = usize> + use<> {
        let rows = self.squares.len() as i32 / SIDE;
        let span = |a: i32, b: i32, origin: i32, count: i32| {
            let square = |at: i32| (at.saturating_sub(origin) >> self.shift).clamp(0, count - 1);
            square(a)..=square(b)
        };
        let (xs, ys) = (span(a.x, b.x, self.origin[0], SIDE), span(a.y, b.y, self.origin[1], rows));
        ys.flat_map(move |y| xs.clone().map(move |x| (y * SIDE + x) as usize))
    }
}

impl Net {
    #[inline]
    fn covers(&self, map: MapId) -> bool {
        self.wired.contains(map.index())
    }

    #[inline]
    fn near(&self, map: MapId, span: Rect, each: impl FnMut(&(Timer, Wire))) {
        if self.covers(map) {
            let patches = &self.by_map[map.index()];
            patches.under(span).flat_map(|square| &patches.squares[square]).for_each(each);
        }
    }
}

impl Tripwires {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.by_timer.is_empty()
    }

    #[inline]
    fn may_concern(&self, who: Id, maps: [MapId; 2], state: &State) -> bool {
        let is_wired = |net: &Net| net.covers(maps[0]) || net.covers(maps[1]);
        self.has_own.contains(who.index())
            || is_wired(&self.taut)
            || !state.alarms.is_empty() && is_wired(&self.slack)
    }

    /// Hands `each` the wires that a body on a leg may touch, some of them more than once.
    #[inline]
    fn near(
        &self,
        (who, leg, is_flight): (Id, &Leg, bool),
        state: &State,
        mut each: impl FnMut(Timer, &Wire),
    ) {
        let (a, b) = (leg.from.cell(), leg.to.cell());
        // An arc can rise above both of its ends.
        let top = if is_flight { i32::MIN } else { a.y.min(b.y) };
        let span =
            Rect { min: Cell::new(a.x.min(b.x), top), max: Cell::new(a.x.max(b.x), a.y.max(b.y)) };
        let mut offer = |(timer, wire): &(Timer, Wire)| {
            let is_near = wire.site.place.map == leg.map && wire.site.area.overlap(span).is_some();
            let is_meant = || match wire.who {
                Quarry::One(one) => one == who,
                Quarry::Any { class, is_slack } => {
                    let is_of = |kind: &townsfolk_store::Kind| {
                        !kind.carrier && class.is_none_or(|it| kind.classes.contains(it as usize))
                    };
                    state.kind(who).is_some_and(is_of)
                        && (!is_slack || state.alarms.contains(timer))
                }
            };
            if is_near && is_meant() {
                each(*timer, wire);
            }
        };
        if self.has_own.contains(who.index()) {
            self.own[who.index()].iter().for_each(&mut offer);
        }
        self.taut.near(leg.map, span, &mut offer);
        if !state.alarms.is_empty() {
            self.slack.near(leg.map, span, &mut offer);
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

    /// Whether the body is in an area, or may be in it in this tick or later on its present leg.
    pub fn touches(&self, row: usize, site: &Site) -> bool {
        site.covers(self.place(row))
            || self.is_in_flight(row)
            || self.entry(row, site) >= Some(self.state.tick)
    }

    /// Each character that [touches](Self::touches) the area of a wire for anyone, and that wire's alarm.
    pub fn touching_wires(&self) -> Vec<(Timer, Id)> {
        let mut found = Vec::new();
        for (row, (walk, &who)) in self.walks.iter().zip(self.state.characters()).enumerate() {
            let course = (who, &walk.leg, walk.stride.is_airborne());
            self.traffic.tripwires.near(course, self.state, |timer, wire| {
                if wire.who != Quarry::One(who) && self.touches(row, &wire.site) {
                    found.push((timer, who));
                }
            });
        }
        found
    }

    /// The wires of every alarm that has any.
    pub fn wires(&self) -> impl Iterator<Item = (Timer, &[Wire])> {
        self.traffic.tripwires.by_timer.iter().map(|(&timer, wires)| (timer, &**wires))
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
            let net = match wire.who {
                Quarry::One(who) => {
                    all.own.resize_with(all.own.len().max(who.index() + 1), Vec::new);
                    all.has_own.grow(all.own.len());
                    change(&mut all.own[who.index()]);
                    all.has_own.set(who.index(), !all.own[who.index()].is_empty());
                    continue;
                }
                Quarry::Any { is_slack: true, .. } => &mut all.slack,
                Quarry::Any { .. } => &mut all.taut,
            };
            let Site { place, area } = wire.site;
            net.by_map.resize_with(net.by_map.len().max(place.map.index() + 1), Patches::default);
            net.wired.grow(net.by_map.len());
            let map = &mut net.by_map[place.map.index()];
            if map.squares.is_empty() {
                *map = Patches::over(self.geography.map(place.map).map_or(area, |map| map.bounds));
            }
            map.under(area).for_each(|square| change(&mut map.squares[square]));
            map.wires = if is_added { map.wires + 1 } else { map.wires - 1 };
            net.wired.set(place.map.index(), map.wires > 0);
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

    /// A body is about to leave its leg for `next`.
    #[inline]
    pub(crate) fn trip(&mut self, row: usize, next: &Leg, is_flight: bool) {
        let maps = [self.walks[row].leg.map, next.map];
        if self.traffic.tripwires.may_concern(self.id(row), maps, self.state) {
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
        wires.near((who, next, is_flight), self.state, &mut look);
        wires.near((who, old, false), self.state, &mut look);
        found.into_iter().for_each(|(timer, trip)| self.add_trip(timer, trip));
    }

    /// The host has moved a body along a segment, since the last step.
    pub(crate) fn sweep(&mut self, row: usize, segment: &Leg) {
        let (who, entered, mut found) = (self.id(row), Some(self.state.tick + 1), Vec::new());
        self.traffic.tripwires.near((who, segment, false), self.state, |timer, wire| {
            if entry(segment, &wire.site).is_some() {
                found.push((timer, Trip { who, area: wire.area, entered }));
            }
        });
        found.into_iter().for_each(|(timer, trip)| self.add_trip(timer, trip));
    }
}
