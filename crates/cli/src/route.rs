//! `townsfolk route`.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail, ensure};
use serde_json::json;
use townsfolk_levels::{Command, OctileMap, Query, Scenario};
use townsfolk_nav::{Atlas, Cell, Grid, Place, ProfileId, Search, Tile};

use crate::{
    files,
    output::{Output, counted, progress, while_busy},
};

#[derive(clap::Args)]
pub struct Args {
    /// A Moving AI .map. For a version 2 scenario, a patch file instead of the one that it names
    map: Option<PathBuf>,
    /// The scenario, of version 1 or 2
    #[arg(long, value_name = "FILE")]
    scen: PathBuf,
}

pub fn run(args: &Args) -> Result<Output> {
    let scenario = files::parse(&args.scen, Scenario::parse)?;
    let (grid, patches) = read_level(args, &scenario)?;

    let (mut atlas, started) = (Atlas::default(), Instant::now());
    let map = atlas.add_map(grid);
    // Preparing would not outlast the first patch.
    if patches.is_empty() {
        while_busy("Preparing", || atlas.prepare());
    }
    let (mut preparing, mut searching) = (started.elapsed(), Duration::ZERO);

    let (mut search, mut turns, mut costs) = (Search::default(), Vec::new(), Vec::new());
    let cell = |(x, y): (u32, u32)| Cell::new(x as i32, y as i32);
    for command in
        progress("Routing", scenario.commands.len() as u64).wrap_iter(scenario.commands.iter())
    {
        let started = Instant::now();
        match *command {
            Command::Query(Query { start, goal, .. }) => {
                let (from, to) = (Place::new(map, cell(start).centre()), cell(goal).centre());
                turns.clear();
                let cost = atlas.cross(&mut search, ProfileId::DEFAULT, from, to, &mut turns);
                searching += started.elapsed();
                let cost = cost.ok().filter(|_| atlas.can_stand(ProfileId::DEFAULT, from));
                costs.push(cost.map(|cost| cost.to_f64()));
            }
            Command::Patch { patch, at: (left, top), .. } => {
                let patch = &patches[patch];
                for (index, &open) in (0..).zip(patch.cells()) {
                    let at = cell((left + index % patch.width(), top + index / patch.width()));
                    atlas.set_tile(map, at, if open { Tile::OPEN } else { Tile::Wall })?;
                }
                preparing += started.elapsed();
            }
            _ => anyhow::bail!("the scenario has a row that is neither a query nor a patch"),
        }
    }

    let prepare_ms = preparing.as_secs_f64() * 1e3;
    let mean_us = searching.as_secs_f64() * 1e6 / costs.len().max(1) as f64;
    let text = format!(
        "{}, {mean_us:.1} µs each, after {prepare_ms:.1} ms of preparation.\n{}",
        counted(costs.len(), "route"),
        compare(&scenario, &costs),
    );
    Ok(Output::new(text, json!({ "costs": costs, "prepare_ms": prepare_ms, "mean_us": mean_us })))
}

/// The grid at the start, and the patches.
fn read_level(args: &Args, scenario: &Scenario) -> Result<(Grid, Vec<OctileMap>)> {
    let (size, name) = ((scenario.width, scenario.height), args.scen.display());
    match (&scenario.patch_file, &args.map) {
        (Some(named), given) => {
            let path = given.clone().unwrap_or_else(|| args.scen.with_file_name(named));
            let patches = files::parse(&path, OctileMap::parse_patches)?;
            scenario.check_patches(&patches).map_err(|error| files::fault_in(&args.scen, error))?;
            Ok((Grid::from_fn(size.0, size.1, |_| true)?, patches))
        }
        (None, Some(path)) => {
            let grid = files::read_grid(path)?;
            let (width, height) = (grid.width(), grid.height());
            ensure!(
                scenario.commands.is_empty() || size == (width, height),
                "{name} is for a map of {}x{}, but {} is {width}x{height}",
                size.0,
                size.1,
                path.display(),
            );
            Ok((grid, Vec::new()))
        }
        (None, None) => bail!("{name} is of version 1, so it needs a map: route MAP --scen FILE"),
    }
}

/// How the costs stand to the published ones, which are rounded.
fn compare(scenario: &Scenario, costs: &[Option<f64>]) -> String {
    let differs = |(query, cost): &(&Query, &Option<f64>)| {
        cost.is_none_or(|cost| (cost - query.optimal).abs() > (query.optimal * 1e-4).max(0.006))
    };
    let mut rows = scenario.queries().zip(costs).filter(differs);
    let Some((Query { line, optimal, .. }, cost)) = rows.next() else {
        return "Every cost agrees with the scenario's.".into();
    };
    let found = cost.map_or("no route".into(), |cost| format!("{cost:.3}"));
    let rows = counted(rows.count() + 1, "row");
    format!("The scenario disagrees in {rows}, first on line {line}: {found} against {optimal}.")
}
