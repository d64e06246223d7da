//! Looking about on a beat: what each sees is worked out on any number of threads, from the world as
//! the step found it, and then taken in, in order.

use townsfolk_motion::{Bodies, Survey};
use townsfolk_nav::Place;
use townsfolk_store::{
    Channel, Dice, Fact, Id, Memory, Purpose, Source, State, Threads, Timer, fetch,
};

use crate::{
    Library, Mind, Minds,
    minds::Desk,
    nature::Nature,
    outlook::Outlook,
    reactions::Cue,
    senses::in_sight,
    telling::{self, EARSHOT},
};

/// The most units and characters that one look takes in. They are the nearest.
const MOST_UNITS: usize = 8;
const MOST_CHARACTERS: usize = 4;
/// Fewer beats than this for each thread take less time than waking it.
const LEAST_SHARE: usize = 512;

/// What one thread has found.
#[derive(Default)]
pub(crate) struct Lookout {
    near: Vec<(Id, Place)>,
    sightings: Vec<Sighting>,
    beats: Vec<Beat>,
}

#[derive(Clone, Copy)]
enum Sighting {
    There(Id, Place),
    /// Someone is not where the character thought.
    Gone(Id, Place),
}

struct Beat {
    row: usize,
    /// How many of the sightings are its own.
    sightings: usize,
    /// Whom it gossips with.
    listener: Option<Id>,
}

fn nature_of<'l>(row: usize, library: &'l Library, state: &State) -> Option<&'l Nature> {
    state.kind_id(state.agents()[row]).map(|kind| library.nature(kind))
}

fn notices_characters(nature: &Nature) -> bool {
    nature.watchfulness.as_ref().is_some_and(|it| it.notices_characters)
}

impl Lookout {
    /// Adds what a believer can see to the sightings.
    fn scan(&mut self, row: usize, nature: &Nature, survey: &Survey<'_>) {
        let (id, here) = (survey.state.agents()[row], survey.place(row));
        let Some(kind) = survey.state.kind(id).filter(|kind| kind.believer.is_some()) else {
            return;
        };
        survey.units_near(here, kind.senses.sight, &mut self.near);
        self.pick_out(row, survey, MOST_UNITS);
        if notices_characters(nature) {
            survey.neighbours(here, kind.senses.sight, &mut self.near);
            let is_in_sight =
                |who| self.near.iter().any(|it| it.0 == who && survey.can_see(row, it.1));
            for memory in survey.state.memories(id).iter().filter(|memory| memory.strength > 0) {
                if let Fact::Place(place) = memory.fact
                    && place.map == here.map
                    && survey.can_see(row, place)
                    && survey.state.row(memory.about).is_some()
                    && !is_in_sight(memory.about)
                {
                    self.sightings.push(Sighting::Gone(memory.about, place));
                }
            }
            self.pick_out(row, survey, MOST_CHARACTERS);
        }
    }

    fn pick_out(&mut self, row: usize, survey: &Survey<'_>, most: usize) {
        let id = survey.state.agents()[row];
        let seen = self.near.iter().filter(|&&(thing, place)| {
            survey.state.noticed(id, thing).is_some() && survey.can_see(row, place)
        });
        self.sightings.extend(seen.take(most).map(|&(thing, place)| Sighting::There(thing, place)));
    }

    fn prepare(&mut self, row: usize, library: &Library, survey: &Survey<'_>) {
        let (state, before) = (survey.state, self.sightings.len());
        let (id, Some(nature)) = (state.agents()[row], nature_of(row, library, state)) else {
            return;
        };
        self.scan(row, nature, survey);
        let gossips = nature.watchfulness.as_ref().is_some_and(|it| it.gossips_at(id, state.tick));
        let listens = |other, place| telling::confides(state, id, other) && survey.sees(row, place);
        let dice = gossips.then(|| state.dice(id, Purpose::Meet));
        let listener = dice
            .and_then(|dice| survey.any_neighbour(row, EARSHOT, &dice, &mut self.near, listens));
        self.beats.push(Beat { row, sightings: self.sightings.len() - before, listener });
    }

    /// Reads ahead the memories that will change.
    fn warm(&self, state: &State) {
        let digest = |id| state.memories(id).iter().fold(0, |all, memory| all ^ memory.tick);
        let busy = self.beats.iter().filter(|beat| beat.sightings > 0 || beat.listener.is_some());
        std::hint::black_box(busy.fold(0, |all, beat| {
            all ^ digest(state.agents()[beat.row]) ^ beat.listener.map_or(0, digest)
        }));
        fetch(&self.sightings, |(Sighting::There(id, _) | Sighting::Gone(id, _))| state.digest(id));
    }
}

fn take_in(id: Id, sightings: impl Iterator<Item = Sighting>, state: &mut State) {
    let Some(fade) = state.believer(id).map(|believer| believer.fade) else { return };
    state.forget_after(id, fade);
    for sighting in sightings {
        match sighting {
            Sighting::There(thing, place) => state.observe(id, thing, place, Source::Seen),
            Sighting::Gone(who, place) => {
                state.doubt(id, |it: &Memory| it.about == who && it.fact == Fact::Place(place));
            }
        }
    }
}

/// Has a believer take in what it can see, off its beat.
pub(crate) fn look(row: usize, library: &Library, bodies: &mut Bodies<'_>, desk: &mut Desk) {
    let id = bodies.state.agents()[row];
    let Some(nature) = bodies.state.believer(id).and(nature_of(row, library, bodies.state)) else {
        return;
    };
    bodies.survey_units(&library.noticed_units);
    if notices_characters(nature) {
        bodies.take_census();
    }
    desk.lookout.scan(row, nature, &bodies.survey());
    take_in(id, desk.lookout.sightings.drain(..), bodies.state);
}

impl Minds {
    /// Each character whose beat is in `due` looks, reacts to what it sees, and now and then gossips.
    pub(crate) fn run_beats(
        &mut self,
        bodies: &mut Bodies<'_>,
        minds: &mut [Mind],
        due: &[Timer],
        threads: &Threads,
    ) {
        let Self { library, desk, rows, lookouts, .. } = self;
        let (library, state) = (&*library, &*bodies.state);
        let timers = due.iter().filter(|timer| timer.channel() == Channel::Sense);
        rows.extend(
            timers.filter_map(|timer| state.row_at(timer.index())).filter(|&row| row < minds.len()),
        );
        state.sort_fairly(rows);
        fetch(rows, |row| state.kind_id(state.agents()[row]).map_or(0, |kind| kind.0.into()));
        rows.retain(|&row| keep_time(row, library, bodies));
        if rows.is_empty() {
            return;
        }
        bodies.survey_units(&library.noticed_units);

        let (each, survey) = (threads.share(rows.len(), LEAST_SHARE), bodies.survey());
        lookouts.resize_with(lookouts.len().max(rows.len().div_ceil(each)), Lookout::default);
        threads.run(lookouts.iter_mut().zip(rows.chunks(each)), |(lookout, rows)| {
            profiling::scope!("townsfolk::look");
            fetch(rows, |row| survey.place(row).point.x as u64);
            rows.iter().for_each(|&row| lookout.prepare(row, library, &survey));
        });
        rows.clear();

        for lookout in lookouts {
            lookout.warm(bodies.state);
            let mut sightings = lookout.sightings.drain(..);
            for Beat { row, sightings: count, listener } in lookout.beats.drain(..) {
                let id = bodies.state.agents()[row];
                take_in(id, sightings.by_ref().take(count), bodies.state);
                let reacts = nature_of(row, library, bodies.state)
                    .is_some_and(|it| !it.reactions.is_empty());
                if !reacts && listener.is_none() {
                    continue;
                }
                let dice = &bodies.state.dice(id, Purpose::Sense);
                react_to_sights(row, &mut minds[row], library, bodies, desk, dice);
                if let Some(other) = listener {
                    telling::gossip(bodies, library, [id, other], 1, dice);
                }
            }
        }
    }
}

/// Whether a character's beat is now. If so, sets the next, and has a census ready if it needs one.
fn keep_time(row: usize, library: &Library, bodies: &mut Bodies<'_>) -> bool {
    let (id, tick) = (bodies.state.agents()[row], bodies.state.tick);
    let habits = nature_of(row, library, bodies.state).and_then(|it| it.watchfulness.as_ref());
    let Some(habits) = habits.filter(|habits| habits.is_due(id, tick)) else { return false };
    habits.set_timer(id, bodies.state);
    if habits.notices_characters || habits.gossips_at(id, tick) {
        bodies.take_census();
    }
    true
}

fn react_to_sights(
    row: usize,
    mind: &mut Mind,
    library: &Library,
    bodies: &mut Bodies<'_>,
    Desk { near, .. }: &mut Desk,
    dice: &Dice,
) {
    let id = bodies.state.agents()[row];
    let reactions = nature_of(row, library, bodies.state).map_or(&[][..], |it| &it.reactions);
    for (index, reaction) in reactions.iter().enumerate() {
        let Cue::Sight(choice) = &reaction.cue else { continue };
        bodies.take_census();
        in_sight(&Outlook { library, mind, survey: bodies.survey(), id, dice }, None, choice, near);
        if near.iter().any(|it| mind.react((index, reaction), (row, Some(it.0)), library, bodies)) {
            bodies.state.stirred.push(id);
        }
    }
}
