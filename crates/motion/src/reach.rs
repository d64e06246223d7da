//! The host's questions about routes. Asking them changes nothing.

use townsfolk_nav::{Cost, Goal, NoRoute, Place, Rect, Search, Traveller};
use townsfolk_store::{Failure, FailureKind};

use crate::Survey;

impl Survey<'_> {
    /// The cost in cells, and every turn and door exit, of the route that an agent would take now.
    pub fn route(&self, row: usize, to: Place) -> Result<(f64, Vec<Place>), Failure> {
        let (atlas, who) = (&self.geography.atlas, self.state.agents()[row]);
        let (search, traveller) = (&mut Search::default(), self.traveller(row));
        let explain = |refusal| match refusal {
            NoRoute::Shut(door) => self.door_failure(who, door),
            _ => Failure::new(FailureKind::NoRoute, self.geography.describe(to)),
        };
        let (mut here, mut doors) = (self.start(row), Vec::new());
        let may_pass = |door| self.may_pass(who, door);
        atlas
            .plan(search, traveller, here, Goal::Place(to), may_pass, &mut doors)
            .map_err(explain)?;
        let (mut cost, mut places) = (Cost::ZERO, Vec::new());
        for door in doors.iter().map(|&door| atlas.door(door)).chain([None]) {
            let (end, mut turns) = (door.map_or(to, |door| door.from()), Vec::new());
            cost += atlas.cross(search, traveller, here, end.point, &mut turns).map_err(explain)?;
            places.extend(turns.iter().map(|turn| Place::new(here.map, turn.point)));
            if let Some(door) = door {
                (cost, here) = (cost + door.toll(), door.to());
                places.push(here);
            }
        }
        Ok((cost.to_f64(), places))
    }

    /// One traveller and start for each set of agents who can reach the same places, if there are
    /// at most `most` such sets.
    pub fn origins(&self, most: usize) -> Option<Vec<(Traveller, Place)>> {
        let atlas = &self.geography.atlas;
        let mut origins: Vec<(Traveller, Place)> = Vec::new();
        for row in 0..self.walks.len() {
            let who = self.traveller(row);
            let start = self.start(row);
            if !origins
                .iter()
                .any(|&(other, from)| other == who && atlas.reachable(who, from, start))
            {
                origins.push((who, start));
            }
            if origins.len() > most {
                return None;
            }
        }
        Some(origins)
    }

    /// Whether a traveller could get into an area if every door were open.
    pub fn can_enter(&self, (who, from): (Traveller, Place), place: Place, area: Rect) -> bool {
        let atlas = &self.geography.atlas;
        let (search, goal) = (&mut Search::default(), Goal::Area(place.map, area));
        atlas.reachable(who, from, place)
            || area.min != area.max
                && atlas.plan(search, who, from, goal, |_| true, &mut Vec::new()).is_ok()
    }
}
