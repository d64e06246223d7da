//! The goal action: asks for a plan, follows it, checks it, and asks again when it breaks.
//!
//! A plan is frames on top of the action's own, the next step uppermost.

use std::sync::Arc;

use smallvec::SmallVec;
use townsfolk_lang::Mistake;
use townsfolk_motion::Survey;
use townsfolk_nav::Place;
use townsfolk_store::{Aspect, Failure, FailureKind, Id, KindId, Scene, Topic, View, Whereabouts};

use crate::{
    Library, Mind, Verdict,
    compile::Compiler,
    mind::{Frame, PLANNED},
    planning::Aspiration,
    runner::{DONE, Flow, Runner},
    tree::{Act, Action, Op, TreeId},
};

/// A frame's `step`. Saves store these numbers.
pub(crate) mod achieving {
    pub const ASKED: u16 = 1;
    pub const FOLLOWING: u16 = 2;
    /// There is no plan.
    pub const REFUSED: u16 = 3;
    /// There is none that the character knows of.
    pub const PUZZLED: u16 = 4;
    /// It asks or explores.
    pub const SEEKING: u16 = 5;
}

/// A frame's `data` is the number of its question, and above that a byte for each of these counts.
#[derive(Clone, Copy)]
enum Count {
    /// Plans that have broken since a step succeeded.
    Setbacks = 32,
    /// Plans that have run out without reaching the goal.
    Rounds = 40,
    /// Tries at finding something out.
    Searches = 48,
}

impl Count {
    fn limit(self) -> u64 {
        match self {
            Self::Setbacks => 5,
            Self::Rounds => 250,
            Self::Searches => 8,
        }
    }
}

impl Compiler<'_> {
    pub fn aspiration(&self, text: &str) -> Result<Arc<Aspiration>, Mistake> {
        let holds = self.steady_condition(text)?;
        let domains = self.state.kinds.iter().map(|_| Default::default()).collect();
        Ok(Aspiration { text: text.trim().into(), fails: holds.negated(), holds, domains }.into())
    }
}

impl Library {
    /// The action that a step of a plan ends in.
    pub(crate) fn step_action(&self, step: TreeId, at: Option<KindId>) -> Option<&Action> {
        self.tree(step).nodes.iter().find_map(|node| match &node.op {
            Op::Act(Act::Perform(action)) => Some(&**action),
            Op::Act(Act::Offered(offer)) => self.offer(at?, *offer).map(|action| &**action),
            _ => None,
        })
    }
}

impl Mind {
    /// The steps that are left of the plan of the `achieve` in a frame, in order.
    pub(crate) fn plan_of(&self, index: usize) -> impl Iterator<Item = (TreeId, Option<Id>)> {
        let above = &self.frames[index + 1..];
        let steps = &above[..above.iter().take_while(|frame| frame.node == PLANNED).count()];
        steps.iter().rev().map(|frame| (frame.tree, Id::from_bits(frame.data)))
    }

    fn push_step(&mut self, (tree, target): (TreeId, Option<Id>)) {
        self.frames
            .push(Frame { data: target.map_or(0, Id::to_bits), ..Frame::new(tree, PLANNED) });
    }

    /// Takes the answer to its question for a plan. It must then be stirred.
    pub fn take_verdict(&mut self, Verdict(verdict): Verdict) {
        let Some(top) = self.frames.last_mut() else { return };
        match verdict {
            Ok(steps) => {
                top.step = achieving::FOLLOWING;
                steps.into_iter().rev().for_each(|step| self.push_step(step));
            }
            Err(why) => {
                top.step = if why.is_ignorance { achieving::PUZZLED } else { achieving::REFUSED };
                self.rare().no_plan = Some(why.reason);
            }
        }
    }
}

/// Everyone where they are, but one agent where it will be.
struct Ahead<'a>(&'a Survey<'a>, usize, Option<Place>);

impl Whereabouts for Ahead<'_> {
    fn place_at(&self, row: usize, tick: u64) -> Place {
        self.2.filter(|_| row == self.1).unwrap_or_else(|| self.0.place_at(row, tick))
    }
}

impl Runner<'_, '_> {
    /// The `achieve` on top has no steps.
    pub fn poll_achieve(&mut self, aspiration: &Aspiration) -> Flow {
        let (index, stage) = (self.mind.frames.len() - 1, self.top().step);
        match stage {
            _ if self.holds_at(index, &aspiration.holds) => DONE,
            achieving::ASKED => Flow::Sleep,
            achieving::PUZZLED if self.count(Count::Searches) => self.seek(),
            achieving::REFUSED | achieving::PUZZLED => {
                if stage == achieving::PUZZLED {
                    // Having looked in vain, it no longer trusts what it knew, and will go and see.
                    self.bodies.state.doubt(self.id, |memory| memory.fact.bin().is_some());
                }
                let reason = self.mind.rare().no_plan.take();
                self.fail_with(FailureKind::NoPlan, reason.as_deref().unwrap_or_default())
            }
            achieving::FOLLOWING if !self.count(Count::Rounds) => {
                self.fail_with(FailureKind::NoPlan, "its plans do not bring the goal about")
            }
            _ => self.ask_for_plan(),
        }
    }

    pub fn ask_for_plan(&mut self) -> Flow {
        let number = self.bodies.state.questions.ask(self.id, Topic::Plan);
        let top = self.top();
        (top.step, top.data) = (achieving::ASKED, top.data >> 32 << 32 | u64::from(number));
        Flow::Sleep
    }

    /// Adds one to a count of the `achieve` on top, unless that is at its limit.
    fn count(&mut self, count: Count) -> bool {
        let has_room = self.top().data >> count as u32 & 0xff < count.limit();
        self.top().data += u64::from(has_room) << count as u32;
        has_room
    }

    /// Asks someone in sight, or else explores, by turns.
    fn seek(&mut self) -> Flow {
        let asks = self.top().data >> Count::Searches as u32 & 1 == 1;
        let informant = asks.then(|| self.informant()).flatten();
        self.top().step = achieving::SEEKING;
        self.mind.push_step((informant.map_or(Library::EXPLORE, |_| Library::ASK), informant));
        self.take_step()
    }

    /// Begins the step on top.
    pub fn take_step(&mut self) -> Flow {
        let index = self.mind.frames.iter().rposition(|frame| frame.node != PLANNED).unwrap_or(0);
        let tree = self.top().tree;
        self.check_plan(index).unwrap_or(Flow::Enter(tree, self.library.tree(tree).root()))
    }

    /// The step on top has ended.
    pub fn after_step(&mut self, result: Result<(), Failure>) -> Flow {
        self.mind.frames.pop();
        let index = self.mind.frames.iter().rposition(|frame| frame.node != PLANNED).unwrap_or(0);
        let Some(Op::Achieve(aspiration)) = self.library.op(self.mind.frames[index]) else {
            return Flow::Return(result);
        };
        match result {
            Err(failure) if self.mind.frames[index].step == achieving::FOLLOWING => {
                self.replan(index, failure)
            }
            _ => {
                self.mind.frames[index].data &= !(0xff << Count::Setbacks as u32);
                if self.top().node == PLANNED {
                    self.take_step()
                } else {
                    self.poll_achieve(aspiration)
                }
            }
        }
    }

    fn replan(&mut self, index: usize, failure: Failure) -> Flow {
        self.break_to(index);
        if self.count(Count::Setbacks) { self.ask_for_plan() } else { Flow::Return(Err(failure)) }
    }

    /// Plays the rest of a plan through on the real rules, and gives what follows if it breaks.
    pub fn check_plan(&mut self, index: usize) -> Option<Flow> {
        let (library, outlook) = (self.library, self.outlook());
        let (state, view) = (outlook.survey.state, outlook.view_at(index));
        let (mut supposed, mut place) = (SmallVec::<[_; 16]>::new(), None);
        let broken = self.mind.plan_of(index).find_map(|(step, target)| {
            place = target.and_then(|thing| outlook.survey.place_of(thing)).or(place);
            let action = library.step_action(step, target.and_then(|thing| state.kind_id(thing)));
            let Some(action) = action.filter(|action| !action.rule.when.is_random()) else {
                // Nothing can be told of what comes after a matter of luck.
                return action.map(|_| None);
            };
            let (ahead, view) =
                (Ahead(&outlook.survey, self.row, place), View { supposed: &supposed, ..view });
            let scene = Scene::new(state, &ahead, Some(self.id), &self.dice).about(target);
            match scene.seen_as(&view).propose(&action.rule) {
                Ok(proposal) => supposed.extend_from_slice(proposal.amounts()),
                Err(failure) => return Some(Some((action.name.clone(), failure))),
            }
            None
        });
        let (action, failure) = broken.flatten()?;
        self.record(&action, &failure);
        Some(self.replan(index, failure))
    }

    /// Watches the stock of where the plan in a frame leads next.
    pub fn watch_plan(&mut self, index: usize) {
        let next = self.mind.plan_of(index).next();
        let Some((step, Some(thing))) = next else { return };
        let (library, state) = (self.library, &*self.bodies.state);
        let stock = |step, thing| {
            library.step_action(step, state.kind_id(thing)).map_or(&[][..], |action| &action.stock)
        };
        let rests_on_beliefs = self.mind.believes
            && state.noticed(self.id, thing).is_some()
            && self
                .mind
                .plan_of(index)
                .any(|(step, thing)| thing.is_some_and(|thing| !stock(step, thing).is_empty()));
        match stock(step, thing) {
            _ if rests_on_beliefs => {
                self.watch_all([(self.id, Aspect::Beliefs), (thing, Aspect::Life)]);
            }
            // It may become a kind that has some.
            [] => self.watch_all([(thing, Aspect::Life)]),
            bins => self.watch_all(bins.iter().map(|&(bin, _)| (thing, Aspect::Bin(bin)))),
        }
    }
}
