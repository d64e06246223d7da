//! The job board, and tribes.

use serde::{Deserialize, Serialize};
use townsfolk_society::{JobInfo, TribeInfo};
use townsfolk_store::{JobId, Site, Store};

use crate::{Area, Command, Error, Id, World, replay::record};

/// Work to post: one of the world's `[jobs]`, and where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct NewJob {
    name: String,
    at: Whereabouts,
    tribe: Option<Id>,
    priority: Option<i16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Whereabouts {
    Thing(Id),
    Area(Area),
}

impl NewJob {
    /// A job with a thing as its `target`, such as a tree to fell.
    pub fn at(name: &str, target: Id) -> Self {
        Self { name: name.into(), at: Whereabouts::Thing(target), tribe: None, priority: None }
    }

    /// A job at a place or an area, such as a wall to build. Its `target` is a `worksite`, which is
    /// spawned there for as long as the job lasts.
    pub fn on(name: &str, area: impl Into<Area>) -> Self {
        Self { name: name.into(), at: Whereabouts::Area(area.into()), tribe: None, priority: None }
    }

    /// Puts it on a tribe's board, instead of that of the workers who have no tribe.
    pub fn for_tribe(self, tribe: Id) -> Self {
        Self { tribe: Some(tribe), ..self }
    }

    /// Sets its priority, instead of the one in the world file. Higher jobs are claimed first.
    pub fn priority(self, priority: i16) -> Self {
        Self { priority: Some(priority), ..self }
    }
}

impl World {
    /// Posts a job. The best free worker claims it, at once or when it can be done.
    pub fn post_job(&mut self, job: NewJob) -> Result<JobId, Error> {
        record!(self.post_job(job), Command::Society(super::SocietyCommand::PostJob(job.clone())));
        let NewJob { name, at, tribe, priority } = job;
        let task = self.society().job_named(&name).map_err(Error::mistake)?;
        tribe.map(|tribe| self.living(tribe)).transpose()?;
        let target = match at {
            Whereabouts::Thing(target) => target,
            Whereabouts::Area(area) => {
                self.society()
                    .can_post(&self.store.state, task, None, tribe)
                    .map_err(Error::Failed)?;
                self.add_worksite(area)?
            }
        };
        self.command_society(&[target], |society, cast| {
            society.post_job(cast, task, target, (tribe, priority)).map(JobId::from_bits)
        })
    }

    fn add_worksite(&mut self, area: Area) -> Result<Id, Error> {
        const MOST_CELLS: i64 = 4096;
        let (map, area) = (area.map, Area::new(area.map, area.min, area.max).rect());
        let bounds = self.motion.geography.map(map).map(|map| map.bounds);
        let side = |least: i32, most: i32| i64::from(most) - i64::from(least) + 1;
        let kind =
            self.society().worksite().filter(|_| self.store.population() < Store::MOST_THINGS);
        if bounds.and_then(|bounds| area.overlap(bounds)) != Some(area) {
            return Err(Error::invalid("these cells are not all on the map"));
        } else if side(area.min.x, area.max.x) * side(area.min.y, area.max.y) > MOST_CELLS {
            return Err(Error::invalid(format!("a job covers at most {MOST_CELLS} cells")));
        }
        let kind = kind.ok_or_else(|| Error::invalid("no `worksite` can be added"))?;
        let place = townsfolk_nav::Place::new(map, area.min.centre());
        Ok(self.spawn_kind(kind, Site { place, area }))
    }

    /// Takes a job off its board. What was being carried to it, or lay on its worksite, is dropped.
    pub fn cancel_job(&mut self, job: JobId) -> Result<(), Error> {
        record!(self.cancel_job(job), Command::Society(super::SocietyCommand::CancelJob { job }));
        self.command_society(&[], |society, cast| society.cancel_job(cast, job.to_bits()))
    }

    /// Changes how soon a job is claimed. Nobody leaves another job for it.
    pub fn set_job_priority(&mut self, job: JobId, priority: i16) -> Result<(), Error> {
        record!(
            self.set_job_priority(job, priority),
            Command::Society(super::SocietyCommand::SetJobPriority { job, priority })
        );
        self.command_society(&[], |society, _| society.set_job_priority(job.to_bits(), priority))
    }

    /// The jobs on all boards, the oldest first.
    pub fn jobs(&self) -> Vec<JobId> {
        self.society().jobs().map(JobId::from_bits).collect()
    }

    /// How a job stands, and why nobody is doing it; `None` once it is off the board.
    pub fn job(&self, job: JobId) -> Option<JobInfo> {
        self.survey(|survey| {
            self.society().job(survey, (&self.brains, &self.minds.library), job.to_bits())
        })
    }

    /// The job that a character is on.
    pub fn job_of(&self, id: Id) -> Result<Option<JobId>, Error> {
        self.living(id)?;
        Ok(self.society().job_of(id).map(JobId::from_bits))
    }

    /// Every tribe. Each is a unit, whose bins are its needs and stores.
    pub fn tribes(&self) -> Vec<Id> {
        self.society().tribes().collect()
    }

    /// A tribe's members, needs, knowledge and plan; `None` for anything that is not a tribe.
    pub fn tribe(&self, id: Id) -> Option<TribeInfo> {
        self.survey(|survey| self.society().tribe(survey, id))
    }

    /// The tribe that a character or a unit belongs to.
    pub fn tribe_of(&self, id: Id) -> Result<Option<Id>, Error> {
        self.living(id)?;
        Ok(self.society().tribe_of(&self.store.state, id))
    }

    /// Has a member tell its tribe of a site or an enemy, as if it saw that.
    pub fn report_to_tribe(&mut self, member: Id, about: Id) -> Result<(), Error> {
        record!(
            self.report_to_tribe(member, about),
            Command::Society(super::SocietyCommand::ReportToTribe { member, about })
        );
        self.command_society(&[member, about], |society, cast| society.report(cast, member, about))
    }
}
