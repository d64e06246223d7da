//! What each stage of a step costs, by the host's clock.

use crate::World;

/// The time that one stage of a step has taken.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageCost {
    /// Such as `bodies` or `minds`.
    pub name: &'static str,
    /// In the unit of the clock, summed over all steps since timing began.
    pub total: f64,
}

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Repair,
    Bodies,
    #[cfg_attr(
        not(feature = "economy"),
        expect(dead_code, reason = "it keeps its row in the costs")
    )]
    Economy,
    Minds,
    Directors,
    Decisions,
}

/// Runs a stage of a step as a scope of the host's profiler, and books its time.
macro_rules! stage {
    ($world:ident, $stage:ident, $run:expr) => {{
        profiling::scope!(concat!("townsfolk::", stringify!($stage)));
        let result = $run;
        $world.costs.lap($crate::costs::Stage::$stage);
        result
    }};
}
pub(crate) use stage;

const NAMES: [&str; 6] =
    ["repair", "bodies", "economy", "minds", "story and society", "routes and plans"];

#[derive(Default)]
pub(crate) struct Costs {
    clock: Option<Box<dyn Fn() -> f64 + Send + Sync>>,
    last: f64,
    totals: [f64; NAMES.len()],
}

impl Costs {
    #[inline]
    pub fn start(&mut self) {
        self.last = self.clock.as_ref().map_or(0.0, |clock| clock());
    }

    /// Books the time since the last lap to a stage.
    #[inline]
    pub fn lap(&mut self, stage: Stage) {
        if let Some(now) = self.clock.as_ref().map(|clock| clock()) {
            self.totals[stage as usize] += now - std::mem::replace(&mut self.last, now);
        }
    }
}

impl World {
    /// Times the stages of each step from now on, by a clock that the host supplies. It is read a
    /// few times a step, and never changes what happens.
    pub fn time_stages(&mut self, clock: impl Fn() -> f64 + Send + Sync + 'static) {
        self.costs = Costs { clock: Some(Box::new(clock)), ..Costs::default() };
    }

    /// What each stage has cost since [`time_stages`](Self::time_stages), in the order of a step.
    pub fn stage_costs(&self) -> Vec<StageCost> {
        NAMES
            .into_iter()
            .zip(self.costs.totals)
            .map(|(name, total)| StageCost { name, total })
            .collect()
    }
}
