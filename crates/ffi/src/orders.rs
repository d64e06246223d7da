//! Telling characters what to do, and asking them why.

use std::{ffi::c_char, ptr};

use townsfolk::{Order, OrderId, Ticket};

use crate::{
    FolkAmount, FolkBool, FolkEvent, FolkId, FolkResult, FolkWorld,
    boundary::{Definition, Out, Room, answer, definition, end_of, initialise, optional, text},
    values::{bits, maybe, priority_of, thing, value},
    world::{with, with_host},
};

/// Something for a character to do. Start from `folk_default_order_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkOrderDef {
    /// The size of this struct.
    pub size: usize,
    /// Any step of a behaviour: `go to well`, or a TOML list or table such as `['wait 1s', 'say Hi']`.
    pub step: *const c_char,
    /// What `target` means in it, or 0.
    pub target: FolkId,
    /// The highest order runs. The default is 10, and a routine has 0.
    pub priority: i32,
    /// Whether it cancels the orders of its priority, instead of waiting behind them.
    pub replaces: FolkBool,
    /// Leave it as it is.
    pub reserved: [u8; 3],
}

unsafe impl Definition for FolkOrderDef {
    const LEAST: usize = end_of!(reserved);
    const DEFAULT: Self = Self {
        size: 0,
        step: ptr::null(),
        target: 0,
        priority: Order::DEFAULT_PRIORITY as i32,
        replaces: 0,
        reserved: [0; 3],
    };
}

/// One of a character's orders.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkOrderWhy {
    /// The number that giving it returned, unless it is the routine or a reaction.
    pub order: u64,
    /// The actions that it is in, outermost first.
    pub actions: *const *const c_char,
    /// How many.
    pub action_count: usize,
    /// Its priority.
    pub priority: i32,
    /// Whether it has no number.
    pub is_routine: FolkBool,
    /// Whether it runs.
    pub running: FolkBool,
    /// Whether it has begun. If so and it does not run, it is suspended.
    pub begun: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Why a thing does what it does.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkWhy {
    /// All of it, as a few lines for a person to read.
    pub text: *const c_char,
    /// What its body is doing or what it waits for. It may be empty.
    pub status: *const c_char,
    /// Its orders, highest priority first.
    pub orders: *const FolkOrderWhy,
    /// How many.
    pub order_count: usize,
    /// The options that it weighs, each with its score.
    pub options: *const FolkAmount,
    /// How many.
    pub option_count: usize,
    /// The steps that are left of its plan.
    pub plan: *const *const c_char,
    /// How many.
    pub plan_count: usize,
    /// The last action that failed, and why. It may be empty.
    pub last_failure: *const c_char,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_order_def(def: *mut FolkOrderDef, size: usize) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Gives a character an order. `number`, which may be null, gets what `FOLK_EVENT_ORDER_ENDED` will
/// have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_give_order(
    world: *mut FolkWorld,
    id: FolkId,
    def: *const FolkOrderDef,
    number: *mut u64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let def = definition(def)?;
            let order =
                Order::new(value(text(def.step, "step")?)?).priority(priority_of(def.priority)?);
            let order = maybe(def.target)?.into_iter().fold(order, Order::target);
            Out::optional(number).set(
                world
                    .order(thing(id)?, if def.replaces != 0 { order.replacing() } else { order })?
                    .to_bits(),
            )
        })
    }
}

/// Gives an order that has only a step, such as `go to bakery`. `number` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_order(
    world: *mut FolkWorld,
    id: FolkId,
    step: *const c_char,
    number: *mut u64,
) -> FolkResult {
    unsafe {
        folk_give_order(
            world,
            id,
            &FolkOrderDef { size: size_of::<FolkOrderDef>(), step, ..Definition::DEFAULT },
            number,
        )
    }
}

/// Cancels an order. One that has ended is left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_cancel(world: *mut FolkWorld, id: FolkId, order: u64) -> FolkResult {
    unsafe { with(world, |world| Ok(world.cancel(thing(id)?, OrderId::from_bits(order))?)) }
}

/// Cancels all of a character's orders, steering too, and so hands it back to its routine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_cancel_all(world: *mut FolkWorld, id: FolkId) -> FolkResult {
    unsafe { with(world, |world| Ok(world.cancel_all(thing(id)?)?)) }
}

/// Gives a character a step as its routine, or with null none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_routine(
    world: *mut FolkWorld,
    id: FolkId,
    step: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.set_routine(thing(id)?, optional(step, "step")?.map(value).transpose()?)?)
        })
    }
}

/// Ends a character's wait for one of the host's verbs: as done if `failure` is null, and else as
/// failed for that reason.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_finish_verb(
    world: *mut FolkWorld,
    id: FolkId,
    ticket: u64,
    failure: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.finish_verb(
                thing(id)?,
                Ticket::from_bits(ticket),
                optional(failure, "failure")?.map_or(Ok(()), Err),
            )?)
        })
    }
}

/// Writes a `FOLK_EVENT_VERB` for each verb that a character is waiting on. Ask after a restore or a
/// skip.
///
/// The world owns the texts, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_pending_verbs(
    world: *mut FolkWorld,
    out: *mut FolkEvent,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("pending_verbs");
            Room::new(out, capacity, count)?.fill(host.world.pending_verbs().iter().map(|it| {
                let texts = [loan.text(&it.name), loan.text(&it.arguments)];
                FolkEvent::verb(it.who.to_bits(), texts, bits(it.target), Some(it.ticket))
            }))
        })
    }
}

/// Why a character, a unit or a carrier does what it does. Asking changes nothing.
///
/// The world owns all that `out` points to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_why(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkWhy,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (why, loan) = (host.world.why(thing(id)?)?, host.loans.renew("why"));
            let (orders, order_count) = loan.array(&why.orders, |loan, it| {
                let (actions, action_count) = loan.lines(&it.actions);
                let [is_routine, running, begun] =
                    [it.order.is_none(), it.running, it.begun].map(u8::from);
                FolkOrderWhy {
                    order: it.order.map_or(0, OrderId::to_bits),
                    actions,
                    action_count,
                    priority: it.priority.into(),
                    is_routine,
                    running,
                    begun,
                    reserved: [0; 4],
                }
            });
            let (options, option_count) = loan.array(&why.options, |loan, it| FolkAmount {
                name: loan.text(&it.name),
                amount: it.score.to_f64(),
            });
            let (plan, plan_count) = loan.lines(&why.plan);
            let failure =
                why.last_failure.as_ref().map(|last| format!("{}: {}", last.action, last.failure));
            let [text, status, last_failure] = [Some(why.to_string()), why.status, failure]
                .map(|it| loan.text(&it.unwrap_or_default()));
            answer(
                out,
                FolkWhy {
                    text,
                    status,
                    orders,
                    order_count,
                    options,
                    option_count,
                    plan,
                    plan_count,
                    last_failure,
                    reserved: [0; 4],
                },
            )
        })
    }
}
