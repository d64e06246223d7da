//! Turn-based fights on a grid. In its turn a side moves its pieces, and then they attack.

use std::sync::Arc;

use townsfolk_lang::Amount;
use townsfolk_mind::Cast;
use townsfolk_motion::{Layout, to_vec2};
use townsfolk_nav::Place;
use townsfolk_store::{Failure, FailureKind, Id, SkirmishId, SocietyEvent, State};

use crate::{
    Society,
    rulebase::Aim,
    society::{Bell, Deed, refusal, tell},
};

/// How a skirmish stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Skirmish {
    /// The pieces with which each side began, less those that have been despawned.
    pub sides: [Vec<Id>; 2],
    /// The side whose turn it is, 0 or 1.
    pub turn: usize,
    /// From 1. Each side has a turn in a round.
    pub round: u32,
    /// The round after which it is a draw.
    pub rounds: u32,
    /// The pieces that have moved in this turn.
    pub moved: Vec<Id>,
    /// The pieces that have attacked in this turn. Once one has, none can move.
    pub acted: Vec<Id>,
    /// Whether the host takes each side's turns. The others' are taken as time passes.
    pub hosted: [bool; 2],
    pub(crate) every: u64,
    /// When the turn is taken, or 0 if that is up to the host.
    pub(crate) due: u64,
}

const MOST_PIECES: usize = 256;

impl Skirmish {
    pub(crate) fn side_of(&self, piece: Id) -> Option<usize> {
        self.sides.iter().position(|side| side.contains(&piece))
    }
}

impl Society {
    /// The skirmishes that are under way, by number.
    pub fn skirmishes(&self) -> &std::collections::BTreeMap<u64, Skirmish> {
        &self.skirmishes
    }

    /// The number of the skirmish that a piece is in.
    pub fn skirmish_of(&self, piece: Id) -> Option<u64> {
        self.skirmishes.iter().find(|(_, it)| it.side_of(piece).is_some()).map(|(&n, _)| n)
    }

    /// Begins a skirmish, and draws each piece's script. A turn that is not the host's takes
    /// `every` ticks.
    pub fn begin_skirmish(
        &mut self,
        cast: &mut Cast<'_, '_>,
        sides: [Vec<Id>; 2],
        hosted: [bool; 2],
        (every, rounds): (u64, u32),
    ) -> Result<u64, Failure> {
        let (survey, all) = (cast.bodies.survey(), sides.concat());
        if sides.iter().any(|side| !(1..=MOST_PIECES).contains(&side.len())) {
            return Err(refusal(format!("a side has from 1 to {MOST_PIECES} pieces")));
        }
        let map = survey.place_of(all[0]).map(|place| place.map);
        let is_grid = |map| survey.geography.map(map).is_some_and(|it| it.layout == Layout::Grid);
        for (at, &piece) in all.iter().enumerate() {
            let label = survey.state.label(piece);
            self.rulebase_of(survey.state, piece)?;
            if !self.is_standing(survey.state, piece) {
                return Err(refusal(format!("{label} has no health")));
            } else if all[..at].contains(&piece) || self.skirmish_of(piece).is_some() {
                return Err(refusal(format!("{label} is on a side already")));
            } else if survey.place_of(piece).map(|it| it.map).filter(|&it| is_grid(it)) != map {
                return Err(refusal("all the pieces must be on one grid"));
            }
        }
        let state = &mut *cast.bodies.state;
        for (own, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let against = self.usual_aggressor(state, other);
            let healths = other.iter().filter_map(|&enemy| self.health(state, enemy));
            let total = healths.fold(Amount::ZERO, |sum, health| sum + health);
            let quota = Amount::from_millionths(total.millionths() / own.len() as i64);
            for &piece in own {
                self.begin_encounter(state, piece, &against)?;
                self.encounters.entry(piece).and_modify(|encounter| encounter.quota = quota);
            }
        }
        let (number, moved, acted) = (state.next_serial(), Vec::new(), Vec::new());
        let skirmish =
            Skirmish { sides, turn: 0, round: 1, rounds, moved, acted, hosted, every, due: 0 };
        self.skirmishes.insert(number, skirmish);
        self.await_turn(state, number);
        Ok(number)
    }

    /// The commonest type on a side, and of several the first.
    fn usual_aggressor(&self, state: &State, side: &[Id]) -> Arc<str> {
        let types: Vec<_> = side.iter().filter_map(|&id| self.aggressor(state, id)).collect();
        let count = |name: &&Arc<str>| types.iter().filter(|other| other == name).count();
        types.iter().rev().max_by_key(count).cloned().unwrap_or_default()
    }

    fn await_turn(&mut self, state: &mut State, number: u64) {
        let Some(skirmish) = self.skirmishes.get_mut(&number) else { return };
        skirmish.due = if skirmish.hosted[skirmish.turn] { 0 } else { state.tick + skirmish.every };
        if skirmish.due != 0 {
            state.wheel.set(skirmish.due, Bell::Skirmish.timer(None));
        }
    }

    fn under_way(&mut self, number: u64) -> Result<&mut Skirmish, Failure> {
        let missing = || Failure::new(FailureKind::Missing, format!("skirmish {number}"));
        self.skirmishes.get_mut(&number).ok_or_else(missing)
    }

    /// Hands a side to the host, or back.
    pub fn drive_side(
        &mut self,
        state: &mut State,
        number: u64,
        side: usize,
        by_host: bool,
    ) -> Result<(), Failure> {
        let hosted = self.under_way(number)?.hosted.get_mut(side);
        *hosted.ok_or_else(|| refusal("the sides are 0 and 1"))? = by_host;
        self.await_turn(state, number);
        Ok(())
    }

    /// The skirmish in which it is the turn of this piece.
    fn turn_of(&self, state: &State, piece: Id) -> Result<(u64, &Skirmish), Failure> {
        let refuse = |why| refusal(format!("{} {why}", state.label(piece)));
        let number = self.skirmish_of(piece).ok_or_else(|| refuse("is in no skirmish"))?;
        let skirmish = &self.skirmishes[&number];
        match skirmish.side_of(piece) == Some(skirmish.turn) {
            false => Err(refuse("must wait for its side's turn")),
            true if !self.is_standing(state, piece) => Err(refuse("has no health")),
            true => Ok((number, skirmish)),
        }
    }

    /// Moves a piece to a free cell within its range.
    pub fn move_piece(
        &mut self,
        cast: &mut Cast<'_, '_>,
        piece: Id,
        to: Place,
    ) -> Result<(), Failure> {
        let survey = cast.bodies.survey();
        let (number, skirmish) = self.turn_of(survey.state, piece)?;
        let to = survey.geography.anchor(to);
        if !skirmish.acted.is_empty() {
            return Err(refusal("the move phase is over"));
        } else if skirmish.moved.contains(&piece) {
            return Err(refusal(format!("{} has moved", survey.state.label(piece))));
        } else if !self.move_range(&survey, piece).contains(&to) {
            let to = survey.geography.describe(to);
            return Err(Failure::new(FailureKind::NoRoute, format!("{to} in one move")));
        }
        self.step(cast, number, piece, to);
        Ok(())
    }

    fn step(&mut self, cast: &mut Cast<'_, '_>, number: u64, piece: Id, to: Place) {
        self.skirmishes.entry(number).and_modify(|skirmish| skirmish.moved.push(piece));
        let Some(row) = cast.row(piece) else { return };
        let from = cast.bodies.survey().place(row);
        if from != to {
            cast.bodies.teleport(row, to);
            tell(cast, piece, || SocietyEvent::stepped(to_vec2(from.point), to_vec2(to.point)));
        }
    }

    /// Has a piece use a technique of its rulebase, or else the first of its script that applies.
    pub fn attack(
        &mut self,
        cast: &mut Cast<'_, '_>,
        piece: Id,
        target: Id,
        technique: Option<usize>,
    ) -> Result<(), Failure> {
        let survey = cast.bodies.survey();
        let (number, skirmish) = self.turn_of(survey.state, piece)?;
        let (label, victim) = (survey.state.label(piece), survey.state.label(target));
        let rulebase = &self.content.rulebases[self.rulebase_of(survey.state, piece)?];
        let knows = |it| rulebase.rules.contains(&it) || rulebase.fallback.contains(&it);
        if skirmish.acted.contains(&piece) {
            return Err(refusal(format!("{label} has attacked")));
        } else if technique.is_some_and(|technique| !knows(technique)) {
            return Err(refusal(format!("{label} does not know that technique")));
        }
        let side = skirmish.side_of(target).filter(|_| self.is_standing(survey.state, target));
        let side = side.ok_or_else(|| refusal(format!("{victim} is not in the fight")))?;
        let places = survey.place_of(piece).zip(survey.place_of(target));
        let suits = |&index: &usize| {
            let technique = &self.content.techniques[index];
            let is_meant = match technique.aim {
                Aim::Enemy => side != skirmish.turn,
                Aim::Ally => side == skirmish.turn,
                Aim::Own => target == piece,
            };
            is_meant && places.is_some_and(|(from, to)| technique.reaches(&survey, from, to))
        };
        let script = self.script_of(piece).map(|entry| entry.0).filter(|_| technique.is_none());
        let options: Vec<_> = script.chain(technique).filter(suits).collect();
        let mut result = Err(refusal(format!("{victim} is out of reach")));
        for index in options {
            result = result.or_else(|_| self.perform(cast, piece, index, target));
        }
        result?;
        self.skirmishes.entry(number).and_modify(|skirmish| skirmish.acted.push(piece));
        self.judge(cast, number, piece);
        Ok(())
    }

    /// Moves the pieces that still can to their best cells, has those in reach attack, and ends
    /// the turn.
    pub fn play_turn(&mut self, cast: &mut Cast<'_, '_>, number: u64) -> Result<(), Failure> {
        let Skirmish { mut sides, turn, moved, acted, .. } = self.under_way(number)?.clone();
        sides[turn].retain(|&piece| self.is_standing(cast.bodies.state, piece));
        for &piece in sides[turn].iter().filter(|it| acted.is_empty() && !moved.contains(it)) {
            if let Some(choice) = self.choose(&cast.bodies.survey(), piece, true) {
                self.step(cast, number, piece, choice.place);
            }
        }
        for &piece in sides[turn].iter().filter(|piece| !acted.contains(piece)) {
            let choice = self.choose(&cast.bodies.survey(), piece, false);
            if let Some((technique, target)) = choice.and_then(|choice| choice.blow) {
                // A random condition can fail now though it held for the choice.
                _ = self.perform(cast, piece, technique, target);
                self.judge(cast, number, piece);
            }
        }
        _ = self.end_turn(cast, number);
        Ok(())
    }

    /// Passes the turn to the other side.
    pub fn end_turn(&mut self, cast: &mut Cast<'_, '_>, number: u64) -> Result<(), Failure> {
        let skirmish = self.under_way(number)?;
        let last = skirmish.sides[skirmish.turn].last().copied();
        let is_drawn = skirmish.turn == 1 && skirmish.round >= skirmish.rounds;
        skirmish.round = skirmish.round.saturating_add(skirmish.turn as u32);
        skirmish.turn = 1 - skirmish.turn;
        skirmish.moved.clear();
        skirmish.acted.clear();
        let last = last.unwrap_or(cast.bodies.state.global());
        self.judge(cast, number, last);
        if is_drawn {
            self.conclude(cast, number, None, last);
        }
        self.await_turn(cast.bodies.state, number);
        Ok(())
    }

    /// Ends a skirmish if a side has nobody standing.
    fn judge(&mut self, cast: &mut Cast<'_, '_>, number: u64, last: Id) {
        let Some(skirmish) = self.skirmishes.get(&number) else { return };
        let stands =
            |side: &Vec<Id>| side.iter().any(|&id| self.is_standing(cast.bodies.state, id));
        match skirmish.sides.each_ref().map(stands) {
            [true, true] => {}
            left => self.conclude(cast, number, left.iter().position(|&stands| stands), last),
        }
    }

    /// The fallen lie on the map until now, since their lesson depends on who wins.
    fn conclude(&mut self, cast: &mut Cast<'_, '_>, number: u64, winner: Option<usize>, last: Id) {
        let Some(skirmish) = self.skirmishes.remove(&number) else { return };
        for (side, pieces) in skirmish.sides.iter().enumerate() {
            for &piece in pieces {
                self.end_encounter(cast, piece, winner == Some(side));
                if !self.is_standing(cast.bodies.state, piece) {
                    self.fell(cast.bodies.state, piece);
                }
            }
        }
        tell(cast, last, || SocietyEvent::skirmish_ended(SkirmishId::from_bits(number), winner));
    }

    pub(crate) fn take_due_turns(&mut self, cast: &mut Cast<'_, '_>) {
        let now = cast.bodies.state.tick;
        let due = self.skirmishes.iter().filter(|(_, skirmish)| skirmish.due == now);
        for number in due.map(|(&number, _)| number).collect::<Vec<_>>() {
            _ = self.play_turn(cast, number);
        }
    }

    pub(crate) fn leave_fights(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        if let Some(number) = self.skirmish_of(id) {
            self.skirmishes.entry(number).and_modify(|skirmish| {
                let [first, second] = &mut skirmish.sides;
                for list in [first, second, &mut skirmish.moved, &mut skirmish.acted] {
                    list.retain(|&piece| piece != id);
                }
            });
            self.judge(cast, number, id);
        }
        if !self.encounters.is_empty() && self.health(cast.bodies.state, id).is_some() {
            self.settle_feuds(cast, id);
        }
        self.encounters.remove(&id);
        let own = self.weights.range((Some(id), 0, Arc::default())..).map(|(school, _)| school);
        for school in own.take_while(|it| it.0 == Some(id)).cloned().collect::<Vec<_>>() {
            self.weights.remove(&school);
        }
        self.deeds.retain(|deed| *deed != Deed::Destroy(id));
    }
}
