//! Scripts, their prompts and translations, and a level editor's properties.

use std::ffi::c_char;

use townsfolk::story::{PromptKind, Response, ScriptId};

use crate::{
    FolkId, FolkPair, FolkResult, FolkWorld,
    boundary::{Out, Room, answer, optional, text},
    values::{amount_of, bits, maybe, thing},
    world::{with, with_host},
};

/// One performance of a script. Zero is none.
pub type FolkScript = u32;

/// The sorts of prompt.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkPromptKind {
    /// Something that is said. `folk_continue` ends it early.
    FolkPromptLine = 0,
    /// A dialogue box, which stays until `folk_continue`.
    FolkPromptBox = 1,
    /// A question for `folk_choose_option`.
    FolkPromptChoice = 2,
    /// A question for `folk_answer_number`.
    FolkPromptNumber = 3,
    /// A question for `folk_answer_text`.
    FolkPromptText = 4,
}

/// Words of a prompt that name a topic.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkTopicLink {
    /// The topic's id.
    pub topic: *const c_char,
    /// Their first byte.
    pub start: usize,
    /// The byte after their last.
    pub end: usize,
    /// Room for later fields.
    pub reserved: [u64; 2],
}

/// A line or a question that is on show.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkPrompt {
    /// The script that shows it.
    pub script: FolkScript,
    /// What sort it is.
    pub kind: FolkPromptKind,
    /// Who says it, or 0.
    pub speaker: FolkId,
    /// The player whom it is for, or 0.
    pub player: FolkId,
    /// The tick at which it ends by itself, or 0 if it waits for the host.
    pub until: u64,
    /// The line's stable id, by which to find a recording.
    pub id: *const c_char,
    /// The words.
    pub text: *const c_char,
    /// What a choice offers.
    pub options: *const *const c_char,
    /// How many.
    pub option_count: usize,
    /// The topics that it names.
    pub links: *const FolkTopicLink,
    /// How many.
    pub link_count: usize,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Something that a player can do where it stands.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkInteraction {
    /// To what.
    pub thing: FolkId,
    /// What to do it by, such as `talk` or `open`.
    pub verb: *const c_char,
    /// The verb, to show.
    pub label: *const c_char,
    /// Why it cannot be done now. It is empty if it can.
    pub blocked: *const c_char,
    /// The item for lack of which it is blocked. It may be empty.
    pub needs: *const c_char,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A script that is being played, or waits its turn.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkScriptInfo {
    /// The number of this performance.
    pub script: FolkScript,
    /// The scene's name, or else the heading.
    pub name: *const c_char,
    /// The line that it is at.
    pub line: *const c_char,
    /// What it waits for, in words.
    pub waiting: *const c_char,
    /// The characters that it has borrowed.
    pub actors: *const FolkId,
    /// How many.
    pub actor_count: usize,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Writes the names of the scenes, in the order written.
///
/// The world owns them, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_scenes(
    world: *mut FolkWorld,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?
                .gather(|put| host.world.scenes().for_each(|name| put(host.names.of(name))))
        })
    }
}

/// Writes the scripts that are being played or wait their turn, oldest first.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_scripts(
    world: *mut FolkWorld,
    out: *mut FolkScriptInfo,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("scripts");
            Room::new(out, capacity, count)?.fill(host.world.scripts().iter().map(|it| {
                let (actors, actor_count) = loan.array(&it.actors, |_, id| id.to_bits());
                FolkScriptInfo {
                    script: it.script.to_bits(),
                    name: loan.text(&it.name),
                    line: loan.text(&it.line),
                    waiting: loan.text(&it.waiting),
                    actors,
                    actor_count,
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Starts a scene, with `actor` as its `self` and a `player`, each of which may be 0. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_start_scene(
    world: *mut FolkWorld,
    scene: *const c_char,
    actor: FolkId,
    player: FolkId,
    out: *mut FolkScript,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(
                world
                    .start_scene_with(text(scene, "scene")?, maybe(actor)?, maybe(player)?)?
                    .to_bits(),
            )
        })
    }
}

/// Applies what is left of a script at once, up to its next question.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_skip_script(world: *mut FolkWorld, script: FolkScript) -> FolkResult {
    unsafe { with(world, |world| Ok(world.skip_script(ScriptId::from_bits(script))?)) }
}

/// Skips a script to its very end, by the first option on offer of each choice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_finish_script(
    world: *mut FolkWorld,
    script: FolkScript,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.finish_script(ScriptId::from_bits(script))?)) }
}

/// Ends a script where it is, and hands its actors back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_stop_script(world: *mut FolkWorld, script: FolkScript) -> FolkResult {
    unsafe { with(world, |world| Ok(world.stop_script(ScriptId::from_bits(script))?)) }
}

/// Writes every line and question that is on show.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_prompts(
    world: *mut FolkWorld,
    out: *mut FolkPrompt,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("prompts");
            Room::new(out, capacity, count)?.fill(host.world.prompts().iter().map(|it| {
                let kind = match it.kind {
                    PromptKind::Box => FolkPromptKind::FolkPromptBox,
                    PromptKind::Choice => FolkPromptKind::FolkPromptChoice,
                    PromptKind::Number => FolkPromptKind::FolkPromptNumber,
                    PromptKind::Text => FolkPromptKind::FolkPromptText,
                    _ => FolkPromptKind::FolkPromptLine,
                };
                let (options, option_count) = loan.lines(&it.options);
                let (links, link_count) =
                    loan.array(&it.links, |loan, (range, topic)| FolkTopicLink {
                        topic: loan.text(topic),
                        start: range.start,
                        end: range.end,
                        reserved: [0; 2],
                    });
                FolkPrompt {
                    script: it.script.to_bits(),
                    kind,
                    speaker: bits(it.speaker),
                    player: bits(it.player),
                    until: it.until.unwrap_or(0),
                    id: loan.text(&it.id),
                    text: loan.text(&it.text),
                    options,
                    option_count,
                    links,
                    link_count,
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Ends the line or the box that a script shows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_continue(world: *mut FolkWorld, script: FolkScript) -> FolkResult {
    unsafe {
        with(world, |world| Ok(world.respond(ScriptId::from_bits(script), Response::Continue)?))
    }
}

/// Picks one of the options that a script offers, counting from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_choose_option(
    world: *mut FolkWorld,
    script: FolkScript,
    option: usize,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.respond(ScriptId::from_bits(script), Response::Choice(option))?)
        })
    }
}

/// Gives a script the number that it asks for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_answer_number(
    world: *mut FolkWorld,
    script: FolkScript,
    number: f64,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.respond(
                ScriptId::from_bits(script),
                Response::Number(amount_of(number)?.to_f64()),
            )?)
        })
    }
}

/// Gives a script the text that it asks for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_answer_text(
    world: *mut FolkWorld,
    script: FolkScript,
    words: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.respond(
                ScriptId::from_bits(script),
                Response::Text(text(words, "words")?.into()),
            )?)
        })
    }
}

/// Writes what a player can do where it stands, or could but for a condition; the nearest first.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_interactions(
    world: *mut FolkWorld,
    player: FolkId,
    out: *mut FolkInteraction,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let loan = host.loans.renew("interactions");
            Room::new(out, capacity, count)?.fill(
                host.world.interactions(thing(player)?)?.iter().map(|it| FolkInteraction {
                    thing: it.thing.to_bits(),
                    verb: loan.text(&it.verb),
                    label: loan.text(&it.label),
                    blocked: loan
                        .text(&it.blocked.as_ref().map(ToString::to_string).unwrap_or_default()),
                    needs: loan.text(it.needs.as_deref().unwrap_or_default()),
                    reserved: [0; 4],
                }),
            )
        })
    }
}

/// Does one of them. `out`, which may be null, gets the script that this starts, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_interact(
    world: *mut FolkWorld,
    player: FolkId,
    on: FolkId,
    verb: *const c_char,
    out: *mut FolkScript,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(
                world
                    .interact(thing(player)?, thing(on)?, text(verb, "verb")?)?
                    .map_or(0, ScriptId::to_bits),
            )
        })
    }
}

/// Writes the languages into which the world is translated.
///
/// The world owns the names, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_languages(
    world: *mut FolkWorld,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            Room::new(out, capacity, count)?
                .gather(|put| host.world.languages().for_each(|name| put(host.names.of(name))))
        })
    }
}

/// The language in which text is shown. It is empty if that is as it was written.
///
/// The world owns the name, for as long as it lives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_language(
    world: *mut FolkWorld,
    out: *mut *const c_char,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            answer(out, host.names.of(host.world.language().unwrap_or_default()))
        })
    }
}

/// Shows text in a language from now on, or with null as it was written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_set_language(
    world: *mut FolkWorld,
    language: *const c_char,
) -> FolkResult {
    unsafe { with(world, |world| Ok(world.set_language(optional(language, "language")?)?)) }
}

/// Writes a thing's properties, from its level editor or its spawn, and then from its kind.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_properties(
    world: *mut FolkWorld,
    id: FolkId,
    out: *mut FolkPair,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (pairs, loan) =
                (host.world.properties(thing(id)?)?, host.loans.renew("properties"));
            Room::new(out, capacity, count)?.fill(
                pairs
                    .iter()
                    .map(|(key, value)| FolkPair { key: loan.text(key), value: loan.text(value) }),
            )
        })
    }
}
