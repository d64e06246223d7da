use std::sync::Arc;

use townsfolk_lang::{Amount, Entry, Report, Slot};
use townsfolk_motion::{BodyParts, Geography, Motion};
use townsfolk_nav::{MapId, Place, Traveller};
use townsfolk_store::{
    Channel, Entries, EventKind, Id, KindId, Purpose, Site, State, Store, Threads, Timer, What,
};

use crate::{
    Sections,
    attempt::{Found, Success, Turn},
    book::{Book, Ground},
    errands::Move,
    land::Land,
    markets::Market,
    rota::{lot, turns},
    rule_def::{Pick, Source, Trigger},
    trips::Trips,
};

/// Runs the rules that are due, and the errands of carriers.
#[derive(Clone, Default)]
pub struct Economy {
    pub(crate) book: Arc<Book>,
    pub(crate) markets: Vec<Market>,
    pub(crate) land: Land,
    pub(crate) trips: Trips,
    /// Where the units stand that carriers serve, and the geography has not yet heard of.
    stops: Vec<Place>,
    /// Whether the geography has heard of any since the world was built or restored.
    has_stops: bool,
    /// The turns still to take, next on top. It is empty between steps.
    agenda: Vec<Turn>,
    /// What the caller has yet to carry out. It is empty between steps.
    deeds: Vec<Deed>,
    /// It is empty whenever the caller has control.
    pub(crate) moves: Vec<(Id, Move)>,
    /// Scratch: who is due.
    rung: Vec<Id>,
    /// Scratch: whose bins to read ahead.
    pub(crate) warming: Vec<Id>,
    /// Scratch: both ends of each route that carriers have asked for.
    pub(crate) route_ends: Vec<(Traveller, Place)>,
    /// Scratch: the new amounts of a sweep.
    pub(crate) fresh: Vec<i64>,
    /// How many turns rules have had. It is not saved.
    pub turns: u64,
    /// How many carriers have been sent. It is not saved.
    pub sent: u64,
}

/// What a rule has paid for, and the caller carries out.
#[derive(Clone, Debug)]
pub enum Deed {
    /// Add a unit or a character.
    Create(KindId, Site),
    /// Make a unit one of another kind.
    Become(Id, KindId),
    /// Remove a thing.
    Destroy(Id),
    /// Let the characters around a place hear a rule.
    Noise {
        /// The rule's name.
        name: Arc<str>,
        /// Where it is made.
        at: Place,
        /// How far it is heard.
        cells: f64,
        /// The thing that stands there, which may be gone by now.
        from: Option<Id>,
    },
}

impl Economy {
    /// Reads the economy of a world that has its maps and hotspots. `kinds` are flattened.
    pub fn read(
        sections: &Sections,
        kinds: &[Entry],
        geography: &Geography,
        state: &mut State,
        report: &mut Report,
    ) -> Self {
        Self::blank(Book::read(sections, kinds, geography, state, report).into()).painted()
    }

    pub(crate) fn blank(book: Arc<Book>) -> Self {
        let mut economy = Self {
            markets: book.markets.iter().map(|_| Market::default()).collect(),
            ..Self::default()
        };
        economy.land.zones.resize(book.zones.len(), Vec::new());
        Self { book, ..economy }
    }

    pub(crate) fn painted(mut self) -> Self {
        self.book
            .zones
            .iter()
            .enumerate()
            .for_each(|(zone, def)| self.land.paint(&def.painted, Some(zone)));
        self
    }

    /// Whether the world has any rule, layer, zone or resource. If not, a step can leave it out.
    #[inline]
    pub fn is_in_use(&self) -> bool {
        self.book.in_use
    }

    /// Takes on a world's first things, and opens the ledger.
    pub fn open(&mut self, store: &mut Store, motion: &mut Motion) {
        for &bin in &self.book.resources {
            let opening = self.totals(&store.state, bin).iter().sum();
            store.state.ledger.open(bin, Entries { opening, ..Entries::default() });
        }
        for id in self.enlist_all(store) {
            self.run_at_once(store, motion, id, Trigger::Created);
        }
        self.mark_stops(motion);
    }

    /// Indexing them takes time, so later ones wait until the host prepares the routes.
    fn mark_stops(&mut self, motion: &mut Motion) {
        if !self.stops.is_empty() {
            motion.geography.add_stops(&std::mem::take(&mut self.stops), !self.has_stops);
        }
        self.has_stops = true;
    }

    /// Enlists every thing of a new store, and returns them.
    pub(crate) fn enlist_all(&mut self, store: &mut Store) -> Vec<Id> {
        let state = &mut store.state;
        let kinds = (0..).map(KindId).zip(&state.kinds).zip(&self.book.kinds);
        let known = kinds.filter(|((_, kind), def)| !kind.agent || !def.rules.is_empty());
        let things: Vec<_> =
            known.flat_map(|((kind, _), _)| state.of_kind(kind)).copied().collect();
        things.iter().for_each(|&id| self.enlist(state, id));
        state.claims.changed =
            self.book.kinds.iter().any(|kind| kind.occupancy.is_some()).then(Vec::new);
        let more = self.book.most_carriers.unwrap_or(0).saturating_sub(state.carriers().len());
        if more > 0 {
            self.trips.reserve(store.population() + more);
            store.roster.reserve::<BodyParts>(more);
        }
        things
    }

    /// Takes on a new thing, whose links are made.
    pub fn welcome(&mut self, store: &mut Store, motion: &mut Motion, id: Id) {
        self.enlist(&mut store.state, id);
        self.run_at_once(store, motion, id, Trigger::Created);
    }

    /// Takes leave of a thing that is about to be removed. Call [`next`](Self::next) once it is.
    pub fn dismiss(&mut self, store: &mut Store, motion: &mut Motion, id: Id) {
        self.run_at_once(store, motion, id, Trigger::Destroyed);
        self.strike_off(&store.state, id);
        self.recall(&mut store.state, id);
    }

    /// Puts a thing in the markets, on the land and on the rota, as its kind and site now are.
    pub fn enlist(&mut self, state: &mut State, id: Id) {
        let Some(kind) = state.kind_id(id) else { return };
        if let Some(site) = state.site(id) {
            self.book.kinds[kind.index()]
                .markets
                .iter()
                .for_each(|&market| self.markets[market].add(id, site.place));
            if !state.kinds[kind.index()].is_built_in() {
                self.land.add(id, site);
            }
            self.stops.extend(self.book.kinds[kind.index()].is_stop.then_some(site.place));
        }
        self.consult_rota(state, id, |_| {});
    }

    /// Undoes [`enlist`](Self::enlist), before a unit's kind or site changes.
    pub fn strike_off(&mut self, state: &State, id: Id) {
        if let Some((kind, site)) = state.kind_id(id).zip(state.site(id)) {
            self.book.kinds[kind.index()]
                .markets
                .iter()
                .for_each(|&market| self.markets[market].remove(id, site.place));
            if !state.kinds[kind.index()].is_built_in() {
                self.land.remove(id, site);
            }
        }
    }

    /// Hands `due` each rule of a thing that has its turn now, last first, and sets the thing's timer
    /// for the next.
    fn consult_rota(&self, state: &mut State, id: Id, mut due: impl FnMut(usize)) {
        let Some(kind) = state.kind_id(id) else { return };
        let (book, is_global) = (&self.book, kind == KindId::GLOBAL);
        let sampling =
            if is_global { &book.samplers[..] } else { &[] }.iter().map(|sampler| sampler.0);
        let (mut soonest, mut known) = (u64::MAX, (0, (false, 0)));
        for rule in book.kinds[kind.index()].rules.clone().chain(sampling).rev() {
            let Some(period) = book.rules[rule].period() else { continue };
            if known.0 != period {
                known = (period, turns(state.seed, id, period, state.tick));
            }
            let (is_due, next) = known.1;
            soonest = soonest.min(next);
            if is_due {
                due(rule);
            }
        }
        if is_global {
            soonest = book.sweeps.iter().map(|sweep| sweep.next(state)).fold(soonest, u64::min);
        }
        if soonest < u64::MAX {
            state.wheel.set(soonest, Timer::new(id, Channel::Rule));
        }
    }

    /// Sweeps the layers, attends to the carriers that have cause, and lines up the rules whose
    /// timers are in `due`. Then call [`next`](Self::next) until it gives nothing.
    pub fn begin(
        &mut self,
        store: &mut Store,
        motion: &mut Motion,
        due: &[Timer],
        threads: &Threads,
    ) {
        self.mark_stops(motion);
        let (mut rung, mut agenda) =
            (std::mem::take(&mut self.rung), std::mem::take(&mut self.agenda));
        let state = &mut store.state;
        let (salt, global) =
            (state.dice(state.global(), Purpose::Turn).below(u64::MAX), state.global());
        let in_fair_order = |ids: &mut Vec<Id>| {
            ids.sort_unstable_by_key(|&id| lot(salt, id));
            ids.dedup();
        };
        let on = |channel| due.iter().filter(move |timer| timer.channel() == channel);
        rung.extend(
            on(Channel::Mind)
                .filter_map(|timer| state.at_index(timer.index()))
                .filter(|&id| self.is_rested(state, id)),
        );
        rung.extend(state.stirred.extract_if(.., |&mut id| self.trips.has(id)));
        in_fair_order(&mut rung);
        self.warm_arrivals(store, &rung);
        let book = self.book.clone();
        rung.drain(..).for_each(|carrier| self.attend(&book, store, motion, carrier));
        self.make_moves(store, motion);

        rung.extend(on(Channel::Rule).filter_map(|timer| store.state.at_index(timer.index())));
        in_fair_order(&mut rung);
        if rung.contains(&global) {
            self.sweep(store, motion, threads);
        }
        let state = &mut store.state;
        self.warm_turns(state, &rung);
        for who in rung.drain(..) {
            self.consult_rota(state, who, |rule| agenda.push(Turn::new(who, rule)));
        }
        (self.rung, self.agenda) = (rung, agenda);
    }

    /// Takes turns until one calls for a deed, which must be carried out before the next call.
    pub fn next(&mut self, store: &mut Store, motion: &mut Motion) -> Option<Deed> {
        while self.deeds.is_empty()
            && let Some(turn) = self.agenda.pop()
        {
            self.take(store, motion, turn);
        }
        self.make_moves(store, motion);
        self.deeds.pop()
    }

    fn run_at_once(&mut self, store: &mut Store, motion: &mut Motion, id: Id, trigger: Trigger) {
        let Some(kind) = store.state.kind_id(id) else { return };
        let waiting = self.agenda.len();
        let rules = self.book.kinds[kind.index()].rules.clone().rev();
        self.agenda.extend(
            rules
                .filter(|&rule| self.book.rules[rule].trigger == trigger)
                .map(|rule| Turn::new(id, rule)),
        );
        while self.agenda.len() > waiting
            && let Some(turn) = self.agenda.pop()
        {
            self.take(store, motion, turn);
        }
    }

    /// Turns a rule that tries many cells or targets into a turn for each, and says whether it did.
    fn fan_out(&mut self, store: &Store, motion: &Motion, turn: Turn) -> bool {
        let (def, state) = (&self.book.rules[turn.rule], &store.state);
        let sampler = || self.book.samplers.iter().find(|sampler| sampler.0 == turn.rule);
        if turn.who == state.global()
            && turn.spot.is_none()
            && let Some(&(_, ground)) = sampler()
        {
            const ZONE_CELLS: u32 = 8;
            let dice = self.dice(state, turn);
            let draw = |round| {
                let (zone, (map, cell)) = match ground {
                    Ground::Zone(zone) => {
                        let cells = &self.land.zones[zone];
                        (Some(zone), *cells.get(dice.below(cells.len() as u64) as usize)?)
                    }
                    Ground::Layer(layer) => {
                        let layer = &state.layers[layer];
                        (
                            None,
                            (layer.map, layer.cell(dice.below(layer.cells.len() as u64) as usize)),
                        )
                    }
                };
                Some(Turn { spot: Some(Place::new(map, cell.centre())), zone, round, ..turn })
            };
            self.agenda.extend((1..=def.cells.unwrap_or(ZONE_CELLS)).map_while(draw));
            return true;
        } else if def.pick != Pick::Each || turn.target.is_some() {
            return false;
        }
        let (dice, mut targets) = (self.dice(state, turn), Vec::new());
        motion.survey(store, |survey| {
            let from = survey.place_of(turn.who).or(turn.spot);
            for seek in &def.targets {
                match &seek.source {
                    Source::Thing(code) => {
                        targets.extend(survey.scene(Some(turn.who), &dice).thing(code))
                    }
                    Source::Market(market, _) => {
                        self.markets[*market].around(from, def.within, &mut targets)
                    }
                }
            }
        });
        let salt = dice.below(u64::MAX);
        targets.retain(|&id| id != turn.who);
        targets.sort_unstable_by_key(|&id| lot(salt, id));
        targets.dedup();
        self.agenda.extend(targets.iter().map(|&id| Turn { target: Some(id), ..turn }));
        !targets.is_empty()
    }

    fn take(&mut self, store: &mut Store, motion: &Motion, turn: Turn) {
        // An earlier turn may have removed the thing, or changed its kind.
        let has_rule = |kind: KindId| {
            kind == KindId::GLOBAL || self.book.kinds[kind.index()].rules.contains(&turn.rule)
        };
        if !store.state.kind_id(turn.who).is_some_and(has_rule) || self.fan_out(store, motion, turn)
        {
            return;
        }
        if self.trips.is_waiting(turn.who) {
            return;
        }
        self.turns += 1;
        let def = &self.book.rules[turn.rule];
        let mut proposal = None;
        let Ok(Success { times, found, deed }) =
            motion.survey(store, |survey| self.attempt(survey, turn, &mut proposal))
        else {
            let is_first = turn.round == 0 || def.errand().is_none();
            self.agenda
                .extend(def.otherwise.filter(|_| is_first).map(|rule| Turn { rule, ..turn }));
            return;
        };
        let target = found.map(|found| found.id);
        if let Some(proposal) = proposal {
            proposal.commit(&mut store.state);
        }
        // The thing at which the rule is seen and heard, unless that is a bare cell.
        let source = |store: &Store| {
            let stands = |id| Some((Some(id), motion.survey(store, |survey| survey.place_of(id))?));
            stands(turn.who).or_else(|| stands(target?)).or(turn.spot.map(|spot| (None, spot)))
        };
        if let Some(name) = &def.event {
            let map = source(store).map_or(MapId::from_index(0), |(_, place)| place.map);
            store.state.post(turn.who, map, EventKind::Signal, || {
                What::signal(name.clone(), target, times)
            });
        }
        self.deeds.extend(deed);
        if let Some(cells) = def.noise
            && let Some((from, at)) = source(store)
        {
            self.deeds.push(Deed::Noise { name: def.name.clone(), at, cells, from });
        }
        if def.errand().is_some() && turn.round + 1 < *def.times.end() {
            self.agenda.push(Turn { round: turn.round + 1, ..turn });
        }
        if let Some(found) = found {
            self.serve(&store.state, found);
            if let Some(way) = found.way {
                self.send(store, turn, found.id, way);
            }
        }
    }

    pub(crate) fn serve(&mut self, state: &State, Found { id, market, .. }: Found) {
        if let Some((market, site)) = market.zip(state.site(id)) {
            self.markets[market].serve(id, site.place);
        }
    }

    /// Brings the bins that count a unit's claimants up to date.
    #[inline]
    pub fn count_claims(&self, state: &mut State) {
        while let Some(unit) = state.claims.changed.as_mut().and_then(Vec::pop) {
            self.count_claims_on(state, unit);
        }
    }

    /// The same for one unit.
    pub fn count_claims_on(&self, state: &mut State, unit: Id) {
        let slot = state
            .kind_id(unit)
            .and_then(|kind| self.book.kinds[kind.index()].occupancy)
            .map(Slot::Bin);
        if let Some((slot, bin)) = slot.and_then(|slot| Some((slot, state.bin_def(unit, slot)?))) {
            let count = Amount::from(state.claims.holders(unit).count() as i32);
            state.set_amount(unit, slot, count.clamp(bin.min, bin.max));
        }
    }
}
