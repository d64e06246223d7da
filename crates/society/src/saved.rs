//! The society's part of a save. Fields and their order are the bytes on disk.
//!
//! Content goes by name. What no longer fits the content is reset, and told in the notes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_lang::{Amount, Names, fold};
use townsfolk_mind::Cast;
use townsfolk_store::{Damaged, Id, Outcome, State};

use crate::{
    Society,
    board::{Errand, Hand, Job, Origin, Worker},
    encounter::Encounter,
    scouting::Foe,
    skirmish::Skirmish,
    society::Bell,
    strategy::{Plan, Progress, Step},
    task::task_key,
    tribe::{MOST_CREDIT, Mood, Tribe},
};

type Name = Arc<str>;

/// Format 1.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct SavedSociety {
    pins: Vec<(Id, Name, [i64; 3])>,
    /// Each board's tribe, when it is looked at, and its members.
    boards: Vec<(Option<Id>, u64, Vec<Id>)>,
    /// The tasks that jobs and steps give by their place here.
    tasks: Vec<Name>,
    jobs: Vec<SavedJob>,
    tribes: Vec<SavedTribe>,
    weights: Vec<SavedWeights>,
    encounters: Vec<SavedEncounter>,
    skirmishes: Vec<SavedSkirmish>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedJob {
    number: u64,
    task: u32,
    target: Id,
    board: Option<Id>,
    priority: i16,
    origin: SavedOrigin,
    crew: Vec<SavedHand>,
    progress: i64,
    pace: i64,
    since: u64,
    is_barred: bool,
    shunned: Vec<(Id, u64)>,
    last_failure: Option<Name>,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum SavedOrigin {
    Asked,
    Standing,
    Need(Name),
    Plan,
    Answer,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedHand {
    who: Id,
    order: u64,
    errand: SavedErrand,
    load: Vec<(Name, i64)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum SavedErrand {
    Fetch(Id),
    Bring,
    Go,
    Work(u64),
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedTribe {
    id: Id,
    due: u64,
    known: Vec<Id>,
    /// Each with when it was seen, whether it came close, and whether it invades.
    foes: Vec<(Id, u64, bool, bool)>,
    /// Each need with its credit, whether it is critical, and why it is hopeless.
    moods: Vec<(Name, i64, bool, Option<Name>)>,
    plan: Option<SavedPlan>,
    stuck: Option<Name>,
    retry: u64,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedPlan {
    goal: Name,
    is_urgent: bool,
    stirred: u64,
    /// Each with its task, its target and the steps that it waits for.
    steps: Vec<(u32, Id, Vec<u32>, SavedProgress)>,
}

#[derive(PartialEq, Serialize, Deserialize)]
enum SavedProgress {
    Waiting,
    Posted(u64),
    Done,
    Failed,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedWeights {
    owner: Option<Id>,
    rulebase: Name,
    against: Name,
    weights: Vec<(Name, u32)>,
    ceiling: u32,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedEncounter {
    who: Id,
    against: Name,
    script: Vec<(Name, bool)>,
    foe: Option<(Id, u64)>,
    /// Its health and quota as it began, and the damage that it has done.
    amounts: [i64; 3],
}

#[derive(PartialEq, Serialize, Deserialize)]
struct SavedSkirmish {
    number: u64,
    sides: [Vec<Id>; 2],
    is_second_turn: bool,
    round: u32,
    rounds: u32,
    moved: Vec<Id>,
    acted: Vec<Id>,
    hosted: [bool; 2],
    every: u64,
    due: u64,
}

fn amount(millionths: i64) -> Amount {
    Amount::from_millionths(millionths.max(0))
}

/// The place among some names of a saved one, or else of what an alias has made of it.
fn called<'a>(
    state: &State,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Option<usize> {
    let find = |name: &str| names.clone().position(|other| fold(other) == fold(name));
    find(name).or_else(|| find(state.words.renamed(name)?))
}

/// The task with a saved key, of which the name or the tribe type may have been renamed.
fn task_called(society: &Society, state: &State, key: &str) -> Option<usize> {
    let (name, owner) = key.strip_suffix(')')?.rsplit_once(" (")?;
    let spellings = |name| [Some(name), state.words.renamed(name)].into_iter().flatten();
    let mut keys =
        spellings(name).flat_map(|name| spellings(owner).map(|it| task_key(name, Some(it))));
    keys.find_map(|key| society.content.tasks.iter().position(|task| fold(&task.key) == fold(&key)))
}

impl SavedSociety {
    /// The society as it stands between steps; `None` if there is nothing to keep.
    pub fn of(society: &Society, state: &State) -> Option<Self> {
        let content = &society.content;
        let technique = |index: usize| content.techniques[index].name.clone();
        let boards = society.boards.iter().filter(|(_, it)| it.due != 0 || !it.members.is_empty());
        let weights = society.weights.iter().map(|((owner, rulebase, against), weights)| {
            let rulebase = &content.rulebases[*rulebase];
            let named = rulebase.rules.iter().zip(&weights.of);
            SavedWeights {
                owner: *owner,
                rulebase: rulebase.name.clone(),
                against: against.clone(),
                weights: named.map(|(&rule, &weight)| (technique(rule), weight as u32)).collect(),
                ceiling: weights.ceiling as u32,
            }
        });
        let encounters = society.encounters.iter().map(|(&who, it)| SavedEncounter {
            who,
            against: it.against.clone(),
            script: it.script.iter().map(|&(rule, fired)| (technique(rule), fired)).collect(),
            foe: it.foe,
            amounts: [it.health, it.quota, it.dealt].map(Amount::millionths),
        });
        let skirmishes = society.skirmishes.iter().map(|(&number, skirmish)| {
            let Skirmish { sides, turn, round, rounds, moved, acted, hosted, every, due } =
                skirmish.clone();
            SavedSkirmish {
                number,
                sides,
                is_second_turn: turn == 1,
                round,
                rounds,
                moved,
                acted,
                hosted,
                every,
                due,
            }
        });
        let pin = |(&(who, item), pins): (&(Id, u32), &[Amount; 3])| {
            (who, state.words.items.get(item).clone(), pins.map(Amount::millionths))
        };
        let mut tasks = Names::default();
        let saved = Self {
            pins: society.pins.iter().map(pin).collect(),
            boards: boards.map(|(&owner, it)| (owner, it.due, it.members.clone())).collect(),
            jobs: (society.jobs.iter())
                .map(|(n, job)| SavedJob::of(n, job, society, state, &mut tasks))
                .collect(),
            tribes: (society.tribes.iter())
                .map(|(&id, it)| SavedTribe::of(id, it, society, state, &mut tasks))
                .collect(),
            tasks: tasks.iter().map(Name::from).collect(),
            weights: weights.collect(),
            encounters: encounters.collect(),
            skirmishes: skirmishes.collect(),
        };
        (saved != Self::default()).then_some(saved)
    }

    /// A society with the content of `current`, for a restored state. [`Society::resume`] then sets
    /// it going. The second result is the orders of jobs that are gone.
    pub fn restore(
        &self,
        current: &Society,
        state: &mut State,
        notes: &mut Vec<String>,
    ) -> Result<(Society, Vec<(Id, u64)>), Damaged> {
        let mut society = Society { content: current.content.clone(), ..Society::default() };
        let find = |name: &Name| {
            let found = task_called(&society, state, name);
            notes.extend(
                found
                    .is_none()
                    .then(|| format!("`{name}` is gone, and its jobs and plans with it")),
            );
            found
        };
        let tasks: Vec<_> = self.tasks.iter().map(find).collect();
        for (who, item, pins) in &self.pins {
            match state.words.items.find(item).filter(|_| society.packing(state, *who).is_ok()) {
                Some(item) => _ = society.pins.insert((*who, item), pins.map(amount)),
                None => {
                    notes.push(format!("the player's choice of a bag for `{item}` was dropped"))
                }
            }
        }
        for tribe in &self.tribes {
            tribe.restore(&mut society, state, &tasks, notes)?;
        }
        for (owner, due, members) in &self.boards {
            let board = owner.filter(|tribe| society.tribes.contains_key(tribe));
            for &id in members {
                Damaged::unless(
                    state.row(id).is_some() && society.worker(id).is_none(),
                    "workers",
                )?;
                if society.role(state, id).is_some_and(|role| role.enrols) {
                    society.list(Worker { id, board, job: None });
                }
            }
            if *due != 0 && board == *owner {
                Damaged::unless(*due > state.tick, "job boards")?;
                society.boards.entry(board).or_default().due = *due;
                state.wheel.set(*due, Bell::Board.timer(board));
            }
        }
        let mut orphans = Vec::new();
        Damaged::unless(self.jobs.is_sorted_by(|a, b| a.number < b.number), "jobs")?;
        for job in &self.jobs {
            if !job.restore(&mut society, state, &tasks, notes)? {
                orphans.extend(job.crew.iter().map(|hand| (hand.who, hand.order)));
            }
        }
        self.restore_fights(&mut society, state, notes)?;
        Ok((society, orphans))
    }

    fn restore_fights(
        &self,
        society: &mut Society,
        state: &mut State,
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        let content = society.content.clone();
        let technique = |name: &str| content.technique_names.find(name).map(|index| index as usize);
        let aggressor = |name: &Name| {
            let is_current = content.roles.iter().any(|role| fold(&role.aggressor) == fold(name));
            state.words.renamed(name).filter(|_| !is_current).map_or(name.clone(), Name::from)
        };
        for SavedWeights { owner, rulebase: name, against, weights: saved, ceiling } in
            &self.weights
        {
            let Some(index) = called(state, name, content.rulebases.iter().map(|it| &*it.name))
            else {
                notes.push(format!("the rulebase `{name}` is gone, and what was learned with it"));
                continue;
            };
            let (rulebase, mut kept) = (&content.rulebases[index], 0);
            let (mut weights, tuition) = (rulebase.fresh.clone(), &rulebase.tuition);
            for (name, weight) in saved {
                if let Some(at) = rulebase.rules.iter().position(|&it| Some(it) == technique(name))
                {
                    weights.of[at] = i64::from(*weight).clamp(tuition.least, tuition.most);
                    kept += usize::from(weights.of[at] == i64::from(*weight));
                }
            }
            let lacking = rulebase.fresh.of.iter().sum::<i64>() - weights.of.iter().sum::<i64>();
            if lacking != 0 || kept != saved.len() || kept != weights.of.len() {
                weights.spread(&(0..weights.of.len()).collect::<Vec<_>>(), lacking, tuition);
                notes
                    .push(format!("the rulebase `{name}` changed, so its weights were rebalanced"));
            }
            weights.ceiling = i64::from(*ceiling).min(tuition.most);
            society.weights.insert((*owner, index, fold(&aggressor(against)).into()), weights);
        }
        for SavedEncounter { who, against, script: saved, foe, amounts } in &self.encounters {
            Damaged::unless(
                state.is_alive(*who) && foe.is_none_or(|it| it.1 <= state.tick),
                "encounters",
            )?;
            let script: Vec<_> =
                saved.iter().filter_map(|it| Some((technique(&it.0)?, it.1))).collect();
            let fights = society.rulebase_of(state, *who).is_ok();
            if !fights || script.len() != saved.len() {
                notes.push("scripts lost the techniques that are gone".into());
            }
            let [health, quota, dealt] = amounts.map(amount);
            let encounter =
                Encounter { against: aggressor(against), script, foe: *foe, health, quota, dealt };
            society.encounters.extend(fights.then_some((*who, encounter)));
        }
        for saved in &self.skirmishes {
            let SavedSkirmish { number, is_second_turn, round, rounds, hosted, every, due, .. } =
                *saved;
            let is_sound = saved.sides.iter().flatten().all(|&piece| state.is_alive(piece));
            Damaged::unless(is_sound && (1..1 << 62).contains(&every), "skirmishes")?;
            let (sides, moved, acted) =
                (saved.sides.clone(), saved.moved.clone(), saved.acted.clone());
            let turn = is_second_turn.into();
            society.skirmishes.insert(
                number,
                Skirmish { sides, turn, round, rounds, moved, acted, hosted, every, due },
            );
            if due != 0 {
                state.wheel.set(due, Bell::Skirmish.timer(None));
            }
        }
        Ok(())
    }
}

impl SavedJob {
    fn of(number: u64, job: &Job, society: &Society, state: &State, tasks: &mut Names) -> Self {
        let hand = |hand: &Hand| SavedHand {
            who: hand.who,
            order: hand.order,
            errand: match hand.errand {
                Errand::Fetch(source) => SavedErrand::Fetch(source),
                Errand::Bring => SavedErrand::Bring,
                Errand::Go => SavedErrand::Go,
                Errand::Work(ticket) => SavedErrand::Work(ticket),
            },
            load: hand
                .load
                .iter()
                .map(|it| (state.words.items.get(it.0).clone(), it.1.millionths()))
                .collect(),
        };
        let need = |at: usize| Some(society.custom(state, job.board?)?.needs[at].name.clone());
        Self {
            number,
            task: tasks.intern(&society.content.tasks[job.task].key),
            target: job.target,
            board: job.board,
            priority: job.priority,
            origin: match job.origin {
                Origin::Asked => SavedOrigin::Asked,
                Origin::Standing => SavedOrigin::Standing,
                Origin::Need(at) => SavedOrigin::Need(need(at).unwrap_or_default()),
                Origin::Plan => SavedOrigin::Plan,
                Origin::Answer => SavedOrigin::Answer,
            },
            crew: job.crew.iter().map(hand).collect(),
            progress: job.progress.millionths(),
            pace: job.pace.millionths(),
            since: job.since,
            is_barred: job.is_barred,
            shunned: job.shunned.clone(),
            last_failure: job.last_failure.clone(),
        }
    }

    /// Returns whether its crew is still on it.
    fn restore(
        &self,
        society: &mut Society,
        state: &mut State,
        tasks: &[Option<usize>],
        notes: &mut Vec<String>,
    ) -> Result<bool, Damaged> {
        let task = *tasks.get(self.task as usize).ok_or_else(|| Damaged::part("jobs"))?;
        Damaged::unless(self.since <= state.tick && self.number < state.peek_serial(), "jobs")?;
        let Some(index) = task else { return Ok(false) };
        let content = society.content.clone();
        let (task, custom) =
            (&content.tasks[index], self.board.and_then(|it| society.custom(state, it)));
        let origin = match &self.origin {
            SavedOrigin::Asked => Some(Origin::Asked),
            SavedOrigin::Standing => Some(Origin::Standing),
            SavedOrigin::Need(name) => custom
                .and_then(|it| called(state, name, it.needs.iter().map(|it| &*it.name)))
                .map(Origin::Need),
            SavedOrigin::Plan => Some(Origin::Plan),
            SavedOrigin::Answer => Some(Origin::Answer),
        };
        let has_board = self.board.is_none_or(|tribe| society.tribes.contains_key(&tribe));
        let Some(origin) = origin.filter(|_| has_board && state.is_alive(self.target)) else {
            notes.push(format!(
                "jobs of `{}` lost their tribe, need or target, and were dropped",
                task.name
            ));
            return Ok(false);
        };
        let hand = |saved: &SavedHand| {
            let worker = society
                .worker(saved.who)
                .filter(|it| it.board == self.board && it.job.is_none())?;
            let load =
                saved.load.iter().map(|it| Some((state.words.items.find(&it.0)?, amount(it.1))));
            let errand = match saved.errand {
                SavedErrand::Fetch(source) => Errand::Fetch(source),
                SavedErrand::Bring => Errand::Bring,
                SavedErrand::Go => Errand::Go,
                SavedErrand::Work(ticket) => Errand::Work(ticket),
            };
            Some(Hand {
                who: worker.id,
                order: saved.order,
                errand,
                load: load.collect::<Option<_>>()?,
            })
        };
        let crew = self.crew.iter().map(hand).collect::<Option<smallvec::SmallVec<_>>>();
        let is_at_work = self.crew.iter().all(|hand| matches!(hand.errand, SavedErrand::Work(_)));
        let fits = (self.pace > 0) == (is_at_work && self.crew.len() == task.crew)
            && self.crew.len() <= task.crew;
        let crew = crew.filter(|_| fits);
        let is_manned = crew.is_some();
        let mut job = Job {
            task: index,
            target: self.target,
            board: self.board,
            priority: self.priority,
            origin,
            crew: crew.unwrap_or_default(),
            progress: amount(self.progress),
            pace: amount(self.pace),
            since: self.since,
            is_barred: self.is_barred,
            shunned: self.shunned.clone(),
            last_failure: self.last_failure.clone(),
        };
        if !is_manned {
            notes.push(format!("jobs of `{}` changed, and their workers were let go", task.name));
            job.pause(state.tick, task);
            society.unsettled.insert(job.board);
            if index == crate::task::HAUL {
                return Ok(false);
            }
        } else if job.due(task).is_some_and(|due| due <= state.tick) {
            // The work takes less time than it did, so it ends in the next step.
            (job.progress, job.since) = (job.progress_at(state.tick, task), state.tick);
        }
        if let Some((due, hand)) = job.due(task).zip(job.crew.first()) {
            state.wheel.set(due, Bell::Labour.timer(Some(hand.who)));
        }
        job.crew.iter().for_each(|hand| society.set_job(hand.who, Some(self.number)));
        society.pin_up(self.number, job);
        Ok(is_manned)
    }
}

impl SavedTribe {
    fn of(id: Id, tribe: &Tribe, society: &Society, state: &State, tasks: &mut Names) -> Self {
        let needs = society.custom(state, id).into_iter().flat_map(|custom| &custom.needs);
        let step = |step: &Step| {
            let progress = match step.progress {
                Progress::Waiting => SavedProgress::Waiting,
                Progress::Posted(job) => SavedProgress::Posted(job),
                Progress::Done => SavedProgress::Done,
                Progress::Failed => SavedProgress::Failed,
            };
            let waits_for = step.waits_for.iter().map(|&earlier| earlier as u32).collect();
            (tasks.intern(&society.content.tasks[step.task].key), step.target, waits_for, progress)
        };
        let plan = |Plan { goal, is_urgent, steps, stirred }: &Plan| {
            let steps = steps.iter().map(step).collect();
            SavedPlan { goal: goal.clone(), is_urgent: *is_urgent, stirred: *stirred, steps }
        };
        Self {
            id,
            due: tribe.due,
            known: tribe.known.clone(),
            foes: tribe
                .foes
                .iter()
                .map(|foe| (foe.id, foe.seen, foe.is_close, foe.invades))
                .collect(),
            moods: (needs.zip(&tribe.moods))
                .map(|(need, it)| {
                    (need.name.clone(), it.credit, it.is_critical, it.hopeless.clone())
                })
                .collect(),
            plan: tribe.plan.as_ref().map(plan),
            stuck: tribe.stuck.clone(),
            retry: tribe.retry,
        }
    }

    fn restore(
        &self,
        society: &mut Society,
        state: &mut State,
        tasks: &[Option<usize>],
        notes: &mut Vec<String>,
    ) -> Result<(), Damaged> {
        let Some(custom) = society.custom(state, self.id) else {
            notes.push(format!("{} is no longer a tribe", state.label(self.id)));
            return Ok(());
        };
        let steps = self.plan.iter().flat_map(|plan| plan.steps.iter().enumerate());
        let is_sound = (state.tick + 1..1 << 62).contains(&self.due)
            && self.known.is_sorted()
            && self.foes.iter().all(|foe| foe.1 <= state.tick)
            && self.plan.as_ref().is_none_or(|plan| plan.stirred <= state.tick)
            && steps.into_iter().all(|(at, step)| step.2.iter().all(|&it| (it as usize) < at));
        Damaged::unless(is_sound, "tribes")?;
        let mood = |need: &crate::custom::Need| {
            let saved = self
                .moods
                .iter()
                .find(|mood| called(state, &mood.0, [&*need.name].into_iter()).is_some())
                .cloned();
            let (_, credit, is_critical, hopeless) = saved.unwrap_or_default();
            Mood { credit: credit.clamp(-MOST_CREDIT, MOST_CREDIT), is_critical, hopeless }
        };
        let step = |(task, target, waits_for, progress): &(u32, Id, Vec<u32>, SavedProgress)| {
            let progress = match *progress {
                SavedProgress::Waiting => Progress::Waiting,
                SavedProgress::Posted(job) => Progress::Posted(job),
                SavedProgress::Done => Progress::Done,
                SavedProgress::Failed => Progress::Failed,
            };
            let waits_for = waits_for.iter().map(|&earlier| earlier as usize).collect();
            Some(Step {
                task: (*tasks.get(*task as usize)?)?,
                target: *target,
                waits_for,
                progress,
            })
        };
        let plan = self.plan.as_ref().and_then(|SavedPlan { goal, is_urgent, stirred, steps }| {
            let steps = steps.iter().map(step).collect::<Option<_>>()?;
            Some(Plan { goal: goal.clone(), is_urgent: *is_urgent, steps, stirred: *stirred })
        });
        let foe = |&(id, seen, is_close, invades): &(Id, u64, bool, bool)| Foe {
            id,
            seen,
            is_close,
            invades,
        };
        let tribe = Tribe {
            due: self.due,
            known: self.known.clone(),
            foes: self.foes.iter().map(foe).collect(),
            moods: custom.needs.iter().map(mood).collect(),
            plan,
            stuck: self.stuck.clone(),
            retry: self.retry,
        };
        society.install(state, self.id, tribe);
        Ok(())
    }
}

impl Society {
    /// Sets a restored society going. With the content that it was saved with this only renews its
    /// watches; otherwise it also takes in what the content now makes its business.
    pub fn resume(
        &mut self,
        cast: &mut Cast<'_, '_>,
        orphans: &[(Id, u64)],
        notes: &mut Vec<String>,
    ) {
        orphans.iter().for_each(|&(who, order)| _ = cast.cancel(who, Some(order)));
        // An edit to the content can take a worker's order away without a word.
        for who in self.hands_without_orders(cast.bodies.state, cast.minds) {
            self.lay_down(cast, who);
        }
        self.watch_ways(cast.bodies.state);
        let content = self.content.clone();
        let is_unwanted = |job: &Job| {
            job.origin == Origin::Standing
                && job.task != crate::task::HAUL
                && content.tasks[job.task].post_when.is_none()
        };
        for number in
            self.jobs.iter().filter(|it| is_unwanted(it.1)).map(|it| it.0).collect::<Vec<_>>()
        {
            notes.push(format!(
                "`{}` no longer posts itself",
                content.tasks[self.jobs[&number].task].name
            ));
            self.end_job(cast, number, Outcome::Cancelled);
        }
        for (kind, role) in (0..).map(townsfolk_store::KindId).zip(&content.roles) {
            let has_part = role.enrols
                || role.packing.is_some()
                || role.custom.is_some()
                || !role.standing_jobs.is_empty();
            for id in if has_part { cast.bodies.state.of_kind(kind).to_vec() } else { Vec::new() } {
                if role.custom.is_some() && !self.tribes.contains_key(&id) {
                    self.found(cast.bodies.state, id);
                }
                if role.enrols && self.worker(id).is_none() {
                    self.enrol(cast, id);
                }
                // An alarm that is on its way will repack the bags when the saved world would have.
                match cast.bodies.state.alarms.contains(&Bell::Bags.timer(Some(id))) {
                    true => self.watch_bags(cast, id),
                    false => self.repack(cast, id),
                }
                match cast.bodies.state.alarms.contains(&Bell::Post.timer(Some(id))) {
                    true => _ = self.watch_standing_jobs(cast, id),
                    false => self.tend(cast, id),
                }
            }
        }
    }
}
