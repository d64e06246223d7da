use glam::Vec2;
use townsfolk_lang::fold;
use townsfolk_nav::{Goal, MapId, Move, Place, Point, ProfileId, Rect};
use townsfolk_store::Stack;

use crate::{
    drawing::{OnMap, Origin, Since, Velocity},
    route::Turn,
};

/// The columns of one body.
pub type BodyParts = (Walk, Journey, OnMap, Origin, Velocity, Since);

/// A body that is nowhere yet. [`Bodies::arrive_in_world`](crate::Bodies::arrive_in_world) puts it
/// somewhere.
pub fn new_body() -> BodyParts {
    let map = MapId::from_index(0);
    let walk = Walk {
        leg: Leg::standing(Place::new(map, Point::default()), 0),
        route: Stack::default(),
        speed: 1,
        profile: 0,
        facing: SOUTH,
        status: Status::Idle,
        stride: Stride::Still,
        solid: false,
        hosted: false,
        has_stand: false,
        question: 0,
        asked: 0,
        departed: false,
    };
    let journey = Journey { aim: Aim::Nowhere };
    (walk, journey, OnMap(map), Origin(Vec2::ZERO), Velocity(Vec2::ZERO), Since(0))
}

/// A time in 1/65,536 of a tick, so that a leg hands its remainder on to the next.
pub(crate) type Instant = u64;

pub(crate) const TICK: Instant = 1 << 16;

/// A straight stretch at a steady speed. After its end the body stands at `to`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// Without padding, a `Walk` has room for all but a journey's aim.
#[repr(Rust, packed(4))]
pub(crate) struct Leg {
    pub map: MapId,
    pub from: Point,
    pub to: Point,
    pub start: Instant,
    pub end: Instant,
}

impl Leg {
    pub fn standing(place: Place, since: Instant) -> Self {
        Self { map: place.map, from: place.point, to: place.point, start: since, end: since }
    }

    pub fn destination(&self) -> Place {
        Place::new(self.map, self.to)
    }

    /// Where the body is on the arc of a jump or a drop.
    pub fn point_in_flight(&self, flight: Turn, time: Instant) -> Point {
        let gone = time.saturating_sub(self.start);
        flight.waypoint(self.from).position(self.from, gone, self.end - self.start)
    }

    #[inline]
    pub fn point_at(&self, time: Instant) -> Point {
        if time >= self.end {
            return self.to;
        }
        let (gone, whole) = (time.saturating_sub(self.start), self.end - self.start);
        let along = |from: i32, to: i32| {
            // All but legs of many minutes can do without the slow, wide division.
            if whole < 1 << 30 {
                let offset = (i64::from(to) - i64::from(from)) * gone as i64;
                let half = offset.signum() * (whole / 2) as i64;
                return (i64::from(from) + (offset + half) / whole.max(1) as i64) as i32;
            }
            let offset = (i128::from(to) - i128::from(from)) * i128::from(gone);
            let half = offset.signum() * i128::from(whole / 2);
            (i128::from(from) + (offset + half) / i128::from(whole.max(1))) as i32
        };
        Point::new(along(self.from.x, self.to.x), along(self.from.y, self.to.y))
    }
}

/// The straight distance in cells. Square roots are exact in IEEE 754, so it is the same anywhere.
#[inline]
pub fn distance(a: Point, b: Point) -> f64 {
    let (dx, dy) = (f64::from(a.x) - f64::from(b.x), f64::from(a.y) - f64::from(b.y));
    (dx * dx + dy * dy).sqrt() / f64::from(Point::PER_CELL)
}

/// All that the end of a leg touches, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub struct Walk {
    pub(crate) leg: Leg,
    /// The turns left on this map, on top of the doors left on the journey.
    pub(crate) route: Stack,
    /// Millionths of a cell a second, above zero.
    pub(crate) speed: u32,
    pub(crate) profile: u32,
    /// The way it last looked. While it moves, the leg tells instead.
    pub(crate) facing: [i8; 2],
    pub(crate) status: Status,
    pub(crate) stride: Stride,
    pub(crate) solid: bool,
    pub(crate) hosted: bool,
    /// Whether it has reserved a cell to stand on.
    pub(crate) has_stand: bool,
    /// The number of its open question, or 0.
    pub(crate) question: u32,
    /// The low bits of the tick at which it asked.
    pub(crate) asked: u32,
    /// Whether it has set out. For a steered body, whether a door under it may take it.
    pub(crate) departed: bool,
}

const _: () = assert!(size_of::<Walk>() == 64);

impl Walk {
    #[inline]
    pub(crate) fn profile(&self) -> ProfileId {
        ProfileId::from_index(self.profile as usize)
    }

    /// Whether the leg takes it from one point to another.
    pub(crate) fn is_moving(&self) -> bool {
        self.leg.from != self.leg.to
    }

    pub(crate) fn looking(&self) -> [i8; 2] {
        direction(self.leg.from, self.leg.to).unwrap_or(self.facing)
    }
}

/// What kind of leg a body is on. All but `Still` have a timer set for the leg's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stride {
    Still,
    /// Standing until the leg's end.
    Pause,
    Walk,
    Drop,
    Jump,
    Climb,
}

impl Stride {
    /// Saves store a stride as its place in this list.
    pub const ALL: [Self; 6] =
        [Self::Still, Self::Pause, Self::Walk, Self::Drop, Self::Jump, Self::Climb];

    pub fn of(kind: Move) -> Self {
        match kind {
            Move::Drop => Self::Drop,
            Move::Jump => Self::Jump,
            Move::Climb => Self::Climb,
            _ => Self::Walk,
        }
    }

    pub fn kind(self) -> Move {
        match self {
            Self::Drop => Move::Drop,
            Self::Jump => Move::Jump,
            Self::Climb => Move::Climb,
            _ => Move::Walk,
        }
    }

    /// Whether the body is in the air, where it cannot stop.
    pub fn is_airborne(self) -> bool {
        matches!(self, Self::Drop | Self::Jump)
    }
}

/// How a body's journey stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// It has no journey.
    Idle,
    /// It has asked for doors and a way to the first.
    Planning,
    /// It has its doors, and has asked for a way across this map.
    Crossing,
    /// It follows its route.
    Walking,
    /// A solid body waits for another to make room.
    Yielding,
    /// It waits its turn at the door on top of its route.
    InLine,
    /// It is on its way through the door on top of its route.
    Passing,
    /// It goes where its [`Aim::Heading`] says.
    Steered,
    Arrived,
    /// Walls cut the goal off.
    Walled,
    /// The doors on its route refused it, the one to blame on top.
    Shut,
    Stuck,
}

impl Status {
    /// Saves store a status as its place in this list.
    pub const ALL: [Self; 12] = [
        Self::Idle,
        Self::Planning,
        Self::Crossing,
        Self::Walking,
        Self::Yielding,
        Self::InLine,
        Self::Passing,
        Self::Steered,
        Self::Arrived,
        Self::Walled,
        Self::Shut,
        Self::Stuck,
    ];

    /// Whether the route is one that the body means to follow.
    pub fn has_route(self) -> bool {
        matches!(
            self,
            Self::Crossing | Self::Walking | Self::Yielding | Self::InLine | Self::Passing
        )
    }
}

/// The part of a body that is only touched when it sets out, passes a door or arrives.
#[derive(Clone, Debug)]
pub struct Journey {
    pub(crate) aim: Aim,
}

/// Where a body is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Nowhere.
    Nowhere,
    /// To a point.
    Place(Place),
    /// Into a map.
    Map(MapId),
    /// To a cell of an area that nobody else stands on or makes for, while there is one.
    Area(MapId, Rect),
    /// To the cell of an area that is cheapest to reach.
    Edge(MapId, Rect),
    /// In a direction, in 1/10,000 of its full speed along each axis.
    Heading([i16; 2]),
}

impl Aim {
    pub(crate) fn goal(self) -> Option<Goal> {
        match self {
            Self::Place(place) => Some(Goal::Place(place)),
            Self::Map(map) => Some(Goal::Map(map)),
            Self::Area(map, area) | Self::Edge(map, area) => Some(Goal::Area(map, area)),
            Self::Nowhere | Self::Heading(_) => None,
        }
    }

    /// Whether a body at `place` has nowhere left to go.
    pub fn is_met_at(self, place: Place) -> bool {
        match self {
            Self::Place(goal) => goal == place,
            Self::Map(map) => map == place.map,
            Self::Area(map, area) | Self::Edge(map, area) => {
                map == place.map && area.contains(place.point.cell())
            }
            Self::Nowhere | Self::Heading(_) => false,
        }
    }
}

const SOUTH: [i8; 2] = [0, 127];

/// The way from one point to another, scaled so that its longer side is 127.
pub(crate) fn direction(from: Point, to: Point) -> Option<[i8; 2]> {
    let delta = [i64::from(to.x) - i64::from(from.x), i64::from(to.y) - i64::from(from.y)];
    let longer = delta[0].abs().max(delta[1].abs());
    (longer > 0).then(|| delta.map(|part| (part * 127 / longer) as i8))
}

/// The facing that a word such as `north` or `left` names.
pub fn facing_named(word: &str) -> Option<[i8; 2]> {
    let [x, y] = match &*fold(word).replace('_', "") {
        "north" | "up" => [0, -1],
        "south" | "down" => [0, 1],
        "east" | "right" => [1, 0],
        "west" | "left" => [-1, 0],
        "northeast" => [1, -1],
        "northwest" => [-1, -1],
        "southeast" => [1, 1],
        "southwest" => [-1, 1],
        _ => return None,
    };
    Some([x * 127, y * 127])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_saved_lists_are_in_the_order_of_the_variants() {
        assert!(Status::ALL.iter().enumerate().all(|(code, &status)| status as usize == code));
        assert!(Stride::ALL.iter().enumerate().all(|(code, &stride)| stride as usize == code));
    }
}
