//! A tribe's plans: out of a crisis, and along its evolution path.
//!
//! The planner gets the tribe's own rules, over its bins and those of the sites that it knows. Every
//! step of a partial order that waits for nothing must be able to apply, so checking those is enough
//! to notice that events have broken the plan.

use std::sync::Arc;

use townsfolk_lang::{Amount, Change, Key, Slot, Who, fold};
use townsfolk_mind::Cast;
use townsfolk_motion::Survey;
use townsfolk_plan::{self as planner, Bin, Domain, Options, Planner, Thing};
use townsfolk_store::{BinDef, Id, Kind, Outcome, Purpose, SocietyEvent, State};

use crate::{
    Society,
    bags::add,
    board::{Job, Origin},
    custom::{Custom, Need},
    reader::word,
    society::tell,
    task::Task,
    tribe::{Prospect, level},
};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub goal: Arc<str>,
    /// Whether it leads out of a crisis, and so puts the daily jobs aside.
    pub is_urgent: bool,
    pub steps: Vec<Step>,
    /// When anyone was last seen at one of its steps.
    pub stirred: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub task: usize,
    pub target: Id,
    /// Earlier steps.
    pub waits_for: Vec<usize>,
    pub progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Progress {
    Waiting,
    Posted(u64),
    Done,
    Failed,
}

/// How often a tribe takes stock before it tries again what it found no plan for, or gives up a
/// plan that nobody works at.
const PATIENCE: u64 = 12;
/// What the steps of a way out of a crisis have on top of their rules' priority.
const URGENT: i16 = 10;
/// The planner's bin for whether a site has had done to it what can be done only once.
const SPENT: &str = "spent_by_the_plan";

/// A tribe's rules and sites as the planner sees them.
struct Model {
    domain: Domain,
    /// By the planner's rule.
    prospects: Vec<Prospect>,
    /// Why rules had to be left out, each with the tribe's bins that it has to do with.
    left_out: Vec<(String, Vec<String>)>,
}

fn thing_of(state: &State, id: Id, name: &str) -> Thing {
    let (mut thing, words) = (Thing::new(name), &state.words);
    let Some(kind) = state.kind(id) else { return thing };
    let bin = |def: &BinDef, slot| {
        let bin = Bin::new(state.amount(id, slot).unwrap_or(def.min)).min(def.min).max(def.max);
        if def.clamp { bin.clamp() } else { bin }
    };
    for def in &kind.bins {
        thing = thing.bin(&**words.bins.get(def.name), bin(def, Slot::Bin(def.name)));
    }
    if let Some(bag) = kind.keyed_bin(Kind::BAG).filter(|_| !words.items.is_empty()) {
        let slot = |item| Slot::Keyed(Kind::BAG, Key::Item(item));
        thing = thing
            .keyed("bag", (0..).zip(words.items.iter()).map(|(at, it)| (it, bin(bag, slot(at)))));
    }
    let classes = kind.classes.ones().map(|class| &**words.classes.get(class as u32));
    classes.fold(thing, Thing::kind).bin(SPENT, Bin::new(0).max(1))
}

fn clock_of(facts: &impl townsfolk_lang::Facts) -> Thing {
    use townsfolk_lang::ClockField::*;
    let fields =
        [("time", Time), ("hour", Hour), ("minute", Minute), ("day", Day), ("weekday", Weekday)];
    let add = |thing: Thing, (name, field)| thing.bin(name, facts.clock(field));
    fields.into_iter().fold(Thing::new("clock"), add)
}

/// An error of the planner, on one line.
fn brief(error: planner::Error) -> String {
    error.diagnostics().iter().map(|it| &*it.message).collect::<Vec<_>>().join("; ")
}

fn clause(need: &Need, least: Amount) -> String {
    format!("self.{} >= {least}", fold(&need.name))
}

impl Society {
    /// A rule's effects, with what its other keys do to the tribe.
    fn effects_of(&self, state: &State, task: &Task) -> String {
        let mut effects: Vec<String> =
            word(&task.def, "then").map(String::from).into_iter().collect();
        for (goods, sign) in [(&task.needs, '-'), (&task.yields, '+')] {
            let name = |item| fold(state.words.items.get(item));
            effects.extend(
                goods.iter().map(|&(it, count)| format!("self.bag[{}] {sign}= {count}", name(it))),
            );
        }
        let recruits = self.recruits(state, task);
        effects.extend((recruits != 0).then(|| format!("self.members += {recruits}")));
        effects.extend(task.is_final().then(|| format!("target.{SPENT} += 1")));
        effects.join(";\n")
    }

    fn model(&self, survey: &Survey<'_>, id: Id, custom: &Custom) -> Result<Model, String> {
        let state = survey.state;
        // A site that has run out must not keep the next one from being weighed.
        let dice = state.dice(id, Purpose::Society);
        let has_enough = |task: &Task, site: Id| {
            let scene = survey.scene(Some(id), &dice).about(Some(site));
            let mut changes = task.rule.then.changes(&scene).filter_map(|(_, change)| change);
            site == id
                || changes.all(|change| match change {
                    Change::Add(who, slot, by) if who == site.who() && by < Amount::ZERO => {
                        let held = state.amount(site, slot).zip(state.bin_def(site, slot));
                        held.is_some_and(|(amount, bin)| bin.admit(amount + by).is_some())
                    }
                    _ => true,
                })
        };
        let mut prospects = self.prospects(survey, id, custom, true, has_enough);
        let mut sites: Vec<_> =
            prospects.iter().map(|it| it.target).filter(|&it| it != id).collect();
        sites.sort_unstable();
        sites.dedup();
        let things = [id]
            .into_iter()
            .chain(sites)
            .map(|it| thing_of(state, it, &state.label(it)).kind(format!("({it:?})")));
        let things = things.chain([
            thing_of(state, state.global(), "global"),
            clock_of(&survey.scene(None, &dice)),
        ]);
        let things = things.fold(Domain::builder(), |builder, thing| builder.thing(thing));
        let rule = |prospect: &Prospect| {
            let task = &self.content.tasks[prospect.task];
            planner::Rule::new(&*task.name)
                .role("target", format!("({:?})", prospect.target))
                .when(word(&task.def, "when").unwrap_or("true"))
                .then(self.effects_of(state, task))
                .cost(prospect.cost.min(1e6) as u64)
        };
        let build = |prospects: &[Prospect]| {
            prospects.iter().fold(things.clone(), |builder, it| builder.rule(rule(it))).build()
        };
        let bins_of = |task: &Task| -> Vec<String> {
            let recruits = self.content.members.filter(|_| self.recruits(state, task) > 0);
            let bins = task.rule.then.own_bins().chain(recruits);
            bins.map(|bin| format!(".{}", state.words.bins.get(bin))).collect()
        };
        let is_idle = |&&task: &&usize| prospects.iter().all(|prospect| prospect.task != task);
        let idle = custom.rules.iter().filter(is_idle).map(|&task| &self.content.tasks[task]);
        let excuse = |task: &Task| {
            let (name, able) = (&task.name, self.able_members(survey, Some(id), task).count());
            let tool = task.tool.map(|tool| format!(", or the {},", state.words.items.get(tool)));
            let site = task.at.map_or("way home", |class| state.words.classes.get(class));
            match able < task.crew {
                true => format!("too few members can do {name}"),
                false => {
                    format!("it lacks a {site} in reach{} for {name}", tool.unwrap_or_default())
                }
            }
        };
        let idle = idle.filter(|task| task.answers.is_none());
        let mut left_out: Vec<_> = idle.map(|task| (excuse(task), bins_of(task))).collect();
        let domain = build(&prospects).or_else(|_| {
            prospects.retain(|prospect| {
                let Err(why) = build(&[*prospect]) else { return true };
                let bins = bins_of(&self.content.tasks[prospect.task]);
                left_out.push((format!("it cannot plan with {}", brief(why)), bins));
                false
            });
            left_out.dedup();
            build(&prospects)
        });
        Ok(Model { domain: domain.map_err(brief)?, prospects, left_out })
    }

    /// Keeps a tribe's plan going, or makes one if it has cause to.
    pub(crate) fn strategise(
        &mut self,
        cast: &mut Cast<'_, '_>,
        id: Id,
        custom: &Custom,
        is_shocked: bool,
    ) {
        let has_evolved = self.evolve(cast, id, custom);
        let (now, tribe) = (cast.bodies.state.tick, &self.tribes[&id]);
        let is_invaded = tribe.foes.iter().any(|foe| foe.invades);
        let is_amiss = is_invaded || tribe.moods.iter().any(|mood| mood.is_critical);
        let may_retry = now >= tribe.retry;
        let has_hope =
            |mood: &crate::tribe::Mood| mood.is_critical && (mood.hopeless.is_none() || may_retry);
        let mut is_urgent = is_shocked || tribe.moods.iter().any(has_hope);
        if let Some(plan) = &tribe.plan {
            let is_outdated = is_shocked || !plan.is_urgent && (is_amiss || has_evolved);
            let is_over = plan.steps.iter().all(|step| step.progress == Progress::Done);
            // A way out of a crisis is made again until the needs are met, not just bearable.
            is_urgent |= plan.is_urgent && !is_over;
            if !is_outdated && !is_over && self.holds_up(cast, id, custom) {
                return;
            }
        }
        let stage = self.next_stage(cast.bodies.state, id, custom).filter(|_| !is_amiss);
        let stage = stage.filter(|_| may_retry || self.tribes[&id].stuck.is_none());
        let plan = match (is_urgent, stage) {
            (true, _) => self.plan_recovery(cast, id, custom),
            (false, Some(stage)) => self.plan_progress(cast, id, custom, &stage.text),
            (false, None) => None,
        };
        self.adopt(cast, id, plan);
    }

    /// The stage that a tribe has yet to reach, if it has the intelligence.
    pub(crate) fn next_stage<'c>(
        &self,
        state: &State,
        id: Id,
        custom: &'c Custom,
    ) -> Option<&'c crate::custom::Stage> {
        let bin = |bin: Option<u32>| state.bin_ahead(id, bin?, 0);
        let stage = custom.path.get(usize::try_from(bin(self.content.stage)?.floor()).ok()?)?;
        (bin(self.content.intelligence)? >= stage.intelligence).then_some(stage)
    }

    /// Counts the next stage as reached if its goal holds.
    fn evolve(&mut self, cast: &mut Cast<'_, '_>, id: Id, custom: &Custom) -> bool {
        let survey = cast.bodies.survey();
        let dice = survey.state.dice(id, Purpose::Society);
        let stage = self.next_stage(survey.state, id, custom);
        let reached = stage.filter(|stage| stage.goal.holds(&survey.scene(Some(id), &dice)));
        let Some((stage, bin)) = reached.zip(self.content.stage) else { return false };
        add(cast.bodies.state, id, Slot::Bin(bin), Amount::ONE);
        self.tribes.entry(id).and_modify(|tribe| tribe.stuck = None);
        tell(cast, id, || SocietyEvent::evolved(stage.name.clone()));
        true
    }

    /// What a step would add to each bin.
    fn flows(&self, survey: &Survey<'_>, job: &Job) -> Vec<((Who, Slot), Amount)> {
        let dice = survey.state.dice(job.target, Purpose::Society);
        let scene = survey.scene(job.board, &dice).about(Some(job.target));
        let flow = |(_, change)| match change {
            Some(Change::Add(who, slot, by)) => Some(((who, slot), by)),
            _ => None,
        };
        self.content.tasks[job.task].rule.then.changes(&scene).filter_map(flow).collect()
    }

    /// Whether every step that is on the board can still be done, and somebody is at one.
    fn holds_up(&mut self, cast: &Cast<'_, '_>, id: Id, custom: &Custom) -> bool {
        let (survey, Some(plan)) = (cast.bodies.survey(), &self.tribes[&id].plan) else {
            return false;
        };
        let jobs =
            || self.jobs_on(Some(id)).map(|it| it.1).filter(|job| job.origin == Origin::Plan);
        // The planner sees no drift, so a step often finds a store a little short. That breaks
        // nothing while work under way is about to add to it.
        let is_supplied = |job: &Job| {
            let mut taken = self.flows(&survey, job).into_iter().filter(|it| it.1 < Amount::ZERO);
            taken.any(|(bin, _)| {
                let adds = |flow: &(_, Amount)| flow.0 == bin && flow.1 > Amount::ZERO;
                jobs().any(|it| !it.crew.is_empty() && self.flows(&survey, it).iter().any(adds))
            })
        };
        let mut last = None;
        let can_apply = |job: &Job| {
            let is_like_the_last =
                last.replace((job.task, job.target)) == Some((job.task, job.target));
            !job.is_barred
                && (is_like_the_last || self.outcome(&survey, job, id).is_ok() || is_supplied(job))
        };
        let is_sound = jobs().all(can_apply)
            && plan.steps.iter().all(|step| match step.progress {
                Progress::Failed => false,
                Progress::Waiting => survey.state.is_alive(step.target),
                _ => true,
            });
        let now = survey.state.tick;
        let stirred = if jobs().any(|job| !job.crew.is_empty()) { now } else { plan.stirred };
        self.tribes
            .get_mut(&id)
            .and_then(|it| it.plan.as_mut())
            .into_iter()
            .for_each(|it| it.stirred = stirred);
        is_sound && now - stirred < PATIENCE * custom.every
    }

    /// A plan to meet every need that can be met. The others are reported.
    fn plan_recovery(&mut self, cast: &mut Cast<'_, '_>, id: Id, custom: &Custom) -> Option<Plan> {
        let survey = cast.bodies.survey();
        let (model, seed) = (
            self.model(&survey, id, custom),
            survey.state.dice(id, Purpose::Society).below(u64::MAX),
        );
        let mut solve = |goal: &str, fast| {
            model.as_ref().map_err(String::clone)?.solve(
                &mut self.scratch.planner,
                goal,
                custom,
                seed,
                fast,
            )
        };
        let (mut wanted, mut reasons) = (Vec::new(), Vec::new());
        for need in &custom.needs {
            let level = level(survey.state, id, need);
            let reason =
                (level < need.met).then(|| solve(&clause(need, need.met), true).err()).flatten();
            // What cannot be met may yet be brought out of danger.
            let least = match reason {
                None => Some(need.met),
                Some(_) if level >= need.critical => None,
                Some(_) => solve(&clause(need, need.critical), true).ok().map(|_| need.critical),
            };
            wanted.extend(
                least.map(|least| {
                    (level >= need.critical, -need.urgency(level), clause(need, least))
                }),
            );
            reasons.push(reason.filter(|_| least.is_none()));
        }
        // Needs that can each be met may not all be at once. The least pressing give way.
        wanted.sort();
        let is_worthwhile = self.tribes[&id].plan.as_ref().is_some_and(|plan| plan.is_urgent)
            || wanted.first().is_some_and(|need| !need.0);
        let mut solve = |goal: &str| {
            model.as_ref().ok()?.solve(&mut self.scratch.planner, goal, custom, seed, false).ok()
        };
        let found = (1..=wanted.len()).rev().filter(|_| is_worthwhile).find_map(|count| {
            let clauses: Vec<_> = wanted[..count].iter().map(|need| &*need.2).collect();
            let goal = clauses.join(" and ");
            Some((solve(&goal)?, goal))
        });
        let now = survey.state.tick;
        for (at, (need, reason)) in custom.needs.iter().zip(reasons).enumerate() {
            let tribe = self.tribes.get_mut(&id)?;
            tribe.retry = now + PATIENCE * custom.every;
            let reason = reason.map(Arc::<str>::from);
            let was_told =
                std::mem::replace(&mut tribe.moods[at].hopeless, reason.clone()).is_some();
            if let Some(reason) = reason.filter(|_| !was_told) {
                tell(cast, id, || SocietyEvent::hopeless(need.name.clone(), reason));
            }
        }
        found.map(|(steps, goal)| Plan { goal: goal.into(), is_urgent: true, steps, stirred: now })
    }

    /// A plan for the next stage, which leaves no need critical.
    fn plan_progress(
        &mut self,
        cast: &mut Cast<'_, '_>,
        id: Id,
        custom: &Custom,
        goal: &Arc<str>,
    ) -> Option<Plan> {
        let survey = cast.bodies.survey();
        let (now, seed) =
            (survey.state.tick, survey.state.dice(id, Purpose::Society).below(u64::MAX));
        let guarded = custom.needs.iter().filter(|need| need.critical > Amount::ZERO);
        let whole = guarded.fold(format!("({goal})"), |goal, it| {
            format!("{goal} and {}", clause(it, it.critical))
        });
        let found = self
            .model(&survey, id, custom)
            .and_then(|it| it.solve(&mut self.scratch.planner, &whole, custom, seed, false));
        let tribe = self.tribes.get_mut(&id)?;
        (tribe.stuck, tribe.retry) =
            (found.as_ref().err().map(|why| (&**why).into()), now + PATIENCE * custom.every);
        found.ok().map(|steps| Plan { goal: goal.clone(), is_urgent: false, steps, stirred: now })
    }

    /// Replaces a tribe's plan. Work under way that the new one can use goes on.
    fn adopt(&mut self, cast: &mut Cast<'_, '_>, id: Id, plan: Option<Plan>) {
        let mut plan = plan.filter(|plan| !plan.steps.is_empty());
        let is_urgent = plan.as_ref().is_some_and(|plan| plan.is_urgent);
        let gives_way =
            |origin| origin == Origin::Plan || is_urgent && matches!(origin, Origin::Need(_));
        let old = self.jobs_on(Some(id)).filter(|it| gives_way(it.1.origin));
        let mut old: Vec<_> = old.map(|(number, job)| (job.crew.is_empty(), number)).collect();
        old.sort_unstable();
        self.tribes.entry(id).and_modify(|tribe| tribe.plan = None);
        for (_, number) in old {
            let Some(job) = self.jobs.get_mut(&number) else { continue };
            let fits = |step: &&mut Step| {
                (step.task, step.target, step.progress) == (job.task, job.target, Progress::Waiting)
                    && step.waits_for.is_empty()
                    && !job.is_barred
            };
            match plan.iter_mut().flat_map(|plan| &mut plan.steps).find(fits) {
                Some(step) => {
                    (step.progress, job.origin) = (Progress::Posted(number), Origin::Plan)
                }
                None => self.end_job(cast, number, Outcome::Cancelled),
            }
        }
        let Some(plan) = plan else { return };
        let names = plan.steps.iter().map(|step| self.content.tasks[step.task].name.clone());
        tell(cast, id, || SocietyEvent::planned(plan.goal.clone(), names.collect()));
        self.tribes.entry(id).and_modify(|tribe| tribe.plan = Some(plan));
        self.post_ready_steps(cast, id);
    }

    fn post_ready_steps(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        let Some(mut plan) = self.tribes.get_mut(&id).and_then(|tribe| tribe.plan.take()) else {
            return;
        };
        for at in 0..plan.steps.len() {
            let Step { task, target, ref waits_for, progress } = plan.steps[at];
            if progress == Progress::Waiting
                && waits_for.iter().all(|&earlier| plan.steps[earlier].progress == Progress::Done)
                && cast.bodies.state.is_alive(target)
                && !self.deeds.contains(&crate::Deed::Destroy(target))
            {
                let number = self.post(cast, task, target, Some(id), Origin::Plan);
                if let Some(job) = self.jobs.get_mut(&number).filter(|_| plan.is_urgent) {
                    job.priority += URGENT;
                }
                plan.steps[at].progress = Progress::Posted(number);
            }
        }
        self.tribes.entry(id).and_modify(|tribe| tribe.plan = Some(plan));
    }

    pub(crate) fn step_ended(&mut self, cast: &mut Cast<'_, '_>, id: Id, job: u64, is_done: bool) {
        let Some(plan) = self.tribes.get_mut(&id).and_then(|it| it.plan.as_mut()) else { return };
        for step in plan.steps.iter_mut().filter(|step| step.progress == Progress::Posted(job)) {
            step.progress = if is_done { Progress::Done } else { Progress::Failed };
        }
        plan.stirred = cast.bodies.state.tick;
        if is_done {
            self.post_ready_steps(cast, id);
        }
    }
}

impl Model {
    /// The steps to a goal, or why there are none.
    fn solve(
        &self,
        planner: &mut Planner,
        goal: &str,
        custom: &Custom,
        seed: u64,
        fast: bool,
    ) -> Result<Vec<Step>, String> {
        let goal = self.domain.goal(goal).map_err(brief)?;
        let (start, options) =
            (self.domain.start(), || Options::new().budget(custom.budget).vary(seed, custom.vary));
        let outcome = match planner.plan_with(&goal, &start, options().fast(fast)) {
            planner::Outcome::GaveUp(_) if !fast => {
                planner.plan_with(&goal, &start, options().fast(true))
            }
            outcome => outcome,
        };
        let plan = outcome.into_result().map_err(|reason| {
            let reason = reason.to_string();
            let bearing =
                self.left_out.iter().filter(|it| it.1.iter().any(|bin| reason.contains(bin)));
            bearing.fold(reason.clone(), |all, (why, _)| format!("{all}; {why}"))
        })?;
        let order = plan.partial_order().map_err(brief)?;
        let step = |(at, action): (usize, planner::Action<'_>)| {
            let Prospect { task, target, .. } = self.prospects[action.rule()];
            Step {
                task,
                target,
                waits_for: order.waits_for(at).to_vec(),
                progress: Progress::Waiting,
            }
        };
        Ok(plan.steps().enumerate().map(step).collect())
    }
}
