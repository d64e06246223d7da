//! Handing a board's open jobs to its free members.

use std::{cmp::Reverse, collections::BinaryHeap, sync::Arc};

use smallvec::SmallVec;
use townsfolk_lang::Amount;
use townsfolk_mind::{Cast, Library, Mind};
use townsfolk_motion::{Survey, distance};
use townsfolk_nav::{Cell, Goal, Place, Rect, Search};
use townsfolk_store::{Failure, Id, KindId, Proposal, Purpose, State, fetch};

use crate::{
    Society, Stall,
    bags::count,
    board::{Job, ORDER_PRIORITY},
    reader::Formula,
    task::{HAUL, Task, Trade},
};

/// Whether a character can get to a thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Way {
    Open {
        /// In thousandths of a cell.
        cost: u64,
        /// Where it is to stand, if `go to` the thing will not do.
        stand: Option<Place>,
    },
    /// Only a change to a wall or a door's `open` can open it.
    Barred,
    /// A door's condition refuses.
    Locked,
}

/// Every mind by row, and what they run.
pub(crate) type Minds<'a> = (&'a [Mind], &'a Library);

/// Whether a character's routine has something that will not wait for a job.
pub(crate) fn is_in_need(survey: &Survey<'_>, (minds, library): Minds<'_>, who: Id) -> bool {
    let mind = survey.state.row(who).and_then(|row| minds.get(row));
    mind.is_some_and(|mind| mind.has_urgent_need(who, survey, library))
}

/// The straight distance in thousandths of a cell, on one map.
pub(crate) fn gap(a: Place, b: Place) -> Option<u64> {
    (a.map == b.map).then(|| (distance(a.point, b.point) * 1000.0) as u64)
}

/// Where a character can stand to work at a thing, and whether `go to` takes it to one of those.
fn stands(
    survey: &Survey<'_>,
    row: usize,
    thing: Id,
    beside: bool,
) -> (SmallVec<[Place; 8]>, bool) {
    const MOST_CELLS: usize = 256;
    let (geography, traveller) = (survey.geography, survey.traveller(row));
    let fits = |&place: &Place| geography.atlas().can_stand(traveller, place);
    let Some(place) = survey.place_of(thing).map(|it| geography.anchor(it)) else {
        return (SmallVec::new(), false);
    };
    let Some(site) = survey.state.site(thing).filter(|_| beside || !fits(&place)) else {
        return (SmallVec::from_slice(&[place]), true);
    };
    let Rect { min, max } = site.area;
    let around = Rect::new(Cell::new(min.x - 1, min.y - 1), Cell::new(max.x + 1, max.y + 1));
    let is_corner =
        |cell: &Cell| (cell.x < min.x || cell.x > max.x) && (cell.y < min.y || cell.y > max.y);
    let cells = around.cells().take(MOST_CELLS * MOST_CELLS).filter(|cell| !is_corner(cell));
    let cells = cells.filter(|&cell| !(beside && site.area.contains(cell)));
    let places = cells.map(|cell| Place::new(place.map, cell.centre())).filter(fits);
    let blocks = survey.state.kind(thing).is_some_and(|kind| kind.blocks);
    (places.take(MOST_CELLS).collect(), blocks)
}

/// Whether a character could get to a thing if every door were open. Nothing is searched.
pub(crate) fn is_connected(survey: &Survey<'_>, who: Id, thing: Id, beside: bool) -> bool {
    survey.state.row(who).is_some_and(|row| {
        let (traveller, from) = (survey.traveller(row), survey.start(row));
        let leads_to = |&goal: &Place| survey.geography.atlas().reachable(traveller, from, goal);
        stands(survey, row, thing, beside).0.iter().any(leads_to)
    })
}

pub(crate) fn way(
    survey: &Survey<'_>,
    who: Id,
    thing: Id,
    beside: bool,
    search: &mut Search,
) -> Way {
    let Some(row) = survey.state.row(who) else { return Way::Barred };
    let (atlas, traveller, from) =
        (survey.geography.atlas(), survey.traveller(row), survey.start(row));
    let (mut goals, is_plain) = stands(survey, row, thing, beside);
    goals.retain(|goal| atlas.reachable(traveller, from, *goal));
    let open = |goal: Place, cost| Way::Open { cost, stand: (!is_plain).then_some(goal) };
    let Some(&closest) = goals.iter().min_by_key(|&&goal| gap(from, goal)) else {
        return Way::Barred;
    };
    // In plain sight the straight distance stands for the way, which spares most searches.
    if let Some(cost) = gap(from, closest)
        && atlas.connected(traveller, from, closest.point)
        && survey.geography.line_of_sight(from, closest)
    {
        return open(closest, cost);
    }
    let may_pass = |door| survey.may_pass(who, door);
    if let Some((at, cost)) = atlas.nearest(search, traveller, from, &goals, may_pass) {
        return open(goals[at], (cost.to_f64() * 1000.0) as u64);
    }
    let is_unclosed = |door| {
        let open = survey
            .gate(door)
            .and_then(|gate| survey.state.bin_ahead(gate, townsfolk_store::Kind::OPEN, 0));
        open != Some(Amount::ZERO)
    };
    match atlas.plan(search, traveller, from, Goal::Place(closest), is_unclosed, &mut Vec::new()) {
        Ok(()) => Way::Locked,
        Err(_) => Way::Barred,
    }
}

/// A free member for some jobs that are alike. The least is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    /// The job's priority, then the member's for that work.
    rank: Reverse<(i16, Amount)>,
    /// The seconds to get there and do it, in thousandths. At first the way is taken as straight.
    time: u64,
    lot: usize,
    member: usize,
    /// The part of `time` that is work.
    labour: u64,
    /// Set once the way has been found.
    stand: Option<Option<Place>>,
}

impl Society {
    pub(crate) fn trade(&self, kind: KindId, task: &Task) -> Option<&Trade> {
        self.content.roles[kind.index()].trades.get(task.work)?.as_ref()
    }

    /// A character's priority and skill for a task, unless it cannot do that.
    pub(crate) fn aptitude(
        &self,
        survey: &Survey<'_>,
        who: Id,
        task: &Task,
    ) -> Option<(Amount, Amount)> {
        let trade = self.trade(survey.state.kind_id(who)?, task)?;
        let value = |formula: &Formula| match formula {
            Formula::Fixed(amount) => *amount,
            code => code.value(&survey.scene(Some(who), &survey.state.dice(who, Purpose::Society))),
        };
        let skill = Some(value(&trade.skill)).filter(|&skill| skill > Amount::ZERO)?;
        Some((value(&trade.priority), skill))
    }

    /// A `declines` that is random counts only for an offer.
    pub(crate) fn declines(&self, survey: &Survey<'_>, who: Id, is_offer: bool) -> bool {
        let when = self.role(survey.state, who).and_then(|role| role.declines.as_ref());
        when.filter(|when| is_offer || !when.is_random()).is_some_and(|when| {
            when.holds(&survey.scene(Some(who), &survey.state.dice(who, Purpose::Society)))
        })
    }

    /// Whether a character has a job, or an order above its routine.
    pub(crate) fn is_busy(&self, state: &State, minds: &[Mind], who: Id) -> bool {
        self.job_of(who).is_some() || {
            let top = state.row(who).and_then(|row| minds.get(row)?.top_priority());
            top > Some(ORDER_PRIORITY)
                || top == Some(ORDER_PRIORITY) && !self.relieved.contains(&who)
        }
    }

    /// Brings what `is_busy` and `declines` will read into the cache.
    pub(crate) fn fetch_people(&self, cast: &Cast<'_, '_>, people: &[Id]) {
        let state = &*cast.bodies.state;
        let top = |row: usize| cast.minds[row].top_priority();
        fetch(people, |who| cast.row(who).and_then(top).unwrap_or(0) as u64);
        fetch(people, |who| {
            let when = self.role(state, who).and_then(|role| role.declines.as_ref());
            let bin = when.and_then(|when| when.codes().next()?.own_bins().next());
            bin.and_then(|bin| state.bin_ahead(who, bin, 0)).map_or(0, |it| it.millionths() as u64)
        });
    }

    /// The members of a board who would take a job now, unless they are in need.
    pub(crate) fn free_members(&self, cast: &Cast<'_, '_>, board: Option<Id>) -> Vec<Id> {
        let survey = cast.bodies.survey();
        let mut free = self.members(board).to_vec();
        free.retain(|&who| self.job_of(who).is_none());
        self.fetch_people(cast, &free);
        free.retain(|&who| {
            !self.is_busy(survey.state, cast.minds, who) && !self.declines(&survey, who, true)
        });
        free
    }

    /// What a job's rule would do now, if this were its first worker.
    pub(crate) fn outcome(
        &self,
        survey: &Survey<'_>,
        job: &Job,
        who: Id,
    ) -> Result<Proposal, Failure> {
        let (task, dice) =
            (&self.content.tasks[job.task], survey.state.dice(who, Purpose::Society));
        let actor = if task.is_tribal { job.board } else { Some(who) };
        survey.scene(actor, &dice).about(Some(job.target)).propose(&task.rule)
    }

    /// What a job needs that is neither there nor on its way.
    pub(crate) fn lacking(&self, state: &State, job: &Job) -> impl Iterator<Item = (u32, Amount)> {
        let lack = move |&(item, needed): &(u32, Amount)| {
            let loads = job.crew.iter().flat_map(|hand| &hand.load).filter(|load| load.0 == item);
            (item, loads.fold(needed - count(state, job.target, item), |left, load| left - load.1))
        };
        self.content.tasks[job.task].needs.iter().map(lack).filter(|entry| entry.1 > Amount::ZERO)
    }

    /// What keeps an able character from a job, apart from the way there.
    pub(crate) fn hindrance(&self, survey: &Survey<'_>, job: &Job, who: Id) -> Option<Stall> {
        let (state, task) = (survey.state, &self.content.tasks[job.task]);
        let name = |item| Arc::clone(state.words.items.get(item));
        let is_out = |&(item, count): &(u32, Amount)| {
            self.in_stock(state, job.board, item, job.target) < count
                || self.source(survey, who, item, job.target).is_none()
        };
        let has_no = |&tool: &u32| {
            count(state, who, tool) < Amount::ONE && self.source(survey, who, tool, who).is_none()
        };
        if job.shunned.iter().any(|&(other, until)| other == who && until > state.tick) {
            Some(Stall::Failed { reason: job.last_failure.clone().unwrap_or_default() })
        } else if let Some(tool) = task.tool.filter(has_no) {
            Some(Stall::NoTool { tool: name(tool) })
        } else if let Some((item, count)) = self.lacking(state, job).find(is_out) {
            Some(Stall::NoMaterials { item: name(item), count })
        } else if job.task == HAUL {
            self.destination(survey, who, job.target).is_none().then_some(Stall::NoStockpile)
        } else {
            self.outcome(survey, job, who).err().map(Stall::Unmet)
        }
    }

    pub(crate) fn able_members<'s>(
        &'s self,
        survey: &'s Survey<'_>,
        board: Option<Id>,
        task: &'s Task,
    ) -> impl Iterator<Item = Id> {
        self.members(board)
            .iter()
            .copied()
            .filter(|&who| self.aptitude(survey, who, task).is_some())
    }

    /// Whether there are enough for a job, and none of them has a way there.
    fn is_cut_off(&self, survey: &Survey<'_>, job: &Job, search: &mut Search) -> bool {
        let task = &self.content.tasks[job.task];
        let kind_can = |&&who: &&Id| {
            survey.state.kind_id(who).and_then(|kind| self.trade(kind, task)).is_some()
        };
        let is_barred =
            |&who: &Id| way(survey, who, job.target, task.is_done_beside, search) == Way::Barred;
        // One who walks can come within reach without any wall changing.
        survey.state.row(job.target).is_none()
            && self.members(job.board).iter().filter(kind_can).all(is_barred)
    }

    fn wants_hands(&self, job: &Job) -> bool {
        !job.is_barred && job.crew.len() < self.content.tasks[job.task].crew
    }

    /// The jobs of a board that want hands, with those that are alike together.
    fn lots(&self, board: Option<Id>) -> Vec<SmallVec<[u64; 4]>> {
        let is_open = |(_, job): &(u64, &Job)| self.wants_hands(job);
        let likeness = |(number, job): (u64, &Job)| {
            let is_fresh =
                job.crew.is_empty() && job.shunned.is_empty() && job.progress == Amount::ZERO;
            ((job.task, job.target, job.priority, (!is_fresh).then_some(number)), number)
        };
        let mut open: Vec<_> = self.jobs_on(board).filter(is_open).map(likeness).collect();
        open.sort_unstable();
        let lot = |alike: &[(_, u64)]| alike.iter().rev().map(|entry| entry.1).collect();
        let mut lots: Vec<SmallVec<[u64; 4]>> = open.chunk_by(|a, b| a.0 == b.0).map(lot).collect();
        lots.sort_by_key(|lot| lot.last().copied());
        lots
    }

    fn matches(
        &self,
        survey: &Survey<'_>,
        lots: &[SmallVec<[u64; 4]>],
        free: &[Id],
    ) -> BinaryHeap<Reverse<Match>> {
        let (mut matches, rate) = (Vec::new(), survey.state.clock.ticks_per_second());
        let places: Vec<_> = free.iter().map(|&who| survey.place_of(who)).collect();
        for (lot, job) in lots.iter().map(|lot| &self.jobs[&lot[0]]).enumerate() {
            let (task, there) = (&self.content.tasks[job.task], survey.place_of(job.target));
            if task.crew > 1 && self.able_members(survey, job.board, task).count() < task.crew {
                continue;
            }
            let left = (task.takes as f64 - job.progress.to_f64()).max(1.0) / f64::from(rate);
            for (member, &who) in free.iter().enumerate().filter(|(_, who)| **who != job.target) {
                let Some((priority, skill)) = self.aptitude(survey, who, task) else { continue };
                let straight = places[member].zip(there).and_then(|(a, b)| gap(a, b)).unwrap_or(0);
                let labour = (left * 1000.0 / skill.to_f64()) as u64;
                let (rank, time) =
                    (Reverse((job.priority, priority)), walking(survey, who, straight));
                matches.push(Reverse(Match {
                    rank,
                    time: time.saturating_add(labour),
                    lot,
                    member,
                    labour,
                    stand: None,
                }));
            }
        }
        matches.into()
    }

    /// Gives each open job the best free member, the best matches first.
    pub(crate) fn hand_out(&mut self, cast: &mut Cast<'_, '_>, board: Option<Id>) {
        let is_wanted = self.jobs_on(board).any(|(_, job)| self.wants_hands(job));
        let free = if is_wanted { self.free_members(cast, board) } else { Vec::new() };
        let mut lots = if free.is_empty() { Vec::new() } else { self.lots(board) };
        let mut matches = self.matches(&cast.bodies.survey(), &lots, &free);
        let (content, mut search) =
            (self.content.clone(), std::mem::take(&mut self.scratch.search));
        // Only one crew gathers at a time, or two could each hold half of the hands for ever.
        let is_short = |job: &Job| (1..content.tasks[job.task].crew).contains(&job.crew.len());
        let mut gathering = self.jobs_on(board).find(|it| is_short(it.1)).map(|it| it.0);
        let (mut idle, mut unfilled, mut walled) =
            (free.len(), lots.len(), vec![false; lots.len()]);
        let mut spare_searches: Vec<_> = lots.iter().map(|_| RIVALS).collect();
        // Needs take long to weigh, so that is done only for those whose turn comes.
        let mut are_in_need = vec![None; free.len()];
        while let Some(Reverse(best)) = matches.pop().filter(|_| idle > 0 && unfilled > 0) {
            let (who, survey) = (free[best.member], cast.bodies.survey());
            let number = lots[best.lot].last().copied().filter(|_| self.job_of(who).is_none());
            let Some((number, job)) = number.and_then(|it| Some((it, self.jobs.get(&it)?))) else {
                continue;
            };
            let task = &content.tasks[job.task];
            if task.crew > 1 && job.crew.is_empty() && gathering.is_some() {
                continue;
            }
            let weigh = || is_in_need(&survey, (cast.minds, &cast.system.library), who);
            let Some(stand) = best.stand else {
                if spare_searches[best.lot] == 0 && best.time != u64::MAX {
                    matches.push(Reverse(Match { time: u64::MAX, ..best }));
                    continue;
                } else if self.hindrance(&survey, job, who).is_some() {
                    // Walls can be the real cause, as when a haul has no stockpile in reach.
                    walled[best.lot] |=
                        !is_connected(&survey, who, job.target, task.is_done_beside);
                    continue;
                } else if *are_in_need[best.member].get_or_insert_with(weigh) {
                    continue;
                }
                match way(&survey, who, job.target, task.is_done_beside, &mut search) {
                    Way::Open { cost, stand } => {
                        let time = walking(&survey, who, cost).saturating_add(best.labour);
                        // It goes back ahead of its equals, so that ties cost no more searches.
                        let time = if time <= best.time.saturating_add(SLACK) { 0 } else { time };
                        spare_searches[best.lot] = spare_searches[best.lot].saturating_sub(1);
                        matches.push(Reverse(Match { time, stand: Some(stand), ..best }));
                    }
                    way => walled[best.lot] |= way == Way::Barred,
                }
                continue;
            };
            if !self.claim(cast, number, who, stand) {
                continue;
            }
            idle -= 1;
            spare_searches[best.lot] += 1;
            if self.jobs.get(&number).is_some_and(is_short) {
                gathering = Some(number);
            } else {
                gathering.take_if(|&mut gathering| gathering == number);
                lots[best.lot].pop();
                unfilled -= usize::from(lots[best.lot].is_empty());
            }
        }
        for (lot, _) in lots.iter().zip(walled).filter(|(_, walled)| *walled) {
            let job = lot.first().and_then(|number| self.jobs.get(number));
            if job.is_some_and(|job| self.is_cut_off(&cast.bodies.survey(), job, &mut search)) {
                for number in lot {
                    self.jobs.get_mut(number).into_iter().for_each(|job| job.is_barred = true);
                }
            }
        }
        self.scratch.search = search;
        let is_live = |(_, job): (u64, &Job)| !job.is_barred || !job.crew.is_empty();
        if !self.members(board).is_empty() && self.jobs_on(board).any(is_live) {
            self.look_again(cast.bodies.state, board);
        }
    }
}

/// For one job the routes of at most so many members are compared, the nearest in a straight line.
const RIVALS: usize = 3;
/// A way that takes at most this many thousandths of a second longer than a straight one is as good.
const SLACK: u64 = 500;

/// The thousandths of a second that a character takes for so many thousandths of a cell.
fn walking(survey: &Survey<'_>, who: Id, cost: u64) -> u64 {
    let speed = survey.state.row(who).map_or(1.0, |row| survey.speed(row).to_f64());
    (cost as f64 / speed) as u64
}
