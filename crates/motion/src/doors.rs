//! The `doors` section.

use std::sync::Arc;

use townsfolk_lang::{Condition, Def, Field, Mistake, Report, Shape, Vocabulary};
use townsfolk_nav::{Cost, Door, Place, ProfileId};

use crate::{Geography, Layout};

/// One table of the `doors` section.
pub const DOOR: Shape = Shape::Record(&[&[
    Field::optional(
        "between",
        Shape::List(&Shape::Text),
        "The two places of a two-way door, or a lift's stops in order.",
    ),
    Field::optional("from", Shape::Text, "Where a one-way door is entered."),
    Field::optional("to", Shape::Text, "Where a one-way door leads."),
    Field::optional("name", Shape::Text, "Its name. Doors that share one open and close as one."),
    Field::optional("open", Shape::Bool, "Whether a named door starts open. Default true."),
    Field::optional("when", Shape::Text, "The condition on passing either way."),
    Field::optional("enter_when", Shape::Text, "The condition on passing from its first place."),
    Field::optional("leave_when", Shape::Text, "The condition on passing from its second place."),
    Field::optional("open_when", Shape::Text, "The condition on the verbs `open` and `close`."),
    Field::optional("cost", Shape::Number, "Passing takes as long as walking so many cells."),
    Field::optional("cost_per_stop", Shape::Number, "What each stop of a ride adds to the cost."),
    Field::optional("capacity", Shape::Integer(1, 1_000_000), "How many can pass at once."),
]]);

/// A lift is a door between each two of its stops, so their number is kept small.
const MOST_STOPS: usize = 64;

/// One direction of a door, ready to be added.
#[derive(Clone, Debug)]
pub struct DoorDraft {
    pub(crate) door: Door,
    pub(crate) lock: Option<Arc<Lock>>,
}

/// What restricts one direction of a door.
#[derive(Debug)]
pub struct Lock {
    /// The conditions on passing. In them `self` is the traveller and `target` the door.
    pub when: Vec<Condition>,
    /// The condition on opening and closing.
    pub open_when: Condition,
    /// The name of the thing that has the door's `open` bin and its queue.
    pub gate: Option<u32>,
    /// Whether that thing starts open.
    pub starts_open: bool,
    /// How many can pass at once.
    pub capacity: Option<u32>,
}

impl DoorDraft {
    /// The name of the thing that a door's table calls for, if it calls for one.
    pub fn gate_name(def: &Def) -> Option<String> {
        let first = def.items_of("between").first().or(def.get("from")).and_then(Def::text);
        let unnamed = def.get("capacity").and(first).map(|place| format!("door at {place}"));
        def.get("name").and_then(Def::text).map(String::from).or(unnamed)
    }

    /// Reads a table that fits [`DOOR`]. Its [gate's name](Self::gate_name) is in the vocabulary.
    pub fn read(
        def: &Def,
        geography: &Geography,
        words: &Vocabulary,
        report: &mut Report,
    ) -> Vec<Self> {
        let (ends, two_way) = match (def.get("between"), def.get("from"), def.get("to")) {
            (Some(ends), None, None) if ends.items().len() > MOST_STOPS => {
                report
                    .error(ends.span, format!("a lift has at most {MOST_STOPS} stops"))
                    .advise("let a second lift go on from one of them".to_owned());
                return Vec::new();
            }
            (Some(ends), None, None) if ends.items().len() >= 2 => {
                (ends.items().iter().collect(), true)
            }
            (None, Some(from), Some(to)) => (vec![from, to], false),
            _ => {
                let message =
                    "a door needs `between` with two places or more, or else `from` and `to`";
                report.error(def.span, message);
                return Vec::new();
            }
        };
        let read = |end| report.read(end, |text| door_end(text, geography));
        let stops: Vec<_> = ends.into_iter().map(read).collect();
        let mut condition = |key| report.read(def.get(key)?, |text| lock_condition(text, words));
        let [both, enter, leave, open_when] =
            ["when", "enter_when", "leave_when", "open_when"].map(&mut condition);
        let gate = Self::gate_name(def).and_then(|name| words.things.find(&name));
        for (key, needs, met) in [
            ("leave_when", "`between`", two_way),
            ("open", "`name`", def.get("name").is_some()),
            ("open_when", "`name`", def.get("name").is_some()),
        ] {
            if let Some(def) = def.get(key).filter(|_| !met) {
                report.error(def.span, format!("`{key}` needs a door with {needs}"));
            }
        }
        let capacity = def.get("capacity").and_then(Def::integer);
        let mut cost = |key| {
            let (def, cells) = def.get(key).and_then(|def| Some((def, def.amount()?.to_f64())))?;
            if !(0.0..=1e6).contains(&cells) {
                report.error(def.span, "a door's cost is from 0 to 1000000 cells");
            }
            Some(cells)
        };
        // A door that took no time could never be full.
        let each_ride = cost("cost").unwrap_or(if capacity.is_some() { 1.0 } else { 0.0 });
        let each_stop = cost("cost_per_stop").unwrap_or(0.0);
        let Some(stops) = stops.into_iter().collect::<Option<Vec<_>>>() else { return Vec::new() };
        if (1..stops.len()).any(|stop| stops[..stop].contains(&stops[stop])) {
            report.error(def.span, "this door leads to where it is");
        }
        let mut ways = Vec::new();
        for (first, &from) in stops.iter().enumerate() {
            for (apart, &to) in (1..).zip(&stops[first + 1..]) {
                let cost = Cost::from_f64(each_ride + each_stop * f64::from(apart));
                let door = Door::new(from, to).cost(cost);
                ways.push((door, enter.clone()));
                ways.extend(two_way.then(|| (door.reversed(), leave.clone())));
            }
        }
        let draft = |(door, one_way): (Door, Option<Condition>)| {
            let lock = Lock {
                when: both.iter().cloned().chain(one_way).collect(),
                open_when: open_when.clone().unwrap_or_default(),
                gate,
                starts_open: def.get("open").and_then(Def::bool).unwrap_or(true),
                capacity,
            };
            Self { door, lock: (gate.is_some() || !lock.when.is_empty()).then(|| lock.into()) }
        };
        ways.into_iter().map(draft).collect()
    }
}

fn door_end(text: &str, geography: &Geography) -> Result<Place, Mistake> {
    let place = geography.parse_place(text)?;
    let atlas = &geography.atlas;
    let (fits, why) = match geography.map(place.map).map(|entry| entry.layout) {
        None => (false, "this map was removed"),
        Some(Layout::Network) => (
            atlas.network(place.map).is_some_and(|network| network.at(place.point).is_some()),
            "a door on a network must be at one of its points",
        ),
        Some(Layout::Open) => {
            (atlas.can_stand(ProfileId::DEFAULT, place), "this is off the ground")
        }
        Some(_) => (
            geography.tile(place.map, place.point.cell()) != Some(crate::geography::WALL),
            "this cell is a wall; a door joins two cells that can be stood on",
        ),
    };
    if fits { Ok(place) } else { Err(Mistake::new(why, 0..text.len())) }
}

fn lock_condition(text: &str, words: &Vocabulary) -> Result<Condition, Mistake> {
    let condition = words.condition(text)?;
    if condition.is_random() {
        let message = "a door is asked more than once, so its condition cannot be random";
        return Err(Mistake::new(message, 0..text.len()));
    }
    Ok(condition)
}
