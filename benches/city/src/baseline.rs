//! What a competent team would write: `hecs`, a state machine polled each step, and
//! `hierarchical_pathfinding` on the streets. The way across each building is found once and kept.

use std::{
    collections::HashMap,
    hint::black_box,
    time::{Duration, Instant},
};

use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use rand_xoshiro::{
    Xoshiro256PlusPlus,
    rand_core::{Rng, SeedableRng},
};
use townsfolk::{IVec2, MapId, Place, Vec2, World};
use townsfolk_gen::City;

use crate::setting::Side;

type Cell = [u16; 2];

/// The city as read from a loaded world.
pub struct Plan {
    streets: Tiles,
    buildings: Vec<Building>,
    shops: Vec<u16>,
    /// Each character's home and workplace.
    people: Vec<[u16; 2]>,
}

struct Tiles {
    size: (usize, usize),
    open: Vec<bool>,
}

struct Building {
    doorstep: Cell,
    /// From the door to the unit, both included.
    hall: Vec<Cell>,
}

impl Tiles {
    fn of(world: &World, map: MapId) -> Self {
        let size = world.map_info(map).unwrap().bounds.max + 1;
        let cells = (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y)));
        let open = cells.map(|cell| world.tile(map, cell) != Some("wall")).collect();
        Self { size: (size.x as usize, size.y as usize), open }
    }

    fn cost(&self) -> impl Fn((usize, usize)) -> isize + Sync {
        |(x, y)| if self.open[y * self.size.0 + x] { 1 } else { -1 }
    }

    fn cache(&self, config: PathCacheConfig) -> PathCache<MooreNeighborhood> {
        let neighbours = MooreNeighborhood::new(self.size.0, self.size.1);
        PathCache::new(self.size, self.cost(), neighbours, config)
    }

    /// Every cell after `from`.
    fn path(&self, cache: &PathCache<MooreNeighborhood>, from: Cell, to: Cell) -> Vec<Cell> {
        let [from, to] = [from, to].map(|[x, y]| (usize::from(x), usize::from(y)));
        let mut path = cache.find_path(from, to, self.cost()).expect("the city is connected");
        let mut cells = Vec::with_capacity(path.length());
        let steps = std::iter::from_fn(|| path.safe_next(self.cost()));
        cells.extend(steps.map(|(x, y)| [x as u16, y as u16]));
        cells
    }
}

impl Plan {
    /// Reads the streets, the buildings, and who lives and works where.
    pub fn of(world: &World) -> Self {
        let cell = |place: Place| place.cell().as_u16vec2().to_array();
        let exits: HashMap<_, _> = world.doors().into_iter().map(|d| (d.from.map, d)).collect();
        let units = world.units();
        let number: HashMap<_, _> = units.iter().copied().zip(0..).collect();
        let building = |&unit: &_| {
            let seat = world.place_of(unit).unwrap();
            let (room, exit) = (Tiles::of(world, seat.map), exits[&seat.map]);
            let cache = room.cache(PathCacheConfig::with_chunk_size(16));
            let hall = [vec![cell(exit.from)], room.path(&cache, cell(exit.from), cell(seat))];
            Building { doorstep: cell(exit.to), hall: hall.concat() }
        };
        let links =
            |&id: &_| ["home", "work"].map(|l| number[&world.link(id, l).unwrap().unwrap()]);
        Self {
            streets: Tiles::of(world, world.map("streets").unwrap()),
            buildings: units.iter().map(building).collect(),
            shops: world
                .find_all(&world.query("shop").unwrap())
                .iter()
                .map(|id| number[id])
                .collect(),
            people: world.characters().iter().map(links).collect(),
        }
    }

    /// The settings that answer 400 of the commutes fastest, by the better of two tries.
    pub fn sweep(&self) -> PathCacheConfig {
        let time = |config: &PathCacheConfig| {
            let cache = self.streets.cache(*config);
            let once = || {
                let started = Instant::now();
                for ends in self.people.iter().take(400) {
                    let [from, to] = ends.map(|end| self.buildings[usize::from(end)].doorstep);
                    black_box(self.streets.path(&cache, from, to));
                }
                started.elapsed()
            };
            let each: Duration = once().min(once()) / 400;
            println!("  {config:?}: {each:.2?} a route");
            each
        };
        let configs = [24, 32, 48, 64, 96, 128].into_iter().flat_map(|size| {
            let config = PathCacheConfig::with_chunk_size(size);
            [true, false].map(|a_star_fallback| PathCacheConfig { a_star_fallback, ..config })
        });
        configs.min_by_key(time).unwrap()
    }
}

struct Position(Vec2);

/// All that a step reads of a character who is between two cells or at rest.
enum Motion {
    Staying { until: u32 },
    Walking { velocity: Vec2, steps_left: f32 },
}

#[derive(Clone)]
struct Commuter {
    home_and_work: [u16; 2],
    /// 0 for home, 1 for work, 2 for a shop.
    errand: u8,
    stage: Stage,
    from: u16,
    to: u16,
    /// The cells ahead on this map, the next one last.
    path: Vec<Cell>,
}

#[derive(Clone, Copy)]
enum Stage {
    Inside,
    Leaving,
    Street,
    Entering,
}

/// The commuters.
pub struct Baseline<'a> {
    plan: &'a Plan,
    cache: PathCache<MooreNeighborhood>,
    world: hecs::World,
    dice: Xoshiro256PlusPlus,
    tick: u32,
}

fn centre([x, y]: Cell) -> Vec2 {
    Vec2::new(x.into(), y.into()) + 0.5
}

fn stay(tick: u32, dice: &mut Xoshiro256PlusPlus) -> Motion {
    let [least, most] = City::STAY.map(|seconds| seconds * City::TICKS_PER_SECOND);
    Motion::Staying { until: tick + least + dice.next_u32() % (most - least + 1) }
}

impl<'a> Baseline<'a> {
    /// So many, at home.
    pub fn new(plan: &'a Plan, config: PathCacheConfig, characters: usize) -> Self {
        let (mut world, mut dice) = (hecs::World::new(), Xoshiro256PlusPlus::seed_from_u64(1));
        for &home_and_work @ [home, _] in &plan.people[..characters] {
            let seat = *plan.buildings[usize::from(home)].hall.last().unwrap();
            let (stage, path) = (Stage::Inside, Vec::new());
            let commuter = Commuter { home_and_work, errand: 0, stage, from: home, to: home, path };
            world.spawn((Position(centre(seat)), stay(0, &mut dice), commuter));
        }
        Self { plan, cache: plan.streets.cache(config), world, dice, tick: 0 }
    }

    /// How many there are.
    pub fn characters(&self) -> usize {
        self.world.len() as usize
    }

    /// Adds a copy of each of another's commuters, which goes on from where that one is.
    pub fn copy_from(&mut self, other: &Self) {
        for (position, motion, who) in &mut other.world.query::<(&Position, &Motion, &Commuter)>() {
            let motion = match *motion {
                Motion::Staying { until } => {
                    Motion::Staying { until: until - other.tick + self.tick }
                }
                Motion::Walking { velocity, steps_left } => {
                    Motion::Walking { velocity, steps_left }
                }
            };
            self.world.spawn((Position(position.0), motion, who.clone()));
        }
    }
}

impl Side for Baseline<'_> {
    fn step(&mut self, positions: &mut Vec<Vec2>) -> usize {
        const STRIDE: f32 = City::SPEED / City::TICKS_PER_SECOND as f32;
        self.tick += 1;
        let Self { plan, cache, world, dice, tick } = self;
        let mut trips = 0;
        let everyone = world.query_mut::<(&mut Position, &mut Motion, &mut Commuter)>();
        for (Position(position), motion, who) in everyone {
            match motion {
                Motion::Staying { until } if *until > *tick => continue,
                Motion::Staying { .. } => {}
                Motion::Walking { velocity, steps_left } => {
                    *position += *velocity;
                    *steps_left -= 1.0;
                    if *steps_left >= 0.5 {
                        continue;
                    }
                }
            }
            *motion = loop {
                if let Some(next) = who.path.pop() {
                    let gap = centre(next) - *position;
                    let steps_left = gap.length() / STRIDE;
                    break Motion::Walking {
                        velocity: gap.normalize_or_zero() * STRIDE,
                        steps_left,
                    };
                }
                let [from, to] = [who.from, who.to].map(|b| &plan.buildings[usize::from(b)]);
                match who.stage {
                    Stage::Inside => {
                        who.errand = (who.errand + 1) % 3;
                        let shop = || plan.shops[dice.next_u32() as usize % plan.shops.len()];
                        let known = who.home_and_work.get(usize::from(who.errand));
                        (who.from, who.to) = (who.to, known.copied().unwrap_or_else(shop));
                        who.path.extend(&to.hall[..to.hall.len() - 1]);
                        who.stage = Stage::Leaving;
                    }
                    Stage::Leaving => {
                        who.path = plan.streets.path(cache, from.doorstep, to.doorstep);
                        who.path.reverse();
                        (*position, who.stage) = (centre(from.doorstep), Stage::Street);
                    }
                    Stage::Street => {
                        who.path = to.hall[1..].iter().rev().copied().collect();
                        (*position, who.stage) = (centre(to.hall[0]), Stage::Entering);
                    }
                    Stage::Entering => {
                        (who.stage, trips) = (Stage::Inside, trips + 1);
                        break stay(*tick, dice);
                    }
                }
            };
        }
        positions.clear();
        positions.extend(world.query_mut::<&Position>().into_iter().map(|position| position.0));
        trips
    }
}
