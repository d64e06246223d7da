//! The host's questions about getting about.

use glam::IVec2;
use townsfolk_motion::to_vec2;
use townsfolk_nav::{Cost, Search};
use townsfolk_store::Id;

use crate::{Error, Place, World};

/// A whole route, through doors.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// What it costs, in cells of plain ground. Divided by a speed, it is the seconds that it takes.
    pub cost: f64,
    /// Each turn, both ends of each door, and the goal.
    pub places: Vec<Place>,
}

impl World {
    /// The route that a character would take to a place now, with its profile and its keys.
    /// [`Error::Failed`] says why there is none.
    pub fn route(&self, id: Id, to: Place) -> Result<Route, Error> {
        let (row, to) = (self.row(id)?, self.exact(to)?);
        let (cost, places) = self.survey(|survey| survey.route(row, to)).map_err(Error::Failed)?;
        Ok(Route { cost, places: places.into_iter().map(Place::of).collect() })
    }

    /// The turns that a character has still to walk to on the map that it is on.
    pub fn route_ahead(&self, id: Id) -> Result<Vec<Place>, Error> {
        let row = self.row(id)?;
        Ok(self.survey(|survey| {
            let map = survey.place(row).map;
            survey.turns(row).map(|point| Place::new(map, to_vec2(point))).collect()
        }))
    }

    /// Whether a character could get to a place if every door let it. Nothing is searched.
    pub fn can_reach(&self, id: Id, to: Place) -> Result<bool, Error> {
        let (row, to, atlas) = (self.row(id)?, self.exact(to)?, self.motion.geography.atlas());
        Ok(self.survey(|survey| atlas.reachable(survey.traveller(row), survey.start(row), to)))
    }

    /// The place nearest to `to` that a character can walk to without a door: `to` itself if it
    /// can. `None` if that is on another map.
    pub fn closest_reachable(&self, id: Id, to: Place) -> Result<Option<Place>, Error> {
        let (row, to, atlas) = (self.row(id)?, self.exact(to)?, self.motion.geography.atlas());
        Ok(self.survey(|survey| {
            let start = Some(survey.start(row)).filter(|start| start.map == to.map)?;
            let point = atlas.closest(survey.traveller(row), start, to.point)?;
            Some(Place::new(to.map, to_vec2(point)))
        }))
    }

    /// Each cell that a character can walk to for at most `cost`, with its cost, cheapest first.
    pub fn move_range(&self, id: Id, cost: f64) -> Result<Vec<(IVec2, f64)>, Error> {
        let (row, atlas, mut cells) = (self.row(id)?, self.motion.geography.atlas(), Vec::new());
        let (search, limit) = (&mut Search::default(), Cost::from_f64(cost));
        self.survey(|s| atlas.within(search, s.traveller(row), s.start(row), limit, &mut cells));
        Ok(cells
            .into_iter()
            .map(|(cell, cost)| (IVec2::new(cell.x, cell.y), cost.to_f64()))
            .collect())
    }

    /// Whether two places are on one map with no wall or solid unit between their cells.
    pub fn line_of_sight(&self, a: Place, b: Place) -> Result<bool, Error> {
        Ok(self.motion.geography.line_of_sight(self.exact(a)?, self.exact(b)?))
    }
}
