//! A world kept as plain data, with Dijkstra's algorithm over all of it at once. It shares no code
//! with the searches that it checks.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use townsfolk_nav::*;

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: i32) -> i32 {
        (self.0.next_u32() % limit as u32) as i32
    }

    pub fn one_in(&mut self, count: i32) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as i32) as usize]
    }
}

const ATTRIBUTES: [&str; 2] = ["road", "indoor"];

/// A profile. Factors are in thousandths, and zero means no entry.
#[derive(Clone, Debug)]
pub struct Body {
    pub size: i32,
    pub four_way: bool,
    pub smooth: bool,
    pub terrain: [u64; 3],
    pub attributes: [u64; 2],
    /// In side views: its height and its jump.
    pub side: [u32; 2],
}

impl Body {
    pub const PLAIN: Self = Self {
        size: 1,
        four_way: false,
        smooth: false,
        terrain: [1000; 3],
        attributes: [1000; 2],
        side: [1, 3],
    };

    pub fn random(dice: &mut Dice) -> Self {
        let factor = |dice: &mut Dice| dice.pick(&[0, 300, 500, 1000, 1000, 2500]);
        Self {
            size: dice.pick(&[1, 1, 1, 2, 3]),
            four_way: dice.one_in(3),
            smooth: dice.one_in(4),
            terrain: [dice.pick(&[1000, 1000, 500]), factor(dice), factor(dice)],
            attributes: [factor(dice), factor(dice)],
            side: [dice.pick(&[1, 2]), dice.pick(&[0, 1, 3])],
        }
    }

    fn side_profile(&self) -> SideProfile {
        SideProfile::default().height(self.side[0]).jump(self.side[1])
    }

    pub fn profile(&self) -> Profile {
        let factor = |weight: u64| if weight == 0 { f64::INFINITY } else { weight as f64 / 1000.0 };
        let mut profile = Profile::default().size(self.size as u32).side(self.side_profile());
        profile = if self.four_way { profile.four_way() } else { profile };
        profile = if self.smooth { profile.smooth() } else { profile };
        profile = (0..3).fold(profile, |p, i| p.terrain(Terrain(i as u8), factor(self.terrain[i])));
        (0..2).fold(profile, |p, i| p.attribute(ATTRIBUTES[i], factor(self.attributes[i])))
    }
}

#[derive(Clone, Debug)]
pub struct Tiles {
    pub width: i32,
    pub height: i32,
    pub tiles: Vec<Tile>,
    pub objects: Vec<Cell>,
}

impl Tiles {
    /// Blocks of wall and of terrain, and some loose walls.
    pub fn random(dice: &mut Dice, width: i32, height: i32) -> Self {
        let tiles = vec![Tile::OPEN; (width * height) as usize];
        let mut map = Self { width, height, tiles, objects: Vec::new() };
        let longest = dice.pick(&[1, 3, 8]);
        for _ in 0..dice.below(1 + width * height / (2 * longest * longest)) {
            let (min, tile) = (map.cell(dice), Self::tile(dice));
            let max = Cell::new(
                (min.x + dice.below(longest)).min(width - 1),
                (min.y + dice.below(longest)).min(height - 1),
            );
            Rect::new(min, max).cells().for_each(|cell| map.set(cell, tile));
        }
        map
    }

    pub fn tile(dice: &mut Dice) -> Tile {
        dice.pick(&[
            Tile::Wall,
            Tile::Wall,
            Tile::Wall,
            Tile::OPEN,
            Tile::Floor(Terrain(1)),
            Tile::Floor(Terrain(2)),
        ])
    }

    pub fn cell(&self, dice: &mut Dice) -> Cell {
        Cell::new(dice.below(self.width), dice.below(self.height))
    }

    pub fn set(&mut self, cell: Cell, tile: Tile) {
        self.tiles[(cell.y * self.width + cell.x) as usize] = tile;
    }

    pub fn get(&self, Cell { x, y }: Cell) -> Tile {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        if inside { self.tiles[(y * self.width + x) as usize] } else { Tile::Wall }
    }

    pub fn weight(&self, body: &Body, cell: Cell) -> Option<u64> {
        let own = |cell| match self.get(cell) {
            Tile::Floor(terrain) if !self.objects.contains(&cell) => {
                body.terrain[usize::from(terrain.0)]
            }
            _ => 0,
        };
        let min = Cell::new(cell.x - (body.size - 1) / 2, cell.y - (body.size - 1) / 2);
        let square = Rect::new(min, Cell::new(min.x + body.size - 1, min.y + body.size - 1));
        square.cells().all(|cell| own(cell) != 0).then(|| own(cell))
    }

    pub fn step(&self, body: &Body, from: Cell, to: Cell) -> Option<Cost> {
        let weights = self.weight(body, from)? + self.weight(body, to)?;
        if from.x == to.x || from.y == to.y {
            return Some(Cost::from_units(408 * weights));
        }
        self.weight(body, Cell::new(from.x, to.y))
            .and(self.weight(body, Cell::new(to.x, from.y)))?;
        (!body.four_way).then_some(Cost::from_units(577 * weights))
    }
}

/// A side view. Its single moves are taken from a fresh derivation; other tests hold those against physics.
#[derive(Clone, Debug)]
pub struct Side {
    pub view: SideView,
    pub objects: Vec<Cell>,
    derived: RefCell<BTreeMap<[u32; 2], Rc<SideRoutes>>>,
}

impl Side {
    pub fn new(view: SideView, objects: Vec<Cell>) -> Self {
        Self { view, objects, derived: RefCell::default() }
    }

    pub fn tile(dice: &mut Dice) -> SideTile {
        match dice.below(9) {
            0 | 1 => SideTile::Solid,
            2 => SideTile::Platform,
            3 => SideTile::Ladder,
            _ => SideTile::Empty,
        }
    }

    pub fn routes(&self, body: &Body) -> Rc<SideRoutes> {
        let derive = || {
            let mut view = self.view.clone();
            self.objects.iter().for_each(|&cell| view.set_tile(cell, SideTile::Solid).unwrap());
            Rc::new(SideRoutes::new(view, body.side_profile()))
        };
        self.derived.borrow_mut().entry(body.side).or_insert_with(derive).clone()
    }
}

#[derive(Clone, Debug)]
pub enum Land {
    Tiles(Tiles),
    Side(Side),
    Network(Network),
    /// With the only points that are ever asked about.
    Open(Vec<Point>),
}

impl Land {
    pub fn random(dice: &mut Dice) -> Self {
        let point = |dice: &mut Dice| Point::new(dice.below(4000) - 2000, dice.below(4000) - 2000);
        match dice.below(8) {
            6 | 7 => Self::Side(Side::new(
                SideView::from_tiles(7, 6, |_| Side::tile(dice)).unwrap(),
                Vec::new(),
            )),
            0 => Self::Open((0..4).map(|_| point(dice)).collect()),
            1 | 2 => {
                let mut network = Network::default();
                let spots: Vec<_> =
                    (0..7).filter_map(|_| network.add_spot(Spot::new(point(dice))).ok()).collect();
                for _ in 0..dice.below(14) {
                    let ends = [dice.pick(&spots), dice.pick(&spots)];
                    let mut link = Link::new(ends[0], ends[1]);
                    link = if dice.one_in(3) { link.one_way() } else { link };
                    link = if dice.one_in(4) {
                        link.owned_by(Owner::from_index(dice.below(2) as usize))
                    } else {
                        link
                    };
                    link = ATTRIBUTES.into_iter().filter(|_| dice.one_in(3)).fold(link, Link::with);
                    assert_eq!(network.add_link(link).is_ok(), ends[0] != ends[1]);
                }
                Self::Network(network)
            }
            _ => {
                let (width, height) = (1 + dice.below(9), 1 + dice.below(9));
                Self::Tiles(Tiles::random(dice, width, height))
            }
        }
    }

    /// The map without its objects.
    pub fn map(&self) -> Map {
        match self {
            Self::Tiles(map) => {
                Grid::from_tiles(map.width as u32, map.height as u32, |cell| map.get(cell))
                    .unwrap()
                    .into()
            }
            Self::Side(side) => side.view.clone().into(),
            Self::Network(network) => network.clone().into(),
            Self::Open(_) => OpenGround::default().into(),
        }
    }

    pub fn point(&self, dice: &mut Dice) -> Point {
        match self {
            Self::Tiles(map) => map.cell(dice).centre(),
            Self::Side(_) => Cell::new(dice.below(7), dice.below(6)).centre(),
            Self::Network(network) => {
                network.spots()[dice.below(network.spots().len() as i32) as usize].point()
            }
            Self::Open(points) => dice.pick(points),
        }
    }

    pub fn bears(&self, body: &Body, point: Point) -> bool {
        match self {
            Self::Side(side) => side.routes(body).can_stand(point.cell()),
            _ => self.holds(body, point),
        }
    }

    /// Whether the body can be there at all.
    pub fn holds(&self, body: &Body, point: Point) -> bool {
        match self {
            Self::Side(side) => side.routes(body).region(point.cell()).is_some(),
            Self::Tiles(map) => map.weight(body, point.cell()).is_some(),
            Self::Network(network) => network.at(point).is_some(),
            Self::Open(_) => true,
        }
    }

    /// Every single move from `from`.
    pub fn moves(&self, body: &Body, owner: Option<Owner>, from: Point) -> Vec<(Point, Cost)> {
        match self {
            Self::Tiles(map) => {
                let Cell { x, y } = from.cell();
                let around = Rect::new(Cell::new(x - 1, y - 1), Cell::new(x + 1, y + 1)).cells();
                around
                    .filter_map(|to| Some((to.centre(), map.step(body, from.cell(), to)?)))
                    .collect()
            }
            Self::Network(network) => {
                let follow = |link: &Link| {
                    let [a, b] = link.ends().map(|end| network.spots()[end.index()].point());
                    let to = if a == from {
                        b
                    } else {
                        (b == from && !link.is_one_way()).then_some(a)?
                    };
                    let factors =
                        (0..2).filter(|&i| link.has(ATTRIBUTES[i])).map(|i| body.attributes[i]);
                    let weight = factors.fold(1000, |weight, factor| weight * factor / 1000);
                    let cost =
                        Cost::from_units((Cost::between(a, b).units() * weight).div_ceil(1000));
                    (weight != 0 && link.owner().is_none_or(|only| Some(only) == owner))
                        .then_some((to, cost))
                };
                network.links().iter().filter_map(follow).collect()
            }
            Self::Side(side) => {
                side.routes(body).moves(from.cell()).map(|leg| (leg.point, leg.cost)).collect()
            }
            Self::Open(points) => points.iter().map(|&to| (to, Cost::between(from, to))).collect(),
        }
    }
}

/// The cost from `from` to everywhere.
pub fn dijkstra<N: Ord + Copy>(
    from: N,
    mut moves: impl FnMut(N) -> Vec<(N, Cost)>,
) -> BTreeMap<N, Cost> {
    let (mut costs, mut heap) = (BTreeMap::new(), BinaryHeap::from([Reverse((Cost::ZERO, from))]));
    while let Some(Reverse((cost, node))) = heap.pop() {
        if *costs.entry(node).or_insert(Cost::MAX) == Cost::MAX {
            costs.insert(node, cost);
            heap.extend(moves(node).into_iter().map(|(next, step)| Reverse((cost + step, next))));
        }
    }
    costs
}

impl Land {
    /// The cost from `from` to everywhere on this map, without doors.
    pub fn costs(&self, body: &Body, owner: Option<Owner>, from: Point) -> BTreeMap<Point, Cost> {
        let mut costs = dijkstra(from, |point| self.moves(body, owner, point));
        costs.retain(|_, _| self.holds(body, from));
        costs
    }

    /// Checks that `legs` lead from `from` to `to` by legal moves at the costs that they state, and
    /// gives their sum.
    pub fn replay(
        &self,
        body: &Body,
        owner: Option<Owner>,
        mut from: Point,
        to: Point,
        legs: &[Waypoint],
    ) -> Cost {
        let mut heading = None;
        for leg in legs {
            assert_ne!(from, leg.point, "an empty leg");
            match self {
                Self::Tiles(map) if body.smooth => {
                    let (dx, dy) = (leg.point.x - from.x, leg.point.y - from.y);
                    let along =
                        (0..=200).map(|i| Point::new(from.x + dx * i / 200, from.y + dy * i / 200));
                    assert!(
                        along.into_iter().all(|point| map.weight(body, point.cell()).is_some())
                    );
                }
                Self::Tiles(map) => {
                    let (a, b) = (from.cell(), leg.point.cell());
                    let (dx, dy) = ((b.x - a.x).signum(), (b.y - a.y).signum());
                    let count = (b.x - a.x).abs().max((b.y - a.y).abs());
                    let cell = |i| Cell::new(a.x + dx * i, a.y + dy * i);
                    assert_eq!(cell(count).centre(), leg.point, "a crooked leg");
                    assert_ne!(
                        heading.replace((dx, dy)),
                        Some((dx, dy)),
                        "a waypoint that is no turn"
                    );
                    assert_eq!(
                        (0..count)
                            .map(|i| map.step(body, cell(i), cell(i + 1)))
                            .sum::<Option<Cost>>(),
                        Some(leg.cost)
                    );
                }
                Self::Side(_) if matches!(leg.kind, Move::Walk | Move::Climb) => {
                    assert_eq!(self.costs(body, owner, from)[&leg.point], leg.cost);
                }
                _ => assert!(self.moves(body, owner, from).contains(&(leg.point, leg.cost))),
            }
            from = leg.point;
        }
        assert_eq!(from, to);
        legs.iter().map(|leg| leg.cost).sum()
    }
}

/// Runs `check` on so many seeds, the same ones every time.
pub fn for_seeds(cases: u32, check: impl Fn(&mut Dice)) {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let run = |seed| {
        check(&mut Dice::new(seed));
        Ok(())
    };
    TestRunner::new(config).run(&proptest::num::u64::ANY, run).unwrap();
}
