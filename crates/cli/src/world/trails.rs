//! Where characters have walked.

use townsfolk::{Event, Id, MapId, Vec2, What, World};

/// The most characters whose trails are kept.
const FOLLOWED: usize = 40;
/// The most points in one character's trail, after which it stops.
const POINTS: usize = 20_000;

/// The trails of a world's first characters, in their order.
#[derive(Default)]
pub struct Trails(pub Vec<Trail>);

pub struct Trail {
    pub who: Id,
    points: usize,
    /// Each is unbroken by doors.
    pub stretches: Vec<(MapId, Vec<Vec2>)>,
}

impl Trails {
    pub fn new(world: &World) -> Self {
        let trail = |&who: &Id| Trail { who, points: 0, stretches: Vec::new() };
        let mut trails = Self(world.characters().iter().take(FOLLOWED).map(trail).collect());
        trails.follow(world, &[]);
        trails
    }

    pub fn follow(&mut self, world: &World, events: &[Event]) {
        for trail in self.0.iter_mut().filter(|trail| trail.points < POINTS) {
            let Ok(place) = world.place_of(trail.who) else { continue };
            let is_door =
                |e: &Event| e.who == Some(trail.who) && matches!(e.what, What::Door { .. });
            match trail.stretches.last_mut() {
                Some((map, line)) if *map == place.map && !events.iter().any(is_door) => {
                    if line.last().is_some_and(|last| last.distance(place.position) < 0.2) {
                        continue;
                    }
                    line.push(place.position);
                }
                _ => trail.stretches.push((place.map, vec![place.position])),
            }
            trail.points += 1;
        }
    }
}
