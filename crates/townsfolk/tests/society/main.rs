//! Bags, jobs, tribes and fighters, through the public API.
#![cfg(feature = "society")]

mod adventurers;
mod bags;
mod fights;
mod jobs;
mod saves;
mod tribes;
mod valley;

use townsfolk::{Event, Id, What, World, WorldBuilder, society::SocietyEvent};

/// A world with the grid `yard`, 40 by 10.
fn yard_builder(toml: &str) -> WorldBuilder {
    World::builder().file("yard.toml", "maps.yard.size = '40x10'").file("world.toml", toml)
}

fn yard(toml: &str) -> World {
    yard_builder(toml).build().unwrap()
}

fn errors(toml: &str) -> String {
    yard_builder(toml).build().unwrap_err().to_string()
}

/// What the society told, and about whom.
type Told = Vec<(Id, SocietyEvent)>;

fn keep(told: &mut Told, event: Event) {
    if let (Some(who), What::Society(what)) = (event.who, event.what) {
        told.push((who, what));
    }
}

/// The names of the jobs that were done, each with its first worker.
fn done(told: &Told) -> Vec<(&str, Id)> {
    let mut done = Vec::new();
    for (who, event) in told {
        if let SocietyEvent::JobEnded { name, outcome: townsfolk::Outcome::Done, .. } = event {
            done.push((&**name, *who));
        }
    }
    done
}

fn times(told: &Told, job: &str) -> usize {
    done(told).iter().filter(|done| done.0 == job).count()
}

trait Look {
    fn id(&self, name: &str) -> Id;
    /// The value of an expression.
    fn value(&self, expression: &str) -> f64;
    fn things(&self, query: &str) -> Vec<Id>;
    fn reasons(&self, name: &str) -> String;
    fn effect(&mut self, effects: &str);
    /// Lets time pass.
    fn play(&mut self, duration: &str) -> Told;
    /// The same, and checks that a world restored halfway ends up the same.
    fn pass(&mut self, duration: &str) -> Told;
}

impl Look for World {
    fn id(&self, name: &str) -> Id {
        self.find(name).unwrap()
    }

    fn value(&self, expression: &str) -> f64 {
        self.evaluate(None, None, expression).unwrap().unwrap().to_f64()
    }

    fn things(&self, query: &str) -> Vec<Id> {
        self.find_all(&self.query(query).unwrap())
    }

    fn reasons(&self, name: &str) -> String {
        self.why(self.id(name)).unwrap().to_string()
    }

    fn effect(&mut self, effects: &str) {
        self.apply_effects(None, None, effects).unwrap();
    }

    fn play(&mut self, duration: &str) -> Told {
        let mut told = Told::new();
        self.run(self.ticks_in(duration).unwrap(), |event| keep(&mut told, event));
        told
    }

    fn pass(&mut self, duration: &str) -> Told {
        let (ticks, mut told) = (self.ticks_in(duration).unwrap(), Told::new());
        self.run(ticks / 2, |event| keep(&mut told, event));
        let (save, halfway) = (self.save(), self.hash());
        self.run(ticks - ticks / 2, |event| keep(&mut told, event));
        let hash = self.hash();
        assert_eq!(self.restore(&save).unwrap(), [""; 0]);
        assert_eq!(self.hash(), halfway, "a restore changed the world");
        self.run(ticks - ticks / 2, |_| {});
        assert_eq!(self.hash(), hash, "a restored world went another way");
        told
    }
}
