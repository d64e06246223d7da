//! Finding a plan for a character that has asked for one. This only reads, so any thread can do it.

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;
use townsfolk_lang::{Amount, Condition};
use townsfolk_motion::Router;
use townsfolk_plan::{Options, Outcome, Planner};
use townsfolk_store::{Id, KindId, Scene, State};

use crate::{
    Library,
    lifting::{Lifted, Move, Stops, Variable, lift},
    means::Venue,
    outlook::Outlook,
    tree::TreeId,
};

/// A condition to bring about.
#[derive(Debug)]
pub(crate) struct Aspiration {
    pub text: Arc<str>,
    pub holds: Condition,
    pub fails: Condition,
    /// By kind, made when first needed. They follow from the world's definition alone.
    pub domains: Box<[OnceLock<Result<Lifted, String>>]>,
}

/// The answer to a question for a plan.
#[derive(Debug)]
pub struct Verdict(pub(crate) Result<Steps, NoPlan>);

/// Each step's tree and `target`.
pub(crate) type Steps = SmallVec<[(TreeId, Option<Id>); 4]>;

#[derive(Debug)]
pub(crate) struct NoPlan {
    pub reason: Arc<str>,
    /// Whether knowing more of the world might help.
    pub is_ignorance: bool,
}

/// What one thread needs to find plans.
#[derive(Default)]
pub struct Deliberator {
    planner: Planner,
    /// By stop, the thing.
    things: Vec<Option<Id>>,
    /// By stop and stop, the cells between them once they are known: `None` for no way.
    ways: Vec<Option<Option<f64>>>,
    candidates: Vec<Id>,
    is_missing: Vec<bool>,
    state: Option<townsfolk_plan::State>,
}

/// The most work for one search, in the planner's units.
const BUDGET: u64 = 200_000;
/// A longer plan is followed this far, and then made anew.
const MOST_STEPS: usize = 32;

impl Aspiration {
    pub fn domain(&self, kind: KindId, library: &Library, state: &State) -> Result<&Lifted, &str> {
        let usable = &library.nature(kind).means;
        let build = || lift(&self.text, &state.kinds[kind.index()], usable, &library.means, state);
        self.domains[kind.index()].get_or_init(build).as_ref().map_err(|why| &**why)
    }
}

/// Why a venue has no thing.
#[derive(Clone, Copy, PartialEq)]
enum Lack {
    Unknown,
    Empty,
    Full,
    Unreachable,
}

impl Deliberator {
    /// Plans for the `achieve` in a frame.
    pub(crate) fn plan(
        &mut self,
        outlook: &Outlook<'_>,
        index: usize,
        aspiration: &Aspiration,
        router: &mut Router,
    ) -> Option<Verdict> {
        let (state, who) = (outlook.survey.state, outlook.id);
        let (row, kind) = state.row(who).zip(state.kind_id(who))?;
        let lifted = match aspiration.domain(kind, outlook.library, state) {
            Ok(lifted) => lifted,
            Err(why) => {
                return Some(Verdict(Err(NoPlan { reason: why.into(), is_ignorance: false })));
            }
        };
        self.things.clear();
        self.things.resize(lifted.stops, None);
        self.ways.clear();
        self.ways.resize(lifted.stops * lifted.stops, None);
        Some(Verdict(outlook.scene_at(index, |scene| {
            let mut attempt =
                Attempt { own: self, outlook, scene, lifted, row, router, lacks: SmallVec::new() };
            attempt.run()
        })))
    }
}

struct Attempt<'a> {
    own: &'a mut Deliberator,
    outlook: &'a Outlook<'a>,
    scene: Scene<'a>,
    lifted: &'a Lifted,
    row: usize,
    router: &'a mut Router,
    lacks: SmallVec<[(&'a Stops, Lack); 2]>,
}

impl<'a> Attempt<'a> {
    /// The nearest of each venue is enough for a plan with one walk. Only for others is it worth
    /// looking for the next nearest.
    fn run(&mut self) -> Result<Steps, NoPlan> {
        let venues = &self.lifted.venues;
        venues.iter().for_each(|venue| _ = self.fill(venue, 0));
        let mut found = self.search();
        let is_walk = |&&rule: &&usize| matches!(self.lifted.moves[rule], Move::Go { .. });
        if found.as_ref().is_ok_and(|rules| rules.iter().filter(is_walk).count() <= 1) {
        } else if venues.iter().filter(|venue| self.fill(venue, 1)).count() > 0 {
            found = self.search();
        }
        found.map(|rules| self.steps(&rules)).map_err(|reason| self.explain(&reason))
    }

    /// Finds the thing for one of a venue's stops, and says whether there is one.
    fn fill(&mut self, at: &'a Stops, rank: usize) -> bool {
        let (scene, stop, who) = (self.scene, at.stops.start + rank, self.outlook.id);
        let (state, means) = (scene.state, &self.outlook.library.means);
        let taken = self.own.things[at.stops.start];
        if stop >= at.stops.end || rank > 0 && taken.is_none() {
            return false;
        }
        let candidates = &mut self.own.candidates;
        candidates.clear();
        if let Venue::Fixed(code, _) = &at.venue {
            self.own.things[stop] = scene.thing(code);
            return true;
        }
        for (id, kind) in (0..).map(KindId).zip(&state.kinds) {
            let believer = scene.believer().and_then(|who| state.believer(who));
            match believer.and_then(|believer| believer.bins_of(id)) {
                _ if !at.venue.admits(id, kind) => {}
                None => candidates.extend(state.of_kind(id)),
                Some(_) => {
                    let known = state.memories(who).iter().map(|memory| memory.about);
                    let known = known.chain(state.linked(who));
                    candidates.extend(known.filter(|&thing| state.kind_id(thing) == Some(id)));
                }
            }
        }
        candidates.sort_unstable();
        candidates.dedup();
        let supplies = |thing| {
            let scene = scene.about(Some(thing));
            at.means.iter().any(|&used| scene.propose(&means[used].supply).is_ok())
        };
        let mut lack = Lack::Unknown;
        candidates.retain(|&thing| {
            let fault = match &at.venue {
                _ if thing == who || rank > 0 && Some(thing) == taken => return false,
                Venue::Among(choice) if !choice.admits(scene, thing) => Lack::Empty,
                _ if !supplies(thing) => Lack::Empty,
                Venue::Offering(_) if !state.can_use(thing, who) => Lack::Full,
                _ => return true,
            };
            lack = if lack == Lack::Full { lack } else { fault };
            false
        });
        let survey = &self.outlook.survey;
        let found = (!candidates.is_empty())
            .then(|| survey.nearest(who, candidates.iter().copied(), self.router));
        match found {
            Some(Some((thing, cells))) => {
                (self.own.things[stop], self.own.ways[stop]) = (Some(thing), Some(Some(cells)))
            }
            _ if rank > 0 => {}
            Some(None) => self.lacks.push((at, Lack::Unreachable)),
            None => self.lacks.push((at, lack)),
        }
        self.own.things[stop].is_some()
    }

    /// The cheapest plan, as the planner's rules. A way is taken to be as short as it could be until
    /// a plan uses it, so most are never worked out.
    fn search(&mut self) -> Result<SmallVec<[usize; 8]>, String> {
        let Lifted { goal, start, variables, moves, stops, .. } = self.lifted;
        let Deliberator { planner, things, ways, is_missing, state, .. } = &mut *self.own;
        let (scene, survey) = (self.scene, &self.outlook.survey);
        let state = state.insert(start.clone());
        is_missing.clear();
        is_missing.extend(variables.iter().map(|(variable, bin)| {
            let site = |stop: usize| scene.site(things[stop]?);
            let amount = match *variable {
                Variable::Read(ref code, None) => code.number(&scene),
                Variable::Read(ref code, Some(stop)) => code.number(&scene.about(things[stop])),
                Variable::Within(stop, area) => {
                    site(stop).zip(site(area)).map(|(it, area)| area.covers(it.place).into())
                }
            };
            state.set(*bin, amount.unwrap_or_default());
            amount.is_none()
        }));
        let ticks_a_cell =
            f64::from(scene.state.clock.ticks_per_second()) / survey.speed(self.row).to_f64();
        loop {
            let cost = |action: townsfolk_plan::Action<'_>, _| {
                let ticks = match &moves[action.rule()] {
                    &Move::Go { from, to } => {
                        things[to].filter(|_| from == 0 || things[from].is_some())?;
                        let from_here = |stop: usize| ways[stop].flatten().unwrap_or(0.0);
                        let least = if ways[from].is_some() {
                            (from_here(to) - from_here(from)).max(0.0)
                        } else {
                            0.0
                        };
                        ways[from * stops + to].unwrap_or(Some(least))? * ticks_a_cell
                    }
                    Move::Do { reads, .. } if reads.iter().any(|&read| is_missing[read]) => {
                        return None;
                    }
                    Move::Do { means, stop, .. } => {
                        let action = &self.outlook.library.means[*means].action;
                        let ahead = match stop {
                            Some(stop) => scene.state.claims.line(things[*stop]?).count(),
                            None => 0,
                        };
                        let takes = (action.takes.start() + action.takes.end()) as f64 / 2.0;
                        takes * (ahead + 1) as f64 + action.cost as f64
                    }
                };
                // Nothing is free, so that a plan has no idle steps.
                Amount::from_f64(ticks.min(1e9).floor() + 1.0)
            };
            let options = Options::new().budget(BUDGET).costs(&cost);
            let outcome = match planner.plan_with(goal, state, options) {
                Outcome::GaveUp(_) => planner.plan_with(goal, state, options.fast(true)),
                outcome => outcome,
            };
            let plan = outcome.into_result().map_err(|reason| reason.to_string())?;
            let rules: SmallVec<_> = plan.steps().map(|step| step.rule()).collect();
            let mut is_exact = true;
            for &rule in &rules {
                if let Move::Go { from, to } = moves[rule]
                    && ways[from * stops + to].is_none()
                {
                    let origin = match things[from] {
                        Some(thing) => survey.standing_at(self.row, thing),
                        None => Some(survey.start(self.row)),
                    };
                    let aim = things[to].and_then(|thing| survey.aim_at(self.row, thing));
                    let way = origin
                        .zip(aim)
                        .and_then(|(at, aim)| survey.cost_to(self.row, at, aim, self.router));
                    (ways[from * stops + to], is_exact) = (Some(way), false);
                }
            }
            if is_exact {
                return Ok(rules);
            }
        }
    }

    /// A walk is a step of its own only where nothing is then done at its end.
    fn steps(&self, rules: &[usize]) -> Steps {
        let (moves, things) = (&self.lifted.moves, &self.own.things);
        let step = |(at, &rule): (usize, &usize)| match (
            &moves[rule],
            rules.get(at + 1).map(|&next| &moves[next]),
        ) {
            (Move::Go { .. }, Some(Move::Do { stop: Some(_), .. })) => None,
            (&Move::Go { to, .. }, _) => Some((Library::GO, things[to])),
            (&Move::Do { means, stop, .. }, _) => {
                Some((self.outlook.library.means[means].tree, stop.and_then(|stop| things[stop])))
            }
        };
        rules.iter().enumerate().filter_map(step).take(MOST_STEPS).collect()
    }

    fn explain(&self, reason: &str) -> NoPlan {
        let (state, means) = (self.scene.state, &self.outlook.library.means);
        let believer = self.scene.believer().and_then(|who| state.believer(who));
        let is_unsure = |at: &Stops| {
            let mut kinds = (0..).map(KindId).zip(&state.kinds);
            believer.is_some_and(|it| {
                kinds.any(|(id, kind)| at.venue.admits(id, kind) && it.bins_of(id).is_some())
            })
        };
        let lacks = self.lacks.iter().map(|&(at, lack)| {
            let (name, action) = (at.venue.name(state), &means[at.means[0]].action.name);
            let known = if is_unsure(at) { " that it knows of" } else { "" };
            match lack {
                Lack::Unknown if is_unsure(at) => format!("it knows of no {name}"),
                Lack::Unknown => format!("there is no {name}"),
                Lack::Empty => format!("no {name}{known} can serve {action}"),
                Lack::Full => format!("there is no room at any {name}{known}"),
                Lack::Unreachable => format!("there is no way to any {name}{known}"),
            }
        });
        let barred =
            self.own.things.iter().zip(&self.own.ways).filter(|(_, way)| **way == Some(None));
        let barred = barred.filter_map(|(thing, _)| {
            Some(format!("there is no way to {}", state.label((*thing)?)))
        });
        let mut reasons: Vec<_> = lacks.chain(barred).collect();
        // The planner would only say again that what cannot be had is ruled out.
        let is_forbidden = |remark: &&str| remark.ends_with("is forbidden");
        if !reason.split("; ").any(|remark| is_forbidden(&remark)) || reasons.is_empty() {
            let telling: Vec<_> = reason.split("; ").filter(|it| !is_forbidden(it)).collect();
            reasons.insert(0, self.lifted.reword(&telling.join("; ")));
        }
        let is_ignorance = self.lacks.iter().any(|&(at, lack)| lack != Lack::Full && is_unsure(at));
        NoPlan { reason: reasons.join("; ").into(), is_ignorance }
    }
}
