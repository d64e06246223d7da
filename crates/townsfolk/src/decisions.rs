//! The costly part of a step: decided on any number of threads, then committed in order.
//!
//! Deciding only reads, and each answer depends on its question and the state alone. So how the
//! questions are shared out among threads cannot change the world.

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use townsfolk_mind::{Deliberator, Mind, Minds, Verdict};
use townsfolk_motion::{Router, Survey, Way};
use townsfolk_store::{Id, Question, Topic};

use crate::World;

/// Fewer questions than this for each thread take less time than waking it.
const LEAST_SHARE: usize = 96;

pub(crate) struct Deciders {
    /// The most questions in a step.
    budget: usize,
    /// 0 until the machine has been asked.
    threads: usize,
    pool: Option<ThreadPool>,
    workers: Vec<Worker>,
    questions: Vec<Question>,
}

#[derive(Default)]
struct Worker {
    router: Router,
    deliberator: Deliberator,
    answers: Vec<Answer>,
}

enum Answer {
    Way(Way),
    Nearest(Id, Option<Id>),
    Plan(Id, Verdict),
}

impl Deciders {
    pub fn new(budget: usize) -> Self {
        Self { budget, threads: 0, pool: None, workers: Vec::new(), questions: Vec::new() }
    }

    /// Takes over another's threads and workers, and keeps its own budget.
    pub fn succeed(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        self.budget = other.budget;
    }

    /// The nodes that all searches have expanded.
    pub fn searched(&self) -> u64 {
        let work = self.workers.iter().map(|worker| worker.router.search.work());
        work.map(|work| work.nodes).sum()
    }

    /// The threads, if there are to be several. The first call starts them.
    pub fn pool(&mut self) -> Option<&ThreadPool> {
        if self.threads == 0 {
            self.threads = std::thread::available_parallelism().map_or(1, usize::from);
        }
        if self.threads > 1 && self.pool.is_none() {
            self.pool = ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
            self.threads = self.pool.as_ref().map_or(1, ThreadPool::current_num_threads);
        }
        self.pool.as_ref()
    }

    /// How many threads to use now. They are started only when a step first has work for them.
    fn muster(&mut self) -> usize {
        let wanted = self.questions.len() / LEAST_SHARE;
        if wanted > 1 {
            self.pool();
        }
        let threads = wanted.min(self.threads).max(1);
        self.workers.resize_with(self.workers.len().max(threads), Worker::default);
        threads
    }
}

impl Worker {
    fn decide(
        &mut self,
        questions: &[Question],
        survey: &Survey<'_>,
        minds: &[Mind],
        system: &Minds,
    ) {
        profiling::scope!("townsfolk::decide");
        self.router.clear();
        self.answers.extend(questions.iter().filter_map(
            |&Question { who, topic, .. }| match topic {
                Topic::Route => survey.find_way(who, &mut self.router).map(Answer::Way),
                Topic::Nearest => {
                    let mind = &minds[survey.state.row(who)?];
                    Some(Answer::Nearest(who, system.nearest(survey, mind, who, &mut self.router)))
                }
                Topic::Plan => {
                    let mind = &minds[survey.state.row(who)?];
                    let verdict =
                        system.plan(survey, mind, who, &mut self.router, &mut self.deliberator);
                    Some(Answer::Plan(who, verdict?))
                }
            },
        ));
    }
}

impl World {
    /// Sets how many threads a step may use: 1 for none but the caller's, or 0, the default, for
    /// one on each core. It changes the speed of a step, never its result.
    pub fn set_threads(&mut self, threads: usize) {
        const MOST: usize = 256;
        (self.deciders.threads, self.deciders.pool) = (threads.min(MOST), None);
    }

    /// Answers the oldest questions, as many as the budget allows.
    pub(crate) fn decide(&mut self) {
        let Self { store, motion, minds: system, brains: minds, deciders, work, .. } = self;
        let taken = motion.survey(store, |survey| {
            let is_open = |question: Question| match question.topic {
                Topic::Route => survey.is_asking(question),
                Topic::Nearest | Topic::Plan => (survey.state.row(question.who))
                    .is_some_and(|row| system.is_asking(&minds[row], question)),
            };
            deciders.questions.clear();
            let mut taken = 0;
            for &question in &survey.state.questions.waiting {
                if deciders.questions.len() == deciders.budget {
                    break;
                }
                deciders.questions.extend(is_open(question).then_some(question));
                taken += 1;
            }
            let threads = deciders.muster();
            let Deciders { pool, workers, questions, .. } = deciders;
            match pool.as_ref().filter(|_| threads > 1) {
                Some(pool) => {
                    work.parallel_steps += 1;
                    let shares = questions.par_chunks(questions.len().div_ceil(threads));
                    let jobs = workers.par_iter_mut().zip(shares);
                    pool.install(|| {
                        jobs.for_each(|(w, share)| w.decide(share, survey, minds, system))
                    });
                }
                None => workers[0].decide(questions, survey, minds, system),
            }
            let plans = questions.iter().filter(|question| question.topic == Topic::Plan).count();
            work.plans += plans as u64;
            work.routes += (questions.len() - plans) as u64;
            taken
        });

        store.state.questions.waiting.drain(..taken);
    }

    /// Acts on the answers, in the order of their questions.
    pub(crate) fn commit(&mut self) {
        let mut workers = std::mem::take(&mut self.deciders.workers);
        let (second, mut late, mut waits) = (self.ticks_per_second().into(), 0, 0);
        self.act(|bodies, minds, _| {
            for Worker { router, answers, .. } in &mut workers {
                for answer in answers.drain(..) {
                    match answer {
                        Answer::Way(way) => {
                            let wait = bodies.take_way(&way, router);
                            (late, waits) = (late + u64::from(wait > second), waits + wait);
                        }
                        Answer::Nearest(who, found) => {
                            let Some(row) = bodies.state.row(who) else { continue };
                            Minds::answer(&mut minds[row], found);
                            bodies.state.stirred.push(who);
                        }
                        Answer::Plan(who, verdict) => {
                            let Some(row) = bodies.state.row(who) else { continue };
                            minds[row].take_verdict(verdict);
                            bodies.state.stirred.push(who);
                        }
                    }
                }
            }
        });
        self.work.late_routes += late;
        self.work.route_waits += waits;
        self.deciders.workers = workers;
    }
}
