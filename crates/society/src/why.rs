//! How jobs and tribes stand, and why. All of it is worked out when it is asked for.

use std::{fmt, sync::Arc};

use townsfolk_lang::Amount;
use townsfolk_motion::Survey;
use townsfolk_store::{Failure, Id, JobId};

use crate::{
    Society,
    board::{Errand, Job, Origin},
    matching::{Minds, Way, is_in_need, way},
    reader::share,
    strategy::Progress,
    tribe::level,
};

/// A job on a board.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JobInfo {
    /// The job.
    pub id: JobId,
    /// Its name.
    pub name: Arc<str>,
    /// Where it is done. For a job at a bare place this is a `worksite`.
    pub target: Id,
    /// The tribe on whose board it is.
    pub tribe: Option<Id>,
    /// Higher jobs are claimed first.
    pub priority: i16,
    /// Those who have claimed it.
    pub workers: Vec<Id>,
    /// How much of the timed work is done, from 0 to 1.
    pub progress: Amount,
    /// Why it lacks workers, if it does.
    pub stall: Option<Stall>,
}

/// Why nobody is doing a job: what stops the member who comes nearest to doing it. It prints as a
/// phrase.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Stall {
    /// Fewer members than the job's crew do this sort of work.
    #[non_exhaustive]
    NobodyAble {
        /// How many it takes.
        crew: usize,
    },
    /// None of them can get there.
    Unreachable,
    /// Its tool is nowhere to be had.
    #[non_exhaustive]
    NoTool {
        /// The item.
        tool: Arc<str>,
    },
    /// More of an item must be brought, and is not to be had.
    #[non_exhaustive]
    NoMaterials {
        /// The item.
        item: Arc<str>,
        /// How many more.
        count: Amount,
    },
    /// No stockpile that can be reached has room for the pile.
    NoStockpile,
    /// Its rule cannot apply.
    Unmet(Failure),
    /// Those who tried have failed, and will try again.
    #[non_exhaustive]
    Failed {
        /// Why the last try failed.
        reason: Arc<str>,
    },
    /// Those who could do it decline, or have urgent needs.
    Declined,
    /// Those who could do it have other jobs or orders.
    Busy,
    /// Somebody is free, and is asked at the board's next look.
    Waiting,
}

impl fmt::Display for Stall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NobodyAble { crew: 1 } => f.write_str("nobody does this work"),
            Self::NobodyAble { crew } => write!(f, "it takes {crew} who do this work"),
            Self::Unreachable => f.write_str("nobody can get there"),
            Self::NoTool { tool } => write!(f, "nobody has or can fetch the {tool}"),
            Self::NoMaterials { item, count } => write!(f, "it needs {count} more {item}"),
            Self::NoStockpile => f.write_str("no stockpile has room for it"),
            Self::Unmet(failure) => failure.fmt(f),
            Self::Failed { reason } => write!(f, "the last try failed: {reason}"),
            Self::Declined => f.write_str("those who could do it decline"),
            Self::Busy => f.write_str("those who could do it are busy"),
            Self::Waiting => f.write_str("it is about to be offered"),
        }
    }
}

/// How a tribe stands. Its stores are its bins and its bag, and its home is where it stands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TribeInfo {
    /// Its members.
    pub members: Vec<Id>,
    /// Its needs.
    pub needs: Vec<NeedInfo>,
    /// The sites that it knows of.
    pub known: Vec<Id>,
    /// The enemies that have lately been reported.
    pub enemies: Vec<Id>,
    /// Whether one of them has come into its territory.
    pub invaded: bool,
    /// The stage of its path that it works toward, unless it has gone as far as it can.
    pub next_stage: Option<Arc<str>>,
    /// What its plan is to make true, if it has one.
    pub goal: Option<Arc<str>>,
    /// The steps of that plan.
    pub plan: Vec<PlanStep>,
}

/// One of a tribe's needs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NeedInfo {
    /// Its name, and that of its bin.
    pub name: Arc<str>,
    /// The amount in that bin.
    pub level: Amount,
    /// The amount from which on it is met.
    pub met: Amount,
    /// How great it is: 0 when it is met, and 1 when nothing is left.
    pub urgency: Amount,
    /// Whether it is critical.
    pub critical: bool,
    /// How many daily jobs are on the board for it.
    pub jobs: usize,
    /// Why no rule can restore it, if the tribe has found so.
    pub hopeless: Option<Arc<str>>,
}

/// One step of a tribe's plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlanStep {
    /// The rule.
    pub rule: Arc<str>,
    /// Where it is done.
    pub target: Id,
    /// The steps that it waits for directly, by their place in the plan.
    pub waits_for: Vec<usize>,
    /// How far it has got.
    pub state: StepState,
}

/// How far a [`PlanStep`] has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepState {
    /// It waits for earlier steps.
    Waiting,
    /// It is on the board as the job with this number.
    Posted(u64),
    /// It is done.
    Done,
    /// Its job failed or was cancelled, so that the tribe will plan again.
    Failed,
}

/// A `why` lists at most so many of a thing's jobs.
const MOST_LINES: usize = 8;

impl Society {
    /// The numbers of all jobs, the oldest first.
    pub fn jobs(&self) -> impl Iterator<Item = u64> {
        self.jobs.iter().map(|it| it.0)
    }

    /// A job that is on a board.
    pub fn job(&self, survey: &Survey<'_>, minds: Minds<'_>, number: u64) -> Option<JobInfo> {
        let job = self.jobs.get(&number)?;
        let task = &self.content.tasks[job.task];
        let takes = Amount::from_whole(task.takes as i64).unwrap_or(Amount::MAX);
        Some(JobInfo {
            id: JobId::from_bits(number),
            name: task.name.clone(),
            target: job.target,
            tribe: job.board,
            priority: job.priority,
            workers: job.crew.iter().map(|hand| hand.who).collect(),
            progress: share(job.progress_at(survey.state.tick, task), takes),
            stall: (job.crew.len() < task.crew).then(|| self.stall(survey, minds, job)),
        })
    }

    fn stall(&self, survey: &Survey<'_>, minds: Minds<'_>, job: &Job) -> Stall {
        let (task, search) = (&self.content.tasks[job.task], &mut Default::default());
        let able: Vec<_> = self.able_members(survey, job.board, task).collect();
        let mut best = (0, Stall::NobodyAble { crew: task.crew });
        let is_new =
            |&&who: &&Id| able.len() >= task.crew && job.crew.iter().all(|it| it.who != who);
        for &who in able.iter().filter(is_new) {
            let is_open = matches!(
                way(survey, who, job.target, task.is_done_beside, search),
                Way::Open { .. }
            );
            let stall = match is_open.then(|| self.hindrance(survey, job, who)) {
                _ if job.is_barred => return Stall::Unreachable,
                None => (1, Stall::Unreachable),
                Some(Some(hindrance)) => (2, hindrance),
                Some(None) if self.declines(survey, who, true) => (3, Stall::Declined),
                Some(None) if self.is_busy(survey.state, minds.0, who) => (4, Stall::Busy),
                Some(None) if is_in_need(survey, minds, who) => (3, Stall::Declined),
                Some(None) => return Stall::Waiting,
            };
            best = if stall.0 > best.0 { stall } else { best };
        }
        best.1
    }

    /// How a tribe stands.
    pub fn tribe(&self, survey: &Survey<'_>, id: Id) -> Option<TribeInfo> {
        let state = survey.state;
        let (tribe, custom) = (self.tribes.get(&id)?, self.custom(state, id)?);
        let need = |(at, need): (usize, &crate::custom::Need)| {
            let level = level(state, id, need);
            NeedInfo {
                name: need.name.clone(),
                level,
                met: need.met,
                urgency: need.urgency(level),
                critical: level < need.critical,
                jobs: self.jobs_on(Some(id)).filter(|it| it.1.origin == Origin::Need(at)).count(),
                hopeless: tribe.moods[at].hopeless.clone(),
            }
        };
        let step = |step: &crate::strategy::Step| PlanStep {
            rule: self.content.tasks[step.task].name.clone(),
            target: step.target,
            waits_for: step.waits_for.clone(),
            state: match step.progress {
                Progress::Waiting => StepState::Waiting,
                Progress::Posted(job) => StepState::Posted(job),
                Progress::Done => StepState::Done,
                Progress::Failed => StepState::Failed,
            },
        };
        let lives = |id: &Id| state.is_alive(*id);
        Some(TribeInfo {
            members: self.members(Some(id)).to_vec(),
            needs: custom.needs.iter().enumerate().map(need).collect(),
            known: tribe.known.iter().copied().filter(lives).collect(),
            enemies: tribe.foes.iter().map(|foe| foe.id).filter(lives).collect(),
            invaded: tribe.foes.iter().any(|foe| foe.invades),
            next_stage: self.next_stage(state, id, custom).map(|stage| stage.name.clone()),
            goal: tribe.plan.as_ref().map(|plan| plan.goal.clone()),
            plan: tribe.plan.iter().flat_map(|plan| &plan.steps).map(step).collect(),
        })
    }

    /// The lines that it adds to a thing's `why`.
    pub fn notes(&self, survey: &Survey<'_>, minds: Minds<'_>, id: Id) -> Vec<String> {
        let mut notes = self.tribe_notes(survey, id);
        notes.extend(self.worker_note(survey, id));
        let at_thing = self.jobs_at(id).filter(|job| self.jobs[job].board != Some(id));
        let jobs: Vec<_> = self.jobs_on(Some(id)).map(|entry| entry.0).chain(at_thing).collect();
        let describe = |job: JobInfo| {
            let workers: Vec<_> = job.workers.iter().map(|&who| survey.state.label(who)).collect();
            let done = job.progress.millionths() / 10_000;
            let parts = [
                (done > 0).then(|| format!("{done}% done")),
                (!workers.is_empty()).then(|| format!("claimed by {}", workers.join(", "))),
                job.stall.map(|stall| stall.to_string()),
            ];
            let parts: Vec<_> = parts.into_iter().flatten().collect();
            format!("job {} at {}: {}", job.name, survey.state.label(job.target), parts.join("; "))
        };
        notes.extend(
            jobs.iter()
                .take(MOST_LINES)
                .filter_map(|&it| self.job(survey, minds, it))
                .map(describe),
        );
        notes.extend(
            (jobs.len() > MOST_LINES).then(|| format!("and {} more jobs", jobs.len() - MOST_LINES)),
        );
        notes.extend(self.bag_notes(survey, id));
        notes.extend(self.encounter_note(id));
        notes.extend(self.choose(survey, id, true).map(|choice| {
            let place = survey.geography.describe(choice.place);
            match choice.blow {
                Some((technique, target)) => format!(
                    "best move: {place}, then {} on {} (gain {:.1}, risk {:.1})",
                    self.technique_name(technique),
                    survey.state.label(target),
                    choice.gain,
                    choice.risk
                ),
                None => format!("best move: {place}, with nothing in reach"),
            }
        }));
        notes
    }

    fn worker_note(&self, survey: &Survey<'_>, who: Id) -> Option<String> {
        let label = |id| survey.state.label(id);
        let Some(job) = self.job_of(who).map(|number| &self.jobs[&number]) else {
            let tribe = self.worker(who)?.board.map(|tribe| format!(" of {}", label(tribe)));
            let declines = self.declines(survey, who, false);
            let how = if declines { "declines work for now" } else { "has no job" };
            return Some(format!("worker{}: {how}", tribe.unwrap_or_default()));
        };
        let doing = match job.crew.iter().find(|hand| hand.who == who)?.errand {
            Errand::Fetch(source) => format!("fetching from {}", label(source)),
            Errand::Bring => "bringing its load".into(),
            Errand::Go => "under way".into(),
            Errand::Work(_) if job.pace == Amount::ZERO => {
                "waiting for the rest of the crew".into()
            }
            Errand::Work(_) => "at work".into(),
        };
        let tribe = job.board.map(label).unwrap_or_default();
        let cause = match job.origin {
            Origin::Need(need) => {
                format!(
                    ", as {tribe} needs {}",
                    self.custom(survey.state, job.board?)?.needs[need].name
                )
            }
            Origin::Plan => format!(", for the plan of {tribe}"),
            Origin::Answer => format!(", in defence of {tribe}"),
            Origin::Asked | Origin::Standing => String::new(),
        };
        Some(format!(
            "job {} at {}{cause}: {doing}",
            self.content.tasks[job.task].name,
            label(job.target)
        ))
    }

    fn tribe_notes(&self, survey: &Survey<'_>, id: Id) -> Vec<String> {
        let Some(tribe) = self.tribe(survey, id) else { return Vec::new() };
        let list = |ids: &[Id]| {
            let mut names: Vec<_> =
                ids.iter().take(MOST_LINES).map(|&it| survey.state.label(it)).collect();
            names.extend(
                (ids.len() > MOST_LINES).then(|| format!("{} more", ids.len() - MOST_LINES).into()),
            );
            if names.is_empty() { "nothing".into() } else { names.join(", ") }
        };
        let mut notes =
            vec![format!("members: {}; knows of {}", tribe.members.len(), list(&tribe.known))];
        for NeedInfo { name, level, met, critical, jobs, hopeless, .. } in &tribe.needs {
            let rounded = Amount::from_millionths(level.millionths() / 10_000 * 10_000);
            let mut note = format!("need {name}: {rounded} of {met}");
            note += if *critical {
                ", critical"
            } else if level >= met {
                ", met"
            } else {
                ""
            };
            note.extend(
                (*jobs > 0).then(|| format!(", {jobs} job{}", if *jobs == 1 { "" } else { "s" })),
            );
            note.extend(hopeless.as_ref().map(|why| format!("; no rule restores it: {why}")));
            notes.push(note);
        }
        if !tribe.enemies.is_empty() {
            let how = if tribe.invaded { "invaded by" } else { "has word of" };
            notes.push(format!("{how} {}", list(&tribe.enemies)));
        }
        notes.extend(tribe.next_stage.map(|stage| match &self.tribes[&id].stuck {
            Some(why) => format!("next stage: {stage}; it has no plan for that: {why}"),
            None => format!("next stage: {stage}"),
        }));
        let mut rules: Vec<(&str, usize, usize)> = Vec::new();
        for step in &tribe.plan {
            let done = usize::from(step.state == StepState::Done);
            match rules.iter_mut().find(|rule| *rule.0 == *step.rule) {
                Some(rule) => *rule = (rule.0, rule.1 + done, rule.2 + 1),
                None => rules.push((&step.rule, done, 1)),
            }
        }
        let rules: Vec<_> =
            rules.iter().map(|(rule, done, all)| format!("{rule} {done}/{all}")).collect();
        notes.extend(tribe.goal.map(|goal| format!("plan for {goal}: {}", rules.join(", "))));
        notes
    }
}
