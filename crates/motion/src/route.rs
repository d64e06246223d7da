//! A route as words on a [`Stack`], next stage on top.
//!
//! Most stages are a plain walk to the centre of a cell, and take one word. A door takes one, and
//! any other leg four.

use townsfolk_nav::{Cell, Cost, DoorId, Point, Waypoint};
use townsfolk_store::{Stack, StackPool};

use crate::walk::{Stride, distance};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stage {
    Turn(Turn),
    Door(DoorId),
}

/// The end of a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Turn {
    pub point: Point,
    pub stride: Stride,
    /// For a flight, its exact cost, which also names its arc. For any other leg, the bits of its
    /// cost for each cell of its length, so that a part of it can be timed too.
    pub price: u32,
}

const TAG: u32 = 3 << 30;
const DOOR: u32 = 2 << 30;
const LONG: u32 = 3 << 30;

impl Turn {
    pub fn plain(point: Point) -> Self {
        Self::walk(point, 1.0)
    }

    /// A walk that costs `effort` for each cell of its length.
    pub fn walk(point: Point, effort: f32) -> Self {
        Self { point, stride: Stride::Walk, price: effort.to_bits() }
    }

    /// What the leg costs from a point, in cells of plain ground.
    #[inline]
    pub fn cells(self, from: Point) -> f64 {
        if self.stride.is_airborne() {
            return Cost::from_units(self.price.into()).to_f64();
        }
        distance(from, self.point) * f64::from(f32::from_bits(self.price))
    }

    pub fn waypoint(self, from: Point) -> Waypoint {
        Waypoint::new(self.point, Cost::from_f64(self.cells(from)), self.stride.kind())
    }

    pub fn of(from: Point, waypoint: Waypoint) -> Self {
        let stride = Stride::of(waypoint.kind);
        if stride.is_airborne() {
            let price = waypoint.cost.units().try_into().unwrap_or(u32::MAX);
            return Self { point: waypoint.point, stride, price };
        }
        let effort = waypoint.cost.to_f64() / distance(from, waypoint.point).max(1e-3);
        // A grid's diagonal is the square root of two only to six places.
        let effort = if (effort - 1.0).abs() < 1e-4 { 1.0 } else { effort as f32 };
        Self { stride, ..Self::walk(waypoint.point, effort) }
    }
}

impl Stage {
    /// Gives its words in the order in which they are pushed.
    #[inline]
    pub fn encode(self, mut push: impl FnMut(u32)) {
        match self {
            Self::Door(door) => push(DOOR | door.index() as u32),
            Self::Turn(turn) => {
                let cell = turn.point.cell();
                let fits = (0..1 << 15).contains(&cell.x) && (0..1 << 16).contains(&cell.y);
                if fits && turn == Turn::plain(cell.centre()) {
                    return push((cell.x as u32) << 16 | cell.y as u32);
                }
                let Turn { point, stride, price } = turn;
                let words = [price, point.y as u32, point.x as u32, LONG | stride as u32];
                words.into_iter().for_each(push);
            }
        }
    }

    #[inline(always)]
    fn decode(mut next: impl FnMut() -> Option<u32>) -> Option<Self> {
        let word = next()?;
        Some(match word & TAG {
            DOOR => Self::Door(DoorId::from_index((word & !TAG) as usize)),
            LONG => Self::Turn(Turn {
                stride: Stride::ALL[(word & !TAG) as usize],
                point: Point::new(next()? as i32, next()? as i32),
                price: next()?,
            }),
            _ => {
                let cell = Cell::new((word >> 16) as i32, (word & 0xffff) as i32);
                Self::Turn(Turn::plain(cell.centre()))
            }
        })
    }
}

/// Every body's route.
#[derive(Clone, Debug, Default)]
pub(crate) struct Routes(pub StackPool);

impl Routes {
    pub fn push(&mut self, route: &mut Stack, stage: Stage) {
        stage.encode(|word| self.0.push(route, word));
    }

    pub fn pop(&mut self, route: &mut Stack) -> Option<Stage> {
        Stage::decode(|| self.0.pop(route))
    }

    /// Takes the next stage if it is a turn.
    #[inline]
    pub fn pop_turn(&mut self, route: &mut Stack) -> Option<Turn> {
        self.0.peek(route).filter(|word| word & TAG != DOOR)?;
        match Stage::decode(|| self.0.pop(route))? {
            Stage::Turn(turn) => Some(turn),
            Stage::Door(_) => None,
        }
    }

    #[inline]
    pub fn stages(&self, route: &Stack) -> impl Iterator<Item = Stage> + use<'_> {
        let mut words = self.0.iter(route);
        std::iter::from_fn(move || Stage::decode(|| words.next()))
    }

    /// The turns left on the map that the body is on.
    pub fn turns(&self, route: &Stack) -> impl Iterator<Item = Turn> + use<'_> {
        self.stages(route).map_while(|s| if let Stage::Turn(turn) = s { Some(turn) } else { None })
    }

    pub fn doors(&self, route: &Stack) -> impl Iterator<Item = DoorId> + use<'_> {
        self.stages(route).filter_map(|s| if let Stage::Door(door) = s { Some(door) } else { None })
    }

    pub fn clear(&mut self, route: &mut Stack) {
        self.0.clear(route);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_stage_comes_back() {
        let stages = [
            Stage::Turn(Turn::plain(Cell::new(32_767, 65_535).centre())),
            Stage::Turn(Turn::plain(Cell::new(32_768, 0).centre())),
            Stage::Turn(Turn { point: Point::new(-5, -700), stride: Stride::Jump, price: 1234 }),
            Stage::Door(DoorId::from_index(70_000)),
        ];
        let (mut routes, mut route) = (Routes::default(), Stack::default());
        stages.iter().rev().for_each(|&stage| routes.push(&mut route, stage));
        assert!(routes.stages(&route).eq(stages));
        assert_eq!(routes.0.iter(&route).count(), 1 + 4 + 4 + 1);
        assert_eq!(std::iter::from_fn(|| routes.pop_turn(&mut route)).count(), 3);
        assert_eq!(routes.pop(&mut route), Some(stages[3]));
    }
}
