//! Plans, with no world.

use std::{cell::RefCell, ffi::c_char, ptr};

use townsfolk_plan::{Domain, Goal, Options, Outcome, Planner, Rule, Thing, read_pddl};

use crate::{
    FolkAmount, FolkBool, FolkResult,
    boundary::{
        Checked, Definition, Fault, Out, array, definition, end_of, guard, initialise, invalid,
        optional, text, unused,
    },
    values::amount_of,
    world::Loans,
};

/// Something that a plan can change.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPlanThing {
    /// Its name.
    pub name: *const c_char,
    /// Its kind, or null.
    pub kind: *const c_char,
    /// What it starts with. None can go below 0.
    pub bins: *const FolkAmount,
    /// How many.
    pub bin_count: usize,
    /// Room for later fields. It must be zero.
    pub reserved: [u64; 4],
}

/// Something that can be done, in the rule language.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPlanRule {
    /// Its name.
    pub name: *const c_char,
    /// Its condition, or null.
    pub when: *const c_char,
    /// Its effects.
    pub then: *const c_char,
    /// Its cost, or null for 1.
    pub cost: *const c_char,
    /// The kind of thing that is its `target`, or null.
    pub target: *const c_char,
    /// Room for later fields. It must be zero.
    pub reserved: [u64; 4],
}

/// What to plan: things, rules and a goal, or else a PDDL task. Start from `folk_default_plan_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPlanDef {
    /// The size of this struct.
    pub size: usize,
    /// The things. The first is `self`.
    pub things: *const FolkPlanThing,
    /// How many.
    pub thing_count: usize,
    /// The rules.
    pub rules: *const FolkPlanRule,
    /// How many.
    pub rule_count: usize,
    /// The condition that is to hold.
    pub goal: *const c_char,
    /// The text of a PDDL domain, or null.
    pub pddl_domain: *const c_char,
    /// The text of its problem.
    pub pddl_problem: *const c_char,
    /// The work after which to give up, or 0 for the planner's default.
    pub budget: u64,
    /// Whether the first plan found will do, which need not be the cheapest.
    pub fast: FolkBool,
    /// Leave it as it is.
    pub reserved: [u8; 7],
}

unsafe impl Definition for FolkPlanDef {
    const LEAST: usize = end_of!(reserved);
    const DEFAULT: Self = Self {
        size: 0,
        things: ptr::null(),
        thing_count: 0,
        rules: ptr::null(),
        rule_count: 0,
        goal: ptr::null(),
        pddl_domain: ptr::null(),
        pddl_problem: ptr::null(),
        budget: 0,
        fast: 0,
        reserved: [0; 7],
    };
}

/// A plan.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPlan {
    /// Each step, as `(rule argument ...)`.
    pub steps: *const *const c_char,
    /// How many.
    pub step_count: usize,
    /// What it costs.
    pub cost: f64,
    /// Whether it is proved the cheapest.
    pub optimal: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

unsafe fn goal_of(def: &FolkPlanDef) -> Checked<Goal> {
    unsafe {
        if let Some(domain) = optional(def.pddl_domain, "pddl_domain")? {
            return read_pddl(
                ("domain", domain),
                ("problem", text(def.pddl_problem, "pddl_problem")?),
            )
            .map_err(invalid);
        }
        let mut domain = Domain::builder();
        for it in array(def.things, def.thing_count, "things")? {
            unused(&it.reserved, "things")?;
            let mut thing = optional(it.kind, "kind")?
                .into_iter()
                .fold(Thing::new(text(it.name, "name")?), Thing::kind);
            for bin in array(it.bins, it.bin_count, "bins")? {
                thing = thing.bin(text(bin.name, "name")?, amount_of(bin.amount)?);
            }
            domain = domain.thing(thing);
        }
        for it in array(def.rules, def.rule_count, "rules")? {
            unused(&it.reserved, "rules")?;
            let rule = Rule::new(text(it.name, "name")?).then(text(it.then, "then")?);
            let rule = optional(it.when, "when")?.into_iter().fold(rule, Rule::when);
            let rule = optional(it.cost, "cost")?.into_iter().fold(rule, Rule::cost);
            domain = domain.rule(
                optional(it.target, "target")?
                    .into_iter()
                    .fold(rule, |rule, kind| rule.role("target", kind)),
            );
        }
        domain.build().map_err(invalid)?.goal(text(def.goal, "goal")?).map_err(invalid)
    }
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_plan_def(def: *mut FolkPlanDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Finds a plan. With none, the result is `FOLK_FAILED`, and the last error starts with `no plan` or
/// `gave up` and says why.
///
/// The library owns the steps, until this thread's next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_plan(def: *const FolkPlanDef, out: *mut FolkPlan) -> FolkResult {
    thread_local!(static LOANS: RefCell<Loans> = RefCell::default());
    guard(|| unsafe {
        let (def, out) = (definition(def)?, Out::new(out, "out")?);
        let (goal, options) = (goal_of(&def)?, Options::new().fast(def.fast != 0));
        let options = if def.budget > 0 { options.budget(def.budget) } else { options };
        let plan = match Planner::new().plan_with(&goal, &goal.domain().start(), options) {
            Outcome::Found(plan) => plan,
            Outcome::Impossible(why) => {
                return Err(Fault(FolkResult::FolkFailed, format!("no plan: {why}")));
            }
            Outcome::GaveUp(why) => {
                return Err(Fault(FolkResult::FolkFailed, format!("gave up: {why}")));
            }
        };
        let (steps, step_count) = LOANS.with_borrow_mut(|loans| {
            loans.renew("plan").lines(plan.steps().map(|step| step.to_string()))
        });
        out.set(FolkPlan {
            steps,
            step_count,
            cost: plan.cost().to_f64(),
            optimal: plan.is_optimal().into(),
            reserved: [0; 4],
        })
    })
}
