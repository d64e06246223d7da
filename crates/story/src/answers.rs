//! The answers to one subject, filed so that only those that could fit a speaker are tried.

use std::{cmp::Reverse, collections::BTreeMap};

use townsfolk_lang::Code;
use townsfolk_store::{Scene, State};

use crate::heading::{Restriction, Whom};

/// All that can be said on a topic, as a greeting, or for any other occasion.
#[derive(Default)]
pub(crate) struct Answers {
    /// The most specific first, once they are [filed](Self::file).
    pub all: Vec<Answer>,
    /// A name or a class, and the rank of an answer for it. Both are sorted.
    by_name: Vec<(u32, u32)>,
    by_class: Vec<(u32, u32)>,
    /// The ranks of the answers for anybody.
    general: Vec<u32>,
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

fn filed(index: &[(u32, u32)], key: u32) -> impl Iterator<Item = u32> {
    let first = index.partition_point(|entry| entry.0 < key);
    index[first..].iter().take_while(move |entry| entry.0 == key).map(|entry| entry.1)
}

impl Answers {
    /// Ranks and files the answers, once all are there.
    pub fn file(&mut self, state: &State) {
        self.all.sort_by_cached_key(|answer| (Reverse(answer.specificity()), answer.script));
        self.put_narrow_kinds_first(state);
        for (rank, answer) in (0..).zip(&self.all) {
            match answer.restriction.who {
                Some(Whom::Named(name)) => self.by_name.push((name, rank)),
                Some(Whom::Class(class)) => self.by_class.push((class, rank)),
                None => self.general.push(rank),
            }
        }
        self.by_name.sort_unstable();
        self.by_class.sort_unstable();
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
        let me = scene.actor?;
        let mut best = u32::MAX;
        let mut try_all = |ranks: &mut dyn Iterator<Item = u32>| {
            let mut better = ranks.take_while(|&rank| rank < best);
            let found = better.find(|&rank| self.all[rank as usize].restriction.holds(scene));
            best = found.unwrap_or(best);
        };
        if let Some(name) = scene.state.name_index(me) {
            try_all(&mut filed(&self.by_name, name));
        }
        if !self.by_class.is_empty() {
            for class in scene.state.kind(me)?.classes.ones() {
                try_all(&mut filed(&self.by_class, class as u32));
            }
        }
        try_all(&mut self.general.iter().copied());
        self.all.get(best as usize)
    }

    /// Whether any answer is for a character, wherever and whenever.
    pub fn are_for(&self, who: townsfolk_store::Id, state: &State) -> bool {
        let mut classes = state.kind(who).into_iter().flat_map(|kind| kind.classes.ones());
        !self.general.is_empty()
            || state.name_index(who).is_some_and(|name| filed(&self.by_name, name).next().is_some())
            || classes.any(|class| filed(&self.by_class, class as u32).next().is_some())
    }

    /// The scripts that can never be chosen, each with one that always comes before it.
    pub fn hidden(&self, state: &State) -> Vec<(u32, u32)> {
        /// How many rivals of each sort are tried, so that a huge topic is checked quickly.
        const RIVALS: usize = 64;
        let written = (0..).zip(&self.all).filter(|(_, answer)| !answer.is_built_in);
        let hidden = written.filter_map(|(rank, answer): (u32, _)| {
            let own: Vec<_> = match answer.restriction.who {
                Some(Whom::Named(name)) => filed(&self.by_name, name).take(RIVALS).collect(),
                Some(Whom::Class(class)) => filed(&self.by_class, class).take(RIVALS).collect(),
                None => Vec::new(),
            };
            let rivals = own.into_iter().chain(self.general.iter().copied().take(RIVALS));
            let mut rivals =
                rivals.filter(|&rival| rival < rank).map(|rival| &self.all[rival as usize]);
            rivals
                .find(|rival| rival.covers(answer, state))
                .map(|rival| (answer.script, rival.script))
        });
        hidden.collect()
    }
}
