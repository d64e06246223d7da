//! Picking an action's `target`, and claiming it or waiting in line for it.

use std::sync::Arc;

use townsfolk_motion::Target;
use townsfolk_store::{Failure, FailureKind, Id, State, Topic};

use crate::{
    mind::Frame,
    runner::{Flow, Runner},
    senses::in_sight,
    tree::{Hold, NodeId, binding, offering},
};

/// Whether a thing's offers are claimed on arriving, by turns.
pub(crate) fn has_line(state: &State, thing: Id) -> bool {
    state.kind(thing).is_some_and(|kind| kind.queue > 0)
}

impl Hold {
    fn claims(self, thing: Id, state: &State) -> bool {
        self == Self::Claim || self == Self::Offer && !has_line(state, thing)
    }

    /// The living thing on which a bound frame has a claim.
    pub fn claimed(self, frame: Frame, state: &State) -> Option<Id> {
        Id::from_bits(frame.data)
            .filter(|&thing| self.claims(thing, state) && state.is_alive(thing))
    }
}

impl Runner<'_, '_> {
    pub fn bind(&mut self, target: &Target, sought: &Arc<str>, hold: Hold, child: NodeId) -> Flow {
        let frame = *self.top();
        let thing = match (target, frame.step) {
            (_, binding::ASKED) => return Flow::Sleep,
            (Target::Nearest(choice), _) if choice.visible => {
                let mut near = std::mem::take(&mut self.desk.near);
                self.bodies.take_census();
                in_sight(&self.outlook(), Some(self.mind.frames.len()), choice, &mut near);
                self.desk.near = near;
                self.desk.near.first().map(|seen| seen.0)
            }
            (Target::Nearest(choice), step) => {
                let found = Id::from_bits(frame.data);
                let state = &mut *self.bodies.state;
                // What was nearest when the question was decided may have been taken since.
                let is_gone = |thing| {
                    !state.is_alive(thing)
                        || choice.free
                            && hold.claims(thing, state)
                            && !state.can_claim(thing, self.id)
                };
                if step == binding::OPEN || found.is_some_and(is_gone) {
                    let number = state.questions.ask(self.id, Topic::Nearest);
                    *self.top() = Frame { step: binding::ASKED, data: number.into(), ..frame };
                    return Flow::Sleep;
                }
                found
            }
            _ => self.thing(target),
        };
        if let Err(failure) = self.take_hold(thing, hold, sought) {
            return self.fail(failure);
        }
        *self.top() = Frame { step: binding::BOUND, data: thing.map_or(0, Id::to_bits), ..frame };
        Flow::Enter(frame.tree, child)
    }

    /// Takes what a bound frame gave up when it was suspended.
    pub fn hold_again(
        &mut self,
        frame: Frame,
        hold: Hold,
        sought: &Arc<str>,
    ) -> Result<(), Failure> {
        if hold == Hold::Nothing {
            Ok(())
        } else {
            self.take_hold(Id::from_bits(frame.data), hold, sought)
        }
    }

    #[inline]
    fn take_hold(
        &mut self,
        thing: Option<Id>,
        hold: Hold,
        sought: &Arc<str>,
    ) -> Result<(), Failure> {
        let state = &mut *self.bodies.state;
        let Some(thing) = thing.filter(|&thing| hold == Hold::Nothing || state.is_alive(thing))
        else {
            return Err(Failure::new(FailureKind::Missing, sought.clone()));
        };
        if hold.claims(thing, state) {
            if !state.can_claim(thing, self.id) {
                return Err(Failure::new(FailureKind::Taken, state.label(thing)));
            }
            state.claims.take(thing, self.id);
        }
        Ok(())
    }

    pub fn release(&mut self, thing: Id) {
        self.bodies.state.claims.release(thing, self.id);
        self.call_next(thing);
    }

    pub fn leave_line(&mut self, thing: Id) {
        self.bodies.state.claims.leave_line(thing, self.id);
        self.call_next(thing);
    }

    fn call_next(&mut self, thing: Id) {
        let state = &mut *self.bodies.state;
        if has_line(state, thing) {
            state.stirred.extend(state.claims.line(thing).next());
        }
    }

    /// The offer on top has yet to begin. Gives what follows unless it is the character's turn, for
    /// which it then has the claim.
    pub fn wait_for_turn(&mut self, thing: Id) -> Option<Flow> {
        let (frame, id) = (*self.top(), self.id);
        let state = &mut *self.bodies.state;
        let (is_in_line, takes_turns) = (frame.step == offering::IN_LINE, has_line(state, thing));
        let is_first = state.claims.line(thing).next().is_none_or(|first| first == id);
        let is_holder = || state.claims.holders(thing).any(|holder| holder == id);
        if !takes_turns || state.can_claim(thing, id) && (is_first || is_holder()) {
            if takes_turns {
                state.claims.take(thing, id);
            }
            if is_in_line {
                *self.top() = Frame::new(frame.tree, frame.node);
                self.leave_line(thing);
            }
            return None;
        }
        if !is_in_line {
            if !state.can_use(thing, id) {
                let failure = Failure::new(FailureKind::Taken, state.label(thing));
                return Some(self.fail(failure));
            }
            state.claims.join_line(thing, id);
            let data = state.next_serial();
            *self.top() = Frame { step: offering::IN_LINE, data, ..frame };
        }
        Some(Flow::Sleep)
    }
}
