//! Scoring the cells that a piece can move to.
//!
//! Floats here see only sums, products and square roots, which are the same on every machine.

use std::{collections::BTreeMap, sync::Arc};

use townsfolk_lang::Amount;
use townsfolk_motion::{Survey, distance};
use townsfolk_nav::{Cell, Cost, Goal, Place, Search};
use townsfolk_store::{Dice, Id, Purpose};

use crate::{Society, reader::share, rulebase::Aim};

/// A cell, and what a piece would do from it.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    /// The centre of the cell.
    pub place: Place,
    /// The technique and its target.
    pub blow: Option<(usize, Id)>,
    /// The damage that it expects to do, or for a cell with no blow, minus the way still to go.
    pub gain: f64,
    /// The damage that the enemies could answer with.
    pub risk: f64,
    /// The gain, less the risk times its caution.
    pub score: f64,
}

/// A technique of a script whose rule applies to a target, wherever the two stand.
struct Opening {
    technique: usize,
    target: Id,
    place: Place,
    worth: f64,
}

/// How many draws estimate a damage that is random.
const SAMPLES: u32 = 8;

impl Society {
    /// The name of a technique.
    pub fn technique_name(&self, technique: usize) -> Arc<str> {
        self.content.techniques[technique].name.clone()
    }

    fn moves(&self, survey: &Survey<'_>, piece: Id) -> f64 {
        let dice = survey.state.dice(piece, Purpose::Society);
        let moves =
            |role: &crate::content::Role| role.moves.value(&survey.scene(Some(piece), &dice));
        self.role(survey.state, piece).map_or(0.0, |role| moves(role).to_f64().clamp(0.0, 100.0))
    }

    /// The cells that a piece can move to, its own first and then by rising cost. It can pass other
    /// pieces, but not stop on one that stands.
    pub fn move_range(&self, survey: &Survey<'_>, piece: Id) -> Vec<Place> {
        let Some(from) = survey.place_of(piece) else { return Vec::new() };
        let from = survey.geography.anchor(from);
        let skirmish = self.skirmish_of(piece).map(|number| &self.skirmishes[&number]);
        let standing = (skirmish.into_iter().flat_map(|it| it.sides.iter().flatten()))
            .filter(|&&other| self.is_standing(survey.state, other));
        let taken: Vec<_> =
            standing.filter_map(|&id| Some(survey.place_of(id)?.point.cell())).collect();
        let mut cells = flood(survey, piece, from, Cost::from_f64(self.moves(survey, piece)));
        cells.retain(|(cell, _)| *cell != from.point.cell() && !taken.contains(cell));
        cells.sort_by_key(|&(cell, cost)| (cost, cell));
        let others = cells.into_iter().map(|(cell, _)| Place::new(from.map, cell.centre()));
        [from].into_iter().chain(others).collect()
    }

    /// In the order of the script.
    fn openings(&self, survey: &Survey<'_>, who: Id, own: &[Id], enemies: &[Id]) -> Vec<Opening> {
        let (mut openings, state, only) = (Vec::new(), survey.state, [who]);
        for (index, technique) in self.script_of(who) {
            let targets = match technique.aim {
                Aim::Enemy => enemies,
                Aim::Ally => own,
                Aim::Own => &only,
            };
            for &target in targets {
                // These are not the dice of the blow itself, so advice foretells nothing.
                let dice = Dice::new(state.seed, !state.peek_serial(), 0, Purpose::Society);
                let scene = survey.scene(Some(who), &dice).about(Some(target));
                let health = self.health(state, target).filter(|&health| health > Amount::ZERO);
                let Some((health, place)) = health.zip(survey.place_of(target)) else { continue };
                if scene.propose(&technique.rule).is_err() {
                    continue;
                }
                let chance = |of: Amount| share(of, Amount::ONE).to_f64();
                let harm = (0..SAMPLES).map(|_| technique.harm(&scene).to_f64()).sum::<f64>();
                let harm =
                    harm / f64::from(SAMPLES) * (1.0 + chance(technique.critical.value(&scene)));
                let health = health.to_f64();
                // A blow is worth more the nearer it comes to a kill, and help most to the weakest.
                let worth = match technique.aim {
                    Aim::Enemy => harm.min(health) + harm * (harm / health).min(1.0),
                    _ => 1.0 / (1.0 + health),
                };
                let worth = worth * chance(technique.hit.value(&scene));
                openings.push(Opening { technique: index, target, place, worth });
            }
        }
        openings
    }

    /// The best cell for a piece of a skirmish, or with `may_move` false, what it does where it is.
    pub fn choose(&self, survey: &Survey<'_>, piece: Id, may_move: bool) -> Option<Choice> {
        let skirmish = &self.skirmishes[&self.skirmish_of(piece)?];
        let side = skirmish.side_of(piece).filter(|_| self.is_standing(survey.state, piece))?;
        let (own, enemies) = (&skirmish.sides[side], &skirmish.sides[1 - side]);
        let caution = self.content.rulebases[self.rulebase_of(survey.state, piece).ok()?].caution;
        let techniques = &self.content.techniques;
        let openings = self.openings(survey, piece, own, enemies);
        let standing = enemies.iter().filter(|&&enemy| self.is_standing(survey.state, enemy));
        let threat = |&enemy: &Id| {
            let mut answers = self.openings(survey, enemy, &[], &[piece]);
            answers.retain(|answer| answer.target == piece);
            Some((enemy, survey.place_of(enemy)?, self.moves(survey, enemy), answers))
        };
        let threats: Vec<_> = standing.filter_map(threat).collect();
        let risk_at = |place: Place| -> f64 {
            let worst = |(_, at, moves, answers): &(Id, Place, f64, Vec<Opening>)| {
                let gap = distance(at.point, place.point) - moves;
                let first = answers.iter().find(|it| gap <= techniques[it.technique].reach);
                first.map_or(0.0, |answer| answer.worth)
            };
            threats.iter().map(worst).sum()
        };
        let from = survey.geography.anchor(survey.place_of(piece)?);
        let cells = if may_move { self.move_range(survey, piece) } else { vec![from] };
        let better = |best: Choice, next: Choice| if next.score > best.score { next } else { best };
        // The script says what to do, and the scores from where and to whom.
        for rivals in openings.chunk_by(|a, b| a.technique == b.technique) {
            let strike_from = |&place: &Place| {
                let reaches = |it: &&Opening| {
                    it.target == piece || techniques[it.technique].reaches(survey, place, it.place)
                };
                let best = rivals
                    .iter()
                    .filter(reaches)
                    .reduce(|a, b| if b.worth > a.worth { b } else { a })?;
                let (gain, risk, blow) =
                    (best.worth, risk_at(place), Some((best.technique, best.target)));
                Some(Choice { place, blow, gain, risk, score: gain - caution * risk })
            };
            if let Some(best) = cells.iter().filter_map(strike_from).reduce(better) {
                return Some(best);
            }
        }
        // With nothing in reach it makes for the enemy that it does best against, for the way
        // there. Risk does not hold it back, or two wary sides would never meet.
        let appeal = |(enemy, at, _, answers): &(Id, Place, f64, Vec<Opening>)| {
            let mine = openings.iter().find(|it| it.target == *enemy).map_or(0.0, |it| it.worth);
            let theirs = answers.first().map_or(0.0, |answer| answer.worth);
            (mine - caution * theirs - distance(from.point, at.point), *at)
        };
        let quarry = threats.iter().map(appeal).reduce(|a, b| if b.0 > a.0 { b } else { a })?.1;
        let ways = if may_move { ways_to(survey, piece, from, quarry) } else { BTreeMap::new() };
        let approach = |&place: &Place| {
            let way = ways.get(&place.point.cell()).map(|cost| cost.to_f64());
            let way = way.or(ways.is_empty().then(|| distance(place.point, quarry.point)))?;
            Some(Choice { place, blow: None, gain: -way, risk: risk_at(place), score: -way })
        };
        cells.iter().filter_map(approach).reduce(better)
    }
}

fn flood(survey: &Survey<'_>, piece: Id, from: Place, limit: Cost) -> Vec<(Cell, Cost)> {
    let (mut cells, atlas) = (Vec::new(), survey.geography.atlas());
    if let Some(row) = survey.state.row(piece) {
        atlas.within(&mut Search::default(), survey.traveller(row), from, limit, &mut cells);
    }
    cells
}

/// The cost to `quarry` from each cell that is no further from it than `from`; none with no way.
fn ways_to(survey: &Survey<'_>, piece: Id, from: Place, quarry: Place) -> BTreeMap<Cell, Cost> {
    let (atlas, quarry) = (survey.geography.atlas(), survey.geography.anchor(quarry));
    let way = survey.state.row(piece).and_then(|row| {
        atlas.cost(&mut Search::default(), survey.traveller(row), quarry, Goal::Place(from), |_| {
            false
        })
    });
    let cells = way.map(|way| flood(survey, piece, quarry, way + Cost::from_f64(1.0)));
    cells.into_iter().flatten().collect()
}
