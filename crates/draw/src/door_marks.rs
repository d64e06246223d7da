//! The numbers that show which ends of doors belong together.

use townsfolk::{DoorInfo, Id, Place, World};

/// The numbered ends of a picture's doors. No two are at one place.
#[derive(Default)]
pub(crate) struct DoorMarks(pub Vec<Mark>);

pub(crate) struct Mark {
    pub place: Place,
    pub number: u32,
    pub is_entrance: bool,
    /// Two lifts may stand side by side, and are told apart by this.
    thing: Option<Id>,
}

const MOST_NUMBERS: u32 = 99;
const MOST_MARKS: usize = 400;

/// A wide doorway is a door for each cell, and gets one mark. Storeys are close too, but walled off.
pub(crate) fn is_one_doorway(world: &World, a: Place, b: Place) -> bool {
    let is_wall = |quarter: u8| {
        let cell = a.position.lerp(b.position, f32::from(quarter) / 4.0).floor().as_ivec2();
        world.tile(a.map, cell) == Some("wall")
    };
    a.map == b.map && a.position.distance(b.position) < 3.5 && !(1..4).any(is_wall)
}

impl DoorMarks {
    /// Marks one direction of a door, while there are numbers left.
    pub fn add(&mut self, world: &World, door: &DoorInfo) {
        let DoorInfo { from, to, thing, .. } = *door;
        let marks = &mut self.0;
        let near = |end| {
            let is_near = |mark: &Mark| {
                mark.place == end || mark.thing == thing && is_one_doorway(world, mark.place, end)
            };
            let mut near: Vec<_> = (0..marks.len()).filter(|&it| is_near(&marks[it])).collect();
            near.sort_by_key(|&it| marks[it].place != end);
            near
        };
        let (starts, ends) = (near(from), near(to));
        let is_joined = |&start: &usize| {
            ends.iter().any(|&end| end != start && marks[end].number == marks[start].number)
        };
        if let Some(start) = starts.into_iter().find(is_joined) {
            marks[start].is_entrance = true;
            return;
        }
        let shared = [from, to].map(|end| marks.iter().find(|mark| mark.place == end));
        let shared = shared.map(|mark| mark.map(|mark| mark.number));
        let unused = || (1..=MOST_NUMBERS).find(|&it| marks.iter().all(|mark| mark.number != it));
        let Some(number) = shared.into_iter().flatten().min().or_else(unused) else { return };
        for mark in marks.iter_mut().filter(|mark| shared.contains(&Some(mark.number))) {
            mark.number = number;
            mark.is_entrance |= mark.place == from;
        }
        for (place, shared) in [from, to].into_iter().zip(shared) {
            if shared.is_none() && marks.len() < MOST_MARKS {
                marks.push(Mark { place, number, is_entrance: place == from, thing });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Panel;

    #[test]
    fn every_stop_of_a_lift_has_its_number_and_a_wide_doorway_has_one_mark() {
        let world = World::from_toml(
            r#"maps.m.rows = "....\n####\n....\n####\n...."
            maps.n.size = "4x4"
            doors = [
                { between = ["m 0,0", "m 0,2", "m 0,4"] },
                { from = "m 2,4", to = "n 2,0" },
                { from = "m 3,4", to = "n 3,0" },
                { name = "goods lift", between = ["m 1,0", "m 1,2"] },
            ]"#,
        )
        .unwrap();
        let mut marks = DoorMarks::default();
        world.doors().iter().for_each(|door| marks.add(&world, door));
        let tell = |it: &Mark| {
            format!("{} {} {}", world.describe(it.place).unwrap(), it.number, it.is_entrance)
        };
        assert_eq!(
            marks.0.iter().map(tell).collect::<Vec<_>>(),
            [
                "m 0,0 1 true",
                "m 0,2 1 true",
                "m 0,4 1 true",
                "m 2,4 2 true",
                "n 2,0 2 false",
                "m 1,0 3 true",
                "m 1,2 3 true"
            ]
        );
    }

    #[test]
    fn maps_of_one_height_keep_their_order_wherever_the_crowd_is() {
        let world = World::from_toml(
            r#"maps = { a.size = "9x3", b.size = "9x3", c.size = "9x3" }
            kinds.clerk.speed = 1
            spawn = [{ kind = "clerk", at = "c" }]"#,
        )
        .unwrap();
        let mut panels = Panel::all(&world, []);
        Panel::arrange(&world, &mut panels, 900.0);
        assert!(panels.iter().map(|panel| panel.name(&world)).eq(["a", "b", "c"]));
    }
}
