//! Both tiers and every kind of map against Dijkstra's algorithm on the flattened world, under
//! random edits and profiles.

use std::collections::BTreeMap;

use townsfolk_nav::*;

use crate::model::{Body, Dice, Land, Side, Tiles, dijkstra, for_seeds};

/// An atlas, and the same content as plain data.
struct Twin {
    atlas: Atlas,
    lands: Vec<Option<Land>>,
    doors: Vec<Option<Door>>,
    bodies: Vec<Body>,
}

/// Somebody who sets out.
struct Trip {
    profile: usize,
    owner: Option<Owner>,
    from: Place,
    shut: Vec<DoorId>,
}

impl Trip {
    fn who(&self) -> Traveller {
        let profile = ProfileId::from_index(self.profile);
        self.owner.map_or(profile.into(), |owner| profile.owning(owner))
    }

    fn may_pass(&self) -> impl Fn(DoorId) -> bool {
        |door| !self.shut.contains(&door)
    }
}

impl Twin {
    fn new() -> Self {
        Self {
            atlas: Atlas::default(),
            lands: Vec::new(),
            doors: Vec::new(),
            bodies: vec![Body::PLAIN],
        }
    }

    fn land(&self, map: MapId) -> &Land {
        self.lands[map.index()].as_ref().unwrap()
    }

    fn add_land(&mut self, land: Land) {
        assert_eq!(self.atlas.add_map(land.map()).index(), self.lands.len());
        self.lands.push(Some(land));
    }

    fn add_door(&mut self, door: Door) {
        assert_eq!(self.atlas.add_door(door).unwrap().index(), self.doors.len());
        self.doors.push(Some(door));
    }

    fn place(&self, dice: &mut Dice) -> Place {
        let map = dice.pick(&self.atlas.maps().collect::<Vec<_>>());
        Place::new(map, self.land(map).point(dice))
    }

    fn door(&self, dice: &mut Dice) -> Door {
        let cost = Cost::from_f64(dice.pick(&[0.0, 0.0, 1.0, 7.5]));
        Door::new(self.place(dice), self.place(dice)).cost(cost)
    }

    fn connect(&mut self, dice: &mut Dice) {
        let door = self.door(dice);
        self.add_door(door);
        if !dice.one_in(3) {
            self.add_door(door.reversed());
        }
    }

    fn edit(&mut self, dice: &mut Dice) {
        let Place { map, point } = self.place(dice);
        let door = DoorId::from_index(dice.below(self.doors.len() as i32 + 1) as usize);
        let has_door = self.atlas.door(door).is_some();
        match dice.below(16) {
            0 => self.add_land(Land::random(dice)),
            1 if self.atlas.maps().count() > 2 && dice.one_in(3) => {
                self.atlas.remove_map(map).unwrap();
                self.lands[map.index()] = None;
                self.doors.iter_mut().for_each(|door| {
                    _ = door.take_if(|door| door.from().map == map || door.to().map == map)
                });
            }
            2 => {
                self.bodies.push(Body::random(dice));
                self.atlas.add_profile(self.bodies.last().unwrap().profile()).unwrap();
            }
            3 => self.connect(dice),
            4 if has_door => {
                assert_eq!(self.atlas.remove_door(door).ok(), self.doors[door.index()].take())
            }
            5 if has_door => {
                let moved = self.door(dice);
                self.atlas.replace_door(door, moved).unwrap();
                self.doors[door.index()] = Some(moved);
            }
            6 => self.atlas.prepare(),
            _ => self.reshape(dice, map, point),
        }
    }

    fn reshape(&mut self, dice: &mut Dice, map: MapId, point: Point) {
        match self.lands[map.index()].as_mut().unwrap() {
            Land::Tiles(tiles) => edit_tiles(dice, &mut self.atlas, map, tiles, point.cell()),
            Land::Network(network) => {
                let (a, b) =
                    (network.at(point).unwrap(), SpotId::from_index(dice.below(6) as usize));
                if network.unlink(a, b) == 0 && a != b {
                    network.add_link(Link::new(a, b).one_way()).unwrap();
                }
                self.atlas.replace_map(map, network.clone()).unwrap();
            }
            Land::Side(side) => {
                let (mut view, mut objects, cell) =
                    (side.view.clone(), side.objects.clone(), point.cell());
                match dice.below(4) {
                    0 => {
                        self.atlas.block(map, cell).unwrap();
                        objects.push(cell);
                    }
                    1 => objects
                        .pop()
                        .into_iter()
                        .for_each(|cell| self.atlas.unblock(map, cell).unwrap()),
                    _ => {
                        view.set_tile(cell, Side::tile(dice)).unwrap();
                        self.atlas.set_side_tile(map, cell, view.tile(cell)).unwrap();
                    }
                }
                *side = Side::new(view, objects);
            }
            Land::Open(_) => {}
        }
    }

    /// An atlas with the same content and ids, and none of the history.
    fn rebuilt(&self) -> Atlas {
        let mut atlas = Atlas::default();
        for body in &self.bodies[1..] {
            atlas.add_profile(body.profile()).unwrap();
        }
        let spare = Place::new(MapId::from_index(self.lands.len()), Point::default());
        for land in self.lands.iter().chain([&None]) {
            let map = atlas.add_map(land.as_ref().map_or(OpenGround::default().into(), Land::map));
            if let Some(Land::Tiles(Tiles { objects, .. }) | Land::Side(Side { objects, .. })) =
                land
            {
                objects.iter().for_each(|&cell| atlas.block(map, cell).unwrap());
            }
        }
        for door in &self.doors {
            atlas.add_door(door.unwrap_or(Door::new(spare, spare))).unwrap();
        }
        atlas.remove_map(spare.map).unwrap();
        for map in self.atlas.maps() {
            self.atlas.former_tiles(map).into_iter().for_each(|it| atlas.prepare_map_as(map, it));
        }
        atlas
    }

    fn costs(&self, trip: &Trip, may_pass: impl Fn(DoorId) -> bool) -> BTreeMap<Place, Cost> {
        let body = &self.bodies[trip.profile];
        let holds = |place: Place| self.land(place.map).holds(body, place.point);
        let mut costs = dijkstra(trip.from, |at| {
            let walks = self.land(at.map).moves(body, trip.owner, at.point).into_iter();
            let doors = self
                .doors
                .iter()
                .enumerate()
                .filter_map(|(id, door)| door.filter(|_| may_pass(DoorId::from_index(id))));
            let doors = doors
                .filter(|door| door.from() == at && holds(door.to()))
                .map(|door| (door.to(), door.toll()));
            walks.map(|(point, cost)| (Place::new(at.map, point), cost)).chain(doors).collect()
        });
        costs.retain(|_, _| holds(trip.from));
        costs
    }

    /// The cheapest of `costs` that meets the goal.
    fn cost_to(&self, body: &Body, costs: &BTreeMap<Place, Cost>, goal: Goal) -> Option<Cost> {
        let rest = |place: Place| match goal {
            Goal::Place(goal) => (place == goal).then_some(Cost::ZERO),
            Goal::Area(map, area) if matches!(self.land(map), Land::Open(_)) => {
                let clamp = |at: i32, min: i32, max: i32| at.clamp(min * 256, max * 256 + 255);
                let Point { x, y } = place.point;
                Some(Cost::between(
                    place.point,
                    Point::new(clamp(x, area.min.x, area.max.x), clamp(y, area.min.y, area.max.y)),
                ))
            }
            Goal::Area(map, area) => (area.contains(place.point.cell())
                && self.land(map).bears(body, place.point))
            .then_some(Cost::ZERO),
            _ => Some(Cost::ZERO),
        };
        costs
            .iter()
            .filter(|(place, _)| place.map == goal.map())
            .filter_map(|(&place, &cost)| Some(cost + rest(place)?))
            .min()
    }

    /// Walks through `doors` to the goal, checking every leg, and gives the cost before smoothing.
    fn travel(&self, search: &mut Search, trip: &Trip, doors: &[DoorId], goal: Goal) -> Cost {
        let (body, mut at, mut total) = (&self.bodies[trip.profile], trip.from, Cost::ZERO);
        let walk = |search: &mut Search, from: Place, to: Place| {
            let (land, mut legs) = (self.land(from.map), Vec::new());
            assert_eq!(from.map, to.map);
            let cost = self.atlas.cross(search, trip.who(), from, to.point, &mut legs).unwrap();
            assert_eq!(land.replay(body, trip.owner, from.point, to.point, &legs), cost);
            let starts = [from.point].into_iter().chain(legs.iter().map(|leg| leg.point));
            assert!(starts.zip(&legs).all(|(start, &leg)| self.atlas.is_walkable(
                trip.who(),
                Place::new(from.map, start),
                leg
            )));
            let exact = land.costs(body, trip.owner, from.point)[&to.point];
            assert!(cost == exact || body.smooth && cost < exact);
            exact
        };
        for door in doors.iter().map(|&door| self.atlas.door(door).unwrap()) {
            total += walk(search, at, door.from()) + door.toll();
            at = door.to();
        }
        assert_eq!(at.map, goal.map());
        match goal {
            Goal::Place(to) => total + walk(search, at, to),
            Goal::Area(_, area) => {
                let (point, cost) = self.atlas.nearest_in(search, trip.who(), at, area).unwrap();
                assert!(area.contains(point.cell()));
                total + cost
            }
            _ => total,
        }
    }

    fn check(&self, dice: &mut Dice, search: &mut Search) {
        let (atlas, fresh) = (&self.atlas, self.rebuilt());
        let trip = Trip {
            profile: dice.below(self.bodies.len() as i32) as usize,
            owner: dice.one_in(2).then(|| Owner::from_index(dice.below(2) as usize)),
            from: self.place(dice),
            shut: atlas.doors().map(|(door, _)| door).filter(|_| dice.one_in(6)).collect(),
        };
        let (who, from, body) = (trip.who(), trip.from, &self.bodies[trip.profile]);
        let (allowed, open) = (self.costs(&trip, trip.may_pass()), self.costs(&trip, |_| true));
        let on_foot = self.costs(&trip, |_| false);
        let places = [(); 6].map(|()| self.place(dice));
        for to in places {
            assert_eq!(atlas.reachable(who, from, to), open.contains_key(&to));
            assert_eq!(
                to.map == from.map && atlas.connected(who, from, to.point),
                on_foot.contains_key(&to)
            );
            assert_eq!(atlas.can_stand(who, to), self.land(to.map).bears(body, to.point));
            let corner = to.point.cell();
            let area =
                Rect::new(corner, Cell::new(corner.x + dice.below(4), corner.y + dice.below(4)));
            for goal in [Goal::Place(to), Goal::Map(to.map), Goal::Area(to.map, area)] {
                let (mut doors, mut again, before) = (Vec::new(), Vec::new(), search.work());
                let planned = atlas.plan(search, who, from, goal, trip.may_pass(), &mut doors);
                let best = self.cost_to(body, &allowed, goal);
                match planned {
                    Ok(()) => assert_eq!(Some(self.travel(search, &trip, &doors, goal)), best),
                    Err(NoRoute::Shut(door)) => {
                        assert!(
                            best.is_none()
                                && self.cost_to(body, &open, goal).is_some()
                                && trip.shut.contains(&door)
                        );
                    }
                    Err(_) => {
                        assert_eq!((self.cost_to(body, &open, goal), search.work()), (None, before))
                    }
                }
                assert!(
                    doors.iter().copied().all(trip.may_pass())
                        && (planned.is_ok() || doors.is_empty())
                );
                assert_eq!(atlas.cost(search, who, from, goal, trip.may_pass()), best);
                let replanned = fresh.plan(
                    &mut Search::default(),
                    who,
                    from,
                    goal,
                    trip.may_pass(),
                    &mut again,
                );
                assert_eq!((planned, doors), (replanned, again), "the answer depends on history");
            }
        }
        let nearest = places
            .iter()
            .enumerate()
            .filter_map(|(index, to)| Some((*allowed.get(to)?, index)))
            .min();
        assert_eq!(
            atlas.nearest(search, who, from, &places, trip.may_pass()),
            nearest.map(|(cost, index)| (index, cost))
        );
    }
}

fn edit_tiles(dice: &mut Dice, atlas: &mut Atlas, map: MapId, tiles: &mut Tiles, cell: Cell) {
    match dice.below(4) {
        0 => {
            atlas.block(map, cell).unwrap();
            tiles.objects.push(cell);
        }
        1 => tiles.objects.pop().into_iter().for_each(|cell| atlas.unblock(map, cell).unwrap()),
        _ => {
            tiles.set(cell, Tiles::tile(dice));
            atlas.set_tile(map, cell, tiles.get(cell)).unwrap();
        }
    }
}

#[test]
fn routes_through_doors_are_cheapest() {
    for_seeds(300, |dice| {
        let (mut twin, mut search) = (Twin::new(), Search::default());
        (0..=dice.below(6)).for_each(|_| twin.add_land(Land::random(dice)));
        (0..dice.pick(&[2, 6, 12, 24])).for_each(|_| twin.connect(dice));
        for _ in 0..25 {
            twin.edit(dice);
            twin.check(dice, &mut search);
        }
    });
}

/// Houses along one street, most with several doors, some of them short cuts.
#[test]
fn routes_past_and_through_houses_are_cheapest() {
    for_seeds(80, |dice| {
        let (mut twin, mut search, street) = (Twin::new(), Search::default(), MapId::from_index(0));
        twin.add_land(Land::Tiles(Tiles::random(dice, 12, 9)));
        for house in (1..6).map(MapId::from_index) {
            twin.add_land(Land::Tiles(Tiles::random(dice, 7, 3)));
            for _ in 0..=dice.below(3) {
                let [from, to] =
                    [street, house].map(|map| Place::new(map, twin.land(map).point(dice)));
                let door = Door::new(from, to).cost(Cost::from_f64(dice.pick(&[0.0, 2.0])));
                [door, door.reversed()]
                    .into_iter()
                    .filter(|_| !dice.one_in(8))
                    .for_each(|door| twin.add_door(door));
            }
        }
        for _ in 0..20 {
            let Place { map, point } = twin.place(dice);
            if dice.one_in(8) {
                twin.edit(dice)
            } else {
                twin.reshape(dice, map, point)
            }
            twin.check(dice, &mut search);
        }
    });
}

/// Grids large enough for an index, with doors on some of the cells that are asked about.
#[test]
fn large_grids_are_exact_whether_prepared_or_edited() {
    for_seeds(60, |dice| {
        let (mut twin, mut search, map) = (Twin::new(), Search::default(), MapId::from_index(0));
        let (width, height) = dice.pick(&[(44, 44), (150, 14), (13, 140), (64, 33)]);
        twin.add_land(Land::Tiles(Tiles::random(dice, width, height)));
        twin.bodies.push(Body::random(dice));
        twin.atlas.add_profile(twin.bodies[1].profile()).unwrap();
        for round in 0..4 {
            let places = [(); 24].map(|()| twin.place(dice));
            for place in &places[..dice.pick(&[1, 2, 8])] {
                twin.reshape(dice, map, place.point);
            }
            places[8..].chunks(4).for_each(|ends| twin.add_door(Door::new(ends[0], ends[1])));
            if round % 2 == 0 {
                twin.atlas.prepare();
            }
            // The rebuilt atlas is given no labels for its doors.
            let mut fresh =
                Twin { lands: twin.lands.clone(), bodies: twin.bodies.clone(), ..Twin::new() }
                    .rebuilt();
            if let Some(former) = twin.atlas.former_tiles(map) {
                fresh.prepare_map_as(map, former);
            }
            for (index, body) in twin.bodies.iter().enumerate() {
                let (who, from) =
                    (ProfileId::from_index(index), places[8 + 2 * dice.below(2) as usize]);
                check_grid(&twin, &fresh, &mut search, (who, body), from, &places);
            }
        }
    });
}

fn check_grid(
    twin: &Twin,
    fresh: &Atlas,
    search: &mut Search,
    (who, body): (ProfileId, &Body),
    from: Place,
    goals: &[Place],
) {
    let (atlas, land) = (&twin.atlas, twin.land(from.map));
    let costs = land.costs(body, None, from.point);
    let field = atlas.field(search, who, from);
    for &to in goals {
        let (mut legs, mut again) = (Vec::new(), Vec::new());
        let cost = atlas.cross(search, who, from, to.point, &mut legs).ok();
        let best = costs.get(&to.point).copied();
        assert!(cost == best || body.smooth && cost.is_some() && cost < best);
        assert_eq!(cost.map(|_| land.replay(body, None, from.point, to.point, &legs)), cost);
        assert_eq!(fresh.cross(&mut Search::default(), who, from, to.point, &mut again).ok(), cost);
        assert_eq!(legs, again, "the way depends on history");

        legs.clear();
        assert_eq!(field.as_ref().and_then(|field| field.path(to.point.cell(), &mut legs)), best);
        assert_eq!(
            best.map(|_| land.replay(
                &Body { smooth: false, ..body.clone() },
                None,
                to.point,
                from.point,
                &legs
            )),
            best
        );

        let gap = |point: Point| Cost::between(point, to.point);
        let closest = atlas.closest(who, from, to.point);
        assert_eq!(
            closest.filter(|point| costs.contains_key(point)).map(gap),
            costs.keys().copied().map(gap).min()
        );
    }
    let (limit, mut range) = (Cost::from_f64(9.0), Vec::new());
    atlas.within(search, who, from, limit, &mut range);
    assert!(range.is_sorted_by_key(|&(_, cost)| cost));
    range.sort();
    let expected =
        costs.iter().filter(|&(_, &cost)| cost <= limit).map(|(point, &cost)| (point.cell(), cost));
    assert_eq!(range, expected.collect::<Vec<_>>());
}

#[test]
fn connectivity_follows_long_runs_of_edits() {
    for_seeds(40, |dice| {
        let (mut twin, map) = (Twin::new(), MapId::from_index(0));
        let (width, height) = (1 + dice.below(10), 1 + dice.below(10));
        twin.add_land(Land::Tiles(Tiles::random(dice, width, height)));
        twin.bodies.push(Body::random(dice));
        twin.atlas.add_profile(twin.bodies[1].profile()).unwrap();
        for _ in 0..200 {
            let (edited, from, profile) =
                (twin.place(dice), twin.place(dice), dice.below(2) as usize);
            twin.reshape(dice, map, edited.point);
            let costs = twin.land(map).costs(&twin.bodies[profile], None, from.point);
            for to in twin.atlas.grid(map).unwrap().bounds().cells().map(Cell::centre) {
                assert_eq!(
                    twin.atlas.connected(ProfileId::from_index(profile), from, to),
                    costs.contains_key(&to)
                );
            }
        }
    });
}
