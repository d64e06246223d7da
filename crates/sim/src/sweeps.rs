//! Passes over all the cells of a layer: diffusion, wind, and rules.
//!
//! A large layer is swept a band of rows at a time, spread evenly over the period, so that no step
//! is much longer than another. How a band is shared out among threads never changes the result.

use std::ops::Range;

use townsfolk_lang::{Amount, Code, Columns, syntax::Assignment};
use townsfolk_motion::{Motion, Survey};
use townsfolk_store::{Aspect, Dice, Layer, Purpose, State, Store, Threads};

use crate::{Economy, rule_def::RuleDef};

pub(crate) struct Sweep {
    pub layer: usize,
    pub period: u64,
    pub work: Work,
}

pub(crate) enum Work {
    Diffuse(Amount),
    Wind([Code; 2]),
    /// A rule, and the layers that it writes.
    Rule(usize, Vec<usize>),
}

/// About how many cells are in a band.
const BAND: usize = 4096;
/// Fewer cells than this for each thread take less time than waking it.
const LEAST_SHARE: usize = 32_768;

impl Sweep {
    /// The rows in a band, and the number of bands.
    fn bands(layer: &Layer) -> (usize, u64) {
        let rows = (BAND / layer.width()).max(1);
        (rows, (layer.cells.len() / layer.width()).div_ceil(rows) as u64)
    }

    /// How many bands have been swept by the end of a tick, counting from the world's start.
    fn done(&self, bands: u64, tick: u64) -> u128 {
        u128::from(tick) * u128::from(bands) / u128::from(self.period)
    }

    /// The rows that are due in this tick.
    fn rows(&self, state: &State) -> Range<usize> {
        let layer = &state.layers[self.layer];
        let (rows, bands) = Self::bands(layer);
        let [before, after] = [state.tick - 1, state.tick].map(|tick| self.done(bands, tick));
        let first = (before % u128::from(bands)) as usize;
        first * rows
            ..((first + (after - before) as usize) * rows).min(layer.cells.len() / layer.width())
    }

    /// The next tick in which any rows are due.
    pub fn next(&self, state: &State) -> u64 {
        let (_, bands) = Self::bands(&state.layers[self.layer]);
        ((self.done(bands, state.tick) + 1) * u128::from(self.period)).div_ceil(bands.into()) as u64
    }
}

/// A share from 0 to 1, in 65,536ths.
fn fraction(share: Amount) -> u64 {
    (share.millionths().unsigned_abs().min(1_000_000) << 16) / 1_000_000
}

/// Moves `across(left, right)` and `down(upper, lower)` between each pair of neighbours, as they were
/// before. What one cell gives, another gets, so the total cannot change.
fn exchange(
    layer: &mut Layer,
    rows: Range<usize>,
    threads: &Threads,
    across: impl Fn(i64, i64) -> i64 + Sync,
    down: impl Fn(i64, i64) -> i64 + Sync,
) {
    let width = layer.width();
    let each = threads.share(rows.len(), LEAST_SHARE.div_ceil(width));
    let seam =
        |row: usize| match layer.cells.get((row * width).wrapping_sub(width)..(row + 1) * width) {
            Some(pair) if row > rows.start => {
                pair.iter().zip(&pair[width..]).map(|(&a, &b)| down(a, b)).collect()
            }
            _ => vec![0; width],
        };
    let seams: Vec<Vec<i64>> = rows.clone().step_by(each).chain([rows.end]).map(seam).collect();
    let (band, below) = layer.cells[rows.start * width..].split_at_mut(rows.len() * width);
    below.iter_mut().zip(&seams[seams.len() - 1]).for_each(|(cell, gained)| *cell += gained);
    let sweep = |(index, mut cells): (usize, &mut [i64])| {
        let (mut above, mut beneath, mut sideways) =
            (seams[index].clone(), vec![0; width], vec![0; width + 1]);
        while let Some(row) = cells.split_off_mut(..width) {
            match cells.get(..width) {
                Some(next) => beneath
                    .iter_mut()
                    .zip(row.iter().zip(next))
                    .for_each(|(flow, (&a, &b))| *flow = down(a, b)),
                None => beneath.copy_from_slice(&seams[index + 1]),
            }
            sideways[1..]
                .iter_mut()
                .zip(row.iter().zip(&row[1..]))
                .for_each(|(flow, (&a, &b))| *flow = across(a, b));
            let flows = above.iter().zip(&beneath).zip(sideways.iter().zip(&sideways[1..]));
            row.iter_mut().zip(flows).for_each(|(cell, ((top, bottom), (left, right)))| {
                *cell += top - bottom + left - right
            });
            std::mem::swap(&mut above, &mut beneath);
        }
    };
    threads.run(band.chunks_mut(each * width).enumerate(), sweep);
}

/// Evens out neighbours. No flow exceeds a quarter of their difference, so no cell leaves its range.
fn diffuse(layer: &mut Layer, rows: Range<usize>, threads: &Threads, share: Amount) {
    let quarter = fraction(share) / 4;
    let flow = move |a: i64, b: i64| {
        let sign = (a - b) >> 63;
        let size = ((((a - b) ^ sign) - sign) as u64).wrapping_mul(quarter) >> 16;
        (size as i64 ^ sign) - sign
    };
    exchange(layer, rows, threads, flow, flow);
}

/// Moves a share of each cell one cell along, as far as there is room. The map's edge holds it.
fn blow(layer: &mut Layer, rows: Range<usize>, threads: &Threads, [right, down]: [Amount; 2]) {
    let (min, max) = (layer.bin.min.millionths(), layer.bin.max.millionths());
    let gust = |share: Amount| {
        let share = fraction(share);
        move |from: i64, to: i64| {
            ((((from - min) as u64).wrapping_mul(share) >> 16) as i64).min(max - to)
        }
    };
    let (sideways, lengthways, calm) = (gust(right), gust(down), |_, _| 0);
    match right.millionths() {
        0 => {}
        1.. => exchange(layer, rows.clone(), threads, sideways, calm),
        _ => exchange(layer, rows.clone(), threads, |a, b| -sideways(b, a), calm),
    }
    match down.millionths() {
        0 => {}
        1.. => exchange(layer, rows, threads, calm, lengthways),
        _ => exchange(layer, rows, threads, calm, |a, b| -lengthways(b, a)),
    }
}

/// Works out some rows under a rule. `fresh` gets, for each row, that row of each written layer.
fn apply(
    survey: &Survey<'_>,
    def: &RuleDef,
    written: &[usize],
    first_row: usize,
    fresh: &mut [i64],
) {
    let state = survey.state;
    let (map, width) = (state.layers[written[0]].map, state.layers[written[0]].width());
    let (mut columns, mut applies) = (Columns::default(), vec![true; width]);
    for (row, fresh) in (first_row..).zip(fresh.chunks_mut(width * written.len())) {
        let dice = Dice::new(state.seed ^ def.salt, row as u64, state.tick, Purpose::Rule);
        let (scene, cells) =
            (survey.scene(Some(state.global()), &dice), row * width..(row + 1) * width);
        let column = |bin| {
            state
                .layer(bin)
                .filter(|(_, layer)| layer.map == map)
                .map(|(_, layer)| &layer.cells[cells.clone()])
        };
        applies.fill(true);
        for code in def.gate.codes() {
            let truths = columns.run(code, width, column, &scene);
            applies.iter_mut().zip(truths).for_each(|(applies, &truth)| {
                *applies &= (truth != 0) & (truth != Columns::MISSING)
            });
        }
        for (&layer, fresh) in written.iter().zip(fresh.chunks_mut(width)) {
            let Layer { bin, cells: all, .. } = &state.layers[layer];
            let (before, range) =
                (&all[cells.clone()], bin.min.millionths()..=bin.max.millionths());
            fresh.copy_from_slice(before);
            for (_, assignment, code) in
                def.rule.then.on_own_bins().flatten().filter(|effect| effect.0 == bin.name)
            {
                let values = columns.run(code, width, column, &scene);
                applies
                    .iter_mut()
                    .zip(values)
                    .for_each(|(applies, &value)| *applies &= value != Columns::MISSING);
                let lanes = fresh.iter_mut().zip(values);
                match assignment {
                    Assignment::Add => {
                        lanes.for_each(|(cell, &by)| *cell = cell.saturating_add(by))
                    }
                    Assignment::Take => {
                        lanes.for_each(|(cell, &by)| *cell = cell.saturating_sub(by))
                    }
                    Assignment::Set => lanes.zip(before).for_each(|((cell, &to), &old)| {
                        *cell = cell.saturating_sub(old).saturating_add(to)
                    }),
                }
            }
            match bin.clamp {
                true => fresh
                    .iter_mut()
                    .for_each(|cell| *cell = (*cell).max(*range.start()).min(*range.end())),
                false => applies
                    .iter_mut()
                    .zip(&*fresh)
                    .for_each(|(applies, cell)| *applies &= range.contains(cell)),
            }
        }
        for (&layer, fresh) in
            written.iter().zip(fresh.chunks_mut(width)).filter(|_| applies.contains(&false))
        {
            let before = state.layers[layer].cells[cells.clone()].iter().zip(&applies);
            fresh
                .iter_mut()
                .zip(before)
                .for_each(|(cell, (&old, &applies))| *cell = if applies { *cell } else { old });
        }
    }
}

impl Economy {
    /// Sweeps the rows that are due.
    pub(crate) fn sweep(&mut self, store: &mut Store, motion: &Motion, threads: &Threads) {
        for sweep in &self.book.sweeps {
            let rows = sweep.rows(&store.state);
            let written = match &sweep.work {
                _ if rows.is_empty() => continue,
                Work::Diffuse(share) => {
                    diffuse(&mut store.state.layers[sweep.layer], rows, threads, *share);
                    std::slice::from_ref(&sweep.layer)
                }
                Work::Wind(parts) => {
                    let global = store.state.global();
                    let dice = store.state.dice(global, Purpose::Rule);
                    let wind = motion.survey(store, |survey| {
                        parts.each_ref().map(|part| {
                            part.number(&survey.scene(Some(global), &dice)).unwrap_or_default()
                        })
                    });
                    blow(&mut store.state.layers[sweep.layer], rows, threads, wind);
                    std::slice::from_ref(&sweep.layer)
                }
                Work::Rule(rule, written) => {
                    run(
                        store,
                        motion,
                        &self.book.rules[*rule],
                        written,
                        rows,
                        threads,
                        &mut self.fresh,
                    );
                    written
                }
            };
            let state = &mut store.state;
            written.iter().for_each(|&layer| {
                state.notify(state.global(), Aspect::Bin(state.layers[layer].bin.name))
            });
        }
    }
}

fn run(
    store: &mut Store,
    motion: &Motion,
    def: &RuleDef,
    written: &[usize],
    rows: Range<usize>,
    threads: &Threads,
    fresh: &mut Vec<i64>,
) {
    let width = store.state.layers[written[0]].width();
    let (each, stride) =
        (threads.share(rows.len(), LEAST_SHARE.div_ceil(width)), width * written.len());
    fresh.resize(fresh.len().max(rows.len() * stride), 0);
    let fresh = &mut fresh[..rows.len() * stride];
    motion.survey(store, |survey| {
        threads.run(fresh.chunks_mut(each * stride).enumerate(), |(index, fresh)| {
            apply(survey, def, written, rows.start + index * each, fresh)
        });
    });
    let State { layers, ledger, .. } = &mut store.state;
    for (row, fresh) in rows.zip(fresh.chunks(stride)) {
        for (&layer, fresh) in written.iter().zip(fresh.chunks(width)) {
            let Layer { bin, cells, .. } = &mut layers[layer];
            let cells = &mut cells[row * width..][..width];
            if ledger.entries(bin.name).is_some() {
                let changes = || cells.iter().zip(fresh).map(|(old, new)| i128::from(new - old));
                ledger.record(bin.name, changes().map(|change| change.max(0)).sum(), 0);
                ledger.record(bin.name, changes().map(|change| change.min(0)).sum(), 0);
            }
            cells.copy_from_slice(fresh);
        }
    }
}
