//! Goal stacks, beliefs, reactions and state machines.

use std::ffi::c_char;

use townsfolk::{BeliefSource, GoalStep};

use crate::{
    FolkBool, FolkId, FolkPlace, FolkResult, FolkWorld,
    boundary::{Out, Room, answer, invalid, text},
    values::{bits, maybe, thing},
    world::{Loan, with, with_host},
};

/// One of the goals that a step splits into.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkBranch {
    /// What it is called.
    pub name: *const c_char,
    /// An estimate of what is left to do for it.
    pub effort: f64,
    /// Whether it holds.
    pub reached: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// One level of a goal's stack.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkGoalStep {
    /// What it is called, such as `reach level 13`.
    pub name: *const c_char,
    /// The highest rating of the goals that have this step.
    pub stars: f64,
    /// What it splits into.
    pub branches: *const FolkBranch,
    /// How many.
    pub branch_count: usize,
    /// The branch that the stack goes on with, or -1.
    pub taken: i32,
    /// Whether one branch is enough. If not, all are needed.
    pub any: FolkBool,
    /// Whether the player chose the branch.
    pub overridden: FolkBool,
    /// Whether another goal has this step too.
    pub merged: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A goal, as a stack down to its next step.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkGoal {
    /// The goal itself first, and last the step to take now.
    pub steps: *const FolkGoalStep,
    /// How many.
    pub step_count: usize,
    /// Its rating: 1 to 4, or above that for at once.
    pub stars: f64,
    /// An estimate of what is left to do.
    pub effort: f64,
    /// Whether it is the one that is pursued.
    pub chosen: FolkBool,
    /// Whether it holds.
    pub reached: FolkBool,
    /// Whether its next step has lately failed.
    pub blocked: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// How a character came by a belief.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkBeliefSource {
    /// It knew it from the start.
    FolkBeliefGiven = 0,
    /// It saw it.
    FolkBeliefSeen = 1,
    /// It heard a noise.
    FolkBeliefHeard = 2,
    /// Someone told it, truly or not.
    FolkBeliefTold = 3,
}

/// Something that a character believes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkBelief {
    /// All of it, for a person to read.
    pub text: *const c_char,
    /// The thing that it is about.
    pub about: FolkId,
    /// Who told it, or 0.
    pub teller: FolkId,
    /// The ticks since it was seen to be so.
    pub age: u64,
    /// From 1 for what is seen now, down to 0.
    pub confidence: f64,
    /// A bin of the thing. It is empty if the belief is about where the thing is.
    pub bin: *const c_char,
    /// The amount in that bin.
    pub amount: f64,
    /// Where the thing is, or else zero.
    pub place: FolkPlace,
    /// How the character came by it.
    pub source: FolkBeliefSource,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

fn step_of(loan: &mut Loan, step: &GoalStep) -> FolkGoalStep {
    let (branches, branch_count) = loan.array(&step.branches, |loan, it| FolkBranch {
        name: loan.text(&it.name),
        effort: it.effort.to_f64(),
        reached: it.reached.into(),
        reserved: [0; 2],
    });
    let [any, overridden, merged] = [step.any, step.overridden, step.merged].map(u8::from);
    let (name, taken) = (loan.text(&step.name), step.taken.map_or(-1, |branch| branch as i32));
    FolkGoalStep {
        name,
        stars: step.stars.to_f64(),
        branches,
        branch_count,
        taken,
        any,
        overridden,
        merged,
        reserved: [0; 4],
    }
}

/// Writes a character's goals.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_goals(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkGoal,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("goals");
            Room::new(out, capacity, count)?.fill(host.world.goals(thing(id)?)?.iter().map(|it| {
                let (steps, step_count) = loan.array(&it.steps, step_of);
                let [chosen, reached, blocked] = [it.chosen, it.reached, it.blocked].map(u8::from);
                FolkGoal {
                    steps,
                    step_count,
                    stars: it.stars.to_f64(),
                    effort: it.effort.to_f64(),
                    chosen,
                    reached,
                    blocked,
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Gives a character a goal, or rates one anew: 1 to 4 stars, or 5 for at once. A goal is a name such
/// as `reach level 14`, or any condition.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_goal(
    world: *mut FolkWorld,
    id: FolkId,
    goal: *const c_char,
    stars: u8,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_goal(thing(id)?, text(goal, "goal")?, stars)?)) }
}

/// Takes a goal away from a character, if it has it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_drop_goal(
    world: *mut FolkWorld,
    id: FolkId,
    goal: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.drop_goal(thing(id)?, text(goal, "goal")?)?)) }
}

/// Sets which of a step's branches a character takes, from 0, or with -1 leaves that to it again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_choose_branch(
    world: *mut FolkWorld,
    id: FolkId,
    step: *const c_char,
    branch: i32,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let branch = (branch != -1).then(|| {
                branch.try_into().map_err(|_| invalid(format!("{branch} is not a branch")))
            });
            Ok(world.choose_branch(thing(id)?, text(step, "step")?, branch.transpose()?)?)
        })
    }
}

/// Writes what a character believes, the surest first.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_beliefs(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkBelief,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("beliefs");
            Room::new(out, capacity, count)?.fill(host.world.beliefs(thing(id)?)?.iter().map(
                |it| {
                    let (bin, amount) = it
                        .bin
                        .as_ref()
                        .map_or(("", 0.0), |(bin, amount)| (&**bin, amount.to_f64()));
                    FolkBelief {
                        text: loan.text(&it.to_string()),
                        about: it.about.to_bits(),
                        teller: bits(it.teller),
                        source: match it.source {
                            BeliefSource::Given => FolkBeliefSource::FolkBeliefGiven,
                            BeliefSource::Heard => FolkBeliefSource::FolkBeliefHeard,
                            BeliefSource::Told => FolkBeliefSource::FolkBeliefTold,
                            _ => FolkBeliefSource::FolkBeliefSeen,
                        },
                        age: it.age,
                        confidence: it.confidence.to_f64(),
                        bin: loan.text(bin),
                        amount,
                        place: it.place.map(FolkPlace::from).unwrap_or_default(),
                        reserved: [0; 4],
                    }
                },
            ))
        })
    }
}

/// Tells a character something, true or not, such as `counter.bread = 0` or `Bram in inn`. `teller`
/// may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_tell(
    world: *mut FolkWorld,
    listener: FolkId,
    claim: *const c_char,
    teller: FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.tell(thing(listener)?, text(claim, "claim")?, maybe(teller)?)?)
        })
    }
}

/// Sets off a character's reactions to an event. `from`, which may be 0, is their `target`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_signal(
    world: *mut FolkWorld,
    id: FolkId,
    name: *const c_char,
    from: FolkId,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.signal(thing(id)?, text(name, "name")?, maybe(from)?)?)) }
}

/// Makes a noise that is heard so many cells away. `from` may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_make_noise(
    world: *mut FolkWorld,
    name: *const c_char,
    at: FolkPlace,
    cells: f32,
    from: FolkId,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.make_noise(text(name, "name")?, at.checked()?, cells, maybe(from)?)?)
        })
    }
}

/// Has a character take an action of its state machine, such as `jump`. `out`, which may be null, gets
/// whether its state allowed that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_attempt(
    world: *mut FolkWorld,
    id: FolkId,
    action: *const c_char,
    out: *mut FolkBool,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(world.attempt(thing(id)?, text(action, "action")?)?.into())
        })
    }
}

/// The state of a character's machine. It is empty if there is none.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_state(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            answer(out, host.names.of(host.world.state(thing(id)?)?.unwrap_or_default()))
        })
    }
}
