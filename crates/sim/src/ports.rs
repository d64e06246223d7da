//! Where a carrier stands to serve a unit.

use smallvec::SmallVec;
use townsfolk_motion::{Layout, Survey, distance};
use townsfolk_nav::{Cell, Place, Rect};
use townsfolk_store::{Id, Site};

use crate::book::Blueprint;

pub(crate) type Ports = SmallVec<[Place; 4]>;

/// So that asking whether two large units are joined stays cheap.
const MOST_PORTS: usize = 32;

impl Blueprint {
    /// The places at which this kind of carrier is at a unit, best first.
    pub fn ports(&self, survey: &Survey<'_>, unit: Id) -> Ports {
        let geography = survey.geography;
        let Some(Site { place, area: Rect { min, max } }) = survey.state.site(unit) else {
            return Ports::new();
        };
        let map = self.network.unwrap_or(place.map);
        let Some(entry) = geography.map(map) else { return Ports::new() };
        let stands = |place: &Place| geography.atlas().can_stand(self.body.profile(), *place);
        let around =
            |by| Rect::new(Cell::new(min.x - by, min.y - by), Cell::new(max.x + by, max.y + by));
        let mut ports: Ports = match entry.layout {
            Layout::Network => {
                entry.points_in(around(self.reach)).map(|point| Place::new(map, point)).collect()
            }
            _ if stands(&geography.anchor(place)) => {
                return [geography.anchor(place)].into_iter().collect();
            }
            _ => around(1)
                .cells()
                .map(|cell| Place::new(map, cell.centre()))
                .filter(stands)
                .collect(),
        };
        ports.sort_by(|a, b| {
            distance(a.point, place.point).total_cmp(&distance(b.point, place.point))
        });
        ports.truncate(MOST_PORTS);
        ports
    }

    /// One of `starts`, and a port of a unit that it leads to if the doors are open.
    pub fn way(&self, survey: &Survey<'_>, starts: &[Place], unit: Id) -> Option<[Place; 2]> {
        let (atlas, ends) = (survey.geography.atlas(), self.ports(survey, unit));
        let mut pairs = starts.iter().flat_map(|&start| ends.iter().map(move |&end| [start, end]));
        pairs.find(|&[start, end]| atlas.reachable(self.body.profile(), start, end))
    }
}
