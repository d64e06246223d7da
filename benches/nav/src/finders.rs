//! The four pathfinders behind one interface. Each returns every cell of its path.

use grid_pathfinding::PathingGrid;
use grid_util::ValueGrid;
use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use townsfolk_nav::{Atlas, Cell, MapId, Place, Profile, ProfileId, Search, Terrain, Waypoint};

use crate::level::{Level, tile};

pub trait Finder {
    fn path(&mut self, level: &Level, from: Cell, to: Cell) -> Option<Vec<Cell>>;
    /// Takes in that `cell` of `level` has changed.
    fn edit(&mut self, level: &Level, cell: Cell);
}

pub struct Townsfolk {
    atlas: Atlas,
    map: MapId,
    profile: ProfileId,
    search: Search,
    turns: Vec<Waypoint>,
}

impl Townsfolk {
    pub fn new(level: &Level) -> Self {
        let mut atlas = Atlas::default();
        let map = atlas.add_map(level.grid());
        let mut profile = ProfileId::DEFAULT;
        if level.costs.iter().any(|&cost| cost != 0 && cost != 10) {
            let priced =
                |profile: Profile, cost| profile.terrain(Terrain(cost), f64::from(cost) / 10.0);
            profile = atlas
                .add_profile((1..=u8::MAX).fold(Profile::default(), priced))
                .expect("the costs are in range");
        }
        atlas.prepare();
        Self { atlas, map, profile, search: Search::default(), turns: Vec::new() }
    }
}

impl Townsfolk {
    /// Without its index, which is how it finds a way that an edit may have changed.
    pub fn unprepared(mut self) -> Self {
        self.atlas.unprepare_map(self.map);
        self
    }
}

impl Finder for Townsfolk {
    fn path(&mut self, _: &Level, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        self.turns.clear();
        let start = Place::new(self.map, from.centre());
        self.atlas
            .cross(&mut self.search, self.profile, start, to.centre(), &mut self.turns)
            .ok()?;
        let legs = || {
            self.turns
                .iter()
                .map(|turn| turn.point.cell())
                .scan(from, |at, to| Some((std::mem::replace(at, to), to)))
        };
        let steps = |(a, b): (Cell, Cell)| (b.x - a.x).abs().max((b.y - a.y).abs());
        let mut cells = Vec::with_capacity(legs().map(steps).sum::<i32>() as usize);
        for (a, b) in legs() {
            let (dx, dy) = ((b.x - a.x).signum(), (b.y - a.y).signum());
            cells.extend((1..steps((a, b)) + 1).map(|i| Cell::new(a.x + dx * i, a.y + dy * i)));
        }
        Some(cells)
    }

    fn edit(&mut self, level: &Level, cell: Cell) {
        self.atlas
            .set_tile(self.map, cell, tile(level.cost(cell.x, cell.y)))
            .expect("the cell is on the map");
    }
}

/// `pathfinding`'s A*, with integer costs, the octile estimate and no allocation for successors.
pub struct AStar {
    cheapest: u32,
}

impl AStar {
    pub fn new(level: &Level) -> Self {
        Self {
            cheapest: level
                .costs
                .iter()
                .copied()
                .filter(|&cost| cost != 0)
                .min()
                .unwrap_or(10)
                .into(),
        }
    }
}

impl Finder for AStar {
    fn path(&mut self, level: &Level, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        const STEPS: [(i32, i32); 8] =
            [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
        let successors = |&Cell { x, y }: &Cell| {
            let here = u32::from(level.cost(x, y));
            STEPS.into_iter().filter_map(move |(dx, dy)| {
                let (there, diagonal) = (u32::from(level.cost(x + dx, y + dy)), dx != 0 && dy != 0);
                let open = there != 0
                    && (!diagonal || level.cost(x + dx, y) != 0 && level.cost(x, y + dy) != 0);
                open.then(|| {
                    (Cell::new(x + dx, y + dy), (here + there) * if diagonal { 577 } else { 408 })
                })
            })
        };
        let estimate = |cell: &Cell| {
            let (dx, dy) = (cell.x.abs_diff(to.x), cell.y.abs_diff(to.y));
            2 * self.cheapest * (408 * dx.max(dy) + 169 * dx.min(dy))
        };
        pathfinding::prelude::astar(&from, successors, estimate, |&cell| cell == to)
            .map(|(path, _)| path)
    }

    fn edit(&mut self, _: &Level, _: Cell) {}
}

/// `hierarchical_pathfinding`. It counts a diagonal as one step, and cuts corners.
pub struct Hierarchical(PathCache<MooreNeighborhood>);

fn cost_in(level: &Level) -> impl Fn((usize, usize)) -> isize + Sync {
    |(x, y)| if level.costs[y * level.width as usize + x] == 0 { -1 } else { 1 }
}

fn pair(cell: Cell) -> (usize, usize) {
    (cell.x as usize, cell.y as usize)
}

impl Hierarchical {
    pub fn new(level: &Level, chunk_size: usize) -> Self {
        let size = (level.width as usize, level.height as usize);
        let config = PathCacheConfig::with_chunk_size(chunk_size);
        Self(PathCache::new(size, cost_in(level), MooreNeighborhood::new(size.0, size.1), config))
    }
}

impl Finder for Hierarchical {
    fn path(&mut self, level: &Level, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let path = self.0.find_path(pair(from), pair(to), cost_in(level))?;
        Some(path.map(|(x, y)| Cell::new(x as i32, y as i32)).collect())
    }

    fn edit(&mut self, level: &Level, cell: Cell) {
        self.0.tiles_changed(&[pair(cell)], cost_in(level));
    }
}

/// `grid_pathfinding`'s jump point search. It cuts corners.
pub struct JumpPoint(PathingGrid);

impl JumpPoint {
    pub fn new(level: &Level, improved_pruning: bool) -> Self {
        let mut grid = PathingGrid::new(level.width as usize, level.height as usize, true);
        grid.improved_pruning = improved_pruning;
        for (x, y) in (0..level.height).flat_map(|y| (0..level.width).map(move |x| (x, y))) {
            if level.cost(x, y) != 0 {
                grid.set(x, y, false);
            }
        }
        grid.initialize();
        grid.generate_components();
        Self(grid)
    }
}

impl Finder for JumpPoint {
    fn path(&mut self, _: &Level, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let point = |cell: Cell| grid_util::point::Point::new(cell.x, cell.y);
        let path = self.0.get_path_single_goal(point(from), point(to), false)?;
        Some(path.into_iter().map(|point| Cell::new(point.x, point.y)).collect())
    }

    fn edit(&mut self, level: &Level, cell: Cell) {
        self.0.set(cell.x, cell.y, level.cost(cell.x, cell.y) == 0);
        self.0.update();
    }
}
