//! The lower tier: questions about one map.

use super::Atlas;
use crate::map::Space;
use crate::profile::Mover;
use crate::{
    Cell, Cost, DoorId, MapId, NoRoute, Place, Point, Rect, Search, SideRoutes, Traveller, Waypoint,
};

impl Atlas {
    /// Appends a cheapest way across `from`'s map to `out`, and gives its cost. It takes no doors.
    ///
    /// The way is its turning points, without the start and with the end. On a grid it runs from
    /// the centre of one cell to the centre of the other, and is empty if they are the same.
    pub fn cross(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        to: Point,
        out: &mut Vec<Waypoint>,
    ) -> Result<Cost, NoRoute> {
        let (space, mover) = self.on(from.map, who).ok_or(NoRoute::Walled)?;
        space.cross(&mut search.lower, mover, from.point, to, out).ok_or(NoRoute::Walled)
    }

    /// As [`cross`](Self::cross), where each link of a network takes as many times as long as
    /// `delay` says of its two ends, from 1 to 1,000. Other maps have no delays.
    ///
    /// The result includes the delays, and the legs' own costs do not.
    pub fn cross_delayed(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        to: Point,
        delay: impl Fn([Point; 2]) -> f64,
        out: &mut Vec<Waypoint>,
    ) -> Result<Cost, NoRoute> {
        let (space, mover) = self.on(from.map, who).ok_or(NoRoute::Walled)?;
        let cost = match space {
            Space::Network(space) => {
                space.cross_delayed(&mut search.lower, mover, [from.point, to], delay, out)
            }
            _ => space.cross(&mut search.lower, mover, from.point, to, out),
        };
        cost.ok_or(NoRoute::Walled)
    }

    /// Reads what routes from and to these doors and [stops](Self::add_stop) will need. That is
    /// all it does: the cache misses then overlap, where the searches would meet them in turn.
    pub fn prefetch(&self, ends: &[(Traveller, Place)]) {
        for run in ends.chunk_by(|a, b| (a.0, a.1.map) == (b.0, b.1.map)) {
            if let Some((Space::Grid(space), mover)) = self.on(run[0].1.map, run[0].0) {
                space.prefetch(mover.rules, run.iter().map(|end| end.1.point.cell()));
            }
        }
    }

    /// The point of `area` that is cheapest to reach without a door, and that cost.
    pub fn nearest_in(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        area: Rect,
    ) -> Option<(Point, Cost)> {
        let (space, mover) = self.on(from.map, who)?;
        space.nearest_in(&mut search.lower, mover, from.point, area)
    }

    /// As close as one can get to `to` without a door: `to` itself if there is a way, and otherwise
    /// the reachable cell, spot or point that is nearest to it in a straight line.
    pub fn closest(&self, who: impl Into<Traveller>, from: Place, to: Point) -> Option<Point> {
        let (space, mover) = self.on(from.map, who)?;
        space.closest(mover, from.point, to)
    }

    /// Appends every cell of a grid or side view that costs at most `limit` to reach and stand in,
    /// with that cost, cheapest first: a tactics game's move range. It takes no doors.
    pub fn within(
        &self,
        search: &mut Search,
        who: impl Into<Traveller>,
        from: Place,
        limit: Cost,
        out: &mut Vec<(Cell, Cost)>,
    ) {
        let (start, each) = (from.point.cell(), |cell, cost| out.push((cell, cost)));
        match self.on(from.map, who) {
            Some((Space::Grid(space), mover)) => {
                space.within(&mut search.lower, mover.rules, start, limit, each)
            }
            Some((Space::Side(space), mover)) => {
                space.routes(mover.rules).within(search, start, limit, each)
            }
            _ => {}
        }
    }

    /// The moves that a profile has on a map, if that is a side view.
    pub fn side_routes(&self, who: impl Into<Traveller>, map: MapId) -> Option<&SideRoutes> {
        let (Space::Side(space), mover) = self.on(map, who)? else { return None };
        Some(space.routes(mover.rules))
    }

    /// Whether a body of this profile can stand at `place`.
    pub fn can_stand(&self, who: impl Into<Traveller>, place: Place) -> bool {
        self.on(place.map, who)
            .is_some_and(|(space, mover)| space.can_stand(mover.rules, place.point))
    }

    /// Whether there is a way across `from`'s map, without doors. Nothing is searched.
    pub fn connected(&self, who: impl Into<Traveller>, from: Place, to: Point) -> bool {
        self.on(from.map, who).is_some_and(|(space, mover)| space.connected(mover, from.point, to))
    }

    /// Whether the leg from `from` to a waypoint can still be travelled, as the map now is.
    ///
    /// On a grid, `from` is the leg's start or, unless the leg was smoothed, any cell along it.
    pub fn is_walkable(&self, who: impl Into<Traveller>, from: Place, leg: Waypoint) -> bool {
        self.on(from.map, who)
            .is_some_and(|(space, mover)| space.is_walkable(mover, from.point, leg))
    }

    /// The doors out of a map that can be walked to from where `entry` comes out, in order of adding.
    pub fn exits_after(&self, who: impl Into<Traveller>, entry: DoorId) -> Vec<DoorId> {
        let Some(start) = self.door(entry).map(|door| door.to()) else { return Vec::new() };
        let (who, mut doors) = (who.into(), self.doors_of(start.map));
        doors.retain(|&exit| {
            let exit = self.door(exit).map(|door| door.from());
            exit.is_some_and(|exit| exit.map == start.map && self.connected(who, start, exit.point))
        });
        doors
    }

    #[inline]
    pub(super) fn on(&self, map: MapId, who: impl Into<Traveller>) -> Option<(&Space, Mover<'_>)> {
        Some((self.space(map)?, self.mover(who.into())?))
    }
}
