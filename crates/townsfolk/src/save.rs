//! Saves: eight bytes of signature, the format as four bytes, a checksum as eight, and then, encoded
//! by `postcard`, a sketch of the definition and each crate's part of the state. Numbers in the header have their low byte first.

use serde::{Deserialize, Serialize};
use townsfolk_mind::{Mind, SavedMinds};
use townsfolk_motion::{Motion, SavedMotion, new_body};
use townsfolk_store::{Damaged, SavedStore};
use xxhash_rust::xxh3::xxh3_64;

use crate::{SaveError, World, migration::Sketch, systems::SYSTEMS};

const SIGNATURE: &[u8; 8] = b"TOWNSFLK";
const FORMAT: u32 = 1;

/// Format 1. Its fields and their order are the bytes on disk. The economy's part, if the world
/// has one, follows it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedWorld {
    pub store: SavedStore,
    pub motion: SavedMotion,
    pub minds: SavedMinds,
    /// The part of each optional system that has one, by its name.
    pub systems: Vec<(String, Vec<u8>)>,
}

/// Puts a signature, the format and a checksum before some bytes.
pub(crate) fn seal(signature: &[u8; 8], body: &[u8]) -> Vec<u8> {
    [&signature[..], &FORMAT.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
}

/// Checks what [`seal`] put there, and gives the rest.
pub(crate) fn unseal<'a>(signature: &[u8; 8], bytes: &'a [u8]) -> Result<&'a [u8], SaveError> {
    let rest = bytes.strip_prefix(signature).ok_or(SaveError::NotASave)?;
    let (format, rest) = rest.split_first_chunk().ok_or(SaveError::Damaged)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(SaveError::Damaged)?;
    match u32::from_le_bytes(*format) {
        newer if newer > FORMAT => Err(SaveError::Newer(newer)),
        FORMAT if u64::from_le_bytes(*checksum) == xxh3_64(body) => Ok(body),
        _ => Err(SaveError::Damaged),
    }
}

/// A save's parts, and last the bytes of the economy's.
pub(crate) fn decode(save: &[u8]) -> Result<(Sketch, SavedWorld, &[u8]), SaveError> {
    let ((sketch, saved), economy) =
        postcard::take_from_bytes(unseal(SIGNATURE, save)?).map_err(|_| SaveError::Damaged)?;
    Ok((sketch, saved, economy))
}

impl World {
    /// The whole state, as bytes. The world's definition is not in them: they name its content.
    pub fn save(&self) -> Vec<u8> {
        let sketch =
            postcard::to_stdvec(&self.outline.sketch).expect("text and numbers always encode");
        seal(SIGNATURE, &[sketch, self.encode()].concat())
    }

    /// A hash of the whole state. It is the same on every machine and at any number of threads.
    pub fn hash(&self) -> u64 {
        xxh3_64(&self.encode())
    }

    fn encode(&self) -> Vec<u8> {
        let saved = SavedWorld {
            store: SavedStore::of(&self.store),
            motion: self.survey(SavedMotion::of),
            minds: self
                .read_minds(|minds| SavedMinds::of(minds, &self.minds.library, &self.store.state)),
            systems: (SYSTEMS.iter())
                .filter_map(|system| Some((system.name().into(), system.save(self)?)))
                .collect(),
        };
        self.encode_economy(
            postcard::to_stdvec(&saved).expect("plain numbers, text and lists always encode"),
        )
    }

    /// Puts this world into the state of a save. It then goes on exactly as the saved one would.
    ///
    /// If the definition has changed since, the result lists what had to be reset.
    pub fn restore(&mut self, save: &[u8]) -> Result<Vec<String>, SaveError> {
        let (sketch, saved, economy) = decode(save)?;
        let recorder = self.recorder.take();
        let notes = self.take_on(&saved, economy, &sketch).map_err(SaveError::mismatch);
        match notes {
            Ok(_) => self.record_anew(recorder),
            Err(_) => self.recorder = recorder,
        }
        notes
    }

    /// Builds the new state beside the old, and changes over only when all of it is sound.
    fn take_on(
        &mut self,
        saved: &SavedWorld,
        economy: &[u8],
        sketch: &Sketch,
    ) -> Result<Vec<String>, Damaged> {
        let (current, mut lost, mut notes) = (&self.store.state, Vec::new(), Vec::new());
        let words = saved.store.vocabulary(current);
        let (rebuilt, maps) = saved.motion.geography(
            &self.motion.geography,
            current,
            &words,
            &mut lost,
            &mut notes,
        )?;
        let geography = rebuilt.as_ref().unwrap_or(&self.motion.geography);
        let mut store = saved.store.restore(current, &maps, new_body, &mut notes)?;
        let mut traffic = saved.motion.restore(geography, &mut store, &maps, &mut notes)?;
        let (economy, orphans) = self.decode_economy(economy, &mut store, &maps, &mut notes)?;
        let is_built = |name: &str| SYSTEMS.iter().any(|system| system.name() == name);
        if let Some((name, _)) = saved.systems.iter().find(|(name, _)| !is_built(name)) {
            return Err(Damaged(format!("the save has a {name}, which this build leaves out")));
        }
        let takeovers = SYSTEMS.iter().map(|system| {
            let part = saved.systems.iter().find(|(name, _)| name == system.name());
            system.restore(self, part.map(|(_, part)| &**part), &mut store, &maps, &mut notes)
        });
        let takeovers = takeovers.collect::<Result<Vec<_>, _>>()?;
        let mut brains: Vec<_> = store.state.characters().iter().map(|_| Mind::new(0)).collect();
        Motion::lend(geography, &mut traffic, &mut store, |bodies, _| {
            saved.minds.restore(&mut brains, bodies, &mut self.minds.library, &mut notes)
        })?;

        store.state.outbox.filter = std::mem::take(&mut self.store.state.outbox.filter);
        store.state.outbox.events.clear();
        self.spots = Self::spots_of(&store.state);
        (self.store, self.motion.traffic, self.brains) = (store, traffic, brains);
        if let Some(geography) = rebuilt {
            self.motion.geography = geography;
        }
        self.economy = economy;
        self.store.state.claims.changed.iter_mut().for_each(Vec::clear);
        takeovers.into_iter().for_each(|take_over| take_over(self, &mut notes));
        orphans.into_iter().for_each(|carrier| self.remove(carrier));
        self.migrate(sketch, &lost, &mut notes);
        self.pace.reset();
        notes.sort();
        notes.dedup();
        Ok(notes)
    }
}
