//! Encounters that the host fights, and skirmishes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::Amount;
use townsfolk_society::Skirmish;
use townsfolk_store::SkirmishId;

use crate::{Command, Error, Id, Place, World, replay::record};

/// How an encounter went for one fighter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct EncounterReport {
    won: bool,
    #[serde(default)]
    fired: Vec<String>,
    survival: Option<f32>,
    damage: Option<f32>,
    fitness: Option<f32>,
}

impl EncounterReport {
    /// Its team won, or did not. Unless more is said, a winner kept all its health and did all its
    /// share of the damage, and a loser neither.
    pub fn new(won: bool) -> Self {
        Self { won, fired: Vec::new(), survival: None, damage: None, fitness: None }
    }

    /// Names the techniques of its script that it used.
    pub fn fired(mut self, techniques: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.fired.extend(techniques.into_iter().map(|name| name.as_ref().to_owned()));
        self
    }

    /// Sets how much of its health it kept, from 0 to 1.
    pub fn survival(self, survival: f32) -> Self {
        Self { survival: Some(survival), ..self }
    }

    /// Sets how much it took of its share of the enemies' health, from 0 to 1.
    pub fn damage(self, damage: f32) -> Self {
        Self { damage: Some(damage), ..self }
    }

    /// Gives its fitness outright, from 0 to 1.
    pub fn fitness(self, fitness: f32) -> Self {
        Self { fitness: Some(fitness), ..self }
    }
}

/// A piece's best move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// The cell to take, which may be its own.
    pub place: Place,
    /// Whom to use a technique on from there, if anyone is in reach.
    pub target: Option<Id>,
    /// That technique.
    pub technique: Option<Arc<str>>,
    /// What the blow is worth, or with no target, minus the cells still to go.
    pub gain: f64,
    /// What the enemies' answers are worth.
    pub risk: f64,
    /// What the cell was chosen by.
    pub score: f64,
}

impl World {
    /// Draws a fighter's script against a type of aggressor, and returns its techniques in the
    /// order in which to try them. Any name is a type, and each has its own weights.
    pub fn begin_encounter(&mut self, id: Id, against: &str) -> Result<Vec<Arc<str>>, Error> {
        record!(
            self.begin_encounter(id, against),
            Command::Society(super::SocietyCommand::BeginEncounter { id, against: against.into() })
        );
        self.outside_skirmishes(id)?;
        self.command_society(&[id], |society, cast| {
            society.begin_encounter(cast.bodies.state, id, against)
        })?;
        self.combat_script(id)
    }

    fn outside_skirmishes(&self, id: Id) -> Result<(), Error> {
        match self.society().skirmish_of(id) {
            Some(_) => Err(Error::invalid(format!("{} is in a skirmish", self.label(id)))),
            None => Ok(()),
        }
    }

    /// A fighter's script, which is empty outside an encounter.
    pub fn combat_script(&self, id: Id) -> Result<Vec<Arc<str>>, Error> {
        self.living(id)?;
        Ok(self.society().script(id))
    }

    /// The first technique of a fighter's script whose rule could apply now, however far the
    /// enemy is. One that is for an ally is tried on the fighter itself.
    pub fn next_technique(&self, id: Id, enemy: Id) -> Result<Option<Arc<str>>, Error> {
        self.living(id).and(self.living(enemy))?;
        Ok(self.survey(|survey| self.society().next_technique(survey, id, enemy)))
    }

    /// Ends a fighter's encounter, and rewards or punishes the techniques that fired.
    pub fn end_encounter(&mut self, id: Id, report: EncounterReport) -> Result<(), Error> {
        record!(
            self.end_encounter(id, report),
            Command::Society(super::SocietyCommand::EndEncounter { id, report: report.clone() })
        );
        self.outside_skirmishes(id)?;
        let share = |share: f32| {
            let amount = Amount::from_f64(share.into()).filter(|_| (0.0..=1.0).contains(&share));
            amount.ok_or_else(|| Error::invalid(format!("{share} is not from 0 to 1")))
        };
        let [survival, damage] =
            [report.survival, report.damage].map(|it| share(it.unwrap_or(report.won.into())));
        let result = (report.won, survival?, damage?);
        let fitness = report.fitness.map(share).transpose()?;
        self.command_society(&[id], |society, cast| {
            society.report_encounter(cast, id, &report.fired, result, fitness)
        })
    }

    /// Each technique of a fighter's rulebase, and its weight against a type of aggressor.
    pub fn weights(&self, id: Id, against: &str) -> Result<Vec<(Arc<str>, u32)>, Error> {
        self.living(id)?;
        self.society().weights(&self.store.state, id, against).map_err(Error::Failed)
    }

    /// The type of aggressor that a thing counts as: its kind's `aggressor`, or else its kind.
    pub fn aggressor(&self, id: Id) -> Result<Arc<str>, Error> {
        self.society().aggressor(&self.store.state, id).ok_or(Error::Gone(id))
    }

    /// Begins a skirmish of at most 100 rounds. The host takes the turns of
    /// both sides, and the first begins.
    pub fn begin_skirmish(&mut self, first: &[Id], second: &[Id]) -> Result<SkirmishId, Error> {
        record!(
            self.begin_skirmish(first, second),
            Command::Society(super::SocietyCommand::BeginSkirmish {
                first: first.into(),
                second: second.into()
            })
        );
        let (sides, pace) =
            ([first.to_vec(), second.to_vec()], (self.ticks_per_second().into(), 100));
        self.command_society(&sides.concat(), |society, cast| {
            society.begin_skirmish(cast, sides.clone(), [true; 2], pace).map(SkirmishId::from_bits)
        })
    }

    /// The skirmishes that are under way.
    pub fn skirmishes(&self) -> Vec<SkirmishId> {
        self.society().skirmishes().keys().copied().map(SkirmishId::from_bits).collect()
    }

    /// How a skirmish stands; `None` once it is over.
    pub fn skirmish(&self, skirmish: SkirmishId) -> Option<&Skirmish> {
        self.society().skirmishes().get(&skirmish.to_bits())
    }

    /// Says whether the host takes the turns of side 0 or 1. If not, they are played as time passes.
    pub fn drive_side(
        &mut self,
        skirmish: SkirmishId,
        side: usize,
        by_host: bool,
    ) -> Result<(), Error> {
        record!(
            self.drive_side(skirmish, side, by_host),
            Command::Society(super::SocietyCommand::DriveSide { skirmish, side, by_host })
        );
        self.command_society(&[], |society, cast| {
            society.drive_side(cast.bodies.state, skirmish.to_bits(), side, by_host)
        })
    }

    /// The cells that a piece can move to, its own first.
    pub fn piece_moves(&self, piece: Id) -> Result<Vec<Place>, Error> {
        self.living(piece)?;
        Ok(self
            .survey(|survey| self.society().move_range(survey, piece))
            .into_iter()
            .map(Place::of)
            .collect())
    }

    /// The cell that a piece of a skirmish would take, and its target from there. For one that can
    /// no longer move in this turn, that is the cell that it is on.
    pub fn best_move(&self, piece: Id) -> Result<Advice, Error> {
        self.living(piece)?;
        let society = self.society();
        let skirmish =
            society.skirmish_of(piece).and_then(|number| society.skirmishes().get(&number));
        let is_held = |it: &Skirmish| {
            it.moved.contains(&piece) || !it.acted.is_empty() && it.sides[it.turn].contains(&piece)
        };
        let choice =
            self.survey(|survey| society.choose(survey, piece, !skirmish.is_some_and(is_held)));
        let choice = choice.ok_or_else(|| {
            Error::invalid(format!("{} is not fighting in a skirmish", self.label(piece)))
        })?;
        Ok(Advice {
            place: Place::of(choice.place),
            target: choice.blow.map(|blow| blow.1),
            technique: choice.blow.map(|blow| society.technique_name(blow.0)),
            gain: choice.gain,
            risk: choice.risk,
            score: choice.score,
        })
    }

    /// Moves a piece of the side whose turn it is, once in a turn and before any of them attacks.
    pub fn move_piece(&mut self, piece: Id, to: Place) -> Result<(), Error> {
        record!(
            self.move_piece(piece, to),
            Command::Society(super::SocietyCommand::MovePiece { piece, to })
        );
        let to = self.exact(to)?;
        self.command_society(&[piece], |society, cast| society.move_piece(cast, piece, to))
    }

    /// Has a piece use a technique of its rulebase on a target, or else the first of its script
    /// that applies.
    pub fn attack(&mut self, piece: Id, target: Id, technique: Option<&str>) -> Result<(), Error> {
        record!(
            self.attack(piece, target, technique),
            Command::Society(super::SocietyCommand::Attack {
                piece,
                target,
                technique: technique.map(String::from)
            })
        );
        let technique = technique.map(|name| self.society().technique_named(name));
        let technique = technique.transpose().map_err(Error::mistake)?;
        self.command_society(&[piece, target], |society, cast| {
            society.attack(cast, piece, target, technique)
        })
    }

    /// Plays what is left of the turn: each piece takes its best cell, and those in reach attack.
    pub fn play_turn(&mut self, skirmish: SkirmishId) -> Result<(), Error> {
        record!(
            self.play_turn(skirmish),
            Command::Society(super::SocietyCommand::PlayTurn { skirmish })
        );
        self.command_society(&[], |society, cast| society.play_turn(cast, skirmish.to_bits()))
    }

    /// Ends the turn, and leaves the pieces that have not moved or attacked as they are.
    pub fn end_turn(&mut self, skirmish: SkirmishId) -> Result<(), Error> {
        record!(
            self.end_turn(skirmish),
            Command::Society(super::SocietyCommand::EndTurn { skirmish })
        );
        self.command_society(&[], |society, cast| society.end_turn(cast, skirmish.to_bits()))
    }
}
