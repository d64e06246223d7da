//! Finding things by name, kind, tag and position.

use glam::Vec2;
use townsfolk_lang::{Mistake, fold};
use townsfolk_motion::{Choice, Motion, to_vec2};
use townsfolk_nav::MapId;
use townsfolk_store::{Id, KindId, Purpose};

use crate::{Error, Place, World};

/// Which things to find. The default is every character and unit.
#[derive(Clone, Debug, Default)]
pub struct Query(Option<Choice>);

impl World {
    /// The character, unit, hotspot, door or map with a name, or with a [label](Self::label) such
    /// as `hen #12`.
    pub fn find(&self, name: &str) -> Result<Id, Error> {
        self.find_among("name", name, |_| true)
    }

    /// The character with a name.
    pub fn character(&self, name: &str) -> Result<Id, Error> {
        self.find_among("character", name, |id| self.row(id).is_ok())
    }

    fn find_among(&self, what: &str, name: &str, fits: impl Fn(Id) -> bool) -> Result<Id, Error> {
        let state = &self.store.state;
        let labelled = || {
            let index: usize = name.rsplit_once('#')?.1.parse().ok()?;
            let id = self.of_kinds(|_| true).find(|id| id.index() == index)?;
            (fold(&state.label(id)) == fold(name)).then_some(id)
        };
        state.find(name).or_else(labelled).filter(|&id| fits(id)).ok_or_else(|| {
            let names = (0..).zip(state.words.things.iter());
            let borne = names.filter(|&(index, _)| state.named(index).is_some_and(&fits));
            Error::mistake(Mistake::unknown(what, name, borne.map(|(_, name)| name), 0..0))
        })
    }

    /// Reads a kind or a tag, with a condition if wanted: `villager where target.gold > 2`. A kind
    /// includes those that extend it. The query serves for as long as the world does.
    pub fn query(&self, text: &str) -> Result<Query, Error> {
        let choice = Choice::parse(text.trim(), &self.store.state.words);
        choice.map(|choice| Query(Some(choice))).map_err(Error::mistake)
    }

    /// Every unit.
    pub fn units(&self) -> Vec<Id> {
        self.of_kinds(|kind| !kind.agent && !kind.is_built_in()).collect()
    }

    /// Every hotspot that has a name.
    pub fn hotspots(&self) -> Vec<Id> {
        let all = self.of_kinds(|kind| kind.classes.contains(KindId::HOTSPOT.index()));
        all.filter(|&id| self.name(id).is_some()).collect()
    }

    pub(crate) fn of_kinds(
        &self,
        fits: impl Fn(&townsfolk_store::Kind) -> bool,
    ) -> impl Iterator<Item = Id> {
        let state = &self.store.state;
        let kinds = (0..).map(KindId).zip(&state.kinds).filter(move |(_, kind)| fits(kind));
        kinds.flat_map(|(kind, _)| state.of_kind(kind)).copied()
    }

    /// Every thing that a query matches.
    pub fn find_all(&self, query: &Query) -> Vec<Id> {
        let Some(choice) = &query.0 else {
            return self.of_kinds(|kind| !kind.is_built_in()).collect();
        };
        let dice = self.store.state.command_dice(Purpose::Host);
        self.survey(|survey| choice.candidates(survey.scene(None, &dice)).collect())
    }

    /// The things within a straight distance of a place on its map, nearest first.
    pub fn find_within(&self, place: Place, radius: f32, query: &Query) -> Vec<Id> {
        let is_near = |position: Vec2| position.distance(place.position) <= radius;
        let mut found = self.on_map(place.map, query, is_near);
        let gap = |found: &(Id, Vec2)| found.1.distance_squared(place.position);
        found.sort_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.0.cmp(&b.0)));
        found.into_iter().map(|(id, _)| id).collect()
    }

    /// The things on a map whose positions lie in a rectangle, its edges included.
    pub fn find_in_rect(&self, map: MapId, min: Vec2, max: Vec2, query: &Query) -> Vec<Id> {
        let is_inside = |position: Vec2| position.cmpge(min).all() && position.cmple(max).all();
        self.on_map(map, query, is_inside).into_iter().map(|(id, _)| id).collect()
    }

    /// The thing on a place's map that is nearest to it in a straight line.
    pub fn find_nearest(&self, place: Place, query: &Query) -> Option<Id> {
        let gap = |found: &(Id, Vec2)| found.1.distance_squared(place.position);
        let found = self.on_map(place.map, query, |_| true).into_iter();
        found.min_by(|a, b| gap(a).total_cmp(&gap(b)).then(a.0.cmp(&b.0))).map(|(id, _)| id)
    }

    /// Positions are those of the present tick, so the answer does not depend on the frame rate.
    fn on_map(&self, map: MapId, query: &Query, fits: impl Fn(Vec2) -> bool) -> Vec<(Id, Vec2)> {
        let state = &self.store.state;
        let is_wanted = |kind: &townsfolk_store::Kind| match &query.0 {
            Some(choice) => kind.classes.contains(choice.class as usize),
            None => !kind.is_built_in(),
        };
        let units = self.of_kinds(|kind| !kind.agent && is_wanted(kind));
        let units = units.filter_map(|id| Some((id, state.site(id)?.place)));
        let units =
            units.filter(|(_, place)| place.map == map).map(|(id, at)| (id, to_vec2(at.point)));
        let mut found: Vec<_> = units.filter(|&(_, position)| fits(position)).collect();
        if state.kinds.iter().any(|kind| kind.agent && is_wanted(kind)) {
            let mut positions = vec![Vec2::ZERO; state.agents().len()];
            self.motion.positions(&self.store, 0, 0.0, &self.threads, &mut positions);
            Motion::maps_of_agents(&self.store, |row, on| {
                let id = state.agents()[row];
                if on == map && fits(positions[row]) && state.kind(id).is_some_and(is_wanted) {
                    found.push((id, positions[row]));
                }
            });
        }
        if let Some(choice) = &query.0 {
            let dice = state.command_dice(Purpose::Host);
            self.survey(|survey| {
                found.retain(|&(id, _)| choice.admits(survey.scene(None, &dice), id))
            });
        }
        found
    }
}
