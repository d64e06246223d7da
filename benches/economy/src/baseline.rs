//! The same city as a game would write it: a `hecs` world polled every step, rules as code, layers
//! as floats, and whichever of two other pathfinders is faster on these trips.

use std::{collections::HashMap, hint::black_box};

use cpu_time::ThreadTime;
use grid_pathfinding::PathingGrid;
use grid_util::{ValueGrid, point::Point};
use hecs::Entity;
use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use townsfolk::{IVec2, Vec2, World};

const RULE_TICKS: u32 = 150;
const LAYER_TICKS: u64 = 300;
const CELLS_A_TICK: f32 = 1.5 / 30.0;
const WITHIN: i32 = 48;
const ROOM: i32 = 40;
const IRON: usize = 0;
const POWER: usize = 1;
const GOODS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Mine,
    Plant,
    Works,
    Store,
    House,
}

struct Unit {
    kind: Kind,
    cell: IVec2,
    stock: [i32; 3],
    coming: [i32; 3],
    promised: i32,
    served: [u64; 4],
    /// The units that it can send to.
    partners: Vec<Entity>,
}

struct Countdown(u32);

struct Mover {
    position: Vec2,
    goal: Vec2,
}

struct Trip {
    path: Vec<IVec2>,
    good: usize,
    to: Entity,
    /// Where a shopper goes back to.
    home: Option<Entity>,
}

enum Finder {
    JumpPoint(Box<PathingGrid>),
    Hierarchical(Box<PathCache<MooreNeighborhood>>),
}

struct Streets {
    side: usize,
    open: Vec<bool>,
}

impl Streets {
    fn cost(&self) -> impl Fn((usize, usize)) -> isize + Sync {
        |(x, y)| if self.open[y * self.side + x] { 1 } else { -1 }
    }

    fn finders(&self) -> Vec<Finder> {
        let jump = |pruning| {
            let mut grid = PathingGrid::new(self.side, self.side, true);
            grid.improved_pruning = pruning;
            let open = (0..self.open.len()).filter(|&index| self.open[index]);
            open.for_each(|index| {
                grid.set((index % self.side) as i32, (index / self.side) as i32, false)
            });
            grid.initialize();
            grid.generate_components();
            Finder::JumpPoint(grid.into())
        };
        let chunked = |chunk| {
            let (size, config) = ((self.side, self.side), PathCacheConfig::with_chunk_size(chunk));
            Finder::Hierarchical(
                PathCache::new(size, self.cost(), MooreNeighborhood::new(size.0, size.1), config)
                    .into(),
            )
        };
        [true, false].map(jump).into_iter().chain([8, 16, 32].map(chunked)).collect()
    }

    /// The points to walk to, last first.
    fn path(&self, finder: &Finder, from: IVec2, to: IVec2) -> Vec<IVec2> {
        let mut path: Vec<_> = match finder {
            Finder::JumpPoint(grid) => {
                let turns = grid.get_waypoints_single_goal(
                    Point::new(from.x, from.y),
                    Point::new(to.x, to.y),
                    false,
                );
                turns.into_iter().flatten().map(|point| IVec2::new(point.x, point.y)).collect()
            }
            Finder::Hierarchical(cache) => {
                let [from, to] = [from, to].map(|cell| (cell.x as usize, cell.y as usize));
                let mut path = cache.find_path(from, to, self.cost());
                let steps = std::iter::from_fn(|| path.as_mut()?.safe_next(self.cost()));
                steps.map(|(x, y)| IVec2::new(x as i32, y as i32)).collect()
            }
        };
        path.reverse();
        path
    }
}

pub struct Baseline {
    ecs: hecs::World,
    streets: Streets,
    finder: Finder,
    /// Ore, water, pollution and land value.
    layers: [Vec<f32>; 4],
    spare: Vec<f32>,
    tick: u64,
    sent: u64,
    carriers: usize,
    most: usize,
    money: u64,
}

impl Baseline {
    /// The streets and units of a generated city. Its small zone is left out.
    pub fn of(world: &World, most: usize) -> Self {
        let map = world.map("streets").expect("the city has streets");
        let side = world.map_info(map).expect("the map exists").bounds.max.x as usize + 1;
        let is_open = |index: usize| {
            world.tile(map, IVec2::new((index % side) as i32, (index / side) as i32))
                != Some("wall")
        };
        let streets = Streets { side, open: (0..side * side).map(is_open).collect() };
        let kinds = [
            ("mine", Kind::Mine),
            ("plant", Kind::Plant),
            ("works", Kind::Works),
            ("store", Kind::Store),
            ("house", Kind::House),
        ];
        let (kinds, mut ecs, mut units) = (HashMap::from(kinds), hecs::World::new(), Vec::new());
        for id in world.units() {
            if let (Some(&kind), Ok(place)) =
                (world.kind(id).ok().and_then(|name| kinds.get(name)), world.place_of(id))
            {
                units.push((ecs.spawn(()), kind, place.cell()));
            }
        }
        let mut trips = Vec::new();
        for (number, &(entity, kind, cell)) in (0u32..).zip(&units) {
            let wanted =
                if matches!(kind, Kind::Mine | Kind::Plant) { Kind::Works } else { Kind::Store };
            let near = || {
                units.iter().filter(|unit| {
                    unit.1 == wanted && unit.2.distance_squared(cell) <= WITHIN * WITHIN
                })
            };
            trips.extend(
                near()
                    .nth(number as usize % 30)
                    .filter(|_| number % 7 == 0)
                    .map(|unit| (cell, unit.2)),
            );
            let stock = [if kind == Kind::Store { 20 } else { 10 }; 3];
            let unit = Unit {
                kind,
                cell,
                stock,
                coming: [0; 3],
                promised: 0,
                served: [0; 4],
                partners: near().map(|unit| unit.0).collect(),
            };
            ecs.insert(entity, (unit, Countdown(1 + number * 61 % RULE_TICKS)))
                .expect("it was just spawned");
        }
        let time = |finder: &Finder| {
            let started = ThreadTime::now();
            trips.iter().for_each(|&(from, to)| _ = black_box(streets.path(finder, from, to)));
            started.elapsed()
        };
        let finder = streets.finders().into_iter().min_by_key(time).expect("there are five");
        let layers = [10_000.0, 50.0, 0.0, 0.0].map(|start| vec![start; side * side]);
        Self {
            ecs,
            streets,
            finder,
            layers,
            spare: vec![0.0; side * side],
            tick: 0,
            sent: 0,
            carriers: 0,
            most,
            money: 0,
        }
    }

    pub fn pathfinder(&self) -> &'static str {
        match self.finder {
            Finder::JumpPoint(_) => "grid_pathfinding",
            Finder::Hierarchical(_) => "hierarchical_pathfinding",
        }
    }

    /// Runs a step, and gives the carriers under way and how many were ever sent.
    pub fn step(&mut self) -> (usize, u64) {
        self.tick += 1;
        let (mut turning, mut due) = (Vec::new(), Vec::new());
        for (entity, mover) in self.ecs.query_mut::<(Entity, &mut Mover)>() {
            mover.position = mover.position.move_towards(mover.goal, CELLS_A_TICK);
            turning.extend((mover.position == mover.goal).then_some(entity));
        }
        turning.into_iter().for_each(|carrier| self.turn(carrier));
        for (entity, countdown) in self.ecs.query_mut::<(Entity, &mut Countdown)>() {
            countdown.0 -= 1;
            if countdown.0 == 0 {
                countdown.0 = RULE_TICKS;
                due.push(entity);
            }
        }
        due.into_iter().for_each(|unit| self.run_rules(unit));
        if self.tick.is_multiple_of(LAYER_TICKS) {
            self.run_layers();
        }
        black_box((&self.layers, self.money));
        (self.carriers, self.sent)
    }

    fn turn(&mut self, carrier: Entity) {
        let (mover, trip) =
            self.ecs.query_one_mut::<(&mut Mover, &mut Trip)>(carrier).expect("it moves");
        if let Some(next) = trip.path.pop() {
            mover.goal = next.as_vec2();
            return;
        }
        let (good, to, home) = (trip.good, trip.to, trip.home.take());
        let unit = self.ecs.query_one_mut::<&mut Unit>(to).expect("units stay");
        let Some(home) = home else {
            (unit.stock[good], unit.coming[good]) = (unit.stock[good] + 1, unit.coming[good] - 1);
            self.carriers -= 1;
            return self.ecs.despawn(carrier).expect("it lives");
        };
        (unit.stock[good], unit.promised) = (unit.stock[good] - 1, unit.promised - 1);
        let (from, back) = (unit.cell, self.ecs.get::<&Unit>(home).expect("units stay").cell);
        let trip = self.ecs.query_one_mut::<&mut Trip>(carrier).expect("it moves");
        (trip.path, trip.to) = (self.streets.path(&self.finder, from, back), home);
    }

    fn run_rules(&mut self, entity: Entity) {
        let mut units = self.ecs.view_mut::<&mut Unit>();
        let unit = units.get_mut(entity).expect("it is a unit");
        let (from, at) =
            (unit.cell, unit.cell.y as usize * self.streets.side + unit.cell.x as usize);
        let ([ore, water, pollution, _], stock) = (&mut self.layers, &mut unit.stock);
        let (good, fetches) = match unit.kind {
            Kind::Store => return,
            Kind::Mine => {
                if stock[IRON] < ROOM && ore[at] >= 1.0 {
                    (ore[at], stock[IRON]) = (ore[at] - 1.0, stock[IRON] + 1);
                }
                (IRON, false)
            }
            Kind::Plant => {
                if stock[POWER] < ROOM {
                    (water[at], pollution[at], stock[POWER]) =
                        ((water[at] - 0.2).max(0.0), pollution[at] + 1.0, stock[POWER] + 1);
                }
                (POWER, false)
            }
            Kind::Works => {
                let times = stock[IRON].min(stock[POWER]).min(ROOM - stock[GOODS]).min(2);
                *stock = [stock[IRON] - times, stock[POWER] - times, stock[GOODS] + times];
                pollution[at] += 0.5 * times as f32;
                (GOODS, false)
            }
            Kind::House => {
                let eaten = stock[GOODS].min(1);
                (stock[GOODS], self.money) = (stock[GOODS] - eaten, self.money + eaten as u64);
                (GOODS, true)
            }
        };
        let is_ready = if fetches {
            unit.stock[good] + unit.coming[good] < ROOM
        } else {
            unit.stock[good] > 0
        };
        if !is_ready || self.carriers >= self.most {
            return;
        }
        let (line, partners) = (good + usize::from(fetches), std::mem::take(&mut unit.partners));
        let rank = |&partner: &Entity| {
            let unit = units.get_mut(partner)?;
            let fits = if fetches {
                unit.stock[good] > unit.promised
            } else {
                unit.stock[good] + unit.coming[good] < ROOM
            };
            fits.then_some((unit.served[line], partner))
        };
        let best = partners.iter().filter_map(rank).min();
        units.get_mut(entity).expect("it is a unit").partners = partners;
        let Some((_, to)) = best else { return };
        let [Some(unit), Some(partner)] = units.get_disjoint_mut([entity, to]) else { return };
        if fetches {
            (unit.coming[good], partner.promised) = (unit.coming[good] + 1, partner.promised + 1);
        } else {
            (unit.stock[good], partner.coming[good]) =
                (unit.stock[good] - 1, partner.coming[good] + 1);
        }
        (self.sent, self.carriers) = (self.sent + 1, self.carriers + 1);
        partner.served[line] = self.sent;
        let trip = Trip {
            path: self.streets.path(&self.finder, from, partner.cell),
            good,
            to,
            home: fetches.then_some(entity),
        };
        drop(units);
        self.ecs.spawn((Mover { position: from.as_vec2(), goal: from.as_vec2() }, trip));
    }

    fn run_layers(&mut self) {
        let ([_, water, pollution, value], side) = (&mut self.layers, self.streets.side);
        for layer in [&mut *water, &mut *pollution] {
            self.spare.copy_from_slice(layer);
            for (at, cell) in (side..).zip(&mut layer[side..side * (side - 1)]) {
                let around = self.spare[at - 1]
                    + self.spare[at + 1]
                    + self.spare[at - side]
                    + self.spare[at + side];
                *cell = 0.5 * self.spare[at] + 0.125 * around;
            }
        }
        for at in (1..side * side).rev() {
            pollution[at] = (0.9 * pollution[at] + 0.1 * pollution[at - 1]) * 0.95;
            water[at] = (water[at] + 0.05).min(100.0);
            value[at] = (water[at] - 20.0 * pollution[at]).clamp(0.0, 100.0);
        }
    }
}
