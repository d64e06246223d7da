//! Recording a run, and playing it again.
//!
//! A replay is eight bytes of signature, the format as four bytes, a checksum as eight, and then a
//! [`Replay`] encoded by `postcard`. Commands are in it as JSON, which names them, so it outlives
//! new commands and does not depend on cargo features.

use serde::{Deserialize, Serialize};

use crate::{
    Command, Error, SaveError, World,
    save::{seal, unseal},
};

const SIGNATURE: &[u8; 8] = b"TOWNSRPL";

/// A run: a save of its start, every command with its tick, and hashes to compare along the way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    source: String,
    start: Vec<u8>,
    entries: Vec<(u64, Entry)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Entry {
    Command(String),
    Hash(u64),
}

/// Why a [`Replay`] did not play to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// Its start could not be restored.
    #[error(transparent)]
    Start(#[from] SaveError),
    /// The world went another way. It stands at the tick where that was found.
    #[error("the run differs at tick {tick}{}: {reason}", since(*.agreed, *.tick))]
    #[non_exhaustive]
    Diverged {
        /// The first tick at which a difference was found.
        tick: u64,
        /// The last at which the hashes were the same, if there was one.
        agreed: Option<u64>,
        /// What differed.
        reason: String,
    },
}

fn since(agreed: Option<u64>, tick: u64) -> String {
    let earlier = agreed.filter(|agreed| agreed + 1 < tick);
    earlier.map(|agreed| format!(", and last agreed at tick {agreed}")).unwrap_or_default()
}

pub(crate) struct Recorder {
    replay: Replay,
    every: u64,
    next_check: u64,
}

impl Replay {
    /// Sets a note of where the world's definition is, for whoever plays it.
    #[must_use]
    pub fn with_source(self, source: &str) -> Self {
        Self { source: source.into(), ..self }
    }

    /// That note.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Its bytes, with a format number and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        seal(SIGNATURE, &postcard::to_stdvec(self).expect("text and numbers always encode"))
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let body = unseal(SIGNATURE, bytes).map_err(|why| match why {
            SaveError::NotASave => SaveError::NotAReplay,
            why => why,
        });
        postcard::from_bytes(body?).map_err(|_| SaveError::Damaged)
    }
}

impl World {
    /// Records every command from now on, with a [`hash`](Self::hash) every so many ticks. A
    /// restore, a rewind or a reload starts the recording over.
    pub fn start_recording(&mut self, hash_every: u64) {
        let entries = vec![(self.tick(), Entry::Hash(self.hash()))];
        let (replay, every) =
            (Replay { source: String::new(), start: self.save(), entries }, hash_every.max(1));
        self.recorder =
            Some(Recorder { replay, every, next_check: self.tick().saturating_add(every) }.into());
    }

    /// Ends the recording, if there is one.
    pub fn stop_recording(&mut self) -> Option<Replay> {
        let mut replay = self.recorder.take()?.replay;
        replay.entries.push((self.tick(), Entry::Hash(self.hash())));
        Some(replay)
    }

    /// Plays a replay from its start to its end, or to the first tick that differs. Its events are
    /// dropped. Returns how many commands it had.
    pub fn replay(&mut self, replay: &Replay) -> Result<usize, ReplayError> {
        self.restore(&replay.start)?;
        let (mut agreed, mut commands) = (None, 0);
        for (tick, entry) in &replay.entries {
            self.run(tick.saturating_sub(self.tick()), |_| {});
            let fault = match entry {
                Entry::Hash(hash) if *hash == self.hash() => {
                    agreed = Some(*tick);
                    continue;
                }
                Entry::Hash(_) => "its hash is another".into(),
                Entry::Command(text) => {
                    match serde_json::from_str(text).map(|command| self.apply(command)) {
                        Ok(Ok(_)) => {
                            commands += 1;
                            continue;
                        }
                        Ok(Err(why)) => format!("a command is refused: {why}"),
                        Err(why) => format!("this build does not know a command: {why}"),
                    }
                }
            };
            return Err(ReplayError::Diverged { tick: *tick, agreed, reason: fault });
        }
        Ok(commands)
    }

    /// Notes a command down if `call`, which carries it out, succeeds. What that calls is not noted.
    pub(crate) fn recorded<T>(
        &mut self,
        command: &Command,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut recorder = self.recorder.take();
        let result = call(self);
        if let Some(recorder) = recorder.as_mut().filter(|_| result.is_ok()) {
            let text = serde_json::to_string(command).expect("a command is plain data");
            recorder.replay.entries.push((self.tick(), Entry::Command(text)));
        }
        self.recorder = recorder;
        result
    }

    /// Goes on recording after a tick.
    pub(crate) fn resume_recording(&mut self, mut recorder: Box<Recorder>) {
        if self.tick() >= recorder.next_check {
            recorder.replay.entries.push((self.tick(), Entry::Hash(self.hash())));
            recorder.next_check = self.tick().saturating_add(recorder.every);
        }
        self.recorder = Some(recorder);
    }

    /// Takes a new start for a recording that was under way.
    pub(crate) fn record_anew(&mut self, recorder: Option<Box<Recorder>>) {
        recorder.into_iter().for_each(|recorder| self.start_recording(recorder.every));
    }
}

/// The first line of every method that is a command. While recording, it notes the command down and
/// calls the method again, as given, with the recorder away.
macro_rules! record {
    ($world:ident.$method:ident($($argument:expr),*), $command:expr) => {
        if $world.recorder.is_some() {
            let command = $command;
            return $world.recorded(&command, |world| world.$method($($argument),*));
        }
    };
}
pub(crate) use record;
