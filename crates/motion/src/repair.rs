//! After the geography changes: looks over every route, and asks anew for those that are cut.

use std::{collections::BTreeMap, ops::Range};

use townsfolk_nav::{Cell, MapId, Place, Point, Rect};
use townsfolk_store::{Aspect, EventKind, Store, Threads, What};

use crate::{
    Aim, Bodies, BodyDef, Motion, Survey,
    geography::{grown, spanning},
    route::{Stage, Turn},
    walk::{Leg, Status, Stride},
};

type Dirty = BTreeMap<MapId, Rect>;

/// What a change has done to a body.
#[derive(Clone, Copy, PartialEq)]
enum Harm {
    /// It is built over, or its leg is cut.
    Here,
    /// Its route is cut further on.
    Ahead,
}

/// How far beside a leg a change can matter to it: a wide body, or the top of a jump.
const SLACK: i32 = 32;

impl Motion {
    /// Whether [`repair`](Self::repair) has anything to do.
    #[inline]
    pub fn needs_repair(&self) -> bool {
        !self.geography.edits.dirty.is_empty()
    }

    /// Re-routes those whose way was cut, and moves those who were built over. It runs before time
    /// moves on, so that nobody walks into what was placed.
    pub fn repair(&mut self, store: &mut Store, threads: &Threads) {
        /// Fewer bodies than this for each thread take less time than waking it.
        const LEAST_SHARE: usize = 4096;
        const BLOCK: usize = 64;
        let dirty = std::mem::take(&mut self.geography.edits.dirty);
        self.bodies(store, |bodies, _| {
            let (survey, count) = (bodies.survey(), bodies.walks.len());
            let hands = count.div_ceil(threads.share(count, LEAST_SHARE));
            let mut found = vec![Vec::new(); hands];
            // Characters come first and have the longer routes, so the blocks are dealt round.
            threads.run(found.iter_mut().enumerate(), |(hand, found)| {
                for first in (hand * BLOCK..count).step_by(hands * BLOCK) {
                    survey.find_harmed(first..count.min(first + BLOCK), &dirty, found);
                }
            });
            let mut found = found.concat();
            found.sort_unstable_by_key(|&(row, _)| row);
            found.into_iter().for_each(|(row, harm)| bodies.repair(row, harm));
        });
    }

    /// Tells those who wait for a way that there may be one now.
    pub fn ways_changed(store: &mut Store) {
        store.state.notify(store.state.global(), Aspect::Ways);
        store.state.revise(townsfolk_store::KindId::DOOR);
    }
}

/// Whether the line between any points of two cells can touch an area.
#[inline(always)]
fn may_cross(from: Cell, to: Cell, area: Rect) -> bool {
    let Rect { min, max } = area;
    let is_apart = (from.x.max(to.x) < min.x)
        | (from.x.min(to.x) > max.x)
        | (from.y.max(to.y) < min.y)
        | (from.y.min(to.y) > max.y);
    let is_beside = || {
        let Rect { min, max } = grown(area, 2);
        let gap = |a: i32, b: i32| i128::from(a) - i128::from(b);
        let side = |(x, y)| gap(to.x, from.x) * gap(y, from.y) - gap(to.y, from.y) * gap(x, from.x);
        let sides = [(min.x, min.y), (max.x, min.y), (min.x, max.y), (max.x, max.y)].map(side);
        sides.iter().all(|&side| side > 0) || sides.iter().all(|&side| side < 0)
    };
    !is_apart && !is_beside()
}

impl Survey<'_> {
    /// Whether a leg can no longer be travelled. `rest` is where the part still ahead begins.
    #[inline]
    fn is_cut(&self, row: usize, from: Place, rest: Point, turn: Turn, dirty: Rect) -> bool {
        let slack = match turn.stride {
            Stride::Walk => self.geography.reach(self.walks[row].profile(), from.map),
            _ => SLACK,
        };
        if grown(spanning(rest.cell(), turn.point.cell()), slack).overlap(dirty).is_none() {
            return false;
        }
        !self.geography.atlas.is_walkable(self.traveller(row), from, turn.waypoint(from.point))
    }

    fn leg_is_cut(&self, row: usize, dirty: &Dirty) -> bool {
        let walk = &self.walks[row];
        let Some(&dirty) = dirty.get(&walk.leg.map).filter(|_| walk.is_moving()) else {
            return false;
        };
        let Leg { map, from, to, .. } = walk.leg;
        if grown(spanning(from.cell(), to.cell()), SLACK).overlap(dirty).is_none() {
            return false;
        }
        let here = self.place(row).point;
        let (dx, dy) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
        // Along a row, a column or a diagonal, what lies behind the body can be left out.
        let aligned = walk.stride == Stride::Walk && (dx == 0 || dy == 0 || dx == dy);
        let on_line =
            dx != dy || here.cell().x.abs_diff(to.cell().x) == here.cell().y.abs_diff(to.cell().y);
        let from = Place::new(map, if aligned && on_line { here } else { from });
        let turn = self.flight(row).unwrap_or(Turn { stride: walk.stride, ..Turn::plain(to) });
        self.is_cut(row, from, here, turn, dirty)
    }

    fn route_is_cut(&self, row: usize, dirty: &Dirty) -> bool {
        let (walk, atlas) = (&self.walks[row], &self.geography.atlas);
        let mut here = walk.leg.destination();
        // Until the first door the turns tell; after it, whether each map still joins its two ends.
        let mut has_turns = walk.status != Status::Crossing;
        let is_joined = |here: Place, to: Point, has_turns: bool| {
            has_turns
                || !dirty.contains_key(&here.map)
                || atlas.connected(self.traveller(row), here, to)
        };
        let reach = |area| grown(area, self.geography.reach(walk.profile(), here.map));
        let area = dirty.get(&here.map).map(|&area| (area, reach(area)));
        for stage in self.traffic.routes.stages(&walk.route) {
            match stage {
                Stage::Turn(turn) => {
                    if let Some((area, near)) = area
                        && (turn.stride != Stride::Walk
                            || may_cross(here.point.cell(), turn.point.cell(), near))
                        && self.is_cut(row, here, here.point, turn, area)
                    {
                        return true;
                    }
                    here.point = turn.point;
                }
                Stage::Door(door) => match atlas.door(door) {
                    Some(door) if is_joined(here, door.from().point, has_turns) => {
                        (here, has_turns) = (door.to(), false);
                    }
                    _ => return true,
                },
            }
        }
        matches!(self.journeys[row].aim, Aim::Place(goal) if !is_joined(here, goal.point, has_turns))
    }

    fn harm(&self, row: usize, dirty: &Dirty) -> Option<Harm> {
        let walk = &self.walks[row];
        if walk.route.is_empty() && !dirty.contains_key(&walk.leg.map) {
            return None;
        }
        let leg = spanning({ walk.leg.from }.cell(), { walk.leg.to }.cell());
        let near = |area: &Rect| grown(*area, SLACK).overlap(leg).is_some();
        let built_over = dirty.get(&walk.leg.map).is_some_and(near)
            && !walk.hosted
            && !walk.stride.is_airborne()
            && !self.geography.atlas.can_stand(self.traveller(row), self.start(row));
        if built_over || self.leg_is_cut(row, dirty) {
            return Some(Harm::Here);
        }
        (walk.status.has_route() && self.route_is_cut(row, dirty)).then_some(Harm::Ahead)
    }

    fn find_harmed(&self, rows: Range<usize>, dirty: &Dirty, found: &mut Vec<(usize, Harm)>) {
        self.traffic.routes.0.fetch(self.walks[rows.clone()].iter().map(|walk| &walk.route));
        found.extend(rows.filter_map(|row| Some((row, self.harm(row, dirty)?))));
    }
}

impl Bodies<'_> {
    fn repair(&mut self, row: usize, harm: Harm) {
        let walk = &self.walks[row];
        let (here, solid, has_route) =
            (self.survey().place(row), walk.solid, walk.status.has_route());
        self.relocate(row, |bodies| {
            if harm == Harm::Here {
                bodies.vacate(row);
                bodies.walks[row].solid = false;
                bodies.set_leg(row, Leg::standing(here, bodies.now()), Stride::Still);
                bodies.find_footing(row, solid);
            }
        });
        if has_route {
            self.post(row, EventKind::Rerouted, || What::Rerouted);
        }
    }

    /// Moves a body that claims no cells to the nearest point where it fits, and makes it solid
    /// there if it should be.
    pub(crate) fn find_footing(&mut self, row: usize, solid: bool) {
        let walk = &self.walks[row];
        let falls = walk.stride == Stride::Still && self.fall(row, self.now());
        let walk = &self.walks[row];
        if !falls && !walk.stride.is_airborne() && !walk.hosted {
            let (def, here) = (BodyDef { solid, ..self.body(row) }, self.survey().place(row));
            let room = self.survey().room_for(def, here, Some(self.id(row))).unwrap_or(here);
            if room != here || walk.is_moving() {
                self.set_leg(row, Leg::standing(room, self.now()), Stride::Still);
            }
        }
        self.walks[row].solid = solid;
        self.occupy(row);
    }
}
