use townsfolk_motion::{Bodies, Router, Survey, Target};
use townsfolk_nav::Place;
use townsfolk_store::{Channel, Id, Purpose, Question, State, Threads, Timer, Topic, fetch};

use crate::{
    Deliberator, Library, Mind, News, Verdict,
    achieve::achieving,
    looking::Lookout,
    outlook::Outlook,
    runner::Runner,
    senses::Stimulus,
    tree::{Op, TreeId, binding},
};

/// Runs the minds that have something to do.
pub struct Minds {
    /// The behaviours.
    pub library: Library,
    /// What the systems above have not been told yet.
    pub news: Vec<News>,
    pub(crate) desk: Desk,
    budget: usize,
    /// Scratch: the rows to run.
    pub(crate) rows: Vec<usize>,
    /// Scratch, for each thread.
    pub(crate) lookouts: Vec<Lookout>,
}

/// What running minds leave for afterwards, and their scratch space.
#[derive(Default)]
pub(crate) struct Desk {
    /// The trees of orders that have ended.
    pub ended: Vec<TreeId>,
    pub news: Vec<News>,
    pub stimuli: Vec<Stimulus>,
    pub router: Router,
    pub near: Vec<(Id, Place)>,
    pub lookout: Lookout,
}

impl Minds {
    /// Minds that run a library's behaviours, of which timers wake at most `budget` in a step.
    pub fn new(library: Library, budget: usize) -> Self {
        let (news, desk, rows, lookouts) = Default::default();
        Self { library, budget, news, desk, rows, lookouts }
    }

    /// Gives a new character, whose links are set, what its kind is born with.
    pub fn welcome(&mut self, bodies: &mut Bodies<'_>, mind: &mut Mind, row: usize) {
        let id = bodies.state.agents()[row];
        let Some(kind) = bodies.state.kind_id(id) else { return };
        for at in 0..self.library.nature(kind).goals.len() {
            mind.hold(self.library.nature(kind).goals[at].goal, None, &mut self.library);
        }
        mind.take_after(id, &self.library, bodies.state);
        if let Some(habits) = &self.library.nature(kind).watchfulness {
            habits.brief(id, bodies, &mut self.desk);
        }
        if let Some(machine) = self.library.machine_of(kind) {
            Runner::new(&self.library, bodies, mind, row, Purpose::Host, &mut self.desk)
                .enter_state(machine, 0);
        }
        if mind.is_lively && mind.routine().is_none() {
            bodies.state.stirred.push(id);
        }
    }

    /// Runs each mind whose timer is in `due` or that was stirred. Returns how many ran.
    ///
    /// `purpose` keys their draws, so it must differ between two calls in one tick.
    pub fn think(
        &mut self,
        bodies: &mut Bodies<'_>,
        minds: &mut [Mind],
        due: &[Timer],
        purpose: Purpose,
        threads: &Threads,
    ) -> usize {
        if self.library.has_senses {
            self.run_beats(bodies, minds, due, threads);
        }
        let mut stirred = std::mem::take(&mut bodies.state.stirred);
        let state = &*bodies.state;
        let timers = due.iter().filter(|timer| timer.channel() == Channel::Mind);
        let rung = timers.filter_map(|timer| state.row_at(timer.index()));
        self.rows
            .extend(rung.filter(|&row| minds.get(row).is_some_and(|mind| mind.wake == state.tick)));
        if self.rows.len() > self.budget {
            self.put_off(bodies.state, minds);
        }
        let state = &*bodies.state;
        // Carriers, whose rows lie past the minds, stay stirred for the economy.
        stirred.retain(|&id| match state.row(id) {
            Some(row) if row < minds.len() => {
                self.rows.push(row);
                false
            }
            row => row.is_some(),
        });
        state.sort_fairly(&mut self.rows);
        bodies.state.stirred = stirred;
        fetch(&self.rows, |row| {
            minds[row].wake ^ minds[row].frames.last().map_or(0, |top| top.data)
        });
        bodies.fetch_journeys(&self.rows);
        for &row in &self.rows {
            Runner::new(&self.library, bodies, &mut minds[row], row, purpose, &mut self.desk).run();
        }
        self.clear_desk();
        self.deliver(bodies, minds);
        self.rows.drain(..).len()
    }

    /// Spreads the rows beyond the budget over the next ticks.
    fn put_off(&mut self, state: &mut State, minds: &mut [Mind]) {
        state.sort_fairly(&mut self.rows);
        for (rank, &row) in self.rows.iter().enumerate().skip(self.budget) {
            minds[row].wake = state.tick + (rank / self.budget) as u64;
            state.wheel.set(minds[row].wake, Timer::new(state.agents()[row], Channel::Mind));
        }
        self.rows.truncate(self.budget);
    }

    fn clear_desk(&mut self) {
        self.desk.ended.drain(..).for_each(|tree| self.library.put_down(tree));
        self.news.append(&mut self.desk.news);
    }

    /// Exits every action of a character that is about to be removed.
    pub fn dismiss(&mut self, bodies: &mut Bodies<'_>, mind: &mut Mind, row: usize) {
        Runner::new(&self.library, bodies, mind, row, Purpose::Host, &mut self.desk).dismiss();
        self.clear_desk();
    }

    /// Whether a question for the nearest thing, or for a plan, still wants its answer.
    pub fn is_asking(&self, mind: &Mind, question: Question) -> bool {
        mind.frames.last().is_some_and(|&frame| {
            frame.data as u32 == question.number
                && match (self.library.op(frame), question.topic) {
                    (Some(Op::Bind { .. }), Topic::Nearest) => frame.step == binding::ASKED,
                    (Some(Op::Achieve(_)), Topic::Plan) => frame.step == achieving::ASKED,
                    _ => false,
                }
        })
    }

    /// Finds the nearest thing for a mind that [is asking](Self::is_asking).
    pub fn nearest(
        &self,
        survey: &Survey<'_>,
        mind: &Mind,
        who: Id,
        router: &mut Router,
    ) -> Option<Id> {
        let frame = *mind.frames.last()?;
        let Op::Bind { target: Target::Nearest(choice), .. } = self.library.op(frame)? else {
            return None;
        };
        let dice = &survey.state.dice(who, Purpose::Decide);
        let outlook = Outlook { library: &self.library, mind, survey: *survey, id: who, dice };
        outlook.scene_at(mind.frames.len(), |scene| {
            // For a bare offer the class is the offer's. One who is sold out is the last resort.
            let serves = |&thing: &Id| {
                let offer =
                    survey.state.kind_id(thing).and_then(|k| self.library.offer(k, choice.class));
                offer.is_none_or(|offer| scene.about(Some(thing)).propose(&offer.rule).is_ok())
            };
            let all = choice.candidates(scene);
            (survey.nearest(who, all.clone().filter(serves), router))
                .or_else(|| survey.nearest(who, all.filter(|thing| !serves(thing)), router))
                .map(|(thing, _)| thing)
        })
    }

    /// Finds a plan for a mind that [is asking](Self::is_asking).
    pub fn plan(
        &self,
        survey: &Survey<'_>,
        mind: &Mind,
        who: Id,
        router: &mut Router,
        deliberator: &mut Deliberator,
    ) -> Option<Verdict> {
        let Op::Achieve(aspiration) = self.library.op(*mind.frames.last()?)? else { return None };
        let dice = &survey.state.dice(who, Purpose::Decide);
        let outlook = Outlook { library: &self.library, mind, survey: *survey, id: who, dice };
        deliberator.plan(&outlook, mind.frames.len() - 1, aspiration, router)
    }

    /// Gives a mind the answer to its question. It must then be stirred.
    pub fn answer(mind: &mut Mind, found: Option<Id>) {
        if let Some(frame) = mind.frames.last_mut() {
            (frame.step, frame.data) = (binding::ANSWERED, found.map_or(0, Id::to_bits));
        }
    }
}
