//! Waypoint networks and open ground.

use townsfolk_nav::*;

use crate::{WALKER, at, doorway, drawn};

const SMITH: Owner = Owner::from_index(7);

fn point(x: i32, y: i32) -> Point {
    Point::new(x * Point::PER_CELL, y * Point::PER_CELL)
}

/// A road round three sides of a square, the smith's own path along the fourth, and a chute.
fn village() -> (Atlas, MapId) {
    let mut network = Network::default();
    let [forge, plaza, tavern, home, cellar] = [
        Spot::new(point(0, 0)).named("forge"),
        Spot::new(point(0, 10)).named("plaza"),
        Spot::new(point(10, 10)).named("tavern").with("rest"),
        Spot::new(point(10, 0)).named("home").with("rest"),
        Spot::new(point(-10, 0)),
    ]
    .map(|spot| network.add_spot(spot).unwrap());
    for (a, b) in [(forge, plaza), (plaza, tavern), (tavern, home)] {
        network.add_link(Link::new(a, b).with("road")).unwrap();
    }
    network.add_link(Link::new(forge, home).owned_by(SMITH)).unwrap();
    network.add_link(Link::new(forge, cellar).one_way()).unwrap();
    let mut atlas = Atlas::default();
    let map = atlas.add_map(network);
    (atlas, map)
}

fn way(
    atlas: &Atlas,
    who: impl Into<Traveller>,
    map: MapId,
    from: Point,
    to: Point,
) -> Option<(Vec<Point>, f64)> {
    let mut legs = Vec::new();
    let cost =
        atlas.cross(&mut Search::default(), who, Place::new(map, from), to, &mut legs).ok()?;
    assert_eq!(legs.iter().map(|leg| leg.cost).sum::<Cost>(), cost);
    Some((legs.iter().map(|leg| leg.point).collect(), cost.to_f64()))
}

#[test]
fn an_owned_path_is_the_owners_alone() {
    let (mut atlas, map) = village();
    let (forge, home) = (point(0, 0), point(10, 0));
    assert_eq!(way(&atlas, WALKER.owning(SMITH), map, forge, home), Some((vec![home], 10.0)));
    assert_eq!(way(&atlas, WALKER.owning(Owner::from_index(0)), map, forge, home).unwrap().1, 30.0);
    let carter = atlas.add_profile(Profile::default().attribute("road", 0.25)).unwrap();
    assert_eq!(way(&atlas, carter.owning(SMITH), map, forge, home).unwrap().1, 7.5);
    let outlaw = atlas.add_profile(Profile::default().attribute("road", f64::INFINITY)).unwrap();
    assert_eq!(way(&atlas, outlaw, map, forge, home), None);
}

#[test]
fn a_walker_sets_out_from_the_middle_of_a_link() {
    let (atlas, map) = village();
    let way = |from, to| way(&atlas, WALKER, map, from, to);
    assert_eq!(way(point(0, 4), point(3, 10)), Some((vec![point(0, 10), point(3, 10)], 9.0)));
    assert_eq!(way(point(0, 4), point(0, 1)), Some((vec![point(0, 1)], 3.0)));
    assert_eq!(way(point(-2, 0), point(-5, 0)), Some((vec![point(-5, 0)], 3.0)));
    assert_eq!(way(point(-2, 0), point(0, 0)), None, "back up the chute");
    assert_eq!(way(point(5, 5), point(0, 0)), None, "off the network");
    let leg = Waypoint::new(point(0, 10), Cost::ZERO, Move::Walk);
    assert!(atlas.is_walkable(WALKER, Place::new(map, Point::new(1, 700)), leg));
    assert!(!atlas.is_walkable(WALKER, Place::new(map, point(10, 0)), leg));
    assert_eq!(
        atlas.closest(WALKER, Place::new(map, point(0, 0)), point(12, 13)),
        Some(point(10, 10))
    );
}

#[test]
fn a_place_is_found_by_attribute_through_doors() {
    let ((mut atlas, map), mut search) = (village(), Search::default());
    let shop = atlas.add_map(drawn(&["..."]));
    doorway(&mut atlas, at(shop, 2, 0), Place::new(map, point(0, 0)));
    let mut rest =
        |who: Traveller, what| atlas.nearest_with(&mut search, who, at(shop, 0, 0), what, |_| true);
    assert_eq!(
        rest(WALKER.into(), "rest"),
        Some((Place::new(map, point(10, 10)), Cost::from_f64(22.0)))
    );
    assert_eq!(
        rest(WALKER.owning(SMITH), "rest"),
        Some((Place::new(map, point(10, 0)), Cost::from_f64(12.0)))
    );
    assert_eq!(rest(WALKER.into(), "harbour"), None);
}

#[test]
fn a_network_refuses_what_would_be_ambiguous() {
    let (mut atlas, map) = village();
    let mut network = atlas.network(map).unwrap().clone();
    let forge = network.named("forge").unwrap();
    assert_eq!(network.spots()[forge.index()].name(), Some("forge"));
    assert_eq!(
        network.add_spot(Spot::new(point(0, 10))).unwrap_err().to_string(),
        "there is already a spot at 0,10"
    );
    assert_eq!(
        network.add_spot(Spot::new(point(1, 1)).named("home")),
        Err(NavError::NameTaken("home".into()))
    );
    let stranger = SpotId::from_index(5);
    assert_eq!(network.add_link(Link::new(forge, stranger)), Err(NavError::NoSuchSpot(stranger)));
    let door = Door::new(Place::new(map, point(0, 0)), Place::new(map, point(0, 5)));
    assert_eq!(atlas.add_door(door), Err(NavError::NoSpotAt(point(0, 5))));
}

#[test]
fn open_ground_has_straight_legs_between_any_points() {
    let mut atlas = Atlas::default();
    let plain = atlas.add_map(OpenGround::default());
    assert_eq!(
        way(&atlas, WALKER, plain, point(-3, -4), point(0, 0)),
        Some((vec![point(0, 0)], 5.0))
    );
    let (min, max) = (Point::new(i32::MIN, i32::MIN), Point::new(i32::MAX, i32::MAX));
    assert_eq!(way(&atlas, WALKER, plain, min, max).unwrap().1.round(), 23_726_566.0);
    let pen = atlas.add_map(OpenGround::within(Rect::new(Cell::new(-2, -2), Cell::new(1, 1))));
    assert_eq!(way(&atlas, WALKER, pen, point(0, 0), point(-3, 0)), None);
    assert_eq!(
        atlas.closest(WALKER, Place::new(pen, point(0, 0)), point(-3, 0)),
        Some(point(-2, 0))
    );
}

#[test]
fn a_delayed_link_is_left_once_the_way_round_is_quicker() {
    let (atlas, map) = village();
    let (forge, home) = (point(0, 0), point(10, 0));
    for (times, total, legs) in [(0.1, 10.0, 1), (2.5, 25.0, 1), (4.0, 30.0, 3)] {
        let delay = |ends| if ends == [forge, home] { times } else { 1.0 };
        let (smith, from, mut way) = (WALKER.owning(SMITH), Place::new(map, forge), Vec::new());
        let cost = atlas.cross_delayed(&mut Search::default(), smith, from, home, delay, &mut way);
        assert_eq!((cost.unwrap().to_f64(), way.len()), (total, legs));
        assert!(way.iter().all(|leg| leg.cost.to_f64() == 10.0));
    }
}
