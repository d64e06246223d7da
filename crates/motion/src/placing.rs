//! Where a thing can be put.

use townsfolk_nav::{Place, Point};
use townsfolk_store::{Dice, Site};

use crate::{BodyDef, Geography, Layout, Survey, geography::WALL};

/// The most cells that one unit covers.
const LARGEST_FOOTPRINT: u64 = 1 << 16;

impl Geography {
    /// Checks that a unit can cover a site.
    pub fn check_footprint(&self, site: Site) -> Result<Site, String> {
        let (map, area) = (site.place.map, site.area);
        let side = |least: i32, most: i32| u64::from(most.abs_diff(least)) + 1;
        if self.map(map).is_none_or(|entry| area.overlap(entry.bounds) != Some(area)) {
            Err("this is not on a map".into())
        } else if side(area.min.x, area.max.x) * side(area.min.y, area.max.y) > LARGEST_FOOTPRINT {
            Err(format!("a unit covers at most {LARGEST_FOOTPRINT} cells"))
        } else if area.cells().all(|cell| self.tile(map, cell) == Some(WALL)) {
            Err(format!("{} is a wall", self.describe(site.place)))
        } else {
            Ok(site)
        }
    }
}

impl Survey<'_> {
    /// Where a new body goes: anywhere in an area, or at a point. If that is taken it goes beside
    /// it, and so it does if it cannot stand there, unless the point is `exact`.
    pub fn spawn_place(
        &self,
        def: BodyDef,
        site: Site,
        exact: bool,
        dice: &Dice,
    ) -> Result<Place, String> {
        let (geography, map) = (self.geography, site.place.map);
        let stands = |point: Point| geography.atlas.can_stand(def.profile, Place::new(map, point));
        let is_point = site.area.min == site.area.max;
        let point = match is_point {
            true => Some(site.place.point),
            false => geography.pick(map, site.area, dice, stands),
        };
        let falls = geography.layout(map) == Layout::Side
            && geography.tile(map, site.place.point.cell()) != Some(WALL);
        let point = point.filter(|&point| !exact || falls || stands(point));
        let place = point.and_then(|point| self.room_for(def, Place::new(map, point), None));
        place.ok_or_else(|| {
            let place = geography.describe(site.place);
            match geography.tile(map, site.place.point.cell()) {
                Some(WALL) if is_point => format!("{place} is a wall"),
                _ => format!("there is no room to stand at {place}"),
            }
        })
    }
}
