//! Bags and barter, jobs and tribes.

use std::{ffi::c_char, ptr};

use townsfolk::{
    Amount, Id, World,
    society::{Bag, Deal, JobId, NewJob},
};

use crate::{
    FolkAmount, FolkArea, FolkBool, FolkCell, FolkId, FolkResult, FolkWorld,
    boundary::{
        Checked, Definition, Out, Room, answer, definition, end_of, initialise, invalid, text,
    },
    values::{amount_of, bits, maybe, priority_of, thing},
    world::{Loan, with, with_host},
};

/// A character's three bags.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkBag {
    /// What it keeps.
    FolkBagHold = 0,
    /// What it chooses its equipment from.
    FolkBagEquip = 1,
    /// What it sells and barters.
    FolkBagTrade = 2,
}

const BAGS: [(Bag, FolkBag); 3] = [
    (Bag::Hold, FolkBag::FolkBagHold),
    (Bag::Equip, FolkBag::FolkBagEquip),
    (Bag::Trade, FolkBag::FolkBagTrade),
];

/// The items of one kind in one bag.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkStack {
    /// The item.
    pub item: *const c_char,
    /// How many.
    pub count: f64,
    /// The value of one.
    pub value: f64,
    /// The bag.
    pub bag: FolkBag,
    /// Whether one of them is worn or wielded.
    pub equipped: FolkBool,
    /// Whether the player has settled where they go.
    pub pinned: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// What changes hands, as one character sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkDeal {
    /// The items that it gets.
    pub takes: *const FolkAmount,
    /// How many kinds.
    pub take_count: usize,
    /// The items that it gives.
    pub gives: *const FolkAmount,
    /// How many kinds.
    pub give_count: usize,
    /// The money that it pays, or gets if that is negative.
    pub pays: f64,
    /// The difference that either lets the other off.
    pub waived: f64,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Work to post. Start from `folk_default_job_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkJobDef {
    /// The size of this struct.
    pub size: usize,
    /// One of the world's `[jobs]`.
    pub name: *const c_char,
    /// The thing at which it is done, or 0.
    pub target: FolkId,
    /// The tribe on whose board it goes, or 0.
    pub tribe: FolkId,
    /// Where it is done, if it has no target.
    pub area: FolkArea,
    /// Its priority, if `has_priority`. Higher jobs are claimed first.
    pub priority: i32,
    /// Whether `priority` replaces that of the files.
    pub has_priority: FolkBool,
    /// Leave it as it is.
    pub reserved: [u8; 7],
}

unsafe impl Definition for FolkJobDef {
    const LEAST: usize = end_of!(reserved);
    const DEFAULT: Self = Self {
        size: 0,
        name: ptr::null(),
        target: 0,
        tribe: 0,
        area: FolkArea { map: 0, min: FolkCell { x: 0, y: 0 }, max: FolkCell { x: 0, y: 0 } },
        priority: 0,
        has_priority: 0,
        reserved: [0; 7],
    };
}

/// A job on a board.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkJob {
    /// Its number.
    pub number: u64,
    /// Its name.
    pub name: *const c_char,
    /// Where it is done.
    pub target: FolkId,
    /// The tribe on whose board it is, or 0.
    pub tribe: FolkId,
    /// Those who have claimed it.
    pub workers: *const FolkId,
    /// How many.
    pub worker_count: usize,
    /// How much of the timed work is done, from 0 to 1.
    pub progress: f64,
    /// Why it lacks workers. It may be empty.
    pub stall: *const c_char,
    /// Higher jobs are claimed first.
    pub priority: i32,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// How a tribe stands. `folk_why` tells the rest.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkTribe {
    /// Its members.
    pub members: *const FolkId,
    /// How many.
    pub member_count: usize,
    /// Each need with its urgency: 0 when it is met, and 1 when nothing is left.
    pub needs: *const FolkAmount,
    /// How many.
    pub need_count: usize,
    /// The sites that it knows of.
    pub known: *const FolkId,
    /// How many.
    pub known_count: usize,
    /// The enemies that have lately been reported.
    pub enemies: *const FolkId,
    /// How many.
    pub enemy_count: usize,
    /// The stage of its path that it works toward. It may be empty.
    pub next_stage: *const c_char,
    /// What its plan is to make true. It is empty if it has no plan.
    pub goal: *const c_char,
    /// The rules of its plan.
    pub plan: *const *const c_char,
    /// How many.
    pub plan_count: usize,
    /// Whether an enemy has come into its territory.
    pub invaded: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

fn bag_of(bag: i32) -> Checked<Bag> {
    BAGS.get(bag as usize).map(|it| it.0).ok_or_else(|| invalid(format!("{bag} is not a bag")))
}

/// Makes a deal between two things, and describes it.
unsafe fn deal(
    world: *mut FolkWorld,
    [id, with]: [FolkId; 2],
    out: *mut FolkDeal,
    make: fn(&mut World, Id, Id) -> Result<Deal, townsfolk::Error>,
) -> FolkResult {
    let item = |loan: &mut Loan, (name, count): &(std::sync::Arc<str>, Amount)| FolkAmount {
        name: loan.text(name),
        amount: count.to_f64(),
    };
    unsafe {
        with_host(world, |host| {
            let (deal, loan) =
                (make(&mut host.world, thing(id)?, thing(with)?)?, host.loans.renew("deal"));
            let [(takes, take_count), (gives, give_count)] =
                [&deal.takes, &deal.gives].map(|items| loan.array(items, item));
            Out::optional(out).set(FolkDeal {
                takes,
                take_count,
                gives,
                give_count,
                pays: deal.pays.to_f64(),
                waived: deal.waived.to_f64(),
                reserved: [0; 4],
            })
        })
    }
}

/// Writes what a character has in each bag: hold, then equip, then trade.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_bags(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkStack,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?.fill(host.world.bags(thing(id)?)?.iter().map(|it| {
                FolkStack {
                    item: host.names.of(&it.item),
                    count: it.count.to_f64(),
                    value: it.value.to_f64(),
                    bag: BAGS.iter().find(|bag| bag.0 == it.bag).unwrap_or(&BAGS[0]).1,
                    equipped: it.equipped.into(),
                    pinned: it.pinned.into(),
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Moves items from one `FolkBag` to another, where they then stay whatever the character prefers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_move_item(
    world: *mut FolkWorld,
    id: FolkId,
    item: *const c_char,
    count: f64,
    from: i32,
    to: i32,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.move_item(
                thing(id)?,
                text(item, "item")?,
                amount_of(count)?,
                bag_of(from)?,
                bag_of(to)?,
            )?)
        })
    }
}

/// Lets the character's preferences count again for an item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_unpin_item(
    world: *mut FolkWorld,
    id: FolkId,
    item: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.unpin_item(thing(id)?, text(item, "item")?)?)) }
}

/// Leaves items in a pile where a thing stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_drop_item(
    world: *mut FolkWorld,
    id: FolkId,
    item: *const c_char,
    count: f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.drop_item(thing(id)?, text(item, "item")?, amount_of(count)?)?)
        })
    }
}

/// Gives a character the items and money of a unit, or of the dead. `out` may be null.
///
/// The world owns all that `out` points to, until the next deal or quote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_loot(
    world: *mut FolkWorld,
    id: FolkId,
    from: FolkId,
    out: *mut FolkDeal,
) -> FolkResult {
    unsafe { deal(world, [id, from], out, World::loot) }
}

/// Sells a character's trade bag, as far as the shop buys it and can pay. `out` may be null.
///
/// The world owns all that `out` points to, until the next deal or quote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_sell(
    world: *mut FolkWorld,
    id: FolkId,
    shop: FolkId,
    out: *mut FolkDeal,
) -> FolkResult {
    unsafe { deal(world, [id, shop], out, World::sell) }
}

/// Has two characters take what they want of each other's trade bags. `out` may be null.
///
/// The world owns all that `out` points to, until the next deal or quote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_barter(
    world: *mut FolkWorld,
    id: FolkId,
    partner: FolkId,
    out: *mut FolkDeal,
) -> FolkResult {
    unsafe { deal(world, [id, partner], out, World::barter) }
}

/// What `folk_barter` would come to. `out` may be null.
///
/// The world owns all that `out` points to, until the next deal or quote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_quote_barter(
    world: *mut FolkWorld,
    id: FolkId,
    partner: FolkId,
    out: *mut FolkDeal,
) -> FolkResult {
    unsafe { deal(world, [id, partner], out, |world, id, with| world.quote_barter(id, with)) }
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_job_def(def: *mut FolkJobDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Posts a job. `out`, which may be null, gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_post_job(
    world: *mut FolkWorld,
    def: *const FolkJobDef,
    out: *mut u64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let def = definition(def)?;
            let name = text(def.name, "name")?;
            let mut job = match maybe(def.target)? {
                Some(target) => NewJob::at(name, target),
                None => NewJob::on(name, def.area.checked()?),
            };
            job = maybe(def.tribe)?.into_iter().fold(job, NewJob::for_tribe);
            if def.has_priority != 0 {
                job = job.priority(priority_of(def.priority)?);
            }
            Out::optional(out).set(world.post_job(job)?.to_bits())
        })
    }
}

/// Takes a job off its board.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_cancel_job(world: *mut FolkWorld, job: u64) -> FolkResult {
    unsafe { with(world, |world| Ok(world.cancel_job(JobId::from_bits(job))?)) }
}

/// Changes how soon a job is claimed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_job_priority(
    world: *mut FolkWorld,
    job: u64,
    priority: i32,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.set_job_priority(JobId::from_bits(job), priority_of(priority)?)?)
        })
    }
}

/// Writes the jobs on all boards, the oldest first.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_jobs(
    world: *mut FolkWorld,
    out: *mut FolkJob,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (world, loan) = (&host.world, host.loans.renew("jobs"));
            let jobs: Vec<_> = world.jobs().into_iter().filter_map(|job| world.job(job)).collect();
            Room::new(out, capacity, count)?.fill(jobs.iter().map(|it| {
                let (workers, worker_count) = loan.array(&it.workers, |_, id| id.to_bits());
                FolkJob {
                    number: it.id.to_bits(),
                    name: loan.text(&it.name),
                    target: it.target.to_bits(),
                    tribe: bits(it.tribe),
                    workers,
                    worker_count,
                    progress: it.progress.to_f64(),
                    stall: loan
                        .text(&it.stall.as_ref().map(ToString::to_string).unwrap_or_default()),
                    priority: it.priority.into(),
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Writes every tribe. Each is a unit, whose bins are its needs and stores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_tribes(
    world: *mut FolkWorld,
    out: *mut FolkId,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.fill(world.tribes().iter().map(|id| id.to_bits()))
        })
    }
}

/// The tribe that a thing belongs to, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_tribe_of(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkId,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, bits(world.tribe_of(thing(id)?)?))) }
}

/// How a tribe stands.
///
/// The world owns all that `out` points to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_tribe(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkTribe,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let kind = host.world.kind(thing(id)?)?;
            let tribe = host
                .world
                .tribe(thing(id)?)
                .ok_or_else(|| invalid(format!("a {kind} is not a tribe")))?;
            let loan = host.loans.renew("tribe");
            let [(members, member_count), (known, known_count), (enemies, enemy_count)] =
                [&tribe.members, &tribe.known, &tribe.enemies]
                    .map(|ids| loan.array(ids, |_, id| id.to_bits()));
            let [next_stage, goal] = [&tribe.next_stage, &tribe.goal]
                .map(|it| loan.text(it.as_deref().unwrap_or_default()));
            let (needs, need_count) = loan.array(&tribe.needs, |loan, it| FolkAmount {
                name: loan.text(&it.name),
                amount: it.urgency.to_f64(),
            });
            let (plan, plan_count) = loan.lines(tribe.plan.iter().map(|step| &step.rule));
            answer(
                out,
                FolkTribe {
                    members,
                    member_count,
                    needs,
                    need_count,
                    known,
                    known_count,
                    enemies,
                    enemy_count,
                    next_stage,
                    goal,
                    plan,
                    plan_count,
                    invaded: tribe.invaded.into(),
                    reserved: [0; 4],
                },
            )
        })
    }
}

/// Has a member tell its tribe of a site or an enemy, as if it saw that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_report_to_tribe(
    world: *mut FolkWorld,
    member: FolkId,
    about: FolkId,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.report_to_tribe(thing(member)?, thing(about)?)?)) }
}
