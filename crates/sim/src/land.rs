//! Which cells are built on, and which are zoned.

use std::collections::BTreeMap;

use townsfolk_motion::Survey;
use townsfolk_nav::{Cell, MapId, Place, Rect};
use townsfolk_store::{Failure, FailureKind, Id, KindId, Proposal, Purpose, Site};

use crate::{
    Economy,
    book::{MOST_CELLS, cell_count},
};

#[derive(Clone, Default)]
pub(crate) struct Land {
    /// Each unit, in every square that it touches.
    plots: BTreeMap<(MapId, Cell), Vec<(Id, Rect)>>,
    /// By zone, its cells in order.
    pub zones: Vec<Vec<(MapId, Cell)>>,
}

fn squares(Rect { min, max }: Rect) -> impl Iterator<Item = Cell> {
    let square = |cell: Cell| Cell::new(cell.x >> 4, cell.y >> 4);
    Rect::new(square(min), square(max)).cells()
}

impl Land {
    pub fn add(&mut self, id: Id, Site { place, area }: Site) {
        squares(area)
            .for_each(|square| self.plots.entry((place.map, square)).or_default().push((id, area)));
    }

    pub fn remove(&mut self, id: Id, Site { place, area }: Site) {
        for square in squares(area) {
            self.plots.entry((place.map, square)).or_default().retain(|plot| plot.0 != id);
        }
    }

    /// The units that touch an area, in no order and maybe twice.
    pub fn units_on(&self, map: MapId, area: Rect) -> impl Iterator<Item = Id> {
        let plots =
            squares(area).filter_map(move |square| self.plots.get(&(map, square))).flatten();
        plots.filter(move |plot| plot.1.overlap(area).is_some()).map(|plot| plot.0)
    }

    pub fn zone_at(&self, map: MapId, cell: Cell) -> Option<usize> {
        self.zones.iter().position(|cells| cells.binary_search(&(map, cell)).is_ok())
    }

    /// Gives the cells of some areas to one zone, or to none.
    pub fn paint(&mut self, areas: &[(MapId, Rect)], zone: Option<usize>) {
        let cells = areas.iter().flat_map(|&(map, area)| area.cells().map(move |cell| (map, cell)));
        let mut painted: Vec<_> = cells.collect();
        painted.sort_unstable();
        painted.dedup();
        self.zones
            .iter_mut()
            .for_each(|cells| cells.retain(|cell| painted.binary_search(cell).is_err()));
        if let Some(cells) = zone.map(|zone| &mut self.zones[zone]) {
            cells.append(&mut painted);
            cells.sort();
        }
    }
}

impl Economy {
    /// The site of a unit whose top left cell is at a place. One that was given an area keeps it.
    pub fn site_for(&self, kind: KindId, site: Site) -> Site {
        match self.book.kinds[kind.index()].footprint {
            Some([width, height])
                if site.area.min == site.area.max && (width, height) != (1, 1) =>
            {
                let Cell { x, y } = site.area.min;
                let middle = Cell::new(x + (width - 1) / 2, y + (height - 1) / 2).centre();
                let area = Rect::new(site.area.min, Cell::new(x + width - 1, y + height - 1));
                Site { place: Place::new(site.place.map, middle), area }
            }
            _ => site,
        }
    }

    /// The site of a new unit, if nothing but `leaving` is in its way and its `build_when` holds.
    pub(crate) fn lot(
        &self,
        survey: &Survey<'_>,
        kind: KindId,
        corner: Place,
        leaving: Option<Id>,
    ) -> Result<Site, Failure> {
        let (site, geography) = (self.site_for(kind, corner.into()), survey.geography);
        let taken = |what: String| {
            Err(Failure::new(FailureKind::Taken, format!("{}: {what}", geography.describe(corner))))
        };
        let is_wall = |cell| geography.tile_name(corner.map, cell) == Some("wall");
        if geography
            .map(corner.map)
            .is_none_or(|map| site.area.overlap(map.bounds) != Some(site.area))
        {
            return taken("it would reach off the map".into());
        } else if let Some(other) =
            self.land.units_on(corner.map, site.area).filter(|&id| Some(id) != leaving).min()
        {
            return taken(format!("{} is in the way", survey.state.label(other)));
        } else if site.area.cells().any(is_wall) {
            return taken("a wall is in the way".into());
        }
        let dice = survey.state.command_dice(Purpose::Rule);
        let mut scene = survey.scene(Some(survey.state.global()), &dice);
        scene.spot = Some(site.place);
        scene.check(&self.book.kinds[kind.index()].building.when).map(|()| site)
    }

    /// Where the player's new unit would stand and what it would cost, or why it cannot be built.
    pub fn quote(
        &self,
        survey: &Survey<'_>,
        kind: KindId,
        corner: Place,
    ) -> Result<(Site, Proposal), Failure> {
        let site = self.lot(survey, kind, corner, None)?;
        let dice = survey.state.command_dice(Purpose::Rule);
        let mut scene = survey.scene(Some(survey.state.global()), &dice);
        scene.spot = Some(site.place);
        Ok((site, scene.propose(&self.book.kinds[kind.index()].building)?))
    }

    /// The names of the zones, by number.
    pub fn zones(&self) -> impl Iterator<Item = &str> {
        self.book.zones.iter().map(|zone| &*zone.name)
    }

    /// The cells of a zone, in order.
    pub fn zone_cells(&self, zone: usize) -> &[(MapId, Cell)] {
        &self.land.zones[zone]
    }

    /// The name of the zone that a cell is painted with.
    pub fn zone_at(&self, map: MapId, cell: Cell) -> Option<&str> {
        self.land.zone_at(map, cell).map(|zone| &*self.book.zones[zone].name)
    }

    /// Paints an area with a zone, or with none.
    pub fn paint(&mut self, map: MapId, area: Rect, zone: Option<usize>) -> Result<(), String> {
        if cell_count(area) > MOST_CELLS {
            return Err(format!("at most {MOST_CELLS} cells can be painted at once"));
        }
        self.land.paint(&[(map, area)], zone);
        Ok(())
    }
}
