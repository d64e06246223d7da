//! The economy's part of a save, format 1. These types are frozen: their fields and order are the
//! bytes on disk.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::fold;
use townsfolk_nav::{Cell, MapId, Rect};
use townsfolk_store::{Damaged, Entries, Id, State, Store};

use crate::{
    Economy,
    rule_def::LONGEST_WAIT,
    trips::{Stage, Trip, stamp},
};

/// Layers, zones, the ledger, who was served last, and each carrier's errand.
#[derive(Default, Serialize, Deserialize)]
pub struct SavedEconomy {
    /// The name, the least and greatest cell, and the amounts.
    layers: Vec<(Arc<str>, [i32; 4], Vec<i64>)>,
    /// The name, and each cell's map, column and row.
    zones: Vec<(Arc<str>, Vec<SavedCell>)>,
    /// The name, and what was made, used and lost.
    ledger: Vec<(Arc<str>, [i128; 3])>,
    /// The name, and who has been served, longest ago first.
    markets: Vec<(String, Vec<u64>)>,
    /// The rules that have carriers out.
    errands: Vec<String>,
    /// By row.
    trips: Vec<SavedTrip>,
}

#[derive(Serialize, Deserialize)]
struct SavedCell(u32, i32, i32);

#[derive(Serialize, Deserialize)]
struct SavedTrip {
    errand: u32,
    home: u64,
    sink: u64,
    wait: Option<u64>,
    stage: u8,
    setbacks: u8,
}

fn corners(Rect { min, max }: Rect) -> [i32; 4] {
    [min.x, min.y, max.x, max.y]
}

impl SavedEconomy {
    /// The economy as it stands between steps. Maps are numbered by their index.
    pub fn of(economy: &Economy, state: &State) -> Self {
        let (book, name) = (&economy.book, |bin| state.words.bins.get(bin).clone());
        let zones = book.zones.iter().zip(&economy.land.zones).map(|(def, cells)| {
            (
                def.name.clone(),
                cells
                    .iter()
                    .map(|(map, cell)| SavedCell(map.index() as u32, cell.x, cell.y))
                    .collect(),
            )
        });
        let ledger = book.resources.iter().filter_map(|&bin| {
            state
                .ledger
                .entries(bin)
                .map(|entries| (name(bin), [entries.made, entries.used, entries.lost]))
        });
        let markets = book.markets.iter().zip(&economy.markets).map(|(def, market)| {
            let mut served: Vec<_> = market.stalls().filter(|stall| stall.served > 0).collect();
            served.sort_unstable_by_key(|stall| stall.served);
            (def.key.clone(), served.iter().map(|stall| stall.id.to_bits()).collect())
        });
        let trips = || state.carriers().iter().filter_map(|&id| economy.trips.get(state, id));
        let mut errands: Vec<_> = trips().map(|trip| trip.rule).collect();
        errands.sort_unstable();
        errands.dedup();
        let trips = trips().map(|trip| SavedTrip {
            errand: errands.partition_point(|&rule| rule < trip.rule) as u32,
            home: trip.home.to_bits(),
            sink: trip.sink.to_bits(),
            wait: trip.wait_left(state.tick),
            stage: trip.stage as u8,
            setbacks: trip.setbacks,
        });
        Self {
            layers: state
                .layers
                .iter()
                .map(|layer| (name(layer.bin.name), corners(layer.bounds), layer.cells.clone()))
                .collect(),
            zones: zones.collect(),
            ledger: ledger.collect(),
            markets: markets.collect(),
            trips: trips.collect(),
            errands: errands
                .iter()
                .map(|&rule| book.rules[usize::from(rule)].key.clone())
                .collect(),
        }
    }

    /// The economy of a restored store, with the content of `current`, and the carriers whose rule is
    /// gone. The caller removes those.
    pub fn restore(
        &self,
        current: &Economy,
        store: &mut Store,
        maps: &[MapId],
        notes: &mut Vec<String>,
    ) -> Result<(Economy, Vec<Id>), Damaged> {
        let book = &current.book;
        let mut economy = Economy::blank(book.clone()).painted();
        (economy.turns, economy.sent) = (current.turns, current.sent);
        self.restore_layers(&economy, &mut store.state, notes)?;
        let things = economy.enlist_all(store);
        let state = &mut store.state;
        state.recount_links(&things);
        for (name, cells) in &self.zones {
            let Some(zone) = economy.zones().position(|zone| fold(zone) == fold(name)) else {
                notes.push(format!("zone `{name}` is gone"));
                continue;
            };
            let cell = |&SavedCell(map, x, y): &SavedCell| {
                let map = maps
                    .get(map as usize)
                    .filter(|_| x.unsigned_abs().max(y.unsigned_abs()) < 1 << 23);
                map.map(|&map| (map, Cell::new(x, y))).ok_or_else(|| Damaged::part("zones"))
            };
            economy.land.zones[zone] = cells.iter().map(cell).collect::<Result<_, _>>()?;
            economy.land.zones[zone].sort_unstable();
        }
        for &bin in &book.resources {
            let saved =
                self.ledger.iter().find(|(name, _)| state.words.bins.find(name) == Some(bin));
            let [made, used, lost] = saved.map_or([0; 3], |saved| saved.1);
            Damaged::unless(
                [made, used, lost].iter().all(|entry| entry.unsigned_abs() < 1 << 120),
                "ledger",
            )?;
            let opening = economy.totals(state, bin).iter().sum::<i128>() - made + used + lost;
            state.ledger.open(bin, Entries { opening, made, used, lost });
        }
        for (def, market) in book.markets.iter().zip(&mut economy.markets) {
            let served =
                self.markets.iter().filter(|saved| saved.0 == def.key).flat_map(|saved| &saved.1);
            for id in served.filter_map(|&bits| Id::from_bits(bits)) {
                state.site(id).into_iter().for_each(|site| market.serve(id, site.place));
            }
        }
        let orphans = self.restore_trips(&mut economy, state, notes)?;
        Ok((economy, orphans))
    }

    fn restore_layers(
        &self,
        economy: &Economy,
        state: &mut State,
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        state.layers = economy.book.layers.clone();
        for (name, bounds, cells) in &self.layers {
            let bin = state.words.bins.find(name);
            let fits = |layer: &&mut townsfolk_store::Layer| {
                Some(layer.bin.name) == bin && corners(layer.bounds) == *bounds
            };
            let Some(layer) = state.layers.iter_mut().find(fits) else {
                notes.push(format!(
                    "layer `{name}` is gone or has another size, so its amounts were dropped"
                ));
                continue;
            };
            Damaged::unless(cells.len() == layer.cells.len(), "layers")?;
            let (min, max) = (layer.bin.min.millionths(), layer.bin.max.millionths());
            layer.cells = cells.iter().map(|&cell| cell.clamp(min, max)).collect();
            if layer.cells != *cells {
                notes.push(format!("amounts of `{name}` were brought into its new range"));
            }
        }
        Ok(())
    }

    fn restore_trips(
        &self,
        economy: &mut Economy,
        state: &mut State,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Id>, Damaged> {
        Damaged::unless(self.trips.len() == state.carriers().len(), "carriers")?;
        let book = economy.book.clone();
        let rules: Vec<_> = self
            .errands
            .iter()
            .map(|key| book.rules.iter().position(|rule| rule.key == *key))
            .collect();
        let mut orphans = Vec::new();
        for (row, saved) in self.trips.iter().enumerate() {
            let (id, damaged) = (state.carriers()[row], || Damaged::part("carriers"));
            let sends_it = |&rule: &usize| {
                book.rules[rule].errand().map(|errand| errand.carrier) == state.kind_id(id)
            };
            let Some(rule) = rules.get(saved.errand as usize).ok_or_else(damaged)?.filter(sends_it)
            else {
                notes.push(format!(
                    "rule `{}` is gone, and its carriers with it",
                    self.errands[saved.errand as usize]
                ));
                orphans.push(id);
                continue;
            };
            Damaged::unless(
                saved.wait.is_none_or(|wait| (1..=LONGEST_WAIT).contains(&wait)),
                "carriers",
            )?;
            let trip = Trip {
                home: Id::from_bits(saved.home).ok_or_else(damaged)?,
                sink: Id::from_bits(saved.sink).ok_or_else(damaged)?,
                until: saved.wait.and_then(|wait| stamp(state.tick + wait)),
                rule: rule as u16,
                stage: *Stage::ALL.get(usize::from(saved.stage)).ok_or_else(damaged)?,
                setbacks: saved.setbacks,
            };
            economy.assign(state, id, trip);
        }
        Ok(orphans)
    }
}
