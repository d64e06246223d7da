use townsfolk_motion::{Bodies, Router, Survey, Target};
use townsfolk_store::{Channel, Id, Purpose, Question, Timer, fetch};

use crate::{
    Library, Mind, News,
    runner::Runner,
    tree::{Op, TreeId, binding},
};

/// Runs the minds that have something to do.
pub struct Minds {
    /// The behaviours.
    pub library: Library,
    /// What the systems above have not been told yet.
    pub news: Vec<News>,
    /// Scratch: the rows to run.
    rows: Vec<usize>,
    /// Scratch: the trees of orders that have ended.
    ended: Vec<TreeId>,
}

impl Minds {
    /// Minds that run a library's behaviours.
    pub fn new(library: Library) -> Self {
        Self { library, news: Vec::new(), rows: Vec::new(), ended: Vec::new() }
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
    ) -> usize {
        let mut stirred = std::mem::take(&mut bodies.state.stirred);
        let state = &*bodies.state;
        let timers = due.iter().filter(|timer| timer.channel() == Channel::Mind);
        let rung = timers.filter_map(|timer| state.row_at(timer.index()));
        self.rows
            .extend(rung.filter(|&row| minds.get(row).is_some_and(|mind| mind.wake == state.tick)));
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
            Runner::new(
                &self.library,
                bodies,
                &mut minds[row],
                row,
                purpose,
                (&mut self.ended, &mut self.news),
            )
            .run();
        }
        self.ended.drain(..).for_each(|tree| self.library.put_down(tree));
        self.rows.drain(..).len()
    }

    /// Exits every action of a character that is about to be removed.
    pub fn dismiss(&mut self, bodies: &mut Bodies<'_>, mind: &mut Mind, row: usize) {
        Runner::new(
            &self.library,
            bodies,
            mind,
            row,
            Purpose::Host,
            (&mut self.ended, &mut self.news),
        )
        .dismiss();
        self.ended.drain(..).for_each(|tree| self.library.put_down(tree));
    }

    /// Whether a question for the nearest thing still wants its answer.
    pub fn is_asking(&self, mind: &Mind, question: Question) -> bool {
        mind.frames.last().is_some_and(|&frame| {
            (frame.step, frame.data) == (binding::ASKED, question.number.into())
                && matches!(self.library.op(frame), Some(Op::Bind { .. }))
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
        // For a bare offer the class is the offer's. One who is sold out is the last resort.
        let serves = |thing| {
            let offer =
                survey.state.kind_id(thing).and_then(|k| self.library.offer(k, choice.class));
            let scene = survey.scene(Some(who), dice).about(Some(thing));
            offer.is_none_or(|offer| scene.propose(&offer.rule).is_ok())
        };
        (survey.nearest(who, choice, serves, dice, router))
            .or_else(|| survey.nearest(who, choice, |thing| !serves(thing), dice, router))
    }

    /// Gives a mind the answer to its question. It must then be stirred.
    pub fn answer(mind: &mut Mind, found: Option<Id>) {
        if let Some(frame) = mind.frames.last_mut() {
            (frame.step, frame.data) = (binding::ANSWERED, found.map_or(0, Id::to_bits));
        }
    }
}
