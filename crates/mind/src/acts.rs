//! The atomic actions that are done on the spot.

use std::sync::Arc;

use townsfolk_lang::Slot;
use townsfolk_store::{EventKind, Failure, FailureKind, Id, Kind, Source, Ticket, What};

use crate::{
    News,
    binding::has_line,
    looking::look,
    mind::Frame,
    runner::{DONE, Flow, Runner},
    senses::{Reach, Stimulus},
    tree::{Act, Action, Doer, hosting, offering},
};

impl<'r> Runner<'r, '_> {
    #[inline]
    pub fn act(&mut self, act: &'r Act) -> Flow {
        let frame = *self.top();
        match act {
            Act::Wait { ticks, animation } => {
                if let Some(animation) = animation.filter(|_| frame.step == 0) {
                    self.replay = true;
                    if let Err(failure) = self.pass_machine(self.library.animation(animation)) {
                        return self.fail(failure);
                    }
                }
                self.sleep(|runner| runner.now() + runner.ticks(ticks))
            }
            Act::WaitForTime(time) => {
                self.sleep(|runner| runner.bodies.state.clock.next_strike(runner.now(), *time))
            }
            Act::WaitUntil(condition) if self.scene(|scene| condition.holds(&scene)) => DONE,
            Act::WaitUntil(condition) => {
                self.wake_for(self.mind.frames.len(), condition);
                Flow::Sleep
            }
            Act::Face(target) => {
                let Some(site) = self.site(target) else { return self.missing() };
                if site.place.map == self.bodies.survey().place(self.row).map {
                    self.bodies.face_point(self.row, site.place.point);
                }
                DONE
            }
            Act::FaceToward(facing) => {
                self.bodies.face(self.row, *facing);
                DONE
            }
            Act::Say(text) => {
                self.post(EventKind::Say, || What::say(text.clone()));
                DONE
            }
            Act::Perform(_) | Act::Offered(_) => match self.action(act) {
                Some(action) => {
                    let asks = matches!(act, Act::Offered(_)) && frame.step != offering::BEGUN;
                    let thing = asks.then(|| self.target()).flatten();
                    thing
                        .and_then(|thing| self.wait_for_turn(thing))
                        .unwrap_or_else(|| self.perform(action))
                }
                None => self.fail_with(FailureKind::Missing, "such offer at the target"),
            },
            Act::SetOpen(open) => match self.set_open(*open) {
                Ok(()) => DONE,
                Err(failure) => self.fail(failure),
            },
            Act::Fail(reason) => self.fail(Failure::new(FailureKind::Refused, reason.clone())),
            Act::Stay => Flow::Sleep,
            Act::Edge(action) => {
                self.take_edge(*action).map_or_else(|why| self.fail(why), |()| DONE)
            }
            Act::Signal(name, to) => {
                let Some(to) = self.thing(to) else { return self.missing() };
                self.desk.stimuli.push(Stimulus {
                    name: name.clone(),
                    from: Some(self.id),
                    reach: Reach::One(to),
                });
                DONE
            }
            Act::Noise(name, cells) => {
                self.make_noise(name, *cells);
                DONE
            }
            Act::Look => {
                look(self.row, self.library, self.bodies, self.desk);
                DONE
            }
            Act::Ask | Act::Gossip | Act::Tell(_) => self.converse(act),
            Act::Host { name, arguments, doer } => match frame.step {
                hosting::OPEN => {
                    let ticket = (*doer != Doer::Host).then(|| self.bodies.state.next_serial());
                    let (name, arguments, target) =
                        (name.clone(), arguments.clone(), self.target());
                    if let (Doer::System, Some(ticket)) = (doer, ticket) {
                        self.desk.news.push(News::Verb {
                            who: self.id,
                            name,
                            arguments,
                            target,
                            ticket,
                        });
                    } else {
                        self.post(EventKind::Verb, || {
                            What::verb(name, arguments, target, ticket.map(Ticket::from_bits))
                        });
                    }
                    let Some(data) = ticket else { return DONE };
                    *self.top() = Frame { step: hosting::WAITING, data, ..frame };
                    Flow::Sleep
                }
                hosting::WAITING => Flow::Sleep,
                hosting::DONE => DONE,
                _ => {
                    let reason = self.mind.rare().host_reason.take();
                    self.fail_with(
                        FailureKind::Refused,
                        reason.as_deref().unwrap_or("the host said no"),
                    )
                }
            },
        }
    }

    /// Sleeps until a tick that is worked out as the action begins.
    #[inline]
    fn sleep(&mut self, until: impl FnOnce(&Self) -> u64) -> Flow {
        if self.top().step == 0 {
            let data = until(self);
            *self.top() = Frame { step: 1, data, ..*self.top() };
        }
        let until = self.top().data;
        self.sleep_until(until)
    }

    pub fn target(&self) -> Option<Id> {
        self.mind.target(self.mind.frames.len(), self.library)
    }

    fn action(&self, act: &'r Act) -> Option<&'r Action> {
        match act {
            Act::Perform(action) => Some(action),
            Act::Offered(offer) => {
                let kind = self.bodies.state.kind_id(self.target()?)?;
                self.library.offer(kind, *offer).map(|action| &**action)
            }
            _ => None,
        }
    }

    /// The rule is checked as the action begins, and checked again and applied as it ends.
    fn perform(&mut self, action: &Action) -> Flow {
        let begins = self.top().step == 0;
        let flow = self.sleep(|runner| runner.now() + runner.ticks(&action.takes));
        let ends = matches!(flow, Flow::Return(_));
        self.replay |= begins && !ends && action.animation.is_some();
        if !begins && !ends {
            return flow;
        }
        let target = self.target();
        let proposal = self.truth(|scene| scene.propose(&action.rule)).and_then(|proposal| {
            if begins { self.pass_machine(&action.name) } else { Ok(()) }.map(|()| proposal)
        });
        // An edge may have had effects of its own.
        let proposal = match proposal {
            Ok(_) if begins && ends && self.mind.is_lively => {
                self.truth(|scene| scene.propose(&action.rule))
            }
            proposal => proposal,
        };
        let flow = match proposal {
            Err(failure) => self.fail(failure),
            Ok(proposal) if ends => {
                proposal.commit(self.bodies.state);
                self.post(EventKind::Applied, || What::applied(action.name.clone(), target));
                action.noise.into_iter().for_each(|cells| self.make_noise(&action.name, cells));
                flow
            }
            Ok(_) => flow,
        };
        target.into_iter().for_each(|thing| self.observe(thing));
        flow
    }

    /// A character that has had to do with a thing knows how it stands.
    #[inline]
    pub fn observe(&mut self, thing: Id) {
        if let Some(place) =
            self.mind.believes.then(|| self.bodies.survey().place_of(thing)).flatten()
        {
            self.bodies.state.observe(self.id, thing, place, Source::Seen);
        }
    }

    fn make_noise(&mut self, name: &Arc<str>, cells: f64) {
        let reach = Reach::Around(self.bodies.survey().place(self.row), cells);
        self.desk.stimuli.push(Stimulus { name: name.clone(), from: Some(self.id), reach });
    }

    fn set_open(&mut self, open: bool) -> Result<(), Failure> {
        let (slot, state) = (Slot::Bin(Kind::OPEN), &*self.bodies.state);
        let bin = self.target().and_then(|thing| Some((thing, state.bin_def(thing, slot)?)));
        let (thing, amount) = (bin.and_then(|(thing, bin)| Some((thing, bin.admit(open.into())?))))
            .ok_or_else(|| Failure::new(FailureKind::Missing, "`open` bin on the target"))?;
        let geography = self.bodies.geography;
        for door in
            state.name_index(thing).into_iter().flat_map(|name| geography.doors_of_gate(name))
        {
            if let Some(lock) = geography.lock(door) {
                self.truth(|scene| scene.check(&lock.open_when))?;
            }
        }
        self.bodies.state.set_amount(thing, slot, amount);
        self.observe(thing);
        let label = self.label();
        self.post(EventKind::Applied, || What::applied(label.clone(), Some(thing)));
        Ok(())
    }

    /// A wait keeps the time that it has left, a timed rule starts over, and a host verb is asked
    /// for again.
    pub fn exit_act(&mut self, act: &Act, index: usize) {
        let (now, frame) = (self.now(), &mut self.mind.frames[index]);
        match act {
            Act::Wait { .. } => frame.data = frame.data.saturating_sub(now),
            Act::Perform(_) => *frame = Frame::new(frame.tree, frame.node),
            Act::Offered(_) => {
                let stage = std::mem::replace(frame, Frame::new(frame.tree, frame.node)).step;
                match (stage, self.mind.target(index, self.library)) {
                    (offering::BEGUN, Some(thing)) if has_line(self.bodies.state, thing) => {
                        self.release(thing)
                    }
                    (offering::IN_LINE, Some(thing)) => self.leave_line(thing),
                    _ => {}
                }
            }
            Act::Host { doer, .. } if frame.step == hosting::WAITING => {
                let ticket = std::mem::replace(frame, Frame::new(frame.tree, frame.node)).data;
                match doer {
                    Doer::System => self.desk.news.push(News::VerbStopped { who: self.id, ticket }),
                    _ => self.post(EventKind::VerbStopped, || {
                        What::verb_stopped(Ticket::from_bits(ticket))
                    }),
                }
            }
            _ => {}
        }
    }

    pub fn resume_act(&mut self, act: &Act, index: usize) {
        if let Act::Wait { .. } = act {
            self.mind.frames[index].data += self.now();
        }
    }

    #[inline]
    pub fn animation_of(&self, act: &'r Act) -> Option<u32> {
        match act {
            Act::Wait { animation, .. } => *animation,
            Act::Offered(_) if self.mind.frames.last()?.step == offering::IN_LINE => None,
            _ => self.action(act)?.animation,
        }
    }
}
