//! Holding what motion has kept up against what a load works out from scratch.

use townsfolk_store::mismatches;

use crate::{Router, Survey};

impl Survey<'_> {
    /// How its claimed cells, its traffic counts and the costs of its walkers' ways differ from
    /// those of a restored copy.
    pub fn audit(&self, fresh: &Survey<'_>) -> Vec<String> {
        /// Asking for more ways than this would take longer than all the rest.
        const MOST_WAYS: usize = 256;
        let mut faults =
            mismatches("claimed cell", &self.traffic.occupancy, &fresh.traffic.occupancy);
        faults.extend(mismatches(
            "traffic count",
            self.traffic.lanes.entries(),
            fresh.traffic.lanes.entries(),
        ));
        let (rows, router) = (self.state.characters().len(), &mut Router::default());
        for row in (0..rows).step_by(rows.div_ceil(MOST_WAYS).max(1)) {
            let mut cost = |it: &Survey<'_>| it.cost_to(row, it.start(row), it.aim(row), router);
            let (kept, anew) = (cost(self), cost(fresh));
            if kept != anew {
                let who = self.state.label(self.state.agents()[row]);
                faults.push(format!("the way of {who} costs {kept:?}, but {anew:?} from scratch"));
            }
        }
        faults
    }
}
