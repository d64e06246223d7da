//! Conversation and quests.

use std::ffi::c_char;

use townsfolk::story::TopicKind;

use crate::{
    FolkBool, FolkId, FolkResult, FolkScript, FolkWorld,
    boundary::{Out, Room, answer, optional, text},
    values::{bits, thing},
    world::{with, with_host},
};

/// The sorts of topic, by which a menu can group them.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolkTopicKind {
    /// One that the world's writers made.
    FolkTopicWritten = 0,
    /// The speaker's job, its home, or the news.
    FolkTopicPersonal = 1,
    /// The way to a place.
    FolkTopicWay = 2,
    /// Where someone is.
    FolkTopicWhereabouts = 3,
    /// An attempt to be liked.
    FolkTopicPersuasion = 4,
}

/// Something to ask about.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkTopic {
    /// What to ask by. It is the same in every language.
    pub id: *const c_char,
    /// What to show.
    pub title: *const c_char,
    /// Its sort.
    pub kind: FolkTopicKind,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// A quest that a player has begun.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct FolkQuest {
    /// Its name. It is the same in every language.
    pub name: *const c_char,
    /// What to show.
    pub title: *const c_char,
    /// The stage that it is at.
    pub stage: *const c_char,
    /// Its journal, oldest first.
    pub entries: *const *const c_char,
    /// How many.
    pub entry_count: usize,
    /// Whether it is over.
    pub done: FolkBool,
    /// Room for later fields.
    pub reserved: [u64; 4],
}

/// Begins a conversation, at any distance. The greeting or the refusal comes as a prompt. `out`, which
/// may be null, gets its script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_talk(
    world: *mut FolkWorld,
    player: FolkId,
    speaker: FolkId,
    out: *mut FolkScript,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(world.talk(thing(player)?, thing(speaker)?)?.to_bits())
        })
    }
}

/// The one with whom a player is talking, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_talking_to(
    world: *mut FolkWorld,
    player: FolkId,
    out: *mut FolkId,
) -> FolkResult {
    unsafe { with(world, |world| answer(out, bits(world.talking_to(thing(player)?)?))) }
}

/// Writes what a player can ask. With a `search`, it is the best matches that fit the array: for the
/// start of any word, or for a word with a typo. With null, it is all.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_topics(
    world: *mut FolkWorld,
    player: FolkId,
    search: *const c_char,
    out: *mut FolkTopic,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (player, loan) = (thing(player)?, host.loans.renew("topics"));
            let topics = match optional(search, "search")? {
                Some(search) => host.world.search_topics(player, search, capacity)?,
                None => host.world.topics(player)?,
            };
            Room::new(out, capacity, count)?.fill(topics.iter().map(|it| {
                let kind = match it.kind {
                    TopicKind::Personal => FolkTopicKind::FolkTopicPersonal,
                    TopicKind::Way => FolkTopicKind::FolkTopicWay,
                    TopicKind::Whereabouts => FolkTopicKind::FolkTopicWhereabouts,
                    TopicKind::Persuasion => FolkTopicKind::FolkTopicPersuasion,
                    _ => FolkTopicKind::FolkTopicWritten,
                };
                FolkTopic {
                    id: loan.text(&it.id),
                    title: loan.text(&it.title),
                    kind,
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Asks about a topic, by its id. The answer comes as prompts. `out`, which may be null, gets its
/// script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_ask(
    world: *mut FolkWorld,
    player: FolkId,
    topic: *const c_char,
    out: *mut FolkScript,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out).set(world.ask(thing(player)?, text(topic, "topic")?)?.to_bits())
        })
    }
}

/// Offers somebody an item from a player's bag. `out`, which may be null, gets the reply's script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_give_gift(
    world: *mut FolkWorld,
    player: FolkId,
    to: FolkId,
    item: *const c_char,
    out: *mut FolkScript,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Out::optional(out)
                .set(world.give_gift(thing(player)?, thing(to)?, text(item, "item")?)?.to_bits())
        })
    }
}

/// Ends a player's conversation, if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_end_talk(world: *mut FolkWorld, player: FolkId) -> FolkResult {
    unsafe { with(world, |world| Ok(world.end_talk(thing(player)?)?)) }
}

/// How much a character likes another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_disposition(
    world: *mut FolkWorld,
    of: FolkId,
    toward: FolkId,
    out: *mut f64,
) -> FolkResult {
    unsafe {
        with(world, |world| answer(out, world.disposition(thing(of)?, thing(toward)?)?.to_f64()))
    }
}

/// Writes the quests that a player has begun, oldest first.
///
/// The world owns all that the items point to, until the next call of this function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_journal(
    world: *mut FolkWorld,
    player: FolkId,
    out: *mut FolkQuest,
    capacity: usize,
    count: *mut usize,
) -> FolkResult {
    unsafe {
        with_host(world, |host| {
            let (player, loan) = (thing(player)?, host.loans.renew("journal"));
            Room::new(out, capacity, count)?.fill(host.world.journal(player)?.iter().map(|it| {
                let (entries, entry_count) = loan.lines(it.entries.iter().map(|entry| &entry.text));
                let [name, title, stage] =
                    [&*it.quest, &it.title, &it.stage].map(|text| loan.text(text));
                FolkQuest {
                    name,
                    title,
                    stage,
                    entries,
                    entry_count,
                    done: it.done.into(),
                    reserved: [0; 4],
                }
            }))
        })
    }
}

/// Moves a player's quest to a stage, unless it has been there or is over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn folk_advance_quest(
    world: *mut FolkWorld,
    player: FolkId,
    quest: *const c_char,
    stage: *const c_char,
) -> FolkResult {
    unsafe {
        with(world, |world| {
            Ok(world.advance_quest(thing(player)?, text(quest, "quest")?, text(stage, "stage")?)?)
        })
    }
}
