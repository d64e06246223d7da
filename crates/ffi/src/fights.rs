//! Fighters who learn, and skirmishes.

use std::{ffi::c_char, ptr};

use townsfolk::society::{EncounterReport, SkirmishId};

use crate::{
    FolkAmount, FolkBool, FolkId, FolkPlace, FolkResult, FolkWorld,
    boundary::{
        Checked, Definition, Out, Room, answer, array, definition, end_of, initialise, invalid,
        optional, text,
    },
    values::{bits, thing},
    world::{with, with_host},
};

/// How an encounter of the host's own combat went for one fighter. Start from
/// `folk_default_encounter_def()`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkEncounterDef {
    /// The size of this struct.
    pub size: usize,
    /// The techniques of its script that it used.
    pub fired: *const *const c_char,
    /// How many.
    pub fired_count: usize,
    /// How much of its health it kept, from 0 to 1. The default, -1, is 1 if it won and else 0.
    pub survival: f32,
    /// How much it took of its share of the enemies' health, in the same way.
    pub damage: f32,
    /// Its fitness outright, from 0 to 1. With the default, -1, that is worked out from the rest.
    pub fitness: f32,
    /// Whether its team won.
    pub won: FolkBool,
    /// Leave it as it is.
    pub reserved: [u8; 3],
}

const UNSAID: f32 = -1.0;

unsafe impl Definition for FolkEncounterDef {
    const LEAST: usize = end_of!(reserved);
    const DEFAULT: Self = Self {
        size: 0,
        fired: ptr::null(),
        fired_count: 0,
        survival: UNSAID,
        damage: UNSAID,
        fitness: UNSAID,
        won: 0,
        reserved: [0; 3],
    };
}

/// How a skirmish stands.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkSkirmish {
    /// The pieces with which side 0 began, less those that have been despawned.
    pub first: *const FolkId,
    /// How many.
    pub first_count: usize,
    /// The same for side 1.
    pub second: *const FolkId,
    /// How many.
    pub second_count: usize,
    /// The pieces that have moved in this turn.
    pub moved: *const FolkId,
    /// How many.
    pub moved_count: usize,
    /// The pieces that have attacked in this turn. Once one has, none can move.
    pub acted: *const FolkId,
    /// How many.
    pub acted_count: usize,
    /// The side whose turn it is, 0 or 1.
    pub turn: u32,
    /// From 1. Each side has a turn in a round.
    pub round: u32,
    /// The round after which it is a draw.
    pub rounds: u32,
    /// Whether the host takes the turns of side 0.
    pub first_hosted: FolkBool,
    /// The same for side 1.
    pub second_hosted: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A piece's best move.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkAdvice {
    /// Whom to use a technique on, or 0.
    pub target: FolkId,
    /// That technique. It may be empty.
    pub technique: *const c_char,
    /// What the blow is worth, or with no target, minus the cells still to go.
    pub gain: f64,
    /// What the enemies' answers are worth.
    pub risk: f64,
    /// What the cell was chosen by.
    pub score: f64,
    /// The cell to take, which may be its own.
    pub place: FolkPlace,
    /// Room for later fields.
    pub reserved: [u64; 4],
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
            Room::new(out, capacity, count)?
                .fill(host.world.combat_script(thing(id)?)?.iter().map(|it| host.names.of(it)))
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
            answer(out, host.names.of(&host.world.next_technique(id, enemy)?.unwrap_or_default()))
        })
    }
}

/// Writes the default definition. `size` is that of the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_init_encounter_def(
    def: *mut FolkEncounterDef,
    size: usize,
) -> FolkResult {
    unsafe { initialise(def, size) }
}

/// Ends a fighter's encounter, and rewards or punishes the techniques that fired.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_end_encounter(
    world: *mut FolkWorld,
    id: FolkId,
    def: *const FolkEncounterDef,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            let def = definition(def)?;
            let fired: Checked<Vec<_>> = array(def.fired, def.fired_count, "fired")?
                .iter()
                .map(|&name| text(name, "fired"))
                .collect();
            let said = |share: f32| (share != UNSAID).then_some(share).into_iter();
            let report = EncounterReport::new(def.won != 0).fired(fired?);
            let report = said(def.survival).fold(report, EncounterReport::survival);
            let report = said(def.damage).fold(report, EncounterReport::damage);
            let report = said(def.fitness).fold(report, EncounterReport::fitness);
            Ok(world.end_encounter(thing(id)?, report)?)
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
                world
                    .begin_skirmish(&side(first, first_count)?, &side(second, second_count)?)?
                    .to_bits(),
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
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?.fill(world.skirmishes().iter().map(|it| it.to_bits()))
        })
    }
}

/// How a skirmish that is under way stands.
///
/// The world owns all that `out` points to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_skirmish(
    world: *mut FolkWorld,
    skirmish: u64,
    out: *mut FolkSkirmish,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let it = host.world.skirmish(SkirmishId::from_bits(skirmish));
            let it = it.ok_or_else(|| invalid(format!("no skirmish {skirmish} is under way")))?;
            let loan = host.loans.renew("skirmish");
            let [
                (first, first_count),
                (second, second_count),
                (moved, moved_count),
                (acted, acted_count),
            ] = [&it.sides[0], &it.sides[1], &it.moved, &it.acted]
                .map(|ids| loan.array(ids, |_, id| id.to_bits()));
            let [first_hosted, second_hosted] = it.hosted.map(u8::from);
            answer(
                out,
                FolkSkirmish {
                    first,
                    first_count,
                    second,
                    second_count,
                    moved,
                    moved_count,
                    acted,
                    acted_count,
                    turn: it.turn as u32,
                    round: it.round,
                    rounds: it.rounds,
                    first_hosted,
                    second_hosted,
                    reserved: [0; 4],
                },
            )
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
    unsafe {
        with(world, |world| {
            Ok(world.drive_side(SkirmishId::from_bits(skirmish), side as usize, by_host != 0)?)
        })
    }
}

/// Writes the cells that a piece can move to, its own first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_piece_moves(
    world: *mut FolkWorld,
    piece: FolkId,
    out: *mut FolkPlace,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Room::new(out, capacity, count)?
                .fill(world.piece_moves(thing(piece)?)?.into_iter().map(Into::into))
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
                    gain: it.gain,
                    risk: it.risk,
                    score: it.score,
                    place: it.place.into(),
                    reserved: [0; 4],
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
    unsafe { with(world, |world| Ok(world.play_turn(SkirmishId::from_bits(skirmish))?)) }
}

/// Ends the turn, and leaves the pieces that have not moved as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_end_turn(world: *mut FolkWorld, skirmish: u64) -> FolkResult {
    unsafe { with(world, |world| Ok(world.end_turn(SkirmishId::from_bits(skirmish))?)) }
}
