//! Carrying a job out: fetching, walking, the timed work, and what comes of it.

use std::sync::Arc;

use townsfolk_lang::{Amount, Def, Report};
use townsfolk_mind::{Cast, NewOrder};
use townsfolk_motion::Target;
use townsfolk_nav::Place;
use townsfolk_store::{Failure, Id, JobId, Outcome, Purpose, Site, SocietyEvent};

use crate::{
    Society,
    bags::{add, contents, count, hand_over, slot, total},
    board::{Errand, Hand, Job, ORDER_PRIORITY, Origin, seconds},
    encounter::rolls,
    format::WALK,
    matching::{Way, way},
    reader::times,
    society::{Bell, Deed, Making, fresh_dice, refusal, tell},
    task::{HAUL, Over, Task, steps_on_site},
};

/// Seconds for which one who has failed at a job is passed over for it.
const BACKOFF: u64 = 10;

fn ticks(count: u64) -> Amount {
    i64::try_from(count).ok().and_then(Amount::from_whole).unwrap_or(Amount::MAX)
}

impl Job {
    pub(crate) fn progress_at(&self, now: u64, task: &Task) -> Amount {
        (self.progress + times(self.pace, ticks(now.saturating_sub(self.since))))
            .min(ticks(task.takes))
    }

    /// When the work is done, if it goes on.
    pub(crate) fn due(&self, task: &Task) -> Option<u64> {
        let left = (ticks(task.takes) - self.progress).millionths().max(1) as u64;
        let pace = Some(self.pace.millionths() as u64).filter(|&pace| pace > 0)?;
        Some(self.since.saturating_add(left.div_ceil(pace)))
    }

    pub(crate) fn pause(&mut self, now: u64, task: &Task) {
        (self.progress, self.pace, self.since) = (self.progress_at(now, task), Amount::ZERO, now);
    }

    fn hand(&mut self, who: Id) -> Option<&mut Hand> {
        self.crew.iter_mut().find(|hand| hand.who == who)
    }
}

impl Society {
    fn hand_of(&mut self, who: Id) -> Option<(u64, &mut Hand)> {
        let number = self.job_of(who)?;
        Some((number, self.jobs.get_mut(&number)?.hand(who)?))
    }

    /// Puts a character on a job. `stand` is where it is to work. Returns whether it set out.
    pub(crate) fn claim(
        &mut self,
        cast: &mut Cast<'_, '_>,
        number: u64,
        who: Id,
        stand: Option<Place>,
    ) -> bool {
        let Some(job) = self.jobs.get_mut(&number) else { return false };
        let now = cast.bodies.state.tick;
        job.since = now;
        job.shunned.retain(|&(_, until)| until > now);
        job.crew.push(Hand { who, order: 0, errand: Errand::Go, load: Vec::new() });
        let name = &self.content.tasks[job.task].name;
        tell(cast, who, || SocietyEvent::job_claimed(JobId::from_bits(number), name.clone()));
        self.set_job(who, Some(number));
        self.go_on(cast, number, who, Some(stand));
        self.job_of(who).is_some()
    }

    /// Sends a worker on its next errand. `stand` is where it is to work, if that is known.
    fn go_on(
        &mut self,
        cast: &mut Cast<'_, '_>,
        number: u64,
        who: Id,
        stand: Option<Option<Place>>,
    ) {
        if let Err(failure) = self.send(cast, number, who, stand) {
            self.give_up(cast, number, who, failure.to_string().into());
        }
    }

    fn next_errand(&self, cast: &Cast<'_, '_>, job: &Job, who: Id) -> Result<Errand, Failure> {
        let (survey, task) = (cast.bodies.survey(), &self.content.tasks[job.task]);
        let fetch = |item, but| {
            let none =
                || refusal(format!("there is no {} to fetch", survey.state.words.items.get(item)));
            self.source(&survey, who, item, but).map(Errand::Fetch).ok_or_else(none)
        };
        let tool = task.tool.filter(|&tool| count(survey.state, who, tool) < Amount::ONE);
        if job.crew.iter().any(|hand| hand.who == who && !hand.load.is_empty()) {
            Ok(Errand::Bring)
        } else if job.task == HAUL {
            Ok(Errand::Fetch(job.target))
        } else if let Some(tool) = tool {
            fetch(tool, who)
        } else if let Some((item, _)) = self.lacking(survey.state, job).next() {
            fetch(item, job.target)
        } else {
            Ok(Errand::Go)
        }
    }

    fn send(
        &mut self,
        cast: &mut Cast<'_, '_>,
        number: u64,
        who: Id,
        stand: Option<Option<Place>>,
    ) -> Result<(), Failure> {
        let Some(job) = self.jobs.get(&number) else { return Ok(()) };
        let (task, errand) = (&self.content.tasks[job.task], self.next_errand(cast, job, who)?);
        let target = if let Errand::Fetch(source) = errand { source } else { job.target };
        let (survey, works) = (cast.bodies.survey(), errand == Errand::Go);
        let stand = match stand.filter(|_| works) {
            Some(stand) => stand,
            None => match way(
                &survey,
                who,
                target,
                works && task.is_done_beside,
                &mut self.scratch.search,
            ) {
                Way::Open { stand, .. } => stand,
                _ => return Err(refusal(format!("no way to {}", survey.state.label(target)))),
            },
        };
        let step = match stand.map(|place| format!("go to {}", survey.geography.describe(place))) {
            None => Def::from(if works { &*task.key } else { WALK }),
            Some(go) if works => {
                [go.into()].into_iter().chain(steps_on_site(&task.def)).collect::<Vec<_>>().into()
            }
            Some(go) => go.into(),
        };
        let order = |tree| NewOrder {
            tree,
            priority: ORDER_PRIORITY,
            target: Some(target),
            replaces: false,
        };
        let order =
            cast.compile(step, &mut Report::default()).and_then(|tree| cast.give(who, order(tree)));
        let order = order.ok_or_else(|| refusal("it can take no more orders"))?;
        if let Some((_, hand)) = self.hand_of(who) {
            (hand.order, hand.errand) = (order, errand);
        }
        Ok(())
    }

    /// Takes a character off its job, if it has one. The job keeps its progress.
    pub(crate) fn lay_down(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let Some(number) = self.job_of(who) else { return };
        let Some(job) = self.jobs.get_mut(&number) else { return };
        let task = &self.content.tasks[job.task];
        // A load that is put down is a new pile, with a job of its own.
        if job.task == HAUL && job.crew.iter().any(|hand| hand.errand == Errand::Bring) {
            return self.end_job(cast, number, Outcome::Cancelled);
        }
        job.pause(cast.bodies.state.tick, task);
        let Some(at) = job.crew.iter().position(|hand| hand.who == who) else { return };
        let hand = job.crew.remove(at);
        cast.cancel(who, Some(hand.order));
        tell(cast, who, || SocietyEvent::job_left(JobId::from_bits(number), task.name.clone()));
        self.unsettled.insert(job.board);
        self.set_job(who, None);
        self.unload(cast, who, hand.load, Amount::ZERO);
    }

    /// The same, and passes the character over for that job for a while.
    pub(crate) fn give_up(&mut self, cast: &mut Cast<'_, '_>, number: u64, who: Id, why: Arc<str>) {
        let until = cast.bodies.state.tick + seconds(cast.bodies.state, BACKOFF);
        if let Some(job) = self.jobs.get_mut(&number) {
            job.shunned.push((who, until));
            job.last_failure = Some(why);
        }
        self.lay_down(cast, who);
    }

    pub(crate) fn interrupted(&mut self, cast: &mut Cast<'_, '_>, who: Id, ticket: u64) {
        if self.hand_of(who).is_some_and(|(_, hand)| hand.errand == Errand::Work(ticket)) {
            self.lay_down(cast, who);
        }
    }

    pub(crate) fn order_ended(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        order: u64,
        outcome: &Outcome,
    ) {
        let Some((number, hand)) = self.hand_of(who).filter(|(_, hand)| hand.order == order) else {
            return;
        };
        match (outcome, hand.errand) {
            (Outcome::Done, Errand::Fetch(source)) => self.pick_up(cast, number, who, source),
            (Outcome::Done, Errand::Bring) => self.deliver(cast, number, who),
            (Outcome::Failed(failure), _) => {
                self.give_up(cast, number, who, failure.to_string().into())
            }
            _ => self.give_up(cast, number, who, "its order was cancelled".into()),
        }
    }

    fn pick_up(&mut self, cast: &mut Cast<'_, '_>, number: u64, who: Id, source: Id) {
        let (survey, job) = (cast.bodies.survey(), &self.jobs[&number]);
        let (state, is_haul) = (survey.state, job.task == HAUL);
        let store = is_haul.then(|| self.destination(&survey, who, source)).flatten();
        let mut strength = self.role(state, who).map_or(Amount::ZERO, |role| role.carries);
        let wanted: Vec<_> = match store {
            Some(store) => {
                let fits = |(item, count): (u32, Amount)| {
                    (item, count.min(self.space_for(state, store, item)))
                };
                let wanted: Vec<_> = contents(state, source).into_iter().map(fits).collect();
                let size =
                    self.role(state, store).and_then(|it| it.stockpile.as_ref()).map(|it| it.size);
                strength = strength.min(size.unwrap_or_default() - total(&contents(state, store)));
                wanted
            }
            None => self.lacking(state, job).filter(|_| source != job.target).collect(),
        };
        let tool =
            self.content.tasks[job.task].tool.map(|it| (it, Amount::ONE - count(state, who, it)));
        let (state, mut load) = (&mut *cast.bodies.state, Vec::new());
        let got_tool = tool
            .is_some_and(|(tool, n)| hand_over(state, source, who, slot(tool), n) > Amount::ZERO);
        for (item, count) in wanted {
            let taken = hand_over(state, source, who, slot(item), count.min(strength));
            strength = strength - taken;
            load.extend((taken > Amount::ZERO).then_some((item, taken)));
        }
        let is_in_vain = load.is_empty() && !got_tool;
        self.hand_of(who).into_iter().for_each(|(_, hand)| hand.load.append(&mut load));
        self.clear_away(state, source);
        match store.zip(self.jobs.get_mut(&number)).filter(|_| !is_in_vain) {
            Some((store, job)) => {
                self.by_target.remove(&(std::mem::replace(&mut job.target, store), number));
                self.by_target.insert((store, number));
                job.crew.iter_mut().for_each(|hand| hand.errand = Errand::Bring);
                self.post_haul(cast, source);
            }
            None if is_haul && contents(state, source).is_empty() => {
                return self.end_job(cast, number, Outcome::Cancelled);
            }
            None if is_in_vain => {
                return self.give_up(cast, number, who, "it could pick nothing up".into());
            }
            None => {}
        }
        self.go_on(cast, number, who, None);
    }

    fn deliver(&mut self, cast: &mut Cast<'_, '_>, number: u64, who: Id) {
        let Job { task, target, .. } = self.jobs[&number];
        let Some(mut load) = self.hand_of(who).map(|(_, hand)| std::mem::take(&mut hand.load))
        else {
            return;
        };
        for (item, count) in &mut load {
            let space = if task == HAUL {
                self.space_for(cast.bodies.state, target, *item)
            } else {
                *count
            };
            *count =
                *count - hand_over(cast.bodies.state, who, target, slot(*item), space.min(*count));
        }
        let is_refused = total(&load) > Amount::ZERO;
        self.unload(cast, who, load, Amount::ZERO);
        match task {
            HAUL => self.end_job(cast, number, Outcome::Done),
            _ if is_refused => {
                self.give_up(cast, number, who, "it could not hand its load over".into())
            }
            _ => self.go_on(cast, number, who, None),
        }
    }

    /// A worker has reached the timed work, which begins once the whole crew has.
    pub(crate) fn take_up_tools(
        &mut self,
        cast: &mut Cast<'_, '_>,
        who: Id,
        target: Option<Id>,
        ticket: u64,
    ) {
        let number = self.job_of(who).filter(|number| Some(self.jobs[number].target) == target);
        let hand =
            self.hand_of(who).filter(|(_, hand)| number.is_some() && hand.errand == Errand::Go);
        let Some((number, hand)) = hand else {
            cast.finish(who, ticket, Err("it has no such job"));
            return;
        };
        hand.errand = Errand::Work(ticket);
        let (job, survey) = (&self.jobs[&number], cast.bodies.survey());
        let (task, now) = (&self.content.tasks[job.task], survey.state.tick);
        let at_work = job.crew.iter().filter(|hand| matches!(hand.errand, Errand::Work(_)));
        let skills = at_work
            .map(|it| self.aptitude(&survey, it.who, task).map_or(1, |it| it.1.millionths()));
        let (count, sum) =
            skills.fold((0, 0_i64), |(count, sum), it| (count + 1, sum.saturating_add(it)));
        let Some(job) = self.jobs.get_mut(&number) else { return };
        job.since = now;
        if count == task.crew {
            job.pace = Amount::from_millionths((sum / count as i64).max(1));
            let timer = Bell::Labour.timer(Some(job.crew[0].who));
            job.due(task).into_iter().for_each(|due| cast.bodies.state.wheel.set(due, timer));
        }
    }

    pub(crate) fn labour_is_due(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let (content, now) = (self.content.clone(), cast.bodies.state.tick);
        let Some(number) = self.job_of(who) else { return };
        let Some(job) = self.jobs.get_mut(&number) else { return };
        let task = &content.tasks[job.task];
        if job.crew[0].who != who || job.due(task) != Some(now) {
            return;
        }
        if task.chance < Amount::ONE && !rolls(&fresh_dice(cast.bodies.state), task.chance) {
            (job.progress, job.since) = (Amount::ZERO, now);
            let timer = Bell::Labour.timer(Some(who));
            return job
                .due(task)
                .into_iter()
                .for_each(|due| cast.bodies.state.wheel.set(due, timer));
        }
        let (job, survey) = (&self.jobs[&number], cast.bodies.survey());
        let outcome = match self.lacking(survey.state, job).next() {
            Some((item, _)) => {
                Err(refusal(format!("its {} is gone", survey.state.words.items.get(item))))
            }
            None => self.outcome(&survey, job, who),
        };
        match outcome {
            Ok(proposal) => {
                let deeds = self.deeds_of(&survey, job, who);
                let target = job.target;
                self.put_down(&survey, who, task.yields.clone(), Amount::ZERO);
                proposal.commit(cast.bodies.state);
                for &(item, needed) in &task.needs {
                    let used = needed.min(count(cast.bodies.state, target, item));
                    add(cast.bodies.state, target, slot(item), -used);
                }
                self.deeds.extend(deeds);
                self.end_job(cast, number, Outcome::Done);
            }
            Err(failure)
                if matches!(job.origin, Origin::Asked | Origin::Standing | Origin::Plan) =>
            {
                for who in job.crew.iter().map(|hand| hand.who).collect::<Vec<_>>() {
                    self.give_up(cast, number, who, failure.to_string().into());
                }
            }
            Err(failure) => self.end_job(cast, number, Outcome::Failed(failure)),
        }
    }

    /// What a finished job changes, besides bins and bags.
    fn deeds_of(&self, survey: &townsfolk_motion::Survey<'_>, job: &Job, who: Id) -> Vec<Deed> {
        let (task, dice) =
            (&self.content.tasks[job.task], survey.state.dice(who, Purpose::Society));
        let site_of = |id| {
            survey
                .state
                .site(id)
                .or_else(|| Some(Site::from(survey.geography.anchor(survey.place_of(id)?))))
        };
        let lay = task.lay.as_ref().and_then(|(tile, over)| {
            let actor = if task.is_tribal { job.board } else { Some(who) };
            let site = match over {
                Some(Over::Site(site)) => Some(*site),
                Some(Over::Thing(Target::Thing(code))) => {
                    site_of(survey.scene(actor, &dice).about(Some(job.target)).thing(code)?)
                }
                _ => site_of(job.target),
            };
            Some(Deed::Lay(site?, tile.clone()))
        });
        let create = task.create.and_then(|kind| {
            let makers = job.crew.iter().map(|hand| hand.who).collect();
            // A character appears where its maker stands, since one can surely stand there.
            let site =
                site_of(if survey.state.kinds[kind.index()].agent { who } else { job.target })?;
            Some(Deed::Create(kind, site, Making { tribe: job.board, makers, ..Making::default() }))
        });
        let destroy = task.destroys.then_some(Deed::Destroy(job.target));
        [destroy, lay, create].into_iter().flatten().collect()
    }
}
