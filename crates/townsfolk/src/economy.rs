//! The economy as the host sees it: building, zones, layers, carriers and the ledger.

use glam::{IVec2, Vec2};
use townsfolk_lang::{Amount, Mistake, fold};
use townsfolk_motion::{Motion, to_vec2};
use townsfolk_nav::{Cell, MapId};
use townsfolk_sim::{Account, RuleWhy};
use townsfolk_store::{Aspect, Failure, FailureKind, Id, KindId, Layer, Proposal, Site, Store};

use crate::{Area, Command, Error, Place, Value, World, replay::record};

/// A layer, to read.
#[derive(Clone, Copy, Debug)]
pub struct LayerView<'a> {
    name: &'a str,
    layer: &'a Layer,
}

/// A carrier at this moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Carrier<'a> {
    /// The carrier.
    pub id: Id,
    /// The name of its kind.
    pub kind: &'a str,
    /// The map that it is on.
    pub map: MapId,
    /// Where it is.
    pub position: Vec2,
    /// In cells a second of playing time.
    pub velocity: Vec2,
    /// The unit that sent it, which may be gone.
    pub sender: Id,
    /// The unit that it is bound for or staying at.
    pub destination: Id,
}

impl<'a> LayerView<'a> {
    /// Its name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The cells that it covers.
    pub fn area(&self) -> Area {
        Area::of(self.layer.map, self.layer.bounds)
    }

    /// The amount of a cell, if the layer covers it.
    pub fn get(&self, cell: IVec2) -> Option<Amount> {
        self.layer
            .index(Cell::new(cell.x, cell.y))
            .map(|index| Amount::from_millionths(self.layer.cells[index]))
    }

    /// Every amount, row by row.
    pub fn amounts(&self) -> impl ExactSizeIterator<Item = Amount> + use<'a> {
        self.layer.cells.iter().map(|&cell| Amount::from_millionths(cell))
    }
}

impl World {
    /// Builds a unit with its top left cell at a place, and applies its kind's `build_cost`.
    /// [`Error::Failed`] says what is in the way, or what is lacking.
    pub fn build(&mut self, kind: &str, at: Place) -> Result<Id, Error> {
        record!(self.build(kind, at), Command::Build { kind: kind.into(), at });
        let (kind, site, cost) = self.quote(kind, at)?;
        cost.commit(&mut self.store.state);
        Ok(self.spawn_kind(kind, site))
    }

    /// The cells that [`build`](Self::build) would cover, or the error that it would give.
    pub fn can_build(&self, kind: &str, at: Place) -> Result<Area, Error> {
        self.quote(kind, at).map(|(_, site, _)| Area::of(site.place.map, site.area))
    }

    fn quote(&self, name: &str, at: Place) -> Result<(KindId, Site, Proposal), Error> {
        let kinds = (0..).map(KindId).zip(&self.store.state.kinds);
        let units = kinds.filter(|(_, kind)| !kind.agent && !kind.is_built_in());
        let Some((kind, _)) = units.clone().find(|(_, kind)| fold(&kind.name) == fold(name)) else {
            return Err(Error::mistake(Mistake::unknown(
                "kind of unit",
                name,
                units.map(|(_, kind)| &*kind.name),
                0..0,
            )));
        };
        if self.store.population() >= Store::MOST_THINGS {
            return Err(Error::invalid("the world is full"));
        }
        let corner = self.exact(at)?;
        let (site, cost) = self
            .survey(|survey| self.economy.quote(survey, kind, corner))
            .map_err(Error::Failed)?;
        Ok((kind, site, cost))
    }

    fn check_area(&self, area: Area) -> Result<(), Error> {
        let entry = self.map_entry(area.map)?;
        match area.rect().overlap(entry.bounds) == Some(area.rect()) {
            true => Ok(()),
            false => Err(Error::invalid(format!("these cells are not all on `{}`", entry.name))),
        }
    }

    /// Paints an area with a zone, or with none. What is built there stays.
    pub fn paint_zone(&mut self, area: impl Into<Area>, zone: Option<&str>) -> Result<(), Error> {
        let area = area.into();
        record!(
            self.paint_zone(area, zone),
            Command::PaintZone { area, zone: zone.map(String::from) }
        );
        self.check_area(area)?;
        let zone = zone.map(|name| self.zone_number(name)).transpose()?;
        self.economy.paint(area.map, area.rect(), zone).map_err(Error::invalid)
    }

    fn zone_number(&self, name: &str) -> Result<usize, Error> {
        let found = self.economy.zones().position(|zone| fold(zone) == fold(name));
        found.ok_or_else(|| {
            Error::mistake(Mistake::unknown("zone", name, self.economy.zones(), 0..0))
        })
    }

    /// The name of every zone.
    pub fn zones(&self) -> impl Iterator<Item = &str> {
        self.economy.zones()
    }

    /// The middle of each cell that is painted with a zone.
    pub fn zone_cells(&self, zone: &str) -> Result<impl Iterator<Item = Place> + use<'_>, Error> {
        let cells = self.economy.zone_cells(self.zone_number(zone)?).iter();
        Ok(cells.map(|&(map, cell)| Place::new(map, to_vec2(cell.centre()))))
    }

    /// The zone that a place is painted with.
    pub fn zone(&self, place: Place) -> Option<&str> {
        self.economy.zone_at(place.map, Cell::new(place.cell().x, place.cell().y))
    }

    /// Every layer.
    pub fn layers(&self) -> Vec<LayerView<'_>> {
        let state = &self.store.state;
        state
            .layers
            .iter()
            .map(|layer| LayerView { name: state.words.bins.get(layer.bin.name), layer })
            .collect()
    }

    fn layer_number(&self, name: &str) -> Result<usize, Error> {
        let state = &self.store.state;
        let found = state.words.bins.find(name).and_then(|bin| state.layer(bin));
        found.map(|(number, _)| number as usize).ok_or_else(|| {
            Error::mistake(Mistake::unknown(
                "layer",
                name,
                self.layers().iter().map(LayerView::name),
                0..0,
            ))
        })
    }

    /// The layer with a name.
    pub fn layer(&self, name: &str) -> Result<LayerView<'_>, Error> {
        Ok(self.layers()[self.layer_number(name)?])
    }

    /// Sets every cell of an area of a layer. Out of the layer's range, it clamps or is refused, as
    /// an effect would.
    pub fn set_layer(
        &mut self,
        name: &str,
        area: impl Into<Area>,
        amount: impl Into<Value>,
    ) -> Result<(), Error> {
        let area = area.into();
        let amount = amount.into();
        record!(
            self.set_layer(name, area, amount),
            Command::SetLayer { name: name.into(), area, amount: amount.clone() }
        );
        let (number, area, value) = (self.layer_number(name)?, area, amount);
        let amount =
            value.0.amount().ok_or_else(|| Error::invalid(format!("{value} is not an amount")))?;
        let state = &mut self.store.state;
        let layer = &mut state.layers[number];
        if area.map != layer.map || area.rect().overlap(layer.bounds) != Some(area.rect()) {
            return Err(Error::invalid(format!("these cells are not all in `{name}`")));
        }
        let refused =
            || Error::Failed(Failure::new(FailureKind::OutOfRange, format!("{name} = {amount}")));
        let (bin, amount) =
            (layer.bin.name, layer.bin.admit(amount).ok_or_else(refused)?.millionths());
        for cell in area.rect().cells() {
            if let Some(index) = layer.index(cell) {
                let before = std::mem::replace(&mut layer.cells[index], amount);
                state.ledger.record(bin, (amount - before).into(), 0);
            }
        }
        state.notify(state.global(), Aspect::Bin(bin));
        Ok(())
    }

    /// Every carrier. The order changes as they come and go, and survives a save.
    pub fn carriers(&self) -> &[Id] {
        self.store.state.carriers()
    }

    /// Fills `out` with the position of each of the [`carriers`](Self::carriers), in their order.
    pub fn carrier_positions(&self, out: &mut Vec<Vec2>) {
        let first = self.characters().len();
        out.resize(self.store.state.agents().len() - first, Vec2::ZERO);
        self.motion.positions(&self.store, first, self.pace.blend(), &self.threads, out);
    }

    /// Hands `each` the carriers on one map, or on all, without allocating.
    pub fn for_each_carrier<'a>(&'a self, map: Option<MapId>, mut each: impl FnMut(Carrier<'a>)) {
        let state = &self.store.state;
        self.survey(|survey| {
            Motion::maps_of_agents(&self.store, |row, on| {
                let id = state.agents()[row];
                if map.is_none_or(|map| map == on)
                    && let Some([sender, destination]) = self.economy.ends_of(state, id)
                {
                    let (pose, kind) = (
                        survey.pose(row, self.pace.blend()),
                        state.kind(id).map_or("", |kind| &kind.name),
                    );
                    each(Carrier {
                        id,
                        kind,
                        map: on,
                        position: pose.position,
                        velocity: pose.velocity,
                        sender,
                        destination,
                    });
                }
            });
        });
    }

    /// The account of each of the world's `resources`, by name.
    pub fn ledger(&self) -> Vec<Account> {
        self.economy.ledger(&self.store.state)
    }

    /// The total of a bin over everything that has it, or of a layer over its cells.
    pub fn total(&self, bin: &str) -> Result<Amount, Error> {
        let state = &self.store.state;
        let bin = state.words.bins.resolve("bin or layer", bin, 0..0).map_err(Error::mistake)?;
        Ok(self.economy.total(state, bin))
    }

    /// How each rule stands that a thing runs at a rate or, with no thing, that the world does.
    pub fn rules(&self, id: Option<Id>) -> Result<Vec<RuleWhy>, Error> {
        let id = id.unwrap_or(self.store.state.global());
        self.living(id)?;
        Ok(self.survey(|survey| self.economy.rules_of(survey, id)))
    }

    /// How each rule of the zone at a place would fare on that cell.
    pub fn zone_rules(&self, place: Place) -> Result<Vec<RuleWhy>, Error> {
        let place = self.exact(place)?;
        Ok(self.survey(|survey| self.economy.rules_at(survey, place)))
    }
}
