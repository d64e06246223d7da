//! What a mind leaves behind as it goes to sleep: one timer, its watches, and an animation.

use std::ops::Range;

use townsfolk_lang::{Amount, Condition};
use townsfolk_store::{Aspect, Channel, EventKind, Id, Timer, What};

use crate::{
    Library,
    mind::ACTIVE,
    runner::{DONE, Flow, HORIZON, Runner},
    tree::{Act, Op},
};

impl Runner<'_, '_> {
    /// Sets the timer, the watches and the animation for the wait that begins.
    pub fn settle(mut self) {
        let (now, timer) = (self.now(), Timer::new(self.id, Channel::Mind));
        let front = self.mind.orders().next().unwrap_or_default();
        let (mut named, mut is_walking, mut may_move) = (None, false, false);
        // From the top down, since the sooner it wakes anyway, the less there is to forecast.
        for index in front.rev() {
            let frame = self.mind.frames[index];
            match self.library.op(frame) {
                Some(Op::Limit { .. }) => self.wake_at(frame.data),
                Some(Op::Schedule(_)) => self.forecast_schedule(index, may_move),
                Some(Op::Until { condition, .. }) => self.wake_for(index, condition),
                Some(Op::Achieve(aspiration)) => self.wake_soon_for(index, &aspiration.holds, None),
                Some(Op::Utility(utility)) => self.forecast_utility(index, utility),
                Some(Op::Animate { animation, .. }) => named = named.or(Some(*animation)),
                Some(Op::Act(act)) => named = self.animation_of(act),
                Some(Op::Walk(walk)) => (is_walking, may_move) = (self.is_walking(walk), true),
                _ => {}
            }
        }
        let mut replays = self.replay && named.is_some_and(|named| named != Library::WALK);
        if self.mind.is_lively {
            self.forecast_nature();
            if let Some((animation, has_begun)) = self.settle_machine(is_walking) {
                replays |= has_begun && named.is_none();
                named = named.or(Some(animation));
            }
        }
        let wake = self.wake.map_or(0, |tick| tick.max(now + 1));
        if wake != self.mind.wake {
            self.bodies.state.wheel.unset(self.mind.wake, timer);
            if wake != 0 {
                self.bodies.state.wheel.set(wake, timer);
            }
            self.mind.wake = wake;
        }
        self.watch();
        let animation = named.unwrap_or(if is_walking { Library::WALK } else { Library::IDLE });
        if animation != self.mind.animation || replays {
            (self.mind.animation, self.mind.animation_since) = (animation, now);
            let name = self.library.animation(animation);
            self.post(EventKind::Animation, || What::animation(name.clone()));
        }
    }

    /// Wakes when time alone may set off a reaction or change how its goals stand.
    fn forecast_nature(&mut self) {
        for (_, condition) in self.awaited() {
            let soon = self.soon();
            let ticks = self.outlook().scene(None, |scene| condition.next_chance(&scene, soon));
            self.wake_at(self.now() + ticks.unwrap_or(soon));
        }
        if self.mind.goals().next().is_some() {
            self.goals_in_mind().into_iter().for_each(|goal| self.forecast_goal(goal));
            let rests = self.mind.rare.iter().flat_map(|rare| &rare.rests).map(|rest| rest.until);
            let first = rests.filter(|&until| until > self.now()).min();
            first.into_iter().for_each(|until| self.wake_at(until));
        }
    }

    #[inline]
    pub fn unwatch(&mut self) {
        if std::mem::take(&mut self.mind.watching) {
            self.bodies.state.unwatch(self.id);
        }
    }

    /// Has the store stir this mind when anything that its waiting actions read changes.
    pub fn watch(&mut self) {
        let is_active = |order: &Range<usize>| self.mind.frames[order.start].data & ACTIVE != 0;
        let active = self.mind.orders().find(is_active);
        for index in active.unwrap_or_default() {
            match self.library.op(self.mind.frames[index]) {
                Some(Op::Until { condition, .. } | Op::Act(Act::WaitUntil(condition))) => {
                    self.watch_condition(index, condition);
                }
                Some(Op::Achieve(aspiration)) => {
                    self.watch_condition(index, &aspiration.holds);
                    self.watch_plan(index);
                }
                Some(Op::Utility(utility)) => self.watch_utility(index, utility),
                Some(Op::Walk(_)) => self.watch_walk(self.mind.frames[index]),
                _ => {}
            }
        }
        if self.mind.is_lively {
            for (_, condition) in self.awaited() {
                self.watch_all(self.outlook().scene(None, |scene| scene.dependencies(condition)));
            }
            self.goals_in_mind().into_iter().for_each(|goal| self.watch_goal(goal));
        }
    }

    pub fn watch_condition(&mut self, index: usize, condition: &Condition) {
        self.watch_all(self.scene_at(index, |scene| scene.dependencies(condition)));
    }

    pub fn watch_all(&mut self, aspects: impl IntoIterator<Item = (Id, Aspect)>) {
        self.mind.watching = true;
        aspects
            .into_iter()
            .for_each(|(thing, aspect)| self.bodies.state.watch(self.id, thing, aspect));
    }

    pub fn wake_at(&mut self, tick: u64) {
        self.wake = Some(self.wake.map_or(tick, |wake| wake.min(tick)));
    }

    /// Wakes when time alone may have made a condition true.
    pub fn wake_for(&mut self, index: usize, condition: &Condition) {
        let ticks = self.scene_at(index, |scene| condition.next_chance(&scene, HORIZON));
        self.wake_at(self.now() + ticks.unwrap_or(HORIZON));
    }

    /// How many ticks ahead it is worth forecasting what changes often: to the next wake, or a few
    /// minutes, which differ so that a crowd does not wake at once.
    pub fn soon(&self) -> u64 {
        let most = 8192 + self.id.stagger(12);
        self.wake.map_or(most, |wake| wake.saturating_sub(self.now()).clamp(1, most))
    }

    /// The same as [`wake_for`](Self::wake_for), but no later than [soon](Self::soon), and not for
    /// a condition that holds already.
    pub fn wake_soon_for(&mut self, index: usize, condition: &Condition, bar: Option<Amount>) {
        let soon = self.soon();
        let ticks = self.outlook().scene_with_bar(index, bar, |scene| {
            condition
                .next_chance(&scene, soon)
                .filter(|&ticks| ticks > 1 || !condition.holds(&scene))
        });
        self.wake_at(self.now() + ticks.unwrap_or(soon));
    }

    #[inline]
    pub fn sleep_until(&mut self, tick: u64) -> Flow {
        if tick <= self.now() {
            return DONE;
        }
        self.wake_at(tick);
        Flow::Sleep
    }
}
