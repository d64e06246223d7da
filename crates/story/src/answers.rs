//! The answers to one subject, filed so that only those that could fit a speaker are tried.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use townsfolk_lang::{Amount, Code};
use townsfolk_store::{Id, Scene, State};

use crate::{
    heading::{Restriction, Whom},
    script::Script,
};

/// How many rivals of each sort an answer is held against, so that a huge topic is read quickly.
const RIVALS: usize = 64;

/// All that can be said on a topic, as a greeting, or for any other occasion.
#[derive(Default)]
pub(crate) struct Answers {
    /// The most specific first, once they are [filed](Self::file).
    pub all: Vec<Answer>,
    by_name: Drawer,
    by_class: Drawer,
    /// Those for anybody.
    general: Vec<Card>,
    /// The best rank of any that is not for one character.
    best_unnamed: u32,
}

/// Cards by a name or a class, and then by rank. Those that plainly cannot win are left out.
#[derive(Default)]
struct Drawer {
    cards: Vec<Card>,
    /// The keys in use, in order. Empty where they are so many that every key has a place.
    keys: Vec<u32>,
    /// By a key's place, where its cards start; and then where the last end.
    starts: Vec<u32>,
}

/// As much of an answer as it takes to choose it or pass it over, in most cases.
pub(crate) struct Card {
    pub rank: u32,
    /// If its first clause compares a bin of the speaker with a number: that bin, and the amounts
    /// that pass.
    screen: Option<(u32, [Amount; 2])>,
    /// Whether it asks nothing else.
    is_whole: bool,
    pub heading: Arc<str>,
}

pub(crate) struct Answer {
    pub restriction: Restriction,
    /// Scripts are numbered in the order in which they were written.
    pub script: u32,
    pub is_built_in: bool,
}

impl Answer {
    /// Greater is more specific.
    fn specificity(&self) -> (bool, bool, usize) {
        let Restriction { who, place, condition } = &self.restriction;
        let count =
            usize::from(who.is_some()) + usize::from(place.is_some()) + condition.codes().count();
        (!self.is_built_in, matches!(who, Some(Whom::Named(_))), count)
    }

    /// Whether it applies whenever `other` does.
    fn covers(&self, other: &Self, state: &State) -> bool {
        let (mine, theirs) = (&self.restriction, &other.restriction);
        let is_for_them = match (mine.who, theirs.who) {
            (None, _) => true,
            (Some(Whom::Class(class)), Some(Whom::Class(narrow))) => includes(class, narrow, state),
            (mine, theirs) => mine == theirs,
        };
        let is_implied =
            |clause: &Code| theirs.condition.codes().any(|own| clause.follows_from(own));
        is_for_them
            && (mine.place.is_none() || mine.place == theirs.place)
            && !mine.condition.is_random()
            && mine.condition.codes().all(is_implied)
    }
}

/// Whether every kind of one class is also of another.
fn includes(broad: u32, narrow: u32, state: &State) -> bool {
    let mut kinds = state.kinds.iter().filter(|kind| kind.classes.contains(narrow as usize));
    kinds.all(|kind| kind.classes.contains(broad as usize))
}

impl Card {
    /// Whether it applies whenever another does.
    fn hides(&self, other: &Self) -> bool {
        let is_wider = |(bin, [least, most]): (u32, [Amount; 2])| {
            other
                .screen
                .is_some_and(|(own, [low, high])| own == bin && least <= low && high <= most)
        };
        self.is_whole && self.screen.is_none_or(is_wider)
    }
}

impl Drawer {
    fn of(mut cards: Vec<(u32, Card)>) -> Self {
        cards.sort_by_key(|card| card.0);
        let mut kept: Vec<(u32, Card)> = Vec::new();
        for (key, card) in cards {
            let mut rivals = kept.iter().rev().take_while(|it| it.0 == key).take(RIVALS);
            if !rivals.any(|rival| rival.1.hides(&card)) {
                kept.push((key, card));
            }
        }
        let cards = kept;
        let mut keys: Vec<_> = cards.iter().map(|card| card.0).collect();
        keys.dedup();
        let start = |key: u32| cards.partition_point(|card| card.0 < key) as u32;
        let span = keys.last().map_or(0, |last| last + 1);
        let starts = if span as usize <= 8 * keys.len() {
            keys = Vec::new();
            (0..=span).map(start).collect()
        } else {
            keys.iter().copied().chain([span]).map(start).collect()
        };
        Self { cards: cards.into_iter().map(|card| card.1).collect(), keys, starts }
    }

    #[inline]
    fn get(&self, key: u32) -> &[Card] {
        let at = match self.keys.is_empty() {
            true => Some(key as usize),
            false => self.keys.binary_search(&key).ok(),
        };
        match at.and_then(|at| self.starts.get(at..at + 2)) {
            Some(&[start, end]) => &self.cards[start as usize..end as usize],
            _ => &[],
        }
    }
}

impl Answers {
    /// Ranks and files the answers, once all are there.
    pub fn file(&mut self, scripts: &[Script], state: &State) {
        self.all.sort_by_cached_key(|answer| (Reverse(answer.specificity()), answer.script));
        self.put_narrow_kinds_first(state);
        let (mut by_name, mut by_class) = (Vec::new(), Vec::new());
        for (rank, Answer { restriction, script, .. }) in (0..).zip(&self.all) {
            let Restriction { who, place, condition } = restriction;
            let screen = condition.codes().next().and_then(Code::own_bounds);
            let is_whole = place.is_none() && condition.codes().count() == screen.iter().len();
            let card =
                Card { rank, screen, is_whole, heading: scripts[*script as usize].name.clone() };
            match *who {
                Some(Whom::Named(name)) => by_name.push((name, card)),
                Some(Whom::Class(class)) => by_class.push((class, card)),
                None => self.general.push(card),
            }
        }
        let firsts = by_class.first().map(|it| &it.1).into_iter().chain(self.general.first());
        self.best_unnamed = firsts.map(|card| card.rank).min().unwrap_or(u32::MAX);
        (self.by_name, self.by_class) = (Drawer::of(by_name), Drawer::of(by_class));
    }

    /// Among equals, moves an answer for a kind ahead of one for a kind or tag that takes it in.
    fn put_narrow_kinds_first(&mut self, state: &State) {
        for equals in self.all.chunk_by_mut(|a, b| a.specificity() == b.specificity()) {
            let class = |answer: &Answer| match answer.restriction.who {
                Some(Whom::Class(class)) => Some(class),
                _ => None,
            };
            let mut firsts = BTreeMap::new();
            for answer in equals.iter() {
                firsts.extend(
                    class(answer).filter(|c| !firsts.contains_key(c)).map(|c| (c, answer.script)),
                );
            }
            // By class: the first answer for a wider one, and how many wider ones there are.
            let wider = |narrow: u32| {
                let is_wider =
                    |broad: u32| includes(broad, narrow, state) && !includes(narrow, broad, state);
                let wider = firsts.iter().filter(|(broad, _)| is_wider(**broad));
                (wider.clone().map(|(_, &first)| first).min().unwrap_or(u32::MAX), wider.count())
            };
            let wider: BTreeMap<_, _> = firsts.keys().map(|&class| (class, wider(class))).collect();
            equals.sort_by_key(|answer| {
                let (first, depth) = class(answer).map_or((u32::MAX, 0), |class| wider[&class]);
                (first.min(answer.script), Reverse(depth), answer.script)
            });
        }
    }

    /// The most specific answer that applies to the scene's `self`.
    pub fn choose(&self, scene: &Scene<'_>) -> Option<&Answer> {
        self.all.get(self.rank(scene)? as usize)
    }

    /// Its place in `all`.
    pub fn rank(&self, scene: &Scene<'_>) -> Option<u32> {
        let holds = |rank: u32| Some(self.all[rank as usize].restriction.holds(scene));
        Some(self.best_card(scene.actor?, scene.state, holds)??.rank)
    }

    /// Its card, if it has one. `holds` judges, by its rank, an answer whose card does not settle
    /// it. If that cannot tell, neither can this.
    #[inline]
    pub fn best_card(
        &self,
        me: Id,
        state: &State,
        holds: impl Fn(u32) -> Option<bool>,
    ) -> Option<Option<&Card>> {
        let mut last_read = None;
        let mut applies = |card: &Card| {
            if let Some((bin, [least, most])) = card.screen {
                let read = last_read.filter(|read: &(u32, _)| read.0 == bin);
                let read = read.unwrap_or_else(|| (bin, state.bin_ahead(me, bin, 0)));
                match last_read.insert(read).1 {
                    Some(amount) if amount < least || amount > most => return Some(false),
                    Some(_) => {}
                    // It may be a layer, which takes the speaker's place.
                    None => return holds(card.rank),
                }
            }
            if card.is_whole { Some(true) } else { holds(card.rank) }
        };
        let mut best: Option<&Card> = None;
        for card in state.name_index(me).map_or(&[][..], |name| self.by_name.get(name)) {
            if applies(card)? {
                best = Some(card);
                break;
            }
        }
        if best.is_some_and(|card| card.rank < self.best_unnamed) {
            return Some(best);
        }
        let classes = state.kind(me).into_iter().flat_map(|kind| kind.classes.ones());
        let by_class = classes.map(|class| self.by_class.get(class as u32));
        for cards in by_class.chain([&self.general[..]]) {
            let bar = best.map_or(u32::MAX, |card| card.rank);
            for card in cards.iter().take_while(|card| card.rank < bar) {
                if applies(card)? {
                    best = Some(card);
                    break;
                }
            }
        }
        Some(best)
    }

    /// Whether any answer is for a character, wherever and whenever.
    pub fn are_for(&self, who: Id, state: &State) -> bool {
        let mut classes = state.kind(who).into_iter().flat_map(|kind| kind.classes.ones());
        !self.general.is_empty()
            || state.name_index(who).is_some_and(|name| !self.by_name.get(name).is_empty())
            || classes.any(|class| !self.by_class.get(class as u32).is_empty())
    }

    /// The scripts that can never be chosen, each with one that always comes before it.
    pub fn hidden(&self, state: &State) -> Vec<(u32, u32)> {
        let written = (0..).zip(&self.all).filter(|(_, answer)| !answer.is_built_in);
        let hidden = written.filter_map(|(rank, answer): (u32, _)| {
            let own = match answer.restriction.who {
                Some(Whom::Named(name)) => self.by_name.get(name),
                Some(Whom::Class(class)) => self.by_class.get(class),
                None => &[],
            };
            let rivals = own.iter().take(RIVALS).chain(self.general.iter().take(RIVALS));
            let rivals = rivals.map(|card| card.rank);
            let mut rivals =
                rivals.filter(|&rival| rival < rank).map(|rival| &self.all[rival as usize]);
            rivals
                .find(|rival| rival.covers(answer, state))
                .map(|rival| (answer.script, rival.script))
        });
        hidden.collect()
    }
}
