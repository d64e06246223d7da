//! The lines and questions that scripts show, and the host's responses.

use std::sync::Arc;

use townsfolk_lang::{Amount, Code, Slot};
use townsfolk_store::{
    EventKind, Failure, FailureKind, Id, Prompt, PromptKind, ScriptId, StoryEvent, What,
};

use crate::{
    Book, Refusal, Response, Stage, View,
    play::{Run, Sort, Wait},
    runs::{Flow, Pace},
    script::Op,
    source::{mistake, plain},
    template::{Filler, TextId},
};

/// The longest text that a player can give, in bytes.
const LONGEST_TEXT: usize = 1000;

impl Book {
    pub(crate) fn is_asking(&self, run: &Run) -> bool {
        matches!(run.wait, Wait::Prompt(..)) && !matches!(self.step(run.frame()).op, Op::Say { .. })
    }
}

impl View<'_> {
    /// Every line and question that is being shown, oldest script first.
    pub fn prompts(&self) -> Vec<Prompt> {
        self.play.runs.values().filter_map(|run| self.prompt(run)).collect()
    }

    fn prompt(&self, run: &Run) -> Option<Prompt> {
        let Wait::Prompt(until, offered) = &run.wait else { return None };
        let mut prompt = Prompt::blank(ScriptId::from_bits(run.number));
        (prompt.player, prompt.until) = (run.roles.player, *until);
        let asker = run.roles.me.filter(|_| run.sort != Sort::Scene);
        let (kind, speaker, text) = match &self.book.step(run.frame()).op {
            Op::Say { speaker, text, is_box } => {
                let speaker = speaker.as_ref().and_then(|code| self.thing(code, run).ok());
                (if *is_box { PromptKind::Box } else { PromptKind::Line }, speaker, Some(*text))
            }
            Op::AskNumber { text, .. } => (PromptKind::Number, asker, Some(*text)),
            Op::AskText { text, .. } => (PromptKind::Text, asker, Some(*text)),
            _ => (PromptKind::Choice, None, None),
        };
        let filler = Filler { view: *self, run, speaker, language: self.play.language };
        (prompt.kind, prompt.speaker) = (kind, speaker);
        if let Op::Choose(options, _) = &self.book.step(run.frame()).op {
            prompt.options = offered.iter().map(|&at| filler.text(options[at].text)).collect();
        }
        if let Some(text) = text {
            prompt.id = self.book.texts.all[text as usize].id.clone();
            (prompt.text, prompt.links) = filler.linked(text);
        }
        Some(prompt)
    }
}

impl Stage<'_, '_, '_> {
    pub(crate) fn say(
        &mut self,
        speaker: Option<&Code>,
        text: TextId,
        is_box: bool,
        run: &mut Run,
        pace: Pace,
    ) -> Result<Flow, Failure> {
        speaker.map(|code| self.view().thing(code, run)).transpose()?;
        self.teach_links(text, run);
        run.shown += 1;
        // The time follows from the words as written, so that it is the same in every language.
        let (letters, settings) =
            (self.book.texts.all[text as usize].source.chars().count(), &self.book.settings);
        let ticks =
            self.second() + (letters as u64 * self.second()).div_ceil(settings.reading_speed);
        let is_timed = run.sort == Sort::Remark || !(is_box || settings.host_ends_lines);
        Ok(match pace {
            Pace::Live => {
                Flow::Wait(Wait::Prompt(is_timed.then(|| self.now() + ticks), Vec::new()))
            }
            _ => Flow::Next,
        })
    }

    /// Tells the host of the prompt that a run waits on, if it waits on one.
    pub(crate) fn show(&mut self, run: &Run) {
        let Some(prompt) = self.view().prompt(run) else { return };
        if let Some((who, place)) =
            prompt.speaker.and_then(|who| Some((who, self.view().survey.place_of(who)?)))
        {
            self.cast
                .bodies
                .state
                .post(who, place.map, EventKind::Say, || What::say(prompt.text.as_str().into()));
        }
        self.post(prompt.speaker.or(prompt.player), StoryEvent::shown(Arc::new(prompt)));
    }

    pub(crate) fn teach_links(&mut self, text: TextId, run: &Run) {
        self.book.texts.all[text as usize]
            .template
            .links()
            .for_each(|topic| self.teach(run.roles.player, topic));
    }

    pub(crate) fn teach(&mut self, player: Option<Id>, topic: u32) {
        if let Some(id) = player
            .filter(|&id| self.book.topics[topic as usize].is_hidden && self.state().is_alive(id))
            && self.play.learned.insert((id, topic))
        {
            self.post(player, StoryEvent::learned(self.book.glossary.topics.get(topic).clone()));
        }
    }

    /// Ends the line, or answers the question, that a script shows.
    pub fn respond(&mut self, number: u32, response: Response) -> Result<(), Refusal> {
        let mut run = self.running(number)?.clone();
        let Wait::Prompt(_, offered) = &run.wait else {
            return Err(mistake(format!("script {number} is showing nothing")).into());
        };
        let expected =
            |what: &str| Err(mistake(format!("script {number} waits for {what}")).into());
        let mut next = run.frame().step + 1;
        match (&self.book.step(run.frame()).op, response) {
            (Op::Say { .. }, Response::Continue) => {}
            (Op::Choose(options, _), Response::Choice(at)) if at < offered.len() => {
                next = options[offered[at]].start
            }
            (Op::AskNumber { holder, bin, .. }, Response::Number(number)) => {
                let (holder, slot) = (self.view().thing(holder, &run), Slot::Bin(*bin));
                let state = &mut *self.cast.bodies.state;
                // With no such bin no number would do, so the script must not wait for a better one.
                let Some((holder, def)) =
                    holder.ok().and_then(|id| Some((id, state.bin_def(id, slot)?)))
                else {
                    let failure = Failure::new(
                        FailureKind::Missing,
                        format!("bin `{}` for the number", state.words.bins.get(*bin)),
                    );
                    self.abort(run.number, townsfolk_store::Outcome::Failed(failure));
                    self.take_turns();
                    return Ok(());
                };
                let out_of_range = || {
                    Failure::new(
                        FailureKind::OutOfRange,
                        format!("{} = {number}", state.words.bins.get(*bin)),
                    )
                };
                let amount = Amount::from_f64(number)
                    .and_then(|number| def.admit(number))
                    .ok_or_else(out_of_range)?;
                state.set_amount(holder, slot, amount);
            }
            (Op::AskText { slot, .. }, Response::Text(text)) if text.len() <= LONGEST_TEXT => {
                self.play.texts.insert((run.roles.player, slot.to_string()), plain(&text));
            }
            (Op::Choose(..), _) => {
                return expected(&format!("a choice from 0 to {}", offered.len() - 1));
            }
            (Op::AskNumber { .. }, _) => return expected("a number"),
            (Op::AskText { .. }, _) => {
                return expected(&format!("a text of at most {LONGEST_TEXT} bytes"));
            }
            _ => return expected("`Continue`"),
        }
        self.play.runs.remove(&number);
        run.frame_mut().step = next;
        self.go_on(run, Pace::Live);
        self.take_turns();
        Ok(())
    }
}
