//! Job boards: who is on each, and the posting and ending of jobs.

use std::sync::Arc;

use smallvec::SmallVec;
use townsfolk_lang::Amount;
use townsfolk_mind::Cast;
use townsfolk_store::{
    Aspect, Failure, FailureKind, Id, JobId, Kind, KindId, Outcome, SocietyEvent, State,
};

use crate::{
    Society,
    bags::Goods,
    jobs::JobSlot,
    matching::is_in_need,
    reader::is_a,
    society::{Bell, Deed, refusal, tell, watch_turning},
    task::HAUL,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Board {
    /// In order.
    pub members: Vec<Id>,
    /// In order.
    pub jobs: Vec<(u64, JobSlot)>,
    /// When it is next looked at, or 0 if nothing but an event can change anything.
    pub due: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Worker {
    pub id: Id,
    pub board: Option<Id>,
    pub job: Option<u64>,
}

/// Who wanted a job.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The host, or the verb `post`.
    Asked,
    /// A `post_when`, or a pile.
    Standing,
    /// A tribe, for the need with this index.
    Need(usize),
    /// A tribe's plan.
    Plan,
    /// A tribe, on a report.
    Answer,
}

#[derive(Clone, Debug)]
pub(crate) struct Job {
    pub task: usize,
    /// For a haul, the pile until it is picked up, and then the stockpile.
    pub target: Id,
    pub board: Option<Id>,
    pub priority: i16,
    pub origin: Origin,
    pub crew: SmallVec<[Hand; 1]>,
    /// The ticks of work done until `since`, at a skill of 1.
    pub progress: Amount,
    /// Those done in each tick from then on; 0 unless the whole crew is at work.
    pub pace: Amount,
    /// When the pace or the crew last changed.
    pub since: u64,
    /// Whether nobody who could do it can get there, so that it waits for a way to open.
    pub is_barred: bool,
    /// Those who have failed at it, and until when they are passed over.
    pub shunned: Vec<(Id, u64)>,
    pub last_failure: Option<Arc<str>>,
}

/// One of a job's crew.
#[derive(Clone, Debug)]
pub(crate) struct Hand {
    pub who: Id,
    pub order: u64,
    pub errand: Errand,
    /// What of its bag it carries for the job.
    pub load: Goods,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Errand {
    /// Going to take items from a thing.
    Fetch(Id),
    /// Taking its load to the target.
    Bring,
    /// Going there to work.
    Go,
    /// Waiting on this ticket, while it works or the crew gathers.
    Work(u64),
}

/// The priority of a job's orders: above the routine, and below reactions and the host's orders.
pub(crate) const ORDER_PRIORITY: i16 = 1;
/// Seconds between two looks at a board that is in use.
const BEAT: u64 = 3;
/// A worker's needs are weighed at one in so many of those looks.
const LOOKS_A_WEIGHING: u64 = 3;
/// Seconds for which part of a crew waits for the rest.
const PATIENCE: u64 = 60;
/// What is posted on a board with more jobs than this is handed out in the next step.
const SHORT_BOARD: usize = 64;
const MOST_JOBS: usize = 1_000_000;

pub(crate) fn seconds(state: &State, seconds: u64) -> u64 {
    seconds * u64::from(state.clock.ticks_per_second())
}

impl Society {
    #[inline]
    pub(crate) fn worker(&self, who: Id) -> Option<&Worker> {
        self.workers.get(who.index())?.as_ref().filter(|worker| worker.id == who)
    }

    /// The number of the job that a character is on.
    #[inline]
    pub fn job_of(&self, who: Id) -> Option<u64> {
        self.worker(who)?.job
    }

    pub(crate) fn set_job(&mut self, who: Id, job: Option<u64>) {
        if let Some(Some(worker)) = self.workers.get_mut(who.index()) {
            worker.job = job;
        }
    }

    pub(crate) fn members(&self, board: Option<Id>) -> &[Id] {
        self.boards.get(&board).map_or(&[], |board| &board.members)
    }

    /// A board's jobs, the oldest first.
    pub(crate) fn jobs_on(&self, board: Option<Id>) -> impl Iterator<Item = (u64, &Job)> {
        let numbers = self.boards.get(&board).into_iter().flat_map(|board| &board.jobs);
        numbers.map(|&(number, slot)| (number, &self.jobs[slot]))
    }

    pub(crate) fn jobs_at(&self, target: Id) -> impl Iterator<Item = u64> {
        self.by_target.range((target, 0)..=(target, u64::MAX)).map(|entry| entry.1)
    }

    pub(crate) fn job_for(&self, task: usize, target: Id) -> Option<u64> {
        self.jobs_at(target).find(|job| self.jobs[job].task == task)
    }

    /// Puts a character on the board of the tribe that it now belongs to.
    pub(crate) fn enrol(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let board = self.tribe_of(cast.bodies.state, who);
        if self.worker(who).is_none_or(|worker| worker.board != board) {
            self.strike_off(cast, who);
            self.list(Worker { id: who, board, job: None });
            self.unbar(Some(board));
        }
    }

    pub(crate) fn list(&mut self, worker: Worker) {
        self.workers.resize(self.workers.len().max(worker.id.index() + 1), None);
        self.workers[worker.id.index()] = Some(worker);
        let members = &mut self.boards.entry(worker.board).or_default().members;
        members.insert(members.partition_point(|&other| other < worker.id), worker.id);
    }

    pub(crate) fn strike_off(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let Some(&Worker { board, .. }) = self.worker(who) else { return };
        self.lay_down(cast, who);
        self.workers[who.index()] = None;
        self.boards.entry(board).and_modify(|board| board.members.retain(|&other| other != who));
    }

    /// Has the jobs that nobody could get to tried again, on one board or on all.
    pub(crate) fn unbar(&mut self, only: Option<Option<Id>>) {
        let boards = match only {
            Some(board) => self.boards.range(board..=board),
            None => self.boards.range(..),
        };
        for (&owner, board) in boards {
            for (number, _) in &board.jobs {
                let Some(job) = self.jobs.get_mut(number) else { continue };
                if std::mem::take(&mut job.is_barred) || only.is_some() {
                    self.unsettled.insert(owner);
                }
            }
        }
    }

    /// Has [`unbar`](Self::unbar) called when a wall or a door changes.
    pub(crate) fn watch_ways(&self, state: &mut State) {
        if self.content.worksite.is_none() {
            return;
        }
        let timer = Bell::Ways.timer(None);
        state.watch(timer, state.global(), Aspect::Ways);
        for door in state.of_kind(KindId::DOOR).to_vec() {
            state.watch(timer, door, Aspect::Bin(Kind::OPEN));
        }
    }

    /// Posts a job for the host. `priority` replaces its own.
    pub fn post_job(
        &mut self,
        cast: &mut Cast<'_, '_>,
        task: usize,
        target: Id,
        (tribe, priority): (Option<Id>, Option<i16>),
    ) -> Result<u64, Failure> {
        self.can_post(cast.bodies.state, task, Some(target), tribe)?;
        let was_unsettled = self.unsettled.contains(&tribe);
        let number = self.post(cast, task, target, tribe, Origin::Asked);
        // Handing out after each of thousands of posts would take the square of their number.
        let (state, board) = (&mut *cast.bodies.state, self.boards.entry(tribe).or_default());
        if board.jobs.len() > SHORT_BOARD && !was_unsettled {
            self.unsettled.remove(&tribe);
            if std::mem::replace(&mut board.due, state.tick + 1) != state.tick + 1 {
                state.wheel.set(board.due, Bell::Board.timer(tribe));
            }
        }
        priority.map_or(Ok(()), |priority| self.set_job_priority(number, priority)).map(|()| number)
    }

    /// Whether a job can be posted at a thing or, with none, at a bare place.
    pub fn can_post(
        &self,
        state: &State,
        task: usize,
        target: Option<Id>,
        tribe: Option<Id>,
    ) -> Result<(), Failure> {
        let def = &self.content.tasks[task];
        let fits = |&class: &u32| target.is_some_and(|target| is_a(state, target, class));
        let is_posted = target.and_then(|target| self.job_for(task, target)).is_some();
        if let Some(class) = def.at.filter(|class| !fits(class)) {
            Err(refusal(format!("`{}` is done at a {}", def.name, state.words.classes.get(class))))
        } else if let Some(other) = tribe.filter(|tribe| !self.tribes.contains_key(tribe)) {
            Err(refusal(format!("{} is not a tribe", state.label(other))))
        } else if task == HAUL {
            Err(refusal("hauling posts itself, for each pile"))
        } else if target.is_some_and(|it| state.site(it).is_none() && state.row(it).is_none()) {
            Err(refusal("its target is nowhere"))
        } else if is_posted && def.is_final() {
            Err(refusal(format!("`{}` is posted there already", def.name)))
        } else if self.jobs.len() >= MOST_JOBS {
            Err(refusal(format!("there are {MOST_JOBS} jobs already")))
        } else {
            Ok(())
        }
    }

    /// The verb `post`, which adds nothing if the job is there already.
    pub(crate) fn post_once(
        &mut self,
        cast: &mut Cast<'_, '_>,
        task: usize,
        target: Id,
        tribe: Option<Id>,
    ) -> Result<(), Failure> {
        match self.job_for(task, target) {
            Some(_) => Ok(()),
            None => self.post_job(cast, task, target, (tribe, None)).map(drop),
        }
    }

    pub(crate) fn post(
        &mut self,
        cast: &mut Cast<'_, '_>,
        task: usize,
        target: Id,
        board: Option<Id>,
        origin: Origin,
    ) -> u64 {
        let (def, number) = (&self.content.tasks[task], cast.bodies.state.next_serial());
        tell(cast, target, || {
            SocietyEvent::job_posted(JobId::from_bits(number), def.name.clone(), board)
        });
        let job = Job {
            task,
            target,
            board,
            priority: def.priority,
            origin,
            crew: SmallVec::new(),
            progress: Amount::ZERO,
            pace: Amount::ZERO,
            since: cast.bodies.state.tick,
            is_barred: false,
            shunned: Vec::new(),
            last_failure: None,
        };
        self.pin_up(number, job);
        self.unsettled.insert(board);
        number
    }

    /// Adds a job whose number is above all others.
    pub(crate) fn pin_up(&mut self, number: u64, job: Job) {
        self.by_target.insert((job.target, number));
        self.boards
            .entry(job.board)
            .or_default()
            .jobs
            .push((number, self.jobs.insert(number, job)));
    }

    /// Takes a job that has no crew off its board, without a word.
    pub(crate) fn withdraw(&mut self, number: u64) {
        let Some(job) = self.jobs.remove(&number) else { return };
        self.by_target.remove(&(job.target, number));
        self.boards.entry(job.board).and_modify(|board| board.jobs.retain(|it| it.0 != number));
        self.unsettled.insert(job.board);
    }

    fn posted(&mut self, number: u64) -> Result<&mut Job, Failure> {
        let missing = || Failure::new(FailureKind::Missing, format!("job {number}"));
        self.jobs.get_mut(&number).ok_or_else(missing)
    }

    /// Changes how soon a job is claimed. It takes no job from anyone.
    pub fn set_job_priority(&mut self, number: u64, priority: i16) -> Result<(), Failure> {
        self.posted(number).map(|job| job.priority = priority)
    }

    /// Cancels a job for the host.
    pub fn cancel_job(&mut self, cast: &mut Cast<'_, '_>, number: u64) -> Result<(), Failure> {
        let &mut Job { task, origin, .. } = self.posted(number)?;
        if origin == Origin::Standing && task != HAUL {
            return Err(refusal("it stays on the board while its `post_when` holds"));
        }
        self.end_job(cast, number, Outcome::Cancelled);
        Ok(())
    }

    /// Takes a job off its board, and frees its crew.
    pub(crate) fn end_job(&mut self, cast: &mut Cast<'_, '_>, number: u64, outcome: Outcome) {
        let Some(job) = self.jobs.get_mut(&number) else { return };
        let (crew, Job { task, target, board, origin, .. }) =
            (std::mem::take(&mut job.crew), &*job);
        let (task, target, board, origin) = (*task, *target, *board, *origin);
        let first = crew.first().map_or(target, |hand| hand.who);
        self.withdraw(number);
        for hand in crew {
            match (hand.errand, &outcome) {
                (Errand::Work(ticket), Outcome::Done) => {
                    cast.finish(hand.who, ticket, Ok(()));
                    self.relieved.push(hand.who);
                }
                _ => _ = cast.cancel(hand.who, Some(hand.order)),
            }
            self.set_job(hand.who, None);
            self.unload(cast, hand.who, hand.load, Amount::ZERO);
        }
        let state = &mut *cast.bodies.state;
        if state.kind_id(target) == self.content.worksite && self.jobs_at(target).next().is_none() {
            self.deeds.push_back(Deed::Destroy(target));
        }
        if self.content.tasks[task].post_when.is_some() {
            state.alarms.push(Bell::Post.timer(Some(target)));
        }
        let (name, is_done) = (self.content.tasks[task].name.clone(), outcome == Outcome::Done);
        tell(cast, first, || {
            SocietyEvent::job_ended(JobId::from_bits(number), name, board, outcome)
        });
        if let Some(tribe) = board.filter(|_| origin == Origin::Plan) {
            self.step_ended(cast, tribe, number, is_done);
        }
    }

    /// Posts or withdraws the jobs that have a `post_when` for a thing.
    pub(crate) fn tend(&mut self, cast: &mut Cast<'_, '_>, thing: Id) {
        for (task, is_wanted) in self.watch_standing_jobs(cast, thing) {
            match (self.job_for(task, thing), is_wanted) {
                (None, true) => {
                    let board = self.board_of(cast.bodies.state, thing);
                    self.post(cast, task, thing, board, Origin::Standing);
                }
                (Some(job), false) if self.jobs[&job].origin == Origin::Standing => {
                    self.end_job(cast, job, Outcome::Cancelled)
                }
                _ => {}
            }
        }
    }

    /// Each job that has a `post_when` for a thing, and whether that holds.
    pub(crate) fn watch_standing_jobs(
        &self,
        cast: &mut Cast<'_, '_>,
        thing: Id,
    ) -> Vec<(usize, bool)> {
        let Some(role) = self.role(cast.bodies.state, thing) else { return Vec::new() };
        let timer = Bell::Post.timer(Some(thing));
        cast.bodies.state.unwatch(timer);
        let watch = |&task: &usize| {
            let when = self.content.tasks[task].post_when.as_ref()?;
            Some((task, watch_turning(cast, timer, when, None, Some(thing))))
        };
        role.standing_jobs.iter().filter_map(watch).collect()
    }

    /// Has a board looked at after a beat, unless it is to be sooner.
    pub(crate) fn look_again(&mut self, state: &mut State, owner: Option<Id>) {
        let board = self.boards.entry(owner).or_default();
        if board.due == 0 {
            board.due = state.tick + seconds(state, BEAT);
            state.wheel.set(board.due, Bell::Board.timer(owner));
        }
    }

    /// Frees the jobs of those who have been called away, now decline or are in need, or who wait in vain.
    pub(crate) fn look_at_board(&mut self, cast: &mut Cast<'_, '_>, owner: Option<Id>) {
        let now = cast.bodies.state.tick;
        let Some(board) = self.boards.get_mut(&owner).filter(|it| it.due == now) else { return };
        board.due = 0;
        let (survey, mut leavers) = (cast.bodies.survey(), Vec::new());
        let hands = self.jobs_on(owner).flat_map(|it| &it.1.crew).map(|hand| hand.who);
        self.fetch_people(cast, &hands.collect::<SmallVec<[_; 128]>>());
        let look = now / seconds(survey.state, BEAT);
        for (number, job) in self.jobs_on(owner) {
            let waits = |hand: &Hand| matches!(hand.errand, Errand::Work(_));
            let is_in_vain = job.pace == Amount::ZERO
                && now - job.since >= seconds(survey.state, PATIENCE)
                && job.crew.iter().all(waits);
            for &Hand { who, .. } in &job.crew {
                let top = cast.row(who).and_then(|row| cast.minds[row].top_priority());
                let is_weighed = (look + who.index() as u64).is_multiple_of(LOOKS_A_WEIGHING);
                if is_in_vain
                    || top != Some(ORDER_PRIORITY)
                    || self.declines(&survey, who, false)
                    || is_weighed && is_in_need(&survey, (cast.minds, &cast.system.library), who)
                {
                    leavers.push((number, who, is_in_vain));
                }
            }
        }
        for (number, who, is_in_vain) in leavers {
            match is_in_vain {
                true => self.give_up(cast, number, who, "the rest of the crew never came".into()),
                false => self.lay_down(cast, who),
            }
        }
        self.unsettled.insert(owner);
    }
}
