//! The consistency check.

use crate::{World, differences, systems::SYSTEMS};

impl World {
    /// Checks that nothing the world keeps up as it runs has gone wrong: claims, lines, bookings,
    /// timers, watches, claimed cells, traffic counts, the costs of ways, the ledger, tripwires,
    /// borrowed actors and job boards. Returns a
    /// line for each fault, so none if all is well.
    ///
    /// It works them all out from scratch by restoring a save into `spare`, which is any world of
    /// the same definition, and so takes about as long as a save and a load.
    pub fn verify(&self, spare: &mut Self) -> Vec<String> {
        const MOST_DIFFERENCES: usize = 10;
        let save = self.save();
        let mut faults = match spare.restore(&save) {
            Ok(notes) => notes,
            Err(why) => return vec![format!("its save does not load: {why}")],
        };
        let again = spare.save();
        if again != save {
            faults.push("a load changes the state".into());
            faults.extend(differences(&save, &again, MOST_DIFFERENCES).unwrap_or_default());
            return faults;
        }
        faults.extend(self.store.state.audit(&spare.store.state));
        faults.extend(self.survey(|kept| spare.survey(|fresh| kept.audit(fresh))));
        faults.extend(SYSTEMS.iter().flat_map(|system| system.audit(self, spare)));
        #[cfg(feature = "economy")]
        for (kept, fresh) in
            self.ledger().iter().zip(spare.ledger()).filter(|(kept, fresh)| *kept != fresh)
        {
            faults.push(format!(
                "the ledger of {} is out by {}",
                kept.resource,
                fresh.opening - kept.opening
            ));
        }
        faults
    }
}

#[cfg(test)]
mod tests {
    use townsfolk_store::Wheel;

    use crate::World;

    #[test]
    fn a_leaked_claim_and_a_lost_timer_are_found() {
        let toml = r#"maps.m.size = "3x3"
            kinds = { k.behaviour = "wait 9s", bed = {} }
            spawn = [{ name = "Ada", kind = "k", at = "m" }, { name = "cot", kind = "bed", at = "m 1,1" }]"#;
        let [mut world, mut spare] = [(); 2].map(|()| World::from_toml(toml).unwrap());
        world.step();
        assert_eq!(world.verify(&mut spare), [""; 0]);
        let [ada, cot] = ["Ada", "cot"].map(|name| world.find(name).unwrap());
        world.store.state.claims.take(cot, ada);
        world.store.state.wheel = Wheel::new(1);
        let faults = world.verify(&mut spare).join("\n");
        assert!(faults.contains("left over: \"holder of cot: Ada 1\""), "{faults}");
        assert!(faults.contains("a timer is missing: Mind"), "{faults}");
    }
}
