//! The tables that set the pathfinders side by side.
//!
//! All answer the same rows, each once, starting cold. A peer with settings is shown at the one
//! whose queries were fastest on that map in a shorter trial.

use std::hint::black_box;

use townsfolk_nav::Cell;

use crate::finders::{AStar, Finder, Hierarchical, JumpPoint, Townsfolk};
use crate::level::Level;
use crate::{micros_each, timed, verdict};

const ROWS: usize = 200;
const TERRAIN_ROWS: usize = 100;
const TRIAL_ROWS: usize = 30;
const CHUNK_SIZES: [usize; 4] = [8, 16, 32, 64];
/// Tiles that are closed and opened again.
const EDITED: usize = 10;

/// A pathfinder made ready for one map.
struct Entrant {
    name: String,
    finder: Box<dyn Finder>,
    prepare_us: f64,
    bytes: i64,
}

struct Figures {
    query_us: f64,
    /// What each row's path costs.
    costs: Vec<Option<f64>>,
    edit_us: f64,
}

impl Entrant {
    fn new<F: Finder + 'static>(name: impl Into<String>, make: impl FnOnce() -> F) -> Self {
        let mut made = None;
        let bytes = allocation_counter::measure(|| made = Some(timed(make))).bytes_current;
        let (finder, time) = made.expect("it has run");
        Self {
            name: name.into(),
            finder: Box::new(finder),
            prepare_us: micros_each(time, 1),
            bytes,
        }
    }

    fn ask(&mut self, level: &Level, rows: &[(Cell, Cell)]) -> f64 {
        let ask = |&(from, to)| drop(black_box(self.finder.path(level, from, to)));
        micros_each(timed(|| rows.iter().for_each(ask)).1, rows.len())
    }

    fn edit(&mut self, level: &Level) -> f64 {
        let (cells, mut edited) = (level.sample(EDITED), level.clone());
        let edits = || {
            for &(cell, _) in &cells {
                for cost in [0, level.cost(cell.x, cell.y)] {
                    edited.set(cell, cost);
                    self.finder.edit(&edited, cell);
                }
            }
        };
        micros_each(timed(edits).1, 2 * cells.len())
    }

    fn run(&mut self, level: &Level, rows: &[(Cell, Cell)]) -> Figures {
        let query_us = self.ask(level, rows);
        let mut cost = |&(from, to)| Some(level.measure(from, &self.finder.path(level, from, to)?));
        Figures { query_us, costs: rows.iter().map(&mut cost).collect(), edit_us: self.edit(level) }
    }

    /// Prints a line of the table, and gives the excess.
    fn show(&self, figures: &Figures, best: &Figures) -> f64 {
        let pairs =
            figures.costs.iter().zip(&best.costs).filter_map(|(cost, best)| cost.zip(*best));
        let (cost, best) = pairs.fold((0.0, 0.0), |sum, pair| (sum.0 + pair.0, sum.1 + pair.1));
        let failed = figures.costs.iter().filter(|cost| cost.is_none()).count();
        let excess = 100.0 * (cost / best - 1.0);
        println!(
            "  {:<38}{:>10.2}{:>9.3}%{:>12.2}{:>11.2}{:>10.1}{}",
            self.name,
            figures.query_us,
            excess,
            self.prepare_us / 1e3,
            self.bytes as f64 / 1e6,
            figures.edit_us,
            if failed > 0 { format!("  ({failed} not found)") } else { String::new() },
        );
        if failed > 0 { f64::INFINITY } else { excess }
    }
}

fn heading(name: &str) {
    println!(
        "{name:<40}{:>10}{:>10}{:>12}{:>11}{:>10}",
        "query µs", "excess", "prepare ms", "memory MB", "edit µs"
    );
}

/// The entrant with the fastest queries, and the fastest edit of any.
fn fastest(level: &Level, entrants: impl Iterator<Item = Entrant>) -> (Entrant, f64) {
    let (rows, mut edit_us) = (level.sample(TRIAL_ROWS), f64::INFINITY);
    let trials = entrants.map(|mut entrant| {
        let query_us = entrant.ask(level, &rows);
        edit_us = edit_us.min(entrant.edit(level));
        (query_us, entrant)
    });
    let (_, entrant) =
        trials.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a setting to try");
    (entrant, edit_us)
}

/// One ratio for each map.
#[derive(Default)]
struct Ratios(Vec<(f64, &'static str)>);

impl Ratios {
    fn mean(&self) -> f64 {
        (self.0.iter().map(|ratio| ratio.0.ln()).sum::<f64>() / self.0.len() as f64).exp()
    }

    fn at_least(&self, what: &str, target: f64) {
        let (low, map) = self.0.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a map has run");
        let (mean, met) = (self.mean(), verdict(self.mean() >= target));
        println!(
            "{what:<56}{mean:>8.1}  target {target:>3} or more: {met} (least {low:.1}, {map})"
        );
    }

    fn each_at_most(&self, what: &str, target: f64) {
        let (high, map) = self.0.iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("a map has run");
        let (mean, met) = (self.mean(), verdict(*high <= target));
        println!(
            "{what:<56}{mean:>8.2}  target {target:>3} or less on each: {met} (most {high:.2}, {map})"
        );
    }
}

fn show_excess(worst: f64) {
    println!(
        "{:<56}{worst:>7.3}%  target none: {}\n",
        "largest excess on a map",
        verdict(worst < 1e-4)
    );
}

pub fn grids(levels: &[Level]) {
    println!("Uniform grids, {ROWS} rows a map. A negative excess comes from cutting corners.\n");
    let [mut astar, mut peer, mut edit, mut prepare, mut unprepared] =
        [(); 5].map(|()| Ratios::default());
    let mut worst = 0f64;
    for level in levels {
        let rows = level.sample(ROWS);
        heading(level.name);
        let mut plain = Entrant::new("pathfinding A*", || AStar::new(level));
        let best = plain.run(level, &rows);
        plain.show(&best, &best);

        let chunked = |size| {
            Entrant::new(format!("hierarchical_pathfinding, chunk {size}"), || {
                Hierarchical::new(level, size)
            })
        };
        let (hierarchical, edit_us) = fastest(level, CHUNK_SIZES.into_iter().map(chunked));
        let pruned = |on| {
            Entrant::new(format!("grid_pathfinding, pruning {on}"), || JumpPoint::new(level, on))
        };
        let (jump_point, _) = fastest(level, [true, false].into_iter().map(pruned));
        let mut peer_us = best.query_us;
        for mut entrant in [hierarchical, jump_point] {
            let figures = entrant.run(level, &rows);
            entrant.show(&figures, &best);
            peer_us = peer_us.min(figures.query_us);
        }

        let mut ours = Entrant::new("townsfolk-nav", || Townsfolk::new(level));
        let figures = ours.run(level, &rows);
        worst = worst.max(ours.show(&figures, &best).abs());
        let unprepared_us =
            Entrant::new("", || Townsfolk::new(level).unprepared()).ask(level, &rows);
        println!("  {:<38}{unprepared_us:>10.2}", "townsfolk-nav, unprepared");
        astar.0.push((best.query_us / figures.query_us, level.name));
        peer.0.push((peer_us / figures.query_us, level.name));
        unprepared.0.push((peer_us / unprepared_us, level.name));
        edit.0.push((figures.edit_us / edit_us, level.name));
        prepare.0.push((ours.prepare_us / best.query_us, level.name));
    }
    println!("\nGeometric means");
    astar.at_least("times as fast as A*", 100.0);
    peer.at_least("times as fast as the fastest peer", 10.0);
    println!("{:<56}{:>8.1}", "the same, unprepared", unprepared.mean());
    edit.each_at_most("edit time over hierarchical_pathfinding's at any chunk", 1.0);
    prepare.each_at_most("preparation, in A* queries", 200.0);
    show_excess(worst);
}

pub fn terrain(levels: &[Level]) {
    println!(
        "Terrain in patches of 8 by 8 cells that cost 0.5, 1, 2 or 4; {TERRAIN_ROWS} rows a map.\n"
    );
    let (mut astar, mut prepare, mut worst) = (Ratios::default(), Ratios::default(), 0f64);
    for level in levels.iter().map(Level::with_terrain) {
        let rows = level.sample(TERRAIN_ROWS);
        heading(level.name);
        let mut plain = Entrant::new("pathfinding A*", || AStar::new(&level));
        let best = plain.run(&level, &rows);
        plain.show(&best, &best);
        let mut ours = Entrant::new("townsfolk-nav", || Townsfolk::new(&level));
        let figures = ours.run(&level, &rows);
        worst = worst.max(ours.show(&figures, &best).abs());
        astar.0.push((best.query_us / figures.query_us, level.name));
        prepare.0.push((ours.prepare_us / best.query_us, level.name));
    }
    println!("\nGeometric means");
    astar.at_least("times as fast as A*, with terrain costs", 10.0);
    prepare.each_at_most("preparation, in A* queries", 200.0);
    show_excess(worst);
}
