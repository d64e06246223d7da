//! The costly part of a step: decided on any number of threads, then committed in order.
//!
//! Deciding only reads, and each answer depends on its question and the state alone. So how the
//! questions are shared out among threads cannot change the world.

use townsfolk_mind::{Deliberator, Mind, Minds, Verdict};
use townsfolk_motion::{Router, Survey, Way};
use townsfolk_store::{Id, Question, Threads, Topic};

use crate::World;

/// Fewer questions than this for each thread take less time than waking it.
const LEAST_SHARE: usize = 96;

pub(crate) struct Deciders {
    /// The most questions in a step.
    budget: usize,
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
        Self { budget, workers: Vec::new(), questions: Vec::new() }
    }

    /// Takes over another's workers, and keeps its own budget.
    pub fn succeed(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        self.budget = other.budget;
    }

    /// The nodes that all searches have expanded.
    pub fn searched(&self) -> u64 {
        let work = self.workers.iter().map(|worker| worker.router.search.work());
        work.map(|work| work.nodes).sum()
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
        self.threads = Threads::new(threads.min(MOST));
    }

    /// Answers the oldest questions, as many as the budget allows.
    pub(crate) fn decide(&mut self) {
        let Self { store, motion, minds: system, brains: minds, deciders, threads, work, .. } =
            self;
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
            let Deciders { workers, questions, .. } = deciders;
            let shares = questions.chunks(threads.share(questions.len(), LEAST_SHARE));
            work.parallel_steps += u64::from(shares.len() > 1);
            workers.resize_with(workers.len().max(shares.len()), Worker::default);
            threads.run(workers.iter_mut().zip(shares), |(worker, share)| {
                worker.decide(share, survey, minds, system);
            });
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
