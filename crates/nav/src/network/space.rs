//! A network inside an atlas: its links as each profile finds them, and the search over those.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::{Link, Network};
use crate::cost::PLAIN;
use crate::profile::{Mover, Rules};
use crate::reach::Reach;
use crate::search::MapScratch;
use crate::{Cost, Move, Owner, Point, Rect, Waypoint};

/// How far beside a link a point may lie and still be on it: enough for a walker's rounding.
const BESIDE: i128 = Point::PER_CELL as i128 / 16;

const LONGEST_DELAY: f64 = 1000.0;

#[derive(Debug)]
pub(crate) struct NetworkSpace {
    pub network: Network,
    /// By profile, each made when first needed.
    roads: Vec<OnceLock<Roads>>,
}

/// The links that one profile will use.
#[derive(Debug)]
struct Roads {
    /// Each link once for each direction, grouped by the spot that it leaves.
    arcs: Vec<Arc>,
    starts: Vec<u32>,
    /// Over everyone's arcs, with regions that owned arcs join as well.
    reach: Reach,
    /// The arcs with an owner, grouped by that.
    owned: Vec<Arc>,
    lightest: u16,
}

#[derive(Clone, Copy, Debug)]
struct Arc {
    from: u32,
    to: u32,
    weight: u16,
    owner: Option<Owner>,
    cost: Cost,
}

/// The spots that a point leads to or is reached from, with the cost between.
type Ties = SmallVec<[(u32, Cost); 8]>;

impl Arc {
    fn admits(&self, mover: Mover) -> bool {
        self.owner.is_none() || self.owner == mover.owner
    }
}

impl Roads {
    fn new(network: &Network, rules: &Rules) -> Self {
        let mut arcs = Vec::new();
        for link in &network.links {
            let Some(weight) = weight(link, rules) else { continue };
            let [a, b] = link.ends.map(|end| network.spots[end.index()].point);
            let [from, to] = link.ends.map(|end| end.index() as u32);
            let arc = Arc {
                from,
                to,
                weight,
                owner: link.owner,
                cost: Cost::between(a, b).weighted(weight),
            };
            arcs.push(arc);
            arcs.extend((!link.one_way).then_some(Arc { from: to, to: from, ..arc }));
        }
        arcs.sort_by_key(|arc| arc.from);
        let count = network.spots.len();
        let starts: Vec<u32> = (0..=count as u32)
            .map(|spot| arcs.partition_point(|arc| arc.from < spot) as u32)
            .collect();
        let mut owned: Vec<Arc> = arcs.iter().copied().filter(|arc| arc.owner.is_some()).collect();
        owned.sort_by_key(|arc| arc.owner);
        let public = |spot: u32| {
            let leaving = &arcs[starts[spot as usize] as usize..starts[spot as usize + 1] as usize];
            leaving.iter().filter(|arc| arc.owner.is_none()).map(|arc| arc.to)
        };
        let mut reach = Reach::new(count, 0..count as u32, public);
        reach.tie(owned.iter().map(|arc| (arc.from, arc.to)));
        let lightest = arcs.iter().map(|arc| arc.weight).min().unwrap_or(PLAIN);
        Self { arcs, starts, reach, owned, lightest }
    }

    fn leaving(&self, spot: u32) -> &[Arc] {
        &self.arcs[self.starts[spot as usize] as usize..self.starts[spot as usize + 1] as usize]
    }

    /// Whether the traveller gets from one of `starts` to one of `goals`.
    fn leads(&self, mover: Mover, mut starts: Ties, mut goals: impl Iterator<Item = u32>) -> bool {
        let first = self.owned.partition_point(|arc| arc.owner < mover.owner);
        let own = self.owned[first..].iter().take_while(|arc| arc.owner == mover.owner);
        let reaches =
            |starts: &Ties, spot| starts.iter().any(|&(start, _)| self.reach.leads(start, spot));
        while let Some(arc) =
            own.clone().find(|arc| reaches(&starts, arc.from) && !reaches(&starts, arc.to))
        {
            starts.push((arc.to, Cost::ZERO));
        }
        goals.any(|goal| reaches(&starts, goal))
    }
}

/// The product of the profile's factors for a link's attributes, within the range of a weight.
fn weight(link: &Link, rules: &Rules) -> Option<u16> {
    let mut factors = rules.attributes.iter().filter(|(name, _)| link.has(name));
    let product = factors.try_fold(f64::from(PLAIN), |product, &(_, weight)| {
        (weight != 0).then(|| product * f64::from(weight) / f64::from(PLAIN))
    })?;
    Some((product.round() as u16).max(1))
}

impl NetworkSpace {
    pub fn new(network: Network) -> Self {
        Self { network, roads: Vec::new() }
    }

    /// Makes room for a profile.
    pub fn admit(&mut self, rules: &Rules) {
        self.roads.resize_with(rules.slot + 1, OnceLock::new);
    }

    pub fn prepare(&self, rules: &Rules) {
        self.roads(rules);
    }

    fn roads(&self, rules: &Rules) -> &Roads {
        self.roads[rules.slot].get_or_init(|| Roads::new(&self.network, rules))
    }

    fn point(&self, spot: u32) -> Point {
        self.network.spots[spot as usize].point
    }

    fn spot(&self, point: Point) -> Option<u32> {
        self.network.at(point).map(|spot| spot.index() as u32)
    }

    /// How far along `arc` the point lies, in a unit of the arc's own, if it is on it.
    fn along(&self, arc: &Arc, point: Point) -> Option<i128> {
        let (a, b) = (self.point(arc.from), self.point(arc.to));
        let offset =
            |p: Point| (i128::from(p.x) - i128::from(a.x), i128::from(p.y) - i128::from(a.y));
        let ((x, y), (dx, dy)) = (offset(point), offset(b));
        let (along, beside, square) = (x * dx + y * dy, x * dy - y * dx, dx * dx + dy * dy);
        let is_on = (0..=square).contains(&along)
            && beside.saturating_mul(beside) <= BESIDE * BESIDE * square;
        is_on.then_some(along)
    }

    /// The arcs under a point that is no spot. Where links of different regions cross, the point
    /// belongs to the first.
    fn under<'a>(&'a self, roads: &'a Roads, point: Point) -> impl Iterator<Item = &'a Arc> {
        let mut region = None;
        roads.arcs.iter().filter(move |arc| {
            let own = roads.reach.region(arc.from);
            self.along(arc, point).is_some() && *region.get_or_insert(own) == own
        })
    }

    /// The spots next after `point` if `leaving`, or else those last before it.
    fn ties(&self, mover: Mover, point: Point, leaving: bool) -> Ties {
        if let Some(spot) = self.spot(point) {
            return [(spot, Cost::ZERO)].into_iter().collect();
        }
        let tie = |arc: &Arc| {
            let spot = if leaving { arc.to } else { arc.from };
            (spot, Cost::between(point, self.point(spot)).weighted(arc.weight))
        };
        self.under(self.roads(mover.rules), point)
            .filter(|arc| arc.admits(mover))
            .map(tie)
            .collect()
    }

    /// The cost of going straight along one link from `from` to `to`.
    fn straight(&self, mover: Mover, from: Point, to: Point) -> Option<Cost> {
        let roads = self.roads(mover.rules);
        let cost = |arc: &Arc| {
            let ends = self.spot(to).is_none_or(|spot| spot == arc.to);
            let leads =
                ends && arc.admits(mover) && self.along(arc, from)? <= self.along(arc, to)?;
            leads.then(|| Cost::between(from, to).weighted(arc.weight))
        };
        match self.spot(from) {
            Some(spot) => roads.leaving(spot).iter().filter_map(cost).min(),
            None => self.under(roads, from).filter_map(cost).min(),
        }
    }

    pub fn region(&self, rules: &Rules, point: Point) -> Option<u32> {
        let roads = self.roads(rules);
        let spot = self.spot(point).or_else(|| Some(self.under(roads, point).next()?.from))?;
        Some(roads.reach.region(spot))
    }

    fn share_region(&self, rules: &Rules, a: Point, b: Point) -> bool {
        self.region(rules, a).is_some_and(|region| self.region(rules, b) == Some(region))
    }

    pub fn connected(&self, mover: Mover, from: Point, to: Point) -> bool {
        let by_spots = || {
            let goals = self.ties(mover, to, false).into_iter().map(|(spot, _)| spot);
            self.roads(mover.rules).leads(mover, self.ties(mover, from, true), goals)
        };
        self.share_region(mover.rules, from, to)
            && (from == to || by_spots() || self.straight(mover, from, to).is_some())
    }

    /// Whether `from` is in `area` or leads to a spot that is.
    pub fn touches(&self, mover: Mover, from: Point, area: Rect) -> bool {
        let goals = (0..self.network.spots.len() as u32)
            .filter(|&spot| area.contains(self.point(spot).cell()));
        area.contains(from.cell()) && self.region(mover.rules, from).is_some()
            || self.roads(mover.rules).leads(mover, self.ties(mover, from, true), goals)
    }

    pub fn lower_bound(&self, rules: &Rules, from: Point, to: Point) -> Cost {
        // Rounded down at every stage, where legs are rounded up.
        let length = Cost::between(from, to) - Cost(1);
        length.weighted(self.roads(rules).lightest) - Cost(1)
    }

    pub fn is_walkable(&self, mover: Mover, from: Point, to: Point) -> bool {
        self.share_region(mover.rules, from, to)
            && (from == to || self.straight(mover, from, to).is_some())
    }

    /// The cost of the way, whose legs go to `out` if that is given.
    pub fn cross(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        to: Point,
        out: Option<&mut Vec<Waypoint>>,
    ) -> Option<Cost> {
        self.cross_at(scratch, mover, [from, to], |arc| arc.cost, out)
    }

    /// The quickest way, if whole links take `delay` times as long. Its legs have their usual costs.
    pub fn cross_delayed(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        [mut from, to]: [Point; 2],
        delay: impl Fn([Point; 2]) -> f64,
        out: &mut Vec<Waypoint>,
    ) -> Option<Cost> {
        let price = |arc: &Arc| match delay([arc.from, arc.to].map(|spot| self.point(spot))) {
            times if times > 1.0 => Cost::from_f64(arc.cost.to_f64() * times.min(LONGEST_DELAY)),
            _ => arc.cost,
        };
        let first = out.len();
        let total = self.cross_at(scratch, mover, [from, to], price, Some(out))?;
        for leg in &mut out[first..] {
            leg.cost = self.straight(mover, from, leg.point).unwrap_or(leg.cost);
            from = leg.point;
        }
        Some(total)
    }

    fn cross_at(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        [from, to]: [Point; 2],
        price: impl Fn(&Arc) -> Cost,
        out: Option<&mut Vec<Waypoint>>,
    ) -> Option<Cost> {
        if !self.connected(mover, from, to) {
            return None;
        } else if from == to {
            return Some(Cost::ZERO);
        }
        let ends = self.ties(mover, to, false);
        let last_leg = |spot| ends.iter().filter(|end| end.0 == spot).map(|end| end.1).min();
        let estimate = |spot| self.lower_bound(mover.rules, self.point(spot), to);
        let found = self.search(scratch, mover, from, &price, last_leg, estimate);
        let is_delayed = self.spot(from).zip(self.spot(to)).is_some_and(|(from, to)| {
            let mut arcs = self.roads(mover.rules).leaving(from).iter();
            arcs.any(|arc| arc.to == to && price(arc) != arc.cost)
        });
        let is_best = |&cost: &Cost| !is_delayed && found.is_none_or(|found| cost <= found.1);
        if let Some(cost) = self.straight(mover, from, to).filter(is_best) {
            out.into_iter().for_each(|out| out.push(Waypoint::new(to, cost, Move::Walk)));
            return Some(cost);
        }
        let (last, total) = found?;
        if let Some(out) = out {
            let (first, frontier) = (out.len(), &scratch.frontier);
            let spots =
                frontier.ancestry(last).map(|spot| (self.point(spot), Cost(frontier.cost(spot))));
            let mut later = (to, total);
            for earlier in spots.chain([(from, Cost::ZERO)]) {
                out.extend(
                    (earlier.0 != later.0)
                        .then(|| Waypoint::new(later.0, later.1 - earlier.1, Move::Walk)),
                );
                later = earlier;
            }
            out[first..].reverse();
        }
        Some(total)
    }

    pub fn nearest_in(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        area: Rect,
    ) -> Option<(Point, Cost)> {
        if !self.touches(mover, from, area) {
            return None;
        } else if area.contains(from.cell()) {
            return Some((from, Cost::ZERO));
        }
        let last_leg = |spot| area.contains(self.point(spot).cell()).then_some(Cost::ZERO);
        let (spot, cost) =
            self.search(scratch, mover, from, |arc| arc.cost, last_leg, |_| Cost::ZERO)?;
        Some((self.point(spot), cost))
    }

    /// The points that `from` leads to.
    pub fn reached(&self, mover: Mover, from: Point) -> impl Iterator<Item = Point> {
        let spots = self.network.spots.iter().map(|spot| spot.point);
        spots.chain([from]).filter(move |&point| self.connected(mover, from, point))
    }

    /// A* to the goal that lies `last_leg` past some spots. Gives the last spot and the whole cost.
    fn search(
        &self,
        scratch: &mut MapScratch,
        mover: Mover,
        from: Point,
        price: impl Fn(&Arc) -> Cost,
        last_leg: impl Fn(u32) -> Option<Cost>,
        estimate: impl Fn(u32) -> Cost,
    ) -> Option<(u32, Cost)> {
        let (roads, frontier) = (self.roads(mover.rules), &mut scratch.frontier);
        let goal = self.network.spots.len() as u32;
        scratch.searches += 1;
        frontier.begin(goal as usize + 1);
        for (spot, cost) in self.ties(mover, from, true) {
            frontier.offer(spot, cost.0, spot, || estimate(spot).0);
        }
        loop {
            let (spot, cost) = frontier.pop()?;
            if spot == goal {
                return Some((frontier.parent(goal), Cost(cost)));
            } else if let Some(rest) = last_leg(spot) {
                frontier.offer(goal, (Cost(cost) + rest).0, spot, || 0);
            }
            for arc in roads.leaving(spot).iter().filter(|arc| arc.admits(mover)) {
                frontier.offer(arc.to, (Cost(cost) + price(arc)).0, spot, || estimate(arc.to).0);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let roads = self.roads.iter().filter_map(OnceLock::get).map(|roads| {
            size_of_val(&*roads.arcs)
                + size_of_val(&*roads.starts)
                + size_of_val(&*roads.owned)
                + roads.reach.bytes()
        });
        size_of_val(&*self.network.spots)
            + size_of_val(&*self.network.links)
            + size_of_val(&*self.roads)
            + roads.sum::<usize>()
    }
}
