//! What the economy has to say for itself: the ledger, idle rules and carriers' errands.

use std::{fmt, sync::Arc};

use townsfolk_lang::Amount;
use townsfolk_motion::Survey;
use townsfolk_nav::Place;
use townsfolk_store::{Failure, Id, KindId, State};

use crate::{Economy, attempt::Turn, rota::turns, trips::Stage};

/// What has become of one resource. `opening + made - used - lost` is always `held + in_transit`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Account {
    /// Its name.
    pub resource: Arc<str>,
    /// What there was at the start.
    pub opening: Amount,
    /// What rules, commands and new things added without taking it from elsewhere.
    pub made: Amount,
    /// What rules and commands took without putting it elsewhere.
    pub used: Amount,
    /// What went with a removed thing, or spilled from a bin that clamps.
    pub lost: Amount,
    /// What units, characters, layers and globals hold now.
    pub held: Amount,
    /// What carriers hold now.
    pub in_transit: Amount,
}

/// How one rule stands. It prints as a line such as `bake: idle, needs more self.flour`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RuleWhy {
    /// Its name.
    pub rule: Arc<str>,
    /// The tick of its next turn.
    pub next_turn: u64,
    /// Why it could not apply now, if it could not.
    pub idle: Option<Failure>,
    /// The rule that it tries when it cannot apply.
    pub otherwise: Option<Arc<str>>,
    /// The target that it would have now.
    pub target: Option<Arc<str>>,
}

impl fmt::Display for RuleWhy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.idle, &self.target) {
            (Some(failure), _) => {
                write!(f, "{}: idle, {failure}", self.rule)?;
                self.otherwise.iter().try_for_each(|rule| write!(f, "; it tries {rule} instead"))
            }
            (None, Some(target)) => {
                write!(f, "{}: ready for {target}, at tick {}", self.rule, self.next_turn)
            }
            (None, None) => write!(f, "{}: ready, at tick {}", self.rule, self.next_turn),
        }
    }
}

impl Economy {
    /// The millionths of a bin that stand still, and that are on carriers.
    pub(crate) fn totals(&self, state: &State, bin: u32) -> [i128; 2] {
        let cells = state.layer(bin).into_iter().flat_map(|(_, layer)| &layer.cells);
        let mut totals = [cells.map(|&cell| i128::from(cell)).sum(), 0];
        for (id, kind) in
            (0..).map(KindId).zip(&state.kinds).filter(|(_, kind)| kind.bin_slot(bin).is_some())
        {
            let amounts =
                state.of_kind(id).iter().filter_map(|&thing| state.bin_ahead(thing, bin, 0));
            totals[usize::from(kind.carrier)] +=
                amounts.map(|amount| i128::from(amount.millionths())).sum::<i128>();
        }
        totals
    }

    /// The total of a bin over all things, or of a layer over all cells.
    pub fn total(&self, state: &State, bin: u32) -> Amount {
        amount(self.totals(state, bin).iter().sum())
    }

    /// The account of each resource, by name.
    pub fn ledger(&self, state: &State) -> Vec<Account> {
        let account = |&bin: &u32| {
            let (entries, [held, in_transit]) =
                (state.ledger.entries(bin)?, self.totals(state, bin).map(amount));
            let [opening, made, used, lost] =
                [entries.opening, entries.made, entries.used, entries.lost].map(amount);
            Some(Account {
                resource: state.words.bins.get(bin).clone(),
                opening,
                made,
                used,
                lost,
                held,
                in_transit,
            })
        };
        self.book.resources.iter().filter_map(account).collect()
    }

    /// How each rule of a thing stands that runs at a rate.
    pub fn rules_of(&self, survey: &Survey<'_>, id: Id) -> Vec<RuleWhy> {
        let rules =
            survey.state.kind_id(id).map(|kind| self.book.kinds[kind.index()].rules.clone());
        rules
            .into_iter()
            .flatten()
            .filter_map(|rule| self.explain(survey, Turn::new(id, rule)))
            .collect()
    }

    /// How each rule of the zone at a place would fare on that cell.
    pub fn rules_at(&self, survey: &Survey<'_>, place: Place) -> Vec<RuleWhy> {
        let zone = self.land.zone_at(place.map, place.point.cell());
        let turn =
            |rule| Turn { spot: Some(place), zone, ..Turn::new(survey.state.global(), rule) };
        let rules = zone.into_iter().flat_map(|zone| self.book.zones[zone].rules.clone());
        rules.filter_map(|rule| self.explain(survey, turn(rule))).collect()
    }

    fn explain(&self, survey: &Survey<'_>, turn: Turn) -> Option<RuleWhy> {
        let (def, state) = (&self.book.rules[turn.rule], survey.state);
        let (_, next_turn) = turns(state.seed, turn.who, def.period()?, state.tick);
        let (idle, target) = match self.attempt(survey, turn, &mut None) {
            Ok(success) => (None, success.found.map(|found| state.label(found.id))),
            Err(idle) => (Some(idle.failure(state, def, turn.who)), None),
        };
        let otherwise = def.otherwise.map(|rule| self.book.rules[rule].name.clone());
        Some(RuleWhy { rule: def.name.clone(), next_turn, idle, otherwise, target })
    }

    /// The unit that sent a carrier, and the one that it is bound for or staying at.
    pub fn ends_of(&self, state: &State, id: Id) -> Option<[Id; 2]> {
        let trip = self.trips.get(state, id).filter(|_| state.is_alive(id))?;
        Some([trip.home, trip.goal()])
    }

    /// A carrier's errand in words.
    pub fn errand_of(&self, survey: &Survey<'_>, id: Id) -> Option<String> {
        let (state, trip, row) =
            (survey.state, self.trips.get(survey.state, id)?, survey.state.row(id)?);
        let held = state.kind(id)?.bins.iter().filter_map(|bin| {
            let amount =
                state.bin_ahead(id, bin.name, 0).filter(|&amount| amount != Amount::ZERO)?;
            Some(format!("{amount} {}", state.words.bins.get(bin.name)))
        });
        let load = Some(held.collect::<Vec<_>>().join(", "))
            .filter(|load| !load.is_empty())
            .unwrap_or("nothing".into());
        let (home, sink) = (state.label(trip.home), state.label(trip.sink));
        let errand = match trip.stage {
            Stage::Out => format!("taking {load} to {sink}"),
            Stage::Staying => format!("staying at {sink}"),
            Stage::Back => format!("bringing {load} back"),
            Stage::Diverted => format!("taking {load} to its fallback, {sink}"),
            Stage::Refused => format!("returning {load}, which nobody could take"),
        };
        let waiting = trip.wait_left(state.tick).map(|left| match trip.stage {
            Stage::Staying => format!("until tick {}", state.tick + left),
            _ => format!("waiting for a way or for room, until tick {}", state.tick + left),
        });
        let doing = waiting.or_else(|| survey.doing(row)).unwrap_or("arriving".into());
        Some(format!(
            "{errand}: {doing} (rule {} of {home})",
            self.book.rules[usize::from(trip.rule)].name
        ))
    }
}

fn amount(millionths: i128) -> Amount {
    Amount::from_millionths(millionths.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
}
