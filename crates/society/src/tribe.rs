//! A tribe from day to day: who belongs to it, how its needs stand, and the jobs that it posts.

use std::sync::Arc;

use townsfolk_lang::{Amount, Change, Effects, Slot};
use townsfolk_mind::Cast;
use townsfolk_motion::Survey;
use townsfolk_store::{Aspect, Id, KindId, Outcome, Purpose, SocietyEvent, State};

use crate::{
    Society,
    bags::add,
    board::Origin,
    custom::{Custom, Need},
    matching::{Way, gap, is_connected, way},
    reader::{Formula, is_a, share, times},
    scouting::Foe,
    society::{Bell, tell},
    strategy::Plan,
    task::Task,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tribe {
    /// When it next takes stock.
    pub due: u64,
    /// The sites that have been reported, in order.
    pub known: Vec<Id>,
    pub foes: Vec<Foe>,
    /// By need.
    pub moods: Vec<Mood>,
    pub plan: Option<Plan>,
    /// Why it found no way to its next stage.
    pub stuck: Option<Arc<str>>,
    /// When it tries again what it found no plan for.
    pub retry: u64,
}

/// How a tribe stands toward one of its needs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mood {
    /// How far it is behind its share of the jobs, in millionths of a job.
    pub credit: i64,
    pub is_critical: bool,
    /// Why no rule can restore it.
    pub hopeless: Option<Arc<str>>,
}

/// A rule at a site where it could be carried out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Prospect {
    pub task: usize,
    pub target: Id,
    /// About how many seconds it takes, with the way there.
    pub cost: f64,
}

/// For each rule a tribe weighs so many sites, the nearest to its home.
const MOST_SITES: usize = 3;

impl Need {
    /// From 0 when it is met to 1 when nothing is left.
    pub fn urgency(&self, level: Amount) -> Amount {
        share(self.met - level, self.met)
    }
}

impl Society {
    pub(crate) fn custom(&self, state: &State, tribe: Id) -> Option<&Custom> {
        self.role(state, tribe)?.custom.as_ref()
    }

    pub(crate) fn tribe_link(&self, state: &State, id: Id) -> Option<u32> {
        if state.kind(id)?.agent { self.content.tribe } else { self.content.of_tribe }
    }

    /// The tribe that a character or a unit belongs to.
    pub fn tribe_of(&self, state: &State, id: Id) -> Option<Id> {
        let to = state.link(id, self.tribe_link(state, id)?);
        to.filter(|&tribe| self.custom(state, tribe).is_some())
    }

    /// Every tribe.
    pub fn tribes(&self) -> impl Iterator<Item = Id> {
        self.tribes.keys().copied()
    }

    pub(crate) fn found(&mut self, state: &mut State, id: Id) {
        let Some(custom) = self.custom(state, id) else { return };
        // Tribes take stock at different ticks, so that no step bears them all.
        let due = state.tick + 1 + state.dice(id, Purpose::Society).below(custom.every);
        let moods = vec![Mood::default(); custom.needs.len()];
        self.install(state, id, Tribe { due, moods, ..Tribe::default() });
    }

    pub(crate) fn install(&mut self, state: &mut State, id: Id, tribe: Tribe) {
        state.wheel.set(tribe.due, Bell::Tribe.timer(Some(id)));
        if let Some(members) = self.content.members {
            state.watch(Bell::Roster.timer(Some(id)), id, Aspect::Bin(members));
        }
        self.tribes.insert(id, tribe);
    }

    /// Those who founded a tribe join it, and bring what their old one knew.
    pub(crate) fn settle(
        &mut self,
        cast: &mut Cast<'_, '_>,
        id: Id,
        old: Option<Id>,
        founders: &[Id],
    ) {
        let known = old.and_then(|old| Some(self.tribes.get(&old)?.known.clone()));
        self.tribes.entry(id).and_modify(|tribe| tribe.known = known.unwrap_or_default());
        for &founder in founders {
            if let Some(link) = self.content.tribe.filter(|_| cast.bodies.state.is_alive(founder)) {
                cast.bodies.state.set_link(founder, link, Some(id));
                self.enrol(cast, founder);
            }
        }
    }

    /// Moves to their new boards those whose link a rule or the host has changed.
    pub(crate) fn call_the_roll(&mut self, cast: &mut Cast<'_, '_>, tribe: Id) {
        let state = &*cast.bodies.state;
        let stays = |who: &Id| self.tribe_of(state, *who) == Some(tribe);
        let (stayers, mut movers): (Vec<_>, Vec<_>) =
            self.members(Some(tribe)).iter().copied().partition(stays);
        let count = self.content.members.and_then(|bin| state.bin_ahead(tribe, bin, 0));
        if count.is_some_and(|count| count.floor() != stayers.len() as i64) {
            let strangers = self.workers.iter().flatten().filter(|it| it.board != Some(tribe));
            movers.extend(strangers.map(|worker| worker.id).filter(stays));
        }
        movers.into_iter().for_each(|who| self.enrol(cast, who));
    }

    pub(crate) fn mourn(&mut self, cast: &mut Cast<'_, '_>, who: Id) {
        let state = &*cast.bodies.state;
        let tribe = self.worker(who).and_then(|_| self.tribe_of(state, who));
        if let Some((tribe, custom)) = tribe.and_then(|it| Some((it, self.custom(state, it)?))) {
            suffer(cast, tribe, who, &custom.on_death);
        }
    }

    /// A tribe is about to be removed. Its members then belong to none.
    pub(crate) fn disband(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        if self.tribes.remove(&id).is_none() {
            return;
        }
        for job in self.jobs_on(Some(id)).map(|entry| entry.0).collect::<Vec<_>>() {
            self.end_job(cast, job, Outcome::Cancelled);
        }
        for who in self.members(Some(id)).to_vec() {
            self.content.tribe.into_iter().for_each(|it| cast.bodies.state.set_link(who, it, None));
            self.enrol(cast, who);
        }
        self.boards.remove(&Some(id));
    }

    pub(crate) fn take_stock(&mut self, cast: &mut Cast<'_, '_>, id: Id) {
        let (content, state) = (self.content.clone(), &mut *cast.bodies.state);
        let custom = state.kind_id(id).and_then(|kind| content.roles[kind.index()].custom.as_ref());
        let tribe = self.tribes.get_mut(&id).filter(|tribe| tribe.due == state.tick);
        let Some((custom, tribe)) = custom.zip(tribe) else { return };
        tribe.due += custom.every;
        state.wheel.set(tribe.due, Bell::Tribe.timer(Some(id)));
        self.scout(cast, id, custom);
        let mut is_shocked = false;
        for (at, need) in custom.needs.iter().enumerate() {
            let is_critical = level(cast.bodies.state, id, need) < need.critical;
            let Some(mood) = self.tribes.get_mut(&id).map(|it| &mut it.moods[at]) else { return };
            mood.hopeless.take_if(|_| level(cast.bodies.state, id, need) >= need.met);
            if !std::mem::replace(&mut mood.is_critical, is_critical) && is_critical {
                tell(cast, id, || SocietyEvent::crisis(need.name.clone()));
                is_shocked = true;
            }
        }
        self.drop_stale_jobs(cast, id, custom);
        self.strategise(cast, id, custom, is_shocked);
        if !self.tribes[&id].plan.as_ref().is_some_and(|plan| plan.is_urgent) {
            self.post_daily_jobs(cast, id, custom);
        }
    }

    /// Withdraws the daily jobs that nobody took or that are no longer wanted, and the answers to
    /// enemies who have gone.
    fn drop_stale_jobs(&mut self, cast: &mut Cast<'_, '_>, id: Id, custom: &Custom) {
        let (survey, foes) = (cast.bodies.survey(), &self.tribes[&id].foes);
        let is_stale = |(_, job): &(u64, &crate::board::Job)| match job.origin {
            // One that was begun is kept for as long as it is of use, with its progress. So is one
            // that is barred, as it then tells the tribe to go elsewhere until the way opens.
            Origin::Need(need) if job.crew.is_empty() => {
                let need = &custom.needs[need];
                job.progress == Amount::ZERO && !job.is_barred
                    || level(survey.state, id, need) >= need.met
                    || self.outcome(&survey, job, id).is_err()
            }
            Origin::Answer => !foes.iter().any(|foe| foe.id == job.target),
            _ => false,
        };
        for job in self.jobs_on(Some(id)).filter(is_stale).map(|it| it.0).collect::<Vec<_>>() {
            self.end_job(cast, job, Outcome::Cancelled);
        }
    }

    /// What a tribe has the hands, the tools and the way to do, at the sites that it knows.
    /// Unless it `minds_doors`, which takes searches, all doors count as open.
    pub(crate) fn prospects(
        &self,
        survey: &Survey<'_>,
        id: Id,
        custom: &Custom,
        minds_doors: bool,
        is_wanted: impl Fn(&Task, Id) -> bool,
    ) -> Vec<Prospect> {
        let (state, mut prospects, search) = (survey.state, Vec::new(), &mut Default::default());
        let Some(home) = survey.place_of(id) else { return prospects };
        let apart = |&site: &Id| Some((gap(home, survey.place_of(site)?).unwrap_or(FAR), site));
        let mut known: Vec<_> = self.tribes[&id].known.iter().filter_map(apart).collect();
        known.sort_unstable();
        let barred = self.jobs_on(Some(id)).map(|it| it.1).filter(|job| job.is_barred);
        let barred: Vec<_> = barred.map(|job| (job.task, job.target)).collect();
        for (&index, task) in custom.rules.iter().map(|it| (it, &self.content.tasks[*it])) {
            let suits = |&(_, site): &(u64, Id)| match task.at {
                Some(class) => site != id && is_a(state, site, class),
                None => site == id,
            };
            let sites = [(0, id)].into_iter().chain(known.iter().copied()).filter(suits);
            let mut sites =
                sites.filter(|it| task.answers.is_none() && is_wanted(task, it.1)).peekable();
            if sites.peek().is_none() {
                continue;
            }
            let lying = task.tool.map(|tool| self.in_stock(state, Some(id), tool, state.global()));
            let is_equipped = |&who: &Id| {
                let has = |tool| crate::bags::count(state, who, tool) >= Amount::ONE;
                task.tool.is_none_or(has) || lying >= Some(Amount::ONE)
            };
            let mut able = self.able_members(survey, Some(id), task).filter(is_equipped);
            let Some(hand) = able.nth(task.crew - 1) else { continue };
            let is_barred = |site| barred.contains(&(index, site));
            let is_open = |&(_, site): &(u64, Id)| match minds_doors {
                true => {
                    matches!(way(survey, hand, site, task.is_done_beside, search), Way::Open { .. })
                }
                false => is_connected(survey, hand, site, task.is_done_beside) && !is_barred(site),
            };
            let work = task.takes as f64
                / f64::from(state.clock.ticks_per_second())
                / task.chance.to_f64();
            let speed = state.row(hand).map_or(1.0, |row| survey.speed(row).to_f64());
            prospects.extend(sites.filter(is_open).take(MOST_SITES).map(|(gap, target)| {
                let cost = 1.0 + (work + gap as f64 / 1000.0 / speed) * task.crew as f64;
                Prospect { task: index, target, cost }
            }));
        }
        prospects
    }

    /// What a rule would add to a need, if it applies.
    fn gain(
        &self,
        survey: &Survey<'_>,
        id: Id,
        need: &Need,
        task: &Task,
        target: Id,
    ) -> Option<Amount> {
        let dice = survey.state.dice(id, Purpose::Society);
        let proposal =
            survey.scene(Some(id), &dice).about(Some(target)).propose(&task.rule).ok()?;
        let gain = match Some(need.bin) == self.content.members {
            true => self.recruits(survey.state, task).into(),
            false => proposal.amount(id, Slot::Bin(need.bin))? - level(survey.state, id, need),
        };
        (gain > Amount::ZERO).then_some(gain)
    }

    /// By how many a rule changes the tribe's members.
    pub(crate) fn recruits(&self, state: &State, task: &Task) -> i32 {
        task.create.map_or(0, |kind| match &self.content.roles[kind.index()] {
            role if role.custom.is_some() => -(task.crew as i32),
            role => (role.enrols && state.kinds[kind.index()].agent).into(),
        })
    }

    /// Posts work for the free members. Each need gets jobs in proportion to how great it is.
    fn post_daily_jobs(&mut self, cast: &mut Cast<'_, '_>, id: Id, custom: &Custom) {
        let (content, survey) = (self.content.clone(), cast.bodies.survey());
        let state = survey.state;
        let is_unmet = |need: &&Need| level(state, id, need) < need.met;
        if !custom.needs.iter().any(|need| is_unmet(&need)) {
            return;
        }
        let mut pool = Pool::of(state, &self.free_members(cast, Some(id)));
        let mut pending: Vec<Pending> = Vec::new();
        for (_, job) in self.jobs_on(Some(id)).filter(|it| !it.1.is_barred) {
            let task = &content.tasks[job.task];
            // What is on the board already has first call on the hands.
            pool.take(self, task, task.crew.saturating_sub(job.crew.len()));
            match pending.iter_mut().find(|it| (it.task, it.target) == (job.task, job.target)) {
                Some(alike) => alike.count += 1,
                None => pending.push(Pending { task: job.task, target: job.target, count: 1 }),
            }
        }
        if pool.0.iter().all(|entry| entry.1 == 0) {
            return;
        }
        // A rule that does not speak of its site is as good at one as at the next.
        let verdict = std::cell::Cell::new(None);
        let helps = |task: &Task, site| {
            let is_alike = |(other, _): &(*const Task, bool)| std::ptr::eq(*other, task);
            verdict.get().filter(is_alike).map(|it| it.1).unwrap_or_else(|| {
                let mut unmet = custom.needs.iter().filter(is_unmet);
                let helps = unmet.any(|need| self.gain(&survey, id, need, task, site).is_some());
                let varies = task.rule.when.speaks_of_target() || task.rule.then.speaks_of_target();
                verdict.set((!varies).then_some((task, helps)));
                helps
            })
        };
        let prospects = self.prospects(&survey, id, custom, false, helps);
        let demand = |need: &Need| {
            let gain =
                |task: usize, target| self.gain(&survey, id, need, &content.tasks[task], target);
            let level = level(state, id, need);
            let coming = pending
                .iter()
                .filter_map(|it| Some(times(gain(it.task, it.target)?, (it.count as i32).into())));
            let mut ways: Vec<_> =
                prospects.iter().filter_map(|it| Some((*it, gain(it.task, it.target)?))).collect();
            ways.sort_by(|a, b| (a.1.to_f64() / a.0.cost).total_cmp(&(b.1.to_f64() / b.0.cost)));
            let urgency = times(need.urgency(level), need.weight).millionths();
            Demand {
                urgency,
                short: coming.fold(need.met - level, |short, gain| short - gain),
                ways,
            }
        };
        let mut demands: Vec<_> = custom.needs.iter().map(demand).collect();
        let mut credits: Vec<_> = self.tribes[&id].moods.iter().map(|mood| mood.credit).collect();
        let (dice, mut posts) = (state.dice(id, Purpose::Society), Vec::new());
        loop {
            for demand in &mut demands {
                let is_spent = |(way, _): &mut (Prospect, Amount)| {
                    let task = &content.tasks[way.task];
                    let alike =
                        pending.iter().find(|it| (it.task, it.target) == (way.task, way.target));
                    let times = alike.map_or(1, |it| it.count + 1);
                    let scene = survey.scene(Some(id), &dice).about(Some(way.target));
                    pool.count(self, task) < task.crew
                        || times > 1 && task.is_final()
                        || scene.propose_times(&task.rule, times..=times).is_err()
                };
                while demand.ways.pop_if(is_spent).is_some() {}
            }
            let is_open =
                |it: &Demand| it.urgency > 0 && it.short > Amount::ZERO && !it.ways.is_empty();
            let open = || (0..demands.len()).filter(|&need| is_open(&demands[need]));
            let sum: i64 = open().map(|need| demands[need].urgency).sum();
            open().for_each(|need| credits[need] += demands[need].urgency * WHOLE / sum);
            let Some(need) = open().rev().max_by_key(|&need| credits[need]) else { break };
            let Some(&(way, gain)) = demands[need].ways.last() else { break };
            (credits[need], demands[need].short) =
                (credits[need] - WHOLE, demands[need].short - gain);
            pool.take(self, &content.tasks[way.task], content.tasks[way.task].crew);
            match pending.iter_mut().find(|it| (it.task, it.target) == (way.task, way.target)) {
                Some(alike) => alike.count += 1,
                None => pending.push(Pending { task: way.task, target: way.target, count: 1 }),
            }
            posts.push((way, need));
        }
        let moods = self.tribes.get_mut(&id).into_iter().flat_map(|tribe| &mut tribe.moods);
        moods
            .zip(credits)
            .for_each(|(mood, credit)| mood.credit = credit.clamp(-MOST_CREDIT, MOST_CREDIT));
        for (way, need) in posts {
            self.post(cast, way.task, way.target, Some(id), Origin::Need(need));
        }
    }
}

const WHOLE: i64 = Amount::ONE.millionths();
pub(crate) const MOST_CREDIT: i64 = 8 * WHOLE;
/// What a site on another map counts as, in thousandths of a cell.
const FAR: u64 = 100_000;

/// How many jobs of a rule are on the board for a site.
struct Pending {
    task: usize,
    target: Id,
    count: u32,
}

/// What a need asks for.
struct Demand {
    urgency: i64,
    /// What will still be lacking when the posted jobs are done.
    short: Amount,
    /// Each with its gain, the best last.
    ways: Vec<(Prospect, Amount)>,
}

/// How many free members there are of each kind.
struct Pool(Vec<(KindId, usize)>);

impl Pool {
    fn of(state: &State, members: &[Id]) -> Self {
        let mut kinds: Vec<_> = members.iter().filter_map(|&who| state.kind_id(who)).collect();
        kinds.sort_unstable();
        Self(kinds.chunk_by(|a, b| a == b).map(|alike| (alike[0], alike.len())).collect())
    }

    fn count(&self, society: &Society, task: &Task) -> usize {
        self.0.iter().filter(|it| society.trade(it.0, task).is_some()).map(|it| it.1).sum()
    }

    /// Sets hands aside, from the kinds that put this work first.
    fn take(&mut self, society: &Society, task: &Task, hands: usize) {
        for _ in 0..hands {
            let able = self.0.iter_mut().filter(|entry| entry.1 > 0);
            let ranked = able.filter_map(|entry| match society.trade(entry.0, task)?.priority {
                Formula::Fixed(priority) => Some((priority, entry)),
                Formula::Code(_) => Some((Amount::ZERO, entry)),
            });
            ranked.max_by_key(|it| it.0).into_iter().for_each(|(_, entry)| entry.1 -= 1);
        }
    }
}

pub(crate) fn level(state: &State, tribe: Id, need: &Need) -> Amount {
    state.bin_ahead(tribe, need.bin, 0).unwrap_or_default()
}

/// Applies effects that cannot be refused: each goes as far as its bin lets it.
pub(crate) fn suffer(cast: &mut Cast<'_, '_>, tribe: Id, cause: Id, effects: &Effects) {
    let survey = cast.bodies.survey();
    let dice = survey.state.dice(cause, Purpose::Society);
    let scene = survey.scene(Some(tribe), &dice).about(Some(cause));
    let changes: Vec<_> = effects.changes(&scene).filter_map(|(_, change)| change).collect();
    let state = &mut *cast.bodies.state;
    for change in changes {
        match change {
            Change::Add(who, slot, by) => {
                let id = Id::from_who(who);
                let held = state.amount(id, slot).zip(state.bin_def(id, slot));
                let by = held.map(|(amount, bin)| (amount + by).clamp(bin.min, bin.max) - amount);
                add(state, id, slot, by.unwrap_or_default());
            }
            Change::Link(who, link, to) => {
                state.set_link(Id::from_who(who), link, to.map(Id::from_who))
            }
        }
    }
}
