//! The economy, through the public API.

mod carriers;
mod factory;
mod land;
mod random_worlds;
mod rules;

use townsfolk::{Amount, Id, World};

/// A world with the grid `yard`, 40 by 10.
fn yard(toml: &str) -> World {
    World::builder()
        .file("yard.toml", "maps.yard.size = '40x10'")
        .file("world.toml", toml)
        .build()
        .unwrap()
}

trait Look {
    fn id(&self, name: &str) -> Id;
    /// The value of an expression.
    fn value(&self, expression: &str) -> f64;
    fn count(&self, query: &str) -> usize;
    fn reasons(&self, name: &str) -> String;
    /// Lets time pass, and checks that a world restored halfway ends up the same and balances.
    fn pass(&mut self, duration: &str);
    fn assert_balanced(&self);
}

impl Look for World {
    fn id(&self, name: &str) -> Id {
        self.find(name).unwrap()
    }

    fn value(&self, expression: &str) -> f64 {
        self.evaluate(None, None, expression).unwrap().unwrap().to_f64()
    }

    fn count(&self, query: &str) -> usize {
        self.find_all(&self.query(query).unwrap()).len()
    }

    fn reasons(&self, name: &str) -> String {
        self.why(self.id(name)).unwrap().to_string()
    }

    fn pass(&mut self, duration: &str) {
        let ticks = self.ticks_in(duration).unwrap();
        self.run(ticks / 2, |_| {});
        let save = self.save();
        self.run(ticks - ticks / 2, |_| {});
        let (hash, ledger) = (self.hash(), self.ledger());
        assert_eq!(self.restore(&save).unwrap(), [""; 0]);
        self.run(ticks - ticks / 2, |_| {});
        assert_eq!((self.hash(), self.ledger()), (hash, ledger));
        self.assert_balanced();
    }

    /// Adds up every bin and cell itself, and holds the ledger against that.
    fn assert_balanced(&self) {
        let things = self.find_all(&Default::default());
        for account in self.ledger() {
            let name = &*account.resource;
            let cells = self.layer(name).into_iter().flat_map(|layer| layer.amounts());
            let bins =
                things.iter().filter_map(|&id| self.bin(id, name).ok()).chain(self.global(name));
            let total = cells.chain(bins).fold(Amount::ZERO, |sum, amount| sum + amount);
            assert_eq!(
                account.opening + account.made - account.used - account.lost,
                total,
                "{account:?}"
            );
            assert_eq!(account.held + account.in_transit, total, "{account:?}");
        }
    }
}
