//! What the tests of whole worlds share.

use std::path::PathBuf;

use townsfolk::{Event, Id, Order, Outcome, What, World};

/// The folder of a sample world.
pub fn sample_path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "..", "worlds", name].iter().collect()
}

/// A sample world, which must load without a warning.
pub fn sample(name: &str) -> World {
    let world = World::load(sample_path(name)).unwrap();
    assert_eq!(world.warnings(), []);
    world
}

/// A world from one file.
pub fn world(toml: &str) -> World {
    World::from_toml(toml).unwrap()
}

/// A path in the public test data.
pub fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TOWNSFOLK_DATA").expect("TOWNSFOLK_DATA is set")).join(path)
}

/// Shorthands for driving a world in a test.
pub trait Drive {
    /// The thing with a name.
    fn id(&self, name: &str) -> Id;
    /// Where a named thing is, as `map x,y`.
    fn at(&self, name: &str) -> String;
    /// Steps for a duration, and returns the events.
    fn play(&mut self, duration: &str) -> Vec<Event>;
    /// Gives an order and steps until it ends. Returns how it ended, and the events.
    fn carry_out(&mut self, name: &str, order: impl Into<Order>) -> (Outcome, Vec<Event>);
    /// Gives an order that must succeed, and returns the events.
    fn must(&mut self, name: &str, order: impl Into<Order>) -> Vec<Event>;
    /// Gives an order that must fail, and returns the reason.
    fn cannot(&mut self, name: &str, order: impl Into<Order>) -> String;
}

impl Drive for World {
    fn id(&self, name: &str) -> Id {
        self.find(name).unwrap()
    }

    fn at(&self, name: &str) -> String {
        self.describe(self.place(name).unwrap()).unwrap()
    }

    fn play(&mut self, duration: &str) -> Vec<Event> {
        (0..self.ticks_in(duration).unwrap()).flat_map(|_| self.step()).collect()
    }

    fn carry_out(&mut self, name: &str, order: impl Into<Order>) -> (Outcome, Vec<Event>) {
        let given = self.order(self.id(name), order).unwrap();
        let mut events = Vec::new();
        for _ in 0..self.ticks_in("900s").unwrap() {
            let step = self.step();
            events.extend_from_slice(&step);
            for event in step {
                match event.what {
                    What::OrderEnded { order, outcome, .. } if order == given => {
                        return (outcome, events);
                    }
                    _ => {}
                }
            }
        }
        panic!("the order never ended: {}", self.why(self.id(name)).unwrap());
    }

    fn must(&mut self, name: &str, order: impl Into<Order>) -> Vec<Event> {
        let (outcome, events) = self.carry_out(name, order);
        assert_eq!(outcome, Outcome::Done);
        events
    }

    fn cannot(&mut self, name: &str, order: impl Into<Order>) -> String {
        match self.carry_out(name, order).0 {
            Outcome::Failed(failure) => failure.to_string(),
            other => panic!("the order ended as {other:?}"),
        }
    }
}

/// A step written as inline TOML.
pub fn step(toml: &str) -> Order {
    Order::new(toml.parse::<townsfolk::Value>().unwrap())
}

/// What was said, each with its tick.
pub fn said(events: &[Event]) -> Vec<(u64, &str)> {
    fn line(event: &Event) -> Option<(u64, &str)> {
        if let What::Say { text, .. } = &event.what { Some((event.tick, text)) } else { None }
    }
    events.iter().filter_map(line).collect()
}

/// The maps that were entered through doors.
pub fn entered(world: &World, events: &[Event]) -> Vec<String> {
    let doors = events.iter().filter(|event| matches!(event.what, What::Door { .. }));
    doors.map(|event| world.map_info(event.map.unwrap()).unwrap().name.into()).collect()
}

/// The actions that were applied, each with who did.
pub fn applied(world: &World, events: &[Event]) -> Vec<String> {
    let line = |event: &Event| match &event.what {
        What::Applied { action, .. } => Some(format!("{} {action}", world.label(event.who?))),
        _ => None,
    };
    events.iter().filter_map(line).collect()
}

/// Steps for a duration beside a copy that is saved and loaded at every tick, and returns the
/// events, which must be the same. `spare` is any world of the same definition.
pub fn play_across_saves(world: &mut World, mut spare: World, duration: &str) -> Vec<Event> {
    let (mut events, mut save) = (Vec::new(), world.save());
    for _ in 0..world.ticks_in(duration).unwrap() {
        assert_eq!(spare.restore(&save), Ok(vec![]));
        let (step, of_copy) = (world.step(), spare.step());
        let of_step = |event: &&Event| event.tick == world.tick();
        assert!(step.iter().filter(of_step).eq(of_copy.iter()), "{step:?} but {of_copy:?}");
        assert_eq!(spare.hash(), world.hash(), "at tick {}", world.tick());
        events.extend(step);
        save = spare.save();
    }
    events
}

/// The names of all sample worlds.
pub fn samples() -> Vec<String> {
    let folders = std::fs::read_dir(sample_path("")).unwrap();
    let mut names: Vec<_> =
        folders.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
