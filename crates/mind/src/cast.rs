use std::sync::Arc;

use townsfolk_lang::{Def, Report};
use townsfolk_motion::Bodies;
use townsfolk_store::{Id, Outcome};

use crate::{Library, Mind, Minds, NewOrder, STEP, TreeId};

/// Every character, as whoever gives orders sees them: the host, a script or a tribe.
///
/// What is done here takes effect when the mind next runs, which it is stirred to do.
pub struct Cast<'a, 'b> {
    /// The bodies, and the state.
    pub bodies: &'a mut Bodies<'b>,
    /// By row.
    pub minds: &'a mut [Mind],
    /// What they share.
    pub system: &'a mut Minds,
}

/// What the minds tell the systems above them. Unlike an event, no filter holds it back.
#[derive(Clone, Debug, PartialEq)]
pub enum News {
    /// An order is over.
    Ended {
        /// The character, which may be gone.
        who: Id,
        /// The order's number.
        order: u64,
        /// How it ended.
        outcome: Outcome,
    },
    /// A character has reached one of a system's verbs, and waits for [`Cast::finish`].
    Verb {
        /// The character.
        who: Id,
        /// The verb.
        name: Arc<str>,
        /// The text after it.
        arguments: Arc<str>,
        /// The `target` of the actions around it.
        target: Option<Id>,
        /// What to finish it with.
        ticket: u64,
    },
    /// It waits no longer. If it was only suspended, it reaches the verb again when it resumes.
    VerbStopped {
        /// The character, which may be gone.
        who: Id,
        /// The ticket, which is now void.
        ticket: u64,
    },
}

impl Cast<'_, '_> {
    /// A character's row.
    pub fn row(&self, who: Id) -> Option<usize> {
        self.bodies.state.row(who).filter(|&row| row < self.minds.len())
    }

    /// Checks and compiles a step. Steps that are written alike share a tree while one is in use,
    /// and [`Library::sweep`] drops one that no order has taken up.
    pub fn compile(&mut self, mut step: Def, report: &mut Report) -> Option<TreeId> {
        let errors = report.error_count();
        let fits = STEP.check(&mut step, report) && report.error_count() == errors;
        let Bodies { geography, state, .. } = &*self.bodies;
        fits.then(|| self.system.library.compile(&step, geography, state, report))?
    }

    /// Gives an order, and returns its number; `None` if there is no such character, or its queue
    /// is full.
    pub fn give(&mut self, who: Id, order: NewOrder) -> Option<u64> {
        let number = self.bodies.state.peek_serial();
        if !self.change(who, |mind, library| mind.give(order, number, library)) {
            self.system.library.sweep(order.tree);
            return None;
        }
        Some(self.bodies.state.next_serial())
    }

    /// Cancels an order, or all but the routine. Returns whether there was one.
    pub fn cancel(&mut self, who: Id, order: Option<u64>) -> bool {
        self.change(who, |mind, _| mind.cancel(order))
    }

    /// Ends the wait for a verb. Returns whether the ticket was waited for.
    pub fn finish(&mut self, who: Id, ticket: u64, result: Result<(), &str>) -> bool {
        self.change(who, |mind, library| mind.finish(ticket, result, library))
    }

    /// Stirs a character if `change` says that it changed its mind.
    pub fn change(
        &mut self,
        who: Id,
        change: impl FnOnce(&mut Mind, &mut Library) -> bool,
    ) -> bool {
        let changed =
            self.row(who).is_some_and(|row| change(&mut self.minds[row], &mut self.system.library));
        self.bodies.state.stirred.extend(changed.then_some(who));
        changed
    }
}
