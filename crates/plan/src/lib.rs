//! A planner for game characters and groups: cheapest plans over amounts and facts, partial
//! orders and schedules, and a reason when there is no plan.
//!
//! ```
//! use townsfolk_plan::{Domain, Planner, Rule, Thing};
//!
//! let domain = Domain::builder()
//!     .thing(Thing::new("Ada").bin("wood", 0).bin("gold", 0))
//!     .rule(Rule::new("chop").then("self.wood += 1"))
//!     .rule(Rule::new("sell").when("self.wood >= 2").then("self.wood -= 2; self.gold += 1"))
//!     .build()?;
//! let goal = domain.goal("self.gold >= 1")?;
//! let plan = Planner::new().plan(&goal, &domain.start()).into_result()?;
//! assert_eq!(plan.to_string(), "(chop)\n(chop)\n(sell)\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Domain`] is built in code or read by [`read_pddl`]. A [`Goal`] is compiled against it once,
//! and a [`Planner`] then searches from any [`State`]. A [`Plan`] can be checked again as the world
//! changes, or loosened into a [`PartialOrder`].

mod condition;
mod definition;
mod deorder;
mod domain;
mod error;
mod estimate;
#[cfg(test)]
mod exhaustive;
mod goal;
mod ground;
mod implied;
mod number;
mod options;
mod partial_order;
mod pddl;
mod plan;
mod planner;
mod reach;
mod reason;
mod schedule;
mod search;
mod state;
mod state_set;
mod stubborn;
mod task;

pub use definition::{Bin, DomainBuilder, Rule, Thing};
pub use domain::{Action, ActionId, BinId, Domain, LinkId, ThingId};
pub use error::Error;
pub use goal::Goal;
pub use options::Options;
pub use partial_order::{CausalLink, PartialOrder};
pub use pddl::read_pddl;
pub use plan::{Broken, Plan};
pub use planner::{Outcome, Planner};
pub use reason::Reason;
pub use schedule::{Schedule, Shift};
pub use state::State;
pub use townsfolk_lang::{Amount, Diagnostic};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/planning.md")]
struct Manual;
