//! The host's questions about routes. Asking them changes nothing.

use townsfolk_nav::{Cost, Goal, NoRoute, Place, Rect, Search, Traveller};
use townsfolk_store::{Failure, FailureKind};

use crate::Survey;

/// Where some agents start from.
pub struct Origin {
    who: Traveller,
    start: Place,
    /// The last place found to be within reach. A question takes as long as its route has doors,
    /// and the next is often about somewhere near.
    reached: Place,
}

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

    /// One origin for each set of agents who can reach the same places, if there are
    /// at most `most` such sets.
    pub fn origins(&self, most: usize) -> Option<Vec<Origin>> {
        let atlas = &self.geography.atlas;
        let mut origins: Vec<Origin> = Vec::new();
        for row in 0..self.walks.len() {
            let who = self.traveller(row);
            let start = self.start(row);
            if !origins.iter().any(|it| it.who == who && atlas.reachable(who, it.start, start)) {
                origins.push(Origin { who, start, reached: start });
            }
            if origins.len() > most {
                return None;
            }
        }
        Some(origins)
    }

    /// Whether a traveller could get into an area if every door were open.
    pub fn can_enter(&self, origin: &mut Origin, place: Place, area: Rect) -> bool {
        let (atlas, Origin { who, start, reached }) = (&self.geography.atlas, origin);
        if [*reached, *start].iter().any(|&from| atlas.reachable(*who, from, place)) {
            *reached = place;
            return true;
        }
        let (search, goal) = (&mut Search::default(), Goal::Area(place.map, area));
        area.min != area.max
            && atlas.plan(search, *who, *start, goal, |_| true, &mut Vec::new()).is_ok()
    }
}
