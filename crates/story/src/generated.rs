//! The topics that need no writing: a character's job and home, the way, whereabouts and news.

use townsfolk_lang::{Amount, Def};
use townsfolk_motion::{Geography, Layout, distance};
use townsfolk_nav::Place;
use townsfolk_store::{Fact, Id, Kind, KindId, Memory, Site, Source, State};

use crate::{
    Book, TopicKind, View,
    play::{Slots, slots},
};

#[derive(Clone, Copy)]
pub(crate) enum Generated {
    Job,
    Home,
    /// To the thing with this name.
    Way(u32),
    Whereabouts(u32),
    News,
}

/// A built-in reply, and the words for it.
type Telling = (&'static str, Slots);

pub(crate) const DIRECTIONS: [&str; 10] = [
    "north-west",
    "north",
    "north-east",
    "west",
    "east",
    "south-west",
    "south",
    "south-east",
    "left",
    "right",
];

/// The links that lead to a character's home, best first.
const HOME_LINKS: [&str; 3] = ["home", "house", "bed"];

impl Book {
    pub(crate) fn add_generated(&mut self, spawns: &[Def], state: &State) {
        let mut add = |sort: &str, title: &str, kind, generated| {
            if self.settings.generates(sort) {
                let text = self.texts.word("topic", title);
                let topic = self.topic(title, text);
                (topic.kind, topic.generated) = (kind, Some(generated));
            }
        };
        for (title, generated) in
            [("job", Generated::Job), ("home", Generated::Home), ("news", Generated::News)]
        {
            add(title, title, TopicKind::Personal, generated);
        }
        let places =
            state.of_kind(KindId::MAP).iter().chain(state.of_class(KindId::HOTSPOT.0).flatten());
        for name in places.filter_map(|&place| state.name_index(place)) {
            add(
                "way",
                &format!("way to {}", spoken(state.words.things.get(name))),
                TopicKind::Way,
                Generated::Way(name),
            );
        }
        let is_character = |spawn: &&Def| {
            let kind = spawn
                .get("kind")
                .and_then(Def::text)
                .and_then(|kind| state.words.classes.find(kind));
            kind.and_then(|kind| state.kinds.get(kind as usize)).is_some_and(|kind| kind.agent)
        };
        let names =
            spawns.iter().filter(is_character).filter_map(|spawn| spawn.get("name")?.text());
        for name in names.filter_map(|name| state.words.things.find(name)) {
            let title = format!("where is {}", state.words.things.get(name));
            add("whereabouts", &title, TopicKind::Whereabouts, Generated::Whereabouts(name));
        }
    }
}

/// A name as it is said.
pub(crate) fn spoken(name: &str) -> String {
    name.replace('_', " ")
}

/// Which way one point lies from another, to the nearest of eight.
fn direction(from: Place, to: Place, geography: &Geography) -> &'static str {
    let (x, y) = (
        i64::from(to.point.x) - i64::from(from.point.x),
        i64::from(to.point.y) - i64::from(from.point.y),
    );
    let leans = |along: i64, across: i64| {
        if along.abs() * 5 > across.abs() * 2 { along.signum() } else { 0 }
    };
    match (geography.map(from.map).map(|map| map.layout), (leans(y, x) + 1) * 3 + leans(x, y) + 1) {
        (Some(Layout::Side), _) => DIRECTIONS[8 + usize::from(x >= 0)],
        (_, at) => DIRECTIONS[(at - i64::from(at > 4)) as usize],
    }
}

impl View<'_> {
    /// The smallest named hotspot around a place, or else its map.
    pub(crate) fn place_name(&self, place: Place) -> String {
        let state = self.survey.state;
        let is_cell = |name: &str| self.book.cells.iter().any(|cell| cell.0 == name);
        let around = state.of_class(KindId::HOTSPOT.0).flatten().filter_map(|&id| {
            let (site, name) = (state.site(id).filter(|site| site.covers(place))?, state.name(id)?);
            let (min, max) = (site.area.min, site.area.max);
            (!is_cell(name))
                .then_some((i64::from(max.x - min.x + 1) * i64::from(max.y - min.y + 1), name))
        });
        let map = || self.survey.geography.map(place.map).map(|map| &map.name);
        around
            .min()
            .map(|found| found.1)
            .or_else(map)
            .map_or_else(|| "?".into(), |name| spoken(name))
    }

    /// Whether a speaker has anything to say on a generated topic.
    pub(crate) fn can_tell(&self, generated: Generated, speaker: Id, player: Id) -> bool {
        let state = self.survey.state;
        let is_mute = self.errand(speaker).is_some() || !self.is_character(speaker);
        !is_mute
            && match generated {
                Generated::Way(name) => state.named(name).is_some(),
                Generated::Whereabouts(name) => {
                    state.named(name).is_none_or(|who| who != speaker && who != player)
                }
                Generated::Job | Generated::Home | Generated::News => true,
            }
    }

    pub(crate) fn tell(&self, generated: Generated, speaker: Id, player: Id) -> Telling {
        let state = self.survey.state;
        match generated {
            Generated::Job => ("job", Slots::new()),
            Generated::Home => {
                let home = HOME_LINKS
                    .iter()
                    .find_map(|link| state.link(speaker, state.words.links.find(link)?));
                match home.and_then(|home| self.survey.place_of(home)) {
                    Some(place) => ("home", slots([("place", self.place_name(place))])),
                    None => ("no home", Slots::new()),
                }
            }
            Generated::Way(name) => {
                let way = state.named(name).and_then(|place| self.way(player, place));
                let (key, mut slots) = way.unwrap_or(("no way", Slots::new()));
                slots.insert("place".into(), vec![spoken(state.words.things.get(name))]);
                (key, slots)
            }
            Generated::Whereabouts(name) => {
                let who = ("who", state.words.things.get(name).to_string());
                let is_here = |who| {
                    self.gap(speaker, who).is_some_and(|gap| gap <= 2.0 * self.book.settings.reach)
                };
                let sought = state.named(name);
                match sought.and_then(|who| self.whereabouts(speaker, who)) {
                    _ if sought.is_some_and(is_here) => ("whereabouts here", slots([who])),
                    Some(place) => ("whereabouts", slots([who, ("place", self.place_name(place))])),
                    None => ("no whereabouts", slots([who])),
                }
            }
            Generated::News => self.news(speaker, player).unwrap_or(("no news", Slots::new())),
        }
    }

    /// Where one character takes another to be. One that needs no beliefs about it knows.
    fn whereabouts(&self, speaker: Id, who: Id) -> Option<Place> {
        let state = self.survey.state;
        match state.noticed(speaker, who) {
            Some(_) => state.believed_place(speaker, who),
            None => self.survey.place_of(who),
        }
    }

    /// One of the speaker's newest beliefs: the next at each asking.
    fn news(&self, speaker: Id, player: Id) -> Option<Telling> {
        const FRESH: usize = 8;
        let state = self.survey.state;
        let is_news = |memory: &&Memory| {
            let is_of_a_fixture = memory.fact.bin().is_none() && !self.is_character(memory.about);
            memory.strength > 0
                && memory.source != Source::Given
                && memory.about != player
                && state.is_alive(memory.about)
                && !is_of_a_fixture
        };
        let mut news: Vec<_> = state.memories(speaker).iter().filter(is_news).collect();
        news.sort_by_key(|memory| std::cmp::Reverse(memory.tick));
        news.truncate(FRESH);
        // The ticks of what is in sight keep changing, which must not shuffle the order of telling.
        news.sort_by_key(|memory| (memory.about, memory.fact.bin()));
        let told = self.play.talks.get(&player).map_or(0, |talk| talk.news_told as usize);
        let memory = news.get(told.checked_rem(news.len())?)?;
        let name = spoken(&self.name_of(memory.about));
        Some(match memory.fact {
            Fact::Place(place) => {
                ("news of someone", slots([("who", name), ("place", self.place_name(place))]))
            }
            Fact::Bin(Kind::OPEN, Amount::ZERO) => ("news of a way shut", slots([("what", name)])),
            Fact::Bin(Kind::OPEN, _) => ("news of a way open", slots([("what", name)])),
            Fact::Bin(bin, amount) => {
                let (what, amount) = (spoken(state.words.bins.get(bin)), amount.to_string());
                ("news of an amount", slots([("who", name), ("amount", amount), ("what", what)]))
            }
        })
    }

    /// The cell of a site that the character in a row can get to most cheaply.
    fn entrance(&self, row: usize, site: Site) -> Option<Place> {
        /// Of a large site, only so many cells are tried, and the doors that lead into it.
        const MOST_CELLS: usize = 4096;
        let (survey, atlas) = (&self.survey, self.survey.geography.atlas());
        let (who, traveller) = (survey.state.agents()[row], survey.traveller(row));
        let points = survey.geography.map(site.place.map)?.points_in(site.area);
        let cells = points.chain(site.area.cells().map(|cell| cell.centre())).take(MOST_CELLS);
        let exits = atlas.doors().map(|(_, door)| door.to()).filter(|&exit| site.covers(exit));
        let goals =
            cells.map(|point| Place::new(site.place.map, point)).chain(exits).chain([site.place]);
        let goals: Vec<_> = goals.filter(|&goal| atlas.can_stand(traveller, goal)).collect();
        let may_pass = |door| survey.may_pass(who, door);
        atlas
            .nearest(&mut Default::default(), traveller, survey.start(row), &goals, may_pass)
            .map(|(at, _)| goals[at])
    }

    /// The route that the player would take now, through the doors that would let it pass.
    fn way(&self, player: Id, place: Id) -> Option<Telling> {
        let (survey, row) = (&self.survey, self.survey.state.row(player)?);
        let (start, site): (_, Site) = (survey.place(row), self.destination(row, place)?);
        if site.covers(start) {
            return Some(("way here", Slots::new()));
        }
        let (_, route) = survey.route(row, self.entrance(row, site)?).ok()?;
        let arrival = route.iter().position(|&at| site.covers(at)).map_or(route.len(), |at| at + 1);
        let route: Vec<_> = [start].into_iter().chain(route.into_iter().take(arrival)).collect();
        let (mut cells, mut via) = (0.0, Vec::new());
        for pair in route.windows(2) {
            match pair[0].map == pair[1].map {
                true => cells += distance(pair[0].point, pair[1].point),
                false => via.extend(survey.geography.map(pair[1].map).map(|map| spoken(&map.name))),
            }
        }
        // A map is not on the way to itself.
        via.truncate(
            via.len().saturating_sub(usize::from(survey.state.kind_id(place) == Some(KindId::MAP))),
        );
        let toward = route.iter().take_while(|at| at.map == start.map).last()?;
        let steps = (cells.round() as u64).max(2).to_string();
        let mut slots = slots([
            ("steps", steps),
            ("direction", direction(start, *toward, survey.geography).into()),
        ]);
        let key = if via.is_empty() { "way" } else { "way through" };
        slots.insert("via".into(), via);
        Some((key, slots))
    }
}
