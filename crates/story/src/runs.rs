//! Plays scripts: each runs until it has to wait.

use std::sync::Arc;

use townsfolk_lang::Code;
use townsfolk_store::{Dice, Failure, FailureKind, Id, Outcome, Purpose, ScriptId, StoryEvent};

use crate::{
    Book, Refusal, Stage, View,
    play::{Alarm, Frame, Roles, Run, Slots, Sort, Wait},
    script::{Op, Step, Test},
    search::bare,
    source::mistake,
    stage::refused,
    template::Filler,
    triggers::Lookout,
};

/// How many steps a script may take without time passing.
pub const FUEL: u32 = 10_000;
/// How deeply scripts may call each other.
pub(crate) const DEEPEST: usize = 32;
/// How many scripts may run at once.
const MOST_RUNS: usize = 10_000;

/// A script that is being played.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScriptInfo {
    /// The number of this performance.
    pub script: ScriptId,
    /// The scene's name, or else the heading.
    pub name: Arc<str>,
    /// The line that it is at.
    pub line: Arc<str>,
    /// What it waits for, in words.
    pub waiting: String,
    /// The characters that it has borrowed.
    pub actors: Vec<Id>,
}

/// How a script goes on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    Live,
    /// Only its effects happen, up to the next question or verb of another system.
    Skip,
    /// The same, and the first option of each choice is taken.
    Finish,
    /// As `Skip`, for an answer that is broken off. Other systems' verbs are left for afterwards.
    Cut,
}

/// What a step leads to.
pub(crate) enum Flow {
    Next,
    Jump(usize),
    /// It has changed the frames itself.
    Again,
    Wait(Wait),
    Over,
}

impl Book {
    pub(crate) fn step(&self, frame: &Frame) -> &Step {
        &self.scripts[frame.script as usize].steps[frame.step]
    }

    pub(crate) fn name_of(&self, run: &Run) -> Arc<str> {
        self.scripts[run.frames[0].script as usize].name.clone()
    }
}

impl View<'_> {
    /// The scripts that are being played or wait their turn, oldest first.
    pub fn scripts(&self) -> Vec<ScriptInfo> {
        self.play.runs.values().map(|run| self.script_info(run)).collect()
    }

    pub(crate) fn script_info(&self, run: &Run) -> ScriptInfo {
        let (state, step) = (self.survey.state, self.book.step(run.frame()));
        let list = |ids: &mut dyn Iterator<Item = Id>| {
            ids.map(|id| state.label(id)).collect::<Vec<_>>().join(" and ")
        };
        let waiting = match (&run.wait, &step.op) {
            (Wait::Turn, _) => {
                let mut taken =
                    self.wanted(run).into_iter().filter(|who| self.play.borrowed.contains_key(who));
                format!("waiting its turn for {}", list(&mut taken))
            }
            (Wait::Latecomer(_), _) => "waiting for an actor that another script has".into(),
            (Wait::Tasks(_), _) => {
                format!(
                    "waiting for {}",
                    list(&mut run.tasks.iter().filter(|it| it.is_awaited).map(|it| it.who))
                )
            }
            (Wait::Condition, Op::WaitUntil(condition)) => {
                let dice = self.still_dice();
                format!(
                    "waiting until {}",
                    condition.unmet(&self.scene(run.roles, &dice)).unwrap_or(&step.line)
                )
            }
            (
                Wait::Opening(tick)
                | Wait::Cue(tick)
                | Wait::Time(tick)
                | Wait::Prompt(Some(tick), _),
                _,
            ) => {
                format!("waiting until tick {tick}")
            }
            _ => "waiting for the player".into(),
        };
        let (name, actors) =
            (self.book.name_of(run), run.actors.iter().map(|actor| actor.0).collect());
        ScriptInfo {
            script: ScriptId::from_bits(run.number),
            name,
            line: step.line.clone(),
            waiting,
            actors,
        }
    }

    pub(crate) fn passes(&self, test: &Test, run: &Run, dice: &Dice) -> bool {
        match test {
            Test::Rule(condition) => condition.holds(&self.scene(run.roles, dice)),
            // An answer in any language counts, so that the one shown cannot change the world.
            Test::Text { slot, text, equal } => {
                let plain = |text: &str| crate::source::without_article(&bare(text)).to_owned();
                let given = self
                    .play
                    .texts
                    .get(&(run.roles.player, slot.to_string()))
                    .map(|text| plain(text));
                let mut languages = (0..self.book.languages.len()).map(Some).chain([None]);
                let expected =
                    |language| Filler { view: *self, run, speaker: None, language }.text(*text);
                languages.any(|language| given == Some(plain(&expected(language)))) == *equal
            }
        }
    }

    /// The thing that a line of a script names.
    pub(crate) fn thing(&self, code: &Code, run: &Run) -> Result<Id, Failure> {
        let dice = self.still_dice();
        let found =
            self.scene(run.roles, &dice).thing(code).filter(|&id| self.survey.state.is_alive(id));
        found.ok_or_else(|| {
            Failure::new(
                FailureKind::Missing,
                format!("actor for `{}`", self.book.step(run.frame()).line),
            )
        })
    }
}

impl Stage<'_, '_, '_> {
    /// Starts a scene, and returns the number of the performance.
    pub fn start(
        &mut self,
        scene: &str,
        me: Option<Id>,
        player: Option<Id>,
    ) -> Result<u32, Refusal> {
        let script = self.book.scene_scripts[crate::book::current(
            "scene",
            &self.book.scenes,
            scene,
            &self.state().words,
        )? as usize];
        let roles = Roles { me, player: player.or(self.view().player()) };
        let number = self.begin(script, Sort::Scene, roles, Slots::new())?;
        self.take_turns();
        Ok(number)
    }

    /// Applies what is left of a script at once: up to its next question, or else `to_the_end`.
    /// Returns whether it has halted for another system to carry out a verb, and wants skipping on.
    pub fn skip(&mut self, number: u32, to_the_end: bool) -> Result<bool, Refusal> {
        self.running(number)?;
        self.hurry_at(number, if to_the_end { Pace::Finish } else { Pace::Skip });
        let is_halted =
            self.play.runs.get(&number).is_some_and(|run| matches!(run.wait, Wait::Cue(_)));
        self.take_turns();
        Ok(is_halted)
    }

    /// Ends a script where it is.
    pub fn stop(&mut self, number: u32) -> Result<(), Refusal> {
        self.running(number)?;
        self.abort(number, Outcome::Cancelled);
        self.take_turns();
        Ok(())
    }

    pub(crate) fn running(&self, number: u32) -> Result<&Run, Refusal> {
        self.play
            .runs
            .get(&number)
            .ok_or_else(|| mistake(format!("script {number} is not running")).into())
    }

    pub(crate) fn new_run(
        &mut self,
        script: u32,
        sort: Sort,
        roles: Roles,
        slots: Slots,
    ) -> Result<Run, Failure> {
        if self.play.runs.len() >= MOST_RUNS {
            return Err(refused(format!("at most {MOST_RUNS} scripts run at once")));
        }
        let mut numbers = (self.play.last_run + 1..Alarm::MOST).chain(1..);
        let number =
            numbers.find(|number| !self.play.runs.contains_key(number)).unwrap_or_default();
        self.play.last_run = number;
        let seed =
            Dice::new(self.state().seed, number.into(), self.now(), Purpose::Story).below(u64::MAX);
        Ok(Run {
            number,
            sort,
            roles,
            seed,
            slots,
            frames: vec![Frame::new(script)],
            ..Run::default()
        })
    }

    pub(crate) fn begin(
        &mut self,
        script: u32,
        sort: Sort,
        roles: Roles,
        slots: Slots,
    ) -> Result<u32, Failure> {
        let run = self.new_run(script, sort, roles, slots)?;
        let number = run.number;
        self.go_on(run, Pace::Live);
        Ok(number)
    }

    /// Whether what a run waits for has come. If not, its alarm is set again.
    pub(crate) fn is_due(&mut self, number: u32) -> bool {
        let Some(run) = self.play.runs.get(&number) else { return false };
        match (&run.wait, &self.book.step(run.frame()).op, run.roles) {
            (Wait::Turn | Wait::Latecomer(_), ..) => true,
            (Wait::Condition, Op::WaitUntil(condition), roles) => {
                let mut lookout = self.lookout(Alarm::Run(number));
                let is_met = lookout.look(&self.view(), condition, None, roles).is_met;
                self.keep_watch(Alarm::Run(number), lookout);
                is_met
            }
            (wait, ..) => wait.until().is_some_and(|tick| tick <= self.now()),
        }
    }

    /// Goes on with a run that is due.
    pub(crate) fn resume(&mut self, number: u32) {
        let Some(mut run) = self.play.runs.remove(&number) else { return };
        match run.wait {
            Wait::Tasks(_) => match self.check_tasks(&mut run) {
                Ok(()) => self.park(run),
                Err(failure) => self.finish(run, Outcome::Failed(failure)),
            },
            _ => self.end_wait(run, Pace::Live),
        }
    }

    /// Skips an answer, unless it waits on a question.
    pub(crate) fn hurry(&mut self, number: u32) {
        self.hurry_at(number, Pace::Cut);
    }

    fn hurry_at(&mut self, number: u32, pace: Pace) {
        let is_asking = self.play.runs.get(&number).is_some_and(|run| self.book.is_asking(run));
        if (pace == Pace::Finish || !is_asking)
            && let Some(mut run) = self.play.runs.remove(&number)
        {
            match self.cut_tasks_short(&mut run) {
                Ok(()) if is_asking => self.go_on(run, pace),
                Ok(()) => self.end_wait(run, pace),
                Err(failure) => self.finish(run, Outcome::Failed(failure)),
            }
        }
    }

    /// Goes on after the step that a run has waited on, or with the one that it has yet to do.
    pub(crate) fn end_wait(&mut self, mut run: Run, pace: Pace) {
        let is_done = match run.wait {
            Wait::Time(_) | Wait::Condition | Wait::Prompt(..) => true,
            Wait::Tasks(_) => matches!(self.book.step(run.frame()).op, Op::Direct(..)),
            _ => false,
        };
        run.frame_mut().step += usize::from(is_done);
        self.go_on(run, pace);
    }

    pub(crate) fn go_on(&mut self, mut run: Run, pace: Pace) {
        self.stop_waiting(&run);
        if !run.has_begun() {
            if pace == Pace::Live && !self.borrow_all(&mut run) {
                return self.park(Run { wait: Wait::Turn, ..run });
            } else if run.sort == Sort::Scene {
                self.post(
                    run.roles.me,
                    StoryEvent::began(ScriptId::from_bits(run.number), self.book.name_of(&run)),
                );
            }
        }
        // While skipping: whether anything has changed since a loop last went round.
        let mut has_changed = true;
        while self.burn(run.number) {
            if matches!(pace, Pace::Skip | Pace::Finish) && !self.cast.system.news.is_empty() {
                return self.park(Run { wait: Wait::Cue(self.now() + 1), ..run });
            } else if !matches!(run.wait, Wait::Latecomer(_)) {
                run.wait = Wait::Cue(0);
            }
            let (op, at) = (&self.book.step(run.frame()).op, run.frame().step);
            has_changed |=
                matches!(op, Op::Apply(_) | Op::Direct(..) | Op::Teleport(..) | Op::Advance { .. });
            let flow = self.perform(op, &mut run, pace);
            run.wait = Wait::Cue(0);
            match flow {
                Ok(Flow::Next) => run.frame_mut().step += 1,
                Ok(Flow::Jump(to)) if to < at && pace != Pace::Live => {
                    let goes_round =
                        match &self.book.scripts[run.frame().script as usize].steps[to].op {
                            Op::Unless(Test::Rule(condition), _)
                                if condition.codes().next().is_none() =>
                            {
                                false
                            }
                            Op::Rounds(..) => true,
                            _ => std::mem::take(&mut has_changed),
                        };
                    run.frame_mut().step = if goes_round { to } else { at + 1 };
                }
                Ok(Flow::Jump(to)) => run.frame_mut().step = to,
                Ok(Flow::Again) => {}
                Ok(Flow::Wait(wait)) => {
                    run.wait = wait;
                    self.show(&run);
                    return self.park(run);
                }
                Ok(Flow::Over) => return self.finish(run, Outcome::Done),
                Err(failure) => return self.finish(run, Outcome::Failed(failure)),
            }
        }
        self.stop_runaway_run(run);
    }

    /// Ends a script that has been skipped round and round.
    pub fn stop_runaway(&mut self, number: u32) {
        if let Some(run) = self.play.runs.remove(&number) {
            self.stop_runaway_run(run);
            self.take_turns();
        }
    }

    fn stop_runaway_run(&mut self, run: Run) {
        let failure = Failure::new(FailureKind::Runaway, self.book.step(run.frame()).line.clone());
        self.finish(run, Outcome::Failed(failure));
    }

    /// Counts one step of a run, and returns whether it may take that.
    pub(crate) fn burn(&mut self, number: u32) -> bool {
        let spent = self.spent.entry(number).or_default();
        *spent += 1;
        *spent <= FUEL
    }

    fn perform(&mut self, op: &Op, run: &mut Run, pace: Pace) -> Result<Flow, Failure> {
        let is_live = pace == Pace::Live;
        Ok(match op {
            Op::Say { speaker, text, is_box } => {
                return self.say(speaker.as_ref(), *text, *is_box, run, pace);
            }
            Op::Direct(actors, direction) => return self.direct(actors, direction, run, pace),
            Op::Teleport(actors, place) => return self.send(actors, place, run, pace),
            Op::WaitFor(actor) => {
                let actor = actor.as_ref().map(|code| self.view().thing(code, run)).transpose()?;
                self.await_tasks(actor, run)?
            }
            Op::Free(actors) => {
                for code in actors {
                    let who = self.view().thing(code, run)?;
                    self.hand_back(run, Some(who));
                }
                Flow::Next
            }
            Op::Apply(rule) => {
                let dice = run.dice();
                self.apply(rule, run.roles, &dice).map(|()| Flow::Next)?
            }
            &Op::Wait([least, most]) if is_live && most > 0 => Flow::Wait(Wait::Time(
                self.now() + (least + run.dice().below(most - least + 1)).max(1),
            )),
            Op::WaitUntil(condition)
                if is_live && !condition.holds(&self.view().scene(run.roles, &run.dice())) =>
            {
                Flow::Wait(Wait::Condition)
            }
            Op::Wait(_) | Op::WaitUntil(_) => Flow::Next,
            Op::Jump(to) => Flow::Jump(*to),
            Op::Unless(test, to) => {
                let dice = run.dice();
                if self.view().passes(test, run, &dice) { Flow::Next } else { Flow::Jump(*to) }
            }
            Op::Rounds(times, to) => {
                let Frame { step, rounds, .. } = run.frame_mut();
                let begun = rounds.remove(step).unwrap_or(0);
                rounds.extend((begun < *times).then(|| (*step, begun + 1)));
                if begun < *times { Flow::Next } else { Flow::Jump(*to) }
            }
            Op::Choose(options, to) => {
                let (view, dice) = (self.view(), run.dice());
                let is_open = |&at: &usize| {
                    options[at].test.as_ref().is_none_or(|test| view.passes(test, run, &dice))
                };
                let open: Vec<_> = (0..options.len()).filter(is_open).collect();
                run.shown += 1;
                match open.first() {
                    None => Flow::Jump(*to),
                    Some(&first) if pace == Pace::Finish => Flow::Jump(options[first].start),
                    Some(_) => Flow::Wait(Wait::Prompt(None, open)),
                }
            }
            Op::AskNumber { text, .. } | Op::AskText { text, .. } => {
                self.teach_links(*text, run);
                run.shown += 1;
                match pace {
                    Pace::Finish => Flow::Next,
                    _ => Flow::Wait(Wait::Prompt(None, Vec::new())),
                }
            }
            Op::Variants(starts) => {
                let key = (run.roles.player, run.frame().script);
                let last =
                    self.play.variants.get(&key).copied().filter(|&last| last < starts.len());
                let drawn =
                    run.dice().below((starts.len() - usize::from(last.is_some())) as u64) as usize;
                let variant = drawn + usize::from(last.is_some_and(|last| drawn >= last));
                self.play.variants.insert(key, variant);
                Flow::Jump(starts[variant])
            }
            Op::Call(scene) => self.call(self.book.scene_scripts[*scene as usize], run)?,
            Op::Start(scene) => {
                let script = self.book.scene_scripts[*scene as usize];
                let other = self.new_run(script, Sort::Scene, run.roles, run.slots.clone())?;
                self.park(Run { wait: Wait::Opening(self.now() + 1), ..other });
                Flow::Next
            }
            Op::Learn(topic) => {
                self.teach(run.roles.player, *topic);
                Flow::Next
            }
            &Op::Advance { quest, stage } => {
                let player =
                    run.roles.player.ok_or_else(|| Failure::new(FailureKind::Missing, "player"))?;
                match self.enter_stage(player, quest, stage, run.roles.me) {
                    Some(script) => self.call(script, run)?,
                    None => Flow::Next,
                }
            }
            Op::Goodbye => {
                run.roles.player.into_iter().for_each(|player| self.end_talk(player));
                Flow::Next
            }
            Op::Stop => Flow::Over,
            Op::Return if run.frames.len() > 1 => {
                run.frames.pop();
                Flow::Again
            }
            Op::Return => match self.await_tasks(None, run)? {
                Flow::Next => Flow::Over,
                wait => wait,
            },
        })
    }

    fn call(&mut self, script: u32, run: &mut Run) -> Result<Flow, Failure> {
        if run.frames.len() >= DEEPEST {
            return Err(refused(format!("scripts call each other at most {DEEPEST} deep")));
        }
        run.frame_mut().step += 1;
        run.frames.push(Frame::new(script));
        Ok(Flow::Again)
    }

    /// Puts a run away, with its alarm set for what it waits for.
    pub(crate) fn park(&mut self, run: Run) {
        let (number, is_watching) = (run.number, run.wait == Wait::Condition);
        self.play
            .queued
            .extend(matches!(run.wait, Wait::Turn | Wait::Latecomer(_)).then_some(number));
        self.wake_at(Alarm::Run(number), run.wait.until());
        self.play.runs.insert(number, run);
        // This sets its watches. A crossing earlier in the tick does not end a wait that is new.
        if is_watching {
            self.is_due(number);
        }
    }

    fn stop_waiting(&mut self, run: &Run) {
        self.play.queued.remove(&run.number);
        match run.wait {
            Wait::Prompt(..) => {
                self.post(run.roles.player, StoryEvent::cleared(ScriptId::from_bits(run.number)))
            }
            Wait::Condition => {
                self.lookout(Alarm::Run(run.number));
                self.keep_watch(Alarm::Run(run.number), Lookout::default());
            }
            _ => {}
        }
    }

    pub(crate) fn abort(&mut self, number: u32, outcome: Outcome) {
        if let Some(run) = self.play.runs.remove(&number) {
            self.finish(run, outcome);
        }
    }

    pub(crate) fn finish(&mut self, mut run: Run, outcome: Outcome) {
        self.stop_waiting(&run);
        self.wake_at(Alarm::Run(run.number), None);
        self.hand_back(&mut run, None);
        if run.sort == Sort::Scene || matches!(outcome, Outcome::Failed(_)) {
            self.post(
                run.roles.me,
                StoryEvent::ended(
                    ScriptId::from_bits(run.number),
                    self.book.name_of(&run),
                    outcome,
                ),
            );
        }
    }
}

impl Wait {
    pub(crate) fn until(&self) -> Option<u64> {
        match *self {
            Self::Opening(tick)
            | Self::Cue(tick)
            | Self::Latecomer(tick)
            | Self::Time(tick)
            | Self::Tasks(tick) => Some(tick),
            Self::Prompt(until, _) => until,
            Self::Turn | Self::Condition => None,
        }
    }
}
