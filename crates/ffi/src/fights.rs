//! Fighters who learn, and skirmishes.

use std::ffi::c_char;

use townsfolk::society::EncounterReport;

use crate::{
    FolkAmount, FolkBool, FolkId, FolkPlace, FolkResult, FolkWorld,
    boundary::{Checked, Out, Room, answer, array, invalid, null, optional, text},
    values::{bits, measure, thing},
    world::{with, with_host},
};

/// How an encounter of the host's own combat went for one fighter.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkEncounter {
    /// The techniques of its script that it used.
    pub fired: *const *const c_char,
    /// How many.
    pub fired_count: usize,
    /// How much of its health it kept, from 0 to 1.
    pub survival: f32,
    /// How much it took of its share of the enemies' health, from 0 to 1.
    pub damage: f32,
    /// Whether its team won.
    pub won: FolkBool,
}

/// Whose turn it is in a skirmish.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkTurn {
    /// The side, 0 or 1.
    pub side: u32,
    /// The round, from 1.
    pub round: u32,
}

/// A piece's best move.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkAdvice {
    /// Whom to use a technique on, or 0.
    pub target: FolkId,
    /// That technique. It may be empty.
    pub technique: *const c_char,
    /// What the cell was chosen by.
    pub score: f64,
    /// The cell to take, which may be its own.
    pub place: FolkPlace,
}

/// Draws a fighter's script against a type of aggressor. Any name is a type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_begin_encounter(
    world: *mut FolkWorld,
    id: FolkId,
    against: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.begin_encounter(thing(id)?, text(against, "against")?).map(drop)?)
        })
    }
}

/// Writes the techniques of a fighter's script, in the order in which to try them.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_combat_script(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            host.world.kind(thing(id)?)?;
            Room::new(out, capacity, count)?
                .fill(host.world.combat_script(thing(id)?).iter().map(|it| host.names.of(it)))
        })
    }
}

/// The first of them that could apply to an enemy now. It may be empty.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_next_technique(
    world: *mut FolkWorld,
    id: FolkId,
    enemy: FolkId,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (id, enemy) = (thing(id)?, thing(enemy)?);
            host.world.kind(id).and(host.world.kind(enemy))?;
            answer(out, host.names.of(&host.world.next_technique(id, enemy).unwrap_or_default()))
        })
    }
}

/// Ends a fighter's encounter, and rewards or punishes the techniques that fired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_end_encounter(
    world: *mut FolkWorld,
    id: FolkId,
    encounter: *const FolkEncounter,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let it = encounter.as_ref().ok_or_else(|| null("encounter"))?;
            let fired: Checked<Vec<_>> = array(it.fired, it.fired_count, "fired")?
                .iter()
                .map(|&name| text(name, "fired"))
                .collect();
            measure(it.survival.into(), "survival").and(measure(it.damage.into(), "damage"))?;
            Ok(world.end_encounter(
                thing(id)?,
                EncounterReport::new(it.won != 0)
                    .fired(fired?)
                    .survival(it.survival)
                    .damage(it.damage),
            )?)
        })
    }
}

/// Writes each technique of a fighter's rulebase, with its weight against a type of aggressor.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_weights(
    world: *mut FolkWorld,
    id: FolkId,
    against: *const c_char,
    out: *mut FolkAmount,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let weights = host.world.weights(thing(id)?, text(against, "against")?)?;
            Room::new(out, capacity, count)?.fill(weights.iter().map(|(name, weight)| FolkAmount {
                name: host.names.of(name),
                amount: (*weight).into(),
            }))
        })
    }
}

/// Begins a skirmish between two sides, whose turns the host takes. `out` gets its number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_begin_skirmish(
    world: *mut FolkWorld,
    first: *const FolkId,
    first_count: usize,
    second: *const FolkId,
    second_count: usize,
    out: *mut u64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let side = |ids, count| {
                array(ids, count, "a side")?
                    .iter()
                    .map(|&id| thing(id))
                    .collect::<Checked<Vec<_>>>()
            };
            Out::new(out, "out")?.set(
                world.begin_skirmish(&side(first, first_count)?, &side(second, second_count)?)?,
            )
        })
    }
}

/// Writes the numbers of the skirmishes that are under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_skirmishes(
    world: *mut FolkWorld,
    out: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe { with(world, |world| Room::new(out, capacity, count)?.fill(world.skirmishes())) }
}

/// Whose turn it is in a skirmish that is under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_turn(
    world: *mut FolkWorld,
    skirmish: u64,
    out: *mut FolkTurn,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let it = world
                .skirmish(skirmish)
                .ok_or_else(|| invalid(format!("no skirmish {skirmish} is under way")))?;
            answer(out, FolkTurn { side: it.turn as u32, round: it.round })
        })
    }
}

/// Says whether the host takes the turns of side 0 or 1. If not, they are played as time passes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_drive_side(
    world: *mut FolkWorld,
    skirmish: u64,
    side: u32,
    by_host: FolkBool,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.drive_side(skirmish, side as usize, by_host != 0)?)) }
}

/// Writes the cells that a piece can move to, its own first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_moves_of(
    world: *mut FolkWorld,
    piece: FolkId,
    out: *mut FolkPlace,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?
                .fill(world.moves_of(thing(piece)?)?.into_iter().map(Into::into))
        })
    }
}

/// The cell that a piece would take, and its target from there.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_best_move(
    world: *mut FolkWorld,
    piece: FolkId,
    out: *mut FolkAdvice,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let it = host.world.best_move(thing(piece)?)?;
            answer(
                out,
                FolkAdvice {
                    target: bits(it.target),
                    technique: host.names.of(&it.technique.unwrap_or_default()),
                    score: it.score,
                    place: it.place.into(),
                },
            )
        })
    }
}

/// Moves a piece of the side whose turn it is, once in a turn and before any of them attacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_move_piece(
    world: *mut FolkWorld,
    piece: FolkId,
    to: FolkPlace,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.move_piece(thing(piece)?, to.checked()?)?)) }
}

/// Has a piece use a technique on a target, or with null the first of its script that applies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_attack(
    world: *mut FolkWorld,
    piece: FolkId,
    target: FolkId,
    technique: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.attack(thing(piece)?, thing(target)?, optional(technique, "technique")?)?)
        })
    }
}

/// Plays what is left of the turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_play_turn(world: *mut FolkWorld, skirmish: u64) -> FolkResult {
    unsafe { with(world, |world| Ok(world.play_turn(skirmish)?)) }
}

/// Ends the turn, and leaves the pieces that have not moved as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_end_turn(world: *mut FolkWorld, skirmish: u64) -> FolkResult {
    unsafe { with(world, |world| Ok(world.end_turn(skirmish)?)) }
}
